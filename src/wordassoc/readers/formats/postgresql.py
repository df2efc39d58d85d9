"""PostgreSQL's rows straight into Arrow, through ADBC."""

import atexit
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from datetime import datetime, tzinfo
from functools import partial
from typing import Any, cast

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql.base import PGDialect

from wordassoc.databases.connection import ISO_DATES, Database
from wordassoc.errors import WordassocError
from wordassoc.readers.plan import CHUNK_BYTES
from wordassoc.summary import log

# By the server's numbers: bool, int8, int2, int4, text, float8, char, varchar, date, timestamp and
# timestamptz. ADBC leaves many other types undecoded.
_DECODED = {16, 20, 21, 23, 25, 701, 1042, 1043, 1082, 1114, 1184}
_UUID = 2950
# bytea, float4, time and numeric, which psycopg too gives as plain values.
_PLAIN = {*_DECODED, _UUID, 17, 700, 1083, 1700}
_JSON = {114, 3802}
_ITEM_TYPE = sa.text("SELECT typelem FROM pg_type WHERE oid = :kind AND typcategory = 'A'")


def plain_value(connection: sa.Connection, column: Any, kind: int) -> Any:
    """Return the column or, where psycopg would make an object of each value, its text."""
    if kind in _PLAIN:
        return column
    if kind in _JSON:  # the empty path gives the whole value, and a string without its quotes
        return column.op("#>>")(sa.literal_column("'{}'"))
    if item := connection.execute(_ITEM_TYPE, {"kind": kind}).scalar():
        return column if item in _PLAIN else column.cast(sa.ARRAY(sa.Text))
    return sa.func.concat(column)  # as psql shows it; a cast would add /32 to an address


def can_stream(database: Database, kinds: Mapping[str, Any]) -> bool:
    """Return whether ADBC reads the rows: the URL names no driver, and it decodes every type."""
    return not database.names_driver and {*kinds.values()} <= {*_DECODED, _UUID}


def stream(
    database: Database,
    connection: sa.Connection,
    rows: Any,
    kinds: Mapping[str, Any],
    fetch: Callable[[], Iterator[pa.Table]],
) -> Iterator[pa.Table]:
    """Yield the rows through a second session, which ADBC opens with the same credentials.

    A role may be allowed only one session. The rows are then left to `fetch`, and the log says so.
    """
    import adbc_driver_manager as adbc
    import adbc_driver_postgresql as driver
    from psycopg.conninfo import make_conninfo

    signed_in: Any = connection.connection.dbapi_connection
    address = make_conninfo(signed_in.info.dsn, password=signed_in.info.password)
    # Someone who waited for our lock would otherwise block the second session for ever.
    connection.rollback()
    with ExitStack() as opened:
        try:
            server = opened.enter_context(driver.connect(address))
            session = opened.enter_context(adbc.AdbcConnection(server))
        except adbc.Error:
            log.info("no second session could be opened, so the rows are read more slowly")
            yield from fetch()
            return
        try:
            statement = opened.enter_context(adbc.AdbcStatement(session))
            statement.set_sql_query(ISO_DATES)  # so that a query makes the text that was sampled
            statement.execute_update()
            hint = driver.StatementOptions.BATCH_SIZE_HINT_BYTES.value
            statement.set_options(**{hint: str(CHUNK_BYTES // 2)})
            statement.set_sql_query(_query(rows, kinds))
            respelled = partial(_as_psycopg_gives, database, signed_in.info.timezone)
            for batch in opened.enter_context(closing(_batches(statement))):
                columns = list(map(respelled, batch.columns, kinds))
                yield pa.Table.from_arrays(columns, names=list(kinds))
        except (adbc.Error, pa.ArrowException, OSError) as error:
            raise sa.exc.DBAPIError(None, None, error) from None


def _batches(statement: Any) -> Generator[pa.RecordBatch, None, None]:
    """Yield a query's batches. Another thread waits for the server, so that Ctrl-C is heard."""
    with ThreadPoolExecutor(1) as waiter, ExitStack() as reading:
        task: Future[Any] = waiter.submit(
            lambda: reading.enter_context(
                pa.RecordBatchReader.from_stream(statement.execute_query()[0])
            )
        )
        # Ctrl-C between two batches ends the process without closing this generator.
        atexit.register(statement.cancel)
        try:
            reader = task.result()
            while (batch := (task := waiter.submit(next, reader, None)).result()) is not None:
                yield batch
        except BaseException:
            statement.cancel()  # the server works on, even if no task is waiting for it
            while wait([task], 0.5).not_done:
                statement.cancel()
            raise
        finally:
            atexit.unregister(statement.cancel)


def _as_psycopg_gives(database: Database, zone: tzinfo, column: pa.Array, name: str) -> pa.Array:
    """Return a column with its times as psycopg gives them.

    A time in a key or a group is then spelled alike, whichever driver has read it.
    """
    if not pa.types.is_temporal(column.type):
        return column
    try:
        pc.min_max(column).as_py()
    except (OverflowError, ValueError):
        raise WordassocError(
            f"{database}: column {name!r} holds 'infinity', or a date outside the years 1 to 9999"
        ) from None
    has_zone = getattr(column.type, "tz", None)
    return column.cast(pa.scalar(datetime.now(zone)).type) if has_zone else column


def _query(rows: Any, kinds: Mapping[str, Any]) -> str:
    columns: list[Any] = [
        sa.column(name).cast(sa.Text) if kind == _UUID else sa.column(name)
        for name, kind in kinds.items()
    ]
    # psycopg's own style of parameter would double each %.
    plain = cast(Any, PGDialect)(paramstyle="named")
    return str(sa.select(*columns).select_from(rows).compile(dialect=plain))
