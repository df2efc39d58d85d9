"""What only Windows does. `scripts/windows` runs these, in a Japanese folder and under cp932."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import wordassoc
from wordassoc.filesystems import locate
from wordassoc.filesystems.lease import Lease

import oracle
from support import (
    assert_reads_as,
    assert_refused,
    assert_rows,
    cli,
    lines,
    random_documents,
    refuses,
    snapshot,
    write,
)

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="for Windows")
DOCUMENTS = random_documents(1)


@pytest.mark.parametrize(
    "spelling",
    [
        r"{folder}\表 1.csv", r"{folder}\*.csv", r"{folder}\表?1.CSV", "{folder}\\",
        r"..\**\*.csv", r".\*", "{drive}*.csv", "file:///{slashed}/表 1.csv",
        r"\\?\{folder}\表 1.csv",
    ],
)  # fmt: skip
def test_spellings_of_a_path(spelling, tmp_path, monkeypatch):
    folder = write(tmp_path / "ソース/表 1.csv", lines(DOCUMENTS)).parent
    monkeypatch.chdir(folder)
    path = spelling.format(folder=folder, slashed=folder.as_posix(), drive=folder.drive)
    assert_reads_as(path, DOCUMENTS)


def test_a_drive_s_root_is_not_its_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "in.csv", lines(DOCUMENTS)).parent)
    drive, top, *rest = tmp_path.parts
    assert top in locate(drive).names()
    assert_reads_as(Path(drive, f"{top[:-1]}?", *rest, "in.csv"), DOCUMENTS)


def test_an_output_is_known_for_its_input_in_any_case(tmp_path):
    write(tmp_path / "logs/a", lines(DOCUMENTS))
    with refuses("overlaps"):
        wordassoc.rank(tmp_path / "logs", output=str(tmp_path / "logs/out").upper())


def test_only_paths_are_expanded(tmp_path):
    write(tmp_path / "in.csv", "*,%OS%\nx\n" * 3)
    cli("rank", "*.csv", "--verbatim", "-o", "out", cwd=tmp_path)
    assert "\t%OS%\t" in cli("related", "out", "*", cwd=tmp_path).stdout
    assert "\t*\t" in cli("related", "out", "%OS%", cwd=tmp_path).stdout


def test_redirected_messages_are_utf_8():
    assert_refused(cli("rank", "𠮷野家é.csv"), "𠮷野家é.csv")


# Runs the command in a console whose code page is 932, and saves what is then on the screen.
ON_A_CONSOLE = """
import ctypes, msvcrt, os, subprocess, sys
kernel32, text, size = ctypes.windll.kernel32, ctypes.create_unicode_buffer(4000), ctypes.c_ulong()
assert kernel32.SetConsoleOutputCP(932)
console = os.open("CONOUT$", os.O_RDWR)
subprocess.run([sys.executable, "-m", "wordassoc", *sys.argv[1:]], stdout=console, stderr=console)
screen = ctypes.c_void_p(msvcrt.get_osfhandle(console))
kernel32.ReadConsoleOutputCharacterW(screen, text, 3999, 0, ctypes.byref(size))
open("screen", "w", encoding="utf-8").write(text.value)
"""


def test_words_reach_a_console_whole(tmp_path):
    write(tmp_path / "in.csv", "表示,café\nx\n" * 3)
    subprocess.run(
        [sys.executable, "-c", ON_A_CONSOLE, "rank", "in.csv", "-o", "結果"],
        cwd=tmp_path, check=True, creationflags=subprocess.CREATE_NO_WINDOW,
    )  # fmt: skip
    assert "結果" in (tmp_path / "screen").read_text("utf-8")
    subprocess.run(
        [sys.executable, "-c", ON_A_CONSOLE, "related", "結果", "café"],
        cwd=tmp_path, check=True, creationflags=subprocess.CREATE_NO_WINDOW,
    )  # fmt: skip
    assert "café  表示" in (tmp_path / "screen").read_text("utf-8")


def test_a_reader_that_has_had_enough_causes_no_error(tmp_path):
    path = write(tmp_path / "in", lines([list(map(str, range(300))), ["x"]]))
    command = [sys.executable, "-m", "wordassoc", "rank", path, "--min-count=1", "--top=0", "-q"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stdout.read(5) == b"word\t"
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 0)


def test_a_file_that_is_open_for_a_moment_is_waited_for(tmp_path):
    folder = locate(str(tmp_path))
    with Lease(folder, "it") as lease, open(write(tmp_path / "file", "old"), "rb") as held:
        threading.Timer(0.1, held.close).start()
        lease.commit(folder / "file", b"new")
    assert (folder / "file").read() == b"new"


def test_a_file_that_stays_open_is_named_as_the_cause(tmp_path):
    wordassoc.rank(DOCUMENTS, output=tmp_path / "out")
    wordassoc.report(tmp_path / "out", output=tmp_path / "report.html")
    before = snapshot(tmp_path)
    with open(tmp_path / "report.html", "rb"), refuses("report.html: .*open, close it"):
        wordassoc.report(tmp_path / "out", output=tmp_path / "report.html")
    assert snapshot(tmp_path) == before


def test_a_result_that_explorer_has_customised_is_replaced(tmp_path):
    wordassoc.rank(DOCUMENTS, output=tmp_path / "out")
    write(tmp_path / "out/desktop.ini", "[ViewState]")
    wordassoc.rank(DOCUMENTS, output=tmp_path / "out", top=2)
    assert_rows(wordassoc.open_result(tmp_path / "out").table, oracle.rank(DOCUMENTS, top=2))


def test_a_change_shows_though_size_and_date_are_kept(tmp_path):
    place = locate(str(write(tmp_path / "in", "old")))
    os.utime(place.path, (1e9, 1e9))
    before = place.filesystem.stat(place.path)
    time.sleep(0.05)  # the clock for files moves in steps
    write(tmp_path / "in", "new")
    os.utime(place.path, (1e9, 1e9))
    assert place.filesystem.stat(place.path).stamp != before.stamp
