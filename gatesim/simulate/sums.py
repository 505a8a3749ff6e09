"""The direct evaluator: one row through the exact weighted sums. It is the oracle for the rest."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

from gatesim.model.wiring import Wiring


def node_values(wiring: Wiring, row: Sequence[int]) -> list[int]:
    """The bit on every node, given one bit per input."""
    values = list(row)
    value_of = values.__getitem__
    for perceptron, fan_in in zip(wiring.perceptrons, wiring.fan_ins, strict=True):
        weights, threshold = perceptron.rule
        values.append(1 if sum(compress(weights, map(value_of, fan_in))) >= threshold else 0)
    return values


def output_values(wiring: Wiring, values: Sequence[int]) -> list[int | None]:
    """Each output's bit, or None where it does not matter, given the bit on every node."""
    return [
        None if excuse is not None and values[excuse] else values[node]
        for node, excuse in zip(wiring.outputs, wiring.dont_cares, strict=True)
    ]
