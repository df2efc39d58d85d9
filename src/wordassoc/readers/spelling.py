"""How an input's words were spelled, so that a query can be spelled alike."""

from dataclasses import dataclass, field

from wordassoc.core.cleaning import clean_word
from wordassoc.readers.plan import ReadPlan
from wordassoc.text.choosing import tokenizer_named


@dataclass(frozen=True)
class Spelling:
    """A manifest holds these fields under "cleaning"."""

    verbatim: bool = True
    synonyms: dict[str, str] = field(default_factory=dict)
    tokenize: str | None = None

    @staticmethod
    def of(plan: ReadPlan) -> "Spelling":
        return Spelling(
            plan.options.verbatim, plan.synonyms.kept_for, str(plan.options.tokenize or "") or None
        )

    def word(self, query: object) -> str:
        cleaned = clean_word(str(query).encode(errors="replace").decode(), verbatim=self.verbatim)
        return self.synonyms.get(cleaned, cleaned)

    def words_in(self, query: str) -> list[str]:
        """If the input was raw text, the words of a query as its tokenizer sees them."""
        tokenizer = tokenizer_named(self.tokenize, self.verbatim)
        found = (
            tokenizer.words_of_entries([query.encode(errors="replace").decode()])
            if tokenizer
            else [[]]
        )
        return list(map(self.word, found[0]))
