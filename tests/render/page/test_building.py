"""Building on the board: by mouse, by touch and by keyboard, from a handout to its marks."""

import json

import pytest

import gatesim
from tests.render.page.tabs import LAPTOP, PHONE
from tests.support import run

HOMEWORK = """
title: Homework 3
problems:
  xor:
    text: Build XOR from <two> perceptrons.
    inputs: [a, b]
    outputs: [y]
    against: a ^ b
    points: 4
    rules: {max_gates: 2, from_scratch: true}
  exam:
    inputs: [study, sleep]
    real: [study, sleep]
    outputs: [passed]
    against: exam.csv
    points: 2
"""
EXAM = "study,sleep,passed\n1,4,0\n2.5,3,0\n0.5,6.5,0\n4,6,1\n6,4.5,1\n3,8,1\n"
SIGNS = """
levels: [-1, 1]
ties: on
problems:
  adder:
    against: half_adder
    points: {sum: 3, carry: 1}
    rules: {max_weight: 2}
"""
STARTED = """
inputs: [a, b]
outputs: [y]
gates:
  either: OR(a, b)
  not_both: NAND(a, b)
  y: {inputs: [either, not_both]}
expect: [y == a ^ b, either >= a]
"""


def handed_out(folder, text):
    (folder / "hw.yaml").write_text(text)
    (folder / "exam.csv").write_text(EXAM)
    assert run("handout", folder / "hw.yaml", "-o", folder / "out").exit_code == 0
    (folder / "ada").mkdir()
    return folder / "out"


def hand_in(tab):
    saved = tab.save()
    saved.replace(tab.folder / "ada" / saved.name)


def marks(folder):
    result = run("grade", folder / "hw.yaml", folder / "ada", "--format", "json")
    return {name: mark["points"] for name, mark in json.loads(result.stdout)[0]["problems"].items()}


def started(tab, text=STARTED, **options):
    (tab.folder / "start.yaml").write_text(text)
    return tab.open(tab.folder / "start.yaml", **options)


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_problems_on_bits_and_on_points_are_solved_for_full_marks(any_tab, size):
    tab, pages = any_tab, handed_out(any_tab.folder, HOMEWORK)
    tab.visit(pages / "xor.html", size)
    assert tab.text("header #title") == "Homework 3: xorBuild XOR from <two> perceptrons."
    assert (tab.verdict(), tab.texts("#rules span")) == (
        "unwired",
        ["At most 2 gates", "From scratch"],
    )
    tab.click(".invitation")
    assert "Give g1 a wire" in tab.text("#advice")
    tab.wire("a g1", "b g1")
    assert "output y" in tab.text("#advice")
    tab.wire("g1 ->y")
    assert (tab.text("#outcome"), tab.marks()[3]) == ("Right on 3 of 4 rows", "✗")
    tab.click("#add")
    tab.wire_by_taps("a g2", "b g2")
    assert "g2 feeds nothing" in tab.text("#advice")
    tab.wire_by_taps("g2 g1")
    tab.set_numbers("g2", "1", "1", "-1.5")
    tab.set_numbers("g1", "1", "1", "-2")
    assert tab.text("#outcome") == "✓ Solved: right on all 4 rows"
    hand_in(tab)

    tab.visit(pages / "exam.html", size).click("#add")
    tab.wire("study g1", "sleep g1", "g1 ->passed")
    tab.click("#finish")
    assert tab.text("#outcome") == "✓ Solved: right on all 6 points"
    hand_in(tab)
    assert marks(tab.folder) == {"xor": 4, "exam": 2}


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_a_problem_on_signs_follows_the_course_and_earns_marks_by_output(any_tab, size):
    tab = any_tab.visit(handed_out(any_tab.folder, SIGNS) / "adder.html", size)
    assert tab.column(".wanted")[1] == ["+1", "−1"]
    tab.click("#add")
    tab.wire("a g1", "b g1", "g1 ->carry")
    tab.set_numbers("g1", "1", "1", "-2")
    assert tab.text("#rule") == "1·a + 1·b − 2 ≥ 0"
    hand_in(tab)
    assert tab.text("#outcome") == "1 of 2 outputs wired, right so far"
    assert "without the output sum" in tab.text("#message")
    assert marks(tab.folder) == {"adder": 1}
    tab.click("#add")
    tab.wire("a g2", "b g2", "g1 g2", "g2 ->sum")
    tab.set_numbers("g2", "1", "1", "-3", "-2")
    assert tab.text("#outcome") == "Right on all 4 rows, but a rule is broken"
    assert "weight of size 3" in tab.text("#advice")
    tab.set_numbers("g2", "1", "1", "-2", "-1")
    assert tab.verdict() == "holds"
    hand_in(tab)
    assert marks(tab.folder) == {"adder": 4}


