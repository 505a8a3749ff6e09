"""Reading a table for a circuit, whose ports choose the columns."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from gatesim.formats.csv.buses import spread, unpacked
from gatesim.formats.csv.cells import EITHER, Grid
from gatesim.formats.csv.columns import (
    Sides,
    ask,
    evident_outputs,
    find_columns,
    readings,
    refuse_sideways,
    wires_of,
    without_row_labels,
)
from gatesim.formats.csv.lines import Heading, find_heading, read_table, split_rows
from gatesim.formats.csv.names import Names, loosened, next_state_names
from gatesim.formats.csv.samples import (
    OPEN,
    Label,
    Samples,
    Targets,
    label_key,
    one_hot,
    refuse_missing_values,
    refuse_numbers_for_bits,
    samples_of,
    sheet_samples,
    taken,
)
from gatesim.formats.csv.sheet import Column, Sheet, apart, read_sheet, spare, text_sheet, titles
from gatesim.formats.registry import WORKBOOK_SUFFIXES, refuse_foreign
from gatesim.model.buses import AscendingBit, descending_names, group_buses
from gatesim.model.netlist import Netlist, default_inputs
from gatesim.support.errors import COMMAND, GatesimError, Source, amended_command, counted, listed
from gatesim.support.files import PathLike, decode_source, read_blocks

_BLOCK_BYTES = 1 << 21


def read_vectors(table: Any, inputs: Sequence[str], real: Collection[str] = ()) -> Grid:
    """A row of values for `inputs` from each row of a table: bytes, unless some are `real`."""
    if hasattr(table, "iloc"):
        rows, sheet = _vectors(read_sheet(table), inputs, real)
    else:
        source = table if isinstance(table, Source) else read_table(table)
        rows, sheet = _text_vectors(source, find_heading(source, _names(inputs)), inputs, real)
    sheet.note()
    return rows


def stream_vectors(
    path: PathLike, inputs: Sequence[str], real: Collection[str] = ()
) -> Iterator[Grid]:
    """`read_vectors` in blocks of rows, in constant memory."""
    name, heading, lines_above = os.fspath(path), None, 0
    refuse_foreign(name)
    if name.lower().endswith(WORKBOOK_SUFFIXES):
        yield read_vectors(path, inputs, real)
        return
    for block in read_blocks(path, _BLOCK_BYTES):
        try:
            source = decode_source(name, b"#" if heading and block.isspace() else block)
            heading = heading or find_heading(source, _names(inputs))
            if any(split_rows(source.text, heading.separator)):
                rows, sheet = _text_vectors(source, heading, inputs, real)
                if not lines_above:
                    sheet.note()
                yield rows
        except GatesimError as error:
            if (place := error.location) and place.line:
                whole = Source(name, "\n" * lines_above + place.source.text)
                error.location = place._replace(source=whole, line=place.line + lines_above)
            raise
        heading = heading._replace(line=1, end=None, skipped=[])
        lines_above += block.count(b"\n")


def _text_vectors(
    source: Source, heading: Heading, inputs: Sequence[str], real: Collection[str]
) -> tuple[Grid, Sheet]:
    for row, _ in heading.skipped:
        if set(row.filled) == {"-"}:
            message = "this row of dashes could be units, or don't-cares that stand for every row"
            advice = "delete the row, or write X for each don't-care"
            raise GatesimError(message, source.at(row.line), advice)
    word = 0 if heading.header or real else len(inputs)
    return _vectors(text_sheet(source, heading, word), inputs, real)


def _vectors(sheet: Sheet, inputs: Sequence[str], real: Collection[str]) -> tuple[Grid, Sheet]:
    used, width = sheet.used, len(inputs)
    refuse_sideways(sheet, _names(inputs))
    found = _by_name(used, inputs)
    if sheet.header and (found or not inputs or list(inputs) != default_inputs(width)):
        ins = _in_order(sheet, found, inputs)
    else:
        if sheet.header:  # the inputs' names are made up, as for a network from ONNX
            used = (without_row_labels(used, used[width + 1 :]) if used[width:] else used)[:width]
            sheet.remarks.append(f"took {titles(used)} as the inputs, by position")
        if len(ins := _by_position(used, inputs)) != width:
            counts = f"{counted(len(used), 'column')} for {counted(width, 'input')}"
            advice = f"add a header that names the columns: {listed(_buses(inputs))}"
            sheet.fail(f"the table has {counts}", advice)
    if others := _unclaimed(sheet, ins):
        sheet.remarks.append(f"left out {titles(others)}, which no input needs")
    refuse_numbers_for_bits(ins, inputs, real)
    return samples_of(sheet, ins, [], real).expanded().points, sheet


def sheet_for(table: Any, circuit: Netlist) -> Sheet:
    sheet = read_sheet(table, ports := _names([*circuit.inputs, *circuit.outputs]))
    refuse_sideways(sheet, ports)
    return replace(sheet, has_circuit=True)


def read_cases(
    table: Any,
    circuit: Netlist,
    inputs: Names | int = None,
    outputs: Names = None,
    *,
    by_position: bool = False,
    need_outputs: bool = True,
) -> Samples:
    """What a table asks of a circuit. Columns that match no port keep their own names."""
    sheet = sheet_for(table, circuit)
    width, is_real = len(circuit.inputs), not circuit.real.isdisjoint(circuit.inputs)
    by_name = bool(sheet.header and circuit.named_ports and not by_position)
    has_options = inputs is not None or outputs is not None
    if samples := _classified(sheet, circuit, inputs, outputs, by_name):
        return samples
    has_each_port = len(sheet.used) == width + len(circuit.outputs)
    ins, outs = list[Column](), list[Column]()
    if by_name and not str(inputs).isdecimal() and not isinstance(inputs, int):
        ins, outs = _named_cases(sheet, circuit, inputs, outputs, need_outputs)
    elif not has_options and not (sheet.header and has_each_port):
        found = _by_position(sheet.used, circuit.inputs, circuit.outputs)
        found = found or ([] if need_outputs else _by_position(sheet.used, circuit.inputs))
        ins, outs = found[:width], found[width:]
    if is_by_count := not has_options and has_each_port and not ins:
        inputs = width
    if need_outputs and (inputs is None or is_by_count):
        _ask_if_it_reads_an_output(sheet, sheet.used[:width] if is_by_count else ins, outputs)
    targets = Targets(are_confirmed=outputs is not None)

    def check_inputs(columns: list[Column]) -> None:
        ports = [column.name for column in columns] if by_name else circuit.inputs
        if set(ports) == set(circuit.inputs):
            refuse_numbers_for_bits(columns, ports, circuit.real)

    if not outs and (need_outputs or not ins):
        return sheet_samples(sheet, inputs, outputs, targets if is_real else None, check_inputs)
    check_inputs(ins)
    has_classes = is_real or all(column.is_words for column in outs)
    samples = samples_of(sheet, ins, outs, circuit.real, targets if has_classes else None)
    if outs and (outputs is None or sheet.remarks or spare(sheet, [*ins, *outs])):
        took, *others = taken(sheet, ins, outs, samples.levels)
        sheet.remarks.extend([took if by_name else f"{took}, by position", *others])
    sheet.note()
    return replace(samples, named_ports=by_name)


def read_examples(
    table: Any,
    circuit: Netlist,
    inputs: Names | int,
    outputs: Names,
    positive: object = None,
    real_targets: bool = False,
) -> Samples:
    """A table to train a circuit on. Its ports choose the columns if the header has its inputs."""
    sheet, width = sheet_for(table, circuit), len(circuit.inputs)
    targets = Targets(positive, real_targets, outputs is not None)
    ins = list(_by_name(sheet.used, circuit.inputs).values())
    others = _unclaimed(sheet, ins)
    if inputs is not None or not others or len(ins) < width:
        has_each_port = len(sheet.used) == width + len(circuit.outputs)
        if inputs is None and outputs is None and has_each_port and not sheet.header:
            _ask_if_it_reads_an_output(sheet, sheet.used[:width], None)
            inputs = width
        return sheet_samples(sheet, inputs, outputs, targets)
    outs = list(_by_name(others, circuit.outputs).values())
    if outputs is not None:
        outs = unpacked(_named_outputs(sheet, outputs, ins), False)
    elif len(outs) < len(circuit.outputs):
        found = (sides[1] for sides in readings(sheet.used, False)[1])
        outs = next((guess for guess in found if set(guess) <= set(others)), others[-1:])
        outs = unpacked(outs, False)
    _ask_if_it_reads_an_output(sheet, ins, outputs)
    refuse_missing_values(ins)
    samples = samples_of(sheet, ins, outs, None, targets)
    sheet.note(*taken(sheet, ins, outs, samples.levels))
    return samples


def _ask_if_it_reads_an_output(sheet: Sheet, ins: list[Column], outputs: Names) -> None:
    """A circuit that takes an answer as one more input would be right with no work."""
    places, used = {column.at for column in ins}, sheet.used
    if not ins or (used[0].name.lower().rstrip("_") == "tick" and used[0].at not in places):
        return  # the rows of a run may happen to count
    with suppress(GatesimError):  # such as a bus of numbers and packed bits, which needs the ports
        used = wires_of(sheet, True)
    if used[0].at not in places:
        used = without_row_labels(used, used[-1:])
    own = [column for column in used if column.at in places]
    outs = evident_outputs(used, own)
    if read := [column for column in outs if column.at in places]:
        found = {f"if it must compute {titles(read)}": (apart(used, outs), outs)}
        if rest := apart(used, own) if outputs is None else find_columns(used, outputs):
            found["if the circuit may read it"] = own, rest
        ask(
            f"the circuit takes {titles(read)} as an input, but the table has it as an output",
            found,
        )


def _named_outputs(sheet: Sheet, outputs: str | Sequence[str], ins: list[Column]) -> list[Column]:
    """The columns of `--outputs`. No circuit can make one of them an input."""
    outs, places = find_columns(sheet.used[::-1], outputs), {column.at for column in ins}
    if read := [column for column in outs if column.at in places]:
        message = f"the circuit takes {titles(read)} as an input, but --outputs makes it an output"
        sheet.fail(message, "compute it from the table's inputs")
    return outs


def _classified(
    sheet: Sheet, circuit: Netlist, inputs: Names | int, outputs: Names, by_name: bool
) -> Samples | None:
    """The table, if one column says which of the circuit's outputs is on."""
    used, width = sheet.used, len(circuit.inputs)
    if not 1 < len(circuit.outputs) == len(group_buses(circuit.outputs)):
        return None
    if isinstance(inputs, int) or str(inputs).isdecimal() or _by_name(used, circuit.outputs):
        return None
    labels = used[-1:] if outputs is None else find_columns(used, outputs)
    offered = apart(used, labels) if inputs is None else find_columns(used, inputs)
    if len(offered) == width + 1:
        offered = without_row_labels(offered, labels)
    ins = list(_by_name(offered, circuit.inputs).values()) if by_name else []
    if not ins and (not by_name or list(circuit.inputs) == default_inputs(width)):
        ins = _by_position(offered, circuit.inputs)
    is_whole = len(ins) == width and len(labels) == 1
    is_whole &= {column.at for column in offered} == {column.at for column in ins}
    if not (is_whole and (outs := _class_columns(labels[0], circuit.outputs))):
        return None
    refuse_numbers_for_bits(ins, circuit.inputs, circuit.real)
    samples = samples_of(sheet, ins, outs, circuit.real)
    sheet.note(f"took column {labels[0].title} as the class, and {titles(offered)} as the inputs")
    return replace(samples, classes={labels[0].name: circuit.outputs})


