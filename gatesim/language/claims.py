"""`expect`: each claim becomes a circuit of its own, whose output is 1 where the claim holds.

That checker reads the claim's wires, and its comparisons are step gates.
"""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from gatesim.language.catalogue import Catalogue
from gatesim.language.compiler import Compiler
from gatesim.language.constants import Numbers, calculate, full_name
from gatesim.language.definition import Definition, unrolled
from gatesim.language.emitter import Sum, Value
from gatesim.language.parser import ends_a_factor, parse_expression
from gatesim.language.syntax import (
    COMPARISONS,
    Chain,
    Expression,
    Ref,
    Snippet,
    Term,
    spelled,
    walk,
)
from gatesim.language.wires import Bus, Wires, bits_of
from gatesim.model.draft import Draft
from gatesim.model.netlist import (
    CompiledClaim,
    Expectation,
    Gate,
    Instance,
    Netlist,
    Part,
    Product,
    Side,
    unused_name,
)
from gatesim.perceptron import BINARY
from gatesim.support.errors import GatesimError
from gatesim.support.numbers import Number, exact, format_number

_MOST_WIRES_AT_ONCE = 256


def with_claims(
    netlist: Netlist, scope: Definition, params: Numbers, wires: Wires, catalogue: Catalogue
) -> Netlist:
    """Every name is checked now. So is all else, but for wide claims and a loop's later turns."""
    claims, expectations = _Claims(netlist, wires, scope, catalogue), []
    seen: set[int] = set()
    for claim, numbers in unrolled(scope.claims, params):
        assert isinstance(claim, Expression)
        text, read = claims.resolved(claim, numbers)
        build = partial(claims.build, claim, text, numbers)
        expectations.append(Expectation(text, build, claim.snippet.line))
        if id(claim) not in seen and read <= _MOST_WIRES_AT_ONCE:
            _ = expectations[-1].built
        seen.add(id(claim))
    return replace(netlist, expectations=tuple(expectations)) if expectations else netlist


class _Claims(NamedTuple):
    circuit: Netlist
    wires: Wires
    scope: Definition
    catalogue: Catalogue

    def resolved(self, claim: Expression, numbers: Numbers) -> tuple[str, int]:
        """The text with numbers for params and loop variables, and how many wires it reads."""
        snippet, edits, read = claim.snippet, [], 0
        tokens = [*snippet.tokens(), " "] if numbers else []
        for call in claim.calls:
            self.catalogue.find(self.scope, call, snippet)
            keys = [keyword.key for keyword in call.keywords if keyword.key.indices]
            edits += [(key.at, key.last, spelled(full_name(key, numbers, snippet))) for key in keys]
        for ref in walk(claim.root):
            if not isinstance(ref, Ref):
                continue
            if not ref.indices and ref.name in numbers:
                number = format_number(numbers[ref.name])
                needs_brackets = number[0] == "-" or ends_a_factor(tokens[ref.at - 1])
                edits.append((ref.at, ref.last, f"({number})" if needs_brackets else number))
                continue
            if self.wires.is_truth(ref, snippet):
                continue
            signal = self.wires.read(ref, numbers, snippet)
            read += len(bits_of(signal))
            if ref.indices:
                name = signal if isinstance(signal, str) else full_name(ref, numbers, snippet)
                bus, _, ends = name.rpartition("[")
                text = f"{spelled(bus)}[{ends}" if ref.low else spelled(name)
                edits.append((ref.at, ref.last, text))
        return (snippet.edited(edits) if edits else snippet.text).strip(), read

    def build(self, claim: Expression, text: str, numbers: Numbers) -> CompiledClaim:
        compiler, root = CheckerCompiler(*self), claim.root
        compiler.start(claim.snippet, numbers, "")
        sides: tuple[Side, ...] = ()
        if isinstance(root, Chain) and root.operators[0] in COMPARISONS:
            left, right = compiler.sides(root)
            left_text, right_text = _split_at_comparison(claim.snippet._replace(text=text))
            sides = (
                Side(left_text, dict(left.weights), left.constant),
                Side(right_text, right.weights, right.constant),
            )
            holds: Bus = (compiler.compare(root.operators[0], left, right),)
        else:
            holds = compiler.bits(compiler.value(root), root)
        compiler.need_bits(holds, root, "a claim")
        if len(holds) > 1:
            advice = "compare it with something, as in y == a & b"
            compiler.fail(root, "a claim is true or false, but this is a bus", advice)
        if compiler.dont_cares:
            holds = (compiler.stock("OR", compiler.fresh(), (*holds, *compiler.dont_cares)),)
        compiler.draft.output(holds[0])
        return CompiledClaim(compiler.finish(), sides, compiler.objection)


