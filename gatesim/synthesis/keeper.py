"""The best circuit so far, which is handed over only once it is proved."""

from __future__ import annotations

import time

from gatesim.model.flatten import flatten
from gatesim.model.wiring import Wiring
from gatesim.prove.provers import find_difference
from gatesim.support.deadline import Progress, ignore_progress
from gatesim.synthesis.limits import Goal, Limits
from gatesim.synthesis.network import Network, netlist_of, spelt_out

PROOF_SECONDS = 120.0
_PROVING_SHARE = 0.1


class Keeper:
    """Proving every improvement would take longer than finding them.

    So the first is proved at once and the rest now and then, to have one at hand when the search
    is cut short. A search that runs to its end proves its last, so the clock changes no result.
    """

    def __init__(self, specification: Wiring, limits: Limits, goal: Goal) -> None:
        self.specification, self.limits, self.goal = specification, limits, goal
        self.best: Network | None = None
        self.proved: Wiring | None = None
        self.is_best_proved = False
        self.least_depth_seen: int | None = None
        self._most_gates: int | None = None
        self._started = time.monotonic()
        self._proving_seconds = 0.0

    def offer(self, network: Network) -> None:
        """Keep a circuit if it is within the limits, unless the best so far costs less."""
        depth = network.depth
        self.least_depth_seen = min(depth, self.least_depth_seen or depth)
        # Inverters for the outputs can only add to the cost.
        if self.limits.excess(depth) or not self._beats_best(network):
            return
        network = spelt_out(network)
        if self._beats_best(network):
            self.take(network)
            spare = _PROVING_SHARE * (time.monotonic() - self._started) - self._proving_seconds
            if self.proved is None and not self._proving_seconds:
                self.prove(PROOF_SECONDS)
            elif spare > self._proving_seconds:
                self.prove(spare)

    def offer_source(self, network: Network) -> None:
        """Offer the source's own gates. Only the goal of least depth may add to them."""
        if self.goal is Goal.GATES and not self.limits.excess(network.depth):
            self._most_gates = len(spelt_out(network).gates)
        self.offer(network)

    def take(self, network: Network) -> None:
        """Keep a circuit whatever it costs."""
        if self.best is None or network.gates != self.best.gates:
            self.best, self.is_best_proved = network, False

    def _beats_best(self, network: Network) -> bool:
        return self.best is None or self._cost(network) < self._cost(self.best)

    def _cost(self, network: Network) -> tuple[float, ...]:
        gates, depth, *weights = network.rank()
        is_larger = self._most_gates is not None and gates > self._most_gates
        return is_larger, *self.goal.cost(gates, depth, self.limits), *weights

    def prove(self, timeout: float, progress: Progress = ignore_progress) -> None:
        if self.best is None or self.is_best_proved:
            return
        started = time.monotonic()
        wiring = flatten(netlist_of(self.best, self.specification.netlist))
        outcome = find_difference(wiring, self.specification, timeout=timeout, progress=progress)
        self._proving_seconds += time.monotonic() - started
        if outcome.holds is False or not self.best.keeps(self.limits):
            raise RuntimeError("synthesis made a wrong circuit, which is a fault in gatesim")
        if outcome.holds:
            self.proved, self.is_best_proved = wiring, True
