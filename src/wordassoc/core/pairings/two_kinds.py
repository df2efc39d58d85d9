"""A word and a related item of another kind, such as a query and a product, in one document."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from wordassoc.core.documents import Documents
from wordassoc.core.pairings.base import Numbers, Pairing, ends_of_runs
from wordassoc.core.terms import are_related
from wordassoc.kernels.arrays import Bytes, Int32s, Int64s
from wordassoc.kernels.jit import Kernel, Out


@dataclass(frozen=True)
class TwoKinds(Pairing):
    """A document's related items come first, and each of its words meets them all."""

    has_kinds: ClassVar = True

    @property
    def is_symmetric(self) -> bool:
        return False

    def partners(self, documents: Documents) -> Int32s:
        tokens, others = documents.tokens, documents.owners()
        is_item = tokens.each(are_related(tokens.values, has_groups=self.has_groups))
        by_kind = np.zeros(2 * len(documents), np.int32)
        _count_others.sized(2 * len(tokens))(is_item.view(np.uint8), by_kind, others)
        return others[:, None]

    def totals(self, sums: Numbers) -> tuple[Numbers, Numbers]:
        return sums[:, 0], sums[:, 1] / 2  # each meeting was counted from both sides

    def arranged(self, documents: Documents, ids: Int32s, items: int) -> tuple[Int32s, Int64s]:
        tokens, offsets = documents.renumbered(ids)
        _put_items_first.sized(len(tokens) + len(offsets))(offsets, items, tokens)
        return tokens, offsets

    def runs(self, tokens: Int32s, starts: Int64s, at: Int64s, items: int) -> tuple[Int64s, Int64s]:
        return starts, ends_of_runs(tokens, starts, starts, items, len(tokens))


@Kernel
def _count_others(is_item: Bytes, by_kind: Out[Int32s], others: Out[Int32s]) -> None:
    """`others` starts as the tokens' owners."""
    for at in range(len(others)):
        by_kind[np.uint64(2 * np.int64(others[at]) + is_item[at])] += 1
    for at in range(len(others)):
        others[at] = by_kind[np.uint64(2 * np.int64(others[at]) + 1 - is_item[at])]


@Kernel
def _put_items_first(offsets: Int64s, items: int, tokens: Out[Int32s]) -> None:
    for document in range(len(offsets) - 1):
        first_word = offsets[document]
        for at in range(offsets[document], offsets[document + 1]):
            token = tokens[at]
            tokens[at] = tokens[first_word]
            tokens[first_word] = token
            first_word += int(token < items)
