"""Synthesis from end to end: search a table, map the netlist, keep the best and prove it."""

from __future__ import annotations

import math
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gatesim.logic.truth import all_ones
from gatesim.model.flatten import flatten, restore_delays
from gatesim.model.netlist import Netlist
from gatesim.model.wiring import Wiring
from gatesim.perceptron import IntegerRule
from gatesim.prove.gate_tolerance import tolerates
from gatesim.prove.provers import find_difference
from gatesim.support.deadline import Deadline, OutOfTime, Progress, ignore_progress
from gatesim.support.errors import GatesimError
from gatesim.support.numbers import share_text
from gatesim.synthesis.exact.plan import TableSearch
from gatesim.synthesis.exact.table import Core, Table, has_small_table, targets_of
from gatesim.synthesis.limits import Budget, Goal, Limits
from gatesim.synthesis.network import Network, legalised, netlist_of, spelt_out
from gatesim.synthesis.report import NoCircuitError, Report, Stop
from gatesim.synthesis.smallest_weights import WeightMinimiser

TABLE_SECONDS, PROOF_SECONDS = 30.0, 120.0
_PROVING_SHARE = 0.04
_MOST_TABLE_INPUTS = 18
_MOST_TABLE_OUTPUTS = 256
_SMALL_WIDTH = 6
_MOST_CLIMBED_LEVELS = 3
_MOST_REMAPPED_GATES = 80
_COMPACT, _MOST_COMPACT_GATES = 0.75, 120
_SHARE_OF_A_TURN, _SHARE_OF_POLISH = 0.1, 0.15
_GATES_A_TURN = 7  # that may gain nothing before the search ends
_ENUMERABLE_INPUTS = 32
_SAMPLE_WIDTH = 10
_LAST_MINIMISING_SECONDS, _LAST_PROOF_SECONDS = 1.0, 5.0


def synthesize(
    specification: Wiring,
    limits: Limits,
    goal: Goal = Goal.GATES,
    timeout: float | None = None,
    effort: float = 1,
    progress: Progress = ignore_progress,
) -> tuple[Netlist, Report]:
    """The best circuit found, also if time runs out or the user interrupts.

    With no `timeout`, the search of a table has `TABLE_SECONDS`, mapping runs to its end, and the
    last proof has `PROOF_SECONDS`.
    """
    _refuse_unless_a_gate_fits(specification, limits)
    job = _Job(specification, limits, goal, timeout, effort, progress)
    try:
        job.run()
    except OutOfTime:
        job.stop("timeout")
    except KeyboardInterrupt:
        if job.keeper.proved is None:
            raise
        job.stop("interrupt")
    return job.result()


