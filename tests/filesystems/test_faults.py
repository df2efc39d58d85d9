"""kill -9 and a full disk, at every step of every write, on a disk and on S3."""

import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

import wordassoc
from wordassoc.cli import main
from wordassoc.filesystems import locate
from wordassoc.store.opening import read_catalog

from support import (
    EVENTS,
    EVERYTHING,
    ROOT,
    assert_reads_as,
    assert_refused,
    cli,
    json_lines,
    lines,
    random_documents,
    random_events,
    snapshot,
    write,
)

OLD, NEW = random_documents(1, size=8), random_documents(2, size=8)


def files_under(folder):
    entries = folder.filesystem.children(folder.path)
    return [p for e in entries for p in (files_under(folder / e.name) if e.is_folder else [e.path])]


def assert_old_or_new(fault, arguments, reset, state, files_in_use, root):
    """After a fault at each step. The next run then finishes the job, and clears what was left."""
    arguments = list(map(str, arguments))

    def redo():
        with suppress(SystemExit):  # a file that is removed twice is not found
            main([*arguments, "-q"])

    states, seen = [(reset(), state())[1], (redo(), state())[1]], []
    assert states[0] != states[1]
    reset()
    command = [sys.executable, Path(__file__).with_name("faulty.py"), fault, *arguments]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as runs:
        while status := int(runs.stdout.readline()):
            assert status == (-9 if fault == "kill" else 2)
            seen.append(states.index(state()))
            redo()
            assert state() == states[1]
            assert len(files_under(locate(root))) == files_in_use()
            reset()
            print(file=runs.stdin, flush=True)
    assert state() == states[1]
    assert set(seen) == ({0, 1} if fault == "kill" else {0})


@pytest.mark.parametrize("fault", ["kill", "full"])
def test_a_fault_leaves_the_old_result_or_the_new(fault, root, tmp_path):
    out = f"{root}/out"
    assert_old_or_new(
        fault,
        ["rank", write(tmp_path / "new", lines(NEW)), "-o", out, "--min-count", "1"],
        reset=lambda: wordassoc.rank(OLD, output=out, min_count=1),
        state=lambda: wordassoc.open_result(out).table,
        files_in_use=lambda: 4 + 1 if "://" in root else 2,
        root=root,
    )


@pytest.mark.parametrize("fault", ["kill", "full"])
@pytest.mark.parametrize("verb", ["create", "correct", "migrate", "expire", "remove", "forget"])
def test_a_fault_leaves_the_old_store_or_the_new(verb, fault, root, tmp_path):
    store, events = locate(f"{root}/store"), random_events(1, size=20, days=2)
    logs = [write(tmp_path / f"logs/{i}", json_lines(events[i::2])) for i in range(2)]
    flags = ["--words-column", "words", "--time-column", "ts", "--user-column", "user"]
    template = tmp_path / "template"
    if verb == "migrate":
        template = ROOT / "tests/fixtures/v1/stores/users"
    elif verb != "create":
        wordassoc.add(template, logs, user_column="user", **EVENTS)
        write(logs[0], json_lines(events[0:6:2] + events[8::2]))

    def reset():
        store.delete()
        for name, content in snapshot(template).items():
            (store / str(name)).write(content)

    def state():
        is_filled = (store / "_store.json").exists() and len(wordassoc.periods(store.path))
        return wordassoc.rank(store.path, **EVERYTHING) if is_filled else None

    arguments = {
        "expire": ["expire", store, "--keep", "1"],
        "remove": ["remove", store, logs[0]],
        "forget": ["forget", store, "--user", events[0]["user"]],
    }.get(verb, ["add", store, logs[0], *flags])
    assert_old_or_new(
        fault, arguments, reset, state, lambda: len(read_catalog(store).files()) + 1, root
    )


def test_a_write_that_the_system_cuts_short(tmp_path):
    wordassoc.rank(OLD, output=tmp_path / "out")
    path = write(tmp_path / "in", lines(NEW))
    before = snapshot(tmp_path)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    assert_refused(
        cli("rank", path, "--min-count", "1", "-o", tmp_path / "out", preexec_fn=limit), "too large"
    )
    assert snapshot(tmp_path) == before


def test_writers_at_once_succeed_or_are_refused(root, tmp_path):
    days = {f"2026-03-0{day}": random_documents(day, size=8) for day in range(1, 6)}

    def add(day):
        return cli("add", f"{root}/store", write(tmp_path / day, lines(days[day])), "--period", day)

    with ThreadPoolExecutor(len(days)) as pool:
        runs = dict(zip(days, pool.map(add, days), strict=True))
    for run in runs.values():
        if run.returncode:
            assert_refused(run, "another wordassoc run", status=75)
    assert_reads_as(
        f"{root}/store",
        [words for day, run in runs.items() if not run.returncode for words in days[day]],
    )
