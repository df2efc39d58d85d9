"""Word counts: everything that is known of a word before any pair is counted."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from wordassoc.core.documents import Documents, Dropped
from wordassoc.errors import WordassocError
from wordassoc.kernels.arrays import Int32s, Int64s, to_arrow
from wordassoc.kernels.interning import Interner, Spans, hashes
from wordassoc.kernels.jit import Kernel, Out, prefetch
from wordassoc.kernels.sorting import by_group

# A word's counts: its documents, the other words in them, then its documents by length if asked.
DOCUMENTS, PARTNERS, STRATA = 0, 1, 2
LENGTH_STRATA = 15  # 1 word, 2 to 3, 4 to 7, ... and a last one for all that are longer
_MAX_COUNT = 2**62


@dataclass(frozen=True)
class Totals:
    documents: int = 0
    partners: int = 0  # twice the number of co-occurrences
    words: int = 0  # distinct ones, known once every batch is added up
    tokens: int = 0  # as held in memory, without weights
    weighted_tokens: int = 0
    strata: Int64s = field(default_factory=lambda: np.zeros(LENGTH_STRATA, np.int64))
    dropped: Dropped = field(default_factory=Dropped)

    def __post_init__(self) -> None:
        check_countable(max(self.documents, self.partners))

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(**{name: value + getattr(other, name) for name, value in vars(self).items()})


@dataclass(frozen=True)
class Tally:
    words: pa.Array
    counts: Int64s  # a row for each word
    totals: Totals

    def __len__(self) -> int:
        return len(self.words)

    def take(self, rows: Int64s) -> "Tally":
        return Tally(self.words.take(to_arrow(rows)), self.counts.take(rows, axis=0), self.totals)

    def split(self, count: int) -> list["Tally"]:
        """Tallies such that a word always lands in the same one. The first carries the totals."""
        if count == 1:
            return [self]
        order, bounds = by_group((hashes(self.words) % count).astype(np.int32), count)
        parts = [self.take(order[bounds[i] : bounds[i + 1]]) for i in range(count)]
        return [parts[0], *(replace(part, totals=Totals()) for part in parts[1:])]


def tally_words(documents: Documents, *, stratified: bool = False) -> Tally:
    """A word that a document repeats meets each other word that many times, and never itself."""
    size, width = len(documents.tokens.values), STRATA + LENGTH_STRATA * stratified
    weights, lengths = documents.weights_or_ones(), documents.lengths
    if documents.weights is not None:
        check_countable((weights * np.square(lengths, dtype=np.float64)).sum())
    strata = np.clip(np.frexp(lengths)[1] - 1, 0, LENGTH_STRATA - 1) if stratified else None
    counts = np.zeros((size, width), np.int64)
    _tally.sized(3 * len(documents.tokens.ids) + len(documents))(
        documents.tokens.ids, documents.offsets, weights,
        np.empty(0, np.int32) if strata is None else strata,
        width, np.zeros(size, np.int32), counts.reshape(-1),
    )  # fmt: skip
    weights = weights * (lengths > 0)
    totals = Totals(
        documents=int(weights.sum()),
        partners=int(counts[:, PARTNERS].sum()),
        tokens=len(documents.tokens.ids),
        weighted_tokens=int(weights @ lengths),
        dropped=documents.dropped,
    )
    if strata is not None:
        np.add.at(totals.strata, strata, weights)
    return Tally(documents.tokens.values, counts, totals)


class RunningTally:
    def __init__(self) -> None:
        self._table, self._totals = Interner(), Totals()
        self._counts = np.zeros((0, STRATA), np.int64)

    def __len__(self) -> int:
        return self._table.size

    def add(self, tally: Tally) -> Int32s:
        """The rows of the total that its words were added to."""
        self._totals += tally.totals
        rows, width = self._table.add(Spans.of(tally.words)), tally.counts.shape[1]
        if len(self) > len(self._counts):
            held, self._counts = self._counts, np.zeros((2 * len(self), width), np.int64)
            self._counts[: len(held), : held.shape[1]] = held
        _add_rows.sized(tally.counts.size)(
            rows, tally.counts.reshape(-1), width, self._counts.reshape(-1)
        )
        return rows

    def total(self) -> Tally:
        return Tally(self._table.values(), self._counts[: len(self)], self._totals)


def add_tallies(tallies: Iterable[Tally]) -> Tally:
    running = RunningTally()
    for tally in tallies:
        running.add(tally)
    return running.total()


def check_countable(count: float) -> None:
    if count > _MAX_COUNT:
        raise WordassocError(
            f"the weights make more than {_MAX_COUNT:.1e} documents or pairs, too many to count "
            "exactly: check --weight-column, or scale it down"
        )


@Kernel
def _tally(
    ids: Int32s,
    offsets: Int64s,
    weights: Int64s,
    strata: Int32s,
    width: int,
    repeats: Out[Int32s],
    counts: Out[Int64s],
) -> None:
    for document in range(len(offsets) - 1):
        start, end, weight = offsets[document], offsets[document + 1], weights[document]
        for at in range(start, end):
            soon = ids[min(at + 24, len(ids) - 1)]
            prefetch(repeats, soon)
            prefetch(counts, width * np.int64(soon))
            repeats[ids[at]] += 1
        for at in range(start, end):
            times, row = np.int64(repeats[ids[at]]), width * np.int64(ids[at])
            repeats[ids[at]] = 0
            counts[row + DOCUMENTS] += weight * (times > 0)
            counts[row + PARTNERS] += weight * times * (end - start - times)
            if len(strata):
                counts[row + STRATA + strata[document]] += weight * (times > 0)


@Kernel
def _add_rows(ids: Int32s, rows: Int64s, width: int, counts: Out[Int64s]) -> None:
    for i in range(len(ids)):
        prefetch(counts, width * np.int64(ids[min(i + 16, len(ids) - 1)]))
        for column in range(width):
            counts[width * np.int64(ids[i]) + column] += rows[width * i + column]
