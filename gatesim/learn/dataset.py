"""The rows that one gate must get right, and exact answers about them at the speed of floats.

Learning needs two products of the matrix of rows `y·(x, 1)`. It is kept in blocks that fit the
processor's cache, and many rows of bits are multiplied by the method of the Four Russians.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from operator import mul

import numpy as np
from numpy.typing import NDArray

from gatesim.perceptron import BINARY, Levels, Perceptron
from gatesim.support.arrays import (
    MAX_SIZE,
    Array,
    Floats,
    Rows,
    as_floats,
    as_integers,
    clipped_floats,
)
from gatesim.support.errors import GatesimError
from gatesim.support.numbers import Number, exact

Integers = NDArray[np.object_]

WHOLE_FLOATS = 2**53
ROUNDING = 2.0**-52
MAX_TABLE_INPUTS = 24

_UNDERFLOW = 1e-200
_EXACT_DIGITS = 15
_MOST_BITS_DONE_PLAINLY = 64
_LEAST_ROWS_TO_PACK = 1 << 14
_CELLS_PER_BLOCK = 1 << 17
_PACKED_ROWS_PER_BLOCK = 1 << 15
_BITS_PER_CODE = 10


class Dataset:
    """Points, each with a label. A float among the points means the decimal that it prints as.

    `points` holds bytes at `levels` if the inputs are bits. Otherwise `levels` is None and it
    holds floats or exact numbers. Any list of weights here ends with the bias.
    """

    def __init__(self, points: Array, labels: NDArray[np.bool_], levels: Levels | None):
        self.points, self.labels, self.levels = points, labels, levels
        self.count: int = points.shape[0]
        self.width: int = points.shape[1]
        self._converted: dict[int, list[int]] = {}
        self._exact_points: dict[int, tuple[Number, ...]] = {}

    @classmethod
    def of_bits(cls, bits: object, labels: object, levels: Levels = BINARY) -> Dataset:
        """From a matrix of 0 and 1, which stand for `levels`."""
        points = np.ascontiguousarray(bits, np.uint8).view(np.int8)
        return cls(points if levels == BINARY else 2 * points - 1, np.asarray(labels, bool), levels)

    @cached_property
    def signs(self) -> NDArray[np.int8]:
        """The labels as −1 and +1."""
        return self.labels.view(np.int8) * np.int8(2) - np.int8(1)

    @cached_property
    def floats(self) -> Array:
        """The points in a type that the processor has, which may round them."""
        if self.points.dtype != object:
            return self.points
        return clipped_floats(self.points)

    @cached_property
    def sizes(self) -> Floats:
        """A bound on the size of each input, and last the bias's input of 1."""
        if self.levels:
            return np.ones(self.width + 1)
        sizes = np.append(np.maximum(self.floats.max(axis=0), -self.floats.min(axis=0)), 1.0)
        if sizes.max() > MAX_SIZE:
            advice = "that is gatesim's limit; scale the inputs down"
            raise GatesimError(f"an input is larger than {MAX_SIZE:g}", help=advice)
        # An input that is always 0 still counts, so that a bound on a sum bounds its weights.
        return np.where(sizes == 0, 1.0, sizes)

    @cached_property
    def blocks(self) -> list[tuple[slice, PlainBlock | PackedBlock]]:
        """Each block, with the rows that it holds."""
        if self.levels and self.count >= _LEAST_ROWS_TO_PACK:
            codebook = _Codebook(self.width, self.levels[0])
            codes = codebook.encode(self.points, self.signs)
            parts = _slices(self.count, _PACKED_ROWS_PER_BLOCK)
            return [(part, PackedBlock(codes[:, part], codebook)) for part in parts]
        parts = _slices(self.count, max(1024, _CELLS_PER_BLOCK // (self.width + 1)))
        return [(part, PlainBlock(self.floats[part], self.signs[part])) for part in parts]

    @cached_property
    def row_numbers(self) -> NDArray[np.int64]:
        """The place of each row in the truth table, for up to `MAX_TABLE_INPUTS` bits."""
        numbers: NDArray[np.int64] = _bit_fields(self.points, [0], self.width)[0]
        return numbers

    @cached_property
    def unseen(self) -> int | None:
        """How many combinations of bits the rows say nothing about."""
        return (1 << self.width) - self._distinct_rows() if self.levels else None

    def _distinct_rows(self) -> int:
        if self.width <= MAX_TABLE_INPUTS:
            is_seen = np.zeros(1 << self.width, bool)
            is_seen[self.row_numbers] = True
            return int(np.count_nonzero(is_seen))
        packed = np.packbits(self.points > 0, axis=1)
        words = np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64)
        ordered = np.sort(words, axis=0) if self.width <= 64 else words[np.lexsort(words.T)]
        return 1 + int((ordered[1:] != ordered[:-1]).any(axis=1).sum())

    @cached_property
    def scale(self) -> int:
        """A number that makes every input whole."""
        if self.levels:
            return 1
        if self.points.dtype == object:
            return math.lcm(*{exact(value).denominator for value in set(self.points.flat)})
        if self._short_scale:
            return self._short_scale
        least = np.abs(self.points).min(initial=1, where=self.points != 0)
        return int(10 ** (17 - math.floor(math.log10(least))))

    @cached_property
    def _short_scale(self) -> int:
        """The least power of ten that makes floats whole, if one does so without rounding."""
        for places in range(_EXACT_DIGITS + 1):
            scale: int = 10**places
            if self.sizes.max() * scale > 10**_EXACT_DIGITS:
                break
            parts = (self.points[:64], self.points)
            if all((np.rint(part * scale) / scale == part).all() for part in parts):
                return scale
        return 0

    def whole_rows(self, rows: Rows | Sequence[int]) -> Integers:
        """`scale·(x, 1)` for these rows, in Python's integers."""
        whole = np.full((len(rows), self.width + 1), self.scale, object)
        if self.levels:
            whole[:, :-1] = self.points[rows]
        elif self.points.dtype != object and self._short_scale:
            whole[:, :-1] = np.rint(self.points[rows] * self.scale).astype(np.int64)
        elif len(rows):
            whole[:, :-1] = np.array([self._whole_row(int(row)) for row in rows], object)
        return whole

    def _whole_row(self, row: int) -> list[int]:
        if row not in self._converted:
            values = self.points[row].tolist()
            ratios = [
                (Decimal(repr(x)) if type(x) is float else x).as_integer_ratio() for x in values
            ]
            self._converted[row] = [self.scale // bottom * top for top, bottom in ratios]
        return self._converted[row]

    def signed_rows(self, rows: Rows | Sequence[int]) -> Integers:
        """`scale·y·(x, 1)` for these rows, in Python's integers."""
        signed: Integers = self.whole_rows(rows) * self.signs[rows, None].astype(object)
        return signed

    def point(self, row: int) -> tuple[Number, ...]:
        if row not in self._exact_points:
            self._exact_points[row] = tuple(map(exact, self.points[row].tolist()))
        return self._exact_points[row]

    def signed_totals(self) -> list[Fraction]:
        """The sum of `y·(x, 1)` over the rows, exactly."""
        if self.scale == 1 and self.sizes.max() * self.count < WHOLE_FLOATS:
            parts = [block.weighted_sum(np.ones(len(self.signs[at]))) for at, block in self.blocks]
        else:
            parts = [self.signed_rows(rows).sum(axis=0) for rows in _pieces(np.arange(self.count))]
        return [Fraction(int(total), self.scale) for total in np.sum(parts, axis=0)]

    def signed_floats(self, rows: Rows | slice) -> Array:
        """`y·(x, 1)` for these rows, in floats."""
        points = self.floats[rows]
        signed: Array = np.column_stack((points, np.ones(len(points)))) * self.signs[rows, None]
        return signed

    @cached_property
    def with_ones(self) -> Array:
        """`floats`, and a last column of 1 for the bias."""
        return np.column_stack((self.floats, np.ones(self.count, self.floats.dtype)))

    def total(self, weights: Sequence[Number], row: int) -> Number:
        return sum(w * x for w, x in zip(weights, [*self.point(row), 1], strict=True))

    def margins(self, weights: Floats) -> Floats:
        """`y·(w·x + b)` for each row, in floats."""
        margins = np.empty(self.count)
        for part, block in self.blocks:
            margins[part] = block.margins(weights)
        return margins

    def slack(self, weights: Sequence[Number], least: Number = 0) -> Floats:
        """In proportion to `y·(w·x + b) − least` for each row, and with exactly its sign.

        Floats settle all but the rows that come within rounding error of 0.
        """
        whole = as_integers([*weights, least])
        rough = as_floats(whole)
        slack = self.margins(rough[:-1])
        if least:
            slack -= rough[-1]
        reach = float(np.abs(rough[:-1]) @ self.sizes + abs(rough[-1]))
        sums_are_whole = not any(whole[: self.width]) or self.scale == 1
        if not sums_are_whole or reach >= WHOLE_FLOATS / 2:
            for rows in _pieces(np.flatnonzero(np.abs(slack) <= self.rounding_error(reach))):
                sums = self.signed_rows(rows) @ np.array(whole[:-1], object)
                slack[rows] = np.sign(sums - whole[-1] * self.scale).astype(float) * _UNDERFLOW
        return slack

    def rounding_error(self, reach: float) -> float:
        """A bound on the rounding error of one row's sum, given a bound on its terms' sizes."""
        return (self.width + 8) * ROUNDING * reach + _UNDERFLOW

    def wrong_rows(self, weights: Sequence[Number], tie: int = -1) -> Rows:
        """`tie` is the output for a sum of exactly 0, as −1 or +1. With 0 it is always wrong."""
        if self.levels and self.points.size <= _MOST_BITS_DONE_PLAINLY:
            *whole, bias = as_integers(weights)
            sums = [sum(map(mul, whole, x), bias) for x in self.points.tolist()]
            outputs = [1 if total > 0 else -1 if total < 0 else tie for total in sums]
            return np.flatnonzero(self.signs != outputs)
        slack = self.slack(weights)
        suspects = np.flatnonzero(slack <= 0)
        wrong: Rows = suspects[(slack[suspects] < 0) | (self.signs[suspects] != tie)]
        return wrong

    def missed_by(self, gate: Perceptron) -> Rows:
        return self.wrong_rows([*gate.weights, -gate.boundary], 1 if gate.bias is None else -1)

    @property
    def is_constant(self) -> bool:
        return bool(np.count_nonzero(self.labels) in (0, self.count))


def _pieces(rows: Rows) -> list[Rows]:
    """Python's integers take much memory, so rows are converted some at a time."""
    return [rows[start : start + 4096] for start in range(0, len(rows), 4096)]


def all_points(width: int) -> NDArray[np.uint8]:
    """Every row of a truth table, in order."""
    if width > MAX_TABLE_INPUTS:
        raise GatesimError(
            f"a truth table of {width} inputs is too large to train on",
            help=f"the limit is {MAX_TABLE_INPUTS} inputs; train on a CSV sample of its rows",
        )
    points = np.zeros((1 << width, width), np.uint8)
    for bit in range(width):
        points[1 << bit : 2 << bit] = points[: 1 << bit]
        points[1 << bit : 2 << bit, -1 - bit] = 1
    return points


class PlainBlock:
    def __init__(self, points: Array, signs: NDArray[np.int8]) -> None:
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

    def __init__(self, codes: NDArray[np.int64], codebook: _Codebook) -> None:
        self._codes, self._codebook = list(codes), codebook

    def margins(self, weights: Floats) -> Floats:
        tables = self._codebook.tables(weights)
        sums: Floats = tables[0].take(self._codes[0])
        for table, codes in zip(tables[1:], self._codes[1:], strict=True):
            sums += table.take(codes)
        return sums

    def weighted_sum(self, amounts: Floats) -> Floats:
        totals = np.zeros((len(self._codes), len(self._codebook.patterns)))
        for by_code, codes in zip(totals, self._codes, strict=True):
            np.add.at(by_code, codes, amounts)
        return self._codebook.decode(totals)


class _Codebook:
    """`patterns[code]` is `y·(x, 1)` for a group of inputs. Only the last group weighs the 1."""

    def __init__(self, width: int, low: int) -> None:
        self._width = width
        self._groups = -(-width // _BITS_PER_CODE)
        self._bits = -(-width // self._groups)
        digits = np.arange(2 << self._bits)[:, None] >> np.arange(self._bits, -1, -1) & 1
        values = np.where(digits, 1.0, low)
        values[:, -1] = 1
        self.patterns = values * (2 * digits[:, -1:] - 1)
        self._weights, self._tables = b"", np.empty((0, 0))

    def encode(self, points: Array, signs: NDArray[np.int8]) -> NDArray[np.int64]:
        # The last group may run on into the next row; those bits get a weight of 0.
        codes = _bit_fields(points, range(0, self._width, self._bits), self._bits)
        codes <<= 1
        codes |= signs > 0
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


def _bit_fields(points: Array, starts: Sequence[int], length: int) -> NDArray[np.int64]:
    """For each start and row, the number spelt by `length` inputs from there, at most 25."""
    rows, width = points.shape
    packed = np.append(np.packbits(points > 0, axis=None), np.zeros(width + 8, np.uint8))
    fields = np.empty((len(starts), rows), np.int64)
    # Every eighth row starts at the same place within a byte.
    for phase in range(8):
        for field, start in zip(fields[:, phase::8], starts, strict=True):
            byte, bit = divmod(phase * width + start, 8)
            words = np.ndarray(field.shape, ">u4", packed, byte, (width,))
            field[:] = words >> (32 - length - bit) & (1 << length) - 1
    return fields


def _slices(rows: int, step: int) -> Iterator[slice]:
    return (slice(start, start + step) for start in range(0, rows, step))
