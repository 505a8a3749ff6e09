"""A netlist as YAML that a person can edit, and that loads as the same circuit."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import assert_never

from gatesim.language.catalogue import BUILT_IN_NAMES, BuiltIn, built_in
from gatesim.language.emitter import MAX_NUMBER_WIDTH
from gatesim.language.parser import parse_expression
from gatesim.language.syntax import IDENTIFIER, Call, Snippet, in_backticks, spelled
from gatesim.language.wires import Bus, port_groups
from gatesim.language.yaml_tree import LOOP_KEY
from gatesim.model.buses import group_buses
from gatesim.model.flatten import note_unknown_starts
from gatesim.model.netlist import Alias, Delay, Expectation, Gate, Instance, Netlist
from gatesim.model.stock import (
    FIXED_FAN_IN,
    STOCK_CIRCUITS,
    STOCK_GATES,
    cube_perceptron,
    stock_perceptron,
)
from gatesim.perceptron import BINARY, USUAL, Conventions, Perceptron
from gatesim.support.errors import GatesimError, Source
from gatesim.support.numbers import Number, format_number, magnitude

_LINE_WIDTH = 100
_LONG_DECIMAL = 10**9
_PLAIN = re.compile(r"(?:\w|[-~(]\S)(?:[^:#]|:(?=\S)|(?<=\S)#)*+(?<! )")
# Other programs would read these as numbers, dates, truth values or nothing.
_TYPED = re.compile(r"(?:[-.]?[0-9][\w.:+-]*|true|false|yes|no|on|off|null)", re.IGNORECASE)
_BARE_TARGET = re.compile(r"[^\s,`\[][^,`\[]*(?<!\s)")
_NARROWEST_IN_A_SUM = 4  # a narrower bus shows the weight of each wire
_LONGEST_PLAIN_KEY = 250  # YAML allows 1,024 bytes


def write_yaml(netlist: Netlist, defaults: Conventions = USUAL) -> str:
    """One file that needs no other: params, loops and training are all worked out.

    It means the same when it is read as it stands, and when it is read under `defaults`.
    """
    note_unknown_starts(netlist, "YAML")
    circuits = _Circuits(Conventions(_ties(netlist, defaults), netlist.levels))
    writer = _Writer(netlist, circuits)
    body = writer.body()
    lines = [f"name: {scalar(netlist.name)}", *writer.heading(USUAL, defaults)]
    return "\n".join([*lines, *_section("circuits", circuits.lines), *body, ""])


def _section(key: str, lines: Iterable[str]) -> list[str]:
    indented = [f"  {line}" for line in lines]
    return [f"{key}:", *indented] if indented else []


def _ties(netlist: Netlist, inherited: Conventions) -> bool | None:
    return inherited.ties if netlist.ties is None else netlist.ties


def _is_stock(definition: Netlist) -> bool:
    return definition.stock and definition.name in STOCK_CIRCUITS


class _Circuits:
    """The `circuits:` of the file. Definitions that share a name get keys that differ."""

    def __init__(self, conventions: Conventions) -> None:
        self.lines: list[str] = []
        self.conventions = conventions  # of the top circuit, which these inherit
        self._keys: dict[Netlist, str] = {}
        self._keys_by_text: dict[tuple[str, ...], str] = {}
        self._taken = set(BUILT_IN_NAMES)

    def key(self, definition: Netlist) -> str:
        if definition not in self._keys:
            writer = _Writer(definition, self)
            lines = [*writer.heading(self.conventions), *writer.body()]
            text = (definition.name, *lines)
            if text not in self._keys_by_text:
                self._keys_by_text[text] = self._add(definition.name, lines)
            self._keys[definition] = self._keys_by_text[text]
        return self._keys[definition]

    def _add(self, name: str, lines: list[str]) -> str:
        key, number = name or "circuit", len(self._keys_by_text)
        while key in self._taken:
            number += 1
            key = f"{name}_{number}"
        self._taken.add(key)
        named = [] if key == name else [f"name: {scalar(name)}"]
        self.lines += [*entry(key), *(f"  {line}" for line in named + lines)]
        return key


class _Writer:
    def __init__(self, netlist: Netlist, circuits: _Circuits) -> None:
        self._netlist = netlist
        self._circuits = circuits
        self._ties = _ties(netlist, circuits.conventions)
        self._speller = BusSpeller(list(netlist.wires), netlist.real)

    def heading(self, *inherited: Conventions) -> list[str]:
        netlist, lines = self._netlist, []
        if netlist.description:
            lines.append(f"description: {scalar(netlist.description)}")
        if any(netlist.levels != each.levels for each in inherited):
            lines.append(f"levels: {list(netlist.levels)}")
        if any(self._ties != each.ties for each in inherited):
            lines.append(f"ties: {'on' if self._ties else 'off'}")
        lines += self._ports("inputs", netlist.inputs)
        if real := tuple(wire for wire in netlist.inputs if wire in netlist.real):
            names = (name or real[at] for name, at, _ in BusSpeller(netlist.inputs, ()).runs(real))
            lines.append(f"real: [{', '.join(map(flow_scalar, names))}]")
        lines += self._ports("outputs", netlist.outputs)
        return lines if netlist.named_ports else [*lines, "named_ports: false"]

    def body(self) -> list[str]:
        netlist = self._netlist
        dont_cares = (
            line
            for output, wire in netlist.dont_cares.items()
            if output in netlist.outputs
            for line in entry(output, scalar(spelled(wire)))
        )
        claims = [f"- {scalar(self._claim(claim))}" for claim in netlist.expectations]
        gates = _section("gates", self._gates())
        return [*gates, *_section("dont_care", dont_cares), *_section("expect", claims)]

    def _ports(self, key: str, wires: Bus) -> list[str]:
        runs = list(self._speller.runs(wires, narrowest=1))
        names = [f"{bus}[{stop - start}]" if bus else wires[start] for bus, start, stop in runs]
        buses = [bus for bus, _, _ in runs]
        if any(buses) and all(bus or n.isidentifier() for bus, n in zip(buses, names, strict=True)):
            return [f"{key}: {', '.join(names)}"]
        entries = [
            flow_scalar(name) if bus or name[-1:] not in "]" else f"{{wire: {quoted(name)}}}"
            for bus, name in zip(buses, names, strict=True)
        ]
        line = f"{key}: [{', '.join(entries)}]"
        if len(line) <= _LINE_WIDTH or all(name.isidentifier() for name in names):
            return [line]
        return _section(key, (f"- {text}" for text in entries))

    def _gates(self) -> Iterator[str]:
        for part in self._netlist.parts:
            match part:
                case Gate():
                    yield from self._gate(part)
                case Alias():
                    yield from entry(target(part.output), scalar(spelled(part.input)))
                case Delay():
                    start = f", start={format_number(part.start)}" if part.start else ""
                    call = f"DELAY({spelled(part.input)}{start})"
                    yield from entry(target(part.output), scalar(call))
                case Instance():
                    if part.outputs:  # a copy with none has no effect, and no key to stand under
                        yield from entry(self._targets(part), scalar(self._call(part)))
                case _:
                    assert_never(part)

    def _gate(self, gate: Gate) -> list[str]:
        key, perceptron = target(gate.output), gate.perceptron
        if not (gate.blank or perceptron.is_smooth) and (text := self._expression(gate)):
            return entry(key, text)
        fields = [f"inputs: [{', '.join(map(flow_scalar, gate.inputs))}]"]
        if not gate.blank:
            fields.append(f"weights: [{', '.join(map(format_number, perceptron.weights))}]")
            name, number = perceptron.last if self._ties is None else perceptron.written
            fields.append(f"{name}: {format_number(number)}")
        if perceptron.is_smooth:
            fields.append(f"activation: {perceptron.activation}")
        if gate.blank:
            return entry(key, f"{{{', '.join(fields)}}}")
        return [*entry(key), *(f"  {field}" for field in fields)]

    def _expression(self, gate: Gate) -> str | None:
        """A step gate as a constant, a stock gate or an inequality, if that keeps its numbers."""
        perceptron, fan_in, levels = gate.perceptron, len(gate.inputs), self._netlist.levels
        if not fan_in:
            bit = str(perceptron())
            usual = cube_perceptron((), bit == "0").restated(levels)
            if perceptron == usual and bit not in self._netlist.wires:
                return bit
        elif _may_name(gate.kind, fan_in) and (
            perceptron is (stock := stock_perceptron(gate.kind, fan_in, levels))
            or perceptron == stock
        ):
            return scalar(f"{gate.kind}({self._speller.arguments(gate.inputs)})")
        suits_a_list = len(set(gate.inputs)) < fan_in or _has_long_decimals(perceptron)
        follows_ties = perceptron.with_ties(self._ties) is perceptron
        is_under_ties = self._ties is not None and gate.output in self._netlist.by_weights
        if follows_ties and (suits_a_list or is_under_ties or not fan_in):
            return None
        return scalar(self._speller.inequality(gate.inputs, perceptron))

    def _call(self, instance: Instance) -> str:
        definition = instance.definition
        if _is_stock(definition):
            return f"{definition.name}({self._speller.arguments(instance.inputs)})"
        arguments = self._by_port(definition.inputs, instance.inputs)
        listed = ", ".join(name if is_bus else spelled(name) for name, is_bus in arguments)
        return f"{self._callee(definition)}({listed})"

    def _callee(self, definition: Netlist) -> str:
        key = self._circuits.key(definition)
        return key if IDENTIFIER.fullmatch(key) else in_backticks(key)

    def _targets(self, instance: Instance) -> str:
        ports = instance.definition.outputs
        names = [name for name, _ in self._by_port(ports, instance.outputs)]
        # A bus before a colon takes its width from its port, so every port must have a name.
        return ", ".join(
            map(target, names if len(names) == len(port_groups(ports)) else instance.outputs)
        )

    def _by_port(self, ports: Bus, wires: Bus) -> list[tuple[str, bool]]:
        """The wires on a call's ports, where a whole bus on a bus port goes by its name."""
        named: dict[int, tuple[str, bool]] = {at: (wire, False) for at, wire in enumerate(wires)}
        for _, positions in port_groups(ports):
            name = self._speller.name_of([wires[at] for at in positions])
            if name and len(positions) > 1:
                for position in positions:
                    del named[position]
                named[min(positions)] = name, True
        return [named[position] for position in sorted(named)]

    def _claim(self, claim: Expectation) -> str:
        """The claim's own text if that will read back, and else a call of its checker."""
        with suppress(GatesimError):
            _, snippet, calls = parse_expression(Snippet(claim.text, Source("expect")))
            if not calls:
                return claim.text
            if (callees := _callees(calls, claim.built.checker)) is not None:
                pairs = zip(calls, callees, strict=True)
                return snippet.edited(e for pair in pairs for e in self._call_edits(snippet, *pair))
        checker = claim.built.checker
        return self._call(Instance(checker, checker.inputs, ()))

    def _call_edits(
        self, snippet: Snippet, call: Call, callee: Netlist | BuiltIn
    ) -> Iterator[tuple[int, int, str]]:
        """Give a call its key in this file, and drop the params that its callee no longer has."""
        name = callee.name if isinstance(callee, BuiltIn) else self._callee(callee)
        start, end = snippet.spans()[call.at]
        yield call.at, call.at, f"{name}(" if snippet.text[start:end] == "not(" else name
        if isinstance(callee, BuiltIn):
            return
        ports = {*callee.inputs, *(name for name, _ in port_groups(callee.inputs))}
        is_first = not call.arguments
        for position, (key, _, last) in enumerate(call.keywords, 1):
            if key.indices or key.name in ports:
                is_first = False
            elif is_first:
                yield key.at, last + (position < len(call.keywords)), ""
            else:
                yield key.at - 1, last, ""