class _Job:
    def __init__(
        self,
        specification: Wiring,
        limits: Limits,
        goal: Goal,
        timeout: float | None,
        effort: float,
        progress: Progress,
    ) -> None:
        self.limits, self.goal, self.effort, self.progress = limits, goal, effort, progress
        self.deadline = Deadline(timeout)
        self.minimiser = WeightMinimiser(self.deadline, progress)
        self.specification = self.minimiser.within(specification, limits)
        self.keeper = Keeper(self.specification, limits, goal)
        self.stopped_by: Stop | None = None
        self.core = _core_of(self.specification, limits) if effort or limits.layered else None
        self.search: TableSearch | None = None
        self.least_depth = 1
        self._is_compact = False
        self._table_seconds = TABLE_SECONDS * max(1, effort) if timeout is None else timeout
        self._proof_seconds = PROOF_SECONDS * max(1, effort) if timeout is None else timeout

    def run(self) -> None:
        self._find()
        is_bounded = self.limits.max_depth is not None and not self.limits.layered
        if is_bounded and self.goal is Goal.GATES and not self._is_settled():
            self._find_at_any_depth()
        self._polish()
        seconds = min(self._proof_seconds, self.deadline.remaining)
        self.keeper.prove(max(seconds, _LAST_PROOF_SECONDS), self.progress)

    def _find_at_any_depth(self) -> None:
        """That search takes another course. If its circuit fits, no larger one is given."""
        limits = self.limits._replace(max_depth=None)
        timeout = None if self.deadline.remaining == math.inf else self.deadline.remaining
        free = _Job(self.specification, limits, self.goal, timeout, self.effort, self.progress)
        free.keeper.heir = self.keeper
        free._find()
        free._polish()
        self.stopped_by = self.stopped_by or free.stopped_by

    def _find(self) -> None:
        if self.core:
            self._start_search(self.core)
        if self._is_compact:
            self._alternate()
        elif not self.limits.layered and not self._is_settled():
            searched = self.keeper.best
            self._map(self.specification, self.effort, is_source=True)
            # A circuit from the table can start the mapper somewhere that the netlist does not.
            if searched and len(searched.gates) <= _MOST_REMAPPED_GATES:
                self._map(flatten(netlist_of(searched, self.specification.netlist)), self.effort)
        if self.core and self.effort and self._table_seconds > 0:
            self._finish_search(self.core)

    def _has_compact_source(self, search: TableSearch) -> bool:
        """Whether its gates are far fewer than the table gives, and so a better start."""
        limits, gates = self.limits, len(self.specification.gates)
        is_plain = self.goal is Goal.GATES and not limits.layered and limits.tolerance is None
        if not (is_plain and self.effort and search.best and search.suits_turns):
            return False
        return gates <= min(_COMPACT * len(search.best.gates), _MOST_COMPACT_GATES)

    def _alternate(self) -> None:
        """Annealing and local search take short turns, until neither gains.

        Each soon sticks where the other can go on, so this is quicker than a long run of each.
        """
        from gatesim.synthesis.mapping.flow import reheater

        core, search = self.core, self.search
        assert core and search
        effort = _SHARE_OF_A_TURN * self.effort
        self._map(self.specification, effort, is_source=True)
        reheated = reheater(self.specification, self.limits, self._report, effort)
        network, fewest, idle_turns = self.keeper.best, math.inf, 0
        while (
            network
            and idle_turns < 1 + len(network.gates) // _GATES_A_TURN
            and not search.is_settled
        ):
            self.keeper.offer(network := reheated(network))
            with self._table_clock(share=1) as budget:
                search.budget.deadline = budget.deadline
                network = core.widened(search.shrunk(core.narrowed(network)))
            idle_turns = 0 if len(network.gates) < fewest else idle_turns + 1
            fewest = min(fewest, len(network.gates))
        search.budget.effort *= _SHARE_OF_POLISH

    def _polish(self) -> None:
        """Give the best circuit its smallest weights, and only the wires that it needs."""
        self._minimise_weights()
        best = self.keeper.best
        # A small table's weights come from SAT. A tolerance may need a wire that the rows do not.
        is_small = self.core is not None and self.core.table.width <= _SMALL_WIDTH
        if best and self.effort and not is_small and self.limits.tolerance is None:
            from gatesim.synthesis.redundancy import without_needless_wires

            settings = self.effort, self.deadline, self.progress
            network = spelt_out(without_needless_wires(best, self.specification, *settings))
            if network.keeps(self.limits) and len(network.gates) <= len(best.gates):
                self.keeper.take(network)
                self._minimise_weights()

    def _minimise_weights(self) -> None:
        if self.keeper.best:
            self.keeper.take(spelt_out(self.minimiser.network(self.keeper.best)))

    def stop(self, cause: Stop) -> None:
        """Conclude quickly. A second Ctrl-C settles for what is proved already."""
        self.stopped_by = cause
        self.minimiser.deadline = Deadline(_LAST_MINIMISING_SECONDS)
        with suppress(KeyboardInterrupt):
            self._minimise_weights()
            self.keeper.prove(_LAST_PROOF_SECONDS, self.progress)

    def _start_search(self, core: Core) -> None:
        """For the least depth, it tries one level, then two and so on."""
        depths = [self.limits.max_depth]
        if self.goal is Goal.DEPTH:
            most = 2 if self.limits.layered else _MOST_CLIMBED_LEVELS
            depths = [depth for depth in range(1, most + 1) if not self.limits.excess(depth)]
        # A given timeout must leave time to map, which often wins on a large table.
        is_large = core.table.width > _SMALL_WIDTH and not self.limits.layered
        with self._table_clock(share=0.5 if is_large else 1) as budget:
            for depth in depths:
                search = self._new_search(core, depth, budget)
                search.start()
                self._is_compact = not search.is_settled and self._has_compact_source(search)
                if not self._is_compact:
                    search.search_locally()
                if search.best:
                    break
                if depth and search.is_impossible:
                    self.least_depth = depth + 1

    def _finish_search(self, core: Core) -> None:
        search, best = self.search, self.keeper.best
        assert search
        with self._table_clock(share=1) as budget:
            if best and self.goal is Goal.DEPTH and search.limits.max_depth != max(best.depth, 1):
                search = self._new_search(core, max(best.depth, 1), budget)
            search.budget.deadline = budget.deadline
            if best and not search.is_settled:
                search.improve(core.narrowed(best))
            search.finish()
        if search.best and search.is_settled and self.goal is Goal.GATES:
            self.keeper.take(spelt_out(core.widened(search.best)))

    def _new_search(self, core: Core, depth: int | None, budget: Budget) -> TableSearch:
        limits = self.limits._replace(max_depth=depth)
        self.search = TableSearch(
            core.table, limits, budget, lambda found: self.keeper.offer(core.widened(found))
        )
        return self.search

    def _is_settled(self) -> bool:
        """Whether the table search has left mapping nothing to gain."""
        if self.search is None or not self.search.is_settled:
            return False
        if self.goal is Goal.GATES or self.limits.excess(self.least_depth):
            return True
        return self.search.best is not None and self.search.best.depth <= self.least_depth

    @contextmanager
    def _table_clock(self, share: float) -> Iterator[Budget]:
        """The table's time stands still while the netlist is mapped."""
        own = Deadline(self._table_seconds)
        deadline = Deadline(min(own.remaining, share * self.deadline.remaining))
        try:
            yield Budget(self.effort or 1, deadline, self.progress, searches=self.effort > 0)
        except OutOfTime:
            self.stopped_by = "timeout"
        self._table_seconds = own.remaining

    def _report(self, done: float, total: float) -> None:
        self.progress(done, total)
        self.deadline.check()

    def _map(self, wiring: Wiring, effort: float, is_source: bool = False) -> None:
        from gatesim.synthesis.mapping.flow import map_netlist
        from gatesim.synthesis.mapping.starts import as_written

        if is_source:
            self.keeper.offer_source(written := as_written(wiring, self.limits))
            if len(written.gates) <= 1 and all(self.limits.admit(g.rule) for g in written.gates):
                return
        self._report(0, 1)
        for network in map_netlist(
            wiring, self.limits, self.goal, self._report, effort, self._can_prove
        ):
            self.keeper.offer(network)
            self.deadline.check()

    def _can_prove(self, network: Network) -> bool:
        """Else the search would end on a circuit that cannot be given, with little behind it."""
        if self.specification.input_count <= _ENUMERABLE_INPUTS:
            return True
        trial = Keeper(self.specification, network.limits._replace(max_depth=None), self.goal)
        trial.take(spelt_out(network))
        trial.prove(min(self._proof_seconds, self.deadline.remaining) / 2, self.progress)
        keeper = self.keeper.heir or self.keeper
        if trial.best and trial.proved:
            keeper.offer(trial.best, trial.proved)
        else:
            self.stopped_by = "timeout"
        return trial.is_best_proved

    def result(self) -> tuple[Netlist, Report]:
        if self.minimiser.is_cut_short or (self.keeper.best and not self.keeper.is_best_proved):
            self.stopped_by = self.stopped_by or "timeout"
        wiring, search = self.keeper.proved, self.search
        if wiring is None:
            raise self._failure()
        limits, bound = self.limits, _distinct_outputs(self.specification)
        if search and not search.limits.excess(wiring.depth):
            limits, bound = search.limits, max(bound, search.lower_bound)
        is_shallowest = search is not None and 0 < wiring.depth <= self.least_depth
        cuts = self.specification.netlist.cuts
        report = Report.of(wiring, self.stopped_by)._replace(
            limits=limits,
            lower_bound=bound,
            shallowest=self.goal is Goal.DEPTH and is_shallowest,
            delays=len(cuts),
            tolerance=limits.tolerance,
        )
        return restore_delays(wiring.netlist, cuts), report

    def _failure(self) -> NoCircuitError:
        limits, search = self.limits, self.search
        is_whole = self.goal is Goal.GATES or limits.layered or limits.excess(self.least_depth)
        proved = bool(is_whole and search and search.is_impossible)
        depth_seen = self.keeper.least_depth_seen or 0
        if proved:
            message = f"for this function there are no {limits}"
        elif self.keeper.best:
            message = "time ran out before the circuit that was found was proved"
        elif self.stopped_by:
            message = f"time ran out, and for this function the search had found no {limits}"
        else:
            message = f"for this function the search found no {limits}"
        if not self.keeper.best and limits.excess(depth_seen):
            message += f"; the shallowest found has depth {depth_seen:,}"
        error = NoCircuitError(message, help=self._advice(proved))
        error.proved = proved
        return error

    def _advice(self, proved: bool) -> str:
        """Only the options that stand a chance of giving a circuit."""
        if self.keeper.best:
            return "raise --timeout"
        limits, search = self.limits, self.search
        is_one_level = limits.max_depth == 1
        options = [] if proved else ["--timeout" if self.stopped_by else "--effort"]
        if is_one_level or (limits.max_depth and not limits.layered):
            options.append("--max-depth")
        if not (is_one_level and search and not search.has_separable_outputs()):
            wires = search.most_needed_inputs if search and is_one_level else math.inf
            if wires > limits.max_fan_in:
                options.append("--max-fan-in")
            can_reach = not (search and search.is_out_of_reach)
            if can_reach and _may_need_more(limits.max_weight, min(wires, limits.max_fan_in)):
                options.append("--max-weight")
        advice = "raise " + " or ".join(options)
        if limits.tolerance is not None:
            advice = f"{advice}, or lower --tolerance" if options else "lower --tolerance"
        if limits.layered and not is_one_level:
            advice += ", or leave out --layered"
        return advice


