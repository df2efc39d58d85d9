"""S3 and what is compatible with it, set up by the usual AWS environment variables."""

import os
from contextlib import AbstractContextManager
from typing import BinaryIO, cast

from pyarrow import fs

from wordassoc.storage.base import Entry


class S3:
    is_direct = True

    def __init__(self) -> None:
        endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
        self._files = fs.S3FileSystem(endpoint_override=endpoint)

    def __reduce__(self) -> tuple[type["S3"], tuple[()]]:
        return S3, ()  # each process finds its own credentials

    def stat(self, path: str) -> Entry | None:
        found = self._files.get_file_info(_key(path))
        return None if found.type == fs.FileType.NotFound else _entry(path, found)

    def children(self, path: str) -> list[Entry]:
        found = self._files.get_file_info(fs.FileSelector(_key(path), allow_not_found=True))
        entries = [_entry(f"{path}/{child.base_name}", child) for child in found]
        return sorted(entries, key=lambda entry: entry.path)

    def canonical(self, path: str) -> str:
        return f"s3://{_key(path)}"

    def open(self, path: str) -> BinaryIO:
        return cast(BinaryIO, self._files.open_input_file(_key(path)))

    def create(self, path: str) -> AbstractContextManager[BinaryIO]:
        return cast(BinaryIO, self._files.open_output_stream(_key(path), compression=None))

    def rename(self, path: str, new_path: str) -> None:
        self._files.move(_key(path), _key(new_path))

    def delete(self, path: str) -> None:
        found = self.stat(path)
        if found:
            (self._files.delete_dir if found.is_folder else self._files.delete_file)(_key(path))


def _key(path: str) -> str:
    return path.partition("://")[2].rstrip("/")


def _entry(path: str, found: fs.FileInfo) -> Entry:
    is_folder = found.type == fs.FileType.Directory
    return Entry(path, is_folder, found.size or 0, (found.mtime_ns or 0) / 1e9)
