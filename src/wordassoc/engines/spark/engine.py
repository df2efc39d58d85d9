"""The Spark engine: its collections, and how it sizes a job from the data."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from wordassoc.core.documents import Documents, Records
from wordassoc.core.pairs import Pairs
from wordassoc.core.ranking import Ranking
from wordassoc.core.shortlist import Candidates
from wordassoc.core.term_counts import TermCounts
from wordassoc.core.terms import with_groups_marked
from wordassoc.engines import base
from wordassoc.engines.base import Corpus, NewFile, Pruning
from wordassoc.engines.batches import Batches, Shared
from wordassoc.engines.shortlisting import shortlisted
from wordassoc.engines.spark import job, reading
from wordassoc.engines.spark.batches import on_spark
from wordassoc.engines.spark.cluster import NEEDED_MODULES, Cluster, spark_trying_to
from wordassoc.engines.spark.connect.paths import locate_directly
from wordassoc.engines.spark.session import SessionChoice, is_configured
from wordassoc.engines.spark.sums import PairSums, WordSums
from wordassoc.engines.spark.top_k import TopK, most_rows
from wordassoc.engines.spark.writing import SparkRows
from wordassoc.filesystems import Location, locate, scheme_of
from wordassoc.kernels.arrays import even_cuts
from wordassoc.readers.chunks import InputSplit
from wordassoc.readers.plan import ReadPlan
from wordassoc.readers.source import Source
from wordassoc.summary import Summary

if TYPE_CHECKING:
    from wordassoc.engines.spark.classic.hadoop import Hadoop

T = TypeVar("T")
U = TypeVar("U")

_BLOCKS_PER_PARTITION = 16  # which a task holds at once
_SMALLEST_BLOCK = 1 << 14  # pairs that are worth being pickled, shuffled and added as a block
_FEW_TASKS = 8  # whose fixed costs are too small to matter
_SMALLEST_PART = 50_000  # rows that are worth a task and a file of their own


class SparkEngine:
    """An engine that runs a job on Spark's executors."""

    def __init__(self, session: SessionChoice, summary: Summary, cleanup: ExitStack) -> None:
        self.summary = summary
        self._session = session
        self._cleanup = cleanup
        self._sizing = base.SIZING
        self._input_bytes = 0

    @cached_property
    def cluster(self) -> Cluster:
        """Start Spark on first use, so that bad options are refused without a JVM."""
        with self.summary.stage("starting Spark"):
            return self._session.open_cluster(self._cleanup)

    def locate(self, path: str) -> Location:
        """Resolve a path. On classic Spark, one with no scheme is on the default file system."""
        if self._session.is_connect:
            return locate_directly(path)
        scheme = scheme_of(path) or (self._default_scheme if is_configured() else "file")
        if scheme == "file":
            return locate(path)
        qualified = path.rstrip("/")
        if not scheme_of(path):
            qualified = self._hadoop.canonical(path)
        return Location(self._hadoop, qualified)

    def check_writable(self, folder: Location) -> None:
        if self._session.is_connect:  # classic Spark need not start for a run with nothing to do
            self.cluster.check_writable(folder)

    def map(self, work: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
        return map(work, items)

    def broadcast(self, value: T) -> Shared[T]:
        return self.cluster.broadcast(value)

    def count_words(
        self,
        documents: Batches[Documents],
        term_counts: Callable[[Documents], TermCounts],
        without_rare: Pruning,
        *,
        has_groups: bool = False,
    ) -> tuple[Batches[Documents], TermCounts]:
        documents = documents.map(with_groups_marked) if has_groups else documents
        with self.summary.stage("reading"):
            persisted = on_spark(documents).persist()  # a second reading could see a longer log
            needed = self._input_bytes / reading.PARTITION_BYTES
            partitions = self._partitions(needed, persisted.partition_count)
            sums = WordSums(term_counts, without_rare, partitions)
            return persisted, job.count_words(persisted, sums)

    def count_pairs(self, corpus: Corpus, min_count: int) -> Batches[Pairs]:
        return job.count_pairs(corpus, self._pair_sums(corpus, min_count))

    def hold(self, batches: Batches[T], size_of: Callable[[T], int], what: str) -> Batches[T]:
        return batches.persist()

    def shortlist(
        self, pairs: Batches[Pairs], corpus: Corpus, ranking: Ranking
    ) -> Batches[Candidates]:
        if ranking.fdr is not None:
            self.check_imports(["scipy"])
        with self.summary.stage("counting pairs"), spark_trying_to("count"):
            return shortlisted(pairs, corpus.shared, ranking)

    def score(self, candidates: Batches[Candidates], corpus: Corpus, ranking: Ranking) -> SparkRows:
        top_k = self._top_k(corpus, ranking)
        with self.summary.stage("counting pairs"), spark_trying_to("count"):
            return job.score(self.cluster, candidates, corpus, top_k, ranking, self.summary)

    def check_imports(self, modules: list[str]) -> None:
        self.cluster.check_imports(modules)

    def rows(self, source: Source) -> Batches[Records]:
        tokenizer = None if source.is_store else source.plan.tokenizer
        self.cluster.check_imports(NEEDED_MODULES + (tokenizer.modules if tokenizer else []))
        self._input_bytes = max(self._input_bytes, source.size)
        with spark_trying_to("read the input"):
            return reading.read_rows(self.cluster, source, self.partitions(source.size))

    def keep(self, split: InputSplit, plan: ReadPlan) -> InputSplit:
        self.cluster.check_imports(NEEDED_MODULES)
        with self.summary.stage("reading"), spark_trying_to("read the input"):
            return reading.persisted(self.cluster, split, plan, self.partitions(split.size))

    def partitions(self, size: int) -> int:
        return self._sizing.partitions or reading.partition_count(self.cluster, size)

    def write_files(self, files: Batches[NewFile[T]], folder: Location) -> list[tuple[str, int, T]]:
        return self.cluster.write_files(files, folder)

    @cached_property
    def _hadoop(self) -> "Hadoop":
        from wordassoc.engines.spark.classic.hadoop import Hadoop

        return Hadoop(self.cluster.spark)

    @cached_property
    def _default_scheme(self) -> str:
        return self._hadoop.default_scheme()

    def _pair_sums(self, corpus: Corpus, min_count: int) -> PairSums:
        """Choose the shuffle's keys, as ranges of rows with about equally many pairs."""
        vocabulary, mappers = corpus.vocabulary, on_spark(corpus.documents).partition_count
        # A row holds no more pairs than its word meets, nor more than each mapper's full row.
        widths = (
            np.arange(1, len(vocabulary) + 1)
            if vocabulary.pairing.is_symmetric
            else len(vocabulary)
        )
        shuffled = np.minimum(vocabulary.row_costs(), widths * min(mappers, 4))
        block_pairs, total = self._sizing.block_pairs, shuffled.sum()
        partitions = self._partitions(total / block_pairs / _BLOCKS_PER_PARTITION, int(total) >> 16)
        # Each mapper sends a block for each key, so many mappers call for larger keys.
        largest = np.clip(mappers * _SMALLEST_BLOCK, block_pairs, 4 * block_pairs)
        bounds = even_cuts(shuffled, min(largest, max(total / 8 / partitions, 1 << 16)))
        return PairSums(corpus.shared, min_count, bounds, partitions, self._sizing.loose_pairs)

    def _top_k(self, corpus: Corpus, ranking: Ranking) -> TopK:
        """Choose the result's partitions, as ranges of lists with about equally many rows."""
        sizes = most_rows(corpus.vocabulary, ranking)
        rows = int(sizes.sum())
        count = self._partitions(rows / self._sizing.part_rows / 4, rows // _SMALLEST_PART)
        bounds = even_cuts(sizes, rows / count + 1) if len(sizes) else np.zeros(2, np.int64)
        return TopK(corpus.shared, ranking, bounds, self._sizing.loose_pairs)

    def _partitions(self, needed: float, useful: int) -> int:
        """Return how many partitions a shuffle is to have, in whole waves of tasks.

        It is at least what memory needs, and otherwise no more than there is work for. Every mapper
        sends a record to every partition, so idle cores are not given partitions under half full.
        """
        slots = self.cluster.slots
        useful = min(useful, max(int(2 * needed), _FEW_TASKS))
        return self._sizing.partitions or max(
            min(slots * int(needed // slots + 1), max(useful, int(needed))), 1
        )
