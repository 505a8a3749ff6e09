"""Boolean functions as integers, as lists of cubes, and as the bit strings that users type.

Bit `k` of a table is the value on row `k`, so the first input selects the upper or lower half.
A cube has a character per input: `1`, `0`, or `-` for either.
A bit string has a character per row, from the all-zeros row up: `0001` is AND.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from gatesim.support.errors import GatesimError, counted

_ONLY_ONES = str.maketrans("-", "0")
_ONLY_ZEROS = str.maketrans("01-", "100")
_BIT_STRING = re.compile(r"[01xX-]+")
_LISTED_BITS = re.compile(r"\[?(?:[01-](?:, ?[01-])++|[01]++(?: [01]++)++)\]?")
"""A bit string typed as `0,0,0,1` or `0110 1001`."""


def all_ones(width: int) -> int:
    return (1 << (1 << width)) - 1


@lru_cache(maxsize=20)
def input_tables(width: int) -> tuple[int, ...]:
    """The table of each input on its own."""
    tables: list[int] = []
    for level in range(width):
        rows = 1 << level
        tables = [all_ones(level) << rows, *(table << rows | table for table in tables)]
    return tuple(tables)


def set_bits(number: int) -> Iterator[int]:
    """The positions of a number's ones, lowest first."""
    digits = f"{number:b}"[::-1]
    position = -1
    while (position := digits.find("1", position + 1)) >= 0:
        yield position


def cube_masks(cube: str) -> tuple[int, int]:
    """The inputs that a cube needs on, and those it needs off. The first is the highest bit."""
    return int("0" + cube.translate(_ONLY_ONES), 2), int("0" + cube.translate(_ONLY_ZEROS), 2)


def cover_table(cubes: Iterable[str], width: int) -> int:
    """The table that is 1 wherever one of the cubes is."""
    lone_rows = bytearray(((1 << width) + 7) // 8)
    table = 0
    for cube in cubes:
        first = int("0" + cube.replace("-", "0"), 2)
        if "-" not in cube:
            lone_rows[first >> 3] |= 1 << (first & 7)
            continue
        rows = 1
        for level, character in enumerate(reversed(cube)):
            if character == "-":
                rows |= rows << (1 << level)
        table |= rows << first
    return table | int.from_bytes(lone_rows, "little")


def halves(table: int, width: int) -> tuple[int, int]:
    """The tables of the other inputs, with the first input off and on."""
    rows = 1 << (width - 1)
    high = table >> rows
    return table ^ high << rows, high


class _TooManyCubesError(Exception):
    pass


def prime_cover(table: int, width: int, most_cubes: int, free: int = 0) -> list[str] | None:
    """Prime cubes for a table, none of them redundant, or None if there are too many.

    This is the method of Minato and Morreale. It recurses once per input. The rows of `free` are
    don't-cares.
    """
    cubes: list[str] = []
    everything = [all_ones(level) for level in range(width + 1)]

    def cover(needed: int, allowed: int, level: int, prefix: str) -> int:
        if not needed:
            return 0
        if allowed == everything[level]:
            if len(cubes) >= most_cubes:
                raise _TooManyCubesError
            cubes.append(prefix + "-" * level)
            return allowed
        level -= 1
        rows, lower = 1 << level, everything[level]
        needed_off, needed_on = needed & lower, needed >> rows
        allowed_off, allowed_on = allowed & lower, allowed >> rows
        off = cover(needed_off & ~allowed_on, allowed_off, level, prefix + "0")
        on = cover(needed_on & ~allowed_off, allowed_on, level, prefix + "1")
        rest = needed_off & ~off | needed_on & ~on
        both = cover(rest, allowed_off & allowed_on, level, prefix + "-")
        return (on | both) << rows | off | both

    try:
        cover(table & ~free, table | free, width, "")
    except _TooManyCubesError:
        return None
    return cubes


def checked_bits(text: str, input_count: int | None = None) -> str:
    """A bit string with `-` for each don't-care."""
    if _LISTED_BITS.fullmatch(text):
        text = re.sub("[^01-]", "", text)
    if text[:2].lower() == "0x":
        advice = "list the rows in binary; write a don't-care after a first 0 as 0-"
        raise GatesimError("a bit string cannot start with 0x, which looks like hex", help=advice)
    if not _BIT_STRING.fullmatch(text):
        advice = "list one output from the all-zeros row up, with - for a don't-care: 0110"
        raise GatesimError(f"'{text[:40]}' is not a bit string", help=advice)
    if len(text) < 2 or len(text).bit_count() != 1:
        message = f"a bit string has 2, 4, 8 … bits, not {len(text):,}"
        raise GatesimError(message, help="give one bit for each row: 0001 is AND")
    if input_count is not None and len(text).bit_length() - 1 != input_count:
        fits = counted(len(text).bit_length() - 1, "input")
        message = f"a bit string of {len(text):,} bits is for {fits}, not {input_count:,}"
        raise GatesimError(message, help="give one bit for each row")
    return text.lower().replace("x", "-")


def is_bit_string(word: str) -> bool:
    """Whether a word is meant as a bit string, be it a right one or not."""
    forms = _BIT_STRING.pattern, _LISTED_BITS.pattern, "0[xX][0-9a-fA-F]+"
    return bool(word != "x" and re.fullmatch("|".join(forms), word))
