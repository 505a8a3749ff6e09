"""Gradient descent towards step gates, for several networks at once.

A step has no slope, so each gate is a stochastic binary unit with a mean of tanh(sum). Means and
variances are propagated, and each sum is divided by its standard deviation. A gate that relies on a
value between off and on pays for its variance, so descent itself leads to true steps. Rows that the
steps get wrong count for more and more, as in boosting.

As in population-based training, the worst networks become copies of the best between descents. Ours
also has each one give up a hidden gate.
"""

from __future__ import annotations

import numpy as np

from gatesim.learn.network.matrices import StepLayout, Unit
from gatesim.support.arrays import Array

STEPS_PER_CHECK = 5

_RATE, _MOMENTUM, _MEMORY, _DECAY = 0.15, 0.9, 0.95, 0.002
_FULL_PACE_INPUTS = 48
_PENALTY_GROWTH, _PENALTY_FLOOR = 0.1, 1e-4
_SHRINK, _NEW_GATE_SIZE, _SHARE_PARALLEL = 0.6, 0.4, 0.75


class Population:
    """The first axis of each array is the member. `wrong` counts each one's wrong rows."""

    def __init__(self, layout: StepLayout, members: int, random: np.random.Generator) -> None:
        self._layout, self._random = layout, random
        self.parameters = np.tile(layout.parameters(layout.problem.wiring), (members, 1))
        for unit in layout.learned:
            spread = np.append(np.full(len(unit.sources), (len(unit.sources) or 1) ** -0.5), 0.5)
            self.parameters[:, unit.cells] = random.normal(0, spread, (members, len(spread)))
        self.parameters = self.parameters.astype(np.float32)
        self._gradient, self._mean, self._square = np.zeros((3, members, layout.size), np.float32)
        # Adam moves every weight about as far, which would throw a wide gate's sum about.
        self._pace = np.zeros(layout.size, np.float32)
        for unit in layout.learned:
            self._pace[unit.cells] = min(1, _FULL_PACE_INPUTS / len(unit.cells))
        self._steps = 0
        self._hidden = [unit for unit in layout.learned if unit.place not in layout.outputs]
        self._readers = {unit.place: _cells_that_read(layout, unit) for unit in self._hidden}
        # Some members never chase the wrong rows, which suits rows that no network gets right.
        self._growth = np.full((members, 1, 1), _PENALTY_GROWTH, np.float32)
        self._growth[1::4] = 0

    def use_rows(self, rows: Array) -> None:
        layout, members = self._layout, len(self.parameters)
        shape = (members, len(layout.places), len(rows))
        self._soft, self._hard, self._variance, self._blame, self._deltas = np.zeros(
            (5, *shape), np.float32
        )
        self._soft[:, : len(layout.given)] = layout.standard[:, rows]
        self._hard[:] = self._soft
        self._wanted = layout.wanted[:, rows].astype(np.float32)
        self._penalties = np.tile(np.abs(self._wanted), (members, 1, 1))
        self._check()

    def descend(self) -> None:
        """Take a few steps, and then see what true step gates would get wrong."""
        for _ in range(STEPS_PER_CHECK):
            self._backward(self._forward())
            self._move()
        misses, penalties = self._check(), self._penalties
        penalties *= 1 + self._growth * misses
        penalties += _PENALTY_FLOOR * np.abs(self._wanted)
        penalties /= penalties.mean(axis=(1, 2), keepdims=True)

    def _check(self) -> Array:
        layout = self._layout
        self._misses = layout.misses(layout.settle(self.parameters, self._hard), self._wanted)
        self.wrong = self._misses.any(axis=1).sum(axis=1)
        return self._misses

    def _forward(self) -> list[tuple[Array, Array] | None]:
        """Fill in the means and variances. Gives the sums and 1/spread of the uncertain layers."""
        layout = self._layout
        kept: list[tuple[Array, Array] | None] = []
        for layer in layout.layers:
            sums = layer.sums(self.parameters, self._soft)
            if layer.sources.stop > len(layout.given):
                weights = layer.matrix(self.parameters)[..., :-1]
                shrinkage = 1 / np.sqrt(1 + weights**2 @ self._variance[:, layer.sources])
                sums *= shrinkage
                kept.append((sums, shrinkage))
            else:
                kept.append(None)
            mean = np.tanh(sums, out=self._soft[:, layer.units])
            np.subtract(1, np.square(mean), out=self._variance[:, layer.units])
        return kept

    def _backward(self, kept: list[tuple[Array, Array] | None]) -> None:
        """The gradient of the log loss, with each row weighed by its penalty."""
        layout, soft, blame, deltas = self._layout, self._soft, self._blame, self._deltas
        blame[:, len(layout.given) :] = 0
        deltas[:, layout.outputs] = (soft[:, layout.outputs] - self._wanted) * self._penalties
        for layer, uncertain in zip(reversed(layout.layers), reversed(kept), strict=True):
            variance, gradient = self._variance[:, layer.sources], layer.matrix(self._gradient)
            delta = blame[:, layer.units] * self._variance[:, layer.units]
            delta += deltas[:, layer.units]
            gradient[..., :-1] = 0
            if uncertain:
                sums, shrinkage = uncertain
                weights = layer.matrix(self.parameters)[..., :-1]
                delta *= shrinkage
                through_spread = delta * sums * shrinkage
                gradient[..., :-1] = -weights * (through_spread @ variance.mT)
                blame[:, layer.sources] += _spread_back(weights, delta)
                unsure = _spread_back(weights**2, through_spread)
                unsure *= soft[:, layer.sources]
                blame[:, layer.sources] += unsure
            gradient[..., :-1] += delta @ soft[:, layer.sources].mT
            gradient[..., -1] = delta.sum(axis=2)

    def _move(self) -> None:
        """A step of Adam, with weight decay."""
        self._steps += 1
        self._mean += (1 - _MOMENTUM) * (self._gradient - self._mean)
        self._square += (1 - _MEMORY) * (self._gradient**2 + 1e-24 - self._square)
        rate = _RATE * (1 - _MEMORY**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        change = rate * self._mean / np.sqrt(self._square) + _DECAY * self.parameters
        self.parameters -= self._pace * change

    def renew(self) -> None:
        members = len(self.parameters)
        order = np.argsort(self.wrong + self._random.random(members))
        count = (members + 2) // 5
        state = self.parameters, self._mean, self._square, self._penalties, self._hard, self._misses
        for array in state:
            array[order[members - count :]] = array[order[:count]]
        for member in range(members if self._hidden else 0):
            self._replace(member, self._weakest(member))
        self.parameters[:, self._layout.is_free] *= _SHRINK

    def _weakest(self, member: int) -> Unit:
        """A hidden gate that has little effect, with some luck in the choice."""
        parameters, places = self.parameters[member], list(self._readers)
        heard = [np.abs(parameters[weights]).sum() for weights, _ in self._readers.values()]
        effect = heard * self._hard[member, places].std(axis=1)
        return self._hidden[int(np.argmin(effect * self._random.random(len(effect))))]

    def _replace(self, member: int, unit: Unit) -> None:
        """Lay the gate's plane beside a wrong row, most often parallel to another of its layer."""
        layout, random, parameters = self._layout, self._random, self.parameters[member]
        weights, biases = self._readers[unit.place]
        is_free = layout.is_free[weights]
        weights, biases = weights[is_free], biases[is_free]
        parameters[biases] += parameters[weights] * self._hard[member, unit.place].mean()
        parameters[weights] = 0
        layer = layout.layers[unit.layer]
        planes = layer.matrix(parameters)[:, unit.sources - layer.sources.start]
        size = _NEW_GATE_SIZE * np.sqrt((planes**2).sum(axis=1).mean())
        direction = random.normal(size=len(unit.sources))
        if random.random() < _SHARE_PARALLEL:
            direction = direction * 1e-3 + planes[random.integers(len(planes))]
        direction *= size / (np.linalg.norm(direction) or 1)
        urgency = (self._misses[member] * self._penalties[member]).sum(axis=0, dtype=float) + 1e-9
        row = random.choice(len(urgency), p=urgency / urgency.sum())
        bias = random.choice((-0.3, 0.3)) * size - direction @ self._hard[member, unit.sources, row]
        parameters[unit.cells] = np.append(direction, bias)


def _spread_back(weights: Array, deltas: Array) -> Array:
    """Wᵀ·δ. For a single unit that is a plain product, which numpy's matmul does slowly."""
    spread: Array = weights.mT * deltas if weights.shape[1] == 1 else weights.mT @ deltas
    return spread


def _cells_that_read(layout: StepLayout, unit: Unit) -> tuple[Array, Array]:
    """The cells of the weights on a gate's output, and of the biases that go with them."""
    cells = np.arange(layout.size)
    readers = [
        layer.matrix(cells)[:, [unit.place - layer.sources.start, -1]]
        for layer in layout.layers
        if layer.sources.start <= unit.place < layer.sources.stop
    ]
    weights, biases = np.concatenate(readers).T
    return weights, biases
