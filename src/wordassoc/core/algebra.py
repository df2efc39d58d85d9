"""The few functions that measures are written with.

Each works on NumPy arrays as it stands. The Spark engine registers a version for columns, chosen by
the first argument's type, so one formula serves both.
"""

from functools import singledispatch
from typing import Any

import numpy as np

Value = Any  # an array of doubles or a Spark column; after the first argument, also a number


@singledispatch
def log(x: Value) -> Value:
    return np.log(x)


@singledispatch
def log1p(x: Value) -> Value:
    return np.log1p(x)


@singledispatch
def exp(x: Value) -> Value:
    return np.exp(x)


@singledispatch
def sqrt(x: Value) -> Value:
    return np.sqrt(x)


@singledispatch
def absolute(x: Value) -> Value:
    return np.abs(x)


@singledispatch
def sign(x: Value) -> Value:
    return np.sign(x)


@singledispatch
def nearest_whole(x: Value) -> Value:
    return np.rint(x)


@singledispatch
def is_nan(x: Value) -> Value:
    return np.isnan(x)


@singledispatch
def minimum(x: Value, y: Value) -> Value:
    return np.minimum(x, y)


@singledispatch
def maximum(x: Value, y: Value) -> Value:
    return np.maximum(x, y)


@singledispatch
def where(condition: Value, then: Value, otherwise: Value) -> Value:
    return np.where(condition, then, otherwise)


@singledispatch
def constant(like: Value, number: float) -> Value:
    """A number in the same form as `like`."""
    return np.broadcast_to(float(number), like.shape)


def ratio(top: Value, bottom: Value) -> Value:
    """top / bottom, and 0 where bottom is 0. Under ANSI rules Spark must not see that division."""
    return top / where(bottom == 0, np.inf, bottom)


def log2(x: Value) -> Value:
    """The binary logarithm, and 0 where x is 0."""
    return log(where(x > 0, x, 1.0)) / float(np.log(2))