def _class_columns(column: Column, outputs: tuple[str, ...]) -> list[Column]:
    """A column of bits for each output, or none if the labels do not seem to name them.

    A table need not have every class, unless only their order pairs labels with `class_0` and on.
    """
    key_of = {text: _loose(text) for text in set(column.texts) if text not in OPEN}
    if all(re.fullmatch(f"[01]{{{len(outputs)}}}", text) for text in key_of):
        return []  # the outputs' own bits, packed
    labels = sorted(set(key_of.values()), key=lambda key: (isinstance(key, str), key))
    prefix = rf"(?i)^(class|{re.escape(column.name)})_"
    places = {_loose(re.sub(prefix, "", name)): at for at, name in enumerate(outputs)}
    places |= {_loose(name): at for at, name in enumerate(outputs)}
    are_numbered = list(outputs) == [f"class_{at}" for at in range(len(outputs))]
    if not places.keys() >= set(labels) and are_numbered and len(labels) == len(outputs):
        places = dict(zip(labels, range(len(outputs)), strict=True))
        texts = {key: text for text, key in sorted(key_of.items())}
        pairs = (f"{texts[key]} is {name}" for key, name in zip(labels, outputs, strict=True))
        column.sheet.remarks.append(f"in sorted order, {listed(pairs)}")
    elif places.keys().isdisjoint(labels) and not are_numbered:
        return []
    code_of = {text: places.get(key, -1) for text, key in key_of.items()}
    codes = np.array([code_of.get(text, EITHER) for text in column.texts], float)
    column.require(codes != -1, f"one of the circuit's classes: {listed(outputs)}")
    return one_hot(column, codes, outputs)


