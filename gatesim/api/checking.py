"""`check` and `equivalent`, and the `Verdict` that they give."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

from gatesim.api.answers import Answer
from gatesim.grading.findings import Findings, examine
from gatesim.grading.rules import RuleKeywords, Rules
from gatesim.grading.specification import label_of, specification_of, wiring_of
from gatesim.loading import forms
from gatesim.loading.resolver import load_netlist
from gatesim.prove.examples import Examples
from gatesim.render.verdict.failure import numbers_of, rows_of, sequences_of
from gatesim.render.verdict.statement import notes, verdict_text
from gatesim.support.deadline import Deadline, Progress, ignore_progress
from gatesim.support.errors import GatesimError

if TYPE_CHECKING:
    from gatesim.api.near import PointVerdict, PointVerdicts


class Verdict(Answer):
    """The answer of a check. It is true only if it holds, and it prints as its explanation."""

    def __init__(self, findings: Findings, name: str, against: str | None) -> None:
        self.findings = findings
        self._name, self._against = name, against

    @property
    def holds(self) -> bool | None:
        """True after a full sweep or a proof, False if it fails, None if it is undecided."""
        return self.findings.holds

    @property
    def method(self) -> str:
        """What settled it: "random" rows, a full "sweep", "sat", "linear" programs, and so on."""
        return self.findings.outcome.method.value

    @property
    def counterexample(self) -> dict[str, Any] | None:
        """A wrong row by input name, with buses as numbers; a sub-circuit's, if only that fails.

        A real input has an exact number: an `int` or a `Fraction`. Over time each input has a list
        of its values, from tick 0 to the one that goes wrong.
        """
        if self.tick is not None:
            return sequences_of(self.findings.decided.wiring, self.findings.outcome)
        row, netlist = self.findings.outcome.row, self.findings.decided.wiring.netlist
        return None if row is None else numbers_of(netlist, netlist.inputs, row)

    @property
    def tick(self) -> int | None:
        """The tick that goes wrong, counted from 0, in a counterexample over time."""
        return self.findings.tick

    @property
    def sequence(self) -> list[list[Any]] | None:
        """A counterexample over time as a row of inputs for each tick, as `Circuit.run` takes."""
        findings = self.findings
        return None if self.tick is None else rows_of(findings.decided.wiring, findings.outcome)

    @property
    def rows_wrong(self) -> int | None:
        """How many rows are wrong, if that is quick to count."""
        return self.findings.rows_wrong

    @property
    def wrong_points(self) -> list[dict[str, Any]]:
        """Each point of a table of points on which the circuit is wrong, by input name."""
        netlist, goal = self.findings.whole.wiring.netlist, self.findings.whole.goal
        rows = (
            map(goal.row, self.findings.outcome.wrong_points) if isinstance(goal, Examples) else ()
        )
        return [numbers_of(netlist, netlist.inputs, row) for row in rows]

    @property
    def notes(self) -> list[str]:
        return notes(self.findings)

    @property
    def explanation(self) -> str:
        return verdict_text(self._name, self._against, self.findings)


def equivalent(
    circuit: object,
    specification: object,
    *,
    inputs: str | None = None,
    outputs: str | None = None,
    by_position: bool = False,
    timeout: float | None = None,
) -> Verdict:
    """Whether two circuits agree on every row where the second one cares.

    Each may be a Circuit, a table, a path, a bundled name, a bit string or an expression.

    >>> equivalent("xor", "a | b").counterexample
    {'a': 1, 'b': 1}
    """
    if specification is None:
        raise GatesimError("the specification is None", help="check(circuit) proves its expect")
    return check(
        circuit,
        specification,
        inputs=inputs,
        outputs=outputs,
        by_position=by_position,
        timeout=timeout,
    )


class _Keywords(TypedDict, total=False):
    timeout: float | None
    progress: Progress


class _ProofKeywords(_Keywords, RuleKeywords, total=False):
    inputs: str | None
    outputs: str | None
    by_position: bool


@overload
def check(
    circuit: object, against: object = None, **options: Unpack[_ProofKeywords]
) -> Verdict: ...
@overload
def check(
    circuit: object,
    *,
    near: str | PathLike[str],
    distance: int,
    count: bool = False,
    **options: Unpack[_Keywords],
) -> PointVerdicts: ...
@overload
def check(
    circuit: object,
    *,
    near: Mapping[str, int] | Sequence[int],
    distance: int,
    count: bool = False,
    **options: Unpack[_Keywords],
) -> PointVerdict: ...
@overload
def check(
    circuit: object,
    *,
    near: object,
    distance: int,
    count: bool = False,
    **options: Unpack[_Keywords],
) -> PointVerdict | PointVerdicts: ...
def check(
    circuit: object,
    against: object = None,
    *,
    inputs: str | None = None,
    outputs: str | None = None,
    by_position: bool = False,
    near: object = None,
    distance: int | None = None,
    count: bool = False,
    timeout: float | None = None,
    progress: Progress = ignore_progress,
    **rules: Unpack[RuleKeywords],
) -> Verdict | PointVerdict | PointVerdicts:
    """Prove each `expect` of a circuit or, given `against`, that it equals that.

    The `rules` are `max_gates`, `max_depth`, `max_weight`, `layered`, `layers` and `only`.
    With `near`, a point or several, prove instead that no output changes within `distance` flips.

    >>> check("adder4").holds
    True
    >>> check("majority", near=[1, 1, 0], distance=1).flipped
    ['a']
    """
    deadline, limits = Deadline(timeout), Rules.given(**rules)
    if limits.from_scratch:
        raise GatesimError("from_scratch is a rule for files", help="check them with grade")
    is_bundled = isinstance(circuit, str) and circuit in forms.bundled_names()
    # As a specification, "xor" would be the stock gate.
    wiring = wiring_of(load_netlist(str(circuit)) if is_bundled else circuit)
    if near is not None or distance is not None or count:
        from gatesim.api.near import check_near

        if near is None or distance is None:
            message = "a check near points needs both the points and a distance"
            raise GatesimError(message, help="give near and distance")
        if against is not None or inputs or outputs or by_position or limits != Rules():
            message = "a check near points compares a circuit with itself, and takes no rules"
            raise GatesimError(message, help="check its specification and its rules separately")
        return check_near(wiring, near, distance, count, timeout, progress)
    specification = None
    if against is not None:
        specification = specification_of(against, inputs, outputs, by_position=by_position)
    elif inputs or outputs:
        message = "inputs and outputs describe a specification, but none was given"
        raise GatesimError(message, help="give it as against")
    findings = examine(wiring, specification, limits, limits.broken_by(wiring), deadline, progress)
    if specification:
        specification.conclude()
    name = label_of(circuit, wiring.netlist.name)
    return Verdict(findings, name, specification.title if specification else None)
