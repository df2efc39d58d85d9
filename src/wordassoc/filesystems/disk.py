"""The local file system."""

import ctypes
import errno
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from wordassoc.filesystems.base import Entry


class Disk:
    is_direct = True

    @staticmethod
    def plain_path(path: str) -> str:
        path = os.path.expanduser(re.sub("^file:(//(localhost)?)?", "", path)).replace(os.sep, "/")
        return path.rstrip("/") or path

    def stat(self, path: str) -> Entry | None:
        try:
            found = os.stat(path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        is_folder = stat.S_ISDIR(found.st_mode)
        is_stream = not is_folder and not stat.S_ISREG(found.st_mode)
        return Entry(
            path, is_folder, found.st_size, found.st_mtime, is_stream, found.st_ctime, found.st_ino
        )

    def children(self, path: str) -> list[Entry]:
        try:
            paths = [f"{path.rstrip('/')}/{name}" for name in sorted(os.listdir(path))]
        except (FileNotFoundError, NotADirectoryError):
            return []
        # A broken link stays in the list, so that reading it fails aloud.
        return [self.stat(child) or Entry(child, is_folder=False) for child in paths]

    def canonical(self, path: str) -> str:
        return os.path.realpath(path).replace(os.sep, "/")

    def open(self, path: str) -> BinaryIO:
        return open(path, "rb")

    @contextmanager
    def create(self, path: str) -> Iterator[BinaryIO]:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())

    def rename(self, path: str, new_path: str) -> None:
        os.replace(path, new_path)
        sync(os.path.dirname(new_path) or ".")

    def delete(self, path: str) -> None:
        with suppress(FileNotFoundError):
            if os.path.isdir(path) and not os.path.islink(path):
                shutil.rmtree(path)
            else:
                os.remove(path)


def sync(path: str) -> None:
    """Make a file, or a folder's list of names, survive a power cut."""
    if sys.platform != "win32":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def exchange(a: str, b: str) -> bool:
    """Swap two folders in one step. False if this system or file system cannot."""
    if sys.platform == "win32":
        return False
    libc, here, swap = ctypes.CDLL(None, use_errno=True), -100, 2
    if hasattr(libc, "renameat2"):
        failed = libc.renameat2(here, os.fsencode(a), here, os.fsencode(b), swap)
    elif hasattr(libc, "renamex_np"):
        failed = libc.renamex_np(os.fsencode(a), os.fsencode(b), swap)
    else:
        return False
    code = ctypes.get_errno()
    if failed and code not in {errno.EINVAL, errno.ENOSYS, errno.ENOTSUP}:
        raise OSError(code, os.strerror(code))
    return not failed
