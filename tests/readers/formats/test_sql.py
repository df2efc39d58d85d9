import math
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import closing
from itertools import permutations

import pytest

import wordassoc

import oracle
from servers import PASSWORD, execute
from support import (
    AWKWARD_WORDS,
    EVERYTHING,
    assert_reads_as,
    assert_refused,
    cli,
    random_documents,
    refuses,
    sized,
)

DOCUMENTS = random_documents(3)
LONG = {"doc_column": "basket", "word_column": "item"}


def fill(url, documents=DOCUMENTS):
    rows = [{"b": key, "i": word} for key, words in enumerate(documents) for word in words]
    execute(
        url,
        "CREATE TABLE sales (basket INT, item VARCHAR(50))",
        ("INSERT INTO sales VALUES (:b, :i)", rows),
    )


def test_a_table_and_a_query(database):
    fill(database)
    assert_reads_as(database, DOCUMENTS, table="SALES", **LONG)
    query = "SELECT basket, item FROM sales WHERE basket < 50 AND item NOT LIKE '%:none%';"
    assert_reads_as(database, DOCUMENTS[:50], query=query, **LONG)
    with refuses("Its tables: sales"):
        wordassoc.rank(database, **LONG)
    with refuses("Its columns are: basket, item"):
        wordassoc.rank(database, table="sales", words_column="tags")


def test_spark_reads_and_writes_a_database(spark, tmp_path):
    url = f"sqlite:///{tmp_path}/test.db"
    documents = random_documents(4, size=1500)  # more rows than are sampled
    fill(url, documents)
    wordassoc.rank(url, table="sales", output=url, engine="spark", **LONG)
    expected = [(row["word"], row["related"], row["rank"]) for row in oracle.rank(documents)]
    assert execute(url, "SELECT word, related, rank FROM related_words") == expected


def test_spark_deals_a_querys_rows_alike_in_any_order(spark, tmp_path):
    """A task that is run again must fill the same partitions, or rows are lost or doubled."""
    from contextlib import ExitStack

    from wordassoc.engines.base import Sizing
    from wordassoc.engines.spark.engine import SparkEngine
    from wordassoc.engines.spark.session import SessionChoice
    from wordassoc.options.reading import InputOptions
    from wordassoc.options.running import EngineOptions
    from wordassoc.readers.opening import initial_plan, list_source, plan_source
    from wordassoc.summary import Summary

    url, hash_partitioned = f"sqlite:///{tmp_path}/test.db", []
    fill(url)
    for order in ("ASC", "DESC"):
        query = f"SELECT item FROM sales ORDER BY basket {order}"
        plan = initial_plan(InputOptions(query=query, words_column="item"))
        with ExitStack() as cleanup, sized(Sizing(partitions=3)):
            engine = SparkEngine(SessionChoice.of(EngineOptions()), Summary(), cleanup)
            rows = engine.rows(plan_source(list_source(url, plan, engine.locate, cleanup)))
            hash_partitioned.append(
                rows.map(lambda batch: sorted(batch.word_lists().to_pylist())).collect()
            )
    assert hash_partitioned[0] == hash_partitioned[1]
    assert sum(map(bool, hash_partitioned[0])) == 3


def test_any_word_reaches_a_table_whole(database):
    words = [*AWKWARD_WORDS, "'); DROP TABLE x; --", "ハハ", "パパ", "\\.", "\\N"]
    wordassoc.rank([words], output=database, verbatim=True, **EVERYTHING)
    assert sorted(execute(database, "SELECT DISTINCT word FROM related_words")) == sorted(
        (w,) for w in words
    )


def test_readers_see_the_old_table_or_the_new(database):
    sizes = {wordassoc.rank(DOCUMENTS, top=1, output=database).rows}
    execute(database, "CREATE INDEX by_count ON related_words (word_count)")
    seen, done = [], threading.Event()

    def watch():
        while not done.is_set():
            try:
                seen.append(execute(database, "SELECT COUNT(*) FROM related_words")[0][0])
            except Exception as error:
                seen.append(error)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        sizes |= {wordassoc.rank(DOCUMENTS, top=top, output=database).rows for top in (5, 1, 5, 1)}
    finally:
        done.set()
        watcher.join()
    assert seen
    assert set(seen) <= sizes


