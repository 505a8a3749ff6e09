"""The AND/XOR graph."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

FALSE = 0
TRUE = 1


def node_of(literal: int) -> int:
    return literal >> 1


def is_inverted(literal: int) -> int:
    """1 for an inverted literal, and 0 for a plain one."""
    return literal & 1


def literal_of(node: int, inverted: int = 0) -> int:
    return 2 * node + inverted


def value_of(literal: int, values: Sequence[int] | Mapping[int, int], ones: int = TRUE) -> int:
    """What a literal stands for, given what each node does: a bit, a literal or a column.

    For columns, `ones` is the one that is 1 on every row.
    """
    return values[literal >> 1] ^ ones if literal & 1 else values[literal >> 1]


def weighed_nodes(
    terms: Iterable[tuple[int, int]], threshold: int
) -> tuple[tuple[int, ...], tuple[int, ...], int]:
    """A threshold on literals with weights, as one on distinct nodes: nodes, weights, threshold."""
    summed: dict[int, int] = {}
    for literal, weight in terms:
        if is_inverted(literal):
            weight, threshold = -weight, threshold - weight
        node = node_of(literal)
        summed[node] = summed.get(node, 0) + weight
    nodes = sorted(node for node, weight in summed.items() if node and weight)
    return tuple(nodes), tuple(map(summed.__getitem__, nodes)), threshold


class Operations(Protocol):
    def and_(self, a: int, b: int) -> int: ...

    def xor(self, a: int, b: int) -> int: ...


class Logic:
    """Two-input ANDs and XORs, with constants folded and duplicates merged as they are made.

    A literal is `2 * node`, plus 1 if it is inverted. Node 0 is the constant FALSE, the next
    `input_count` nodes are the inputs, and every later node reads the literals `left[node]` and
    `right[node]` of earlier ones, with `left < right`. An XOR never reads an inverted literal.
    """

    def __init__(self, input_count: int) -> None:
        self.input_count = input_count
        self.first_gate = input_count + 1
        self.left = [0] * self.first_gate
        self.right = [0] * self.first_gate
        self.is_xor = [False] * self.first_gate
        self._ands: dict[int, int] = {}
        self._xors: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self.left)

    @property
    def inputs(self) -> list[int]:
        return list(range(2, 2 * self.first_gate, 2))

    def and_(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        if a <= TRUE:
            return b if a else FALSE
        if a >> 1 == b >> 1:
            return a if a == b else FALSE
        key = a << 32 | b
        known = self._ands.get(key)
        if known is None:
            known = self._hidden_xor(a, b) if a & b & 1 else None
            if known is None:
                known = self._append(a, b, False)
            self._ands[key] = known
        return known

    def xor(self, a: int, b: int) -> int:
        inverted = (a ^ b) & 1
        a, b = a & ~1, b & ~1
        if a > b:
            a, b = b, a
        if a == FALSE:
            return b | inverted
        if a == b:
            return inverted
        key = a << 32 | b
        known = self._xors.get(key)
        if known is None:
            known = self._xors[key] = self._append(a, b, True)
        return known | inverted

    def or_(self, a: int, b: int) -> int:
        return self.and_(a ^ 1, b ^ 1) ^ 1

    def mux(self, select: int, low: int, high: int) -> int:
        return self.or_(self.and_(select ^ 1, low), self.and_(select, high))

    def all_of(self, literals: Iterable[int]) -> int:
        """The AND of any number of literals, as a balanced tree."""
        queue = list(literals) or [TRUE]
        for index in range(0, 2 * len(queue) - 2, 2):
            queue.append(self.and_(queue[index], queue[index + 1]))
        return queue[-1]

    def any_of(self, literals: Iterable[int]) -> int:
        return self.all_of(literal ^ 1 for literal in literals) ^ 1

    def _append(self, a: int, b: int, is_xor: bool) -> int:
        self.left.append(a)
        self.right.append(b)
        self.is_xor.append(is_xor)
        return 2 * len(self.left) - 2

    def _hidden_xor(self, a: int, b: int) -> int | None:
        """`~(p & q) & ~(~p & ~q)` is `p ^ q`, which is how netlists of ANDs spell it."""
        first, second = a >> 1, b >> 1
        p, q = self.left[first], self.right[first]
        # Inputs and XORs cannot match: only an AND reads an inverted literal.
        if p ^ 1 != self.left[second] or q ^ 1 != self.right[second]:
            return None
        return None if self.is_xor[first] or self.is_xor[second] else self.xor(p, q)

    def sources(self, node: int) -> tuple[int, int]:
        """The two nodes that an AND or XOR reads."""
        return self.left[node] >> 1, self.right[node] >> 1

    def cone(self, literals: Iterable[int]) -> list[int]:
        """The AND and XOR nodes that these literals depend on, in order."""
        needed = bytearray(len(self))
        for literal in literals:
            needed[literal >> 1] = 1
        nodes = []
        left, right = self.left, self.right
        for node in range(needed.rfind(1), self.input_count, -1):
            if needed[node]:
                needed[left[node] >> 1] = needed[right[node] >> 1] = 1
                nodes.append(node)
        return nodes[::-1]

    def copy_into(self, target: Logic, inputs: Sequence[int], roots: Sequence[int]) -> list[int]:
        """Build `roots` again in another graph, on the given literals, and return them there."""
        copies = self.copy_nodes(target, inputs, self.cone(roots))
        return [value_of(root, copies) for root in roots]

    def copy_nodes(self, target: Logic, inputs: Sequence[int], cone: Iterable[int]) -> list[int]:
        """Build a cone again in another graph, and return each node's literal there."""
        left, right, is_xor = self.left, self.right, self.is_xor
        copies = [FALSE, *inputs, *[FALSE] * (len(left) - self.first_gate)]
        for node in cone:
            a, b = left[node], right[node]
            x, y = copies[a >> 1] ^ a & 1, copies[b >> 1] ^ b & 1
            copies[node] = target.xor(x, y) if is_xor[node] else target.and_(x, y)
        return copies

    def copy_node(self, node: int, target: Operations, copies: Mapping[int, int]) -> int:
        """Build one node again in a graph or a BDD, given the literals there of what it reads."""
        make = target.xor if self.is_xor[node] else target.and_
        return make(value_of(self.left[node], copies), value_of(self.right[node], copies))

    def simulate(self, columns: Sequence[int], ones: int) -> list[int]:
        """Every node's column, given each input's. A column is an integer with a bit per row.

        `ones` is the column that is 1 on every row; XOR with it gives an inverted literal's.
        """
        values = [0, *columns]
        start = self.first_gate
        for a, b, is_xor in zip(
            self.left[start:], self.right[start:], self.is_xor[start:], strict=True
        ):
            x = values[a >> 1] ^ ones if a & 1 else values[a >> 1]
            y = values[b >> 1] ^ ones if b & 1 else values[b >> 1]
            values.append(x ^ y if is_xor else x & y)
        return values

    def columns(self, literals: Iterable[int], inputs: Sequence[int], ones: int) -> list[int]:
        """The column of each literal, given each input's, as in `simulate`."""
        values = self.simulate(inputs, ones)
        return [value_of(literal, values, ones) for literal in literals]