def _split_at_comparison(snippet: Snippet) -> tuple[str, str]:
    """The text on each side of the outermost comparison, less any brackets around the whole."""
    root, spans, text = parse_expression(snippet).root, snippet.spans(), snippet.text
    (first, last), (start, end) = snippet.extent(root), spans[root.at]
    return text[spans[first][0] : start].strip(), text[end : spans[last][1]].strip()


class CheckerCompiler(Compiler):
    """Makes an input of each wire that a claim reads, and may multiply and divide.

    Its sums are over bits of 0 and 1 at any levels, since a product of bits is their AND.
    """

    def __init__(self, circuit: Netlist, wires: Wires, scope: Definition, known: Catalogue) -> None:
        super().__init__(Draft("expect", scope.source), wires, scope, known)
        self._circuit = circuit
        self.dont_cares: list[str] = []  # each is 1 on the don't-care rows of a TABLE
        self.objection: GatesimError | None = None
        self._products: dict[frozenset[str], str] = {}
        self._inner_count = 0

    def fresh(self) -> str:
        """Inner wires get their final names at once, since the sides refer to them."""
        self._inner_count += 1
        return unused_name(f"term_{self._inner_count}", self.wires.signals)

    def raise_objection(self, error: GatesimError) -> None:
        self.objection = self.objection or error

    def read(self, ref: Ref, into: Bus = ()) -> Value:
        value = super().read(ref, into)
        if isinstance(value, str | tuple):
            self._take(bits_of(value))
        return value

    def row_inputs(self) -> Bus:
        self._take(self._circuit.inputs)
        return self._circuit.inputs

    def _take(self, wires: Bus) -> None:
        for wire in wires:
            if wire not in self.draft.driven:
                self.draft.input(wire, real=wire in self._circuit.real)

    def _is_bipolar(self, value: Value) -> bool:
        is_bit = isinstance(value, str) and value not in self.draft.real
        return is_bit and self._circuit.levels != BINARY

    def sum(self, value: Value, term: Term) -> Sum:
        total = super().sum(value, term)
        if not self._is_bipolar(value):
            return total
        return Sum(total.scaled(2).weights, -1)

    def delay(self, output: str, wire: str, start: Number) -> str:
        if wire in self.draft.real:
            self.draft.real.add(output)
        elif start == self._circuit.levels[0]:
            start = 0
        return super().delay(output, wire, start)

    def sides(self, comparison: Chain) -> tuple[Sum, Sum]:
        terms = comparison.operands
        left, right = map(self.value, terms)
        if comparison.operators[0] in ("==", "!="):
            left, right = self._equated(left, right), self._equated(right, left)
            for wire, number, term in ((left, right, terms[1]), (right, left, terms[0])):
                if number == 0 and self._is_bipolar(wire):
                    mended = self.snippet.edited([(*self.snippet.extent(term), "-1")])
                    message = "under levels [-1, 1] a wire is never 0"
                    advice = f"for off, write {mended}"
                    self.raise_objection(self.snippet.error(term, message, advice))
        return self.sum(left, terms[0]), self.sum(right, terms[1])

    def _equated(self, value: Value, other: Value) -> Value:
        """Smooth wires are read as bits when they are equated with as many bits."""
        if not (isinstance(value, str | tuple) and isinstance(other, str | tuple)):
            return value
        wires, bits = bits_of(value), bits_of(other)
        if len(wires) != len(bits) or not self.draft.real.isdisjoint(bits):
            return value
        return tuple(map(self._is_on, wires)) if isinstance(value, tuple) else self._is_on(value)

    def _is_on(self, wire: str) -> str:
        if wire not in self.draft.real:
            return wire
        origin = _origin({w: part for part in self.draft.parts for w in part.outputs}, wire)
        if not isinstance(origin, Gate):
            origin = _origin(self._circuit.drivers, origin)
        if not isinstance(origin, Gate):
            return wire
        midpoint = origin.perceptron.activation.midpoint(self._circuit.levels)
        return self.compare(">", Sum({wire: 1}), Sum({}, exact(midpoint)))

    def table(self, bits: str, inputs: Bus, output: str) -> str:
        if "-" in bits:
            free_rows = bits.replace("1", "0").replace("-", "1")
            self.dont_cares.append(super().table(free_rows, inputs, self.fresh()))
        return super().table(bits, inputs, output)

    def multiply(self, left: Sum, right: Sum, term: Term) -> Sum:
        pair_count = len(left.weights) * len(right.weights)
        self.spend(pair_count, 2 * pair_count)
        product = Sum({}, left.constant * right.constant)
        for wire, weight in left.weights.items():
            row = {self._both(wire, other): weight * w for other, w in right.weights.items()}
            product.add(Sum(row))
        for factor, side in ((right.constant, left), (left.constant, right)):
            if factor:
                product.add(Sum(side.weights).scaled(factor))
        return product

    def divide(self, operator: str, total: Sum, divisor: Number, term: Term) -> Sum:
        """Long division, with one perceptron for each bit of the quotient."""
        for wire in filter(self.draft.real.__contains__, total.weights):
            subject = f"'{wire}'" if wire in self.wires.signals else "this"
            advice = "real numbers may be added, multiplied, and divided by a number with /"
            self.fail(term, f"{subject} is a real number, and stands before '{operator}'", advice)
        calculate(operator, 0, divisor, term, self.snippet)  # which refuses 0
        if divisor < 0:
            result = self.divide(operator, total.scaled(-1), -divisor, term)
            return result.scaled(-1) if operator == "%" else result
        if operator == "%":  # weights nearest to zero leave the shortest quotient
            rests = {
                w: weight - divisor * round(Fraction(weight, divisor))
                for w, weight in total.weights.items()
            }
            total = Sum({wire: rest for wire, rest in rests.items() if rest}, total.constant)
        lowest = total.constant + sum(min(weight, 0) for weight in total.weights.values())
        highest = total.constant + sum(max(weight, 0) for weight in total.weights.values())
        quotient = Sum({}, lowest // divisor)
        rest = Sum(dict(total.weights), total.constant - quotient.constant * divisor)
        for place in reversed(range((highest // divisor - lowest // divisor).bit_length())):
            part = divisor * 2**place
            fits = self.compare(">=", Sum(dict(rest.weights), rest.constant), Sum({}, part))
            rest.add(Sum({fits: -part}))
            quotient.add(Sum({fits: 2**place}))
        return rest if operator == "%" else quotient

    def _both(self, wire: str, other: str) -> str:
        pair = frozenset((wire, other))
        if pair in self._products:
            return self._products[pair]
        if not self.draft.real.isdisjoint(pair):
            both = self.draft.gate(self.fresh(), (wire, other), Product(), "", self.snippet.line)
        else:
            both = wire if wire == other else self.stock("AND", self.fresh(), (wire, other))
        return self._products.setdefault(pair, both)


def _origin(drivers: dict[str, Part], wire: str) -> Gate | str:
    """The gate or the input behind a wire, through aliases, delays and sub-circuits."""
    passed = set()
    while wire in drivers and wire not in passed:
        passed.add(wire)
        part = drivers[wire]
        if isinstance(part, Gate):
            return part
        position = 0
        if isinstance(part, Instance):
            inner = part.definition
            origin = _origin(inner.drivers, inner.outputs[part.outputs.index(wire)])
            if isinstance(origin, Gate):
                return origin
            if origin not in inner.inputs:
                break
            position = inner.inputs.index(origin)
        wire = part.inputs[position]
    return wire
