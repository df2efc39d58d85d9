"""Batches on Spark: what its two back ends, RDDs and Spark Connect, have in common.

Bad input should give one message, not retries and stack traces. So a task that meets it ends by
handing on a `Refusal` among its items, which every later step passes along to the driver.
"""

import gc
import sys
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from wordassoc.core.documents import Records
from wordassoc.engines.batches import Batches, T, U
from wordassoc.errors import TryLaterError, WordassocError


@dataclass(frozen=True)
class Refusal:
    """An error in the input, which travels to the driver as an item."""

    message: str
    is_temporary: bool = False

    def __add__(self, other: "Refusal") -> "Refusal":
        return self


class SparkBatches(Batches[T]):
    """Batches whose partitions are Spark's."""

    @property
    @abstractmethod
    def partition_count(self) -> int: ...

    @abstractmethod
    def map_partitions(self, work: Callable[[Iterable[T]], Iterable[U]]) -> "SparkBatches[U]": ...

    @abstractmethod
    def reduce_by_key(self: "SparkBatches[tuple[int, U]]", count: int) -> "SparkBatches[U]":
        """Add up the items of each key, and return the sums in `count` partitions.

        Keys are consecutive numbers, which spread more evenly than their hashes would.
        """

    @abstractmethod
    def union(self, *others: Batches[Any]) -> "SparkBatches[Any]": ...

    @abstractmethod
    def persist(self) -> "SparkBatches[T]":
        """Keep the items on the executors' side until the run ends."""

    def unchanging(self: "SparkBatches[Records]", *, in_sequence: bool) -> "SparkBatches[Records]":
        """Return an input's records, which fail if computing them again gives other rows.

        With `in_sequence`, the order of a row's words matters too. This does nothing where what is
        persisted is never computed again.
        """
        return self

    @abstractmethod
    def settled(self) -> "SparkBatches[T]":
        """Compute the items now, and return them in the same partitions and order, for a frame."""

    @abstractmethod
    def by_partition(self) -> Iterator[T]:
        """Yield the items in order, bringing one partition at a time to the driver."""


def on_spark(batches: Batches[U]) -> SparkBatches[U]:
    """Return the batches, typed as Spark's."""
    assert isinstance(batches, SparkBatches)
    return batches


def guarded(work: Callable[[Iterable[Any]], Iterable[Any]], items: Iterable[Any]) -> Iterator[Any]:
    """Run `work` on a partition's items, and pass on the first refusal among them or from it."""
    _freeze_imports(len(sys.modules))
    refusals = []

    def accepted() -> Iterator[Any]:
        for item in items:
            if isinstance(item, Refusal):
                refusals.append(item)
            else:
                yield item

    given = accepted()
    try:
        yield from work(given)
    except WordassocError as error:
        refusals.append(Refusal(str(error), isinstance(error, TryLaterError)))
    deque(given, maxlen=0)  # what the work left unread may hold one too
    yield from refusals[:1]


@cache
def _freeze_imports(modules: int) -> None:
    """Hide the loaded libraries from the garbage collector, once for each number of modules.

    A Python worker collects garbage after every task. Going through the libraries took 55 ms each
    time, which was more than a small task's own work.
    """
    gc.collect()
    gc.freeze()


def keyed(count: int, items: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    """Yield the (key, item) pairs, and any refusal under a spare key for each of the partitions.

    After a loss, Spark may compute only some partitions again, and each must know of a refusal.
    """
    for item in items:
        if isinstance(item, Refusal):
            yield from ((key, item) for key in range(-count, 0))
        else:
            yield item


def raising(item: Any) -> Any:
    """Return the item, or raise its error if it is a refusal."""
    if isinstance(item, Refusal):
        kind = TryLaterError if item.is_temporary else WordassocError
        raise kind(item.message)
    return item
