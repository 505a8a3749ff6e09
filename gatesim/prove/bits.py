"""The prover for step gates on bits."""

from __future__ import annotations

from random import Random
from typing import TYPE_CHECKING

from gatesim.logic.graph import FALSE
from gatesim.prove.faults import find_fault
from gatesim.prove.miter import FEW_INPUTS, Miter
from gatesim.prove.outcome import Method, Outcome
from gatesim.prove.question import Question
from gatesim.prove.wide_gates import WIDEST_NARROW, is_wide
from gatesim.support.deadline import Deadline, Progress

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_HEAVY_CONNECTIONS = 2000
_OUTLINE_SECONDS = 0.5
_FIRST_ROWS = 2
_MOST_ROWS = 1 << 15
_MOST_PRODUCTS = 1 << 32
_SIMPLIFYING_NODES = 500_000
_MOST_TRIALS = 2048
_SHARES_OF_ONES = (128, 32, 128, 224, 128, 8, 128, 80)  # of 256


def prove_on_bits(question: Question, deadline: Deadline, progress: Progress) -> Outcome:
    if outcome := _without_lowering(question, deadline):
        return outcome
    miter = question.lowered(deadline)
    wide_gates = miter.wide_gates.literals
    outcome = find_fault(miter.logic, miter.faults, miter.wires, deadline, progress, wide_gates)
    if outcome.row is not None and outcome.method is not Method.EXHAUSTIVE:
        return outcome._replace(row=_simplified(miter, outcome.row))
    return outcome


def _without_lowering(question: Question, deadline: Deadline) -> Outcome | None:
    """Wide gates are slow to lower, so first try rows on them, and compare their weights."""
    width, circuits = question.wiring.input_count, question.circuits
    gates = [gate for circuit in circuits for gate in circuit.perceptrons]
    wide = [gate for gate in gates if len(gate.weights) > WIDEST_NARROW]
    if width <= FEW_INPUTS or not wide:
        return None
    connections = sum(len(gate.weights) for gate in wide)
    is_heavy = connections > max(_HEAVY_CONNECTIONS, 2 * WIDEST_NARROW * len(gates))
    if is_heavy and (outcome := _try(question, _random_rows(width, _FIRST_ROWS), Method.RANDOM)):
        return outcome
    wide = [gate for gate in deadline.watching(wide) if is_wide(gate.rule)]
    miter = question.miter = Miter(question.wiring, question.goal, deadline, len(wide))
    if miter.any_fault == FALSE:
        return Outcome(True, method=Method.SAT)
    misses = (bits for bits in miter.wide_gates.near_misses if max(bits) <= width)
    rows = [[bits.get(1 + at, 0) for at in range(width)] for bits in misses]
    if rows and (outcome := _try(question, rows, Method.SAT)):
        return outcome
    if miter.is_outline and _outline_holds(miter, deadline):
        return Outcome(True, method=Method.SAT)
    if is_heavy:
        deadline.check()
        count = min(_MOST_ROWS, _MOST_PRODUCTS // connections + 1)
        return _try(question, _random_rows(width, count), Method.RANDOM)
    return None


def _outline_holds(miter: Miter, deadline: Deadline) -> bool:
    """Whether the goal is met whatever the wide gates give, short of what their weights forbid."""
    logic = miter.logic
    is_impossible = logic.any_of(logic.and_(*pair) for pair in miter.wide_gates.impossible_pairs())
    faults = [logic.and_(fault, is_impossible ^ 1) for fault in miter.faults]
    return bool(
        find_fault(logic, faults, miter.wires, deadline.or_after_work(_OUTLINE_SECONDS)).holds
    )


def _random_rows(width: int, count: int) -> ArrayLike:
    """Half are even, and the rest lean to 0 or to 1. They are the same on every run."""
    import numpy as np

    noise = np.frombuffer(Random(count).randbytes(count * width), np.uint8).reshape(count, width)
    return noise < np.resize(_SHARES_OF_ONES, count)[:, None]


def _try(question: Question, rows: ArrayLike, method: Method) -> Outcome | None:
    import numpy as np

    wrong = question.goal.wrong_rows(question.wiring, np.asarray(rows, np.uint8))
    if not len(wrong):
        return None
    return Outcome(False, wrong[wrong.sum(axis=1).argmin()].tolist(), method)


def _simplified(miter: Miter, row: list[int]) -> list[int]:
    """A wrong row with as many of its ones cleared as is quick to try, for small numbers."""
    row = list(row)
    pending = [position for position, bit in enumerate(row) if bit]
    for _ in range(_SIMPLIFYING_NODES // len(miter.logic)):
        if not pending:
            break
        # Trial `k` clears the first `k` of the ones that are still pending.
        trials = pending[:_MOST_TRIALS]
        ones = (2 << len(trials)) - 1
        columns = [ones * bit for bit in row]
        for k, position in enumerate(trials):
            columns[position] = (2 << k) - 1
        (wrong,) = miter.logic.columns([miter.any_fault], columns, ones)
        cleared = wrong.bit_length() - 1
        for position in trials[:cleared]:
            row[position] = 0
        del pending[: min(cleared + 1, len(trials))]
    return row
