"""What all plots share: their look, and the layout of their panels. Lengths are in inches."""

from __future__ import annotations

import io
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from gatesim.model.netlist import DONT_CARE
from gatesim.render.text import shortened, shown
from gatesim.render.training.phrases import rounded
from gatesim.support.arrays import Array, Rows
from gatesim.support.errors import GatesimError, listed, printable, suggest
from gatesim.support.numbers import Number, exact

Show = str | Sequence[str]
"""The names of some panels, in a list or with commas between."""

ON, OFF, INK, WRONG, TIED = "#1f6fc5", "#d9701a", "#22262b", "#d0021b", "#0b8793"
SHADES = LinearSegmentedColormap.from_list("shades", ["#f7d2ae", "#ffffff", "#b3d2f2"])
STEP_SHADES = 0.2, 0.8  # of those, for off and on
MOST_POINTS = 2000
SIDE = 3.8  # of a panel

_MARGIN = 0.15
_TITLE_LINE, _TITLE_LETTER, _LONGEST_TITLE = 0.26, 0.125, 400
_LOOKS_OF_LABEL = {0: (OFF, "s"), 1: (ON, "o"), DONT_CARE: ("#8a939d", "D")}
_LONGEST_LABEL = 24
_MOST_DOTS = 60
_STYLE: Any = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "legend.frameon": False,
    "text.parse_math": False,
    "svg.hashsalt": "gatesim",
}
_KEPT_SETTINGS = r"^(svg|pdf)\.|^font\.(family|serif|sans-serif|monospace)"
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@contextmanager
def styled() -> Iterator[None]:
    """Our layout needs matplotlib's defaults. Of a user's settings it keeps those for fonts."""
    kept = matplotlib.rcParams.find_all(_KEPT_SETTINGS)
    # The usual font supplies any missing signs. TeX's fonts have other ones in place of _ and >.
    is_tex = Path(findfont(FontProperties())).name.startswith("cm")
    families = dict.fromkeys([*([] if is_tex else kept["font.family"]), "DejaVu Sans"])
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({**kept, **_STYLE, "font.family": list(families)})
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


@styled()
def figure_bytes(figure: Figure, kind: str, dots_per_inch: int = 140) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format=kind, dpi=dots_per_inch, metadata=_UNDATED.get(kind))
    return stream.getvalue()


def label(name: str) -> str:
    return printable(shortened(name, _LONGEST_LABEL))


def short(number: Number | float) -> str:
    text = shown(exact(number))
    return text if len(text) <= 6 else rounded(number, 3)


def sampled(count: int) -> Rows:
    return np.random.default_rng(0).permutation(count)[:MOST_POINTS]


class Pen:
    """Marks points, at a size that suits their `count`."""

    def __init__(self, axes: Any, count: int, are_bits: bool, scale: float = 1) -> None:
        self._axes, self._are_bits = axes, are_bits
        self._size = scale**2 * (130 if are_bits else max(8, min(70, 5000 // max(1, count))))
        self.radius = (3 * self._size + 20) ** 0.5 / 2  # of a ring, in points

    def dots(self, places: Array, kind: int) -> None:
        colour, marker = _LOOKS_OF_LABEL[kind]
        looks = {"color": colour, "marker": marker, "edgecolors": "white", "linewidths": 0.5}
        self._scatter(places, s=self._size, **looks)

    def rings(self, places: Array, colour: str = WRONG) -> None:
        edge = {"edgecolors": colour, "linewidths": max(0.8, self._size**0.5 / 8)}
        self._scatter(places, s=(2 * self.radius) ** 2, facecolors="none", **edge)

    def _scatter(self, places: Array, **looks: Any) -> None:
        looks |= {"zorder": 4} | ({"depthshade": False} if places.shape[1] == 3 else {})
        places = np.unique(places, axis=0) if self._are_bits else places
        if len(places):
            self._axes.scatter(*places.T, **looks)


def dot_key(text: str, kind: int) -> Line2D:
    colour, marker = _LOOKS_OF_LABEL[kind]
    return Line2D([], [], linestyle="", marker=marker, color=colour, label=text)


def ring_key(text: str, colour: str = WRONG) -> Line2D:
    return Line2D([], [], linestyle="", marker="o", ms=11, mfc="none", color=colour, label=text)


def legend_below(
    axes: Any, keys: Sequence[Any], columns: int, gap: float = 0.5, title: str = ""
) -> None:
    below = 0.5, -gap * axes.figure.dpi / axes.bbox.height
    place = {"loc": "upper center", "bbox_to_anchor": below, "ncols": columns}
    legend = axes.legend(handles=keys, title=title, columnspacing=1, handletextpad=0.4, **place)
    legend.get_title().set_multialignment("center")


def plot_loss(
    axes: Any, epochs: Sequence[int], losses: Sequence[float], name: str = "loss"
) -> None:
    axes.plot(epochs, losses, color=ON, **dotted(epochs))
    finish(axes, f"Loss by epoch, ending at {shown(float(losses[-1]))}", name)


def dotted(epochs: Sequence[int]) -> dict[str, Any]:
    marker = "o" if len(epochs) <= _MOST_DOTS else ""
    return {"marker": marker, "markersize": 3.5, "clip_on": False}


def finish(axes: Any, title: str, measure: str, time: str = "epoch") -> None:
    axes.set(title=title, xlabel=time, ylabel=measure)
    axes.set_ylim(0, 1.05 * axes.dataLim.ymax or 1)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axes.grid(alpha=0.25)


def chosen_panels(show: Show | None, panels: Mapping[str, GatesimError | None]) -> list[str]:
    """The names in `show`, or else all that can be drawn. Any other has its reason in `panels`."""
    possible = [name for name, objection in panels.items() if not objection]
    if show is None:
        return possible
    words = show if isinstance(show, str) else ",".join(map(str, show))
    names = list(dict.fromkeys(words.replace(",", " ").lower().split()))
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

    The user's `title` replaces the `heading`, and the title of a panel that stands alone, unless
    that tells a film's frames apart.
    """
    panels = figure.axes
    if title is not None and len(panels) == 1 and not panels[0].title.get_animated():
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
