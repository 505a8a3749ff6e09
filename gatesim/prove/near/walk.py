"""Branch and bound over every point within some flips, a batch at a time.

The points form a tree: a point's children flip one more input, later than all that it flips.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import comb
from typing import NamedTuple, Protocol

import numpy as np

from gatesim.evaluate import node_values, output_bits
from gatesim.model.wiring import Wiring
from gatesim.simulate.simulator import Probe, Simulator
from gatesim.support.arrays import Array, clipped_floats
from gatesim.support.deadline import Deadline

SAME, OPEN, CHANGED = -1, 0, 1

_CELLS_AT_ONCE = 1 << 22
_PRODUCTS_AT_ONCE = 1 << 28

_TIE = 1e-9  # of the size of the numbers


@lru_cache(maxsize=4096)
def points_within(width: int, distance: int) -> int:
    """How many points lie within `distance` flips of one, itself included."""
    return sum(comb(width, flips) for flips in range(min(distance, width) + 1))


class Judge(Protocol):
    """Tells which points have other outputs. A point is a column of `states`, in its own terms."""

    inputs: Array  # the positions of those that matter; a flip is an index into this
    origin: Array  # the state of the point itself
    batch: int

    def flipped(self, states: Array, owners: Array, flips: Array) -> Array:
        """For each of `owners`, that column with one more flip."""

    def outlook(self, states: Array, flips: Array, more: int) -> Array:
        """`SAME`, `CHANGED` or `OPEN` for each point with up to `more` flips after its last one."""

    def changes(self, states: Array) -> Array:
        """The same for the points alone, where `OPEN` is rare."""

    def settle(self, flips: Array) -> Array:
        """Whether each point has changed, for certain, given a row with all of its flips."""


class Finds(NamedTuple):
    changed: int
    example: list[int] | None  # the positions of the inputs that one of them flips


def walk(judge: Judge, width: int, distance: int) -> Iterator[Finds]:
    """The points with other outputs, batch by batch. `width` counts the idle inputs too."""
    idle = width - len(judge.inputs)

    def below(paths: Array, states: Array, left: int) -> Iterator[Finds]:
        for owners, flips in _children(paths, len(judge.inputs), judge.batch):
            children = judge.flipped(states, owners, flips)
            if left > 1:
                outlook = judge.outlook(children, flips, left - 1)
                if (sure := np.flatnonzero(outlook == CHANGED)).size:
                    lasts, counts = (a.tolist() for a in np.unique(flips[sure], return_counts=True))
                    sizes = (points_within(width - 1 - last, left - 1) for last in lasts)
                    example = judge.inputs[[*paths[owners[sure[0]]], flips[sure[0]]]].tolist()
                    yield Finds(sum(map(int.__mul__, sizes, counts)), example)
                kept = np.flatnonzero(outlook == OPEN)
                children, owners, flips = children.take(kept, axis=1), owners[kept], flips[kept]
            count, example = changed_among(judge, children, paths, owners, flips)
            yield Finds(count * points_within(idle, left - 1), example)
            if left > 1 and len(flips):
                yield from below(np.column_stack([paths[owners], flips]), children, left - 1)

    return below(np.zeros((1, 0), np.intp), judge.origin, distance) if distance else iter(())


def changed_among(judge: Judge, states: Array, paths: Array, owners: Array, flips: Array) -> Finds:
    """Run the points that add each of `flips` to its owner's row of `paths`."""
    if not len(flips):
        return Finds(0, None)
    changes = judge.changes(states)
    is_changed = changes == CHANGED
    if (unsure := np.flatnonzero(changes == OPEN)).size:
        is_changed[unsure] = judge.settle(np.column_stack([paths[owners[unsure]], flips[unsure]]))
    if not (count := int(np.count_nonzero(is_changed))):
        return Finds(0, None)
    first = is_changed.argmax()
    return Finds(count, judge.inputs[[*paths[owners[first]], flips[first]]].tolist())


