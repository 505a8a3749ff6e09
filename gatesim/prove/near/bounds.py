"""Interval bound propagation through wide gates, and the greedy attack that it guides.

The circuit is held as matrices, less the gates that cannot change within reach of the point. A wire
is -1 or +1, or 0 where it may be either. Each sum is odd, so never 0, and its gate fires if it is
positive. All numbers are whole and small enough to be exact as floats. Longer weights are cut
short, and then a sum says nothing within its gate's `doubt` of 0.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from gatesim.model.wiring import Wiring
from gatesim.perceptron import IntegerRule
from gatesim.prove.near.walk import SAME, PlainJudge, changed_among
from gatesim.support.arrays import Array
from gatesim.support.deadline import Deadline

_MOST_GATES_IN_A_LAYER = 256
_SINGLE_BITS, _DOUBLE_BITS = 21, 50  # a bound adds up to five times a gate's span

_NUMBERS_AT_ONCE = 1 << 18
_LEAST_BATCH = 256
_MOST_REACH_CELLS = 1 << 24

_MOST_TARGETS = 12


class Gate(NamedTuple):
    node: int
    depth: int
    rule: IntegerRule
    fan_in: Sequence[int]


class Layer(NamedTuple):
    """Gates of one depth. Each array has a row for each of `nodes`."""

    nodes: Array
    reads: Array  # the gates that they read
    weights: Array  # a column for each of `reads`
    input_weights: Array | None  # a column for each input, if they read any
    bias: Array
    doubt: Array


def gates_of(wiring: Wiring, deadline: Deadline) -> list[Gate]:
    """The gates that the outputs depend on, by depth, and last a new one for each output."""
    ports = list(zip(wiring.outputs, wiring.dont_cares, strict=True))
    needed = wiring.cone(node for port in ports for node in port if node is not None)
    depths = wiring.depths
    gates = [
        Gate(node, depths[node], wiring.perceptron(node).rule, wiring.fan_in(node))
        for node in deadline.watching(sorted(needed, key=depths.__getitem__))
        if node >= wiring.input_count
    ]
    for node, (output, dont_care) in enumerate(ports, len(depths)):
        weights = {output: 1} if dont_care is None else {output: 1, dont_care: -1}
        rule = IntegerRule(tuple(weights.values()), 1)
        gates.append(Gate(node, len(depths), rule, tuple(weights)))
    return gates


def layers_of(gates: Sequence[Gate], input_count: int, deadline: Deadline) -> list[Layer]:
    longest = max(_span(gate.rule) for gate in gates).bit_length()
    dtype = np.float32 if longest <= _SINGLE_BITS else np.float64
    layers = []
    for _, same_depth in groupby(gates, lambda gate: gate.depth):
        members = list(same_depth)
        for first in deadline.watching(range(0, len(members), _MOST_GATES_IN_A_LAYER)):
            layers.append(_layer(members[first:][:_MOST_GATES_IN_A_LAYER], input_count, dtype))
    return layers


def _span(rule: IntegerRule) -> int:
    return sum(map(abs, rule.weights)) + 1


def _layer(gates: Sequence[Gate], input_count: int, dtype: type) -> Layer:
    reads = np.array(sorted(set().union(*(gate.fan_in for gate in gates))), np.intp)
    matrix: Array = np.zeros((len(gates), len(reads) + 2), dtype)
    for row, gate in zip(matrix, gates, strict=True):
        (weights, threshold), span = gate.rule, _span(gate.rule)
        bias = sum(weights) - 2 * threshold + 1
        bias = max(-span, min(bias, span))  # past this the gate is constant anyway
        shift = max(span.bit_length() - _DOUBLE_BITS, 0)
        if shift:
            # A weight of 0 would say that its wire cannot matter, even where the rest tie.
            weights = tuple(w >> shift or int(w > 0) for w in weights)
        row[reads.searchsorted(gate.fan_in)] = weights
        row[-2:] = bias >> shift, len(weights) + 1 if shift else 0
    first_gate = int(reads.searchsorted(input_count))
    input_weights: Array | None = None
    if first_gate:
        input_weights = np.zeros((len(gates), input_count), dtype)
        input_weights[:, reads[:first_gate]] = matrix[:, :first_gate]
    nodes = np.array([gate.node for gate in gates])
    gate_weights = matrix[:, first_gate:-2].copy()
    return Layer(
        nodes, reads[first_gate:], gate_weights, input_weights, matrix[:, -2], matrix[:, -1]
    )


class _LiveLayer(NamedTuple):
    """What is left of a layer. Wires are numbered afresh, and those that stay are in `bias`."""

    rows: slice  # its gates among the wires
    own: slice | None  # its gates in a state, if they read inputs; their bias is there too
    reads: Array | slice
    weights: Array
    sizes: Array
    bias: Array
    doubt: Array | None


class BoundingJudge:
    """A state holds what the inputs add to each gate's sum, so that a flip is one addition.

    The last wires stand for the outputs that may change, and are +1 where they have.
    """

    def __init__(self, layers: Sequence[Layer], plain: PlainJudge, distance: int) -> None:
        self._plain, self._distance = plain, distance
        self._point = (2.0 * plain.origin[:, 0] - 1).astype(layers[0].bias.dtype)
        self.fixed = self._fixed_wires(layers)
        first_output = len(self.fixed) - len(plain.expected)
        self.is_live = self._live_wires(layers, first_output)
        self.outputs = int(self.is_live[first_output:].sum())
        self._layers: list[_LiveLayer] = []
        steps, sums = self._keep_live(layers, first_output)
        # Heavy inputs come first, so that the bounds on all later ones are tight.
        sizes = np.abs(steps)
        influence = (sizes / sizes.sum(axis=1, keepdims=True).clip(min=1)).sum(axis=0)
        self.inputs = np.argsort(-influence, kind="stable")[: np.count_nonzero(influence)]
        self._steps, self.origin = steps.take(self.inputs, axis=1), sums[:, None]
        self._wire_count = int(self.is_live.sum())
        self.batch = max(_NUMBERS_AT_ONCE // (self._wire_count + 1), _LEAST_BATCH)

    def _fixed_wires(self, layers: Sequence[Layer]) -> Array:
        """For each node, the value that it has on every point in reach, or else 0."""
        fixed = np.zeros(layers[-1].nodes[-1] + 1, self._point.dtype)
        for layer in layers:
            wires = fixed[layer.reads]
            middle = layer.weights @ wires + layer.bias
            up = down = np.abs(layer.weights) @ (wires == 0) + layer.doubt
            if layer.input_weights is not None:
                middle += layer.input_weights @ self._point
                steps = np.sort(-2 * layer.input_weights * self._point)
                up = up + steps[:, ::-1][:, : self._distance].clip(min=0).sum(axis=1)
                down = down - steps[:, : self._distance].clip(max=0).sum(axis=1)
            fixed[layer.nodes] = 1.0 * (middle > down) - (middle < -up)
        return fixed

    def _live_wires(self, layers: Sequence[Layer], first_output: int) -> Array:
        """The gates that may change, and that an output which may change depends on."""
        is_live = np.arange(len(self.fixed)) >= first_output
        for layer in reversed(layers):
            is_live[layer.nodes] &= self.fixed[layer.nodes] == 0
            is_live[layer.reads] |= layer.weights[is_live[layer.nodes]].any(axis=0)
        return is_live

    def _keep_live(self, layers: Sequence[Layer], first_output: int) -> tuple[Array, Array]:
        """Build the live layers. Give what each flip adds to a state, and the first state."""
        places = np.zeros(len(self.fixed), np.intp)
        signs = np.ones_like(self.fixed)
        signs[first_output:] -= 2 * self._plain.expected
        steps, sums = [np.empty((0, len(self._point)), signs.dtype)], [signs[:0]]
        wires = states = 0
        for layer in layers:
            is_kept, is_read = self.is_live[layer.nodes], self.is_live[layer.reads]
            nodes, own = layer.nodes[is_kept], None
            if not len(nodes):
                continue
            sign = signs[nodes, None]
            bias = sign * (layer.weights @ self.fixed[layer.reads] + layer.bias)[is_kept, None]
            if layer.input_weights is not None:
                terms = sign * layer.input_weights[is_kept] * self._point
                steps.append(-2 * terms)
                sums.append(terms.sum(axis=1) + bias[:, 0])
                own, states = slice(states, states + len(nodes)), states + len(nodes)
            rows, wires = slice(wires, wires + len(nodes)), wires + len(nodes)
            places[nodes] = range(rows.start, rows.stop)
            weights = sign * layer.weights[is_kept][:, is_read]
            doubt = layer.doubt[is_kept, None] if layer.doubt[is_kept].any() else None
            reads = _as_slice(places[layer.reads[is_read]])
            self._layers.append(_LiveLayer(rows, own, reads, weights, abs(weights), bias, doubt))
        return np.concatenate(steps), np.concatenate(sums)

    @cached_property
    def _reach(self) -> tuple[int, list[tuple[Array, Array]]]:
        """How far more flips can move each sum, as a middle and a radius, by their number.

        Column `k` is for flips from input `k * stride` on.
        """
        stride = self._steps.size * self._distance // _MOST_REACH_CELLS + 1
        steps = np.stack([self._steps, -self._steps])
        most = np.zeros((2, len(self._steps), len(self.inputs) + 1), steps.dtype)
        tables = []
        for _ in range(self._distance):
            up, down = most[:, :, ::stride] / 2
            tables.append((up - down, up + down))
            first_and_rest = (steps + most[:, :, 1:]).clip(min=0)
            most[:, :, -2::-1] = np.maximum.accumulate(first_and_rest[:, :, ::-1], axis=2)
        return stride, tables

    def flipped(self, states: Array, owners: Array, flips: Array) -> Array:
        children: Array = states.take(owners, axis=1, mode="wrap")
        children += self._steps.take(flips, axis=1, mode="wrap")
        return children

    def outlook(self, states: Array, flips: Array, more: int) -> Array:
        stride, tables = self._reach
        shift, radius = (t.take((flips + 1) // stride, axis=1, mode="wrap") for t in tables[more])
        return self._run(states + shift, radius)

    def changes(self, states: Array) -> Array:
        return self._run(states, None)

    def settle(self, flips: Array) -> Array:
        return self._plain.settle(self.inputs[flips])

    def _run(self, states: Array, radii: Array | None) -> Array:
        wires = np.empty((self._wire_count, states.shape[1]), states.dtype)
        is_sure = radii is None
        for layer in self._layers:
            given = wires[layer.reads]
            sums, radius = _sums(layer, given, states), layer.doubt
            if not is_sure and len(given):
                radius = _plus(radius, layer.sizes @ (given == 0).astype(wires.dtype))
            if radii is not None and layer.own:
                radius = _plus(radius, radii[layer.own])
            if radius is None:
                wires[layer.rows] = (sums > 0).view("i1") * 2 - 1
            else:
                wires[layer.rows] = (sums > radius).view("i1") - (-sums > radius).view("i1")
                is_sure = False
        outlook: Array = wires[len(wires) - self.outputs :].max(axis=0, initial=SAME)
        return outlook

    def nearness(self, states: Array, noise: float) -> Array:
        """For each output, a rough score of how near each point is to changing it.

        Wires take their mean values, as if about `noise` more inputs flipped at random.
        """
        wires = np.empty((self._wire_count, states.shape[1]), states.dtype)
        scores = np.empty_like(wires)
        by_inputs = noise * np.square(self._steps).mean(axis=1, keepdims=True)
        for layer in self._layers:
            given = wires[layer.reads]
            variance = np.square(layer.weights) @ (1.000001 - given * given)
            variance += 1e-9 + (by_inputs[layer.own] if layer.own else 0)
            score = scores[layer.rows] = _sums(layer, given, states) / np.sqrt(variance)
            # This flattens so slowly that even a gate far from turning shows the way.
            wires[layer.rows] = score / np.sqrt(1 + score * score)
        return scores[len(wires) - self.outputs :]


def _sums(layer: _LiveLayer, given: Array, states: Array) -> Array:
    if layer.own and not len(given):
        return states[layer.own]
    sums: Array = layer.weights @ given
    sums += states[layer.own] if layer.own else layer.bias
    return sums


def _plus(first: Array | None, second: Array) -> Array:
    return second if first is None else first + second


def _as_slice(places: Array) -> Array | slice:
    """A run of wires is read in place."""
    if len(places) and (np.diff(places) == 1).all():
        return slice(places[0], places[-1] + 1)
    return places


def flip_greedily(
    judge: BoundingJudge, distance: int, breadth: int, deadline: Deadline
) -> list[int] | None:
    """Beam search: flip one input after another, keeping `breadth` points for each output."""
    paths, states, width = np.zeros((1, 0), np.intp), judge.origin, len(judge.inputs)
    for left in reversed(range(min(distance, width))):
        is_new = np.ones((len(paths), width), bool)
        is_new[np.arange(len(paths))[:, None], paths] = False
        owners, flips = is_new.nonzero()
        scores = []
        for start in deadline.watching(range(0, len(flips), judge.batch)):
            some = owners[start : start + judge.batch], flips[start : start + judge.batch]
            children = judge.flipped(states, *some)
            if example := changed_among(judge, children, paths, *some).example:
                return example
            scores += [judge.nearness(children, noise=2 * left + 1)] if left else []
        if left:
            best = _best(np.concatenate(scores, axis=1), breadth)
            longer = np.sort(np.column_stack([paths[owners[best]], flips[best]]))
            paths, distinct = np.unique(longer, axis=0, return_index=True)
            states = judge.flipped(states, owners[best[distinct]], flips[best[distinct]])
    return None


def _best(scores: Array, breadth: int) -> Array:
    """The best points for each of the nearest outputs."""
    scores = scores[np.argsort(-scores.max(axis=1))[:_MOST_TARGETS]]
    count = min(breadth, scores.shape[1])
    return np.unique(np.argpartition(-scores, count - 1)[:, :count])
