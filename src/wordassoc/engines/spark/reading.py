"""Getting a source's chunks to executors, evenly, and making documents of them there.

Executors open shared local files and databases themselves. Other file systems reach them through
Hadoop, as raw bytes, since Spark's own text and CSV parsing loses data silently.
"""

import heapq
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import groupby
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import RDD, TaskContext
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from wordassoc.core.arrays import whole
from wordassoc.core.documents import Documents
from wordassoc.core.fields import joined_lines
from wordassoc.core.grouping import route_by_content
from wordassoc.engines.batches import Batches
from wordassoc.engines.spark import frames
from wordassoc.engines.spark.batches import SparkBatches
from wordassoc.engines.spark.cluster import Cluster
from wordassoc.errors import WordassocError
from wordassoc.readers import rows
from wordassoc.readers.base import CHUNK_ROWS, SAMPLE_ROWS, Chunk, Piece, Place, Reading
from wordassoc.readers.columns import TableChunk, resolve_paths
from wordassoc.readers.files import FilePiece, line_chunk
from wordassoc.readers.source import Source

PARTITION_BYTES = 64 << 20
WHOLE_FILE_BYTES = 64 << 20  # larger files are cut up by Hadoop where it can
MAX_WHOLE_FILE_BYTES = 512 << 20
_UNSAFE_FOR_HADOOP = re.compile(r"/[_.][^/]*$|[*?\[\]{}\\,%]|:[^/]*$")


@dataclass(frozen=True)
class FramePiece:
    """A Spark DataFrame as input."""

    frame: DataFrame
    place: Place = Place("the DataFrame", unit="row of a partition")
    on_driver = False

    @property
    def size(self) -> int:
        return self.frame.rdd.getNumPartitions() * PARTITION_BYTES // 2

    def chunks(self, reading: Reading) -> Generator[Chunk, None, None]:
        """Only its first rows, for settling how to read it."""
        yield from replace(self, frame=self.frame.limit(SAMPLE_ROWS)).spread(reading).collect()

    def spread(self, reading: Reading, partitions: int = 0) -> RDD[Chunk]:
        """Spark deals the rows out, since a task that is retried may get them in another order."""
        from pyspark.sql.pandas.types import to_arrow_type

        frame = self.frame
        schema = pa.schema(
            (
                f.name,
                to_arrow_type(f.dataType)
                if re.search("struct|array", f.dataType.typeName())
                else pa.null(),
            )
            for f in frame.schema
        )
        paths = resolve_paths(reading, schema, self.place.name)
        # Under plain names, since Spark takes a dot in one for a path.
        plain = {name: f"c{i}" for i, name in enumerate(frame.columns)}
        paths = {name: [plain[root], *rest] for name, (root, *rest) in paths.items()}
        numbered = frame.toDF(*(f"c{i}" for i in range(len(frame.columns))))
        wanted = numbered.select(sorted({path[0] for path in paths.values()}))
        if partitions:
            is_few = frame.rdd.getNumPartitions() < partitions
            wanted = wanted.repartition(partitions) if is_few else wanted.coalesce(partitions)
        return frames.from_frame(wanted, partial(_table_chunks, self.place, paths))


