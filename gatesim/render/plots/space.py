"""The panel that shows a gate among its rows: a line, a plane in a cube, or just the weights."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from gatesim.learn.lesson import SIGMOID, Lesson
from gatesim.learn.settings import Ties
from gatesim.perceptron import Activation
from gatesim.render.plots import theme
from gatesim.render.plots.box import clipped, corners, crossings, edges, padded
from gatesim.render.plots.theme import (
    INK,
    MOST_POINTS,
    OFF,
    ON,
    SHADES,
    STEP_SHADES,
    TIED,
    WRONG,
    label,
    legend_below,
    short,
)
from gatesim.render.text import shown
from gatesim.render.training.phrases import inequality
from gatesim.support.arrays import Floats, Rows, as_floats, clipped_floats
from gatesim.support.numbers import Number

_ELEVATION, _AZIMUTHS = 18, (-62, -72, -28, -18, -118, -108, -152, -162)
_MOST_NAMED_BARS = 32
_LETTERS_ACROSS = 48  # a panel, in small type


class Space:
    """Up to three inputs. A single input is plotted against the output."""

    def __init__(self, axes: Any, lesson: Lesson, scale: float = 1) -> None:
        """`scale` is the size of the marks."""
        self._axes, self._lesson, data = axes, lesson, lesson.data
        self._is_sigmoid = lesson.method == SIGMOID
        self._rows = theme.sampled(data.count)
        self._pen = theme.Pen(axes, len(self._rows), bool(data.levels), scale)
        self._places, names = data.floats, list(lesson.samples.inputs)
        low, high = data.floats.min(axis=0) * 1.0, data.floats.max(axis=0) * 1.0
        if data.levels:
            low[:], high[:] = data.levels
        ticks = [data.levels] * data.width
        if data.width == 1:
            off = lesson.levels[0]
            names, low, high = [*names, lesson.output], np.append(low, off), np.append(high, 1)
            ticks.append(lesson.levels)
            self._places = np.column_stack((data.floats, np.where(data.labels, 1, off)))
        share = 0.1 if not data.levels or data.width == 3 else 0.3
        self._low, self._high = padded(low, high, share)
        axes.locator_params(axis="x", nbins=5)
        for at, axis in enumerate("xyz"[: len(names)]):
            limits = self._low[at], self._high[at]
            axes.set(**{f"{axis}label": label(names[at]), f"{axis}lim": limits})
            if ticks[at]:
                axes.set(**{f"{axis}ticks": ticks[at]})
        if data.width == 3:
            self._draw_cube(low, high)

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

    def keys(self, has_boundary: bool) -> list[Any]:
        """For the points and the boundary."""
        lesson, output = self._lesson, label(self._lesson.output)
        keys: list[Any] = [
            theme.dot_key(f"{output} = {shown(lesson.levels[bit])}", bit) for bit in (1, 0)
        ]
        boundary = "σ = 0.5" if self._is_sigmoid else "boundary" if output == "sum" else "sum = 0"
        if has_boundary and lesson.data.width == 3:
            keys.append(Patch(color=INK, alpha=0.25, label=boundary))
        elif has_boundary:
            keys.append(Line2D([], [], color=INK, label=boundary))
        return keys

    def add_legend(self, shown_weights: Sequence[Sequence[Number]]) -> None:
        """It has a key for all that will be painted, and the rule of a gate that stands still."""
        lesson = self._lesson
        keys = self.keys(any(map(self.shows, shown_weights)))
        faults = [lesson.faults(weights) for weights in shown_weights]
        if any(len(wrong) for wrong, _ in faults):
            keys.append(theme.ring_key("wrong"))
        if any(len(tied) for _, tied in faults):
            keys.append(theme.ring_key("right by a tie", TIED))
        if lesson.result.margin:
            keys.append(theme.ring_key(f"margin {lesson.result.margin:.3g}", INK))
        rule = ""
        if len(shown_weights) == 1:
            names = [label(name) for name in lesson.samples.inputs]
            when = inequality(lesson.gate, lesson.weights, names, short, is_brief=True)
            is_exact = all(short(weight) == shown(weight) for weight in lesson.weights)
            rule = f"The gate fires when {when}" if is_exact else f"Rounded, it fires when {when}"
        gap = 0.2 if lesson.data.width == 3 else 0.5
        legend_below(self._axes, keys, 4 if len(keys) == 4 else 3, gap, rule)

    def _in_floats(self, weights: Sequence[Number]) -> Floats:
        """The weights of the axes, and the bias."""
        is_to_scale = self._is_sigmoid or self._lesson.result.margin
        plane = clipped_floats(weights) if is_to_scale else as_floats(weights)
        return np.insert(plane, 1, 0) if self._lesson.data.width == 1 else plane

    def shows(self, weights: Sequence[Number]) -> bool:
        return len(crossings(self._in_floats(weights), 0, self._low, self._high)) > 0

    def paint(self, weights: Sequence[Number]) -> None:
        lesson = self._lesson
        self.paint_gate(weights)
        if not self.shows(weights):
            why = "it is out of view" if any(weights[:-1]) else "every weight is 0"
            write = getattr(self._axes, "text2D", self._axes.text)
            place = {"transform": self._axes.transAxes, "ha": "center", "va": "top"}
            write(0.5, 0.99, f"No boundary is drawn: {why}", **place)
        for rows, colour in zip(lesson.faults(weights), (WRONG, TIED), strict=True):
            self.ring(np.intersect1d(rows, self._rows), colour)
        if lesson.result.support is not None:
            self.ring(lesson.result.support[:MOST_POINTS], INK)

    def paint_gate(self, weights: Sequence[Number]) -> None:
        """The boundary among the points."""
        data, rows = self._lesson.data, self._rows
        paint_boundary = self._plane if data.width == 3 else self._line
        paint_boundary(self._in_floats(weights))
        for bit in (0, 1):
            self._pen.dots(self._places[rows[data.labels[rows] == bit]], bit)

    def ring(self, rows: Rows | list[int], colour: str) -> None:
        self._pen.rings(self._places[rows], colour)

    def _line(self, plane: Floats) -> None:
        shade = self._shade_smoothly if self._is_sigmoid else self._shade_sides
        shade(plane)
        for level in (0, -1, 1) if self._lesson.result.margin else (0,):
            ends = crossings(plane, level, self._low, self._high)
            if len(ends):
                stroke = {"linestyle": "--", "linewidth": 1} if level else {"linewidth": 2}
                self._axes.plot(*ends.T, color=INK, **stroke)

    def _shade_sides(self, plane: Floats) -> None:
        view = corners(self._low, self._high)
        fires = plane.any() or self._lesson.settings.ties is Ties.ON
        sides = view, clipped(view, plane[None]) if fires else view[:0]
        for side, shade in zip(sides, STEP_SHADES, strict=True):
            self._axes.fill(*side.T, color=SHADES(shade), linewidth=0, zorder=0)

    def _shade_smoothly(self, plane: Floats) -> None:
        low, high, lesson = self._low, self._high, self._lesson
        xs, ys = np.linspace(low, high, 300).T
        shade = Activation.SIGMOID.of(plane[0] * xs + plane[1] * ys[:, None] + plane[2])
        looks = {"cmap": SHADES, "vmin": 0, "vmax": 1, "origin": "lower", "aspect": "auto"}
        self._axes.imshow(shade, extent=(low[0], high[0], low[1], high[1]), **looks)
        if lesson.data.width == 1:
            heights = np.interp(shade[0], (0, 1), lesson.levels)
            self._axes.plot(xs, heights, color=ON, linewidth=1.5)

    def _plane(self, plane: Floats) -> None:
        from mpl_toolkits.mplot3d.art3d import Poly3DCollection  # type: ignore[import-untyped]

        cuts = crossings(plane, 0, self._low, self._high)
        if len(cuts) < 3:
            return
        # Seen along the axis that the plane faces most, its corners go round in order of angle.
        seen = np.delete(cuts - cuts.mean(axis=0), np.abs(plane[:3]).argmax(), axis=1)
        outline = cuts[np.argsort(np.arctan2(*(seen / np.abs(seen).max(axis=0).clip(1e-300)).T))]
        sheet = Poly3DCollection([outline], facecolor=(INK, 0.18), edgecolor=INK, zorder=2)
        self._axes.add_collection3d(sheet)


def _facing(normal: Floats, azimuth: float) -> float:
    """1 if a plane faces the eye and 0 if it is seen edge on. A little shows both its sides."""
    up, around = np.radians([_ELEVATION, azimuth])
    eye = np.array([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])
    return float(abs(eye @ normal) / (np.linalg.norm(normal) or 1))


def frame_bars(axes: Any, lesson: Lesson, shown_weights: Sequence[Sequence[Number]]) -> None:
    """A place for each weight, on a scale that holds all that will be painted."""
    places = np.arange(lesson.data.width + 1)
    if len(places) <= _MOST_NAMED_BARS:
        names = [*map(label, lesson.samples.inputs), "bias"]
        axes.set_xticks(places, names, rotation=90 if sum(map(len, names)) > 36 else 0)
    else:
        axes.set_xlabel("input, from 0; the last is the bias")
    reach = 1.15 * np.abs(clipped_floats(shown_weights)).max() or 1
    axes.set(ylabel="weight", xlim=(-0.7, len(places) - 0.3), ylim=(-reach, reach))
    axes.axhline(0, color=INK, linewidth=0.8)


def paint_bars(axes: Any, weights: Sequence[Number], room: int = _LETTERS_ACROSS) -> None:
    """Each has its number, if that many letters hold them all."""
    heights, texts = clipped_floats(weights), [*map(short, weights[:room])]
    bars = axes.bar(range(len(heights)), heights, color=np.where(heights > 0, ON, OFF))
    if texts and len(heights) * (1 + max(map(len, texts))) <= room:
        axes.bar_label(bars, texts, padding=2, fontsize="small")


def paint_sums(axes: Any, lesson: Lesson) -> None:
    """How many rows have each sum, by target."""
    data = lesson.data
    sums = data.margins(clipped_floats(lesson.weights)) * data.signs
    step = np.abs(sums).max() / 24 or 1
    if step <= 1 and (sums == np.rint(sums)).all():
        step = 1
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        # No bar may straddle 0, and a row stands on the side where the exact gate puts it.
        fires = data.labels.copy()
        fires[lesson.wrong] ^= True
        sums = np.where(fires, step, -step) * (np.abs(sums) // step + 0.5)
    centres, places = np.unique(sums, return_inverse=True)
    keys, below = [], np.zeros(len(centres))
    for bit, colour in enumerate((OFF, ON)):
        counts = np.bincount(places[data.labels == bit], minlength=len(centres))
        axes.bar(centres, counts, 0.8 * step, below, color=colour)
        below = below + counts
        keys.append(
            Patch(color=colour, label=f"{label(lesson.output)} = {shown(lesson.levels[bit])}")
        )
    axes.axvline(0, color=INK, linewidth=1)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_ylim(0, 1.05 * below.max())
    axes.set_xlim(min(centres[0], -step) - step, max(centres[-1], step) + step)
    when = "at 0 and above" if lesson.settings.ties is Ties.ON else "above 0"
    axes.set(
        title="The rows by their sums", xlabel=f"w·x + bias: the gate fires {when}", ylabel="rows"
    )
    legend_below(axes, keys, 2)
