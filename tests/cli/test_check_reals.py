"""`check` on real inputs, smooth units and tables of points."""

import json
import shlex
from fractions import Fraction
from pathlib import Path

import pytest

import gatesim
from tests.support import ROOT, run

SIGMOID = "y: {weights: {x: 1}, bias: 0, activation: sigmoid}"
SQUARE = "y: (x < 1) & (x > -1) & (z < 1) & (z > -1)"


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(gates, claim="", inputs="x, z", real=None, rest="", name="c.yaml"):
    lines = [f"inputs: [{inputs}]", f"real: [{inputs if real is None else real}]", "outputs: [y]"]
    lines += ["gates:", *(f"  {gate}" for gate in gates.split("; ")), rest]
    Path(name).write_text("\n".join([*lines, f"expect:\n  - {claim}" if claim else ""]))
    return name


def line_of(*arguments):
    return json.loads(run("check", *arguments, "--format", "json").stdout)[0]


def test_four_numbers_rise_with_strict_steps_and_not_with_steps_of_one():
    claim = "y == ((x1 < x2) & (x2 < x3) & (x3 < x4) & (x1 < x4))"
    gates = "y: (x2 - x1 {}) + (x3 - x2 > 0) + (x4 - x3 > 0) >= 3"
    result = run("check", written(gates.format("> 0"), claim, "x1, x2, x3, x4"))
    assert result.exit_code == 0
    assert "on all real points, proved" in result.stdout
    result = run("check", written(gates.format(">= 1"), claim, "x1, x2, x3, x4"))
    assert result.exit_code == 1
    (command,) = (line for line in result.stdout.splitlines() if "gatesim trace" in line)
    assert "outputs: y=0" in run(*shlex.split(command)[1:]).stdout
    x1, x2, x3, x4 = gatesim.check("c.yaml").counterexample.values()
    assert x1 < x2 < x3 < x4
    assert x2 - x1 < 1


@pytest.mark.parametrize(
    ("gate", "claim", "point"),
    [
        ("x > 0.1", "y == (x >= 0.1)", {"x": 0.1, "z": 0}),
        ("3*x > 1", "y == (3*x >= 1)", {"x": "1/3", "z": 0}),
        ("(x > 0) & (x == 3*z)", "not y", {"x": 3, "z": 1}),
        ("(x > 1e-30) & (x < 3e-30)", "not y", {"x": 2e-30, "z": 0}),
    ],
)
def test_a_point_is_exact_and_short(gate, claim, point):
    line = line_of(written(f"y: {gate}", claim))
    assert (line["counterexample"]["inputs"], line["rows"]) == (point, None)


def test_a_tie_gets_the_hint_about_conventions_and_no_note_of_a_stuck_gate():
    result = run("check", written("y: {weights: {x: 1}, bias: -5}", "y == (x >= 5)"))
    assert "At the point x=5 z=0:\n  y: expected 1, got 0" in result.stdout
    assert "if a sum of exactly 0 fired" in result.stdout
    assert "never" not in result.stdout


@pytest.mark.parametrize(("levels", "edge"), [("[0, 1]", 0), ("[-1, 1]", 2)])
def test_bits_mix_with_reals_at_either_levels(levels, edge):
    claim = f"y == ((a & (x > -2)) | (~a & (x > {edge})))"
    options = {"inputs": "x, a", "real": "x", "rest": f"levels: {levels}"}
    assert gatesim.check(written("y: x + 2*a > 0", claim, **options)).holds
    verdict = gatesim.check(written("y: x + 2*a >= 0", claim, **options))
    assert verdict.counterexample in ({"x": -2, "a": 1}, {"x": edge, "a": 0})


def test_a_bus_of_reals_is_shown_wire_by_wire():
    verdict = gatesim.check(written("y: u[0] + u[1] > 1", "y == (u[0] > 1)", "'u[2]'", "u"))
    assert set(verdict.counterexample) == {"u[0]", "u[1]"}
    assert "u[0]=" in verdict.explanation


def test_a_sub_circuit_keeps_its_own_claim_on_all_of_its_points():
    written("y: x > 0", "y == (x >= 0)", "x", name="part.yaml")
    result = run("check", written("y: part(z)", "y == (z > 0)", rest="use: [part.yaml]"))
    assert result.exit_code == 1
    assert "its sub-circuit part breaks its own expect" in result.stdout


