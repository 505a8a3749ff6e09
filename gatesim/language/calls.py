"""Compiling a call: of a sub-circuit, whose ports meet its arguments, or of what is built in.

The stock gates, `ones`, `TABLE`, lists of rows and `DELAY` are built in.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from gatesim.language.bit_strings import checked_bits
from gatesim.language.catalogue import (
    DELAY,
    FREE_TERMS,
    MINTERMS,
    MUX,
    ONES,
    ROW_LISTS,
    TABLE,
    BuiltIn,
)
from gatesim.language.constants import Numbers, constant, full_name, is_constant, whole
from gatesim.language.definition import Definition
from gatesim.language.emitter import Emitter, Sum, Value, counted_bits
from gatesim.language.syntax import Call, Chain, Quoted, Snippet, Term, children, truth_value
from gatesim.language.wires import Bus, Signal, bits_of, connect, port_groups
from gatesim.model.buses import declared_ports, positions_by_name, value_bits
from gatesim.model.netlist import Netlist
from gatesim.model.stock import stock_gate_count
from gatesim.support.errors import GatesimError, counted, suggest
from gatesim.support.numbers import Number

MAX_LISTED_INPUTS = 20


def compile_call(emitter: Emitter, call: Call, callee: Definition | Netlist, into: Bus) -> Signal:
    netlist = emitter.catalogue.called(callee, call, emitter.numbers, emitter.snippet)
    params = callee.params if isinstance(callee, Definition) else ()
    inputs = _arguments(emitter, call, netlist, params)
    ports, groups = netlist.outputs, port_groups(netlist.outputs)
    if len(groups) != 1 and (len(into) != len(ports) or not ports):
        message = f"'{call.name}' has {counted(len(ports), 'output')}, not {len(into) or 1:,}"
        advice = f"give it a line of its own that names them all: {declared_ports(ports)}"
        emitter.fail(call, message, advice)
    if len(emitter.targets) == len(groups) > 1:
        for bus, (name, positions) in zip(emitter.targets, groups, strict=True):
            if len(bus) != len(positions):
                message = f"'{name}' of '{call.name}' gives {counted(len(positions), 'wire')}"
                advice = f"its outputs are {declared_ports(ports)}, in that order"
                emitter.fail(call, f"{message}, not {len(bus):,}", advice)
    size = netlist.size
    emitter.spend(size.gates, size.connections, max(0, size.wires - len(inputs) - len(ports)))
    results = emitter.outputs(into, len(ports))
    if len(groups) == len(ports):
        outputs = results
    else:
        wired: dict[int, str] = {}
        connect(ports, emitter.targets if results is into else [results], wired)
        outputs = tuple(wired[position] for position in range(len(ports)))
    emitter.draft.instance(netlist, inputs, outputs, emitter.snippet.line)
    return results[0] if len(ports) == 1 and groups[0][0] == ports[0] else results


def _arguments(emitter: Emitter, call: Call, netlist: Netlist, params: Collection[str]) -> Bus:
    """One wire for each input of the netlist."""
    ports = netlist.inputs
    values = [emitter.value(term) for term in call.arguments]
    wired = _by_name(emitter, call, netlist, params) if call.keywords else {}
    free = [group for group in port_groups(ports) if group[1][0] not in wired]
    one_each = len(free) == len(call.arguments)
    signals = []
    for position, (term, value) in enumerate(zip(call.arguments, values, strict=True)):
        if one_each:
            signals.append(_on_port(emitter, call, netlist, free[position], term, value))
        else:
            signals.append(emitter.bits(value, term))
    given = len(wired) + sum(map(len, signals))
    if given != len(ports):
        message = f"'{call.name}' takes {counted(len(ports), 'input')}, not {given:,}"
        emitter.fail(call, message, f"its inputs are {declared_ports(ports)}")
    if not wired and len(signals) == len(ports):
        return tuple([signal[0] for signal in signals])
    if not _named_last(ports, wired):
        message = f"an input of '{call.name}' is given both by position and by name"
        emitter.fail(call, message, f"its inputs are {declared_ports(ports)}, in that order")
    connect(ports, signals, wired)
    return tuple(wired[position] for position in range(len(ports)))


def _on_port(
    emitter: Emitter,
    call: Call,
    netlist: Netlist,
    port: tuple[str, list[int]],
    term: Term,
    value: Value,
) -> Bus:
    name, positions = port
    if netlist.inputs[positions[0]] in netlist.real and not isinstance(value, str | tuple):
        advice = "pass a wire; a unit with activation: linear makes one from a sum or a number"
        emitter.fail(term, f"'{name}' of '{call.name}' takes a real wire", advice)
    wires = emitter.bits(value, term, len(positions))
    if len(wires) != len(positions):
        message = f"'{name}' of '{call.name}' takes {counted(len(positions), 'wire')}"
        advice = f"its inputs are {declared_ports(netlist.inputs)}"
        callee = emitter.catalogue.find(emitter.scope, call, emitter.snippet)
        if isinstance(callee, Definition) and callee.params:
            advice += f"; a param is set like {next(iter(callee.params))}=8"
        emitter.fail(term, f"{message}, not {len(wires):,}", advice)
    return wires


def _named_last(ports: Bus, wired: Collection[int]) -> bool:
    """Whether the arguments by position have the first ports to themselves."""
    named = [all(at in wired for at in positions) for _, positions in port_groups(ports)]
    return named == sorted(named)


def _by_name(
    emitter: Emitter, call: Call, netlist: Netlist, params: Collection[str]
) -> dict[int, str]:
    ports = netlist.inputs
    known = positions_by_name(*ports)
    wired: dict[int, str] = {}
    for key, term, _ in call.keywords:
        name = full_name(key, emitter.numbers, emitter.snippet)
        if name in params:
            continue
        if name not in known:
            advice = suggest(name, [*known, *params], f"its inputs are {declared_ports(ports)}")
            emitter.fail(key, f"'{call.name}' has no input or param '{name}'", advice)
        positions = known[name]
        if not wired.keys().isdisjoint(positions):
            emitter.fail(key, f"'{name}' is given twice", "give it one value")
        bits = _on_port(emitter, call, netlist, (name, positions), term, emitter.value(term))
        wired.update(zip(positions, bits, strict=True))
    return wired


def compile_built_in(emitter: Emitter, call: Call, callee: BuiltIn, into: Bus) -> Signal | Sum:
    if callee == DELAY:
        return _delay(emitter, call, into)
    if call.keywords:
        message = f"{callee.name} takes its inputs by position"
        emitter.fail(call.keywords[0].key, message, "drop the names")
    if callee in ROW_LISTS:
        return compile_row_lists(emitter, [(call, callee)], into)
    if callee == MUX and len(call.arguments) == 3:
        return _choice(emitter, call, into)
    terms = call.arguments[1:] if callee == TABLE else call.arguments
    inputs = tuple([wire for term in terms for wire in _bit_argument(emitter, call, term)])
    if callee == ONES:
        return counted_bits(inputs, emitter.draft.levels, 1)
    (output,) = emitter.outputs(into, 1)
    if callee == TABLE:
        return emitter.table(_table_bits(emitter, call, len(inputs)), inputs, output)
    emitter.spend(stock_gate_count(callee.name, len(inputs)), len(inputs))
    return emitter.stock(callee.name, output, inputs)


def _bit_argument(emitter: Emitter, call: Call, term: Term) -> Bus:
    bits = emitter.bits(emitter.value(term), term)
    emitter.need_bits(bits, term, call.name)
    return bits


def _choice(emitter: Emitter, call: Call, into: Bus) -> Signal:
    """`MUX(s, a, b)`, bit by bit."""
    select, terms = _bit_argument(emitter, call, call.arguments[0]), call.arguments[1:]
    values = list(map(emitter.value, terms))
    signals = [bits_of(value) for value in values if isinstance(value, str | tuple)]
    width = len(signals[0] if signals else into) or 1
    low, high = (emitter.bits(v, term, width) for v, term in zip(values, terms, strict=True))
    if len(select) != 1 or len(low) != len(high):
        message = f"MUX is given widths of {len(select):,}, {len(low):,} and {len(high):,}"
        emitter.fail(call, message, "one wire chooses between two wires, or two buses as wide")
    emitter.need_bits(low, terms[0], call.name)
    emitter.need_bits(high, terms[1], call.name)
    emitter.spend(3 * width, 6 * width)
    outputs = emitter.outputs(into, width)
    for output, *choices in zip(outputs, low, high, strict=True):
        emitter.stock("MUX", output, (*select, *choices))
    return outputs if width > 1 else outputs[0]


def compile_row_lists(emitter: Emitter, lists: Sequence[tuple[Call, BuiltIn]], into: Bus) -> str:
    """A list of minterms or maxterms over the circuit's inputs, and any lists of don't-cares."""
    (first, kind), inputs = lists[0], emitter.row_inputs()
    if kind == FREE_TERMS:
        emitter.fail(first, "don't-cares follow a list of rows", "write it like Σm(1, 3) + d(2)")
    if not 1 <= len(inputs) <= MAX_LISTED_INPUTS:
        message = f"a list of rows is for 1 to {MAX_LISTED_INPUTS} inputs, not {len(inputs):,}"
        emitter.fail(first, message, "write an expression over the wires that matter")
    emitter.need_bits(inputs, first, "a list of rows")
    unlisted, listed = "01" if kind == MINTERMS else "10"
    cells = [unlisted] * (1 << len(inputs))
    for call, _ in lists:
        cell = listed if call is first else "-"
        for row, term in listed_rows(call, emitter.numbers, emitter.snippet):
            if row >= len(cells):
                message = f"the rows of {counted(len(inputs), 'input')} end at {len(cells) - 1}"
                emitter.fail(term, message, "rows count from 0; correct this one, or add an input")
            if cells[row] not in (unlisted, cell):
                emitter.fail(term, f"row {row} is in both lists", "keep it in one of them")
            cells[row] = cell
    return emitter.table("".join(cells), inputs, emitter.outputs(into, 1)[0])


def listed_rows(call: Call, numbers: Numbers, snippet: Snippet) -> Iterator[tuple[int, Term]]:
    for term in children(call):
        # No arithmetic, since 4-7 would be meant as a range.
        if isinstance(term, Chain) or call.keywords or not is_constant(term, numbers):
            advice = "list the rows one by one, as in Σm(1, 3, 5), or define it under circuits:"
            snippet.fail(term, f"'{call.name}' takes the numbers of rows", advice)
        if (row := whole(term, numbers, snippet)) < 0:
            snippet.fail(term, "rows count from 0", "leave out the minus sign")
        yield row, term


def _delay(emitter: Emitter, call: Call, into: Bus) -> Signal:
    keys = [keyword.key.name.lower() for keyword in call.keywords]
    if len(call.arguments) != 1 or keys not in ([], ["start"]):
        advice = "write it like DELAY(a) or DELAY(a & b, start=1); two ticks are DELAY(DELAY(a))"
        emitter.fail(call, "DELAY takes one wire, bus or expression, and perhaps a start", advice)
    (term,) = call.arguments
    value = emitter.value(term)
    wires = emitter.bits(value, term, len(into) or 1)
    starts = _starts(emitter, call.keywords[0].value, len(wires)) if keys else [0] * len(wires)
    emitter.spend(0, len(wires), 0 if len(into) == len(wires) else len(wires))
    outputs = tuple(map(emitter.delay, emitter.outputs(into, len(wires)), wires, starts))
    return outputs if isinstance(value, tuple) or len(outputs) > 1 else outputs[0]


def _starts(emitter: Emitter, term: Term, width: int) -> Sequence[Number]:
    """What each wire of a delay holds at first. A bus starts at a number."""
    truth = truth_value(term, emitter.snippet)
    if truth is not None and not is_constant(term, emitter.numbers):
        return [truth] * width
    start = constant(term, emitter.numbers, emitter.snippet)
    if width == 1:
        return [start]
    if not isinstance(start, int) or not 0 <= start < 1 << width:
        advice = "a bus starts at a whole number, as in start=0b0101; or delay it wire by wire"
        emitter.fail(term, f"this start does not fit in {counted(width, 'wire')}", advice)
    return value_bits(start, width)


def _table_bits(emitter: Emitter, call: Call, input_count: int) -> str:
    text = call.arguments[0] if call.arguments else call
    if not isinstance(text, Quoted):
        advice = 'write it like TABLE("0110", a, b)'
        emitter.fail(text, "TABLE starts with a bit string in quotes", advice)
    try:
        return checked_bits(text.text, input_count)
    except GatesimError as error:
        emitter.fail(text, error.message, error.help)
