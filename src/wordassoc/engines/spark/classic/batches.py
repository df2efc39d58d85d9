"""Batches as an RDD."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from operator import add, itemgetter
from typing import Any

from pyspark import RDD, StorageLevel

from wordassoc.core.documents import Records
from wordassoc.engines.batches import Batches, T, U
from wordassoc.engines.spark.batches import Refusal, SparkBatches, guarded, keyed, raising
from wordassoc.engines.spark.classic.input_watch import InputWatch
from wordassoc.engines.spark.cluster import spark_trying_to


@dataclass(frozen=True)
class RddBatches(SparkBatches[T]):
    """Batches that are the items of an RDD."""

    _items: RDD[Any]  # with any refusals among them
    cleanup: ExitStack  # which frees what is persisted, when the run ends
    watches: tuple[InputWatch, ...] = ()  # of the inputs that the items come from

    @property
    def partition_count(self) -> int:
        return self._items.getNumPartitions()

    @property
    def rdd(self) -> RDD[T]:
        """Return the plain RDD. Use it once an action has shown that nothing was refused."""
        return self._items.map(raising)

    def map_partitions(self, work: Callable[[Iterable[T]], Iterable[U]]) -> "RddBatches[U]":
        return self._with(self._items.mapPartitions(partial(guarded, work)))

    def shuffle(self: "RddBatches[tuple[int, U]]", count: int) -> "RddBatches[U]":
        return self._with(self._keyed(count).partitionBy(count, int).values())

    def reduce_by_key(self: "RddBatches[tuple[int, U]]", count: int) -> "RddBatches[U]":
        sums = self._keyed(count).reduceByKey(add, numPartitions=count, partitionFunc=int)
        return self._with(sums.values())

    def union(self, *others: Batches[Any]) -> "RddBatches[Any]":
        parts = [as_rdd(each) for each in (self, *others)]
        items = self._items.context.union([part._items for part in parts])
        return RddBatches(items, self.cleanup, tuple(w for part in parts for w in part.watches))

    def unchanging(self: "RddBatches[Records]", *, in_sequence: bool) -> "RddBatches[Records]":
        watch = InputWatch(self._items.context, self.partition_count, self.cleanup)
        return replace(self.map_partitions(watch.step(in_sequence=in_sequence)), watches=(watch,))

    def persist(self) -> "RddBatches[T]":
        self.cleanup.callback(self._items.persist(StorageLevel.DISK_ONLY).unpersist)
        return self

    def settled(self) -> "RddBatches[T]":
        """Keep the items in shuffle files, which Spark deletes once nothing refers to them.

        If those are lost after the run, reading fails, since making them again needs the run's
        broadcasts.
        """
        numbered = self._items.mapPartitionsWithIndex(_with_places)
        items = numbered.partitionBy(self.partition_count, int).values().mapPartitions(_in_order)
        with self._running():
            items.context.runJob(items, lambda first: deque(first, maxlen=0), [0])
        return self._with(items)

    def stream(self) -> Iterator[T]:
        with self._running():
            return iter(list(map(raising, self._items.collect())))

    def by_partition(self) -> Iterator[T]:
        return map(raising, self._items.toLocalIterator(prefetchPartitions=True))

    def total(self) -> T:
        """Return the sum of the items. With many partitions, a tree adds them up first."""
        with self._running():
            depth = 1 if self.partition_count <= 64 else 2
            return raising(self._items.treeReduce(_added, depth))

    def _keyed(self, count: int) -> RDD[tuple[int, Any]]:
        return self._items.mapPartitions(partial(keyed, count))

    def _with(self, items: RDD[Any]) -> "RddBatches[Any]":
        return replace(self, _items=items)

    @contextmanager
    def _running(self) -> Iterator[None]:
        """Report a job's failure in one message, and check that its input has not changed."""
        with spark_trying_to("run the job"):
            yield
        for watch in self.watches:
            watch.compare()


def as_rdd(batches: Batches[U]) -> RddBatches[U]:
    """Return the batches, typed as an RDD's."""
    assert isinstance(batches, RddBatches)
    return batches


def _with_places(partition: int, items: Iterable[U]) -> Iterator[tuple[int, tuple[int, U]]]:
    return ((partition, numbered) for numbered in enumerate(items))


def _in_order(numbered: Iterable[tuple[int, U]]) -> list[U]:
    return [item for _, item in sorted(numbered, key=itemgetter(0))]


def _added(a: Any, b: Any) -> Any:
    """Return the sum, or else whichever of the two is a refusal."""
    return next((item for item in (a, b) if isinstance(item, Refusal)), None) or a + b
