"""Replacing a published result, unless the new one looks wrong."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from wordassoc.databases import is_catalog_table, is_database, open_database
from wordassoc.engines.base import Rows, write_part
from wordassoc.errors import NotPublishedError, WordassocError
from wordassoc.explore.result import ResultFiles
from wordassoc.filesystems import Location
from wordassoc.filesystems.results import MANIFEST, POINTER, current_result, publishing
from wordassoc.frozen import frozen
from wordassoc.kernels.arrays import TEXT, Int64s, strings, whole
from wordassoc.kernels.interning import hashes, scrambled
from wordassoc.options.commands import TickOptions
from wordassoc.options.running import OutputOptions
from wordassoc.settings import read_config
from wordassoc.summary import Summary

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from wordassoc.engines.spark.catalog import CatalogTable
    from wordassoc.writers.sql import OutputTable

_PAIR = ["word", "related"]
_KEY = ["group", *_PAIR]
# A table was written by the first of these commands whose columns it has.
_COLUMNS = {
    "similar": {*_PAIR, "rank", "count", "similarity"},
    "rank": {*_PAIR, "rank", "count", "pmi"},
    "chiword": {*_PAIR, "rank", "count"},
    "trends": {*_PAIR, "direction"},
    "cluster": {"word", "cluster", "label"},
    "keywords": {"group", "word", "rank", "group_count"},
    "words": {"word", "documents", "occurrences"},
    "phrases": {"phrase", "count", "score"},
    "kwic": {"file", "row", "sentence"},
    "mutual-info": {"term_id", "tar_term_id", "score"},
}


@frozen
class Publisher:
    command: str
    options: OutputOptions
    summary: Summary

    def __post_init__(self) -> None:
        options, output = self.options, str(self.options.output or "")
        if is_database(output) and not is_catalog_table(output):
            return
        # A config file may name a table for those runs that do write to a database.
        configured = read_config(options.config, ["output_table"]) if options.config else {}
        if options.output_table not in {type(options).output_table, *configured.values()}:
            raise WordassocError(
                "--output-table is for a database URL, and the output is not one. For a table in "
                f"Spark's catalog, give the output as table:{options.output_table}"
            )

    def to_folder(
        self,
        output: Location,
        compute: Callable[[], Rows],
        inputs: Sequence[Location],
        manifest_of: Callable[[pa.Schema], dict[str, Any]],
    ) -> None:
        form = self.options.format or "parquet"
        with publishing(output, inputs) as draft:
            old = published_manifest(output)
            self._check_command(output, old.get("command"))
            rows = compute()
            self._check_filled(output, bool(old.get("rows")))
            with self.summary.stage("writing"):
                if form == "xlsx":  # one workbook, which no engine can write in parts
                    write_part(rows.tables(), rows.schema, draft.folder, 0, form)
                else:
                    rows.write(draft.folder, form)
            if self._is_tick and old.get("command") == self.command:
                facts = manifest_of(rows.schema) | {"files": draft.folder.names()}
                results = (ResultFiles(*current_result(output)), ResultFiles(draft.folder, facts))
                with self.summary.stage("comparing"):
                    self._check_change(output, *map(_result_keys, results))
            draft.manifest = manifest_of(rows.schema)

    def to_table(self, url: str, compute: Callable[[], Rows]) -> None:
        database = open_database(url)
        from wordassoc.writers.sql import OutputTable

        table = OutputTable(database, self.options.output_table)
        columns, command, has_rows = self._held_in(table, "--output-table")
        rows = compute()
        self._check_filled(table, has_rows)
        with self.summary.stage("writing"):
            compares = self._is_tick and has_rows and command == self.command
            old = _table_keys(table, columns, rows) if compares else None
            table.replace(rows.schema, self._compared(rows.tables(), table, old))

    def to_catalog(self, spark: "SparkSession", name: str, compute: Callable[[], Rows]) -> None:
        from wordassoc.engines.spark.catalog import CatalogTable

        table = CatalogTable(spark, name)
        columns, command, has_rows = self._held_in(table, "-o")
        rows = compute()
        self._check_filled(table, has_rows)
        lacking = [name for name in rows.schema.names if name not in columns]
        if columns and lacking:
            self._refuse(
                f"{table} has no column {lacking[0]!r}, and would be defined anew, without its "
                "partitioning and any columns of your own"
            )
        if self._is_tick and has_rows and command == self.command:
            with self.summary.stage("comparing"):
                self._check_change(
                    table, _table_keys(table, columns, rows), _pair_keys(rows.tables())
                )
        with self.summary.stage("writing"):
            table.replace(rows, redefine=bool(lacking) or command != self.command)

    def _held_in(
        self, table: "OutputTable | CatalogTable", option: str
    ) -> tuple[list[str], str | None, bool]:
        """Its columns, the command that wrote it, and whether it has rows. It must be ours."""
        columns = table.columns()
        command = next((name for name, c in _COLUMNS.items() if c <= set(columns)), None)
        if columns and not command:
            raise WordassocError(
                f"{table} is not a wordassoc result (its columns: {', '.join(columns)}); "
                f"name another with {option}"
            )
        self._check_command(table, command)
        return columns, command, bool(columns and list(table.read(columns[:1], limit=1)))

    @property
    def _is_tick(self) -> bool:
        return isinstance(self.options, TickOptions)

    def _compared(
        self, tables: Iterable[pa.Table], output: "OutputTable", old: Int64s | None
    ) -> Iterator[pa.Table]:
        """The check comes after the last row, and so before the transaction ends."""
        keys = [np.empty(0, np.int64)]
        for table in tables:
            keys += [] if old is None else [_pair_keys([table])]
            yield table
        if old is not None:
            self._check_change(output, old, np.concatenate(keys))

    def _check_command(self, output: object, command: str | None) -> None:
        if command not in {None, self.command}:
            self._refuse(f"{output} holds a result of '{command}', not of '{self.command}'")

    def _check_filled(self, output: object, has_rows: bool) -> None:
        if not self.summary.rows and (has_rows or self._is_tick):
            self._refuse(f"the result is empty, and would replace {output}")

    def _check_change(self, output: object, old: Int64s, new: Int64s) -> None:
        both = np.sort(np.concatenate([old, new]))
        kept = int(np.count_nonzero(both[1:] == both[:-1]))
        share = 1 - kept / len(old) if len(old) else 0.0
        self.summary.change = {
            "kept": kept,
            "added": len(new) - kept,
            "removed": len(old) - kept,
            "share_removed": round(share, 6),
        }
        limit = self.options.max_change if isinstance(self.options, TickOptions) else None
        if limit is not None and len(old) - kept > limit * len(old):
            self._refuse(
                f"{share:.1%} of the rows of {output} would go, over --max-change {limit:g}"
            )

    def _refuse(self, reason: str) -> None:
        if not self.options.force:
            raise NotPublishedError(f"{reason}. Nothing was published; --force publishes anyway")


def published_manifest(output: Location) -> dict[str, Any]:
    """Empty if nothing has been published there."""
    is_there = (output / MANIFEST).exists() or (output / POINTER).exists()
    return current_result(output)[1] if is_there else {}


def _result_keys(result: ResultFiles) -> Int64s:
    return _pair_keys(result.tables([name for name in _KEY if name in result.manifest["columns"]]))


def _table_keys(table: "OutputTable | CatalogTable", columns: list[str], new: Rows) -> Int64s:
    """If the new rows have no groups, a column of that name is the user's own."""
    return _pair_keys(table.read([n for n in _KEY if n in columns and n in new.schema.names]))


def _pair_keys(tables: Iterable[pa.Table]) -> Int64s:
    """A number for each row, which stands for its pair and its group."""
    keys = [np.empty(0, np.int64)]
    for table in tables:
        texts = (table[name].cast(TEXT) for name in _KEY if name in table.column_names)
        parts = (hashes(whole(text.fill_null(strings([""])[0]))) for text in texts)
        keys.append(reduce(lambda key, part: scrambled(key) + part, parts))
    return np.concatenate(keys)
