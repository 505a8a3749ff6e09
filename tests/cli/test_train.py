import json
import subprocess
import sys
import xml.etree.ElementTree as ET
from contextlib import nullcontext

import pytest
from PIL import Image

import gatesim
from gatesim.learn.lesson import METHODS
from tests.support import ROOT, oracle_table, run

SAMPLED = ROOT / "examples" / "and_not.csv"
REAL = ROOT / "examples" / "exam.csv"


def record(*arguments):
    return json.loads(run("train", *arguments, "--format", "json").stdout)


def test_json():
    found = record("0101", "--init", "1,1,-0.5", "--rate", "0.01", "--steps")
    expected = {"weights": [0.74, 1], "bias": -0.76, "updates": 26, "errors": 0, "separable": True}
    assert expected.items() <= found.items()
    assert found["steps"][0] == {"epoch": 1, "row": 2, "weights": [0.99, 1], "bias": -0.51}


def test_so_many_epochs_of_xor_end_where_a_hand_calculation_does():
    result = run("train", "XOR", "--epochs", "2", "--init", "0.1,0.2,0.3", "--rate", "0.5")
    assert "6 updates in 2 epochs, and ended at w(x1) = −0.4, w(x2) = 0.2, bias = 0.3." in (
        result.stdout
    )


@pytest.mark.parametrize("method", METHODS)
def test_xor_is_refused_with_its_proof(method):
    result = run("train", "XOR", "--method", method, "--steps")
    assert result.exit_code == 1
    assert "(2) + (3)  gives  w(x1) + w(x2) + 2·bias > 0" in result.stdout
    assert "(1) + (4)  gives  w(x1) + w(x2) + 2·bias ≤ 0" in result.stdout
    assert "gatesim synth" in result.stdout
    found = record("XOR", "--method", method)
    assert (found["separable"], len(found["proof"])) == (False, 4)
    assert found["errors"] == len(found["wrong_rows"]) > 0


@pytest.mark.parametrize("method", sorted(METHODS.keys() - {"hebb", "delta"}))
@pytest.mark.parametrize("target", [["-1-0"], ["MAJ", "--inputs", "5"], ["-e", "a&~b"], [REAL]])
def test_each_kind_of_target(target, method):
    assert run("train", *target, "--method", method, "--steps").exit_code == 0
    assert record(*target, "--method", method)["errors"] == 0


def test_a_sampled_table(tmp_path):
    gate = tmp_path / "gate.yaml"
    result = run("train", SAMPLED, "--method", "sigmoid", "-o", gate)
    assert "took column y as the output" in result.stderr
    assert oracle_table(gatesim.load(gate).netlist) == [[0], [0], [1], [0]]


def test_unseen_and_conflicting_rows(tmp_path):
    table = tmp_path / "rows.csv"
    table.write_text("a,b,y\n0,0,0\n1,1,1\n0,1,-\n1,1,0\n")
    text = run("train", table).stdout
    assert "same inputs but different outputs" in text and "2 were never seen" in text
    assert [step["row"] for step in record(table)["proof"]] == [1, 3]


def test_the_csv_of_table_reads_back(tmp_path):
    table = tmp_path / "adder.csv"
    run("table", "full_adder", "--format", "csv", "-o", table)
    assert [gate["separable"] for gate in record(table)["gates"]] == [False, True]
    assert record(table, "--outputs", "cout", "--method", "exact")["weights"] == [1, 1, 1]


@pytest.mark.parametrize("options", [["--bipolar"], ["--ties", "on"], ["--method", "margin"]])
def test_a_saved_gate_can_be_used(tmp_path, options):
    run("train", "0010", *options, "-o", tmp_path / "only_first.yaml")
    top = tmp_path / "top.yaml"
    top.write_text(
        "use: [only_first.yaml]\ninputs: [a, b]\noutputs: [y]\ngates:\n  y: only_first(b, a)\n"
    )
    assert oracle_table(gatesim.load(top).netlist) == [[0], [1], [0], [0]]


