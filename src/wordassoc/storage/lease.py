"""One writer at a time, on any storage that lists a file as soon as it is written.

A writer leaves a claim, then looks for others. Of two that overlap, at least one sees the other.
"""

import hashlib
import os
import platform
import random
import re
import threading
import time
from contextlib import suppress

from wordassoc.errors import WordassocError
from wordassoc.storage.base import Entry, Folder

LOCKS = "_locks"
EXPIRY_SECONDS = 120.0
_ATTEMPTS = 4
_CLAIM = re.compile(r"\.?(\w+)-(\d+)-\w+(\.draft)?")


class Lease:
    """A dead writer's claim lapses at once on its own machine, and elsewhere once it is old."""

    def __init__(self, folder: Folder, subject: str) -> None:
        self._locks, self._subject = folder / LOCKS, subject
        self._claim = self._locks / f"{_machine()}-{os.getpid()}-{os.urandom(6).hex()}"
        self._released = threading.Event()
        self._renewer = threading.Thread(target=self._renew, daemon=True)

    def __enter__(self) -> "Lease":
        for attempt in range(_ATTEMPTS):
            time.sleep(attempt and random.uniform(0.02, 0.3))
            try:
                self._write()
            except FileNotFoundError:  # a writer that was leaving took the folder away
                if attempt == _ATTEMPTS - 1:
                    raise
                continue
            if not self._rivals():
                self._renewer.start()
                return self
            self._claim.delete()
        raise WordassocError(
            f"another wordassoc run is writing {self._subject}; try again when it has ended. (The "
            f"claim of a run that died on another machine lapses after {EXPIRY_SECONDS:.0f} s.)"
        )

    def __exit__(self, *_: object) -> None:
        self._released.set()
        self._renewer.join()
        with suppress(OSError):  # a claim that stays behind lapses
            self._claim.delete()

    def confirm(self) -> None:
        """Call just before committing, in case this process slept until its claim lapsed."""
        if not self._claim.exists():
            raise WordassocError(
                f"another run took over {self._subject} while this one was stalled"
            )

    def _write(self) -> None:
        self._claim.storage.put(self._claim.path, b"")

    def _renew(self) -> None:
        while not self._released.wait(EXPIRY_SECONDS / 6):
            with suppress(OSError):
                if self._claim.exists():
                    self._write()

    def _rivals(self) -> bool:
        storage = self._locks.storage
        claims = storage.children(self._locks.path)
        now = max(claim.modified for claim in claims)  # ours, by the storage's own clock
        rivals = False
        for claim in claims:
            if claim.path != self._claim.path:
                if _is_live(claim, now):
                    rivals = True
                else:
                    storage.delete(claim.path)
        return rivals


def _is_live(claim: Entry, now: float) -> bool:
    owner = _CLAIM.fullmatch(claim.name)
    if not owner:
        return False
    if owner[1] != _machine():
        return not claim.modified or now - claim.modified < EXPIRY_SECONDS
    import psutil

    try:
        process = psutil.Process(int(owner[2]))
        pid_reused = claim.modified and process.create_time() > claim.modified + EXPIRY_SECONDS
        return process.status() != psutil.STATUS_ZOMBIE and not pid_reused
    except psutil.NoSuchProcess:
        return False


def _machine() -> str:
    """The same only where process ids mean the same; containers may share a host name."""
    parts = [platform.node()]
    with suppress(OSError), open("/proc/sys/kernel/random/boot_id") as boot:
        parts += [boot.read(), os.readlink("/proc/self/ns/pid")]
    return hashlib.sha256("".join(parts).encode()).hexdigest()[:12]
