"""A 64-bit fingerprint of all that a store keeps of a row: its time, words, ids and weight.

Catalogs hold sums of them, so the function must never change. It tells which rows of two inputs are
the same, and takes no part in counting words.
"""

import numpy as np

from wordassoc.core.documents import Documents
from wordassoc.kernels.arrays import Int64s, offsets_of
from wordassoc.kernels.interning import hashes, scrambled


def fingerprints(rows: Documents) -> Int64s:
    return with_times(timeless_fingerprints(rows), rows)


def timeless_fingerprints(rows: Documents) -> Int64s:
    places = np.arange(rows.offsets[-1]) - np.repeat(rows.offsets[:-1], rows.lengths)
    words = scrambled(hashes(rows.tokens.values)[rows.tokens.ids] + places)
    return _with_labels(np.diff(offsets_of(words)[rows.offsets]), rows)


def unordered_fingerprints(rows: Documents) -> Int64s:
    """Blind to the order and repeats of words, which format 1 did not keep."""
    return with_times(_with_labels(rows.tidied().content_hashes(), rows), rows)


def with_times(timeless: Int64s, rows: Documents) -> Int64s:
    assert rows.times is not None
    return scrambled(timeless + rows.times)


def _with_labels(mixed: Int64s, rows: Documents) -> Int64s:
    for coded in filter(None, (rows.keys, rows.users, rows.groups, rows.captions)):
        mixed = scrambled(mixed) + hashes(coded.values)[coded.ids]
    return scrambled(scrambled(mixed) + rows.weights_or_ones())
