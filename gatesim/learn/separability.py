"""Linear separability: the plane of widest margin between two classes, or a proof that none exists.

Wolfe's minimum-norm-point algorithm finds the shortest gap between the classes' convex hulls. It
keeps a *corral*: a few rows, with shares that add up to 1 in each class, whose mean points are as
close as those rows allow. It lets in the row that reaches furthest into the gap, until none does.
If the hulls meet, the corral is the proof. If not, the plane cuts the gap in half.

Ours runs in floats for a head start and ends in exact arithmetic, so no tolerance decides.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import combinations_with_replacement
from math import gcd
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gatesim.learn.dataset import MAX_TABLE_INPUTS, Dataset
from gatesim.support.arrays import Array, Floats, Rows, as_integers
from gatesim.support.deadline import Progress, ignore_progress
from gatesim.support.numbers import Number, simplest

_Labels = NDArray[np.bool_]
_Solve = Callable[[Array, Array], Array]

_MOST_ROWS_COMPARED = 200_000
_ROWS_PAIRED_AT_ONCE, _ROWS_PAIRED_AT_MOST = 32, 1024
_ROWS_PER_ROUND = 1024
_TOLERANCE = 1e-9


class MaxMargin(NamedTuple):
    """Weights and last a bias, with `y·(w·x + b) = 1` on `support` and more elsewhere."""

    weights: tuple[Number, ...]
    support: Rows


class Proof(NamedTuple):
    """A Farkas certificate: taken `times` each, the rows that must fire add up to the others.

    Whatever the weights, one sum `w·x + b` would then be both above 0 and not above it.
    """

    rows: tuple[int, ...]
    times: tuple[int, ...]

    def holds(self, data: Dataset) -> bool:
        rows = list(self.rows)
        points = data.points.take(rows, 0) if data.levels else data.whole_rows(rows)
        signed = [n if data.labels[row] else -n for row, n in zip(rows, self.times, strict=True)]
        totals = [sum(map(mul, signed, column)) for column in points.T.tolist()]
        return min(self.times) > 0 and not sum(signed) and not any(totals)


class Separability:
    """The answer is worked out once, and only if it is asked for."""

    def __init__(self, data: Dataset, progress: Progress = ignore_progress) -> None:
        self.data, self.progress = data, progress

    def pulse(self) -> None:
        """Report that work of unknown length goes on."""
        self.progress(0, 1)

    @cached_property
    def quick_proof(self) -> Proof | None:
        """A proof that takes microseconds to find. Most small tables that have a proof have one."""
        return _two_summable(self.data, _ROWS_PAIRED_AT_ONCE) if self.data.levels else None

    @cached_property
    def separation(self) -> MaxMargin | Proof:
        data = self.data
        if data.is_constant:
            bias = 1 if data.labels.any() else -1
            return MaxMargin((0,) * data.width + (bias,), np.arange(0))
        found = self.quick_proof or self._max_margin()
        assert isinstance(found, MaxMargin) or found.holds(data)
        return found

    @property
    def is_separable(self) -> bool:
        return isinstance(self.separation, MaxMargin)

    @cached_property
    def proof(self) -> Proof | None:
        """Why no perceptron fits, in as few rows as a quick search can manage."""
        found, data = self.separation, self.data
        if isinstance(found, MaxMargin):
            return None
        if len(found.rows) == 2 or self.quick_proof:
            return found
        shorter = conflicting_rows(data)
        if data.levels and len(found.rows) > 4:
            shorter = shorter or _binate_input(data) or _two_summable(data, _ROWS_PAIRED_AT_MOST)
        return shorter if shorter and shorter.holds(data) else found

    @property
    def is_decided(self) -> bool:
        """Whether `is_separable` would answer at once."""
        return "separation" in vars(self) or self.quick_proof is not None

    def _max_margin(self) -> MaxMargin | Proof:
        data = self.data
        # Rounding can hide that the rows of a corral depend on each other.
        with suppress(ZeroDivisionError):
            return _wolfe(data, _rough_corral(data, self.pulse), self.pulse)
        return _wolfe(data, _one_of_each(data), self.pulse)


def is_separable_at_origin(data: Dataset, is_strict: _Labels) -> bool:
    """Whether some `w` has `y·w·x > 0` on the strict rows, and at least 0 on the rest.

    By Motzkin's theorem there is none just if rows add up to 0, with a strict one among them. Rows
    that do so without one must all have `w·x = 0`, so their direction is eliminated.
    """
    rows: Array = data.points * data.signs[:, None]
    while True:
        is_zero = (rows == 0).all(axis=1)
        if (is_zero & is_strict).any():
            return False
        rows, is_strict = rows[~is_zero], is_strict[~is_zero]
        points = np.vstack((rows, np.zeros(data.width, np.result_type(rows, float))))
        with_origin = Dataset(points, np.arange(len(points)) < len(rows), None)
        found = Separability(with_origin).separation
        if isinstance(found, MaxMargin):
            return True
        if is_strict[list(found.rows[:-1])].any():
            return False
        rows = with_origin.whole_rows(np.arange(len(rows)))[:, :-1]
        pivot = rows[found.rows[0]]
        at = np.flatnonzero(pivot)[0]
        rows = rows * pivot[at] - np.outer(rows[:, at], pivot)
        rows //= gcd(*rows.flat) or 1


def _proof_of(*rows: int) -> Proof:
    distinct = sorted(set(rows))
    return Proof(tuple(distinct), tuple(map(rows.count, distinct)))


def conflicting_rows(data: Dataset) -> Proof | None:
    """Two rows with the same inputs and different labels."""
    first_rows: dict[tuple[object, ...], int] = {}
    labels = data.labels[:_MOST_ROWS_COMPARED].tolist()
    for row, point in enumerate(data.points[:_MOST_ROWS_COMPARED].tolist()):
        first = first_rows.setdefault(tuple(point), row)
        if labels[first] != labels[row]:
            return _proof_of(first, row)
    return None


def _two_summable(data: Dataset, most_rows: int) -> Proof | None:
    """Among the first rows of bits, two that must fire and two that must not with equal sums."""
    rows: tuple[dict[int, int], dict[int, int]] = ({}, {})
    # With a byte for each input, adding two codes adds the points.
    bits, width = (data.points[:most_rows] > 0).tobytes(), data.width
    for row, label in enumerate(data.labels[:most_rows].tolist()):
        code = int.from_bytes(bits[row * width : (row + 1) * width])
        if code in rows[not label]:
            return _proof_of(rows[not label][code], row)
        rows[label].setdefault(code, row)
    few, many = sorted(rows, key=len)
    sums = {a + b: (a, b) for a, b in combinations_with_replacement(few, 2)}
    for c, d in combinations_with_replacement(many, 2):
        if c + d in sums:
            a, b = sums[c + d]
            return _proof_of(few[a], few[b], many[c], many[d])
    return None


def _binate_input(data: Dataset) -> Proof | None:
    """Four rows of bits where one input turns the output on in one place and off in another."""
    if data.width > MAX_TABLE_INPUTS:
        return None
    numbers = data.row_numbers
    table = np.zeros(1 << data.width, np.int8)
    table[numbers] = data.signs
    for bit in range(data.width):
        halves = table.reshape(-1, 2, 1 << bit)
        change = (halves[:, 1] - halves[:, 0]).ravel()
        if change.max() == 2 and change.min() == -2:
            places = (divmod(int(at), 1 << bit) for at in (change.argmax(), change.argmin()))
            corners = [(2 * high + on << bit) + low for high, low in places for on in (0, 1)]
            matches = ((numbers == at) & (data.signs == table[at]) for at in corners)
            return _proof_of(*(int(match.argmax()) for match in matches))
    return None


def _wolfe(data: Dataset, corral: Rows, pulse: Callable[[], None]) -> MaxMargin | Proof:
    """Start from `corral`, which has rows of both labels. `pulse` is called now and then."""
    labels = data.labels[corral]
    shares = np.array([Fraction(1, int((labels == label).sum())) for label in labels], object)
    while True:
        pulse()
        rows = data.signed_rows(corral)[:, :-1]
        kept, shares = _minor_cycle(rows, data.labels[corral], shares, _solve_exactly)
        corral, rows = corral[kept], rows[kept]
        times = as_integers(shares.tolist())
        gap = np.array(times, object) @ rows
        if not any(gap):
            order, divisor = np.argsort(corral), gcd(*times)
            return Proof(tuple(corral[order].tolist()), tuple(times[k] // divisor for k in order))
        whole, level = _plane_across(rows, data.labels[corral], gap)
        whole[:-1] *= data.scale
        slack = data.slack(whole.tolist(), level)
        worst = slack.argmin()
        if slack[worst] >= 0:
            weights = tuple(simplest(Fraction(weight, level)) for weight in whole)
            return MaxMargin(weights, np.flatnonzero(slack == 0))
        corral, shares = np.append(corral, worst), np.array([*shares, Fraction(0)], object)


def _one_of_each(data: Dataset) -> Rows:
    return np.array([data.labels.argmin(), data.labels.argmax()])


def _minor_cycle(rows: Array, labels: Array, shares: Array, solve: _Solve) -> tuple[Rows, Array]:
    """Move the shares to where the gap is least, dropping rows whose share would be negative."""
    kept = np.arange(len(rows))
    while True:
        best = solve(rows[kept], labels[kept])
        falling = np.flatnonzero(best < 0)
        if not len(falling):
            return kept[best > 0], best[best > 0]
        steps = shares[falling] / (shares[falling] - best[falling])
        shares = shares + steps.min() * (best - shares)
        staying = np.arange(len(kept)) != falling[steps.argmin()]
        kept, shares = kept[staying], shares[staying]


def _equations(products: Array, labels: Array) -> tuple[Array, Array]:
    """Lagrange's conditions for the least gap, given that each class's shares add up to 1."""
    size = len(labels)
    matrix = np.zeros((size + 2, size + 2), products.dtype)
    matrix[:size, :size] = products
    matrix[size, :size] = matrix[:size, size] = labels.astype(int)
    matrix[size + 1, :size] = matrix[:size, size + 1] = 1 - labels
    totals = np.zeros(size + 2, products.dtype)
    totals[size:] = 1
    return matrix, totals


def _solve_exactly(rows: Array, labels: Array) -> Array:
    """The shares of least gap, or a `ZeroDivisionError` if the rows depend on each other."""
    from flint import fmpz_mat

    whole = fmpz_mat(rows.tolist())
    matrix, totals = _equations(np.array((whole * whole.transpose()).tolist(), object), labels)
    solution: Any = fmpz_mat(matrix.tolist()).solve(fmpz_mat(totals[:, None].tolist()))
    return np.array([Fraction(int(x.p), int(x.q)) for x in solution.entries()[:-2]], object)


def _plane_across(rows: Array, labels: Array, gap: Array) -> tuple[Array, Any]:
    """Weights and a bias for the plane across the gap, and `y·(w·x + b)` on the corral."""
    on, off = rows[labels.argmax()] @ gap, rows[labels.argmin()] @ gap
    return np.concatenate((2 * gap, np.array([off - on], gap.dtype))), on + off


def rough_max_margin(data: Dataset, pulse: Callable[[], None]) -> Floats | None:
    """The widest plane in floats alone, with margins of 1, if they find one that parts the rows."""
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
        corral = _rough_corral(data, pulse)
        labels, centre = data.labels[corral], data.floats[corral].mean(axis=0)
        rows = (data.floats[corral] - centre) * data.signs[corral, None]
        weights, level = _plane_across(rows, labels, _solve_roughly(rows, labels) @ rows)
        weights[-1] -= weights[:-1] @ centre
        if level > _TOLERANCE**2 and data.margins(weights).min() > level / 100:
            return np.asarray(weights / level)
    return None


@np.errstate(all="ignore")
def _rough_corral(data: Dataset, pulse: Callable[[], None]) -> Rows:
    """Solve for a sample of the rows, add the rows that this gets most wrong, and repeat."""
    spread = (
        np.random.default_rng(0).integers(data.count, size=_ROWS_PER_ROUND)
        if data.count > _ROWS_PER_ROUND
        else np.arange(data.count)
    )
    chosen = np.concatenate((_one_of_each(data), spread))
    centre = data.floats[chosen].mean(axis=0)
    unit = np.abs(data.floats[chosen] - centre).max(initial=0) or 1.0
    corral, shares = np.arange(2), np.ones(2)
    while True:
        signs, labels = data.signs[chosen], data.labels[chosen]
        rows = (data.floats[chosen] - centre) * (signs[:, None] / unit)
        corral, shares, is_done = _wolfe_in_floats(rows, labels, corral, shares, pulse)
        if not is_done or data.count <= _ROWS_PER_ROUND:
            return chosen[corral]
        weights, level = _plane_across(rows[corral], labels[corral], shares @ rows[corral])
        weights[:-1] /= unit
        weights[-1] -= weights[:-1] @ centre
        margins = data.margins(weights)
        margins[chosen] = np.inf
        inside = worst_rows(margins, level * (1 - 1e-6), _ROWS_PER_ROUND)
        if not len(inside):
            return chosen[corral]
        chosen = np.concatenate((chosen, inside))


def worst_rows(slack: Floats, limit: float, most: int) -> Rows:
    """The rows with the least slack, of those below `limit`."""
    rows = np.flatnonzero(slack < limit)
    return rows[np.argpartition(slack[rows], most)[:most]] if len(rows) > most else rows


def _wolfe_in_floats(
    rows: Floats, labels: _Labels, corral: Rows, shares: Floats, pulse: Callable[[], None]
) -> tuple[Rows, Floats, bool]:
    """The best corral that floats can find, and whether a gap is left between the classes."""
    signs = 2.0 * labels - 1
    last_level = np.inf
    while True:
        pulse()
        members = rows[corral]
        weights, level = _plane_across(members, labels[corral], shares @ members)
        if not level > _TOLERANCE**2 or len(corral) > len(weights):
            return corral, shares, False
        margins = rows @ weights[:-1] + signs * weights[-1]
        worst = margins.argmin()
        if margins[worst] >= level * (1 - _TOLERANCE) or worst in corral or level >= last_level:
            return corral, shares, bool(margins[worst] > 0)
        wider, last_level = np.append(corral, worst), level
        try:
            kept, moved = _minor_cycle(
                rows[wider], labels[wider], np.append(shares, 0), _solve_roughly
            )
        except np.linalg.LinAlgError:
            return corral, shares, bool(margins[worst] > 0)
        if len(set(labels[wider[kept]])) < 2:
            return corral, shares, False
        corral, shares = wider[kept], moved


def _solve_roughly(rows: Floats, labels: _Labels) -> Floats:
    return np.linalg.solve(*_equations(rows @ rows.T, labels))[:-2]
