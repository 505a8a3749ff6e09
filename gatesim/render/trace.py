"""One row explained: each gate's sum, its rule and its output."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from gatesim.evaluate import output_values
from gatesim.model.buses import bus_value, number_ports
from gatesim.model.wiring import Wiring
from gatesim.perceptron import BINARY, Levels, Perceptron
from gatesim.render.text import aligned, rounded, shown
from gatesim.support.errors import printable
from gatesim.support.numbers import Number, as_doubles, format_number, json_number, magnitude

_WIDEST_COLUMN = 72


def level_text(bit: int | None, levels: Levels) -> str:
    """A wire's value in the user's own numbers; None is a don't-care."""
    if bit is None:
        return "-"
    return str(bit) if levels == BINARY else f"{levels[bit]:+}"


def value_text(value: Any, is_real: bool, levels: Levels) -> str:
    return rounded(value) if is_real and value is not None else level_text(value, levels)


def plus(number: Number) -> str:
    """A later term of a sum, with its sign."""
    return f" {'−' if number < 0 else '+'} {shown(magnitude(number))}"


def _added(gate: Perceptron, factors: Iterable[str]) -> str:
    """`2·a − 1·b + 0.5`, from the text that follows each weight."""
    terms, (bias, _) = zip(gate.weights, factors, strict=True), gate.sides
    pieces = [(_as_used(gate, weight), f"·{factor}") for weight, factor in terms]
    if bias or not pieces:
        pieces.append((_as_used(gate, bias), ""))
    first, *rest = pieces
    return f"{shown(first[0])}{first[1]}{''.join(plus(n) + factor for n, factor in rest)}"


def _as_used(gate: Perceptron, number: Number) -> Any:
    """A smooth unit works in doubles, so its numbers are shown rounded."""
    return as_doubles(number) if gate.is_smooth else number


def _ruled(gate: Perceptron, added: str) -> str:
    """When a gate with this sum fires, or what a smooth unit makes of it."""
    if gate.is_smooth:
        return f"{gate.activation}({added})"
    return f"{added} {'>' if gate.threshold is None else '≥'} {shown(gate.sides[1])}"


def short_rule(gate: Perceptron) -> str:
    """A gate's rule without its weights, such as `Σ − 0.5 > 0`."""
    bias, _ = gate.sides
    return _ruled(gate, f"Σ{plus(bias)}" if bias else "Σ")


def rule_text(wiring: Wiring, node: int) -> str:
    """A gate's rule on its wires, such as `1·a + 1·b − 0.5 > 0`."""
    gate, names = wiring.perceptron(node), (wiring.names[source] for source in wiring.fan_in(node))
    return _ruled(gate, _added(gate, names))


def sum_text(wiring: Wiring, node: int, values: Sequence[Any]) -> str:
    """A gate's sum on one row, such as `1·1 + 1·0 − 0.5 = 0.5 > 0`."""
    gate, summands = wiring.perceptron(node), wiring.summands(node, values)
    factors = (f"({shown(x)})" if x < 0 or "/" in shown(x) else shown(x) for x in summands)
    added, (_, limit) = _added(gate, factors), gate.sides
    total_text = shown(_as_used(gate, gate.written_total(summands)))
    if gate.is_smooth:
        return f"{_ruled(gate, added)} = {_ruled(gate, total_text)}"
    if values[node]:
        return _ruled(gate, f"{added} = {total_text}")
    return f"{added} = {total_text} {'≤' if gate.threshold is None else '<'} {shown(limit)}"


def trace_lines(wiring: Wiring, values: Sequence[Any], nodes: Iterable[int]) -> list[str]:
    """A table of these gates on one row, or a paragraph each if it would be too wide."""
    rows = [
        [
            wiring.names[node],
            rule_text(wiring, node),
            sum_text(wiring, node, values),
            value_text(values[node], node in wiring.real, wiring.netlist.levels),
        ]
        for node in nodes
    ]
    heading = "fires when" if wiring.is_exact else "rule"
    if all(len(rule) + len(total) <= _WIDEST_COLUMN for _, rule, total, _ in rows):
        return aligned([["gate", heading, "on this row", "output"], *rows]) if rows else []
    return [
        printable(line)
        for name, rule, total, output in rows
        for line in (f"{name} = {output}", f"  {heading:<11}  {rule}", f"  on this row  {total}")
    ]


def ports_text(
    wires: Sequence[str], bits: Sequence[Any], levels: Levels, real: Collection[int] = ()
) -> str:
    """`a=5 (0b0101)  cin=1`: values by name, with buses as numbers. `real` lists places."""
    words = []
    apart = {*real, *(at for at in range(len(wires)) if bits[at] is None)}
    for name, (first, *rest) in number_ports(wires, apart):
        if rest:
            bus = [bits[at] for at in (first, *rest)]
            words.append(f"{name}={format_number(bus_value(bus))} (0b{''.join(map(str, bus))})")
        else:
            words.append(f"{name}={value_text(bits[first], first in real, levels)}")
    return printable("  ".join(words))


def trace_text(wiring: Wiring, values: Sequence[Any]) -> str:
    top, real = wiring.netlist, wiring.real_outputs
    paragraphs = [
        f"inputs:  {ports_text(top.inputs, values, top.levels, wiring.real)}",
        "\n".join(trace_lines(wiring, values, range(wiring.input_count, len(values)))),
        f"outputs: {ports_text(top.outputs, output_values(wiring, values), top.levels, real)}",
    ]
    return "\n\n".join(filter(None, paragraphs))


def trace_json(wiring: Wiring, values: Sequence[Any]) -> str:
    """A gate's `sum` includes its bias, so it is compared with 0 or else with the `threshold`."""
    top, names = wiring.netlist, wiring.names
    gates = []
    for node, (gate, fan_in) in enumerate(
        zip(wiring.perceptrons, wiring.fan_ins, strict=True), wiring.input_count
    ):
        key, number = gate.last
        gates.append(
            {
                "name": names[node],
                "inputs": [names[source] for source in fan_in],
                "values": [json_number(values[source]) for source in fan_in],
                "weights": [json_number(weight) for weight in gate.weights],
                key: json_number(number),
                "levels": gate.levels,
                "sum": json_number(gate.total(wiring.summands(node, values))),
                "output": json_number(values[node]),
                **({"activation": gate.activation} if gate.is_smooth else {}),
            }
        )
    inputs = dict(zip(top.inputs, map(json_number, values), strict=False))
    results = (v if v is None else json_number(v) for v in output_values(wiring, values))
    outputs = dict(zip(top.outputs, results, strict=True))
    lines = ",\n  ".join(map(json.dumps, gates))
    return (
        f'{{"inputs": {json.dumps(inputs)},\n "gates": [\n  {lines}\n ],\n'
        f' "outputs": {json.dumps(outputs)}}}'
    )
