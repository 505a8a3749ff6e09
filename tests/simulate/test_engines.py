"""Every engine against the definition, at row counts that fit no block."""

import random

import numpy as np
import pytest

from gatesim.evaluate import node_values
from gatesim.logic.graph import Logic
from gatesim.logic.lower import Lowered
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.perceptron import Perceptron
from gatesim.simulate import bit_parallel, costs, kernel, llvm
from gatesim.simulate.dense import DenseLayers
from gatesim.simulate.rows import AllRows, GivenRows, RandomRows
from gatesim.simulate.simulator import Probe, Simulator, output_probes
from gatesim.support.numbers import exact
from tests.support import all_rows, fires, oracle, oracle_table, random_netlist

ENGINES = {"integers": 0, "looping": 1, "fused": 2, "straight": 3}


@pytest.fixture(params=ENGINES)
def engine(request, monkeypatch):
    chosen = costs.ENGINES[ENGINES[request.param]]
    monkeypatch.setattr(bit_parallel, "quickest_engine", lambda *_: chosen)
    monkeypatch.setattr(Simulator, "_way", lambda *_: costs.Way.LOGIC)
    monkeypatch.setattr(kernel, "_PIECE_LENGTH", 37)


@pytest.fixture(params=["host", "avx2", "avx512f"])
def processor(request, monkeypatch):
    """This processor, and the same with its vector units switched off from the named one up."""
    name, features = llvm.host()
    if request.param != "host" and llvm.host().has("sse2"):
        prefix = {"avx2": "+avx", "avx512f": "+avx512"}[request.param]
        kept = [f for f in features.split(",") if f in ("+sse2", "+avx2", "+64bit")]
        name, features = "x86-64", ",".join(f for f in kept if not f.startswith(prefix))
    monkeypatch.setattr(llvm, "host", lambda: llvm.Processor(name, features))


def cells_of(simulator, rows):
    return np.vstack([cells for _, cells in simulator.blocks(rows, lambda _, cells: cells)])


def simulator_of(netlist):
    wiring = flatten(netlist)
    return Simulator(wiring, output_probes(wiring))


@pytest.mark.parametrize("seed", range(3))
def test_given_rows_match_the_definition(engine, processor, seed):
    netlist = random_netlist(random.Random(seed), inputs=6, gates=30, outputs=9, fan_in=7)
    numbers = np.random.default_rng(seed).integers(0, 64, 20_011)
    given = GivenRows(np.array(all_rows(6), np.uint8)[numbers])
    expected = np.array(oracle_table(netlist))[numbers]
    simulator = simulator_of(netlist)
    assert np.array_equal(cells_of(simulator, given), expected)
    assert simulator.count(given) == expected.sum(axis=0).tolist()


@pytest.mark.parametrize("start", [0, 12_345, (1 << 40) - 20_000, (1 << 69) - 77])
@pytest.mark.parametrize("kind", ["all", "random"])
def test_generated_rows_match_the_definition(engine, kind, start):
    rng = random.Random(start)
    netlist = random_netlist(rng, inputs=70, gates=12, outputs=6, fan_in=40)
    stop = start + 40_001
    rows = AllRows(70, start, stop) if kind == "all" else RandomRows(70, stop, 5, start)
    wiring = flatten(netlist)
    simulator = Simulator(wiring, [*map(Probe, range(70)), *output_probes(wiring)])
    cells = cells_of(simulator, rows)
    assert len(cells) == rows.count
    for offset in [0, rows.count - 1, *rng.sample(range(rows.count), 15)]:
        row = rows.row(start + offset)
        assert cells[offset].tolist() == row + oracle(netlist, row)
    assert simulator.count(rows) == cells.sum(axis=0).tolist()


def test_every_function_of_three_inputs(engine, processor):
    logic = Logic(11)
    minterms = [
        logic.all_of(wire ^ 1 ^ bit for wire, bit in zip(logic.inputs[-3:], row, strict=True))
        for row in all_rows(3)
    ]
    literals = [logic.any_of(m for k, m in enumerate(minterms) if f >> k & 1) for f in range(256)]
    blocks = bit_parallel.LogicSimulator(logic, literals).blocks(
        AllRows(11), lambda _, cells: cells
    )
    expected = [[f >> row % 8 & 1 for f in range(256)] for row in range(2048)]
    assert np.vstack([cells for _, cells in blocks]).tolist() == expected


