"""Verilog's arithmetic on words, which are lists of bits with the low bit first.

A sum stays a weighted sum for as long as it can, so that comparing it takes one perceptron.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from gatesim.formats.verilog.formulas import (
    ONE,
    ZERO,
    Bit,
    all_of,
    any_of,
    at_least,
    choose,
    parity,
    shared,
)
from gatesim.logic.truth import set_bits


class Sum(NamedTuple):
    """`constant` plus the weights of the bits that are 1, before it wraps to any width."""

    terms: Sequence[tuple[Bit, int]]
    constant: int = 0

    def times(self, factor: int) -> Sum:
        return Sum([(bit, weight * factor) for bit, weight in self.terms], self.constant * factor)

    def bounds(self) -> tuple[int, int]:
        least = self.constant + sum(weight for _, weight in self.terms if weight < 0)
        return least, least + sum(abs(weight) for _, weight in self.terms)


def total(sums: Sequence[Sum]) -> Sum:
    return Sum([term for part in sums for term in part.terms], sum(part.constant for part in sums))


def padded(bits: Sequence[Bit], width: int, fill: Bit = ZERO) -> list[Bit]:
    return [*bits[:width], *[fill] * (width - len(bits))]


def sum_of_bits(bits: Sequence[Bit], signed: bool = False) -> Sum:
    """The number that a word spells."""
    top = len(bits) - 1
    while signed and top and bits[top - 1] == bits[top]:
        top -= 1
    terms, constant = [], 0
    for place in reversed(range(top + 1)):
        if (bit := bits[place]) != ZERO:
            weight = (-1 if signed and place == top else 1) << place
            if not bit.is_constant:
                terms.append((bit, weight))
            elif bit.inverted:
                constant += weight
    return Sum(terms, constant)


def bits_of_sum(value: Sum, width: int) -> list[Bit]:
    """A sum's low `width` bits, from full adders of two perceptrons each. High 0s are left out."""
    mask, constant = (1 << width) - 1, value.constant
    if not value.terms:
        return [ONE if digit == "1" else ZERO for digit in reversed(f"{constant & mask:b}")]
    least, most = value.bounds()
    used = most.bit_length() if least >= 0 else width
    columns: dict[int, deque[Bit]] = {}
    for bit, weight in value.terms:
        if weight < 0:
            bit, weight, constant = ~bit, -weight, constant + weight
        for place in set_bits(weight & mask):
            columns.setdefault(place, deque()).append(shared(bit))
    for place in set_bits(constant & mask):
        columns.setdefault(place, deque()).append(ONE)
    bits: list[Bit] = []
    while columns and len(bits) < min(width, used):
        column = columns.pop(len(bits), deque([ZERO]))
        while len(column) > 1:
            added = [column.popleft() for _ in range(min(3, len(column)))]
            terms = [(bit, 1) for bit in added if bit != ONE]
            ones = len(added) - len(terms)
            if len(terms) == 1:
                carry, low = terms[0][0], ~terms[0][0]
            else:
                carry = at_least(terms, 2 - ones)
                low = at_least([*terms, (carry, -2)], 1 - ones)
            column.append(low)
            columns.setdefault(len(bits) + 1, deque()).append(carry)
        bits.append(column[0])
    return bits


def unwrapped(value: Sum, width: int, signed: bool) -> Sum | None:
    """The sum that a value is in `width` bits, or None if it wraps on some rows only."""
    offset = 1 << width - 1 if signed else 0
    turns, most_turns = (bound + offset >> width for bound in value.bounds())
    return Sum(value.terms, value.constant - (turns << width)) if turns == most_turns else None


def product(first: Sum, second: Sum, width: int) -> Sum:
    terms = [
        (all_of([shared(a), shared(b)]), p * q) for a, p in first.terms for b, q in second.terms
    ]
    # Scaling by a plain 0 keeps the terms, so a weight of 0 stays an edge.
    for scaled, factor in ((second, first.constant), (first, second.constant)):
        if factor or not (first.terms and second.terms):
            terms[:0] = scaled.times(factor).terms
    wrapped = [(bit, _within(weight, width)) for bit, weight in terms]
    return Sum(wrapped, _within(first.constant * second.constant, width))


def _within(number: int, width: int) -> int:
    return number if number.bit_length() <= width else number % (1 << width)


def reaches(value: Sum, least: int) -> Bit:
    """Whether a sum is at least so much. Where its bounds tell, that takes no gate."""
    lowest, highest = value.bounds()
    if not lowest < least <= highest:
        return ONE if lowest >= least else ZERO
    return at_least(value.terms, least - value.constant)


def equal(first: Sequence[Bit], second: Sequence[Bit]) -> Bit:
    return ~any_of(map(parity, zip_longest(first, second, fillvalue=ZERO)))


def either(condition: Bit, on: Sequence[Bit], off: Sequence[Bit]) -> list[Bit]:
    pairs = list(zip_longest(on, off, fillvalue=ZERO))
    condition = shared(condition) if sum(high != low for high, low in pairs) > 1 else condition
    return [choose([(condition, high)], low) for high, low in pairs]


def shifted_down(bits: list[Bit], amount: Sequence[Bit], fill: Bit) -> list[Bit]:
    """A barrel shifter: each bit of the amount chooses a move by a power of two."""
    width, stages = len(bits), (len(bits) - 1).bit_length()
    for stage, control in enumerate(amount[:stages]):
        bits = either(shared(control), padded(bits[1 << stage :], width, fill), bits)
    return either(shared(any_of(amount[stages:])), [fill] * width, bits)


def negated_if(condition: Bit, bits: list[Bit], width: int) -> list[Bit]:
    if condition == ZERO:
        return bits
    return either(condition, bits_of_sum(sum_of_bits(bits).times(-1), width), bits)


def divided(dividend: list[Bit], divisor: list[Bit]) -> tuple[list[Bit], list[Bit]]:
    """The quotient and the remainder of unsigned words, by long division."""
    step = sum_of_bits(divisor)
    width = step.bounds()[1].bit_length()
    if not step.terms and step.constant.bit_count() == 1:
        return dividend[width - 1 :], dividend[: width - 1]
    quotient: list[Bit] = []
    remainder: list[Bit] = []
    for bit in reversed(dividend):
        rest = sum_of_bits([bit, *remainder])
        fits = reaches(total([rest, step.times(-1)]), 0)
        taken = product(sum_of_bits([fits]), step, width) if fits != ZERO else Sum(())
        remainder = bits_of_sum(total([rest, taken.times(-1)]), width)
        quotient.append(fits)
    return quotient[::-1], remainder
