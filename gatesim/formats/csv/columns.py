"""Which columns are inputs and which are outputs, by the options or by the table alone."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple, NoReturn

import numpy as np

from gatesim.formats.csv import cells
from gatesim.formats.csv.buses import unpacked
from gatesim.formats.csv.lines import ONE_ROW_EACH, OWN_FILES
from gatesim.formats.csv.names import (
    LABEL,
    PRIMES,
    Names,
    family,
    find_names,
    names_run_on,
    next_state_names,
    split_names,
)
from gatesim.formats.csv.sheet import Column, Sheet, apart, titles
from gatesim.model.buses import bus_wires, split_bit
from gatesim.model.netlist import default_inputs, default_outputs
from gatesim.support.errors import (
    COMMAND,
    LONGEST_COMMAND,
    Doubt,
    Location,
    amended_command,
    command_line,
    counted,
    listed,
)

Sides = tuple[list[Column], list[Column]]
Readings = tuple[str, list[Sides]]  # the doubt, if there is more than one

# What gatesim writes: a quoted first output, or its own rule in Markdown.
_OUR_HEADER = re.compile(r'[^"\n]+[,\t]"|\|.*\n(\| -+: )+\|\n')
_COUNTER = re.compile(
    r"(?i)#|no\.?|nr\.?|(\w+[ _])?(id|idx|index|row|tick|example|sample|case)|unnamed: 0"
)
_MOST_TYPED_ROWS = 256
_MOST_EXPANDED_ROWS = 1 << 22


def choose_columns(sheet: Sheet, inputs: Names | int, outputs: Names, are_bits: bool) -> Sides:
    """The inputs and the outputs, each with a name. With `are_bits`, no input can be real."""
    used = wires_of(sheet, are_bits)
    if isinstance(inputs, str) and inputs.strip().isdecimal():
        inputs = inputs if inputs.strip() in (sheet.header or ()) else int(inputs[:18])
    choose = _chosen if sheet.header else _chosen_by_place
    ins, outs = choose(used, inputs, outputs, are_bits) if used else ([], [])
    is_constant = are_bits and len(sheet.grid) == 1 and inputs is None
    if not outs or not (ins or is_constant) or (isinstance(inputs, int) and inputs != len(ins)):
        sheet.fail(
            f"cannot divide the table's {counted(len(used), 'column')} into inputs and outputs",
            "it needs a column for each input and each output, and at least one of both",
        )
    seen: set[str] = set()
    for column in ins:
        if not column.name:
            sheet.fail(f"column {column.title} has values but no name", "name it in the header")
        if column.name in seen:
            message = f"two input columns are called '{column.name}'"
            sheet.fail(message, "rename one, or name the outputs")
        seen.add(column.name)
    return ins, outs


def wires_of(sheet: Sheet, are_bits: bool) -> list[Column]:
    """The columns that options can choose. With no header, their keys are `x1` … `xn`."""
    used = unpacked(sheet.used, are_bits)
    return used if sheet.header else [replace(c, key=f"x{n}") for n, c in enumerate(used, 1)]


def find_columns(columns: Sequence[Column], wanted: str | Sequence[str]) -> list[Column]:
    names = [column.name or column.key for column in columns]
    return [columns[at] for at in find_names(names, wanted, "column", columns[0].sheet.place)]


def _chosen(used: list[Column], inputs: Names | int, outputs: Names | int, are_bits: bool) -> Sides:
    """The options win. A number is so many inputs from the left, or outputs from the right."""
    ins = [] if inputs is None or isinstance(inputs, int) else find_columns(used, inputs)
    if isinstance(outputs, int):
        outs = apart(used, ins)[-outputs:]
    else:
        outs = [] if outputs is None else find_columns(used[::-1], outputs)
    if both := set(ins).intersection(outs):
        message = f"column {titles([*both])} cannot be both an input and an output"
        used[0].sheet.fail(message, "name it in only one of --inputs and --outputs")
    if ins and outs:
        return ins, outs
    last = outs or _right_of_bar(used) or _label_first(used) or _last_family(used)
    if used[0] not in ins and inputs != len(used) - len(last):
        column, is_sure = _row_labels(used, [*ins, *last])
        if column and not is_sure and inputs is None and not are_bits:
            left, right = _chosen(apart(used, [column]), None, outputs, are_bits)
            kept = [each for each in used if each is column or each in left]
            ask(
                f"column '{column.title}' could number the rows, or be an input",
                {"to leave it out": (left, right), "to learn from it": (kept, right)},
            )
        if column and (is_sure or column.is_distinct):
            used = apart(used, [column])
    if isinstance(inputs, int):
        return apart(used, outs)[:inputs], outs or used[inputs:]
    doubt, found = readings(used, are_bits)
    if outs:  # which does not turn the table's other outputs into inputs
        fitting = (sides[0] for sides in reversed(found) if set(outs) <= set(sides[1]))
        if doubt:
            used[0].sheet.remarks.append("--inputs can choose other inputs")
        return next(fitting, apart(used, outs)), outs
    if ins:
        last = next((sides[1] for sides in found if set(ins) == set(sides[0])), found[-1][1])
        return ins, apart(last, ins) or apart(used, ins)[-1:]
    if doubt:
        ask(doubt, {f"to take {titles(sides[1])} as the result": sides for sides in found})
    return found[0]


def _chosen_by_place(
    used: list[Column], inputs: Names | int, outputs: Names, are_bits: bool
) -> Sides:
    """Without a header, `x1` … `xn` choose columns, and other names name them from the left."""
    keys = [column.key for column in used]
    ins, outs = (_declared(names, len(used)) for names in (inputs, outputs))
    are_first = ins == keys[: len(ins)]
    chooses_outputs = bool(outs) and set(keys).issuperset(map(str.lower, outs))
    chooses_inputs = bool(ins) and set(keys).issuperset(map(str.lower, ins))
    chooses_inputs &= chooses_outputs or not are_first
    if ins and are_first and not outs:
        outs = default_outputs(len(used) - len(ins))
        chooses_inputs = bool(outs)
    elif not chooses_inputs and ins:
        inputs = len(ins)
    wanted = outputs if chooses_outputs or not outs else len(outs)
    left, right = _chosen(used, inputs, wanted, are_bits)
    if isinstance(inputs, int) and len(used) - len(left) - len(right) > (left[:1] != used[:1]):
        return [], []
    if chooses_inputs or (chooses_outputs and inputs is None):
        ins = [column.key for column in left]
    if chooses_outputs or (chooses_inputs and not outs and right[-1:] != used[-1:]):
        outs = [column.key for column in right]
    ins, outs = ins or default_inputs(len(left)), outs or default_outputs(len(right))
    if (len(ins), len(outs)) != (len(left), len(right)):
        return [], []
    named = [replace(c, name=name) for c, name in zip(left + right, ins + outs, strict=True)]
    return named[: len(left)], named[len(left) :]


def _declared(names: Names | int, most: int) -> list[str]:
    wires = []
    for name in () if names is None or isinstance(names, int) else split_names(names):
        bus = split_bit(name)
        wires += bus_wires(bus[0], min(bus[1], most + 1)) if bus and bus[1] else [name]
    return wires


# Asking


def ask(doubt: str, found: Mapping[str, Sides], place: Location | None = None) -> NoReturn:
    """Name the doubt, and give a command for each reading."""
    sheet = next(iter(found.values()))[1][0].sheet
    commands = {purpose: choice_of(*sides) for purpose, sides in found.items()}
    command, *words = COMMAND.get() or [""]
    path = sheet.source.name if sheet.source else ""
    has_options = sheet.has_options and command in ("", "train", "synth", "check")
    if has_options or (command == "convert" and path in words):
        hints = {purpose: amended_command(choice) for purpose, choice in commands.items()}
    else:
        names = (f"{os.path.splitext(path)[0]}{f'-{n}' if n else ''}.yaml" for n in count())
        saved = next(name for name in names if not os.path.lexists(name))
        doubt += f"; save the reading that you mean, and use '{saved}' in its place"
        words = ["gatesim", "convert", path, saved]
        hints = {
            purpose: command_line([*words, "--inputs", c["inputs"], "--outputs", c["outputs"]])
            for purpose, c in commands.items()
        }
    raise Doubt(doubt, place or sheet.place, hints)


def choice_of(ins: Sequence[Column], outs: Sequence[Column]) -> dict[str, str]:
    """The values of `--inputs` and `--outputs` that choose these columns."""
    inputs, outputs = (
        ",".join(dict.fromkeys(column.key or f"x{column.at + 1}" for column in side))
        for side in (ins, outs)
    )
    is_short = len(inputs) < LONGEST_COMMAND // 2
    return {"inputs": inputs if is_short else str(len(ins)), "outputs": outputs}


# The outputs, by the table alone


class _Leading(NamedTuple):
    """The first `width` columns hold more than half of their rows of bits, each once."""

    width: int = 0
    is_full: bool = False
    is_in_order: bool = False


def readings(used: list[Column], are_bits: bool) -> Readings:
    """The first rule of docs/tables.md that applies. With a doubt, each reading that it leaves."""
    if outs := _right_of_bar(used):
        return "", _taking(used, outs)
    leading, last = _leading_rows(used), _last_family(used)
    if used[0].sheet.header and (outs := _after_every_row(used, leading) or _label_first(used)):
        return "", _taking(used, outs)
    return (
        _next_states_on(used)
        or (None if are_bits else _class_words(used, last))
        or _doubt_of_label(used, last)
        or _doubt_of_first_rows(used, last, leading)
        or _doubt_of_last_rows(used, last, leading)
        or ("", _taking(used, last))
    )


def _taking(used: list[Column], *choices: list[Column]) -> list[Sides]:
    """A reading for each choice of outputs that is neither empty nor a repeat."""
    distinct = dict.fromkeys(map(tuple, filter(None, choices)))
    return [(apart(used, outs), list(outs)) for outs in distinct]


def evident_outputs(used: list[Column], ins: list[Column]) -> list[Column]:
    """Those that a bar or a full set of rows marks, against a circuit that reads `ins`."""
    is_long = ins == used[: len(ins)] and 2 * len(used[0].values) > 1 << len(ins)
    leading = _Leading() if is_long else _leading_rows(used)  # too long for fewer columns to hold
    return _right_of_bar(used) or _after_every_row(used, leading)


def _right_of_bar(used: list[Column]) -> list[Column]:
    """The columns right of a `|`, or of a single empty column."""
    sheet = used[0].sheet
    gaps = [gap for gap in sheet.columns[used[0].at : used[-1].at] if gap.is_gap]
    bars = [gap for gap in gaps if gap.name == "|" or (not sheet.header and "|" in gap.texts)]
    if not (bars or (gaps and gaps[-1].at - gaps[0].at < len(gaps))):
        return []
    outs = [column for column in used if column.at > (bars or gaps)[0].at]
    if not bars and used[0].name and len(outs) > 1 and outs[0].name == used[0].name:
        message = f"a second table starts in column {outs[0].at + 1}"
        sheet.fail(message, OWN_FILES)
    return outs


def _after_every_row(used: list[Column], leading: _Leading) -> list[Column]:
    """The rest, if the first columns hold every row. Two rows show that only in counting order."""
    labels = _label_first(used) or _label_inside(used)
    is_sure = leading.width > 1 and set(labels).isdisjoint(used[: leading.width])
    is_sure |= leading.is_in_order and bool(used[0].sheet.header)
    return used[leading.width :] if leading.is_full and is_sure else []


def _label_first(used: list[Column]) -> list[Column]:
    return used[:1] if [c for c in used if LABEL.fullmatch(c.name)] == used[:1] else []


def _label_inside(used: list[Column]) -> list[Column]:
    """The only column that is named like a label, if it is not the last. `x,y` is a point."""
    names = {column.name.lower() for column in used}
    labels = [column for column in used if LABEL.fullmatch(column.name)]
    if len(labels) != 1 or labels[0] in _last_family(used):
        return []
    return [] if labels[0].name.lower() == "y" and names & {"x", "z"} else labels


def _next_states_on(used: list[Column]) -> Readings | None:
    """The first column of next states that cannot be a plain `A'`, and all right of it."""
    pairs = next_states(used)
    for now, at in sorted(pairs.items(), key=lambda pair: pair[1]):
        if set(used[at].name).isdisjoint(PRIMES) or not _are_complements(used[now], used[at]):
            if at - 1 not in pairs.values():
                return "", _taking(used, used[at:])
            doubt = f"column {used[at - 1].title} could be a next state, or a complement"
            return doubt, _taking(used, used[min(pairs.values()) :], used[at:])
    return None


def next_states(used: Sequence[Column], width: int | None = None) -> dict[int, int]:
    """For the place of each present state, that of its next one.

    `A'` may be NOT A, and so is no state unless another with that mark is: a counter's low bit
    is always turned round. Where `width` inputs are settled already, only a prime is in doubt.
    """
    named = next_state_names([column.name for column in used])
    pairs = [(now, at, mark) for now, at, mark in named if used[now].is_bits and used[at].is_bits]
    marks = {
        mark
        for now, at, mark in pairs
        if (width and mark not in PRIMES) or not _are_complements(used[now], used[at])
    }
    return {now: at for now, at, mark in reversed(pairs) if mark in marks and at >= (width or 0)}


def _are_complements(one: Column, other: Column) -> bool:
    are_open = (one.values != one.values) & (other.values != other.values)
    return bool((((one.values == 1) != (other.values == 1)) | are_open).all())


def _class_words(used: list[Column], last: list[Column]) -> Readings | None:
    """The only column of class words, which is sure to be the output if the last one is real."""
    words = [column for column in used if column.is_words and not column.is_distinct]
    if len(words) != 1 or words == used[-1:]:
        return None
    if (last[-1].values[cells.are_numbers(last[-1].values)] % 1).any():
        return "", _taking(used, words)
    doubt = f"column {titles(words)} holds words, so it is the class or else no input"
    return doubt, [*_taking(used, words), (apart(used, words + last), last)]


def _last_family(used: list[Column]) -> list[Column]:
    """The last column, with the rest of its bus or numbered family."""
    families = [family(column.name) if column.name else column.at for column in used]
    alike = next((n for n, other in enumerate(reversed(families)) if other != families[-1]), 1)
    return used[-alike:]


def _doubt_of_label(used: list[Column], last: list[Column]) -> Readings | None:
    if not (outs := _label_inside(used)):
        return None
    return f"the result could also be {titles(outs)}", _taking(used, outs, last)


def _doubt_of_first_rows(
    used: list[Column], last: list[Column], leading: _Leading
) -> Readings | None:
    """The first columns hold most of their rows, or all in a way that `_after_every_row` left."""
    rest = used[leading.width :]
    if not leading.width or rest[0].at == rest[-1].at or (leading.is_full and rest[0] in last):
        return None
    if len(last) >= len(rest):
        last = [column for column in rest if column.at == rest[-1].at]
    share = "every row" if leading.is_full else "most of their rows"
    doubt = f"columns {titles(used[: leading.width])} hold {share}, so the rest may be outputs"
    return doubt, _taking(used, rest, _before_every_row(used, leading), last)


def _doubt_of_last_rows(
    used: list[Column], last: list[Column], leading: _Leading
) -> Readings | None:
    """The last columns hold every row: in counting order, or so that the last is no output."""
    if not (first := _before_every_row(used, leading)):
        return None
    rest = apart(used, first)
    is_in_order = any((np.diff(row_numbers(bits)) == 1).all() for bits in (rest, rest[::-1]))
    if (rest == last or not is_in_order) and _are_disjoint(apart(used, last)):
        return None
    encoded = rest if _are_disjoint(first) else []  # as in a one-hot encoder
    return f"the result could also be {titles(first)}", _taking(used, encoded, first, last)


def _before_every_row(used: list[Column], leading: _Leading) -> list[Column]:
    """The rest, if only the last columns hold every row, and they do not end in a label."""
    if leading.is_full or LABEL.fullmatch(used[-1].name) or not used[0].is_bits:
        return []
    trailing = _leading_rows(used[::-1])
    return used[: -trailing.width] if trailing.is_full and trailing.width > 1 else []


def _leading_rows(used: list[Column]) -> _Leading:
    """A don't-care stands for both values. Names that run on to a label settle it otherwise."""
    sheet, names, rows = used[0].sheet, [column.name for column in used], len(used[0].values)
    is_ours = sheet.source and _OUR_HEADER.match(sheet.source.text)
    if names_run_on(names, 2) and not is_ours:
        return _Leading()
    distinct = slice(None) if rows > _MOST_TYPED_ROWS else _first_copies(used)
    shares = np.ones(())  # of all rows of the columns so far, that each line stands for
    for width, column in enumerate(used[:-1], 1):
        if not column.is_bits:
            break
        is_open = (column.values != column.values)[distinct]
        shares = np.where(is_open, shares, shares / 2) if is_open.any() else shares / 2
        if (share := shares.sum() if shares.ndim else shares * len(is_open)) <= 0.5:
            break
        if share > 1 or _has_open_input(used, width):
            continue
        bits = [replace(column, values=column.values[distinct]) for column in used[:width]]
        numbers = row_numbers(bits)
        if not (_are_disjoint(bits) if shares.ndim else np.bincount(numbers).max() == 1):
            continue
        is_once, is_full = len(numbers) == rows, share == 1
        if used[width].at == column.at or not (is_full or is_once):
            break
        is_settled = names_run_on(names, width) and not (is_ours and is_full)
        if is_settled or not all(column.is_bits for column in used[:-1]):
            break
        return _Leading(width, is_once and is_full, bool((numbers[1:] > numbers[:-1]).all()))
    return _Leading()


