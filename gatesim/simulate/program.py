"""An AND/XOR graph as a short list of three-input operations on numbered slots, for the kernel.

This is technology mapping by cut enumeration. A full adder becomes two operations: a parity and a
majority. Cuts are chosen by area flow, where a node bears its own cost and its share of each
leaf's, and then improved by exact area.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple

from gatesim.logic.graph import Logic, is_inverted, node_of, value_of

Cover = dict[int, Sequence[int]]
"""The nodes to compute, in order, each with the two or three nodes that it is computed from."""

_Cut = frozenset[int]
_CUTS_KEPT = 5

READ, WRITE = 256, 257
VARIABLES = (0xF0, 0xCC, 0xAA)  # the truth tables of an operation's three operands

Operation = tuple[int, int, int, int, int]
"""(code, target, a, b, c). A code below 256 is the truth table of a function of slots a, b, c.

READ puts input number `a` into the target slot, and WRITE hands slot `a` to result `target`.
"""


def find_cover(logic: Logic, literals: Sequence[int], effort: int, shallow: bool = False) -> Cover:
    """Effort 0 is an operation per node, 1 chooses by area flow, and 2 goes on to exact area.

    A `shallow` cover puts few levels before few operations.
    """
    plain: Cover = {node: logic.sources(node) for node in logic.cone(literals)}
    if effort == 0:
        return plain
    roots = list(map(node_of, literals))
    cuts = _cheapest_cuts(plain, _reader_counts(len(logic), plain, roots), shallow)
    chosen: Cover = {node: tuple(cuts[node][0]) for node in plain}
    readers = _reader_counts(len(logic), chosen, roots)
    if effort > 1:
        _recover_area(chosen, cuts, readers)
    return {node: leaves for node, leaves in chosen.items() if readers[node]}


def _reader_counts(size: int, cover: Cover, roots: Iterable[int]) -> list[int]:
    readers = [0] * size
    for root in roots:
        readers[root] += 1
    for node in reversed(cover):
        if readers[node]:
            for leaf in cover[node]:
                readers[leaf] += 1
    return readers


def _cheapest_cuts(plain: Cover, readers: list[int], shallow: bool) -> list[list[_Cut]]:
    """For each node its best few cuts, and last the node itself."""
    cuts = [[frozenset((node,))] for node in range(len(readers))]
    flows = [0.0] * len(readers)
    depths = [0] * len(readers)
    flow_of = flows.__getitem__
    for node, (left, right) in plain.items():
        merged = {cut for a in cuts[left] for b in cuts[right] if len(cut := a | b) <= 3}
        ranked = sorted(merged, key=lambda cut: sum(map(flow_of, cut)))
        if shallow:
            ranked.sort(key=lambda cut: max(map(depths.__getitem__, cut)))
            depths[node] = 1 + max(map(depths.__getitem__, ranked[0]))
        flows[node] = (1 + sum(map(flow_of, ranked[0]))) / readers[node]
        cuts[node][:0] = ranked[:_CUTS_KEPT]
    return cuts


def _recover_area(chosen: Cover, cuts: list[list[_Cut]], readers: list[int]) -> None:
    """Give each node the cut that needs the fewest operations that nothing else needs."""

    def unshared(leaves: Iterable[int], depth: int) -> int:
        fresh = [leaf for leaf in leaves if not readers[leaf] and leaf in chosen]
        if not depth:
            return 2 * len(fresh)
        return sum([1 + unshared(chosen[leaf], depth - 1) for leaf in fresh])

    def count(leaves: Iterable[int], change: int) -> None:
        pending = list(leaves)
        for leaf in pending:
            readers[leaf] += change
            if readers[leaf] == max(change, 0):
                pending += chosen.get(leaf, ())

    for node, leaves in chosen.items():
        if len(cuts[node]) == 2:
            continue
        # Looking only a few levels down keeps this linear on long chains.
        held = leaves if readers[node] else ()
        for leaf in held:
            readers[leaf] -= 1
        released = [x for leaf in held if not readers[leaf] for x in chosen.get(leaf, ())]
        for leaf in released:
            readers[leaf] -= 1
        best = min(cuts[node][:-1], key=lambda cut: unshared(cut, 2))
        for leaf in (*held, *released):
            readers[leaf] += 1
        if best != frozenset(leaves):
            if held:
                count(best, 1)
                count(leaves, -1)
            chosen[node] = tuple(best)


class Program(NamedTuple):
    """Literal `k` is result `results[k]`, inverted if `inverted[k]`."""

    operations: list[Operation]
    slot_count: int
    result_count: int
    results: list[int]
    inverted: list[int]


def build_program(logic: Logic, literals: Sequence[int], cover: Cover) -> Program:
    roots = list(dict.fromkeys(map(node_of, literals)))
    result_of = {node: number for number, node in enumerate(roots)}
    order = _schedule(cover, roots)
    last_reader = {leaf: node for node in order for leaf in cover.get(node, ())}
    # A slot may hold its node's inverse: keeping every function 0 on all-zero operands halves
    # the number of codes that the kernel has to know.
    flipped = bytearray(len(logic))
    slots: dict[int, int] = {}
    free: list[int] = []
    slot_count = 0
    operations: list[Operation] = []
    for node in order:
        leaves = cover.get(node, ())
        free += [slots[leaf] for leaf in leaves if last_reader[leaf] == node]
        if not free:
            free.append(slot_count)
            slot_count += 1
        slot = slots[node] = free.pop()
        if leaves:
            tables = {
                leaf: table ^ 255 * flipped[leaf]
                for leaf, table in zip(leaves, VARIABLES, strict=False)
            }
            table = node_table(logic, node, tables)
            flipped[node] = table & 1
            code, (i, j, k) = _canonical(table ^ 255 * flipped[node])
            operands = [slots[leaf] for leaf in leaves] * 3
            operations.append((code, slot, operands[i], operands[j], operands[k]))
        else:
            operations.append((READ, slot, node - 1, 0, 0) if node else (0, slot, slot, slot, slot))
        if node in result_of:
            operations.append((WRITE, result_of[node], slot, 0, 0))
        if node not in last_reader:
            free.append(slot)
    return Program(
        operations,
        slot_count,
        len(roots),
        [result_of[node_of(literal)] for literal in literals],
        [is_inverted(literal) ^ flipped[node_of(literal)] for literal in literals],
    )


def _schedule(cover: Cover, roots: Sequence[int]) -> list[int]:
    """Depth first from the roots, so that a value is used soon after it is made.

    A node that is the last to need some value goes as soon as it can, which frees a slot.
    """
    readers: dict[int, list[int]] = {}
    for node, leaves in cover.items():
        for leaf in leaves:
            readers.setdefault(leaf, []).append(node)
    waiting = {leaf: len(nodes) for leaf, nodes in readers.items()}
    done: dict[int, None] = {}
    for root in sorted(roots):
        stack = [root]
        while stack:
            node = stack[-1]
            leaves = cover.get(node, ())
            missing = [leaf for leaf in leaves if leaf not in done]
            if missing:
                stack.append(max(missing))
                continue
            stack.pop()
            if node in done:
                continue
            done[node] = None
            candidates = list(readers.get(node, ()))
            for leaf in leaves:
                waiting[leaf] -= 1
                if waiting[leaf] == 1:
                    candidates += readers[leaf]
            for reader in candidates:
                needs = cover[reader]
                ready = reader not in done and all(map(done.__contains__, needs))
                if ready and (reader not in readers or 1 in map(waiting.__getitem__, needs)):
                    stack.append(reader)
    return list(done)


def node_table(logic: Logic, node: int, tables: dict[int, int]) -> int:
    """A node's function of the leaves in `tables`."""
    stack = [node]
    while stack:
        a, b = logic.sources(stack[-1])
        if a not in tables:
            stack.append(a)
        elif b not in tables:
            stack.append(b)
        else:
            inner = stack.pop()
            x, y = (
                value_of(logic.left[inner], tables, 255),
                value_of(logic.right[inner], tables, 255),
            )
            tables[inner] = x ^ y if logic.is_xor[inner] else x & y
    return tables[node]


@cache
def _canonical(table: int) -> tuple[int, tuple[int, ...]]:
    """The least table that reordering the operands gives, and that order."""

    def reordered(order: tuple[int, ...]) -> int:
        return sum(
            (table >> sum((row >> 2 - place & 1) << 2 - order[place] for place in range(3)) & 1)
            << row
            for row in range(8)
        )

    return min((reordered(order), order) for order in permutations(range(3)))
