"""A BDD of the outputs, with its variables ordered by sifting. It forgets how they were written."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from gatesim.logic.bdd import Bdd, OutOfSteps
from gatesim.logic.graph import FALSE, Logic, is_inverted, node_of, value_of
from gatesim.support.deadline import Progress
from gatesim.synthesis.mapping.structure import depths_of

_MOST_INPUTS = 300
_MOST_NODES = 60_000
_MOST_GROWTH = 8  # over the logic, which sifting would hardly undo
_SIFTING_STEPS = 1_000_000

Layer = list[tuple[int, int]]
"""The distinct functions left at one depth, each as two literals of the next layer."""


def diagram_of(
    logic: Logic, roots: Sequence[int], cares: Sequence[int], progress: Progress
) -> Layers | None:
    """A BDD that gives each root wherever its care is 1, or None if it is too large."""
    nodes = logic.cone([*roots, *cares])
    if logic.input_count > _MOST_INPUTS or len(nodes) > _MOST_NODES:
        return None
    met = _in_order_met(logic, roots)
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


def _in_order_met(logic: Logic, roots: Sequence[int]) -> list[int]:
    """The inputs as a walk from the outputs meets them, shallow branches first."""
    depths = depths_of(logic, logic.cone(roots))
    pending = sorted((node_of(root) for root in roots), key=depths.__getitem__)
    seen: dict[int, None] = {}
    while pending:
        node = pending.pop()
        if node not in seen:
            seen[node] = None
            reads = logic.sources(node)
            pending += sorted(reads, key=depths.__getitem__, reverse=True)
    every = {**seen, **dict.fromkeys(range(logic.first_gate))}
    return [node for node in every if 0 < node < logic.first_gate]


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
        make = bdd.xor if logic.is_xor[node] else bdd.and_
        made[node] = make(value_of(logic.left[node], made), value_of(logic.right[node], made))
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
