"""Telling whether an input is new to a store, or another version of one that it holds."""

from collections.abc import Mapping

from wordassoc.errors import WordassocError
from wordassoc.store.catalog import Log

_QUARTER_HOUR = 15 * 60 * 10**6
_ENOUGH_ROWS = 20  # fewer could be the same by chance


def earlier_version(log: Log, holds: set[str], others: Mapping[str, Log]) -> str | None:
    """The id of the log that this one repeats, extends or corrects.

    `holds` is those of the others' sampled rows that this log has too.
    """

    def share_kept(old: Log) -> float:
        return len(holds.intersection(old.sample)) / len(old.sample)

    for key, old in sorted(others.items(), key=lambda item: item[1].path != log.path):
        if old.digest == log.digest:
            return key
    for key, old in others.items():
        same_name = bool(log.path) and old.path == log.path
        is_known = same_name or len(old.sample) >= _ENOUGH_ROWS
        if is_known and share_kept(old) == 1 and _size(log) >= _size(old):
            if not same_name and _has_coarse_times(old):
                raise WordassocError(
                    f"{log.path or 'the input'} holds the rows of {old.path or 'earlier input'}, "
                    "and their times are too coarse to tell a grown copy from another log. Add "
                    "separate logs in one run, or replace each period with --period"
                )
            return key  # it grew, and may have been renamed or compressed
    for key, old in reversed(list(others.items())):
        if not log.path or old.path != log.path:
            continue
        slid = log.span[0] > old.span[0] and log.span[1] > old.span[1]
        same_times = log.span == old.span and _size(log) == _size(old)
        if (same_times and not _has_coarse_times(old)) or (share_kept(old) >= 0.5 and not slid):
            return key
        apart = log.span[0] > old.span[1] or log.span[1] < old.span[0]
        elsewhere = sum(count for period, count in log.rows.items() if period not in old.rows)
        if share_kept(old) or not (apart or slid or 2 * elsewhere > _size(log)):
            raise WordassocError(
                f"{log.path} was added before, and now holds "
                f"{'some of the same rows' if share_kept(old) else 'other rows'} "
                "for the same times: is it a correction, or late rows? Add late rows under a new "
                "file name, or replace each period with --period"
            )
    return None  # a name that is reused for each day's log


def _has_coarse_times(log: Log) -> bool:
    """Dates or whole hours, in any zone. Different logs then share rows and spans by chance."""
    return all(time % _QUARTER_HOUR == 0 for time in log.span)


def _size(log: Log) -> int:
    return sum(log.rows.values())
