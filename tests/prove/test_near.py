"""Checks near a point are held to running every point through the oracle."""

import csv
import json
import random
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import gatesim
from gatesim.evaluate import node_values
from gatesim.model.draft import Draft
from gatesim.perceptron import Perceptron
from gatesim.prove.near import bounds, turns
from tests.support import CORPUS, needs_shared, oracle, random_perceptron, run


def random_network(rng, width):
    """Wide gates on inputs and gates alike, with idle inputs, don't-cares and long weights."""
    draft = Draft("network")
    wires = [draft.input(f"x{at}") for at in range(width)][rng.choice([0, 0, 2]) :]
    for number in range(rng.randint(1, 9)):
        reads = rng.sample(wires, rng.choice([2, 9, len(wires), len(wires)]))
        gate = random_perceptron(rng, len(reads))
        if rng.random() < 0.7:
            weights = [rng.randint(-3, 3) for _ in reads]
            gate = Perceptron(weights, threshold=sum(weights) // 2 + rng.randint(-6, 6))
        wires.append(draft.gate(f"g{number}", reads, gate))
    for number, wire in enumerate(wires[-rng.randint(1, 2) :]):
        draft.output(draft.alias(f"y{number}", wire))
    if rng.random() < 0.2:
        draft.dont_care("y0", rng.choice(wires))
    return gatesim.Circuit(draft.finish())


def changed_points(outputs, point, distance):
    flips = (set(c) for k in range(distance + 1) for c in combinations(range(len(point)), k))
    rows = ([bit ^ (at in chosen) for at, bit in enumerate(point)] for chosen in flips)
    expected = outputs(point)
    return [row for row in rows if outputs(row) != expected]


@pytest.fixture(params=["as it is", "small batches", "no matrices", "solver only"])
def method(request, monkeypatch):
    if request.param != "as it is":
        monkeypatch.setattr(turns, "_MOST_CANDIDATES", -1)
    if request.param == "small batches":
        monkeypatch.setattr(bounds, "_NUMBERS_AT_ONCE", 0)
        monkeypatch.setattr(bounds, "_LEAST_BATCH", 7)
        monkeypatch.setattr(bounds, "_MOST_REACH_CELLS", 40)
    if request.param == "no matrices":
        monkeypatch.setattr(turns, "_MOST_MATRIX_CELLS", 0)
    if request.param == "solver only":
        monkeypatch.setattr(turns, "_LONGEST_WALK", -1)
        monkeypatch.setattr(turns, "_FEW_POINTS", 0)
    return request.param


def test_verdicts_and_counts_agree_with_the_oracle(method):
    rng, verdicts = random.Random(method), []
    for _ in range(40):
        circuit, distance = random_network(rng, 11), rng.choice([0, 1, 2, 3, 3])
        point = [rng.getrandbits(1) for _ in circuit.inputs]

        def outputs(row, netlist=circuit.netlist):
            return [bit or 0 for bit in oracle(netlist, row)]

        changed = changed_points(outputs, point, distance)
        verdict = gatesim.check(circuit, near=point, distance=distance, count=True)
        assert verdict.holds == (not changed)
        if method != "solver only":
            assert verdict.changed == len(changed)
        if changed:
            row = list(verdict.counterexample.values())
            assert row in changed
            assert verdict.flipped == [f"x{at}" for at in range(11) if row[at] != point[at]]
        verdicts.append(verdict.holds)
    assert min(verdicts.count(True), verdicts.count(False)) >= 8


@pytest.mark.parametrize("light", ["z", "(z & u)"])
def test_a_light_wire_tips_a_tie_among_huge_weights(method, light):
    circuit = gatesim.parse(f"10**30 * ones(x) + {light} > 10**30 * 5", "x[10], z, u")
    verdict = gatesim.check(circuit, near={"x": 31, "z": 0, "u": 1}, distance=1, count=True)
    assert verdict.holds is False
    assert method == "solver only" or verdict.changed == 6


def test_a_wide_vote_is_settled_at_any_distance():
    vote, point = gatesim.parse("ones(x) >= 200", "x[500]"), [1] * 300 + [0] * 200
    assert gatesim.check(vote, near=point, distance=100).holds
    assert len(gatesim.check(vote, near=point, distance=101).flipped) == 101


def test_plain_logic_with_too_many_points_goes_to_the_solver():
    pairs = " & ".join(f"(x[{at}] | x[{at + 60}])" for at in range(12))
    circuit, zeros = gatesim.parse(pairs, "x[120]"), {"x": 0}
    assert gatesim.check(circuit, near=zeros, distance=7, timeout=30).holds
    assert len(gatesim.check(circuit, near=zeros, distance=40, timeout=30).flipped) == 12


def test_smooth_units_are_read_as_bits_and_say_so():
    verdict = gatesim.check("xor_relu", near=[0, 0], distance=2, count=True)
    assert (verdict.holds, verdict.changed) == (False, 2)
    assert "floating point" in str(verdict)


@pytest.mark.parametrize("last", ["linear", "step"])
def test_smooth_units_tie_as_they_do_in_a_trace(last):
    rng = random.Random(last)

    def unit(draft, name, reads, activation):
        weights = [rng.randint(-3, 3) / 10 for _ in reads]
        return draft.gate(name, reads, Perceptron(weights, 0.1, activation=activation))

    for _ in range(8):
        draft = Draft("smooth")
        inputs = [draft.input(f"x{at}") for at in range(30)]
        hidden = [unit(draft, f"h{at}", inputs, "linear") for at in range(2 * (last == "step"))]
        draft.output(unit(draft, "y", hidden or inputs, last))
        circuit, point = gatesim.Circuit(draft.finish()), [rng.getrandbits(1) for _ in inputs]

        def is_on(row, wiring=circuit.wiring):
            return node_values(wiring, row)[-1] > 0.5

        verdict = gatesim.check(circuit, near=point, distance=2, count=True)
        assert verdict.changed == len(changed_points(is_on, point, 2))


def test_several_points_hold_only_if_each_does():
    verdicts = gatesim.check("majority", near=np.array([[1, 1, 1], [1, 1, 0]]), distance=1)
    assert [verdict.holds for verdict in verdicts] == [True, False]
    assert (bool(verdicts), verdicts.holds, verdicts.status) == (False, False, 1)
    assert gatesim.check("majority", near=[{"a": 0, "b": 0, "c": 0}], distance=1)


@pytest.mark.parametrize(
    ("circuit", "options", "cause"),
    [
        ("xor", {"near": [0, 1]}, "needs both"),
        ("xor", {"distance": 1}, "needs both"),
        ("xor", {"near": [0, 1], "distance": -1}, "whole number"),
        ("xor", {"near": [0, 1, 1], "distance": 1}, "do not fit"),
        ("xor", {"near": [0, 2], "distance": 1}, "0 or 1"),
        ("xor", {"near": [], "distance": 1}, "no point"),
        ("xor", {"near": [0, 1], "distance": 1, "against": "OR"}, "with itself"),
        ("triangle", {"near": [0, 2], "distance": 1}, "real input"),
        ("serial_adder", {"near": [0, 1], "distance": 1}, "delays"),
    ],
)
def test_bad_arguments(circuit, options, cause):
    with pytest.raises(gatesim.GatesimError, match=cause):
        gatesim.check(circuit, **options)


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("points.csv").write_text("c,b,a\n1,1,1\n0,1,1\n")
    words = "check", "majority", "--near", "points.csv", "--distance", 1
    result = run(*words, "--count", "--format", "json")
    first, second = json.loads(result.stdout)
    assert result.exit_code == 1
    assert (first["verdict"], first["counterexample"], first["changed"]) == ("holds", None, 0)
    assert (second["verdict"], second["changed"]) == ("fails", 2)
    assert second["counterexample"]["flipped"] == ["a"]
    assert second["counterexample"]["inputs"] == {"a": 0, "b": 1, "c": 0}
    lines = csv.DictReader(run(*words, "--format", "csv").stdout.splitlines())
    assert [line["verdict"] for line in lines] == ["holds", "fails"]
    assert run(*words[:-1], 0).exit_code == 0
    for wrong in (["--against", "MAJ"], ["--max-gates", 0], ["xor"], ["-o", "points.csv"]):
        assert run(*words, *wrong).exit_code == 2
    assert run(*words[:4]).exit_code == run(*words[:2], "--count").exit_code == 2


def test_time_running_out_leaves_a_count_open_but_keeps_its_counterexample():
    circuit = gatesim.parse("a ^ b", "a[40], b[40]")
    verdict = gatesim.check(circuit, near=[0] * 80, distance=30, count=True, timeout=0.3)
    assert (verdict.holds, verdict.changed, len(verdict.flipped)) == (False, None, 1)
    assert "time ran out while counting" in str(verdict)


@needs_shared
@pytest.mark.parametrize("name", ["npaq_1blk_100", "npaq_2blk_25_10"])
def test_published_networks_have_the_counts_of_another_runtime(name):
    pytest.importorskip("onnx")
    folder = CORPUS / "networks"
    expected = json.loads((folder / "expected.json").read_text())[name]["changed_within_3"]
    points = folder / f"{name}.points.csv"
    verdicts = gatesim.check(folder / f"{name}.onnx", near=points, distance=3, count=True)
    assert [verdict.changed for verdict in verdicts] == expected
