"""Elaboration: from a definition and its params to a netlist, in two passes.

The first names the wires. A bare name before a colon is a bus if its driver is one, as in
`t: a & b`, and lines stand in any order, so all widths are settled before the second makes gates.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from gatesim.language.catalogue import DELAY, MUX, BuiltIn, Catalogue
from gatesim.language.claims import with_claims
from gatesim.language.compiler import Compiler
from gatesim.language.constants import Numbers, constant, full_name, is_constant, sliced_wires
from gatesim.language.definition import (
    Amount,
    Assignment,
    Blank,
    Definition,
    HandSet,
    Loop,
    Training,
    Units,
    unrolled,
)
from gatesim.language.emitter import shared_perceptron
from gatesim.language.sizing import Sizer
from gatesim.language.syntax import (
    BOOLEAN_GATES,
    Call,
    Expression,
    Ref,
    Snippet,
    Term,
    children,
    operator_of,
)
from gatesim.language.wires import (
    Bus,
    Port,
    Signal,
    Wires,
    bits_of,
    port_groups,
    port_widths,
    port_wires,
    real_wires,
)
from gatesim.model.buses import bus_wires
from gatesim.model.draft import Draft
from gatesim.model.netlist import Netlist, Size
from gatesim.support.errors import GatesimError, counted
from gatesim.support.numbers import Number


def elaborate(scope: Definition, params: Numbers, catalogue: Catalogue) -> Netlist:
    draft = Draft(scope.name, scope.source, scope.levels)
    draft.ties = scope.ties
    declared = _declare_ports(draft, scope, params)
    wires, lines = name_wires(draft, scope, params, declared, catalogue)
    # Inner buses have widths only now, and may show a loop to be larger than it looked.
    loops = (statement for statement in scope.gates if isinstance(statement, Loop))
    Sizer(scope, wires.width, catalogue).measure(loops, params, len(draft.inputs))
    buses = {**wires.inferred, **declared}
    compiler = Compiler(draft, wires, scope, catalogue)
    for (step, numbers), names in zip(unrolled(scope.gates, params), lines, strict=True):
        assert isinstance(step, Assignment)
        targets = [
            buses[n] if isinstance(n, str) and wires.signals.get(n) != n else bits_of(n)
            for n in names
        ]
        driver, hint = step.driver, bits_of(names[0])[0]
        if isinstance(driver, Expression):
            compiler.start(driver.snippet, numbers, hint)
            compiler.drive(driver.root, targets)
        else:
            compiler.start(step.targets[0].snippet, numbers, hint)
            _add_perceptrons(compiler, driver, [wire for bus in targets for wire in bus])
    _check_outputs(compiler, scope.outputs or [])
    for output, condition in scope.dont_cares:
        _add_dont_care(compiler, output, condition, params)
    netlist = compiler.finish(scope.description, scope.named_ports)
    return with_claims(netlist, scope, params, wires, catalogue)


def _declare_ports(draft: Draft, scope: Definition, params: Numbers) -> dict[str, Bus]:
    """Add the ports, and return the buses among them."""
    declared: dict[str, Bus] = {}
    for ports, add in ((scope.inputs, draft.input), (scope.outputs or [], draft.output)):
        for (name, _, snippet), width in zip(ports, port_widths(ports, params), strict=True):
            if name in params and width is None:
                snippet.fail(0, f"'{name}' is both a port and a param", "rename one of them")
            wires = port_wires(name, width)
            if width:
                declared[name] = tuple(wires)
            for wire in wires:
                add(wire, snippet.line)
    if scope.real:
        draft.real.update(real_wires(scope.real, draft.inputs, params))
    return declared


def _check_outputs(compiler: Compiler, ports: Sequence[Port]) -> None:
    """Explain a bus that is listed as if it were one wire."""
    for name, width, snippet in ports:
        is_undriven = width is None and name not in compiler.draft.driven
        if is_undriven and (bus := compiler.wires.find(name)):
            advice = f"declare it with its width, as in outputs: {name}[{len(bus)}]"
            snippet.fail(0, f"output '{name}' is a bus", advice)


def _add_perceptrons(compiler: Compiler, units: Units, outputs: list[str]) -> None:
    draft, line = compiler.draft, compiler.snippet.line
    rows = units * len(outputs) if isinstance(units[0], Blank) else units
    if len(rows) != len(outputs):
        message = f"{counted(len(outputs), 'wire')} cannot take {counted(len(rows), 'perceptron')}"
        advice = "a layer has one row of weights for each wire, as in weights: [[1, 1], [1, -1]]"
        if len(outputs) == 1:
            advice = f"for one gate, write weights: {{a: 1, b: 1}} with no '-'; {advice}"
        compiler.snippet.fail(0, message, advice)
    for output, row in zip(outputs, rows, strict=True):
        inputs: list[str] = []
        for entry in row.inputs:
            inputs += bits_of(compiler.wires.read_entry(entry, compiler.numbers))
        compiler.spend(1, len(inputs))
        if isinstance(row, Blank):
            zeros = (0,) * len(inputs)
            perceptron = shared_perceptron(zeros, 0, False, draft.levels, row.activation)
        elif isinstance(row, Training):
            compiler.need_bits(tuple(inputs), 0, "train:")
            perceptron = compiler.catalogue.surroundings.train(row, inputs, compiler.scope)
            draft.derived.add(output)
        elif len(row.weights) == len(inputs):
            weights = tuple([_amount(weight, compiler.numbers) for weight in row.weights])
            boundary = _amount(row.boundary, compiler.numbers)
            compiler.spend_digits((*weights, boundary))
            perceptron = shared_perceptron(
                weights, boundary, row.is_threshold, draft.levels, row.activation
            ).with_ties(draft.ties)
            draft.by_weights.add(output)
        else:
            amounts = f"{counted(len(inputs), 'input')} but {counted(len(row.weights), 'weight')}"
            advice = "give one weight for each input; a bus counts as its wires, high bit first"
            raise GatesimError(f"gate '{output}' has {amounts}", row.place, advice)
        draft.gate(output, inputs, perceptron, "", line, blank=isinstance(row, Blank))


def _amount(amount: Amount, numbers: Numbers) -> Number:
    if not isinstance(amount, Expression):
        return amount
    if not is_constant(amount.root, numbers):
        advice = "write it like 2, -0.5, 1e-3 or 1/3, or work it out from params"
        amount.snippet.fail(0, f"'{amount.snippet.text[:40]}' is not a finite number", advice)
    return constant(amount.root, numbers, amount.snippet)


def _add_dont_care(
    compiler: Compiler, key: Snippet, condition: Expression, params: Numbers
) -> None:
    outputs = bits_of(compiler.wires.read_entry(key, params))
    if not compiler.output_set.issuperset(outputs):
        key.fail(0, f"'{key.text}' is not an output", "only an output can have don't-cares")
    compiler.start(condition.snippet, params, f"{key.text}_free")
    bits = compiler.bits(compiler.value(condition.root), condition.root)
    compiler.need_bits(bits, condition.root, "dont_care")
    compiler.need_bits(outputs, condition.root, "dont_care")
    if len(bits) not in (1, len(outputs)):
        message = f"this gives {counted(len(bits), 'wire')} for {counted(len(outputs), 'output')}"
        compiler.fail(condition.root, message, "give one condition, or one for each wire")
    for position, output in enumerate(outputs):
        if output in compiler.with_dont_cares:
            key.fail(0, f"'{output}' has two don't-care conditions", "join them with |")
        compiler.with_dont_cares.add(output)
        compiler.draft.dont_care(output, bits[position % len(bits)], key.line)


Width = int | list[str]
"""A number of wires, or the names of which the first bus gives it. With no bus it is one wire."""


def name_wires(
    draft: Draft, scope: Definition, params: Numbers, declared: Mapping[str, Bus], known: Catalogue
) -> tuple[Wires, list[list[Signal]]]:
    """Every wire of a circuit, and the names and slices before the colon of each unrolled line."""
    wires = Wires()
    wires.add(draft.inputs)
    signals = wires.signals
    single_ports = {*draft.inputs, *draft.outputs}
    unsettled: dict[str, Width] = {}
    lines = []
    for step, numbers in unrolled(scope.gates, params):
        assert isinstance(step, Assignment)
        names: list[Signal] = []
        for position, (ref, snippet) in enumerate(step.targets):
            if ref.low:
                names.append(sliced_wires(ref, numbers, snippet))
                wires.add(names[-1])
                draft.check_size(Size(wires=len(signals)), snippet.line)
                continue
            name = full_name(ref, numbers, snippet) if ref.indices else ref.name
            names.append(name)
            if ref.indices or name in single_ports:
                signals[name] = name
            elif name in declared:
                wires.add(declared[name])
            elif width := _width(step, position, numbers, scope, known):
                unsettled[name] = width
            else:
                signals[name] = name
        lines.append(names)
    _settle(draft, wires, unsettled)
    return wires, lines


def _width(
    step: Assignment, position: int, numbers: Numbers, scope: Definition, known: Catalogue
) -> Width:
    driver, is_alone = step.driver, len(step.targets) == 1
    if not isinstance(driver, Expression):
        return len(driver) if len(driver) > 1 and is_alone and not _lists_weights(driver) else []
    names = []
    for part in parts_as_wide(driver.root, numbers, driver.snippet, scope, known):
        if isinstance(part, str):
            names.append(part)
        elif isinstance(part, int):
            return part if is_alone else []
        elif len(groups := port_groups(part.outputs)) == len(step.targets):
            name, positions = groups[position]
            if name != part.outputs[positions[0]]:
                return len(positions)
    return names if is_alone else []


def _lists_weights(units: Units) -> bool:
    """Whether a layer is more likely one gate's weights, with a `-` before each."""
    rows = [row for row in units if isinstance(row, HandSet) and len(row.inputs) == 1]
    wires, boundaries = {row.inputs[0].text for row in rows}, (row.boundary for row in rows)
    return len(wires) == len(units) and all(each == rows[0].boundary for each in boundaries)


