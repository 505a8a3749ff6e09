"""What expressions and calls are compiled with: weighted sums, and the parts that they make."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import NoReturn

from gatesim.language.catalogue import Catalogue
from gatesim.language.constants import Numbers, check_weight_bits
from gatesim.language.definition import Definition
from gatesim.language.syntax import IMPLIES, Literal, Snippet, Term, spelled
from gatesim.language.wires import Bus, Signal, Wires
from gatesim.model.buses import value_bits
from gatesim.model.draft import Draft
from gatesim.model.netlist import Netlist, Size
from gatesim.model.stock import add_constant, add_stock, cube_perceptron
from gatesim.perceptron import BINARY, Activation, Levels, Perceptron
from gatesim.support.errors import counted
from gatesim.support.limits import MAX_CONNECTIONS, MAX_GATES, MAX_WIRES
from gatesim.support.numbers import Number, format_number, simplest

MAX_NUMBER_WIDTH = 32_768
"""The widest bus that may be read as a number: its weights take memory as the square of it."""
SUM_ADVICE = "write | for OR and & for AND, or compare a weighted sum, as in a + b >= 1"


class Sum:
    """`constant` plus each weight times its wire's level."""

    __slots__ = ("constant", "weights")

    def __init__(self, weights: dict[str, Number], constant: Number = 0) -> None:
        self.weights = weights
        self.constant = constant

    def add(self, other: Sum, negated: bool = False) -> None:
        weights = self.weights
        for wire, weight in other.weights.items():
            weight = -weight if negated else weight
            weights[wire] = weights[wire] + weight if wire in weights else weight
        self.constant += -other.constant if negated else other.constant

    def scaled(self, factor: Number) -> Sum:
        weights = {wire: simplest(weight * factor) for wire, weight in self.weights.items()}
        return Sum(weights, simplest(self.constant * factor))


def counted_bits(bus: Bus, levels: Levels, place_value: int) -> Sum:
    """A bus as an unsigned number (place value 2) or as a count of ones (1), at any levels."""
    weights: dict[str, Number] = {}
    for position, wire in enumerate(bus, 1):
        weight = 1 if place_value == 1 else 1 << (len(bus) - position)
        weights[wire] = weights[wire] + weight if wire in weights else weight
    if levels == BINARY:
        return Sum(weights)
    # A wire at level x carries the bit (x + 1) / 2.
    return Sum(weights, sum(weights.values())).scaled(Fraction(1, 2))


def comparing(operator: str, difference: Sum, levels: Levels) -> Perceptron:
    """The perceptron for `difference > 0`, `>= 0`, `< 0` or `<= 0`."""
    if operator[0] == "<":
        difference = difference.scaled(-1)
    weights = tuple(difference.weights.values())
    if len(operator) == 2:
        return shared_perceptron(weights, -difference.constant, True, levels)
    return shared_perceptron(weights, difference.constant, False, levels)


def shared_perceptron(
    weights: tuple[Number, ...],
    number: Number,
    is_threshold: bool,
    levels: Levels,
    activation: Activation = Activation.STEP,
) -> Perceptron:
    """Equal small gates share one object, so that later stages work each out once."""
    make = _cached_perceptron if len(weights) <= 64 else Perceptron
    bias, threshold = (None, number) if is_threshold else (number, None)
    return make(weights, bias, threshold=threshold, levels=levels, activation=activation)


_cached_perceptron = lru_cache(maxsize=4096)(Perceptron)


Value = Signal | Number | Sum


