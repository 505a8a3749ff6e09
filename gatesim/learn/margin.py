"""The hard-margin SVM: the least `|w|` with `y·(w·x + b) >= 1` on every row.

Its plane cuts in half the shortest gap between the convex hulls of the two classes. It comes from
`separability.py`, where that gap decides separability.
"""

from __future__ import annotations

import math
from decimal import Context
from fractions import Fraction
from itertools import count

from gatesim.learn.dataset import Dataset
from gatesim.learn.separability import MaxMargin
from gatesim.learn.task import Result, Task
from gatesim.support.arrays import as_integers
from gatesim.support.numbers import Number, exact

_LARGEST_DENOMINATOR = 10_000
_DIGITS = 15


def learn(task: Task) -> Result | None:
    """None if the data is not separable."""
    widest = task.separation
    if not isinstance(widest, MaxMargin):
        return None
    *weights, unit = as_integers([*widest.weights[:-1], 1])
    square = sum(weight * weight for weight in weights)
    margin = (unit << 64) / math.isqrt(square << 128) if square else None
    return Result(_shortened(task.data, widest.weights), margin=margin, support=widest.support)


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
