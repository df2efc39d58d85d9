"""What a long-lived program needs of the frames that it gives and gets."""

import gc
import os
import re
import textwrap
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import functions as F

import wordassoc
from wordassoc.engines.spark.cluster import Cluster
from wordassoc.engines.spark.engine import SparkEngine
from wordassoc.engines.spark.writing import SparkRows
from wordassoc.errors import TryLaterError

import oracle
from support import (
    ROOT,
    assert_reads_as,
    assert_rows,
    json_lines,
    lines,
    random_documents,
    refuses,
    write,
)

DOCUMENTS = random_documents(1)


def frame_of(spark, documents):
    return spark.createDataFrame([(words,) for words in documents], "words array<string>")


def rows_of(frame):
    return [row.asDict() for row in frame.collect()]


def lose_shuffle_files(spark):
    """Delete every shuffle's files, as losing the executors does."""
    context = spark.sparkContext._jsc.sc()
    cleaner = context.cleaner().get()
    for shuffle in range(context.newShuffleId()):
        cleaner.doCleanupShuffle(shuffle, True)


def live_frame(spark, path):
    """Return a frame that reads the file anew whenever it is computed, as one over JDBC does."""

    def read(_):
        return [(line.split(","),) for line in path.read_text().splitlines()]

    source = spark.sparkContext.parallelize([0], 1).flatMap(read)
    return spark.createDataFrame(source, "words array<string>")


@pytest.mark.classic
@pytest.mark.parametrize(
    ("step", "changed", "options"),
    [
        ((SparkEngine, "count_pairs"), DOCUMENTS * 2, {}),
        ((SparkEngine, "count_pairs"), [sorted(words) for words in DOCUMENTS], {"window": 1}),
        ((SparkRows, "write"), DOCUMENTS * 2, {}),
    ],
)
def test_a_run_that_loses_its_executors_never_mixes_counts(
    spark, tmp_path, monkeypatch, step, changed, options
):
    path, proceed = tmp_path / "log", getattr(*step)

    def rank_while_the_source_becomes(documents):
        def after_a_loss(*arguments):
            write(path, lines(documents))
            for rdd in spark.sparkContext._jsc.getPersistentRDDs().values():
                rdd.unpersist(True)
            lose_shuffle_files(spark)
            return proceed(*arguments)

        write(path, lines(DOCUMENTS))
        monkeypatch.setattr(*step, after_a_loss)
        wordassoc.rank(live_frame(spark, path), output=tmp_path / "out", force=True, **options)

    rank_while_the_source_becomes(DOCUMENTS[::-1])
    with pytest.raises(TryLaterError, match="got other rows"):
        rank_while_the_source_becomes(changed)
    assert_rows(pq.read_table(tmp_path / "out"), wordassoc.rank(DOCUMENTS, **options).to_pylist())


@pytest.mark.classic
def test_a_returned_frame_never_mixes_old_and_new_counts(spark, tmp_path):
    path = write(tmp_path / "log", lines(DOCUMENTS))
    ranked = wordassoc.rank(live_frame(spark, path))
    derived = ranked.where("count > 0")
    del ranked
    gc.collect()

    write(path, lines(DOCUMENTS * 10))
    assert_rows(rows_of(derived), oracle.rank(DOCUMENTS))
    lose_shuffle_files(spark)
    with pytest.raises((Py4JError, PySparkException), match="after it was destroyed"):
        derived.where("rank > 0").collect()


@pytest.mark.classic
def test_calls_leave_nothing_behind(spark, tmp_path):
    context = spark.sparkContext

    def held():
        # Each Python broadcast has a file in this folder until it is destroyed.
        return set(Path(context._temp_dir).iterdir()), set(context._jsc.getPersistentRDDs())

    files, cached = held()
    frame = frame_of(spark, DOCUMENTS)
    ranked = wordassoc.rank(frame)
    wordassoc.rank(frame, fdr=0.5, output=tmp_path / "out")
    with pytest.raises(wordassoc.WordassocError, match="no finite value"):
        wordassoc.rank(frame, formula="f=log(count - count)")
    files_now, cached_now = held()
    assert files_now <= files
    assert cached_now <= cached
    assert wordassoc.summary_of(ranked).rows == ranked.count() == len(oracle.rank(DOCUMENTS))


def test_words_reads_a_source_that_never_repeats_only_once(spark):
    @F.udf("array<string>")
    def words(_):
        return [str(os.urandom(1)[0] % 8)]

    found = wordassoc.words(spark.range(2000).select(words("id").alias("words")))
    assert found["documents"] == found["occurrences"]
    assert sum(found["documents"].to_pylist()) == 2000


def test_columns_of_a_type_that_arrow_lacks_do_no_harm(spark):
    odd = "array(INTERVAL '1' MONTH)"
    columns = [f"{odd} AS `a.b`", f"struct({odd} AS odd, words) AS q"]
    if spark.version >= "4":  # PySpark 3.5 cannot even give the schema of a frame with this type
        columns.append("make_interval(1, 2) AS gap")
        columns.append(f"struct({odd} AS odd, parse_json('1') AS variant) AS uncastable")
    frame = frame_of(spark, DOCUMENTS).selectExpr(*columns)
    assert_rows(rows_of(wordassoc.rank(frame, words_column="q.words")), oracle.rank(DOCUMENTS))


