"""The box that a plot shows, and where a gate's boundary cuts it."""

from __future__ import annotations

from itertools import combinations, product

import numpy as np

from gatesim.support.arrays import Floats

_MOST_LINES_CROSSED = 200
_MOST_CORNERS_KEPT = 15
_LEAST_SINE = 1e-6


def padded(low: Floats, high: Floats, share: float) -> tuple[Floats, Floats]:
    """A box with room around this one, and a square unless its sides differ much."""
    span = np.where(high > low, high - low, np.abs(high) + 1)
    pad = span * share
    if len(span) == 2 and 1 / 3 < span[0] / span[1] < 3:
        pad = pad.max() + (span.max() - (high - low)) / 2
    return low - pad, high + pad


def edges(low: Floats, high: Floats) -> list[tuple[Floats, Floats]]:
    ends = np.array(list(product((False, True), repeat=len(low))))
    pairs = (pair for pair in combinations(ends, 2) if np.sum(pair[0] != pair[1]) == 1)
    return [(np.where(a, high, low), np.where(b, high, low)) for a, b in pairs]


def crossings(plane: Floats, level: float, low: Floats, high: Floats) -> Floats:
    """Where the sum is `level` on the edges of a box."""
    points = []
    for a, b in edges(low, high):
        at_a, at_b = (corner @ plane[:-1] + plane[-1] - level for corner in (a, b))
        if (at_a > 0) != (at_b > 0):
            points.append(a + (b - a) * at_a / (at_a - at_b))
    return np.array(points)


def corners(low: Floats, high: Floats) -> Floats:
    """A rectangle as a polygon."""
    return np.array([low, [high[0], low[1]], high, [low[0], high[1]]])


def clipped(polygon: Floats, planes: Floats) -> Floats:
    """The part of a convex polygon where no plane's sum is below 0, by Sutherland and Hodgman.

    The plane that cuts deepest goes first, and those that no longer cut are dropped.
    """
    while len(polygon) and len(planes):
        sums = planes[:, :2] @ polygon.T + planes[:, 2:]
        least = sums.min(axis=1)
        at, kept = least.argmin(), []
        ends = zip(polygon, np.roll(polygon, -1, 0), sums[at], np.roll(sums[at], -1), strict=True)
        for a, b, at_a, at_b in ends:
            if at_a >= 0:
                kept.append(a)
            if min(at_a, at_b) < 0 < max(at_a, at_b):
                kept.append(a + (b - a) * at_a / (at_a - at_b))
        least[at] = 0
        polygon, planes = np.reshape(kept, (-1, 2)), planes[least < 0]
    return polygon


def around_lines(lines: Floats) -> Floats:
    """Places that a view of these lines should hold: where they cross, and a point of each."""
    slanted = np.abs(lines[lines[:, :2].all(axis=1)])
    # The axes may be in very different units, which the slopes give away.
    unit = 10 ** np.rint(np.median(np.log10(slanted[:, 0] / slanted[:, 1]))) if len(slanted) else 1
    units = np.array([1, unit if abs(np.log10(unit)) > 1 else 1, 1])
    places: Floats = _around_lines_to_scale(lines * units) * units[:2]
    return places


def _around_lines_to_scale(lines: Floats) -> Floats:
    lengths = np.hypot(lines[:, 0], lines[:, 1])
    lines = (lines / np.where(lengths, lengths, 1)[:, None])[lengths > 0][:_MOST_LINES_CROSSED]
    if not len(lines):
        return np.array([[-1.0, -1.0], [1.0, 1.0]])
    first, second = np.triu_indices(len(lines), 1)
    meetings = np.cross(lines[first], lines[second])
    meetings = meetings[np.abs(meetings[:, 2]) > _LEAST_SINE]
    crosses = meetings[:, :2] / meetings[:, 2:]
    if len(crosses) > _MOST_CORNERS_KEPT:
        # Among many lines some are nearly parallel, and cross far from anything of interest.
        crosses = np.percentile(crosses, [15, 85], axis=0)
    centre = crosses.mean(axis=0) if len(crosses) else np.zeros(2)
    nearest = centre - (lines[:, :2] @ centre + lines[:, 2])[:, None] * lines[:, :2]
    places = np.vstack((crosses, nearest))
    if np.ptp(places, axis=0).min() > _LEAST_SINE * np.abs(places).max():
        return places
    reach = np.abs(places).max() or 1
    return np.vstack((places - reach, places + reach))
