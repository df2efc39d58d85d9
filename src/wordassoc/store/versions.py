"""A file under a name that the store knows: grown, corrected, rolled on, or a name reused."""

from dataclasses import dataclass
from statistics import median

from wordassoc.store.evidence import (
    Answer,
    Ask,
    agree_on_a_period,
    is_dated,
    is_precise,
    only_touch,
)
from wordassoc.store.lots import Log, Lot, first_time, is_plausible, last_time, size, sizes, within

_QUARTER_HOUR, _DAY = 900 * 10**6, 86_400 * 10**6


@dataclass(frozen=True, eq=False)
class Versions:
    old: Log
    new: Log
    is_copied: bool  # the old one's rows have just arrived under another name
    ask: Ask

    def are_one_log(self) -> bool:
        old, new = self.old, self.new
        if not old.rows and old.half_line:
            return old.half_line.first == first_time([*new.rows, *filter(None, [new.half_line])])
        shared = old.rows & new.rows
        if shared == old.rows or not shared:
            return shared == old.rows
        if is_precise(old, new) and old.entry.path == new.entry.path:
            return not only_touch(old.rows, new.rows)
        if self.is_copied:
            return False  # it was rotated, and the rows that it shares are chance
        if (
            2 * size(shared) >= min(size(old.rows), size(new.rows))
            or agree_on_a_period(old.rows, new.rows)
            or (old.entry.path == new.entry.path and is_dated(old, new))
        ):
            return True
        earlier = "its earlier version" if old.entry.path == new.entry.path else old
        question = f"{new} has a few rows of {earlier}, and others for the same times"
        answer = self.ask(question, replace="it is a correction", add="it is another log")
        return answer is not Answer.ADD

    def hand_over(self) -> None:
        old, new = self.old, self.new
        new.inherit(old, old.rows & new.unplaced)
        if old.half_line:
            old.erase([old.half_line], except_of=new)
        is_appended = new.half_line and new.half_line.first > last_time(old.rows)
        if is_appended or within(old.rows, new.rows):
            self._hold_back_half_line()

    def correct(self) -> None:
        """Take out the rows that it has lost, unless they rolled off its old end."""
        old, new = self.old, self.new
        if not (lost := old.held()):
            return
        erased, is_clear = self._erased(list(lost))
        if not is_clear:
            question = f"{new} has lost some of its older rows, and may have rolled on"
            answers = {"replace": "it is a correction", "merge": "they only rolled off"}
            if self.is_copied or self.ask(question, **answers) is not Answer.REPLACE:
                return
        old.erase(erased, except_of=new)
        # A copy of the old version must not undo this, unless the new one was only cut short.
        if erased and first_time(erased) <= last_time(new.rows):
            new.entry.digests[:0] = old.entry.digests[-1:]

    def check_reuse(self) -> None:
        """It has none of its earlier rows. They stay, unless it may have been rewritten."""
        old, new = self.old, self.new
        lots = [*old.held(), *filter(None, [old.half_line])]
        is_empty = not new.rows and not new.half_line
        if not lots or self.is_copied:  # it was rotated
            self._hold_back_half_line()
            return
        if old.entry.was_missed if is_empty else not (new.unplaced and self._is_rewritten(lots)):
            return
        if not is_dated(old, new) or (is_precise(old, new) and not is_empty):
            answer = self.ask(
                f"{new} has {'no rows now' if is_empty else 'other rows for the same times'}",
                replace="its earlier rows were erased or corrected",
                add="its name has been reused",
            )
            if answer is not Answer.REPLACE:
                return
        old.erase(lots, except_of=new)
        new.entry.digests[:0] = [] if is_empty else old.entry.digests
        new.is_replacement = True

    def _erased(self, lost: list[Lot]) -> tuple[list[Lot], bool]:
        """Which of the lost rows a correction would take out, and whether that is beyond doubt."""
        old, new, gained = self.old, self.new, self.new.unplaced
        start, has_moved_on = first_time(new.rows), last_time(gained) > last_time(old.rows)
        is_cut_within_a_moment = has_moved_on and first_time(gained) > start
        dated = [lot for lot in lost if is_plausible(lot.first)]
        oldest = {
            lot
            for lot in dated
            if lot.last < start or (lot.last == start and is_cut_within_a_moment)
        }
        inner = [lot for lot in dated if lot not in oldest]
        had, has = sizes(old.rows), sizes(new.rows)
        lost_periods = {lot.period for lot in oldest} - has.keys()
        if not lost_periods and is_dated(old, new):  # a file of one day does not roll on
            return lost, True
        if has_moved_on:
            is_thinned = any(2 * has[lot.period] < had[lot.period] for lot in inner)
            is_tied = any(lot.last == start for lot in oldest) and not is_precise(old, new)
            is_mixed = oldest and inner and not lost_periods
            return inner if oldest else lost, not (is_thinned or is_tied or is_mixed)
        if inner or not oldest:  # a correction, but a whole busy period is too much to lose unasked
            return lost, all(2 * had[period] <= median(had.values()) for period in lost_periods)
        if lost_periods and not gained:
            return [], True
        return lost, bool(gained) and not lost_periods

    def _is_rewritten(self, lots: list[Lot]) -> bool:
        """Whether rows that all differ could still be the same events."""
        old, new = self.old, self.new
        shift = first_time(new.rows) - first_time(lots)
        is_other_zone = 0 < abs(shift) < _DAY and shift % _QUARTER_HOUR == 0
        same_end = last_time(new.rows) == last_time(lots)
        return (
            (shift == 0 and (same_end or is_precise(old, new)))
            or (is_other_zone and old.entry.timeless_digest == new.entry.timeless_digest)
            or (is_dated(old, new) and not sizes(new.rows).keys().isdisjoint(sizes(old.rows)))
        )

    def _hold_back_half_line(self) -> None:
        """Of a live log whose writer has ended every line so far."""
        if self.old.entry.ends_lines:
            self.new.half_line, self.new.entry.ends_lines = None, True
