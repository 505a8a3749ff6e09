"""Tables of examples, from files, data frames and arrays."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from gatesim.formats.csv import cells
from gatesim.formats.csv.cells import Grid, as_grid, plain_bits
from gatesim.formats.csv.columns import (
    ask,
    choice_of,
    choose_columns,
    lines_count_rows,
    next_states,
    refuse_sideways,
)
from gatesim.formats.csv.lines import OWN_FILES
from gatesim.formats.csv.names import Names, split_names
from gatesim.formats.csv.sheet import (
    Column,
    Sheet,
    array_sheet,
    read_sheet,
    spare,
    stacked,
    titles,
)
from gatesim.model.netlist import DONT_CARE, default_inputs, default_outputs
from gatesim.model.ports import advice_on_reals
from gatesim.perceptron import BINARY, BIPOLAR, Levels
from gatesim.support.errors import GatesimError, Location, Source, counted, listed, suggest

MAX_EXPANDED_CELLS = 1 << 28
MAX_CLASSES = 1000
OPEN = ("-", "?", "*")

_MISSING = ("", "nan", "na", "n/a", "null", "<na>", "inf", "-inf")
_EMPHASIS = re.compile(r"^(\*{1,3}|__?|`)([^*_`].*)\1$")
_BITS = "0 or 1, or - for a don't-care"

Bits = NDArray[np.uint8]
Label = str | float


class Targets(NamedTuple):
    """How outputs that are no bits are read: as classes or, if they `are_real`, as numbers.

    `positive` is the class that is 1. Labels `are_confirmed` if the user named their column.
    """

    positive: object = None
    are_real: bool = False
    are_confirmed: bool = False


@dataclass(frozen=True)
class Samples:
    """Rows as they were given: some may be missing, repeated or in conflict.

    `labels` holds 0, 1 and `DONT_CARE`. So does `points` if the inputs are bits, and `levels`
    says how they were written. Otherwise `levels` is None and `points` holds floats or, where
    no float would do, exact numbers.

    `classes` has the labels of each column of classes: the one that is 1 last, or else in the
    order of their outputs. `targets`, if asked for, has the outputs as the numbers that they
    were written as, with NaN for a don't-care. `choice` has the options that would choose the
    same columns, and `next_states` the output that follows each input which is a state.
    """

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    points: Grid
    labels: Bits
    levels: Levels | None
    lines: NDArray[np.int64]
    source: Source | None = None
    named_ports: bool = True
    classes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    targets: NDArray[np.float64] | None = None
    choice: Mapping[str, str] = field(default_factory=dict)
    next_states: Mapping[int, int] = field(default_factory=dict)

    def locate(self, row: int) -> Location | None:
        return self.source.at(int(self.lines[row])) if self.source else None

    def expanded(self) -> Samples:
        """The same table with a row for both values of each don't-care input."""
        if self.levels is None or self.points.max(initial=0) < DONT_CARE:
            return self
        free = self.points == DONT_CARE
        copies = 2.0 ** np.minimum(free.sum(axis=1), 60)
        if copies.sum() * len(self.inputs) > MAX_EXPANDED_CELLS:
            raise GatesimError(
                f"the don't-care inputs stand for more than {MAX_EXPANDED_CELLS:,} cells",
                self.locate(int(copies.argmax())),
                "that is gatesim's limit; give some of them a value",
            )
        counts = copies.astype(np.int64)
        origin = np.repeat(np.arange(len(counts)), counts)
        choice = np.arange(len(origin)) - (counts.cumsum() - counts)[origin]
        points = self.points[origin]
        for column in np.flatnonzero(free.any(axis=0))[::-1]:
            is_free = free[origin, column]
            points[is_free, column] = choice[is_free] & 1
            choice >>= is_free
        labels, lines = self.labels[origin], self.lines[origin]
        targets = None if self.targets is None else self.targets[origin]
        return replace(self, points=points, labels=labels, lines=lines, targets=targets)


