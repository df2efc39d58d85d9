"""What happens to logs, one story at a time: which rows the store holds afterwards."""

import gzip
import shlex
from datetime import datetime, timedelta

import pytest

import wordassoc

from support import assert_refused, cli_in_process, refuses, snapshot, write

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
    return [f"{row[:10]},u1,w{int(row.split()[1].rpartition('a')[2]) % 70}" for row in rows]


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
DATED, NOBODY = on_dates(WEEK), [f"{row[:19]},,{row.split(',')[2]}" for row in WEEK]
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
    "exports that overlap a little": ([{"e": WEEK[:351]}, {"e": WEEK[349:]}], WEEK),
    "an export with a late row": (
        [{"e1": WEEK[:300] + WEEK[301:400]}, {"e2": WEEK[250:]}],
        WEEK,
    ),
    "an export that rolls on and is corrected": (
        [{"e": WEEK}, {"e": fixed(log(150, 800), 9)}],
        fixed(log(0, 800), 159),
    ),
    "most rows corrected": (
        [{"a": WEEK}, {"a": WEEK[:1] + log(1, 700, "b")}],
        WEEK[:1] + log(1, 700, "b"),
    ),
    "lost rows turn up in a backup": ([{"a": WEEK}, {"a": WEEK[::2], "a.bak": WEEK}], WEEK),
    "delivered again from before a correction": (
        [{"a": WEEK}, {"a": fixed(WEEK, 3)}, {"b": WEEK}],
        fixed(WEEK, 3),
    ),
    **{
        f"an export rolls on in {folder}": (
            [{f"{folder}/e": WEEK}, {f"{folder}/e": log(150, 800)}],
            log(0, 800),
        )
        for folder in ("shop=1234", "shop=99999999", "since=2026-03-01", "year=2026")
    },
    "an export rolls on by one row": ([{"e": WEEK[:50]}, {"e": WEEK[1:DAY]}], WEEK[:DAY]),
    "a batch resends its last lines, out of order at the cut": (
        [{"a": WEEK[:100]}, {"b": [WEEK[61], WEEK[60], *WEEK[62:99], WEEK[100], WEEK[99]]}],
        WEEK[:101],
    ),
    "a batch resends its last lines, with a late event": (
        [{"a": WEEK[:70] + WEEK[71:100]}, {"b": WEEK[60:200]}],
        WEEK[:200],
    ),
    "retries of every third row among new ones": (
        [{"a": WEEK[:100]}, {"b": WEEK[:100:3] + WEEK[100:200]}],
        WEEK[:200],
    ),
    "a scrubbed row was its day's only one": (
        [{"a": WEEK[:9] + WEEK[150:151] + WEEK[250:260]}, {"a": WEEK[:9] + WEEK[250:260]}],
        WEEK[:9] + WEEK[250:260],
    ),
    "no ids: a job deals its rows out anew under the same names": (
        [
            {"p0": NOBODY[:100], "p1": NOBODY[100:200]},
            {"p0": NOBODY[:50] + NOBODY[60:140], "p1": NOBODY[140:210]},
        ],
        NOBODY[:50] + NOBODY[60:210],
    ),
    "old logs expire": ([{"a": WEEK[:DAY]}, {"a": None, "b": WEEK[DAY:]}], WEEK),
    "dealt out anew, with more": (
        [
            {f"a{i}": WEEK[i::3] for i in range(3)},
            {f"b{i}": log(0, 704)[i::4] for i in range(4)},
        ],
        log(0, 704),
    ),
    "a correction undone": ([{"a": WEEK}, {"a": fixed(WEEK, 3)}, {"a": WEEK}], WEEK),
    "distinctive rows in two hosts' logs": (
        [{"a": WEEK}, {"b": WEEK[:30] + log(30, 700, "b")}],
        WEEK + log(30, 700, "b"),
    ),
    "equal rows in one file": ([{"a": WEEK * 2}, {"b": WEEK * 2}], WEEK * 2),
    "files still being written": (
        [{"a": WEEK[:9], **{f"b.{end}": WEEK for end in ("_COPYING_", "part", "crdownload")}}],
        WEEK[:9],
    ),
    "dates: compacted before the old files go": (
        [
            {"a": DATED[:60], "b": DATED[60:70]},
            {"c": DATED[:30], "d": DATED[30:70]},
            {"a": None, "b": None},
        ],
        DATED[:70],
    ),
    "dates: rolling": ([{"e": DATED[:500]}, {"e": DATED[DAY:]}], DATED),
    "dates: split": ([{"a": DATED}, {"a": None, "b": DATED[::2], "c": DATED[1::2]}], DATED),
    "dates: erased": (
        [{"a": DATED[:DAY]}, {"a": DATED[:9] + DATED[10:DAY]}],
        DATED[:9] + DATED[10:DAY],
    ),
}


