"""What a check has found. Whatever takes more work to tell is worked out on first use."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from gatesim.diagnose.conventions import Convention
from gatesim.diagnose.diagnosis import Breach, Diagnosis, diagnose, replay
from gatesim.diagnose.repair import find_convention
from gatesim.diagnose.stuck import StuckGate, stuck_gates
from gatesim.evaluate import node_values
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Expectation
from gatesim.prove.coverage import Coverage
from gatesim.prove.equivalence import Equality
from gatesim.prove.examples import Examples
from gatesim.prove.expectations import Expectations, Reading
from gatesim.prove.faults import count_quickly, enumeration_seconds
from gatesim.prove.outcome import Outcome
from gatesim.prove.provers import decide
from gatesim.prove.question import Question
from gatesim.simulate.simulator import side_by_side
from gatesim.support.deadline import Deadline, OutOfTime

_COUNTING_SECONDS = 2.0
_HINT_SECONDS = 3.0
_LEAST_SECONDS = 0.3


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


@dataclass(frozen=True)
class Findings:
    """`decided` is the question that `outcome` answers: the whole circuit's, or a sub-circuit's."""

    whole: Question
    decided: Question
    outcome: Outcome
    broken_rules: list[str]
    spare_seconds: float  # what the proof left of the time limit
    coverage: Callable[[], Coverage | None] = lambda: None  # of a specification's don't-cares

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
        if not whole.is_plain:
            return self.outcome.rows_wrong
        if (
            enumeration_seconds(whole.wiring.input_count, whole.wiring.input_count)
            > _COUNTING_SECONDS
        ):
            return None
        with suppress(OutOfTime):
            miter = whole.lowered(self._deadline.or_after_work(_COUNTING_SECONDS))
            return count_quickly(miter.logic, miter.any_fault, _COUNTING_SECONDS, self._deadline)
        return None

    @cached_property
    def breach(self) -> Breach | None:
        """What is wrong on the counterexample."""
        row = self.outcome.row
        return None if row is None else replay(self.decided.at(self.outcome), row, self._deadline)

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
        return diagnose(self.decided, self.breach, self._deadline.or_after_work(_HINT_SECONDS))

    @cached_property
    def convention(self) -> Convention | None:
        """Another course's convention, under which what is wrong would be right."""
        if self.outcome.row is None:
            return None
        deadline = self._deadline.or_after_work(_COUNTING_SECONDS)
        return find_convention(self.decided, self.outcome.row, deadline)

    @cached_property
    def claims_with_ones(self) -> list[Expectation]:
        """The broken claims, rewritten to count -1 as 0, if they all hold when so read."""
        broken = self.breach.broken if self.breach else []
        claims = [found for claim in broken if claim.with_ones and (found := claim.with_ones())]
        if not claims or len(claims) < len(broken):
            return []
        wiring = flatten(replace(self.decided.wiring.netlist, expectations=tuple(claims)))
        deadline = self._deadline.or_after_work(_COUNTING_SECONDS)
        return claims if decide(Question(wiring, Expectations()), deadline).holds else []

    @cached_property
    def stuck_gates(self) -> list[StuckGate]:
        return list(stuck_gates(self.whole))
