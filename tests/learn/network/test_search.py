"""The search for step gates, against the plain oracle and against trying every weight."""

import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import gatesim
from gatesim.learn.network.problem import pose
from gatesim.learn.network.sat_search import SatSearch
from gatesim.loading.targets import as_target
from gatesim.model.draft import Draft
from gatesim.perceptron import BINARY, BIPOLAR, Perceptron
from tests.support import all_rows, oracle, oracle_table, random_perceptron

TARGETS = {
    "parity of 4": (4, 4, lambda row: [sum(row) % 2]),
    "parity of 6": (6, 6, lambda row: [sum(row) % 2]),
    "symmetry": (6, 2, lambda row: [int(row == row[::-1])]),
    "multiplexer": (6, 4, lambda row: [row[2 + 2 * row[0] + row[1]]]),
    "count": (3, (4, 3), lambda row: list(divmod(sum(row), 2))),
}


def answers(fit, point):
    """What the learned gates give, in exact arithmetic that shares nothing with training."""
    values = {name: Fraction(str(x)) for name, x in zip(fit.inputs, point, strict=True)}
    for gate in fit.netlist.parts:
        numbers = zip(gate.perceptron.weights, gate.inputs, strict=True)
        total = sum(weight * values[wire] for weight, wire in numbers)
        values[gate.output] = int(total + gate.perceptron.bias > 0)
    return [values[name] for name in fit.outputs]


@pytest.mark.parametrize("name", TARGETS)
@pytest.mark.parametrize("seed", range(3))
def test_it_finds_short_step_gates(name, seed):
    width, hidden, function = TARGETS[name]
    table = [function(row) for row in all_rows(width)]
    fit = gatesim.train(all_rows(width), table, hidden=hidden, seed=seed)
    assert (fit.errors, fit.possible, oracle_table(fit.netlist)) == (0, True, table)
    for gate in fit.gates.values():
        assert all(isinstance(w, int) and abs(w) < 30 for w in gate.weights)
        assert gate.bias.denominator <= 2


def test_the_seed_decides_the_result():
    first, again, other = (gatesim.train("XOR", inputs=5, hidden=6, seed=n) for n in (1, 1, 2))
    assert first.gates == again.gates != other.gates


def test_more_real_rows_than_it_works_on_at_once():
    points = np.random.default_rng(0).uniform(-1, 1, (5000, 2)).round(4) * [1000, 0.01] + [5000, 0]
    x, y = ((points - [5000, 0]) / [1000, 0.01]).T
    inside = (x > -0.50005) & (y > -0.50005) & (x + y < 0.50005)
    fit = gatesim.train(points, inside, hidden=3)
    assert [answers(fit, point)[0] for point in points.tolist()] == inside.tolist()
    assert fit.predict(points).tolist() == inside.tolist()


def test_rows_that_floats_cannot_tell_apart():
    points = [[1 + Fraction(k, 10**30)] for k in range(3)]
    fit = gatesim.train(points, [0, 1, 0], hidden=2)
    assert [answers(fit, point) for point in points] == [[0], [1], [0]]


def test_wrong_rows_are_counted_exactly_when_none_is_found():
    rng = random.Random(0)
    rows = all_rows(7)
    labels = [rng.randint(0, 1) for _ in rows]
    fit = gatesim.train(rows, labels, hidden=4, effort=0.01)
    wrong = [at for at, row in enumerate(rows) if oracle(fit.netlist, row) != [labels[at]]]
    assert (fit.wrong_rows, fit.possible) == (wrong, None)
    assert 0 < len(wrong) < 40
    assert "None found" in fit.report()


def small_wiring(rng):
    """Two blanks and a fixed gate in any order, each with up to three of the wires before it."""
    draft = Draft("small", levels=rng.choice([BINARY, BIPOLAR]))
    wires = [draft.input(name) for name in "abc"]
    for name, is_blank in zip("ghy", rng.sample([True, True, False], 3), strict=True):
        reads = [*rng.sample(wires[:-1], rng.randint(1, 2)), wires[-1]]
        gate = random_perceptron(rng, len(reads), draft.levels)
        wires.append(draft.gate(name, reads, gate, blank=is_blank))
    draft.output("y")
    return draft.finish(named_ports=False)


def reachable_tables(netlist):
    """Weights up to 2 give every gate of three inputs."""
    rows = np.array(all_rows(3)).T
    states = [dict(zip("abc", rows, strict=True))]
    for gate in netlist.parts:
        every = product(*[range(-2, 3)] * len(gate.inputs), range(-5, 7))
        rules = np.array(
            list(every) if gate.blank else [[*gate.perceptron.rule[0], gate.perceptron.rule[1]]],
            None if gate.blank else object,
        )
        later = []
        for state in states:
            sums = rules[:, :-1] @ np.array([state[wire] for wire in gate.inputs])
            columns = {row.tobytes() for row in (sums >= rules[:, -1:]).astype(np.uint8)}
            later += [
                state | {gate.output: np.frombuffer(c, np.uint8).astype(int)} for c in columns
            ]
        states = later
    return {"".join(map(str, state["y"])) for state in states}


@pytest.mark.parametrize("seed", range(20))
def test_the_decision_agrees_with_trying_every_weight(seed):
    rng = random.Random(seed)
    netlist = small_wiring(rng)
    reachable = reachable_tables(netlist)
    chosen = rng.choices(sorted(reachable), k=4)
    nearby = [f"{int(bits, 2) ^ 1 << rng.randrange(8):08b}" for bits in chosen]
    for bits in chosen + nearby:
        decision = SatSearch(pose(netlist, as_target(bits).samples))
        while decision.is_open:
            decision.advance()
        assert decision.is_impossible == (bits not in reachable)
        assert (decision.solution is not None) == (bits in reachable)
        if decision.is_impossible:
            rows = decision.rows
            assert not any(all(table[at] == bits[at] for at in rows) for table in reachable)
    fit = gatesim.train(chosen[0], circuit=netlist)
    assert "".join(str(bit) for (bit,) in oracle_table(fit.netlist)) == chosen[0]


@pytest.mark.parametrize(
    ("points", "labels", "hidden", "least_wrong"),
    [
        (all_rows(2), [0, 1, 1, 0], 1, 1),
        (all_rows(3), [0, 1, 1, 0, 1, 0, 0, 1], 2, 1),
        ([[0.5], [1.5], [2.5], [3.5]], [0, 1, 0, 1], 2, 1),
        ([[0.5], [1.5], [0.5]], [0, 1, 1], 40, 1),
    ],
)
def test_it_proves_that_no_weights_exist(points, labels, hidden, least_wrong):
    fit = gatesim.train(points, labels, hidden=hidden)
    assert (fit.possible, fit.errors) == (False, least_wrong)
    assert fit.report().startswith("Proved impossible")


def test_a_circuit_with_no_blanks_is_the_starting_point():
    right = "xor"
    assert gatesim.train("XOR", circuit=right).gates["either"] == Perceptron([1, 1], -0.5)
    fit = gatesim.train("1001", circuit=right)
    assert oracle_table(fit.netlist) == [[1], [0], [0], [1]]
