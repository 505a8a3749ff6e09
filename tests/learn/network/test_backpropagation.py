"""Backpropagation against Mazur's worked step, finite differences and its own plain version."""

import math
import random
from itertools import product

import numpy as np
import pytest

import gatesim
from gatesim.learn.network import backpropagation_run
from gatesim.model.draft import Draft
from gatesim.perceptron import Perceptron

FUNCTIONS = {
    "sigmoid": lambda z: 1 / (1 + math.exp(-z)),
    "tanh": math.tanh,
    "relu": lambda z: max(z, 0),
    "linear": lambda z: z,
}
# It skips layers, mixes kinds within one, and has an output that another reads.
WIRING = {"g": "abcde", "h": "bc", "k": "agh", "y": "hk", "z": "aeyk"}
CASES = [
    (hidden, output, loss)
    for hidden, output, loss in product(FUNCTIONS, FUNCTIONS, ("log", "squared"))
    if loss == "squared" or output in ("sigmoid", "tanh")
]


def circuit_of(inputs, outputs, gates):
    draft = Draft("network")
    for name in inputs:
        draft.input(name, real=True)
    for name, (sources, numbers, kind) in gates.items():
        draft.gate(name, list(sources), Perceptron(numbers[:-1], numbers[-1], activation=kind))
    for name in outputs:
        draft.output(name)
    return gatesim.Circuit(draft.finish())


def numbers_of(fit):
    return {name: np.array([*gate.weights, gate.bias], float) for name, gate in fit.gates.items()}


def random_job(hidden, output, rows):
    rng = random.Random(f"{hidden} {output}")
    kinds = {"g": hidden, "h": "tanh", "k": hidden, "y": output, "z": output}
    gates = {
        name: (sources, [rng.uniform(-1, 1) for _ in range(len(sources) + 1)], kinds[name])
        for name, sources in WIRING.items()
    }
    points = [[rng.uniform(-1, 1) for _ in "abcde"] for _ in range(rows)]
    targets = [[rng.uniform(0.1, 0.9), rng.uniform(0.1, 0.9)] for _ in range(rows)]
    targets[1][0] = None
    return gates, points, targets


def mean_loss(gates, points, targets, loss):
    total = 0
    for point, wanted in zip(points, targets, strict=True):
        values = dict(zip("abcde", point, strict=True))
        for name, (sources, numbers, kind) in gates.items():
            terms = (w * values[source] for w, source in zip(numbers, sources, strict=False))
            values[name] = FUNCTIONS[kind](sum(terms) + numbers[-1])
        for name, t in zip("yz", wanted, strict=True):
            y = values[name]
            if t is not None and loss == "squared":
                total += (y - t) ** 2 / 2
            elif t is not None:
                y, t = ((y + 1) / 2, (t + 1) / 2) if gates[name][2] == "tanh" else (y, t)
                total -= t * math.log(y) + (1 - t) * math.log(1 - y)
    return total / len(points)


def test_mazurs_step():
    gates = {
        "h1": (["i1", "i2"], [0.15, 0.20, 0.35], "sigmoid"),
        "h2": (["i1", "i2"], [0.25, 0.30, 0.35], "sigmoid"),
        "o1": (["h1", "h2"], [0.40, 0.45, 0.60], "sigmoid"),
        "o2": (["h1", "h2"], [0.50, 0.55, 0.60], "sigmoid"),
    }
    circuit = circuit_of(["i1", "i2"], ["o1", "o2"], gates)
    choices = {"rate": 0.5, "epochs": 1, "loss": "squared", "fixed_bias": True}
    fit = gatesim.train([[0.05, 0.10]], [[0.01, 0.99]], circuit=circuit, **choices)
    assert {name: numbers.round(9).tolist() for name, numbers in numbers_of(fit).items()} == {
        "h1": [0.149780716, 0.199561432, 0.35],
        "h2": [0.249751144, 0.299502287, 0.35],
        "o1": [0.358916480, 0.408666186, 0.60],
        "o2": [0.511301270, 0.561370121, 0.60],
    }
    record = fit.to_dict(steps=True)
    assert round(record["first_loss"], 9) == round(record["steps"][0]["loss"], 9) == 0.298371109
    assert round(fit.loss, 9) == 0.291027774


