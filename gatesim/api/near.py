"""`check(circuit, near=, distance=)`, and the verdicts that it gives."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import partial
from numbers import Integral
from typing import Any

from gatesim.api.answers import Answer, Answers
from gatesim.api.given import given_row, given_rows
from gatesim.formats.csv.ports import read_vectors
from gatesim.grading.findings import Result
from gatesim.model.netlist import Netlist
from gatesim.model.wiring import Wiring
from gatesim.prove.near.turns import NearProver, Neighbourhood
from gatesim.render.verdict.failure import numbers_of
from gatesim.render.verdict.near import point_text, points_report
from gatesim.simulate.rows import GivenRows
from gatesim.support.deadline import Deadline, Progress
from gatesim.support.errors import GatesimError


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
    if real := [wire for wire in netlist.inputs if wire in netlist.real]:
        message = f"'{real[0]}' is a real input, and only a bit can flip"
        raise GatesimError(message, help="state the region in an expect, and check that")
    points, is_single = _points(netlist, near)
    if not points:
        raise GatesimError("there is nothing to check: no point was given", help="add a row")
    prover, found = NearProver(wiring), list[Neighbourhood]()
    for point in points:
        progress(len(found), len(points))
        found.append(prover.decide(point, int(distance), count, Deadline(timeout)))
    verdicts = PointVerdicts(found, netlist, count)
    return verdicts[0] if is_single else verdicts


def _points(netlist: Netlist, near: Any) -> tuple[list[list[int]], bool]:
    """Rows of bits, and whether one was given on its own."""
    if isinstance(near, str | os.PathLike):
        return read_vectors(near, netlist.inputs).tolist(), False
    if isinstance(near, Mapping):
        return [given_row(netlist, (near,), {})], True
    if isinstance(near, Sequence) and all(isinstance(point, Mapping) for point in near):
        return [given_row(netlist, (point,), {}) for point in near], False
    array = given_rows(netlist, near)
    rows = GivenRows(array[None] if array.ndim == 1 else array, netlist.levels)
    return rows.cells(0, rows.count).tolist(), array.ndim == 1
