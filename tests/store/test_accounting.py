"""What happens to logs, one story at a time: which rows the store holds afterwards."""

import gzip
import shlex
from datetime import datetime, timedelta

import pytest

import wordassoc

from support import assert_refused, cli, refuses, snapshot, write

READING = {"words_column": "q", "sep": "space", "time_column": "ts", "user_column": "user"}
DAY = 100


def log(start, end, host="a", minutes=14.4):
    """Rows `start` to `end` of a host's log, a hundred a day."""
    first = datetime(2026, 3, 1, 0, 0, 7)
    return [
        f"{first + timedelta(minutes=minutes * i):%F %T},u{i % 9},{host}{i} tea"
        for i in range(start, end)
    ]


def on_dates(rows):
    return [f"{row[:10]},u1,w{int(row.split()[1].rpartition('a')[2]) % 7}" for row in rows]


def fixed(rows, at):
    return [*rows[:at], rows[at] + " fixed", *rows[at + 1 :]]


def text(rows):
    return rows if isinstance(rows, str) else "".join(f"{row}\n" for row in ["ts,user,q", *rows])


def tell(story, folder, **options):
    """Each step of a story is the files that change: their rows, their text, or None if gone."""
    for step in story:
        for name, rows in step.items():
            path = folder / "logs" / name
            if rows is None:
                path.unlink()
            else:
                write(path, (gzip.compress if ".gz" in name else bytes)(text(rows).encode()))
        wordassoc.add(folder / "store", folder / "logs", **READING | options)


def stored(folder):
    import pyarrow.parquet as pq

    rows = pq.read_table(folder / "store/data").to_pylist()
    return sorted(" ".join(row["words"]) for row in rows)


def words_of(rows):
    return sorted(row.split(",")[2] for row in rows)


