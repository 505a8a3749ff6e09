"""Writing Verilog, with each perceptron as its weighted sum.

Wires are unsigned in Verilog, which makes any sum of them unsigned and `-a >= 0` always true.
So negative terms move to the other side: `a - 2*b >= -1` is written `a + 2'd1 >= 2'd2*b`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import count

from gatesim.formats.legal_names import Names
from gatesim.formats.writing import Dialect, Module, hierarchy, whole_numbers
from gatesim.model.buses import group_buses
from gatesim.model.netlist import Netlist
from gatesim.perceptron import IntegerRule
from gatesim.support.errors import note

_RESERVED_WORDS = """
accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before
begin bind bins binsof bit bool break buf bufif0 bufif1 byte case casex casez cell chandle checker
class clocking cmos config const constraint context continue cover covergroup coverpoint cross
deassign default defparam design disable dist do edge else end endcase endchecker endclass
endclocking endconfig endfunction endgenerate endgroup endinterface endmodule endpackage
endprimitive endprogram endproperty endsequence endspecify endtable endtask enum event eventually
expect export extends extern final first_match for force foreach forever fork forkjoin function
generate genvar global highz0 highz1 if iff ifnone ignore_bins illegal_bins implements implies
import incdir include initial inout input inside instance int integer interconnect interface
intersect join join_any join_none large let liblist library local localparam logic longint
macromodule matches medium modport module nand negedge nettype new nexttime nmos nor noshowcancelled
not notif0 notif1 null or output package packed parameter pmos posedge primitive priority program
property protected pull0 pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand
randc randcase randsequence rcmos real realtime ref reg reject_on release repeat restrict return
rnmos rpmos rtran rtranif0 rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared
sequence shortint shortreal showcancelled signed small soft solve specify specparam static string
strong strong0 strong1 struct super supply0 supply1 sync_accept_on sync_reject_on table tagged task
this throughout time timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior trireg
type typedef union unique unique0 unsigned until until_with untyped use uwire var vectored virtual
void wait wait_order wand weak weak0 weak1 while wildcard wire with within wone wor wreal xnor xor
"""
_RESERVED = frozenset(_RESERVED_WORDS.split())  # in any version, SystemVerilog included
_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")
# Preprocessors act on backticks, quotes and comments even inside an escaped name.
_DIALECT = Dialect("Verilog", r'[^!-~]|[`"\\]|(?<=/)[/*]|(?<=\()\*', keeps_indices=True)
_PREAMBLE = """\
// Written by gatesim. Each comparison is one perceptron, with its negative terms on the right.
/* verilator lint_off WIDTH */
/* verilator lint_off UNSIGNED */
/* verilator lint_off CMPCONST */"""
_TERMS_IN_A_ROW = 256
_BITS_IN_A_PIECE = 4096  # some tools cut longer numbers short


def verilog_text(netlist: Netlist) -> str:
    modules = hierarchy(_DIALECT.fitted(netlist), _DIALECT)
    headers = {
        definition: _Header(title, module, definition.is_clocked)
        for definition, (title, module) in modules.items()
    }
    if next(iter(headers.values())).is_reordered:
        note("Verilog lists a bus's bits together, high bit first, so the ports' order changes")
    lines = [_PREAMBLE]
    for definition, (_, module) in modules.items():
        lines += ["", *_module_lines(module, headers[definition], headers), "endmodule"]
    return "\n".join(lines) + "\n"


def _module_lines(module: Module, own: _Header, headers: dict[Netlist, _Header]) -> Iterator[str]:
    yield from (f"module {own.title} (", ",\n".join(own.declarations), ");")
    delays = module.delays
    registers = {delay.output for delay in delays}
    for wire in module.wires:
        if wire not in own.spellings:
            yield f"  {'reg' if wire in registers else 'wire'} {_spelt(wire)};"
    spellings = {wire: _spelt(wire) for wire in module.wires} | own.spellings
    labels = (f"u{number}" for number in count())
    for instance in module.instances:
        inner = headers[instance.definition]
        label = module.names.new(next(name for name in labels if name not in own.buses))
        pins = inner.pins(own.clock, [spellings[wire] for wire in module.connected(instance)])
        yield f"  {inner.title} {label} ({', '.join(pins)});"
    templates: dict[int, str] = {}
    for output, inputs, perceptron in module.gates():
        if id(perceptron) not in templates:
            templates[id(perceptron)] = _comparison(whole_numbers(perceptron))
        value = templates[id(perceptron)].format(*[spellings[wire] for wire in inputs])
        yield f"  assign {spellings[output]} = {value};"
    for name, wire in module.copies:
        yield f"  assign {spellings[name]} = {spellings[wire]};"
    for delay in delays:
        register = spellings[delay.output]
        if delay.start_known:
            yield f"  initial {register} = 1'b{delay.start};"
        yield f"  always @(posedge {own.clock}) {register} <= {spellings[delay.input]};"


class _Header:
    """A module's ports, its clock first. A bus is a vector, in the place of its first bit."""

    def __init__(self, title: str, module: Module, is_clocked: bool) -> None:
        self.title = _spelt(title)
        taken = {*module.wires, *module.outputs}
        inputs = _ports(module.inputs, taken)
        outputs = _ports(module.outputs, taken.union(inputs))
        self._ports, self._wires = inputs | outputs, [*module.inputs, *module.outputs]
        self.is_reordered = [bit for bits in self._ports.values() for bit in bits] != self._wires
        self.buses = {name for name, bits in self._ports.items() if bits != [name]}
        self.clock = Names(reserved=taken | self.buses).new("clk") if is_clocked else ""
        if is_clocked:
            module.names.new(self.clock)
        self.spellings = {
            bit: _spelt(name) + bit[len(name) :]
            for name in self._ports
            for bit in self._ports[name]
        }
        self.declarations = [f"  input {self.clock}"] if is_clocked else []
        self.declarations += [_declaration("input", *port) for port in inputs.items()]
        registers = {delay.output for delay in module.delays}
        mixed: list[str] = []  # a vector is all register or all net
        for name, bits in outputs.items():
            is_register = registers.issuperset(bits)
            mixed += [] if is_register else registers.intersection(bits)
            self.declarations.append(
                _declaration("output reg" if is_register else "output", name, bits)
            )
        module.part_from(mixed, "_reg")

    def pins(self, clock: str, wires: Sequence[str]) -> Iterator[str]:
        """The connections of an instance, given a wire for each bit of each port."""
        if self.clock:
            yield f".{self.clock}({clock})"
        wire_of = dict(zip(self._wires, wires, strict=True))
        for name, bits in self._ports.items():
            joined = ", ".join(wire_of[bit] for bit in bits)
            yield f".{_spelt(name)}({joined if len(bits) == 1 else '{' + joined + '}'})"


