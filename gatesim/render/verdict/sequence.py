"""A counterexample over time: its inputs, its last ticks, and the command that runs it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from gatesim.diagnose.diagnosis import Breach
from gatesim.grading.findings import Findings
from gatesim.model.ports import tick_title
from gatesim.model.wiring import Wiring
from gatesim.prove.outcome import Outcome
from gatesim.render.table.layout import csv_line
from gatesim.render.text import aligned
from gatesim.render.verdict.failure import numbers_of, value_texts
from gatesim.support.errors import LONGEST_COMMAND, command_line, counted
from gatesim.support.numbers import format_number

_MOST_TICKS = 12
_WIDEST_TABLE = 100
_SAVED = "counterexample.csv"


def rows_of(wiring: Wiring, outcome: Outcome) -> list[list[Any]]:
    """The inputs of each tick, up to the wrong one."""
    assert outcome.row is not None
    return [row[wiring.netlist.ports] for row in [*outcome.lead_in, outcome.row]]


def sequences_of(wiring: Wiring, outcome: Outcome) -> dict[str, list[Any]]:
    """Each input's value on each tick, with buses as numbers."""
    netlist, rows = wiring.netlist, list(map(tuple, rows_of(wiring, outcome)))
    named = {row: numbers_of(netlist, netlist.inputs[netlist.ports], row) for row in set(rows)}
    return {name: [named[row][name] for row in rows] for name in named[rows[0]]}


def sequence_words(sequences: Mapping[str, Sequence[Any]]) -> list[str]:
    """`a=1,1,0`, or `a=1` for an input that is held."""
    return [
        f"{name}={','.join(map(format_number, values if len(set(values)) > 1 else values[:1]))}"
        for name, values in sequences.items()
    ]


def sequence_csv(sequences: Mapping[str, Sequence[Any]], ticks: int) -> str:
    rows = (map(format_number, row) for row in zip(range(ticks), *sequences.values(), strict=True))
    return csv_line([tick_title(sequences), *sequences]) + "".join(
        f"{','.join(row)}\n" for row in rows
    )


def ticks_lines(findings: Findings, breach: Breach) -> list[str]:
    """A table of the last ticks. Where it would be too wide, it keeps to what matters most."""
    wiring, outcome = findings.decided.wiring, findings.outcome
    netlist, last = wiring.netlist, len(outcome.lead_in)
    first = max(last + 1 - _MOST_TICKS, 0)
    readings = [*findings.readings(outcome.lead_in[first:]), breach.reading]
    inputs, outputs = netlist.inputs[netlist.ports], netlist.outputs[netlist.ports]
    delays = [cut.present for cut in netlist.cuts if cut.present not in outputs]
    wrong = breach.wrong_wires
    inner = [wire for wire in wrong if wire not in outputs]
    for wires in ([*delays, *inner, *outputs], [*inner, *outputs], wrong):
        cells = [value_texts(reading, dict.fromkeys([*inputs, *wires])) for reading in readings]
        rows = [[str(tick), *row.values()] for tick, row in enumerate(cells, first)]
        lines = aligned([[tick_title(cells[0]), *cells[0]], *rows])
        if max(map(len, lines)) <= _WIDEST_TABLE:
            break
    else:
        return []
    kind = "A shortest sequence that shows it" if outcome.is_shortest else "The sequence"
    ending = f", and ends with these {len(rows)}" * bool(first)
    return [f"{kind} has {counted(last + 1, 'tick')}{ending}:", *(f"  {line}" for line in lines)]


def run_lines(findings: Findings, circuit_words: Sequence[str]) -> list[str]:
    wiring, outcome = findings.decided.wiring, findings.outcome
    words = sequence_words(sequences_of(wiring, outcome))
    has_length = any("," in word for word in words)
    length = [] if has_length else ["--ticks", str(len(outcome.lead_in) + 1)]
    guard = ["--"] * any(word.startswith("-") for word in words)
    run = ["gatesim", "run", *circuit_words]
    line = command_line([*run, *length, *guard, *words] if guard else [*run, *words, *length])
    if len(line) <= LONGEST_COMMAND:
        return ["To run this sequence:", f"  {line}"]
    return [
        f"The sequence is too long for a command. Add --sequence {_SAVED} to this check, and then:",
        f"  {command_line([*run, '--vectors', _SAVED])}",
    ]
