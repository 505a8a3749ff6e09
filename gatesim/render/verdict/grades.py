"""Verdicts at one line each, for files or for the points of `--near`: as text, CSV or JSON."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gatesim.grading.findings import Breach, Findings, Result
from gatesim.grading.submissions import NO_PROOF, Unchecked
from gatesim.model.netlist import Netlist
from gatesim.render.table.layout import csv_line
from gatesim.render.text import aligned, shortened
from gatesim.render.trace import level_text
from gatesim.render.verdict.failure import (
    claim_text,
    convention_words,
    inputs_text,
    numbers_in,
    numbers_of,
    sequence_words,
    sequences_of,
    wrong_lines,
    wrong_values,
)
from gatesim.render.verdict.statement import assumed_start, notes, predicate, rows_covered
from gatesim.support.errors import GatesimError, counted, listed, printable
from gatesim.support.numbers import Number, format_number, json_number

if TYPE_CHECKING:
    from gatesim.prove.near.turns import Neighbourhood

_NUMBERS = ("rows_wrong", "rows", "gates", "depth", "largest_weight")
_LONGEST_CELL = 30_000  # spreadsheets hold no more
_LONGEST_REMARK = 300
_LONGEST_NUMBER = 20
_MOST_NAMES = 40


@dataclass
class Grade:
    """What is left of a check once the circuit itself has been let go."""

    file: str
    verdict: Result
    rows_wrong: int | None = None
    rows: int | None = None
    gates: int | None = None
    depth: int | None = None
    largest_weight: Number | None = None
    method: str = ""
    reason: str = ""
    notes: list[str] = field(default_factory=list)
    counterexample: dict[str, Any] | None = None
    wrong_lines: list[int] | None = None  # of a table of points
    explanation: str | None = None


def grade_of(file: str, findings: Findings) -> Grade:
    wiring, outcome = findings.whole.wiring, findings.outcome
    grade = Grade(
        file,
        Result.of(findings.holds),
        findings.rows_wrong,
        findings.rows,
        len(wiring.gates),
        wiring.depth,
        wiring.largest_weight,
        outcome.method,
        notes=notes(findings),
        wrong_lines=wrong_lines(findings),
    )
    reasons = [outcome.obstacle or NO_PROOF] if outcome.holds is None else []
    if outcome.holds is None and outcome.covered:
        reasons.append(f"right on {outcome.covered}{assumed_start(findings)}")
    if breach := findings.breach:
        reasons.append(_reason(findings, breach))
        grade.counterexample = _counterexample(findings, breach)
    if outcome.holds and (covered := outcome.covered or rows_covered(findings)):
        reasons.append(f"right on {covered}{assumed_start(findings)}")
    if findings.convention:
        elsewhere, advice = convention_words(findings.convention, wiring)
        grade.notes.insert(0, f"it would be right if {elsewhere}: {advice}")
    grade.reason = "; ".join([*findings.broken_rules, *reasons])
    return grade


def _reason(findings: Findings, breach: Breach) -> str:
    decided, claims = findings.decided, breach.broken
    wrong = wrong_values(breach) or [f"'{claim_text(claim.text)}' is false" for claim in claims]
    place = "" if decided is findings.whole else f"in {decided.wiring.netlist.name}, "
    if findings.tick is None:
        return f"{place}{wrong[0]} on {inputs_text(breach.reading)}"
    sequences = sequences_of(decided.wiring, findings.outcome)
    given = " ".join(sequence_words(sequences, decided.wiring.netlist))
    reason = f"{place}{wrong[0]} at tick {findings.tick}"
    return (f"{reason} of {given}" if given else reason) + assumed_start(findings)


def _counterexample(findings: Findings, breach: Breach) -> dict[str, Any]:
    reading, wiring = breach.reading, findings.decided.wiring
    netlist = wiring.netlist
    found = {
        "inputs": numbers_in(reading, netlist.inputs),
        "expected": numbers_of(netlist, breach.wanted, breach.wanted.values()),
        "actual": numbers_in(reading, breach.wanted or netlist.outputs[netlist.ports]),
    }
    if findings.tick is None:
        return found
    delays = numbers_in(reading, [cut.present for cut in netlist.cuts])
    inputs = sequences_of(wiring, findings.outcome)
    return {"tick": findings.tick, **found, "inputs": inputs, "delays": delays}


def unchecked_grade(file: str, early: Unchecked, explain: bool = False) -> Grade:
    explanation = printable(f"{file} {predicate(early.verdict)}: {early.reason}.")
    grade = Grade(file, early.verdict, gates=early.gates, reason=early.reason)
    grade.explanation = explanation if explain else None
    return grade


def error_reason(error: GatesimError) -> str:
    """An error on one line, with its place but without quoting the file."""
    place = f"{error.location}: " if error.location else ""
    advice = f" ({error.help})" if error.help else ""
    return " ".join(f"{place}{error.message}{advice}".split())


def report(grades: Sequence[Grade], format: str) -> str:
    """As text it is a table, unless every grade has its explanation."""
    if format != "text":
        columns = ["file", "verdict", *_NUMBERS, "method", "reason", "notes"]
        return records_text(map(vars, grades), format, columns)
    if all(grade.explanation for grade in grades):
        return "\n\n".join(grade.explanation or "" for grade in grades)
    rows = [["file", "verdict", "rows wrong", "gates", "depth", "largest weight", ""]]
    for grade in grades:
        wrong, _, *sizes = (
            shortened(_text(getattr(grade, name)), _LONGEST_NUMBER) for name in _NUMBERS
        )
        remarks = [grade.reason, *(f"note: {note}" for note in grade.notes)]
        remark = shortened("; ".join(filter(None, remarks)), _LONGEST_REMARK)
        rows.append([grade.file, grade.verdict, *(c or "-" for c in (wrong, *sizes)), remark])
    results = [grade.verdict for grade in grades]
    footer = tally(results, "circuit")
    if Result.FAILS in results or Result.ERROR in results:
        footer += " Check one on its own for the full explanation."
    return "\n".join([*aligned(rows), "", footer])


def tally(results: Sequence[Result], noun: str) -> str:
    counts = Counter(results)
    totals = ", ".join(f"{result} {counts[result]:,}" for result in Result if counts[result])
    return f"{counted(len(results), noun)}: {totals}."


def records_text(records: Iterable[dict[str, Any]], format: str, columns: Sequence[str]) -> str:
    """As a list in JSON, or else these columns as CSV."""
    if format == "json":
        return json.dumps(_for_json(list(records)), indent=2)
    rows = (
        [shortened(printable(_text(each[name])), _LONGEST_CELL) for name in columns]
        for each in records
    )
    return "".join(map(csv_line, [columns, *rows]))


def _for_json(value: object) -> object:
    if isinstance(value, dict):
        return {key: _for_json(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return list(map(_for_json, value))
    return json_number(value) if isinstance(value, Number) else value


def _text(value: Number | str | list[str] | None) -> str:
    if isinstance(value, Number):
        return format_number(value)
    return "; ".join(value) if isinstance(value, list) else value or ""


def point_text(found: Neighbourhood, netlist: Netlist) -> str:
    result = Result.of(found.outcome.holds)
    lines = [f"{netlist.name} {predicate(result)} near this point: {_flip_reason(found, netlist)}."]
    if found.changed:
        lines.append(f"The outputs differ on {found.changed:,} of the {_reach(found)}.")
    lines += [f"note: {caveat}" for caveat in found.outcome.caveats]
    return "\n".join(map(printable, lines))


def points_report(
    points: Sequence[Neighbourhood], netlist: Netlist, with_counts: bool, format: str
) -> str:
    columns = ["point", "verdict", "changed"] if with_counts else ["point", "verdict"]
    if format != "text":
        records = _point_records(points, netlist, with_counts)
        return records_text(records, format, [*columns, "method", "reason", "notes"])
    rows = [[*columns, ""]]
    results = [Result.of(found.outcome.holds) for found in points]
    for number, (found, result) in enumerate(zip(points, results, strict=True), 1):
        count = "-" if found.changed is None else f"{found.changed:,}"
        cells = [str(number), result, count] if with_counts else [str(number), result]
        rows.append([*cells, _flip_reason(found, netlist)])
    lines = [*aligned(rows), "", f"{tally(results, 'point')} Each has {_reach(points[0])}."]
    notes = dict.fromkeys(caveat for found in points for caveat in found.outcome.caveats)
    return "\n".join([*lines, *(f"note: {note}" for note in notes)])


def _point_records(
    points: Sequence[Neighbourhood], netlist: Netlist, with_counts: bool
) -> list[dict[str, object]]:
    return [
        {
            "point": number,
            "verdict": Result.of(found.outcome.holds),
            "distance": found.distance,
            **({"changed": found.changed} if with_counts else {}),
            "method": found.outcome.method,
            "reason": _flip_reason(found, netlist, len(netlist.inputs)),
            "notes": list(found.outcome.caveats),
            "counterexample": _flip_counterexample(found, netlist),
        }
        for number, found in enumerate(points, 1)
    ]


def _flip_counterexample(found: Neighbourhood, netlist: Netlist) -> dict[str, object] | None:
    if found.outcome.row is None or found.actual is None:
        return None
    return {
        "flipped": [netlist.inputs[at] for at in found.flipped],
        "inputs": numbers_of(netlist, netlist.inputs, found.outcome.row),
        "expected": numbers_of(netlist, netlist.outputs, found.expected),
        "actual": numbers_of(netlist, netlist.outputs, found.actual),
    }


def _reach(found: Neighbourhood) -> str:
    return f"{counted(found.others, 'other point')} within {counted(found.distance, 'flip')}"


def _flip_reason(found: Neighbourhood, netlist: Netlist, most: int = _MOST_NAMES) -> str:
    if found.outcome.holds:
        return f"no output changes within {counted(found.distance, 'flip')}"
    if found.actual is None:
        return "time ran out"
    changes = [
        f"{wire} to {level_text(bit, netlist.levels)}"
        for wire, old, bit in zip(netlist.outputs, found.expected, found.actual, strict=True)
        if old != bit
    ]
    flipped = listed((netlist.inputs[at] for at in found.flipped), most)
    return f"flipping {flipped} changes {listed(changes, 4)}"
