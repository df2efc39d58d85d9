"""Bringing each list's candidates to one partition, and keeping no more than it will show."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from wordassoc.core.pairs import Pairs
from wordassoc.core.ranking import Ranking, list_count, list_of, score, split_lists, top_pairs
from wordassoc.core.shortlist import Candidates
from wordassoc.core.vocabulary import Vocabulary
from wordassoc.engines.batches import Batches, Shared
from wordassoc.engines.spark.batches import SparkBatches, on_spark
from wordassoc.kernels.arrays import Bytes, Floats, Int32s, Int64s

_RECORD_PAIRS = 1 << 16  # the JVM takes each record whole


@dataclass(frozen=True)
class TopPairs:
    """Pairs that will be listed, in order."""

    pairs: Pairs
    ranks: Int64s  # 0 in a list that is spread over partitions, which is ranked later


@dataclass(frozen=True)
class TopKCounts:
    """What the driver needs to know of the pairs that will be listed."""

    passed: Counter[str]
    rows: int
    lists: int
    listed: Bytes  # a bit for each term

    def __add__(self, other: "TopKCounts") -> "TopKCounts":
        sizes = (self.rows + other.rows, self.lists + other.lists)
        return TopKCounts(self.passed + other.passed, *sizes, self.listed | other.listed)

    def listed_ids(self) -> Int32s:
        return np.flatnonzero(np.unpackbits(self.listed)).astype(np.int32)


@dataclass(frozen=True)
class TopK:
    """The step that shuffles candidates by list, and keeps each list's top k."""

    vocabulary: Shared[Vocabulary]
    ranking: Ranking
    bounds: Int64s  # of the ranges of lists that each partition ranks
    loose_pairs: int

    def of(self, candidates: Batches[Candidates]) -> tuple[SparkBatches[TopPairs], TopKCounts]:
        """Return the top pairs, which can be read after the run, and their counts."""
        if not self.ranking.is_one_whole_list(self.vocabulary.value):
            candidates = candidates.flat_map(self._by_list).shuffle(len(self.bounds) - 1)
        records = on_spark(candidates).map_partitions(self._top_records).settled()
        counts = records.map_partitions(lambda some: (x for x in some if isinstance(x, TopKCounts)))
        top = records.map_partitions(lambda some: (x for x in some if isinstance(x, TopPairs)))
        return top, counts.total()

    def _by_list(self, some: Candidates) -> Iterator[tuple[int, Candidates]]:
        """Key the candidates by the partition that ranks their lists."""
        parts = split_lists(some.pairs, self.bounds, self.vocabulary.value, self.ranking)
        yield 0, Candidates(parts[0], some.passed)
        yield from ((key, Candidates(part)) for key, part in enumerate(parts) if key and len(part))

    def _top_records(self, candidates: Iterable[Candidates]) -> Iterator[TopPairs | TopKCounts]:
        """Yield a partition's top pairs in records of bounded size, and then their counts."""
        vocabulary, passed = self.vocabulary.value, Counter[str]()
        listed = np.zeros(len(vocabulary), np.bool_)
        rows = lists = 0
        for pairs, ranks in self._tops(candidates, passed):
            for formula in self.ranking.formulas:
                score(pairs, vocabulary, formula)  # which names a pair that it cannot score
            listed[pairs.word] = listed[pairs.related] = True
            rows += len(pairs)
            lists += int(np.count_nonzero(ranks == 1))
            for start in range(0, len(pairs), _RECORD_PAIRS):
                part = slice(start, start + _RECORD_PAIRS)
                yield TopPairs(pairs[part], ranks[part])
        yield TopKCounts(passed, rows, lists, np.packbits(listed))

    def _tops(
        self, candidates: Iterable[Candidates], passed: Counter[str]
    ) -> Iterator[tuple[Pairs, Int64s]]:
        """Yield the top pairs with their ranks, and add the rules' counts to `passed`."""
        vocabulary, ranking = self.vocabulary.value, self.ranking
        held: list[Pairs] = []
        for some in candidates:
            passed += some.passed
            if ranking.is_one_whole_list(vocabulary):
                yield some.pairs, np.zeros(len(some.pairs), np.int64)
                continue
            held.append(some.pairs)
            if ranking.top and sum(map(len, held[1:])) > len(held[0]) + 2 * self.loose_pairs:
                held = [top_pairs(Pairs.concat(held), vocabulary, ranking)[0]]
        yield top_pairs(Pairs.concat(held), vocabulary, ranking)


def most_rows(vocabulary: Vocabulary, ranking: Ranking) -> Floats:
    """Return an upper bound on the length of each list. It needs only the vocabulary."""
    ids = np.arange(vocabulary.items, len(vocabulary), dtype=np.int32)
    top = ranking.top or np.inf
    partners = vocabulary.plain.of_terms.word_partners[ids]
    lists = list_of(Pairs(ids, ids, partners), vocabulary, ranking)
    sizes = np.minimum(partners / ranking.min_count, len(vocabulary))
    return np.minimum(np.bincount(lists, sizes, list_count(vocabulary, ranking)), top)
