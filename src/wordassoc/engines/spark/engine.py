"""Running commands on Spark: sizing the job from the data, and driving its steps."""

from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, partial
from operator import add
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np
from pyspark import RDD

from wordassoc.core.documents import Documents
from wordassoc.core.measures import count
from wordassoc.core.pairs import Pairs
from wordassoc.core.ranking import Ranking
from wordassoc.core.significance import log_p_cutoff
from wordassoc.core.tally import Tally, add_tallies
from wordassoc.core.vocabulary import Vocabulary, WordFilter
from wordassoc.engines.base import NewFile, Sizing, note_vocabulary
from wordassoc.engines.batches import Batches
from wordassoc.engines.documents import documents_of, with_people_together
from wordassoc.engines.spark import frames, job, reading, tasks
from wordassoc.engines.spark.batches import SparkBatches
from wordassoc.engines.spark.cluster import Cluster, spark_trying_to
from wordassoc.engines.spark.hadoop import Hadoop
from wordassoc.engines.spark.session import get_session, is_configured
from wordassoc.engines.spark.writing import SparkRows, write_parquet_files
from wordassoc.filesystems import Location, locate, scheme_of
from wordassoc.kernels.arrays import Int32s, even_cuts
from wordassoc.readers.source import Source
from wordassoc.summary import Summary

if TYPE_CHECKING:
    from wordassoc.core.trends import Changes


T = TypeVar("T")

_BLOCKS_PER_PARTITION = 16
_SMALLEST_PART = 50_000


