"""Hebb's rule and the delta rule."""

from fractions import Fraction

import numpy as np
import pytest

import gatesim
from gatesim.learn import delta
from tests.learn.oracles import exactly, total, weights_of
from tests.support import ROOT

POINTS = {
    "bits": lambda rng: rng.integers(0, 2, (30, 3)),
    "bipolar": lambda rng: rng.choice([-1, 1], (30, 3)),
    "tenths": lambda rng: rng.integers(-9, 9, (30, 3)) / 10,
    "floats": lambda rng: rng.normal(size=(30, 3)),
}


def by_hand(points, labels, epochs, factor, fixed_bias):
    weights = [Fraction(1, 2), 0, -1, Fraction(1, 4)]
    for _ in range(epochs):
        for point, label in zip(points.tolist(), labels.tolist(), strict=True):
            step = factor(2 * label - 1, total(weights, point)) / 20
            inputs = [*map(exactly, point), int(not fixed_bias)]
            weights = [w + step * x for w, x in zip(weights, inputs, strict=True)]
    return weights


def test_hebb_on_bipolar_and():
    fit = gatesim.train("AND", method="hebb", bipolar=True)
    assert (weights_of(fit), fit.learned, fit.epochs) == ([2, 2, -2], True, 1)


def test_hebb_says_why_it_fails_on_bits():
    fit = gatesim.train("AND", method="hebb")
    assert (weights_of(fit), fit.errors, fit.possible) == ([0, 0, -2], 1, True)
    assert "try --bipolar" in fit.report()


@pytest.mark.parametrize("fixed_bias", [False, True])
@pytest.mark.parametrize("kind", POINTS)
def test_both_rules_match_a_hand_calculation_plain_and_fast(kind, fixed_bias, monkeypatch):
    rng = np.random.default_rng(0)
    points, labels = POINTS[kind](rng), rng.integers(0, 2, 30)
    options = {"init": "0.5,0,-1,0.25", "rate": 0.05, "epochs": 2, "fixed_bias": fixed_bias}
    monkeypatch.setattr(delta.jit, "is_loaded", lambda: False)
    found = []
    for limit in (1e18, 0):
        monkeypatch.setattr(delta, "_CELLS_BEFORE_COMPILING", limit)
        fits = (gatesim.train(points, labels, method=m, **options) for m in ("hebb", "delta"))
        found.append([weights_of(fit) for fit in fits])
    (plain_hebb, plain_delta), (fast_hebb, fast_delta) = found
    expected = by_hand(points, labels, 2, lambda t, _: Fraction(t), fixed_bias)
    assert plain_hebb == fast_hebb == expected
    last = gatesim.train(points, labels, method="hebb", **options).to_dict(steps=True)["steps"][-1]
    assert [*last["weights"], last["bias"]] == [float(weight) for weight in expected]
    expected = by_hand(points, labels, 2, lambda t, total: t - total, fixed_bias)
    assert plain_delta == pytest.approx(expected, abs=1e-12) == fast_delta


def test_the_compiled_delta_rule_is_the_plain_one_on_wide_rows(monkeypatch):
    rng = np.random.default_rng(0)
    points, labels = rng.normal(size=(50, 11)), rng.integers(0, 2, 50)
    monkeypatch.setattr(delta.jit, "is_loaded", lambda: False)
    plain = gatesim.train(points, labels, method="delta", epochs=3)
    monkeypatch.setattr(delta, "_CELLS_BEFORE_COMPILING", 0)
    fast = gatesim.train(points, labels, method="delta", epochs=3)
    assert weights_of(fast) == pytest.approx(weights_of(plain), abs=1e-12)


def test_the_delta_rule_tends_to_the_least_squares():
    fit = gatesim.train("AND", method="delta", bipolar=True, rate=0.001, epochs=3000)
    assert weights_of(fit) == pytest.approx([0.5, 0.5, -0.5], abs=2e-3)
    assert fit.loss == pytest.approx(0.125, abs=1e-4)


def test_the_default_rate_is_safe_on_large_inputs():
    with pytest.warns(gatesim.GatesimWarning):
        assert gatesim.train(ROOT / "examples" / "exam.csv", method="delta").learned


def test_the_delta_rule_may_settle_with_a_row_wrong():
    fit = gatesim.train("AND", inputs=5, method="delta", rate=0.01)
    assert (fit.stopped, fit.errors, fit.separable) == ("settled", 1, True)
    assert "least squared error" in fit.report()


@pytest.mark.filterwarnings("error")
def test_a_rate_that_overshoots():
    assert "lower --rate" in gatesim.train("AND", method="delta", rate=2, epochs=3).report()
    for rate in (2, "1e400"):
        with pytest.raises(gatesim.GatesimError, match="too large"):
            gatesim.train("AND", method="delta", rate=rate)
