"""Passes that give wires other names, among them the one that turns don't-cares into zeros."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

from gatesim.model.buses import descending_names
from gatesim.model.netlist import Alias, Delay, Gate, Instance, Netlist, Part
from gatesim.perceptron import Perceptron
from gatesim.support.errors import note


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
