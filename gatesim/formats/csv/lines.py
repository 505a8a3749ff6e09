"""From a file to its rows of cells, and which of those are the title, the header and the data."""

from __future__ import annotations

import csv
import io
import os
import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, pairwise, zip_longest
from statistics import median_high
from typing import NamedTuple

from gatesim.formats.csv.cells import (
    FORMULA_ERROR,
    is_bit,
    is_like_number,
    is_value,
    stray_letters,
)
from gatesim.formats.csv.names import PRIMES, column_names
from gatesim.formats.registry import WORKBOOK_SUFFIXES, refuse_foreign
from gatesim.support.errors import GatesimError, Location, Source, listed
from gatesim.support.files import PathLike, read_bytes, read_source

EXAMINED = 200  # lines from the top, and cells from the left
UNCLOSED = ["\n"]  # in place of the cells of a row whose quotation runs on over other rows
OWN_FILES = "save each table as a file of its own"
ONE_ROW_EACH = "write a header such as a,b,y and below it rows such as 0,1,1"

# Neither a quoted `#`, nor a spreadsheet's `#DIV/0!`, nor the label `Case #1` starts a comment.
_COMMENT = re.compile(rf'(?m)("[^"\n]*")|(?:^ *|[ \t](?!#\d|##+$))(?!{FORMULA_ERROR})#.*')
_UNCUT = re.compile(r"[-+]?\d[\d.,]*[;\t |]")  # as a decimal comma leaves `5;pine` of `1,5;pine`
_RULE = re.compile(r"[-~=+|:,;\s]*(?:[-~=]{3}|-[+:]|:-)[-~=+|:,;\s]*|```\w*")
_MARKDOWN_RULE = re.compile(r"(?m)^[ |]*:?-+:? *\|[-:| ]*$")
_PIECE = re.compile(r"[^,;|\s]+")
_LIKE_BITS = {"O", "o", "l", "I"}
_UNIT = re.compile(r"(?i)[(\[].*|[ckm][gms]|bits?|bool|[-%]|°.|hours|min|years")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in map(str.strip, self.cells[:EXAMINED]) if cell not in ("", "|")]


class Heading(NamedTuple):
    """The data runs from `line` to the character `end`. Lines are `skipped`, each in a role."""

    separator: str
    header: list[str] | None
    width: int
    line: int
    end: int | None
    skipped: list[tuple[Row, str]]


def read_table(path: PathLike) -> Source:
    """A table's text. A workbook's sheet comes as CSV, with a line for each of its rows."""
    name = os.fspath(path)
    refuse_foreign(name)
    return _workbook_text(name) if name.lower().endswith(WORKBOOK_SUFFIXES) else read_source(path)


def _workbook_text(name: str) -> Source:
    from python_calamine import CalamineError, CalamineWorkbook

    def as_text(cell: object) -> str:
        text = str(getattr(cell, "value", cell))  # which an error such as #N/A has
        return text.removesuffix(".0") if isinstance(cell, float) else " ".join(text.split())

    place, text = Location(Source(name)), io.StringIO()
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(name)))
            sheets = [s for s in map(book.get_sheet_by_name, book.sheet_names) if s.height]
    except CalamineError as error:
        advice = "save it again with no password and no stray cell far from the table, or as CSV"
        raise GatesimError(f"cannot open this workbook: {error}", place, advice) from None
    if len(sheets) != 1:
        names = listed(sheet.name for sheet in sheets)
        message = f"several sheets are filled: {names}" if sheets else "the workbook is empty"
        raise GatesimError(message, place, "save the sheet that holds the table as CSV")
    rows = sheets[0].to_python(skip_empty_area=False, preserve_errors=True)
    csv.writer(text, lineterminator="\n").writerows(map(as_text, row) for row in rows)
    return Source(name, text.getvalue())


def split_rows(text: str, separator: str, line: int = 1) -> Iterator[Row]:
    """The rows that are not empty, a rule or a comment."""
    if "#" in text:
        text = _COMMENT.sub(r"\1", text)
    if separator == " ":
        text = text.replace("\t", " ").replace("\xa0", " ").replace("|", " | ")
        text = re.sub(r"(?m)^ +| +$", "", text)
    escape = "\\" if separator == "|" else None  # Markdown's
    lines = io.StringIO(text)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, escapechar=escape)
    first = line
    try:
        for row in reader:
            if first + reader.line_num > line + 1 and any(_has_rows(c, separator) for c in row):
                yield Row(line, UNCLOSED)
            is_ordinary = row and row[0][:1].isalnum()
            if is_ordinary or ("".join(row).strip() and not _RULE.fullmatch(",".join(row))):
                yield Row(line, row)
            line = first + reader.line_num
    except csv.Error:
        yield Row(line, UNCLOSED)


