"""Batches as DataFrames of pickles. The steps between two shuffles run in one `mapInArrow`."""

import io
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import Any, Protocol

import pyarrow as pa
from pyspark import TaskContext, cloudpickle
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from wordassoc.engines.batches import Batches, T, U
from wordassoc.engines.spark.batches import SparkBatches, guarded, keyed, raising
from wordassoc.engines.spark.cluster import spark_trying_to
from wordassoc.engines.spark.connect.scratch import Scratch, ScratchFile, write_file
from wordassoc.filesystems import Location

Step = Callable[[Iterable[Any]], Iterable[Any]]

_BATCH_BYTES = 2 << 20  # of the Arrow batches that a task hands to the JVM
_MOST_PARTS = 64  # of a total, that the client adds up itself
_pickled: Callable[[Any], bytes] = cloudpickle.dumps  # as an RDD's items are
_hash_keys: dict[int, list[int]] = {}


class Context(Protocol):
    """What batches need of their run."""

    spark: SparkSession

    @property
    def scratch(self) -> Scratch: ...


@dataclass(frozen=True)
class Stage:
    """A frame, and the steps that lead from each partition's Arrow batches to its items."""

    frame: DataFrame
    partition_count: int
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True)
class FrameBatches(SparkBatches[T]):
    """Batches that are the items of one stage, or of several after a union."""

    context: Context
    stages: tuple[Stage, ...]

    @staticmethod
    def of(context: Context, partitions: Sequence[Iterable[U]]) -> "FrameBatches[U]":
        """Return these partitions, which travel in the plan. A task unpickles only its own."""
        pickles = [_pickled(each) for each in partitions or [[]]]
        frame = context.spark.range(0, len(pickles), 1, len(pickles))
        step = partial(guarded, partial(_own_items, pickles))
        return FrameBatches(context, (Stage(frame, len(pickles), (step,)),))

    @property
    def partition_count(self) -> int:
        return sum(stage.partition_count for stage in self.stages)

    def map_partitions(self, work: Callable[[Iterable[T]], Iterable[U]]) -> "FrameBatches[U]":
        return self._then(partial(guarded, work))

    def shuffle(self: "FrameBatches[tuple[int, U]]", count: int) -> "FrameBatches[U]":
        return self._exchanged(count)._then(lambda pairs: (item for _, item in pairs))

    def reduce_by_key(self: "FrameBatches[tuple[int, U]]", count: int) -> "FrameBatches[U]":
        return self._exchanged(count)._then(_sums)

    def union(self, *others: Batches[Any]) -> "FrameBatches[Any]":
        stages = (stage for each in (self, *others) for stage in as_frames(each).stages)
        return FrameBatches(self.context, tuple(stages))

    def persist(self) -> "FrameBatches[T]":
        return FrameBatches.of(self.context, self.saved(self.context.scratch.folder))

    def settled(self) -> "FrameBatches[T]":
        return self.persist()

    def saved(self, folder: Location) -> list[ScratchFile]:
        """Compute the items now, and return the file in which each partition's are kept."""
        return self.map_partitions(partial(_saved, folder)).collect()

    def stream(self) -> Iterator[T]:
        with spark_trying_to("run the job"):
            rows = self._then(_in_pieces).frame("piece binary").collect()
        content, items = io.BytesIO(b"".join(row[0] for row in rows)), []
        size = sum(len(row[0]) for row in rows)
        while content.tell() < size:
            items.append(raising(pickle.load(content)))
        return iter(items)

    def by_partition(self) -> Iterator[T]:
        """Fetch saved partitions in turn. `toLocalIterator` would hold them all on the server."""
        for file in self.saved(self.context.scratch.folder):
            if file.size:
                yield from FrameBatches.of(self.context, [file]).stream()

    def total(self) -> T:
        """Return the sum of the items. With many partitions, some tasks add them up first."""
        if self.partition_count <= _MOST_PARTS:
            return super().total()
        parts: Any = self.map(lambda item: (partition_number() % _MOST_PARTS, item))
        return reduce(add, parts.reduce_by_key(_MOST_PARTS).stream())

    def frame(self, schema: StructType | str) -> DataFrame:
        """Return the rows of the items, which must be Arrow batches. A refusal fails its task."""
        frames = (s.frame.mapInArrow(_task(s.steps), schema) for s in self.stages)
        return reduce(lambda a, b: a.union(b), frames)

    def _then(self, step: Step) -> "FrameBatches[Any]":
        stages = (replace(stage, steps=(*stage.steps, step)) for stage in self.stages)
        return FrameBatches(self.context, tuple(stages))

    def _exchanged(self, count: int) -> "FrameBatches[Any]":
        """Send each (key, item) pair to the partition whose number is the key modulo `count`."""
        spark = self.context.spark
        rows = self._then(partial(_keyed_rows, _keys_for(spark, count))).frame(
            "key int, item binary"
        )
        # Spark drops a shuffle that turns out to be empty, and the steps after it would not run.
        filler = spark.range(0, 1, 1, 1).selectExpr("0 AS key", "CAST(NULL AS binary) AS item")
        frame = rows.union(filler).repartition(count, "key").select("item")
        return FrameBatches(self.context, (Stage(frame, count, (_unpickled,)),))


