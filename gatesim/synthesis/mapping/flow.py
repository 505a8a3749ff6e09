"""Technology mapping onto perceptrons: several starts, and then simulated annealing of the best.

Each result also goes through threshold collapsing, which merges a gate into its reader by algebra
alone, and so makes gates that are wider than any window of the annealer.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from math import ceil

from gatesim.logic.graph import is_inverted, literal_of, node_of
from gatesim.model.wiring import Wiring
from gatesim.support.deadline import Progress, ignore_progress
from gatesim.synthesis.annealing.annealer import Annealer, Settings
from gatesim.synthesis.annealing.region import MOST_READS
from gatesim.synthesis.limits import ANY_DEPTH, Goal, Limits
from gatesim.synthesis.mapping.starts import Start, Starts
from gatesim.synthesis.network import Gate, Network

_Rounds = Generator[Network, None, Network]
"""Yields the network after each round, and returns the best of them."""

_SECOND = 500_000_000  # about as much work as one thread does in a second
_ROUND_WORK = _SECOND // 2
_ROUND_WORK_PER_GATE = 300_000
_FIRST_WORK_PER_GATE = 60_000
_MANY_GATES = 5000
_HOPELESS, _HOPELESS_IF_SHALLOW = 1.3, 1.08  # a start this much larger than the best gets no trial
_HOPELESS_BEFORE_A_PASS = 8
_MOST_TRIALS = 3
_TRIAL_SHARE = 0.35
_SHARE_UNDER_A_DEPTH = 0.4  # fewer moves are open, so the search settles sooner

_WIDENING = 0.6  # of a trial
_SEEKING_DEPTH = 0.95  # of any run, which leaves its end to win back gates
_NARROWEST = 3
_HOT, _COLD = 0.6, 0.1
_READ_COST = 0.35  # narrow gates leave room to merge, and it matters less as the end nears
_LOW_DEPTH_COST, _HIGH_DEPTH_COST = 0.5, 2.0
_LAST_DEPTH_COSTS = (1, 1, 1, 0) * 3
_LOWERING_SHARE = 0.12
_REHEATED, _REHEATED_READ_COST, _REHEATED_ROUNDS = 1.5, 0.1, 8


def map_netlist(
    wiring: Wiring,
    limits: Limits,
    goal: Goal = Goal.GATES,
    progress: Progress = ignore_progress,
    effort: float = 1,
    can_prove: Callable[[Network], bool] = lambda _: True,
) -> Iterator[Network]:
    """Networks with the same function. They keep the limits, but some may be too deep.

    A start that shares few wires with the source is followed only if `can_prove` says so.
    """
    starts = Starts(wiring, limits, goal, progress)
    for network in starts.quick():
        yield collapsed(network, limits)
    for network in _Flow(starts, effort).networks(can_prove) if effort else ():
        yield collapsed(network, limits)


def reheater(
    wiring: Wiring, limits: Limits, progress: Progress, effort: float
) -> Callable[[Network], Network]:
    """Anneals a settled network of this circuit once more."""
    return _Flow(Starts(wiring, limits, Goal.GATES, progress), effort).reheated


class _Flow:
    def __init__(self, starts: Starts, effort: float) -> None:
        self._starts, self._effort = starts, effort
        self._limits, self._goal = starts.limits, starts.goal
        self._annealer = Annealer(starts.wiring, starts.progress)

    def networks(self, can_prove: Callable[[Network], bool]) -> Iterator[Network]:
        """A quick pass over every start, a trial of the promising, and the rest for the best."""
        sums = yield from self._best_sums(can_prove)
        starts = self._starts.all()
        yield from (start.network for start in starts)
        if sums and self._goal is Goal.GATES and not self._limits.excess(sums.network.depth):
            most = _HOPELESS_BEFORE_A_PASS * len(sums.network.gates)
            starts = [start for start in starts if len(start.network.gates) <= most]
        annealer, sizes = self._annealer, [len(start.network.gates) for start in starts]
        guess = self._work_for(min(sizes, default=0) // 2)
        annealer.total = _FIRST_WORK_PER_GATE * sum(sizes) + guess + 1
        passed = []
        for start, size in zip(starts, sizes, strict=True):
            passed.append(self._quick_pass(annealer, start, size))
            yield passed[-1]
        if sums and all(self._cost(sums.network) < self._cost(other) for other in passed):
            starts.append(sums)
            passed.append(sums.network)
        work = self._work_for(min(len(network.gates) for network in passed))
        annealer.total = annealer.done + work + 1

        promising = self._promising(starts, passed)
        share = int(_TRIAL_SHARE * work / len(promising))
        # A trial with less work than the quick pass had would not catch up with it.
        if share > _FIRST_WORK_PER_GATE * max(len(start.network.gates) for start in promising):
            for start in promising:
                passed.append((yield from self._cooled(start, share)))
                work -= share
        best = yield from self._cooled(Start(min(passed, key=self._cost), is_shallow=True), work)
        if self._goal is Goal.GATES and self._limits.max_depth is None:
            yield from self._shallower(best, int(_LOWERING_SHARE * work))

    def _best_sums(
        self, can_prove: Callable[[Network], bool]
    ) -> Generator[Network, None, Start | None]:
        """These starts have their own random numbers, so that one that loses changes nothing."""
        passed: list[Start] = []
        for start in self._starts.sums():
            if not passed and not can_prove(start.network):
                break
            yield start.network
            annealer = Annealer(self._starts.wiring, self._starts.progress)
            network = self._quick_pass(annealer, start, 2 * len(start.network.gates))
            passed.append(start._replace(network=network))
            yield network
        return min(passed, key=lambda start: self._cost(start.network), default=None)

    def reheated(self, network: Network) -> Network:
        """It starts far hotter than a trial, and lets gates stay wide."""
        work, passed = self._work_for(len(network.gates)), []
        self._annealer.total = self._annealer.done + work + 1
        for number in range(_REHEATED_ROUNDS):
            heat = _REHEATED + (_COLD - _REHEATED) * number / (_REHEATED_ROUNDS - 1)
            target = self._depth_target(network.depth, is_held=True, seeks_depth=number % 2 == 1)
            settings = Settings(heat, _REHEATED_READ_COST, *target)
            passed.append(
                network := self._annealer.round(network, settings, work // _REHEATED_ROUNDS)
            )
        return min(passed[::-1], key=lambda k: (self._limits.excess(k.depth), len(k.gates)))

    def _quick_pass(self, annealer: Annealer, start: Start, gates: int) -> Network:
        depth, _ = self._depth_target(start.network.depth, start.is_shallow, seeks_depth=False)
        settings = Settings(_COLD, _READ_COST, depth)
        return annealer.round(start.network, settings, _FIRST_WORK_PER_GATE * gates)

    def _shallower(self, network: Network, work: int) -> Iterator[Network]:
        """A last push for fewer levels, in case they are to be had for a gate or two."""
        depth_costs = (
            _LAST_DEPTH_COSTS if len(network.gates) < _MANY_GATES else _LAST_DEPTH_COSTS[-2:]
        )
        for depth_cost in depth_costs:
            depth, _ = self._depth_target(network.depth, is_held=True, seeks_depth=depth_cost > 0)
            settings = Settings(_HOT / 2, _READ_COST / 4, depth, depth_cost)
            network = self._annealer.round(network, settings, work // len(depth_costs))
            yield network

    def _promising(self, starts: Sequence[Start], passed: Sequence[Network]) -> list[Start]:
        """The starts that did best in the quick pass, and any that were not far larger."""
        ranked = sorted(zip(starts, passed, strict=True), key=lambda pair: self._cost(pair[1]))
        size = len(ranked[0][1].gates)
        promising = []
        for start, network in ranked:
            if start.is_shallow and len(network.gates) <= _HOPELESS_IF_SHALLOW * size + 2:
                promising.append(start._replace(network=network))
            elif not start.is_shallow and len(network.gates) <= _HOPELESS * size + 2:
                promising.append(start)  # whose gates are still narrow
        return promising[:_MOST_TRIALS]

    def _cost(self, network: Network) -> tuple[float, ...]:
        gates, depth = len(network.gates), network.depth
        return self._limits.excess(depth), *self._goal.cost(gates, depth, self._limits)

    def _work_for(self, gates: int) -> int:
        """Small networks have few ways to go, and large ones must still finish."""
        seconds = min(0.005 * gates**2, max(18, 0.074 * (gates - 500)), max(55, 0.0008 * gates))
        if self._goal is Goal.DEPTH or self._limits.max_depth is not None:
            seconds *= _SHARE_UNDER_A_DEPTH
        return int(self._effort * seconds * _SECOND)

    def _cooled(self, start: Start, work: int) -> _Rounds:
        """Rounds are short, for progress and Ctrl-C, unless cutting and joining would take over."""
        gates = len(start.network.gates)
        least = 10 if gates < _MANY_GATES else 2
        count = max(least, ceil(work / max(_ROUND_WORK, _ROUND_WORK_PER_GATE * gates)))
        best = network = start.network
        for number in range(1, count + 1):
            settings = self._settings(network, start.is_shallow, number / count, number % 2 == 0)
            network = self._annealer.round(network, settings, work // count)
            best = min(network, best, key=self._cost)
            yield network
        return best

    def _settings(
        self, network: Network, is_shallow: bool, stage: float, seeks_depth: bool
    ) -> Settings:
        """From stage 0 to 1 it cools. A start of narrow gates first widens, at any depth.

        A window over narrow gates holds more logic, and finds more of it redundant.
        """
        heat, read_cost = _HOT + (_COLD - _HOT) * stage, _READ_COST * (1 - 0.85 * stage)
        if not is_shallow and stage < _WIDENING:
            fan_in = _NARROWEST + int((MOST_READS - _NARROWEST) * (stage / _WIDENING) ** 2)
            depth, _ = self._depth_target(network.depth, is_held=False, seeks_depth=False)
            return Settings(heat, read_cost, depth, fan_in=fan_in)
        seeks_depth &= stage < _SEEKING_DEPTH
        return Settings(
            heat,
            read_cost,
            *self._depth_target(network.depth, is_held=True, seeks_depth=seeks_depth),
        )

    def _depth_target(self, depth: int, is_held: bool, seeks_depth: bool) -> tuple[int, float]:
        """The depth that the next round aims for, and what it may pay to get there."""
        limit, sooner = self._limits.max_depth, depth - 1 - depth // 8
        if limit is not None and depth > limit:
            return max(limit, sooner), _HIGH_DEPTH_COST
        if limit is not None and self._goal is Goal.GATES:
            return limit, 0
        if not is_held:
            return ANY_DEPTH, 0
        if not seeks_depth:
            return depth, 0
        return sooner, _HIGH_DEPTH_COST if self._goal is Goal.DEPTH else _LOW_DEPTH_COST


_Form = tuple[list[tuple[int, int]], int]
"""Literals with positive weights, and the threshold."""


def collapsed(network: Network, limits: Limits) -> Network:
    """An AND or an OR takes in a gate that only it reads, and any gate takes in an AND it needs."""
    readers = Counter(node for gate in network.gates for node in gate.reads)
    readers.update(node_of(literal) for literal in network.outputs)

    def copy(result: Network, node: int, literals: dict[int, int]) -> int:
        result.limits = limits
        literal = result.add_copy(network.gate(node), literals)
        for read in network.gate(node).reads:
            if readers[read] == 1 and node_of(min(literal, literals[read])) >= result.first_gate:
                literal = _take_in(result, literal, node_of(literals[read]))
        return literal

    return network.rebuilt(dict(network.numbered()), copy).cleaned_up()


def _take_in(network: Network, reader: int, node: int) -> int:
    """A literal equal to `reader` that does not read `node`, or else `reader`."""
    for inverted in (0, 1):
        terms, threshold = _form(network, reader ^ inverted)
        total = sum(weight for _, weight in terms)
        for literal, weight in terms:
            if node_of(literal) == node and total - weight < threshold:
                rest = [term for term in terms if term[0] != literal], threshold - weight
                both = _conjunction(rest, _form(network, literal))
                if both and _fits(both, network.limits):
                    if inverted:  # the reader keeps its polarity, which a tolerance may need
                        both = [(k, -w) for k, w in both[0]], 1 - both[1]
                    return network.add(*both)
    return reader


def _form(network: Network, literal: int) -> _Form:
    gate: Gate = network.gate(node_of(literal))
    reads, weights, threshold = gate.inverted() if is_inverted(literal) else gate
    terms = [(literal_of(node, w < 0), abs(w)) for node, w in zip(reads, weights, strict=True)]
    return terms, threshold - sum(weight for weight in weights if weight < 0)


def _conjunction(first: _Form, second: _Form) -> _Form | None:
    """One gate for the AND of two, if either of them needs all its literals."""
    for (needed, least), (terms, threshold) in ((first, second), (second, first)):
        weights = [weight for _, weight in needed]
        if not weights or sum(weights) - min(weights) < least:  # an inverter leaves none
            veto = sum(weight for _, weight in terms) - threshold + 1
            return [*terms, *((k, veto) for k, _ in needed)], threshold + veto * len(needed)
    return None


def _fits(form: _Form, limits: Limits) -> bool:
    weights: Counter[int] = Counter()
    for literal, weight in form[0]:
        weights[node_of(literal)] += weight
    if not limits.allow(list(weights.values())):
        return False
    return limits.tolerance is None or limits.admit(Gate.of(*form).saturated().rule)
