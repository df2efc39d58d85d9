"""Lines of separated words, or of raw text: a document a line."""

from dataclasses import dataclass

from wordassoc.core.documents import Documents
from wordassoc.core.fields import Quoting, joined_lines, split_records
from wordassoc.core.interning import Coded
from wordassoc.core.sorting import group_sizes
from wordassoc.readers.base import WORD_LIST, Frame, Place, Reading
from wordassoc.readers.brackets import are_lists
from wordassoc.readers.separators import check_separator
from wordassoc.readers.text import head_lines, without_wrong_bytes
from wordassoc.readers.tokens import lines_to_words


@dataclass(frozen=True)
class WordLines:
    text: bytes
    place: Place

    def frame(self, reading: Reading) -> Frame:
        text, dropped = without_wrong_bytes(self.text, self.place, reading.options.encoding)
        if not reading.as_chiword and are_lists(head_lines(text, 1 << 14)):
            cells = Coded.of(split_records(text, "\n", Quoting.NONE).fields)
            return Frame({WORD_LIST: cells}, self.place, dropped)
        if reading.origins is not None or not _mostly_repeats(text):
            return Frame({WORD_LIST: split_words(text, reading, self.place)}, self.place, dropped)
        lines = Coded.of(split_records(text, "\n", Quoting.NONE).fields)
        return Frame(
            {WORD_LIST: split_words(joined_lines(lines.values), reading, self.place)},
            self.place,
            dropped,
            locate_row=lambda row: self.place + int((lines.ids == row).argmax()),
            copies=group_sizes(lines.ids, len(lines.values)),
        )


def _mostly_repeats(text: bytes) -> bool:
    """Whether to parse each distinct line once. Repeats only grow likelier past the sample."""
    sample = text[: 1 << 18].split(b"\n")
    filled = [line for line in sample if line.strip()]
    return len(filled) > 1000 and len(set(filled)) < 0.7 * len(filled)


def split_words(text: bytes, reading: Reading, place: Place) -> Documents:
    """A document for each line of valid UTF-8, its words not yet cleaned."""
    if reading.options.tokenize:
        return lines_to_words(text, reading.options.tokenize)
    separator = reading.separator or ","
    if reading.options.sep is None and separator.encode() not in text:
        check_separator(head_lines(text, 1 << 14), separator, place.name)
    if separator == " ":
        text = text.replace("\u3000".encode(), b" ")
    records = split_records(text, separator, Quoting.NONE if reading.as_chiword else Quoting.LINE)
    return Documents(Coded.of(records.fields), records.offsets)
