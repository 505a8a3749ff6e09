"""A network of integer perceptrons, which every method of synthesis takes, and its netlist."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from random import Random
from typing import NamedTuple

from gatesim.logic.graph import (
    FALSE,
    TRUE,
    Logic,
    is_inverted,
    literal_of,
    node_of,
    value_of,
    weighed_nodes,
)
from gatesim.logic.lower import lower_rule, rule_logic
from gatesim.model.draft import Draft
from gatesim.model.netlist import Netlist
from gatesim.model.stock import add_constant
from gatesim.perceptron import IntegerRule, Perceptron
from gatesim.synthesis.limits import Limits

Terms = Iterable[tuple[int, int]]
"""Literals, each with its weight."""

ByNode = Sequence[int] | Mapping[int, int]
"""A literal or a column for each node."""


class Gate(NamedTuple):
    """Fires when the weights of the nodes at 1 reach the threshold. No weight is 0."""

    reads: tuple[int, ...]
    weights: tuple[int, ...]
    threshold: int

    @classmethod
    def of(cls, terms: Terms, threshold: int) -> Gate:
        """The gate over literals, with their inversions and constants taken into its numbers."""
        return cls(*weighed_nodes(terms, threshold))

    @classmethod
    def at(cls, positions: Iterable[int], weights: Iterable[int], threshold: int) -> Gate:
        """The gate over nodes that are counted from the first input, as in a matrix."""
        return cls.of(zip((literal_of(k + 1) for k in positions), weights, strict=True), threshold)

    @property
    def largest_weight(self) -> int:
        return max(map(abs, self.weights), default=0)

    @property
    def rule(self) -> IntegerRule:
        return IntegerRule(self.weights, self.threshold)

    def with_read_inverted(self, node: int, inverse: int) -> Gate:
        """The same function, reading the node `inverse` in place of `node`."""
        return self.reading({k: literal_of(k) for k in self.reads} | {node: literal_of(inverse, 1)})

    def inverted(self) -> Gate:
        return Gate(self.reads, tuple(-weight for weight in self.weights), 1 - self.threshold)

    def terms(self, literals: ByNode) -> Terms:
        """What it weighs, once each node has become a literal."""
        return zip(map(literals.__getitem__, self.reads), self.weights, strict=True)

    def reading(self, literals: ByNode) -> Gate:
        return Gate.of(self.terms(literals), self.threshold)

    def column(self, columns: ByNode, ones: int) -> int:
        logic = Logic(len(self.reads))
        root = lower_rule(self.rule, logic, logic.inputs)
        return logic.columns([root], [columns[node] for node in self.reads], ones)[0]

    def saturated(self) -> Gate:
        """The same function, with no weight larger than it takes to decide the gate alone."""
        reads, weights, threshold = self
        to_fire = threshold - sum(weight for weight in weights if weight < 0)
        if not 0 < to_fire <= sum(map(abs, weights)):
            return Gate((), (), int(to_fire > 0))
        sizes = [min(abs(weight), to_fire) for weight in weights]
        to_rest = sum(sizes) - to_fire + 1
        pairs = zip(sizes, weights, strict=True)
        weights = tuple(min(size, to_rest) * (1 if weight > 0 else -1) for size, weight in pairs)
        return Gate(reads, weights, sum(weight for weight in weights if weight > 0) - to_rest + 1)


class Network:
    """Nodes and literals are numbered as in `Logic`, and each output is a literal.

    Node 0 is FALSE. Then come the inputs, and then each gate after all that it reads.
    """

    def __init__(self, input_count: int, limits: Limits, gates: Iterable[Gate] = ()) -> None:
        self.input_count = input_count
        self.first_gate = input_count + 1
        self.limits = limits
        self.gates = list(gates)
        self.outputs: list[int] = []
        self._literals: dict[Gate, int] = {}

    @property
    def inputs(self) -> list[int]:
        return list(map(literal_of, range(1, self.first_gate)))

    def gate(self, node: int) -> Gate:
        return self.gates[node - self.first_gate]

    def numbered(self) -> Iterator[tuple[int, Gate]]:
        return enumerate(self.gates, self.first_gate)

    def append(self, gate: Gate) -> int:
        """The literal of a new gate, which stays as it is given."""
        self.gates.append(gate)
        return literal_of(self.input_count + len(self.gates))

    def add(self, terms: Terms, threshold: int) -> int:
        """The literal of a gate. Constants, buffers and duplicates are folded away.

        Tolerance does not survive an inversion, so under one a gate keeps its polarity, and an
        inverter stays a gate.
        """
        terms = list(terms)
        gate = Gate.of(terms, threshold).saturated()
        if not gate.reads:
            return TRUE if gate.threshold <= 0 else FALSE
        inverted = gate.weights[0] < 0 and self.limits.tolerance is None
        if len(gate.reads) == 1 and (inverted or gate.weights[0] > 0):
            return literal_of(gate.reads[0], inverted)
        if gate.largest_weight > self.limits.max_weight:
            return self.add(self._kept_apart(terms), threshold)
        return self._shared(gate.inverted() if inverted else gate) ^ inverted

    def _kept_apart(self, terms: Terms) -> Terms:
        """Read a repeated node through buffers, where its summed weight would be too large."""
        seen: set[int] = set()
        for literal, weight in terms:
            while literal > TRUE and node_of(literal) in seen:
                literal = self._shared(Gate((node_of(literal),), (1,), 1)) ^ is_inverted(literal)
            seen.add(node_of(literal))
            yield literal, weight

    def _shared(self, gate: Gate) -> int:
        if gate not in self._literals:
            self._literals[gate] = self.append(gate)
        return self._literals[gate]

    def add_copy(self, gate: Gate, literals: ByNode) -> int:
        """Add another network's gate, given the literal here of each node there."""
        return self.add(gate.terms(literals), gate.threshold)

    def all_of(self, literals: Sequence[int]) -> int:
        return self.add(((literal, 1) for literal in literals), len(literals))

    def rebuilt(
        self, nodes: Iterable[int], copy: Callable[[Network, int, dict[int, int]], int]
    ) -> Network:
        """A network with the same outputs, in which `copy` makes a literal for each of `nodes`.

        `copy` is given the new network, a node, and the literals of the nodes before it.
        """
        result = Network(self.input_count, self.limits)
        literals = dict(enumerate([FALSE, *self.inputs]))
        for node in nodes:
            literals[node] = copy(result, node, literals)
        result.outputs = [value_of(literal, literals) for literal in self.outputs]
        return result

    def cone(self, literals: Iterable[int], shuffler: Random | None = None) -> list[int]:
        """The gates that these literals need, each cone in one stretch, shuffled if asked."""
        done: dict[int, None] = {}
        pending = [0]
        missing = [node_of(literal) for literal in literals][::-1]
        while pending:
            if missing:
                if shuffler:
                    shuffler.shuffle(missing)
                pending += missing
            node, missing = pending[-1], []
            if node >= self.first_gate and node not in done:
                missing = [
                    k for k in self.gate(node).reads if k >= self.first_gate and k not in done
                ]
            if not missing and pending.pop() >= self.first_gate:
                done[node] = None
        return list(done)

    def cleaned_up(self, shuffler: Random | None = None) -> Network:
        """Only the gates that outputs need, folded as by `add`."""
        nodes = self.cone(self.outputs, shuffler)
        return self.rebuilt(nodes, lambda new, node, known: new.add_copy(self.gate(node), known))

    def only(self, nodes: Iterable[int]) -> Network:
        """These gates as they are, in this order."""
        return self.rebuilt(
            nodes, lambda new, node, known: new.append(self.gate(node).reading(known))
        )

    def columns(self, inputs: Sequence[int], ones: int) -> list[int]:
        columns = [0, *inputs]
        for gate in self.gates:
            columns.append(gate.column(columns, ones))
        return columns

    def levels(self) -> list[int]:
        """For each node, the most gates on a path from an input to it. A constant has 0."""
        levels = [0] * self.first_gate
        for gate in self.gates:
            levels.append(1 + max(map(levels.__getitem__, gate.reads), default=-1))
        return levels

    def required(self, depth: int) -> list[int]:
        """For each node, the highest level at which every output is ready by `depth`."""
        required = [depth] * (self.first_gate + len(self.gates))
        for node, gate in reversed(list(self.numbered())):
            for read in gate.reads:
                required[read] = min(required[read], required[node] - 1)
        return required

    @property
    def depth(self) -> int:
        return max(self.levels())

    @property
    def largest_weight(self) -> int:
        return max((gate.largest_weight for gate in self.gates), default=0)

    @property
    def total_weight(self) -> int:
        return sum(sum(map(abs, gate.weights)) for gate in self.gates)

    def rank(self) -> tuple[int, int, int, int]:
        """Less is better."""
        return len(self.gates), self.depth, self.largest_weight, self.total_weight

    def keeps(self, limits: Limits) -> bool:
        if limits.excess(self.depth):
            return False
        if limits.layered:
            levels = self.levels()
            reads = [{levels[node] for node in gate.reads} for gate in self.gates]
            if not all(read <= {0} or read == {1} for read in reads):
                return False
        return all(limits.allow(gate.weights) for gate in self.gates)


