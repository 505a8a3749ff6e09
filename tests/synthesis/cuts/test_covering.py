import random

import pytest

from gatesim.logic.graph import Logic, value_of
from gatesim.logic.recognition import rule_of_table
from gatesim.logic.truth import all_ones, input_tables
from gatesim.support.deadline import ignore_progress
from gatesim.support.jit import compiled
from gatesim.synthesis.cuts.covering import Choices, balanced, covered
from gatesim.synthesis.cuts.matching import chow_key, library
from gatesim.synthesis.limits import Limits


def signed(word):
    return word - (word >> 63 << 64)


def word_of(weights, threshold):
    sums = (sum(w for k, w in enumerate(weights) if row >> k & 1) for row in range(64))
    return sum((total >= threshold) << row for row, total in enumerate(sums))


def random_logic(rng, width, count):
    logic = Logic(width)
    literals = logic.inputs
    for _ in range(count):
        a, b = (literal ^ rng.getrandbits(1) for literal in rng.sample(literals[-9:], 2))
        literals.append(rng.choice([logic.and_, logic.or_, logic.xor])(a, b))
    return logic, [*literals[-4:], 1, literals[0] ^ 1]


def test_the_library_has_every_class_of_threshold_function():
    assert len(library(255).keys) == 1113  # OEIS A000617


def test_a_key_is_listed_just_if_one_perceptron_computes_the_function():
    rng, gates, seen = random.Random(0), library(255), set()
    for _ in range(300):
        word = word_of([rng.randint(-9, 9) for _ in range(6)], rng.randint(-9, 9))
        word ^= rng.getrandbits(1) << rng.randrange(64)
        key = compiled(chow_key, lean=True)(signed(word))
        assert key == chow_key(signed(word))
        seen.add(is_listed := key in gates.keys)
        assert is_listed == (rule_of_table(word, 6) is not None)
        assert not is_listed or word_of(*gates.rule(signed(word), 6)) == word
    assert seen == {True, False}


@pytest.mark.parametrize("limits", [Limits(2, 1), Limits(3, 2), Limits(6, 1), Limits(16, 255)])
def test_covers_keep_the_function_and_the_limits_however_often_it_is_balanced(limits):
    inputs, ones = input_tables(9), all_ones(9)
    for seed in range(8):
        logic, roots = random_logic(random.Random(seed), 9, 60)
        choices = Choices.of(logic, roots)
        for depth in 1000, 0, 0:
            network = covered(choices, limits, depth, ignore_progress)
            columns = network.columns(inputs, ones)
            outputs = [value_of(literal, columns, ones) for literal in network.outputs]
            assert outputs == logic.columns(roots, inputs, ones)
            assert network.keeps(limits)
            choices = balanced(choices, ignore_progress)


def test_a_depth_that_can_be_met_is_met_and_slack_saves_gates():
    logic = Logic(48)
    carry, sums = 0, []
    for a, b in zip(logic.inputs[::2], logic.inputs[1::2], strict=True):
        sums.append(logic.xor(logic.xor(a, b), carry))
        carry = logic.or_(logic.and_(a, b), logic.and_(logic.xor(a, b), carry))
    choices = balanced(Choices.of(logic, [*sums, carry]), ignore_progress)
    covers = {depth: covered(choices, Limits(6), depth, ignore_progress) for depth in (8, 14, 99)}
    assert all(cover.depth <= depth for depth, cover in covers.items())
    assert len(covers[8].gates) > len(covers[14].gates) > len(covers[99].gates) >= 2 * 24
