"""Reading Verilog: each module that the top uses becomes a netlist."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple, TypeVar

from pyslang import ast

from gatesim.formats.clocks import Clocks, Definition, used_wires
from gatesim.formats.pattern import MOST_LUT_INPUTS, Luts, Pattern
from gatesim.formats.verilog.design import Design
from gatesim.formats.verilog.drivers import Drivers
from gatesim.formats.verilog.expressions import unconverted, width_of
from gatesim.formats.verilog.formulas import ONE, ZERO, Bit, Choice, wire_bit
from gatesim.formats.verilog.nets import Nets
from gatesim.formats.verilog.sources import Node, has_ports
from gatesim.formats.verilog.statements import Mode, Process
from gatesim.model.draft import Draft, GateFields
from gatesim.model.netlist import Gate, Netlist, Size
from gatesim.model.stock import add_stock
from gatesim.support.access import Access
from gatesim.support.deep_stack import with_deep_stack
from gatesim.support.errors import GatesimError, listed, note, suggest

_Result = TypeVar("_Result")

_PRIMITIVES = ("and", "or", "nand", "nor", "xor", "xnor", "not", "buf")
_is_filling = re.compile("Add|Subtract|Multiply|Minus|BitwiseNot|BinaryXnor|.*Left").match
_NO_TRISTATE = "each wire has one driver, and is 0 or 1; use a multiplexer, such as en ? a : b"

_GAP = "\1"  # stands for a wire in the form of a statement
_is_odd = re.compile(r"[\"`]|'[sS]?[a-zA-Z]\s").search  # where a word may only look like a wire
_split_at_wires = re.compile(
    r"(?<![\w'])([A-Za-z_][\w$]*+(?:\[[0-9]++\])?+|\\\S++(?: \[[0-9]++\])?+)"
).split


def read_verilog(
    path: Path, access: Access, params: Mapping[str, int] | None = None, top: str | None = None
) -> Netlist:
    def read(design: Design) -> Netlist:
        name = design.top(top)
        known = _parameters(design.compile(name, {})) if params else []
        for param in {*(params or ())}.difference(known):
            advice = suggest(param, known, f"its params are {listed(known) or 'none'}")
            raise GatesimError(f"'{name}' has no param '{param}'", help=advice)
        if not has_ports(module := design.modules[name]) and "initial" in str(module):
            advice = "give the file of the module that it tests"
            design.fail(f"'{name}' has no ports, so it is a test bench", module, advice)
        built = _Builder(Nets(design, *design.elaborate(name, params or {})), {}).build(is_top=True)
        netlist = built.definition.as_top()
        return replace(netlist, files=(*design.files.values(),)) if design.files else netlist

    return _on_design(path, access, read)


def verilog_params(path: Path, access: Access, top: object) -> list[str]:
    """The names that `--param` may set, and `top` if the file has that module."""

    def read(design: Design) -> list[str]:
        if isinstance(top, str) and top in design.modules:
            return [*_parameters(design.compile(top, {})), "top"]
        return _parameters(design.compile(design.top(None), {}))

    return _on_design(path, access, read)


def _parameters(body: Node) -> list[str]:
    return [each.name for each in body.parameters if not each.isLocalParam]


def _on_design(path: Path, access: Access, read: Callable[[Design], _Result]) -> _Result:
    """slang recurses along an expression, and generated code has very long ones."""
    design = Design(path, access)
    with_deep_stack(lambda: design.parse(design.source), design.stop)
    return with_deep_stack(lambda: read(design), design.stop)


class _Built(NamedTuple):
    """A module. After its ports come outputs that are 1 where the `unknown` ports are x."""

    definition: Definition
    unknown: list[str]


class _Builder:
    def __init__(self, nets: Nets, built: dict[Node, _Built]) -> None:
        self.nets, self.design, self._built = nets, nets.design, built
        self.draft = Draft(nets.body.name, nets.source)
        self.clocks, self.luts = Clocks(self.draft), Luts(self.draft)
        self.drivers = Drivers(self.nets, self.clocks)

    def build(self, is_top: bool) -> _Built:
        nets, draft = self.nets, self.draft
        for port in filter(self._is_port, nets.body.portList):
            wires, line = nets.wires(port.internalSymbol), nets.line(port)
            draft.check_size(Size(wires=len(wires)), line)
            for wire in reversed(wires):
                (draft.input if port.direction.name == "In" else draft.output)(wire, line)
        self.drivers.find_starts()
        draft.gates(self._repeated_gates())
        self.design.check()
        unknown = self.drivers.finish()
        for output, wire in unknown.items():
            draft.dont_care(output, wire) if is_top else draft.output(wire)
        return _Built(self.clocks.finish(), list(unknown))

    def _is_port(self, port: Node) -> bool:
        if not isinstance(port, ast.PortSymbol) or port.internalExpr:
            self.nets.refuse("this kind of port", port, "make it a plain input or output")
        if port.direction.name not in ("In", "Out") and not port.isNullPort:
            self.nets.refuse(f"the two-way (inout) port '{port.name}'", port, _NO_TRISTATE)
        return not port.isNullPort

    def _add(self, member: Node) -> None:
        match member:
            case ast.ContinuousAssignSymbol():
                self._add_assignment(member.assignment)
            case ast.NetSymbol():
                self._add_net(member, member.netType.name)
            case ast.PrimitiveInstanceSymbol():
                self._add_primitive(member, member.primitiveType.name)
            case ast.InstanceSymbol():
                self._add_instance(member)
            case ast.ProceduralBlockSymbol() if member.procedureKind.name.startswith("Always"):
                self.drivers.add_block(member)
            case ast.NetAliasSymbol():
                self.nets.refuse("'alias'", member, "use 'assign'")

    def _logic(self) -> Process:
        process = Process(self.nets, Mode.LOGIC)
        process.keeps_gates = True  # so that gatesim's own Verilog reads back gate for gate
        return process

    def _add_net(self, net: Node, kind: str) -> None:
        wires = self.nets.wires(net)
        if kind not in ("wire", "tri", "uwire", "supply0", "supply1"):
            self.nets.refuse(f"'{kind}'", net, _NO_TRISTATE)
        if kind.startswith("supply") or net.initializer:
            fill = [ONE if kind == "supply1" else ZERO] * len(wires)
            self.design.check(net.initializer)
            bits = self._logic().bits(net.initializer) if net.initializer else fill
            for wire, bit in zip(wires, bits, strict=True):
                self.drivers.drive(wire, bit, self.nets.line(net))

    def _repeated_gates(self) -> Iterator[GateFields]:
        """Add the members. Statements that differ only in their wires give the same gates.

        So just one of each form is worked out. The others are yielded if they are single gates.
        """
        members, parts, driven = self.nets.members, self.draft.parts, self.draft.driven
        pieces = _split_at_wires(" \0".join(map(_text, members)) if self.nets.spellings else "")
        named = (*map(self.nets.spellings.get, pieces[1::2], repeat("")),)
        forms = chain(_GAP.join(pieces[::2]).split("\0"), repeat(""))
        known: dict[str, Gate | Pattern] = {}
        line_of, repeats, end = self.design.manager.getLineNumber, [], 0
        for member, form in zip(members, forms, strict=False):
            wires = named[end : (end := end + form.count(_GAP))]
            if (first := known.get(form)) and "" not in wires and wires[0] not in driven:
                repeats.append(member)
                if isinstance(first, Gate):
                    yield wires[0], wires[1:], first[2], first[3], line_of(member.location), False
                else:
                    first.add(self.draft, [*wires], line_of(member.location))
                continue
            count = len(parts)
            self._add(member)
            if wires and "" not in wires and len({*wires}) == len(wires) and not _is_odd(form):
                match parts[count:]:
                    case [Gate(output, inputs) as gate] if (output, *inputs) == wires:
                        known[form] = gate
                    case added:
                        with suppress(KeyError):  # it shares a constant with another statement
                            known[form] = Pattern(wires, added)
        for member in repeats if self.nets.unknowns else ():  # to see where an x may pass
            process = self._logic()
            for node in getattr(member, "portConnections", None) or [member.assignment]:
                if not isinstance(node, ast.AssignmentExpression):
                    process.truth(node)
                elif not node.isLValueArg:
                    self.drivers.values.update(
                        self._targets(process, node, process.bits(node.right))
                    )

    def _add_assignment(self, node: Node) -> None:
        self.design.check(node)
        process, line = self._logic(), self.nets.line(node)
        if not self._add_lut(process, node, line):
            for wire, bit in self._targets(process, node, process.bits(node.right)):
                self.drivers.drive(wire, bit, line)

    def _targets(self, process: Process, node: Node, bits: list[Bit]) -> list[tuple[str, Bit]]:
        targets = [*process.targets(node.left, bits)]
        if any(condition != ONE for _, _, condition in targets):
            advice = "assign to it in 'always @*', after giving every bit a default"
            self.design.fail("a wire cannot be driven at an index that varies", node, advice)
        return [(wire, bit) for wire, bit, _ in targets]

    def _add_lut(self, process: Process, node: Node, line: int) -> bool:
        """Add `4'h8 >> {a, b}`, which is how Yosys writes a LUT. False for anything else."""
        shift = unconverted(node.right)
        is_shift = getattr(shift, "op", None) is ast.BinaryOperator.LogicalShiftRight
        if not is_shift or width_of(node) > 1:
            return False
        table, row = process.bits(shift.left), [bit.wire for bit in process.bits(shift.right)]
        targets = self._targets(process, node, [ZERO])
        if not (targets and all(row) and {*table} <= {ZERO, ONE} and len(row) <= MOST_LUT_INPUTS):
            return False
        self.design.spend(node, 1 << len(row) >> 4)
        ones = int("".join(["01"[bit.inverted] for bit in table[: 1 << len(row)][::-1]]), 2)
        self.drivers.read_wires += row
        self.luts.add(self.drivers.claim(targets[0][0], line), row[::-1], ones, line)
        return True

    def _inputs(self, node: Node, hint: str, line: int) -> list[str]:
        """Wires that carry an expression, high bit first."""
        if type(node) is ast.NamedValueExpression and (wires := self.nets.wires(node.symbol)):
            self.drivers.read_wires += wires
            return wires[::-1]
        self.nets.operands += (bits := self._logic().bits(node))
        return [self.drivers.gates.wire(bit, hint, line) for bit in bits][::-1]

    def _outputs(self, node: Node | None, hint: str, width: int, line: int) -> list[str]:
        """Wires for an output to drive, high bit first: as far as can be, those that it names."""
        process = self._logic()
        process.given = pins = [wire_bit("") for _ in range(width)]
        unnamed = set(pins)
        if node and width > 1 and getattr(net := node.left.getSymbolReference(), "isImplicit", 0):
            note(f"'{net.name}' is not declared, so it takes 1 of the {width} bits on line {line}")
        for wire, bit in self._targets(process, node, process.bits(node.right)) if node else ():
            if bit in unnamed:
                unnamed.remove(bit)
                bit.term.wire = self.drivers.claim(wire, line)
            else:
                self.drivers.drive(wire, bit, line)
        return [pin.wire or self.draft.fresh(hint) for pin in reversed(pins)]

    def _add_primitive(self, gate: Node, kind: str) -> None:
        if kind not in _PRIMITIVES:
            advice = "write it as a module" if gate.primitiveType.syntax else _NO_TRISTATE
            self.nets.refuse(f"the primitive '{kind}'", gate, advice)
        line, inputs, outputs = self.nets.line(gate), [], []
        for node in gate.portConnections:
            is_output = isinstance(node, ast.AssignmentExpression)
            named = node.left if is_output else unconverted(node)
            if width_of(named) > 1 and named.getSymbolReference() in self.nets.by_symbol:
                advice = "for whole vectors, use an operator, as in 'assign y = a & b;'"
                self.design.fail("a gate's terminal must be one bit", named, advice)
            if is_output:
                outputs += self._outputs(node, kind, 1, line)
            else:
                inputs += self._inputs(node, outputs[0], line)
        for output in outputs:
            add_stock(self.draft, kind.upper(), output, inputs, line)

    def _add_instance(self, instance: Node) -> None:
        body, line = instance.canonicalBody or instance.body, self.nets.line(instance)
        if not instance.isModule:
            self.nets.refuse("an interface", instance, "pass its wires as plain ports")
        if body not in self._built:
            self._built[body] = _Builder(Nets(self.design, body, [*body]), self._built).build(False)
        definition, unknown = self._built[body]
        inputs: list[str] = []
        outputs: list[str] = []
        for connection in instance.portConnections:
            port, node = connection.port, connection.expression
            if port.direction.name == "Out":
                outputs += self._outputs(node, port.name, width_of(port), line)
            elif node and not port.isNullPort:
                self._note_widening(node)
                inputs += self._inputs(node, port.name, line)
            elif not port.isNullPort:
                pins = definition.inputs[len(inputs) : len(inputs) + width_of(port)]
                clocks = (edge.wire for edge in definition.edges)
                if {*pins} & used_wires(definition.netlist).union(clocks):
                    message = f"input '{port.name}' of '{body.name}' is not connected"
                    self.design.fail(message, instance, "connect it to a wire or a constant")
                inputs += [self.drivers.gates.wire(ZERO, port.name, line)] * len(pins)
        wires = dict(zip(definition.netlist.outputs, outputs, strict=False))
        for port in unknown:
            outputs.append(flag := self.draft.fresh("unknown"))
            origin = Choice([(wire_bit(flag), self._logic().unknown(instance))])
            self.drivers.values[wires[port]] = Bit(ZERO.term, False, origin)
        self.clocks.instance(definition, inputs, outputs, line)

    def _note_widening(self, node: Node) -> None:
        """IEEE 1364-2005, 12.3.11, sizes the expression on an input as an assignment does."""
        if _fills_high_bits(node) and _own_width(node) < width_of(node):
            note(
                f"the expression on line {self.nets.line(node)} is worked out in the "
                f"{width_of(node)} bits of its port, as the standard says; Icarus and Yosys use "
                f"its own {_own_width(node)}, so for them assign it to a wire first"
            )


def _text(member: Node) -> str:
    """An assignment or a gate, with a mark that keeps the gate's kind from being a wire."""
    if type(member) is ast.PrimitiveInstanceSymbol:
        return f"'{member.primitiveType.name}({str(member.syntax).partition('(')[2]}"
    return str(member.syntax) if type(member) is ast.ContinuousAssignSymbol else ""


def _operands(node: Node) -> list[Node]:
    """Those that take their width from the expression."""
    if isinstance(node, ast.BinaryExpression | ast.ConditionalExpression):
        is_shift = hasattr(node, "op") and "Shift" in node.op.name
        return [node.left] if is_shift else [node.left, node.right]
    return [node.operand] if isinstance(node, ast.UnaryExpression) else []


def _fills_high_bits(node: Node) -> bool:
    is_filling = hasattr(node, "op") and _is_filling(node.op.name)
    return bool(is_filling) or any(map(_fills_high_bits, _operands(node)))


def _own_width(node: Node) -> int:
    return max(map(_own_width, _operands(node)), default=width_of(unconverted(node)))
