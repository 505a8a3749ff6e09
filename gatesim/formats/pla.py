"""espresso's PLA. The rows that are read stay cubes, however many inputs there are.

What is written is prime cubes from the truth table, or a wide circuit's gates multiplied out.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import compress

from gatesim.formats.collapse import Collapser, TooLargeError
from gatesim.formats.cube_rows import check_agreement
from gatesim.formats.legal_names import port_names
from gatesim.formats.reading import open_draft, uncommented_lines
from gatesim.formats.writing import Dialect, has_default_ports
from gatesim.logic.covers import Covers
from gatesim.logic.graph import Logic
from gatesim.logic.lower import Lowered
from gatesim.logic.recognition import MOST_TABULATED_INPUTS
from gatesim.logic.truth import prime_cover
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Netlist, Size, default_inputs, default_outputs
from gatesim.simulate.bit_parallel import columns
from gatesim.simulate.rows import AllRows
from gatesim.support.errors import GatesimError, counted, listed, note, suggest
from gatesim.support.files import PathLike

_TYPES = ("f", "fd", "fr", "fdr", "r", "dr")
_KEYWORDS = (".i", ".o", ".p", ".ilb", ".ob", ".type", ".phase", ".model")
_ENDS = (".e", ".end")
_UNREAD = (".mv", ".symbolic", ".symbolic-output", ".pair", ".kiss", ".label")
_SYNONYMS = str.maketrans("2xX43", "---1~", "|")
_PLAIN_ROW = re.compile(r"[\s|~-]*+[01][\s|01~-]*+")  # unlike the title `42`, or a rule of dashes
_NOT_A_VALUE = re.compile(r"[^01~-]")
# ABC reads only ASCII here.
_DIALECT = Dialect("PLA", r"[^!-~]|[#|]", holds_dont_cares=True, holds_delays=False)
_MOST_TABULATED_AT_NEED = 20
_MOST_CUBES = 1_000_000

_Covers = Sequence[dict[str, Iterable[str]]]  # for each output, the cubes of `1`, `0` and `-`


def read_pla(path: PathLike) -> Netlist:
    return _Reader(*open_draft(path)).read()


class _Reader:
    def __init__(self, draft: Draft, text: str) -> None:
        self.draft = draft
        self.header: dict[str, tuple[list[str], int]] = {}
        self.pieces: list[tuple[str, int]] = []  # a row may take several lines
        self.titles: list[int] = []
        ended = False
        for line, statement in uncommented_lines(text):
            words = statement.split()
            if words and words[0].lower() in _ENDS:
                ended = True
            elif words and ended:
                if words[0][0] in "01-.":
                    draft.fail("the table goes on after .e", line, help="move .e to the end")
            elif words and words[0].startswith("."):
                self._keyword(words[0], words[1:], line)
            elif piece := "".join(words).translate(_SYNONYMS):
                is_above = not self.header and not self.pieces
                if _NOT_A_VALUE.search(piece) or (is_above and not _PLAIN_ROW.fullmatch(statement)):
                    self._title(words[0], line)
                else:
                    self.pieces.append((piece, line))

    def _title(self, first_word: str, line: int) -> None:
        """Free text may stand above the first keyword, unless it is a keyword without its dot."""
        if self.header or self.pieces or f".{first_word.lower()}" in (*_KEYWORDS, *_UNREAD):
            advice = "a row holds only 0, 1, - and ~; a keyword starts with ., and a comment with #"
            self.draft.fail("this is neither a row nor a keyword", line, help=advice)
        self.titles.append(line)

    def _keyword(self, word: str, values: list[str], line: int) -> None:
        keyword = word.lower()
        if keyword in _UNREAD or (keyword == ".phase" and "0" in "".join(values)):
            advice = "write the table with binary inputs and uninverted outputs"
            self.draft.fail(f"gatesim does not read {word}", line, word, advice)
        if keyword not in _KEYWORDS:
            advice = suggest(word, _KEYWORDS, f"the keywords are {', '.join(_KEYWORDS)} and .e")
            self.draft.fail(f"unknown keyword '{word}'", line, word, advice)
        if keyword in self.header:
            advice = f"it is already on line {self.header[keyword][1]}"
            self.draft.fail(f"{word} is given twice", line, word, advice)
        self.header[keyword] = values, line

    def _count(self, keyword: str, noun: str) -> int:
        values, line = self.header.get(keyword, ([], 1))
        if len(values) != 1 or not re.fullmatch("[0-9]{1,18}", values[0]):
            advice = f"give it on a line such as '{keyword} 3'"
            self.draft.fail(f"the number of {noun} is missing", line, help=advice)
        return int(values[0])

    def _labels(self, keyword: str, count: int, noun: str) -> list[str | None]:
        if keyword not in self.header:
            return [None] * count
        names, line = self.header[keyword]
        if len(names) != count:
            message = f"{keyword} has {counted(len(names), 'name')} for {counted(count, noun)}"
            self.draft.fail(message, line, help=f"give one name for each {noun}")
        return [*names]

    def _rows(self, width: int, output_count: int) -> Iterator[tuple[str, str, int]]:
        held: list[str] = []
        size = first = 0
        for piece, line in self.pieces:
            first = first or line
            held.append(piece)
            size += len(piece)
            if size > width + output_count:
                size = len(held[0])
                break
            if size == width + output_count:
                row = "".join(held)
                if "~" in row[:width]:
                    self.draft.fail("an input cannot be ~", first, help="write 0, 1 or -")
                yield row[:width], row[width:], first
                held, size, first = [], 0, 0
        if held:
            promised = f"{counted(width, 'input')} and {counted(output_count, 'output')}"
            message = f"this row has {counted(size, 'value')}, but the header promises {promised}"
            self.draft.fail(message, first, help="correct the row, or .i and .o")

    def read(self) -> Netlist:
        draft = self.draft
        width, output_count = self._count(".i", "inputs"), self._count(".o", "outputs")
        rows = list(self._rows(width, output_count))
        if ".p" in self.header and (promised := self._count(".p", "rows")) > len(rows):
            message = f".p promises {counted(promised, 'row')}, but the file has {len(rows):,}"
            draft.fail(message, self.header[".p"][1], help="restore the rows, or correct .p")
        draft.check_size(Size(output_count, width + output_count), self.header[".i"][1])
        words, line = self.header.get(".type", (["fd"], 0))
        if (kind := "".join(words).lower()) not in _TYPES:
            draft.fail(f"unknown type '{kind}'", line, kind, f"use one of {', '.join(_TYPES)}")
        stated = self._labels(".ilb", width, "input") + self._labels(".ob", output_count, "output")
        names = port_names(stated, default_inputs(width) + default_outputs(output_count))
        for name in names[:width]:
            draft.input(name)
        covers = Covers(draft)
        values = "".join([outputs for _, outputs, _ in rows])
        placed = [(cube, line) for cube, _, line in rows]
        for position, name in enumerate(names[width:]):
            column = values[position::output_count]
            on, free, off = (
                dict(compress(placed, map(value.__eq__, column))) if letter in kind else {}
                for letter, value in zip("fdr", "1-0", strict=True)
            )
            _add_output(covers, name, kind, on, free, off)
        if self.titles:
            lines = "lines" if len(self.titles) > 1 else "line"
            note(f"took {lines} {listed(map(str, self.titles))} for a title")
        return draft.finish(named_ports=all(stated))


def _add_output(
    covers: Covers,
    name: str,
    kind: str,
    on: dict[str, int],
    free: dict[str, int],
    off: dict[str, int],
) -> None:
    draft, inputs = covers.draft, covers.draft.inputs
    check_agreement(draft, name, on, off)
    draft.output(covers.add_cover(name, inputs, list(on if "f" in kind else off), "f" not in kind))
    dont_cares = [covers.add_cover(draft.fresh("dont_care"), inputs, list(free))] if free else []
    if kind in ("fr", "fdr"):
        dont_cares.append(covers.add_cover(draft.fresh("unlisted"), inputs, [*on, *off], True))
    if len(dont_cares) == 2:
        dont_cares = [covers.add_cover(draft.fresh("dont_care"), dont_cares, ["00"], True)]
    if dont_cares:
        draft.dont_care(name, dont_cares[0])


def pla_text(netlist: Netlist) -> str:
    netlist = _DIALECT.fitted(netlist)
    lowered = Lowered(flatten(netlist))
    values = lowered.outputs
    kind, covers = _covers(lowered.logic, values, lowered.dont_cares)
    rows: dict[str, bytearray] = {}
    for position, cover in enumerate(covers):
        for value, cubes in cover.items():
            for cube in cubes:
                if cube not in rows:
                    rows[cube] = bytearray((b"0" if kind == "fd" else b"~") * len(values))
                rows[cube][position] = ord(value)
    if values and not rows:  # ABC fails on a file with no rows
        rows["-" * len(netlist.inputs)] = bytearray(b"~" * len(values))
    lines = [f".i {len(netlist.inputs)}", f".o {len(values)}"]
    if not has_default_ports(netlist):
        ports = zip((".ilb", ".ob"), _DIALECT.ports(netlist, _DIALECT.names()), strict=True)
        lines += [" ".join([keyword, *names]) for keyword, names in ports if names]
    lines += [f".type {kind}", f".p {len(rows)}"]
    lines += [f"{cube} {outputs.decode()}" for cube, outputs in rows.items()]
    return "\n".join([*lines, ".e", ""])


def _covers(logic: Logic, values: Sequence[int], dont_cares: Sequence[int]) -> tuple[str, _Covers]:
    """The type of the file, and its cubes."""
    pairs = list(zip(values, dont_cares, strict=True))
    if logic.input_count > MOST_TABULATED_INPUTS:
        with suppress(TooLargeError):
            cubes = Collapser(logic).cubes
            return "fd", [{"1": cubes(value), "-": cubes(dont_care)} for value, dont_care in pairs]
        if any(dont_cares):
            with suppress(TooLargeError):
                collapser = Collapser(logic)
                return "fr", [collapser.on_and_off(*pair) for pair in pairs]
    if logic.input_count <= _MOST_TABULATED_AT_NEED:
        with suppress(TooLargeError):
            return "fd", _tabulated(logic, values, dont_cares)
    raise GatesimError(
        "this circuit has too many cubes to be written as a PLA",
        help="write a format that keeps its levels, such as .blif or .aig",
    )


def _tabulated(logic: Logic, values: Sequence[int], dont_cares: Sequence[int]) -> _Covers:
    width, allowance = logic.input_count, _MOST_CUBES
    tables = columns(logic, [*values, *dont_cares], AllRows(width))
    covers: list[dict[str, Iterable[str]]] = []
    for on, free in zip(tables[: len(values)], tables[len(values) :], strict=True):
        covers.append({})
        for value, table in (("1", on & ~free), ("-", free)):
            cubes = prime_cover(table, width, allowance)
            if cubes is None:
                raise TooLargeError
            covers[-1][value] = cubes
            allowance -= len(cubes)
    return covers
