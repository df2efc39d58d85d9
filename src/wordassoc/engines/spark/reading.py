"""Getting a source's chunks to executors, evenly, and making documents of them there.

Executors open shared files and databases themselves. A back end may reach other file systems.
"""

import heapq
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame

from wordassoc.core.documents import Records
from wordassoc.core.grouping import route_by_content
from wordassoc.engines.batches import Batches
from wordassoc.engines.spark.arrow_types import in_utc, nesting_of, with_arrow_types
from wordassoc.engines.spark.batches import SparkBatches, on_spark
from wordassoc.engines.spark.cluster import NEEDED_MODULES, Cluster, spark_trying_to
from wordassoc.errors import WordassocError
from wordassoc.readers.chunks import Chunk, InputSplit
from wordassoc.readers.formats.arrow import resolve_paths, table_chunks
from wordassoc.readers.plan import SAMPLE_ROWS, ReadPlan
from wordassoc.readers.positions import SourcePosition
from wordassoc.readers.records.fill_down import chunks_of
from wordassoc.readers.source import Source
from wordassoc.readers.storage.file_splits import FileSplit

PARTITION_BYTES = 64 << 20


@dataclass(frozen=True)
class DataFrameSplit:
    """A Spark DataFrame, or a table in the catalog, as input."""

    cluster: Cluster
    frame: DataFrame
    place: SourcePosition = SourcePosition("the DataFrame", unit="row of a partition")
    identity: str = ""  # of a table in the catalog
    on_driver = False
    stamp = ()

    @property
    def size(self) -> int:
        return self._partition_count * PARTITION_BYTES // 2

    @cached_property
    def _partition_count(self) -> int:
        with spark_trying_to(f"read {self.place.name}"):
            return self.cluster.partitions_of(self.frame)

    def chunks(self, plan: ReadPlan) -> Generator[Chunk, None, None]:
        """Yield only the first rows, which are enough to detect how to read the frame."""
        if plan.options.fill_down:
            raise WordassocError("--fill-down needs files, since a DataFrame's rows have no order")
        self.cluster.check_imports(NEEDED_MODULES)
        yield from replace(self, frame=self.frame.limit(SAMPLE_ROWS)).spread(plan).collect()

    def spread(self, plan: ReadPlan, partitions: int = 0) -> SparkBatches[Chunk]:
        """Return the needed columns as chunks, in about so many partitions.

        Spark does the repartitioning, since a task that is retried may get its rows in another
        order.
        """
        frame = self.frame
        schema = pa.schema(nesting_of(frame.schema))
        paths = resolve_paths(plan, schema, self.place.name)
        roots = {path[0] for some in paths.values() for path in some}
        # Under plain names, since Spark takes a dot in one for a path.
        names = {f"c{i}": name for i, name in enumerate(frame.columns)}
        chosen = {plain: name for plain, name in names.items() if name in roots}
        wanted, place = with_arrow_types(frame.toDF(*names).select(list(chosen))), self.place
        if partitions:
            is_few = self._partition_count < partitions
            wanted = wanted.repartition(partitions) if is_few else wanted.coalesce(partitions)

        def chunks(batches: Iterable[pa.RecordBatch]) -> Iterable[Chunk]:
            named = (in_utc(batch).rename_columns(list(chosen.values())) for batch in batches)
            return table_chunks(named, place, paths)

        return self.cluster.from_frame(wanted, chunks, partitions or 1)


@dataclass(frozen=True)
class PersistedSplit:
    """The chunks that a split gave, kept on the executors' side in even partitions."""

    kept: SparkBatches[Chunk]
    size: int
    on_driver = False
    identity = ""
    stamp = ()

    def chunks(self, plan: ReadPlan) -> Generator[Chunk, None, None]:
        yield from self.kept.by_partition()

    def spread(self, plan: ReadPlan, partitions: int) -> SparkBatches[Chunk]:
        return self.kept


def persisted(cluster: Cluster, split: InputSplit, plan: ReadPlan, partitions: int) -> InputSplit:
    """Return a split that reads a DataFrame or a query once, however often it is read itself."""
    if isinstance(split, DataFrameSplit):
        return PersistedSplit(split.spread(plan, partitions).persist(), split.size)
    chunks = cluster.parallelize([split], 1).flat_map(partial(_chunks_of, plan))
    spread = on_spark(chunks.map_partitions(_numbered).shuffle(partitions))
    return PersistedSplit(spread.persist(), split.size)


