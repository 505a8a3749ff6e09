"""Writing Verilog, with each perceptron as its weighted sum.

Wires are unsigned in Verilog, which makes any sum of them unsigned and `-a >= 0` always true.
So negative terms move to the other side: `a - 2*b >= -1` is written `a + 2'd1 >= 2'd2*b`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count, islice

from gatesim.formats.legal_names import Names
from gatesim.formats.verilog.identifiers import spelt
from gatesim.formats.writing import Dialect, Module, hierarchy, whole_numbers
from gatesim.model.buses import group_buses
from gatesim.model.netlist import Netlist
from gatesim.perceptron import IntegerRule

# Preprocessors act on backticks, quotes and comments even inside an escaped name.
_DIALECT = Dialect("Verilog", r'[^!-~]|[`"\\]|(?<=/)[/*]|(?<=\()\*', keeps_indices=True)
_PREAMBLE = """\
// Written by gatesim. Each comparison is one perceptron, with its negative terms on the right.
/* verilator lint_off WIDTH */
/* verilator lint_off UNSIGNED */
/* verilator lint_off CMPCONST */"""
_BITS_IN_A_PIECE = 4096  # some tools cut longer numbers short


def verilog_text(netlist: Netlist) -> str:
    modules = hierarchy(_DIALECT.fitted(netlist), _DIALECT)
    headers = {
        definition: _Header(title, module, definition.is_clocked)
        for definition, (title, module) in modules.items()
    }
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
            yield f"  {'reg' if wire in registers else 'wire'} {spelt(wire)};"
    spellings = {wire: spelt(wire) for wire in module.wires} | own.spellings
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
    """A module's ports, its clock first. A bus in a run, high bit first, is a vector."""

    def __init__(self, title: str, module: Module, is_clocked: bool) -> None:
        self.title = spelt(title)
        taken = {*module.wires, *module.outputs}
        inputs = _ports(module.inputs, taken)
        outputs = _ports(module.outputs, taken.union(inputs))
        self._ports = inputs | outputs
        self.buses = {name for name, bits in self._ports.items() if bits != [name]}
        self.clock = Names(reserved=taken | self.buses).new("clk") if is_clocked else ""
        if is_clocked:
            module.names.new(self.clock)
        self.spellings = {
            bit: spelt(name) + bit[len(name) :] for name in self._ports for bit in self._ports[name]
        }
        self.declarations = [f"  input {self.clock}"] * is_clocked
        self.declarations += [_declaration("input", *port) for port in inputs.items()]
        registers = {delay.output for delay in module.delays}
        mixed: list[str] = []  # a vector is all register or all net
        for name, bits in outputs.items():
            is_register = registers.issuperset(bits)
            mixed += [] if is_register else registers.intersection(bits)
            self.declarations.append(_declaration("output" + " reg" * is_register, name, bits))
        module.part_from(mixed, "_reg")

    def pins(self, clock: str, wires: Sequence[str]) -> Iterator[str]:
        """The connections of an instance, given a wire for each bit of each port."""
        if self.clock:
            yield f".{self.clock}({clock})"
        rest = iter(wires)
        for name, bits in self._ports.items():
            joined = ", ".join(islice(rest, len(bits)))
            yield f".{spelt(name)}({joined if len(bits) == 1 else '{' + joined + '}'})"


def _ports(wires: Sequence[str], taken: set[str]) -> dict[str, list[str]]:
    """Each vector or lone wire, with its bits. No vector gets a name that is taken."""
    owners = list(wires)
    for bus, positions in group_buses(wires):
        first, end = positions[0], positions[0] + len(positions)
        if bus not in taken and positions == list(range(first, end)):
            owners[first:end] = [bus] * len(positions)
    ports: dict[str, list[str]] = {}
    for owner, wire in zip(owners, wires, strict=True):
        ports.setdefault(owner, []).append(wire)
    return ports


def _declaration(kind: str, name: str, bits: Sequence[str]) -> str:
    left, right = (bit[len(name) :].strip("[]") for bit in (bits[0], bits[-1]))
    return f"  {kind} [{left}:{right}] {spelt(name)}" if left else f"  {kind} {spelt(name)}"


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
    return " >= ".join(" + ".join(side) or _number(0, width) for side in (left, right))


def _number(value: int, width: int) -> str:
    if value.bit_length() <= _BITS_IN_A_PIECE:
        return f"{width}'d{value}"
    pieces = [
        f"{_BITS_IN_A_PIECE}'h{value >> shift & (1 << _BITS_IN_A_PIECE) - 1:x}"
        for shift in reversed(range(0, width, _BITS_IN_A_PIECE))
    ]
    return "{{" + ", ".join(pieces) + "}}"