def _callees(calls: list[Call], checker: Netlist) -> list[Netlist | BuiltIn] | None:
    """What each call of a claim stands for, in order, if the checker tells."""
    copies = [part.definition for part in checker.parts if isinstance(part, Instance)]
    pending = [definition for definition in reversed(copies) if not _is_stock(definition)]
    callees: list[Netlist | BuiltIn] = []
    for call in calls:
        if (known := built_in(call.name)) and not (pending and pending[-1].name == call.name):
            callees.append(known)
        elif pending and len(port_groups(pending[-1].outputs)) == 1:
            callees.append(pending.pop())
        else:
            return None
    return None if pending else callees


def _has_long_decimals(perceptron: Perceptron) -> bool:
    """Such numbers are easier to read in a list than in a sum."""
    numbers = (*perceptron.weights, perceptron.boundary)
    return any(number.denominator > _LONG_DECIMAL for number in numbers)


def _may_name(kind: str, fan_in: int) -> bool:
    is_single = kind in STOCK_GATES and kind not in STOCK_CIRCUITS
    return is_single and FIXED_FAN_IN.get(kind, fan_in) == fan_in


def scalar(text: str) -> str:
    """Text as a YAML value outside any brackets."""
    if _PLAIN.fullmatch(text) and text.isprintable() and not _TYPED.fullmatch(text):
        return text
    return quoted(text)


