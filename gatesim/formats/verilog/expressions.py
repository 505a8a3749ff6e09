"""slang's expressions as formulas. It has already made every change of width or sign explicit.

A value is a weighted sum, or a word that may leave out high zeros.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import NoReturn

import pyslang
from pyslang import ast

from gatesim.formats.verilog import arithmetic
from gatesim.formats.verilog.arithmetic import Sum, either, equal, padded, sum_of_bits, total
from gatesim.formats.verilog.formulas import (
    ONE,
    ZERO,
    Bit,
    Unknown,
    all_of,
    any_of,
    at_least,
    choose,
    is_unknown,
    parity,
    shared,
)
from gatesim.formats.verilog.nets import Nets
from gatesim.formats.verilog.sources import COMMENT, Node
from gatesim.support.errors import note

_Value = list[Bit] | Sum
_Places = list[tuple[Bit, Sequence[int]]]
"""Conditions that exclude one another, each with positions in a word. -1 lies outside it."""

_JOINS: dict[str, Callable[[Iterable[Bit]], Bit]] = {"And": all_of, "Or": any_of, "Xor": parity}
_INVERSES = {"Nand": "And", "Nor": "Or", "Xnor": "Xor"}
_ASSOCIATIVE = ("Add", "BinaryAnd", "BinaryOr", "BinaryXor", "LogicalAnd", "LogicalOr")
_SELECTS = (ast.ElementSelectExpression, ast.RangeSelectExpression, ast.MemberAccessExpression)
_WIDEST_SUM = 1 << 14  # its weights take room that grows with the square of this


def width_of(node: Node) -> int:
    return int(node.type.bitstreamWidth)


def unconverted(node: Node) -> Node:
    return node.operand if isinstance(node, ast.ConversionExpression) else node


class Expressions(ABC):
    def __init__(self, nets: Nets) -> None:
        self.nets = nets
        self.spend, self.fail = nets.design.spend, nets.design.fail
        self.given: list[Bit] = []  # for the right side of `+=`, or of an output's connection
        self.keeps_gates = False  # even for a comparison that always holds

    @abstractmethod
    def wires(self, name: Node) -> list[str]: ...

    @abstractmethod
    def read(self, wire: str, node: Node) -> Bit: ...

    @abstractmethod
    def call(self, node: Node) -> list[Bit]: ...

    def bits(self, node: Node) -> list[Bit]:
        self.spend(node, width := width_of(node))
        return padded(self._word(node, self._value(node)), width)

    def truth(self, node: Node) -> Bit:
        return any_of(self._word(node, self._operand(node)))

    def number(self, node: Node) -> Sum:
        return self._exact(node, self._operand(node), node.type.isSigned)

    def _operand(self, node: Node) -> _Value:
        value = self._value(node)
        self.nets.operands += () if isinstance(value, Sum) else value
        return value

    def _value(self, node: Node) -> _Value:
        if node.type.isFloating:
            return self._whole_real(node)
        if isinstance(node, (ast.ValueExpressionBase, *_SELECTS)):
            return self._selected(node)
        if node.constant is not None:
            return self._constant(node, node.constant.value)
        match node:
            case ast.IntegerLiteral() | ast.UnbasedUnsizedIntegerLiteral():
                return self._constant(node, node.value)
            case ast.ConversionExpression() if _holds_bits(node) and _holds_bits(node.operand):
                return self._converted(node, node.operand)
            case ast.UnaryExpression():
                return self._unary(node, node.op.name)
            case ast.BinaryExpression():
                return self._binary(node, node.op.name)
            case ast.ConditionalExpression():
                condition = self.truth(node.conditions[0].expr)
                on = self.bits(node.left) if condition != ZERO else []
                return either(condition, on, self.bits(node.right) if condition != ONE else [])
            case ast.ConcatenationExpression():
                return [bit for part in node.operands[::-1] for bit in self.bits(part)]
            case ast.ReplicationExpression():
                self.spend(node, width_of(node))
                return [*map(shared, self.bits(node.concat))] * self.number(node.count).constant
            case ast.AssignmentPatternExpressionBase():
                bits = [bit for part in node.elements[::-1] for bit in self.bits(part)]
                return bits * (width_of(node) // len(bits))
            case ast.InsideExpression():
                return [any_of([self.matches(node.left, each, "xz") for each in node.rangeList])]
            case ast.EmptyArgumentExpression() | ast.LValueReferenceExpression():
                return self.given
            case ast.CallExpression():
                return self._system(node) if node.isSystemCall else self.call(node)
        return self._evaluated(node)

    def _evaluated(self, node: Node) -> _Value:
        """What has no gates may still be a constant, such as `$bits(a)` or `50e6 / 9600`."""
        value = node.eval(ast.EvalContext(self.nets.body)).value
        return self.refuse(node) if value is None else self._constant(node, value)

    def _whole_real(self, node: Node) -> Sum:
        """A real number can only be compared, as in `count == 25e6`."""
        if isinstance(node, ast.ConversionExpression) and _holds_bits(node.operand):
            return self.number(node.operand)
        value = node.eval(ast.EvalContext(self.nets.body)).value
        return Sum((), int(value)) if value is not None and value % 1 == 0 else self.refuse(node)

    def refuse(self, node: Node) -> NoReturn:
        text = " ".join(re.sub(COMMENT, "", str(unconverted(node).syntax or "this")).split())[:40]
        self.nets.refuse(f"'{text}' here", node, "use plain assignments, and whole numbers")

    def _constant(self, node: Node, value: Node) -> _Value:
        if isinstance(value, list):
            width = width_of(node) // len(value)
            words = (self._word(node, self._constant(node, each.value)) for each in value[::-1])
            return [bit for word in words for bit in padded(word, width)]
        if not isinstance(value, pyslang.SVInt):
            self.refuse(node)
        self.spend(node, value.bitWidth >> 4)
        digits = value.slice(value.bitWidth - 1, 0)
        digits.setSigned(False)
        text = digits.toString(pyslang.LiteralBase.Binary, False, 1 << 24)
        if not value.hasUnknown:
            return Sum((), int(text, 2))
        letters = {"0": ZERO, "1": ONE} | {k: self.unknown(node, k) for k in "xz" if k in text}
        return [letters[digit] for digit in reversed(text)]

    def unknown(self, node: Node, letter: str = "x") -> Bit:
        self.nets.unknowns.add(origin := Unknown(self.nets.line(node), letter))
        return Bit(ZERO.term, False, origin)

    def _selected(self, node: Node) -> _Value:
        base, places = self.places(node)
        self.spend(node, len(places) * width_of(node))
        if isinstance(base, ast.ValueExpressionBase) and not _is_parameter(base.symbol):
            wires = self.wires(base)
            words = [[at >= 0 and self.read(wires[at], base) for at in ats] for _, ats in places]
        else:
            whole = self._parameter(base) if hasattr(base, "symbol") else self.bits(base)
            words = [[at >= 0 and whole[at] for at in ats] for _, ats in places]
        if len(places) == 1 and all(words[0]):
            return [bit or ZERO for bit in words[0]]
        outside = ZERO if all(map(all, words)) else self.unknown(node)
        conditions = [condition for condition, _ in places]
        columns = ([bit or outside for bit in column] for column in zip(*words, strict=True))
        return [choose(zip(conditions, bits[:-1], strict=False), bits[-1]) for bits in columns]

    def _parameter(self, name: Node) -> list[Bit]:
        if name.symbol not in self.nets.parameters:
            word = self._word(name, self._constant(name, name.symbol.value.value))
            self.nets.parameters[name.symbol] = padded(word, width_of(name))
        return self.nets.parameters[name.symbol]

    def places(self, node: Node) -> tuple[Node, _Places]:
        """What a chain of selects starts from, and the bits of it that they may pick."""
        if not isinstance(node, _SELECTS):
            return node, [(ONE, range(width_of(node)))]
        if not _holds_bits(node.value):
            self.refuse(node)
        base, outer = self.places(node.value)
        width, whole = width_of(node), width_of(node.value)
        places: _Places = []
        for condition, start in self._starts(node):
            self.spend(node, len(outer))
            for held, ats in outer:
                part = ats[max(0, start) : max(0, start + width)]
                if len(part) < width:
                    part = [ats[k] if 0 <= k < whole else -1 for k in range(start, start + width)]
                places.append((shared(all_of([held, condition])), part))
        return base, places

    def _starts(self, node: Node) -> list[tuple[Bit, int]]:
        """Where a select may start in the word that it picks from, each with its condition."""
        if hasattr(node, "member"):
            return [(ONE, node.member.bitOffset)]
        span, width = node.value.type.fixedRange, width_of(node)
        step = width_of(node.value) // span.width
        sign, origin = 1 if span.isDescending else -1, span.right
        if isinstance(node, ast.ElementSelectExpression):
            index = node.selector
        else:
            kind = node.selectionKind.name
            index = node.right if kind == "Simple" else node.left
            if kind == ("IndexedDown" if span.isDescending else "IndexedUp"):  # from its high end
                origin += sign * (width // step - 1)
        value = self.number(index)
        least, most = value.bounds()
        ends = sorted(origin + sign * k for k in (1 - width // step, span.width - 1))
        if least == most:
            if not 0 <= (start := sign * (least - origin) * step) <= span.width * step - width:
                self._warn_outside(node, least)
            return [(ONE, start)]
        indices = range(max(least, ends[0]), min(most, ends[1]) + 1)
        size = max(abs(least), abs(most)).bit_length() + (least < 0)
        self.spend(node, len(indices) * size)
        word = arithmetic.bits_of_sum(value, size)
        starts = [
            (condition, sign * (k - origin) * step)
            for k in indices
            if (condition := equal(word, arithmetic.bits_of_sum(Sum((), k), size))) != ZERO
        ]
        if len(indices) <= most - least:
            starts.append((~any_of([shared(condition) for condition, _ in starts]), -width))
        return starts

    def _warn_outside(self, node: Node, index: int) -> None:
        name, span = getattr(node.getSymbolReference(), "name", ""), node.value.type.fixedRange
        if node.value.type.isScalar:
            self.fail(f"'{name}' is not a vector", node, f"declare it, as in 'wire [3:0] {name};'")
        note(
            f"line {self.nets.line(node)} selects outside [{span.left}:{span.right}] of '{name}', "
            f"from index {index}: reading there gives x, and writing does nothing"
        )

    def _converted(self, node: Node, operand: Node) -> _Value:
        value, old, new = self._value(operand), width_of(operand), width_of(node)
        if new <= old:
            return value if isinstance(value, Sum) else value[:new]
        is_propagated = node.conversionKind is ast.ConversionKind.Propagated
        signed = (node if is_propagated else operand).type.isSigned
        if isinstance(value, Sum):
            return self._exact(operand, value, signed)
        return padded(value, new, shared(value[-1])) if signed and len(value) == old else value

    def _unary(self, node: Node, op: str) -> _Value:
        if op.endswith("crement"):
            self.nets.refuse("++ or -- inside an expression", node, "make it a statement")
        if op == "LogicalNot":
            return [~self.truth(node.operand)]
        value = self._operand(node.operand)
        if op in ("Plus", "Minus"):
            return self._sum(node, value).times(-1) if op == "Minus" else value
        self.spend(node, width := width_of(node.operand))
        bits, op = padded(self._word(node.operand, value), width), op.removeprefix("Bitwise")
        if op == "Not":
            return [~bit for bit in bits]
        return [~_JOINS[_INVERSES[op]](bits) if op in _INVERSES else _JOINS[op](bits)]

    def _binary(self, node: Node, op: str) -> _Value:
        sides, width = [node.right, node.left], width_of(node)
        while op in _ASSOCIATIVE and isinstance(sides[-1], ast.BinaryExpression):
            if sides[-1].op is not node.op:
                break
            sides[-1:] = sides[-1].right, sides[-1].left
        sides.reverse()
        if op in ("LogicalAnd", "LogicalOr"):
            return [_JOINS[op.removeprefix("Logical")](map(self.truth, sides))]
        if op.startswith("Wildcard"):
            holds = self.matches(node.left, node.right, "xz")
            return [~holds if "Inequality" in op else holds]
        if "Shift" in op:
            return self._shifted(node, op)
        if "quality" in op or "Than" in op:
            return [self._compared(node, op)]
        values = [self._operand(side) for side in sides]
        if op.startswith("Binary"):
            self.spend(node, width * len(values))
            words, op = [self._word(node, value) for value in values], op.removeprefix("Binary")
            join = _JOINS[_INVERSES.get(op, op)]
            bits = [join(column) for column in zip_longest(*words, fillvalue=ZERO)]
            return [~bit for bit in padded(bits, width)] if op in _INVERSES else bits
        if op in ("Add", "Subtract"):
            sums = [self._sum(node, value) for value in values]
            self.spend(node, sum(len(part.terms) for part in sums))
            return total(sums if op == "Add" else [sums[0], sums[1].times(-1)])
        if op == "Multiply":
            return self._product(node, *values)
        if op in ("Divide", "Mod"):
            return self._divided(node, *values)
        return self._power(node, *values) if op == "Power" else self._evaluated(node)

    def _product(self, node: Node, *values: _Value) -> Sum:
        first, second = (self._sum(node, value) for value in values)
        self.spend(node, 10 * len(first.terms) * len(second.terms) + len(first.terms))
        return arithmetic.product(first, second, width_of(node))

    def _divided(self, node: Node, *values: _Value) -> _Value:
        width = width_of(node)
        words = [padded(self._word(node, value), width) for value in values]
        signs = [shared(word[-1]) if node.type.isSigned else ZERO for word in words]
        dividend, divisor = (
            arithmetic.negated_if(sign, word, width)
            for sign, word in zip(signs, words, strict=True)
        )
        if (is_zero := ~any_of(words[1])) == ONE:
            return [self.unknown(node)] * width
        self.spend(node, width * len(self._word(node, sum_of_bits(divisor))) * 10)
        quotient, remainder = arithmetic.divided(dividend, divisor)
        if node.op is ast.BinaryOperator.Divide:
            result = arithmetic.negated_if(parity(signs), quotient, width)
        else:
            result = arithmetic.negated_if(signs[0], remainder, width)
        return result if is_zero == ZERO else either(is_zero, [self.unknown(node)] * width, result)

    def _power(self, node: Node, *values: _Value) -> _Value:
        width, word = width_of(node), self._word(node, values[0])
        exponent = self._word(node.right, values[1])
        self.spend(node, width * len(exponent))
        result, square = [ONE], word
        for place, bit in enumerate(exponent):
            square = self._word(node, self._product(node, square, square)) if place else square
            if bit != ZERO:
                result = either(bit, self._word(node, self._product(node, result, square)), result)
        if not node.right.type.isSigned or len(exponent) < width_of(node.right):
            return result
        # Under a negative exponent only 1 and -1 give more than a fraction.
        is_unit = any_of(
            [equal(word, [ONE]), equal(word, [ONE] * width) if node.type.isSigned else ZERO]
        )
        fraction = either(~any_of(word), [self.unknown(node)] * width, [])
        return either(all_of([exponent[-1], ~is_unit]), fraction, result)

    def _shifted(self, node: Node, op: str) -> _Value:
        bits, amount = self.bits(node.left), self._word(node.right, self._operand(node.right))
        is_signed = op == "ArithmeticShiftRight" and node.type.isSigned
        fill, step = shared(bits[-1]) if is_signed else ZERO, 1 if "Right" in op else -1
        if all(bit.is_constant for bit in amount):
            return padded(bits[::step][sum_of_bits(amount).constant :], len(bits), fill)[::step]
        self.spend(node, 2 * len(bits) * len(bits).bit_length())
        return arithmetic.shifted_down(bits[::step], amount, fill)[::step]

    def _compared(self, node: Node, op: str) -> Bit:
        sides = [(side, self._operand(side)) for side in (node.left, node.right)]
        for side, value in sides:
            has_x = isinstance(value, list) and any(map(is_unknown, value))
            if has_x and side.eval(ast.EvalContext(self.nets.body)):
                advice = "no wire ever holds x or z; for a pattern, use casez or the operator ==?"
                self.fail("a comparison with x or z never holds", side, advice)
        if "quality" in op and not any(isinstance(v, Sum) and v.terms for _, v in sides):
            holds = equal(*(self._word(side, value) for side, value in sides))
            return ~holds if "Inequality" in op else holds
        left, right = (self._exact(side, value, side.type.isSigned) for side, value in sides)
        gap = total([left, right.times(-1)])
        reaches, exceeds = (
            at_least(gap.terms, k - gap.constant)
            if self.keeps_gates
            else arithmetic.reaches(gap, k)
            for k in (0, 1)
        )
        if "quality" in op:
            return (
                any_of([~reaches, exceeds]) if "Inequality" in op else all_of([reaches, ~exceeds])
            )
        holds = exceeds if op in ("GreaterThan", "LessThanEqual") else reaches
        return ~holds if op.startswith("Less") else holds

    def matches(self, subject: Node, label: Node, wild: str, word: list[Bit] | None = None) -> Bit:
        """Whether a subject, whose `word` may be at hand, fits a pattern or lies in a range."""
        if isinstance(label, ast.ValueRangeExpression):
            value, low, high = (self.number(each) for each in (subject, label.left, label.right))
            gaps = total([value, low.times(-1)]), total([high, value.times(-1)])
            return all_of([arithmetic.reaches(gap, 0) for gap in gaps])
        word, pattern = word or self.bits(subject), self.bits(label)
        if len(word) != len(pattern):
            self.refuse(label)
        pairs = []
        for pair in zip(word, pattern, strict=True):
            letters = {bit.origin.letter for bit in pair if isinstance(bit.origin, Unknown)}
            if letters and letters.isdisjoint(wild):
                line = self.nets.line(label)
                note(
                    f"the label on line {line} has an x or z, so it never matches; casex takes both"
                )
                return ZERO
            pairs += [] if letters else [pair]
        self.nets.operands += [bit for pair in pairs for bit in pair]
        return ~any_of(map(parity, pairs))

    def _system(self, node: Node) -> _Value:
        name, arguments = node.subroutineName, node.arguments
        if name in ("$signed", "$unsigned"):
            return self._value(arguments[0])
        if name == "$clog2":
            value = self._exact(arguments[0], self._operand(arguments[0]), False)
            steps = [arithmetic.reaches(value, 2**k + 1) for k in range(width_of(arguments[0]))]
            return total([sum_of_bits([bit]) for bit in steps])
        if name in ("$countones", "$onehot", "$onehot0"):
            bits = self._word(arguments[0], self._operand(arguments[0]))
            ones = total([sum_of_bits([bit]) for bit in bits])
            few = [~arithmetic.reaches(ones, 2), any_of(bits) if name == "$onehot" else ONE]
            return ones if name == "$countones" else [all_of(few)]
        return self._evaluated(node)

    def _exact(self, node: Node, value: _Value, signed: bool) -> Sum:
        """The number that a value stands for once it has wrapped to its width."""
        if isinstance(value, Sum) and node.type.isFloating:
            return value
        width = width_of(node)
        if isinstance(value, Sum) and (plain := arithmetic.unwrapped(value, width, signed)):
            return plain
        return self._sum(node, self._word(node, value), signed)

    def _sum(self, node: Node, value: _Value, signed: bool | None = None) -> Sum:
        if isinstance(value, Sum):
            return value
        if len(value) > _WIDEST_SUM and sum(not bit.is_constant for bit in value) > 1:
            advice = "that is gatesim's limit"
            self.nets.refuse(f"arithmetic on more than {_WIDEST_SUM:,} bits", node, advice)
        signed = node.type.isSigned if signed is None else signed
        return sum_of_bits(value, signed and len(value) == width_of(node))

    def _word(self, node: Node, value: _Value) -> list[Bit]:
        if not isinstance(value, Sum):
            return value
        adders = sum(weight.bit_count() for _, weight in value.terms)
        self.spend(node, value.constant.bit_length() + (adders and width_of(node) + 10 * adders))
        return arithmetic.bits_of_sum(value, width_of(node))


def _holds_bits(node: Node) -> bool:
    return bool(node.type.hasFixedRange)


def _is_parameter(symbol: Node) -> bool:
    return isinstance(symbol, ast.ParameterSymbol | ast.EnumValueSymbol | ast.SpecparamSymbol)
