"""Files wherever they are kept, and safe ways to replace them."""

from wordassoc.errors import WordassocError
from wordassoc.storage.base import Entry, Folder, Locate, Storage, scheme_of
from wordassoc.storage.disk import Disk

# Each scheme, and the usual one for the same cloud.
CLOUD_SCHEMES = {"s3": "s3", "s3a": "s3", "s3n": "s3", "gs": "gs", "abfs": "abfs", "abfss": "abfs"}

__all__ = ["Disk", "Entry", "Folder", "Locate", "Storage", "locate", "scheme_of"]


def locate(path: str) -> Folder:
    """A path that this process reaches by itself, with no JVM."""
    if not path:
        raise WordassocError("a path is empty")
    scheme = scheme_of(path)
    if scheme in {"", "file"}:
        return Folder(Disk(), Disk.plain_path(path))
    if scheme in CLOUD_SCHEMES:
        from wordassoc.storage.buckets import split
        from wordassoc.storage.cloud import Cloud

        split(path)  # refuses a path with no bucket
        return Folder(Cloud(), path.rstrip("/"))
    raise WordassocError(f"{path}: only Spark reaches {scheme}: paths; add --engine spark")
