"""Which panels a figure has, where they stand, and its title. Lengths are in inches."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from gatesim.render.text import shortened
from gatesim.support.errors import GatesimError, listed, printable, suggest

Show = str | Sequence[str]
"""The names of some panels, in a list or with commas between."""

SIDE = 3.8  # of a panel

_MARGIN = 0.15
_TITLE_LINE, _TITLE_LETTER, _LONGEST_TITLE = 0.26, 0.125, 400


def chosen_panels(show: Show, panels: Mapping[str, GatesimError | None]) -> list[str]:
    """The names in `show`. Each of `panels` has the reason why it cannot be drawn, if any."""
    words = show if isinstance(show, str) else ",".join(map(str, show))
    names = list(dict.fromkeys(words.replace(",", " ").lower().split()))
    possible = [name for name, objection in panels.items() if not objection]
    advice = f"choose from {listed(possible)}"
    for name in names or [""]:
        if name not in panels:
            message = f"this plot has no panel '{shortened(name, 40)}'"
            raise GatesimError(message, help=suggest(name, possible, advice))
        if objection := panels[name]:
            raise GatesimError(objection.message, help=objection.help or advice)
    return names


def add_panel(figure: Figure, size: tuple[float, float] = (SIDE, SIDE), **options: Any) -> Any:
    """Axes that keep this size when they are arranged, so that labels can be placed by it."""
    width, height = size / figure.get_size_inches()
    return figure.add_axes((0, 0, width, height), **options)


def arrange(figure: Figure, title: str | None, heading: str = "", columns: int = 0) -> None:
    """Put the panels in rows, with room for their labels and legends.

    The user's `title` replaces the `heading`, and the title of a panel that stands alone.
    """
    panels = figure.axes
    if title is not None and len(panels) == 1:
        panels[0].set_title("")
    count = len(panels)
    columns = columns or (count if count <= 3 else {4: 2, 5: 3, 6: 3, 9: 3}.get(count, 4))
    renderer = FigureCanvasAgg(figure).get_renderer()  # type: ignore[no-untyped-call]
    inner = np.array([axes.bbox.get_points() for axes in panels]) / figure.dpi
    outer = np.array([axes.get_tightbbox(renderer) for axes in panels]) / figure.dpi
    sizes = inner[:, 1] - inner[:, 0]
    left, below = (inner[:, 0] - outer[:, 0]).max(axis=0) + _MARGIN
    right, above = (outer[:, 1] - inner[:, 1]).max(axis=0) + _MARGIN
    cells = sizes + np.array([left + right, below + above])
    rows = [range(start, min(start + columns, count)) for start in range(0, count, columns)]
    width = max(cells[row, 0].sum() for row in rows)
    top = sum(cells[row, 1].max() for row in rows)
    lines = _wrapped(heading if title is None else title, width)
    height = top + (len(lines) * _TITLE_LINE + _MARGIN if lines else 0)
    figure.set_size_inches(width, height)
    for row in rows:
        x = left
        for at in row:
            place = np.array([x, top - above - sizes[at, 1], *sizes[at]])
            panels[at].set_position(tuple(place / (width, height, width, height)))
            x += cells[at, 0]
        top -= cells[row, 1].max()
    if lines:
        figure.suptitle("\n".join(lines), y=1 - _MARGIN / height, fontsize="x-large")


def _wrapped(title: str, width: float) -> Sequence[str]:
    paragraphs = map(printable, shortened(str(title), _LONGEST_TITLE).splitlines())
    return [line for text in paragraphs for line in textwrap.wrap(text, int(width / _TITLE_LETTER))]
