"""Merging the parts just read with those that a store holds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from wordassoc.core.documents import Documents
from wordassoc.core.periods import parse_period
from wordassoc.databases import is_database
from wordassoc.engines.batches import Batches
from wordassoc.errors import WordassocError
from wordassoc.store.accounting import Accounting
from wordassoc.store.catalog import Form, Input, Part, Segment
from wordassoc.store.comparing import DISCARD, Comparison
from wordassoc.store.evidence import Answer, Ask, bare_name
from wordassoc.store.lots import Events, Log, Lot, is_plausible
from wordassoc.store.spans import TimeSpans
from wordassoc.store.writing import Writer, likeness, memory_for

_Placed = tuple[Segment, Part]


@dataclass
class Outcome:
    periods: set[str] = field(default_factory=set)  # whose rows changed
    added: int = 0  # files
    replaced: int = 0
    known_rows: int = 0
    held_back: int = 0  # unfinished last lines


class Merge:
    def __init__(
        self, writer: Writer, files: Mapping[int, Input], read: list[Segment], *, alone: bool
    ) -> None:
        """`read` has the parts of the incoming `files`. If `alone`, they meet no stored part."""
        self._writer, self._catalog = writer, writer.edit.catalog
        self._files, self._outcome = files, Outcome()
        self._new = {key: (s, part) for s in read for key, part in s.parts.items()}
        self._ignored = set() if alone else self._settle_pooled_parts()
        self._held = {} if alone else {key: (s, part) for s, key, part in self._catalog.parts()}
        self._inputs = {} if alone else dict(self._catalog.inputs)
        self._parts = self._held | self._new

    def run(
        self, rows: Batches[Documents], nbytes: int, copied: set[int], if_unsure: Answer | None
    ) -> Outcome:
        comparison = self._comparison(if_unsure)
        compared = (self._held[key][0] for key in comparison.parts if key in self._held)
        loaded = list({id(segment): segment for segment in compared}.values())
        if loaded:
            rows = rows.union(self._writer.rows_of(loaded))
        stored = [(s, part) for s in loaded for part in s.parts.values()]
        parts = [(s.period, part) for s, part in (*stored, *self._new.values())]
        buckets = self._writer.spread(rows, parts, nbytes + memory_for(loaded), comparison)
        found = TimeSpans.total([], width=3)
        if comparison.parts:
            buckets = buckets.keep()
            found = TimeSpans.total(buckets.map(comparison.lots).collect(), width=3)

        involved = self._involved(found) | copied
        lots = self._lots(found, involved)
        logs = self._logs(lots, involved)
        held, incoming = ([log for log in logs if (log.id in self._files) == new] for new in (0, 1))
        gone = {log.id for log in held if self._is_gone(log.entry)}
        accounting = Accounting(held, incoming, gone, copied, Ask(if_unsure))
        half_lines = sum(log.half_line is not None for log in incoming)
        accounting.settle()
        self._outcome.held_back = half_lines - sum(log.half_line is not None for log in incoming)

        self._carry_out(lots, buckets, loaded, comparison)
        self._enter(incoming)
        self._writer.finish(self._outcome.periods)
        return self._outcome

    def _settle_pooled_parts(self) -> set[int]:
        """Format 1 pooled the files of a period that was added by name, so they go all or none.

        Returns the incoming parts to ignore.
        """
        ignored = set()
        for segment, _, part in self._catalog.parts():
            if part.form not in {Form.POOLED, Form.DOCUMENTS}:
                continue
            paths = {self._catalog.inputs[key].path for key in part.holders}
            new = {k: p for k, (s, p) in self._new.items() if s.period == segment.period}
            again = {
                k: e
                for k, p in new.items()
                if (e := self._files[p.holders[0]]).path in paths - {""}
            }
            if again and paths <= {entry.path for entry in self._files.values()}:
                part.holders = []
                self._outcome.periods.add(segment.period)
                continue
            for key, entry in again.items():
                entry.superseded = [segment.period]
                ignored.add(key)
                del self._new[key]
            if part.form is Form.DOCUMENTS and len(again) < len(new):
                raise WordassocError(
                    f"{segment.period} was stored without its ids, so late rows cannot join its "
                    f"documents: add all of its files again with --period {segment.period}"
                )
        return ignored

    def _comparison(self, if_unsure: Answer | None) -> Comparison:
        forms = {segment.period: part.form for segment, part in self._new.values()}
        held = {key: (s, p) for key, (s, p) in self._held.items() if p.holders}
        blurred = {s.period for s, p in held.values() if forms.get(s.period, p.form) is not p.form}
        compared = _overlapping(held, self._new)
        compared |= {key for key, (s, _) in (held | self._new).items() if s.period in blurred}

        # Whether a lost row is older than all of a file's new version must be plain from its lot.
        names = {bare_name(entry.path) for entry in self._inputs.values()}
        times = defaultdict[int, list[int]](list)
        for _, part in self._new.values():
            is_renewed = bare_name(self._files[part.holders[0]].path) in names
            if is_plausible(part.first) and (is_renewed or if_unsure is Answer.REPLACE):
                times[part.holders[0]] += [part.first, part.last]
        cuts = {cut for t in times.values() for cut in (min(t), min(t) + 1, max(t) + 1)}
        options = self._catalog.options
        return Comparison(
            self._catalog.unit,
            sorted(compared),
            sorted(cuts),
            [parse_period(name)[0] for name in blurred],
            weights_are_copies=not any(options[n] for n in ("doc_column", "user_column", "dedupe")),
        )

    def _involved(self, found: TimeSpans) -> set[int]:
        """The held inputs that share a row, or a name, with an incoming file."""
        lot, part, _ = found.keys.T
        sharing = np.unique(part[np.isin(lot, lot[np.isin(part, list(self._new))])]).tolist()
        paths = {entry.path for entry in self._files.values()} - {""}
        involved = {h for key in sharing if key in self._held for h in self._held[key][1].holders}
        return involved | {k for k, e in self._inputs.items() if e.is_current and e.path in paths}

    def _lots(self, found: TimeSpans, involved: set[int]) -> list[Lot]:
        wanted = [k for k, (_, p) in self._held.items() if not involved.isdisjoint(p.holders)]
        wanted += self._new
        lots: dict[object, Lot] = {}

        def place(lot: Lot, key: int, copies: int) -> None:
            part = self._parts[key][1]
            events = Events(key, copies, list(part.holders), part.is_unfinished)
            (lot.read.setdefault(part.holders[0], []) if key in self._new else lot.events).append(
                events
            )

        compared = found.where(np.isin(found.keys[:, 1], wanted))
        for (name, key, copies), rows, first, last, is_precise in compared.items():
            lot = Lot(name, self._parts[key][0].period, rows, first, last, is_precise)
            place(lots.setdefault(name, lot), key, copies)
        for key in set(wanted).difference(compared.keys[:, 1].tolist()):
            segment, p = self._parts[key]
            lots[None, key] = Lot(None, segment.period, p.rows, p.first, p.last, p.is_precise)
            place(lots[None, key], key, 1)
        return list(lots.values())

    def _logs(self, lots: list[Lot], involved: set[int]) -> list[Log]:
        entries = {key: self._inputs[key] for key in sorted(involved)} | dict(self._files)
        logs = {key: Log(key, entry) for key, entry in entries.items()}
        for lot in lots:
            for events in (*lot.events, *(each for some in lot.read.values() for each in some)):
                for log in (logs[holder] for holder in events.holders if holder in logs):
                    log.is_named = self._parts[events.part][1].form is Form.UNTIMED
                    if lot.is_lone_half_line:
                        log.half_line = lot
                    else:
                        log.rows[lot] += events.copies
        for key in self._files:
            logs[key].unplaced = Counter(logs[key].rows)
        return list(logs.values())

    def _is_gone(self, entry: Input) -> bool:
        with suppress(WordassocError, OSError):  # of a place that this engine cannot reach
            is_file = entry.path and not is_database(entry.path)
            return bool(is_file and not self._writer.engine.locate(entry.path).exists())
        return False

    def _carry_out(
        self,
        lots: list[Lot],
        buckets: Batches[Documents],
        loaded: list[Segment],
        comparison: Comparison,
    ) -> None:
        """A stored part whose rows all fare alike stays where it is. The others are written."""
        parts, alike = dict[int, Part](), dict[object, int]()
        moves, renames = defaultdict(list), dict.fromkeys(self._ignored, DISCARD)
        divided = set()
        for key, fate in self._fates(lots).items():
            segment, part = self._parts[key]
            shares = [
                replace(part, holders=e.holders, is_unfinished=e.is_unfinished) for _, e in fate
            ]
            kinds = [likeness(segment.period, share) if share.holders else None for share in shares]
            if key in self._held and len(set(kinds)) == 1:
                part.holders, part.is_unfinished = shares[0].holders, shares[0].is_unfinished
                continue
            divided.add(id(segment))
            for (lot, events), share, kind in zip(fate, shares, kinds, strict=True):
                if kind and kind not in alike:
                    alike[kind] = self._catalog.new_id()
                    parts[alike[kind]] = share
                if len(set(kinds)) == 1 or lot.key is None:
                    renames[key] = alike.get(kind, DISCARD)
                else:
                    moves[lot.key, key].append((events.copies, alike.get(kind, DISCARD)))
        rewritten = [segment for segment in loaded if id(segment) in divided]
        for segment in loaded:
            for key, part in segment.parts.items():
                parts[key] = part
                renames[key] = key if id(segment) in divided and part.holders else DISCARD
        if alike or rewritten:
            relabel = partial(comparison.relabelled, dict(moves), renames)
            self._writer.replace(rewritten, buckets.map(relabel), parts)

    def _fates(self, lots: list[Lot]) -> dict[int, list[tuple[Lot, Events]]]:
        """By part, all of its rows. Those that are not to be stored have no holders."""
        fates, outcome = defaultdict[int, list[tuple[Lot, Events]]](list), self._outcome
        for lot in lots:
            for events in lot.events:
                fates[events.part].append((lot, events))
                if not events.holders or events.part in self._new:
                    outcome.periods.add(self._parts[events.part][0].period)
            for read in (each for some in lot.read.values() for each in some):
                if known := read.copies - sum(e.copies for e in lot.events if e.part == read.part):
                    outcome.known_rows += known * lot.rows
                    fates[read.part].append((lot, Events(read.part, known, [], False)))
        outcome.known_rows -= outcome.held_back
        return fates

    def _enter(self, incoming: list[Log]) -> None:
        paths = {log.entry.path for log in incoming}
        for entry in self._catalog.inputs.values():
            entry.is_current &= entry.path not in paths
        for log in incoming:
            self._catalog.inputs[log.id] = log.entry
            self._outcome.replaced += log.is_replacement
            self._outcome.added += not log.is_replacement and bool(log.unplaced)


def _overlapping(held: Mapping[int, _Placed], new: Mapping[int, _Placed]) -> set[int]:
    """The incoming parts whose times overlap any other's, and the held ones that they overlap."""

    def overlaps(parts: Iterable[_Placed], others: Iterable[_Placed]) -> list[int]:
        firsts, lasts = np.array([(p.first, p.last) for _, p in parts], np.int64).reshape(-1, 2).T
        starts, ends = np.array([(p.first, p.last) for _, p in others], np.int64).reshape(-1, 2).T
        begun = np.searchsorted(np.sort(starts), lasts, side="right")
        return (begun - np.searchsorted(np.sort(ends), firsts)).tolist()

    every = [*held.values(), *new.values()]
    return {key for key, n in zip(new, overlaps(new.values(), every), strict=True) if n > 1} | {
        key for key, n in zip(held, overlaps(held.values(), new.values()), strict=True) if n
    }
