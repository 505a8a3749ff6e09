"""Circuits as students type and save them. Each is a right XOR, or is asked about."""

import re
import shlex

import pytest

from gatesim.language.writer import write_yaml
from gatesim.loading.resolver import load_expression
from tests.language.support import bits, claim_results, load, refusal, write
from tests.support import run

pytestmark = pytest.mark.filterwarnings("ignore::gatesim.support.errors.GatesimWarning")

PORTS = "inputs: [a, b]\noutputs: [y]\n"
GATES = PORTS + "gates:\n"
NUMBERED = "inputs: [x1, x2]\noutputs: [y]\ngates:\n"

RIGHT_XORS = {
    "tabs": GATES + "\tboth: a + b >= 2\n\ty: a + b - 2*both >= 1\n",
    "nested tabs": GATES + "\th:\n\t\tweights:\n\t\t\ta: 1\n\t\t\tb: 1\n\t\tthreshold: 2\n"
    "  # a comment\n\ty:\ta + b - 2h >= 1\t# another\nexpect:\n\t-\ty == a ^ b\n"
    "\t- for i in 0..1:\n\t\t- y + 2i >= 0\n",
    "tabs before nothing": GATES + "\t# hidden\n  h: AND(a, b)\n\t\n  y: a + b - 2h >= 1\n\t",
    "no star": GATES + "  both: a + b >= 2\n  y: 2a + 2b - 4both >= 1\n",
    "decimals": NUMBERED + "  h: 0.5x1 + .5x2 >= 1\n  y: 1x1+1x2-2.0h>0.5\n",
    "spaces": NUMBERED + "  h: 0.5 x1 + 0.5 x2 ≥ 1\n  y: x1 + x2 − 2 h ≥ 1\n",
    "brackets": GATES + "  h: (-1)a + (-1)b + 1.5 > 0\n  y: 2(a + b) + (4)(h) - 5 > 0\n",
    "fractions": GATES + "  h: 1/2a + (1/2)b >= 1\n  y: a + b - 2h + 0both >= 1\n  both: h\n",
    "a call": GATES + "  y: a + b - 2MAJ(a, b) >= 1\n",
    "capitals": "Inputs: A, B\nOutputs: Y\nGates:\n    H: A AND B\n    Y: A + B - 2H >= 1\n",
    "a bus": "inputs: x[2]\noutputs: y\ngates:\n  h: 1x[0] + 1x[1] > 1\n  y: 1ones(x) - 2h > 0\n",
    "pasted": GATES + "\u3000h: a + b ⩾ 2\u200b\n\xa0\xa0y: 1∙a + 1•b − 2\u2217h ≧ 1\n",
    "windows": ("\ufeff" + GATES + "\ty: (a | b) & ~(a & b)\n").replace("\n", "\r\n"),
}


@pytest.mark.parametrize("name", RIGHT_XORS)
def test_a_right_xor_holds(tmp_path, name):
    path = tmp_path / "mine.yaml"
    path.write_bytes(RIGHT_XORS[name].encode())
    result = run("check", path, "--against", "XOR")
    assert (result.exit_code, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("gates", "advice"),
    [
        ("h:\n    weights:\n    - a: 1\n    - b: 1\n    bias: -1\n  y: a + h > 0", "with no '-'"),
        ("y: a + b > = 2", "no space inside >="),
        ("y: “a + b >= 2”", "curly quotes"),
        ("y: XOR\uff08a, b)", "type ( in place"),
        ("h: a\n  y\uff1aa ^ b", "type : and a space"),
        ("y: a ^ b // done", "a comment starts with #"),
        ("y: 1 if a + b == 1 else 0", "only the condition"),
    ],
)
def test_a_slip_is_named(tmp_path, gates, advice):
    assert advice in refusal(tmp_path, f"{GATES}  {gates}\n").help


def test_tabs_among_spaces_are_refused_with_both_lines(tmp_path):
    error = refusal(tmp_path, GATES + "    h: AND(a, b)\n\ty: a + b - 2h >= 1\n")
    assert "both tabs and spaces" in error.message
    assert error.location.line == 5 and "line 4 has spaces" in error.help


