import pickle

import pytest

from gatesim.evaluate import node_values
from gatesim.loading.resolver import load_netlist
from gatesim.model.flatten import flatten
from tests.language.support import bits, claim_results, load, number, table, write

AB = "inputs: [a, b]\noutputs: [y]\n"


@pytest.mark.parametrize(
    ("gates", "expected"),
    [
        ("y: {weights: {a: 1, b: 1}, bias: -1}", "0001"),
        ("y: {weights: {a: 1, b: 1}, threshold: 1}", "0111"),
        ("y: {inputs: [a, b], weights: [0.1, 0.7], threshold: 0.8}", "0001"),
        ("y: {inputs: [a, b], weights: [1/3, -1e-3], bias: -1/3 + 1e-3}", "0010"),
        ("y: {inputs: [a, t], weights: [1, 1], threshold: 2}, t: a", "0011"),
        ("y: {weights: {}, bias: 1}", "1111"),
        ("y: 0", "0000"),
        ("y: ~t, t: a | b", "1000"),
        ("y: &gate {weights: {a: 1}, bias: 0}, z: *gate", "0011"),
        (f"y: {{weights: {{a: {10**50 + 1}, b: -1e50}}, bias: 0}}", "0011"),
    ],
)
def test_ways_to_drive_a_wire(tmp_path, gates, expected):
    assert bits(load(tmp_path, f"{AB}gates: {{{gates}}}")) == expected


def test_a_wire_that_arrives_twice_has_one_edge(tmp_path):
    netlist = load(tmp_path, AB + "gates:\n  t: a\n  y: a + 2*t >= 3")
    assert list(flatten(netlist).graph.edges(data="weight")) == [("a", "y", 3)]


def test_a_layer_has_a_row_for_each_gate(tmp_path):
    text = """
        inputs: x[2]
        outputs: [y, h2]
        gates:
          y: h == 0b11
          h1, h2: {inputs: [x], weights: [[1, 1], [-1, -2]], bias: [-0.5, 1.5]}
          h: {inputs: [h1, h2], weights: [[1, 0], [0, 1]], threshold: 1}
    """
    assert bits(load(tmp_path, text)) == "0010 1010"


def test_levels_state_the_weights_for_minus_one_and_one(tmp_path):
    text = """
        levels: [-1, +1]
        inputs: a, b
        outputs: set, sum, stock, local, binary, count
        circuits:
          same: {inputs: [p, q], outputs: [y], gates: {y: p + q >= 0}}
          other: {levels: [0, 1], inputs: [p, q], outputs: [y], gates: {y: p + q > 0}}
        gates:
          set: {weights: {a: 1, b: 1}, bias: 0}
          sum: a - b > -2
          stock: a ^ b
          local: same(a, b)
          binary: other(a, b)
          count: ones(a, b) == 1
    """
    assert bits(load(tmp_path, text)) == "0001 1011 0110 0111 0111 0110"


def test_a_bus_is_an_unsigned_number_at_any_levels(tmp_path):
    text = "levels: [-1, 1]\ninputs: a[3]\noutputs: y\ngates: {y: a >= 5}"
    assert bits(load(tmp_path, text)) == "00000111"


def test_names_are_text(tmp_path):
    text = """
        inputs: [on, null, 1, a b, {wire: "a[4]"}, "c[2]"]
        outputs: [no, "x, y", on, on]
        gates:
          no: {weights: {on: 1, null: 1, 1: 1, a b: 1, "a[4]": 1, "c[0]": 1}, threshold: 6}
          "`x, y`": "`1` & `a b` & a[4]"
    """
    netlist = load(tmp_path, text)
    assert netlist.inputs == ("on", "null", "1", "a b", "a[4]", "c[1]", "c[0]")
    assert table(netlist)[0b1111101] == [1, 1, 1, 1]
    assert table(netlist)[0b0011100] == [0, 1, 0, 0]


def test_loops_nest_repeat_and_count(tmp_path):
    text = """
        params: {n: 2}
        inputs: x[n]
        outputs: y[n], z[n]
        gates:
          for i in 0..n-1:
            y[i]: ones(x) > i
            for j in 0..i:
              t[i][j]: {weights: {"x[j]": 2**j}, bias: 1 - 2**j}
          for i in 0..n-1:
            z[n-1-i]: AND(t[i])
    """
    rows = table(load(tmp_path, text, n=3))
    assert [number(row[:3]) for row in rows] == [0, 1, 1, 3, 1, 3, 3, 7]
    assert [number(row[3:]) for row in rows] == [0, 4, 0, 6, 0, 4, 0, 7]


@pytest.mark.parametrize("n", [1, 3])
def test_inner_buses_take_their_width_from_their_drivers(tmp_path, n):
    text = """
        params: {n: 2}
        inputs: a[n], b[n]
        outputs: y[n], low
        gates:
          y: ~u
          low: u[0]
          u: 1 ^ t
          t, carry: adder4(b=~b, a=a, cin=1, n=n)
    """
    expected = [((a - b) % 2**n ^ 1) for a in range(2**n) for b in range(2**n)]
    rows = table(load(tmp_path, text, n=n))
    assert [(2**n - 1 - number(r[:-1]), r[-1]) for r in rows] == [(u, u % 2) for u in expected]


def test_a_long_chain_may_be_written_backward(tmp_path):
    lines = "".join(f"  g{k + 1}: ~g{k}\n" for k in reversed(range(3001)))
    netlist = load(tmp_path, f"inputs: g0[2]\noutputs: g3001[2]\ngates:\n{lines}")
    assert bits(netlist) == "1100 1010"


