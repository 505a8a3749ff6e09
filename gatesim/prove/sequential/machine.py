"""A sequential miter: a clocked circuit and its goal, as one machine that must show no fault."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from gatesim.logic.graph import FALSE, TRUE, Logic, node_of, value_of
from gatesim.logic.lower import Lowered
from gatesim.model.wiring import Wiring
from gatesim.prove.miter import Miter
from gatesim.prove.outcome import Method
from gatesim.prove.question import Question
from gatesim.support.deadline import Deadline

Ticks = list[set[int]]
"""An input sequence: for each tick, the circuit's inputs that are on, by position."""

Work = Iterator[None]
"""A method at work. It yields often, so that others get a turn, and ends if it can do no more."""


@dataclass(frozen=True, eq=False)
class Machine:
    """The inputs of `logic` are the `ports` and then the present values of the delays."""

    logic: Logic
    ports: Sequence[int]  # each one's position among the circuit's inputs
    later: Sequence[int]  # the literal that each delay takes next
    start: Sequence[int]
    faults: Sequence[int]

    @property
    def delays(self) -> range:
        """The nodes of their present values."""
        return range(1 + len(self.ports), self.logic.first_gate)

    def started(self, ones: int) -> list[int]:
        """The delays' columns at tick 0."""
        return [ones * bit for bit in self.start]

    def step(
        self, inputs: Sequence[int], state: Sequence[int], ones: int
    ) -> tuple[list[int], list[int]]:
        """One tick of many runs, a bit for each: every node's column, and the next state's."""
        values = self.logic.simulate([*inputs, *state], ones)
        return values, [value_of(literal, values, ones) for literal in self.later]

    def wrong(self, values: Sequence[int], ones: int) -> int:
        """The runs that show a fault, given every node's column."""
        runs = 0
        for fault in self.faults:
            runs |= value_of(fault, values, ones)
        return runs

    def ports_on(self, bits: Sequence[int]) -> set[int]:
        return {port for port, bit in zip(self.ports, bits, strict=True) if bit}

    def influences(self) -> Iterator[int]:
        """The cone of influence: the nodes that can ever reach a fault, depth first."""
        logic, delays = self.logic, self.delays
        seen = {0}
        roots = list(self.faults)
        for root in roots:
            pending = [node_of(root)]
            while pending:
                if (node := pending.pop()) not in seen:
                    seen.add(node)
                    yield node
                    if node >= logic.first_gate:
                        pending += logic.sources(node)
                    elif node in delays:
                        roots.append(self.later[node - delays.start])

    def trimmed(self) -> Machine:
        """Without the ports, delays and logic that no fault depends on."""
        needed, delays = sorted(self.influences()), self.delays
        inputs = [node for node in needed if node < delays.stop]
        logic = Logic(len(inputs))
        places = dict(zip(inputs, logic.inputs, strict=True))
        given = [places.get(node, FALSE) for node in range(1, delays.stop)]
        copies = self.logic.copy_nodes(logic, given, needed[len(inputs) :])
        kept = [node - delays.start for node in inputs if node in delays]
        faults = dict.fromkeys(value_of(fault, copies) for fault in self.faults)
        return Machine(
            logic,
            [self.ports[node - 1] for node in inputs if node not in delays],
            [value_of(self.later[at], copies) for at in kept],
            [self.start[at] for at in kept],
            [fault for fault in faults if fault != FALSE],
        )

    def copied(
        self, target: Logic, inputs: Sequence[int], partners: Mapping[int, int]
    ) -> tuple[list[int], dict[int, int]]:
        """Build one tick in another graph, where a node gives way to its partner, if it has one.

        Gives each node's literal there, and the literal that a node had before it gave way.
        """
        logic, copies, displaced = self.logic, [FALSE], {}
        left, right, is_xor, first_gate = logic.left, logic.right, logic.is_xor, logic.first_gate
        for node in range(1, len(logic)):
            if node < first_gate:
                copy = inputs[node - 1]
            else:
                make = target.xor if is_xor[node] else target.and_
                copy = make(value_of(left[node], copies), value_of(right[node], copies))
            if node in partners and (equal := value_of(partners[node], copies)) != copy:
                displaced[node], copy = copy, equal
            copies.append(copy)
        return copies, displaced

    def merged(self, partners: Mapping[int, int]) -> Machine:
        """With each node replaced by the earlier literal that it is proved to equal."""
        logic = Logic(self.logic.input_count)
        return self._moved(logic, self.copied(logic, logic.inputs, partners)[0]).trimmed()

    def starting_anyhow(self, open_delays: Sequence[int]) -> Machine:
        """The machine in which these delays have any value at tick 0, read from further ports."""
        count, width = len(open_delays), len(self.ports)
        logic = Logic(self.logic.input_count + count + 1)
        *inputs, is_first = logic.inputs
        state = inputs[width + count :]
        for at, chosen in zip(open_delays, inputs[width:], strict=False):
            state[at] = logic.mux(is_first, state[at], chosen)
        moved = self._moved(logic, self.copied(logic, [*inputs[:width], *state], {})[0])
        ports = [*self.ports, *range(-count, 0)]
        return Machine(logic, ports, [*moved.later, FALSE], [*self.start, TRUE], moved.faults)

    def _moved(self, logic: Logic, copies: Sequence[int]) -> Machine:
        later = [value_of(literal, copies) for literal in self.later]
        faults = [value_of(literal, copies) for literal in self.faults]
        return replace(self, logic=logic, later=later, faults=faults)


