import random
from functools import reduce
from itertools import pairwise

import pytest

import gatesim
from gatesim.logic.cones import clustered_order, interleaved_order
from gatesim.logic.graph import FALSE, TRUE, Logic, node_of, value_of
from gatesim.logic.lower import lower_rule
from gatesim.logic.truth import all_ones, input_tables
from gatesim.perceptron import IntegerRule
from gatesim.prove.faults import find_fault
from gatesim.prove.outcome import Method
from gatesim.support.deadline import NEVER, ignore_progress
from gatesim.synthesis.limits import Limits
from gatesim.synthesis.mapping.flow import collapsed
from gatesim.synthesis.mapping.sums import sum_networks


def shuffled(count, seed=0):
    logic = Logic(count)
    return logic, random.Random(seed).sample(logic.inputs, count)


def sorted_bits(logic, bits):
    bits = list(bits)
    for stage in range(len(bits)):
        for at in range(stage % 2, len(bits) - 1, 2):
            bits[at : at + 2] = logic.or_(*bits[at : at + 2]), logic.and_(*bits[at : at + 2])
    return bits


def compared(logic, a, b):
    """Whether a < b, and whether a == b, as a tree."""
    if len(a) == 1:
        return logic.and_(a[0] ^ 1, b[0]), logic.xor(a[0], b[0]) ^ 1
    half = len(a) // 2
    (less, same), (top_less, top_same) = (
        compared(logic, a[part], b[part]) for part in (slice(half), slice(half, None))
    )
    return logic.or_(top_less, logic.and_(top_same, less)), logic.and_(top_same, same)


def added(logic, a, b):
    carry, bits = FALSE, []
    for x, y in zip(a, [*b, *[FALSE] * len(a)], strict=False):
        bits.append(logic.xor(logic.xor(x, y), carry))
        carry = logic.mux(logic.xor(x, y), x, carry)
    return [*bits, carry]


def least(logic, a, b):
    is_less, _ = compared(logic, a, b)
    return [logic.mux(is_less, y, x) for x, y in zip(a, b, strict=True)]


def encoded(logic, bits):
    number = [FALSE] * (len(bits) - 1).bit_length()
    for at, bit in enumerate(bits):
        number = [logic.mux(bit, old, at >> k & 1) for k, old in enumerate(number)]
    return [*number, logic.any_of(bits)]


def counted(logic, bits):
    return reduce(lambda count, bit: added(logic, count, [bit])[:6], bits, [FALSE] * 6)


def thirds(bits):
    return bits[::3], bits[1::3], bits[2::3]


def sample(count):
    """Every row, or rows that are even, sparse, dense, and nearly equal in their halves."""
    if count <= 16:
        return input_tables(count), all_ones(count)
    rng = random.Random(count)
    rows = [[int(rng.random() < share) for _ in range(count)] for share in [0.02, 0.5, 0.9] * 200]
    return [sum(row[k] << at for at, row in enumerate(rows)) for k in range(count)], 2**600 - 1


def fewest_gates(logic, roots, limits):
    inputs, ones = sample(logic.input_count)
    sizes = []
    for network, _ in sum_networks(logic, roots, limits, ignore_progress):
        columns = network.columns(inputs, ones)
        outputs = [value_of(literal, columns, ones) for literal in network.outputs]
        assert outputs == logic.columns(roots, inputs, ones)
        assert network.keeps(limits)
        sizes.append(len(collapsed(network, limits).gates))
    return min(sizes, default=None)


