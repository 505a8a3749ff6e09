"""A training as a picture or a film: what was learned among its rows, and how it went."""

from __future__ import annotations

import io
import textwrap
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter

from gatesim.formats.csv.samples import Samples
from gatesim.learn.lesson import Lesson, Method
from gatesim.learn.network.backpropagation_run import BackpropRun
from gatesim.learn.network.step_search import SearchResult
from gatesim.learn.settings import Settings
from gatesim.learn.task import Epoch
from gatesim.model.wiring import Wiring
from gatesim.perceptron import BIPOLAR
from gatesim.render.plots.plane import section_figure, section_panels
from gatesim.render.plots.space import Space, frame_bars, paint_bars, paint_sums
from gatesim.render.plots.theme import (
    INK,
    OFF,
    ON,
    Show,
    add_panel,
    arrange,
    chosen_panels,
    dotted,
    finish,
    label,
    legend_below,
    plot_loss,
    ring_key,
    short,
    styled,
)
from gatesim.render.plots.weight_space import WeightSpace
from gatesim.render.training.phrases import outcome
from gatesim.simulate.section import Section
from gatesim.support.errors import GatesimError, counted, note
from gatesim.support.numbers import Number

_MOST_OUTPUTS = 8
_LONGEST_TITLE_LINE = 48
_MOST_FRAMES = 48
_FLAT_EPOCHS = 10
_MOST_EPOCHS_CHECKED = 400
_MOST_UPDATES_FOLLOWED = 1000
_MOST_TILES, _TILES_IN_A_ROW = 30, 6
_TILE, _TILE_GAP, _CAPTION_LINE = 1.25, 0.25, 0.14  # in inches
_LETTERS_OVER_TILE = 19


class _Moment(NamedTuple):
    """The weights after so many updates, the last of which a `row` may have made."""

    caption: str
    updates: int
    epoch: float
    weights: Sequence[Number]
    row: int | None = None


def gate_panels(show: Show, samples: Samples, method: Method, settings: Settings) -> list[str]:
    """The panels that are asked for, if this training will have them."""
    width = len(samples.inputs)
    panels: dict[str, GatesimError | None] = dict.fromkeys(
        ("plane", "bars", "curve", "sums", "updates", "weights")
    )
    if width > 3:
        panels["plane"] = GatesimError(f"the plane panel is for up to 3 inputs, not {width:,}")
    if not method.takes_steps:
        for name in ("curve", "updates"):
            message = f"the {method.name} method takes no steps, so it has no {name} panel"
            panels[name] = GatesimError(message)
    if (free := width + (not settings.fixed_bias)) != 2:
        message = f"the weights panel is a plane of two free numbers, but this gate has {free:,}"
        panels["weights"] = GatesimError(
            message, help=_way_to_two_numbers(samples, method, settings)
        )
    return chosen_panels(show, panels)


def _way_to_two_numbers(samples: Samples, method: Method, settings: Settings) -> str:
    if len(samples.inputs) == 1:
        return "leave out --fixed-bias"
    if len(samples.inputs) > 2 or not method.takes_steps:
        return "it takes one input, or two with --fixed-bias and a method that takes steps"
    if settings.init is not None:
        return "add --fixed-bias"
    # The bias alone decides the output where the inputs are 0, so the nearest rows give its sign.
    points = samples.points * 1.0
    if samples.levels:
        points = np.take(BIPOLAR if settings.bipolar else samples.levels, samples.points)
    distances = np.abs(points).sum(axis=1)
    is_on = (samples.labels[distances == distances.min(), 0] == 1).mean() > 0.5
    return f"hold the bias, as in --fixed-bias --init 0,0,{1.5 if is_on else -1.5}"


@styled()
def fit_figure(lessons: Sequence[Lesson], show: Show | None, title: str | None) -> Figure:
    figure, scenes = _stage(lessons, show, title, is_film=False)
    for scene in scenes:
        scene.paint(-1)
    return figure


def _stage(
    lessons: Sequence[Lesson], show: Show | None, title: str | None, is_film: bool
) -> tuple[Figure, list[_Scene]]:
    if len(lessons) > _MOST_OUTPUTS:
        note(f"the plot shows the first {_MOST_OUTPUTS} outputs; --outputs chooses others")
    first, figure = lessons[0], Figure()
    chosen = (
        None if show is None else gate_panels(show, first.samples, first.method, first.settings)
    )
    scenes = [_Scene(figure, lesson, chosen, is_film) for lesson in lessons[:_MOST_OUTPUTS]]
    each = len(figure.axes) // len(scenes)
    arrange(figure, title, columns=each if each > 1 and len(scenes) > 1 else 0)
    return figure, scenes


