"""A circuit as it was written: ports, gates and sub-circuits, joined by wire names.

The passes at the end give wires other names. One of them turns don't-cares into zeros.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from math import prod
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from gatesim.model.buses import descending_names
from gatesim.perceptron import BINARY, Activation, Conventions, Levels, Perceptron
from gatesim.support.errors import GatesimError, Location, Source, note
from gatesim.support.limits import MAX_CONNECTIONS, MAX_GATES, MAX_WIRES
from gatesim.support.numbers import Number

DONT_CARE = 2
"""A cell of a table, read or computed, is 0, 1 or this."""


class Gate(NamedTuple):
    """A perceptron that drives `output`. One with no inputs is a constant."""

    output: str
    inputs: tuple[str, ...]
    perceptron: Perceptron
    kind: str = ""  # the stock gate that it is, such as "AND"
    line: int = 0
    blank: bool = False  # its numbers are still to be learned, and stand at 0

    @property
    def outputs(self) -> tuple[str, ...]:
        return (self.output,)


class Alias(NamedTuple):
    """Another name for a wire."""

    output: str
    input: str
    line: int = 0

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.input,)

    @property
    def outputs(self) -> tuple[str, ...]:
        return (self.output,)


class Delay(NamedTuple):
    """The value of `input` one tick ago. It begins at `start`: 0 or 1, or any number if real."""

    output: str
    input: str
    start: Number = 0
    line: int = 0
    start_known: bool = True  # False where the file leaves it open, and 0 stands in

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.input,)

    @property
    def outputs(self) -> tuple[str, ...]:
        return (self.output,)


class Instance(NamedTuple):
    """A copy of a sub-circuit, with one wire for each of its ports."""

    definition: Netlist
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    line: int = 0


Part = Gate | Alias | Delay | Instance
"""Every part has its `inputs`, its `outputs` and its `line`."""


class CopyNames(Counter[str]):
    """Names a netlist's instances in turn: `full_adder0`, `full_adder1` and so on."""

    def of(self, instance: Instance) -> str:
        name = instance.definition.name
        stem = f"{name}_" if name[-1:].isdigit() else name
        self[stem] += 1
        return f"{stem}{self[stem] - 1}"


class Cut(NamedTuple):
    """A delay that has become an input, its `present` value, and an output, its `next`."""

    present: str
    next: str
    start: Number
    start_known: bool
    line: int
    inherited: bool = False  # from a sub-circuit


class Side(NamedTuple):
    """One side of a comparison. Its value is `constant` plus the weights of the wires at 1."""

    text: str
    weights: Mapping[str, Number]
    constant: Number = 0


class CompiledClaim(NamedTuple):
    checker: Netlist
    sides: tuple[Side, ...]
    objection: GatesimError | None = None  # to a claim that an earlier release could save


@dataclass(frozen=True, eq=False)
class Expectation:
    """A claim about every row, as a circuit of its own whose one output is 1 where it holds.

    The inputs of `checker` are named after the wires that it reads. If the claim is a
    comparison, `sides` gives its two sides over the checker's wires, to explain a failure.
    `build` makes both on first use, since most commands never look at them.
    """

    text: str
    build: Callable[[], CompiledClaim] = field(repr=False)
    line: int = 0

    @cached_property
    def built(self) -> CompiledClaim:
        return self.build()

    @property
    def checker(self) -> Netlist:
        """Only this raises an objection, so that the file still opens and saves."""
        if self.built.objection:
            raise self.built.objection
        return self.built.checker

    @property
    def sides(self) -> tuple[Side, ...]:
        return self.built.sides


class Size(NamedTuple):
    """What a netlist holds once every sub-circuit is expanded. Ports add no wires."""

    gates: int = 0
    wires: int = 0
    connections: int = 0
    nesting: int = 0

    def plus(self, other: Size, times: int = 1) -> Size:
        """With so many copies of other parts beside it. Nesting is left out."""
        gates, wires, connections, _ = other
        return Size(self[0] + gates * times, self[1] + wires * times, self[2] + connections * times)

    def is_too_large(self) -> bool:
        return self[0] > MAX_GATES or self[1] > MAX_WIRES or self[2] > MAX_CONNECTIONS


