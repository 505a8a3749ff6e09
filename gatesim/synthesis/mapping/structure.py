"""A first network that follows a logic graph. Trees of XORs or of adders become counters."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from gatesim.logic.cones import cone_above
from gatesim.logic.graph import FALSE, Logic, is_inverted, literal_of, node_of, value_of
from gatesim.logic.lower import lower_rule
from gatesim.logic.truth import all_ones, input_tables
from gatesim.perceptron import IntegerRule
from gatesim.synthesis.limits import Limits
from gatesim.synthesis.network import Gate, Network

_FIRST, _SECOND, _ONES = 0b1010, 0b1100, 0b1111  # truth tables over a pair of nodes
_XOR = _FIRST ^ _SECOND
_MOST_COPIES = 4
_FEWEST_COUNTED = 5
_MOST_GATE_ROWS = 100_000_000
_Pairs = dict[tuple[int, int], int]


def with_xors(logic: Logic, roots: Sequence[int]) -> tuple[Logic, list[int]]:
    """The same graph, where a node that is the XOR of two others is so, however it was spelled."""
    result = Logic(logic.input_count)
    copies = dict(enumerate([FALSE, *result.inputs]))
    pairs: dict[int, _Pairs] = {}  # each node's table over pairs of nodes that decide it
    for node in logic.cone(roots):
        a, b = logic.left[node], logic.right[node]
        tables = pairs[node] = {}
        for pair in [
            (node_of(a), node_of(b)),
            *pairs.get(node_of(a), ()),
            *pairs.get(node_of(b), ()),
        ]:
            x, y = _table(a, pair, pairs), _table(b, pair, pairs)
            if x is not None and y is not None and len(tables) < 4:
                tables[pair] = x ^ y if logic.is_xor[node] else x & y
        for (first, second), table in reversed(tables.items()):
            if table in (_XOR, _XOR ^ _ONES):
                copies[node] = result.xor(copies[first], copies[second]) ^ (table != _XOR)
                break
        else:
            copies[node] = result.and_(value_of(a, copies), value_of(b, copies))
    return result, [value_of(root, copies) for root in roots]


def _table(literal: int, pair: tuple[int, int], pairs: dict[int, _Pairs]) -> int | None:
    node = node_of(literal)
    table = (_FIRST, _SECOND)[pair.index(node)] if node in pair else pairs.get(node, {}).get(pair)
    return None if table is None else table ^ _ONES * (is_inverted(literal))


def from_logic(logic: Logic, roots: Sequence[int], limits: Limits) -> Network:
    network = Network(logic.input_count, limits)
    network.outputs = add_logic(network, logic, dict(enumerate([FALSE, *network.inputs])), roots)
    return network.cleaned_up()


def add_gate(network: Network, terms: Sequence[tuple[int, int]], threshold: int) -> int:
    """The literal of a threshold function. If it is past the limits, it is broken up."""
    gate = Gate.of(terms, threshold).saturated()
    reads = list(map(literal_of, gate.reads))
    if network.limits.allow(gate.weights):
        return network.add(zip(reads, gate.weights, strict=True), gate.threshold)
    logic = Logic(len(gate.reads))
    root = lower_rule(IntegerRule(gate.weights, gate.threshold), logic, logic.inputs)
    return add_logic(network, logic, dict(enumerate([FALSE, *reads])), [root])[0]


def add_logic(
    network: Network, logic: Logic, built: Mapping[int, int], roots: Sequence[int]
) -> list[int]:
    """A gate for each AND. An XOR that only a few XORs read dissolves into them.

    `built` has the network's literal for each input of the logic, and perhaps for other nodes.
    """
    nodes = cone_above(logic, roots, built)
    readers: Counter[int] = Counter()
    kept = {node_of(root) for root in roots}
    for node in nodes:
        for read in logic.sources(node):
            readers[read] += 1
            if not logic.is_xor[node]:
                kept.add(read)

    literals = dict(built)
    terms: dict[int, set[int]] = {}  # for each XOR that may dissolve, what it is the parity of
    for node in nodes:
        a, b = logic.left[node], logic.right[node]
        if not logic.is_xor[node]:
            literals[node] = network.all_of([value_of(a, literals), value_of(b, literals)])
            continue
        x, y = (terms.get(read, {read}) for read in (node_of(a), node_of(b)))
        options = [x ^ y, x ^ {node_of(b)}, {node_of(a)} ^ y]
        fitting = [option for option in options if counter_fits(len(option), network.limits)]
        chosen = max(fitting, key=len, default={node_of(a), node_of(b)})
        literals[node] = _add_parity(network, [literals[term] for term in sorted(chosen)])
        if node not in kept and readers[node] <= _MOST_COPIES:
            terms[node] = chosen
    return [value_of(root, literals) for root in roots]


def counter_fits(count: int, limits: Limits) -> bool:
    upper_bits = max(count.bit_length() - 1, 0)
    return count + upper_bits <= limits.max_fan_in and 1 << upper_bits <= limits.max_weight


def _add_parity(network: Network, literals: Sequence[int]) -> int:
    if not counter_fits(len(literals), network.limits):
        a, b = literals
        return network.all_of([network.all_of([a, b]) ^ 1, network.all_of([a ^ 1, b ^ 1]) ^ 1])
    return add_digits(network, [(literal, 1) for literal in literals])[0] if literals else FALSE


def add_digits(network: Network, terms: Sequence[tuple[int, int]]) -> list[int]:
    """The bits of a sum of positive terms, lowest first. Each subtracts those above it."""
    terms, bits = list(terms), []
    for place in reversed(range(sum(weight for _, weight in terms).bit_length())):
        bits.append(network.add(terms, 1 << place))
        terms.append((bits[-1], -1 << place))
    return bits[::-1]


def with_inner_counters(network: Network) -> Network:
    """The same function, with one counter for each set of inputs that is counted in full."""
    found = _counter_bits(network)

    def copy(result: Network, node: int, literals: dict[int, int]) -> int:
        if node not in found:
            return result.add_copy(network.gate(node), literals)
        inputs, place, inverted = found[node]
        return add_digits(result, [(literal_of(k), 1) for k in inputs])[place] ^ inverted

    return network.rebuilt(dict(network.numbered()), copy).cleaned_up() if found else network


def _counter_bits(network: Network) -> dict[int, tuple[list[int], int, int]]:
    """For each such node: the inputs, the bit's place, and whether it is inverted."""
    found, budget = {}, _MOST_GATE_ROWS
    for support, nodes in _by_support(network).items():
        inputs, places = sorted(support), len(support).bit_length()
        if len(inputs) < _FEWEST_COUNTED or len(nodes) < places or budget < 0:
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
