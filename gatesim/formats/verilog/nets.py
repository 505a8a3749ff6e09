"""A module's nets as wires: a scalar keeps its name, and a vector's bits are `a[3]` and so on."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NoReturn

from pyslang import ast

from gatesim.formats.verilog.design import Design
from gatesim.formats.verilog.formulas import ZERO, Bit, Unknown, examples, wire_bit
from gatesim.formats.verilog.sources import Node
from gatesim.model.buses import AscendingBit
from gatesim.model.netlist import unused_name
from gatesim.support.errors import note

_SCOPES = {
    ast.GenerateBlockSymbol,
    ast.GenerateBlockArraySymbol,
    ast.StatementBlockSymbol,
    ast.InstanceArraySymbol,
}


class Nets(dict[str, Bit]):
    """As a mapping, it gives each wire's bit: the wire itself, or a constant that it holds."""

    def __init__(self, design: Design, body: Node, members: list[Node]) -> None:
        self.design, self.body, self.source = design, body, design.line_of(body).source
        # A netlist declares plain wires by the thousand, and there is nothing to do for those.
        bit, wire = design.compilation.logicType, design.compilation.wireNetType
        self.plain: dict[str, str] = {}
        others = []
        for each in members:
            is_wire = type(each) is ast.NetSymbol and each.type is bit and each.netType is wire
            if is_wire and each.initializer is None and (name := each.name).isidentifier():
                self.plain[name] = name
            else:
                others.append(each)
        self.spellings = dict(self.plain)  # the unsigned wire that a text means, in any scope
        self.by_name: dict[str, list[str]] = {}  # the wires of the others, low bit first
        self.by_symbol: dict[Node, list[str]] = {}
        self.members = [*self._declare(others, "")]
        if design.files or not _SCOPES.isdisjoint(map(type, others)):
            self.spellings.clear()
        self.parameters: dict[Node, list[Bit]] = {}
        self.unknowns: set[Unknown] = set()
        self.operands: list[Bit] = []  # what is read as 0 or 1, and not merely passed on
        self._examples: dict[Bit, list[dict[str, int]]] = {ZERO: []}
        design.check()

    def wires(self, symbol: Node) -> list[str]:
        """The wires of one of this module's nets or variables, low bit first. Else none."""
        if wires := self.by_symbol.get(symbol):
            return wires
        name = symbol.name
        return [name] if name in self.plain and self.body.find(name) == symbol else []

    def __missing__(self, wire: str) -> Bit:
        return self.setdefault(wire, wire_bit(wire))

    def line(self, node: Node) -> int:
        """A line in the module's own file. For included text, that is where the module starts."""
        place = self.design.line_of(node)
        return (place if place.source is self.source else self.design.line_of(self.body)).line

    def refuse(self, what: str, node: Node, advice: str = "leave it out") -> NoReturn:
        self.design.fail(f"gatesim does not read {what}", node, advice)

    def name_of(self, wire: str) -> str:
        """The net or variable that a wire belongs to."""
        while wire not in self.by_name and "[" in wire:
            wire = wire.rpartition("[")[0]
        return wire.rpartition("\1")[2]

    def may_be(self, condition: Bit) -> bool:
        if condition not in self._examples:
            self._examples[condition] = examples(condition, 5)
        return bool(self._examples[condition])

    def check_no_latch(self, wire: str, unset: Bit, node: Node) -> None:
        """`unset` is the condition on which logic gives the wire no value."""
        if not self.may_be(unset):
            return
        name, rows = self.name_of(wire), [*map(self._numbers, self._examples[unset])]
        when = " when " + " and ".join(f"{each} is {value}" for each, value in rows[0].items())
        if len(rows[0]) == 1 and len(rows) < 5:
            values = sorted(value for row in rows for value in row.values())
            when = f" when {next(iter(rows[0]))} is {' or '.join(map(str, values))}"
        elif len(rows) > 1:
            when = f", for example{when}"
        self.design.fail(
            f"{name} keeps its value{when if rows[0] else ''}, which makes a latch",
            node,
            f"logic must assign it on every path: add an 'else' or a 'default', or start the block "
            f"with '{name} = 0;'; to store a value, use 'always @(posedge clk)'",
        )

    def _numbers(self, row: dict[str, int]) -> dict[str, int]:
        """Wires' values, with a whole vector as one number."""
        numbers = {}
        for wire, bit in row.items():
            wires = self.by_name.get(name := self.name_of(wire), ())
            if wires and all(each in row for each in wires):
                numbers[name] = sum(row[each] << place for place, each in enumerate(wires))
            else:
                numbers[wire] = bit
        return numbers

    def _declare(self, scope: Node, prefix: str) -> Iterator[Node]:
        """Name the wires of a scope and of those within it, and yield all their members."""
        for member in scope:
            kind = type(member)
            is_static = kind is ast.VariableSymbol and member.lifetime.name == "Static"
            if is_static or kind is ast.NetSymbol:
                self.by_symbol[member] = self._named(member, prefix + member.name, member.type)
            if kind not in _SCOPES:
                yield member
            elif not member.isUninstantiated:
                path = member.hierarchicalPath.removeprefix(self.body.hierarchicalPath)
                yield from self._declare(member, f"{path[1:]}.")

    def _named(self, symbol: Node, name: str, kind: Node) -> list[str]:
        self.design.spend(symbol, kind.bitstreamWidth * (20 if kind.isUnpackedArray else 1))
        name = unused_name(name, self.by_name) if name != symbol.name else name
        wires, spelling = self._bits(name, kind), name if name.isidentifier() else f"\\{name} "
        vector = self.body.find(name.rpartition("[")[0]) if "[" in name else None
        if wires and vector and vector.isValue and wires[0] in self._bits(vector.name, vector.type):
            wires = [spelling]  # the escaped name `\a[0] ` is not bit 0 of the vector `a`
        elif kind.isIntegral and (span := kind.fixedRange).lower < 0:
            note(f"'{name}' is declared [{span.left}:{span.right}], and is numbered from 0 here")
        elif kind.isSimpleBitVector and not kind.isSigned:
            self.spellings |= {(spelling + wire[len(name) :]).strip(): wire for wire in wires}
        if self.by_name.setdefault(name, [name] if name in self.plain else wires) != wires:
            self.design.fail(f"'{name}' is declared in two ways", symbol, "remove one")
        return wires

    def _bits(self, name: str, kind: Node) -> list[str]:
        kind = kind.canonicalType
        if kind.isScalar or not kind.hasFixedRange:
            return [name] if kind.isScalar else []  # a real number is refused where it is used
        indices = indices_of(span := kind.fixedRange)
        if kind.isUnpackedArray:
            return [wire for k in indices for wire in self._bits(f"{name}[{k}]", kind.elementType)]
        if span.width != kind.bitWidth:
            return bus_of(name, kind.bitWidth)
        spelt = str if span.isDescending else AscendingBit
        return [spelt(f"{name}[{index - min(0, span.lower)}]") for index in indices]


def indices_of(span: Node) -> range:
    """A declared range, from its right end, which is the low bit."""
    return range(span.lower, span.upper + 1)[:: 1 if span.isDescending else -1]


def bus_of(name: str, width: int) -> list[str]:
    return [f"{name}[{index}]" for index in range(width)]
