"""The tolerance of a circuit, proved by comparing it with a copy whose weak gates may flip.

One row meets each gate once, so a gate's errors matter only in whether they flip it on that row.
A free input for each gate chooses that, and the prover looks for a row and a choice that change
an output.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from gatesim.evaluate import node_values, output_values
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.model.wiring import Wiring
from gatesim.perceptron import Perceptron
from gatesim.prove.bits import prove_on_bits
from gatesim.prove.equivalence import Equality
from gatesim.prove.gate_tolerance import (
    BestThreshold,
    Bounds,
    Row,
    best_threshold,
    bisected,
    breaking_row,
    corners,
    gate_tolerance,
    row_tolerance,
)
from gatesim.prove.provers import decide
from gatesim.prove.question import Question
from gatesim.support.deadline import Deadline, OutOfTime
from gatesim.support.numbers import Number, magnitude

_WIDEST_NARROW, _TRIED_ROWS = 8, 64
_BOTH = Perceptron([1, 1], threshold=2)
_FLIPPED = Perceptron([3, 2, 1, 1, -2], threshold=3)  # lowered | raised & (gate ^ free)


class GateTolerance(NamedTuple):
    """A gate alone. The witness of `bounds` is its weakest row."""

    node: int
    bounds: Bounds[Row]
    best: BestThreshold | None


class Flips(NamedTuple):
    """A row of the circuit, and the gates that must flip for an output to change on it.

    Each has the bits that it then reads.
    """

    row: Row
    gates: dict[int, Row]


class Counterexample(NamedTuple):
    """The circuit with other numbers in the `changed` gates, and its values on a row."""

    wiring: Wiring
    changed: list[int]
    values: list[int]
    wrong: dict[str, int]  # outputs, with the bits that they should have


def built_gates(wiring: Wiring) -> list[int]:
    """The gates that would be built: all but those that only say where an output is free."""
    conditions = wiring.cone(node for node in wiring.dont_cares if node is not None)
    unbuilt = set(conditions).difference(wiring.cone(wiring.outputs))
    nodes = range(wiring.input_count, wiring.input_count + len(wiring.gates))
    return [node for node in nodes if node not in unbuilt]


def gate_tolerances(wiring: Wiring, deadline: Deadline) -> list[GateTolerance]:
    """Weakest first. Gates with the same numbers in another order are worked out once."""
    first_half = Deadline(deadline.remaining / 2)
    bounds_of = cache(lambda gate: gate_tolerance(gate, first_half))
    best_of = cache(lambda gate: best_threshold(gate, deadline))

    @cache
    def in_order(gate: Perceptron) -> tuple[Bounds[Row], Perceptron]:
        ordered = gate.with_weights(sorted(gate.weights))
        bounds = bounds_of(ordered)
        if bounds.witness is not None:
            places = sorted(range(len(gate.weights)), key=gate.weights.__getitem__)
            row = [bit for _, bit in sorted(zip(places, bounds.witness, strict=True))]
            bounds = bounds._replace(witness=row)
        return bounds, ordered

    found = [(node, *in_order(wiring.perceptron(node))) for node in built_gates(wiring)]
    found.sort(key=lambda each: each[1].high)
    return [GateTolerance(node, bounds, best_of(ordered)) for node, bounds, ordered in found]


def circuit_tolerance(
    wiring: Wiring, gates: Sequence[GateTolerance], deadline: Deadline
) -> Bounds[Flips]:
    """It is the weakest gate's, unless that gate's weak rows never arise or never show."""

    def find_break(error: Number, deadline: Deadline) -> tuple[Number, Flips] | None:
        weak = {node: row for node, (low, high, row), _ in gates if low < error or not high}
        flips = _find_flips(wiring, weak, error, deadline)
        return flips and (_least_error(wiring, flips), flips)

    if not gates:
        return Bounds(1, 1)
    bounds: Bounds[Flips] = Bounds(min(gate.bounds.low for gate in gates))
    if (weakest := gates[0].bounds.high) < 1:
        with suppress(OutOfTime):
            found = find_break(weakest, Deadline(deadline.remaining / 2))
            bounds = Bounds(bounds.low, *found) if found else Bounds(weakest)
    return bisected(find_break, bounds, deadline)


def flips_at(wiring: Wiring, error: Number, deadline: Deadline) -> Flips | None:
    """None if the circuit is proved to tolerate the error. It may raise `OutOfTime`."""
    row_of = cache(lambda gate: breaking_row(gate, error, gate.rule, deadline))
    weak: dict[int, Row | None] = {}
    for node in deadline.watching(built_gates(wiring)):
        try:
            if row := row_of(wiring.perceptron(node)):
                weak[node] = row
        except OutOfTime:
            weak[node] = None
    return _find_flips(wiring, weak, error, deadline)


def _find_flips(
    wiring: Wiring, weak_rows: Mapping[int, Row | None], error: Number, deadline: Deadline
) -> Flips | None:
    """The first weak gate is tried alone, which is quick and makes the plainest counterexample."""
    needed = set(wiring.cone(wiring.outputs))
    weak = [node for node in weak_rows if node in needed]
    if flips := _flips_on_weak_rows(wiring, weak_rows, error, deadline):
        return flips
    goal = Equality(wiring, range(wiring.input_count), range(len(wiring.outputs)))
    for nodes, share in (weak[:1], 0.25), (weak, 1):
        if not nodes or (share < 1 and len(weak) == 1):
            continue
        question = Question(_with_free_flips(wiring, nodes, error), goal)
        outcome = decide(question, Deadline(share * deadline.remaining), prover=prove_on_bits)
        if outcome.row is not None:
            row, free = outcome.row[: wiring.input_count], outcome.row[wiring.input_count :]
            chosen = {node for node, bit in zip(nodes, free, strict=True) if bit}
            return _simulated(wiring, row, chosen, error)[0]
        if outcome.holds is None and share == 1:
            raise OutOfTime
    return None


def _flips_on_weak_rows(
    wiring: Wiring, weak_rows: Mapping[int, Row | None], error: Number, deadline: Deadline
) -> Flips | None:
    """A solver is slow to find a wide gate's weak row, but one on the inputs can just be given."""
    wide = [
        (node, bits)
        for node, bits in weak_rows.items()
        if bits and len(bits) > _WIDEST_NARROW and max(wiring.fan_in(node)) < wiring.input_count
    ]
    rng = Random(0)
    for node, bits in deadline.watching(islice(cycle(wide), _TRIED_ROWS)):
        given = dict(zip(wiring.fan_in(node), bits, strict=True))
        row = [given.get(at, rng.getrandbits(1)) for at in range(wiring.input_count)]
        flips, values = _simulated(wiring, row, {node}, error)
        if _wrong_outputs(wiring, values, _simulated(wiring, row, set(), error)[1]):
            return flips
    return None


