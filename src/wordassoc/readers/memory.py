"""Documents that a Python program hands over: word lists, or a pandas, Polars or Arrow table."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any

import pyarrow as pa

from wordassoc.errors import WordassocError
from wordassoc.readers.base import CHUNK_ROWS, Chunk, Place, Reading
from wordassoc.readers.columns import TableChunk, column_of, find_column, is_list

NAME = "the documents given"


@dataclass(frozen=True)
class HeldPiece:
    chunk: TableChunk
    on_driver = True

    @property
    def size(self) -> int:
        return int(self.chunk.table.nbytes)

    def chunks(self, reading: Reading) -> Generator[Chunk, None, None]:
        yield self.chunk


def held_pieces(documents: Any, reading: Reading) -> list[HeldPiece]:
    pieces, place = [], Place(NAME, unit="row")
    for table in _tables(documents, reading):
        for start in range(0, len(table), CHUNK_ROWS):
            pieces.append(HeldPiece(TableChunk(table.slice(start, CHUNK_ROWS), place + start)))
        place += len(table)
    return pieces


def _tables(documents: Any, reading: Reading) -> Iterator[pa.Table]:
    if hasattr(documents, "to_frame"):  # a pandas or Polars series
        documents = documents.to_frame()
    if hasattr(documents, "iloc"):
        yield _from_pandas(documents, reading)
    elif hasattr(documents, "to_arrow"):
        yield documents.to_arrow()
    elif isinstance(documents, pa.Array | pa.ChunkedArray):
        yield pa.table({"words": documents})
    elif isinstance(documents, Mapping):
        if len(set(map(len, documents.values()))) > 1:
            raise WordassocError(
                "a mapping is read as a table, so its columns must be of one length"
            )
        yield pa.table({str(name): column_of(values) for name, values in documents.items()})
    elif hasattr(documents, "__arrow_c_stream__"):
        yield pa.table(documents)
    elif isinstance(documents, Iterable):
        rows = iter(documents)
        while batch := list(islice(rows, CHUNK_ROWS)):
            yield _from_rows(batch, reading)
    else:
        raise WordassocError(
            f"cannot read documents from {type(documents).__name__}: "
            "give paths, word lists or a table"
        )


def _from_pandas(frame: Any, reading: Reading) -> pa.Table:
    """Columns that are not wanted may hold anything, so they are not converted."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index() if reading.columns else frame
    names = [str(name) for name in frame.columns]
    roots = {part for name in reading.columns for part in (name, name.partition(".")[0])}
    wanted = {find_column(root, names, NAME) for root in roots} or set(range(len(names)))
    columns = [
        column_of(frame.iloc[:, i]) if i in wanted else pa.nulls(len(frame))
        for i in range(len(names))
    ]
    return pa.Table.from_arrays(columns, names=names)


def _from_rows(rows: list[Any], reading: Reading) -> pa.Table:
    if isinstance(rows[0], Mapping) and not isinstance(rows[0], Counter):
        keys = dict.fromkeys(key for row in rows for key in row)
        return pa.table({str(key): column_of([row.get(key) for row in rows]) for key in keys})
    if reading.columns and isinstance(rows[0], tuple | list):
        return pa.table({str(i): column_of(cells) for i, cells in enumerate(zip_longest(*rows), 1)})
    if not reading.options.tokenize and any(
        issubclass(k, str | bytes) for k in set(map(type, rows))
    ):
        raise WordassocError(
            "each document should be a list of words, not one string: split it, or give tokenize="
        )
    words = column_of([list(row) for row in rows] if isinstance(rows[0], Mapping) else rows)
    if (
        not is_list(words.type)
        and not pa.types.is_null(words.type)
        and not reading.options.tokenize
    ):
        raise WordassocError(f"each document should be a list of words, not {words.type}")
    return pa.table(
        {"words": words.cast(pa.list_(pa.string())) if pa.types.is_null(words.type) else words}
    )
