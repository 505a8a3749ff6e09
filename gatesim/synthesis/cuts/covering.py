"""Cut-based mapping, on an AIG with structural choices.

Cuts serve twice: SOP balancing gives the logic shallower structures, and covering maps it onto
perceptrons.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from heapq import heapify, heappop, heapreplace
from typing import NamedTuple

import numpy as np

from gatesim.logic.graph import FALSE, TRUE, Logic, literal_of, node_of, value_of
from gatesim.perceptron import IntegerRule
from gatesim.support.deadline import Progress
from gatesim.support.jit import compiled
from gatesim.synthesis.cuts.enumeration import (
    CHOSEN,
    EARLIEST,
    LEAST_AREA,
    LEAST_FLOW,
    ROW,
    Board,
    Node,
    require,
    select,
)
from gatesim.synthesis.cuts.matching import MOST_LEAVES, PARITY, SINGLE, Cut, Pricing, library
from gatesim.synthesis.limits import ANY_DEPTH, Limits
from gatesim.synthesis.network import Network
from gatesim.synthesis.records import allocate, allocate_many

Timed = tuple[int, int]
"""When a literal arrives, and the literal."""


class Choices:
    """Numbered as in `Logic`. A node is the AND of two literals, or a choice between equal ones."""

    def __init__(self, input_count: int) -> None:
        self.first_gate = input_count + 1
        self.nodes = [(FALSE, FALSE, False)] * self.first_gate  # left, right, is a choice
        self.outputs: list[int] = []
        self._ands: dict[tuple[int, int], int] = {}
        self._widest: dict[int, int] = {}  # the choice that a literal is a side of

    @classmethod
    def of(cls, logic: Logic, roots: Sequence[int]) -> Choices:
        choices = cls(logic.input_count)
        copies = dict(enumerate([FALSE, *logic.inputs]))
        for node in logic.cone(roots):
            make = choices.xor if logic.is_xor[node] else choices.and_
            a, b = value_of(logic.left[node], copies), value_of(logic.right[node], copies)
            copies[node] = make(a, b)
        choices.outputs = [value_of(root, copies) for root in roots]
        return choices

    def and_(self, a: int, b: int) -> int:
        a, b = (a, b) if a < b else (b, a)
        if a in (TRUE, b):
            return b
        if a in (FALSE, b ^ 1):
            return FALSE
        if (a, b) not in self._ands:
            self._ands[a, b] = self._append(a, b, False)
        literal = self._ands[a, b]
        while literal in self._widest:
            literal = self._widest[literal]
        return literal

    def xor(self, a: int, b: int) -> int:
        """Both spellings, since a reader may take in the last AND of one but not of the other."""
        odd = self.and_(self.and_(a, b) ^ 1, self.and_(a ^ 1, b ^ 1) ^ 1)
        even = self.and_(self.and_(a, b ^ 1) ^ 1, self.and_(a ^ 1, b) ^ 1)
        return self.either(odd, even ^ 1)

    def either(self, a: int, b: int) -> int:
        """A choice between two literals that are equal."""
        a, b = (a, b) if a < b else (b, a)
        if a == b or node_of(a) < self.first_gate:
            return a
        choice = self._append(a, b, True)
        for side in a, b:
            self._widest[side], self._widest[side ^ 1] = choice, choice ^ 1
        return choice

    def _append(self, a: int, b: int, is_choice: bool) -> int:
        self.nodes.append((a, b, is_choice))
        return literal_of(len(self.nodes) - 1)


def earliest_tree(leaves: Iterable[Timed], join: Callable[[int, int], int], delay: int) -> Timed:
    """Huffman's rule: always join the two that arrive first. With no leaves it gives TRUE."""
    heap = list(leaves) or [(0, TRUE)]
    heapify(heap)
    while len(heap) > 1:
        (_, a), (time, b) = heappop(heap), heap[0]
        heapreplace(heap, (time + delay, join(a, b)))
    return heap[0]


_NODES_AT_ONCE = 20_000  # compiled code cannot be interrupted
_TOLERANT_TOTAL = 0.6  # about the most that a gate's total weight times its tolerance can be

_select, _require = compiled(select, lean=True), compiled(require, lean=True)


class _Chosen(NamedTuple):
    """The fields of a `Cut` that say how to build it."""

    leaves: tuple[int, ...]
    word: int
    form: int
    cube_count: int
    uses: int
    on: int
    is_inverted: int
    factor: int
    arrival: int


class _Cover:
    """Starts with the earliest cuts, whose outputs are ready at `depth`."""

    def __init__(self, choices: Choices, pricing: Pricing, progress: Progress) -> None:
        count, self._progress = len(choices.nodes), progress
        nodes = allocate_many(Node, count)
        nodes.left, nodes.right, nodes.is_choice = np.array(choices.nodes).T
        self._outputs = np.array(list(map(node_of, choices.outputs)), int)
        nodes.outputs = np.bincount(self._outputs, minlength=count)
        reads = node_of(np.append(nodes.left, nodes.right))  # type: ignore[arg-type]
        nodes.usual_readers = np.maximum(1, np.bincount(reads, minlength=count) + nodes.outputs)
        cuts = allocate_many(Cut, count * ROW).reshape(count, ROW)
        trail = np.zeros(MOST_LEAVES * (count + 30), int)
        self._board = Board(nodes, cuts, trail, pricing, choices.first_gate)
        self._pass(EARLIEST)
        self.depth = int(cuts.arrival[self._outputs, CHOSEN].max(initial=0))

    def _pass(self, aim: int) -> None:
        count = len(self._board.nodes)
        for start in range(1, count, _NODES_AT_ONCE):
            self._progress(0, 1)
            _select(self._board, aim, start, min(start + _NODES_AT_ONCE, count))

    def smallest(self, deadline: int, aims: Sequence[int]) -> dict[int, _Chosen]:
        """The cut of each node that the outputs need, in order."""
        nodes, cuts = self._board.nodes, self._board.cuts
        nodes.deadline = ANY_DEPTH
        nodes.deadline[self._outputs] = deadline
        for aim in aims:
            _require(self._board)
            self._pass(aim)
        _require(self._board)
        needed = np.flatnonzero(nodes.readers)
        needed = needed[needed >= self._board.first_gate]
        columns = (cuts[name][needed, CHOSEN].tolist() for name in ("size", *_Chosen._fields))
        return {
            node: _Chosen(tuple(leaves[:size]), *rest)
            for node, size, leaves, *rest in zip(needed.tolist(), *columns, strict=True)
        }


