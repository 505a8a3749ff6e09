"""Expressions as people type them: other languages' operators, textbook algebra, lists of rows."""

import random
import re

import pytest

from gatesim.language.writer import write_yaml
from gatesim.loading.resolver import as_netlist, load_expression, load_netlist
from gatesim.support.errors import GatesimError, GatesimWarning
from tests.language.support import bits, claim_results, load, number, table, write
from tests.support import all_rows, run

pytestmark = pytest.mark.filterwarnings("ignore::gatesim.support.errors.GatesimWarning")


def refusal(text, inputs=None):
    with pytest.raises(GatesimError) as caught:
        load_expression(text, inputs)
    assert caught.value.location
    return caught.value


@pytest.mark.parametrize(
    ("text", "inputs", "column"),
    [
        ("AB + A'C", "A,B,C", "01010011"),
        *[(f"p {arrow} q", "p,q", "1101") for arrow in ("=>", "->", "→")],
        ("a & True", "a", "01"),
        ("!(a && b) || c", "a,b,c", "11111101"),
        ("~p and q", "p,q", "0100"),
        ("a nand b", "a,b", "1110"),
    ],
)
def test_table_takes_them(text, inputs, column):
    header, *rows = run("table", "-e", text, "--format", "csv").stdout.split()
    assert (header, "".join(row[-1] for row in rows)) == (f"{inputs},y", column)


def test_synth_takes_a_list_of_minterms(tmp_path):
    assert run("synth", "m(1,3,5)", "--inputs", "a,b,c", "-o", tmp_path / "f.yaml").exit_code == 0
    netlist = load_netlist(tmp_path / "f.yaml")
    assert (netlist.inputs, bits(netlist)) == (("a", "b", "c"), "01010100")


@pytest.mark.parametrize(
    "text",
    [
        "levels: [-1,1]\ninputs: [A,B]\noutputs: [y]\ngates:\n  h1: A - B - 1 > 0\n"
        "  h2: B - A - 1 > 0\n  y: h1 + h2 + 1 > 0\nexpect:\n  - y == -A*B",
        "inputs: a[4], b[4]\noutputs: y[4]\ngates:\n  y, c: adder4(a, b, cin=0)\n"
        "expect:\n  - y == (a + b) % 16",
    ],
    ids=["bipolar", "remainder"],
)
def test_check_proves_them(tmp_path, text):
    assert run("check", write(tmp_path, text)).exit_code == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a NOR b", "1000"),
        ("a xnor b xor c", "10010110"),
        ("a nand b or c", "11111101"),
        ("a <-> b", "1001"),
        ("a ↔ ¬b", "0110"),
        ("a -> b -> c", "11111101"),
        ("a or b => a and b", "1001"),
        ("a + b >= 2 -> c", "11111101"),
        ("(a + b >= 2) => c", "11111101"),
        ("a&&!b||!a&&b", "0110"),
        ("a | FALSE", "01"),
        ("true", "1"),
        ("nand nand nor", "1110"),
        ("`true` & a", "0001"),
    ],
)
def test_operators(text, expected):
    assert bits(load_expression(text)) == expected


def test_a_declared_name_wins(tmp_path):
    assert bits(load_expression("true & a", "true, a")) == "0001"
    text = "inputs: a\noutputs: y, z\ngates:\n  y: true\n  z: false\n  false: ~a"
    assert bits(load(tmp_path, text)) == "11 10"


@pytest.mark.parametrize(
    ("text", "inputs", "expected"),
    [
        ("xy + yz", "x y z", "00010011"),
        ("a.b", "a b", "0001"),
        ("A.B + A'.B'", "A B", "1001"),
        ("(a + b)(a' + b')", "a b", "0110"),
        ("a(b + c)'", "a b c", "00001000"),
        ("x1x2 + x10\u2019", "x1 x2 x10", "10101011"),
        ("abc + a'b'c'", "a b c", "10000001"),
        ("a·1 + 0*b", "a b", "0011"),
        ("a ⊕ b'", "a b", "1001"),
        ("a''", "a", "01"),
        ("F(b, a) = a'b", "b a", "0010"),
        ("Σm(1,3,5) + d(4)", "x1 x2 x3", "0101-100"),
        ("f(A, B, C) = ∑ m(0, 1)", "A B C", "11000000"),
        ("ΠM(0, 2)·d(3)", "x1 x2", "010-"),
    ],
)
def test_textbook_forms_are_specifications(text, inputs, expected):
    netlist = as_netlist(text)
    assert (" ".join(netlist.inputs), bits(netlist)) == (inputs, expected)


