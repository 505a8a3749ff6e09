"""Whole weights and a whole threshold with which a gate's function tolerates an error.

With the signs of the weights known, each row is a linear constraint on their sizes. A linear
program finds the sizes that leave a few rows clearest, and the test of a gate finds a row that
their rounding fails on, which joins the others. Wires of equal weight share one size.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache
from operator import mul
from typing import Any

from gatesim.perceptron import BINARY, IntegerRule, Levels, Perceptron
from gatesim.prove.gate_tolerance import Row, breaking_row
from gatesim.support.deadline import NEVER, Deadline, OutOfTime
from gatesim.support.numbers import Number

ANY_WEIGHT = 10**9
_MOST_ROWS = 400
_SLIGHT = 1e-9


class Unfit(Enum):
    """Why a function has no tolerant gate."""

    IMPOSSIBLE = auto()  # proved, for weights of any size
    TOO_HEAVY = auto()  # none was found within the largest weight, but larger weights do
    UNDECIDED = auto()


def tolerant_gate(
    function: IntegerRule,
    error: Number,
    max_weight: int,
    levels: Levels = BINARY,
    deadline: Deadline = NEVER,
) -> Perceptron | Unfit:
    """A gate for wires at `levels`, with small weights. A wire that never matters may get 0."""
    # A gate and its inverse have the same numbers but for their signs, since no sum is a tie.
    sign = 1 if function.threshold > 0 else -1
    weights = [sign * weight for weight in function.weights]
    threshold = function.threshold if sign > 0 else 1 - function.threshold
    ordered = IntegerRule(tuple(sorted(weights)), threshold)
    found = _fitted(ordered, error, max_weight, levels, deadline)
    if isinstance(found, Unfit):
        return found
    sizes = dict(zip(ordered.weights, found.weights, strict=True))
    numbers = [sign * sizes[weight] for weight in weights]
    return Perceptron(numbers, threshold=sign * found.boundary, levels=levels)


@lru_cache(maxsize=1 << 17)
def _fitted(
    function: IntegerRule, error: Number, max_weight: int, levels: Levels, deadline: Deadline
) -> Perceptron | Unfit:
    """For a function that is off while all its wires are."""
    if function.threshold > sum(weight for weight in function.weights if weight > 0):
        return Perceptron([0] * len(function.weights), threshold=1, levels=levels)
    program = _Program(function, error, max_weight, levels)
    with suppress(OutOfTime):
        for _ in range(_MOST_ROWS):
            deadline.check()
            if not program.solve():
                return Unfit.IMPOSSIBLE if program.is_refuted() else Unfit.UNDECIDED
            gate = program.rounded()
            row = breaking_row(gate or program.unrounded(), error, function, deadline)
            if row is None:
                return gate or Unfit.TOO_HEAVY
            if not program.add(row):
                break
    return Unfit.UNDECIDED


class _Program:
    """A matrix game, for HiGHS: its value is the most that every row can be clear by.

    The variables add up to 1: a size for each weight, and the threshold's two signs.
    """

    def __init__(self, function: IntegerRule, error: Number, max_weight: int, levels: Levels):
        import highspy

        self._function, self._error, self._levels = function, error, levels
        self._max_weight = max_weight
        self._kinds = sorted(set(function.weights) - {0})
        self._rows: list[tuple[int, ...]] = []  # times the denominator of the error
        self._solver: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        self._solver.setOptionValue("output_flag", False)
        self._solver.setOptionValue("presolve", "off")
        count = len(self._kinds) + 2
        self._solver.addVars(count + 1, [0] * count + [-highspy.kHighsInf], [1] * (count + 1))
        self._solver.changeColCost(count, -1)
        self._solver.addRow(1, 1, count, list(range(count)), [1] * count)
        for row in _rows_at_the_threshold(function):
            self.add(row)

    def add(self, row: Row) -> bool:
        """False if it is there already."""
        side = (2 * self._function.fires(row) - 1) * self._error.denominator
        terms, loss = dict.fromkeys([*self._kinds, 0], 0), self._error.numerator
        for weight, bit in zip(self._function.weights, row, strict=True):
            value = self._levels[bit] if weight > 0 else -self._levels[bit]
            terms[weight] += side * value - loss * abs(value)
        factors = *(terms[kind] for kind in self._kinds), -side - loss, side - loss
        if factors in self._rows:
            return False
        self._rows.append(factors)
        floats = [factor / self._error.denominator for factor in factors]
        self._solver.addRow(0, float("inf"), len(floats) + 1, range(len(floats) + 1), [*floats, -1])
        return True

    def solve(self) -> bool:
        """Whether some numbers leave every row so far clear."""
        self._solver.run()
        *self._sizes, self._above, self._below, value = self._solver.getSolution().col_value
        return bool(value > _SLIGHT**1.5)

    def is_refuted(self) -> bool:
        """Whether the dual solution, checked exactly, mixes the rows into one that none clears."""
        duals = self._solver.getSolution().row_dual[1:]
        shares = [Fraction(abs(dual)).limit_denominator(10**7) for dual in duals]
        columns = zip(*self._rows, strict=True)
        return any(shares) and all(sum(map(mul, shares, column)) <= 0 for column in columns)

    def unrounded(self) -> Perceptron:
        return self._gate(self._sizes, self._above - self._below)

    def rounded(self) -> Perceptron | None:
        """The least multiple of the solution, or of the function's own weights, that suits."""
        import numpy as np

        scales = np.array(_scales(self._max_weight))[:, None]
        shapes = np.array(self._sizes), np.abs(np.array(self._kinds, float))
        sizes = np.vstack([np.rint(scales * shape / (shape.max() or 1)) for shape in shapes])
        rows = np.array(self._rows, float) / self._error.denominator
        sums, fires = sizes @ rows[:, :-2].T, rows[:, -1] > rows[:, -2]
        # How high the firing rows let the threshold be, and how low the resting rows do.
        high, low = sums[:, fires].min(axis=1), -sums[:, ~fires].min(axis=1)
        with np.errstate(all="ignore"):
            high /= 1 + float(self._error) * np.sign(high)
            low /= 1 - float(self._error) * np.sign(low)
            thresholds = np.rint((low + high) / 2)
        slight = _SLIGHT * (1 + np.abs(thresholds))
        suits = np.flatnonzero((low + slight < thresholds) & (thresholds < high - slight))
        if not len(suits):
            return None
        best = suits[np.lexsort((sizes[suits].sum(axis=1), sizes[suits].max(axis=1)))[0]]
        return self._gate(list(map(int, sizes[best])), int(thresholds[best]))

    def _gate(self, sizes: Sequence[float], threshold: float) -> Perceptron:
        by_kind = {0: 0.0} | dict(zip(self._kinds, sizes, strict=True))
        weights = [by_kind[w] if w > 0 else -by_kind[w] for w in self._function.weights]
        return Perceptron(weights, threshold=threshold, levels=self._levels)


@lru_cache(maxsize=8)
def _scales(max_weight: int) -> list[int]:
    """Every largest weight up to 64, and then steps of a twentieth."""
    scales = [1]
    while scales[-1] < max_weight:
        scales.append(min(scales[-1] + 1 + (scales[-1] >= 64) * scales[-1] // 20, max_weight))
    return scales


def _rows_at_the_threshold(function: IntegerRule) -> list[Row]:
    """The rows on either side of the crossing, as wires raise the sum in a few orders."""
    weights = function.weights
    rows: list[Row] = [[0] * len(weights)]
    by_weight = sorted(range(len(weights)), key=weights.__getitem__)
    by_size = sorted(by_weight, key=lambda at: abs(weights[at]))
    for order in by_weight, by_weight[::-1], by_size, by_size[::-1]:
        row, need = [int(weight < 0) for weight in weights], function.need
        for at in order:
            before, need = list(row), need - abs(weights[at])
            row[at] ^= 1
            if need <= 0:
                rows += before, row
                break
    return rows