WEEK, EPOCH, AHEAD = log(0, 700), ["1970-01-01 00:00:00,u1,old"], ["2099-01-01 00:00:01,u1,soon"]
DATED = on_dates(WEEK)
STORIES = {
    "a copy and its gzip": ([{"a": WEEK}, {"b": WEEK, "a.gz": WEEK}], WEEK),
    "copies that arrive together": ([{"a": WEEK, "b": WEEK[::-1], "c": WEEK[:50]}], WEEK),
    "three joined": (
        [{"a": WEEK[0::3], "b": WEEK[1::3], "c": WEEK[2::3]}, dict.fromkeys("abc") | {"d": WEEK}],
        WEEK,
    ),
    "one cut in three": ([{"a": WEEK}, {"a": WEEK[0::3], "b": WEEK[1::3], "c": WEEK[2::3]}], WEEK),
    "dealt out anew": (
        [
            {"a": WEEK[:300], "b": WEEK[300:]},
            {"a": None, "b": None, "c": WEEK[::2], "d": WEEK[1::2]},
        ],
        WEEK,
    ),
    "a log joined to its own copy": (
        [
            {"a": WEEK, "b": WEEK},
            {"a": None, "b": None, "c": WEEK * 2},
            {"c": WEEK * 2 + log(700, 701)},
        ],
        log(0, 701),
    ),
    "read early, then rotated": ([{"a": WEEK[:15]}, {"a.1": WEEK[:600], "a": WEEK[600:]}], WEEK),
    "half a line, then rotated": (
        [{"a": text(WEEK[:60])[:-3]}, {"a.1.gz": WEEK[:600], "a": WEEK[600:]}],
        WEEK,
    ),
    "half a line of a live log": ([{"a": WEEK[:5]}, {"a": text(WEEK[:60])[:-3]}], WEEK[:59]),
    "half a line that cannot be read": ([{"a": text(WEEK[:60])[:-20]}], WEEK[:59]),
    "no last line end": ([{"a": text(WEEK)[:-1]}, {"b": text(WEEK[:-1])}, {"c": WEEK}], WEEK),
    "an earlier snapshot": ([{"a": WEEK}, {"b": WEEK[:630]}, {"c": text(WEEK[:99])[:-3]}], WEEK),
    "dated exports": ([{f"e{d}": log(d * DAY, (d + 7) * DAY)} for d in range(3)], log(0, 900)),
    "dated exports of a year": (
        [{f"e{d}": log(d, d + 365, minutes=1440.5)} for d in range(2)],
        log(0, 366),
    ),
    "an export with wrong clocks": (
        [{"e": EPOCH + log(d * DAY, (d + 7) * DAY) + AHEAD} for d in range(3)],
        EPOCH + log(0, 900) + AHEAD,
    ),
    "an export on a quiet day": ([{"e": WEEK}, {"e": WEEK[DAY:]}], WEEK),
    "exports that overlap a little": ([{"e": WEEK[:351]}, {"e": WEEK[349:]}], WEEK),
    "an export with a late row": (
        [{"e1": WEEK[:300] + WEEK[301:400]}, {"e2": WEEK[250:]}],
        WEEK,
    ),
    "an export that rolls on and is corrected": (
        [{"e": WEEK}, {"e": fixed(log(150, 800), 9)}],
        fixed(log(0, 800), 159),
    ),
    "moved and corrected": ([{"x/a": WEEK}, {"x/a": None, "y/a": fixed(WEEK, 3)}], fixed(WEEK, 3)),
    "most rows corrected": (
        [{"a": WEEK}, {"a": WEEK[:1] + log(1, 700, "b")}],
        WEEK[:1] + log(1, 700, "b"),
    ),
    "the oldest row corrected": ([{"a": WEEK}, {"a": fixed(WEEK, 0)}], fixed(WEEK, 0)),
    "corrected with a backup": ([{"a": WEEK}, {"a": WEEK[::2], "a.bak": WEEK}], WEEK[::2]),
    "delivered again from before a correction": (
        [{"a": WEEK}, {"a": fixed(WEEK, 3)}, {"b": WEEK}],
        fixed(WEEK, 3),
    ),
    "cut short, and then whole under another name": (
        [{"a": WEEK}, {"a": WEEK[:40]}, {"a": None, "b": WEEK}],
        WEEK,
    ),
    "rotated and corrected": (
        [{"a.log": WEEK[:500]}, {"a.log.1": fixed(WEEK[:600], 9), "a.log": WEEK[600:]}],
        fixed(WEEK, 9),
    ),
    "a day's file loses its first row and grows": (
        [{"2026-03-01": WEEK[:50]}, {"2026-03-01": WEEK[1:DAY]}],
        WEEK[1:DAY],
    ),
    "a correction undone": ([{"a": WEEK}, {"a": fixed(WEEK, 3)}, {"a": WEEK}], WEEK),
    "a dated file emptied": (
        [{"2026-03-01": WEEK[:DAY], "2026-03-02": WEEK[DAY : 2 * DAY]}, {"2026-03-01": []}],
        WEEK[DAY : 2 * DAY],
    ),
    "two hosts with some equal rows": (
        [{"a": WEEK}, {"b": WEEK[:30] + log(30, 700, "b")}],
        WEEK + WEEK[:30] + log(30, 700, "b"),
    ),
    "equal rows in one file": ([{"a": WEEK * 2}, {"b": WEEK * 2}], WEEK * 2),
    "files still being written": (
        [{"a": WEEK[:9], **{f"b.{end}": WEEK for end in ("_COPYING_", "part", "crdownload")}}],
        WEEK[:9],
    ),
    "dates: two shops": (
        [{"a": DATED[:DAY], "b": DATED[3:90] + DATED[:7] * 2}],
        DATED[:DAY] + DATED[3:90] + DATED[:7] * 2,
    ),
    "dates: rolling": ([{"e": DATED[:500]}, {"e": DATED[DAY:]}], DATED),
    "dates: split": ([{"a": DATED}, {"a": None, "b": DATED[::2], "c": DATED[1::2]}], DATED),
    "dates: erased": ([{"a": DATED[:DAY]}, {"a": DATED[5:DAY]}], DATED[5:DAY]),
}


@pytest.mark.parametrize("name", STORIES)
def test_each_event_is_stored_once(name, tmp_path):
    story, truth = STORIES[name]
    tell(story, tmp_path)
    assert stored(tmp_path) == words_of(truth)


DOUBTS = {
    "two hosts, fetched to one path": (
        {"a": log(0, 700, "b")},
        {"replace": log(0, 700, "b"), "add": WEEK + log(0, 700, "b")},
    ),
    "emptied": ({"a": [], "b": EPOCH}, {"replace": EPOCH, "add": WEEK + EPOCH}),
    "only the first rows lost": ({"a": WEEK[3:]}, {"replace": WEEK[3:], "merge": WEEK}),
    "an export cut short": ({"a": WEEK[DAY:650]}, {"replace": WEEK[DAY:650], "merge": WEEK}),
    "times moved to another zone": (
        {
            "a": [
                f"{datetime.fromisoformat(row[:19]) + timedelta(hours=9)}{row[19:]}" for row in WEEK
            ]
        },
        {"replace": WEEK, "add": WEEK * 2},
    ),
    "dealt out anew, less a row": (
        {"a": None, "b": WEEK[0::2], "c": WEEK[1:5:2] + WEEK[7::2]},
        {"replace": WEEK[:5] + WEEK[6:], "merge": WEEK, "add": WEEK},
    ),
    "a corrected copy": (
        {"b": fixed(WEEK, 9)},
        {
            "replace": fixed(WEEK, 9),
            "merge": WEEK + fixed(WEEK, 9)[9:10],
            "add": WEEK + fixed(WEEK, 9),
        },
    ),
}


