"""ISCAS `.bench`: `INPUT(a)`, `OUTPUT(y)`, `y = NAND(a, b)` and `q = DFF(d)`."""

from __future__ import annotations

import re

from gatesim.formats.clocks import refuse_latch
from gatesim.formats.pattern import MOST_LUT_INPUTS, Luts
from gatesim.formats.reading import open_draft, uncommented_lines
from gatesim.formats.writing import Dialect, Module, small_gates
from gatesim.model.draft import Draft
from gatesim.model.flatten import note_unknown_starts
from gatesim.model.netlist import Delay, Netlist
from gatesim.model.stock import add_constant, add_stock, stock_kind
from gatesim.perceptron import IntegerRule
from gatesim.support.errors import counted, suggest
from gatesim.support.files import PathLike

_NAME = r"[^\s(),=]++"
_GATE = re.compile(
    rf"\s*+({_NAME})\s*+=\s*+(\w++)\s*+(?:0[xX]([0-9a-fA-F]++)\s*+)?"
    rf"(?:\(\s*+((?:{_NAME}(?:\s*+,\s*+{_NAME})*+)?)\s*+\)\s*+)?"
)
_PORT = re.compile(rf"\s*+(INPUT|OUTPUT)\s*+\(\s*+({_NAME})\s*+\)\s*+", re.IGNORECASE)
_STOCK = {kind: kind for kind in ("AND", "OR", "NAND", "NOR", "NOT", "BUF", "XOR", "XNOR", "MAJ")}
_STOCK |= {"BUFF": "BUF", "INV": "NOT", "NXOR": "XNOR"}
_CONSTANTS = {"GND": 0, "VDD": 1}
# Each with its further pins. ABC writes DFFRSE, with its controls tied off.
_DELAYS = {"DFF": [], "DFF0": [], "DFF1": [], "DFFRSE": ["gnd"] * 4}
# ABC reads only ASCII here, and takes any line that starts with INPUT or OUTPUT for a port.
_DIALECT = Dialect("bench", r"[^!-~]|[(),=#]|^(?=INPUT|OUTPUT)", input_may_be_output=True)
_INVERSE = {"AND": "NAND", "NOR": "OR", "XOR": "XNOR", "BUFF": "NOT", "vdd": "gnd"}
_WRITTEN = {kind: kind for kind in ("AND", "OR", "NAND", "NOR", "NOT")} | {"BUF": "BUFF"}
_AND_KINDS = {"": "vdd", "1": "BUFF", "00": "NOR"}


def read_bench(path: PathLike) -> Netlist:
    draft, text = open_draft(path)
    luts = Luts(draft)
    for line, statement in uncommented_lines(text):
        if gate := _GATE.fullmatch(statement):
            output, word, table, reads = gate.groups()
            inputs = reads.replace(",", " ").split() if reads else []
            if table is None and (kind := _STOCK.get(word.upper())):
                add_stock(draft, kind, output, inputs, line)
            elif table and word.upper() == "LUT":
                luts.add(output, inputs[::-1], _lut_table(draft, table, len(inputs), line), line)
            else:
                _add_other(draft, word, table, output, inputs, line)
        elif port := _PORT.fullmatch(statement):
            (draft.input if port[1].upper() == "INPUT" else draft.output)(port[2], line)
        elif statement.strip():
            advice = "a line is INPUT(a), OUTPUT(y) or y = AND(a, b); a comment starts with #"
            draft.fail("this is not a bench statement", line, help=advice)
    if not draft.driven:
        draft.fail("the file holds no circuit", 1, help="list INPUT(a), OUTPUT(y) and the gates")
    return draft.finish()


def _lut_table(draft: Draft, digits: str, width: int, line: int) -> int:
    table = int(digits, 16)
    if width > MOST_LUT_INPUTS or table >> (1 << width):
        advice = f"a LUT has at most {MOST_LUT_INPUTS} inputs, and a bit for each row"
        draft.fail(f"this table does not fit {counted(width, 'input')}", line, digits, advice)
    return table