def _has_rows(cell: str, separator: str) -> bool:
    lines = (line.split(separator) for line in cell.split("\n")[1:])
    return any(len(cells) > 1 and any(map(is_value, cells)) for cells in lines)


def first_lines(text: str, count: int) -> str:
    end = 0
    for _ in range(count):
        end = text.find("\n", end) + 1 or len(text)
    return text[:end]


def find_heading(source: Source, ports: Collection[str] = ()) -> Heading:
    """`ports` are the names that a circuit at hand would give the columns."""
    refuse_foreign(source.name, first_lines(source.text, EXAMINED))
    end = _end_of_markdown_table(source.text)
    top = _Top(source.text[:end], ports)
    _refuse_karnaugh_map(source, top.rows)
    header = top.header()
    below = (row for row in top.rows if not header or row.line > header.line)
    if not (first := next(filter(top.starts_data, below), None)):
        raise GatesimError("this table has no rows of values", Location(source), ONE_ROW_EACH)
    _refuse_commas_with_bar(source, [row for row in top.rows if row.line >= first.line])
    header = header or top.commented_header(first.line)
    skipped = [
        (row, "units" if header and row.line > header.line else "a title")
        for row in top.rows
        if row.line < first.line and row != header
    ]
    after = split_rows(source.text[end:], "|", top.text.count("\n") + 1) if end else ()
    skipped += [(row, "prose, with all below it") for row in islice(after, 1)]
    names = top.names_in(header) if header else None
    return Heading(top.separator, names, len(names or ()) or top.width, first.line, end, skipped)


def _end_of_markdown_table(text: str) -> int | None:
    """Where the last line ends that could be a row, or the fence that closes a block of rows."""
    top = first_lines(text, EXAMINED)
    if not (rule := _MARKDOWN_RULE.search(top)):
        return text.rfind("\n```") + 1 if len(re.findall("(?m)^```", top)) == 2 else None
    end, bars = len(text), max(1, rule[0].count("|") - 1)
    while True:
        start = text.rfind("\n", 0, end - 1) + 1
        line, pieces = text[start:end], _PIECE.findall(text, start, end)
        are_values = len(pieces) > 1 and all(map(is_value, pieces)) and not _RULE.match(line)
        if line.count("|") >= bars or line[:1] == "|" or are_values:
            return end
        end = start


def _refuse_karnaugh_map(source: Source, rows: list[Row]) -> None:
    """A line that has each code of some inputs, above lines that have a bit for each code."""
    for at, row in enumerate(rows[:-2] if len(rows) < 24 else ()):
        below = [other.filled for other in rows[at + 1 :]]
        count = max(2, 1 << max(len(below[-1]), 1).bit_length() - 1)
        corner, codes = " ".join(row.filled[:-count]), list(map(_code, row.filled[-count:]))
        below = [cells for cells in below if len(cells) >= count]
        starts = [_code(cells[0]) if cells[2:] else None for cells in below]
        is_row = (
            is_bit(corner) or is_like_number(corner) or starts not in ([0, 1], [1, 0], [0, 1, 3, 2])
        )
        if count == 2 and is_row:
            continue  # `0,1` ends many a row
        are_bits = all(len(cell) == 1 for cells in below for cell in cells[-count:])
        if are_bits and set(codes) == set(range(count)):
            source.fail("this is a Karnaugh map, not a table", row.line, help=ONE_ROW_EACH)


def _code(cell: str) -> int | None:
    """What `01`, `BC=01` or `B'C` stands for at the edge of a Karnaugh map."""
    if re.fullmatch(f"([A-Za-z][{PRIMES}]?)+", cell):
        cell = re.sub("[A-Za-z]", "1", re.sub(f".[{PRIMES}]", "0", cell))
    bits = re.fullmatch(r"(?:\w+ ?= ?)?([01]{1,4})", cell)
    return int(bits[1], 2) if bits else None


