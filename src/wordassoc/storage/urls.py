"""Telling database URLs from paths, and showing any URL without its secrets."""

import re
from typing import TYPE_CHECKING

from wordassoc.errors import missing_extra

if TYPE_CHECKING:
    from wordassoc.storage.database import Database


def is_database(text: str) -> bool:
    return bool(re.match(r"(sqlite|postgres|postgresql|mysql|mariadb)(\+\w+)?://", text))


def redacted(text: str) -> str:
    text = re.sub(r"(?i)([?&;]\w*(?:pass|pwd|secret|token)\w*=)[^&\s]*", r"\1***", text)
    return re.sub(r"(://[^:/\s]*:).*@", r"\1***@", text)


def open_database(url: str) -> "Database":
    try:
        from wordassoc.storage.database import Database
    except ImportError:
        raise missing_extra(redacted(url), "sql") from None
    return Database(url)
