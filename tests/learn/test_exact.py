import itertools
import random
from fractions import Fraction

import numpy as np
import pytest

import gatesim
from gatesim.learn import exact, separability
from gatesim.learn.exact import separate, smallest_rule
from gatesim.learn.lesson import METHODS, train_gate
from gatesim.learn.separability import Proof
from gatesim.perceptron import BINARY, BIPOLAR
from tests.learn.oracles import (
    is_contradiction,
    smallest_by_search,
    total,
    weights_of,
    widest_by_trial,
    wrong_rows,
)
from tests.support import all_rows, fires


def functions(width):
    return [format(number, f"0{1 << width}b") for number in range(1 << (1 << width))]


def table_of(gate):
    return "".join(str(fires(gate, row)) for row in all_rows(len(gate.weights)))


@pytest.mark.parametrize(("width", "count"), [(1, 4), (2, 14), (3, 104), (4, 1882)])
def test_counts_the_threshold_functions(width, count):
    assert sum(gatesim.train(bits, method="exact").separable for bits in functions(width)) == count


@pytest.mark.parametrize("method", sorted(METHODS.keys() - {"hebb", "delta"}))
def test_every_method_ends_with_a_right_gate_or_a_proof(method):
    rng = random.Random(0)
    planes = [[rng.gauss(0, 1) for _ in range(7)] for _ in range(15)]
    wide = ["".join(str(int(np.dot(w, [*x, 1]) > 0)) for x in all_rows(6)) for w in planes]
    for bits in functions(3) + wide:
        fit = gatesim.train(bits, method=method)
        if fit.separable:
            assert table_of(fit.perceptron) == bits
        else:
            assert is_contradiction(fit.proof, all_rows(3), list(map(int, bits)))


@pytest.mark.parametrize("values", [(0, 1), (-1, 1), (0, 0.5, 2, -1.5), (0.1 + 0.2, 1 / 3, -1, 2)])
def test_agrees_with_a_search_of_all_small_weights(values):
    rng = random.Random(1)
    compared = 0
    while compared < 15:
        width = 3 if len(values) == 2 else 2
        points = [[rng.choice(values) for _ in range(width)] for _ in range(5)]
        labels = [0, 1, *(rng.randint(0, 1) for _ in range(3))]
        fit = gatesim.train(points, labels, method="exact")
        size = sum(map(abs, fit.weights))
        if fit.separable and size <= 8:
            assert fit.minimal
            assert weights_of(fit) == smallest_by_search(points, labels, size)
            compared += 1


def test_a_comparator_of_16_inputs():
    fit = gatesim.train("a >= b", inputs="a[8], b[8]", method="exact")
    powers = [128, 64, 32, 16, 8, 4, 2, 1]
    assert weights_of(fit) == [*powers, *(-power for power in powers), 1]


@pytest.mark.parametrize("method", ["exact", "margin"])
@pytest.mark.parametrize("gap", [Fraction(1, 10**12), Fraction(1, 10**40)])
def test_no_answer_rests_on_a_tolerance(method, gap):
    labels = [0, 0, 1, 1]
    apart, crossing = ([[0, 0], [2, 2], [1, 1 + d], [0, 5]] for d in (gap, -gap))
    fit = gatesim.train(apart, labels, method=method)
    assert not wrong_rows(weights_of(fit), apart, labels)
    assert is_contradiction(gatesim.train(crossing, labels, method=method).proof, crossing, labels)


@pytest.mark.parametrize(
    ("target", "inputs"),
    [("a & b | c & d", None), ("a == b", "a[6], b[6]"), ("(ones(a) >= 9) ^ b", "b, a[11]")],
)
def test_proofs_are_four_rows_where_four_will_do(target, inputs):
    table = gatesim.parse(target, inputs).table()
    proof = gatesim.train(target, inputs=inputs, method="exact").proof
    assert len(proof) <= 4
    assert is_contradiction(proof, table.inputs.tolist(), table.outputs[:, 0].tolist())


def test_conflicting_rows_are_the_proof():
    points = [[0.5, 1], [2, 3], [1, 1], [2, 3], [7, 0]]
    assert gatesim.train(points, [0, 1, 1, 0, 1]).proof == {1: 1, 3: 1}


def test_margin_of_and_and_of_a_constant():
    fit = gatesim.train("AND", method="margin")
    assert (weights_of(fit), fit.support) == ([2, 2, -3], [1, 2, 3])
    assert fit.margin == pytest.approx(8**-0.5)
    for bits, bias in (("0000", -1), ("1-11", 1)):
        fit = gatesim.train(bits, method="margin")
        assert (weights_of(fit), fit.margin) == ([0, 0, bias], None)


