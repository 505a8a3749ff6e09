"""From expressions to gates. What is written is what is drawn, so nothing is simplified."""

from __future__ import annotations

import re
from fractions import Fraction
from functools import partial, reduce
from string import digits

from gatesim.language.calls import compile_built_in, compile_call, compile_row_lists
from gatesim.language.catalogue import FREE_TERMS, ROW_LISTS, BuiltIn
from gatesim.language.constants import bit_size, calculate, check_bits
from gatesim.language.emitter import SUM_ADVICE, Emitter, Sum, Value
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
    Ref,
    Snippet,
    Term,
    spelled,
)
from gatesim.language.wires import Bus, Signal, bits_of
from gatesim.model.stock import stock_gate_count
from gatesim.support.errors import GatesimError, counted
from gatesim.support.numbers import Number, format_number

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
                return compile_built_in(self, term, callee, into)
            return compile_call(self, term, callee, into)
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
            return compile_row_lists(self, lists, into)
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
