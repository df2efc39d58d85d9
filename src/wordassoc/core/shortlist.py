"""Keeping only the pairs that can still reach a top list, as blocks of counts stream past."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from wordassoc.core.formula import Formula
from wordassoc.core.measures import DIRECTED
from wordassoc.core.pairs import Pairs
from wordassoc.core.ranking import Ranking, best, score, table_of
from wordassoc.core.significance import log_p_values
from wordassoc.core.vocabulary import Vocabulary
from wordassoc.kernels.arrays import Floats, Int32s, Int64s, offsets_of
from wordassoc.kernels.jit import Kernel, Out, prefetch
from wordassoc.kernels.sorting import group_sizes

FREQUENT, ABOVE_EXPECTATION, SIGNIFICANT = "at --min-count", "above expectation", "significant"
ENOUGH_PEOPLE = "at --min-users"
_BUFFER_PAIRS = 1 << 20
_MARGIN = 2e-9  # scores this close may tie once they are rounded


class Shortlist:
    """Candidates for each list: a superset of its top, little larger than that.

    A list's floor is a score that `top` of its pairs are known to reach. Threads may share floors,
    since whichever value one of them reads is true.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        ranking: Ranking,
        max_log_p: float | None = None,
        floors: Floats | None = None,
    ) -> None:
        self.passed: Counter[str] = Counter()
        self._vocabulary, self._ranking, self._max_log_p = vocabulary, ranking, max_log_p
        self._floors = no_floors(vocabulary) if floors is None else floors
        self._pairs: list[Pairs] = []
        self._scores: list[Floats] = []
        self._size = self._pruned_size = 0

    def add(self, pairs: Pairs) -> None:
        """Take pairs from one triangle, each with its final count."""
        pairs = eligible(pairs, self._vocabulary, self._ranking, self._max_log_p, self.passed)
        for directed, scores in self._both_ways(pairs):
            if self._ranking.top:
                kept = np.flatnonzero(scores >= self._floors[self._lists(directed)])
                self._scores.append(scores[kept])
                directed = directed[kept]  # noqa: PLW2901
            self._pairs.append(directed)
            self._size += len(directed)
        if self._size > 2 * self._pruned_size + max(_BUFFER_PAIRS, len(self._vocabulary)):
            self._prune()

    def candidates(self) -> list[Pairs]:
        if self._size > self._pruned_size:
            self._prune()
        return self._pairs

    def drain(self) -> list[Pairs]:
        """Hand over what is held so far. Only for unlimited lists, which nothing can displace."""
        pairs, self._pairs, self._size = self._pairs, [], 0
        return pairs

    def __len__(self) -> int:
        return self._size

    def _both_ways(self, pairs: Pairs) -> Iterator[tuple[Pairs, Floats]]:
        vocabulary, by = self._vocabulary, self._ranking.by
        if self._ranking.as_pairs:
            pairs = pairs.alphabetised(vocabulary.alphabetical)
        scores = score(pairs, vocabulary, by) if self._ranking.top else np.empty(0)
        yield pairs, scores
        if not self._ranking.as_pairs:
            if self._ranking.top and (by in DIRECTED or isinstance(by, Formula)):
                scores = score(pairs.mirrored(), vocabulary, by)
            yield pairs.mirrored(), scores

    def _lists(self, pairs: Pairs) -> Int32s:
        return np.zeros(len(pairs), np.int32) if self._ranking.as_pairs else pairs.word

    def _prune(self) -> None:
        top = self._ranking.top
        if not top or not self._size:
            return
        pairs, scores = Pairs.concat(self._pairs), np.concatenate(self._scores)
        lists = self._lists(pairs)
        np.maximum(self._floors, floors_of(lists, scores, top, len(self._floors)), out=self._floors)
        kept = np.flatnonzero(scores >= self._floors[lists])
        pairs, scores = pairs[kept], scores[kept]
        if len(pairs) > 1.5 * np.minimum(group_sizes(lists[kept], len(self._floors)), top).sum():
            # Many ties, which only the full order settles.
            kept = best(pairs, scores, self._vocabulary, self._ranking)[0]
            pairs, scores = pairs[kept], scores[kept]
        self._pairs, self._scores = [pairs], [scores]
        self._size = self._pruned_size = len(pairs)


def eligible(
    pairs: Pairs,
    vocabulary: Vocabulary,
    ranking: Ranking,
    max_log_p: float | None,
    passed: Counter[str],
) -> Pairs:
    """Of pairs at the minimum count, those that the other rules let through."""
    passed[FREQUENT] += len(pairs)
    if not ranking.keep_negative:
        pairs = pairs.where(table_of(pairs, vocabulary).surplus > 0)
        passed[ABOVE_EXPECTATION] += len(pairs)
    if max_log_p is not None:
        pairs = pairs.where(log_p_values(pairs, vocabulary) <= max_log_p)
        passed[SIGNIFICANT] += len(pairs)
    if ranking.min_users > 1:
        pairs = pairs.of_at_least(ranking.min_users)
        passed[ENOUGH_PEOPLE] += len(pairs)
    return pairs


def floors_of(lists: Int32s, scores: Floats, top: int, size: int) -> Floats:
    """For each of `size` lists, a little under its `top`th highest score, if it has so many."""
    full = group_sizes(lists, size) >= top
    offsets = offsets_of(full * top)
    heaps, floors = np.full(offsets[-1], -np.inf), np.full(size, -np.inf)
    _keep_highest.sized(4 * len(lists))(lists, scores, offsets, heaps)
    floors[full] = heaps[::top] - _MARGIN * np.abs(heaps[::top])
    return floors


def no_floors(vocabulary: Vocabulary) -> Floats:
    return np.full(len(vocabulary), -np.inf)


@Kernel
def _keep_highest(lists: Int32s, scores: Floats, offsets: Int64s, heaps: Out[Floats]) -> None:
    """Each list's slice of `heaps` is a min-heap of its highest scores."""
    for i in range(len(lists)):
        prefetch(offsets, lists[min(i + 24, len(lists) - 1)])
        for line in range(3):
            prefetch(heaps, offsets[lists[min(i + 12, len(lists) - 1)]] + 8 * line)
        root = offsets[lists[i]]
        size = offsets[lists[i] + 1] - root
        if size and scores[i] > heaps[root]:
            at, child = 0, 1
            while child < size:
                if child + 1 < size:
                    child += int(heaps[root + child + 1] < heaps[root + child])
                if heaps[root + child] >= scores[i]:
                    break
                heaps[root + at] = heaps[root + child]
                at, child = child, 2 * child + 1
            heaps[root + at] = scores[i]
