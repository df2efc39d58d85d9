"""What a processor does in an instruction or two, for kernels to call.

Here each is plain Python, and `intrinsics` gives the instructions. `count` must be a constant.
A place may be up to an array's end, and nothing past that end is read or written.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_ALL_BITS = 2**64 - 1


def prefetch(array: NDArray[Any], index: Any) -> None:
    """Start loading an item that will soon be wanted. Any index is safe."""


def copy_items(target: NDArray[Any], to: Any, source: NDArray[Any], at: Any, count: int) -> None:
    some = source[at:][: min(count, len(target[to:]))]
    target[to:][: len(some)] = some


def marks(items: NDArray[Any], at: Any, count: int, low: Any, high: Any) -> np.int64:
    """Bit i is set if `low <= items[at + i] <= high`. They must be in order, and fit the type."""
    some = items[at:][:count]
    bits = np.packbits((low <= some) & (some <= high), bitorder="little")
    return np.int64(int.from_bytes(bits.tobytes().ljust(8, b"\0"), "little", signed=True))


def bit_count(bits: Any) -> int:
    return (int(bits) & _ALL_BITS).bit_count()


def lowest_bit(bits: Any) -> int:
    """The place of the lowest bit that is set, or 64."""
    return bit_count(~int(bits) & int(bits) - 1)


def bit_length(bits: Any) -> int:
    return (int(bits) & _ALL_BITS).bit_length()