def spelt_out(network: Network) -> Network:
    """The same network with every perceptron and every number that its file will have.

    Whatever becomes a result comes through here, so every gate of a result keeps the tolerance.
    """
    network = legalised(network)
    if network.limits.tolerance is None:
        return network
    for at, gate in enumerate(network.gates):
        rule = network.limits.built(gate.rule)
        assert isinstance(rule, IntegerRule), "the limits must admit a NOR"
        network.gates[at] = Gate.at((node - 1 for node in gate.reads), *rule)
    return network.only(sorted(network.cone(network.outputs)))


def legalised(network: Network) -> Network:
    """The same function with no output inverted, and only gates that the limits admit."""
    network = _upright(network)
    if network.limits.tolerance is not None:
        network = _repaired(network)
    levels = network.levels()
    network = network.only(
        sorted(
            network.cone(network.outputs), key=lambda k: (levels[k], network.gate(k).threshold, k)
        )
    )
    levels = network.levels()
    # In a textbook network every output is in the last layer, so a hidden gate gets a buffer.
    buffered_level = 1 if network.limits.layered and network.depth == 2 else None
    depth, drivers = max(levels), {}
    for literal in dict.fromkeys(network.outputs):
        node, driver = node_of(literal), Gate.of([(literal, 1)], 1)
        if literal <= TRUE or levels[node] == buffered_level:
            drivers[literal] = network.append(driver)
        elif is_inverted(literal):
            if 0 < levels[node] == depth:
                driver = network.gate(node).inverted()  # an inverter would add a level
            elif buffered_level:
                driver = Gate.of([(network.append(driver), 1)], 1)
            drivers[literal] = network.append(driver)
    network.outputs = [drivers.get(literal, literal) for literal in network.outputs]
    return network


