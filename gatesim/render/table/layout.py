"""How each format lays out a table: what stands before, between and after its cells."""

from __future__ import annotations

import csv
import html
import io
import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from gatesim.formats.csv.names import header_cells, names_run_on
from gatesim.render.text import display_width, spreadsheet_text
from gatesim.support.errors import printable

_LATEX_SPECIALS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}


class Layout(NamedTuple):
    """A row is its cells, flush right in `widths`, with one of `gaps` around and between them."""

    head: str
    gaps: list[str]
    widths: list[int]
    foot: str = ""
    dont_care: str = "-"
    first_row_skips: int = 0  # for a separator that opens every row but the first

    def line(self, cells: Sequence[str]) -> str:
        padded = (
            " " * (width - display_width(cell)) + cell + gap
            for cell, width, gap in zip(cells, self.widths, self.gaps[1:], strict=True)
        )
        return self.gaps[0] + "".join(padded)


class Heading(NamedTuple):
    """The names of the columns by section, and the length of each column's longest cell."""

    sections: dict[str, list[str]]
    cell_widths: list[int]

    @property
    def names(self) -> list[str]:
        return [name for section in self.sections.values() for name in section]

    @property
    def header(self) -> list[str]:
        """The names for a format that gatesim reads back, in which a bus keeps its direction."""
        return [cell for section in self.sections.values() for cell in header_cells(section)]

    def gaps(self, first: str, between: str, last: str, border: str | None = None) -> list[str]:
        gaps = [
            between if position or border is None else border
            for section in self.sections.values()
            for position in range(len(section))
        ]
        return [first, *gaps[1:], last] if gaps else [first + last]

    def widths(self, names: Sequence[str], least: int = 1) -> list[int]:
        return [
            max(display_width(n), w, least) for n, w in zip(names, self.cell_widths, strict=True)
        ]


def _text(heading: Heading) -> Layout:
    names = [printable(name) for name in heading.header]
    layout = Layout("", heading.gaps("", " ", "\n", " | "), heading.widths(names))
    rule = layout.line([""] * len(names)).replace(" ", "-").replace("|", "+")
    return layout._replace(head=layout.line(names) + rule)


def _markdown(heading: Heading) -> Layout:
    names = [markdown_text(name) for name in heading.header]
    layout = Layout("", heading.gaps("| ", " | ", " |\n"), heading.widths(names, 2))
    rule = layout.line(["-" * (width - 1) + ":" for width in layout.widths])
    return layout._replace(head=layout.line(names) + rule)


def _latex(heading: Heading) -> Layout:
    names = [latex_text(name) for name in heading.names]
    layout = Layout("", heading.gaps("", " & ", " \\\\\n"), [0] * len(names), "\\end{tabular}\n")
    columns = "|".join("c" * len(section) for section in heading.sections.values() if section)
    return layout._replace(head=f"\\begin{{tabular}}{{{columns}}}\n{layout.line(names)}\\hline\n")


def _csv(heading: Heading, separator: str = ",") -> Layout:
    names, width = heading.names, len(heading.sections.get("inputs", ()))
    head = csv_line(heading.header, separator)
    if names_run_on(names, width) and '"' not in head:
        # Quotes mean nothing to other programs, and tell gatesim that the inputs end here.
        cells = head.split(separator)
        head = separator.join([*cells[:width], f'"{cells[width]}"', *cells[width + 1 :]])
    return Layout(head, heading.gaps("", separator, "\n"), [0] * len(names))


def _json(heading: Heading) -> Layout:
    keys = "".join(f'"{key}": {json.dumps(names)},\n ' for key, names in heading.sections.items())
    gaps, widths = heading.gaps(",\n  [", ",", "]"), [0] * len(heading.names)
    return Layout(f'{{{keys}"rows": [', gaps, widths, "\n ]}\n", "null", first_row_skips=1)


def _html(heading: Heading) -> Layout:
    def gaps(tag: str) -> list[str]:
        border = f'</{tag}><{tag} style="border-left: 1px solid">'
        return heading.gaps(f"<tr><{tag}>", f"</{tag}><{tag}>", f"</{tag}></tr>\n", border)

    widths = [0] * len(heading.names)
    names = Layout("", gaps("th"), widths).line([html.escape(name) for name in heading.names])
    head = f'<table class="tex2jax_ignore mathjax_ignore"><thead>{names}</thead><tbody>\n'
    return Layout(head, gaps("td"), widths, "</tbody></table>\n")


LAYOUTS: dict[str, Callable[[Heading], Layout]] = {
    "text": _text,
    "csv": _csv,
    "tsv": partial(_csv, separator="\t"),
    "json": _json,
    "markdown": _markdown,
    "latex": _latex,
    "html": _html,
}


def csv_line(cells: Sequence[str], separator: str = ",") -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=separator).writerow(map(spreadsheet_text, cells))
    return line.getvalue().removesuffix("\r\n") + "\n"


def markdown_text(name: str) -> str:
    # An index and an underscore inside a word are no markup, and are far easier to read bare.
    if re.fullmatch(r"[^\W_]+(_[^\W_]+)*(\[[0-9]+\])?", name):
        return name
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", printable(name))


def latex_text(name: str) -> str:
    return "".join(_LATEX_SPECIALS.get(character, character) for character in printable(name))


PLAIN_TEXT: dict[str, Callable[[str], str]] = {
    "text": printable,
    "markdown": markdown_text,
    "latex": latex_text,
}
"""For the formats that people read, how a user's name stays text in a cell."""
