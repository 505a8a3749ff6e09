import itertools
import json
import random
from fractions import Fraction

import pytest

import gatesim
from gatesim import GatesimError, GatesimWarning, Perceptron
from gatesim.model.flatten import flatten
from gatesim.perceptron import IntegerRule
from gatesim.synthesis.exact.plan import TableSearch
from gatesim.synthesis.limits import Budget, Limits
from gatesim.synthesis.network import Gate, Network, netlist_of
from gatesim.synthesis.report import NoCircuitError
from gatesim.synthesis.tolerant_weights import Unfit, tolerant_gate
from tests.support import CORPUS, needs_shared, run
from tests.synthesis.functions import table_of


def clearance(gate):
    """A gate's tolerance, from every row of its table."""
    least = 1
    for row in itertools.product(gate.levels, repeat=len(gate.weights)) if gate.weights else ():
        terms = [w * x for w, x in zip(gate.weights, row, strict=True)] + [-gate.boundary]
        least = min(least, Fraction(abs(sum(terms)), sum(map(abs, terms)) or 1))
    return least


def assert_tolerant(wiring, error, max_weight=255):
    for gate in wiring.perceptrons:
        assert clearance(gate) > error
        assert all(type(w) is int and abs(w) <= max_weight for w in gate.weights)
        assert type(gate.boundary) is int or not gate.weights


def column(gate, width):
    return tuple(gate(*row) for row in itertools.product((0, 1), repeat=width))


def tolerant_columns(width, error, largest, levels=(0, 1)):
    sizes = range(-largest, largest + 1)
    gates = (
        Perceptron(weights, threshold=threshold, levels=levels)
        for weights in itertools.product(sizes, repeat=width)
        for threshold in range(-width * largest, width * largest + 1)
    )
    return {column(gate, width) for gate in gates if clearance(gate) > error}


@pytest.mark.parametrize("levels", [(0, 1), (-1, 1)])
@pytest.mark.parametrize("error", [Fraction(1, 8), Fraction(1, 4)])
def test_the_fit_agrees_with_listing_small_gates(levels, error):
    known, answers = tolerant_columns(3, error, 3, levels), set()
    for *weights, threshold in itertools.product(range(-2, 3), repeat=4):
        found = tolerant_gate(IntegerRule(tuple(weights), threshold), error, 255, levels)
        wanted = column(Perceptron(weights, threshold=threshold), 3)
        answers.add(type(found))
        if isinstance(found, Unfit):
            assert found is Unfit.IMPOSSIBLE and wanted not in known
        else:
            assert column(found, 3) == wanted and clearance(found) > error
    assert Perceptron in answers and (levels != (0, 1) or Unfit in answers)


@pytest.mark.parametrize("error", [0, Fraction(1, 20), Fraction(1, 5), Fraction(9, 10)])
def test_no_network_gets_past_the_test_of_a_gate(error):
    rng, ports = random.Random(5), gatesim.load("adder4", n=2).netlist
    for _ in range(12):
        networks = [Network(5, Limits(tolerance=each)) for each in (None, error)]
        for node in range(6, 11):
            reads = sorted(rng.sample(range(1, node), rng.randint(1, 5)))
            weights = [rng.choice([-3, -2, -1, 1, 2, 5]) for _ in reads]
            gate = Gate(tuple(reads), tuple(weights), rng.randint(-2, 5))
            for network in networks:
                network.append(gate)
        networks[0].outputs = networks[1].outputs = [rng.randrange(14, 22) for _ in range(3)]
        plain, tolerant = (netlist_of(network, ports) for network in networks)
        assert gatesim.equivalent(gatesim.Circuit(plain), gatesim.Circuit(tolerant))
        assert_tolerant(flatten(tolerant), error)


@pytest.mark.parametrize(
    ("spec", "options", "gates"),
    [
        ("0110", {"tolerance": "5%"}, 2),
        ("0110", {"tolerance": "30%"}, 2),
        ("0110", {"tolerance": "5%", "layered": True}, 3),
        ("0001", {"tolerance": "17%"}, 1),
        ("0001", {"tolerance": "18%"}, 2),  # past 3 - 2√2
        ("AND", {"tolerance": "5%", "inputs": 5}, 1),
        ("AND", {"tolerance": "5%", "inputs": 6}, 2),
        ("NOR", {"tolerance": "90%", "inputs": 8}, 1),
        ("full_adder", {"tolerance": "5%"}, 2),
    ],
)
def test_minima_under_a_tolerance(spec, options, gates):
    result = gatesim.synthesize(spec, **options)
    assert (result.report.gates, result.report.minimal) == (gates, True)
    assert_tolerant(result.wiring, result.report.tolerance)
    assert f"gates that tolerate {options['tolerance']}" in str(result.report)


