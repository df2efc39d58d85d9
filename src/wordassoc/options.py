"""Every option, declared once. The command line, config files and the Python API all read these."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import timedelta
from typing import Any, ClassVar, Literal

from wordassoc.errors import WordassocError

PathLike = str | os.PathLike[str]
Column = str | int
Columns = Any  # a Column or several; always a tuple of text once it has been checked
Format = Literal["parquet", "tsv", "csv", "jsonl", "xlsx"]
FORMATS = ("parquet", "tsv", "csv", "jsonl", "xlsx")


def option(text: str, metavar: str = "", default: Any = None, **rules: Any) -> Any:
    """Rules: `kind` (str unless given), `choices`, `least`, `most`, `many`, `short`."""
    return field(default=default, metadata={"help": text, "metavar": metavar, "kind": str, **rules})


def columns(text: str, metavar: str = "COLUMN") -> Any:
    return option(text, metavar, (), many=True)


def flag(text: str) -> Any:
    return option(text, default=False, kind=bool)


def flag_name(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(kw_only=True, eq=False, repr=False)
class Options:
    heading: ClassVar = "General"  # in --help, above the options that a class adds
    config: PathLike | None = option("A TOML file that holds any option. Flags win.", "FILE")
    log_format: Literal["text", "json"] | None = option(
        "How progress, warnings and errors are written. [text]", choices=("text", "json")
    )

    def __post_init__(self) -> None:
        for spec in fields(self):
            value = getattr(self, spec.name)
            value = spec.default if value is None else _checked(spec.name, value, spec.metadata)
            setattr(self, spec.name, value)


@dataclass(kw_only=True, eq=False, repr=False)
class FileOptions(Options):
    heading: ClassVar = "Reading"
    sep: str | None = option("What separates words, such as ',', tab or space. [detected]", "TEXT")
    encoding: str = option("Encoding of text files, such as cp932 or utf-16.", "NAME", "utf-8")
    word_lists: bool = flag("Read each line as a word list, even if the file looks like a table.")
    pattern: str | None = option("The words are its matches, or their first groups.", "REGEX")
    sheet: str | None = option("The worksheet to read. [the one with the columns]", "NAME")
    table: str | None = option("The table to read from a database URL.", "NAME")
    query: str | None = option("The SELECT to read from a database URL.", "SQL")
    max_bad_lines: int | str = option(
        "Pass over this many unreadable lines, or a share such as 0.1%.",
        "N",
        0,
        count_or_share=True,
    )


@dataclass(kw_only=True, eq=False, repr=False)
class ColumnOptions(Options):
    heading: ClassVar = "Tables"
    doc_column: Columns = columns("Rows that share this value, or these, are one document.")
    word_column: Columns = columns("Holds one word a row. Repeat it, or give FIRST..LAST.")
    words_column: Columns = columns("Holds a list, delimited words or text. Also several.")
    flag_columns: Columns = columns(
        "Each one's name is a word, unless its cell is empty, 0, false or no.", "FIRST..LAST"
    )
    label_column: Column | None = option("Holds a name to show beside each word.", "COLUMN")
    weight_column: Column | None = option("How many documents a row stands for.", "COLUMN")
    user_column: Column | None = option("Who did it. Their repeats count once.", "COLUMN")
    where: Sequence[str] = option(
        "Keep rows that meet this, such as type=search, rating>=4 or code!~^C.",
        "CONDITION",
        (),
        many=True,
    )
    fill_down: Columns = columns("An empty cell takes the value above it.")
    header: bool | None = option("Whether a table of numbered columns has one.", kind=bool)
    escape: Literal["backslash"] | None = option(
        "For CSV as Spark and R write it.", choices=("backslash",)
    )


@dataclass(kw_only=True, eq=False, repr=False)
class TimeOptions(Options):
    heading: ClassVar = "Times"
    time_column: Columns = columns("When each row happened. Twice for a date and a time.")
    time_format: str | None = option("Such as %d/%m/%Y, epoch or excel. [detected]", "FORMAT")
    timezone: str = option("Zone of times that name none, and of a store's periods.", "ZONE", "UTC")
    session_gap: str | timedelta | None = option(
        "A longer pause starts a new document, such as 30m.", "TIME"
    )


@dataclass(kw_only=True, eq=False, repr=False)
class HidingOptions(Options):
    heading: ClassVar = "Words and documents"
    stopwords: PathLike | Iterable[str] | None = option("Words to hide.", "FILE", words=True)
    min_idf: float | None = option("Hide words whose ln(N / count) is lower.", "X", kind=float)


@dataclass(kw_only=True, eq=False, repr=False)
class InputOptions(HidingOptions, TimeOptions, ColumnOptions, FileOptions):
    heading: ClassVar = "Words and documents"
    verbatim: bool = flag("Keep letter case and width as they are, for ids.")
    tokenize: Literal["words", "ja"] | None = option(
        "Cut raw text into words.", choices=("words", "ja")
    )
    synonyms: PathLike | Mapping[str, str] | None = option(
        "Spellings to merge: on each line, the one to keep and then the others.", "FILE", words=True
    )
    dedupe: bool = flag("Count identical documents once.")
    max_words: int = option(
        "Refuse a document with more distinct words.", "N", 10_000, kind=int, least=1, most=10**7
    )
    skip_long: bool = flag("Leave out documents over --max-words instead.")


@dataclass(kw_only=True, eq=False, repr=False)
class LimitOptions(Options):
    heading: ClassVar = "Engine"
    threads: int | None = option(
        "Threads for the local engine. [all cores]", "N", kind=int, least=1
    )
    memory: str | None = option("Limit for the local engine, such as 4G. [the machine's]", "SIZE")


@dataclass(kw_only=True, eq=False, repr=False)
class EngineOptions(LimitOptions):
    heading: ClassVar = "Engine"
    engine: Literal["local", "spark"] | None = option(
        "Where to compute. [local; spark with --master]", choices=("local", "spark")
    )
    master: str | None = option("The Spark master, such as local[4] or yarn.", "URL")


@dataclass(kw_only=True, eq=False, repr=False)
class OutputOptions(Options):
    heading: ClassVar = "Output"
    output: PathLike | None = option(
        "The result folder, or a database URL. [standard output]", "DIR", short="-o"
    )
    format: Format | None = option("[parquet in a folder, tsv in a pipe]", choices=FORMATS)
    output_table: str = option("The table to fill at a database URL.", "NAME", "related_words")
    force: bool = flag("Publish even a result that is empty, or otherwise looks wrong.")


@dataclass(kw_only=True, eq=False, repr=False)
class PeopleOptions(Options):
    heading: ClassVar = "Pairs to list"
    min_users: int | None = option(
        "Fewest people behind a pair; 1 for no limit. [--min-count, where people are known]",
        "K",
        kind=int,
        least=1,
    )


@dataclass(kw_only=True, eq=False, repr=False)
class ListOptions(PeopleOptions):
    heading: ClassVar = "Pairs to list"
    top: int | None = option("Rows for each word; 0 lists all. [20]", "K", kind=int, least=0)
    min_count: int = option("Fewest documents that a pair may share.", "N", 3, kind=int, least=1)


@dataclass(kw_only=True, eq=False, repr=False)
class ScoreOptions(ListOptions):
    heading: ClassVar = "Pairs to list"
    by: str = option("The measure or formula to rank by.", "NAME", "chi2")
    keep_negative: bool = flag("List pairs at or below expectation too.")
    measures: Sequence[str] = option("More measures, as columns.", "NAME,...", (), many=True)
    formula: Sequence[str] = option("A measure of your own.", "NAME=EXPR", (), many=True)
    pairs: bool = flag("One list of all pairs, whole unless --top is given.")
    fdr: float | None = option(
        "Keep only significant pairs, at this false discovery rate.", "RATE", kind=float, rate=True
    )


@dataclass(kw_only=True, eq=False, repr=False)
class WindowOptions(Options):
    heading: ClassVar = "Store"
    last: int | None = option("Of a store, the newest N periods.", "N", kind=int, least=1)
    since: str | None = option("Of a store, the first period to read.", "PERIOD")
    until: str | None = option("Of a store, the last period to read.", "PERIOD")


@dataclass(kw_only=True, eq=False, repr=False)
class RankOptions(EngineOptions, WindowOptions, InputOptions, OutputOptions, ScoreOptions):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class ChiwordOptions(EngineOptions, OutputOptions):
    sep: str = option("What separates words.", "TEXT", ",")
    encoding: str = option("Encoding of the files.", "NAME", "utf-8")
    max_words: int = option(
        "Refuse a line with more words.", "N", 10_000, kind=int, least=1, most=10**7
    )


@dataclass(kw_only=True, eq=False, repr=False)
class MutualInfoOptions(EngineOptions):
    min_idf: float = option("Only terms whose stored idf is over this.", "X", 2.0, kind=float)
    output_table: str = option("The table to fill.", "NAME", "term_matual_infos")
    force: bool = flag("Publish even a result that is empty.")
    max_words: int = option(
        "Refuse a document with more terms.", "N", 10_000, kind=int, least=1, most=10**7
    )


@dataclass(kw_only=True, eq=False, repr=False)
class AddOptions(EngineOptions, InputOptions):
    heading: ClassVar = "Store"
    period: str | None = option(
        "Replace this period, such as 2026-03-08, with the input.", "PERIOD"
    )
    unit: Literal["hour", "day", "month"] | None = option(
        "The periods of a new store that is filled by time. [day]", choices=("hour", "day", "month")
    )
    if_unsure: Literal["replace", "merge", "add"] | None = option(
        "What to do with a file whose rows may or may not be new. [refuse]",
        choices=("replace", "merge", "add"),
    )


@dataclass(kw_only=True, eq=False, repr=False)
class ForgetOptions(EngineOptions):
    user: Sequence[str | int] = option("The people to erase.", "ID...", (), many=True)


@dataclass(kw_only=True, eq=False, repr=False)
class ExpireOptions(Options):
    keep: int | None = option("Keep the newest N calendar periods.", "N", kind=int, least=1)
    before: str | None = option("Remove the periods before this one.", "PERIOD")


@dataclass(kw_only=True, eq=False, repr=False)
class TickOptions(AddOptions, OutputOptions, ScoreOptions):
    heading: ClassVar = "Tick"
    period: str | None = option("The period that is due. [the last one that has ended]", "PERIOD")
    last: int = option("How many periods to rank.", "N", 7, kind=int, least=1)
    keep: int | None = option("How many periods to keep. [all]", "N", kind=int, least=1)
    min_volume: float = option(
        "Do not publish if the due period has under this share of the usual documents.",
        "SHARE", 0.1, share=True,
    )  # fmt: skip
    max_change: float | None = option(
        "Do not publish if over this share of the published rows would go.",
        "SHARE", share=True,
    )  # fmt: skip


@dataclass(kw_only=True, eq=False, repr=False)
class TrendsOptions(EngineOptions, OutputOptions, HidingOptions, PeopleOptions):
    last: int = option("Periods in the recent window.", "N", 1, kind=int, least=1)
    against: int = option("Periods before it to compare with.", "M", 7, kind=int, least=1)
    until: str | None = option("The recent window's last period. [the newest]", "PERIOD")
    fdr: float = option("The false discovery rate.", "RATE", 0.01, kind=float, rate=True)
    min_count: int = option("Fewest documents in both windows together.", "N", 3, kind=int, least=1)
    top: int = option("List only the strongest K. [all]", "K", 0, kind=int, least=0)
    output_table: str = option("The table to fill at a database URL.", "NAME", "trends")


@dataclass(kw_only=True, eq=False, repr=False)
class InspectOptions(InputOptions):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class ExplainOptions(LimitOptions, WindowOptions, InputOptions, ScoreOptions):
    examples: int | None = option(
        "How many documents to show. [3; none under --min-users]", "N", kind=int, least=0
    )


@dataclass(kw_only=True, eq=False, repr=False)
class CompareOptions(LimitOptions, WindowOptions, InputOptions, ListOptions):
    measures: Sequence[str] = option(
        "The lists to show. [count,pmi,chi2,relatedness]", "NAME,...", (), many=True
    )
    formula: Sequence[str] = option("A measure of your own.", "NAME=EXPR", (), many=True)
    keep_negative: bool = flag("List pairs at or below expectation too.")
    format: Format | None = option("[a table; tsv in a pipe]", choices=FORMATS)


@dataclass(kw_only=True, eq=False, repr=False)
class SimilarOptions(LimitOptions, WindowOptions, InputOptions, OutputOptions, ListOptions):
    min_count: int = option(
        "Fewest documents shared with a context word.", "N", 3, kind=int, least=1
    )
    contexts: int = option("Context words that describe each word.", "N", 200, kind=int, least=1)
    output_table: str = option("The table to fill at a database URL.", "NAME", "similar_words")


@dataclass(kw_only=True, eq=False, repr=False)
class RelatedOptions(Options):
    top: int = option("Rows to show. [all that the result holds]", "K", 0, kind=int, least=0)
    format: Format | None = option("[a table; tsv in a pipe]", choices=FORMATS)


@dataclass(kw_only=True, eq=False, repr=False)
class GraphOptions(Options):
    neighbours: int = option("Links to draw from each word.", "K", 10, kind=int, least=1)
    resolution: float = option("Higher gives smaller clusters.", "X", 1.0, kind=float, least=0)


@dataclass(kw_only=True, eq=False, repr=False)
class ClusterOptions(OutputOptions, GraphOptions):
    graphml: PathLike | None = option("Also write the network, for Gephi.", "FILE")
    output_table: str = option("The table to fill at a database URL.", "NAME", "word_clusters")


@dataclass(kw_only=True, eq=False, repr=False)
class ReportOptions(GraphOptions):
    output: PathLike = option("The page to write.", "FILE", "report.html", short="-o")
    trends: PathLike | None = option("A folder that 'trends' wrote, to show too.", "DIR")


def _checked(name: str, value: Any, rules: Mapping[str, Any]) -> Any:
    if rules.get("many"):
        if isinstance(value, Mapping):
            allowed = {k: v if isinstance(v, list | tuple | set) else [v] for k, v in value.items()}
            value = [f"{key}={item}" for key, items in allowed.items() for item in items]
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(_checked(name, item, {"kind": str}) for item in dict.fromkeys(items))
    if rules.get("words") and isinstance(value, Iterable) and not isinstance(value, str):
        return dict(value) if isinstance(value, Mapping) else list(value)

    def refuse(wanted: str) -> WordassocError:
        return WordassocError(f"{flag_name(name)} must be {wanted}, not {value!r}")

    if rules.get("share"):
        found = re.fullmatch(r"(\d+\.?\d*(?:e-\d+)?|\.\d+) ?(%?)", str(value).strip())
        if not found or (share := float(found[1]) / (100 if found[2] else 1)) > 1:
            raise refuse("a share, such as 0.05 or 5%")
        return share
    if rules.get("count_or_share"):
        if not re.fullmatch(r"\d+|(100|\d\d?(\.\d+)?|\.\d+) ?%", text := str(value).strip()):
            raise refuse("a whole number, or a share such as 0.1%")
        return int(text) if text.isdecimal() else text.replace(" ", "")
    kind = rules["kind"]
    if kind is str:
        if isinstance(value, bool | list | tuple | dict) or value == "":
            raise refuse("text")
        value = f"{value.total_seconds():f}s" if isinstance(value, timedelta) else value
        value = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
        if "choices" in rules and (value := value.lower()) not in rules["choices"]:
            raise refuse("one of " + ", ".join(rules["choices"]))
        return value
    return _checked_number(name, value, rules, refuse)


def _checked_number(
    name: str, value: Any, rules: Mapping[str, Any], refuse: Callable[[str], WordassocError]
) -> Any:
    kind = rules["kind"]
    is_number = hasattr(value, "__index__" if kind is int else "__float__")
    if isinstance(value, bool) != (kind is bool) or not is_number or value != value:  # noqa: PLR0124
        raise refuse({bool: "true or false", int: "a whole number", float: "a number"}[kind])
    if value < rules.get("least", value):
        raise refuse(f"at least {rules['least']}")
    if kind is not bool and value > rules.get("most", 2**31 - 1 if name == "top" else 2**62):
        raise refuse(f"at most {rules.get('most', 2**31 - 1):,}")
    if rules.get("rate") and not 0 < value < 1:
        raise refuse("between 0 and 1")
    return kind(value)
