"""Arithmetic on numbers that are known while a file loads: indices, bounds, widths, weights."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache

from gatesim.language.syntax import (
    Chain,
    Literal,
    Prefix,
    Ref,
    Snippet,
    Term,
    operator_of,
    spelled,
    walk,
)
from gatesim.support.errors import suggest
from gatesim.support.limits import MAX_DIGITS, MAX_WIRES
from gatesim.support.numbers import Number, format_number, simplest

Numbers = Mapping[str, int]
"""The params and loop variables that are in force."""

MAX_WEIGHT_BYTES = 1 << 29

_MOST_BITS = MAX_DIGITS * 10 // 3
_LARGEST_INDEX = 999_999_999
_OPERATIONS: dict[str, Callable[[Number, Number], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": lru_cache(maxsize=64)(lambda base, exponent: Fraction(base) ** int(exponent)),
}


def constant(term: Term, numbers: Numbers, snippet: Snippet) -> Number:
    if type(term) is Ref and not term.indices:
        if term.name not in numbers:
            advice = suggest(term.name, numbers, "use a number, a param or a loop's variable")
            snippet.fail(term, f"'{term.name}' is not a number that is known here", advice)
        return numbers[term.name]
    if type(term) is Literal:
        return term.value
    if type(term) is Chain and term.operators[0] in _OPERATIONS:
        value = constant(term.operands[0], numbers, snippet)
        for position, symbol in enumerate(term.operators, 1):
            right = constant(term.operands[position], numbers, snippet)
            value = calculate(symbol, value, right, term, snippet)
        return value
    if type(term) is Prefix and term.operator in "+-":
        value = constant(term.operand, numbers, snippet)
        return -value if term.operator == "-" else value
    raise snippet.error(term, "expected a number", "use numbers, params and + - * / // % **")


def whole(term: Term, numbers: Numbers, snippet: Snippet) -> int:
    value = constant(term, numbers, snippet)
    if not isinstance(value, int):
        message = f"expected a whole number, not {format_number(value)[:40]}"
        snippet.fail(term, message, "// divides and rounds down")
    return value


def calculate(symbol: str, left: Number, right: Number, term: Term, snippet: Snippet) -> Number:
    if symbol == "**":
        if not isinstance(right, int):
            snippet.fail(term, "an exponent must be a whole number", "arithmetic is exact")
        check_bits((bit_size(left) - 1) * abs(right), term, snippet)
    try:
        value = _OPERATIONS[symbol](left, right)
    except ZeroDivisionError:
        snippet.fail(term, "this divides by zero", "use a finite number")
    check_bits(bit_size(value), term, snippet)
    return simplest(value)


def bit_size(value: Number) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def check_bits(bits: int, term: Term, snippet: Snippet) -> None:
    if bits > _MOST_BITS:
        message = f"this makes a number of more than {MAX_DIGITS:,} digits"
        snippet.fail(term, message, "that is gatesim's limit")


def check_weight_bits(bits: int, snippet: Snippet) -> None:
    if bits > MAX_WEIGHT_BYTES * 8:
        message = f"the weights take more than {MAX_WEIGHT_BYTES >> 20} MiB"
        snippet.fail(0, message, "that is gatesim's limit; use shorter numbers")


def full_name(ref: Ref, numbers: Numbers, snippet: Snippet) -> str:
    """The name with its indices worked out: `c[i+1]` as `c[3]`, and `c[i..0]` as `c[2..0]`."""
    name = ref.name
    for term in ref.indices:
        name = f"{name}[{_index(term, ref, numbers, snippet)}]"
    return name if ref.low is None else f"{name[:-1]}..{_index(ref.low, ref, numbers, snippet)}]"


def sliced_wires(ref: Ref, numbers: Numbers, snippet: Snippet) -> tuple[str, ...]:
    """The wires of a slice, high bit first."""
    bus = full_name(ref._replace(indices=ref.indices[:-1], low=None), numbers, snippet)
    high, low = (_index(end, ref, numbers, snippet) for end in (ref.indices[-1], ref.low) if end)
    if high < low:
        snippet.fail(ref, "a slice starts at its high bit", f"write {spelled(bus)}[{low}..{high}]")
    if high - low >= MAX_WIRES:
        snippet.fail(
            ref, f"this slice has more than {MAX_WIRES:,} wires", "that is gatesim's limit"
        )
    return tuple(f"{bus}[{index}]" for index in range(high, low - 1, -1))


def _index(term: Term, ref: Ref, numbers: Numbers, snippet: Snippet) -> int:
    index = whole(term, numbers, snippet)
    if not 0 <= index <= _LARGEST_INDEX:
        message = f"the index of '{ref.name}' is {format_number(index)[:40]}"
        snippet.fail(ref, message, f"indices run from 0 to {_LARGEST_INDEX:,}")
    return index


def is_constant(root: Term, numbers: Numbers) -> bool:
    """Whether a term is arithmetic on numbers alone."""
    return all(_is_arithmetic(term, numbers) for term in walk(root))


def _is_arithmetic(term: Term, numbers: Numbers) -> bool:
    if isinstance(term, Ref):
        return not term.indices and term.name in numbers
    return isinstance(term, Literal) or operator_of(term) in _OPERATIONS
