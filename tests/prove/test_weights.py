"""Proofs that read the weights are held to brute force, and tried where no sweep can go."""

import random
from itertools import pairwise

import pytest

import gatesim
from gatesim.logic.graph import Logic
from gatesim.logic.truth import all_ones, input_tables
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.model.stock import add_stock
from gatesim.perceptron import IntegerRule, Perceptron
from gatesim.prove import bits, faults, knapsack, miter
from gatesim.prove.algebraic import constant_sum
from gatesim.prove.provers import find_difference
from gatesim.prove.wide_gates import WideGate
from gatesim.support.deadline import NEVER
from tests.support import CORPUS, all_rows, needs_shared, oracle, oracle_table, run

NETWORKS = CORPUS / "networks"


def random_rule(rng, width, size):
    weights = tuple(rng.randint(-size, size) for _ in range(width))
    return IntegerRule(weights, sum(w for w in weights if rng.random() < 0.5) + rng.randint(0, 1))


def rescaled(rng, rule, scale=1000):
    """Other weights for the same function: the noise never adds up to one step."""
    noise = scale // (2 * len(rule.weights) + 2)
    weights = tuple(scale * w + rng.randint(-noise, noise) for w in rule.weights)
    return IntegerRule(weights, scale * rule.threshold - scale // 2)


def network(layers, width):
    draft = Draft("network")
    wires = [draft.input(f"x{at}") for at in range(width)]
    for depth, layer in enumerate(layers):
        wires = [
            draft.gate(f"g{depth}_{at}", wires, Perceptron(rule.weights, threshold=rule.threshold))
            for at, rule in enumerate(layer)
        ]
    for wire in wires:
        draft.output(wire)
    return draft.finish()


def random_layers(rng, widths, size):
    pairs = pairwise(widths)
    return [[random_rule(rng, before, size) for _ in range(count)] for before, count in pairs]


@pytest.mark.parametrize("size", [2, 9, 1000, 10**25])
def test_comparing_weights_agrees_with_running_every_row(size):
    rng, rows, verdicts = random.Random(size), all_rows(7), []
    for _ in range(300):
        first = random_rule(rng, 7, size)
        scale, noise = rng.choice([1, 3, 10]), rng.choice([1, size // 8 + 1])
        weights = tuple(scale * w + rng.randint(-noise, noise) for w in first.weights)
        second = IntegerRule(weights, scale * first.threshold - rng.randint(0, scale))
        outcome = knapsack.implies(first, second, NEVER)
        assert outcome.holds == all(second.fires(row) for row in rows if first.fires(row))
        if not outcome.holds:
            assert first.fires(outcome.row) > second.fires(outcome.row)
        verdicts.append(outcome.holds)
    assert min(verdicts.count(True), verdicts.count(False)) > 30


def test_too_many_partial_sums_prove_nothing(monkeypatch):
    monkeypatch.setattr(knapsack, "_MOST_STATES", 50)
    weights, threshold = random_rule(random.Random(1), 30, 10**12)
    pair = IntegerRule(weights, threshold + 5), IntegerRule(weights, threshold + 6)
    assert knapsack.compare(*pair, NEVER).holds is None


def test_networks_of_wide_gates_agree_with_the_oracle(monkeypatch):
    monkeypatch.setattr(faults, "_MOST_INPUTS_TO_ENUMERATE", -1)
    monkeypatch.setattr(bits, "_HEAVY_CONNECTIONS", 0)
    for module in (miter, bits):
        monkeypatch.setattr(module, "FEW_INPUTS", 0)
        monkeypatch.setattr(module, "WIDEST_NARROW", 0)
    monkeypatch.setattr("gatesim.prove.wide_gates.WIDEST_NARROW", 0)
    rng, verdicts = random.Random(2), []
    for _ in range(40):
        layers = random_layers(rng, [6, 5, 5, 2], 5)
        others = [[rescaled(rng, rule) for rule in layer] for layer in layers]
        if rng.random() < 0.6:
            layer = rng.choice(others)
            layer[0] = layer[0]._replace(threshold=layer[0].threshold + 1000)
        ours, theirs = network(layers, 6), network(others, 6)
        outcome = find_difference(flatten(ours), flatten(theirs))
        assert outcome.holds == (oracle_table(ours) == oracle_table(theirs))
        verdicts.append(outcome.holds)
    assert min(verdicts.count(True), verdicts.count(False)) >= 5


def test_a_network_equals_itself_rescaled_and_with_a_layer_inverted():
    rng = random.Random(3)
    layers = random_layers(rng, [60, 20, 20, 4], 200)
    first, second, last = ([rescaled(rng, rule) for rule in layer] for layer in layers)
    first = [IntegerRule(tuple(-w for w in ws), 1 - t) for ws, t in first]
    second = [IntegerRule(tuple(-w for w in ws), t - sum(ws)) for ws, t in second]
    pair = network(layers, 60), network([first, second, last], 60)
    assert find_difference(*map(flatten, pair), timeout=30).holds


@pytest.mark.parametrize(("width", "size"), [(40, 255), (36, 10**9), (200, 10**5)])
def test_gates_that_differ_only_on_one_sum_are_told_apart(width, size):
    weights, threshold = random_rule(random.Random(4), width, size)
    threshold = sum(weights[::2])
    ours, theirs = (network([[IntegerRule(weights, threshold + step)]], width) for step in (0, 1))
    row = find_difference(flatten(ours), flatten(theirs), timeout=30).row
    assert oracle(ours, row) != oracle(theirs, row)


def test_wide_gates_are_compared_on_wires_that_only_sat_proves_equal():
    rng = random.Random(5)
    rule = random_rule(rng, 40, 255)

    def behind_majorities(rule, by_parts):
        draft = Draft("votes")
        wires = [draft.input(f"x{at}") for at in range(42)]
        for at in range(40):
            a, b, c = wires[at : at + 3]
            if by_parts:
                pairs = [(a, b), (b, c), (a, c)]
                both = [add_stock(draft, "AND", draft.fresh("both"), pair) for pair in pairs]
                add_stock(draft, "OR", f"m{at}", both)
            else:
                add_stock(draft, "MAJ", f"m{at}", [a, b, c])
        gate = Perceptron(rule.weights, threshold=rule.threshold)
        draft.output(draft.gate("y", [f"m{at}" for at in range(40)], gate))
        return flatten(draft.finish())

    pair = behind_majorities(rule, True), behind_majorities(rescaled(rng, rule), False)
    assert find_difference(*pair, timeout=20).holds


def test_a_sum_is_called_constant_exactly_if_it_is():
    rng, constants = random.Random(6), 0
    for _ in range(300):
        logic = Logic(4)
        literals = logic.inputs
        for _ in range(6):
            a, b = (rng.choice(literals) ^ rng.getrandbits(1) for _ in range(2))
            literals += [logic.and_(a, b), logic.xor(a, b)]
        weights = (1, 1, -2, rng.choice([-1, -1, 1]))
        gate = WideGate.on(IntegerRule(weights, 0), [a, b, *literals[-2:]])
        columns = logic.columns(gate.literals, input_tables(4), all_ones(4))
        terms = list(zip(gate.rule.weights, columns, strict=True))
        sums = {sum(w * (column >> row & 1) for w, column in terms) for row in range(16)}
        assert constant_sum(logic, gate, NEVER) == (min(sums) if len(sums) == 1 else None)
        constants += len(sums) == 1
    assert 100 < constants < 280


@pytest.mark.parametrize(("name", "n"), [("adder4", 500), ("multiplier4", 20)])
def test_arithmetic_is_proved_without_a_search(name, n, monkeypatch):
    circuit = gatesim.load(name, n=n)
    monkeypatch.setattr(faults.Search, "prove", None)
    assert gatesim.check(circuit).holds


@needs_shared
def test_published_gates_and_networks():
    pair = NETWORKS / "gate_40_0.th", NETWORKS / "gate_40_0_rescaled.th"
    assert gatesim.equivalent(*pair, timeout=20).holds
    other = CORPUS / "threshold" / "mnist_128_3_16.th"
    result = run("check", NETWORKS / "mnist_128_3_256.th", "--against", other, "--timeout", 20)
    assert result.exit_code == 1
    assert "can never change" in result.stdout and "levels:" not in result.stdout


@pytest.mark.parametrize(("step", "holds"), [(1, True), (-1, False)])
def test_one_wide_gate_implies_another(step, holds):
    rng = random.Random(9)
    weights = [rng.randint(1, 255) for _ in range(60)]
    total, half = " + ".join(f"{w}*x[{at}]" for at, w in enumerate(weights)), sum(weights) // 2
    both = gatesim.parse(f"({total} >= {half}) | ({total} >= {half + step})", "x[60]")
    assert gatesim.equivalent(both, f"{total} >= {half}", timeout=20).holds is holds
