import json
import random
from fractions import Fraction

import pytest

import gatesim
from gatesim import GatesimError, Perceptron
from gatesim.api.circuit import Circuit
from gatesim.model.draft import Draft
from gatesim.prove.gate_tolerance import best_threshold, gate_tolerance
from gatesim.simulate.monte_carlo import right_copies, trial_rows, wilson_interval
from tests.tolerance_oracles import plain_right_copies, random_wiring, survives_every_corner

LEVELS = [(0, 1), (-1, 1)]


def lowered_by_half(circuit):
    wiring, draft = circuit.wiring, Draft(circuit.name)
    names = wiring.names
    for name in circuit.inputs:
        draft.input(name)
    for node, gate in enumerate(wiring.perceptrons, wiring.input_count):
        lowered = Perceptron(gate.weights, threshold=gate.boundary - Fraction(1, 2))
        draft.gate(names[node], [names[k] for k in wiring.fan_in(node)], lowered)
    for node in wiring.outputs:
        draft.output(names[node])
    return Circuit(draft.finish())


@pytest.mark.parametrize("levels", LEVELS)
def test_it_agrees_with_every_corner_of_the_box(levels):
    rng, above_weakest = random.Random(25), 0
    for case in range(40):
        wiring = random_wiring(rng, levels, rng.randint(1, 4), 3, dont_cares=case % 3 == 0)
        circuit = Circuit(wiring.netlist)
        found = circuit.tolerance()
        exact = Fraction(found.tolerance).limit_denominator(1000)
        above_weakest += found.tolerance > found.gates[0]["tolerance"]
        if exact:
            assert survives_every_corner(wiring, exact - Fraction(1, 10**6))
        if exact < 1:
            assert not survives_every_corner(wiring, exact)
        for error in exact, Fraction(rng.randint(0, 100), 100):
            at = circuit.tolerance(at=f"{100 * error.numerator}/{error.denominator}%")
            assert at.holds == survives_every_corner(wiring, error)
            assert (at.counterexample is None) == at.holds
    assert above_weakest > 5


@pytest.mark.parametrize(
    ("circuit", "tolerance"),
    [
        (gatesim.load("xor"), 1 / 7),
        (gatesim.load("and"), 1 / 7),
        (gatesim.parse("a + b + c >= 1.5"), 1 / 7),
        (gatesim.load("full_adder"), 0),
        (lowered_by_half(gatesim.load("full_adder")), 1 / 11),
        (lowered_by_half(gatesim.load("adder4")), 1 / 11),
        (gatesim.parse("a - b > 0"), 0),
        (gatesim.parse("a + b > 0"), 0),
        (gatesim.parse("a"), 1),
    ],
)
def test_the_reference_values(circuit, tolerance):
    assert circuit.tolerance().tolerance == tolerance


@pytest.mark.parametrize("text", ["a + b >= 2", "a + b + c >= 1.5"])
def test_the_best_threshold_of_an_and_or_a_majority_is_the_root_of_two(text):
    (gate,) = gatesim.parse(text).tolerance().gates
    assert gate["best_threshold"] == pytest.approx(2**0.5, abs=1e-4)
    assert gate["best_tolerance"] == pytest.approx(3 - 2 * 2**0.5, abs=1e-5)


@pytest.mark.parametrize(("name", "bound"), [("or", 1), ("nor", 1), ("not", 1)])
def test_an_or_has_no_best_threshold(name, bound):
    (gate,) = gatesim.load(name).tolerance().gates
    assert (gate["best_threshold"], gate["best_tolerance"]) == (None, bound)


@pytest.mark.parametrize("levels", LEVELS)
def test_no_threshold_beats_the_best(levels):
    rng = random.Random(1)
    for _ in range(25):
        weights = [rng.randint(-6, 6) for _ in range(4)]
        gate = Perceptron(weights, threshold=rng.randint(-4, 4), levels=levels)
        best = best_threshold(gate)
        for limit in (Fraction(k, 4) for k in range(-24, 24)):
            other = Perceptron(weights, threshold=limit, levels=levels)
            if all(other(*row) == gate(*row) for row in trial_rows(4, None, 0).tolist()):
                assert gate_tolerance(other).high <= best.tolerance * 1.0001
        if best.threshold is not None:
            other = Perceptron(weights, threshold=best.threshold, levels=levels)
            assert gate_tolerance(other).high == pytest.approx(best.tolerance, rel=1e-5)