@pytest.mark.parametrize("name", STORIES)
def test_each_event_is_stored_once(name, tmp_path):
    story, truth = STORIES[name]
    tell(story, tmp_path)
    assert stored(tmp_path) == words_of(truth)


def missing(if_gone, if_kept):
    return {"missing=replace": if_gone, "missing=merge": if_kept}


def equal(if_same, if_different):
    return {"equal=merge": if_same, "equal=add": if_different}


OTHER, TODAY = log(0, 700, "b"), WEEK[:DAY]
SHIFTED = [f"{datetime.fromisoformat(row[:19]) + timedelta(hours=9)}{row[19:]}" for row in WEEK]
# The files at first, those that change, and the rows after each answer.
DOUBTS = {
    "two hosts, fetched to one path": ({"a": WEEK}, {"a": OTHER}, missing(OTHER, WEEK + OTHER)),
    "emptied": ({"a": WEEK}, {"a": [], "b": EPOCH}, missing(EPOCH, WEEK + EPOCH)),
    "cut to its first lines": ({"a": WEEK}, {"a": WEEK[:5]}, missing(WEEK[:5], WEEK)),
    "only the first rows lost": ({"a": WEEK}, {"a": WEEK[3:]}, missing(WEEK[3:], WEEK)),
    "the oldest row corrected": (
        {"a": WEEK},
        {"a": fixed(WEEK, 0)},
        missing(fixed(WEEK, 0), WEEK[:1] + fixed(WEEK, 0)),
    ),
    "cut at both ends": ({"a": WEEK}, {"a": WEEK[DAY:650]}, missing(WEEK[DAY:650], WEEK)),
    "times moved to another zone": ({"a": WEEK}, {"a": SHIFTED}, missing(WEEK, WEEK * 2)),
    "moved and corrected": (
        {"x/a": WEEK},
        {"x/a": None, "y/a": fixed(WEEK, 3)},
        missing(fixed(WEEK, 3), WEEK[3:4] + fixed(WEEK, 3)),
    ),
    "a partition overwritten with other words": (
        {"dt=1/a": TODAY},
        {"dt=1/a": None, "dt=1/b": OTHER[:DAY]},
        missing(OTHER[:DAY], TODAY + OTHER[:DAY]),
    ),
    "a partition overwritten with fewer rows": (
        {"dt=1/a": TODAY[:50], "dt=1/b": TODAY[50:]},
        {"dt=1/a": None, "dt=1/b": None, "dt=1/c": TODAY[::3]},
        missing(TODAY[::3], TODAY),
    ),
    "a partition overwritten without its oldest file's rows": (
        {"dt=2026-03-01/a": TODAY[:50], "dt=2026-03-01/b": TODAY[50:]},
        {"dt=2026-03-01/a": None, "dt=2026-03-01/b": None, "dt=2026-03-01/c": TODAY[50:]},
        missing(TODAY[50:], TODAY),
    ),
    "a partition does not roll on": (
        {"dt=2026-03-01/a": TODAY[:90]},
        {"dt=2026-03-01/a": TODAY[30:]},
        missing(TODAY[30:], TODAY),
    ),
    "nor does one in three folders": (
        {"year=2026/month=3/day=1/a": TODAY[:90]},
        {"year=2026/month=3/day=1/a": TODAY[30:]},
        missing(TODAY[30:], TODAY),
    ),
    "cut short, and then appended to": (
        {"a": WEEK[:200]},
        {"a": WEEK[:50] + WEEK[200:400]},
        missing(WEEK[:50] + WEEK[200:400], WEEK[:400]),
    ),
    "no ids: a file's only row is in another host's log": (
        {"a": NOBODY},
        {"b": NOBODY[7:8]},
        equal(NOBODY, NOBODY + NOBODY[7:8]),
    ),
    "no ids: retries among new rows": (
        {"a": NOBODY[:100]},
        {"b": NOBODY[:100:3] + NOBODY[100:200]},
        equal(NOBODY[:200], NOBODY[:200] + NOBODY[:100:3]),
    ),
    "dates: an export repeats most of the first": (
        {"a": DATED[:60]},
        {"b": DATED[10:70]},
        equal(DATED[:70], DATED[:60] + DATED[10:70]),
    ),
    "dates: an export of the last rows rolls on": (
        {"e": DATED[:50]},
        {"e": DATED[20:70]},
        missing(DATED[20:70], DATED[:70]),
    ),
}


