"""Noticing an input that gives other rows when Spark reads part of it again.

When an executor is lost, Spark computes its partitions again from their source. A DataFrame or a
query may have changed by then, and pairs would be scored against the word counts of other rows. So
each task that reads the input takes a checksum of it, which must never change within a run.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from pyspark import Accumulator, AccumulatorParam, SparkContext, TaskContext

from wordassoc.core.documents import Records
from wordassoc.errors import TryLaterError
from wordassoc.kernels.interning import scrambled

Checksums = set[tuple[int, str]]  # with the number of each one's partition

_CHANGED = (
    "Spark had to read part of the input again, as it does when an executor is lost, and got "
    "other rows. Run again, or give an input that does not change"
)


class InputWatch:
    """The checksums of one input's partitions."""

    def __init__(self, context: SparkContext, partition_count: int, cleanup: ExitStack) -> None:
        self._context = context
        self._partition_count = partition_count
        self._found: Accumulator[Checksums] = context.accumulator(set(), _Union())
        self._property = f"wordassoc.checksums.{self._found.aid}"
        cleanup.callback(self._forget)

    def step(self, *, in_sequence: bool) -> Callable[[Iterable[Records]], Iterator[Records]]:
        """Return what each task that reads is to do. With `in_sequence`, word order matters."""
        return partial(_checked, self._found, self._property, in_sequence)

    def compare(self) -> None:
        """Refuse an input that changed during a job, and give later jobs its checksums.

        Their tasks compare for themselves, so that a write fails before it commits.
        """
        found = dict(self._found.value)
        if len(found) < len(self._found.value):
            raise TryLaterError(_CHANGED)
        checksums = (found.get(number, "unknown") for number in range(self._partition_count))
        self._context.setLocalProperty(self._property, " ".join(checksums))

    def _forget(self) -> None:
        self._found.value = set()
        self._context.setLocalProperty(self._property, None)  # type: ignore[arg-type]


class _Union(AccumulatorParam[Checksums]):
    def zero(self, value: Checksums) -> Checksums:
        return set()

    def addInPlace(self, value1: Checksums, value2: Checksums) -> Checksums:
        value1 |= value2
        return value1


def _checked(
    found: Accumulator[Checksums], property_name: str, in_sequence: bool, batches: Iterable[Records]
) -> Iterator[Records]:
    """Pass a partition's batches on, and then report their checksum."""
    total = 0
    for batch in batches:
        total += _checksum(batch, in_sequence)
        yield batch
    task = TaskContext.get()
    assert task
    checksum, earlier = f"{total % 2**32:x}", task.getLocalProperty(property_name)
    if earlier and earlier.split()[task.partitionId()] != checksum:
        raise TryLaterError(_CHANGED)
    found.add({(task.partitionId(), checksum)})


def _checksum(rows: Records, in_sequence: bool) -> int:
    """Return a sum over the rows, so that neither their order nor their batches matter."""
    words = rows.sequence_hashes() if in_sequence else rows.content_hashes()
    hashes = replace(rows, weights=None).with_label_hashes(words)
    for column in (rows.times, rows.events):
        if column is not None:
            hashes = scrambled(hashes + column)
    return int(hashes @ rows.weights_or_ones())  # a batch may fold equal rows into one
