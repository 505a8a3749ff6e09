"""The methods that take turns on a machine, and the share of the time that each gets."""

from __future__ import annotations

from contextlib import suppress
from itertools import count

from gatesim.prove.outcome import Method
from gatesim.prove.sequential.bounded import BoundedSearch
from gatesim.prove.sequential.induction import merged_by_induction, with_more_wires
from gatesim.prove.sequential.knowledge import Knowledge, Work
from gatesim.prove.sequential.machine import Machine
from gatesim.prove.sequential.state_sets import search_state_sets
from gatesim.prove.sequential.states import search_states
from gatesim.prove.sequential.walks import walk_at_random
from gatesim.prove.turns import Runner, next_turn
from gatesim.support.deadline import Deadline, OutOfTime, Progress, ignore_progress

_TURN_SECONDS = 0.01
_HEAD_START = 0.2  # in seconds, so that a small circuit gets the same answer on every run
_SHARES_OF_INDUCTIONS = (4, 4, 2, 1, 0.5)  # by how many in a row have merged little
_SETS_SHARE, _RANDOM_SHARE = 2, 0.2
_SHARE_FOR_SHORTENING = 0.7  # of the time left once a fault is known; the rest is for the replay
_MOST_UNROLLED_NODES = 500_000
_WORTH_RESTARTING = 0.95


def settle(machine: Machine, deadline: Deadline, progress: Progress = ignore_progress) -> Knowledge:
    """All that can be found out by the deadline."""
    known = Knowledge(machine.trimmed())
    with suppress(OutOfTime):
        _Race(known, deadline).run(progress)
        known.is_spent = True
    return known


class _Race:
    def __init__(self, known: Knowledge, deadline: Deadline) -> None:
        self._known, self._deadline = known, deadline
        self._inductions = 0
        self._line_up(_HEAD_START)

    def run(self, progress: Progress) -> None:
        known = self._known
        while self._runners and not known.is_settled:
            progress(0, 1)
            machine, wrong = known.machine, known.wrong
            for _ in next_turn(self._runners, _TURN_SECONDS):
                if known.is_settled:
                    return
                self._deadline.check()
            if known.wrong and not wrong:
                self._turn_to_shortening()
            if known.machine is not machine:
                self._line_up()

    def _turn_to_shortening(self) -> None:
        """With a fault known, induction can only make the machine smaller."""
        seconds = _SHARE_FOR_SHORTENING * self._deadline.remaining
        self._deadline = Deadline(seconds).or_after_work(self._deadline.soonest)
        self._inducing.share = _SHARES_OF_INDUCTIONS[-1]

    def _line_up(self, head_start: float = 0) -> None:
        known = self._known
        self._inducing = Runner(self._induce(), _SHARES_OF_INDUCTIONS[0])
        self._runners = [
            Runner(search_states(known), spent=-head_start),
            Runner(search_state_sets(known), _SETS_SHARE),
            self._inducing,
            Runner(BoundedSearch(known.machine, known, self._deadline).work()),
            Runner(walk_at_random(known), _RANDOM_SHARE),
        ]

    def _induce(self) -> Work:
        """Ever stronger inductions, until one leaves a machine that is worth a fresh start."""
        known, size = self._known, len(self._known.machine.logic)
        for fruitless in count():
            failed = self._inductions
            depth = 1 << max(failed - 1, 0)
            if failed and depth * size > _MOST_UNROLLED_NODES:
                return
            shares = (
                _SHARES_OF_INDUCTIONS if known.wrong else _SHARES_OF_INDUCTIONS[: fruitless + 1]
            )
            self._inducing.share = shares[-1]
            machine = with_more_wires(known.machine, failed - 1) if failed else known.machine
            merged = yield from merged_by_induction(machine, depth, known, self._deadline)
            self._inductions += 1
            if not merged.faults:
                known.prove(Method.INDUCTION)
                return
            if len(merged.logic) < _WORTH_RESTARTING * size:
                known.machine = merged
                return
