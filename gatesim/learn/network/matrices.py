"""A wiring as matrices, which is how both kinds of training see it.

Each wire has a *place*: first the given wires that are read, then the active gates, layer by layer.
Values are arrays of places by rows. A layer reads one run of places, with a weight of 0 where there
is no connection. Its matrix has a row for each unit, which ends with the bias. All the matrices lie
end to end in one vector of *parameters*, and a position in that vector is a *cell*.
"""

from __future__ import annotations

from itertools import groupby
from typing import NamedTuple

import numpy as np

from gatesim.learn.network.problem import Problem
from gatesim.model.netlist import DONT_CARE
from gatesim.model.wiring import Wiring
from gatesim.perceptron import Activation
from gatesim.support.arrays import Array
from gatesim.support.numbers import as_doubles

_GAIN = 4.0
_TIE = 1e-6


class Layer(NamedTuple):
    units: slice
    sources: slice
    cells: slice
    activation: Activation

    def matrix(self, parameters: Array) -> Array:
        """A view of this layer's cells, in one vector of parameters or in each of a stack."""
        height = self.units.stop - self.units.start
        return parameters[..., self.cells].reshape(*parameters.shape[:-1], height, -1)

    def sums(self, parameters: Array, values: Array) -> Array:
        matrix = self.matrix(parameters)
        sums: Array = matrix[..., :-1] @ values[..., self.sources, :]
        sums += matrix[..., -1:]
        return sums


class Unit(NamedTuple):
    """An active gate. `sources` are the places that it reads, and `cells` end with its bias."""

    node: int
    place: int
    layer: int
    sources: Array
    cells: Array


