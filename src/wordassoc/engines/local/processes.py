"""Cutting text in other processes, for a tokenizer whose threads would wait on each other."""

from dataclasses import dataclass, replace

import pyarrow as pa

from wordassoc.core.documents import Documents
from wordassoc.engines.local.resources import MemoryLimit
from wordassoc.errors import WordassocError, missing_extra
from wordassoc.kernels.arrays import TEXT
from wordassoc.kernels.interning import Spans
from wordassoc.readers.source import Source
from wordassoc.text.tokenizer import Wrapping

_SMALLEST_INPUT = 3 << 20  # less is cut before the processes have repaid their start
_PROCESS_BYTES = 200 << 20


def with_processes(source: Source, threads: int, memory: MemoryLimit) -> Source:
    tokenizer, count = source.plan.tokenizer, min(threads, memory.workspace // _PROCESS_BYTES)
    if not tokenizer or not tokenizer.is_slow or count < 2 or source.size < _SMALLEST_INPUT:
        return source
    return replace(
        source, plan=replace(source.plan, tokenizer=_InProcesses(own=tokenizer, count=count))
    )


@dataclass(frozen=True)
class _InProcesses(Wrapping):
    count: int = 2

    def words(self, texts: pa.Array) -> Documents:
        # Unlike the standard library's, its processes do not run the caller's script again.
        try:
            import loky
        except ImportError:
            raise missing_extra("--tokenize ja", "ja") from None
        pool = loky.get_reusable_executor(self.count)
        try:
            # A slice would bring all of its table along, so the texts are copied.
            return pool.submit(self.own.words, Spans.of(texts.cast(TEXT)).text()).result()
        except loky.BrokenProcessPool:
            raise WordassocError(
                "a process that was cutting text into words died, perhaps for lack of memory; "
                "--threads 1 starts none"
            ) from None
