"""The local engine: the core's functions on threads, in one process."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import pyarrow as pa

from wordassoc.core.arrays import even_cuts, ranges
from wordassoc.core.documents import Documents, Dropped
from wordassoc.core.grouping import route_by_content, route_by_key
from wordassoc.core.pairs import Corpus, Pairs, count_pairs, encode
from wordassoc.core.ranking import Ranking, list_sizes, result_rows, split_lists, top_pairs
from wordassoc.core.shortlist import Shortlist, no_floors
from wordassoc.core.significance import BINS, log_p_cutoff, p_value_histogram
from wordassoc.core.tally import Tally, add_tallies, tally_words
from wordassoc.core.vocabulary import Vocabulary, WordFilter, build_vocabulary
from wordassoc.engines.base import Segments, Sizing, note_vocabulary, write_part
from wordassoc.engines.threads import MemoryLimit, draining, parallel, usable_cores
from wordassoc.options import LimitOptions
from wordassoc.readers import rows
from wordassoc.readers.base import Chunk, check_bad_lines
from wordassoc.readers.source import Source
from wordassoc.storage import Folder, locate
from wordassoc.summary import Summary

if TYPE_CHECKING:
    from wordassoc.core.trends import Changes

A = TypeVar("A")
B = TypeVar("B")

_PARSING_BYTES_PER_BYTE = 12
_BYTES_PER_WORD = 200  # while the vocabulary is built
_BYTES_PER_CANDIDATE = 40
_BUCKET_BYTES = 32 << 20
_FEWER_ROWS = ", list fewer pairs (--top, --min-count)"


class LocalEngine:
    def __init__(
        self, options: LimitOptions, summary: Summary, sizing: Sizing | None = None
    ) -> None:
        self.memory = MemoryLimit(options.memory)
        self.threads = options.threads or usable_cores()
        self._summary, self._sizing = summary, sizing or Sizing()

    def locate(self, path: str) -> Folder:
        return locate(path)

    def rank(self, source: Source, keep: WordFilter, ranking: Ranking) -> "LocalRows":
        corpus, vocabulary = self.corpus(source, keep, stratified=ranking.fdr is not None)
        candidates = self.shortlist(corpus, vocabulary, ranking)
        del corpus
        return self.ranked(candidates, vocabulary, ranking)

    def changes(
        self, recent: Source, before: Source, keep: WordFilter, fdr: float
    ) -> tuple["Changes", Vocabulary, Tally]:
        from wordassoc.core.trends import Changes, find_changes

        batches = self.documents(recent)
        recent_words = add_tallies(self.map(tally_words, batches))
        all_batches = batches + self.documents(before)
        vocabulary = self.vocabulary(all_batches, keep)
        note_vocabulary(vocabulary, recent, self._summary)
        both, late = self.encode(all_batches, vocabulary), self.encode(batches, vocabulary)
        share = recent_words.totals.documents / vocabulary.N

        def compare(bounds: tuple[int, int]) -> Changes:
            frequent = (block.pairs() for block in count_pairs(both, bounds, keep.min_count))
            return find_changes(
                frequent, (block.pairs() for block in count_pairs(late, bounds)), share, fdr
            )

        with self._summary.stage("counting pairs"):
            found = list(self.map(compare, self._word_ranges(both, vocabulary)))
        return Changes.concat(found), vocabulary, recent_words

    def corpus(
        self, source: Source, keep: WordFilter, *, stratified: bool = False
    ) -> tuple[Corpus, Vocabulary]:
        batches = self.documents(source)
        vocabulary = self.vocabulary(batches, keep, stratified=stratified)
        note_vocabulary(vocabulary, source, self._summary)
        return self.encode(batches, vocabulary), vocabulary

    def documents(self, source: Source) -> list[Documents]:
        reading = source.reading
        count = self._sizing.partitions or (
            1
            if source.size < 1 << 20
            else self.threads * -(-source.size // (self.threads * _BUCKET_BYTES))
        )
        batches = self.rows(source)
        with self._summary.stage("grouping"):
            if reading.options.doc_column:
                route = partial(route_by_key, count=count)
                batches = self._regroup(batches, route, partial(rows.grouped, reading=reading))
            if reading.merges_documents:
                route = partial(route_by_content, count=count, by_user=not reading.options.dedupe)
                batches = self._regroup(batches, route, partial(rows.merged, reading=reading))
        return batches

    def vocabulary(
        self, batches: list[Documents], keep: WordFilter, *, stratified: bool = False
    ) -> Vocabulary:
        with self._summary.stage("counting words"):
            tally = add_tallies(self.map(partial(tally_words, stratified=stratified), batches))
            held = sum(batch.nbytes for batch in batches) + _BYTES_PER_WORD * len(tally.words)
            self.memory.check(held, f"the documents and their {len(tally.words):,} words")
            return build_vocabulary(keep.without_rare(tally), keep)

    def encode(self, batches: list[Documents], vocabulary: Vocabulary) -> Corpus:
        """Takes the batches out of their list, to free each when it is done."""
        tokens = sum(len(batch.tokens.ids) for batch in batches)
        weighted = any(batch.weights is not None for batch in batches)
        held = tokens * (12 if weighted else 4) + vocabulary.nbytes
        self.memory.check(held, f"the documents' {tokens:,} words")
        with self._summary.stage("encoding"):
            parts = self.map(partial(encode, vocabulary=vocabulary), draining(batches))
            return Corpus.of(parts, tokens, len(vocabulary))

    def over_pairs(
        self,
        corpus: Corpus,
        vocabulary: Vocabulary,
        min_count: int,
        work: Callable[[Iterator[Pairs]], B],
    ) -> Iterator[B]:
        """`work` on the pairs of each of several ranges of words."""

        def count(bounds: tuple[int, int]) -> B:
            return work(block.pairs() for block in count_pairs(corpus, bounds, min_count))

        tasks = self._word_ranges(corpus, vocabulary)
        with self._summary.stage("counting pairs") as progress:
            for done, result in enumerate(self.map(count, tasks), 1):
                progress.state = f"{done / len(tasks):.0%}"
                yield result

    def _word_ranges(self, corpus: Corpus, vocabulary: Vocabulary) -> list[tuple[int, int]]:
        """Of even cost, and each with an index of its words' places that fits the workspace."""
        places = corpus.places
        cost = vocabulary.pairing_work() + 10 * places
        tasks = self._sizing.partitions or (2 * self.threads if cost.sum() > 1e6 else 1)
        room = min(self.memory.workspace // (16 * self.threads), 1 << 25)
        return ranges(
            even_cuts(np.maximum(cost * tasks / max(cost.sum(), 1), places / room), 1.001)
        )

    def log_p_cutoff(
        self, corpus: Corpus, vocabulary: Vocabulary, ranking: Ranking
    ) -> float | None:
        if ranking.fdr is None:
            return None
        count = partial(p_value_histogram, vocabulary=vocabulary)
        histograms = self.over_pairs(corpus, vocabulary, ranking.min_count, count)
        return log_p_cutoff(sum(histograms, np.zeros(BINS, np.int64)), vocabulary, ranking.fdr)

    def shortlist(self, corpus: Corpus, vocabulary: Vocabulary, ranking: Ranking) -> list[Pairs]:
        cutoff = self.log_p_cutoff(corpus, vocabulary, ranking)
        floors = no_floors(vocabulary)
        shortlisting = ranking if self._sizing.shortlist else replace(ranking, top=0)
        shortlists: list[Shortlist] = []

        def choose(blocks: Iterator[Pairs]) -> list[Pairs]:
            shortlist = Shortlist(vocabulary, shortlisting, cutoff, floors)
            shortlists.append(shortlist)
            for pairs in blocks:
                shortlist.add(pairs)
                held = (
                    corpus.nbytes
                    + vocabulary.nbytes
                    + _BYTES_PER_CANDIDATE * sum(map(len, shortlists))
                )
                self.memory.check(held, "the pairs to be ranked", _FEWER_ROWS)
            return shortlist.candidates()

        for _ in self.over_pairs(corpus, vocabulary, ranking.min_count, choose):
            pass
        self._summary.pairs = dict(sum((shortlist.passed for shortlist in shortlists), Counter()))
        return [pairs for shortlist in draining(shortlists) for pairs in shortlist.candidates()]

    def ranked(
        self, candidates: list[Pairs], vocabulary: Vocabulary, ranking: Ranking
    ) -> "LocalRows":
        with self._summary.stage("ranking"):
            sizes = list_sizes(candidates, vocabulary, ranking)
            self._summary.rows = int(np.minimum(sizes, ranking.top or sizes).sum())
            limit = min(self._sizing.part_rows, max(sizes.sum() / self.threads + 1, 50_000))
            bounds = even_cuts(sizes, limit)
            split = partial(split_lists, bounds=bounds, vocabulary=vocabulary, ranking=ranking)
            parts = [
                list(part) for part in zip(*self.map(split, draining(candidates)), strict=True)
            ]
        return LocalRows(
            self, [part for part in parts if any(map(len, part))] or [[]], vocabulary, ranking
        )

    def collect(self, batches: list[Documents], describe: Callable[[Documents], B]) -> list[B]:
        return list(self.map(describe, batches))

    def save(
        self, batches: list[Documents], segments: Segments, schema: pa.Schema, folder: Folder
    ) -> None:
        from wordassoc.writers.segments import write_segment

        tables = defaultdict(list)
        for named in self.map(lambda batch: list(segments([batch])), batches):
            for name, table in named:
                tables[name].append(table)
        list(self.map(lambda name: write_segment(tables[name], folder / f"segment={name}"), tables))

    def map(self, work: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
        return parallel(work, items, self.threads)

    def rows(self, source: Source) -> list[Documents]:
        reading = source.reading

        def tasks() -> Iterator[tuple[Iterable[Chunk], float]]:
            """Small pieces are read by whichever thread parses them, and long streams by this one."""
            for piece in source.pieces:
                if piece.size <= reading.chunk_bytes:
                    yield piece.chunks(reading), piece.size
                else:
                    yield from (([chunk], reading.chunk_bytes) for chunk in piece.chunks(reading))

        def parse(task: tuple[Iterable[Chunk], float]) -> tuple[list[Documents], float]:
            return [rows.parse(chunk, reading) for chunk in task[0]], task[1]

        batches: list[Documents] = []
        held, done, dropped = 0, 0.0, Dropped()
        threads = min(
            self.threads, self.memory.workspace // (_PARSING_BYTES_PER_BYTE * reading.chunk_bytes)
        )
        with self._summary.stage("reading") as progress:
            for parsed, size in parallel(parse, tasks(), max(threads, 1)):
                batches += parsed
                held, done = held + sum(batch.nbytes for batch in parsed), done + size
                dropped = sum((batch.dropped for batch in parsed), dropped)
                check_bad_lines(dropped, reading.options.max_bad_lines)
                self.memory.check(held, "the documents")
                progress.state = f"about {min(done / max(source.size, 1), 0.99):.0%}"
        return _coalesced(batches)

    def _regroup(
        self,
        batches: list[Documents],
        route: Callable[[Documents], list[Documents]],
        finish: Callable[[Documents], Documents],
    ) -> list[Documents]:
        self.memory.check(1.5 * sum(batch.nbytes for batch in batches), "the rows to be grouped")
        buckets = [list(bucket) for bucket in zip(*self.map(route, draining(batches)), strict=True)]
        return list(self.map(lambda bucket: finish(Documents.concat(bucket)), draining(buckets)))


@dataclass(frozen=True)
class LocalRows:
    """Candidates, in parts that are ranked and turned into rows as they are asked for."""

    engine: LocalEngine
    parts: list[list[Pairs]]
    vocabulary: Vocabulary
    ranking: Ranking

    @property
    def schema(self) -> pa.Schema:
        return self.ranking.schema

    def tables(self) -> Iterator[pa.Table]:
        if len(self.parts) == 1:
            return self._tables(0)
        parts = self.engine.map(lambda number: list(self._tables(number)), range(len(self.parts)))
        return (table for part in parts for table in part)

    def write(self, folder: Folder, form: str) -> None:
        def write(number: int) -> None:
            write_part(self._tables(number), self.schema, folder, number, form)

        list(self.engine.map(write, range(len(self.parts))))

    def _tables(self, number: int) -> Iterator[pa.Table]:
        pairs, ranks = top_pairs(Pairs.concat(self.parts[number]), self.vocabulary, self.ranking)
        for start in range(0, len(pairs), 1 << 18):
            part = slice(start, start + (1 << 18))
            yield result_rows(pairs[part], ranks[part], self.vocabulary, self.ranking)


def _coalesced(batches: list[Documents]) -> list[Documents]:
    """Thousands of small files would otherwise each pay for every later step."""
    bounds = even_cuts(np.array([batch.nbytes for batch in batches], np.int64), 1 << 20)
    return [Documents.concat(batches[start:end]) for start, end in ranges(bounds)]
