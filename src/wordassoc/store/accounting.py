"""The rules that tell which of the rows just read are new events. docs/stores.md states them.

Each decision is exact. Where the rows allow two stories, the run stops and asks; a share of the
rows is only ever a reason to ask.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum

from wordassoc.readers.text import COMPRESSED_SUFFIXES
from wordassoc.store.lots import Log, Rows, first_time, is_plausible, last_time, size, sizes, within


class Answer(str, Enum):
    """The values of --if-unsure."""

    REPLACE = "replace"
    MERGE = "merge"
    ADD = "add"


@dataclass
class UnsureError(Exception):
    file: Log
    question: str
    answers: dict[Answer, str]  # when each is right


@dataclass
class Accounting:
    held: list[Log]  # the store's inputs that those just read may have to do with
    incoming: list[Log]
    gone: set[int]  # held inputs whose paths no longer exist
    copied: set[int]  # held inputs of which an exact copy has just arrived
    if_unsure: Answer | None
    replacing: set[int] = field(default_factory=set)  # incoming files that took an input's place

    def settle(self) -> None:
        current = {old.entry.path: old for old in self.held if old.entry.is_current}
        renewed = [(current[n.entry.path], n) for n in self.incoming if _is_in(n, current)]
        versions = [(old, new) for old, new in renewed if self._is_version(old, new)]
        for old, new in versions:
            for lot in old.rows.keys() - new.rows.keys():
                for events in lot.events:
                    events.is_missed |= old.id in events.holders
        for old, new in versions:
            self._succeed(old, new)

        left = self.gone | {old.id for old, _ in renewed}
        departed = [old for old in self.held if old.id in left or not old.entry.is_current]
        self._pass_on(departed)
        for old, new in self._moved(set(current)):
            versions.append((old, new))
            self._succeed(old, new)
        for old, new in versions:
            self._correct(old, new)
        for old, new in set(renewed) - set(versions):
            self._check_reuse(old, new)
        for old in departed:
            old.rows = old.held()

        known = {log.id: log for log in self.held}
        for new in sorted(self.incoming, key=lambda n: (first_time(n.rows), -size(n.rows))):
            self._match(new, known)
            new.unplaced.update([new.half_line] if new.half_line else [])
            new.add_unplaced()
            known[new.id] = new
        for old in departed:
            _let_go_if_redundant(old)

    # A file under a name that the store knows.

    def _is_version(self, old: Log, new: Log) -> bool:
        """Whether it is the same log, grown, corrected or rolled on; or else a reused name."""
        if not old.rows and old.half_line:
            return old.half_line.first == first_time([*new.rows, *filter(None, [new.half_line])])
        shared = old.rows & new.rows
        if shared == old.rows or not shared:
            return shared == old.rows
        if _is_precise(old, new):
            return not _only_touch(old.rows, new.rows)
        others = [other.rows for other in self.incoming if other is not new]
        if old.id in self.copied or any(within(old.rows, rows) for rows in others):
            return False  # it was rotated, and the rows that it shares are chance
        if within(new.rows, old.rows) or _agree_on_a_period(old, new) or _is_dated(old, new):
            return True
        return 2 * size(shared) >= size(old.rows) or self._is_version_by_answer(old, new)

    def _is_version_by_answer(self, old: Log, new: Log) -> bool:
        answer = self._ask(
            new,
            f"{new} has a few rows of {_earlier(old, new)}, and others for the same times",
            {
                Answer.REPLACE: "it is a correction",
                Answer.ADD: "they are late rows, or another log",
            },
        )
        return answer is not Answer.ADD

    def _moved(self, known_paths: set[str]) -> list[tuple[Log, Log]]:
        """Files that kept their name while they were moved or compressed, and changed as well."""
        gone = {
            bare_name(old.entry.path): old
            for old in self.held
            if old.id in self.gone and old.entry.is_current and old.rows == old.held()
        }
        found = []
        for new in sorted(self.incoming, key=lambda new: -size(new.unplaced)):
            old = None if new.entry.path in known_paths else gone.get(bare_name(new.entry.path))
            shared = size(old.rows & new.unplaced) if old else 0
            is_clear = old and 2 * shared >= min(size(old.rows), size(new.rows))
            if old and shared and (is_clear or self._is_version_by_answer(old, new)):
                found.append((gone.pop(bare_name(old.entry.path)), new))
        return found

    def _succeed(self, old: Log, new: Log) -> None:
        self._inherit(old, new, old.rows & new.unplaced)
        if old.half_line:
            old.erase([old.half_line], except_of=new)
        if new.half_line and (
            within(old.rows, new.rows) or new.half_line.first > last_time(old.rows)
        ):
            _hold_back_half_line(old, new)

    def _correct(self, old: Log, new: Log) -> None:
        """Take out the rows that it has lost, unless they rolled off its old end."""
        lost, gained = old.held(), new.unplaced
        if not lost:
            return
        start, has_moved_on = first_time(new.rows), last_time(gained) > last_time(old.rows)
        is_cut_within_a_moment = has_moved_on and first_time(gained) > start
        oldest = [
            lot
            for lot in lost
            if is_plausible(lot.first)
            and (lot.last < start or (lot.last == start and is_cut_within_a_moment))
        ]
        inner = [lot for lot in lost.keys() - oldest if is_plausible(lot.first)]
        had, has = sizes(old.rows), sizes(new.rows)
        lost_a_period = any(lot.period not in has for lot in oldest)
        if has_moved_on:
            erased = inner if oldest else list(lost)
            is_thinned = any(2 * has[lot.period] < had[lot.period] for lot in inner)
            is_tied = any(lot.last == start for lot in oldest) and not _is_precise(old, new)
            is_clear = not (is_thinned or is_tied or (oldest and inner and not lost_a_period))
        else:
            has_rolled = lost_a_period and not inner and not gained
            erased = [] if has_rolled else list(lost)
            is_clear = bool(inner or not oldest or lost_a_period != bool(gained))
        if not is_clear:
            question = f"{new} has lost some of its older rows, and may have rolled on"
            answers = {Answer.REPLACE: "it is a correction", Answer.MERGE: "they only rolled off"}
            if old.id in self.copied or self._ask(new, question, answers) is not Answer.REPLACE:
                return
        if erased:
            old.erase(erased, except_of=new)
            new.entry.digests[:0] = old.entry.digests[-1:]

    def _check_reuse(self, old: Log, new: Log) -> None:
        """It has none of its earlier rows. They stay, unless it may have been rewritten."""
        lots = [*old.held(), *filter(None, [old.half_line])]
        is_empty = not new.rows and not new.half_line
        if not lots or old.id in self.copied:  # it was rotated
            _hold_back_half_line(old, new)
            return
        if old.entry.was_missed if is_empty else not new.unplaced:
            return
        same_start = first_time(new.rows) == first_time(lots)
        same_times = same_start and (
            _is_precise(old, new) or last_time(new.rows) == last_time(lots)
        )
        same_period = _is_dated(old, new) and not sizes(new.rows).keys().isdisjoint(sizes(old.rows))
        if not (is_empty or same_times or same_period):
            return
        if not _is_dated(old, new) or (_is_precise(old, new) and not is_empty):
            question = f"{new} has {'no rows now' if is_empty else 'other rows for the same times'}"
            answers = {
                Answer.REPLACE: "its earlier rows were erased or corrected",
                Answer.ADD: "its name has been reused",
            }
            if self._ask(new, question, answers) is not Answer.REPLACE:
                return
        old.erase(lots, except_of=new)
        new.entry.digests[:0] = old.entry.digests
        self.replacing.add(new.id)

    # Rows whose file has gone, and which turn up in others.

    def _pass_on(self, departed: list[Log]) -> None:
        """To one file if it has them all, as after a rename or a merge; or else to several."""
        available = Counter[object]()
        for old in departed:
            available.update(old.rows)
        incoming = {new.id: new for new in self.incoming}
        for to_several in (False, True):
            for old in sorted(departed, key=lambda old: -size(old.rows)):
                rows = old.held()
                heirs = [incoming[i] for i in sorted({i for lot in rows for i in lot.read})]
                heirs.sort(key=lambda new: -size(rows & new.unplaced))
                heirs = heirs if to_several else heirs[:1]
                together = Counter({lot: sum(n.unplaced[lot] for n in heirs) for lot in rows})
                if heirs and within(rows, together) and not _may_be_chance(old, heirs, available):
                    for new in heirs:
                        self._inherit(old, new, old.held() & new.unplaced)
                        _erase_completed_line(old, new)

    def _inherit(self, old: Log, new: Log, rows: Rows) -> None:
        if old.rows and not rows:
            return
        new.take_over(old, rows)
        self.replacing.add(new.id)
        new.entry.digests[:0] = old.entry.digests[:-1]
        if superseded := old.entry.superseded:
            new.entry.superseded = sorted({*new.entry.superseded, *superseded})
            old.entry.superseded = []
            ignored = Counter({lot: n for lot, n in new.rows.items() if lot.period in superseded})
            new.rows, new.unplaced = new.rows - ignored, new.unplaced - ignored

    # Files that share rows with other files.

    def _match(self, new: Log, known: dict[int, Log]) -> None:
        supply = Counter({lot: sum(e.copies for e in lot.events if e.holders) for lot in new.rows})
        holders = {each for lot in new.unplaced for e in lot.events for each in e.holders}
        others = [known[each] for each in sorted(holders - {new.id}, reverse=True)]
        others.sort(key=lambda other: not within(new.rows, other.rows))
        is_piece = any(within(new.rows, other.rows) for other in others[:1])
        is_held = new.unplaced == new.rows and within(new.rows, supply)
        if is_held and not is_piece and _is_precise(new, *others):
            new.share(None)  # pieces of several logs
        for other in others:
            if any(lot in other.rows for lot in new.unplaced):
                self._match_with(new, other)
        is_behind = any(
            within(new.rows, other.rows) and new.half_line.first <= last_time(other.rows - new.rows)
            for other in others
            if new.half_line
        )
        if is_behind:  # an earlier snapshot, taken while its last line was being written
            new.half_line = None

    def _match_with(self, new: Log, other: Log) -> None:
        shared, is_precise = new.rows & other.rows, _is_precise(new, other)
        early, late = sorted((new.rows, other.rows), key=first_time)
        fits = shared in (early, late) or (_overlap(early, late) and not _only_touch(early, late))
        fits = fits or (is_precise and _continues_a_part(new.rows, other.rows))
        if fits and (is_precise or _agree_on_a_period(new, other)):
            answer = Answer.MERGE
        elif fits or _agree_on_a_period(new, other) or (is_precise and _are_alike(new, other)):
            doubt = (
                "their times are too coarse to tell why" if fits else "differs from it in others"
            )
            answer = self._ask(
                new,
                f"{new} has {size(shared):,} of the rows of {other}, and {doubt}",
                {
                    Answer.REPLACE: "it corrects that file",
                    Answer.MERGE: "the equal rows are the same events",
                    Answer.ADD: "it is another log",
                },
            )
        else:
            answer = Answer.ADD  # two logs, with some rows that happen to be equal
        if answer is not Answer.ADD:
            new.share(other)
            _erase_completed_line(other, new)
        if answer is Answer.REPLACE:
            start, end = first_time(new.rows), last_time(new.rows)
            spanned = [lot for lot in other.rows if start <= lot.first and lot.last <= end]
            other.erase([lot for lot in spanned if other.rows[lot] > new.rows[lot]], except_of=new)
            self.replacing.add(new.id)

    def _ask(self, file: Log, question: str, answers: dict[Answer, str]) -> Answer:
        if self.if_unsure is None:
            raise UnsureError(file, question, answers)
        return self.if_unsure


def bare_name(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] if name.lower().endswith(COMPRESSED_SUFFIXES) else name


def _is_in(new: Log, current: dict[str, Log]) -> bool:
    return bool(new.entry.path) and new.entry.path in current


def _earlier(old: Log, new: Log) -> str:
    return "its earlier version" if old.entry.path == new.entry.path else str(old)


def _is_precise(first: Log, *others: Log) -> bool:
    """With bare dates or round hours, different events often give equal rows."""
    periods = {lot.period for lot in first.rows}
    return any(
        lot.is_precise and lot.period in periods for log in (first, *others) for lot in log.rows
    )


def _is_dated(log: Log, new: Log) -> bool:
    """Whether its path names a period that it holds, and so is not reused for other periods."""
    digits = re.sub(r"\D", "", log.entry.path)
    lots = [*log.rows, *filter(None, [log.half_line])]
    return new.is_named or any(re.sub(r"\D", "", lot.period) in digits for lot in lots)


def _overlap(early: Rows, late: Rows) -> bool:
    """As two stretches of one log do: the later has all the earlier's rows from where it starts."""
    return last_time(early - late) <= first_time(late) < float("inf")


