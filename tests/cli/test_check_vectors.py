"""A long table of test vectors is run row by row, and never becomes logic."""

import random

import pytest

from tests.support import run

CHECK = ("check", "adder4", "--param", "n=16", "--against", "vectors.csv")


@pytest.fixture
def lines(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(0)
    rows = [(rng.getrandbits(16), rng.getrandbits(16), rng.getrandbits(1)) for _ in range(500)]
    return [f"{a},{b},{c},{(a + b + c) % 2**16},{(a + b + c) >> 16}" for a, b, c in rows]


def check(lines):
    with open("vectors.csv", "w") as file:
        file.write("\n".join(["a,b,cin,s,cout", *lines]))
    return run(*CHECK)


def test_right_vectors_hold(lines):
    result = check(lines)
    assert result.exit_code == 0
    assert "on the 500 rows that the table gives, proved by running each one" in result.stdout


def test_a_wrong_vector_is_named_by_its_line(lines):
    lines[200] = "1,2,0,4,0"
    result = check(lines)
    assert result.exit_code == 1
    assert "on 1 of the 500 rows" in result.stdout
    assert "line 202" in result.stdout


def test_two_answers_for_one_row_are_the_fault_of_the_table(lines):
    result = check([*lines[:40], "1,2,0,3,0", "1,2,0,4,0"])
    assert result.exit_code == 2
    assert "vectors.csv" in result.stderr
