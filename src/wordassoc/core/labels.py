"""--label-column: each word's most frequent label."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

from wordassoc.core.documents import Documents
from wordassoc.core.grouping import starts_of
from wordassoc.core.terms import numbered_with, with_groups_marked
from wordassoc.core.vocabulary import Vocabulary
from wordassoc.frozen import frozen
from wordassoc.kernels.arrays import Indices, Int32s, Int64s, strings, to_arrow
from wordassoc.kernels.coded import Coded, code_point_ranks


@frozen
class LabelCounts:
    """How many rows gave each term each label; and, if that is asked for, from which person."""

    terms: Int32s
    labels: Coded
    people: Coded
    counts: Int64s

    @staticmethod
    def of(rows: Documents, vocabulary: Vocabulary, *, by_person: bool) -> "LabelCounts":
        rows = with_groups_marked(rows.tidied())
        rows, labels, words = numbered_with(rows, rows.captions or _blanks(len(rows)))
        ids: Indices = rows.tokens.ids
        people = _blanks(len(labels))
        if by_person and (users := rows.users or (rows.keys and rows.keys.merged())):
            keys = ids.astype(np.int64) << 32 | np.repeat(users.ids, rows.lengths)
            keys, ids = np.unique(keys, return_inverse=True)
            labels, words = labels[keys >> 32], words[keys >> 32]
            people = Coded(users.values, keys.astype(np.int32))
        counts = np.zeros(len(labels), np.int64)
        np.add.at(counts, ids, np.repeat(rows.weights_or_ones(), rows.lengths))
        found = LabelCounts(vocabulary.ids_of(words.values)[words.ids], labels, people, counts)
        return found.take(np.flatnonzero((found.terms >= 0) & ~labels.blanks()))

    def take(self, rows: Int64s) -> "LabelCounts":
        labels, people = self.labels[rows].compacted(), self.people[rows].compacted()
        return LabelCounts(self.terms[rows], labels, people, self.counts[rows])

    def split(self, count: int) -> list["LabelCounts"]:
        return [self.take(np.flatnonzero(self.terms % count == part)) for part in range(count)]


def most_frequent(some: Iterable[LabelCounts], min_users: int) -> list[LabelCounts]:
    """One label for each term, of those that enough people gave it. Ties go by code point."""
    if not (parts := list(some)):
        return []
    terms, labels = (
        np.concatenate([p.terms for p in parts]),
        Coded.concat([p.labels for p in parts]),
    )
    keys = terms.astype(np.int64) << 32 | code_point_ranks(labels.values)[labels.ids]
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    counts = np.zeros(len(firsts), np.int64)
    np.add.at(counts, places, np.concatenate([part.counts for part in parts]))
    order = np.lexsort((-counts, terms[firsts]))
    if min_users > 1:
        people = Coded.concat([part.people for part in parts])
        givers = np.unique((places << 32 | people.ids)[~people.blanks()]) >> 32
        order = order[np.bincount(givers, minlength=len(firsts))[order] >= min_users]
    winners = order[starts_of(len(order), terms[firsts][order])]
    return [LabelCounts(terms[firsts], labels[firsts], _blanks(len(firsts)), counts).take(winners)]


def _blanks(size: int) -> Coded:
    return Coded(strings([""]), np.zeros(size, np.int32))


def label_column(winners: Sequence[LabelCounts], size: int) -> pa.Array:
    """For each of `size` terms its label, or an empty one."""
    labels = pa.concat_arrays([strings([""]), *(part.labels.text() for part in winners)])
    places = np.zeros(size, np.int64)
    places[np.concatenate([places[:0], *(part.terms for part in winners)])] = np.arange(
        1, len(labels)
    )
    return labels.take(to_arrow(places))
