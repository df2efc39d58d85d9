"""Reading a source on threads."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from wordassoc.core.documents import Batch, Dropped, Records
from wordassoc.engines.local.processes import with_processes
from wordassoc.engines.local.resources import MemoryLimit, draining, parallel
from wordassoc.kernels.arrays import strings
from wordassoc.kernels.dictionary import DictColumn
from wordassoc.kernels.interning import Interner
from wordassoc.kernels.string_views import StringViews
from wordassoc.readers.chunks import Chunk, InputSplit
from wordassoc.readers.plan import ReadPlan
from wordassoc.readers.positions import check_bad_lines
from wordassoc.readers.records.fill_down import chunks_of
from wordassoc.readers.source import Source
from wordassoc.summary import Summary

_PARSING_BYTES_PER_BYTE = 10
_CHUNKS_PER_TASK = 3
_LARGEST_CHUNK_BYTES = 16 << 20  # the memory of larger ones is not used again for the next
_COPIES_OF_ROWS, _COPIES_FOR_A_STORE = 1.5, 3  # that exist at once while they are regrouped
SMALLEST_BATCH_BYTES = 1 << 20

_Task = tuple[Iterator[Chunk], int]  # with its size in bytes


def within_memory(plan: ReadPlan, memory: MemoryLimit) -> ReadPlan:
    """Lower the limits on chunks and lines, each of which is parsed whole, to fit the memory."""
    most = max(memory.workspace // _PARSING_BYTES_PER_BYTE, SMALLEST_BATCH_BYTES)
    return plan.with_limits(
        chunk_bytes=min(plan.limits.chunk_bytes, most // 4),
        max_chunk_bytes=min(plan.limits.max_chunk_bytes, most // 4, _LARGEST_CHUNK_BYTES),
        max_line_bytes=min(plan.limits.max_line_bytes, most),
    )


def with_one_vocabulary(batches: Iterable[Batch], threads: int) -> Iterator[Batch]:
    """Encode all batches with one dictionary, so that rows are shuffled as numbers.

    Without this, ranking 5M log lines by user takes 14% more CPU time.
    """
    table, held = Interner(), []
    for batch in batches:
        ids = table.add(StringViews.of(batch.tokens.values))
        held.append((replace(batch, tokens=DictColumn(strings([]), batch.tokens.ids)), ids))
    words = table.values()
    del table
    yield from parallel(
        lambda item: replace(item[0], tokens=DictColumn(words, item[0].tokens.each(item[1]))),
        draining(held),
        threads,
    )


@dataclass(frozen=True)
class HeldSplit:
    """The chunks that a split gave, held in memory."""

    held: list[Chunk]
    size: int
    on_driver = True
    identity = ""
    stamp = ()

    def chunks(self, plan: ReadPlan) -> Generator[Chunk, None, None]:
        yield from self.held


@dataclass(frozen=True)
class Reader:
    """The reading of a source into batches, on threads and within the memory limit."""

    threads: int
    memory: MemoryLimit
    summary: Summary

    def rows(self, source: Source) -> Iterator[Records]:
        regroups = source.plan.grouping.regroups and not source.plan.needs.for_store
        with with_processes(source, self.threads, self.memory) as shared_out:
            batches = self._held(shared_out)
            yield from with_one_vocabulary(batches, self.threads) if regroups else batches

    def _held(self, source: Source) -> Iterator[Records]:
        """Yield the batches, and check that they fit if a later step will hold them all."""
        size, copies = (
            0,
            _COPIES_FOR_A_STORE if source.plan.needs.for_store else _COPIES_OF_ROWS,
        )
        for batch in self._parsed(source):
            size += batch.nbytes
            if (
                source.plan.grouping.regroups or source.plan.grouping.keeps_repeats
            ):  # or none is held for long
                self.memory.check(copies * size, "the input's rows")
            yield batch

    def _parsed(self, source: Source) -> Iterator[Records]:
        """Yield batches of a useful size, while reporting progress and checking for bad lines."""
        held: list[Records] = []
        size = done = 0
        total = max(source.size, 1)
        dropped = Dropped()
        with self.summary.stage("reading") as progress:
            for batch, read in self._chunks_parsed(source):
                done += read
                progress.state = f"about {min(done / total, 0.99):.0%}"
                dropped += replace(batch.dropped, field_sightings=())  # which only the end needs
                check_bad_lines(dropped, source.plan.options.max_bad_lines)
                # Thousands of small files would otherwise each pay for every later step.
                held.append(batch)
                size += batch.nbytes
                if size >= SMALLEST_BATCH_BYTES:
                    yield Records.concat(held)
                    held, size = [], 0
            if held:
                yield Records.concat(held)

    def _chunks_parsed(self, source: Source) -> Iterator[tuple[Records, int]]:
        """Yield each chunk's batch in order, with about how many input bytes it came from."""
        splits, plan = source.in_parts()
        room = self.memory.workspace // (_PARSING_BYTES_PER_BYTE * plan.limits.chunk_bytes)
        threads = max(min(self.threads, room), 1)

        def work(task: _Task) -> tuple[list[Records], int, Iterator[Chunk] | None]:
            chunks, size = task
            batches = [source.parser(plan)(chunk) for chunk in islice(chunks, _CHUNKS_PER_TASK)]
            return batches, size, chunks if len(batches) == _CHUNKS_PER_TASK else None

        parsed = parallel(work, _tasks(splits, plan), threads, ahead=threads + 1)
        for batches, size, unread in parsed:
            yield from ((batch, size // len(batches)) for batch in batches)
            if unread:  # the split only looked small, as a tightly compressed file does
                yield from parallel(lambda chunk: (source.parser(plan)(chunk), 0), unread, threads)


def _tasks(splits: list[InputSplit], plan: ReadPlan) -> Iterator[_Task]:
    """Yield the parsing tasks.

    A small split is read by the thread that parses it, and a long one by the calling thread.
    """
    for split in splits:
        if split.size <= plan.limits.chunk_bytes:
            yield iter(chunks_of(split, plan)), split.size
        else:
            yield from (
                (iter([chunk]), plan.limits.chunk_bytes) for chunk in chunks_of(split, plan)
            )