class Emitter:
    """Adds parts to a draft, one expression after another, and counts them against the limits.

    `into` names the wires that a term should drive, which saves an alias. It is only a request:
    a term of another width, or one that makes no gate, ignores it.
    """

    def __init__(self, draft: Draft, wires: Wires, scope: Definition, catalogue: Catalogue) -> None:
        self.draft = draft
        self.wires = wires
        self.scope = scope
        self.catalogue = catalogue
        self.snippet = Snippet("", scope.source)
        self.numbers: Numbers = {}
        self.hint = ""  # what inner wires are named after
        self.targets: list[Bus] = []  # what the statement drives, as it is listed
        self.output_set = set(draft.outputs)
        self.with_dont_cares: set[str] = set()  # the outputs that have don't-cares
        self._bit_readers: list[tuple[Bus, str, Term | int, Snippet]] = []
        self._gates = self._wires = self._connections = 0

    def start(self, snippet: Snippet, numbers: Numbers, hint: str) -> None:
        self.snippet, self.numbers, self.hint = snippet, numbers, hint

    def fail(self, term: Term, message: str, help: str = "") -> NoReturn:
        self.snippet.fail(term, message, help)

    def need_bits(self, wires: Bus, where: Term | int, reader: str) -> None:
        """Lines stand in any order, so only `finish` can tell whether one of these is real."""
        self._bit_readers.append((wires, reader, where, self.snippet))

    def finish(self, description: str = "", named_ports: bool = True) -> Netlist:
        if self.draft.real:
            self.draft.spread_reals()
            for wires, reader, where, snippet in self._bit_readers:
                for wire in filter(self.draft.real.__contains__, wires):
                    _refuse_real(wire if wire in self.wires.signals else "", reader, where, snippet)
        return self.draft.finish(description, named_ports=named_ports)

    def spend(self, gates: int, connections: int, inner_wires: int = 0) -> None:
        """Count parts before they are made, and refuse them if they pass a limit."""
        self._gates += gates
        self._wires += inner_wires
        self._connections += connections
        if (
            self._gates > MAX_GATES
            or self._wires > MAX_WIRES
            or self._connections > MAX_CONNECTIONS
        ):
            size = Size(self._gates, self._wires, self._connections)
            self.draft.check_size(size, self.snippet.line)

    def spend_digits(self, numbers: Iterable[Number]) -> None:
        """A short loop can ask for long numbers that fill the memory well within other limits."""
        self.catalogue.weight_bits += sum(
            [n.numerator.bit_length() + n.denominator.bit_length() for n in numbers]
        )
        check_weight_bits(self.catalogue.weight_bits, self.snippet)

    def fresh(self) -> str:
        return self.draft.fresh(self.hint)

    def outputs(self, into: Bus, width: int) -> Bus:
        return into if len(into) == width else tuple(self.fresh() for _ in range(width))

    def bits(self, value: Value, term: Term, width: int = 1, into: Bus = ()) -> Bus:
        """A value as wires. A number becomes `width` constants."""
        if isinstance(value, str):
            return (value,)
        if isinstance(value, tuple):
            return value
        if isinstance(value, Sum):
            self.fail(term, "a sum with no comparison is not a wire", SUM_ADVICE)
        text = format_number(value)[:40]
        if isinstance(term, Literal) and text in self.wires.signals:
            advice = f"for the wire, write {spelled(text)}"
            self.fail(term, f"{text} could be a number or the wire of that name", advice)
        if not isinstance(value, int) or value < 0 or value.bit_length() > width:
            advice = "a wire carries 0 or 1, and a bus an unsigned number"
            if value == self.draft.levels[0]:
                advice = "a constant wire is written 0 for off and 1 for on, whatever the levels"
            self.fail(term, f"{text} does not fit in {counted(width, 'wire')}", advice)
        self.spend(width, 0)
        wanted = zip(self.outputs(into, width), value_bits(value, width), strict=True)
        return tuple(add_constant(self.draft, out, bit, self.snippet.line) for out, bit in wanted)

    def sum(self, value: Value, term: Term) -> Sum:
        if isinstance(value, str):
            return Sum({value: 1})
        if not isinstance(value, tuple):
            return value if isinstance(value, Sum) else Sum({}, value)
        if len(value) > MAX_NUMBER_WIDTH:
            message = f"a bus of more than {MAX_NUMBER_WIDTH:,} wires is read as a number"
            self.fail(term, message, "that is gatesim's limit; compare it in parts")
        self.need_bits(value, term, "a bus that is read as a number")
        return counted_bits(value, self.draft.levels, 2)

    def stock(self, kind: str, output: str, inputs: Bus) -> str:
        if kind == IMPLIES:
            gate = cube_perceptron((1, 0), inverted=True)
            return self.draft.gate(output, inputs, gate, "", self.snippet.line)
        return add_stock(self.draft, kind, output, inputs, self.snippet.line)

    def row_inputs(self) -> Bus:
        """The wires whose rows a list such as `Σm(1, 3)` numbers."""
        return tuple(self.draft.inputs)

    def delay(self, output: str, wire: str, start: Number) -> str:
        return self.draft.delay(output, wire, start, self.snippet.line)

    def table(self, bits: str, inputs: Bus, output: str) -> str:
        """Only an output can have don't-cares. Any other wire is 0 on those rows."""
        from gatesim.logic.covers import add_table

        if output not in self.output_set:
            bits = bits.replace("-", "0")
        if "-" in bits:
            self.with_dont_cares.add(output)
        first = len(self.draft.parts)
        add_table(self.draft, output, inputs, bits, self.snippet.line)
        self.draft.derived.update(w for part in self.draft.parts[first:] for w in part.outputs)
        return output

    def compare(self, operator: str, left: Sum, right: Sum, into: Bus = ()) -> str:
        """This uses `left` up."""
        left.add(right, negated=True)
        output = into[0] if len(into) == 1 else self.fresh()
        if operator not in ("==", "!="):
            return self._inequality(operator, left, output)
        joint, *halves = ("AND", ">=", "<=") if operator == "==" else ("OR", ">", "<")
        bounds = tuple(self._inequality(half, left, self.fresh()) for half in halves)
        self.draft.derived.update((*bounds, output))
        return self.stock(joint, output, bounds)

    def _inequality(self, operator: str, difference: Sum, output: str) -> str:
        self.spend(1, len(difference.weights))
        self.spend_digits((*difference.weights.values(), difference.constant))
        perceptron = comparing(operator, difference, self.draft.levels)
        return self.draft.gate(output, tuple(difference.weights), perceptron, "", self.snippet.line)


def _refuse_real(wire: str, reader: str, where: Term | int, snippet: Snippet) -> NoReturn:
    subject = f"'{wire}'" if wire else "this"
    advice = f"compare it to get a bit, as in ({spelled(wire or 'x')} > 0.5)"
    snippet.fail(where, f"{subject} is a real number, but {reader} takes bits", advice)
