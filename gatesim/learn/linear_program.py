"""The linear program for a gate's weights. Only this module imports highspy.

Each weight, and the bias, is a positive part less a negative part, so that its size is their sum.
One more column bounds the size of every weight. A row of the data joins the program only once a
solution gets it wrong.
"""

from __future__ import annotations

from typing import Any

import highspy
import numpy as np

from gatesim.learn.dataset import Dataset
from gatesim.learn.separability import worst_rows
from gatesim.support.arrays import Floats, Rows

_ROWS_AT_FIRST = 128
_FINEST_SCALE = 10**6
_TOLERANCE = 1e-9
_OPTIONS: dict[str, bool | float | str] = {
    "output_flag": False,
    "presolve": "off",
    "primal_feasibility_tolerance": _TOLERANCE,
    "simplex_iteration_limit": 100_000,
}


class Program:
    """`work` counts the effort so far, in solves of a small program.

    `is_sound` turns false when the solver's floats may have lost a solution.
    """

    def __init__(self, data: Dataset, max_weight: int | None) -> None:
        self._data = data
        self.work = 0.0
        self.is_sound = bool(data.sizes.min() > 1e-6 and data.sizes.max() < 1e9)
        # A sum above 0 is at least 1/scale, unless that is too small to tell the solver.
        self._excess = 1 / data.scale if data.scale <= _FINEST_SCALE else 0.0
        self._columns = np.arange(2 * data.width + 3, dtype=np.int32)
        self._solver: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        for option, value in _OPTIONS.items():
            self._solver.setOptionValue(option, value)
        upper = np.full(len(self._columns), np.inf)
        upper[-1] = np.inf if max_weight is None else min(max_weight, 1 << 60)
        self._solver.addVars(len(upper), np.zeros(len(upper)), upper)
        sizes = np.eye(data.width, data.width + 1)
        self._add(np.column_stack((sizes, sizes, -np.ones(data.width))), -np.inf, 0)
        self._has_row, self._row_count = np.zeros(data.count, bool), 0
        self._add_rows(np.arange(0, data.count, 1 + (data.count - 1) // _ROWS_AT_FIRST | 1))

    def size_of(self, positions: slice) -> Floats:
        """The cost that adds up the sizes of some weights. The bias is the last."""
        chosen = np.zeros(self._data.width + 1)
        chosen[positions] = 1
        return np.concatenate((chosen, chosen, [0]))

    def largest_size(self) -> Floats:
        return np.append(np.zeros(len(self._columns) - 1), 1)

    def negated(self, position: int) -> Floats:
        """The cost that makes one weight as great as it can be."""
        cost = np.zeros(len(self._columns))
        cost[[position, position + self._data.width + 1]] = -1, 1
        return cost

    def price(self, cost: Floats, weights: list[int]) -> float:
        signed = np.array([float(max(-(10**200), min(weight, 10**200))) for weight in weights])
        parts = np.maximum(signed, 0), np.maximum(-signed, 0), [np.abs(signed[:-1]).max()]
        return float(cost @ np.concatenate(parts))

    def set_cost(self, cost: Floats) -> None:
        self._solver.changeColsCost(len(cost), self._columns, cost)

    def cap(self, cost: Floats, most: float) -> None:
        self._add(cost[None], -np.inf, most)

    def confine(self, least: Floats, most: Floats) -> None:
        """Keep each weight within a range."""
        lower, upper = (np.maximum(np.append(a, -b), 0) for a, b in ((least, most), (most, least)))
        self._solver.changeColsBounds(len(lower), self._columns[:-1], lower, upper)

    def solve(self, most: float = np.inf) -> Floats | None:
        """The cheapest weights in real numbers, unless there are none that cost at most `most`."""
        data, statuses = self._data, highspy.HighsModelStatus
        while True:
            self._solver.run()
            self.work += 1 + self._row_count * data.width / 4000
            status = self._solver.getModelStatus()
            self.is_sound &= status in (statuses.kOptimal, statuses.kInfeasible)
            if status != statuses.kOptimal or self._solver.getObjectiveValue() > most:
                return None
            parts = np.array(self._solver.getSolution().col_value)
            weights: Floats = parts[: data.width + 1] - parts[data.width + 1 : -1]
            if self._row_count == data.count or not self._add_worst_rows(weights):
                return weights

    def _add_worst_rows(self, weights: Floats) -> bool:
        data = self._data
        self.work += data.count * (data.width + 8) / 200_000
        slack = data.margins(weights)
        slack -= self._excess * data.labels
        slack[self._has_row] = np.inf
        rows = worst_rows(slack, -_TOLERANCE, 4 * len(self._columns))
        if len(rows):
            self._add_rows(rows)
        return bool(len(rows))

    def _add_rows(self, rows: Rows) -> None:
        """`w·x + b > 0` for rows that must fire, and `−(w·x + b) >= 0` for the rest."""
        data = self._data
        self._has_row[rows] = True
        self._row_count += len(rows)
        signed = data.signed_floats(rows)
        matrix: Any = np.column_stack((signed, -signed, np.zeros(len(rows))))
        self._add(matrix, np.where(data.labels[rows], self._excess, 0.0), np.inf)

    def _add(self, matrix: Floats, lower: Floats | float, upper: float) -> None:
        rows, columns = np.nonzero(matrix)
        starts = np.searchsorted(rows, np.arange(len(matrix)))
        bounds = np.full(len(matrix), lower, float), np.full(len(matrix), upper, float)
        entries = len(rows), starts, columns, matrix[rows, columns]
        self._solver.addRows(len(matrix), *bounds, *entries)
