import json
import re
import shlex

import pytest

import gatesim
from gatesim.loading.forms import bundled_names
from tests.support import CORPUS, needs_shared, run


def advised_options(result):
    assert result.exit_code == 2
    return [shlex.split(line) for line in result.stderr.splitlines() if line.startswith("  --")]


def test_dot_goes_to_standard_output():
    result = run("draw", "-e", "a & b", "a=1", "b=0")
    assert result.stdout.startswith("digraph")
    assert "Σ = 1 → 0" in result.stdout


@pytest.mark.parametrize("name", bundled_names())
def test_every_bundled_circuit_can_be_drawn(name, tmp_path):
    result = run("draw", name, "-o", tmp_path / ("blank.svg" if "blank" in name else "page.html"))
    assert (result.exit_code, result.output) == (0, "")


def test_a_cone_may_be_a_bus():
    dot = run("draw", "adder4", "--cone", "s").stdout
    assert all(f">s[{bit}]<" in dot for bit in range(4))
    assert ">c[4]<" not in dot


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["xor", "-o", "xor.jpg"], ".svg, .png"),
        (["xor", "a=1"], "no value for b"),
        (["xor", "--cone", "eithr"], "did you mean 'either'"),
        (["xor", "-o", "no/such/folder/xor.svg"], "cannot write"),
        ([], "no circuit"),
    ],
)
def test_bad_input(arguments, message):
    result = run("draw", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize(("width", "file"), [(300, "a.svg"), (8, "a.html")])
def test_the_advice_for_a_large_circuit_works(width, file, tmp_path):
    command = ["draw", "adder4", "--param", f"n={width}", "-o", tmp_path / file]
    advice = advised_options(run(*command))
    assert advice
    for options in advice:
        assert run(*command, *options).exit_code == 0


@needs_shared
@pytest.mark.parametrize("name", ["iscas85/c6288.bench", "epfl/sin.aig"])
def test_a_flat_netlist_has_a_neighbourhood_that_can_be_drawn(name, tmp_path):
    command = ["draw", CORPUS / name, "-o", tmp_path / "a.svg"]
    assert run(*command, *advised_options(run(*command))[-1]).exit_code == 0


def page_data(path):
    return json.loads(re.search('"application/json">(.*)</script>', path.read_text("utf-8"))[1])


@pytest.mark.parametrize(
    ("words", "inputs", "wanted"),
    [
        (["--against", "a ^ b"], ["a", "b"], ["0110"]),
        (["--against", "01-1", "--inputs", "p, q"], ["p", "q"], ["01-1"]),
        (["--against", "half_adder", "--outputs", "carry"], ["a", "b"], ["0001"]),
        (["--against", "MAJ", "--bipolar"], ["x1", "x2", "x3"], ["00010111"]),
        (["-e", "a > b", "--inputs", "b, a", "--against", "b & ~a"], ["a", "b"], ["0100"]),
        (["adder4", "--param", "n=1", "--against", "adder4"], None, ["01101001", "00010111"]),
    ],
)
def test_a_target_is_given_in_the_order_of_the_ports(tmp_path, words, inputs, wanted):
    assert run("draw", *words, "-o", tmp_path / "page.html").exit_code == 0
    data = page_data(tmp_path / "page.html")
    assert data["target"] == {"points": None, "wanted": wanted, "isSample": False}
    assert inputs in (None, [node["name"] for node in data["given"]])
    assert bool(data["gates"]) == (words[0] != "--against")
    assert data["off"] == (-1 if "--bipolar" in words else 0)


def test_a_table_of_classes_gives_a_real_input_and_an_output_for_each_class(tmp_path):
    (tmp_path / "trees.csv").write_text("height,kind\n1.5,ash\n2,elm\n7,oak\n8,oak\n")
    gatesim.draw(path=tmp_path / "page.html", against=tmp_path / "trees.csv", max_gates=3)
    data = page_data(tmp_path / "page.html")
    assert data["target"]["points"] == [["1.5"], ["2"], ["7"], ["8"]]
    assert (data["target"]["wanted"], data["rules"]["maxGates"]) == (["1000", "0100", "0011"], 3)
    assert str(tmp_path) not in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["xor", "--against", "a ^ b", "-o", "a.svg"], "which is a page"),
        (["xor", "--max-gates", "0", "-o", "a.svg"], "which is a page"),
        (["xor", "--against", "a & b & c"], "ports do not match"),
        (["xor", "--against", "a ^ b", "--cone", "y"], "whole circuit"),
        (["xor", "--bipolar"], "bare ports"),
        (["xor", "--by-position"], "none was given"),
        (["--against", "serial_adder"], "over time"),
        (["counter", "--against", "counter"], "over time"),
        (["--against", "AND", "--inputs", "13"], "12 input bits"),
        (["counter", "--states", "--against", "a", "-o", "a.svg"], "--against is for"),
    ],
)
def test_a_problem_that_no_page_can_pose_is_refused(tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    result = run("draw", "-o", "page.html", *words)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_handed_out_page_holds_no_gate_of_the_specification(tmp_path):
    spec = "inputs: [a, b]\noutputs: [y]\ngates:\n  hidden_one: 4711*a > b\n  y: hidden_one"
    (tmp_path / "teachers_own.yaml").write_text(spec)
    (tmp_path / "start.yaml").write_text("inputs: [a, b]\noutputs: [out]\ngates:\n  out: a > 0")
    problems = {
        "bare": {"against": "teachers_own.yaml", "points": 1},
        "begun": {"against": "teachers_own.yaml", "points": 1, "start": "start.yaml"},
        "clocked": {"against": "serial_adder", "points": 1},
    }
    (tmp_path / "hw.yaml").write_text(f"problems: {json.dumps(problems)}")
    assert run("handout", tmp_path / "hw.yaml", "-o", tmp_path / "out").exit_code == 0
    bare, begun = sorted(tmp_path.glob("out/*.html"))
    assert not re.search("hidden_one|4711|teachers_own", bare.read_text("utf-8"))
    assert page_data(bare)["gates"] == []
    assert [(port["name"], port["node"]) for port in page_data(begun)["outputs"]] == [("out", 2)]


def test_a_misspelt_keyword_is_not_taken_for_a_rule():
    with pytest.raises(TypeError, match="weight"):
        gatesim.load("xor").draw(weight=False)