def _loose(text: str) -> Label:
    key = label_key(text)
    return re.sub(r"[\W_]+", "_", key) if isinstance(key, str) else key


def _named_cases(
    sheet: Sheet, circuit: Netlist, inputs: Names, outputs: Names, need_outputs: bool
) -> Sides:
    used = sheet.used
    named = used if inputs is None else find_columns(used, inputs)
    found = _by_name(used, circuit.inputs) | _by_name(named, circuit.inputs)
    ins = _in_order(sheet, found, circuit.inputs, ", or pair them in order with --by-position")
    offered = used[::-1] if outputs is None else _named_outputs(sheet, outputs, ins)
    if inputs is not None and (odd := {c.at for c in named} ^ {c.at for c in ins}):
        column = sheet.columns[min(odd)]
        side = "--inputs names" if column in named else "the circuit takes"
        message = f"the ports do not match: only {side} {column.name} as an input"
        sheet.fail(message, f"the circuit needs exactly the inputs {titles(named)}")
    found = _by_name(offered, circuit.outputs)
    others = _unclaimed(sheet, [*ins, *found.values()])
    if others[:1] == used[:1] and used[0] not in without_row_labels([used[0], *ins], used[-1:]):
        others = others[1:]
    asked = unpacked([c for c in others if c in offered and c.name.lower() != "tick"], False)
    if not found:  # an expression's output has no name, and a column of classes names several
        return ins, asked
    # A circuit that lacks one of the table's inputs or outputs must not pass.
    if (asked := [column for column in asked if not column.is_words]) and need_outputs:
        names = ",".join(dict.fromkeys(column.key for column in found.values()))
        is_short = COMMAND.get()[:1] == ("check",) and len(COMMAND.get()) < 12
        advice = amended_command({"outputs": names}) if is_short else f"give --outputs {names}"
        message = f"the ports do not match: only the table has {titles(asked)}"
        sheet.fail(message, f"to leave it out: {advice}")
    return ins, _in_order(sheet, found, circuit.outputs if outputs is None else [*found])


