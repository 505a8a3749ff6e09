"""`check` and `equivalent` give a circuit its verdict, and `grade` each untrusted file a line."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack, overload

from gatesim.api.answers import Answer, Answers
from gatesim.grading.findings import Findings, Result, examine
from gatesim.grading.rules import RuleKeywords, Rules
from gatesim.grading.specification import Specification, label_of, specification_of, wiring_of
from gatesim.grading.submissions import Submissions, Unchecked, in_time
from gatesim.loading import forms
from gatesim.loading.resolver import as_netlist, load_netlist
from gatesim.model.netlist import Netlist
from gatesim.prove.examples import Examples
from gatesim.prove.pairing import is_expression
from gatesim.render.verdict import grades
from gatesim.render.verdict.failure import numbers_of, rows_of, sequence_csv, sequences_of
from gatesim.render.verdict.grades import Grade
from gatesim.render.verdict.statement import notes, verdict_text
from gatesim.support.deadline import Deadline, Progress, ignore_progress
from gatesim.support.errors import GatesimError, held_notes
from gatesim.support.numbers import format_number

if TYPE_CHECKING:
    from gatesim.api.near import PointVerdict, PointVerdicts

__all__ = ["RuleKeywords", "Rules"]  # for the commands

SECONDS_FOR_ONE, SECONDS_FOR_EACH = 60.0, 10.0
_LEAST_SECONDS_TO_LOAD = 5.0

_Loaded = TypeVar("_Loaded")


class Verdict(Answer):
    """The answer of a check. It is true only if it holds, and it prints as its explanation."""

    def __init__(self, findings: Findings, name: str) -> None:
        self.findings, self._name = findings, name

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
        if not isinstance(goal, Examples):
            return []
        rows = map(goal.row, self.findings.outcome.wrong_points)
        return [numbers_of(netlist, netlist.inputs, row) for row in rows]

    @property
    def notes(self) -> list[str]:
        return notes(self.findings)

    @property
    def explanation(self) -> str:
        return verdict_text(self._name, self.findings)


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
    near: str | os.PathLike[str],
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
    return Verdict(findings, label_of(circuit, wiring.netlist.name))


class Grades(Answers[Grade]):
    """A line for each file, with the fields of `gatesim check --format json`."""

    def __init__(self, lines: Sequence[Grade]) -> None:
        super().__init__(lines, [line.verdict for line in lines], partial(grades.report, lines))

    def sequence_table(self) -> str | None:
        """The first counterexample over time, as CSV that `gatesim run --vectors` takes."""
        found = (line.counterexample or {} for line in self._lines)
        return next((sequence_csv(c["inputs"], c["tick"] + 1) for c in found if "tick" in c), None)


@dataclass(frozen=True)
class CheckOptions:
    """What circuits are held to, and how they are loaded. Each means what its option does."""

    against: object = None
    inputs: str | None = None
    outputs: str | None = None
    params: Mapping[str, int] = field(default_factory=dict)
    by_position: bool = False
    rules: Rules = field(default_factory=Rules)
    trusted: bool = False
    timeout: float | None = None


def grade(
    files: Iterable[object],
    against: object = None,
    *,
    inputs: str | None = None,
    outputs: str | None = None,
    params: Mapping[str, int] | None = None,
    by_position: bool = False,
    trusted: bool = False,
    timeout: float | None = None,
    explain: bool = False,
    progress: Progress = ignore_progress,
    **rules: Unpack[RuleKeywords],
) -> Grades:
    """Check files as `gatesim check` does. The arguments and `rules` mean what its options do.

    A broken file only spoils its own line. With `explain` it raises its error instead, and each
    line has its full `explanation`.

    >>> [str(line.verdict) for line in grade(["xor_two", "or"], "a ^ b")]
    ['holds', 'fails']
    """
    files = [files] if isinstance(files, str | os.PathLike) else files
    given = [os.fspath(f) if isinstance(f, str | os.PathLike) else as_netlist(f) for f in files]
    if not given:
        raise GatesimError("there is nothing to check: no file was given", help="name some")
    options = CheckOptions(
        against, inputs, outputs, params or {}, by_position, Rules.given(**rules), trusted, timeout
    )
    return check_files(given, options, explain, progress)


def check_files(
    files: Sequence[str | Netlist], options: CheckOptions, explain: bool, progress: Progress
) -> Grades:
    is_class = len(files) > 1
    seconds = options.timeout or (SECONDS_FOR_EACH if is_class else SECONDS_FOR_ONE)
    # A lone circuit's time covers its specification too.
    deadline = time_to_load(options.timeout) if is_class else Deadline(seconds)
    read = partial(_specification, options, is_class)
    specification = load_in_time(read, deadline, map(_name, files), "its specification", explain)
    if isinstance(specification, Grades):
        return specification
    trusted = options.trusted or not (specification or options.rules != Rules() or is_class)
    paths = [Path(file) for file in files if isinstance(file, str)]
    submissions = Submissions(specification, options.rules, paths, options.params, trusted)
    lines: list[Grade] = []
    for file in files:
        deadline = Deadline(seconds) if is_class else deadline
        if explain:
            lines.append(_explained(submissions, file, options.inputs, deadline, progress))
        else:
            progress(len(lines), len(files))
            lines.append(_line(submissions, file, deadline))
    if specification:
        specification.conclude(note_gaps=not explain)
    return Grades(lines)


def _specification(options: CheckOptions, is_shared: bool) -> Specification | None:
    if options.against is None:
        return None
    described = options.against, options.inputs, options.outputs, options.params
    return specification_of(*described, by_position=options.by_position, is_shared=is_shared)


def time_to_load(timeout: float | None) -> Deadline:
    """For what several files or points share. A short limit on each must not spoil them all."""
    return Deadline(max(timeout or SECONDS_FOR_ONE, _LEAST_SECONDS_TO_LOAD))


def load_in_time(
    load: Callable[[], _Loaded], deadline: Deadline, files: Iterable[str], what: str, explain: bool
) -> _Loaded | Grades:
    """What `load` gives or, if that takes too long, an undecided line for each file."""
    slow = Unchecked(Result.UNDECIDED, f"{what} did not load within the time limit")
    try:
        with in_time(deadline, slow):
            return load()
    except Unchecked:
        return Grades([grades.unchecked_grade(file, slow, explain) for file in files])


def _name(file: str | Netlist) -> str:
    if isinstance(file, str):
        return file
    return file.description if is_expression(file) else file.name


def _line(submissions: Submissions, file: str | Netlist, deadline: Deadline) -> Grade:
    """One file's line, whatever goes wrong with it."""
    name = _name(file)
    with held_notes() as remarks:
        try:
            line = grades.grade_of(name, submissions.examine(file, deadline))
        except Unchecked as early:
            line = grades.unchecked_grade(name, early)
        except GatesimError as error:
            line = Grade(name, Result.ERROR, reason=grades.error_reason(error))
        except Exception as error:
            line = Grade(name, Result.ERROR, reason=f"gatesim failed on this file: {error!r}")
    line.notes += remarks
    return line


def _explained(
    submissions: Submissions,
    file: str | Netlist,
    inputs: str | None,
    deadline: Deadline,
    progress: Progress,
) -> Grade:
    name = _name(file)
    try:
        findings = submissions.examine(file, deadline, progress)
    except Unchecked as early:
        return grades.unchecked_grade(name, early, explain=True)
    if isinstance(file, str):
        words = [os.path.join(os.curdir, name) if name.startswith("-") else name]
    else:
        # Other commands cannot give an expression the inputs that were declared here.
        words = ["-e", name] if is_expression(file) and not inputs else []
    for param, value in submissions.params_for(file).items() if words else ():
        is_top = isinstance(value, str)
        words += ["--top", str(value)] if is_top else ["--param", f"{param}={format_number(value)}"]
    line = grades.grade_of(name, findings)
    line.explanation = verdict_text(name, findings, words)
    return line
