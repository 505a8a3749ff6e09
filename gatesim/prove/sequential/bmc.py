"""Bounded model checking (BMC): is there a fault at tick 0, at tick 1, and so on?

It finds a shortest counterexample, but never proves a machine. Unlike plain BMC, each time frame is
speculatively reduced by the candidate equivalences, which the solver then confirms or refutes.
Induction uses the same unrolling, from any state.
"""

from __future__ import annotations

import math
from collections.abc import Generator, Iterable, Mapping, Sequence
from random import Random
from typing import NamedTuple

from gatesim.logic.graph import FALSE, TRUE, Logic, literal_of, node_of, value_of
from gatesim.prove.outcome import Method
from gatesim.prove.sequential.machine import Machine, Status, Ticks, Work
from gatesim.prove.sequential.simulation import ALL_RUNS, RUNS, Equivalences, simulate_randomly
from gatesim.prove.tseitin import Formula
from gatesim.support.deadline import NEVER, Deadline

_CONFLICTS = 20_000
_MOST_INPUTS = 100_000
_MOST_NODES = 1_000_000

_CONFLICTS_IN_A_TURN = 200
_MODELS_AT_ONCE = 16
_EXACT_RUNS = 4
_FURTHER_TICKS = 3
_NODES_PER_WAITING_MODEL = 500


class BoundedModelChecker:
    """Equal wires are merged, so `candidates` are proved equal on the first `ticks`."""

    def __init__(self, machine: Machine, status: Status, deadline: Deadline) -> None:
        self._status, self._deadline = status, deadline
        self.candidates, self.ticks = Equivalences.untried(machine), 0

    def work(self) -> Work:
        status, candidates, machine = self._status, self.candidates, self.candidates.machine
        length = _MOST_INPUTS // max(len(machine.ports), 1)
        unrolling = Unrolling(machine, length, self._deadline, from_start=True)
        for values in simulate_randomly(machine, seed=0):
            if self.ticks >= length or len(unrolling.logic) > _MOST_NODES:
                return
            candidates.split(values, ALL_RUNS, ALL_RUNS)
            tick = unrolling.open_frame(candidates.partners)
            while not (yield from unrolling.confirm(tick, candidates, _CONFLICTS)):
                tick = unrolling.open_frame(candidates.partners)
            for fault in machine.faults if self.ticks >= status.right_ticks else ():
                if (yield from unrolling.can_differ(value_of(fault, tick.copies), FALSE, math.inf)):
                    status.refute(unrolling.sequence(), Method.SAT)
                    return
            unrolling.close_frame(tick)
            self.ticks += 1
            status.cover(self.ticks)
            yield


class Frame(NamedTuple):
    """One tick, built as if all candidates were equal. They are, if each of `pairs` is."""

    copies: list[int]
    pairs: dict[int, tuple[int, int]]


