"""From a chunk of any format to cleaned rows, and from rows to documents."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordassoc.core.arrays import Int64s, Mask, run_sums, strings, to_numpy
from wordassoc.core.cleaning import clean_words, trimmed
from wordassoc.core.documents import Documents, Dropped
from wordassoc.core.interning import Coded
from wordassoc.errors import WordassocError
from wordassoc.readers.base import (
    WORD_LIST,
    BadLine,
    Chunk,
    Frame,
    Reading,
    bad_lines,
    check_bad_lines,
)
from wordassoc.readers.cells import matching_rows, weights_of, word_lists
from wordassoc.readers.columns import as_text
from wordassoc.readers.times import UNREADABLE, parse_times

MAX_WEIGHT = 10**15
TOO_LONG = "documents over --max-words"


def parse(chunk: Chunk, reading: Reading) -> Documents:
    """A document for each usable row. Rows that have keys are yet to be grouped."""
    frame = chunk.frame(reading)
    rows = _words(frame, reading)
    rows = _clean(rows if frame.copies is None else replace(rows, weights=frame.copies), reading)
    selection = _Selection(frame, len(rows))
    filled = len(rows) if reading.columns else (rows.lengths > 0) @ rows.weights_or_ones()
    rows_read = 0 if reading.is_stored else int(filled) + frame.dropped.counts.total()
    if reading.columns and not reading.is_stored:
        rows = _label(rows, selection, reading)
    if reading.origins is not None:
        origin = reading.origins.get(frame.origin.path, 0) + frame.origin.unfinished
        rows = replace(rows, origins=np.full(len(rows), origin))
    is_whole = rows.keys is None and not (reading.is_stored and reading.keeps_repeats)
    if is_whole and rows.lengths.max(initial=0) > reading.options.max_words:
        _check_lengths(rows, selection, reading)
    check_bad_lines(selection.dropped, reading.options.max_bad_lines)
    if not selection.kept.all():
        rows = rows.take(np.flatnonzero(selection.kept))
    return rows.noting(selection.dropped + Dropped(rows_read=rows_read))


def _check_lengths(rows: Documents, selection: "_Selection", reading: Reading) -> None:
    lengths = rows.lengths if reading.as_chiword else rows.tidied().lengths
    is_long = selection.kept & (lengths > reading.options.max_words)
    if is_long.any() and not reading.options.skip_long:
        row = int(is_long.argmax())
        raise too_long(selection.frame.place_of(row), lengths[row], reading)
    if reading.origins is None:  # a store keeps them, and leaves them out when it is ranked
        selection.drop(is_long, TOO_LONG)


def too_long(place: object, length: int, reading: Reading) -> WordassocError:
    mend = "" if reading.as_chiword else ", or leave such documents out with --skip-long"
    return WordassocError(
        f"{place} has {length:,} {'' if reading.as_chiword else 'distinct '}words, over the limit "
        f"of {reading.options.max_words:,}. Raise --max-words{mend}"
    )


class _Selection:
    """Which rows of a frame are still in, and why the others are not."""

    def __init__(self, frame: Frame, size: int) -> None:
        self.frame, self.kept, self.dropped = frame, np.ones(size, np.bool_), frame.dropped

    def drop(self, rows: Mask, reason: str) -> None:
        gone, copies = rows & self.kept, self.frame.copies
        self.dropped += Dropped.of(
            reason, np.count_nonzero(gone) if copies is None else copies[gone].sum()
        )
        self.kept &= ~rows

    def reject(self, rows: Mask, column: str, cause: str) -> None:
        bad = rows & self.kept
        if bad.any():
            cells = self.text(column)

            def bad_line(row: Any) -> BadLine:
                value = cells.values[cells.ids[row]].as_py()
                problem = f"{value!r} in column {column!r} is not {cause}"
                return BadLine(self.frame.place_of(row), problem)

            self.dropped += bad_lines(map(bad_line, np.flatnonzero(bad)), bad.sum())
            self.kept &= ~rows

    def text(self, column: str) -> Coded:
        return as_text(self.frame.columns[column], column, self.frame.origin)

    def ids(self, column: str) -> Coded:
        cells = self.text(column)
        values = trimmed(cells.values)
        return cells if values.equals(cells.values) else cells.respelled(values)


def _words(frame: Frame, reading: Reading) -> Documents:
    if reading.is_stored:
        return frame.columns[WORD_LIST]
    name = reading.column("word") or reading.column("words") or WORD_LIST
    if reading.column("word") and not reading.options.tokenize:
        words = as_text(frame.columns[name], name, frame.origin)
        return Documents(words, np.arange(len(words.ids) + 1))
    return word_lists(frame.columns[name], name, reading, frame.origin)


def _clean(rows: Documents, reading: Reading) -> Documents:
    if reading.is_stored:
        return rows if reading.keeps_repeats else rows.tidied()
    if reading.as_chiword:
        return rows.tidied(keep_repeats=True)
    rows = rows.respelled(lambda words: clean_words(words, verbatim=reading.options.verbatim))
    if reading.synonyms:
        variants, kept = strings(list(reading.synonyms)), strings(list(reading.synonyms.values()))
        found = pc.index_in(rows.tokens.values, value_set=variants)
        changed = (
            run_sums(to_numpy(found.is_valid())[rows.tokens.ids], rows.offsets)
            @ rows.weights_or_ones()
        )
        rows = rows.respelled(lambda words: pc.coalesce(kept.take(found), words))
        rows = rows.noting(Dropped.of("words respelled by --synonyms", changed))
    return rows.tidied(keep_repeats=reading.keeps_repeats)


def _label(rows: Documents, selection: _Selection, reading: Reading) -> Documents:
    frame, labels = selection.frame, dict[str, Any]()
    if reading.conditions:
        selection.drop(~matching_rows(frame, reading), "rows outside --where")
    if not reading.options.session_gap:  # or else such a row keeps its visit open
        selection.drop(rows.lengths == 0, "rows with no words")
    if name := reading.column("doc"):
        labels["keys"] = selection.ids(name)
        selection.drop(labels["keys"].blanks(), "rows with no document id")
    if name := reading.column("user"):
        labels["users"] = selection.ids(name)
    if name := reading.column("weight"):
        weights = weights_of(frame.columns[name], name, frame.origin)
        selection.reject(
            (weights < 0) | (weights > MAX_WEIGHT), name, "a whole number of documents"
        )
        selection.drop(weights == 0, "rows of weight 0")
        labels["weights"] = None if (weights == 1).all() else weights
    if (name := reading.column("time")) and reading.uses_times:
        times = _times(name, selection, reading)
        selection.drop((times == UNREADABLE) & (rows.lengths == 0), "rows with no words")
        selection.reject(times == UNREADABLE, name, "a time that can be read; see --time-format")
        labels["times"] = times
    return replace(rows, **labels)


def _times(name: str, selection: _Selection, reading: Reading) -> Int64s:
    column = selection.frame.columns[name]
    if (
        isinstance(column, Coded)
        or pa.types.is_dictionary(column.type)
        or pa.types.is_nested(column.type)
    ):
        cells = selection.text(name)
        times = parse_times(cells.values, reading.time_format, reading.options.timezone)[cells.ids]
    else:
        times = parse_times(column, reading.time_format, reading.options.timezone)
    return times