def _first_copies(used: list[Column]) -> list[int]:
    """The rows that are no copy of an earlier one."""
    rows = zip(*(column.values.astype(str).tolist() for column in used[:64]), strict=True)
    return sorted({row: at for at, row in reversed(list(enumerate(rows)))}.values())


def _has_open_input(used: list[Column], width: int) -> bool:
    """gatesim writes an open output as a dash, so X marks an input: on all rows, or one of two."""
    has_x, columns = (any, used[1:-1]) if width == 1 else (all, used[width:-1][:1])
    columns = [column for column in columns if has_x(column.values != column.values)]
    return any(has_x(text.upper() == "X" for text in column.texts) for column in columns)


def _are_disjoint(bits: Sequence[Column]) -> bool:
    """Whether no two lines share a row. Lines are split column by column until each is alone."""
    rows = np.arange(len(bits[0].values))
    groups = np.zeros_like(rows)
    for column in bits:
        values = column.values[rows]
        is_open = values != values
        rows = np.append(rows, rows[is_open])
        groups = np.append(2 * groups + (values == 1), 2 * groups[is_open] + 1)
        is_shared = np.bincount(groups) > 1
        rows, groups = rows[is_shared[groups]], (is_shared.cumsum() - 1)[groups[is_shared[groups]]]
        if not 0 < len(rows) < _MOST_EXPANDED_ROWS:
            break
    return not len(rows)


