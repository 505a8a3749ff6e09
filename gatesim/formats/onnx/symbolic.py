"""What an ONNX tensor holds when it depends on the network's input."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatesim.support.errors import GatesimError
from gatesim.support.limits import MAX_CONNECTIONS

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Sums:
    """A tensor for a batch of one, whose every element is a weighted sum of numbered wires.

    Element i is `weights[i] · wires + bias[i]`. Until a layer mixes them, `weights` is a vector
    and the element is `weights[i] * wires[i] + bias[i]`.
    """

    shape: tuple[int, ...]
    wires: NDArray[np.intp]
    weights: Floats
    bias: Floats

    @staticmethod
    def of_wires(wires: range, shape: tuple[int, ...]) -> Sums:
        return Sums(shape, np.array(wires, np.intp), np.ones(len(wires)), np.zeros(len(wires)))

    @staticmethod
    def of_constants(array: Floats) -> Sums:
        return Sums(array.shape, np.arange(0), np.zeros((array.size, 0)), array.ravel())

    @property
    def size(self) -> int:
        return len(self.bias)

    @property
    def is_mixed(self) -> bool:
        return self.weights.ndim == 2

    @property
    def is_plain(self) -> bool:
        """Whether each element is just the value of one wire."""
        return not self.is_mixed and bool((self.weights == 1).all()) and not self.bias.any()

    @property
    def places(self) -> NDArray[np.intp]:
        """Each element's number. Move these about as an operator would, then `take` them."""
        return np.arange(self.size).reshape(self.shape)

    def take(self, places: Any) -> Sums:
        at = np.ravel(places)
        check_size(len(at), *self.weights.shape[1:])
        wires = self.wires if self.is_mixed else self.wires[at]
        return Sums(np.shape(places), wires, self.weights[at], self.bias[at])

    def scaled(self, factor: Any = 1, offset: Any = 0) -> Sums:
        """`factor * self + offset`, with numpy's broadcasting."""
        shape = np.broadcast_shapes(self.shape, np.shape(factor), np.shape(offset))
        check_size(*shape)
        wide = self.take(np.broadcast_to(self.places, shape))
        factor, offset = (np.broadcast_to(each, shape).ravel() for each in (factor, offset))
        weights = wide.weights * (factor[:, None] if self.is_mixed else factor)
        return replace(wide, weights=weights, bias=wide.bias * factor + offset)

    def times(self, matrix: Floats) -> Sums:
        """`self @ matrix`, for a single row."""
        if matrix.ndim not in (1, 2) or not self.size == self.shape[-1] == len(matrix):
            message = f"it is no dense layer: it multiplies {self.shape} by {matrix.shape}"
            raise GatesimError(message)
        rows = matrix.reshape(self.size, -1).T
        check_size(len(rows), len(self.wires))
        weights = rows @ self.weights if self.is_mixed else rows * self.weights
        return Sums(self.shape[:-1] + matrix.shape[1:], self.wires, weights, rows @ self.bias)

    def plus(self, other: Sums) -> Sums:
        shape = np.broadcast_shapes(self.shape, other.shape)
        both = joined([each.take(np.broadcast_to(each.places, shape)) for each in (self, other)])
        return both.gathered(np.tile(np.arange(prod(shape)), 2), shape)

    def gathered(self, targets: NDArray[np.intp], shape: tuple[int, ...]) -> Sums:
        """A tensor of this shape, in which each element is added to the one at its target."""
        wires, columns = np.unique(self.wires, return_inverse=True)
        check_size(prod(shape), len(wires))
        weights = np.zeros((prod(shape), len(wires)))
        np.add.at(weights, (targets[:, None] if self.is_mixed else targets, columns), self.weights)
        bias = np.bincount(targets, self.bias, prod(shape))
        return Sums(shape, wires, weights, bias.astype(float))


@dataclass(frozen=True)
class Ranking:
    """Scores after a softmax, which keeps their order, or after an argmax, which `is_decided`."""

    scores: Sums
    is_decided: bool = False
    labels: Sequence[object] | None = None
    last_of_equals: bool = False


@dataclass(frozen=True)
class Refused:
    """A node's further output that gatesim cannot give. It is an error only if it is used."""

    reason: str


def joined(parts: Sequence[Sums], mixed: bool = True) -> Sums:
    """The elements of all these in a row. They come `mixed` unless none is and that will do."""
    bias = np.concatenate([part.bias for part in parts])
    wires = np.concatenate([part.wires for part in parts])
    if not mixed and not any(part.is_mixed for part in parts):
        return Sums(bias.shape, wires, np.concatenate([part.weights for part in parts]), bias)
    wires = np.unique(wires)
    check_size(len(bias), len(wires))
    weights, start = np.zeros((len(bias), len(wires))), 0
    for part in parts:
        rows, columns = np.arange(start, start + part.size), np.searchsorted(wires, part.wires)
        np.add.at(weights, (rows[:, None] if part.is_mixed else rows, columns), part.weights)
        start += part.size
    return Sums(bias.shape, wires, weights, bias)


def check_size(*shape: int) -> None:
    if prod(shape) > MAX_CONNECTIONS:
        message = f"it needs more than {MAX_CONNECTIONS:,} numbers"
        raise GatesimError(message, help="that is gatesim's limit; make the network smaller")