class Layout:
    """`trained` lists the outputs that are active, and `outputs` has the place of each."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        wiring = problem.wiring
        depths = dict.fromkeys(problem.active, 0)
        for node in problem.active:
            depths[node] = 1 + max((depths.get(n, 0) for n in wiring.fan_in(node)), default=0)

        def layer_of(node: int) -> tuple[int, Activation]:
            return depths[node], wiring.perceptron(node).activation

        read = {source for node in depths for source in wiring.fan_in(node)}
        self.given = sorted(read - set(depths))
        ordered = sorted(depths, key=layer_of)
        self.places = {node: place for place, node in enumerate([*self.given, *ordered])}
        self.layers: list[Layer] = []
        self.units: list[Unit] = []
        self.size = 0
        for (_, activation), nodes in groupby(ordered, layer_of):
            self._add_layer(list(nodes), activation)
        self.learned = [unit for unit in self.units if unit.node in problem.learned]
        self.is_free = np.zeros(self.size, bool)
        for unit in self.learned:
            self.is_free[unit.cells] = True
        self.trained = [at for at, node in enumerate(wiring.outputs) if node in depths]
        self.outputs = np.array([self.places[wiring.outputs[at]] for at in self.trained], np.intp)

    def _add_layer(self, nodes: list[int], activation: Activation) -> None:
        fan_ins = [[self.places[n] for n in self.problem.wiring.fan_in(node)] for node in nodes]
        read = set().union(*fan_ins)
        first, end = min(read, default=0), max(read, default=-1) + 1
        start = self.size
        for node, fan_in in zip(nodes, fan_ins, strict=True):
            places = np.array([*fan_in, end], np.intp)
            cells = self.size + places - first
            self.units.append(Unit(node, self.places[node], len(self.layers), places[:-1], cells))
            self.size += end - first + 1
        units = slice(self.places[nodes[0]], self.places[nodes[-1]] + 1)
        self.layers.append(Layer(units, slice(first, end), slice(start, self.size), activation))

    def parameters(self, wiring: Wiring) -> Array:
        parameters = np.zeros(self.size)
        for unit in self.units:
            gate = wiring.perceptron(unit.node)
            parameters[unit.cells] = as_doubles(np.array([*gate.weights, -gate.boundary], object))
        return parameters

    def inputs(self) -> Array:
        """The values of the given places on every row, in doubles."""
        problem = self.problem
        if self.given == list(range(problem.wiring.input_count)) and problem.points.dtype == float:
            return problem.points.T
        columns = np.array([problem.given[node] for node in self.given])
        return np.asarray(as_doubles(columns.reshape(len(self.given), problem.count)))


class StepLayout(Layout):
    """Step gates in floats, standardised for the search. What it finds is checked by `Problem`.

    A gate gives −1 or +1, and each given wire has mean 0 and variance 1. A wire's true value is
    `centre + scale·value`. `wanted` holds −1, +1, and 0 for either.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        off, on = problem.levels
        self.centre = np.full(len(self.places), (on + off) / 2)
        self.scale = np.full(len(self.places), (on - off) / 2)
        self.is_varied = np.ones(len(self.places), bool)
        self.standard = np.array(self.inputs(), order="C")
        for place, column in enumerate(self.standard):
            reach = np.ptp(column)
            self.centre[place] = column.mean() if reach else column[0]
            column -= self.centre[place]
            # Dividing by the range first keeps the squares from underflowing.
            self.scale[place] = reach * (column / reach).std() if reach else 1
            column /= self.scale[place]
            self.is_varied[place] = reach > 0
        labels = problem.labels[:, self.trained].T
        self.wanted = np.where(labels == DONT_CARE, 0, 2 * labels.astype(np.int8) - 1)

    def parameters(self, wiring: Wiring) -> Array:
        """These gates, each with weights of one length, and moved off the rows that tie."""
        parameters = super().parameters(wiring)
        for unit in self.units:
            gate, numbers = wiring.perceptron(unit.node), parameters[unit.cells]
            if self.problem.reads_bits(unit.node):
                rule, (off, on) = gate.rule, self.problem.levels
                largest = max(map(abs, (*rule.weights, rule.threshold, 1)))
                numbers[:-1] = [weight / largest / (on - off) for weight in rule.weights]
                numbers[-1] = (1 - 2 * rule.threshold) / (2 * largest) - off * numbers[:-1].sum()
            numbers[-1] += numbers[:-1] @ self.centre[unit.sources]
            numbers[:-1] *= self.scale[unit.sources] * self.is_varied[unit.sources]
            numbers /= np.abs(numbers[:-1]).max(initial=0) or abs(numbers[-1]) or 1
            numbers[-1] += _TIE if gate.bias is None else -_TIE
            parameters[unit.cells] = numbers * _GAIN / (np.linalg.norm(numbers[:-1]) or 1)
        return parameters

    def values(self, parameters: Array, rows: Array | slice = slice(None)) -> Array:
        """Every place's value on these rows."""
        inputs = self.standard[:, rows]
        values = np.empty((len(self.places), inputs.shape[1]))
        values[: len(inputs)] = inputs
        return self.settle(parameters, values)

    def settle(self, parameters: Array, values: Array, first_layer: int = 0) -> Array:
        """Work out the gates from one layer on, in place. Both arrays may be stacks."""
        for layer in self.layers[first_layer:]:
            np.copysign(1, layer.sums(parameters, values), out=values[..., layer.units, :])
        return values

    def distances(self, unit: Unit, parameters: Array, values: Array) -> Array:
        """How far each row is from a gate's plane, in the units of its sum."""
        layer = self.layers[unit.layer]
        numbers = layer.matrix(parameters)[unit.place - layer.units.start]
        distances: Array = np.abs(numbers[:-1] @ values[layer.sources] + numbers[-1])
        return distances

    def misses(self, values: Array, wanted: Array) -> Array:
        """Whether each output is wrong on each row."""
        misses: Array = values[..., self.outputs, :] * wanted < 0
        return misses

    def stakes(
        self, unit: Unit, parameters: Array, values: Array, wanted: Array
    ) -> tuple[Array, Array]:
        """The rows where inverting this gate spoils an output, and those where it only mends."""
        later = slice(self.layers[unit.layer].units.stop, None)
        before, saved = self.misses(values, wanted), values[later].copy()
        values[unit.place] *= -1
        after = self.misses(self.settle(parameters, values, unit.layer + 1), wanted)
        values[unit.place] *= -1
        values[later] = saved
        spoils = np.asarray((after & ~before).any(axis=0))
        return spoils, (before & ~after).any(axis=0) & ~spoils
