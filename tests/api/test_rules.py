"""Rules on a circuit's architecture: its layers, and its kinds of gate."""

from pathlib import Path

import pytest

import gatesim
from tests.support import run


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def broken(gates, outputs="y", head="", **rules):
    lines = "".join(f"  {line}\n" for line in gates)
    Path("mine.yaml").write_text(f"inputs: a, b\noutputs: {outputs}\n{head}gates:\n{lines}")
    verdict = gatesim.check("mine.yaml", "mine.yaml", **rules)
    assert verdict.holds == (not verdict.findings.broken_rules)
    return "; ".join(verdict.findings.broken_rules)


def test_a_layer_reads_only_the_one_before():
    assert not broken(["p: a | b", "q: NAND(a, b)", "y: p & q"], layered=True)
    assert not broken(["one: 1", "p: a + one >= 2", "y: p + one >= 2"], layers=[1, 1])
    skips = broken(["p: a & b", "y: a + b - 2*p >= 1"], layered=True)
    assert "gate y (line 5) is in layer 2 but reads a, which is an input" in skips
    early = broken(["c: a & b", "p: a | b", "y: p - c >= 1"], "y, c", layered=True)
    assert "the output c is in layer 1, and the last layer is 2" in early


def test_layers_count_gates_exactly_and_leave_out_the_inputs():
    xor = ["y: XOR(a, b)"]
    assert not broken(xor, layers="2, 1") and not broken(xor, layers=(2, 1))
    assert broken(xor, layers="3,1") == "its layers have 2,1 gates, and must have 3,1"
    assert broken(xor, layers="2,2,1").endswith("(the inputs are not a layer)")
    assert "not layered" in broken(["p: a & b", "y: a + b - 2*p >= 1"], layers="1,1")


@pytest.mark.parametrize(
    ("gate", "only", "is_allowed"),
    [
        ("NAND(a, b)", "nand", True),
        ("NAND(a, a)", "NAND", True),
        ("NOT(a)", "NAND", True),
        ("{weights: {a: -2, b: -3}, bias: 4}", "NAND", True),
        ("{weights: {a: -2, b: -3}, bias: 3}", "NAND", False),
        ("AND(a, b)", "NAND", False),
        ("a - b >= 1", "AND,OR,NOT", False),
        ("~(a | b) | a", ["AND", "OR", "NOT", "NOR"], True),
        ("XOR(a, b)", "AND,OR,NAND", False),
        ("XOR(a, b)", "XOR", True),
        ("xor_nand(a, b)", "NAND", True),
    ],
)
def test_a_gate_is_of_the_kind_that_it_computes(gate, only, is_allowed):
    assert (not broken([f"y: {gate}"], only=only)) == is_allowed


def test_kinds_go_by_the_files_levels():
    gate = ["y: {weights: {a: -1, b: -1}, bias: 1}"]
    assert not broken(gate, head="levels: [-1, 1]\n", only="NAND")
    assert not broken(gate, only="NOR") and broken(gate, only="NAND")


def test_a_dont_care_counts_only_where_it_does_a_gates_work():
    assert not broken(["y: a & ~b", "d: b"], head="dont_care: {y: d}\n", max_gates=2)
    for rule in ({"max_gates": 0}, {"max_depth": 0}, {"only": "NAND"}):
        assert "turns an output off" in broken(["y: a"], head="dont_care: {y: b}\n", **rule)


def test_the_command():
    assert run("check", "xor_nand", "--only", "NAND").exit_code == 0
    assert run("check", "xor", "--layers", "2,1").exit_code == 0
    result = run("check", "xor", "xor_two", "--layered", "--format", "csv")
    assert result.exit_code == 1 and "xor_two,fails,0," in result.stdout
    assert "did you mean 'NAND'" in run("check", "xor", "--only", "NANDD").stderr
    for layers in ("", "2,,1", "0", "-1", "two"):
        assert run("check", "xor", "--layers", layers).exit_code == 2


def test_from_scratch_is_no_rule_for_a_circuit_that_is_already_made():
    with pytest.raises(gatesim.GatesimError, match="rule for files"):
        gatesim.check("xor", from_scratch=True)
