"""A circuit's ports as users meet them: values given by name, and the columns of results."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

from gatesim.model.buses import (
    group_buses,
    number_ports,
    positions_by_name,
    suffixed,
    used_names,
    value_bits,
)
from gatesim.model.netlist import Netlist
from gatesim.perceptron import BINARY, Levels, as_bit
from gatesim.support.errors import GatesimError, concerning, counted, listed, suggest
from gatesim.support.numbers import Number, exact, format_number, parse_value


def assigned_bits(netlist: Netlist, values: Mapping[str, object]) -> dict[int, Any]:
    """The bit, or real number, of each input that `values` sets, by the input's position."""
    known = positions_by_name(*netlist.inputs)
    bits: dict[int, Any] = {}
    for name, value in values.items():
        positions = known.get(name)
        if positions is None:
            advice = suggest(name, known, f"its inputs are {_port_list(netlist.inputs)}")
            raise GatesimError(f"'{netlist.name}' has no input '{name}'", help=advice)
        given: list[Any]
        if netlist.real and any(netlist.inputs[at] in netlist.real for at in positions):
            given = _real_numbers(name, value, [netlist.inputs[at] for at in positions])
        elif len(positions) == 1:
            try:
                given = [as_bit(value, netlist.levels, f"'{name}'")]
            except GatesimError as error:
                error.help = advice_on_values(netlist, values.items())
                raise
        else:
            given = _bus_bits(name, value, len(positions))
        for position, bit in zip(positions, given, strict=True):
            if position in bits:
                advice = "set either the bus or its wires"
                raise GatesimError(f"'{netlist.inputs[position]}' is given twice", help=advice)
            bits[position] = bit
    return bits


def advice_on_values(netlist: Netlist, values: Iterable[tuple[str, object]]) -> str:
    """The line of a circuit file that would let its inputs of one bit take these numbers."""
    beyond = [
        (name, value)
        for name, value in values
        if name in netlist.inputs and isinstance(value, Real) and value not in (0, *netlist.levels)
    ]
    if not beyond:
        return ""
    advice = advice_on_reals(netlist.inputs, {name for name, _ in beyond} | netlist.real)
    if all(value == -1 for _, value in beyond):
        return f"if off is -1 in your course, add the line 'levels: [-1, 1]'; {advice}"
    return advice


def advice_on_reals(inputs: Iterable[str], real: Container[str]) -> str:
    names = ", ".join(wire for wire in inputs if wire in real)
    line = f"real: {names}" if "[" in names else f"real: [{names}]"  # YAML forbids [a[0]]
    return f"for inputs that take any number, give the circuit's YAML file the line '{line}'"


def _real_numbers(name: str, value: object, wires: list[str]) -> list[Number]:
    if len(wires) > 1:
        advice = f"give each wire its own number, such as {wires[0]}=0.5"
        raise GatesimError(f"'{name}' is a bus of real numbers", help=advice)
    with concerning(f"input '{name}'"):
        return [exact(value)]


def _bus_bits(name: str, value: object, width: int) -> list[int]:
    number = parse_value(name, value) if isinstance(value, str) else exact(value)
    if not isinstance(number, int) or not 0 <= number < 1 << width:
        raise GatesimError(
            f"{format_number(number)} does not fit the bus '{name}' of {counted(width, 'wire')}",
            help=f"give a whole number from 0 to {format_number((1 << width) - 1)}",
        )
    return value_bits(number, width)


def assigned_row(netlist: Netlist, values: Mapping[str, object]) -> list[Any]:
    """One bit or real number per input, from values that must set them all."""
    bits = assigned_bits(netlist, values)
    if len(bits) < len(netlist.inputs):
        missing = [wire for at, wire in enumerate(netlist.inputs) if at not in bits]
        example = f"give each input a value, such as {group_buses(missing)[0][0]}=0"
        raise GatesimError(f"no value for {_port_list(missing)}", help=example)
    return [bits[position] for position in range(len(bits))]


def _port_list(wires: Iterable[str]) -> str:
    return listed(name for name, _ in group_buses(list(wires))) or "none"


class Columns(NamedTuple):
    """A column holds 0, 1 and `DONT_CARE`, unless its place is among the `real`."""

    inputs: tuple[str, ...]
    inner: tuple[str, ...]
    outputs: tuple[str, ...]
    levels: Levels = BINARY
    real: frozenset[int] = frozenset()
    rounded: frozenset[int] = frozenset()  # the real columns that were worked out in doubles

    @property
    def results(self) -> tuple[str, ...]:
        """The columns that are worked out, and so can be counted."""
        return self.inner + self.outputs

    @property
    def names(self) -> tuple[str, ...]:
        return self.inputs + self.results

    def fields(self, numbers: bool) -> list[list[tuple[str, list[int]]]]:
        """In each of the three sections, the name and places of each column, or else each bus."""
        sections, first = [], 0
        for wires in self[:3]:
            apart = {at for at in range(len(wires)) if first + at in self.real}
            alone = ((wire, [at]) for at, wire in enumerate(wires))
            ports = number_ports(wires, apart) if numbers else alone
            sections.append([(name, [first + at for at in bus]) for name, bus in ports])
            first += len(wires)
        return sections


def tick_title(wires: Iterable[str]) -> str:
    """What the column that counts ticks is called, beside those of these wires."""
    return suffixed("tick", "", used_names(wires))
