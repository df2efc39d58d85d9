"""A run's input, and what is settled from its first lines about how to read all of it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from wordassoc.core.arrays import to_arrow
from wordassoc.core.interning import Coded
from wordassoc.readers.base import (
    CHUNK_BYTES,
    SAMPLE_ROWS,
    Chunk,
    Frame,
    Piece,
    Reading,
    check_bad_lines,
)
from wordassoc.readers.brackets import are_lists
from wordassoc.readers.cells import matching_rows
from wordassoc.readers.columns import as_text, is_list
from wordassoc.readers.files import FilePiece
from wordassoc.readers.separators import choose_separator, name_of
from wordassoc.readers.text import head_lines, without_wrong_bytes
from wordassoc.readers.wordlists import WordLines
from wordassoc.storage import Folder
from wordassoc.storage.urls import is_database

_SAMPLED_PIECES = 8
_SAMPLE_BYTES = 1 << 17
_MAX_CHUNK_BYTES = 32 << 20


@dataclass
class Source:
    pieces: list[Piece]
    reading: Reading
    names: list[str]
    roots: list[Folder] = field(default_factory=list)  # where output must not go
    notes: list[str] = field(default_factory=list)
    spelling: dict[str, Any] | None = (
        None  # of a store, whose words were cleaned when it was filled
    )

    skipped: Counter[str] = field(default_factory=Counter)  # files, by reason
    # Of a store in format 1, by period: documents that were grouped and then kept without ids.
    without_ids: dict[str, list[Piece]] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return sum(piece.size for piece in self.pieces)

    def query_name(self) -> str:
        """What a database source is known by. Pipes and data in memory have no name."""
        urls, options = list(filter(is_database, self.names)), self.reading.options
        return f"{urls[0]} {options.table or options.query}" if urls else ""

    def cleaning(self) -> dict[str, Any]:
        """How a word that someone asks about is to be spelled, to match those that were read."""
        return self.spelling or {
            "verbatim": self.reading.options.verbatim,
            "synonyms": dict(self.reading.synonyms),
            "tokenize": self.reading.options.tokenize,
        }


def settled(source: Source) -> Source:
    """With one separator and one way to read times for the run, and large files in parts."""
    reading, options = source.reading, source.reading.options
    step = -(-len(source.pieces) // _SAMPLED_PIECES) or 1
    sampling = replace(reading, sampling=True, chunk_bytes=_SAMPLE_BYTES)
    chunks = [c for piece in source.pieces[::step] for c in _first_chunk(piece, sampling)]
    frames = [chunk.frame(reading) for chunk in chunks if not isinstance(chunk, WordLines)]
    where, notes = ", ".join(source.names[:3]), list(source.notes)

    if not options.tokenize and not options.word_column:
        lines = [line for c in chunks if isinstance(c, WordLines) for line in _lines(c, reading)]
        lines += _sample(frames, reading.column("words"), reading)
        if lines:
            reading = replace(
                reading, separator=reading.separator or choose_separator(lines, where)
            )
            notes.append(f"separator: {name_of(reading.separator or '')}")
    if reading.uses_times and not options.time_format:
        from wordassoc.readers.times import settle_time_format

        times = _sample(frames, reading.column("time"), reading, limit=50_000)
        column = f"{where}, column {options.time_column!r}"
        reading = replace(reading, time_format=settle_time_format(times, column))
    return in_parts(replace(source, reading=reading, notes=notes))


def in_parts(source: Source) -> Source:
    """With large files cut into parts that can be read independently."""
    reading = source.reading
    # Larger chunks repeat less of the vocabulary, but there must be enough to share out.
    size = min(max(source.size // 16, reading.chunk_bytes), _MAX_CHUNK_BYTES)
    reading = replace(
        reading, chunk_bytes=size if reading.chunk_bytes == CHUNK_BYTES else reading.chunk_bytes
    )
    pieces = [
        part
        for piece in source.pieces
        for part in (piece.split(reading) if isinstance(piece, FilePiece) else [piece])
    ]
    return replace(source, pieces=pieces, reading=reading)


def _first_chunk(piece: Piece, reading: Reading) -> list[Chunk]:
    with closing(piece.chunks(reading)) as chunks:
        return [chunk for chunk in [next(chunks, None)] if chunk is not None]


def _lines(chunk: WordLines, reading: Reading) -> list[str]:
    """Wrong bytes are named first: they can look like any separator."""
    text, dropped = without_wrong_bytes(chunk.text, chunk.place, reading.options.encoding)
    if reading.origins is None:  # a store may have passed this file already
        check_bad_lines(dropped, reading.options.max_bad_lines)
    lines = head_lines(text)[:SAMPLE_ROWS]
    return [] if are_lists(lines) else lines


def _sample(
    frames: Sequence[Frame], name: str | None, reading: Reading, limit: int = SAMPLE_ROWS
) -> list[str]:
    """The first cells of a column of text or numbers."""
    cells: list[str] = []
    for frame in frames if name else []:
        column = frame.columns[name or ""]
        if isinstance(column, Coded) or not (
            is_list(column.type) or pa.types.is_temporal(column.type)
        ):
            text = as_text(column, name or "", frame.origin)
            ids = text.ids[matching_rows(frame, reading)] if reading.conditions else text.ids
            if not are_lists(text.values[:50].to_pylist()):
                cells += text.values.take(to_arrow(ids[:limit])).to_pylist()
    return cells
