"""What a course prints: the file that poses a problem, feedback on an answer, and the gradebook."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise

from gatesim.grading.assignment import Feedback
from gatesim.grading.findings import Diagnosis, Findings
from gatesim.grading.problem import Examined, Problem
from gatesim.grading.submissions import NO_PROOF
from gatesim.grading.target import Target
from gatesim.model.buses import number_ports
from gatesim.model.netlist import DONT_CARE, Netlist
from gatesim.perceptron import BINARY
from gatesim.prove.outcome import floating_point, read_as_bits
from gatesim.render.table.layout import csv_line
from gatesim.render.text import aligned, shortened
from gatesim.render.trace import level_text
from gatesim.render.verdict.failure import failure_paragraphs, wrong_points_lines
from gatesim.render.verdict.statement import explanation, headline
from gatesim.support.errors import GatesimError, listed, printable
from gatesim.support.numbers import Number, format_number

FORMATS = ("text", "csv", "json", "gradescope")

_WIDTH = 96
_LONGEST_LINE = 2_000
_SPECIFICATION = "the target"  # its own name may be a path, or the answer itself
_HOW_TO_FILL_IN = """\
Under gates:, write a line for each wire, in one of these forms. Each output needs one.
  WIRE: 2*p - q >= 1
  WIRE: {weights: {p: 2, q: -1}, bias: -0.5}"""
_TIES = {
    True: "A sum that equals a threshold fires. With a bias, so does a total of exactly 0.",
    False: "A gate that is given by weights must exceed its threshold, or with a bias 0, to fire.",
    None: "A sum that equals a threshold fires. With a bias, a total of exactly 0 does not.",
}


@dataclass(frozen=True)
class Mark:
    """One answer's. `points` is None where the teacher must settle it."""

    points: float | None
    max_points: float
    verdict: str  # holds, fails, error, missing or undecided
    feedback: str


@dataclass(frozen=True)
class StudentMarks:
    student: str
    total: float | None
    problems: dict[str, Mark]


def as_points(number: Number | float) -> float:
    """To four decimals, which every gradebook takes."""
    rounded = round(float(number), 4)
    return int(rounded) if rounded.is_integer() else rounded


def handout_text(title: str, problem: Problem, target: Target) -> str:
    """The table comes last, since it may be long."""
    ports = problem.ports.netlist
    rules = problem.rules.described()
    if rules and problem.if_rule_broken:
        share = as_points(100 * problem.if_rule_broken)
        rules.append(f"A right answer that breaks a rule keeps {share}% of its points.")
    shares = [f"{share.name} earns {as_points(share.points)}" for share in problem.shares]
    ways = [_TIES[ports.ties]]
    if ports.levels != BINARY:
        ways.append("A wire carries -1 when it is off, and +1 when it is on.")
    if target.firsts:
        ways.append("DELAY(p) is the value of p one tick ago. It starts off, unless start=1.")
    heading = f"{title}: {problem.name}, {_points(problem.max_points)}"
    paragraphs = [
        [f"{heading} ({listed(shares)})" if shares[1:] else heading],
        [piece for line in problem.text.splitlines() for piece in _wrapped(line)],
        ["Rules:", *(f"  {piece}" for rule in rules for piece in _wrapped(rule))] if rules else [],
        [*_HOW_TO_FILL_IN.splitlines(), *ways, "The function to build is at the end of this file."],
    ]
    above = _comment(paragraphs)
    return f"{above}\n{problem.start_text}\n{_comment([_target_lines(target, ports)])}"


def _wrapped(line: str) -> list[str]:
    return textwrap.wrap(line, _WIDTH) or [""]


def _comment(paragraphs: Sequence[Sequence[str]]) -> str:
    blocks = ("".join(f"# {printable(line)}".rstrip() + "\n" for line in p) for p in paragraphs)
    return "#\n".join(filter(None, blocks))


def _target_lines(target: Target, ports: Netlist) -> list[str]:
    real = [at for at, wire in enumerate(ports.inputs) if wire in ports.real]
    ins, outs = number_ports(ports.inputs, real), number_ports(ports.outputs, ())

    def bits(values: Sequence[Number], places: list[int]) -> str:
        levels = BINARY if places[1:] else ports.levels
        found = (None if values[at] == DONT_CARE else int(values[at]) for at in places)
        return "".join(level_text(bit, levels) for bit in found)

    names = [*(name for name, _ in ins), "|", *(name for name, _ in outs)]
    rows = [
        [format_number(point[at[0]]) if at[0] in real else bits(point, at) for _, at in ins]
        + ["|", *(bits(labels, at) for _, at in outs)]
        for point, labels in zip(target.points, target.labels, strict=True)
    ]
    if target.firsts:
        runs = pairwise([*target.firsts, len(rows)])
        ticks = (str(tick) for first, stop in runs for tick in range(stop - first))
        names = ["tick", *names]
        rows = [[tick, *row] for tick, row in zip(ticks, rows, strict=True)]
    what = "Runs that start at tick 0" if target.firsts else "Points" if real else "Rows"
    everything = "tick of every input sequence" if target.firsts else "point" if real else "row"
    heading = f"{what} to get right."
    if target.is_sample:
        heading = f"{what}, as samples only: grade checks every {everything}."
    if any(DONT_CARE in labels for labels in target.labels):
        heading += " An output of - may have either value."
    return [heading, *(f"  {line}" for line in aligned([names, *rows]))]


