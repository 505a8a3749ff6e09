import random
from fractions import Fraction

import pytest

from gatesim.loading.resolver import load_expression
from gatesim.support.errors import GatesimError
from tests.language.support import bits, number, table
from tests.support import all_rows


@pytest.mark.parametrize(
    ("text", "expected", "gates"),
    [
        ("a", "01", 0),
        ("~a", "10", 1),
        ("a & b & c", "00000001", 2),
        ("a | b & c", "00011111", 2),
        ("a ^ b & c", "00011110", 4),
        ("a | b ^ c", "01101111", 4),
        ("not a or b and c", "11110001", 3),
        ("a xor b", "0110", 3),
        ("NOT a AND b", "0100", 2),
        ("not(a) & b", "0100", 2),
        ("and(a, b) | Nor(a, b)", "1001", 3),
        ("0.1*a + 0.7*b >= 0.8", "0001", 1),
        ("1/3*a + 2/3*b > 1 - 1e-30", "0001", 1),
        ("a - b > 0", "0010", 1),
        ("-(a + b) * 2 < -2**1", "0001", 1),
        ("2·a − b ≥ 1", "0011", 1),
        ("a + a >= 2", "01", 1),
        ("~a + b >= 2", "0100", 2),
        ("a == b", "1001", 3),
        ("a != b", "0110", 3),
        ("c == a ^ b", "10010110", 6),
        ("(a & b) + c >= 2", "00000001", 2),
        ("MUX(a, b, c)", "00110101", 3),
        ("MAJ(a, b, c, d)", "0000000100010111", 1),
        ("XNOR(a, b, c)", "10010110", 6),
        ("ones(a, b, c) == 1", "01101000", 3),
        ("`and` & `a b`", "0001", 1),
        ("half_adder(a, b)", "0110 0001", 2),
        ("majority(c=a, a=b, b=1)", "0111", 2),
    ],
)
def test_meaning_and_gate_count(text, expected, gates):
    netlist = load_expression(text)
    assert (bits(netlist), netlist.size.gates) == (expected, gates)


def test_table_gives_any_function():
    assert bits(load_expression('TABLE("1x1-", a, b)')) == "1-1-"
    assert bits(load_expression('~TABLE("10-1", b, a)')) == "0110"


def test_inputs_are_in_natural_order_with_buses_high_bit_first():
    netlist = load_expression("x10 & x2 & a[0] & a[1] & y")
    assert netlist.inputs == ("a[1]", "a[0]", "x2", "x10", "y")
    assert netlist.outputs == ("y_out",)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a >= b", lambda a, b: a >= b),
        ("a + 2*b == 7", lambda a, b: a + 2 * b == 7),
        ("~a", lambda a, b: 7 - a),
        ("a & ~b | 0b100", lambda a, b: a & ~b | 4),
        ("~a > (a ^ b)", lambda a, b: 7 - a > a ^ b),
        ("ones(a) > ones(b)", lambda a, b: a.bit_count() > b.bit_count()),
        ("AND(a, b[0])", lambda a, b: a == 7 and b % 2),
        ("multiplier4(a, b, n=k)", lambda a, b: a * b),
        ("multiplier4(a, 5, n=3) > b", lambda a, b: a * 5 > b),
    ],
)
def test_buses(text, meaning):
    netlist = load_expression(text, "a[k], b[3]", {"k": 3})
    expected = [meaning(a, b) for a in range(8) for b in range(8)]
    assert [number(row) for row in table(netlist)] == expected


def test_boolean_operators_bind_as_in_python():
    rng = random.Random(1)

    def text(depth):
        if not depth:
            return rng.choice(["", "~"]) + rng.choice("abcd")
        joined = f"{text(depth - 1)} {rng.choice('&^|')} {text(rng.randrange(depth))}"
        return rng.choice(["{}", "{}", "({})", "~({})"]).format(joined)

    for _ in range(60):
        source = text(4)
        expected = [[eval(source, dict(zip("abcd", r, strict=True))) & 1] for r in all_rows(4)]
        assert table(load_expression(source, "a, b, c, d")) == expected, source


