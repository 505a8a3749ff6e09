"""Logistic regression: a sigmoid unit, trained by full-batch gradient descent on the log loss."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from gatesim.learn.dataset import MAX_TABLE_INPUTS, Dataset
from gatesim.learn.task import Ending, Epoch, Result, Task
from gatesim.perceptron import Activation
from gatesim.support.arrays import Floats, clipped_floats


class Iterate(NamedTuple):
    """A place in the descent. `is_right` says that every row's sum has the right sign."""

    weights: Floats
    loss: float
    gradient: Floats
    is_right: bool


def slope(rows: Floats, targets: Floats, weights: Floats) -> Iterate:
    """The loss at these weights, and its gradient. An epoch takes `rate·gradient` off them.

    Each row ends with a 1, whose weight is the bias. Targets are −1 and +1.
    """
    sums, errors, losses = forward(rows, targets, weights)
    is_right = bool((targets * sums > 0).all())
    return Iterate(weights, float(losses.sum()) / len(rows), errors @ rows / len(rows), is_right)


def forward(rows: Floats, targets: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Each row's sum, its error `A − Y` and its loss `−Y·ln(A) − (1 − Y)·ln(1 − A)`.

    `A` is `σ(sum)`, and Y the target as 0 or 1.
    Written with the target as −1 or +1, neither overflows nor loses digits when A is near Y.
    """
    sums = rows @ weights
    against = -targets * sums
    return sums, -targets * Activation.SIGMOID.of(against), np.logaddexp(0, against)


# Work is counted, not timed, so that a slow machine stops no sooner. The unit is about 1 ns.
_WORK_BEFORE_ASKING = 1e8
_MOST_WORK = 4e9
_EPOCHS_BEFORE_ASKING = 30
_EPOCHS_COMPARED = 10
_LEAST_FALL = 1e-10
_MOST_ROWS_DONE_PLAINLY = 256
_MOST_POWER = 500.0


def learn(task: Task) -> Result:
    """Descend until every row is right or, if that cannot be, until the loss stops falling."""
    settings, loss = task.settings, _Loss(task)
    here = loss.at(clipped_floats(task.start))
    rate = float(clipped_floats(task.rate))
    chooser = None if settings.rate else _BarzilaiBorwein(task, loss.at)
    lowest = deque([here.loss], _EPOCHS_COMPARED + 1)
    epoch = 0
    while True:
        ending = _ending(task, epoch, here, loss.work, lowest)
        if ending or not epoch or epoch == task.next_recorded():
            weights, gradient = here.weights.tolist(), here.gradient.tolist()
            task.record(
                Epoch(epoch, weights, None, here.loss, gradient, rate), loss.work / _MOST_WORK
            )
        if ending:
            return Result(task.exactly(weights), ending)
        if chooser:
            here, rate = chooser.step(here)
        else:
            here = loss.at(here.weights - rate * here.gradient)
        epoch += 1
        lowest.append(min(lowest[-1], here.loss))


def _ending(
    task: Task, epoch: int, here: Iterate, work: float, lowest: deque[float]
) -> Ending | None:
    if task.settings.epochs is not None:
        return Ending.OUT_OF_EPOCHS if epoch == task.settings.epochs else None
    if here.is_right and not len(task.data.wrong_rows(task.exactly(here.weights.tolist()))):
        return Ending.DONE
    is_flat = not here.gradient.any()
    if not (is_flat or epoch >= _EPOCHS_BEFORE_ASKING or work >= _WORK_BEFORE_ASKING):
        return None
    has_settled = is_flat or (len(lowest) == lowest.maxlen and lowest[0] - lowest[-1] < _LEAST_FALL)
    if task.obstacle:
        return task.obstacle if has_settled or work > _MOST_WORK else None
    if has_settled and task.settings.fixed_bias:
        return Ending.STUCK
    return Ending.TOO_SLOW if is_flat or work > _MOST_WORK else None


class _Loss:
    """The slope at any weights, by the plain version or the fast one, and the `work` so far."""

    def __init__(self, task: Task) -> None:
        self._task, data = task, task.data
        if data.count <= _MOST_ROWS_DONE_PLAINLY:
            self._slope = partial(slope, data.with_ones * 1.0, data.signs.astype(np.float64))
        else:
            blocked = _BlockedLoss(data, task.settings.epochs)
            self._slope, data = partial(blocked.slope), blocked.data
        self._cost = 30_000 + data.count * (6 + data.width / (4 if data.levels else 1))
        self.work = 0.0

    def at(self, weights: Floats) -> Iterate:
        self._task.require_in_range(weights)
        self.work += self._cost
        here = self._slope(weights)
        if self._task.settings.fixed_bias:
            here.gradient[-1] = 0
        return here


class _BlockedLoss:
    """`slope` for many rows: block by block, and once for rows that repeat.

    With `m = y·(w·x + b)`, a row's loss is `log(1 + e^−m)` and its `A − Y` is `−y·σ(−m)`.
    Long before `e^−m` could overflow, those are `−m` and `−y` to the last digit.
    """

    def __init__(self, data: Dataset, epochs: int | None) -> None:
        self._rows = data.count
        self.data, self._copies = _distinct_rows(data, epochs)

    def slope(self, weights: Floats) -> Iterate:
        loss, gradient, is_right = 0.0, np.zeros(len(weights)), True
        opposite = -weights
        for part, block in self.data.blocks:
            against = block.margins(opposite)
            worst = against.max()
            is_right = is_right and worst < 0
            odds = np.exp(np.minimum(against, _MOST_POWER) if worst > _MOST_POWER else against)
            losses = np.log1p(odds)
            if worst > _MOST_POWER:
                losses = np.maximum(losses, against)
            misses = np.divide(odds, np.add(odds, 1, out=against), out=odds)
            if self._copies is None:
                loss += losses.sum()
            else:
                loss += np.einsum("i,i", losses, self._copies[part])
                misses *= self._copies[part]
            gradient -= block.weighted_sum(misses)
        return Iterate(weights, float(loss) / self._rows, gradient / self._rows, bool(is_right))


def _distinct_rows(data: Dataset, epochs: int | None) -> tuple[Dataset, Floats | None]:
    """A long table of few bits repeats itself: each different row, and its number of copies."""
    rows_per_point = data.count / 2.0 ** min(data.width, 64)
    is_worth_it = data.count >= 4096 and rows_per_point * (100 if epochs is None else epochs) > 16
    if not (
        data.levels and data.width <= MAX_TABLE_INPUTS and rows_per_point > 0.5 and is_worth_it
    ):
        return data, None
    codes = 2 * data.row_numbers + data.labels
    distinct, copies = np.unique(codes.astype(np.uint32), return_counts=True)
    if len(distinct) > 0.8 * data.count:
        return data, None
    bits = np.unpackbits(distinct.astype(">u4").view(np.uint8)).reshape(-1, 32)
    rows = Dataset.of_bits(bits[:, -1 - data.width : -1], bits[:, -1], data.levels)
    return rows, copies.astype(np.float64)


class _BarzilaiBorwein:
    """Steps for a user who gave no rate: Barzilai and Borwein's, halved until the loss falls.

    No one rate suits inputs of very different sizes, so the descent is over standardised inputs
    if they are not bits.
    """

    def __init__(self, task: Task, slope_at: Callable[[Floats], Iterate]) -> None:
        data = task.data
        self._slope_at, self._rate, self._are_bits = slope_at, 1.0, bool(data.levels)
        if not data.levels:
            sample, sizes = data.floats[:: 1 + data.count // 50_000], data.sizes[:-1]
            self._centre = np.zeros(data.width) if task.settings.fixed_bias else sample.mean(axis=0)
            spread = np.sqrt(np.square(sample - self._centre).mean(axis=0))
            self._spread = np.where(spread > 1e-13 * sizes + 1e-40, spread, sizes + 1)

    def _direction(self, gradient: Floats) -> Floats:
        if self._are_bits:
            return gradient
        slopes = (gradient[:-1] - self._centre * gradient[-1]) / self._spread**2
        return np.append(slopes, gradient[-1] - self._centre @ slopes)

    def step(self, here: Iterate) -> tuple[Iterate, float]:
        direction, rate = self._direction(here.gradient), self._rate
        steepness = float(direction @ here.gradient)
        while (there := self._slope_at(here.weights - rate * direction)).loss > here.loss:
            rate /= 2
            if rate * steepness < 1e-18 * here.loss:
                return here, 0.0
        change = here.gradient - there.gradient
        bend, swing = float(direction @ change), float(self._direction(change) @ change)
        wanted = math.inf
        if bend > 0 and swing > 0:
            long, short = rate * steepness / bend, rate * bend / swing
            # Short steps calm the steep directions, and then a long one can cross the flat ones.
            wanted = short if short < 0.8 * long else long
        # Two digits keep the steps easy to follow by hand.
        self._rate = float(f"{min(wanted, 1000 * rate, 1e15):.2g}")
        return there, rate