class _Scene:
    """One output's panels. `painters` draw the parts that move, at a moment of the `film`."""

    def __init__(
        self, figure: Figure, lesson: Lesson, panels: Sequence[str] | None, is_film: bool
    ) -> None:
        self._figure, self._lesson, self._is_film = figure, lesson, is_film
        self._projection = "3d" if lesson.data.width == 3 else None
        self.painters: list[Callable[[_Moment], object]] = []
        self.film = [_Moment("", 0, lesson.last_epoch.number, lesson.weights)]
        if is_film:
            self.film[:0] = [self._moments[at] for at in _spread(len(self._moments), _MOST_FRAMES)]
        adders = {"plane": self._plane, "bars": self._bars, "curve": self._curve}
        adders |= {"sums": self._sums, "updates": self._updates, "weights": self._weights}
        has_curve = lesson.task.updating_visits or lesson.last_epoch.loss is not None
        usual = "plane" if lesson.data.width <= 3 else "bars", "curve" if has_curve else "sums"
        for name in panels or usual:
            adders[name]()

    def paint(self, frame: int) -> None:
        for painter in self.painters:
            painter(self.film[min(frame, len(self.film) - 1)])

    @cached_property
    def _moments(self) -> list[_Moment]:
        """The start and each update if there are few, and otherwise each epoch."""
        lesson, history = self._lesson, self._lesson.task.history
        if not lesson.method.run_epoch or self._update_count > _MOST_UPDATES_FOLLOWED:
            return [self._after(epoch) for epoch in history]
        return [self._after(history[0]), *self._first_updates(_MOST_UPDATES_FOLLOWED)]

    @property
    def _update_count(self) -> int:
        last = self._lesson.last_epoch
        return last.number if last.updates is None else last.updates

    def _after(self, epoch: Epoch) -> _Moment:
        caption = f"after epoch {epoch.number:,}" if epoch.number else "at the start"
        updates = epoch.number if epoch.updates is None else epoch.updates
        return _Moment(caption, updates, epoch.number, self._lesson.task.exactly(epoch.weights))

    def _first_updates(self, most: int) -> list[_Moment]:
        lesson, moments = self._lesson, []
        if not lesson.method.run_epoch:
            return [self._after(epoch) for epoch in lesson.task.history[1 : most + 1]]
        for number, visit in enumerate(islice(lesson.visits(every_row=False), most), 1):
            when = visit.epoch - 1 + (visit.row + 1) / lesson.data.count
            weights = lesson.task.exactly(visit.after)
            moments.append(_Moment(f"after update {number}", number, when, weights, visit.row))
        return moments

    def _plane(self) -> None:
        axes = add_panel(self._figure, projection=self._projection)
        space = Space(axes, self._lesson)
        space.add_legend([moment.weights for moment in self.film])
        self._add_gate(axes, space.paint)

    def _bars(self) -> None:
        axes = add_panel(self._figure)
        frame_bars(axes, self._lesson, [moment.weights for moment in self.film])
        self._add_gate(axes, partial(paint_bars, axes))

    def _add_gate(self, axes: Any, paint: Callable[[Sequence[Number]], None]) -> None:
        """In a film, each frame has its own title, and the stage only keeps room for them."""
        titles = {id(moment): self._title(moment) for moment in self.film}
        largest = max(titles.values(), key=lambda text: (text.count("\n"), len(text)))
        axes.set_title(largest, animated=self._is_film)
        self.painters.append(lambda moment: paint(moment.weights))
        if self._is_film:
            self.painters.append(lambda moment: axes.title.set_text(titles[id(moment)]))

    def _title(self, moment: _Moment) -> str:
        lesson = self._lesson
        wrong, tied = map(len, lesson.faults(moment.weights))
        result = outcome(wrong)
        if tied:
            result += f", and {tied:,} right by a tie" if wrong else f", {tied:,} by a tie"
        when = moment.caption or f"by the {lesson.method.name} method"
        if not moment.caption and lesson.proof:
            result = f"not separable, {result}"
            when = "by the perceptron rule's best try" if lesson.is_stand_in else when
        title = f"{label(lesson.output)} {when}: {result}"
        return (
            title if len(title) <= _LONGEST_TITLE_LINE else f"{title[: -len(result) - 1]}\n{result}"
        )

    def _sums(self) -> None:
        axes = add_panel(self._figure)
        paint_sums(axes, self._lesson)
        if self._is_film:
            axes.set_title("The rows by their sums, at the end")

    def _curve(self) -> None:
        axes, lesson = add_panel(self._figure), self._lesson
        history, last = lesson.task.history, lesson.last_epoch
        if last.loss is None:
            _paint_errors(axes, lesson)
        elif not last.number and last.gradient and not any(last.gradient):
            plot_loss(axes, range(_FLAT_EPOCHS + 1), [last.loss] * (_FLAT_EPOCHS + 1))
            axes.set_title(f"No gradient: the loss would stay at {last.loss:.3g}")
        else:
            plot_loss(axes, [epoch.number for epoch in history], [e.loss or 0 for e in history])
        if self._is_film:
            self.painters.append(lambda moment: axes.axvline(moment.epoch, color=INK, ls=":"))

    def _weights(self) -> None:
        path = [(moment.updates, moment.weights) for moment in self._moments]
        space = WeightSpace(add_panel(self._figure), self._lesson, path)
        if self._is_film:
            self.painters.append(lambda moment: space.paint(moment.weights))

    def _updates(self) -> None:
        """A tile for the start and for each update, or for the first ones and the last."""
        lesson, count = self._lesson, self._update_count
        moments = [self._after(lesson.task.history[0]), *self._first_updates(_MOST_TILES - 1)]
        which = f"each of {counted(count, 'update')}" if count > 1 else counted(count, "update")
        if count >= len(moments):
            moments[-1] = self._after(lesson.last_epoch)
            which = f"the first {len(moments) - 2} and the last of {count:,} updates"
        captions = [self._caption(moment) for moment in moments]
        rows = -(-len(moments) // (3 if len(moments) <= 9 else _TILES_IN_A_ROW))
        shape = np.array([-(-len(moments) // rows), rows])
        step = _TILE + _TILE_GAP + np.array([0, _CAPTION_LINE * max(map(len, captions))])
        size = shape * step
        axes = add_panel(self._figure, tuple(size))
        axes.set_axis_off()
        axes.set_title(f"{label(lesson.output)} after {which}")
        tiles = []
        for at, caption in enumerate(captions):
            row, column = divmod(at, shape[0])
            corner = np.array([column * step[0] + _TILE_GAP / 2, size[1] - (row + 1) * step[1]])
            tile = axes.inset_axes((*corner / size, *_TILE / size), projection=self._projection)
            tile.set_title("\n".join(caption), fontsize=9, pad=4.5, y=1)
            tile.set_axis_off()
            tile.set_in_layout(False)
            tiles.append(tile)
        if lesson.data.width > 3:
            for tile, moment in zip(tiles, moments, strict=True):
                frame_bars(tile, lesson, [each.weights for each in moments])
                paint_bars(tile, moment.weights, room=0)
        else:
            keys, remarks = self._paint_boundaries(tiles, moments)
            legend_below(axes, keys, 4 if shape[0] > 3 else 2, 0.05, "\n".join(remarks))

    def _caption(self, moment: _Moment) -> list[str]:
        """The lines over a tile."""
        numbers = f"({', '.join(map(short, moment.weights))})" if len(moment.weights) <= 4 else ""
        heading = f"update {moment.updates:,}" if moment.updates else "start"
        return [heading, *textwrap.wrap(numbers, _LETTERS_OVER_TILE)]

    def _paint_boundaries(
        self, tiles: list[Any], moments: list[_Moment]
    ) -> tuple[list[Any], list[str]]:
        """It gives the keys and the remarks of a legend."""
        for tile, moment in zip(tiles, moments, strict=True):
            space = Space(tile, self._lesson, scale=0.5)
            space.paint_gate(moment.weights)
            space.ring([] if moment.row is None else [moment.row], INK)
        are_seen = [space.shows(moment.weights) for moment in moments]
        keys = space.keys(any(are_seen))
        if any(moment.row is not None for moment in moments):
            keys.append(ring_key("the row that made the update", INK))
        inputs = [label(name) for name in self._lesson.samples.inputs]
        remarks = [f"Over each picture: ({', '.join(f'w({name})' for name in inputs)}, bias)."]
        if len(inputs) == 2:
            remarks.append(f"{inputs[0]} runs across, and {inputs[1]} up.")
        if not all(are_seen):
            remarks.append("A missing boundary is out of view, or has weights of 0.")
        return keys, remarks


def _spread(count: int, most: int) -> list[int]:
    """Up to `most` positions, closer together at the start, where training moves most."""
    if count <= most:
        return list(range(count))
    extra = np.linspace(0, 1, most) ** 3 * (count - most)
    positions: list[int] = (np.arange(most) + np.rint(extra).astype(int)).tolist()
    return positions


def _paint_errors(axes: Any, lesson: Lesson) -> None:
    history = lesson.task.history
    most = max(20, min(_MOST_EPOCHS_CHECKED, 50_000_000 // lesson.data.count))
    places = _spread(len(history), most)
    kept = [history[at] for at in places]
    wrong, tied = np.array([[*map(len, lesson.faults(epoch.weights))] for epoch in kept]).T
    epochs = [epoch.number for epoch in kept]
    dots = dotted(epochs)
    keys = axes.plot(epochs, wrong, color=ON, label="rows wrong after the epoch", zorder=3, **dots)
    if lesson.method.has_tie_rule:
        made = np.diff([epoch.updates or 0 for epoch in history])
        updates = (made / np.diff([epoch.number for epoch in history]))[np.array(places)[1:] - 1]
        keys += axes.plot(epochs[1:], updates, "--", color=OFF, label="updates during it", **dots)
    if wrong[-1] != len(lesson.wrong):
        keys.append(axes.axhline(len(lesson.wrong), color=INK, lw=1, label="the best weights seen"))
    legend_below(axes, keys, 2)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    ties = "\n(the rule also updates at a tie, a sum of 0)" if tied.any() else ""
    finish(axes, f"Errors by epoch{ties}", "rows")


@styled()
def fit_film(lessons: Sequence[Lesson], show: Show | None, title: str | None) -> bytes:
    """The axes are drawn once, and each frame paints only what moves."""
    from PIL import Image

    figure, scenes = _stage(lessons, show, title, is_film=True)
    figure.set_dpi(90)
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)
    stage, frames = set(_artists(figure)), []
    for at in range(max(len(scene.film) if scene.painters else 1 for scene in scenes)):
        canvas.restore_region(background)
        for scene in scenes:
            scene.paint(at)
        for artist in _artists(figure):
            if artist not in stage:
                getattr(artist, "do_3d_projection", lambda: None)()
                figure.draw_artist(artist)
                artist.remove()
            elif artist.get_animated():
                figure.draw_artist(artist)
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        frames.append(picture.quantize(method=Image.Quantize.FASTOCTREE))
    pauses = [max(120, min(700, 6000 // len(frames)))] * (len(frames) - 1) + [2500]
    stream = io.BytesIO()
    frames[0].save(stream, "GIF", save_all=True, append_images=frames[1:], duration=pauses, loop=0)
    return stream.getvalue()


def _artists(figure: Figure) -> list[Artist]:
    """What the panels hold, from back to front."""
    return sorted((a for axes in figure.axes for a in axes.get_children()), key=Artist.get_zorder)


def network_panels(show: Show | None, wiring: Wiring, is_backpropagation: bool) -> list[str]:
    """The panels that are asked for, or else the usual ones."""
    count = counted(wiring.input_count, "input")
    no_plane = GatesimError(f"only a network of 2 inputs has a plane, and this one has {count}")
    panels: dict[str, GatesimError | None] = {"plane": no_plane, "hidden": no_plane}
    if wiring.input_count == 2:
        panels = section_panels(Section(wiring, {}))
    if show is None:
        usual = chosen_panels(None, panels)
        return [*usual, "curve"] if is_backpropagation or not usual else usual
    for name in ("updates", "weights"):
        panels[name] = GatesimError(f"the {name} panel is for one gate, and not for a network")
    return chosen_panels(show, panels | {"curve": None})


@styled()
def network_figure(
    result: SearchResult | BackpropRun, show: Show | None, title: str | None
) -> Figure:
    problem, wiring = result.problem, result.wiring
    panels = network_panels(show, wiring, isinstance(result, BackpropRun))
    if isinstance(result, BackpropRun):
        paint_curve = partial(_paint_loss, result)
    else:
        paint_curve = partial(_paint_search, result)
    if panels == ["curve"]:
        figure = Figure()
        paint_curve(add_panel(figure))
        arrange(figure, title)
        return figure
    is_bit = [node not in wiring.real for node in range(2)]
    points = np.where(is_bit, problem.points > 0, problem.points)
    return section_figure(
        Section(wiring, {}), points, problem.labels, {}, panels, title, paint_curve
    )


def _paint_loss(run: BackpropRun, axes: Any) -> None:
    is_cut_short = run.diverged or run.interrupted
    curve = run.history if is_cut_short else [*run.history, (run.kept, run.loss)]
    epochs, losses = zip(*curve or [(0, 0.0)], strict=True)
    plot_loss(axes, epochs, losses, f"{run.network.loss} loss")
    if run.diverged:
        axes.set_ylim(max(min(losses), 1e-12) / 2, None)
        axes.set_yscale("log")
        # The usual labels of such an axis are formulas, which these plots show as plain text.
        axes.yaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
        axes.set_title(f"Loss by epoch, until it diverged in epoch {run.epochs:,}")


def _paint_search(found: SearchResult, axes: Any) -> None:
    steps, wrong = zip(*found.history, strict=True)
    axes.step(steps, wrong, "o-", where="post", color=ON, markersize=3.5, clip_on=False)
    title = f"The fewest wrong rows so far, ending at {len(found.wrong):,}"
    finish(axes, title, "wrong rows", "steps of descent")
    axes.yaxis.set_major_locator(MaxNLocator(7, integer=True))
