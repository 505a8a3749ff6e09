"""What gatesim writes, it reads back."""

import json
import random
from fractions import Fraction

import networkx as nx
import pytest

from gatesim.api.saving import save_netlist
from gatesim.loading.resolver import as_netlist, load_expression, load_netlist
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.perceptron import Perceptron
from gatesim.support.errors import GatesimError, GatesimWarning
from tests.formats.helpers import (
    CASES,
    awkward_netlist,
    in_saved_order,
    read,
    save_quietly,
    signature,
)
from tests.support import oracle, oracle_table, random_netlist

NETLISTS = [".aag", ".aig", ".bench", ".blif", ".pla", ".th", ".v"]
WITH_DONT_CARES = [".blif", ".pla", ".yaml"]

pytestmark = pytest.mark.filterwarnings("ignore::gatesim.support.errors.GatesimWarning")


def perceptrons(netlist):
    """Each gate in lowest terms, whatever the order and the names of its wires."""
    rules = (perceptron.rule for perceptron in flatten(netlist).perceptrons)
    return sorted((sorted(rule.weights), rule.threshold) for rule in rules if rule.weights)


def one_gate(perceptron):
    draft = Draft("gate")
    inputs = [draft.input(f"i{number}") for number in range(len(perceptron.weights))]
    draft.output(draft.gate("y", inputs, perceptron))
    return draft.finish()


@pytest.mark.parametrize("suffix", [*NETLISTS, ".truth", ".yaml"])
def test_awkward_circuits_keep_their_function(suffix, tmp_path):
    for seed in range(120):
        netlist = awkward_netlist(random.Random(seed), dont_cares=seed % 3 == 0)
        netlist = in_saved_order(netlist, suffix)
        expected = oracle_table(netlist)
        if suffix not in WITH_DONT_CARES:
            expected = [[bit or 0 for bit in row] for row in expected]
        back = load_netlist(save_quietly(netlist, tmp_path / f"c{suffix}"))
        assert oracle_table(back) == expected, seed


def test_awkward_circuits_keep_their_function_in_csv(tmp_path):
    for seed in range(60):
        netlist = awkward_netlist(random.Random(seed), dont_cares=seed % 3 == 0)
        back = as_netlist(save_quietly(netlist, tmp_path / "c.csv"), len(netlist.inputs))
        assert oracle_table(back) == oracle_table(netlist), seed


@pytest.mark.parametrize("suffix", NETLISTS)
@pytest.mark.parametrize("text", ["0 0 0 0 0", "0 0 0 2 0\n0\n1", "1 1 0 0 0\n2"])
def test_circuits_without_inputs_or_outputs(suffix, text, tmp_path):
    netlist = read(tmp_path, "a.aag", f"aag {text}\n")
    back = load_netlist(save_quietly(netlist, tmp_path / f"c{suffix}"))
    assert oracle_table(back) == oracle_table(netlist)


@pytest.mark.parametrize("suffix", NETLISTS)
def test_ports_keep_their_names_and_order(suffix, tmp_path):
    netlist = load_netlist("adder4")
    back = load_netlist(save_quietly(netlist, tmp_path / f"c{suffix}"))
    assert (back.inputs, back.outputs) == (netlist.inputs, netlist.outputs)
    assert back.named_ports


@pytest.mark.parametrize("suffix", [".th", ".v"])
def test_each_perceptron_survives(suffix, tmp_path):
    for seed in range(60):
        netlist = random_netlist(random.Random(seed), fan_in=7)
        back = load_netlist(save_quietly(netlist, tmp_path / f"c{suffix}"))
        assert perceptrons(back) == perceptrons(netlist), seed


@pytest.mark.parametrize("suffix", [".th", ".v"])
def test_weights_of_thousands_of_digits_survive(suffix, tmp_path):
    netlist = one_gate(Perceptron([10**6000 + 1, -(10**6000), 3], threshold=2))
    back = load_netlist(save_quietly(netlist, tmp_path / f"c{suffix}"))
    assert perceptrons(back) == perceptrons(netlist)


@pytest.mark.parametrize("suffix", [".aig", ".bench", ".blif"])
def test_a_wide_perceptron_is_lowered(suffix, tmp_path):
    rng = random.Random(1)
    netlist = one_gate(Perceptron([rng.randint(-99, 99) for _ in range(40)], threshold=7))
    assert signature(load_netlist(save_quietly(netlist, tmp_path / f"c{suffix}"))) == signature(
        netlist
    )


@pytest.mark.parametrize("operator", ["&", "|"])
def test_blif_splits_a_wide_gate_into_few_covers(operator, tmp_path):
    names, deciding = [f"x{k}" for k in range(30)], int(operator == "|")
    literals = [f"~{name}" if k % 3 else name for k, name in enumerate(names)]
    head = f"module m(input {', '.join(names)}, output y);"
    text = f"{head} assign y = {operator.join(literals)}; endmodule"
    back = load_netlist(save_quietly(read(tmp_path, "m.v", text), tmp_path / "c.blif"))
    assert back.size.gates == 3
    neutral = [deciding ^ (k % 3 == 0) for k in range(30)]
    assert oracle(back, neutral) == [1 - deciding]
    for k in range(30):
        assert oracle(back, [bit ^ (at == k) for at, bit in enumerate(neutral)]) == [deciding]