def test_a_product_is_refuted_by_a_point_or_undecided():
    x, z = gatesim.check(written(SQUARE, "y == (x*x + z*z < 1)")).counterexample.values()
    assert max(abs(x), abs(z)) < 1 <= x * x + z * z
    x, z = gatesim.check(written(SQUARE, "y <= (x**2 + z**2 < 1.999)")).counterexample.values()
    assert x * x + z * z >= Fraction("1.999")
    result = run("check", written(SQUARE, "y <= (x*x + z*z < 2)"))
    assert result.exit_code == 3
    assert "not a product with a real number" in result.stdout
    assert "longer timeout" not in result.stdout


def test_the_search_finds_a_small_far_disc():
    claim = "(x - 37)*(x - 37) + (z + 12)*(z + 12) > 0.0001"
    assert gatesim.check(written("y: x > 0", claim)).counterexample == {"x": 37, "z": -12}


def test_a_smooth_unit_on_reals_is_refuted_by_a_point():
    verdict = gatesim.check(written(SIGMOID, "y == (x > 0.001)", "x"))
    assert 0 < verdict.counterexample["x"] <= Fraction("0.001")
    assert "floating point" in verdict.notes[0]


@pytest.mark.parametrize(
    ("gate", "claim"),
    [
        (SIGMOID, "(y > 0) & (y < 1)"),
        ("y: {weights: {x: 1, z: 1}, bias: 0, activation: relu}", "y >= x + z"),
    ],
)
def test_rounding_refutes_no_claim_on_reals(gate, claim):
    line = line_of(written(gate, claim))
    assert line["verdict"] == "undecided"
    assert "unit y (line 5)" in line["reason"]


def test_a_smooth_unit_that_no_claim_reads_is_no_obstacle():
    verdict = gatesim.check(written(f"{SIGMOID}; on: x > 1", "on <= (x > 0)"))
    assert (verdict.holds, verdict.notes) == (True, [])


def test_a_claim_reads_a_smooth_value_as_it_prints():
    gate = "y: {weights: {x: 0.1, z: 0.2}, bias: 0, activation: linear}"
    assert gatesim.check(written(gate, "y == 0.1*x + 0.2*z", real="")).holds
    verdict = gatesim.check(written(gate.replace("0.1", "1/3"), "y == x/3 + 0.2*z", real=""))
    assert verdict.holds is False
    assert "only rounding" in verdict.notes[-1]


@pytest.mark.parametrize("width", [3, 14])
def test_smooth_units_on_bits_are_swept(width):
    gate = f"y: {{inputs: a, weights: {[1] * width}, bias: -1.5, activation: tanh}}"
    options = {"inputs": f"'a[{width}]'", "real": ""}
    verdict = gatesim.check(written(gate, "y == (ones(a) >= 2)", **options))
    assert (verdict.holds, verdict.method) == (True, "sweep")
    assert "floating point" in verdict.notes[0]
    assert gatesim.check(written(gate, "y == (ones(a) >= 1)", **options)).rows_wrong == width


@pytest.mark.parametrize(
    ("circuit", "against", "wrong"),
    [("xnor_sigmoid", "XNOR", 0), ("xor_relu", "a | b", 1), ("or", "xor_relu", 1)],
)
def test_a_smooth_output_is_compared_as_a_bit(circuit, against, wrong):
    line = line_of(circuit, "--against", against)
    assert (line["rows_wrong"], line["rows"]) == (wrong, 4)
    assert "y is compared as a bit, which is on above 0.5" in line["notes"]


def test_a_class_is_held_to_an_expression_on_real_points():
    files = written("y: x + z > 0.5", name="a.yaml"), written("y: x + z > 0.6", name="b.yaml")
    lines = gatesim.grade(files, "2*x + 2*z > 1")
    assert [line.verdict for line in lines] == ["holds", "fails"]


def test_a_bit_does_not_pass_for_a_real():
    reals, bits = written("y: x > 0.5", name="a.yaml"), written("y: x > 0.5", real="z")
    for pair in ((reals, bits), (bits, reals)):
        with pytest.raises(gatesim.GatesimError, match="x is a real number in the"):
            gatesim.equivalent(*pair)
    verdict = gatesim.equivalent(reals, "0011")
    assert "on all 4 rows" in verdict.explanation
    assert "only 0 and 1 were tried" in verdict.notes[0]


