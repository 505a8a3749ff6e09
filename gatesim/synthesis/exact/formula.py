"""Clauses, and whole numbers spelt in unary so that a solver can add and compare them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

TRUE = 1


class Count(NamedTuple):
    """A number from `low` up. `steps[k]` is the variable that says it is above `low + k`."""

    low: int
    steps: Sequence[int]

    @property
    def high(self) -> int:
        return self.low + len(self.steps)

    def at_least(self, value: int) -> int:
        if value <= self.low:
            return TRUE
        return self.steps[value - self.low - 1] if value <= self.high else -TRUE

    def value(self, true: Collection[int]) -> int:
        return self.low + sum(step in true for step in self.steps)


class Formula:
    """Variable 1 is always true. `clauses` holds those that no solver has taken yet."""

    def __init__(self) -> None:
        self.clauses: list[Sequence[int]] = [(TRUE,)]
        self._next = TRUE + 1

    def variables(self, count: int) -> range:
        self._next += count
        return range(self._next - count, self._next)

    def variable(self) -> int:
        return self.variables(1)[0]

    def add(self, *literals: int) -> None:
        self.clauses.append(literals)

    def number(self, low: int, high: int) -> Count:
        steps = self.variables(high - low)
        self.clauses += [(lower, -higher) for lower, higher in pairwise(steps)]
        return Count(low, steps)

    def plus(self, a: Count, b: Count) -> Count:
        if not a.steps or not b.steps:
            return Count(a.low + b.low, a.steps or b.steps)
        total = self.number(a.low + b.low, a.high + b.high)
        left, right, both = ([TRUE, *number.steps, -TRUE] for number in (a, b, total))
        pairs = [(i, j) for i in range(len(left) - 1) for j in range(len(right) - 1)]
        self.clauses += [(-left[i], -right[j], both[i + j]) for i, j in pairs]
        self.clauses += [(left[i + 1], right[j + 1], -both[i + j + 1]) for i, j in pairs]
        return total

    def total(self, numbers: Sequence[Count]) -> Count:
        queue = list(numbers) or [Count(0, ())]
        for index in range(0, 2 * len(queue) - 2, 2):
            queue.append(self.plus(queue[index], queue[index + 1]))
        return queue[-1]

    def subset_sums(self, start: Count, numbers: Sequence[Count]) -> list[Count]:
        """`start` plus each subset of `numbers`, where bit k of the index takes number k."""
        sums = [start]
        for number in numbers:
            sums += [self.plus(partial, number) for partial in sums]
        return sums

    def size(self, number: Count) -> Count:
        """At least the absolute value of a number whose range is centred on 0."""
        size = self.number(0, number.high)
        for value, step in enumerate(size.steps, 1):
            self.add(-number.at_least(value), step)
            self.add(number.at_least(1 - value), step)
        return size

    def define_sign(self, literal: int, a: Count, b: Count) -> None:
        """Make `literal` say that `a + b >= 0`."""
        for value in range(max(a.low, -b.high - 1), min(a.high, -b.low) + 1):
            self.add(-a.at_least(value), -b.at_least(-value), literal)
            self.add(a.at_least(value + 1), b.at_least(-value), -literal)
