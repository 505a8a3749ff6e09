"""One tick laid out for vector instructions, which work out a whole group of gates at once.

A tick depends on the one before, so ticks cannot share a vector as rows do. Gates of one level
can. Each gate here is a table of three operands, and each wire one bit of memory:

    | the delays | the probes | the inputs | level 1 | level 2 | ...

Every part starts on a word, which has a bit for each lane. The last level gives the delays' next
values and the probes, and so is written over the first two parts. A vector instruction can pick
any bytes from one line of memory, so a group fetches its operands one line after another.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gatesim.logic.graph import FALSE, Logic, is_inverted, node_of
from gatesim.simulate.program import VARIABLES, Cover, find_cover, node_table

OPERANDS = len(VARIABLES)
VECTORS_PER_GROUP = 3 * OPERANDS + 1


class Vectors(NamedTuple):
    """What a processor's instruction for picking bytes can do."""

    lanes: int
    line_bytes: int

    def words(self, bits: int) -> int:
        return -(-bits // self.lanes)


class _Gate(NamedTuple):
    table: int
    operands: Sequence[int]  # nodes


class Levels:
    """The logic of a tick, whose last inputs are the delays and last literals their next values.

    `levels` has (first group, groups, first word written) and `groups` (first line, lines), where
    `lines` lists offsets in memory. `picks` has, for each group and each of its operands, the line
    among the group's, the byte in that line and the bit in that byte; and then the gates' tables.
    """

    def __init__(
        self, logic: Logic, literals: Sequence[int], delay_count: int, vectors: Vectors
    ) -> None:
        self._logic, self._vectors = logic, vectors
        self._cover = find_cover(logic, literals, effort=1, shallow=True)
        input_count, probe_count = logic.input_count - delay_count, len(literals) - delay_count
        self.first_probe_word = vectors.words(delay_count)
        self.first_input_word = self.first_probe_word + vectors.words(probe_count)
        self.word_count = self.first_input_word + vectors.words(input_count)
        self._bits = np.zeros(len(logic), np.int64)  # where in memory each node is
        self._bits[1 : 1 + input_count] = self.first_input_word * vectors.lanes
        self._bits[1 : 1 + input_count] += np.arange(input_count)
        self._bits[1 + input_count : logic.first_gate] = np.arange(delay_count)

        later = self._padded([self._root(literal) for literal in literals[probe_count:]])
        last = later + self._padded([self._root(literal) for literal in literals[:probe_count]])
        gates: list[_Gate] = []
        levels = []
        for nodes in _by_level(self._cover, [node for gate in last for node in gate.operands]):
            self._bits[nodes] = self.word_count * vectors.lanes + np.arange(len(nodes))
            levels.append((len(gates) // vectors.lanes, vectors.words(len(nodes)), self.word_count))
            gates += self._padded([self._gate(node) for node in nodes])
            self.word_count += vectors.words(len(nodes))
        levels.append((len(gates) // vectors.lanes, len(last) // vectors.lanes, 0))
        self.levels = np.array(levels, np.int64)
        self.groups, self.lines, self.picks = self._encoded(gates + last)

    def _gate(self, node: int) -> _Gate:
        leaves = self._cover[node]
        table = node_table(self._logic, node, dict(zip(leaves, VARIABLES, strict=False)))
        return _Gate(table, leaves)

    def _root(self, literal: int) -> _Gate:
        node = node_of(literal)
        if node in self._cover:
            table, operands = self._gate(node)
        else:
            table, operands = 0 if node == node_of(FALSE) else VARIABLES[0], (node,)
        return _Gate(table ^ 255 * is_inverted(literal), operands)

    def _padded(self, gates: list[_Gate]) -> list[_Gate]:
        return gates + gates[-1:] * (-len(gates) % self._vectors.lanes)

    def _encoded(
        self, gates: list[_Gate]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.uint8]]:
        lanes, line_bytes = self._vectors
        nodes = np.array([([*gate.operands] * OPERANDS)[:OPERANDS] for gate in gates])
        bits = self._bits[nodes].reshape(-1, lanes, OPERANDS).transpose(0, 2, 1)
        picks = np.empty((len(bits), VECTORS_PER_GROUP, lanes), np.uint8)
        picks[:, 1:-1:3], picks[:, 2:-1:3] = bits // 8 % line_bytes, 1 << bits % 8
        picks[:, -1] = np.reshape([gate.table for gate in gates], (-1, lanes))
        groups, lines = [], list[int]()
        for group, wanted in zip(picks, bits // 8 // line_bytes, strict=True):
            read = sorted(set(wanted.ravel().tolist()))
            group[0:-1:3] = np.searchsorted(read, wanted)
            groups.append((len(lines), len(read)))
            lines += read
        return np.array(groups, np.int64), np.array(lines, np.int64) * line_bytes, picks


def _by_level(cover: Cover, roots: Sequence[int]) -> list[list[int]]:
    """The gates that the roots need, by level. Those met together in a walk stay together."""
    depths: dict[int, int] = {}
    levels: list[list[int]] = []
    stack = [root for root in reversed(roots) if root in cover]
    while stack:
        node = stack.pop()
        leaves = [leaf for leaf in cover[node] if leaf in cover]
        if missing := [leaf for leaf in leaves if leaf not in depths]:
            stack += [node, *missing]
        elif node not in depths:
            depths[node] = depth = max([depths[leaf] + 1 for leaf in leaves], default=0)
            if depth == len(levels):
                levels.append([])
            levels[depth].append(node)
    return levels
