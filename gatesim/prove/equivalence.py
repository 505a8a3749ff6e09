"""Whether a circuit computes what its specification does."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from gatesim.evaluate import node_values, output_bits
from gatesim.model.wiring import Wiring
from gatesim.prove.miter import Miter
from gatesim.simulate.simulator import Probe, Simulator, output_probes

if TYPE_CHECKING:
    from gatesim.simulate.packing import Cells


class Equality(NamedTuple):
    """The goal of equalling `specification` wherever that cares.

    A don't-care of the circuit under test allows no difference: there its output is 0. Real outputs
    are compared as bits.
    """

    specification: Wiring
    inputs: Sequence[int]  # for each input of the specification, its position in the circuit
    outputs: Sequence[int]  # likewise for each output
    held: Sequence[Any] = ()  # by the specification's delays, where it is asked about one tick

    def circuits(self, wiring: Wiring) -> list[Wiring]:
        return [self.specification]

    def lower_faults(self, miter: Miter) -> list[int]:
        logic, specification = miter.logic, self.specification
        # Of two equal wires the earlier one stays, and proofs are far easier on the plainer logic.
        is_plainer = _intricacy(miter.wiring) < _intricacy(specification)
        inputs = miter.circuit.literals if is_plainer else miter.inputs
        wanted = miter.add(specification, [inputs[at] for at in self.inputs])
        actual = miter.circuit.cared_outputs
        # The specification's outputs may go on with the next values of its delays.
        ports = zip(self.outputs, wanted.outputs, wanted.dont_cares, strict=False)
        return [logic.and_(logic.xor(actual[at], bit), free ^ 1) for at, bit, free in ports]

    def is_met(self, wiring: Wiring, values: Sequence[int]) -> bool:
        actual = output_bits(wiring, values)
        return all(bit == (actual[at] or 0) for at, bit in self.wanted(values).items())

    def wrong_rows(self, wiring: Wiring, rows: Cells) -> Cells:
        specification = self.specification
        actual = Simulator(wiring, output_probes(wiring)).cells(rows)[:, list(self.outputs)]
        given = rows[:, list(self.inputs)]
        masked = [at for at, node in enumerate(specification.dont_cares) if node is not None]
        probes = [*specification.outputs, *(n for n in specification.dont_cares if n is not None)]
        wanted = Simulator(specification, list(map(Probe, probes))).cells(given)
        differs = actual != wanted[:, : len(self.outputs)]
        differs[:, masked] &= wanted[:, len(self.outputs) :] == 0
        wrong: Cells = rows[differs.any(axis=1)]
        return wrong

    def readings(self, wiring: Wiring, values: Sequence[Any]) -> list[list[Any]]:
        return [self._given(values)]

    def holding(self, wiring: Wiring, held: Sequence[Sequence[Any]]) -> Equality:
        return self._replace(held=held[0])

    def wanted(self, row: Sequence[int]) -> dict[int, int]:
        """The bit that each of the circuit's outputs should have, by position, if it matters."""
        found = _outputs_on(self.specification, *self._given(row), *self.held)
        bits = zip(self.outputs, found, strict=False)
        return {at: bit for at, bit in bits if bit is not None}

    def narrowed(self, wiring: Wiring) -> dict[int, int]:
        """The real inputs that the specification takes as bits, each with its number for off."""
        wanted = self.specification
        off = min(wiring.netlist.levels[0], wanted.netlist.levels[0])
        pairs = enumerate(self.inputs)
        return {at: off for to, at in pairs if at in wiring.real and to not in wanted.real}

    def _given(self, row: Sequence[Any]) -> list[Any]:
        """The specification's ports on one of the circuit's rows, or on columns."""
        real = self.specification.real
        return [row[at] if to in real else 1 * (row[at] == 1) for to, at in enumerate(self.inputs)]


@lru_cache(maxsize=8)
def _outputs_on(specification: Wiring, *row: Any) -> list[int | None]:
    """Every hint that is tried, and most files of a class, ask about the same few rows."""
    return output_bits(specification, node_values(specification, row))


def _intricacy(wiring: Wiring) -> int:
    """Roughly the operations that the gates lower to."""
    return sum((len(fan_in) - 1) ** 2 for fan_in in wiring.fan_ins)
