"""The SAT encoding of exact synthesis: do so many gates suffice?

As in the usual encodings, each gate has a variable for its output on every pattern of all that it
may read. Ours must also make those tables threshold functions, in one of two ways:

- `require_order` states complete monotonicity, which holds for any weights at all, so a
  refutation is a proof for any weights at all.
- `require_weights` spells out weights up to some size, in the order encoding and added by
  totalisers, so a model is a circuit.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, pairwise, product
from math import comb
from typing import NamedTuple

from gatesim.logic.recognition import rule_of_table
from gatesim.logic.truth import set_bits
from gatesim.synthesis.exact.table import Table
from gatesim.synthesis.limits import Limits
from gatesim.synthesis.network import Gate

TRUE = 1


class Count(NamedTuple):
    """A number from `low` up. `steps[k]` is the variable that says it is above `low + k`."""

    low: int
    steps: Sequence[int]

    @property
    def high(self) -> int:
        return self.low + len(self.steps)

    def at_least(self, value: int) -> int:
        if value <= self.low:
            return TRUE
        return self.steps[value - self.low - 1] if value <= self.high else -TRUE

    def value(self, true: Collection[int]) -> int:
        return self.low + sum(step in true for step in self.steps)


class Formula:
    """Variable 1 is always true. `clauses` holds those that no solver has taken yet."""

    def __init__(self) -> None:
        self.clauses: list[Sequence[int]] = [(TRUE,)]
        self._next = TRUE + 1

    def variables(self, count: int) -> range:
        self._next += count
        return range(self._next - count, self._next)

    def variable(self) -> int:
        return self.variables(1)[0]

    def add(self, *literals: int) -> None:
        self.clauses.append(literals)

    def number(self, low: int, high: int) -> Count:
        steps = self.variables(high - low)
        self.clauses += [(lower, -higher) for lower, higher in pairwise(steps)]
        return Count(low, steps)

    def plus(self, a: Count, b: Count) -> Count:
        if not a.steps or not b.steps:
            return Count(a.low + b.low, a.steps or b.steps)
        total = self.number(a.low + b.low, a.high + b.high)
        left, right, both = ([TRUE, *number.steps, -TRUE] for number in (a, b, total))
        pairs = [(i, j) for i in range(len(left) - 1) for j in range(len(right) - 1)]
        self.clauses += [(-left[i], -right[j], both[i + j]) for i, j in pairs]
        self.clauses += [(left[i + 1], right[j + 1], -both[i + j + 1]) for i, j in pairs]
        return total

    def total(self, numbers: Sequence[Count]) -> Count:
        queue = list(numbers) or [Count(0, ())]
        for index in range(0, 2 * len(queue) - 2, 2):
            queue.append(self.plus(queue[index], queue[index + 1]))
        return queue[-1]

    def subset_sums(self, start: Count, numbers: Sequence[Count]) -> list[Count]:
        """`start` plus each subset of `numbers`, where bit k of the index takes number k."""
        sums = [start]
        for number in numbers:
            sums += [self.plus(partial, number) for partial in sums]
        return sums

    def size(self, number: Count) -> Count:
        """At least the absolute value of a number whose range is centred on 0."""
        size = self.number(0, number.high)
        for value, step in enumerate(size.steps, 1):
            self.add(-number.at_least(value), step)
            self.add(number.at_least(1 - value), step)
        return size

    def define_sign(self, literal: int, a: Count, b: Count) -> None:
        """Make `literal` say that `a + b >= 0`."""
        for value in range(max(a.low, -b.high - 1), min(a.high, -b.low) + 1):
            self.add(-a.at_least(value), -b.at_least(-value), literal)
            self.add(a.at_least(value + 1), b.at_least(-value), -literal)


class Slot(NamedTuple):
    """The variables of one gate. Bit k of a pattern is the value of `sources[k]`."""

    sources: Sequence[int]
    fires: Sequence[int]  # by pattern
    positive: Sequence[int]  # by source: its weight may be above 0
    negative: Sequence[int]
    reads: Sequence[int]


Layout = list[list[int]]
"""For each gate, what it may read: positions among the inputs and then the gates."""


def cascade(width: int, gates: int) -> Layout:
    return [list(range(width + gate)) for gate in range(gates)]


def two_layers(width: int, hidden: int, second: int) -> Layout:
    return [list(range(width))] * hidden + [list(range(width, width + hidden))] * second


def order_clauses(layout: Layout, width: int, longest: int) -> int:
    """About how large an encoding is with `require_order(longest)`."""
    return _table_clauses(layout, width) + sum(
        comb(len(sources), length) << len(sources)
        for sources in layout
        for length in _comparison_lengths(len(sources), longest)
    )


def weight_clauses(layout: Layout, width: int, largest: int) -> int:
    """About how large an encoding is with `require_weights(largest)`."""
    return _table_clauses(layout, width) + sum(
        (count * largest << count) + (12 * count * largest**2 << (count + 1) // 2)
        for count in map(len, layout)
    )


def _table_clauses(layout: Layout, width: int) -> int:
    return sum(
        (len(sources) << len(sources)) + (2 << width + sum(node >= width for node in sources))
        for sources in layout
    )


def _comparison_lengths(source_count: int, longest: int) -> range:
    # Comparisons among more than half of the sources follow from the shorter ones.
    return range(2, min(source_count // 2, longest) + 1)


class Encoding:
    def __init__(self, table: Table, layout: Layout, limits: Limits) -> None:
        self.table, depth = table, limits.max_depth
        self.formula = Formula()
        self.slots = [self._slot(sources, limits.max_fan_in) for sources in layout]
        cared = 0
        for target in table.targets:
            cared |= target.cared
        self.rows = list(set_bits(cared))
        self.values: list[Sequence[int]] = []  # by gate, then by position in `rows`
        for slot in self.slots:
            self.values.append(self._values(slot))
        self._serve_outputs(limits.layered, inverts_freely=limits.tolerance is None)
        self._order_interchangeable_inputs()
        if depth is not None and depth < len(layout):
            self._limit_depth(depth)
        self.weights: list[list[Count]] = []
        self._biases: list[Count] = []

    def _slot(self, sources: Sequence[int], max_fan_in: int) -> Slot:
        formula, count = self.formula, len(sources)
        fires = formula.variables(1 << count)
        slot = Slot(sources, fires, *(formula.variables(count) for _ in range(3)))
        for k in range(count):
            formula.add(-slot.positive[k], -slot.negative[k])
            formula.add(-slot.positive[k], slot.reads[k])
            formula.add(-slot.negative[k], slot.reads[k])
            self._compare(fires, 1 << k, 0, slot.positive[k], slot.negative[k])
        if count > max_fan_in:
            fan_in = formula.total([Count(0, [reads]) for reads in slot.reads])
            formula.add(-fan_in.at_least(max_fan_in + 1))
        return slot

    def _compare(self, fires: Sequence[int], first: int, second: int, more: int, less: int) -> None:
        """Wherever turning on one set of sources for another matters, note which weighs more."""
        either = first | second
        pairs = [(fires[p | first], fires[p | second]) for p in _subsets(len(fires) - 1 ^ either)]
        self.formula.clauses += [(-a, b, more) for a, b in pairs]
        self.formula.clauses += [(a, -b, less) for a, b in pairs]

    def _values(self, slot: Slot) -> Sequence[int]:
        """The gate's output on each row: the entry of its table that its sources pick."""
        table = self.table
        inputs = [table.stride(node) for node in slot.sources if node < table.width]
        gates = [self.values[node - table.width] for node in slot.sources[len(inputs) :]]
        patterns = [sum(bool(row & s) << k for k, s in enumerate(inputs)) for row in self.rows]
        if not gates:
            return [slot.fires[pattern] for pattern in patterns]
        values = self.formula.variables(len(self.rows))
        for at, (pattern, value) in enumerate(zip(patterns, values, strict=True)):
            choices = product(*((gate[at], -gate[at]) for gate in reversed(gates)))
            for picked, otherwise in enumerate(choices):
                entry = slot.fires[pattern | picked << len(inputs)]
                self.formula.clauses += (*otherwise, -entry, value), (*otherwise, entry, -value)
        return values

    def _serve_outputs(self, layered: bool, inverts_freely: bool) -> None:
        """Some gate is each output. A hidden gate that inverts freely has a set polarity."""
        formula, targets = self.formula, self.table.targets
        roles: list[list[int]] = [[] for _ in self.slots]
        first = len(self.slots) - 1 if len(targets) == 1 else 0
        if layered:
            first = max(first, [slot.sources for slot in self.slots].index(self.slots[-1].sources))
        for target in targets:
            options = formula.variables(len(self.slots) - first)
            formula.add(*options)
            for gate, serves in enumerate(options, first):
                roles[gate].append(serves)
                for row, value in zip(self.rows, self.values[gate], strict=True):
                    if target.cared >> row & 1:
                        formula.add(-serves, value if target.on >> row & 1 else -value)
        last = self.slots[-1]
        for node, negative in zip(last.sources, last.negative, strict=True):
            if node >= self.table.width and inverts_freely:
                formula.add(-negative, *roles[node - self.table.width])

    def _order_interchangeable_inputs(self) -> None:
        """Of two inputs that can be swapped, let the earlier weigh no less in the first gate."""
        table = self.table
        for first in range(table.width):
            later = range(first + 1, table.width)
            second = next((k for k in later if table.interchangeable(first, k)), None)
            if second is not None:
                self._compare(self.slots[0].fires, 1 << first, 1 << second, TRUE, -TRUE)

    def require_order(self, longest: int) -> None:
        """Of any two sets of sources, one weighs at least as much, whatever the others do.

        This is stated for sets that have at most `longest` sources between them.
        """
        for slot in self.slots:
            bits = [1 << k for k in range(len(slot.sources))]
            for length in _comparison_lengths(len(bits), longest):
                for chosen in combinations(bits, length):
                    either = sum(chosen)
                    for first in _subsets(either ^ chosen[0]):
                        more = self.formula.variable()
                        self._compare(slot.fires, first, either ^ first, more, -more)

    def require_weights(self, largest: int) -> None:
        """A gate fires when its bias and the weights of both halves of a pattern reach 0."""
        formula = self.formula
        for slot in self.slots:
            count, half = len(slot.sources), len(slot.sources) // 2
            weights = [formula.number(-largest, largest) for _ in slot.sources]
            for weight, positive, negative in zip(
                weights, slot.positive, slot.negative, strict=True
            ):
                for sign, allowed in (
                    (weight.at_least(1), positive),
                    (-weight.at_least(0), negative),
                ):
                    formula.clauses += (-sign, allowed), (sign, -allowed)
            bias = formula.number(-count * largest - 1, count * largest)
            lows = formula.subset_sums(bias, weights[:half])
            highs = formula.subset_sums(Count(0, ()), weights[half:])
            for fires, (high, low) in zip(slot.fires, product(highs, lows), strict=True):
                formula.define_sign(fires, high, low)
            self.weights.append(weights)
            self._biases.append(bias)

    def _limit_depth(self, most: int) -> None:
        formula, width = self.formula, self.table.width
        levels = [formula.number(1, most) for _ in self.slots]
        for slot, level in zip(self.slots, levels, strict=True):
            for node, reads in zip(slot.sources, slot.reads, strict=True):
                for value in range(1, most + 1) if node >= width else ():
                    below = levels[node - width].at_least(value)
                    formula.add(-reads, -below, level.at_least(value + 1))
        # Any circuit can be listed level by level.
        for earlier, later in pairwise(levels):
            formula.clauses += zip((-step for step in earlier.steps), later.steps, strict=True)

    def forbid(self, gate: Gate) -> None:
        """No slot may give this gate's function, or its inverse, while its other sources are 0."""
        for slot in self.slots:
            if all(node - 1 in slot.sources for node in gate.reads):
                bits = [1 << slot.sources.index(node - 1) for node in gate.reads]
                entries = [
                    slot.fires[pattern] * (1 - 2 * gate.rule.fires(pattern & bit for bit in bits))
                    for pattern in _subsets(sum(bits))
                ]
                self.formula.clauses += entries, [-entry for entry in entries]

    def weights_within(self, largest: int) -> list[int]:
        """The literals that narrow the weights of `require_weights`."""
        weights = [weight for weights in self.weights for weight in weights]
        return [side for w in weights for side in (w.at_least(-largest), -w.at_least(largest + 1))]

    def total_weight(self) -> Count:
        """At least the sum of the sizes of all weights, after `require_weights`."""
        sizes = [self.formula.size(weight) for weights in self.weights for weight in weights]
        return self.formula.total(sizes)

    def gates(self, true: Collection[int]) -> list[Gate] | None:
        """The circuit of a model, or None if some table that is in order is still no gate's."""
        gates = []
        for gate, slot in enumerate(self.slots):
            if self.weights:
                weights = [weight.value(true) for weight in self.weights[gate]]
                gates.append(Gate.at(slot.sources, weights, -self._biases[gate].value(true)))
                continue
            column = sum(1 << pattern for pattern, fires in enumerate(slot.fires) if fires in true)
            rule = rule_of_table(column, len(slot.sources))
            if rule is None:
                return None
            gates.append(Gate.at(slot.sources, reversed(rule.weights), rule.threshold))
        return gates


def _subsets(mask: int) -> Iterator[int]:
    subset = mask
    while subset:
        yield subset
        subset = subset - 1 & mask
    yield 0