@dataclass(frozen=True, eq=False, repr=False)
class Netlist:
    """One circuit definition. Make it with a `Draft`, which checks the wires.

    Every wire is an input or has one driver among `parts`. An output names any wire, even an
    input or another output's wire. Every gate's numbers are stated for `levels`.
    """

    name: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    parts: tuple[Part, ...]
    levels: Levels = BINARY
    description: str = ""
    dont_cares: Mapping[str, str] = field(default_factory=dict)  # output: wire that is 1 there
    expectations: tuple[Expectation, ...] = ()
    named_ports: bool = True  # False when gatesim made up the names, which then match by position
    stock: bool = False  # XOR, MUX and the like
    source: Source | None = None
    real: frozenset[str] = frozenset()  # the wires that carry any number; the rest are bits
    cuts: tuple[Cut, ...] = ()  # what `cut_delays` made of the last inputs and outputs
    files: tuple[str, ...] = ()  # of a circuit that was loaded: every other file that this read
    trained_on: tuple[Netlist, ...] = ()  # likewise, the circuits that were targets of `train:`
    next_states: Mapping[str, str] = field(default_factory=dict)  # of a table; input: its output
    ending: Literal["", "scores", "classes"] = ""  # of a network from ONNX
    as_classes: Callable[[], Netlist] | None = None  # that network with a bit for each class
    ties: bool | None = None  # its file's rule, which the perceptrons follow already
    by_weights: frozenset[str] = frozenset()  # the gates that such a rule is for
    derived: frozenset[str] = frozenset()  # the gates that `==`, `!=` and tables expand into

    @property
    def conventions(self) -> Conventions:
        return Conventions(self.ties, self.levels)

    def locate(self, line: int, word: str = "") -> Location | None:
        return self.source.at(line, word) if self.source else None

    @cached_property
    def wires(self) -> dict[str, int]:
        """Each wire's number: the inputs, then what each part drives."""
        names = [*self.inputs, *(wire for part in self.parts for wire in part.outputs)]
        return dict(zip(names, range(len(names)), strict=True))

    @cached_property
    def reads(self) -> list[tuple[int, ...]]:
        """The numbers of each part's inputs. An unknown wire is a KeyError."""
        wires = self.wires
        # Most gates of large netlists have two inputs, which are twice as quick without a loop.
        return [
            (wires[names[0]], wires[names[1]])
            if len(names) == 2
            else tuple([wires[name] for name in names])
            for names in map(attrgetter("inputs"), self.parts)
        ]

    @cached_property
    def other_parts(self) -> list[Part]:
        """The parts that are not gates. A large netlist has few."""
        return [part for part in self.parts if type(part) is not Gate]

    @cached_property
    def drivers(self) -> dict[str, Part]:
        return {wire: part for part in self.parts for wire in part.outputs}

    @property
    def ports(self) -> slice:
        """The part of `inputs`, and of `outputs`, that is not made of cut delays."""
        return slice(-len(self.cuts) or None)

    @cached_property
    def is_clocked(self) -> bool:
        """Whether there is a delay in it, or in a sub-circuit."""
        return any(
            type(part) is Delay or (type(part) is Instance and part.definition.is_clocked)
            for part in self.other_parts
        )

    @cached_property
    def size(self) -> Size:
        gates, wires = len(self.parts) - len(self.other_parts), len(self.wires)
        connections, nesting = sum(map(len, map(attrgetter("inputs"), self.parts))), 0
        for part in self.other_parts:
            if isinstance(part, Instance):
                inner = part.definition.size
                gates += inner.gates
                # An instance with no wire of its own still costs as much as one.
                wires += max(inner.wires - len(part.inputs) - len(part.outputs), not inner.gates)
                connections += inner.connections
                nesting = max(nesting, inner.nesting + 1)
            else:
                connections -= 1  # an alias or a delay makes none
        return Size(gates, wires, connections, nesting)

    def __repr__(self) -> str:
        return f"<Netlist {self.name}: {len(self.inputs)} in, {len(self.outputs)} out>"


def default_inputs(count: int) -> list[str]:
    return [f"x{number}" for number in range(1, count + 1)]