def test_the_bounds_agree_with_listing_every_pair_of_gates():
    error = Fraction(1, 5)

    def passing(width):
        sizes = range(-3, 4)
        rules = (
            IntegerRule(weights, threshold)
            for weights in itertools.product(sizes, repeat=width)
            for threshold in range(-5, 7)
        )
        rows = list(itertools.product((0, 1), repeat=width))
        by_column = {tuple(map(rule.fires, rows)): rule for rule in rules}
        return [bits for bits, rule in by_column.items() if Limits(tolerance=error).admit(rule)]

    hidden, last = passing(3), passing(4)
    pairs = {tuple(y[2 * row + h[row]] for row in range(8)) for h in hidden for y in last}
    sizes = set()
    for number in range(1, 256, 9):
        bits = tuple(map(int, f"{number:08b}"))
        search = TableSearch(table_of(3, bits.__getitem__), Limits(tolerance=error), Budget(), id)
        search.start()
        least = 1 if bits in hidden else 2 if bits in pairs else 3
        assert search.is_settled and min(search.lower_bound, 3) == least
        sizes.add(least)
    assert sizes == {1, 2, 3}


@pytest.mark.parametrize(
    ("spec", "options", "message", "proved"),
    [
        ("0001", {"max_weight": 1}, "no gate tolerates 20% with weights up to 1", True),
        ("0001", {"max_depth": 1}, "depth up to 1 and gates that tolerate 20%", True),
        ("full_adder", {"weights_only": True}, "no weights let gate 'cout' tolerate 20%", True),
        ("a - b >= 1", {"weights_only": True, "max_weight": 2}, "no weights up to 2", False),
    ],
)
def test_it_says_what_rules_a_tolerance_out(spec, options, message, proved):
    with pytest.raises(NoCircuitError, match=message) as caught:
        gatesim.synthesize(spec, tolerance=0.2, **options)
    assert caught.value.proved == proved


def test_a_textbook_circuit_takes_no_tolerance():
    with pytest.raises(GatesimError, match="leave out one"):
        gatesim.synthesize("0110", tolerance=0.05, textbook="rows")


@pytest.mark.parametrize("suffix", [".yaml", ".th", ".v"])
@pytest.mark.parametrize(
    "arguments",
    [
        ["alu", "--effort", "0"],
        ["alu", "--weights-only"],
        ["odd.csv"],
    ],
)
def test_every_format_keeps_the_tolerance(tmp_path, monkeypatch, suffix, arguments):
    monkeypatch.chdir(tmp_path)
    # An inverter, both constants, a wire, and gates with thresholds below 0.
    rows = "0,0,1,1,0,0,1,1\n0,1,1,1,0,1,0,0\n1,0,0,1,0,0,0,1\n1,1,0,1,0,1,0,1\n"
    (tmp_path / "odd.csv").write_text("a,b,p,q,r,s,t,u\n" + rows)
    path = tmp_path / f"tolerant{suffix}"
    result = run("synth", *arguments, "--tolerance", "8%", "-o", path, "--format", "json")
    report, circuit = json.loads(result.stdout), gatesim.load(path)
    assert report["tolerance"] == 0.08
    assert_tolerant(circuit.wiring, Fraction(8, 100))
    assert circuit.tolerance(at="8%")


def test_weights_only_keeps_the_levels():
    source = gatesim.load("hopfield")
    with pytest.warns(GatesimWarning, match="only a YAML file"):
        result = gatesim.synthesize(source, weights_only=True, tolerance="30%")
    assert result.netlist.levels == (-1, 1) and gatesim.equivalent(result, source)
    assert_tolerant(result.wiring, Fraction(3, 10))


@needs_shared
def test_the_annealer_keeps_the_tolerance_and_beats_the_baseline():
    source = gatesim.load(CORPUS / "iscas85/c432.bench")
    result = gatesim.synthesize(source, tolerance="5%", effort=0.1)
    assert result.report.gates <= 0.85 * 58
    assert result.tolerance(at="5%")