def flow_scalar(text: str) -> str:
    return scalar(text) if text.isidentifier() else quoted(text)


def quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    if not escaped.isprintable():
        escaped = "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in escaped)
    return f'"{escaped}"'


def entry(key: str, value: str = "") -> list[str]:
    """The lines of `key: value`, where the value is already YAML."""
    key, value = scalar(key), f" {value}" if value else ""
    return [f"{key}:{value}"] if len(key) <= _LONGEST_PLAIN_KEY else [f"? {key}", f":{value}"]


def target(name: str) -> str:
    """A wire before a colon, where odd names mostly need no backticks."""
    is_bare = _BARE_TARGET.fullmatch(name) and not LOOP_KEY.match(name)
    return name if is_bare else spelled(name)


class BusSpeller:
    """Writes a run of wires that is a whole bus of one circuit by the bus's name."""

    def __init__(self, wires: Sequence[str], real: Collection[str]) -> None:
        self._real = real
        self._by_high_bit: dict[str, tuple[str, Bus]] = {}
        for name, positions in group_buses(wires):
            bus = tuple(wires[position] for position in positions)
            if bus[-1] == f"{name}[0]" and IDENTIFIER.fullmatch(name) and spelled(name) == name:
                self._by_high_bit[bus[0]] = name, bus

    def name_of(self, wires: Sequence[str]) -> str | None:
        name, bus = self._by_high_bit.get(wires[0], (None, ()))
        return name if bus == tuple(wires) else None

    def runs(self, wires: Bus, narrowest: int = 2) -> Iterator[tuple[str | None, int, int]]:
        """(name, start, stop) for each bus, with None as the name of each other wire."""
        start = 0
        while start < len(wires):
            name, bus = self._by_high_bit.get(wires[start], (None, ()))
            if len(bus) < narrowest or wires[start : start + len(bus)] != bus:
                name, bus = None, (wires[start],)
            yield name, start, start + len(bus)
            start += len(bus)

    def arguments(self, wires: Bus) -> str:
        return ", ".join([name or spelled(wires[start]) for name, start, _ in self.runs(wires)])

    def inequality(self, wires: Bus, perceptron: Perceptron) -> str:
        """A step gate as `w·x + bias > 0` or `w·x >= threshold`, with every number as it is."""
        may_fold = perceptron.levels == BINARY and not any(wire in self._real for wire in wires)
        pieces = []
        for weight, name in self._terms(wires, perceptron.weights, may_fold):
            factor = "" if weight in (1, -1) else f"{format_number(magnitude(weight))}*"
            pieces.append(f"{'-' if weight < 0 else '+'} {factor}{name}")
        bias, limit = perceptron.sides
        if bias or not pieces:
            pieces.append(f"{'-' if bias < 0 else '+'} {format_number(magnitude(bias))}")
        total = " ".join(pieces)
        rule = f"{'>' if perceptron.threshold is None else '>='} {format_number(limit)}"
        return f"{total[0].strip('+')}{total[2:]} {rule}"

    def _terms(
        self, wires: Bus, weights: Sequence[Number], may_fold: bool
    ) -> Iterator[tuple[Number, str]]:
        for name, start, stop in self.runs(wires, _NARROWEST_IN_A_SUM):
            run = weights[start:stop]
            if name and may_fold and len(set(run)) == 1:
                yield run[0], f"ones({name})"
            elif name and may_fold and _is_binary_number(run):
                yield run[-1], name
            else:
                yield from zip(run, map(spelled, wires[start:stop]), strict=True)


def _is_binary_number(weights: Sequence[Number]) -> bool:
    doubles = (weights[k] == 2 * weights[k + 1] for k in range(len(weights) - 1))
    return len(weights) <= MAX_NUMBER_WIDTH and all(doubles)