@pytest.mark.parametrize("count", [12, 5000])
def test_the_margin_meets_the_conditions_for_the_widest(count):
    rng = np.random.default_rng(count)
    points = rng.normal(size=(count, 4)) * [1, 10, 0.1, 1] + 20
    signs = np.where((points - 20) @ [1, 0.1, 10, -1] > 0, 1, -1)
    fit = gatesim.train(points, signs, method="margin")
    margins = signs * np.array([float(total(weights_of(fit), x)) for x in points.tolist()])
    assert margins.min() == pytest.approx(1)
    assert fit.support == np.flatnonzero(margins < 1 + 1e-7).tolist()
    support = (np.column_stack((points, np.ones(count))) * signs[:, None])[fit.support]
    wanted = np.array([*fit.weights, 0], float)
    shares = np.linalg.lstsq(support.T, wanted)[0]
    assert shares.min() > 0 and shares @ support == pytest.approx(wanted, abs=1e-3)


def test_weights_for_other_stages():
    rows = all_rows(4)
    labels = [int(3 * a + 2 * b + 2 * c + d >= 5) for a, b, c, d in rows]
    assert smallest_rule(rows, labels) == ((3, 2, 2, 1), 5)
    assert smallest_rule(rows, labels, largest_first=True, max_weight=2) is None
    assert [separate(rows, labels).fires(row) for row in rows] == labels
    assert separate(all_rows(2), [0, 1, 1, 0]) == Proof((0, 1, 2, 3), (1, 1, 1, 1))


def test_a_search_cut_short_still_gives_a_right_gate():
    rng = np.random.default_rng(0)
    rows = rng.integers(0, 2, (120, 24))
    labels = (rows @ rng.normal(size=24) > 0).tolist()
    rule = smallest_rule(rows, labels, nodes=20)
    assert [rule.fires(row) for row in rows] == labels


@pytest.mark.parametrize("levels", [BINARY, BIPOLAR])
def test_a_gate_for_a_circuit_file(levels):
    gate = train_gate("1110", {"seed": "0", "bipolar": "true"}, levels)
    assert (table_of(gate), gate.levels) == ("1110", levels)


@pytest.mark.parametrize(
    ("bits", "settings", "message"),
    [
        ("0110", {}, "rows 01, 10 but not on 00, 11"),
        ("0001", {"epochs": "1"}, "more epochs"),
        ("0001", {"rte": "1"}, "did you mean 'rate'"),
    ],
)
def test_a_gate_that_cannot_be_learned(bits, settings, message):
    with pytest.raises(gatesim.GatesimError, match=message):
        train_gate(bits, settings, BINARY)


@pytest.mark.parametrize("bipolar", [False, True])
def test_branch_and_bound_finds_what_plain_trial_does(bipolar, monkeypatch):
    tables = random.Random(0).sample(list(map("".join, itertools.product("01-", repeat=8))), 250)

    def gates():
        fits = (gatesim.train(bits, method="exact", bipolar=bipolar) for bits in tables)
        return [fit.learned and weights_of(fit) for fit in fits]

    plain = gates()
    monkeypatch.setattr(exact, "_MOST_INPUTS_TRIED", 0)
    assert gates() == plain


def test_the_head_start_in_floats_changes_no_margin(monkeypatch):
    rng = np.random.default_rng(0)
    clouds = [rng.integers(-9, 9, (25, 3)) for _ in range(20)]

    def gates():
        fits = (gatesim.train(x, x @ [3, -1, 2] > 1, method="margin") for x in clouds)
        return [(weights_of(fit), fit.support) for fit in fits]

    fast = gates()
    monkeypatch.setattr(
        separability, "_rough_corral", lambda data, _: separability._one_of_each(data)
    )
    assert gates() == fast


@pytest.mark.parametrize("bipolar", [False, True])
def test_the_margin_by_trial_is_the_margin_by_wolfes_method(bipolar):
    tables = [f"{number:04b}" for number in range(16)] + ["01", "1-0-", "0--1-10-", "-1-0-0-1"]
    for table in sorted(set(tables) - {"0000", "1111"}):
        fit = gatesim.train(table, method="margin", bipolar=bipolar)
        rows = [row for row, bit in enumerate(table) if bit != "-"]
        points = np.array(all_rows(len(fit.inputs)))[rows]
        labels = [int(table[row]) for row in rows]
        widest = widest_by_trial(2 * points - 1 if bipolar else points, labels)
        assert fit.separable == (widest is not None)
        if widest:
            assert weights_of(fit) == pytest.approx(widest[0], abs=1e-12)
            assert fit.support == [rows[at] for at in widest[1]]