def _buses(wires: Sequence[str]) -> list[str]:
    return [name for name, _ in group_buses(wires)]


def _names(wires: Sequence[str]) -> list[str]:
    """What a header may call these wires: `a`, `a[4]` with its width, or each by itself."""
    return [*_buses(wires), *(f"{bus}[{len(at)}]" for bus, at in group_buses(wires)), *wires]


def _unclaimed(sheet: Sheet, chosen: Collection[Column]) -> list[Column]:
    """The columns that no port took. A second column of a port's name must agree with it."""
    others = spare(sheet, chosen)
    named = {c.name: c.values for c in (sheet.columns[column.at] for column in chosen) if c.name}
    for column in others:
        if column.name in named:
            ours, theirs = column.values, named[column.name]
            agree = (ours == theirs) | (ours != ours) | (theirs != theirs)
            column.require(agree, f"another name for one of the two columns '{column.name}'")
    return [column for column in others if column.name not in named]


def _in_order(
    sheet: Sheet, found: dict[str, Column], wires: Sequence[str], otherwise: str = ""
) -> list[Column]:
    if missing := [wire for wire in wires if wire not in found]:
        sheet.fail(
            f"the ports do not match: the table has no column for {listed(_buses(missing))}",
            f"its columns are {listed(filter(None, sheet.header or ()))}; rename them{otherwise}",
        )
    return [found[wire] for wire in wires]


