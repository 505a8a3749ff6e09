"""An epoch of backpropagation, compiled. The tests hold it to `backpropagation.py`.

Every inner loop runs along the rows of a tile, so that it uses vector instructions.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from gatesim.learn.network.backpropagation import Batch, Network
from gatesim.learn.settings import Loss
from gatesim.perceptron import Activation
from gatesim.support.arrays import Array
from gatesim.support.jit import compiled

_TILE = 256
_KINDS = (Activation.SIGMOID, Activation.TANH, Activation.RELU, Activation.LINEAR)
_SIGMOID, _TANH, _RELU, _LINEAR = range(len(_KINDS))
_SATURATED = 40.0  # past this, a sigmoid is within 1e-17 of its end
_HALVINGS = 7
_SERIES = tuple(1 / math.factorial(power) for power in range(12, 0, -1))


class _Workspace(NamedTuple):
    """`units` has each unit's place, first source, end of sources, first cell and kind."""

    units: Array
    outputs: Array
    stretch: Array
    is_log: bool
    parameters: Array
    rates: Array
    gradient: Array
    sums: Array  # by place and row of the tile, as are the next three
    values: Array
    blame: Array
    deltas: Array


class CompiledNetwork:
    """Runs the epochs of a `Network`, on that network's own parameters."""

    def __init__(self, network: Network) -> None:
        layout, units = network.layout, []
        for unit in layout.units:
            layer = layout.layers[unit.layer]
            first, end = layer.sources.start, layer.sources.stop
            kind = _KINDS.index(layer.activation)
            units.append((unit.place, first, end, unit.cells[-1] - (end - first), kind))
        self._work = _Workspace(
            np.array(units, np.int64),
            layout.outputs,
            network.stretch.ravel(),
            network.loss is Loss.LOG,
            network.parameters,
            network.rates,
            np.zeros(layout.size),
            # An odd number of cache lines keeps the places from competing for the same ones.
            *np.zeros((4, len(layout.places), _TILE + 8)),
        )
        self._run = compiled(_epoch, lean=True, reorder_sums=True)

    def epoch(self, rows: Batch, batch_size: int) -> float:
        return self._run(self._work, rows.inputs.T, rows.targets, rows.cared, batch_size)


def _epoch(work: _Workspace, points: Array, targets: Array, cared: Array, batch_size: int) -> float:
    loss, (rows, given) = 0.0, points.shape
    for first in range(0, rows, batch_size):
        end = min(first + batch_size, rows)
        for start in range(first, end, _TILE):
            count = min(_TILE, end - start)
            for row in range(count):
                for place in range(given):
                    work.values[place, row] = points[start + row, place]
            _forward(work, count)
            loss += _compare(work, targets, cared, start, count)
            _backward(work, given, count)
        for cell in range(len(work.parameters)):
            work.parameters[cell] -= work.rates[cell] * work.gradient[cell] / (end - first)
            work.gradient[cell] = 0
    return loss


def _forward(work: _Workspace, count: int) -> None:
    values = work.values
    for unit in range(len(work.units)):
        place, first, end, cell, kind = work.units[unit]
        sums, w = work.sums[place], work.parameters[cell:]
        for row in range(count):
            sums[row] = w[end - first]
            work.blame[place, row] = work.deltas[place, row] = 0
        # Four sources at a time save three quarters of the loads and stores of the sums.
        rest = end - (end - first) % 4
        for s in range(first, rest, 4):
            a, b, c, d = values[s], values[s + 1], values[s + 2], values[s + 3]
            wa, wb, wc, wd = w[s - first], w[s - first + 1], w[s - first + 2], w[s - first + 3]
            for row in range(count):
                sums[row] += wa * a[row] + wb * b[row] + wc * c[row] + wd * d[row]
        for s in range(rest, end):
            _add_multiple(sums, w[s - first], values[s], count)
        _activate(kind, sums, values[place], count)


def _activate(kind: int, sums: Array, values: Array, count: int) -> None:
    if kind in (_RELU, _LINEAR):
        for row in range(count):
            values[row] = 0 if kind == _RELU and sums[row] < 0 else sums[row]
        return
    # The library's exp has no vector form. This is e^|z| − 1, by its series and then by squaring,
    # in separate loops because the processor overlaps short chains better than long ones.
    stretch = 2.0 if kind == _TANH else 1.0
    for row in range(count):
        size = abs(stretch * sums[row])
        small = (_SATURATED if size > _SATURATED else size) / 2**_HALVINGS
        odd = even = 0.0
        for term in range(0, len(_SERIES), 2):
            even = (even + _SERIES[term]) * (small * small)
            odd = odd * (small * small) + _SERIES[term + 1]
        values[row] = even + odd * small
    for row in range(count):
        rise = values[row]
        for _ in range(_HALVINGS):
            rise *= rise + 2
        values[row] = rise
    for row in range(count):
        rise = values[row]
        above, below = (rise, -rise) if kind == _TANH else (rise + 1, 1.0)
        values[row] = (above if sums[row] > 0 else below) / (rise + 2)


def _compare(work: _Workspace, targets: Array, cared: Array, start: int, count: int) -> float:
    loss = 0.0
    for output in range(len(work.outputs)):
        place, stretch = work.outputs[output], work.stretch[output]
        # log(1 + e^−|z|) is −log of the larger of p and 1 − p, so one log serves the whole tile.
        product = 1.0
        for row in range(count):
            target, weight = targets[output, start + row], cared[output, start + row]
            error = (work.values[place, row] - target) * weight
            if work.is_log:
                z, t = stretch * work.sums[place, row], (target + stretch - 1) / stretch
                p = (work.values[place, row] + stretch - 1) / stretch
                loss += weight * (max(z, 0) - t * z)
                product *= max(p, 1 - p) if weight else 1.0
                work.deltas[place, row] = error
            else:
                loss += error * error / 2
                work.blame[place, row] = error
        loss -= math.log(product)
    return loss


def _backward(work: _Workspace, given: int, count: int) -> None:
    values = work.values
    for unit in range(len(work.units) - 1, -1, -1):
        place, first, end, cell, kind = work.units[unit]
        delta, blame, gradient = work.deltas[place], work.blame[place], work.gradient[cell:]
        total = 0.0
        for row in range(count):
            y = values[place, row]
            curved = y * (1 - y) if kind == _SIGMOID else 1 - y * y
            straight = 1.0 if kind == _LINEAR or y > 0 else 0.0
            delta[row] += blame[row] * (curved if kind <= _TANH else straight)
            total += delta[row]
        gradient[end - first] += total
        _add_products(gradient, delta, values[first:end], count)
        for s in range(max(first, given), end):
            _add_multiple(work.blame[s], work.parameters[cell + s - first], delta, count)


def _add_products(totals: Array, delta: Array, sources: Array, count: int) -> None:
    rest = len(sources) - len(sources) % 4
    for s in range(0, rest, 4):
        a = b = c = d = 0.0
        for row in range(count):
            a += delta[row] * sources[s, row]
            b += delta[row] * sources[s + 1, row]
            c += delta[row] * sources[s + 2, row]
            d += delta[row] * sources[s + 3, row]
        for at, total in enumerate((a, b, c, d)):
            totals[s + at] += total
    for s in range(rest, len(sources)):
        total = 0.0
        for row in range(count):
            total += delta[row] * sources[s, row]
        totals[s] += total


def _add_multiple(total: Array, factor: float, column: Array, count: int) -> None:
    for row in range(count):
        total[row] += factor * column[row]
