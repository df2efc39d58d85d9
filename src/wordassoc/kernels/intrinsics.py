"""Teaching Numba the functions of `instructions`, in LLVM's terms, which suit any processor."""

from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import ir

from wordassoc.kernels import instructions


@cache
def teach_numba() -> None:
    from numba import types

    _teach(instructions.prefetch, types.void, _prefetch)
    _teach(instructions.copy_items, types.void, _copy_items)
    _teach(instructions.marks, types.int64, _marks)
    _teach(instructions.bit_count, types.int64, _bit_count)
    _teach(instructions.lowest_bit, types.int64, _lowest_bit)
    _teach(instructions.bit_length, types.int64, _bit_length)
    _teach(pointer, types.voidptr, _pointer)


def pointer(address: int) -> Any:
    """In machine code only."""


def _teach(function: Callable[..., Any], result: Any, emit: Callable[..., Any]) -> None:
    """`emit` gets an array as its data and stride, and any number in 64 bits."""
    from numba import extending, types
    from numba.core.typing import templates

    class Typing(templates.AbstractTemplate):  # type: ignore[misc]
        key, prefer_literal = function, True

        def generic(self, kinds: Any, _: Any) -> Any:
            return result(*kinds)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def argument(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.Array):
                array = context.make_array(kind)(context, builder, value)
                return array.data, builder.extract_value(array.strides, 0)
            if isinstance(kind, types.IntegerLiteral):
                return ir.IntType(64)(kind.literal_value)
            return context.cast(builder, value, kind, types.int64)

        return emit(builder, *map(argument, signature.args, values)) or context.get_dummy_value()

    templates.infer_global(function, types.Function(Typing))
    extending.lower_builtin(function, types.VarArg(types.Any))(lower)


def _pointer(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, ir.IntType(8).as_pointer())


def _prefetch(builder: Any, array: Any, index: Any) -> None:
    data, stride = array
    address = builder.add(builder.ptrtoint(data, index.type), builder.mul(index, stride))
    item, word = _pointer(builder, address), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [item.type, word, word, word])
    fetch = builder.module.declare_intrinsic("llvm.prefetch", [item.type], kind)
    builder.call(fetch, [item, word(0), word(3), word(1)])  # to be read, and kept, as data


def _vector_at(builder: Any, array: Any, at: Any, count: Any) -> Any:
    data, _ = array
    vector = ir.VectorType(data.type.pointee, count.constant)
    return builder.bitcast(builder.gep(data, [at]), vector.as_pointer())


def _copy_items(builder: Any, target: Any, to: Any, source: Any, at: Any, count: Any) -> None:
    items = builder.load(_vector_at(builder, source, at, count), align=1)
    builder.store(items, _vector_at(builder, target, to, count), align=1)


def _marks(builder: Any, items: Any, at: Any, count: Any, low: Any, high: Any) -> Any:
    some = builder.load(_vector_at(builder, items, at, count), align=1)
    word = ir.IntType(32)

    def repeated(number: Any) -> Any:
        first = builder.insert_element(
            some.type(None), builder.trunc(number, some.type.element), word(0)
        )
        return builder.shuffle_vector(first, first, ir.VectorType(word, count.constant)(None))

    # Without their signs, items under `low` wrap round to be the highest.
    above, most = builder.sub(some, repeated(low)), repeated(builder.sub(high, low))
    bits = builder.bitcast(builder.icmp_unsigned("<=", above, most), ir.IntType(count.constant))
    return builder.zext(bits, low.type)


def _bit_count(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


def _lowest_bit(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, ir.IntType(1)(0))


def _bit_length(builder: Any, bits: Any) -> Any:
    return builder.sub(bits.type(64), builder.ctlz(bits, ir.IntType(1)(0)))