def test_an_inequality_keeps_its_stated_numbers():
    (gate,) = load_expression("0.5*a - b/3 + 0*c > 1.5").parts
    assert gate.perceptron.weights == (Fraction(1, 2), Fraction(-1, 3), 0)
    assert gate.perceptron.bias == Fraction(-3, 2)
    assert load_expression("a + b >= 2").parts[0].perceptron.threshold == 2


@pytest.mark.parametrize("operator", ["+", "|"])
def test_a_long_chain_does_not_recurse(operator):
    text = f" {operator} ".join(f"x{k}" for k in range(5000)) + " >= 1"
    assert len(load_expression(text).inputs) == 5000


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("y == a or b", "brackets are needed where '==' meets 'or'"),
        ("a and b | c", "brackets"),
        ("not a & b", "brackets"),
        ("not a == b", "brackets"),
        ("2^4*c >= 1", "brackets are needed where '^' meets '*'"),
        ("a + b & c >= 1", "brackets"),
        ("(2^4)*c >= 1", "2**4"),
        ("a < b < c", "do not chain"),
        ("2*a + b", ">="),
        ("a*b >= 1", "only expect may multiply"),
        ("a**2 >= 1", "only expect may multiply"),
        ("2**a >= 1", "works on constants"),
        ("a/0 >= 1", "divides by zero"),
        ("a/2b >= 1", "brackets are needed where '/' meets a product"),
        ("2**2a >= 1", "brackets"),
        ("2a & b", "brackets"),
        ("a >= 1_000", "expected an operator"),
        ("a == 0o7", "not a finite number"),
        ("a + 0b2 >= 1", "0*b2"),
        ("(a & b", "expected ')'"),
        ("", "the end of the expression"),
        ("a & or", "`or`"),
        ("a == 0011", "0b0011"),
        ("a & 2", "does not fit"),
        ("NOT(a, b)", "NOT takes 1 input, not 2"),
        ("AND()", "at least 1"),
        ("NAN(a, b)", "did you mean 'NAND'"),
        ("majority(a, b)", "takes 3 inputs, not 2"),
        ("majority(a, b, a=c)", "both by position and by name"),
        ("majority(a, b, d=c)", "no input or param 'd'"),
        ("~half_adder(a, b)", "has 2 outputs"),
        ('TABLE("011", a, b)', "2, 4, 8"),
        ('TABLE("0110", a)', "for 2 inputs, not 1"),
        ('TABLE("0x11", a, b)', "0x"),
        ("a & a[0]", "width is not known"),
        ('__import__("os")', "unknown gate or circuit"),
        ("1e999999999*a > 0", "100,000 digits"),
        ("9**9**9*a > 0", "100,000 digits"),
        ("a" + "*1e90000" * 3 + " > 0", "100,000 digits"),
        ("(" * 5000 + "a" + ")" * 5000, "100 levels"),
        ("~" * 5000 + "a", "100 levels"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals(text, said):
    with pytest.raises(GatesimError) as caught:
        load_expression(text)
    assert said in str(caught.value)
    assert caught.value.location.source.name == "-e"


@pytest.mark.filterwarnings("ignore:reading")
def test_random_text_is_loaded_or_refused():
    rng = random.Random(2)
    words = "a b a[0] n 0 1 2 .5 ~ & ^ | not and + - * ** / ( ) ( ) , == >= = AND( ones( ` [ ] '"
    loaded = 0
    for _ in range(4000):
        text = " ".join(rng.choices(words.split(), k=rng.randint(1, 6)))
        try:
            loaded += bool(load_expression(text, "a[2], b", {"n": 1}).outputs)
        except GatesimError as error:
            assert error.location, text
    assert loaded > 50
