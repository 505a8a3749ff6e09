"""The tolerance of one gate: by what share each of its numbers may be off.

On a row, the gate stands any error below `|w·x − T| / (|w|·|x| + |T|)`. It tolerates t if its
numbers give the same function at their worst for firing and at their best, which are two
knapsack problems. So no gate needs a table.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import count
from math import sqrt
from typing import Generic, NamedTuple, TypeVar

from gatesim.perceptron import IntegerRule, Perceptron
from gatesim.prove.knapsack import implies
from gatesim.support.deadline import NEVER, Deadline, OutOfTime
from gatesim.support.numbers import Number, magnitude

Row = Sequence[int]
"""A bit for each wire that a gate reads."""

_Witness = TypeVar("_Witness")
_PRECISION = Fraction(1, 10**6)  # as a share of the tolerance
_NEGLIGIBLE = Fraction(1, 10**9)
_HALVINGS = 40


class Bounds(NamedTuple, Generic[_Witness]):
    """A tolerance is proved to be at least `low`, and `witness` shows that it is at most `high`."""

    low: Number = 0
    high: Number = 1
    witness: _Witness | None = None

    @property
    def are_tight(self) -> bool:
        return self.high - self.low <= max(_PRECISION * self.high, _NEGLIGIBLE)


class BestThreshold(NamedTuple):
    """`threshold` is None where none is best: the tolerance only nears its bound."""

    threshold: Number | None
    tolerance: Number


def row_tolerance(gate: Perceptron, row: Row) -> Number:
    """The least error that can bring the sum onto the threshold. A constant has no sum."""
    total, size = _sums(gate, row)
    return _clearance(total, size, gate.boundary) if gate.weights else 1


def corners(gate: Perceptron, error: Number) -> tuple[IntegerRule, IntegerRule]:
    """Where the gate fires whatever its errors are, and where it may. A tie may go either way."""
    off, on = gate.levels
    rules = []
    for sign in -1, 1:
        shift, scale = sign * error.numerator, error.denominator
        lows, highs = (
            [scale * w * x + shift * magnitude(w * x) for w in gate.weights] for x in (off, on)
        )
        steps = [high - low for low, high in zip(lows, highs, strict=True)]
        limit = scale * gate.boundary - shift * magnitude(gate.boundary) - sum(lows)
        rules.append(Perceptron(steps, threshold=limit) if sign > 0 else Perceptron(steps, -limit))
    return rules[0].rule, rules[1].rule


def breaking_row(
    gate: Perceptron, error: Number, function: IntegerRule, deadline: Deadline = NEVER
) -> Row | None:
    """A row on which the gate can fail to give `function`, or None if it tolerates the error.

    This is the test of a gate, for proofs and synthesis alike. It may raise `OutOfTime`.
    """
    if not gate.weights:
        return None
    lowered, raised = corners(gate, error)
    is_proved = True
    for given, implied in (function, lowered), (raised, function):
        holds, row = implies(given, implied, deadline)
        if row is not None:
            return row
        is_proved &= bool(holds)
    if not is_proved:
        raise OutOfTime
    return None


def tolerates(gate: Perceptron, error: Number, deadline: Deadline = NEVER) -> bool:
    """Whether that is proved."""
    with suppress(OutOfTime):
        return breaking_row(gate, error, gate.rule, deadline) is None
    return False


def gate_tolerance(gate: Perceptron, deadline: Deadline = NEVER) -> Bounds[Row]:
    """The tolerance of the gate alone, with its weakest row."""

    def find_break(error: Number, deadline: Deadline) -> tuple[Number, Row] | None:
        row = breaking_row(gate, error, gate.rule, deadline)
        return None if row is None else (row_tolerance(gate, row), row)

    return bisected(find_break, Bounds(), deadline)


def bisected(
    find_break: Callable[[Number, Deadline], tuple[Number, _Witness] | None],
    bounds: Bounds[_Witness],
    deadline: Deadline,
) -> Bounds[_Witness]:
    """Narrow the bounds. `find_break` gives a witness to an error, with the least that it needs.

    The upper bound jumps to each witness, so every other question asks whether it is the last.
    Past a question that stays open, the search goes on for the upper bound alone.
    """
    floor = bounds.low
    for turn in count():
        if bounds.are_tight or deadline.remaining <= 0:
            break
        is_last = bounds._replace(low=floor).are_tight
        error = Fraction(f"{float(bounds.high * (1 - _PRECISION / 2)):.8g}")
        if not is_last and not turn % 2:
            middle = sqrt(max(floor, bounds.high / 100) * bounds.high)
            error = min(error, Fraction(f"{middle:.7g}"))
        try:
            found = find_break(error, deadline if is_last else Deadline(deadline.remaining / 4))
        except OutOfTime:
            if is_last:
                break
            floor = error
            continue
        bounds = Bounds(bounds.low, *found) if found else bounds._replace(low=error)
        floor = max(floor, bounds.low) if floor < bounds.high else bounds.low
    return bounds


def best_threshold(gate: Perceptron, deadline: Deadline = NEVER) -> BestThreshold | None:
    """The best for the same weights and function, or None if time runs out.

    It is chosen for a few rows, and each row that it then fails on joins them.
    """
    function = gate.rule
    rows: list[Row] = [[int(sign * w > 0) for w in gate.weights] for sign in (-1, 1)]
    if function.fires(rows[0]) == function.fires(rows[1]):
        return BestThreshold(None, 1)
    rows.append([0] * len(gate.weights))
    with suppress(OutOfTime):
        while True:
            deadline.check()
            sides = [[_sums(gate, r) for r in rows if function.fires(r) == k] for k in (0, 1)]
            threshold, tolerance, is_open = _balanced(*sides)
            trial = Perceptron(gate.weights, threshold=threshold, levels=gate.levels)
            row = breaking_row(trial, tolerance * (1 - _PRECISION), function, deadline)
            if row is None:
                return BestThreshold(None if is_open else threshold, tolerance)
            rows.append(row)
    return None


def _balanced(
    resting: list[tuple[Number, Number]], firing: list[tuple[Number, Number]]
) -> tuple[Number, Number, bool]:
    """A short threshold that leaves both kinds of row as clear as can be, and how clear that is.

    Last comes whether one yet nearer to 0 would do better.
    """

    def clearances(threshold: Number) -> list[Number]:
        return [min(_clearance(*row, threshold) for row in rows) for rows in (resting, firing)]

    low, high = least, most = max(resting)[0], min(firing)[0]
    for _ in range(_HALVINGS):
        middle = Fraction(low + high, 2)
        below, above = clearances(middle)
        low, high = (middle, high) if below < above else (low, middle)
    best = min(clearances(middle))
    for digits in count():
        short = round(middle, digits)
        if least < short < most and min(clearances(short)) >= best * (1 - 10 * _PRECISION):
            break
    return short, min(clearances(short)), low == least == 0 or high == most == 0


def _sums(gate: Perceptron, row: Row) -> tuple[Number, Number]:
    """`w·x`, and the same with no signs."""
    terms = [weight * gate.levels[bit] for weight, bit in zip(gate.weights, row, strict=True)]
    return sum(terms), sum(map(magnitude, terms))


def _clearance(total: Number, size: Number, threshold: Number) -> Number:
    return (
        0
        if total == threshold
        else Fraction(magnitude(total - threshold), size + magnitude(threshold))
    )
