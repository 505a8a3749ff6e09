"""A circuit's size at a glance."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from gatesim.model.buses import declared_ports
from gatesim.model.netlist import Netlist
from gatesim.model.wiring import Wiring
from gatesim.perceptron import BINARY
from gatesim.render.text import aligned, shown
from gatesim.support.errors import listed
from gatesim.support.numbers import json_number

if TYPE_CHECKING:
    from gatesim.render.formulas import Formula

_TIES: dict[bool | None, str] = {True: "on", False: "off"}


def summary_json(wiring: Wiring, formulas: Sequence[Formula] | None = None) -> str:
    top, ports = wiring.netlist, wiring.netlist.ports
    summary: dict[str, object] = {
        "name": top.name,
        "description": top.description,
        "inputs": top.inputs[ports],
        "outputs": top.outputs[ports],
        "real": [wire for wire in top.inputs[ports] if wire in top.real],
        "delays": [cut.present for cut in top.cuts],
        "levels": top.levels,
        "ties": _TIES.get(top.ties),
        "perceptrons": len(wiring.gates),
        "depth": wiring.depth,
        "fan_in": wiring.largest_fan_in,
        "largest_weight": json_number(wiring.largest_weight),
        "connections": wiring.connections,
        "total_weight": json_number(wiring.total_weight),
        "sub_circuits": _sub_circuits(wiring),
        "expect": [expectation.text for expectation in top.expectations],
    }
    if formulas is not None:
        summary["formulas"] = [formula._asdict() for formula in formulas]
    return json.dumps(summary, indent=1)


def summary_text(wiring: Wiring) -> str:
    top = wiring.netlist
    inputs, outputs = top.inputs[top.ports], top.outputs[top.ports]
    units = sorted(node for node in wiring.real if node >= wiring.input_count)
    smooth = Counter(str(wiring.perceptron(node).activation) for node in units)
    rows = [
        ("name", top.name),
        ("description", " ".join(top.description.split())),
        ("inputs", _counted_ports(inputs) or "0: none"),
        ("real inputs", _counted_ports([wire for wire in inputs if wire in top.real])),
        ("outputs", _counted_ports(outputs) or "0: none"),
        ("delays", _counted_ports([cut.present for cut in top.cuts])),
        ("levels", "" if top.levels == BINARY else "−1 and +1"),
        ("ties", _TIES.get(top.ties, "")),
        ("perceptrons", f"{len(wiring.gates):,}"),
        ("smooth units", listed(f"{n:,} × {name}" for name, n in smooth.items())),
        ("blank gates", listed(gate.output for gate in wiring.gates if gate.blank)),
        ("depth", f"{wiring.depth:,}"),
        ("largest fan-in", f"{wiring.largest_fan_in:,}"),
        ("largest weight", shown(wiring.largest_weight)),
        ("connections", f"{wiring.connections:,}"),
        ("total weight", shown(wiring.total_weight)),
        ("sub-circuits", listed(f"{n:,} × {name}" for name, n in _sub_circuits(wiring).items())),
        ("expect", listed((expectation.text for expectation in top.expectations), 3)),
    ]
    return "\n".join(aligned([row for row in rows if row[1]]))


def _counted_ports(wires: Sequence[str]) -> str:
    return f"{len(wires):,}: {declared_ports(wires)}" if wires else ""


def _sub_circuits(wiring: Wiring) -> Counter[str]:
    return Counter(scope.netlist.name for scope in wiring.scopes[1:])


def listing_json(netlists: Mapping[str, Netlist]) -> str:
    entries = [
        {
            "name": name,
            "description": netlist.description,
            "inputs": netlist.inputs,
            "outputs": netlist.outputs,
            "perceptrons": netlist.size.gates,
        }
        for name, netlist in netlists.items()
    ]
    return json.dumps(entries, indent=1)


def listing_text(netlists: Mapping[str, Netlist]) -> str:
    rows = [
        [name, *map(str, (len(n.inputs), len(n.outputs), n.size.gates)), n.description]
        for name, n in netlists.items()
    ]
    return "\n".join(aligned([["name", "in", "out", "gates", "description"], *rows]))
