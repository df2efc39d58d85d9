"""Random histories of a folder of logs. After each step, the store holds the true events.

WORDASSOC_HISTORIES=2000 pytest -s tests/store/test_model.py runs more, and prints the refusals.
"""

import gzip
import json
import os
import random
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import count

import pytest

import wordassoc

import oracle
from support import EVERYTHING, assert_rows, snapshot, write

WORDS = ["tea", "milk", "jam", "お茶", "rice", "miso-soup"]


@dataclass(frozen=True)
class Event:
    number: int  # which no log shows, so that different events can give equal rows
    second: int
    user: str
    words: tuple

    @property
    def row(self):
        return self.second, self.user, self.words


class World:
    """Each step changes the files, and returns the right answer if the files cannot show it."""

    def __init__(self, seed, folder):
        self.rng, self.folder, self.numbers = random.Random(seed), folder, count()
        self.is_csv, self.now = self.rng.random() < 0.5, 0
        self.truth, self.files, self.written, self.half_line = {}, {}, {}, None
        self.hosts = ["a/app.log", "b/app.log"][: self.rng.randint(1, 2)]
        self.export = []

    def happen(self, size, start=None):
        events, second = [], self.now if start is None else start
        for _ in range(size):
            second += self.rng.choice([0, 1, 900, 9000]) if events else 1
            words = tuple(self.rng.choices(WORDS, k=self.rng.randint(1, 3)))
            events.append(Event(next(self.numbers), second, f"u{self.rng.randrange(9)}", words))
            if self.rng.random() < 0.1:  # a double click
                events.append(replace(events[-1], number=next(self.numbers)))
        self.now = max(self.now, second)
        self.truth |= {event.number: event for event in events}
        return events

    def name(self):
        return f"{self.rng.choice(['a', 'b', 'old'])}/log-{next(self.numbers)}"

    def pick(self, most=1):
        """Files that are closed."""
        names = sorted(n for n in self.files if n not in {*self.hosts, "export"} and self.files[n])
        return self.rng.sample(names, min(most, len(names)))

    def grow(self):
        start = self.now
        beat = Event(0, start + 1, "monitor", ("ping", "pong"))  # which every host logs alike
        for host in self.hosts:
            own = replace(beat, number=next(self.numbers))
            self.truth[own.number] = own
            self.files[host] = [*self.files.get(host, []), own, *self.happen(5, start + 1)]
        self.half_line = self.hosts[0] if self.rng.random() < 0.3 else None

    def rotate(self):
        host = self.rng.choice(self.hosts)
        if self.rng.random() < 0.5:
            self.grow()
        self.half_line = None
        for number in reversed(range(1, 20)):
            if f"{host}.{number}" in self.files:
                self.files[f"{host}.{number + 1}"] = self.files.pop(f"{host}.{number}")
        self.files[f"{host}.1"], self.files[host] = self.files[host], []
        if self.rng.random() < 0.5:
            self.grow()

    def compress(self):
        for name in self.pick():
            if not name.endswith(".gz") and f"{name}.gz" not in self.files:
                self.files[f"{name}.gz"] = self.files[name]
                if self.rng.random() < 0.7:
                    del self.files[name]

    def copy(self):
        events = self.files[self.rng.choice(sorted(self.files))]
        self.files[self.name()] = events[: self.rng.choice([None, len(events) // 2])]

    def merge(self):
        names = self.pick(3)
        events = [event for name in names for event in self.files[name]]
        self.files[self.name()] = list(dict.fromkeys(events))
        for name in names if self.rng.random() < 0.7 else []:
            del self.files[name]

    def split(self):
        for name in self.pick():
            events = self.files.pop(name)
            cuts = [0, *sorted(self.rng.choices(range(len(events) + 1), k=2)), len(events)]
            for piece, start, end in zip(
                [name, self.name(), self.name()], cuts, cuts[1:], strict=False
            ):
                if start < end:
                    self.files[piece if self.rng.random() < 0.3 else self.name()] = events[
                        start:end
                    ]

    def re_sort(self):
        for name in self.pick():
            self.files[name] = self.rng.sample(self.files[name], len(self.files[name]))

    def move(self):
        for name in self.pick(3):
            moved = self.rng.choice([self.name(), f"moved-{next(self.numbers)}/{name}"])
            self.files[moved] = self.files.pop(name)

    def correct(self):
        for name in self.pick():
            event = self.rng.choice(self.files[name])
            fixed = replace(event, words=(*event.words, f"fix{next(self.numbers)}"))
            return self.rewrite({event.number: fixed})
        return None

    def erase(self):
        for name in self.pick():
            user = self.rng.choice(self.files[name]).user
            return self.rewrite({e.number: None for e in self.files[name] if e.user == user})
        return None

    def rewrite(self, changes):
        """In every file that has them. That could be mistaken for a reused name if it leaves none
        of a file's rows, or for rolling on if it takes only the oldest.
        """
        if any(self.truth[number].user == "monitor" for number in changes):
            return None  # nothing tells which host's copy of such a row a piece of a merge has
        before = dict(self.files)
        after = {
            n: list(filter(None, (changes.get(e.number, e) for e in before[n]))) for n in before
        }
        answer = None
        for name, events in before.items():
            lost, kept = set(events) - set(after[name]), set(events) & set(after[name])
            if lost and not kept:
                answer = "replace"
            elif lost and max(e.second for e in lost) < min(e.second for e in after[name]):
                if min(e.second for e in lost) // 86400 < min(e.second for e in kept) // 86400:
                    return None  # a whole day gone from the old end has rolled off, by the rule
                answer = "replace"
        if answer and {name for name in before if before[name] != after[name]} & {"export"}:
            return None
        self.files = after
        self.truth = {n: changes.get(n, e) for n, e in self.truth.items() if changes.get(n, e)}
        return answer

    def deliver_late(self):
        now = self.now
        self.files[self.name()] = self.happen(self.rng.randint(1, 4), self.rng.randrange(now))

    def delete_old(self):
        for name in self.pick(2):
            del self.files[name]

    def roll_export(self):
        """The newest rows of another log, under one name or a dated one."""
        self.export = [self.truth[e.number] for e in self.export if e.number in self.truth]
        cut = self.rng.randrange(len(self.export) // 2 + 1)
        while 0 < cut < len(self.export) and self.export[cut - 1].second == self.export[cut].second:
            cut -= 1
        self.export = self.export[cut:] + self.happen(6)
        self.files["export" if self.is_csv else f"export-{next(self.numbers)}"] = self.export

    def save(self):
        def line(event):
            moment = (datetime(2026, 3, 1) + timedelta(seconds=event.second)).isoformat()
            if self.is_csv:
                return f"{moment},{event.user},{' '.join(event.words)}\n"
            return json.dumps({"ts": moment, "user": event.user, "q": " ".join(event.words)}) + "\n"

        for name in self.written.keys() - self.files.keys():
            (self.folder / name).unlink()
            del self.written[name]
        for name, events in self.files.items():
            text = "ts,user,q\n" * self.is_csv + "".join(map(line, events))
            if name == self.half_line and name in self.written:
                text += line(Event(0, self.now + 1, "u1", ("unfinished", "words")))[:-8]
            if self.written.get(name) != text:
                pack = gzip.compress if name.endswith(".gz") else bytes
                write(self.folder / name, pack(text.encode()))
                self.written[name] = text


STEPS = [
    World.grow, World.rotate, World.rotate, World.compress, World.copy, World.merge, World.split,
    World.re_sort, World.move, World.correct, World.erase, World.deliver_late, World.delete_old,
    World.roll_export,
]  # fmt: skip


def live(seed, folder, engine, steps=None):
    """Returns how many ticks were refused."""
    world, store, refusals = World(seed, folder / "logs"), folder / "store", 0
    options = {"words_column": "q", "sep": "space", "time_column": "ts", "user_column": "user"}
    options |= {"period": "2026-03-01", "output": folder / "out", "force": True, "engine": engine}
    history = [World.grow, World.rotate, *(steps or world.rng.choices(STEPS, k=14))]
    for number, step in enumerate(history):
        answer = step(world)
        world.save()
        before, story = snapshot(store), (seed, [each.__name__ for each in history[: number + 1]])
        try:
            wordassoc.tick(store, world.folder, **options)
        except wordassoc.TryLaterError:  # every row of the first day has been erased
            pass
        except wordassoc.WordassocError as error:
            assert answer, (story, error)  # noqa: PT017
            assert f"--if-unsure {answer}" in str(error)  # noqa: PT017
            assert snapshot(store) == before
            wordassoc.tick(store, world.folder, if_unsure=answer, **options)
            refusals += 1
        assert stored_rows(store) == Counter(e.row for e in world.truth.values()), story
    documents = {(event.user, frozenset(event.words)) for event in world.truth.values()}
    expected = oracle.rank([words for _, words in documents], **EVERYTHING)
    assert_rows(wordassoc.rank(store, **EVERYTHING), expected)
    return refusals


def stored_rows(store):
    import pyarrow.parquet as pq

    rows = [row for file in store.glob("data/*") for row in pq.ParquetFile(file).read().to_pylist()]
    start = datetime.fromisoformat("2026-03-01T00:00:00+00:00").timestamp()
    return Counter((r["time"].timestamp() - start, r["user"], tuple(r["words"])) for r in rows)


@pytest.mark.parametrize("bucket_bytes", [10**9, 2000])
def test_the_store_holds_the_true_events(bucket_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr("wordassoc.store.writing.BUCKET_BYTES", bucket_bytes)
    histories = int(os.environ.get("WORDASSOC_HISTORIES", "24")) // 2
    seeds = [f"{bucket_bytes}-{number}" for number in range(histories)]
    refusals = [live(seed, tmp_path / seed, "local") for seed in seeds]
    print(f"{sum(refusals)} refusals in {sum(map(bool, refusals))} of {histories} histories")


def test_so_it_does_on_spark(spark, tmp_path, monkeypatch):
    monkeypatch.setattr("wordassoc.store.writing.BUCKET_BYTES", 2000)
    live(1, tmp_path, "spark", [World.split, World.correct])