class Unrolling:
    """Up to `length` time frames in one graph, from the machine's start or else from any state."""

    def __init__(
        self, machine: Machine, length: int, deadline: Deadline, *, from_start: bool
    ) -> None:
        self._machine, self._deadline, self._from_start = machine, deadline, from_start
        self.logic = Logic(len(machine.start) + length * len(machine.ports))
        self._formula = Formula(self.logic, deadline, light=True)
        self._first = list(machine.start) if from_start else _inputs(0, len(machine.start))
        self._state = self._first
        self._ticks = 0  # that are closed
        self._equal: set[tuple[int, int]] = set()  # the pairs that are proved so
        self._random = Random(0)

    def open_frame(self, partners: Mapping[int, int]) -> Frame:
        """The next tick. It may be opened again with other partners."""
        inputs = [*self._ports(self._ticks), *self._state]
        copies, displaced = self._machine.copied(self.logic, inputs, partners)
        if not self._ticks and not self._from_start:
            # The first state is free, so a delay can simply be its partner.
            self._first = [copies[node] for node in self._machine.delays]
            displaced = {n: own for n, own in displaced.items() if n not in self._machine.delays}
        return Frame(copies, {node: (own, copies[node]) for node, own in displaced.items()})

    def close_frame(self, tick: Frame) -> None:
        self._state = [value_of(literal, tick.copies) for literal in self._machine.later]
        self._ticks += 1

    def assume_equal(self, pairs: Iterable[tuple[int, int]]) -> None:
        formula = self._formula
        for pair in pairs:
            formula.define_cone(pair)
            a, b = map(formula.variable, pair)
            formula.solver.add_clauses([(a, -b), (-a, b)])

    def can_differ(self, a: int, b: int, conflicts: float) -> Generator[None, None, bool | None]:
        """None if `conflicts` run out first."""
        formula = self._formula
        formula.define_cone([a, b])
        for one, other in ((a, b ^ 1), (a ^ 1, b)):
            if FALSE in (one, other):
                continue
            assumed = [formula.variable(literal) for literal in (one, other) if literal != TRUE]
            while True:
                # Turns are short, and cheaper than the solver's own watch on the clock.
                answer = formula.solver.solve(
                    assumed, conflicts=_CONFLICTS_IN_A_TURN, deadline=NEVER
                )
                if answer is not None:
                    break
                if (conflicts := conflicts - _CONFLICTS_IN_A_TURN) <= 0:
                    return None
                yield
            if answer:
                return True
            formula.solver.add_clause([-literal for literal in assumed])
        return False

    def confirm(
        self, tick: Frame, candidates: Equivalences, conflicts: float
    ) -> Generator[None, None, bool]:
        """Whether all candidates are proved equal in the open frame. The others are split."""
        supposed, holds = dict(candidates.partners), True
        models: list[dict[int, int]] = []
        most = min(len(self._machine.logic) // _NODES_PER_WAITING_MODEL, _MODELS_AT_ONCE)
        for node, pair in tick.pairs.items():
            if pair in self._equal or candidates.partners.get(node) != supposed[node]:
                continue
            differ = yield from self.can_differ(*pair, conflicts)
            holds = holds and differ is False
            if differ is None:
                del candidates.partners[node]
            elif differ:
                models.append(self._formula.input_values())
            else:
                self._equal.add(pair)
            if len(models) > most:
                self._refine(candidates, models)
                models = []
            yield
        if models:
            self._refine(candidates, models)
        return holds

    def sequence(self) -> Ticks:
        """The inputs on which two literals have just been found to differ."""
        bits = self._formula.input_values()
        rows = map(self._ports, range(self._ticks + 1))
        return [self._machine.ports_on([bits.get(node_of(x) - 1, 0) for x in row]) for row in rows]

    def _refine(self, candidates: Equivalences, models: Sequence[Mapping[int, int]]) -> None:
        """Split the candidates by these runs of the solver's, and by their neighbours."""
        machine, share = self._machine, RUNS // len(models)
        runs = ones = (1 << share * len(models)) - 1
        columns = self._columns(models, share)
        state = [value_of(literal, columns, ones) for literal in self._first]
        for tick in range(self._ticks + 1):
            inputs = [value_of(literal, columns, ones) for literal in self._ports(tick)]
            values, state = machine.step(inputs, state, ones)
            if tick < self._ticks and not self._from_start:
                runs &= ~candidates.unequal(values, ones)
        candidates.split(values, ones, runs)
        # What induction can prove holds on such runs for ever, so the runs may go on.
        for _ in range(0 if self._from_start else _FURTHER_TICKS):
            inputs = [self._random.getrandbits(RUNS) & ones for _ in machine.ports]
            values, state = machine.step(inputs, state, ones)
            candidates.split(values, ones, runs)

    def _columns(self, models: Sequence[Mapping[int, int]], share: int) -> list[int]:
        """A `share` of runs for each model, most with one bit flipped. What it omits is random."""
        count = len(self._machine.start) + (self._ticks + 1) * len(self._machine.ports)
        columns = [self._random.getrandbits(share * len(models)) for _ in range(count)]
        for number, model in enumerate(models):
            first = number * share
            runs = ((1 << share) - 1) << first
            for at, bit in model.items():
                columns[at] = columns[at] | runs if bit else columns[at] & ~runs
            flips = self._random.choices(list(model), k=share - _EXACT_RUNS) if model else []
            for run, at in enumerate(flips, first + _EXACT_RUNS):
                columns[at] ^= 1 << run
        return [FALSE, *columns]

    def _ports(self, tick: int) -> list[int]:
        width = len(self._machine.ports)
        return _inputs(len(self._machine.start) + tick * width, width)


def _inputs(first: int, count: int) -> list[int]:
    return [literal_of(1 + at) for at in range(first, first + count)]
