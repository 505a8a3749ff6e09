"""Boolean matching, for compiled code: how a cut's node can be built, at what area and how early.

A cut's function is one word of 64 rows, where leaf `k` is bit `k` of the row's number and a
function of fewer leaves repeats to fill the word. In place of an NPN form, its Chow parameters are
the key into a library of every perceptron of up to six inputs.
"""

from __future__ import annotations

from functools import cache
from itertools import combinations_with_replacement
from math import ceil, log2
from typing import Annotated, Any, NamedTuple

import numpy as np

from gatesim.perceptron import IntegerRule

MOST_LEAVES = 6
LEAF_OFF = tuple(sum((~row >> k & 1) << row for row in range(64)) for k in range(MOST_LEAVES))
"""For each leaf, the rows on which it is 0."""

_BELOW_SIGN = (1 << 63) - 1
_PARITY = 0x6996_9669_9669_6996


def ones_in(word: int) -> int:
    """Compiled code may assume that no sum overflows, so the sign bit is counted apart."""
    counts = word & _BELOW_SIGN
    for k in range(MOST_LEAVES):
        counts = (counts & LEAF_OFF[k]) + (counts >> (1 << k) & LEAF_OFF[k])
    return counts + (word >> 63 & 1)


def first_one(word: int) -> int:
    rest = word & _BELOW_SIGN
    return ones_in(~rest & rest - 1) if rest else 63


def flipped(word: int, leaf: int) -> int:
    """The function with one leaf inverted."""
    return (word & LEAF_OFF[leaf]) << (1 << leaf) | word >> (1 << leaf) & LEAF_OFF[leaf]


def swapped(word: int, low: int, high: int) -> int:
    """The function with two leaves exchanged."""
    distance = (1 << high) - (1 << low)
    differing = (word ^ word >> distance) & ~LEAF_OFF[low] & LEAF_OFF[high]
    return word ^ differing ^ differing << distance


def is_parity(word: int, size: int) -> bool:
    """Whether it is the XOR of its first `size` leaves, or the inverse."""
    differing = word ^ _PARITY ^ -(word & 1)
    return differing << 64 - (1 << size) == 0


def influence(word: int, leaf: int) -> int:
    """How many more of its ones have the leaf on than off: a Chow parameter."""
    return ones_in(word) - 2 * ones_in(word & LEAF_OFF[leaf])


def chow_key(word: int) -> int:
    """The count of ones and the sorted sizes of the influences, six bits each.

    By Chow's theorem, a function with the key of a perceptron is that perceptron, but for the
    order and signs of its leaves.
    """
    key = 0
    for leaf in range(MOST_LEAVES):
        size, place = abs(influence(word, leaf)), 0
        while key >> place & 63 > size:
            place += 6
        key = (key >> place << 6 | size) << place | key & (1 << place) - 1
    return key << 7 | ones_in(word)


_WEIGHT_NEEDED = 9  # by Muroga's enumeration


class Library(NamedTuple):
    keys: Any  # rising
    weights: Any  # for each key, heaviest first
    thresholds: Any

    def rule(self, word: int, size: int) -> IntegerRule:
        """The weights and threshold of a function that is in the library."""
        at = self.keys.searchsorted(chow_key(word))
        influences = [influence(word, leaf) for leaf in range(size)]
        weights, threshold = [0] * size, int(self.thresholds[at])
        strongest_first = sorted(range(size), key=lambda leaf: -abs(influences[leaf]))
        for leaf, weight in zip(strongest_first, self.weights[at].tolist(), strict=False):
            weights[leaf] = weight if influences[leaf] > 0 else -weight
            threshold += min(weights[leaf], 0)
        return IntegerRule(tuple(weights), threshold)


@cache
def library(max_weight: int) -> Library:
    """Try every threshold with every falling list of weights, the lightest first."""
    sizes = range(min(max_weight, _WEIGHT_NEEDED), -1, -1)
    lists = combinations_with_replacement(sizes, MOST_LEAVES)
    weights = np.array(sorted(lists, key=lambda weights: (weights[0], sum(weights))), np.int8)
    sums = weights @ (np.arange(64) >> np.arange(MOST_LEAVES)[:, None] & 1).astype(np.int8)
    thresholds = np.arange(sums.max() + 2, dtype=np.int8)
    fires = sums[:, None, :] >= thresholds[:, None]
    words, first = np.unique(np.packbits(fires, bitorder="little").view("<i8"), return_index=True)
    keys = np.array([chow_key(word) for word in words.tolist()])
    rows, columns = np.divmod(first[keys.argsort()], len(thresholds))
    return Library(np.sort(keys), weights[rows], thresholds[columns])


MOST_KEYS = 2048
_MOST_CUBES = 10
_STEPPING_STONE = 3  # leaves of a cut that cannot be built, but may grow into one that can

NO_LEAF = -1
UNBUILDABLE, SINGLE, PARITY, CUBES = range(4)


class Cut:
    size: int
    leaves: Annotated[Any, int, MOST_LEAVES]  # rising
    signature: int  # a bit for each leaf, modulo 63
    word: int
    form: int
    area: float
    # The form CUBES is an OR of ANDs, or its inverse. Each cube has six bits of `uses` and `on`.
    cube_count: int
    uses: int
    on: int
    is_inverted: int
    factor: int  # the leaf that is taken out of its cubes, as in ab + c(a + b), or NO_LEAF
    arrival: int
    flow: float  # its area, and its share of the area behind its leaves
    rank: float


