"""Decision diagrams, which forget how the source was written."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from gatesim.logic.graph import FALSE, TRUE, Logic, is_inverted, node_of, value_of
from gatesim.support.deadline import Progress
from gatesim.synthesis.mapping.structure import depths_of

_MOST_INPUTS = 300
_MOST_NODES = 60_000
_MOST_GROWTH = 8  # over the logic, which sifting would hardly undo
_SIFTING_STEPS = 1_000_000

Layer = list[tuple[int, int]]
"""The distinct functions left at one depth, each as two literals of the next layer."""


class _TooLargeError(Exception):
    pass


def diagram_of(
    logic: Logic, roots: Sequence[int], cares: Sequence[int], progress: Progress
) -> Layers | None:
    """A diagram that gives each root wherever its care is 1, or None if it is too large."""
    nodes = logic.cone([*roots, *cares])
    if logic.input_count > _MOST_INPUTS or len(nodes) > _MOST_NODES:
        return None
    met = _in_order_met(logic, roots)
    found = []
    for order in (_by_influence(logic, roots, met), met):
        progress(0, 1)
        diagram = _Diagram(steps=50_000 + 20 * len(nodes))
        try:
            tops = diagram.build(logic, order, nodes, roots, cares)
        except _TooLargeError:
            continue
        found.append(Layers(diagram, tops, order))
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


class _Diagram:
    """A reduced, ordered diagram. Literals are as in `Logic`, and a low one is never inverted."""

    def __init__(self, steps: int) -> None:
        self._steps = steps
        self._nodes = [(_MOST_INPUTS, FALSE, FALSE)]  # depth, low, high
        self._literals: dict[tuple[int, int, int], int] = {}
        self._ands: dict[tuple[int, int], int] = {}
        self._restricted: dict[tuple[int, int], int] = {}

    def build(
        self,
        logic: Logic,
        order: Sequence[int],
        nodes: Sequence[int],
        roots: Sequence[int],
        cares: Sequence[int],
    ) -> list[int]:
        made = {0: FALSE} | {node: self._make(at, FALSE, TRUE) for at, node in enumerate(order)}

        def copy(literal: int) -> int:
            return value_of(literal, made)

        for node in nodes:
            a, b = copy(logic.left[node]), copy(logic.right[node])
            made[node] = self._and(a, b)
            if logic.is_xor[node]:
                made[node] = self._and(made[node] ^ 1, self._and(a ^ 1, b ^ 1) ^ 1)
        return [self._restrict(copy(r), copy(c)) for r, c in zip(roots, cares, strict=True)]

    def branches(self, literal: int, depth: int) -> tuple[int, int]:
        own_depth, low, high = self._nodes[node_of(literal)]
        return (
            (low ^ is_inverted(literal), high ^ is_inverted(literal))
            if own_depth == depth
            else (literal, literal)
        )

    def _make(self, depth: int, low: int, high: int) -> int:
        if low == high:
            return low
        node = depth, low & ~1, high ^ is_inverted(low)
        if node not in self._literals:
            self._literals[node] = 2 * len(self._nodes)
            self._nodes.append(node)
        return self._literals[node] ^ is_inverted(low)

    def _split(self, a: int, b: int) -> tuple[int, int, int, int, int]:
        self._steps -= 1
        if self._steps < 0:
            raise _TooLargeError
        depth = min(self._nodes[node_of(a)][0], self._nodes[node_of(b)][0])
        return depth, *self.branches(a, depth), *self.branches(b, depth)

    def _and(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        if a in (FALSE, b ^ 1):
            return FALSE
        if a in (TRUE, b):
            return b
        if (a, b) not in self._ands:
            depth, a0, a1, b0, b1 = self._split(a, b)
            self._ands[a, b] = self._make(depth, self._and(a0, b0), self._and(a1, b1))
        return self._ands[a, b]

    def _restrict(self, literal: int, care: int) -> int:
        """Coudert and Madre's operator: skip a decision whose other branch does not matter."""
        if literal <= TRUE or care <= TRUE:
            return literal if care else FALSE
        if (literal, care) not in self._restricted:
            depth, low, high, low_care, high_care = self._split(literal, care)
            if low == high or FALSE in (low_care, high_care):
                either_care = self._and(low_care ^ 1, high_care ^ 1) ^ 1
                result = self._restrict(low if low_care else high, either_care)
            else:
                low, high = self._restrict(low, low_care), self._restrict(high, high_care)
                result = self._make(depth, low, high)
            self._restricted[literal, care] = result
        return self._restricted[literal, care]


class Layers:
    """A diagram whose edges skip no layer, so that neighbouring inputs swap places easily."""

    def __init__(self, diagram: _Diagram, tops: Sequence[int], order: Sequence[int]) -> None:
        self.order = list(order)
        self.layers: list[Layer] = []
        self._steps = _SIFTING_STEPS
        below: dict[int, int] = {}

        def number(literal: int) -> int:
            return 2 * below.setdefault(node_of(literal), len(below)) + (is_inverted(literal))

        self.tops = [number(top) for top in tops]
        for depth in range(len(order)):
            above, below = below, {}
            pairs = (diagram.branches(2 * node, depth) for node in above)
            self.layers.append([(number(low), number(high)) for low, high in pairs])

    def size(self) -> int:
        return sum(map(_decisions, self.layers))

    def sift(self) -> None:
        """Rudell's sifting: move each input in turn to the depth where the diagram is least."""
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
