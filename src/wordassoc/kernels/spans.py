"""Strings as places in a text, so that cutting the text copies nothing."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wordassoc.kernels.arrays import (
    Bytes,
    Indices,
    Int64s,
    Mask,
    bytes_of,
    offsets_of,
    strings_from,
)
from wordassoc.kernels.copying import PADDING, windows_of
from wordassoc.kernels.jit import Kernel, Out, Windows


@dataclass(frozen=True)
class Spans:
    """Strings that lie in one padded buffer."""

    data: Bytes
    starts: Int64s
    ends: Int64s

    @staticmethod
    def of(values: pa.Array) -> "Spans":
        return Spans.between(*bytes_of(values))

    @staticmethod
    def between(data: Bytes, offsets: Int64s) -> "Spans":
        return Spans(np.concatenate([data, np.zeros(PADDING, np.uint8)]), offsets[:-1], offsets[1:])

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: slice | Indices) -> "Spans":
        return Spans(self.data, self.starts[chosen], self.ends[chosen])

    def copy(self) -> "Spans":
        """Kernels need this of a slice with a step."""
        return Spans(self.data, self.starts.copy(), self.ends.copy())

    def text(self) -> pa.Array:
        return strings_from(*self._copied(gap=0))

    def lines(self) -> bytes:
        """Each string, and then a line end."""
        return self._copied(gap=1)[0].tobytes()

    def equal(self, text: str) -> Mask:
        wanted = text.encode()
        rows = np.flatnonzero(self.ends - self.starts == len(wanted))
        for at, byte in enumerate(wanted):
            rows = rows[self.data[self.starts[rows] + at] == byte]
        found = np.zeros(len(self), np.bool_)
        found[rows] = True
        return found

    def _copied(self, gap: int) -> tuple[Bytes, Int64s]:
        offsets = offsets_of(self.ends - self.starts + gap)
        copy = np.empty(offsets[-1] + PADDING, np.uint8)
        _copy.sized(self.steps())(windows_of(self.data), self.starts, offsets, windows_of(copy))
        if gap:
            copy[offsets[1:] - 1] = ord("\n")
        return copy[: offsets[-1]], offsets

    def steps(self) -> int:
        return 4 * len(self) + (abs(int(self.ends[-1] - self.starts[0])) // 8 if len(self) else 0)


@Kernel
def _copy(text: Windows, starts: Int64s, offsets: Int64s, copy: Out[Windows]) -> None:
    """Eight bytes at a time. What is copied past a string's end, the next one overwrites."""
    for i in range(len(starts)):
        for at in range(0, offsets[i + 1] - offsets[i], 8):
            copy[offsets[i] + at] = text[starts[i] + at]
