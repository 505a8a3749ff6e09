"""Starts that forget how the source was written: a BDD of the outputs, as multiplexers.

The variables are ordered by Rudell's sifting, which here runs on a quasi-reduced copy of the BDD.
"""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from gatesim.logic.bdd import Bdd, OutOfSteps
from gatesim.logic.cones import depth_first_order
from gatesim.logic.graph import FALSE, TRUE, Logic, is_inverted, literal_of, node_of, value_of
from gatesim.support.deadline import Progress
from gatesim.synthesis.limits import Limits
from gatesim.synthesis.network import Network

_MOST_INPUTS = 300
_MOST_NODES = 60_000
_MOST_GROWTH = 8  # over the logic, which sifting would hardly undo
_SIFTING_STEPS = 1_000_000

Layer = list[tuple[int, int]]
"""The distinct functions left at one depth, each as two literals of the next layer."""


def bdd_of(
    logic: Logic, roots: Sequence[int], cares: Sequence[int], progress: Progress
) -> Layers | None:
    """A BDD that gives each root wherever its care is 1, or None if it is too large."""
    nodes = logic.cone([*roots, *cares])
    if logic.input_count > _MOST_INPUTS or len(nodes) > _MOST_NODES:
        return None
    walked = depth_first_order(logic, logic.cone(roots), roots)
    met = list(dict.fromkeys([*walked, *range(1, logic.first_gate)]))
    found = []
    for order in (_by_influence(logic, roots, met), met):
        progress(0, 1)
        bdd = Bdd(most_steps=50_000 + 20 * len(nodes))
        try:
            tops = _build(bdd, logic, order, nodes, roots, cares)
        except OutOfSteps:
            continue
        found.append(Layers(bdd, tops, order))
    if not found:
        return None
    layers = min(found, key=Layers.size)
    if layers.size() > _MOST_GROWTH * len(nodes) + logic.input_count:
        return None
    progress(0, 1)
    layers.sift()
    return layers


def _by_influence(logic: Logic, roots: Sequence[int], inputs: Sequence[int]) -> list[int]:
    """The inputs whose flips change the most outputs come first, as a multiplexer's select does."""
    rows, count = 64, logic.input_count
    block = (1 << rows) - 1
    repeated = sum(1 << rows * node for node in range(count + 1))
    random = Random(0)
    # Block 0 of each column holds random rows, and block k the same with input k flipped.
    columns = [random.getrandbits(rows) * repeated ^ block << rows * k for k in range(1, count + 1)]
    values = logic.simulate(columns, block * repeated)
    flips = [values[node_of(root)] ^ (values[node_of(root)] & block) * repeated for root in roots]
    return sorted(inputs, key=lambda k: -sum((f >> rows * k & block).bit_count() for f in flips))


def _build(
    bdd: Bdd,
    logic: Logic,
    order: Sequence[int],
    nodes: Sequence[int],
    roots: Sequence[int],
    cares: Sequence[int],
) -> list[int]:
    made = {0: FALSE} | {node: bdd.variable(at) for at, node in enumerate(order)}
    for node in nodes:
        made[node] = logic.copy_node(node, bdd, made)
    pairs = zip(roots, cares, strict=True)
    return [bdd.restrict(value_of(root, made), value_of(care, made)) for root, care in pairs]


class Layers:
    """A quasi-reduced BDD: no edge skips a layer, so neighbouring inputs swap places easily."""

    def __init__(self, bdd: Bdd, tops: Sequence[int], order: Sequence[int]) -> None:
        self.order = list(order)
        self.layers: list[Layer] = []
        self._steps = _SIFTING_STEPS
        below: dict[int, int] = {}

        def number(literal: int) -> int:
            return 2 * below.setdefault(node_of(literal), len(below)) + (is_inverted(literal))

        self.tops = [number(top) for top in tops]
        for depth in range(len(order)):
            above, below = below, {}
            pairs = (bdd.cofactors(2 * node, depth) for node in above)
            self.layers.append([(number(low), number(high)) for low, high in pairs])

    def size(self) -> int:
        return sum(map(_decisions, self.layers))

    def sift(self) -> None:
        """Rudell's sifting: move each input in turn to the depth where the BDD is least."""
        size = self.size()
        while self._steps > 0:
            before = size
            widths = dict(zip(self.order, map(_decisions, self.layers), strict=True))
            for node in sorted(widths, key=lambda node: -widths[node]):
                size = self._place(self.order.index(node), size)
            if size == before:
                return

    def _place(self, start: int, size: int) -> int:
        best = size, self.order, self.layers
        original = best
        for depths in (range(start, len(self.order) - 1), range(start - 1, -1, -1)):
            size, order, layers = original[0], list(original[1]), list(original[2])
            for depth in depths:
                if self._steps <= 0 or size > 1.2 * best[0]:
                    break
                self._steps -= len(layers[depth]) + 4
                swapped = _swapped(*layers[depth : depth + 2])
                size -= sum(map(_decisions, layers[depth : depth + 2]))
                size += sum(map(_decisions, swapped))
                layers[depth : depth + 2] = swapped
                order[depth : depth + 2] = order[depth + 1], order[depth]
                if size < best[0]:
                    best = size, list(order), list(layers)
        size, self.order, self.layers = best
        return size


