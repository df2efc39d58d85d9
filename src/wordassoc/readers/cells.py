"""What one column means: a list of words, a weight, a time, or a value to filter by."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordassoc.core.arrays import Int64s, Mask, bytes_of, offsets_of, strings, to_numpy
from wordassoc.core.cleaning import clean_words
from wordassoc.core.documents import Documents
from wordassoc.core.fields import joined_lines
from wordassoc.core.interning import Coded
from wordassoc.readers.base import Frame, Place, Reading
from wordassoc.readers.brackets import are_lists, parse_lists
from wordassoc.readers.columns import as_text, column_of, is_list
from wordassoc.readers.tokens import cut_into_words
from wordassoc.readers.wordlists import split_words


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
    if not reading.options.tokenize and are_lists(cells.values[:50].to_pylist()):
        lists = word_lists(
            column_of(parse_lists(cells.values.to_pylist(), place)), name, reading, place
        )
    else:
        lists = split_words(_as_lines(cells.values, reading.separator or " "), reading, place)
    return lists.take(cells.ids)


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
        whole = pc.replace_substring_regex(cleaned, r"^(-?\d+|[-\d]{10} [:\d]{8})\.0+$", r"\1")
        return pc.replace_substring_regex(whole, r"^([-\d]{10}) 00:00:00$", r"\1")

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
