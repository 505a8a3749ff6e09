"""`ties`: whether a gate that is given by weights fires on its limit."""

import json
import random
from itertools import product

import pytest

import gatesim
from gatesim.language.writer import write_yaml
from gatesim.loading.resolver import load_netlist
from gatesim.perceptron import BIPOLAR, Conventions
from tests.language.support import bits, load, refusal, write
from tests.support import run

EVERY_FORM = """\
inputs: [a, b]
outputs: [by_bias, by_threshold, above, reaches, stock, always, never]
gates:
  by_bias: {weights: {a: 1, b: 1}, bias: -1}
  by_threshold: {weights: {a: 1, b: 1}, threshold: 1}
  above: a + b > 1
  reaches: a + b >= 1
  stock: AND(a, b)
  always: {weights: {}, threshold: 0}
  never: {weights: {}, bias: 0}
"""
TABLES = {
    "": "0001 0111 0001 0111 0001 1111 0000",
    "ties: on\n": "0111 0111 0001 0111 0001 1111 1111",
    "ties: off\n": "0001 0001 0001 0111 0001 0000 0000",
}
ONE_GATE = "inputs: [a, b]\noutputs: [y]\ngates:\n  y: {weights: {a: 1, b: 1}, bias: -1}\n"


@pytest.mark.parametrize("key", TABLES)
def test_it_governs_weights_and_leaves_inequalities(tmp_path, key):
    assert bits(load(tmp_path, key + EVERY_FORM)) == TABLES[key]


@pytest.mark.parametrize("key", TABLES)
@pytest.mark.parametrize("suffix", [".yaml", ".v", ".blif", ".bench", ".aig", ".aag", ".th"])
def test_it_survives_every_format(tmp_path, key, suffix):
    saved = tmp_path / f"saved{suffix}"
    assert run("convert", write(tmp_path, key + EVERY_FORM), saved).exit_code == 0
    assert bits(load_netlist(saved)) == TABLES[key]


def test_it_survives_a_graph(tmp_path):
    circuit = gatesim.load(write(tmp_path, "ties: on\n" + ONE_GATE))
    assert bits(gatesim.from_graph(circuit.graph).netlist) == "0111"


def test_a_saved_file_keeps_the_key_and_the_numbers(tmp_path):
    saved = write_yaml(load(tmp_path, "ties: on\n" + ONE_GATE))
    assert "ties: on\n" in saved and "bias: -1\n" in saved


@pytest.mark.parametrize(("word", "table"), [("ON", "0111"), ("true", "0111"), ("no", "0001")])
def test_yamls_other_words_for_on_and_off(tmp_path, word, table):
    assert bits(load(tmp_path, f"ties: {word}\n{ONE_GATE}")) == table


def test_another_word_is_refused_at_its_line(tmp_path):
    error = refusal(tmp_path, f"{ONE_GATE}ties: wrong\n")
    assert error.message == "ties must be on or off" and error.location.line == 5


def test_a_trace_shows_the_numbers_as_written(tmp_path):
    on = write(tmp_path, "ties: on\n" + ONE_GATE)
    assert "1·a + 1·b − 1 ≥ 0  1·1 + 1·0 − 1 = 0 ≥ 0" in run("trace", on, "a=1", "b=0").stdout
    assert "− 1 = −1 < 0" in run("trace", on, "a=0", "b=0").stdout
    (gate,) = json.loads(run("trace", on, "a=1", "b=0", "--format", "json").stdout)["gates"]
    assert (gate["sum"], gate["threshold"], gate["output"]) == (1, 1, 1)
    for rows in ("4", "5000"):  # the second takes another engine
        table = run("table", on, "--sums", "--random", rows, "--format", "csv").stdout.split()
        assert set(table[1:]) <= {"0,0,-1,0", "0,1,0,1", "1,0,0,1", "1,1,1,1"}
    off = write(tmp_path, "ties: off\n" + ONE_GATE.replace("bias: -1", "threshold: 1"))
    assert "1·a + 1·b > 1  1·1 + 1·0 = 1 ≤ 1" in run("trace", off, "a=1", "b=0").stdout


def test_defaults_reach_used_files_but_yield_to_a_files_own_key(tmp_path):
    write(tmp_path, ONE_GATE, "plain.yaml")
    write(tmp_path, "ties: off\n" + ONE_GATE, "own.yaml")
    top = """
        use: [plain.yaml, own.yaml]
        inputs: [a, b]
        outputs: [p, q, s, c]
        gates:
          p: plain(a, b)
          q: own(a, b)
          s, c: half_adder(a, b)
    """
    path = write(tmp_path, top)
    assert bits(load_netlist(path, defaults=Conventions(ties=True))) == "0111 0001 0110 0001"
    bipolar = load_netlist(path, defaults=Conventions(levels=BIPOLAR))
    assert bipolar.levels == BIPOLAR and bits(bipolar) == "0001 0001 0110 0001"


@pytest.mark.parametrize("seed", range(40))
def test_nested_keys_are_inherited_and_saved(tmp_path, seed):
    rng = random.Random(seed)
    default, top, local, used = (rng.choice([None, True, False]) for _ in range(4))
    levels = rng.choice([(0, 1), (-1, 1)])

    def circuit(ties, inherited):
        """Long decimals and a repeated wire are what the writer lists as weights."""
        rule = inherited if ties is None else ties
        key, limit = rng.choice(["bias", "threshold"]), rng.randint(0, 2)
        unit = rng.choice(["", "e-12"])
        number = -limit if key == "bias" else limit
        wires = rng.choice(["ab", "aa"])
        gate = f"inputs: {list(wires)}, weights: [1{unit}, 1{unit}], {key}: {number}{unit}"
        fires = key == "threshold" if rule is None else rule
        rows = (dict(zip("ab", row, strict=True)) for row in product(levels, repeat=2))
        sums = (sum(row[wire] for wire in wires) for row in rows)
        column = "".join(str(int(s > limit or (fires and s == limit))) for s in sums)
        heading = "" if ties is None else f"ties: {ties}, "
        return f"{heading}inputs: [a, b]", f"y: {{{gate}}}", column

    head, gate, y = circuit(top, default)
    local_head, local_gate, p = circuit(local, default if top is None else top)
    used_head, used_gate, q = circuit(used, default)
    write(tmp_path, f"{{{used_head}, outputs: [y], gates: {{{used_gate}}}}}", "used.yaml")
    path = write(
        tmp_path,
        f"""{{{head}, outputs: [y, p, q], use: used.yaml,
        circuits: {{local: {{{local_head}, outputs: [y], gates: {{{local_gate}}}}}}},
        gates: {{{gate}, p: "local(a, b)", q: "used(a, b)"}}}}""",
    )
    netlist = load_netlist(path, defaults=Conventions(default, levels))
    assert bits(netlist) == f"{y} {p} {q}"
    assert bits(load(tmp_path, write_yaml(netlist))) == f"{y} {p} {q}"
    other = Conventions(rng.choice([True, False]), rng.choice([(0, 1), (-1, 1)]))
    saved = write(tmp_path, write_yaml(netlist, other))
    assert bits(load_netlist(saved, defaults=other)) == bits(load_netlist(saved)) == f"{y} {p} {q}"
