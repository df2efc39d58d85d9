"""Remembering whom to leave out, without keeping their ids."""

import hashlib

import numpy as np
import pyarrow as pa

from wordassoc.core.documents import Documents
from wordassoc.frozen import frozen
from wordassoc.kernels.arrays import Int64s, Mask, to_arrow
from wordassoc.kernels.interning import hashes

FORGOTTEN = "rows of forgotten people"
_HINT_DIGITS = 4  # of a quick hash, which spare most ids the slow one


@frozen
class Forgotten:
    salt: str
    tokens: frozenset[str]

    def tokens_of(self, ids: pa.Array) -> list[str]:
        return [
            f"{hint:0{_HINT_DIGITS}x}{hashlib.sha256((self.salt + each).encode()).hexdigest()[:32]}"
            for hint, each in zip(_hints(ids).tolist(), ids.to_pylist(), strict=True)
        ]

    def among(self, rows: Documents) -> Mask:
        """Which rows are theirs. A person is a user or, where there are none, a document's key."""
        people = rows.users or rows.keys
        if not people or not self.tokens:
            return np.zeros(len(rows), np.bool_)
        hints = [int(token[:_HINT_DIGITS], 16) for token in self.tokens]
        found = np.isin(_hints(people.values), hints)
        found[found] = [
            t in self.tokens for t in self.tokens_of(people.values.filter(to_arrow(found)))
        ]
        return found[people.ids]


def _hints(ids: pa.Array) -> Int64s:
    return hashes(ids) & 16**_HINT_DIGITS - 1
