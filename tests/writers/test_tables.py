"""A result in a database: the table stays what its owner made it, and no other table changes."""

import pytest
import sqlalchemy as sa

import wordassoc
from wordassoc.databases.connection import Database

from servers import PASSWORD, execute
from support import random_documents, refuses

DOCUMENTS = random_documents(3)
COUNT = "SELECT COUNT(*) FROM related_words"
on_servers = pytest.mark.parametrize("database", ["postgresql", "mysql"], indirect=True)
on_postgresql = pytest.mark.parametrize("database", ["postgresql"], indirect=True)


def described(url, method):
    with Database(url).connect() as connection:
        return getattr(sa.inspect(connection), method)("related_words")


def test_words_of_any_length_are_indexed_once(database):
    long_word = "".join(map(str, range(3000)))
    for _ in range(2):
        wordassoc.rank([[long_word, "a"], ["b"]], output=database, min_count=1)
    assert [index["column_names"] for index in described(database, "get_indexes")] == [["word"]]


def test_columns_follow_the_measures_and_the_owners_own_stay(database):
    wordassoc.rank(DOCUMENTS, output=database, measures="dice", formula="f=count")
    execute(database, "ALTER TABLE related_words ADD COLUMN note VARCHAR(9) DEFAULT 'mine'")
    execute(database, "ALTER TABLE related_words ADD COLUMN my_score DOUBLE PRECISION")
    rows = wordassoc.rank(DOCUMENTS, output=database, measures="lift", top=2).rows
    names = [column["name"] for column in described(database, "get_columns")]
    assert names[6:] == ["chi2", "pmi", "note", "my_score", "lift"]
    assert execute(database, f"{COUNT} WHERE lift > 1 AND note = 'mine'") == [(rows,)]


def test_triggers_stay_and_fire(database):
    wordassoc.rank(DOCUMENTS, output=database)
    body = "INSERT INTO audit VALUES (NEW.word);"
    trigger = "CREATE TRIGGER noting AFTER INSERT ON related_words FOR EACH ROW"
    statements = [f"{trigger} BEGIN {body} END"]
    if database.startswith("postgresql"):
        statements = [
            "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql "
            f"AS 'BEGIN {body} RETURN NEW; END'",
            f"{trigger} EXECUTE FUNCTION f()",
        ]
    execute(database, "CREATE TABLE audit (word TEXT)", *statements)
    rows = wordassoc.rank(DOCUMENTS, output=database, top=1, measures="dice").rows
    assert execute(database, "SELECT COUNT(*) FROM audit") == [(rows,)]


@on_postgresql
def test_policies_and_grants_stay(database):
    role = f"reader_{database[-8:]}"
    execute(
        database,
        f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'",
        f"ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO {role}",
    )
    wordassoc.rank(DOCUMENTS, output=database)
    execute(
        database,
        f"REVOKE ALL ON related_words FROM {role}",
        f"GRANT SELECT (word) ON related_words TO {role}",
        "ALTER TABLE related_words ENABLE ROW LEVEL SECURITY",
        "CREATE POLICY few ON related_words USING (word = 'w0')",
    )
    wordassoc.rank(DOCUMENTS, output=database, top=1, measures="dice")
    as_reader = database.replace("tester", role)
    assert execute(as_reader, "SELECT word FROM related_words") == [("w0",)]
    with pytest.raises(sa.exc.ProgrammingError, match="permission denied"):
        execute(as_reader, "SELECT related FROM related_words")


@on_servers
def test_a_reader_in_an_older_snapshot_sees_the_old_rows(database):
    old = wordassoc.rank(DOCUMENTS, output=database).rows
    execute(database, "CREATE TABLE other (x INT)")
    with Database(database).connect() as reader:
        reader.execution_options(isolation_level="REPEATABLE READ")
        reader.exec_driver_sql("SELECT * FROM other").all()
        assert wordassoc.rank(DOCUMENTS, output=database, top=1).rows < old
        assert reader.exec_driver_sql(COUNT).scalar() == old


@on_postgresql
def test_a_name_that_would_be_cut_short_is_refused(database):
    name = "表" * 21
    execute(database, f'CREATE TABLE "{name}" AS SELECT 1 AS mine')
    with refuses("66 bytes long"):
        wordassoc.rank(DOCUMENTS, output=database, output_table=name + "二")
    assert execute(database, f'SELECT * FROM "{name}"') == [(1,)]


@on_servers
def test_rows_that_another_table_would_follow_are_not_deleted(database):
    execute(
        database,
        "CREATE TABLE related_words (word VARCHAR(40) PRIMARY KEY, related TEXT, "
        "rank INT, count INT, chi2 FLOAT, pmi FLOAT)",
        "CREATE TABLE notes (word VARCHAR(40), "
        "FOREIGN KEY (word) REFERENCES related_words (word) ON DELETE CASCADE)",
    )
    with refuses("changing the rows of table notes"):
        wordassoc.rank(DOCUMENTS, output=database, top=1)


def test_a_view_is_refused(database):
    wordassoc.rank(DOCUMENTS, output=database)
    execute(database, "CREATE VIEW seen AS SELECT * FROM related_words")
    with refuses("is a view"):
        wordassoc.rank(DOCUMENTS, output=database, output_table="seen")
    rows = wordassoc.rank(DOCUMENTS, output=database, top=1).rows
    assert execute(database, "SELECT COUNT(*) FROM seen") == [(rows,)]


def test_an_awkward_table_name_stays_a_name(database):
    for _ in range(2):
        wordassoc.rank(DOCUMENTS, output=database, output_table='100% "x"; `y`')
    with Database(database).connect() as connection:
        assert sa.inspect(connection).get_table_names() == ['100% "x"; `y`']
