"""`info --formulas`: each line, read back by `-e`, is the function of its wire."""

import json
import random

import pytest

import gatesim
from gatesim.evaluate import node_values
from tests.language.support import write
from tests.support import all_rows, random_netlist, run


def lines(*words):
    return run("info", *words, "--formulas").stdout.splitlines()


def test_each_gate_and_then_each_deeper_output():
    assert lines("full_adder") == [
        "cout = a & b | a & cin | b & cin  # MAJ",
        "sum = a & b & cin | a & ~cout | b & ~cout | cin & ~cout",
        "sum = a & b & cin | a & ~b & ~cin | ~a & b & ~cin | ~a & ~b & cin  # XOR",
    ]


@pytest.mark.parametrize(
    ("expression", "last"),
    [
        ("-2a - 3b > -4", "y = ~a | ~b  # NAND"),
        ("5a + b + 0c > 3", "y = a  # BUF"),
        ("-a + 0.1b > -0.5", "y = ~a  # NOT"),
        ("a - b > 0", "y = a & ~b"),
        ("a + b > 2", "y = 0"),
        ("a + b >= 0", "y = 1"),
        ("MUX(s, a, b)", "y = a & ~s | b & s  # MUX"),
        ("a <-> b", "y = a & b | ~a & ~b  # XNOR"),
        ("`true` nor `a b`", "y = ~`true` & ~`a b`  # NOR"),
        ("f(x[12]) = OR(x)", f"f = {' | '.join(f'x[{k}]' for k in range(11, -1, -1))}  # OR"),
        ("f(x[13]) = OR(x)", "f = ...  # too wide: more than 12 wires"),
        ("f(x[13]) = XOR(x)", "f = ...  # too wide: more than 12 wires"),
    ],
)
def test_the_function_and_its_name(expression, last):
    assert lines("-e", expression)[-1] == last


@pytest.mark.parametrize("seed", range(25))
def test_every_formula_reads_back_as_its_wire(seed):
    circuit = gatesim.Circuit(random_netlist(random.Random(seed)))
    wiring, formulas = circuit.wiring, circuit.formulas()
    rows = [node_values(wiring, row) for row in all_rows(len(circuit.inputs))]
    assert len(formulas) == circuit.gate_count + sum(formula.over_inputs for formula in formulas)
    assert set(circuit.outputs) <= {formula.name for formula in formulas}
    for formula in formulas:
        parsed = gatesim.parse(formula.expression)
        assert not formula.over_inputs or set(parsed.inputs) <= set(circuit.inputs)
        for row in rows:
            given = {wire: row[wiring.find(wire)] for wire in parsed.inputs}
            assert parsed(given)["y"] == row[wiring.find(formula.name)]


def test_an_output_behind_a_wide_gate_still_has_a_formula():
    *_, wide, output = gatesim.synthesize("OR", inputs=4, textbook="rows").formulas()
    assert (wide.expression, output.expression) == (None, "x1 | x2 | x3 | x4")


def test_gates_that_are_no_function_of_bits(tmp_path):
    text = """
        inputs: [x, a]
        real: [x]
        outputs: [y, z]
        gates:
          high: 2x - a >= 0.5
          soft: {weights: {a: 2}, bias: -1, activation: tanh}
          y: high & DELAY(a)
          z: {inputs: [a]}
    """
    assert lines(write(tmp_path, text)) == [
        "high = 2*x - a >= 0.5",
        "soft = ...  # tanh(2·a − 1)",
        "y = high & y_1  # AND",
        "z = ...  # blank",
        "y_1_next = a  # BUF",
    ]


def test_json_adds_them_to_the_summary():
    summary = json.loads(run("info", "xor", "--formulas", "--format", "json").stdout)
    last = {"name": "y", "expression": "a & ~b | ~a & b", "comment": "XOR", "over_inputs": True}
    assert (summary["perceptrons"], summary["formulas"][-1]) == (3, last)
