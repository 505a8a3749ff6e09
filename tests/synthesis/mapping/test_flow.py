import random
import subprocess
from itertools import product

import pytest

from gatesim.api.saving import save_netlist
from gatesim.loading.resolver import load_expression, load_netlist
from gatesim.logic.covers import add_table
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.model.stock import add_stock
from gatesim.perceptron import Perceptron
from gatesim.prove.provers import find_difference
from gatesim.synthesis.annealing import annealer
from gatesim.synthesis.limits import Limits
from gatesim.synthesis.mapping.flow import map_netlist
from gatesim.synthesis.mapping.starts import as_written
from gatesim.synthesis.network import netlist_of
from tests.support import CORPUS, needs_shared, needs_tool, oracle_table, random_netlist


def mapped(netlist, fan_in=16, weight=255, effort=0.02):
    """Every circuit on the way, with the best last."""
    networks = map_netlist(flatten(netlist), Limits(fan_in, weight), effort=effort)
    networks = [as_written(flatten(netlist), Limits(fan_in, weight)), *networks]
    return [netlist_of(each, netlist) for each in sorted(networks, key=lambda n: n.rank())[::-1]]


def gates(netlist):
    return netlist.size.gates


def from_tables(*tables):
    draft = Draft("tables")
    inputs = [draft.input(f"x{k}") for k in range(len(tables[0]).bit_length() - 1)]
    for number, bits in enumerate(tables):
        add_table(draft, f"y{number}", inputs, bits)
        draft.output(f"y{number}")
    return draft.finish()


def random_logic(rng, inputs, count):
    draft = Draft("logic")
    wires = [draft.input(f"x{k}") for k in range(inputs)]
    for number in range(count):
        kind = rng.choice(["AND", "OR", "NAND", "XOR"])
        wires.append(add_stock(draft, kind, f"g{number}", rng.sample(wires[-inputs:], 2)))
    for wire in wires[-inputs:]:
        draft.output(wire)
    return draft.finish()


@pytest.mark.parametrize(("fan_in", "weight"), [(2, 1), (3, 1), (5, 4), (16, 255), (40, 10**6)])
def test_every_result_keeps_the_function_the_ports_and_the_limits(fan_in, weight):
    for seed in range(6):
        source = random_netlist(random.Random(seed), inputs=6, gates=16, outputs=4)
        results, table = mapped(source, fan_in, weight), oracle_table(source)
        for result in results:
            wiring = flatten(result)
            assert (result.inputs, result.outputs) == (source.inputs, source.outputs)
            assert wiring.largest_fan_in <= fan_in and wiring.largest_weight <= weight
            assert oracle_table(result) == table


def test_dont_cares_are_used_and_the_rest_is_kept():
    rng = random.Random(1)
    full = ["".join(rng.choices("01", k=128)) for _ in range(2)]
    partial = ["".join(bit if rng.random() < 0.15 else "-" for bit in bits) for bits in full]
    result = mapped(from_tables(*partial), effort=0.1)[-1]
    for row, outputs in enumerate(oracle_table(result)):
        assert all(bits[row] in ("-", str(bit)) for bits, bit in zip(partial, outputs, strict=True))
    assert not result.dont_cares
    assert gates(result) <= 5 < gates(mapped(from_tables(*full))[-1])


def test_a_counter_is_found_from_its_table():
    bits = ["".join(str(row.bit_count() >> place & 1) for row in range(128)) for place in range(3)]
    assert gates(mapped(from_tables(*bits))[-1]) == 3


def test_a_sum_of_products_is_factored_even_with_no_search():
    draft = Draft("cover")
    groups = [[draft.input(name) for name in group] for group in ("abc", "def", "ghi", "jkl")]
    cubes = [add_stock(draft, "AND", "_".join(cube), cube) for cube in product(*groups)]
    draft.output(add_stock(draft, "OR", "y", cubes))
    assert gates(mapped(draft.finish(), effort=0)[-1]) <= 8


def test_a_tree_of_xors_becomes_a_counter():
    source = load_expression(" ^ ".join(f"x{k}" for k in range(13)))
    assert gates(mapped(source)[-1]) == 4


def test_a_fan_in_past_the_widest_window_is_used():
    source = load_expression(" & ".join(f"x{k}" for k in range(60)) + " & (a | b)")
    result = mapped(source, fan_in=64)[-1]
    assert gates(result) == 1
    assert find_difference(flatten(result), flatten(source)).holds


def test_a_source_within_the_limits_never_grows():
    rng, draft = random.Random(2), Draft("wide")
    wires = [draft.input(f"x{k}") for k in range(18)]
    for name in "yz":
        gate = Perceptron([rng.randint(-3, 3) or 1 for _ in wires], threshold=1)
        draft.output(draft.gate(name, wires, gate))
    assert gates(mapped(draft.finish(), 18, effort=0.001)[-1]) == 2


def test_outputs_may_be_inputs_constants_inverses_and_repeats():
    draft = Draft("ports")
    a, b = draft.input("a"), draft.input("b")
    add_stock(draft, "XOR", "odd", [a, b])
    add_stock(draft, "XNOR", "even", [a, b])
    add_stock(draft, "NOT", "not_a", [a])
    add_stock(draft, "OR", "one", ["odd", "even"])
    add_stock(draft, "AND", "zero", ["odd", "even"])
    for name in ("a", "odd", "odd", "even", "not_a", "one", "zero", draft.alias("same", "odd")):
        draft.output(name)
    source = draft.finish()
    assert all(oracle_table(result) == oracle_table(source) for result in mapped(source))


def test_a_sliced_network_is_right_and_the_same_every_time(monkeypatch):
    monkeypatch.setattr(annealer, "_LEAST_SLICED_GATES", 20)
    monkeypatch.setattr(annealer, "_SLICE_CONNECTIONS", 60)
    source = random_logic(random.Random(3), 20, 120)
    first, second = (mapped(source, effort=0.005)[-1] for _ in range(2))
    assert first.parts == second.parts
    assert gates(first) < 120
    assert find_difference(flatten(first), flatten(source)).holds


def test_progress_can_stop_the_search():
    def stop(done, total):
        assert 0 <= done <= total
        if done > total / 2 > 1000:
            raise KeyboardInterrupt

    wiring = flatten(random_logic(random.Random(4), 20, 60))
    with pytest.raises(KeyboardInterrupt):
        list(map_netlist(wiring, Limits(), progress=stop, effort=0.01))


@needs_shared
@needs_tool("yosys-abc")
@pytest.mark.parametrize(
    ("name", "most"),
    [
        ("iscas85/c432.bench", 57),
        ("iscas85/c1355.bench", 125),
        ("epfl/adder.aig", 220),
        ("epfl/ctrl.aig", 30),
        ("mcnc/5xp1.pla", 30),
    ],
)
def test_abc_confirms_results(name, most, tmp_path):
    result = mapped(load_netlist(CORPUS / name))[-1]
    save_netlist(result, tmp_path / "result.blif")
    script = f"cec -n {CORPUS / name} {tmp_path / 'result.blif'}"
    answer = subprocess.run(["yosys-abc", "-q", script], capture_output=True, text=True, check=True)
    assert "Networks are equivalent" in answer.stdout
    assert gates(result) <= most
