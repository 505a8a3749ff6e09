"""What a claim's arithmetic means: levels, products, quotients and remainders."""

import re
from fractions import Fraction

import pytest

from tests.language.support import claim_results, load, write
from tests.support import run

BIPOLAR = """
levels: [-1, 1]
inputs: a, b, u[2]
outputs: y
gates:
  y: {}
expect:
  - {}
"""


def holds(folder, gate, claim):
    return set(claim_results(load(folder, BIPOLAR.format(gate, claim)))[0]) == {"1"}


@pytest.mark.parametrize(
    ("gate", "claim"),
    [
        ("a + b > 0", "y == (a + b > 0)"),
        ("a ^ b", "y == a ^ b"),
        ("a ^ b", "y == -a*b"),
        ("a ^ b", "y + (a == b) == 0"),
        ("a & b", "(y == -1) | (a + b == 2)"),
        ("a & b", "ones(y) == ones(a) * ones(b)"),
        ("a & ~a", "y == false"),
        ("u >= 2", "y == (u - 2*ones(u[1]) >= 0) & u[1]"),
        ("u + a > 2", "y == (u + a > 2)"),
    ],
)
def test_a_wire_stands_for_its_level_as_in_gates(tmp_path, gate, claim):
    assert holds(tmp_path, gate, claim)


@pytest.mark.parametrize(
    ("gate", "claim", "counting"),
    [
        ("a & b", "y == a*b", "ones(y) == ones(a)*ones(b)"),
        ("a | b", "y == (a + b >= 1)", "y == (ones(a) + ones(b) >= 1)"),
        (
            "a ^ b",
            "y + 2*AND(a, (b)) == a + b",
            "ones(y) + 2*ones(AND(a, (b))) == ones(a) + ones(b)",
        ),
        ("a & b", "~y + ((a) & b) == 1", "ones(~y) + (ones((a) & b)) == 1"),
        ("a & b", "(a + b > 1) + not(y) == 1", "(ones(ones(a) + ones(b) > 1)) + ones(not(y)) == 1"),
    ],
)
def test_a_claim_that_counts_off_as_zero_loads_saves_and_needs_ones(
    tmp_path, gate, claim, counting
):
    path = write(tmp_path, BIPOLAR.format(gate, claim))
    assert run("convert", path, tmp_path / "saved.yaml").exit_code == 0
    assert run("check", path).exit_code == run("check", tmp_path / "saved.yaml").exit_code == 1
    assert holds(tmp_path, gate, counting)


@pytest.mark.parametrize("claim", ["y == 0", "0 == (y | y)", "(a & ~y) | (y == 0)", "~y != 0"])
def test_equating_a_wire_with_zero_is_an_error_whose_hint_holds(tmp_path, claim):
    path = write(tmp_path, BIPOLAR.format("a & ~a", claim))
    assert run("table", path).exit_code == 0
    result = run("check", path)
    assert result.exit_code == 2
    assert f"{path}:7:" in result.stderr
    assert holds(tmp_path, "a & ~a", re.search("write (.*)", result.stderr)[1])


@pytest.mark.parametrize("operator", ["%", "//"])
@pytest.mark.parametrize("divisor", ["1", "3", "4", "100", "(-3)", "(3/2)"])
@pytest.mark.parametrize("total", ["a", "(a - 3*b + 2)", "(a*b)", "(a/2 - b)"])
def test_quotients_and_remainders_are_pythons(tmp_path, total, divisor, operator):
    text = f"{total} {operator} {divisor}"
    exact = re.sub(r"\d+", r"Fraction(\g<0>)", text)
    values = [
        eval(exact, {"a": a, "b": b, "Fraction": Fraction}) for a in range(8) for b in range(4)
    ]
    wanted = sorted(set(values))[:4]
    claims = "".join(f"\n- {text} == {value}" for value in wanted)
    netlist = load(tmp_path, f"inputs: a[3], b[2]\noutputs: b[2]\nexpect:{claims}")
    assert claim_results(netlist) == ["".join(str(int(v == w)) for v in values) for w in wanted]


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("table", "-1 +1 | -1"),
        ("table --format markdown", "| -1 | +1 | -1 |"),
        ("table --format latex", "-1 & +1 & -1"),
        ("trace a=0 b=1", "outputs: y=-1"),
        ("run a=-1,1 b=1", "0 | -1 +1 | -1"),
        ("draw a=0 b=1", "y = −1"),
        ("table --format csv", "0,1,0"),
        ("table --format json", "[0,1,0]"),
    ],
)
def test_people_see_off_as_minus_one_and_programs_as_zero(tmp_path, words, shown):
    command, *options = words.split()
    path = write(tmp_path, "levels: [-1, 1]\ninputs: a, b\noutputs: y\ngates: {y: a + b > 1}")
    assert shown in run(command, path, *options).stdout
