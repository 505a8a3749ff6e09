"""Signs that a circuit follows another course's convention, such as a gate that never changes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from gatesim.grading.repair import is_in_our_language, is_own, is_small, is_written, mends
from gatesim.logic.graph import TRUE
from gatesim.model.netlist import Gate, Netlist
from gatesim.model.wiring import Wiring
from gatesim.perceptron import BINARY, BIPOLAR, Perceptron
from gatesim.prove.expectations import Expectations
from gatesim.prove.pairing import is_expression
from gatesim.prove.question import Question
from gatesim.simulate.bit_parallel import columns
from gatesim.simulate.rows import AllRows
from gatesim.support.deadline import Deadline

_MOST_GATES_BY_HAND = 300
_MOST_FAN_IN_BY_HAND = 32
_MOST_INPUTS = 12
_MOST_NODES = 20_000


def is_handwritten(wiring: Wiring) -> bool:
    """Whether someone may have chosen the numbers, and so have followed another convention."""
    top = wiring.netlist
    if top.source and not is_in_our_language(top.source):
        return False
    written = set(map(id, wiring.perceptrons))
    return len(written) <= _MOST_GATES_BY_HAND and wiring.largest_fan_in <= _MOST_FAN_IN_BY_HAND


class Convention(Enum):
    TIES = auto()  # `ties: on`: a gate that is given by weights fires on its limit
    STRICT = auto()  # `ties: off`: it must exceed its limit
    LEVELS = auto()  # `levels: [-1, 1]`
    SIGN = auto()  # what is called the bias is a threshold, or the reverse
    TIES_EVERYWHERE = auto()  # in inequalities too, which no line of a file changes
    STRICT_EVERYWHERE = auto()
    BITS = auto()  # `levels: [0, 1]`

    def applied_to(self, gate: Perceptron, by_weights: bool, ties: bool | None) -> Perceptron:
        """What the same numbers mean in that course, in a file that now has these `ties`."""
        weights, levels = gate.weights, gate.levels
        if self in _LEVELS:
            return Perceptron(weights, gate.bias, threshold=gate.threshold, levels=_LEVELS[self])
        if self in (Convention.TIES_EVERYWHERE, Convention.STRICT_EVERYWHERE):
            return gate.with_ties(self is Convention.TIES_EVERYWHERE)
        if not by_weights:
            return gate
        if self is not Convention.SIGN:
            return gate.with_ties(self is Convention.TIES)
        key, number = gate.written
        bias, threshold = (None, number) if key == "bias" else (number, None)
        return Perceptron(weights, bias, threshold=threshold, levels=levels).with_ties(ties)


_LEVELS = {Convention.LEVELS: BIPOLAR, Convention.BITS: BINARY}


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
    own = [
        (k, gate, scope.netlist)
        for k, (gate, scope) in enumerate(zip(wiring.gates, wiring.gate_scopes, strict=True))
        if gate.inputs and not gate.kind and is_own(scope, wiring)
    ]
    for convention in Convention:
        if convention in _LEVELS and not _levels_change_only_numbers(question, own):
            continue
        trial = list(wiring.perceptrons)
        for k, gate, definition in own:
            if is_written(gate, definition):
                by_weights = gate.output in definition.by_weights
                trial[k] = convention.applied_to(trial[k], by_weights, definition.ties)
        changed = Question(replace(wiring, perceptrons=trial), question.goal)
        if trial != wiring.perceptrons and mends(changed, row, deadline):
            return convention
    return None


def _levels_change_only_numbers(question: Question, own: list[tuple[int, Gate, Netlist]]) -> bool:
    """A trial cannot show what that line does to a claim's sums, to `==`, a bus or `ones`."""
    top = question.wiring.netlist
    claims = top.expectations if isinstance(question.goal, Expectations) else ()
    if is_expression(top) or any(re.search(r"[+*]|-(?!>)|\b[0-9]", c.text) for c in claims):
        return False
    for _, gate, definition in own:
        line = definition.source.line(gate.line) if definition.source else ""
        buses = {wire.partition("[")[0] for wire in gate.inputs if "[" in wire}
        whole = {"ones", *buses}.intersection(re.findall(r"\b\w++(?!\[[^.\]]*\])", line))
        if gate.output in definition.derived or (
            whole and gate.output not in definition.by_weights
        ):
            return False
    return True


class StuckGate(NamedTuple):
    name: str
    gate: Gate
    definition: Netlist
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
        gate, fan_in, definition = wiring.gates[k], wiring.fan_ins[k], wiring.gate_scopes[k].netlist
        if not fan_in or id(gate) in seen or not is_written(gate, definition):
            continue
        if _is_constant(gate.perceptron) or not any(source in fixed for source in fan_in):
            seen.add(id(gate))
            guess = _freeing_convention(gate, definition) if may_guess else None
            yield StuckGate(wiring.names[node], gate, definition, value, guess)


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


def _freeing_convention(gate: Gate, definition: Netlist) -> Convention | None:
    by_weights = gate.output in definition.by_weights
    for convention in (Convention.TIES, Convention.LEVELS) if _is_constant(gate.perceptron) else ():
        if not _is_constant(convention.applied_to(gate.perceptron, by_weights, definition.ties)):
            return convention
    return None


def _is_constant(gate: Perceptron) -> bool:
    return not 0 < gate.rule.need <= sum(map(abs, gate.rule.weights))
