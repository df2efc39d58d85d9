"""What every batch command does: choose an engine, open the input, and deliver rows."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, fields
from datetime import datetime, timezone
from typing import TYPE_CHECKING, Any

import pyarrow as pa

import wordassoc
from wordassoc.core.vocabulary import WordFilter
from wordassoc.engines.base import Engine, Rows, write_part
from wordassoc.engines.local.engine import LocalEngine
from wordassoc.errors import WordassocError, redacted
from wordassoc.options import (
    EngineOptions,
    InputOptions,
    LimitOptions,
    Options,
    OutputOptions,
    WindowOptions,
)
from wordassoc.readers.lexicons import read_stopwords
from wordassoc.readers.opening import open_source, paths_in, plan_reading
from wordassoc.readers.source import Source
from wordassoc.settings import narrowed
from wordassoc.storage import Folder
from wordassoc.storage.results import publishing
from wordassoc.storage.urls import is_database, open_database
from wordassoc.store.catalog import is_store
from wordassoc.summary import Summary, log

if TYPE_CHECKING:
    from wordassoc.writers.sql import OutputTable

Receiver = Callable[[Rows], Any]  # takes the rows when no output is named

# How a table that a command wrote is told from one of the user's own.
_RANKED = ["word", "related", "rank", "count"]
_LEADING_COLUMNS = {
    "trends": ["word", "related", "direction"],
    "cluster": ["word", "cluster", "label"],
}


class Run(ExitStack):
    """Whatever a run opens, it closes when it ends."""

    def __init__(self, options: Options, documents: Any = None) -> None:
        super().__init__()
        self.options, self.summary = options, Summary()
        self.engine = self._choose_engine(documents)

    @property
    def local(self) -> LocalEngine:
        """For commands that have no --engine."""
        assert isinstance(self.engine, LocalEngine)
        return self.engine

    def open(self, documents: Any, min_count: int = 1) -> tuple[Source, WordFilter]:
        """The input or a store's window, and which of its words to hide."""
        options = narrowed(self.options, InputOptions)
        window = narrowed(self.options, WindowOptions)
        paths = paths_in(documents) or []
        if len(paths) == 1 and self._is_store(paths[0]):
            from wordassoc.store.window import open_window

            source, keep = open_window(
                self.engine.locate(paths[0]), window, options, min_count, self.summary
            )
            return self._noted(source), keep
        source = self.open_input(documents)
        if window.last or window.since or window.until:
            raise WordassocError(
                "--last, --since and --until choose periods of a store, and the input is not one"
            )
        return source, WordFilter(min_count, read_stopwords(options), options.min_idf)

    def open_input(self, documents: Any, **settled: Any) -> Source:
        """Files, a database, or data that a program holds."""
        reading = plan_reading(narrowed(self.options, InputOptions), **settled)
        for path in filter(self._is_store, paths_in(documents) or []):
            raise WordassocError(f"{path} is a store: give it alone, to a command that ranks")
        if is_spark_frame(documents):
            from wordassoc.engines.spark.reading import FramePiece

            documents = FramePiece(documents)
        return self._noted(open_source(documents, reading, self.engine.locate, self))

    def deliver(
        self,
        command: str,
        compute: Callable[[], Rows],
        inputs: Sequence[Folder],
        receive: Receiver,
        facts: dict[str, Any] | None = None,
    ) -> Any:
        """Check the destination, only then compute the rows, and send them there.

        Returns what `receive` does or, when there is an output, the summary.
        """
        options, result = narrowed(self.options, OutputOptions), self.summary
        output = str(options.output) if options.output else None
        if output is None:
            rows = compute()
            with self.summary.stage("writing"):
                result = receive(rows)
        elif is_database(output):
            table = open_table(output, options.output_table, _LEADING_COLUMNS.get(command, _RANKED))
            rows = compute()
            with self.summary.stage("writing"):
                table.replace(rows.schema, rows.tables())
        else:
            form = options.format or "parquet"
            with publishing(self.engine.locate(output), inputs) as draft:
                rows = compute()
                with self.summary.stage("writing"):
                    if form == "xlsx":  # one workbook, which no engine can write in parts
                        write_part(rows.tables(), rows.schema, draft.folder, 0, form)
                    else:
                        rows.write(draft.folder, form)
                draft.manifest = self._manifest(command, form, rows.schema) | (facts or {})
        log.info(f"{self.summary}{f' to {redacted(output)}' if output else ''}")
        return result

    def _is_store(self, path: str) -> bool:
        return path != "-" and not is_database(path) and is_store(self.engine.locate(path))

    def _noted(self, source: Source) -> Source:
        self.summary.inputs = source.names
        self.summary.notes += source.notes
        return source

    def _manifest(self, command: str, form: str, schema: pa.Schema) -> dict[str, Any]:
        options = {spec.name: getattr(self.options, spec.name) for spec in fields(self.options)}
        return {
            "command": command,
            "wordassoc": wordassoc.__version__,
            "written": datetime.now(timezone.utc).isoformat(timespec="seconds"),
            "format": form,
            "columns": schema.names,
            "options": {k: redacted(v) if isinstance(v, str) else v for k, v in options.items()},
            **asdict(self.summary),
        }

    def _choose_engine(self, documents: Any) -> Engine:
        options = narrowed(self.options, EngineOptions)
        implied = "spark" if options.master or is_spark_frame(documents) else "local"
        if options.engine == "local" and implied == "spark":
            raise WordassocError("--engine local cannot use --master or a Spark DataFrame")
        if (options.engine or implied) == "local":
            return LocalEngine(narrowed(self.options, LimitOptions), self.summary)
        if not isinstance(self.options, EngineOptions):
            raise WordassocError(
                "this command runs on one machine: give paths or a table, not a Spark DataFrame"
            )
        from wordassoc.engines.spark.session import check_installed

        check_installed()
        from wordassoc.engines.spark.engine import SparkEngine

        return SparkEngine(options.master, self.summary, self)


def open_table(url: str, name: str, leading: list[str]) -> "OutputTable":
    """Only a table that has a result's columns is ever replaced."""
    database = open_database(url)
    from wordassoc.writers.sql import OutputTable

    table = OutputTable(database, name)
    if (columns := table.columns()) and not set(leading) <= set(columns):
        raise WordassocError(
            f"{table} is not a wordassoc result (its columns: {', '.join(columns)}); "
            "name another with --output-table"
        )
    return table


def is_spark_frame(documents: Any) -> bool:
    return type(documents).__module__.startswith("pyspark.sql")


def collected(rows: Rows) -> pa.Table:
    return pa.concat_tables(list(rows.tables()) or [pa.Table.from_batches([], rows.schema)])