@pytest.mark.parametrize("name", DOUBTS)
def test_a_doubt_is_refused_with_a_command_for_each_answer(name, tmp_path):
    step, outcomes = DOUBTS[name]
    flags = [
        word for key, value in READING.items() for word in (f"--{key.replace('_', '-')}", value)
    ]
    for answer, truth in outcomes.items():
        folder = tmp_path / answer
        tell([{"a": WEEK}], folder)
        before = snapshot(folder / "store")
        with refuses("nothing was changed"):
            tell([step], folder)
        refused = cli("add", "store", "logs", *flags, cwd=folder)
        assert_refused(refused)
        assert snapshot(folder / "store") == before
        commands = [shlex.split(line) for line in refused.stderr.splitlines() if line[0] == " "]
        assert [command[-1] for command in commands] == list(outcomes)
        assert cli(*commands[list(outcomes).index(answer)][1:], cwd=folder).returncode == 0
        assert stored(folder) == words_of(truth)


DEALT = {f"a{i}": WEEK[i::3] for i in range(3)}


@pytest.mark.parametrize(
    "story",
    [
        [DEALT, {f"b{i}": log(0, 704)[i::4] for i in range(4)}],
        [{"a": DATED[:DAY]}, {"a": None, "b": fixed(DATED[:DAY], 3)}],
        [{"a": DATED[:150]}, {"b": DATED[50:200]}],
    ],
)
def test_rows_that_may_be_known_are_never_doubled_unasked(story, tmp_path):
    with refuses("nothing was changed"):
        tell(story, tmp_path)


@pytest.mark.parametrize("times", [{}, {"time_column": None}])
def test_added_by_name_then_moved_and_added_by_time(times, tmp_path):
    tell([{"a": WEEK[:DAY]}], tmp_path, period="2026-03-01", **times)
    tell([{"a": None, "b": WEEK[:DAY]}], tmp_path)
    assert stored(tmp_path) == words_of(WEEK[:DAY])


def test_files_and_remove(engine, tmp_path):
    tell([{"a": WEEK[:300], "b": WEEK[200:]}, {"a": None, "a.gz": WEEK[:300]}], tmp_path)
    logs, store = tmp_path / "logs", tmp_path / "store"
    assert wordassoc.files(store).to_pylist() == [
        {
            "path": f"{logs.as_posix()}/a.gz",
            "periods": "2026-03-01, 2026-03-02, 2026-03-03",
            "rows": 300,
        },
        {
            "path": f"{logs.as_posix()}/b",
            "periods": "5 periods, 2026-03-03 to 2026-03-07",
            "rows": 500,
        },
    ]
    with refuses("holds nothing from"):
        wordassoc.remove(store, [logs / "b", logs / "c"])
    assert wordassoc.remove(store, logs / "b", engine=engine) == 400
    assert stored(tmp_path) == words_of(WEEK[:300])
    assert wordassoc.periods(store)["documents"].to_pylist() == [DAY] * 3


@pytest.mark.parametrize("person", ["user_column", "doc_column"])
def test_a_forgotten_person_is_in_no_file_and_stays_out(engine, person, tmp_path):
    import pyarrow.parquet as pq

    theirs = [row.replace(",u3,", ",ann@example.com,") + " secret" for row in WEEK if ",u3," in row]
    others, options = (
        [row for row in WEEK if ",u3," not in row],
        {"user_column": None, person: "user"},
    )
    tell([{"a": others + theirs}], tmp_path, **options)
    assert wordassoc.forget(tmp_path / "store", user=["ann@example.com"], engine=engine) == 78
    for step in ({}, {"b": theirs + log(700, 702, "b")}, {"a": theirs + others + log(702, 703)}):
        tell([step], tmp_path, **options)
        for name, content in snapshot(tmp_path / "store").items():
            held = content
            if name.suffix == ".parquet":  # with any values that its dictionaries alone have
                coded = ["words.list.element", person.replace("doc", "key").removesuffix("_column")]
                table = pq.read_table(tmp_path / "store" / name, read_dictionary=coded)
                words, ids = table["words"].chunk(0).values, table[coded[1]].chunk(0)
                held = str([words.dictionary.to_pylist(), ids.dictionary.to_pylist()]).encode()
            assert b"ann@" not in held
            assert b"secret" not in held
    assert stored(tmp_path) == words_of(others + log(700, 702, "b") + log(702, 703))


def test_forgetting_needs_ids(tmp_path):
    tell([{"a": WEEK}], tmp_path, user_column=None)
    assert_refused(cli("forget", tmp_path / "store", "--user", "u1", "u2"), "holds no ids")
