"""Rows that are in Arrow already, as Parquet, databases, Spark and programs give them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from wordassoc.errors import WordassocError
from wordassoc.kernels.arrays import whole
from wordassoc.readers.chunks import WORD_LIST, Column, ColumnBatch, SampleRows
from wordassoc.readers.detect.sniffing import SKETCH_ROWS
from wordassoc.readers.plan import CHUNK_BYTES, CHUNK_ROWS, ReadPlan
from wordassoc.readers.positions import SourcePosition
from wordassoc.readers.records.binary import as_ids
from wordassoc.readers.records.cells import as_text, is_list
from wordassoc.readers.records.column_names import find_column, find_columns, no_such_column

Paths = dict[str, list[list[str]]]  # by what the user called them, the fields that lead to columns


@dataclass(frozen=True)
class TableChunk:
    """A chunk of rows that are in Arrow already."""

    table: pa.Table | pa.RecordBatch
    place: SourcePosition
    paths: Paths | None = None  # when they were resolved against a wider table

    def frame(self, plan: ReadPlan) -> ColumnBatch:
        columns: dict[str, list[tuple[str, Column]]] = {}
        wanted = self.paths or resolve_paths(plan, self.table.schema, self.place.name)
        for name, paths in wanted.items():
            found = [(".".join(path), self._column(path)) for path in paths]
            for title, column in found:
                kind = column.type
                if is_list(kind) and plan.may_hold_lists(name):
                    kind = kind.value_type
                if pa.types.is_nested(kind):
                    raise WordassocError(
                        f"{self.place.name}: column {title!r} holds {column.type}, not single "
                        f"values of text. {_way_into(column.type)}"
                    )
            columns[name] = [
                (t, as_ids(c) if name in plan.dialect.binary_ids else c) for t, c in found
            ]
        return ColumnBatch(len(self.table), columns, self.place)

    def sample_rows(self) -> SampleRows:
        first = TableChunk(self.table.slice(0, SKETCH_ROWS), self.place)
        paths = _all_paths(self.table.schema)
        columns = [_shown(first._column(path)) for path in paths]
        return SampleRows(
            "a table with typed columns",
            list(map(".".join, paths)),
            [list(row) for row in zip(*columns, strict=True)],
        )

    def _column(self, path: list[str]) -> pa.Array:
        root = whole(self.table.column(self.table.schema.names.index(path[0])))
        plain = _without_views(root.type)
        return _follow(root if plain == root.type else root.cast(plain), path[1:])


def size_of(rows: pa.Table | pa.RecordBatch) -> int:
    """Return the size of some rows in bytes.

    Some supported versions of Arrow measure a string view only with all of its buffers.
    """
    has_views = "_view" in str(rows.schema.types)
    return rows.get_total_buffer_size() if has_views else rows.nbytes


def table_chunks(
    batches: Iterable[pa.RecordBatch], place: SourcePosition, paths: Paths | None
) -> Iterator[TableChunk]:
    """Gather small batches, and cut large ones, into chunks that are worth a task."""
    held: list[pa.RecordBatch] = []
    step = 2 * CHUNK_ROWS
    for batch in (b.slice(at, step) for b in batches for at in range(0, max(len(b), 1), step)):
        held.append(batch)
        if sum(map(len, held)) >= CHUNK_ROWS or sum(map(size_of, held)) >= CHUNK_BYTES:
            yield TableChunk(pa.Table.from_batches(held).combine_chunks(), place, paths)
            place += sum(map(len, held))
            held = []
    if held:
        yield TableChunk(pa.Table.from_batches(held).combine_chunks(), place, paths)


def resolve_paths(plan: ReadPlan, schema: pa.Schema, where: str) -> Paths:
    """Return the fields that lead to each wanted column.

    With no column options, the words are in the only column.
    """
    if not plan.file_columns:
        if len(schema) > 1 and not plan.needs.is_sampling:
            raise WordassocError(f"{where} is a table, unlike the first files; name its columns")
        return {WORD_LIST: [schema.names[:1]]}
    paths = {}
    for name in plan.file_columns:
        found = [[schema.names[i]] for i in find_columns(name, schema.names, where, plan)]
        paths[name] = found or list(filter(None, [_find_path(name, schema, where)]))
        if not paths[name]:
            raise no_such_column(name, list(map(".".join, _all_paths(schema))), where, plan)
    return paths


def columns_to_read(paths: Paths, schema: pa.Schema, plan: ReadPlan) -> list[str]:
    """Return the top-level columns that the paths need. A sample needs all."""
    roots = {path[0] for some in paths.values() for path in some}
    return [name for name in schema.names if name in roots or plan.needs.is_sampling]


def _find_path(name: str, fields: Sequence[pa.Field], where: object) -> list[str]:
    """Return the fields that lead to a column, which may be nested, as in `user.id`."""
    names = [field.name for field in fields]
    for cut in [len(name), *(dot.start() for dot in re.finditer(r"\.", name))]:
        found = find_column(name[:cut], names, where)
        if found is not None:
            if cut == len(name):
                return [names[found]]
            if rest := _find_path(name[cut + 1 :], _members(fields[found].type), where):
                return [names[found], *rest]
    return []


def _all_paths(fields: Sequence[pa.Field]) -> list[list[str]]:
    """Return the path to every leaf of these fields."""
    return [[f.name, *path] for f in fields for path in _all_paths(_members(f.type)) or [[]]]


def _follow(values: pa.Array, path: Sequence[str]) -> pa.Array:
    """Return the nested field that a path names. Through a list of records, that is a list."""
    if not path:
        return values
    if is_list(values.type):
        lists = values.cast(pa.large_list(values.type.value_type))
        return pa.LargeListArray.from_arrays(lists.offsets, _follow(lists.values, path))
    return _follow(pc.struct_field(values, values.type.get_field_index(path[0])), path[1:])


def _without_views(kind: pa.DataType) -> pa.DataType:
    """Return the type with plain types for its views, which few of Arrow's functions take."""
    if "_view" not in str(kind):
        return kind
    if is_list(kind):
        return pa.large_list(_without_views(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_views(field.type)) for field in kind])
    plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    return plain.get(kind, kind)


def _way_into(kind: pa.DataType) -> str:
    """Return how the values in a nested column can be read."""
    if _members(kind):
        return "Name a field inside it, as in user.id"
    if is_list(kind) and not pa.types.is_nested(kind.value_type):
        return "Use --words-column for a list"
    return "Give the values that you want a column of their own first"


def _members(kind: pa.DataType) -> list[pa.Field]:
    if is_list(kind):
        return _members(kind.value_type)
    return list(kind) if pa.types.is_struct(kind) else []


def _shown(column: pa.Array) -> list[str]:
    if pa.types.is_nested(column.type):
        return ["" if value is None else repr(value) for value in column.to_pylist()]
    return as_text(column).to_pylist()
