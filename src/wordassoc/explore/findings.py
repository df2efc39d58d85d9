"""What a report shows, before it is cut to the size of a page."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import pyarrow as pa

from wordassoc.explore.result import AnyResult


@dataclass(frozen=True)
class Part:
    """One group's share, or the whole input's."""

    lists: pa.Table
    documents: int = 0  # if it is known
    words: pa.Table | None = None  # word and count, also of those that have no listed pair
    keywords: pa.Table | None = None  # word, count and llr


@dataclass(frozen=True)
class Example:
    """An original sentence."""

    place: str
    group: str | None
    pieces: list[tuple[str, str | None]]  # its text, cut where a word was counted, with that word


@dataclass(frozen=True)
class Findings:
    result: AnyResult
    parts: dict[str | None, Part]  # by group; the whole input's is under None
    trends: AnyResult | None = None
    examples: int = 0  # for each word and pair
    sentences: Callable[[], Iterable[Example]] = field(default=tuple)
