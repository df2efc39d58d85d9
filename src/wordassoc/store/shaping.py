"""The options that decide what a store's words and documents are. A store has one set of them."""

from dataclasses import fields
from typing import Any

from wordassoc.errors import WordassocError
from wordassoc.options.declaring import flag_name
from wordassoc.options.reading import InputOptions
from wordassoc.readers.lexicons import listed_stopwords, read_synonyms
from wordassoc.readers.plan import ReadPlan

_AS_GIVEN = ("verbatim", "tokenize", "dedupe", "min_idf", "max_words", "skip_long", "timezone")
# These act only when a store is ranked, so they may change.
_CHANGEABLE = ("stopwords", "min_idf", "max_words", "skip_long")
_COLUMNS = (
    "doc_column", "word_column", "words_column", "flag_columns", "weight_column", "user_column",
    "label_column", "fill_down", "related_column", "group_column",
)  # fmt: skip


def shaping_of(plan: ReadPlan) -> dict[str, Any]:
    """Lists of words are kept by content, so that editing their files is noticed."""
    options = plan.options
    return {
        **{name: getattr(options, name) for name in _AS_GIVEN},
        **{name: _column_names(getattr(options, name)) for name in _COLUMNS},
        "pattern": options.pattern,
        "where": sorted(options.where),
        "related_where": sorted(options.related_where) or None,
        "session_gap": None
        if plan.session_gap is None
        else f"{plan.session_gap / 1e6:f}".rstrip("0").rstrip(".") + "s",
        "stopwords": sorted(listed_stopwords(options)),
        "synonyms": plan.synonyms.kept_for,
    }


def adopt(stored: dict[str, Any], plan: ReadPlan, store: object, *, wholly: bool) -> None:
    """Check an add's options. Those that may change are kept if given or, if `wholly`, always."""
    given = shaping_of(plan)
    check_same(stored, given, store)
    stated = _stated(plan.options)
    if plan.options.window:
        stored["is_for_windows"] = True  # so it may hold documents of any length
    stored |= {name: given[name] for name in _CHANGEABLE if wholly or name in stated}


def check_same(stored: dict[str, Any], given: dict[str, Any], store: object) -> None:
    for name, value in given.items():
        if value != stored.get(name) and name not in _CHANGEABLE:
            raise WordassocError(
                f"{store} was filled {_described(name, stored.get(name))}, and this run is "
                f"{_described(name, value, other=True)}. Counts made in different ways cannot be "
                "added up: use the store's options, or another store"
            )


def check_not_reshaped(stored: dict[str, Any], options: InputOptions, store: object) -> None:
    """Options that shape words may be repeated when a store is ranked, but not changed."""
    given = shaping_of(ReadPlan(options, synonyms=read_synonyms(options)))
    check_same(stored, {name: given[name] for name in given.keys() & _stated(options)}, store)


def _column_names(given: Any) -> str | list[str] | None:
    names = [name.strip().lower() for name in ([given] if isinstance(given, str) else given or ())]
    return names if len(names) > 1 else next(iter(names), None)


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
