"""Find related words: count which occur together, score each pair, and rank the neighbours."""

from wordassoc.api import (
    add,
    chiword,
    cluster,
    compare,
    expire,
    explain,
    files,
    forget,
    inspect,
    mutual_info,
    open_result,
    periods,
    rank,
    related,
    remove,
    report,
    similar,
    summary_of,
    tick,
    trends,
)
from wordassoc.errors import NotPublishedError, TryLaterError, WordassocError

__version__ = "0.1.0"

__all__ = [
    "NotPublishedError",
    "TryLaterError",
    "WordassocError",
    "add",
    "chiword",
    "cluster",
    "compare",
    "expire",
    "explain",
    "files",
    "forget",
    "inspect",
    "mutual_info",
    "open_result",
    "periods",
    "rank",
    "related",
    "remove",
    "report",
    "similar",
    "summary_of",
    "tick",
    "trends",
]
