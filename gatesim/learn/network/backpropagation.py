"""Backpropagation as the textbook has it. `matrices.py` explains the arrays.

On one row the loss E is a sum over the outputs, and a unit's δ is ∂E/∂sum. A batch takes the mean.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gatesim.learn.network.matrices import Layout
from gatesim.learn.settings import Loss
from gatesim.perceptron import Activation
from gatesim.support.arrays import Array


class Batch(NamedTuple):
    """Some rows, each a column. `cared` is 0 where a target does not matter, and 1 elsewhere."""

    inputs: Array
    targets: Array
    cared: Array

    def part(self, start: int, count: int) -> Batch:
        rows = slice(start, start + count)
        return Batch(self.inputs[:, rows], self.targets[:, rows], self.cared[:, rows])


class Step(NamedTuple):
    """All that one update worked out. `loss` is the total over the batch's rows."""

    sums: Array
    values: Array
    loss: float
    deltas: Array
    gradient: Array


@dataclass
class Network:
    """`rates` is the learning rate for each cell, and 0 for one that stays as it is."""

    layout: Layout
    parameters: Array
    rates: Array
    loss: Loss

    def epoch(self, rows: Batch, batch_size: int) -> float:
        """Go through the rows in order, and give the total of the losses met on the way."""
        starts = range(0, rows.inputs.shape[1], batch_size)
        return sum(self.learn(rows.part(start, batch_size)).loss for start in starts)

    def learn(self, batch: Batch) -> Step:
        sums, values = self.forward(batch.inputs)
        deltas, gradient = self.backward(values, batch)
        self.parameters -= self.rates * gradient
        return Step(sums, values, self.total_loss(sums, values, batch), deltas, gradient)

    def forward(self, inputs: Array) -> tuple[Array, Array]:
        """Each unit's sum w·x + b, and its value f(sum)."""
        sums, values = np.empty((2, len(self.layout.places), inputs.shape[1]))
        values[: len(inputs)] = inputs
        for layer in self.layout.layers:
            sums[layer.units] = layer.sums(self.parameters, values)
            values[layer.units] = layer.activation.of(sums[layer.units])
        return sums, values

    def backward(self, values: Array, batch: Batch) -> tuple[Array, Array]:
        """Each unit's δ on each row, and the mean of ∂E/∂w for each cell."""
        layout, gradient = self.layout, np.empty(self.layout.size)
        # A unit's blame is ∂E/∂value. Its δ is that times the slope, f'(sum).
        blame, deltas = np.zeros((2, *values.shape))
        # For the log loss the slope cancels, which leaves δ = value − target at an output.
        at_outputs = deltas if self.loss is Loss.LOG else blame
        at_outputs[layout.outputs] = (values[layout.outputs] - batch.targets) * batch.cared
        for layer in reversed(layout.layers):
            delta = deltas[layer.units]
            delta += blame[layer.units] * slope(layer.activation, values[layer.units])
            layer.matrix(gradient)[:, :-1] = delta @ values[layer.sources].T
            layer.matrix(gradient)[:, -1] = delta.sum(axis=1)
            if layer.sources.stop > len(layout.given):
                blame[layer.sources] += np.dot(layer.matrix(self.parameters)[:, :-1].T, delta)
        return deltas, gradient / values.shape[1]

    def total_loss(self, sums: Array, values: Array, batch: Batch) -> float:
        outputs = self.layout.outputs
        if self.loss is Loss.SQUARED:
            return float(np.vdot((values[outputs] - batch.targets) ** 2 / 2, batch.cared))
        # −t·log(p) − (1 − t)·log(1 − p) with p = σ(z), in a form that cannot overflow.
        stretch = self.stretch
        z, t = sums[outputs] * stretch, (batch.targets + (stretch - 1)) / stretch
        return float(np.vdot(np.logaddexp(0, z) - t * z, batch.cared))

    @cached_property
    def stretch(self) -> Array:
        """2 for each tanh output and 1 for the rest, since (tanh(sum) + 1)/2 is σ(2·sum)."""
        wiring = self.layout.problem.wiring
        kinds = (wiring.perceptron(wiring.outputs[at]).activation for at in self.layout.trained)
        return np.array([[1.0 + (kind is Activation.TANH)] for kind in kinds])


def slope(activation: Activation, value: Any) -> Any:
    """f'(sum), from the value f(sum). A ReLU's is 0 at its corner."""
    match activation:
        case Activation.SIGMOID:
            return value * (1 - value)
        case Activation.TANH:
            return 1 - value * value
        case Activation.RELU:
            return value > 0
        case Activation.LINEAR:
            return 1.0
        case Activation.STEP:
            return 0.0
