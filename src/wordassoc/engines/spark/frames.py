"""Crossing between the core's arrays and Spark DataFrames."""

import pickle
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark import RDD
from pyspark.sql import DataFrame, SparkSession

from wordassoc.core.vocabulary import Vocabulary
from wordassoc.engines.spark.tasks import Finalists

_RECORD_WORDS = 1 << 16


def pairs_frame(spark: SparkSession, finalists: RDD[Finalists]) -> DataFrame:
    def record(some: Finalists) -> tuple[Any, ...]:
        return tuple(
            map(_packed, (some.pairs.word, some.pairs.related, some.pairs.count, some.rows_before))
        )

    types = {"word_id": "int", "related_id": "int", "count": "long", "`rows before`": "int"}
    return _unnested(spark, finalists.map(record), types)


def marginals_frame(spark: SparkSession, broadcast: Any, size: int) -> DataFrame:
    """Made on executors, which hold the vocabulary already."""

    def record(start: int) -> tuple[Any, ...]:
        vocabulary: Vocabulary = broadcast.value
        part = slice(start, min(start + _RECORD_WORDS, size))
        ids = np.arange(part.start, part.stop, dtype=np.int32)
        counts, partners = vocabulary.exact_counts[part], vocabulary.partners[part]
        return _packed(ids), vocabulary.words[part].to_pylist(), _packed(counts), _packed(partners)

    starts = range(0, size, _RECORD_WORDS)
    slices = max(min(len(starts), spark.sparkContext.defaultParallelism), 1)
    records = spark.sparkContext.parallelize(starts, slices).map(record)
    return _unnested(
        spark, records, {"id": "int", "word": "string", "count": "long", "partners": "double"}
    )


def from_frame(
    frame: DataFrame, convert: Callable[[Iterable[pa.RecordBatch]], Iterable[Any]]
) -> RDD[Any]:
    """What `convert` makes of each partition's Arrow batches."""

    def pickled(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for item in convert(batches):
            yield pa.record_batch([pa.array([pickle.dumps(item)], pa.binary())], ["item"])

    return frame.mapInArrow(pickled, "item binary").rdd.map(lambda row: pickle.loads(row[0]))


def to_frame(spark: SparkSession, tables: RDD[pa.Table], schema: pa.Schema) -> DataFrame:
    from pyspark.sql.pandas.types import from_arrow_schema

    def unpickled(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for item in batch.column(0).to_pylist():
                yield from pickle.loads(item).to_batches()

    items = spark.createDataFrame(tables.map(lambda table: (pickle.dumps(table),)), "item binary")
    return items.mapInArrow(unpickled, from_arrow_schema(schema))


def arrow_tables(frame: DataFrame, schema: pa.Schema) -> Iterator[pa.Table]:
    """The frame's rows in order, brought to the driver a partition at a time."""
    return from_frame(frame, partial(_as_tables, schema)).toLocalIterator(prefetchPartitions=True)


def _as_tables(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    return (pa.Table.from_batches([batch]).cast(schema) for batch in batches)


def _unnested(spark: SparkSession, records: RDD[Any], types: dict[str, str]) -> DataFrame:
    """Records of parallel arrays become rows inside the JVM, so Python never handles a row."""
    schema = ", ".join(f"{name} array<{kind}>" for name, kind in types.items())
    nested = spark.createDataFrame(records, schema, verifySchema=False)
    return nested.selectExpr(f"inline(arrays_zip({', '.join(types)}))")


def _packed(values: NDArray[Any]) -> "array[Any]":
    """The JVM unpickles these as primitive arrays."""
    return array({"int32": "i", "int64": "l", "float64": "d"}[values.dtype.name], values.tobytes())
