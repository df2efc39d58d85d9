"""What a report shows, before it is cut to the size of a page."""

from collections.abc import Sequence

import pyarrow as pa

from wordassoc.explore.result import AnyResult
from wordassoc.frozen import frozen

Piece = tuple[str, str | None]  # some text, and the word that it was counted as


@frozen
class Part:
    """One group's share, or the whole input's."""

    lists: pa.Table
    documents: int = 0  # if it is known
    words: pa.Table | None = None  # word and count, also of those that have no listed pair
    keywords: pa.Table | None = None  # word, count and llr


@frozen
class Example:
    """An original sentence."""

    place: str
    group: str | None
    pieces: list[Piece]


@frozen
class Findings:
    result: AnyResult
    parts: dict[str | None, Part]  # by group; the whole input's is under None
    trends: AnyResult | None = None
    examples: int = 0  # how many sentences to show for each word and pair
    sentences: Sequence[Example] = ()
