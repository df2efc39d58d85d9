"""The local engine: threads over one copy of the documents, within a limit on memory."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from wordassoc.core.counting import EncodedDocuments, PairCounter
from wordassoc.core.documents import Documents, Records
from wordassoc.core.pairs import CsrBlock, Pairs
from wordassoc.core.ranking import Ranking
from wordassoc.core.shortlist import Candidates
from wordassoc.core.term_counts import TermCounts
from wordassoc.engines import base
from wordassoc.engines.base import Corpus, NewFile, Pruning
from wordassoc.engines.batches import Batches, Shared
from wordassoc.engines.local.batches import LocalBatches
from wordassoc.engines.local.machine import usable_cores
from wordassoc.engines.local.ranked import LocalRows
from wordassoc.engines.local.reading import SMALLEST_BATCH_BYTES, HeldSplit, Reader
from wordassoc.engines.local.resources import MemoryLimit, draining, parallel
from wordassoc.engines.local.words import WordCounter
from wordassoc.engines.shortlisting import collect_pairs, shortlisted
from wordassoc.filesystems import Disk, Location, locate
from wordassoc.filesystems.disk import sync
from wordassoc.kernels.arrays import even_cuts, ranges
from wordassoc.options.running import LimitOptions
from wordassoc.readers.chunks import InputSplit
from wordassoc.readers.plan import ReadPlan
from wordassoc.readers.source import Source
from wordassoc.summary import Summary

A = TypeVar("A")
B = TypeVar("B")

_BUCKET_BYTES = 32 << 20
_COPIES_OF_A_BUCKET = 6
_BYTES_PER_LOOSE_PAIR = 100  # while a shortlist is pruned
_BYTES_PER_RANKED_ROW = 200  # while a part is sorted and written
_BYTES_PER_CANDIDATE = 48  # with the copies that ranking makes
_STEPS_PER_RUN = 10  # what finding and fetching a run costs, against counting one pair
_FEWER_ROWS = ", list fewer pairs (--top, --min-count)"


@dataclass(frozen=True)
class _Held(Generic[A]):
    """A broadcast value, which threads simply share."""

    value: A


@dataclass(frozen=True)
class _RowRange:
    """A partition of pairs, which is counted again each time that it is iterated over."""

    counter: PairCounter
    bounds: tuple[int, int]
    min_count: int

    def __iter__(self) -> Iterator[Pairs]:
        blocks = self.counter.blocks(self.bounds, self.min_count)
        return map(self.counter.vocabulary.pairing.oriented, map(CsrBlock.pairs, blocks))


class LocalEngine:
    """An engine that runs a job on the threads of this process."""

    def __init__(self, options: LimitOptions, summary: Summary, *, offers_spark: bool) -> None:
        self.memory = MemoryLimit(options.memory, offers_spark=offers_spark)
        self.threads = min(options.threads or usable_cores(), self.memory.most_threads)
        self.summary = summary
        self._sizing = base.SIZING
        self._reader = Reader(self.threads, self.memory, summary)
        self._counting_bytes = 0  # held while pairs are counted

    def batch_size(self, item_bytes: int, most: int) -> int:
        """Return how many items, up to `most`, each thread has the memory to work on at once."""
        return max(min(self.memory.workspace // (self.threads * item_bytes), most), 1)

    def locate(self, path: str) -> Location:
        return locate(path)

    def check_writable(self, folder: Location) -> None:
        """Do nothing, since threads see the same files as their process."""

    def broadcast(self, value: A) -> Shared[A]:
        return _Held(value)

    def rows(self, source: Source) -> Batches[Records]:
        batches = self.memory.watched(self._reader.rows(source), "the input's rows")
        return LocalBatches(([batch] for batch in batches), self.threads)

    def keep(self, split: InputSplit, plan: ReadPlan) -> InputSplit:
        with self.summary.stage("reading"):
            chunks = list(self.memory.watched(split.chunks(plan), "the input's rows"))
        return HeldSplit(chunks, split.size)

    def partitions(self, size: int) -> int:
        waves = -(-size // (self.threads * self.batch_size(_COPIES_OF_A_BUCKET, _BUCKET_BYTES)))
        return self._sizing.partitions or (
            1 if size < SMALLEST_BATCH_BYTES else self.threads * waves
        )

    def count_words(
        self,
        documents: Batches[Documents],
        term_counts: Callable[[Documents], TermCounts],
        without_rare: Pruning,
        *,
        has_groups: bool = False,
    ) -> tuple[Batches[Documents], TermCounts]:
        counter = WordCounter(term_counts, without_rare, self.threads, self.memory)
        with self.summary.stage("counting words"):
            return counter.count_by_group(documents) if has_groups else counter.count(documents)

    def count_pairs(self, corpus: Corpus, min_count: int) -> Batches[Pairs]:
        """Give each task a range of rows to count over all documents, so no sums need merging."""
        with self.summary.stage("encoding"):
            counter = self._counter(corpus)
        self._counting_bytes = counter.tokens.nbytes + corpus.vocabulary.nbytes
        runs = counter.run_counts
        cost = corpus.vocabulary.row_costs() + _STEPS_PER_RUN * runs
        # More tasks than threads even out the work, but each goes through all of the tokens.
        waves = 2 if cost.sum() > 2 * self.threads * len(counter.tokens.ids) else 1
        tasks = self._sizing.partitions or (waves * self.threads if cost.sum() > 1e6 else 1)
        runs_that_fit = self.batch_size(16, 1 << 25)
        share_of_a_task = np.maximum(cost * tasks / max(cost.sum(), 1), runs / runs_that_fit)
        # Rare words' rows take longest to shortlist, and so should not be left until last.
        bounds = ranges(even_cuts(share_of_a_task, 1.001))[::-1] or [(0, 0)]
        return LocalBatches([_RowRange(counter, each, min_count) for each in bounds], self.threads)

    def hold(self, batches: Batches[A], size_of: Callable[[A], int], what: str) -> Batches[A]:
        held: list[A] = []
        size, lock = self._counting_bytes, threading.Lock()

        def add(item: A) -> None:
            nonlocal size
            with lock:
                held.append(item)
                size += size_of(item)
            self.memory.check(size, what)

        batches.map(add).collect()
        # Dealing the items out evens the work of the next step.
        return LocalBatches([held[i :: self.threads] for i in range(self.threads)], self.threads)

    def check_imports(self, modules: list[str]) -> None:
        """Do nothing, since the workers are threads of this process."""

    def score(self, candidates: Batches[Candidates], corpus: Corpus, ranking: Ranking) -> LocalRows:
        found = collect_pairs(candidates, ranking, self.summary)
        with self.summary.stage("ranking"):
            part_rows = self.batch_size(_BYTES_PER_RANKED_ROW, self._sizing.part_rows)
            rows = LocalRows.of(found, corpus.vocabulary, ranking, self.threads, part_rows)
        self.summary.rows = rows.count
        return rows

    def shortlist(
        self, pairs: Batches[Pairs], corpus: Corpus, ranking: Ranking
    ) -> Batches[Candidates]:
        held = self._counting_bytes
        lock = threading.Lock()

        def on_growth(count: int) -> None:
            nonlocal held
            with lock:
                held += _BYTES_PER_CANDIDATE * count
            self.memory.check(held, "the pairs to be ranked", _FEWER_ROWS)

        with self.summary.stage("counting pairs"):
            loose = self.batch_size(_BYTES_PER_LOOSE_PAIR, self._sizing.loose_pairs)
            found = shortlisted(pairs, corpus.shared, ranking, on_growth, loose).collect()
        return LocalBatches([draining(found)], 1)

    def write_files(self, files: Batches[NewFile[B]], folder: Location) -> list[tuple[str, int, B]]:
        def write(file: NewFile[B]) -> tuple[str, int, B]:
            (folder / file.name).write(file.content)
            return file.name, len(file.content), file.facts

        written = files.map(write).collect()
        if written and isinstance(folder.filesystem, Disk):
            sync(folder.path)
        return written

    def map(self, work: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
        return parallel(work, items, self.threads)

    def _counter(self, corpus: Corpus) -> PairCounter:
        """Encode all documents into one array of vocabulary ids."""
        vocabulary, size = corpus.vocabulary, corpus.vocabulary.totals.tokens
        # Most batches share one dictionary. Looking it up for each takes a large run 7% longer.
        looked_up = threading.local()

        def encode(batch: Documents) -> EncodedDocuments:
            columns = [batch.weights, batch.recency, batch.people]
            token_bytes = 4 + sum(column.itemsize for column in columns if column is not None)
            self.memory.check(size * token_bytes + vocabulary.nbytes, "the documents")
            self.memory.tidy(4 * size)
            if getattr(looked_up, "terms", None) is not batch.tokens.values:
                looked_up.terms = batch.tokens.values
                looked_up.ids = vocabulary.ids_of(batch.tokens.values)
            return EncodedDocuments.of(batch, looked_up.ids, vocabulary)

        return PairCounter.of(corpus.documents.map(encode).stream(), size, vocabulary, self.map)
