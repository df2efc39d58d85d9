"""The likeliest options for reading a table. They are only ever offered, never assumed."""

import re
import shlex
from typing import Any

from wordassoc.errors import UnclearError
from wordassoc.options.declaring import flag_name
from wordassoc.readers.signs import DATE, FLAG, KEY_NAME, has_header, numbered_columns, prose_in

_QUERY = re.compile(r"(?i).*(query|search|検索).*|q|kw")
_WORD = re.compile(r"(?i).*(item|product|word|term|tag|movie|description|商品|品目|単語).*")
_KEY = re.compile(r"(?i).*(order|invoice|basket|transaction|session|doc|user|customer|注文|伝票).*")
_VALUE = re.compile(r"[-+]?[\d.,:]+")


def table_without_columns(
    name: str, sign: str, header: list[str] | None, rows: list[list[str]]
) -> UnclearError:
    options, titles = _suggested(header, rows), header or rows[0]
    flags = [word for key, value in options.items() for word in (flag_name(key), str(value))]
    return UnclearError(
        f"{name} looks like a table ({sign}: {', '.join(title[:40] for title in titles[:20])}). "
        "Say what to read: --doc-column and --word-column for a word a row, --words-column for a "
        "list or text a row, or --flag-columns for a column a word"
        + f"; perhaps {shlex.join(flags)}" * bool(flags)
        + ". If each line really is a document, insist with --word-lists" * (header is None),
        **options,
    )


def _suggested(header: list[str] | None, rows: list[list[str]]) -> dict[str, Any]:
    if header is None:
        is_named = has_header(rows) is not False
        is_named |= all(set(c[1:]) <= {c[0], ""} for c in list(zip(*rows, strict=True))[1:])
        header, rows = (
            (rows[0], rows[1:]) if is_named else ([str(i + 1) for i in range(len(rows[0]))], rows)
        )
    columns = {
        name: [cell for cell in column if cell]
        for name, column in zip(header, zip(*rows, strict=True), strict=False)
        if name
    }
    flags = [
        n for n, c in columns.items() if c and (all(map(FLAG.fullmatch, c)) or _is_mostly_zero(c))
    ]
    checked = [name for name, cells in columns.items() if set(cells) == {name}]
    numbered = [header[i] for i in numbered_columns(header)]
    for option, names in (
        ("word_column", numbered),
        ("word_column", checked),
        ("flag_columns", flags),
    ):
        if len(names) > 1 and 2 * len(names) > len(columns):
            return {option: f"{names[0]}..{names[-1]}"}
    texts = {
        name: cells
        for name, cells in columns.items()
        if cells
        and 2 * sum(bool(_VALUE.fullmatch(c) or DATE.fullmatch(c)) for c in cells) < len(cells)
    }
    return _of_several_words(texts) or _of_one_word(columns, texts)


def _is_mostly_zero(cells: list[str]) -> bool:
    return all(map(_VALUE.fullmatch, cells)) and 3 * sum(not c.strip("0.") for c in cells) > len(
        cells
    )


def _of_several_words(texts: dict[str, list[str]]) -> dict[str, Any]:
    varied = [name for name, cells in texts.items() if len(set(cells)) > 1 or len(cells) == 1]
    by_variety = sorted(varied, key=lambda name: -sum(map(len, set(texts[name]))))
    for name in by_variety:
        if 2 * sum(cell[0] + cell[-1] in {"[]", "{}"} for cell in texts[name]) > len(texts[name]):
            return {"words_column": name}
    for name in by_variety:
        if _QUERY.fullmatch(name):
            return {"words_column": name, "sep": "space"}
    for name in by_variety:
        if method := prose_in(texts[name]):
            return {"words_column": name, "tokenize": method}
        for mark in ";|、,":
            if 3 * sum(mark in cell for cell in texts[name]) > len(texts[name]):
                return {"words_column": name, "sep": mark}
    return {}


def _of_one_word(columns: dict[str, list[str]], texts: dict[str, list[str]]) -> dict[str, Any]:
    repeating = [n for n, c in columns.items() if len(set(c)) < len(c) and not DATE.fullmatch(c[0])]
    key = max(
        repeating,
        key=lambda n: (bool(_KEY.fullmatch(n)), bool(KEY_NAME.fullmatch(n))),
        default=None,
    )
    others = [name for name in columns if name != key and (name in texts or _WORD.fullmatch(name))]
    word = max(
        others or [name for name in columns if name != key],
        key=lambda n: (bool(_WORD.fullmatch(n)), n in texts, len(set(columns[n]))),
        default=None,
    )
    if key and word and (_KEY.fullmatch(key) or key not in texts or key == next(iter(columns))):
        return {"doc_column": key, "word_column": word}
    longest = max(texts, key=lambda name: sum(map(len, set(texts[name]))), default=None)
    is_japanese = longest and re.search("[ぁ-ん]", "".join(texts[longest]))
    return (
        {"words_column": longest, "tokenize": "ja" if is_japanese else "words"} if longest else {}
    )
