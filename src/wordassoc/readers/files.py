"""A file as pieces to read, and the choice of its reader by what it holds."""

import io
import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import BinaryIO

from wordassoc.errors import WordassocError
from wordassoc.readers.base import Chunk, Place, Reading
from wordassoc.readers.table_signs import refuse_table, table_without_columns
from wordassoc.readers.text import (
    COMPRESSED_SUFFIXES,
    blocks,
    compression_of,
    finished_apart,
    head_lines,
    is_utf8,
    line_start_after,
    utf8_reader,
)
from wordassoc.readers.wordlists import WordLines
from wordassoc.storage import Storage
from wordassoc.storage.base import explaining

_TYPICAL_COMPRESSION = 4
_HEAD_BYTES = 1 << 17
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*("[^"\n]*"\s*:|\})')


@dataclass(frozen=True)
class FilePiece:
    storage: Storage | None  # none when the content came along
    path: str
    name: str  # as the user knows it
    file_size: int
    stamp: tuple[float, ...] = ()  # see `Entry.stamp`
    identity: str = ""  # the one spelling of its path
    on_driver: bool = False
    kind: str = ""  # known for a part of a file; a whole one is recognised when it is opened
    start: int = 0
    end: int | None = None
    content: bytes = b""

    @property
    def size(self) -> int:
        packed = self.path.lower().endswith((*COMPRESSED_SUFFIXES, ".parquet", ".xlsx"))
        held = (self.end or self.file_size) - self.start
        return held * _TYPICAL_COMPRESSION if packed else held

    @property
    def place(self) -> Place:
        return Place(self.name, path=self.path)

    def split(self, reading: Reading) -> list["FilePiece"]:
        """Parts that can be read independently, where the format has them."""
        if self.size <= reading.chunk_bytes or not (self.storage and self.storage.is_direct):
            return [self]
        kind = self.kind or self._splittable_kind(reading)
        if not kind:
            return [self]
        length = (self.end or self.file_size) - self.start
        count = -(-self.size // reading.chunk_bytes)
        bounds = sorted({self.start + length * i // count for i in range(count + 1)})
        return [replace(self, kind=kind, start=a, end=b) for a, b in pairwise(bounds)]

    def kind_for_hadoop(self, reading: Reading) -> str:
        """How Hadoop could cut the file up: as Parquet, or into lines, which it can decompress."""
        if not self.path.endswith((".gz", ".bz2")) or not is_utf8(reading.options.encoding):
            return self._splittable_kind(reading)
        with explaining(f"read {self.name}"), self._open() as file:
            compression = compression_of(file.read(16))
            file.seek(0)
            kind = self._text_kind(
                utf8_reader(file, self.name, compression, "utf-8")(_HEAD_BYTES), reading
            )
        return kind if compression in {"gzip", "bz2"} and kind != "delimited" else ""

    def _splittable_kind(self, reading: Reading) -> str:
        with explaining(f"read {self.name}"), self._open() as file:
            head = file.read(_HEAD_BYTES)
        if packaging := self._packaging(head):
            return packaging if packaging == "parquet" else ""
        if not is_utf8(reading.options.encoding):
            return ""
        kind = self._text_kind(head, reading)
        return "" if kind == "delimited" else kind  # a quoted cell may hold line ends

    def chunks(self, reading: Reading) -> Generator[Chunk, None, None]:
        with explaining(f"read {self.name}"), self._open() as file:
            if self.kind in {"words", "jsonl"}:
                yield from self._part_of_text(file, reading)
                return
            packaging = self._packaging(file.read(16))
            file.seek(0)
            if packaging == "parquet":
                from wordassoc.readers.parquet import parquet_chunks

                yield from parquet_chunks(file, self.place, reading, self.start, self.end)
            elif packaging == "xlsx":
                from wordassoc.readers.workbook import workbook_chunks

                yield from workbook_chunks(file, self.place, reading)
            else:
                yield from self._whole_text(file, packaging, reading)

    def _open(self) -> BinaryIO:
        return self.storage.open(self.path) if self.storage else io.BytesIO(self.content)

    def _packaging(self, head: bytes) -> str | None:
        if head.startswith(b"PAR1\x15") or self.path.lower().endswith(".parquet"):
            return "parquet"
        if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or self.path.lower().endswith(
            ".xlsx"
        ):
            return "xlsx"
        compression = compression_of(head)
        if not compression and len(head) < 10 and self.path.lower().endswith(COMPRESSED_SUFFIXES):
            raise WordassocError(f"{self.name} is cut short: it has only {len(head)} bytes")
        return compression

    def _text_kind(self, head: bytes, reading: Reading) -> str:
        if head[:1024].count(0) * 8 > len(head[:1024]) + 8 or head[257:262] == b"ustar":
            raise WordassocError(
                f"{self.name}, line 1: this is not {reading.options.encoding.upper()} text. If it "
                "is UTF-16, as Excel's Unicode text is, give --encoding utf-16"
            )
        insisting = reading.options.word_lists or reading.as_chiword
        found = None if insisting else _JSON.match(head)
        if (found and found[2]) or (not insisting and re.match(rb'\s*\[\s*\[\s*"', head)):
            raise WordassocError(
                f"{self.name} is one JSON array; write it as JSON Lines, an item a line "
                "(jq -c '.[]' does)"
            )
        if reading.columns:
            return (
                "jsonl"
                if found or re.search(r"\.(jsonl|ndjson)\b", self.path.lower())
                else "delimited"
            )
        if found:
            from wordassoc.readers.jsonlines import json_columns

            raise table_without_columns(
                self.name, "JSON fields", json_columns(head), can_insist=True
            )
        if not insisting:
            refuse_table(head_lines(head), self.name, is_text=bool(reading.options.tokenize))
        return "words"

    def _whole_text(
        self, file: BinaryIO, compression: str | None, reading: Reading
    ) -> Iterator[Chunk]:
        read = utf8_reader(file, self.name, compression, reading.options.encoding)
        head, place = read(max(reading.chunk_bytes, _HEAD_BYTES)), self.place
        kind = self._text_kind(head, reading)
        if kind == "delimited":
            from wordassoc.readers.delimited import delimited_chunks

            yield from delimited_chunks(read, head, place, reading)
            return
        if not reading.as_chiword and (hint := re.match(rb"(\xef\xbb\xbf)?sep=.(?=[\r\n])", head)):
            head = head[hint.end() :]  # Excel's note to itself
        for text, start in blocks(read, head, place, reading.chunk_bytes):
            yield from (line_chunk(kind, *each) for each in finished_apart(text, start, reading))

    def _part_of_text(self, file: BinaryIO, reading: Reading) -> Iterator[Chunk]:
        assert self.end is not None
        start = line_start_after(file, self.start) if self.start else 0
        end = line_start_after(file, self.end) if self.end < self.file_size else self.end
        file.seek(start)
        if start < end:
            place = replace(self.place, after_byte=start)
            for lines, at in finished_apart(file.read(end - start), place, reading):
                yield line_chunk(self.kind, lines, at)


def line_chunk(kind: str, text: bytes, place: Place) -> Chunk:
    if kind == "words":
        return WordLines(text, place)
    from wordassoc.readers.jsonlines import JsonLines

    return JsonLines(text, place)
