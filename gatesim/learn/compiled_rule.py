"""The perceptron rule in integers in place of fractions and, on a long run, as machine code.

The machine code works in floats. It hands any row that they cannot settle to the plain rule.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from gatesim.learn.dataset import ROUNDING, WHOLE_FLOATS, Integers
from gatesim.learn.task import Task
from gatesim.support import jit
from gatesim.support.arrays import Rows, as_floats, as_integers
from gatesim.support.numbers import Number, simplest

_WORK_BEFORE_COMPILING = 5e6
_MOST_CELLS_LOGGED = 2_000_000
_WHOLE_SINGLES = 2**23


class Run:
    """The rule under way. `weights` are exact: integers, in units of one `denominator`th."""

    def __init__(self, task: Task, plain_rule: Callable[..., list[int]]) -> None:
        self._task, self._plain_rule = task, plain_rule
        self._data = data = task.data
        settings = task.settings
        step = Fraction(task.rate, data.scale)
        *self.start, self._step, self._denominator = as_integers([*task.start, step, 1])
        self._bias_step = 0 if settings.fixed_bias else self._step
        self._tie = settings.ties.output
        self._rates = [self._step] * data.width + [self._bias_step]
        self.weights = list(self.start)
        self.visit, self.updates, self.last_update = 0, 0, -1

    @property
    def work(self) -> int:
        visit_cost, update_cost = (1, 2) if self._data.scale == 1 else (2, 400)
        return (visit_cost * self.visit + update_cost * self.updates) * (self._data.width + 8)

    def numbers(self, weights: Any) -> list[Number]:
        if self._denominator == 1:
            return list(weights)
        return [simplest(Fraction(weight, self._denominator)) for weight in weights]

    def whole(self, numbers: Any) -> list[int]:
        return [int(number * self._denominator) for number in numbers]

    def _moves(self, visits: Rows) -> Integers:
        steps = np.array(self._rates, object)
        moves: Integers = self._data.signed_rows(visits % self._data.count) * steps
        return moves

    def trail(self, visits: Rows) -> list[list[int]]:
        """The weights at the start, and after each of the first updates."""
        moved = np.array(self.start, object) + self._moves(visits).cumsum(axis=0)
        return [self.start, *moved.tolist()]

    def advance(self, stop: int) -> None:
        """Make the visits before `stop`, compiled once that is worth the wait."""
        data = self._data
        while self.visit < stop:
            work = stop * (data.width + 8)
            if work < (20_000 if jit.is_loaded() else _WORK_BEFORE_COMPILING):
                self._visit_exactly(data.count)
            elif self._visit_in_floats(stop):
                self._visit_exactly(4)

    @cached_property
    def _whole_table(self) -> tuple[Any, Any]:
        data = self._data
        return data.whole_rows(np.arange(data.count)).tolist(), data.signs.tolist()

    def _visit_exactly(self, most: int) -> None:
        """Visit rows up to the end of this epoch."""
        data = self._data
        first = self.visit % data.count
        rows = np.arange(first, min(first + most, data.count))
        if len(rows) == data.count:
            points, labels = self._whole_table
        else:
            points, labels = data.whole_rows(rows).tolist(), data.signs[rows].tolist()
        wrong = self._plain_rule(points, labels, self.weights, self._rates, self._tie)
        self._record(np.array(wrong, np.intp) + self.visit, self.visit + len(rows))

    def _visit_in_floats(self, stop: int) -> bool:
        """Go as far as floats can be trusted. True if they stopped at a sum too close to call."""
        data = self._data
        rough = as_floats([*self.weights, self._step * data.scale, self._bias_step * data.scale])
        weights, (rate, bias_rate) = rough[:-2], rough[-2:]
        log = np.empty(1 << 14 if data.scale == 1 else 1 << 10, np.intp)
        reach = float((np.abs(weights) + len(log) * rate * data.sizes) @ data.sizes)
        is_exact = data.scale == 1 and reach < WHOLE_FLOATS / 2
        doubt = 0.0 if is_exact else data.rounding_error(reach) + 2 * len(log) * ROUNDING * reach
        if is_exact and data.levels and reach < _WHOLE_SINGLES:
            weights = weights.astype(np.float32)
        rates = tuple(np.array([rate, bias_rate, doubt], weights.dtype))
        visit, updates = _visit_quickly(
            data.floats, data.signs, weights, rates, self._tie, self.visit, stop, log
        )
        if is_exact:
            self.weights = weights.astype(np.int64).tolist()
        elif updates:
            self.weights = (self._moves(log[:updates]).sum(axis=0) + self.weights).tolist()
        self._record(log[:updates].copy(), visit)
        return visit < stop and updates < len(log)

    def _record(self, visits: Rows, next_visit: int) -> None:
        room = _MOST_CELLS_LOGGED // (self._data.width + 8) - self.updates
        if len(visits):
            self.last_update = int(visits[-1])
            if room > 0:
                self._task.updating_visits.append(visits[:room])
        self.updates += len(visits)
        self.visit = next_visit


def _visit_rows(
    points: Any, labels: Any, weights: Any, rates: Any, tie: int, visit: int, stop: int, log: Any
) -> tuple[int, int]:
    """The rule as a loop that numba compiles.

    Visits count on from one epoch to the next, and `log` takes those that made an update. It
    returns the next visit and the number of updates: early if the log is full, or if a sum is
    within `doubt` of 0, where rounding could give it the wrong sign.
    """
    rate, bias_rate, doubt = rates
    width = len(weights) - 1
    row = visit % len(points)
    updates = 0
    while visit < stop and updates < len(log):
        x, y = points[row], labels[row]
        total = weights[width]
        for i in range(width):
            total += weights[i] * x[i]
        if abs(total) < doubt:
            break
        if y * total < 0 or (total == 0 and y != tie):
            for i in range(width):
                weights[i] += rate * y * x[i]
            weights[width] += bias_rate * y
            log[updates] = visit
            updates += 1
        visit += 1
        row = row + 1 if row + 1 < len(points) else 0
    return visit, updates


_visit_quickly = jit.compiled(_visit_rows, lean=True, reorder_sums=True)
