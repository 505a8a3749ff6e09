"""The SAT solvers of the provers and searches. python-sat loads only on first use.

Variables are numbered from 1, and a negative number is a variable's negation.
"""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from gatesim.support.deadline import NEVER, Deadline

_FIRST_SLICE = 200
_SLICE_SECONDS = 0.25
_MOST_VARIABLES_UNWATCHED = 5000


class Solver:
    """An incremental solver: CaDiCaL, or with `light` Glucose, which suits many easy questions.

    On a `huge` formula those two can run on for seconds, and MiniSat stops at once.
    """

    def __init__(
        self, clauses: Iterable[Sequence[int]] = (), *, light: bool = False, huge: bool = False
    ) -> None:
        from pysat.solvers import Cadical195, Glucose4, Minisat22

        self._can_stop = light or huge
        self._solver = Minisat22() if huge else Glucose4() if light else Cadical195()
        self.add_clause: Callable[[Sequence[int]], None] = self._solver.add_clause
        self.add_clauses(clauses)

    def add_clauses(self, clauses: Iterable[Sequence[int]]) -> None:
        for clause in clauses:
            self.add_clause(clause)

    def solve(
        self,
        assumptions: Sequence[int] = (),
        *,
        conflicts: float = math.inf,
        deadline: Deadline = NEVER,
    ) -> bool | None:
        """Whether the clauses and assumptions can all be true, or None if `conflicts` run out.

        It raises `OutOfTime` at the deadline. Well short of that, a call with a limit on conflicts
        gives the same answer and model on every machine.
        """
        # A running CaDiCaL cannot be stopped, so the work is done in slices.
        size, spent = _FIRST_SLICE, 0
        while spent < conflicts:
            deadline.check()
            size = int(min(size, conflicts - spent)) or 1
            started = time.monotonic()
            answer = self._solve_slice(assumptions, size, deadline)
            if answer is not None:
                return answer
            spent += size
            seconds = time.monotonic() - started
            in_time = size * deadline.remaining / max(seconds, 1e-6)
            if conflicts < math.inf:
                size = min(2 * size, 10 * _FIRST_SLICE + spent // 50)
            else:
                size = 2 * size if seconds < _SLICE_SECONDS else size * 3 // 4
            size = int(min(size, max(in_time, _FIRST_SLICE / 4)))
        return None

    def model(self) -> list[int]:
        """After `solve` gave True: `v` or `-v` for each variable up to the highest one used."""
        model: list[int] = self._solver.get_model()
        return model

    def _solve_slice(
        self, assumptions: Sequence[int], conflicts: int, deadline: Deadline
    ) -> bool | None:
        # python-sat meets Ctrl-C by jumping out of the solver, which leaves the signal blocked
        # for good. It keeps out of the way if it expects an interrupt or is off the main thread.
        self._solver.conf_budget(conflicts)
        answer: bool | None
        if self._can_stop:
            with self._interrupted_at(deadline):
                answer = self._solver.solve_limited(assumptions, expect_interrupt=True)
        else:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(1) as thread:
                answer = thread.submit(self._solver.solve_limited, assumptions).result()
        return answer

    @contextmanager
    def _interrupted_at(self, deadline: Deadline) -> Iterator[None]:
        """On a large formula even a few conflicts take long."""
        seconds = deadline.soonest
        if seconds > threading.TIMEOUT_MAX or self._solver.nof_vars() <= _MOST_VARIABLES_UNWATCHED:
            yield
            return
        timer = threading.Timer(seconds, self._solver.interrupt)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
            self._solver.clear_interrupt()
