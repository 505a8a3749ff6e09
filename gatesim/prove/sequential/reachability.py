"""Reachability analysis: breadth-first search of a machine's states, explicit or with BDDs.

The explicit search tries every row of inputs from each state. There a state is a string of bits,
since slicing turns such strings into columns and back at C's speed.

The symbolic search takes images under a partitioned transition relation, with early quantification.
It suits long, narrow ways, such as a counter's, however many inputs and registers stand beside.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from functools import lru_cache, reduce

from gatesim.logic.bdd import Bdd, OutOfSteps
from gatesim.logic.graph import FALSE, TRUE, node_of, value_of
from gatesim.prove.outcome import Method
from gatesim.prove.sequential.machine import Machine, Status, Ticks, Work

_MOST_PORTS = 16
_MOST_BYTES = 1 << 28
_BYTES_PER_STATE = 200
_BITS_AT_ONCE = 1 << 22  # moves times nodes
_MOST_BITS = 1 << 28

_Predecessors = dict[str, tuple[str, int] | None]  # the state and the row that first led to a state

_MOST_VARIABLES = 600  # each is a level of Python's stack
_LARGEST_PART = 500
_STEPS_IN_A_TURN = 10_000
_MOST_ENTRIES = 1_500_000


def explicit_reachability(status: Status) -> Work:
    machine = status.machine
    rows = 1 << len(machine.ports)
    if len(machine.ports) > _MOST_PORTS or rows * len(machine.logic) > _MOST_BITS:
        return
    size = max(_BITS_AT_ONCE // (rows * len(machine.logic)), 1)
    frontier = ["".join(map(str, machine.start))]
    predecessors: _Predecessors = {frontier[0]: None}
    ticks = 0
    while frontier:
        reached = []
        for first in range(0, len(frontier), size):
            states = frontier[first : first + size]
            wrong, targets = _moves(machine, states)
            if wrong is not None:
                row, at = divmod(wrong, len(states))
                status.refute(_path(machine, predecessors, states[at], row), Method.STATES)
                return
            for move, target in enumerate(targets):
                if target not in predecessors:
                    row, at = divmod(move, len(states))
                    predecessors[target] = states[at], row
                    reached.append(target)
            if len(predecessors) * (_BYTES_PER_STATE + len(machine.start)) > _MOST_BYTES:
                return
            yield
        frontier, ticks = reached, ticks + 1
        status.cover(ticks)
    status.prove(Method.STATES)


def _moves(machine: Machine, states: Sequence[str]) -> tuple[int | None, list[str]]:
    """The first wrong move, and where each leads. Move `row * len(states) + k` leaves state k."""
    width, rows = len(machine.later), 1 << len(machine.ports)
    count = rows * len(states)
    ones, joined = (1 << count) - 1, "".join(states)
    present = [int(joined[at::width] * rows, 2) for at in range(width)]
    values, later = machine.step(_row_columns(len(machine.ports), len(states)), present, ones)
    wrong = machine.wrong(values, ones)
    joined = "".join([f"{column:0{count}b}" for column in later])
    targets = [joined[move::count] for move in range(count)]
    return count - wrong.bit_length() if wrong else None, targets


@lru_cache(maxsize=8)
def _row_columns(width: int, repeats: int) -> list[int]:
    """Each input on all rows in turn, from the highest bit down, with each row repeated."""
    runs = (repeats << at for at in range(width))
    return [int(("0" * run + "1" * run) * ((repeats << width) // (2 * run)), 2) for run in runs]


def _path(machine: Machine, predecessors: _Predecessors, state: str, row: int) -> Ticks:
    rows = [row]
    while origin := predecessors[state]:
        state, row = origin
        rows.append(row)
    places = range(len(machine.ports))
    return [machine.ports_on([row >> at & 1 for at in places]) for row in reversed(rows)]


def symbolic_reachability(status: Status) -> Work:
    machine = status.machine
    if len(machine.ports) + 2 * len(machine.start) <= _MOST_VARIABLES:
        with suppress(OutOfSteps):
            yield from _SymbolicSearch(machine).run(status)


class _SymbolicSearch:
    """Each port and delay has a variable, and a delay's next value has the one after it."""

    def __init__(self, machine: Machine) -> None:
        self._machine, self._bdd = machine, Bdd()
        self._numbers: dict[int, int] = {}
        free = 0
        for node in _ordered(machine):
            self._numbers[node], free = free, free + 1 + (node in machine.delays)
        self._present = [self._numbers[node] for node in machine.delays]

    def run(self, status: Status) -> Work:
        bdd, patiently = self._bdd, self._patiently
        later, fault = yield from self._functions()
        parts = yield from self._transition_relation(later)
        newest = reached = self._all_are(
            list(map(bdd.variable, self._present)), self._machine.start
        )
        rings: list[int] = []
        while newest != FALSE:
            if wrong := (yield from patiently(bdd.and_, newest, fault)):
                status.refute((yield from self._backtrace(rings, wrong, later)), Method.STATES)
                return
            rings.append(newest)
            status.cover(len(rings))
            for part, quantified in parts:
                newest = yield from patiently(bdd.and_, newest, part, quantified)
            newest = yield from patiently(bdd.and_, bdd.shifted(newest), reached ^ 1)
            reached = yield from patiently(bdd.or_, reached, newest)
            yield
        status.prove(Method.STATES)

    def _patiently(self, work: Callable[..., int], *given: object) -> Generator[None, None, int]:
        """Long work in turns. It starts again each time, but the computed table remembers."""
        bdd = self._bdd
        if len(bdd.computed) > _MOST_ENTRIES // 4:
            bdd.computed.clear()
        while len(bdd.nodes) + len(bdd.computed) < _MOST_ENTRIES:
            bdd.most_steps = len(bdd.computed) + _STEPS_IN_A_TURN
            try:
                return work(*given)
            except OutOfSteps:
                yield
            finally:
                bdd.most_steps = math.inf
        raise OutOfSteps

    def _functions(self) -> Generator[None, None, tuple[list[int], int]]:
        """What each delay takes next, and where there is a fault."""
        machine, logic, bdd = self._machine, self._machine.logic, self._bdd
        values = [FALSE, *(bdd.variable(self._numbers[n]) for n in range(1, logic.first_gate))]
        for node in range(logic.first_gate, len(logic)):
            sources = value_of(logic.left[node], values), value_of(logic.right[node], values)
            make = bdd.xor if logic.is_xor[node] else bdd.and_
            values.append((yield from self._patiently(make, *sources)))
            yield
        faults = [value_of(fault, values) for fault in machine.faults]
        fault = yield from self._patiently(reduce, bdd.or_, faults, FALSE)
        return [value_of(literal, values) for literal in machine.later], fault

    def _transition_relation(
        self, later: Sequence[int]
    ) -> Generator[None, None, list[tuple[int, int]]]:
        """In parts to conjoin in turn, each with the variables that no later one reads."""
        bdd, parts = self._bdd, [TRUE]
        for number, function in sorted(zip(self._present, later, strict=True)):
            part = yield from self._patiently(bdd.xor, bdd.variable(number + 1), function ^ 1)
            if bdd.size_and_support(parts[-1])[0] < _LARGEST_PART:
                part = yield from self._patiently(bdd.and_, parts.pop(), part)
            parts.append(part)
            yield
        unread, moves = sum(1 << number for number in self._numbers.values()), []
        for at, part in reversed(list(enumerate(parts))):
            last_read = unread & bdd.size_and_support(part)[1] if at else unread
            moves.append((part, last_read))
            unread ^= last_read
        return moves[::-1]

    def _backtrace(
        self, rings: list[int], wrong: int, later: list[int]
    ) -> Generator[None, None, Ticks]:
        """From a wrong move, back through the states that were new on each tick."""
        bdd = self._bdd
        moves = [bdd.minterm(wrong)]
        for ring in reversed(rings):
            state = [number in moves[-1] for number in self._present]
            moves.append(
                bdd.minterm((yield from self._patiently(self._all_are, later, state, ring)))
            )
            yield
        ports = [self._numbers[node] for node in range(1, self._machine.delays.start)]
        return [self._machine.ports_on([n in ones for n in ports]) for ones in reversed(moves)]

    def _all_are(self, functions: Sequence[int], bits: Sequence[int], among: int = TRUE) -> int:
        for function, bit in zip(functions, bits, strict=True):
            among = self._bdd.and_(among, function ^ 1 ^ bit)
        return among


def _ordered(machine: Machine) -> list[int]:
    """Ports and delays, with those that meet near each other, which keeps the BDDs small.

    Delays come as the faults meet them, and a port goes before the plainest delay that reads it.
    """
    logic, delays = machine.logic, machine.delays
    supports = [0, *(1 << node for node in range(1, logic.first_gate))]
    for node in range(logic.first_gate, len(logic)):
        a, b = logic.sources(node)
        supports.append(supports[a] | supports[b])
    reads = {node: supports[node_of(x)] for node, x in zip(delays, machine.later, strict=True)}
    plainest = sorted(delays, key=lambda delay: reads[delay].bit_count())
    places = {node: place for place, node in enumerate(machine.influences())}

    def place(node: int) -> tuple[int, bool, int]:
        readers = (delay for delay in plainest if reads[delay] >> node & 1)
        return places[node if node in delays else next(readers, node)], node in delays, places[node]

    return sorted(range(1, logic.first_gate), key=place)
