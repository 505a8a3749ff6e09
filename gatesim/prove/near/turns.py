"""Deciding one point after another: greedy flips, a walk over the points, and the solver."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from gatesim.logic.graph import FALSE, TRUE, Logic
from gatesim.logic.lower import lower_rule
from gatesim.model.wiring import Wiring
from gatesim.perceptron import IntegerRule
from gatesim.prove.faults import find_fault
from gatesim.prove.near.bounds import BoundingJudge, Gate, Layer, flip_greedily, gates_of, layers_of
from gatesim.prove.near.walk import (
    Finds,
    Judge,
    PlainJudge,
    SmoothJudge,
    bits_on,
    points_within,
    smooth_probes,
    walk,
)
from gatesim.prove.outcome import Method, Outcome, floating_point
from gatesim.prove.wide_gates import WideGate, is_wide
from gatesim.simulate.simulator import Simulator, output_probes
from gatesim.support.deadline import Deadline, OutOfTime

_MOST_MATRIX_CELLS = 1 << 25
_LONGEST_WALK = 200  # in flips
_FEW_POINTS = 10**8
_FIRST_TURN_SECONDS = 0.02
_GROWTH = 4
_MOST_CANDIDATES = 1 << 18  # of greedy flips, for each output and step
_WALK_TURNS = 4  # for each that greedy flips or the solver get, among wide gates
_MOST_FLIPS_TO_TRIM = 256


class Neighbourhood(NamedTuple):
    """What was found within `distance` flips of `point`. Outputs are bits, by position."""

    point: list[int]
    distance: int
    outcome: Outcome
    expected: list[int]
    actual: list[int] | None  # on the counterexample
    changed: int | None  # how many points have other outputs, if all were counted

    @property
    def others(self) -> int:
        """How many points are in reach, apart from `point`."""
        return points_within(len(self.point), self.distance) - 1

    @property
    def flipped(self) -> list[int]:
        row = self.outcome.row or self.point
        return [at for at, bit in enumerate(self.point) if row[at] != bit]


class NearProver:
    """For one circuit. What it prepares for the first point serves all the rest."""

    def __init__(self, wiring: Wiring) -> None:
        self.wiring = wiring
        self.simulator = Simulator(
            wiring, (smooth_probes if wiring.real else output_probes)(wiring)
        )
        self._prepared: tuple[list[Gate], list[Layer]] | None = None

    def decide(
        self, point: list[int], distance: int, count: bool, deadline: Deadline
    ) -> Neighbourhood:
        judge = partial(SmoothJudge, deadline=deadline) if self.wiring.real else PlainJudge
        plain = judge(self.simulator, point)
        outcome, changed = Outcome(None), None
        with suppress(OutOfTime):
            search = _Search(*self._prepare(deadline), plain, min(distance, len(point)), deadline)
            outcome = search.decide()
            if count:
                changed = 0 if outcome.holds else search.count()
        expected, actual = plain.expected.astype(int).tolist(), None
        if outcome.row is not None:
            actual = bits_on(self.wiring, outcome.row)
            if actual == expected:
                raise AssertionError(f"the evaluator does not confirm the point {outcome.row}")
        if self.wiring.real:
            outcome = outcome._replace(caveats=list(floating_point(self.wiring.perceptrons)))
        if count and changed is None and outcome.holds is False:
            outcome = outcome._replace(caveats=[*outcome.caveats, "time ran out while counting"])
        return Neighbourhood(point, distance, outcome, expected, actual, changed)

    def _prepare(self, deadline: Deadline) -> tuple[list[Gate], list[Layer]]:
        """Smooth units have no rules for the solver, and only wide gates gain from matrices."""
        wiring = self.wiring
        if self._prepared is None:
            gates = [] if wiring.real else gates_of(wiring, deadline)
            cells = len(gates) * min(wiring.input_count + wiring.largest_fan_in, len(wiring.depths))
            is_dense = cells <= _MOST_MATRIX_CELLS and any(is_wide(gate.rule) for gate in gates)
            layers = layers_of(gates, wiring.input_count, deadline) if is_dense else []
            self._prepared = gates, layers
        return self._prepared


class _Search:
    """The methods take turns, which grow longer, since none can tell how long it will need."""

    def __init__(
        self,
        gates: Sequence[Gate],
        layers: Sequence[Layer],
        plain: PlainJudge,
        distance: int,
        deadline: Deadline,
    ) -> None:
        self._gates, self._plain, self._distance, self._deadline = gates, plain, distance, deadline
        self._point: list[int] = plain.origin[:, 0].tolist()
        self._bounds = BoundingJudge(layers, plain, distance) if layers else None
        self._judge: Judge = self._bounds or plain
        self._walk: Iterator[Finds] = walk(self._judge, len(self._point), distance)
        self._counted = 0
        self._logic: tuple[Logic, int] | None = None

    def decide(self) -> Outcome:
        bounds, distance, deadline = self._bounds, self._distance, self._deadline
        if bounds and not bounds.outputs:
            return Outcome(True, method=Method.BOUNDS)
        are_few = points_within(len(self._judge.inputs), distance) <= _FEW_POINTS
        breadth, seconds = 1, _FIRST_TURN_SECONDS
        while True:
            started = time.process_time()
            may_try = breadth * len(self._judge.inputs) <= _MOST_CANDIDATES
            if bounds and may_try and (flips := flip_greedily(bounds, distance, breadth, deadline)):
                return self._refuted(flips, Method.GREEDY)
            seconds = max(seconds, time.process_time() - started)
            if outcome := self._walk_on(seconds * (_WALK_TURNS if bounds else 1)):
                return outcome
            if self._gates and not (bounds and are_few) and (outcome := self._solve(seconds)):
                return outcome
            if not self._gates and distance > _LONGEST_WALK:
                return Outcome(None)
            breadth, seconds = _GROWTH * breadth, _GROWTH * seconds

    def count(self) -> int | None:
        """Finish the walk."""
        if self._distance > _LONGEST_WALK:
            return None
        return self._counted + sum(finds.changed for finds in self._deadline.watching(self._walk))

    def _walk_on(self, seconds: float) -> Outcome | None:
        self._deadline.check()
        if self._distance > _LONGEST_WALK:
            return None
        turn = self._deadline.or_after_work(seconds)
        with suppress(OutOfTime):
            for count, flips in self._walk:
                self._counted += count
                if flips:
                    return self._refuted(flips, Method.EXHAUSTIVE)
                turn.check()
            return Outcome(True, method=Method.BOUNDS if self._bounds else Method.EXHAUSTIVE)
        return None

    def _solve(self, seconds: float) -> Outcome | None:
        turn = self._deadline.or_after_work(seconds)
        with suppress(OutOfTime):
            logic, fault = self._logic = self._logic or self._lowered(turn)
            outcome = find_fault(logic, [fault], (), turn)
            if outcome.row is not None:
                flips = [at for at, is_flipped in enumerate(outcome.row) if is_flipped]
                return self._refuted(flips, outcome.method)
            return outcome if outcome.holds else None
        return None

    def _lowered(self, deadline: Deadline) -> tuple[Logic, int]:
        """A graph whose inputs say which bits flip, and the literal of a counterexample."""
        logic, bounds = Logic(len(self._point)), self._bounds
        literals = {at: flip ^ self._point[at] for at, flip in enumerate(logic.inputs)}
        for node, _, rule, fan_in in deadline.watching(self._gates):
            if bounds and not bounds.is_live[node]:
                literals[node] = TRUE if bounds.fixed[node] > 0 else FALSE
            else:
                gate = WideGate.on(rule, map(literals.__getitem__, fan_in))
                literals[node] = lower_rule(gate.rule, logic, gate.literals)
        expected = self._plain.expected.tolist()
        outputs = zip(self._gates[-len(expected) :], expected, strict=True)
        differs = logic.any_of(literals[gate.node] ^ bit for gate, bit in outputs)
        few = IntegerRule((-1,) * len(self._point), -self._distance)
        return logic, logic.and_(differs, lower_rule(few, logic, logic.inputs))

    def _refuted(self, flips: list[int], method: Method) -> Outcome:
        """The counterexample, less one needless flip after another."""
        while method is not Method.GREEDY and 1 < len(flips) <= _MOST_FLIPS_TO_TRIM:
            shorter = np.array([flips[:k] + flips[k + 1 :] for k in range(len(flips))])
            is_changed = self._plain.settle(shorter)
            if not is_changed.any():
                break
            flips = shorter[is_changed.argmax()].tolist()
            if self._deadline.remaining < 0:
                break
        chosen = set(flips)
        return Outcome(False, [bit ^ (at in chosen) for at, bit in enumerate(self._point)], method)
