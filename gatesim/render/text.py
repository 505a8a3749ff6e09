"""Small pieces of text that many reports share."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from itertools import zip_longest

from gatesim.support.errors import printable
from gatesim.support.numbers import Number, format_number


def shown(number: Number | float) -> str:
    """A number for people to read, with a true minus sign."""
    return rounded(number).replace("-", "−")


def rounded(number: Number | float) -> str:
    """An exact number in full, and a double to six digits."""
    return f"{number + 0.0:.6g}" if isinstance(number, float) else format_number(number)


def shortened(text: str, length: int, tail: int = 0) -> str:
    """At most `length` characters, of which the last `tail` are the text's own last."""
    gap = " … " if tail else "…"
    kept = text[: length - tail - len(gap)], text[len(text) - tail :]
    return text if len(text) <= length else gap.join(kept)


def display_width(text: str) -> int:
    """The columns that a text takes up in a terminal."""
    if text.isascii() or text.replace("−", "").replace("·", "").isascii():  # as most sums are
        return len(text)
    letters = (letter for letter in text if not unicodedata.combining(letter))
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in letters)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lines whose cells stand in columns, flush left and two spaces apart."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(display_width, column)) for column in zip_longest(*cells, fillvalue="")]
    return [
        "  ".join(
            cell + " " * (width - display_width(cell))
            for cell, width in zip(row, widths, strict=False)
        ).rstrip()
        for row in cells
    ]


def spreadsheet_text(cell: str) -> str:
    """A cell that a spreadsheet shows as text: an apostrophe goes before any would-be formula."""
    risky = cell.lstrip("' \t\r\n").startswith(("=", "+", "-", "@")) or cell[:1] in ("\t", "\r")
    return f"'{cell}" if risky else cell
