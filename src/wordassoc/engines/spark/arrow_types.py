"""Making a DataFrame fit to be read as Arrow batches."""

from collections.abc import Callable

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import (
    ArrayType,
    DataType,
    MapType,
    StringType,
    StructField,
    StructType,
    TimestampType,
)

from wordassoc.readers.records.cells import is_list


def with_arrow_types(frame: DataFrame) -> DataFrame:
    """Return a frame of plainly named columns, with text for values that Arrow has no type for."""
    if _convertible(frame.schema) == frame.schema:
        return frame
    return frame.select([F.col(f.name).cast(_convertible(f.dataType)) for f in frame.schema])


def nesting_of(kind: DataType) -> pa.DataType:
    """Return enough of a type to resolve field paths: its structs and arrays, with null leaves."""
    if isinstance(kind, StructType):
        return pa.struct([(field.name, nesting_of(field.dataType)) for field in kind])
    return pa.list_(nesting_of(kind.elementType)) if isinstance(kind, ArrayType) else pa.null()


def in_utc(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Return the batch with its timestamps in UTC, so that no id depends on the session's zone."""

    def rezoned(kind: pa.DataType) -> pa.DataType:
        return pa.timestamp(kind.unit, "UTC") if pa.types.is_timestamp(kind) and kind.tz else kind

    return batch.cast(pa.schema(with_leaves(pa.struct(batch.schema), rezoned)))


def with_leaves(kind: pa.DataType, change: Callable[[pa.DataType], pa.DataType]) -> pa.DataType:
    """Return a type with `change` applied to each type in it that is not a struct or a list."""
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, with_leaves(field.type, change)) for field in kind])
    return pa.list_(with_leaves(kind.value_type, change)) if is_list(kind) else change(kind)


def _convertible(kind: DataType) -> DataType:
    from pyspark.sql.pandas.types import to_arrow_type

    if isinstance(kind, StructType):
        return StructType(
            [StructField(f.name, _convertible(f.dataType), f.nullable, f.metadata) for f in kind]
        )
    if isinstance(kind, ArrayType):
        return ArrayType(_convertible(kind.elementType), kind.containsNull)
    if isinstance(kind, MapType):
        key, value = _convertible(kind.keyType), _convertible(kind.valueType)
        return MapType(key, value, kind.valueContainsNull)
    if isinstance(kind, TimestampType):  # which some versions convert only if given a zone
        return kind
    try:
        to_arrow_type(kind)
    except TypeError:
        return StringType()
    return kind