def read_samples(
    table: Any,
    inputs: Names | int = None,
    outputs: Names = None,
    *,
    positive: object = None,
    real_targets: bool = False,
    only_bits: bool = False,
) -> Samples:
    """Read a file, a `Source` or a data frame. `inputs` and `outputs` choose its columns.

    Inputs may be real and outputs may be classes, unless the table must hold `only_bits`.
    """
    stated = [getattr(table, "attrs", {}).get(side, ()) for side in ("inputs", "outputs")]
    if inputs is None and all(ports and set(ports) <= set(table.columns) for ports in stated):
        outputs = outputs or list(stated[1])
        inputs = stated[0] if set(split_names(outputs)).isdisjoint(stated[0]) else None
    targets = None if only_bits else Targets(positive, real_targets, outputs is not None)
    return sheet_samples(read_sheet(table), inputs, outputs, targets)


def sheet_samples(
    sheet: Sheet,
    inputs: Names | int,
    outputs: Names,
    targets: Targets | None,
    check_inputs: Callable[[list[Column]], None] | None = None,
) -> Samples:
    """With no `targets`, it is a table of bits."""
    refuse_sideways(sheet)
    if inputs is None and outputs is None and not sheet.has_circuit:
        _ask_if_rows_are_columns(sheet)
    ins, outs = choose_columns(sheet, inputs, outputs, targets is None)
    are_named = inputs is not None and not str(inputs).isdecimal()
    if targets:
        refuse_missing_values(ins)
    if check_inputs:
        check_inputs(ins)
    if targets and sheet.source and not (are_named or sheet.has_circuit):
        _ask_about_odd_line(ins, outs)
    samples = samples_of(sheet, ins, outs, None if targets else (), targets)
    _refuse_second_answers(sheet, samples)
    if outputs is None or sheet.remarks or (inputs is None and spare(sheet, [*ins, *outs])):
        said = taken(sheet, ins, outs, samples.levels)
        if outputs is None:
            said.append("to choose others, give --inputs or --outputs to train, synth or convert")
        sheet.note(*said)
    states = {} if targets else next_states(ins + outs, len(ins))
    states = {now: later - len(ins) for now, later in states.items() if now < len(ins)}
    are_keys = all(c.name == c.key for c in ins) and [*samples.inputs] != default_inputs(len(ins))
    are_named &= not are_keys and outs[0].name != outs[0].key  # `x3` chooses, and names nothing
    return replace(samples, named_ports=bool(sheet.header) or are_named, next_states=states)


def _refuse_second_answers(sheet: Sheet, samples: Samples) -> None:
    """Rows that contradict those above a copy of the header are another table's."""
    for line in sheet.header_copies[:1]:
        rows = list(zip(map(tuple, samples.points.tolist()), samples.labels.tolist(), strict=True))
        above = dict(rows[: (start := int(np.searchsorted(samples.lines, line)))])
        if sheet.source and any(above.get(row, bits) != bits for row, bits in rows[start:]):
            sheet.source.fail(f"a second table starts at line {line}", line, help=OWN_FILES)


def _ask_if_rows_are_columns(sheet: Sheet) -> None:
    """A table on its side that has no names is known only by its first lines' counting."""
    if not sheet.header and len(sheet.grid) < len(sheet.used) and lines_count_rows(sheet.used):
        ins, outs = choose_columns(sheet, len(sheet.used) - 1, None, False)
        advice = "write a column for each wire; or, if each line is a row after all"
        ask("this table seems to lie on its side", {advice: (ins, outs)})


def refuse_missing_values(ins: Sequence[Column]) -> None:
    """To `train`, a `?` among inputs is a value that nobody knows, and no claim about both."""
    if ins and (source := ins[0].sheet.source) and "?" not in source.text:
        return
    gaps = [c for c in ins if (c.values != c.values).any() and "?" in c.texts]
    if column := min(gaps, key=lambda column: column.texts.index("?"), default=None):
        both = ", or write - for both values" if column.is_bits else ""
        column.refuse(column.texts.index("?"), f"its value, or delete the row{both}")


