"""The strategy of exact synthesis: close the gap between the best circuit and a lower bound.

Constructions and local search bring the circuit down. Counting arguments and SAT refutations bring
the bound up. `start` and `search_locally` try them, the cheapest first, and stop when the two meet.
The mapper then has its turn, and `finish` spends the long SAT calls and polishes what is left.
"""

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
from gatesim.synthesis.network import Gate, Network, spelt_out
from gatesim.synthesis.smallest_weights import minimised

if TYPE_CHECKING:
    from gatesim.synthesis.exact.constructions import Fitter
    from gatesim.synthesis.exact.local_search import LocalSearch

# The most inputs for each method.
_SAT_FIRST_WIDTH = 5  # the solver is done before numpy would have loaded
_EASY_SAT_WIDTH = 6
_SAT_WIDTH = 10
_LOCAL_WIDTH = 12

# Allowances, in the units of `Budget`.
_SHORT_SAT, _USUAL_SAT, _LONG_SAT = 0.6, 2.5, 7
_CONSTRUCTION, _GROWTH, _SHRINKING, _POLISH = 5, 4, 3, 1.5
_TURN = 0.5

_QUICK_GROWTH = 60  # steps for each gate
_FEW_GATES, _MANY_GATES = 5, 12
_MOST_COUNTED_LEVELS = 20


