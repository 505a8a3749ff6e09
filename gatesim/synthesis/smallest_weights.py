"""Weight minimisation: smaller weights for a gate, with the same function on every row."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache

from gatesim.logic.graph import literal_of
from gatesim.logic.recognition import rule_of_table
from gatesim.logic.truth import all_ones, input_tables
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Gate as GatePart
from gatesim.model.netlist import Instance, Netlist, Part
from gatesim.model.wiring import Wiring
from gatesim.perceptron import IntegerRule, Perceptron
from gatesim.support.deadline import Deadline, Progress
from gatesim.synthesis.limits import Limits
from gatesim.synthesis.network import Gate, Network
from gatesim.synthesis.report import Report, Stop

_MOST_TABULATED = 10


def weight_cost(rule: IntegerRule) -> tuple[int, int]:
    return max(map(abs, rule.weights), default=0), sum(map(abs, rule.weights))


def minimised(rule: IntegerRule) -> IntegerRule:
    """The least largest weight that is found, and then the least sum. Idle wires get 0."""
    order = sorted(range(len(rule.weights)), key=lambda k: -abs(rule.weights[k]))
    sizes = tuple(abs(rule.weights[k]) for k in order if rule.weights[k])
    rising = IntegerRule(sizes, rule.threshold - sum(w for w in rule.weights if w < 0))
    sizes, threshold = _minimised_positive(rising)
    weights = [0] * len(order)
    for k, size in zip(order, sizes, strict=False):
        weights[k] = size if rule.weights[k] > 0 else -size
    return IntegerRule(tuple(weights), threshold + sum(w for w in weights if w < 0))


@lru_cache(maxsize=4096)
def _minimised_positive(rule: IntegerRule) -> IntegerRule:
    """For positive weights, heaviest first. A constant comes back with none."""
    width = len(rule.weights)
    gate = Gate.at(range(width), *rule).saturated()
    best = IntegerRule(gate.weights, gate.threshold)
    if gate.largest_weight <= 1:
        return best
    if width <= _MOST_TABULATED:
        found = rule_of_table(gate.column([0, *input_tables(width)], all_ones(width)), width)
        return min(best, found or best, key=weight_cost)
    from gatesim.synthesis.wide_weights import lighter_rules

    return min([best, *lighter_rules(best)], key=weight_cost)


class WeightMinimiser:
    """Lightens gate after gate. Past the deadline, only those that take no time."""

    def __init__(self, deadline: Deadline, progress: Progress) -> None:
        self.deadline, self._progress = deadline, progress
        self.is_cut_short = False

    def rule(self, rule: IntegerRule) -> IntegerRule:
        if len(rule.weights) > _MOST_TABULATED and weight_cost(rule)[0] > 1:
            if self.deadline.remaining <= 0:
                self.is_cut_short = True
                return rule
            self._progress(0, 1)
        return minimised(rule)

    def network(self, network: Network) -> Network:
        def copy(result: Network, node: int, _: object) -> int:
            reads, weights, threshold = network.gate(node)
            weights, threshold = self.rule(IntegerRule(weights, threshold))
            terms = zip(map(literal_of, reads), weights, strict=True)
            return result.append(Gate.of(terms, threshold))

        return network.rebuilt(dict(network.numbered()), copy)

    def within(self, wiring: Wiring, limits: Limits) -> Wiring:
        """Trained weights are large as integers. Small ones may keep a gate from being split."""
        netlist = _reweighted(
            wiring.netlist, lambda rule: rule if limits.allow(rule.weights) else self.rule(rule)
        )
        return wiring if netlist is wiring.netlist else flatten(netlist)


def with_smallest_weights(
    netlist: Netlist, timeout: float | None, progress: Progress
) -> tuple[Netlist, Report]:
    """Each gate keeps its function, which is checked exactly, so the circuit keeps its own."""
    minimiser = WeightMinimiser(Deadline(timeout), progress)
    stopped_by: Stop | None = None

    def lighten(rule: IntegerRule) -> IntegerRule:
        nonlocal stopped_by
        try:
            return rule if stopped_by else minimiser.rule(rule)
        except KeyboardInterrupt:
            stopped_by = "interrupt"
            return rule

    netlist = _reweighted(netlist, lighten)
    stopped_by = stopped_by or ("timeout" if minimiser.is_cut_short else None)
    return netlist, Report.of(flatten(netlist), stopped_by)


def _reweighted(netlist: Netlist, lighten: Callable[[IntegerRule], IntegerRule]) -> Netlist:
    """The same wires, sub-circuits and claims, with new numbers in the gates that gain by it."""

    @cache
    def replacement(old: Perceptron) -> Perceptron | None:
        weights, threshold = lighten(old.rule)
        if weights == old.weights:
            return None
        return Perceptron(weights, threshold=threshold).restated(old.levels)

    def part_of(part: Part) -> Part:
        if isinstance(part, Instance):
            return part._replace(definition=netlist_of(part.definition))
        if isinstance(part, GatePart) and (new := replacement(part.perceptron)):
            return part._replace(perceptron=new, kind="")
        return part

    @cache
    def netlist_of(old: Netlist) -> Netlist:
        parts = tuple(map(part_of, old.parts))
        return old if parts == old.parts else replace(old, parts=parts)

    return netlist_of(netlist)
