"""Choosing a store's periods, and reading them."""

import time
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from wordassoc.core.periods import parse_period, period_name, periods_of, span_of, start_of
from wordassoc.core.vocabulary import WordFilter
from wordassoc.errors import WordassocError
from wordassoc.filesystems import Location
from wordassoc.options.reading import InputOptions
from wordassoc.options.running import WindowOptions
from wordassoc.readers.lexicons import Synonyms, read_stopwords
from wordassoc.readers.plan import ReadPlan
from wordassoc.readers.source import Source
from wordassoc.readers.times import from_wall_clock, wall_clock
from wordassoc.store.catalog import Catalog, Form, Segment
from wordassoc.store.datafiles import DataFile, stored_pieces
from wordassoc.store.opening import read_catalog
from wordassoc.store.shaping import check_not_reshaped
from wordassoc.summary import Summary

# What grouping the stored rows needs to know, and spelling a word that someone asks about.
_STILL_NEEDED = (
    "doc_column", "user_column", "label_column", "session_gap", "dedupe", "max_words", "skip_long",
    "verbatim", "tokenize",
)  # fmt: skip


def open_window(
    store: Location, window: WindowOptions, options: InputOptions, min_count: int, summary: Summary
) -> tuple[Source, WordFilter]:
    catalog = read_catalog(store)
    check_not_reshaped(catalog.options, options, store)
    for name in ("max_words", "skip_long"):  # a document that spans periods may need them
        if getattr(options, name) != getattr(InputOptions, name):
            catalog.options[name] = getattr(options, name)
    source = window_source(store, catalog, choose_window(store, catalog, window, summary), summary)
    return source, store_filter(catalog, options, min_count)


def choose_window(
    store: Location, catalog: Catalog, window: WindowOptions, summary: Summary
) -> range:
    held = held_periods(catalog)
    if not held:
        raise WordassocError(f"{store} holds no periods")
    if window.last and window.since:
        raise WordassocError("give --last or --since, not both")
    last = span_of(window.until, catalog.unit)[1] if window.until else held[-1]
    if window.last and not window.until:
        last = newest_period(store, catalog, "--until")
        if ahead := [period_name(period, catalog.unit) for period in held if period > last]:
            summary.warn(f"left out, since they lie in the future: {', '.join(ahead[:10])}")
    first = span_of(window.since, catalog.unit)[0] if window.since else min(held[0], last)
    if first > last:
        raise WordassocError(
            f"--since {window.since} comes after {period_name(last, catalog.unit)}"
        )
    return range(last + 1 - window.last if window.last else first, last + 1)


def window_source(store: Location, catalog: Catalog, window: range, summary: Summary) -> Source:
    def named(first: int, last: int) -> str:
        names = [period_name(period, catalog.unit) for period in sorted({first, last})]
        return " to ".join(names)

    held, title = [p for p in held_periods(catalog) if p in window], named(window[0], window[-1])
    if not held:
        raise WordassocError(
            f"{store} holds nothing for {title}; 'wordassoc periods' lists what it does"
        )
    edges = zip([window[0] - 1, *held], [*held, window[-1] + 1], strict=True)
    gaps = [
        named(a + 1, b - 1)
        for a, b in edges
        if b - a > 2 or (b - a == 2 and occurs(a + 1, catalog.unit, catalog.options["timezone"]))
    ]
    if gaps:
        summary.warn(f"missing from {store} within {title}: {', '.join(gaps)}")
    names = [period_name(period, catalog.unit) for period in held]
    summary.periods = sorted({*summary.periods, *names})
    summary.documents_by_period |= {name: catalog.documents[name] for name in names}
    return replace(stored_source(store, catalog, set(names)), notes=[f"periods: {title}"])


def stored_source(store: Location, catalog: Catalog, periods: Collection[str]) -> Source:
    """The periods' rows, to be grouped as their raw input would be."""
    options = InputOptions(**{k: v for k, v in catalog.options.items() if k in _STILL_NEEDED})
    plan = ReadPlan(options, synonyms=Synonyms(catalog.options["synonyms"]))
    source = Source([], plan, [store.path], [store], parse=DataFile.to_rank)
    for segment in (segment for segment in catalog.segments if segment.period in periods):
        pieces = stored_pieces(store, [segment], to_edit=False)
        if next(iter(segment.parts.values())).form is Form.DOCUMENTS:
            source.without_ids.setdefault(segment.period, []).extend(pieces)
        else:
            source.pieces += pieces
    return source


def rows_source(store: Location, segments: Sequence[Segment]) -> Source:
    """The segments' rows as they lie, each with its time, period and part."""
    pieces, plan = (
        stored_pieces(store, segments, to_edit=True),
        ReadPlan(InputOptions(), keeps_repeats=True),
    )
    return Source(pieces, plan, [store.path], parse=DataFile.rows)


def store_filter(catalog: Catalog, options: InputOptions, min_count: int) -> WordFilter:
    """Stop words only hide, so a store keeps them, and a run may hide more."""
    stored = catalog.options
    stopwords = read_stopwords(replace(options, verbatim=stored["verbatim"])) | set(
        stored["stopwords"]
    )
    return WordFilter(
        min_count, stopwords, stored["min_idf"] if options.min_idf is None else options.min_idf
    )


def held_periods(catalog: Catalog) -> list[int]:
    return [parse_period(name)[0] for name in catalog.periods()]


def newest_period(store: Location, catalog: Catalog, instead: str) -> int:
    """That has begun. One row from a wrong clock must not move a window, or empty a store."""
    now = current_period(catalog.unit, catalog.options["timezone"])
    begun = [period for period in held_periods(catalog) if period <= now]
    if not begun:
        raise WordassocError(f"every period of {store} lies in the future: give {instead} PERIOD")
    return begun[-1]


def current_period(unit: str, zone: str) -> int:
    return int(periods_of(wall_clock(np.array([time.time_ns() // 1000]), zone), unit)[0])


def occurs(period: int, unit: str, zone: str) -> bool:
    """A clock change can skip an hour."""
    start = from_wall_clock(np.array([start_of(period, unit)]), zone)
    return bool(periods_of(wall_clock(start, zone), unit)[0] == period)
