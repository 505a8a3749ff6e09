"""The workbench: one HTML file that holds a circuit, its picture and a script."""

from __future__ import annotations

import base64
import hashlib
import html
import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from importlib.resources import files
from string import Template
from typing import TYPE_CHECKING, Any

from gatesim.evaluate import node_values
from gatesim.model.wiring import Wiring
from gatesim.render.diagram.dot import Look, dot_source
from gatesim.render.diagram.lettering import COLORS
from gatesim.render.diagram.pictures import svg
from gatesim.render.diagram.view import Selection, View
from gatesim.render.diagram.viewer import Viewer, drawable_view, lays_out_quickly
from gatesim.render.page.payload import MOST_GATES_TO_BUILD, Exercise, PageCircuit, payload
from gatesim.support.errors import GatesimError, note, printable

if TYPE_CHECKING:
    from gatesim.grading.target import Target

# The page keeps every node's value on every row, and brings them up to date on each keystroke.
_MOST_BITS = 12
_MOST_CELLS = 200_000
_MOST_GATES = 2_000
_MOST_TERMS = 4_000_000  # rows times weights
_LONGEST_NAME_TO_BUILD = 200  # a longer one is no plain key in YAML
_TOO_LARGE = f"too large for a page, which takes a small circuit of up to {_MOST_BITS} input bits"

_BOARD = '<svg id="board"></svg>'
_BOARD_LEGEND = "Σ is a gate's weighted sum. Thick wires are on, and dashed ones weigh below 0."
_IMPORT = re.compile(r'^import [^"]*"\./(\w+)\.js";\n', re.MULTILINE)
_EXPORT = re.compile("^export ", re.MULTILINE)


def page_html(
    wiring: Wiring, selection: Selection, exercise: Exercise, row: Sequence[Any] | None = None
) -> str:
    """The page, which opens with this row on the inputs and the delays."""
    wiring, top = _with_blanks_at_zero(wiring), wiring.netlist
    circuit = _page_circuit(wiring, selection, exercise)
    at_rest: Sequence[Any] = [0] * len(top.inputs[top.ports]) + [cut.start for cut in top.cuts]
    if exercise.target:
        at_rest = exercise.target.points[0]
        exercise = replace(exercise, target=_within_limits(exercise.target, circuit))
    values = node_values(wiring, row or at_rest)
    fields = payload(circuit, exercise, values, _table_fits(circuit), _claims_fit(circuit))
    data = json.dumps(fields, separators=(",", ":"))
    for omission in circuit.left_out:
        note(f"the page and the file that it saves leave out {omission}")
    look, script = circuit.view and Look(circuit.view, values), _script()
    lines = (exercise.text or " ".join(top.description.split())).strip().splitlines()
    return Template(_asset("page.html")).substitute(
        name=html.escape(printable(exercise.title or top.name)),
        text=html.escape("\n".join(map(printable, lines))),
        kind="fixed" if look else "board",
        colors=" ".join(f"--{name}: {color};" for name, color in COLORS.items()),
        style=_asset("page.css"),
        diagram=svg(partial(dot_source, look, label=""), top.name) if look else _BOARD,
        legend=html.escape(" ".join(look.legend(any_row=True)) if look else _BOARD_LEGEND),
        data=data.replace("<", r"\u003c"),  # with no "<" in it, nothing can end its element
        script=script,
        script_hash=f"sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}",
    )


def _with_blanks_at_zero(wiring: Wiring) -> Wiring:
    stated = zip(wiring.perceptrons, wiring.gates, wiring.gate_scopes, strict=True)
    numbers = [p.with_ties(scope.netlist.ties) if gate.blank else p for p, gate, scope in stated]
    gates = [gate._replace(blank=False) if gate.blank else gate for gate in wiring.gates]
    return replace(wiring, perceptrons=numbers, gates=gates)


def _page_circuit(wiring: Wiring, selection: Selection, exercise: Exercise) -> PageCircuit:
    top = wiring.netlist
    if selection.cone is None and selection.weights and _is_flat_and_small(wiring, exercise):
        circuit = PageCircuit(wiring, None, exercise.unwired)
        if _table_fits(circuit) and _claims_fit(circuit):
            return circuit
    if exercise.unwired or (exercise.target and len(set(top.inputs) - top.real) > _MOST_BITS):
        limits = f"{MOST_GATES_TO_BUILD} gates and {_MOST_BITS} input bits"
        raise GatesimError(
            f"'{top.name}' is beyond the workbench, which builds flat circuits of up to {limits}",
            help="work in a YAML file, and test it with gatesim check",
        )
    view = drawable_view(Viewer(wiring, editable=True), selection, _fits, _TOO_LARGE)
    return PageCircuit(wiring, view)


def _is_flat_and_small(wiring: Wiring, exercise: Exercise) -> bool:
    """The script writes such a circuit's gates itself, so it must be able to spell their names."""
    top = wiring.netlist
    written = (gate.perceptron.activation for gate in wiring.gates)
    return (
        len(wiring.scopes) == 1
        and not top.cuts
        and len(wiring.gates) - len(exercise.unwired) <= MOST_GATES_TO_BUILD
        and bool(top.inputs)
        and 0 < len(top.outputs) == len(set(top.outputs))
        and list(written) == [gate.activation for gate in wiring.perceptrons]
        and all(w.isprintable() and len(w.encode()) <= _LONGEST_NAME_TO_BUILD for w in top.wires)
    )


def _fits(view: View) -> bool:
    """A clocked circuit can do without its table, which has a row for every state."""
    circuit = PageCircuit(view.wiring, view)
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


def _claims_fit(circuit: PageCircuit) -> bool:
    terms = sum(checker.weight_count for checker in circuit.checkers)
    return terms << (_bit_count(circuit) if _table_fits(circuit) else 0) <= _MOST_TERMS


def _within_limits(target: Target, circuit: PageCircuit) -> Target:
    """Of too many wide points, the page takes some from all parts of the table."""
    network = circuit.network
    cells = len(network.inputs) + len(circuit.outputs)
    most = max(1, min(_MOST_CELLS // cells, _MOST_TERMS // max(1, network.weight_count)))
    step = math.ceil(len(target.points) / most)
    if step == 1:
        return target
    return replace(
        target, points=target.points[::step], labels=target.labels[::step], is_sample=True
    )


@cache
def _script() -> str:
    """The modules as one, each after those that it imports, since a page is a single file.

    A module that exports nothing keeps its names to itself. The others share theirs.
    """
    modules: dict[str, str] = {}

    def include(name: str) -> None:
        if name not in modules:
            source = _asset(f"scripts/{name}.js")
            for imported in _IMPORT.findall(source):
                include(imported)
            code, exports = _EXPORT.subn("", _IMPORT.sub("", source))
            modules[name] = code if exports else f"{{\n{code}}}\n"

    include("main")
    return "".join(modules.values())


def _asset(name: str) -> str:
    return files("gatesim.render.page").joinpath(name).read_text(encoding="utf-8")
