"""A bus in one column, as packed bits or as numbers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from statistics import mode

import numpy as np

from gatesim.formats.csv import cells
from gatesim.formats.csv.sheet import Column
from gatesim.model.buses import bus_wires


def unpacked(columns: Sequence[Column], are_bits: bool) -> list[Column]:
    """Each column of words such as `01` and `1-` as a column for each bit.

    `10` and `11` alone are numbers, unless the table `are_bits` or has another such column.
    """
    wires = [wire for column in columns for wire in _unpacked(column, are_bits)]
    return wires if are_bits or len(wires) == len(columns) else unpacked(columns, True)


def _unpacked(column: Column, are_bits: bool) -> list[Column]:
    values = column.values
    if cells.are_bits(values[:64]).all():
        return [column]
    has_padded_word = cells.UNREADABLE in values
    has_each_word = column.sheet.source and 0 in values and 11 in values and 2 not in values
    if not (
        has_padded_word or has_each_word or (are_bits and 2 not in values and -1 not in values)
    ):
        return [column]
    words = _words(column)
    width = mode(map(len, words))
    fits = _are_packed(words, width)
    if fits.mean() <= 0.5 or not (fits.all() or any(map(cells.PADDED_BITS.fullmatch, words))):
        return [column]
    column.require(fits, f"{width} bits, as in the other rows")
    names = (
        bus_wires(column.name.removesuffix(f"[{width}]"), width) if column.name else [""] * width
    )
    return _as_wires(column, _bits(words, width), names)


def spread(column: Column, wires: Sequence[str]) -> list[Column]:
    """A column as these wires. Its cells are numbers if they all fit, or else packed bits."""
    width = len(wires)
    if width == 1:
        return [replace(column, name=wires[0])]
    values = column.values.astype(object if width > 52 else np.result_type(column.values, float))
    is_open = values != values
    with np.errstate(invalid="ignore"):
        fits = is_open | ((values >= -(1 << width - 1)) & (values < 1 << width) & (values % 1 == 0))
        if (is_negative := fits & (values < 0)).any():
            # In two's complement, unless each of them is packed bits with a don't-care, as `-01`.
            is_packed = _are_packed(_words(column, width), width)
            fits &= ~(is_negative & is_packed & (is_packed.all() or not fits.all()))
            values = np.where(is_negative, values + (1 << width), values)
    if fits.all() and width <= 52 and not is_open.any():
        bits = np.unpackbits(values.astype(">u8").view(np.uint8).reshape(-1, 8), axis=1)
        return _as_wires(column, bits[:, -width:], wires)
    words = [""] * len(values) if fits.all() else _words(column, width)
    is_packed = _are_packed(words, width)
    # Only under a declared width, as in Logisim's test vectors, may a column mix the two.
    is_right = (
        fits | is_packed if column.name.endswith(f"[{width}]") else max(fits, is_packed, key=np.sum)
    )
    column.require(is_right, f"{width} bits in each row, or a whole number that fits in them")
    for row in np.flatnonzero(~is_packed):
        words[row] = "-" * width if is_open[row] else format(int(values[row]), f"0{width}b")
    return _as_wires(column, _bits(words, width), wires)


def _are_packed(words: list[str], width: int) -> cells.Grid:
    return np.array([len(word) == width > 1 and not word.strip("01-") for word in words])


def _words(column: Column, width: int = 0) -> list[str]:
    words = {
        text: text.removeprefix("'").removeprefix("0b").replace("_", "")
        for text in set(column.texts)
    }
    longest = max(map(len, words.values()))
    has_lost_zeros = (
        len(words) == 1 << longest > 2 and all(words) and not "".join(words).strip("01")
    )
    for text, word in words.items():
        word = word.zfill(width or longest) if has_lost_zeros else word.lower().replace("x", "-")
        words[text] = "-" * (width or longest) if word in ("-", "<dc>") else word
    return list(map(words.__getitem__, column.texts))


def _bits(words: list[str], width: int) -> cells.Grid:
    codes = np.frombuffer((joined := "".join(words)).encode(), np.uint8).reshape(-1, width)
    bits = (codes == ord("1")).view(np.uint8)
    return np.where(codes == ord("-"), cells.EITHER, bits) if "-" in joined else bits


def _as_wires(column: Column, bits: cells.Grid, names: Sequence[str]) -> list[Column]:
    return [replace(column, name=name, values=bits[:, at]) for at, name in enumerate(names)]