class SparkEngine:
    def __init__(
        self, master: str | None, summary: Summary, cleanup: ExitStack, sizing: Sizing | None = None
    ) -> None:
        self._master, self._summary, self._cleanup = master, summary, cleanup
        self._sizing = sizing or Sizing()

    @cached_property
    def cluster(self) -> Cluster:
        """Started on first use, so that what can be refused without a JVM is."""
        with self._summary.stage("starting Spark"):
            return Cluster(get_session(self._master, self._cleanup))

    def locate(self, path: str) -> Location:
        """A path with no scheme is on the cluster's default file system, as everywhere in Spark."""
        scheme = scheme_of(path) or (self._default_scheme if is_configured() else "file")
        if scheme == "file":
            return locate(path)
        qualified = path.rstrip("/")
        if not scheme_of(path):
            qualified = self._hadoop.canonical(path)
        return Location(self._hadoop, qualified)

    def rank(self, source: Source, keep: WordFilter, ranking: Ranking) -> SparkRows:
        documents = self.documents(source, people=ranking.counts_people)
        cluster, stage = self.cluster, self._summary.stage
        with spark_trying_to("count"):
            with stage("reading"):
                vocabulary = job.count_words(documents, keep, stratified=ranking.fdr is not None)
                note_vocabulary(vocabulary, source, self._summary)
            with stage("counting pairs"):
                plan = self._plan(vocabulary, ranking, documents.partition_count)
                pair_counts = job.count_pairs(documents, plan)
                pairs, size, listed = self._shortlisted(pair_counts, plan, vocabulary)
            ranked = job.rank_pairs(
                frames.pairs_frame(cluster.spark, pairs, users=ranking.counts_people),
                frames.marginals_frame(cluster.spark, plan.broadcast, listed),
                vocabulary,
                ranking,
                size,
            )
            self._summary.rows = size if self._sizing.shortlist else ranked.count()
        return SparkRows(cluster, ranked, ranking, self._summary.rows)

    def changes(
        self, recent: Source, before: Source, keep: WordFilter, fdr: float, *, people: bool
    ) -> tuple["Changes", Vocabulary, Tally]:
        from wordassoc.core.trends import Changes

        cluster, late = self.cluster, self.documents(recent, people=people)
        cluster.check_imports(["scipy"])
        both = late.union(self.documents(before, people=people))
        if people:
            together = with_people_together(both, both.partition_count).keep()
            both = cast(SparkBatches[Documents], together)
        with self._summary.stage("counting"), spark_trying_to("count"):
            vocabulary = job.count_words(both, keep, stratified=False)
            note_vocabulary(vocabulary, recent, self._summary)
            plan = self._plan(
                vocabulary, Ranking(count, {}, 0, keep.min_count), both.partition_count
            )
            recent_words = late.rdd.map(plan.known_words).treeReduce(
                lambda a, b: add_tallies([a, b])
            )
            share = recent_words.totals.documents / vocabulary.N
            a, b = (
                window.rdd.mapPartitions(plan.sorted_pairs).reduceByKey(add, plan.partitions, int)
                for window in (both, late)
            )
            sums = a.cogroup(b, plan.partitions)
            found = sums.values().map(partial(plan.changes, share, fdr)).collect()
        return Changes.concat(found), vocabulary, recent_words

    def rows(self, source: Source) -> Batches[Documents]:
        needed = ["wordassoc", "numpy", "pyarrow", "numba"]
        self.cluster.check_imports(needed + ["sudachipy"] * (source.plan.options.tokenize == "ja"))
        with spark_trying_to("read the input"):
            return reading.read_rows(
                self.cluster, source, self.partitions(source.size), self._cleanup
            )

    def partitions(self, size: int) -> int:
        return self._sizing.partitions or reading.partition_count(self.cluster, size)

    def documents(self, source: Source, *, people: bool) -> SparkBatches[Documents]:
        """Read once: a second pass could see a log that has grown."""
        return cast(SparkBatches[Documents], documents_of(self, source, people=people).keep())

    def write_files(self, files: Batches[NewFile[T]], folder: Location) -> list[tuple[str, int, T]]:
        kept = cast(SparkBatches[NewFile[T]], files.keep())
        written = kept.map(lambda file: (file.name, len(file.content), file.facts)).collect()
        sizes = {name: size for name, size, _ in written}
        write_parquet_files(self.cluster, kept.rdd, sizes, folder)
        return written

    @cached_property
    def _hadoop(self) -> Hadoop:
        return Hadoop(self.cluster.spark)

    @cached_property
    def _default_scheme(self) -> str:
        return self._hadoop.default_scheme()

    def _plan(self, vocabulary: Vocabulary, ranking: Ranking, mappers: int) -> tasks.Plan:
        # A row holds no more pairs than its word meets, nor more than each mapper's full row.
        work, rows = vocabulary.pairing_work(), np.arange(1, len(vocabulary) + 1)
        shuffled = np.minimum(work, rows * min(mappers, 4))
        bounds = even_cuts(
            shuffled,
            min(self._sizing.block_pairs, max(shuffled.sum() / 8 / self.cluster.slots, 1 << 16)),
        )
        partitions = self._partitions(
            shuffled.sum() / self._sizing.block_pairs / _BLOCKS_PER_PARTITION, len(bounds) - 1
        )

        broadcast = self.cluster.context.broadcast(vocabulary)
        plan = tasks.Plan(broadcast, ranking, bounds, partitions)
        return plan if self._sizing.shortlist else plan.without_shortlist()

    def _shortlisted(
        self, pair_counts: SparkBatches[tasks.Sum], plan: tasks.Plan, vocabulary: Vocabulary
    ) -> tuple[RDD[tasks.Finalists], int, Int32s]:
        """The pairs worth scoring in Spark, computed and kept; their number; their words."""
        cluster = self.cluster
        if plan.ranking.fdr is not None:
            cluster.check_imports(["scipy"])
            histogram = pair_counts.map_partitions(plan.p_values).total()
            plan = replace(plan, max_log_p=log_p_cutoff(histogram, vocabulary, plan.ranking.fdr))
        records = pair_counts.map_partitions(plan.candidates).keep()
        outline = records.map_partitions(plan.outline).total()
        self._summary.pairs = dict(outline.passed)

        candidates = records.map_partitions(lambda some: (r for r in some if isinstance(r, Pairs)))
        width, top = tasks.bin_width(len(vocabulary)), plan.ranking.top
        rows = np.minimum(outline.sizes, top * width or outline.sizes).sum()
        count = self._partitions(rows / self._sizing.part_rows / 2, rows // _SMALLEST_PART)
        if not plan.ranking.is_one_whole_list and plan.partitions * count > 1:
            bounds = even_cuts(outline.sizes, outline.sizes.sum() / count + 1) * width
            keyed = candidates.map_partitions(partial(plan.by_list, bounds))
            candidates = keyed.exchange(len(bounds) - 1)
        finalists = candidates.map_partitions(plan.finalists).keep()
        size = sum(finalists.map(lambda some: len(some.pairs)).collect())
        return finalists.rdd, size, outline.listed_ids()

    def _partitions(self, needed: float, useful: int) -> int:
        """Whole waves of tasks: as many as memory needs, and no more than there is work for."""
        slots = self.cluster.slots
        return self._sizing.partitions or max(
            min(slots * int(needed // slots + 1), max(useful, int(needed))), 1
        )