def test_a_problem_is_solved_by_keyboard_alone(any_tab):
    tab = any_tab.open(None, against="a & ~b")

    def enter(selector, key="Enter"):
        tab.tab_to(selector)
        tab.press(key)

    enter("#add")
    enter(tab.part("a", "dot"))
    enter(tab.part("g1"))
    before = tab.rect(tab.part("g1"))["x"]
    tab.press("ArrowRight")
    assert tab.rect(tab.part("g1"))["x"] > before
    enter(tab.part("g1", "dot"), "Space")
    enter(tab.part("y", "output"))
    enter("#rename")
    tab.type("or")
    tab.press("Enter")
    enter("#sources [aria-pressed=false]")
    tab.tab_to("#number1")
    tab.type("-1")
    assert (tab.verdict(), tab.text("#rule")) == ("holds", "1·a − 1·b + 0 > 0")
    saved = gatesim.load(tab.save())
    assert gatesim.check(saved, "a & ~b") and "or" in saved.netlist.wires
    tab.each(tab.part("or"), "e.focus()")
    tab.press("Delete")
    assert tab.verdict() == "unwired"


def test_a_loop_is_refused_with_its_reason_and_nothing_moves(tab):
    started(tab)
    places = tab.each("button", "e.getBoundingClientRect().y")
    for path, loop in (("y either", "either → y → either"), ("either either", "either → either")):
        tab.wire_by_taps(path)
        assert f"close a loop, {loop}." in tab.text("#message")
    tab.wire("a either")
    assert "already reads a" in tab.text("#message")
    assert tab.each("#undo", "e.disabled") == [True]
    assert tab.each("button", "e.getBoundingClientRect().y") == places


def test_a_gate_that_is_dropped_on_a_part_is_wired_to_it(tab):
    tab.open(None, against="a ^ b").click("#add")
    tab.click("#add")
    for gate, end in (("g1", "g2"), ("g2", "->y")):
        tab.drag(tab.centre(tab.part(gate)), tab.centre(tab.end(end)))
    assert tab.texts("#wiring [aria-pressed=true]") == ["g1", "y"]
    assert all(tab.is_in_view(tab.part(gate)) for gate in ("g1", "g2"))


def test_training_that_lacks_a_wire_does_not_only_ask_for_a_gate(tab):
    tab.open(None, against="a & b").click("#add")
    tab.wire("a g1")
    tab.click("#finish")
    assert tab.text(".why").endswith("It takes another wire, or another gate.")


def test_a_long_table_stays_where_it_is_scrolled_to(tab):
    tab.open(None, against="a ^ b ^ c ^ d ^ e ^ f ^ g ^ h")
    for top in (900, 1200, 1500):
        tab.each("#rows", f"e.scrollTop = {top}")
        for _ in range(3):
            tab.settle()
        assert tab.each("#rows", "e.scrollTop") == [top]