def row_numbers(bits: Sequence[Column]) -> cells.Grid:
    """Each row's place in the truth table of these columns."""
    numbers = np.zeros(len(bits[0].values), np.int64)
    for column in bits:
        numbers <<= 1
        numbers |= column.values == 1
    return numbers


# A table on its side


def refuse_sideways(sheet: Sheet, ports: Collection[str] | None = None) -> None:
    """A first column of names is that of wires, and no row labels, if the rest does not fit rows.

    With a circuit at hand, its `ports` or the lines' counting must show it.
    """
    if len(sheet.grid) > 64 or len(sheet.used) < 3 or sheet.used[0].is_bits:
        return
    first, *rest = sheet.used
    names = [name.casefold() for name in first.texts]
    if len(set(names)) < len(names) or not all(name[:1].isalpha() for name in names):
        return
    known = {port.casefold() for port in ports or ()}
    are_numbered = len({*map(family, names)}) == 1  # as m0, m1, m2 are
    is_wide = len(rest) > len(names) or (len(rest) == len(names) and not are_numbered)
    if known >= set(names):
        is_sideways = known.isdisjoint(name.casefold() for name in sheet.header or ())
    elif sheet.header:
        are_cases = len({column.name.rstrip("0123456789") for column in rest}) == 1
        is_sideways = are_cases and not are_numbered and lines_count_rows(rest)
    elif are_numbered or ports is not None:
        is_sideways = is_wide and lines_count_rows(rest)
    else:
        is_sideways = is_wide or (len(names) < 16 and bool(_rows_across(rest)))
    if is_sideways:
        advice = f"{ONE_ROW_EACH}; if each line is a row already, add a header"
        sheet.fail(
            f"this table lies on its side, with a line for each of {listed(first.texts)}", advice
        )


