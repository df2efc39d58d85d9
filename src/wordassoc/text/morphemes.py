"""Japanese text as Sudachi cuts it. Sudachi lets other threads run while it works."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any

import numpy as np

from wordassoc.errors import missing_extra
from wordassoc.kernels.arrays import Int32s, Int64s

Tag = tuple[str, ...]  # four levels of a part of speech, a conjugation and its form

MAX_CHARACTERS = 1_400  # Sudachi takes 49,149 bytes, and normalising can make one 33 bytes
_local = threading.local()


@dataclass(frozen=True)
class Morphemes:
    distinct: list[tuple[str, Tag]]  # each with its normalised spelling
    ids: Int32s
    offsets: Int64s
    written: list[str]  # if asked for


@cache
def dictionary() -> Any:
    try:
        import sudachipy

        return sudachipy.Dictionary()
    except ImportError:
        raise missing_extra("--tokenize ja", "ja") from None


def morphemes_of(texts: list[str], *, as_written: bool) -> Morphemes:
    if not hasattr(_local, "tokenizer"):
        _local.tokenizer = dictionary().tokenizer(mode="C", fields={"pos", "normalized_form"})
    from sudachipy import Morpheme

    tokenize, form, tag = (
        _local.tokenizer.tokenize,
        Morpheme.normalized_form,
        Morpheme.part_of_speech_id,
    )
    numbers = defaultdict[tuple[str, int], int](count().__next__)
    ids, ends, written = list[int](), [0], list[str]()
    for text in texts:
        for part in _short_parts(text):
            found = list(tokenize(part))
            # Only one thread at a time gets through this, so no step of it is Python's.
            ids += map(numbers.__getitem__, zip(map(form, found), map(tag, found), strict=True))
            if as_written:
                written += map(Morpheme.surface, found)
        ends.append(len(ids))
    tag_of = cache(dictionary().pos_of)
    distinct = [(spelling, tag_of(number)) for spelling, number in numbers]
    return Morphemes(distinct, np.array(ids, np.int32), np.array(ends, np.int64), written)


def _short_parts(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > MAX_CHARACTERS:
        head = text[start : start + MAX_CHARACTERS]
        end = head.rfind("。") + 1 or max(head.rfind("、"), head.rfind(" ")) + 1 or len(head)
        yield head[:end]
        start += end
    yield text[start:]
