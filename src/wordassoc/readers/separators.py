"""The rule that chooses what separates words. It is stated in docs/input.md."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from wordassoc.errors import WordassocError

NAMES = {
    ",": "comma", "\t": "tab", ";": "semicolon", "|": "pipe", "、": "、", "，": "，",
    "\u3000": "full-width space", " ": "space",
}  # fmt: skip
_SPELLINGS = {name: mark for mark, name in NAMES.items()} | {"\\t": "\t", "u+3000": "\u3000"}
_MARKS = "".join(NAMES)
_GAP = re.compile(f"[{_MARKS}]+")
_QUOTED = re.compile(f'(?<![^{_MARKS}])"(?:[^"]|"")*"(?![^{_MARKS}])')


def spelled_separator(text: str) -> str:
    separator = _SPELLINGS.get(text.lower(), text)
    if re.search('[\r\n"\0]', separator):
        raise WordassocError(f"--sep {text!r}: a line end or a quote cannot separate words")
    return separator


def name_of(separator: str) -> str:
    return NAMES.get(separator, repr(separator))


def choose_separator(lines: Sequence[str], where: str) -> str:
    """The mark that stands between words on most lines, if no other comes close."""
    between, padding = _lines_with_each(lines)
    spaced = between.pop(" ", 0)
    (best, most), (rival, second), *_ = [*(between or padding).most_common(2), (",", 0), ("", 0)]
    alone = _lines_with_each(line for line in lines if best not in line)[0][rival]
    if second * 2 > most or (alone > 1 and alone * 10 > most):
        raise WordassocError(
            f"{where}: both {name_of(best)} and {name_of(rival)} stand between words; say which "
            f"separates them, as in --sep {_argument(best)}"
        )
    # Japanese input methods mix the two kinds of space, so neither settles the matter.
    if spaced > (most / 2 if best == "\u3000" else most * 10):
        raise WordassocError(
            f"{where}: only spaces stand between words on most lines, and words may hold spaces. "
            "Give --sep space to split there, --sep ',' to keep them whole, or --tokenize for text"
        )
    return best


def check_separator(lines: Iterable[str], separator: str, where: str) -> None:
    """For text in which the run's separator never occurs: refuse it if it has another."""
    sample = [line for line in lines if line.strip()]
    between, _ = _lines_with_each(sample)
    spaced = between.pop(" ", 0)
    rival, count = next(iter(between.most_common(1)), (" ", spaced * (len(sample) >= 20) // 1.8))
    if count * 2 >= len(sample) > 0:
        raise WordassocError(
            f"{where}: {name_of(rival)} stands between words here, but the rest of the input uses "
            f"{name_of(separator)}. A run has one separator: convert "
            "this file, or insist with --sep"
        )


def _lines_with_each(lines: Iterable[str]) -> tuple[Counter[str], Counter[str]]:
    """On how many lines each mark stands between two words, and on how many it pads the end."""
    between: Counter[str] = Counter()
    padding: Counter[str] = Counter()
    for line in lines:
        bare = (_QUOTED.sub("x", line) if '"' in line else line).strip(" \u3000")
        gaps = set(_GAP.findall(bare.strip(_MARKS)))
        # White space beside another mark is only padding.
        between.update(
            {(gap.strip() or gap.strip(" \u3000") or gap.strip(" ") or " ")[0] for gap in gaps}
        )
        padding.update(set(bare[-1:]) & set(_MARKS))
    return between, padding


def _argument(separator: str) -> str:
    return "tab" if separator == "\t" else f"'{separator}'"
