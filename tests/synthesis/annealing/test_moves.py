"""The annealer's steps one at a time, on networks small enough to know the answer."""

import random

import numpy as np
import pytest

from gatesim.logic.graph import value_of
from gatesim.logic.truth import all_ones, input_tables
from gatesim.support.jit import compiled
from gatesim.synthesis.annealing.annealer import (
    Settings,
    Timing,
    advance,
    anneal,
    cut,
    gates_of,
    join,
    region_of,
    remove,
)
from gatesim.synthesis.annealing.region import link, link_all, retime, unlink
from gatesim.synthesis.annealing.simplex import Program
from gatesim.synthesis.annealing.window import Window, fill_tables, grow, is_inside, take_whole
from gatesim.synthesis.limits import ANY_DEPTH, Limits
from gatesim.synthesis.network import Network
from gatesim.synthesis.records import allocate

NO_CARES = np.zeros((0, 0), np.int64)


class Bench:
    """A whole network as one region, in which every node keeps its number."""

    def __init__(self, network, depth=ANY_DEPTH, depth_cost=0, seed=1):
        self.network, (self.part,) = network, cut(network, 1)
        settings, timing = Settings(0.5, 0.1, depth, depth_cost), Timing.of(network, depth, 0)
        self.region = region_of(self.part, timing, settings, network.limits, seed)
        self.window, self.program = allocate(Window), allocate(Program)

    def result(self):
        part = self.part._replace(gates=gates_of(self.region, self.part))
        return join(self.network, [part]).cleaned_up()


def step(region, window, program, cares, gate, is_earlier):
    link_all(region)
    take_whole(region, window)
    fill_tables(region, window)
    if is_earlier:
        advance(region, window, program, cares, gate, 0.0)
    else:
        remove(region, window, program, cares, gate, 0.0)


def after(network, literal, is_earlier=False, **settings):
    bench = Bench(network, **settings)
    compiled(step, lean=True)(
        bench.region, bench.window, bench.program, NO_CARES, literal // 2, is_earlier
    )
    assert outputs(bench.result()) == outputs(network)
    return bench.result()


def outputs(network):
    ones = all_ones(network.input_count)
    columns = network.columns(input_tables(network.input_count), ones)
    return [value_of(literal, columns, ones) for literal in network.outputs]


def random_network(seed):
    rng, network = random.Random(seed), Network(8, Limits(4, 3))
    literals = network.inputs
    literals += [network.all_of(pair) for pair in zip(literals[::2], literals[1::2], strict=True)]
    network.outputs = literals[8:]
    for _ in range(40):
        terms = [(literal, rng.choice([-1, 1])) for literal in rng.sample(literals[-8:], 3)]
        literals.append(network.add(terms, rng.randint(0, 1)))
    network.outputs += literals[-5:]
    return network.cleaned_up()


def test_a_gate_goes_when_its_reader_can_take_it_in():
    network = Network(3, Limits())
    a, b, c = network.inputs
    both = network.all_of([a, b])
    network.outputs = [network.add([(both, 1), (c, 1)], 1)]
    assert [gate.weights for gate in after(network, both).gates] == [(1, 1, 2)]


def test_the_hidden_gate_of_an_xor_stays():
    network = Network(2, Limits())
    a, b = network.inputs
    both = network.all_of([a, b])
    network.outputs = [network.add([(a, 1), (b, 1), (both, -2)], 1)]
    assert all(len(after(network, both, seed=seed).gates) == 2 for seed in range(1, 9))


def test_a_late_gate_comes_forward_by_reading_past_a_gate_that_stays():
    network = Network(3, Limits())
    a, b, c = network.inputs
    both = network.all_of([a, b])
    network.outputs = [both, network.all_of([both, c])]
    assert after(network, network.outputs[1], is_earlier=True, depth=1, depth_cost=1).depth == 1


def test_timing_follows_a_change_of_wiring():
    network = Network(4, Limits())
    a, b, c, d = network.inputs
    network.outputs = [network.all_of([network.all_of([network.all_of([a, b]), c]), d])]
    region = Bench(network, depth=5).region
    link_all(region)
    assert (region.level[5:8].tolist(), region.required[5:8].tolist()) == ([1, 2, 3], [3, 4, 5])
    unlink(region, 7)
    region.reads[7, 1] = 5
    link(region, 7)
    retime(region)
    assert (region.level[7], region.required[5]) == (2, 4)


def test_a_window_holds_all_that_its_inner_gates_read():
    network = random_network(0)
    for pivot, _ in network.numbered():
        bench = Bench(network, seed=pivot)
        link_all(bench.region)
        grow(bench.region, bench.window, pivot, 6)
        window = bench.window
        closed = [
            node
            for node in window.nodes[: window.count]
            if node >= network.first_gate
            and all(is_inside(window, k) for k in network.gate(node).reads)
        ]
        assert pivot in closed and window.count - len(closed) <= window.leaf_count <= 6


@pytest.mark.parametrize("seed", range(6))
def test_annealing_keeps_the_function_the_depth_and_its_own_timing(seed):
    network = random_network(seed)
    bench = Bench(network, depth=network.depth - seed % 2, depth_cost=1)
    compiled(anneal, lean=True)(bench.region, bench.window, bench.program, NO_CARES, 3_000_000)
    result, region = bench.result(), bench.region
    assert outputs(result) == outputs(network)
    assert result.depth <= network.depth and result.keeps(network.limits)
    for gate in np.flatnonzero(region.is_live):
        reads = region.reads[gate, : region.fan_in[gate]]
        assert region.level[gate] == 1 + region.level[reads].max(initial=0)
        assert all(region.required[k] < region.required[gate] for k in reads if region.is_live[k])