def partition_count(cluster: Cluster, size: int) -> int:
    """Return a number of partitions that makes whole waves of tasks, or 1 for a small input."""
    waves = -(-size // (cluster.slots * PARTITION_BYTES))
    return max(min(waves * cluster.slots, size >> 18), 1)


def read_rows(cluster: Cluster, source: Source, partitions: int) -> Batches[Records]:
    """Read and parse a source in about `partitions` even partitions.

    Small splits are assigned to tasks whole. Large ones are read first, and their chunks shuffled.
    """
    share = source.size // partitions
    # Each chunk brings its own words through every later step, so a task gets only two.
    splits, plan = source.in_parts(max(share // 2 + 1, 1 << 16))
    small: list[InputSplit] = []  # splits that a task reads whole
    long: list[InputSplit] = []  # files that one task reads, and many parse
    unordered: list[InputSplit] = []  # queries
    hadoop: list[FileSplit] = []  # files that only Hadoop reaches
    even: list[SparkBatches[Any]] = []  # whose partitions are balanced
    uneven: list[SparkBatches[Any]] = []  # whose chunks must be shuffled
    for split in splits:
        if isinstance(split, DataFrameSplit | PersistedSplit):
            even.append(split.spread(plan, partitions))
        elif split.on_driver and not cluster.is_local:
            uneven.append(cluster.send(chunks_of(split, plan)))
        elif not isinstance(split, FileSplit):
            (small if split.on_driver else unordered).append(split)
        elif split.filesystem and not split.filesystem.is_direct:
            hadoop.append(split)
        else:
            (long if partitions > 1 and split.size > 0.6 * share else small).append(split)
    cluster.check_readable([split for split in small + long if isinstance(split, FileSplit)])
    uneven += cluster.read_files(hadoop, plan)
    if long:
        uneven.append(cluster.parallelize(long, len(long)))
    if small or not (even or uneven or unordered):
        count = max(round(partitions * sum(split.size for split in small) / max(source.size, 1)), 1)
        even.append(on_spark(cluster.parallelize(_balanced(small, count), count).flat_map(iter)))

    def chunks(splits: list[SparkBatches[Any]]) -> Batches[Chunk]:
        return splits[0].union(*splits[1:]).flat_map(partial(_chunks_of, plan))

    parse = source.parser(plan)
    found = []
    if even:
        found.append(chunks(even).map(parse))
    if uneven:
        count = max(partitions - sum(each.partition_count for each in even), 1)
        found.append(chunks(uneven).map_partitions(_numbered).shuffle(count).map(parse))
    if unordered:
        # A query that is run again may give its rows in another order, so they go by content.
        parsed = chunks([cluster.parallelize(unordered, len(unordered))]).map(parse)
        route = partial(route_by_content, count=partitions)
        found.append(parsed.flat_map(lambda batch: enumerate(route(batch))).shuffle(partitions))
    records = on_spark(reduce(lambda a, b: a.union(b), found))
    has_snapshots = all(isinstance(split, FileSplit) and split.snapshot for split in splits)
    return records if has_snapshots else records.unchanging(in_sequence=plan.grouping.keeps_repeats)


def _numbered(chunks: Iterable[Chunk]) -> Iterator[tuple[int, Chunk]]:
    """Key the chunks for a round-robin shuffle, which each task starts at another partition."""
    task = TaskContext.get()
    return enumerate(chunks, task.partitionId() if task else 0)


def _chunks_of(plan: ReadPlan, item: InputSplit | Chunk) -> Iterable[Chunk]:
    return chunks_of(item, plan) if isinstance(item, InputSplit) else [item]


def _balanced(splits: list[InputSplit], count: int) -> list[list[InputSplit]]:
    """Divide the splits into `count` groups of about equal size, placing the largest first."""
    groups: list[list[InputSplit]] = [[] for _ in range(count)]
    loads = [(0, index) for index in range(count)]
    for split in sorted(splits, key=lambda split: -split.size):
        load, index = loads[0]
        groups[index].append(split)
        heapq.heapreplace(loads, (load + split.size + 4096, index))
    return groups
