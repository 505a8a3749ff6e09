"""Exact numbers: reading them from text and Python values, and writing them back."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from math import isfinite
from numbers import Rational
from typing import Any

from gatesim.support.errors import GatesimError
from gatesim.support.limits import MAX_DIGITS

Number = int | Fraction

_DECIMAL = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE]([+-]?[0-9]+))?"
_PREFIXED = re.compile(r"0[bB][01]+(_[01]+)*|0[xX][0-9a-fA-F]+")
_NUMBER = re.compile(rf"({_DECIMAL})(?:\s*/\s*({_DECIMAL}))?")


def simplest(value: Number) -> Number:
    """Whole numbers as `int`, which is many times faster than `Fraction`."""
    return value.numerator if value.denominator == 1 else value


def magnitude(value: Number) -> Number:
    """`abs`, whose result mypy cannot type for either of two kinds of number."""
    return -value if value < 0 else value


def parse_number(text: str) -> Number:
    """Read `2`, `-0.5`, `1e-3` or `1/3` exactly."""
    match = _NUMBER.fullmatch(text.strip().replace("\u2212", "-"))
    if not match:
        advice = "write it like 2, -0.5, 1e-3 or 1/3"
        raise GatesimError(f"'{text[:40]}' is not a finite number", help=advice)
    value = _decimal(match[1], match[2])
    if match[3] is None:
        return value
    divisor = _decimal(match[3], match[4])
    if divisor == 0:
        raise GatesimError(f"'{text[:40]}' divides by zero", help="use a finite number")
    return simplest(Fraction(value, divisor))


def parse_value(name: str, text: str) -> Number:
    """A value typed for a wire or a bus: a number, also in binary or hex."""
    if _PREFIXED.fullmatch(text):
        return int(text, 0)
    if re.fullmatch("0[01]+", text):
        advice = f"write {name}=0b{text} for binary, or leave out the leading zeros for decimal"
        raise GatesimError(f"'{name}={text}' could be binary or decimal", help=advice)
    try:
        return parse_number(text)
    except GatesimError:
        advice = f"write a number, such as {name}=1, {name}=0b0011 or, for a real input, {name}=0.5"
        raise GatesimError(f"'{text[:40]}' is not a value for '{name}'", help=advice) from None


def _decimal(text: str, exponent: str | None) -> Number:
    if len(text) + abs(float(exponent or 0)) > MAX_DIGITS:
        raise GatesimError(
            f"the number '{text[:40]}' has more than {MAX_DIGITS:,} digits",
            help="only the ratios between a gate's weights matter, so scale them all",
        )
    # Decimal, unlike int(), has no limit of its own on digits.
    top, bottom = Decimal(text).as_integer_ratio()
    return top if bottom == 1 else Fraction(top, bottom)


def exact(value: object) -> Number:
    """Any Python or numpy number, exactly. A float means the decimal that it prints as."""
    if type(value) is int:
        return value
    if type(value) is Fraction:
        return simplest(value)
    if isinstance(value, Rational):
        return simplest(Fraction(int(value.numerator), int(value.denominator)))
    text = str(value)
    return int(text == "True") if text in ("True", "False") else parse_number(text)  # numpy's bool


def parse_share(value: object, option: str) -> Number:
    """A share from 0 to 100%, given as `5%`, `0.05` or `1/20`."""
    advice = f"give a percentage up to 100%, such as {option} 5%, or a fraction such as 0.05"
    text = str(value).strip()
    try:
        number = parse_number(text.removesuffix("%"))
    except GatesimError:
        raise GatesimError(f"{option} cannot be '{text[:40]}'", help=advice) from None
    if not text.endswith("%") and 1 <= number <= 100:
        advice = f"write {option} {text}% for a percentage"
        raise GatesimError(f"{option} {text} has no percent sign", help=advice)
    share = simplest(Fraction(number, 100)) if text.endswith("%") else number
    if not 0 <= share <= 1:
        raise GatesimError(f"{option} cannot be {text[:40]}", help=advice)
    return share


def share_text(share: Number) -> str:
    """As `parse_share` reads it back: a percentage if that is a decimal."""
    percent = format_number(100 * share)
    return format_number(share) if "/" in percent else f"{percent}%"


def as_doubles(numbers: Any) -> Any:
    """An exact number as a double, or an array of them."""
    try:
        return numbers.astype(float) if hasattr(numbers, "astype") else float(numbers)
    except OverflowError:
        raise too_large_for_doubles() from None


def nearest_double(number: Number) -> float:
    return float(max(-sys.float_info.max, min(number, sys.float_info.max)))


def too_large_for_doubles() -> GatesimError:
    message = "a number is too large for the double precision that smooth units work in"
    return GatesimError(message, help="keep weights and inputs below 1e308")


def number_array(rows: Any) -> Any:
    """A numpy array of these numbers. It holds Python's own where doubles would round one."""
    import numpy as np

    array = np.asarray(rows)
    if array is not rows and array.dtype.kind == "f" and np.abs(array).max(initial=0) >= 2**53:
        return np.array(rows.astype(object) if hasattr(rows, "astype") else rows, object)
    return array


def spread(arguments: tuple[object, ...]) -> tuple[object, ...]:
    """Lets `gate([1, 0])` mean `gate(1, 0)`."""
    only = arguments[0] if len(arguments) == 1 else None
    is_row = isinstance(only, list | tuple) or getattr(only, "ndim", 0) == 1
    return tuple(only) if is_row and isinstance(only, Iterable) else arguments


def format_number(value: Number | float) -> str:
    """Text that reads back as the same number: a decimal if there is one, else `1/3`."""
    if isinstance(value, float):
        return str(value + 0.0).removesuffix(".0")
    top, bottom = value.numerator, value.denominator
    if bottom == 1:
        return str(top) if top.bit_length() < 2000 else f"{Decimal(top):f}"
    places = bottom.bit_length()
    scaled, remainder = divmod(abs(top) * 10**places, bottom)
    if remainder:
        return f"{format_number(top)}/{format_number(bottom)}"
    digits = format_number(scaled).rjust(places + 1, "0")
    sign = "-" if top < 0 else ""
    return f"{sign}{digits[:-places]}.{digits[-places:].rstrip('0')}"


def number_literal(value: Number) -> str:
    """Python's spelling of a number, which is a string where a float would round it."""
    text = format_number(value)
    survives_as_float = "/" not in text and len(text) <= 16
    return repr(text) if isinstance(value, Fraction) and not survives_as_float else text


def json_number(value: Number | float) -> int | float | str:
    """A JSON number where one holds the value exactly, and otherwise its exact text."""
    if isinstance(value, float):
        return float(value) if isfinite(value) else str(value)
    if value.numerator.bit_length() < 1000:
        if value.denominator == 1:
            return value.numerator
        if exact(float(value)) == value:
            return float(value)
    return format_number(value)
