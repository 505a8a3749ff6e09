"""The integer program for a gate's weights. Only this module imports highspy.

Each weight, and the bias, is a positive part less a negative part, so that its size is their sum.
Rows of the data join the program only once a solution gets them wrong.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import highspy
import numpy as np

from gatesim.learn.dataset import Dataset, Rows
from gatesim.learn.hulls import worst_rows
from gatesim.learn.signed import Floats

_ROWS_AT_FIRST = 128
_LEAST_EXCESS = 1e-6
_NODES_PER_SOLVE = 25
_OPTIONS = {
    "output_flag": False,
    "threads": 1,
    "presolve": "off",
    "mip_rel_gap": 0.0,
    "mip_feasibility_tolerance": 1e-8,
    "primal_feasibility_tolerance": 1e-9,
    "mip_heuristic_run_feasibility_jump": False,
}


class Program:
    """Minimises one cost after another, each time keeping the earlier ones at their least.

    `best` is the latest solution that exact arithmetic found right on every row.
    """

    def __init__(
        self, data: Dataset, max_weight: int | None, nodes: int, pulse: Callable[[], None]
    ) -> None:
        self._data, self._nodes_left, self._pulse = data, nodes, pulse
        self._parts = 2 * (data.width + 1)
        self._columns = np.arange(self._parts + 1, dtype=np.int32)  # the last bounds every weight
        # A sum that is above 0 is at least 1/scale, but the solver cannot tell tiny from none.
        self._excess = max(1 / data.scale, _LEAST_EXCESS)
        self.is_faithful = 1 / data.scale >= _LEAST_EXCESS and data.sizes.max() < 1e6
        self.best: list[int] | None = None
        self._solver: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        for option, value in _OPTIONS.items():
            self._solver.setOptionValue(option, value)
        upper = np.full(len(self._columns), np.inf)
        upper[-1] = np.inf if max_weight is None else min(max_weight, 1 << 60)
        self._solver.addVars(len(upper), np.zeros(len(upper)), upper)
        sizes = np.eye(data.width, data.width + 1)
        self._add(np.column_stack((sizes, sizes, -np.ones(data.width))), -np.inf, 0)
        self._has_row = np.zeros(data.count, bool)
        self._add_rows(np.arange(0, data.count, 1 + (data.count - 1) // _ROWS_AT_FIRST | 1))

    def size_of(self, positions: slice) -> Floats:
        """The cost that adds up the sizes of some weights. The bias is the last."""
        chosen = np.zeros(self._parts // 2)
        chosen[positions] = 1
        return np.concatenate((chosen, chosen, [0]))

    def largest_size(self) -> Floats:
        return (self._columns == self._parts) * 1.0

    def negated(self, position: int) -> Floats:
        """The cost that makes one weight as great as it can be."""
        cost = np.zeros(len(self._columns))
        cost[[position, position + self._parts // 2]] = -1, 1
        return cost

    def minimise(self, cost: Floats) -> bool:
        """False if there is no solution, or the solver gave up on proving one the least."""
        self._solver.changeColsCost(len(cost), self._columns, cost)
        # Most relaxations have a whole solution, and they are far quicker to solve.
        values = self._solve_relaxation()
        if values is not None and not self._accept(values):
            values = self._solve_in_integers(cost, float(cost @ values))
        if values is None:
            return False
        self._add(cost[None], -np.inf, round(float(cost @ values)))
        return True

    def _solve_relaxation(self) -> Floats | None:
        while self._run():
            values = self._values()
            if self._has_row.all() or not self._add_worst_rows(values):
                return values
        return None

    def _solve_in_integers(self, cost: Floats, bound: float) -> Floats | None:
        if self.best is not None and cost @ self._as_values(self.best) < bound + 1 - 1e-4:
            return self._as_values(self.best)
        self._set_whole(True)
        while self._nodes_left > 0:
            self._solver.setOptionValue("mip_max_nodes", self._nodes_left)
            if self.best is not None:
                self._solver.setSolution(len(cost), self._columns, self._as_values(self.best))
            is_least = self._run()
            info = self._solver.getInfo()
            self._nodes_left -= max(info.mip_node_count, _NODES_PER_SOLVE)
            if info.primal_solution_status != highspy.kSolutionStatusFeasible:
                break
            values = np.rint(self._values())
            if self._accept(values) and is_least:
                self._set_whole(False)
                return values
            if not self._add_worst_rows(values):
                break
        return None

    def _run(self) -> bool:
        self._pulse()
        self._solver.run()
        return bool(self._solver.getModelStatus() == highspy.HighsModelStatus.kOptimal)

    def _values(self) -> Floats:
        return np.array(self._solver.getSolution().col_value)

    def _as_weights(self, values: Floats) -> Floats:
        return values[: self._parts // 2] - values[self._parts // 2 : -1]

    def _as_values(self, weights: list[int]) -> Floats:
        signed = np.array(weights, np.float64)
        largest = np.abs(signed[:-1]).max(initial=0)
        return np.concatenate((np.maximum(signed, 0), np.maximum(-signed, 0), [largest]))

    def _accept(self, values: Floats) -> bool:
        rough = self._as_weights(values)
        if np.abs(rough - np.rint(rough)).max() > _LEAST_EXCESS / 2:
            return False
        weights = [round(weight) for weight in rough.tolist()]
        if weights != self.best and len(self._data.wrong_rows(weights)):
            return False
        self.best = weights
        return True

    def _add_worst_rows(self, values: Floats) -> bool:
        slack = self._data.margins(self._as_weights(values))
        slack -= self._excess * self._data.labels
        slack[self._has_row] = np.inf
        rows = worst_rows(slack, -self._excess / 1000, 4 * self._parts)
        self._add_rows(rows)
        return bool(len(rows))

    def _add_rows(self, rows: Rows) -> None:
        """`w·x + b > 0` for rows that must fire, and `−(w·x + b) >= 0` for the rest."""
        data = self._data
        self._has_row[rows] = True
        signed = np.column_stack((data.floats[rows], np.ones(len(rows)))) * data.signs[rows, None]
        matrix = np.column_stack((signed, -signed, np.zeros(len(rows))))
        self._add(matrix, self._excess * data.labels[rows], np.inf)

    def _add(self, matrix: Floats, lower: Floats | float, upper: float) -> None:
        rows, columns = np.nonzero(matrix)
        starts = np.searchsorted(rows, np.arange(len(matrix)))
        bounds = np.full(len(matrix), lower, float), np.full(len(matrix), upper, float)
        self._solver.addRows(
            len(matrix), *bounds, len(rows), starts, columns, matrix[rows, columns]
        )

    def _set_whole(self, is_whole: bool) -> None:
        kinds = np.full(len(self._columns), is_whole, np.uint8)
        self._solver.changeColsIntegrality(len(kinds), self._columns, kinds)