def partition_count(cluster: Cluster, size: int) -> int:
    """Whole waves of tasks, or one task for a small input."""
    waves = -(-size // (cluster.slots * PARTITION_BYTES))
    return max(min(waves * cluster.slots, size >> 18), 1)


def read_rows(
    cluster: Cluster, source: Source, partitions: int, cleanup: ExitStack
) -> Batches[Documents]:
    """Pieces of modest size are dealt out. The rest are read first, and their chunks dealt."""
    context, share = cluster.context, source.size // partitions
    chunk_bytes = min(source.reading.chunk_bytes, max(share // 4, 1 << 16))
    reading = replace(source.reading, chunk_bytes=chunk_bytes)
    small: list[Piece] = []
    long: list[Piece] = []
    unordered: list[Piece] = []
    hadoop: list[FilePiece] = []
    even: list[RDD[Any]] = []
    uneven: list[RDD[Any]] = []
    for piece in source.pieces:
        if isinstance(piece, FramePiece):
            even.append(piece.spread(reading, partitions))
        elif piece.on_driver and not cluster.is_local:
            uneven.append(context.parallelize(list(piece.chunks(reading)), 1))
        elif not isinstance(piece, FilePiece):
            (small if piece.on_driver else unordered).append(piece)
        elif piece.storage and not piece.storage.is_direct:
            hadoop.append(piece)
        else:
            parts, limit = piece.split(reading), share / 2 if partitions > 1 else source.size
            long += [part for part in parts if part.size > limit]
            small += [part for part in parts if part.size <= limit]
    uneven += _through_hadoop(cluster, hadoop, reading)
    if long:
        uneven.append(context.parallelize(long, len(long)))
    if small or not (even or uneven or unordered):
        count = max(round(partitions * sum(piece.size for piece in small) / max(source.size, 1)), 1)
        even.append(context.parallelize(_balanced(small, count), count).flatMap(iter))

    def chunks(rdds: list[RDD[Any]]) -> Batches[Chunk]:
        pieces: Batches[Piece | Chunk] = SparkBatches(context.union(rdds), cleanup)
        return pieces.flat_map(partial(_chunks_of, reading))

    parse, found = partial(rows.parse, reading=reading), []
    if even:
        found.append(chunks(even).map(parse))
    if uneven:
        count = max(partitions - sum(rdd.getNumPartitions() for rdd in even), 1)
        found.append(chunks(uneven).map_partitions(_numbered).exchange(count).map(parse))
    if unordered:
        # A query that is run again may give its rows in another order, so they go by content.
        parsed = chunks([context.parallelize(unordered, len(unordered))]).map(parse)
        route = partial(route_by_content, count=partitions)
        found.append(parsed.flat_map(lambda batch: enumerate(route(batch))).exchange(partitions))
    return reduce(lambda a, b: a.union(b), found)


def _numbered(chunks: Iterable[Chunk]) -> Iterator[tuple[int, Chunk]]:
    """Each task starts dealing at another partition."""
    task = TaskContext.get()
    return enumerate(chunks, task.partitionId() if task else 0)


def _chunks_of(reading: Reading, item: Piece | Chunk) -> Iterable[Chunk]:
    return item.chunks(reading) if isinstance(item, Piece) else [item]


def _balanced(pieces: list[Piece], count: int) -> list[list[Piece]]:
    groups: list[list[Piece]] = [[] for _ in range(count)]
    loads = [(0, index) for index in range(count)]
    for piece in sorted(pieces, key=lambda piece: -piece.size):
        load, index = loads[0]
        groups[index].append(piece)
        heapq.heapreplace(loads, (load + piece.size + 4096, index))
    return groups


def _through_hadoop(
    cluster: Cluster, files: list[FilePiece], reading: Reading
) -> Iterator[RDD[Any]]:
    """Chunks, or small files with their content."""
    whole_files: dict[str, FilePiece] = {}
    for file in files:
        assert file.storage
        large = file.file_size > WHOLE_FILE_BYTES
        kind = (
            file.kind_for_hadoop(reading)
            if large and not _UNSAFE_FOR_HADOOP.search(file.path)
            else ""
        )
        if kind == "parquet":
            yield FramePiece(
                cluster.spark.read.parquet(file.path), replace(file.place, unit="row of a part")
            ).spread(reading)
        elif kind:
            raw = cluster.spark.read.text(file.path).select(
                F.col("value").cast("binary"), F.input_file_block_start()
            )
            yield frames.from_frame(
                raw, partial(_line_chunks, kind, file.place, reading.chunk_bytes)
            )
        elif file.file_size > MAX_WHOLE_FILE_BYTES:
            raise WordassocError(
                f"{file.name} is over {MAX_WHOLE_FILE_BYTES >> 20} "
                "MB, and Hadoop cannot cut it up: "
                "split it, or save it as Parquet or UTF-8 JSON Lines under a plain name"
            )
        elif _UNSAFE_FOR_HADOOP.search(file.path) or not file.file_size:  # which it would skip
            yield cluster.context.parallelize(list(file.chunks(reading)), 1)
        else:
            whole_files[file.storage.canonical(file.path)] = replace(file, storage=None)
    if whole_files:
        contents = cluster.context.binaryFiles(",".join(whole_files), cluster.slots)
        yield contents.map(lambda file: replace(whole_files[file[0]], content=file[1]))


def _table_chunks(
    place: Place, paths: dict[str, list[str]], batches: Iterable[pa.RecordBatch]
) -> Iterator[Chunk]:
    for table in _gathered(batches, lambda held: sum(map(len, held)) >= CHUNK_ROWS):
        yield TableChunk(table.combine_chunks(), place, paths)
        place += len(table)


def _line_chunks(
    kind: str, place: Place, size: int, batches: Iterable[pa.RecordBatch]
) -> Iterator[Chunk]:
    def blocks() -> Iterator[tuple[int, pa.RecordBatch]]:
        for batch in batches:
            for start in pc.unique(batch.column(1)).to_pylist():
                yield start, batch.filter(pc.equal(batch.column(1), start))

    for start, block in groupby(blocks(), key=lambda pair: pair[0]):
        at = replace(place, after_byte=start)
        for table in _gathered(
            (b for _, b in block), lambda held: sum(b.nbytes for b in held) >= size
        ):
            lines = whole(table.column(0)).cast(pa.large_binary())
            yield line_chunk(kind, joined_lines(lines), at)
            at += len(table)


def _gathered(
    batches: Iterable[pa.RecordBatch], enough: Callable[[list[pa.RecordBatch]], bool]
) -> Iterator[pa.Table]:
    held = []
    for batch in batches:
        held.append(batch)
        if enough(held):
            yield pa.Table.from_batches(held)
            held = []
    if held:
        yield pa.Table.from_batches(held)
