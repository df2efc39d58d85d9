"""Reading a source on threads, and bringing together the rows that belong together."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from wordassoc.core.documents import Documents, Dropped
from wordassoc.engines.base import regroupings
from wordassoc.engines.local.resources import MemoryLimit, draining, parallel
from wordassoc.readers.base import Chunk, check_bad_lines
from wordassoc.readers.rows import parse
from wordassoc.readers.source import Source
from wordassoc.summary import Summary

_PARSING_BYTES_PER_BYTE = 10
_BUCKET_BYTES = 32 << 20
_SMALLEST_BATCH_BYTES = 1 << 20


@dataclass(frozen=True)
class Reader:
    threads: int
    memory: MemoryLimit
    summary: Summary
    buckets: int | None = None  # else from the data

    def stream(self, source: Source) -> Iterator[Documents]:
        """Documents as soon as they are whole, which for lines is at once."""
        return draining(self.documents(source)) if source.reading.regroups else self._parsed(source)

    def rows(self, source: Source) -> list[Documents]:
        batches, size = [], 0
        for batch in self._parsed(source):
            batches.append(batch)
            size += batch.nbytes
            self.memory.check(1.5 * size, "the input's rows")
        return batches

    def documents(self, source: Source) -> list[Documents]:
        waves = -(-source.size // (self.threads * _BUCKET_BYTES))
        count = self.buckets or (1 if source.size < _SMALLEST_BATCH_BYTES else self.threads * waves)
        batches = self.rows(source)
        for route, finish in regroupings(source.reading, count):
            with self.summary.stage("grouping"):
                routed = zip(*parallel(route, draining(batches), self.threads), strict=True)
                batches = list(parallel(finish, draining(list(routed)), self.threads))
        return batches

    def _parsed(self, source: Source) -> Iterator[Documents]:
        reading = source.reading

        def work(task: tuple[Iterable[Chunk], int]) -> tuple[list[Documents], int]:
            return [parse(chunk, reading) for chunk in task[0]], task[1]

        room = self.memory.workspace // (_PARSING_BYTES_PER_BYTE * reading.chunk_bytes)
        held: list[Documents] = []
        size, done, total, dropped = 0, 0, max(source.size, 1), Dropped()
        with self.summary.stage("reading") as progress:
            for batches, read in parallel(work, _tasks(source), max(min(self.threads, room), 1)):
                done += read
                progress.state = f"about {min(done / total, 0.99):.0%}"
                for batch in batches:
                    dropped += batch.dropped
                    check_bad_lines(dropped, reading.options.max_bad_lines)
                    # Thousands of small files would otherwise each pay for every later step.
                    held.append(batch)
                    size += batch.nbytes
                    if size >= _SMALLEST_BATCH_BYTES:
                        yield Documents.concat(held)
                        held, size = [], 0
            if held:
                yield Documents.concat(held)


def _tasks(source: Source) -> Iterator[tuple[Iterable[Chunk], int]]:
    """Small pieces are read by whichever thread parses them, and long streams by this one."""
    reading = source.reading
    for piece in source.pieces:
        if piece.size <= reading.chunk_bytes:
            yield piece.chunks(reading), piece.size
        else:
            yield from (([chunk], reading.chunk_bytes) for chunk in piece.chunks(reading))
