"""Reading a large Parquet file with Spark. Arrow reads its schema, as Spark refuses some types."""

from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession

from wordassoc.engines.spark.arrow_types import with_leaves
from wordassoc.filesystems.base import trying_to
from wordassoc.readers.formats.parquet import reading_parquet
from wordassoc.readers.storage.file_splits import FileSplit


def schema_of(file: FileSplit) -> pa.Schema:
    """Return the file's schema, with the types that its values have once they are read."""

    def as_read(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_dictionary(kind):
            return kind.value_type
        return pa.timestamp("us", "UTC") if kind == pa.timestamp("s") else kind

    with trying_to(f"read {file.name}"), file.open() as opened, reading_parquet(opened, file.name):
        # Parquet has no unit of seconds, so that marks INT96, whose times are instants.
        found = pq.ParquetFile(opened, coerce_int96_timestamp_unit="s").schema_arrow
    return pa.schema(with_leaves(pa.struct(found), as_read))


def read_columns(spark: SparkSession, path: str, columns: pa.Schema) -> DataFrame | None:
    """Return a frame of these columns, or None if Spark lacks one of their types.

    Times in nanoseconds come as integers.
    """
    from pyspark.sql.pandas.types import from_arrow_type

    def for_spark(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_null(kind) or pa.types.is_time(kind) or pa.types.is_duration(kind):
            raise TypeError(kind)
        return pa.int64() if pa.types.is_timestamp(kind) and kind.unit == "ns" else kind

    try:
        schema: Any = from_arrow_type(
            with_leaves(pa.struct(columns), for_spark), prefer_timestamp_ntz=True
        )
    except TypeError:
        return None
    # A copy of the session, so that the user's stays as it is.
    copy = SparkSession(spark.sparkContext, spark._jsparkSession.cloneSession())
    copy.conf.set("spark.sql.legacy.parquet.nanosAsLong", "true")
    copy.conf.set("spark.sql.caseSensitive", "true")
    return copy.read.schema(schema).parquet(path)
