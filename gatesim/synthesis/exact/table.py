"""The truth table to synthesise, and the lower bounds that can be read from it.

A column is an integer in which bit k stands for row k. A don't-care is a row that is in neither
the on-set nor the off-set.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gatesim.logic.graph import FALSE, literal_of
from gatesim.logic.lower import Lowered
from gatesim.logic.truth import all_ones, input_tables
from gatesim.model.wiring import Wiring
from gatesim.synthesis.limits import Limits
from gatesim.synthesis.network import Gate, Network

_MOST_BITS = 1 << 32  # gates times rows


class Target(NamedTuple):
    """The rows on which an output must be 1, and those on which it must be 0."""

    on: int
    off: int

    @property
    def inverse(self) -> Target:
        return Target(self.off, self.on)

    @property
    def cared(self) -> int:
        return self.on | self.off

    def agrees(self, other: Target) -> bool:
        """Whether one wire can be both."""
        return not (self.on & other.off or self.off & other.on)

    def literal_among(self, columns: Sequence[int]) -> int | None:
        """A literal that serves, given every node's column. A plain one needs no inverter."""
        cared, inverse = self.cared, None
        for node, column in enumerate(columns):
            if node and column & cared == self.on:
                return literal_of(node)
            if node and column & cared == self.off:
                inverse = literal_of(node, 1)
        return inverse


@dataclass(frozen=True)
class Table:
    width: int
    targets: tuple[Target, ...]

    @classmethod
    def of(cls, wiring: Wiring) -> Table:
        width = wiring.input_count
        return cls(width, targets_of(wiring, input_tables(width), all_ones(width)))

    @property
    def row_count(self) -> int:
        return 1 << self.width

    @cached_property
    def ones(self) -> int:
        return all_ones(self.width)

    @property
    def inputs(self) -> tuple[int, ...]:
        return input_tables(self.width)

    def stride(self, position: int) -> int:
        """How many rows further on an input is 1 instead of 0."""
        return 1 << self.width - 1 - position

    def cofactor(self, target: Target, position: int, bit: int) -> Target:
        """The rows on which an input equals `bit`, moved to where that input is 0."""
        low, shift = ~self.inputs[position], bit * self.stride(position)
        return Target(target.on >> shift & low, target.off >> shift & low)

    def support(self, target: Target) -> list[int]:
        """The inputs that change the target's value, or whether it matters."""
        return [
            position
            for position in range(self.width)
            if self.cofactor(target, position, 0) != self.cofactor(target, position, 1)
        ]

    def interchangeable(self, first: int, second: int) -> bool:
        """Whether swapping two inputs changes nothing."""
        return all(
            self.cofactor(self.cofactor(target, first, 0), second, 1)
            == self.cofactor(self.cofactor(target, first, 1), second, 0)
            for target in self.targets
        )

    def restricted(self, kept: Sequence[int], row: int = 0) -> Table:
        """The function of some inputs, with the others held as they are on `row`."""
        if list(kept) == list(range(self.width)):
            return self
        rows = [row & ~sum(map(self.stride, kept))]
        for position in reversed(kept):
            rows += [low + self.stride(position) for low in rows]

        def picked(column: int) -> int:
            digits = f"{column:0{self.row_count}b}"
            return int("".join([digits[~row] for row in reversed(rows)]), 2)

        return Table(len(kept), tuple(Target(picked(on), picked(off)) for on, off in self.targets))

    def network(self, gates: Iterable[Gate], limits: Limits) -> Network:
        """Those of the gates that the targets need. Each target must be among their columns."""
        network = Network(self.width, limits, gates)
        columns = network.columns(self.inputs, self.ones)
        literals = [target.literal_among(columns) for target in self.targets]
        network.outputs = [literal for literal in literals if literal is not None]
        assert len(network.outputs) == len(literals)
        return network.only(sorted(network.cone(network.outputs)))

    def essential(self) -> Table:
        """Without the outputs that need no gate: copies of an input or of another output."""
        targets = dict.fromkeys(self.targets)
        kept = (t for t in targets if not any(x & t.cared == t.on for x in self.inputs))
        return Table(self.width, tuple(kept))


