import random
from collections import Counter

import pytest

from gatesim.synthesis.exact.sat_search import SatSearch
from gatesim.synthesis.limits import Budget, Limits
from tests.synthesis.functions import (
    computes,
    npn_classes,
    parity,
    serves,
    small_circuits,
    table_of,
    table_of_columns,
)


def ask(table, gates, limits=None, depth=None):
    return SatSearch(table, limits or Limits(), Budget()).find(gates, 100, depth)


def test_the_classes_of_four_inputs_match_the_exhaustive_counts():
    classes, functions = Counter(), Counter()
    for column, size in npn_classes(4):
        table, gates = table_of_columns(4, column), 1
        while (answer := ask(table, gates)) is False:
            gates += 1
        assert computes(answer, table)
        classes[gates] += 1
        functions[gates] += size
    assert classes == {1: 15, 2: 174, 3: 33}
    assert functions == {1: 1882, 2: 50284, 3: 13370}


@pytest.mark.parametrize(
    ("limits", "most_gates"),
    [
        (Limits(2, 255), 3),
        (Limits(3, 1), 3),
        (Limits(16, 1), 3),
        (Limits(3, 255), 2),
        (Limits(16, 255), 2),
        (Limits(2, 255, layered=True), 3),
        (Limits(16, 255, layered=True), 3),
    ],
)
def test_answers_agree_with_listing_every_circuit(limits, most_gates):
    # No gate of two, three or four inputs needs a weight above 1, 2 or 3.
    weight = min(limits.max_weight, limits.max_fan_in - 1, 2 if limits.layered else 3)
    rng, verdicts = random.Random(1), Counter()
    sizes = small_circuits(3, most_gates, limits.max_fan_in, weight, limits.layered)
    for gates, circuits in enumerate(sizes, 1):
        for _ in range(40):
            choices = rng.choice([(0, 1), (0, 1, 0, 1, None), (0, 1, None)])
            outputs = [rng.choices(choices, k=8) for _ in range(rng.choice([1, 1, 2, 3]))]
            table = table_of(3, *(output.__getitem__ for output in outputs)).essential()
            if not table.targets or not all(on and off for on, off in table.targets):
                continue
            exists = any(serves(circuit, table.targets, gates) for circuit in circuits)
            answer = ask(table, gates, limits)
            verdicts[exists] += 1
            if exists:
                assert computes(answer, table) and answer.keeps(limits)
                assert len(answer.gates) <= gates
            else:
                assert answer is False
    assert min(verdicts[True], verdicts[False]) > 5


def test_depth_is_bounded():
    table = table_of(4, parity)
    assert ask(table, 3, depth=2).depth == 2
    assert ask(table, 3, depth=1) is False
    both = table_of(4, lambda row: row == 15)
    assert ask(both, 3, Limits(2), depth=2).depth == 2


def test_a_question_left_open_is_not_a_proof():
    table = table_of_columns(6, random.Random(1).getrandbits(64))
    assert SatSearch(table, Limits(), Budget()).find(3, 0.001) is None


def test_weights_come_down_to_the_least():
    table = table_of(3, parity)
    questions = SatSearch(table, Limits(), Budget())
    network = questions.lighter(questions.find(2, 100), 100)
    assert computes(network, table)
    assert (network.largest_weight, network.total_weight) == (2, 8)
    assert ask(table, 2, Limits(16, 1)) is False
