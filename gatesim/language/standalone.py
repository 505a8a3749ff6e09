"""Circuits with no file: an expression, a bit string or a stock gate's name."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from gatesim.language.catalogue import Catalogue
from gatesim.language.compiler import Compiler
from gatesim.language.constants import Numbers, full_name, sliced_wires
from gatesim.language.definition import Definition
from gatesim.language.elaborate import parts_as_wide
from gatesim.language.parser import parse_expression
from gatesim.language.sizing import Sizer
from gatesim.language.syntax import Expression, Ref, Snippet, walk
from gatesim.language.wires import Bus, Wires, bits_of, port_groups
from gatesim.logic.truth import checked_bits, is_bit_string
from gatesim.model.buses import bus_wires, split_bit, used_names
from gatesim.model.draft import Draft
from gatesim.model.netlist import Netlist, Size, default_inputs, unused_name
from gatesim.model.stock import add_stock, stock_gate_count, stock_netlist, usual_fan_in
from gatesim.support.errors import GatesimError

Ports = Sequence[str] | int | None
"""Inputs by name, by number, or left to be worked out."""


def expression_netlist(
    snippet: Snippet,
    inputs: Sequence[str],
    params: Numbers,
    catalogue: Catalogue,
    scope: Definition,
    output: str = "y",
    real: Collection[str] = (),
) -> Netlist:
    expression = parse_expression(snippet)
    draft, wires = Draft("expression", snippet.source), Wires()
    wires.add(inputs)
    Sizer(scope, wires.width, catalogue).measure([expression], params, len(inputs))
    for name in inputs:
        draft.input(name, real=name in real)
    compiler = Compiler(draft, wires, scope, catalogue)
    compiler.start(snippet, params, output)
    taken = used_names(inputs)
    targets: list[Bus] = []
    for wanted, width in _output_names(compiler, expression, output):
        taken.add(name := unused_name(wanted, taken, "_out"))
        targets.append(tuple(bus_wires(name, width)) if width > 1 else (name,))
    for wire in (wire for bus in targets for wire in bus):
        draft.output(wire)
        compiler.output_set.add(wire)
    compiler.drive(expression.root, targets)
    return compiler.finish(snippet.text.strip())


def _output_names(compiler: Compiler, expression: Expression, name: str) -> list[tuple[str, int]]:
    """One output as wide as the expression, or the outputs of a circuit that has several."""
    root, snippet, _ = expression
    for part in parts_as_wide(root, compiler.numbers, snippet, compiler.scope, compiler.catalogue):
        if isinstance(part, Netlist):
            groups = [(port, len(at)) for port, at in port_groups(part.outputs)]
            return groups if len(groups) > 1 else [(name, len(part.outputs))]
        if (width := part if isinstance(part, int) else compiler.wires.width(part)) > 1:
            return [(name, width)]
    return [(name, 1)]


def names_read(expression: Expression, params: Numbers, known: Sequence[str]) -> list[str]:
    """The wires and buses of an expression, in natural order, where some may be `known`."""
    snippet, wires = expression.snippet, Wires()
    wires.add(known)
    names: set[str] = set()
    for ref in walk(expression.root):
        if not isinstance(ref, Ref) or wires.is_truth(ref, snippet):
            continue
        if ref.low:
            names.update(sliced_wires(ref, params, snippet))
            Draft("expression", snippet.source).check_size(Size(wires=len(names)), 1)
        elif ref.indices or ref.name not in params:
            names.add(full_name(ref, params, snippet))
    for name in sorted(names & {bit[0] for bit in map(split_bit, names) if bit}):
        if (bus := wires.find(name)) is None:
            message = f"'{name}' is used both whole and wire by wire, so its width is not known"
            advice = f"start with a heading that declares the inputs, such as f({name}[4], b) ="
            raise GatesimError(message, snippet.source.at(1, name), advice)
        names.difference_update(bits_of(bus))
    return sorted(names, key=_natural_order)


def _natural_order(name: str) -> tuple[object, ...]:
    """`x2` comes before `x10`, and a bus goes high bit first."""
    stem, index = split_bit(name) or (name, 0)
    pieces = re.split(r"([0-9]+)", stem)
    digits = (piece.lstrip("0") for piece in pieces[1::2])
    numbers = [*((len(number), number) for number in digits), (-1, "")]
    return list(zip(pieces[::2], numbers, strict=True)), stem, -index


def unnamed_inputs(count: int) -> list[str]:
    Draft("--inputs").check_size(Size(wires=count))
    return default_inputs(count)


def function_netlist(word: str, inputs: Ports = None, output: str | None = None) -> Netlist:
    """The circuit of a bit string or a stock gate's name."""
    from gatesim.logic.covers import add_table

    count, kind = len(inputs) if isinstance(inputs, Sequence) else inputs, word.upper()
    if bits := checked_bits(word, count) if is_bit_string(word) else "":
        draft, count = Draft(bits if len(bits) <= 32 else "table"), len(bits).bit_length() - 1
    else:
        draft, count = Draft(kind), usual_fan_in(kind) if count is None else count
        draft.check_size(Size(stock_gate_count(kind, count), count))
        if output is None and not isinstance(inputs, Sequence):
            return stock_netlist(kind, count)
    names = inputs if isinstance(inputs, Sequence) else default_inputs(count)
    wires = list(map(draft.input, names))
    output = output or unused_name("y", wires, "_out")
    draft.output(output)
    if bits:
        add_table(draft, output, wires, bits)
    else:
        add_stock(draft, kind, output, wires)
    return draft.finish(named_ports=isinstance(inputs, Sequence))
