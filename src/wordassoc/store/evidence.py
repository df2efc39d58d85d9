"""What two inputs' rows show about how they are related, and how to ask when they do not."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import Enum

from wordassoc.frozen import frozen
from wordassoc.readers.text import COMPRESSED_SUFFIXES
from wordassoc.store.lots import Log, Rows, first_time, last_time, size, sizes, within


class Answer(str, Enum):
    """The values of --if-unsure."""

    REPLACE = "replace"
    MERGE = "merge"
    ADD = "add"


@dataclass
class UnsureError(Exception):
    question: str
    answers: dict[Answer, str]  # when each is right


@frozen
class Ask:
    answer: Answer | None

    def __call__(self, question: str, **answers: str) -> Answer:
        if self.answer is None:
            raise UnsureError(question, {Answer(name): case for name, case in answers.items()})
        return self.answer


def bare_name(path: str) -> str:
    """A file's name, without what compressing or rotating it adds."""
    name = path.rpartition("/")[2]
    name = name.rpartition(".")[0] if name.lower().endswith(COMPRESSED_SUFFIXES) else name
    return re.sub(r"(\.[a-z]+)[.-][-_\d]+$", r"\1", name)


def is_precise(first: Log, *others: Log) -> bool:
    """With bare dates or round hours, different events often give equal rows."""
    periods = {lot.period for lot in first.rows}
    lots = (lot for log in (first, *others) for lot in log.rows)
    return any(lot.is_precise and lot.period in periods for lot in lots)


def is_dated(old: Log, new: Log) -> bool:
    """Whether its path names a period that it holds, and so is not reused for other periods."""
    digits = re.sub(r"\D", "", old.entry.path)
    lots = [*old.rows, *filter(None, [old.half_line])]
    return new.is_named or any(re.sub(r"\D", "", lot.period) in digits for lot in lots)


def overlap(early: Rows, late: Rows) -> bool:
    """As two stretches of one log do: the later has all the earlier's rows from where it starts."""
    return last_time(early - late) <= first_time(late) < float("inf")


def only_touch(early: Rows, late: Rows) -> bool:
    """Whether one ends at the moment where the other begins, and has other rows there too."""
    shared = early & late
    moment = first_time(shared)
    is_one_moment = moment == last_time(shared) == last_time(early) == first_time(late)
    reach_beyond = first_time(early) < moment < last_time(late)
    is_coarse = not any(lot.is_precise for lot in shared)
    return is_one_moment and last_time(early - shared) == moment and (reach_beyond or is_coarse)


def continues_a_part(new: Rows, merged: Rows) -> bool:
    """Whether it goes on from a log that has since been merged with others into one file."""
    shared = new & merged
    parts = {events.part for lot in shared for events in lot.events}
    log = Counter({lot: n for lot, n in merged.items() if any(e.part in parts for e in lot.events)})
    return first_time(shared) < last_time(shared) <= first_time(new - shared) and overlap(log, new)


def agree_on_a_period(a: Rows, b: Rows) -> bool:
    differing = {lot.period for lot in (a - b) + (b - a)}
    return any(lot.period not in differing for lot in a)


def are_alike(a: Rows, b: Rows, *, precise: bool) -> bool:
    """Too much so for two logs, in the periods that both have rows of."""
    periods = sizes(a).keys() & sizes(b).keys()
    if not precise:  # then one must hold all the other's rows of each, and they must share several
        return len(periods) > 1 and periods.isdisjoint(sizes(a - b).keys() & sizes(b - a).keys())
    smaller = min(
        sum(n for period, n in sizes(rows).items() if period in periods) for rows in (a, b)
    )
    return 2 * size(a & b) > smaller


def erase_completed_line(old: Log, new: Log) -> None:
    half = old.half_line
    if half and within(old.rows, new.rows) and last_time(new.rows - old.rows) >= half.first:
        old.erase([half], except_of=new)
