"""Clocked circuits with real wires. Nothing is proved of them, but a sequence may refute a goal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from random import Random

import numpy as np

from gatesim.prove.equivalence import Equality
from gatesim.prove.outcome import Method, Outcome, floating_point, read_as_bits, unknown_starts
from gatesim.prove.question import Question
from gatesim.prove.sequential.counterexample import first_state, next_state, refutation
from gatesim.support.deadline import Deadline, OutOfTime, Progress
from gatesim.support.errors import counted
from gatesim.support.numbers import Number, simplest

_RUNS_BY_LENGTH = {2: 200, 8: 200, 64: 24, 2048: 4}
_SECONDS = 10.0
_CHANCES_TO_CHANGE = (0, 1, 0.5, 0.1)
_OBSTACLE = "a proof over time takes only step gates on bits, and '{}' is a real wire"


def try_sequences(question: Question, deadline: Deadline, progress: Progress) -> Outcome:
    deadline, random = deadline.or_after_work(_SECONDS), Random(0)
    found, tried, longest = None, 0, 0
    with suppress(OutOfTime), np.errstate(all="ignore"):
        for length, runs in _RUNS_BY_LENGTH.items():
            for run in range(runs):
                progress(0, 1)
                rows = _random_rows(question, random, _CHANCES_TO_CHANGE[run % 4])
                most = len(found.lead_in) if found else length
                found = _first_wrong(question, deadline.watching(islice(rows, most))) or found
                tried, longest = tried + 1, length
            if found:
                break
    if found:
        caveats = list(_caveats(question, found))
        return found._replace(caveats=caveats, assumed=unknown_starts(question.cuts))
    wire = next(circuit.names[min(circuit.real)] for circuit in question.circuits if circuit.real)
    covered = f"{counted(tried, 'random sequence')} of up to {counted(longest, 'tick')}"
    return Outcome(None, covered=covered, obstacle=_OBSTACLE.format(wire))


def _first_wrong(question: Question, ticks: Iterator[list[Number]]) -> Outcome | None:
    rows: list[Sequence[Number]] = []
    states = [first_state(question)]
    for row in ticks:
        rows.append(row)
        last = refutation(question, [row], states[-1:], Method.RANDOM)
        if last.row is not None and question.at(last).is_wrong_on(last.row):
            return refutation(question, rows, states, Method.RANDOM)
        states.append(next_state(question, row, states[-1]))
    return None


def _random_rows(question: Question, random: Random, chance: float) -> Iterator[list[Number]]:
    """Each input changes with this `chance` on each tick. Round numbers meet the most ties."""
    wiring, goal = question.wiring, question.goal
    narrowed = goal.narrowed(wiring) if isinstance(goal, Equality) else {}
    reach, step = random.choice([2, 10, 100]), Fraction(10) ** random.choice([0, 0, -1, -1, -2, 1])

    def drawn(port: int) -> Number:
        if port in wiring.real and port not in narrowed:
            return simplest(step * random.randint(-reach, reach))
        return random.choice([narrowed.get(port, 0), 1])

    row = list(map(drawn, range(wiring.input_count - len(wiring.netlist.cuts))))
    while True:
        yield row
        row = [drawn(port) if random.random() < chance else old for port, old in enumerate(row)]


def _caveats(question: Question, found: Outcome) -> Iterator[str]:
    if found.lead_in:
        yield "a shorter sequence may fail too: with real wires, only random ones are tried"
    if isinstance(question.goal, Equality):
        yield from read_as_bits(question.circuits)
    yield from floating_point(gate for circuit in question.circuits for gate in circuit.perceptrons)
