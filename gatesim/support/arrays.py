"""Names for numpy's arrays, and exact numbers of any size as arrays of floats."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gatesim.support.numbers import Number

Array = NDArray[Any]
Floats = NDArray[np.float64]
Rows = NDArray[np.intp]
Points = ArrayLike | Sequence[object]
"""Rows of numbers: an array, a DataFrame, or lists, which may mix kinds of number."""

MAX_SIZE = 1e100


def clipped_floats(numbers: Any) -> Floats:
    """Exact numbers as floats. One past `MAX_SIZE` stays past it, but finite."""
    return np.array(np.clip(np.asarray(numbers, object), -10 * MAX_SIZE, 10 * MAX_SIZE), np.float64)


def as_integers(numbers: Sequence[Number]) -> list[int]:
    """The same ratios, in integers."""
    scale = math.lcm(*(number.denominator for number in numbers))
    return [number.numerator * (scale // number.denominator) for number in numbers]


def as_floats(numbers: Sequence[Number]) -> Floats:
    """The same ratios in floats: `as_integers` itself, if floats hold them all."""
    integers = as_integers(numbers)
    excess = max(0, max(map(abs, integers)).bit_length() - 53)
    return np.array([integer / (1 << excess) for integer in integers])
