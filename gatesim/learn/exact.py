"""The smallest integer weights: least sum of sizes, then the bias of least size.

Of the gates that still tie, the one with the greatest first weight wins, then the greatest second,
and so on. A few bits find it by trial, and other rows by branch and bound over linear programs.
Ours minimises several costs in turn, takes in rows only as they are violated, and checks each
solution exactly. `separate` and `smallest_rule` give a gate with no account of its training.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import product
from operator import mul
from typing import Any

import numpy as np

from gatesim.learn.dataset import Dataset
from gatesim.learn.separability import MaxMargin, Proof, Separability, worst_rows
from gatesim.learn.settings import Settings
from gatesim.learn.task import Ending, Result, Task
from gatesim.perceptron import IntegerRule
from gatesim.support.arrays import Floats, Rows, as_integers
from gatesim.support.numbers import Number


def smallest_by_trial(
    on_rows: list[list[int]], off_rows: list[list[int]], most: int
) -> list[int] | None:
    """Try all weights whose sizes add up to 0, then to 1, and so on up to `most`."""
    for size in range(most + 1):
        gates = []
        for weights in product(range(size, -size - 1, -1), repeat=len(on_rows[0])):
            if sum(map(abs, weights)) == size:
                least_bias = 1 - min(sum(map(mul, weights, x)) for x in on_rows)
                greatest_bias = -max(sum(map(mul, weights, x)) for x in off_rows)
                if least_bias <= greatest_bias:
                    gates.append([*weights, min(max(0, least_bias), greatest_bias)])
        if gates:
            return min(gates, key=lambda gate: abs(gate[-1]))
    return None


# No gate on three bits needs more than the weights 2, 1 and 1.
_MOST_INPUTS_TRIED, _MOST_SIZE_TRIED = 3, 4


def learn(task: Task) -> Result | None:
    """None if the data is not separable."""
    data = task.data
    is_small = data.levels and data.width <= _MOST_INPUTS_TRIED and data.count <= 1 << data.width
    if is_small and not data.is_constant and not task.quick_proof:
        on_rows, off_rows = data.points[data.labels].tolist(), data.points[~data.labels].tolist()
        weights = smallest_by_trial(on_rows, off_rows, _MOST_SIZE_TRIED)
        return Result(weights, is_least=True) if weights else None
    return _smallest_weights(task)


MOST_NODES = 10_000

_WHOLE = 1e-7
_SLACK = 1e-4
_Box = tuple[Floats, Floats]  # the least and the most that each weight may be


def separate(points: object, labels: object) -> IntegerRule | Proof:
    """Some gate that is right on every row of 0 and 1, or the proof that there is none."""
    found = Separability(Dataset.of_bits(points, labels)).separation
    return found if isinstance(found, Proof) else _rule(found.weights)


def smallest_rule(
    points: object,
    labels: object,
    *,
    largest_first: bool = False,
    max_weight: int | None = None,
    nodes: int = MOST_NODES,
) -> IntegerRule | None:
    """The gate with the least sum of weights' sizes, or first the least largest weight.

    After about `nodes` small linear programs it settles for the best found. None means that no gate
    exists or, with `max_weight`, that none was found within it.
    """
    task = Task(Dataset.of_bits(points, labels), Settings())
    found = _smallest_weights(task, largest_first, max_weight, nodes)
    return _rule(found.weights) if found else None


def _rule(weights: Sequence[Number]) -> IntegerRule:
    *whole, bias = as_integers(weights)
    return IntegerRule(tuple(whole), 1 - bias)


def _smallest_weights(
    task: Task, largest_first: bool = False, max_weight: int | None = None, nodes: int = MOST_NODES
) -> Result | None:
    """Weights that are right on every row, with whether they are proved the least."""
    data = task.data
    if data.is_constant:
        return Result([0] * data.width + [int(data.labels.any())], is_least=True)
    if task.quick_proof:
        return None
    search = _BranchAndBound(task, max_weight, nodes)
    program = search.program
    costs = [program.largest_size()] if largest_first else []
    costs += [program.size_of(slice(-1)), program.size_of(slice(-1, None))]
    costs += [program.negated(position) for position in range(data.width)]
    is_least = all(map(search.minimise, costs)) and program.is_sound
    weights = search.best or search.guess
    ending = Ending.DONE if is_least else Ending.TOO_SLOW
    return Result(weights, ending, is_least=is_least) if weights else None


class _BranchAndBound:
    """One cost after another, each keeping the earlier ones at their least.

    HiGHS's own search can neither take rows as it goes nor bound its effort. `best` is the latest
    solution that exact arithmetic found right on every row.
    """

    def __init__(self, task: Task, max_weight: int | None, most_work: int) -> None:
        self._task, self._max_weight, self._most_work = task, max_weight, most_work
        self.program = _Program(task.data, max_weight)
        self.best: list[int] | None = None

    @cached_property
    def guess(self) -> list[int] | None:
        """Weights that are right but may not be the least."""
        widest = self._task.separation
        if not isinstance(widest, MaxMargin):
            return None
        weights = _rounded(self._task.data, widest.weights)
        is_allowed = self._max_weight is None or max(map(abs, weights[:-1])) <= self._max_weight
        return weights if is_allowed else None

    def minimise(self, cost: Floats) -> bool:
        """False if there is no solution, or the search had to stop before it was sure."""
        program = self.program
        program.set_cost(cost)
        anything = np.full(self._task.data.width + 1, np.inf)
        weights = program.solve()
        if weights is None:
            return False
        if not self._accept(weights):
            self.best = self.best or self.guess
            self._task.tried += [self.best] if self.best else []
            waiting = _split(weights, (-anything, anything)) if self._task.is_separable else []
            while waiting:
                self._task.progress(program.work, self._most_work)
                if program.work > self._most_work:
                    return False
                box = waiting.pop()
                program.confine(*box)
                to_beat = program.price(cost, self.best) if self.best else np.inf
                weights = program.solve(to_beat - 1 + _SLACK)
                if weights is not None and not self._accept(weights):
                    waiting += _split(weights, box)
            program.confine(-anything, anything)
        if self.best:
            program.cap(cost, program.price(cost, self.best))
        return bool(self.best)

    def _accept(self, rough: Floats) -> bool:
        if np.abs(rough - np.rint(rough)).max() > _WHOLE:
            return False
        weights = [round(weight) for weight in rough.tolist()]
        if weights != self.best and len(self._task.data.wrong_rows(weights)):
            return False
        self.best = weights
        self._task.tried.append(weights)
        return True


def _split(weights: Floats, box: _Box) -> list[_Box]:
    """Smaller ranges for the weights that leave out these ones. The likeliest comes last."""
    least, most = box
    is_fraction = np.abs(weights - np.rint(weights)) > _WHOLE
    # The heaviest weight sets the scale of the rest, and the bias follows from them all.
    urgency = np.append(1 + np.abs(weights[:-1]), 0.5)
    urgency *= is_fraction if is_fraction.any() else least < most
    at = int(urgency.argmax())
    if not urgency[at]:
        return []
    if is_fraction[at]:
        ranges = [(least[at], np.floor(weights[at])), (np.ceil(weights[at]), most[at])]
        ranges = ranges if weights[at] > 0 else ranges[::-1]
    else:
        # These weights are whole, yet wrong on some row by less than the solver can see.
        value = np.rint(weights[at])
        ranges = [(least[at], value - 1), (value + 1, most[at]), (value, value)]
    chosen = np.arange(len(weights)) == at
    return [(np.where(chosen, a, least), np.where(chosen, b, most)) for a, b in ranges if a <= b]


def _rounded(data: Dataset, weights: Sequence[Number]) -> list[int]:
    """Fairly small integers: separating weights, scaled up until rounding them does no harm."""
    whole = as_integers(weights)
    largest = max(map(abs, whole[:-1])) or 1
    witnesses = np.arange(0)
    size = 1
    while True:
        trial = [(2 * weight * size + largest) // (2 * largest) for weight in whole]
        # The rows that earlier trials got wrong rule out most later ones at little cost.
        few = Dataset(data.points[witnesses], data.labels[witnesses], data.levels)
        if not len(witnesses) or not len(few.wrong_rows(trial)):
            wrong = data.wrong_rows(trial)
            if not len(wrong):
                return trial
            witnesses = np.append(witnesses, wrong[:: 1 + len(wrong) // 64])
        size += 1 + size // (64 if size < 1 << 20 else 2)


_ROWS_AT_FIRST = 128
_FINEST_SCALE = 10**6
_TOLERANCE = 1e-9
_OPTIONS: dict[str, bool | float | str] = {
    "output_flag": False,
    "presolve": "off",
    "primal_feasibility_tolerance": _TOLERANCE,
    "simplex_iteration_limit": 100_000,
}


class _Program:
    """The linear program for a gate's weights, in HiGHS.

    Each weight, and the bias, is a positive part less a negative part, so that its size is their
    sum. One more column bounds the size of every weight. A row of the data joins the program only
    once a solution gets it wrong.

    `work` counts the effort so far, in solves of a small program. `is_sound` turns false when the
    solver's floats may have lost a solution.
    """

    def __init__(self, data: Dataset, max_weight: int | None) -> None:
        import highspy

        self._data, self._statuses = data, highspy.HighsModelStatus
        self.work = 0.0
        self.is_sound = bool(data.sizes.min() > 1e-6 and data.sizes.max() < 1e9)
        # A sum above 0 is at least 1/scale, unless that is too small to tell the solver.
        self._excess = 1 / data.scale if data.scale <= _FINEST_SCALE else 0.0
        self._columns = np.arange(2 * data.width + 3, dtype=np.int32)
        self._solver: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        for option, value in _OPTIONS.items():
            self._solver.setOptionValue(option, value)
        upper = np.full(len(self._columns), np.inf)
        upper[-1] = np.inf if max_weight is None else min(max_weight, 1 << 60)
        self._solver.addVars(len(upper), np.zeros(len(upper)), upper)
        sizes = np.eye(data.width, data.width + 1)
        self._add(np.column_stack((sizes, sizes, -np.ones(data.width))), -np.inf, 0)
        self._has_row, self._row_count = np.zeros(data.count, bool), 0
        self._add_rows(np.arange(0, data.count, 1 + (data.count - 1) // _ROWS_AT_FIRST | 1))

    def size_of(self, positions: slice) -> Floats:
        """The cost that adds up the sizes of some weights. The bias is the last."""
        chosen = np.zeros(self._data.width + 1)
        chosen[positions] = 1
        return np.concatenate((chosen, chosen, [0]))

    def largest_size(self) -> Floats:
        return np.append(np.zeros(len(self._columns) - 1), 1)

    def negated(self, position: int) -> Floats:
        """The cost that makes one weight as great as it can be."""
        cost = np.zeros(len(self._columns))
        cost[[position, position + self._data.width + 1]] = -1, 1
        return cost

    def price(self, cost: Floats, weights: list[int]) -> float:
        signed = np.array([float(max(-(10**200), min(weight, 10**200))) for weight in weights])
        parts = np.maximum(signed, 0), np.maximum(-signed, 0), [np.abs(signed[:-1]).max()]
        return float(cost @ np.concatenate(parts))

    def set_cost(self, cost: Floats) -> None:
        self._solver.changeColsCost(len(cost), self._columns, cost)

    def cap(self, cost: Floats, most: float) -> None:
        self._add(cost[None], -np.inf, most)

    def confine(self, least: Floats, most: Floats) -> None:
        """Keep each weight within a range."""
        lower, upper = (np.maximum(np.append(a, -b), 0) for a, b in ((least, most), (most, least)))
        self._solver.changeColsBounds(len(lower), self._columns[:-1], lower, upper)

    def solve(self, most: float = np.inf) -> Floats | None:
        """The cheapest weights in real numbers, unless there are none that cost at most `most`."""
        data, statuses = self._data, self._statuses
        while True:
            self._solver.run()
            self.work += 1 + self._row_count * data.width / 4000
            status = self._solver.getModelStatus()
            self.is_sound &= status in (statuses.kOptimal, statuses.kInfeasible)
            if status != statuses.kOptimal or self._solver.getObjectiveValue() > most:
                return None
            parts = np.array(self._solver.getSolution().col_value)
            weights: Floats = parts[: data.width + 1] - parts[data.width + 1 : -1]
            if self._row_count == data.count or not self._add_worst_rows(weights):
                return weights

    def _add_worst_rows(self, weights: Floats) -> bool:
        data = self._data
        self.work += data.count * (data.width + 8) / 200_000
        slack = data.margins(weights)
        slack -= self._excess * data.labels
        slack[self._has_row] = np.inf
        rows = worst_rows(slack, -_TOLERANCE, 4 * len(self._columns))
        if len(rows):
            self._add_rows(rows)
        return bool(len(rows))

    def _add_rows(self, rows: Rows) -> None:
        """`w·x + b > 0` for rows that must fire, and `−(w·x + b) >= 0` for the rest."""
        data = self._data
        self._has_row[rows] = True
        self._row_count += len(rows)
        signed = data.signed_floats(rows)
        matrix: Any = np.column_stack((signed, -signed, np.zeros(len(rows))))
        self._add(matrix, np.where(data.labels[rows], self._excess, 0.0), np.inf)

    def _add(self, matrix: Floats, lower: Floats | float, upper: float) -> None:
        rows, columns = np.nonzero(matrix)
        starts = np.searchsorted(rows, np.arange(len(matrix)))
        bounds = np.full(len(matrix), lower, float), np.full(len(matrix), upper, float)
        entries = len(rows), starts, columns, matrix[rows, columns]
        self._solver.addRows(len(matrix), *bounds, *entries)