def test_a_failed_run_and_a_users_own_table_lose_nothing(database):
    import sqlalchemy as sa

    from wordassoc.databases.connection import Database

    fill(database)
    rows = wordassoc.rank(DOCUMENTS, output=database).rows
    with refuses("not a wordassoc result"):
        wordassoc.rank(DOCUMENTS, output=database, output_table="sales")
    with refuses("no finite value"):
        wordassoc.rank(DOCUMENTS, output=database, formula="x=1/0")
    assert execute(database, "SELECT COUNT(*) FROM related_words") == [(rows,)]
    with Database(database).connect() as connection:
        assert sorted(sa.inspect(connection).get_table_names()) == ["related_words", "sales"]


def test_passwords_reach_no_message_or_manifest(postgresql, tmp_path):
    url = f"{postgresql}/postgres"
    query = ["--query", "SELECT 'a,b' AS w", "--words-column", "w"]
    good = cli("rank", url, *query, "-o", tmp_path / "out")
    assert good.returncode == 0
    wrong = cli("rank", url.replace(PASSWORD, f"{PASSWORD}@x"), *query)
    assert_refused(wrong, "authentication failed")
    others = [
        cli("rank", url.replace("postgresql", "oracle")),
        cli("rank", f"{url}?password={PASSWORD}&x=1", *query),
    ]
    shown = (
        "".join(run.stderr for run in [good, wrong, *others])
        + (tmp_path / "out/_manifest.json").read_text()
    )
    assert PASSWORD not in shown


def test_an_at_sign_in_the_query_does_not_change_the_host(postgresql):
    url = f"{postgresql}/postgres?application_name=etl@127.0.0.1:1"
    query = "SELECT current_setting('application_name') || ',b' AS w UNION ALL SELECT 'c'"
    assert_reads_as(url, [["etl@127.0.0.1:1", "b"], ["c"]], query=query, words_column="w")
    with refuses("write @ as %40"):
        wordassoc.rank(f"{postgresql}/a@127.0.0.1", query=query, words_column="w")


@pytest.mark.parametrize(
    ("encoding", "word"), [("WIN1252", "café"), ("EUC_JP", "お茶"), ("SQL_ASCII", "お茶")]
)
def test_a_database_in_another_encoding(postgresql, encoding, word):
    name = encoding.lower()
    execute(
        f"{postgresql}/postgres", f"CREATE DATABASE {name} ENCODING {encoding} TEMPLATE template0"
    )
    url = f"{postgresql}/{name}"
    wordassoc.rank([[word, "a"], ["b"]], output=url, min_count=1)
    stored = execute(f"{url}?client_encoding=utf8", "SELECT word FROM related_words")
    assert sorted(stored) == [("a",), (word,)]
    columns = {"doc_column": "word", "word_column": "related"}
    query = "SELECT word, related FROM related_words UNION ALL VALUES ('a', 'x')"
    assert_reads_as(url, [["a"], [word, "x"]], query=query, **columns)


def test_mutual_info(database):
    documents = [sorted({int(word[-1]) for word in words}) for words in DOCUMENTS]
    execute(
        database,
        "CREATE TABLE documents (id INT)",
        "CREATE TABLE terms (id INT, idf FLOAT)",
        "CREATE TABLE document_terms (document_id INT, term_id INT)",
        "CREATE TABLE term_matual_infos (term_id INT NOT NULL, tar_term_id "
        "INT NOT NULL, score FLOAT NOT NULL)",
        ("INSERT INTO documents VALUES (:d)", [{"d": d} for d in range(len(documents) + 5)]),
        ("INSERT INTO terms VALUES (:t, :idf)", [{"t": t, "idf": t} for t in range(12)]),
        (
            "INSERT INTO document_terms VALUES (:d, :t)",
            [{"d": d, "t": t} for d, ts in enumerate(documents) for t in ts],
        ),
    )
    wordassoc.mutual_info(database)
    counts = Counter(term for terms in documents for term in terms)
    together = Counter(
        pair for terms in documents for pair in permutations(terms, 2) if min(pair) > 2
    )
    expected = {
        (a, b): math.log(12 * n * 125 / (counts[a] * counts[b])) for (a, b), n in together.items()
    }
    rows = execute(database, "SELECT term_id, tar_term_id, score FROM term_matual_infos")
    assert {(a, b): score for a, b, score in rows} == pytest.approx(expected, rel=1e-5)


