"""Reading BLIF: covers, sub-circuits, latches, Yosys's flip-flop cells and don't-cares."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import filterfalse
from pathlib import Path

from gatesim.formats.blif.models import (
    Model,
    Statement,
    expect_no_rows,
    line_count,
    parse_models,
    refuse_keyword,
    row_line,
)
from gatesim.formats.clocks import Clocks, Definition, refuse_latch
from gatesim.formats.reading import drop_leftovers, read_text, yosys_advice
from gatesim.logic.covers import Covers, Shape, cover_shape, cube_shape
from gatesim.model.draft import Draft, GateFields
from gatesim.model.netlist import Delay, Gate, Netlist, Size
from gatesim.perceptron import Perceptron
from gatesim.support.errors import Source, counted, note, suggest
from gatesim.support.files import PathLike

_ANNOTATION = re.compile(
    r"area|delay|and_gate_delay|wire|wire_load_slope|attr|cname|param|cycle|clock_event|latch_order"
    r"|(default_)?(input_arrival|output_required|input_drive|output_load|max_input_load)"
)
_ONE_OUTPUT = "write a .names for each output, with the output's name last"
_YOSYS_CONSTANTS = ("$false", "$true", "$undef")  # defined in every model, used or not
_EDGES = {"re": True, "fe": False}
_LEVELS = ("ah", "al", "as")
_STARTS = ("0", "1", "2", "3")  # the last two are "don't care" and "unknown"

# A cell's name gives the active level, N or P, of each control pin, and the value of a reset.
_CELL = re.compile(
    r"\$_(?:FF|DFF_(?P<C1>[NP])|DFFE_(?P<C2>[NP])(?P<E2>[NP])"
    r"|SDFF_(?P<C3>[NP])(?P<R3>[NP])[01]|SDFFC?E_(?P<C4>[NP])(?P<R4>[NP])[01](?P<E4>[NP]))_"
)
_LATCH_CELL = re.compile(r"\$(_DLATCH|_SR_|a?dlatch|sr$)")
_ASYNCHRONOUS_CELL = re.compile(r"\$(_DFFE?_[NP]{2}[01]|_DFFSR|_ALDFF|al?dff|dffsr)")


def read_blif(path: PathLike) -> Netlist:
    reader = _Reader(read_text(path), Path(path).stem)
    top, *others = reader.models.values()
    netlist = reader.definition_of(top).as_top()
    for model in others:
        if any(s.keyword == "subckt" and top.name in s.words[:1] for s in model.statements):
            fact = f"the first model, '{top.name}', is the top, though '{model.name}' uses it"
            note(f"{fact}; put the one you mean first, as Yosys's 'write_blif -top NAME' does")
            break
    return netlist


def _refuse_second_outputs(draft: Draft) -> None:
    """`.names a b y z` with rows such as `11 1 0` is well formed, but leaves `y` undriven."""
    undriven = set(filterfalse(draft.driven.__contains__, draft.outputs))
    for part in draft.parts if undriven else ():
        if type(part) is Gate and (read := sorted(undriven.intersection(part.inputs))):
            message = f"output '{read[0]}' has no driver: .names has one output, and only reads it"
            draft.fail(message, part.line, read[0], _ONE_OUTPUT)


class _Reader:
    def __init__(self, source: Source, name: str) -> None:
        self.source = source
        self.models = parse_models(source, name)
        self._definitions: dict[Model, Definition] = {}
        self._open: list[Model] = []
        self._covers: dict[tuple[str, int], tuple[tuple[str, ...], bool, Shape | None]] = {}
        self._whole_gates: dict[str, tuple[int, Perceptron, str, int]] = {}  # with width and lines

    def definition_of(self, model: Model) -> Definition:
        if model not in self._definitions:
            self._open.append(model)
            draft = Draft(model.name, self.source)
            clocks = Clocks(draft)
            self._add(clocks, model.statements)
            if model.dont_cares:
                self._add_dont_cares(draft, model.dont_cares)
            self._definitions[model] = clocks.finish()
            self._open.pop()
        return self._definitions[model]

    def _add(self, clocks: Clocks, statements: list[Statement]) -> None:
        draft, declared_clocks = clocks.draft, []
        covers = Covers(draft)
        for keyword, words, rows, line in statements:
            if keyword == "names":
                draft.gates(self._gates(covers, words, line))
            elif keyword in ("inputs", "input"):
                for name in words:
                    draft.input(name, line)
            elif keyword in ("outputs", "output"):
                for name in words:
                    draft.output(name, line)
            elif keyword == "subckt" and words:
                self._add_instance(clocks, words[0], words[1:], line)
            elif keyword == "latch":
                _add_latch(clocks, words, line)
            elif keyword == "clock":
                declared_clocks += words
            elif keyword in ("conn", "barbuf") and len(words) == 2:
                draft.alias(words[1], words[0], line)
            elif not _ANNOTATION.fullmatch(keyword):
                refuse_keyword(self.source, keyword, line)
            expect_no_rows(self.source, rows, line)
        clocks.declare(declared_clocks)
        self._drop_yosys_constants(draft)
        _refuse_second_outputs(draft)

    def _gates(self, covers: Covers, texts: list[str], line: int) -> Iterator[GateFields]:
        """Covers whose rows are known to be one gate on all inputs. Others are added on the way."""
        whole = self._whole_gates
        for text in texts:
            head, _, rows = text.partition("\n")
            inputs = head.split() or refuse_keyword(self.source, "names", line)
            output = inputs.pop()
            known = whole.get(rows)
            if known and known[0] == len(inputs) and "\r" not in head:
                yield output, tuple(inputs), known[1], known[2], line, False
                line += known[3]
                continue
            key = rows, len(inputs)
            if key not in self._covers:
                self._covers[key] = self._cover(*key, line)
            cubes, inverted, shape = self._covers[key]
            if shape and shape.reads is None and rows:
                whole[rows] = len(inputs), shape.perceptron, shape.kind, line_count(rows) + 1
            if shape:
                shape.add(covers.draft, output, inputs, line)
            else:
                covers.add_cover(output, inputs, cubes, inverted, line)
            line += line_count(text)

    def _drop_yosys_constants(self, draft: Draft) -> None:
        defined = [name for name in _YOSYS_CONSTANTS if name in draft.driven]
        drop_leftovers(draft, [name for name in defined if name not in draft.inputs])
        if "$undef" in draft.driven and "$undef" not in draft.inputs:
            readers = (part.line for part in draft.parts if "$undef" in part.inputs)
            message = "$undef is read here, which Yosys writes for an x or an undriven wire"
            advice = "give it a value in the source, or run 'setundef -zero' before 'write_blif'"
            self.source.fail(message, next(readers, draft.driven["$undef"]), "$undef", advice)

    def _cover(
        self, rows: str, width: int, line: int
    ) -> tuple[tuple[str, ...], bool, Shape | None]:
        cubes, values = [], set()
        for index, row in enumerate(rows.split("\n")):
            if fields := row.split():
                text = "".join(fields)
                if len(fields) > 1 and len(fields[-1]) > 1 and len(text) == width + 1:
                    message = f".names has one output, but this row gives {len(fields[-1])}"
                    self.source.fail(
                        message, row_line(self.source, line, rows, index), "", _ONE_OUTPUT
                    )
                if len(text) != width + 1 or text.strip("01-") or text[-1] == "-":
                    message = f"expected {counted(width, 'input')} of 0, 1 or -, then 0 or 1"
                    advice = "the last name after .names is the output, and the others are inputs"
                    self.source.fail(message, row_line(self.source, line, rows, index), help=advice)
                cubes.append(text[:-1])
                values.add(text[-1])
        if len(values) == 2:
            advice = "list only the rows that give 1, or only those that give 0"
            self.source.fail("this cover mixes rows that end in 0 and in 1", line, ".names", advice)
        inverted = "0" in values
        return tuple(cubes), inverted, cover_shape(tuple(cubes), width, inverted)

    def _definition(self, draft: Draft, name: str, line: int) -> Definition:
        model = self.models.get(name)
        if model is None:
            otherwise = "add its .model, or " + yosys_advice("read_blif", self.source)
            if name.startswith("$") and name[1:].isalpha():
                otherwise = "it is a word-level cell of Yosys; run 'synth' before 'write_blif'"
            self.source.fail(
                f"unknown model '{name}'", line, name, suggest(name, self.models, otherwise)
            )
        if model in self._open:
            draft.fail(
                f"model '{name}' uses itself", line, name, "a model cannot hold a copy of itself"
            )
        draft.check_size(Size(nesting=len(self._open)), line)
        return self.definition_of(model)

    def _add_instance(self, clocks: Clocks, name: str, bindings: list[str], line: int) -> None:
        draft = clocks.draft
        if name not in self.models and (pins := _cell_pins(draft, name, line)):
            _add_cell(clocks, name, pins, self._wires(name, pins, ["Q"], bindings, line), line)
            return
        definition = self._definition(draft, name, line)
        ports = definition.netlist.outputs
        wires = self._wires(name, definition.inputs, ports, bindings, line)
        inputs = [wires.pop(port) for port in definition.inputs]
        outputs = [wires.pop(port, "") or draft.fresh(port) for port in ports]
        clocks.instance(definition, inputs, outputs, line)

    def _wires(
        self,
        name: str,
        inputs: Collection[str],
        outputs: Collection[str],
        bindings: list[str],
        line: int,
    ) -> dict[str, str]:
        """The wire on each port of a `.subckt`. An output may have none."""
        ports = {*inputs, *outputs}
        wires: dict[str, str] = {}
        for binding in re.sub(" ?= ?", "=", " ".join(bindings)).split():
            port, _, wire = binding.partition("=")
            if port not in ports:
                advice = suggest(port, ports, "write each connection as port=wire")
                self.source.fail(f"'{name}' has no port '{port}'", line, port, advice)
            if port in wires or not wire:
                self.source.fail(
                    f"port '{port}' needs exactly one wire", line, port, "write port=wire"
                )
            wires[port] = wire
        for port in inputs:
            if port not in wires:
                message = f"input '{port}' of '{name}' is not connected"
                self.source.fail(message, line, name, f"add {port}=wire")
        return wires

    def _add_dont_cares(self, draft: Draft, statements: list[Statement]) -> None:
        """The `.exdc` network has wires of its own, and shares only the names of the ports."""
        inner = Draft("exdc", self.source)
        inputs = [*draft.inputs, *(part.output for part in draft.parts if isinstance(part, Delay))]
        for name in inputs:
            inner.input(name)
        for keyword, words, _, line in statements:
            if keyword in ("inputs", "outputs"):
                ports = set(inputs if keyword == "inputs" else draft.outputs)
                for name in filterfalse(ports.__contains__, words):
                    advice = suggest(name, ports, "use the model's own port names")
                    self.source.fail(
                        f"'{name}' is not among the model's {keyword}", line, name, advice
                    )
        self._add(Clocks(inner), [each for each in statements if each.keyword != "inputs"])
        if not inner.outputs:
            for name in draft.outputs:
                if inner.driven.get(name):
                    inner.output(name)
        dont_cares = [draft.fresh("dont_care") for _ in inner.outputs]
        draft.instance(inner.finish(), inputs, dont_cares)
        for name, dont_care in zip(inner.outputs, dont_cares, strict=True):
            draft.dont_care(name, dont_care)


def _add_latch(clocks: Clocks, words: Sequence[str], line: int) -> None:
    """`.latch INPUT OUTPUT [TYPE CLOCK] [START]`"""
    draft = clocks.draft
    start = words[-1] if len(words) in (3, 5) else "3"
    kind, clock = (words[2].lower(), words[3]) if len(words) > 3 else ("re", "NIL")
    if not 2 <= len(words) <= 5 or start not in _STARTS or kind not in (*_EDGES, *_LEVELS):
        advice = "write '.latch d q 0' or '.latch d q re clk 0'; the start is 0, 1, 2 or 3"
        draft.fail("cannot read this .latch", line, ".latch", advice)
    if kind in _LEVELS:
        refuse_latch(draft, words[2], line)
    if clock != "NIL":
        clocks.wait_for(clock, _EDGES[kind], line)
    draft.delay(words[1], words[0], int(start == "1"), line, start_known=start in ("0", "1"))


def _cell_pins(draft: Draft, cell: str, line: int) -> dict[str, str] | None:
    """The input pins of a flip-flop cell, each with its active level. None for any other name."""
    if match := _CELL.fullmatch(cell):
        return {"D": "P"} | {pin[0]: level for pin, level in match.groupdict().items() if level}
    if _LATCH_CELL.match(cell):
        refuse_latch(draft, cell, line)
    if _ASYNCHRONOUS_CELL.match(cell):
        command = yosys_advice("read_blif", draft.source, then="async2sync; ")
        advice = f"make it synchronous or, if it lasts for whole ticks, {command}"
        draft.fail(f"'{cell}' gives an asynchronous set or reset", line, cell, advice)
    return None


def _add_cell(
    clocks: Clocks, cell: str, levels: Mapping[str, str], wires: Mapping[str, str], line: int
) -> None:
    """A delay, after gates for the cell's enable and reset. BLIF gives a cell no start."""
    draft, value, held = clocks.draft, wires["D"], wires.get("Q") or clocks.draft.fresh("Q")
    if "C" in levels:
        clocks.wait_for(wires["C"], levels["C"] == "P", line)
    # The control that is applied last wins.
    for pin in filter(levels.__contains__, "RE" if "SDFFCE" in cell else "ER"):
        active, idle = "10" if levels[pin] == "P" else "01"
        output = draft.fresh(f"{held}_{'enabled' if pin == 'E' else 'reset'}")
        if pin == "E":
            cubes = [f"{active}1-", f"{idle}-1"]
            value = Covers(draft).add_cover(output, [wires[pin], value, held], cubes, line=line)
        else:
            shape = cube_shape(f"{idle}0", True) if "1" in cell else cube_shape(f"{idle}1")
            value = shape.add(draft, output, [wires[pin], value], line)
    draft.delay(held, value, 0, line, start_known=False)
