"""What every batch command does: choose an engine, open the input, and deliver rows."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, fields
from datetime import datetime, timezone
from functools import partial
from typing import Any

import pyarrow as pa

import wordassoc
from wordassoc.commands.publishing import Publisher
from wordassoc.core.vocabulary import WordFilter
from wordassoc.databases import is_database
from wordassoc.engines.base import Engine, Rows
from wordassoc.engines.local.engine import LocalEngine
from wordassoc.errors import WordassocError, redacted
from wordassoc.filesystems import Location
from wordassoc.options.declaring import Options
from wordassoc.options.reading import InputOptions
from wordassoc.options.running import EngineOptions, LimitOptions, OutputOptions, WindowOptions
from wordassoc.printable import excerpt
from wordassoc.readers.lexicons import read_stopwords
from wordassoc.readers.opening import initial_plan, list_source, paths_in, plan_source
from wordassoc.readers.preview import first_documents
from wordassoc.readers.source import Source
from wordassoc.settings import shared_options
from wordassoc.store.opening import is_store
from wordassoc.summary import Summary, log

Receiver = Callable[[Rows], Any]  # takes the rows when no output is named


class Run(ExitStack):
    """Whatever a run opens, it closes when it ends."""

    def __init__(self, options: Options, documents: Any = None) -> None:
        super().__init__()
        self.options, self.summary = options, Summary()
        self.preview: list[str] = []  # for standard error, and never for a manifest
        self.engine = self._choose_engine(documents)

    @property
    def local(self) -> LocalEngine:
        """For commands that have no --engine."""
        assert isinstance(self.engine, LocalEngine)
        return self.engine

    def open(self, documents: Any, min_count: int = 1) -> tuple[Source, WordFilter]:
        """The input or a store's window, and which of its words to hide."""
        options = shared_options(self.options, InputOptions)
        window = shared_options(self.options, WindowOptions)
        paths = paths_in(documents) or []
        if len(paths) == 1 and self._is_store(paths[0]):
            from wordassoc.store.window import open_window

            source, keep = open_window(
                self.engine.locate(paths[0]), window, options, min_count, self.summary
            )
            return self.noted(source), keep
        source = self.open_input(documents)
        if window.last or window.since or window.until:
            raise WordassocError(
                "--last, --since and --until choose periods of a store, and the input is not one"
            )
        return source, WordFilter(min_count, read_stopwords(options), options.min_idf)

    def open_input(self, documents: Any, **needs: Any) -> Source:
        source = self.noted(plan_source(self.list_input(documents, **needs)))
        # One person's words must not reach a log that others read.
        if log.isEnabledFor(logging.INFO) and not source.plan.knows_people:
            self.preview = [f"first document: {excerpt(w)}" for w in first_documents(source, 1)]
        return source

    def list_input(self, documents: Any, **needs: Any) -> Source:
        """Files, a database, or data that a program holds."""
        plan = initial_plan(shared_options(self.options, InputOptions), **needs)
        for path in filter(self._is_store, paths_in(documents) or []):
            raise WordassocError(f"{path} is a store: give it alone, to a command that ranks")
        if is_spark_frame(documents):
            from wordassoc.engines.spark.reading import FramePiece

            documents = FramePiece(documents)
        return list_source(documents, plan, self.engine.locate, self)

    def deliver(
        self,
        command: str,
        compute: Callable[[], Rows],
        inputs: Sequence[Location],
        receive: Receiver,
        facts: dict[str, Any] | None = None,
    ) -> Any:
        """Check the destination, only then compute the rows, and send them there.

        Returns what `receive` does or, when there is an output, the summary.
        """
        options, result = self.options, self.summary
        assert isinstance(options, OutputOptions)
        output, publisher = (
            options.output and str(options.output),
            Publisher(command, options, result),
        )
        if not output:
            rows = compute()
            with self.summary.stage("writing"):
                result = receive(rows)
        elif is_database(output):
            publisher.to_table(output, compute)
        else:
            manifest_of = partial(self._manifest, command, options.format or "parquet", facts or {})
            publisher.to_folder(self.engine.locate(output), compute, inputs, manifest_of)
        outcome = f"{self.summary}{f' to {redacted(output)}' if output else ''}"
        self.summary.report("done", "\n".join([*self.preview, outcome]))
        return result

    def _is_store(self, path: str) -> bool:
        return path != "-" and not is_database(path) and is_store(self.engine.locate(path))

    def noted(self, source: Source) -> Source:
        self.summary.inputs = source.names
        self.summary.notes += source.notes
        for reason, count in source.skipped.items():
            self.summary.skip_files(reason, count)
        return source

    def _manifest(
        self, command: str, form: str, facts: dict[str, Any], schema: pa.Schema
    ) -> dict[str, Any]:
        options = {spec.name: getattr(self.options, spec.name) for spec in fields(self.options)}
        options |= facts.get("options", {})
        return {
            "command": command,
            "wordassoc": wordassoc.__version__,
            "written": datetime.now(timezone.utc).isoformat(timespec="seconds"),
            "format": form,
            "columns": schema.names,
            **asdict(self.summary),
            **facts,
            "options": {k: redacted(v) if isinstance(v, str) else v for k, v in options.items()},
        }

    def _choose_engine(self, documents: Any) -> Engine:
        options = shared_options(self.options, EngineOptions)
        implied = "spark" if options.master or is_spark_frame(documents) else "local"
        if options.engine == "local" and implied == "spark":
            raise WordassocError("--engine local cannot use --master or a Spark DataFrame")
        if (options.engine or implied) == "local":
            return LocalEngine(shared_options(self.options, LimitOptions), self.summary)
        if not isinstance(self.options, EngineOptions):
            raise WordassocError(
                "this command runs on one machine: give paths or a table, not a Spark DataFrame"
            )
        from wordassoc.engines.spark.session import check_installed

        check_installed()
        from wordassoc.engines.spark.engine import SparkEngine

        return SparkEngine(options.master, self.summary, self)


def is_spark_frame(documents: Any) -> bool:
    return type(documents).__module__.startswith("pyspark.sql")


def collected(rows: Rows) -> pa.Table:
    return pa.concat_tables(list(rows.tables()) or [pa.Table.from_batches([], rows.schema)])
