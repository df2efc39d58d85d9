"""The words that can appear in a result, numbered from the most frequent."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordassoc.core.documents import Dropped
from wordassoc.core.tally import DOCUMENTS, PARTNERS, STRATA, Tally, Totals
from wordassoc.kernels.arrays import Floats, Int32s, Int64s, strings, to_numpy
from wordassoc.kernels.interning import Interner, Spans, code_point_order


@dataclass(frozen=True)
class WordFilter:
    """Which words to hide. Their documents still count, so no other score changes."""

    min_count: int = 1
    stopwords: frozenset[str] = frozenset()
    min_idf: float | None = None
    by_events: bool = False  # count as chiword does: see docs/measures.md

    def without_rare(self, tally: Tally) -> Tally:
        """No pair outnumbers either of its words, so this loses none."""
        counts = tally.counts[:, PARTNERS if self.by_events else DOCUMENTS]
        kept = tally.take(np.flatnonzero(counts >= self.min_count))
        words = int(np.count_nonzero(tally.counts[:, DOCUMENTS]))
        kept = replace(kept, totals=replace(tally.totals, words=words))
        return _noting(kept, "words under --min-count", np.count_nonzero(counts) - len(kept))


@dataclass(frozen=True)
class Vocabulary:
    index: Interner
    counts: Int64s  # word_count
    partners: Floats
    strata: Floats  # documents by length, a row for each word; no columns unless asked for
    alphabetical: Int32s  # each word's place in code point order
    N: int
    totals: Totals

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def words(self) -> pa.Array:
        return self.index.view()

    def ids_of(self, words: pa.Array) -> Int32s:
        return self.index.find(Spans.of(words))

    def pairing_work(self) -> Floats:
        """About how often each word meets a more frequent one, which is what its row costs."""
        total = max(self.totals.partners, 1)
        share_before = (np.cumsum(self.partners) - self.partners / 2) / total
        return self.partners * share_before * self._held_share + 1

    @property
    def _held_share(self) -> float:
        """Under 1 when documents have weights, and so cost less than their counts suggest."""
        return min(self.totals.tokens / max(self.totals.weighted_tokens, 1), 1)

    @property
    def nbytes(self) -> int:
        return int(self.index.nbytes + self.strata.nbytes + 20 * len(self))


def build_vocabulary(tally: Tally, keep: WordFilter) -> Vocabulary:
    """From the sum of all tallies, once `keep.without_rare` has been applied."""
    if keep.stopwords:
        stopped = to_numpy(pc.is_in(tally.words, value_set=strings(sorted(keep.stopwords))))
        tally = _noting(tally.take(np.flatnonzero(~stopped)), "stop words", stopped.sum())
    if keep.min_idf is not None:
        common = np.log(tally.totals.documents / tally.counts[:, DOCUMENTS]) < keep.min_idf
        tally = _noting(tally.take(np.flatnonzero(~common)), "words under --min-idf", common.sum())

    tally = tally.take(np.argsort(-tally.counts[:, DOCUMENTS]))
    index = Interner(len(tally))
    index.add(Spans.of(tally.words))
    alphabetical = np.empty(len(tally.words), np.int32)
    alphabetical[code_point_order(tally.words)] = np.arange(len(tally.words))
    counts = tally.counts[:, PARTNERS if keep.by_events else DOCUMENTS].copy()
    return Vocabulary(
        index=index.frozen(),
        counts=counts,
        partners=tally.counts[:, PARTNERS].astype(np.float64),
        strata=tally.counts[:, STRATA:].astype(np.float64),
        alphabetical=alphabetical,
        N=tally.totals.partners // 2 if keep.by_events else tally.totals.documents,
        totals=tally.totals,
    )


def _noting(tally: Tally, reason: str, count: int | np.integer) -> Tally:
    return replace(tally, totals=tally.totals + Totals(dropped=Dropped.of(reason, count)))
