"""Diagrams of a circuit: DOT, SVG, PNG, PDF and the interactive page."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from gatesim.evaluate import node_values
from gatesim.model.wiring import Wiring
from gatesim.render.diagram.dot import Look, dot_source
from gatesim.render.diagram.pictures import picture
from gatesim.render.diagram.view import Selection
from gatesim.render.diagram.viewer import Viewer, drawable_view
from gatesim.support.files import PathLike, checked_suffix, write_file
from gatesim.support.limits import MAX_DRAWN_MOVES, MAX_DRAWN_STATES

SUFFIXES = (".svg", ".png", ".pdf", ".dot", ".html")


def draw(wiring: Wiring, path: PathLike | None = None, **options: Any) -> str | None:
    """Write a `diagram` in the format of `path`'s extension or, with no path, return its DOT."""
    suffix = ".dot" if path is None else checked_suffix(path, SUFFIXES, "diagram")
    return _delivered(diagram(wiring, suffix, **options), path)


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
    wiring: Wiring, suffix: str, row: Sequence[Any] | None = None, **choices: Any
) -> str | bytes:
    """`row` has a value for each input, and lights up the wires. `choices` make a `Selection`."""
    selection, top = Selection(**choices), wiring.netlist
    if suffix == ".html" or row is not None:
        wiring.refuse_blanks()
    if suffix == ".html":
        from gatesim.render.page.document import page_html, page_view

        at_rest = [0] * len(top.inputs[top.ports]) + [cut.start for cut in top.cuts]
        return page_html(page_view(wiring, selection), node_values(wiring, row or at_rest))
    viewer = Viewer(wiring)
    view = viewer.view(selection) if suffix == ".dot" else drawable_view(viewer, selection)
    assert view is not None
    look = Look(view, None if row is None else node_values(wiring, row))
    return picture(partial(dot_source, look), suffix, top.name)


def _delivered(contents: str | bytes, path: PathLike | None) -> str | None:
    if path is None:
        return str(contents)
    write_file(path, contents)
    return None