def _with_free_flips(wiring: Wiring, weak: Sequence[int], error: Number) -> Wiring:
    """The circuit with one more input for each weak gate, which flips it where an error can."""
    draft, corners_of = Draft("inexact"), cache(corners)
    for node in range(wiring.input_count):
        draft.input(str(node))
    free = {node: draft.input(f"free{node}") for node in weak}
    for node, gate in enumerate(wiring.perceptrons, wiring.input_count):
        reads = list(map(str, wiring.fan_in(node)))
        if node not in free:
            draft.gate(str(node), reads, gate)
            continue
        lowered, raised = (
            draft.gate(f"{side}{node}", reads, Perceptron(rule.weights, threshold=rule.threshold))
            for side, rule in zip(("lowered", "raised"), corners_of(gate, error), strict=True)
        )
        pair = [draft.gate(f"exact{node}", reads, gate), free[node]]
        both = draft.gate(f"both{node}", pair, _BOTH)
        draft.gate(str(node), [lowered, raised, *pair, both], _FLIPPED)
    for node in wiring.outputs:
        draft.output(str(node))
    return flatten(draft.finish())


def _simulated(wiring: Wiring, row: Row, chosen: set[int], error: Number) -> tuple[Flips, Row]:
    """Those of the chosen gates that the error can flip, and every node's value once it has."""
    values, flipped = list(row), dict[int, Row]()
    for node, gate in enumerate(wiring.perceptrons, wiring.input_count):
        bits = [values[source] for source in wiring.fan_in(node)]
        if node in chosen and gate.weights and row_tolerance(gate, bits) <= error:
            flipped[node] = bits
        values.append(gate.rule.fires(bits) ^ (node in flipped))
    return Flips(row, flipped), values


def _wrong_outputs(wiring: Wiring, values: Row, exact: Row) -> dict[str, int]:
    ports = zip(wiring.netlist.outputs, wiring.outputs, output_values(wiring, exact), strict=True)
    return {name: bit for name, node, bit in ports if bit not in (None, values[node])}


def _least_error(wiring: Wiring, flips: Flips) -> Number:
    return max(row_tolerance(wiring.perceptron(node), bits) for node, bits in flips.gates.items())


def counterexample(wiring: Wiring, flips: Flips, error: Number) -> Counterexample:
    """Numbers that are off by `error` and make those flips. The evaluator has a veto."""
    gates = list(wiring.perceptrons)
    for node, bits in flips.gates.items():
        gates[node - wiring.input_count] = _pushed(wiring.perceptron(node), bits, error)
    inexact = replace(wiring, perceptrons=gates)
    values = node_values(inexact, flips.row)
    wrong = _wrong_outputs(wiring, values, node_values(wiring, flips.row))
    if not wrong:
        raise AssertionError(f"the evaluator does not confirm the counterexample {flips}")
    return Counterexample(inexact, list(flips.gates), values, wrong)


def _pushed(gate: Perceptron, row: Row, error: Number) -> Perceptron:
    """Every number that counts on the row leans against the gate's answer, and so does a tie."""
    fires = gate.rule.fires(row)
    push = -error if fires else error
    pairs = zip(gate.weights, row, strict=True)
    weights = [weight + push * magnitude(weight) * gate.levels[bit] for weight, bit in pairs]
    limit = gate.boundary - push * magnitude(gate.boundary)
    if fires:
        return Perceptron(weights, -limit, levels=gate.levels)
    return Perceptron(weights, threshold=limit, levels=gate.levels)
