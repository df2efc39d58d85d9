"""Tokenizers that wrap a run's own, so that counting their words answers another question."""

from dataclasses import field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordassoc.core.documents import Documents
from wordassoc.core.phrases import ANY_WORD, JOINT, LINK_MARK, LONGEST
from wordassoc.frozen import frozen
from wordassoc.kernels.arrays import Mask, offsets_of, strings, to_numpy
from wordassoc.kernels.coded import Coded
from wordassoc.kernels.spans import Spans
from wordassoc.readers.lexicons import Synonyms
from wordassoc.text import Role, Tokens, grammar
from wordassoc.text.tokenizer import Wrapping, only

_NOMINAL = [grammar.NOUN, grammar.PROPER_NOUN, grammar.ADJECTIVAL_NOUN]
_LINKS = ["of", "and", "for", "on", "the"]  # the function words that names and terms hold


@frozen
class WithPartsOfSpeech(Wrapping):
    """Each word is followed by JOINT and its part of speech."""

    synonyms: Synonyms = field(default_factory=Synonyms)  # which would not know such a word

    def words(self, texts: pa.Array) -> Documents:
        tokens = self.own.tokens(texts)
        assert tokens.pos
        words = tokens.words
        if self.synonyms.kept_for:
            words = words.respelled(self.synonyms.respelled(words.values)[0])
        is_word = (tokens.roles == Role.CONTENT) & ~words.blanks()
        return only(is_word, _joined([words.text(), tokens.pos.text()]), tokens.offsets)


@frozen
class Runs(Wrapping):
    """Every run of adjacent words that could be a phrase or its part, as it was written."""

    def words(self, texts: pa.Array) -> Documents:
        tokens = self.own.tokens(texts)
        can_end, can_link = _ends_and_links(tokens)
        marked = pc.binary_join_element_wise(
            *strings([LINK_MARK]), tokens.written.values, *strings([""])
        )
        written = Coded(
            pa.concat_arrays([tokens.written.values, marked]),
            np.where(can_end, tokens.written.ids, tokens.written.ids + len(marked)),
        )
        starts = np.flatnonzero(can_end)
        limits = np.repeat(tokens.offsets[1:], np.diff(tokens.offsets))
        any_word = Coded(strings([ANY_WORD]), np.zeros(len(starts), np.int32))
        found = [Documents(any_word, offsets_of(can_end)[tokens.offsets])]
        for length in range(1, LONGEST + 1):
            starts = starts[starts + length <= limits[starts]]
            starts = starts[(can_end | can_link)[starts + length - 1]]
            whole = starts[can_end[starts + length - 1]]
            runs = _joined([written[whole + shift].text() for shift in range(length)])
            found.append(Documents(runs, np.searchsorted(whole, tokens.offsets)))
        return Documents.side_by_side(found)


def _ends_and_links(tokens: Tokens) -> tuple[Mask, Mask]:
    """The tokens that may stand anywhere in a phrase, and those that may stand only inside."""
    is_content = tokens.roles == Role.CONTENT
    if tokens.pos:  # a Japanese term is a compound of nouns
        return is_content & _among(tokens.pos, _NOMINAL), np.zeros_like(is_content)
    return is_content, _among(tokens.written, _LINKS)


def _among(tokens: Coded, wanted: list[str]) -> Mask:
    return to_numpy(pc.is_in(tokens.values, strings(wanted)))[tokens.ids]


def _joined(parts: list[pa.Array]) -> Coded:
    return Coded.of(Spans.of(pc.binary_join_element_wise(*parts, *strings([JOINT]))))
