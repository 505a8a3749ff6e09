"""A training as a picture or a film: what was learned among its rows, and how it went."""

from __future__ import annotations

import io
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter

from gatesim.learn.lesson import Lesson
from gatesim.learn.network.backpropagation_run import BackpropRun
from gatesim.learn.network.step_search import SearchResult
from gatesim.learn.settings import Ties
from gatesim.render.plots.plane import section_figure
from gatesim.render.plots.space import Painter, paint_space, paint_sums
from gatesim.render.plots.theme import (
    INK,
    OFF,
    ON,
    dotted,
    finish,
    label,
    legend_below,
    plot_loss,
    styled,
)
from gatesim.render.training.phrases import outcome
from gatesim.simulate.section import Section
from gatesim.support.errors import note
from gatesim.support.numbers import Number

_MOST_OUTPUTS = 8
_LONGEST_TITLE_LINE = 56
_MOST_FRAMES = 48
_FLAT_EPOCHS = 10
_MOST_EPOCHS_CHECKED = 400


class _Moment(NamedTuple):
    caption: str
    epoch: float
    weights: Sequence[Number]


class _Scene(NamedTuple):
    """One output's two panels, ready for the parts that move."""

    lesson: Lesson
    paint: Painter
    curve: Any
    is_by_epoch: bool


@styled()
def fit_figure(lessons: Sequence[Lesson]) -> Figure:
    figure, scenes = _stage(lessons)
    for scene in scenes:
        scene.paint(scene.lesson.weights, True)
    return figure


def _stage(lessons: Sequence[Lesson]) -> tuple[Figure, list[_Scene]]:
    if len(lessons) > _MOST_OUTPUTS:
        note(f"the plot shows the first {_MOST_OUTPUTS} outputs; --outputs chooses others")
    count = min(len(lessons), _MOST_OUTPUTS)
    figure = Figure(figsize=(10, 4.9 * count), layout="constrained")
    scenes = []
    for at, lesson in enumerate(lessons[:count]):
        projection = "3d" if lesson.data.width == 3 else None
        space = figure.add_subplot(count, 2, 2 * at + 1, projection=projection)
        curve = figure.add_subplot(count, 2, 2 * at + 2)
        result = ("not separable, " if lesson.proof else "") + outcome(len(lesson.wrong))
        title = f"{label(lesson.output)} by the {lesson.method.name} method: {result}"
        space.set_title(title if len(title) <= _LONGEST_TITLE_LINE else title.replace(": ", ":\n"))
        is_by_epoch = _paint_curve(curve, lesson)
        if not is_by_epoch:
            paint_sums(curve, lesson)
        scenes.append(_Scene(lesson, paint_space(space, lesson), curve, is_by_epoch))
    return figure, scenes


def _spread(count: int, most: int) -> list[int]:
    """Up to `most` positions, closer together at the start, where training moves most."""
    if count <= most:
        return list(range(count))
    extra = np.linspace(0, 1, most) ** 3 * (count - most)
    positions: list[int] = (np.arange(most) + np.rint(extra).astype(int)).tolist()
    return positions


def _paint_curve(axes: Any, lesson: Lesson) -> bool:
    """The errors or the loss by epoch. False if the training has no such curve."""
    history, last = lesson.task.history, lesson.last_epoch
    if last.number and lesson.task.updating_visits:
        _paint_errors(axes, lesson)
    elif last.number and last.loss is not None:
        plot_loss(axes, [epoch.number for epoch in history], [e.loss or 0 for e in history])
    elif last.loss and last.gradient and not any(last.gradient):
        plot_loss(axes, range(_FLAT_EPOCHS + 1), [last.loss] * (_FLAT_EPOCHS + 1))
        axes.set_title(f"No gradient: the loss would stay at {last.loss:.3g}")
    else:
        return False
    return True


