"""The rules that tell which of the rows just read are new events. docs/stores.md states them.

Where the rows allow two stories, the run stops and asks.
"""

from collections import Counter
from dataclasses import dataclass

from wordassoc.store.evidence import (
    Answer,
    Ask,
    agree_on_a_period,
    are_alike,
    bare_name,
    continues_a_part,
    erase_completed_line,
    is_precise,
    only_touch,
    overlap,
)
from wordassoc.store.lots import Log, Rows, first_time, last_time, size, sizes, within
from wordassoc.store.versions import Versions

_THREE_ANSWERS = {
    "replace": "it is a correction",
    "merge": "the equal rows are the same events, and none is to go",
    "add": "it is another log",
}


@dataclass
class Accounting:
    held: list[Log]  # the store's inputs that those just read may have to do with
    incoming: list[Log]
    gone: set[int]  # held inputs whose paths no longer exist
    copied: set[int]  # held inputs of which an exact copy has just arrived
    ask: Ask

    def __post_init__(self) -> None:
        self._logs = {log.id: log for log in (*self.held, *self.incoming)}

    def settle(self) -> None:
        # A file takes over the events of its earlier version.
        current = {old.entry.path: old for old in self.held if old.entry.is_current}
        current.pop("", None)
        renewed = [
            self._versions(current[n.entry.path], n)
            for n in self.incoming
            if n.entry.path in current
        ]
        versions = [each for each in renewed if each.are_one_log()]
        reused = [each for each in renewed if each not in versions]
        for each in versions:
            each.old.note_missed(each.old.rows.keys() - each.new.rows.keys())
        for each in versions:
            each.hand_over()

        # Rows that have left their files may turn up in others.
        left = self.gone | {each.old.id for each in renewed}
        departed = [old for old in self.held if old.id in left or not old.entry.is_current]
        self._pass_on(departed)
        just_left = [
            old for old in current.values() if old.id in self.gone and not old.entry.was_missed
        ]
        versions += self._moved(
            [*(e.old for e in reused), *(o for o in departed if o.id in self.gone)], versions
        )
        for each in versions:
            each.correct()
        for old in just_left:
            self._check_remnants(old)
        for each in reused:
            each.check_reuse()
        for old in departed:
            old.rows = old.held()

        # The rest are shared with files that are still there, or are new.
        for new in sorted(self.incoming, key=lambda n: (first_time(n.rows), -size(n.rows))):
            self._match(new)
            new.unplaced.update([new.half_line] if new.half_line else [])
            new.add_unplaced()
        for old in departed:
            old.let_go_if_redundant()

    def _versions(self, old: Log, new: Log) -> Versions:
        others = [other for other in self._readers(old.rows) if other is not new]
        is_copied = old.id in self.copied or any(within(old.rows, each.rows) for each in others)
        return Versions(old, new, is_copied, self.ask)

    def _readers(self, rows: Rows) -> list[Log]:
        """The incoming files that have some of the rows."""
        return [self._logs[key] for key in sorted({key for lot in rows for key in lot.read})]

    def _pass_on(self, departed: list[Log]) -> None:
        """To one file if it has them all, as after a rename or a merge; or else to several."""
        available = Counter[object]()
        for old in departed:
            available.update(old.rows)
        for to_several in (False, True):
            for old in sorted(departed, key=lambda old: -size(old.rows)):
                rows = old.held()
                heirs = sorted(self._readers(rows), key=lambda new: -size(rows & new.unplaced))
                heirs = heirs if to_several else heirs[:1]
                if (
                    heirs
                    and _found(rows, heirs) == rows
                    and not _may_be_chance(old, heirs, available)
                ):
                    for new in heirs:
                        new.inherit(old, old.held() & new.unplaced)
                        erase_completed_line(old, new)

    def _moved(self, departed: list[Log], settled: list[Versions]) -> list[Versions]:
        """Files that changed as they were moved, compressed or rotated, and kept their names."""
        taken, found = {each.new.id for each in settled}, []
        for old in departed:
            name = bare_name(old.entry.path)
            namesakes = [
                new
                for new in self._readers(old.rows)
                if bare_name(new.entry.path) == name
                and new.id not in taken
                and new.entry.path != old.entry.path
            ]
            if (
                namesakes
                and old.entry.is_current
                and old.id not in self.copied
                and old.rows == old.held()
            ):
                new = max(namesakes, key=lambda new: size(old.rows & new.unplaced))
                versions = self._versions(old, new)
                if (old.rows & new.unplaced) and versions.are_one_log():
                    versions.hand_over()
                    taken.add(new.id)
                    found.append(versions)
        return found

    def _check_remnants(self, old: Log) -> None:
        """A file has just gone, and most of its rows, but not all, are in new ones."""
        rows = old.held()
        heirs = [new for new in self._readers(rows) if rows & new.unplaced]
        found = _found(rows, heirs)
        missing, start, end = rows - found, first_time(found), last_time(found)
        at_the_ends = (
            (lot.last <= start or lot.first >= end)
            if lot.is_precise
            else not start <= lot.first <= end
            for lot in missing
        )
        is_doubtful = not all(at_the_ends) or not (missing or is_precise(old))
        if old.id in self.copied or 2 * size(found) <= size(rows) or not is_doubtful:
            return
        question = (
            f"{old} has gone, and {size(found):,} of its {size(rows):,} rows are in {heirs[0]}"
        )
        answer = self.ask(question + " and other new files" * (len(heirs) > 1), **_THREE_ANSWERS)
        for new in heirs if answer is not Answer.ADD else ():
            new.inherit(old, old.held() & new.unplaced)
        if answer is Answer.REPLACE:
            old.erase(missing, except_of=heirs[0])

    def _match(self, new: Log) -> None:
        holders = {each for lot in new.unplaced for events in lot.events for each in events.holders}
        others = [self._logs[each] for each in sorted(holders - {new.id}, reverse=True)]
        others.sort(key=lambda other: not within(new.rows, other.rows))
        is_piece = any(within(new.rows, other.rows) for other in others[:1])
        precise = is_precise(new, *others)
        if precise and not is_piece and new.available() == new.rows:
            new.share(None)  # pieces of several logs
        for other in others:
            if any(lot in other.rows for lot in new.unplaced):
                self._match_with(new, other)
        if precise and len(others) > 1 and 2 * (equal := size(new.available())) > size(new.rows):
            question = f"{equal:,} rows of {new} are also in {others[0]} and other files"
            answers = {name: _THREE_ANSWERS[name] for name in ("merge", "add")}
            if self.ask(question, **answers) is not Answer.ADD:
                new.share(None)
        if new.half_line and any(
            within(new.rows, other.rows) and new.half_line.first <= last_time(other.rows - new.rows)
            for other in others
        ):
            new.half_line = None  # an earlier snapshot, taken while its last line was being written

    def _match_with(self, new: Log, other: Log) -> None:
        shared, precise = new.rows & other.rows, is_precise(new, other)
        early, late = sorted((new.rows, other.rows), key=first_time)
        fits = shared in (early, late) or (overlap(early, late) and not only_touch(early, late))
        fits = fits or (precise and continues_a_part(new.rows, other.rows))
        if fits and (precise or agree_on_a_period(early, late)):
            answer = Answer.MERGE
        elif fits or agree_on_a_period(early, late) or are_alike(early, late, precise=precise):
            doubt = (
                "differs from it in others" if precise else "their times are too coarse to tell why"
            )
            question = f"{new} has {size(shared):,} of the rows of {other}, and {doubt}"
            answer = self.ask(question, **_THREE_ANSWERS)
        else:
            answer = Answer.ADD  # two logs, with some rows that happen to be equal
        if answer is not Answer.ADD:
            new.share(other)
            erase_completed_line(other, new)
        if answer is Answer.REPLACE:
            start, end = first_time(new.rows), last_time(new.rows)
            spanned = [lot for lot in other.rows if start <= lot.first and lot.last <= end]
            other.erase([lot for lot in spanned if other.rows[lot] > new.rows[lot]], except_of=new)
            new.is_replacement = True


def _found(rows: Rows, heirs: list[Log]) -> Rows:
    return rows & Counter({lot: sum(new.unplaced[lot] for new in heirs) for lot in rows})


def _may_be_chance(old: Log, heirs: list[Log], departed: Counter[object]) -> bool:
    """With coarse times, any large log may hold all the rows of a small one."""
    name, periods = bare_name(old.entry.path), sizes(old.rows)
    if is_precise(old, *heirs) or bare_name(heirs[0].entry.path) == name:
        return False
    rows = (each for new in heirs for each in new.rows.items())
    return any(lot.period in periods and copies > departed[lot] for lot, copies in rows)