def parts_as_wide(
    root: Term, numbers: Numbers, snippet: Snippet, scope: Definition, known: Catalogue
) -> Iterator[str | int | Netlist]:
    """What an expression takes bit by bit: names, the widths of slices, and sub-circuits."""
    pending = [root]
    for term in pending:
        if type(term) is Ref:
            if term.low:
                yield len(sliced_wires(term, numbers, snippet))
            elif term.indices or term.name not in numbers:
                yield full_name(term, numbers, snippet)
        elif type(term) is Call:
            callee = known.find(scope, term, snippet)
            if not isinstance(callee, BuiltIn):
                yield known.called(callee, term, numbers, snippet)
            elif callee == DELAY:
                pending += term.arguments
            elif callee == MUX and len(term.arguments) == 3:
                pending += term.arguments[1:]
        elif operator_of(term) in BOOLEAN_GATES:
            pending += children(term)


def _settle(draft: Draft, wires: Wires, unsettled: dict[str, Width]) -> None:
    """Spread each bus's width to the names that depend on it, also around loops of delays."""
    widths = {name: width for name, width in unsettled.items() if isinstance(width, int)}
    readers: dict[str, list[str]] = {}
    for name, sources in unsettled.items():
        for source in () if isinstance(sources, int) else sources:
            if source in unsettled:
                readers.setdefault(source, []).append(name)
            elif isinstance(signal := wires.find(source), tuple):
                widths.setdefault(name, len(signal))
    spreading = list(widths)
    for source in spreading:
        for name in readers.get(source, ()):
            if name not in widths:
                widths[name] = widths[source]
                spreading.append(name)
    draft.check_size(Size(wires=len(draft.inputs) + sum(widths.get(n, 1) for n in unsettled)))
    for name in unsettled:
        if widths.get(name, 1) > 1:
            wires.add_bus(name, tuple(bus_wires(name, widths[name])))
        else:
            wires.signals[name] = name
        if widths.get(name) == 1:
            # A bus of one wire goes by both names, so that a circuit may have any width.
            wires.signals.setdefault(f"{name}[0]", name)
