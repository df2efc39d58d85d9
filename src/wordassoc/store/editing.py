"""Changing a store. New files go beside the old, and one write of the catalog makes them count."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from wordassoc.errors import WordassocError
from wordassoc.storage import Folder
from wordassoc.storage.base import explaining, json_bytes
from wordassoc.storage.disk import Disk, sync
from wordassoc.storage.lease import LOCKS, Lease
from wordassoc.store.catalog import CATALOG, DATA, Catalog, is_store, read_catalog

_BATCH = re.compile(r"batch-[0-9a-f]{16}")


@dataclass
class Edit:
    store: Folder
    catalog: Catalog

    def new_batch(self) -> str:
        """A folder, named from the store's root, that no other run has used."""
        return f"{DATA}/batch-{os.urandom(8).hex()}"

    def files_in(self, folder: str) -> dict[str, int]:
        entries = self.store.storage.children((self.store / folder).path)
        if isinstance(self.store.storage, Disk) and entries:
            parents = [
                (self.store / "/".join(folder.split("/")[:depth])).path for depth in (3, 2, 1)
            ]
            for path in (*(entry.path for entry in entries), *parents):
                sync(path)
        return {f"{folder}/{entry.name}": entry.size for entry in entries}


@contextmanager
def editing(store: Folder, fresh: Catalog | None = None) -> Iterator[Edit]:
    """The store's catalog, or `fresh` if there is none yet, saved if the block ends well."""
    with explaining(f"write {store}"):
        if fresh is None:
            read_catalog(store)
        elif not is_store(store):
            _check_unused(store)
        with Lease(store, store.path) as lease:
            exists = is_store(store)
            catalog = fresh if fresh and not exists else read_catalog(store)
            before, in_use = catalog.to_json(), catalog.files()
            _sweep(store, in_use)  # what a run that died left, and the room that it takes
            try:
                yield Edit(store, catalog)
                lease.confirm()
            except BaseException:
                with suppress(OSError, WordassocError):
                    lease.confirm()
                    _sweep(store, in_use)
                raise
            if catalog.to_json() != before:
                lease.commit(store / CATALOG, json_bytes(catalog.to_json()))
                _sweep(store, catalog.files())


def _check_unused(store: Folder) -> None:
    found = store.storage.stat(store.path)
    foreign = set(store.names()) - {DATA, LOCKS, CATALOG, f".{CATALOG}.draft", ".DS_Store"}
    foreign |= {name for name in (store / DATA).names() if not _BATCH.fullmatch(name)}
    if foreign or (found and not found.is_folder):
        raise WordassocError(
            f"{store} is neither a store nor an empty folder. The store comes first: "
            "wordassoc add STORE INPUT..."
        )


def _sweep(store: Folder, in_use: Mapping[str, int]) -> None:
    segments = {path.rpartition("/")[0] for path in in_use}
    batches = {path.rpartition("/")[0] for path in segments}
    for batch in (f"{DATA}/{name}" for name in (store / DATA).names() if _BATCH.fullmatch(name)):
        inside = (
            [f"{batch}/{name}" for name in (store / batch).names()] if batch in batches else [batch]
        )
        for unused in set(inside) - segments:
            (store / unused).delete()
    (store / f".{CATALOG}.draft").delete()
