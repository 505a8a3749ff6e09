"""Looking for a wrong point in floating point, which only suggests: the evaluator must agree.

Two circuits that nearly agree differ in slivers along their gates' boundaries, which random points
miss. So each random point picks a step gate, and walks to where that gate's sum is zero.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import ceil, floor

import numpy as np

from gatesim.model.netlist import Product
from gatesim.model.wiring import Wiring
from gatesim.perceptron import Activation
from gatesim.simulate.points import Doubles, PointLayers
from gatesim.support.deadline import Deadline
from gatesim.support.numbers import Number, simplest

_MOST_WALKERS = 512
_PRODUCTS_AT_ONCE = 1 << 26
_MOST_TARGETS = 256
_SCALES = (1, 1, 3, 3, 10, 10, 100, 0.1, 1e3, 1e5)
_FARTHEST = 1e9
_PLACES = 9
_MOST_PLACES = 40
_SUSPECTS = 3  # of each batch
_SATURATION = 700  # a little further out, a sigmoid is 0 in doubles


class Prober:
    """Tries points on a wiring whose outputs are faults. It tries the same ones on every run."""

    def __init__(self, wiring: Wiring, deadline: Deadline) -> None:
        self._wiring, self._deadline = wiring, deadline
        self._layers = PointLayers(wiring, is_rough=True)
        self._random = np.random.default_rng(0)
        self._is_real = np.array([at in wiring.real for at in range(wiring.input_count)], bool)
        size = wiring.connections + 64 * len(wiring.depths)
        self._count = min(_MOST_WALKERS, _PRODUCTS_AT_ONCE // size + 8)
        self._targets = self._chosen_targets()
        self.tried = 0

    def suspects(self, steps: int) -> Iterator[Doubles]:
        """The points that seem wrong, among a new batch and on its first `steps` to boundaries."""
        random, count = self._random, self._count
        if len(self._wiring.steps_on_reals) > _MOST_TARGETS:
            self._targets = self._chosen_targets()
        weights, chosen = self._targets, random.integers(len(self._targets), size=count)

        def run(points: Doubles) -> tuple[Doubles, Doubles]:
            """The sum of each point's own target, and the points to look at."""
            self._deadline.check()
            self.tried += count
            values = self._layers.values(points)
            with np.errstate(all="ignore"):
                sums = np.nan_to_num(weights[:, :-1] @ values - weights[:, -1:])
            wrong = np.flatnonzero(values[self._wiring.outputs].any(axis=0))
            # Those furthest from any tie are the least likely to be wrong only by rounding.
            clearest = np.argsort(-np.abs(sums[:, wrong]).min(axis=0), kind="stable")
            return sums[chosen, np.arange(count)], points[wrong[clearest[:_SUSPECTS]]]

        points, strides = self._start()
        sums, found = run(points)
        yield from found
        for _ in range(steps if self._is_real.any() else 0):
            step = strides[:, None] * random.normal(size=points.shape) * self._is_real
            trial = _rounded(points + step)
            trial_sums, found = run(trial)
            yield from found
            with np.errstate(all="ignore"):
                miss = random.normal(size=count) * 10 ** random.uniform(-7, -1, count)
                share = np.nan_to_num(sums / (sums - trial_sums), posinf=0, neginf=0) * (1 + miss)
                secant = _rounded(points + share[:, None] * step)
            secant_sums, found = run(secant)
            yield from found
            strides = strides * np.where(np.abs(trial_sums) < np.abs(sums), 2, 0.7)
            for others, other_sums in ((trial, trial_sums), (secant, secant_sums)):
                is_nearer = np.abs(other_sums) < np.abs(sums)
                points = np.where(is_nearer[:, None], others, points)
                sums = np.where(is_nearer, other_sums, sums)

    def _start(self) -> tuple[Doubles, Doubles]:
        """Points of many sizes, and those sizes. Many are whole numbers or tenths, for the ties."""
        random, shape = self._random, (self._count, len(self._is_real))
        scales, grids = random.choice(_SCALES, shape[0]), random.choice([1, 10, 1e4], (shape[0], 1))
        numbers = np.rint(random.normal(size=shape) * scales[:, None] * grids) / grids
        bits = random.random(shape) < random.choice([0.1, 0.5, 0.5, 0.9], (shape[0], 1))
        return np.where(self._is_real, numbers, bits), scales

    def _chosen_targets(self) -> Doubles:
        """For each of some step gates, its weight on every node, and last its boundary."""
        nodes = self._random.permutation(self._wiring.steps_on_reals)[:_MOST_TARGETS].tolist()
        matrix = np.zeros((len(nodes) or 1, len(self._wiring.depths) + 1))
        for row, node in zip(matrix, nodes, strict=False):
            self._deadline.check()
            gate = self._wiring.perceptron(node)
            numbers = [*gate.weights, gate.boundary]
            size = max(max(numbers), -min(numbers)) or 1
            row[[*self._wiring.fan_in(node), -1]] = [number / size for number in numbers]
        return matrix


def _rounded(points: Doubles) -> Doubles:
    return points.clip(-_FARTHEST, _FARTHEST).round(_PLACES)


def fires_unrounded(wiring: Wiring, point: Sequence[Number]) -> bool:
    """Whether an output also fires if no sum is rounded, and no sigmoid or tanh reaches its end."""
    values = list(point)
    for gate, fan_in in zip(wiring.perceptrons, wiring.fan_ins, strict=True):
        given = [values[source] for source in fan_in]
        if not gate.is_smooth or isinstance(gate, Product):
            values.append(gate.output(given) + 0)
        else:
            values.append(_unrounded(gate.activation, gate.total(given)))
    return any(values[node] for node in wiring.outputs)


def _unrounded(activation: Activation, total: Number) -> Number:
    if activation is Activation.TANH:
        return 2 * _unrounded(Activation.SIGMOID, 2 * total) - 1
    if activation is Activation.SIGMOID:
        size = max(total, -total)
        tail = Fraction(activation.of(-float(min(size, _SATURATION))))
        tail *= Fraction(_SATURATION, max(size, _SATURATION))  # so that it goes on falling
        return tail if total < 0 else 1 - tail
    return max(total, 0) if activation is Activation.RELU else total


def decimals_near(value: Number) -> list[Number]:
    """0, and then the value's neighbours with no decimal places, with one, and so on."""
    found: list[Number] = [0]
    for scale in (10**places for places in range(_MOST_PLACES)):
        neighbours = sorted((floor(value * scale), ceil(value * scale)), key=abs)
        found += [simplest(Fraction(whole, scale)) for whole in neighbours]
        if value in found:
            break
    return list(dict.fromkeys(found))
