"""A circuit over the plane of two inputs, with the others held: what `plot` draws.

Places in the plane are the numbers that the gates weigh, so a bit stands at its two levels.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gatesim.model.buses import group_buses
from gatesim.model.flatten import flatten
from gatesim.model.netlist import DONT_CARE
from gatesim.model.wiring import Wiring
from gatesim.simulate.points import PointLayers
from gatesim.support.arrays import Array, Floats
from gatesim.support.errors import GatesimError, counted, listed
from gatesim.support.numbers import Number, as_doubles, exact

_CELLS_AT_ONCE = 1 << 20


class Line(NamedTuple):
    """Where a gate's sum is 0: its weights on the two axes, and then its bias."""

    node: int
    numbers: tuple[Number, Number, Number]


class Marks(NamedTuple):
    """Some points, with a row for each. `kinds` and `wrong` have a column for each output."""

    places: Floats
    hidden_places: Floats
    kinds: NDArray[np.uint8]  # the label if there is one, else the output: 0, 1 or DONT_CARE
    wrong: NDArray[np.bool_]
    are_labelled: bool
    are_judged: bool


class Section:
    """`held` gives a bit or a real number for each input but two, by its position."""

    def __init__(self, wiring: Wiring, held: Mapping[int, Any]) -> None:
        self.wiring, self.held, top = wiring, held, wiring.netlist
        self.axes = [node for node in range(wiring.input_count) if node not in held]
        if len(self.axes) != 2:
            free = [top.inputs[node] for node in self.axes]
            others = ",".join(f"{name}=0" for name, _ in group_buses(free[2:])[:8])
            advice = f"hold all but two, as in --set {others}" if others else "hold fewer of them"
            has = f"'{top.name}' has {counted(len(free), 'free input')}: {listed(free) or 'none'}"
            message = f"a plot needs two free inputs, but {has}"
            raise GatesimError(
                message, help=advice if others or held else "'gatesim table' shows it"
            )
        self.varying = set(self.axes)
        for node in range(wiring.input_count, len(wiring.depths)):
            if not self.varying.isdisjoint(wiring.fan_in(node)):
                self.varying.add(node)

    @property
    def held_numbers(self) -> dict[int, Number]:
        return {node: self._steady(node) for node in sorted(self.held)}

    def lines(self, axes: Sequence[int], output: int) -> list[Line]:
        """The gates behind an output that read these two nodes, and no other that varies."""
        wiring, lines = self.wiring, []
        for node in wiring.cone([output]):
            if node >= wiring.input_count and node in self.varying:
                sources = wiring.fan_in(node)
                if self.varying.intersection(sources) <= set(axes):
                    gate = self._everywhere.perceptron(node)
                    weights = dict(zip(sources, gate.weights, strict=True))
                    first, second = (weights.pop(axis, 0) for axis in axes)
                    steady = sum(w * self._steady(source) for source, w in weights.items())
                    lines.append(Line(node, (first, second, steady - gate.boundary)))
        return lines

    @cached_property
    def hidden_axes(self) -> list[int]:
        """The two gates that the outputs read, or else the only two hidden gates, if any."""
        wiring = self.wiring
        ends = [node for node in wiring.outputs if node >= wiring.input_count]
        read = {source for node in ends for source in wiring.fan_in(node)} & self.varying
        behind = set(wiring.cone(ends)) & self.varying - {*self.axes, *ends}
        pairs = (sorted(nodes) for nodes in (read, behind) if len(nodes) == 2 and nodes <= behind)
        return next(pairs, [])

    def at_places(self, places: Floats, nodes: Sequence[int]) -> Floats:
        """A row of values for each of some nodes, with a bit input taken between its levels too."""
        points = np.empty((len(places), self.wiring.input_count))
        points[:, self.axes] = places
        points[:, list(self.held)] = [as_doubles(value) for value in self.held.values()]
        return np.hstack([values[list(nodes)] for _, values in _run(self._everywhere, points)])

    def corners(self) -> Array:
        """The rows of the truth table, if both axes are bits."""
        are_bits = self.wiring.real.isdisjoint(self.axes)
        rows = list(product((0, 1), repeat=2)) if are_bits else []
        return self.filled(np.array(rows, object).reshape(-1, 2), self.axes)

    def filled(self, columns: Array, nodes: Sequence[int]) -> Array:
        """Rows for all the inputs, from the columns of some. The rest are as they are held."""
        missing = {node: value for node, value in self.held.items() if node not in nodes}
        fit_floats = all(exact(float(as_doubles(x))) == x for x in missing.values())
        kind = float if columns.dtype != object and fit_floats else object
        points = np.empty((len(columns), self.wiring.input_count), kind)
        points[:, list(nodes)], points[:, list(missing)] = columns, list(missing.values())
        return points

    def marks(self, points: Array, labels: NDArray[np.uint8] | None) -> Marks:
        """A point is wrong where it differs from its label, or breaks an `expect`."""
        wiring = self.wiring
        kinds = np.empty((len(points), len(wiring.outputs)), np.uint8)
        wrong = np.zeros(kinds.shape, bool)
        shown = [*self.axes, *self.hidden_axes]
        places = np.empty((len(points), len(shown)))
        for part, values in _run(wiring, points):
            for at, node in enumerate(shown):
                places[part, at] = self._weighed(node, values[node])
            kinds[part] = self._cells(values)
            for outputs, is_broken in self._claims(points[part], values):
                wrong[part, outputs] |= is_broken[:, None]
        if labels is not None:
            wrong |= (labels != kinds) & (labels != DONT_CARE)
            kinds = labels
        are_judged = labels is not None or bool(self._checkers)
        return Marks(places[:, :2], places[:, 2:], kinds, wrong, labels is not None, are_judged)

    def _cells(self, values: Floats) -> NDArray[np.uint8]:
        wiring = self.wiring
        cells = np.array([wiring.is_on(node, values[node]) for node in wiring.outputs], np.uint8)
        for column, dont_care in zip(cells, wiring.dont_cares, strict=True):
            if dont_care is not None:
                column[wiring.is_on(dont_care, values[dont_care])] = DONT_CARE
        return cells.T

    @cached_property
    def _checkers(self) -> list[Wiring]:
        """A claim about a circuit with delays is about its runs, which one row cannot break."""
        top = self.wiring.netlist
        checkers = [flatten(claim.checker) for claim in top.expectations if not top.cuts]
        return [checker for checker in checkers if not checker.netlist.cuts]

    def _claims(self, points: Array, values: Floats) -> Iterator[tuple[list[int], Any]]:
        """For each `expect`, the places of the outputs that it is about, and where it fails."""
        wiring, top = self.wiring, self.wiring.netlist
        for checker in self._checkers:
            wires = checker.netlist.inputs
            given = np.empty((len(points), len(wires)), object if points.dtype == object else float)
            for at, wire in enumerate(wires):
                node = wiring.node(wire)
                value = points[:, node] if node < wiring.input_count else values[node]
                given[:, at] = value if at in checker.real else wiring.is_on(node, value) * 1
                if wire in top.dont_cares:
                    given[values[wiring.node(top.dont_cares[wire])] == 1, at] = 0
            about = [at for at, output in enumerate(top.outputs) if output in wires]
            holds = PointLayers(checker).values(given)[checker.outputs[0]]
            yield about or list(range(len(top.outputs))), holds == 0

    def _weighed(self, node: int, value: Any) -> Any:
        off, on = self.wiring.netlist.levels
        return value if node in self.wiring.real else off + (on - off) * value

    def _steady(self, node: int) -> Number:
        """The number on a wire that does not vary."""
        value = self.held[node] if node in self.held else self._at_origin[node]
        return exact(self._weighed(node, value))

    @cached_property
    def _at_origin(self) -> list[float]:
        origin = self.filled(np.zeros((1, 2)), self.axes)
        values: list[float] = PointLayers(self.wiring).values(origin)[:, 0].tolist()
        return values

    @cached_property
    def _everywhere(self) -> Wiring:
        """The same gates, all stated for the top's levels, on axes that carry any number."""
        wiring, top = self.wiring, self.wiring.netlist
        nodes = range(wiring.input_count, len(wiring.depths))
        relaxed = replace(top, real=top.real | {top.inputs[node] for node in self.axes})
        return replace(
            wiring,
            scopes=[replace(wiring.scopes[0], netlist=relaxed), *wiring.scopes[1:]],
            perceptrons=[wiring.restated(node, top.levels) for node in nodes],
        )


def _run(wiring: Wiring, points: Array) -> Iterator[tuple[slice, Floats]]:
    layers, step = PointLayers(wiring), max(256, _CELLS_AT_ONCE // len(wiring.depths))
    for start in range(0, len(points), step):
        part = slice(start, start + step)
        yield part, layers.values(points[part])
