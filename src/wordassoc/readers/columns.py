"""Finding a table's columns by what users call them, and taking values as text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from wordassoc.core.arrays import TEXT, strings, to_numpy, whole
from wordassoc.core.cleaning import clean_word
from wordassoc.core.interning import Coded, Spans
from wordassoc.errors import WordassocError
from wordassoc.readers.base import WORD_LIST, Frame, Place, Reading
from wordassoc.readers.table_signs import table_without_columns


def find_column(name: str, header: Sequence[str], where: object) -> int | None:
    """By its exact name, else whatever its case and padding, else by its number from 1."""
    for spell in (str, _folded):
        found = [i for i, candidate in enumerate(header) if spell(candidate) == spell(name)]
        if len(found) > 1:
            numbers = " and ".join(str(i + 1) for i in found)
            raise WordassocError(f"{where}: columns {numbers} are both called {name!r}; rename one")
        if found:
            return found[0]
    return int(name) - 1 if name.isdecimal() and 0 < int(name) <= len(header) else None


def no_such_column(name: str, header: Sequence[str], where: object) -> WordassocError:
    listed = ", ".join(column.strip() for column in header[:100] if column.strip())
    return WordassocError(f"{where} has no column {name!r}. Its columns are: {listed}")


def find_path(name: str, fields: Sequence[pa.Field], where: object) -> list[str] | None:
    """The fields that lead to a column, which may be nested, as in `user.id`."""
    names = [field.name for field in fields]
    for cut in [len(name), *(dot.start() for dot in re.finditer(r"\.", name))]:
        found = find_column(name[:cut], names, where)
        if found is not None:
            if cut == len(name):
                return [names[found]]
            if rest := find_path(name[cut + 1 :], _members(fields[found].type), where):
                return [names[found], *rest]
    return None


def paths_in(fields: Sequence[pa.Field]) -> list[str]:
    return [
        field.name + path
        for field in fields
        for path in [f".{member}" for member in paths_in(_members(field.type))] or [""]
    ]


def resolve_paths(reading: Reading, schema: pa.Schema, where: str) -> dict[str, list[str]]:
    """With no column options, a table whose only column holds lists is read as word lists."""
    if not reading.columns:
        if len(schema) == 1 and (
            is_list(schema[0].type) or reading.options.tokenize or reading.options.sep
        ):
            return {WORD_LIST: schema.names}
        raise table_without_columns(where, "its columns", paths_in(schema), can_insist=False)
    paths = {}
    for name in reading.columns:
        path = find_path(name, schema, where)
        if path is None:
            raise no_such_column(name, paths_in(schema), where)
        paths[name] = path
    return paths


def follow(values: pa.Array, path: Sequence[str]) -> pa.Array:
    """The nested field that a path names. Through a list of records, that is a list."""
    if not path:
        return values
    if is_list(values.type):
        lists = values.cast(pa.large_list(values.type.value_type))
        return pa.LargeListArray.from_arrays(lists.offsets, follow(lists.values, path))
    return follow(pc.struct_field(values, values.type.get_field_index(path[0])), path[1:])


@dataclass(frozen=True)
class TableChunk:
    """Rows that are in Arrow already."""

    table: pa.Table | pa.RecordBatch
    place: Place
    paths: dict[str, list[str]] | None = None  # when they were resolved against a wider table

    def frame(self, reading: Reading) -> Frame:
        paths = self.paths or resolve_paths(reading, self.table.schema, self.place.name)
        columns = {name: follow(whole(self.table[p[0]]), p[1:]) for name, p in paths.items()}
        return Frame(columns, self.place)


def is_list(kind: pa.DataType) -> bool:
    return hasattr(kind, "value_field") and not pa.types.is_map(kind)


def as_text(column: Any, name: str, place: Place) -> Coded:
    """Any scalar column as strings. A missing value is the empty string."""
    if isinstance(column, Coded):
        return column
    if pa.types.is_dictionary(column.type):
        distinct = pa.concat_arrays([column.dictionary, pa.nulls(1, column.type.value_type)])
        ids = column.indices
        ids = ids.cast(pa.int64()).fill_null(len(distinct) - 1) if ids.null_count else ids
        return Coded.of(_spelled(distinct, name, place), mostly_distinct=True)[to_numpy(ids)]
    return Coded.of(_spelled(column, name, place))


def _spelled(column: pa.Array, name: str, place: Place) -> Spans:
    if pa.types.is_floating(column.type):
        # Ids turn into floats when a column has gaps, and must read as they do elsewhere.
        column = pc.if_else(pc.is_nan(column), None, column)
        is_whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**63))
        column = pc.if_else(
            is_whole, column.cast(pa.int64(), safe=False).cast(TEXT), column.cast(TEXT)
        )
    try:
        text = column.cast(TEXT)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        raise WordassocError(
            f"{place.name}: column {name!r} holds {column.type}, not single values of text. Name a "
            "field inside it, as in user.id, or use --words-column for a list"
        ) from None
    return Spans.of(text.fill_null("") if text.null_count else text)


def column_of(values: Sequence[Any]) -> pa.Array:
    """Python values as one array: as text, or lists of text, if their types are mixed."""
    try:
        column = pa.array(values, from_pandas=True)
        if isinstance(values, list | tuple) and pa.types.is_timestamp(column.type):
            zoned = {value.tzinfo is not None for value in values if isinstance(value, datetime)}
            # Arrow would take those with no zone for UTC.
            return strings([_text(value) for value in values]) if len(zoned) > 1 else column
        return column
    except UnicodeError as error:
        raise WordassocError(f"a value that was given holds half of a character: {error}") from None
    except (pa.ArrowException, OverflowError):
        if not any(map(_is_collection, values)):
            return strings([_text(value) for value in values])
        lists = [v if _is_collection(v) else [v] for v in values]
        return pa.array([[_text(item) for item in items] for items in lists], pa.large_list(TEXT))


def _text(value: Any) -> str:
    if value is None or value != value:  # noqa: PLR0124
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _is_collection(value: Any) -> bool:
    return hasattr(value, "__iter__") and not isinstance(value, str | bytes)


def _members(kind: pa.DataType) -> list[pa.Field]:
    if is_list(kind):
        return _members(kind.value_type)
    return list(kind) if pa.types.is_struct(kind) else []


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]+", "", clean_word(name))
