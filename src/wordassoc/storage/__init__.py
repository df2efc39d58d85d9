"""Files wherever they are kept, and safe ways to replace them."""

from functools import cache

from wordassoc.errors import WordassocError
from wordassoc.storage.base import Entry, Folder, Locate, Storage, scheme_of
from wordassoc.storage.disk import Disk

DIRECT_SCHEMES = {"", "file", "s3", "s3a", "s3n"}

__all__ = ["DIRECT_SCHEMES", "Disk", "Entry", "Folder", "Locate", "Storage", "locate", "scheme_of"]


def locate(path: str) -> Folder:
    """A path that this process reaches by itself, with no JVM."""
    if not path:
        raise WordassocError("a path is empty")
    scheme = scheme_of(path)
    if scheme in {"", "file"}:
        return Folder(Disk(), Disk.plain_path(path))
    if scheme in DIRECT_SCHEMES:
        return Folder(_object_store(), path.rstrip("/"))
    raise WordassocError(f"{path}: only Spark reaches {scheme}: paths; add --engine spark")


@cache
def _object_store() -> Storage:
    from wordassoc.storage.s3 import S3

    return S3()
