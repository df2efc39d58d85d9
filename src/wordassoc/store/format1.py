"""Format 1's catalog, as format 2's. Its data files are read as they are."""

from typing import Any

from wordassoc.core.periods import parse_period, start_of
from wordassoc.store.catalog import Catalog, Form, Input, Part, Segment

_OPTIONS = (
    "verbatim", "tokenize", "dedupe", "min_idf", "max_words", "skip_long", "timezone", "doc_column",
    "word_column", "words_column", "weight_column", "user_column", "where", "session_gap",
    "stopwords", "synonyms",
)  # fmt: skip


def converted(plain: dict[str, Any]) -> Catalog:
    catalog = Catalog(plain["unit"], {name: plain["options"][name] for name in _OPTIONS})
    regroups = any(catalog.options[name] for name in ("doc_column", "user_column", "dedupe"))

    def new_input(entry: Input) -> int:
        catalog.inputs[catalog.new_id()] = entry
        return catalog.last_id

    logs, newest = {}, {log["path"]: key for key, log in plain["logs"].items()}
    for key, log in plain["logs"].items():
        kept = [
            name
            for name in log["rows"]
            if name in log["superseded"] or key in plain["periods"].get(name, {}).get("parts", ())
        ]
        entry = Input(log["path"], log["stamp"], superseded=log["superseded"])
        entry.is_current = newest[log["path"]] == key
        entry.has_expired_rows = len(kept) < len(log["rows"])
        logs[key] = new_input(entry)

    for name, period in plain["periods"].items():
        start, parts = start_of(*parse_period(name)), period["parts"]
        for key, stored in parts.items():
            if key == "named":
                paths = period["inputs"] or [""]
                holders = [new_input(Input(path, is_current=False)) for path in paths]
                form = Form.DOCUMENTS if regroups and not period["grouped"] else Form.POOLED
            else:
                holders, form = [logs[key]], Form.UNORDERED
            part = Part(holders, form, int(stored["count"]), start, start)
            files = {path: (int(size), None) for path, size in stored["files"].items()}
            catalog.segments.append(Segment(name, dict(files), {catalog.new_id(): part}))
        documents = [period["grouped"]] if period["grouped"] else parts.values()
        catalog.documents[name] = sum(segment["count"] for segment in documents)
    if any(entry.has_expired_rows for entry in catalog.inputs.values()):
        catalog.expired_before = min(plain["periods"], default="")
    return catalog
