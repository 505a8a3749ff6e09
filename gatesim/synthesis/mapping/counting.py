"""Finding the inner wires that are bits of the number of ones among a few inputs."""

from __future__ import annotations

from typing import Any

import numpy as np

from gatesim.logic.graph import FALSE
from gatesim.synthesis.mapping.network import Network
from gatesim.synthesis.mapping.structure import add_counter, counter_fits

_FEWEST_INPUTS = 5
_MOST_GATE_ROWS = 100_000_000


def with_inner_counters(network: Network) -> Network:
    """The same function, with one counter for each set of inputs that is counted in full."""
    found = _counter_bits(network)
    if not found:
        return network
    result = Network(network.input_count, network.limits)
    literals = [FALSE, *result.inputs]
    for node, gate in enumerate(network.gates, network.first_gate):
        if node in found:
            inputs, place, inverted = found[node]
            literals.append(add_counter(result, [2 * k for k in inputs])[place] ^ inverted)
        else:
            literals.append(result.add_copy(gate, literals))
    result.outputs = [literals[literal >> 1] ^ literal & 1 for literal in network.outputs]
    return result.tidied()


def _counter_bits(network: Network) -> dict[int, tuple[list[int], int, int]]:
    """For each such node: the inputs, the bit's place, and whether it is inverted."""
    found, budget = {}, _MOST_GATE_ROWS
    for support, nodes in _by_support(network).items():
        inputs = sorted(support)
        if len(inputs) < _FEWEST_INPUTS or len(nodes) < len(inputs).bit_length() or budget < 0:
            continue
        values = _values(network, inputs, nodes)
        budget -= len(values) << len(inputs)
        ones = sum(values[node] for node in inputs)
        bits = {}
        for place in range(len(inputs).bit_length()):
            for node in nodes:
                differs = values[node] ^ (ones >> place & 1)
                if differs.min() == differs.max():
                    bits[node] = inputs, place, int(differs[0])
        if len({place for _, place, _ in bits.values()}) == len(inputs).bit_length():
            found.update(bits)
    return found


def _by_support(network: Network) -> dict[frozenset[int], list[int]]:
    """The gates that depend on few enough inputs for a counter, by the set of those inputs."""
    supports = {node: frozenset([node]) for node in range(network.first_gate)}
    groups: dict[frozenset[int], list[int]] = {}
    for node, gate in enumerate(network.gates, network.first_gate):
        if all(read in supports for read in gate.reads):
            support = frozenset().union(*(supports[read] for read in gate.reads))
            if counter_fits(len(support), network.limits):
                supports[node] = support
                groups.setdefault(support, []).append(node)
    return groups


def _values(network: Network, inputs: list[int], nodes: list[int]) -> dict[int, Any]:
    """The nodes and all that they read, on every row of these inputs."""
    rows = np.arange(1 << len(inputs), dtype=np.int32)
    values = {node: rows >> k & 1 for k, node in enumerate(inputs)}
    cone, pending = set(), list(nodes)
    while pending:
        if (node := pending.pop()) not in values and node not in cone:
            cone.add(node)
            pending += network.gate(node).reads
    for node in sorted(cone):
        reads, weights, threshold = network.gate(node)
        sums = sum(values[read] * weight for read, weight in zip(reads, weights, strict=True))
        values[node] = np.asarray(sums >= threshold, np.int32)
    return values
