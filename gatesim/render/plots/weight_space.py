"""The plane of a gate's two free numbers, in which each row is a line and the gate is a point."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.patches import Patch

from gatesim.learn.lesson import Lesson
from gatesim.learn.settings import Ties
from gatesim.render.plots.box import around_lines, clipped, corners, padded
from gatesim.render.plots.panel import LINE_COLOURS, Axis, Panel, Stroke
from gatesim.render.plots.theme import INK, ON, label, sampled, short
from gatesim.render.training.phrases import weighted_sum
from gatesim.support.arrays import Floats, clipped_floats
from gatesim.support.errors import counted, note
from gatesim.support.numbers import Number

_RIGHT = "#9fdcab"
_MOST_LINES, _MOST_ARROWS, _MOST_NUMBERED = 60, 60, 12
_LEAST_SEEN = 0.03  # of the view
_FAR = 1e6  # views, within which the region is looked for


class WeightSpace:
    """The free numbers are the weight and the bias of one input, or two weights."""

    def __init__(self, axes: Any, lesson: Lesson, path: Sequence[tuple[int, Sequence[Number]]]):
        """`path` has the numbers of some updates, with the weights after each."""
        self._axes, self._lesson, data = axes, lesson, lesson.data
        self._names = [*(f"w({label(name)})" for name in lesson.samples.inputs), "bias"][:2]
        # A row is right where its plane's sum is above 0.
        self._planes = data.signed_floats(slice(None))
        if data.width == 1:
            self._planes = np.column_stack((self._planes, np.zeros(data.count)))
        else:
            self._planes[:, 2] *= clipped_floats(lesson.weights[-1])
        drawn = sampled(data.count)
        rows = np.sort(drawn[np.unique(self._planes[drawn], axis=0, return_index=True)[1]])
        if len(rows) > _MOST_LINES:
            note(
                f"the weights panel has lines for {_MOST_LINES} of the rows; its region is for all"
            )
            rows = rows[np.linspace(0, len(rows) - 1, _MOST_LINES, dtype=int)]
        places = clipped_floats([w[:2] for _, w in [*path, (0, lesson.weights)]])
        low, high = self._view(places, self._planes[rows])
        self._panel = panel = Panel(axes, *map(Axis, self._names, low, high, (None, None)))
        self._shade(corners(low, high), self._planes[rows])
        panel.draw_lines(self._strokes(rows.tolist()))
        self._draw_path(places, [number for number, _ in path])
        panel.finish()

    def _view(self, places: Floats, planes: Floats) -> tuple[Floats, Floats]:
        """It holds the path, the crossings of a few lines, and some of the region."""
        held = np.vstack((places, np.zeros(2)))
        if len(planes) <= len(LINE_COLOURS):
            held = np.vstack((held, around_lines(planes)))
        reach = _FAR * (np.abs(held).max() or 1)
        region = clipped(corners(np.full(2, -reach), np.full(2, reach)), self._planes)
        if len(region) and self._lesson.is_possible:
            held = np.vstack((held, region[np.abs(region - places[-1]).sum(axis=1).argmin()]))
        return padded(held.min(axis=0), held.max(axis=0), 0.3)

    def _shade(self, view: Floats, planes: Floats) -> None:
        axes, lesson, keys = self._axes, self._lesson, self._panel.keys
        alpha = min(0.1, 0.6 / len(planes))
        for plane in planes[planes.any(axis=1)]:
            axes.fill(*clipped(view, -plane[None]).T, color=INK, alpha=alpha, linewidth=0)
        keys.append(Patch(color=INK, alpha=0.15, linewidth=0, label="darker: more rows wrong"))
        region = clipped(view, self._planes)
        if lesson.is_possible and len(region) > 2:
            axes.fill(*region.T, color=_RIGHT, linewidth=0)
            is_tiny = (np.ptp(region, axis=0) < _LEAST_SEEN * np.ptp(view, axis=0)).all()
            text = "every row right: too small to see" if is_tiny else "every row right"
            keys.append(Patch(color=_RIGHT, label=text))
        title = f"The weights of {label(lesson.output)}"
        if lesson.settings.fixed_bias:
            title += f", with a bias of {short(lesson.weights[-1])}"
        if lesson.is_possible is False:
            title += ":\nnone get every row right"
        axes.set_title(title)

    def _strokes(self, rows: list[int]) -> list[Stroke]:
        """A line for each row, with its arrow to the side where the row is right."""
        lesson, data = self._lesson, self._lesson.data
        rows = [row for row in rows if self._planes[row, :2].any()]
        if len(rows) > len(LINE_COLOURS):
            return [
                Stroke(self._planes[row], "", "a row is right on its arrow's side", None)
                for row in rows
            ]
        signs = ("<", "≥") if lesson.settings.ties is Ties.ON else ("≤", ">")
        strokes = []
        for row, colour in zip(rows, LINE_COLOURS, strict=False):
            point = [*map(short, data.point(row))]
            last = short(lesson.weights[-1]) if data.width == 2 else "1"
            total = weighted_sum(
                [*point, last], [*self._names, ""][: data.width + 1], is_brief=True
            )
            name = f"row ({', '.join(point)})"
            rule = f"{name}: {total} {signs[int(data.labels[row])]} 0"
            strokes.append(Stroke(self._planes[row], name, rule, colour))
        return strokes

    def _draw_path(self, places: Floats, numbers: list[int]) -> None:
        """The last of the `places` is the result, and the others come after these updates."""
        axes, panel, path = self._axes, self._panel, places[:-1]
        if len(path) > 1:
            is_whole = numbers[-1] == len(path) - 1
            text = counted(numbers[-1], "update") + ("" if is_whole else ", with some left out")
            panel.keys += axes.plot(*path.T, ".-", color=ON, linewidth=1.3, label=text, zorder=3)
            panel.avoid(path)
        if len(path) <= _MOST_ARROWS:
            arrow = {"arrowstyle": "-|>", "color": ON, "linewidth": 0, "shrinkB": 3}
            for before, after in pairwise(path):
                axes.annotate("", after, before, arrowprops=arrow, zorder=3)
        looks = {"linestyle": "", "color": ON, "zorder": 4}
        if len(path):
            panel.keys += axes.plot(*path[0], marker="o", mfc="white", label="start", **looks)
        looks |= {"marker": "*", "markersize": 15, "markeredgecolor": "white"}
        panel.keys += axes.plot(*places[-1], label="result", **looks)
        panel.keep_clear(places, 7)
        if len(path) <= _MOST_NUMBERED:
            panel.name_points(path[1:], [str(number) for number in numbers[1:]], ", ", ON)

    def paint(self, weights: Sequence[Number]) -> None:
        """Where the gate stands at one moment of a film."""
        self._axes.plot(*clipped_floats(weights[:2]), "o", color=INK, markersize=9, zorder=6)
