"""A circuit and what is asked of it, in one logic graph that shows where they disagree."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Protocol

from gatesim.logic.graph import FALSE, TRUE, Logic
from gatesim.logic.lower import Lowered, Recipe, lower_rule, recipe_of
from gatesim.model.wiring import Wiring
from gatesim.perceptron import IntegerRule
from gatesim.prove.algebraic import constant_sum
from gatesim.prove.wide_gates import WIDEST_NARROW, WideGate, WideGates, is_wide
from gatesim.support.deadline import NEVER, Deadline

if TYPE_CHECKING:
    from gatesim.simulate.packing import Cells

FEW_INPUTS = 16  # up to here running every row is quicker than any reasoning


class Goal(Protocol):
    """What a circuit must do on every row: equal a specification, or keep its `expect`."""

    def circuits(self, wiring: Wiring) -> list[Wiring]:
        """The circuits that state it for `wiring`."""

    def lower_faults(self, miter: Miter) -> list[int]:
        """Literals of which one is 1 on exactly the rows where the circuit is wrong."""

    def is_met(self, wiring: Wiring, values: Sequence[Any]) -> bool:
        """The same question for one row, given the value on every node."""

    def wrong_rows(self, wiring: Wiring, rows: Cells) -> Cells:
        """The same question for many rows of bits: those on which the circuit is wrong."""

    def readings(self, wiring: Wiring, values: Sequence[Any]) -> list[list[Any]]:
        """What each of its circuits has on its ports, given each node's value or column."""

    def holding(self, wiring: Wiring, held: Sequence[Sequence[Any]]) -> Goal:
        """The goal at a tick when the delays of each of its circuits have these values."""


class Miter:
    """Wide gates that are proved equal by their weights share one literal.

    Given a number of `stand_ins`, it is only an outline: each other wide gate is not lowered, but
    becomes one more input. What is proved of the outline holds for the circuit.
    """

    def __init__(
        self, wiring: Wiring, goal: Goal, deadline: Deadline = NEVER, stand_ins: int = 0
    ) -> None:
        self.wiring, self.is_outline = wiring, stand_ins > 0
        self.logic = Logic(wiring.input_count + stand_ins)
        self.inputs = self.logic.inputs[: wiring.input_count]
        self.wires: list[int] = []  # the gates' outputs, which are worth comparing
        self.wide_gates = WideGates(deadline)
        self._stand_ins = iter(self.logic.inputs[wiring.input_count :])
        self._deadline = deadline
        self.faults = goal.lower_faults(self)
        self.wires += self.circuit.outputs  # even with no goal, it is lowered within the deadline
        self.any_fault = self.logic.any_of(self.faults)

    @cached_property
    def circuit(self) -> Lowered:
        """The circuit's own logic. The goal chooses when it is made."""
        return self.add(self.wiring, self.inputs)

    def add(self, wiring: Wiring, inputs: Sequence[int], is_claim: bool = False) -> Lowered:
        """Lower one more circuit on the given literals. A claim's sums may well be constant."""

        def recipe(rule: IntegerRule) -> Recipe:
            if len(rule.weights) <= WIDEST_NARROW or len(self.inputs) <= FEW_INPUTS:
                return recipe_of(rule)
            return partial(self._lower_wide, rule, is_claim)

        lowered = Lowered(wiring, self.logic, inputs, recipe, self._deadline)
        self.wires += lowered.literals
        return lowered

    def _lower_wide(
        self, rule: IntegerRule, is_claim: bool, logic: Logic, inputs: Sequence[int]
    ) -> int:
        """The wires are taken in one order, since sums in different orders are hard for SAT."""
        self._deadline.check()
        gate = WideGate.on(rule, inputs)
        if not (is_wide(rule) and is_wide(gate.rule)):
            return lower_rule(gate.rule, logic, gate.literals)
        if is_claim and (total := constant_sum(logic, gate, self._deadline)) is not None:
            return TRUE if total >= gate.rule.threshold else FALSE
        literal = self.wide_gates.find(gate)
        if literal is None:
            literal = next(self._stand_ins, None) or lower_rule(gate.rule, logic, gate.literals)
            self.wide_gates.add(gate, literal)
        return literal