@pytest.mark.parametrize("threads", ["1", "3"])
def test_threads_change_nothing(engine, monkeypatch, threads):
    monkeypatch.setenv("GATESIM_THREADS", threads)
    monkeypatch.setattr(bit_parallel, "_SPAN_SECONDS", 0)
    monkeypatch.setattr(bit_parallel, "SPAN_CELLS", 1 << 12)
    wiring = flatten(random_netlist(random.Random(1), inputs=17))
    simulator = Simulator(wiring, [*map(Probe, range(17))])
    assert np.array_equal(
        cells_of(simulator, AllRows(17)) @ (1 << np.arange(17))[::-1], range(1 << 17)
    )
    assert simulator.count(AllRows(17, 5)) == [(1 << 16) - n for n in [0] * 14 + [1, 2, 2]]


@pytest.mark.parametrize("seed", range(25))
def test_a_shannon_split_counts_and_finds_the_same(monkeypatch, seed):
    rng = random.Random(seed)
    netlist = random_netlist(rng, inputs=7, gates=10, outputs=4)
    lowered = Lowered(flatten(netlist))
    logic, outputs = lowered.logic, lowered.outputs
    monkeypatch.setattr(bit_parallel, "estimated_seconds", lambda size, rows: rows)
    start, stop = rng.choice([(0, 128), (32, 96), (8, 20), (3, 128)])
    table = oracle_table(netlist)
    rows = AllRows(7, start, stop)
    expected = np.sum(table[start:stop], axis=0).tolist()
    assert bit_parallel.count_ones(logic, outputs, rows) == expected
    for column, (literal, ones) in enumerate(zip(outputs, expected, strict=True)):
        found = bit_parallel.first_one(logic, literal, rows)
        assert (start <= found < stop and table[found][column]) if ones else found is None


def test_random_rows_are_even_and_independent():
    simulator = Simulator(flatten(random_netlist(random.Random(0), 40)), [*map(Probe, range(40))])
    signs = cells_of(simulator, RandomRows(40, 1 << 16)) * 2.0 - 1
    lagged = np.hstack([signs[64:], signs[63:-1], signs[:-64], np.ones((len(signs) - 64, 1))])
    correlations = lagged.T @ lagged / len(lagged) - np.eye(121)
    assert np.abs(correlations).max() < 5 / 256
    assert RandomRows(40, 9, seed=1).row(3) != RandomRows(40, 9, seed=2).row(3)


@pytest.mark.parametrize("seed", range(6))
def test_dense_layers_match_the_exact_sums(processor, seed):
    rng = random.Random(seed)
    wiring = flatten(random_netlist(rng, inputs=rng.choice([3, 64, 90]), gates=150, fan_in=30))
    rows = np.random.default_rng(seed).integers(0, 2, (40, wiring.input_count), np.uint8)
    nodes = rng.sample(range(len(wiring.depths)), 100)
    expected = np.array([node_values(wiring, row) for row in rows.tolist()])[:, nodes]
    assert np.array_equal(DenseLayers(wiring, nodes).cells(rows), expected)


@pytest.mark.parametrize("scale", [1, 2**11, 2**27, 2**59, 10**40])
def test_dense_layers_settle_ties_at_every_size(monkeypatch, scale):
    rng = random.Random(scale)
    draft = Draft("layer")
    inputs = [draft.input(f"x{number}") for number in range(8)]
    gates = []
    for number in range(70):
        weights = [rng.randint(-3, 3) * scale + rng.randint(-1, 1) for _ in inputs]
        gates.append(Perceptron(weights, threshold=sum(rng.sample(weights, 4))))
        draft.output(draft.gate(f"y{number}", inputs, gates[-1]))
    draft.dont_care("y0", "x0")
    monkeypatch.setattr(Simulator, "_way", lambda *_: costs.Way.DENSE)
    wiring = flatten(draft.finish())
    simulator = Simulator(wiring, output_probes(wiring), held={1: 1, 2: 0, 7: 1})
    rows = [(a, 1, 0, *rest, 1) for a, *rest in all_rows(5)]
    expected = np.array([[fires(gate, row) for gate in gates] for row in rows])
    expected[16:, 0] = 0
    assert np.array_equal(cells_of(simulator, AllRows(5)), expected)
    assert simulator.count(AllRows(5)) == expected.sum(axis=0).tolist()


@pytest.mark.parametrize("seed", range(30))
def test_the_sums_of_a_long_table_are_exact(seed):
    wiring = flatten(random_netlist(random.Random(seed), inputs=9, gates=2, outputs=1))
    rows = AllRows(9)
    for node in (9, 10):
        gate = wiring.perceptron(node)
        simulator = Simulator(wiring, [*map(Probe, wiring.fan_in(node)), Probe(node, is_sum=True)])
        for *bits, total in cells_of(simulator, rows).tolist():
            terms = (w * gate.levels[int(bit)] for w, bit in zip(gate.weights, bits, strict=True))
            assert exact(total) == sum(terms) + (gate.bias or 0)
