"""Running a block symbolically: every branch is taken, and each variable ends up as a formula."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, IntEnum, auto
from functools import partial
from itertools import count, product
from typing import NoReturn

from pyslang import ast

from gatesim.formats.verilog.arithmetic import Sum, bits_of_sum, padded, reaches
from gatesim.formats.verilog.expressions import Expressions, unconverted, width_of
from gatesim.formats.verilog.formulas import (
    ONE,
    ZERO,
    Bit,
    all_of,
    any_of,
    choose,
    choosing,
    shared,
)
from gatesim.formats.verilog.nets import Nets, bus_of, indices_of
from gatesim.formats.verilog.sources import COMMENT, Node
from gatesim.support.errors import note
from gatesim.support.limits import MAX_NESTING

_MOST_OPEN_ROUNDS = 1024  # of a loop whose end depends on wires
_TRIAL_ROUNDS = 300  # after which a loop must be nearing its end
_WILD = {"Normal": "", "WildcardJustZ": "z", "WildcardXOrZ": "xz", "Inside": "xz"}
_LOCAL = "\1"  # starts the name of a function's or a loop's own variable
_IGNORED = (ast.EmptyStatement, ast.ImmediateAssertionStatement, ast.ConcurrentAssertionStatement)


class Mode(Enum):
    LOGIC = auto()
    CLOCKED = auto()
    INITIAL = auto()


class Slot(IntEnum):
    NOW = auto()  # what `=` gave a wire
    LATER = auto()  # what `<=` gave it
    UNSET = auto()  # whether logic has yet to give it anything
    LEFT = auto()  # whether a loop, a block or a function has been left early


_Key = tuple[Slot, str]
_Changes = dict[_Key, Bit]
_BREAK, _CONTINUE = (Slot.LEFT, "break"), (Slot.LEFT, "continue")


class Process(Expressions):
    """`forced` holds some wires at constants, as a clock's edge or a reset does."""

    def __init__(self, nets: Nets, mode: Mode, forced: dict[str, Bit] | None = None) -> None:
        super().__init__(nets)
        self.mode, self._forced = mode, forced or {}
        self.values: _Changes = {}
        self.reads: dict[str, Node] = {}  # the wires that it takes from outside, and where
        self._undo: list[dict[_Key, Bit | None]] = [{}]  # for each open branch
        self._exits: dict[_Key, None] = {}
        self._calls: list[Node] = []
        self._locals: dict[tuple[int, Node], list[str]] = {}

    def results(self) -> dict[str, Bit]:
        """Each of the module's wires that has been assigned, with its value."""
        if any_of(map(self._get, self._exits)) != ZERO:
            self.nets.refuse("'disable' of another block", self.nets.body, "name one that it is in")
        wires = (wire for slot, wire in self.values if slot in (Slot.NOW, Slot.LATER))
        return {w: self._get((Slot.LATER, w)) for w in wires if not w.startswith(_LOCAL)}

    def _get(self, key: _Key, branch: _Changes | None = None) -> Bit:
        if bit := (branch and branch.get(key)) or self.values.get(key):
            return bit
        slot, wire = key
        if slot is Slot.LATER:
            return self._get((Slot.NOW, wire), branch)
        if slot is Slot.NOW and self.mode is not Mode.LOGIC:
            return self.nets[wire]
        return ONE if slot is Slot.UNSET else ZERO

    def _set(self, key: _Key, bit: Bit) -> None:
        self._undo[-1].setdefault(key, self.values.get(key))
        self.values[key] = bit

    def wires(self, name: Node) -> list[str]:
        symbol = name.symbol
        wires = self.nets.wires(symbol) or self._locals.get((len(self._calls), symbol))
        if not wires:
            advice = "use only this module's own wires, reg, logic and integer variables"
            self.nets.refuse(f"'{symbol.name}' here", name, advice)
        return wires

    def read(self, wire: str, node: Node) -> Bit:
        bit = self.values.get((Slot.NOW, wire))
        if bit is None:
            self.reads.setdefault(wire, node)
            return self._forced.get(wire) or self.nets[wire]
        if self.mode is Mode.LOGIC:
            if (Slot.LATER, wire) in self.values:
                self._refuse_mixed(wire, node)
            self.nets.check_no_latch(wire, self.values[Slot.UNSET, wire], node)
        return bit

    def _write(self, wire: str, bit: Bit, node: Node, condition: Bit = ONE) -> None:
        is_later = getattr(node, "isNonBlocking", False) and self.mode is not Mode.INITIAL
        if is_later and wire.startswith(_LOCAL):
            message = f"<= comes too late for '{self.nets.name_of(wire)}'"
            self.fail(message, node, "use = for the variables of a function, a task or a loop")
        if not is_later and (Slot.LATER, wire) in self.values:
            self._refuse_mixed(wire, node)
        if self.mode is Mode.LOGIC:
            held = ZERO
            if wire in self.reads:  # as in `y = y`, which assigns nothing
                held = choosing(bit, lambda each: each.wire == wire, {}, {})
                bit = ZERO if held == ONE else bit
            unset = Slot.UNSET, wire
            self._set(unset, choose([(condition, held)], self._get(unset))._replace(origin=None))
        key = Slot.LATER if is_later else Slot.NOW, wire
        self._set(key, bit if condition == ONE else choose([(condition, bit)], self._get(key)))

    def _refuse_mixed(self, wire: str, node: Node) -> NoReturn:
        advice = "use <= for a register, and = for logic and in functions, tasks and loops"
        self.fail(f"'{self.nets.name_of(wire)}' is assigned with both = and <=", node, advice)

    def targets(self, node: Node, bits: list[Bit]) -> Iterator[tuple[str, Bit, Bit]]:
        """Each wire that an assignment may write, with its bit and the condition for that."""
        if isinstance(node, ast.ConcatenationExpression):
            for part in node.operands[::-1]:
                yield from self.targets(part, bits[: width_of(part)])
                bits = bits[width_of(part) :]
            return
        base, places = self.places(node)
        if not isinstance(base, ast.ValueExpressionBase):
            self.nets.refuse("an assignment to this", node, "name a wire, or a {list} of them")
        wires = self.wires(base)
        self.spend(node, len(places) * len(bits))
        for condition, ats in places:
            pairs = zip(ats, bits if len(places) == 1 else map(shared, bits), strict=True)
            yield from ((wires[at], bit, condition) for at, bit in pairs if at >= 0)

    def assign(self, node: Node, target: Node, bits: list[Bit]) -> None:
        for wire, bit, condition in [*self.targets(target, bits)]:
            self._write(wire, bit, node, condition)

    def declare(self, symbol: Node, bits: Sequence[Bit] = ()) -> list[str]:
        """Give a local variable its first value, by default x."""
        self.spend(symbol, width := symbol.type.bitstreamWidth if symbol.type.hasFixedRange else 0)
        wires = bus_of(f"{_LOCAL}{len(self._calls)} {hash(symbol)}{_LOCAL}{symbol.name}", width)
        self._locals[len(self._calls), symbol] = wires
        fill = ZERO if bits or not symbol.type.isFourState else self.unknown(symbol)
        for wire, bit in zip(wires, padded(bits, width, fill), strict=True):
            self._set((Slot.NOW, wire), bit)
            self._set((Slot.UNSET, wire), ZERO)
        return wires

    def call(self, node: Node) -> list[Bit]:
        routine = node.subroutine
        pairs = [*zip(routine.arguments, node.arguments, strict=True)]
        if len(self._calls) >= MAX_NESTING:
            advice = "that is gatesim's limit; a recursion must end whatever the wires hold"
            self.fail(f"calls of '{routine.name}' nest more than {MAX_NESTING} deep", node, advice)
        given = [self._argument(formal.direction.name, actual) for formal, actual in pairs]
        self._calls.append(routine)
        formals = [*map(self.declare, routine.arguments, given)]
        result = self.declare(routine.returnValVar) if routine.returnValVar else []
        keeps_gates, self.keeps_gates = self.keeps_gates, False  # or its loops might never end
        self.run(routine.body)
        self.keeps_gates = keeps_gates
        self._set(_exit_of(routine), ZERO)
        self._calls.pop()
        returned = [self.values[Slot.NOW, wire] for wire in result]
        for (formal, actual), wires in zip(pairs, formals, strict=True):
            if formal.direction is not ast.ArgumentDirection.In:
                self.given = [self.values[Slot.NOW, wire] for wire in wires]
                self.assign(actual, actual.left, self.bits(actual.right))
        return returned

    def _argument(self, direction: str, actual: Node) -> list[Bit]:
        if direction == "Ref":
            self.nets.refuse("a ref argument", actual, "make it an input or an inout")
        return [] if direction == "Out" else self.bits(actual if direction == "In" else actual.left)

    def run(self, statement: Node) -> None:
        if statement is None or isinstance(statement, _IGNORED):
            return
        self.spend(statement, 10)
        match statement:
            case ast.ExpressionStatement():
                self._perform(statement.expr)
            case ast.StatementList():
                self._in_turn(map(self.run, statement.list))
            case ast.BlockStatement() if statement.blockKind is ast.StatementBlockKind.Sequential:
                self.run(statement.body)
                if self._exits and statement.blockSymbol is not None:
                    self._set(_exit_of(statement.blockSymbol), ZERO)
            case ast.ConditionalStatement():
                holds = shared(self.truth(statement.conditions[0].expr))
                self._branch([(holds, statement.ifTrue)], statement.ifFalse, statement)
            case ast.CaseStatement():
                self._branch(self._case_arms(statement), statement.defaultCase, statement)
            case ast.VariableDeclStatement():
                symbol, value = statement.symbol, statement.symbol.initializer
                if symbol not in self.nets.by_symbol:
                    self.declare(symbol, self.bits(value) if value else ())
            case ast.ReturnStatement():
                if statement.expr:
                    self.declare(self._calls[-1].returnValVar, self.bits(statement.expr))
                self._leave(_exit_of(self._calls[-1]))
            case ast.DisableStatement():
                self._leave(_exit_of(statement.target.getSymbolReference()))
            case ast.BreakStatement() | ast.ContinueStatement():
                self._leave(_BREAK if isinstance(statement, ast.BreakStatement) else _CONTINUE)
            case ast.TimedStatement():
                if self.mode is Mode.INITIAL or not isinstance(statement.timing, ast.DelayControl):
                    advice = "a block waits only at its top, as in 'always @(posedge clk)'"
                    self.nets.refuse("this wait, which is for a test bench", statement, advice)
                self.run(statement.stmt)
            case ast.ProceduralAssignStatement():
                self.nets.refuse("'assign' or 'force' in a block", statement, "leave that word out")
            case _ if statement.kind.name.endswith("Loop"):
                self._in_turn(self._loop(statement))
                self._set(_BREAK, ZERO)
            case _:
                self.refuse(statement)

    def _perform(self, node: Node) -> None:
        if isinstance(node, ast.AssignmentExpression):
            self.given = self.bits(node.left) if node.isCompound else []
            self.assign(node, node.left, self.bits(node.right))
        elif isinstance(node, ast.UnaryExpression):
            terms, constant = self.number(node.operand)
            stepped = Sum(terms, constant + (1 if "increment" in node.op.name else -1))
            width = width_of(node)
            self.assign(node, node.operand, padded(bits_of_sum(stepped, width), width))
        elif not (isinstance(node, ast.CallExpression) and node.isSystemCall):
            self.call(getattr(node, "operand", node))
        elif node.subroutineName in ("$readmemh", "$readmemb"):
            self._fill(node, *node.arguments)

    def _fill(self, node: Node, file: Node, memory: Node, *ends: Node) -> None:
        """`$readmemh` and `$readmemb`: a file of words, where `@1f` moves to an address."""
        span, width = memory.type.fixedRange, memory.type.arrayElementType.bitstreamWidth
        bounds = [span.lower, span.upper]
        bounds[: len(ends)] = [self.number(end).constant for end in ends]
        name = file.eval(ast.EvalContext(self.nets.body)).convertToStr().value
        source = self.nets.design.open(name or "", self.nets.design.place(node))
        address, wires = bounds[0], self.wires(memory.left)
        for match in re.finditer(rf"{COMMENT}|(@?)([^\s/]+)", source.text):
            try:
                value = int(match[2] or "0", 16 if match[1] or "memh" in node.subroutineName else 2)
            except ValueError:
                line = source.text.count("\n", 0, match.start()) + 1
                source.fail("this is no number", line, match[2], "write its digits, with no x or z")
            if match[1]:
                address = value
            elif match[2] and min(bounds) <= address <= max(bounds):
                start = span.translateIndex(address) * width
                for place, wire in enumerate(wires[start : start + width] if start >= 0 else ()):
                    self._write(wire, ONE if value >> place & 1 else ZERO, node)
                address += 1 if bounds[0] <= bounds[1] else -1

    def _case_arms(self, statement: Node) -> list[tuple[Bit, Node]]:
        subject, wild = statement.expr, _WILD[statement.condition.name]
        word = [*map(shared, self.bits(subject))]
        fits = partial(self.matches, subject, wild=wild, word=word)
        arms = [(any_of([*map(fits, item.expressions)]), item.stmt) for item in statement.items]
        labels = [each for item in statement.items for each in item.expressions]
        for label in () if all(bit.is_constant for bit in word) else labels:
            text = str(unconverted(label).syntax).split()[-1]
            if re.fullmatch("0*1[01]+", text) and fits(label) == ZERO:
                line = self.nets.line(label)
                note(f"{text} on line {line} is decimal and never matches; binary is 'b{text}")
        words = {(*self.bits(each),) for each in labels if not hasattr(each, "right")}
        if sum({*word} <= {ZERO, ONE} for word in words) == len(labels):  # so at most one matches
            return arms if len(arms) <= 16 else [(shared(holds), body) for holds, body in arms]
        none_yet = ONE
        for at, (holds, body) in enumerate(arms):
            arms[at] = shared(all_of([none_yet, shared(holds)])), body
            none_yet = all_of([none_yet, ~holds])
        return arms

    def _branch(self, arms: list[tuple[Bit, Node]], otherwise: Node, statement: Node) -> None:
        """Run each arm from the same values, and choose among the results."""
        for holds, body in arms:
            if holds == ONE:
                return self.run(body)
        taken = [(holds, self._apart(body)) for holds, body in arms if holds != ZERO]
        rest = self._apart(otherwise)
        if otherwise is None and self.mode is Mode.LOGIC and self._promises_a_match(statement):
            for slot, wire in [key for _, changes in taken for key in changes]:
                if slot is not Slot.LEFT and self._get((Slot.UNSET, wire)) == ONE:
                    rest[slot, wire] = ZERO if slot is Slot.UNSET else self.unknown(statement)
        self.spend(statement, self._merge(taken, rest))
        return None

    def _promises_a_match(self, statement: Node) -> bool:
        is_marked = "full_case" in self.nets.source.line(self.nets.line(statement))
        is_case = isinstance(statement, ast.CaseStatement)
        return is_case and (is_marked or statement.check.name in ("Unique", "Priority"))

    def _apart(self, statement: Node) -> _Changes:
        self._undo.append({})
        self.run(statement)
        return self._close()

    def _close(self) -> _Changes:
        """Take back the changes of the innermost branch, and return them."""
        changes = {}
        for key, before in self._undo.pop().items():
            changes[key] = self.values.pop(key)
            self.values.update({key: before} if before else ())
        return changes

    def _merge(self, arms: list[tuple[Bit, _Changes]], otherwise: _Changes) -> int:
        """Returns how much work that was."""
        merged: _Changes = {}
        made: dict[tuple[Bit, ...], Bit] = {}  # the bits of a word often fare alike
        for key in dict.fromkeys(key for _, each in [*arms, (ONE, otherwise)] for key in each):
            bits = (*[self._get(key, changes) for _, changes in arms], self._get(key, otherwise))
            if bits not in made:
                made[bits] = choose(zip([holds for holds, _ in arms], bits, strict=False), bits[-1])
            is_flag = key[0] in (Slot.UNSET, Slot.LEFT)
            merged[key] = made[bits]._replace(origin=None) if is_flag else made[bits]
        for key, bit in merged.items():
            self._set(key, bit)
        return len(merged) * len(arms)

    def _leave(self, key: _Key, condition: Bit = ONE) -> None:
        self._exits[key] = None
        self._set(key, condition)

    def _in_turn(self, steps: Iterable[None]) -> None:
        """Take steps until one leaves. After one that may leave, the rest are in a branch."""
        chances: list[Bit] = []
        for _ in steps:
            if (has_left := any_of(map(self._get, self._exits))) == ONE:
                break
            if has_left != ZERO:
                chances.append(shared(has_left))
                self._undo.append({})
                for key in self._exits:
                    self._set(key, ZERO)
        for has_left in reversed(chances):
            self.spend(self.nets.body, self._merge([(has_left, {})], self._close()))

    def _loop(self, loop: Node) -> Iterator[None]:
        open_rounds = 0
        for goes_on in self._rounds(loop):
            self.spend(loop, 10)
            open_rounds += not goes_on.is_constant
            if open_rounds > _MOST_OPEN_ROUNDS:
                advice = "a circuit has a fixed size; use 'for' with constant bounds, and 'if'"
                self.fail(f"this loop may run more than {_MOST_OPEN_ROUNDS:,} times", loop, advice)
            if goes_on != ONE:
                self._leave(_BREAK, ~goes_on)
                yield
            self.run(loop.body)
            self._set(_CONTINUE, ZERO)
            yield

    def _rounds(self, loop: Node) -> Iterator[Bit]:
        """Before each round of a loop, whether it takes place."""
        if isinstance(loop, ast.RepeatLoopStatement):
            times = self.number(loop.count)
            yield from (reaches(times, done + 1) for done in count())
        if isinstance(loop, ast.ForeachLoopStatement):
            named = [each for each in loop.loopDims if each.loopVar]
            for indices in product(*(indices_of(each.range)[::-1] for each in named)):
                for each, index in zip(named, indices, strict=True):
                    self.declare(each.loopVar, bits_of_sum(Sum((), index), 32))
                yield ONE
            return
        for each in getattr(loop, "initializers", ()):
            self._perform(each)
        if isinstance(loop, ast.DoWhileLoopStatement):
            yield ONE
        test = getattr(loop, "stopExpr", getattr(loop, "cond", None))
        steps = getattr(loop, "steps", ())
        counters = [getattr(step, "left", getattr(step, "operand", step)) for step in steps]
        seen: set[tuple[Bit, ...]] = set()
        gaps: list[int] = []
        while True:
            yield (goes_on := self.truth(test) if test else ONE)
            for step in steps:
                self._perform(step)
            state = tuple(bit for counter in counters for bit in self.bits(counter))
            if steps and state in seen and goes_on == ONE:
                advice = "its counter wraps round first; make it an integer, or a bit wider"
                self.fail("this loop never ends", loop, advice)
            seen.add(state)
            if len(seen) in (_TRIAL_ROUNDS - 1, _TRIAL_ROUNDS) and len(state) >= 32:
                self._check_progress(loop, test, gaps)

    def _check_progress(self, loop: Node, test: Node, gaps: list[int]) -> None:
        """An integer takes too long to wrap round, so see how fast it nears its bound."""
        is_bounded = isinstance(test, ast.BinaryExpression) and "Than" in test.op.name
        if is_bounded and not re.search("break|disable|return", str(loop.syntax)):
            left, right = self.number(test.left), self.number(test.right)
            gaps += [] if left.terms or right.terms else [abs(left.constant - right.constant)]
            if len({*gaps}) == 2 and gaps[1] > (gaps[0] - gaps[1]) * self.nets.design.allowance:
                advice = (
                    "check that its step leads to its bound; only a signed counter gets below 0"
                )
                self.fail("this loop does not end within gatesim's limit", loop, advice)


def _exit_of(scope: Node) -> _Key:
    return Slot.LEFT, str(hash(scope))  # a block with no name has the path of the one around it
