import itertools
import pickle

import numpy as np
import pandas as pd
import pytest

import gatesim
from gatesim.learn.lesson import METHODS
from tests.support import ROOT, all_rows

ROWS, LABELS = np.array(all_rows(2)), np.array([0, 0, 1, 0])
FRAME = pd.DataFrame({"a": ROWS[:, 0], "b": ROWS[:, 1], "y": LABELS})

pytestmark = pytest.mark.filterwarnings("ignore::gatesim.support.errors.GatesimWarning")


def test_every_kind_of_target_gives_the_same_gate():
    circuit = gatesim.parse("a & ~b")
    targets = ["0010", "a & ~b", circuit, circuit.table(), circuit.table().to_pandas(), FRAME]
    targets += [(ROWS, LABELS), (ROWS * 1.0, 2 * LABELS - 1), (FRAME[["a", "b"]], FRAME["y"])]
    targets += [ROOT / "examples" / "and_not.csv", gatesim.Perceptron([2, -3], bias=-1)]
    targets += [LABELS, [False, False, True, False]]
    gates = {gatesim.train(target, method="exact").perceptron for target in targets}
    assert gates == {gatesim.Perceptron([1, -1], bias=0)}


def test_predict_is_exact_and_takes_any_shape():
    fit = gatesim.train(FRAME, init=[0.1, 0.7, -0.8], epochs=0, ties="on")
    assert fit.predict([[1, 1], [8, 0], [1, 0.9999999999999999], [-1, 1]]).tolist() == [1, 1, 0, 0]
    assert fit.predict([1, 1]) == 1
    assert fit.predict([]).shape == (0,)
    assert fit.predict(pd.DataFrame({"b": [2], "a": [0]})).tolist() == [1]
    with pytest.raises(gatesim.GatesimError, match="do not fit 2 inputs"):
        fit.predict([[1, 2, 3]])
    with pytest.raises(gatesim.GatesimError, match="no probabilities"):
        fit.probability([1, 1])


def test_a_bipolar_gate_takes_bits_either_way():
    fit = gatesim.train("0010", bipolar=True)
    assert fit.predict(ROWS).tolist() == fit.predict(2 * ROWS - 1).tolist() == LABELS.tolist()


def test_several_outputs():
    fits = gatesim.train(ROWS, np.column_stack((LABELS, 1 - LABELS)), outputs="p, q")
    assert list(fits) == ["p", "q"] and fits.learned
    assert fits["q"].predict(ROWS).tolist() == (1 - LABELS).tolist()
    assert (fits.predict(ROWS) == fits.circuit.evaluate(ROWS)).all()


def test_the_callers_arrays_are_left_alone():
    points, labels = ROWS.astype(np.uint8), LABELS.astype(np.uint8)
    fit = gatesim.train(points, labels)
    points[:], labels[:] = 0, 1
    assert fit.errors == 0


def test_a_fit_pickles_and_shows_its_plot():
    fit = pickle.loads(pickle.dumps(gatesim.train("AND")))
    assert fit._repr_png_().startswith(b"\x89PNG")
    assert repr(fit).endswith("every row right>")


@pytest.mark.parametrize("bipolar", [False, True])
def test_a_row_gets_the_same_answer_in_any_batch(bipolar):
    fit = gatesim.train("0010", method="sigmoid", bipolar=bipolar)
    rows = list(itertools.product((-1, 0, 0.25, 1), repeat=2))
    for answer in (fit.predict, fit.probability):
        alone = {row: answer(row) for row in rows}
        for pair in itertools.combinations(rows, 2):
            assert answer(pair).tolist() == [alone[row] for row in pair]


@pytest.mark.parametrize("method", METHODS)
def test_a_gate_on_real_data_gives_the_same_answers_once_loaded(method, tmp_path):
    rng = np.random.default_rng(0)
    points = np.column_stack((rng.integers(-30, 30, 40) / 10, rng.integers(0, 2, 40)))
    fit = gatesim.train(points, points @ [1, 2] > 1, method=method)
    fit.save(tmp_path / "gate.yaml")
    more = np.vstack((points, rng.normal(size=(200, 2))))
    assert (gatesim.load(tmp_path / "gate.yaml").evaluate(more)[:, 0] == fit.predict(more)).all()


def interrupt_after(calls):
    count = itertools.count()

    def progress(done, total):
        if next(count) == calls:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize("method", ["perceptron", "hebb", "delta", "sigmoid"])
def test_ctrl_c_gives_the_best_so_far(method):
    rng = np.random.default_rng(1)
    points = rng.normal(size=(60, 3))
    labels = points.sum(axis=1) + rng.normal(size=60) > 0
    fit = gatesim.train(points, labels, method=method, epochs=50, progress=interrupt_after(4))
    assert (fit.interrupted, fit.stopped, fit.epochs, fit.possible) == (
        True,
        "interrupted",
        4,
        None,
    )
    steps = gatesim.train(points, labels, method=method, epochs=4).to_dict(all=True)["steps"]
    ends = {step["epoch"]: step for step in steps}.values()
    assert fit.errors == min(
        ((points @ e["weights"] + e["bias"] > 0) != labels).sum() for e in ends
    )
    assert "Training was interrupted." in fit.report(steps=True)


def test_ctrl_c_leaves_later_outputs_without_a_gate():
    labels = np.column_stack((LABELS, 1 - LABELS))
    with pytest.warns(gatesim.GatesimWarning, match="before it found a gate for q"):
        fits = gatesim.train(ROWS, labels, outputs="p, q", progress=interrupt_after(1))
    assert (list(fits), fits.learned, fits.stopped) == (["p"], False, "interrupted")


def test_a_plot_has_a_key_only_for_what_it_draws():
    for target, has_line in (("AND", True), ("XOR", False)):
        plane, _ = gatesim.train(target).figure().axes
        keys = [text.get_text() for text in plane.get_legend().get_texts()]
        assert ("sum = 0" in keys, bool(plane.lines)) == (has_line, has_line)


def test_a_loss_without_a_gradient_is_a_flat_line():
    (line,) = gatesim.train("XOR", method="sigmoid").figure().axes[1].lines
    assert len(line.get_ydata()) > 1 and line.get_ydata() == pytest.approx(np.log(2))


@pytest.mark.parametrize("method", METHODS)
def test_the_steps_of_a_short_table_leave_nothing_out(method):
    assert "more row" not in gatesim.train("AND", method=method).report(steps=True)


def test_a_gate_is_asked_for_by_its_output():
    fits = gatesim.train("half_adder", method="exact")
    assert fits["carry"].weights == gatesim.train("AND", method="exact")["y"].weights == (1, 1)
    with pytest.raises(AttributeError, match=r"as in fit\['sum'\]"):
        _ = fits.weights
