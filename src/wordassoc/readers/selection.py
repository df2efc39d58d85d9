"""Which of a frame's rows are still in, and why the others are not."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from wordassoc.core.documents import Dropped
from wordassoc.kernels.arrays import Mask
from wordassoc.readers.cells import as_text
from wordassoc.readers.frames import Column, Frame

_SHOWN_CHARACTERS = 80


class Selection:
    def __init__(self, frame: Frame) -> None:
        self.frame, self.kept, self.dropped = frame, np.ones(frame.size, np.bool_), Dropped()

    def drop(self, rows: Mask, reason: str) -> None:
        gone, copies = rows & self.kept, self.frame.copies
        count = np.count_nonzero(gone) if copies is None else copies[gone].sum()
        self.dropped += Dropped.of(reason, count)
        self.kept &= ~rows

    def reject(self, rows: Mask, kind: str, cause: Callable[[Any], str]) -> None:
        """As bad lines."""
        self.dropped += self.frame.rejecting(rows & self.kept, kind, cause)
        self.kept &= ~rows

    def reject_cells(self, rows: Mask, column: Column, fault: str) -> None:
        if (rows & self.kept).any():
            cells = as_text(column)
            self.reject(
                rows, fault, lambda row: f"{cells[row].as_py()[:_SHOWN_CHARACTERS]!r} {fault}"
            )

    def remaining(self) -> Frame:
        return replace(self.frame.without(~self.kept), dropped=self.frame.dropped + self.dropped)
