"""SAT-based exact synthesis: is there a circuit of so many gates or levels, or so much weight?"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from gatesim.logic.graph import FALSE, literal_of
from gatesim.prove.solver import Solver
from gatesim.synthesis.exact.encoding import (
    Encoding,
    Layout,
    cascade,
    order_clauses,
    two_layers,
    weight_clauses,
)
from gatesim.synthesis.exact.table import Table
from gatesim.synthesis.limits import Budget, Limits
from gatesim.synthesis.network import Gate, Network
from gatesim.synthesis.tolerant_weights import Unfit

Answer = Network | Literal[False] | None
"""A circuit, False if it is proved that there is none, or None if the question stays open."""

# No gate of 0, 1, 2 … inputs needs a weight above these (Muroga's enumeration).
_WEIGHT_NEEDED = (1, 1, 1, 2, 3, 5)
_TIGHT_WEIGHT = 2  # up to here, spelling out the weights is the quicker way
_GUESSED_WEIGHT = 4
_LARGEST_SPELT_WEIGHT = 12
_MOST_GATES = 14
_LONGEST_COMPARISON = 4
_CLAUSES_PER_UNIT = 1_000_000
_MOST_CLAUSES = 1_500_000
_CONFLICTS_PER_ROUND = 600
_MOST_REFINEMENTS, _WORK_OF_A_FIT = 200, 1e-3


class SatSearch:
    """Asks about one table. A question is cut short by the allowance that it is asked in."""

    def __init__(self, table: Table, limits: Limits, budget: Budget) -> None:
        self.table, self.limits, self.budget = table, limits, budget
        self._asked: dict[tuple[int, int | None], float] = {}  # with what allowance

    def find(self, gates: int, allowance: float, depth: int | None = None) -> Answer:
        """A circuit of at most `gates` gates and `depth` levels, within the limits.

        A question that was asked before stays open, unless it now has a larger allowance.
        """
        depth = depth or self.limits.max_depth
        if allowance <= self._asked.get((gates, depth), 0):
            return None
        self._asked[gates, depth] = allowance
        layouts = self._layouts(gates, depth)
        answer: Answer = False if layouts else None
        for layout in layouts:
            found: Answer = None
            with self.budget.allowing(allowance / len(layouts) ** 0.5):
                found = self._find(layout, depth)
            if found is None:
                answer = None
            elif found is not False:
                return found
        return answer

    def _layouts(self, gates: int, depth: int | None) -> list[Layout]:
        """Between them they hold every circuit. There are none for a size that is hopeless."""
        width = self.table.width
        if gates > _MOST_GATES:
            return []
        if self.limits.layered and depth != 1:
            seconds = range(min(len(self.table.targets), gates - 1) + 1)
            return [two_layers(width, gates - second, second) for second in seconds]
        return [two_layers(width, gates, 0) if depth == 1 else cascade(width, gates)]

    def _find(self, layout: Layout, depth: int | None) -> Answer:
        fan_in = min(self.limits.max_fan_in, max(map(len, layout)))
        enough = self.limits.max_weight
        if fan_in < len(_WEIGHT_NEEDED):
            enough = min(enough, _WEIGHT_NEEDED[fan_in])
        if enough > _TIGHT_WEIGHT:
            inquiry = self._ordered(layout, depth)
            answer = inquiry.ask() if inquiry else None
            if answer is False or (answer and answer.largest_weight <= self.limits.max_weight):
                return answer
        largest = enough if enough <= _LARGEST_SPELT_WEIGHT else _GUESSED_WEIGHT
        inquiry = self._weighted(layout, depth, largest)
        answer = inquiry.ask() if inquiry else None
        return None if answer is False and largest < enough else answer

    def lighter(self, network: Network, allowance: float) -> Network:
        """A circuit of no more gates or levels, with the least largest weight and then sum."""
        inquiry = None
        with self.budget.allowing(allowance):
            inquiry = self._inquiry_for_weights(network)
            while inquiry and network.largest_weight:
                found = inquiry.ask(inquiry.encoding.weights_within(network.largest_weight - 1))
                if not found:
                    break
                network = found
        if inquiry:
            with self.budget.allowing(allowance / 4):
                light = inquiry.encoding.weights_within(network.largest_weight)
                total = inquiry.encoding.total_weight()
                while found := inquiry.ask([*light, -total.at_least(network.total_weight)]):
                    network = found
        return network

    def _inquiry_for_weights(self, network: Network) -> _Inquiry | None:
        gates, hidden = (
            len(network.gates),
            sum(level <= 1 for level in network.levels()[network.first_gate :]),
        )
        if not 0 < gates <= _MOST_GATES:
            return None
        layout = cascade(network.input_count, gates)
        if self.limits.layered or hidden == gates:
            layout = two_layers(network.input_count, hidden, gates - hidden)
        largest = min(network.largest_weight, _LARGEST_SPELT_WEIGHT)
        # Much smaller weights than a circuit has are seldom to be had.
        sizes = range(largest, network.largest_weight // 3, -1)
        return next(filter(None, (self._weighted(layout, network.depth, w) for w in sizes)), None)

    def _ordered(self, layout: Layout, depth: int | None) -> _Inquiry | None:
        for longest in range(_LONGEST_COMPARISON, 1, -1):
            if self._affords(order_clauses(layout, self.table.width, longest)):
                encoding = Encoding(self.table, layout, self.limits._replace(max_depth=depth))
                encoding.require_order(longest)
                return _Inquiry(encoding, self.limits, self.budget)
        return None

    def _weighted(self, layout: Layout, depth: int | None, largest: int) -> _Inquiry | None:
        if not self._affords(weight_clauses(layout, self.table.width, largest)):
            return None
        encoding = Encoding(self.table, layout, self.limits._replace(max_depth=depth))
        encoding.require_weights(largest)
        return _Inquiry(encoding, self.limits, self.budget)

    def _affords(self, clauses: int) -> bool:
        most = _MOST_CLAUSES * min(max(self.budget.effort, 1), 4)
        return clauses <= min(most, self.budget.left * _CLAUSES_PER_UNIT / 2)


class _Inquiry:
    """One encoding in one solver."""

    def __init__(self, encoding: Encoding, limits: Limits, budget: Budget) -> None:
        self.encoding, self.limits, self.budget = encoding, limits, budget
        self.solver = Solver()  # not the light one, which can overrun its conflicts by far
        self.size = 0

    def ask(self, assumptions: Sequence[int] = ()) -> Answer:
        """Under a tolerance, each gate of a model that fails it is forbidden, and we ask again."""
        is_exact = True
        for _ in range(_MOST_REFINEMENTS):
            if not self._solve(assumptions):
                return False if is_exact else None
            gates = self.encoding.gates({literal for literal in self.solver.model() if literal > 0})
            if not gates:
                break
            network = self.encoding.table.network(gates, self.limits)
            weak = [gate for gate in gates if isinstance(self.limits.built(gate.rule), Unfit)]
            if not weak:
                return network
            for gate in map(self._weak_part, weak):
                is_exact &= self.limits.built(gate.rule) is Unfit.IMPOSSIBLE
                self.encoding.forbid(gate)
        return None

    def _solve(self, assumptions: Sequence[int]) -> bool:
        budget, clauses = self.budget, self.encoding.formula.clauses
        self.size += len(clauses)
        self.solver.add_clauses(clauses)
        budget.spend(len(clauses) / _CLAUSES_PER_UNIT)
        clauses.clear()
        while (verdict := self.solver.solve(assumptions, conflicts=_CONFLICTS_PER_ROUND)) is None:
            budget.spend(_CONFLICTS_PER_ROUND * (5e-5 + 1.2e-9 * self.size))
        return verdict

    def _weak_part(self, gate: Gate) -> Gate:
        """As few of its wires as still fail. Holding a wire at 0 never lowers a tolerance."""
        reason = self.limits.built(gate.rule)
        for node in gate.reads:
            self.budget.spend(_WORK_OF_A_FIT + 2e-8 * self.size)
            part = gate.reading({k: literal_of(k) for k in gate.reads} | {node: FALSE})
            if self.limits.built(part.rule) is reason:
                gate = part
        return gate