def lines_count_rows(columns: Sequence[Column]) -> bool:
    """Whether the first lines hold every row of bits; if there are only four, in order."""
    rows = _rows_across(columns)
    is_in_order = rows in (sorted(rows), sorted(rows, reverse=True))
    return len(rows).bit_count() == 1 and (len(rows) > 4 or (len(rows) == 4 and is_in_order))


def _rows_across(columns: Sequence[Column]) -> list[tuple[float, ...]]:
    """The rows of bits that the first lines hold, if that is more than half of them, each once."""
    width = (len(columns) - 1).bit_length()
    rows = [tuple(column.values[:width]) for column in columns]
    are_bits = len({bit for row in rows for bit in row}) == 2
    return (
        rows if are_bits and len(set(rows)) == len(rows) and columns[0].values[width:].size else []
    )


# Row labels


def without_row_labels(used: list[Column], outs: Sequence[Column]) -> list[Column]:
    column, is_sure = _row_labels(used, outs)
    return apart(used, [column]) if column and (is_sure or column.is_distinct) else used


def _row_labels(used: list[Column], outs: Sequence[Column]) -> tuple[Column | None, bool]:
    """The column that numbers or labels the rows, and whether it cannot also be real data."""
    inputs = apart(used, outs)
    counters = [column for column in inputs[1:] if _COUNTER.fullmatch(column.name)]
    for column in [inputs[0], *counters] if len(inputs) > 1 else ():
        if (verdict := _labels_rows(column, apart(inputs, [column]))) is not False:
            return column, bool(verdict)
    return None, False


