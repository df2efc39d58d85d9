"""Compiling a kernel with Numba once for each machine, and loading it ever after without Numba.

Numba's own cache takes over a second to open, in every Python worker, and is keyed by a path that
Spark changes each run. Object code keyed by its source loads through llvmlite in milliseconds.
"""

import ctypes
import hashlib
import inspect
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from wordassoc.kernels import jit

Parameters = list[tuple[str, int, bool]]
_ENTRY = ctypes.CFUNCTYPE(None, ctypes.c_void_p)  # which releases the GIL
_SYMBOL = "wordassoc_kernel"
_DIGEST_BYTES = 32
_owners: list[object] = []  # of the memory that the code lies in


def load(loop: Any, parameters: Parameters) -> Callable[[int], None]:
    """A function of the address of a frame, as `Kernel` lays it out."""
    path = _cache_folder(loop.__module__) / loop.__name__
    with suppress(OSError):
        stored = path.read_bytes()
        digest, code = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
        if hashlib.sha256(code).digest() == digest:
            engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target())
            engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            engine.finalize_object()
            _owners.append(engine)
            return _ENTRY(engine.get_function_address(_SYMBOL))

    compiled = _compile(loop, parameters)
    _owners.append(compiled)
    if code := _standalone_code(compiled):
        with suppress(OSError):  # with nowhere to keep it, each run compiles
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.urandom(4).hex()}")
            draft.write_bytes(hashlib.sha256(code).digest() + code)
            draft.replace(path)
    return _ENTRY(compiled.address)


def _compile(loop: Any, parameters: Parameters) -> Any:
    import numba
    import numpy as np

    arguments = []
    for i, (name, stride, _) in enumerate(parameters, 1):
        array = f"carray(pointer(cells[{2 * i}]), cells[{2 * i + 1}], np.{name})"
        if stride and stride != np.dtype(name).itemsize:
            array = f"as_strided({array}, (cells[{2 * i + 1}],), ({stride},))"
        arguments.append(array if stride else f"cells[{2 * i}]")
    results = "" if loop.__annotations__["return"] is None else "cells[0], cells[1] = "
    scope = {
        "loop": numba.njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)(
            loop
        ),
        "pointer": _intrinsics(),
        "carray": numba.carray,
        "as_strided": np.lib.stride_tricks.as_strided,
        "np": np,
    }
    # Built from our own annotations alone: Numba cannot unpack a variable number of arguments.
    exec(f"def entry(cells):\n    {results}loop({', '.join(arguments)})", scope)
    return numba.cfunc(numba.void(numba.types.CPointer(numba.int64)), error_model="numpy")(
        scope["entry"]
    )


def _standalone_code(compiled: Any) -> bytes:
    """Object code, unless it would need anything of Numba's when it is loaded."""
    module = llvm.parse_assembly(compiled.inspect_llvm())
    for function in module.functions:
        if function.name == compiled.native_name:
            function.name = _SYMBOL
        elif not function.is_declaration:
            function.linkage = "internal"
    machine = _target()
    # Inlining shows that the loop raises nothing, which removes the code that would report it.
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    passes.getModulePassManager().run(module, passes)
    needed = [
        each.name for each in (*module.functions, *module.global_variables) if each.is_declaration
    ]
    return machine.emit_object(module) if all(name.startswith("llvm.") for name in needed) else b""


@cache
def _intrinsics() -> Any:
    """Teach Numba `prefetch`, and return a function that turns an integer into a pointer."""
    from llvmlite import ir
    from numba import extending, types

    byte_pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)

    def pointer(_: Any, address: Any) -> Any:
        return types.voidptr(types.int64), lambda _, builder, __, given: builder.inttoptr(
            given[0], byte_pointer
        )

    def hint(_: Any, address: Any) -> Any:
        def emit(_: Any, builder: Any, __: Any, given: Any) -> None:
            kind = ir.FunctionType(ir.VoidType(), [byte_pointer, word, word, word])
            function = builder.module.declare_intrinsic("llvm.prefetch", [byte_pointer], kind)
            builder.call(
                function, [builder.inttoptr(given[0], byte_pointer), word(0), word(3), word(1)]
            )

        return types.void(types.int64), emit

    fetch = extending.intrinsic(hint)
    extending.overload(jit.prefetch, strict=False)(
        lambda array, index: (
            lambda array, index: fetch(types.int64(array.ctypes.data) + index * array.strides[0])
        )
    )
    return extending.intrinsic(pointer)


def _target() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(
        *_processor(), opt=3, reloc=relocation, codemodel="jitdefault", jit=True
    )


@cache
def _processor() -> tuple[str, str]:
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


@cache
def _cache_folder(module: str) -> Path:
    sources = [inspect.getsource(sys.modules[name]) for name in (module, jit.__name__, __name__)]
    key = repr((sources, llvmlite.__version__, llvm.get_process_triple(), _processor()))
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(home, "wordassoc", hashlib.sha256(key.encode()).hexdigest()[:24])
