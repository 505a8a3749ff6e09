"""The units that a graph's activations make, and the netlist that they become."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gatesim.formats.onnx.symbolic import Floats, Ranking, Sums, check_size, joined
from gatesim.model.draft import Draft
from gatesim.model.netlist import Netlist, Size
from gatesim.perceptron import Activation, Perceptron
from gatesim.support.numbers import Number

_ROUNDING = 1e-11
_LARGEST_RATIO = 1 << 12
_MOST_SUMS = 1 << 24
_MOST_INPUTS_TRIED = 36


class Unit(NamedTuple):
    """A step fires above 0, or also at 0. `sign` names its node, if that takes a sign."""

    wires: NDArray[np.intp]
    weights: Floats
    bias: float
    activation: Activation
    fires_at_zero: bool
    sign: str
    is_alone: bool  # no layer has mixed its one wire with others
    layer: int


class Network:
    """Wires are numbered: the inputs, and then a unit for each of the rest."""

    def __init__(self, draft: Draft, input_count: int, bits: Collection[int]) -> None:
        """`draft` is only for errors. `bits` are the inputs of the type bool."""
        self.draft, self.input_count, self._bits = draft, input_count, bits
        self.units: dict[int, Unit] = {}
        self._connections = self._layers = 0

    def add(
        self, sums: Sums, activation: Activation, fires_at_zero: bool = False, sign: str = ""
    ) -> Sums:
        """A unit for each element."""
        first = self.input_count + len(self.units)
        self._connections += sums.weights.size
        self.draft.check_size(Size(len(self.units) + sums.size, 0, self._connections))
        if not (np.isfinite(sums.weights).all() and np.isfinite(sums.bias).all()):
            self.draft.fail("a weight is not a finite number", help="train the network again")
        self._layers += sums.is_mixed
        for at, (row, bias) in enumerate(zip(sums.weights, sums.bias.tolist(), strict=True)):
            wires, row = (sums.wires, row) if sums.is_mixed else (sums.wires[[at]], row[None])
            kind = activation, fires_at_zero, sign, not sums.is_mixed, self._layers
            self.units[first + at] = Unit(wires[row != 0], row[row != 0], bias, *kind)
        return Sums.of_wires(range(first, first + sums.size), sums.shape)

    def levels(self, sums: Sums) -> Floats | None:
        """Each element's value when its wire is off and when it is on, if each is just one bit."""
        units = (self.units.get(wire) for wire in sums.wires.tolist() if wire not in self._bits)
        if sums.is_mixed or not all(unit and unit.activation is Activation.STEP for unit in units):
            return None
        return np.stack([sums.bias, sums.bias + sums.weights], axis=1)

    def are_bits(self, sums: Sums) -> bool:
        """Steps of 0 and 1 are bits, and so are signs. Anything else is the number that it is."""
        if (levels := self.levels(sums)) is None:
            return False
        are_signs = all(
            wire in self.units and self.units[wire].sign for wire in sums.wires.tolist()
        )
        return bool((np.sort(levels) == (0, 1)).all() or (are_signs and (levels == (-1, 1)).all()))

    def output_wires(self, sums: Sums) -> list[int]:
        are_bits = self.are_bits(sums)
        if not ((sums.weights > 0).all() if are_bits else sums.is_plain):
            sums = self.add(sums, Activation.STEP if are_bits else Activation.LINEAR)
        return [int(wire) for wire in sums.wires]

    def add_classes(self, ranking: Ranking) -> Sums:
        """A gate for each pair of scores, and one for each class that it has won all its pairs."""
        scores, count = joined([ranking.scores]), ranking.scores.size
        check_size(count, count // 2, max(count, len(scores.wires)))
        first, second = np.triu_indices(count, 1)
        gaps = scores.take(first).plus(scores.take(second).scaled(-1))
        beats = self.add(gaps, Activation.STEP, fires_at_zero=not ranking.last_of_equals)
        signs = np.zeros((len(first), count))
        signs[np.arange(len(first)), first], signs[np.arange(len(first)), second] = 1, -1
        wins = beats.times(signs).scaled(offset=np.arange(count) + 1 - count)
        return self.add(wins, Activation.STEP, fires_at_zero=True)

    def netlist(self, inputs: Sequence[str], outputs: Sequence[tuple[str, int]]) -> Netlist:
        """The ports, and the units that the outputs depend on."""
        draft = Draft(self.draft.name, self.draft.source)
        units = self._cone([wire for _, wire in outputs])
        signs = self._input_signs(units)
        names = dict(enumerate(inputs)) | {wire: inputs[at] for at, wire in signs.items()}
        for at, name in enumerate(inputs):
            draft.input(name, real=at not in signs and at not in self._bits)
        ports = {wire: name for name, wire in reversed(outputs)}
        for wire, unit in units.items():
            if wire not in names:
                names[wire] = ports.get(wire) or draft.fresh(f"h{unit.layer}")
                sources = [names[source] for source in unit.wires.tolist()]
                gate = self._perceptron(unit, draft.real.isdisjoint(sources))
                draft.gate(names[wire], sources, gate)
        for name, wire in outputs:
            draft.output(name if names[wire] == name else draft.alias(name, names[wire]))
        return draft.finish(named_ports=False)

    def _cone(self, wires: Sequence[int]) -> dict[int, Unit]:
        needed = np.zeros(self.input_count + len(self.units), bool)
        needed[list(wires)] = True
        for wire in reversed(self.units):
            needed[self.units[wire].wires] |= needed[wire]
        return {wire: unit for wire, unit in self.units.items() if needed[wire]}

    def _input_signs(self, units: dict[int, Unit]) -> dict[int, int]:
        """For each input that only passes through a sign, that sign's wire."""
        signs: dict[int, int] = {}
        readers = np.zeros(self.input_count + len(self.units), int)
        for wire, unit in self.units.items():
            if unit.sign and unit.is_alone and len(unit.wires) and unit.wires[0] < self.input_count:
                signs[int(unit.wires[0])] = wire
            readers[unit.wires] += wire in units
        only = (at for at, wire in signs.items() if readers[at] == (wire in units))
        return {at: signs[at] for at in only if at not in self._bits}

    def _perceptron(self, unit: Unit, reads_bits: bool) -> Perceptron:
        row, bias = unit.weights, unit.bias
        if unit.activation is not Activation.STEP:
            return Perceptron(
                map(_decimal, row.tolist()), _decimal(bias), activation=unit.activation
            )
        whole = _whole_ratios(row) if reads_bits else None
        if whole is None:
            weights: list[Number] = list(map(_decimal, row.tolist()))
        else:
            weights, bias = whole[0], bias / whole[1]
        # Folding leaves rounding errors in the last digits, which must not decide a tie.
        reach = abs(bias) + sum(abs(float(weight)) for weight in weights) if reads_bits else 0
        limit = _decimal(
            round(-bias, -math.ceil(math.log10(reach * _ROUNDING))) if reach else -bias
        )
        if unit.sign and not unit.fires_at_zero and (not reads_bits or _can_reach(weights, limit)):
            self.draft.fail(
                f"cannot read {unit.sign}: its sum may be 0, and no wire can carry the sign of 0",
                help="export a comparison such as x >= 0 in its place, or QONNX's BipolarQuant",
            )
        if whole is not None:
            least = math.ceil(limit) if unit.fires_at_zero else math.floor(limit) + 1
            return Perceptron(weights, threshold=least)
        if unit.fires_at_zero:
            return Perceptron(weights, threshold=limit)
        return Perceptron(weights, -limit)


def _decimal(value: float) -> Fraction:
    return Fraction(Decimal(f"{value:.15g}"))


def _whole_ratios(row: Floats) -> tuple[list[Number], float] | None:
    """Small integers and a factor that make up these weights, as in a binarised layer."""
    factor = float(np.abs(row).min()) if len(row) else 1.0
    ratios = row / factor
    whole = np.rint(ratios)
    is_whole = (np.abs(ratios - whole) < _ROUNDING) & (np.abs(whole) <= _LARGEST_RATIO)
    return (whole.astype(int).tolist(), factor) if is_whole.all() else None


def _can_reach(weights: Sequence[Number], total: Number) -> bool:
    """Whether some of the weights add up to `total`. It is True if that cannot be ruled out."""
    scale = math.lcm(total.denominator, *(weight.denominator for weight in weights))
    sizes = [abs(int(weight * scale)) for weight in weights]
    goal = int((total - sum(weight for weight in weights if weight < 0)) * scale)
    step = math.gcd(*sizes) or 1
    if goal % step or not 0 <= goal <= sum(sizes):
        return False
    if sum(sizes) // step <= _MOST_SUMS:
        reached = 1
        for size in sizes:
            reached |= reached << size // step
        return bool(reached >> goal // step & 1)
    if len(sizes) > _MOST_INPUTS_TRIED:
        return True
    halves = [{0}, {0}]
    for at, size in enumerate(sizes):
        halves[at % 2] |= {partial + size for partial in halves[at % 2]}
    return any(goal - partial in halves[0] for partial in halves[1])
