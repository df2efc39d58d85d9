"""What every reader shares: the plan of a run, pieces, chunks, frames and places."""

import re
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import islice
from typing import Any, Protocol, runtime_checkable

from wordassoc.core.arrays import Int64s
from wordassoc.core.documents import BAD_LINES, KEPT_BAD_LINES, Dropped
from wordassoc.core.fields import count_lines
from wordassoc.errors import WordassocError
from wordassoc.options import InputOptions
from wordassoc.storage import DIRECT_SCHEMES, locate, scheme_of

CHUNK_BYTES = 8 << 20
CHUNK_ROWS = 1 << 18
SAMPLE_ROWS = 2000
WORD_LIST = ""  # the column that holds the words of a source with no columns
UNFINISHED = "unfinished last lines"
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_COLUMN_OPTIONS = ("doc", "word", "words", "weight", "user", "time")


@dataclass(frozen=True)
class Reading:
    """The input options, with all that is settled once for a run."""

    options: InputOptions
    separator: str | None = None
    time_format: str | None = None
    synonyms: Mapping[str, str] = field(default_factory=dict)
    as_chiword: bool = False  # no trimming or quoting, and repeats stay
    # Set when rows go to a store: an even number for each input file, which labels its rows. The
    # next number labels a last line that has no line end, and so may be half written.
    origins: Mapping[str, int] | None = None
    keeps_repeats: bool = False  # and the order of words
    is_stored: bool = False  # the words come from a store, and are clean
    by_period: bool = False  # and nothing is grouped across the store's periods
    sampling: bool = False  # only the first rows are wanted
    chunk_bytes: int = CHUNK_BYTES

    def column(self, role: str) -> str | None:
        name: str | None = getattr(self.options, f"{role}_column")
        return name

    @property
    def conditions(self) -> dict[str, list[str]]:
        """For each column of --where, the values that it may have."""
        conditions: dict[str, list[str]] = {}
        for condition in self.options.where:
            column, equals, value = condition.partition("=")
            if not equals or not column.strip():
                raise WordassocError(f"--where {condition!r}: write it as COLUMN=VALUE")
            conditions.setdefault(column.strip(), []).append(value)
        return conditions

    @property
    def columns(self) -> list[str]:
        named = filter(None, map(self.column, _COLUMN_OPTIONS))
        return list(dict.fromkeys([*named, *self.conditions]))

    @property
    def session_gap(self) -> int | None:
        """In microseconds."""
        if self.options.session_gap is None:
            return None
        text = str(self.options.session_gap).lower().replace(" ", "")
        part = r"(\d+(?:\.\d+)?)(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?|rs?)?|d(?:ays?)?)"
        if not re.fullmatch(f"(?:{part})+", text):
            raise WordassocError(f"--session-gap {text!r}: give a unit, as in 90s, 30m, 2h or 1d")
        return round(sum(float(n) * _SECONDS[unit[0]] for n, unit in re.findall(part, text)) * 1e6)

    @property
    def uses_times(self) -> bool:
        wanted = self.options.session_gap or self.origins is not None
        return bool(wanted and self.options.time_column)

    @property
    def knows_people(self) -> bool:
        return bool(self.options.user_column or self.options.session_gap)

    @property
    def merges_documents(self) -> bool:
        return self.options.dedupe or self.options.user_column is not None

    @property
    def regroups(self) -> bool:
        """Whether a document can depend on rows of other chunks."""
        return self.options.doc_column is not None or self.merges_documents


@dataclass(frozen=True)
class Place:
    name: str
    number: int = 1
    unit: str = "line"
    after_byte: int = 0  # `number` counts from here, when a file is read from its middle
    path: str = ""
    unfinished: bool = False  # a last line with no line end

    def __add__(self, lines: int) -> "Place":
        return replace(self, number=self.number + int(lines))

    def __str__(self) -> str:
        if self.after_byte and scheme_of(self.path) not in DIRECT_SCHEMES:
            return f"{self.name}, line {self.number} of the block at byte {self.after_byte}"
        return f"{self.name}, {self.unit} {self.number + self._lines_before()}"

    def _lines_before(self) -> int:
        if not self.after_byte:
            return 0
        lines, last = 0, b""
        with locate(self.path).storage.open(self.path) as file:
            for start in range(0, self.after_byte, CHUNK_BYTES):
                block = file.read(min(CHUNK_BYTES, self.after_byte - start))
                lines += count_lines(block) - (last + block[:1] == b"\r\n")
                last = block[-1:]
        return lines


@dataclass(frozen=True)
class BadLine:
    place: Place
    cause: str

    def __lt__(self, other: "BadLine") -> bool:
        a, b = ((p.name, p.after_byte, p.number) for p in (self.place, other.place))
        return a < b

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


def bad_lines(lines: Iterable[BadLine], count: Any) -> Dropped:
    """Of `count` lines, which are described only as far as they will be reported."""
    first = tuple(islice(lines, KEPT_BAD_LINES))
    if first[0].place.unfinished:
        return Dropped.of(UNFINISHED, count)
    return replace(Dropped.of(BAD_LINES, count), bad_lines=first)


def check_bad_lines(dropped: Dropped, allowed: int | str, *, whole: bool = False) -> None:
    """A share, such as 0.1%, can be checked only against the `whole` input."""
    count, limit = dropped.counts[BAD_LINES], allowed
    if isinstance(limit, str):
        limit = int(Fraction(limit.rstrip("%")) * dropped.rows_read / 100) if whole else count
    if count > limit:
        mend = "Mend it, or let such lines pass with --max-bad-lines N"
        if allowed:
            share = f" ({count:,} of {dropped.rows_read:,})" * isinstance(allowed, str)
            mend = f"There are more than --max-bad-lines {allowed} such lines{share}"
        raise WordassocError(f"{dropped.bad_lines[0]}. {mend}")


@dataclass(frozen=True)
class Frame:
    """Columns under the names that the user gave: Arrow arrays, `Coded` text or `Documents`."""

    columns: Mapping[str, Any]
    origin: Place
    dropped: Dropped = field(default_factory=Dropped)
    locate_row: Callable[[int], Place] | None = None  # when rows are not simply consecutive
    copies: Int64s | None = None  # how many equal lines each row stands for

    def place_of(self, row: int) -> Place:
        return self.locate_row(row) if self.locate_row else self.origin + row


class Chunk(Protocol):
    """A few megabytes of input that any thread or executor can parse by itself."""

    def frame(self, reading: Reading) -> Frame: ...


@runtime_checkable
class Piece(Protocol):
    """Input that one reader must go through from start to end."""

    @property
    def size(self) -> int:
        """About how many bytes of text it amounts to."""

    @property
    def on_driver(self) -> bool:
        """Whether only the process that listed it can read it."""

    def chunks(self, reading: Reading) -> Generator[Chunk, None, None]: ...
