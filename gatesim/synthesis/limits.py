"""The bounds on synthesis: what a circuit must keep, what makes one better, and a search's work."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from functools import lru_cache
from numbers import Integral
from typing import NamedTuple

from gatesim.perceptron import IntegerRule, Perceptron
from gatesim.prove.gate_tolerance import tolerates
from gatesim.support.deadline import NEVER, Deadline, Progress, ignore_progress
from gatesim.support.errors import GatesimError
from gatesim.support.numbers import Number, share_text
from gatesim.synthesis.tolerant_weights import Unfit, tolerant_gate

DEFAULT_FAN_IN = 16
DEFAULT_WEIGHT = 255
ANY_DEPTH = 1 << 40  # a level that no circuit reaches
_PRICE_OF_DEPTH = 0.08  # as an exponent: half the depth is worth one gate in 18


class Limits(NamedTuple):
    """If `layered`, hidden gates read only inputs, and output gates only hidden gates."""

    max_fan_in: int = DEFAULT_FAN_IN
    max_weight: int = DEFAULT_WEIGHT
    layered: bool = False
    max_depth: int | None = None
    tolerance: Number | None = None  # of every gate

    def allow(self, weights: Sequence[int]) -> bool:
        largest = max(map(abs, weights), default=0)
        return len(weights) <= self.max_fan_in and largest <= self.max_weight

    def admit(self, rule: IntegerRule) -> bool:
        """Whether the gate can be built: as it is, or under a tolerance with other numbers."""
        if self.tolerance is None or not self.allow(rule.weights):
            return self.allow(rule.weights)
        # A small gate needs no fit: twice its weights will do.
        is_small = (2 * largest_close_sum(rule) + 1) * self.tolerance < 1
        can_double = self.allow([2 * weight for weight in rule.weights])
        return (is_small and can_double) or isinstance(self.built(rule), IntegerRule)

    def built(self, rule: IntegerRule) -> IntegerRule | Unfit:
        """The same function with numbers that keep the tolerance."""
        return rule if self.tolerance is None else _built(rule, self.tolerance, self.max_weight)

    def excess(self, depth: int) -> int:
        """How many levels too deep that is."""
        return 0 if self.max_depth is None else max(depth - self.max_depth, 0)

    def __str__(self) -> str:
        bounds = [f"fan-in up to {self.max_fan_in:,}", f"weights up to {self.max_weight:,}"]
        if self.max_depth is not None:
            bounds.append(f"depth up to {self.max_depth:,}")
        if self.tolerance is not None:
            bounds.append(f"gates that tolerate {share_text(self.tolerance)}")
        kind = "layered circuits" if self.layered else "circuits"
        return f"{kind} with {', '.join(bounds[:-1])} and {bounds[-1]}"


def largest_close_sum(rule: IntegerRule) -> int:
    """Twice the most that both sides of a gate can reach, with its threshold lowered by a half.

    The further this is from 0, the less a gap of one half is worth.
    """
    total, sizes, limit = sum(rule.weights), sum(map(abs, rule.weights)), 2 * rule.threshold - 1
    return min(sizes + total + max(-limit, 0), sizes - total + max(limit, 0))


@lru_cache(maxsize=1 << 16)
def _built(rule: IntegerRule, tolerance: Number, max_weight: int) -> IntegerRule | Unfit:
    found = tolerant_gate(rule, tolerance, max_weight)
    if not isinstance(found, Unfit):
        return IntegerRule(tuple(map(int, found.weights)), int(found.boundary))
    # Rounding can miss numbers that exist, such as the gate's own or their doubles.
    doubled = IntegerRule(tuple(2 * weight for weight in rule.weights), 2 * rule.threshold - 1)
    for weights, threshold in () if found is Unfit.IMPOSSIBLE else (rule, doubled):
        gate = Perceptron(weights, threshold=threshold)
        if max(map(abs, weights)) <= max_weight and tolerates(gate, tolerance):
            return IntegerRule(weights, threshold)
    return found


def checked_limit(name: str, value: object, least: int) -> int | None:
    if value is None:
        return None
    if not isinstance(value, Integral) or int(value) < least:
        advice = f"give a whole number, {least} or more"
        raise GatesimError(f"the largest {name} cannot be {value!r}", help=advice)
    return int(value)


class Goal(StrEnum):
    """What comes first."""

    GATES = "gates"
    DEPTH = "depth"

    @classmethod
    def named(cls, name: object) -> Goal:
        if name not in list(cls):
            raise GatesimError(f"cannot minimize {name!r}", help="choose gates or depth")
        return cls(str(name))

    def cost(self, gates: int, depth: int, limits: Limits) -> tuple[float, float]:
        """Less is better. With no limit on depth, a few more gates may buy far fewer levels."""
        if self is Goal.DEPTH:
            return depth, gates
        return gates * max(depth, 1) ** (_PRICE_OF_DEPTH * (limits.max_depth is None)), depth


_USUAL_WORK = 6


class _SpentError(Exception):
    pass


class Budget:
    """Work is counted, so that no result depends on the clock. A unit takes roughly a second.

    `effort` multiplies every allowance. Unless it `searches`, a circuit is only written down.
    """

    def __init__(
        self,
        effort: float = 1,
        deadline: Deadline = NEVER,
        progress: Progress = ignore_progress,
        searches: bool = True,
    ) -> None:
        self.effort, self.deadline, self.progress = effort, deadline, progress
        self.searches, self.spent = searches, 0.0
        self._stop = math.inf

    @property
    def left(self) -> float:
        return self._stop - self.spent

    def spend(self, work: float) -> None:
        """Count work. This ends a block whose allowance is gone, or raises `OutOfTime`."""
        self.spent += work
        # Nobody knows how much work a search will need, so its bar only ever nears the end.
        self.progress(self.spent, self.spent + _USUAL_WORK * self.effort)
        self.deadline.check()
        if self.spent > self._stop:
            raise _SpentError

    @contextmanager
    def allowing(self, work: float) -> Iterator[None]:
        """Run a block until it ends or has spent this much. Do not yield from inside it."""
        outer = self._stop
        self._stop = min(outer, self.spent + work * self.effort)
        try:
            yield
        except _SpentError:
            if self.spent > outer:
                raise
        finally:
            self._stop = outer
