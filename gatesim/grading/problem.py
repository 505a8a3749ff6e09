"""One problem of an assignment, and a student's circuit fitted to its ports."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from gatesim.grading.rules import Rules
from gatesim.grading.submissions import circuits_in
from gatesim.grading.target import goal_for_outputs
from gatesim.language.definition import Assignment as Statement
from gatesim.language.definition import Definition, steps
from gatesim.language.syntax import Snippet
from gatesim.language.wires import Port, port_widths, port_wires
from gatesim.model.buses import group_buses
from gatesim.model.netlist import Netlist
from gatesim.model.wiring import Wiring
from gatesim.prove.miter import Goal
from gatesim.prove.pairing import comparable_names, described_ports
from gatesim.support.errors import GatesimError, listed
from gatesim.support.numbers import Number


class Share(NamedTuple):
    """Outputs that earn their `points` together."""

    name: str
    places: tuple[int, ...]
    points: Number


class Fitted(NamedTuple):
    """A circuit whose ports are in the problem's order, under its author's names."""

    netlist: Netlist
    places: tuple[int, ...]  # which of the problem's outputs it has
    remarks: list[str]  # on how its ports were paired


@dataclass(eq=False)
class Problem:
    name: str
    text: str
    ports: Wiring
    goal: Goal  # for circuits with exactly those ports, in that order
    shares: Sequence[Share]
    rules: Rules
    if_rule_broken: Number
    solution: Path | None  # the specification's file
    bundled: Collection[str]  # the sources of the bundled circuits that are the specification
    stock: str  # the stock gate that a call of its name gives instead, as with `xor`
    start: Netlist | None = None
    start_outputs: Sequence[str] = ()  # its name for each output, even one that it leaves undriven
    start_text: str = ""  # the file to fill in, without the comments that pose the problem
    _goals: dict[tuple[int, ...], Goal] = field(default_factory=dict)

    @property
    def max_points(self) -> Number:
        return sum(share.points for share in self.shares)

    def goal_for(self, places: tuple[int, ...]) -> Goal:
        if places not in self._goals:
            self._goals[places] = goal_for_outputs(self.goal, places)
        return self._goals[places]

    def fitted(self, load: Callable[..., Netlist], may_lack_outputs: bool) -> Fitted:
        """`load` is `load_netlist`, given its file. The problem alone says what is real."""
        ports, declared = self.ports.netlist, list[str]()

        def amend(circuit: Definition) -> None:
            if self._calls_its_stock_gate(circuit):
                raise _borrowed()
            inputs = declared_wires(circuit.inputs, circuit.params)
            pairs = zip(_pair(inputs, ports.inputs), ports.inputs, strict=True)
            real = (inputs[at] for at, port in pairs if at is not None and port in ports.real)
            circuit.real = [Snippet(wire, circuit.source, circuit.line) for wire in real]
            circuit.claims = []
            declared[:] = declared_wires(circuit.outputs or [], circuit.params)
            if may_lack_outputs and circuit.outputs:
                circuit.outputs = _driven_outputs(circuit)

        netlist = load(defaults=ports.conventions, amend=amend)
        self._refuse_the_specification(netlist)
        return self._in_order(netlist, declared or netlist.outputs, may_lack_outputs)

    def _in_order(self, netlist: Netlist, declared: Sequence[str], may_lack: bool) -> Fitted:
        ports = self.ports.netlist
        ins = _pair(netlist.inputs, ports.inputs, netlist.named_ports)
        outs = _pair(declared, ports.outputs, netlist.named_ports)
        lacks_outputs = None in outs and not (may_lack and any(at is not None for at in outs))
        if None in ins or len(ins) < len(netlist.inputs) or lacks_outputs:
            has = described_ports(netlist.inputs, declared)
            needs = described_ports(ports.inputs, ports.outputs)
            message = f"the ports do not match: it has {has}, and the problem has {needs}"
            raise GatesimError(message, help="keep the inputs and outputs of the handout")
        inputs = tuple(netlist.inputs[at] for at in ins if at is not None)
        paired = {to: declared[at] for to, at in enumerate(outs) if at is not None}
        outputs = {to: wire for to, wire in paired.items() if wire in netlist.outputs}
        pairs = [*zip(inputs, ports.inputs, strict=True)]
        real = {wire for wire, port in pairs if port in ports.real}
        pairs += [(wire, ports.outputs[to]) for to, wire in paired.items()]
        remarks = []
        moved = [
            f"{ours} for {port}"
            for ours, port in pairs
            if ours.lower() not in (port.lower(), _without_brackets(port).lower())
        ]
        if moved:
            remarks.append(f"ports of other names were paired by position: {listed(moved)}")
        if others := [wire for wire in declared if wire not in paired.values()]:
            remarks.append(f"the problem does not ask for the output {listed(others)}")
        kept = replace(
            netlist,
            inputs=inputs,
            outputs=tuple(outputs.values()),
            real=netlist.real.difference(inputs).union(real),
            dont_cares={w: free for w, free in netlist.dont_cares.items() if w in outputs.values()},
        )
        return Fitted(kept, tuple(outputs), remarks)

    def _refuse_the_specification(self, netlist: Netlist) -> None:
        for circuit in circuits_in(netlist) if self.bundled else ():
            if circuit.source and circuit.source.name in self.bundled:
                raise _borrowed()

    def _calls_its_stock_gate(self, top: Definition) -> bool:
        """Once it is made, `xor(a, b)` cannot be told from `a ^ b`."""
        return any(
            call.name.upper() == self.stock
            and len(call.arguments) == self.ports.input_count
            and not any(call.name in s.circuits or call.name in s.used for s in circuit.scopes())
            for circuit in (top, *top.local_definitions())
            for expression in circuit.expressions
            for call in expression.calls
        )


def _borrowed() -> GatesimError:
    message = "it calls a bundled circuit that is the answer to this problem"
    return GatesimError(message, help="build it from gates of your own")


def declared_wires(ports: Sequence[Port], params: Mapping[str, int]) -> list[str]:
    widths = zip(ports, port_widths(ports, params), strict=True)
    return [wire for port, width in widths for wire in port_wires(port.name, width)]


def _driven_outputs(circuit: Definition) -> list[Port]:
    """A student who solves half of a problem leaves the other outputs of the handout in place."""
    lines = (step for step in steps(circuit.gates) if isinstance(step, Statement))
    names = {ref.name for line in lines for ref, _ in line.targets}
    names.update(port.name for port in circuit.inputs)
    return [p for p in circuit.outputs or () if names & {p.name, p.name.partition("[")[0]}]


def _without_brackets(wire: str) -> str:
    """A student who writes `a0, a1` for the bus `a` means `a[0], a[1]`."""
    return wire.replace("[", "").replace("]", "")


def _pair(given: Sequence[str], ports: Sequence[str], by_name: bool = True) -> list[int | None]:
    """Each port's place among the `given` wires: by name, and the rest in order if they fit."""
    given, ports = comparable_names(given, ports)
    for bus, at in group_buses(ports):
        bits = {_without_brackets(ports[k]): ports[k] for k in at}
        if bus not in ports and bits.keys() <= set(given).difference(ports):
            given = [bits.get(name, name) for name in given]
    known = {name: at for at, name in enumerate(given) if by_name}
    places = [known.get(name) for name in ports]
    rest = sorted(set(range(len(given))).difference(places))
    if len(rest) != places.count(None):
        return places
    return [rest.pop(0) if at is None else at for at in places]
