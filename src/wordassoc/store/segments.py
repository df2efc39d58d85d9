"""What a store's files hold: plain Parquet tables, which the ordinary reader reads back."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from wordassoc.core.arrays import Int64s, to_arrow
from wordassoc.core.documents import Documents, Dropped
from wordassoc.core.interning import hashes, scrambled
from wordassoc.options import InputOptions
from wordassoc.readers.base import Piece, Reading
from wordassoc.readers.files import FilePiece
from wordassoc.readers.source import Source, in_parts
from wordassoc.storage import Folder
from wordassoc.store.catalog import Segment

Key = tuple[int, int]  # a batch's origin and period; 0 where it has none
SAMPLED_ROWS = 64
_WORDS = pa.list_(pa.field("element", pa.string()))
DOCUMENTS = pa.schema([("words", _WORDS), ("weight", pa.int64())])


@dataclass
class Contents:
    """What some batches hold for each key. Sums of hashes do not depend on order or engine."""

    counts: dict[Key, int] = field(default_factory=dict)
    digests: dict[Key, int] = field(default_factory=dict)
    samples: dict[int, list[int]] = field(default_factory=dict)  # these three are by origin
    spans: dict[int, list[int]] = field(default_factory=dict)
    found: dict[int, set[int]] = field(default_factory=dict)  # which of the sought hashes it has
    dropped: Dropped = field(default_factory=Dropped)

    @staticmethod
    def of(sought: Int64s, batch: Documents) -> "Contents":
        contents = Contents(dropped=batch.dropped)
        row_hashes, weights = _row_hashes(batch), batch.weights_or_ones() * (batch.lengths > 0)
        for key, rows in _rows_by_key(batch):
            part = Contents(
                {key: int(weights[rows].sum())}, {key: int(row_hashes[rows] @ weights[rows])}
            )
            if batch.origins is not None and batch.times is not None:
                ordered, times = np.sort(row_hashes[rows]), batch.times[rows]
                distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
                nearest = distinct[np.searchsorted(distinct, sought) % len(distinct)]
                part.samples[key[0]] = distinct[:SAMPLED_ROWS].tolist()
                part.spans[key[0]] = [int(times.min()), int(times.max())]
                part.found[key[0]] = set(sought[nearest == sought].tolist())
            contents.absorb(part)
        return contents

    @staticmethod
    def total(parts: Iterable["Contents"]) -> "Contents":
        contents = Contents()
        for part in parts:
            contents.absorb(part)
        return contents

    def absorb(self, other: "Contents") -> None:
        self.dropped += other.dropped
        for key, count in other.counts.items():
            if count:
                self.counts[key] = self.counts.get(key, 0) + count
                self.digests[key] = self.digests.get(key, 0) + other.digests[key]
        for origin, sample in other.samples.items():
            times = self.spans.get(origin, []) + other.spans[origin]
            self.samples[origin] = sorted({*self.samples.get(origin, []), *sample})[:SAMPLED_ROWS]
            self.spans[origin] = [min(times), max(times)]
            self.found.setdefault(origin, set()).update(other.found[origin])

    def digest(self, keys: Iterable[Key]) -> str:
        return hexadecimal(sum(self.digests[key] for key in keys))


def hexadecimal(number: int) -> str:
    return f"{number % 2**64:016x}"


def rows_schema(reading: Reading) -> pa.Schema:
    """Rows keep what grouping needs, so that late ones can join their documents."""
    wanted = {
        "key": reading.options.doc_column and pa.string(),
        "user": reading.options.user_column and pa.string(),
        "time": reading.options.session_gap and pa.timestamp("us", "UTC"),
        "period": pa.int64(),
    }
    return pa.schema([*DOCUMENTS, *((name, kind) for name, kind in wanted.items() if kind)])


def segment_tables(
    targets: Mapping[Key, tuple[str, int]], schema: pa.Schema, batches: Iterable[Documents]
) -> Iterator[tuple[str, pa.Table]]:
    """For each key that has a target, a name and a period, its rows as a table."""
    for batch in batches:
        for key, rows in _rows_by_key(batch):
            if key in targets:
                name, period = targets[key]
                part = batch.take(rows[batch.lengths[rows] > 0])
                columns = [_column(part, each, period) for each in schema]
                yield name, pa.Table.from_arrays(columns, schema=schema)


def stored_source(
    store: Folder, segments: Sequence[Segment], regroup: Reading | None = None
) -> Source:
    """Documents or, given how they were read at first, rows that are to be grouped."""
    options: dict[str, Any] = {"max_words": 10**7}
    if regroup:
        was = regroup.options
        options = {
            "doc_column": was.doc_column and "key",
            "user_column": was.user_column and "user",
            "time_column": was.session_gap and "time",
            **{
                name: getattr(was, name)
                for name in ("session_gap", "dedupe", "max_words", "skip_long")
            },
        }
    reading = Reading(
        InputOptions(words_column="words", weight_column="weight", **options),
        is_stored=True,
        period_column="period" if regroup else None,
    )
    root = store.storage.canonical(store.path)
    pieces: list[Piece] = [
        FilePiece(store.storage, f"{root}/{path}", f"{store}/{path}", size)
        for segment in segments
        for path, size in segment.files.items()
    ]
    return in_parts(Source(pieces, reading, [store.path], [store]))


def _column(part: Documents, column: pa.Field, period: int) -> pa.Array:
    if column.name == "words":
        return part.word_lists().cast(column.type)
    if coded := {"key": part.keys, "user": part.users}.get(column.name):
        return coded.values.take(to_arrow(coded.ids)).cast(column.type)
    numbers = {"weight": part.weights_or_ones(), "time": part.times}.get(column.name)
    return to_arrow(np.full(len(part), period) if numbers is None else numbers).cast(column.type)


def _rows_by_key(batch: Documents) -> Iterator[tuple[Key, Int64s]]:
    origins, periods = (
        np.zeros(len(batch), np.int64) if c is None else c for c in (batch.origins, batch.periods)
    )
    keys = (origins << 32) + periods
    order = np.argsort(keys, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(order) else []:
        yield (int(origins[rows[0]]), int(periods[rows[0]])), rows


def _row_hashes(batch: Documents) -> Int64s:
    mixed = batch.content_hashes()
    for coded in filter(None, (batch.keys, batch.users)):
        mixed = scrambled(mixed + hashes(coded.values)[coded.ids])
    return mixed if batch.times is None else scrambled(mixed + batch.times)
