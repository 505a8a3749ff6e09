"""Proofs over the reals, held to Fourier-Motzkin elimination and to the graph evaluator."""

import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest

import gatesim
from gatesim import Perceptron
from gatesim.model.draft import Draft


def has_point(rows):
    """Fourier-Motzkin elimination. A row is (weights, least, is_strict)."""
    while rows and rows[0][0]:
        kept = {(w[1:], least, strict) for w, least, strict in rows if w[0] == 0}
        for (u, a, s), (v, b, t) in product(rows, rows):
            if u[0] > 0 > v[0]:
                weights = tuple(-v[0] * x + u[0] * y for x, y in zip(u[1:], v[1:], strict=True))
                kept.add((weights, -v[0] * a + u[0] * b, s or t))
        rows = list(kept)
    return all(least < 0 or (least == 0 and not strict) for _, least, strict in rows)


def behaviours(netlist, bits, rows):
    """Every way in which the gates can fire on some point, with the rows that it takes."""
    gate = next((part for part in netlist.parts if part.output not in bits), None)
    if gate is None:
        yield bits, rows
        return
    rule, level = gate.perceptron, netlist.levels
    weights = dict(zip(gate.inputs, rule.weights, strict=True))
    reals = tuple(weights.get(wire, 0) for wire in sorted(netlist.real))
    least = rule.boundary - sum(w * level[bits[x]] for x, w in weights.items() if x in bits)
    strict = rule.threshold is None
    for bit, row in enumerate(
        [(tuple(-w for w in reals), -least, not strict), (reals, least, strict)]
    ):
        if has_point([*rows, row]):
            yield from behaviours(netlist, bits | {gate.output: bit}, [*rows, row])


def are_equal(first, second):
    names = [wire for wire in first.inputs if wire not in first.real]
    for values in product((0, 1), repeat=len(names)):
        given = dict(zip(names, values, strict=True))
        for ours, rows in behaviours(first, given, []):
            if any(ours["y"] != theirs["y"] for theirs, _ in behaviours(second, given, rows)):
                return False
    return True


def random_gate(rng, count, levels):
    """Small numbers, so that ties and parallel lines are common."""
    weights = [rng.choice([-2, -1, -1, 0, 1, 1, 2, Fraction(1, 2)]) for _ in range(count)]
    number = {rng.choice(["bias", "threshold"]): rng.randint(-2, 2)}
    return Perceptron(weights, levels=levels, **number)


def random_pair(seed):
    """A circuit on reals and bits, and a copy with another rule for ties or another gate."""
    rng = random.Random(seed)
    draft = Draft("random", levels=rng.choice([(0, 1), (-1, 1)]))
    reals = [draft.input(f"x{at}", real=True) for at in range(rng.randint(1, 3))]
    bits = [draft.input(f"b{at}") for at in range(rng.randint(0, 2))]
    for at in range(rng.randint(3, 5)):
        wires = reals + rng.sample(bits, min(len(bits), rng.choice([0, 0, 1, 2])))
        bits.append(draft.gate(f"h{at}", wires, random_gate(rng, len(wires), draft.levels)))
    draft.output(draft.gate("y", bits, random_gate(rng, len(bits), draft.levels)))
    netlist = draft.finish()
    parts = list(netlist.parts)
    old = parts[at := rng.choice([-1, rng.randrange(len(parts))])].perceptron
    other_ties = {"bias": -old.boundary} if old.bias is None else {"threshold": old.boundary}
    changed = [w + rng.choice([0, 0, 0, -1, 1]) for w in old.weights]
    new = Perceptron(old.weights, levels=old.levels, **other_ties)
    parts[at] = parts[at]._replace(perceptron=rng.choice([new, old.with_weights(changed)]))
    return netlist, replace(netlist, parts=tuple(parts))


def one_cell(seed):
    """A circuit that is on where all its inequalities go one way, and one that is never on."""
    rng, (netlist, _) = random.Random(seed), random_pair(seed)
    *hidden, last = netlist.parts
    signs = rng.choices([-1, 1], k=len(hidden))
    best = sum(max(sign * level for level in netlist.levels) for sign in signs)
    last = last._replace(inputs=tuple(gate.output for gate in hidden))
    gates = (Perceptron(signs, threshold=best + more, levels=netlist.levels) for more in (0, 1))
    return [replace(netlist, parts=(*hidden, last._replace(perceptron=gate))) for gate in gates]


@pytest.mark.parametrize("pair", [random_pair, one_cell])
def test_random_circuits_are_decided_as_by_elimination(pair):
    seen = Counter()
    for seed in range(80):
        first, second = pair(seed)
        expected = are_equal(first, second)
        verdict = gatesim.equivalent(gatesim.Circuit(first), gatesim.Circuit(second))
        assert verdict.holds is expected, seed
        if not expected:
            point = verdict.counterexample
            assert gatesim.Circuit(first)(**point) != gatesim.Circuit(second)(**point)
        seen[expected] += 1
    assert min(seen[True], seen[False]) >= 15


@pytest.mark.parametrize(
    ("claim", "point"),
    [
        ("(x > 0.3) & (x < 0.4) & (z >= 7)", None),
        ("(3*z == x) & (x > 0) & (x < 1)", None),
        ("(3*x == 1) & (z == 0)", {"x": Fraction(1, 3), "z": 0}),
    ],
)
def test_a_counterexample_has_few_digits_and_avoids_ties_where_it_can(claim, point, tmp_path):
    path = tmp_path / "never.yaml"
    ports = "inputs: [x, z]\nreal: [x, z]\noutputs: [y]\n"
    path.write_text(f"{ports}gates:\n  y: 0*x > 1\nexpect:\n  - y == ({claim})\n")
    found = gatesim.check(path).counterexample
    if point:
        assert found == point
    else:
        assert found["z"] != 7
        assert all(Fraction(str(value)) * 100 % 1 == 0 for value in found.values())


def test_a_wide_gate_is_proved_equal_on_the_cells_that_the_lines_leave():
    """As logic the two gates differ, but only on patterns that no point of the plane gives."""
    first = [[1, 0, -k] for k in range(12)]
    rising = [*range(1, 13), -20]
    shuffled = [6, 5, 4, 3, 2, 1, *range(12, 6, -1), -20]
    assert gatesim.equivalent(network(first, rising), network(first, shuffled)).holds


def network(first, second):
    draft = Draft("network")
    inputs = [draft.input(f"x{at}", real=True) for at in range(len(first[0]) - 1)]
    gates = [draft.gate(f"h{k}", inputs, Perceptron(w[:-1], w[-1])) for k, w in enumerate(first)]
    draft.output(draft.gate("y", gates, Perceptron(second[:-1], second[-1])))
    return gatesim.Circuit(draft.finish())


@pytest.mark.parametrize(("width", "hidden"), [(2, 40), (10, 14), (60, 6)])
def test_a_network_equals_a_rescaled_copy_but_not_one_that_is_moved_a_little(width, hidden):
    rng = random.Random(width)
    first = [[rng.randint(-99, 99) for _ in range(width + 1)] for _ in range(hidden)]
    second = [90, *(rng.randint(-30, 30) for _ in range(hidden - 1))]
    second.append(-sum(second) // 2)
    scaled = [[Fraction(w, 7) for w in row] for row in reversed(first)]
    original = network(first, second)
    assert gatesim.equivalent(original, network(scaled, [*second[-2::-1], second[-1]])).holds
    first[0][-1] += Fraction(1, 10**12)
    moved = network(first, second)
    point = gatesim.equivalent(original, moved).counterexample
    assert original(**point) != moved(**point)
