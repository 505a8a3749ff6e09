"""A counterexample in words: the row or the ticks, the gates, a repair and commands to paste."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from gatesim.evaluate import node_values
from gatesim.grading.conventions import Convention
from gatesim.grading.findings import Breach, Diagnosis, Findings
from gatesim.grading.repair import Repair
from gatesim.model.buses import bus_value, group_buses
from gatesim.model.netlist import Netlist
from gatesim.model.ports import tick_title
from gatesim.model.wiring import Scope, Wiring
from gatesim.prove.examples import Examples
from gatesim.prove.expectations import Reading
from gatesim.prove.outcome import Outcome
from gatesim.render.table.layout import csv_line
from gatesim.render.text import aligned, rounded, shortened, shown
from gatesim.render.trace import level_text, sum_text, trace_lines, value_text
from gatesim.support.errors import LONGEST_COMMAND, at_line, command_line, counted, listed
from gatesim.support.numbers import format_number

_MOST_GATES = 16
_MOST_TERMS = 20
_LONGEST_CLAIM = 160
_MOST_WRONG = 8
_MOST_DRAWN_GATES = 100
_MOST_POINTS = 20
_LONGEST_TEXT = 100
_MOST_TICKS = 12
_WIDEST_TABLE = 100
_SAVED = "counterexample.csv"

# What the other course does, and the line of a file that says so, if one does.
_CONVENTIONS = {
    Convention.TIES: ("a sum of exactly 0 fired", "ties: on"),
    Convention.STRICT: ("a sum had to exceed its threshold", "ties: off"),
    Convention.LEVELS: ("wires carried −1 and +1", "levels: [-1, 1]"),
    Convention.BITS: ("wires carried 0 and 1", "levels: [0, 1]"),
    Convention.SIGN: ("'bias' and 'threshold' swapped meanings", ""),
    Convention.TIES_EVERYWHERE: ("a sum of exactly 0 fired", "ties: on"),
    Convention.STRICT_EVERYWHERE: ("a sum had to exceed its threshold", "ties: off"),
}
_SIGNS = {
    Convention.TIES_EVERYWHERE: "write each > as >= and each < as <=",
    Convention.STRICT_EVERYWHERE: "write each >= as > and each <= as <",
}


def convention_words(convention: Convention, wiring: Wiring) -> tuple[str, str]:
    """What the other course does, and how to say that in this circuit's file."""
    elsewhere, line = _CONVENTIONS[convention]
    if not line:
        meanings = "a bias is added to the sum, and a threshold is what it must reach"
        return elsewhere, f"swap the two words: {meanings}"
    key, source = line.partition(":")[0], wiring.netlist.source
    has_key = source and re.search(rf"^{key} *:", source.text, re.IGNORECASE | re.MULTILINE)
    advice = f"change the line of {key} to '{line}'" if has_key else f"add the line '{line}'"
    if convention not in _SIGNS:
        return elsewhere, advice
    has_weights = any(scope.netlist.by_weights for scope in wiring.scopes)
    return elsewhere, f"{_SIGNS[convention]}, and {advice}" if has_weights else _SIGNS[convention]


def failure_paragraphs(findings: Findings, diagnosis: Diagnosis) -> list[list[str]]:
    """The wrong row worked through and, over time, the ticks that lead to it."""
    tick = findings.tick
    whole, part = diagnosis.whole, diagnosis.part
    paragraphs = [] if tick is None else [_ticks_lines(findings, whole)]
    if part and diagnosis.copy:
        heading = _part_heading(diagnosis.copy, inputs_text(part.reading))
        paragraphs += [_breach_lines(heading, part), _gates_behind(part)]
    place = _place(whole.reading, tick)
    heading = f"That happens {place}, where:" if part else f"{place[0].upper()}{place[1:]}:"
    paragraphs += [_breach_lines(heading, whole), _gates_behind(whole)]
    if tick:
        paragraphs.append(_gates_a_tick_before(whole, findings.outcome.lead_in[-1], tick - 1))
    return paragraphs


def advice_paragraphs(findings: Findings, repair: Repair | None) -> list[list[str]]:
    """A convention mends every gate at once, so it comes first, and a repair is the other way."""
    paragraphs, wiring = [], findings.decided.wiring
    if findings.convention:
        elsewhere, advice = convention_words(findings.convention, wiring)
        heading = f"It would be right if {elsewhere}, as in some courses. If yours is one:"
        paragraphs.append([heading, f"  {advice}"])
    if repair:
        opening = "Otherwise, one change" if paragraphs else "One change"
        heading = f"{opening} makes every {'row' if findings.tick is None else 'tick'} right:"
        paragraphs.append([heading, _repair_line(repair, wiring.netlist)])
    return paragraphs


