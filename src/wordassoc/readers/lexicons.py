"""The user's lists of stop words and synonyms, cleaned as the input is."""

import re
from collections.abc import Mapping
from pathlib import Path

from wordassoc.core.cleaning import clean_word
from wordassoc.core.fields import Quoting, split_records
from wordassoc.errors import WordassocError
from wordassoc.options import InputOptions
from wordassoc.readers.separators import NAMES
from wordassoc.storage.base import explaining


def read_stopwords(options: InputOptions) -> frozenset[str]:
    given = options.stopwords
    if isinstance(given, str):
        given = [word for line in _lines(given, "--stopwords") for word in _words(line)]
    words = given if isinstance(given, list | dict) else []
    return frozenset(clean_word(str(word), verbatim=options.verbatim) for word in words) - {""}


def read_synonyms(options: InputOptions) -> dict[str, str]:
    """For each spelling that is merged away, the one that is kept."""
    kept_for: dict[str, str] = {}
    for place, variants, wanted in _rules(options.synonyms):
        kept = clean_word(wanted, verbatim=options.verbatim)
        if not kept:
            raise WordassocError(f"{place}: there is no spelling to keep")
        for variant in {clean_word(v, verbatim=options.verbatim) for v in variants} - {kept, ""}:
            if kept_for.setdefault(variant, kept) != kept:
                raise WordassocError(
                    f"{place}: {variant!r} is merged into both {kept_for[variant]!r} and {kept!r}"
                )
    return {variant: _end_of_chain(variant, kept_for) for variant in sorted(kept_for)}


def _rules(given: object) -> list[tuple[str, list[str], str]]:
    if isinstance(given, Mapping) and all(isinstance(kept, str | int) for kept in given.values()):
        return [("--synonyms", [str(variant)], str(kept)) for variant, kept in given.items()]
    if isinstance(given, list | Mapping):
        raise WordassocError(
            "--synonyms takes a file, or a mapping from a spelling to the one to keep"
        )
    rules = []
    for number, line in enumerate(_lines(str(given), "--synonyms") if given else [], 1):
        place = f"{given}, line {number}"
        left, arrow, right = line.partition("=>")
        words = _words(left)
        if arrow:
            rules.append((place, words, right))
        elif len(words) == 1:
            raise WordassocError(
                f"{place}: give the spelling to keep, a comma, and then the others"
            )
        elif words:
            rules.append((place, words[1:], words[0]))
    return rules


def _end_of_chain(variant: str, kept_for: dict[str, str]) -> str:
    chain = [variant]
    while chain[-1] in kept_for:
        if kept_for[chain[-1]] in chain:
            raise WordassocError(
                f"--synonyms: these spellings merge in a circle: {', '.join(chain)}"
            )
        chain.append(kept_for[chain[-1]])
    return chain[-1]


def _lines(path: str, option: str) -> list[str]:
    with explaining(f"read {option} {path}"):
        content = Path(path).expanduser().read_bytes()
    try:
        return re.split("\r\n?|\n", content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise WordassocError(f"{option} {path}, line {line}: save this list as UTF-8") from None


def _words(line: str) -> list[str]:
    separator = next((mark for mark in NAMES if mark in line and mark not in " \u3000"), None)
    if separator is None and '"' not in line:
        return [line] if line.strip() else []
    cells = split_records(line.encode(), separator or ",", Quoting.LINE).cells(0)
    return [cell for cell in cells if cell.strip()]