def counted(url, **options):
    rows = wordassoc.rank(url, verbatim=True, **EVERYTHING, **options)
    return sorted(rows.select(["word", "related", "count"]).to_pylist(), key=str)


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16"])
@pytest.mark.parametrize("odd", ["'plain'", "0.1234567890123456", "7.0", "x'1331'", "x'ff00'"])
def test_a_sqlite_table_reads_as_a_query_of_it_does(tmp_path, encoding, odd):
    """A table's rows come packed in pages, and a query's one by one."""
    words = [*AWKWARD_WORDS, None, "", "null", "NULL", "None", "a\0b", '\\"', "\\u0041", -5, "😀"]
    with closing(sqlite3.connect(tmp_path / "test.db")) as database, database:
        database.execute(f"PRAGMA encoding = '{encoding}'")
        database.execute("CREATE TABLE sales (basket, item)")
        ids = [-(2**63), *range(0, 15_000, 5), 2**63 - 1]
        rows = [(key, i // 3 % 900, words[i % len(words)]) for i, key in enumerate(ids)]
        database.executemany("INSERT INTO sales (rowid, basket, item) VALUES (?, ?, ?)", rows)
        database.execute(f"INSERT INTO sales (rowid, basket, item) VALUES (14001, 3, {odd})")
        database.execute("DELETE FROM sales WHERE rowid BETWEEN 5000 AND 14000")
    url = f"sqlite:///{tmp_path}/test.db"
    found = counted(url, table="sales", **LONG)
    assert {"a\0b", "null", "😀", "-5"} < {row["word"] for row in found}
    assert found == counted(url, query="SELECT * FROM sales", **LONG)


@pytest.mark.parametrize(
    "definition",
    [
        "VIEW other AS SELECT * FROM sales",
        "TABLE other AS SELECT *, 1 AS _ROWID_ FROM sales",
        "TABLE other (basket, item, PRIMARY KEY (basket, item)) WITHOUT ROWID",
    ],
)
def test_sqlite_rows_that_have_no_row_ids(tmp_path, definition):
    url, documents = f"sqlite:///{tmp_path}/test.db", random_documents(4, size=600)
    fill(url, documents)
    refill = ["INSERT OR IGNORE INTO other SELECT * FROM sales"] * ("WITHOUT" in definition)
    execute(url, f"CREATE {definition}", *refill)
    assert_reads_as(url, documents, table="other", **LONG)


@pytest.mark.parametrize(
    "value",
    [
        "'ハ%:x' || i", "NULLIF(i, 3)", "i::int2", "i::int8 << 40", "i / 4.0::float8", "i > 3",
        "i::char(4)", "md5(i::text)::uuid", "date '2026-01-01' + i", "to_timestamp(i / 2.0)",
        "timestamp '2026-01-01' + i * interval '1.5 s'", "i / 4.0", "to_jsonb(i)",
    ],
)  # fmt: skip
@pytest.mark.parametrize("zone", ["Etc/UTC", "Asia/Tokyo"])
def test_postgresql_values_read_alike_through_either_driver(postgresql, value, zone):
    query = f'SELECT n / 3 AS "a%b", {value} AS item FROM generate_series(0, 40) n, mod(n, 7) i'
    options = {"query": query, "doc_column": "a%b", "word_column": "item"}
    url = f"{postgresql}/postgres?options=-c%20timezone%3D{zone}"
    found = counted(url, **options)
    assert found
    assert found == counted(url.replace("postgresql", "postgresql+psycopg"), **options)


def test_rows_still_come_if_adbc_cannot_sign_in(postgresql, monkeypatch):
    import adbc_driver_postgresql as driver

    url = f"{postgresql}/postgres"
    query = "SELECT n / 3 AS basket, n AS item FROM generate_series(0, 9) n"
    wanted, connect, tried = counted(url, query=query, **LONG), driver.connect, []
    monkeypatch.setattr(driver, "connect", lambda to: tried.append(to) or connect(f"{to} dbname=x"))
    assert counted(url, query=query, **LONG) == wanted != []
    assert tried


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("1 / (n - n)", "division by zero"), ("pg_terminate_backend(pg_backend_pid())::int", "")],
)
def test_a_query_that_fails_half_way_gives_no_result(postgresql, fault, cause):
    item = f"CASE WHEN n = 900000 THEN {fault} ELSE n % 9 END"
    query = f"SELECT n / 3 AS basket, {item} AS item FROM generate_series(1, 1000000) n"
    with refuses(f"postgres: .*{cause}"):
        wordassoc.rank(f"{postgresql}/postgres", query=query, **LONG)


