"""Whether any weights at all make a small wiring right: counterexample-guided synthesis over SAT.

Each active gate has a variable for its output on each point that it may be shown. The solver fills
in these tables so that the chosen rows come out right. Separability is the theory, as in lazy SMT:
a table that no perceptron computes has a `Proof`, which becomes a clause. Once every table has its
weights, a row that they get wrong is chosen too. No clause assumes anything about the size of a
weight, so when the clauses cannot be satisfied, no weights exist.
"""

from __future__ import annotations

from enum import Enum, auto
from itertools import count, product
from typing import NamedTuple

import numpy as np

from gatesim.learn.dataset import Dataset
from gatesim.learn.network.problem import Problem
from gatesim.learn.separability import MaxMargin, Separability, conflicting_rows
from gatesim.model.netlist import DONT_CARE
from gatesim.model.wiring import Wiring
from gatesim.perceptron import Perceptron
from gatesim.prove.solver import Solver
from gatesim.support.arrays import Array
from gatesim.support.numbers import Number, as_doubles, exact

_Point = tuple[Number, ...]

_MOST_GATES, _MOST_FAN_IN, _MOST_CASES = 24, 32, 60_000
_LEAST_ROWS = 16
_CONFLICTS_PER_TURN = 300
_MOST_SUSPECTS = 100


class Reason(Enum):
    FIXED_OUTPUT = auto()  # an output that depends on no learned gate is wrong
    SAME_INPUTS = auto()  # two rows differ in an output, but in nothing that it depends on
    EXHAUSTED = auto()  # the decision procedure ruled out every case


class Impossibility(NamedTuple):
    """No weights get all of `rows` right. `output` is the node at fault, where there is one."""

    reason: Reason
    rows: tuple[int, ...]
    output: int | None = None


def plain_impossibility(problem: Problem) -> Impossibility | None:
    """The reasons that need no search."""
    wiring = problem.wiring
    for node, labels in zip(wiring.outputs, problem.labels.T, strict=True):
        if node in problem.given:
            if len(wrong := problem.wrong_rows({node: problem.given[node]})):
                return Impossibility(Reason.FIXED_OUTPUT, (int(wrong[0]),), node)
        elif pair := _conflict(problem.points, labels, wiring.cone([node])):
            return Impossibility(Reason.SAME_INPUTS, pair, node)
    return None


def _conflict(points: Array, labels: Array, nodes: list[int]) -> tuple[int, ...] | None:
    """Two rows with different labels and the same inputs, of those among `nodes`."""
    is_read = np.isin(np.arange(points.shape[1]), nodes)
    # Equal rows have equal random sums, so only rows that share a sum need comparing.
    mixture = np.random.default_rng(0).random(len(is_read)) * is_read
    sums = np.einsum("ij,j->i", as_doubles(points) if points.dtype == object else points, mixture)
    shared = np.intersect1d(sums[labels == 0], sums[labels == 1])[:_MOST_SUSPECTS]
    rows = np.flatnonzero(np.isin(sums, shared) & (labels != DONT_CARE))
    proof = conflicting_rows(Dataset(points[rows][:, is_read], labels[rows], None))
    return proof and tuple(rows[list(proof.rows)].tolist())


