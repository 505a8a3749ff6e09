import random
import re

import pytest

from gatesim.loading.forms import bundled_names, bundled_path
from gatesim.loading.opening import Loading
from gatesim.loading.resolver import load_netlist
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.support.errors import GatesimError
from tests.language.support import load, refusal, write
from tests.support import run

GATES = "inputs: [a, b]\noutputs: [y]\ngates:\n  "
BUSES = "inputs: a[4], b[3]\noutputs: y\ngates:\n  "


def test_an_error_shows_the_place_and_the_nearest_name(tmp_path):
    path = write(tmp_path, GATES + "carry: a & b\n  y: a + b - 2*cary >= 1")
    result = run("table", path)
    assert result.exit_code == 2
    assert result.stderr.splitlines() == [
        "error: unknown wire 'cary'",
        f"  --> {path}:5:16",
        " 5 |   y: a + b - 2*cary >= 1",
        "   |                ^^^^",
        "help: did you mean 'carry'?",
    ]


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("", 0, "empty"),
        ("# nothing\n", 0, "empty"),
        ("```yaml\nname: a\n```", 1, "Markdown"),
        ("- a\n", 1, "expected keys with values"),
        ("inputs: [a]\noutptus: [y]", 2, "did you mean 'outputs'"),
        ("inputs: [a]\ngates: {y: a}", 1, "has no outputs"),
        ("name: kit", 1, "has no outputs"),
        ("inputs: [a]\noutputs: [a]\ninputs: [b]", 3, "repeated"),
        ("inputs: [a, a]\noutputs: [a]", 1, "already an input"),
        ("inputs: [a[4], b]\noutputs: [b]", 1, "inputs: a[4], b[4]"),
        ("inputs: a[0]\noutputs: []", 1, '{wire: "a[0]"}'),
        ("inputs: a[m]\noutputs: []\nparams: {n: 1}", 1, "'m' is not a number"),
        ("params: {n: 1.5}", 1, "whole number"),
        ("format: 2\nnew_key: 1", 1, "upgrade gatesim"),
        ("levels: [1, 2]", 1, "[0, 1] or [-1, 1]"),
        ("name: a\n---\nname: b", 3, "second YAML document"),
        ("name: a\nuse: \x07", 2, "control character"),
        ("inputs:[a,b]\noutputs:[y]\ngates:\n  y: a", 1, "space after the colon"),
        ("inputs: [a, b\noutputs: y", 1, "not closed"),
        ("inputs: a\n outputs: a", 2, "line it up with line 1 (0 spaces)"),
        ("inputs: a\noutputs: y\ngates\n  y: a", 3, "put a colon after the key"),
        ("description: XOR: homework 3", 1, "in quotes"),
        ("inputs: 2\noutputs: y", 1, "[x1, x2]"),
        ("inputs: {a, b}\noutputs: y", 1, "square brackets"),
        ("inputs: a b\noutputs: y\ngates: {y: a & b}", 3, "'a b' is one name"),
        ("levels: [-1, 1]\n" + GATES + "y: AND(a, -1)", 5, "0 for off"),
        (GATES + "h = OR(a, b)\n  y: h", 4, "a colon for the ="),
        (GATES + "h: a\n    y: h", 5, "line it up with line 4 (2 spaces)"),
        (GATES + "h: a\ny: h", 5, "indent it under gates"),
        (GATES + "- y: a", 4, "no '-'"),
        (GATES + "y: a\n  expect:\n  - y", 5, "line expect: up with gates:"),
        (GATES + "y: a\nexpect: 0011", 5, 'TABLE("0011"'),
        (GATES + "y:\n  weights: {a: 1}\n  bias: 0", 5, "beside gate 'y'"),
        (GATES + "y:\n    weights: {a: 1}\n  bias: 0", 6, "beside gate 'y'"),
        (GATES + "y:\n    weights: {a: 1}\n   bias: -1", 6, "line 5 (4 spaces) or line 4"),
        (GATES + "y:\n    weights: {a: 1}\n     bias: -1", 6, "line 5 (4 spaces)"),
        (GATES + "y:\n    weights:\n      a: 1\n      bias: -1", 7, "among the weights"),
        (GATES + "y:\n    weights: {a: 1}\n    bias: - 1", 6, "leave out the space"),
        (GATES + "y:\n    weights: {a: 1}\n    bias: -1,5", 6, "takes a point"),
        (GATES + "y: {weights: {a=1}, bias: 0}", 4, "a: 1"),
        (GATES + "y: {weights: {a: 1 b: 1}, bias: 0}", 4, "put a comma"),
        (GATES + "y: {weights: {a: 1}, theta: 1}", 4, "write threshold"),
        (GATES + "y: {type: AND, inputs: [a, b]}", 4, "y: AND(a, b)"),
        (GATES + "y: {train: AND}", 4, "add inputs"),
        (GATES + "y: AND", 4, "AND(a, b)"),
        (GATES + "y: a nand b nand a", 4, "NAND(a, b, c)"),
        (GATES + "y: a + b", 4, "write | for OR"),
        (GATES + "y: a'b", 4, "~a & b"),
        (GATES + "y: ab", 4, "a & b"),
        (GATES + "y: (a + b) % 2 > 0", 4, "only expect"),
        (GATES + "y: a\nexpect: y == a % 0", 5, "divides by zero"),
        (GATES + "y: a\nexpect: y == a % b", 5, "works on constants"),
        (GATES + "y: {weights: {a: 1}, bias: 0}\n  activation: relu", 5, "indent it under"),
        (BUSES + "y: OR(a[4..1])", 4, "unknown wire 'a[4]'"),
        (BUSES + "y: OR(MUX(a[0], a, b))", 4, "widths of 1, 4 and 3"),
        (BUSES + "y: OR(MUX(b, a, a))", 4, "widths of 3, 4 and 4"),
        ("inputs: a[3..1]\noutputs: []", 1, "a[3..0]"),
        (GATES + "y: AND(a, b", 4, "close the bracket"),
        (GATES + "y: step(a + b - 1.5)", 4, "write its inequality"),
        (GATES + "c-in: a\n  y: c-in", 5, "`c-in`"),
        (GATES + "y: a\nexpect:\n  -y == a", 6, "start each claim with '- '"),
        (GATES + "y: a\nexpect: [y == AND(a, b)]", 5, "in quotes"),
        (GATES + "y: {inputs: [a, 1], weights: [1, -1], threshold: 0}", 4, "the gate's bias"),
        (GATES + "y: {inputs: [a, ~b], weights: [1, 1], threshold: 2}", 4, "not_b: ~b"),
        (GATES + "y:\n    weights:{a: 1, b: 1}", 5, "space after the colon"),
        (GATES + "y:\n    weights {a: 1, b: 1}", 5, "put a colon after the key"),
        (GATES + "y:\n    weights:\n      a:1\n    bias: 0", 6, "space after each colon"),
        ("Homework 3\ninputs: a", 1, "a comment with #"),
        ("description: a long\n  text\n  name: x", 3, "line it up with line 1"),
        (GATES + "z: a", 2, "output 'y' has no driver"),
        (GATES + "y:", 4, "has no driver"),
        (GATES + "y: a\n  y: b", 5, "repeated"),
        (GATES + "y: a\n  z, y: half_adder(a, b)", 5, "two drivers"),
        (GATES + "y: a\n  b: a", 5, "already an input"),
        (GATES + "y: p\n  p: q & a\n  q: ~y", 4, "y (line 4) -> q (line 6) -> p (line 5) -> y"),
        (GATES + "y: y", 4, "loop"),
        (GATES + "y: !a", 4, "~a"),
        (GATES + "y: ! a", 4, "~a"),
        (GATES + "y: !(a & b)", 4, "~a"),
        (GATES + "y: !!python/object:os.system {}", 4, "tag"),
        (GATES + "y: *a", 4, "unknown alias"),
        (GATES + "y: `a` & b", 4, "in quotes"),
        (GATES + "y: a\n\tz: b", 5, "not tabs"),
        (GATES + "y: {weights: {a:1}, bias: 0}", 4, "a: 1"),
        (GATES + "y: {weights: {a[0]: 1}, bias: 0}", 4, '"a[0]"'),
        (GATES + "{y: AND(a, b)}", 4, '"AND(a, b)"'),
        (GATES + "y: {weights: {a: 1,5}, bias: 0}", 4, "1.5"),
        (GATES + "y: {weights: {a: 1, a: 2}, bias: 0}", 4, "repeated"),
        (GATES + "y: {weights: {a: 1}}", 4, "neither a bias nor"),
        (GATES + "y: {weights: {a: 1}, bias: 0, threshold: 1}", 4, "both a bias and"),
        (GATES + "y: {weights: {a: 1}, bais: 0}", 4, "did you mean 'bias'"),
        (GATES + "y: {weights: {c: 1}, bias: 0}", 4, "unknown wire 'c'"),
        (GATES + "y: {weights: {a: .inf}, bias: 0}", 4, "not a finite number"),
        (GATES + "y: {weights: {a: nan}, bias: 0}", 4, "not a finite number"),
        (GATES + "y: {weights: {a: 1/0}, bias: 0}", 4, "divides by zero"),
        (GATES + "y: {weights: {a: 1e999999999}, bias: 0}", 4, "100,000 digits"),
        (GATES + "y: {weights: [1, 1], bias: 0}", 4, "which wires"),
        (GATES + "y: {inputs: [a, b], weights: [1], bias: 0}", 4, "2 inputs but 1 weight"),
        (GATES + "y, z: {inputs: [a], weights: [[1], [2]], bias: [0]}", 4, "1 value for 2 rows"),
        (GATES + "y, z: {inputs: [a], weights: [1], bias: 0}", 4, "2 wires cannot take 1"),
        (GATES + "y: full_adder(a, b, a)", 4, "has 2 outputs, not 1"),
        (GATES + "y, z: a & b", 4, "must drive 2"),
        (GATES + "y: {inputs: [a, b], train: XOR}", 4, "perceptron"),
        (GATES + "y: {inputs: [a, b], train: 0-11}", 4, "leaves 1 row open"),
        (GATES + "y: {inputs: [a, b], train: majority}", 4, "3 inputs"),
        (GATES + "y: {inputs: [a, b], train: {target: OR, metod: exact}}", 4, "method"),
        (GATES + "for i in 3..0:\n    t[i]: a", 4, "runs backward"),
        (GATES + "for i in range(4):\n    t[i]: a", 4, "for i in 0..n-1"),
        (GATES + "for i in 0..1:\n  t[i]: a", 4, "loop is empty"),
        (GATES + "for i in 0..1:\n    y: a", 5, "two drivers"),
        (GATES + "for i in 0..1:\n    t[i-1]: a", 5, "index of 't' is -1"),
        (GATES + "for a in 0..0:\n    y: a", 5, "both a wire and"),
        (GATES + "y: t > 0\n  t[0]: a\n  t[2]: b", 4, "has a gap"),
        (GATES + "y[0]: a\n  y[1]: b", 2, "outputs: y[2]"),
        (GATES + "y: NOT(1)\n  1: a", 4, "`1`"),
        (GATES + "y: a\nexpect:\n  - y == c", 6, "unknown wire 'c'"),
        (GATES + "y: a\nexpect:\n  - y + a", 6, "no comparison"),
        (GATES + "y: a\nexpect:\n  - y == a or b", 6, "brackets"),
        (GATES + "y: a\ndont_care: {a: b}", 5, "not an output"),
        (GATES + "y: a\nuse: [c.yaml]", 5, "uses itself"),
        (GATES + "y: a\nuse: [absent.yaml]", 5, "there is no file"),
        (GATES + "y: f(a)\ncircuits:\n  f: {inputs: a, outputs: y, gates: {y: f(a)}}", 6, "itself"),
        (GATES + "y: a\ncircuits:\n  f: {inputs: a, outputs: y, gates: {y: b}}", 6, "wire 'b'"),
        (GATES + "y: a\nexpect: f()\ncircuits: {f: {inputs: [], outputs: []}}", 5, "0 outputs"),
        ("inputs: a[4]\noutputs: s[4], c\ngates:\n  c, s: adder4(a, a, 0)", 4, "s[3..0], cout"),
        (BUSES + "y: a[4]", 4, "from a[0] to a[3]"),
        (BUSES + "y: a", 4, "gives 4 wires"),
        (BUSES + "y: OR(a & b)", 4, "widths of 4 and 3"),
        (BUSES + "y: OR(not a)", 4, "single wires"),
        (BUSES + "s, y: adder4(a, b, 0)", 4, "n=8"),
        (BUSES + "y: 1\nexpect: [a]", 5, "this is a bus"),
        (BUSES + "y: 1\nexpect:\n- for i in 0..4:\n  - a[i]", 7, "unknown wire 'a[4]'"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_refusals(tmp_path, text, line, said):
    error = refusal(tmp_path, text)
    assert said in str(error)
    assert error.location.line == line


def test_a_damaged_file_is_loaded_or_refused(tmp_path):
    rng = random.Random(0)
    texts = [bundled_path(name).read_text() for name in bundled_names() if "train" not in name]
    words = [re.findall(r"\w+|\s+|.", re.sub("#.*", "", text)) for text in texts]
    for _ in range(600):
        damaged = list(rng.choice(words))
        for _ in range(rng.randint(1, 2)):
            damaged[rng.randrange(len(damaged))] = rng.choice(["", *damaged, *"[]{}`:,0"])
        try:
            flatten(load(tmp_path, "".join(damaged)))
        except GatesimError as error:
            assert error.location, str(error)


def doubling(levels, params=""):
    call = "d{0}(d{0}(a, n=2*n), n=2*n+1)" if params else "d{0}(d{0}(a))"
    head = f"inputs: a, outputs: y{params}"
    lines = [f"  d{k + 1}: {{{head}, gates: {{y: '{call.format(k)}'}}}}" for k in range(levels)]
    first = f"  d0: {{{head}, gates: {{y: ~a}}}}"
    return "\n".join([GATES + f"y: d{levels}(a)", "circuits:", first, *lines])


def laughs():
    levels = [f"  - &l{k + 1} [{', '.join([f'*l{k}'] * 9)}]" for k in range(12)]
    return "\n".join(["expect:", "  - &l0 [a, a]", *levels])


WIDE = "inputs: a[900000]\noutputs: y\ngates:\n  "
HUGE = {
    "bus": "inputs: a[10**12]\noutputs: y",
    "buses": "inputs: a[1500000], b[1500000]\noutputs: y",
    "loop": GATES + "for i in 0..10**30:\n    t[i]: a",
    "three gates a turn": GATES + "for i in 0..999999:\n    t[i]: a ^ b",
    "nested": GATES + "for i in 0..1999:\n    for j in 0..1999:\n      t[i][j]: a",
    "triangle": GATES + "for i in 0..999999:\n    for j in 0..i:\n      t[i][j]: a",
    "two loops": GATES + "for i in 0..1500000:\n    t[i]: a\n  for j in 0..1500000:\n    u[j]: a",
    "band": GATES + "for i in 0..1500000:\n    for j in i..i+1:\n      t[i][j]: a",
    "squares": GATES + "for i in 0..9999:\n    for j in 0..i*i:\n      t[i][j]: a",
    "outputs": "inputs: a[1500000]\noutputs: y[1500000]\ngates: {y: a}",
    "growing calls": GATES + "for i in 1..4000:\n    t[i]: OR(adder4(0, 0, a, n=i))",
    "two large calls": GATES + "y: f(f(a))\ncircuits:\n  f:\n    inputs: a\n    outputs: a\n"
    "    gates: {for i in 0..1500000: {'t[i]': ~a}}",
    "tables": GATES + 'for i in 0..999999:\n    t[i]: TABLE("0110", a, b)',
    "inner bus": WIDE.replace("900000", "900") + "t: a\n  for i in 0..9999:\n    u[i]: OR(~t)",
    "calls": GATES + "for i in 0..999999:\n    t[i]: xor_nand(a, b)",
    "parity": WIDE + "y: XOR(a)",
    "bit by bit": WIDE + "y: OR(a & ~a | a)",
    "connections": WIDE + "for i in 0..99:\n    t[i]: ones(a) > i",
    "long factors": GATES + "for i in 0..999999:\n    t[i]: 2**300000 * a > i",
    "long weights": GATES + "for i in 0..99999:\n    t[i]: {weights: {a: 2**300000}, bias: i}",
    "slice": GATES + "t[99999999..0]: 0",
    "claims": GATES + "y: a\nexpect:\n- for i in 0..10**9:\n  - y",
    "doubling": doubling(60),
    "aliases": laughs(),
    "deep": "name: " + "[" * 100_000,
}


@pytest.mark.parametrize("name", HUGE)
def test_what_is_too_large_is_refused_before_it_is_made(tmp_path, monkeypatch, name):
    made = []
    drive = Draft._drive

    def counting(*arguments):
        made.append(arguments[1])
        assert len(made) < 1000
        drive(*arguments)

    monkeypatch.setattr(Draft, "_drive", counting)
    assert "limit" in refusal(tmp_path, HUGE[name]).help


def test_long_numbers_cannot_fill_the_memory(tmp_path, monkeypatch):
    monkeypatch.setattr("gatesim.language.constants.MAX_WEIGHT_BYTES", 1 << 20)
    text = GATES + "for i in 0..9999:\n    t[i]: 2**(9999 + i) * a > i"
    assert "1 MiB" in refusal(tmp_path, text).message


def test_counting_from_the_text_never_overshoots():
    for name in bundled_names():
        loading = Loading()
        definition = loading.bundled(name)
        cost, size = loading.catalogue.cost(definition, {}), load_netlist(name).size
        assert all(least <= real for least, real in zip(cost, size, strict=False)), name


def test_doubling_with_new_params_at_each_call_is_refused(tmp_path):
    assert "settings of params" in refusal(tmp_path, doubling(60, ", params: {n: 1}")).message


def test_sub_circuits_nest_up_to_the_limit(tmp_path):
    def chain(levels):
        lines = [
            f"  d{k + 1}: {{inputs: a, outputs: y, gates: {{y: ~d{k}(a)}}}}" for k in range(levels)
        ]
        return "\n".join(
            [GATES + f"y: d{levels}(a)", "circuits:", "  d0: {inputs: a, outputs: a}", *lines]
        )

    assert load(tmp_path, chain(99)).size.nesting == 100
    assert "100 levels" in refusal(tmp_path, chain(100)).message
    assert "100 levels" in refusal(tmp_path, chain(2000)).message
