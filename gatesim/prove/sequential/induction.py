"""k-induction over signal correspondence, after van Eijk (ABC's `scorr`).

Candidates that are equal on the first k ticks, and on any tick that follows k where they all are,
are equal for ever. Those that fail this are split, until the rest bear each other out. Merging
them leaves a smaller machine, and if its faults have merged with 0, that is the proof.

Recurrent networks of wide gates first get register correspondence alone, since their sums are hard
for SAT unless they read the same wires.
"""

from __future__ import annotations

from collections.abc import Generator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from itertools import islice, product

from gatesim.logic.graph import FALSE, Logic, is_inverted, literal_of, node_of, value_of
from gatesim.prove.faults import find_fault
from gatesim.prove.question import Question
from gatesim.prove.sequential.bmc import BoundedModelChecker, Unrolling
from gatesim.prove.sequential.machine import ClockedMiter, Machine, Status
from gatesim.prove.sequential.simulation import ALL_RUNS, simulate_randomly
from gatesim.prove.wide_gates import WIDEST_NARROW, is_wide
from gatesim.support.deadline import Deadline, OutOfTime

_CONFLICTS = 5_000
_MOST_NODES_TO_RETIME = 15_000
_SIMULATED_TICKS = 48
_TICKS_TO_PAIR_DELAYS = 16
_REGISTER_SECONDS = 5.0


def signal_correspondence(
    machine: Machine, depth: int, status: Status, deadline: Deadline
) -> Generator[None, None, Machine]:
    """`depth` is k. If the first ticks cannot be proved right, nothing is merged."""
    base = BoundedModelChecker(machine, status, deadline)
    for _ in base.work():
        if base.ticks == depth:
            break
        yield
    else:
        return machine.trimmed()
    candidates = base.candidates
    for values in islice(simulate_randomly(machine, seed=depth), _SIMULATED_TICKS):
        candidates.split(values, ALL_RUNS, ALL_RUNS)
        yield
    while True:
        unrolling = Unrolling(machine, depth + 1, deadline, from_start=False)
        for _ in range(depth):
            tick = unrolling.open_frame(candidates.partners)
            unrolling.assume_equal(tick.pairs.values())
            unrolling.close_frame(tick)
            yield
        tick = unrolling.open_frame(candidates.partners)
        if (yield from unrolling.confirm(tick, candidates, _CONFLICTS * depth)):
            return machine.merged(candidates.partners)


def with_more_signals(machine: Machine, ticks_ahead: int = 0) -> Machine:
    """The same machine, with the wires that it would have if it were built otherwise.

    What keeps two circuits equal is often a fact about a wire that neither of them has.
    """
    logic = deepcopy(machine.logic)
    _regroup(logic)
    for _ in range(ticks_ahead):
        if len(logic) < _MOST_NODES_TO_RETIME:
            _retime_forward(logic, machine)
    return replace(machine, logic=logic)


def _regroup(logic: Logic) -> None:
    """Add the other pairs of each AND of three, and the ANDs that an XOR can be made of."""
    for node in range(logic.first_gate, len(logic)):
        a, b = logic.left[node], logic.right[node]
        if logic.is_xor[node]:
            for x, y in product((a, a ^ 1), (b, b ^ 1)):
                logic.and_(x, y)
            continue
        for inner, other in ((a, b), (b, a)):
            below = node_of(inner)
            if below >= logic.first_gate and not (is_inverted(inner) or logic.is_xor[below]):
                logic.and_(logic.left[below], other)
                logic.and_(logic.right[below], other)


def _retime_forward(logic: Logic, machine: Machine) -> None:
    """Add the next tick's value of each wire that reads only delays, as if they came after it."""
    ahead = {0: FALSE, **dict(zip(machine.delays, machine.later, strict=True))}
    for node in range(logic.first_gate, len(logic)):
        if all(source in ahead for source in logic.sources(node)):
            make = logic.xor if logic.is_xor[node] else logic.and_
            ahead[node] = make(
                value_of(logic.left[node], ahead), value_of(logic.right[node], ahead)
            )


def holds_by_register_correspondence(
    question: Question, machine: Machine, deadline: Deadline
) -> bool:
    """Induction over one tick, where the goal reads the circuit's delays for those that seem equal.

    Wide gates on the two sides can then be compared by their weights.
    """
    gates = (gate for gate in question.wiring.perceptrons if len(gate.weights) > WIDEST_NARROW)
    if not any(is_wide(gate.rule) for gate in gates):
        return False
    deadline = Deadline(deadline.remaining / 2).or_after_work(
        min(_REGISTER_SECONDS, deadline.soonest)
    )
    with suppress(OutOfTime):
        if shared := _seemingly_equal(question, machine, deadline):
            miter = ClockedMiter(question, deadline, shared)
            logic, later = miter.logic, dict(miter.moves)
            faults = [*miter.faults, *(logic.xor(x, later[now]) for now, x in miter.moves)]
            wide_gates = miter.wide_gates.literals
            return bool(
                find_fault(logic, faults, miter.wires, deadline, wide_gates=wide_gates).holds
            )
    return False


def _seemingly_equal(question: Question, machine: Machine, deadline: Deadline) -> dict[int, int]:
    """For the goal's delays, one of the circuit's that starts alike and agrees on random runs."""
    ticks = deadline.watching(islice(simulate_randomly(machine, seed=0), _TICKS_TO_PAIR_DELAYS))
    histories = zip(*([values[node] for node in machine.delays] for values in ticks), strict=True)
    names = (cut.present for cut in question.cuts)
    delays = list(zip(map(literal_of, machine.delays), names, histories, strict=True))
    count = len(question.wiring.netlist.cuts)
    alike = {history: literal for literal, _, history in delays[:count]}
    namesakes = {(name, history): literal for literal, name, history in delays[:count]}
    return {
        literal: namesakes.get((name, history), alike[history])
        for literal, name, history in delays[count:]
        if history in alike
    }
