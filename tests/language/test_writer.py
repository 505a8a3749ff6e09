import random
from dataclasses import replace

import pytest
import yaml

from gatesim.language.writer import write_yaml
from gatesim.loading.forms import bundled_names
from gatesim.loading.resolver import as_netlist, load_netlist
from gatesim.model.draft import Draft
from gatesim.model.netlist import Instance
from gatesim.model.stock import STOCK_GATES, add_constant, add_stock, usual_fan_in
from gatesim.perceptron import BINARY, BIPOLAR, Perceptron
from tests.language.support import claim_results, load, write
from tests.support import SHARED, needs_shared, random_perceptron

AWKWARD = [
    *["on", "null", "1", "0", "0110", "1e3", "a b", " a", "a ", "`", "`a`", "a``b", "</script>"],
    *["and", "NOT", "not", "for i in 0..3", "a, b", "a: b", "a #b", "-a", "~", "!a", "*a", "&a"],
    *["'", '"', "\\", "a\nb", "a\tb", "\x1b[0m", "é", "²", "−", "\u2028", "😀", "", "a.b", "?"],
    *["a", "a[0]", "a[1]", "b[0]", "b[1]", "b[2]", "c[1]", "c[2]", "d[0]", "d[n]", "e[01]", "]"],
    *["p[0][0]", "p[0][1]", "or[0]", "or[1]", "{x}", "x" * 2000, "ones", "XOR", "y_1", "<<", "---"],
    *["true", "False", "nand", "nor", "DELAY", "start", "real", "activation", "bias", "m", "Σm"],
]
BUSES = [f"{bus}[{index}]" for bus in "stuv" for index in (2, 1, 0)]


def reloaded(folder, netlist):
    text = write_yaml(netlist)
    yaml.load(text, yaml.BaseLoader)
    path = folder / "saved.yaml"
    path.write_text(text, encoding="utf-8")
    return load_netlist(path)


def structure(netlist):
    """All that a netlist says, less its line numbers."""
    parts = [
        (structure(part.definition), *part[1:3])
        if isinstance(part, Instance)
        else (type(part), part._replace(line=0))
        for part in netlist.parts
    ]
    heading = netlist.name, netlist.description, netlist.levels, netlist.named_ports, netlist.real
    return heading, netlist.inputs, netlist.outputs, parts, dict(netlist.dont_cares)


def awkward_netlist(rng, depth):
    names = rng.sample(AWKWARD, len(AWKWARD)) + (BUSES[::-1] if rng.random() < 0.6 else [])
    draft = Draft(
        rng.choice(["f", "XOR", "ones", "not", "a b", "c[7]", "Not", "DELAY", "delay", "m"]),
        levels=rng.choice([BINARY, BIPOLAR]),
    )
    wires = [draft.input(names.pop()) for _ in range(rng.choice([1, 3, 3, 6]))]

    def some(count):
        start = rng.randrange(len(wires))
        run = wires[start - start % 3 :][:count]
        return run if len(run) == count and rng.random() < 0.6 else rng.choices(wires, k=count)

    for _ in range(rng.randint(0, 6)):
        choice = rng.randrange(7 if depth else 6)
        if choice == 0:
            reads = some(rng.randint(0, 4))
            gate = random_perceptron(rng, len(reads), draft.levels)
            wires.append(draft.gate(names.pop(), reads, gate))
        elif choice == 1:
            kind = rng.choice(STOCK_GATES)
            wires.append(add_stock(draft, kind, names.pop(), some(usual_fan_in(kind))))
        elif choice == 2:
            wires.append(draft.alias(names.pop(), rng.choice(wires)))
        elif choice == 3:
            wires.append(add_constant(draft, names.pop(), rng.randrange(2)))
        elif choice == 4:
            wires.append(draft.delay(names.pop(), rng.choice(wires), rng.randrange(2)))
        elif choice == 5:
            reads = some(rng.randint(0, 3))
            zeros = Perceptron([0] * len(reads), 0, levels=draft.levels)
            wires.append(draft.gate(names.pop(), reads, zeros, blank=True))
        else:
            inner = awkward_netlist(rng, depth - 1)
            outputs = [names.pop() for _ in inner.outputs]
            draft.instance(inner, some(len(inner.inputs)), outputs)
            wires += outputs
    for output in some(rng.choice([1, 3, 4])):
        draft.output(output)
        if rng.random() < 0.2:
            draft.dont_care(output, rng.choice(wires))
    return draft.finish(rng.choice(AWKWARD), named_ports=rng.random() < 0.5)


def test_any_netlist_reads_back_as_it_was(tmp_path):
    rng = random.Random(0)
    for _ in range(150):
        netlist = awkward_netlist(rng, 2)
        assert structure(reloaded(tmp_path, netlist)) == structure(netlist), write_yaml(netlist)


