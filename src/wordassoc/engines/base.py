"""What a command needs of an engine."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import pyarrow as pa

from wordassoc.core.documents import BAD_LINES, Documents
from wordassoc.core.ranking import Ranking
from wordassoc.core.tally import Tally
from wordassoc.core.vocabulary import Vocabulary, WordFilter
from wordassoc.engines.batches import Batches
from wordassoc.readers.base import check_bad_lines
from wordassoc.readers.source import Source
from wordassoc.storage import Folder
from wordassoc.summary import Summary
from wordassoc.writers.formats import part_name, write_tables

if TYPE_CHECKING:
    from wordassoc.core.trends import Changes

Segments = Callable[[Iterable[Documents]], Iterable[tuple[str, pa.Table]]]


@dataclass(frozen=True)
class Sizing:
    """How work is cut up. No result depends on it, and only tests change it."""

    partitions: int | None = None  # else from the data
    block_pairs: int = 1 << 20
    part_rows: int = 1 << 20
    shortlist: bool = True


class Rows(Protocol):
    """A result that has not gone anywhere yet."""

    @property
    def schema(self) -> pa.Schema: ...

    def tables(self) -> Iterator[pa.Table]:
        """All of it, in order."""

    def write(self, folder: Folder, form: str) -> None: ...


class Engine(Protocol):
    def locate(self, path: str) -> Folder: ...

    def rank(self, source: Source, keep: WordFilter, ranking: Ranking) -> Rows: ...

    def changes(
        self, recent: Source, before: Source, keep: WordFilter, fdr: float, *, people: bool
    ) -> tuple["Changes", Vocabulary, Tally]:
        """Candidate changes, the vocabulary of both windows, and the recent one's word counts."""

    def rows(self, source: Source) -> Batches[Documents]:
        """Parsed and cleaned, but not grouped."""

    def partitions(self, size: int) -> int:
        """How many to exchange so many bytes of input into."""

    def save(
        self, batches: Batches[Documents], segments: Segments, schema: pa.Schema, folder: Folder
    ) -> None:
        """Write the tables that `segments` makes as Parquet, in a folder `segment=NAME` each."""


@dataclass(frozen=True)
class HeldRows:
    table: pa.Table

    @property
    def schema(self) -> pa.Schema:
        return self.table.schema

    def tables(self) -> Iterator[pa.Table]:
        yield self.table

    def write(self, folder: Folder, form: str) -> None:
        write_part(self.tables(), self.schema, folder, 0, form)


def write_part(
    tables: Iterable[pa.Table], schema: pa.Schema, folder: Folder, number: int, form: str
) -> None:
    with folder.storage.create((folder / part_name(number, form)).path) as file:
        write_tables(tables, schema, file, form)


def note_vocabulary(vocabulary: Vocabulary, source: Source, summary: Summary) -> None:
    totals = vocabulary.totals
    check_bad_lines(totals.dropped, source.reading.options.max_bad_lines)
    if totals.dropped.counts[BAD_LINES]:
        summary.notes.append(f"a bad line that was passed over: {totals.dropped.first_bad_line}")
    summary.N, summary.documents, summary.words = vocabulary.N, totals.documents, totals.words
    summary.cooccurrences = totals.partners // 2
    summary.dropped = dict(sorted(totals.dropped.counts.items()))
