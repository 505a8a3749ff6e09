"""A table's cells, before any column is called an input or an output."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from gatesim.formats.csv import cells
from gatesim.formats.csv.cells import Grid, as_grid
from gatesim.formats.csv.lines import (
    UNCLOSED,
    Heading,
    Row,
    find_heading,
    first_lines,
    read_table,
    refuse_second_table,
    split_rows,
)
from gatesim.formats.registry import trying_as_table
from gatesim.model.buses import group_buses
from gatesim.support.errors import GatesimError, Location, Source, counted, listed, note

_REMARKS = re.compile(r"(?i)(note|comment|remark|description)s?")
_MOST_WORDS = 8
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_DIGITS_TO_ZERO = str.maketrans("123456789E+", "000000000e-")


@dataclass(frozen=True)
class Sheet:
    """`written` gives a column's cells as text. `remarks` gathers what the note must say.

    A sheet that is read as a circuit has no options to choose its columns.
    """

    header: list[str] | None
    grid: Grid
    lines: NDArray[np.int64]
    written: Callable[[int], list[str]]
    source: Source | None = None
    remarks: list[str] = field(default_factory=list)
    header_copies: Sequence[int] = ()  # their lines
    has_options: bool = True
    has_circuit: bool = False

    @cached_property
    def columns(self) -> list[Column]:
        names = self.header or [""] * self.grid.shape[1]
        return [Column(name, self.grid[:, at], at, self, name) for at, name in enumerate(names)]

    @cached_property
    def used(self) -> list[Column]:
        """All columns but those that are empty, or hold remarks."""
        used: list[Column] = []
        for column in self.columns:
            if _REMARKS.fullmatch(column.name) and not cells.are_numbers(column.values).all():
                self.remarks.append(f"left out column {column.name}")
            elif not column.is_gap:
                if self.header and used and not column.name:
                    column.require(column.values == cells.EMPTY, "this column's name in the header")
                used.append(column)
        return used

    @property
    def place(self) -> Location | None:
        return Location(self.source) if self.source else None

    def fail(self, message: str, advice: str) -> NoReturn:
        raise GatesimError(message, self.place, advice)

    def note(self, *remarks: str) -> None:
        if said := [*self.remarks, *remarks]:
            note(re.sub(r"\s+", " ", "; ".join(said)))


@dataclass(frozen=True, eq=False)
class Column:
    """The wires of a packed column share its place, `at`, and the `key` that options know it by."""

    name: str
    values: Grid
    at: int
    sheet: Sheet
    key: str

    @cached_property
    def texts(self) -> list[str]:
        return self.sheet.written(self.at)

    @cached_property
    def is_bits(self) -> bool:
        return all(cells.are_bits(part).all() for part in (self.values[:64], self.values))

    @cached_property
    def is_words(self) -> bool:
        if self.values.dtype.kind in "iu":
            return False
        return bool(2 * np.count_nonzero(self.values == cells.UNREADABLE) > len(self.values))

    @cached_property
    def is_distinct(self) -> bool:
        if not cells.are_numbers(self.values).all():
            return len(set(self.texts)) == len(self.texts)
        ordered = np.sort(self.values)
        return bool((ordered[1:] != ordered[:-1]).all())

    @cached_property
    def is_gap(self) -> bool:
        is_empty = self.values[0] == cells.EMPTY and (self.values == cells.EMPTY).all()
        return self.name in ("", "|") and bool(is_empty)

    @property
    def title(self) -> str:
        return self.name or str(self.at + 1)

    def require(self, is_right: NDArray[np.bool_], wanted: str) -> None:
        if not is_right.all():
            self.refuse(int(is_right.argmin()), wanted)

    def place(self, row: int) -> Location | None:
        source, text, line = self.sheet.source, self.texts[row][:40], int(self.sheet.lines[row])
        return (
            source.at(line, text if source.line(line).count(text) == 1 else "") if source else None
        )

    def refuse(self, row: int, wanted: str) -> NoReturn:
        text = self.texts[row][:40]
        message = f"column '{self.title}' cannot hold '{text}'"
        if not text:
            message = f"this row has no value for '{self.title}'"
        elif cells.PADDED_BITS.fullmatch(text):
            wanted = f"as many bits in each row, or 0b{text}, or a number without leading zeros"
        elif text == "?":
            message = f"the value of '{self.title}' is missing"
        if self.sheet.source is None:
            message += f" in row {row}"
        elif row == 0 and not self.sheet.header:
            wanted += "; if this line is a title or the header, put # before it"
        raise GatesimError(message, self.place(row), f"write {wanted}")


def apart(columns: Sequence[Column], others: Collection[Column]) -> list[Column]:
    left_out = set(others)
    return [column for column in columns if column not in left_out]


def spare(sheet: Sheet, chosen: Collection[Column]) -> list[Column]:
    places = {column.at for column in chosen}
    return [column for column in sheet.used if column.at not in places]


def stacked(sheet: Sheet, columns: Sequence[Column]) -> Grid:
    """The columns side by side, with no copy where they already stand so."""
    start = columns[0].at if columns else 0
    neighbours = sheet.columns[start : start + len(columns)]
    if [id(column.values) for column in columns] == [id(column.values) for column in neighbours]:
        return sheet.grid[:, start : start + len(columns)]
    return np.stack([column.values for column in columns]).T


def titles(columns: Sequence[Column]) -> str:
    """The columns' names, with a whole bus as one."""
    names = [column.title for column in columns]
    return listed(
        names[at[0]] if len(at) == 1 else f"{bus}[{len(at)}]" for bus, at in group_buses(names)
    )


