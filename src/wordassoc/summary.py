"""What a run did, for standard error and the manifest, and its progress on the way."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

log = logging.getLogger("wordassoc")

PROGRESS_SECONDS = 5.0


@dataclass
class Summary:
    inputs: list[str] = field(default_factory=list)
    periods: list[str] = field(default_factory=list)  # of a store: those read, or changed
    N: int = 0
    documents: int = 0
    words: int = 0
    cooccurrences: int = 0
    pairs: dict[str, int] = field(default_factory=dict)  # how many passed each rule, in turn
    rows: int = 0
    dropped: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            log.warning(message)

    @contextmanager
    def stage(self, name: str) -> Iterator["Progress"]:
        progress = Progress(name)
        threading.Thread(target=progress.report, daemon=True).start()
        try:
            yield progress
        finally:
            progress.finished.set()
            self.seconds[name] = round(self.seconds.get(name, 0) + progress.elapsed(), 3)

    def reset(self) -> None:
        vars(self).update(vars(Summary()))

    def losses(self) -> list[str]:
        return ["dropped or merged: " + _listed(self.dropped)] if self.dropped else []

    def __str__(self) -> str:
        counts = [f"{self.documents:,} documents", f"{self.words:,} words"]
        counts += [f"{self.cooccurrences:,} co-occurrences"]
        lines = [*self.notes, *["read " + ", ".join(counts)] * bool(self.documents), *self.losses()]
        if self.pairs:
            lines.append("pairs: " + _listed(self.pairs))
        return "\n".join([*lines, f"{self.rows:,} rows in {sum(self.seconds.values()):.1f} s"])


class Progress:
    """Says how far a stage has come, once it has run long enough for someone to wonder."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.state = ""
        self.finished = threading.Event()
        self._start = time.perf_counter()

    def elapsed(self) -> float:
        return time.perf_counter() - self._start

    def report(self) -> None:
        while not self.finished.wait(max(PROGRESS_SECONDS, self.elapsed() / 10)):
            log.info(f"{self.name}: {self.elapsed():.0f} s{self.state and ', '}{self.state}")


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items())
