"""The look that all plots share: colours, points, legends, curves, and a figure's bytes."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from gatesim.model.netlist import DONT_CARE
from gatesim.render.text import shortened, shown
from gatesim.support.arrays import Array, Rows
from gatesim.support.errors import printable

ON, OFF, INK, WRONG = "#1f6fc5", "#d9701a", "#22262b", "#d0021b"
SHADES = LinearSegmentedColormap.from_list("shades", ["#f7d2ae", "#ffffff", "#b3d2f2"])
MOST_POINTS = 2000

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
    "text.usetex": False,
    "svg.hashsalt": "gatesim",
}
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


@styled()
def figure_bytes(figure: Figure, kind: str, dots_per_inch: int = 140) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format=kind, dpi=dots_per_inch, metadata=_UNDATED.get(kind))
    return stream.getvalue()


def label(name: str) -> str:
    return printable(shortened(name, _LONGEST_LABEL))


def sampled(count: int) -> Rows:
    return np.random.default_rng(0).permutation(count)[:MOST_POINTS]


class Pen:
    """Marks points, at a size that suits their `count`. A method gives what it drew, if any."""

    def __init__(self, axes: Any, count: int, are_bits: bool) -> None:
        self._axes, self._size = axes, 130 if are_bits else max(8, min(70, 5000 // max(1, count)))

    def dots(self, places: Array, kind: int) -> list[Any]:
        colour, marker = _LOOKS_OF_LABEL[kind]
        looks = {"color": colour, "marker": marker, "edgecolors": "white", "linewidths": 0.5}
        return self._scatter(places, s=self._size, **looks)

    def rings(self, places: Array, colour: str = WRONG) -> list[Any]:
        edge = {"edgecolors": colour, "linewidths": max(0.8, self._size**0.5 / 8)}
        return self._scatter(places, s=3 * self._size + 20, facecolors="none", **edge)

    def _scatter(self, places: Array, **looks: Any) -> list[Any]:
        looks |= {"zorder": 4} | ({"depthshade": False} if places.shape[1] == 3 else {})
        return [self._axes.scatter(*np.unique(places, axis=0).T, **looks)] if len(places) else []


def dot_key(text: str, kind: int) -> Line2D:
    colour, marker = _LOOKS_OF_LABEL[kind]
    return Line2D([], [], linestyle="", marker=marker, color=colour, label=text)


def ring_key(text: str, colour: str = WRONG) -> Line2D:
    return Line2D([], [], linestyle="", marker="o", ms=11, mfc="none", color=colour, label=text)


def legend_below(axes: Any, keys: Sequence[Any], columns: int, gap: float = 0.13) -> None:
    place = {"loc": "upper center", "bbox_to_anchor": (0.5, -gap), "ncols": columns}
    axes.legend(handles=keys, columnspacing=1, handletextpad=0.4, **place)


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
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    axes.grid(alpha=0.25)
