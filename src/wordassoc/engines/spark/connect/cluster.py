"""The executors of a Spark Connect session, which are reached only through DataFrames."""

import os
import pickle
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

import wordassoc
from wordassoc.engines.base import NewFile, ResultRows
from wordassoc.engines.batches import Batches, Shared, U
from wordassoc.engines.spark import columns
from wordassoc.engines.spark.batches import SparkBatches
from wordassoc.engines.spark.cluster import (
    CHECKED_SLOTS,
    NEEDED_MODULES,
    PACKAGE,
    Cluster,
    Columns,
    pickled_compactly,
    spark_trying_to,
    zip_code,
)
from wordassoc.engines.spark.connect import writing
from wordassoc.engines.spark.connect.batches import FrameBatches, Stage, as_frames
from wordassoc.engines.spark.connect.paths import WAYS_ROUND, locate_directly
from wordassoc.engines.spark.connect.scratch import NOT_SHARED, Scratch, SharedFile, is_visible
from wordassoc.engines.spark.writing import as_tables
from wordassoc.errors import WordassocError
from wordassoc.filesystems import Disk, Location
from wordassoc.filesystems.base import trying_to
from wordassoc.readers.plan import ReadPlan
from wordassoc.readers.storage.file_splits import FileSplit

INLINE_BYTES = 8 << 20  # of a returned frame that carries its rows in its plan
_MOST_SLOTS = 1 << 14
_CHECKED_FOLDERS = 100
_sessions_with_code: "weakref.WeakSet[SparkSession]" = weakref.WeakSet()


