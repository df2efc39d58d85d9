"""Opening a run's input: listing it, and settling from its first lines how to read all of it."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from typing import Any, BinaryIO

import pyarrow as pa

from wordassoc.core.arrays import to_arrow
from wordassoc.core.interning import Coded
from wordassoc.errors import WordassocError, redacted
from wordassoc.options import InputOptions, flag_name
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
from wordassoc.readers.lexicons import read_synonyms
from wordassoc.readers.listing import Listing, list_files
from wordassoc.readers.separators import choose_separator, name_of, spelled_separator
from wordassoc.readers.text import head_lines, is_utf8, without_wrong_bytes
from wordassoc.readers.wordlists import WordLines
from wordassoc.storage import Disk, Folder, Locate
from wordassoc.storage.urls import is_database, open_database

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


def paths_in(documents: Any) -> list[str] | None:
    """The paths, patterns and URLs that `documents` is, or None if it is data."""
    items = documents if isinstance(documents, list | tuple) else [documents]
    if items and all(isinstance(item, str | os.PathLike) for item in items):
        return [os.fspath(item) for item in items]
    return None


def plan_reading(options: InputOptions, **settled: Any) -> Reading:
    """Check the options against each other, before any input is touched."""
    reading = Reading(
        options,
        separator=spelled_separator(options.sep) if options.sep else None,
        time_format=options.time_format,
        synonyms=read_synonyms(options),
        **settled,
    )
    is_utf8(options.encoding)
    if options.word_column and options.words_column:
        raise WordassocError("give --word-column (a word a row) or --words-column (many), not both")
    if reading.columns and not (options.word_column or options.words_column):
        raise WordassocError("say which column holds the words: --word-column or --words-column")
    if reading.columns and options.word_lists:
        raise WordassocError(
            "--word-lists reads lines with no columns; drop it, or the column options"
        )
    needs = [
        ("word_column", "doc_column"),
        ("session_gap", "doc_column"),
        ("session_gap", "time_column"),
    ]
    for name, needed in needs:
        if getattr(options, name) and not getattr(options, needed):
            raise WordassocError(f"{flag_name(name)} needs {flag_name(needed)}")
    if reading.session_gap is not None or options.time_column or options.timezone != "UTC":
        from wordassoc.readers.times import check_time_options

        check_time_options(options.time_format, options.timezone)
    if options.tokenize == "ja":
        from wordassoc.readers.tokens import japanese_dictionary

        japanese_dictionary()
    return reading


def open_source(documents: Any, reading: Reading, locate: Locate, cleanup: ExitStack) -> Source:
    paths = paths_in(documents)
    if paths is None:
        from wordassoc.readers.memory import NAME, held_pieces

        given = [documents] if isinstance(documents, Piece) else held_pieces(documents, reading)
        return settled(Source(list(given), reading, [NAME]))
    listing = list_files([p for p in paths if p != "-" and not is_database(p)], locate)
    pieces: list[Piece] = list(file_pieces(listing, cleanup))
    if "-" in paths:
        pieces.append(_spooled(sys.stdin.buffer, "standard input", cleanup))
    for url in filter(is_database, dict.fromkeys(paths)):
        database = open_database(url)
        from wordassoc.readers.sql import SqlPiece

        pieces.append(SqlPiece(database))
    if not pieces:
        raise WordassocError(f"there are no files to read in {', '.join(paths)}")
    source = Source(pieces, reading, list(map(redacted, paths)), listing.roots)
    if len(listing.files) > 1 or listing.passed_over:
        hidden = f" ({listing.passed_over:,} hidden or marker files passed over)" * bool(
            listing.passed_over
        )
        source.notes.append(f"{len(listing.files):,} input files{hidden}")
    return settled(source)


def file_pieces(listing: Listing, cleanup: ExitStack) -> Iterator[FilePiece]:
    for storage, entry in listing.files:
        if entry.is_stream or entry.path.startswith("/dev/"):
            with storage.open(entry.path) as stream:
                yield _spooled(stream, entry.path, cleanup)
        else:
            # Executors have their own working folder.
            path = os.path.abspath(entry.path) if isinstance(storage, Disk) else entry.path
            yield FilePiece(storage, path, entry.path, entry.size, entry.modified)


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


def _spooled(stream: BinaryIO, name: str, cleanup: ExitStack) -> FilePiece:
    """A pipe is read once, into a private file that can be sampled and split like any other."""
    path = os.path.join(
        cleanup.enter_context(tempfile.TemporaryDirectory(prefix="wordassoc-")), "input"
    )
    with open(path, "wb") as spool:
        shutil.copyfileobj(stream, spool, 1 << 20)
    return FilePiece(Disk(), path, name, os.path.getsize(path), on_driver=True)