def test_a_wrong_gate_is_saved_only_by_force(tmp_path):
    gate = tmp_path / "gate.yaml"
    gate.write_text("mine")
    assert run("train", "XOR", "-o", gate).exit_code == 1
    assert gate.read_text() == "mine"
    assert run("train", "XOR", "-o", gate, "--force").exit_code == 1
    assert "wrong on 2 rows" in gate.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no target"),
        (["AND", "--rat", "1"], "--rate"),
        (["AND", "--rate", "0"], "above 0"),
        (["AND", "--epochs", "1.5"], "whole number"),
        (["AND", "--init", "1,1"], "needs 3"),
        (["AND", "--method", "exact", "--fixed-bias"], "cannot hold the bias"),
        (["AND", "--plot", "fit.bmp"], ".png"),
        (["AND", "--inputs", "25"], "too large"),
        (["xxxx"], "no row gives a value"),
        (["half_adder", "--outputs", "cary"], "did you mean 'carry'"),
        ([REAL, "--bipolar"], "only inputs of 0 and 1"),
    ],
)
def test_bad_input(arguments, message):
    result = run("train", *arguments)
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize(
    ("arguments", "name", "magic"),
    [
        (["NOT", "--method", "sigmoid"], "fit.pdf", b"%PDF"),
        ([REAL, "--method", "margin"], "fit.PNG", b"\x89PNG"),
        (["full_adder", "--method", "exact"], "fit.gif", b"GIF8"),
        (["AND", "--inputs", "4"], "fit.png", b"\x89PNG"),
    ],
)
def test_plots(tmp_path, arguments, name, magic):
    run("train", *arguments, "--plot", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(magic)


def test_the_line_moves(tmp_path):
    run("train", "OR", "--init", "-2,0,-2", "--ties", "off", "--plot", tmp_path / "fit.gif")
    with Image.open(tmp_path / "fit.gif") as film:
        assert film.n_frames == 1 + 6 + 1


def test_names_stay_text(tmp_path):
    table = tmp_path / "odd.csv"
    table.write_text("$\\frac$,<b>--\x1b[2J,y\n0,0,0\n1,1,1\n")
    result = run("train", table, "--steps", "--plot", tmp_path / "fit.svg")
    assert result.exit_code == 0 and "\x1b" not in result.stdout
    assert ET.parse(tmp_path / "fit.svg").getroot().tag.endswith("svg")


def test_a_small_job_loads_no_heavy_library():
    script = (
        "import sys, gatesim; gatesim.train('AND').report(); gatesim.train('XOR').report();"
        "print({'numba', 'highspy', 'flint', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("arguments", "stopped", "possible", "sentence"),
    [
        ("AND", "done", True, "Epoch 9 makes no update"),
        ("AND --epochs 2", "out of epochs", True, "after 2 epochs, as asked"),
        ("XOR", "not separable", False, "No weights get every row right,"),
        ("AND --init 0,0,1 --fixed-bias", "wrong bias", False, "with this bias"),
        ("AND --method sigmoid", "done", True, "Every row is right after"),
    ],
)
def test_says_why_it_stopped(arguments, stopped, possible, sentence):
    found = record(*arguments.split())
    assert (found["stopped"], found["possible"], found["seed"]) == (stopped, possible, None)
    for steps in ([], ["--steps"]):
        assert run("train", *arguments.split(), *steps).stdout.count(sentence) == 1


def test_gives_its_seed():
    assert record("half_adder", "--seed", "7")["seed"] == 7
    assert "seed 7" in run("train", "AND", "--seed", "7").stdout
    assert record("AND", "--seed", "7", "--init", "1,1,1")["seed"] is None


def test_all_shows_every_row_visited():
    updates, visits = (record("AND", option)["steps"] for option in ("--steps", "--all"))
    assert [(v["epoch"], v["row"]) for v in visits] == [(1 + k // 4, k % 4) for k in range(36)]
    assert [visit for visit in visits if visit.pop("updated")] == updates
    text = run("train", "AND", "--all", "--format", "markdown").stdout
    assert "|  | 1 | 0 | 1 | −1 | 0·0 + 0·1 − 1 = −1 | nothing | 0 | 0 | −1 |" in text


def test_the_letter_for_the_target_is_no_name_of_a_column():
    text = run("train", "AND", "--outputs", "t", "--inputs", "d,e", "--steps").stdout
    assert "Let s be +1 where t is 1" in text


def test_a_proof_shows_its_multipliers(tmp_path):
    table = tmp_path / "line.csv"
    table.write_text("x,y\n0.5,1\n1.5,0\n4.5,1\n")
    text = run("train", table).stdout
    assert "3·(1) + 1·(3)  gives  6·w(x) + 4·bias > 0" in text
    assert "4·(2)          gives  6·w(x) + 4·bias ≤ 0" in text


def test_ctrl_c_writes_the_best_so_far_beside_an_existing_file(tmp_path, monkeypatch):
    def progress(done, total):
        if 0.05 < done / total < 1:
            raise KeyboardInterrupt

    monkeypatch.setattr("gatesim.cli.train.progress_bar", lambda label: nullcontext(progress))
    gate = tmp_path / "gate.yaml"
    gate.write_text("mine")
    result = run("train", "AND", "--method", "sigmoid", "--epochs", "1000", "-o", gate)
    assert (result.exit_code, gate.read_text()) == (130, "mine")
    assert "Training was interrupted." in result.stdout
    assert oracle_table(gatesim.load(tmp_path / "gate.interrupted.yaml").netlist)[2:] == [[0], [1]]


def test_training_on_a_stock_gate_loads_no_graph_library():
    script = "import gatesim, sys; str(gatesim.train('XOR', hidden=2)); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert {"numpy", "networkx"} & set(done.stdout.split()) == {"numpy"}


def test_a_file_named_expression_has_outputs_of_its_own(tmp_path):
    path = tmp_path / "expression.yaml"
    path.write_text("inputs: [a, b]\noutputs: [y]\ngates:\n  y: a & b\n")
    assert "there is no output 'z'" in run("train", path, "--outputs", "z").stderr
