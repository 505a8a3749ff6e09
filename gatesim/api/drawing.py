"""Diagrams of a circuit, as DOT, SVG, PNG or PDF, and the workbench."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from gatesim.api.given import given_row
from gatesim.evaluate import node_values
from gatesim.loading.resolver import Inputs, Outputs, as_netlist, params_of
from gatesim.model.buses import descending_names
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Netlist, with_descending_buses
from gatesim.model.wiring import Wiring
from gatesim.render.diagram.dot import Look, dot_source
from gatesim.render.diagram.pictures import picture
from gatesim.render.diagram.view import Selection
from gatesim.render.diagram.viewer import Viewer, drawable_view
from gatesim.support.errors import GatesimError
from gatesim.support.files import PathLike, checked_suffix, write_file
from gatesim.support.limits import MAX_DRAWN_MOVES, MAX_DRAWN_STATES

if TYPE_CHECKING:
    from gatesim.grading.rules import RuleKeywords

    class DrawOptions(RuleKeywords, total=False):
        """The keywords of `draw` that apply to a circuit at hand."""

        depth: int | None
        cone: str | None
        weights: bool
        activation: str | None
        against: object
        inputs: Inputs
        outputs: Outputs
        by_position: bool


SUFFIXES = (".svg", ".png", ".pdf", ".dot", ".html")


def draw(
    circuit: object = None,
    path: PathLike | None = None,
    values: Mapping[str, object] | None = None,
    *,
    depth: int | None = None,
    cone: str | None = None,
    weights: bool = True,
    activation: str | None = None,
    against: object = None,
    inputs: Inputs = None,
    outputs: Outputs = None,
    params: Mapping[str, int] | None = None,
    by_position: bool = False,
    bipolar: bool = False,
    **rules: Unpack[RuleKeywords],
) -> str | None:
    """Write a diagram in the format of `path`'s extension or, with no path, return its DOT.

    A path that ends in `.html` gets the workbench. There `against` and the rules of `check` set a
    problem, which starts from its bare ports if there is no circuit.
    """
    suffix = ".dot" if path is None else checked_suffix(path, SUFFIXES, "diagram")
    if suffix != ".html" and (against is not None or (rules and _asks_anything(rules))):
        message = "--against and the rules set a problem for the workbench, which is a page"
        raise GatesimError(message, help="write one, as in -o problem.html")
    if against is None and (inputs or outputs or by_position or circuit is None):
        message = "there is no circuit to draw"
        if circuit is not None:
            message = "--inputs, --outputs and --by-position describe a target, but none was given"
        raise GatesimError(message, help="name a target with --against SPEC")
    if against is not None and cone is not None:
        raise GatesimError("a target is for a whole circuit", help="leave out --cone or --against")
    if bipolar and circuit is not None:
        advice = "put levels: [-1, 1] in the circuit's file"
        raise GatesimError("--bipolar is for a page that starts from bare ports", help=advice)
    selection, params = Selection(depth, cone, weights), params or {}
    netlist = None if circuit is None else _netlist_of(circuit, params, against)
    if netlist and suffix != ".html":
        wiring = _wiring_of(circuit, netlist).activated(activation)
        return _delivered(diagram(wiring, suffix, _row(wiring, values), selection), path)

    from gatesim.grading.rules import Rules
    from gatesim.render.page.document import page_html
    from gatesim.render.page.payload import Exercise

    if netlist and (renames := descending_names([*netlist.inputs, *netlist.outputs])):
        circuit = netlist = with_descending_buses(netlist, "the page's YAML")
        selection = Selection(depth, cone and renames.get(cone, cone), weights)
        values = values and {renames.get(name, name): value for name, value in values.items()}
    if netlist and against is None:
        wiring = _wiring_of(circuit, netlist).activated(activation)
        exercise = Exercise(rules=Rules.given(**rules))
    else:
        from gatesim.api.workbench import Against

        target = Against(against, inputs, outputs, params, by_position)
        wiring = _wiring_of(circuit, netlist) if netlist else target.ports(bipolar)
        wiring = wiring.activated(activation)
        exercise = target.exercise(wiring, Rules.given(**rules), is_bare=netlist is None)
    return _delivered(page_html(wiring, selection, exercise, _row(wiring, values)), path)


def _asks_anything(rules: RuleKeywords) -> bool:
    from gatesim.grading.rules import Rules  # it loads the prover, which no picture needs

    return Rules.given(**rules) != Rules()


def _netlist_of(circuit: object, params: Mapping[str, int], against: object) -> Netlist:
    """A param goes to whichever of the circuit and the target has it."""
    ours, theirs = (
        params_of(os.fspath(side), params) if params and isinstance(side, str | os.PathLike) else ()
        for side in (circuit, against)
    )
    taken = {name: value for name, value in params.items() if name in ours or name not in theirs}
    return as_netlist(circuit, params=taken)


def _wiring_of(circuit: object, netlist: Netlist) -> Wiring:
    """A `Circuit` may have flattened itself already."""
    return getattr(circuit, "wiring_with_blanks", None) or flatten(netlist, keep_blanks=True)


def _row(wiring: Wiring, values: Mapping[str, object] | None) -> Sequence[Any] | None:
    return None if values is None else given_row(wiring.netlist, (values,), {})


def draw_states(
    wiring: Wiring, path: PathLike | None, held: Mapping[str, object], start: Mapping[str, object]
) -> str | None:
    """Write the state diagram or, with no path, return its DOT."""
    from gatesim.loading.machines import Machine
    from gatesim.render.ticks.states import StateDiagram
    from gatesim.simulate.ticks.states import state_graph

    suffix = ".dot" if path is None else checked_suffix(path, SUFFIXES[:-1], "state diagram")
    limits = MAX_DRAWN_STATES, MAX_DRAWN_MOVES
    if wiring.netlist.next_states:
        wiring = Machine(wiring.netlist).to_draw(lambda w: state_graph(w, held, start, *limits))
    graph = state_graph(wiring, held, start, *limits)
    dot = StateDiagram(wiring, graph, (f"{name}={value}" for name, value in held.items()))
    return _delivered(picture(dot, suffix, wiring.netlist.name), path)


def diagram(
    wiring: Wiring,
    suffix: str,
    row: Sequence[Any] | None = None,
    selection: Selection | None = None,
) -> str | bytes:
    """`row` has a value for each input, and lights up the wires."""
    if row is not None:
        wiring.refuse_blanks()
    viewer, selection = Viewer(wiring), selection or Selection()
    view = viewer.view(selection) if suffix == ".dot" else drawable_view(viewer, selection)
    assert view is not None
    look = Look(view, None if row is None else node_values(wiring, row))
    return picture(partial(dot_source, look), suffix, wiring.netlist.name)


def _delivered(contents: str | bytes, path: PathLike | None) -> str | None:
    if path is None:
        return str(contents)
    write_file(path, contents)
    return None