def balanced(choices: Choices, progress: Progress) -> Choices:
    """The same graph with more choices: late wires enter sums of products near their ends."""
    pricing = allocate(Pricing)
    pricing.most_leaves = pricing.most_parity_leaves = MOST_LEAVES
    cover = _Cover(choices, pricing, progress)
    chosen = cover.smallest(cover.depth, [LEAST_FLOW, LEAST_AREA])
    result = Choices(choices.first_gate - 1)
    copies = list(map(literal_of, range(choices.first_gate)))
    for node, (left, right, is_choice) in list(enumerate(choices.nodes))[choices.first_gate :]:
        make = result.either if is_choice else result.and_
        literal = make(value_of(left, copies), value_of(right, copies))
        if cut := chosen.get(node):
            leaves = [(chosen[k].arrival if k in chosen else 0, copies[k]) for k in cut.leaves]
            literal = result.either(literal, _add_structure(result, cut, leaves))
        copies.append(literal)
    result.outputs = [value_of(literal, copies) for literal in choices.outputs]
    return result


def _add_structure(choices: Choices, cut: _Chosen, leaves: Sequence[Timed]) -> int:
    if cut.form == PARITY:
        return earliest_tree(leaves, choices.xor, 2)[1] ^ cut.word & 1

    def any_of(terms: Iterable[Timed]) -> Timed:
        time, none = earliest_tree(((time, term ^ 1) for time, term in terms), choices.and_, 1)
        return time, none ^ 1

    terms: list[Timed] = []
    factored: defaultdict[Timed, list[Timed]] = defaultdict(list)
    for start in range(0, MOST_LEAVES * cut.cube_count, MOST_LEAVES):
        cube = {
            leaf: (time, literal ^ ~cut.on >> start + leaf & 1)
            for leaf, (time, literal) in enumerate(leaves)
            if cut.uses >> start + leaf & 1
        }
        group = factored[cube.pop(cut.factor)] if cut.factor in cube else terms
        group.append(earliest_tree(cube.values(), choices.and_, 1))
    for factor, rests in factored.items():
        terms.append(earliest_tree([factor, any_of(rests)], choices.and_, 1))
    return any_of(terms)[1] ^ cut.is_inverted


def covered(choices: Choices, limits: Limits, depth: int, progress: Progress) -> Network:
    """Few perceptrons in at most `depth` levels, or else in as few levels as the cuts allow."""
    gates, pricing = library(limits.max_weight), allocate(Pricing)
    pricing.most_leaves = min(limits.max_fan_in, MOST_LEAVES)
    pricing.most_parity_leaves = (2 * limits.max_fan_in + 1) // 3 * (limits.max_weight > 1)
    keys = gates.keys
    if limits.tolerance:
        # Polarities are not known yet, so this only steers clear of gates that seldom pass.
        most_total = max(2, int(_TOLERANT_TOTAL / limits.tolerance))
        keys = keys[gates.weights.sum(axis=1) <= min(most_total, 100)]
        pricing.most_parity_leaves = min(pricing.most_parity_leaves, most_total // 2)
    pricing.key_count = len(keys)
    pricing.keys[: len(keys)] = keys
    cover = _Cover(choices, pricing, progress)
    deadline = min(max(depth, cover.depth), len(choices.nodes))
    chosen = cover.smallest(deadline, [LEAST_FLOW, LEAST_FLOW, LEAST_AREA, LEAST_AREA])

    shapes = {(cut.word, len(cut.leaves)) for cut in chosen.values() if cut.form == SINGLE}
    rules = {word: gates.rule(word, size) for word, size in shapes}
    carries = {cut.leaves: rules[cut.word] for cut in chosen.values() if cut.form == SINGLE}
    network = Network(choices.first_gate - 1, limits)
    literals = dict(enumerate([FALSE, *network.inputs]))
    for node, cut in chosen.items():
        reads = [literals[leaf] for leaf in cut.leaves]
        if cut.form == SINGLE:
            weights, threshold = rules[cut.word]
            literals[node] = network.add(zip(reads, weights, strict=True), threshold)
        else:
            literals[node] = _add_parity(network, reads, carries.get(cut.leaves)) ^ cut.word & 1
    network.outputs = [value_of(literal, literals) for literal in choices.outputs]
    return network.cleaned_up()


def _add_parity(network: Network, reads: Sequence[int], carry: IntegerRule | None) -> int:
    """The count of ones, less 2 for each pair. It inverts wires so as to share a gate `carry`."""
    flips = [weight < 0 for weight in carry.weights] if carry else [False] * len(reads)
    if carry and len(reads) == 2 and carry.threshold + sum(flips) == 1:
        flips = [not flip for flip in flips]  # an OR is an AND of the inverses
    terms = [(literal ^ flip, 1) for literal, flip in zip(reads, flips, strict=True)]
    pairs = [(network.add(terms, ones), -2) for ones in range(2, len(reads) + 1, 2)]
    return network.add([*terms, *pairs], 1) ^ sum(flips) % 2
