"""Algebraic backward rewriting: proving that a weighted sum of nodes is constant.

The sides of `s == a + b`, for one, always differ by 0.
Each node, from the last, is replaced by the polynomial of what it reads. In adders and their like
the carries cancel as they come, so the work grows only with the number of gates.
"""

from __future__ import annotations

from heapq import heappop, heappush

from gatesim.logic.graph import Logic, is_inverted, node_of
from gatesim.prove.wide_gates import WideGate
from gatesim.support.deadline import Deadline

_Product = frozenset[int]  # of nodes; a bit is its own square
_MOST_FACTORS = 12
_MOST_GROWTH = 16
_SPARE_TERMS = 500


def constant_sum(logic: Logic, gate: WideGate, deadline: Deadline) -> int | None:
    """A gate's sum if that is the same on every row. None if it is not, or is hard to tell."""
    polynomial = _Polynomial()
    for node, weight in zip(gate.nodes, gate.rule.weights, strict=True):
        polynomial.add(frozenset([node]), weight)
    most_terms = _MOST_GROWTH * len(gate.nodes) + _SPARE_TERMS
    while True:
        node, terms = polynomial.pop_last()
        if node < logic.first_gate:
            return None if node else terms.get(frozenset(), 0)
        if polynomial.size > most_terms or max(map(len, terms)) > _MOST_FACTORS:
            return None
        deadline.check()
        replacement = _polynomial_of(logic, node)
        for product, coefficient in terms.items():
            others = product - {node}
            for factors, factor in replacement:
                polynomial.add(others.union(factors), coefficient * factor)


def _polynomial_of(logic: Logic, node: int) -> list[tuple[tuple[int, ...], int]]:
    if logic.is_xor[node]:
        a, b = logic.sources(node)
        return [((a,), 1), ((b,), 1), ((a, b), -2)]
    left, right = (
        [((), 1), ((node_of(x),), -1)] if is_inverted(x) else [((node_of(x),), 1)]
        for x in (logic.left[node], logic.right[node])
    )
    return [((*a, *b), p * q) for a, p in left for b, q in right]


class _Polynomial:
    """Terms filed under their last node. The constant is under node 0."""

    def __init__(self) -> None:
        self.size = 0
        self._terms: dict[int, dict[_Product, int]] = {}
        self._queue: list[int] = []

    def add(self, product: _Product, coefficient: int) -> None:
        last = max(product, default=0)
        if last not in self._terms:
            self._terms[last] = {}
            heappush(self._queue, -last)
        terms = self._terms[last]
        self.size -= len(terms)
        if total := terms.pop(product, 0) + coefficient:
            terms[product] = total
        self.size += len(terms)

    def pop_last(self) -> tuple[int, dict[_Product, int]]:
        """Take out the last node that still occurs, with its terms."""
        while self._queue:
            node = -heappop(self._queue)
            if terms := self._terms.pop(node):
                self.size -= len(terms)
                return node, terms
        return 0, {}
