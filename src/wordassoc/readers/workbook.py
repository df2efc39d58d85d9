"""Excel workbooks. A sheet is written out as CSV in memory, and read like any other table."""

import csv
import io
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, BinaryIO

import pyarrow as pa

from wordassoc.errors import WordassocError, missing_extra, unknown
from wordassoc.readers.base import Chunk, Place, Reading
from wordassoc.readers.columns import TableChunk, column_of
from wordassoc.readers.delimited import DelimitedRows, find_layout
from wordassoc.readers.table_signs import refuse_table
from wordassoc.readers.text import head_lines
from wordassoc.readers.wordlists import WordLines


def workbook_chunks(file: BinaryIO, origin: Place, reading: Reading) -> Iterator[Chunk]:
    name, chunks, refusals = origin.name, {}, []
    for title, rows in _sheets(file, name, reading.options.sheet):
        try:
            chunks[title] = _chunk(
                rows, replace(origin, name=f"{name} [{title}]", unit="row"), reading
            )
        except WordassocError as error:
            refusals.append(error)
    if len(chunks) > 1:
        raise WordassocError(f"{name}: choose a sheet with --sheet: {', '.join(chunks)}")
    if refusals and not (chunks and reading.columns):
        raise refusals[0]
    yield from chunks.values()


def _chunk(rows: list[list[str]], place: Place, reading: Reading) -> Chunk:
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_ALL).writerows(rows if reading.columns else rows[:200])
    text = out.getvalue().encode()
    if reading.columns:
        layout = find_layout(text, place, reading)
        return DelimitedRows(text, place, replace(layout, width=len(rows[0])), layout.rows_above)
    if not reading.options.word_lists:
        refuse_table(head_lines(text), place.name, is_text=bool(reading.options.tokenize))
    if max(sum(map(bool, row)) for row in rows) == 1:
        return WordLines(
            "\n".join(" ".join("".join(row).splitlines()) for row in rows).encode(), place
        )
    return TableChunk(pa.table({"words": column_of(rows)}), place)


def _sheets(file: BinaryIO, name: str, wanted: str | None) -> Iterator[tuple[str, list[list[str]]]]:
    try:
        from python_calamine import CalamineError, CalamineWorkbook
    except ImportError:
        raise missing_extra(f"reading {name}", "xlsx") from None
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.read()))
        titles = [t for t in book.sheet_names if not wanted or t.casefold() == wanted.casefold()]
        if wanted and not titles:
            raise unknown(f"sheet of {name},", wanted, book.sheet_names)
        for title in titles:
            sheet = book.get_sheet_by_name(title, load_merged_cells=True)
            rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
            for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
                for row in rows[top + 1 : bottom + 1]:  # as an order's id beside all of its items
                    row[column : column + 1] = rows[top][column : column + 1]
            if any(map(any, rows)):
                yield title, rows
    except CalamineError as error:
        raise WordassocError(
            f"{name} is not a workbook that can be read ({error}); if it is an archive, unpack it"
        ) from None


def _text(cell: Any) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
