"""Opening a run's input: checking its options, and finding its pieces."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, BinaryIO

from wordassoc.errors import WordassocError, redacted
from wordassoc.options import InputOptions, flag_name
from wordassoc.readers.base import (
    Piece,
    Reading,
)
from wordassoc.readers.files import FilePiece
from wordassoc.readers.lexicons import read_synonyms
from wordassoc.readers.listing import Listing, list_files
from wordassoc.readers.separators import spelled_separator
from wordassoc.readers.source import Source, settled
from wordassoc.readers.text import is_utf8
from wordassoc.storage import Disk, Locate
from wordassoc.storage.urls import is_database, open_database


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
    source = list_source(documents, reading, locate, cleanup)
    if not source.pieces and (paths := paths_in(documents)):
        raise WordassocError(f"there are no files to read in {', '.join([*paths, *source.notes])}")
    return settled(source)


def list_source(
    documents: Any,
    reading: Reading,
    locate: Locate,
    cleanup: ExitStack,
    *,
    missing_ok: bool = False,
) -> Source:
    """Its pieces, none of which has been looked into."""
    paths = paths_in(documents)
    if paths is None:
        from wordassoc.readers.memory import NAME, held_pieces

        given = [documents] if isinstance(documents, Piece) else held_pieces(documents, reading)
        return Source(list(given), reading, [NAME])
    files = [path for path in paths if path != "-" and not is_database(path)]
    listing = list_files(files, locate, missing_ok=missing_ok)
    pieces: list[Piece] = list(file_pieces(listing, cleanup))
    if "-" in paths:
        pieces.append(_spooled(sys.stdin.buffer, "standard input", cleanup))
    for url in filter(is_database, dict.fromkeys(paths)):
        database = open_database(url)
        from wordassoc.readers.sql import SqlPiece

        pieces.append(SqlPiece(database))
    source = Source(pieces, reading, list(map(redacted, paths)), listing.roots)
    source.skipped = listing.skipped
    if len(listing.files) > 1 or listing.skipped:
        skipped = "".join(f"; passed over {n:,} {why}" for why, n in listing.skipped.items())
        source.notes.append(f"{len(listing.files):,} input files{skipped}")
    return source


def file_pieces(listing: Listing, cleanup: ExitStack) -> Iterator[FilePiece]:
    for storage, entry, identity in listing.files:
        if entry.is_stream or entry.path.startswith(("/dev/stdin", "/dev/fd/", "/proc/self/")):
            with storage.open(entry.path) as stream:
                yield _spooled(stream, entry.path, cleanup)
        else:
            # Executors have their own working folder.
            path = os.path.abspath(entry.path) if isinstance(storage, Disk) else entry.path
            yield FilePiece(storage, path, entry.path, entry.size, entry.stamp, identity)


def _spooled(stream: BinaryIO, name: str, cleanup: ExitStack) -> FilePiece:
    """A pipe is read once, into a private file that can be sampled and split like any other."""
    path = os.path.join(
        cleanup.enter_context(tempfile.TemporaryDirectory(prefix="wordassoc-")), "input"
    )
    with open(path, "wb") as spool:
        shutil.copyfileobj(stream, spool, 1 << 20)
    return FilePiece(Disk(), path, name, os.path.getsize(path), on_driver=True)