def test_timestamps_are_instants_across_a_clock_change(spark, tmp_path):
    """In New York this day has 23 hours, and only the middle two times lie in it."""
    times = ["08 04:59", "08 05:00", "09 03:59", "09 04:00"]
    rows = [(f"2026-03-{time}:00Z", ["tea", f"w{i}"]) for i, time in enumerate(times)]
    frame = spark.createDataFrame(rows, "text string, words array<string>").selectExpr(
        "words", "struct(timestamp(text) AS at) AS event", "current_timestamp() AS unread"
    )
    reading = {"words_column": "words", "time_column": "event.at", "timezone": "America/New_York"}
    wordassoc.add(tmp_path, frame, **reading)
    assert wordassoc.periods(tmp_path)["documents"].to_pylist() == [1, 2, 1]


@pytest.mark.classic
def test_a_timestamp_is_spelled_alike_in_any_session_zone(spark):
    frame = spark.sql("SELECT 'tea' AS words, timestamp('2026-03-08 05:10:00Z') AS at")
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    try:
        found = wordassoc.words(frame, words_column="words", group_column="at")
    finally:
        spark.conf.unset("spark.sql.session.timeZone")
    assert found["group"].to_pylist() == ["2026-03-08 05:10:00.000000Z"]


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ([(["tea"], "x"), (["jam"], "x")], {}),
        ([(["tea"], "x")] * 3, {"fdr": 0.05}),
        ([(None, "x")], {"group_column": "shop"}),
        ([], {"group_column": "shop"}),
    ],
)
def test_an_input_with_no_pairs_gives_no_rows(spark, rows, options):
    frame = spark.createDataFrame(rows, "words array<string>, shop string")
    ranked = wordassoc.rank(frame, words_column="words", **options)
    assert ranked.collect() == []
    assert wordassoc.summary_of(ranked).documents == sum(bool(words) for words, _ in rows)


def test_executors_with_another_major_version_of_numpy_are_refused(spark, monkeypatch):
    monkeypatch.setattr("numpy.__version__", "99.0.0")
    with refuses("has NumPy .*, and this one 99.0.0"):
        wordassoc.rank(DOCUMENTS, engine="spark")


def test_executors_need_no_scipy_to_count_words(spark, monkeypatch):
    needed = set()
    monkeypatch.setattr(Cluster, "check_imports", lambda _, modules: needed.update(modules))
    table = {"words": DOCUMENTS[:20], "half": ["a", "b"] * 10}
    wordassoc.keywords(table, words_column="words", group_column="half", engine="spark")
    assert "numpy" in needed
    assert "scipy" not in needed


def searches(start, end):
    return [
        {"id": i, "ts": f"2026-03-08T10:{i // 60:02}:{i % 60:02}Z", "query": " ".join(DOCUMENTS[i])}
        for i in range(start, end)
    ]


def test_tick_takes_a_dataframe_even_an_empty_one(spark, tmp_path):
    frame = spark.createDataFrame(searches(0, 60))
    options = {"words_column": "query", "sep": "space", "period": "2026-03-08"}
    options["output"] = tmp_path / "out"
    with refuses("time_column"):
        wordassoc.tick(tmp_path / "store", frame, **options)
    for given in (frame, frame.limit(0)):
        wordassoc.tick(tmp_path / "store", given, time_column="ts", **options)
        assert_rows(rows_of(spark.read.parquet(str(tmp_path / "out"))), oracle.rank(DOCUMENTS[:60]))


def test_the_streaming_recipe_survives_an_empty_batch_and_a_replay(spark, tmp_path):
    page = (ROOT / "docs/python.md").read_text("utf-8")
    recipe = textwrap.dedent(re.search(r"(?s)    def add_batch.*?\.start\(\)", page)[0])
    write(tmp_path / "in/0.jsonl", json_lines(searches(0, 40)))
    stream = spark.readStream.schema("id long, ts string, query string").json(str(tmp_path / "in"))
    store, checkpoint = tmp_path / "store", tmp_path / "checkpoint"
    names = {"wordassoc": wordassoc, "store": store, "checkpoint": str(checkpoint)}
    names["searches"] = stream.dropDuplicates(["id"])
    with refuses("foreachBatch"):
        wordassoc.add(store, stream, words_column="query", time_column="ts")

    exec(recipe, names)
    try:
        names["query"].processAllAvailable()
        write(tmp_path / "again", json_lines(searches(0, 40))).rename(tmp_path / "in/1.jsonl")
        names["query"].processAllAvailable()
        write(tmp_path / "more", json_lines(searches(30, 60))).rename(tmp_path / "in/2.jsonl")
        names["query"].processAllAvailable()
        names["query"].stop()
        # This is what a crash leaves if it comes after the store's commit and before Spark's.
        for name in ("2", ".2.crc"):
            (checkpoint / "commits" / name).unlink()
        exec(recipe, names)
        names["query"].processAllAvailable()
    finally:
        names["query"].stop()
    assert (checkpoint / "commits/2").exists()
    assert_reads_as(store, DOCUMENTS[:60])
