"""`check(circuit, near=, distance=)`, and the verdicts that it gives."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from numbers import Integral
from typing import Any

from gatesim.api.answers import Answer, Answers
from gatesim.api.given import given_row, given_rows
from gatesim.formats.csv.ports import read_vectors
from gatesim.grading.findings import Result
from gatesim.loading.resolver import SCORES_AS_CLASSES
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Gate, Netlist
from gatesim.model.wiring import Wiring
from gatesim.perceptron import BINARY, BIPOLAR
from gatesim.prove.near.turns import NearProver, Neighbourhood
from gatesim.render.verdict.failure import numbers_of
from gatesim.render.verdict.grades import point_text, points_report
from gatesim.simulate.rows import GivenRows
from gatesim.support.deadline import Deadline, Progress
from gatesim.support.errors import GatesimError, note


class PointVerdict(Answer):
    """Whether every output stays the same near one point."""

    def __init__(self, found: Neighbourhood, netlist: Netlist) -> None:
        self._found, self._netlist = found, netlist
        self.method = found.outcome.method.value
        self.changed = found.changed  # the points in reach with other outputs, if counted
        self.flipped = [netlist.inputs[at] for at in found.flipped]  # in the counterexample

    @property
    def holds(self) -> bool | None:
        return self._found.outcome.holds

    @property
    def counterexample(self) -> dict[str, Any] | None:
        """A point in reach that has other outputs, by input name, with buses as numbers."""
        row, netlist = self._found.outcome.row, self._netlist
        return None if row is None else numbers_of(netlist, netlist.inputs, row)

    @property
    def explanation(self) -> str:
        return point_text(self._found, self._netlist)


class PointVerdicts(Answers[PointVerdict]):
    """A verdict for each point."""

    def __init__(self, found: Sequence[Neighbourhood], netlist: Netlist, counted: bool) -> None:
        results = [Result.of(each.outcome.holds) for each in found]
        report = partial(points_report, found, netlist, counted)
        super().__init__([PointVerdict(each, netlist) for each in found], results, report)


def check_near(
    wiring: Wiring,
    near: Any,
    distance: object,
    count: bool,
    timeout: float | None,
    progress: Progress,
) -> PointVerdict | PointVerdicts:
    """One point gets one verdict. A file, a data frame or a list of points gets one for each."""
    netlist = wiring.netlist
    if not isinstance(distance, Integral) or distance < 0:
        message = f"the distance must be a whole number of flips, not {distance!r}"
        raise GatesimError(message, help="give one such as 2")
    if netlist.cuts:
        message = f"'{netlist.name}' has delays, so a point does not settle its outputs"
        raise GatesimError(message, help="check it against a specification or its expect")
    if netlist.ending == "scores" and netlist.as_classes:
        note(f"the network ends in scores, so {SCORES_AS_CLASSES}")
        netlist = netlist.as_classes()
    points, is_single = _points(netlist, near)
    if not points:
        raise GatesimError("there is nothing to check: no point was given", help="add a row")
    if real := [at for at, wire in enumerate(netlist.inputs) if wire in netlist.real]:
        netlist = _on_bits(netlist, real, {point[at] for point in points for at in real})
        points = [[int(value > 0) for value in point] for point in points]
    wiring = wiring if netlist is wiring.netlist else flatten(netlist)
    prover, found = NearProver(wiring), list[Neighbourhood]()
    for point in points:
        progress(len(found), len(points))
        found.append(prover.decide(point, int(distance), count, Deadline(timeout)))
    verdicts = PointVerdicts(found, netlist, count)
    return verdicts[0] if is_single else verdicts


def _points(netlist: Netlist, near: Any) -> tuple[list[list[Any]], bool]:
    """Rows with 0 or 1 for each bit, and whether one was given on its own."""
    if isinstance(near, str | os.PathLike):
        return read_vectors(near, netlist.inputs, netlist.real).tolist(), False
    if isinstance(near, Mapping):
        return [given_row(netlist, (near,), {})], True
    if isinstance(near, Sequence) and all(isinstance(point, Mapping) for point in near):
        return [given_row(netlist, (point,), {}) for point in near], False
    array = given_rows(netlist, near)
    real = [at for at, wire in enumerate(netlist.inputs) if wire in netlist.real]
    rows = GivenRows(array[None] if array.ndim == 1 else array, netlist.levels, real=real)
    return rows.cells(0, rows.count).tolist(), array.ndim == 1


def _on_bits(netlist: Netlist, real: list[int], values: set[Any]) -> Netlist:
    """The circuit with a bit for each of these real inputs, at the two values that they take."""
    wires = {netlist.inputs[at] for at in real}
    levels = next((pair for pair in (BINARY, BIPOLAR) if values <= set(pair)), None)
    if values == {1} and not netlist.as_classes:
        levels = None  # ONNX has no type for bits, but this author chose reals, and shows no off
    others = (part.inputs for part in netlist.parts if not isinstance(part, Gate))
    if levels is None or not all(map(wires.isdisjoint, [*others, netlist.outputs])):
        message = f"'{netlist.inputs[real[0]]}' is a real input, and only a bit can flip"
        advice = "give points of 0 and 1, or of -1 and 1; or state the region in an expect"
        raise GatesimError(message, help=advice)
    note(f"took the real inputs for bits that flip between {levels[0]} and {levels[1]}")
    # The number that such a wire stands for is `scale * level + shift`.
    scale = Fraction(levels[1] - levels[0], netlist.levels[1] - netlist.levels[0])
    shift = 1 - scale

    def restated(gate: Gate) -> Gate:
        pairs = list(zip(gate.inputs, gate.perceptron.weights, strict=True))
        weights = [weight * scale if wire in wires else weight for wire, weight in pairs]
        moved = shift * sum(weight for wire, weight in pairs if wire in wires)
        kind, last = gate.perceptron.last
        last += moved if kind == "bias" else -moved
        return gate._replace(perceptron=gate.perceptron.with_numbers([*weights, last]))

    parts = (restated(p) if shift and isinstance(p, Gate) else p for p in netlist.parts)
    return replace(netlist, parts=tuple(parts), real=netlist.real - wires)