def _refuse_commas_with_bar(source: Source, data: list[Row]) -> None:
    """`0,1|1` is three bits to its writer, and would be 0.1 and 1 to the rules."""

    def mixed(row: Row) -> list[str]:
        cells = (cell for cell in row.filled if re.search("[,;|]", cell))
        return [cell for cell in cells if all(map(is_value, _PIECE.findall(cell)))]

    line = first_lines(source.text, data[0].line).splitlines()[-1]
    if not (re.search("[,;]", line) and re.search("[|;\t]", line) and mixed(data[0])):
        return
    cells = {cell for row in data for cell in mixed(row)}
    are_decimals = all(map(is_value, cells)) and re.search(r"[2-9]|\d\d", " ".join(cells))
    if not are_decimals and ("|" in line or len(cells) > 2):
        other = "a bar" if "|" in line else "another separator"
        advice = "keep to one of them, as in 0,1,1 or 0 1 | 1; write a decimal comma as a point"
        source.fail(f"this table mixes commas with {other}", data[0].line, help=advice)


def refuse_second_table(source: Source, rows: Iterable[Row]) -> None:
    """Whether the first of these rows, which is no data, opens a table or is the title of one."""
    for row, below in pairwise(islice(rows, EXAMINED)):
        cells = row.filled
        if 2 * sum(map(is_value, cells)) > len(cells):
            return
        are_names = len(set(cells)) == len(cells) > 1 and not any(map(is_like_number, cells))
        if are_names and len(below.filled) == len(cells) and any(map(is_value, below.filled)):
            source.fail(f"a second table starts at line {row.line}", row.line, help=OWN_FILES)


