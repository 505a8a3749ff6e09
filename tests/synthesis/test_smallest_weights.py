import itertools
import random

import numpy as np
import pytest

import gatesim
from gatesim.model.draft import Draft
from gatesim.perceptron import IntegerRule, Perceptron
from gatesim.synthesis.report import NoCircuitError
from gatesim.synthesis.smallest_weights import minimised, weight_cost
from tests.support import CORPUS, needs_shared, oracle_table, random_netlist


def table(rule):
    sums = np.zeros(1, object)
    for weight in rule.weights:
        sums = np.concatenate([sums, sums + weight])
    return (sums >= rule.threshold).tolist()


def one_gate(weights, threshold):
    draft = Draft("gate")
    wires = [draft.input(f"x{k}") for k in range(len(weights))]
    draft.output(draft.gate("y", wires, Perceptron(weights, threshold=threshold)))
    return draft.finish()


def at_least_ten_of_twenty():
    rng = random.Random(0)
    return one_gate([rng.randint(195, 205) for _ in range(20)], 1900)


@pytest.mark.parametrize("width", [0, 1, 3, 7, 10, 11, 13])
@pytest.mark.parametrize("scale", [3, 1000, 10**25])
def test_the_function_stays_and_the_weights_never_grow(width, scale):
    rng = random.Random(width)
    for _ in range(4):
        weights = tuple(rng.randint(-scale, scale) for _ in range(width))
        rule = IntegerRule(weights, rng.randint(-scale, scale))
        light = minimised(rule)
        assert table(light) == table(rule)
        assert weight_cost(light) <= weight_cost(rule)
        assert weight_cost(light)[0] <= 1000


def test_gates_of_four_inputs_get_the_least_weights_there_are():
    least = {}
    for weights in sorted(itertools.product(range(4), repeat=4), key=lambda w: (max(w), sum(w))):
        for threshold in range(14):
            least.setdefault(
                tuple(table(IntegerRule(weights, threshold))), (max(weights), sum(weights))
            )
    rng = random.Random(1)
    for _ in range(200):
        rule = IntegerRule(tuple(rng.randint(1, 99) for _ in range(4)), rng.randint(1, 250))
        assert weight_cost(minimised(rule)) == least[tuple(table(rule))]


def test_a_very_wide_gate_is_rounded_back_to_its_small_weights():
    rng = random.Random(2)
    small = [rng.choice([-5, -2, 1, 3, 7]) for _ in range(90)]
    noisy = IntegerRule(tuple(1000 * weight + rng.randint(-5, 5) for weight in small), 19_500)
    assert minimised(noisy) == IntegerRule(tuple(small), 20)


def test_noise_that_matters_is_not_rounded_away():
    rule = IntegerRule((1001,) * 20 + (1000,) * 20, 20_010)
    weights, threshold = minimised(rule)
    for heavy, light in itertools.product(range(21), repeat=2):
        row = [k < heavy for k in range(20)] + [k < light for k in range(20)]
        assert IntegerRule(weights, threshold).fires(row) == rule.fires(row)
    assert 1 < max(weights) < 1000


@pytest.mark.parametrize("settings", [{"max_weight": 1}, {"effort": 0}, {"weights_only": True}])
def test_a_count_in_disguise_is_one_gate_of_ones(settings):
    report = gatesim.synthesize(at_least_ten_of_twenty(), max_fan_in=20, **settings).report
    assert (report.gates, report.connections, report.total_weight) == (1, 20, 20)


@pytest.mark.parametrize("seed", range(10))
def test_weights_only_keeps_the_wiring(seed):
    source = gatesim.Circuit(random_netlist(random.Random(seed), inputs=5, gates=10, outputs=3))
    result = gatesim.synthesize(source, weights_only=True)
    assert set(result.graph.edges) == set(source.graph.edges)
    assert oracle_table(result.netlist) == oracle_table(source.netlist)
    assert all(w == int(w) for gate in result.wiring.perceptrons for w in gate.weights)


def test_weights_only_has_no_default_limits_but_keeps_a_given_one():
    comparator = one_gate([sign << k for k in range(10) for sign in (1, -1)], 0)
    report = gatesim.synthesize(comparator, weights_only=True).report
    assert (report.fan_in, report.largest_weight, report.minimal) == (20, 512, False)
    with pytest.raises(NoCircuitError, match="512"):
        gatesim.synthesize(comparator, weights_only=True, max_weight=255)


@needs_shared
def test_a_trained_network_loses_its_millions():
    source = gatesim.load(CORPUS / "networks" / "mnist_16_3_1000000.th")
    result = gatesim.synthesize(source, weights_only=True)
    assert result.report.largest_weight <= 2708
    assert gatesim.equivalent(result, source)
