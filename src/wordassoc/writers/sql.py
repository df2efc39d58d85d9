"""Replacing a database table: fill a staging table, then swap it in, so readers see old or new."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from wordassoc.errors import WordassocError
from wordassoc.storage.database import Database
from wordassoc.writers.text import batches, encoded_lines, is_text

# MySQL's default collation would treat ハハ and パパ as one word.
_WORD = sa.Text().with_variant(
    mysql.TEXT(charset="utf8mb4", collation="utf8mb4_bin"), "mysql", "mariadb"
)


def check_replaceable(database: Database, name: str, leading: list[str]) -> None:
    """Only a table that starts with a result's columns is ever dropped."""
    with database.connect() as connection:
        columns = _columns(connection, name)
    if columns and columns[: len(leading)] != leading:
        raise WordassocError(
            f"table {name} in {database} is not a wordassoc result (its columns: "
            f"{', '.join(columns)}); name another with --output-table"
        )


def replace_table(
    database: Database, name: str, schema: pa.Schema, tables: Iterable[pa.Table]
) -> None:
    namespace, _, bare = name.rpartition(".")
    suffix = os.urandom(4).hex()
    target, staging, retired = (
        sa.Table(each, sa.MetaData(), *map(_column, schema), schema=namespace or None)
        for each in (bare, f"wordassoc_new_{suffix}", f"wordassoc_old_{suffix}")
    )
    with database.connect() as connection:
        quoted = connection.dialect.identifier_preparer.format_table
        dialect, existing = connection.dialect.name, _columns(connection, name)
        try:
            if existing == schema.names and not database.is_sqlite:  # keep its types and indexes
                like = f"(LIKE {quoted(target)}{' INCLUDING ALL' * (dialect == 'postgresql')})"
                connection.exec_driver_sql(f"CREATE TABLE {quoted(staging)} {like}")
            else:
                staging.create(connection)
            _fill(connection, staging, schema, tables)
            connection.commit()
            for statement in _swap(connection, target, staging, retired if existing else None):
                connection.exec_driver_sql(statement)
            connection.commit()
        except BaseException:
            with suppress(sa.exc.SQLAlchemyError):
                connection.rollback()
                staging.drop(connection, checkfirst=True)
                connection.commit()
            raise


def _swap(
    connection: sa.Connection, target: sa.Table, staging: sa.Table, retired: sa.Table | None
) -> list[str]:
    preparer, dialect = connection.dialect.identifier_preparer, connection.dialect.name
    old, new = preparer.format_table(target), preparer.format_table(staging)
    if dialect in {"mysql", "mariadb"}:  # no transactions for DDL, but RENAME is atomic
        if retired is None:
            return [f"RENAME TABLE {new} TO {old}"]
        aside = preparer.format_table(retired)
        return [f"RENAME TABLE {old} TO {aside}, {new} TO {old}", f"DROP TABLE {aside}"]
    swap = [
        f"DROP TABLE IF EXISTS {old}",
        f"ALTER TABLE {new} RENAME TO {preparer.quote(target.name)}",
    ]
    if dialect == "sqlite":
        indexes = (
            "SELECT sql FROM sqlite_master WHERE type = 'index' AND tbl_name = ? AND sql NOT NULL"
        )
        kept = connection.exec_driver_sql(indexes, (target.name,)).scalars().all()
        return ["PRAGMA legacy_alter_table = ON", "BEGIN IMMEDIATE", *swap, *kept]
    grants = sa.text(
        "SELECT privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END "
        "FROM pg_class, aclexplode(relacl) WHERE oid = to_regclass(:name)"
    )
    held = connection.execute(grants, {"name": old}).all()
    return [*(f"GRANT {privilege} ON {new} TO {role}" for privilege, role in held), *swap]


def _fill(
    connection: sa.Connection, table: sa.Table, schema: pa.Schema, tables: Iterable[pa.Table]
) -> None:
    if connection.dialect.driver == "psycopg":
        name = connection.dialect.identifier_preparer.format_table(table)
        cursor: Any = connection.connection.cursor()
        try:
            with cursor.copy(
                f"COPY {name} FROM STDIN (FORMAT csv, DELIMITER E'\\t', HEADER)"
            ) as copy:
                for block in encoded_lines(tables, schema, "tsv"):
                    copy.write(block)
        except connection.dialect.loaded_dbapi.Error as error:
            raise sa.exc.DBAPIError(None, None, error) from None
        return
    insert = table.insert().compile(connection)
    for batch in batches(tables):
        rows = list(zip(*(column.to_pylist() for column in batch.columns), strict=True))
        if insert.positional:
            connection.exec_driver_sql(str(insert), rows)
        else:
            connection.execute(table.insert(), batch.to_pylist())


def _columns(connection: sa.Connection, name: str) -> list[str]:
    namespace, _, bare = name.rpartition(".")
    inspector = sa.inspect(connection)
    if not inspector.has_table(bare, namespace or None):
        return []
    return [column["name"] for column in inspector.get_columns(bare, namespace or None)]


def _column(field: pa.Field) -> sa.Column[Any]:
    number: Any = sa.BigInteger if pa.types.is_integer(field.type) else sa.Double
    return sa.Column(field.name, _WORD if is_text(field) else number, nullable=False)
