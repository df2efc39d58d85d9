"""--tokenize en: words as their lemmas, with function words hidden."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

import pyarrow as pa

from wordassoc.errors import missing_extra
from wordassoc.kernels.arrays import strings
from wordassoc.text.function_words import ENGLISH
from wordassoc.text.spaced import Spaced


@dataclass(frozen=True)
class English(Spaced):
    stopwords = ENGLISH
    dictionary = "simplemma"

    def load(self) -> None:
        _look_up()

    def _forms(self, tokens: pa.Array) -> pa.Array:
        return strings(list(map(_lemma, tokens.to_pylist())))


@cache
def _look_up() -> Callable[[str, str], str | None]:
    """Its dictionary alone: its guesses at unknown words are slow, and damage names."""
    try:
        from simplemma.strategies import DictionaryLookupStrategy
    except ImportError:
        raise missing_extra("--tokenize en", "en") from None
    return DictionaryLookupStrategy().get_lemma


@lru_cache(1 << 19)
def _lemma(word: str) -> str:
    if word.lower() in ENGLISH:
        return word.lower()
    word = word.removesuffix("'s")
    if not word.isalpha():
        return word
    lemma = _look_up()(word, "en") or word
    if lemma.lower() in ENGLISH or not lemma.isalpha():  # "cans" and "wills" are not to be hidden
        return word
    return lemma.lower() if word.islower() else lemma
