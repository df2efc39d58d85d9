"""All that is known of one pair, and how it reads."""

from dataclasses import dataclass

from wordassoc.printable import printable
from wordassoc.writers.terminal import aligned_lines, shown

_SHOWN_WORDS = 30


@dataclass(frozen=True)
class Explanation:
    word: str
    related: str
    count: int
    word_count: int
    related_count: int
    N: int
    unit: str  # what the counts are of
    expected: float
    measures: dict[str, float]
    rank: int | None  # of `related` in the list of `word`, if it is listed
    verdicts: list[str]  # for each direction, where it is listed or which rule removed it
    examples: list[list[str]]

    def __str__(self) -> str:
        a, b = printable(self.word), printable(self.related)
        a_only, b_only = self.word_count - self.count, self.related_count - self.count
        without_a = self.N - self.word_count
        cells = {
            f"with {a}": (self.count, a_only, self.word_count),
            f"without {a}": (b_only, without_a - b_only, without_a),
            "total": (self.related_count, self.N - self.related_count, self.N),
        }
        table = [[self.unit, f"with {b}", f"without {b}", "total"]]
        table += [[name, *(f"{n:,}" for n in row)] for name, row in cells.items()]
        scores = [
            ["expected", shown(self.expected)],
            *([n, shown(v)] for n, v in self.measures.items()),
        ]
        sections = [
            list(map(printable, self.verdicts)),
            aligned_lines(table, [True, False, False, False]),
            aligned_lines(scores, [True, False]),
        ]
        if self.examples:
            sections.append(["documents that hold both:", *map(self._excerpt, self.examples)])
        return "\n\n".join(map("\n".join, sections))

    def _excerpt(self, words: list[str]) -> str:
        kept = [
            w for i, w in enumerate(words) if i < _SHOWN_WORDS or w in {self.word, self.related}
        ]
        more = f" ... ({len(words):,} words)" if len(kept) < len(words) else ""
        return "  " + printable(", ".join(kept)) + more
