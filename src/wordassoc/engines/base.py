"""The `Engine` protocol, which supplies the pipeline's steps, and the types that they exchange."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import pyarrow as pa

from wordassoc.core.documents import KEPT_BAD_LINES, Documents, Dropped, Records
from wordassoc.core.pairs import Pairs
from wordassoc.core.ranking import Ranking
from wordassoc.core.shortlist import Candidates
from wordassoc.core.term_counts import TermCounts
from wordassoc.core.vocabulary import Vocabulary
from wordassoc.engines.batches import Batches, Shared
from wordassoc.filesystems import Location
from wordassoc.kernels.arrays import Int64s
from wordassoc.readers.chunks import InputSplit
from wordassoc.readers.plan import ReadPlan
from wordassoc.readers.source import Source
from wordassoc.summary import Summary, log
from wordassoc.writers.formats import part_name, write_tables

T = TypeVar("T")
U = TypeVar("U")
# Drops the rare terms, and returns the counts that are left with the indices that they had.
Pruning = Callable[[TermCounts], tuple[TermCounts, Int64s]]


@dataclass(frozen=True)
class Sizing:
    """The sizes of units of work. No result depends on them, and only tests change them."""

    partitions: int | None = None  # None chooses the number from the data
    block_pairs: int = 1 << 20
    part_rows: int = 1 << 20
    loose_pairs: int = 1 << 20  # how many a task buffers before it sums or prunes them


SIZING = Sizing()


@dataclass(frozen=True)
class NewFile(Generic[T]):
    """A file that a task has encoded, and that the engine is to write."""

    name: str
    content: bytes
    facts: T  # handed back to the caller once the file is written


class ResultRows(Protocol):
    """A result's rows, which may be computed only as they are read or written."""

    @property
    def schema(self) -> pa.Schema: ...

    @property
    def count(self) -> int: ...

    def tables(self) -> Iterator[pa.Table]:
        """Yield all the rows, in order."""

    def write(self, folder: Location, form: str) -> None: ...


@dataclass(frozen=True)
class Corpus:
    """Documents whose words have been counted and numbered, with their broadcast vocabulary."""

    documents: Batches[Documents]
    shared: Shared[Vocabulary]

    @property
    def vocabulary(self) -> Vocabulary:
        return self.shared.value


class Engine(Protocol):
    """The steps of the pipeline, run on threads or on Spark. `pipeline.py` puts them in order."""

    summary: Summary

    def locate(self, path: str) -> Location: ...

    def check_writable(self, folder: Location) -> None:
        """Refuse to go on if what the engine's workers wrote in this folder would not arrive."""

    def broadcast(self, value: T) -> Shared[T]: ...

    def map(self, work: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
        """Apply a function to each item in this process, on whatever threads the engine has."""

    def count_words(
        self,
        documents: Batches[Documents],
        term_counts: Callable[[Documents], TermCounts],
        without_rare: Pruning,
        *,
        has_groups: bool = False,
    ) -> tuple[Batches[Documents], TermCounts]:
        """Return the documents, persisted for counting pairs, and the sum of their term counts.

        With `has_groups`, each word is first marked with its document's group, and a rare one may
        come back as an empty word.
        """

    def count_pairs(self, corpus: Corpus, min_count: int) -> Batches[Pairs]:
        """Return each pair once, with its final count. The batches can be read more than once.

        Each batch holds whole rows of the matrix of counts, in ascending order.
        """

    def hold(self, batches: Batches[T], size_of: Callable[[T], int], what: str) -> Batches[T]:
        """Persist the batches, and refuse `what` they are if their bytes would not fit."""

    def shortlist(
        self, pairs: Batches[Pairs], corpus: Corpus, ranking: Ranking
    ) -> Batches[Candidates]:
        """Keep the pairs that pass the ranking's rules and may still reach the top of a list."""

    def score(
        self, candidates: Batches[Candidates], corpus: Corpus, ranking: Ranking
    ) -> ResultRows:
        """Keep each list's top k candidates, and turn them into ranked rows with their scores."""

    def check_imports(self, modules: list[str]) -> None:
        """Refuse to go on if the engine's workers cannot import these modules."""

    def rows(self, source: Source) -> Batches[Records]:
        """Read the source's records, parsed and cleaned but not yet grouped into documents."""

    def keep(self, split: InputSplit, plan: ReadPlan) -> InputSplit:
        """Return a split that reads a query or a DataFrame once, and keeps its chunks."""

    def partitions(self, size: int) -> int:
        """Return the number of partitions into which to shuffle `size` bytes of input."""

    def write_files(self, files: Batches[NewFile[T]], folder: Location) -> list[tuple[str, int, T]]:
        """Write the files durably, and return each one's name, size and facts."""


@dataclass(frozen=True)
class HeldRows:
    """A result that is one table in this process."""

    table: pa.Table

    @property
    def schema(self) -> pa.Schema:
        return self.table.schema

    @property
    def count(self) -> int:
        return len(self.table)

    def tables(self) -> Iterator[pa.Table]:
        yield self.table

    def write(self, folder: Location, form: str) -> None:
        write_part(self.tables(), self.schema, folder, 0, form)


def write_part(
    tables: Iterable[pa.Table], schema: pa.Schema, folder: Location, number: int, form: str
) -> None:
    """Write the tables as one numbered part file of a result folder."""
    with folder.filesystem.create((folder / part_name(number, form)).path) as file:
        write_tables(tables, schema, file, form)


def note_dropped(dropped: Dropped, summary: Summary) -> None:
    """Enter in the summary what was read and dropped of a whole input."""
    summary.rows_in += dropped.rows_read
    summary.drop(dropped.counts)
    # A manifest keeps only positions. A cause quotes its line, unless people are known.
    summary.bad_lines += [str(line.place) for line in dropped.bad_lines[:KEPT_BAD_LINES]]
    if dropped.bad_lines:
        log.info(f"a bad line that was passed over: {dropped.bad_lines[0]}")
