"""What a processor does in an instruction or two, for kernels to call.

Here each is plain Python, and `intrinsics` gives the instructions. `count` must be a constant, and
the arrays must hold that many items from where they are read or written.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_ALL_BITS = 2**64 - 1


def prefetch(array: NDArray[Any], index: Any) -> None:
    """Start loading an item that will soon be wanted. Any index is safe."""


def copy_items(target: NDArray[Any], to: Any, source: NDArray[Any], at: Any, count: int) -> None:
    target[to : int(to) + count] = source[at : int(at) + count]


def marks(items: NDArray[Any], at: Any, count: int, low: Any, high: Any) -> np.int64:
    """Bit i is set if `low <= items[at + i] <= high`. Both bounds must fit the items' type."""
    some = items[at : int(at) + count].tolist()
    assert len(some) == count
    low, high = int(low), int(high)
    return np.uint64(sum(1 << i for i, item in enumerate(some) if low <= item <= high)).view("i8")


def bit_count(bits: Any) -> int:
    return (int(bits) & _ALL_BITS).bit_count()


def lowest_bit(bits: Any) -> int:
    """The place of the lowest bit that is set, or 64."""
    return bit_count(~int(bits) & int(bits) - 1)


def bit_length(bits: Any) -> int:
    return (int(bits) & _ALL_BITS).bit_length()
