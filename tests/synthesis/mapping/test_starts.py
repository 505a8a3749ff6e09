import random
from importlib.util import find_spec

import pytest

from gatesim.logic.graph import FALSE, TRUE, Logic
from gatesim.logic.lower import Lowered
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.model.stock import add_stock
from gatesim.support.deadline import ignore_progress
from gatesim.synthesis.limits import Limits
from gatesim.synthesis.mapping.bdd_starts import as_folded_multiplexers, as_logic, bdd_of
from gatesim.synthesis.mapping.flow import collapsed
from gatesim.synthesis.mapping.starts import as_written, refactored
from gatesim.synthesis.mapping.structure import from_logic, with_inner_counters, with_xors
from gatesim.synthesis.network import Network, netlist_of
from tests.support import oracle_table, random_netlist


def rotator(stages):
    draft, width = Draft("rotate"), 1 << stages
    selects = [draft.input(f"s{k}") for k in range(stages)]
    wires = [draft.input(f"x{k}") for k in range(width)]
    for stage, select in enumerate(selects):
        wires = [
            add_stock(draft, "MUX", f"w{stage}_{k}", [select, wire, wires[k - (1 << stage)]])
            for k, wire in enumerate(wires)
        ]
    for wire in wires:
        draft.output(wire)
    return draft.finish()


def bdd(specification):
    return bdd_of(
        specification.logic,
        specification.outputs,
        [TRUE] * len(specification.outputs),
        ignore_progress,
    )


@pytest.mark.parametrize("limits", [Limits(5, 4), Limits(7, 9), Limits(16, 255)])
def test_every_start_keeps_the_function_and_the_limits(limits):
    for seed in range(25):
        source = random_netlist(random.Random(seed), inputs=6, gates=14, outputs=5, fan_in=6)
        specification = Lowered(flatten(source))
        plain = from_logic(*with_xors(specification.logic, specification.outputs), limits)
        starts = [
            plain,
            collapsed(plain, limits),
        ]
        if layers := bdd(specification):
            starts += [
                from_logic(*as_logic(layers), limits),
                as_folded_multiplexers(layers, limits),
            ]
        table = oracle_table(source)
        for start in starts:
            assert all(limits.allow(gate.weights) for gate in start.gates)
            assert oracle_table(netlist_of(start, source)) == table


def test_a_shifter_takes_under_one_gate_a_multiplexer_and_one_an_output():
    source = rotator(3)
    network = as_folded_multiplexers(bdd(Lowered(flatten(source))), Limits(16, 255))
    assert len(network.gates) < 3 * 8 + 8
    assert oracle_table(netlist_of(network, source)) == oracle_table(source)


def test_sifting_brings_paired_inputs_together():
    logic = Logic(12)
    firsts, seconds = logic.inputs[:6], logic.inputs[6:]
    pairs = logic.any_of(map(logic.and_, firsts, seconds))
    # The absorbed term makes a walk from the output meet all the firsts before any second.
    root = logic.or_(logic.all_of(firsts + seconds), pairs)
    assert bdd_of(logic, [root], [TRUE], ignore_progress).size() == 12


@pytest.mark.skipif(not find_spec("aigverse"), reason="needs aigverse")
def test_refactoring_keeps_the_function_with_fewer_nodes():
    rng, logic = random.Random(0), Logic(6)
    cubes = [logic.all_of(x ^ rng.getrandbits(1) for x in logic.inputs) for _ in range(90)]
    roots = [logic.any_of(cubes[k::3]) for k in range(3)]
    smaller, copies = refactored(logic, roots, ignore_progress)
    ports = random_netlist(rng, inputs=6, outputs=3)
    before, after = (
        from_logic(*graph, Limits(2, 1)) for graph in ((logic, roots), (smaller, copies))
    )
    assert len(after.gates) < len(before.gates)
    assert oracle_table(netlist_of(after, ports)) == oracle_table(netlist_of(before, ports))


def test_an_xor_of_four_nands_is_seen():
    logic = Logic(2)
    a, b = logic.inputs
    not_both = logic.and_(a, b) ^ 1
    root = logic.or_(logic.and_(a, not_both), logic.and_(b, not_both))
    found, (copy,) = with_xors(logic, [root])
    assert copy == found.xor(a, b)


def test_a_wire_read_twice_keeps_within_the_largest_weight():
    network = Network(3, Limits(4, 1))
    a, b, c = network.inputs
    network.outputs = [network.add([(a, 1), (a, 1), (b, 1), (c, 1)], 2)]
    ports = random_netlist(random.Random(0), inputs=3, outputs=1)
    assert all(network.limits.allow(gate.weights) for gate in network.gates)
    assert oracle_table(netlist_of(network, ports)) == [[0], [0], [0], [1], [1], [1], [1], [1]]


def test_only_a_gate_past_the_limits_is_broken_up():
    draft = Draft("two")
    wires = [draft.input(name) for name in "abcde"]
    draft.output(add_stock(draft, "MAJ", "narrow", wires[:3]))
    draft.output(add_stock(draft, "AND", "wide", wires))
    network = as_written(flatten(draft.finish()), Limits(3, 1))
    assert sorted(len(gate.reads) for gate in network.gates) == [2, 2, 2, 2, 3]


def test_adders_that_count_inputs_in_full_give_way_to_one_counter():
    logic = Logic(7)
    count = [FALSE] * 3
    for carry in logic.inputs:
        for place, bit in enumerate(count):
            count[place], carry = logic.xor(bit, carry), logic.and_(bit, carry)
    network = with_inner_counters(from_logic(logic, count, Limits(16, 255)))
    ports = random_netlist(random.Random(0), inputs=7, outputs=3)
    assert len(network.gates) == 3
    assert oracle_table(netlist_of(network, ports)) == [
        [row.bit_count() >> place & 1 for place in range(3)] for row in range(128)
    ]
