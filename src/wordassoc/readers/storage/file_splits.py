"""A file as input splits that can be read independently."""

import io
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import BinaryIO

from wordassoc.filesystems import FileSystem
from wordassoc.filesystems.base import trying_to
from wordassoc.readers.chunks import Chunk
from wordassoc.readers.formats.registry import BINARY_FORMATS, line_chunk, text_format_of
from wordassoc.readers.plan import ReadPlan
from wordassoc.readers.positions import SourcePosition
from wordassoc.readers.storage import archives
from wordassoc.readers.storage.decoding import (
    COMPRESSED_SUFFIXES,
    is_utf8,
    line_start_after,
    too_long_a_line,
    utf8_reader,
)
from wordassoc.readers.storage.snapshots import Snapshot, changed_during_the_run
from wordassoc.readers.storage.streams import (
    HEAD_BYTES,
    Stream,
    packaging_of,
)
from wordassoc.readers.storage.text_streams import TextStream

_TYPICAL_COMPRESSION = 4
_PACKED_SUFFIXES = (*COMPRESSED_SUFFIXES, ".zip", *(f.suffix for f in BINARY_FORMATS.values()))


@dataclass(frozen=True)
class FileSplit:
    """A file, or a range of its bytes."""

    filesystem: FileSystem | None  # none when the content came along
    path: str
    name: str  # as the user knows it
    file_size: int
    stamp: tuple[float, ...] = ()
    identity: str = ""
    on_driver: bool = False
    snapshot: Snapshot | None = None
    kind: str = ""  # known for a part of a file; a whole one is recognised when it is opened
    start: int = 0
    end: int | None = None
    content: bytes = b""

    @property
    def size(self) -> int:
        packed = self.path.lower().endswith(_PACKED_SUFFIXES)
        held = (self.end or self.file_size) - self.start
        return held * _TYPICAL_COMPRESSION if packed else held

    @property
    def place(self) -> SourcePosition:
        is_direct = self.filesystem and self.filesystem.is_direct
        return SourcePosition(
            self.name, path=self.path, filesystem=self.filesystem if is_direct else None
        )

    def paths_within(self) -> list[str]:
        """Return the paths within this file, if it is a zip."""
        with self._reading(), self.open() as file:
            return archives.names_in(file, self.name)

    def with_snapshot(self) -> "FileSplit":
        """Return the file as it now stands, unless it has a snapshot or only Hadoop reaches it."""
        if self.snapshot or not (self.filesystem and self.filesystem.is_direct):
            return self
        with self._reading():
            snapshot = Snapshot.of(self.filesystem, self.path)
        return replace(self, snapshot=snapshot, file_size=snapshot.entry.size)

    def parts(self, plan: ReadPlan) -> list["FileSplit"]:
        """Return a snapshot of the file, in several splits if it is large and its format allows."""
        whole = self.with_snapshot()
        if not whole.snapshot:
            return [whole]
        kind = whole.divisible_kind(plan) if whole.size > plan.limits.chunk_bytes else ""
        if not kind:
            return [whole]
        count = -(-whole.size // plan.limits.chunk_bytes)
        bounds = sorted({whole.file_size * i // count for i in range(count + 1)})
        return [replace(whole, kind=kind, start=a, end=b) for a, b in pairwise(bounds)]

    def divisible_kind(self, plan: ReadPlan, compressions: tuple[str, ...] = ()) -> str:
        """Return the name of the file's format if it can be read from its middle, or else ""."""
        with self._reading(), self.open() as file:
            packaging = packaging_of(file.read(16), self.path)
            if file.seek(0, io.SEEK_END) != self.file_size:  # it is decompressed as it is sent
                return ""
            file.seek(0)
            if plan.options.fill_down or packaging == "parquet":
                return "" if plan.options.fill_down else "parquet"
            if packaging not in {None, *compressions} or not is_utf8(plan.options.encoding):
                return ""
            head = utf8_reader(file, self.name, packaging, "utf-8")(HEAD_BYTES)
        found = text_format_of(head, self.name, plan)
        return found.name if found.chunk_of_lines and not head.startswith(b"sep=") else ""

    def chunks(self, plan: ReadPlan) -> Generator[Chunk, None, None]:
        with self._reading(), self.open() as file:
            stream = Stream(file, self.place, plan)
            if self.snapshot:
                stream = replace(stream, ends_within_a_line=self.snapshot.ends_within_a_line)
            if self.kind == "parquet":
                from wordassoc.readers.formats.parquet import parquet_chunks

                yield from parquet_chunks(file, self.place, plan, self.start, self.end)
            else:
                yield from self._lines_in_range(stream) if self.kind else stream.chunks()

    def open(self) -> AbstractContextManager[BinaryIO]:
        if not self.filesystem:
            return io.BytesIO(self.content)
        return self.snapshot.open(self.name) if self.snapshot else self.filesystem.open(self.path)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with trying_to(f"read {self.name}"):
            try:
                yield
            except FileNotFoundError:
                if self.file_size:  # it was there when it was listed, which a broken link was not
                    raise changed_during_the_run(self.name) from None
                raise

    def _lines_in_range(self, stream: Stream) -> Iterator[Chunk]:
        """Yield the lines that start within this split's range of bytes."""
        assert self.end is not None
        file, plan = stream.file, stream.plan
        start = line_start_after(file, self.start, self.end + 1) if self.start else 0
        if start > self.end:
            return
        end = line_start_after(file, self.end, self.end + plan.limits.max_line_bytes + 1)
        place = replace(self.place, after_byte=start)
        if end > self.end + plan.limits.max_line_bytes:
            raise too_long_a_line(self.name, plan)
        file.seek(start)
        if text := file.read(min(end, self.file_size) - start):
            lines = TextStream(text, file.read, place, plan, stream.ends_within_a_line)
            yield from (line_chunk(self.kind, *block) for block in lines.whole_head())
