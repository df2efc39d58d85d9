"""Cutting text into records and fields. Word lists, tables and delimited cells all come here."""

from enum import IntEnum

import numpy as np
import pyarrow as pa

from wordassoc.frozen import frozen
from wordassoc.kernels.arrays import Bytes, Int64s, count_byte
from wordassoc.kernels.copying import PADDING
from wordassoc.kernels.jit import Kernel, Out
from wordassoc.kernels.spans import Spans

_TAB, _LF, _CR, _SPACE, _QUOTE, _BACKSLASH = b'\t\n\r "\\'
_SAW_CR, _SAW_QUOTE, _SAW_EF = 1, 2, 4  # a byte order mark starts with EF
_EACH_BYTE = 0x0101010101010101
_LOW_BITS = 0x7F * _EACH_BYTE
# For each byte, nine numbers: how many of its bits are set, and which.
_BITS_OF_BYTES = np.array(
    [
        [byte.bit_count(), *sorted(range(8), key=lambda bit: not byte >> bit & 1)]
        for byte in range(256)
    ],
    np.int64,
).ravel()


class Quoting(IntEnum):
    """How far a quoted field may reach. A quote that closes none is an ordinary character."""

    NONE = 0
    LINE = 1
    MULTILINE = 2


@frozen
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

    stops, seen = _stops_in(data, size, int(mark[0]))
    reach = int(quoting) if seen & _SAW_QUOTE else 0
    has_byte_order_mark = seen & _SAW_EF and b"\xef\xbb\xbf" in text
    if not (reach or seen & _SAW_CR or len(mark) > 1 or has_byte_order_mark):
        starts, offsets = np.empty((2, len(stops) + 1), np.int64)  # of which much is never touched
        count, _ = _split_plainly.sized(len(stops))(data, stops, starts, offsets)
        return Records(Spans(data, starts[:-1], stops), offsets[: count + 1].copy(), -1)

    stopped_by = data.take(stops)
    offsets = np.zeros(np.count_nonzero((stopped_by == _LF) | (stopped_by == _CR)) + 1, np.int64)
    starts, ends = np.empty_like(stops), np.empty_like(stops)
    count, open_record = _split.sized(len(stops) * 4 + size * bool(reach) // 2)(
        data, size, stops, mark, reach, int(backslash), starts, ends, offsets
    )
    fields = Spans(data, starts, ends)[: offsets[count]]
    return Records(fields, offsets[: count + 1], open_record)


def _stops_in(data: Bytes, size: int, separator: int) -> tuple[Int64s, int]:
    """Where line ends are, and that byte; and what else was seen. Padding is none of them."""
    bits = np.empty(-(-size // 8), np.uint8)
    eights = data[: 8 * len(bits)].view(np.int64)
    count, seen = _mark_stops.sized(2 * len(bits))(eights, separator, bits)
    stops = np.empty(count + 8, np.int64)
    _list_set_bits.sized(len(bits))(bits, _BITS_OF_BYTES, stops)
    return stops[:count], int(seen)


def joined_lines(lines: pa.Array) -> bytes:
    return Spans.of(lines).lines()


def count_lines(text: bytes) -> int:
    """The number of line ends."""
    lines = count_byte(np.frombuffer(text, np.uint8), _LF)
    return lines + text.count(b"\r") - text.count(b"\r\n") if b"\r" in text else lines


def _other_than(byte: int, eight: np.int64) -> np.int64:
    """Of eight bytes, those that differ get their highest bit set."""
    differences = eight ^ np.int64(byte) * _EACH_BYTE
    return differences | (differences & _LOW_BITS) + _LOW_BITS


@Kernel
def _mark_stops(eights: Int64s, separator: int, bits: Out[Bytes]) -> tuple[int, int]:
    """A bit for each byte; how many are set; and what was seen. Eight bytes are one number."""
    count, no_return, no_quote, no_ef = 0, np.int64(-1), np.int64(-1), np.int64(-1)
    for i in range(len(bits)):
        eight = eights[i]
        no_return &= _other_than(_CR, eight)
        no_quote &= _other_than(_QUOTE, eight)
        no_ef &= _other_than(0xEF, eight)
        others = _other_than(separator, eight) & _other_than(_LF, eight) & _other_than(_CR, eight)
        ones = ~others >> 7 & _EACH_BYTE
        # Each product brings all eight to the top byte: side by side, and then added up.
        bits[i] = ones * 0x0102040810204080 >> 56 & 0xFF
        count += int(ones * _EACH_BYTE >> 56)
    seen = _SAW_CR * (no_return | _LOW_BITS != -1) | _SAW_QUOTE * (no_quote | _LOW_BITS != -1)
    return count, int(seen | _SAW_EF * (no_ef | _LOW_BITS != -1))


@Kernel
def _list_set_bits(bits: Bytes, table: Int64s, places: Out[Int64s]) -> None:
    """Writing too many, which the next byte overwrites, spares a branch."""
    count = np.uint64(0)
    for i in range(len(bits)):
        row = np.uint64(9) * np.uint64(bits[i])
        for bit in range(3):
            places[count + np.uint64(bit)] = 8 * i + table[row + np.uint64(bit + 1)]
        if table[row] > 3:
            for bit in range(3, 8):
                places[count + np.uint64(bit)] = 8 * i + table[row + np.uint64(bit + 1)]
        count += np.uint64(table[row])


@Kernel
def _split_plainly(
    data: Bytes, stops: Int64s, starts: Out[Int64s], offsets: Out[Int64s]
) -> tuple[int, int]:
    """Each stop ends one field, and the next starts after it."""
    starts[0] = offsets[0] = records = 0
    for field in range(len(stops)):
        starts[field + 1], offsets[np.uint64(records + 1)] = stops[field] + 1, field + 1
        records += int(data[np.uint64(stops[field])] == _LF)
    return records, 0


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
