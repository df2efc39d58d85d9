"""The second question: have the rows that a file has lost expired, or been withdrawn?"""

import re
from collections import Counter
from contextlib import suppress
from datetime import date

from wordassoc.store.reconciliation import overlap
from wordassoc.store.reconciliation.doubts import MISSING, DoubtLog
from wordassoc.store.reconciliation.files import (
    File,
    RowCounter,
    State,
    counted,
    first_time,
    folder_of,
    last_time,
    size,
    total,
)
from wordassoc.store.reconciliation.ledger import Ledger

_DAY = 86_400 * 10**6
# As in dt=2026-03-02, dt=20260302 or year=2026/month=3/day=2.
_NAMED_DAY = re.compile(r"=(\d{4})(?:-|/\w+=)?(\d\d?)(?:-|/\w+=)?(\d\d?)")


def settle_missing_rows(ledger: Ledger, questions: DoubtLog) -> tuple[set[int], set[int]]:
    """Withdraw the rows that are to go.

    Returns the ids of the versions that were corrected, and of the files that were asked about.
    """
    corrected = set()
    asked = set()
    present = ledger.in_state(State.UNCHANGED, State.COPIED, State.READ)
    at_path = ledger.read_by_path()
    for old in ledger.in_state(State.CHANGED) + ledger.in_state(State.GONE):
        if not (missing := ledger.missing(old)):
            continue
        new = at_path.get(old.entry.path)
        if new and not _has_moved_in(ledger, old, new):
            withdrawn, doubtful = _of_changed_file(ledger, old, new, missing)
            question = f"{new} has lost {counted(doubtful)}" if new.rows else f"{new} is now empty"
        else:
            withdrawn = Counter()
            doubtful = _of_gone_file(ledger, old, missing, present)
            question = (
                f"{old} has gone with {counted(doubtful)} that no other file has, and rows that "
                "are as old have arrived"
            )
        if withdrawn:
            ledger.withdraw(old, withdrawn)
            corrected.add(old.id)
        if doubtful:
            asked.add(old.id)
            if questions.ask(MISSING, question) == "replace":
                ledger.withdraw(old, doubtful)
                if not ledger.missing(old):
                    questions.withdraw(old.id)
    for old in ledger.in_state(State.CHANGED, State.GONE, State.RETIRED):
        if not ledger.missing(old):
            ledger.let_go(old)
    return corrected, asked


def _has_moved_in(ledger: Ledger, old: File, new: File) -> bool:
    """Return whether another file has taken the name, as when numbered logs are rotated."""
    return bool(ledger.predecessors[new.id] - {old.id}) and not _held_by(ledger, old, new)


def _of_gone_file(
    ledger: Ledger, old: File, missing: RowCounter, present: list[File]
) -> RowCounter:
    """Return the rows that are in doubt: none if the file has expired, and else all."""
    folder = folder_of(old.entry.path)
    successors = _successors(ledger, old)
    neighbours = [file for file in present if file.entry.path.startswith(folder)]
    arrived = total(ledger.gained.get(file.id, Counter()) for file in [*neighbours, *successors])
    # A partition's new files may come one run before its old ones go. Logs that expire have newer
    # periods beside them.
    newest = max(each.period for each in missing)
    if all(each.period <= newest for file in neighbours for each in file.rows):
        arrived += total(
            file.rows
            for file in neighbours
            if file not in successors
            and (file.state is State.COPIED or file.entry.arrived > old.entry.arrived)
        )
    kept = total(_held_by(ledger, old, new) for new in successors)
    is_expired = last_time(missing) < first_time(arrived)
    if kept:
        is_expired = _has_rolled_on(old, missing, kept, arrived)
    if _is_in_a_partition(old) and any(_has_taken_over(ledger, new) for new in neighbours):
        is_expired = False
    return Counter() if is_expired else missing


