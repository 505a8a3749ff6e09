"""A report as a list of blocks, written out for a terminal, as Markdown or as LaTeX.

Blocks hold plain text. Each format escapes it, so names from a user's file stay text.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from gatesim.render.table.layout import latex_text
from gatesim.render.text import aligned
from gatesim.support.errors import GatesimError, counted, listed, printable

# A tabular cannot run on to the next page, so a long table becomes several.
_LATEX_ROWS_PER_TABLE = 40
# How many characters of a table fit a line, in each size of type.
_LATEX_SIZES = {"normalsize": 72, "small": 78, "footnotesize": 84, "scriptsize": 90, "tiny": 100}
_LATEX_GAP = 1.5
_LATEX_SYMBOLS = {
    "−": "-",
    "<": "<",
    ">": ">",
    "≤": r"\le",
    "≥": r"\ge",
    "·": r"\cdot",
    "×": r"\times",
    "±": r"\pm",
    "…": r"\ldots",
    "→": r"\to",
    "∂": r"\partial",
    "Σ": r"\sum",
    "Δ": r"\Delta",
    "δ": r"\delta",
    "η": r"\eta",
    "σ": r"\sigma",
    "½": r"\frac{1}{2}",
    "²": "^2",
}
_MARKUP = re.compile(
    r"[\\`*\[\]|&$~@#]|<(?! )|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.", re.IGNORECASE
)
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+>=]))")


class Title(NamedTuple):
    text: str


class Table(NamedTuple):
    """Rows of cells. `left_out` counts the rows that there was no room for."""

    rows: Sequence[Sequence[str]]
    left_out: int = 0
    has_head: bool = True

    def squared(self, escape: Callable[[str], str]) -> list[list[str]]:
        """Escaped cells, without the columns that are empty throughout."""
        width = max(map(len, self.rows))
        rows = [[*row, *[""] * (width - len(row))] for row in self.rows]
        used = [at for at in range(width) if any(row[at] for row in rows)]
        return [[escape(row[at].strip()) for at in used] for row in rows]

    @property
    def remark(self) -> list[str]:
        return [f"… and {counted(self.left_out, 'more row')}"] if self.left_out else []


Block = str | Title | Table
"""A string is a paragraph, whose line ends are kept where the format allows."""


def _plain(block: Block) -> str:
    if isinstance(block, Title):
        return f"== {printable(block.text)} =="
    if isinstance(block, Table):
        return "\n".join(f"  {line}" for line in aligned(block.rows) + block.remark)
    return "\n".join(map(printable, block.split("\n")))


def _markdown_inline(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def _markdown(block: Block) -> str:
    if isinstance(block, Title):
        return f"## {_markdown_inline(block.text)}"
    if isinstance(block, Table):
        rows = block.squared(_markdown_inline)
        head = rows.pop(0) if block.has_head else [""] * len(rows[0])
        lines = [f"| {' | '.join(row)} |" for row in (head, ["--:"] * len(head), *rows)]
        return "\n\n".join(["\n".join(lines), *block.remark])
    lines = [_markdown_inline(line.strip()) for line in block.split("\n")]
    return "\n".join(_OPENS_A_BLOCK.sub(r"\1\\", line) for line in lines)


def _latex_inline(text: str) -> str:
    letters = (f"${_LATEX_SYMBOLS[c]}$" if c in _LATEX_SYMBOLS else latex_text(c) for c in text)
    return "".join(letters).replace("--", "-{}-")


def _latex_size(widths: list[int]) -> str:
    """Commands that shrink a table until it fits an article's line, as far as they can."""
    if sum(widths) + 3 * len(widths) <= _LATEX_SIZES["normalsize"]:
        return ""
    length = sum(widths) + _LATEX_GAP * len(widths)
    size = next((size for size, most in _LATEX_SIZES.items() if length <= most), "tiny")
    return f"\\{size}\\setlength{{\\tabcolsep}}{{3pt}}"


def _fitting_columns(widths: list[int]) -> Iterator[list[int]]:
    """Columns that would run off the page go to another table, which repeats the first one."""
    group = [0]
    for column in range(1, len(widths)):
        length = sum(widths[at] + _LATEX_GAP for at in (*group, column))
        if len(group) > 1 and length > _LATEX_SIZES["tiny"]:
            yield group
            group = [0]
        group.append(column)
    yield group


def _latex_tables(table: Table) -> Iterator[str]:
    rows = table.squared(str)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for group in _fitting_columns(widths):
        lines = [f"{' & '.join(_latex_inline(row[at]) for at in group)} \\\\\n" for row in rows]
        opening = f"\\begin{{center}}{_latex_size([widths[at] for at in group])}\n"
        opening += f"\\begin{{tabular}}{{{'r' * len(group)}}}\n"
        opening += f"{lines.pop(0)}\\hline\n" if table.has_head else ""
        for start in range(0, len(lines) or 1, _LATEX_ROWS_PER_TABLE):
            body = "".join(lines[start : start + _LATEX_ROWS_PER_TABLE])
            yield f"{opening}{body}\\end{{tabular}}\n\\end{{center}}"


def _latex(block: Block) -> str:
    if isinstance(block, Title):
        return f"\\subsection*{{{_latex_inline(block.text)}}}"
    if isinstance(block, Table):
        return "\n\n".join([*_latex_tables(block), *map(_latex_inline, block.remark)])
    return "\n".join(map(_latex_inline, block.split("\n")))


_WRITERS = {"text": _plain, "markdown": _markdown, "latex": _latex}


def document(blocks: Iterable[Block], format: str = "text") -> str:
    if format not in _WRITERS:
        advice = f"choose from {listed(_WRITERS)}"
        raise GatesimError(f"a report cannot be written as '{format}'", help=advice)
    return "\n\n".join(map(_WRITERS[format], blocks))