class Gap:
    """The `best` circuit and the proved `lower_bound`. It tells `found` of each better circuit."""

    def __init__(self, table: Table, limits: Limits, found: Callable[[Network], None]) -> None:
        self.table, self.limits, self._found = table, limits, found
        self.best: Network | None = None
        self.most_needed_inputs = max(map(partial(needed_inputs, table), table.targets), default=0)
        # Each gate joins at most `max_fan_in` wires into one.
        joins = -(-(self.most_needed_inputs - 1) // (limits.max_fan_in - 1))
        self.lower_bound = max(distinct_outputs(table), joins)

    def offer(self, network: Network | None) -> None:
        if network is None or self.limits.excess(network.depth):
            return
        network = spelt_out(network)
        is_better = self.best is None or network.rank() < self.best.rank()
        if is_better and network.keeps(self.limits):  # a tolerance may have added levels
            self._found(network)
            self.best = network

    @property
    def is_settled(self) -> bool:
        if self.best is None:
            return self.is_impossible
        return len(self.best.gates) <= self.lower_bound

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


class TableSearch(Gap):
    """Its public methods are the strategy. The rest are its steps, in the order of use."""

    def __init__(
        self, table: Table, limits: Limits, budget: Budget, found: Callable[[Network], None]
    ) -> None:
        super().__init__(table, limits, found)
        self.budget = budget
        self._sat = SatSearch(table, limits, budget)
        # It finds gates with large, uneven weights, which tolerate next to nothing.
        self._has_local_search = table.width <= _LOCAL_WIDTH and limits.tolerance is None

    def start(self) -> None:
        """All that is quick, and that settles most small or regular functions."""
        if not self.table.targets:
            self.offer(Network(self.table.width, self.limits))
        if not self.budget.searches:
            self._construct()
            return
        for step in (
            self._solve_if_tiny,
            self._bound_one_level,
            self._construct,
            self._bound_by_hidden_gate,
            self._bound_by_cofactor,
            self._solve_if_easy,
        ):
            if not self.is_settled:
                step()

    def search_locally(self) -> None:
        """Grow a circuit from nothing, and shrink the best."""
        for step in self._grow, self._shrink:
            if self.budget.searches and not self.is_settled:
                step()

    @property
    def suits_turns(self) -> bool:
        """Whether local search is the method for so many inputs."""
        return _EASY_SAT_WIDTH < self.table.width <= _LOCAL_WIDTH

    def shrunk(self, network: Network) -> Network:
        """One short turn of local search, also on a circuit that is no better than the best."""
        self.offer(network)
        if self._suits_local_search(network):
            with self.budget.allowing(_TURN):
                for smaller in self._local.smaller(network):
                    self.offer(network := smaller)
        return network

    def improve(self, network: Network) -> None:
        """Go on from a circuit that was found some other way."""
        before = self.best
        self.offer(self.table.network(network.gates, self.limits))
        if self.best is not before and not self.is_settled:
            self._shrink()

    def finish(self) -> None:
        """The gates come first, then the depth, then the weights."""
        self._solve_from_above()
        self._lower_depth()
        if self.limits.tolerance is None:
            self._refit_weights()
        self._solve_for_weights()

    def _solve_if_tiny(self) -> None:
        if self.table.width <= _SAT_FIRST_WIDTH:
            self._solve_from_below(_SHORT_SAT)

    def _bound_one_level(self) -> None:
        table = self.table
        if self.limits.max_depth == 1 and table.width > _SAT_FIRST_WIDTH:
            with self.budget.allowing(_USUAL_SAT):
                if not all(self._fitter.is_separable(each, table.inputs) for each in table.targets):
                    self.lower_bound = len(table.targets) + 1

    def _construct(self) -> None:
        from gatesim.synthesis.exact.constructions import from_covers, from_sums

        self.offer(from_covers(self.table, self.limits))
        self._offer_all(from_sums(self._fitter), _CONSTRUCTION)

    def _bound_by_hidden_gate(self) -> None:
        if self.lower_bound <= len(self.table.targets) == distinct_outputs(self.table):
            with self.budget.allowing(_USUAL_SAT):
                self.lower_bound += needs_hidden_gate(self.table, self._fitter.is_separable)

    def _bound_by_cofactor(self) -> None:
        """What is refuted with some inputs held fixed is refuted for the whole."""
        if self.table.width <= _EASY_SAT_WIDTH:
            return
        part = SatSearch(hard_part(self.table, _EASY_SAT_WIDTH), self.limits, self.budget)
        while part.table.targets and not self.is_settled:
            if part.find(self.lower_bound, _SHORT_SAT) is not False:
                break
            self.lower_bound += 1

    def _solve_if_easy(self) -> None:
        """Where a good circuit is still to be found, the solver's turn comes after that."""
        if self.table.width <= _EASY_SAT_WIDTH:
            self._solve_from_below(_SHORT_SAT)
            # One gate more than the bound is found sooner than the bound is refuted.
            if self.best is None or len(self.best.gates) > self.lower_bound + 1:
                self._solve(self.lower_bound + 1, _USUAL_SAT)
            self._solve_from_below(_USUAL_SAT)
        elif self.best and len(self.best.gates) <= _FEW_GATES:
            self._solve_from_below(_USUAL_SAT)

    def _grow(self) -> None:
        if not self._has_local_search or self.limits.max_depth == 1:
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
        self._solve_from_below(_USUAL_SAT)

    def _solve_from_above(self) -> None:
        """Ask for one gate fewer, and ask hard where the answer could settle it."""
        while self.best and not self.is_settled:
            gates = len(self.best.gates) - 1
            if not self._solve(gates, _LONG_SAT if gates <= self.lower_bound + 1 else _SHORT_SAT):
                break

    def _lower_depth(self) -> None:
        if self.best and self._is_searched_locally(self.best):
            self._offer_all(self._local.shallower(self.best), _POLISH)
        while (best := self.best) and best.depth > 1 and self.table.width <= _SAT_WIDTH:
            self.offer(self._sat.find(len(best.gates), _POLISH, best.depth - 1) or None)
            if self.best is best:
                break

    def _refit_weights(self) -> None:
        if self.best and self._is_searched_locally(self.best):
            self._offer_all(self._local.lighter(self.best), _POLISH)
        if self.best and "_fitter" in vars(self):
            self._offer_all(self._fitter.lighter(self.best), _POLISH)

    def _solve_for_weights(self) -> None:
        best = self.best
        if best is None or self.table.width > _SAT_WIDTH:
            return
        if self.limits.tolerance is not None:  # the solver spells out functions' least weights
            gates = (Gate.at((k - 1 for k in g.reads), *minimised(g.rule)) for g in best.gates)
            best = self.table.network(gates, self.limits)
        is_easy = self.table.width <= _EASY_SAT_WIDTH
        self.offer(self._sat.lighter(best, _POLISH if is_easy else _SHORT_SAT))

    def _solve_from_below(self, allowance: float) -> None:
        while not self.is_settled and self._solve(self.lower_bound, allowance):
            pass

    def _solve(self, gates: int, allowance: float) -> bool:
        """Ask whether so many gates suffice. True if the answer narrows the gap."""
        if self.table.width > _SAT_WIDTH:
            return False
        answer, before = self._sat.find(gates, allowance), self.best
        if answer is False:
            self.lower_bound = gates + 1
            return True
        self.offer(answer)
        return self.best is not before

    def _offer_all(self, networks: Iterable[Network], allowance: float) -> None:
        with self.budget.allowing(allowance):
            for network in networks:
                self.offer(network)

    def _suits_local_search(self, network: Network) -> bool:
        return self._has_local_search and self._local.can_change(network)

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
