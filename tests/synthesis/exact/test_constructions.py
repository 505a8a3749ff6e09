import random

import pytest

from gatesim.synthesis.exact.constructions import Fitter, from_covers, from_sums
from gatesim.synthesis.exact.table import distinct_outputs, needs_hidden_gate
from gatesim.synthesis.limits import Budget, Limits
from tests.synthesis.functions import bit_functions, computes, parity, table_of, table_of_columns


def fitter(table, limits=None):
    return Fitter(table, limits or Limits(), Budget())


def disguised(width, functions, seed):
    """The same functions with their inputs shuffled and inverted, and their outputs shuffled."""
    rng = random.Random(seed)
    order, flips = rng.sample(range(width), width), rng.getrandbits(width)

    def plain(row):
        return sum((row >> old & 1) << new for new, old in enumerate(order)) ^ flips

    functions = rng.sample(functions, len(functions))
    return table_of(width, *(lambda row, f=f: f(plain(row)) for f in functions))


@pytest.mark.parametrize(
    ("width", "functions", "gates"),
    [
        (8, [parity], 4),
        (11, [parity], 4),
        (7, bit_functions(int.bit_count, 3), 3),
        (9, [lambda row: 3 <= row.bit_count() <= 6], 2),
        (9, bit_functions(lambda row: (row >> 5) + (row >> 1 & 15) + (row & 1), 5), 5),
        (8, bit_functions(lambda row: (row >> 4) + (row & 15), 4), 5),
        (8, bit_functions(lambda row: (row >> 4) - (row & 15), 4), 5),
        (10, [lambda row: row >> 5 == row & 31], 2),
        (8, [lambda row: row % 3 == 0], 3),
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_sums_are_found_by_function_alone(width, functions, gates, seed):
    table = disguised(width, functions, seed)
    networks = list(from_sums(fitter(table)))
    assert all(computes(network, table) for network in networks)
    assert min(len(network.gates) for network in networks) <= gates


@pytest.mark.parametrize("limits", [Limits(), Limits(3, 1), Limits(layered=True), Limits(6, 4)])
def test_constructions_are_right_and_keep_the_limits(limits):
    rng, built = random.Random(2), 0
    for _ in range(12):
        outputs = [rng.choices((0, 1, 0, 1, None), k=16) for _ in range(rng.randint(1, 3))]
        table = table_of(4, *(output.__getitem__ for output in outputs)).essential()
        for network in filter(
            None, [from_covers(table, limits), *from_sums(fitter(table, limits))]
        ):
            assert computes(network, table) and network.keeps(limits)
            built += 1
    assert built >= 12


def test_refitting_keeps_the_function():
    table = table_of_columns(5, random.Random(3).getrandbits(32))
    network = next(from_sums(fitter(table)))
    tripled = [
        gate._replace(weights=tuple(3 * w for w in gate.weights), threshold=3 * gate.threshold)
        for gate in network.gates
    ]
    heavy = table.network(tripled, Limits())
    *_, light = fitter(table).lighter(heavy)
    assert computes(light, table)
    assert light.largest_weight <= network.largest_weight


def test_outputs_that_could_share_a_gate_count_once():
    either = [0, 1, None, None].__getitem__
    inverse = [1, 0, 0, None].__getitem__
    assert distinct_outputs(table_of(2, either, [0, None, 1, 1].__getitem__)) == 1
    assert distinct_outputs(table_of(2, either, inverse)) == 2
    assert distinct_outputs(table_of(2, inverse, [0, 0, 0, 1].__getitem__)) == 2


def test_a_hidden_gate_is_needed_only_if_no_order_of_outputs_works():
    adder, half = table_of(3, *bit_functions(int.bit_count, 2)), table_of(3, parity)
    assert not needs_hidden_gate(adder, fitter(adder).is_separable)
    assert needs_hidden_gate(half, fitter(half).is_separable)


def test_a_part_of_a_table_is_a_restriction_of_it():
    table = table_of(5, lambda row: row % 3 == 0)
    assert table.restricted([0, 3], 0b01001) == table_of(2, [1, 0, 0, 1].__getitem__)
