"""The Boolean abstraction of step gates on real inputs: each inequality is one more input."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

from gatesim.logic.graph import FALSE, Logic, literal_of
from gatesim.logic.lower import lower_rule
from gatesim.model.wiring import Wiring
from gatesim.perceptron import Perceptron
from gatesim.prove.faults import find_fault
from gatesim.prove.outcome import Outcome
from gatesim.prove.wide_gates import WideGate, WideGates, is_wide
from gatesim.support.deadline import Deadline
from gatesim.support.numbers import Number


class Inequality(NamedTuple):
    """`reals·x + bits·b >= least`, or `>`, in lowest terms with the first of `reals` positive."""

    reals: tuple[int, ...]
    bits: tuple[tuple[int, int], ...]  # each one's literal and weight
    least: int
    is_strict: bool


class Abstraction:
    """For a wiring whose outputs are faults, and which reads only `inputs`.

    Gates that are the same but for a factor share an inequality, and so do opposite ones.
    """

    def __init__(self, wiring: Wiring, inputs: Sequence[int], deadline: Deadline) -> None:
        self.wiring, self.deadline = wiring, deadline
        self.reals = [node for node in inputs if node in wiring.real]
        self.bits = [node for node in inputs if node not in wiring.real]
        self.logic = Logic(len(self.bits) + len(wiring.steps_on_reals))
        places = dict(zip(self.bits, self.logic.inputs, strict=False))
        self.literals = [places.get(node, FALSE) for node in range(wiring.input_count)]
        self._rows: dict[Inequality, int] = {}
        self._wide_gates = WideGates(deadline)
        for node in deadline.watching(range(wiring.input_count, len(wiring.depths))):
            self.literals.append(self._lower(node))
        self.inequalities = list(self._rows)
        self.faults = [self.literals[node] for node in wiring.outputs]

    def literal(self, row: int) -> int:
        """That of an inequality, by its place in `inequalities`."""
        return literal_of(1 + len(self.bits) + row)

    def as_logic(self, deadline: Deadline) -> Outcome:
        """The answer if inequalities could be set at will. Its row has only the bits."""
        wide_gates = self._wide_gates.literals
        found = find_fault(self.logic, self.faults, self.literals, deadline, wide_gates=wide_gates)
        if found.row is None:
            return found
        return found._replace(row=self.row(dict(zip(self.bits, found.row, strict=False))))

    def row(self, values: Mapping[int, Number]) -> list[Number]:
        return [values.get(node, 0) for node in range(self.wiring.input_count)]

    def _lower(self, node: int) -> int:
        gate, fan_in = self.wiring.perceptron(node), self.wiring.fan_in(node)
        bits = [source for source in fan_in if source not in self.wiring.real]
        literals = [self.literals[source] for source in bits]
        if len(bits) < len(fan_in):
            weights = dict(zip(fan_in, gate.weights, strict=True))
            gate = gate.with_weights(weights[source] for source in bits)
            if any(reals := [weights.get(source, 0) for source in self.reals]):
                return self._inequality(reals, gate, literals)
        # Equal gates share a literal, in whatever order they read their wires.
        ordered = WideGate.on(gate.rule, literals)
        if not is_wide(ordered.rule):
            return lower_rule(ordered.rule, self.logic, ordered.literals)
        if (literal := self._wide_gates.find(ordered)) is None:
            literal = lower_rule(ordered.rule, self.logic, ordered.literals)
            self._wide_gates.add(ordered, literal)
        return literal

    def _inequality(self, reals: list[Number], rest: Perceptron, bits: list[int]) -> int:
        """The literal of a gate with these weights on the real inputs, and `rest` on `bits`."""
        numbers = [rest.boundary, *rest.weights, *reals]
        is_opposite = next(filter(None, reals)) < 0
        tops, bottoms = zip(*(number.as_integer_ratio() for number in numbers), strict=True)
        scale = Fraction(lcm(*bottoms), -gcd(*tops) if is_opposite else gcd(*tops))
        least, *weights = (int(number * scale) if number else 0 for number in numbers)
        on_bits = tuple(sorted(zip(bits, weights, strict=False)))
        is_strict = (rest.threshold is None) != is_opposite
        inequality = Inequality(tuple(weights[len(bits) :]), on_bits, least, is_strict)
        return self.literal(self._rows.setdefault(inequality, len(self._rows))) ^ is_opposite
