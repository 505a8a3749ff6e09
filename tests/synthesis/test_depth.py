import itertools
import random

import pytest

import gatesim
from gatesim.model.draft import Draft
from gatesim.model.stock import add_stock
from gatesim.synthesis.limits import Goal, Limits
from gatesim.synthesis.report import NoCircuitError
from tests.support import oracle_table, random_netlist
from tests.synthesis.functions import gates_over, table_of
from tests.synthesis.mapping.test_flow import random_logic


@pytest.mark.parametrize(
    ("spec", "settings", "gates", "depth"),
    [
        ("XOR", {"inputs": 6}, 3, 3),
        ("XOR", {"inputs": 6, "max_depth": 2}, 4, 2),
        ("XOR", {"inputs": 5, "minimize": "depth"}, 3, 2),
        ("AND", {"inputs": 8, "max_fan_in": 2, "minimize": "depth"}, 7, 3),
        ("AND", {"inputs": 9, "max_depth": 1}, 1, 1),
        ("full_adder", {"max_depth": 2}, 2, 2),
        ("NOT", {"minimize": "depth"}, 1, 1),
        ("XOR", {"layered": True, "minimize": "depth"}, 3, 2),
    ],
)
def test_known_minima_under_a_depth_are_proved(spec, settings, gates, depth):
    report = gatesim.synthesize(spec, **settings).report
    assert (report.gates, report.depth, report.minimal) == (gates, depth, True)
    assert report.shallowest == ("minimize" in settings)


def test_two_levels_agree_with_listing_every_circuit():
    inputs = list(table_of(3).inputs)
    first, fewest = gates_over(inputs, 8, 2, 1), {}
    for count in 2, 1, 0:
        for hidden in itertools.combinations(first, count):
            fewest.update(dict.fromkeys(gates_over([*inputs, *hidden], 8, 2, 1), count + 1))
    for column in set(range(2, 256, 2)) - set(inputs):
        bits = f"{column:08b}"[::-1]
        try:
            report = gatesim.synthesize(bits, max_fan_in=2, max_depth=2).report
            assert (report.gates, report.minimal) == (fewest[column], True)
        except NoCircuitError as error:
            assert error.proved and column not in fewest


@pytest.mark.parametrize(
    ("spec", "settings"),
    [
        ("XOR", {"max_depth": 1}),
        ("XOR", {"inputs": 12, "max_depth": 1}),
        ("XOR", {"max_depth": 1, "minimize": "depth"}),
        ("XOR", {"max_depth": 1, "layered": True}),
        ("AND", {"inputs": 9, "max_fan_in": 2, "max_depth": 3}),
    ],
)
def test_too_few_levels_are_proved_so(spec, settings):
    with pytest.raises(NoCircuitError, match="there are no") as caught:
        gatesim.synthesize(spec, **settings)
    assert caught.value.proved


def test_a_depth_that_mapping_misses_is_not_called_impossible():
    with pytest.raises(
        NoCircuitError, match=r"found no.*shallowest found has depth [34]"
    ) as caught:
        gatesim.synthesize(gatesim.load("adder4", n=12), max_depth=2, effort=0)
    assert not caught.value.proved


@pytest.mark.parametrize("seed", range(12))
def test_random_circuits_keep_their_function_under_every_goal(seed):
    rng = random.Random(seed)
    source = random_netlist(rng, inputs=4, gates=8, outputs=rng.randint(1, 3))
    settings = rng.choice([{"max_depth": 2}, {"minimize": "depth"}, {"max_depth": 4, "effort": 0}])
    circuit = gatesim.synthesize(source, **{"effort": 0.1, **settings})
    assert oracle_table(circuit.netlist) == oracle_table(source)
    assert circuit.depth == circuit.report.depth <= settings.get("max_depth", 2)


@pytest.mark.parametrize(("settings", "most"), [({"max_depth": 8}, 8), ({"minimize": "depth"}, 5)])
def test_a_carry_chain_becomes_a_tree(settings, most):
    adder = gatesim.load("adder4", n=32)
    circuit = gatesim.synthesize(adder, max_fan_in=6, effort=0, **settings)
    assert circuit.depth <= most < 32 < adder.depth
    assert circuit(a=2**32 - 5, b=4, cin=1) == {"s": 0, "cout": 1}


def test_an_output_that_is_wanted_both_ways_adds_no_level():
    draft = Draft("both")
    wires = [draft.input("a"), draft.input("b")]
    for kind in "XOR", "XNOR":
        draft.output(add_stock(draft, kind, kind.lower() + "_", wires))
    report = gatesim.synthesize(draft.finish(), max_depth=2, effort=0).report
    assert (report.gates, report.depth) == (3, 2)


def test_one_gate_in_many_may_buy_levels_unless_a_depth_is_given():
    def cost(gates, depth, **limits):
        return Goal.GATES.cost(gates, depth, Limits(**limits))

    assert cost(48, 8) < cost(46, 24) < cost(60, 8)
    assert cost(3, 3) < cost(4, 2)
    assert cost(46, 24, max_depth=30) < cost(47, 8, max_depth=30)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("effort", [0, 0.1])
def test_a_depth_that_the_default_keeps_never_costs_a_gate(seed, effort):
    source = random_logic(random.Random(seed), inputs=20, count=30)
    free = gatesim.synthesize(source, effort=effort).report
    bounded = gatesim.synthesize(source, effort=effort, max_depth=free.depth + 50 * seed).report
    assert bounded.gates <= free.gates
