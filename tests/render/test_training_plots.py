"""The plots of training, read back from their figures."""

import io
import itertools
import re

import matplotlib
import numpy as np
import pytest
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex
from matplotlib.path import Path
from matplotlib.text import Text
from PIL import Image

import gatesim
from gatesim.render.plots.theme import WRONG
from tests.support import all_rows, run

pytestmark = pytest.mark.filterwarnings("ignore::gatesim.support.errors.GatesimWarning")

BY_HAND = {"init": [0.3, -0.2, -0.4], "rate": 0.2, "fixed_bias": True}


def keys(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def marks(axes):
    return [each for each in axes.collections if type(each) is PathCollection]


def red_rings(axes):
    rings = (each for each in marks(axes) if to_hex(each.get_edgecolor()[0]) == WRONG)
    return sum(len(each.get_offsets()) for each in rings)


def claimed(title):
    return 0 if "every row right" in title else int(re.search(r"(\d+) rows? wrong", title)[1])


@pytest.mark.parametrize("ties", ["wrong", "on"])
@pytest.mark.parametrize("epochs", [1, 2, 3, None])
def test_the_title_the_rings_and_the_curve_agree(epochs, ties):
    fit = gatesim.train("AND", epochs=epochs, ties=ties)
    plane, curve = fit.figure().axes
    ending = curve.lines[0].get_ydata()[-1]
    assert claimed(plane.get_title()) == red_rings(plane) == ending == fit.errors


def test_the_curve_shows_the_best_weights_if_they_are_not_the_last():
    fit = gatesim.train("XOR", bipolar=True)
    _, curve = fit.figure().axes
    assert "the best weights seen" in keys(curve)
    assert curve.lines[-1].get_ydata()[0] == fit.errors < curve.lines[0].get_ydata()[-1]


def test_each_frame_of_a_film_has_its_own_true_title(monkeypatch):
    frames, grab = [], Image.fromarray
    rings = []

    def draw_artist(figure, artist):
        if isinstance(artist, Text) and artist.get_text().startswith("y "):
            frames.append([artist.get_text()])
        if type(artist) is PathCollection and to_hex(artist.get_edgecolor()[0]) == WRONG:
            rings.extend(artist.get_offsets())

    def end_frame(pixels):
        frames[-1].append(len(rings))
        rings.clear()
        return grab(pixels)

    monkeypatch.setattr("matplotlib.figure.Figure.draw_artist", draw_artist)
    monkeypatch.setattr(Image, "fromarray", end_frame)
    fit = gatesim.train("AND")
    fit.picture("gif")
    steps = [{"weights": [0, 0], "bias": 0}, *fit.to_dict(steps=True)["steps"]]
    outputs = (np.array(all_rows(2)) @ step["weights"] + step["bias"] > 0 for step in steps)
    wrong = [int((each != [0, 0, 0, 1]).sum()) for each in outputs]
    assert [claimed(title) for title, _ in frames] == [n for _, n in frames] == [*wrong, 0]


def test_updates_has_the_boundary_after_each_update():
    fit = gatesim.train("AND")
    (axes,) = fit.figure(show="updates").axes
    steps = fit.to_dict(steps=True)["steps"]
    assert len(axes.child_axes) == len(steps) + 1
    for number, (tile, step) in enumerate(zip(axes.child_axes[1:], steps, strict=True), 1):
        assert tile.get_title().startswith(f"update {number}\n")
        assert marks(tile)[-1].get_offsets().tolist() == [list(all_rows(2)[step["row"]])]
        for line in tile.lines:
            assert line.get_xydata() @ step["weights"] == pytest.approx([-step["bias"]] * 2)
    assert sum(len(tile.lines) for tile in axes.child_axes) > 10


def test_a_film_of_one_panel_keeps_its_captions_below_the_title(monkeypatch):
    gaps = []

    def draw_artist(figure, artist):
        if isinstance(artist, Text) and artist.get_text().startswith("y "):
            gaps.append(figure.texts[0].get_window_extent().y0 - artist.get_window_extent().y1)

    monkeypatch.setattr("matplotlib.figure.Figure.draw_artist", draw_artist)
    gatesim.train("AND", epochs=1).picture("gif", show="plane", title="A slide about AND")
    assert len(gaps) == 4 and min(gaps) > 0


def test_a_long_curve_ends_at_the_last_epochs_own_updates():
    fit = gatesim.train([[30], [31]], [0, 1])
    wrong, updates = fit.figure(show="curve").axes[0].lines
    assert len(wrong.get_xdata()) < fit.epochs
    assert (updates.get_xdata()[-1], updates.get_ydata()[-1]) == (fit.epochs, 0)


@pytest.mark.parametrize(
    ("ties", "rule"), [("wrong", "3·x1 + 2·x2 − 4 > 0"), ("on", "2·x1 + x2 ≥ 3")]
)
def test_the_plane_states_the_gate_and_the_bars_its_numbers(ties, rule):
    fit = gatesim.train("AND", ties=ties)
    plane, bars = fit.figure(show="plane,bars").axes
    assert plane.get_legend().get_title().get_text() == f"The gate fires when {rule}"
    numbers = [int(text.get_text().replace("−", "-")) for text in bars.texts]
    assert numbers == [*fit.weights, fit.bias]


def test_long_numbers_over_tiles_do_not_run_together():
    points = [[48.1, 2.4], [56.3, 5.8], [96.5, 6.3], [60.7, 1.0]]
    figure = gatesim.train(points, [0, 1, 1, 0], method="delta", epochs=1).figure(show="updates")
    figure.draw_without_rendering()
    tiles = figure.axes[0].child_axes
    boxes = [*(tile.title.get_window_extent() for tile in tiles), *(tile.bbox for tile in tiles)]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert "out of view" in figure.axes[0].get_legend().get_title().get_text()


def test_updates_says_what_it_leaves_out():
    fit = gatesim.train([[5], [6]], [0, 1])
    (axes,) = fit.figure(show="updates").axes
    assert axes.get_title() == f"y after the first 28 and the last of {fit.updates} updates"


@pytest.mark.parametrize(
    ("points", "labels", "options"),
    [
        (all_rows(2), [0, 0, 0, 1], BY_HAND),
        ([[-1, -1], [-1, 1], [1, -1], [1, 1]], [1, 1, 1, 0], {"fixed_bias": True, "init": "0,0,1"}),
        ([[0], [1]], [1, 0], {}),
        ([[x / 4] for x in range(-6, 6)], [0] * 8 + [1] * 4, {"method": "delta"}),
    ],
)
def test_weights_has_the_region_that_is_right_and_the_path(points, labels, options):
    fit = gatesim.train(points, labels, **options)
    (axes,) = fit.figure(show="weights").axes
    low, high = np.transpose([axes.get_xlim(), axes.get_ylim()])
    trials = np.random.default_rng(0).uniform(low, high, (4000, 2))
    weights = np.column_stack((trials, np.full(4000, float(fit.bias))))[:, : len(points[0]) + 1]
    is_right = ((weights[:, :-1] @ np.transpose(points) + weights[:, -1:] > 0) == labels).all(1)
    region = next(p for p in axes.patches if p.get_alpha() is None)
    assert is_right.any() and (Path(region.get_xy()).contains_points(trials) == is_right).all()
    path = next(line for line in axes.lines if "update" in line.get_label()).get_xydata()
    steps = [[*s["weights"], s["bias"]][:2] for s in fit.to_dict(steps=True)["steps"]]
    np.testing.assert_allclose(path[1:], steps)


def test_weights_says_when_no_region_is_right():
    (axes,) = gatesim.train("XOR", **BY_HAND).figure(show="weights").axes
    assert "none get every row right" in axes.get_title() and "every row right" not in keys(axes)


def test_show_and_title_choose_the_panels_and_the_heading():
    fit = gatesim.train("AND", show="curve", title="Mine")
    assert (fit.figure().get_suptitle(), [a.get_title() for a in fit.figure().axes]) == (
        "Mine",
        [""],
    )
    figure = fit.figure(show=["sums", "Plane"], title="$x$")
    assert figure.get_suptitle() == "$x$"
    assert [axes.get_ylabel() for axes in figure.axes] == ["rows", "x2"]
    (hidden,) = gatesim.train("XOR", hidden=2).figure(show="hidden").axes
    assert hidden.get_xlabel() == "h1"
    figure = gatesim.load("xor").plot(show="hidden", title="One line")
    assert ([a.get_xlabel() for a in figure.axes], figure.get_suptitle()) == (
        ["either"],
        "One line",
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train AND --show update", "did you mean 'updates'"),
        ("train AND --show weights", "this gate has 3"),
        ("train AND --show updates --method exact", "takes no steps"),
        ("train MAJ --inputs 5 --show plane", "choose from bars, curve"),
        ("train XOR --hidden 2 --show weights", "for one gate"),
        ("train XOR --hidden 3 --show hidden", "exactly two hidden gates"),
        ("train XOR --inputs 3 --hidden 3 --show plane", "2 inputs"),
        ("plot and --show hidden", "exactly two hidden gates"),
        ("plot xor --show weights", "choose from plane, hidden"),
    ],
)
def test_a_panel_that_cannot_be_drawn_is_refused_before_training(
    words, message, tmp_path, monkeypatch
):
    for trainer in ("network_fit.search", "training.Lesson"):
        monkeypatch.setattr(f"gatesim.api.{trainer}", lambda *_: pytest.fail("it trained"))
    result = run(*words.split(), "--plot" if "train" in words else "-o", tmp_path / "p.png")
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize("target", ["AND", "OR", "NAND", "NOR", "0010", "AND --bipolar"])
def test_the_hint_for_the_weights_panel_learns_and_draws(target, tmp_path):
    words = ["train", *target.split(), "--show", "weights", "--plot", tmp_path / "p.svg"]
    hint = run(*words).stderr.split("as in ")[1].split()
    assert run(*words, *hint).exit_code == 0


