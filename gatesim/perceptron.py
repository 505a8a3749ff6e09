"""The perceptron: a weighted sum and a comparison, in exact arithmetic."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from itertools import compress
from math import gcd, lcm
from operator import mul
from typing import Any, NamedTuple

from gatesim.support.errors import GatesimError, counted, listed, suggest
from gatesim.support.numbers import Number, as_doubles, exact, number_literal, spread

Levels = tuple[int, int]
"""The numbers that stand for a wire that is off and one that is on."""

BINARY: Levels = (0, 1)
BIPOLAR: Levels = (-1, 1)


class Conventions(NamedTuple):
    """A course's ways, which a circuit file states as `ties` and `levels`.

    `ties` says whether a gate that is given by weights fires on its limit. With None, one that has
    a threshold does, and one that has a bias does not.
    """

    ties: bool | None = None
    levels: Levels = BINARY


USUAL = Conventions()


@dataclass(frozen=True, init=False, repr=False)
class Perceptron:
    """Fires when `w·x + bias > 0` or, given a threshold instead, when `w·x >= threshold`.

    With a smooth `activation` f it gives `f(w·x + bias)`, in double precision. It keeps its
    numbers as they were stated, for wires at `levels`, and never changes.

    >>> gate = Perceptron([1, 1], bias=-1.5)
    >>> gate(1, 0), gate(1, 1)
    (0, 1)
    """

    weights: tuple[Number, ...]
    bias: Number | None
    threshold: Number | None
    levels: Levels
    activation: Activation
    is_swapped: bool = False  # whether its threshold was written as a bias, or the reverse

    def total(self, inputs: Iterable[Any]) -> Any:
        """`w·x + bias`. Each input is a number, or a numpy column with a number for each row."""
        return sum(map(mul, self.weights, inputs)) + (self.bias or 0)

    def output(self, inputs: Iterable[Any]) -> Any:
        """Whether a step gate fires, or a smooth unit's value."""
        total = self.total(inputs)
        if self.activation is not Activation.STEP:
            return self.activation.of(as_doubles(total))
        return total > 0 if self.threshold is None else total >= self.threshold

    def __call__(self, *inputs: object) -> int | float:
        """The output for one value per weight, or one list of them. A step gate takes bits."""
        inputs = spread(inputs)
        if len(inputs) != len(self.weights):
            raise GatesimError(
                f"this perceptron takes {counted(len(self.weights), 'input')}, not {len(inputs)}"
            )
        if self.is_smooth:
            return float(self.output(map(exact, inputs)))
        return int(self.output(self.levels[as_bit(value, self.levels)] for value in inputs))

    def __init__(
        self,
        weights: Iterable[object],
        bias: object = None,
        *,
        threshold: object = None,
        levels: Sequence[int] = BINARY,
        activation: str = "step",
    ) -> None:
        if (bias is None) == (threshold is None):
            raise GatesimError(
                "a perceptron takes either a bias or a threshold",
                help="a bias means w·x + bias > 0, and a threshold means w·x >= threshold",
            )
        function = Activation.named(activation)
        if bias is None and function is not Activation.STEP:
            bias, threshold = -exact(threshold), None
        vars(self).update(
            weights=tuple(map(exact, weights)),
            bias=None if bias is None else exact(bias),
            threshold=None if threshold is None else exact(threshold),
            levels=checked_levels(levels),
            activation=function,
        )

    @property
    def is_smooth(self) -> bool:
        return self.activation is not Activation.STEP

    @property
    def boundary(self) -> Number:
        """The number that `w·x` is compared with: the threshold, or minus the bias."""
        return -self.bias if self.bias is not None else self.threshold or 0

    @property
    def last(self) -> tuple[str, Number]:
        """The number that follows the weights, and whether it is the `bias` or the `threshold`."""
        return ("threshold", self.boundary) if self.bias is None else ("bias", self.bias)

    @property
    def written(self) -> tuple[str, Number]:
        """`last` as its author put it. Only `last` tells whether a tie fires."""
        key, number = self.last
        if not self.is_swapped:
            return key, number
        return ("bias" if key == "threshold" else "threshold"), -number

    @property
    def sides(self) -> tuple[Number, Number]:
        """As they were `written`: what is added to `w·x`, and what that sum is compared with."""
        key, number = self.written
        return (number, 0) if key == "bias" else (0, number)

    def written_total(self, inputs: Iterable[Any]) -> Any:
        """The sum that people are shown."""
        return sum(map(mul, self.weights, inputs)) + self.sides[0]

    @property
    def numbers(self) -> list[Number]:
        return [*self.weights, self.last[1]]

    @cached_property
    def rule(self) -> IntegerRule:
        """A step gate on bits, as the compiled engines, the prover and the exporters see it."""
        assert not self.is_smooth
        binary = self.restated(BINARY)
        scale = lcm(*{w.denominator for w in binary.weights})
        weights = [w.numerator * (scale // w.denominator) for w in binary.weights]
        divisor = gcd(*weights) or 1
        whole, rest = divmod(binary.boundary * scale, divisor)
        threshold = whole + (rest != 0 or self.threshold is None)
        return IntegerRule(tuple(w // divisor for w in weights), threshold)

    def restated(self, levels: Levels, real: Collection[int] = ()) -> Perceptron:
        """The same function for bits at other levels. The inputs at the places `real` have none."""
        if levels == self.levels:
            return self
        on_bits = sum(w for at, w in enumerate(self.weights) if at not in real)
        if levels == BINARY:
            weights = [w if at in real else 2 * w for at, w in enumerate(self.weights)]
            return self._like(weights, self.boundary + on_bits, levels)
        # A step gate can double both sides, which keeps the weights of its bits as they are.
        scale = Fraction(1, 2) if self.is_smooth else 1
        weights = [scale * (2 * w if at in real else w) for at, w in enumerate(self.weights)]
        return self._like(weights, scale * (2 * self.boundary - on_bits), levels)

    def with_weights(self, weights: Iterable[Number]) -> Perceptron:
        return self._like(weights, self.boundary, self.levels)

    def with_numbers(self, numbers: Iterable[Number]) -> Perceptron:
        *weights, last = numbers
        return self._like(weights, last if self.bias is None else -last, self.levels)

    def with_activation(self, activation: str) -> Perceptron:
        return Perceptron(self.weights, -self.boundary, levels=self.levels, activation=activation)

    def with_ties(self, fire: bool | None) -> Perceptron:
        """The same `written` numbers, under a rule for a sum that equals its limit."""
        if fire is None or self.is_smooth or fire == (self.threshold is not None):
            return self
        bias, threshold = (None, self.boundary) if fire else (-self.boundary, None)
        gate = Perceptron(self.weights, bias, threshold=threshold, levels=self.levels)
        vars(gate).update(is_swapped=not self.is_swapped)
        return gate

    def _like(self, weights: Iterable[Number], boundary: Number, levels: Levels) -> Perceptron:
        if self.threshold is None:
            gate = Perceptron(weights, -boundary, levels=levels, activation=self.activation)
        else:
            gate = Perceptron(weights, threshold=boundary, levels=levels)
        vars(gate).update(is_swapped=self.is_swapped)
        return gate

    def __repr__(self) -> str:
        key, number = self.last
        words = [f"[{', '.join(map(number_literal, self.weights))}]"]
        words.append(f"{key}={number_literal(number)}")
        if self.levels != BINARY:
            words.append(f"levels={self.levels}")
        if self.is_smooth:
            words.append(f"activation='{self.activation}'")
        return f"Perceptron({', '.join(words)})"


class Activation(StrEnum):
    """What a unit makes of its sum. All but the step are smooth."""

    STEP = "step"
    SIGMOID = "sigmoid"
    TANH = "tanh"
    RELU = "relu"
    LINEAR = "linear"

    def of(self, total: Any) -> Any:
        """The function's value at a double, or at each of an array."""
        import numpy as np

        match self:
            case Activation.STEP:
                return np.heaviside(total, 0.0)
            case Activation.SIGMOID:
                with np.errstate(over="ignore"):
                    return 1 / (1 + np.exp(-total))
            case Activation.TANH:
                return np.tanh(total)
            case Activation.RELU:
                return np.maximum(total, 0.0)
            case Activation.LINEAR:
                return total

    def midpoint(self, levels: Levels) -> float:
        """Where a bit is needed, a value above this is on."""
        unbounded = self in (Activation.RELU, Activation.LINEAR)
        return 0.0 if self is Activation.TANH or (unbounded and levels == BIPOLAR) else 0.5

    @staticmethod
    def named(name: str) -> Activation:
        if found := _ACTIVATIONS.get(name) or _ACTIVATIONS.get(str(name).lower()):
            return found
        advice = suggest(str(name), _ACTIVATIONS, f"choose one of {listed(_ACTIVATIONS)}")
        raise GatesimError(f"there is no activation '{name}'", help=advice)


_ACTIVATIONS = {activation.value: activation for activation in Activation}


class IntegerRule(NamedTuple):
    """A perceptron over wires of 0 and 1 in lowest terms: it fires when `w·x >= threshold`."""

    weights: tuple[int, ...]
    threshold: int

    @property
    def need(self) -> int:
        """How far the sum must rise from its least for the gate to fire."""
        return self.threshold - sum(weight for weight in self.weights if weight < 0)

    def fires(self, bits: Iterable[int]) -> int:
        return int(sum(compress(self.weights, bits)) >= self.threshold)


def checked_levels(levels: Sequence[object]) -> Levels:
    for known in (BINARY, BIPOLAR):
        if tuple(levels) == known:
            return known
    raise GatesimError("levels must be [0, 1] or [-1, 1]")


def as_bit(value: object, levels: Levels, name: str = "an input") -> int:
    """A wire's value as 0 or 1. Where the levels are -1 and +1, both -1 and 0 mean off."""
    with suppress(TypeError, ValueError):  # an array, or pandas' missing value
        if value == 1:
            return 1
        if value in (0, levels[0]):
            return 0
    given = number_literal(value) if isinstance(value, Fraction) else repr(value)
    raise GatesimError(f"{name} must be {levels[0]} or 1, not {given}")
