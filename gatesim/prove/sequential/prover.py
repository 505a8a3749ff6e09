"""The prover for step gates on bits, with delays: a portfolio of methods that take turns."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from gatesim.logic.graph import Logic
from gatesim.model.netlist import Cut
from gatesim.prove.faults import find_fault
from gatesim.prove.outcome import Method, Outcome
from gatesim.prove.question import Question
from gatesim.prove.sequential.bmc import BoundedModelChecker
from gatesim.prove.sequential.counterexample import confirm_states, refutation, simplified
from gatesim.prove.sequential.induction import (
    holds_by_register_correspondence,
    signal_correspondence,
    with_more_signals,
)
from gatesim.prove.sequential.machine import Machine, Status, Work, machine_of
from gatesim.prove.sequential.reachability import explicit_reachability, symbolic_reachability
from gatesim.prove.sequential.simulation import random_search
from gatesim.support.deadline import Deadline, OutOfTime, Progress, ignore_progress
from gatesim.support.errors import counted

_TOO_LARGE = "no proof was found, and the search has reached its limit of size"

_TURN_SECONDS = 0.01
_HEAD_START = 0.2  # in seconds, so that a small circuit gets the same answer on every run
_SHARES_OF_INDUCTIONS = (4, 4, 2, 1, 0.5)  # by how many in a row have merged little
_BDD_SHARE, _RANDOM_SHARE = 2, 0.2
_SHARE_FOR_SHORTENING = 0.7  # of the time left once a fault is known; the rest is for the replay
_MOST_UNROLLED_NODES = 500_000
_WORTH_RESTARTING = 0.95

_OTHER_STARTS_SECONDS = 1.0

_Rows = Sequence[Sequence[int]]


def prove_over_time(question: Question, deadline: Deadline, progress: Progress) -> Outcome:
    machine = machine_of(question, deadline)
    if holds_by_register_correspondence(question, machine, deadline):
        status = Status(machine, is_proved=True, method=Method.INDUCTION)
    else:
        status = settle(machine, deadline, progress)
    if status.wrong is not None:
        return _refutation(question, machine, status, deadline)
    assumed = _assumed_starts(question, machine, None, deadline if status.is_proved else None)
    if status.is_proved:
        gaps = any(circuit.netlist.dont_cares for circuit in question.circuits[1:])
        covered = "every tick of every input sequence"
        if gaps:
            covered += ", apart from its don't-cares"
        return Outcome(True, method=status.method, covered=covered, assumed=assumed)
    covered = f"the first {counted(status.right_ticks, 'tick')} of every input sequence"
    obstacle = _TOO_LARGE if status.is_spent else ""
    return Outcome(None, covered=covered, assumed=assumed, obstacle=obstacle)


def _refutation(
    question: Question, machine: Machine, status: Status, deadline: Deadline
) -> Outcome:
    assert status.wrong is not None
    ticks = simplified(status.machine, status.wrong)
    rows = [[int(port in on) for port in machine.ports] for on in ticks]
    states = [list(machine.start)]
    for row in rows[:-1]:
        states.append(machine.step(row, states[-1], 1)[1])
    confirm_states(question, rows, states)
    outcome = refutation(question, rows, states, status.method)
    caveats, assumed = _length_caveats(status), _assumed_starts(question, machine, rows, deadline)
    return outcome._replace(caveats=list(caveats), assumed=assumed, is_shortest=status.is_settled)


def _length_caveats(status: Status) -> Iterator[str]:
    if not status.is_settled:
        covered = counted(status.right_ticks, "tick")
        yield f"a shorter sequence may fail too: the search covered only the first {covered}"


def settle(machine: Machine, deadline: Deadline, progress: Progress = ignore_progress) -> Status:
    """All that can be found out by the deadline."""
    status = Status(machine.trimmed())
    with suppress(OutOfTime):
        _Portfolio(status, deadline).run(progress)
        status.is_spent = True
    return status


@dataclass
class _Runner:
    work: Work
    share: float = 1
    spent: float = 0.0  # seconds, divided by its share


class _Portfolio:
    """Nothing tells in advance which method will settle a machine, so each gets a share of time."""

    def __init__(self, status: Status, deadline: Deadline) -> None:
        self._status, self._deadline = status, deadline
        self._inductions = 0
        self._line_up(_HEAD_START)

    def run(self, progress: Progress) -> None:
        status = self._status
        while self._runners and not status.is_settled:
            self._deadline.check()
            progress(0, 1)
            machine, wrong = status.machine, status.wrong
            self._take_turn(min(self._runners, key=lambda runner: runner.spent))
            if status.wrong and not wrong:
                self._turn_to_shortening()
            if status.machine is not machine:
                self._line_up()

    def _take_turn(self, runner: _Runner) -> None:
        started = time.process_time()
        for _ in runner.work:
            if self._status.is_settled or time.process_time() >= started + _TURN_SECONDS:
                break
            self._deadline.check()
        else:
            self._runners.remove(runner)
        runner.spent += (time.process_time() - started) / runner.share

    def _turn_to_shortening(self) -> None:
        """With a fault known, induction can only make the machine smaller."""
        seconds = _SHARE_FOR_SHORTENING * self._deadline.remaining
        self._deadline = Deadline(seconds).or_after_work(self._deadline.soonest)
        self._inducing.share = _SHARES_OF_INDUCTIONS[-1]

    def _line_up(self, head_start: float = 0) -> None:
        status = self._status
        self._inducing = _Runner(self._induce(), _SHARES_OF_INDUCTIONS[0])
        self._runners = [
            _Runner(explicit_reachability(status), spent=-head_start),
            _Runner(symbolic_reachability(status), _BDD_SHARE),
            self._inducing,
            _Runner(BoundedModelChecker(status.machine, status, self._deadline).work()),
            _Runner(random_search(status), _RANDOM_SHARE),
        ]

    def _induce(self) -> Work:
        """Ever stronger inductions, until one leaves a machine that is worth a fresh start."""
        status, size = self._status, len(self._status.machine.logic)
        for fruitless in count():
            failed = self._inductions
            depth = 1 << max(failed - 1, 0)
            if failed and depth * size > _MOST_UNROLLED_NODES:
                return
            shares = (
                _SHARES_OF_INDUCTIONS if status.wrong else _SHARES_OF_INDUCTIONS[: fruitless + 1]
            )
            self._inducing.share = shares[-1]
            machine = with_more_signals(status.machine, failed - 1) if failed else status.machine
            merged = yield from signal_correspondence(machine, depth, status, self._deadline)
            self._inductions += 1
            if not merged.faults:
                status.prove(Method.INDUCTION)
                return
            if len(merged.logic) < _WORTH_RESTARTING * size:
                status.machine = merged
                return


def _assumed_starts(
    question: Question, machine: Machine, wrong: _Rows | None, deadline: Deadline | None
) -> list[Cut]:
    """The starts that a file leaves open, which are taken to be 0, if the verdict depends on them.

    Proving that it does not is tried until a `deadline`.
    """
    cuts = question.cuts
    if all(cut.start_known for cut in cuts):
        return []
    needed = set(machine.influences())
    unknown = [at for at, cut in enumerate(cuts) if not cut.start_known]
    unknown = [at for at in unknown if machine.delays[at] in needed]
    with suppress(OutOfTime):
        if not unknown or (deadline and _is_same_anyhow(machine, unknown, wrong, deadline)):
            return []
    return [cuts[at] for at in unknown]


def _is_same_anyhow(
    machine: Machine, unknown: Sequence[int], wrong: _Rows | None, deadline: Deadline
) -> bool:
    deadline = deadline.or_after_work(_OTHER_STARTS_SECONDS)
    if wrong is None:
        return settle(machine.starting_anyhow(unknown), deadline).is_proved
    logic = Logic(len(unknown))
    state = list(machine.start)
    for at, literal in zip(unknown, logic.inputs, strict=True):
        state[at] = literal
    faults: list[int] = []
    for row in deadline.watching(wrong):
        roots = machine.logic.copy_into(logic, [*row, *state], [*machine.later, *machine.faults])
        state, faults = roots[: len(state)], faults + roots[len(state) :]
    return bool(find_fault(logic, [logic.any_of(faults) ^ 1], (), deadline).holds)
