"""CSV, TSV and their kin: a header, perhaps under a title, and then a row a record."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wordassoc.core.arrays import Mask, run_sums, strings
from wordassoc.core.documents import Dropped
from wordassoc.core.fields import Quoting, Records, count_lines, split_records
from wordassoc.core.interning import Coded, Interner, Spans
from wordassoc.errors import WordassocError
from wordassoc.readers.base import BadLine, Frame, Place, Reading, bad_lines
from wordassoc.readers.columns import find_column, no_such_column
from wordassoc.readers.separators import name_of
from wordassoc.readers.table_signs import TABLE_DELIMITERS, is_header
from wordassoc.readers.text import blocks, finished_apart, last_line_end, without_wrong_bytes

_HEADER_SEARCH_ROWS = 30
_MAX_CELL_BYTES = 1 << 20  # a quote that is still open after this much is an ordinary character


@dataclass(frozen=True)
class Layout:
    delimiter: str
    columns: dict[str, int]
    header: list[str]  # without the empty cells that pad it; none in a file with no header
    width: int
    rows_above: int  # of the first data row

    def last_record_end(self, text: bytes) -> int:
        end = last_line_end(text)
        if b'"' not in text:
            return end
        records = split_records(text[:end], self.delimiter, Quoting.MULTILINE)
        if records.open_record < 0 or end - records.position(records.open_record) > _MAX_CELL_BYTES:
            return end
        return last_line_end(text[: records.position(records.open_record) + 1][:-1] + b" ")


@dataclass(frozen=True)
class DelimitedRows:
    text: bytes
    place: Place
    layout: Layout
    rows_above: int = 0

    def frame(self, reading: Reading) -> Frame:
        text, dropped = without_wrong_bytes(self.text, self.place, reading.options.encoding)
        records = split_records(text, self.layout.delimiter, Quoting.MULTILINE)

        def place_of(record: int) -> Place:
            by_row = self.place.unit == "row"
            return self.place + (
                record if by_row else count_lines(text[: records.position(record)])
            )

        def bad_line(record: Any) -> BadLine:
            found = len(records.cells(record))
            cause = f"{found} fields where the table has {self.layout.width}"
            if found > self.layout.width:
                cause += f"; a cell that holds a {name_of(self.layout.delimiter)} needs quotes"
            return BadLine(place_of(record), cause)

        usable, misshapen = self._shapes(records)
        if misshapen.any():
            dropped += bad_lines(map(bad_line, np.flatnonzero(misshapen)), misshapen.sum())
        rows = np.flatnonzero(usable)
        starts = records.offsets[rows]
        columns = {n: Coded.of(records.fields[starts + i]) for n, i in self.layout.columns.items()}

        repeats = self._repeated_headers(columns)
        if repeats.any():
            kept = np.flatnonzero(~repeats)
            rows, columns = rows[kept], {name: column[kept] for name, column in columns.items()}
            dropped += Dropped.of("repeated headers", repeats.sum())
        return Frame(columns, self.place, dropped, lambda row: place_of(int(rows[row])))

    def _shapes(self, records: Records) -> tuple[Mask, Mask]:
        """Which records are rows of the table, and which have the wrong number of fields."""
        widths = np.diff(records.offsets)
        usable = widths == self.layout.width
        misshapen = np.zeros(len(records), np.bool_)
        odd = np.flatnonzero(~usable)
        if len(odd):
            fields = records.fields
            filled = fields.ends > fields.starts
            place_in_row = np.arange(len(fields)) - np.repeat(records.offsets[:-1], widths)
            spilling = run_sums(filled & (place_in_row >= self.layout.width), records.offsets) > 0
            usable = (widths >= self.layout.width) & ~spilling
            misshapen = ~usable & (run_sums(filled, records.offsets) > 0)
            for record in np.flatnonzero(
                misshapen & (fields.data[fields.starts[records.offsets[:-1]]] <= 32)
            ):
                misshapen[record] = bool("".join(records.cells(int(record))).strip(" \t\x1a"))
        usable[: self.rows_above] = misshapen[: self.rows_above] = False
        return usable, misshapen

    def _repeated_headers(self, columns: dict[str, Coded]) -> Mask:
        """Files that were concatenated each bring their own."""
        same = []
        for name, column in columns.items():
            heading = Interner()
            heading.add(Spans.of(strings(self.layout.header[self.layout.columns[name] :][:1])))
            same.append((heading.find(Spans.of(column.values)) == 0)[column.ids])
        repeats: Mask = np.logical_and.reduce(same)
        return repeats


def delimited_chunks(
    read: Callable[[int], bytes], head: bytes, place: Place, reading: Reading
) -> Iterator[DelimitedRows]:
    if head.strip():
        layout = find_layout(head, place, reading)
        above = layout.rows_above
        for text, start in blocks(read, head, place, reading.chunk_bytes, layout.last_record_end):
            for lines, at in finished_apart(text, start, reading, layout.last_record_end):
                yield DelimitedRows(lines, at, layout, above)
                above = 0


def find_layout(head: bytes, place: Place, reading: Reading) -> Layout:
    """The header is the first row that names every wanted column, under any delimiter."""
    sample = b"\n".join(head[: 1 << 16].splitlines()[:100])
    given = reading.separator if reading.options.sep and reading.column("word") else None
    tables = {}
    for delimiter in dict.fromkeys([*filter(None, [given]), *TABLE_DELIMITERS]):
        records = split_records(sample, delimiter, Quoting.MULTILINE)
        tables[delimiter] = [
            records.cells(i) for i in range(min(len(records), _HEADER_SEARCH_ROWS))
        ]
    if all(name.isdecimal() for name in reading.columns):
        return _numbered_layout(tables, place, reading)

    closest: tuple[int, int, list[str], str] = (-1, 0, [], "")
    for number in range(_HEADER_SEARCH_ROWS):
        layouts = []
        for delimiter, rows in tables.items():
            header = _unpadded(rows[number]) if number < len(rows) else []
            found = {name: find_column(name, header, place.name) for name in reading.columns}
            columns = {name: i for name, i in found.items() if i is not None}
            if len(columns) == len(found):
                width = len(header) or 1
                layouts.append(Layout(delimiter, columns, header, width, number + 1))
            elif (len(columns), len(header)) > closest[:2]:
                closest = (len(columns), len(header), header, min(found.keys() - columns.keys()))
        if layouts:
            return _with_padding_columns(max(layouts, key=lambda layout: layout.width), tables)
    if (wrong := without_wrong_bytes(sample, place, reading.options.encoding)[1]).bad_lines:
        raise WordassocError(str(wrong.bad_lines[0]))
    raise no_such_column(closest[3], closest[2], place.name)


def _with_padding_columns(layout: Layout, tables: dict[str, list[list[str]]]) -> Layout:
    """Unnamed columns at the right are part of the table when every row has them."""
    rows = [row for row in tables[layout.delimiter][layout.rows_above - 1 :] if any(row)]
    widths = set(map(len, rows))
    return replace(layout, width=widths.pop()) if len(widths) == 1 and len(rows) > 1 else layout


def _numbered_layout(tables: dict[str, list[list[str]]], place: Place, reading: Reading) -> Layout:
    columns = {name: int(name) - 1 for name in reading.columns}
    if min(columns.values()) < 0:
        raise WordassocError("columns are numbered from 1")
    fitting = {}
    for delimiter, rows in tables.items():
        widths = Counter(len(row) for row in rows if "".join(row).strip())
        (width, count), *_ = [*widths.most_common(1), (0, 0)]
        if width > max(columns.values()) and count * 2 > widths.total():
            fitting[delimiter] = width
    splitting = [d for d, width in fitting.items() if width > 1] or list(fitting)[:1]
    if reading.options.sep and len(splitting) > 1:
        splitting = [
            d for d in splitting if (d == reading.separator) == bool(reading.column("word"))
        ]
    if not splitting:
        raise WordassocError(f"{place.name} has no column {max(columns.values()) + 1}")
    if len(splitting) > 1 and splitting[0] != "\t":
        names = " and ".join(map(name_of, splitting))
        raise WordassocError(f"{place.name}: both {names} could separate columns; give --sep")
    delimiter = splitting[0]
    first = tables[delimiter][0]
    header = first if len(first) > 1 and is_header(first) else []
    return Layout(delimiter, columns, header, fitting[delimiter], int(bool(header)))


def _unpadded(row: list[str]) -> list[str]:
    return row[: max((i + 1 for i, cell in enumerate(row) if cell.strip()), default=0)]
