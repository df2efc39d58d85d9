"""The Python API: the command line's verbs, with its options as keyword arguments.

Commands are imported when they are called, so that importing wordassoc stays instant.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from wordassoc.options import ChiwordOptions, Options, RankOptions, build_options

P = ParamSpec("P")
OptionsT = TypeVar("OptionsT", bound=Options)
R = TypeVar("R")
A = TypeVar("A")


def takes(
    kind: Callable[P, OptionsT],
) -> Callable[[Callable[[A, OptionsT], R]], Callable[Concatenate[A, P], R]]:
    """Turn a function's last parameter into the keyword arguments of an options class."""
    return cast(Any, lambda function: _with_keywords(function, kind))  # type: ignore[no-any-return]


def _with_keywords(function: Callable[..., R], kind: Any) -> Callable[..., R]:
    signature = inspect.signature(function)
    *leading, _ = signature.parameters.values()

    @wraps(function)
    def call(*arguments: Any, **given: Any) -> R:
        named = {p.name: given.pop(p.name) for p in leading if p.name in given}
        return function(*arguments, **named, options=build_options(kind, given))

    keywords = inspect.signature(kind).parameters.values()
    call.__signature__ = signature.replace(parameters=[*leading, *keywords])  # type: ignore[attr-defined]
    return call


def _receiver(documents: Any) -> Callable[[Any], Any]:
    from wordassoc.commands.run import collected, is_spark_frame

    return (lambda rows: rows.in_order()) if is_spark_frame(documents) else collected


@takes(RankOptions)
def rank(documents: Any, options: RankOptions) -> Any:
    """Each word's related words, as an Arrow table.

    `documents` is paths, a database URL, a store, an iterable of word lists, or a pandas, Polars
    or Arrow table. Given a Spark DataFrame, it returns one. With `output`, it writes the rows
    there and returns the run's summary.
    """
    from wordassoc.commands.rank import rank

    return rank(documents, options, _receiver(documents))


@takes(ChiwordOptions)
def chiword(documents: Any, options: ChiwordOptions) -> Any:
    """Every pair with its unsigned chi-square over pair events, as chiword.pl counts them."""
    from wordassoc.commands.rank import chiword

    return chiword(documents, options, _receiver(documents))
