"""Widrow and Hoff's delta rule, or LMS: on each row, move the sum itself towards the target."""

from __future__ import annotations

from decimal import ROUND_DOWN, Context
from typing import Any

import numpy as np

from gatesim.learn.dataset import Dataset
from gatesim.learn.task import Ending, Epoch, Result, Task
from gatesim.support import jit
from gatesim.support.arrays import Floats, clipped_floats
from gatesim.support.numbers import Number, exact


def run_epoch(rows: Any, targets: Any, weights: Any, rates: Any) -> None:
    """One pass over the rows, which changes `weights`.

    Each row ends with a 1, whose weight is the bias. Targets are −1 and +1.
    """
    for row in range(len(rows)):
        x, total = rows[row], 0.0
        for i in range(len(weights)):
            total += weights[i] * x[i]
        error = targets[row] - total
        for i in range(len(weights)):
            weights[i] += rates[i] * error * x[i]


_compiled_epoch = jit.compiled(run_epoch, lean=True, reorder_sums=True)

# Work is counted, not timed, so that a slow machine stops no sooner. The unit is about 1 ns.
_MOST_WORK = 4e9
_CELLS_BEFORE_COMPILING = 2e6
_LEAST_CHANGE = 1e-9


def learn(task: Task) -> Result:
    """Run epochs until every row is right, or the weights stop moving."""
    data = task.data
    task.rate = task.settings.rate or _default_rate(data)
    weights, rates = clipped_floats(task.start), clipped_floats(task.rates)
    cells = data.count * len(weights)
    epoch, has_settled = 0, False
    while True:
        task.require_in_range(weights)
        work = epoch * (30_000 + 4 * cells) / _MOST_WORK
        loss, least_margin = _loss(data, weights)
        is_right = least_margin > 0 and not len(data.wrong_rows(task.exactly(weights.tolist())))
        ending = _ending(task, epoch, is_right, has_settled, work)
        if ending or not epoch or epoch == task.next_recorded():
            task.record(Epoch(epoch, weights.tolist(), epoch * data.count, loss), work)
        if ending:
            return Result(task.exactly(weights.tolist()), ending)
        epoch, before = epoch + 1, weights
        if epoch * cells < (1000 if jit.is_loaded() else _CELLS_BEFORE_COMPILING):
            moved = weights.tolist()
            run_epoch(data.with_ones.tolist(), data.signs.tolist(), moved, rates.tolist())
            weights = np.array(moved)
        else:
            weights = weights.copy()
            _compiled_epoch(data.with_ones, data.signs, weights, rates)
        has_settled = np.abs(weights - before).max() <= _LEAST_CHANGE * np.abs(before).max()


def _loss(data: Dataset, weights: Floats) -> tuple[float, float]:
    """The mean of `½·error²`, and the least `target·sum`."""
    squares, least = 0.0, np.inf
    for _, block in data.blocks:
        margins = block.margins(weights)
        least = min(least, float(margins.min()))
        margins -= 1
        squares += float(margins @ margins)
    return squares / data.count / 2, least


def _ending(
    task: Task, epoch: int, is_right: bool, has_settled: bool, share_of_work: float
) -> Ending | None:
    if task.settings.epochs is not None:
        return Ending.OUT_OF_EPOCHS if epoch == task.settings.epochs else None
    if is_right:
        return Ending.DONE
    if has_settled or share_of_work > 1:
        return task.obstacle or (Ending.SETTLED if has_settled else Ending.TOO_SLOW)
    return None


def _default_rate(data: Dataset) -> Number:
    """0.1 unless that could overshoot: a step takes `rate·|x|²` off the error."""
    safe = Context(1, ROUND_DOWN).create_decimal_from_float(0.5 / np.square(data.sizes).sum())
    return min(exact(0.1), exact(safe))
