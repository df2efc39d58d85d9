"""Pinning an input, for a command that reads it more than once while it may be changing."""

from dataclasses import replace

from wordassoc.engines.base import Engine
from wordassoc.readers.chunks import InputSplit
from wordassoc.readers.source import Source
from wordassoc.readers.storage.file_splits import FileSplit


def pinned(engine: Engine, source: Source) -> Source:
    """Return the source such that every reading of the same columns gives the same rows."""

    def pin(split: InputSplit) -> InputSplit:
        if isinstance(split, FileSplit):
            return split.with_snapshot()
        is_fixed = split.stamp or split.on_driver  # one version of a table, or rows in memory
        return split if is_fixed else engine.keep(split, source.plan)

    return replace(source, splits=list(map(pin, source.splits)))
