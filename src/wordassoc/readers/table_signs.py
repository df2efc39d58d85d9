"""Telling a table from word lists, when no columns were named."""

import csv
import re
from collections import Counter

from wordassoc.errors import WordassocError
from wordassoc.readers.brackets import are_lists

TABLE_DELIMITERS = ("\t", ",", ";", "|")
_NUMBER = re.compile(r"[-+]?\d[\d,]*(\.\d+)?|[A-Za-z]{1,4}[-_]?\d+")
_DATE = re.compile(
    r"(\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d\b).*"
)
_KEY_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|no\.?|date|time|timestamp|datetime|ts))|.*[a-z](Id|ID|No|Date|Time)"
    r"|.*[^\x00-\x7f](ID|番号)|.*(日付|日時|年月日)|番号|時刻"
)
_FIELD_NAME = re.compile(
    r"(?i)(user|session|order|invoice|customer|basket|doc|document|item|product|word|term|query"
    r"|text|tag|keyword|name|comment)s?|ユーザー?|商品名?|単語|本文|自由回答|検索語"
)


def refuse_table(lines: list[str], name: str, *, is_text: bool = False) -> None:
    """Ranking a table's rows as word lists would give nonsense that looks like a result."""
    lines = [line for line in lines[:200] if line.strip(" \t,;|")]
    for delimiter in () if are_lists(lines) else TABLE_DELIMITERS:
        rows = _constant_width_rows(lines, delimiter)
        if rows and (sign := _sign_of_table(rows)):
            raise table_without_columns(name, sign, rows[0], can_insist=True)
    if is_text and lines and (_FIELD_NAME.fullmatch(lines[0].strip()) and len(lines) > 1):
        raise table_without_columns(name, "it has a header", lines[:1], can_insist=True)


def table_without_columns(
    name: str, sign: str, first_row: list[str], *, can_insist: bool
) -> WordassocError:
    return WordassocError(
        f"{name} looks like a table ({sign}: {', '.join(first_row[:20])}). Say what to read: "
        "--doc-column and --word-column for a word a row, or --words-column for a list or text a "
        "row (with --tokenize for text)"
        + (". If each line really is a document, insist with --word-lists" if can_insist else "")
    )


def is_header(row: list[str]) -> bool:
    names = [cell.strip() for cell in row]
    if any(_DATE.fullmatch(name) or name.isdigit() for name in names):
        return False
    plain = sum(bool(_FIELD_NAME.fullmatch(name)) for name in names)
    return any(map(_KEY_NAME.fullmatch, names)) or plain * 2 > len(names)


def _constant_width_rows(lines: list[str], delimiter: str) -> list[list[str]]:
    try:
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter)]
    except csv.Error:
        return []
    for _ in range(10):  # a title or notes above the header
        if len(rows) > 2 and sum(map(bool, rows[0])) < 2 <= max(map(len, rows)):
            rows = rows[1:]
    (width, count), *_ = [*Counter(map(len, rows)).most_common(1), (0, 0)]
    if width < 2 or count < max(2, 0.8 * len(rows)):
        return []
    return [row for row in rows if len(row) == width]


def _sign_of_table(rows: list[list[str]]) -> str:
    header, *body = rows
    columns = [[cell for cell in column if cell] for column in zip(*body, strict=True)]

    def holds(pattern: re.Pattern[str], column: list[str]) -> bool:
        return sum(bool(pattern.fullmatch(cell)) for cell in column) >= 0.9 * len(body)

    if any(holds(_DATE, column) for column in columns):
        return "it has a column of dates"
    numbered = [holds(_NUMBER, column) for column in columns]
    ids = [int(row[0]) if row[0].isdecimal() else -1 for row in body]
    if len(body) > 3 and 0 <= ids[0] < ids[-1] and ids == sorted(ids) and not all(numbered):
        return "it has a column of ids"
    values = set[str]().union(*columns)
    if sum(name in values for name in header) * 2 >= len(header):
        return ""
    over_numbers = len(body) > 1 and any(numbered) and not any(map(_NUMBER.fullmatch, header))
    full = all(header) and all(len(column) == len(body) for column in columns)
    over_labels = full and values.isdisjoint(header) and _are_labels(header, columns)
    return "it has a header" if is_header(header) or over_numbers or over_labels else ""


def _are_labels(header: list[str], columns: list[list[str]]) -> bool:
    """Whether full columns, under a first row that never recurs, look like a table's."""
    kinds, rows = [set(column) for column in columns], len(columns[0])
    every = set[str]().union(*kinds)
    few = len(kinds) > 2 and all(2 <= len(kind) <= rows / 4 for kind in kinds)
    categorical = few and (len(every) == sum(map(len, kinds)) or len(every) == 2)
    return categorical or (rows >= 5 and any(map(_FIELD_NAME.fullmatch, header)))
