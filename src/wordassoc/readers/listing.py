"""Which files the input paths name: each exactly once, and none left out unannounced."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from wordassoc.errors import WordassocError
from wordassoc.storage import Entry, Folder, Locate, Storage
from wordassoc.storage.base import explaining

# Hidden files, and what Hadoop, Spark, Office and desktops leave beside data. Listed in the docs.
_NOT_DATA = re.compile(
    r"\..*|_SUCCESS|_temporary|_(common_)?metadata|_spark_metadata|_(started|committed)_\d+"
    r"|.*_\$folder\$|~\$.*\.xlsx|__MACOSX|Thumbs\.db|desktop\.ini"
)
_WILDCARD = re.compile(r"[*?\[]")


@dataclass
class Listing:
    files: list[tuple[Storage, Entry]] = field(default_factory=list)
    roots: list[Folder] = field(default_factory=list)  # what the paths and patterns matched
    passed_over: int = 0


def list_files(paths: Sequence[str], locate: Locate, *, missing_ok: bool = False) -> Listing:
    listing, seen = Listing(), set()

    def visit(storage: Storage, entry: Entry) -> None:
        identity = entry.path if entry.is_stream else storage.canonical(entry.path)
        if identity in seen:
            return
        seen.add(identity)
        if not entry.is_folder:
            listing.files.append((storage, entry))
            return
        for child in storage.children(entry.path):
            if _NOT_DATA.fullmatch(child.name):
                listing.passed_over += 1
            else:
                visit(storage, child)

    for path in paths:
        place = locate(path)
        with explaining(f"list {path}"):
            literal = place.storage.stat(place.path)
            matches = [literal] if literal else list(_glob(place))
            if not matches and not missing_ok:
                cause = "no file matches it" if _WILDCARD.search(path) else "no such file or folder"
                raise WordassocError(f"cannot read {path}: {cause}")
            for match in matches:
                listing.roots.append(Folder(place.storage, match.path))
                visit(place.storage, match)
    return listing


def _glob(pattern: Folder) -> Iterator[Entry]:
    wildcard = _WILDCARD.search(pattern.path)
    if wildcard:
        base, slash, _ = pattern.path[: wildcard.start()].rpartition("/")
        steps = pattern.path[len(base + slash) :].split("/")
        yield from _matches(pattern.storage, base or slash or ".", steps)


def _matches(storage: Storage, folder: str, steps: list[str]) -> Iterator[Entry]:
    step, *rest = steps
    if step == "**":
        yield from _matches(storage, folder, rest or ["*"])
    for child in storage.children(folder):
        if _NOT_DATA.fullmatch(child.name) and not step.startswith(child.name[0]):
            continue
        if step == "**":
            above = storage.canonical(folder) + "/"
            if child.is_folder and not above.startswith(storage.canonical(child.path) + "/"):
                yield from _matches(storage, child.path, steps)
        elif step == child.name or fnmatchcase(child.name, step):
            yield from _matches(storage, child.path, rest) if rest else [child]
