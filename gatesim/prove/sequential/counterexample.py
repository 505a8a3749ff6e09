"""Counterexamples over time: replayed through the graph evaluator, and made short to type."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from gatesim.evaluate import node_values
from gatesim.model.wiring import Wiring
from gatesim.prove.outcome import Method, Outcome
from gatesim.prove.question import Question
from gatesim.prove.sequential.machine import Machine, Ticks

State = list[Any]
"""The values of the delays of all of a question's circuits, in order."""

_VALUES_AT_ONCE = 1 << 22

_SHORT = 12  # up to here, an input that is off where it does not matter says more than a held one
_MOST_WORK = 2_000_000  # nodes times ticks times trials


def first_state(question: Question) -> State:
    return [cut.start for cut in question.cuts]


def next_state(question: Question, row: Sequence[Any], state: State) -> State:
    """One tick of the circuit and of its goal's circuits. Each value may be a column."""
    wiring, (own, *held) = question.wiring, _by_circuit(question, state)
    values = node_values(wiring, [*row, *own])
    later = _taken_next(wiring, values)
    readings = question.goal.readings(wiring, values)
    for circuit, ports, delays in zip(question.circuits[1:], readings, held, strict=True):
        if delays:
            later += _taken_next(circuit, node_values(circuit, [*map(_unbounded, ports), *delays]))
    return later


def confirm_states(
    question: Question, rows: Sequence[Sequence[Any]], states: Sequence[State]
) -> None:
    """Given the state at each tick, the evaluator can take all ticks at once, as columns."""
    import numpy as np

    assert states[0] == first_state(question)
    size = _VALUES_AT_ONCE // sum(len(circuit.depths) for circuit in question.circuits) + 1
    for first in range(0, len(rows) - 1, size):
        moved = np.array(states[first : first + size + 1], object)
        inputs = np.array(rows[first : first + len(moved) - 1], object)
        later = next_state(question, list(inputs.T), list(moved[:-1].T))
        if any((ours != theirs).any() for ours, theirs in zip(moved[1:].T, later, strict=True)):
            raise AssertionError("the evaluator does not confirm the states of a counterexample")


def refutation(
    question: Question, rows: Sequence[Sequence[Any]], states: Sequence[State], method: Method
) -> Outcome:
    """The outcome that the last of these ticks is wrong."""
    count = len(question.wiring.netlist.cuts)
    *lead_in, row = ([*row, *state[:count]] for row, state in zip(rows, states, strict=True))
    goal = question.goal.holding(question.wiring, _by_circuit(question, states[-1])[1:])
    return Outcome(False, row, method, lead_in, goal=goal)


def _by_circuit(question: Question, state: State) -> list[State]:
    values = iter(state)
    return [list(islice(values, len(circuit.netlist.cuts))) for circuit in question.circuits]


def _unbounded(value: Any) -> Any:
    """A column of numpy's own integers would overflow on large weights."""
    return value.astype(object) if getattr(value, "ndim", 0) else value


def _taken_next(wiring: Wiring, values: Sequence[Any]) -> State:
    return [values[wiring.node(cut.next)] for cut in wiring.netlist.cuts]


class _Change(NamedTuple):
    port: int
    ticks: range
    bit: int


def simplified(machine: Machine, ticks: Ticks) -> Ticks:
    """A sequence that is wrong on the same tick, with inputs held or off where that is enough."""
    ticks, whole = [set(on) for on in ticks], range(len(ticks))
    trials = _MOST_WORK // (len(machine.logic) * len(ticks)) + 2

    def varying() -> list[int]:
        return [port for port in machine.ports if len({port in on for on in ticks}) > 1]

    _make(machine, ticks, [_Change(port, whole, 0) for port in sorted(set().union(*ticks))], trials)
    if len(ticks) > _SHORT:
        _make(machine, ticks, [_Change(port, whole, 1) for port in varying()], trials)
    ones = [
        _Change(port, whole[t : t + 1], 0) for port in varying() for t in whole if port in ticks[t]
    ]
    _make(machine, ticks, ones[:trials], trials)
    return ticks


def _make(machine: Machine, ticks: Ticks, changes: list[_Change], trials: int) -> None:
    """Make as many of the changes as leave the sequence wrong."""
    for _ in range(trials):
        if not changes:
            return
        count = _most_in_a_row(machine, ticks, changes)
        for port, span, bit in changes[:count]:
            for tick in span:
                (ticks[tick].add if bit else ticks[tick].discard)(port)
        del changes[: count + 1]


def _most_in_a_row(machine: Machine, ticks: Ticks, changes: Sequence[_Change]) -> int:
    """How many of the first changes can be made together. Run `k` tries the first `k`."""
    ones = (2 << len(changes)) - 1
    columns = [{port: ones * (port in on) for port in machine.ports} for on in ticks]
    for k, (port, span, bit) in enumerate(changes, 1):
        runs = ones >> k << k
        for tick in span:
            columns[tick][port] = columns[tick][port] & ~runs | runs * bit
    state = machine.started(ones)
    for inputs in columns:
        values, state = machine.step(list(inputs.values()), state, ones)
    return machine.wrong(values, ones).bit_length() - 1
