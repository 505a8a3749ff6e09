"""The smallest integer weights, by branch and bound over linear programs.

Ours minimises several costs in turn, takes in rows only as they are violated, and checks each
solution exactly. `separate` and `smallest_rule` give a gate with no account of its training.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from gatesim.learn.dataset import Dataset
from gatesim.learn.separability import MaxMargin, Proof, Separability
from gatesim.learn.settings import Settings
from gatesim.learn.task import Task
from gatesim.perceptron import IntegerRule
from gatesim.support.arrays import Floats, as_integers
from gatesim.support.numbers import Number

MOST_NODES = 10_000

_WHOLE = 1e-7
_SLACK = 1e-4
_Box = tuple[Floats, Floats]  # the least and the most that each weight may be


def separate(points: object, labels: object) -> IntegerRule | Proof:
    """Some gate that is right on every row of 0 and 1, or the proof that there is none."""
    found = Separability(Dataset.of_bits(points, labels)).separation
    return found if isinstance(found, Proof) else _rule(as_integers(found.weights))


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
    found = smallest_weights(task, largest_first, max_weight, nodes)
    return _rule(found[0]) if found else None


def _rule(weights: list[int]) -> IntegerRule:
    return IntegerRule(tuple(weights[:-1]), 1 - weights[-1])


def smallest_weights(
    task: Task, largest_first: bool = False, max_weight: int | None = None, nodes: int = MOST_NODES
) -> tuple[list[int], bool] | None:
    """Weights ending with the bias, right on every row, and whether they are proved the least."""
    data = task.data
    if data.is_constant:
        return [0] * data.width + [int(data.labels.any())], True
    if task.quick_proof:
        return None
    search = _BranchAndBound(task, max_weight, nodes)
    program = search.program
    costs = [program.largest_size()] if largest_first else []
    costs += [program.size_of(slice(-1)), program.size_of(slice(-1, None))]
    costs += [program.negated(position) for position in range(data.width)]
    is_least = all(map(search.minimise, costs)) and program.is_sound
    weights = search.best or search.guess
    return (weights, is_least) if weights else None


class _BranchAndBound:
    """One cost after another, each keeping the earlier ones at their least.

    HiGHS's own search can neither take rows as it goes nor bound its effort. `best` is the latest
    solution that exact arithmetic found right on every row.
    """

    def __init__(self, task: Task, max_weight: int | None, most_work: int) -> None:
        from gatesim.learn.linear_program import Program

        self._task, self._max_weight, self._most_work = task, max_weight, most_work
        self.program = Program(task.data, max_weight)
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