def _ask_about_odd_line(ins: list[Column], outs: list[Column]) -> None:
    """One line of numbers among lines of bits is likelier a slip, or sizes, than a real point."""
    grid = stacked(ins[0].sheet, ins)
    if len(grid) < 4 or plain_bits(grid) is not None:
        return
    for part in (grid[:16], grid):  # the top spares real data a pass
        others = cells.are_numbers(part) & (part != 1)
        is_odd = min((others & (part != off) for off in (0, -1)), key=np.count_nonzero)
        if len(rows := np.unique(np.flatnonzero(is_odd) // len(ins))) > 1:
            return
    has_faults = (abs(grid) == cells.UNREADABLE).any() or cells.EMPTY in outs[-1].values
    if len(rows) and not has_faults:
        column = ins[int(is_odd[rows[0]].argmax())]
        ask(
            f"this line has {column.texts[rows[0]]}, but all others have only bits for inputs",
            {"correct it, or put # before it; or, if the inputs are real": (ins, outs)},
            column.place(rows[0]),
        )


def samples_from_arrays(
    points: object,
    labels: object,
    inputs: Sequence[str] | None = None,
    outputs: Sequence[str] | None = None,
    *,
    positive: object = None,
    real_targets: bool = False,
    are_confirmed: bool = False,
) -> Samples:
    """Read a matrix with a row for each example, and a label or a row of labels for each."""
    x, y = (grid[:, None] if grid.ndim == 1 else grid for grid in map(as_grid, (points, labels)))
    if x.ndim != 2 or y.ndim != 2 or len(x) != len(y) or not x.size or not y.size:
        raise GatesimError(
            f"points of shape {np.shape(x)} do not go with labels of shape {np.shape(y)}",
            help="give one row of inputs and one label for each example",
        )
    if y.dtype.kind == "f" and np.asarray(labels).dtype.kind == "f":
        y = np.where(y == y, y, cells.UNREADABLE)  # NaN is a gap, and no don't-care
    ins, outs = inputs or default_inputs(x.shape[1]), outputs or default_outputs(y.shape[1])
    left, right = _named(points, x, list(ins), "input"), _named(labels, y, list(outs), "output")
    x_bits, y_bits = plain_bits(x), plain_bits(y)
    if not (x_bits is None or y_bits is None or real_targets) and positive is None:
        return Samples(
            tuple(ins), tuple(outs), x_bits, y_bits, BINARY, left.lines, None, bool(inputs)
        )
    targets = Targets(positive, real_targets, are_confirmed)
    samples = samples_of(left, left.columns, right.columns, None, targets)
    right.note()
    return samples if inputs else replace(samples, named_ports=False)


def _named(given: object, grid: Grid, names: list[str], noun: str) -> Sheet:
    if not len(set(names)) == len(names) == grid.shape[1]:
        advice = f"give {counted(grid.shape[1], 'distinct name')}"
        raise GatesimError(f"the {noun} names do not match the columns", help=advice)
    return array_sheet(names, grid, lambda at: np.asarray(given, object).reshape(grid.shape)[:, at])


def taken(sheet: Sheet, ins: list[Column], outs: list[Column], levels: Levels | None) -> list[str]:
    """What the note says of the columns."""
    inputs = ("real " if levels is None else "") + ("input" if len(ins) == 1 else "inputs")
    s = "" if len(outs) == 1 else "s"
    took = f"took column{s} {titles(outs)} as the output{s}"
    if ins:
        took += f", and {titles(ins)} as the {inputs}"
    others = spare(sheet, [*ins, *outs])
    noun = "" if all(column.name for column in others) else "column "
    return [took, f"left out {noun}{titles(others)}"] if others else [took]


def samples_of(
    sheet: Sheet,
    ins: list[Column],
    outs: list[Column],
    real: Collection[str] | None,
    targets: Targets | None = None,
) -> Samples:
    """`real` names the inputs that are no bits. With None their cells decide."""
    points, levels = _points(sheet, ins, real)
    positive, are_real, are_confirmed = targets or Targets()
    wires, classes = list[Column](), {}
    for column in outs:
        is_real = are_real and not column.is_words
        is_told = positive is not None and (len(outs) == 1 or not column.is_bits)
        if is_told or (targets and not is_real and not _is_bit_output(column)):
            labels = _Labels(column)
            labels.refuse_strays(levels is not None, positive is not None)
            if not are_confirmed:
                labels.ask_about_typo(ins, outs, positive is not None)
            if not are_confirmed and positive is None and column.sheet is sheet:
                labels.ask_if_all_differ(ins, outs)
            classes[column.name], found = labels.as_bits(positive)
            wires += found
        else:
            wires.append(column)
    if positive is not None and not classes:
        sheet.fail("no output holds class labels", "leave out --positive, or choose one output")
    names = tuple(column.name for column in ins), tuple(column.name for column in wires)
    numbers = None
    if are_real:
        for wire in wires:
            wire.require(abs(wire.values) != cells.UNREADABLE, "a number, or - for a don't-care")
        numbers = stacked(wires[0].sheet, wires).astype(np.float64)
        unknown = np.full(len(points), cells.EITHER)
        wires = [wire if wire.is_bits else replace(wire, values=unknown) for wire in wires]
    bits = _bits(wires[0].sheet if wires else sheet, wires)[0]
    samples = Samples(*names, points, bits, levels, sheet.lines, sheet.source)
    return replace(samples, classes=classes, targets=numbers, choice=choice_of(ins, outs))


def _is_bit_output(column: Column) -> bool:
    """`x` and `y` are two classes, and so are `d` and `h`: neither is a don't-care and a bit."""
    if not column.is_bits or (column.values == column.values).all():
        return column.is_bits
    if 0 in column.values and 1 in column.values:
        return True
    words = {*map(str.lower, column.texts)} - {*OPEN}
    return words != {"x", "y"} and not (
        len(words) == 2 and re.fullmatch("d[a-z]", "".join(sorted(words)))
    )


def _bits(sheet: Sheet, columns: Sequence[Column]) -> tuple[Bits, Levels]:
    """0, 1 and `DONT_CARE`, and the levels that they were written in."""
    grid = stacked(sheet, columns)
    if (bits := plain_bits(grid)) is not None:
        return bits, BINARY
    if not cells.are_bits(grid).all() and (faults := [c for c in columns if not c.is_bits]):
        _refuse_first(faults)
    bits = np.ascontiguousarray((grid == 1) + (grid != grid) * np.uint8(DONT_CARE))
    return bits, BIPOLAR if (grid == -1).any() else BINARY


def _refuse_first(faults: Sequence[Column], on_a_number: str = "") -> NoReturn:
    """Refuse the topmost cell of these columns that is no bit."""
    column = min(faults, key=lambda column: cells.are_bits(column.values).argmin())
    row, numbers = int(cells.are_bits(column.values).argmin()), _other_numbers(column)
    wanted = "0 and 1, or else -1 and 1, with - for a don't-care"
    if on_a_number and numbers[row]:
        wanted += f"; {on_a_number}"
    elif np.count_nonzero(numbers) > 1:
        wanted += "; other numbers are for train, or for a bus or a real input of a circuit"
    column.refuse(row, wanted)


def _other_numbers(column: Column) -> NDArray[np.bool_]:
    return cells.are_numbers(column.values) & ~cells.are_bits(column.values)


def refuse_numbers_for_bits(ins: list[Column], ports: Sequence[str], real: Collection[str]) -> None:
    """Where `ins` are for these inputs of a circuit, name the line that lets it take numbers."""
    if len(ins) != len(ports):
        return
    bits = {port: column for port, column in zip(ports, ins, strict=True) if port not in real}
    if not bits or plain_bits(stacked(ins[0].sheet, [*bits.values()])) is not None:
        return
    faults = {port: column for port, column in bits.items() if not column.is_bits}
    if wanted := {port for port, column in faults.items() if _other_numbers(column).any()}:
        advice = advice_on_reals(ports, wanted.union(real))
        if not set(real) <= set(ports):  # an input that `--set` holds has no column
            advice += ", with any names that it has there already"
        _refuse_first([*faults.values()], advice)


def _points(
    sheet: Sheet, columns: list[Column], real: Collection[str] | None
) -> tuple[Grid, Levels | None]:
    grid = stacked(sheet, columns)
    if real is None:
        if (bits := plain_bits(grid)) is not None:
            return bits, BINARY
        if -1 in grid[:16] and ((on := grid == 1) | (grid == -1)).all():
            return np.ascontiguousarray(on).view(np.uint8), BIPOLAR
        others = (part[~cells.are_bits(part)] for part in (grid[:16], grid))
        are_bits = not any(cells.are_numbers(part).any() for part in others)
        # A gap in an array is a missing measurement, not a claim about both values.
        are_bits = are_bits and bool(sheet.source or (grid == grid).all())
        real = () if are_bits else {column.name for column in columns}
    bit_places = [at for at, column in enumerate(columns) if column.name not in real]
    bits, levels = _bits(sheet, [columns[at] for at in bit_places])
    if len(bit_places) == len(columns):
        return bits, levels
    if not (are_numbers := cells.are_numbers(grid)).all():
        # A word is a worse fault than a don't-care, which may be there for a bit.
        worst = ~are_numbers & (grid == grid)
        row, at = np.argwhere(worst if worst.any() else ~are_numbers)[0]
        columns[at].refuse(row, "a finite number such as 1 or -0.5, or leave the column out")
    points = np.array(grid, np.result_type(grid, np.float64), order="C")
    points[:, bit_places] = bits
    return points, None


class _Labels:
    """A column of class labels, such as `pine` and `birch` or `1` and `2`."""

    def __init__(self, column: Column) -> None:
        key_of = {text: label_key(text) for text in dict.fromkeys(column.texts)}
        self.column, self.keys = column, list(map(key_of.__getitem__, column.texts))
        self.spellings = {key: text for text, key in reversed(key_of.items())}
        self.counts = Counter(self.keys)
        if self.counts.keys() != {"+", "-"}:
            self.counts = Counter({key: n for key, n in self.counts.items() if key not in OPEN})

    def _is_rare(self, key: Label) -> bool:
        return self.counts[key] <= max(1, len(self.keys) // 100)

    def refuse_strays(self, has_bit_inputs: bool, is_told: bool) -> None:
        """A label that is more likely a mistake than a class is an error at its line."""
        counts = self.counts
        bits = {key for key in counts if cells.WORDS.get(str(key), key) in (0, 1, -1)}
        is_pair = len(counts) == 2 and not has_bit_inputs
        has_both, are_names = 0 in counts and 1 in counts, len(counts) == len(self.keys) > 2
        for key in counts:
            is_word, is_rare, wanted = isinstance(key, str), self._is_rare(key) and not is_told, ""
            is_bit = key in bits and not (is_word and len(str(key)) == 1)
            if key in _MISSING or str(key).startswith("#"):
                wanted = "a label, or - for a don't-care"
            elif not isinstance(key, str) and key % 1:
                wanted = "a bit or a class label; only backpropagation (--rate and --epochs)"
                wanted += " takes real targets"
            elif (is_word and (0 in counts or 1 in counts)) or (is_rare and key == -1 and has_both):
                wanted = _BITS
            elif is_rare and bits - {key} and not (is_bit or is_pair or are_names):
                wanted = f"{_BITS}; a class of its own needs more rows, or --positive"
            if wanted:
                self.column.refuse(self.keys.index(key), wanted)

    def ask_about_typo(self, ins: list[Column], outs: list[Column], is_told: bool) -> None:
        """A word that is one edit from one three times as common, or is rare and much like one."""
        words = {key: n for key, n in self.counts.items() if isinstance(key, str)}
        for word, rows in words.items() if 2 < len(self.counts) <= MAX_CLASSES else ():
            commoner = [other for other, more in words.items() if more > rows]
            meant = [o for o in commoner if words[o] >= 3 * rows and _is_one_edit(word, o)]
            if self._is_rare(word) and word.isalpha() and not is_told:
                meant += get_close_matches(word, commoner, 1, 0.75)
            if meant:
                row = self.keys.index(word)
                typed, right = self.spellings[word], self.spellings[meant[0]]
                where = "" if self.column.sheet.source else f" in row {row}"
                doubt = f"the label '{typed}'{where} may be a misspelling of '{right}'"
                purpose = "correct it; or, to keep it as a class of its own"
                ask(doubt, {purpose: (ins, outs)}, self.column.place(row))

    def ask_if_all_differ(self, ins: list[Column], outs: list[Column]) -> None:
        """The column may name the rows. Two rows that allow nothing else are classes."""
        if len(self.counts) < max(2, len(self.keys)):
            return
        found = {}
        rest = ins + [column for column in outs if column is not self.column]
        if len(rest) > 1 and not (self.column.sheet.has_circuit or (rest[-1].values % 1).any()):
            found[f"to leave it out, and learn {titles(rest[-1:])}"] = rest[:-1], rest[-1:]
        if len(self.counts) <= MAX_CLASSES and (found or len(self.counts) > 2):
            found["to learn a class for each row"] = ins, outs
        if found:
            ask(f"each row has a label of its own in column {titles([self.column])}", found)

    def as_bits(self, positive: object) -> tuple[tuple[str, ...], list[Column]]:
        """The labels, and one column that is 1 for the last of them, or else a column for each."""
        column, counts = self.column, self.counts
        if len(counts) > MAX_CLASSES or (len(counts) < 2 and positive is None):
            wanted = f"{_BITS}, or 2 to {MAX_CLASSES:,} class labels, or choose other --outputs"
            column.refuse(0, wanted)
        order = sorted(counts, key=lambda key: (isinstance(key, str), key == "+", key))
        if positive is not None:
            if (chosen := label_key(str(positive))) not in counts:
                known = [self.spellings[key] for key in order]
                advice = suggest(str(positive), known, f"its labels are {listed(known)}")
                column.sheet.fail(f"column '{column.name}' has no label '{positive}'", advice)
            order.sort(key=lambda key: key == chosen)
        labels = tuple(self.spellings[key] for key in order)
        places = {key: float(at) for at, key in enumerate(order)}
        codes = np.array([places.get(key, cells.EITHER) for key in self.keys])
        if len(labels) == 2 or positive is not None:
            off = f" and 0 for {listed(labels[:-1])}" if labels[1:] else ""
            column.sheet.remarks.append(f"{column.name} is 1 for {labels[-1]}{off}")
            return labels, one_hot(column, codes - (len(labels) - 1), [column.name])
        header = set(column.sheet.header or ())
        are_names = all(label[0].isalpha() and label not in header for label in labels)
        names = [label if are_names else f"{column.name}_{label}" for label in labels]
        column.sheet.remarks.append(f"each class of {column.name} is an output: {listed(names)}")
        return labels, one_hot(column, codes, names)


def _is_one_edit(word: str, other: str) -> bool:
    """One character more, less or changed, or two swapped. Two lone letters are no words."""
    same = next((at for at, letter in enumerate(word) if letter != other[at : at + 1]), len(word))
    left, right = word[same:], other[same:]
    edits = left[1:], right[:1] + left, right[:1] + left[1:], left[1::-1] + left[2:]
    return len(word + other) > 2 and right in edits


def one_hot(column: Column, codes: Grid, names: Sequence[str]) -> list[Column]:
    """A column of bits for each name, on where `codes` has its place."""
    return [
        replace(column, name=name, values=np.where(codes == codes, codes == at, codes))
        for at, name in enumerate(names)
    ]


def label_key(text: str) -> Label:
    """Neither letter case, Markdown's emphasis nor a number's spelling makes another class."""
    word = _EMPHASIS.sub(r"\2", unicodedata.normalize("NFKC", text).casefold().rstrip("."))
    if re.fullmatch(r"[-+−]?[0-9]*[.,]?[0-9]{1,15}", word):
        return float(word.replace(",", ".").replace("−", "-"))
    return " ".join(word.split())
