"""Truth tables and counts as text, CSV, JSON, Markdown or LaTeX."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from gatesim.model.buses import bus_value
from gatesim.model.netlist import DONT_CARE
from gatesim.model.ports import Columns, tick_title
from gatesim.perceptron import BINARY
from gatesim.render.table.layout import LAYOUTS, PLAIN_TEXT, Heading, csv_line
from gatesim.render.text import display_width, rounded
from gatesim.render.trace import level_text
from gatesim.simulate.job import TableJob
from gatesim.support.deadline import Progress, ignore_progress
from gatesim.support.errors import GatesimError, suggest
from gatesim.support.numbers import as_doubles, exact, format_number, json_number

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gatesim.render.table.blocks import Stencil

_ROWS_MEASURED = 4096
_SECTIONS = ("inputs", "inner", "outputs")
_FOR_PROGRAMS = ("csv", "tsv", "json")  # they hold bits as 0 and 1, and doubles in full


class TableFormat:
    """Turns cells into text. A field is one column of cells or, with `numbers`, a whole bus.

    Real columns are as wide as the first rows of `sample` need. A run's rows start with the tick,
    which the last `tick_bits` of their cells spell.
    """

    def __init__(
        self,
        style: str,
        columns: Columns,
        numbers: bool = False,
        sample: NDArray[Any] | None = None,
        tick_bits: int = 0,
    ) -> None:
        if style not in LAYOUTS:
            advice = suggest(style, LAYOUTS, f"choose one of {', '.join(LAYOUTS)}")
            raise GatesimError(f"unknown table format '{style}'", help=advice)
        levels = BINARY if style in _FOR_PROGRAMS else columns.levels
        sections: dict[str, list[str]] = {}
        self.fields: list[list[int]] = []
        for key, fields in zip(_SECTIONS, columns.fields(numbers), strict=True):
            if fields or key != "inner":
                sections[key] = [name for name, _ in fields]
            self.fields += [places for _, places in fields]
        if tick_bits:
            self.fields.insert(0, [len(columns.names) + at for at in range(tick_bits)])
            tick = tick_title(columns.names)
            if style in _FOR_PROGRAMS:
                sections["inputs"].insert(0, tick)
            else:
                sections = {"time": [tick], **sections}
        self._real = {at: _number_text(style, at in columns.rounded) for at in columns.real}
        bits = [level_text(0, levels), level_text(1, levels)]
        widths = [
            1
            if field[0] in self._real
            else max(len(bits[0]), len(format_number(2 ** len(field) - 1)))
            for field in self.fields
        ]
        for at, (column, *_) in enumerate(self.fields):
            if column in self._real and sample is not None and style not in _FOR_PROGRAMS:
                numbers_seen = set(sample[:_ROWS_MEASURED, column].tolist())
                widths[at] = max(map(len, map(self._real[column], numbers_seen)), default=1)
        self.layout = LAYOUTS[style](Heading(sections, widths))
        self.words = [*bits, self.layout.dont_care]
        self._stencils: dict[tuple[int, ...], Stencil] = {}  # the latest

    def field_text(self, cells: Sequence[int]) -> str:
        if len(cells) == 1 or DONT_CARE in cells:
            return self.words[max(cells)]
        return format_number(bus_value(cells))

    def block(self, cells: NDArray[Any]) -> bytes | memoryview:
        from gatesim.render.table.blocks import Stencil, number_texts

        numbers = {}
        if self._real:
            widths = {field[0]: w for field, w in zip(self.fields, self.layout.widths, strict=True)}
            for at, text in self._real.items():
                numbers[at] = number_texts(cells[:, at], text, widths[at])
            cells = cells.copy(order="K")
            cells[:, list(numbers)] = 0
            cells = cells.astype("uint8", order="C")
        # Most blocks hold no don't-care, and a stencil that allows for none is quicker.
        words = self.words[: max(int(cells.max(initial=0)), 1) + 1]
        lengths = {at: texts.shape[1] for at, texts in numbers.items()}
        key = len(words), *lengths.values()
        if (stencil := self._stencils.get(key)) is None:
            stencil = Stencil(self.layout, self.fields, words, self.field_text, lengths)
            self._stencils = {key: stencil}
        return stencil.fill(cells, numbers)

    def framed(self, rows: Iterable[bytes | memoryview]) -> Iterator[bytes | memoryview]:
        yield self.layout.head.encode()
        skip = self.layout.first_row_skips
        for chunk in rows:
            yield chunk[skip:]
            skip = 0
        yield self.layout.foot.encode()


def _number_text(style: str, is_double: bool) -> Callable[[Any], str]:
    def as_json(number: Any) -> str:
        text = json.dumps(json_number(number))
        return text if is_double else text.removesuffix(".0")

    def as_decimal(number: Any) -> str:
        """An exact number may come as a double, which prints with an exponent if it is small."""
        text = format_number(number)
        return format_number(exact(number)) if "e-" in text else text

    if style == "json":
        return as_json
    if not is_double:
        return as_decimal
    return format_number if style in _FOR_PROGRAMS else lambda number: rounded(as_doubles(number))


def table_chunks(
    job: TableJob, style: str, numbers: bool = False, progress: Progress = ignore_progress
) -> Iterator[bytes | memoryview]:
    """A whole table in pieces of UTF-8, so that it never has to fit in memory."""
    if not job.columns.real:
        table = TableFormat(style, job.columns, numbers)
        return table.framed(job.blocks(lambda _, cells: table.block(cells), progress))
    blocks = job.blocks(lambda _, cells: cells, progress)
    first = list(islice(blocks, 1))
    table = TableFormat(style, job.columns, numbers, first[0] if first else None)
    return table.framed(map(table.block, chain(first, blocks)))


def counts_text(names: Sequence[str], counts: Sequence[int], row_count: int, style: str) -> str:
    total = format_number(row_count)
    rows = [[name, format_number(ones), total] for name, ones in zip(names, counts, strict=True)]
    if style in ("csv", "tsv"):
        separator = "," if style == "csv" else "\t"
        return "".join(csv_line(row, separator) for row in [["output", "ones", "rows"], *rows])
    if style == "json":
        entries = (f'{{"output": {json.dumps(n)}, "ones": {k}, "rows": {m}}}' for n, k, m in rows)
        return "[" + ",\n ".join(entries) + "]\n"
    rows = [[PLAIN_TEXT[style](name), *numbers] for name, *numbers in rows]
    widths = [max((display_width(row[at]) for row in rows), default=0) for at in range(3)]
    layout = LAYOUTS[style](Heading({"name": ["output"], "counts": ["ones", "rows"]}, widths))
    return layout.head + "".join(map(layout.line, rows)) + layout.foot
