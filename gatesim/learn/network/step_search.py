"""The search for step gates that are right on every row.

Gradient descent proposes networks, refitting mends their last wrong rows, and a SAT solver takes
turns with them to prove that there are none. Work is counted in estimated seconds and never
read from a clock, so a seed gives the same result however busy the machine is.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import cycle

import numpy as np

from gatesim.learn.network.matrices import StepLayout
from gatesim.learn.network.population import STEPS_PER_CHECK, Population
from gatesim.learn.network.problem import Problem
from gatesim.learn.network.refitting import mend, shortened
from gatesim.learn.network.sat_search import Impossibility, Reason, SatSearch, plain_impossibility
from gatesim.model.wiring import Wiring
from gatesim.support.arrays import Array, Rows
from gatesim.support.deadline import Progress
from gatesim.support.errors import GatesimError

_WORK = 15.0
_LEAST_STEPS = 1500
_WORK_AFTER_PROOF = 0.01  # of the whole, to find the fewest wrong rows
_HEAD_START = 0.05
_DESCENTS = (120, 300, 120, 800)  # the steps between renewals, for one round after another
_PATIENCE, _FIRST_STEPS = 8, 30
_CELLS_PER_STEP, _FEWEST_MEMBERS, _MOST_MEMBERS = 40_000, 4, 16
_ROWS_PER_WEIGHT, _FEWEST_ROWS, _MOST_ROWS = 6, 1024, 4096  # that a round starts with
_NEW_ROWS = 256


@dataclass(frozen=True)
class SearchResult:
    """`history` has the steps of descent so far and the wrong rows, at each new best."""

    problem: Problem
    wiring: Wiring
    wrong: Rows
    seed: int
    effort: float
    impossibility: Impossibility | None = None
    history: tuple[tuple[int, int], ...] = ()
    interrupted: bool = False

    @property
    def possible(self) -> bool | None:
        return False if self.impossibility else not len(self.wrong) or None

    @property
    def columns(self) -> dict[int, Array]:
        return self.problem.columns(self.wiring)


class _Method(Enum):
    DESCENT, MENDING, SAT = auto(), auto(), auto()


class _Finished(Exception):  # noqa: N818
    """Every row is right, or the work has run out."""


def search(problem: Problem, seed: int, effort: float, progress: Progress) -> SearchResult:
    """`problem` is `with_steps`. If it has no blanks, its own numbers are the starting point."""
    is_start = not any(gate.blank for gate in problem.wiring.gates)
    wiring = problem.wiring
    if is_start and not len(wrong := problem.wrong_rows(problem.columns(wiring))):
        return SearchResult(problem, wiring, wrong, seed, effort, history=((0, 0),))
    return _Search(problem, seed, effort, progress).run(is_start)


def with_steps(problem: Problem) -> Problem:
    wiring = problem.wiring
    smooth = [node for node in problem.active if wiring.perceptron(node).is_smooth]
    if fixed := set(smooth) - problem.learned:
        node = min(fixed)
        raise GatesimError(
            f"the smooth unit '{wiring.names[node]}' reads a blank, which would become a step gate",
            wiring.locate(node),
            "make it blank or a step too, or give --rate and --epochs for backpropagation",
        )
    units = {node: wiring.perceptron(node) for node in smooth}
    steps = {node: problem.step_gate(unit.weights, -unit.boundary) for node, unit in units.items()}
    return replace(problem, wiring=problem.with_gates(steps))


class _Search:
    def __init__(self, problem: Problem, seed: int, effort: float, progress: Progress) -> None:
        self._problem, self._seed, self._progress = problem, seed, progress
        self._effort = effort
        self._layout = layout = StepLayout(problem)
        self._random = np.random.default_rng(seed)
        self._cared = np.flatnonzero(layout.wanted.any(axis=0))
        self._sample = min(max(_ROWS_PER_WEIGHT * layout.size, _FEWEST_ROWS), _MOST_ROWS)
        self._rows = self._cared[: self._sample]
        fitting = _CELLS_PER_STEP // (len(self._rows) * len(layout.units) or 1)
        affordable = max(1, int(_WORK / _LEAST_STEPS / self._step_work(1)))
        self._members = min(max(fitting, _FEWEST_MEMBERS), _MOST_MEMBERS, affordable)
        self._work = effort * max(_WORK, _LEAST_STEPS * self._step_work(self._members))
        self._spent = dict.fromkeys(_Method, 0.0)
        self._steps = 0
        self._best = layout.parameters(problem.wiring)
        self._history = [(0, len(self._misses(self._best)))]
        self._exact: tuple[Wiring, Rows] | None = None  # the best, once it has been checked
        self._sat: SatSearch | None = None
        self._impossibility: Impossibility | None = None

    def run(self, is_start: bool) -> SearchResult:
        interrupted = False
        try:
            with suppress(_Finished):
                self._search(is_start)
            self._exact = self._exact or self._checked(self._best)
        except KeyboardInterrupt:
            interrupted = True
        wiring, wrong = self._exact or self._checked(self._best)
        # Rounding may mend more rows, and the exact count is the one that holds.
        history = tuple(best for best in self._history if best[1] > len(wrong))
        reached = next((done for done, count in self._history if count <= len(wrong)), self._steps)
        history += ((reached, len(wrong)),)
        return SearchResult(
            self._problem,
            wiring,
            wrong,
            self._seed,
            self._effort,
            self._impossibility,
            history,
            interrupted,
        )

    def _search(self, is_start: bool) -> None:
        if found := plain_impossibility(self._problem):
            self._give_up(found)
        self._offer(self._best)
        start = self._best if is_start else None
        if is_start:
            self._mend(self._best)
        for steps in cycle(_DESCENTS):
            self._round(steps, start)
            start = None

    def _round(self, steps: int, start: Array | None) -> None:
        """Evolve a new population until it stops getting better."""
        population = Population(self._layout, self._members, self._random)
        if start is not None:
            population.parameters[::2] = start
        self._rows = self._cared
        if len(self._rows) > self._sample:
            self._rows = self._random.choice(self._cared, self._sample, replace=False)
        population.use_rows(rows := self._rows)
        record, idle = len(self._cared) + 1, 0
        while idle < _PATIENCE:
            best = self._descend(population, steps)
            wrong = self._offer(best)
            record, idle = (wrong, 0) if wrong < record else (record, idle + 1)
            if 2 * self._spent[_Method.MENDING] < self._spent[_Method.DESCENT]:
                self._mend(best)
            self._decide()
            population.renew()
            if rows is not self._rows:
                population.use_rows(rows := self._rows)

    def _descend(self, population: Population, steps: int) -> Array:
        """The parameters with the fewest wrong rows on the way."""
        fewest, best = np.inf, self._best
        work = STEPS_PER_CHECK * self._step_work(self._members)
        is_whole = len(self._rows) == len(self._cared)
        for _ in range(steps // STEPS_PER_CHECK):
            population.descend()
            self._steps += STEPS_PER_CHECK
            member = population.wrong.argmin()
            if population.wrong[member] <= fewest:
                fewest, best = population.wrong[member], population.parameters[member].astype(float)
            # On a sample of the rows, judging each small gain would cost more than finding it.
            if fewest < self._history[-1][1] and (is_whole or self._steps < _FIRST_STEPS):
                self._keep_if_best(best)
            self._spend(_Method.DESCENT, work)
            if not fewest:
                break
        return best

    def _mend(self, start: Array) -> None:
        parameters = start.copy()
        allowance = self._spent[_Method.MENDING] + _HEAD_START + self._spent[_Method.DESCENT]

        def pulse() -> None:
            self._spend(_Method.MENDING, 6e-5 + 1e-9 * len(self._rows) * len(self._layout.units))

        while self._spent[_Method.MENDING] < allowance and mend(
            self._layout, parameters, self._rows, pulse
        ):
            self._offer(parameters)

    def _decide(self) -> None:
        """Give the SAT solver its share of the work so far."""
        if self._total < _HEAD_START or self._impossibility:
            return
        sat = self._sat = self._sat or SatSearch(self._problem)
        while sat.is_open and 2 * sat.work < self._spent[_Method.DESCENT]:
            sat.advance()
            if sat.solution:
                parameters = self._layout.parameters(sat.solution)
                short = self._checked(parameters)
                # Rows can be too close for floats, and then the long numbers have to stay.
                self._exact = (sat.solution, short[1][:0]) if len(short[1]) else short
                raise _Finished
            if sat.is_impossible:
                self._give_up(Impossibility(Reason.EXHAUSTED, tuple(sorted(sat.rows))))
            self._spend(_Method.SAT, sat.work - self._spent[_Method.SAT])

    def _give_up(self, impossibility: Impossibility) -> None:
        self._impossibility = impossibility
        least = _DESCENTS[0] * _PATIENCE * self._step_work(self._members)
        self._work = min(self._work, self._total + _WORK_AFTER_PROOF * self._work + least)

    def _offer(self, parameters: Array) -> int:
        """Count the wrong rows of the whole table, and work on some of them from now on."""
        wrong = self._keep_if_best(parameters)
        if not len(wrong):
            self._exact = self._checked(parameters)
            if not len(self._exact[1]) or self._impossibility:
                raise _Finished
        if len(self._rows) < len(self._cared) and len(new := np.setdiff1d(wrong, self._rows)):
            self._rows = np.append(self._rows, self._random.permutation(new)[:_NEW_ROWS])
        self._spend(_Method.DESCENT, self._step_work(0.3 * self._problem.count / len(self._rows)))
        return len(wrong)

    def _keep_if_best(self, parameters: Array) -> Rows:
        wrong = self._misses(parameters)
        if len(wrong) < self._history[-1][1]:
            self._best, self._exact = parameters.copy(), None
            self._history.append((self._steps, len(wrong)))
        return wrong

    def _misses(self, parameters: Array) -> Rows:
        layout = self._layout
        return np.flatnonzero(layout.misses(layout.values(parameters), layout.wanted).any(axis=0))

    def _checked(self, parameters: Array) -> tuple[Wiring, Rows]:
        wiring = shortened(self._layout, parameters)
        self._spent[_Method.MENDING] += 2e-3 * len(self._layout.units)
        return wiring, self._problem.wrong_rows(self._problem.columns(wiring))

    def _step_work(self, members: float) -> float:
        layout = self._layout
        per_row = 2.2e-9 * len(layout.units) + 5e-11 * layout.size + 6e-9 * len(layout.outputs)
        per_member = len(self._rows) * per_row + 3e-9 * layout.size
        return 4e-5 * len(layout.layers) + members * per_member

    @property
    def _total(self) -> float:
        return sum(self._spent.values())

    def _spend(self, method: _Method, work: float) -> None:
        self._spent[method] += work
        self._progress(min(self._total, self._work), self._work)
        if self._total >= self._work:
            raise _Finished
