"""Cones of a logic graph, made ready for a BDD whose variables are their leaves.

There are three static variable orders, and a test on random rows for whether a large BDD will pay.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from operator import lshift
from random import Random

from gatesim.logic.graph import Logic, literal_of, node_of, value_of
from gatesim.logic.truth import set_bits

_COUNTED_WIRES = range(17, 161)
_MOST_SAMPLED_NODES, _SAMPLED_WIRES, _SAMPLED_ROWS = 30_000, 12, 1024
_FEWEST_CHANGES = 10
_MOST_VOTERS = 64  # unequal weights make a far larger BDD

_Ordering = Callable[[Logic, Sequence[int], Sequence[int]], list[int]]


def cone_above(logic: Logic, roots: Iterable[int], leaves: Container[int]) -> list[int]:
    """The nodes that these literals depend on, in order, down to some that count as inputs."""
    cone, pending = set(), list(map(node_of, roots))
    while pending:
        node = pending.pop()
        if node >= logic.first_gate and node not in leaves and node not in cone:
            cone.add(node)
            pending += logic.sources(node)
    return sorted(cone)


def readers_in(logic: Logic, cone: Sequence[int], roots: Sequence[int]) -> Counter[int]:
    return Counter([*map(node_of, roots), *(k for node in cone for k in logic.sources(node))])


def depths_of(logic: Logic, cone: Sequence[int]) -> list[int]:
    depths = [0] * len(logic)
    for node in cone:
        depths[node] = 1 + max(map(depths.__getitem__, logic.sources(node)))
    return depths


def depth_first_order(logic: Logic, cone: Sequence[int], roots: Sequence[int]) -> list[int]:
    """The variables as a walk from the roots meets them, shallow branches first."""
    depths = depths_of(logic, cone)
    pending = sorted(map(node_of, roots), key=depths.__getitem__)
    seen: dict[int, None] = {}
    while pending:
        node = pending.pop()
        if node not in seen:
            seen[node] = None
            if depths[node]:
                pending += sorted(logic.sources(node), key=depths.__getitem__, reverse=True)
    return [node for node in seen if node and not depths[node]]


def interleaved_order(logic: Logic, cone: Sequence[int], roots: Sequence[int]) -> list[int]:
    """The same, but each variable stays with the first that it meets, as in a column of bits.

    A walk alone would finish `a + b` before it came to most of `c` in `a + b > c`.
    """
    order = depth_first_order(logic, cone, roots)
    columns = {variable: [variable] for variable in order}
    nearest = {variable: (0, variable) for variable in order}  # with its distance
    waiting = set(order)
    for node in sorted(cone, key=depths_of(logic, cone).__getitem__):
        reads = logic.sources(node)
        (distance, first), (_, second) = sorted(map(nearest.__getitem__, reads))
        nearest[node] = distance + 1, first
        is_meeting = waiting.intersection(reads) or {first, second} == {*reads}
        if is_meeting and columns[first] is not columns[second]:
            small, large = sorted((columns[first], columns[second]), key=len)
            large += small
            columns.update(dict.fromkeys(small, large))
        waiting.difference_update(reads)
    # In a ripple all join one column, whose last is the most significant.
    firsts = dict.fromkeys(columns[variable][0] for variable in order)
    return [variable for first in firsts for variable in reversed(columns[first])]


def clustered_order(logic: Logic, cone: Sequence[int], roots: Sequence[int]) -> list[int]:
    """Stretches of variables are joined as they meet, at the ends that are nearest the meeting.

    This finds the neighbours in a sorting network, where a walk jumps about.
    """
    order = depth_first_order(logic, cone, roots)
    stretches = {variable: [variable] for variable in order}
    nearest = {variable: (0, variable) for variable in order}
    for node in sorted(cone, key=depths_of(logic, cone).__getitem__):
        (distance, first), (_, second) = sorted(nearest[k] for k in logic.sources(node))
        nearest[node] = distance + 1, first
        left, right = stretches[first], stretches[second]
        if left is not right:
            if 2 * left.index(first) < len(left) - 1:
                left.reverse()
            if 2 * right.index(second) >= len(right):
                right.reverse()
            left += right
            stretches.update(dict.fromkeys(right, left))
    return list(dict.fromkeys(k for variable in order for k in stretches[variable]))


class Cone:
    """The nodes between some roots and leaves. A node's support has a bit for each leaf."""

    def __init__(
        self, logic: Logic, roots: Sequence[int], leaves: Iterable[int], order: _Ordering
    ) -> None:
        self.logic, self.roots = logic, roots
        self.nodes = cone_above(logic, roots, set(leaves))
        self.order = order(logic, self.nodes, roots)
        self.supports = {leaf: 1 << at for at, leaf in enumerate(self.order)}
        for node in self.nodes:
            a, b = logic.sources(node)
            self.supports[node] = self.supports[a] | self.supports[b]

    def width(self, node: int) -> int:
        return self.supports[node].bit_count()

    def roots_within(self, support: int) -> list[int]:
        """The wires that depend only on these leaves, and that other logic needs."""
        inside = {node for node in self.nodes if self.supports[node] | support == support}
        readers = readers_in(self.logic, [k for k in self.nodes if k not in inside], self.roots)
        return [literal_of(node) for node in sorted(inside) if node in readers]

    def likely_count(self, nodes: Iterable[int]) -> int | None:
        """The widest support on which one of these nodes passes for a count or a vote."""
        by_support = defaultdict(list)
        for node in nodes:
            if self.width(node) in _COUNTED_WIRES:
                by_support[self.supports[node]].append(node)
        work = 0
        for support in sorted(by_support, key=int.bit_count, reverse=True):
            wires = [self.order[at] for at in set_bits(support)]
            cone = cone_above(self.logic, map(literal_of, by_support[support]), set(wires))
            if (work := work + len(cone)) > _MOST_SAMPLED_NODES:
                break
            if _has_likely_count(self.logic, cone, wires, by_support[support]):
                # One bit of a partial sum may be a count too, but the rest of that sum goes on.
                exits = [self.supports[node_of(root)] for root in self.roots_within(support)]
                work += len(self.nodes) // 4
                if 2 * exits.count(support) >= len(exits):
                    return support
        return None


