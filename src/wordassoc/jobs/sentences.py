"""One pass over an input's original sentences, for `kwic`, `explain` and the report."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from wordassoc.core.documents import Dropped, Records
from wordassoc.core.events import REDELIVERED, are_redeliveries
from wordassoc.core.examples import ANY_GROUP, LAST, Examples, best_examples
from wordassoc.engines.local.batches import LocalBatches
from wordassoc.engines.local.processes import with_processes
from wordassoc.engines.people import with_people_settled
from wordassoc.engines.pinning import pinned
from wordassoc.errors import WordassocError
from wordassoc.jobs.inputs import listed, names_store, noted, plan_of
from wordassoc.jobs.run import Run
from wordassoc.kernels.arrays import strings, to_numpy
from wordassoc.kernels.dictionary import DictColumn
from wordassoc.options.commands import KwicOptions
from wordassoc.readers.concordance import Quote, QuotingPlan, Sentences, sentences_in
from wordassoc.readers.opening import paths_in, plan_source
from wordassoc.readers.records.fill_down import chunks_of
from wordassoc.readers.source import Source
from wordassoc.readers.words.blocklist import Blocklist

_BYTES_PER_BYTE = 40  # of input, while its sentences are cut and searched
_COPIES_OF_ROWS = 3  # that exist at once while it is settled which of them count
_GAP = " … "


class Query(NamedTuple):
    """A word or a pair to find sentences for, spelled as a result spells it."""

    words: tuple[str, ...]
    group: str | None = None  # None stands for any group


def open_text(run: Run, documents: Any, shown: Sequence[str] = ()) -> Source:
    """Open an input for its original text, with the columns to show beside each sentence."""
    for path in paths_in(documents) or []:
        if names_store(run, path):
            raise WordassocError(f"{path} is a store, which keeps no original text; give its input")
    plan = QuotingPlan(**vars(plan_of(run)), shown=tuple(shown))
    return noted(run, plan_source(listed(run, documents, plan)))


def sentences(run: Run, source: Source) -> Iterator[Sentences]:
    """Yield the sentences of the rows that are counted, in order, but for those --block hides."""
    plan = source.plan
    needs_owners = plan.grouping.finds_owners and isinstance(run.options, KwicOptions)
    if plan.options.event_column or plan.options.max_user_rows or needs_owners:
        source = pinned(run.local, source)
        batches = _as_counted(_of_every_row(run, source), _counted_rows(run, source))
    else:
        batches = _of_every_row(run, source)
    if blocklist := Blocklist.of(plan.options):
        batches = run.local.map(partial(_without_blocked, blocklist), batches)
    return batches


def _of_every_row(run: Run, source: Source) -> Iterator[Sentences]:
    """Yield every row's sentences. Files are read from their start, so line numbers are known."""
    engine = run.local
    size = engine.batch_size(_BYTES_PER_BYTE, source.plan.limits.chunk_bytes)
    source = replace(source, plan=source.plan.with_limits(chunk_bytes=size))
    chunks = (chunk for split in source.splits for chunk in chunks_of(split, source.plan))
    with with_processes(source, engine.threads, engine.memory) as pooled:
        batches = engine.map(partial(sentences_in, plan=pooled.plan), chunks)
        yield from engine.memory.watched(batches, "the sentences")


def _counted_rows(run: Run, source: Source) -> Records:
    """Return the rows that counting keeps, in order, with their `row_numbers` in the whole input.

    This takes a pass of its own, since a later row may decide whether one counts, and whose it is.
    """
    engine = run.local
    held = []
    size = 0
    for batch in _of_every_row(run, source):
        held.append(
            batch.rows_with_words().deduplicated(keep_repeats=source.plan.grouping.keeps_repeats)
        )
        size += held[-1].nbytes
        engine.memory.check(_COPIES_OF_ROWS * size, "the input's rows")
    rows = Records.concat(held)
    rows = replace(rows, row_numbers=np.arange(len(rows)), dropped=Dropped())
    rows = rows.without(are_redeliveries(rows) & (rows.lengths > 0), REDELIVERED)
    settled = with_people_settled(engine, source.plan.grouping, LocalBatches([[rows]], 1), 1)
    rows = Records.concat(settled.collect())
    return rows if rows.row_numbers is None else rows.take(np.argsort(rows.row_numbers))


def _as_counted(batches: Iterable[Sentences], counted: Records) -> Iterator[Sentences]:
    """Yield the sentences of the `counted` rows, with the users that those were given."""
    numbers = np.empty(0, np.int64) if counted.row_numbers is None else counted.row_numbers
    first = 0
    dropped = counted.dropped
    for batch in batches:
        own = np.arange(*np.searchsorted(numbers, [first, first + len(batch.rows)]))
        indices = np.full(len(batch.rows), -1)
        indices[numbers[own] - first] = own
        users = None
        if counted.users and len(own):
            users = counted.users[np.maximum(indices, own[0])].compacted()
        rows = replace(batch.rows, users=users).noting(dropped)
        yield replace(batch.take(np.flatnonzero(indices[batch.row_of] >= 0)), rows=rows)
        first += len(rows)
        dropped = Dropped()  # the first batch has carried the counts


def _without_blocked(blocklist: Blocklist, batch: Sentences) -> Sentences:
    is_blocked = blocklist.matches(batch.text) | blocklist.holds_match(batch.words)
    return batch.take(np.flatnonzero(~is_blocked))


def examples(
    run: Run, source: Source, queries: Sequence[Query], count: int
) -> dict[Query, list[Quote]]:
    """Return up to `count` different sentences for each query, all in one pass.

    They are spread over the input by their hashes, so its order does not choose them. Where too
    few hold both words of a pair, two sentences of one document are joined. Whether people's text
    may be shown is for the caller to decide.
    """
    best: list[dict[int, Quote]] = [{} for _ in queries]
    to_beat = np.full(len(queries), LAST)
    with run.summary.stage("finding sentences"):
        batches = sentences(run, source) if count and queries else ()
        for batch, found in run.local.map(partial(_candidates, queries, count), batches):
            better = np.flatnonzero(found.order < to_beat[found.query])
            for at, quote in zip(better.tolist(), batch.quotes(found.first[better]), strict=True):
                text = quote.text
                held = best[found.query[at]]
                if found.second[at] != found.first[at]:
                    text += _GAP + batch.text[found.second[at]].as_py()
                held.setdefault(int(found.order[at]), replace(quote, text=text))
                if len(held) > count:
                    del held[max(held)]
                if len(held) == count:
                    to_beat[found.query[at]] = max(held)
    return {
        query: [held[order] for order in sorted(held)]
        for query, held in zip(queries, best, strict=True)
    }


def _candidates(
    queries: Sequence[Query], count: int, batch: Sentences
) -> tuple[Sentences, Examples]:
    """Return the batch, and its best examples for each query."""
    groups = batch.rows.groups or DictColumn(strings([]), np.zeros(len(batch.rows), np.int32))
    numbers: dict[str | None, int] = {name: i for i, name in enumerate(groups.values.to_pylist())}
    numbers[None] = ANY_GROUP
    asked = np.empty((len(queries), 3), np.int32)
    for column, side in enumerate([0, -1]):
        words = strings([query.words[side] for query in queries])
        ids = pc.index_in(words, value_set=batch.words.tokens.values)
        asked[:, column] = to_numpy(ids.fill_null(-1))
    asked[:, 2] = [numbers.get(query.group, len(numbers)) for query in queries]
    return batch, best_examples(
        batch.text, batch.words, batch.document_of, groups.ids[batch.row_of], asked, count
    )