def _upright(network: Network) -> Network:
    """Invert gates so that outputs need no inverter and hidden weights are mostly positive."""
    outputs = set(network.outputs)

    def copy(result: Network, node: int, literals: dict[int, int]) -> int:
        gate = network.gate(node).reading(literals)
        if {literal_of(node), literal_of(node, 1)} & outputs:
            invert = literal_of(node) not in outputs
        else:
            is_negative = (sum(gate.weights), *gate.weights, 0)[:2] < (0, 0)
            invert = is_negative and network.limits.tolerance is None
        return result.append(gate.inverted() if invert else gate) ^ invert

    return network.rebuilt(dict(network.numbered()), copy)


def _strain(gate: Gate) -> int:
    """The further a threshold is from 0, the larger the sums that must be told apart."""
    return abs(2 * gate.threshold - 1)


def _repaired(network: Network) -> Network:
    """A gate that is too weak reads through inverters, or else is split into ANDs."""
    admit = network.limits.admit

    def with_inverters(result: Network, gate: Gate) -> Gate:
        for read in gate.reads:
            if admit(gate.rule):
                break
            if _strain(gate.with_read_inverted(read, read)) <= _strain(gate):
                inverse = result.add([(literal_of(read, 1), 1)], 1)
                gate = gate.with_read_inverted(read, node_of(inverse))
        return gate

    def copy(result: Network, node: int, literals: dict[int, int]) -> int:
        gate = network.gate(node).reading(literals)
        if admit((eased := with_inverters(result, gate)).rule):
            return result.append(eased)
        logic, root = rule_logic(gate.rule)
        parts = dict(enumerate([FALSE, *map(literal_of, gate.reads)]))

        def both(a: int, b: int) -> int:
            return result.append(with_inverters(result, Gate.of([(a, 1), (b, 1)], 2)))

        for part in logic.cone([root]):
            a, b = value_of(logic.left[part], parts), value_of(logic.right[part], parts)
            is_xor = logic.is_xor[part]
            parts[part] = both(both(a, b) ^ 1, both(a ^ 1, b ^ 1) ^ 1) if is_xor else both(a, b)
        top = value_of(root, parts)
        if is_inverted(top) and logic.cone([root]):
            return result.append(result.gate(node_of(top)).inverted())
        return result.append(Gate.of([(top, 1)], 1)) if is_inverted(top) else top

    return network.rebuilt(dict(network.numbered()), copy)


def netlist_of(network: Network, ports: Netlist) -> Netlist:
    """A flat circuit with another's name and ports. Hidden gates are h1, h2 and so on.

    The other's description may speak of its gates, so it is left behind.
    """
    network = spelt_out(network)
    served = dict(zip(ports.outputs, map(node_of, network.outputs), strict=True))
    names = dict(enumerate(ports.inputs, 1))
    for name in served.keys() & ports.inputs:
        del served[name]
    for name, node in served.items():
        names.setdefault(node, name)
    taken = {*ports.inputs, *ports.outputs}
    hidden_names = (f"h{number}" for number in count(1) if f"h{number}" not in taken)

    draft = Draft(ports.name)
    for name in ports.inputs:
        draft.input(name)
    for name in ports.outputs:
        draft.output(name)
    for node, (reads, weights, threshold) in network.numbered():
        name = names[node] = names.get(node) or next(hidden_names)
        if reads:
            draft.gate(name, [names[k] for k in reads], Perceptron(weights, threshold=threshold))
        else:
            add_constant(draft, name, threshold <= 0)
    for name, node in served.items():
        if names[node] != name:
            draft.alias(name, names[node])
    return draft.finish(named_ports=ports.named_ports)