def _by_name(columns: Sequence[Column], wires: Sequence[str]) -> dict[str, Column]:
    """A column for each wire that has one. Failing an exact name, `A0` will do for `a[0]`."""
    ports = set(_names(wires))
    # A bus that ascends only in the table pairs with the circuit's by value.
    ascending = {wire for wire in wires if isinstance(wire, AscendingBit)}
    turned = descending_names(column.name for column in columns if column.name not in ascending)
    exactly = {turned.get(column.name, column.name): column for column in reversed(columns)}
    loosely = {loosened(name): column for name, column in exactly.items() if name not in ports}
    folded = {name.casefold(): column for name, column in exactly.items()}
    found: dict[str, Column] = {}
    for bus, places in group_buses(wires):
        group, declared = [wires[at] for at in places], f"{bus}[{len(places)}]"
        if declared.casefold() in folded and not any(wire.casefold() in folded for wire in group):
            exactly.setdefault(bus, folded[declared.casefold()])
        for name, members in [(bus, group), *((wire, [wire]) for wire in group)]:
            if members[0] not in found and (
                column := exactly.get(name) or loosely.pop(loosened(name), None)
            ):
                found |= zip(members, spread(column, members), strict=True)
    return {wire: found[wire] for wire in wires if wire in found}


def _by_position(used: list[Column], *sides: Sequence[str]) -> list[Column]:
    """A column for each wire, for each bus or for each side, whichever fits."""
    singles = [[wire] for side in sides for wire in side]
    buses = [[side[at] for at in places] for side in sides for _, places in group_buses(side)]
    if len(used) - 1 in (len(singles), len(buses)) and len(used) != len(singles):
        used = without_row_labels(used, used[-1:] if len(sides) > 1 else [])
    if len(used) not in (len(singles), len(buses)):
        used = unpacked(used, True)
    groups = singles if len(used) == len(singles) else buses
    pairs = zip(used, groups, strict=True) if len(used) == len(groups) else ()
    return [bit for column, wires in pairs for bit in spread(column, wires)]


def first_ticks(table: Any, circuit: Netlist) -> list[int] | None:
    """The rows on which a run begins, or None if the table does not count ticks."""
    sheet, ports = sheet_for(table, circuit), {*circuit.inputs, *circuit.outputs}
    for column in sheet.columns if sheet.header else ():
        if column.name.lower().rstrip("_") == "tick" and column.name not in ports:
            ticks = column.values
            is_in_turn = (ticks == 0) | (ticks == np.append(-1, ticks[:-1]) + 1)
            column.require(is_in_turn, "ticks that count up from 0, with none left out")
            return np.flatnonzero(ticks == 0).tolist()
    return None


def require_state_table(table: Any, circuit: Netlist) -> None:
    sheet = sheet_for(table, circuit)
    if not any(next_state_names(sheet.header or ())):
        wires = [cut.present for cut in circuit.cuts] + [cut.next for cut in circuit.cuts]
        sheet.fail(
            f"'{circuit.name}' has delays, and the table does not say when its rows happen",
            "if they are a run from the start, add a column 'tick' that counts from 0; for a"
            f" state table, add columns for {listed((name for name, _ in group_buses(wires)), 6)}",
        )
