"""The Parquet files of a store, as the local engine writes them."""

import pyarrow as pa
import pyarrow.parquet as pq

from wordassoc.storage import Folder
from wordassoc.writers.formats import part_name

DICTIONARY_BYTES = 64 << 20  # words stay dictionary-encoded however many there are
_ROW_GROUP = 1 << 19


def write_segment(tables: list[pa.Table], folder: Folder) -> None:
    table = pa.concat_tables(tables)
    with folder.storage.create((folder / part_name(0, "parquet")).path) as file:
        pq.write_table(
            table,
            file,
            row_group_size=_ROW_GROUP,
            compression="zstd",
            use_dictionary=["words.list.element", "weight", "period", "key", "user"],
            column_encoding={"time": "DELTA_BINARY_PACKED"}
            if "time" in table.column_names
            else None,
            dictionary_pagesize_limit=DICTIONARY_BYTES,
            write_statistics=False,
            store_schema=False,
        )
