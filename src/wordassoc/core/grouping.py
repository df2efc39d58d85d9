"""Making documents out of rows, and merging documents that are the same."""

from dataclasses import replace

import numpy as np

from wordassoc.core.arrays import Int32s, Int64s, Mask, offsets_of, run_positions
from wordassoc.core.documents import Documents, Dropped
from wordassoc.core.interning import Interner, Spans, hashes, scrambled
from wordassoc.core.sorting import by_group, sort_runs, sorted_in_groups
from wordassoc.errors import WordassocError


def route_by_key(rows: Documents, count: int) -> list[Documents]:
    """Batches such that a document's rows land in the same one, wherever they were read."""
    if rows.keys is None:
        return rows.split(np.zeros(len(rows), np.int64), count)
    return rows.split((hashes(rows.keys.values) % count)[rows.keys.ids], count)


def route_by_content(documents: Documents, count: int, *, by_user: bool = False) -> list[Documents]:
    """Batches such that documents that may be merged land in the same one."""
    routes = documents.content_hashes()
    if by_user and documents.users is not None:
        routes = scrambled(routes + hashes(documents.users.values)[documents.users.ids])
    return documents.split(routes % count, count)


def group_rows(rows: Documents, session_gap: int | None) -> Documents:
    """One document for each key or, given a gap in microseconds, for each of its visits."""
    if rows.keys is None:
        return rows
    keys, size = rows.keys.ids, len(rows.keys.values)
    times = rows.times if session_gap is not None else None
    rows = replace(rows, times=times, origins=None)
    if not _in_order(keys, rows.periods, times):
        rows = rows.take(by_group(keys, size)[0])
    assert rows.keys is not None
    if not _in_order(rows.keys.ids, rows.periods, rows.times):
        ties = np.zeros(len(rows), np.int64)
        periods, times = (ties if c is None else c for c in (rows.periods, rows.times))
        rows = rows.take(sorted_in_groups(rows.keys.ids, size, (periods, times, ties))[0])
    return _joined(rows, _first_rows(rows, session_gap))


def merge_duplicates(documents: Documents, *, by_user: bool) -> Documents:
    """Count equal documents once or, `by_user`, once for each user who has them."""
    users = documents.users if by_user else None
    labels = [] if users is None else [users.ids]
    kinds, firsts = _kinds(documents, labels)
    anonymous = np.zeros(len(documents), np.bool_) if users is None else users.blanks()
    kept = np.flatnonzero((firsts[kinds] == np.arange(len(documents))) | anonymous)
    before = documents.weights_or_ones()
    weights = np.where(anonymous, before, 1)[kept]
    reason = "repeats by the same user" if by_user else "duplicate documents"
    merged = replace(documents.take(kept), weights=weights if (weights > 1).any() else None)
    return merged.noting(Dropped.of(reason, before.sum() - weights.sum()))


def fold_identical(documents: Documents) -> Documents:
    """The same counts from fewer documents: equal ones become one, under their summed weight.

    Weights make each later count dearer, so they are not brought in for a small saving.
    """
    kinds, firsts = _kinds(documents, [])
    if documents.weights is None and documents.lengths[firsts].sum() > 0.7 * documents.offsets[-1]:
        return documents
    weights = np.zeros(len(firsts), np.int64)
    np.add.at(weights, kinds, documents.weights_or_ones())
    return replace(documents.take(firsts), weights=weights)


def _kinds(documents: Documents, labels: list[Int32s]) -> tuple[Int32s, Int64s]:
    """A number for each distinct set of words and labels, and the first document of each."""
    if documents.periods is not None:
        labels = [*labels, documents.periods.astype(np.int32)]
    lengths = documents.lengths
    offsets = offsets_of(lengths + len(labels))
    spelled = np.empty(offsets[-1], np.int32)
    words = sort_runs(documents.tokens.ids, documents.offsets)
    spelled[run_positions(offsets[:-1], lengths) if labels else slice(None)] = words
    for back, label in enumerate(labels, 1):
        spelled[offsets[1:] - back] = label
    kinds = Interner(len(documents) // 2).add(Spans.between(spelled.view(np.uint8), 4 * offsets))
    # Ids are given in order of arrival, so a first occurrence is a new maximum.
    return kinds, np.flatnonzero(np.diff(np.maximum.accumulate(kinds), prepend=-1))


def _in_order(keys: Int32s, *finer: Int64s | None) -> bool:
    """Whether rows ascend by key and then by each finer column."""
    tied = np.ones(max(len(keys) - 1, 0), np.bool_)
    for column in (keys, *finer):
        if column is not None:
            if (tied & (column[1:] < column[:-1])).any():
                return False
            tied &= column[1:] == column[:-1]
    return True


def _first_rows(rows: Documents, session_gap: int | None) -> Mask:
    assert rows.keys is not None
    first = np.ones(len(rows), np.bool_)
    first[1:] = rows.keys.ids[1:] != rows.keys.ids[:-1]
    if rows.periods is not None:
        first[1:] |= rows.periods[1:] != rows.periods[:-1]
    if rows.times is not None and session_gap is not None:
        first[1:] |= np.diff(rows.times) > session_gap
    return first


def _joined(rows: Documents, first: Mask) -> Documents:
    assert rows.keys is not None
    starts = np.flatnonzero(first)
    weights, users = rows.weights, rows.users
    if weights is not None:
        clashes = np.flatnonzero((weights[1:] != weights[:-1]) & ~first[1:])
        if len(clashes):
            row = clashes[0]
            raise WordassocError(
                f"the rows of document {rows.keys.values[rows.keys.ids[row]].as_py()!r} have "
                f"different weights ({weights[row]} and {weights[row + 1]}). --weight-column says "
                "how many documents a row stands for, so a document's rows must agree"
            )
    if users is not None and len(starts):
        # Someone may sign in during a visit: a named user wins, the same one in any row order.
        merit = np.where(users.blanks(), -1, (hashes(users.values) & 2**62 - 1)[users.ids])
        best = merit == np.maximum.reduceat(merit, starts)[np.cumsum(first) - 1]
        users = users[np.maximum.reduceat(np.where(best, np.arange(len(rows)), 0), starts)]
    joined = Documents(
        rows.tokens,
        np.append(rows.offsets[starts], rows.offsets[-1]),
        weights=None if weights is None else weights[starts],
        keys=rows.keys[starts],
        users=users,
        periods=None if rows.periods is None else rows.periods[starts],
        dropped=rows.dropped,
    )
    return joined.tidied()
