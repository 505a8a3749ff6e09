"""`Circuit.plot`: from what a user gives to a picture of the plane."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from gatesim.api.given import given_rows
from gatesim.formats.csv.lines import read_table
from gatesim.formats.csv.ports import read_cases
from gatesim.formats.csv.samples import samples_from_arrays
from gatesim.formats.csv.sheet import read_sheet
from gatesim.model.buses import group_buses
from gatesim.model.netlist import Netlist
from gatesim.model.ports import assigned_bits
from gatesim.model.wiring import Wiring
from gatesim.perceptron import as_bit
from gatesim.simulate.section import Section
from gatesim.support.arrays import Array, Points
from gatesim.support.errors import GatesimError, counted, listed, note, suggest
from gatesim.support.files import PathLike, checked_suffix, write_file
from gatesim.support.numbers import as_doubles, exact

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_Given = tuple[list[int], Array, NDArray[np.uint8]]
"""Some input nodes, a column of values for each, and any columns of labels."""

_DOTS_PER_INCH = 180
_FURTHEST = 1e150


class PlotOptions(TypedDict, total=False):
    set: Mapping[str, object] | None
    points: PathLike | Points | None
    labels: Points | None
    activation: str | None
    range: Mapping[str, Sequence[object]] | None
    show: str | Sequence[str] | None
    title: str | None


def plot(
    wiring: Wiring,
    path: PathLike | None,
    held: Mapping[str, object],
    points: Any,
    labels: Any,
    ranges: Mapping[str, Sequence[object]],
    show: str | Sequence[str] | None,
    title: str | None,
) -> Figure | None:
    kind = None if path is None else checked_suffix(path, (".png", ".svg", ".pdf"), "plot")[1:]
    section = Section(wiring, assigned_bits(wiring.netlist, held))
    view = dict(_range(section, name, ends) for name, ends in ranges.items())
    rows, wanted = (None, None) if points is None else _points(section, points, labels)

    from gatesim.render.plots.plane import section_figure, section_panels
    from gatesim.render.plots.theme import chosen_panels, figure_bytes

    chosen = chosen_panels(show, section_panels(section))
    figure = section_figure(section, rows, wanted, view, chosen, title)
    if path is None or kind is None:
        return figure
    write_file(path, figure_bytes(figure, kind, _DOTS_PER_INCH))
    return None


def _range(section: Section, name: str, ends: Sequence[object]) -> tuple[int, tuple[float, float]]:
    axes = {section.wiring.names[node]: node for node in section.axes}
    if name not in axes:
        advice = suggest(name, axes, f"its axes are {listed(axes)}")
        raise GatesimError(f"the plot has no axis '{name}'", help=advice)
    numbers = [float(as_doubles(exact(end))) for end in ends]
    if len(numbers) != 2 or not -_FURTHEST < numbers[0] < numbers[1] < _FURTHEST:
        message = f"the range of '{name}' must run from one number up to a larger one"
        raise GatesimError(message, help=f"write it like --range {name}=0:5")
    return axes[name], (numbers[0], numbers[1])


def _points(section: Section, given: Any, labels: Any) -> tuple[Array, Any]:
    """Rows for all the inputs, and a label for each output if there are labels."""
    wiring, top = section.wiring, section.wiring.netlist
    is_table = isinstance(given, str | os.PathLike) or hasattr(given, "iloc")
    nodes, columns, wanted = (_from_table if is_table else _from_array)(section, given)
    if labels is not None:
        wanted = samples_from_arrays(columns, labels).labels
    if wanted.shape[1] not in (0, len(top.outputs)):
        has = f"'{top.name}' has {counted(len(top.outputs), 'output')}"
        message = f"the points have {counted(wanted.shape[1], 'column')} of labels, but {has}"
        raise GatesimError(message, help=f"give one for each of {listed(top.outputs)}, or none")
    if own := [top.inputs[node] for node in nodes if node in section.held and node in wiring.real]:
        note(f"each point is judged at its own {listed(own)}, but the regions are as --set says")
    rows = section.filled(columns, nodes)
    if not np.abs(as_doubles(rows)).max(initial=0) < _FURTHEST:
        advice = f"give finite numbers of a size below {_FURTHEST:g}"
        raise GatesimError("a point has no place in the plane", help=advice)
    held_bits = [node for node in section.held if node not in wiring.real]
    is_kept = (rows[:, held_bits] == [section.held[node] for node in held_bits]).all(axis=1)
    if not is_kept.all():
        note(f"left out {counted(int((~is_kept).sum()), 'point')} with other values than --set")
    return rows[is_kept], wanted[is_kept] if wanted.shape[1] else None


def _from_table(section: Section, table: Any) -> _Given:
    """The table needs columns for the axes, and may have them for inputs that are held."""
    top = section.wiring.netlist
    source = table if hasattr(table, "iloc") else read_table(table)
    buses = {at: name for name, places in group_buses(top.inputs) for at in places}
    header = read_sheet(source, [*top.inputs, *buses.values(), *top.outputs]).header or ()
    columns = {name.casefold() for name in header}
    named = [n for n, bus in buses.items() if {top.inputs[n].casefold(), bus.casefold()} & columns]
    nodes = sorted({*section.axes, *named})
    ports = _with_inputs(top, nodes)
    samples = read_cases(source, ports, by_position=not named, need_outputs=False).expanded()
    if len(samples.inputs) != len(nodes) or (named and samples.inputs != ports.inputs):
        raise GatesimError(
            f"the points have the inputs {listed(samples.inputs)}, not {listed(ports.inputs)}",
            help="name each column after a port of the circuit",
        )
    return nodes, samples.points, samples.labels


def _from_array(section: Section, points: Any) -> _Given:
    """A row has a value for each axis, or for every input."""
    wiring, top = section.wiring, section.wiring.netlist
    is_whole = len(points) and np.shape(points[0]) == (len(top.inputs),)
    nodes = list(range(len(top.inputs))) if is_whole else section.axes
    rows = np.atleast_2d(given_rows(_with_inputs(top, nodes), points))
    columns = np.empty(rows.shape, float if rows.dtype == float else object)
    for at, node in enumerate(nodes):
        if node not in wiring.real:
            columns[:, at] = [as_bit(x, top.levels, f"'{top.inputs[node]}'") for x in rows[:, at]]
        else:
            columns[:, at] = rows[:, at] if rows.dtype == float else list(map(exact, rows[:, at]))
    return nodes, columns, np.empty((len(rows), 0), np.uint8)


def _with_inputs(netlist: Netlist, nodes: list[int]) -> Netlist:
    """Only the ports of this are of use."""
    return replace(netlist, inputs=tuple(netlist.inputs[node] for node in nodes), named_ports=True)
