"""The yield of a circuit: the share of copies with random errors that are right on every row.

A copy can go wrong on a row only if some gate errs on the bits that the exact circuit gives it.
A gate sees few distinct patterns, so those are tried first, and only the rows that they mark are
simulated. Rows come in growing blocks, and a copy that has failed takes no further part.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import lcm, sqrt
from typing import Any, NamedTuple

import numpy as np

from gatesim.model.wiring import Wiring
from gatesim.perceptron import Perceptron
from gatesim.simulate.simulator import Probe, Simulator
from gatesim.support.deadline import Progress, ignore_progress
from gatesim.support.numbers import magnitude

_FIRST_ROWS = 256
_MOST_CELLS = 1 << 25  # in any one array
_MOST_CODED_WIRES = 52
_Z = 1.959964  # 95% of a normal distribution lies within so many deviations


class _Gate(NamedTuple):
    node: int
    reads: list[int]
    levels: Any
    numbers: Any  # the weights, and then minus the threshold
    columns: slice  # of its errors, among those of a copy
    fires_on_tie: bool  # in a copy, which is never as written: no real gate can decide a tie

    def fires(self, sums: Any) -> Any:
        return sums >= 0 if self.fires_on_tie else sums > 0

    def summands(self, bits: Any) -> Any:
        """From a line of bits for each wire, a row of what `numbers` multiply for each case."""
        return np.column_stack([self.levels[bits.T], np.ones(bits.shape[1])])


def trial_rows(width: int, count: int | None, seed: int) -> Any:
    """Every row, shuffled so that the first few are a fair sample, or else `count` random ones."""
    rng = np.random.default_rng([seed, 1])
    if count is not None:
        return rng.integers(2, size=(count, width), dtype=np.uint8)
    return (rng.permutation(1 << width)[:, None] >> np.arange(width) & 1).astype(np.uint8)


def right_copies(
    wiring: Wiring,
    rows: Any,
    sigmas: Sequence[float],
    trials: int,
    seed: int,
    progress: Progress = ignore_progress,
) -> list[int]:
    """How many copies are right, for each sigma. Each sigma scales the same normal errors."""
    gates, count = [], 0
    for node in wiring.cone(wiring.outputs):
        if node >= wiring.input_count:
            gate, reads = wiring.perceptron(node), list(wiring.fan_in(node))
            columns = slice(count, count := count + len(reads) + 1)
            levels = np.array(gate.levels, float)
            gates.append(_Gate(node, reads, levels, _doubles(gate), columns, gate.bias is not None))
    nodes = wiring.input_count + len(wiring.gates)
    simulator = Simulator(wiring, list(map(Probe, range(nodes))))
    is_right = np.ones((len(sigmas), trials), bool)
    for start, end in _growing(len(rows), _MOST_CELLS // (1 + count + nodes)):
        block = _Block(wiring, gates, np.ascontiguousarray(simulator.cells(rows[start:end]).T))
        rng, step = np.random.default_rng(seed), 1 + _MOST_CELLS // (8 * (count + end - start))
        for first in range(0, trials if is_right.any() else 0, step):
            progress(start + (end - start) * first / trials, len(rows))
            errors = rng.standard_normal((min(step, trials - first), count))
            for sigma, marks in zip(sigmas, is_right[:, first : first + step], strict=True):
                left = np.flatnonzero(marks)
                marks[left[block.wrong_copies(1 + sigma * errors[left])]] = False
    return list(is_right.sum(axis=1).tolist())


def wilson_interval(right: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a share, which stays sound at 0 and at 1."""
    spread = _Z * sqrt(right * (trials - right) / trials + _Z**2 / 4)
    low, high = ((right + _Z**2 / 2 + side * spread) / (trials + _Z**2) for side in (-1, 1))
    return low if right else 0.0, high if right < trials else 1.0


def _doubles(gate: Perceptron) -> Any:
    """Whole numbers times a power of 2, so that a tie is exact. A constant has no tie."""
    numbers = [*gate.weights, -gate.boundary] if gate.weights else [2 * gate.rule.fires(()) - 1]
    scale = lcm(*(number.denominator for number in numbers))
    unit = 1 << int(scale * max(map(magnitude, numbers))).bit_length()
    return np.array([int(number * scale) / unit for number in numbers])


def _growing(count: int, most: int) -> Iterator[tuple[int, int]]:
    start = 0
    while start < count:
        size = max(_FIRST_ROWS, min(7 * start, most))
        yield start, (start := min(start + size, count))


class _Block:
    """Some rows, with the exact circuit's `values` by node and row."""

    def __init__(self, wiring: Wiring, gates: Sequence[_Gate], values: Any) -> None:
        self._wiring, self._values = wiring, values
        self._gates = [gate for gate in gates if gate.reads]
        self._patterns = []
        for gate in self._gates:
            bits = values[gate.reads]
            firsts = of_row = np.arange(bits.shape[1])
            if len(bits) <= _MOST_CODED_WIRES:
                codes = 2.0 ** np.arange(len(bits)) @ bits
                _, firsts, of_row = np.unique(codes, return_index=True, return_inverse=True)
            terms = gate.summands(bits[:, firsts]) * gate.numbers
            self._patterns.append((terms.T, values[gate.node, firsts] == 1, of_row))

    def wrong_copies(self, factors: Any) -> Any:
        """Which of these copies, each a factor for every number, are wrong on some row."""
        is_marked = np.zeros((len(factors), self._values.shape[1]), bool)
        for gate, (terms, wanted, of_row) in zip(self._gates, self._patterns, strict=True):
            errs = gate.fires(factors[:, gate.columns] @ terms) != wanted
            erring = np.flatnonzero(errs.any(axis=1))
            is_marked[erring] |= errs[erring].take(of_row, axis=1)
        is_wrong = np.zeros(len(factors), bool)
        copies, rows = np.nonzero(is_marked)
        # Each copy's first marked row, then its next few: most fail early.
        ranks, done = np.arange(len(copies)) - np.searchsorted(copies, copies), 0
        while len(due := np.flatnonzero((ranks >= done) & ~is_wrong[copies])):
            copies, rows, ranks, done = copies[due], rows[due], ranks[due], 4 * done + 1
            now = np.flatnonzero(ranks < done)
            for part in np.array_split(now, 1 + len(now) * factors.shape[1] // _MOST_CELLS):
                is_wrong[copies[part][self._fail(factors, copies[part], rows[part])]] = True
        return is_wrong

    def _fail(self, factors: Any, copies: Any, rows: Any) -> Any:
        """For each copy and its row, whether an output that matters has changed."""
        exact = self._values.take(rows, axis=1)
        values = exact.copy()
        for gate in self._gates:
            terms = gate.summands(values[gate.reads]) * factors[copies, gate.columns]
            values[gate.node] = gate.fires(terms @ gate.numbers)
        fails = np.zeros(len(rows), bool)
        for node, free in zip(self._wiring.outputs, self._wiring.dont_cares, strict=True):
            fails |= (values[node] != exact[node]) & (free is None or exact[free] == 0)
        return fails
