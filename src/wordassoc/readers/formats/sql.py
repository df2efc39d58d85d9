"""The rows of a database table or query, streamed through a server-side cursor."""

from collections.abc import Collection, Generator, Iterator
from dataclasses import field
from functools import partial
from operator import itemgetter
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from wordassoc.databases.connection import Database
from wordassoc.errors import UnclearError
from wordassoc.frozen import frozen
from wordassoc.readers.cells import column_of
from wordassoc.readers.formats import sqlite
from wordassoc.readers.formats.arrow import TableChunk, columns_to_read, resolve_paths
from wordassoc.readers.frames import Chunk
from wordassoc.readers.places import Place
from wordassoc.readers.plan import CHUNK_BYTES, SAMPLE_ROWS, ReadPlan

_FETCH_ROWS = 100_000
_MYSQL_TIMESTAMP = 7  # an instant, which the server spells in the session's zone


@frozen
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
            kinds = {name: kind for name, kind, *_ in described.cursor.description}
            described.close()
            paths = resolve_paths(plan, schema, place.name)
            wanted = {name: kinds[name] for name in columns_to_read(paths, schema, plan)}
            for some in self._tables(connection, rows, wanted, schema.names, plan):
                yield TableChunk(some, place, paths)
                place += len(some)

    def _tables(
        self,
        connection: sa.Connection,
        rows: Any,
        kinds: dict[str, Any],
        columns: list[str],
        plan: ReadPlan,
    ) -> Iterator[pa.Table]:
        """Without a Python object for each cell, where the database allows it."""
        dialect, names = connection.dialect.name, list(kinds)
        is_mysql = dialect in {"mysql", "mariadb"}
        instants = {name for name in names if is_mysql and kinds[name] == _MYSQL_TIMESTAMP}
        select: Any = sa.select(
            *(_microseconds(name) if name in instants else sa.column(name) for name in names)
        ).select_from(rows)
        select = select.limit(SAMPLE_ROWS) if plan.is_sampling else select
        fetch = partial(_fetched, connection, names, select, instants)
        if dialect == "sqlite" and plan.options.table and not plan.is_sampling:
            if sqlite.can_page(connection, rows, columns):
                return sqlite.pages(connection, rows, names, partial(_fetched, connection, names))
        elif dialect == "postgresql" and not plan.is_sampling:
            from wordassoc.readers.formats import postgresql

            if postgresql.can_stream(self.database, kinds):
                return postgresql.stream(self.database, connection, rows, kinds, fetch)
        return fetch()


def _fetched(
    connection: sa.Connection, names: list[str], select: Any, instants: Collection[str] = ()
) -> Iterator[pa.Table]:
    streaming = {"stream_results": True, "max_row_buffer": _FETCH_ROWS}
    for batch in connection.execute(select, execution_options=streaming).partitions(_FETCH_ROWS):
        cells = (list(map(itemgetter(i), batch)) for i in range(len(names)))
        arrays = [
            pa.array(values, pa.timestamp("us", "UTC")) if name in instants else column_of(values)
            for name, values in zip(names, cells, strict=True)
        ]
        yield pa.Table.from_arrays(arrays, names=names)


def _microseconds(name: str) -> Any:
    return sa.func.round(sa.func.unix_timestamp(sa.column(name)) * 10**6).cast(sa.BigInteger)


def _subquery(query: str) -> sa.Subquery:
    """As a subquery it cannot change the database. Colons are text, not parameters."""
    text = query.strip().rstrip(";").replace(":", "\\:")
    return sa.text(text + "\n").columns().subquery("given")