def as_frames(batches: Batches[U]) -> FrameBatches[U]:
    """Return the batches, typed as Spark Connect's."""
    assert isinstance(batches, FrameBatches)
    return batches


def partition_number() -> int:
    """Return the number of the partition that this task computes."""
    task = TaskContext.get()
    assert task
    return task.partitionId()


def _keys_for(spark: SparkSession, count: int) -> list[int]:
    """Return, for each of `count` partitions, a number that Spark's hash sends there.

    `repartitionById` would need none, but came only in Spark 4.1.
    """
    if count not in _hash_keys:
        key = F.col("id").cast("int")
        tried = spark.range(0, 40 * count, 1, 1).select(F.pmod(F.hash(key), F.lit(count)), key)
        with spark_trying_to("run the job"):
            found = {row[0]: row[1] for row in tried.collect()}
        _hash_keys[count] = [found[number] for number in range(count)]
    return _hash_keys[count]


def _task(steps: Sequence[Step]) -> Callable[[Iterable[Any]], Iterator[Any]]:
    def run(items: Iterable[Any]) -> Iterator[Any]:
        for step in steps:
            items = step(items)
        return map(raising, items)

    return run


def _own_items(pickles: list[bytes], batches: Iterable[pa.RecordBatch]) -> Iterator[Any]:
    for batch in batches:
        for number in batch.column(0).to_pylist():
            yield from pickle.loads(pickles[number])


def _saved(folder: Location, items: Iterable[Any]) -> list[ScratchFile]:
    return [write_file(folder, map(_pickled, items))]


def _in_pieces(items: Iterable[Any]) -> Iterator[pa.RecordBatch]:
    """Cut the items' pickles into rows, so that each fits a message to the client."""
    for content in map(_pickled, items):
        for start in range(0, len(content), _BATCH_BYTES):
            piece = pa.array([content[start : start + _BATCH_BYTES]], pa.binary())
            yield pa.record_batch([piece], ["piece"])


def _keyed_rows(hash_keys: list[int], items: Iterable[Any]) -> Iterator[pa.RecordBatch]:
    keys: list[int] = []
    pickles: list[bytes] = []
    size = 0

    def batch() -> pa.RecordBatch:
        columns = [pa.array(keys, pa.int32()), pa.array(pickles, pa.binary())]
        return pa.record_batch(columns, ["key", "item"])

    for pair in keyed(len(hash_keys), items):
        keys.append(hash_keys[pair[0] % len(hash_keys)])
        pickles.append(_pickled(pair))
        size += len(pickles[-1])
        if size >= _BATCH_BYTES:
            yield batch()
            keys, pickles, size = [], [], 0
    if keys:
        yield batch()


def _unpickled(batches: Iterable[pa.RecordBatch]) -> Iterator[Any]:
    cells = (cell for batch in batches for cell in batch.column(0) if cell.is_valid)
    return (pickle.loads(cell.as_buffer()) for cell in cells)


def _sums(pairs: Iterable[tuple[int, Any]]) -> Iterator[Any]:
    """Add up the items of each key, and yield the sums in the keys' order."""
    sums: dict[int, Any] = {}
    for key, item in pairs:
        sums[key] = sums[key] + item if key in sums else item
    for key in sorted(sums):
        yield sums.pop(key)
