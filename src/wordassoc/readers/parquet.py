"""Parquet files: only the wanted columns, with strings left in their dictionaries."""

from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from wordassoc.errors import WordassocError
from wordassoc.readers.base import Place, Reading
from wordassoc.readers.columns import TableChunk, resolve_paths


def parquet_chunks(
    file: BinaryIO, origin: Place, reading: Reading, start: int, end: int | None
) -> Iterator[TableChunk]:
    """The row groups that begin within a range of the file's bytes."""
    try:
        parquet = pq.ParquetFile(file, pre_buffer=False)
        paths = resolve_paths(reading, parquet.schema_arrow, origin.name)
        columns = list({path[0] for path in paths.values()})
        place, position = replace(origin, unit="row"), 0
        for index in range(parquet.num_row_groups):
            group = parquet.metadata.row_group(index)
            leaves = [group.column(i) for i in range(group.num_columns)]
            if start <= position and (end is None or position < end) and group.num_rows:
                values = max(leaf.num_values for leaf in leaves)
                rows = max(
                    min(
                        group.num_rows * reading.chunk_bytes // 4 // values,
                        reading.chunk_bytes // 8,
                    ),
                    1,
                )
                # Each batch would bring the whole dictionary, so only a lone one keeps it.
                coded = [
                    leaf.path_in_schema
                    for leaf in leaves
                    if rows >= group.num_rows and _is_coded(leaf)
                ]
                reader, at = (
                    pq.ParquetFile(
                        file, metadata=parquet.metadata, read_dictionary=coded, pre_buffer=False
                    ),
                    place,
                )
                for batch in reader.iter_batches(rows, [index], columns, use_threads=False):
                    yield TableChunk(batch, at, paths)
                    at += len(batch)
            place += group.num_rows
            position += sum(leaf.total_compressed_size for leaf in leaves)
    except (pa.ArrowException, OSError) as error:
        raise WordassocError(f"{origin.name} is cut short or corrupt (Parquet: {error})") from None


def _is_coded(leaf: pq.ColumnChunkMetaData) -> bool:
    """Text that is in its dictionary throughout. Writers give that up when one grows large."""
    is_text = leaf.physical_type == "BYTE_ARRAY" and leaf.has_dictionary_page
    return bool(is_text and leaf.total_uncompressed_size < 6 * leaf.num_values)