def _of_changed_file(
    ledger: Ledger, old: File, new: File, missing: RowCounter
) -> tuple[RowCounter, RowCounter]:
    """Return the rows that go as a correction, and those that are in doubt. The others stay."""
    kept = total(_held_by(ledger, old, successor) for successor in {new, *_successors(ledger, old)})
    gained = new.rows - old.rows
    start = first_time(kept)
    oldest = Counter({each: n for each, n in missing.items() if each.first <= start})
    # Where times cannot tell the oldest rows from the others, the first lines can.
    if new.is_untimed or (
        first_time(missing) == start and not gained and overlap.begin_alike(old, new)
    ):
        oldest = Counter()
    inner = missing - oldest
    if _has_rolled_on(old, oldest, kept, gained) and not _is_in_another_zone(old, new):
        oldest = Counter()
    if inner and overlap.is_next_version(old, new) and not _may_be_cut(old, new, missing, gained):
        return inner, oldest
    return Counter(), inner + oldest


def _has_rolled_on(old: File, lost: RowCounter, kept: RowCounter, gained: RowCounter) -> bool:
    """Return whether the file has only dropped its oldest rows, and gained newer ones."""
    return (
        not _is_in_a_partition(old)
        and last_time(lost) <= first_time(kept)  # an export may be cut within an instant
        and first_time(lost) < first_time(kept)
        and last_time(lost) < first_time(gained)
        and last_time(gained) > last_time(old.rows)
    )


def _is_in_a_partition(file: File) -> bool:
    """Return whether its folder names the day of its rows, as dt=2026-03-02 does.

    Jobs overwrite such folders. The day may be that of any time zone.
    """
    for numbers in _NAMED_DAY.findall(folder_of(file.entry.path)):
        with suppress(ValueError):  # the digits are some id, and no date
            start = (date(*map(int, numbers)) - date(1970, 1, 1)).days * _DAY
            if start - _DAY <= first_time(file.rows) and last_time(file.rows) < start + 2 * _DAY:
                return True
    return False


def _has_taken_over(ledger: Ledger, new: File) -> bool:
    """Return whether the file has just come with rows that another had."""
    olds = ledger.predecessors.get(new.id, ())
    return new.state is State.COPIED or any(ledger.files[key].state is State.GONE for key in olds)


def _is_in_another_zone(old: File, new: File) -> bool:
    """Return whether the rows are as they were, but for times that have moved by under a day."""
    shift = abs(first_time(new.rows) - first_time(old.rows))
    return old.entry.timeless_digest == new.entry.timeless_digest and shift < _DAY


def _may_be_cut(old: File, new: File, missing: RowCounter, gained: RowCounter) -> bool:
    """Return whether the rows may have been lost from an end of the file, and not from within."""
    if old.entry.tail:
        # If n rows were cut from an end, then the n lines at that end are all among them.
        whole = {each.landmark for each, n in old.rows.items() if new.rows[each] >= n}
        count = size(old.rows - new.rows)
        is_sorted = old.entry.is_sorted
        has_lost_head = whole.isdisjoint(old.entry.head[:count])
        has_lost_tail = whole.isdisjoint(old.entry.tail[-count:])
    else:  # an older format kept no lines, so only times can tell
        is_sorted = new.entry.is_sorted
        has_lost_head = True
        has_lost_tail = last_time(missing) >= last_time(old.rows)
    if not is_sorted:
        return has_lost_head or has_lost_tail
    # Rows that were corrected have others in their place. A log that was cut may have grown since.
    start = first_time(missing)
    end = last_time(missing)
    return has_lost_tail and not any(start <= each.last and each.first <= end for each in gained)


def _successors(ledger: Ledger, old: File) -> list[File]:
    """Return the files that have taken over any of this one's events."""
    return [ledger.files[key] for key, olds in ledger.predecessors.items() if old.id in olds]


def _held_by(ledger: Ledger, old: File, new: File) -> RowCounter:
    """Return the old file's rows that the new one holds now."""
    return old.rows & ledger.held_by(new, old.rows)
