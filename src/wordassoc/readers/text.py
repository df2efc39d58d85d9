"""Bytes to blocks of UTF-8 lines: decompressed, decoded, and cut at line ends."""

import codecs
import io
import lzma
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from wordassoc.core.arrays import strings_from
from wordassoc.core.documents import Dropped
from wordassoc.core.fields import count_lines
from wordassoc.errors import WordassocError
from wordassoc.readers.base import BadLine, Place, Reading, bad_lines

MAX_LINE_BYTES = 256 << 20
COMPRESSED_SUFFIXES = (".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd")
LINE_END = re.compile(rb"\r\n?|\n")
_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\x00",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
}

# A lone surrogate is not UTF-8, so wrong bytes in any encoding are found by the one check below.
codecs.register_error("wordassoc", lambda error: ("\udcff", getattr(error, "end", 0)))


def compression_of(head: bytes) -> str | None:
    return next((name for name, start in _SIGNATURES.items() if re.match(start, head)), None)


def is_utf8(encoding: str) -> bool:
    try:
        b"0000".decode(encoding, "ignore")
    except LookupError:
        raise WordassocError(
            f"--encoding {encoding}: no such encoding; usual ones are cp932, euc-jp and utf-16"
        ) from None
    return codecs.lookup(encoding).name in {"utf-8", "utf-8-sig"}


def utf8_reader(
    file: BinaryIO, name: str, compression: str | None, encoding: str
) -> Callable[[int], bytes]:
    """A function that reads about so many bytes of the file's text, and none at its end."""
    stream: BinaryIO = file
    if compression == "xz":
        stream = lzma.open(file)  # type: ignore[assignment]  # noqa: SIM115
    elif compression:
        stream = pa.CompressedInputStream(file, compression)
    text = (
        None if is_utf8(encoding) else io.TextIOWrapper(stream, encoding, "wordassoc", newline="")
    )

    def read(size: int) -> bytes:
        try:
            return text.read(size).encode(errors="surrogatepass") if text else stream.read(size)
        except UnicodeError as error:
            raise WordassocError(f"{name}, line 1: {error}; check --encoding {encoding}") from None
        except (OSError, EOFError, lzma.LZMAError) as error:
            if not compression:
                raise
            raise WordassocError(
                f"{name} is cut short or corrupt ({compression}: {error}); fetch it again"
            ) from None

    return read


def last_line_end(text: bytes) -> int:
    """A CR at the very end may be half of a CRLF."""
    return max(text.rfind(b"\n"), text.rfind(b"\r", text.rfind(b"\n") + 1, len(text) - 1)) + 1


def blocks(
    read: Callable[[int], bytes],
    head: bytes,
    place: Place,
    size: int,
    last_end: Callable[[bytes], int] = last_line_end,
) -> Iterator[tuple[bytes, Place]]:
    """`head` and all that follows it, each block with the place of its first line."""
    held = head
    while more := read(max(size, len(held) // 2)):
        end = last_end(held)
        if end:
            block, held = held[:end], held[end:]
            yield block, place
            place += count_lines(block)
        elif len(held) > MAX_LINE_BYTES:
            raise WordassocError(f"{place} is over {MAX_LINE_BYTES >> 20} MB long: is this text?")
        held += more
    if held:
        yield held, place


def finished_apart(
    text: bytes, place: Place, reading: Reading, last_end: Callable[[bytes], int] = last_line_end
) -> Iterator[tuple[bytes, Place]]:
    """For a store, a last line with no line end comes by itself: it may be half written."""
    if reading.origins is None or text.endswith((b"\n", b"\r")):
        yield text, place
        return
    if end := last_end(text):
        yield text[:end], place
    yield text[end:], replace(place + count_lines(text[:end]), unfinished=True)


def line_start_after(file: BinaryIO, position: int) -> int:
    """Where the first line that starts after `position` starts, or the file's end."""
    file.seek(position)
    while block := file.read(1 << 14):
        if block.endswith(b"\r"):
            block += file.read(1)
        if found := LINE_END.search(block):
            if found.end() < len(block) or not block.endswith(b"\r"):
                return position + found.end()
            return (
                line_start_after(file, position + found.start()) if found.start() else position + 1
            )
        position += len(block)
    return position


def without_wrong_bytes(text: bytes, place: Place, encoding: str) -> tuple[bytes, Dropped]:
    """The text with each line that is not valid left blank, so line numbers stay true."""
    try:
        strings_from(text, np.array([0, len(text)])).validate(full=True)
    except pa.ArrowInvalid:
        lines = text.splitlines()
        wrong = [i for i, line in enumerate(lines) if line.decode(errors="ignore").encode() != line]
        for i in wrong:
            lines[i] = b""
        cause = (
            f"these bytes are not {encoding.upper()}; name the file's encoding with --encoding "
            "(cp932 for Japanese Excel, euc-jp, utf-16)"
        )
        return b"\n".join([*lines, b""]), bad_lines(
            (BadLine(place + i, cause) for i in wrong), len(wrong)
        )
    return text, Dropped()


def head_lines(text: bytes, limit: int = 1 << 16) -> list[str]:
    """The first whole lines, for settling how a file is laid out."""
    head = text if len(text) <= limit else text[: last_line_end(text[:limit]) or limit]
    return [line.decode(errors="replace").lstrip("\ufeff") for line in head.splitlines()]
