import json

import pytest

from tests.support import run


@pytest.mark.parametrize(("at", "status"), [("14%", 0), ("1/7", 1), ("0.15", 1), ("five", 2)])
def test_the_exit_status_is_that_of_check(at, status):
    assert run("tolerance", "xor", "--at", at).exit_code == status


def test_undecided_is_3():
    assert run("tolerance", "xor", "--timeout", "1e-9").exit_code == 3
    assert run("tolerance", "xor", "--at", "20%", "--timeout", "1e-9").exit_code == 3


def test_json_has_the_tolerance_the_gates_and_a_yield_for_each_sigma(tmp_path):
    plot = tmp_path / "yield.svg"
    result = run("tolerance", "xor", "--sigma", "1%, 30%", "--plot", plot, "--format", "json")
    found = json.loads(result.stdout)
    assert found["tolerance"] == 1 / 7
    assert [gate["name"] for gate in found["gates"]] == ["not_both", "y", "either"]
    assert found["yield"][0] == 1 and 0.2 < found["yield"][1] < 0.6
    assert "<svg" in plot.read_text()


def test_a_clocked_circuit_is_taken_between_its_delays():
    text = run("tolerance", "hopfield").stdout
    assert "tolerance of 33.33%" in text and "between the delays" in text


def test_it_does_not_replace_its_circuit(tmp_path):
    path = tmp_path / "and.yaml"
    run("convert", "and", path)
    before = path.read_text()
    assert run("tolerance", path, "--format", "text", "-o", path).exit_code == 2
    assert path.read_text() == before
