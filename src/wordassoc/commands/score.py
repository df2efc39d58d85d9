"""score: a measure of the caller's own counts, as a number, an array or a Spark column."""

import operator
from collections.abc import Mapping
from decimal import Decimal
from functools import reduce
from numbers import Real
from typing import Any

import numpy as np

from wordassoc.core.algebra import Test, where
from wordassoc.core.measures import LARGE_N, MEASURES, ContingencyTable, Measure
from wordassoc.errors import WordassocError

_ROUNDING = 1e-12  # sums of fractional weights may exceed each other by this share of N
_IMPOSSIBLE = (
    "these counts cannot be: count must be from 0 to the lesser of word_count and related_count, "
    "and N finite and at least word_count + related_count - count"
)


def score(name: str, given: Mapping[str, Any]) -> Any:
    """Return a measure of the counts, which go by their names in `ContingencyTable`."""
    measure = MEASURES.get(str(name).strip().casefold())
    if measure is None:
        raise WordassocError(f"there is no measure {name!r}; choose from {', '.join(MEASURES)}")
    counts = {key: value for key, value in given.items() if value is not None}
    needed = {"count", "word_count", "related_count", "N", *measure.needs}
    if lacking := [key for key in given if key in needed and key not in counts]:
        raise WordassocError(f"{name} also needs {', '.join(f'{key}=' for key in lacking)}")
    if any(map(_is_column, counts.values())):
        return _of_columns(measure, counts).alias(name)
    return _of_arrays(measure, counts)


def _of_arrays(measure: Measure, counts: Mapping[str, Any]) -> Any:
    try:
        arrays = np.broadcast_arrays(*(np.asarray(each, np.float64) for each in counts.values()))
    except (TypeError, ValueError) as error:
        raise WordassocError(
            f"counts must be numbers, arrays of one length or Spark columns: {error}"
        ) from None
    values = dict(zip(counts, arrays, strict=True))
    with np.errstate(invalid="ignore"):
        if len(bad := np.flatnonzero(_is_impossible(values))):
            found = ", ".join(f"{key}={each.flat[bad[0]]:g}" for key, each in values.items())
            place = f"at index {bad[0]}: " if arrays[0].ndim else ""
            raise WordassocError(f"{_IMPOSSIBLE} ({place}{found})")
        scores = _measured(measure, values, is_large=bool(np.any(values["N"] > LARGE_N)))
    result = np.where(np.isnan(sum(arrays)), np.nan, scores)
    return result if result.ndim else float(result)


def _of_columns(measure: Measure, counts: Mapping[str, Any]) -> Any:
    from pyspark.sql import functions as F

    from wordassoc.engines.spark import columns

    for key, value in counts.items():
        if not _is_column(value) and not isinstance(value, Real | Decimal):
            raise WordassocError(
                f"beside a Spark column, {key} must be a column or a number, not {value!r:.40}"
            )
    values = {
        key: each.cast("double") if _is_column(each) else F.lit(float(each))
        for key, each in counts.items()
    }
    columns.register(type(values["count"]))  # Spark 3.5 has an unrelated class for Connect
    total = reduce(operator.add, values.values())
    # The correction for a large N changes only the last digits of scores near 0, and would make
    # Spark plan an expression many times as large.
    return (
        F.when(total.isNull() | F.isnan(total), total)
        .when(_is_impossible(values), F.raise_error(f"wordassoc.score: {_IMPOSSIBLE}"))
        .otherwise(_measured(measure, values, is_large=False))
    )


def _measured(measure: Measure, values: Mapping[str, Any], *, is_large: bool) -> Any:
    N = where(values["N"] == 0, 1.0, values["N"])  # every count is then 0, and so is the score
    table = ContingencyTable(**{**values, "N": N}, is_large=is_large)
    return measure(table) + 0.0  # no negative zero


def _is_impossible(values: Mapping[str, Any]) -> Test:
    """Return whether a count, or a cell of the table, is negative or infinite."""
    t = ContingencyTable(**values)
    least = -_ROUNDING * t.N
    tests = [cell < least for cell in (t.word_only, t.related_only, t.neither)]
    tests += [(value < 0) | (value == np.inf) for value in values.values()]
    return reduce(operator.or_, tests)


def _is_column(value: object) -> bool:
    return type(value).__module__.startswith("pyspark.sql")
