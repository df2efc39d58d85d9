"""trends: the pairs that are new, rising or fading in a store's latest periods."""

from typing import Any

from wordassoc.commands.people import with_min_users
from wordassoc.commands.run import Receiver, Run
from wordassoc.core.measures import count
from wordassoc.core.ranking import Ranking
from wordassoc.core.trends import trend_rows
from wordassoc.engines.base import HeldRows, Rows
from wordassoc.errors import WordassocError
from wordassoc.options.commands import TrendsOptions
from wordassoc.options.reading import InputOptions
from wordassoc.options.running import WindowOptions
from wordassoc.settings import shared_options
from wordassoc.store.opening import read_catalog
from wordassoc.store.window import choose_window, store_filter, window_source


def trends(store_path: str, options: TrendsOptions, receive: Receiver) -> Any:
    with Run(options) as run:
        store, summary = run.engine.locate(store_path), run.summary
        catalog = read_catalog(store)
        window = choose_window(store, catalog, shared_options(options, WindowOptions), summary)
        before = window_source(
            store, catalog, range(window[0] - options.against, window[0]), summary
        )
        recent = window_source(store, catalog, window, summary)
        if not all(window.pieces or window.without_ids for window in (recent, before)):
            raise WordassocError(f"one of the two windows of {store} holds no documents")
        keep = store_filter(catalog, shared_options(options, InputOptions), options.min_count)
        counting = Ranking(count, {}, top=0, min_count=options.min_count)
        min_users = with_min_users(counting, options, summary, recent, before).min_users
        summary.inputs = recent.names
        summary.notes.append(f"{recent.notes[0]}, against {before.notes[0].partition(' ')[2]}")

        def compute() -> Rows:
            changes, vocabulary, recent_words = run.engine.changes(
                recent, before, keep, options.fdr, people=min_users > 1
            )
            rows = trend_rows(changes, vocabulary, recent_words, options.fdr, min_users)
            summary.pairs = {"tested": changes.tested, "changed": len(rows)}
            if not len(rows):
                summary.warn(f"the result is empty: no pair's rate changed at --fdr {options.fdr}")
            rows = rows.slice(0, options.top or len(rows))
            summary.rows = len(rows)
            return HeldRows(rows)

        return run.deliver("trends", compute, [store], receive)
