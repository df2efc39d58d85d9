"""One word's pairs, counted from only the documents that hold it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from wordassoc.core.documents import Documents
from wordassoc.core.pairs import Pairs
from wordassoc.core.ranking import Ranking, top_pairs
from wordassoc.core.shortlist import eligible
from wordassoc.core.tally import DOCUMENTS, add_tallies, tally_words
from wordassoc.core.vocabulary import Vocabulary
from wordassoc.kernels.arrays import run_sums, strings
from wordassoc.kernels.interning import Interner, Spans


def holding(batches: Iterable[Documents], word: str) -> Iterator[Documents]:
    wanted = Interner()
    wanted.add(Spans.of(strings([word])))
    for batch in batches:
        is_word = (wanted.find(Spans.of(batch.tokens.values)) == 0)[batch.tokens.ids]
        yield batch.take(np.flatnonzero(run_sums(is_word, batch.offsets))).compacted()


def pairs_of(batches: Iterable[Documents], word: str, vocabulary: Vocabulary) -> Pairs:
    """The word, which must be in the vocabulary, with each other that it ever meets."""
    holders = list(holding(batches, word))
    tally = add_tallies(map(tally_words, holders))
    related, own = vocabulary.ids_of(tally.words), vocabulary.ids_of(strings([word]))
    users = np.zeros(len(related), np.int64)
    rows = Interner()
    rows.add(Spans.of(tally.words))
    for batch in holders:
        if batch.people is not None:
            people = np.repeat(batch.people, batch.lengths).astype(np.int64)
            ids = rows.find(Spans.of(batch.tokens.values))[batch.tokens.ids]
            np.add.at(users, np.unique((people << 32 | ids)[people > 0]) & 0xFFFFFFFF, 1)
            np.add.at(users, ids, np.maximum(-people, 0))
    pairs = Pairs(np.repeat(own, len(related)), related, tally.counts[:, DOCUMENTS].copy(), users)
    return pairs.where((related >= 0) & (related != own))


def whole_list(
    pairs: Pairs, vocabulary: Vocabulary, ranking: Ranking, max_log_p: float | None = None
) -> Pairs:
    """Those of one word's pairs that pass the rules, in order, however far down."""
    frequent = pairs.where(pairs.count >= ranking.min_count)
    listed = eligible(frequent, vocabulary, ranking, max_log_p, Counter())
    return top_pairs(listed, vocabulary, replace(ranking, top=0, as_pairs=False))[0]
