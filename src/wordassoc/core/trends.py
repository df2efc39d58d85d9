"""Which pairs' rates differ between two windows.

If a pair's rate is unchanged, each of its documents falls in the recent window with a probability
that the windows' sizes fix. That is an exact binomial test, valid at any count and size ratio.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.special import betainc

from wordassoc.core.pairs import PairLookup, Pairs
from wordassoc.core.tally import DOCUMENTS, Tally
from wordassoc.core.vocabulary import Vocabulary
from wordassoc.kernels.arrays import Floats, Int64s, strings, to_arrow


@dataclass(frozen=True)
class Changes:
    """The pairs that could be significant, counted over both windows, out of `tested`."""

    pairs: Pairs
    recent: Int64s
    tested: int

    @staticmethod
    def concat(parts: Sequence["Changes"]) -> "Changes":
        recent = np.concatenate([np.empty(0, np.int64), *(part.recent for part in parts)])
        return Changes(Pairs.concat([p.pairs for p in parts]), recent, sum(p.tested for p in parts))


def find_changes(
    both: Iterable[Pairs], recent: Iterable[Pairs], share: float, fdr: float
) -> Changes:
    """For one range of words. `share` is the recent window's share of all documents."""
    lookup, parts = PairLookup(Pairs.concat(list(recent))), []
    for pairs in both:
        counts = lookup.counts_of(pairs)
        low = np.flatnonzero(_two_sided(counts, pairs.count, share) <= fdr)
        parts.append(Changes(pairs[low], counts[low], len(pairs)))
    return Changes.concat(parts)


def trend_rows(
    changes: Changes, vocabulary: Vocabulary, recent_words: Tally, fdr: float, min_users: int
) -> pa.Table:
    """The changes that stand after Benjamini and Hochberg's correction, strongest first."""
    recent_size = recent_words.totals.documents
    share = recent_size / vocabulary.N
    ids = vocabulary.ids_of(recent_words.words)
    now = np.zeros(len(vocabulary))
    now[ids[ids >= 0]] = recent_words.counts[ids >= 0, DOCUMENTS]
    then = vocabulary.counts - now

    pairs, recent = changes.pairs.alphabetised(vocabulary.alphabetical), changes.recent
    p_values = _two_sided(recent, pairs.count, share)
    deviation = np.abs(recent - share * pairs.count) / np.sqrt(pairs.count)  # for p-values of 0
    spelling = vocabulary.alphabetical
    order = np.lexsort((spelling[pairs.related], spelling[pairs.word], -deviation, p_values))
    scaled = p_values[order] * changes.tested / np.arange(1, len(order) + 1)
    adjusted = np.minimum.accumulate(scaled[::-1])[::-1]
    listed = adjusted <= fdr
    if pairs.users is not None:
        listed &= pairs.users[order] >= min_users
    kept = order[listed]
    pairs, recent = pairs[kept], recent[kept]

    before, rising = pairs.count - recent, recent > share * pairs.count
    # The same test, with the share that the two words' own popularity predicts.
    expected_now = now[pairs.word] * now[pairs.related] / recent_size
    expected_then = then[pairs.word] * then[pairs.related] / (vocabulary.N - recent_size)
    predicted = expected_now / (expected_now + expected_then)
    beyond = np.where(
        rising, _at_least(recent, before, predicted), _at_least(before, recent, 1 - predicted)
    )
    comparable = (expected_now > 0) & (expected_then > 0)
    columns = {
        "word": vocabulary.words.take(to_arrow(pairs.word)).cast(pa.string()),
        "related": vocabulary.words.take(to_arrow(pairs.related)).cast(pa.string()),
        "direction": _named(["fading", "rising", "new"], rising.astype(np.int64) + (before == 0)),
        "count": to_arrow(recent),
        "count_before": to_arrow(before),
        "log2_ratio": to_arrow(_log2_ratio(recent, before, share)),
        "p_adjusted": to_arrow(adjusted[listed]),
        "cause": _named(["popularity", "association"], (beyond < fdr).astype(np.int64)),
        "association_change": to_arrow(
            _log2_ratio(recent, before, np.where(comparable, predicted, 0.5)) * comparable + 0.0
        ),
        "word_change": to_arrow(_log2_ratio(now[pairs.word], then[pairs.word], share)),
        "related_change": to_arrow(_log2_ratio(now[pairs.related], then[pairs.related], share)),
    }
    return pa.Table.from_arrays(list(columns.values()), names=list(columns))


def _two_sided(recent: Int64s, total: Int64s, share: float) -> Floats:
    rising = recent > share * total
    high = np.where(rising, recent, total - recent)
    return np.minimum(2 * _at_least(high, total - high, np.where(rising, share, 1 - share)), 1.0)


def _at_least(successes: Int64s, failures: Int64s, chance: Floats) -> Floats:
    return np.where(successes > 0, betainc(np.maximum(successes, 1), failures + 1, chance), 1.0)


def _log2_ratio(recent: Int64s | Floats, before: Int64s | Floats, share: float | Floats) -> Floats:
    """Of the two rates, with one document shared out between the windows to keep it finite."""
    return np.log2((recent / share + 1) / (before / (1 - share) + 1))


def _named(names: list[str], codes: Int64s) -> pa.Array:
    return strings(names).take(to_arrow(codes)).cast(pa.string())
