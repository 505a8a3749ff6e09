"""Formulas for single bits, and their perceptrons.

A formula is kept whole until it has to drive a wire, so that one which is a threshold function,
such as `a & (b | c)`, becomes one perceptron, and one that drives nothing costs no gate.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import reduce
from typing import NamedTuple, TypeVar

from gatesim.formats.collapse import Collapser, TooLargeError
from gatesim.logic.covers import Shape, cover_shape, cube_shape, table_shape
from gatesim.logic.graph import FALSE, Logic
from gatesim.logic.lower import lower_rule
from gatesim.logic.recognition import MOST_TABULATED_INPUTS
from gatesim.logic.satisfy import satisfying_rows
from gatesim.logic.truth import all_ones, input_tables
from gatesim.model.draft import Draft
from gatesim.model.stock import add_constant, add_stock
from gatesim.perceptron import IntegerRule, Perceptron

_DEEPEST = 32  # a deeper formula is cut, which bounds the recursion here
_WIDEST_RECOGNISED = 2000

_Node = TypeVar("_Node")


class Op(Enum):
    ZERO = auto()
    WIRE = auto()
    AND = auto()
    XOR = auto()
    SUM = auto()  # that must reach a threshold


@dataclass(slots=True, eq=False)
class Term:
    op: Op
    operands: Sequence[Bit] = ()
    weights: Sequence[int] = ()
    threshold: int = 0
    wire: str = ""  # set once a wire carries the term
    inverse: str = ""  # or its inverse
    depth: int = 0  # 0 if it has gates of its own, which no formula above it looks into


class Unknown(NamedTuple):
    """An x or a z in the source."""

    line: int
    letter: str = "x"


@dataclass(slots=True, eq=False)
class Choice:
    """Conditions, of which exactly one holds, each with the bit that it chooses."""

    arms: Sequence[tuple[Bit, Bit]]


class Bit(NamedTuple):
    """An x has the value 0. Its `origin` tells it apart, and follows it through choices."""

    term: Term
    inverted: bool = False
    origin: Unknown | Choice | None = None

    def __invert__(self) -> Bit:
        return Bit(self.term, not self.inverted)

    @property
    def is_constant(self) -> bool:
        return self.term is ZERO.term

    @property
    def wire(self) -> str:
        """The wire of which this is a plain copy, if any."""
        return self.term.wire if self.term.op is Op.WIRE and not self.inverted else ""


ZERO = Bit(Term(Op.ZERO))
ONE = ~ZERO


def wire_bit(wire: str) -> Bit:
    return Bit(Term(Op.WIRE, wire=wire))


def is_unknown(bit: Bit) -> bool:
    return isinstance(bit.origin, Unknown)


def all_of(bits: Iterable[Bit]) -> Bit:
    operands = []
    for bit in bits:
        if bit.term is not ZERO.term:
            operands.append(Bit(bit.term, bit.inverted) if bit.origin else bit)
        elif not bit.inverted:
            return ZERO
    return _joined(Op.AND, operands, ONE)


def any_of(bits: Iterable[Bit]) -> Bit:
    return ~all_of(~bit for bit in bits)


def parity(bits: Iterable[Bit]) -> Bit:
    given = list(bits)
    odd = _joined(Op.XOR, [Bit(bit.term) for bit in given if bit.term is not ZERO.term], ZERO)
    return ~odd if sum(bit.inverted for bit in given) & 1 else odd


def choose(arms: Iterable[tuple[Bit, Bit]], otherwise: Bit) -> Bit:
    """The bit of the arm whose condition holds. At most one may hold."""
    kept = [(condition, bit) for condition, bit in arms if bit != otherwise and condition != ZERO]
    if not kept or kept[0][0] == ONE:
        return kept[0][1] if kept else otherwise
    kept.append((all_of([~condition for condition, _ in kept]), otherwise))
    term, inverted, _ = any_of([all_of(arm) for arm in kept])
    return Bit(term, inverted, Choice(kept))


def at_least(terms: Sequence[tuple[Bit, int]], threshold: int) -> Bit:
    """Whether the weights of the bits that are 1 reach the threshold."""
    if not terms:
        return ONE if threshold <= 0 else ZERO
    operands = [shared(bit) for bit, _ in terms]
    return Bit(Term(Op.SUM, operands, [weight for _, weight in terms], threshold))


def shared(bit: Bit) -> Bit:
    """The same bit, which now gets gates of its own for all its uses to share."""
    bit.term.depth = 0
    return bit


def _joined(op: Op, operands: list[Bit], empty: Bit) -> Bit:
    if len(operands) < 2:
        return operands[0] if operands else empty
    depth = 1 + max([bit.term.depth for bit in operands])
    return Bit(Term(op, operands, depth=depth if depth <= _DEEPEST else 0))


def _post_order(root: _Node, children: Callable[[_Node], Iterable[_Node]]) -> Iterator[_Node]:
    seen, stack = {root}, [(root, iter(children(root)))]
    while stack:
        for child in stack[-1][1]:
            if child not in seen:
                seen.add(child)
                stack.append((child, iter(children(child))))
                break
        else:
            yield stack.pop()[0]


def choosing(
    root: Bit, is_wanted: Callable[[Bit], bool], values: Mapping[str, Bit], known: dict[Bit, Bit]
) -> Bit:
    """The condition on which a wanted bit reaches `root` through choices and copies alone.

    `values` has what drives some wires, and `known` keeps the answers for the next call.
    """

    def arms(bit: Bit) -> Sequence[tuple[Bit, Bit]]:
        if isinstance(bit.origin, Choice):
            return bit.origin.arms
        return [(ONE, values[bit.wire])] if bit.wire in values else []

    for bit in _post_order(root, lambda bit: [arm for _, arm in arms(bit) if arm not in known]):
        ways = [all_of([condition, known.get(arm, ZERO)]) for condition, arm in arms(bit)]
        known[bit] = ONE if is_wanted(bit) else any_of(ways)
    return known[root]


def examples(root: Bit, most: int = 1) -> list[dict[str, int]]:
    """Values of the wires in a formula that make it 1. There are none only if it never is."""
    if root.is_constant:
        return [{}] if root.inverted else []
    terms = list(_post_order(root.term, lambda term: [bit.term for bit in term.operands]))
    wires = list(dict.fromkeys(term.wire for term in terms if term.op is Op.WIRE))
    logic = Logic(len(wires))
    inputs = dict(zip(wires, logic.inputs, strict=True))
    literals = {ZERO.term: FALSE}
    for term in terms:
        operands = [literals[bit.term] ^ bit.inverted for bit in term.operands]
        literals[term] = inputs[term.wire] if term.op is Op.WIRE else _lower(term, logic, operands)
    rows = satisfying_rows(logic, literals[root.term] ^ root.inverted, most)
    return [dict(zip(wires, row, strict=True)) for row in rows]


def _lower(term: Term, logic: Logic, operands: list[int]) -> int:
    if term.op is Op.SUM:
        return lower_rule(IntegerRule(tuple(term.weights), term.threshold), logic, operands)
    return logic.all_of(operands) if term.op is Op.AND else reduce(logic.xor, operands, FALSE)


class Gates:
    """Adds the perceptrons of formulas to a draft."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._constants: dict[Bit, str] = {}
        self._hint, self._line = "", 0  # of the wire that is being driven

    def wire(self, bit: Bit, hint: str, line: int) -> str:
        """A wire that carries a bit. A new one is named after `hint`."""
        known = bit.term.inverse if bit.inverted else bit.term.wire
        known = known or self._constants.get(bit, "")
        return known or self.drive(self.draft.fresh(hint), bit, line)

    def drive(self, output: str, bit: Bit, line: int) -> str:
        self._hint, self._line = output, line
        for term in _post_order(bit.term, _operands_to_build):
            if not term.depth and term is not bit.term:
                self._literal(Bit(term))
        return self._add(output, bit)

    def _literal(self, bit: Bit) -> tuple[str, bool]:
        """A wire for a bit, and whether the bit is its inverse."""
        term = bit.term
        if not (term.wire or term.inverse):
            self._add(self.draft.fresh(self._hint), Bit(term))
        return (term.wire, bit.inverted) if term.wire else (term.inverse, not bit.inverted)

    def _add(self, output: str, bit: Bit) -> str:
        draft, line, (term, inverted, _) = self.draft, self._line, bit
        if bit.is_constant:
            self._constants[bit] = output
            return add_constant(draft, output, inverted, line)
        if same := term.inverse if inverted else term.wire:
            return draft.alias(output, same, line)
        if opposite := term.wire or term.inverse:
            add_stock(draft, "NOT", output, [opposite], line)
        else:
            self._add_operator(output, term, inverted)
        if term.op is not Op.WIRE:
            term.wire, term.inverse = (opposite, output) if inverted else (output, opposite)
            term.depth = 0
        return output

    def _add_operator(self, output: str, term: Term, inverted: bool) -> str:
        draft, line = self.draft, self._line
        operands = _conjuncts(term) if term.op is Op.AND else term.operands
        is_plain = term.op is not Op.XOR and not any(bit.term.depth for bit in operands)
        if not is_plain and (found := self._recognised(term, inverted)):
            return found[0].add(draft, output, found[1], line)
        wires, flips = zip(*map(self._literal, operands), strict=True)
        if term.op is Op.SUM:
            return draft.gate(output, wires, _sum_perceptron(term, flips, inverted), line=line)
        if term.op is Op.XOR:
            kind = "XNOR" if (inverted + sum(flips)) & 1 else "XOR"
            return add_stock(draft, kind, output, wires, line)
        cube = "".join(["0" if flipped else "1" for flipped in flips])
        return cube_shape(cube, inverted).add(draft, output, wires, line)

    def _leaves(self, root: Term) -> dict[str, set[bool]]:
        """The wires that a formula reads, from left to right, and whether it inverts them."""
        wires: dict[str, set[bool]] = {}
        seen: set[tuple[Term, bool]] = set()
        pending = [(root, False)]
        while pending:
            term, inverted = use = pending.pop()
            if not term.depth and term is not root:
                wire, flipped = self._literal(Bit(term, inverted))
                wires.setdefault(wire, set()).add(flipped)
            elif use not in seen:
                seen.add(use)
                for operand, flipped, _ in reversed(term.operands):
                    pending.append((operand, inverted ^ flipped))
                    if term.op is Op.XOR:
                        pending.append((operand, inverted == flipped))
        return wires

    def _recognised(self, root: Term, inverted: bool) -> tuple[Shape, list[str]] | None:
        """The one perceptron that computes a formula, and its wires, if it is found to have one."""
        leaves = self._leaves(root)
        width, is_mixed = len(leaves), any(len(uses) == 2 for uses in leaves.values())
        if width > (MOST_TABULATED_INPUTS if is_mixed else _WIDEST_RECOGNISED):
            return None
        logic = Logic(width)
        inputs = dict(zip(leaves, logic.inputs, strict=True))
        literals: dict[Term, int] = {}

        def literal(bit: Bit) -> int:
            if not (term := bit.term).depth and term is not root:
                wire, flipped = self._literal(bit)
                return inputs[wire] ^ flipped
            if term not in literals:
                literals[term] = _lower(term, logic, [literal(each) for each in term.operands])
            return literals[term] ^ bit.inverted

        shape = _shape(logic, literal(Bit(root, inverted)))
        return (shape, list(leaves)) if shape else None


