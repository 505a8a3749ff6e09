"""Compiling plain Python functions to machine code, with numba.

numba takes about a second to start, so a caller runs the plain function on a small job and
`compiled(function)` on a large one.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])

_registered: set[FunctionType] = set()


def compiled(function: _Function, *, lean: bool = False, reorder_sums: bool = False) -> _Function:
    """`function` as machine code that is cached on disk and releases the interpreter's lock.

    numba loads on the first call of the result. The plain functions that `function` calls are
    compiled into it, and none of them may raise. `lean` drops the checks for a division by zero.
    `reorder_sums` lets floating-point loops use vector instructions.
    """

    def call(*arguments: Any) -> Any:
        return _kernel(function, lean, reorder_sums)(*arguments)

    return cast(_Function, call)


def is_loaded() -> bool:
    """Whether numba's start has been paid for, so that even a modest job gains from it."""
    return _kernel.cache_info().currsize > 0


class _Kernel:
    """A compiled function. A cache that is damaged, unreadable or unwritable only costs time."""

    def __init__(self, function: FunctionType, lean: bool, reorder_sums: bool) -> None:
        options: dict[str, object] = {"error_model": "numpy"} if lean else {}
        helpers = _helpers(function)
        for helper in helpers - _registered:
            import_module("numba.extending").register_jitable(inline="never", **options)(helper)
            _registered.add(helper)
        if reorder_sums:
            options["fastmath"] = {"reassoc", "contract"}
        # numba's cache goes by the function's name and own file, so the name must tell of the rest.
        files = sorted({Path(helper.__code__.co_filename) for helper in helpers})
        text = b"".join(file.read_bytes() for file in files if file.is_file())
        copy = FunctionType(function.__code__, function.__globals__, argdefs=function.__defaults__)
        copy.__qualname__ += f"_{zlib.crc32(text + bytes([lean, reorder_sums])):08x}"
        self._compile = partial(import_module("numba").njit, copy, nogil=True, **options)
        self._dispatcher: Any = None

    def __call__(self, *arguments: Any) -> Any:
        # The function raises nothing, so an error came before it ran. Reading a damaged cache can
        # raise any kind, and one that is not the cache's comes again in the last attempt.
        with suppress(Exception):
            self._dispatcher = self._dispatcher or self._compile(cache=True)
            return self._dispatcher(*arguments)
        with suppress(Exception):
            if self._dispatcher.signatures:  # it is compiled, and only saving it failed
                return self._dispatcher(*arguments)
            self._dispatcher.recompile()  # which empties the cache, so that the next run is quick
            return self._dispatcher(*arguments)
        self._dispatcher = self._compile(cache=False)
        return self._dispatcher(*arguments)


_kernel = cache(_Kernel)


def _helpers(function: FunctionType) -> set[FunctionType]:
    """The plain functions that `function` calls by name, directly or not."""
    found: set[FunctionType] = set()
    waiting = [function]
    while waiting:
        caller = waiting.pop()
        for callee in map(caller.__globals__.get, caller.__code__.co_names):
            if isinstance(callee, FunctionType) and callee not in found:
                found.add(callee)
                waiting.append(callee)
    return found
