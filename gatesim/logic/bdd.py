"""Reduced ordered binary decision diagrams (BDDs), with complemented edges.

Unlike a full package, this one never collects garbage or reorders in place. Its users bound the
work instead, and start a new manager for another order.
"""

from __future__ import annotations

import math
import sys

from gatesim.logic.graph import FALSE, TRUE, is_inverted, literal_of, node_of

_XOR = -1  # in the computed table, where an AND has its quantified variables


class OutOfSteps(Exception):  # noqa: N818 (the caller goes on, or tries another method)
    """The computed table has passed `Bdd.most_steps`. It keeps what was found so far."""


class Bdd:
    """Functions of numbered variables, the lowest on top. They are literals, as in `Logic`."""

    def __init__(self, most_steps: float = math.inf) -> None:
        self.most_steps = most_steps
        self.nodes: list[tuple[int, int, int]] = [(sys.maxsize, FALSE, FALSE)]
        self.computed: dict[tuple[int, ...], int] = {}
        self._unique: dict[tuple[int, int, int], int] = {}

    def variable(self, number: int) -> int:
        return self._decision(number, FALSE, TRUE)

    def and_(self, a: int, b: int, exists: int = 0) -> int:
        """With `exists`, a bit for each variable to quantify, this is the relational product."""
        if a > b:
            a, b = b, a
        if a == FALSE or a == b ^ 1:
            return FALSE
        if a in (TRUE, b) and (b == TRUE or not exists):
            return b
        result = self.computed.get(key := (a, b, exists))
        if result is None:
            top, a_low, a_high, b_low, b_high = self._split(a, b)
            below = exists if exists >> top + 1 else 0
            low, high = self.and_(a_low, b_low, below), self.and_(a_high, b_high, below)
            result = self.or_(low, high) if exists >> top & 1 else self._decision(top, low, high)
            self.computed[key] = result
        return result

    def or_(self, a: int, b: int) -> int:
        return self.and_(a ^ 1, b ^ 1) ^ 1

    def xor(self, a: int, b: int) -> int:
        inverted = is_inverted(a ^ b)
        a, b = sorted((a & ~1, b & ~1))
        if a in (FALSE, b):
            return a ^ b ^ inverted
        result = self.computed.get(key := (a, b, _XOR))
        if result is None:
            top, a_low, a_high, b_low, b_high = self._split(a, b)
            result = self._decision(top, self.xor(a_low, b_low), self.xor(a_high, b_high))
            self.computed[key] = result
        return result ^ inverted

    def restrict(self, function: int, care: int) -> int:
        """Coudert and Madre's operator: skip a decision whose other branch is a don't-care."""
        if function <= TRUE or care <= TRUE:
            return function if care else FALSE
        if (function, care) not in self.computed:
            top, low, high, low_care, high_care = self._split(function, care)
            if low == high or FALSE in (low_care, high_care):
                result = self.restrict(low if low_care else high, self.or_(low_care, high_care))
            else:
                low, high = self.restrict(low, low_care), self.restrict(high, high_care)
                result = self._decision(top, low, high)
            self.computed[function, care] = result
        return self.computed[function, care]

    def shifted(self, function: int) -> int:
        """The same function, with each variable's number one less."""
        if function <= TRUE:
            return function
        if (function,) not in self.computed:
            top = self.top(function)
            low, high = map(self.shifted, self.cofactors(function, top))
            self.computed[function,] = self._decision(top - 1, low, high)
        return self.computed[function,]

    def minterm(self, function: int) -> set[int]:
        """Variables that make a function true if they are on and the rest are off."""
        ones = set()
        while function > TRUE:
            top = self.top(function)
            low, high = self.cofactors(function, top)
            if low == FALSE:
                ones.add(top)
            function = low or high
        return ones

    def size_and_support(self, function: int) -> tuple[int, int]:
        """Its number of nodes, and a bit for each variable that it reads."""
        seen, pending, support = {0}, [node_of(function)], 0
        for node in pending:
            if node not in seen:
                seen.add(node)
                top, low, high = self.nodes[node]
                support |= 1 << top
                pending += node_of(low), node_of(high)
        return len(seen), support

    def top(self, function: int) -> int:
        return self.nodes[node_of(function)][0]

    def cofactors(self, function: int, variable: int) -> tuple[int, int]:
        """The function with a variable off and on. None that it reads may lie above that one."""
        top, low, high = self.nodes[node_of(function)]
        if top != variable:
            return function, function
        return (low ^ 1, high ^ 1) if is_inverted(function) else (low, high)

    def _split(self, a: int, b: int) -> tuple[int, int, int, int, int]:
        if len(self.computed) > self.most_steps:
            raise OutOfSteps
        top = min(self.nodes[node_of(a)][0], self.nodes[node_of(b)][0])
        return top, *self.cofactors(a, top), *self.cofactors(b, top)

    def _decision(self, variable: int, low: int, high: int) -> int:
        """A stored node's `low` is never inverted, so that each function has one form."""
        if low == high:
            return low
        flip = is_inverted(low)
        node = self._unique.setdefault(key := (variable, low ^ flip, high ^ flip), len(self.nodes))
        if node == len(self.nodes):
            self.nodes.append(key)
        return literal_of(node, flip)