def test_gates_too_wide_for_a_table():
    assert gate_tolerance(Perceptron([1] * 101, threshold=50.5)).high == Fraction(1, 203)
    assert gate_tolerance(Perceptron([1] * 101, threshold=0, levels=(-1, 1))).high == Fraction(
        1, 101
    )
    wide = gatesim.parse(" + ".join(f"x{k}" for k in range(60)) + " >= 59.5")
    assert wide.tolerance().tolerance == 1 / 239
    assert wide.tolerance(at="0.4%") and not wide.tolerance(at="0.5%")


def test_a_wide_gate_with_uneven_weights_and_one_tie():
    rng = random.Random(2)
    weights = [rng.randrange(10**6) for _ in range(30)]
    terms = " + ".join(f"{weight}*x{at}" for at, weight in enumerate(weights))
    found = gatesim.parse(f"{terms} >= {sum(weights[::2])}").tolerance()
    assert found.tolerance == 0
    on = [w for at, w in enumerate(weights) if found.counterexample["row"][f"x{at}"]]
    assert sum(on) == sum(weights[::2])


def test_a_counterexample_has_the_changed_numbers():
    found = gatesim.load("and").tolerance(at=0.15).counterexample
    assert found == {
        "row": {"a": 1, "b": 1},
        "changed": {"y": {"weights": {"a": 0.85, "b": 0.85}, "threshold": 1.725, "output": 0}},
        "outputs": {"y": {"expected": 1, "got": 0}},
    }


def test_time_running_out_leaves_bounds():
    found = gatesim.load("adder4").tolerance(timeout=1e-9)
    assert (found.holds, found.tolerance, found.bounds) == (None, None, (0, 1))
    assert "0% to 100%" in found.explanation


@pytest.mark.parametrize("levels", LEVELS)
def test_the_yield_is_that_of_the_plain_simulation(levels):
    rng, rows, counts = random.Random(3), trial_rows(3, None, 0), set()
    for case in range(40):
        wiring = random_wiring(rng, levels, 5, 3, dont_cares=case % 3 == 0)
        found = right_copies(wiring, rows, [0.1, 0.5], 50, case)
        assert found == [plain_right_copies(wiring, rows, s, 50, case) for s in (0.1, 0.5)]
        counts.update(found)
    assert len(counts) > 15


def test_the_yield_over_several_blocks_of_rows():
    wiring, rows = lowered_by_half(gatesim.load("adder4", n=5)).wiring, trial_rows(11, None, 0)
    (right,) = right_copies(wiring, rows, [0.09], 200, 7)
    assert 20 < right == plain_right_copies(wiring, rows, 0.09, 200, 7) < 180


def test_the_yield_is_seeded_and_says_which_rows_it_tried():
    adder = lowered_by_half(gatesim.load("adder4", n=8))
    found = adder.tolerance(sigma="2%,8%", trials=100, seed=4)
    assert found.yields == adder.tolerance(sigma=[0.02, 0.08], trials=100, seed=4).yields
    assert found.yields[0] == 1 > found.yields[1]
    assert "10,000 random rows" in found.explanation
    assert json.loads(found.report("json"))["yield"] == found.yields
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("triangle", {}, "'x1' is a real input"),
        ("xor_relu", {}, "'h1' is a relu unit"),
        ("xor_blank", {}, "gate 'h1' is blank"),
        ("xor", {"at": 5}, "write --at 5%"),
        ("xor", {"at": "-1%"}, "cannot be -1%"),
        ("xor", {"sigma": "2%,,5%"}, "cannot be ''"),
        ("xor", {"trials": 5}, "no effect without --sigma"),
        ("xor", {"sigma": 0.1, "trials": 0}, "--trials cannot be 0"),
        ("xor", {"plot": "yield.gif"}, "png"),
    ],
)
def test_what_is_refused(name, options, message):
    with pytest.raises(GatesimError, match=message):
        gatesim.load(name).tolerance(**options)
