"""Weighted sums on 64 rows at once, as vector instructions for compiled code.

A word holds one wire on 64 rows, a bit each. `Lanes` holds a 16-bit sum for each of those rows.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any, NewType

from llvmlite import ir

Lanes = NewType("Lanes", object)
LARGEST_SUM = 32_000

_numba: Any = import_module("numba")
_extending: Any = import_module("numba.extending")
_SUMS = ir.VectorType(ir.IntType(16), 64)
_BITS = ir.VectorType(ir.IntType(1), 64)
_INT = _numba.int64


class _LanesType(_numba.types.Type):  # type: ignore[misc]
    """`Lanes` as numba knows it."""


_LANES = _LanesType("Lanes")


@_extending.register_model(_LanesType)  # type: ignore[untyped-decorator]
def _model(manager: Any, lanes: Any) -> Any:
    return _extending.models.PrimitiveModel(manager, lanes, _SUMS)


def _instruction(signature: Any, build: Callable[..., Any]) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return build(builder, *arguments)

    typings = {
        1: lambda context, a: (signature, generate),
        2: lambda context, a, b: (signature, generate),
        3: lambda context, a, b, c: (signature, generate),
    }
    return _extending.intrinsic(typings[len(signature.args)])


def _spread(builder: Any, value: Any) -> Any:
    short = builder.trunc(value, _SUMS.element)
    first = builder.insert_element(_SUMS(None), short, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 64)(None))


def _add_where(builder: Any, sums: Any, word: Any, weight: Any) -> Any:
    raised = builder.add(sums, _spread(builder, weight))
    return builder.select(builder.bitcast(word, _BITS), raised, sums)


def _below(builder: Any, sums: Any, limit: Any) -> Any:
    return builder.bitcast(builder.icmp_signed("<", sums, _spread(builder, limit)), limit.type)


def _lane(builder: Any, sums: Any, row: Any) -> Any:
    return builder.sext(builder.extract_element(sums, row), row.type)


def _first_row(builder: Any, word: Any) -> Any:
    return builder.cttz(word, ir.IntType(1)(0))


def _call(builder: Any, address: Any, argument: Any) -> Any:
    function = ir.FunctionType(argument.type, [argument.type])
    return builder.call(builder.inttoptr(address, function.as_pointer()), [argument])


spread: Callable[[int], Lanes] = _instruction(_LANES(_INT), _spread)
"""The same sum on every row."""

add_where: Callable[[Lanes, int, int], Lanes] = _instruction(_LANES(_LANES, _INT, _INT), _add_where)
"""Add a weight on the rows where a word is 1."""

below: Callable[[Lanes, int], int] = _instruction(_INT(_LANES, _INT), _below)
"""The word that is 1 on the rows whose sum is less than a limit."""

lane: Callable[[Lanes, int], int] = _instruction(_INT(_LANES, _INT), _lane)
"""The sum on one row."""

first_row: Callable[[int], int] = _instruction(_INT(_INT), _first_row)
"""The first row on which a word is 1."""

call: Callable[[int, int], int] = _instruction(_INT(_INT, _INT), _call)
"""Call the C function at an address, which is how compiled code asks Python a question."""
