"""What a command needs of an engine."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

import pyarrow as pa

from wordassoc.core.documents import KEPT_BAD_LINES, Documents, Dropped
from wordassoc.core.ranking import Ranking
from wordassoc.core.tally import Tally
from wordassoc.core.vocabulary import Vocabulary, WordFilter
from wordassoc.engines.batches import Batches
from wordassoc.filesystems import Location
from wordassoc.readers.places import check_bad_lines
from wordassoc.readers.source import Source
from wordassoc.summary import Summary, log
from wordassoc.writers.formats import part_name, write_tables

if TYPE_CHECKING:
    from wordassoc.core.trends import Changes

T = TypeVar("T")


@dataclass(frozen=True)
class Sizing:
    """How work is cut up. No result depends on it, and only tests change it."""

    partitions: int | None = None  # else from the data
    block_pairs: int = 1 << 20
    part_rows: int = 1 << 20
    shortlist: bool = True


@dataclass(frozen=True)
class NewFile(Generic[T]):
    name: str
    content: bytes
    facts: T  # for whoever asked for it to be written


class Rows(Protocol):
    """A result that has not gone anywhere yet."""

    @property
    def schema(self) -> pa.Schema: ...

    def tables(self) -> Iterator[pa.Table]:
        """All of it, in order."""

    def write(self, folder: Location, form: str) -> None: ...


class Engine(Protocol):
    def locate(self, path: str) -> Location: ...

    def rank(self, source: Source, keep: WordFilter, ranking: Ranking) -> Rows: ...

    def changes(
        self, recent: Source, before: Source, keep: WordFilter, fdr: float, *, people: bool
    ) -> tuple["Changes", Vocabulary, Tally]:
        """Candidate changes, the vocabulary of both windows, and the recent one's word counts."""

    def rows(self, source: Source) -> Batches[Documents]:
        """Parsed and cleaned, but not grouped."""

    def partitions(self, size: int) -> int:
        """How many to exchange so many bytes of input into."""

    def write_files(self, files: Batches[NewFile[T]], folder: Location) -> list[tuple[str, int, T]]:
        """Durably. Returns each one's name, size and facts."""


@dataclass(frozen=True)
class HeldRows:
    table: pa.Table

    @property
    def schema(self) -> pa.Schema:
        return self.table.schema

    def tables(self) -> Iterator[pa.Table]:
        yield self.table

    def write(self, folder: Location, form: str) -> None:
        write_part(self.tables(), self.schema, folder, 0, form)


def write_part(
    tables: Iterable[pa.Table], schema: pa.Schema, folder: Location, number: int, form: str
) -> None:
    with folder.filesystem.create((folder / part_name(number, form)).path) as file:
        write_tables(tables, schema, file, form)


def note_vocabulary(vocabulary: Vocabulary, source: Source, summary: Summary) -> None:
    totals = vocabulary.totals
    note_dropped(totals.dropped, source.plan.options.max_bad_lines, summary)
    summary.N, summary.documents, summary.words = vocabulary.N, totals.documents, totals.words
    summary.cooccurrences = totals.partners // 2


def note_dropped(dropped: Dropped, max_bad_lines: int | str, summary: Summary) -> None:
    """Of a whole input."""
    check_bad_lines(dropped, max_bad_lines, whole=True)
    summary.rows_in += dropped.rows_read
    summary.drop(dropped.counts)
    # Only places are kept: a cause may quote what someone typed.
    summary.bad_lines += [str(line.place) for line in dropped.bad_lines[:KEPT_BAD_LINES]]
    if dropped.bad_lines:
        log.info(f"a bad line that was passed over: {dropped.bad_lines[0]}")