def _may_need_more(weight: int, wires: float) -> bool:
    """By Muroga's bound, which is (n + 1)^((n + 1) / 2) / 2^n for a gate of n wires."""
    return (wires + 1) / 2 * math.log2(wires + 1) - wires >= math.log2(weight + 1)


class Keeper:
    """The best circuit so far, which is handed over only once it is proved.

    Proving every improvement would take longer than finding them. So the first is proved at once
    and the rest now and then, to have one at hand when the search is cut short. A search that
    runs to its end proves its last, so the clock changes no result.
    """

    def __init__(self, specification: Wiring, limits: Limits, goal: Goal) -> None:
        self.specification, self.limits, self.goal = specification, limits, goal
        self.best: Network | None = None
        self.proved: Wiring | None = None
        self.heir: Keeper | None = None  # who is offered all, and does the proving
        self.is_best_proved = False
        self.least_depth_seen: int | None = None
        self._most_gates: int | None = None
        self._started = time.monotonic()
        self._proving_seconds = 0.0

    def offer(self, network: Network, proved: Wiring | None = None) -> None:
        """Keep a circuit if it is within the limits, unless the best so far costs less."""
        if self.heir:
            self.heir.offer(network)
        if self.limits.tolerance is not None:
            network = legalised(network)
        depth = network.depth
        self.least_depth_seen = min(depth, self.least_depth_seen or depth)
        # Inverters for the outputs can only add to the cost.
        if self.limits.excess(depth) or not self._beats_best(network):
            return
        network = spelt_out(network)
        if network.keeps(self.limits) and self._beats_best(network):
            self.take(network)
            if proved:
                self.proved, self.is_best_proved = proved, True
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
        if self.heir:
            self.heir.offer(network)
        if self.best is None or network.gates != self.best.gates:
            self.best, self.is_best_proved = network, False

    def _beats_best(self, network: Network) -> bool:
        return self.best is None or self._cost(network) < self._cost(self.best)

    def _cost(self, network: Network) -> tuple[float, ...]:
        gates, depth, *weights = network.rank()
        is_larger = self._most_gates is not None and gates > self._most_gates
        return is_larger, *self.goal.cost(gates, depth, self.limits), *weights

    def prove(self, timeout: float, progress: Progress = ignore_progress) -> None:
        if self.best is None or self.is_best_proved or self.heir:
            return
        started = time.monotonic()
        wiring = flatten(netlist_of(self.best, self.specification.netlist))
        outcome = find_difference(wiring, self.specification, timeout=timeout, progress=progress)
        self._proving_seconds += time.monotonic() - started
        error = self.limits.tolerance
        is_weak = error is not None and not all(
            tolerates(gate, error) for gate in set(wiring.perceptrons)
        )
        if outcome.holds is False or is_weak or not self.best.keeps(self.limits):
            raise RuntimeError("synthesis made a wrong circuit, which is a fault in gatesim")
        if outcome.holds:
            self.proved, self.is_best_proved = wiring, True


