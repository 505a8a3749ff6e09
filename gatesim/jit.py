"""Compiling plain Python functions to machine code. Only this module imports numba.

numba takes about a second to start, so a caller runs the plain function on a small job and
`compiled(function)` on a large one.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import FunctionType
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])

_helpers: set[FunctionType] = set()


def compiled(function: _Function, *, reorder_sums: bool = False) -> _Function:
    """`function` as machine code that is cached on disk and releases the interpreter's lock.

    numba loads on the first call of the result. The plain functions that `function` calls are
    compiled into it, but the cache notices edits only to the file that defines `function`.
    `reorder_sums` lets floating-point loops use vector instructions.
    """

    def call(*arguments: Any) -> Any:
        return _dispatcher(function, reorder_sums)(*arguments)

    return cast(_Function, call)


def is_loaded() -> bool:
    """Whether numba's start has been paid for, so that even a modest job gains from it."""
    return _dispatcher.cache_info().currsize > 0


@cache
def _dispatcher(function: Any, reorder_sums: bool) -> Any:
    numba: Any = import_module("numba")
    waiting = [function]
    while waiting:
        caller = waiting.pop()
        for helper in map(caller.__globals__.get, caller.__code__.co_names):
            if isinstance(helper, FunctionType) and helper not in _helpers:
                _helpers.add(helper)
                import_module("numba.extending").register_jitable(helper)
                waiting.append(helper)
    options = {"nogil": True, "fastmath": {"reassoc", "contract"} if reorder_sums else False}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        # Neither the install folder nor the user's cache folder can be written to.
        return numba.njit(**options)(function)
