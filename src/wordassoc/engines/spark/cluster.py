"""A session's executors: what a back end must do with them, and how their errors are reported."""

import io
import pickle
import re
import sys
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark.sql import DataFrame, SparkSession

import wordassoc
from wordassoc.engines.base import NewFile, ResultRows
from wordassoc.engines.batches import Batches, Shared, U
from wordassoc.engines.spark.batches import SparkBatches
from wordassoc.errors import TryLaterError, WordassocError
from wordassoc.filesystems import Location
from wordassoc.filesystems.jvm import first_cause, will_pass
from wordassoc.readers.plan import ReadPlan
from wordassoc.readers.storage.file_splits import FileSplit

Columns = Sequence[NDArray[Any] | pa.Array]  # of equal length
PACKAGE = Path(wordassoc.__file__).parent  # no folder if it came as a zip, by --py-files
NEEDED_MODULES = ["wordassoc", "numpy", "pyarrow", "numba"]

# The vocabulary is broadcast whole, to each JVM and each Python worker.
MAX_WORDS = 16_000_000
MAX_WORD_BYTES = 1 << 30
CHECKED_SLOTS = 8  # a cluster's executors have the same libraries and folders


class Cluster(ABC):
    """A Spark session whose executors have been sent our code, for the length of one run."""

    is_local: bool  # whether the executors are known to see all that this process does
    how_to_install: str  # what the executors lack

    def __init__(self, spark: SparkSession, cleanup: ExitStack) -> None:
        self.spark, self.cleanup = spark, cleanup
        self._importable: set[str] = set()

    @property
    @abstractmethod
    def slots(self) -> int:
        """Return how many tasks can run at once."""

    @abstractmethod
    def on_executors(self, work: Callable[[], U]) -> list[U]:
        """Call a function in a few tasks that run at once. This needs none of our modules."""

    @abstractmethod
    def broadcast(self, value: U) -> Shared[U]: ...

    @abstractmethod
    def parallelize(self, items: Sequence[U], count: int) -> SparkBatches[U]:
        """Return small items as batches, in order, in `count` partitions."""

    @abstractmethod
    def send(self, items: Iterable[U]) -> SparkBatches[U]:
        """Return items of any size as batches, one in each partition. Few are held at a time."""

    @abstractmethod
    def read_files(self, files: list[FileSplit], plan: ReadPlan) -> list[SparkBatches[Any]]:
        """Return files that tasks cannot open themselves: as chunks, or as splits with content."""

    @abstractmethod
    def partitions_of(self, frame: DataFrame) -> int: ...

    @abstractmethod
    def from_frame(
        self,
        frame: DataFrame,
        convert: Callable[[Iterable[pa.RecordBatch]], Iterable[U]],
        partitions: int = 1,
    ) -> SparkBatches[U]:
        """Return what `convert` makes of each partition's Arrow batches.

        `partitions` is about how many the frame has, which a Connect client cannot ask cheaply.
        """

    @abstractmethod
    def to_frame(self, records: Batches[Columns], types: Mapping[str, str]) -> DataFrame:
        """Return the records' rows in the same partitions, with these names and SQL types."""

    @abstractmethod
    def detached(self, frame: DataFrame) -> DataFrame:
        """Return the same rows in a frame that can be used after the run has ended."""

    @abstractmethod
    def write_rows(self, frame: DataFrame, rows: ResultRows, folder: Location, form: str) -> None:
        """Write each partition of a result's frame as a part file."""

    @abstractmethod
    def write_files(self, files: Batches[NewFile[U]], folder: Location) -> list[tuple[str, int, U]]:
        """Write the files durably, and return each one's name, size and facts."""

    def check_readable(self, files: list[FileSplit]) -> None:  # noqa: B027
        """Refuse files that the executors cannot open, if they may be far from this machine."""

    def check_writable(self, folder: Location) -> None:  # noqa: B027
        """Refuse a folder that the executors do not share, if they may be far from this machine."""

    def check_imports(self, modules: list[str]) -> None:
        """Fail in one message, before any work, if executors cannot run our code."""
        wanted = dict.fromkeys([*modules, "numpy"])
        ours, how_to_install = np.__version__, self.how_to_install

        # Nested, so that it travels whole and needs none of what it checks.
        def missing() -> str:
            import importlib.util

            if absent := [name for name in wanted if not importlib.util.find_spec(name)]:
                return f"{sys.executable} lacks {', '.join(absent)}. {how_to_install}"
            theirs = importlib.import_module("numpy").__version__
            if theirs.split(".")[0] != ours.split(".")[0]:  # NumPy 1 cannot unpickle 2's arrays
                return f"has NumPy {theirs}, and this one {ours}. Give both one major version"
            return ""

        if self._importable.issuperset(modules):
            return
        with spark_trying_to("start Python on the executors (see PYSPARK_PYTHON)"):
            found = max(self.on_executors(missing))
        if found:
            raise WordassocError(f"the executors' Python {found}")
        self._importable.update(modules)


def check_vocabulary(words: int, size: int) -> None:
    """Refuse a vocabulary that has too many words, or bytes, to be broadcast."""
    if words > MAX_WORDS or size > MAX_WORD_BYTES:
        raise WordassocError(
            f"more than {MAX_WORDS:,} words, or {MAX_WORD_BYTES >> 20:,} MB of them, reach "
            "--min-count, which is too many to broadcast to executors: raise --min-count"
        )


@contextmanager
def spark_trying_to(action: str) -> Iterator[None]:
    """Turn Spark's exceptions into one message that names the action and the first cause."""
    try:
        yield
    except Exception as error:
        # By name, since a Connect client has no py4j, and classic Spark no gRPC.
        if not type(error).__module__.startswith(("pyspark.", "py4j.", "grpc.")):
            raise
        cause = first_cause(error)
        if re.search("OutOfMemory|Not enough memory|maxResultSize", str(error)):
            cause += (
                ". The vocabulary is broadcast: raise --min-count, or the memory (docs/spark.md)"
            )
        kind = TryLaterError if will_pass(cause) else WordassocError
        raise kind(f"Spark could not {action}: {cause}") from error


def zip_code(folder: str) -> str:
    """Write the package as a zip in a folder, and return its path."""
    path = Path(folder, "wordassoc-driver.zip")
    with zipfile.ZipFile(path, "w") as archive:
        for module in [*PACKAGE.rglob("*.py"), *PACKAGE.glob("kernels/built/*/*")]:
            archive.write(module, module.relative_to(PACKAGE.parent))
    return str(path)


def pickled_compactly(item: Any) -> bytes:
    """Pickle an item with only the rows that its tables have, and not all that they slice."""
    content = io.BytesIO()
    _CompactPickler(content).dump(item)
    return content.getvalue()


class _CompactPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, pa.Table):
            return value.take(np.arange(len(value))).__reduce__()
        return NotImplemented
