"""Is there a row with a fault? Chooses among random rows, enumeration and SAT sweeping."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from gatesim.logic.bdd import Bdd, OutOfSteps
from gatesim.logic.cones import Cone, clustered_order, depth_first_order
from gatesim.logic.graph import FALSE, Logic, node_of, value_of
from gatesim.prove.outcome import Method, Outcome
from gatesim.prove.sweeping import Candidates, Sweeper
from gatesim.prove.tseitin import HUGE_NODES, Formula
from gatesim.prove.wide_gates import WideGate
from gatesim.simulate.bit_parallel import count_ones, first_one
from gatesim.simulate.costs import estimated_seconds
from gatesim.simulate.rows import AllRows, RandomRows, Rows
from gatesim.support.deadline import Deadline, OutOfTime, Progress, ignore_progress

_INSTANT_SECONDS = 0.02
_LEAST_SAT_SECONDS = 0.15
_MOST_INPUTS_TO_ENUMERATE = 48
_MOST_GROUPS = 64
_MOST_INPUTS_TO_PLAN = 2048
_CONFLICTS_BY_PASS = (300, 3_000, 30_000)
_BDD_STEPS, _MOST_BDD_NODES, _MOST_BDD_VARIABLES = 2_000_000, 50_000, 200
_RANDOM_NODE_ROWS_PER_CONFLICT = 10**8


def find_fault(
    logic: Logic,
    faults: Sequence[int],
    wires: Iterable[int],
    deadline: Deadline,
    progress: Progress = ignore_progress,
    wide_gates: Mapping[WideGate, int] | None = None,
) -> Outcome:
    """Find a row that makes one of `faults` 1, or prove that there is none.

    `wires` are the literals that are worth comparing with each other: the gates' outputs.
    `wide_gates` gives the literals of those that can be compared by their weights.
    """
    with suppress(OutOfTime):
        return Search(logic, faults, wires, deadline, progress, wide_gates or {}).decide()
    return Outcome(None)


def enumeration_seconds(width: int, node_count: int) -> float:
    return (
        estimated_seconds(node_count, 1 << width)
        if width <= _MOST_INPUTS_TO_ENUMERATE
        else math.inf
    )


def count_quickly(logic: Logic, literal: int, seconds: float, deadline: Deadline) -> int | None:
    """On how many rows a literal is 1, if running them all takes at most about `seconds`."""
    if enumeration_seconds(logic.input_count, len(logic)) < min(seconds, deadline.remaining):
        with suppress(OutOfTime):
            rows = AllRows(logic.input_count)
            return count_ones(logic, [literal], rows, lambda *_: deadline.check())[0]
    return None


class Search:
    """The faults that are still open, in a graph that shrinks as its equal wires are merged."""

    def __init__(
        self,
        logic: Logic,
        faults: Sequence[int],
        wires: Iterable[int],
        deadline: Deadline,
        progress: Progress,
        wide_gates: Mapping[WideGate, int],
    ) -> None:
        self._deadline, self._progress, self._wide_gates = deadline, progress, wide_gates
        self._adopt(logic, faults, wires)

    def decide(self) -> Outcome:
        if enumeration_seconds(self._logic.input_count, len(self._logic)) < _INSTANT_SECONDS:
            return self._enumerate(self._one_group())
        _, seconds = self._plan_enumeration()
        if seconds >= self._deadline.remaining:
            return self.prove(self._deadline)
        # Enumeration is sure to end, and a proof is either far quicker or far slower.
        share = min(seconds, _LEAST_SAT_SECONDS) + seconds * min(0.3, seconds / 50)
        in_time_to_enumerate = Deadline(self._deadline.remaining - seconds)
        with suppress(OutOfTime):
            return self.prove(in_time_to_enumerate.or_after_work(share))
        # Merging can widen what a fault seems to depend on, and then the proof must go on.
        groups, seconds = self._plan_enumeration()
        return self._enumerate(groups) if seconds < math.inf else self.prove(self._deadline)

    def prove(self, deadline: Deadline) -> Outcome:
        """Merge equal wires and then ask the solver, with more effort on each pass."""
        for conflicts in _CONFLICTS_BY_PASS:
            outcome = self._merge(conflicts, deadline) or self._solve(10 * conflicts, deadline)
            if outcome:
                return outcome
            groups, seconds = self._plan_enumeration()
            if seconds < min(conflicts / 100, self._deadline.remaining):
                return self._enumerate(groups)
            if outcome := self._by_bdd(_CONFLICTS_BY_PASS.index(conflicts), deadline):
                return outcome
            count = _RANDOM_NODE_ROWS_PER_CONFLICT * conflicts // len(self._logic)
            if 2 * estimated_seconds(len(self._logic), count) > deadline.remaining:
                continue  # preparing an engine cannot be cut short
            rows = RandomRows(self._logic.input_count, count, seed=conflicts)
            if (row := self._first_wrong(self._logic, self._faults, rows)) is not None:
                return Outcome(False, row, Method.RANDOM)
        return self._solve(math.inf, deadline) or Outcome(None)

    def _adopt(self, logic: Logic, faults: Iterable[int], wires: Iterable[int]) -> None:
        self._logic = logic
        self._faults = [fault for fault in dict.fromkeys(faults) if fault != FALSE]
        self._wires = list(wires)

    def _merge(self, conflicts: int, deadline: Deadline) -> Outcome | None:
        if not self._faults:
            return None
        deadline.check()
        nodes = self._logic.cone(self._faults)
        compared = set(map(node_of, self._wires)).intersection(nodes)
        candidates = Candidates(self._logic, sorted(compared), self._faults)
        if candidates.counterexample is not None:
            return Outcome(False, candidates.counterexample, Method.RANDOM)
        sweeper = Sweeper(self._logic, candidates, conflicts, deadline)
        sweeper.run(nodes, self._progress, self._wide_gates)
        if candidates.counterexample is not None:
            return Outcome(False, candidates.counterexample, Method.SAT)
        self._wide_gates = sweeper.wide_gates.literals
        self._adopt(sweeper.merged, sweeper.copies_of(self._faults), sweeper.copies_of(self._wires))
        return None

    def _solve(self, conflicts: float, deadline: Deadline) -> Outcome | None:
        if not self._faults:
            return Outcome(True, method=Method.SAT)
        formula = Formula(self._logic, deadline, light=False, huge=len(self._logic) > HUGE_NODES)
        formula.define_cone(self._faults)
        formula.solver.add_clause([formula.variable(fault) for fault in self._faults])
        answer = formula.solver.solve(conflicts=conflicts, deadline=deadline)
        if not answer:
            return None if answer is None else Outcome(True, method=Method.SAT)
        bits = formula.input_values()
        row = [bits.get(at, 0) for at in range(self._logic.input_count)]
        return Outcome(False, row, Method.SAT)

    def _by_bdd(self, attempt: int, deadline: Deadline) -> Outcome | None:
        """Two ways to count many wires share no inner wire and defeat SAT, but have small BDDs.

        The variables are ordered to suit the specification, and next time the circuit.
        """
        logic, bdd = self._logic, Bdd(_BDD_STEPS)
        if attempt > 1 or len(logic.cone(self._faults)) > _MOST_BDD_NODES:
            return None
        cone = Cone(logic, self._faults, (), depth_first_order)
        if len(cone.order) > _MOST_BDD_VARIABLES or not (attempt or cone.likely_count(cone.nodes)):
            return None
        side = logic.left if attempt else logic.right
        roots = [side[node_of(k)] if logic.is_xor[node_of(k)] else k for k in self._faults]
        order = list(dict.fromkeys(clustered_order(logic, logic.cone(roots), roots) + cone.order))
        made = {0: FALSE} | {node: bdd.variable(at) for at, node in enumerate(order)}
        try:
            for node in deadline.watching(cone.nodes, every=1):
                made[node] = logic.copy_node(node, bdd, made)
        except OutOfSteps:
            return None
        wrong = max(value_of(fault, made) for fault in self._faults)
        if wrong == FALSE:
            return Outcome(True, method=Method.BDD)
        ones = {order[at] for at in bdd.minterm(wrong)}
        return Outcome(False, [int(k in ones) for k in range(1, logic.first_gate)], Method.BDD)

    def _plan_enumeration(self) -> tuple[dict[int, list[int]], float]:
        """The faults grouped by their support, a bit for each input, and the time to run them."""
        logic = self._logic
        if logic.input_count > _MOST_INPUTS_TO_PLAN:
            return self._one_group(), math.inf
        supports = [0, *(1 << position for position in range(logic.input_count))]
        supports += [0] * (len(logic) - len(supports))
        nodes = logic.cone(self._faults)
        for node in nodes:
            a, b = logic.sources(node)
            supports[node] = supports[a] | supports[b]
            if supports[node].bit_count() > _MOST_INPUTS_TO_ENUMERATE:
                return self._one_group(), math.inf
        groups: dict[int, list[int]] = {}
        for fault in sorted(self._faults, key=lambda fault: -supports[node_of(fault)].bit_count()):
            support = supports[node_of(fault)]
            wider = next((group for group in groups if support | group == group), support)
            groups.setdefault(wider, []).append(fault)
            if len(groups) > _MOST_GROUPS:
                return self._one_group(), math.inf
        seconds = sum(
            enumeration_seconds(support.bit_count(), len(nodes) + 1) for support in groups
        )
        return groups, seconds

    def _one_group(self) -> dict[int, list[int]]:
        return {(1 << self._logic.input_count) - 1: self._faults}

    def _enumerate(self, groups: dict[int, list[int]]) -> Outcome:
        for support, faults in groups.items():
            is_used = [support >> position & 1 for position in range(self._logic.input_count)]
            narrow = Logic(support.bit_count())
            inputs = _spread(narrow.inputs, is_used)
            faults = self._logic.copy_into(narrow, inputs, faults)
            if (row := self._first_wrong(narrow, faults, AllRows(narrow.input_count))) is not None:
                return Outcome(False, _spread(row, is_used), Method.EXHAUSTIVE)
        return Outcome(True, method=Method.EXHAUSTIVE)

    def _first_wrong(self, logic: Logic, faults: list[int], rows: Rows) -> list[int] | None:
        def report(done: float, total: float) -> None:
            if done < total:
                self._deadline.check()
            self._progress(done, total)

        first = first_one(logic, logic.any_of(faults), rows, report)
        return None if first is None else rows.row(first)


def _spread(values: list[int], is_used: list[int]) -> list[int]:
    """The values in turn at the places that are used, and 0 at the rest."""
    remaining = iter(values)
    return [next(remaining) if used else 0 for used in is_used]
