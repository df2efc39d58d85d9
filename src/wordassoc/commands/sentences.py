"""One pass over an input's original sentences, for `kwic`, `explain` and the report."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from wordassoc.commands.inputs import listed, noted, plan_of
from wordassoc.commands.run import Run
from wordassoc.databases import is_database
from wordassoc.engines.local.processes import with_processes
from wordassoc.errors import WordassocError
from wordassoc.kernels.arrays import Int64s, strings, to_numpy
from wordassoc.kernels.interning import hashes
from wordassoc.kernels.sorting import by_group
from wordassoc.readers.fill_down import chunks_of
from wordassoc.readers.opening import paths_in, plan_source
from wordassoc.readers.quoting import Quote, QuotingPlan, Sentences, sentences_in
from wordassoc.readers.source import Source
from wordassoc.store.datafiles import DataFile
from wordassoc.store.opening import is_store

_LONG_CHARACTERS = 200  # a sentence that is longer makes a poor example
_STEP = 1 << 60  # in the order of examples, from short ones to long ones to joined ones
_GAP = " … "


class Query(NamedTuple):
    """A word or a pair, spelled as a result spells it."""

    words: tuple[str, ...]
    group: str | None = None  # or any


def open_text(run: Run, documents: Any, shown: Sequence[str] = ()) -> Source:
    """As `open_input`, with more columns to show beside each sentence."""
    for path in paths_in(documents) or []:
        if path != "-" and not is_database(path) and is_store(run.engine.locate(path)):
            raise WordassocError(f"{path} is a store, which keeps no original text; give its input")
    plan = QuotingPlan(**vars(plan_of(run)), shown=tuple(shown))
    return noted(run, plan_source(listed(run, documents, plan)))


def has_text(source: Source) -> bool:
    """A store keeps only words."""
    return source.parse is not DataFile.to_rank


def sentences(run: Run, source: Source) -> Iterator[Sentences]:
    """In the order of the input. Each file is read from its start, so that its rows are known."""
    chunks = (chunk for piece in source.pieces for chunk in chunks_of(piece, source.plan))
    with with_processes(source, run.local.threads, run.local.memory) as shared_out:
        yield from run.local.map(partial(sentences_in, plan=shared_out.plan), chunks)


def examples(
    run: Run, source: Source, queries: Collection[Query], count: int
) -> dict[Query, list[Quote]]:
    """Up to `count` different sentences for each query, all in one pass.

    They are spread over the input by their hashes, so its order does not choose them. Where too
    few hold both words of a pair, two sentences of one document are joined. Whether people's text
    may be shown is for the caller to decide.
    """
    best: dict[Query, dict[tuple[int, str], Quote]] = {query: {} for query in queries}
    with run.summary.stage("finding sentences"):
        for batch in sentences(run, source) if count and best else ():
            index = _Index(batch, {word for query in best for word in query.words})
            for query, held in best.items():
                for order, chosen in index.candidates(query, count):
                    if len(held) == count and order > max(held)[0]:
                        break
                    text = _GAP.join(batch.text[each].as_py() for each in chosen)
                    if (order, text) not in held:
                        held[order, text] = replace(batch.quote(chosen[0]), text=text)
                    if len(held) > count:
                        del held[max(held)]
    return {query: [held[key] for key in sorted(held)] for query, held in best.items()}


class _Index:
    """For each wanted word, the sentences of a batch that hold it."""

    def __init__(self, batch: Sentences, wanted: Collection[str]) -> None:
        words, self._owners, groups = batch.words.tidied(), batch.document_of, batch.rows.groups
        order, bounds = by_group(words.tokens.ids, len(words.tokens.values))
        holders = np.repeat(np.arange(len(words)), words.lengths)[order]
        ids = pc.index_in(strings(list(wanted)), value_set=words.tokens.values).to_pylist()
        self._holders = {
            word: holders[:0] if i is None else holders[bounds[i] : bounds[i + 1]]
            for word, i in zip(wanted, ids, strict=True)
        }
        self._group_of = groups.ids[batch.row_of] if groups else np.zeros(len(batch), np.int32)
        self._groups = (
            {name: i for i, name in enumerate(groups.values.to_pylist())} if groups else {}
        )
        is_long = to_numpy(pc.utf8_length(batch.text)) > _LONG_CHARACTERS
        self._order = hashes(batch.text) % _STEP + _STEP * is_long

    def candidates(self, query: Query, count: int) -> Iterator[tuple[int, list[int]]]:
        """The best first, each with a number by which it compares with those of other batches."""
        lists = [self._holders[word] for word in query.words]
        if query.group is not None:
            group = self._groups.get(query.group, -1)
            lists = [some[self._group_of[some] == group] for some in lists]
        whole = reduce(partial(np.intersect1d, assume_unique=True), lists)
        orders, firsts = np.unique(self._order[whole], return_index=True)
        for order, sentence in zip(
            orders[:count].tolist(), whole[firsts[:count]].tolist(), strict=True
        ):
            yield order, [sentence]
        if len(orders) < count and len(lists) == 2:
            yield from self._apart(lists[0], lists[1], whole, count)

    def _apart(
        self, first: Int64s, second: Int64s, whole: Int64s, count: int
    ) -> Iterator[tuple[int, list[int]]]:
        """Of the documents that hold both words in no one sentence, each word's first sentence."""
        shared, i, j = np.intersect1d(
            self._owners[first], self._owners[second], return_indices=True
        )
        pairs = np.sort(np.stack([first[i], second[j]], 1)[~np.isin(shared, self._owners[whole])])
        orders, firsts = np.unique(self._order[pairs].sum(axis=1), return_index=True)
        return zip(
            (orders[:count] + 2 * _STEP).tolist(), pairs[firsts[:count]].tolist(), strict=True
        )
