import gzip
import json
import random
from collections import defaultdict
from itertools import chain

import pytest

import wordassoc

import oracle
from support import (
    EVERYTHING,
    ROOT,
    assert_reads_as,
    assert_rows,
    json_lines,
    random_documents,
    refuses,
    snapshot,
    write,
)

BY_TIME = {"words_column": "words", "time_column": "ts"}
MONTH = "2026-03-0"


def events(day, documents, first=0):
    return [
        {
            "ts": f"{MONTH}{day}T{(first + i) // 60:02}:{(first + i) % 60:02}:00",
            "user": i % 7,
            "words": words,
        }
        for i, words in enumerate(documents)
    ]


def test_any_sequence_of_changes_equals_a_recount(engine, tmp_path):
    for seed in range(8 if engine == "local" else 1):
        rng, store, held = random.Random(seed), tmp_path / str(seed), {}
        for step in [
            "add",
            "add",
            "again",
            "replace",
            "expire",
            *rng.choices(["add", "replace", "expire"], k=3),
        ]:
            if step == "expire":
                keep = rng.randint(2, 5)
                wordassoc.expire(store, keep=keep)
                held = {day: documents for day, documents in held.items() if day > max(held) - keep}
                continue
            day = rng.randint(1, 9) if step == "add" else rng.choice(list(held))
            held[day] = (
                held[day][::-1] if step == "again" else random_documents(rng.random(), size=30)
            )
            before = snapshot(store)
            # Either engine reads, and recognises, what the other wrote.
            wordassoc.add(
                store, held[day], period=f"{MONTH}{day}", engine=rng.choice([engine, "local"])
            )
            assert (snapshot(store) == before) == (step == "again")
            last = rng.randint(1, 9)
            window = [
                words
                for day, documents in held.items()
                if day > max(held) - last
                for words in documents
            ]
            assert_reads_as(store, window, last=last)
        assert_reads_as(
            store, [words for documents in held.values() for words in documents], engine=engine
        )


@pytest.mark.parametrize(
    "grouping", [{}, {"doc_column": "user", "session_gap": "8m", "dedupe": True}]
)
def test_late_rows_join_their_day_once(engine, grouping, tmp_path):
    first, second = (
        events(1, random_documents(1, 60, 6, 2)),
        events(2, random_documents(2, 60, 6, 2)),
    )
    store, options = tmp_path / "store", BY_TIME | grouping | {"engine": engine}
    wordassoc.add(store, write(tmp_path / "a", json_lines(first[:50])), **options)
    late = write(tmp_path / "b", json_lines(first[50:] + second))
    wordassoc.add(store, late, **options)
    before = snapshot(store)
    wordassoc.add(store, late, **options)
    assert snapshot(store) == before

    documents = []
    for day in (first, second):
        visits = defaultdict(set)
        for i, event in enumerate(day):
            visits[event["user"] if grouping else i].update(event["words"])
        documents += set(map(frozenset, visits.values())) if grouping else visits.values()
    assert_reads_as(store, documents)


def test_a_log_that_grows_rotates_and_is_corrected(tmp_path):
    store, documents = tmp_path / "store", random_documents(3, size=150)
    day_one, day_two = events(1, documents[:100]), events(2, documents[100:])

    def add(name, rows, pack=bytes):
        wordassoc.add(store, write(tmp_path / name, pack(json_lines(rows).encode())), **BY_TIME)

    add("app.log", day_one[:50])
    add("app.log", day_one[:70])
    assert_reads_as(store, documents[:70])
    add("app.log.1.gz", day_one[:97], gzip.compress)
    assert_reads_as(store, documents[:97])
    add("app.log", day_one[97:] + day_two)
    add("copy.log", day_one[:97])
    assert_reads_as(store, documents)
    add("app.log", day_one[97:] + day_two[5:])
    assert_reads_as(store, documents[:100] + documents[105:])
    with refuses("a correction, or late rows"):
        add("app.log", day_two[:2])


def test_a_reused_name_with_late_rows_wipes_nothing(tmp_path):
    documents = random_documents(4, size=90)
    for rows in (
        events(1, documents[:40]),
        events(1, documents[40:43], 500) + events(2, documents[43:]),
    ):
        wordassoc.add(tmp_path / "store", write(tmp_path / "today", json_lines(rows)), **BY_TIME)
    assert_reads_as(tmp_path / "store", documents)


@pytest.mark.parametrize("rows_a_log", [1, 20, 40, 60])
def test_a_log_may_be_rotated_at_any_hour(rows_a_log, tmp_path):
    documents = random_documents(6, size=120)
    rows = [row for day in range(3) for row in events(day + 1, documents[40 * day : 40 * day + 40])]
    starts = range(20, 20 + min(100, 4 * rows_a_log), rows_a_log)
    for start in starts:
        log = write(tmp_path / "log", json_lines(rows[start : start + rows_a_log]))
        wordassoc.add(tmp_path / "store", log, **BY_TIME)
    assert_reads_as(tmp_path / "store", documents[20 : starts[-1] + rows_a_log])


