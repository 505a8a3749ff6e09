"""The prover for circuits with real wires. It proves what it can, and searches the rest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from math import comb
from typing import Any

import numpy as np

from gatesim.model.netlist import Product
from gatesim.prove.equivalence import Equality
from gatesim.prove.outcome import Method, Outcome, floating_point, read_as_bits
from gatesim.prove.question import Question
from gatesim.prove.reals.abstraction import Abstraction
from gatesim.prove.reals.joined import Joined
from gatesim.prove.reals.probing import Prober, decimals_near, fires_unrounded
from gatesim.simulate.points import PointLayers
from gatesim.simulate.rows import AllRows
from gatesim.support.deadline import Deadline, OutOfTime, Progress
from gatesim.support.errors import at_line, counted, listed
from gatesim.support.numbers import Number, exact, simplest

_HEAD_START_SECONDS = 0.2  # of the proof, whose points are the shorter
_BOOLEAN_SECONDS = 5.0  # for the logic alone, with `_MANY_CELLS` or more
_MANY_CELLS = 100_000
_STEPS_AMONG_LINES, _STEPS_AMONG_CURVES = 2, 40
_BATCHES = 12
_SHORTENING_SECONDS = 1.0
_MOST_INPUTS_TO_RUN = 32
_MOST_INPUTS_TO_COUNT = 20
_SMALL_JOB = 20_000  # rows times connections
_DOUBLES_AT_ONCE = 1 << 20

_ROUNDING_IGNORED = "some points are wrong only by rounding, and do not count"
_BY_ROUNDING = "only rounding makes this row wrong; allow for it, as in (y > 0.299) & (y < 0.301)"


def prove_on_reals(question: Question, deadline: Deadline, progress: Progress) -> Outcome:
    job = _Job(question, deadline, progress)
    joined = job.joined
    inputs = [node for node in joined.used_inputs if node in joined.wiring.real]
    if not joined.smooth:
        outcome = job.prove()
    elif inputs or len(joined.used_inputs) > _MOST_INPUTS_TO_RUN:
        outcome = job.search(on_reals=bool(inputs))
    else:
        outcome = job.run_every_row()
    if outcome.holds is None:
        return outcome
    caveats = [*_caveats(question, joined), *outcome.caveats]
    row = outcome.row and joined.row(outcome.row)
    return outcome._replace(row=row, covered=_covered(question, joined), caveats=caveats)


class _Job:
    """Its outcomes have points of the joined wiring."""

    def __init__(self, question: Question, deadline: Deadline, progress: Progress) -> None:
        self._question, self._deadline, self._progress = question, deadline, progress
        self.joined = Joined(question, deadline)
        self._wiring = self.joined.wiring
        self._saw_rounding = False

    def prove(self) -> Outcome:
        problem = Abstraction(self._wiring, self.joined.used_inputs, self._deadline)
        if problem.inequalities:
            count, width = len(problem.inequalities), len(problem.reals)
            cells = sum(comb(count, k) for k in range(width + 1)) << len(problem.bits)
            seconds = min(cells, _MANY_CELLS) / _MANY_CELLS * _BOOLEAN_SECONDS
            outcome = problem.as_logic(self._deadline.or_after_work(seconds))
            if not outcome.holds:
                outcome = self._solve(problem)
        else:
            outcome = problem.as_logic(self._deadline)
        is_for_all_points = outcome.holds and self._wiring.real
        return outcome._replace(method=Method.LINEAR) if is_for_all_points else outcome

    def _solve(self, problem: Abstraction) -> Outcome:
        """Points are tried while z3 works. Among many inputs they find a fault far sooner."""
        from gatesim.prove.reals.smt import Smt

        smt = Smt(problem)
        head_start = self._deadline.or_after_work(_HEAD_START_SECONDS)

        def probe() -> Outcome | None:
            self._progress(0, 1)
            if head_start.soonest > 0:
                return None
            point = self._first_wrong(self._prober.suspects(_STEPS_AMONG_LINES))
            return Outcome(False, point, Method.RANDOM) if point else None

        return smt.decide(probe)

    @cached_property
    def _prober(self) -> Prober:
        return Prober(self._wiring, self._deadline)

    def search(self, on_reals: bool) -> Outcome:
        """With no proof to wait for, it ends after a fixed number of points."""
        prober = self._prober
        with suppress(OutOfTime):
            for batch in range(_BATCHES if on_reals else _BATCHES * _STEPS_AMONG_CURVES):
                self._progress(0, 1)
                if point := self._first_wrong(prober.suspects(_STEPS_AMONG_CURVES * bool(batch))):
                    return Outcome(False, point, Method.RANDOM)
        wiring, node = self.joined.smooth[0]
        unit = "a product with a real number"
        if not isinstance(gate := wiring.perceptron(node), Product):
            line = wiring.gates[node - wiring.input_count].line
            unit = f"the {gate.activation} unit {wiring.names[node]}{at_line(line)}"
        if on_reals:
            obstacle = (
                f"a proof for real inputs takes only step gates and linear claims, not {unit}"
            )
            tried = f"{counted(prober.tried, 'point')} at random and along the gates' boundaries"
        else:
            obstacle = (
                f"{unit} is checked by running every row, for up to {_MOST_INPUTS_TO_RUN} inputs"
            )
            tried = counted(prober.tried, "random row")
        caveats = [_ROUNDING_IGNORED] if self._saw_rounding else []
        return Outcome(None, covered=tried, caveats=caveats, obstacle=obstacle)

    def run_every_row(self) -> Outcome:
        """Run every row of the inputs that matter. Small jobs go to the graph evaluator itself."""
        used, wiring = self.joined.used_inputs, self._wiring
        rows, layers = AllRows(len(used)), PointLayers(wiring)
        is_small = rows.count * wiring.connections <= _SMALL_JOB
        may_count = len(used) <= _MOST_INPUTS_TO_COUNT
        if not may_count and (point := self._first_wrong(self._prober.suspects(0))):
            return Outcome(False, point, Method.RANDOM)
        size = 1 << max(6, (_DOUBLES_AT_ONCE // len(wiring.depths)).bit_length() - 1)
        first, total = None, 0
        for start in range(0, rows.count, size):
            if first is not None and not (may_count and self._deadline.remaining > 0):
                return self._wrong_row(first, None)
            self._deadline.check()
            self._progress(start, rows.count)
            points = np.zeros((min(size, rows.count - start), wiring.input_count))
            points[:, used] = rows.cells(start, start + len(points))
            if is_small:
                points = points[[self._is_wrong(point) for point in points]]
            else:
                points = points[layers.values(points)[wiring.outputs].any(axis=0)]
            if first is None:
                first = next(filter(self._is_wrong, self._deadline.watching(points)), None)
            total += len(points) * (first is not None)
        if first is None:
            return Outcome(True, method=Method.EXHAUSTIVE)
        has_rows = min(wiring.real) >= wiring.input_count
        return self._wrong_row(first, total << wiring.input_count - len(used) if has_rows else None)

    def _wrong_row(self, point: Iterable[Any], rows_wrong: int | None) -> Outcome:
        caveats = [] if fires_unrounded(self._wiring, list(map(exact, point))) else [_BY_ROUNDING]
        return Outcome(
            False, list(point), Method.EXHAUSTIVE, caveats=caveats, rows_wrong=rows_wrong
        )

    def _is_wrong(self, point: Iterable[Any]) -> bool:
        return self._question.is_wrong_on(self.joined.row(point))

    def _is_truly_wrong(self, point: Sequence[Number]) -> bool:
        return fires_unrounded(self._wiring, point) and self._is_wrong(point)

    def _first_wrong(self, suspects: Iterator[Any]) -> list[Number] | None:
        for suspect in self._deadline.watching(suspects):
            if self._is_truly_wrong(point := list(map(exact, suspect))):
                return self._shortened(point)
            self._saw_rounding = self._saw_rounding or self._is_wrong(point)
        return None

    def _shortened(self, point: list[Number]) -> list[Number]:
        """A wrong point in as few digits as is quick to find: all at once, and then one by one."""
        deadline = self._deadline.or_after_work(_SHORTENING_SECONDS)

        def first_wrong(trials: Iterator[list[Number]]) -> list[Number]:
            wrong = (t for t in deadline.watching(trials) if t == point or self._is_truly_wrong(t))
            return next(wrong, point)

        with suppress(OutOfTime):
            point = first_wrong([simplest(round(Fraction(x), n)) for x in point] for n in range(9))
            for at, value in enumerate(point):
                point = first_wrong(
                    [*point[:at], x, *point[at + 1 :]] for x in decimals_near(value)
                )
        return point


def _covered(question: Question, joined: Joined) -> str:
    """Nothing if every input is a bit, since rows can be counted."""
    wiring, goal = joined.wiring, question.goal
    reals = sum(node in wiring.real for node in range(wiring.input_count))
    if not reals:
        return ""
    covered = "all real points"
    if isinstance(goal, Equality) and goal.specification.netlist.dont_cares:
        covered += " that the specification cares about"
    if reals < wiring.input_count:
        covered += ", with any values of its bits"
    return covered


def _caveats(question: Question, joined: Joined) -> Iterator[str]:
    wiring = question.wiring
    if joined.narrowed:
        names, off = (
            listed((wiring.names[at] for at in joined.narrowed), 6),
            min(joined.narrowed.values()),
        )
        yield f"the specification takes bits, so only {off} and 1 were tried for the real {names}"
    if isinstance(question.goal, Equality):
        yield from read_as_bits(question.circuits)
    yield from floating_point(source.perceptron(node) for source, node in joined.smooth)
