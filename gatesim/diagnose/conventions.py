"""Signs that a circuit follows another course's convention, such as a gate that never changes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from gatesim.diagnose.repair import is_own, is_small, mends
from gatesim.logic.graph import TRUE
from gatesim.model.netlist import Gate
from gatesim.model.wiring import Wiring
from gatesim.perceptron import BIPOLAR, Perceptron
from gatesim.prove.pairing import is_expression
from gatesim.prove.question import Question
from gatesim.simulate.rows import AllRows
from gatesim.simulate.sweep import columns
from gatesim.support.deadline import Deadline

_MOST_GATES_BY_HAND = 300
_MOST_FAN_IN_BY_HAND = 32
_MOST_INPUTS = 12
_MOST_NODES = 20_000


def is_handwritten(wiring: Wiring) -> bool:
    """Whether someone may have chosen the numbers, and so have followed another convention."""
    top = wiring.netlist
    if top.source and not (
        is_expression(top) or top.source.name.lower().endswith((".yaml", ".yml"))
    ):
        return False
    written = set(map(id, wiring.perceptrons))
    return len(written) <= _MOST_GATES_BY_HAND and wiring.largest_fan_in <= _MOST_FAN_IN_BY_HAND


class Convention(Enum):
    TIES = auto()  # a sum of exactly 0 fires
    STRICT = auto()  # a threshold must be exceeded
    LEVELS = auto()  # wires carry -1 and +1
    SIGN = auto()  # what is called the bias is a threshold, or the reverse

    def applied_to(self, gate: Perceptron) -> Perceptron:
        """What the same numbers mean in that course."""
        weights, levels = gate.weights, gate.levels
        if self is Convention.TIES:
            return Perceptron(weights, threshold=gate.boundary, levels=levels)
        if self is Convention.STRICT:
            return Perceptron(weights, -gate.boundary, levels=levels)
        if self is Convention.LEVELS:
            return Perceptron(weights, gate.bias, threshold=gate.threshold, levels=BIPOLAR)
        return Perceptron(weights, gate.threshold, threshold=gate.bias, levels=levels)


def find_convention(
    question: Question, row: Sequence[int], deadline: Deadline
) -> Convention | None:
    """Another course's convention, under which a small circuit that is wrong on `row` is right."""
    wiring = question.wiring
    is_exact = all(circuit.is_exact for circuit in question.circuits)
    if question.is_clocked and question.has_reals:
        return None
    if not (is_exact and is_small(question) and is_handwritten(wiring)):
        return None
    is_hand_set = [
        gate.inputs and not gate.kind and is_own(scope, wiring)
        for gate, scope in zip(wiring.gates, wiring.gate_scopes, strict=True)
    ]
    for convention in Convention:
        gates = zip(wiring.perceptrons, is_hand_set, strict=True)
        perceptrons = [convention.applied_to(gate) if by_hand else gate for gate, by_hand in gates]
        if mends(Question(replace(wiring, perceptrons=perceptrons), question.goal), row, deadline):
            return convention
    return None


class StuckGate(NamedTuple):
    name: str
    gate: Gate
    value: int
    convention: Convention | None  # another course's, under which it could change


def stuck_gates(question: Question) -> Iterator[StuckGate]:
    """Gates whose weights allow one output only and, in a small circuit, those that no row moves.

    Constants, and gates that are stuck only because they read one, are left out.
    """
    wiring, fixed = question.wiring, _fixed_nodes(question)
    may_guess = is_handwritten(wiring)
    seen = set()
    for node, value in fixed.items():
        k = node - wiring.input_count
        gate, fan_in = wiring.gates[k], wiring.fan_ins[k]
        if not fan_in or id(gate) in seen or wiring.gate_scopes[k].netlist.stock:
            continue
        if _is_constant(gate.perceptron) or not any(source in fixed for source in fan_in):
            seen.add(id(gate))
            guess = _freeing_convention(gate.perceptron) if may_guess else None
            yield StuckGate(wiring.names[node], gate, value, guess)


def _fixed_nodes(question: Question) -> dict[int, int]:
    """The nodes that are seen to be constant, from as much logic as the proof has left."""
    wiring, miter = question.wiring, question.miter
    if miter is None:
        return {
            node: gate.rule.fires(())
            for node, gate in enumerate(wiring.perceptrons, wiring.input_count)
            if not wiring.real and _is_constant(gate)
        }
    values, ones = miter.circuit.literals, TRUE
    if wiring.input_count <= _MOST_INPUTS and len(miter.logic) <= _MOST_NODES:
        rows = AllRows(wiring.input_count)
        values, ones = columns(miter.logic, values, rows), (1 << rows.count) - 1
    return {node: int(value != 0) for node, value in enumerate(values) if value in (0, ones)}


def _freeing_convention(gate: Perceptron) -> Convention | None:
    if _is_constant(gate):
        for convention in (Convention.TIES, Convention.LEVELS):
            if not _is_constant(convention.applied_to(gate)):
                return convention
    return None


def _is_constant(gate: Perceptron) -> bool:
    return not 0 < gate.rule.need <= sum(map(abs, gate.rule.weights))