@pytest.mark.parametrize("suffix", [".blif", ".v"])
def test_sub_circuits_stay_sub_circuits(suffix, tmp_path):
    back = load_netlist(save_quietly(load_netlist("adder4"), tmp_path / f"c{suffix}"))
    assert [scope.netlist.name for scope in flatten(back).scopes[1:]] == ["full_adder"] * 4


@pytest.mark.parametrize("kind", ["fd", "fr"])
def test_a_pla_of_a_hundred_inputs_stays_cubes(kind, tmp_path):
    rng = random.Random(2)
    cubes = ["".join(rng.choices("01-", k=100)) for _ in range(30)]
    rows = [f"{cube} {''.join(rng.choices('01-', k=3))}" for cube in cubes]
    netlist = read(tmp_path, "a.pla", "\n".join([".i 100", ".o 3", f".type {kind}", *rows]))
    back = load_netlist(save_quietly(netlist, tmp_path / "b.pla"))
    for cube in [*cubes, "-" * 100]:
        row = [rng.randint(0, 1) if c == "-" else int(c) for c in cube]
        assert oracle(back, row) == oracle(netlist, row)


@pytest.mark.parametrize("suffix", [".pla", ".truth"])
def test_a_table_too_large_is_refused_and_the_old_file_kept(suffix, tmp_path):
    path = tmp_path / f"c{suffix}"
    path.write_text("old")
    with pytest.raises(GatesimError, match=r"\.aig"):
        save_netlist(load_expression(" ^ ".join(f"x{k}" for k in range(40))), path)
    assert path.read_text() == "old"


def test_renaming_is_said_and_takes_no_other_name(tmp_path):
    netlist = load_expression("`a b` & a_b & `a=b`", "`a b`, a_b, `a=b`")
    with pytest.warns(GatesimWarning, match="'a b' is now 'a_b_2', 'a=b' is now 'a_b_3'"):
        save_netlist(netlist, tmp_path / "c.blif")
    assert load_netlist(tmp_path / "c.blif").inputs == ("a_b_2", "a_b", "a_b_3")


@pytest.mark.parametrize("suffix", [".aig", ".bench", ".th", ".truth", ".v"])
def test_dropping_dont_cares_is_said(suffix, tmp_path):
    with pytest.warns(GatesimWarning, match="don't-cares"):
        save_netlist(load_netlist(CASES / "pla_default_fd.pla"), tmp_path / f"c{suffix}")


def test_threabc_finds_a_buffer_for_each_output_first(tmp_path):
    lines = save_quietly(load_netlist("half_adder"), tmp_path / "c.th").read_text().split("\n")
    assert [line.split()[-1] for line in lines[4:8:2]] == lines[3].split()[1:]
    assert lines[5:8:2] == ["1 1", "1 1"]


def test_graphml_holds_weights_and_biases(tmp_path):
    netlist = one_gate(Perceptron([Fraction(1, 3), -2, 10**400], bias=-0.5))
    graph = nx.read_graphml(save_quietly(netlist, tmp_path / "c.graphml"))
    assert graph.nodes["y"]["bias"] == -0.5
    assert graph.edges["i1", "y"]["weight"] == -2
    assert graph.edges["i0", "y"]["exact_weight"] == "1/3"
    assert json.loads(graph.graph["outputs"]) == {"y": "y"}


def test_graphml_takes_any_name(tmp_path):
    for seed in range(30):
        netlist = awkward_netlist(random.Random(seed), dont_cares=True)
        graph = nx.read_graphml(save_quietly(netlist, tmp_path / "c.graphml"))
        assert nx.is_isomorphic(graph, flatten(netlist).graph)


@pytest.mark.parametrize("suffix", [*NETLISTS, ".truth", ".csv"])
@pytest.mark.parametrize(
    ("name", "words"), [("triangle", "'x1' is a real input"), ("xor_relu", "'h1' is a relu unit")]
)
def test_a_format_of_bits_refuses_reals_by_name(name, words, suffix, tmp_path):
    with pytest.raises(GatesimError, match=words):
        save_netlist(load_netlist(name), tmp_path / f"c{suffix}")
    assert not list(tmp_path.iterdir())


def test_graphml_holds_real_inputs_and_smooth_units(tmp_path):
    triangle, relu = (
        nx.read_graphml(save_quietly(load_netlist(name), tmp_path / "c.graphml"))
        for name in ("triangle", "xor_relu")
    )
    assert triangle.nodes["x1"] == {"kind": "input", "real": True}
    assert relu.nodes["h1"]["activation"] == "relu"


def test_dropped_dont_cares_leave_no_gates_behind(tmp_path):
    netlist = read(tmp_path, "a.pla", ".i 2\n.o 1\n11 1\n00 -")
    assert load_netlist(save_quietly(netlist, tmp_path / "c.th")).size.gates == 1
