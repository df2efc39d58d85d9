"""Reading a source on threads."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from wordassoc.core.documents import Documents, Dropped
from wordassoc.engines.local.resources import MemoryLimit, draining, parallel
from wordassoc.kernels.arrays import strings
from wordassoc.kernels.interning import Coded, Interner, Spans
from wordassoc.readers.fill_down import chunks_of
from wordassoc.readers.frames import Chunk, Piece
from wordassoc.readers.places import check_bad_lines
from wordassoc.readers.plan import ReadPlan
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
        regroups = source.plan.regroups and source.plan.origins is None
        return self._with_one_vocabulary(source) if regroups else self._held(source)

    def _with_one_vocabulary(self, source: Source) -> Iterator[Documents]:
        """Rows can then be shuffled as numbers, and no word is looked up again."""
        table, held = Interner(), []
        for batch in self._held(source):
            ids = table.add(Spans.of(batch.tokens.values))
            held.append((replace(batch, tokens=Coded(strings([]), batch.tokens.ids)), ids))
        words = table.values()
        del table
        yield from parallel(
            lambda item: replace(item[0], tokens=Coded(words, item[1].take(item[0].tokens.ids))),
            draining(held),
            self.threads,
        )

    def _held(self, source: Source) -> Iterator[Documents]:
        size = 0
        for batch in self._parsed(source):
            size += batch.nbytes
            if source.plan.regroups or source.plan.keeps_repeats:  # or none is held for long
                self.memory.check(1.5 * size, "the input's rows")
            yield batch

    def _parsed(self, source: Source) -> Iterator[Documents]:
        pieces, plan = source.in_parts()

        def work(task: tuple[Iterable[Chunk], int]) -> tuple[list[Documents], int]:
            return [source.parse(chunk, plan) for chunk in task[0]], task[1]

        room = self.memory.workspace // (_PARSING_BYTES_PER_BYTE * plan.chunk_bytes)
        held: list[Documents] = []
        size, done, total, dropped = 0, 0, max(source.size, 1), Dropped()
        with self.summary.stage("reading") as progress:
            for batches, read in parallel(
                work, _tasks(pieces, plan), max(min(self.threads, room), 1)
            ):
                done += read
                progress.state = f"about {min(done / total, 0.99):.0%}"
                for batch in batches:
                    dropped += batch.dropped
                    check_bad_lines(dropped, plan.options.max_bad_lines)
                    # Thousands of small files would otherwise each pay for every later step.
                    held.append(batch)
                    size += batch.nbytes
                    if size >= SMALLEST_BATCH_BYTES:
                        yield Documents.concat(held)
                        held, size = [], 0
            if held:
                yield Documents.concat(held)


def _tasks(pieces: list[Piece], plan: ReadPlan) -> Iterator[tuple[Iterable[Chunk], int]]:
    """Small pieces are read by whichever thread parses them, and long streams by this one."""
    for piece in pieces:
        if piece.size <= plan.chunk_bytes:
            yield chunks_of(piece, plan), piece.size
        else:
            yield from (([chunk], plan.chunk_bytes) for chunk in chunks_of(piece, plan))
