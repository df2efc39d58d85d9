"""Telling whether an input is new to a store, or another version of one that it holds."""

from collections.abc import Mapping

from wordassoc.errors import WordassocError
from wordassoc.store.catalog import Log

_ENOUGH_ROWS = 20  # fewer could be the same by chance


def earlier_version(log: Log, held: Mapping[str, Log], present: set[str]) -> str | None:
    """The id of the held log that this one repeats, extends or corrects.

    `present` holds the ids of logs that are in this same run, unchanged, and so are not this one.
    """
    others = {key: old for key, old in held.items() if key not in present}
    for key, old in sorted(others.items(), key=lambda item: item[1].path != log.path):
        if old.digest == log.digest:
            return key
    for key, old in others.items():
        begins_alike = len(set(old.earliest)) >= _ENOUGH_ROWS and set(old.earliest) <= set(
            log.earliest
        )
        if begins_alike and sum(log.rows.values()) >= sum(old.rows.values()):
            return key  # it grew, and may have been renamed or compressed
    same_path = [key for key, old in others.items() if log.path and old.path == log.path]
    for key in reversed(same_path):
        old = others[key]
        overlap = sum(min(count, log.rows.get(period, 0)) for period, count in old.rows.items())
        if 2 * overlap >= sum(old.rows.values()):
            return key
    for old in (others[key] for key in same_path):
        if log.rows.keys() <= old.rows.keys():
            raise WordassocError(
                f"{log.path} was added before with {sum(old.rows.values()):,} rows, and now has "
                f"{sum(log.rows.values()):,} for the same periods: is it a correction, or late "
                "rows? Add late rows under a new file name; replace a period with --period"
            )
    return None  # a name that is reused for each day's log
