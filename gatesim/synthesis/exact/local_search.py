"""Stochastic local search: grow a circuit until it is right, then take gates away and repair it."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from gatesim.logic.graph import is_inverted, node_of
from gatesim.simulate.packing import packed_columns, unpack
from gatesim.support.jit import compiled
from gatesim.synthesis.exact.table import Table
from gatesim.synthesis.exact.weight_moves import BASE_PENALTY, Array, Board, repair
from gatesim.synthesis.limits import Budget, Limits
from gatesim.synthesis.network import Gate, Network

_WORK_PER_UNIT = 1.2e9
_MOST_GATES = 150
# Margins have 16 bits, which must hold twice the product of these.
_MOST_FAN_IN, _LARGEST_WEIGHT = 48, 255
_RESOLUTION = 100
_STEPS_PER_GATE = 200
_PATIENCE = 6


@dataclass
class _State:
    """A circuit that may be wrong. Its nodes start with the inputs, and are in order of level."""

    weights: Array
    thresholds: Array
    levels: Array
    outputs: Array
    signs: Array  # -1 for an output that is the inverse of its node
    largest_weight: int  # that a repair may give a gate

    def reordered(self, order: Array) -> _State:
        """A copy with just these nodes, in this order."""
        place = np.zeros(len(self.levels), np.int64)
        place[order] = np.arange(len(order))
        weights = np.ascontiguousarray(self.weights[order][:, order])
        return replace(
            self,
            weights=weights,
            thresholds=self.thresholds[order],
            levels=self.levels[order],
            outputs=place[self.outputs],
        )

    def with_gate(self, level: float) -> tuple[_State, int]:
        """A copy with a new gate that reads nothing, and that gate's node."""
        grown = replace(
            self,
            weights=np.pad(self.weights, (0, 1)),
            thresholds=np.pad(self.thresholds, (0, 1)),
            levels=np.append(self.levels, level),
        )
        order = np.argsort(grown.levels, kind="stable")
        return grown.reordered(order), int(order.argmax())