def _decisions(layer: Layer) -> int:
    return sum(low != high for low, high in layer)


def _swapped(upper: Layer, lower: Layer) -> tuple[Layer, Layer]:
    middle: dict[tuple[int, int], int] = {}

    def number(low: int, high: int) -> int:
        return 2 * middle.setdefault((low & ~1, high ^ is_inverted(low)), len(middle)) + (
            is_inverted(low)
        )

    swapped = []
    for low, high in upper:
        (a, b), (c, d), flip = lower[node_of(low)], lower[node_of(high)], is_inverted(high)
        swapped.append((number(a, c ^ flip), number(b, d ^ flip)))
    return swapped, list(middle)


LEAST_LIMITS = Limits(max_fan_in=5, max_weight=4)


def as_logic(bdd: Layers) -> tuple[Logic, list[int]]:
    logic = Logic(len(bdd.order))
    below = [FALSE]
    for node, layer in zip(reversed(bdd.order), reversed(bdd.layers), strict=True):
        pairs = ((below[node_of(low)], value_of(high, below)) for low, high in layer)
        below = [_choice(logic, literal_of(node), low, high) for low, high in pairs]
    return logic, [value_of(top, below) for top in bdd.tops]


def _choice(logic: Logic, select: int, low: int, high: int) -> int:
    if low == high:
        return low
    if low == high ^ 1:
        return logic.xor(select, low)
    if TRUE in (low, high):
        return logic.mux(select, low ^ 1, high ^ 1) ^ 1
    return logic.mux(select, low, high)


class _Sum(NamedTuple):
    """A wire with no gate of its own: it is 1 where a sum of weighted literals is at least 0.

    The sum lies from `-reach` to `reach - 1`.
    """

    terms: tuple[tuple[int, int], ...]
    reach: int

    def flipped(self, inverted: int) -> _Sum:
        terms = ((TRUE, -1), *((literal, -weight) for literal, weight in self.terms))
        return _Sum(terms, self.reach) if inverted else self

    def only_if(self, literal: int) -> _Sum:
        return _Sum((*self.terms, (literal ^ 1, -self.reach)), 2 * self.reach)

    @property
    def weights(self) -> list[int]:
        return [weight for literal, weight in self.terms if literal > TRUE]


def _wire(literal: int) -> _Sum:
    return _Sum(((literal, 1), (TRUE, -1)), 1)


def as_folded_multiplexers(bdd: Layers, limits: Limits) -> Network:
    """A multiplexer needs a gate for one branch only; the rest goes into the gates that read it."""
    network = Network(len(bdd.order), limits)
    below = [_wire(FALSE)]
    for depth in reversed(range(len(bdd.order))):
        layer = _LayerBuilder(network, literal_of(bdd.order[depth]), below, is_top=depth == 0)
        below = [layer.choice(low, high) for low, high in bdd.layers[depth]]
    network.outputs = [
        network.add(below[node_of(top)].terms, 0) ^ is_inverted(top) for top in bdd.tops
    ]
    return network.cleaned_up()


class _LayerBuilder:
    def __init__(self, network: Network, select: int, below: Sequence[_Sum], is_top: bool) -> None:
        self._network, self._select, self._below, self._is_top = network, select, below, is_top
        self._gated: set[int] = set()
        self._ungated: set[int] = set()

    def choice(self, low: int, high: int) -> _Sum:
        off, on = self._below[node_of(low)], self._below[node_of(high)].flipped(is_inverted(high))
        if low == high:
            return off
        if not off.weights:
            return _wire(self._gate(on))
        # Between two plain wires a gate on either will do, so neighbours can share one.
        are_plain = off.reach == on.reach == 1
        if are_plain and high not in self._gated and (low in self._gated or high in self._ungated):
            self._gated.add(low)
            self._ungated.add(high)
            doubled = ((literal, 2 * weight) for literal, weight in off.terms)
            return _Sum(
                (*doubled, (self._gate(off), -2), *on.terms, (self._select, 1), (TRUE, 1)), 2
            )
        self._gated.add(high)
        self._ungated.add(low)
        reach = 2 * off.reach
        read_with = [] if self._is_top else [reach]
        if not self._network.limits.allow([*off.weights, off.reach, reach, *read_with]):
            off, reach = _wire(self._network.add(off.terms, 0)), 2
        return _Sum((*off.only_if(self._select ^ 1).terms, (self._gate(on), reach)), reach)

    def _gate(self, branch: _Sum) -> int:
        return self._network.add(branch.only_if(self._select).terms, 0)
