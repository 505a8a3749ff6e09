"""What the page's script knows of its circuit, its diagram and the file to save, ready for JSON."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any
from uuid import uuid4

from gatesim.language.writer import write_yaml
from gatesim.model.buses import number_ports
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Cut, Expectation, Netlist, default_inputs
from gatesim.model.wiring import Wiring
from gatesim.perceptron import Perceptron
from gatesim.render.diagram.dot import link_id
from gatesim.render.diagram.view import Link, Role, Symbol, View, delay_at, upstream
from gatesim.support.errors import printable
from gatesim.support.numbers import exact, format_number


@dataclass(frozen=True)
class Network:
    """Some nodes of a wiring. The script numbers them afresh: inputs, delays and then gates."""

    wiring: Wiring
    inputs: list[int]
    delays: dict[int, Cut]
    gates: list[int]

    @staticmethod
    def of(
        wiring: Wiring, nodes: Iterable[int] | None = None, stubs: Iterable[int] = ()
    ) -> Network:
        """These nodes, by default all. The `stubs` become inputs, whatever drives them."""
        first, given = wiring.input_count, set(stubs)
        driven = sorted(set(range(len(wiring.names)) if nodes is None else nodes) - given)
        delays = {node: delay for node in driven if (delay := delay_at(wiring, node))}
        inputs = given.union(node for node in driven if node < first and node not in delays)
        return Network(wiring, sorted(inputs), delays, [n for n in driven if n >= first])

    @cached_property
    def places(self) -> dict[int | None, int]:
        return {node: at for at, node in enumerate([*self.inputs, *self.delays, *self.gates])}

    @property
    def weight_count(self) -> int:
        return sum(len(self.wiring.fan_in(node)) for node in self.gates)


class PageCircuit:
    """A view as a circuit of its own, in which a wire whose driver is left out is an input."""

    def __init__(self, view: View) -> None:
        self.view, self.wiring = view, view.wiring
        self.is_whole = view.selection.cone is None
        self.outputs = [
            bit for symbol in self._symbols(Role.OUTPUT) for bit in symbol.members or (symbol,)
        ]
        stubs = {node for symbol in self._symbols(Role.STUB) for node in symbol.nodes}
        drawn = (node for link in view.links for node in link.nodes)
        nodes = None if self.is_whole else upstream(self.wiring, drawn, stops=stubs)
        self.network = Network.of(self.wiring, nodes, stubs)

    def _symbols(self, role: Role) -> list[Symbol]:
        return [symbol for symbol in self.view.symbols.values() if symbol.role is role]

    @cached_property
    def claims(self) -> list[Expectation]:
        """Each `expect` but those that are about bits which `--activation` has made smooth."""
        wiring, top = self.wiring, self.wiring.netlist
        return [
            claim
            for claim in (top.expectations if self.is_whole else ())
            if all((wiring.node(w) in wiring.real) == (w in top.real) for w in claim.checker.inputs)
        ]

    @cached_property
    def checkers(self) -> list[Network]:
        return [Network.of(flatten(claim.checker)) for claim in self.claims]


Json = dict[str, Any]


def payload(circuit: PageCircuit, values: Sequence[Any], has_table: bool, has_claims: bool) -> Json:
    """The page opens on `values`, which has one for each node of the wiring."""
    network, wiring, view = circuit.network, circuit.wiring, circuit.view
    names, node_of = wiring.names, wiring.node
    saved = _network(network) | {"yaml": yaml_pieces(circuit)}
    later = [(delay.next, node_of(delay.next), None) for delay in network.delays.values()]
    return saved | {
        "fingerprint": hashlib.sha256(json.dumps(saved).encode()).hexdigest(),
        "fileName": re.sub(r"[^\w-]+", "_", wiring.netlist.name)[:80] + "_edited.yaml",
        "off": wiring.netlist.levels[0],
        "hasTable": has_table,
        "opening": {
            "inputs": [format_number(exact(values[node])) for node in network.inputs],
            "start": [format_number(exact(values[node])) for node in network.delays],
        },
        "ports": {
            "inputs": _ports(network, [(names[node], node, None) for node in network.inputs]),
            "delays": _ports(network, [(names[node], node, None) for node in network.delays]),
            "outputs": _ports(network, [(o.name, o.nodes[0], o.excuse) for o in circuit.outputs]),
            "next": _ports(network, later),
        },
        "claims": [
            _network(checker)
            | {
                "text": printable(claim.text),
                "reads": [
                    _wire(network, node_of(w), wiring.excuse(w)) for w in claim.checker.inputs
                ],
                "result": checker.places[checker.wiring.outputs[0]],
            }
            for claim, checker in zip(circuit.claims, circuit.checkers, strict=True)
            if has_claims
        ],
        "symbols": [_symbol(network, s) for s in view.symbols.values() if _shows_values(s)],
        "links": [_link(network, link, view.symbols[link.head.symbol]) for link in view.links],
    }


def _network(network: Network) -> Json:
    wiring, places = network.wiring, network.places
    nodes = [*network.inputs, *network.delays, *network.gates]
    return {
        "names": [printable(wiring.names[node]) for node in nodes],
        "midpoints": [wiring.midpoint(node) if node in wiring.real else None for node in nodes],
        "inputCount": len(network.inputs),
        "delays": [
            {"start": format_number(delay.start), "next": places[wiring.node(delay.next)]}
            for delay in network.delays.values()
        ],
        "gates": [_gate(network, node) for node in network.gates],
    }


def _gate(network: Network, node: int) -> Json:
    """Its `off` is the level at which it reads a bit that is off: 0 or −1."""
    gate = network.wiring.perceptron(node)
    return {
        "reads": [network.places[source] for source in network.wiring.fan_in(node)],
        "rule": gate.last[0],
        "activation": gate.activation,
        "off": gate.levels[0],
        "original": list(map(format_number, gate.numbers)),
    }


def _ports(network: Network, wires: Sequence[tuple[str, int, int | None]]) -> list[Json]:
    """Each wire has a name, a node and maybe an excuse. The bits of a bus make one port."""
    real = {at for at, (_, node, _) in enumerate(wires) if node in network.wiring.real}
    return [
        {"name": printable(name), "wires": [_wire(network, *wires[at][1:]) for at in bus]}
        for name, bus in number_ports([name for name, _, _ in wires], real)
    ]


def _wire(network: Network, node: int, excuse: int | None) -> Json:
    """A file cannot excuse a smooth output, which `--activation` may make, so no page does."""
    excuse = None if node in network.wiring.real else excuse
    return {"node": network.places[node], "excuse": network.places.get(excuse)}


def _shows_values(symbol: Symbol) -> bool:
    return len(symbol.nodes) > (symbol.role in (Role.PORT, Role.NAME))


def _symbol(network: Network, symbol: Symbol) -> Json:
    return {
        "id": symbol.id,
        "role": symbol.role.name.lower(),
        "wires": [_wire(network, node, symbol.excuse) for node in symbol.nodes],
        "off": symbol.scope.netlist.levels[0],
    }


def _link(network: Network, link: Link, head: Symbol) -> Json:
    return {
        "id": link_id(link),
        "nodes": [network.places[node] for node in link.nodes],
        "off": head.home.netlist.levels[0],
        "gate": network.places[head.nodes[0]] if link.weights else None,
        "positions": link.positions,
    }


Piece = str | tuple[int, int]
"""Some text, or the place of a gate's number: which gate, and which of its numbers."""


