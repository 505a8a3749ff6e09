"""A netlist under construction. Every reader and generator builds through a `Draft`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NoReturn

from gatesim.model.netlist import (
    Alias,
    Delay,
    Expectation,
    Gate,
    Instance,
    Netlist,
    Part,
    Size,
    renamed,
    with_zeros_for_dont_cares,
)
from gatesim.perceptron import BINARY, Levels, Perceptron, as_bit
from gatesim.support.errors import GatesimError, Source, counted, suggest
from gatesim.support.limits import MAX_CONNECTIONS, MAX_GATES, MAX_NESTING, MAX_WIRES
from gatesim.support.numbers import Number

GateFields = tuple[str, tuple[str, ...], Perceptron, str, int, bool]
"""A `Gate` as a plain tuple, which is far quicker to make."""

_NOT_WORD = re.compile(r"\W+")


class Draft:
    """Collects ports and parts in any order; `finish` checks them and gives the netlist.

    Methods that drive one wire return its name. `line` places an error in `source`.
    """

    def __init__(self, name: str, source: Source | None = None, levels: Levels = BINARY) -> None:
        self.name = name
        self.source = source
        self.levels = levels
        self.inputs: list[str] = []
        self.outputs: list[str] = []
        self.parts: list[Part] = []
        self.expectations: list[Expectation] = []
        self.driven: dict[str, int] = {}  # wire: the line of its driver
        self.real: set[str] = set()  # `finish` adds the aliases and delays of these wires
        self.ties: bool | None = None
        self.by_weights: set[str] = set()
        self.derived: set[str] = set()
        self._dont_cares: dict[str, str] = {}
        self._port_uses: list[tuple[str, int]] = []
        self._hints: dict[str, str] = {}
        self._has_other_starts = False  # than 0 and 1

    def input(self, name: str, line: int = 0, real: bool = False) -> str:
        self._drive(name, line)
        self.inputs.append(name)
        if real:
            self.real.add(name)
        return name

    def output(self, name: str, line: int = 0) -> None:
        self.outputs.append(name)
        self._port_uses.append((name, line))

    def dont_care(self, output: str, wire: str, line: int = 0) -> None:
        """Say that `output` does not matter on the rows where `wire` is 1."""
        self._dont_cares[output] = wire
        self._port_uses.append((wire, line))

    def gate(
        self,
        output: str,
        inputs: Sequence[str],
        perceptron: Perceptron,
        kind: str = "",
        line: int = 0,
        blank: bool = False,
    ) -> str:
        """A perceptron at other levels is restated, which takes all of its inputs for bits."""
        if len(inputs) != len(perceptron.weights):
            weights = counted(len(perceptron.weights), "weight")
            message = f"gate '{output}' has {counted(len(inputs), 'input')} but {weights}"
            self.fail(message, line, output, "give one weight for each input")
        self._drive(output, line)
        if perceptron.levels != self.levels:
            perceptron = perceptron.restated(self.levels)
        if perceptron.is_smooth:
            self.real.add(output)
        self.parts.append(Gate(output, tuple(inputs), perceptron, kind, line, blank))
        return output

    def gates(self, fields: Iterable[GateFields]) -> None:
        """Many step gates at once, which already fit their inputs and this draft's levels."""
        driven, add, new = self.driven, self.parts.append, tuple.__new__
        for gate in fields:
            if gate[0] in driven:
                self._drive(gate[0], gate[4])
            driven[gate[0]] = gate[4]
            add(new(Gate, gate))

    def alias(self, output: str, wire: str, line: int = 0) -> str:
        self._drive(output, line)
        self.parts.append(Alias(output, wire, line))
        return output

    def delay(
        self, output: str, wire: str, start: Number = 0, line: int = 0, start_known: bool = True
    ) -> str:
        self._drive(output, line)
        self._has_other_starts |= start not in BINARY
        self.parts.append(Delay(output, wire, start, line, start_known))
        return output

    def instance(
        self, definition: Netlist, inputs: Sequence[str], outputs: Sequence[str], line: int = 0
    ) -> None:
        for noun, ports, given in (
            ("input", definition.inputs, inputs),
            ("output", definition.outputs, outputs),
        ):
            if len(ports) != len(given):
                message = f"'{definition.name}' has {counted(len(ports), noun)}, not {len(given)}"
                self.fail(message, line, definition.name, f"connect one wire to each {noun}")
        for output in outputs:
            self._drive(output, line)
        if definition.real:
            pairs = zip(definition.outputs, outputs, strict=True)
            self.real.update(wire for port, wire in pairs if port in definition.real)
        if definition.dont_cares:
            definition = with_zeros_for_dont_cares(definition)
        self.parts.append(Instance(definition, tuple(inputs), tuple(outputs), line))

    def fresh(self, hint: str) -> str:
        """A stand-in for a new inner wire, which `finish` names `hint_1` or the like.

        Only then are all the user's names known, and a made-up name must not take one of them.
        """
        stand_in = f"\0{len(self._hints)}"
        self._hints[stand_in] = self._hints.get(hint, hint)
        return stand_in

    def fail(self, message: str, line: int = 0, word: str = "", help: str = "") -> NoReturn:
        raise GatesimError(message, self.source.at(line, word) if self.source else None, help)

    def finish(
        self, description: str = "", *, named_ports: bool = True, stock: bool = False
    ) -> Netlist:
        """The netlist. Loops are found later, by `flatten`: one may run through sub-circuits."""
        if self.real:
            self.spread_reals()
            self._check_reals()
        if self._has_other_starts:
            self._check_starts()
        netlist = Netlist(
            self.name,
            tuple(self.inputs),
            tuple(self.outputs),
            tuple(self.parts),
            self.levels,
            description,
            dict(self._dont_cares),
            tuple(self.expectations),
            named_ports,
            stock,
            self.source,
            frozenset(self.real),
            ties=self.ties,
            by_weights=frozenset(self.by_weights),
            derived=frozenset(self.derived),
        )
        netlist = renamed(netlist, self._fresh_names())
        self._check_uses(netlist)
        self.check_size(netlist.size)
        return netlist

    def check_size(self, size: Size, line: int = 0) -> None:
        """Refuse a size past the limits. Call it before expanding anything that may be huge."""
        limits = Size(MAX_GATES, MAX_WIRES, MAX_CONNECTIONS, MAX_NESTING)
        nouns = ("gates", "wires", "connections", "levels of sub-circuits")
        for amount, limit, noun in zip(size, limits, nouns, strict=True):
            if amount > limit:
                message = f"'{self.name}' has more than {limit:,} {noun} once it is expanded"
                self.fail(message, line, help="that is gatesim's limit; make the circuit smaller")

    def _drive(self, wire: str, line: int) -> None:
        if wire in self.driven:
            first = f" on line {self.driven[wire]}" if self.driven[wire] else ""
            role = "is already an input" if wire in self.inputs else "already has a driver"
            advice = f"it {role}{first}; give one of them another name"
            self.fail(f"wire '{wire}' has two drivers", line, wire, advice)
        self.driven[wire] = line
        if len(self.driven) > MAX_WIRES:
            self.check_size(Size(wires=len(self.driven)), line)

    def _check_uses(self, netlist: Netlist) -> None:
        try:
            _ = netlist.reads
        except KeyError as error:
            (wire,) = error.args
            line = next(part.line for part in netlist.parts if wire in part.inputs)
            self._undriven(f"unknown wire '{wire}'", wire, line)
        for wire, line in self._port_uses:
            if wire not in self.driven:
                self._undriven(f"output '{wire}' has no driver", wire, line)

    def spread_reals(self) -> None:
        copies: dict[str, list[str]] = {}
        for part in self.parts:
            if isinstance(part, Alias | Delay):
                copies.setdefault(part.input, []).append(part.output)
        waiting = list(self.real)
        while waiting:
            found = copies.pop(waiting.pop(), [])
            self.real.update(found)
            waiting += found

    def _check_reals(self) -> None:
        for part in self.parts:
            if isinstance(part, Gate) and part.kind:
                self._need_bits(part.inputs, part.kind, part.line)
            elif isinstance(part, Instance):
                inner = part.definition
                ports = zip(inner.inputs, part.inputs, strict=True)
                bits = [wire for port, wire in ports if port not in inner.real]
                self._need_bits(bits, inner.name if inner.stock else f"'{inner.name}'", part.line)

    def _need_bits(self, wires: Iterable[str], reader: str, line: int) -> None:
        for wire in filter(self.real.__contains__, wires):
            name = self._hints.get(wire, wire)
            advice = f"compare it to get a bit, as in ({name} > 0.5)"
            self.fail(f"'{name}' is a real number, but {reader} takes bits", line, name, advice)

    def _check_starts(self) -> None:
        for at, part in enumerate(self.parts):
            if type(part) is Delay and part.start not in BINARY and part.output not in self.real:
                try:
                    self.parts[at] = part._replace(start=as_bit(part.start, self.levels, "start"))
                except GatesimError as error:
                    self.fail(error.message, part.line, "start", "this delay holds a bit")

    def _undriven(self, message: str, wire: str, line: int) -> NoReturn:
        known = (name for name in self.driven if name not in self._hints)
        advice = suggest(wire, known, "make it an input, or drive it with a gate")
        self.fail(message, line, wire, advice)

    def _fresh_names(self) -> dict[str, str]:
        names: dict[str, str] = {}
        last_number: dict[str, int] = {}
        for stand_in, hint in self._hints.items():
            stem = _NOT_WORD.sub("_", hint).strip("_")
            stem = stem if stem.isidentifier() else f"n{stem}"
            number = last_number.get(stem, 0) + 1
            while f"{stem}_{number}" in self.driven:
                number += 1
            last_number[stem] = number
            names[stand_in] = f"{stem}_{number}"
        return names
