"""A store's manifest: which files make up each period, and the options that shaped them."""

from dataclasses import asdict, dataclass, field
from typing import Any

from wordassoc.errors import WordassocError
from wordassoc.storage import Folder
from wordassoc.storage.base import explaining
from wordassoc.storage.results import check_version

STORE_FORMAT = 1
CATALOG = "_store.json"
DATA = "data"


@dataclass
class Segment:
    """Parquet files that hold documents, or rows that are yet to be grouped."""

    files: dict[str, int]  # path within the store: size
    count: int  # of documents or rows, weights included
    digest: str


@dataclass
class Period:
    parts: dict[str, Segment] = field(default_factory=dict)  # by the id of the log that gave it
    grouped: Segment | None = None  # the documents, when the parts hold rows
    inputs: list[str] = field(default_factory=list)  # the files, when it was added by name

    @property
    def documents(self) -> list[Segment]:
        return [self.grouped] if self.grouped else list(self.parts.values())


@dataclass
class Log:
    """An input whose rows went to periods by their times."""

    path: str
    stamp: list[float]  # size and time of change: a file with the same is not read again
    digest: str
    sample: list[str]  # the lowest hashes of its rows, by which another version of it is known
    span: list[int]  # its first and last times, in microseconds
    rows: dict[str, int]  # by period
    superseded: list[str] = field(default_factory=list)  # periods since replaced by name


@dataclass
class Catalog:
    unit: str
    options: dict[str, Any]
    periods: dict[str, Period] = field(default_factory=dict)
    logs: dict[str, Log] = field(default_factory=dict)

    def files(self) -> dict[str, int]:
        return {
            path: size
            for period in self.periods.values()
            for segment in (*period.parts.values(), *period.documents)
            for path, size in segment.files.items()
        }

    def to_json(self) -> dict[str, Any]:
        plain = asdict(self)
        return {
            "format_version": STORE_FORMAT,
            **plain,
            "periods": dict(sorted(plain["periods"].items())),
        }


def is_store(folder: Folder) -> bool:
    with explaining(f"read {folder}"):
        return (folder / CATALOG).exists()


def read_catalog(store: Folder) -> Catalog:
    if not is_store(store):
        raise WordassocError(f"{store} is not a store: make one with 'wordassoc add {store} INPUT'")
    with explaining(f"read {store}"):
        plain = (store / CATALOG).read_json()
    check_version(store, plain, STORE_FORMAT)
    try:
        periods = {
            name: Period(
                {log: Segment(**part) for log, part in period["parts"].items()},
                period["grouped"] and Segment(**period["grouped"]),
                period["inputs"],
            )
            for name, period in plain["periods"].items()
        }
        logs = {key: Log(**log) for key, log in plain["logs"].items()}
        return Catalog(plain["unit"], plain["options"], periods, logs)
    except (KeyError, TypeError, AttributeError) as error:
        raise WordassocError(f"{store / CATALOG} is damaged: {error!r}") from None
