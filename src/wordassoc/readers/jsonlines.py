"""JSON Lines. Arrow parses the wanted fields; Python takes over only the lines that it refuses."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import pyarrow as pa
import pyarrow.json

from wordassoc.core.arrays import arrow_reader, whole
from wordassoc.core.fields import count_lines
from wordassoc.readers.base import BadLine, Frame, Place, Reading, bad_lines
from wordassoc.readers.cells import matching_rows
from wordassoc.readers.columns import (
    column_of,
    find_column,
    find_path,
    follow,
    is_list,
    no_such_column,
    paths_in,
)
from wordassoc.readers.text import without_wrong_bytes

_SAMPLE_LINES = 200
_BOM = "\ufeff".encode()


@dataclass(frozen=True)
class JsonLines:
    text: bytes
    place: Place

    def frame(self, reading: Reading) -> Frame:
        text, dropped = without_wrong_bytes(self.text, self.place, reading.options.encoding)
        if not text.isascii() and _BOM in text:
            text = text.removeprefix(_BOM).replace(b"\n" + _BOM, b"\n")
        columns = _parse_with_arrow(text, reading.columns)
        unreadable: list[tuple[int, str]] = []
        if columns is None:
            readable = _without_broken_lines(text, 0, unreadable)
            columns = _parse_with_arrow(readable, reading.columns) if unreadable else None
            columns = columns or _parse_with_python(readable, reading.columns, unreadable)
        if unreadable:
            lines = (BadLine(self.place + number, cause) for number, cause in sorted(unreadable))
            dropped += bad_lines(lines, len(unreadable))
        self._check_found(columns, text, reading)

        whole_lines = replace(self.place, unfinished=False)  # half an object would not parse

        def place_of(row: int) -> Place:
            skipped = {number for number, _ in unreadable}
            lines = enumerate(text.splitlines())
            return whole_lines + [i for i, line in lines if line.strip() and i not in skipped][row]

        return Frame(columns, whole_lines, dropped, place_of)

    def _check_found(self, columns: dict[str, pa.Array], text: bytes, reading: Reading) -> None:
        """A log may hold events without a field, but a file's start should show each somewhere."""
        if self.place.number > 1 or self.place.after_byte:
            return
        for name, column in columns.items():
            if len(column) and column.null_count == len(column):
                fields = _fields_of(list(_records(text[: 1 << 20], [])))
                if not find_path(name, fields, self.place.name) and not _all_filtered(
                    columns, name, reading, self.place
                ):
                    raise no_such_column(name, paths_in(fields), self.place.name)


def json_columns(head: bytes) -> list[str]:
    return paths_in(_fields_of(list(_records(head[: 1 << 16].removeprefix(_BOM), []))))


def _all_filtered(
    columns: dict[str, pa.Array], missing: str, reading: Reading, place: Place
) -> bool:
    if not reading.conditions or missing in reading.conditions:
        return False
    return not matching_rows(Frame(columns, place), reading).any()