@pytest.mark.parametrize("kind", ["date", "timestamp", "timestamptz"])
@pytest.mark.parametrize("value", ["infinity", "-infinity", "12000-01-01", "0100-01-01 BC"])
def test_a_time_that_no_calendar_has_is_refused(postgresql, kind, value):
    item = f"CASE WHEN n = 5000 THEN '{value}'::{kind} ELSE '2026-01-01' END"
    query = f"SELECT n / 3 AS basket, {item} AS item FROM generate_series(1, 5000) n"
    with refuses("postgres: .*(infinity|overflow)"):
        wordassoc.rank(f"{postgresql}/postgres", query=query, **LONG)


@pytest.mark.skipif(os.name == "nt", reason="Windows sends no such signal to one process")
@pytest.mark.parametrize("rows", [5000, 900_000])
def test_ctrl_c_cancels_the_query(postgresql, rows):
    url, item = f"{postgresql}/postgres", f"CASE WHEN n = {rows} THEN pg_sleep(300)::text END"
    query = f"SELECT n, {item} AS item FROM generate_series(1, {rows}) n"
    asleep = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    options = ["--query", query, "--doc-column", "n", "--word-column", "item"]
    # Tests that a shell has put in the background would hand on their deafness to the signal.
    listening = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    program = f"{listening}; import wordassoc.__main__"
    with subprocess.Popen([sys.executable, "-c", program, "rank", url, *options]) as run:
        try:
            while execute(url, asleep) == [(0,)]:
                assert run.poll() is None
                time.sleep(0.1)
            run.send_signal(signal.SIGINT)
            assert run.wait(100) == 130
        finally:
            run.kill()
    assert execute(url, asleep) == [(0,)]


@pytest.mark.parametrize("ending", ["batches.close()", "interrupts._exit()"])
def test_a_query_that_is_left_between_two_batches_is_cancelled(postgresql, ending):
    """Ctrl-C may come while rows are being counted, and no thread is waiting for the server."""
    url, name = f"{postgresql}/postgres", f"left{len(ending)}"
    item = "CASE WHEN n = 3000 THEN pg_sleep(300)::text END"
    program = f"""if True:
        import time, adbc_driver_manager as adbc, adbc_driver_postgresql as driver
        from wordassoc.cli import interrupts
        from wordassoc.readers.formats import postgresql
        server = driver.connect("{url}?application_name={name}")
        statement = adbc.AdbcStatement(adbc.AdbcConnection(server))
        statement.set_options(**{{driver.StatementOptions.BATCH_SIZE_HINT_BYTES.value: "100"}})
        statement.set_sql_query("SELECT n, {item} FROM generate_series(1, 3000) n")
        batches = postgresql._batches(statement)
        next(batches)
        time.sleep(0.3)
        {ending}
    """
    done = subprocess.run([sys.executable, "-c", program], timeout=60, check=False)
    assert done.returncode in {0, 130}
    asleep = f"SELECT 1 FROM pg_stat_activity WHERE application_name = '{name}'"
    deadline = time.monotonic() + 10
    while execute(url, asleep):
        assert time.monotonic() < deadline, "the query is still running"
        time.sleep(0.1)


def test_fill_down_is_refused_since_rows_have_no_order(tmp_path):
    fill(url := f"sqlite:///{tmp_path}/test.db")
    with refuses("--fill-down needs rows in order"):
        wordassoc.rank(url, table="sales", fill_down="basket", **LONG)


def test_a_role_that_may_have_only_one_session(postgresql):
    role = f"CREATE ROLE single LOGIN CONNECTION LIMIT 1 PASSWORD '{PASSWORD}'"
    execute(f"{postgresql}/postgres", role)
    url = f"{postgresql}/postgres".replace("tester", "single")
    assert_reads_as(url, [["a", "b"], ["c"]], query="VALUES ('a,b'), ('c')", words_column="column1")
