"""A circuit with its sub-circuits expanded: the flat graph that everything runs on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from gatesim.model.netlist import Gate, Instance, Netlist, unused_name
from gatesim.perceptron import Activation, Levels, Perceptron
from gatesim.support.errors import GatesimError, Location, suggest
from gatesim.support.numbers import Number, magnitude

if TYPE_CHECKING:
    import networkx as nx


@dataclass(eq=False, slots=True)
class Scope:
    """One copy of a definition: the top circuit, or an instance somewhere below it.

    Each of its wires has a slot, counted from `first_slot` in the order of `netlist.wires`.
    """

    netlist: Netlist
    first_slot: int
    name: str = ""  # the definition's name and a count, such as `full_adder2`
    parent: Scope | None = None
    instance: Instance | None = None
    children: list[Scope] = field(default_factory=list)

    def slot(self, wire: str) -> int:
        return self.first_slot + self.netlist.wires[wire]

    def qualified(self, wire: str) -> str:
        """A wire's name as seen from the top, such as `full_adder2.cout`."""
        path, scope = [wire], self
        while scope.parent:
            path.append(scope.name)
            scope = scope.parent
        return ".".join(reversed(path))


@dataclass(frozen=True, eq=False, repr=False)
class Wiring:
    """Nodes are numbered: the inputs first, then the gates, each after all that it reads.

    The lists hold gates only, so gate `k` is node `input_count + k`. No gate reads a node twice.
    Delays are cut: their present values are the last inputs, and their next the last outputs.
    """

    scopes: list[Scope]  # the top first, and every parent before its children
    slot_nodes: list[int]
    perceptrons: list[Perceptron]
    fan_ins: list[tuple[int, ...]]
    gates: list[Gate]  # as written in its definition
    gate_scopes: list[Scope]

    @property
    def netlist(self) -> Netlist:
        return self.scopes[0].netlist

    @cached_property
    def input_count(self) -> int:
        return len(self.netlist.inputs)

    def node(self, wire: str, scope: Scope | None = None) -> int:
        """The node behind a wire of one scope, by default the top."""
        return self.slot_nodes[(scope or self.scopes[0]).slot(wire)]

    @cached_property
    def outputs(self) -> list[int]:
        return [self.node(wire) for wire in self.netlist.outputs]

    @cached_property
    def dont_cares(self) -> list[int | None]:
        """For each output, the node that is 1 where the output does not matter."""
        return list(map(self.dont_care, self.netlist.outputs))

    def dont_care(self, wire: str, scope: Scope | None = None) -> int | None:
        """The node that is 1 where a wire does not matter, if there is one."""
        condition = (scope.netlist if scope else self.netlist).dont_cares.get(wire)
        return None if condition is None else self.node(condition, scope)

    @cached_property
    def real(self) -> frozenset[int]:
        """The nodes that carry any number: real inputs and smooth units."""
        top, step = self.netlist, Activation.STEP
        inputs = [node for node, wire in enumerate(top.inputs) if wire in top.real]
        gates = enumerate(self.perceptrons, self.input_count)
        return frozenset(inputs + [node for node, gate in gates if gate.activation is not step])

    @cached_property
    def real_outputs(self) -> set[int]:
        """The places of those among the outputs."""
        return {at for at, node in enumerate(self.outputs) if node in self.real}

    @cached_property
    def steps_on_reals(self) -> list[int]:
        """The step gates that read a real node."""
        real, gates = self.real, enumerate(self.fan_ins, self.input_count)
        return [node for node, fan_in in gates if node not in real and not real.isdisjoint(fan_in)]

    @property
    def is_exact(self) -> bool:
        """Whether every gate is a step, so that nothing rests on floating point."""
        return max(self.real, default=-1) < self.input_count

    def perceptron(self, node: int) -> Perceptron:
        return self.perceptrons[node - self.input_count]

    def fan_in(self, node: int) -> tuple[int, ...]:
        return self.fan_ins[node - self.input_count]

    def restated(self, node: int, levels: Levels) -> Perceptron:
        """A gate with its numbers stated for bits at these levels."""
        gate = self.perceptron(node)
        if gate.levels == levels:
            return gate
        reals = {at for at, source in enumerate(self.fan_in(node)) if source in self.real}
        return gate.restated(levels, reals)

    def summands(self, node: int, values: Sequence[Any]) -> list[Any]:
        """The `x` of a gate's `w·x`, with each bit at the gate's own levels, given every node."""
        off, on = self.perceptron(node).levels
        real = self.real
        return [values[n] if n in real else off + (on - off) * values[n] for n in self.fan_in(node)]

    def is_on(self, node: int, value: Any) -> Any:
        """A node's value, or a column of them, where a bit is needed."""
        return value > self.midpoint(node) if node in self.real else value == 1

    def midpoint(self, node: int) -> float:
        """A real node is on above this number."""
        is_input = node < self.input_count
        activation = Activation.LINEAR if is_input else self.perceptron(node).activation
        return activation.midpoint(self.netlist.levels)

    def activated(self, activation: str | None) -> Wiring:
        """The same numbers, with each step gate but the constants read as this kind of unit."""
        if activation is None or Activation.named(activation) is Activation.STEP:
            return self
        units = [
            gate if gate.is_smooth or not gate.weights else gate.with_activation(activation)
            for gate in self.perceptrons
        ]
        return replace(self, perceptrons=units)

    def require_bits(self, job: str, advice: str = "") -> None:
        """Refuse real inputs and smooth units by name. `job` is what cannot take them."""
        if not self.real:
            return
        node = min(self.real)
        name = self.names[node]
        if node < self.input_count:
            message = f"{job} takes only bits, and '{name}' is a real input"
            advice = advice or "only YAML files hold circuits on real numbers"
            raise GatesimError(message, help=advice)
        kind = self.perceptron(node).activation
        message = f"{job} takes only step gates, and '{name}' is a {kind} unit"
        advice = advice or "only YAML files hold smooth units"
        raise GatesimError(message, self.locate(node), advice)

    def refuse_blanks(self) -> None:
        for node, gate in enumerate(self.gates, self.input_count):
            if gate.blank:
                source = self.netlist.source
                name = source.name if source else "FILE"
                advice = f"give it weights, or learn them: gatesim train TARGET --circuit {name}"
                raise GatesimError(f"gate '{gate.output}' is blank", self.locate(node), advice)

    def locate(self, node: int) -> Location | None:
        """Where a gate is written."""
        index = node - self.input_count
        gate = self.gates[index]
        return self.gate_scopes[index].netlist.locate(gate.line, gate.output)

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each node: a port's if it has one, else its outermost.

        A gate that feeds a delay keeps its own name, rather than a made-up one like `held_next`.
        """
        top = self.netlist
        names: dict[int, str] = {}
        made_up = {scope.slot(cut.next) for scope in self.scopes for cut in scope.netlist.cuts}
        for wire in (*top.inputs, *top.outputs, *top.wires):
            if (slot := top.wires[wire]) not in made_up:
                names.setdefault(self.slot_nodes[slot], wire)
        taken = set(top.wires)
        for scope in self.scopes[1:]:
            for slot, wire in enumerate(scope.netlist.wires, scope.first_slot):
                if self.slot_nodes[slot] not in names and slot not in made_up:
                    name = unused_name(scope.qualified(wire), taken)
                    taken.add(name)
                    names[self.slot_nodes[slot]] = name
        return [names[node] for node in range(len(names))]

    def find(self, name: str) -> int:
        """The node that a user means by a wire's name, such as `cout` or `full_adder2.sum`."""
        if name in self.netlist.wires:
            return self.node(name)
        known = {s.qualified(w): self.node(w, s) for s in self.scopes for w in s.netlist.wires}
        known.update((wire, node) for node, wire in enumerate(self.names))
        if name not in known:
            advice = suggest(name, known, "'gatesim table --all' shows every wire")
            raise GatesimError(f"'{self.netlist.name}' has no wire '{name}'", help=advice)
        return known[name]

    @cached_property
    def depths(self) -> list[int]:
        """For each node, the most gates on a path from an input to it. A constant has 0."""
        depths = [0] * self.input_count
        for fan_in in self.fan_ins:
            deepest = -1
            for node in fan_in:  # far quicker than `max` on so few
                if depths[node] > deepest:
                    deepest = depths[node]
            depths.append(deepest + 1)
        return depths

    @property
    def depth(self) -> int:
        return max((self.depths[node] for node in self.outputs), default=0)

    @property
    def largest_fan_in(self) -> int:
        return max(map(len, self.fan_ins), default=0)

    @property
    def largest_weight(self) -> Number:
        weights = (weight for gate, _ in self._shared_perceptrons for weight in gate.weights)
        return max(map(magnitude, weights), default=0)

    @property
    def connections(self) -> int:
        return sum(map(len, self.fan_ins))

    @property
    def total_weight(self) -> Number:
        return sum(magnitude(w) * uses for p, uses in self._shared_perceptrons for w in p.weights)

    @cached_property
    def _shared_perceptrons(self) -> list[tuple[Perceptron, int]]:
        """Each perceptron, and how many gates have it. A large netlist has few."""
        keys = list(map(id, self.perceptrons))
        by_key = dict(zip(keys, self.perceptrons, strict=True))
        return [(by_key[key], uses) for key, uses in Counter(keys).items()]

    @cached_property
    def graph(self) -> nx.DiGraph[str]:
        """A node per input, delay and gate, with its `perceptron`, and an edge per `weight`.

        Its numbers are for the top circuit's levels; a gate written for others also has `stated`.
        `graph.graph` holds the `inputs`, under `outputs` each output's node, and under `delays`
        the node that each delay takes next.
        """
        return self.subgraph()

    def subgraph(self, gates: Iterable[int] | None = None) -> nx.DiGraph[str]:
        """A new `graph`, or its part with these gates and their wires, made without the rest."""
        import networkx as nx

        top, names, real = self.netlist, self.names, self.real
        ports = top.ports
        graph: nx.DiGraph[str] = nx.DiGraph(
            name=top.name,
            inputs=list(top.inputs[ports]),
            outputs={wire: names[self.node(wire)] for wire in top.outputs[ports]},
            delays={cut.present: names[self.node(cut.next)] for cut in top.cuts},
            dont_cares={output: names[self.node(w)] for output, w in top.dont_cares.items()},
            levels=top.levels,
            named_ports=top.named_ports,
        )
        graph.add_nodes_from(top.inputs)
        graph.add_nodes_from((cut.present, {"start": cut.start}) for cut in top.cuts)
        graph.add_nodes_from((wire, {"real": True}) for wire in top.inputs if wire in top.real)
        for node in range(self.input_count, len(names)) if gates is None else gates:
            name, gate, fan_in = names[node], self.perceptron(node), self.fan_in(node)
            notes: dict[str, object] = {}
            if gate.levels != top.levels:
                notes["stated"] = gate
                gate = self.restated(node, top.levels)
            if node in real:
                notes |= {"real": True, "activation": gate.activation.value}
            graph.add_node(name, perceptron=gate, **dict([gate.last]), **notes)
            for source, weight in zip(fan_in, gate.weights, strict=True):
                graph.add_edge(names[source], name, weight=weight)
        return graph

    def cone(self, nodes: Iterable[int]) -> list[int]:
        """These nodes and all that they depend on, in order."""
        needed = bytearray(self.input_count + len(self.gates))
        for node in nodes:
            needed[node] = 1
        for node in range(len(needed) - 1, self.input_count - 1, -1):
            if needed[node]:
                for source in self.fan_ins[node - self.input_count]:
                    needed[source] = 1
        return [node for node, is_needed in enumerate(needed) if is_needed]
