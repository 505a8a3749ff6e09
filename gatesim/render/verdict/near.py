"""Verdicts near points: a sentence for one, and a line for each as text, CSV or JSON."""

from __future__ import annotations

from collections.abc import Sequence

from gatesim.grading.findings import Result
from gatesim.model.netlist import Netlist
from gatesim.prove.near.turns import Neighbourhood
from gatesim.render.text import aligned
from gatesim.render.trace import level_text
from gatesim.render.verdict.failure import numbers_of
from gatesim.render.verdict.grades import records_text, tally
from gatesim.render.verdict.statement import predicate
from gatesim.support.errors import counted, listed, printable

_MOST_NAMES = 40


def point_text(found: Neighbourhood, netlist: Netlist) -> str:
    result = Result.of(found.outcome.holds)
    lines = [f"{netlist.name} {predicate(result)} near this point: {_reason(found, netlist)}."]
    if found.changed:
        lines.append(f"The outputs differ on {found.changed:,} of the {_reach(found)}.")
    lines += [f"note: {caveat}" for caveat in found.outcome.caveats]
    return "\n".join(map(printable, lines))


def points_report(
    points: Sequence[Neighbourhood], netlist: Netlist, with_counts: bool, format: str
) -> str:
    columns = ["point", "verdict", "changed"] if with_counts else ["point", "verdict"]
    if format != "text":
        records = _records(points, netlist, with_counts)
        return records_text(records, format, [*columns, "method", "reason", "notes"])
    rows = [[*columns, ""]]
    results = [Result.of(found.outcome.holds) for found in points]
    for number, (found, result) in enumerate(zip(points, results, strict=True), 1):
        count = "-" if found.changed is None else f"{found.changed:,}"
        cells = [str(number), result, count] if with_counts else [str(number), result]
        rows.append([*cells, _reason(found, netlist)])
    lines = [*aligned(rows), "", f"{tally(results, 'point')} Each has {_reach(points[0])}."]
    notes = dict.fromkeys(caveat for found in points for caveat in found.outcome.caveats)
    return "\n".join([*lines, *(f"note: {note}" for note in notes)])


def _records(
    points: Sequence[Neighbourhood], netlist: Netlist, with_counts: bool
) -> list[dict[str, object]]:
    return [
        {
            "point": number,
            "verdict": Result.of(found.outcome.holds),
            "distance": found.distance,
            **({"changed": found.changed} if with_counts else {}),
            "method": found.outcome.method,
            "reason": _reason(found, netlist, len(netlist.inputs)),
            "notes": list(found.outcome.caveats),
            "counterexample": _counterexample(found, netlist),
        }
        for number, found in enumerate(points, 1)
    ]


def _counterexample(found: Neighbourhood, netlist: Netlist) -> dict[str, object] | None:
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


def _reason(found: Neighbourhood, netlist: Netlist, most: int = _MOST_NAMES) -> str:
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
