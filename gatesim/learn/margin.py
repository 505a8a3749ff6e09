"""The hard-margin SVM: the least `|w|` with `y·(w·x + b) >= 1` on every row.

Its plane cuts in half the shortest gap between the convex hulls of the two classes. A few rows
find it by trial. More rows take it from `separability.py`, where that gap decides separability.
"""

from __future__ import annotations

import math
from decimal import Context
from fractions import Fraction
from itertools import combinations, count
from operator import mul

import numpy as np

from gatesim.learn.dataset import Dataset
from gatesim.learn.separability import MaxMargin, Proof, solved
from gatesim.learn.task import Result, Task
from gatesim.support.arrays import as_integers
from gatesim.support.numbers import Number, exact, simplest


def widest_by_trial(rows: list[list[int]], targets: list[int]) -> list[Number] | None:
    """Guess which rows touch the margin, the fewest first. Targets are −1 and +1.

    The best `w` is a sum of those rows, each times its `a·y`, where the `a·y` add up to 0. With
    `w·x + b = y` on each of them, that gives as many equations as unknowns. The guess is right if
    no `a` is negative and no row is inside the margin.
    """
    for size in range(2, len(rows) + 1):
        for guess in combinations(zip(rows, targets, strict=True), size):
            xs, ys = zip(*guess, strict=True)
            products = [[*(sum(map(mul, x, other)) for other in xs), 1] for x in xs]
            try:
                *shares, bias = solved([*products, [1] * size + [0]], [*ys, 0])
            except ZeroDivisionError:  # these rows depend on each other, so fewer of them will do
                continue
            weights = [simplest(sum(map(mul, shares, column))) for column in zip(*xs, strict=True)]
            sums = (sum(map(mul, weights, x)) + bias for x in rows)
            if min(map(mul, shares, ys)) >= 0 and min(map(mul, sums, targets)) >= 1:
                return [*weights, bias]
    return None


_MOST_ROWS_TRIED = 4
_LARGEST_DENOMINATOR = 10_000
_DIGITS = 15


def learn(task: Task) -> Result | None:
    """None if the data is not separable."""
    widest = _widest(task)
    if not isinstance(widest, MaxMargin):
        return None
    *weights, unit = as_integers([*widest.weights[:-1], 1])
    square = sum(weight * weight for weight in weights)
    margin = (unit << 64) / math.isqrt(square << 128) if square else None
    return Result(_shortened(task.data, widest.weights), margin=margin, support=widest.support)


def _widest(task: Task) -> MaxMargin | Proof:
    data = task.data
    is_small = data.levels and data.count <= _MOST_ROWS_TRIED and not data.is_constant
    if is_small and (weights := widest_by_trial(data.points.tolist(), data.signs.tolist())):
        return MaxMargin(tuple(weights), np.flatnonzero(data.slack(weights, 1) == 0))
    return task.separation


def _shortened(data: Dataset, weights: tuple[Number, ...]) -> list[Number]:
    """Exact weights can run to pages. Round them, but never by enough to narrow the margin much."""
    if all(weight.denominator <= _LARGEST_DENOMINATOR for weight in weights):
        return list(weights)
    roundings = (
        [exact(Context(_DIGITS << k).divide(w.numerator, w.denominator)) for w in weights]
        for k in count()
    )
    nearly_one = 1 - Fraction(1, 10**9)
    return next(rounded for rounded in roundings if data.slack(rounded, nearly_one).min() >= 0)