def _continues_a_part(new: Rows, merged: Rows) -> bool:
    """Whether it goes on from a log that has since been merged with others into one file."""
    shared = new & merged
    parts = {events.part for lot in shared for events in lot.events}
    log = Counter({lot: n for lot, n in merged.items() if any(e.part in parts for e in lot.events)})
    return first_time(shared) < last_time(shared) <= first_time(new - shared) and _overlap(log, new)


def _only_touch(early: Rows, late: Rows) -> bool:
    """Whether one ends at the moment where the other begins, and has other rows there too."""
    shared = early & late
    moment = first_time(shared)
    is_one_moment = moment == last_time(shared) == last_time(early) == first_time(late)
    reach_beyond = first_time(early) < moment < last_time(late)
    is_coarse = not any(lot.is_precise for lot in shared)
    return is_one_moment and last_time(early - shared) == moment and (reach_beyond or is_coarse)


def _agree_on_a_period(a: Log, b: Log) -> bool:
    differing = {lot.period for lot in (a.rows - b.rows) + (b.rows - a.rows)}
    return any(lot.period not in differing for lot in a.rows)


def _are_alike(a: Log, b: Log) -> bool:
    """Too much so for two logs, in the periods that both have rows of."""
    periods = sizes(a.rows).keys() & sizes(b.rows).keys()
    smaller = min(sum(n for p, n in sizes(log.rows).items() if p in periods) for log in (a, b))
    return 2 * size(a.rows & b.rows) > smaller


def _may_be_chance(old: Log, heirs: list[Log], departed: Counter[object]) -> bool:
    """With coarse times, any large log may hold all the rows of a small one."""
    name, periods = bare_name(old.entry.path), sizes(old.rows)
    if _is_precise(old, *heirs) or bare_name(heirs[0].entry.path).startswith(name):
        return False
    return any(
        lot.period in periods and n > departed[lot] for h in heirs for lot, n in h.rows.items()
    )


def _hold_back_half_line(old: Log, new: Log) -> None:
    """Of a live log whose writer has ended every line so far."""
    if old.entry.ends_lines:
        new.half_line, new.entry.ends_lines = None, True


def _erase_completed_line(old: Log, new: Log) -> None:
    half = old.half_line
    if half and within(old.rows, new.rows) and last_time(new.rows - old.rows) >= half.first:
        old.erase([half], except_of=new)


def _let_go_if_redundant(old: Log) -> None:
    held = [events for lot in old.rows for events in lot.events if old.id in events.holders]
    if all(set(events.holders) - {old.id} for events in held):
        for events in held:
            events.holders = [each for each in events.holders if each != old.id]
