"""Find related words: count which occur together, score each pair, and rank each word's neighbours."""

from wordassoc.api import chiword, rank
from wordassoc.errors import WordassocError

__version__ = "0.1.0"

__all__ = ["WordassocError", "chiword", "rank"]