def array_sheet(header: list[str] | None, grid: Grid, given: Callable[[int], Any]) -> Sheet:
    """`given` has a column as Python had it."""

    def written(at: int) -> list[str]:
        return ["-" if c is None else str(c).strip().removesuffix(".0") for c in given(at)]

    return Sheet(header, grid, np.arange(len(grid), dtype=np.int64), written)


def read_sheet(table: Any, names: Collection[str] = ()) -> Sheet:
    """Read a file, a `Source` or a data frame. `names` are those that the header should have."""
    if hasattr(table, "iloc"):
        return _frame_sheet(table)
    with trying_as_table(table.name if isinstance(table, Source) else os.fspath(table)):
        source = table if isinstance(table, Source) else read_table(table)
        return text_sheet(source, find_heading(source, names))


def text_sheet(source: Source, heading: Heading, word: int = 0) -> Sheet:
    """A table of nothing but packed words of `word` bits gets a column for each bit."""
    body = _Body(source, heading)
    skipped = [f"line {row.line} as {role}" for row, role in heading.skipped]
    remarks = [f"skipped {listed(skipped, len(skipped))}"] if skipped else []
    return Sheet(
        heading.header, *body.read(word), body.written, source, remarks, body.header_copies
    )


def _frame_sheet(frame: Any) -> Sheet:
    if not all(frame.shape):
        raise GatesimError("this table has no rows of values")
    series = [frame.iloc[:, at] for at in range(frame.shape[1])]
    # Only in a frame that `to_pandas` made is a missing value a don't-care.
    is_ours = "outputs" in frame.attrs
    given = [
        s.to_numpy(object, na_value=None if is_ours else "nan") if s.hasnans else s.to_numpy()
        for s in series
    ]
    is_numbered = list(frame.columns) == list(range(len(given)))
    header = None if is_numbered else [n if isinstance(n, str) else str(n) for n in frame.columns]
    return array_sheet(header, np.stack(list(map(as_grid, given))).T, given.__getitem__)


