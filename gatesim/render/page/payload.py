"""What the page's script knows of its circuit, its problem and the file to save, ready for JSON.

scripts/payload.js describes each field.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import uuid4

from gatesim.grading.rules import Rules
from gatesim.language.syntax import KEYWORDS
from gatesim.language.writer import write_yaml
from gatesim.model.buses import number_ports
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Cut, Expectation, Netlist, Product, default_inputs
from gatesim.model.wiring import Wiring
from gatesim.perceptron import USUAL, Conventions, Perceptron
from gatesim.render.diagram.dot import link_id
from gatesim.render.diagram.view import Link, Role, Symbol, View, delay_at, upstream
from gatesim.support.errors import printable
from gatesim.support.numbers import exact, format_number

if TYPE_CHECKING:
    from gatesim.grading.target import Target

Json = dict[str, Any]

MOST_GATES_TO_BUILD = 30
_UNWIRED = -1


@dataclass(frozen=True)
class Exercise:
    """What a page asks of its user. The saved file means the same under the `defaults`."""

    target: Target | None = None
    rules: Rules = field(default_factory=Rules)
    unwired: Collection[str] = ()  # outputs whose gates are only stand-ins
    title: str = ""
    text: str = ""
    file_name: str = ""
    defaults: Conventions = USUAL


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

    @cached_property
    def own_names(self) -> list[str]:
        """Each node's name, but a gate of the top circuit keeps its own beside its output's."""
        wiring, names = self.wiring, list(self.wiring.names)
        for node in self.gates:
            if wiring.gate_scopes[node - wiring.input_count].parent is None:
                names[node] = wiring.gates[node - wiring.input_count].output
        return names

    @property
    def weight_count(self) -> int:
        return sum(len(self.wiring.fan_in(node)) for node in self.gates)


class _Output(NamedTuple):
    name: str
    node: int
    dont_care: int | None


class PageCircuit:
    """The flat circuit that a page runs and saves. One with no `view` is built on the board.

    In a cone, a wire whose driver is left out is an input.
    """

    def __init__(self, wiring: Wiring, view: View | None, unwired: Collection[str] = ()) -> None:
        self.wiring, self.view, top = wiring, view, wiring.netlist
        self.is_whole = view is None or view.selection.cone is None
        if view is None or self.is_whole:
            names = top.outputs[top.ports]
            self.outputs = [
                _Output(name, wiring.node(name), wiring.dont_care(name)) for name in names
            ]
            nodes = set(range(len(wiring.names))).difference(map(wiring.node, unwired))
            self.network = Network.of(wiring, nodes)
            return
        symbols = view.symbols.values()
        ends = (bit for s in symbols if s.role is Role.OUTPUT for bit in s.members or (s,))
        self.outputs = [_Output(end.name, end.nodes[0], end.dont_care) for end in ends]
        stubs = {node for symbol in symbols if symbol.role is Role.STUB for node in symbol.nodes}
        drawn = (node for link in view.links for node in link.nodes)
        self.network = Network.of(wiring, upstream(wiring, drawn, stops=stubs), stubs)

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

    @cached_property
    def left_out(self) -> list[str]:
        """What the saved file cannot hold, and why."""
        why = "--activation makes its wires smooth" if self.is_whole else "--cone takes only a part"
        dropped = (claim for claim in self.wiring.netlist.expectations if claim not in self.claims)
        smooth = (o for o in self.outputs if o.dont_care is not None and o.node in self.wiring.real)
        return [
            *(printable(f"the expect “{claim.text}”, since {why}") for claim in dropped),
            *(printable(f"the don't-care of {output.name}, which is smooth") for output in smooth),
        ]

    @cached_property
    def wires(self) -> dict[str, int]:
        """The node behind each name that the top circuit's author gave."""
        wiring, top = self.wiring, self.wiring.netlist
        made_up = {cut.next for cut in top.cuts}
        nodes = ((wire, wiring.node(wire)) for wire in top.wires if wire not in made_up)
        return {wire: node for wire, node in nodes if node in self.network.places}


