"""The rows of a database table or query, streamed through a server-side cursor."""

from collections.abc import Generator
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from wordassoc.databases.connection import Database
from wordassoc.errors import UnclearError
from wordassoc.readers.cells import column_of
from wordassoc.readers.formats.arrow import TableChunk, columns_to_read, resolve_paths
from wordassoc.readers.frames import Chunk
from wordassoc.readers.places import Place
from wordassoc.readers.plan import CHUNK_BYTES, SAMPLE_ROWS, ReadPlan

_FETCH_ROWS = 100_000
_MYSQL_TIMESTAMP = 7  # an instant, which the server spells in the session's zone


@dataclass(frozen=True)
class SqlPiece:
    database: Database = field(repr=False)
    identity: str
    size = 16 * CHUNK_BYTES  # unknown, so its rows are spread as a large file's are
    on_driver = False
    stamp = ()

    def chunks(self, plan: ReadPlan) -> Generator[Chunk, None, None]:
        table, query = plan.options.table, plan.options.query
        place = Place(f"table {table}" if table else "the query", unit="row", path=self.identity)
        with self.database.connect(must_exist=True) as connection:
            if bool(table) == bool(query):
                tables = sa.inspect(connection).get_table_names()
                raise UnclearError(
                    f"{self.database}: give --table or --query. Its tables: {', '.join(tables)}",
                    **({"table": tables[0]} if tables and not table else {}),
                )
            rows = self.database.table(connection, table) if table else _subquery(query or "")
            described = connection.execute(sa.select(sa.text("*")).select_from(rows).limit(0))
            schema = pa.schema((name, pa.null()) for name in described.keys())  # noqa: SIM118
            is_mysql = connection.dialect.name in {"mysql", "mariadb"}
            kinds = (
                {name: kind for name, kind, *_ in described.cursor.description} if is_mysql else {}
            )
            described.close()
            paths = resolve_paths(plan, schema, place.name)
            names = columns_to_read(paths, schema, plan)
            instants = {name for name in names if kinds.get(name) == _MYSQL_TIMESTAMP}
            columns = [
                sa.func.round(sa.func.unix_timestamp(sa.column(name)) * 10**6).cast(sa.BigInteger)
                if name in instants
                else sa.column(name)
                for name in names
            ]
            select: Any = sa.select(*columns).select_from(rows)
            streaming = connection.execution_options(
                stream_results=True, max_row_buffer=_FETCH_ROWS
            )
            result = streaming.execute(select.limit(SAMPLE_ROWS) if plan.is_sampling else select)
            for batch in result.partitions(_FETCH_ROWS):
                cells = (list(map(itemgetter(i), batch)) for i in range(len(names)))
                arrays = [
                    pa.array(values, pa.timestamp("us", "UTC"))
                    if name in instants
                    else column_of(values)
                    for name, values in zip(names, cells, strict=True)
                ]
                yield TableChunk(pa.Table.from_arrays(arrays, names=names), place, paths)
                place += len(batch)


def _subquery(query: str) -> sa.Subquery:
    """As a subquery it cannot change the database. Colons are text, not parameters."""
    text = query.strip().rstrip(";").replace(":", "\\:")
    return sa.text(text + "\n").columns().subquery("given")
