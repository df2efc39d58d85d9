"""Choosing a store's periods: a window to read, or the old ones to remove."""

import time
from dataclasses import replace

import numpy as np

from wordassoc.core.periods import parse_period, period_name, periods_of, span_of
from wordassoc.core.vocabulary import WordFilter
from wordassoc.errors import WordassocError
from wordassoc.options import InputOptions, WindowOptions
from wordassoc.readers.lexicons import read_stopwords
from wordassoc.readers.source import Source
from wordassoc.readers.times import wall_clock
from wordassoc.storage import Folder
from wordassoc.store.catalog import Catalog, read_catalog
from wordassoc.store.segments import stored_source
from wordassoc.store.shaping import check_not_reshaped
from wordassoc.summary import Summary


def open_window(
    store: Folder, window: WindowOptions, options: InputOptions, min_count: int, summary: Summary
) -> tuple[Source, WordFilter]:
    catalog = read_catalog(store)
    check_not_reshaped(catalog.options, options, store)
    source = window_source(store, catalog, choose_window(store, catalog, window), summary)
    return source, store_filter(catalog, options, min_count)


def choose_window(store: Folder, catalog: Catalog, window: WindowOptions) -> range:
    held = held_periods(catalog)
    if not held:
        raise WordassocError(f"{store} holds no periods")
    if window.last and window.since:
        raise WordassocError("give --last or --since, not both")
    last = span_of(window.until, catalog.unit)[1] if window.until else held[-1]
    first = span_of(window.since, catalog.unit)[0] if window.since else min(held[0], last)
    if first > last:
        raise WordassocError(
            f"--since {window.since} comes after {period_name(last, catalog.unit)}"
        )
    return range(last + 1 - window.last if window.last else first, last + 1)


def window_source(store: Folder, catalog: Catalog, window: range, summary: Summary) -> Source:
    def named(first: int, last: int) -> str:
        names = [period_name(period, catalog.unit) for period in sorted({first, last})]
        return " to ".join(names)

    held, title = [p for p in held_periods(catalog) if p in window], named(window[0], window[-1])
    if not held:
        raise WordassocError(
            f"{store} holds nothing for {title}; 'wordassoc periods' lists what it does"
        )
    edges = zip([window[0] - 1, *held], [*held, window[-1] + 1], strict=True)
    if gaps := [named(a + 1, b - 1) for a, b in edges if b - a > 1]:
        summary.warn(f"missing from {store} within {title}: {', '.join(gaps)}")
    names = [period_name(period, catalog.unit) for period in held]
    summary.periods += names
    source = stored_source(store, [s for name in names for s in catalog.periods[name].documents])
    spelling = {name: catalog.options[name] for name in ("verbatim", "synonyms", "tokenize")}
    return replace(source, spelling=spelling, notes=[f"periods: {title}"])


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
    return sorted(parse_period(name)[0] for name in catalog.periods)


def current_period(unit: str, zone: str) -> int:
    return int(periods_of(wall_clock(np.array([time.time_ns() // 1000]), zone), unit)[0])


def remove_before(catalog: Catalog, first_kept: int) -> list[str]:
    names = [period_name(p, catalog.unit) for p in held_periods(catalog) if p < first_kept]
    for name in names:
        del catalog.periods[name]
    for log in catalog.logs.values():
        log.superseded = [name for name in log.superseded if name not in names]
    return names
