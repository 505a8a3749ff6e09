"""AIGER, in ASCII and binary. Each AND that is read becomes one perceptron with weights of ±1.

A literal is twice a variable, plus 1 if it is inverted. Variable 0 is the constant 0.
"""

from __future__ import annotations

import io
import re
from collections.abc import Container, Sequence
from itertools import repeat
from pathlib import Path
from typing import NamedTuple, NoReturn

from gatesim.formats.legal_names import CONTROL, port_names
from gatesim.formats.writing import Dialect, has_default_ports
from gatesim.logic.covers import cube_shape
from gatesim.logic.graph import FALSE, TRUE, Logic, is_inverted, literal_of, node_of, value_of
from gatesim.logic.lower import Lowered
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Cut, Netlist, Size, default_inputs, default_outputs
from gatesim.model.stock import add_constant, add_stock
from gatesim.support.errors import Source, counted
from gatesim.support.files import PathLike, decode_source, read_bytes

_HEADER = re.compile(rb"\s*(aag|aig)((?:[ \t]+[0-9]{1,18}){5,9})[ \t]*(?:\r?\n|\Z)", re.IGNORECASE)
_SYMBOL = re.compile(r"([ilo])([0-9]{1,18})[ \t]+(.+)")
_PROPERTIES = ("bad-state properties", "invariant constraints", "justice properties", "fairness")
_DIALECT = Dialect("AIGER", rf"[{CONTROL}]|^ | $", input_may_be_output=True)
_SHAPES = [[cube_shape(first + second) for second in "10"] for first in "10"]


class _Latch(NamedTuple):
    literal: int
    next: int
    start: int  # its own literal if the start is unknown
    line: int


def read_aiger(path: PathLike) -> Netlist:
    data = read_bytes(path)
    if data.startswith(b"aig"):
        source = Source(str(path))
    else:
        source = decode_source(str(path), data, errors="backslashreplace")
        data = source.text.encode()
    return _Reader(Draft(Path(path).stem, source), data).read()