@pytest.mark.parametrize(("hidden", "output", "loss"), CASES)
def test_an_update_follows_finite_differences(hidden, output, loss):
    gates, points, targets = random_job(hidden, output, rows=6)
    circuit = circuit_of("abcde", "yz", gates)
    fit = gatesim.train(points, targets, circuit=circuit, rate=0.25, epochs=1, loss=loss)
    assert fit.to_dict()["first_loss"] == pytest.approx(mean_loss(gates, points, targets, loss))
    for name, after in numbers_of(fit).items():
        numbers = gates[name][1]
        for at, before in enumerate(numbers):
            losses = []
            for value in (before + 1e-6, before - 1e-6, before):
                numbers[at] = value
                losses.append(mean_loss(gates, points, targets, loss))
            slope = (losses[0] - losses[1]) / 2e-6
            assert (before - after[at]) / 0.25 == pytest.approx(slope, abs=1e-7)


def test_batches_take_the_rows_in_order():
    gates, points, targets = random_job("tanh", "sigmoid", rows=7)
    circuit = circuit_of("abcde", "yz", gates)
    whole = gatesim.train(points, targets, circuit=circuit, rate=0.5, epochs=2, batch=3)
    for start in (0, 3, 6) * 2:
        rows = slice(start, start + 3)
        part = gatesim.train(points[rows], targets[rows], circuit=circuit, rate=0.5, epochs=1)
        circuit = part.circuit
    for name, numbers in numbers_of(whole).items():
        assert numbers == pytest.approx(numbers_of(part)[name], abs=1e-14)


@pytest.mark.parametrize(("hidden", "output", "loss"), CASES)
def test_the_compiled_epoch_equals_the_plain_one(hidden, output, loss, monkeypatch):
    gates, points, targets = random_job(hidden, output, rows=320)
    circuit = circuit_of("abcde", "yz", gates)
    choices = {"circuit": circuit, "rate": 0.02, "epochs": 2, "loss": loss}
    for batch in (7, 300):
        runs = []
        for least in (math.inf, 0):
            monkeypatch.setattr(backpropagation_run, "_LEAST_UPDATES_TO_COMPILE", least)
            fit = gatesim.train(points, targets, batch=batch, fixed_bias=batch == 7, **choices)
            losses = [loss for _, loss in fit._result.history]
            runs.append(np.concatenate([*numbers_of(fit).values(), losses]))
        assert runs[1] == pytest.approx(runs[0], abs=1e-12)


@pytest.mark.parametrize("kind", ["sigmoid", "tanh"])
def test_the_compiled_epoch_is_right_where_units_saturate(kind, monkeypatch):
    points = [[sign * 10.0**power] for sign in (-1, 1) for power in np.arange(-9, 4, 0.5)]
    circuit = circuit_of("x", "y", {"y": ("x", [1, 0], kind)})
    runs = []
    for least in (math.inf, 0):
        monkeypatch.setattr(backpropagation_run, "_LEAST_UPDATES_TO_COMPILE", least)
        fit = gatesim.train(points, [0.25] * len(points), circuit=circuit, rate=1e-3, epochs=1)
        runs.append([*numbers_of(fit)["y"], fit._result.history[0][1]])
    assert runs[1] == pytest.approx(runs[0], rel=1e-12, abs=1e-15)


@pytest.mark.parametrize(
    ("choices", "targets", "output", "loss"),
    [
        ({}, [0, 1, 1], "sigmoid", "log"),
        ({}, [0.3, 0.5, 0.7], "sigmoid", "squared"),
        ({"loss": "log"}, [0.2, 0.5, 0.9], "sigmoid", "log"),
        ({}, [0, 1, 2], "linear", "squared"),
        ({"activation": "tanh"}, [0, 1, 1], "tanh", "log"),
        ({"activation": "relu"}, [0, 1, 1], "sigmoid", "log"),
        ({"activation": "relu"}, [0.2, 0.5, 0.9], "linear", "squared"),
        ({"activation": "relu", "loss": "squared"}, [0, 1, 1], "linear", "squared"),
    ],
)
def test_the_output_units_can_reach_the_targets(choices, targets, output, loss):
    points = [[-1.0], [0.5], [1.5]]
    fit = gatesim.train(points, targets, hidden=6, rate=0.2, epochs=1500, **choices)
    assert (fit.gates["y"].activation, fit.to_dict()["loss_function"]) == (output, loss)
    wanted = [2 * target - 1 for target in targets] if output == "tanh" else targets
    assert fit.circuit.evaluate(points).ravel() == pytest.approx(wanted, abs=0.05)
