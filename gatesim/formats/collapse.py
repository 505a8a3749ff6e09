"""Multiplying a circuit out into cubes, with no table of its rows.

A cube is an integer here. Its low half has a bit for each input that must be on, and its high
half one for each input that must be off, so the AND of two cubes is their bitwise OR.
"""

from __future__ import annotations

from collections.abc import Iterable

from gatesim.logic.graph import FALSE, TRUE, Logic, is_inverted, node_of
from gatesim.logic.truth import set_bits

_STEPS_PER_NODE = 50


class TooLargeError(Exception):
    """The cubes would take far more room than the circuit."""


class Collapser:
    """Gives up once its work passes `spare_steps` and a fixed share for each node."""

    def __init__(self, logic: Logic, spare_steps: int = 2_000_000) -> None:
        self._logic = logic
        self._width = logic.input_count
        self._steps_left = spare_steps + _STEPS_PER_NODE * len(logic)
        self._step_cost = 1 + self._width // 1024
        self._cubes: dict[int, set[int]] = {FALSE: set(), TRUE: {0}}

    def cubes(self, literal: int) -> Iterable[str]:
        return self._spelt(self._of(literal))

    def on_and_off(self, value: int, dont_care: int) -> dict[str, Iterable[str]]:
        """The cubes on which an output is 1 and 0, for one that rarely matters."""
        ones, cared = self._of(value), self._of(dont_care ^ 1)
        off = cared - ones
        for cube in sorted(ones):
            self._spend(len(off) // 8)
            opposed = self._opposite(cube)
            for meeting in [other for other in off if not other & opposed]:
                off.remove(meeting)
                off |= self._product({meeting}, {1 << bit for bit in set_bits(opposed)})
        on = ones & cared | self._product(ones - cared, cared)
        return {"1": self._spelt(on), "0": self._spelt(off)}

    def _of(self, root: int) -> set[int]:
        known, pending = self._cubes, [root]
        while pending:
            literal = pending[-1]
            node, inverted = node_of(literal), is_inverted(literal)
            if literal in known:
                pending.pop()
            elif node <= self._width:
                self._spend(1)
                known[literal] = {1 << node - 1 + self._width * inverted}
            else:
                a, b = self._logic.left[node], self._logic.right[node]
                if self._logic.is_xor[node]:
                    terms = [(a, b ^ 1 ^ inverted), (a ^ 1, b ^ inverted)]
                else:
                    terms = [(a ^ 1, TRUE), (b ^ 1, TRUE)] if inverted else [(a, b)]
                if missing := [part for term in terms for part in term if part not in known]:
                    pending += missing
                else:
                    products = (self._product(known[p], known[q]) for p, q in terms)
                    known[literal] = set().union(*products)
        return known[root]

    def _product(self, first: set[int], second: set[int]) -> set[int]:
        self._spend(len(first) * len(second))
        joined = (a | b for a in first for b in second)
        return {cube for cube in joined if not cube & cube >> self._width}

    def _opposite(self, cube: int) -> int:
        off, on = divmod(cube, 1 << self._width)
        return on << self._width | off

    def _spend(self, steps: int) -> None:
        self._steps_left -= steps * self._step_cost
        if self._steps_left < 0:
            raise TooLargeError

    def _spelt(self, cubes: set[int]) -> Iterable[str]:
        for cube in sorted(cubes):
            characters = bytearray(b"-" * self._width)
            for bit in set_bits(cube):
                characters[bit % self._width] = b"10"[bit >= self._width]
            yield characters.decode()