def yaml_pieces(circuit: PageCircuit) -> list[Piece]:
    blank = _WithStandIns(circuit)
    pieces = re.split(rf"([0-9]+)\.{blank.decimals}", write_yaml(blank.netlist()))
    return [blank.places[int(piece)] if at % 2 else piece for at, piece in enumerate(pieces)]


class _WithStandIns:
    def __init__(self, circuit: PageCircuit) -> None:
        self.circuit, self.network, self.wiring = circuit, circuit.network, circuit.wiring
        self.names, self.top = self.wiring.names, self.wiring.netlist
        self.draft = Draft(self.top.name, levels=self.top.levels)
        self.decimals = f"{uuid4().int:040}1"  # in no name, and gone again from the result
        self.places: list[tuple[int, int]] = []

    def netlist(self) -> Netlist:
        draft, wiring, names = self.draft, self.wiring, self.names
        for node in self.network.inputs:
            draft.input(names[node], real=node in wiring.real)
        for at, node in enumerate(self.network.gates):
            self._add_gate(at, node)
        for node, delay in self.network.delays.items():
            later = wiring.node(delay.next)
            source = names[later] if node in wiring.real else self._bit(later)
            draft.delay(names[node], source, delay.start, start_known=delay.start_known)
        other_names = {output.name: output.nodes[0] for output in self.circuit.outputs}
        for output in self.circuit.outputs:
            draft.output(output.name)
            if output.excuse is not None and output.nodes[0] not in wiring.real:
                draft.dont_care(output.name, self._bit(output.excuse))
        for claim in self.circuit.claims:
            draft.expectations.append(claim)
            other_names |= {wire: wiring.node(wire) for wire in claim.checker.inputs}
        for name, node in other_names.items():
            if name not in draft.driven:
                draft.alias(name, names[node])
        return draft.finish(self.top.description, named_ports=self.top.named_ports)

    def _add_gate(self, at: int, node: int) -> None:
        """A gate for other levels gets a circuit of its own, so that its numbers stay as shown."""
        fan_in, gate = self.wiring.fan_in(node), self._stand_in(at, self.wiring.perceptron(node))
        name, inputs = self.names[node], [self.names[source] for source in fan_in]
        if gate.levels == self.top.levels:
            self.draft.gate(name, inputs, gate)
            return
        own = Draft(f"gate_{at}", levels=gate.levels)
        for port, source in zip(default_inputs(len(fan_in)), fan_in, strict=True):
            own.input(port, real=source in self.wiring.real)
        own.output(own.gate("y", own.inputs, gate))
        self.draft.instance(own.finish(), inputs, [name])

    def _stand_in(self, at: int, gate: Perceptron) -> Perceptron:
        first = len(self.places)
        self.places += [(at, position) for position in range(len(gate.weights) + 1)]
        places = range(first, len(self.places))
        return gate.with_numbers(Fraction(f"{k}.{self.decimals}") for k in places)

    def _bit(self, node: int) -> str:
        """A wire where a bit is needed. It takes a step gate if `--activation` made it smooth."""
        name = self.names[node]
        if node not in self.wiring.real:
            return name
        step = Perceptron([1], -self.wiring.midpoint(node), levels=self.top.levels)
        return self.draft.gate(self.draft.fresh(name), [name], step)
