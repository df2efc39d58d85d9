"""kill -9 and a full disk, at every step of every write, on a disk and on S3."""

import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import wordassoc
from wordassoc.storage import locate
from wordassoc.store.catalog import read_catalog

from support import (
    EVERYTHING,
    assert_reads_as,
    assert_refused,
    cli,
    lines,
    random_documents,
    snapshot,
    write,
)

OLD, NEW = random_documents(1, size=8), random_documents(2, size=8)


def files_under(folder):
    entries = folder.storage.children(folder.path)
    return [p for e in entries for p in (files_under(folder / e.name) if e.is_folder else [e.path])]


@pytest.mark.parametrize("fault", ["kill", "full"])
@pytest.mark.parametrize("verb", ["add", "expire", "rank"])
def test_a_fault_leaves_the_old_or_the_new(verb, fault, root, tmp_path):
    store, out, new = f"{root}/store", f"{root}/out", write(tmp_path / "new", lines(NEW))
    arguments, redo = {
        "add": (
            [store, new, "--period", "2026-03-01"],
            lambda: wordassoc.add(store, new, period="2026-03-01"),
        ),
        "expire": ([store, "--keep", "1"], lambda: wordassoc.expire(store, keep=1)),
        "rank": (
            [new, "-o", out, "--min-count", "1"],
            lambda: wordassoc.rank(new, output=out, min_count=1),
        ),
    }[verb]

    def reset():
        if verb == "rank":
            return wordassoc.rank(OLD, output=out, min_count=1)
        return [wordassoc.add(store, OLD, period=period) for period in ("2026-03-01", "2026-03-02")]

    def state():
        return (
            wordassoc.open_result(out).table
            if verb == "rank"
            else wordassoc.rank(store, **EVERYTHING)
        )

    states, seen = [(reset(), state())[1], (redo(), state())[1]], []
    reset()
    command = [sys.executable, Path(__file__).with_name("faulty.py"), fault, verb, *arguments]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as runs:
        while status := int(runs.stdout.readline()):
            assert status == (-9 if fault == "kill" else 2)
            seen.append(states.index(state()))
            redo()
            assert state() == states[1]
            in_use = (
                (4 + 1 if "://" in root else 2)
                if verb == "rank"
                else len(read_catalog(locate(store)).files()) + 1
            )
            assert len(files_under(locate(root))) == in_use
            reset()
            print(file=runs.stdin, flush=True)
    assert state() == states[1]
    assert set(seen) == ({0, 1} if fault == "kill" else {0})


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
