"""What the cells of a table mean, as numbers.

A grid is a two-dimensional array of cells. It holds integers or floats where it can, and
objects when a cell needs an exact number. Three floats mark the cells that hold no number.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatesim.support.errors import GatesimError
from gatesim.support.numbers import Number, exact, number_array, parse_value

Grid = NDArray[Any]

EITHER, UNREADABLE, EMPTY = math.nan, math.inf, -math.inf
LARGEST_WHOLE_FLOAT = 2**53
BEYOND_FLOATS = re.compile(r"[1-9]\.?[0-9]{19}|[eE][+-]?[0-9]{3}")
PADDED_BITS = re.compile(r"0[01]+")
_PACKED_BITS = re.compile(r"[01-][01xX_-]+")
FORMULA_ERROR = (
    r"#N/A|#[A-Z/0]+[!?]|#[A-Z/0¡¿]*!?(?=[,;\t|])|##+(?= *[,;\t|])"
    r"|###+(?=.{0,999}[ |](?i:[-+\d.]\S*|[tfvwxhlny]|nan|#N/A|yes|no|true|false)(?![^ |\n]))"
)
_NEAR_MISS = re.compile(
    r"(?!\d{4}-\d\d-\d\d)[$€£]?[-+−]?\.?\d[\d.,;|\sxX-]*(?!st|nd|rd|th)[^\W\d]{0,3}[%°€]?"
    rf"|(?i:nan|n/a|-?inf)|[OolI]\d*[.,]\d+|##+|{FORMULA_ERROR}"
)

WORDS = {
    **dict.fromkeys(["true", "yes", "on", "high", *"tyhvw"], 1.0),
    **dict.fromkeys(["false", "no", "off", "low", *"fnl"], 0.0),
    **dict.fromkeys(["wahr", "ja", "vrai", "oui", "verdadero", "sí"], 1.0),
    **dict.fromkeys(["falsch", "nein", "faux", "non", "falso"], 0.0),
    **dict.fromkeys([*"-xd?*\u2013\u2014", "dc", "<dc>"], EITHER),
    **dict.fromkeys(["", "|"], EMPTY),
}
_LETTER_PAIRS = ("tf", "vf", "wf", "hl", "yn")
_DECIMAL = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?")
_PREFIXED = re.compile(r"[+-]?0(?:b[01]+|o[0-7]+|x[0-9a-f]+)")
_DIGIT_GROUPS = re.compile(r"[01]+(_[01]+)+|[+-]?([0-9]+(_[0-9]{3})+|0[box]\w+)")


def cell_value(text: str) -> float | Number:
    """A decimal of up to 19 digits is a float, as its writer had it. Other numbers are exact."""
    word = text.strip().removeprefix("'").lower().replace("\u2212", "-").replace(",", ".")
    if word in WORDS:
        return WORDS[word]
    if "_" in word and _DIGIT_GROUPS.fullmatch(word):
        word = word.replace("_", "")
    if word[0] == "0" and PADDED_BITS.fullmatch(word):
        return UNREADABLE  # binary or decimal, which only a bus can settle
    is_plain = _DECIMAL.fullmatch(word) and not BEYOND_FLOATS.search(word)
    if is_plain and abs(value := float(word)) < LARGEST_WHOLE_FLOAT:
        return value
    try:
        return _narrowed(int(word, 0) if _PREFIXED.fullmatch(word) else parse_value("", word))
    except GatesimError:
        return UNREADABLE if word.strip("*") else EITHER  # nand2tetris fills a cell with stars


def _narrowed(number: Number) -> float | Number:
    fits = max(number, -number) < LARGEST_WHOLE_FLOAT and exact(float(number)) == number
    return float(number) if fits else number


@lru_cache(1024)
def is_value(text: str) -> bool:
    return cell_value(text) not in (UNREADABLE, EMPTY) or bool(_PACKED_BITS.fullmatch(text.strip()))


@lru_cache(1024)
def is_like_number(text: str) -> bool:
    """A number or a `?`, or a near miss such as `9h` or `0;0;1`."""
    is_word = text.lower().removeprefix("'") in WORDS and text != "?"
    return not is_word and (is_value(text) or bool(_NEAR_MISS.fullmatch(text)))


@lru_cache(1024)
def is_bit(text: str) -> bool:
    return cell_value(text) in (0, 1, -1)


def stray_letters(spellings: Iterable[str]) -> set[str]:
    """The letters that are no bits in this company: among 0 and 1, an `l` is a mistyped 1."""
    bits = {word for word in spellings if len(word) < 10 and is_bit(word)}
    if any({word[0].lower() for word in bits} <= set(pair) for pair in _LETTER_PAIRS):
        return set()
    return {word for word in bits if len(word) == 1 and word.isalpha()}


def are_numbers(values: Grid) -> NDArray[np.bool_]:
    if values.dtype != object:
        return np.asarray(np.isfinite(values))
    return np.asarray((values == values) & (values != UNREADABLE) & (values != EMPTY))


def are_bits(values: Grid) -> NDArray[np.bool_]:
    """Which cells of a column are bits or don't-cares. Off is 0 or, if there is no 0, -1."""
    off = values == 0
    return np.asarray((values == 1) | (values != values) | (off if off.any() else values == -1))


class CellReader(dict[object, float | Number]):
    """Maps cells to values, reading each distinct one once."""

    _MOST_REMEMBERED = 100_000
    needs_objects = False

    def __missing__(self, cell: object) -> float | Number:
        if isinstance(cell, int | Fraction):
            value = _narrowed(exact(cell))
        else:
            value = EITHER if cell is None else cell_value(str(cell))
        self.needs_objects |= not isinstance(value, float)
        if len(self) < self._MOST_REMEMBERED:
            self[cell] = value
        return value

    def array(self, values: list[float | Number]) -> Grid:
        return np.array(values, dtype=object if self.needs_objects else np.float64)


def as_grid(values: object) -> Grid:
    """The cells of any array or nested list, in the same shape."""
    try:
        array: Grid = number_array(values)
        if array.dtype.kind == "b":
            return array.view(np.uint8)
        if array.dtype.kind == "f" or (array.dtype.kind in "iu" and _fits_floats(array)):
            return array
        cells, reader = np.asarray(values, object).ravel().tolist(), CellReader()
        return reader.array([reader[cell] for cell in cells]).reshape(array.shape)
    except (ValueError, TypeError):
        advice = "give each row one number for each column"
        raise GatesimError("these rows do not form a table", help=advice) from None


def _fits_floats(whole: Grid) -> bool:
    if whole.itemsize < 8 or 0 <= np.bitwise_or.reduce(whole, None) < LARGEST_WHOLE_FLOAT:
        return True
    return bool(whole.min() > -LARGEST_WHOLE_FLOAT and whole.max() < LARGEST_WHOLE_FLOAT)


def plain_bits(grid: Grid) -> NDArray[np.uint8] | None:
    """A copy of the grid as bytes, if every cell is 0 or 1."""
    if grid.dtype == np.uint8:
        return np.array(grid, order="C") if grid.max(initial=0) <= 1 else None
    bits = np.empty(grid.shape, np.uint8)
    # Blocks that fit the cache make three passes cost little more than one.
    step = max(1, (1 << 15) // max(1, grid[:1].size))
    for start in range(0, len(grid), step):
        block = grid[start : start + step]
        ones = np.equal(block, 1, out=bits[start : start + step].view(bool))
        if np.count_nonzero(ones) + np.count_nonzero(block == 0) != block.size:
            return None
    return bits
