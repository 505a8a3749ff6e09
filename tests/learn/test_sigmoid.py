import numpy as np
import pytest

import gatesim
from gatesim.learn import sigmoid
from tests.learn.oracles import weights_of


def descend(points, labels, rate, epochs):
    weights, bias = np.zeros(points.shape[1]), 0.0
    for _ in range(epochs):
        errors = 1 / (1 + np.exp(-points @ weights - bias)) - labels
        weights, bias = weights - rate * errors @ points / len(labels), bias - rate * errors.mean()
    sums = points @ weights + bias
    return [*weights, bias], np.mean(np.logaddexp(0, sums) - labels * sums)


def test_worked_example():
    fit = gatesim.train("0010", method="sigmoid", init="0,0,0", rate=1.2, epochs=50)
    assert weights_of(fit) == pytest.approx([2.98943, -3.48042, -1.68274], abs=5e-6)
    assert fit.loss == pytest.approx(0.130873, abs=5e-7)


@pytest.mark.parametrize(
    ("rows", "width", "values"),
    [
        (50, 3, (0, 1)),
        (9000, 4, (-1, 1)),
        (40_003, 23, (0, 1)),
        (17_001, 31, (-1, 1)),
        (20_000, 9, (0.5, -1.25, 3)),
    ],
)
def test_matches_the_textbook_in_every_layout(rows, width, values):
    rng = np.random.default_rng(rows)
    points = rng.choice(values, (rows, width))
    labels = (points[:, 0] + rng.normal(size=rows) > 0.5) * 1
    weights, loss = descend(points, labels, 0.3, 8)
    fit = gatesim.train(points, labels, method="sigmoid", rate=0.3, epochs=8)
    assert weights_of(fit) == pytest.approx(weights, abs=1e-11)
    assert fit.loss == pytest.approx(loss)
    expected = 1 / (1 + np.exp(-points @ weights[:-1] - weights[-1]))
    np.testing.assert_allclose(fit.probability(points), expected)
    assert (fit.predict(points) == (expected > 0.5)).all()


@pytest.mark.filterwarnings("error")
def test_the_loss_never_overflows():
    fit = gatesim.train("01", method="sigmoid", init=[-4e6, 2e6], rate=1, epochs=1)
    assert fit.loss == pytest.approx(2e6)
    with pytest.raises(gatesim.GatesimError, match="too large"):
        gatesim.train("AND", method="sigmoid", rate="1e400", epochs=3)


def test_noisy_data_of_any_scale_reaches_the_least_loss():
    rng = np.random.default_rng(1)
    plain = rng.normal(size=(200, 2))
    labels = (plain.sum(axis=1) + rng.normal(size=200) > 0) * 1
    fit = gatesim.train(plain * [1000, 0.01] + [5000, 3], labels, method="sigmoid")
    assert not fit.separable
    assert fit.loss == pytest.approx(descend(plain, labels, 2, 2000)[1], abs=1e-8)


def test_a_fixed_bias_stays():
    fit = gatesim.train("AND", method="sigmoid", init="0,0,-1/3", fixed_bias=True)
    assert fit.learned and 3 * fit.bias == -1
    assert "start it below 0" in gatesim.train("AND", method="sigmoid", fixed_bias=True).report()


@pytest.mark.parametrize("init", ["0,0,0", "-4e6,1,2e6"])
def test_the_blocked_loss_is_the_plain_one(init, monkeypatch):
    plain = gatesim.train("0010", method="sigmoid", init=init, rate=0.7, epochs=20)
    monkeypatch.setattr(sigmoid, "_MOST_ROWS_DONE_PLAINLY", 0)
    fast = gatesim.train("0010", method="sigmoid", init=init, rate=0.7, epochs=20)
    assert [*weights_of(fast), fast.loss] == pytest.approx([*weights_of(plain), plain.loss])
