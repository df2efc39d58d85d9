"""What executors run: the core's functions, a partition at a time. Nothing here touches the JVM."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wordassoc.core.documents import Documents
from wordassoc.core.pairs import Block, Corpus, Pairs, add_blocks, count_pairs, encode
from wordassoc.core.ranking import Ranking, list_of, score, split_lists, top_pairs
from wordassoc.core.shortlist import Shortlist
from wordassoc.core.significance import p_value_histogram
from wordassoc.core.tally import Tally, add_tallies, tally_words
from wordassoc.core.vocabulary import Vocabulary, WordFilter
from wordassoc.engines.spark.cluster import check_vocabulary
from wordassoc.kernels.arrays import Bytes, Int32s, Int64s

LIST_BINS = 1 << 16
_UNSETTLED_ITEMS = 1 << 22
_UNSETTLED_PARTS = 1024
_RECORD_PAIRS = 1 << 16


@dataclass(frozen=True)
class Sum:
    """A running total for `reduceByKey`. Its parts are added up each time they have doubled, since
    adding each to the total as it came would take quadratic time.
    """

    parts: list[Any]
    add_up: Callable[[list[Any]], list[Any]]
    settled: int = 0

    def __add__(self, other: "Sum") -> "Sum":
        parts, settled = self.parts + other.parts, max(self.settled, other.settled)
        if sum(map(len, parts)) > 2 * settled + _UNSETTLED_ITEMS or len(parts) > _UNSETTLED_PARTS:
            parts = self.add_up(parts)
            settled = sum(map(len, parts))
        return Sum(parts, self.add_up, settled)


@dataclass(frozen=True)
class Finalists:
    pairs: Pairs
    rows_before: Int32s  # for each, the rows of earlier lists in its partition


@dataclass(frozen=True)
class Outline:
    """What the driver needs to know of the candidates, to size the rest of the job."""

    passed: Counter[str]
    sizes: Int64s  # candidates in each of LIST_BINS ranges of lists
    listed: Bytes  # a bit for each word id

    def __add__(self, other: "Outline") -> "Outline":
        return Outline(
            self.passed + other.passed, self.sizes + other.sizes, self.listed | other.listed
        )

    def listed_ids(self) -> Int32s:
        return np.flatnonzero(np.unpackbits(self.listed)).astype(np.int32)


def bin_width(words: int) -> int:
    return words // LIST_BINS + 1


def word_counts(
    buckets: int, stratified: bool, batches: Iterable[Documents]
) -> Iterator[tuple[int, Sum]]:
    tally = add_tallies(tally_words(batch, stratified=stratified) for batch in batches)
    for bucket, part in enumerate(tally.split(buckets)):
        yield bucket, Sum([part], _added_tallies)


def frequent_words(keep: WordFilter, buckets: int, total: Sum) -> Tally:
    """Buckets are alike in size, so each can tell whether the whole would be too large."""
    part = keep.without_rare(add_tallies(total.parts))
    check_vocabulary(len(part) * buckets // 2, part.words.nbytes * buckets // 2 * (len(part) > 100))
    return part


@dataclass(frozen=True)
class Plan:
    """All that tasks need to count pairs and shortlist them."""

    broadcast: Any
    ranking: Ranking
    bounds: Int64s  # of the ranges of word ids that are the shuffle's keys
    partitions: int
    max_log_p: float | None = None

    @property
    def vocabulary(self) -> Vocabulary:
        vocabulary: Vocabulary = self.broadcast.value
        return vocabulary

    def sorted_pairs(self, batches: Iterable[Documents]) -> Iterator[tuple[int, Sum]]:
        parts = [encode(batch, self.vocabulary.ids_of(batch.tokens.values)) for batch in batches]
        corpus = Corpus.of(parts, sum(len(part.ids) for part in parts), len(self.vocabulary))
        for block in count_pairs(corpus, self.bounds.tolist()):
            key = int(np.searchsorted(self.bounds, block.first_row, side="right"))
            yield key, Sum([block.packed()], _added_blocks)

    def frequent_pairs(self, sums: Iterable[Sum]) -> Iterator[Pairs]:
        for total in sums:
            yield from (block.pairs() for block in add_blocks(total.parts, self.ranking.min_count))

    def p_values(self, sums: Iterable[Sum]) -> Iterator[Int64s]:
        yield p_value_histogram(self.frequent_pairs(sums), self.vocabulary)

    def candidates(self, sums: Iterable[Sum]) -> Iterator[Pairs | Counter[str]]:
        """Mirrored and shortlisted; and last, how many passed each rule."""
        shortlist = Shortlist(self.vocabulary, self.ranking, self.max_log_p)
        for pairs in self.frequent_pairs(sums):
            shortlist.add(pairs)
            if not self.ranking.top and len(shortlist) > _UNSETTLED_ITEMS // 4:
                yield Pairs.concat(shortlist.drain())
        yield Pairs.concat(shortlist.candidates())
        yield shortlist.passed

    def outline(self, records: Iterable[Pairs | Counter[str]]) -> Iterator[Outline]:
        passed, words = Counter[str](), len(self.vocabulary)
        sizes, listed = np.zeros(LIST_BINS, np.int64), np.zeros(words, np.bool_)
        for record in records:
            if isinstance(record, Counter):
                passed += record
            else:
                lists = list_of(record, self.vocabulary, self.ranking)
                sizes += np.bincount(lists // bin_width(words), minlength=LIST_BINS)
                listed[record.word] = listed[record.related] = True
        yield Outline(passed, sizes, np.packbits(listed))

    def by_list(self, bounds: Int64s, candidates: Iterable[Pairs]) -> Iterator[tuple[int, Pairs]]:
        """Keyed so that each word's candidates meet."""
        for pairs in candidates:
            parts = split_lists(pairs, bounds, self.vocabulary, self.ranking)
            yield from ((key, part) for key, part in enumerate(parts) if len(part))

    def finalists(self, candidates: Iterable[Pairs]) -> Iterator[Finalists]:
        """The pairs that Spark is to score, in records of bounded size."""
        held: list[Pairs] = []
        for pairs in candidates:
            if self.ranking.is_one_whole_list:
                yield from self._in_records(pairs, np.zeros(len(pairs), np.int32))
                continue
            held.append(pairs)
            if self.ranking.top and sum(map(len, held[1:])) > len(held[0]) + _UNSETTLED_ITEMS // 2:
                held = [top_pairs(Pairs.concat(held), self.vocabulary, self.ranking)[0]]
        pairs, ranks = top_pairs(Pairs.concat(held), self.vocabulary, self.ranking)
        yield from self._in_records(pairs, (np.arange(1, len(pairs) + 1) - ranks).astype(np.int32))

    def known_words(self, batch: Documents) -> Tally:
        tally = tally_words(batch)
        return tally.take(np.flatnonzero(self.vocabulary.ids_of(tally.words) >= 0))

    def changes(self, share: float, fdr: float, sums: tuple[Iterable[Sum], Iterable[Sum]]) -> Any:
        from wordassoc.core.trends import find_changes

        recent = (block.pairs() for total in sums[1] for block in add_blocks(total.parts))
        return find_changes(self.frequent_pairs(sums[0]), recent, share, fdr)

    def without_shortlist(self) -> "Plan":
        return replace(self, ranking=replace(self.ranking, top=0))

    def _in_records(self, pairs: Pairs, rows_before: Int32s) -> Iterator[Finalists]:
        for formula in self.ranking.formulas:
            score(pairs, self.vocabulary, formula)  # which names a pair that it cannot score
        for start in range(0, len(pairs), _RECORD_PAIRS):
            part = slice(start, start + _RECORD_PAIRS)
            yield Finalists(pairs[part], rows_before[part])


def _added_tallies(tallies: list[Tally]) -> list[Tally]:
    return [add_tallies(tallies)]


def _added_blocks(blocks: list[Block]) -> list[Block]:
    return [block.packed() for block in add_blocks(blocks)]
