"""Tolerance and yield straight from their definitions."""

import itertools
from fractions import Fraction

import numpy as np

from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.perceptron import Perceptron


def random_wiring(rng, levels=(0, 1), gates=3, fan_in=2, dont_cares=False):
    draft = Draft("random", levels=levels)
    wires = [draft.input(name) for name in "abc"]
    for number in range(gates):
        reads = rng.sample(wires[-3:], rng.randint(1, fan_in))
        weights = [rng.choice([-5, -3, -2, -1, 1, 2, 3, 4]) for _ in reads]
        limit = Fraction(rng.randint(-9, 9), rng.choice([2, 2, 3, 5]))
        key = rng.choice(["bias", "threshold"])
        gate = Perceptron(weights, levels=levels, **{key: limit})
        wires.append(draft.gate(f"g{number}", reads, gate))
    draft.output(wires[-1])
    if dont_cares:
        free = draft.gate("free", ["a", "b"], Perceptron([1, -1], threshold=1))
        draft.dont_care(wires[-1], free)
    return flatten(draft.finish())


def _value(wiring, numbers, ties, row):
    bits = list(row)
    for gate, reads, own, tie in zip(
        wiring.perceptrons, wiring.fan_ins, numbers, ties, strict=True
    ):
        total = sum(w * gate.levels[bits[k]] for w, k in zip(own, reads, strict=False))
        bits.append(tie if total == own[-1] else int(total > own[-1]))
    return bits


def survives_every_corner(wiring, error):
    """Every number at either end of its range, and every tie either way, on every row."""
    exact = [(*gate.weights, gate.boundary) for gate in wiring.perceptrons]
    written = [int(gate.bias is None) for gate in wiring.perceptrons]
    factors = 1 - error, 1 + error
    for row in itertools.product((0, 1), repeat=wiring.input_count):
        wanted = _value(wiring, exact, written, row)
        # The values that the wires so far can have together.
        states = {row}
        for gate, reads, own in zip(wiring.perceptrons, wiring.fan_ins, exact, strict=True):
            corners = list(itertools.product(*([n * f for f in factors] for n in own)))
            following = set()
            for bits, (*weights, limit) in itertools.product(states, corners):
                total = sum(w * gate.levels[bits[k]] for w, k in zip(weights, reads, strict=True))
                outputs = (0, 1) if total == limit else (int(total > limit),)
                following.update((*bits, output) for output in outputs)
            states = following
        for node, free in zip(wiring.outputs, wiring.dont_cares, strict=True):
            if (free is None or not wanted[free]) and {s[node] for s in states} != {wanted[node]}:
                return False
    return True


def plain_right_copies(wiring, rows, sigma, trials, seed):
    """One copy after another, with a matrix product for each gate. Ties go against the text."""
    first = wiring.input_count
    values = np.zeros((first + len(wiring.gates), len(rows)))
    values[:first] = rows.T

    def run(nodes, factors):
        for node, factor in zip(nodes, factors, strict=True):
            gate = wiring.perceptron(node)
            numbers, bits = stated[node] * factor, values[list(wiring.fan_in(node))]
            sums = numbers[:-1] @ (2 * bits - 1 if gate.levels[0] else bits)
            fires_on_tie = (gate.bias is None) == (factor is _EXACT)
            values[node] = sums >= numbers[-1] if fires_on_tie else sums > numbers[-1]
        return values[wiring.outputs]

    gates = enumerate(wiring.perceptrons, first)
    stated = {node: np.array([*gate.weights, gate.boundary], float) for node, gate in gates}
    wanted = run(stated, [_EXACT] * len(stated))
    cared = np.array([values[0] >= 0 if k is None else values[k] == 0 for k in wiring.dont_cares])
    nodes = [node for node in wiring.cone(wiring.outputs) if node >= first]
    ends = np.cumsum([len(stated[node]) for node in nodes])
    rng, right = np.random.default_rng(seed), 0
    for _ in range(trials):
        factors = np.split(1 + sigma * rng.standard_normal(ends[-1]), ends[:-1])
        right += not ((run(nodes, factors) != wanted) & cared).any()
    return right


_EXACT = np.ones(1)