def _ports(wires: Sequence[str], taken: set[str]) -> dict[str, list[str]]:
    """Each vector or lone wire, with its bits. No vector gets a name that is taken."""
    ports: dict[str, list[str]] = {}
    for name, positions in group_buses(wires):
        bits = [wires[position] for position in positions]
        ports |= {bit: [bit] for bit in bits} if name in taken else {name: bits}
    return ports


def _declaration(kind: str, name: str, bits: Sequence[str]) -> str:
    left, right = (bit[len(name) :].strip("[]") for bit in (bits[0], bits[-1]))
    return f"  {kind} [{left}:{right}] {_spelt(name)}" if left else f"  {kind} {_spelt(name)}"


def _comparison(rule: IntegerRule) -> str:
    """A perceptron as a template with a numbered gap for each input."""
    weights, threshold = rule
    if not weights:
        return f"1'b{int(threshold <= 0)}"
    # Both sides are added up as wide as the widest number. Any wider slows synthesis down.
    on_left = sum(w for w in weights if w > 0) + max(-threshold, 0)
    on_right = max(threshold, 0) - sum(w for w in weights if w < 0)
    width = max(on_left, on_right, 1).bit_length()
    left: list[str] = []
    right: list[str] = []
    for at, weight in enumerate(weights):
        factor = "" if abs(weight) == 1 else f"{_number(abs(weight), width)}*"
        (right if weight < 0 else left).append(f"{factor}{{{at}}}")
    (left if threshold < 0 else right).append(_number(abs(threshold), width))
    return " >= ".join(_added(side) or _number(0, width) for side in (left, right))


def _added(terms: list[str]) -> str:
    """A long sum goes in groups, since parsers take long over a chain of thousands."""
    if len(terms) <= _TERMS_IN_A_ROW:
        return " + ".join(terms)
    starts = range(0, len(terms), _TERMS_IN_A_ROW)
    return _added([f"({_added(terms[start : start + _TERMS_IN_A_ROW])})" for start in starts])


def _number(value: int, width: int) -> str:
    if value.bit_length() <= _BITS_IN_A_PIECE:
        return f"{width}'d{value}"
    pieces = [
        f"{_BITS_IN_A_PIECE}'h{value >> shift & (1 << _BITS_IN_A_PIECE) - 1:x}"
        for shift in reversed(range(0, width, _BITS_IN_A_PIECE))
    ]
    return "{{" + ", ".join(pieces) + "}}"


def _spelt(name: str) -> str:
    return name if _PLAIN_NAME.fullmatch(name) and name not in _RESERVED else f"\\{name} "