def _has_likely_count(
    logic: Logic, cone: Sequence[int], wires: Sequence[int], nodes: Iterable[int]
) -> bool:
    """On random rows, a count stays when its wires change places, and a vote follows most wires."""
    random, block = Random(0), (1 << _SAMPLED_ROWS) - 1
    rows = {wire: random.getrandbits(_SAMPLED_ROWS) for wire in wires}
    moved = {wire: rows[wires[at - 1]] for at, wire in enumerate(wires)}
    flipped = random.sample(wires, min(len(wires), _SAMPLED_WIRES))
    trials = [rows, moved, *(rows | {wire: rows[wire] ^ block} for wire in flipped)]
    starts = range(0, _SAMPLED_ROWS * len(trials), _SAMPLED_ROWS)
    columns = {k: sum(map(lshift, (trial[k] for trial in trials), starts)) for k in wires}
    ones = (1 << starts.stop) - 1
    for node in cone:
        a, b = value_of(logic.left[node], columns, ones), value_of(logic.right[node], columns, ones)
        columns[node] = a ^ b if logic.is_xor[node] else a & b
    for node in nodes:
        plain, after_move, *after_flips = (columns[node] >> start & block for start in starts)
        changes = [plain ^ after for after in after_flips]
        is_vote = len(wires) <= _MOST_VOTERS and all(
            changed & (plain ^ rows[wire]) in (0, changed)
            for wire, changed in zip(flipped, changes, strict=True)
        )
        is_dense = 4 * sum(k.bit_count() >= _FEWEST_CHANGES for k in changes) >= 3 * len(changes)
        if is_dense and (is_vote or plain == after_move):
            return True
    return False
