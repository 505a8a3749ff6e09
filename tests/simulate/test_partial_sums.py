"""Counting a single gate from its partial sums."""

import random
from math import comb

import pytest

import gatesim
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.simulate.job import count_single_gate
from tests.support import all_rows, oracle, random_perceptron


def test_counts_agree_with_the_oracle():
    rng = random.Random(1)
    for _ in range(150):
        draft = Draft("gate")
        wires = [draft.input(f"x{at}") for at in range(6)]
        wires += [draft.gate(f"n{at}", [wires[at]], random_perceptron(rng, 1)) for at in range(3)]
        reads = rng.choices(wires, k=rng.randint(0, 8))
        draft.gate("sum", reads, random_perceptron(rng, len(reads)))
        draft.gate("last", ["sum"], random_perceptron(rng, 1))
        draft.output(rng.choice(["sum", "sum", "last", "x0"]))
        netlist = draft.finish()
        held = {at: rng.getrandbits(1) for at in rng.sample(range(6), rng.randint(0, 2))}
        rows = [row for row in all_rows(6) if all(row[at] == bit for at, bit in held.items())]
        wiring = flatten(netlist)
        ones = sum(oracle(netlist, row)[0] for row in rows)
        assert count_single_gate(wiring, wiring.outputs[0], held) == ones


def test_gates_past_the_limit_on_sweeps_are_counted():
    vote = gatesim.parse("ones(x) >= 120", "x[200]")
    assert list(vote.count().values()) == [sum(comb(200, k) for k in range(120, 201))]
    less = gatesim.parse("a < b", "a[64], b[64]")
    assert list(less.count().values()) == [comb(2**64, 2)]
    assert list(less.count(set={"b": 12345}).values()) == [12345]
    with pytest.raises(gatesim.GatesimError, match="limit"):
        gatesim.parse("a == b", "a[64], b[64]").count()
