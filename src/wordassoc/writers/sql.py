"""Replacing the rows of a database table, in one transaction.

The table itself stays, and with it its grants, policies, triggers and indexes.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from wordassoc.core.measures import MEASURES
from wordassoc.databases.connection import Database
from wordassoc.errors import WordassocError
from wordassoc.frozen import frozen
from wordassoc.writers.text import batches, encoded_lines, is_text

# MySQL's default collation would treat ハハ and パパ as one word.
_WORD = sa.Text().with_variant(
    mysql.TEXT(charset="utf8mb4", collation="utf8mb4_bin"), "mysql", "mariadb"
)
_MAX_POSTGRESQL_NAME_BYTES = 63  # it cuts a longer name short, which may then be another table's
_OPTIONAL_COLUMNS = {*MEASURES, "users"}
_FETCH_ROWS = 100_000
_SQLITE_VALUES = 999  # the most in one statement that every build allows
_TABLES_THAT_FOLLOW_A_DELETE = {
    "postgresql": """SELECT conrelid::regclass::text FROM pg_constraint
        WHERE confrelid = to_regclass(:quoted) AND confdeltype IN ('c', 'n', 'd')
        UNION SELECT inhrelid::regclass::text FROM pg_inherits JOIN pg_class ON oid = inhrelid
        WHERE inhparent = to_regclass(:quoted) AND NOT relispartition""",
    "mysql": """SELECT table_name FROM information_schema.referential_constraints
        WHERE referenced_table_name = :name AND delete_rule IN ('CASCADE', 'SET NULL')
        AND unique_constraint_schema = COALESCE(:namespace, DATABASE())""",
}


@frozen
class OutputTable:
    database: Database
    name: str  # with an optional schema before a dot

    def __str__(self) -> str:
        return f"table {self.name} in {self.database}"

    def columns(self) -> list[str]:
        """None if there is no such table yet. One that cannot be replaced safely is refused."""
        with self.database.connect() as connection:
            _check_lengths(connection, self.name.split("."))
            columns = self._existing_columns(connection)
            if columns and (fault := self._fault(connection)):
                raise WordassocError(f"{self} {fault}; name another with --output-table")
        return list(columns)

    def read(self, names: list[str], limit: int | None = None) -> Iterator[pa.Table]:
        """Text columns of the rows that it holds."""
        select: Any = sa.select(*map(sa.column, names)).select_from(self._table()).limit(limit)
        with self.database.connect() as connection:
            rows = connection.execution_options(stream_results=True).execute(select)
            for some in rows.partitions(_FETCH_ROWS):
                yield pa.table(list(map(pa.array, zip(*some, strict=True))), names=names)

    def replace(self, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
        table = self._table(schema)
        with self.database.connect() as connection:
            _check_lengths(connection, schema.names)
            if self.database.is_sqlite:  # its driver would begin only at the first change of rows
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            if existing := self._existing_columns(connection):
                _refill(connection, table, existing, schema, tables)
            elif _is_mysql(connection):
                _create_by_rename(connection, table, schema, tables)
            else:
                _create(connection, table, schema, tables)
            connection.commit()

    def _table(self, schema: Iterable[pa.Field] = ()) -> sa.Table:
        namespace, _, bare = self.name.rpartition(".")
        return sa.Table(bare, sa.MetaData(), *map(_column, schema), schema=namespace or None)

    def _existing_columns(self, connection: sa.Connection) -> dict[str, Any]:
        table, inspector = self._table(), sa.inspect(connection)
        if not inspector.has_table(table.name, table.schema):
            return {}
        return {c["name"]: c for c in inspector.get_columns(table.name, table.schema)}

    def _fault(self, connection: sa.Connection) -> str:
        table, inspector = self._table(), sa.inspect(connection)
        if table.name in inspector.get_view_names(table.schema):
            return "is a view"
        if _is_mysql(connection):
            engine = inspector.get_table_options(table.name, table.schema).get("mysql_engine")
            if engine in {"MyISAM", "Aria", "MEMORY"}:
                return f"is a {engine} table, which readers would see empty while it is replaced"
        if query := _TABLES_THAT_FOLLOW_A_DELETE.get(connection.dialect.name):
            names = {
                "quoted": _unescaped(connection.dialect.identifier_preparer.format_table(table)),
                "name": table.name,
                "namespace": table.schema,
            }
            if other := connection.execute(sa.text(query), names).scalar():
                return f"cannot be replaced without changing the rows of table {other}"
        return ""


def _create(
    connection: sa.Connection, table: sa.Table, schema: pa.Schema, tables: Iterable[pa.Table]
) -> None:
    table.create(connection)
    _fill(connection, table, schema, tables)
    _index_words(connection, table)


def _create_by_rename(
    connection: sa.Connection, table: sa.Table, schema: pa.Schema, tables: Iterable[pa.Table]
) -> None:
    """MySQL commits CREATE TABLE at once, so the new table is filled under another name."""
    staging = table.to_metadata(sa.MetaData(), name=f"wordassoc_new_{os.urandom(4).hex()}")
    quoted = connection.dialect.identifier_preparer.format_table
    try:
        _create(connection, staging, schema, tables)
        connection.exec_driver_sql(f"RENAME TABLE {quoted(staging)} TO {quoted(table)}")
    except BaseException:
        with suppress(sa.exc.SQLAlchemyError):
            staging.drop(connection, checkfirst=True)
        raise


def _refill(
    connection: sa.Connection,
    table: sa.Table,
    existing: dict[str, Any],
    schema: pa.Schema,
    tables: Iterable[pa.Table],
) -> None:
    dialect, preparer = connection.dialect, connection.dialect.identifier_preparer

    def alter(action: str, name: str, kind: Any = None) -> None:
        definition = f"{preparer.quote(name)} {kind.compile(dialect) if kind else ''}"
        connection.exec_driver_sql(
            f"ALTER TABLE {preparer.format_table(table)} {action} COLUMN {definition}"
        )

    if dialect.name == "postgresql":
        # An error is better than a policy that hides some of the old rows from the DELETE.
        connection.exec_driver_sql("SET LOCAL row_security = off")
        connection.exec_driver_sql(f"LOCK {preparer.format_table(table)} IN EXCLUSIVE MODE")
    outdated = [n for n, column in existing.items() if n not in schema.names and _is_ours(column)]
    for column in table.columns:
        if column.name not in existing:
            alter("ADD", column.name, column.type)
    # MySQL commits at each ALTER, so there the old columns stay, empty, until the rows are in.
    for name in outdated:
        alter(
            *(("MODIFY", name, existing[name]["type"]) if _is_mysql(connection) else ("DROP", name))
        )
    connection.execute(table.delete())
    _fill(connection, table, schema, tables)
    for name in outdated if _is_mysql(connection) else []:
        alter("DROP", name)
    _index_words(connection, table)


def _is_ours(column: dict[str, Any]) -> bool:
    """A measure, or a formula's column, which no row could be written without. Others stay."""
    is_filled = column["nullable"] or column["default"] is not None or column.get("computed")
    return column["name"] in _OPTIONAL_COLUMNS or (
        isinstance(column["type"], sa.Float) and not is_filled
    )


