"""What a circuit is held to, and examining one."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

from gatesim.grading.findings import Findings
from gatesim.grading.rules import Rules
from gatesim.grading.specification import Specification
from gatesim.loading import forms
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Netlist
from gatesim.model.wiring import Wiring
from gatesim.prove.equivalence import Equality
from gatesim.prove.expectations import Expectations, claiming_scopes
from gatesim.prove.provers import decide
from gatesim.prove.question import Question
from gatesim.support.deadline import Deadline, Progress, ignore_progress
from gatesim.support.errors import GatesimError

_SIDE_SECONDS = 2.0
_NO_START = "a state table gives one tick from each state, so the delays' start is not checked"


@dataclass(frozen=True)
class Requirements:
    """A circuit must keep the `rules`, and equal the `specification` or else keep its `expect`."""

    specification: Specification | None
    by_position: bool
    rules: Rules

    def examine(
        self,
        wiring: Wiring,
        broken_rules: list[str],
        deadline: Deadline,
        progress: Progress = ignore_progress,
    ) -> Findings:
        top = wiring.netlist
        if self.specification:
            subject = self.specification.subject(wiring)
            whole = Question(
                subject, goal := self.specification.goal_for(subject, self.by_position)
            )
            outcome = decide(whole, deadline, progress)
            if top.cuts and not subject.netlist.cuts:
                outcome = outcome._replace(caveats=[*outcome.caveats, _NO_START])
            found = Findings(whole, whole, outcome, self.rules, broken_rules, deadline.remaining)
            if not isinstance(goal, Equality):
                return found
            return replace(found, coverage=partial(self.specification.coverage, goal.specification))
        whole = Question(wiring, Expectations())
        caveats: list[str] = []
        for part in _own_parts(wiring):
            alone = Question(flatten(part), Expectations())
            if not (outcome := decide(alone, deadline, progress)).holds:
                # A row of the whole circuit is the better evidence, since it can be traced.
                if (shown := decide(whole, deadline.or_after_work(_SIDE_SECONDS))).holds is False:
                    return Findings(
                        whole, whole, shown, self.rules, broken_rules, deadline.remaining
                    )
                if outcome.obstacle:
                    outcome = outcome._replace(obstacle=f"in {part.name}, {outcome.obstacle}")
                if outcome.holds is False or top.expectations:
                    return Findings(
                        whole, alone, outcome, self.rules, broken_rules, deadline.remaining
                    )
            caveats += outcome.caveats
        if not top.expectations and not broken_rules:
            raise GatesimError(
                f"there is nothing to check: '{top.name}' has no expect",
                help="add a line such as 'expect: [y == a ^ b]', or compare it with --against SPEC",
            )
        outcome = decide(whole, deadline, progress)
        if outcome.holds:
            outcome = outcome._replace(caveats=list(dict.fromkeys([*outcome.caveats, *caveats])))
        return Findings(whole, whole, outcome, self.rules, broken_rules, deadline.remaining)


def _own_parts(wiring: Wiring) -> Collection[Netlist]:
    """The sub-circuits that have an `expect`, but for bundled ones in a user's circuit."""
    parts = dict.fromkeys(scope.netlist for scope in claiming_scopes(wiring))
    is_bundled = forms.is_bundled
    return [part for part in parts if is_bundled(wiring.netlist) or not is_bundled(part)]
