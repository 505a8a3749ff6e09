"""Finding the wires that depend only on how many of a few inputs are on."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from gatesim.logic.graph import TRUE, literal_of
from gatesim.logic.truth import all_ones, input_tables
from gatesim.synthesis.exact.table import Table, Target
from gatesim.synthesis.mapping.structure import add_counter, counter_fits
from gatesim.synthesis.network import Network

_FEWEST_INPUTS = 5
_MOST_GATE_ROWS = 100_000_000


def with_counted_outputs(network: Network, table: Table) -> Network:
    """The same, but an output that depends only on how many inputs are 1 is built from counts."""
    result = network.cleaned_up()
    for at, target in enumerate(table.targets):
        used = table.support(target)
        values = _by_count(target, [table.inputs[k] for k in used])
        if values and len(used) <= network.limits.max_fan_in:
            terms = [(literal_of(k + 1), 1) for k in used]
            changes = [
                (result.add(terms, ones), after - before)
                for ones, (before, after) in enumerate(pairwise(values), 1)
                if before != after
            ]
            result.outputs[at] = result.add([(values[0] * TRUE, 1), *changes], 1)
    return result.cleaned_up()


def _by_count(target: Target, inputs: Sequence[int]) -> list[int] | None:
    """The target's value for each number of inputs at 1, if that number decides it."""
    rows_by_count = [target.cared]
    for column in inputs:
        pairs = zip([*rows_by_count, 0], [0, *rows_by_count], strict=True)
        rows_by_count = [same & ~column | fewer & column for same, fewer in pairs]
    if any(rows & target.on and rows & target.off for rows in rows_by_count):
        return None
    return [int(rows & target.on != 0) for rows in rows_by_count]


def with_inner_counters(network: Network) -> Network:
    """The same function, with one counter for each set of inputs that is counted in full."""
    found = _counter_bits(network)

    def copy(result: Network, node: int, literals: dict[int, int]) -> int:
        if node not in found:
            return result.add_copy(network.gate(node), literals)
        inputs, place, inverted = found[node]
        return add_counter(result, list(map(literal_of, inputs)))[place] ^ inverted

    return network.rebuilt(dict(network.numbered()), copy).cleaned_up() if found else network


def _counter_bits(network: Network) -> dict[int, tuple[list[int], int, int]]:
    """For each such node: the inputs, the bit's place, and whether it is inverted."""
    found, budget = {}, _MOST_GATE_ROWS
    for support, nodes in _by_support(network).items():
        inputs, places = sorted(support), len(support).bit_length()
        if len(inputs) < _FEWEST_INPUTS or len(nodes) < places or budget < 0:
            continue
        ones, tables = all_ones(len(inputs)), input_tables(len(inputs))
        columns = dict(zip(inputs, tables, strict=True))
        for node in network.cone(map(literal_of, nodes)):
            columns[node] = network.gate(node).column(columns, ones)
        budget -= len(columns) << len(inputs)
        count = [0] * places
        for carry in tables:
            for place, bit in enumerate(count):
                count[place], carry = bit ^ carry, bit & carry
        wanted = {
            bit ^ ones * flip: (inputs, k, flip) for k, bit in enumerate(count) for flip in (0, 1)
        }
        bits = {node: wanted[columns[node]] for node in nodes if columns[node] in wanted}
        if len({place for _, place, _ in bits.values()}) == places:
            found.update(bits)
    return found


def _by_support(network: Network) -> dict[frozenset[int], list[int]]:
    """The gates that depend on few enough inputs for a counter, by the set of those inputs."""
    supports = {node: frozenset([node]) for node in range(network.first_gate)}
    groups: dict[frozenset[int], list[int]] = {}
    for node, gate in network.numbered():
        if all(read in supports for read in gate.reads):
            support = frozenset().union(*(supports[read] for read in gate.reads))
            if counter_fits(len(support), network.limits):
                supports[node] = support
                groups.setdefault(support, []).append(node)
    return groups