def test_logs_with_only_dates_never_replace_each_other_by_chance(tmp_path):
    store, documents = tmp_path / "store", [[f"w{i}", "x"] for i in range(26)]

    def log(name, held):
        return write(tmp_path / name, json_lines({"ts": "2026-03-01", "words": w} for w in held))

    first = log("a", documents[:25])
    wordassoc.add(store, first, **BY_TIME)
    with refuses("too coarse"):
        wordassoc.add(store, log("b", documents), **BY_TIME)
    wordassoc.add(store, [first, tmp_path / "b"], **BY_TIME)
    with refuses("a correction, or late rows"):
        wordassoc.add(store, log("a", [["late", "row"]] * 25), **BY_TIME)
    assert_reads_as(store, documents[:25] + documents)


def test_a_rolling_export_is_refused(tmp_path):
    days = [events(day, random_documents(day, size=30)) for day in range(1, 5)]
    wordassoc.add(
        tmp_path / "store", write(tmp_path / "log", json_lines(chain(*days[:3]))), **BY_TIME
    )
    with refuses("some of the same rows"):
        wordassoc.add(
            tmp_path / "store", write(tmp_path / "log", json_lines(chain(*days[1:]))), **BY_TIME
        )


def test_a_period_replaced_by_name_stays_replaced(tmp_path):
    store, documents = tmp_path / "store", random_documents(5)
    log = write(
        tmp_path / "log", json_lines(events(1, documents[:40]) + events(2, documents[40:80]))
    )
    wordassoc.add(store, log, **BY_TIME)
    fixed = write(tmp_path / "fixed", json_lines(events(1, documents[80:])))
    wordassoc.add(store, fixed, period="2026/3/1", **BY_TIME)
    wordassoc.add(store, log, **BY_TIME)
    with refuses("already, added with --period"):
        wordassoc.add(store, fixed, **BY_TIME)
    assert_reads_as(store, documents[40:])


def test_periods_follow_the_time_zone(tmp_path):
    table = {"ts": ["2026-03-31T14:59:00Z", "2026-03-31T15:00:00Z"], "words": [["a"], ["b"]]}
    for unit, names in {
        "hour": ["2026-03-31T23", "2026-04-01T00"],
        "month": ["2026-03", "2026-04"],
    }.items():
        wordassoc.add(tmp_path / unit, table, unit=unit, timezone="Asia/Tokyo", **BY_TIME)
        assert wordassoc.periods(tmp_path / unit)["period"].to_pylist() == names


def test_windows_and_their_gaps(tmp_path):
    store, days = tmp_path / "store", {day: random_documents(day) for day in (1, 2, 5)}
    for day, documents in days.items():
        wordassoc.add(store, documents, period=f"{MONTH}{day}")
    assert_reads_as(store, days[2] + days[5], since="2026-03-02", until="2026-03")
    assert_reads_as(store, days[2], last=1, until="2026-03-02")
    (warning,) = wordassoc.rank(store, last=5, output=tmp_path / "out").warnings
    assert warning.endswith("2026-03-03 to 2026-03-04")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"verbatim": True}, "without --verbatim.*with --verbatim"),
        ({"synonyms": {"a": "b"}}, "--synonyms"),
        ({"period": "2026-03"}, "one length"),
        ({"period": "2026-02-30"}, "not a period"),
        ({"period": None}, "--period"),
    ],
)
def test_other_options_are_not_mixed_in(options, message, tmp_path):
    wordassoc.add(tmp_path, [["a", "b"]], period="2026-03-01")
    before = snapshot(tmp_path)
    with refuses(message):
        wordassoc.add(tmp_path, [["a", "c"]], **{"period": "2026-03-02"} | options)
    assert snapshot(tmp_path) == before


def test_what_would_lose_data_is_refused(tmp_path):
    store = tmp_path / "store"
    wordassoc.add(store, [["a", "b"]], period="2020-03-01")
    with refuses("holds no documents"):
        wordassoc.add(store, write(tmp_path / "mine/data/empty", "\n"), period="2020-03-01")
    with refuses("neither a store nor an empty folder"):
        wordassoc.add(tmp_path / "mine", [["a"]], period="2020-03-01")
    with refuses("with --dedupe"):
        wordassoc.rank(store, dedupe=True)
    wordassoc.add(store, [["a", "b"]], period="2199-01-01")
    with refuses("lies in the future"):
        wordassoc.expire(store, keep=30)
    assert wordassoc.expire(store, before="2021-01") == ["2020-03-01"]


def test_a_newer_format_is_refused(tmp_path):
    write(tmp_path / "_store.json", json.dumps({"format_version": 2}))
    with refuses("version 2.*upgrade"):
        wordassoc.rank(tmp_path)


def test_version_1_still_opens():
    fixtures = ROOT / "tests/fixtures/v1"
    documents = [["tea", "milk"], ["tea", "milk"], ["tea", "お茶", "jam"], ["jam"], ["お茶", "tea"]]
    assert_reads_as(fixtures / "store", documents)
    assert_rows(
        wordassoc.open_result(fixtures / "result").table, oracle.rank(documents, **EVERYTHING)
    )
