"""Which inputs hold which events, a lot of rows at a time (see `comparing.py`)."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from wordassoc.store.catalog import Input

_YEAR_1981, _DAY = 347_155_200 * 10**6, 86_400 * 10**6


@dataclass(eq=False)
class Events:
    """So many copies of each of a lot's rows."""

    part: int  # where they lie
    copies: int
    holders: list[int]  # an input is here twice if it is two copies of a log, joined
    is_unfinished: bool
    is_missed: bool = False  # by the new version of one of its holders


@dataclass(eq=False)
class Lot:
    key: int | None  # none for a whole part, which was not compared with any other
    period: str
    rows: int
    first: int
    last: int
    is_precise: bool
    events: list[Events] = field(default_factory=list)
    # By incoming file: rows that were read, and may or may not be new events.
    read: dict[int, list[Events]] = field(default_factory=dict)

    @property
    def is_lone_half_line(self) -> bool:
        """A last line with no line end, which no other input has."""
        every = [*self.events, *(each for some in self.read.values() for each in some)]
        return len(every) == 1 and every[0].is_unfinished

    def claim(
        self, copies: int, is_wanted: Callable[[Events], bool], holder: int
    ) -> Iterator[Events]:
        """Up to so many copies of the wanted events, sparing those that others want or miss."""
        is_finished = any(not each.is_unfinished for each in self.read.get(holder, ()))
        while copies and (wanted := list(filter(is_wanted, self.events))):
            events = min(wanted, key=lambda e: (holder in e.holders, e.is_missed, len(e.holders)))
            if events.copies > copies:
                rest = replace(events, copies=events.copies - copies, holders=[*events.holders])
                self.events.append(rest)
                events.copies = copies
            copies -= events.copies
            events.is_unfinished &= not is_finished
            yield events


Rows = Counter[Lot]  # how many copies of each lot's rows


@dataclass(eq=False)
class Log:
    """An input that the store holds, or one that has just been read."""

    id: int
    entry: Input
    rows: Rows = field(default_factory=Counter)
    half_line: Lot | None = None  # which takes no part in comparisons
    unplaced: Rows = field(default_factory=Counter)  # of one just read: not yet matched to events
    is_named: bool = False  # its path, and not its times, gave its period
    is_replacement: bool = False  # it has taken the place of an input that was held

    def __str__(self) -> str:
        return self.entry.path or "the input"

    def held(self) -> Rows:
        """Those of its rows whose events it holds now."""
        return +Counter({
            lot: sum(each.copies * each.holders.count(self.id) for each in lot.events)
            for lot in self.rows
        })  # fmt: skip

    def available(self) -> Rows:
        """Those of its unplaced rows for which other inputs hold equal events."""
        return self.unplaced & Counter({
            lot: sum(e.copies for e in lot.events if e.holders and self.id not in e.holders)
            for lot in self.unplaced
        })  # fmt: skip

    def inherit(self, old: "Log", rows: Rows) -> None:
        """Take over some of its events, and what the store remembers of it."""
        if old.rows and not rows:
            return
        for lot, copies in rows.items():
            for events in lot.claim(copies, lambda each: old.id in each.holders, self.id):
                events.holders[events.holders.index(old.id)] = self.id
                self.unplaced[lot] -= events.copies
        self.is_replacement = True
        self.entry.digests[:0] = old.entry.digests[:-1]
        superseded, old.entry.superseded = old.entry.superseded, []
        self.entry.superseded = sorted({*self.entry.superseded, *superseded})
        ignored = Counter({lot: n for lot, n in self.rows.items() if lot.period in superseded})
        self.rows, self.unplaced = self.rows - ignored, self.unplaced - ignored

    def share(self, other: "Log | None") -> None:
        """Match unplaced rows to the events of another log, or of any."""

        def is_wanted(events: Events) -> bool:
            is_theirs = other.id in events.holders if other else bool(events.holders)
            return is_theirs and self.id not in events.holders

        for lot in self.unplaced:
            for events in lot.claim(self.unplaced[lot], is_wanted, self.id):
                events.holders.append(self.id)
                self.unplaced[lot] -= events.copies
        self.unplaced = +self.unplaced

    def add_unplaced(self) -> None:
        for lot, copies in self.unplaced.items():
            for read in lot.read[self.id]:
                if taken := min(copies, read.copies):
                    lot.events.append(replace(read, copies=taken, holders=[self.id]))
                    copies -= taken  # noqa: PLW2901

    def note_missed(self, lots: Iterable[Lot]) -> None:
        for events in self._events(lots):
            events.is_missed = True

    def let_go_if_redundant(self) -> None:
        held = self._events(self.rows)
        if all(set(events.holders) - {self.id} for events in held):
            for events in held:
                events.holders = [each for each in events.holders if each != self.id]

    def _events(self, lots: Iterable[Lot]) -> list[Events]:
        return [events for lot in lots for events in lot.events if self.id in events.holders]

    def erase(self, lots: Iterable[Lot], *, except_of: "Log") -> None:
        """Take its events out of the store, whichever other inputs hold copies of them."""
        for events in self._events(lots):
            spared = except_of.id in events.holders
            events.holders = [each for each in events.holders if spared and each != self.id]


def is_plausible(moment: int) -> bool:
    """A clock that was never set, or is ahead, says nothing about which rows are the older."""
    return _YEAR_1981 <= moment <= time.time() * 10**6 + _DAY


def first_time(lots: Iterable[Lot]) -> float:
    return min((lot.first for lot in lots if is_plausible(lot.first)), default=float("inf"))


def last_time(lots: Iterable[Lot]) -> float:
    return max((lot.last for lot in lots if is_plausible(lot.first)), default=float("-inf"))


def sizes(rows: Rows) -> Counter[str]:
    """The number of rows in each period."""
    found = Counter[str]()
    for lot, copies in rows.items():
        found[lot.period] += lot.rows * copies
    return found


def size(rows: Rows) -> int:
    return sum(lot.rows * copies for lot, copies in rows.items())


def within(part: Rows, whole: Rows) -> bool:
    return all(whole[lot] >= copies for lot, copies in part.items())