def _cut(text: str) -> tuple[str, list[Row]]:
    """The first rows, cut at the separator that finds the most values in their lower half."""

    def count_values(separator: str) -> float:
        rows = cuts[separator]
        cells = [cell for row in rows[len(rows) // 2 :][:20] for cell in row.filled]
        others = [cell for cell in cells if not is_value(cell)]
        if separator == " ":  # spaces also cut up the words of a table that has another separator
            return max(len(cells) - 2 * len(others), (cells != others) / 2)
        return len(cells) - len(others) - sum(bool(_UNCUT.match(cell)) for cell in others)

    top = first_lines(text, EXAMINED)
    is_markdown = (rule := _MARKDOWN_RULE.search(top)) and rule[0].lstrip().startswith("|")
    cuts = {mark: list(split_rows(top, mark)) for mark in ("|" if is_markdown else ",;\t| ")}
    separator = max(cuts, key=count_values)
    return separator, cuts[separator]


class _Top:
    """A table's first lines. The `lower` ones are surely data, and show what data looks like."""

    def __init__(self, text: str, ports: Collection[str]) -> None:
        self.text, self.ports = text, {name.casefold() for name in ports}
        self.separator, self.rows = _cut(text)
        lower = self.rows[len(self.rows) // 2 :]
        self.lower = [row for row in lower if any(map(is_value, row.filled))][-20:]
        self.width = median_high([len(row.cells) for row in self.lower] or [0])
        counts = [sum(map(is_value, row.filled)) for row in self.lower]
        self.values_in_a_row = median_high(counts or [0])

    def starts_data(self, row: Row) -> bool:
        """It holds a value or a near miss. A row of dashes, volts or watts is units."""
        cells = row.filled
        pieces = _PIECE.findall(" ".join(cells))  # it may have another separator
        values = [piece for piece in pieces if is_value(piece) or is_like_number(piece)]
        if len(cells) == 1 and pieces != cells and 2 * len(values) > len(pieces):
            return True
        are_all_values = all(is_value(cell) or cell in _LIKE_BITS for cell in cells)
        labels = {other.cells[-1] for other in self.lower if other.line > row.line} - {"", "-"}
        is_alike = row.cells == UNCLOSED or row.cells[-1] in labels or bool(self._like_data(row))
        return is_alike or (are_all_values and not set(cells) <= {"-", "V", "W"})

    def header(self) -> Row | None:
        """Of the fullest lines of names above the data, the last that is unlike units."""

        def rank(row: Row) -> tuple[int, int, int]:
            cells = row.filled
            are_names = len(set(cells)) == len(cells) and not any(map(_UNIT.fullmatch, cells))
            named = min(sum(map(bool, column_names(row.cells)[1:])), len(self.rows[-1].filled) - 1)
            return self._count_ports(row), named, row.line if are_names else -row.line

        headers: list[Row] = []
        for at, row in enumerate(self.rows):
            is_first = not headers and all(len(r.filled) < self.width for r in self.rows[:at])
            values = max(sum(map(is_value, row.filled)), len(self._like_data(row)))
            if self._is_names(row) or (is_first and self._stands_out(row)):
                headers.append(row)
            elif values >= min(self.values_in_a_row, 3):  # more than a title would hold
                break
        return max(headers, key=rank, default=None)

    def commented_header(self, line: int) -> Row | None:
        """The shortest comment above the data that has one name for each column."""
        headers = [
            row
            for number, text in enumerate(first_lines(self.text, line - 1).split("\n"), 1)
            if text.lstrip().startswith("#")
            for separator in (self.separator, ",")
            for row in split_rows(text.lstrip("# "), separator, number)
            if len(set(row.cells)) == self.width and {"0", "1"}.isdisjoint(row.cells)
            if self._count_ports(row) or not self.ports
            if self._is_names(row) or not all(map(is_value, row.filled))
        ]
        return min(headers, key=lambda row: len("".join(row.cells)), default=None)

    def names_in(self, row: Row) -> list[str]:
        """R and pandas print no name above their row labels, so that one may be missing."""
        names, labels = column_names(row.cells), {other.cells[0] for other in self.lower}
        are_labels = len(labels) == len(self.lower) > 1 and not all(map(is_bit, labels - {""}))
        return ["", *names] if are_labels and len(names) == self.width - 1 else names

    def _is_names(self, row: Row) -> bool:
        cells = row.filled
        if self._count_ports(row) > min(1, len(cells) / 2) and not set(cells) <= {"0", "1", "-"}:
            return True
        are_slips = sum(cell in _LIKE_BITS for cell in cells) > 1 or "-" in cells[:1]
        is_repeated_value = len(set(cells)) < len(cells) and self.starts_data(row)
        return self._fits(row) and not (self._like_data(row) or are_slips or is_repeated_value)

    def _stands_out(self, row: Row) -> bool:
        """Cells that all differ, above bits: benchmarks write `1,2,22`, and books `A,B,F`."""
        cells, alike = row.filled, self._like_data(row)
        are_names = len(set(cells)) == len(cells) and not re.search("[-#.]", "".join(alike))
        if not (are_names and self._fits(row)):
            return False
        if cells == list(map(str, range(max(3, len(cells))))):  # as pandas numbers its columns
            return all(is_bit(other.filled[-1]) for other in self.lower)
        below = [other.filled for other in self.rows if other.line > row.line]
        are_bits = all(is_bit(cell) or cell == "-" for other in below[:20] for cell in other)
        if not (are_bits or "".join(alike).isalpha()):
            return False
        # A table of bits that is whole without this line has lost no row to it.
        count = len(below) + max(0, self.text.rstrip().count("\n") + 1 - EXAMINED)
        width, bits = count.bit_length() - 1, sum(map(is_bit, alike))
        are_distinct = len({tuple(other[:width]) for other in below}) == len(below)
        is_whole = count == 1 << width and 0 < width < len(cells) and are_distinct
        is_slip = bits > 1 or (bits > 0 and not _LIKE_BITS.isdisjoint(cells))
        return (is_whole and not is_slip) or sum(map(str.isdecimal, cells)) - bits > 2

    def _fits(self, row: Row) -> bool:
        if self.separator == " " and len(self.names_in(row)) != self.width:
            return False
        return 2 * len(row.filled) > self.values_in_a_row and row != self.rows[-1]

    def _like_data(self, row: Row) -> list[str]:
        """The numbers and near misses, and the words for bits that the column below uses too."""
        alike = [cell for cell in row.filled if is_like_number(cell)]
        below = [cells for line, cells in self.lower if line > row.line and cells != row.cells]
        for cell, *column in islice(zip_longest(row.cells, *below, fillvalue=""), EXAMINED):
            if any(_are_one_pair(cell.strip(), other.strip()) for other in set(column)):
                alike.append(cell.strip())
        return alike

    def _count_ports(self, row: Row) -> int:
        return len(self.ports.intersection(map(str.casefold, column_names(row.cells))))


def _are_one_pair(*words: str) -> bool:
    """Whether these are words for bits that go together, as `T` does with `F` but not with `no`."""
    if not all(word.isalpha() and is_bit(word) for word in words) or stray_letters(words):
        return False
    return len({word.islower() if len(word) == 1 else None for word in words}) == 1
