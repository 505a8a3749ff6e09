"""How much work a search may do, counted in moves so that its result never depends on the clock."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager

from gatesim.support.deadline import NEVER, Deadline, Progress, ignore_progress

_USUAL_WORK = 6


class _SpentError(Exception):
    pass


class Budget:
    """Each method prices its moves so that a unit of work takes very roughly a second.

    `effort` multiplies every allowance. Unless it `searches`, a circuit is only written down.
    """

    def __init__(
        self,
        effort: float = 1,
        deadline: Deadline = NEVER,
        progress: Progress = ignore_progress,
        searches: bool = True,
    ) -> None:
        self.effort, self.deadline, self.progress = effort, deadline, progress
        self.searches, self.spent = searches, 0.0
        self._stop = math.inf

    @property
    def left(self) -> float:
        return self._stop - self.spent

    def spend(self, work: float) -> None:
        """Count work. This ends a block whose allowance is gone, or raises `OutOfTime`."""
        self.spent += work
        # Nobody knows how much work a search will need, so its bar only ever nears the end.
        self.progress(self.spent, self.spent + _USUAL_WORK * self.effort)
        self.deadline.check()
        if self.spent > self._stop:
            raise _SpentError

    @contextmanager
    def allowing(self, work: float) -> Iterator[None]:
        """Run a block until it ends or has spent this much. Do not yield from inside it."""
        outer = self._stop
        self._stop = min(outer, self.spent + work * self.effort)
        try:
            yield
        except _SpentError:
            if self.spent > outer:
                raise
        finally:
            self._stop = outer
