"""`grade`: check files that nobody has vouched for, and give each a line."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar, Unpack

from gatesim.api.answers import Answers
from gatesim.grading.findings import Result
from gatesim.grading.rules import RuleKeywords, Rules
from gatesim.grading.specification import Specification, specification_of
from gatesim.grading.submissions import Submissions, Unchecked, in_time
from gatesim.loading.resolver import as_netlist
from gatesim.model.netlist import Netlist
from gatesim.prove.pairing import is_expression
from gatesim.render.verdict import grades
from gatesim.render.verdict.failure import sequence_csv
from gatesim.render.verdict.grades import Grade
from gatesim.render.verdict.statement import verdict_text
from gatesim.support.deadline import Deadline, Progress, ignore_progress
from gatesim.support.errors import GatesimError, held_notes
from gatesim.support.numbers import format_number

__all__ = ["RuleKeywords", "Rules"]  # for the commands

SECONDS_FOR_ONE, SECONDS_FOR_EACH = 60.0, 10.0
_LEAST_SECONDS_TO_LOAD = 5.0

_Loaded = TypeVar("_Loaded")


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
    with held_notes() as notes:
        try:
            line = grades.grade_of(name, submissions.examine(file, deadline))
        except Unchecked as early:
            line = grades.unchecked_grade(name, early)
        except GatesimError as error:
            line = Grade(name, Result.ERROR, reason=grades.error_reason(error))
        except Exception as error:
            line = Grade(name, Result.ERROR, reason=f"gatesim failed on this file: {error!r}")
    line.notes += notes
    return line


def _explained(
    submissions: Submissions,
    file: str | Netlist,
    inputs: str | None,
    deadline: Deadline,
    progress: Progress,
) -> Grade:
    name, specification = _name(file), submissions.specification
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
    against = specification.title if specification else None
    line.explanation = verdict_text(name, against, findings, words)
    return line
