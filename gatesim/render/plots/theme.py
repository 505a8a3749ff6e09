"""The look that all plots share: colours, points, legends, curves, and a figure's bytes."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from gatesim.model.netlist import DONT_CARE
from gatesim.render.text import shortened, shown
from gatesim.render.training.phrases import rounded
from gatesim.support.arrays import Array, Rows
from gatesim.support.errors import printable
from gatesim.support.numbers import Number, exact

ON, OFF, INK, WRONG, TIED = "#1f6fc5", "#d9701a", "#22262b", "#d0021b", "#0b8793"
SHADES = LinearSegmentedColormap.from_list("shades", ["#f7d2ae", "#ffffff", "#b3d2f2"])
STEP_SHADES = 0.2, 0.8  # of those, for off and on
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
    """Marks points, at a size that suits their `count`. A method gives what it drew, if any."""

    def __init__(self, axes: Any, count: int, are_bits: bool, scale: float = 1) -> None:
        self._axes, self._are_bits = axes, are_bits
        self._size = scale**2 * (130 if are_bits else max(8, min(70, 5000 // max(1, count))))
        self.radius = (3 * self._size + 20) ** 0.5 / 2  # of a ring, in points

    def dots(self, places: Array, kind: int) -> list[Any]:
        colour, marker = _LOOKS_OF_LABEL[kind]
        looks = {"color": colour, "marker": marker, "edgecolors": "white", "linewidths": 0.5}
        return self._scatter(places, s=self._size, **looks)

    def rings(self, places: Array, colour: str = WRONG) -> list[Any]:
        edge = {"edgecolors": colour, "linewidths": max(0.8, self._size**0.5 / 8)}
        return self._scatter(places, s=(2 * self.radius) ** 2, facecolors="none", **edge)

    def _scatter(self, places: Array, **looks: Any) -> list[Any]:
        looks |= {"zorder": 4} | ({"depthshade": False} if places.shape[1] == 3 else {})
        places = np.unique(places, axis=0) if self._are_bits else places
        return [self._axes.scatter(*places.T, **looks)] if len(places) else []


def dot_key(text: str, kind: int) -> Line2D:
    colour, marker = _LOOKS_OF_LABEL[kind]
    return Line2D([], [], linestyle="", marker=marker, color=colour, label=text)


def ring_key(text: str, colour: str = WRONG) -> Line2D:
    return Line2D([], [], linestyle="", marker="o", ms=11, mfc="none", color=colour, label=text)


def legend_below(axes: Any, keys: Sequence[Any], columns: int, gap: float = 0.5) -> None:
    """`gap` is in inches."""
    below = 0.5, -gap * axes.figure.dpi / axes.bbox.height
    place = {"loc": "upper center", "bbox_to_anchor": below, "ncols": columns}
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
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axes.grid(alpha=0.25)
