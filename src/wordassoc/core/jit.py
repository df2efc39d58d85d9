"""Loops that are written once in plain Python and compiled by Numba when that pays.

Loading Numba takes longer than a small job, so a process interprets its first few thousand steps.
A kernel allocates nothing and calls no other kernel, which keeps compiling quick.
"""

import hashlib
import inspect
import os
import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Annotated, Any, Generic, ParamSpec, TypeVar, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from wordassoc.core.arrays import Bytes, Floats, Int32s, Int64s

P = ParamSpec("P")
T = TypeVar("T")

Out = Annotated[T, "written"]
Windows = Annotated[NDArray[np.int64], "strided"]

interpreted_steps_left = 60_000
_compiling = threading.Lock()


class Kernel(Generic[P, T]):
    """Use as a decorator, and call as `kernel.sized(steps)(arguments)`."""

    def __init__(self, loop: Callable[P, T]) -> None:
        self._loop = loop
        self._compiled: Callable[P, T] | None = None

    def sized(self, steps: int) -> Callable[P, T]:
        global interpreted_steps_left  # noqa: PLW0603
        interpreted_steps_left -= steps
        if interpreted_steps_left > 0:
            return np.errstate(over="ignore")(self._loop)
        if self._compiled is None:
            with _compiling:
                self._compiled = self._compiled or _compile(self._loop)
        return self._compiled


def _compile(loop: Any) -> Any:
    import numba

    signature = tuple(
        _numba_type(numba.types, parameter.annotation)
        for parameter in inspect.signature(loop).parameters.values()
    )
    source = _cached_source(loop.__module__)
    if source:
        loop = FunctionType(loop.__code__.replace(co_filename=str(source)), loop.__globals__)
    return numba.njit(signature, nogil=True, cache=bool(source))(loop)


def _numba_type(types: Any, hint: Any) -> Any:
    scalars = {int: types.int64, bool: types.boolean}
    if hint in scalars:
        return scalars[hint]
    hint, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    items = {Bytes: types.uint8, Int32s: types.int32, Int64s: types.int64, Floats: types.float64}
    layout = "A" if "strided" in notes else "C"
    return types.Array(items[hint], 1, layout, readonly="written" not in notes)


@cache
def _cached_source(module: str) -> Path | None:
    """A copy of the module at a path that depends on its text alone, if one can be kept.

    Numba finds compiled code by the source's path, and Spark puts our zip somewhere new each run.
    """
    text = inspect.getsource(sys.modules[module]).encode()
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    path = Path(home, "wordassoc", hashlib.sha256(text).hexdigest()[:16], f"{module}.py")
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_bytes(text)
            draft.replace(path)
    except OSError:
        return None
    return path if os.access(path.parent, os.W_OK) else None
