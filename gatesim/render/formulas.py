"""Which function each gate computes, as a short sum of products."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import compress, permutations
from typing import NamedTuple

from gatesim.language.syntax import in_backticks, spelled
from gatesim.language.writer import BusSpeller
from gatesim.logic.covers import short_cover
from gatesim.logic.graph import Logic
from gatesim.logic.lower import Lowered, lower_rule, rule_logic
from gatesim.logic.truth import all_ones, cover_table, input_tables
from gatesim.model.flatten import flatten
from gatesim.model.stock import FIXED_FAN_IN, STOCK_GATES, stock_netlist
from gatesim.model.wiring import Wiring
from gatesim.perceptron import IntegerRule
from gatesim.render.trace import rule_text
from gatesim.support.errors import printable

MAX_WIRES_IN_A_FORMULA = 12
_TOO_WIDE = f"too wide: more than {MAX_WIRES_IN_A_FORMULA} wires"


class Formula(NamedTuple):
    """A gate over the wires that it reads or, if `over_inputs`, an output over the inputs.

    `comment` names the stock function that it is, or says why there is no `expression`.
    """

    name: str
    expression: str | None
    comment: str = ""
    over_inputs: bool = False

    def __str__(self) -> str:
        line = f"{_spelled(self.name)} = {self.expression or '...'}"
        return printable(f"{line}  # {self.comment}" if self.comment else line)


def formulas(wiring: Wiring) -> list[Formula]:
    """One for each gate, and then one for each output that its gate's formula does not settle."""
    words = list(map(_spelled, wiring.names))
    gates = [_of_gate(wiring, node, words) for node in range(wiring.input_count, len(words))]
    return [*gates, *_of_outputs(wiring, words)]


def _of_gate(wiring: Wiring, node: int, words: Sequence[str]) -> Formula:
    name, gate, fan_in = wiring.names[node], wiring.perceptron(node), wiring.fan_in(node)
    if wiring.gates[node - wiring.input_count].blank:
        return Formula(name, None, "blank")
    if len(fan_in) > MAX_WIRES_IN_A_FORMULA:
        return Formula(name, None, _TOO_WIDE)
    if gate.is_smooth:
        return Formula(name, None, rule_text(wiring, node))
    if not wiring.real.isdisjoint(fan_in):
        wires = tuple(wiring.names[source] for source in fan_in)
        return Formula(name, BusSpeller((), wires).inequality(wires, gate))
    return Formula(name, *_written(_table_of(gate.rule), [words[source] for source in fan_in]))


def _of_outputs(wiring: Wiring, words: Sequence[str]) -> Iterator[Formula]:
    supports = _supports(wiring)
    wanted = {
        name: node
        for name, node in zip(wiring.netlist.outputs, wiring.outputs, strict=True)
        if node in supports and (wiring.depths[node] > 1 or wiring.names[node] != name)
    }
    groups: dict[tuple[int, ...], list[int]] = {}
    for node in wanted.values():
        if len(supports[node]) <= MAX_WIRES_IN_A_FORMULA:
            groups.setdefault(supports[node], []).append(node)
    written = {
        node: _written(table, [words[source] for source in support])
        for support, nodes in groups.items()
        for node, table in zip(nodes, _tables(wiring, nodes, support), strict=True)
    }
    for name, node in wanted.items():
        expression, comment = written.get(node, (None, _TOO_WIDE))
        yield Formula(name, expression, comment, over_inputs=True)


def _supports(wiring: Wiring) -> dict[int, tuple[int, ...]]:
    """For each node that is a function of bits, the inputs behind it, up to one too many."""
    bits = (node for node in range(wiring.input_count) if node not in wiring.real)
    supports: dict[int, tuple[int, ...]] = {node: (node,) for node in bits}
    for node, fan_in in enumerate(wiring.fan_ins, wiring.input_count):
        is_step = node not in wiring.real and not wiring.gates[node - wiring.input_count].blank
        if is_step and all(source in supports for source in fan_in):
            inputs = {each for source in fan_in for each in supports[source]}
            supports[node] = tuple(sorted(inputs)[: MAX_WIRES_IN_A_FORMULA + 1])
    return supports


def _tables(wiring: Wiring, nodes: Sequence[int], support: Sequence[int]) -> list[int]:
    """`Wiring.cone` would pass over the whole circuit for each of many narrow outputs."""
    logic = Logic(len(support))
    literals = dict(zip(support, logic.inputs, strict=True))
    cone, pending = set(support), list(nodes)
    for node in pending:
        if node not in cone:
            cone.add(node)
            pending += wiring.fan_in(node)
    for node in sorted(cone.difference(support)):
        inputs = [literals[source] for source in wiring.fan_in(node)]
        literals[node] = lower_rule(wiring.perceptron(node).rule, logic, inputs)
    roots = [literals[node] for node in nodes]
    return logic.columns(roots, input_tables(len(support)), all_ones(len(support)))


@lru_cache(maxsize=4096)
def _table_of(rule: IntegerRule) -> int:
    (logic, root), width = rule_logic(rule), len(rule.weights)
    return logic.columns([root], input_tables(width), all_ones(width))[0]


def _written(table: int, words: Sequence[str]) -> tuple[str, str]:
    """A function's expression over these wires, and its name as a stock gate if it has one."""
    cubes, kind = _cover_and_kind(table, len(words))
    terms = []
    for cube in cubes:
        literals = [(word, bit) for word, bit in zip(words, cube, strict=True) if bit != "-"]
        terms.append(" & ".join(word if bit == "1" else f"~{word}" for word, bit in literals))
    return " | ".join(term or "1" for term in terms) or "0", kind


@lru_cache(maxsize=4096)
def _cover_and_kind(table: int, width: int) -> tuple[list[str], str]:
    cubes = short_cover(table, width) or []
    matters = [set(column) != {"-"} for column in zip(*cubes, strict=True)]
    if not any(matters):
        return cubes, ""
    narrowed = cover_table(("".join(compress(cube, matters)) for cube in cubes), sum(matters))
    return cubes, _stock_tables(sum(matters)).get(narrowed, "")


@cache
def _stock_tables(width: int) -> dict[int, str]:
    kinds = [k for k in STOCK_GATES if FIXED_FAN_IN.get(k, max(width, 2)) == width]
    tables: dict[int, str] = {}
    for kind in kinds:
        lowered, inputs = Lowered(flatten(stock_netlist(kind, width))), input_tables(width)
        for order in permutations(inputs) if kind == "MUX" else [inputs]:
            (table,) = lowered.logic.columns(lowered.outputs, order, all_ones(width))
            tables.setdefault(table, kind)
    return tables


def _spelled(name: str) -> str:
    """After `-e` no wire is declared, so a bare `true` would be the constant."""
    return in_backticks(name) if name.lower() in ("true", "false") else spelled(name)
