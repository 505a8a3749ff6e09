"""Few gates for a sum that is too wide for one: a chain of carries, or counters that shorten it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from math import inf
from operator import itemgetter
from typing import NamedTuple

from gatesim.logic.graph import FALSE, TRUE
from gatesim.logic.truth import set_bits
from gatesim.logic.wide_functions import Level, Sum
from gatesim.synthesis.limits import Limits
from gatesim.synthesis.mapping.structure import add_digits, add_gate
from gatesim.synthesis.network import Network

_Terms = list[tuple[int, int]]
_Link = tuple[_Terms, dict[int, int]]
"""Gates that share their weights, with the threshold that gives each function of a level."""


class Chains:
    """Cuts a BDD at narrow levels. The few functions there are carries into the next gates.

    A comparison has one carry between columns, and `a + b > c` has two.
    """

    def __init__(self, network: Network, looks_ahead: bool) -> None:
        self._network, self._looks_ahead = network, looks_ahead
        self._built: dict[int, int] = {}  # a function of the BDD: its literal in the network

    def add(self, levels: Sequence[Level]) -> int | None:
        """The literal of the top function, from the fewest new gates, if the limits allow any."""
        if self._looks_ahead and (shorter := self._lookahead(levels)):
            return Chains(self._network, looks_ahead=True).add(shorter)
        cuts = self._best_cuts(levels)
        if cuts is None:
            return None
        for start, end in pairwise(cuts):
            terms, thresholds = dict(self._links(levels, start, end))[end]
            for function, threshold in thresholds.items():
                self._built.setdefault(function, self._network.add(terms, threshold))
                self._built[function ^ 1] = self._built[function] ^ 1
        (function,) = levels[0].cofactors
        return self._built[function]

    def _lookahead(self, levels: Sequence[Level]) -> list[Level] | None:
        """A far shorter chain, as in a carry-lookahead adder, if this one has single carries.

        Each stretch gets gates for both values of its carry, which is then their majority with it.
        """
        shorter: list[Level] = []
        start, below = len(levels), FALSE
        while start:
            links = self._links(levels, start, 0, reads_carry=False)
            ends = {end: link for end, link in links if len(link[1]) == 1}
            if not ends or (start, min(ends)) == (len(levels), 0):
                return None
            terms, thresholds = ends[min(ends)]
            own, (threshold,) = terms[start < len(levels) :], thresholds.values()
            # The new levels' functions only need numbers that are no constants or complements.
            above, both, either = (6 * start + k for k in (2, 4, 6))
            generates = self._network.add(own, threshold)
            passes = self._network.add(own, threshold - 1) if below else TRUE
            if generates == FALSE:
                shorter.append(Level(passes, {above: (FALSE, below)}, 0))
            elif passes == TRUE:
                shorter.append(Level(generates, {above: (below, TRUE)}, 0))
            else:
                shorter.append(Level(passes, {both: (FALSE, below), either: (below, TRUE)}, 0))
                shorter.append(Level(generates, {above: (both, either)}, 0))
            start, below = min(ends), above
        return shorter[::-1] if len(shorter) < len(levels) else None

    def _best_cuts(self, levels: Sequence[Level]) -> list[int] | None:
        """Levels from the bottom to the top, as a shortest path from one that is built already."""
        is_built = (level.cofactors.keys() <= self._built.keys() for level in levels)
        bottom = next((at for at, built in enumerate(is_built) if built), len(levels))
        paths = {bottom: (0, [bottom])}
        for start in range(bottom, 0, -1):
            if start in paths:
                gates, cuts = paths[start]
                for end, (_, thresholds) in self._links(levels, start, 0):
                    # Of equal paths the last wins, which has full gates at the bottom to share.
                    if end not in paths or gates + len(thresholds) <= paths[end][0]:
                        paths[end] = gates + len(thresholds), [*cuts, end]
        return paths[0][1] if 0 in paths else None

    def _links(
        self, levels: Sequence[Level], start: int, end: int, reads_carry: bool = True
    ) -> Iterator[tuple[int, _Link]]:
        """For each level above `start`, gates for its functions, until the limits are passed.

        Each function is given by an interval of thresholds. A new literal gets the least weight
        that makes the intervals of each pair of cofactors meet, as in Smaus's method.
        """
        carries = list(levels[start].cofactors)[::-1] if start < len(levels) else []
        terms = [(self._built.get(carry, FALSE), 1) for carry in carries]
        intervals: dict[int, tuple[float, float]] = {f: (k, k) for k, f in enumerate(carries, 1)}
        for at in range(start - 1, end - 1, -1):
            literal, cofactors, _ = levels[at]
            intervals |= {TRUE: (-inf, 0), FALSE: (sum(weight for _, weight in terms) + 1, inf)}
            pairs = {f: (*intervals[off], *intervals[on]) for f, (off, on) in cofactors.items()}
            weight = int(max(1, *(least - most for least, _, _, most in pairs.values())))
            intervals = {
                f: (max(a, c + weight), min(b, d + weight)) for f, (a, b, c, d) in pairs.items()
            }
            terms = [*terms, (literal, weight)]
            is_met = all(least <= most for least, most in intervals.values())
            read = terms if reads_carry else terms[len(carries) :]
            if not is_met or not self._network.limits.allow([weight for _, weight in read]):
                return
            yield at, (terms, {f: int(least) for f, (least, _) in intervals.items()})


def with_shared_ors(network: Network, chains: Sequence[list[Level]]) -> list[list[Level]]:
    """The chains, where one OR stands for literals that several read in a row, if that pays.

    The outputs of a priority encoder read blocks of its inputs so.
    """
    chains, fan_in = list(chains), network.limits.max_fan_in
    runs = [list(_runs(chain)) for chain in chains]
    blocks = dict.fromkeys(run.literals for own in runs for run in own)
    for block in sorted((b for b in blocks if 3 < len(b) <= fan_in), key=len, reverse=True):
        uses = [
            (number, at, block & run.literals)
            for number, own in enumerate(runs)
            for at, run in enumerate(own)
            if block <= run.passed and len(block & run.literals) > 1
        ]
        if sum(len(literals) - 1 for _, _, literals in uses) > fan_in:
            any_of = network.add([(literal, 1) for literal in sorted(block)], 1)
            for number, at, literals in uses:
                chains[number] = _with_or(chains[number], literals, any_of)
                run = runs[number][at]
                runs[number][at] = run._replace(literals=run.literals - literals)
    return chains


class _Run(NamedTuple):
    """Levels in a row, each with a literal that decides the function in the same way."""

    literals: frozenset[int]
    passed: frozenset[int]  # these, and the earlier literals that would have decided it


def _runs(levels: Sequence[Level]) -> Iterator[_Run]:
    passed: frozenset[int] = frozenset()
    outcomes: list[int | None] = []
    for level in levels:
        (off, on), *others = level.cofactors.values()
        possible = [] if others else [k for k in (off, on) if k <= TRUE]
        is_same = bool(outcomes) and outcomes[-1] in possible
        outcomes.append(outcomes[-1] if is_same else min(possible, default=None))
    for outcome, run in groupby(zip(outcomes, levels, strict=True), key=itemgetter(0)):
        if outcome is not None:
            literals = frozenset(level.literal ^ (outcome == FALSE) for _, level in run)
            passed |= literals
            yield _Run(literals, passed)


def _with_or(levels: Sequence[Level], literals: Collection[int], any_of: int) -> list[Level]:
    """The first level that one of `literals` decides reads `any_of`, and the others go."""
    places = [at for at, k in enumerate(levels) if {k.literal, k.literal ^ 1} & {*literals}]
    result, skipped = [], dict[int, int]()
    for at, (literal, cofactors, chow) in reversed(list(enumerate(levels))):
        cofactors = {f: (skipped.get(a, a), skipped.get(b, b)) for f, (a, b) in cofactors.items()}
        inverted = literal not in literals
        if at in places[1:]:
            skipped = {function: pair[inverted] for function, pair in cofactors.items()}
        else:
            result.append(Level(any_of ^ inverted if at in places else literal, cofactors, chow))
    return result[::-1]


def add_sums(network: Network, sums: Sequence[Sum]) -> list[int]:
    """Functions of the same terms, which share the counters that shorten their sum."""
    folds = [_folds(each.values) for each in sums]
    terms = _shortened(network, list(sums[0].terms), max(len(periods) for periods, _ in folds))
    literals = []
    for periods, values in folds:
        rest = list(terms)
        for period in periods:
            rest.append((add_gate(network, rest, period), -period))
        changes = [
            (add_gate(network, rest, total), after - before)
            for total, (before, after) in enumerate(pairwise(values), 1)
            if before != after
        ]
        literals.append(add_gate(network, [(TRUE, values[0]), *changes], 1))
    return literals


def _folds(values: Sequence[int]) -> tuple[list[int], Sequence[int]]:
    """Periods to take from a sum that reaches them, as in division, and the values then left."""
    periods: list[int] = []
    while True:
        changes = [total for total in range(1, len(values)) if values[total] != values[total - 1]]
        trials = range((len(values) + 1) // 2, changes[-1] + 1) if len(changes) > 1 else ()
        fitting = [period for period in trials if values[period:] == values[:-period]]
        if not fitting:
            return periods, values
        periods.append(min(fitting, key=lambda period: period.bit_count() > 1))
        values = values[: periods[-1]]


def _shortened(network: Network, terms: _Terms, spare_wires: int) -> _Terms:
    """The same sum, with groups of terms replaced by their binary digits until a gate holds it."""
    limits, is_split = network.limits, False
    while (excess := len(terms) + spare_wires - limits.max_fan_in) > 0:
        terms.sort(key=lambda term: term[1])
        counters = list(_counters(terms, limits))
        if counters:
            unit, places, _ = _best_counter(counters, excess)
            counted = [(terms[at][0], terms[at][1] // unit) for at in places]
            terms = [term for at, term in enumerate(terms) if at not in places]
            terms += [(bit, unit << k) for k, bit in enumerate(add_digits(network, counted))]
        elif is_split:
            break
        else:
            terms = [(literal, 1 << k) for literal, weight in terms for k in set_bits(weight)]
            is_split = True
    return terms


class _Counter(NamedTuple):
    """A group of terms that has fewer digits than terms."""

    unit: int  # a common factor of their weights
    places: list[int]
    digits: int


def _best_counter(counters: Sequence[_Counter], excess: int) -> _Counter:
    """The one that should leave the fewest gates in all. The last need not be a full one."""
    gates_a_wire = min(digits / (len(places) - digits) for _, places, digits in counters)

    def gates(counter: _Counter) -> tuple[float, int]:
        left = excess - len(counter.places) + counter.digits
        return counter.digits + (max(2, left * gates_a_wire) if left > 0 else 0), left

    return min(counters, key=gates)


def _counters(terms: _Terms, limits: Limits) -> Iterator[_Counter]:
    for unit in dict.fromkeys([1, *(weight for _, weight in terms)]):
        places, weights = [], []
        for at, (_, weight) in enumerate(terms):
            if weight % unit == 0:
                places.append(at)
                weights.append(weight // unit)
                digits = sum(weights).bit_length()
                if not limits.allow([*weights, *(1 << k for k in range(1, digits))]):
                    break
                if digits < len(places):
                    yield _Counter(unit, list(places), digits)
