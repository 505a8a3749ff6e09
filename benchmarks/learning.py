"""Training, beside scikit-learn and plain numpy."""

from __future__ import annotations

import sys

import numpy as np
from sklearn.linear_model import LogisticRegression, Perceptron, SGDRegressor

import gatesim
from benchmarks.harness import Bench, duration

ROWS, WIDTH, EPOCHS = 1_000_000, 20, 20
OPTIONS = [
    "train {}",
    "train {} --steps",
    "train {} --all",
    "train {} --fixed-bias",
    "train {} --plot p.png",
    "train {} --plot p.gif",
    "train {} --plot p.png --show updates",
    "train {} --plot p.png --show weights --fixed-bias --init 0,0,-1",
    "train {} --hidden 3",
    "train {} --hidden 3 --rate 1 --epochs 20 --all",
    "plot triangle --points {} -o p.png",
]


def measure(bench: Bench) -> None:
    _small_jobs(bench)
    _options(bench)
    rng = np.random.default_rng(0)
    points = rng.integers(0, 2, (ROWS, WIDTH)).astype(np.float64)
    # Weights drawn from the reals leave almost no margin, so no method finishes early.
    weights = rng.normal(size=WIDTH)
    labels = (points @ weights > weights.sum() / 2).astype(np.int64)
    _perceptron_epochs(bench, points, labels)
    _delta_epochs(bench, points, labels)
    _sigmoid_epochs(bench, points, labels)
    _no_row_wrong(bench, points, labels)


def _small_jobs(bench: Bench) -> None:
    tables = [format(number, "016b") for number in range(1 << 16)]
    seconds, count = bench.time(
        lambda: sum(gatesim.train(bits, method="exact").separable for bits in tables), repeat=1
    )
    assert count == 1882
    bench.within("exact, all 65,536 functions of 4 inputs", seconds, 30)
    run = bench.gatesim("train", "-e", "a >= b", "--inputs", "a[8], b[8]", "--method", "exact")
    bench.within("`train` exact, `a >= b` on 16 inputs", run.seconds, 5)
    script = (
        "from sklearn.linear_model import Perceptron;"
        "print(Perceptron().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]).coef_)"
    )
    ours = bench.gatesim("train", "AND", repeat=3)
    theirs = bench.run(sys.executable, "-c", script, repeat=3)
    bench.compare("`train AND` from a cold start", ours.seconds, "scikit-learn", theirs.seconds, 2)


def _options(bench: Bench) -> None:
    """An option may cost no more than a few seconds, nor grow faster than its table."""
    points = np.random.default_rng(0).normal(size=(20_000, 2))
    labels = points @ [2, 3] > 0.5
    rows = np.column_stack((points + 0.1 * labels[:, None], labels))
    for size in (2_000, 20_000):
        text = {"fmt": ["%.2f", "%.2f", "%d"], "delimiter": ",", "header": "x1,x2,inside"}
        np.savetxt(bench.scratch / f"{size}.csv", rows[:size], comments="", **text)
    for command in OPTIONS:
        small, large = (
            bench.gatesim(*command.format(f"{size}.csv").split(), statuses=(0, 1)).seconds
            for size in (2_000, 20_000)
        )
        figure, is_met = f"{duration(small)}, and {duration(large)}", large < min(4, 10 * small)
        job = f"`{command.format('T')}` on 2,000 and 20,000 points"
        bench.report(job, figure, "under 4 s, and 10 times the first", is_met)


def _perceptron_epochs(bench: Bench, points: np.ndarray, labels: np.ndarray) -> None:
    peer = Perceptron(max_iter=EPOCHS, tol=None, shuffle=False)
    theirs, _ = bench.time(lambda: peer.fit(points, labels))
    ours, fit = bench.time(lambda: gatesim.train(points, labels, epochs=EPOCHS))
    assert [*fit.weights, fit.bias] == [*peer.coef_[0], *peer.intercept_]
    job = f"a perceptron epoch on a million rows of {WIDTH} bits, mean of {EPOCHS}"
    bench.compare(job, ours / EPOCHS, "scikit-learn, unshuffled", theirs / EPOCHS, 2)


def _delta_epochs(bench: Bench, points: np.ndarray, labels: np.ndarray) -> None:
    plain = {"penalty": None, "learning_rate": "constant", "tol": None, "shuffle": False}
    peer = SGDRegressor(eta0=0.001, max_iter=EPOCHS, **plain)
    theirs, _ = bench.time(lambda: peer.fit(points, 2 * labels - 1))
    ours, fit = bench.time(
        lambda: gatesim.train(points, labels, method="delta", rate=0.001, epochs=EPOCHS)
    )
    assert np.allclose(np.array([*fit.weights, fit.bias], float), [*peer.coef_, *peer.intercept_])
    job = f"an epoch of the delta rule on the same rows, mean of {EPOCHS}"
    bench.compare(job, ours / EPOCHS, "`SGDRegressor`, unshuffled", theirs / EPOCHS, 2)


def _sigmoid_epochs(bench: Bench, points: np.ndarray, labels: np.ndarray) -> None:
    def descend() -> list[float]:
        weights, bias, losses = np.zeros(WIDTH), 0.0, []
        for _ in range(EPOCHS):
            sums = points @ weights + bias
            losses.append(np.mean(np.logaddexp(0, sums) - labels * sums))
            errors = 1 / (1 + np.exp(-sums)) - labels
            weights -= errors @ points / ROWS
            bias -= errors.mean()
        return [*weights, bias]

    theirs, expected = bench.time(descend)
    ours, fit = bench.time(
        lambda: gatesim.train(points, labels, method="sigmoid", rate=1, epochs=EPOCHS)
    )
    assert np.allclose(np.array([*fit.weights, fit.bias], float), expected)
    job = f"a sigmoid epoch with its loss on the same rows, mean of {EPOCHS}"
    bench.compare(job, ours / EPOCHS, "numpy", theirs / EPOCHS, 2)


def _no_row_wrong(bench: Bench, points: np.ndarray, labels: np.ndarray) -> None:
    theirs, peer = bench.time(lambda: LogisticRegression().fit(points, labels))
    name = f"`LogisticRegression` ({(peer.predict(points) != labels).sum():,} rows wrong)"
    for method, faster in (("margin", 2), ("exact", 0)):
        ours, errors = bench.time(lambda m=method: gatesim.train(points, labels, method=m).errors)
        assert errors == 0
        bench.compare(f"no row wrong on the same rows, by {method}", ours, name, theirs, faster)