def test_a_table_of_points_lists_the_wrong_ones():
    rows = ["x2,x1,inside", "1,1,1", "0.5,1,1", "9,9,-", "2,2,0", "1,1,0"]
    Path("p.csv").write_text("\n".join(rows))
    result = run("check", "triangle", "--against", "p.csv")
    assert result.exit_code == 1
    assert "on 2 of the 4 points that the table gives" in result.stdout
    assert "line 3  x1=1 x2=0.5  inside: expected 1, got 0" in result.stdout
    assert line_of("triangle", "--against", "p.csv")["wrong_lines"] == [3, 6]


def test_a_trained_gate_holds_on_its_own_data():
    data = ROOT / "examples" / "exam.csv"
    run("train", data, "-o", "exam.yaml")
    result = run("check", "exam.yaml", "--against", data)
    assert result.exit_code == 0
    assert "on the 40 points that the table gives" in result.stdout


def classifier(*classes):
    """Each class has a third of the line."""
    rules = ["x1 < 1", "(x1 >= 1) & (x1 < 2)", "x1 >= 2"]
    gates = (f"  {name}: {rule}" for name, rule in zip(classes, rules, strict=True))
    ports = ["inputs: [x1]", "real: [x1]", f"outputs: [{', '.join(classes)}]", "gates:"]
    Path("c.yaml").write_text("\n".join([*ports, *gates]))
    return "c.yaml"


@pytest.mark.parametrize(
    ("classes", "rows", "wrong"),
    [
        (("pine", "birch", "oak"), "x1,tree 0.5,pine 1,Birch 2.5,oak 3,?", []),
        (("pine", "birch", "oak"), "x1,tree 1.5,birch 1.9,oak", [3]),
        (("class_0", "class_1", "class_2"), "0.5,100 1.5,010 2.5,001", []),
        (("class_0", "class_1", "class_2"), "0.5,0 2.5,2 2.6,1", [3]),
        (("class_0", "class_1", "class_2"), "size,kind 2.5,3 0.5,1 1.5,2", []),
        (("class_0", "class_1", "class_2"), "size,kind 2.5,oak 0.5,birch 1.5,elm", []),
    ],
)
def test_a_column_of_labels_says_which_output_is_on(classes, rows, wrong):
    Path("p.csv").write_text(rows.replace(" ", "\n"))
    assert line_of(classifier(*classes), "--against", "p.csv")["wrong_lines"] == wrong


def test_a_label_that_the_circuit_lacks_is_an_error():
    Path("p.csv").write_text("x1,tree\n0.5,pine\n1.5,elm\n")
    result = run("check", classifier("pine", "birch", "oak"), "--against", "p.csv")
    assert result.exit_code == 2
    assert "p.csv:3:5" in result.stderr


def test_near_refuses_real_inputs():
    Path("p.csv").write_text("x1,x2\n1,1\n")
    result = run("check", "triangle", "--near", "p.csv", "--distance", 1)
    assert result.exit_code == 2
    assert "'x1' is a real input" in result.stderr


def test_a_table_of_points_may_mix_fractions_and_decimals(tmp_path):
    (tmp_path / "points.csv").write_text("x1,x2,inside\n1/3,1,0\n0.3,1,1\n")
    result = run("check", "triangle", "--against", tmp_path / "points.csv")
    assert (result.exit_code, "x1=0.3 x2=1" in result.stdout) == (1, True)


@pytest.mark.parametrize("real", ["", "x"])
@pytest.mark.parametrize(
    ("header", "command"),
    [
        ("x,z,y", "check c.yaml --against"),
        ("x,z,y", "check c.yaml --inputs 2 --against"),
        ("a,b,y", "check c.yaml --by-position --against"),
        ("", "check c.yaml --against"),
        ("x,z,y", "table c.yaml --vectors"),
        ("x,z,y", "run c.yaml --vectors"),
        ("x,z,y", "plot c.yaml -o c.svg --points"),
        ("a,b,y", "plot c.yaml -o c.svg --points"),
    ],
)
def test_a_number_for_a_bit_is_told_the_line_that_allows_it(header, command, real):
    Path("p.csv").write_text(f"{header}\n0.2,0.1,0\n1.5,0.3,1\n0.1,2,1\n")
    written("y: x + z >= 1", real=real)
    result = run(*command.split(), "p.csv")
    assert result.exit_code == 2 and "the line 'real: [x, z]'" in result.stderr
    written("y: x + z >= 1", real="x, z")
    assert run(*command.split(), "p.csv").exit_code == 0