def default_outputs(count: int) -> list[str]:
    return ["y"] if count == 1 else [f"y{number}" for number in range(1, count + 1)]


class Product(Perceptron):
    """The unit that multiplies real wires. Only the checker of a claim has one.

    Its weights are exponents, so a wire that it reads twice is squared. It never rounds.
    """

    def __init__(self, exponents: Iterable[Number] = (1, 1)) -> None:
        super().__init__(exponents, 0, activation=Activation.LINEAR)

    def total(self, inputs: Iterable[Any]) -> Any:
        return prod(x for x, n in zip(inputs, self.weights, strict=True) for _ in range(int(n)))

    def output(self, inputs: Iterable[Any]) -> Any:
        return self.total(inputs)

    def with_weights(self, weights: Iterable[Number]) -> Product:
        return Product(weights)


def unused_name(name: str, taken: Container[str], ending: str = "_") -> str:
    while name in taken:
        name += ending
    return name


def renamed(netlist: Netlist, names: Mapping[str, str]) -> Netlist:
    """For a netlist that has no claims yet, since those would keep the old names."""
    if not names:
        return netlist
    name = names.get
    return replace(
        netlist,
        inputs=tuple(map(name, netlist.inputs, netlist.inputs)),
        outputs=tuple(map(name, netlist.outputs, netlist.outputs)),
        parts=tuple(renamed_parts(netlist.parts, names)),
        dont_cares={name(o, o): name(wire, wire) for o, wire in netlist.dont_cares.items()},
        real=frozenset(map(name, netlist.real, netlist.real)),
        by_weights=frozenset(map(name, netlist.by_weights, netlist.by_weights)),
        derived=frozenset(map(name, netlist.derived, netlist.derived)),
    )


def with_descending_buses(netlist: Netlist, title: str) -> Netlist:
    """The circuit for a format in which the highest index is always the high bit."""
    if ports := descending_names([*netlist.inputs, *netlist.outputs]):
        old, new = next(iter(ports.items()))
        note(f"{title} has no ascending buses, so to keep their values '{old}' is now '{new}'")
    return _descending(netlist, {})


def _descending(netlist: Netlist, done: dict[Netlist, Netlist]) -> Netlist:
    if netlist not in done:
        parts = tuple(
            part._replace(definition=_descending(part.definition, done))
            if isinstance(part, Instance)
            else part
            for part in netlist.parts
        )
        names = descending_names([*netlist.outputs, *netlist.wires])
        done[netlist] = renamed(
            netlist if parts == netlist.parts else replace(netlist, parts=parts), names
        )
    return done[netlist]


def renamed_parts(parts: Iterable[Part], names: Mapping[str, str]) -> Iterator[Part]:
    name = names.get
    for part in parts:
        match part:
            case Gate(output, inputs):
                yield Gate(name(output, output), tuple(map(name, inputs, inputs)), *part[2:])
            case Instance(definition, inputs, outputs, line):
                reads = tuple(map(name, inputs, inputs))
                yield Instance(definition, reads, tuple(map(name, outputs, outputs)), line)
            case Alias(output, wire) | Delay(output, wire):
                yield part._replace(output=name(output, output), input=name(wire, wire))


@lru_cache(maxsize=64)
def with_zeros_for_dont_cares(netlist: Netlist) -> Netlist:
    """For a caller or a format that has no don't-cares. It takes one more gate for each output."""
    unless = Perceptron([1, -1], threshold=1).restated(netlist.levels)
    # The gate takes over the output's name, which an `expect` reads. An input must keep its own.
    raw: dict[str, str] = {}
    cared: dict[str, str] = {}
    for number, output in enumerate(netlist.dont_cares):
        names, name = (cared, "cared") if output in netlist.inputs else (raw, "raw")
        names[output] = unused_name(f"{name}{number}", netlist.wires)
    gates = (
        Gate(cared.get(wire, wire), (raw.get(wire, wire), raw.get(dont_care, dont_care)), unless)
        for wire, dont_care in netlist.dont_cares.items()
    )
    outputs = tuple(cared.get(wire, wire) for wire in netlist.outputs)
    parts = (*renamed_parts(netlist.parts, raw), *gates)
    return replace(netlist, outputs=outputs, parts=parts, dont_cares={})