def _paint_errors(axes: Any, lesson: Lesson) -> None:
    history = lesson.task.history
    most = max(20, min(_MOST_EPOCHS_CHECKED, 50_000_000 // lesson.data.count))
    kept = [history[at] for at in _spread(len(history), most)]
    wrong = [len(lesson.wrong_on_the_way(epoch.weights)) for epoch in kept]
    epochs = [epoch.number for epoch in kept]
    updates = np.diff([epoch.updates or 0 for epoch in kept]) / np.diff(epochs)
    keys = axes.plot(epochs, wrong, color=ON, label="rows wrong after the epoch", **dotted(epochs))
    during = "updates during the epoch"
    keys += axes.plot(epochs[1:], updates, "--", color=OFF, label=during, **dotted(epochs))
    legend_below(axes, keys, 2)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    ties = " (a sum of 0 is wrong)" if lesson.settings.ties is Ties.WRONG else ""
    finish(axes, f"Errors by epoch{ties}", "rows")


def _moments(lesson: Lesson) -> list[_Moment]:
    """Each update if there are few, otherwise some epochs, and last the gate itself."""
    task, last = lesson.task, lesson.last_epoch
    if task.updating_visits and (last.updates or 0) <= 20 * _MOST_FRAMES:
        moments = [_Moment("start", 0, task.history[0].weights)]
        for number, visit in enumerate(lesson.visits(every_row=False), 1):
            when = visit.epoch - 1 + (visit.row + 1) / lesson.data.count
            moments.append(_Moment(f"update {number}, epoch {visit.epoch}", when, visit.after))
    else:
        moments = [_Moment(f"epoch {e.number:,}", e.number, e.weights) for e in task.history]
    chosen = (moments[at] for at in _spread(len(moments), _MOST_FRAMES))
    exactly = [moment._replace(weights=task.exactly(moment.weights)) for moment in chosen]
    return [*exactly, _Moment("result", last.number, lesson.weights)]


@styled()
def fit_film(lessons: Sequence[Lesson]) -> bytes:
    """The axes are drawn once, and each frame paints only what moves."""
    from PIL import Image

    figure, scenes = _stage(lessons)
    figure.set_dpi(90)
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)
    films = [_moments(scene.lesson) for scene in scenes]
    frames = []
    for at in range(max(map(len, films))):
        canvas.restore_region(background)
        for scene, film in zip(scenes, films, strict=True):
            moment = film[min(at, len(film) - 1)]
            artists = scene.paint(moment.weights, moment is film[-1])
            if len(film) > 1:
                corner = {"transform": scene.curve.transAxes, "ha": "right", "va": "top"}
                if scene.is_by_epoch:
                    artists.append(scene.curve.axvline(moment.epoch, color=INK, linewidth=1))
                artists.append(scene.curve.text(0.93, 0.98, moment.caption, **corner))
            for artist in sorted(artists, key=lambda artist: artist.get_zorder()):
                getattr(artist, "do_3d_projection", lambda: None)()
                figure.draw_artist(artist)
                artist.remove()
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        frames.append(picture.quantize(method=Image.Quantize.FASTOCTREE))
    pauses = [max(120, min(700, 6000 // len(frames)))] * (len(frames) - 1) + [2500]
    stream = io.BytesIO()
    frames[0].save(stream, "GIF", save_all=True, append_images=frames[1:], duration=pauses, loop=0)
    return stream.getvalue()


@styled()
def network_figure(result: SearchResult | BackpropRun) -> Figure:
    problem, wiring = result.problem, result.wiring
    if wiring.input_count == 2:
        is_bit = [node not in wiring.real for node in range(2)]
        points = np.where(is_bit, problem.points > 0, problem.points)
        beside = partial(_paint_loss, result) if isinstance(result, BackpropRun) else None
        return section_figure(Section(wiring, {}), points, problem.labels, {}, beside)
    figure = Figure(figsize=(6, 4.5), layout="constrained")
    if isinstance(result, BackpropRun):
        _paint_loss(result, figure.subplots())
    else:
        _paint_search(result, figure.subplots())
    return figure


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
