"""Putting input into a store: as one named period, or each row into the period of its time."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeGuard

import numpy as np
import pyarrow as pa

from wordassoc.core.documents import Documents
from wordassoc.core.periods import parse_period, period_name
from wordassoc.engines.base import Engine
from wordassoc.engines.batches import Batches
from wordassoc.engines.documents import documents_of
from wordassoc.errors import WordassocError
from wordassoc.readers.base import Reading, check_bad_lines
from wordassoc.readers.files import FilePiece
from wordassoc.readers.source import Source
from wordassoc.store.catalog import Log, Period, Segment
from wordassoc.store.editing import Edit
from wordassoc.store.logs import earlier_version
from wordassoc.store.segments import (
    DOCUMENTS,
    Contents,
    Key,
    hexadecimal,
    rows_schema,
    segment_tables,
    stored_source,
)
from wordassoc.summary import Summary

BY_NAME = "named"


@dataclass(frozen=True)
class Adding:
    edit: Edit
    engine: Engine
    summary: Summary

    def by_name(self, source: Source, period: int) -> None:
        catalog, reading = self.edit.catalog, source.reading
        name = period_name(period, catalog.unit)
        as_rows = reading.regroups and bool(reading.options.time_column)  # late rows may follow
        batches = (
            self.engine.rows(source) if as_rows else documents_of(self.engine, source)
        ).keep()
        contents = self._contents(batches, reading)
        if not contents.counts:
            raise WordassocError(
                f"{', '.join(source.names)} holds no documents, so {name} was left as it was"
            )
        old = catalog.periods.get(name, Period())
        if [(log, part.digest) for log, part in old.parts.items()] == [
            (BY_NAME, contents.digest([(0, 0)]))
        ]:
            return
        schema = rows_schema(reading) if as_rows else DOCUMENTS
        segment = self._save(batches, contents, {(0, 0): (name, period)}, schema)[0, 0]
        for log in catalog.logs.values():
            if name in log.rows and name not in log.superseded:
                log.superseded.append(name)
        catalog.periods[name] = Period({BY_NAME: segment}, inputs=sorted(_stamps(source)))
        self._finish({name}, reading, regroup=as_rows)

    def by_time(self, source: Source, *, restore: bool = True) -> None:
        """With `restore`, a file whose rows have expired brings them back."""
        catalog, stamps = self.edit.catalog, _stamps(source)
        known = {
            key: log.path
            for key, log in catalog.logs.items()
            if log.stamp
            and stamps.get(log.path) == log.stamp
            and not (restore and self._missing(key, log))
        }
        paths = sorted(stamps.keys() - set(known.values()))
        origins = {path: number for number, path in enumerate(paths, 1)}
        pieces = [p for p in source.pieces if not _is_file(p) or _identity(p) in origins]
        if not pieces:
            return
        by_path = {p.path: origins[_identity(p)] for p in pieces if _is_file(p)}
        reading = replace(source.reading, origins=by_path)
        rows = self.engine.rows(replace(source, pieces=pieces, reading=reading)).keep()
        contents = self._contents(rows, reading)
        if not contents.counts and restore and not known:
            raise WordassocError(f"{', '.join(source.names)} holds no rows to add")

        targets: dict[Key, tuple[str, int]] = {}
        touched, present = set[str](), set(known)
        for origin in sorted({key[0] for key in contents.counts}):
            path = paths[origin - 1] if origin else source.query_name()
            log = self._log_of(contents, origin, path, stamps.get(path, []))
            key, emptied = self._enter(log, set(map(hexadecimal, contents.found[origin])), present)
            present.add(key)
            touched |= emptied
            for name in self._missing(key, log):
                self._check_open(name, path, reading)
                period = parse_period(name)[0]
                targets[origin, period] = (f"{name}_{key}", period)
        schema = rows_schema(reading) if reading.regroups else DOCUMENTS
        for target, segment in self._save(rows, contents, targets, schema).items():
            name, _, key = targets[target][0].partition("_")
            catalog.periods.setdefault(name, Period()).parts[key] = segment
            touched.add(name)
        self._finish(touched, reading, regroup=reading.regroups)

    def _log_of(self, contents: Contents, origin: int, path: str, stamp: list[float]) -> Log:
        keys = sorted(key for key in contents.counts if key[0] == origin)
        rows = {period_name(key[1], self.edit.catalog.unit): contents.counts[key] for key in keys}
        sample = list(map(hexadecimal, contents.samples[origin]))
        return Log(path, stamp, contents.digest(keys), sample, contents.spans[origin], rows)

    def _enter(self, log: Log, holds: set[str], present: set[str]) -> tuple[str, set[str]]:
        """The log's id in the catalog, and the periods that lost an earlier version's rows."""
        catalog = self.edit.catalog
        others = {key: old for key, old in catalog.logs.items() if key not in present}
        key = earlier_version(log, holds, others) or os.urandom(6).hex()
        old = catalog.logs.pop(key, log)
        log.superseded = old.superseded
        catalog.logs[key] = log
        if old.digest == log.digest:
            return key, set()
        self.summary.notes.append(
            f"{log.path or 'the input'} replaces an earlier version of itself"
        )
        return key, {
            name for name, period in catalog.periods.items() if period.parts.pop(key, None)
        }

    def _missing(self, key: str, log: Log) -> list[str]:
        periods = self.edit.catalog.periods
        return [
            n
            for n in log.rows
            if n not in log.superseded and key not in periods.get(n, Period()).parts
        ]

    def _check_open(self, name: str, path: str, reading: Reading) -> None:
        period = self.edit.catalog.periods.get(name, Period())
        mend = f"add all of its files again with --period {name}"
        if path in period.inputs:
            raise WordassocError(
                f"{path} is in {name} already, added with --period; to change it, {mend}"
            )
        if reading.regroups and period.inputs and not period.grouped:
            raise WordassocError(
                f"{name} was added without --time-column, so late rows "
                f"cannot join its documents: {mend}"
            )

    def _finish(self, names: set[str], reading: Reading, *, regroup: bool) -> None:
        periods = self.edit.catalog.periods
        for name in names:
            if not periods[name].parts:
                del periods[name]
        targets = {(0, p): (n, p) for n in names & periods.keys() for p in [parse_period(n)[0]]}
        if regroup and targets:
            parts = [part for name, _ in targets.values() for part in periods[name].parts.values()]
            stored = stored_source(self.edit.store, parts, reading)
            documents = documents_of(self.engine, stored).keep()
            contents = self._contents(documents, stored.reading)
            segments = self._save(documents, contents, targets, DOCUMENTS)
            for key, (name, _) in targets.items():
                periods[name].grouped = segments.get(key, Segment({}, 0, ""))
        self.summary.periods = sorted({*self.summary.periods, *names})

    def _contents(self, batches: Batches[Documents], reading: Reading) -> Contents:
        sampled = [int(row, 16) for log in self.edit.catalog.logs.values() for row in log.sample]
        describe = partial(Contents.of, np.array(sampled, np.uint64).view(np.int64))
        contents = Contents.total(batches.map(describe).collect())
        check_bad_lines(contents.dropped, reading.options.max_bad_lines)
        for reason, count in contents.dropped.counts.items():
            self.summary.dropped[reason] = self.summary.dropped.get(reason, 0) + count
        return contents

    def _save(
        self,
        batches: Batches[Documents],
        contents: Contents,
        targets: Mapping[Key, tuple[str, int]],
        schema: pa.Schema,
    ) -> dict[Key, Segment]:
        targets = {key: target for key, target in targets.items() if key in contents.counts}
        if not targets:
            return {}
        batch = self.edit.new_batch()
        with self.summary.stage("writing"):
            self.engine.save(
                batches, partial(segment_tables, targets, schema), schema, self.edit.store / batch
            )
        return {
            key: Segment(
                self.edit.files_in(f"{batch}/segment={name}"),
                contents.counts[key],
                contents.digest([key]),
            )
            for key, (name, _) in targets.items()
        }


def _is_file(piece: object) -> TypeGuard[FilePiece]:
    return isinstance(piece, FilePiece) and not piece.on_driver


def _identity(piece: FilePiece) -> str:
    assert piece.storage
    return piece.storage.canonical(piece.path)


def _stamps(source: Source) -> dict[str, list[float]]:
    return {_identity(p): [p.file_size, p.modified] for p in source.pieces if _is_file(p)}
