"""The local engine's stages, from word counts to the shortlist."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from wordassoc.core.documents import Documents
from wordassoc.core.pairs import Corpus, Pairs, Tokens, count_pairs, encode
from wordassoc.core.ranking import Ranking
from wordassoc.core.shortlist import Shortlist, no_floors
from wordassoc.core.significance import BINS, log_p_cutoff, p_value_histogram
from wordassoc.core.tally import RunningTally, Tally, add_tallies, tally_words
from wordassoc.core.vocabulary import Vocabulary, WordFilter, build_vocabulary
from wordassoc.engines.base import NewFile, Sizing, note_vocabulary
from wordassoc.engines.batches import Batches
from wordassoc.engines.documents import documents_of, with_people_together
from wordassoc.engines.local.batches import LocalBatches
from wordassoc.engines.local.machine import usable_cores
from wordassoc.engines.local.ranked import LocalRows
from wordassoc.engines.local.reading import SMALLEST_BATCH_BYTES, Reader
from wordassoc.engines.local.resources import MemoryLimit, draining, parallel
from wordassoc.filesystems import Disk, Location, locate
from wordassoc.filesystems.disk import sync
from wordassoc.kernels.arrays import Int32s, even_cuts, ranges
from wordassoc.options.running import LimitOptions
from wordassoc.readers.source import Source
from wordassoc.summary import Summary

if TYPE_CHECKING:
    from wordassoc.core.trends import Changes

A = TypeVar("A")
B = TypeVar("B")

_BUCKET_BYTES = 32 << 20
_BYTES_PER_WORD = 200  # while the vocabulary is built
_BYTES_PER_CANDIDATE = 40
_FEWER_ROWS = ", list fewer pairs (--top, --min-count)"


class LocalEngine:
    def __init__(
        self, options: LimitOptions, summary: Summary, sizing: Sizing | None = None
    ) -> None:
        self.memory = MemoryLimit(options.memory)
        self.threads = options.threads or usable_cores()
        self._summary, self._sizing = summary, sizing or Sizing()
        self._reader = Reader(self.threads, self.memory, summary)

    def locate(self, path: str) -> Location:
        return locate(path)

    def rank(self, source: Source, keep: WordFilter, ranking: Ranking) -> LocalRows:
        corpus, vocabulary = self.corpus(source, keep, ranking)
        candidates = self.shortlist(corpus, vocabulary, ranking)
        del corpus
        return self.ranked(candidates, vocabulary, ranking)

    def changes(
        self, recent: Source, before: Source, keep: WordFilter, fdr: float, *, people: bool
    ) -> tuple["Changes", Vocabulary, Tally]:
        from wordassoc.core.trends import Changes, find_changes

        batches = self.documents(recent, people=people)
        recent_words = add_tallies(self.map(tally_words, batches))
        all_batches = batches + self.documents(before, people=people)
        if people:
            apart: Batches[Documents] = LocalBatches([[b] for b in all_batches], self.threads)
            all_batches = with_people_together(apart, self.partitions(before.size)).collect()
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
        self, source: Source, keep: WordFilter, ranking: Ranking
    ) -> tuple[Corpus, Vocabulary]:
        """Word counts are added up as batches arrive, so each distinct word's text is held once."""
        batches = documents_of(self, source, people=ranking.counts_people)
        stratified = ranking.fdr is not None
        running, held, size = RunningTally(), [], 0
        tallied = batches.map(lambda b: (b.unspelled(), tally_words(b, stratified=stratified)))
        with self._summary.stage("counting words"):
            for batch, tally in tallied.stream():
                held.append((batch, running.add(tally)))
                size += batch.nbytes + 4 * len(tally)
                self.memory.check(
                    size + _BYTES_PER_WORD * len(running), "the documents and their words"
                )
        with self._summary.stage("numbering words"):
            total = running.total()
            del running
            self.memory.tidy(size)
            vocabulary = build_vocabulary(keep.without_rare(total), keep)
            new_ids = vocabulary.ids_of(total.words)
            del total
            self.memory.tidy(size)
        note_vocabulary(vocabulary, source, self._summary)
        return self._encoded(held, new_ids, vocabulary), vocabulary

    def rows(self, source: Source) -> Batches[Documents]:
        return LocalBatches(([batch] for batch in self._reader.rows(source)), self.threads)

    def partitions(self, size: int) -> int:
        waves = -(-size // (self.threads * _BUCKET_BYTES))
        return self._sizing.partitions or (
            1 if size < SMALLEST_BATCH_BYTES else self.threads * waves
        )

    def documents(self, source: Source, *, people: bool) -> list[Documents]:
        return documents_of(self, source, people=people).collect()

    def vocabulary(
        self, batches: list[Documents], keep: WordFilter, *, stratified: bool = False
    ) -> Vocabulary:
        with self._summary.stage("counting words"):
            tally = add_tallies(self.map(partial(tally_words, stratified=stratified), batches))
            return build_vocabulary(keep.without_rare(tally), keep)

    def encode(self, batches: list[Documents], vocabulary: Vocabulary) -> Corpus:
        ids = self.map(lambda batch: vocabulary.ids_of(batch.tokens.values), batches)
        return self._encoded(list(zip(batches, ids, strict=True)), None, vocabulary)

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
        share_of_a_task = np.maximum(cost * tasks / max(cost.sum(), 1), places / room)
        return ranges(even_cuts(share_of_a_task, 1.001))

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
        fixed = corpus.nbytes + vocabulary.nbytes

        def choose(blocks: Iterator[Pairs]) -> list[Pairs]:
            shortlist = Shortlist(vocabulary, shortlisting, cutoff, floors)
            shortlists.append(shortlist)
            for pairs in blocks:
                shortlist.add(pairs)
                held = _BYTES_PER_CANDIDATE * sum(map(len, shortlists))
                self.memory.check(fixed + held, "the pairs to be ranked", _FEWER_ROWS)
            return shortlist.candidates()

        chosen = list(self.over_pairs(corpus, vocabulary, ranking.min_count, choose))
        self._summary.pairs = dict(sum((shortlist.passed for shortlist in shortlists), Counter()))
        return [pairs for candidates in chosen for pairs in candidates]

    def ranked(
        self, candidates: list[Pairs], vocabulary: Vocabulary, ranking: Ranking
    ) -> LocalRows:
        with self._summary.stage("ranking"):
            rows = LocalRows.of(
                candidates, vocabulary, ranking, self.threads, self._sizing.part_rows
            )
        self._summary.rows = rows.count
        return rows

    def write_files(self, files: Batches[NewFile[B]], folder: Location) -> list[tuple[str, int, B]]:
        def write(file: NewFile[B]) -> tuple[str, int, B]:
            (folder / file.name).write(file.content)
            return file.name, len(file.content), file.facts

        written = files.map(write).collect()
        if written and isinstance(folder.filesystem, Disk):
            sync(folder.path)
        return written

    def map(self, work: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
        return parallel(work, items, self.threads)

    def _encoded(
        self, held: list[tuple[Documents, Int32s]], new_ids: Int32s | None, vocabulary: Vocabulary
    ) -> Corpus:
        """From batches with their words' ids, to which `new_ids` is applied. Empties the list."""

        def part(item: tuple[Documents, Int32s]) -> Tokens:
            self.memory.tidy(4 * tokens)
            return encode(item[0], item[1] if new_ids is None else new_ids[item[1]])

        tokens = sum(len(batch.tokens.ids) for batch, _ in held)
        weighted = any(batch.weights is not None for batch, _ in held)
        personal = any(batch.people is not None for batch, _ in held)
        self.memory.check(
            tokens * (4 + 8 * weighted + 4 * personal) + vocabulary.nbytes, "the documents"
        )
        with self._summary.stage("encoding"):
            return Corpus.of(self.map(part, draining(held)), tokens, len(vocabulary))