def test_random_algebra_means_what_python_makes_of_it():
    rng = random.Random(0)

    def factor(depth):
        text, meaning = (
            total(depth - 1) if depth and rng.random() < 0.4 else [rng.choice("ABC")] * 2
        )
        text, is_negated = f"({text})" if len(text) > 1 else text, rng.random() < 0.4
        return text + "'" * is_negated, f"({'not' * is_negated}({meaning}))"

    def joined(parts, sign, word):
        return sign.join(text for text, _ in parts), word.join(meaning for _, meaning in parts)

    def total(depth):
        factors = ([factor(depth) for _ in range(rng.randint(1, 3))] for _ in range(2))
        return joined(
            [joined(f, rng.choice(["", ".", " "]), " and ") for f in factors], "+", " or "
        )

    for _ in range(60):
        text, meaning = total(2)
        expected = [[eval(meaning, dict(zip("ABC", row, strict=True)))] for row in all_rows(3)]
        assert table(load_expression(text, "A, B, C")) == expected, text


@pytest.mark.parametrize(
    ("text", "expected"),
    [("cin + a", "0111"), ("m(1) | a & b", "01000011"), ("(a > 13) & a[0] & b", "0" * 31 + "1")],
)
def test_the_heading_that_a_hint_offers_settles_the_inputs(text, expected):
    heading = re.search(r"f\(.*\) =", refusal(text).help)[0]
    assert bits(load_expression(f"{heading} {text}")) == expected


def test_a_note_shows_the_reading():
    with pytest.warns(GatesimWarning, match=re.escape("as A & B | ~A & C")):
        load_expression("AB + A'C")


def test_a_bar_means_not_also_where_it_is_part_of_its_letter():
    assert bits(load_expression("\u0100B + AB\u0304")) == "0110"
    assert bits(load_expression("\u0100B + B'", "\u0100, B")) == "1011"


def test_declared_inputs_are_the_variables():
    assert bits(load_expression("ab + cin'a", "a, b, cin")) == "00001011"
    assert bits(load_expression("AB + C", "c, b, a")) == "00011111"


@pytest.mark.parametrize(
    ("circuit", "spec"),
    [
        ("majority", "AB + BC + AC"),
        ("mux", "s'a + sb"),
        ("majority", "Σm(3,5,6,7)"),
        ("and", "a.b"),
    ],
)
def test_the_circuit_at_hand_gives_the_variables(circuit, spec):
    assert run("check", circuit, "--against", spec).exit_code == 0


def test_the_circuit_at_hand_gives_words_and_widths(tmp_path):
    path = write(tmp_path, "inputs: cin, a, b\noutputs: y\ngates: {y: a & b | cin}")
    result = run("check", path, "--against", "ab + cin")
    assert (result.exit_code, result.stderr.count("a & b | cin")) == (0, 1)
    path = write(tmp_path, "inputs: a, b, c\noutputs: y\ngates: {y: ~a & ~b & c}")
    assert run("check", path, "--against", "m(1)").exit_code == 0
    assert "no comparison" in run("check", "comparator", "--against", "a + b").stderr


@pytest.mark.parametrize(
    ("text", "inputs", "meanings"),
    [
        ("cin + a", None, ["0111", "0000000111111111"]),
        ("0x1 + 1x2 >= 1", None, ["0101", "11"]),
        ("2e1 + a >= 3", "a, e1", ["0001", "1111"]),
        ("2e-1 >= a", "a, e", ["0101", "1100"]),
        ("0b1 + a >= 1", "a, b1", ["0011", "1111"]),
        ("2a + a >= 3", "`2a`, a", ["0101", "0000"]),
        ("AB + c_in", None, ["0111", "01010111"]),
        ("a + b => 2", None, ["0001"]),
        ("2*a => b", None, ["1011"]),
        ("a => 1", None, ["01"]),
        ("a =< b", None, ["1101"]),
        ("a <> b", None, ["0110"]),
        ("a = b", None, ["1001"]),
        ("y = a & b", None, ["10101001", "0001"]),
        ("a[1:0] > 1", None, ["0011"]),
        ("a[0..1]", None, ["0011 0101"]),
        ("AB", "A, B", ["0001"]),
        ("a => b", "a[2], b[2]", ["1000110011101111"]),
        ("ABC + C'", "A, B, C, AB", ["1100110011001111", "1101110111011101"]),
    ],
)
def test_following_a_hint_gives_what_was_meant(text, inputs, meanings):
    offers = re.findall("write ([^;\n]+)", refusal(text, inputs).help)
    followed = [bits(load_expression(offer, inputs)) for offer in offers[: len(meanings)]]
    assert sorted(followed) == sorted(meanings)


