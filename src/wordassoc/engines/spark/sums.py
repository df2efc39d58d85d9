"""Adding up word counts and pair counts across executors."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Generic, TypeVar

import numpy as np

from wordassoc.core.counting import EncodedDocuments, PairCounter, add_blocks
from wordassoc.core.documents import Documents
from wordassoc.core.pairs import CsrBlock, Pairs
from wordassoc.core.term_counts import TermCounts, sum_term_counts
from wordassoc.core.vocabulary import Vocabulary
from wordassoc.engines.base import Pruning
from wordassoc.engines.batches import Shared
from wordassoc.engines.spark.cluster import check_vocabulary
from wordassoc.kernels.arrays import Int64s

Part = TypeVar("Part", TermCounts, CsrBlock)

_LOOSE_WORDS = 1 << 21
_LOOSE_PARTS = 1024


@dataclass(frozen=True)
class Sum(Generic[Part]):
    """A running total for `reduceByKey`.

    Its parts are added up each time that they have doubled in size, since adding each to the total
    as it came would take quadratic time.
    """

    parts: list[Part]
    add_up: Callable[[list[Part]], list[Part]]
    loose: int  # how many entries may pile up before the parts are added up
    size: int  # how many entries the parts have
    added: int = 0  # how many entries there were after they last were

    def __add__(self, other: "Sum[Part]") -> "Sum[Part]":
        parts, added = self.parts + other.parts, max(self.added, other.added)
        size = self.size + other.size
        if size > 2 * added + self.loose or len(parts) > _LOOSE_PARTS:
            parts = self.add_up(parts)
            size = added = sum(map(len, parts))
        return Sum(parts, self.add_up, self.loose, size, added)


@dataclass(frozen=True)
class WordSums:
    """What the tasks do before and after `reduceByKey` adds up the word counts."""

    count_terms: Callable[[Documents], TermCounts]
    without_rare: Pruning
    partitions: int

    def keyed_counts(self, batches: Iterable[Documents]) -> Iterator[tuple[int, Sum[TermCounts]]]:
        """Count a partition's words, and key the counts by a hash of the word."""
        # The empty batch gives the table its columns, even if there is no other.
        total = sum_term_counts(map(self.count_terms, chain(batches, [Documents.empty()])))
        for key, part in enumerate(total.split(self.partitions)):
            yield key, Sum([part], _added_term_counts, _LOOSE_WORDS, len(part))

    def frequent_words(self, total: Sum[TermCounts]) -> TermCounts:
        """Return one key's final counts, without the words under the minimum count."""
        part, _ = self.without_rare(sum_term_counts(total.parts))
        # Keys have about equally many words, so each can tell if the whole would be too large.
        text_bytes = part.terms.nbytes if len(part) > 100 else 0
        check_vocabulary(len(part) * self.partitions // 2, text_bytes * self.partitions // 2)
        return part

    def merge(self, parts: list[TermCounts]) -> TermCounts:
        """Return the counts of all keys as one table, on the driver."""
        check_vocabulary(sum(map(len, parts)), sum(part.terms.nbytes for part in parts))
        return sum_term_counts(parts)


@dataclass(frozen=True)
class PairSums:
    """What the tasks do before and after `reduceByKey` adds up the pair counts."""

    vocabulary: Shared[Vocabulary]
    min_count: int
    bounds: Int64s  # of the ranges of word ids that are the shuffle's keys
    partitions: int
    loose_pairs: int

    def sorted_pairs(self, batches: Iterable[Documents]) -> Iterator[tuple[int, Sum[CsrBlock]]]:
        """Count a partition's pairs, and yield them in blocks keyed by their range of rows."""
        vocabulary = self.vocabulary.value
        parts = [
            EncodedDocuments.of(b, vocabulary.ids_of(b.tokens.values), vocabulary) for b in batches
        ]
        counter = PairCounter.of(parts, sum(len(part.ids) for part in parts), vocabulary)
        for block in counter.blocks(self.bounds.tolist()):
            key = int(np.searchsorted(self.bounds, block.first_row, side="right"))
            yield key, Sum([block.packed()], _added_blocks, 4 * self.loose_pairs, len(block))

    def frequent_pairs(self, total: Sum[CsrBlock]) -> Iterator[Pairs]:
        """Yield one key's pairs that reach the minimum count, with their final counts."""
        blocks = add_blocks(total.parts, self.min_count)
        return map(self.vocabulary.value.pairing.oriented, map(CsrBlock.pairs, blocks))


def _added_term_counts(parts: list[TermCounts]) -> list[TermCounts]:
    return [sum_term_counts(parts)]


def _added_blocks(blocks: list[CsrBlock]) -> list[CsrBlock]:
    return [block.packed() for block in add_blocks(blocks)]
