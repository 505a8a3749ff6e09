"""Making a circuit in Python, gate by gate."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from gatesim.api.circuit import Circuit
from gatesim.language.claims import with_claims
from gatesim.language.definition import Definition
from gatesim.language.parser import parse_expression
from gatesim.language.syntax import Expression, Snippet
from gatesim.language.wires import Wires, connect, port_groups
from gatesim.loading.opening import Loading
from gatesim.loading.resolver import load_netlist
from gatesim.model.buses import bus_wires, declared_ports
from gatesim.model.draft import Draft
from gatesim.model.netlist import Size
from gatesim.model.stock import STOCK_GATES, add_stock
from gatesim.perceptron import BINARY, Perceptron, checked_levels
from gatesim.support.errors import GatesimError, Source, counted
from gatesim.support.numbers import exact

Signal = str | Sequence[str]
"""A wire's name, or a bus as a list of them with the high bit first."""


class Builder:
    """Makes a circuit gate by gate. Each method returns the wires that it made.

    >>> builder = Builder("half_adder")
    >>> a, b = builder.input("a"), builder.input("b")
    >>> carry = builder.stock("AND", a, b)
    >>> builder.output("sum", builder.gate({a: 1, b: 1, carry: -2}, threshold=1))
    >>> builder.output("carry", carry)
    >>> builder.expect("sum + 2*carry == a + b")
    >>> builder.build()(a=1, b=1)
    {'sum': 0, 'carry': 1}
    """

    def __init__(self, name: str = "circuit", *, levels: Sequence[int] = BINARY) -> None:
        self._draft = Draft(name, levels=checked_levels(levels))
        self._claims: list[Expression] = []

    def input(self, name: str, *, real: bool = False) -> str:
        """A bit or, with `real`, any number."""
        return self._draft.input(name, real=real)

    def bus(self, name: str, width: int, *, real: bool = False) -> list[str]:
        """An input bus, high bit first."""
        if width < 1:
            raise GatesimError(f"the bus '{name}' has no wires", help="give a width of 1 or more")
        self._draft.check_size(Size(wires=width))
        return [self.input(wire, real=real) for wire in bus_wires(name, width)]

    def gate(
        self,
        weights: Mapping[str, object],
        bias: object = None,
        *,
        threshold: object = None,
        activation: str = "step",
        name: str | None = None,
    ) -> str:
        """A perceptron, from each wire's weight and either a bias or a threshold."""
        if not isinstance(weights, Mapping):
            raise GatesimError(
                "weights must map wires to numbers", help="write it like {a: 1, b: 1}"
            )
        gate = Perceptron(
            weights.values(),
            bias,
            threshold=threshold,
            levels=self._draft.levels,
            activation=activation,
        )
        return self.perceptron(gate, *weights, name=name)

    def perceptron(self, gate: Perceptron, *inputs: Signal, name: str | None = None) -> str:
        """A perceptron that exists already, such as a trained one."""
        wires = _bits(*inputs)
        if len(wires) != len(gate.weights):
            takes = counted(len(gate.weights), "input")
            raise GatesimError(f"this perceptron takes {takes}, not {len(wires)}")
        real = [at for at, wire in enumerate(wires) if wire in self._draft.real]
        gate = gate.restated(self._draft.levels, real)
        return self._draft.gate(name or self._draft.fresh("g"), wires, gate)

    def delay(self, wire: str, *, start: object = 0, name: str | None = None) -> str:
        """The value of `wire` one tick ago. For a loop, name a wire that is made later.

        >>> builder = Builder("toggle")
        >>> held = builder.delay("q")
        >>> builder.output(builder.stock("XOR", builder.input("flip"), held, name="q"))
        >>> builder.build().netlist.is_clocked
        True
        """
        (wire,) = _bits([wire])
        held = self._draft.delay(name or self._draft.fresh("held"), wire, exact(start))
        if wire in self._draft.real:
            self._draft.real.add(held)
        return held

    def stock(self, kind: str, *inputs: Signal, name: str | None = None) -> str:
        """A stock gate, such as AND, XOR or MUX."""
        if kind.upper() not in STOCK_GATES:
            advice = f"they are {', '.join(STOCK_GATES)}"
            raise GatesimError(f"there is no stock gate '{kind}'", help=advice)
        wires = _bits(*inputs)
        return add_stock(self._draft, kind.upper(), name or self._draft.fresh(kind.lower()), wires)

    def call(self, circuit: Circuit | str, *inputs: Signal) -> list[Any]:
        """A copy of a circuit, path or bundled name. Gives a wire or a bus for each output."""
        netlist = load_netlist(circuit) if isinstance(circuit, str) else circuit.netlist
        signals = [_bits(signal) for signal in inputs]
        widths = [len(positions) for _, positions in port_groups(netlist.inputs)]
        given = list(map(len, signals))
        if sum(given) != sum(widths) or (len(given) == len(widths) and given != widths):
            message = f"these wires do not fit the inputs of '{netlist.name}'"
            raise GatesimError(message, help=f"they are {declared_ports(netlist.inputs)}")
        wired: dict[int, str] = {}
        connect(netlist.inputs, signals, wired)
        outputs = [self._draft.fresh(port) for port in netlist.outputs]
        self._draft.instance(netlist, [wired[at] for at in sorted(wired)], outputs)
        return [
            outputs[at[0]] if name == netlist.outputs[at[0]] else [outputs[k] for k in at]
            for name, at in port_groups(netlist.outputs)
        ]

    def output(self, name: str, signal: Signal | None = None) -> None:
        """Make `signal` the output `name`. Without one, the output is the wire of that name."""
        wires = _bits(name if signal is None else signal)
        is_bus = signal is not None and not isinstance(signal, str)
        for port, wire in zip(
            bus_wires(name, len(wires)) if is_bus else [name], wires, strict=True
        ):
            self._draft.output(port if port == wire else self._draft.alias(port, wire))

    def expect(self, claim: str) -> None:
        """A claim about the named wires, as in a file's `expect`."""
        self._claims.append(parse_expression(Snippet(claim, Source("expect", claim))))

    def build(self, description: str = "") -> Circuit:
        netlist = self._draft.finish(description)
        if self._claims:
            wires = Wires()
            wires.add(list(netlist.wires))
            scope = Definition(netlist.name, Source("expect"), claims=list(self._claims))
            netlist = with_claims(netlist, scope, {}, wires, Loading().catalogue)
        return Circuit(netlist)


def _bits(*signals: Signal) -> tuple[str, ...]:
    wires: list[str] = []
    for signal in signals:
        bus = signal if isinstance(signal, list | tuple) else [signal]
        if not all(isinstance(wire, str) for wire in bus):
            advice = "pass what the builder's methods return, or a wire's name"
            raise GatesimError(f"{signal!r} is not a wire or a bus", help=advice)
        wires += map(str, bus)
    return tuple(wires)
