"""Shortlisted pairs, in parts that are ranked and turned into rows as they are asked for."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from wordassoc.core.pairs import Pairs
from wordassoc.core.ranking import (
    Ranking,
    list_sizes,
    order_keys,
    result_rows,
    score,
    split_bands,
    split_lists,
    top_pairs,
)
from wordassoc.core.vocabulary import Vocabulary
from wordassoc.engines.base import write_part
from wordassoc.engines.local.resources import draining, parallel
from wordassoc.filesystems import Location
from wordassoc.kernels.arrays import even_cuts

_SMALLEST_PART = 50_000
_TABLE_ROWS = 1 << 18
_SAMPLES_PER_BAND = 100


@dataclass(frozen=True)
class LocalRows:
    parts: list[list[Pairs]]
    count: int
    vocabulary: Vocabulary
    ranking: Ranking
    threads: int

    @staticmethod
    def of(
        candidates: list[Pairs],
        vocabulary: Vocabulary,
        ranking: Ranking,
        threads: int,
        part_rows: int,
    ) -> "LocalRows":
        """Parts are ranges of words or, of one whole list, bands of scores."""
        sizes = list_sizes(candidates, vocabulary, ranking)
        limit = min(part_rows, max(int(sizes.sum()) // threads + 1, _SMALLEST_PART))
        if ranking.is_one_whole_list:
            step = max(limit // _SAMPLES_PER_BAND, 1)
            sample = Pairs.concat([pairs[::step] for pairs in candidates])
            keys = np.sort(order_keys(score(sample, vocabulary, ranking.by)))
            split = partial(split_bands, cuts=keys[limit // step :: limit // step])
        else:
            split = partial(split_lists, bounds=even_cuts(sizes, limit))
        divided = parallel(
            partial(split, vocabulary=vocabulary, ranking=ranking), draining(candidates), threads
        )
        parts = [list(part) for part in zip(*divided, strict=True) if any(map(len, part))]
        count = int(np.minimum(sizes, ranking.top or sizes).sum())
        return LocalRows(parts or [[]], count, vocabulary, ranking, threads)

    @property
    def schema(self) -> pa.Schema:
        return self.ranking.schema

    def tables(self) -> Iterator[pa.Table]:
        parts = parallel(
            lambda number: list(self._tables(number)), range(len(self.parts)), self.threads
        )
        return (table for part in parts for table in part)

    def write(self, folder: Location, form: str) -> None:
        def write(number: int) -> None:
            write_part(self._tables(number), self.schema, folder, number, form)

        list(parallel(write, range(len(self.parts)), self.threads))

    def _tables(self, number: int) -> Iterator[pa.Table]:
        pairs, ranks = top_pairs(Pairs.concat(self.parts[number]), self.vocabulary, self.ranking)
        if self.ranking.as_pairs:
            ranks += sum(len(each) for part in self.parts[:number] for each in part)
        for start in range(0, len(pairs), _TABLE_ROWS):
            rows = slice(start, start + _TABLE_ROWS)
            yield result_rows(pairs[rows], ranks[rows], self.vocabulary, self.ranking)
