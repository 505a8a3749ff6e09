"""Whether a circuit keeps its `expect`. Each one is a small circuit that is 1 where it holds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from math import isfinite
from typing import TYPE_CHECKING, Any

from gatesim.evaluate import node_values
from gatesim.logic.graph import Logic
from gatesim.logic.lower import Lowered
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Expectation, Netlist
from gatesim.model.wiring import Scope, Wiring
from gatesim.prove.faults import find_fault
from gatesim.prove.miter import Miter
from gatesim.simulate.simulator import Probe, Simulator, output_probes
from gatesim.support.deadline import Deadline, OutOfTime
from gatesim.support.numbers import Number, exact

if TYPE_CHECKING:
    from gatesim.simulate.packing import Cells

_SOLVING_SECONDS = 1.0
_MOST_BITS_TO_TRY = 4

_checker = lru_cache(maxsize=64)(flatten)


@lru_cache(maxsize=2)
def _checkers(netlist: Netlist) -> list[Wiring]:
    return [_checker(expectation.checker) for expectation in netlist.expectations]


@dataclass(frozen=True)
class Expectations:
    """The goal of keeping each `expect` of the top circuit.

    Where it is asked about one tick, `held` gives the values of each claim's own delays.
    """

    held: Mapping[Expectation, Sequence[Any]] = field(default_factory=dict)

    def circuits(self, wiring: Wiring) -> list[Wiring]:
        return _checkers(wiring.netlist)

    def lower_faults(self, miter: Miter) -> list[int]:
        faults = []
        for checker in self.circuits(miter.wiring):
            wires = [miter.circuit.wire(name) for name in _ports(checker)]
            faults.append(miter.add(checker, wires, is_claim=True).outputs[0] ^ 1)
        return faults

    def is_met(self, wiring: Wiring, values: Sequence[int]) -> bool:
        return not Reading(wiring, wiring.scopes[0], values, self.held).broken()

    def wrong_rows(self, wiring: Wiring, rows: Cells) -> Cells:
        checkers = self.circuits(wiring)
        wires = dict.fromkeys(wire for checker in checkers for wire in checker.netlist.inputs)
        places = {wire: place for place, wire in enumerate(wires)}
        probes = [Probe(wiring.node(wire), wiring.dont_care(wire)) for wire in wires]
        cells = Simulator(wiring, probes).cells(rows)
        for checker in checkers:
            given = cells[:, [places[wire] for wire in checker.netlist.inputs]]
            holds = Simulator(checker, output_probes(checker)).cells(given)[:, 0]
            wrong: Cells = rows[holds == 0]
            if len(wrong):
                return wrong
        return rows[:0]

    def readings(self, wiring: Wiring, values: Sequence[Any]) -> list[list[Any]]:
        def cared(wire: str) -> Any:
            value, dont_care = values[wiring.node(wire)], wiring.dont_care(wire)
            return value if dont_care is None else value * (1 - values[dont_care])

        return [list(map(cared, _ports(checker))) for checker in self.circuits(wiring)]

    def holding(self, wiring: Wiring, held: Sequence[Sequence[Any]]) -> Expectations:
        return Expectations(dict(zip(wiring.netlist.expectations, held, strict=True)))


def _ports(checker: Wiring) -> Sequence[str]:
    return checker.netlist.inputs[checker.netlist.ports]


class Reading:
    """One copy of a circuit on one row, given the bit on every node of the whole.

    A claim that has delays of its own is read only if `held` gives their values.
    """

    def __init__(
        self,
        wiring: Wiring,
        scope: Scope,
        values: Sequence[int],
        held: Mapping[Expectation, Sequence[Any]] | None = None,
    ) -> None:
        self.wiring = wiring
        self.scope = scope
        self.values = values
        self.held = held or {}

    def bit(self, wire: str) -> int:
        """A wire's bit, or a real wire's number. An output gives 0 where it does not matter."""
        return 0 if self.is_dont_care(wire) else self.values[self.wiring.node(wire, self.scope)]

    def is_real(self, wire: str) -> bool:
        return self.wiring.node(wire, self.scope) in self.wiring.real

    def is_on(self, wire: str) -> int:
        """A wire as a bit, even if it is real."""
        return int(self.wiring.is_on(self.wiring.node(wire, self.scope), self.bit(wire)))

    def given(self, wires: Iterable[str]) -> list[Any]:
        """These wires as the inputs of another circuit. A bit in a real port is its level."""
        netlist = self.scope.netlist
        return [
            netlist.levels[self.bit(wire)]
            if wire in netlist.real and not self.is_real(wire)
            else self.bit(wire)
            for wire in wires
        ]

    def is_dont_care(self, wire: str) -> bool:
        dont_care = self.wiring.dont_care(wire, self.scope)
        return dont_care is not None and self.values[dont_care] == 1

    def broken(self) -> list[Expectation]:
        return [
            expectation
            for expectation in self.scope.netlist.expectations
            if (expectation in self.held or not expectation.checker.is_clocked)
            and not self._checked(expectation)[_checker(expectation.checker).outputs[0]]
        ]

    def side_values(self, expectation: Expectation) -> list[Number]:
        """What each side of a comparison comes to."""
        checker, values = _checker(expectation.checker), self._checked(expectation)
        return [
            side.constant + sum(w * values[checker.node(wire)] for wire, w in side.weights.items())
            for side in expectation.sides
        ]

    def wanted(self, expectation: Expectation, deadline: Deadline) -> dict[str, int]:
        """The bits that its wires should have on these inputs, if only one choice will do."""
        checker = _checker(expectation.checker)
        given = set(self.scope.netlist.inputs[self.scope.netlist.ports])
        free = [wire for wire in _ports(checker) if wire not in given]
        if checker.real:
            return self._wanted_by_trial(expectation, free)
        logic = Logic(len(free))
        unknowns = dict(zip(free, logic.inputs, strict=True))
        inputs = [unknowns.get(wire) or self.bit(wire) for wire in _ports(checker)]
        inputs += self.held.get(expectation, ())
        deadline = deadline.or_after_work(_SOLVING_SECONDS)
        try:
            holds = Lowered(checker, logic, inputs, deadline=deadline).outputs[0]
        except OutOfTime:
            return {}
        bits = find_fault(logic, [holds], (), deadline).row
        if bits is None:
            return {}
        differs = logic.any_of(wire ^ bit for wire, bit in zip(logic.inputs, bits, strict=True))
        is_unique = find_fault(logic, [logic.and_(holds, differs)], (), deadline).holds
        return dict(zip(free, bits, strict=True)) if is_unique else {}

    def _wanted_by_trial(self, expectation: Expectation, free: list[str]) -> dict[str, int]:
        if len(free) > _MOST_BITS_TO_TRY or not expectation.checker.real.isdisjoint(free):
            return {}
        holds = _checker(expectation.checker).outputs[0]
        trials = (dict(zip(free, bits, strict=True)) for bits in product((0, 1), repeat=len(free)))
        fitting = [bits for bits in trials if self._checked(expectation, **bits)[holds]]
        return fitting[0] if len(fitting) == 1 else {}

    def _checked(self, expectation: Expectation, /, **changed: int) -> list[int]:
        wires = expectation.checker.inputs
        row = map(changed.get, wires, map(_as_printed, self.given(wires)))
        return node_values(_checker(expectation.checker), [*row, *self.held.get(expectation, ())])


def _as_printed(value: Any) -> Any:
    """A smooth unit's value as the decimal that it prints as, so that a claim rounds no further."""
    return exact(value) if isinstance(value, float) and isfinite(value) else value


def claiming_scopes(wiring: Wiring) -> list[Scope]:
    """The copies of sub-circuits that have an `expect`, the innermost first."""
    scopes = (scope for scope in wiring.scopes[1:] if scope.netlist.expectations)
    return sorted(scopes, key=lambda scope: scope.netlist.size.nesting)
