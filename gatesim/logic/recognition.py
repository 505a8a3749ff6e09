"""Threshold function identification, exactly and with no solver to load.

Such a function is unate: it only rises or only falls with each input. With the falling inputs
inverted, it is described by its primes: the smallest sets of inputs that turn it on. A set of
inputs is an integer here, with the first input as its highest bit.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import accumulate, groupby
from math import gcd
from operator import add, and_, mul, neg, or_

from gatesim.logic.truth import cover_table, cube_masks, input_tables, set_bits
from gatesim.perceptron import IntegerRule

MOST_TABULATED_INPUTS = 16
_MOST_DISTINCT_WEIGHTS = 128
_MOST_CUBES = 20_000

_Tree = dict[int, "_Tree"]


def rule_of_table(table: int, width: int) -> IntegerRule | None:
    """The weights and threshold that give a table, or None if there are none."""
    falling, primes = 0, table
    for bit, column in enumerate(reversed(input_tables(width))):
        step = 1 << bit
        on, off = table & column, table << step & column
        if off & ~on:
            if on & ~off:
                return None
            falling |= step
            primes &= ~(on >> step)
        else:
            primes &= ~off
    return _rule([row ^ falling for row in set_bits(primes)], falling, width)


def rule_of_cover(cubes: Sequence[str], width: int) -> IntegerRule | None:
    """The same for an OR of cubes.

    A cover that is very long, or that uses some input both on and off, has to be tabulated, so
    it gives None if it is also wide.
    """
    masks = [cube_masks(cube) for cube in cubes]
    rising = reduce(or_, (on for on, _ in masks), 0)
    falling = reduce(or_, (off for _, off in masks), 0)
    if not rising & falling and len(cubes) <= _MOST_CUBES:
        return _rule(_smallest_sets({on | off for on, off in masks}), falling, width)
    used = [width - 1 - bit for bit in set_bits(rising | falling)]
    if len(used) > MOST_TABULATED_INPUTS:
        return None
    narrow = ("".join([cube[position] for position in used]) for cube in cubes)
    rule = rule_of_table(cover_table(narrow, len(used)), len(used))
    if rule is None:
        return None
    weights = dict(zip(used, rule.weights, strict=True))
    return IntegerRule(tuple(weights.get(position, 0) for position in range(width)), rule.threshold)


def _smallest_sets(sets: Collection[int]) -> list[int]:
    """The sets that hold no other."""
    if 0 in sets:
        return [0]
    ordered = sorted(sets, key=int.bit_count)
    holders: dict[int, int] = {}  # member: a bit for each set that has it
    larger = 0
    for index, members in enumerate(ordered):
        for member in set_bits(members):
            holders[member] = holders.get(member, 0) | 1 << index
    for index, members in enumerate(ordered):
        if members.bit_count() < ordered[-1].bit_count():
            larger |= reduce(and_, map(holders.__getitem__, set_bits(members))) ^ 1 << index
    dropped = set(set_bits(larger))
    return [members for index, members in enumerate(ordered) if index not in dropped]


def _rule(primes: Sequence[int], falling: int, width: int) -> IntegerRule | None:
    if not primes or primes[0] == 0:
        return IntegerRule((0,) * width, 0 if primes else 1)
    members = [list(set_bits(prime)) for prime in primes]
    groups = _equally_strong(members)
    if len(groups) > _MOST_DISTINCT_WEIGHTS:
        return None
    rank = {bit: place for place, bit in enumerate(bit for group in groups for bit in group)}
    group_at = [number for number, group in enumerate(groups) for _ in group]
    demands = _demands([sorted(map(rank.__getitem__, bits)) for bits in members], group_at)
    # Functions that differ only in the order and signs of their inputs make the same demands.
    solve = _recalled_solution if demands and len(demands) <= 32 else least_solution
    solution = demands and solve(tuple(demands), len(groups) + 1)
    if not solution:
        return None
    weights = [0] * width
    for group, weight in zip(groups, solution, strict=False):
        for bit in group:
            weights[width - 1 - bit] = weight
    for bit in set_bits(falling):
        weights[width - 1 - bit] *= -1
    return IntegerRule(tuple(weights), solution[-1] + sum(w for w in weights if w < 0))


def _equally_strong(primes: Iterable[list[int]]) -> list[list[int]]:
    """Group the inputs, strongest first: a stronger input is in more of the small primes."""
    counts: dict[int, Counter[int]] = {}
    for prime in primes:
        counts.setdefault(len(prime), Counter()).update(prime)
    by_size = [counts[size] for size in sorted(counts)]
    strength = {bit: [count[bit] for count in by_size] for bit in set().union(*by_size)}
    ordered = sorted(strength, key=strength.__getitem__, reverse=True)
    return [list(group) for _, group in groupby(ordered, strength.__getitem__)]


def _demands(primes: Iterable[list[int]], group_at: Sequence[int]) -> list[tuple[int, ...]] | None:
    """Inequalities on each group's weight and the threshold that together force the function.

    Primes list their inputs by rank, and so form a tree of shared beginnings. If a perceptron
    exists, the inputs that can follow a beginning are the very next in rank, with no gap. Any
    set that is off leaves the tree by skipping all of those, and at best has every later input.
    """
    root: _Tree = {}
    for prime in primes:
        node = root
        for place in prime:
            node = node.setdefault(place, {})
    beginnings = [(-1, root, 0)]  # each with its last input, and the beginning that it extends
    for index, (last, node, _) in enumerate(beginnings):
        if node and max(node) != last + len(node):
            return None
        beginnings += [(place, child, index) for place, child in node.items()]

    def one_more(counts: tuple[int, ...], group: int) -> tuple[int, ...]:
        return (*counts[:group], counts[group] + 1, *counts[group + 1 :])

    nothing = (0,) * (group_at[-1] + 1)
    tails = list(accumulate(reversed(group_at), one_more, initial=nothing))[::-1]
    held: list[tuple[int, ...]] = []  # how many inputs of each group a beginning has
    on, off = set(), set()
    for last, node, parent in beginnings:
        held.append(one_more(held[parent], group_at[last]) if held else nothing)
        if node:
            off.add(tuple(map(add, held[-1], tails[max(node) + 1])))
        else:
            on.add(held[-1])
    demands = [(*counts, -1, 0) for counts in on]
    return sorted(demands + [(*map(neg, counts), 1, -1) for counts in off])


def least_solution(demands: Sequence[Sequence[int]], size: int) -> list[int] | None:
    """Whole numbers `x >= 0` with `demand · (x, 1) >= 0` for all demands, if there are any.

    The dual simplex method, in integers that share the denominator `point[size]`. It moves
    `point` along one of the `edges` onto the most broken demand, at the least rise in the sum
    of `x`, which is kept as a last entry. Ties are broken in a fixed order, so it cannot cycle.
    """
    axes = [[int(i == j) for j in range(size + 1)] for i in range(size)]
    demands = [*axes, *demands]
    edges = [[*axis, 1] for axis in axes]
    point = [0] * size + [1, 0]
    while True:
        broken = min(demands, key=lambda demand: sum(map(mul, demand, point)))
        if sum(map(mul, broken, point)) >= 0:
            divisor = gcd(*point[:size]) or 1
            return [value // divisor for value in point[:size]]
        gains = [sum(map(mul, broken, edge)) for edge in edges]
        helpful = [j for j, gain in enumerate(gains) if gain > 0]
        if not helpful:
            return None
        for entry in (-1, *range(size)):
            prices = {j: Fraction(edges[j][entry], gains[j]) for j in helpful}
            least = min(prices.values())
            helpful = [j for j in helpful if prices[j] == least]
            if len(helpful) == 1:
                break
        pivot, gain, denominator = edges[helpful[0]], gains[helpful[0]], point[size]
        for vector in (point, *edges):
            if vector is not pivot:
                own = sum(map(mul, broken, vector))
                pairs = zip(vector, pivot, strict=True)
                vector[:] = [(gain * a - own * b) // denominator for a, b in pairs]


_recalled_solution = lru_cache(maxsize=1024)(least_solution)