def payload(
    circuit: PageCircuit,
    exercise: Exercise,
    values: Sequence[Any],
    has_table: bool,
    has_claims: bool,
) -> Json:
    """The page opens on `values`, which has one for each node of the wiring."""
    network, wiring, view = circuit.network, circuit.wiring, circuit.view
    names, top = wiring.names if view else network.own_names, wiring.netlist
    outputs = [
        {"name": printable(name), **_wire(network, node, dont_care)}
        for name, node, dont_care in circuit.outputs
    ]
    design = _network(network, names) | {"outputs": outputs}
    later = [_Output(cut.next, wiring.node(cut.next), None) for cut in network.delays.values()]
    held = [format_number(exact(values[node])) for node in network.delays]
    file_name = re.sub(r"[^\w-]+", "_", top.name)[:80] + "_edited.yaml"
    return design | {
        "fingerprint": hashlib.sha256(json.dumps([design, view is None]).encode()).hexdigest(),
        "fileName": exercise.file_name or file_name,
        "leftOut": circuit.left_out,
        "off": top.levels[0],
        "ties": top.ties,
        "hasTable": has_table,
        "opening": {
            "inputs": [format_number(exact(values[node])) for node in network.inputs],
            "held": None if held == [delay["start"] for delay in design["delays"]] else held,
        },
        "ports": {
            "inputs": _ports(network, [_Output(names[n], n, None) for n in network.inputs]),
            "delays": _ports(network, [_Output(names[n], n, None) for n in network.delays]),
            "outputs": _ports(network, circuit.outputs, are_outputs=True),
            "next": _ports(network, later),
        },
        "claims": [_claim(circuit, at) for at in range(len(circuit.claims) if has_claims else 0)],
        "rules": _rules(exercise.rules),
        "target": exercise.target and _target(exercise.target, wiring),
        "drawing": view and _drawing(circuit, view, exercise.defaults),
        "kit": None if view else _kit(circuit, exercise.defaults),
    }


def _network(network: Network, names: Sequence[str]) -> Json:
    wiring, places = network.wiring, network.places

    def node_json(node: int) -> Json:
        midpoint = wiring.midpoint(node) if node in wiring.real else None
        return {"node": places[node], "name": printable(names[node]), "midpoint": midpoint}

    def gate_json(node: int) -> Json:
        gate = wiring.perceptron(node)
        rule, last = gate.written
        return node_json(node) | {
            "reads": [places[source] for source in wiring.fan_in(node)],
            "numbers": list(map(format_number, [*gate.weights, last])),
            "rule": rule,
            "firesOnTie": gate.threshold is not None,
            "activation": "product" if isinstance(gate, Product) else gate.activation,
            "off": gate.levels[0],
        }

    return {
        "given": list(map(node_json, [*network.inputs, *network.delays])),
        "inputCount": len(network.inputs),
        "delays": [
            {"start": format_number(delay.start), "next": places[wiring.node(delay.next)]}
            for delay in network.delays.values()
        ],
        "gates": list(map(gate_json, network.gates)),
    }


def _ports(network: Network, wires: Sequence[_Output], are_outputs: bool = False) -> list[Json]:
    """The bits of a bus make one port."""
    real = {at for at, wire in enumerate(wires) if wire.node in network.wiring.real}
    return [
        {
            "name": printable(name),
            "wires": [_wire(network, *wires[at][1:], at if are_outputs else None) for at in bus],
        }
        for name, bus in number_ports([wire.name for wire in wires], real)
    ]


def _wire(network: Network, node: int, dont_care: int | None, output: int | None = None) -> Json:
    """`--activation` may make an output smooth. In a page, as in a file, it has no don't-care."""
    dont_care = None if node in network.wiring.real else dont_care
    places = network.places
    return {"node": places.get(node, _UNWIRED), "dontCare": places.get(dont_care), "output": output}


def _claim(circuit: PageCircuit, at: int) -> Json:
    claim, checker, wiring = circuit.claims[at], circuit.checkers[at], circuit.wiring
    outputs = {output.name: place for place, output in enumerate(circuit.outputs)}
    return _network(checker, checker.wiring.names) | {
        "text": printable(claim.text),
        "reads": [
            _wire(circuit.network, wiring.node(wire), wiring.dont_care(wire), outputs.get(wire))
            for wire in claim.checker.inputs
        ],
        "result": checker.places[checker.wiring.outputs[0]],
    }


def _rules(rules: Rules) -> Json:
    return {
        "maxGates": rules.max_gates,
        "maxDepth": rules.max_depth,
        "maxWeight": None if rules.max_weight is None else format_number(rules.max_weight),
        "layered": rules.layered,
        "layers": rules.layers,
        "only": rules.only,
        "fromScratch": rules.from_scratch,
    }


def _target(target: Target, wiring: Wiring) -> Json:
    width = wiring.input_count
    rows = [[format_number(number) for number in point] for point in target.points]
    is_truth_table = (
        len(rows) == 1 << width
        and wiring.netlist.real.isdisjoint(wiring.netlist.inputs)
        and all(int("".join(row) or "0", 2) == at for at, row in enumerate(rows))
    )
    columns = zip(*target.labels, strict=True)
    return {
        "points": None if is_truth_table else rows,
        "wanted": ["".join("01-"[label] for label in column) for column in columns],
        "isSample": target.is_sample,
    }


def _kit(circuit: PageCircuit, defaults: Conventions) -> Json:
    """The usual writer's file, cut at its keys. The script writes the gates."""
    top, network = circuit.wiring.netlist, circuit.network
    texts = re.split(r"^(?=\w)", write_yaml(top, defaults), flags=re.MULTILINE)
    sections = {text.partition(":")[0]: text for text in texts}
    outputs, claims = sections.pop("outputs"), sections.pop("expect", "").split("\n  ")[1:]
    claimed = {wire for claim in circuit.claims for wire in claim.checker.inputs}
    return {
        "head": "".join(
            text for key, text in sections.items() if key not in ("gates", "dont_care")
        ),
        "outputs": outputs,
        "claims": [claim.rstrip("\n") for claim in claims],
        "aliases": [
            {"name": wire, "node": network.places[node]}
            for wire, node in circuit.wires.items()
            if (wire in claimed or wire != network.own_names[node]) and wire not in top.outputs
        ],
        "keywords": sorted(KEYWORDS),
        "mostGates": MOST_GATES_TO_BUILD,
    }


