"""Cutting text into records and fields. Word lists, tables and delimited cells all come here."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa

from wordassoc.kernels.arrays import Bytes, Int64s
from wordassoc.kernels.interning import PADDING, Spans
from wordassoc.kernels.jit import Kernel, Out

_TAB, _LF, _CR, _SPACE, _QUOTE, _BACKSLASH = b'\t\n\r "\\'


class Quoting(IntEnum):
    """How far a quoted field may reach. A quote that closes none is an ordinary character."""

    NONE = 0
    LINE = 1
    MULTILINE = 2


@dataclass(frozen=True)
class Records:
    fields: Spans
    offsets: Int64s  # record i holds fields offsets[i] to offsets[i + 1]
    open_record: int  # the first record with a quote that more text might close, or -1

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def position(self, record: int) -> int:
        """A byte of the record's first line."""
        return int(self.fields.starts[self.offsets[record]])

    def cells(self, record: int) -> list[str]:
        spans = self.fields[self.offsets[record] : self.offsets[record + 1]]
        return [
            spans.data[start:end].tobytes().decode(errors="replace")
            for start, end in zip(spans.starts, spans.ends, strict=True)
        ]


def split_records(
    text: bytes, separator: str, quoting: Quoting, *, backslash: bool = False
) -> Records:
    """Lines end at LF, CRLF or CR, and a byte order mark at the start of any is passed over.

    In a quoted field a quote is doubled or, with `backslash`, may follow one of those.
    """
    mark = np.frombuffer(separator.encode(), np.uint8)
    size = len(text) + (not text.endswith((b"\n", b"\r")) and bool(text))
    data = np.empty(size + PADDING + len(mark), np.uint8)
    data[: len(text)] = np.frombuffer(text, np.uint8)
    data[len(text) :] = 0
    data[len(text) : size] = _LF

    breaks = data[:size] == _LF
    if b"\r" in text:
        breaks |= data[:size] == _CR
    offsets = np.zeros(np.count_nonzero(breaks) + 1, np.int64)
    breaks |= data[:size] == mark[0]
    stops = np.flatnonzero(breaks)
    starts, ends = np.empty_like(stops), np.empty_like(stops)
    reach = int(quoting) if b'"' in text else 0
    count, open_record = _split.sized(len(stops) * 4 + size * bool(reach) // 2)(
        data, size, stops, mark, reach, int(backslash), starts, ends, offsets
    )
    fields = Spans(data, starts, ends)[: offsets[count]]
    return Records(fields, offsets[: count + 1], open_record)


def joined_lines(lines: pa.Array) -> bytes:
    return Spans.of(lines).lines()


def count_lines(text: bytes) -> int:
    """The number of line ends."""
    lines = int(np.count_nonzero(np.frombuffer(text, np.uint8) == _LF))
    return lines + text.count(b"\r") - text.count(b"\r\n") if b"\r" in text else lines


@Kernel
def _split(  # noqa: C901, PLR0912, PLR0915
    data: Out[Bytes],
    size: int,
    stops: Int64s,
    separator: Bytes,
    reach: int,
    backslash: int,
    starts: Out[Int64s],
    ends: Out[Int64s],
    offsets: Out[Int64s],
) -> tuple[int, int]:
    """`stops` are the places where a field may end. Escaped quotes are undone in place."""

    def is_line_end(at: int) -> bool:
        return bool(data[at] == _LF or data[at] == _CR)

    def is_separator(at: int) -> bool:
        same = 0
        while same < len(separator) and data[at + same] == separator[same]:
            same += 1
        return same == len(separator)

    def is_escape(at: int) -> bool:
        if backslash and data[at] == _BACKSLASH:
            return bool(data[at + 1] == _QUOTE or data[at + 1] == _BACKSLASH)
        return bool(data[at] == _QUOTE and data[at + 1] == _QUOTE)

    def after_spaces(at: int) -> int:
        while data[at] == _SPACE and separator[0] != _SPACE:
            at += 1
        return at

    at = next_stop = fields = records = 0
    open_record = -1
    while at < size:
        while data[at] == 0xEF and data[at + 1] == 0xBB and data[at + 2] == 0xBF:
            at += 3
        while True:
            start, end = at, -1
            if reach and data[after_spaces(at)] == _QUOTE:
                first = close = after_spaces(at) + 1
                broken = tabbed = False
                while close < size and (data[close] != _QUOTE or is_escape(close)):
                    broken |= is_line_end(close)
                    tabbed |= data[close] == _TAB
                    # Most TSV is unquoted: two stray quotes must not swallow the rows between.
                    if broken and (reach == 1 or (tabbed and separator[0] == _TAB)):
                        break
                    close += 1 + is_escape(close)
                if close >= size:
                    open_record = records if open_record < 0 else open_record
                elif data[close] == _QUOTE:
                    after = after_spaces(close + 1)
                    if is_line_end(after) or is_separator(after):
                        start = end = first
                        while first < close:
                            first += is_escape(first)
                            data[end] = data[first]
                            first += 1
                            end += 1
                        at = after
            while True:
                stop = int(stops[next_stop])
                next_stop += 1
                if stop >= at and (len(separator) == 1 or is_line_end(stop) or is_separator(stop)):
                    break
            starts[fields], ends[fields] = start, stop if end < 0 else end
            fields += 1
            if is_line_end(stop):
                break
            at = stop + len(separator)
        at = stop + 2 if data[stop] == _CR and data[stop + 1] == _LF else stop + 1
        records += 1
        offsets[records] = fields
    return records, open_record
