"""Pairing the ports of a circuit with those of its specification."""

from __future__ import annotations

from collections.abc import Sequence

from gatesim.model.buses import group_buses
from gatesim.model.errors import GatesimError, counted, listed
from gatesim.model.netlist import Netlist


def match_ports(
    circuit: Netlist, specification: Netlist, by_position: bool
) -> tuple[Sequence[int], Sequence[int]]:
    """For each input and each output of the specification, its position in the circuit."""
    by_name = not by_position and circuit.named_ports and specification.named_ports
    inputs = _positions(circuit.inputs, specification.inputs, by_name)
    outputs = _positions(circuit.outputs, specification.outputs, by_name)
    if outputs is None and (is_expression(circuit) or is_expression(specification)):
        outputs = _positions(circuit.outputs, specification.outputs, by_name=False)
    if inputs is not None and outputs is not None:
        return inputs, outputs
    sides = [
        f"the {role} has {_described(netlist.inputs, 'input')}"
        f" and {_described(netlist.outputs, 'output')}"
        for role, netlist in (("circuit", circuit), ("specification", specification))
    ]
    if port_counts(circuit) == port_counts(specification):
        advice = "give the ports the same names, or pair them in order with --by-position"
    else:
        advice = "both need the same number of inputs and of outputs"
    raise GatesimError(f"the ports do not match:\n  {sides[0]};\n  {sides[1]}", help=advice)


def is_expression(netlist: Netlist) -> bool:
    """An expression names its inputs but not its outputs."""
    return netlist.source is not None and netlist.source.name == "-e"


def port_counts(netlist: Netlist) -> tuple[int, int]:
    return len(netlist.inputs), len(netlist.outputs)


def _positions(ours: Sequence[str], theirs: Sequence[str], by_name: bool) -> Sequence[int] | None:
    if len(ours) != len(theirs):
        return None
    if not by_name or ours == theirs:
        return range(len(ours))
    if sorted(ours) != sorted(theirs):
        return None
    # An output may be listed twice, so each name has a stack of positions.
    places: dict[str, list[int]] = {}
    for position, name in enumerate(ours):
        places.setdefault(name, []).append(position)
    return [places[name].pop() for name in theirs]


def _described(wires: Sequence[str], noun: str) -> str:
    names = (
        wires[at[0]] if len(at) == 1 else f"{name}[{len(at)}]" for name, at in group_buses(wires)
    )
    return counted(len(wires), noun) + (f" ({listed(names, 40)})" if wires else "")
