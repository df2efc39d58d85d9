"""PostgreSQL's rows straight into Arrow, through ADBC."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from typing import Any, cast

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql.base import PGDialect

from wordassoc.databases.connection import Database
from wordassoc.readers.plan import CHUNK_BYTES

# By the server's numbers: bool, int8, int2, int4, text, float8, char, varchar, date, timestamp and
# timestamptz. ADBC leaves many other types undecoded.
_DECODED = {16, 20, 21, 23, 25, 701, 1042, 1043, 1082, 1114, 1184}
_UUID = 2950


def stream(
    database: Database, connection: sa.Connection, rows: Any, kinds: Mapping[str, Any]
) -> Iterator[pa.Table] | None:
    """None if the URL names a driver, or a column's type is rare, or ADBC cannot sign in."""
    if database.names_driver or not {*kinds.values()} <= {*_DECODED, _UUID}:
        return None
    import adbc_driver_manager as adbc
    import adbc_driver_postgresql as driver
    from psycopg.conninfo import make_conninfo

    signed_in: Any = connection.connection.dbapi_connection
    # Someone who waited for our lock would otherwise block the second session for ever.
    connection.rollback()
    opened = ExitStack()
    try:
        address = make_conninfo(signed_in.info.dsn, password=signed_in.info.password)
        session = opened.enter_context(
            adbc.AdbcConnection(opened.enter_context(driver.connect(address)))
        )
    except adbc.Error:
        opened.close()
        return None

    def tables() -> Iterator[pa.Table]:
        try:
            with opened, adbc.AdbcStatement(session) as statement:
                hint = driver.StatementOptions.BATCH_SIZE_HINT_BYTES.value
                statement.set_options(**{hint: str(CHUNK_BYTES // 2)})
                statement.set_sql_query(_query(rows, kinds))
                with pa.RecordBatchReader.from_stream(statement.execute_query()[0]) as batches:
                    for batch in batches:
                        yield pa.Table.from_arrays(batch.columns, names=list(kinds))
        except (adbc.Error, pa.ArrowException, OSError) as error:
            raise database.failure(error) from None

    return tables()


def _query(rows: Any, kinds: Mapping[str, Any]) -> str:
    columns: list[Any] = [
        sa.column(name).cast(sa.Text) if kind == _UUID else sa.column(name)
        for name, kind in kinds.items()
    ]
    # psycopg's own style of parameter would double each %.
    plain = cast(Any, PGDialect)(paramstyle="named")
    return str(sa.select(*columns).select_from(rows).compile(dialect=plain))
