"""The smallest integer weights: least sum of sizes, then the bias of least size.

Of the gates that still tie, the one with the greatest first weight wins, then the greatest
second, and so on.
"""

from __future__ import annotations

from itertools import product
from operator import mul

from gatesim.learn.task import Ending, Result, Task
from gatesim.learn.weights import smallest_weights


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
    if not (found := smallest_weights(task)):
        return None
    weights, is_least = found
    return Result(weights, Ending.DONE if is_least else Ending.TOO_SLOW, is_least=is_least)