def _points(number: Number | float) -> str:
    return f"{as_points(number)} {'point' if number == 1 else 'points'}"


def feedback_on(examined: Examined, file: str, level: Feedback, notes: Sequence[str]) -> str:
    paragraphs = [list(_summary(examined, file))]
    findings = examined.findings
    if findings and findings.outcome.holds is not None and level is not Feedback.VERDICT:
        findings = _without_secrets(findings)
        subject = "It" if len(examined.right) == len(examined.problem.shares) else "The rest"
        paragraphs[0].append(f"{subject}{headline(_SPECIFICATION, findings).removeprefix('it')}.")
        if level is Feedback.REPAIRS:
            paragraphs += [wrong_points_lines(findings, has_table=False), *explanation(findings)]
        else:
            if breach := findings.breach:
                paragraphs += failure_paragraphs(findings, Diagnosis(breach))
            paragraphs.append([f"note: {caveat}" for caveat in findings.outcome.caveats])
    paragraphs.append([f"note: {note}" for note in notes])
    return as_text(paragraphs)


def as_text(paragraphs: Sequence[Sequence[str]]) -> str:
    safe = ([printable(shortened(line, _LONGEST_LINE)) for line in p] for p in paragraphs)
    return "\n\n".join("\n".join(lines) for lines in safe if lines)


def _summary(examined: Examined, file: str) -> Iterator[str]:
    problem, right = examined.problem, examined.right
    words = {True: "right", False: "wrong", None: "undecided", "": "missing"}
    states = {share.name: words[right.get(share, "")] for share in problem.shares}
    if len(kinds := set(states.values())) == 1:
        yield f"{file} is {kinds.pop()}."
    else:
        yield f"In {file}, {listed(map(' is '.join, states.items()), 40)}."
    for reason in examined.broken_rules:
        yield f"It breaks a rule: {reason}."
    if examined.broken_rules and True in right.values():
        share = as_points(100 * problem.if_rule_broken)
        yield f"So it keeps {share}% of its points." if share else "So it earns no points."
    if examined.points is None:
        cause = examined.obstacle or NO_PROOF
        if examined.findings and examined.findings.outcome.obstacle:
            cause = "no wrong point was found, but no proof applies"
        yield f"Your teacher will mark it: {cause}."


def _without_secrets(findings: Findings) -> Findings:
    """What a verdict assumed of the specification would name its units and its delays."""
    outcome, wiring = findings.outcome, findings.whole.wiring
    assumed = [cut for cut in outcome.assumed if cut in wiring.netlist.cuts]
    caveats = [*read_as_bits([wiring]), *floating_point(wiring.perceptrons)]
    return replace(findings, outcome=outcome._replace(caveats=caveats, assumed=assumed))


def feedback_file(title: str, marks: StudentMarks) -> str:
    most = sum(mark.max_points for mark in marks.problems.values())
    sections = [f"{printable(title)}\n{marks.student}: {_score(marks.total, most)}"]
    for name, mark in marks.problems.items():
        heading = f"{name}: {_score(mark.points, mark.max_points)}"
        sections.append(f"{heading}\n{'-' * len(heading)}\n{mark.feedback}")
    return "\n\n\n".join(sections) + "\n"


def _score(points: float | None, most: float) -> str:
    return f"{'not yet marked, out' if points is None else points} of {_points(most)}"


def gradebook_text(students: Sequence[StudentMarks], format: str) -> str:
    if format not in FORMATS:
        raise GatesimError(f"there is no format {format!r}", help=f"choose from {listed(FORMATS)}")
    if format == "json":
        return json.dumps(list(map(asdict, students)), indent=2)
    if format == "gradescope":
        require_one_student(len(students))
        return json.dumps(_gradescope_results(students[0]), indent=2)
    rows = [["student", *students[0].problems, "total"]]
    for each in students:
        points = [*(mark.points for mark in each.problems.values()), each.total]
        rows.append([each.student, *("" if cell is None else str(cell) for cell in points)])
    return "".join(map(csv_line, rows)) if format == "csv" else "\n".join(aligned(rows))


def require_one_student(count: int) -> None:
    if count != 1:
        advice = "give one folder, or choose --format csv"
        raise GatesimError("Gradescope's results are for one student", help=advice)


def _gradescope_results(marks: StudentMarks) -> dict[str, object]:
    """Gradescope needs a score in all, so an answer that awaits the teacher counts for nothing."""
    tests: list[dict[str, object]] = []
    for name, mark in marks.problems.items():
        tests.append({"name": name, "max_score": mark.max_points, "output": mark.feedback})
        if mark.points is not None:
            tests[-1]["score"] = mark.points
    score = as_points(sum(mark.points or 0 for mark in marks.problems.values()))
    formats = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
    results = {"score": score, **formats, "tests": tests}
    if waiting := [name for name, mark in marks.problems.items() if mark.points is None]:
        results["output"] = f"This score leaves out {listed(waiting)}, for your teacher to mark."
    return results
