"""An id or a word is the same however it was stored, and different ones never merge."""

import ipaddress
from datetime import datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordassoc

from support import assert_reads_as, refuses, write

LONG = {"doc_column": "order", "word_column": "item"}


@pytest.mark.parametrize("zone", [None, "UTC"])
def test_an_instant_is_one_id_in_any_unit(zone, tmp_path):
    instants = [datetime(2026, 3, 1, 9, 0, 10), datetime(2026, 3, 1, 9, 0, 10, 500_000)]
    for unit in ("ms", "us", "ns"):
        table = {"order": pa.array(instants, pa.timestamp(unit, zone)), "item": [unit, unit + "2"]}
        pq.write_table(pa.table(table), tmp_path / f"{unit}.parquet")
    assert_reads_as(tmp_path, [["ms", "us", "ns"], ["ms2", "us2", "ns2"]], **LONG)


def test_full_width_ids_are_the_ascii_ones():
    table = {"order": ["A-17", "Ａ－１７", "①", "1", "１"], "item": list("abacd")}
    assert_reads_as(table, [["a", "b"], ["a"], ["c", "d"]], **LONG)


@pytest.mark.parametrize("options", [{}, {"tokenize": "words"}])
def test_a_dotted_capital_i_is_an_i(options, tmp_path):
    path = write(tmp_path / "in", "İncir,ceviz\nincir,bal\nI\u0307ncir,bal\n")
    assert_reads_as(path, [["incir", "ceviz"], ["incir", "bal"], ["incir", "bal"]], **options)


@pytest.mark.parametrize("column", ["order", "item"])
@pytest.mark.parametrize(
    "ids",
    [
        pa.array([1.0, 2.0**53]),
        pa.array([1.0, 2.0**60]).dictionary_encode(),
        pa.array([1.0, 2.0**24], pa.float32()),
        ["a", 2.0**60],
        ["1", "1.152921504606847e+18"],
        ["1", "1.152921504606847E18"],
    ],
)
def test_ids_that_lost_digits_are_refused(column, ids):
    with refuses(f"row 2: .* in column '{column}' is an id that .* rounded"):
        wordassoc.rank({"order": ["1", "2"], "item": ["a", "b"], column: ids}, **LONG)


def test_a_workbook_keeps_fifteen_digits(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "in.xlsx"
    for row in [("order", "item"), (10**15 - 1, "a"), (10**15 - 1, "b"), (str(10**18 + 1), "a")]:
        book.active.append(row)
    book.save(path)
    assert_reads_as(path, [["a", "b"], ["a"]], **LONG)
    book.active.append((10**15 + 10, "c"))
    book.save(path)
    with refuses("row 5: .* rounded"):
        wordassoc.rank(path, **LONG)


def test_a_network_is_one_value_and_an_object_is_no_list():
    wide, narrow = map(ipaddress.ip_network, ["2001:db8::/32", "192.0.2.0/30"])
    table = {"order": [1, 1, 2], "item": [wide, narrow, wide], "more": [{"a": 1}, {"a": "b"}, [1]]}
    assert_reads_as(table, [[str(wide), str(narrow)], [str(wide)]], **LONG)
    with refuses("column 'more' holds .* not single values"):
        wordassoc.rank(table, words_column="more")


@pytest.mark.parametrize(
    ("column", "hint"),
    [
        (pa.array([{"id": "u"}]), "Name a field inside it"),
        (pa.array([["u"]]), "Use --words-column"),
        (pa.array([[("id", "u")]], pa.map_(pa.string(), pa.string())), "a column of their own"),
    ],
)
def test_a_nested_column_gets_the_hint_that_fits_it(column, hint):
    with refuses(hint):
        wordassoc.rank(pa.table({"doc": ["d"], "w": column}), doc_column="doc", word_column="w")
