"""Pair counts. Each pair is counted once, in the row of its rarer word: one triangle of the matrix.

A row's columns are then frequent words, whose counters stay in the processor's cache.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wordassoc.core.documents import Documents
from wordassoc.kernels.arrays import Indices, Int32s, Int64s, Mask, offsets_of
from wordassoc.kernels.jit import Kernel, Out, prefetch
from wordassoc.kernels.sorting import by_group, sort_runs

BLOCK_PAIRS = 1 << 17
_LENGTH_BITS = 24  # a run is one integer: where it starts, then its length
MAX_DOCUMENT_WORDS = (1 << _LENGTH_BITS) - 1
_FIRST, _ID = -(2**31), 2**31 - 1
_PICKED = 4096
_NO_WEIGHTS, _NO_PEOPLE = np.empty(0, np.int64), np.empty(0, np.int32)


@dataclass(frozen=True)
class Pairs:
    word: Int32s
    related: Int32s
    count: Int64s
    users: Int64s | None = None  # how many people have a document with both, if they were counted

    @staticmethod
    def concat(parts: Sequence["Pairs"]) -> "Pairs":
        filled = [part for part in parts if len(part)]
        if not filled:
            ids, counts = np.empty(0, np.int32), np.empty(0, np.int64)
            return Pairs(ids, ids, counts, counts)
        if len(filled) == 1:
            return filled[0]
        columns = zip(*(vars(part).values() for part in filled), strict=True)
        joined: list[Any] = [None if c[0] is None else np.concatenate(c) for c in columns]
        return Pairs(*joined)

    def __len__(self) -> int:
        return len(self.count)

    def __getitem__(self, chosen: Indices | slice) -> "Pairs":
        columns: list[Any] = [None if c is None else c[chosen] for c in vars(self).values()]
        return Pairs(*columns)

    def where(self, wanted: Mask) -> "Pairs":
        return self[np.flatnonzero(wanted)]

    def of_at_least(self, people: int) -> "Pairs":
        assert self.users is not None
        return self.where(self.users >= people)

    def mirrored(self) -> "Pairs":
        return replace(self, word=self.related, related=self.word)

    def alphabetised(self, alphabetical: Int32s) -> "Pairs":
        """Each pair with its words in code point order."""
        word = np.where(
            alphabetical[self.word] < alphabetical[self.related], self.word, self.related
        )
        return replace(self, word=word, related=self.word + self.related - word)

    def keys(self) -> Int64s:
        """One number for each pair, whichever word comes first."""
        rarer = np.maximum(self.word, self.related).astype(np.int64)
        return rarer << 32 | np.minimum(self.word, self.related)


class PairLookup:
    def __init__(self, pairs: Pairs) -> None:
        keys = pairs.keys()
        order = np.argsort(keys)
        self._keys = np.append(keys[order], np.iinfo(np.int64).max)
        self._counts = np.append(pairs.count[order], 0)

    def counts_of(self, pairs: Pairs) -> Int64s:
        """The count that is held for each pair, or 0."""
        keys = pairs.keys()
        places = np.searchsorted(self._keys, keys)
        return np.where(self._keys[places] == keys, self._counts[places], 0)


@dataclass(frozen=True)
class Block:
    """Consecutive rows of the triangle, as a compressed sparse matrix."""

    first_row: int
    lengths: Indices
    columns: Indices
    counts: Indices
    users: Indices | None = None

    def __len__(self) -> int:
        return len(self.counts)

    def pairs(self) -> Pairs:
        rows = np.arange(self.first_row, self.first_row + len(self.lengths), dtype=np.int32)
        return Pairs(
            np.repeat(rows, self.lengths),
            self.columns.astype(np.int32, copy=False),
            self.counts.astype(np.int64, copy=False),
            None if self.users is None else self.users.astype(np.int64, copy=False),
        )

    def packed(self) -> "Block":
        """In the narrowest integers that hold it, to travel."""
        arrays = [a for a in (self.lengths, self.columns, self.counts, self.users) if a is not None]
        return Block(self.first_row, *(a.astype(np.min_scalar_type(a.max())) for a in arrays))


@dataclass(frozen=True)
class Tokens:
    """The words of consecutive documents, each sorted so that its rarest word is last."""

    ids: Int32s  # in the vocabulary's numbering, with the sign bit set on each document's first
    weights: Int64s  # empty when every document counts once
    # Empty unless people are counted. A number from 1 is a person, whose documents are
    # consecutive; 0 is no one; and -n stands for n people who appear nowhere else.
    people: Int32s


@dataclass(frozen=True)
class Corpus:
    tokens: Tokens
    places: Int64s  # for each word, how often another precedes it

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in vars(self.tokens).values()) + self.places.nbytes

    @staticmethod
    def of(parts: Iterable[Tokens], size: int, words: int) -> "Corpus":
        """Parts are copied in as they come, and so never held twice."""
        ids, weights, people = np.empty(size, np.int32), _NO_WEIGHTS, _NO_PEOPLE
        places, end, last_person = np.zeros(words, np.int64), 0, 0
        for part in parts:
            start, end = end, end + len(part.ids)
            ids[start:end] = part.ids
            _count_places.sized(len(part.ids))(part.ids, places)
            if len(part.weights):
                weights = weights if len(weights) else np.ones(size, np.int64)
                weights[start:end] = part.weights
            if len(part.people):
                people = people if len(people) else np.zeros(size, np.int32)
                people[start:end] = part.people + np.int32(last_person) * (part.people > 0)
                last_person += int(part.people.max(initial=0))
        return Corpus(Tokens(ids[:end], weights[:end], people[:end]), places)


def encode(documents: Documents, new_ids: Int32s) -> Tokens:
    """A batch's share of a corpus, given the vocabulary's ids for its words."""
    ids, offsets = documents.renumbered(new_ids, keep_repeats=True)
    ids, weights, people = sort_runs(ids, offsets), documents.weights, documents.people
    _mark_firsts.sized(len(offsets))(offsets, ids)
    return Tokens(
        ids,
        _NO_WEIGHTS if weights is None else np.repeat(weights, np.diff(offsets)),
        _NO_PEOPLE if people is None else np.repeat(people, np.diff(offsets)),
    )


def count_pairs(corpus: Corpus, bounds: Sequence[int], min_count: int = 0) -> Iterator[Block]:
    """Rows `bounds[0]` to `bounds[-1]` of the triangle, in blocks that cross no bound."""
    low, high = bounds[0], bounds[-1]
    offsets = offsets_of(corpus.places[low:high])
    runs = np.empty(offsets[-1], np.int64)
    if len(runs):
        picked = np.empty(_PICKED + 1, np.int64)
        ids = corpus.tokens.ids
        _index_runs.sized(2 * len(ids))(ids, low, offsets[:-1].copy(), picked, runs)
        yield from _sum_runs(runs, offsets, corpus.tokens, bounds, min_count)


def add_blocks(blocks: Sequence[Block], min_count: int = 0) -> Iterator[Block]:
    """The sum of blocks that cover rows of one range."""
    low = min(block.first_row for block in blocks)
    high = max(block.first_row + len(block.lengths) for block in blocks)
    rows = np.concatenate([np.arange(len(b.lengths)) + (b.first_row - low) for b in blocks])
    lengths = np.concatenate([block.lengths for block in blocks], dtype=np.int64, casting="unsafe")
    order, offsets = by_group(rows.astype(np.int32), high - low)
    runs = (offsets_of(lengths)[:-1] << _LENGTH_BITS | lengths)[order]
    columns = np.concatenate([b.columns for b in blocks], dtype=np.int32, casting="unsafe")
    counts = np.concatenate([b.counts for b in blocks], dtype=np.int64, casting="unsafe")
    users = [_NO_PEOPLE, *(b.users for b in blocks if b.users is not None)]
    people = -np.concatenate(users, dtype=np.int32, casting="unsafe")  # no two blocks share one
    return _sum_runs(runs, offsets, Tokens(columns, counts, people), (low, high), min_count)


def _sum_runs(
    runs: Int64s, offsets: Int64s, tokens: Tokens, bounds: Sequence[int], min_count: int
) -> Iterator[Block]:
    low, high = bounds[0], bounds[-1]
    steps = int((runs[:100_000] & MAX_DOCUMENT_WORDS).sum()) + len(runs) + high - low
    accumulate = _accumulate.sized(2 * steps)
    sums, touched = np.zeros(high, np.int64), np.empty(high + 1, np.int32)
    columns, counts = np.empty(BLOCK_PAIRS + high, np.int32), np.empty(BLOCK_PAIRS + high, np.int64)
    has_people = bool(len(tokens.people))
    seen, users = (
        np.zeros(high * has_people, np.int64),
        np.empty(len(counts) * has_people, np.int64),
    )
    lengths = np.empty(high - low, np.int32)
    row = low
    for bound in bounds[1:]:
        while row < bound:
            rows, size = accumulate(
                runs, offsets[row - low : bound - low + 1], tokens.ids, tokens.weights,
                tokens.people, row, min_count, BLOCK_PAIRS, sums, seen, touched,
                lengths, columns, counts, users,
            )  # fmt: skip
            if size:
                found = [column[:size].copy() for column in (columns, counts, users) if len(column)]
                yield Block(row, lengths[:rows].copy(), *found)
            row += rows


@Kernel
def _mark_firsts(offsets: Int64s, ids: Out[Int32s]) -> None:
    for document in range(len(offsets) - 1):
        if offsets[document] < len(ids):
            ids[offsets[document]] |= _FIRST


@Kernel
def _count_places(ids: Int32s, places: Out[Int64s]) -> None:
    for at in range(len(ids)):
        prefetch(places, ids[min(at + 32, len(ids) - 1)] & _ID)
        places[ids[at] & _ID] += int(ids[at] >= 0)


@Kernel
def _index_runs(
    ids: Int32s, low: int, cursors: Out[Int64s], picked: Out[Int64s], runs: Out[Int64s]
) -> None:
    """For each word from `low` on, list the runs of words that precede it in its documents."""

    def row_of(run: int) -> int:
        return int(ids[(run >> _LENGTH_BITS) + (run & MAX_DOCUMENT_WORDS)] - low)

    start = 0
    for block in range(0, len(ids), _PICKED):
        found = 0
        for at in range(block, min(block + _PICKED, len(ids))):  # with no branch to mispredict
            word = np.int64(ids[np.uint64(at)])
            start = at if word < 0 else start
            picked[np.uint64(found)] = start << _LENGTH_BITS | at - start
            found += int((word >= low) & (word < low + len(cursors)))
        for i in range(found):
            prefetch(cursors, row_of(picked[min(i + 24, found - 1)]))
            prefetch(runs, cursors[row_of(picked[min(i + 12, found - 1)])])
            runs[cursors[row_of(picked[i])]] = picked[i]
            cursors[row_of(picked[i])] += 1


@Kernel
def _accumulate(
    runs: Int64s,
    offsets: Int64s,
    ids: Int32s,
    weights: Int64s,
    people: Int32s,
    first_row: int,
    min_count: int,
    enough: int,
    sums: Out[Int64s],
    seen: Out[Int64s],
    touched: Out[Int32s],
    lengths: Out[Int32s],
    columns: Out[Int32s],
    counts: Out[Int64s],
    users: Out[Int64s],
) -> tuple[int, int]:
    """Add up each row's runs until `enough` pairs are out. Unsigned indices spare a sign test.

    For each column, `seen` holds the last person who had it, above the number of people so far.
    """
    size = 0
    for index in range(len(offsets) - 1):
        row, first, last = first_row + index, offsets[index], offsets[index + 1]
        work = 0
        for run in range(first, last):
            work += runs[run] & MAX_DOCUMENT_WORDS
        dense = work > row  # then sweeping the whole row is cheaper than noting what was touched
        found = 0
        for run in range(first, last):
            soon = runs[min(run + 12, len(runs) - 1)]
            prefetch(ids, soon >> _LENGTH_BITS)
            prefetch(ids, (soon >> _LENGTH_BITS) + (soon & MAX_DOCUMENT_WORDS))
            if len(weights):
                prefetch(weights, soon >> _LENGTH_BITS)
            start = np.uint64(runs[run] >> _LENGTH_BITS)
            end = start + np.uint64(runs[run] & MAX_DOCUMENT_WORDS)
            if not len(people):
                for at in range(start, end):
                    column = np.uint32(ids[at] & _ID)
                    if not dense:
                        touched[np.uint32(found)] = column
                        found += int(sums[column] == 0)
                    sums[column] += weights[at] if len(weights) else 1
                continue
            prefetch(people, soon >> _LENGTH_BITS)
            for at in range(start, end):
                column, person = np.uint32(ids[at] & _ID), int(people[at])
                touched[np.uint32(found)] = column
                found += int(seen[column] == 0)
                sums[column] += weights[at] if len(weights) else 1
                more = int(seen[column] >> 32 != person + 1) if person > 0 else -person
                seen[column] = np.int64(max(person, 0) + 1) << 32 | min(
                    (seen[column] & _ID) + more, _ID
                )
        sums[row] = 0  # a repeated word does not pair with itself
        row_start = size
        for i in range(row if dense else found):
            column = np.uint32(i if dense else touched[i])
            columns[np.uint64(size)], counts[np.uint64(size)] = column, sums[column]
            occurs = sums[column] != 0
            if len(people):  # a duplicate adds its person, though it has no weight
                users[np.uint64(size)], occurs = seen[column] & _ID, seen[column] != 0
                seen[column] = 0
            size += int(occurs & (sums[column] >= min_count))
            sums[column] = 0
        lengths[index] = size - row_start
        if size >= enough:
            return index + 1, size
    return len(offsets) - 1, size
