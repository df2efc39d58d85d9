"""Sending a command's rows where they are wanted: to a folder, a file, a table, or the caller."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, fields
from datetime import datetime, timezone
from functools import partial
from typing import Any

import pyarrow as pa

import wordassoc
from wordassoc.core.columns import flat_names
from wordassoc.core.formula import directed_names
from wordassoc.databases import is_catalog_table, is_database
from wordassoc.engines.base import HeldRows, ResultRows
from wordassoc.errors import WordassocError, redacted
from wordassoc.explore.result import with_manifest
from wordassoc.filesystems import Location
from wordassoc.jobs.run import Run, is_spark_frame
from wordassoc.options.running import OutputOptions
from wordassoc.pipeline import Job
from wordassoc.publishing.publisher import Guard, Publisher
from wordassoc.publishing.sinks import sink_of
from wordassoc.readers.words.spelling import Spelling

Receiver = Callable[[ResultRows], Any]  # takes the rows when no output is named


def deliver_job(
    run: Run,
    command: str,
    job: Job,
    compute: Callable[[Run, Job], ResultRows],
    receive: Receiver,
    guard: Guard | None = None,
    facts: dict[str, Any] | None = None,
    **settled: Any,
) -> Any:
    """Deliver a job's rows, with a manifest that says how its words were spelled and paired.

    The manifest also gets `facts`, and the `settled` options, whose values the run chose itself.
    """
    facts = (facts or {}) | {
        "cleaning": asdict(Spelling.of(job.source.plan)),
        "pairing": {"is_symmetric": job.pairing.is_symmetric, "has_kinds": job.pairing.has_kinds},
        "options": settled | {"min_users": job.min_users},
    }
    if job.source.stored_tokenizer:
        facts["tokenizer"] = job.source.stored_tokenizer
    elif (tokenizer := job.source.plan.tokenizer) and not job.source.is_store:
        facts["tokenizer"] = f"{tokenizer.name} ({tokenizer.version()})"
    return deliver(
        run, command, partial(compute, run, job), job.source.roots, receive, facts, guard
    )


def deliver(
    run: Run,
    command: str,
    compute: Callable[[], ResultRows],
    inputs: Sequence[Location],
    receive: Receiver,
    facts: dict[str, Any] | None = None,
    guard: Guard | None = None,
) -> Any:
    """Check the destination, then compute the rows, and send them there.

    With an output, this returns the run's summary. Without one, it returns what `receive` makes of
    the rows. `facts` go into the manifest.
    """
    options = run.options
    assert isinstance(options, OutputOptions)
    output = str(options.output or "")
    if "output_table" in options.given and (is_catalog_table(output) or not is_database(output)):
        raise WordassocError(
            "--output-table is for a database URL, and the output is not one. For a table in "
            f"Spark's catalog, give the output as table:{options.output_table}"
        )
    sink = sink_of(run) if output else None
    form = sink.form if sink else options.format or "parquet"
    if getattr(options, "nested", False) and form not in {"parquet", "jsonl"}:
        if is_database(output):
            raise WordassocError("--nested rows cannot go to a table; write them to a folder")
        raise WordassocError("--nested rows need --format to be parquet or jsonl")
    facts = facts or {}
    manifest_of = partial(_manifest, run, command, form, facts)
    result: Any = run.summary
    if sink:
        publisher = Publisher(command, options, run.summary, sink, guard or Guard())
        publisher.publish(compute, inputs, manifest_of)
    else:
        rows = compute()
        with run.summary.stage("writing"):
            result = receive(rows)
        if isinstance(result, pa.Table) or is_spark_frame(result):
            result = with_manifest(result, manifest_of(rows.schema))
    outcome = f"{run.summary} to {redacted(output)}" if output else str(run.summary)
    run.summary.report("done", "\n".join([*run.preview, outcome]))
    return result


def held(run: Run, rows: pa.Table, why_empty: str) -> ResultRows:
    """Return a table that a command has made as result rows, with a warning if it is empty."""
    run.summary.rows = len(rows)
    if not len(rows):
        run.summary.warn(f"the result is empty: {why_empty}")
    return HeldRows(rows)


def collected(rows: ResultRows) -> pa.Table:
    """Return all the rows as one Arrow table."""
    return pa.concat_tables(list(rows.tables()) or [pa.Table.from_batches([], rows.schema)])


def _manifest(
    run: Run, command: str, form: str, facts: dict[str, Any], schema: pa.Schema
) -> dict[str, Any]:
    """Return the record of how a result was made, without secrets or blocked words."""
    options = {spec.name: getattr(run.options, spec.name) for spec in fields(run.options)}
    options |= facts.get("options", {})
    if isinstance(options.get("block"), list | dict):  # they spell out what must not be shown
        options["block"] = f"a list of {len(options['block']):,}"
    if options.get("pairs"):
        is_directed = options["by"].strip().casefold() in directed_names(options["formula"])
        facts = facts | {"both_directions": is_directed}
    return {
        "command": command,
        "wordassoc": wordassoc.__version__,
        "written": datetime.now(timezone.utc).isoformat(timespec="seconds"),
        "format": form,
        "columns": flat_names(schema),
        **asdict(run.summary),
        **facts,
        "options": {k: redacted(v) if isinstance(v, str) else v for k, v in options.items()},
    }
