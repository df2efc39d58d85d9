"""The options that decide what a store's words and documents are. A store has one set of them."""

from dataclasses import fields
from typing import Any

from wordassoc.errors import WordassocError
from wordassoc.options import InputOptions, flag_name
from wordassoc.readers.base import Reading
from wordassoc.readers.lexicons import read_stopwords
from wordassoc.readers.opening import plan_reading

_AS_GIVEN = ("verbatim", "tokenize", "dedupe", "min_idf", "max_words", "skip_long", "timezone")
# These act only when a store is ranked, so they may change.
_CHANGEABLE = ("stopwords", "min_idf", "max_words", "skip_long")
_COLUMNS = ("doc_column", "word_column", "words_column", "weight_column", "user_column")


def shaping_of(reading: Reading) -> dict[str, Any]:
    """Lists of words are kept by content, so that editing their files is noticed."""
    options = reading.options
    return {
        **{name: getattr(options, name) for name in _AS_GIVEN},
        **{name: (getattr(options, name) or "").strip().lower() or None for name in _COLUMNS},
        "where": sorted(options.where),
        "session_gap": None
        if reading.session_gap is None
        else f"{reading.session_gap / 1e6:f}".rstrip("0").rstrip(".") + "s",
        "stopwords": sorted(read_stopwords(options)),
        "synonyms": dict(reading.synonyms),
    }


def adopt(stored: dict[str, Any], reading: Reading, store: object, *, wholly: bool) -> None:
    """Check an add's options. Those that may change are kept if given or, if `wholly`, always."""
    given = shaping_of(reading)
    check_same(stored, given, store)
    stated = _stated(reading.options)
    stored |= {name: given[name] for name in _CHANGEABLE if wholly or name in stated}


def check_same(stored: dict[str, Any], given: dict[str, Any], store: object) -> None:
    for name, value in given.items():
        if value != stored[name] and name not in _CHANGEABLE:
            raise WordassocError(
                f"{store} was filled {_described(name, stored[name])}, and this run is "
                f"{_described(name, value, other=True)}. Counts made in different ways cannot be "
                "added up: use the store's options, or another store"
            )


def check_not_reshaped(stored: dict[str, Any], options: InputOptions, store: object) -> None:
    """Options that shape words may be repeated when a store is ranked, but not changed."""
    given = shaping_of(plan_reading(options))
    check_same(stored, {name: given[name] for name in given.keys() & _stated(options)}, store)


def _stated(options: InputOptions) -> set[str]:
    return {spec.name for spec in fields(options) if getattr(options, spec.name) != spec.default}


def _described(name: str, value: Any, *, other: bool = False) -> str:
    if not value and not isinstance(value, float):
        return f"without {flag_name(name)}"
    if name == "synonyms":
        return f"with {'other' if other else len(value)} {flag_name(name)}"
    shown = (
        "" if value is True else " " + (" ".join(value) if isinstance(value, list) else str(value))
    )
    return f"with {flag_name(name)}{shown}"
