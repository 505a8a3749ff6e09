"""Merging gates by algebra alone, for gates that are wider than any window."""

from __future__ import annotations

from collections import Counter

from gatesim.logic.graph import is_inverted, literal_of, node_of
from gatesim.synthesis.limits import Limits
from gatesim.synthesis.network import Gate, Network

_Form = tuple[list[tuple[int, int]], int]
"""Literals with positive weights, and the threshold."""


def merged(network: Network, limits: Limits) -> Network:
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
                    return network.add(*both) ^ inverted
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
        if sum(weights) - min(weights) < least:
            veto = sum(weight for _, weight in terms) - threshold + 1
            return [*terms, *((k, veto) for k, _ in needed)], threshold + veto * len(needed)
    return None


def _fits(form: _Form, limits: Limits) -> bool:
    weights: Counter[int] = Counter()
    for literal, weight in form[0]:
        weights[node_of(literal)] += weight
    return limits.allow(list(weights.values()))
