"""Tables in Spark's catalog, written table:CATALOG.DATABASE.NAME: as input, and as the output."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from wordassoc.engines.base import ResultRows
from wordassoc.engines.spark.cluster import Cluster, spark_trying_to
from wordassoc.engines.spark.reading import DataFrameSplit
from wordassoc.engines.spark.writing import SparkRows
from wordassoc.errors import WordassocError
from wordassoc.readers.plan import ReadPlan
from wordassoc.readers.positions import SourcePosition
from wordassoc.readers.source import Source
from wordassoc.writers.window import WINDOW_COLUMN, Window, unrecorded

_PART = r"\w+|`(?:[^`]|``)+`"
_ATOMIC_KINDS = ("iceberg", "delta")  # any other is emptied before it is filled


def table_source(cluster: Cluster, names: Sequence[str], plan: ReadPlan) -> Source:
    """Return a source that reads the named tables, each once."""
    if plan.options.table or plan.options.query:
        raise WordassocError(f"--table and --query are for a database URL, not for {names[0]}")
    tables = (CatalogTable(cluster, name).as_split() for name in names)
    splits = {split.identity: split for split in tables}
    return Source(list(splits.values()), plan, list(names))


@dataclass(frozen=True)
class CatalogTable:
    """A table in Spark's catalog, under the name that the user gave."""

    cluster: Cluster
    given: str

    def __post_init__(self) -> None:
        if not re.fullmatch(rf"(?:{_PART})(?:\.(?:{_PART}))*", self._name):
            raise WordassocError(
                f"{self} is not a table's name: write table:CATALOG.DATABASE.NAME, with backticks "
                "round a part that has other signs than letters, digits and _"
            )

    def __str__(self) -> str:
        return self.given

    @property
    def spark(self) -> SparkSession:
        return self.cluster.spark

    def as_split(self) -> DataFrameSplit:
        """Return the table as an input split, identified by its full name."""
        with spark_trying_to(f"read {self}"):
            frame, found = self.spark.table(self._name), self.spark.catalog.getTable(self._name)
        parts = filter(None, [found.catalog, *(found.namespace or ()), found.name])
        identity = f"table:{'.'.join(parts)}"
        place = SourcePosition(self.given, unit="row of a partition", path=identity)
        return DataFrameSplit(self.cluster, frame, place, identity)

    def columns(self) -> list[str]:
        """Return the column names, or an empty list if there is no such table yet.

        A table that cannot be replaced in one commit is refused.
        """
        with spark_trying_to(f"read {self}"):
            if self._kind not in _ATOMIC_KINDS:
                raise WordassocError(
                    f"{self} {'is' if self._exists else 'would be'} of the kind {self._kind!r}, "
                    "which cannot be replaced in one commit. Name an Iceberg or Delta table, in a "
                    "catalog that spark.sql.catalog.NAME sets up, or write to a folder"
                )
            return self.spark.table(self._name).columns if self._exists else []

    def read(self, names: list[str], limit: int | None = None) -> Iterator[pa.Table]:
        """Yield these columns of the table's rows."""
        with spark_trying_to(f"read {self}"):
            frame = self.spark.table(self._name).select(names)
            some = frame if limit is None else frame.limit(limit)
            for batch in self.cluster.from_frame(some, iter).by_partition():
                yield pa.Table.from_batches([batch])

    def window_end(self) -> str | None:
        """Return the end of the window that a tick last wrote, if one is recorded."""
        with spark_trying_to(f"read {self}"):
            if not self._has_window():
                return None
            end: str | None = self.spark.table(self._name).agg(F.max(WINDOW_COLUMN)).collect()[0][0]
            return end

    def replace(
        self, rows: ResultRows, window: Window, warn: Callable[[str], None], *, redefine: bool
    ) -> None:
        """Replace the rows in one commit. Unless it is redefined, the table keeps its columns."""
        window.check(self.window_end())
        with spark_trying_to(f"write {self}"):
            frame = rows.frame if isinstance(rows, SparkRows) else self._frame_of(rows)
            is_new = redefine or not self._exists
            if window.must_record and not is_new and not self._has_window():
                self._add_window_column(warn)
            if (window.must_record and is_new) or self._has_window():
                frame = frame.withColumn(WINDOW_COLUMN, F.lit(window.end).cast("string"))
            if not self._exists:  # which fails if someone has made it meanwhile
                frame.writeTo(self._name).using(self._kind).create()
            elif redefine:
                frame.writeTo(self._name).using(self._kind).replace()
            else:
                fields = self.spark.table(self._name).schema
                others = [field for field in fields if field.name not in frame.columns]
                empty = [F.lit(None).cast(field.dataType).alias(field.name) for field in others]
                frame.select("*", *empty).writeTo(self._name).overwrite(F.lit(True))

    def _has_window(self) -> bool:
        return self._exists and WINDOW_COLUMN in self.spark.table(self._name).columns

    def _add_window_column(self, warn: Callable[[str], None]) -> None:
        try:
            with spark_trying_to(f"alter {self}"):
                self.spark.sql(f"ALTER TABLE {self._name} ADD COLUMN {WINDOW_COLUMN} STRING")
        except WordassocError:  # each catalog has its own error for a right that is lacking
            warn(unrecorded(self, self._name, "STRING"))

    @property
    def _name(self) -> str:
        return self.given.partition(":")[2]

    @cached_property
    def _exists(self) -> bool:
        return self.spark.catalog.tableExists(self._name)

    @cached_property
    def _kind(self) -> str:
        """Return the table's provider or, for a new table, the one that its catalog is for."""
        if self._exists:
            described = self.spark.sql(f"DESCRIBE TABLE EXTENDED {self._name}").collect()
            return str({row[0]: row[1] for row in described}.get("Provider", "view")).lower()
        first, *rest = re.findall(_PART, self._name)
        catalogs = [self.spark.catalog.currentCatalog()]
        if rest:
            catalogs.insert(0, first.strip("`"))
        classes = (self._setting(f"spark.sql.catalog.{name}") for name in catalogs)
        made_by = next(filter(None, classes), "")
        usual = (self._setting("spark.sql.sources.default") or "delta").lower()
        return next((kind for kind in _ATOMIC_KINDS if kind in made_by), usual)

    def _setting(self, name: str) -> str | None:
        """Return a setting, unless it is unset or hidden, as it is on Databricks' serverless."""
        try:
            with spark_trying_to(f"get {name}"):
                return self.spark.conf.get(name)
        except WordassocError:  # each version and kind of session has its own error
            return None

    def _frame_of(self, rows: ResultRows) -> DataFrame:
        from pyspark.sql.pandas.types import from_arrow_schema

        records = [tuple(row.values()) for table in rows.tables() for row in table.to_pylist()]
        return self.spark.createDataFrame(records, from_arrow_schema(rows.schema))