def _labels_rows(column: Column, inputs: Sequence[Column]) -> bool | None:
    """None if it cannot be told."""
    values, rows = column.values, len(column.values)
    is_unnamed = bool(column.sheet.header) and not column.name
    is_counter = is_unnamed or bool(_COUNTER.fullmatch(column.name))
    if column.is_bits:
        return is_unnamed and values.tolist() in ([0], [0, 1])
    if not cells.are_numbers(values).all():
        if not all(text.isdecimal() for text in column.texts):
            return _are_row_names(column, inputs[0], is_counter)
        values = np.array(column.texts, float)  # 01, 02, 03
    if (values[:64] % 1).any() or (values % 1).any() or values.min() < 0:
        return False
    if is_counter:
        return column.is_distinct or (False if is_unnamed else None)
    is_run = rows > 1 and column.is_distinct and values.max() == values.min() + (rows - 1)
    if not all(other.is_bits for other in inputs):
        return None if is_run and rows > 2 + (values[0] > values.min()) else False
    # Where rows of bits repeat, this column may be what tells them apart.
    numbers = row_numbers(inputs)
    is_spare = len(np.unique(numbers)) == rows
    if (is_run and is_spare) or (values == numbers).all():
        return True
    return (
        None if is_run or (is_spare and rows > 3 and len(np.unique(values)) > rows / 2) else False
    )


def _are_row_names(column: Column, beside: Column, is_counter: bool) -> bool:
    """An input with mistakes in it has numbers with units, or the bits of the input beside it."""
    words = np.count_nonzero(column.values == cells.UNREADABLE)
    if 2 * words < len(column.values) or not column.is_distinct:
        return False
    bits = set(beside.texts) if beside.is_bits else set()
    is_input = any(t in bits or re.fullmatch(r"\W?[0-9.,]+\W?[^\d)]{0,3}", t) for t in column.texts)
    return is_counter or (len(column.texts) > 1 and not is_input)
