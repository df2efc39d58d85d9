"""Raw text to words. Text is first cut at spaces or lines, and each distinct part is cut once."""

import threading
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordassoc.core.cleaning import clean_word
from wordassoc.core.documents import Documents
from wordassoc.errors import missing_extra
from wordassoc.kernels.arrays import offsets_of, strings, to_numpy
from wordassoc.kernels.interning import Coded, Spans
from wordassoc.parsers.fields import Quoting, split_records

_CONTENT = {"名詞", "動詞", "形容詞", "形状詞"}
_FUNCTIONAL = {"数詞", "助動詞語幹"}
# Words that mostly serve as grammar. The dictionary's own tag for them also covers 見る and 良い.
_LIGHT = {"為る", "居る", "有る", "成る", "無い", "出来る", "下さる", "致す", "御座る", "仕舞う"}
_SUDACHI_MAX_CHARACTERS = 1_400  # it takes 49,149 bytes, and normalising can make one 33 bytes
_local = threading.local()


def lines_to_words(text: bytes, method: str) -> Documents:
    records = split_records(text, " " if method == "words" else "\n", Quoting.NONE)
    return cut_into_words(Documents(Coded.of(records.fields), records.offsets), method)


def cut_into_words(parts: Documents, method: str) -> Documents:
    words, lengths = (_plain_words if method == "words" else _japanese_words)(parts.tokens.values)
    return parts.with_each_word_as(Documents(Coded.of(Spans.of(words)), offsets_of(lengths)))


def _plain_words(parts: pa.Array) -> tuple[pa.Array, Any]:
    spaced = pc.replace_substring_regex(parts, r"[^\pL\pN\pM_]+", " ")
    lists = pc.split_pattern(spaced, " ")
    return lists.flatten(), to_numpy(pc.list_value_length(lists)).astype(np.int64)


def _japanese_words(texts: pa.Array) -> tuple[pa.Array, Any]:
    dictionary, is_content = japanese_dictionary()
    if not hasattr(_local, "tokenizer"):
        _local.tokenizer = dictionary.tokenizer(mode="C")
    words: list[str] = []
    ends = [0]
    for text in texts.to_pylist():
        for part in _short_parts(text):
            words += [
                morpheme.dictionary_form()
                for morpheme in _local.tokenizer.tokenize(part)
                if is_content(morpheme) and morpheme.normalized_form() not in _LIGHT
            ]
        ends.append(len(words))
    return strings([w if clean_word(w) else "" for w in words]), np.diff(ends)


@cache
def japanese_dictionary() -> tuple[Any, Any]:
    try:
        import sudachipy

        dictionary = sudachipy.Dictionary()
    except ImportError:
        raise missing_extra("--tokenize ja", "ja") from None
    return dictionary, dictionary.pos_matcher(
        lambda p: p[0] in _CONTENT and p[1] not in _FUNCTIONAL
    )


def _short_parts(text: str) -> list[str]:
    parts = []
    while len(text) > _SUDACHI_MAX_CHARACTERS:
        head = text[:_SUDACHI_MAX_CHARACTERS]
        end = head.rfind("。") + 1 or max(head.rfind("、"), head.rfind(" ")) + 1 or len(head)
        parts.append(text[:end])
        text = text[end:]
    return [*parts, text]
