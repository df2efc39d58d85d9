"""Parquet files: only the wanted columns, with strings left in their dictionaries."""

from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from wordassoc.errors import WordassocError
from wordassoc.readers.base import CHUNK_ROWS, Place, Reading
from wordassoc.readers.columns import TableChunk, resolve_paths


def parquet_chunks(
    file: BinaryIO, origin: Place, reading: Reading, start: int, end: int | None
) -> Iterator[TableChunk]:
    """The row groups that begin within a range of the file's bytes."""
    try:
        parquet = pq.ParquetFile(file)
        paths = resolve_paths(reading, parquet.schema_arrow, origin.name)
        columns = list({path[0] for path in paths.values()})
        place, position = replace(origin, unit="row"), 0
        for index in range(parquet.num_row_groups):
            group = parquet.metadata.row_group(index)
            if start <= position and (end is None or position < end):
                rows = min(4 * CHUNK_ROWS, max(reading.chunk_bytes // 16, 1))
                at = place
                for batch in parquet.iter_batches(rows, [index], columns, use_threads=False):
                    yield TableChunk(batch, at, paths)
                    at += len(batch)
            place += group.num_rows
            position += sum(group.column(i).total_compressed_size for i in range(group.num_columns))
    except (pa.ArrowException, OSError) as error:
        raise WordassocError(f"{origin.name} is cut short or corrupt (Parquet: {error})") from None
