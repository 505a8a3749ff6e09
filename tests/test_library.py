import json
import random
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from importlib import resources

import jsonschema
import pytest
import yaml

from gatesim.language.definition import KEYS
from gatesim.language.writer import write_yaml
from gatesim.loading.forms import bundled_names, bundled_path, is_bundled
from gatesim.loading.resolver import as_netlist, load_netlist
from gatesim.model.buses import group_buses
from gatesim.model.flatten import flatten
from tests.language.support import claim_results, number, table, ticks
from tests.support import PLAIN_CIRCUITS, all_rows

SEGMENTS = ["abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg"]


def alu(op, a, b):
    y = [a + b, a - b, a & b, a | b][op] % 16
    return y, y == 0


ORACLES = {
    "and": lambda a, b: [a and b],
    "or": lambda a, b: [a or b],
    "not": lambda a: [not a],
    "nand": lambda a, b: [not (a and b)],
    "nor": lambda a, b: [not (a or b)],
    **dict.fromkeys(["xor", "xor_two", "xor_nand", "xor_trained"], lambda a, b: [a != b]),
    "xnor": lambda a, b: [a == b],
    "majority": lambda a, b, c: [sorted([a, b, c])[1]],
    "mux": lambda s, a, b: [b if s else a],
    "decoder": lambda a: [1 << a],
    "half_adder": lambda a, b: divmod(a + b, 2)[::-1],
    "full_adder": lambda a, b, cin: divmod(a + b + cin, 2)[::-1],
    "adder4": lambda a, b, cin, n=4: divmod(a + b + cin, 2**n)[::-1],
    "comparator": lambda a, b, n=4: [a < b, a == b, a > b],
    "parity8": lambda x: [x.bit_count() % 2],
    "multiplier4": lambda a, b, n=4: [a * b],
    "seven_segment": lambda x: [s in SEGMENTS[x] if x < 10 else None for s in "abcdefg"],
    "alu": alu,
}
OVER_TIME = {  # the output at a tick, from all the rows up to it
    "serial_adder": lambda rows: (
        sum((a + b) << t for t, (a, b) in enumerate(rows)) >> len(rows) - 1 & 1
    ),
    "memory": lambda rows: next((not r for s, r in reversed(rows) if s or r), 0),
    "counter": lambda rows: sum(enable for (enable,) in rows[:-1]) % 8,
    "sequence_detector": lambda rows: rows[-3:] == [[1], [0], [1]],
    "hopfield": lambda rows: 0b11110000 if rows[1:] else 0b10110000,
}
SMOOTH = {"xnor_sigmoid": [1, 0, 0, 1], "xor_relu": [0, 1, 1, 0]}
SIZED = [(name, {"n": n}) for name in ("adder4", "comparator", "multiplier4") for n in (1, 3)]
SCHEMA = json.loads(resources.files("gatesim.language").joinpath("circuit.schema.json").read_text())


def by_port(wires, row):
    groups = [(name, [row[at] for at in positions]) for name, positions in group_buses(wires)]
    return {name: None if None in bits else number(bits) for name, bits in groups}


def test_every_circuit_has_an_oracle():
    assert bundled_names() == sorted([*ORACLES, *OVER_TIME, *SMOOTH, "triangle", "xor_blank"])
    assert sorted(ORACLES) == PLAIN_CIRCUITS


@pytest.mark.parametrize("name", OVER_TIME)
def test_a_clocked_lesson_computes_its_sequence_and_meets_its_claim(name):
    netlist, rng = load_netlist(name), random.Random(0)
    rows = [[rng.randrange(2) for _ in netlist.inputs] for _ in range(60)]
    expected = [OVER_TIME[name](rows[:length]) for length in range(1, 61)]
    assert list(map(number, ticks(netlist, rows))) == expected
    checker = netlist.expectations[0].checker
    assert ticks(checker, ticks(replace(netlist, outputs=checker.inputs), rows)) == [[1]] * 60


def test_the_hopfield_net_has_hebbs_weights():
    patterns = [[1 if bit == "1" else -1 for bit in text] for text in ("11110000", "11001100")]
    hebb = [[sum(p[i] * p[j] for p in patterns) * (i != j) for j in range(8)] for i in range(8)]
    assert [list(p.weights) for p in flatten(load_netlist("hopfield")).perceptrons] == hebb


@pytest.mark.parametrize("name", SMOOTH)
def test_a_smooth_lesson_computes_its_function_and_meets_its_claim(name):
    netlist = load_netlist(name)
    assert [y for (y,) in table(netlist)] == pytest.approx(SMOOTH[name], abs=1e-4)
    assert claim_results(netlist) == ["1111"]


def test_the_triangle_leaves_out_its_edges():
    points = [[1, 1], [Fraction(1, 2), 1], [2, 2], [3, Fraction(3, 5)], [1, 0]]
    assert ticks(load_netlist("triangle"), points) == [[1], [0], [0], [1], [0]]


def test_the_blank_lesson_is_all_blanks():
    assert [gate.blank for gate in load_netlist("xor_blank").parts] == [True] * 3


@pytest.mark.parametrize(("name", "params"), [(name, {}) for name in ORACLES] + SIZED)
def test_a_circuit_computes_its_function_and_meets_its_claims(name, params):
    netlist = load_netlist(name, params)
    for row, outputs in zip(all_rows(len(netlist.inputs)), table(netlist), strict=True):
        expected = ORACLES[name](**by_port(netlist.inputs, row), **params)
        assert list(by_port(netlist.outputs, outputs).values()) == list(expected)
    assert set("".join(claim_results(netlist))) == {"1"}


@pytest.mark.parametrize("name", bundled_names())
def test_a_circuit_is_a_lesson_that_fits_the_schema(name):
    netlist, text = load_netlist(name), bundled_path(name).read_text()
    assert text.startswith("# ") and netlist.description
    assert netlist.name == name and is_bundled(netlist)
    jsonschema.validate(yaml.safe_load(text), SCHEMA)
    jsonschema.validate(yaml.safe_load(write_yaml(netlist)), SCHEMA)


def test_the_schema_knows_every_key():
    assert set(SCHEMA["$defs"]["circuit"]["properties"]) == set(KEYS)
    jsonschema.validate(yaml.safe_load(write_yaml(as_netlist("01-0"))), SCHEMA)


@pytest.mark.parametrize(
    "text",
    [
        "{inputs: [a], outptus: [y]}",
        "{inputs: [a], gates: {y: a}}",
        "{inputs: [a], outputs: [y], levels: [1, 2]}",
        "{inputs: [a], outputs: [y], gates: {y: {inputs: [a], activation: soft}}}",
        "{inputs: [a], outputs: [y], gates: {y: {inputs: [a], bias: 1}}}",
        "{inputs: [a], outputs: [y], gates: {y: {weights: {a: 1}}}}",
        "{inputs: [a], outputs: [y], gates: {y: {weights: {a: 1}, bias: 0, threshold: 1}}}",
        "{inputs: [a], outputs: [y], gates: {y: {inputs: [a], train: {method: exact}}}}",
        "{inputs: [a], outputs: [y], gates: {for i in 0..1: a}}",
    ],
)
def test_the_schema_rejects_mistakes(text):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(text), SCHEMA)


def test_loading_xor_imports_nothing_heavy():
    script = "import sys, gatesim.loading.resolver as l; l.load_netlist('xor'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "yaml" in modules.split()
    assert not {"numpy", "networkx"} & set(modules.split())