def test_an_error_under_tabs_points_at_its_word(tmp_path):
    *_, line, carets = refusal(tmp_path, GATES + "\ty: a + 2cary >= 1\n").location.excerpt()
    assert line[carets.index("^") :].startswith("cary") and carets.count("^") == 4


@pytest.mark.parametrize(
    ("text", "column"),
    [("1e3*a > 999", "01"), ("a == 0x1", "01"), ("1e-3a > 0", "01"), ("-2a + 1 > 0", "10")],
)
def test_numbers_keep_their_meaning(text, column):
    assert bits(load_expression(text)) == column


def test_a_loops_variable_stays_a_factor_in_a_saved_claim(tmp_path):
    netlist = load(tmp_path, PORTS + "gates: {y: a}\nexpect:\n- for i in 1..2:\n  - 2i + y < 5\n")
    assert claim_results(netlist) == ["1111", "1100"]
    assert claim_results(load(tmp_path, write_yaml(netlist))) == ["1111", "1100"]


def test_a_doubtful_claim_opens_and_saves_but_is_not_checked(tmp_path):
    path = write(tmp_path, NUMBERED + "  y: x1\nexpect:\n  - OR(y, ~y) == 0x1\n")
    assert run("convert", path, tmp_path / "saved.yaml").exit_code == 0
    for file in (path, tmp_path / "saved.yaml"):
        result = run("check", file)
        assert result.exit_code == 2 and "the product 0*x1" in result.stderr


@pytest.mark.parametrize(
    ("values", "key", "output"),
    [(["x1=0.99", "x2=0.01"], "real", "y=0"), (["x1=-1", "x2=1"], "levels", "y=-1")],
)
def test_a_number_for_a_bit_is_told_the_line_that_allows_it(tmp_path, values, key, output):
    text = NUMBERED + "  y: x1 + x2 > 1.2\n"
    result = run("trace", write(tmp_path, text), *values)
    assert result.exit_code == 2
    line = re.search(f"'({key}: .*?)'", result.stderr)[1]
    assert output in run("trace", write(tmp_path, text + line), *values).stdout


def offered(*words):
    """The inputs and the column that each command of a hint gives."""
    result = run(*words, "--format", "csv")
    assert result.exit_code == 2
    tables = []
    for command in re.findall(r": gatesim (.*)", result.stderr):
        header, *rows = run(*shlex.split(command)).stdout.split()
        tables.append((header.rpartition(",")[0], "".join(row[-1] for row in rows)))
    return tables


@pytest.mark.parametrize(
    ("text", "names", "column", "letters"),
    [
        ("in1 + in2", "in1,in2", "0111", "i,n1,n2"),
        ("Cin + A", "A,Cin", "0111", "A,C,i,n"),
        ("sel'a + sel b", "a,b,sel", "00011011", "a,b,e,l,s"),
        ("en + clk", "clk,en", "0111", "c,e,k,l,n"),
        ("cin'a + b", "a,b,cin", "00111011", "a,b,c,i,n"),
        ("SEL + A", "A,SEL", "0111", "A,E,L,S"),
        ("out = x1x2 + Go", "Go,x1,x2", "00011111", "G,o,x1,x2"),
    ],
)
def test_algebra_asks_before_it_splits_a_word(text, names, column, letters):
    first, *_, last = offered("table", "-e", text)
    assert (first, last[0]) == ((names, column), letters)


def test_a_word_may_stand_among_products():
    tables = offered("table", "--expression=ab + cin")
    assert [inputs for inputs, _ in tables] == ["ab,cin", "a,b,cin", "a,b,c,i,n"]


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("S'A + SB", "00011011"),
        ("a'bc + abc'", "00010010"),
        ("ab + bc + ca", "00010111"),
        ("x1x2 + x3", "01010111"),
        ("ABC + A'", "11110001"),
    ],
)
def test_products_of_letters_stay(text, column):
    assert bits(load_expression(text)) == column