def _without_broken_lines(text: bytes, first_line: int, unreadable: list[tuple[int, str]]) -> bytes:
    """The text with those lines blank. Only the short stretches around them are read by Python."""
    if _read(text, pa.schema([])) is not None:
        return text
    cuts = sorted(
        {text.find(b"\n", len(text) * i // 32) + 1 for i in range(1, 32)} | {0, len(text)}
    )
    if len(text) > 4096 and len(cuts) > 2:
        parts = []
        for start, end in pairwise(cuts):
            parts.append(_without_broken_lines(text[start:end], first_line, unreadable))
            first_line += count_lines(text[start:end])
        return b"".join(parts)
    broken: list[tuple[int, str]] = []
    list(_records(text, broken))
    lines = text.splitlines(keepends=True)
    for number, cause in broken:
        lines[number] = b" \n"
        unreadable.append((first_line + number, cause))
    return b"".join(lines)


def _read(text: bytes, schema: pa.Schema) -> pa.Table | None:
    try:
        table = pyarrow.json.read_json(
            arrow_reader(text),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
    except pa.ArrowException:
        return None
    return table


def _parse_with_arrow(text: bytes, names: list[str]) -> dict[str, pa.Array] | None:
    sample = list(_records(b"\n".join(text[: 1 << 17].splitlines()[:_SAMPLE_LINES]), []))
    fields = _fields_of(sample)
    paths = {name: path for name in names if (path := find_path(name, fields, "a JSON line"))}
    spellings = {field.name.casefold() for field in fields}
    if len(paths) < len(names) or len(spellings) < len(fields):
        return None
    table = _read(text, pa.schema(_pruned(fields, list(paths.values()))))
    if table is None:
        return None
    return {name: follow(whole(table[path[0]]), path[1:]) for name, path in paths.items()}


def _parse_with_python(
    text: bytes, names: list[str], unreadable: list[tuple[int, str]]
) -> dict[str, pa.Array]:
    records = list(_records(text, unreadable))
    keys: dict[tuple[str, tuple[str, ...]], tuple[str, str] | None] = {}

    def value_at(record: Any, name: str) -> Any:
        if isinstance(record, list):
            return [value_at(item, name) for item in record]
        if not isinstance(record, dict):
            return None
        if name in record:
            return record[name]
        shape = (name, tuple(record))
        if shape not in keys:
            keys[shape] = _step(name, list(record))
        if not (step := keys[shape]):
            return None
        return value_at(record[step[0]], step[1]) if step[1] else record[step[0]]

    return {name: column_of([value_at(record, name) for record in records]) for name in names}


def _step(name: str, keys: list[str]) -> tuple[str, str] | None:
    """The key that a path starts with, and the rest of the path."""
    parts = name.split(".")
    for used in range(len(parts), 0, -1):
        found = find_column(".".join(parts[:used]), keys, "a JSON line")
        if found is not None:
            return keys[found], ".".join(parts[used:])
    return None


def _records(text: bytes, unreadable: list[tuple[int, str]]) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(text.splitlines()):
        if line.strip():
            try:
                record = json.loads(line)
                if b"\\ud" in line.lower():
                    json.dumps(record, ensure_ascii=False).encode()  # fails on half a character
            except (ValueError, RecursionError) as error:
                unreadable.append((number, f"not valid JSON ({getattr(error, 'msg', error)})"))
                continue
            if isinstance(record, dict):
                yield record
            else:
                unreadable.append((number, "not a JSON object, which each line should be"))


def _fields_of(records: list[dict[str, Any]]) -> list[pa.Field]:
    keys = dict.fromkeys(key for record in records for key in record)
    return [pa.field(key, _type_of([record.get(key) for record in records])) for key in keys]


def _type_of(values: list[Any]) -> pa.DataType:
    kinds = set(map(type, values)) - {type(None)}
    if dict in kinds:
        return pa.struct(_fields_of([value for value in values if isinstance(value, dict)]))
    if list in kinds:
        return pa.list_(_type_of([item for v in values if isinstance(v, list) for item in v]))
    scalars = {
        (int,): pa.int64(),
        (float,): pa.float64(),
        (float, int): pa.float64(),
        (bool,): pa.bool_(),
    }
    return scalars.get(tuple(sorted(kinds, key=str)), pa.string())


def _pruned(fields: list[pa.Field], paths: list[list[str]]) -> list[pa.Field]:
    """Only the fields on the paths, so that the others may hold anything."""

    def pruned_type(kind: pa.DataType, rests: list[list[str]]) -> pa.DataType:
        if is_list(kind):
            return pa.list_(pruned_type(kind.value_type, rests))
        return pa.struct(_pruned(list(kind), rests)) if all(rests) else kind

    return [
        pa.field(field.name, pruned_type(field.type, rests))
        for field in fields
        if (rests := [path[1:] for path in paths if path[0] == field.name])
    ]
