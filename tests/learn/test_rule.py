import random
from fractions import Fraction

import numpy as np
import pytest

import gatesim
from gatesim.learn import compiled_rule
from gatesim.learn import perceptron_rule as rule
from tests.learn.oracles import perceptron_rule, weights_of, wrong_rows

DRAWS = {
    "bits": lambda rng: rng.randint(0, 1),
    "whole": lambda rng: rng.randint(-5, 5),
    "tenths": lambda rng: rng.randint(-9, 9) / 10,
    "floats": lambda rng: rng.choice([0.1, 0.2, 0.1 + 0.2, 1 / 3, rng.random()]),
    "fractions": lambda rng: Fraction(rng.randint(-3, 3), 3),
    "huge": lambda rng: 10**20 * rng.randint(-1, 1) + rng.randint(0, 1),
}


@pytest.mark.parametrize(
    ("target", "options", "updates", "weights"),
    [
        ("0101", {"init": "1,1,-0.5", "rate": 0.01}, 26, "0.74 1 -0.76"),
        ("OR", {"init": [-2, 0, -2], "rate": 1, "ties": "off"}, 6, "1 2 0"),
        ("AND", {"init": [0.3, -0.2, -0.4], "rate": 0.2, "fixed_bias": True}, 4, "0.3 0.2 -0.4"),
    ],
)
def test_worked_examples(target, options, updates, weights):
    fit = gatesim.train(target, **options)
    assert (fit.updates, weights_of(fit)) == (updates, list(map(Fraction, weights.split())))


@pytest.mark.parametrize("engine", ["python", "compiled"])
@pytest.mark.parametrize("kind", DRAWS)
def test_matches_the_textbook(kind, engine, monkeypatch):
    monkeypatch.setattr(compiled_rule.jit, "is_loaded", lambda: False)
    monkeypatch.setattr(
        compiled_rule, "_WORK_BEFORE_COMPILING", 0 if engine == "compiled" else 1e18
    )
    rng = random.Random(kind)
    for _ in range(25):
        width, count = rng.randint(1, 3), rng.randint(2, 7)
        points = [[DRAWS[kind](rng) for _ in range(width)] for _ in range(count)]
        labels = [rng.randint(0, 1) for _ in points]
        start = [rng.choice([0, 0, 0.1, -1, 1 / 3]) for _ in range(width + 1)]
        rate, ties = rng.choice([1, 0.1, "1/3"]), rng.choice(["wrong", "off", "on"])
        options = {"ties": ties, "fixed_bias": rng.random() < 0.3}
        seen, epochs = perceptron_rule(points, labels, start, rate, 6, **options)
        fit = gatesim.train(points, labels, init=start, rate=rate, epochs=6, **options)
        best = min(seen[::-1], key=lambda w: len(wrong_rows(w, points, labels, ties)))
        assert (fit.updates, fit.epochs) == (len(seen) - 1, epochs)
        assert weights_of(fit) == (seen[-1] if fit.separable else best)
        assert fit.wrong_rows == wrong_rows(weights_of(fit), points, labels, ties)


def test_bipolar_inputs_and_a_threshold():
    fit = gatesim.train("AND", bipolar=True, ties="on")
    points = [(-1, -1), (-1, 1), (1, -1), (1, 1)]
    seen, _ = perceptron_rule(points, [0, 0, 0, 1], [0, 0, 0], 1, 99, "on")
    assert (fit.perceptron.levels, fit.perceptron.threshold) == ((-1, 1), -seen[-1][-1])
    assert weights_of(fit) == seen[-1]


def test_a_long_run_counts_every_epoch(monkeypatch):
    monkeypatch.setattr("gatesim.learn.task.MAX_RECORDED_STEPS", 200)
    points, labels = [[30], [31]], [0, 1]
    seen, epochs = perceptron_rule(points, labels, [0, 0], 1, 10**6)
    fit = gatesim.train(points, labels)
    assert epochs > 1000
    assert (fit.epochs, fit.updates, weights_of(fit)) == (epochs, len(seen) - 1, seen[-1])


def test_a_seed_gives_the_same_start_every_time():
    starts = [gatesim.train("AND", seed=seed, epochs=0).weights for seed in (0, 0, 1)]
    assert starts[0] == starts[1] == (Fraction("0.69"), Fraction("0.52")) != starts[2]


def test_names_the_exact_method_when_it_would_take_too_long(monkeypatch):
    monkeypatch.setattr(rule, "_MOST_WORK", 1e4)
    fit = gatesim.train([[1000], [1001]], [0, 1])
    assert fit.separable and not fit.learned
    assert "too long" in fit.report() and "--method exact" in fit.report()


@pytest.mark.parametrize(
    ("init", "reason"), [("0,0,1", "none does with the bias fixed at 1"), ("0,0,-0.4", "lower")]
)
def test_says_why_a_fixed_bias_fails(init, reason):
    fit = gatesim.train("AND", init=init, fixed_bias=True)
    assert fit.separable and reason in fit.report()


def test_many_rows():
    rng = np.random.default_rng(0)
    points = rng.integers(0, 2, (40_000, 23))
    labels = points @ rng.integers(-4, 5, 23) > 1
    fit = gatesim.train(points, labels)
    assert ((points @ np.array(fit.weights) + fit.bias > 0) == labels).all()
