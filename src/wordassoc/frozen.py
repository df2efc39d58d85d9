"""Frozen dataclasses that are quick to define.

`dataclass` compiles six methods for each frozen class, which took a sixth of a small job's time.
`frozen` compiles one and shares the rest, and leaves it to the type checker to refuse changes.
"""

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from typing_extensions import dataclass_transform as dataclass_transform  # noqa: PLC0414
else:  # Python 3.10 lacks it, and only type checkers heed it

    def dataclass_transform(**_: Any) -> Any:
        return lambda declared: declared


T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[T]) -> type[T]:
    for name, method in {"__eq__": _equals, "__hash__": _hash, "__repr__": _repr}.items():
        if name not in vars(cls):
            setattr(cls, name, method)
    cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` takes long to write one
    return dataclass(eq=False, repr=False)(cls)


def _values(self: Any) -> tuple[Any, ...]:
    return tuple(getattr(self, spec.name) for spec in fields(self) if spec.compare)


def _equals(self: Any, other: object) -> Any:
    return _values(self) == _values(other) if type(other) is type(self) else NotImplemented


def _hash(self: Any) -> int:
    return hash(_values(self))


def _repr(self: Any) -> str:
    shown = (f"{spec.name}={getattr(self, spec.name)!r}" for spec in fields(self) if spec.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"
