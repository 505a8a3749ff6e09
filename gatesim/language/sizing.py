"""Counting a circuit's parts from its text, so that a huge one is refused before it is made.

Every count is one that the real circuit reaches or passes.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gatesim.language.calls import stock_gate_count
from gatesim.language.catalogue import Catalogue
from gatesim.language.constants import Numbers
from gatesim.language.definition import Definition
from gatesim.language.statements import Assignment, Loop, Statement, Step, Training
from gatesim.language.syntax import (
    COMPARISONS,
    Call,
    Chain,
    Expression,
    Ref,
    Snippet,
    Term,
    boolean_gate,
    children,
    walk,
)
from gatesim.language.wires import port_groups
from gatesim.model.draft import Draft
from gatesim.model.limits import MAX_CONNECTIONS, MAX_GATES, MAX_WIRES
from gatesim.model.netlist import Size

_WIDE = 1000  # with fewer bus wires than this, a line outside any loop costs about its own length


class _Cost(NamedTuple):
    gates: int = 0
    wires: int = 0
    connections: int = 0

    def plus(self, other: _Cost, times: int = 1) -> _Cost:
        gates, wires, connections = other
        return _Cost(
            self[0] + gates * times, self[1] + wires * times, self[2] + connections * times
        )

    def is_too_large(self) -> bool:
        return self[0] > MAX_GATES or self[1] > MAX_WIRES or self[2] > MAX_CONNECTIONS


class _Block(NamedTuple):
    """Statements, as the cost of those that no loop of theirs repeats, and those loops."""

    once: _Cost
    loops: list[tuple[Loop, _Block]]
    bounds_read: set[str]


class Sizer:
    def __init__(
        self, scope: Definition, params: Numbers, widths: Mapping[str, int], catalogue: Catalogue
    ) -> None:
        self._scope = scope
        self._params = params
        self._widths = widths
        self._catalogue = catalogue

    def check(self, draft: Draft, statements: Sequence[Statement], input_count: int) -> None:
        is_wide = sum(self._widths.values()) >= _WIDE
        total = _Cost(0, input_count, 0)
        for statement in statements:
            if is_wide or isinstance(statement, Loop):
                total = _add(total, self._block([statement]), self._params)
                line = (
                    statement.line if isinstance(statement, Assignment) else statement.snippet.line
                )
                draft.check_size(Size(*total, 0), line)

    def _block(self, statements: Sequence[Statement]) -> _Block:
        once, loops, bounds_read = _Cost(), [], set()
        for statement in statements:
            if isinstance(statement, Loop):
                body = self._block(statement.body)
                loops.append((statement, body))
                bounds = (*walk(statement.first), *walk(statement.last))
                bounds_read |= body.bounds_read | {t.name for t in bounds if isinstance(t, Ref)}
            else:
                once = once.plus(self._step(statement))
        return _Block(once, loops, bounds_read)

    def _step(self, step: Step) -> _Cost:
        if isinstance(step, Expression):
            cost = self._term(step.root, step.snippet)[1]
            return cost._replace(wires=max(1, cost.wires))
        driver = step.driver
        if isinstance(driver, Expression):
            width, cost = self._term(driver.root, driver.snippet)
        else:
            rows = [driver] if isinstance(driver, Training) else driver
            connections = sum(self._widths.get(e.text, 1) for row in rows for e in row.inputs)
            width, cost = len(rows), _Cost(len(rows), len(rows), connections)
        return cost._replace(wires=max(cost.wires, width, len(step.targets)))

    def _term(self, term: Term, snippet: Snippet) -> tuple[int, _Cost]:
        """How many wires a term stands for or adds up, and what it costs."""
        if isinstance(term, Ref):
            return (1 if term.indices else self._widths.get(term.name, 1)), _Cost()
        widths, cost = [], _Cost()
        for child in children(term):
            width, inner = self._term(child, snippet)
            widths.append(width)
            cost = cost.plus(inner)
        widest = max(widths, default=0)
        if kind := boolean_gate(term):
            count = widest * max(1, len(widths) - 1) * stock_gate_count(kind, 2)
            return widest, cost.plus(_Cost(count, count, count))
        if isinstance(term, Chain) and term.operators[0] in COMPARISONS:
            count = 3 if term.operators[0] in ("==", "!=") else 1
            return 1, cost.plus(_Cost(count, count, widest))
        if isinstance(term, Call):
            width, own = self._call(term, sum(widths), widest, snippet)
            return width, cost.plus(own)
        return widest, cost

    def _call(self, call: Call, fan_in: int, widest: int, snippet: Snippet) -> tuple[int, _Cost]:
        callee = self._catalogue.find(self._scope, call, snippet)
        if callee == "ONES":
            return widest, _Cost()
        if isinstance(callee, str) and callee != "TABLE":
            count = stock_gate_count(callee, fan_in)
            return 1, _Cost(count, count, fan_in)
        netlist = self._catalogue.fixed(self._scope, call, self._params, snippet)
        if netlist is None:
            return 1, _Cost()
        size, ports = netlist.size, netlist.outputs
        wires = max(size.wires - len(netlist.inputs), len(ports))
        width = len(ports) if len(port_groups(ports)) == 1 else 1
        return width, _Cost(size.gates, wires, size.connections + len(netlist.inputs))


def _add(total: _Cost, block: _Block, numbers: Numbers) -> _Cost:
    """Add a block's cost, but stop once the total is too large."""
    total = total.plus(block.once)
    for loop, body in block.loops:
        values, variable = loop.values(numbers), loop.variable.name
        count = values.stop - values.start
        if variable not in body.bounds_read:
            total = total.plus(_add(_Cost(), body, {**numbers, variable: values.start}), count)
            continue
        # Every turn costs at least the body with each inner loop run once.
        least = _least(body)
        total = total.plus(least, count)
        # Inner ranges are mostly longest at one end of the outer one, so start at both.
        for turn in range(count):
            if total.is_too_large():
                return total
            value = values[-1 - turn // 2] if turn % 2 else values[turn // 2]
            total = _add(total.plus(least, -1), body, {**numbers, variable: value})
    return total


def _least(block: _Block) -> _Cost:
    cost = block.once
    for _, body in block.loops:
        cost = cost.plus(_least(body))
    return cost
