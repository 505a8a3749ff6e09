"""What every method is given, and what it hands back. Any list of weights ends with the bias."""

from __future__ import annotations

import math
from collections.abc import Sequence
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gatesim.learn.dataset import Dataset
from gatesim.learn.separability import Separability, is_separable_at_origin
from gatesim.learn.settings import Settings, Ties
from gatesim.perceptron import BINARY, Perceptron
from gatesim.support.arrays import MAX_SIZE, Floats, Rows, as_floats
from gatesim.support.deadline import Progress, ignore_progress
from gatesim.support.errors import GatesimError
from gatesim.support.numbers import Number, exact

MAX_RECORDED_STEPS = 10_000

_MOST_SUMS = 100_000_000
_SUMS_AT_ONCE = 1 << 18


class Ending(StrEnum):
    """Why a method stopped."""

    DONE = "done"
    OUT_OF_EPOCHS = "out of epochs"
    NOT_SEPARABLE = "not separable"
    WRONG_BIAS = "wrong bias"
    STUCK = "stuck"
    SETTLED = "settled"
    TOO_SLOW = "too slow"
    INTERRUPTED = "interrupted"


class Result(NamedTuple):
    """A method's last weights. A field is None where the method has no such thing."""

    weights: Sequence[Number]
    ending: Ending = Ending.DONE
    margin: float | None = None
    support: Rows | None = None
    is_least: bool | None = None


class Epoch(NamedTuple):
    """The state after `number` epochs.

    `updates` counts from the start. `gradient` is that of the `loss` at these weights, and `rate`
    is the one that led to them.
    """

    number: int
    weights: Sequence[Any]
    updates: int | None = None
    loss: float | None = None
    gradient: Sequence[float] = ()
    rate: float = 0.0


class Visit(NamedTuple):
    """One row's turn under a rule that learns row by row, with the weights before and after."""

    epoch: int
    row: int
    before: Sequence[Any]
    after: Sequence[Any]
    is_update: bool = True


class Task(Separability):
    """One gate to train. A method logs its work here, where it outlasts an interruption."""

    def __init__(
        self, data: Dataset, settings: Settings, progress: Progress = ignore_progress
    ) -> None:
        super().__init__(data, progress)
        self.settings = settings
        self.rate: Number = settings.rate or 1  # a method may have another default
        self.history: list[Epoch] = []  # every epoch at first, then ever fewer, and the last
        self.updating_visits: list[Rows] = []  # the first ones, counted on through the epochs
        self.tried: list[Sequence[Any]] = []  # weights to fall back on

    @property
    def start(self) -> list[Number]:
        return self.settings.start(self.data.width)

    @property
    def rates(self) -> list[Number]:
        """The learning rate of each weight, and last that of the bias."""
        return [self.rate] * self.data.width + [0 if self.settings.fixed_bias else self.rate]

    def next_recorded(self) -> int:
        last = self.history[-1].number
        due = last + epochs_to_next_record(last)
        return min(due, self.settings.epochs or due)

    def record(self, epoch: Epoch, share_of_work: float = 0) -> None:
        self.tried.append(epoch.weights)
        self.history.append(epoch)
        limit = self.settings.epochs
        self.progress(epoch.number / limit if limit else share_of_work, 1)

    @property
    def obstacle(self) -> Ending | None:
        """Why no number of epochs could get every row right."""
        if not self.is_separable:
            return Ending.NOT_SEPARABLE
        return Ending.WRONG_BIAS if self.bias_rules_out_a_fit else None

    @cached_property
    def bias_rules_out_a_fit(self) -> bool:
        if not self.settings.fixed_bias:
            return False
        if bias := self.start[-1]:
            return not self.allows_bias(positive=bias > 0)
        ties_fire = self.settings.ties is Ties.ON
        return not is_separable_at_origin(self.data, self.data.labels != ties_fire)

    def allows_bias(self, positive: bool) -> bool:
        """A bias alone decides the output for inputs of all 0, so its sign acts as one more row."""
        data = self.data
        points = np.concatenate((data.points, np.zeros((1, data.width), data.points.dtype)))
        labels = np.append(data.labels, positive)
        if data.levels == BINARY or not data.levels:
            wider = Dataset(points, labels, data.levels)
        else:
            wider = Dataset(points.astype(np.float64), labels, None)
        return Separability(wider, self.progress).is_separable

    def gate(self, weights: Sequence[Number]) -> Perceptron:
        levels = self.data.levels or BINARY
        if self.settings.ties is Ties.ON:
            return Perceptron(weights[:-1], threshold=-weights[-1], levels=levels)
        return Perceptron(weights[:-1], weights[-1], levels=levels)

    def require_in_range(self, weights: Floats) -> None:
        """Stop a method that works in floats long before any of its sums could overflow."""
        if not np.abs(weights).max() < self._largest_weight:
            advice = "use a smaller rate or smaller starting weights"
            raise GatesimError("the weights grew too large for floating point", help=advice)

    @cached_property
    def _largest_weight(self) -> float:
        return MAX_SIZE / math.sqrt(self.data.sizes.max())

    def exactly(self, weights: Sequence[Any]) -> list[Number]:
        """Floats as the decimals that they print as. A fixed bias is the one that was given."""
        numbers = list(map(exact, weights))
        if self.settings.fixed_bias:
            numbers[-1] = self.start[-1]
        return numbers

    def pocket(self, seen: Sequence[Sequence[Any]]) -> list[Any]:
        """Gallant's pocket algorithm, run afterwards: the latest weights of fewest wrong rows.

        If there are too many to try on every row, an even sample of them is tried, with the last.
        """
        data = self.data
        step = 1 + len(seen) // max(32, _MOST_SUMS // data.count)
        candidates = list(dict.fromkeys(map(tuple, seen[::-step])))
        exactly = [list(map(exact, weights)) for weights in candidates]
        rough = np.array([as_floats(weights) for weights in exactly])
        doubt = np.array([data.rounding_error(reach) for reach in np.abs(rough) @ data.sizes])
        surely_wrong = np.zeros(len(rough), np.int64)
        rows_at_once = max(16, _SUMS_AT_ONCE // len(rough))
        for start in range(0, data.count, rows_at_once):
            self.progress(start, data.count)
            rows = data.signed_floats(slice(start, start + rows_at_once))
            surely_wrong += (rows @ rough.T < -doubt).sum(axis=0, dtype=np.int32)
        best = (data.count + 1, 0)
        for at in np.argsort(surely_wrong, kind="stable").tolist():
            if (surely_wrong[at], at) > best:
                break
            best = min(best, (len(data.missed_by(self.gate(exactly[at]))), at))
        return list(candidates[best[1]])


def epochs_to_next_record(epoch: int) -> int:
    """Keeps the history of a long run short."""
    return 1 if epoch < MAX_RECORDED_STEPS else epoch // 100
