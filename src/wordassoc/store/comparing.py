"""Comparing the rows of parts whose times overlap, on threads or executors.

Rows that every part has equally often make one *lot*. There are few lots however many rows there
are, so the driver can decide what becomes of each, and `relabelled` then carries that out.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from wordassoc.core.documents import Documents
from wordassoc.core.grouping import starts_of
from wordassoc.core.periods import start_of
from wordassoc.frozen import frozen
from wordassoc.kernels.arrays import Int64s, Mask, offsets_of, run_positions
from wordassoc.kernels.interning import scrambled
from wordassoc.store.fingerprints import fingerprints, unordered_fingerprints
from wordassoc.store.spans import TimeSpans

DISCARD = 0  # as a part: the row is not written
# By lot and part, where each row's copies go: (how many, to which part), in turn.
Moves = Mapping[tuple[int, int], Sequence[tuple[int, int]]]
_ALL = 2**62


@frozen
class Comparison:
    unit: str
    parts: Sequence[int] = ()  # those to compare
    cuts: Sequence[int] = ()  # times that no lot may straddle
    # Periods with rows that lack times or order. There, all rows are compared without them.
    blurred: Sequence[int] = ()
    weights_are_copies: bool = False  # there, since format 1 folded equal rows under a weight

    def marks(self, rows: Documents) -> tuple[Int64s, Int64s, Int64s]:
        """Each row's time, its fingerprint, and how many rows it stands for."""
        assert rows.times is not None
        assert rows.periods is not None
        times, marks, copies = rows.times, fingerprints(rows), np.ones(len(rows), np.int64)
        blurred = np.isin(rows.periods, self.blurred)
        if blurred.any():
            times = np.where(blurred, start_of(rows.periods, self.unit), times)
            if self.weights_are_copies:
                copies = np.where(blurred, rows.weights_or_ones(), 1)
                rows = replace(rows, weights=None)
            marks = np.where(blurred, unordered_fingerprints(replace(rows, times=times)), marks)
        return times, marks, copies

    def lots(self, bucket: Documents) -> TimeSpans:
        """Keyed by lot, part and the copies that the part has of each of the lot's rows."""
        if not len(bucket):
            return TimeSpans.total([], width=3)
        found = self._sorted(bucket)
        leading = found.before == 0
        keys = [column[leading] for column in (found.lot, found.part, found.copies_in_part)]
        rows = np.where(found.is_shared[leading], 1, keys[2])
        keys[2] = np.where(found.is_shared[leading], keys[2], 1)
        order = np.argsort(scrambled(keys[0]) + keys[1])
        return TimeSpans.of([k[order] for k in keys], found.time[leading][order], rows[order])

    def relabelled(self, moves: Moves, renames: Mapping[int, int], bucket: Documents) -> Documents:
        """The rows in their new parts. Where `moves` is silent, `renames` gives a part's."""
        if bucket.origins is None:  # it is empty
            return bucket
        old, which = np.unique(bucket.origins, return_inverse=True)
        parts = np.array([renames.get(part, part) for part in old.tolist()], np.int64)[which]
        rows, weights = np.arange(len(bucket)), bucket.weights_or_ones()
        if moves:
            found = self._sorted(bucket)
            moved, targets, copies = _moved(found, moves)
            is_divided = copies < found.copies[moved]
            stays = np.ones(len(bucket), np.bool_)
            stays[found.row[moved]] = False
            rows = np.append(rows[stays], found.row[moved])
            parts = np.append(parts[stays], targets)
            weights = np.append(
                weights[stays], np.where(is_divided, copies, weights[found.row[moved]])
            )
        kept = parts != DISCARD
        stored = weights[kept] if (weights != 1).any() else None
        return replace(bucket.take(rows[kept]), origins=parts[kept], weights=stored)

    def _sorted(self, bucket: Documents) -> "_SortedRows":
        assert bucket.origins is not None
        row = np.flatnonzero(np.isin(bucket.origins, self.parts))
        time, mark, copies = self.marks(bucket if len(row) == len(bucket) else bucket.take(row))
        order = np.lexsort((bucket.origins[row], mark))
        row, time, mark, copies = row[order], time[order], mark[order], copies[order]
        part = bucket.origins[row]

        kinds, holdings = starts_of(len(row), mark), starts_of(len(row), mark, part)
        reached, sizes = offsets_of(copies), np.diff(holdings, append=len(row))
        held = np.diff(reached[holdings], append=reached[-1])
        bounds = np.append(np.searchsorted(holdings, kinds), len(holdings))
        is_shared = np.diff(bounds) > 1
        counted = np.where(np.repeat(is_shared, np.diff(bounds)), held, 0)
        lot = np.diff(offsets_of(scrambled(scrambled(part[holdings]) + counted))[bounds])
        lot += np.searchsorted(self.cuts, time[kinds], side="right")
        per_kind = np.diff(kinds, append=len(row))
        return _SortedRows(
            row,
            part,
            time,
            copies,
            before=reached[:-1] - np.repeat(reached[holdings], sizes),
            copies_in_part=np.repeat(held, sizes),
            lot=np.repeat(lot, per_kind),
            is_shared=np.repeat(is_shared, per_kind),
        )


@frozen
class _SortedRows:
    """A bucket's compared rows, with equal ones together and then by part."""

    row: Int64s  # in the bucket
    part: Int64s
    time: Int64s
    copies: Int64s  # that this row stands for
    before: Int64s  # copies of it that come earlier in its part
    copies_in_part: Int64s
    lot: Int64s
    is_shared: Mask  # with another part


def _moved(found: _SortedRows, moves: Moves) -> tuple[Int64s, Int64s, Int64s]:
    """Which of the rows go to which part, and with how many of their copies."""
    keys = scrambled(found.lot) + found.part
    _, examples, which = np.unique(keys, return_index=True, return_inverse=True)
    named = zip(found.lot[examples].tolist(), found.part[examples].tolist(), strict=True)
    stretches = [list(_stretches(moves.get(key, ()))) for key in named]
    counts = np.array(list(map(len, stretches)), np.int64)
    table = np.array([each for some in stretches for each in some], np.int64).reshape(-1, 3)

    rows = np.repeat(np.arange(len(keys)), counts[which])
    start, end, target = table[run_positions(offsets_of(counts)[which], counts[which])].T
    before = found.before[rows]
    copies = np.minimum(before + found.copies[rows], end) - np.maximum(before, start)
    return rows[copies > 0], target[copies > 0], copies[copies > 0]


def _stretches(shares: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int, int]]:
    """The last takes all that is left: an unshared lot counts a row's copies as rows."""
    start = 0
    for number, (copies, part) in enumerate(shares, 1):
        yield start, start + copies if number < len(shares) else _ALL, part
        start += copies