@pytest.mark.parametrize("name", bundled_names())
def test_the_library_reads_back_with_its_claims(tmp_path, name):
    netlist = load_netlist(name)
    again = reloaded(tmp_path, netlist)
    assert structure(again) == structure(netlist)
    assert [c.text for c in again.expectations] == [c.text for c in netlist.expectations]
    assert "train" not in yaml.safe_load(write_yaml(netlist))["gates"].get("y", "")


@needs_shared
@pytest.mark.parametrize("suffix", ["aag", "bench", "blif", "pla", "v"])
def test_imported_netlists_read_back(tmp_path, suffix):
    paths = sorted((SHARED / "cases").glob(f"*.{suffix}"))
    assert paths
    for path in paths:
        netlist = load_netlist(path)
        assert structure(reloaded(tmp_path, netlist)) == structure(netlist)


def test_a_saved_file_is_one_that_a_person_would_write(tmp_path):
    text = """\
name: c
inputs: a[4], b[4], cin
outputs: [y, z]
gates:
  big: a - b > 0
  few: -ones(a) - 0.5*cin + 1/3 > 0
  all: AND(a, cin)
  y: XOR(big, few, all)
  z: 1
expect:
  - z == 1
"""
    assert write_yaml(load(tmp_path, text)) == text


@pytest.mark.parametrize(
    ("gate", "text"),
    [
        (Perceptron([-2, -3], threshold=-1), "-2*p - 3*q >= -1"),
        (Perceptron([-1, 1], threshold=0), "-p + q >= 0"),
        (Perceptron([1, -1], 0), "p - q > 0"),
        (Perceptron([-0.5, 0], 1.5), "-0.5*p + 0*q + 1.5 > 0"),
    ],
)
def test_a_gate_is_saved_with_its_numbers_as_they_are(gate, text):
    draft = Draft("c")
    draft.output(draft.gate("y", [draft.input("p"), draft.input("q")], gate))
    assert write_yaml(draft.finish()).endswith(f"  y: {text}\n")


def test_reals_smooth_units_blanks_and_delays_read_back(tmp_path):
    text = """
        activation: tanh
        inputs: x[4], u[2], k
        real: x, u[0]
        outputs: y, z, q[2]
        circuits:
          leak:
            inputs: [v]
            real: [v]
            outputs: [w]
            gates:
              w: {weights: {v: 1, old: 0.5}, threshold: 2}
              old: DELAY(w, start=-1/3)
        gates:
          y: x[3] + x[2] + x[1] + x[0] > 1
          h1, h2: {inputs: [x, k]}
          z: leak(h1)
          one: {weights: {}, bias: 1, activation: linear}
          q: DELAY(~q, start=2)
        expect:
          - z == DELAY(k & y)
    """
    netlist = load(tmp_path, text)
    again = reloaded(tmp_path, netlist)
    assert structure(again) == structure(netlist)
    assert structure(again.expectations[0].checker) == structure(netlist.expectations[0].checker)


def test_what_a_claim_calls_is_saved_with_it(tmp_path):
    write(tmp_path, "name: xor\ninputs: [a, b]\noutputs: [a]", "first.yaml")
    text = """
        use: first.yaml
        params: {k: 2}
        inputs: a[k], b
        outputs: b
        circuits:
          same: {params: {n: 1}, inputs: 'x[n]', outputs: y, gates: {y: x == 1}}
        expect:
          - same(a, n=k) == same(n=1, x=xor(b, a[0]))
          - for i in 0..1:
            - Xor(b, a[i]) | not(majority(xor(b, b), c=same(b), b=a[i]))
    """
    netlist = load(tmp_path, text)
    again = reloaded(tmp_path, netlist)
    assert claim_results(again) == claim_results(netlist)
    assert again.expectations[0].text.replace(" ", "") == "same(a)==same_3(x=xor(b,a[0]))"


def test_a_claim_may_call_a_circuit_with_dont_cares(tmp_path):
    text = """
        inputs: a[2]
        outputs: a[2]
        circuits:
          f: {inputs: 'x[2]', outputs: 'x[2]', dont_care: {x: x == 3}}
        expect: [a == f(a)]
    """
    assert claim_results(reloaded(tmp_path, load(tmp_path, text))) == ["1110"]


def test_a_claim_in_words_is_saved_as_its_checker(tmp_path):
    netlist = load_netlist("xor")
    wordy = replace(netlist, expectations=(replace(netlist.expectations[0], text="it is odd"),))
    assert claim_results(reloaded(tmp_path, wordy)) == ["1111"]


@pytest.mark.parametrize("spec", ["XOR", "01-0", "a & b"])
def test_a_spec_reads_back(tmp_path, spec):
    netlist = as_netlist(spec)
    assert structure(reloaded(tmp_path, netlist)) == structure(netlist)
