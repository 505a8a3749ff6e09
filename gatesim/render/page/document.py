"""The interactive page: one HTML file that holds a diagram, its circuit and a script."""

from __future__ import annotations

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from functools import partial
from importlib.resources import files
from string import Template
from typing import Any

from gatesim.model.wiring import Wiring
from gatesim.render.diagram.dot import Look, dot_source
from gatesim.render.diagram.lettering import COLORS
from gatesim.render.diagram.pictures import svg
from gatesim.render.diagram.view import Selection, View
from gatesim.render.diagram.viewer import Viewer, drawable_view, lays_out_quickly
from gatesim.render.page.payload import PageCircuit, payload
from gatesim.support.errors import printable

# The page computes its whole table again on each keystroke.
_MOST_BITS = 12
_MOST_CELLS = 200_000
_MOST_GATES = 2_000
_MOST_TERMS = 4_000_000  # rows times weights
_TOO_LARGE = f"too large for a page, which takes a small circuit of up to {_MOST_BITS} input bits"

# All the scripts can use what the first group defines. Each panel keeps its names to itself.
_SHARED = ("numbers", "circuit", "text", "elements", "state", "field", "axes", "plot", "dragging")
_PANELS = ("ports", "diagram", "viewport", "editor", "plane", "table", "clock", "main")


def page_view(wiring: Wiring, selection: Selection) -> View:
    return drawable_view(Viewer(wiring, editable=True), selection, _fits, _TOO_LARGE)


def page_html(view: View, values: Sequence[Any]) -> str:
    """The page, which opens with these values on the nodes."""
    netlist = view.wiring.netlist
    circuit, look, script = PageCircuit(view), Look(view, values), _script()
    has_table = _table_fits(circuit)
    terms = sum(checker.weight_count for checker in circuit.checkers)
    has_claims = terms << (_bit_count(circuit) if has_table else 0) <= _MOST_TERMS
    data = json.dumps(payload(circuit, values, has_table, has_claims), separators=(",", ":"))
    return Template(_asset("page.html")).substitute(
        name=html.escape(printable(netlist.name)),
        description=html.escape(printable(" ".join(netlist.description.split()))),
        colors=" ".join(f"--{name}: {color};" for name, color in COLORS.items()),
        style=_asset("page.css"),
        diagram=svg(partial(dot_source, look, label=""), netlist.name),
        legend=html.escape(" ".join(look.legend(any_row=True))),
        data=data.replace("<", r"\u003c"),  # with no "<" in it, nothing can end its element
        script=script,
        script_hash=f"sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}",
    )


def _fits(view: View) -> bool:
    """A clocked circuit can do without its table, which has a row for every state."""
    circuit = PageCircuit(view)
    network = circuit.network
    return (
        len(set(network.inputs) - view.wiring.real) <= _MOST_BITS
        and len(network.gates) <= _MOST_GATES
        and (bool(network.delays) or _table_fits(circuit))
        and lays_out_quickly(view)
    )


def _bit_count(circuit: PageCircuit) -> int:
    return len({*circuit.network.inputs, *circuit.network.delays} - circuit.wiring.real)


def _table_fits(circuit: PageCircuit) -> bool:
    network, bits = circuit.network, _bit_count(circuit)
    columns = bits + len(circuit.outputs) + len(network.delays)
    return (
        bits <= _MOST_BITS
        and columns << bits <= _MOST_CELLS
        and network.weight_count << bits <= _MOST_TERMS
    )


def _script() -> str:
    shared = (_asset(f"scripts/{name}.js") for name in _SHARED)
    panels = (f"{{\n{_asset(f'scripts/{name}.js')}}}\n" for name in _PANELS)
    return "".join(['"use strict";\n', *shared, *panels])


def _asset(name: str) -> str:
    return files("gatesim.render.page").joinpath(name).read_text(encoding="utf-8")
