import csv
import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pandas as pd
import pyarrow.parquet as pq
import pytest

import wordassoc
from wordassoc.writers import xlsx

import oracle
from support import (
    AWKWARD_WORDS,
    EVERYTHING,
    assert_rows,
    json_lines,
    random_documents,
    refuses,
    write,
)


def read_text(part, **dialect):
    with part.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file, **dialect))


READERS = {
    "parquet": lambda part: pq.read_table(part).to_pylist(),
    "tsv": lambda part: read_text(part, delimiter="\t"),
    "jsonl": lambda part: [json.loads(line) for line in part.read_text("utf-8").splitlines()],
}


def written(folder, form, engine="local"):
    wordassoc.rank(
        [AWKWARD_WORDS, ["x"]],
        output=folder,
        format=form,
        verbatim=True,
        engine=engine,
        **EVERYTHING,
    )
    return sorted(folder.glob(f"*.{form}"))


@pytest.mark.parametrize("form", READERS)
def test_any_word_reads_back_whole(engine, form, tmp_path):
    rows = [row for part in written(tmp_path / "out", form, engine) for row in READERS[form](part)]
    assert {row["word"] for row in rows} == set(AWKWARD_WORDS)
    assert {float(row["chi2"]) for row in rows} == {2.0}
    assert set(wordassoc.open_result(tmp_path / "out").table["word"].to_pylist()) == set(
        AWKWARD_WORDS
    )


def test_csv_opens_in_excel_and_runs_nothing(engine, tmp_path):
    (part,) = written(tmp_path / "out", "csv", engine)
    assert part.read_bytes().startswith(b"\xef\xbb\xbf")
    assert b'"a;=b"' in part.read_bytes()
    assert b",a;=b" not in part.read_bytes()
    escaped = {"=1+1", "'=x", "+a", "@b"}
    assert {row["related"] for row in read_text(part)} == {
        "'" * (w in escaped) + w for w in AWKWARD_WORDS
    }
    assert set(wordassoc.open_result(tmp_path / "out").table["word"].to_pylist()) == set(
        AWKWARD_WORDS
    )


def test_xlsx_holds_words_as_text_cells(engine, tmp_path):
    import openpyxl
    from openpyxl.utils.escape import unescape

    (part,) = written(tmp_path / "out", "xlsx", engine)
    _, *rows = openpyxl.load_workbook(part).active.iter_rows()
    assert {(row[0].data_type, row[3].data_type) for row in rows} == {("s", "n")}
    assert {unescape(row[0].value) for row in rows} == set(AWKWARD_WORDS)
    assert wordassoc.related(tmp_path / "out", "007").num_rows == len(AWKWARD_WORDS) - 1


def test_more_rows_than_a_sheet_holds_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 5)
    with refuses("more than a worksheet holds"):
        written(tmp_path / "out", "xlsx")
    assert not list(tmp_path.iterdir())


def test_other_tools_read_the_folder_as_it_stands(tmp_path):
    import duckdb

    documents = random_documents(1)
    wordassoc.rank(documents, output=tmp_path / "out")
    assert_rows(pd.read_parquet(tmp_path / "out").to_dict("records"), oracle.rank(documents))
    assert_rows(
        duckdb.sql(f"FROM '{tmp_path}/out/*.parquet'").df().to_dict("records"),
        oracle.rank(documents),
    )


@pytest.mark.parametrize("more", [[], ["--format", "tsv"]])
def test_a_terminal_gets_no_escape_codes(more, tmp_path):
    path = write(
        tmp_path / "in.jsonl", json_lines([{"w": ["\x1b[31mred", "犬\x9b"]}, {"w": ["x"]}])
    )
    reader, terminal = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "wordassoc",
        "rank",
        path,
        "--words-column",
        "w",
        "--min-count",
        "1",
        *more,
    ]
    subprocess.run(command, stdout=terminal, check=True)
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while block := os.read(reader, 1 << 16):
            shown += block
    assert "\\x1b[31mred" in shown.decode()
    assert not {"\x1b", "\x9b"} & set(shown.decode())
    assert (b"\t" in shown) == bool(more)
