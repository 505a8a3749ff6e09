"""Redundancy removal: cut each wire into a gate that no output needs.

As in test generation, a wire is needed if some row shows its loss at an output. Random rows show
that for most wires, and SAT finds a row for the rest or proves that there is none. Where a stuck-at
test holds a wire at 0 or 1, here its gate may take any threshold.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from gatesim.logic.graph import FALSE, Logic, literal_of, node_of, value_of
from gatesim.logic.lower import Lowered, lower_rule
from gatesim.model.wiring import Wiring
from gatesim.prove.tseitin import Formula
from gatesim.simulate.packing import packed_columns, unpack
from gatesim.support.deadline import Deadline, Progress
from gatesim.synthesis.network import Gate, Network

_ROWS = 2048
_SHARES_OF_ONES = (0.5, 0.1, 0.5, 0.9)
_CONFLICTS, _MOST_SOLVER_NODES = 300, 20_000
_WORK = 250_000  # in nodes given to the solver, which take about a second
_WORK_TO_SIMULATE, _WORK_TO_SOLVE = 3, 60  # a gate; a question
_LARGEST_SUM = 1 << 52


def without_needless_wires(
    network: Network, specification: Wiring, effort: float, deadline: Deadline, progress: Progress
) -> Network:
    """The same outputs wherever they matter. A large network is searched only in part."""
    work = _WORK * max(effort, 1)
    while work > 0 and network.total_weight < _LARGEST_SUM:
        remover = _Remover(network, specification, deadline)
        for node in reversed(dict(network.numbered())):
            progress(0, 1)
            deadline.check()
            if remover.work < work:
                remover.narrow(node)
        if remover.network.gates == network.gates:
            break
        # A cut may leave a wire needless that was needed before it.
        network, work = remover.network.cleaned_up(), work - remover.work
    return network


class _Remover:
    def __init__(self, network: Network, specification: Wiring, deadline: Deadline) -> None:
        self.network = network.only(dict(network.numbered()))
        self.work, self._deadline = 0, deadline
        self._logic = logic = Logic(network.input_count)
        self._literals = [FALSE, *logic.inputs, *[FALSE] * len(network.gates)]
        self._values = np.zeros((len(self._literals), _ROWS), np.uint8)
        noise = np.random.default_rng(0).random((network.input_count, _ROWS))
        self._values[1 : network.first_gate] = noise < np.resize(_SHARES_OF_ONES, _ROWS)
        self._dont_cares = [FALSE] * len(network.outputs)
        if specification.netlist.dont_cares:
            self._dont_cares = Lowered(specification, logic).dont_cares
        inputs = np.packbits(self._values[1 : network.first_gate], axis=1, bitorder="little")
        columns = [int.from_bytes(column.tobytes(), "little") for column in inputs]
        free = logic.columns(self._dont_cares, columns, (1 << _ROWS) - 1)
        self._cares = unpack(packed_columns(free, _ROWS)).T == 0
        self._update(network.first_gate)

    def _update(self, first: int) -> None:
        """Work out the gates from this one on."""
        for node in range(first, len(self._literals)):
            gate = self.network.gate(node)
            self._values[node] = _fires(gate, self._values)
            self._literals[node] = self._lowered(gate, self._literals)
        self.work += _WORK_TO_SIMULATE * (len(self._literals) - first)
        self._formula = Formula(self._logic, self._deadline, light=True)

    def _lowered(self, gate: Gate, literals: list[int]) -> int:
        return lower_rule(gate.rule, self._logic, [literals[read] for read in gate.reads])

    def narrow(self, node: int) -> None:
        """Cut the needless wires into one gate."""
        gate, above = self.network.gate(node), self._above(node)
        rows = self._values[list(gate.reads)][:, self._seen_rows(node, above)].astype(np.int64)
        seen, hard = None, set[int]()
        while trial := _trial_without_a_wire(gate, rows, hard):
            read, narrower = trial
            seen = self._seen(node, above) if seen is None else seen
            differs = self._logic.xor(self._literals[node], self._lowered(narrower, self._literals))
            reads = [self._literals[read] for read in gate.reads]
            answer = self._solve([seen, differs], reads)
            if answer is False:
                self.network.gates[node - self.network.first_gate] = narrower
                self._update(node)
                return
            if answer:
                rows = np.column_stack([rows, self._formula.values(reads)])
            else:
                hard.add(read)

    def _above(self, node: int) -> list[int]:
        """The gates that depend on this one."""
        reached = {node: None}
        for later in range(node + 1, len(self._literals)):
            if not reached.keys().isdisjoint(self.network.gate(later).reads):
                reached[later] = None
        self.work += _WORK_TO_SIMULATE * len(reached) + len(self._literals) // 20
        return list(reached)[1:]

    def _seen_rows(self, node: int, above: list[int]) -> Any:
        """The random rows on which an output changes with the gate."""
        values, changed = self._values, [node, *above]
        outputs = list(map(node_of, self.network.outputs))
        saved, before = values[changed], values[outputs]
        values[node] ^= 1
        for later in above:
            values[later] = _fires(self.network.gate(later), values)
        rows = ((values[outputs] != before) & self._cares).any(axis=0)
        values[changed] = saved
        return rows

    def _seen(self, node: int, above: list[int]) -> int:
        """The same for every row, as a literal."""
        logic, flipped = self._logic, list(self._literals)
        flipped[node] ^= 1
        for later in above:
            flipped[later] = self._lowered(self.network.gate(later), flipped)
        return logic.any_of(
            logic.and_(logic.xor(value_of(k, flipped), value_of(k, self._literals)), dont_care ^ 1)
            for k, dont_care in zip(self.network.outputs, self._dont_cares, strict=True)
        )

    def _solve(self, literals: list[int], shown: list[int]) -> bool | None:
        if len(self._formula) > _MOST_SOLVER_NODES:  # every answer must give each a value
            self._formula = Formula(self._logic, self._deadline, light=True)
        formula = self._formula
        before = len(formula)
        formula.define_cone([*literals, *shown])
        self.work += len(formula) - before + _WORK_TO_SOLVE + len(formula) // 100
        assumptions = list(map(formula.variable, literals))
        return formula.solver.solve(assumptions, conflicts=_CONFLICTS, deadline=self._deadline)


def _fires(gate: Gate, values: Any) -> Any:
    return np.array(gate.weights, float) @ values[list(gate.reads)] >= gate.threshold


def _trial_without_a_wire(gate: Gate, rows: Any, kept: set[int]) -> tuple[int, Gate] | None:
    """A wire, and a gate without it that is right on these rows, which are columns here."""
    weights, threshold = np.array(gate.weights, np.int64), gate.threshold
    sums = weights @ rows
    without, is_on = sums - weights[:, None] * rows, sums >= threshold
    lows = without[:, ~is_on].max(axis=1, initial=-_LARGEST_SUM) + 1
    highs = without[:, is_on].min(axis=1, initial=_LARGEST_SUM)
    for at, (read, weight) in enumerate(zip(gate.reads, gate.weights, strict=True)):
        low = max(int(lows[at]), threshold - max(weight, 0))
        high = min(int(highs[at]), threshold - min(weight, 0))
        if low <= high and read not in kept:
            terms = zip(map(literal_of, gate.reads), gate.weights, strict=True)
            return read, Gate.of((t for t in terms if node_of(t[0]) != read), (low + high) // 2)
    return None
