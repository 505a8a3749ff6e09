"""Many real points at once: a layer of gates is one matrix product in double precision.

A step gate's answer stands where its sum is further from 0 than rounding could have carried it.
The other sums are worked out again exactly, so ties come out as they do in the graph evaluator.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from math import lcm, log10
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatesim.model.netlist import Product
from gatesim.model.wiring import Wiring
from gatesim.perceptron import BINARY, Activation, Perceptron
from gatesim.support.numbers import as_doubles, exact

Doubles = NDArray[np.float64]

_MOST_GATES_IN_A_LAYER = 256
_WHOLE = 2**51  # doubles add whole numbers, and halves, below this without rounding


class PointLayers:
    """If it `is_rough`, rounding decides the near ties. That is for searches, which meet many."""

    def __init__(self, wiring: Wiring, is_rough: bool = False) -> None:
        def kind(node: int) -> tuple[int, Activation, bool]:
            gate = wiring.perceptron(node)
            return wiring.depths[node], gate.activation, isinstance(gate, Product)

        self._node_count = len(wiring.depths)
        self._layers: list[_Layer] = []
        gates = sorted(range(wiring.input_count, self._node_count), key=kind)
        for _, group in groupby(gates, kind):
            nodes = list(group)
            for at in range(0, len(nodes), _MOST_GATES_IN_A_LAYER):
                part = nodes[at : at + _MOST_GATES_IN_A_LAYER]
                self._layers.append(_Layer(wiring, part, is_rough))

    def values(self, points: NDArray[Any]) -> Doubles:
        """Shape (nodes, rows), with bits as 0 and 1, from points of shape (rows, inputs)."""
        values = np.empty((self._node_count, len(points)))
        values[: points.shape[1]] = points.T
        with np.errstate(all="ignore"):
            for layer in self._layers:
                layer.fill(values, points)
        return values


class _Layer:
    """Gates of one kind, none of which reads another."""

    def __init__(self, wiring: Wiring, nodes: list[int], is_rough: bool) -> None:
        self._wiring, self._nodes, self._is_rough = wiring, nodes, is_rough
        self._gates = [wiring.restated(node, BINARY) for node in nodes]
        sources = sorted({source for node in nodes for source in wiring.fan_in(node)})
        self._sources, self._targets = _index(sources), _index(nodes)
        self._activation = self._gates[0].activation
        reads_smooth = any(n >= wiring.input_count and n in wiring.real for n in sources)
        column = {source: at for at, source in enumerate(sources)}
        self._weights = np.zeros((len(nodes), len(sources)))
        self._boundaries = np.zeros((len(nodes), 1))
        self._is_whole = not reads_smooth
        for at, (node, gate) in enumerate(zip(nodes, self._gates, strict=True)):
            numbers = [*gate.weights, gate.boundary]
            if not gate.is_smooth:
                on_bits = wiring.real.isdisjoint(wiring.fan_in(node))
                numbers, is_whole = _scaled(gate, on_bits)
                self._is_whole &= is_whole
            *weights, self._boundaries[at] = map(as_doubles, numbers)
            self._weights[at, [column[source] for source in wiring.fan_in(node)]] = weights
        self._sizes = np.abs(self._weights)
        # Half a unit either way turns both `> 0` and `>= 0` on whole numbers into a clear sign.
        halves = [[0.5 if gate.bias is None else -0.5] for gate in self._gates]
        self._extended = np.hstack([self._weights, -self._boundaries, halves])
        reach = self._sizes.sum(axis=1).max() + np.abs(self._boundaries).max()
        self._never_rounds = self._is_whole and wiring.real.isdisjoint(sources) and reach < _WHOLE

    def fill(self, values: Doubles, points: NDArray[Any]) -> None:
        read = values[self._sources]
        if isinstance(self._gates[0], Product):
            for node, gate in zip(self._nodes, self._gates, strict=True):
                values[node] = gate.output(values[list(self._wiring.fan_in(node))])
        elif self._activation is not Activation.STEP:
            values[self._targets] = self._activation.of(self._weights @ read - self._boundaries)
        elif self._never_rounds:
            values[self._targets] = self._weights @ read > self._boundaries
        else:
            values[self._targets] = self._steps(read, values, points)

    def _steps(self, read: Doubles, values: Doubles, points: NDArray[Any]) -> NDArray[np.bool_]:
        is_single = points.dtype.kind == "f" and points.itemsize < 8
        precision = np.finfo(points.dtype if is_single else float)
        largest = np.maximum(read.max(axis=1), -read.min(axis=1))[:, None] + precision.tiny
        reach = (self._sizes + 1e-290) @ largest + np.abs(self._boundaries) + 1e-290
        # This also covers the gap from a float to the decimal that it stands for.
        error = reach * (2 * float(precision.eps) + (len(read) + 4) * 2.0**-52)
        room = _WHOLE / max(reach.max(), 10 * largest.max(initial=1))
        weights, zero = self._weights, self._boundaries
        if self._is_whole and room > 1 and not is_single and points.dtype != object:
            weights, zero = self._extended, np.zeros((1, 1))
            read = _with_short_decimals_whole(read, 10.0 ** int(log10(room)))
        # Fresh memory for every block would cost more in page faults than the sums do.
        sums = np.matmul(weights, read, out=values[self._targets])
        if self._is_rough:
            return np.asarray(np.where(self._extended[:, -1:] > 0, sums >= zero, sums > zero))
        fires: NDArray[np.bool_] = sums > zero + error
        rests = sums < zero - error
        if np.count_nonzero(fires) + np.count_nonzero(rests) < fires.size:
            for at, row in np.argwhere(fires == rests).tolist():
                fires[at, row] = self._fires(at, values[:, row], points[row])
        return fires

    def _fires(self, at: int, values: Doubles, point: NDArray[Any]) -> bool:
        def value(node: int) -> Any:
            if node < len(point):
                return exact(point[node])
            return float(values[node]) if node in self._wiring.real else int(values[node])

        return bool(self._gates[at].output(map(value, self._wiring.fan_in(self._nodes[at]))))


def _with_short_decimals_whole(read: Doubles, scale: float) -> Doubles:
    """Ties come of points such as (0.1, 0.7). Scaled to whole numbers, their sums are exact.

    Two more lines multiply the boundaries, and the halves that break ties.
    """
    rows = np.vstack([read, np.ones(read.shape[1]), np.zeros(read.shape[1])])
    whole = np.rint(rows * scale)
    is_short = (whole / scale == rows).all(axis=0)
    whole[-1] = 1
    np.copyto(rows, whole, where=is_short)
    return rows


def _scaled(gate: Perceptron, on_bits: bool) -> tuple[list[Any], bool]:
    """A step gate's weights and boundary: whole numbers if doubles hold them, or else up to 1."""
    if on_bits:  # halfway between two whole sums, where no row can tie
        numbers = [*(2 * weight for weight in gate.rule.weights), 2 * gate.rule.threshold - 1]
    else:
        scale = lcm(*(number.denominator for number in (*gate.weights, gate.boundary)))
        numbers = [int(number * scale) for number in (*gate.weights, gate.boundary)]
    largest = max(map(abs, numbers))
    return (numbers, True) if largest < _WHOLE else ([n / largest for n in numbers], False)


def _index(nodes: Sequence[int]) -> slice | Sequence[int]:
    """A slice where there is one, since that copies nothing."""
    is_run = bool(nodes) and nodes[-1] - nodes[0] + 1 == len(nodes)
    return slice(nodes[0], nodes[-1] + 1) if is_run else nodes
