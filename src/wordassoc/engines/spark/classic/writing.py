"""Writing from the executors with Spark's own writers, which reach any Hadoop file system."""

import os
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
from pyspark import RDD
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from wordassoc.engines.base import NewFile, ResultRows
from wordassoc.engines.spark.classic.hadoop import spark_path
from wordassoc.engines.spark.cluster import Cluster, spark_trying_to
from wordassoc.errors import WordassocError
from wordassoc.filesystems import Disk, Location
from wordassoc.filesystems.disk import sync
from wordassoc.parsers.fields import count_lines
from wordassoc.writers.formats import REPEATING_COLUMNS, part_name
from wordassoc.writers.text import DELIMITERS, FORMULA_START, NEEDS_QUOTES, header_line, is_text

# Row groups are small enough that looking up one word reads little.
_PARQUET = {"parquet.block.size": "4194304", "parquet.enable.dictionary": "false"}
_PLAIN_TEXT = {"compression": "none", "lineSep": "\n", "encoding": "UTF-8"}
_ROW_IN_PARTITION = 2**33 - 1  # the low bits of Spark's increasing ids
_NOT_SHARED = (
    "not all that the executors wrote reached this machine: a local path must be shared by all of "
    "them. Write to HDFS or an object store instead"
)


def write_rows(
    cluster: Cluster, frame: DataFrame, rows: ResultRows, folder: Location, form: str
) -> None:
    """Write each partition of a result's frame as a part file."""
    _write(
        _as_lines(frame, rows.schema, form) if form in DELIMITERS else frame,
        spark_path(folder),
        form,
    )
    parts = finished_parts(folder)
    if isinstance(folder.filesystem, Disk) and not cluster.is_local:
        check_arrived([folder / name for name in parts], form, rows.count)
    if form != "parquet" or isinstance(folder.filesystem, Disk):
        for number, name in enumerate(parts):
            folder.filesystem.rename((folder / name).path, (folder / part_name(number, form)).path)


def _write(frame: DataFrame, path: str, form: str) -> None:
    # The folder is a fresh draft. A limit on records would cut a word's rows in two.
    writer = frame.write.mode("append").option("maxRecordsPerFile", 0)
    if form == "parquet":
        dictionaries = {f"parquet.enable.dictionary#{name}": True for name in REPEATING_COLUMNS}
        writer.options(**dictionaries, **_PARQUET).parquet(path)
    elif form == "jsonl":
        writer.options(**_PLAIN_TEXT).json(path)
    else:
        writer.options(**_PLAIN_TEXT).text(path)


def write_parquet_files(
    cluster: Cluster, files: RDD[NewFile[Any]], sizes: Mapping[str, int], folder: Location
) -> None:
    """Write files byte for byte as executors made them, to any Hadoop file system.

    Spark has no writer of raw bytes. So each file is written as one line of text, whose line
    separator is the PAR1 that ends every Parquet file.
    """
    staging = folder / f"batch-{os.urandom(8).hex()}"
    lines = files.map(lambda file: (file.name, file.content.removesuffix(b"PAR1")))
    frame = cluster.spark.createDataFrame(lines, "name string, content binary")
    with spark_trying_to(f"write {folder}"):
        frame.select("name", F.col("content").cast("string")).write.partitionBy("name").text(
            spark_path(staging), compression="none", lineSep="PAR1"
        )
    for name, size in sizes.items():
        place = staging / f"name={name}"
        parts = [e for e in place.filesystem.children(place.path) if e.name.startswith("part-")]
        if [part.size for part in parts] != [size]:
            raise WordassocError(_NOT_SHARED)
        if isinstance(folder.filesystem, Disk):
            sync(parts[0].path)
        folder.filesystem.rename(parts[0].path, (folder / name).path)
    staging.delete()


def _as_lines(frame: DataFrame, schema: pa.Schema, form: str) -> DataFrame:
    """Format the rows as CSV or TSV lines, since Spark's writer cannot be told what to quote."""

    def cell(column: pa.Field) -> Column:
        text = F.col(f"`{column.name}`").cast("string")
        if not is_text(column):
            return text
        if form == "csv":
            text = F.regexp_replace(text, f"^(?={FORMULA_START})", "'")
        quoted = F.concat(F.lit('"'), F.regexp_replace(text, '"', '""'), F.lit('"'))
        return F.when(text.rlike(NEEDS_QUOTES[form]), quoted).otherwise(text)

    is_first = F.monotonically_increasing_id().bitwiseAND(_ROW_IN_PARTITION) == 0
    header = F.when(is_first, header_line(schema.names, form)).otherwise("")
    return frame.select(F.concat(header, F.concat_ws(DELIMITERS[form], *map(cell, schema))))


def check_arrived(parts: list[Location], form: str, count: int) -> None:
    """Refuse a result that lacks rows, as it does if executors wrote to their own disks."""
    import pyarrow.parquet as pq

    def rows(part: Location) -> int:
        if form == "parquet":
            return int(pq.read_metadata(part.path).num_rows)
        return count_lines(part.read()) - (form != "jsonl")

    if sum(map(rows, parts)) < count:
        raise WordassocError(_NOT_SHARED)


def finished_parts(folder: Location) -> list[str]:
    """Delete Hadoop's markers, checksums and empty parts, and return the names of the rest."""
    for entry in folder.filesystem.children(folder.path):
        if entry.name.startswith((".", "_")) or not (entry.size or entry.is_folder):
            (folder / entry.name).delete()
    return folder.names()
