"""The order in which the methods attack a table, and how much work each may do."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from gatesim.synthesis.exact.sat_search import SatSearch
from gatesim.synthesis.exact.table import (
    Table,
    distinct_outputs,
    hard_part,
    needed_inputs,
    needs_hidden_gate,
)
from gatesim.synthesis.limits import Budget, Limits
from gatesim.synthesis.network import Network, spelt_out

if TYPE_CHECKING:
    from gatesim.synthesis.exact.constructions import Fitter
    from gatesim.synthesis.exact.local_search import LocalSearch

_SOLVER_FIRST_WIDTH = 5  # up to here, the solver is done before numpy would have loaded
_SOLVER_WIDTH = 10
_LOCAL_WIDTH = 12
_PART_WIDTH = 6
_MOST_COUNTED_LEVELS = 20
_FEW_GATES, _MANY_GATES = 5, 12

# Allowances, in the units of `Budget`.
_GLANCE, _QUESTION, _LAST_QUESTION = 0.6, 2.5, 7
_CONSTRUCTION, _GROWTH, _SHRINKING, _POLISH = 5, 4, 3, 1.5
_QUICK_GROWTH = 60


class TableSearch:
    """Closes the gap between `best` and `lower_bound`, telling `found` of each better circuit."""

    def __init__(
        self, table: Table, limits: Limits, budget: Budget, found: Callable[[Network], None]
    ) -> None:
        self.table, self.limits, self.budget = table, limits, budget
        self._found = found
        self._questions = SatSearch(table, limits, budget)
        self.best: Network | None = None
        self.most_needed_inputs = max(map(partial(needed_inputs, table), table.targets), default=0)
        # Each gate joins at most `max_fan_in` wires into one.
        joins = -(-(self.most_needed_inputs - 1) // (limits.max_fan_in - 1))
        self.lower_bound = max(distinct_outputs(table), joins)
        self._open: dict[int, float] = {}  # gates: the allowance that left the question open

    @property
    def _most_levels(self) -> int | None:
        depth = min(self.limits.max_depth or 2, 2) if self.limits.layered else self.limits.max_depth
        return depth if depth and depth <= _MOST_COUNTED_LEVELS else None

    @property
    def is_out_of_reach(self) -> bool:
        """So many levels read only so many inputs."""
        depth = self._most_levels
        return depth is not None and self.most_needed_inputs > self.limits.max_fan_in**depth

    @property
    def is_impossible(self) -> bool:
        """So many levels also hold only so many gates that matter."""
        if self._most_levels is None:
            return False
        per_output = sum(self.limits.max_fan_in**level for level in range(self._most_levels))
        return self.is_out_of_reach or self.lower_bound > len(self.table.targets) * per_output

    def has_separable_outputs(self) -> bool:
        """Whether each is one gate on the inputs, of any size. This spends no budget."""
        from gatesim.synthesis.exact.constructions import Fitter

        fitter = Fitter(self.table, self.limits, Budget())
        return all(fitter.is_separable(target, self.table.inputs) for target in self.table.targets)

    @property
    def is_settled(self) -> bool:
        if self.best is None:
            return self.is_impossible
        return len(self.best.gates) <= self.lower_bound

    def offer(self, network: Network | None) -> None:
        if network is None or self.limits.excess(network.depth):
            return
        network = spelt_out(network)
        if self.best is None or network.rank() < self.best.rank():
            self._found(network)
            self.best = network

    def start(self) -> None:
        """All that is quick, and that settles most small or regular functions."""
        if not self.table.targets:
            self.offer(Network(self.table.width, self.limits))
        if not self.budget.searches:
            self._construct()
            return
        if self.table.width <= _SOLVER_FIRST_WIDTH:
            self._climb(self._questions, _GLANCE)
        elif self.limits.max_depth == 1:
            self._bound_one_level()
        for step in self._construct, self._bound, self._grow, self._shrink:
            if not self.is_settled:
                step()

    def improve(self, network: Network) -> None:
        """Go on from a circuit that was found some other way."""
        before = self.best
        self.offer(self.table.network(network.gates, self.limits))
        if self.best is not before and not self.is_settled:
            self._shrink()

    def finish(self) -> None:
        """Try hard to close the last gap, then lower the depth, then the weights."""
        while self.best and not self.is_settled:
            gates = len(self.best.gates) - 1
            allowance = _LAST_QUESTION if gates <= self.lower_bound + 1 else _GLANCE
            if not self._settles(self._questions, gates, allowance):
                break
        self._lower_depth()
        self._lower_weights()

    def _settles(self, questions: SatSearch, gates: int, allowance: float) -> bool:
        """Ask whether so many gates suffice. True if the answer narrows the gap."""
        is_whole = questions is self._questions
        if questions.table.width > _SOLVER_WIDTH or (
            is_whole and allowance <= self._open.get(gates, 0)
        ):
            return False
        answer = questions.find(gates, allowance)
        if answer is False:
            self.lower_bound = gates + 1
            return True
        if is_whole:
            self._open[gates] = allowance
            self.offer(answer)
        return is_whole and answer is not None

    def _climb(self, questions: SatSearch, allowance: float) -> None:
        while not self.is_settled and self._settles(questions, self.lower_bound, allowance):
            pass

    def _construct(self) -> None:
        from gatesim.synthesis.exact.constructions import from_covers, from_sums

        self.offer(from_covers(self.table, self.limits))
        with self.budget.allowing(_CONSTRUCTION):
            for network in from_sums(self._fitter):
                self.offer(network)

    def _bound_one_level(self) -> None:
        table = self.table
        with self.budget.allowing(_QUESTION):
            if not all(self._fitter.is_separable(target, table.inputs) for target in table.targets):
                self.lower_bound = len(table.targets) + 1

    def _bound(self) -> None:
        table = self.table
        if self.lower_bound <= len(table.targets) == distinct_outputs(table):
            with self.budget.allowing(_QUESTION):
                self.lower_bound += needs_hidden_gate(table, self._fitter.is_separable)
        if table.width > _PART_WIDTH and not self.is_settled:
            part = hard_part(table, _PART_WIDTH)
            if part.targets:
                self._climb(SatSearch(part, self.limits, self.budget), _GLANCE)
        if table.width <= _PART_WIDTH:
            # One gate more than the bound is found sooner than the bound is refuted.
            self._climb(self._questions, _GLANCE)
            if self.best is None or len(self.best.gates) > self.lower_bound + 1:
                self._settles(self._questions, self.lower_bound + 1, _QUESTION)
        # Where a good circuit is still to be found, the solver's turn comes after that.
        if table.width <= _PART_WIDTH or (self.best and len(self.best.gates) <= _FEW_GATES):
            self._climb(self._questions, _QUESTION)

    def _grow(self) -> None:
        if self.table.width > _LOCAL_WIDTH or self.limits.max_depth == 1:
            return
        grown, before = None, self.budget.spent
        with self.budget.allowing(_GROWTH):
            self.offer(grown := self._local.grow(_QUICK_GROWTH))
        slowness = int(0.7 * _GROWTH * self.budget.effort / (self.budget.spent - before))
        if grown and len(grown.gates) > _MANY_GATES and slowness > 1 and not self.is_settled:
            with self.budget.allowing(_GROWTH):
                self.offer(self._local.grow(_QUICK_GROWTH * min(slowness, 10)))

    def _shrink(self) -> None:
        if self.best and self._suits_local_search(self.best):
            with self.budget.allowing(_SHRINKING):
                for network in self._local.smaller(self.best):
                    self.offer(network)
                    if self.is_settled:
                        break
        self._climb(self._questions, _QUESTION)

    def _lower_depth(self) -> None:
        if self.best and self._is_searched_locally(self.best):
            self._take(self._local.shallower(self.best), _POLISH)
        while self.best and self.best.depth > 1 and self.table.width <= _SOLVER_WIDTH:
            answer = self._questions.find(len(self.best.gates), _POLISH, self.best.depth - 1)
            if not answer or spelt_out(answer).rank() >= self.best.rank():
                break
            self.offer(answer)

    def _lower_weights(self) -> None:
        if self.best and self._is_searched_locally(self.best):
            self._take(self._local.lighter(self.best), _POLISH)
        if self.best and "_fitter" in vars(self):
            self._take(self._fitter.lighter(self.best), _POLISH)
        if self.best and self.table.width <= _SOLVER_WIDTH:
            is_small = self.table.width <= _PART_WIDTH
            self.offer(self._questions.lighten(self.best, _POLISH if is_small else _GLANCE))

    def _take(self, networks: Iterable[Network], allowance: float) -> None:
        with self.budget.allowing(allowance):
            for network in networks:
                self.offer(network)

    def _suits_local_search(self, network: Network) -> bool:
        return self.table.width <= _LOCAL_WIDTH and self._local.can_change(network)

    def _is_searched_locally(self, network: Network) -> bool:
        """Polish alone is not worth the start of the compiler."""
        return "_local" in vars(self) and self._suits_local_search(network)

    @cached_property
    def _fitter(self) -> Fitter:
        from gatesim.synthesis.exact.constructions import Fitter

        return Fitter(self.table, self.limits, self.budget)

    @cached_property
    def _local(self) -> LocalSearch:
        from gatesim.synthesis.exact.local_search import LocalSearch

        return LocalSearch(self.table, self.limits, self.budget)
