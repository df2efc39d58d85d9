"""Reading a source on threads."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from wordassoc.core.documents import Documents, Dropped
from wordassoc.engines.local.resources import MemoryLimit, parallel
from wordassoc.readers.base import Chunk, check_bad_lines
from wordassoc.readers.rows import parse
from wordassoc.readers.source import Source
from wordassoc.summary import Summary

_PARSING_BYTES_PER_BYTE = 10
SMALLEST_BATCH_BYTES = 1 << 20


@dataclass(frozen=True)
class Reader:
    threads: int
    memory: MemoryLimit
    summary: Summary

    def rows(self, source: Source) -> Iterator[Documents]:
        size = 0
        for batch in self._parsed(source):
            size += batch.nbytes
            if source.reading.regroups or source.reading.keeps_repeats:  # then all are held
                self.memory.check(1.5 * size, "the input's rows")
            yield batch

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
                    if size >= SMALLEST_BATCH_BYTES:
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
