"""A circuit on the plane of two inputs: a panel for each output, and one for its hidden plane."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from gatesim.model.netlist import DONT_CARE
from gatesim.perceptron import Activation
from gatesim.render.plots.box import around_lines, padded
from gatesim.render.plots.panel import LINE_COLOURS, Axis, Panel, Stroke, grid
from gatesim.render.plots.theme import MOST_POINTS, add_panel, arrange, label, short, styled
from gatesim.render.training.phrases import inequality
from gatesim.simulate.section import Line, Marks, Section
from gatesim.support.arrays import Array, Floats, as_floats, clipped_floats
from gatesim.support.errors import GatesimError, counted, listed, note

Ranges = Mapping[int, tuple[float, float]]

_MOST_OUTPUTS = 12
_LEAST_POINTS_TO_FRAME = 10
_FINEST_GRID, _COARSEST_GRID, _MOST_SUMS = 640, 96, 4e7
_REACHES = {Activation.SIGMOID: 0.5, Activation.TANH: 1.0}


def section_panels(section: Section) -> dict[str, GatesimError | None]:
    no_pair = GatesimError("the hidden panel needs exactly two hidden gates before the outputs")
    return {"plane": None, "hidden": None if section.hidden_axes else no_pair}


@styled()
def section_figure(
    section: Section,
    points: Array | None,
    labels: NDArray[np.uint8] | None,
    ranges: Ranges,
    panels: Sequence[str],
    title: str | None,
    paint_curve: Callable[[Any], None] | None = None,
) -> Figure:
    """`ranges` gives the view along some inputs. Bits among the points are 0 and 1."""
    wiring = section.wiring
    if len(wiring.outputs) > _MOST_OUTPUTS:
        note(f"the plot shows the first {_MOST_OUTPUTS} of {len(wiring.outputs):,} outputs")
    count = min(len(wiring.outputs), _MOST_OUTPUTS)
    marks = section.marks(section.corners() if points is None else points, labels)
    if len(marks.places) > MOST_POINTS:
        note(f"the plot shows {MOST_POINTS:,} of the points, and counts the wrong ones among all")
    picture = _Picture(section, marks, count, ranges)
    figure = Figure()
    for name in panels:
        if name == "curve" and paint_curve:
            paint_curve(add_panel(figure))
        else:
            paint = picture.paint if name == "plane" else picture.paint_hidden
            for at in range(count):
                paint(at, add_panel(figure))
    heading = label(wiring.netlist.name)
    if held := [f"{label(wiring.names[n])} = {short(x)}" for n, x in section.held_numbers.items()]:
        heading += f", with {listed(held, 4)}"
    arrange(figure, title, heading)
    return figure


class _Picture:
    def __init__(self, section: Section, marks: Marks, count: int, ranges: Ranges) -> None:
        self._section, self._wiring, self._marks = section, section.wiring, marks
        self._outputs = self._wiring.outputs[:count]
        self._lines = [section.lines(section.axes, node) for node in self._outputs]
        distinct = {line.node: line for lines in self._lines for line in lines}
        is_few = len(distinct) <= len(LINE_COLOURS)
        self._colours = dict(zip(distinct, LINE_COLOURS, strict=False)) if is_few else {}
        places = marks.places
        if len(places) < _LEAST_POINTS_TO_FRAME:
            planes = [
                *(as_floats(line.numbers) for line in distinct.values()),
                *self._level_lines(),
            ]
            places = np.vstack((places, around_lines(np.reshape(planes, (-1, 3)))))
        self._axes = self._view(section.axes, places, ranges)

    @cached_property
    def _values(self) -> Floats:
        """The outputs, and then the hidden plane's gates, over the view."""
        section, side = self._section, math.isqrt(int(_MOST_SUMS / len(self._wiring.depths)))
        places = grid(*self._axes, min(max(side, _COARSEST_GRID), _FINEST_GRID))
        return section.at_places(places, [*self._outputs, *section.hidden_axes])

    def _level_lines(self) -> list[Floats]:
        """The lines on which an axis that is a bit has its two values."""
        axes, wiring = self._section.axes, self._wiring
        bits = [np.eye(2)[at] for at, node in enumerate(axes) if node not in wiring.real]
        return [np.append(bit, -level) for bit in bits for level in wiring.netlist.levels]

    def paint(self, at: int, axes: Any) -> None:
        section, marks = self._section, self._marks
        panel = Panel(axes, *self._axes)
        self._shade(panel, at, self._values[at])
        lines = self._lines[at]
        colours = self._colours
        if not colours and len(lines) <= len(LINE_COLOURS):
            colours = {line.node: c for line, c in zip(lines, LINE_COLOURS, strict=False)}
        strokes = [self._stroke(line, section.axes, colours.get(line.node)) for line in lines]
        panel.draw_lines(strokes)
        self._mark(panel, at, marks.places, self._name(at) + self._verdict(at))
        panel.finish()

    def paint_hidden(self, at: int, axes: Any) -> None:
        section, marks, output = self._section, self._marks, self._outputs[at]
        reached = marks.hidden_places if len(marks.places) else self._values[-2:].T
        view = self._view(section.hidden_axes, reached, {})
        panel = Panel(axes, *view)
        for line in section.lines(section.hidden_axes, output):
            if line.node == output:
                gate = self._wiring.perceptron(output)
                plane = clipped_floats(line.numbers) if gate.is_smooth else as_floats(line.numbers)
                sums = grid(*view, _FINEST_GRID) @ plane[:2] + plane[2]
                self._shade(panel, at, gate.activation.of(sums))
                stroke = self._stroke(line, section.hidden_axes, LINE_COLOURS[0])
                panel.draw_lines([stroke])
        remark = ""
        if 0 < len(marks.places) <= 4:
            remark = f"Beside each point: its ({', '.join(axis.name for axis in self._axes)})."
            names = [f"({', '.join(map(short, place))})" for place in marks.places.tolist()]
            panel.name_points(marks.hidden_places, names)
        self._mark(panel, at, marks.hidden_places, f"{self._name(at)} in the hidden plane")
        panel.finish(remark)

    def _mark(self, panel: Panel, at: int, places: Floats, title: str) -> None:
        marks = self._marks
        kind = "target" if marks.are_labelled else "output"
        panel.draw_points(
            places, marks.kinds[:, at], marks.wrong[:, at], kind, self._wiring.netlist.levels
        )
        panel.axes.set_title(title)

    def _verdict(self, at: int) -> str:
        marks, wrong = self._marks, int(self._marks.wrong[:, at].sum())
        is_open = (marks.kinds[:, at] == DONT_CARE) & marks.are_labelled & ~marks.wrong[:, at]
        if not marks.are_judged or is_open.all():
            return ""
        noun = "row" if self._wiring.real.isdisjoint(self._section.axes) else "point"
        good, bad = ("right", "wrong") if marks.are_labelled else ("expect holds", "expect fails")
        count = int(np.count_nonzero(~is_open))
        rows, every = counted(count, noun), "all " if count > 1 else ""
        return f": {bad} on {wrong:,} of {rows}" if wrong else f": {good} on {every}{rows}"

    def _name(self, at: int) -> str:
        return label(self._wiring.netlist.outputs[at])

    def _shade(self, panel: Panel, at: int, values: Floats) -> None:
        wiring, node = self._wiring, self._outputs[at]
        is_input = node < wiring.input_count
        activation = Activation.LINEAR if is_input else wiring.perceptron(node).activation
        middle = activation.midpoint(wiring.netlist.levels)
        if node in wiring.real:
            panel.shade_values(values, middle, _REACHES.get(activation), self._name(at))
        else:
            panel.shade_bits(values > middle, self._name(at), wiring.netlist.levels)

    def _view(self, nodes: Sequence[int], places: Floats, ranges: Ranges) -> tuple[Axis, Axis]:
        wiring, levels = self._wiring, self._wiring.netlist.levels
        finite = places[np.isfinite(places).all(axis=1)] if len(places) else places
        low, high = (finite.min(axis=0), finite.max(axis=0)) if len(finite) else np.zeros((2, 2))
        are_bits = [node not in wiring.real for node in nodes]
        low[are_bits], high[are_bits] = levels
        is_sparse = any(are_bits) or len(self._marks.places) < _LEAST_POINTS_TO_FRAME
        low, high = padded(low, high, 0.4 if is_sparse else 0.08)

        def axis(at: int) -> Axis:
            least, most = ranges.get(nodes[at], (low[at], high[at]))
            return Axis(
                label(wiring.names[nodes[at]]), least, most, levels if are_bits[at] else None
            )

        return axis(0), axis(1)

    def _stroke(self, line: Line, axes: Sequence[int], colour: str | None) -> Stroke:
        names, gate = self._wiring.names, self._wiring.perceptron(line.node)
        factors = [label(names[node]) for node in axes]
        rule = inequality(gate, line.numbers, factors, short, is_brief=True)
        name = label(names[line.node])
        text = (
            f"{name}: {rule}" if colour else "a gate's line, with an arrow to the side that fires"
        )
        return Stroke(as_floats(line.numbers), name, text, colour)