def machine_of(question: Question, deadline: Deadline) -> Machine:
    """Its delays are the question's `cuts`."""
    miter, cuts = ClockedMiter(question, deadline), question.cuts
    ports, moves = range(miter.logic.input_count - len(cuts)), dict(miter.moves)
    later = [moves[present] for present in miter.logic.inputs[len(ports) :]]
    return Machine(miter.logic, ports, later, [int(cut.start) for cut in cuts], miter.faults)


class ClockedMiter(Miter):
    """A miter whose stand-ins are all kept for the delays of the goal's circuits.

    Such a delay reads another literal in place of its own, if `shared` has one for that.
    """

    def __init__(
        self, question: Question, deadline: Deadline, shared: Mapping[int, int] | None = None
    ) -> None:
        self.moves: list[tuple[int, int]] = []  # each delay's present literal, and its next
        self._shared = shared or {}
        count = sum(len(circuit.netlist.cuts) for circuit in question.circuits[1:])
        super().__init__(question.wiring, question.goal, deadline, count)

    @cached_property
    def _reserved(self) -> Iterator[int]:
        return iter([self._shared.get(literal, literal) for literal in self._stand_ins])

    def add(self, wiring: Wiring, inputs: Sequence[int], is_claim: bool = False) -> Lowered:
        inputs = [*inputs, *islice(self._reserved, wiring.input_count - len(inputs))]
        lowered = super().add(wiring, inputs, is_claim)
        if count := len(wiring.netlist.cuts):
            self.moves += zip(inputs[-count:], lowered.outputs[-count:], strict=True)
        return lowered


@dataclass
class Status:
    """What the methods have found out so far. Each builds on what the others add."""

    machine: Machine  # the smallest so far that has the same faults on every sequence
    right_ticks: int = 0  # no sequence of this length shows a fault
    wrong: Ticks | None = None  # the shortest so far whose last tick does
    is_proved: bool = False
    is_spent: bool = False  # every method has ended
    method: Method = Method.NONE

    @property
    def is_settled(self) -> bool:
        return self.is_proved or (
            self.wrong is not None and len(self.wrong) <= self.right_ticks + 1
        )

    def cover(self, ticks: int) -> None:
        self.right_ticks = max(self.right_ticks, ticks)

    def refute(self, ticks: Ticks, method: Method) -> None:
        if self.wrong is None or len(ticks) < len(self.wrong):
            self.wrong, self.method = ticks, method

    def prove(self, method: Method) -> None:
        assert self.wrong is None, "a machine with a fault was proved right"
        self.is_proved, self.method = True, method