def _add_other(
    draft: Draft, word: str, table: str | None, output: str, inputs: list[str], line: int
) -> None:
    kind = word.upper()
    if kind in _CONSTANTS and not inputs and not table:
        add_constant(draft, output, _CONSTANTS[kind], line)
    elif kind in _DELAYS and inputs and inputs[1:] == _DELAYS[kind] and not table:
        draft.delay(output, inputs[0], int(kind == "DFF1"), line)
    elif kind.startswith(("LATCH", "DLATCH")):
        refuse_latch(draft, word, line)
    elif kind.startswith("DFF"):
        advice = "write q = DFF(d), with gates for a reset or an enable; the clock is no wire"
        draft.fail(f"gatesim reads only a DFF with one input, not this {word}", line, word, advice)
    elif kind == "MUX":
        advice = "write it as y = LUT 0xca (when_0, when_1, select), or with AND, OR and NOT"
        draft.fail("tools disagree on the order of a MUX's pins", line, word, advice)
    elif kind in _STOCK or kind in _CONSTANTS or kind == "LUT":
        advice = "write y = AND(a, b), y = LUT 0x8 (a, b) or y = vdd"
        draft.fail(f"{word} is given the wrong arguments", line, word, advice)
    else:
        advice = suggest(word, _STOCK, f"use one of {', '.join(_STOCK)}, DFF, LUT, vdd, gnd")
        draft.fail(f"unknown gate '{word}'", line, word, advice)


def bench_text(netlist: Netlist) -> str:
    module = Module(_DIALECT.fitted(netlist), _DIALECT)
    writer = _Writer(module)
    note_unknown_starts(netlist, "bench")
    for delay in module.delays:
        writer.add_delay(delay)
    for output, inputs, perceptron in module.gates():
        writer.add(output, inputs, perceptron.rule)
    if not module.wires:
        writer.lines.append("unused = gnd")  # a file of comments is no circuit
    lines = [
        f"# {_DIALECT.names().new(netlist.name)}",
        *(f"INPUT({name})" for name in module.inputs),
        *(f"OUTPUT({name})" for name in module.outputs),
        *writer.lines,
        *(f"{name} = BUFF({wire})" for name, wire in module.copies),
    ]
    return "\n".join(lines) + "\n"


class _Writer:
    def __init__(self, module: Module) -> None:
        self.names = module.names
        self.lines: list[str] = []
        self._inverses: dict[str, str] = {}

    def add(self, output: str, inputs: list[str], rule: IntegerRule) -> None:
        if kind := _WRITTEN.get(stock_kind(rule)):
            self.lines.append(f"{output} = {kind}({', '.join(inputs)})")
            return
        for gate in small_gates(output, inputs, rule, self.names):
            kind, reads = "XOR" if gate.is_xor else _AND_KINDS.get(gate.cube, "AND"), gate.inputs
            if kind == "AND":
                pairs = zip(reads, gate.cube, strict=True)
                reads = [wire if value == "1" else self._inverse(wire) for wire, value in pairs]
            kind = _INVERSE[kind] if gate.inverted else kind
            value = f"{kind}({', '.join(reads)})" if reads else kind
            self.lines.append(f"{gate.output} = {value}")

    def add_delay(self, delay: Delay) -> None:
        """A DFF starts at 0, so a delay that starts at 1 holds its inverse."""
        held, later = delay.output, delay.input
        if delay.start:
            held, later = self.names.new(f"not_{held}"), self._inverse(later)
            self.lines.append(f"{delay.output} = NOT({held})")
        self.lines.append(f"{held} = DFF({later})")

    def _inverse(self, wire: str) -> str:
        if wire not in self._inverses:
            self._inverses[wire] = self.names.new(f"not_{wire}")
            self.lines.append(f"{self._inverses[wire]} = NOT({wire})")
        return self._inverses[wire]