KINDS = {
    "sorter": sorted_bits,
    "count": counted,
    "encoder": encoded,
    "comparison": lambda logic, x: compared(logic, x[::2], x[1::2]),
    "one gate": lambda logic, x: [
        lower_rule(IntegerRule(tuple((-1) ** k << k // 2 for k in range(len(x))), 1), logic, x)
    ],
    "equality": lambda logic, x: compared(logic, x[::2], x[1::2])[1:],
    "sum above": lambda logic, x: compared(logic, [*x[2::3], FALSE], added(logic, *thirds(x)[:2]))[
        :1
    ],
    "least": lambda logic, x: least(logic, least(logic, *thirds(x)[:2]), x[2::3]),
    "masked": lambda logic, x: sorted_bits(logic, list(map(logic.and_, x[::2], x[1::2]))),
}


@pytest.mark.parametrize(
    ("kind", "inputs", "limits", "most"),
    [
        ("sorter", 30, Limits(), 38),
        ("sorter", 30, Limits(30), 30),
        ("count", 24, Limits(), 14),
        ("encoder", 64, Limits(), 24),
        ("comparison", 72, Limits(), 10),
        ("comparison", 72, Limits(80, 2**40), 2),
        ("one gate", 128, Limits(), 9),
        ("equality", 44, Limits(), 6),
        ("sum above", 48, Limits(), 7),
        ("least", 48, Limits(), 58),
        ("masked", 32, Limits(), 34),
    ],
)
def test_sums_are_found_whatever_the_order_of_the_inputs(kind, inputs, limits, most):
    logic, bits = shuffled(inputs)
    assert fewest_gates(logic, KINDS[kind](logic, bits), limits) <= most


@pytest.mark.parametrize("limits", [Limits(2, 1), Limits(3, 2), Limits(5, 3), Limits(8, 255)])
def test_every_row_is_kept_under_any_limits_and_inversions(limits):
    found = 0
    for seed in range(16):
        rng = random.Random(seed)
        logic, bits = shuffled(12, seed)
        bits = [bit ^ rng.getrandbits(1) for bit in bits]
        roots = [k ^ rng.getrandbits(1) for k in rng.choice(list(KINDS.values()))(logic, bits)]
        weights = tuple(rng.randint(-9, 9) for _ in bits)
        roots.append(lower_rule(IntegerRule(weights, rng.randint(-5, 5)), logic, bits))
        found += fewest_gates(logic, [*roots, TRUE, bits[0]], limits) is not None
    assert found >= (8 if limits.max_fan_in > 3 else 0)


def test_blocks_of_an_encoder_are_shared_only_where_that_is_right():
    for seed in range(10):
        logic, bits = shuffled(random.Random(seed).randint(13, 16), seed)
        assert fewest_gates(logic, encoded(logic, bits), Limits(4 + seed % 3))


def test_carries_are_also_looked_ahead():
    logic, bits = shuffled(128)
    roots = KINDS["comparison"](logic, bits)
    *_, (network, is_shallow) = sum_networks(logic, roots, Limits(), ignore_progress)
    assert (len(network.gates), network.depth, is_shallow) == (19, 3, True)


def test_logic_with_no_wide_sum_gives_no_start():
    logic, bits = shuffled(20)
    assert fewest_gates(logic, [reduce(logic.xor, bits)], Limits()) is None


def test_orders_keep_neighbours_together():
    logic, bits = shuffled(24)
    roots = sorted_bits(logic, bits)
    places = list(map(clustered_order(logic, logic.cone(roots), roots).index, map(node_of, bits)))
    assert all(abs(a - b) <= 3 for a, b in pairwise(places))
    roots = KINDS["sum above"](logic, bits)
    order = interleaved_order(logic, logic.cone(roots), roots)
    for column in zip(*thirds(bits), strict=True):
        assert len({order.index(node_of(bit)) // 3 for bit in column}) == 1


def test_gates_too_wide_to_anneal_stay_while_the_rest_is_annealed():
    votes = " + ".join(f"x{k}" for k in range(24))
    source = gatesim.parse(f"({votes} >= 9) ^ a ^ b ^ c")
    report = gatesim.synthesize(source, effort=0.1, max_fan_in=24).report
    assert (report.gates, report.fan_in) == (4, 24)


def test_two_counts_of_more_wires_than_can_be_enumerated_are_compared_by_bdd():
    logic, bits = shuffled(50)
    by_adders, by_sorting = counted(logic, bits)[5], sorted_bits(logic, bits)[31]
    outcome = find_fault(logic, [logic.xor(by_adders, by_sorting)], [], NEVER)
    assert (outcome.holds, outcome.method) == (True, Method.BDD)