class Pricing:
    """Counts perceptrons and their levels or, if there are no `keys`, ANDs and theirs."""

    most_leaves: int
    most_parity_leaves: int
    key_count: int
    keys: Annotated[Any, int, MOST_KEYS]
    times: Annotated[Any, int, MOST_LEAVES]  # when each leaf arrives


def price(pricing: Pricing, cut: Cut) -> bool:
    """Give a cut its form and area, at `pricing.times`. False if it is not worth keeping."""
    size = cut.size
    if 2 <= size <= pricing.most_parity_leaves and is_parity(cut.word, size):
        cut.form, cut.area = PARITY, 3 * (size - 1)
        if pricing.key_count:
            cut.area = size // 2 + 1
        return True
    if not pricing.key_count:
        cut.form, cut.area = CUBES, 1e9
        for is_inverted in range(2):
            _cover(cut, is_inverted)
        if cut.area < 1e9:
            _factor_latest(pricing, cut)
        return cut.area < 1e9
    cut.form = SINGLE if _is_listed(pricing, chow_key(cut.word)) else UNBUILDABLE
    cut.area = size > 1
    return cut.form == SINGLE or size <= _STEPPING_STONE


def _is_listed(pricing: Pricing, key: int) -> bool:
    low, high = 0, pricing.key_count - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if pricing.keys[middle] < key else (low, middle)
    return bool(pricing.keys[low] == key)


def _cover(cut: Cut, is_inverted: int) -> None:
    """Widen one uncovered row after another into a prime, and keep the cubes if they cost less."""
    wanted = cut.word ^ -is_inverted
    left, count, uses, on = wanted, 0, 0, 0
    while left and count < _MOST_CUBES:
        row = first_one(left)
        cube = 1 << row
        for leaf in range(MOST_LEAVES):
            mirror = cube << (1 << leaf)
            if row >> leaf & 1:
                mirror = flipped(cube & ~LEAF_OFF[leaf], leaf)
            if mirror & ~wanted:
                uses |= 1 << MOST_LEAVES * count + leaf
            else:
                cube |= mirror
        on |= row << MOST_LEAVES * count
        left, count = left & ~cube, count + 1
    area = max(ones_in(uses) - 1, 0)
    if not left and area < cut.area:
        cut.area, cut.cube_count, cut.uses, cut.on = area, count, uses, on
        cut.is_inverted = is_inverted


def _factor_latest(pricing: Pricing, cut: Cut) -> None:
    """Take the latest leaf out of its cubes, unless that makes the node later."""
    latest = on = off = 0
    for leaf in range(cut.size):
        latest = leaf if pricing.times[leaf] > pricing.times[latest] else latest
    for cube in range(cut.cube_count):
        bit = MOST_LEAVES * cube + latest
        on, off = on + ((cut.uses & cut.on) >> bit & 1), off + ((cut.uses & ~cut.on) >> bit & 1)
    saved, cut.factor = max(on - 1, 0) + max(off - 1, 0), NO_LEAF
    if saved:
        unfactored, cut.factor = arrival(pricing, cut), latest
        if arrival(pricing, cut) <= unfactored:
            cut.area -= saved
        else:
            cut.factor = NO_LEAF


def arrival(pricing: Pricing, cut: Cut) -> int:
    """When a cut's node is ready, if its leaves arrive at `pricing.times`."""
    latest = 0
    for leaf in range(cut.size):
        latest = max(latest, pricing.times[leaf])
    if pricing.key_count or cut.size < 2:
        return latest + (cut.size > 1) + (cut.form == PARITY)
    if cut.form == CUBES:
        return _arrival_of_cubes(pricing, cut, latest)
    # An XOR takes two levels of ANDs.
    share = 0.0
    for leaf in range(cut.size):
        share += 2.0 ** ((pricing.times[leaf] - latest) / 2)
    return latest + max(2, ceil(2 * log2(share) - 1e-9))


def _arrival_of_cubes(pricing: Pricing, cut: Cut, latest: int) -> int:
    """The best tree over wires that arrive at times `t` is ready at ⌈log₂ Σ 2^t⌉."""
    start, total, with_on, with_off = latest - 2 * MOST_LEAVES, 0, 0, 0
    for cube in range(cut.cube_count):
        share, uses, on = 0, cut.uses >> MOST_LEAVES * cube, cut.on >> MOST_LEAVES * cube
        for leaf in range(cut.size):
            share += (uses >> leaf & (leaf != cut.factor)) << max(pricing.times[leaf] - start, 0)
        share = 1 << _levels_for(share)
        if cut.factor == NO_LEAF or not uses >> cut.factor & 1:
            total += share
        elif on >> cut.factor & 1:
            with_on += share
        else:
            with_off += share
    for share in with_on, with_off:
        if share:
            total += 2 << max(_levels_for(share), pricing.times[cut.factor] - start)
    return start + _levels_for(total)


def _levels_for(count: int) -> int:
    rest = max(count - 1, 0)
    for step in range(5):
        rest |= rest >> (1 << step)
    return ones_in(rest)