class LocalSearch:
    """Each method runs until the allowance that it is called in, or its patience, is gone."""

    def __init__(self, table: Table, limits: Limits, budget: Budget) -> None:
        self.table, self.limits, self.budget = table, limits, budget
        self.layered = limits.layered
        self.top_level = (
            2 if limits.layered else limits.max_depth
        )  # of the outputs, if it is bounded
        self.resolution = min(limits.max_weight, _RESOLUTION)
        self.max_fan_in = min(limits.max_fan_in, _MOST_FAN_IN)
        self.random = random.Random(0)
        on, off, inputs = (
            unpack(packed_columns(columns, table.row_count)).T.astype(np.int16)
            for columns in (*zip(*table.targets, strict=True), table.inputs)
        )
        cared = (on | off).any(axis=0)
        self.wanted = np.ascontiguousarray((on - off)[:, cared])
        self.inputs = np.ascontiguousarray(inputs[:, cared])

    def can_change(self, network: Network) -> bool:
        limits = Limits(_MOST_FAN_IN, _LARGEST_WEIGHT)
        return len(network.gates) <= _MOST_GATES and network.keeps(limits)

    def grow(self, steps_per_gate: int) -> Network | None:
        """A circuit made by adding gates wherever rows stay wrong. Slower growth needs fewer."""
        width, count = self.table.width, len(self.wanted)
        levels = [0] * width + [self.top_level or 2 + k for k in range(count)]
        size = len(levels)
        state = _State(
            np.zeros((size, size), np.int16),
            np.zeros(size, np.int64),
            np.array(levels, float),
            np.arange(width, size),
            np.ones(count, np.int16),
            self.resolution,
        )
        if self.layered:
            state = self._extended(state, 0)
        while len(state.levels) < width + min(_MOST_GATES, count * self.table.row_count):
            wrong = self._persist(state, steps_per_gate)
            if not wrong.any():
                return self._network(state)
            for output in np.flatnonzero(2 * wrong > wrong.max()):
                state = self._extended(state, int(output))
        return None

    def _extended(self, state: _State, output: int) -> _State:
        """Give an output one more gate, which starts by singling out one of its wrong rows."""
        width, last = self.table.width, state.outputs[output]
        wrong = np.flatnonzero(self.wanted[output] == 1 - 2 * self._values(state)[last])
        row = self.random.choice(wrong.tolist() or [0])
        sources = self.random.sample(range(width), min(width, self.max_fan_in - 1 + self.layered))
        bits, turn_on = self.inputs[sources, row], self.wanted[output, row] > 0
        scale = max(1, self.resolution // (len(sources) + 1))
        signed, threshold = scale * (2 * bits - 1), scale * int(bits.sum())
        if self.top_level:
            state, node = state.with_gate(self.random.randrange(1, self.top_level))
            weights = state.weights[state.outputs[output]]
            if np.count_nonzero(weights) < self.max_fan_in:
                weights[node] = (1 if turn_on else -1) * ((self.resolution + 1) // 2)
        else:
            # The new gate takes over as the output, and on other rows copies the old one.
            state, node = state.with_gate(state.levels.max() + 1)
            state.outputs[output] = node
            heavy = min(self.resolution, scale * len(sources))
            if not turn_on:
                signed, threshold = -signed, 1 - threshold + heavy
            state.weights[node, last] = heavy
        state.weights[node, sources], state.thresholds[node] = signed, threshold
        return state

    def smaller(self, network: Network) -> Iterator[Network]:
        return self._descend(network, self._without_a_gate, _PATIENCE)

    def shallower(self, network: Network) -> Iterator[Network]:
        return self._descend(network, self._without_a_level, _PATIENCE - 2)

    def lighter(self, network: Network) -> Iterator[Network]:
        return self._descend(network, self._scaled_down, _PATIENCE - 2)

    def _descend(
        self, network: Network, damage: Callable[[Network], _State | None], patience: int
    ) -> Iterator[Network]:
        """Damage the circuit and repair it, again and again, trying harder after each failure."""
        failures = 0
        while failures < patience + math.log2(self.budget.effort) and (state := damage(network)):
            if self._persist(state, _STEPS_PER_GATE << failures).any():
                failures += 1
            else:
                network, failures = self._network(state), max(0, failures - 1)
                yield network

    def _without_a_gate(self, network: Network) -> _State | None:
        """Of a few hidden gates, drop the one that is missed least."""
        state, width = self._state(network, self.resolution), network.input_count
        if not self.layered:
            self._shuffle_levels(state)
            state = state.reordered(np.argsort(state.levels, kind="stable"))
        nodes, values = np.arange(len(state.levels)), self._values(state)
        hidden = sorted(set(range(width, len(nodes))) - set(state.outputs))
        options = []
        for node in self.random.sample(hidden, min((len(hidden) + 1) // 2, 8)):
            thresholds = state.thresholds - state.weights[:, node] * round(values[node].mean())
            options.append(replace(state, thresholds=thresholds).reordered(nodes[nodes != node]))
        return min(options, key=lambda option: self._repair(option, 20).sum(), default=None)

    def _shuffle_levels(self, state: _State) -> None:
        """A new order gives each gate other gates to read."""
        nodes = range(self.table.width, len(state.levels))
        latest = np.full(len(state.levels), self.top_level or 0)
        for node in reversed(nodes):
            latest[node] = latest[state.weights[:, node] != 0].min(initial=latest[node] + 1) - 1
        for node in nodes:
            below = state.levels[state.weights[node] != 0].max(initial=0)
            if self.top_level:
                state.levels[node] = self.random.randint(int(below) + 1, int(latest[node]))
            else:
                state.levels[node] = below + 1 - self.random.random()

    def _without_a_level(self, network: Network) -> _State | None:
        """Merge two levels, cutting the wires between them."""
        if network.depth <= 2:
            return None
        state = self._state(network, self.resolution)
        usual = self._values(state).mean(axis=1)
        state.levels[state.levels > self.random.randrange(1, network.depth)] -= 1
        cut = state.weights * (state.levels[:, None] == state.levels)
        state.thresholds -= np.rint((cut * usual).sum(axis=1)).astype(np.int64)
        state.weights -= cut
        return state

    def _scaled_down(self, network: Network) -> _State | None:
        largest = network.largest_weight * 3 // 4
        return self._state(network, largest, shrinking=True) if largest else None

    def _state(self, network: Network, resolution: int, shrinking: bool = False) -> _State:
        size = network.input_count + len(network.gates)
        weights, thresholds = np.zeros((size, size), np.int16), np.zeros(size, np.int64)
        for node, gate in enumerate(network.gates, network.input_count):
            # Larger weights can move by finer steps.
            scale: float = max(1, resolution // (2 * gate.largest_weight or 1))
            if shrinking and gate.largest_weight > resolution:
                scale = resolution / gate.largest_weight
            rounded = [round(scale * weight) for weight in gate.weights]
            weights[node, [read - 1 for read in gate.reads]] = rounded
            error = sum(rounded) - scale * sum(gate.weights)
            reach = sum(map(abs, rounded)) + 1
            threshold = math.ceil(scale * (gate.threshold - 0.5) + error / 2)
            thresholds[node] = min(max(threshold, -reach), reach)
        levels = np.array(network.levels()[1:], float)
        outputs = np.array([node_of(literal) - 1 for literal in network.outputs])
        signs = np.array([1 - 2 * is_inverted(literal) for literal in network.outputs], np.int16)
        largest = max(resolution, int(np.abs(weights).max()))
        state = _State(weights, thresholds, levels, outputs, signs, largest)
        return state.reordered(np.argsort(levels, kind="stable"))

    def _values(self, state: _State) -> Array:
        values = np.zeros((len(state.levels), self.inputs.shape[1]), np.int16)
        self.budget.spend((2e4 * len(values) + 10 * values.size) / _WORK_PER_UNIT)
        values[: self.table.width] = self.inputs
        for node in range(self.table.width, len(values)):
            sources = np.flatnonzero(state.weights[node])
            values[node] = state.weights[node, sources] @ values[sources] >= state.thresholds[node]
        return values

    def _persist(self, state: _State, steps_per_gate: int) -> Array:
        """Repair in pieces, since compiled code cannot be interrupted."""
        steps = steps_per_gate * min(len(state.levels) - self.table.width, 20)
        piece = max(100, 2_000_000 // max(self.inputs.shape[1], 200))
        for done in range(0, steps, piece):
            wrong = self._repair(state, min(piece, steps - done))
            if not wrong.any():
                break
        return wrong

    def _repair(self, state: _State, steps: int) -> Array:
        """Take so many steps, and return how many rows of each output are still wrong."""
        levels, (width, row_count) = state.levels, self.inputs.shape
        first = np.where(self.layered & (levels > 1), width, 0)
        wanted = self.wanted * state.signs[:, None]
        values, margins, flips, flipped = np.zeros((4, len(levels), row_count), np.int16)
        values[:width] = self.inputs
        board = Board(
            state.weights,
            state.thresholds,
            np.column_stack([first, np.searchsorted(levels, levels)]),
            state.outputs,
            wanted,
            values,
            margins,
            flips,
            flipped,
            penalties=BASE_PENALTY * wanted.astype(np.int32),
            wrong=np.zeros(len(wanted), np.int64),
            marks=np.zeros(len(levels), np.bool_),
            saved_weights=np.zeros(len(levels), np.int16),
            gains=np.zeros(row_count, np.int32),
            changed=np.zeros(row_count, np.int16),
            rows=np.zeros(row_count, np.uint32),
            row_gains=np.zeros(row_count, np.int32),
            row_margins=np.zeros(row_count, np.int32),
            scores=np.zeros((2, 2 * state.largest_weight + 2), np.int32),
            seed=np.array([self.random.getrandbits(32)], np.int64),
        )
        work = compiled(repair, lean=True)(board, width, self.max_fan_in, steps)
        self.budget.spend((work + 2e5 + width * values.size // 8) / _WORK_PER_UNIT)
        return board.wrong

    def _network(self, state: _State) -> Network:
        width, size = self.table.width, len(state.levels)
        self.budget.spend(2e-3 * (size - width))
        gates = (
            Gate.at(range(size), state.weights[node].tolist(), int(state.thresholds[node]))
            for node in range(width, size)
        )
        return self.table.network(gates, self.limits)