def test_buses_meet_ports_by_significance(tmp_path):
    text = """
        inputs: x[2]
        outputs: y[2]
        circuits:
          up:
            inputs: [{wire: "a[0]"}, {wire: "a[1]"}]
            outputs: [{wire: "s[0]"}, {wire: "s[1]"}]
            gates: {"s[0]": "a[0]", "s[1]": "~a[1]"}
        gates: {y: up(x)}
    """
    assert bits(load(tmp_path, text)) == "1100 0101"


def test_a_call_looks_in_circuits_then_use_then_stock_then_the_library(tmp_path):
    (tmp_path / "parts").mkdir()
    write(tmp_path / "parts", "name: OR\n" + AB + "gates: {y: b}", "first.yaml")
    write(tmp_path / "parts", "name: AND\nuse: first.yaml\n" + AB + "gates: {y: ~b}", "two.yaml")
    text = """
        use: [parts/first.yaml, parts/two.yaml]
        inputs: a, b
        outputs: p, q, r, s, t, u
        circuits:
          AND: {inputs: [a, b], outputs: [a]}
        gates:
          p: AND(a, b)
          q: OR(a, b)
          r: and(a, b)
          s: a & b
          t: two(a, b)
          u: xor_two(a, b)
    """
    assert bits(load(tmp_path, text)) == "0011 0101 0001 0001 1010 0110"


def test_use_brings_in_a_files_circuits_and_other_formats(tmp_path):
    write(tmp_path, "circuits: {flip: {inputs: a, outputs: y, gates: {y: ~a}}}", "kit.yaml")
    write(tmp_path, "INPUT(p)\nINPUT(q)\nOUTPUT(r)\nr = NOR(p, q)\n", "part.bench")
    text = AB + "use: [kit.yaml, part.bench]\ngates:\n  y: part(flip(a), b)"
    assert bits(load(tmp_path, text)) == "0010"


def test_dont_cares(tmp_path):
    text = "inputs: a[2]\noutputs: y[2], z\ngates: {y: ~a, z: 1}\ndont_care: {y: a == 3, z: 'a[0]'}"
    assert bits(load(tmp_path, text)) == "110- 101- 1-1-"


def test_claims_are_circuits_that_fire_where_they_hold(tmp_path):
    text = """
        params: {k: -1}
        inputs: a[2]
        outputs: y
        gates:
          y: a >= 2
          term_1: 0
        expect:
          - y == a[1] | term_1
          - (a + k) * (a + 1) != 3*y
          - y == TABLE("1-01", a)
          - for i in 0..1:
              - a[i] <= majority(y, y, a[1-i])
          - y
    """
    netlist = load(tmp_path, text)
    assert claim_results(netlist) == ["1111", "1001", "0101", "1011", "1111", "0011"]
    assert netlist.expectations[1].text == "(a + (-1)) * (a + 1) != 3*y"
    assert netlist.expectations[4].text == "a[1] <= majority(y, y, a[0])"


def test_a_netlist_pickles_before_its_claims_are_built():
    netlist = pickle.loads(pickle.dumps(load_netlist("decoder")))
    assert claim_results(netlist) == ["1111"] * 4


def test_a_claims_sides_give_its_two_values():
    (claim,) = load_netlist("multiplier4", {"n": 2}).expectations
    wiring = flatten(claim.checker)

    given = {"p[2]": 1, "p[0]": 1, "a[1]": 1, "a[0]": 1, "b[1]": 1}
    values = node_values(wiring, [given.get(wire, 0) for wire in claim.checker.inputs])
    sides = [
        (text, constant + sum(w * values[wiring.node(wire)] for wire, w in weights.items()))
        for text, weights, constant in claim.sides
    ]
    assert sides == [("p", 5), ("a * b", 6)]


@pytest.mark.parametrize(
    "train",
    [
        "{target: 0010}",
        "{target: a & ~b, method: exact}",
        "{target: only_a, method: sigmoid}",
        "{target: goal.yaml, method: margin}",
        "{target: 0010, init: [1, 1, -0.5], rate: 0.1, seed: 3}",
    ],
)
def test_a_trained_gate_learns_its_target(tmp_path, train):
    write(tmp_path, "inputs: [b, a]\noutputs: [z]\ngates: {z: a > b}", "goal.yaml")
    circuits = "circuits: {only_a: {inputs: [p, q], outputs: [r], gates: {r: p > q}}}\n"
    netlist = load(tmp_path, f"{AB}{circuits}gates:\n  y: {{inputs: [a, b], train: {train}}}")
    assert (bits(netlist), netlist.size.gates) == ("0010", 1)


def test_a_file_pasted_from_a_web_page(tmp_path):
    assert bits(load(tmp_path, (AB + "gates:\n  y: a − b ≥ 1").replace(" ", "\xa0"))) == "0010"


def test_a_file_as_windows_saves_it(tmp_path):
    path = tmp_path / "C.YAML"
    path.write_text(
        "---\r\nFormat: 1\r\nInputs: a,b\r\nOutputs: y\r\nGates:\r\n y: nand(a,b)", "utf-16"
    )
    assert bits(load_netlist(path)) == "1110"


def test_gates_that_nobody_wrote_are_marked(tmp_path):
    gates = 'p: a + b != 1\n  q: TABLE("0110", a, b)\n  r: a + b >= 1'
    netlist = load(tmp_path, f"inputs: [a, b]\noutputs: [p, q, r]\ngates:\n  {gates}\n")
    assert netlist.derived == netlist.wires.keys() - {"a", "b", "r"}
