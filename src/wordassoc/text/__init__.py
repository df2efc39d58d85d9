"""Raw text: its sentences, and its words. A plan's `tokenizer` cuts texts as its run does."""

from wordassoc.text.passages import sentences_of
from wordassoc.text.tokenizer import Role, Tokenizer, Tokens

__all__ = ["Role", "Tokenizer", "Tokens", "sentences_of"]