class _Reader:
    def __init__(self, draft: Draft, data: bytes) -> None:
        self.draft = draft
        header = _HEADER.match(data)
        if data.startswith(b"aig2"):
            advice = "export it again with ABC's write_aiger, without -c"
            draft.fail("gatesim does not read ABC's compact AIGER", 1, help=advice)
        if not header:
            advice = "it should be like 'aag 3 2 0 1 1': variables, inputs, latches, outputs, ANDs"
            draft.fail("this is not an AIGER header", 1, help=advice)
        self.binary = header[1] == b"aig"
        self.line = header[0].rstrip().count(b"\n") + 1
        self.rest = io.BytesIO(data[header.end() :])
        numbers = [int(word) for word in header[2].split()]
        self.largest, self.input_count, self.latch_count = numbers[:3]
        self.output_count, self.and_count = numbers[3:5]
        self._check_header(numbers[5:])

    def _check_header(self, properties: Sequence[int]) -> None:
        draft, defined = self.draft, self.input_count + self.latch_count + self.and_count
        for count, noun in zip(properties, _PROPERTIES, strict=False):
            if count:
                advice = (
                    "gatesim reads only outputs, which 'aigmove' makes of such properties; "
                    "if ABC wrote the file, run its 'zero' before 'write_aiger'"
                )
                draft.fail(f"the header lists {noun}, for a model checker", self.line, help=advice)
        if self.largest < defined or (self.binary and self.largest != defined):
            message = f"the header has {counted(self.largest, 'variable')} but defines {defined:,}"
            draft.fail(message, self.line, help="that must count inputs, latches and ANDs")
        lines = self.latch_count + self.output_count + (0 if self.binary else self.input_count)
        if 2 * (lines + self.and_count) > len(self.rest.getvalue()) + 1:
            self._ends_early()
        draft.check_size(Size(self.and_count, max(defined, self.output_count)), self.line)

    def _ends_early(self) -> NoReturn:
        inputs, outputs = counted(self.input_count, "input"), counted(self.output_count, "output")
        ands = counted(self.and_count, "AND gate")
        if self.latch_count:
            inputs += f", {counted(self.latch_count, 'latch', 'latches')}"
        message = f"unexpected end of file: the header promises {inputs}, {outputs} and {ands}"
        self.draft.fail(message, 1, help="the file is cut short; copy or export it again")

    def read(self) -> Netlist:
        draft, count = self.draft, self.input_count
        if self.binary:
            inputs: Sequence[int] = range(2, 2 * count + 1, 2)
            input_lines: Sequence[int] = [1] * count
        else:
            inputs, input_lines = self._number_lines(count, 1)
        latches = [self._latch(count + 1 + number) for number in range(self.latch_count)]
        held = [latch.literal for latch in latches]
        outputs, output_lines = self._number_lines(self.output_count, 1)
        if self.binary:
            ands: Sequence[int] = range(2 * (count + len(held) + 1), 2 * self.largest + 1, 2)
            and_lines: Sequence[int] = [0] * self.and_count
            left, right = self._deltas(ands)
        else:
            triples, and_lines = self._number_lines(self.and_count, 3)
            ands, left, right = triples[::3], triples[1::3], triples[2::3]
            lines = [*input_lines, *(latch.line for latch in latches), *and_lines]
            self._check_literals([*inputs, *held, *ands], lines, left, right)
        symbols = self._symbols()
        names, output_names = self._name_variables(inputs, outputs, held, ands, symbols)
        for literal, line in zip(inputs, input_lines, strict=True):
            draft.input(names[node_of(literal)], line)
        if min([*left, *right], default=2) <= TRUE:
            add_constant(draft, names[FALSE], 0)
        self._add_ands(names, ands, left, right, and_lines)
        for latch in latches:
            self._add_delay(latch, names)
        for name, literal, line in zip(output_names, outputs, output_lines, strict=True):
            draft.output(name, line)
            if name not in draft.driven:
                self._drive(name, literal, names, line)
        return draft.finish(named_ports=all(symbols[: count + len(outputs)]))

    def _numbers(self, widths: Container[int], wanted: str) -> list[int]:
        """The numbers on the next line that is not blank."""
        words: list[bytes] = []
        while not words:
            words = (self.rest.readline() or self._ends_early()).split()
            self.line += 1
        digits = b"".join(words)
        if len(words) not in widths or len(digits) > 60 or not digits.isdigit():
            self.draft.fail(f"expected {wanted}", self.line, help="check the counts in the header")
        return [*map(int, words)]

    def _number_lines(self, count: int, width: int) -> tuple[list[int], list[int]]:
        """The numbers on the next `count` lines, and where those lines are."""
        numbers: list[int] = []
        places: list[int] = []
        wanted = "an AND: three literals" if width == 3 else "one literal"
        for _ in range(count):
            numbers += self._numbers((width,), wanted)
            places.append(self.line)
        return numbers, places

    def _latch(self, variable: int) -> _Latch:
        """A binary file leaves out the latch's own literal, and any may leave out a 0 start."""
        own = [literal_of(variable)] if self.binary else []
        numbers = self._numbers((2 - len(own), 3 - len(own)), "a latch, with its next value")
        literal, later, start, *_ = *own, *numbers, FALSE
        if start not in (FALSE, TRUE, literal):
            advice = f"give 0, 1, or its own literal {literal} for an unknown start"
            self.draft.fail(f"a latch cannot start at {start}", self.line, str(start), advice)
        return _Latch(literal, later, start, self.line)

    def _deltas(self, ands: Sequence[int]) -> tuple[list[int], list[int]]:
        """What the ANDs read. Each is stored as two differences, seven bits to a byte."""
        deltas: list[int] = []
        wanted = 2 * self.and_count
        stream = iter(self.rest.read())
        try:
            for _ in range(wanted):
                delta = next(stream)
                if delta > 127:
                    delta &= 127
                    for shift in (7, 14, 21, 28):
                        byte = next(stream)
                        delta |= (byte & 127) << shift
                        if byte < 128:
                            break
                deltas.append(delta)
        except StopIteration:
            self._ends_early()
        self.rest = io.BytesIO(bytes(stream))
        left = [literal - delta for literal, delta in zip(ands, deltas[::2], strict=True)]
        right = [literal - delta for literal, delta in zip(left, deltas[1::2], strict=True)]
        if 0 in deltas[::2] or min(right, default=0) < 0:
            advice = "the file is damaged, perhaps by a transfer as text; copy it again"
            self.draft.fail("an AND gate reads a literal that is not before it", help=advice)
        return left, right

    def _check_literals(
        self,
        defined: Sequence[int],
        lines: Sequence[int],
        left: Sequence[int],
        right: Sequence[int],
    ) -> None:
        known = {FALSE, TRUE}
        for literal, line in zip(defined, lines, strict=True):
            if is_inverted(literal) or literal in known or node_of(literal) > self.largest:
                advice = f"use each even number from 2 to {2 * self.largest} at most once"
                self.draft.fail(f"literal {literal} cannot be defined", line, str(literal), advice)
            known.update((literal, literal + 1))
        for a, b, line in zip(left, right, lines[len(lines) - len(left) :], strict=True):
            if a not in known or b not in known:
                self._undefined(b if a in known else a, line)

    def _undefined(self, literal: int, line: int) -> NoReturn:
        advice = f"make {literal_of(node_of(literal))} an input, a latch or an AND"
        self.draft.fail(f"literal {literal} has no driver", line, str(literal), advice)

    def _symbols(self) -> list[str | None]:
        """The name of each input, then of each output and latch, where the file gives one."""
        inputs, outputs, latches = self.input_count, self.output_count, self.latch_count
        symbols: list[str | None] = [None] * (inputs + outputs + latches)
        ports = {"i": (0, inputs), "o": (inputs, outputs), "l": (inputs + outputs, latches)}
        for number, raw in enumerate(self.rest, self.line + 1):
            line = raw.decode(errors="replace").strip(" \t\r\n")
            if line.startswith("c"):
                break
            if not line:
                continue
            place = 0 if self.binary else number
            symbol = _SYMBOL.fullmatch(line)
            if not symbol or "\0" in line:
                advice = "check the counts in the header; comments go after a line of 'c'"
                self.draft.fail("expected a symbol, such as 'i0 name'", place, help=advice)
            first, count = ports[symbol[1]]
            if int(symbol[2]) >= count or symbols[first + int(symbol[2])]:
                message = f"symbol {symbol[1]}{symbol[2]} repeats or names no port"
                self.draft.fail(message, place, help="ports count from 0, with one symbol each")
            symbols[first + int(symbol[2])] = symbol[3]
        return symbols

    def _name_variables(
        self,
        inputs: Sequence[int],
        outputs: Sequence[int],
        held: Sequence[int],
        ands: Sequence[int],
        symbols: Sequence[str | None],
    ) -> tuple[dict[int, str], list[str]]:
        """A wire for each variable, and the outputs' names. An output lends its name to its AND."""
        literals = [*inputs, *outputs, *held]
        defaults = default_inputs(len(inputs)) + default_outputs(len(outputs))
        defaults += [f"q{number}" for number in range(1, len(held) + 1)]
        # Ports with one symbol and one literal are one wire.
        keys = [(symbol or at, literals[at]) for at, symbol in enumerate(symbols)]
        wires = {key: at for at, key in enumerate(keys)}
        chosen = port_names(
            [symbols[at] for at in wires.values()], [defaults[at] for at in wires.values()]
        )
        port_name = dict(zip(wires, chosen, strict=True))
        ports = [port_name[key] for key in keys]
        prefix = "n"
        while any(name.startswith(prefix) and name[len(prefix) :].isdigit() for name in chosen):
            prefix += "_"
        names = {node: f"{prefix}{node}" for node in map(node_of, (FALSE, *ands))}
        output_names = ports[len(inputs) : len(inputs) + len(outputs)]
        for literal, name in zip(reversed(outputs), reversed(output_names), strict=True):
            if literal and not is_inverted(literal) and node_of(literal) in names:
                names[node_of(literal)] = name
        names.update(zip(map(node_of, inputs), ports, strict=False))
        names.update(zip(map(node_of, held), ports[len(inputs) + len(outputs) :], strict=True))
        return names, output_names

    def _add_ands(
        self,
        names: dict[int, str],
        ands: Sequence[int],
        left: Sequence[int],
        right: Sequence[int],
        lines: Sequence[int],
    ) -> None:
        wires, firsts, seconds = ([names[node_of(x)] for x in side] for side in (ands, right, left))
        reads = zip(firsts, seconds, strict=True)
        shapes = [_SHAPES[is_inverted(b)][is_inverted(a)] for a, b in zip(left, right, strict=True)]
        perceptrons, kinds = [s.perceptron for s in shapes], [s.kind for s in shapes]
        self.draft.gates(zip(wires, reads, perceptrons, kinds, lines, repeat(False)))

    def _add_delay(self, latch: _Latch, names: dict[int, str]) -> None:
        name, later = names[node_of(latch.literal)], names.get(node_of(latch.next))
        if later is None or latch.next == FALSE or is_inverted(latch.next):
            later = self._drive(self.draft.fresh(f"{name}_in"), latch.next, names, latch.line)
        self.draft.delay(name, later, int(latch.start == TRUE), latch.line, latch.start <= TRUE)

    def _drive(self, wire: str, literal: int, names: dict[int, str], line: int) -> str:
        source = names.get(node_of(literal)) or self._undefined(literal, line)
        if literal <= TRUE:
            return add_constant(self.draft, wire, literal, line)
        if is_inverted(literal):
            return add_stock(self.draft, "NOT", wire, [source], line)
        return self.draft.alias(wire, source, line)