def test_every_change_can_be_undone_and_redone_across_a_reload(tab):
    def seen():
        return tab.each("#board .node, #board .tag", "e.getAttribute('transform') + e.textContent")

    def move():
        x, y = tab.centre(tab.part("either"))
        tab.drag((x, y), (x + 60, y + 25))
        assert tab.centre(tab.part("either")) == pytest.approx((x + 60, y + 25), abs=2)

    def cut():
        tab.click(".tag")
        tab.click(".cut")

    changes = [
        lambda: tab.click("#add"),
        lambda: tab.wire("a g1"),
        lambda: tab.rename("g1", "extra"),
        lambda: tab.retype("#number0", "-12.5"),
        lambda: tab.click("#swap"),
        move,
        cut,
        lambda: tab.wire("extra ->y"),
        lambda: tab.click("#tidy"),
        lambda: tab.click("#delete"),
        lambda: tab.click("#reset"),
    ]
    states = [started(tab) and seen()]
    for make in changes:
        make()
        assert seen() != states[-1]
        states.append(seen())
    for button, order in (("#undo", states[-2::-1]), ("#redo", states[1:])):
        tab.reload()
        tab.settle()
        for state in order:
            tab.click(button)
            assert seen() == state


def test_names_stay_distinct_and_an_expect_follows_its_wires(tab):
    started(tab).set_numbers("y", "1", "1", "-1.5")
    for name in ("a", "y", "not_both", "2x", "a b"):
        tab.rename("either", name)
        assert "cannot be called" in tab.text("#message")
    tab.rename("either", "no")
    assert tab.verdict() == "holds" and gatesim.check(tab.save())
    tab.wire("no ->y")
    assert "is now g1" in tab.text("#message")
    assert tab.marks() == {3: "✗"}
    assert gatesim.check(tab.save()).counterexample == {"a": 1, "b": 1}
    tab.wire("g1 ->y")
    tab.pick("no")
    tab.click("#delete")
    assert [claim.text for claim in gatesim.load(tab.save()).netlist.expectations] == ["y == a ^ b"]
    assert "either >= a" in tab.text("#message")


def test_the_board_holds_thirty_gates(tab):
    def chain(count):
        gates = "".join(f"  w{k + 1}: w{k} > 0\n" for k in range(count))
        return f"inputs: [w0]\noutputs: [w{count}]\ngates:\n{gates}"

    started(tab, chain(30)).click("#add")
    assert "holds 30 gates" in tab.text("#message")
    assert started(tab, chain(31)).texts("#board") == []


def test_blank_gates_in_a_sub_circuit_start_at_zero_and_can_be_trained(tab):
    text = "inputs: [a, b]\noutputs: [y]\ngates:\n  x: XOR(a, b)\n  y: {inputs: [x, a]}"
    started(tab, text, against="a & ~b", max_gates=3)
    assert (tab.texts("#board"), tab.boxes()) == ([], ["0", "0", "0"])
    tab.click("#finish")
    assert tab.text("#outcome") == "Right on all 4 rows, but a rule is broken"
    assert gatesim.check(tab.save(), "a & ~b")


def test_on_a_sample_of_points_the_page_claims_no_more(tab):
    tab.open("triangle", against="triangle")
    assert tab.verdict() == "open" and "sample points" in tab.text("#outcome")
    assert "grading checks every point" in tab.text("#advice")


def test_new_gates_stay_in_view_on_a_short_screen(tab):
    tab.open(None, (1366, 650), against="a ^ b")
    for _ in range(8):
        tab.click("#add")
    assert all(tab.is_in_view(tab.part(f"g{k + 1}")) for k in range(8))


def test_a_point_that_is_listed_twice_keeps_its_rows_apart(tab):
    (tab.folder / "twice.csv").write_text("u,v,y\n0.5,1e-7,0\n2,2,1\n0.5,1e-7,0\n3,1,1\n")
    tab.open(None, against=tab.folder / "twice.csv").click_row(1)
    for row in "23":
        tab.press("ArrowDown")
        assert tab.each("[aria-current]", "e.dataset.row") == [row]


def test_a_smooth_unit_and_a_dont_care_outlast_rewiring(tab):
    gates = "soft: {weights: {a: 2}, bias: -1, activation: tanh}\n  y: soft > 0\n  no: a + b > 1"
    started(tab, f"inputs: [a, b]\noutputs: [y]\ngates:\n  {gates}\ndont_care: {{y: 'no'}}")
    tab.wire("b soft")
    tab.set_numbers("soft", "-1/3", "2")
    saved = run("table", tab.save(), "--format", "csv").stdout.split()[1:]
    assert (tab.table(), [row[-1] for row in saved]) == ([[0], [1], [0], [None]], list("010-"))
