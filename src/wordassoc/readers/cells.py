"""What one column means: a list of words, a weight, a time, or a value to filter by."""

import ast
import json
import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordassoc.core.arrays import Int64s, Mask, bytes_of, offsets_of, strings, to_numpy
from wordassoc.core.cleaning import clean_words
from wordassoc.core.documents import Documents
from wordassoc.core.fields import joined_lines
from wordassoc.core.interning import Coded
from wordassoc.errors import WordassocError
from wordassoc.readers.base import Frame, Place, Reading
from wordassoc.readers.columns import as_text, column_of, is_list
from wordassoc.readers.tokens import cut_into_words
from wordassoc.readers.wordlists import split_words

_LIST_TEXT = r"""^\s*\[\s*(["'\d].*)?\]\s*$"""


def word_lists(column: Any, name: str, reading: Reading, place: Place) -> Documents:
    """A document for each cell, which holds a list, delimited words or text."""
    if isinstance(column, Documents):
        return column
    if not isinstance(column, Coded) and is_list(column.type):
        lengths = pc.list_value_length(column)
        offsets = offsets_of(to_numpy(lengths.fill_null(0) if lengths.null_count else lengths))
        lists = Documents(as_text(column.flatten(), name, place), offsets)
        return (
            cut_into_words(lists, reading.options.tokenize) if reading.options.tokenize else lists
        )
    cells = as_text(column, name, place)
    if not reading.options.tokenize and holds_list_text(cells.values):
        lists = word_lists(_parse_lists(cells.values, name, place), name, reading, place)
    else:
        lists = split_words(_as_lines(cells.values, reading.separator or " "), reading, place)
    return lists.take(cells.ids)


def holds_list_text(cells: pa.Array) -> bool:
    """Whether cells are lists spelled as JSON or Python does, as in a CSV that pandas saved."""
    sample = [cell for cell in cells[:50].to_pylist() if cell]
    return bool(sample) and all(re.match(_LIST_TEXT, cell, re.DOTALL) for cell in sample)


def weights_of(column: Any, name: str, place: Place) -> Int64s:
    """Whole numbers as they are written, and a negative one for anything else."""
    if (
        not isinstance(column, Coded)
        and pa.types.is_signed_integer(column.type)
        and not column.null_count
    ):
        return to_numpy(column).astype(np.int64)
    cells = as_text(column, name, place)
    text = clean_words(cells.values)
    grouped = pc.match_substring_regex(text, r"^\d{1,3}(,\d{3})+(\.0+)?$")
    text = pc.if_else(grouped, pc.replace_substring(text, ",", ""), text)
    # Not 1.000, which is a thousand in much of Europe.
    valid = pc.match_substring_regex(text, r"^\+?\d{1,16}([.,](0{0,2}|0{4,}))?$")
    whole = pc.replace_substring_regex(pc.if_else(valid, text, "-1"), r"^\+|[.,].*", "")
    return to_numpy(whole.cast(pa.int64()))[cells.ids]


def matching_rows(frame: Frame, reading: Reading) -> Mask:
    """Rows that meet --where: for each of its columns, any of the values."""

    def comparable(values: pa.Array) -> pa.Array:
        cleaned = clean_words(values, verbatim=reading.options.verbatim)
        return pc.replace_substring_regex(cleaned, r"^(-?\d+)\.0+$", r"\1")

    matches = []
    for name, allowed in reading.conditions.items():
        cells = as_text(frame.columns[name], name, frame.origin)
        wanted = pc.is_in(comparable(cells.values), value_set=comparable(strings(allowed)))
        matches.append(to_numpy(wanted)[cells.ids])
    kept: Mask = np.logical_and.reduce(matches)
    return kept


def _as_lines(cells: pa.Array, separator: str) -> bytes:
    """A line for each cell. A line end inside one separates words."""
    data = bytes_of(cells)[0]
    if ((data == ord("\n")) | (data == ord("\r"))).any():
        cells = pc.replace_substring_regex(cells, r"[\r\n]+", separator.replace("\\", "\\\\"))
    return joined_lines(cells)


def _parse_lists(cells: pa.Array, name: str, place: Place) -> pa.Array:
    def parse(cell: str) -> Any:
        try:
            is_json = cell.lstrip("[ ").startswith('"') and "'" not in cell
            items = json.loads(cell) if is_json else ast.literal_eval(cell.strip() or "[]")
            # NumPy prints lists without commas, and Python would join their strings.
            if isinstance(items, list) and not re.search(r"'\s+'", cell):
                return items
        except (ValueError, SyntaxError):
            pass
        raise WordassocError(
            f"{place.name}: column {name!r} holds lists, but "
            f"{cell[:80]!r} is not one that can be read"
        )

    return column_of([parse(cell) for cell in cells.to_pylist()])
