"""Which pairs are listed, in what order, and with which columns."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wordassoc.core.algebra import Value, absolute, log, maximum, nearest_whole, sign
from wordassoc.core.formula import Formula
from wordassoc.core.measures import Measure, Table, users
from wordassoc.core.pairs import Pairs
from wordassoc.core.vocabulary import Vocabulary
from wordassoc.errors import WordassocError
from wordassoc.kernels.arrays import Floats, Int32s, Int64s, ranges, to_arrow
from wordassoc.kernels.sorting import by_group, sorted_in_groups

COUNT_COLUMNS = ("word", "related", "rank", "count", "word_count", "related_count")
_SLICE = 1 << 15  # scoring makes many passes, so each should stay in the processor's cache


@dataclass(frozen=True)
class Ranking:
    by: Measure
    scores: Mapping[str, Measure]  # the columns after the counts
    top: int  # 0 lists all
    min_count: int
    keep_negative: bool = False
    as_pairs: bool = False  # one list of all pairs, not a list for each word
    fdr: float | None = None
    min_users: int = 1  # which hides nothing, not even a pair of no one's

    @property
    def counts_people(self) -> bool:
        return self.min_users > 1 or users in self.scores.values()

    @property
    def columns(self) -> list[str]:
        return [*COUNT_COLUMNS, *self.scores]

    @property
    def schema(self) -> pa.Schema:
        scores = [pa.int64() if each is users else pa.float64() for each in self.scores.values()]
        types = [pa.string()] * 2 + [pa.int64()] * 4 + scores
        return pa.schema(zip(self.columns, types, strict=True))

    @property
    def is_one_whole_list(self) -> bool:
        """Then there is nothing to shortlist, and the list is too long to sort in one piece."""
        return self.as_pairs and not self.top

    @property
    def formulas(self) -> list[Formula]:
        return [measure for measure in self.scores.values() if isinstance(measure, Formula)]


def order_key(score: Value) -> Value:
    """A whole number that orders as the score does when rounded to 10 significant digits."""
    size = maximum(absolute(score), 1e-290)
    exponent = nearest_whole(log(size) / math.log(10) - 0.5)
    digits = nearest_whole(size * 10.0 ** (9 - exponent))
    # Digits run from 10^9 to 10^10, so each power of ten starts where the last one ends.
    return sign(score) * ((exponent + 300) * 9e9 + digits)


def order_keys(scores: Floats) -> Int64s:
    keys = np.empty(len(scores), np.int64)
    for start in range(0, len(scores), _SLICE):
        keys[start : start + _SLICE] = order_key(scores[start : start + _SLICE])
    return keys


def table_of(pairs: Pairs, vocabulary: Vocabulary) -> Table:
    word, related = pairs.word.astype(np.intp), pairs.related.astype(np.intp)
    return Table(
        pairs.count.astype(np.float64),
        vocabulary.counts[word].astype(np.float64),
        vocabulary.counts[related].astype(np.float64),
        float(vocabulary.N),
        vocabulary.partners[word],
        vocabulary.partners[related],
        float(vocabulary.totals.partners),
        pairs.users,
    )


def score(pairs: Pairs, vocabulary: Vocabulary, measure: Measure) -> Floats:
    scores = np.empty(len(pairs))
    for start in range(0, len(pairs), _SLICE):
        part = slice(start, start + _SLICE)
        scores[part] = measure(table_of(pairs[part], vocabulary))
    if isinstance(measure, Formula) and not np.isfinite(scores).all():
        bad = int(np.isfinite(scores).argmin())
        word, related = (vocabulary.words[ids[bad]].as_py() for ids in (pairs.word, pairs.related))
        raise WordassocError(
            f"--formula {measure.name}={measure.expression} has no finite value for {word!r} and "
            f"{related!r} (count {pairs.count[bad]}). Say what such pairs should score with "
            "where(TEST, VALUE, OTHERWISE)"
        )
    return scores + 0.0  # no negative zero


def list_of(pairs: Pairs, vocabulary: Vocabulary, ranking: Ranking) -> Int32s:
    """The list that each pair belongs to. Lists are numbered in the order they are written."""
    if ranking.as_pairs:
        return np.zeros(len(pairs), np.int32)
    return vocabulary.alphabetical[pairs.word]


def best(
    pairs: Pairs, scores: Floats, vocabulary: Vocabulary, ranking: Ranking
) -> tuple[Int64s, Int64s]:
    """The positions of each list's top pairs, in order, and their ranks."""
    lists = list_of(pairs, vocabulary, ranking)
    lists -= lists.min(initial=len(vocabulary))
    spelling = vocabulary.alphabetical[pairs.related].astype(np.int64)
    if ranking.as_pairs:
        spelling |= vocabulary.alphabetical[pairs.word].astype(np.int64) << 32
    keys = (-order_keys(scores), -pairs.count, spelling)
    order, offsets = sorted_in_groups(lists, int(lists.max(initial=0)) + 1, keys, ranking.top)
    return order, ranks_in(offsets)


def ranks_in(offsets: Int64s) -> Int64s:
    """1, 2, 3, ... within each run."""
    return np.arange(1, offsets[-1] + 1) - np.repeat(offsets[:-1], np.diff(offsets))


def top_pairs(pairs: Pairs, vocabulary: Vocabulary, ranking: Ranking) -> tuple[Pairs, Int64s]:
    """Each list's top pairs, in order, and their ranks."""
    order, ranks = best(pairs, score(pairs, vocabulary, ranking.by), vocabulary, ranking)
    return pairs[order], ranks


def list_sizes(parts: Iterable[Pairs], vocabulary: Vocabulary, ranking: Ranking) -> Int64s:
    sizes = np.zeros(1 if ranking.as_pairs else len(vocabulary), np.int64)
    for pairs in parts:
        np.add.at(sizes, list_of(pairs, vocabulary, ranking), 1)
    return sizes


def split_lists(
    pairs: Pairs, bounds: Int64s, vocabulary: Vocabulary, ranking: Ranking
) -> list[Pairs]:
    """The pairs of each range of lists."""
    if len(bounds) <= 2:
        return [pairs]
    parts = np.searchsorted(bounds, list_of(pairs, vocabulary, ranking), side="right") - 1
    return _split(pairs, parts, len(bounds) - 1)


def split_bands(
    pairs: Pairs, cuts: Int64s, vocabulary: Vocabulary, ranking: Ranking
) -> list[Pairs]:
    """The pairs between each two of some ascending order keys, the highest first."""
    keys = order_keys(score(pairs, vocabulary, ranking.by))
    return _split(pairs, len(cuts) - np.searchsorted(cuts, keys), len(cuts) + 1)


def _split(pairs: Pairs, parts: Int64s, count: int) -> list[Pairs]:
    order, offsets = by_group(parts.astype(np.int32), count)
    return [pairs[order[start:end]] for start, end in ranges(offsets)]


def result_rows(pairs: Pairs, ranks: Int64s, vocabulary: Vocabulary, ranking: Ranking) -> pa.Table:
    numbers = [
        ranks,
        pairs.count,
        vocabulary.counts[pairs.word],
        vocabulary.counts[pairs.related],
        *(score(pairs, vocabulary, measure) for measure in ranking.scores.values()),
    ]
    words = [
        vocabulary.words.take(to_arrow(ids)).cast(pa.string())
        for ids in (pairs.word, pairs.related)
    ]
    return pa.Table.from_arrays([*words, *map(to_arrow, numbers)], schema=ranking.schema)
