"""The panel that shows a gate among its rows: a line, a plane in a cube, or just the weights."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from gatesim.learn.lesson import SIGMOID, Lesson
from gatesim.perceptron import Activation
from gatesim.render.plots import theme
from gatesim.render.plots.box import crossings, edges, padded
from gatesim.render.plots.theme import INK, MOST_POINTS, OFF, ON, SHADES, label, legend_below
from gatesim.support.arrays import Floats, as_floats, clipped_floats
from gatesim.support.numbers import Number

Painter = Callable[[Sequence[Number], bool], list[Any]]
"""Draws these weights, which may be the final ones, and returns what it drew."""

_ELEVATION, _AZIMUTHS = 18, (-62, -72, -28, -18, -118, -108, -152, -162)
_MOST_NAMED_BARS = 32


def paint_space(axes: Any, lesson: Lesson) -> Painter:
    """Set up the axes, and return what paints on them."""
    return _Space(axes, lesson).paint if lesson.data.width <= 3 else _bars(axes, lesson)


class _Space:
    """Up to three inputs. A single input is plotted against the output."""

    def __init__(self, axes: Any, lesson: Lesson) -> None:
        self._axes, self._lesson, data = axes, lesson, lesson.data
        self._is_sigmoid = lesson.method == SIGMOID
        self._rows = theme.sampled(data.count)
        self._pen = theme.Pen(axes, len(self._rows), bool(data.levels))
        self._places, names = data.floats, list(lesson.samples.inputs)
        low, high = data.floats.min(axis=0) * 1.0, data.floats.max(axis=0) * 1.0
        if data.levels:
            low[:], high[:] = data.levels
        ticks = [data.levels] * data.width
        if data.width == 1:
            names, low, high = [*names, lesson.output], np.append(low, 0), np.append(high, 1)
            ticks.append((0, 1))
            self._places = np.column_stack((data.floats, data.labels))
        share = 0.1 if not data.levels or data.width == 3 else 0.3
        self._low, self._high, is_square = padded(low, high, share)
        is_square &= data.width == 2
        for at, axis in enumerate("xyz"[: len(names)]):
            limits = self._low[at], self._high[at]
            axes.set(**{f"{axis}label": label(names[at]), f"{axis}lim": limits})
            if ticks[at]:
                axes.set(**{f"{axis}ticks": ticks[at]})
        if data.width == 3:
            self._draw_cube(low, high)
        elif is_square:
            axes.set_aspect("equal")
        self._add_legend()

    def _draw_cube(self, low: Floats, high: Floats) -> None:
        axes = self._axes
        axes.set_box_aspect((1, 1, 1), zoom=0.95)
        normal = as_floats(self._lesson.weights)[:3] * (self._high - self._low)
        axes.view_init(_ELEVATION, min(_AZIMUTHS, key=lambda a: abs(_facing(normal, a) - 0.3)))
        axes.computed_zorder = False
        if self._lesson.data.levels:
            axes.grid(False)
            for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
                axis.pane.set_visible(False)
            for edge in edges(low, high):
                axes.plot(*np.transpose(edge), color="#9aa3ad", linewidth=1, zorder=1)
        else:
            axes.locator_params(nbins=4)

    def _add_legend(self) -> None:
        lesson, output = self._lesson, label(self._lesson.output)
        keys: list[Any] = [theme.dot_key(f"{output} = {bit}", bit) for bit in (1, 0)]
        boundary = "σ = 0.5" if self._is_sigmoid else "sum = 0"
        if self._shows(lesson.weights) and lesson.data.width == 3:
            keys.append(Patch(color=INK, alpha=0.25, label=boundary))
        elif self._shows(lesson.weights):
            keys.append(Line2D([], [], color=INK, label=boundary))
        if len(lesson.wrong):
            keys.append(theme.ring_key("wrong"))
        if lesson.result.margin:
            keys.append(theme.ring_key(f"margin {lesson.result.margin:.3g}", INK))
        legend_below(self._axes, keys, 4, 0.05 if lesson.data.width == 3 else 0.13)

    def _in_floats(self, weights: Sequence[Number]) -> Floats:
        """The weights of the axes, and the bias."""
        is_to_scale = self._is_sigmoid or self._lesson.result.margin
        plane = clipped_floats(weights) if is_to_scale else as_floats(weights)
        return np.insert(plane, 1, 0) if self._lesson.data.width == 1 else plane

    def _shows(self, weights: Sequence[Number]) -> bool:
        return len(crossings(self._in_floats(weights), 0, self._low, self._high)) > 0

    def paint(self, weights: Sequence[Number], is_final: bool) -> list[Any]:
        lesson, plane = self._lesson, self._in_floats(weights)
        artists = self._plane(plane) if lesson.data.width == 3 else self._line(plane)
        pen, places, rows = self._pen, self._places, self._rows
        for bit in (0, 1):
            artists += pen.dots(places[rows[lesson.data.labels[rows] == bit]], bit)
        if not self._shows(weights):
            why = "it is out of view" if any(weights[:-1]) else "every weight is 0"
            write = getattr(self._axes, "text2D", self._axes.text)
            place = {"transform": self._axes.transAxes, "ha": "center", "va": "top"}
            artists.append(write(0.5, 0.97, f"No boundary is drawn: {why}", **place))
        wrong = lesson.wrong if is_final else lesson.wrong_on_the_way(weights)
        artists += pen.rings(places[np.intersect1d(wrong, rows)])
        if is_final and lesson.result.support is not None:
            artists += pen.rings(places[lesson.result.support[:MOST_POINTS]], INK)
        return artists

    def _line(self, plane: Floats) -> list[Any]:
        axes, low, high = self._axes, self._low, self._high
        xs, ys = np.linspace(low, high, 600).T
        sums = plane[0] * xs + plane[1] * ys[:, None] + plane[2]
        shade = Activation.SIGMOID.of(sums) if self._is_sigmoid else np.where(sums > 0, 0.8, 0.2)
        extent = low[0], high[0], low[1], high[1]
        looks = {"cmap": SHADES, "vmin": 0, "vmax": 1, "interpolation": "nearest"}
        artists = [
            axes.imshow(shade, extent=extent, origin="lower", aspect=axes.get_aspect(), **looks)
        ]
        if self._is_sigmoid and self._lesson.data.width == 1:
            artists += axes.plot(xs, shade[0], color=ON, linewidth=1.5)
        for level in (0, -1, 1) if self._lesson.result.margin else (0,):
            ends = crossings(plane, level, low, high)
            if len(ends):
                stroke = {"linestyle": "--", "linewidth": 1} if level else {"linewidth": 2}
                artists += axes.plot(*ends.T, color=INK, **stroke)
        return artists

    def _plane(self, plane: Floats) -> list[Any]:
        from mpl_toolkits.mplot3d.art3d import Poly3DCollection  # type: ignore[import-untyped]

        corners = crossings(plane, 0, self._low, self._high)
        if len(corners) < 3:
            return []
        # Seen along the axis that the plane faces most, its corners go round in order of angle.
        seen = np.delete(corners - corners.mean(axis=0), np.abs(plane[:3]).argmax(), axis=1)
        outline = corners[np.argsort(np.arctan2(*(seen / np.abs(seen).max(axis=0).clip(1e-300)).T))]
        sheet = Poly3DCollection([outline], facecolor=(INK, 0.18), edgecolor=INK, zorder=2)
        self._axes.add_collection3d(sheet)
        return [sheet]


def _facing(normal: Floats, azimuth: float) -> float:
    """1 if a plane faces the eye and 0 if it is seen edge on. A little shows both its sides."""
    up, around = np.radians([_ELEVATION, azimuth])
    eye = np.array([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])
    return float(abs(eye @ normal) / (np.linalg.norm(normal) or 1))


def _bars(axes: Any, lesson: Lesson) -> Painter:
    places = np.arange(lesson.data.width + 1)
    if len(places) <= _MOST_NAMED_BARS:
        names = [*map(label, lesson.samples.inputs), "bias"]
        axes.set_xticks(places, names, rotation=90 if sum(map(len, names)) > 36 else 0)
    else:
        axes.set_xlabel("input, from 0; the last is the bias")
    final = clipped_floats(lesson.weights)
    reach = 1.15 * np.abs(final).max() or 1
    axes.set(ylabel="weight", xlim=(-0.7, len(places) - 0.3), ylim=(-reach, reach))
    axes.axhline(0, color=INK, linewidth=0.8)

    def paint(weights: Sequence[Number], is_final: bool) -> list[Any]:
        heights = clipped_floats(weights)
        return list(axes.bar(places, heights, color=np.where(heights > 0, ON, OFF)))

    return paint


def paint_sums(axes: Any, lesson: Lesson) -> None:
    """How many rows have each sum, by target."""
    data = lesson.data
    sums = data.margins(clipped_floats(lesson.weights)) * data.signs
    # No bar may straddle 0, and a sum of exactly 0 belongs with those below it.
    step = np.abs(sums).max() / 24 or 1
    if data.levels and (sums == np.rint(sums)).all():
        step = np.ceil(step)
    slots, keys = np.ceil(sums / step), []
    for fires, colour in ((False, OFF), (True, ON)):
        found, counts = np.unique(slots[data.labels == fires], return_counts=True)
        centres = found * step if step == 1 else (found - 0.5) * step
        keys.append(Patch(color=colour, label=f"{label(lesson.output)} = {int(fires)}"))
        axes.bar(centres, counts, 0.8 * step, color=colour)
    axes.axvline(0, color=INK, linewidth=1)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(
        title="The rows by their sums", xlabel="w·x + bias: the gate fires above 0", ylabel="rows"
    )
    legend_below(axes, keys, 2)
