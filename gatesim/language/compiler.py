"""From expressions to gates. What is written is what is drawn, so nothing is simplified.

A call is of a sub-circuit, whose ports meet its arguments, or of what is built in: the stock gates,
`ones`, `TABLE`, lists of rows and `DELAY`.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from string import digits

from gatesim.language.catalogue import (
    DELAY,
    FREE_TERMS,
    MINTERMS,
    MUX,
    ONES,
    ROW_LISTS,
    TABLE,
    BuiltIn,
)
from gatesim.language.constants import (
    Numbers,
    bit_size,
    calculate,
    check_bits,
    constant,
    full_name,
    is_constant,
    whole,
)
from gatesim.language.definition import Definition
from gatesim.language.emitter import SUM_ADVICE, Emitter, Sum, Value, counted_bits
from gatesim.language.parser import parse_literal
from gatesim.language.syntax import (
    BITWISE_GATES,
    BOOLEAN_GATES,
    COMPARISONS,
    IMPLIES,
    Call,
    Chain,
    Literal,
    Prefix,
    Quoted,
    Ref,
    Snippet,
    Term,
    children,
    spelled,
    truth_value,
)
from gatesim.language.wires import Bus, Signal, bits_of, connect, port_groups
from gatesim.logic.truth import checked_bits
from gatesim.model.buses import declared_ports, positions_by_name, value_bits
from gatesim.model.netlist import Netlist
from gatesim.model.stock import stock_gate_count
from gatesim.support.errors import GatesimError, counted, suggest
from gatesim.support.numbers import Number, format_number

MAX_LISTED_INPUTS = 20

_HIGHEST_POWER = 8  # of wires, in a claim
_GLUED = re.compile(r"(?<![\w.])([0-9]+\.?[0-9]*|\.[0-9]+)([^\W\d]\w*)")
_ONE_NUMBER = re.compile(r"0[bB][0-9_]\w*|0[xX][0-9a-fA-F_]\w*|[0-9.]+[eE][+-]?[0-9]+")


class Compiler(Emitter):
    """Walks the tree of an expression."""

    _checked_for_products: Snippet | None = None

    def drive(self, root: Term, listed: list[Bus]) -> None:
        self.targets = listed
        targets = listed[0] if len(listed) == 1 else tuple(w for bus in listed for w in bus)
        bits = self.bits(self.value(root, targets), root, len(targets), targets)
        is_copy = isinstance(root, Ref) and not self.wires.is_truth(root, self.snippet)
        if bits == targets and not is_copy:
            return
        if len(bits) != len(targets):
            message = f"this gives {counted(len(bits), 'wire')}, but must drive {len(targets):,}"
            advice = "& ^ | work bit by bit on buses, and AND(a) or OR(a) makes one wire of a bus"
            self.fail(root, message, advice)
        for target, wire in zip(targets, bits, strict=True):
            self.draft.alias(target, wire, self.snippet.line)

    def value(self, term: Term, into: Bus = ()) -> Value:
        if type(term) is Ref:
            return self.read(term, into)
        if type(term) is Literal:
            if self.snippet is not self._checked_for_products:
                self._check_products()
            return term.value
        if type(term) is Call:
            callee = self.catalogue.find(self.scope, term, self.snippet)
            if isinstance(callee, BuiltIn):
                return _built_in(self, term, callee, into)
            return _sub_circuit(self, term, callee, into)
        if type(term) is Prefix:
            return self._prefix(term, into)
        if type(term) is not Chain:
            advice = "only TABLE takes text in quotes; a wire with an odd name goes in backticks"
            self.fail(term, "text in quotes has no value here", advice)
        if term.operators[0] in COMPARISONS:
            return self.compare(term.operators[0], *self.sides(term), into)
        if term.operators[0] in BOOLEAN_GATES:
            return self._boolean(term, into)
        if type(term.operands[0]) is Call and (lists := self._row_lists(term)):
            return _row_function(self, lists, into)
        return self._arithmetic(term)

    def _check_products(self) -> None:
        """Ask where a word that starts with digits has two readings, as `0x1` has beside `x1`."""
        snippet = self._checked_for_products = self.snippet
        if not _GLUED.search(snippet.text):
            return
        starts = {start: at for at, (start, _) in enumerate(snippet.spans())}
        words = [
            (word, _ONE_NUMBER.match(snippet.text, word.start()))
            for word in _GLUED.finditer(snippet.text)
            if word.start() in starts
        ]
        # In `0x1 + 1x2`, the second word shows what the first may be, even with no `x1` declared.
        stems = {w[2].rstrip(digits) for w, number in words if not number and w[2][-1] in digits}
        for word, number in words:
            factor, name = word.groups()
            is_known = name in self.numbers or self.wires.find(name) is not None
            if number and (is_known or name.rstrip(digits) in stems):
                value = format_number(parse_literal(number[0]))
                other = "a number", value + snippet.text[number.end() :]
            elif not number and word[0] in self.wires.signals:
                other = "a wire", spelled(word[0]) + snippet.text[word.end() :]
            else:
                continue
            before, product = snippet.text[: word.start()], f"{factor}*{name}"
            advice = f"for a product, write {before}{product}{snippet.text[word.end() :]}"
            advice += f"; for {other[0]}, write {before}{other[1]}"
            message = f"'{(number or word)[0]}' could be {other[0]} or the product {product}"
            self.raise_objection(snippet.error(starts[word.start()], message, advice))

    def raise_objection(self, error: GatesimError) -> None:
        raise error

    def _row_lists(self, term: Chain) -> list[tuple[Call, BuiltIn]]:
        """The parts of `Σm(1, 3) + d(2)` or `ΠM(0) * d(2)`. Other arithmetic has none."""
        lists: list[tuple[Call, BuiltIn]] = []
        for call in term.operands:
            if not isinstance(call, Call) or term.operators[len(lists) - 1] not in ("+", "*"):
                return []
            kind = self.catalogue.find(self.scope, call, self.snippet)
            if not isinstance(kind, BuiltIn) or kind not in ([FREE_TERMS] if lists else ROW_LISTS):
                return []
            lists.append((call, kind))
        return lists

    def sides(self, comparison: Chain) -> tuple[Sum, Sum]:
        left, right = comparison.operands
        return self.sum(self.value(left), left), self.sum(self.value(right), right)

    def read(self, ref: Ref, into: Bus = ()) -> Value:
        if ref.indices or ref.name not in self.numbers:
            if ref.name not in self.wires.signals and self.wires.is_truth(ref, self.snippet):
                return self.bits(int(ref.name.lower() == "true"), ref, 1, into)[0]
            return self.wires.read(ref, self.numbers, self.snippet)
        if self.wires.signals.get(ref.name) == ref.name:
            message = f"'{ref.name}' is both a wire and a param or a loop's variable"
            self.fail(ref, message, "rename one of them")
        return self.numbers[ref.name]

    def _prefix(self, term: Prefix, into: Bus) -> Value:
        value = self.value(term.operand)
        if term.operator in "+-":
            sign = -1 if term.operator == "-" else 1
            if isinstance(value, int | Fraction):
                return sign * value
            return self.sum(value, term.operand).scaled(sign)
        bits = self.bits(value, term.operand)
        self._check_operand(term, term.operator, bits, term.operand)
        self.spend(len(bits), len(bits))
        outputs = self.outputs(into, len(bits))
        for output, wire in zip(outputs, bits, strict=True):
            self.stock("NOT", output, (wire,))
        return outputs if isinstance(value, tuple) else outputs[0]

    def _boolean(self, term: Chain, into: Bus) -> Signal:
        operator, operands = term.operators[0], term.operands
        values = [self.value(operand) for operand in operands]
        signals = [value for value in values if isinstance(value, str | tuple)]
        if not signals and any(value not in (0, 1) for value in values if isinstance(value, int)):
            self.fail(term, f"'{operator}' works on wires, not numbers", "a power is written 2**4")
        width = len(bits_of(signals[0])) if signals else 1
        gate_count = width * len(term.operators) * stock_gate_count(BOOLEAN_GATES[operator], 2)
        self.spend(gate_count, 2 * gate_count)
        groups_right = BOOLEAN_GATES[operator] == IMPLIES
        if groups_right:
            values, operands = values[::-1], operands[::-1]
        result = self.bits(values[0], operands[0], width)
        self._check_operand(term, operator, result, operands[0])
        for position, operator in enumerate(term.operators, 1):
            bits = self.bits(values[position], operands[position], width)
            self._check_operand(term, operator, bits, operands[position])
            if len(bits) != width:
                message = f"'{operator}' joins widths of {width:,} and {len(bits):,}"
                advice = "it works bit by bit on equal widths; use a for loop, or pick a wire: a[0]"
                self.fail(operands[position], message, advice)
            outputs = self.outputs(into if position == len(values) - 1 else (), width)
            for output, left, right in zip(outputs, result, bits, strict=True):
                pair = (right, left) if groups_right else (left, right)
                self.stock(BOOLEAN_GATES[operator], output, pair)
            result = outputs
        return result if signals and isinstance(signals[0], tuple) else result[0]

    def _check_operand(self, term: Term, operator: str, bits: Bus, operand: Term) -> None:
        self.need_bits(bits, operand, f"'{operator}'")
        if len(bits) > 1 and operator not in BITWISE_GATES:
            advice = "~ & ^ | work bit by bit on buses; to test a whole bus, write a != 0"
            advice = "to compare buses, write a >= b" if operator == "=>" else advice
            self.fail(term, f"'{operator}' takes single wires, not a bus", advice)

    def _arithmetic(self, term: Chain) -> Number | Sum:
        total = self._quantity(term.operands[0])
        for position, operator in enumerate(term.operators, 1):
            other = self._quantity(term.operands[position])
            if not isinstance(total, Sum) and not isinstance(other, Sum):
                total = calculate(operator, total, other, term, self.snippet)
            elif operator in ("+", "-"):
                total = self.sum(total, term)
                total.add(self.sum(other, term), negated=operator == "-")
            elif operator == "*" and isinstance(total, Sum) and isinstance(other, Sum):
                total = self.multiply(total, other, term)
            elif operator in ("*", "/") and isinstance(total, Sum) and not isinstance(other, Sum):
                total = self._scale(total, calculate(operator, 1, other, term, self.snippet), term)
            elif operator == "*" and isinstance(other, Sum) and not isinstance(total, Sum):
                total = self._scale(other, total, term)
            elif operator in ("//", "%") and isinstance(total, Sum) and not isinstance(other, Sum):
                total = self.divide(operator, total, other, term)
            elif operator == "**" and isinstance(other, int) and 2 <= other <= _HIGHEST_POWER:
                total = reduce(partial(self.multiply, term=term), [self.sum(total, term)] * other)
            else:
                advice = "wires may be added, subtracted and multiplied by numbers"
                self.fail(term, f"'{operator}' works on constants, not wires", advice)
        return total

    def _quantity(self, term: Term) -> Number | Sum:
        value = self.value(term)
        return self.sum(value, term) if isinstance(value, str | tuple) else value

    def _scale(self, total: Sum, factor: Number, term: Term) -> Sum:
        size = bit_size(factor)
        if size > 64:  # short factors add no more digits than they take to write
            size += max(map(bit_size, [total.constant, *total.weights.values()]))
            check_bits(size, term, self.snippet)
        return total.scaled(factor)

    def divide(self, operator: str, total: Sum, divisor: Number, term: Term) -> Sum:
        advice = "the low bits of a bus are a slice, as in a[3..0]"
        self.fail(
            term, f"only expect may use '{operator}' on wires: a perceptron adds them", advice
        )

    def multiply(self, left: Sum, right: Sum, term: Term) -> Sum:
        self.fail(term, "only expect may multiply wires: a perceptron adds them", SUM_ADVICE)


def _sub_circuit(compiler: Compiler, call: Call, callee: Definition | Netlist, into: Bus) -> Signal:
    netlist = compiler.catalogue.called(callee, call, compiler.numbers, compiler.snippet)
    params = callee.params if isinstance(callee, Definition) else ()
    inputs = _arguments(compiler, call, netlist, params)
    ports, groups = netlist.outputs, port_groups(netlist.outputs)
    if len(groups) != 1 and (len(into) != len(ports) or not ports):
        message = f"'{call.name}' has {counted(len(ports), 'output')}, not {len(into) or 1:,}"
        advice = f"give it a line of its own that names them all: {declared_ports(ports)}"
        compiler.fail(call, message, advice)
    if len(compiler.targets) == len(groups) > 1:
        for bus, (name, positions) in zip(compiler.targets, groups, strict=True):
            if len(bus) != len(positions):
                message = f"'{name}' of '{call.name}' gives {counted(len(positions), 'wire')}"
                advice = f"its outputs are {declared_ports(ports)}, in that order"
                compiler.fail(call, f"{message}, not {len(bus):,}", advice)
    size = netlist.size
    compiler.spend(size.gates, size.connections, max(0, size.wires - len(inputs) - len(ports)))
    results = compiler.outputs(into, len(ports))
    if len(groups) == len(ports):
        outputs = results
    else:
        wired: dict[int, str] = {}
        connect(ports, compiler.targets if results is into else [results], wired)
        outputs = tuple(wired[position] for position in range(len(ports)))
    compiler.draft.instance(netlist, inputs, outputs, compiler.snippet.line)
    return results[0] if len(ports) == 1 and groups[0][0] == ports[0] else results


def _arguments(compiler: Compiler, call: Call, netlist: Netlist, params: Collection[str]) -> Bus:
    """One wire for each input of the netlist."""
    ports = netlist.inputs
    values = [compiler.value(term) for term in call.arguments]
    wired = _by_name(compiler, call, netlist, params) if call.keywords else {}
    free = [group for group in port_groups(ports) if group[1][0] not in wired]
    one_each = len(free) == len(call.arguments)
    signals = []
    for position, (term, value) in enumerate(zip(call.arguments, values, strict=True)):
        if one_each:
            signals.append(_on_port(compiler, call, netlist, free[position], term, value))
        else:
            signals.append(compiler.bits(value, term))
    given = len(wired) + sum(map(len, signals))
    if given != len(ports):
        message = f"'{call.name}' takes {counted(len(ports), 'input')}, not {given:,}"
        compiler.fail(call, message, f"its inputs are {declared_ports(ports)}")
    if not wired and len(signals) == len(ports):
        return tuple([signal[0] for signal in signals])
    if not _named_last(ports, wired):
        message = f"an input of '{call.name}' is given both by position and by name"
        compiler.fail(call, message, f"its inputs are {declared_ports(ports)}, in that order")
    connect(ports, signals, wired)
    return tuple(wired[position] for position in range(len(ports)))


def _on_port(
    compiler: Compiler,
    call: Call,
    netlist: Netlist,
    port: tuple[str, list[int]],
    term: Term,
    value: Value,
) -> Bus:
    name, positions = port
    if netlist.inputs[positions[0]] in netlist.real and not isinstance(value, str | tuple):
        advice = "pass a wire; a unit with activation: linear makes one from a sum or a number"
        compiler.fail(term, f"'{name}' of '{call.name}' takes a real wire", advice)
    wires = compiler.bits(value, term, len(positions))
    if len(wires) != len(positions):
        message = f"'{name}' of '{call.name}' takes {counted(len(positions), 'wire')}"
        advice = f"its inputs are {declared_ports(netlist.inputs)}"
        callee = compiler.catalogue.find(compiler.scope, call, compiler.snippet)
        if isinstance(callee, Definition) and callee.params:
            advice += f"; a param is set like {next(iter(callee.params))}=8"
        compiler.fail(term, f"{message}, not {len(wires):,}", advice)
    return wires


def _named_last(ports: Bus, wired: Collection[int]) -> bool:
    """Whether the arguments by position have the first ports to themselves."""
    named = [all(at in wired for at in positions) for _, positions in port_groups(ports)]
    return named == sorted(named)


def _by_name(
    compiler: Compiler, call: Call, netlist: Netlist, params: Collection[str]
) -> dict[int, str]:
    ports = netlist.inputs
    known = positions_by_name(*ports)
    wired: dict[int, str] = {}
    for key, term, _ in call.keywords:
        name = full_name(key, compiler.numbers, compiler.snippet)
        if name in params:
            continue
        if name not in known:
            advice = suggest(name, [*known, *params], f"its inputs are {declared_ports(ports)}")
            compiler.fail(key, f"'{call.name}' has no input or param '{name}'", advice)
        positions = known[name]
        if not wired.keys().isdisjoint(positions):
            compiler.fail(key, f"'{name}' is given twice", "give it one value")
        bits = _on_port(compiler, call, netlist, (name, positions), term, compiler.value(term))
        wired.update(zip(positions, bits, strict=True))
    return wired


def _built_in(compiler: Compiler, call: Call, callee: BuiltIn, into: Bus) -> Signal | Sum:
    if callee == DELAY:
        return _delay(compiler, call, into)
    if call.keywords:
        message = f"{callee.name} takes its inputs by position"
        compiler.fail(call.keywords[0].key, message, "drop the names")
    if callee in ROW_LISTS:
        return _row_function(compiler, [(call, callee)], into)
    if callee == MUX and len(call.arguments) == 3:
        return _choice(compiler, call, into)
    terms = call.arguments[1:] if callee == TABLE else call.arguments
    inputs = tuple([wire for term in terms for wire in _bit_argument(compiler, call, term)])
    if callee == ONES:
        return counted_bits(inputs, compiler.draft.levels, 1)
    (output,) = compiler.outputs(into, 1)
    if callee == TABLE:
        return compiler.table(_table_bits(compiler, call, len(inputs)), inputs, output)
    compiler.spend(stock_gate_count(callee.name, len(inputs)), len(inputs))
    return compiler.stock(callee.name, output, inputs)


def _bit_argument(compiler: Compiler, call: Call, term: Term) -> Bus:
    bits = compiler.bits(compiler.value(term), term)
    compiler.need_bits(bits, term, call.name)
    return bits


def _choice(compiler: Compiler, call: Call, into: Bus) -> Signal:
    """`MUX(s, a, b)`, bit by bit."""
    select, terms = _bit_argument(compiler, call, call.arguments[0]), call.arguments[1:]
    values = list(map(compiler.value, terms))
    signals = [bits_of(value) for value in values if isinstance(value, str | tuple)]
    width = len(signals[0] if signals else into) or 1
    low, high = (compiler.bits(v, term, width) for v, term in zip(values, terms, strict=True))
    if len(select) != 1 or len(low) != len(high):
        message = f"MUX is given widths of {len(select):,}, {len(low):,} and {len(high):,}"
        compiler.fail(call, message, "one wire chooses between two wires, or two buses as wide")
    compiler.need_bits(low, terms[0], call.name)
    compiler.need_bits(high, terms[1], call.name)
    compiler.spend(3 * width, 6 * width)
    outputs = compiler.outputs(into, width)
    for output, *choices in zip(outputs, low, high, strict=True):
        compiler.stock("MUX", output, (*select, *choices))
    return outputs if width > 1 else outputs[0]


def _row_function(compiler: Compiler, lists: Sequence[tuple[Call, BuiltIn]], into: Bus) -> str:
    """A list of minterms or maxterms over the circuit's inputs, and any lists of don't-cares."""
    (first, kind), inputs = lists[0], compiler.row_inputs()
    if kind == FREE_TERMS:
        compiler.fail(first, "don't-cares follow a list of rows", "write it like Σm(1, 3) + d(2)")
    if not 1 <= len(inputs) <= MAX_LISTED_INPUTS:
        message = f"a list of rows is for 1 to {MAX_LISTED_INPUTS} inputs, not {len(inputs):,}"
        compiler.fail(first, message, "write an expression over the wires that matter")
    compiler.need_bits(inputs, first, "a list of rows")
    unlisted, listed = "01" if kind == MINTERMS else "10"
    cells = [unlisted] * (1 << len(inputs))
    for call, _ in lists:
        cell = listed if call is first else "-"
        for row, term in listed_rows(call, compiler.numbers, compiler.snippet):
            if row >= len(cells):
                message = f"the rows of {counted(len(inputs), 'input')} end at {len(cells) - 1}"
                compiler.fail(term, message, "rows count from 0; correct this one, or add an input")
            if cells[row] not in (unlisted, cell):
                compiler.fail(term, f"row {row} is in both lists", "keep it in one of them")
            cells[row] = cell
    return compiler.table("".join(cells), inputs, compiler.outputs(into, 1)[0])


def listed_rows(call: Call, numbers: Numbers, snippet: Snippet) -> Iterator[tuple[int, Term]]:
    for term in children(call):
        # No arithmetic, since 4-7 would be meant as a range.
        if isinstance(term, Chain) or call.keywords or not is_constant(term, numbers):
            advice = "list the rows one by one, as in Σm(1, 3, 5), or define it under circuits:"
            snippet.fail(term, f"'{call.name}' takes the numbers of rows", advice)
        if (row := whole(term, numbers, snippet)) < 0:
            snippet.fail(term, "rows count from 0", "leave out the minus sign")
        yield row, term


def _delay(compiler: Compiler, call: Call, into: Bus) -> Signal:
    keys = [keyword.key.name.lower() for keyword in call.keywords]
    if len(call.arguments) != 1 or keys not in ([], ["start"]):
        advice = "write it like DELAY(a) or DELAY(a & b, start=1); two ticks are DELAY(DELAY(a))"
        compiler.fail(call, "DELAY takes one wire, bus or expression, and perhaps a start", advice)
    (term,) = call.arguments
    value = compiler.value(term)
    wires = compiler.bits(value, term, len(into) or 1)
    starts = _starts(compiler, call.keywords[0].value, len(wires)) if keys else [0] * len(wires)
    compiler.spend(0, len(wires), 0 if len(into) == len(wires) else len(wires))
    outputs = tuple(map(compiler.delay, compiler.outputs(into, len(wires)), wires, starts))
    return outputs if isinstance(value, tuple) or len(outputs) > 1 else outputs[0]


def _starts(compiler: Compiler, term: Term, width: int) -> Sequence[Number]:
    """What each wire of a delay holds at first. A bus starts at a number."""
    truth = truth_value(term, compiler.snippet)
    if truth is not None and not is_constant(term, compiler.numbers):
        return [truth] * width
    start = constant(term, compiler.numbers, compiler.snippet)
    if width == 1:
        return [start]
    if not isinstance(start, int) or not 0 <= start < 1 << width:
        advice = "a bus starts at a whole number, as in start=0b0101; or delay it wire by wire"
        compiler.fail(term, f"this start does not fit in {counted(width, 'wire')}", advice)
    return value_bits(start, width)


def _table_bits(compiler: Compiler, call: Call, input_count: int) -> str:
    text = call.arguments[0] if call.arguments else call
    if not isinstance(text, Quoted):
        advice = 'write it like TABLE("0110", a, b)'
        compiler.fail(text, "TABLE starts with a bit string in quotes", advice)
    try:
        return checked_bits(text.text, input_count)
    except GatesimError as error:
        compiler.fail(text, error.message, error.help)
