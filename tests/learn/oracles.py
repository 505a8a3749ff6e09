"""The textbook's methods, written as plainly as possible and sharing no code with gatesim."""

import itertools
from fractions import Fraction

import numpy as np


def exactly(number):
    return Fraction(str(number))


def total(weights, point):
    return sum(w * exactly(x) for w, x in zip(weights, [*point, 1], strict=True))


def wrong_rows(weights, points, labels, ties="off"):
    sums = [total(weights, point) for point in points]
    return [k for k, s in enumerate(sums) if (s >= 0 if ties == "on" else s > 0) != labels[k]]


def perceptron_rule(points, labels, start, rate, epochs, ties="wrong", fixed_bias=False):
    """Every weight vector that the rule goes through, and its number of epochs."""
    seen = [[exactly(w) for w in start]]
    for epoch in range(1, epochs + 1):
        before = len(seen)
        for point, label in zip(points, labels, strict=True):
            y, s = (1 if label else -1), total(seen[-1], point)
            if {"wrong": y * s <= 0, "off": (s > 0) != label, "on": (s >= 0) != label}[ties]:
                inputs = [*map(exactly, point), 0 if fixed_bias else 1]
                seen.append(
                    [w + exactly(rate) * y * x for w, x in zip(seen[-1], inputs, strict=True)]
                )
        if len(seen) == before:
            return seen, epoch
    return seen, epochs


def smallest_by_search(points, labels, most):
    """The documented winner among all integer weights of size up to `most`, or None."""
    found = []
    for weights in itertools.product(range(-most, most + 1), repeat=len(points[0])):
        sums = [total([*weights, 0], point) for point in points]
        low = (-min(s for s, y in zip(sums, labels, strict=True) if y)) // 1 + 1
        high = (-max(s for s, y in zip(sums, labels, strict=True) if not y)) // 1
        if low <= high:
            found.append([*weights, min(max(0, low), high)])
    return min(
        found, key=lambda w: (sum(map(abs, w[:-1])), abs(w[-1]), [-x for x in w]), default=None
    )


def widest_by_trial(points, labels):
    """Guess which rows touch the margin, the fewest first.

    The best `w` is a sum of those rows, each times its `a·y`, where the `a·y` add up to 0. With
    `w·x + b = y` on each of them, that gives as many equations as unknowns. The guess is right if
    no `a` is negative and no row is inside the margin.
    """
    points, targets = np.array(points), 2 * np.array(labels) - 1
    for size in range(2, len(points) + 1):
        for guess in map(list, itertools.combinations(range(len(points)), size)):
            xs, ys = points[guess], targets[guess]
            matrix = np.block([[xs @ xs.T, np.ones((size, 1))], [np.ones(size), 0]])
            if np.linalg.matrix_rank(matrix) > size:
                *shares, bias = np.linalg.solve(matrix, [*ys, 0])
                margins = targets * (points @ (shares @ xs) + bias)
                if min(shares * ys) > -1e-9 and min(margins) > 1 - 1e-9:
                    return [*shares @ xs, bias], np.flatnonzero(margins < 1 + 1e-9).tolist()
    return None


def is_contradiction(proof, points, labels):
    signed = [
        [times * (1 if labels[row] else -1) * exactly(x) for x in [*points[row], 1]]
        for row, times in proof.items()
    ]
    return min(proof.values()) > 0 and not any(map(sum, zip(*signed, strict=True)))


def weights_of(fit):
    return [*fit.weights, fit.bias]
