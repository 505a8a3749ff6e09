"""Gates that can never change their output: the usual sign of another course's convention."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from gatesim.model.netlist import Gate
from gatesim.model.perceptron import BIPOLAR, Perceptron
from gatesim.prove.miter import Miter
from gatesim.simulate.rows import AllRows
from gatesim.simulate.sweep import columns

TIES, LEVELS = "ties", "levels"

_MOST_INPUTS = 12
_MOST_NODES = 20_000


class StuckGate(NamedTuple):
    name: str
    gate: Gate
    value: int
    convention: str  # TIES or LEVELS, if under that other convention it could change


def stuck_gates(miter: Miter) -> Iterator[StuckGate]:
    """Gates whose weights allow one output only and, in a small circuit, those that no row moves.

    Constants, and gates that are stuck only because they read one, are left out.
    """
    wiring, literals = miter.wiring, miter.literals
    fixed = {node: literal for node, literal in enumerate(literals) if literal <= 1}
    if wiring.input_count <= _MOST_INPUTS and len(miter.logic) <= _MOST_NODES:
        rows = AllRows(wiring.input_count)
        values = {0: 0, (1 << rows.count) - 1: 1}
        table = columns(miter.logic, literals, rows)
        fixed = {node: values[column] for node, column in enumerate(table) if column in values}
    seen = set()
    for node, value in fixed.items():
        k = node - wiring.input_count
        gate, fan_in = wiring.gates[k], wiring.fan_ins[k]
        if not fan_in or id(gate) in seen or wiring.gate_scopes[k].netlist.stock:
            continue
        if _is_constant(gate.perceptron) or not any(source in fixed for source in fan_in):
            seen.add(id(gate))
            yield StuckGate(wiring.names[node], gate, value, _freeing_convention(gate.perceptron))


def under_convention(gate: Perceptron, convention: str) -> Perceptron:
    """The same numbers, where a sum of exactly 0 fires or where wires carry -1 and +1."""
    if convention == TIES:
        return Perceptron(gate.weights, threshold=gate.boundary, levels=gate.levels)
    return Perceptron(gate.weights, gate.bias, threshold=gate.threshold, levels=BIPOLAR)


def _freeing_convention(gate: Perceptron) -> str:
    if _is_constant(gate):
        for convention in (TIES, LEVELS):
            if not _is_constant(under_convention(gate, convention)):
                return convention
    return ""


def _is_constant(gate: Perceptron) -> bool:
    weights, threshold = gate.rule
    return not sum(w for w in weights if w < 0) < threshold <= sum(w for w in weights if w > 0)
