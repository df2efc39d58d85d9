"""The tokenizer that some options name."""

from collections.abc import Sequence

from wordassoc.options.reading import NamedFunction
from wordassoc.text.custom import Custom
from wordassoc.text.english import English
from wordassoc.text.spaced import Spaced
from wordassoc.text.tokenizer import Tokenizer


def tokenizer_named(
    name: object, verbatim: bool, phrases: Sequence[str] = (), pos: Sequence[str] = ()
) -> Tokenizer | None:
    """None too for a function of which only the name is left."""
    if isinstance(name, NamedFunction):
        return Custom(verbatim, function=name.function)
    if name == "ja":
        from wordassoc.text.japanese import Japanese, parts_of_speech

        return Japanese(verbatim, tuple(phrases), parts_of_speech(pos))
    kind = {"words": Spaced, "en": English}.get(str(name))
    return kind(verbatim, tuple(phrases)) if kind else None