@pytest.mark.parametrize(
    ("text", "examples"),
    [
        ("a nand b nand c", {"(a nand b) nand c": "10101011", "NAND(a, b, c)": "11111110"}),
        ("a nor b nor c", {"(a nor b) nor c": "00101010", "NOR(a, b, c)": "10000000"}),
        ("a -> b <-> c", {"(a -> b) <-> c": "01011001", "a -> (b <-> c)": "11111001"}),
        ("a < b < c", {"(a < b) & (b < c)": "00000000"}),
        ("a > b && b > c", {"(a > b) and (b > c)": "00000000"}),
        ("a'b >= 1", {"~a & b": "0100"}),
    ],
)
def test_the_examples_in_a_hint_work(text, examples):
    for example, expected in examples.items():
        assert example in refusal(text).help
        assert bits(load_expression(example)) == expected


@pytest.mark.parametrize(
    ("text", "inputs", "said"),
    [
        ("a + b => 1", None, "beside a number"),
        ("ones(a, b) => c", None, "beside a number"),
        ("a nand b nor c", None, "brackets"),
        ("a nor b nand c", None, "brackets"),
        ("a and b nand c", None, "brackets"),
        ("y == a && b", None, "brackets"),
        ("!a", "a[2]", "single wires"),
        ("a + b", "a[2], b[2]", "no comparison"),
        ("AB + 2", None, "no comparison"),
        ("NOT(a) + b", None, "no comparison"),
        ("AB + D", "A, B, C", "'D' is not an input"),
        ("A + + B", None, "out of place"),
        ("A(B + C", None, "close the bracket"),
        ("A + B)", None, "out of place"),
        ("m(8)", "a, b, c", "end at 7"),
        ("m(1) + d(1)", None, "both lists"),
        ("m(4-7)", None, "one by one"),
        ("m(a, b)", None, "numbers of rows"),
        ("d(1)", None, "follow a list"),
        ("m(1) | a & b", None, "heading"),
        ("ones(a, b) = 1", None, "=="),
        ("m(99999999999)", None, "1 to 20 inputs"),
        ("f(a, b) = m(1)", "b, a", "differ"),
    ],
)
def test_refusals(text, inputs, said):
    assert said in str(refusal(text, inputs))


@pytest.mark.parametrize("name", ["xor.yml", "a.v", "bob's.yaml", "a+b.blif"])
def test_a_missing_file_is_not_algebra(name):
    assert "no file" in run("check", "xor", "--against", name).stderr


@pytest.mark.parametrize(
    ("gates", "meaning"),
    [
        (["y: MUX(s, a, b)"], lambda s, a, b: b if s else a),
        (["y: t", "t: mux4", "mux4: MUX(~s, 5, a & b)"], lambda s, a, b: 5 if s else a & b),
        (["y: MUX(s, 1, 6)"], lambda s, a, b: 6 if s else 1),
        (["y[2..1]: a[1..0]", "y[0]: s"], lambda s, a, b: a % 4 * 2 + s),
        (
            ["t: a[2..1] ^ b[1..0]", "y[2]: t > 1", "y[1..0]: t"],
            lambda s, a, b: [0, 1, 6, 7][a // 2 ^ b % 4],
        ),
        (
            ["for i in 0..2:", "  y[i]: a[i..0] > b[i..0]"],
            lambda s, a, b: sum((a % 2**k > b % 2**k) << k - 1 for k in (1, 2, 3)),
        ),
    ],
)
def test_slices_and_choices_of_buses(tmp_path, gates, meaning):
    netlist = load(
        tmp_path, "\n  ".join(["inputs: s, a[3], b[2..0]\noutputs: y[3]\ngates:", *gates])
    )
    expected = [meaning(s, a, b) for s in (0, 1) for a in range(8) for b in range(8)]
    assert list(map(number, table(netlist))) == expected


def test_the_new_forms_work_in_files_and_are_saved(tmp_path):
    text = """
        inputs: a[2], c
        outputs: y, z
        gates:
          y: Σm(1, 3, 5) + d(4)
          z: a[1] && !c -> false
        expect:
          - y == m(1, 3, 5) + d(0)
          - for i in 1..1:
            - z <-> (a[i..0] < 2) | c
    """
    netlist = load(tmp_path, text)
    for each in (netlist, load(tmp_path, write_yaml(netlist))):
        assert bits(each) == "0101-100 11110101"
        assert claim_results(each)[1] == "11111111"
        assert run("check", tmp_path / "c.yaml").exit_code == 0
