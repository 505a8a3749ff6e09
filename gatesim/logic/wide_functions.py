"""Threshold and symmetric functions of many wires, identified from their BDDs.

`recognition.py` does this for a table or a cover. Here a function may have hundreds of variables.
A literal of a variable is as in `Logic`, with the variable's number for the node.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import mul, neg
from typing import NamedTuple

from gatesim.logic.bdd import Bdd
from gatesim.logic.graph import FALSE, TRUE, is_inverted, literal_of, node_of
from gatesim.logic.recognition import least_solution

_MOST_WIDTH = 200
_MOST_DISTINCT_WEIGHTS = 24
_MOST_TOTAL = 4096


class Level(NamedTuple):
    """A level of a BDD: the functions that are left, each with its cofactors by a literal."""

    literal: int
    cofactors: dict[int, tuple[int, int]]
    chow: int  # the literal's Chow parameter: how many more rows are on with it than without


class Sum(NamedTuple):
    """A function of a weighted sum of literals, with its value for each total from 0."""

    terms: tuple[tuple[int, int], ...]
    values: tuple[int, ...]

    @property
    def is_parity(self) -> bool:
        return all(before != after for before, after in pairwise(self.values))


class Identifier:
    """Tells what kind of function each is, among those of one BDD."""

    def __init__(self, bdd: Bdd, variable_count: int) -> None:
        self._bdd = bdd
        self._all_rows = 1 << variable_count
        self._rows = {FALSE: 0, TRUE: self._all_rows}
        self._trends = {FALSE: (0, 0), TRUE: (0, 0)}  # a bit for each that raises, or lowers

    def _may_be_unate(self, function: int) -> bool:
        """Whether no variable is seen both to raise a count of rows and to lower one."""
        if function not in self._trends:
            top = self._bdd.top(function)
            low, high = self._bdd.cofactors(function, top)
            self._trends[function] = 1, 1
            if self._may_be_unate(low) and self._may_be_unate(high):
                without, with_ = self._rows[low], self._rows[high]
                self._rows[function] = (without + with_) // 2
                (a, b), (c, d) = self._trends[low], self._trends[high]
                rising, falling = (without <= with_) << top, (without >= with_) << top
                self._trends[function] = a | c | rising, b | d | falling
        rising, falling = self._trends[function]
        return not rising & falling

    def _chow_parameters(self, function: int) -> dict[int, int]:
        """For each variable, in the order of the BDD."""
        bdd, parameters = self._bdd, dict[int, int]()
        reaching: defaultdict[int, defaultdict[int, int]] = defaultdict(lambda: defaultdict(int))
        reaching[bdd.top(function)][function] = self._all_rows
        while (top := min(reaching)) != bdd.top(TRUE):
            parameters[top] = 0
            for part, rows in reaching.pop(top).items():
                low, high = bdd.cofactors(part, top)
                parameters[top] += rows * (self._rows[high] - self._rows[low])
                reaching[bdd.top(low)][low] += rows // 2
                reaching[bdd.top(high)][high] += rows // 2
        return parameters

    def regular_levels(self, function: int) -> list[Level] | None:
        """Its levels, strongest literal first, if the functions of each imply one another in turn.

        So it is with every threshold function, and with every chain of them.
        """
        bdd = self._bdd
        if function <= TRUE or not self._may_be_unate(function):
            return None
        parameters = self._chow_parameters(function)
        levels, left = [], [function]
        for variable in sorted(parameters, key=lambda variable: -abs(parameters[variable])):
            inverted = parameters[variable] < 0
            wire = bdd.variable(variable) ^ inverted
            cofactors = {f: (bdd.restrict(f, wire ^ 1), bdd.restrict(f, wire)) for f in left}
            left = sorted({f for pair in cofactors.values() for f in pair if f > TRUE})
            if len(left) > _MOST_WIDTH or not all(map(self._may_be_unate, left)):
                return None
            left.sort(key=self._rows.__getitem__)
            implications = [*cofactors.values(), *pairwise(left)]
            if any(bdd.and_(a, b ^ 1) for a, b in implications):
                return None
            chow = abs(parameters[variable])
            levels.append(Level(literal_of(variable, inverted), cofactors, chow))
        return levels

    def as_symmetric(self, function: int) -> Sum | None:
        """If only the number of literals that are on decides it. The first literal is plain."""
        bdd, terms = self._bdd, []
        by_count = [function]
        while max(by_count) > TRUE:
            top = min(map(bdd.top, by_count))
            offs, ons = zip(*(bdd.cofactors(part, top) for part in by_count), strict=True)
            inverted = offs[1:] != ons[:-1]
            if inverted:
                offs, ons = ons, offs
            if offs[1:] != ons[:-1]:
                return None
            terms.append((literal_of(top, inverted), 1))
            by_count = [offs[0], *ons]
        return Sum(tuple(terms), tuple(by_count))

    def as_function_of(self, function: int, terms: Sequence[tuple[int, int]]) -> Sum | None:
        """If this sum decides it, as it does each of its own bits."""
        bdd, by_total = self._bdd, {0: function}
        for literal, weight in sorted(terms):
            before, by_total = by_total, {}
            for total, part in before.items():
                for bit, cofactor in enumerate(bdd.cofactors(part, node_of(literal))):
                    reached = total + weight * (bit ^ is_inverted(literal))
                    if by_total.setdefault(reached, cofactor) != cofactor:
                        return None
        # A total that no row reaches takes the value before it.
        totals = range(max(by_total) + 1)
        values = tuple(accumulate(totals, lambda last, k: by_total.get(k, last), initial=FALSE))[1:]
        return Sum(tuple(terms), values) if max(values) <= TRUE else None

    def lexicographic_bound(self, function: int) -> int | None:
        """`a >= b` for a function that is `a == b`, perhaps with some single literals required."""
        bdd, columns = self._bdd, []
        while function > TRUE:
            top = bdd.top(function)
            low, high = bdd.cofactors(function, top)
            if FALSE in (low, high):
                function = low or high
                continue
            second = bdd.top(low)
            pair = bdd.cofactors(low, second)
            if bdd.top(high) != second or bdd.cofactors(high, second) != pair[::-1] or min(pair):
                return None
            columns.append((bdd.variable(top), bdd.variable(second) ^ (pair[0] == FALSE)))
            function = max(pair)
        bound = TRUE
        for a, b in reversed(columns):
            bound = bdd.or_(bdd.and_(a, b ^ 1), bdd.and_(bdd.or_(a, b ^ 1), bound))
        return bound if columns else None


def as_threshold(levels: Sequence[Level]) -> Sum | None:
    """Small weights for these levels, if there are any. Equally strong literals weigh the same.

    The linear program grows by the row that is most wrong, which is a shortest path in the BDD.
    """
    strengths = list(dict.fromkeys(level.chow for level in levels))
    if len(strengths) > _MOST_DISTINCT_WEIGHTS:
        return None
    groups = [strengths.index(level.chow) for level in levels]
    demands: list[tuple[int, ...]] = []
    while solution := least_solution(demands, len(strengths) + 1):
        weights = [solution[group] for group in groups]
        lightest_on, heaviest_off = _closest_rows(levels, weights)
        on, off = (
            [sum(row >> at & 1 for at, own in enumerate(groups) if own == k) for k in set(groups)]
            for row in (lightest_on, heaviest_off)
        )
        new = [(*on, -1, 0), (*map(neg, off), 1, -1)]
        broken = [demand for demand in new if sum(map(mul, demand, [*solution, 1])) < 0]
        if not broken:
            if sum(weights) > _MOST_TOTAL:
                break
            terms = tuple(zip((level.literal for level in levels), weights, strict=True))
            return Sum(terms, tuple(int(k >= solution[-1]) for k in range(sum(weights) + 1)))
        demands += broken
    return None


def _closest_rows(levels: Sequence[Level], weights: Sequence[int]) -> tuple[int, int]:
    """The lightest row that is on and the heaviest that is off, with a bit for each level."""
    beyond = 2 * sum(weights) + 1
    lightest = {TRUE: (0, 0), FALSE: (beyond, 0)}
    heaviest = {TRUE: (-beyond, 0), FALSE: (0, 0)}
    for at, level in reversed(list(enumerate(levels))):
        step = weights[at], 1 << at
        for rows, best in (lightest, min), (heaviest, max):
            rows |= {
                part: best(rows[off], (rows[on][0] + step[0], rows[on][1] + step[1]))
                for part, (off, on) in [*level.cofactors.items(), (FALSE, (FALSE, FALSE))]
            }
    (function,) = levels[0].cofactors
    return lightest[function][1], heaviest[function][1]
