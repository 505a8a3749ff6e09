"""Whether any perceptron fits a table, by the quickest means that settles it."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

import numpy as np

from gatesim.learn.dataset import Dataset
from gatesim.learn.separability.corral import rough_corral
from gatesim.learn.separability.hulls import Widest, one_of_each, widest_gap
from gatesim.learn.separability.proof import Proof, conflicting_rows, equal_pairs, two_way_input
from gatesim.support.deadline import Progress, ignore_progress

_ROWS_PAIRED_AT_ONCE, _ROWS_PAIRED_AT_MOST = 32, 1024
_MOST_ROWS_DONE_PLAINLY = 8


class Separability:
    """The answer is worked out once, and only if it is asked for."""

    def __init__(self, data: Dataset, progress: Progress = ignore_progress) -> None:
        self.data, self.progress = data, progress

    def pulse(self) -> None:
        """Report that work of unknown length goes on."""
        self.progress(0, 1)

    @cached_property
    def quick_proof(self) -> Proof | None:
        """A proof that takes microseconds to find. Most small tables that have a proof have one."""
        return equal_pairs(self.data, _ROWS_PAIRED_AT_ONCE) if self.data.levels else None

    @cached_property
    def separation(self) -> Widest | Proof:
        data = self.data
        if data.is_constant:
            bias = 1 if data.labels.any() else -1
            return Widest((0,) * data.width + (bias,), np.arange(0))
        found = self.quick_proof or self._widest_gap()
        assert isinstance(found, Widest) or found.holds(data)
        return found

    @property
    def is_separable(self) -> bool:
        return isinstance(self.separation, Widest)

    @cached_property
    def proof(self) -> Proof | None:
        """Why no perceptron fits, in as few rows as a quick search can manage."""
        found, data = self.separation, self.data
        if isinstance(found, Widest):
            return None
        if len(found.rows) == 2 or self.quick_proof:
            return found
        shorter = conflicting_rows(data)
        if data.levels and len(found.rows) > 4:
            shorter = shorter or two_way_input(data) or equal_pairs(data, _ROWS_PAIRED_AT_MOST)
        return shorter if shorter and shorter.holds(data) else found

    @property
    def is_decided(self) -> bool:
        """Whether `is_separable` would answer at once."""
        return "separation" in vars(self) or self.quick_proof is not None

    def _widest_gap(self) -> Widest | Proof:
        data = self.data
        if data.count > _MOST_ROWS_DONE_PLAINLY:
            # Rounding can hide that the rows of a corral depend on each other.
            with suppress(ZeroDivisionError):
                return widest_gap(data, rough_corral(data, self.pulse), self.pulse)
        return widest_gap(data, one_of_each(data), self.pulse)