def _children(paths: Array, width: int, batch: int) -> Iterator[tuple[Array, Array]]:
    """For each child, its parent's row in `paths` and the input that it flips."""
    counts = width - 1 - paths.max(axis=1, initial=-1)
    ends = counts.cumsum()
    for start in range(0, int(ends[-1]), batch):
        stop = min(start + batch, int(ends[-1]))
        first, last = ends.searchsorted([start, stop - 1], "right")
        shares = np.diff(ends[first : last + 1].clip(max=stop), prepend=start)
        owners = np.arange(first, last + 1).repeat(shares)
        yield owners, width + np.arange(start, stop) - ends[owners]


def bits_on(wiring: Wiring, row: Sequence[int]) -> list[int]:
    """Each output as a bit, by the graph evaluator. Don't-cares are 0."""
    return [bit or 0 for bit in output_bits(wiring, node_values(wiring, row))]


class PlainJudge:
    """For any step gates. It has no bounds, and runs whole rows: a state is a point's bits.

    `expected` holds the outputs at the point itself.
    """

    def __init__(self, simulator: Simulator, point: Sequence[int]) -> None:
        self._simulator, self._wiring = simulator, simulator.wiring
        self.expected = np.array(bits_on(self._wiring, point), bool)
        self.inputs = np.arange(len(point))
        self.origin = np.array(point, np.uint8)[:, None]
        cells, products = len(point) + len(simulator.probes) + 16, self._wiring.connections + 1
        self.batch = min(_CELLS_AT_ONCE // cells, _PRODUCTS_AT_ONCE // products) + 1

    def flipped(self, states: Array, owners: Array, flips: Array) -> Array:
        rows: Array = states.T[owners]
        rows[np.arange(len(rows)), flips] ^= 1
        return rows.T

    def outlook(self, states: Array, flips: Array, more: int) -> Array:
        return np.full(len(flips), OPEN)

    def changes(self, states: Array) -> Array:
        bits = self._outputs(np.ascontiguousarray(states.T))
        return np.where((bits != self.expected).any(axis=1), CHANGED, SAME)

    def _outputs(self, rows: Array) -> Array:
        return self._simulator.cells(rows)

    def settle(self, flips: Array) -> Array:
        rows = self.origin.T.repeat(len(flips), axis=0)
        rows[np.arange(len(rows))[:, None], flips] ^= 1
        is_changed: Array = self.changes(rows.T) == CHANGED
        return is_changed


def smooth_probes(wiring: Wiring) -> list[Probe]:
    """The outputs, their don't-cares, and all that is read by a step gate on smooth values."""
    read = (source for node in wiring.steps_on_reals for source in wiring.fan_in(node))
    return [Probe(n) for n in {*wiring.outputs, *wiring.dont_cares, *read} if n is not None]


class SmoothJudge(PlainJudge):
    """For smooth units, with a simulator that has the `smooth_probes`.

    Matrix products round in their own way, so rows with a near tie go to the graph evaluator.
    """

    def __init__(self, simulator: Simulator, point: Sequence[int], deadline: Deadline) -> None:
        super().__init__(simulator, point)
        self._deadline = deadline

    def _outputs(self, rows: Array) -> Array:
        wiring = self._wiring
        values = [np.zeros(len(rows))] * len(wiring.depths)
        for probe, column in zip(self._simulator.probes, super()._outputs(rows).T, strict=True):
            values[probe.node] = column.astype(float)
        bits = np.column_stack([wiring.is_on(node, values[node]) for node in wiring.outputs])
        for at, dont_care in enumerate(wiring.dont_cares):
            if dont_care is not None:
                bits[:, at] &= ~wiring.is_on(dont_care, values[dont_care])
        tied = np.flatnonzero(np.any(list(self._ties(values)), axis=0))
        for row in self._deadline.watching(tied):
            bits[row] = bits_on(wiring, rows[row].tolist())
        return bits

    def _ties(self, values: list[Array]) -> Iterator[Array]:
        """Wherever a smooth value is made into a bit, the rows that are too close to call."""
        wiring = self._wiring
        for node in wiring.real.intersection([*wiring.outputs, *wiring.dont_cares]):
            yield abs(values[node] - wiring.midpoint(node)) < _TIE
        for node in wiring.steps_on_reals:
            gate = wiring.perceptron(node)
            numbers = clipped_floats([*gate.weights, gate.boundary])
            terms = np.array([*wiring.summands(node, values), -np.ones_like(values[0])])
            yield abs(numbers @ terms) < _TIE * (abs(numbers) @ (abs(terms) + 1))
