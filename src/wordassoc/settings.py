"""Filling in options: from what was given, from a config file, or from another command's."""

import sys
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from wordassoc.errors import WordassocError, unknown
from wordassoc.options import Options, PathLike

OptionsT = TypeVar("OptionsT", bound=Options)


def build_options(kind: type[OptionsT], given: Mapping[str, Any]) -> OptionsT:
    """What was given, over what its config file holds, over the defaults."""
    names = [spec.name for spec in fields(kind)]
    for name in given:
        if name not in names:
            raise unknown("option", name, names)
    stated = {name: value for name, value in given.items() if value is not None}
    configured = read_config(stated["config"]) if "config" in stated else {}
    return kind(**{name: value for name, value in configured.items() if name in names} | stated)


def narrowed(options: Options, kind: type[OptionsT], **changes: Any) -> OptionsT:
    """Those of the options that another command takes."""
    shared = {spec.name for spec in fields(kind)} & vars(options).keys()
    return kind(**{name: getattr(options, name) for name in shared} | changes)


def read_config(path: PathLike) -> dict[str, Any]:
    """One file may serve several commands, so it may hold the options of any."""
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        table = tomllib.loads(Path(path).read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise WordassocError(f"--config {path}: {cause}") from None
    settings = {name.lower().replace("-", "_"): value for name, value in table.items()}
    known = {"inputs", "store", *_all_names(Options)}
    for name in settings.keys() - known:
        raise unknown(f"option in {path},", name, sorted(known))
    return settings


def _all_names(kind: type[Options]) -> set[str]:
    return {spec.name for spec in fields(kind)}.union(*map(_all_names, kind.__subclasses__()))
