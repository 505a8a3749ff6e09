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
from gatesim.perceptron import BINARY, IntegerRule, Perceptron
from gatesim.prove.gate_tolerance import tolerates
from gatesim.prove.tolerance import built_gates
from gatesim.support.deadline import Deadline, Progress
from gatesim.support.errors import listed, note
from gatesim.support.numbers import Number, share_text
from gatesim.synthesis.limits import Limits
from gatesim.synthesis.network import Gate, Network
from gatesim.synthesis.report import NoCircuitError, Report, Stop
from gatesim.synthesis.tolerant_weights import ANY_WEIGHT, Unfit, tolerant_gate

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
    """Minimises gate after gate. Past the deadline, only those that take no time."""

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
        if network.limits.tolerance is not None:
            return network  # whose weights are already as small as that allows

        def copy(result: Network, node: int, _: object) -> int:
            reads, weights, threshold = network.gate(node)
            weights, threshold = self.rule(IntegerRule(weights, threshold))
            terms = zip(map(literal_of, reads), weights, strict=True)
            return result.append(Gate.of(terms, threshold))

        return network.rebuilt(dict(network.numbered()), copy)

    def within(self, wiring: Wiring, limits: Limits) -> Wiring:
        """Trained weights are large as integers. Small ones may keep a gate from being split."""

        def lighter(gate: Perceptron) -> Perceptron:
            return gate if limits.allow(gate.rule.weights) else _lighter(gate, self.rule(gate.rule))

        netlist = _reweighted(wiring.netlist, lighter)
        return wiring if netlist is wiring.netlist else flatten(netlist)


def with_smallest_weights(
    netlist: Netlist, timeout: float | None, progress: Progress
) -> tuple[Netlist, Report]:
    """Each gate keeps its function, which is checked exactly, so the circuit keeps its own."""
    minimiser = WeightMinimiser(Deadline(timeout), progress)
    stopped_by: Stop | None = None

    def lighter(gate: Perceptron) -> Perceptron:
        nonlocal stopped_by
        try:
            return _lighter(gate, gate.rule if stopped_by else minimiser.rule(gate.rule))
        except KeyboardInterrupt:
            stopped_by = "interrupt"
            return _lighter(gate, gate.rule)

    netlist = _reweighted(netlist, lighter)
    stopped_by = stopped_by or ("timeout" if minimiser.is_cut_short else None)
    return netlist, Report.of(flatten(netlist), stopped_by)


def with_tolerant_weights(
    netlist: Netlist, error: Number, max_weight: int | None, timeout: float | None
) -> tuple[Netlist, Report]:
    """Each gate keeps its function, with whole numbers that tolerate the error."""
    deadline, most = Deadline(timeout), max_weight or ANY_WEIGHT

    @cache
    def fitted(gate: Perceptron) -> Perceptron | Unfit:
        if not gate.weights:
            return gate
        # Wires that are alike share a weight in the fit, and the smallest weights show which are.
        rule = minimised(gate.rule) if len(gate.weights) <= _MOST_TABULATED else gate.rule
        return tolerant_gate(rule, error, most, gate.levels, deadline)

    def tolerant(gate: Perceptron) -> Perceptron:
        return gate if isinstance(found := fitted(gate), Unfit) else found

    source = flatten(netlist)
    gates = {node: source.gates[node - source.input_count] for node in built_gates(source)}
    for reason in Unfit:
        if nodes := [node for node, gate in gates.items() if fitted(gate.perceptron) is reason]:
            raise _unfit_error(source, nodes, reason, error, most)
    netlist = _reweighted(netlist, tolerant)
    wiring = flatten(netlist)
    if not all(tolerates(gate, error) for gate in set(map(wiring.perceptron, gates))):
        raise RuntimeError("synthesis made a wrong circuit, which is a fault in gatesim")
    if any(gate.levels != BINARY for gate in wiring.perceptrons):
        note("this tolerance is for wires of -1 and +1, which only a YAML file keeps")
    return netlist, Report.of(wiring, None)._replace(tolerance=error)


def _unfit_error(
    wiring: Wiring, nodes: list[int], reason: Unfit, error: Number, max_weight: int
) -> NoCircuitError:
    goal = f"let gate '{wiring.names[nodes[0]]}' tolerate {share_text(error)}"
    advice = "lower --tolerance, or leave out --weights-only"
    if reason is Unfit.IMPOSSIBLE:
        message = f"no weights {goal}"
    elif reason is Unfit.TOO_HEAVY:
        message = f"no weights up to {max_weight:,} were found that {goal}, but larger ones do"
        advice = f"raise --max-weight, {advice}"
    else:
        message = f"no weights were found that {goal}"
    if nodes[1:]:
        message += f"; the same goes for {listed(wiring.names[node] for node in nodes[1:])}"
    failure = NoCircuitError(message, wiring.locate(nodes[0]), advice)
    failure.proved = reason is Unfit.IMPOSSIBLE
    return failure


def _lighter(gate: Perceptron, rule: IntegerRule) -> Perceptron:
    """The gate as it was written, unless the rule has other weights."""
    if rule.weights == gate.weights:
        return gate
    return Perceptron(rule.weights, threshold=rule.threshold).restated(gate.levels)


def _reweighted(netlist: Netlist, change: Callable[[Perceptron], Perceptron]) -> Netlist:
    """The same wires, sub-circuits and claims, with new numbers in some gates."""
    replacement = cache(change)

    def part_of(part: Part) -> Part:
        if isinstance(part, Instance):
            return part._replace(definition=netlist_of(part.definition))
        if isinstance(part, GatePart) and replacement(part.perceptron) != part.perceptron:
            return part._replace(perceptron=replacement(part.perceptron), kind="")
        return part

    @cache
    def netlist_of(old: Netlist) -> Netlist:
        parts = tuple(map(part_of, old.parts))
        if parts == old.parts:
            return old
        # A file would hold a stock circuit by its name alone.
        name = f"tolerant_{old.name.lower()}" if old.stock and old is not netlist else old.name
        return replace(old, name=name, parts=parts, stock=False)

    return netlist_of(netlist)
