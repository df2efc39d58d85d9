"""The local engine's two resources: threads and memory."""

import ctypes
import os
import re
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

import pyarrow as pa

from wordassoc.errors import WordassocError

A = TypeVar("A")
B = TypeVar("B")


def parallel(work: Callable[[A], B], items: Iterable[A], threads: int) -> Iterator[B]:
    """`map` on threads, in order, drawing only a few items ahead."""
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[B]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            while pending and (len(pending) > 2 * threads or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def draining(items: list[A]) -> Iterator[A]:
    """Each item, which the list lets go of."""
    items.reverse()
    while items:
        yield items.pop()


def give_back_memory() -> None:
    """Allocators keep what is freed, in pieces too small for the next stage's large arrays."""
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def machine_memory() -> int:
    if hasattr(os, "sysconf"):
        total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    else:
        import psutil

        total = psutil.virtual_memory().total
    with suppress(OSError, ValueError), open("/sys/fs/cgroup/memory.max") as container:
        return min(total, int(container.read()))
    return total


class MemoryLimit:
    """Each stage states what it will hold, so a job that cannot fit stops before it swaps."""

    _PROGRAM = 300 << 20

    def __init__(self, text: str | None) -> None:
        found = re.fullmatch(r"(?i)\s*(\d+(?:\.\d+)?) ?([MGT])i?B?\s*", text or "")
        if text and not found:
            raise WordassocError(f"--memory {text}: give a size such as 4G or 500M")
        self.bytes = (
            int(float(found[1]) * 1024 ** ("MGT".index(found[2].upper()) + 2))
            if found
            else machine_memory()
        )

    @property
    def workspace(self) -> int:
        """What all threads together may use for their own passing needs."""
        return self.bytes // 6

    def tidy(self, held: float) -> None:
        """Between steps. Taking pages back again is slow, so only when the limit is in sight."""
        if 4 * held > self.bytes - self.workspace - self._PROGRAM:
            give_back_memory()

    def check(self, held: float, what: str, mend: str = "") -> None:
        if held + self.workspace + self._PROGRAM > self.bytes:
            raise WordassocError(
                f"{what} would not fit in the memory limit of {self.bytes / 2**30:.1f} GB. Raise "
                f"--memory{mend}, or use --engine spark"
            )
