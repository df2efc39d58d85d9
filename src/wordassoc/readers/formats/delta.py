"""Delta tables, as the version that was current when the run began."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from wordassoc.errors import WordassocError, missing_extra
from wordassoc.frozen import frozen
from wordassoc.readers.formats.arrow import columns_to_read, resolve_paths, table_chunks
from wordassoc.readers.frames import Chunk
from wordassoc.readers.places import Place
from wordassoc.readers.plan import ReadPlan

_TYPICAL_COMPRESSION = 4


@frozen
class DeltaPiece:
    identity: str
    name: str
    version: int
    size: int
    stamp: tuple[float, ...]
    on_driver = False

    @staticmethod
    def at(path: str, name: str) -> "DeltaPiece":
        with _opened(path, name) as table:
            size = sum(pa.table(table.get_add_actions())["size_bytes"].to_pylist())
            stamp = (table.version(), table.metadata().created_time or 0)
            return DeltaPiece(path, name, table.version(), size * _TYPICAL_COMPRESSION, stamp)

    def chunks(self, plan: ReadPlan) -> Generator[Chunk, None, None]:
        with _opened(self.identity, self.name, self.version) as table:
            schema = pa.schema(table.schema().to_arrow())
            paths = resolve_paths(plan, schema, self.name)
            batches = pa.RecordBatchReader.from_stream(
                table.scan(columns_to_read(paths, schema, plan))
            )
            yield from table_chunks(
                batches, Place(self.name, unit="row", path=self.identity), paths
            )


@contextmanager
def _opened(path: str, name: str, version: int | None = None) -> Iterator[Any]:
    try:
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError
    except ImportError:
        raise missing_extra(f"the Delta table {name}", "delta") from None
    try:
        yield DeltaTable(path, version)
    except (DeltaError, pa.ArrowException, OSError) as error:
        raise WordassocError(f"cannot read the Delta table {name}: {error}") from None
