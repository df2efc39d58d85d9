"""Numbering strings: equal bytes get equal ids, without a Python object for any of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wordassoc.errors import WordassocError
from wordassoc.kernels.arrays import (
    Bytes,
    Indices,
    Int32s,
    Int64s,
    Mask,
    bytes_of,
    offsets_of,
    ranges,
    strings_from,
    to_numpy,
)
from wordassoc.kernels.copying import PADDING, take_strings, windows_of
from wordassoc.kernels.jit import Kernel, Out, Windows, prefetch
from wordassoc.kernels.sorting import by_group

MAX_STRINGS = 2**31 - 1
_MIX = -0x61C8864680B583EB  # 2^64 over the golden ratio
_SHORT = 11  # a string of up to so many bytes is its own key
_LONG = 13 << 24  # keys' tails from this up are of longer strings
_BATCH = 1 << 16


@dataclass(frozen=True)
class Spans:
    """Strings that lie in one padded buffer."""

    data: Bytes
    starts: Int64s
    ends: Int64s

    @staticmethod
    def of(values: pa.Array) -> "Spans":
        return Spans.between(*bytes_of(values))

    @staticmethod
    def between(data: Bytes, offsets: Int64s) -> "Spans":
        return Spans(np.concatenate([data, np.zeros(PADDING, np.uint8)]), offsets[:-1], offsets[1:])

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: slice | Indices) -> "Spans":
        return Spans(self.data, self.starts[chosen], self.ends[chosen])

    def copy(self) -> "Spans":
        """Kernels need this of a slice with a step."""
        return Spans(self.data, self.starts.copy(), self.ends.copy())

    def text(self) -> pa.Array:
        return strings_from(*self._copied(gap=0))

    def lines(self) -> bytes:
        """Each string, and then a line end."""
        return self._copied(gap=1)[0].tobytes()

    def equal(self, text: str) -> Mask:
        wanted = text.encode()
        rows = np.flatnonzero(self.ends - self.starts == len(wanted))
        for at, byte in enumerate(wanted):
            rows = rows[self.data[self.starts[rows] + at] == byte]
        found = np.zeros(len(self), np.bool_)
        found[rows] = True
        return found

    def _copied(self, gap: int) -> tuple[Bytes, Int64s]:
        offsets = offsets_of(self.ends - self.starts + gap)
        copy = np.empty(offsets[-1] + PADDING, np.uint8)
        _copy.sized(self.steps())(windows_of(self.data), self.starts, offsets, windows_of(copy))
        if gap:
            copy[offsets[1:] - 1] = ord("\n")
        return copy[: offsets[-1]], offsets

    def steps(self) -> int:
        return 4 * len(self) + (abs(int(self.ends[-1] - self.starts[0])) // 8 if len(self) else 0)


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


@dataclass(frozen=True)
class Coded:
    """A column of strings, as its distinct values and an id for each entry."""

    values: pa.Array
    ids: Int32s
    may_repeat: bool = False  # then equal entries have equal ids only once it is `merged`

    @staticmethod
    def unmerged(entries: pa.Array) -> "Coded":
        return Coded(entries, np.arange(len(entries), dtype=np.int32), may_repeat=True)

    @staticmethod
    def of(spans: Spans, *, mostly_distinct: bool = False) -> "Coded":
        table = Interner(len(spans) if mostly_distinct else len(spans) // 32)
        ids = table.add(spans)
        return Coded(table.values(), ids)

    @staticmethod
    def concat(columns: Sequence["Coded"]) -> "Coded":
        if all(column.values is columns[0].values for column in columns):
            return replace(columns[0], ids=np.concatenate([c.ids for c in columns]))
        columns = [c.compacted() if len(c.values) > len(c.ids) else c for c in columns]
        sizes = [len(column.values) for column in columns]
        table = Interner(sum(sizes) // 8 if columns[0].may_repeat else max(sizes))
        ids = [table.add(Spans.of(column.values)).take(column.ids) for column in columns]
        return Coded(table.values(), np.concatenate(ids))

    def __len__(self) -> int:
        return len(self.ids)

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, chosen: Indices) -> "Coded":
        return Coded(self.values, self.ids.take(chosen), self.may_repeat)

    def merged(self) -> "Coded":
        return self.respelled(self.values) if self.may_repeat else self

    def text(self) -> pa.Array:
        return take_strings(self.values, self.ids)

    def dealt(self, count: int) -> tuple[Int32s, Int32s, list[pa.Array]]:
        """Values go to buckets by their hashes. Returns each entry's bucket, its id there, and
        each bucket's values.
        """
        buckets = buckets_of(self.values, count)
        order, bounds = by_group(buckets, count)
        new_ids = np.empty(len(order), np.int32)
        new_ids[order] = np.arange(len(order)) - np.repeat(bounds[:-1], np.diff(bounds))
        values = [take_strings(self.values, order[start:end]) for start, end in ranges(bounds)]
        return buckets.take(self.ids), new_ids.take(self.ids), values

    def respelled(self, values: pa.Array) -> "Coded":
        """The column with each distinct value replaced; those that become equal share an id."""
        merged = Coded.of(Spans.of(values), mostly_distinct=True)
        return Coded(merged.values, merged.ids[self.ids])

    def compacted(self) -> "Coded":
        """The column without the values that no entry uses."""
        new_ids, ids = np.zeros(len(self.values), np.int32), np.empty_like(self.ids)
        used = np.empty(min(len(new_ids), len(ids)) + 1, np.int32)
        size, _ = _number_anew.sized(len(ids))(self.ids, new_ids, used, ids)
        if size == len(self.values):
            return self
        return Coded(take_strings(self.values, used[:size]), ids, self.may_repeat)

    def blanks(self) -> Mask:
        """Which entries are the empty string."""
        is_blank = np.diff(bytes_of(self.values)[1]) == 0
        return is_blank.take(self.ids) if is_blank.any() else np.zeros(len(self), np.bool_)


def code_point_order(values: pa.Array) -> Int64s:
    """Sorting by the first eight bytes first leaves Arrow's string sort little to do."""
    spans = Spans.of(values)
    unused = (64 - 8 * np.clip(spans.ends - spans.starts, 1, 8)).astype(np.uint64)
    rough = np.argsort(
        windows_of(spans.data)[spans.starts].view(np.uint64).byteswap() >> unused << unused
    )
    return rough[to_numpy(pc.sort_indices(take_strings(values, rough)))]


def code_point_ranks(values: pa.Array) -> Int32s:
    """Each value's place in that order."""
    ranks = np.empty(len(values), np.int32)
    ranks[code_point_order(values)] = np.arange(len(values))
    return ranks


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
def _number_anew(
    ids: Int32s, new_ids: Out[Int32s], used: Out[Int32s], result: Out[Int32s]
) -> tuple[int, int]:
    """In order of arrival. `new_ids` holds each plus 1, so that 0 means not yet seen."""
    size = 0
    for i in range(len(ids)):
        prefetch(new_ids, ids[min(i + 16, len(ids) - 1)])
        old = np.uint32(ids[i])
        used[size] = old
        is_new = int(new_ids[old] == 0)
        size += is_new
        new_ids[old] += is_new * size
        result[i] = new_ids[old] - 1
    return size, 0


@Kernel
def _copy(text: Windows, starts: Int64s, offsets: Int64s, copy: Out[Windows]) -> None:
    """Eight bytes at a time. What is copied past a string's end, the next one overwrites."""
    for i in range(len(starts)):
        for at in range(0, offsets[i + 1] - offsets[i], 8):
            copy[offsets[i] + at] = text[starts[i] + at]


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
