"""What `train` advises must be able to help, and what it claims must say what it covers."""

import itertools
import json
import re

import numpy as np
import pytest

import gatesim
from tests.support import all_rows, run

pytestmark = pytest.mark.filterwarnings("ignore::gatesim.support.errors.GatesimWarning")

PORTS = "inputs: [a, b]\noutputs: [y]\n"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def circuit(text):
    with open("c.yaml", "w", encoding="utf-8") as file:
        file.write(text)
    return "c.yaml"


def given(h1, h2, y):
    gates = {"h1": ("a, b", h1), "h2": ("a, b", h2), "y": ("h1, h2", y)}
    lines = [f"  {n}: {{inputs: [{i}], weights: {w}, bias: 0}}\n" for n, (i, w) in gates.items()]
    return circuit(f"{PORTS}activation: sigmoid\ngates:\n{''.join(lines)}")


def descent(target="XOR", **options):
    return gatesim.train(target, rate=0.5, epochs=3, **options).report()


def test_a_seed_is_advised_only_where_it_draws_something():
    assert "--seed" in descent(hidden=2)
    report = descent(circuit=given([1, 2], [-1, 0.5], [1, -1]))
    assert "--seed" not in report and "other numbers in the circuit" in report


def test_more_epochs_are_not_advised_where_they_cannot_help():
    reports = {
        "No weight has moved": descent(circuit=given([0, 0], [0, 0], [0, 0])),
        "h1 and h2 have the same numbers": descent(circuit=given([1, 1], [1, 1], [1, 1])),
        "No training can help": descent(hidden=1),
        "not linearly separable": descent(hidden=(3, 2), activation="linear"),
        "Proved impossible": descent(([[0], [0], [1]], [0, 1, 1]), hidden=2),
    }
    for reason, report in reports.items():
        assert reason in report and "more --epochs" not in report


def test_the_other_kind_of_training_is_advised_only_where_it_would_run():
    blanks = f"{PORTS}gates:\n  h: {{inputs: [a, b]}}\n  g: {{inputs: [a, b]}}\n"
    smooth = blanks + "  y: {inputs: [h, g], weights: [1, 1], bias: 0, activation: sigmoid}\n"
    assert "step gates" in descent(hidden=2)
    assert "step gates" not in descent(circuit=circuit(smooth))
    fit = gatesim.train("XOR", circuit=circuit(blanks + "  y: AND(h, g)\n"))
    assert "--rate" not in fit.report(steps=True)


def test_a_proof_says_that_it_is_about_step_gates():
    sentence = run("train", "XOR", "--hidden", 1).stdout.splitlines()[0]
    record = json.loads(run("train", "XOR", "--hidden", 1, "--format", "json").stdout)
    assert "step gates" in record["reason"] and record["reason"] in sentence


def test_the_exact_method_is_advised_without_what_it_refuses():
    report = gatesim.train("AND", epochs=1, ties="on", fixed_bias=True, init="0,0,-5").report()
    assert "--method exact without --fixed-bias and --ties" in report


@pytest.mark.parametrize("bits", ["0001", "0111", "00000001", "00011111"])
def test_bipolar_is_advised_to_hebb_only_if_it_succeeds(bits):
    fit = gatesim.train(bits, method="hebb")
    helps = not fit.learned and gatesim.train(bits, method="hebb", bipolar=True).learned
    assert ("--bipolar" in fit.report()) == helps


def test_more_gates_are_not_advised_for_rows_in_conflict():
    points, labels = all_rows(2) * 10, [0, 1, 1, 0] * 10
    assert "gatesim synth" in gatesim.train(points, labels).report()
    assert "more than one" not in gatesim.train([*points, (1, 1)], [*labels, 1]).report()
    assert "--hidden" in gatesim.train(np.array(points) + 0.5, labels).report()


@pytest.mark.parametrize("ties", ["wrong", "on"])
@pytest.mark.parametrize("bipolar", [False, True])
def test_a_bias_fixed_at_0_is_possible_just_where_some_weights_fit(bipolar, ties):
    points = np.array(all_rows(3)) * (1 + bipolar) - bipolar
    sums = np.array(list(itertools.product(range(-3, 4), repeat=3))) @ points.T
    tables = {"".join(map(str, row)) for row in (sums >= 0 if ties == "on" else sums > 0) * 1}
    for bits in (f"{number:08b}" for number in range(256)):
        fit = gatesim.train(bits, fixed_bias=True, bipolar=bipolar, ties=ties, epochs=0)
        assert fit.possible == (bits in tables)


@pytest.mark.parametrize("target", ["AND", "NAND"])
def test_the_side_that_is_advised_for_a_fixed_bias_has_a_gate(target):
    side = re.search(r"start it (\w+) 0", gatesim.train(target, fixed_bias=True).report())[1]
    start = [0, 0, {"above": 1.5, "below": -1.5}[side]]
    assert gatesim.train(target, fixed_bias=True, init=start).learned


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--hidden 8", "at most 2033601 of the rows"),
        ("--hidden 8 --rate 1 --epochs 1", "--batch 2033601 or less"),
        ("--hidden 3000", "too large to train"),
        ("--circuit xor", "the ports do not match"),
        ("--init 1,2,3", "the gate needs 25"),
        ("--rate 0", "above 0"),
        ("--method exact --fixed-bias", "cannot hold the bias"),
        ("-o gate.xyz", "xyz"),
    ],
)
def test_a_job_is_refused_before_its_rows_are_made(options, message, monkeypatch):
    monkeypatch.setattr("gatesim.loading.targets.all_points", lambda _: pytest.fail("made them"))
    result = run("train", "XOR", "--inputs", 24, *options.split())
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize("ties", ["on", "off"])
def test_trained_blanks_follow_the_files_rule_for_ties(ties):
    gates = "gates:\n  h: {inputs: [a, b], weights: [1, 1], bias: -1}\n  y: {inputs: [a, b, h]}\n"
    fit = gatesim.train("XOR", circuit=circuit(f"ties: {ties}\n{PORTS}{gates}"))
    fit.save("saved.yaml")
    with open("saved.yaml", encoding="utf-8") as file:
        assert f"ties: {ties}" in file.read()
    assert (fit.gates["y"].threshold is not None) == (ties == "on")
    assert gatesim.load("saved.yaml").evaluate(all_rows(2)).ravel().tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(
    "options",
    ["--ties off", "--method hebb", "--method exact", "--method margin", "--hidden 2"],
)
@pytest.mark.parametrize("target", ["AND", "XOR"])
def test_off_is_minus_one_in_text_and_0_in_json(target, options):
    words = ["train", target, "--bipolar", "--steps", *options.split()]
    lines = run(*words, "--format", "markdown").stdout.splitlines()
    head, checked = [], 0
    for cells in ([cell.strip() for cell in line.split("|")] for line in lines):
        if "x1" in cells or len(cells) < 2:
            head = cells
        for name, cell in zip(head, cells, strict=False):
            if name in ("x1", "y", "output", "target") and cell not in (name, "--:", ":--"):
                assert cell in ("−1", "+1", "1")
                checked += 1
    assert checked >= 12 and "it is 0" not in "".join(lines)
    record = json.loads(run(*words, "--format", "json").stdout)
    assert {row["output"] for row in record.get("proof", [])} <= {0, 1}
