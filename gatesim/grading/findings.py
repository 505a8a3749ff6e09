"""Examining a circuit. Whatever takes more work than its verdict is worked out on first use."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from gatesim.evaluate import node_values
from gatesim.grading.conventions import Convention, StuckGate, find_convention, stuck_gates
from gatesim.grading.repair import Repair, find_repair, is_right
from gatesim.grading.rules import Rules
from gatesim.loading import forms
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Expectation
from gatesim.model.wiring import Scope, Wiring
from gatesim.prove.coverage import Coverage
from gatesim.prove.equivalence import Equality
from gatesim.prove.examples import Examples
from gatesim.prove.expectations import Expectations, Reading, claiming_scopes
from gatesim.prove.faults import count_quickly, enumeration_seconds
from gatesim.prove.outcome import Outcome
from gatesim.prove.provers import decide
from gatesim.prove.question import Question
from gatesim.simulate.simulator import side_by_side
from gatesim.support.deadline import Deadline, OutOfTime, Progress
from gatesim.support.errors import GatesimError

if TYPE_CHECKING:
    from gatesim.grading.specification import Specification

_COUNTING_SECONDS = 2.0
_HINT_SECONDS = 3.0
_LEAST_SECONDS = 0.3
_SIDE_SECONDS = 2.0
_NO_START = "a state table gives one tick from each state, so the delays' start is not checked"


class Result(StrEnum):
    HOLDS = "holds"
    FAILS = "fails"
    UNDECIDED = "undecided"
    ERROR = "error"

    @staticmethod
    def of(holds: bool | None) -> Result:
        return {True: Result.HOLDS, False: Result.FAILS, None: Result.UNDECIDED}[holds]

    @staticmethod
    def status(results: Sequence[Result]) -> int:
        """The exit status for one result or several."""
        if list(results) == [Result.ERROR]:
            return 2
        if Result.FAILS in results or Result.ERROR in results:
            return 1
        return 3 if Result.UNDECIDED in results else 0


def examine(
    wiring: Wiring,
    specification: Specification | None,
    rules: Rules,
    broken_rules: list[str],
    deadline: Deadline,
    progress: Progress,
) -> Findings:
    """Whether a circuit equals the specification or, with none, keeps its `expect`."""
    if specification:
        whole = decided = specification.question(wiring)
        outcome = decide(whole, deadline, progress)
        if wiring.netlist.cuts and not whole.wiring.netlist.cuts:
            outcome = outcome._replace(caveats=[*outcome.caveats, _NO_START])
    else:
        whole = Question(wiring, Expectations())
        decided, outcome = _decide_claims(whole, bool(broken_rules), deadline, progress)
    return Findings(whole, decided, outcome, specification, rules, broken_rules, deadline.remaining)


def _decide_claims(
    whole: Question, breaks_a_rule: bool, deadline: Deadline, progress: Progress
) -> tuple[Question, Outcome]:
    """Sub-circuits come first, on all their own rows, but for bundled ones in a user's circuit."""
    top, caveats = whole.wiring.netlist, list[str]()
    for part in dict.fromkeys(scope.netlist for scope in claiming_scopes(whole.wiring)):
        if forms.is_bundled(part) and not forms.is_bundled(top):
            continue
        alone = Question(flatten(part), Expectations())
        if not (outcome := decide(alone, deadline, progress)).holds:
            # A row of the whole circuit is the better evidence, since it can be traced.
            if (shown := decide(whole, deadline.or_after_work(_SIDE_SECONDS))).holds is False:
                return whole, shown
            if outcome.obstacle:
                outcome = outcome._replace(obstacle=f"in {part.name}, {outcome.obstacle}")
            if outcome.holds is False or top.expectations:
                return alone, outcome
        caveats += outcome.caveats
    if not (top.expectations or breaks_a_rule):
        raise GatesimError(
            f"there is nothing to check: '{top.name}' has no expect",
            help="add a line such as 'expect: [y == a ^ b]', or compare it with --against SPEC",
        )
    outcome = decide(whole, deadline, progress)
    if outcome.holds:
        outcome = outcome._replace(caveats=list(dict.fromkeys([*outcome.caveats, *caveats])))
    return whole, outcome