def _drawing(circuit: PageCircuit, view: View, defaults: Conventions) -> Json:
    network = circuit.network

    def symbol_json(symbol: Symbol) -> Json:
        return {
            "id": symbol.id,
            "role": symbol.role.name.lower(),
            "wires": [_wire(network, node, symbol.dont_care) for node in symbol.nodes],
            "off": symbol.scope.netlist.levels[0],
        }

    def link_json(link: Link) -> Json:
        head = view.symbols[link.head.symbol]
        return {
            "id": link_id(link),
            "nodes": [network.places[node] for node in link.nodes],
            "off": head.home.netlist.levels[0],
            "gate": network.places[head.nodes[0]] if link.weights else None,
            "positions": link.positions,
        }

    with_values = (
        s for s in view.symbols.values() if len(s.nodes) > (s.role in (Role.PORT, Role.NAME))
    )
    return {
        "symbols": list(map(symbol_json, with_values)),
        "links": list(map(link_json, view.links)),
        "yaml": _WithStandIns(circuit).pieces(defaults),
    }


class _WithStandIns:
    """The file of a circuit that keeps its shape, with a gap for each number.

    The usual writer is given stand-ins, which are then cut out.
    """

    def __init__(self, circuit: PageCircuit) -> None:
        self.circuit, self.network, self.wiring = circuit, circuit.network, circuit.wiring
        self.names, self.top = self.network.own_names, self.wiring.netlist
        self.draft = Draft(self.top.name, levels=self.top.levels)
        self.draft.ties = self.top.ties
        self.decimals = f"{uuid4().int:040}1"  # in no name, and gone again from the result
        self.places: list[tuple[int, int]] = []

    def pieces(self, defaults: Conventions) -> list[str | tuple[int, int, bool]]:
        """Text, and between it which gate, which of its numbers, and whether that is negated."""
        texts = re.split(rf"(-?[0-9]+)\.{self.decimals}", write_yaml(self._netlist(), defaults))
        return [
            (*self.places[abs(int(text))], text[0] == "-") if at % 2 else text
            for at, text in enumerate(texts)
        ]

    def _netlist(self) -> Netlist:
        draft, wiring, names = self.draft, self.wiring, self.names
        for node in self.network.inputs:
            draft.input(names[node], real=node in wiring.real)
        for node in self.network.gates:
            self._add_gate(node)
        for node, delay in self.network.delays.items():
            later = wiring.node(delay.next)
            source = names[later] if node in wiring.real else self._bit(later)
            draft.delay(names[node], source, delay.start, start_known=delay.start_known)
        for name, node, dont_care in self.circuit.outputs:
            draft.output(name)
            if dont_care is not None and node not in wiring.real:
                draft.dont_care(name, self._bit(dont_care))
        draft.expectations += self.circuit.claims
        outputs = {output.name: output.node for output in self.circuit.outputs}
        for name, node in (self.circuit.wires | outputs).items():
            if name not in draft.driven:
                draft.alias(name, names[node])
        return draft.finish(self.top.description, named_ports=self.top.named_ports)

    def _add_gate(self, node: int) -> None:
        """A gate for other levels gets a circuit of its own, so that its numbers stay as shown."""
        fan_in, gate = self.wiring.fan_in(node), self._stand_in(node)
        name, inputs = self.names[node], [self.names[source] for source in fan_in]
        if gate.levels == self.top.levels:
            self.draft.gate(name, inputs, gate)
            return
        own = Draft(f"gate_{node}", levels=gate.levels)
        for port, source in zip(default_inputs(len(fan_in)), fan_in, strict=True):
            own.input(port, real=source in self.wiring.real)
        own.output(own.gate("y", own.inputs, gate))
        self.draft.instance(own.finish(), inputs, [name])

    def _stand_in(self, node: int) -> Perceptron:
        gate, first = self.wiring.perceptron(node), len(self.places)
        self.places += [(self.network.places[node], at) for at in range(len(gate.weights) + 1)]
        *weights, last = (Fraction(f"{k}.{self.decimals}") for k in range(first, len(self.places)))
        return gate.with_numbers([*weights, -last if gate.is_swapped else last])

    def _bit(self, node: int) -> str:
        """A wire where a bit is needed. It takes a step gate if `--activation` made it smooth."""
        name = self.names[node]
        if node not in self.wiring.real:
            return name
        step = Perceptron([1], -self.wiring.midpoint(node), levels=self.top.levels)
        return self.draft.gate(self.draft.fresh(name), [name], step)
