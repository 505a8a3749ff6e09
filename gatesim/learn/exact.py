"""The smallest integer weights: least sum of sizes, then the bias of least size.

Of the gates that still tie, the one with the greatest first weight wins, then the greatest
second, and so on.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gatesim.learn.dataset import Dataset, as_integers
from gatesim.learn.hulls import Widest
from gatesim.learn.task import Result, Task
from gatesim.model.numbers import Number

MOST_NODES = 2000


def learn(task: Task) -> Result | None:
    """None if the data is not separable."""
    found = smallest_weights(task)
    return Result(task.gate(found[0]), is_least=found[1]) if found else None


def smallest_weights(
    task: Task, largest_first: bool = False, max_weight: int | None = None, nodes: int = MOST_NODES
) -> tuple[list[int], bool] | None:
    """Weights ending with the bias, right on every row, and whether they are proved the least."""
    data = task.data
    if data.is_constant:
        return [0] * data.width + [int(data.labels.any())], True
    if task.quick_proof:
        return None
    from gatesim.learn.program import Program

    program = Program(data, max_weight, nodes, task.pulse)
    costs = [program.largest_size()] * largest_first
    costs += [program.size_of(slice(-1)), program.size_of(slice(-1, None))]
    costs += [program.negated(position) for position in range(data.width)]
    if all(map(program.minimise, costs)) and program.best and program.is_faithful:
        return program.best, True
    if not isinstance(task.separation, Widest):
        return None
    found = [rounded(data, task.separation.weights), *([program.best] if program.best else [])]
    allowed = [w for w in found if max_weight is None or max(map(abs, w[:-1])) <= max_weight]
    return (min(allowed, key=lambda w: sum(map(abs, w[:-1]))), False) if allowed else None


def rounded(data: Dataset, weights: Sequence[Number]) -> list[int]:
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