def _index_words(connection: sa.Connection, table: sa.Table) -> None:
    inspector = sa.inspect(connection)
    indexed = [index["column_names"] for index in inspector.get_indexes(table.name, table.schema)]
    indexed.append([*inspector.get_pk_constraint(table.name, table.schema)["constrained_columns"]])
    if "word" in table.columns and ["word"] not in [names[:1] for names in indexed]:
        types = {c["name"]: c["type"] for c in inspector.get_columns(table.name, table.schema)}
        # Neither server's usual index takes a word of any length.
        sa.Index(
            f"wordassoc_word_{os.urandom(4).hex()}",
            table.c.word,
            postgresql_using="hash",
            mysql_length=min(getattr(types["word"], "length", None) or 191, 191),
        ).create(connection)


def _fill(
    connection: sa.Connection, table: sa.Table, schema: pa.Schema, tables: Iterable[pa.Table]
) -> None:
    if connection.dialect.driver == "psycopg":
        preparer = connection.dialect.identifier_preparer
        target = f"{preparer.format_table(table)} ({', '.join(map(preparer.quote, schema.names))})"
        cursor: Any = connection.connection.cursor()
        try:
            with cursor.copy(
                f"COPY {_unescaped(target)} FROM STDIN (FORMAT csv, DELIMITER E'\\t', HEADER)"
            ) as copy:
                for block in encoded_lines(tables, schema, "tsv"):
                    copy.write(block)
        except connection.dialect.loaded_dbapi.Error as error:
            raise sa.exc.DBAPIError(None, None, error) from None
        return
    # SQLite's driver runs a statement for each row, where the others join rows themselves.
    size = max(_SQLITE_VALUES // len(schema), 1) if connection.dialect.name == "sqlite" else 1
    for batch in batches(tables):
        whole = len(batch) // size * size
        _insert(connection, table, batch[:whole], size)
        _insert(connection, table, batch[whole:], 1)


def _insert(connection: sa.Connection, table: sa.Table, rows: pa.RecordBatch, size: int) -> None:
    """In statements of `size` rows each."""
    if not len(rows):
        return
    insert = table.insert().compile(connection)
    if not insert.positional:
        connection.execute(table.insert(), rows.to_pylist())
        return
    more = ", " + str(insert).rpartition(" VALUES ")[2]
    cells = [iter(column.to_pylist()) for column in rows.columns] * size
    connection.exec_driver_sql(str(insert) + more * (size - 1), list(zip(*cells, strict=True)))


def _check_lengths(connection: sa.Connection, names: list[str]) -> None:
    for name in names if connection.dialect.name == "postgresql" else []:
        size = connection.execute(sa.select(sa.func.octet_length(name))).scalar_one()
        if size > _MAX_POSTGRESQL_NAME_BYTES:
            raise WordassocError(
                f"the name {name!r} is {size} bytes long, and PostgreSQL takes "
                f"{_MAX_POSTGRESQL_NAME_BYTES}; choose a shorter one"
            )


def _unescaped(quoted: str) -> str:
    """SQLAlchemy doubles each % for the driver, which undoes that only in ordinary statements."""
    return quoted.replace("%%", "%")


def _is_mysql(connection: sa.Connection) -> bool:
    return connection.dialect.name in {"mysql", "mariadb"}


def _column(field: pa.Field) -> sa.Column[Any]:
    number: Any = sa.BigInteger if pa.types.is_integer(field.type) else sa.Double
    return sa.Column(field.name, _WORD if is_text(field) else number, nullable=False)