class Core:
    """The `table` of the outputs that need a gate, over the inputs that they depend on."""

    def __init__(self, whole: Table) -> None:
        self._whole, essential = whole, whole.essential()
        self._used = sorted({at for target in essential.targets for at in whole.support(target)})
        self.table = essential.restricted(self._used)

    def widened(self, network: Network) -> Network:
        """A network for the core as one for the whole."""
        return _moved(network, [literal_of(at + 1) for at in self._used], self._whole)

    def narrowed(self, network: Network) -> Network:
        literals = {at: literal_of(node) for node, at in enumerate(self._used, 1)}
        inputs = [literals.get(at, FALSE) for at in range(self._whole.width)]
        return _moved(network, inputs, self.table)


def _moved(network: Network, inputs: Sequence[int], table: Table) -> Network:
    moved, literals = Network(table.width, network.limits), [FALSE, *inputs]
    for gate in network.gates:
        literals.append(moved.append(gate.reading(literals)))
    return table.network(moved.gates, network.limits)


def has_small_table(wiring: Wiring, most_inputs: int = 16) -> bool:
    width = wiring.input_count
    return width <= most_inputs and len(wiring.gates) << width <= _MOST_BITS


def targets_of(wiring: Wiring, inputs: Sequence[int], ones: int) -> tuple[Target, ...]:
    """What a circuit's outputs must be on the rows that the columns `inputs` spell."""
    lowered = Lowered(wiring)
    columns = lowered.logic.columns([*lowered.outputs, *lowered.dont_cares], inputs, ones)
    pairs = zip(columns, columns[len(wiring.outputs) :], strict=False)
    return tuple(Target(on & ~free, ones & ~on & ~free) for on, free in pairs)


_TRIES = 40


def distinct_outputs(table: Table) -> int:
    """The size of a set of outputs of which no two can share a gate."""
    chosen: list[Target] = []
    for target in sorted(table.targets, key=lambda target: -target.cared.bit_count()):
        # Two different targets that matter on every row cannot agree.
        if target.cared == table.ones or not any(map(target.agrees, chosen)):
            chosen.append(target)
    return len(chosen)


def needed_inputs(table: Table, target: Target) -> int:
    return sum(_sensitive_rows(table, target, position) > 0 for position in range(table.width))


def _sensitive_rows(table: Table, target: Target, position: int) -> int:
    low, high = (table.cofactor(target, position, bit) for bit in (0, 1))
    return (low.on & high.off | low.off & high.on).bit_count()


def needs_hidden_gate(table: Table, is_separable: Callable[[Target, Sequence[int]], bool]) -> bool:
    """Whether no order lets each output be one gate over the inputs and the outputs before it.

    A gate for an output with don't-cares could help others in any way, so that ends the proof.
    """
    columns, waiting = list(table.inputs), list(table.targets)
    while waiting:
        ready = next((target for target in waiting if is_separable(target, columns)), None)
        if ready is None:
            return True
        if ready.cared != table.ones:
            return False
        columns.append(ready.on)
        waiting.remove(ready)
    return False


def hard_part(table: Table, width: int) -> Table:
    """The table with all but `width` inputs held fixed, where its outputs change most often.

    A circuit for the whole gives one for the part, so a bound on the part holds for the whole.
    """
    rng = random.Random(width)
    parts = (
        table.restricted(
            sorted(rng.sample(range(table.width), width)), rng.randrange(table.row_count)
        ).essential()
        for _ in range(_TRIES)
    )
    return max(parts, key=_roughness)


def _roughness(table: Table) -> int:
    positions = range(table.width)
    return sum(_sensitive_rows(table, t, position) for t in table.targets for position in positions)
