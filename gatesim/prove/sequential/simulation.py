"""Random simulation of many runs at once, and the candidate equivalences that it leaves.

It finds most faults, though seldom by the shortest way.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from random import Random

from gatesim.logic.graph import FALSE, is_inverted, literal_of, node_of, value_of
from gatesim.prove.outcome import Method
from gatesim.prove.sequential.machine import Machine, Status, Work

RUNS = 1024
ALL_RUNS = (1 << RUNS) - 1

_FIRST_LENGTH = 32
_ROUNDS = 24
_LONGEST = 1 << 16


def random_inputs(width: int, seed: int) -> Iterator[list[int]]:
    """The ports' columns, tick after tick.

    In most runs each port keeps to one side, always or nearly, as a reset or an enable must.
    """
    draw = Random(seed).getrandbits
    quarter = RUNS // 4
    steady = (1 << quarter) - 1
    habits = [
        (draw(RUNS), draw(2 * quarter) << quarter | steady << 3 * quarter) for _ in range(width)
    ]
    while True:
        rare = [draw(RUNS) & draw(RUNS) & draw(RUNS) & draw(RUNS) & ~steady for _ in range(4)]
        yield [
            side ^ draw(RUNS) & (is_even | rare[at % 4])
            for at, (side, is_even) in enumerate(habits)
        ]


def simulate_randomly(machine: Machine, seed: int) -> Iterator[list[int]]:
    """Every node's column, tick after tick from the start."""
    state = machine.started(ALL_RUNS)
    for inputs in random_inputs(len(machine.ports), seed):
        values, state = machine.step(inputs, state, ALL_RUNS)
        yield values


def random_search(status: Status) -> Work:
    machine = status.machine
    for seed in range(_ROUNDS):
        length = min(_FIRST_LENGTH << seed, _LONGEST)
        if status.wrong:
            length = min(length, len(status.wrong) - 1)
        for ticks, values in enumerate(islice(simulate_randomly(machine, seed), length), 1):
            if wrong := machine.wrong(values, ALL_RUNS):
                run = (wrong & -wrong).bit_length() - 1
                inputs = islice(random_inputs(len(machine.ports), seed), ticks)
                rows = ([column >> run & 1 for column in columns] for columns in inputs)
                status.refute(list(map(machine.ports_on, rows)), Method.RANDOM)
                break
            yield


class Equivalences:
    """The nodes that no run has yet told apart, and so may be equal on every tick.

    `partners` gives a node the earliest literal that it may equal, unless that is its own.
    """

    def __init__(self, machine: Machine, partners: Mapping[int, int]) -> None:
        self.machine, self.partners = machine, dict(partners)

    @staticmethod
    def untried(machine: Machine) -> Equivalences:
        """After one tick of one run, every node may still be a constant."""
        values, _ = machine.step([0] * len(machine.ports), machine.start, 1)
        return Equivalences(machine, {node: FALSE ^ values[node] for node in range(1, len(values))})

    def split(self, values: Sequence[int], ones: int, runs: int) -> None:
        """Separate the nodes whose columns differ on one of these `runs`."""
        partners: dict[int, int] = {}
        firsts: dict[tuple[int, int], int] = {}
        for node, partner in self.partners.items():
            if differs := (values[node] ^ value_of(partner, values, ones)) & runs:
                own = literal_of(node, is_inverted(partner))
                first = firsts.setdefault((node_of(partner), differs), own)
                if first == own:
                    continue
                partner = first ^ is_inverted(partner)
            partners[node] = partner
        self.partners = partners

    def unequal(self, values: Sequence[int], ones: int) -> int:
        """The runs on which some candidates differ."""
        runs = 0
        for node, partner in self.partners.items():
            runs |= values[node] ^ value_of(partner, values, ones)
        return runs