def ascii_aiger(netlist: Netlist) -> str:
    graph = _Graph(netlist)
    lines = [graph.header("aag"), *map(str, graph.inputs)]
    lines += [f"{literal} {rest}" for literal, rest in graph.latches.items()]
    lines += map(str, graph.outputs)
    lines += [f"{literal} {high} {low}" for literal, high, low in graph.ands]
    return "\n".join([*lines, *graph.symbols, ""])


def binary_aiger(netlist: Netlist) -> bytes:
    graph = _Graph(netlist)
    lines = [graph.header("aig"), *graph.latches.values(), *map(str, graph.outputs), ""]
    data = bytearray("\n".join(lines).encode())
    for literal, high, low in graph.ands:
        for delta in (literal - high, high - low):
            while delta > 127:
                data.append(delta & 127 | 128)
                delta >>= 7
            data.append(delta)
    return bytes(data) + "\n".join([*graph.symbols, ""]).encode()


class _AndsOnly(Logic):
    """Spells each XOR as three ANDs, and so leaves a netlist of ANDs as it is."""

    def xor(self, a: int, b: int) -> int:
        return self.and_(self.and_(a, b) ^ 1, self.or_(a, b))

    def _hidden_xor(self, a: int, b: int) -> None:
        return None


class _Graph:
    """The ANDs that the outputs and latches need, numbered without gaps."""

    def __init__(self, netlist: Netlist) -> None:
        netlist = _DIALECT.fitted(netlist)
        wiring = flatten(netlist)
        logic = _AndsOnly(wiring.input_count)
        roots = Lowered(wiring, logic).outputs
        numbered = list(map(literal_of, range(len(logic))))
        self.inputs = logic.inputs[: len(netlist.inputs)]
        self.ands: list[tuple[int, int, int]] = []
        for variable, node in enumerate(logic.cone(roots), logic.first_gate):
            numbered[node] = literal_of(variable)
            high, low = value_of(logic.right[node], numbered), value_of(logic.left[node], numbered)
            self.ands.append((numbered[node], high, low))
        roots = [value_of(root, numbered) for root in roots]
        self.outputs, later = roots[: len(netlist.outputs)], roots[len(netlist.outputs) :]
        cuts = wiring.netlist.cuts
        self.latches: dict[int, str] = {}  # each one's literal: its next value, and its start
        for literal, root, cut in zip(logic.inputs[len(self.inputs) :], later, cuts, strict=True):
            start = cut.start if cut.start_known else literal
            self.latches[literal] = f"{root} {start}" if start else f"{root}"
        self.symbols = [] if has_default_ports(netlist) else _symbols(netlist, cuts)

    def header(self, word: str) -> str:
        inputs, latches, ands = len(self.inputs), len(self.latches), len(self.ands)
        return f"{word} {inputs + latches + ands} {inputs} {latches} {len(self.outputs)} {ands}"


def _symbols(netlist: Netlist, cuts: Sequence[Cut]) -> list[str]:
    names = _DIALECT.names()
    inputs, outputs = _DIALECT.ports(netlist, names)
    ports = dict(zip(reversed(netlist.outputs), reversed(outputs), strict=True))
    latches = [ports.get(cut.present) or names.new(cut.present) for cut in cuts]
    kinds = (("i", inputs), ("l", latches), ("o", outputs))
    return [f"{kind}{at} {name}" for kind, wires in kinds for at, name in enumerate(wires)]