def _place(reading: Reading, tick: int | None) -> str:
    if tick is None:
        return f"{'at the point' if _has_points(reading) else 'on the row'} {inputs_text(reading)}"
    row = _values_text(reading, reading.scope.netlist.inputs)
    return (
        f"at tick {tick:,}, with {row}" if 0 < len(row) <= _LONGEST_CLAIM else f"at tick {tick:,}"
    )


def _has_points(reading: Reading) -> bool:
    return any(map(reading.is_real, reading.scope.netlist.inputs))


def claim_text(text: str) -> str:
    """A comparison has its point at the end, so a long one loses its middle."""
    return shortened(text, _LONGEST_CLAIM, tail=_LONGEST_CLAIM // 3)


def numbers_of(netlist: Netlist, wires: Iterable[str], bits: Iterable[Any]) -> dict[str, Any]:
    """Wires' values by name, with each bus of bits as one number."""
    values = dict(zip(wires, bits, strict=True))
    return {
        name: values[name] if name in netlist.real else bus_value(map(values.__getitem__, members))
        for name, members in _groups(values, netlist).items()
    }


def numbers_in(reading: Reading, wires: Collection[str]) -> dict[str, Any]:
    return numbers_of(reading.scope.netlist, wires, reading.given(wires))


def inputs_text(reading: Reading) -> str:
    return _values_text(reading, reading.scope.netlist.inputs) or "with no inputs"


def wrong_values(breach: Breach) -> list[str]:
    """`y: expected 1, got 0` for each wrong wire or bus."""
    lines = []
    levels = breach.reading.scope.netlist.levels
    for name, wires in _groups(breach.wanted, breach.reading.scope.netlist).items():
        sides = [breach.wanted[w] for w in wires], [breach.reading.is_on(w) for w in wires]
        if sides[0] != sides[1]:
            wanted, got = (
                level_text(bits[0], levels) if len(bits) == 1 else _bus_text(bits) for bits in sides
            )
            is_dont_care = any(map(breach.reading.is_dont_care, wires))
            remark = f" (a don't-care of the circuit gives {levels[0]})" if is_dont_care else ""
            if breach.reading.is_real(wires[0]) and not is_dont_care:
                remark = f" (its value is {shown(breach.reading.bit(wires[0]))})"
            lines.append(f"{name}: expected {wanted}, got {got}{remark}")
    return lines


def _groups(wires: Iterable[str], netlist: Netlist) -> dict[str, list[str]]:
    """The wires by name, where only a whole bus of the ports counts as one."""
    groups = {wire: [wire] for wire in wires}
    buses = {
        ports[positions[0]]: (name, [ports[at] for at in positions])
        for ports in (netlist.inputs, netlist.outputs)
        for name, positions in group_buses(ports)
        if len(positions) > 1
        and all(ports[at] in groups and ports[at] not in netlist.real for at in positions)
    }
    in_a_bus = {wire for _, members in buses.values() for wire in members}
    return dict(buses.get(w, (w, [w])) for w in groups if w in buses or w not in in_a_bus)


def _bus_text(bits: Sequence[int]) -> str:
    binary = f" (0b{''.join(map(str, bits))})" if len(bits) <= 16 else ""
    return format_number(bus_value(bits)) + binary


def value_texts(reading: Reading, wires: Collection[str]) -> dict[str, str]:
    netlist = reading.scope.netlist
    lone = set(wires) - netlist.real
    return {
        name: level_text(value, netlist.levels) if name in lone else rounded(value)
        for name, value in numbers_in(reading, wires).items()
    }


def _values_text(reading: Reading, wires: Collection[str]) -> str:
    return " ".join(map("=".join, value_texts(reading, wires).items()))


def _part_heading(copy: Scope, given: str) -> str:
    assert copy.instance and copy.parent
    name = copy.parent.qualified(copy.name) + at_line(copy.instance.line)
    return (
        f"The sub-circuit {copy.netlist.name} breaks its own expect."
        f" Its copy {name} is given {given}:"
    )


def _breach_lines(heading: str, breach: Breach) -> list[str]:
    lines = wrong_values(breach)
    if len(lines) > _MOST_WRONG:
        lines[_MOST_WRONG:] = [f"and {counted(len(lines) - _MOST_WRONG, 'more wrong output')}"]
    if not lines and breach.wrong_wires:
        lines.append(f"it gives {_values_text(breach.reading, breach.wrong_wires)}")
    for claim in breach.broken[:_MOST_WRONG]:
        lines.append(f"the expect '{claim_text(claim.text)}'{at_line(claim.line)} is false")
        sides = zip(claim.sides, breach.reading.side_values(claim), strict=True)
        values = [
            f"{claim_text(side.text)} is {shown(value)}" for side, value in sides if side.weights
        ]
        lines += [f"  {', and '.join(values)}"] if values else []
    return [heading, *(f"  {line}" for line in lines)]


def _gates_behind(breach: Breach) -> list[str]:
    wiring, wires = breach.reading.wiring, breach.wrong_wires
    if lines := _gate_lines(breach.reading, wires):
        return lines
    ports = wiring.input_count - len(wiring.netlist.cuts)
    source = "a delay" if any(wiring.node(wire) >= ports for wire in wires) else "an input"
    return [f"No gate stands behind {listed(wires, 4)}, only {source}."] if wires else []


def _gates_a_tick_before(breach: Breach, row: Sequence[Any], tick: int) -> list[str]:
    """A wrong output often has right gates behind it, and a delay that was given a wrong value."""
    wiring = breach.reading.wiring
    read = set(wiring.cone(map(wiring.node, breach.wrong_wires)))
    cuts = [cut for cut in wiring.netlist.cuts if wiring.node(cut.present) in read]
    if not cuts:
        return []
    before = Reading(wiring, wiring.scopes[0], node_values(wiring, row))
    lines = _gate_lines(before, [cut.next for cut in cuts])[1:]
    delays = listed(_groups([cut.present for cut in cuts], wiring.netlist), 4)
    return [f"At tick {tick:,}, on the way to {delays}:", *lines] if lines else []


def _gate_lines(reading: Reading, ends: Sequence[str]) -> list[str]:
    """The gates that lead to the earliest of these wires: the nearest ones, if there are many."""
    wiring, values = reading.wiring, reading.values
    seen = set(range(wiring.input_count))
    wires: list[str] = []
    behind: list[int] = []
    for wire in sorted(ends, key=wiring.node):
        if len(behind) < _MOST_GATES:
            wires.append(wire)
            queue = [wiring.node(wire)]
            for node in queue:
                if node not in seen:
                    seen.add(node)
                    behind.append(node)
                    queue += wiring.fan_in(node)
    if not behind:
        return []
    nearest = sorted(behind[:_MOST_GATES])
    wide = [n for n in nearest if len(wiring.fan_in(n)) > _MOST_TERMS]
    lines = trace_lines(wiring, values, (node for node in nearest if node not in wide))
    lines += [_wide_gate_line(reading, node) for node in wide]
    some = "gates" if len(nearest) == len(behind) else f"last {len(nearest)} of the gates"
    return [f"The {some} behind {listed(wires, 4)}:", *(f"  {line}" for line in lines)]


def _wide_gate_line(reading: Reading, node: int) -> str:
    wiring, values = reading.wiring, reading.values
    _, _, result = sum_text(wiring, node, values).rpartition(" = ")
    inputs = counted(len(wiring.fan_in(node)), "input")
    output = value_text(values[node], node in wiring.real, wiring.netlist.levels)
    return f"{wiring.names[node]} = {output}: over its {inputs} the sum is {result}"


def _repair_line(repair: Repair, top: Netlist) -> str:
    gate, new = repair.gates[0], repair.perceptron
    place = "" if repair.definition is top else f" of {repair.definition.name}"
    if repair.definition.source and repair.definition.source is not top.source:
        place += f" in {repair.definition.source.name}"
    names = listed((each.output for each in repair.gates), 3)
    subject = f"{'gates' if repair.gates[1:] else 'gate'} {names}{place}{at_line(gate.line)}"
    rule = new.written[0]
    labels = [*(f"the weight of {wire}" for wire in gate.inputs), f"the {rule}"]
    before, after = (
        list(map(format_number, [*p.weights, p.written[1]])) for p in (gate.perceptron, new)
    )
    changes = [
        change for change in zip(labels, before, after, strict=True) if change[1] != change[2]
    ]
    if gate.kind and repair.stock_kind:
        advice = f"use {repair.stock_kind} in place of {gate.kind}"
    elif len(changes) == 1 and not gate.kind:
        advice = "change {} from {} to {}".format(*changes[0])
    else:
        weights = ", ".join(f"{wire}: {w}" for wire, w in zip(gate.inputs, after, strict=False))
        advice = f"use weights {{{weights}}} and {rule} {after[-1]}"
    return f"  in {subject}, {advice}"


def trace_commands(breach: Breach, circuit_words: Sequence[str], tick: int | None) -> list[str]:
    wiring = breach.reading.wiring
    values = numbers_in(breach.reading, wiring.netlist.inputs)
    row = sequence_words({name: [value] for name, value in values.items()}, wiring.netlist)
    options = ["-o", "counterexample.svg"]
    if len(wiring.gates) > _MOST_DRAWN_GATES and breach.wrong_wires:
        options = [f"--cone={min(breach.wrong_wires, key=wiring.node)}", *options]
    place = "at this point" if _has_points(breach.reading) else "on this row"
    lines = [f"To see every gate {place if tick is None else f'at tick {tick:,}'}:"]
    for name, extra in (("trace", []), ("draw", options)):
        words = [*extra, "--", *row] if any(w.startswith("-") for w in row) else [*row, *extra]
        lines.append(f"  {command_line(['gatesim', name, *circuit_words, *words])}")
    # Over time, `run` shows the same without a value for each of thousands of delays.
    return lines if tick is None or len(lines[-1]) <= LONGEST_COMMAND // 8 else []


def wrong_lines(findings: Findings) -> list[int] | None:
    """Where the table has them, if the circuit was held to points."""
    goal = findings.whole.goal
    if not isinstance(goal, Examples) or findings.outcome.holds is None:
        return None
    return list(dict.fromkeys(goal.lines[list(findings.outcome.wrong_points)].tolist()))


def wrong_points_lines(findings: Findings, has_table: bool) -> list[str]:
    """A student has neither the teacher's table, with its line numbers, nor the command."""
    wiring, goal, wrong = findings.whole.wiring, findings.whole.goal, findings.outcome.wrong_points
    if not (wrong and isinstance(goal, Examples)):
        return []
    rows, first = [], wrong[:_MOST_POINTS]
    for at, reading in zip(first, findings.readings(list(map(goal.row, first))), strict=True):
        wanted = {wiring.netlist.outputs[output]: bit for output, bit in goal.asked(at).items()}
        texts = inputs_text(reading), "; ".join(wrong_values(Breach(reading, [], wanted)))
        place = [f"{goal.unit} {goal.lines[at]}"] if has_table else []
        rows.append([*place, *(shortened(text, _LONGEST_TEXT) for text in texts)])
    lines = aligned(rows)
    if len(wrong) > len(rows):
        advice = "; --format json lists them all" if has_table else ""
        lines.append(f"and {len(wrong) - len(rows):,} more{advice}")
    return ["The wrong points:", *(f"  {line}" for line in lines)]


def rows_of(wiring: Wiring, outcome: Outcome) -> list[list[Any]]:
    """The inputs of each tick, up to the wrong one."""
    assert outcome.row is not None
    return [row[wiring.netlist.ports] for row in [*outcome.lead_in, outcome.row]]


def sequences_of(wiring: Wiring, outcome: Outcome) -> dict[str, list[Any]]:
    """Each input's value on each tick, with buses as numbers."""
    netlist, rows = wiring.netlist, list(map(tuple, rows_of(wiring, outcome)))
    named = {row: numbers_of(netlist, netlist.inputs[netlist.ports], row) for row in set(rows)}
    return {name: [named[row][name] for row in rows] for name in named[rows[0]]}


def sequence_words(sequences: Mapping[str, Sequence[Any]], netlist: Netlist) -> list[str]:
    """`a=1,1,0`, or `a=1` for an input that is held. A lone bit is at its level."""
    words, bits = [], set(netlist.inputs) - netlist.real
    for name, values in sequences.items():
        numbers = [netlist.levels[bit] for bit in values] if name in bits else values
        shown = numbers if len(set(numbers)) > 1 else numbers[:1]
        words.append(f"{name}={','.join(map(format_number, shown))}")
    return words


def sequence_csv(sequences: Mapping[str, Sequence[Any]], ticks: int) -> str:
    rows = (map(format_number, row) for row in zip(range(ticks), *sequences.values(), strict=True))
    return csv_line([tick_title(sequences), *sequences]) + "".join(
        f"{','.join(row)}\n" for row in rows
    )


def _ticks_lines(findings: Findings, breach: Breach) -> list[str]:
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
    ending = f", and ends with these {len(rows)}" if first else ""
    return [f"{kind} has {counted(last + 1, 'tick')}{ending}:", *(f"  {line}" for line in lines)]


def run_lines(findings: Findings, circuit_words: Sequence[str]) -> list[str]:
    wiring, outcome = findings.decided.wiring, findings.outcome
    words = sequence_words(sequences_of(wiring, outcome), wiring.netlist)
    has_length = any("," in word for word in words)
    length = [] if has_length else ["--ticks", str(len(outcome.lead_in) + 1)]
    guard = any(word.startswith("-") for word in words)
    run = ["gatesim", "run", *circuit_words]
    line = command_line([*run, *length, "--", *words] if guard else [*run, *words, *length])
    if len(line) <= LONGEST_COMMAND:
        return ["To run this sequence:", f"  {line}"]
    return [
        f"The sequence is too long for a command. Add --sequence {_SAVED} to this check, and then:",
        f"  {command_line([*run, '--vectors', _SAVED])}",
    ]