class ConnectCluster(Cluster):
    """A cluster that needs no RDD, broadcast, cache or setting, and no JVM on this machine."""

    is_local = False
    how_to_install = (
        f"Install wordassoc {wordassoc.__version__} there, with the extras that you use"
    )

    def __init__(self, spark: SparkSession, cleanup: ExitStack, scratch: str | None) -> None:
        super().__init__(spark, cleanup)
        self._scratch_parent = scratch and locate_directly(scratch).path
        columns.register(type(F.lit(0)))  # before Spark 4, it is no subclass of Column
        if spark not in _sessions_with_code:
            self._ship_code()
            _sessions_with_code.add(spark)

    @cached_property
    def slots(self) -> int:
        with spark_trying_to("run the job"):
            return self.partitions_of(self.spark.range(_MOST_SLOTS))

    @cached_property
    def scratch(self) -> Scratch:
        """Make the run's scratch folder, and check that the executors share it."""
        self.check_imports(NEEDED_MODULES)
        scratch = Scratch(self._scratch_parent, self._in_task)
        self.cleanup.callback(scratch.delete)
        if not all(self.on_executors(partial(is_visible, scratch.folder))):
            raise WordassocError(f"some executors cannot open {scratch.folder}. {NOT_SHARED}")
        return scratch

    def on_executors(self, work: Callable[[], U]) -> list[U]:
        def answer(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for _ in batches:
                yield pa.record_batch([pa.array([pickle.dumps(work())])], ["answer"])

        tasks = min(self.slots, CHECKED_SLOTS)
        answers = self.spark.range(0, tasks, 1, tasks).mapInArrow(answer, "answer binary")
        with spark_trying_to("start Python on the executors"):
            return [pickle.loads(row[0]) for row in answers.collect()]

    def broadcast(self, value: U) -> Shared[U]:
        return SharedFile(self.scratch.upload(pickle.dumps(value)), value)

    def parallelize(self, items: Sequence[U], count: int) -> SparkBatches[U]:
        bounds = (len(items) * number // count for number in range(count + 1))
        return FrameBatches.of(self, [items[start:end] for start, end in pairwise(bounds)])

    def send(self, items: Iterable[U]) -> SparkBatches[U]:
        return FrameBatches.of(self, [self.scratch.upload(pickled_compactly(x)) for x in items])

    def read_files(self, files: list[FileSplit], plan: ReadPlan) -> list[SparkBatches[Any]]:
        assert not files  # `locate_directly` has refused their paths
        return []

    def partitions_of(self, frame: DataFrame) -> int:
        """Return the number of partitions up to the last that has rows. No column is read."""
        last = frame.select(F.spark_partition_id().alias("number")).agg(F.max("number"))
        return (last.collect()[0][0] or 0) + 1

    def from_frame(
        self,
        frame: DataFrame,
        convert: Callable[[Iterable[pa.RecordBatch]], Iterable[U]],
        partitions: int = 1,
    ) -> FrameBatches[U]:
        return FrameBatches[pa.RecordBatch](self, (Stage(frame, partitions),)).map_partitions(
            convert
        )

    def to_frame(self, records: Batches[Columns], types: Mapping[str, str]) -> DataFrame:
        names = list(types)

        def as_batch(record: Columns) -> pa.RecordBatch:
            arrays = (x.cast(pa.string()) if isinstance(x, pa.Array) else x for x in record)
            return pa.record_batch(list(arrays), names)

        schema = ", ".join(f"{name} {kind}" for name, kind in types.items())
        return as_frames(records.map(as_batch)).frame(schema)

    def detached(self, frame: DataFrame) -> DataFrame:
        """Compute the rows now, and return a frame of them that depends on nothing else.

        Few rows travel in its plan. Many stay in a folder until no frame refers to them.
        """
        scratch = Scratch(self._scratch_parent, self._in_task)
        with ExitStack() as cleanup:
            cleanup.callback(scratch.delete)
            files = self.from_frame(frame, iter).saved(scratch.folder)
            rows = FrameBatches.of(self, files)
            if sum(file.size for file in files) <= INLINE_BYTES:
                return FrameBatches.of(self, [rows.collect()]).frame(frame.schema)
            kept = rows.frame(frame.schema)
            # Each frame that is derived from this one holds its plan.
            weakref.finalize(kept._plan, cleanup.pop_all().close)
            return kept

    def write_rows(self, frame: DataFrame, rows: ResultRows, folder: Location, form: str) -> None:
        tables = self.from_frame(frame, partial(as_tables, rows.schema))
        writing.write_parts(tables, rows.schema, folder, form)

    def write_files(self, files: Batches[NewFile[U]], folder: Location) -> list[tuple[str, int, U]]:
        return writing.write_files(files, folder)

    def check_readable(self, files: list[FileSplit]) -> None:
        """Look for one file of each folder."""
        by_folder = {file.path.rpartition("/")[0]: file for file in files}
        some = list(by_folder.values())[:_CHECKED_FOLDERS]
        self._check_seen({f.name: Location(f.filesystem, f.path) for f in some if f.filesystem})

    def check_writable(self, folder: Location) -> None:
        """Look for a file that is written in the folder, or in the nearest one that exists."""
        near = folder.path
        while isinstance(folder.filesystem, Disk) and not os.path.isdir(near):
            near = os.path.dirname(near)
        marker = Location(folder.filesystem, near) / f".wordassoc-{os.urandom(8).hex()}"
        self.check_imports(NEEDED_MODULES)
        with trying_to(f"write {folder}"), ExitStack() as cleanup:
            marker.write(b"")
            cleanup.callback(marker.delete)
            self._check_seen({folder.path: marker})

    def _check_seen(self, places: dict[str, Location]) -> None:
        if places and (unseen := max(self.on_executors(partial(_first_unseen, places)))):
            raise WordassocError(
                f"the executors do not share {unseen} with this machine. {WAYS_ROUND}"
            )

    def _in_task(self, work: Callable[[], U]) -> U:
        return FrameBatches.of(self, [[work]]).map(lambda call: call()).collect()[0]

    def _ship_code(self) -> None:
        """Send executors the package. Where artifacts are refused, they must have this version."""
        from grpc import RpcError  # which executors, who also import this module, may lack

        if PACKAGE.is_dir():
            with tempfile.TemporaryDirectory() as folder, suppress(PySparkException, RpcError):
                path = zip_code(folder)
                try:
                    self.spark.addArtifacts(path, pyfile=True)
                finally:  # PySpark puts it on this process's path too
                    sys.path[:] = [entry for entry in sys.path if entry != path]
        self.check_imports(NEEDED_MODULES)
        versions = self.on_executors(lambda: __import__("wordassoc").__version__)
        if others := set(versions) - {wordassoc.__version__}:
            raise WordassocError(
                f"the executors have wordassoc {min(others)}. {self.how_to_install}"
            )


def _first_unseen(places: dict[str, Location]) -> str:
    for name, place in places.items():
        try:
            if not place.exists():
                return name
        except (OSError, WordassocError) as error:
            return f"{name} ({error})"
    return ""