def test_bipolar_plots_show_minus_one():
    assert "y = −1" in keys(gatesim.train("AND", bipolar=True).figure().axes[0])
    assert gatesim.train("10", bipolar=True).figure().axes[0].get_yticks().tolist() == [-1, 1]
    plane, _ = gatesim.train("XOR", hidden=2, bipolar=True).figure().axes
    assert {"y = −1", "target −1"} <= set(keys(plane))


def collisions(figure):
    """The labels that cover another label or a point, as the renderer draws them."""
    figure.draw_without_rendering()
    found = []
    for axes in figure.axes:
        labels = [text for text in axes.texts if text.get_text()]
        boxes = {text: Text.get_window_extent(text) for text in labels}
        pairs = itertools.combinations(labels, 2)
        found += [(a, b) for a, b in pairs if boxes[a].overlaps(boxes[b])]
        for each in marks(axes):
            radius = each.get_sizes()[0] ** 0.5 / 2 * figure.dpi / 72
            for spot in axes.transData.transform(each.get_offsets()):
                found += [text for text in labels if boxes[text].padded(radius).contains(*spot)]
    return found


@pytest.mark.parametrize("seed", range(6))
def test_no_label_covers_a_point_or_another_label(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(60, 2)).round(1)
    fits = [
        gatesim.train("XOR", hidden=2, rate=1, epochs=100 * seed, seed=seed),
        gatesim.train(points, points.prod(axis=1) > 0, hidden=6, rate=1, epochs=50, seed=seed),
        gatesim.train("OR", seed=seed, fixed_bias=True, rate=0.3, show="weights"),
    ]
    for figure in (fit.figure() for fit in fits):
        assert any(text.get_text() for text in figure.axes[0].texts)
        assert not collisions(figure)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_users_settings_do_not_spoil_a_plot():
    fit = gatesim.train("XOR", hidden=2, rate=1, epochs=50)
    theirs = {"axes.formatter.use_mathtext": True, "font.family": "cmr10", "text.color": "white"}
    theirs |= {"figure.constrained_layout.use": True, "image.origin": "lower", "font.size": 30}
    plain = fit.picture()
    with matplotlib.rc_context(theirs):
        styled = fit.picture()
        assert matplotlib.rcParams["font.size"] == 30
    assert Image.open(io.BytesIO(styled)).tobytes() == Image.open(io.BytesIO(plain)).tobytes()
