"""tick: a scheduler's whole job. Add what is new, expire, rank and publish."""

import re
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from wordassoc.commands.rank import plan_ranking, rank
from wordassoc.commands.run import Run, collected
from wordassoc.commands.store import add_to, unit_of
from wordassoc.core.periods import parse_period, period_name
from wordassoc.errors import WordassocError
from wordassoc.options import AddOptions, RankOptions, TickOptions
from wordassoc.readers.listing import list_files
from wordassoc.settings import narrowed
from wordassoc.storage import Folder
from wordassoc.storage.urls import is_database
from wordassoc.store.catalog import is_store, read_catalog
from wordassoc.store.editing import editing
from wordassoc.store.window import current_period, remove_before
from wordassoc.summary import Summary

_PLACEHOLDER = re.compile(r"\{period(?::([^}]*))?\}")


def tick(store_path: str, inputs: Sequence[str], options: TickOptions) -> Summary:
    _check(inputs, options)
    with Run(options) as run:  # one Spark session serves every step
        store = run.engine.locate(store_path)
        unit = unit_of(store, options)
        due = (
            parse_period(options.period)[0]
            if options.period
            else current_period(unit, options.timezone) - 1
        )
        name = period_name(due, unit)
        _check_apart(run, inputs, options, name)
        if any(map(_PLACEHOLDER.search, inputs)):
            _add_by_name(
                run,
                store,
                inputs,
                options,
                [period_name(due - back, unit) for back in range(options.last)],
            )
        else:
            add_to(
                run,
                store,
                list(inputs),
                narrowed(options, AddOptions, period=None, unit=unit),
                restore=False,
            )
        if not is_store(store) or name not in read_catalog(store).periods:
            raise WordassocError(
                f"the input has nothing for {name}, the period that "
                "is due (--period names another), "
                "so the published result was left as it is"
            )
        if options.keep:
            with editing(store) as edit:
                remove_before(edit.catalog, due + 1 - options.keep)
        summary: Summary = rank(
            store_path, narrowed(options, RankOptions, until=name), collected, refuse_empty=True
        )
        return summary


def _check(inputs: Sequence[str], options: TickOptions) -> None:
    plan_ranking(options)
    if not options.output:
        raise WordassocError(
            "a tick publishes its result: give -o DIR, or output in the config file"
        )
    if options.keep and options.keep < options.last:
        raise WordassocError(
            f"--keep {options.keep} would expire periods that --last {options.last} ranks"
        )
    if not options.time_column and not any(map(_PLACEHOLDER.search, inputs)):
        raise WordassocError(
            "a tick must know which period its input is: put {period} in the paths, as in "
            "logs/{period}.csv, or give --time-column"
        )


def _check_apart(run: Run, inputs: Sequence[str], options: TickOptions, period: str) -> None:
    """A result among the logs would be read as one by the next tick."""
    output = str(options.output)
    for path in _filled(inputs, period):
        if (
            not is_database(output)
            and not is_database(path)
            and run.engine.locate(output).overlaps(run.engine.locate(path))
        ):
            raise WordassocError(f"the output {output} overlaps the input {path}; keep them apart")


def _add_by_name(
    run: Run, store: Folder, inputs: Sequence[str], options: TickOptions, names: list[str]
) -> None:
    """The period that is due, which must be there, and then any that the window lacks."""
    for name in names:
        paths = _filled(inputs, name)
        if name == names[0] or (
            name not in read_catalog(store).periods
            and any(
                entry.size
                for _, entry in list_files(paths, run.engine.locate, missing_ok=True).files
            )
        ):
            run.summary.reset()
            add_to(run, store, paths, narrowed(options, AddOptions, period=name))


def _filled(inputs: Sequence[str], period: str) -> list[str]:
    start: datetime = np.datetime64(period).astype("M8[s]").item()
    return [
        _PLACEHOLDER.sub(lambda found: start.strftime(found[1]) if found[1] else period, path)
        for path in inputs
    ]