def _core_of(wiring: Wiring, limits: Limits) -> Core | None:
    if has_small_table(wiring, _MOST_TABLE_INPUTS) and len(wiring.outputs) <= _MOST_TABLE_OUTPUTS:
        return Core(Table.of(wiring))
    if limits.layered:
        raise GatesimError(
            f"'{wiring.netlist.name}' is too large for --layered, which takes up to "
            f"{_MOST_TABLE_INPUTS} inputs and {_MOST_TABLE_OUTPUTS} outputs",
            help="leave out --layered, or synthesise a part of it",
        )
    return None


def _refuse_unless_a_gate_fits(wiring: Wiring, limits: Limits) -> None:
    """A NOR tolerates the most for its weights, and any function can be built from NORs.

    For one wire to tip any gate, its weight must be above (1 + t) / (1 - t).
    """
    error = limits.tolerance
    is_wiring = all(node < wiring.input_count or not wiring.fan_in(node) for node in wiring.outputs)
    if error is None or is_wiring or limits.admit(IntegerRule((-1, -1), 0)):
        return
    least = math.inf if error == 1 else (1 + error) // (1 - error) + 1
    message = f"no gate tolerates {share_text(error)}"
    advice = "lower --tolerance"
    if limits.max_weight < least < math.inf:
        message += f" with weights up to {limits.max_weight:,}"
        advice = f"raise --max-weight to {least:,} or more, or {advice}"
    elif least < math.inf:
        message = f"no gate was found that tolerates {share_text(error)}"
    failure = NoCircuitError(message, help=advice)
    failure.proved = limits.max_weight < least and _distinct_outputs(wiring, constants=False) > 0
    raise failure


def _distinct_outputs(wiring: Wiring, constants: bool = True) -> int:
    """Outputs that differ from each other and from every input on some rows need a gate each."""
    rng, ones = random.Random(0), all_ones(_SAMPLE_WIDTH)
    inputs = [rng.getrandbits(ones.bit_length()) for _ in range(wiring.input_count)]
    pairs = zip(targets_of(wiring, inputs, ones), wiring.dont_cares, strict=True)
    columns = {target.on for target, dont_care in pairs if dont_care is None} - set(inputs)
    return len(columns if constants else columns - {0, ones})