@dataclass(frozen=True)
class Findings:
    """`decided` is the question that `outcome` answers: the whole circuit's, or a sub-circuit's."""

    whole: Question
    decided: Question
    outcome: Outcome
    specification: Specification | None
    rules: Rules
    broken_rules: list[str]
    spare_seconds: float  # what the proof left of the time limit

    @cached_property
    def _deadline(self) -> Deadline:
        """For all that explains the verdict, from when that is first asked for."""
        return Deadline(max(self.spare_seconds, _LEAST_SECONDS))

    @property
    def holds(self) -> bool | None:
        return False if self.broken_rules else self.outcome.holds

    @property
    def rows(self) -> int | None:
        """How many rows or points the question is about, unless there is no end of them."""
        wiring, goal = self.whole.wiring, self.whole.goal
        if isinstance(goal, Examples):
            return len(goal.points)
        if self.whole.is_clocked:
            return None
        reals = sum(node < wiring.input_count for node in wiring.real)
        narrowed = len(goal.narrowed(wiring)) if isinstance(goal, Equality) else 0
        return None if reals > narrowed else 1 << wiring.input_count

    @property
    def against(self) -> str | None:
        return self.specification.title if self.specification else None

    def coverage(self) -> Coverage | None:
        """The rows that matter to the specification, unless all do."""
        if self.specification and isinstance(goal := self.whole.goal, Equality):
            return self.specification.coverage(goal.specification)
        return None

    @property
    def tick(self) -> int | None:
        """The tick that goes wrong, in a counterexample over time."""
        return None if self.outcome.goal is None else len(self.outcome.lead_in)

    @cached_property
    def rows_wrong(self) -> int | None:
        """The number of rows on which the whole circuit is wrong, if that is quick to count."""
        if self.outcome.holds:
            return 0
        whole = self.whole
        if self.outcome.holds is None or self.decided is not whole:
            return None
        if not whole.is_plain or isinstance(whole.goal, Examples):
            return self.outcome.rows_wrong
        inputs = whole.wiring.input_count
        if enumeration_seconds(inputs, inputs) > _COUNTING_SECONDS:
            return None
        with suppress(OutOfTime):
            miter = whole.lowered(self._deadline.or_after_work(_COUNTING_SECONDS))
            return count_quickly(miter.logic, miter.any_fault, _COUNTING_SECONDS, self._deadline)
        return None

    @cached_property
    def breach(self) -> Breach | None:
        """What is wrong on the counterexample."""
        row = self.outcome.row
        return None if row is None else _replay(self.decided.at(self.outcome), row, self._deadline)

    def readings(self, rows: Sequence[Sequence[Any]]) -> list[Reading]:
        """More rows to show. They are evaluated together, since a large graph is slow to walk."""
        import numpy as np

        if not rows:
            return []
        wiring = self.decided.wiring
        columns = node_values(wiring, list(np.array(rows, object).T))
        nodes = side_by_side(columns, len(rows), object).tolist()
        return [Reading(wiring, wiring.scopes[0], values) for values in nodes]

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        if self.breach is None:
            return None
        deadline = self._deadline.or_after_work(_HINT_SECONDS)
        return _diagnose(self.decided, self.breach, self.rules, deadline)

    @cached_property
    def convention(self) -> Convention | None:
        """Another course's convention, under which what is wrong would be right."""
        if self.outcome.row is None:
            return None
        deadline = self._deadline.or_after_work(_COUNTING_SECONDS)
        return find_convention(self.decided, self.outcome.row, deadline)

    @cached_property
    def stuck_gates(self) -> list[StuckGate]:
        """Those of a bundled circuit that a user only calls are not that user's to mend."""
        stuck = list(stuck_gates(self.whole))
        if stuck and not forms.is_bundled(self.whole.wiring.netlist):
            return [gate for gate in stuck if not forms.is_bundled(gate.definition)]
        return stuck


class Breach(NamedTuple):
    """What a circuit gets wrong on a row."""

    reading: Reading
    broken: list[Expectation]  # empty where it was compared with a specification
    wanted: dict[str, int]  # the bits that its wires should have, as far as they are known

    @property
    def wrong_wires(self) -> list[str]:
        """The wires that differ from `wanted`, or else all that the broken claims depend on."""
        wrong = [wire for wire, bit in self.wanted.items() if self.reading.is_on(wire) != bit]
        given = set(self.reading.scope.netlist.inputs[self.reading.scope.netlist.ports])
        read = dict.fromkeys(wire for claim in self.broken for wire in claim.checker.inputs)
        return wrong or [wire for wire in read if wire not in given]


class Diagnosis(NamedTuple):
    whole: Breach
    copy: Scope | None = (
        None  # a copy of a sub-circuit that breaks its own `expect` on the same row
    )
    part: Breach | None = None  # that sub-circuit on its own, given what the copy was given
    repair: Repair | None = None


def _replay(question: Question, row: Sequence[int], deadline: Deadline) -> Breach:
    """Run a counterexample through the graph evaluator."""
    wiring, goal = question.wiring, question.goal
    held = goal.held if isinstance(goal, Expectations) else None
    top = Reading(wiring, wiring.scopes[0], node_values(wiring, row), held)
    if isinstance(goal, Examples | Equality):
        bits = goal.wanted(wiring, top.values) if isinstance(goal, Examples) else goal.wanted(row)
        return Breach(top, [], {wiring.netlist.outputs[at]: bits[at] for at in sorted(bits)})
    broken = top.broken()
    wanted = {w: bit for claim in broken for w, bit in top.wanted(claim, deadline).items()}
    return Breach(top, broken, wanted)


def _diagnose(question: Question, whole: Breach, rules: Rules, deadline: Deadline) -> Diagnosis:
    """What a counterexample shows. Hints that are not proved by the deadline are left out."""
    row = whole.reading.values[: question.wiring.input_count]
    scopes = claiming_scopes(question.wiring)
    readings = (Reading(question.wiring, scope, whole.reading.values) for scope in scopes)
    copy = next((reading for reading in readings if reading.broken()), None)
    part = repair = None
    if copy:
        # A small sub-circuit can be repaired on its own, however large the whole circuit is.
        alone = Question(flatten(copy.scope.netlist), Expectations())
        given = copy.given(copy.scope.netlist.inputs)
        part = _replay(alone, given, deadline)
        repair = find_repair(alone, given, deadline, rules.allows)
    if not (repair and is_right(repair.applied_to(question), deadline)):
        repair = find_repair(question, row, deadline, rules.allows)
    return Diagnosis(whole, copy.scope if copy else None, part, repair)
