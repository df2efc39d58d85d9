"""add, periods and expire: filling a store, listing it, and removing old periods."""

from typing import Any

import pyarrow as pa

from wordassoc.commands.run import Run
from wordassoc.core.periods import parse_period, period_name, span_of
from wordassoc.errors import WordassocError
from wordassoc.options import AddOptions, ExpireOptions
from wordassoc.storage import Folder, locate
from wordassoc.store.adding import Adding
from wordassoc.store.catalog import Catalog, is_store, read_catalog
from wordassoc.store.editing import editing
from wordassoc.store.shaping import check_same, shaping_of
from wordassoc.store.window import current_period, held_periods, remove_before
from wordassoc.summary import Summary, log


def add(store: str, documents: Any, options: AddOptions) -> Summary:
    with Run(options, documents) as run:
        add_to(run, run.engine.locate(store), documents, options)
        return run.summary


def add_to(
    run: Run, store: Folder, documents: Any, options: AddOptions, *, restore: bool = True
) -> None:
    if not options.period and not options.time_column:
        raise WordassocError(
            "say which period this is with --period, or where times are with --time-column"
        )
    unit = unit_of(store, options)
    source = run.open_input(documents, **({} if options.period else {"period_unit": unit}))
    for root in source.roots:
        if store.overlaps(root):
            raise WordassocError(f"the store {store} overlaps the input {root}; keep them apart")
    shaping = shaping_of(source.reading)
    with editing(store, Catalog(unit, shaping)) as edit:
        check_same(
            edit.catalog.options | {"unit": edit.catalog.unit}, shaping | {"unit": unit}, store
        )
        adding = Adding(edit, run.engine, run.summary)
        if options.period:
            adding.by_name(source, parse_period(options.period)[0])
        else:
            adding.by_time(source, restore=restore)
    changed = [name for name in run.summary.periods if name in edit.catalog.periods]
    run.summary.documents = sum(s.count for n in changed for s in edit.catalog.periods[n].documents)
    outcome = (
        f"{_listed(changed)}: {run.summary.documents:,} documents" if changed else "nothing new"
    )
    log.info("\n".join([*run.summary.notes, *run.summary.losses(), f"{store}: {outcome}"]))


def unit_of(store: Folder, options: AddOptions) -> str:
    """Whether the store's periods are hours, days or months. All who say must agree."""
    claims = {
        str(store): read_catalog(store).unit if is_store(store) else None,
        "--unit": options.unit,
        f"--period {options.period}": parse_period(options.period)[1] if options.period else None,
    }
    stated = {who: unit for who, unit in claims.items() if unit}
    if len(set(stated.values())) > 1:
        raise WordassocError(
            "a store has periods of one length, but "
            + " and ".join(f"{who} has {unit}s" for who, unit in stated.items())
        )
    return next(iter(stated.values()), "day")


def periods(store: str) -> pa.Table:
    catalog = read_catalog(locate(store))
    held = sorted(catalog.periods.items())
    sizes = [
        {p: n for s in (*v.parts.values(), *v.documents) for p, n in s.files.items()}
        for _, v in held
    ]
    columns = {
        "period": pa.array([name for name, _ in held], pa.string()),
        "documents": pa.array(
            [sum(s.count for s in period.documents) for _, period in held], pa.int64()
        ),
        "bytes": pa.array([sum(files.values()) for files in sizes], pa.int64()),
    }
    return pa.table(columns)


def expire(store: str, options: ExpireOptions) -> list[str]:
    if (options.keep is None) == (options.before is None):
        raise WordassocError("say what to keep: either --keep N or --before PERIOD")
    with editing(locate(store)) as edit:
        catalog = edit.catalog
        first = (
            span_of(options.before, catalog.unit)[0]
            if options.before
            else _first_kept(catalog, options.keep or 1)
        )
        removed = remove_before(catalog, first)
    log.info(f"{store}: removed {_listed(removed) if removed else 'nothing'}")
    return removed


def _first_kept(catalog: Catalog, keep: int) -> int:
    held = held_periods(catalog) or [0]
    first, now = held[-1] + 1 - keep, current_period(catalog.unit, catalog.options["timezone"])
    # One row with a wrong clock must not cost the whole store.
    if held[0] <= now < first and held[-2] < held[-1] - max(keep, 31):
        raise WordassocError(
            f"the newest period, {period_name(held[-1], catalog.unit)}, lies in the future, so "
            "--keep would remove all the others. Use --before PERIOD"
        )
    return first


def _listed(names: list[str]) -> str:
    return (
        ", ".join(names) if len(names) < 5 else f"{len(names)} periods, {names[0]} to {names[-1]}"
    )
