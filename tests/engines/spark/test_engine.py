import gzip
import lzma
import re
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from chispa import assert_df_equality

import wordassoc
from wordassoc.engines.spark import cluster
from wordassoc.engines.spark.classic import reading
from wordassoc.engines.spark.classic.writing import check_arrived
from wordassoc.filesystems import locate

import oracle
from support import (
    assert_reads_as,
    assert_rows,
    json_lines,
    lines,
    random_documents,
    refuses,
    write,
)

DOCUMENTS = random_documents(1)


def test_a_dataframe_gives_a_dataframe(spark):
    rows = [(1, "Tea"), (2, "jam"), (1, "milk"), (1, "tea"), (2, None)]
    frame = spark.createDataFrame(rows, "`order.id` int, item string")
    ranked = wordassoc.rank(frame, doc_column="Order.ID", word_column="item", min_count=1)
    expected = spark.createDataFrame(
        [("milk", "tea", 1, 1, 1, 1, 2.0, 1.0), ("tea", "milk", 1, 1, 1, 1, 2.0, 1.0)],
        "word string, related string, rank long, count long, word_count long, "
        "related_count long, chi2 double, pmi double",
    )
    assert_df_equality(ranked, expected, ignore_nullable=True)


@pytest.mark.classic
def test_the_plan_has_broadcast_joins_and_no_python_after_them(spark):
    frame = spark.createDataFrame([(words,) for words in DOCUMENTS], "words array<string>")
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
    try:
        ranked = wordassoc.rank(frame, by="llr", formula="f=log(count)")
        plan = ranked._jdf.queryExecution().executedPlan().toString()
    finally:
        spark.conf.unset("spark.sql.autoBroadcastJoinThreshold")
    assert plan.count("BroadcastHashJoin") == 2
    assert not re.search("Python|InArrow|InPandas|UDF|Sort", plan)
    expected = oracle.rank(DOCUMENTS, "llr")
    assert_rows([row.asDict() for row in ranked.drop("f").collect()], expected)


@pytest.mark.classic
def test_the_session_is_left_running_and_unchanged(spark, tmp_path):
    spark.conf.set("spark.sql.files.maxRecordsPerFile", 2)
    before = spark.sql("SET").collect()
    try:
        wordassoc.rank(DOCUMENTS, engine="spark", output=tmp_path / "out")
        assert spark.sql("SET").collect() == before
    finally:
        spark.conf.unset("spark.sql.files.maxRecordsPerFile")
    parts = [pq.read_table(part)["word"].to_pylist() for part in tmp_path.glob("out/*.parquet")]
    assert max(Counter(word for part in parts for word in set(part)).values()) == 1
    assert spark.read.parquet(str(tmp_path / "out")).count() == len(oracle.rank(DOCUMENTS))


@pytest.mark.parametrize("whole_file_bytes", [10**6, 10])
def test_files_that_only_hadoop_reaches(hadoop_path, tmp_path, monkeypatch, whole_file_bytes):
    monkeypatch.setattr(reading, "WHOLE_FILE_BYTES", whole_file_bytes)
    names = ["plain.csv", "dt=1/a b.gz", "_under", "a[1].txt", "b.xz", "empty"]
    packers = [bytes, gzip.compress, bytes, bytes, lzma.compress, lambda _: b""]
    for i, (name, pack) in enumerate(zip(names, packers, strict=True)):
        write(tmp_path / "in" / name, pack(lines(DOCUMENTS[i::5]).encode()))
    assert_reads_as(hadoop_path(tmp_path / "in"), DOCUMENTS, engine="spark")


def test_large_tables_through_hadoop(hadoop_path, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "WHOLE_FILE_BYTES", 10)
    write(tmp_path / "a.jsonl", json_lines({"q": {"w": words}} for words in DOCUMENTS[:60]))
    pq.write_table(
        pa.table({"q": [{"w": words} for words in DOCUMENTS[60:]]}), tmp_path / "b.parquet"
    )
    assert_reads_as(hadoop_path(tmp_path), DOCUMENTS, words_column="q.w", engine="spark")


def test_hadoop_hands_over_wrong_bytes_unchanged(hadoop_path, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "WHOLE_FILE_BYTES", 10)
    path = write(tmp_path / "in", b"a,b\n" * 100_000 + b"\xff,a\n")
    with refuses("line 100001: these bytes are not UTF-8"):
        wordassoc.rank(hadoop_path(path), engine="spark")


def test_hadoop_output_is_published_by_pointer(hadoop_path, tmp_path):
    for top in (3, 2, 1):
        wordassoc.rank(DOCUMENTS, top=top, engine="spark", output=hadoop_path(tmp_path / "out"))
    current = tmp_path / "out" / (tmp_path / "out/_current").read_text()
    assert_rows(pq.read_table(current), oracle.rank(DOCUMENTS, top=1))
    assert len(list(tmp_path.glob("out/run-*"))) == 2
    assert wordassoc.related(tmp_path / "out", "w0").num_rows == 1


def test_a_store_on_hadoop(hadoop_path, tmp_path):
    store = hadoop_path(tmp_path / "store")
    wordassoc.add(store, DOCUMENTS, period="2026-03-08", engine="spark")
    assert_reads_as(store, DOCUMENTS, engine="spark")


@pytest.mark.classic
def test_a_file_system_with_no_driver_is_named(spark):
    with refuses("no driver for that file system"):
        wordassoc.rank("nosuchfs://bucket/logs", engine="spark")


def test_too_large_a_vocabulary_is_refused(spark, monkeypatch):
    monkeypatch.setattr(cluster, "MAX_WORDS", 5)
    with refuses("too many to broadcast"):
        wordassoc.rank(DOCUMENTS, engine="spark")


def test_parts_that_stayed_on_other_machines_are_noticed(tmp_path):
    part = write(tmp_path / "part", "header\nrow\n")
    check_arrived([locate(str(part))], "tsv", 1)
    with refuses("must be shared"):
        check_arrived([locate(str(part))], "tsv", 2)