def _operands_to_build(term: Term) -> list[Term]:
    return [bit.term for bit in term.operands if not (bit.term.wire or bit.term.inverse)]


def _sum_perceptron(term: Term, flips: Sequence[bool], inverted: bool) -> Perceptron:
    weights, threshold = [], term.threshold
    for flipped, weight in zip(flips, term.weights, strict=True):
        weights.append(-weight if flipped else weight)
        threshold -= weight * flipped
    if inverted:
        return Perceptron([-weight for weight in weights], threshold=1 - threshold)
    return Perceptron(weights, threshold=threshold)


def _conjuncts(term: Term) -> list[Bit]:
    """An AND's operands, with those that are ANDs themselves opened up."""
    operands: dict[Bit, None] = {}
    pending = [*reversed(term.operands)]
    while pending:
        if (bit := pending.pop()) not in operands:
            operands[bit] = None
            pending += reversed(bit.term.operands) if _is_open(bit) else ()
    return [bit for bit in operands if not _is_open(bit)]


def _is_open(bit: Bit) -> bool:
    return bit.term.depth > 0 and bit.term.op is Op.AND and not bit.inverted


def _shape(logic: Logic, root: int) -> Shape | None:
    width = logic.input_count
    if width <= MOST_TABULATED_INPUTS:
        return table_shape(logic.columns([root], input_tables(width), all_ones(width))[0], width)
    for inverted in (False, True):
        with suppress(TooLargeError):
            return cover_shape(tuple(Collapser(logic, 0).cubes(root ^ inverted)), width, inverted)
    return None
