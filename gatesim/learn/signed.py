"""The rows `y·(x, 1)` as a matrix of floats, with the two products that learning needs.

Rows are kept in blocks that fit the processor's cache. Weights end with the bias.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_LEAST_ROWS_TO_PACK = 1 << 14
_CELLS_PER_BLOCK = 1 << 17
_PACKED_ROWS_PER_BLOCK = 1 << 15
_BITS_PER_CODE = 10


class PlainBlock:
    def __init__(self, points: NDArray[Any], signs: NDArray[np.int8]) -> None:
        self._points = points.astype(np.float64, copy=False)
        self._signs = signs.astype(np.float64)

    def margins(self, weights: Floats) -> Floats:
        """`y·(w·x + b)` for each row."""
        sums = self._points @ weights[:-1]
        sums += weights[-1]
        sums *= self._signs
        return sums

    def weighted_sum(self, amounts: Floats) -> Floats:
        """The sum of `amount·y·(x, 1)` over the rows."""
        signed = amounts * self._signs
        return np.concatenate((signed @ self._points, signed.sum(keepdims=True)))


class PackedBlock:
    """Rows of bits. A few inputs and the label make one code, and sums are looked up by code."""

    def __init__(self, points: NDArray[Any], signs: NDArray[np.int8], codebook: _Codebook) -> None:
        self._codebook = codebook
        self._codes = codebook.encode(points, signs)

    def margins(self, weights: Floats) -> Floats:
        tables = self._codebook.tables(weights)
        sums = tables[0].take(self._codes[0], mode="clip")
        for table, codes in zip(tables[1:], self._codes[1:], strict=True):
            sums += table.take(codes, mode="clip")
        return sums

    def weighted_sum(self, amounts: Floats) -> Floats:
        size = len(self._codebook.patterns)
        return self._codebook.decode(np.array([np.bincount(c, amounts, size) for c in self._codes]))


class _Codebook:
    """`patterns[code]` is `y·x` for one group of inputs. The constant 1 is the last group's."""

    def __init__(self, width: int, low: int) -> None:
        self._width, self._low = width, low
        self._groups = -(-width // _BITS_PER_CODE)
        self._bits = -(-width // self._groups)
        digits = np.arange(2 << self._bits)[:, None] >> np.arange(self._bits + 1) & 1
        values = np.where(digits, 1.0, low)
        values[:, -1] = 1
        self.patterns = values * (2 * digits[:, -1:] - 1)
        self._weights, self._tables = b"", np.empty(0)

    def encode(self, points: NDArray[Any], signs: NDArray[np.int8]) -> NDArray[np.intp]:
        bits = (points > 0 if self._low else points).astype(np.float32)
        powers = 2 ** np.arange(self._bits, dtype=np.float32)
        label = (signs > 0) * np.float32(1 << self._bits)
        codes = np.empty((self._groups, len(bits)), np.intp)
        for group, start in enumerate(range(0, self._width, self._bits)):
            columns = bits[:, start : start + self._bits]
            codes[group] = columns @ powers[: columns.shape[1]] + label
        return codes

    def tables(self, weights: Floats) -> Floats:
        """Each group's share of the margin, by code. Every block asks for the same ones."""
        if weights.tobytes() != self._weights:
            grouped = np.zeros((self._groups, self._bits + 1))
            grouped[:, :-1].flat[: self._width] = weights[:-1]
            grouped[-1, -1] = weights[-1]
            self._weights, self._tables = weights.tobytes(), grouped @ self.patterns.T
        return self._tables

    def decode(self, amounts_by_code: Floats) -> Floats:
        grouped = amounts_by_code @ self.patterns
        return np.append(grouped[:, :-1].ravel()[: self._width], grouped[-1, -1])


Block = PlainBlock | PackedBlock


def signed_blocks(
    points: NDArray[Any], signs: NDArray[np.int8], low: int | None
) -> Iterator[tuple[slice, Block]]:
    """Each block with its rows. `low` is the value of an input that is off, if inputs are bits."""
    rows, width = points.shape
    is_packed = low is not None and rows >= _LEAST_ROWS_TO_PACK and width > 0
    codebook = _Codebook(width, low or 0) if is_packed else None
    step = _PACKED_ROWS_PER_BLOCK if codebook else max(1024, _CELLS_PER_BLOCK // (width + 1))
    for start in range(0, rows, step):
        part = slice(start, start + step)
        if codebook:
            yield part, PackedBlock(points[part], signs[part], codebook)
        else:
            yield part, PlainBlock(points[part], signs[part])
