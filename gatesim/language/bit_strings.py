"""A function given by its rows, as in `0110`."""

from __future__ import annotations

import re

from gatesim.support.errors import GatesimError, counted

_BIT_STRING = re.compile(r"[01xX-]+")
_LISTED_BITS = re.compile(r"\[?(?:[01-](?:, ?[01-])++|[01]++(?: [01]++)++)\]?")
"""A bit string typed as `0,0,0,1` or `0110 1001`."""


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
