"""One square of a plane: its shades, lines and points, and labels that keep clear of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.textpath import text_to_path
from numpy.typing import NDArray

from gatesim.model.netlist import DONT_CARE
from gatesim.perceptron import Levels
from gatesim.render.plots.box import crossings
from gatesim.render.plots.theme import (
    INK,
    ON,
    SHADES,
    SIDE,
    STEP_SHADES,
    Pen,
    dot_key,
    legend_below,
    ring_key,
    sampled,
)
from gatesim.render.text import shown
from gatesim.support.arrays import Floats

LINE_COLOURS = (INK, "#1b8a4c", "#8a3fb8", "#8c5a2b", "#0b8793", "#c2308f", "#7d7d12", "#5b6775")

_UNNAMED = "#5b6775"
_HALO = [withStroke(linewidth=3, foreground="white")]
_AS_OFFSET = {"textcoords": "offset points", "annotation_clip": False, "in_layout": False}
_LONGEST_KEYS_SIDE_BY_SIDE, _LONGEST_SHARED_LINE = 60, 16

# Labels are placed in points, from the panel's lower left corner.
_SIDE = 72 * SIDE
_ARROW, _PADDING, _LINE_HEIGHT, _SAME_PLACE = 20, 2, 12, 12
_ARROW_PLACES, _PLACES_ON_A_LINE = 41, 120
_DIRECTIONS = np.array([(0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)])
_LEADS = (0, 14, 28, 42)  # how much further from its point a label may stand, with a line to it
_BLOCKED = 1000  # the cost of covering a point or a label, where each place on a line costs 1


class Axis(NamedTuple):
    name: str
    low: float
    high: float
    levels: Levels | None  # for a bit


class Stroke(NamedTuple):
    """A line. One without a colour is among too many to name, and shares a rule."""

    plane: Floats
    name: str
    rule: str
    colour: str | None


def grid(across: Axis, up: Axis, side: int) -> Floats:
    """The middles of `side` × `side` cells, row by row from the bottom."""
    steps = (np.arange(side) + 0.5) / side
    xs, ys = (axis.low + steps * (axis.high - axis.low) for axis in (across, up))
    return np.column_stack((np.tile(xs, side), np.repeat(ys, side)))


class Panel:
    """Each method paints one layer, and adds what it painted to `keys`, for the legend.

    `finish` then writes the labels, when all that they must keep clear of is known.
    """

    def __init__(self, axes: Any, across: Axis, up: Axis) -> None:
        self.axes, self._are_bits = axes, bool(across.levels and up.levels)
        self.keys: list[Any] = []
        self._taken = np.empty((0, 4))  # boxes, each as its middle and half its width and height
        self._on_lines = np.empty((0, 2))
        self._captions: list[tuple[Floats, str, str]] = []
        self._strokes: list[tuple[Stroke, Floats]] = []
        self._low, self._high = np.array([across.low, up.low]), np.array([across.high, up.high])
        axes.locator_params(axis="x", nbins=5)
        for letter, axis in (("x", across), ("y", up)):
            axes.set(**{f"{letter}label": axis.name, f"{letter}lim": (axis.low, axis.high)})
            if axis.levels:
                ticks = [level for level in axis.levels if axis.low <= level <= axis.high]
                axes.set(**{f"{letter}ticks": ticks})

    def shade_bits(self, is_on: NDArray[np.bool_], name: str, levels: Levels) -> None:
        self._image(np.take(STEP_SHADES, is_on), 0, 1)
        for bit in (1, 0):
            if (is_on == bit).any():
                text = f"{name} = {shown(levels[bit])}"
                self.keys.append(Patch(color=SHADES(STEP_SHADES[bit]), label=text))

    def shade_values(self, values: Floats, middle: float, reach: float | None, name: str) -> None:
        """White stands for `middle`, and full colour for `reach` from it, by default the most."""
        values = np.where(np.isfinite(values), values, np.nan)
        least, most = np.fmin.reduce(values, initial=middle), np.fmax.reduce(values, initial=middle)
        reach = reach or max(most - middle, middle - least) or 1
        image = self._image(values, middle - reach, middle + reach)
        bar = self.axes.inset_axes((1.03, 0, 0.04, 1))
        self.axes.figure.colorbar(image, cax=bar).outline.set_visible(False)
        bar.set_title(name, fontsize="medium", loc="left")
        if least < middle < most:
            looks: Any = {"colors": ON, "linestyles": "--", "linewidths": 1.8, "zorder": 3}
            drawn = self.axes.contour(
                image.get_array(), [middle], extent=image.get_extent(), **looks
            )
            self._on_lines = self._in_points(drawn.get_paths()[0].vertices[::8])
            self.keys.append(Line2D([], [], color=ON, linestyle="--", label=f"{name} = {middle:g}"))

    def _image(self, shades: Floats, least: float, most: float) -> Any:
        extent = self._low[0], self._high[0], self._low[1], self._high[1]
        square = shades.reshape(round(len(shades) ** 0.5), -1)
        looks = {"cmap": SHADES, "vmin": least, "vmax": most, "aspect": "auto"}
        return self.axes.imshow(square, extent=extent, origin="lower", **looks)

    def draw_lines(self, strokes: Sequence[Stroke]) -> None:
        """An arrow on each line shows where the sum is above 0."""
        keys = {}
        for stroke in strokes:
            ends = crossings(stroke.plane, 0, self._low, self._high)
            if len(ends):
                looks: Any = {"color": stroke.colour or _UNNAMED, "linewidth": _width(stroke)}
                self.axes.plot(*ends[[0, -1]].T, scalex=False, scaley=False, **looks)
                keys[stroke.rule] = Line2D([], [], label=stroke.rule, **looks)
                self._strokes.append((stroke, np.linspace(ends[0], ends[-1], _ARROW_PLACES)))
                self.avoid(ends[[0, -1]])
        self.keys += keys.values()

    def draw_points(
        self,
        places: Floats,
        kinds: NDArray[np.uint8],
        wrong: NDArray[np.bool_],
        name: str,
        levels: Levels,
    ) -> None:
        rows = sampled(len(places))
        is_few = len(np.unique(places[rows], axis=0)) <= 4
        pen = Pen(self.axes, len(rows), self._are_bits or is_few)
        texts = {bit: f"{name} {shown(level)}" for bit, level in enumerate(levels)}
        texts[DONT_CARE] = "point" if (kinds == DONT_CARE).all() else "don't-care"  # real targets
        for kind, text in texts.items():
            if len(alike := rows[kinds[rows] == kind]):
                pen.dots(places[alike], kind)
                self.keys.append(dot_key(text, kind))
        if len(missed := rows[wrong[rows]]):
            pen.rings(places[missed])
            self.keys.append(ring_key("wrong"))
        self.keep_clear(places[rows], pen.radius)

    def name_points(
        self, places: Floats, names: Sequence[str], between: str = " ", colour: str = INK
    ) -> None:
        """Points that stand at about the same place share a label."""
        spots, groups = self._in_points(places), dict[int, list[str]]()
        for at, name in enumerate(names):
            near = (first for first in groups if np.hypot(*spots[first] - spots[at]) < _SAME_PLACE)
            groups.setdefault(next(near, at), []).append(name)
        for at, shared in groups.items():
            if ((spots[at] >= 0) & (spots[at] <= _SIDE)).all():
                is_long = sum(map(len, shared)) > _LONGEST_SHARED_LINE
                text = ("\n" if is_long else between).join(shared)
                self._captions.append((places[at], text, colour))

    def keep_clear(self, places: Floats, radius: float) -> None:
        """No label may cover the marks at these places."""
        boxes = np.column_stack((self._in_points(places), np.full(places.shape, radius)))
        self._taken = np.vstack((self._taken, boxes))

    def avoid(self, path: Floats) -> None:
        """A label had better not cover the line through these places."""
        spots = self._in_points(path)
        along = np.linspace(spots[:-1], spots[1:], max(2, _PLACES_ON_A_LINE // (len(path) - 1)))
        self._on_lines = np.vstack((self._on_lines, along.reshape(-1, 2)))

    def finish(self, remark: str = "") -> None:
        """A `remark` stands over the legend."""
        for caption in self._captions:
            self._write_caption(*caption)
        for stroke, places in self._strokes:
            self._write_arrow(stroke, places)
        lengths = [len(key.get_label()) for key in self.keys]
        half = (len(lengths) + 1) // 2
        width = max(lengths[:half], default=0) + max(lengths[half:], default=0)
        columns = 2 if width <= _LONGEST_KEYS_SIDE_BY_SIDE else 1
        legend_below(self.axes, self.keys, columns, title=remark)

    def _write_caption(self, place: Floats, text: str, colour: str) -> None:
        half, spot = _half_size(text), self._in_points(place)
        gap = self._taken[np.abs(self._taken[:, :2] - spot).sum(axis=1).argmin(), 2] + 1
        offsets = np.vstack([_DIRECTIONS * (half + gap + lead) for lead in _LEADS])
        # A label that stands nearer is worth a place on a line.
        at = int((self._costs(spot + offsets, half) + np.arange(len(offsets)) / 8).argmin())
        self._write(text, place, offsets[at], colour)
        if at >= len(_DIRECTIONS):
            lead = {"arrowstyle": "-", "color": colour, "lw": 0.6, "shrinkA": 0, "shrinkB": gap / 2}
            end = offsets[at] - np.sign(offsets[at]) * half
            self.axes.annotate("", place, end, arrowprops=lead, **_AS_OFFSET)

    def _write_arrow(self, stroke: Stroke, places: Floats) -> None:
        """Where there is no room for a line's name, its colour in the legend has to do."""
        normal = stroke.plane[:2] * (self._high - self._low)
        normal /= np.hypot(*normal)
        at, tip = _ARROW_PLACES // 2, normal * (_ARROW if stroke.colour else _ARROW / 2)
        if stroke.colour:
            spots, half = self._in_points(places), _half_size(stroke.name)
            shaft = np.abs(tip) / 2 + 2
            offset = tip + normal * (half / np.maximum(np.abs(normal), 1e-9)).min()
            for_name = self._costs(spots + offset, half)
            costs = 2 * for_name + self._costs(spots + tip / 2, shaft, line_cost=0.2)
            at = int((costs + np.abs(np.arange(_ARROW_PLACES) - at) / 20).argmin())
            if for_name[at] < _BLOCKED:
                self._write(stroke.name, places[at], offset, stroke.colour)
            self._taken = np.vstack((self._taken, [*spots[at] + tip / 2, *shaft]))
        arrow = {"arrowstyle": "<|-", "color": stroke.colour or _UNNAMED, "lw": _width(stroke)}
        arrow |= {"shrinkA": 0, "shrinkB": 0, "mutation_scale": 13 if stroke.colour else 7}
        self.axes.annotate("", places[at], tip, arrowprops=arrow, **_AS_OFFSET)

    def _write(self, text: str, place: Floats, offset: Floats, colour: str) -> None:
        looks = {"ha": "center", "va": "center", "color": colour, "path_effects": _HALO}
        self.axes.annotate(text, place, offset, zorder=5, **looks, **_AS_OFFSET)
        box = [*self._in_points(place) + offset, *_half_size(text)]
        self._taken = np.vstack((self._taken, box))

    def _costs(self, middles: Floats, half: Floats, line_cost: float = 1) -> Floats:
        """For a box at each of these places, the cost of what it would cover or stick out of."""
        gaps = np.abs(middles[:, None] - self._taken[:, :2]) - self._taken[:, 2:] - half
        covered = (gaps < 0).all(axis=2).sum(axis=1)
        is_outside = (np.abs(middles - _SIDE / 2) + half > _SIDE / 2).any(axis=1)
        on_lines = (np.abs(middles[:, None] - self._on_lines) < half).all(axis=2).sum(axis=1)
        costs: Floats = _BLOCKED * (covered + is_outside) + line_cost * on_lines.clip(max=100)
        return costs

    def _in_points(self, places: Floats) -> Floats:
        spots: Floats = (places - self._low) / (self._high - self._low) * _SIDE
        return spots


def _width(stroke: Stroke) -> float:
    return 2 if stroke.colour else 0.7


def _half_size(text: str) -> Floats:
    lines, measure = text.split("\n"), text_to_path.get_text_width_height_descent
    width = max(measure(line, FontProperties(), ismath=False)[0] for line in lines)
    return np.array([width / 2 + _PADDING, _LINE_HEIGHT * len(lines) / 2 + _PADDING])
