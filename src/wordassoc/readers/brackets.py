"""Lists that were saved as text: as JSON, Python, NumPy, Spark or PostgreSQL print them."""

import ast
import json
import re
from collections.abc import Sequence

from wordassoc.errors import WordassocError
from wordassoc.readers.base import Place

_QUOTED = r'"(?:[^"\\]|\\.)*"|' r"'(?:[^'\\]|\\.)*'"
_ITEM = re.compile(rf"""{_QUOTED}|[^\s,"'\[\]{{}}()][^,\[\]{{}}()]*""")
_MISSING = {"None", "nan", "null"}


def are_lists(texts: Sequence[str]) -> bool:
    sample = [text for text in texts[:50] if text.strip()]
    has_items = any(re.search("""[,"']""", text) for text in sample)
    return has_items and all(_items(text) is not None for text in sample)


def parse_lists(texts: Sequence[str], place: Place) -> list[list[str]]:
    lists = []
    for text in texts:
        items = _items(text) if text.strip() else []
        if items is None:
            raise WordassocError(
                f"{place.name} holds lists, but {text[:80]!r} is not one that can be read"
            )
        lists.append(items)
    return lists


def _items(text: str) -> list[str] | None:
    text = text.strip()
    if text[:1] + text[-1:] not in {"[]", "{}", "()"} or _ITEM.sub("", text[1:-1]).strip(
        ", \t\r\n"
    ):
        return None
    items = _ITEM.findall(text[1:-1])
    if any(item.startswith(":") for item in items):  # a mapping
        return None
    missing = _MISSING if any(item[0] in "\"'" for item in items) and text[0] != "{" else set()
    try:
        return [_unquoted(item) for item in items if item.strip() not in missing]
    except (ValueError, SyntaxError):
        return None


def _unquoted(item: str) -> str:
    if item[0] not in "\"'":
        return item
    if "\\" not in item:
        return item[1:-1]
    return str(json.loads(item) if item[0] == '"' else ast.literal_eval(item))
