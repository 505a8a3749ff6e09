"""`synth --textbook`, and the short sums of products behind it."""

import random
from itertools import combinations, product

import pytest

import gatesim
from gatesim.logic.covers import short_cover
from tests.support import all_rows, oracle_table, run


def fewest_cubes(bits):
    """By trying every set of the largest cubes that miss the zeros."""
    rows = all_rows(len(bits).bit_length() - 1)
    cubes = [
        frozenset(k for k, row in enumerate(rows) if all(map(tuple.__contains__, cube, row)))
        for cube in product([(0,), (1,), (0, 1)], repeat=len(rows[0]))
    ]
    fitting = [cube for cube in cubes if all(bits[row] != "0" for row in cube)]
    primes = [cube for cube in fitting if not any(cube < other for other in fitting)]
    ones = {row for row, bit in enumerate(bits) if bit == "1"}
    sizes = range(len(primes) + 1)
    return next(n for n in sizes if any(ones <= set().union(*c) for c in combinations(primes, n)))


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("style", ["rows", "terms"])
def test_a_gate_for_each_row_or_for_the_fewest_terms(style, seed):
    rng = random.Random(seed)
    bits = "1" + "".join(rng.choices("00111-", k=rng.choice([4, 8, 16, 16]) - 1))
    circuit = gatesim.synthesize(bits, textbook=style)
    found = [row[0] for row in oracle_table(circuit.netlist)]
    assert all(bit in ("-", str(value)) for bit, value in zip(bits, found, strict=True))
    *hidden, last = circuit.netlist.parts
    assert len(hidden) == (bits.count("1") if style == "rows" else fewest_cubes(bits))
    assert last.inputs == tuple(gate.output for gate in hidden)
    assert all(set(gate.inputs) <= set(circuit.inputs) for gate in hidden)


def test_the_fewest_terms_are_found_among_inputs_that_do_not_matter():
    cyclic = sum(1 << row for row in range(256) if row >> 5 not in (3, 4))
    assert len(short_cover(cyclic, 8)) == 3


def test_outputs_share_rows_and_constants_need_none(tmp_path):
    assert gatesim.synthesize("full_adder", textbook="rows").gate_count == 7 + 2
    for bits in ("0000", "1111"):
        circuit = gatesim.synthesize(bits, textbook="terms")
        assert oracle_table(circuit.netlist) == [[int(bit)] for bit in bits]


def test_delays_are_kept():
    source = gatesim.load("serial_adder")
    circuit = gatesim.synthesize(source, textbook="terms")
    assert circuit.delays == source.delays and gatesim.equivalent(circuit, source)


def test_only_a_limit_that_is_given_applies():
    command = ["synth", "XOR", "--inputs", "6", "--textbook", "rows"]
    assert "33 gates, depth 2, fan-in 32" in run(*command).stderr
    limited = run(*command, "--max-fan-in", "16")
    assert limited.exit_code == 3 and "leave out --textbook" in limited.stderr
    assert run(*command, "--weights-only").exit_code == 2


@pytest.mark.parametrize(("inputs", "advice"), [(16, "--textbook terms"), (21, "leave out")])
def test_too_large_a_function_is_refused(inputs, advice):
    result = run("synth", "OR", "--inputs", inputs, "--textbook", "rows")
    assert result.exit_code == 2 and advice in result.stderr
    assert run("synth", "OR", "--inputs", 16, "--textbook", "terms").exit_code == 0
