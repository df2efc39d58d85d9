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
from wordassoc.kernels.arrays import Int32s, to_arrow

_RECORD_WORDS = 1 << 16


def pairs_frame(spark: SparkSession, finalists: RDD[Finalists], *, users: bool) -> DataFrame:
    def record(some: Finalists) -> tuple[Any, ...]:
        pairs = some.pairs
        columns: list[Any] = [pairs.word, pairs.related, pairs.count, some.rows_before, pairs.users]
        return tuple(_packed(column) for column in columns if column is not None)

    types = {"word_id": "int", "related_id": "int", "count": "long", "`rows before`": "int"}
    return _unnested(spark, finalists.map(record), types | ({"people": "long"} if users else {}))


def marginals_frame(spark: SparkSession, broadcast: Any, ids: Int32s) -> DataFrame:
    """Of the words that are listed. It is made on executors, which hold the vocabulary already."""

    def record(some: Int32s) -> tuple[Any, ...]:
        vocabulary: Vocabulary = broadcast.value
        words = vocabulary.words.take(to_arrow(some)).to_pylist()
        return (
            _packed(some),
            words,
            _packed(vocabulary.counts[some]),
            _packed(vocabulary.partners[some]),
        )

    parts = np.array_split(ids, len(ids) // _RECORD_WORDS + 1)
    slices = min(len(parts), spark.sparkContext.defaultParallelism)
    records = spark.sparkContext.parallelize(parts, slices).map(record)
    types = {"id": "int", "word": "string", "count": "long", "partners": "double"}
    return _unnested(spark, records, types)


def from_frame(
    frame: DataFrame, convert: Callable[[Iterable[pa.RecordBatch]], Iterable[Any]]
) -> RDD[Any]:
    """What `convert` makes of each partition's Arrow batches."""

    def pickled(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for item in convert(batches):
            yield pa.record_batch([pa.array([pickle.dumps(item)], pa.binary())], ["item"])

    return frame.mapInArrow(pickled, "item binary").rdd.map(lambda row: pickle.loads(row[0]))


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
