from dataclasses import replace

import pytest

import gatesim
from tests.support import CLOCKED_CIRCUITS, PLAIN_CIRCUITS


@pytest.mark.parametrize("name", ["xnor_sigmoid", "xor_relu"])
def test_a_smooth_lesson_keeps_its_expect_in_floating_point(name):
    verdict = gatesim.check(name)
    assert verdict.holds is True
    assert ["floating point" in note for note in verdict.notes] == [True]


@pytest.mark.parametrize("name", [*PLAIN_CIRCUITS, *CLOCKED_CIRCUITS, "triangle"])
def test_every_bundled_circuit_keeps_its_expect(name):
    verdict = gatesim.check(name)
    assert verdict.holds is True
    assert verdict.notes == []


def test_a_wide_adder_is_proved():
    verdict = gatesim.check(gatesim.load("adder4", n=64))
    assert (bool(verdict), verdict.method, verdict.rows_wrong) == (True, "sat", 0)


def test_a_counterexample_can_be_fed_to_the_circuits():
    xor, either = gatesim.load("xor"), gatesim.parse("a | b")
    verdict = gatesim.equivalent(xor, either)
    assert not verdict
    assert (verdict.holds, verdict.rows_wrong) == (False, 1)
    assert xor(**verdict.counterexample) != either(**verdict.counterexample)


def test_only_the_dont_cares_of_the_second_circuit_allow_a_difference():
    assert gatesim.equivalent("0111", "011-")
    assert gatesim.equivalent("011-", "0110")
    assert gatesim.equivalent("011-", "0111").counterexample == {"x1": 1, "x2": 1}


def test_a_table_serves_as_the_specification():
    adder = gatesim.load("full_adder")
    assert gatesim.equivalent(adder, adder.table())


def test_rules_and_a_missing_expect():
    assert gatesim.check("xor", max_gates=3, max_depth=2, max_weight=1)
    assert gatesim.check("xor", max_weight=0.5).holds is False
    with pytest.raises(gatesim.GatesimError, match="nothing to check"):
        gatesim.check(gatesim.parse("a & b"))


def test_an_undecided_verdict_is_not_true():
    times = gatesim.load("multiplier4", n=26).netlist
    swapped = replace(times, inputs=times.inputs[26:] + times.inputs[:26], named_ports=False)
    verdict = gatesim.equivalent(times, swapped, timeout=0.1)
    assert (verdict.holds, bool(verdict), verdict.counterexample) == (None, False, None)


def test_a_notebook_shows_the_explanation_with_names_as_text():
    verdict = gatesim.equivalent("`<b>` & c", "`<b>` | c")
    assert "expected 1, got 0" in repr(verdict) == str(verdict)
    assert "&lt;b&gt;=" in verdict._repr_html_()
    assert "<b>" not in verdict._repr_html_()


def test_a_missing_specification_is_no_pass():
    with pytest.raises(gatesim.GatesimError, match="None"):
        gatesim.equivalent("xor", None)