@pytest.mark.parametrize("name", DOUBTS)
def test_a_doubt_is_refused_and_each_answer_settles_it(name, tmp_path):
    first, step, outcomes = DOUBTS[name]
    for answer, truth in outcomes.items():
        folder = tmp_path / answer.replace("=", "-")
        tell([first], folder)
        before = snapshot(folder / "store")
        with refuses(f"--if-unsure {answer}"):
            tell([step], folder)
        assert snapshot(folder / "store") == before
        answers = [answer] + ["equal=merge"] * answer.startswith("missing")
        summary = wordassoc.add(folder / "store", folder / "logs", **READING, if_unsure=answers)
        assert summary.doubts_settled[answer] >= 1
        assert stored(folder) == words_of(truth)
        tell([{"later": log(800, 802)}], folder)  # what was settled is not asked again


def test_a_refusal_prints_a_command_for_each_answer(tmp_path):
    flags = [w for key, value in READING.items() for w in (f"--{key.replace('_', '-')}", value)]
    tell([{"a": WEEK}], tmp_path)
    write(tmp_path / "logs/a", text(WEEK[:5]))
    refused = cli_in_process("add", "store", "logs", *flags, cwd=tmp_path)
    assert_refused(refused, "has lost 695 rows")
    commands = [shlex.split(line) for line in refused.stderr.splitlines() if line[0] == " "]
    assert [command[-1] for command in commands] == ["missing=replace", "missing=merge"]
    assert cli_in_process(*commands[0][1:], cwd=tmp_path).returncode == 0
    assert stored(tmp_path) == words_of(WEEK[:5])


@pytest.mark.parametrize("answers", [["equal=replace"], ["keep"], ["equal=add", "equal=merge"]])
def test_an_answer_that_has_no_meaning_is_refused(answers, tmp_path):
    with refuses("--if-unsure"):
        tell([{"a": WEEK}], tmp_path, if_unsure=answers)


def test_an_event_counts_once_at_its_earliest_time_whichever_file_has_it(engine, tmp_path):
    def add(name, *rows):
        write(tmp_path / "logs" / name, "".join(f"{row}\n" for row in ["ts,id,q", *rows]))
        options = READING | {"user_column": None, "event_column": "id", "engine": engine}
        wordassoc.add(tmp_path / "store", tmp_path / "logs", **options)
        return wordassoc.periods(tmp_path / "store")["documents"].to_pylist()

    blank = "2026-03-02,,tea jam"
    assert add("a", "2026-03-02,e1,tea jam", "2026-03-02,e1,tea jam", blank, blank) == [3]
    assert add("b", "2026-03-01,e1,tea jam", "2026-03-02,e1,other words", blank) == [1, 4]
    wordassoc.remove(tmp_path / "store", tmp_path / "logs/b", engine=engine)
    assert wordassoc.periods(tmp_path / "store")["documents"].to_pylist() == [3]
    (tmp_path / "logs/b").unlink()
    assert add("c", "2026-03-01,e1,tea jam") == [1, 2]
    wordassoc.expire(tmp_path / "store", before="2026-03-02")
    (tmp_path / "logs/c").unlink()
    assert add("d", "2026-03-03,e2,tea") == [2, 1]  # e1 has expired with its earliest row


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
    assert_refused(
        cli_in_process("forget", tmp_path / "store", "--user", "u1", "u2"), "holds no ids"
    )