class _Body:
    """Two quick readers take tables of plain bits and of plain numbers, and `csv` the rest."""

    def __init__(self, source: Source, heading: Heading) -> None:
        self.source, self.heading = source, heading
        self.separator, self.width = heading.separator, heading.width
        start = len(first_lines(source.text, heading.line - 1))
        self.text = source.text[start : heading.end].rstrip() + "\n"
        self.reader = cells.CellReader()
        self.header_copies: list[int] = []
        self._is_plain = False  # each line is a row, with no quotation or comment

    def read(self, word: int) -> tuple[Grid, NDArray[np.int64]]:
        """The cells, and the line of each row."""
        if word > 1 and re.fullmatch(rf"(?:[01]{{{word}}}\n)++", self.text):
            codes = np.frombuffer(self.text.encode(), np.uint8).reshape(-1, word + 1)
            return codes[:, :word] - ord("0"), np.arange(len(codes)) + self.heading.line
        if (grid := self._few_words()) is not None or (grid := self._plain_numbers()) is not None:
            lines = np.arange(len(grid), dtype=np.int64) + self.heading.line
            self._is_plain = not any(mark in self.text for mark in '"#|')
        else:
            texts, numbers = self._cells
            grid = self.reader.array([*map(self.reader.__getitem__, texts)]).reshape(-1, self.width)
            lines = np.array(numbers, np.int64)
        spellings = [str(cell).strip() for cell in self.reader]
        self._check_commas([word for word in spellings if cells.is_value(word)])
        if cells.stray_letters([*spellings, *(digit for digit in "01" if digit in self.text)]):
            grid = self._without_stray_letters(grid)
        return grid, lines

    @cached_property
    def _cells(self) -> tuple[list[str], list[int]]:
        """Every cell as it was written, row after row, and the line of each row."""
        width, header = self.width, self.heading.header
        copy = None if all(map(cells.is_value, header or ())) else header
        texts, lines = list[str](), list[int]()
        rows = split_rows(self.text, self.separator, self.heading.line)
        first, is_value = next(rows), cells.is_value
        sure = next((at for at, cell in enumerate(first.cells[:width]) if is_value(cell)), 0)
        may_end = True
        for line, row in chain([first], rows):
            if len(row) != width:
                row = self._fitted(Row(line, row))
            if row == copy:
                self.header_copies.append(line)
                continue
            if may_end and lines and not row[sure][-1:].isdigit() and not is_value(row[sure]):
                refuse_second_table(self.source, self._rows_from(line))
                may_end = False  # it is a bad cell, and the first to be reported
            texts += row
            lines.append(line)
        return texts, lines

    def _fitted(self, row: Row) -> list[str]:
        """A row may lack its last cells, or have more that are empty or a comment."""
        if row.cells is UNCLOSED:
            advice = "look for a quotation mark that is never closed"
            self.source.fail("cannot read this row", row.line, help=advice)
        if len(row.cells) == 1 or not re.match(
            r"$|#[ a-z]", "".join(row.cells[self.width :]).strip()
        ):
            refuse_second_table(self.source, self._rows_from(row.line))
            above = "the header has" if self.heading.header else "the others have"
            message = f"this row has {counted(len(row.cells), 'cell')}, but {above} {self.width}"
            self.source.fail(message, row.line, help="give each column one cell")
        return (row.cells + [""] * self.width)[: self.width]

    def _rows_from(self, line: int) -> Iterator[Row]:
        start = len(first_lines(self.text, line - self.heading.line))
        return split_rows(self.text[start:], self.separator, line)

    def written(self, at: int) -> list[str]:
        if self._is_plain:
            delimiter = self.separator.strip(" ") or None
            return [line.split(delimiter)[at].strip() for line in self.text[:-1].split("\n")]
        return [text.strip() for text in self._cells[0][at :: self.width]]

    def _few_words(self) -> Grid | None:
        """With one byte for each of a few words, the text is the grid."""
        body, separator, width = self.text, self.separator, self.width
        words = {cell for row in split_rows(first_lines(body, 50), separator) for cell in row.cells}
        longer = sorted((word for word in words if len(word) > 1), key=len, reverse=True)
        if len(longer) > _MOST_WORDS or not body.isascii() or not all(map(cells.is_value, longer)):
            return None
        text = body.encode().replace(f"{separator} ".encode(), separator.encode())
        for code, word in enumerate(longer, 128):
            text = text.replace(word.encode(), bytes([code]))
        if len(text) % (2 * width):
            return None
        lines = np.frombuffer(text, np.uint8).reshape(-1, 2 * width)
        between = np.frombuffer((separator * (width - 1) + "\n").encode(), np.uint8)
        if not (lines[:, 1::2] == between).all():
            return None
        codes = np.ascontiguousarray(lines[:, ::2]).tobytes()
        spellings = [*map(chr, range(128)), *longer]
        meanings = {at: self.reader[word] for at, word in enumerate(spellings) if at in codes}
        if self.reader.needs_objects or {cells.UNREADABLE, cells.EMPTY} & {*meanings.values()}:
            return None
        if all(value in range(-128, 128) for value in meanings.values()):
            as_bytes = bytes(int(meanings.get(code, 0)) & 255 for code in range(256))
            return np.frombuffer(codes.translate(as_bytes), np.int8).reshape(-1, width)
        as_floats = np.array([meanings.get(code, 0.0) for code in range(256)])
        grid: Grid = as_floats.take(lines[:, ::2].T).T  # each column in one piece
        return grid

    def _plain_numbers(self) -> Grid | None:
        """numpy's own reader, for a body whose numbers it reads just as `cell_value` would."""
        body, separator = self.text, self.separator
        shape = body.translate(_DIGITS_TO_ZERO)
        may_be_long = "0" * 19 in shape or "e000" in shape or "e-000" in shape
        starts = [f"{before}0{bit}" for before in {"\n", " ", separator} for bit in "01"]
        is_padded = body.startswith(("00", "01")) or any(start in body for start in starts)
        has_marks = any(mark in body for mark in {",", "#", '"'} - {separator})
        if is_padded or has_marks or (may_be_long and cells.BEYOND_FLOATS.search(body)):
            return None
        first = body[: body.index("\n")].split(delimiter := separator.strip(" ") or None)
        words = [at for at, cell in enumerate(first) if not re.search(r"^\W*[0-9]", cell)]
        converters: Any = dict.fromkeys(words, self.reader.__getitem__)
        kind = np.float64 if words or any(m in shape for m in (*".enN", "0" * 16)) else np.int64
        try:
            grid = np.loadtxt(body.split("\n"), kind, None, delimiter, converters, ndmin=2)
        except ValueError:
            return None
        if grid.shape != (body.count("\n"), self.width) or self.reader.needs_objects:
            return None
        numbers = np.delete(grid, words, axis=1) if words else grid
        return grid if numbers.size and np.abs(numbers).max() < cells.LARGEST_WHOLE_FLOAT else None

    def _without_stray_letters(self, grid: Grid) -> Grid:
        grid = grid.astype(np.result_type(grid, np.float64))
        for at, column in enumerate(map(self.written, range(self.width))):
            if strays := cells.stray_letters(counts := Counter(column)):
                # Where letters of two kinds meet, the rarer ones are at fault.
                rarest = min(sorted(strays), key=counts.__getitem__)
                grid[[cell == rarest for cell in column], at] = cells.UNREADABLE
        return grid

    def _check_commas(self, numbers: list[str]) -> None:
        """A comma in a number is a decimal comma, unless it could as well be marking thousands."""
        commas = [number for number in numbers if "," in number]
        doubtful = commas if all(map(_COULD_BE_THOUSANDS.fullmatch, commas)) else []
        if commas and not doubtful:
            points = (number for number in numbers if "." in number)
            doubtful = [n for n in points if _COULD_BE_THOUSANDS.fullmatch(n.replace(".", ","))]
        if doubtful:
            line = self.heading.line + self.text.count("\n", 0, self.text.index(doubtful[0]))
            raise GatesimError(
                f"the mark in '{doubtful[0]}' could be a decimal point or mark thousands",
                self.source.at(line, doubtful[0]),
                "write numbers with a point and no other mark, like 1.234 or 1234",
            )
