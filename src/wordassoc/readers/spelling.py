"""How an input's words were spelled, so that a query can be spelled alike."""

from dataclasses import dataclass, field

from wordassoc.core.cleaning import clean_word
from wordassoc.readers.plan import ReadPlan


@dataclass(frozen=True)
class Spelling:
    """A manifest holds these fields under "cleaning"."""

    verbatim: bool = True
    synonyms: dict[str, str] = field(default_factory=dict)
    tokenize: str | None = None

    @staticmethod
    def of(plan: ReadPlan) -> "Spelling":
        return Spelling(plan.options.verbatim, plan.synonyms.kept_for, plan.options.tokenize)

    def word(self, query: object) -> str:
        cleaned = clean_word(str(query).encode(errors="replace").decode(), verbatim=self.verbatim)
        return self.synonyms.get(cleaned, cleaned)

    def words_in(self, query: str) -> list[str]:
        """If the input was raw text, the words of a query as its tokenizer sees them."""
        if not self.tokenize:
            return []
        from wordassoc.readers.tokens import lines_to_words

        lists = lines_to_words(query.encode(errors="replace"), self.tokenize).word_lists()
        return list(filter(None, map(self.word, lists.flatten().to_pylist())))
