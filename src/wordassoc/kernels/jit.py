"""Loops that are written once in plain Python, and run as machine code when that pays.

A process interprets its first few thousand steps, so a small job loads no code. A kernel takes
one-dimensional arrays and whole numbers, allocates nothing and raises nothing. It may call plain
functions of its own module and those of `instructions`, but no other kernel.
"""

import inspect
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, Generic, ParamSpec, TypeVar, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from wordassoc.kernels.arrays import Bytes, Floats, Int32s, Int64s

P = ParamSpec("P")
T = TypeVar("T")

Out = Annotated[T, "written"]
Windows = Annotated[NDArray[np.int64], "overlapping"]  # items that start one byte apart

interpreted_steps_left = 40_000
_DTYPES = {Bytes: "uint8", Int32s: "int32", Int64s: "int64", Floats: "float64"}


def expect_steps(steps: int) -> None:
    """A job that is known to need machine code has nothing to gain by starting without it."""
    global interpreted_steps_left  # noqa: PLW0603
    if steps > interpreted_steps_left:
        interpreted_steps_left = 0


class Kernel(Generic[P, T]):
    """Use as a decorator, and call as `kernel.sized(steps)(arguments)`."""

    def __init__(self, loop: Callable[P, T]) -> None:
        self.loop = loop
        self.has_result = loop.__annotations__["return"] is not None

    def sized(self, steps: int) -> Callable[P, T]:
        global interpreted_steps_left  # noqa: PLW0603
        interpreted_steps_left -= steps
        if interpreted_steps_left > 0 or not self._machine_code:
            return np.errstate(over="ignore")(self.loop)
        return self._run

    @cached_property
    def parameters(self) -> list[tuple[str, int, bool]]:
        """For each, its type's name, its stride (0 for a number) and whether it is written."""
        found = []
        for parameter in inspect.signature(self.loop).parameters.values():
            hint = parameter.annotation
            hint, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
            name = _DTYPES.get(hint, "int64")
            stride = 1 if "overlapping" in notes else np.dtype(name).itemsize * (hint is not int)
            found.append((name, stride, "written" in notes))
        return found

    @cached_property
    def _machine_code(self) -> Any:
        from wordassoc.kernels.machine_code import load

        return load(self)

    def _run(self, *arguments: Any, **_: Any) -> Any:
        cells = [0, 0]  # for what it returns; then two for each argument
        for value, (name, stride, written) in zip(arguments, self.parameters, strict=True):
            if not stride:
                cells += [value, 0]
                continue
            laid_out = value.ndim == 1 and (len(value) < 2 or value.strides[0] == stride)
            if value.dtype != name or not laid_out or (written and not value.flags.writeable):
                raise TypeError(f"{self.loop.__name__} wants {name} items {stride} bytes apart")
            cells += [value.ctypes.data, len(value)]
        frame = np.array(cells, np.int64)
        self._machine_code(frame.ctypes.data)
        return int(frame[0]), int(frame[1])
