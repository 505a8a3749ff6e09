"""Refitting one step gate at a time to its plane of widest margin, while the others stay.

`mend` does so to put the last wrong rows right, by block coordinate descent. `shortened` does so
to turn the floats of the search into exact gates with short numbers.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np

from gatesim.learn.dataset import Dataset
from gatesim.learn.network.matrices import StepLayout, Unit
from gatesim.learn.separability import rough_max_margin
from gatesim.model.wiring import Wiring
from gatesim.perceptron import Perceptron
from gatesim.support.arrays import Array
from gatesim.support.numbers import Number

_SHARE_NEAR_PLANE = 0.2
_LARGEST_SIZE = 10**15
_SIZES_AT_ONCE = 16
_NOISE = 1e-14
_WIDEST_GATE = 100  # past this many inputs the widest gap takes too long to find


def mend(layout: StepLayout, parameters: Array, rows: Array, pulse: Callable[[], None]) -> bool:
    """Let each gate take over the nearest wrong rows that it can, and say whether any did."""
    values, wanted = layout.values(parameters, rows), layout.wanted[:, rows]
    improved = False
    for unit in layout.learned:
        pulse()
        spoils, mends = layout.stakes(unit, parameters, values, wanted)
        fires = (values[unit.place] > 0) ^ mends
        order = np.argsort(layout.distances(unit, parameters, values)[mends])
        nearest, count = np.flatnonzero(mends)[order], 1
        while count < 2 * len(nearest):
            chosen = np.append(np.flatnonzero(spoils), nearest[:count])
            plane = _widest_plane(unit, values, chosen, fires[chosen], pulse)
            if plane is None:
                break
            parameters[unit.cells], improved, count = plane, True, 2 * count
        if count > 1:
            layout.settle(parameters, values, unit.layer)
    return improved


def _widest_plane(
    unit: Unit, values: Array, rows: Array, fires: Array, pulse: Callable[[], None]
) -> Array | None:
    """The weights and bias with the widest margin on these rows, if floats can find any."""
    if fires.all() or not fires.any():
        return np.append(np.zeros(len(unit.sources)), 1 if fires.any() else -1)
    if not 0 < len(unit.sources) <= _WIDEST_GATE:
        return None
    return rough_max_margin(Dataset(values.T[np.ix_(rows, unit.sources)], fires, None), pulse)


def shortened(layout: StepLayout, parameters: Array) -> Wiring:
    """Round one gate after another, so that no output turns wrong."""
    problem, parameters = layout.problem, parameters.copy()
    values, columns = layout.values(parameters), dict(problem.given)
    gates: dict[int, Perceptron] = {}
    reads = problem.inputs_of((unit.node for unit in layout.units), columns)
    for unit, inputs in zip(layout.units, reads, strict=True):
        gate = problem.wiring.perceptron(unit.node)
        if unit.node in problem.learned:
            kept = _rows_to_keep(layout, unit, parameters, values)
            fires = values[unit.place, kept] > 0
            if (plane := _widest_plane(unit, values, kept, fires, lambda: None)) is not None:
                parameters[unit.cells] = plane
            is_varied = (
                np.ptp(values[unit.sources], axis=1) > 0
                if unit.layer
                else layout.is_varied[unit.sources]
            )
            weights = parameters[unit.cells[:-1]] / layout.scale[unit.sources] * is_varied
            ranges = layout.scale[unit.sources] if inputs.levels is None else np.ones(len(weights))
            *short, bias = _short_numbers(inputs, kept, fires, weights, ranges)
            gate = gates[unit.node] = problem.step_gate(short, bias)
        columns[unit.node] = problem.column(gate, inputs)
        values[unit.place] = np.where(columns[unit.node] > 0, 1, -1)
        layout.settle(parameters, values, unit.layer + 1)
    return problem.with_gates(gates)


def _rows_to_keep(layout: StepLayout, unit: Unit, parameters: Array, values: Array) -> Array:
    problem = layout.problem
    kept, _ = layout.stakes(unit, parameters, values, layout.wanted)
    is_sample = problem.wiring.real or problem.count < 2**problem.wiring.input_count
    if is_sample and unit.place not in layout.outputs:
        # For the sake of unseen rows, a hidden gate stays about where it was trained to be.
        distances = layout.distances(unit, parameters, values)
        kept |= distances > np.quantile(distances, _SHARE_NEAR_PLANE)
    return np.flatnonzero(kept)


def _short_numbers(
    inputs: Dataset, rows: Array, fires: Array, weights: Array, ranges: Array
) -> list[Number]:
    """The coarsest rounding of the weights that still parts these rows, and a bias in the gap."""
    if fires.all() or not fires.any() or not weights.any():
        return [*[0] * len(weights), 1 if 2 * fires.sum() > len(fires) else -1]
    # An input with ten times the range of the rest has its weight in tenths.
    sizes = np.log10(ranges)
    powers = np.rint(np.quantile(sizes[weights != 0], 0.5, method="lower") - sizes)
    for wholes in _roundings(weights / 10**powers):
        trials = wholes * 10**powers
        sums = trials @ inputs.floats.T
        lows, highs = sums[:, rows[~fires]].max(axis=1), sums[:, rows[fires]].min(axis=1)
        are_apart = highs - lows > _NOISE * len(weights) * (np.abs(trials) @ inputs.sizes[:-1])
        if are_apart.any():
            break
    at = are_apart.argmax() if are_apart.any() else -1
    pairs = zip(wholes[at].tolist(), powers.tolist(), strict=True)
    short = [int(n) * Fraction(10) ** int(power) if power else int(n) for n, power in pairs]
    return [*short, -_between(lows[at], highs[at])]


def _roundings(weights: Array) -> Iterator[Array]:
    """Whole numbers in about these ratios, from small to large, some sizes at a time."""
    size, direction = 0, weights / np.abs(weights).max()
    while size < _LARGEST_SIZE:
        sizes = [size := size + 1 + size // 16 for _ in range(_SIZES_AT_ONCE)]
        yield np.rint(np.outer(np.array(sizes, float), direction))


def _between(low: float, high: float) -> Number:
    """The shortest decimal in the middle half of a gap."""
    middle, leeway = (Fraction(low) + Fraction(high)) / 2, abs(high - low) / 4
    if not leeway:
        return middle
    step = Fraction(10) ** math.ceil(math.log10(leeway) + 1)
    while abs(round(middle / step) * step - middle) > leeway:
        step /= 10
    return round(middle / step) * step
