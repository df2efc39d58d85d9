"""Which pairs occur together more than chance allows, among all that were looked at.

Long documents hold more of every word, so chance is reckoned within strata of document length.
The count is then a sum of hypergeometric variables, whose tail a Poisson's bounds at any size.
"""

from collections.abc import Iterable

import numpy as np

from wordassoc.core.pairs import Pairs
from wordassoc.core.vocabulary import Vocabulary
from wordassoc.kernels.arrays import Floats, Int64s

# Lengths within a stratum still differ by up to two times, which adds about this much.
_SPREAD_ALLOWANCE = 1.04
_BINS_PER_UNIT = 100
BINS = 100 * _BINS_PER_UNIT


def log_p_values(pairs: Pairs, vocabulary: Vocabulary) -> Floats:
    from scipy.special import gammainc

    shares = vocabulary.strata[pairs.word] / np.maximum(vocabulary.totals.strata, 1)
    expected = np.einsum("ij,ij->i", shares, vocabulary.strata[pairs.related])
    tail: Floats = gammainc(pairs.count, _SPREAD_ALLOWANCE * expected)
    return np.log(np.maximum(tail, 1e-300))


def p_value_histogram(blocks: Iterable[Pairs], vocabulary: Vocabulary) -> Int64s:
    """Bin i counts p-values just under exp(-i / 100). Histograms add up across blocks."""
    histogram = np.zeros(BINS, np.int64)
    for pairs in blocks:
        bins = np.minimum(-log_p_values(pairs, vocabulary) * _BINS_PER_UNIT, BINS - 1)
        histogram += np.bincount(bins.astype(np.int64), minlength=BINS)
    return histogram


def log_p_cutoff(histogram: Int64s, vocabulary: Vocabulary, fdr: float) -> float:
    """Benjamini and Hochberg's cut-off, to within a bin and never above it.

    Every two words of the vocabulary are a test, also those that never meet.
    """
    tests = max(len(vocabulary) * (len(vocabulary) - 1) / 2, 1)
    edges = -np.arange(BINS) / _BINS_PER_UNIT
    discoveries = np.cumsum(histogram[::-1])[::-1]
    allowed = np.exp(edges) <= fdr * discoveries / tests
    return float(edges[allowed.argmax()]) if allowed.any() else -np.inf
