"""Counting a circuit's parts from its text, so that a huge one is refused before it is made.

Every count of parts is one that the real circuit reaches or passes.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence

from gatesim.language.catalogue import DELAY, MUX, ONES, ROW_LISTS, TABLE, BuiltIn, Catalogue
from gatesim.language.constants import Numbers, bit_size, check_weight_bits, constant, is_constant
from gatesim.language.definition import Assignment, Definition, HandSet, Loop, Statement, Step
from gatesim.language.syntax import (
    BOOLEAN_GATES,
    COMPARISONS,
    Call,
    Chain,
    Expression,
    Literal,
    Quoted,
    Ref,
    Snippet,
    Term,
    children,
    operator_of,
    walk,
)
from gatesim.language.wires import port_widths
from gatesim.model.draft import Draft
from gatesim.model.netlist import Netlist, Size, default_inputs
from gatesim.model.stock import stock_gate_count

_MANY = 1000


def least_cost(scope: Definition, params: Numbers, catalogue: Catalogue) -> Size:
    """What each copy of a definition adds to a circuit. Too much is an error."""
    ports = [*scope.inputs, *(scope.outputs or [])]
    sizes = port_widths(scope.inputs, params) + port_widths(scope.outputs or [], params)
    widths = {port.name: size or 1 for port, size in zip(ports, sizes, strict=True)}
    input_count = sum(size or 1 for size in sizes[: len(scope.inputs)])
    sizer = Sizer(scope, lambda name: widths.get(name, 1), catalogue)
    sizer.check(Size(wires=sum(widths.values())), ports[-1].snippet.line if ports else 0)
    is_long = len(scope.gates) > _MANY > max(widths.values(), default=0)
    statements = filter(sizer.may_be_large, scope.gates) if is_long else scope.gates
    gates, wires, connections, _ = sizer.measure(statements, params, input_count)
    sizer.measure(scope.claims, params, 0)
    for loop in scope.gates:
        if isinstance(loop, Loop):
            check_weight_bits(catalogue.weight_bits + _weight_bits(loop, params), loop.snippet)
    return Size(gates, max(0, wires - sum(size or 1 for size in sizes)), connections)


class _Block:
    """Statements, as a cost that never changes, and the calls and loops that may."""

    def __init__(self) -> None:
        self.fixed = Size()
        self.calls: list[tuple[Definition, Call, Snippet]] = []
        self.loops: list[tuple[Loop, _Block]] = []
        self.reads: set[str] = set()  # the numbers on which the cost depends
        self.is_linear = True  # in each of them

    def least(self) -> Size:
        """The cost with each inner loop run once."""
        cost = self.fixed
        for _, body in self.loops:
            cost = cost.plus(body.least())
        return cost


class Sizer:
    def __init__(
        self, scope: Definition, width: Callable[[str], int], catalogue: Catalogue
    ) -> None:
        self._scope = scope
        self._width = width
        self._catalogue = catalogue

    def check(self, cost: Size, line: int) -> None:
        if cost.is_too_large():
            Draft(self._scope.name, self._scope.source).check_size(cost, line)

    def measure(self, statements: Iterable[Statement], params: Numbers, input_count: int) -> Size:
        total = Size(wires=input_count)
        for statement in statements:
            total = self._add(total, self._block([statement]), params)
            first = statement.targets[0] if isinstance(statement, Assignment) else statement
            self.check(total, first.snippet.line)
        return total

    def may_be_large(self, statement: Statement) -> bool:
        """With no wide bus about, any other line makes about as many parts as it has words."""
        driver = statement.driver if isinstance(statement, Assignment) else statement
        if isinstance(driver, Expression):
            for call in driver.calls:
                if not isinstance(self._catalogue.find(self._scope, call, driver.snippet), BuiltIn):
                    return True
        return isinstance(driver, Loop)

    def _block(self, statements: Sequence[Statement]) -> _Block:
        block = _Block()
        for statement in statements:
            if isinstance(statement, Loop):
                body, bounds = self._block(statement.body), (statement.first, statement.last)
                block.loops.append((statement, body))
                block.reads |= body.reads | _names(bounds)
                block.is_linear &= not body.reads and all(map(_is_linear, bounds))
            else:
                cost = self._step(statement, block)
                block.fixed = block.fixed.plus(cost)
        return block

    def _step(self, step: Step, block: _Block) -> Size:
        driver = step if isinstance(step, Expression) else step.driver
        wires = 1 if isinstance(step, Expression) else len(step.targets)
        if isinstance(driver, Expression):
            width, cost = self._term(driver.root, driver.snippet, block)
        else:
            connections = sum(self._width(entry.text) for unit in driver for entry in unit.inputs)
            width, cost = len(driver), Size(len(driver), 0, connections)
        return Size(cost.gates, max(cost.wires, width, wires), cost.connections)

    def _term(self, term: Term, snippet: Snippet, block: _Block) -> tuple[int, Size]:
        """How many wires a term stands for or adds up, and what it costs."""
        if isinstance(term, Ref):
            return (1 if term.indices else self._width(term.name)), Size()
        widths, cost = [], Size()
        for child in children(term):
            width, inner = self._term(child, snippet, block)
            widths.append(width)
            cost = cost.plus(inner)
        widest = max(widths, default=0)
        if kind := BOOLEAN_GATES.get(operator := operator_of(term)):
            count = widest * max(1, len(widths) - 1) * stock_gate_count(kind, 2)
            return widest, cost.plus(Size(count, count, count))
        if operator in COMPARISONS:
            count = 3 if operator in ("==", "!=") else 1
            return 1, cost.plus(Size(count, count, widest))
        if not isinstance(term, Call):
            return widest, cost
        callee = self._catalogue.find(self._scope, term, snippet)
        if callee == ONES:
            return widest, cost
        if callee == DELAY:
            return widest, cost.plus(Size(wires=widest))
        if isinstance(callee, Definition):
            block.calls.append((callee, term, snippet))
            settings = [setting.value for setting in callee.settings(term)]
            block.reads |= _names(settings)
            block.is_linear &= not settings
            return 1, cost.plus(Size(0, 0, sum(widths) - len(settings)))
        if isinstance(callee, Netlist):
            return 1, cost.plus(Size(callee.size.gates, 0, callee.size.connections))
        if callee in ROW_LISTS:
            return 1, cost
        if callee == MUX and len(widths) == 3:
            return widest, cost.plus(Size(3, 3, 3), widest)
        if callee == TABLE:
            return 1, cost.plus(_table_cost(term))
        count = stock_gate_count(callee.name, sum(widths))
        return 1, cost.plus(Size(count, count, sum(widths)))

    def _add(self, total: Size, block: _Block, numbers: Numbers) -> Size:
        """Add a block's cost, but stop once the total is too large."""
        if any(block.fixed):
            total = total.plus(block.fixed)
        for callee, call, snippet in block.calls:
            params = self._catalogue.params(callee, call, numbers, snippet)
            total = total.plus(self._catalogue.cost(callee, params))
        for loop, body in block.loops:
            values, name = loop.values(numbers), loop.variable.name
            count = values.stop - values.start
            if not (body.calls or body.loops):
                total = total.plus(body.fixed, count)
            elif name not in body.reads:
                total = total.plus(self._add(Size(), body, {**numbers, name: values[0]}), count)
            elif body.is_linear:
                first = self._add(Size(), body, {**numbers, name: values[0]})
                ends = self._add(first, body, {**numbers, name: values[-1]})
                total = total.plus(Size(*(amount * count // 2 for amount in ends)))
            else:
                least = body.least()
                total = total.plus(least, count)
                for value in _from_both_ends(values):
                    if total.is_too_large():
                        return total
                    total = self._add(total.plus(least, -1), body, {**numbers, name: value})
        return total


def _weight_bits(statement: Statement, params: Numbers) -> int:
    """The size of the weights that do not change from turn to turn of their loops."""
    if isinstance(statement, Loop):
        is_known = is_constant(statement.first, params) and is_constant(statement.last, params)
        turns = len(statement.values(params)) if is_known else 1
        return turns * sum(_weight_bits(inner, params) for inner in statement.body)
    assert isinstance(statement, Assignment)
    driver = statement.driver
    if isinstance(driver, Expression):
        products = (t for t in walk(driver.root) if type(t) is Chain and t.operators == ["*"])
        factors = (t.operands[0] for t in products if type(t.operands[1]) is Ref)
        weights = [(factor, driver.snippet) for factor in factors]
    else:
        amounts = (w for row in driver if type(row) is HandSet for w in row.weights)
        weights = [(w.root, w.snippet) for w in amounts if isinstance(w, Expression)]
    known = (constant(term, params, text) for term, text in weights if is_constant(term, params))
    return sum(map(bit_size, known))


def _table_cost(call: Call) -> Size:
    """A small table is built to see. Don't-cares could only add to it."""
    from gatesim.logic.covers import add_table

    bits = call.arguments[0].text if call.arguments and type(call.arguments[0]) is Quoted else ""
    if len(bits) not in (2, 4, 8, 16, 32, 64, 128, 256) or bits.strip("01-xX"):
        return Size()
    draft = Draft("TABLE")
    inputs = [draft.input(name) for name in default_inputs(len(bits).bit_length() - 1)]
    add_table(draft, "y", inputs, re.sub("[-xX]", "0", bits))
    gates, _, connections, _ = draft.finish().size
    return Size(gates, gates, connections)


def _from_both_ends(values: range) -> Iterable[int]:
    """A loop's costliest turns are mostly at one end of it."""
    for turn in range(values.stop - values.start):
        yield values[-1 - turn // 2] if turn % 2 else values[turn // 2]


def _names(terms: Iterable[Term]) -> set[str]:
    return {part.name for term in terms for part in walk(term) if isinstance(part, Ref)}


def _is_linear(bound: Term) -> bool:
    for term in walk(bound):
        if isinstance(term, Chain) and term.operators[0] not in ("+", "-"):
            variable = [operand for operand in term.operands if not isinstance(operand, Literal)]
            if set(term.operators) != {"*"} or len(variable) > 1:
                return False
    return True
