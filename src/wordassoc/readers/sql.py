"""The rows of a database table or query, streamed through a server-side cursor."""

from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from wordassoc.errors import WordassocError
from wordassoc.readers.base import CHUNK_BYTES, SAMPLE_ROWS, Chunk, Place, Reading
from wordassoc.readers.columns import TableChunk, column_of, resolve_paths
from wordassoc.storage.database import Database

_FETCH_ROWS = 100_000


@dataclass(frozen=True)
class SqlPiece:
    database: Database = field(repr=False)
    size = 16 * CHUNK_BYTES  # unknown, so its chunks are spread as a large file's are
    on_driver = False

    def chunks(self, reading: Reading) -> Generator[Chunk, None, None]:
        table, query = reading.options.table, reading.options.query
        place = Place(f"table {table}" if table else "the query", unit="row")
        with self.database.connect(must_exist=True) as connection:
            if bool(table) == bool(query):
                tables = ", ".join(sa.inspect(connection).get_table_names())
                raise WordassocError(
                    f"{self.database}: give --table or --query. Its tables: {tables}"
                )
            rows = self.database.table(connection, table) if table else _subquery(query or "")
            everything = sa.select(sa.text("*")).select_from(rows)
            names = list(connection.execute(everything.limit(0)).keys())
            paths = (
                resolve_paths(reading, pa.schema((n, pa.null()) for n in names), place.name)
                if reading.columns
                else None
            )
            wanted = sorted({path[0] for path in paths.values()}) if paths else names
            select: Any = sa.select(*map(sa.column, wanted)).select_from(rows)
            streaming = connection.execution_options(
                stream_results=True, max_row_buffer=_FETCH_ROWS
            )
            result = streaming.execute(select.limit(SAMPLE_ROWS) if reading.sampling else select)
            for batch in result.partitions(_FETCH_ROWS):
                columns = [column_of(column) for column in zip(*batch, strict=True)]
                yield TableChunk(pa.Table.from_arrays(columns, names=wanted), place, paths)
                place += len(batch)


def _subquery(query: str) -> sa.Subquery:
    """As a subquery it cannot change the database. Colons are text, not parameters."""
    text = query.strip().rstrip(";").replace(":", "\\:")
    return sa.text(text + "\n").columns().subquery("given")
