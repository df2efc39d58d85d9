"""Numbering strings: equal bytes get equal ids, without a Python object for any of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordassoc.errors import WordassocError
from wordassoc.kernels.arrays import (
    Int32s,
    Int64s,
    strings_from,
)
from wordassoc.kernels.copying import PADDING, windows_of
from wordassoc.kernels.jit import Kernel, Out, Windows, prefetch
from wordassoc.kernels.spans import Spans

MAX_STRINGS = 2**31 - 1
_MIX = -0x61C8864680B583EB  # 2^64 over the golden ratio
_SHORT = 11  # a string of up to so many bytes is its own key
_LONG = 13 << 24  # keys' tails from this up are of longer strings
_BATCH = 1 << 16


@dataclass(frozen=True)
class _Keys:
    """Twelve bytes for each string: its own and its length or, if it is long, a hash of it."""

    heads: Int64s
    tails: Int32s
    text_bytes: int
    long_strings: int

    @staticmethod
    def of(spans: Spans) -> "_Keys":
        heads, tails = np.empty(len(spans), np.int64), np.empty(len(spans), np.int32)
        totals = _make_keys.sized(spans.steps())(
            windows_of(spans.data), spans.starts, spans.ends, heads, tails
        )
        return _Keys(heads, tails, *totals)


class Interner:
    """A growing table of distinct strings, numbered in order of arrival."""

    def __init__(self, expected: int = 0) -> None:
        self.size = 0
        # Open addressing. A slot is two numbers: a key's head, and its tail above the id.
        self._slots = np.zeros(4 << max(expected.bit_length(), 9), np.int64)
        self._heap = np.zeros(PADDING, np.uint8)
        self._offsets = np.zeros(self._room + 1, np.int64)

    def add(self, spans: Spans) -> Int32s:
        ids = np.empty(len(spans), np.int32)
        done, before = 0, self.size
        while done < len(spans):
            batch = spans[done : done + _BATCH]
            keys = _Keys.of(batch)
            needed = self._offsets[self.size] + keys.text_bytes + 2 * PADDING
            if needed > len(self._heap):
                self._heap = _enlarged(self._heap[: self._offsets[self.size]], 2 * needed)
            done += self._look_up(batch, keys, ids[done:], room=self._room)
            if self.size == self._room:
                added = self.size - before
                # A vocabulary grows more slowly than its text does.
                self._grow(self.size + int(added * ((len(spans) / done) ** 0.7 - 1)))
        return ids

    def find(self, spans: Spans) -> Int32s:
        """Each string's id, or -1."""
        ids = np.empty(len(spans), np.int32)
        self._look_up(spans, _Keys.of(spans), ids, room=-1)
        return ids

    def values(self) -> pa.Array:
        offsets = self._offsets[: self.size + 1].copy()
        return strings_from(self._heap[: offsets[-1]].copy(), offsets)

    def frozen(self) -> "Interner":
        """Without its room to grow: for `find` and `view` only."""
        self._offsets = self._offsets[: self.size + 1].copy()
        self._heap = self._heap[: self._offsets[-1] + PADDING].copy()
        return self

    def view(self) -> pa.Array:
        return strings_from(self._heap, self._offsets[: self.size + 1])

    @property
    def nbytes(self) -> int:
        return self._slots.nbytes + self._offsets.nbytes + int(self._offsets[self.size])

    @property
    def _room(self) -> int:
        return min(len(self._slots) // 4, MAX_STRINGS)

    def _grow(self, expected: int) -> None:
        if self.size == MAX_STRINGS:
            raise WordassocError(f"over {MAX_STRINGS:,} distinct values: split the input")
        old = self._slots
        self._slots = np.zeros(4 << expected.bit_length(), np.int64)
        self._offsets = _enlarged(self._offsets, self._room + 1)
        _move_slots.sized(len(old))(old, self._shift, self._slots)

    @property
    def _shift(self) -> int:
        """Leaves as many of a hash's top bits as number the slots."""
        return 66 - len(self._slots).bit_length()

    def _look_up(self, spans: Spans, keys: _Keys, ids: Int32s, *, room: int) -> int:
        done, size = _probe.sized(spans.steps())(
            keys.heads, keys.tails, int(8 * keys.long_strings > len(spans)),
            windows_of(spans.data), spans.starts, spans.ends, self._slots, self._shift,
            windows_of(self._heap), self._offsets, self.size, room, ids,
        )  # fmt: skip
        self.size = int(size)
        return int(done)


def hashes(values: pa.Array) -> Int64s:
    """A well-mixed hash of each string. Stores hold sums of them, so it must never change."""
    keys = _Keys.of(Spans.of(values))
    return scrambled(scrambled(keys.heads) + keys.tails)


def buckets_of(values: pa.Array, count: int) -> Int32s:
    """One of `count` for each string, by a hash that is unrelated to its slot's."""
    keys, buckets = _Keys.of(Spans.of(values)), np.empty(len(values), np.int32)
    _choose_buckets.sized(len(values))(keys.heads, keys.tails, count, buckets)
    return buckets


def scrambled(numbers: Int64s) -> Int64s:
    for _ in range(2):
        numbers = numbers * _MIX
        numbers ^= numbers >> 32 & 0xFFFFFFFF
    return numbers


def _enlarged(array: NDArray[Any], size: int) -> NDArray[Any]:
    larger = np.zeros(size, array.dtype)
    larger[: len(array)] = array
    return larger


@Kernel
def _make_keys(
    text: Windows, starts: Int64s, ends: Int64s, heads: Out[Int64s], tails: Out[Int32s]
) -> tuple[int, int]:
    """Returns the bytes of all the strings, and how many are long."""
    text_bytes = long_strings = 0
    for i in range(len(heads)):
        prefetch(text, starts[min(i + 16, len(heads) - 1)])
        start = starts[i]
        length = ends[i] - start
        text_bytes += length
        if length <= _SHORT:
            first = min(length, 8)
            # In two steps, since a shift by 64 is undefined.
            heads[i] = text[np.uint64(start)] & ~(np.int64(-1) << 4 * first << 4 * first)
            rest = text[np.uint64(start + first)] & ~(np.int64(-1) << 8 * (length - first))
            tails[i] = rest | (length + 1) << 24
        else:
            key = length
            for at in range(start, start + length - 8, 8):
                key = (key ^ text[np.uint64(at)]) * _MIX
                key ^= key >> 32 & 0xFFFFFFFF
            heads[i] = key * _MIX ^ text[np.uint64(start + length - 8)]
            tails[i] = _LONG | length & 0xFFFFFF
            long_strings += 1
    return text_bytes, long_strings


@Kernel
def _choose_buckets(heads: Int64s, tails: Int32s, count: int, buckets: Out[Int32s]) -> None:
    for i in range(len(heads)):
        mixed = heads[i] * _MIX + tails[i]
        buckets[i] = ((mixed ^ mixed >> 32) * _MIX >> 33 & MAX_STRINGS) * count >> 31


@Kernel
def _move_slots(old: Int64s, shift: int, slots: Out[Int64s]) -> None:
    """They keep their order, so both tables are gone through from end to end."""
    mask = len(slots) // 2 - 1
    for at in range(0, len(old), 2):
        head, tail = old[at], old[at + 1] >> 32
        if tail:
            slot = ((head ^ head >> 29) + (tail << 35)) * _MIX >> shift & mask
            while slots[2 * slot + 1]:
                slot = slot + 1 & mask
            slots[2 * slot], slots[2 * slot + 1] = head, old[at + 1]


@Kernel
def _probe(  # noqa: C901, PLR0912
    heads: Int64s,
    tails: Int32s,
    has_many_long: int,
    text: Windows,
    starts: Int64s,
    ends: Int64s,
    slots: Out[Int64s],
    shift: int,
    heap: Out[Windows],
    offsets: Out[Int64s],
    size: int,
    room: int,
    ids: Out[Int32s],
) -> tuple[int, int]:
    """Find each string, adding new ones until the table holds `room` (never, if that is -1)."""
    mask, final = len(slots) // 2 - 1, len(heads) - 1

    def home(i: int) -> int:
        head, tail = heads[np.uint64(min(i, final))], np.int64(tails[np.uint64(min(i, final))])
        return int(((head ^ head >> 29) + (tail << 35)) * _MIX >> shift & mask)

    def tail_in(slot: int) -> int:
        return int(slots[np.uint64(2 * slot + 1)] >> 32)

    def id_in(slot: int) -> np.uint64:
        return np.uint64(slots[np.uint64(2 * slot + 1)] & 0xFFFFFFFF)

    for i in range(len(heads)):
        # A long string misses the cache three times in turn, so each step starts well ahead.
        prefetch(slots, 2 * home(i + 32))
        if has_many_long:
            prefetch(offsets, np.int64(id_in(home(i + 16))))
            prefetch(heap, offsets[id_in(home(i + 8))])
        head, tail, slot = heads[i], np.int64(tails[i]), home(i)
        while tail_in(slot):
            if (slots[np.uint64(2 * slot)] ^ head) | (tail_in(slot) ^ tail) == 0:
                if tail < _LONG:
                    break
                start, held = starts[i], offsets[id_in(slot)]
                last = ends[i] - start - 8
                if offsets[id_in(slot) + np.uint64(1)] - held - 8 == last:
                    differing = text[start + last] ^ heap[held + last]
                    for at in range(0, last, 8):
                        differing |= text[start + at] ^ heap[held + at]
                    if differing == 0:
                        break
            slot = slot + 1 & mask
        if tail_in(slot):
            ids[i] = id_in(slot)
        elif room < 0:
            ids[i] = -1
        else:
            start, held, length = starts[i], offsets[size], ends[i] - starts[i]
            heap[held], heap[held + 8] = text[start], text[start + min(length, 8)]
            for at in range(16, length, 8):
                heap[held + at] = text[start + at]
            offsets[size + 1] = held + length
            slots[2 * slot], slots[2 * slot + 1] = head, tail << 32 | size
            ids[i] = size
            size += 1
            if size == room:
                return i + 1, size
    return len(heads), size