class SatSearch:
    """Call `advance` while `is_open`. It ends with a `solution`, `is_impossible`, or neither."""

    def __init__(self, problem: Problem) -> None:
        self._problem, wiring = problem, problem.wiring
        self._unknown = {
            node: [source for source in wiring.fan_in(node) if source not in problem.given]
            for node in problem.active
        }
        cases = sum(1 << len(sources) for sources in self._unknown.values())
        widest = max(len(wiring.fan_in(node)) for node in problem.active)
        is_small = len(problem.active) <= _MOST_GATES and widest <= _MOST_FAN_IN
        self._most_rows = _MOST_CASES // cases
        self.is_open = is_small and self._most_rows >= min(_LEAST_ROWS, problem.count)
        self.is_impossible = False
        self.solution: Wiring | None = None
        self.rows: list[int] = []
        self.work = 0.0  # in seconds, as estimated from what was done
        self._solver = Solver(light=True)
        self._variables = count(1)
        self._fires: list[dict[int, int]] = []  # by chosen row and gate
        self._tables: dict[int, dict[_Point, int]] = {node: {} for node in problem.active}
        self._rises: dict[tuple[int, int], int] = {}  # by gate and input: its weight is above 0

    def advance(self) -> None:
        if not self.rows:
            self._choose(int(self._problem.labelled_rows[0]))
        answer = self._solver.solve(conflicts=_CONFLICTS_PER_TURN)
        entries = sum(map(len, self._tables.values()))
        self.work += 1e-4 + 2e-6 * entries if answer else 5e-3 + 2e-5 * entries
        if answer is False:
            self.is_open, self.is_impossible = False, True
        elif answer:
            true = {literal for literal in self._solver.model() if literal > 0}
            learned = (node for node in self._tables if node in self._problem.learned)
            gates = {node: self._realise(node, true) for node in learned}
            if all(gates.values()):
                self._try({node: gate for node, gate in gates.items() if gate})

    def _try(self, gates: dict[int, Perceptron]) -> None:
        problem = self._problem
        wiring = problem.with_gates(gates)
        wrong = problem.wrong_rows(problem.columns(wiring))
        self.work += len(self._tables) * (1e-4 + 1e-7 * problem.count)
        if not len(wrong):
            self.is_open, self.solution = False, wiring
        elif len(self.rows) < self._most_rows:
            self._choose(int(wrong[0]))
        else:
            self.is_open = False

    def _realise(self, node: int, true: set[int]) -> Perceptron | None:
        """A gate that does on the chosen rows what the model says, or else a new clause."""
        levels, table = self._problem.levels, self._tables[node]
        shown = {
            self._point(node, row, {n: levels[fires[n] in true] for n in self._unknown[node]}): None
            for row, fires in zip(self.rows, self._fires, strict=True)
        }
        variables = [table[point] for point in shown]
        labels = np.array([variable in true for variable in variables])
        rows = Separability(self._problem.dataset(node, np.array(list(shown), object), labels))
        proof = rows.proof
        self.work += 1e-5 * len(self.rows) + (1e-4 if rows.quick_proof else 1e-3)
        if proof:
            clause = [-variables[at] if labels[at] else variables[at] for at in proof.rows]
            # No perceptron computes the opposite table either.
            self._solver.add_clauses([clause, [-literal for literal in clause]])
            return None
        assert isinstance(rows.separation, MaxMargin)
        *weights, bias = rows.separation.weights
        return self._problem.step_gate(weights, bias)

    def _choose(self, row: int) -> None:
        problem, add = self._problem, self._solver.add_clause
        fires = {node: next(self._variables) for node in problem.active}
        for node, unknown in self._unknown.items():
            for pattern in product(problem.levels, repeat=len(unknown)):
                values = dict(zip(unknown, pattern, strict=True))
                entry = self._entry(node, self._point(node, row, values))
                differs = [-fires[n] if value > 0 else fires[n] for n, value in values.items()]
                add([*differs, -entry, fires[node]])
                add([*differs, entry, -fires[node]])
            self.work += 2e-5 * 2 ** len(unknown)
        for node, label in zip(problem.wiring.outputs, problem.labels[row], strict=True):
            if node in fires and label != DONT_CARE:
                add([fires[node] if label else -fires[node]])
        self.rows.append(row)
        self._fires.append(fires)

    def _point(self, node: int, row: int, unknown: dict[int, int]) -> _Point:
        given = self._problem.given
        sources = self._problem.wiring.fan_in(node)
        return tuple(unknown[n] if n in unknown else exact(given[n].item(row)) for n in sources)

    def _entry(self, node: int, point: _Point) -> int:
        """The variable for a gate's output on a point."""
        table = self._tables[node]
        if point not in table:
            entry = table[point] = next(self._variables)
            if node in self._problem.learned:
                self._keep_unate(node, point)
            else:
                fires = self._problem.wiring.perceptron(node).output(point)
                self._solver.add_clause([entry if fires else -entry])
        return table[point]

    def _keep_unate(self, node: int, point: _Point) -> None:
        """Turning an input on can only turn a gate on, or only off."""
        table, (off, on) = self._tables[node], self._problem.levels
        for at in range(len(point)):
            pair = [(*point[:at], level, *point[at + 1 :]) for level in (off, on)]
            if point in pair and all(end in table for end in pair):
                low, high = (table[end] for end in pair)
                rises = self._rises.setdefault((node, at), next(self._variables))
                self._solver.add_clauses([[-rises, -low, high], [rises, low, -high]])
