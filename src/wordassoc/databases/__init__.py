"""Telling database URLs from paths, without loading the libraries that open them."""

import re
from typing import TYPE_CHECKING

from wordassoc.errors import missing_extra, redacted

if TYPE_CHECKING:
    from wordassoc.databases.connection import Database


def is_database(text: str) -> bool:
    return bool(re.match(r"(sqlite|postgres|postgresql|mysql|mariadb)(\+\w+)?://", text))


def open_database(url: str) -> "Database":
    try:
        from wordassoc.databases.connection import Database
    except ImportError:
        raise missing_extra(redacted(url), "sql") from None
    return Database(url)
