"""Real Iceberg and Delta tables, as input and as the output."""

import pytest

import wordassoc

import oracle
from servers import connect_server, serverless_session
from support import (
    EVENTS,
    ROOT,
    assert_refused,
    assert_rows,
    cli,
    json_lines,
    lines,
    random_documents,
    random_events,
    refuses,
    write,
)

DOCUMENTS = random_documents(1)
HISTORY = {"ice.db": "FROM {}.snapshots SELECT *", "default": "DESCRIBE HISTORY {}"}


@pytest.fixture(scope="module")
def spark(request, tmp_path_factory):
    import pyspark
    from pyspark.sql import SparkSession

    folder, version = tmp_path_factory.mktemp("warehouse"), pyspark.__version__.rpartition(".")[0]
    quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m"
    settings = {
        "spark.driver.extraClassPath": f"{ROOT}/.tools/jars/catalogs-{version}/*",
        "spark.driver.extraJavaOptions": quick_start,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": folder / "delta",
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.sql.catalog.ice": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.ice.type": "hadoop",
        "spark.sql.catalog.ice.warehouse": folder / "iceberg",
    }
    if request.config.getoption("connect"):
        with connect_server(folder, settings) as port, serverless_session(port) as session:
            yield session
        return
    session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    yield session
    session.stop()


def rank_into(name, documents=DOCUMENTS, **options):
    return wordassoc.rank(documents, engine="spark", output=f"table:{name}", **options)


def rows_of(spark, name):
    rows = [row.asDict() for row in spark.table(name).collect()]
    return sorted(rows, key=lambda row: (row["word"], row["rank"]))


@pytest.mark.parametrize("database", HISTORY, ids=["iceberg", "delta"])
def test_each_run_is_one_commit(spark, database):
    name = f"{database}.related"
    rank_into(name)
    spark.sql(f"ALTER TABLE {name} ADD COLUMN note string")
    commits = spark.sql(HISTORY[database].format(name)).count()

    rank_into(name, top=2)
    rows = rows_of(spark, name)
    assert {row.pop("note") for row in rows} == {None}
    assert_rows(rows, oracle.rank(DOCUMENTS, top=2))

    with pytest.raises(wordassoc.NotPublishedError, match="no column 'llr'"):
        rank_into(name, by="llr")
    rank_into(name, by="llr", force=True)
    assert_rows(rows_of(spark, name), oracle.rank(DOCUMENTS, "llr"))
    assert spark.sql(HISTORY[database].format(name)).count() == commits + 2


def test_a_tick_from_table_to_table(spark, tmp_path):
    events = random_events(1)
    frame = spark.createDataFrame(
        [(e["ts"], e["words"]) for e in events], "ts string, words array<string>"
    )
    frame.where("ts < '2026-03-03'").writeTo("ice.db.events").create()

    def tick(day, **options):
        options |= {"engine": "spark", "output": "table:ice.db.ticked", "last": 2, **EVENTS}
        wordassoc.tick(tmp_path / "store", "table:ice.db.events", period=day, **options)

    def assert_published(*days):
        documents = [e["words"] for e in events if e["ts"][:10] in days and e["words"]]
        rows = rows_of(spark, "ice.db.ticked")
        assert {row.pop("wordassoc_window_end") for row in rows} == {days[-1]}
        assert_rows(rows, oracle.rank(documents))

    tick("2026-03-02")
    frame.where("ts >= '2026-03-03'").writeTo("ice.db.events").append()
    with pytest.raises(wordassoc.NotPublishedError, match="over max_change"):
        tick("2026-03-03", max_change=0.01)
    assert_published("2026-03-01", "2026-03-02")
    tick("2026-03-03")
    assert_published("2026-03-02", "2026-03-03")
    assert wordassoc.files(tmp_path / "store")["path"].to_pylist() == ["table:ice.db.events"]


def test_trends_reach_a_table(spark, tmp_path):
    days = {"2026-03-01": ["a", "b"], "2026-03-02": ["a", "c"]}
    events = [{"ts": day, "words": words} for day, words in days.items()] * 50
    wordassoc.add(tmp_path / "store", write(tmp_path / "a.jsonl", json_lines(events)), **EVENTS)
    windows = {"last": 1, "against": 1}
    wordassoc.trends(tmp_path / "store", engine="spark", output="table:ice.db.trends", **windows)
    expected = wordassoc.trends(tmp_path / "store", **windows).to_pylist()
    assert len(expected) == 2
    found = [row.asDict() for row in spark.table("ice.db.trends").orderBy("related").collect()]
    assert found == sorted(expected, key=lambda row: row["related"])


@pytest.mark.parametrize(
    ("name", "making", "message"),
    [
        ("ice.db.mine", "TABLE {} AS SELECT 'x' word", "not a wordassoc result"),
        ("plain", "TABLE {} USING parquet AS SELECT 'x' word", "parquet.*one commit"),
        ("seen", "VIEW {} AS SELECT 'x' word", "view.*one commit"),
    ],
)
def test_other_tables_are_left_alone_even_by_force(spark, name, making, message):
    spark.sql(f"CREATE {making.format(name)}")
    with refuses(message):
        rank_into(name, force=True)
    assert [tuple(row) for row in spark.table(name).collect()] == [("x",)]


def test_wrong_names_are_refused(spark):
    with refuses("could not read table:ice.db.absent.*cannot be found"):
        wordassoc.rank("table:ice.db.absent", engine="spark")
    with refuses("not a table's name"):
        rank_into("ice.db.a; DROP TABLE b")
    assert_refused(cli("rank", "table:ice.db.events"), "needs --engine spark")


@pytest.mark.parametrize("database", HISTORY, ids=["iceberg", "delta"])
def test_a_table_gains_its_window_and_no_tick_moves_that_back(spark, database, tmp_path):
    name = f"{database}.windowed"
    rank_into(name)

    def tick(day):
        write(tmp_path / day, lines(DOCUMENTS))
        options = {"engine": "spark", "output": f"table:{name}", "last": 1, "period": day}
        wordassoc.tick(tmp_path / f"store-{day}", tmp_path / "{period}", **options)

    tick("2026-03-05")
    with pytest.raises(wordassoc.NotPublishedError, match="ends earlier"):
        tick("2026-03-02")
    assert {row["wordassoc_window_end"] for row in rows_of(spark, name)} == {"2026-03-05"}
