"""What a page must not get wrong: marks, messages, runs and work that could be lost."""

from fractions import Fraction

import pytest

import gatesim
from tests.render.page.tabs import PHONE
from tests.support import run


def opened(tab, text, **options):
    (tab.folder / "mine.yaml").write_text(text)
    return tab.open(tab.folder / "mine.yaml", **options)


def test_a_box_that_has_been_emptied_takes_typing(any_tab):
    tab = any_tab.open("xor")
    tab.retype("#number0", "")
    assert tab.each("#number0", "parseFloat(getComputedStyle(e).fontSize)") == [16]
    assert tab.text("#number0-problem") == ""
    tab.type("-3")
    assert tab.boxes()[0] == "-3"


def test_the_legend_says_what_the_colour_means(tab):
    assert (tab.open("xor").text("#regions"), tab.text("#readout")[-5:]) == ("y is on", "y = 0")


def test_a_start_that_was_set_by_hand_is_not_held_to_the_expect(tab):
    tab.open("serial_adder").click("#held button")
    tab.click("#tick")
    assert (tab.waves()["expect"], tab.text("#verdict")) == (["–", "–"], "")
    tab.click("#restart")
    assert tab.waves()["expect"] == ["✓"]


def test_neither_undo_nor_a_click_on_a_row_wipes_a_run(tab):
    tab.open("serial_adder").click("#tick")
    tab.click("#restart")
    for _ in range(3):
        tab.click("#tick")
    tab.click_row(7)
    assert (tab.waves()["held"], tab.waves()["by hand"]) == (list("0001"), ["", "", "", "set"])
    tab.click("#undo")
    assert tab.waves()["held"] == list("0000")
    tab.click("#undo")
    assert tab.waves()["tick"] == list("012")
    tab.click("#redo")
    assert tab.waves()["tick"] == list("0123")


def test_a_net_says_when_it_has_settled_or_goes_round(tab):
    assert tab.open("hopfield").text("#time") == "Now at tick 0."
    tab.click("#tick")
    assert tab.text("#time") == "Now at tick 1. It has settled."
    opened(tab, "inputs: []\noutputs: [q]\ngates:\n  q: DELAY(NOT(q))").click("#tick")
    assert "repeats every 2 ticks" in tab.text("#time")


def test_an_arrow_key_leaves_the_other_coordinate_alone(tab):
    tab.open("triangle", row=["1.23456", "1/3"]).each("#handle", "e.focus()")
    tab.press("ArrowRight")
    x1, x2 = tab.each("#reals input", "e.value")
    assert (Fraction(x1) > Fraction("1.23456"), x2) == (True, "1/3")


def test_the_plane_can_be_fitted_again(tab):
    marks = tab.open("triangle").texts("#plane-plot text")
    tab.click("#plane-in")
    assert tab.texts("#plane-plot text") != marks
    tab.click("#plane-fit")
    assert tab.texts("#plane-plot text") == marks


def test_a_number_that_is_nearly_round_is_not_shown_as_round(tab):
    gate = "{weights: {a: 0.99999999}, bias: 0, activation: linear}"
    opened(tab, f"inputs: [a]\noutputs: [y]\ngates:\n  y: {gate}\nexpect: [y >= a]")
    assert (tab.column()[1], tab.marks()) == (["0.99999999"], {1: "✗"})


def test_an_expect_may_multiply_real_wires(tab):
    text = (
        "inputs: [u, v]\nreal: [u, v]\noutputs: [y]\ngates:\n  y: u > 0\nexpect: [y == (u*v > 0)]"
    )
    assert "✓" in opened(tab, text, row=[2, 3]).text("#verdict")
    tab.retype("#input1", "-1")
    assert "✗" in tab.text("#verdict")


def test_work_on_a_page_that_is_made_again_is_announced_and_can_be_saved(tab):
    text = "inputs: [a]\noutputs: [y]\ngates:\n  y: a >= 1"
    opened(tab, text).set_numbers("y", "7")
    opened(tab, text.replace("1", "2"))
    tab.reload()
    assert tab.is_in_view("#earlier") and tab.boxes() == ["1", "2"]
    assert "7*a >= 1" in tab.save("#earlier-save").read_text()
    tab.click("#earlier-drop")
    tab.reload()
    assert tab.each("#earlier", "e.hidden") == [True]


@pytest.mark.parametrize("option", [("--cone", "either"), ("--activation", "sigmoid")])
def test_an_expect_that_cannot_be_saved_is_announced(tab, option):
    assert "leave out the expect" in run("draw", "xor", *option, "-o", tab.path).stderr
    text = tab.visit(tab.path).save().read_text("utf-8")
    assert "y == a ^ b" in tab.text("#message") and option[0] in tab.text("#message")
    assert text.startswith("# Left out: the expect")


@pytest.mark.parametrize("last", ["a > 0", "XOR(a, b)"], ids=["board", "diagram"])
def test_saving_keeps_every_name(tab, last):
    gates = f"both: a + b - 2 >= 0\n  y: both\n  other: both\n  z: {last}"
    text = f"inputs: [a, b]\noutputs: [y, z]\ngates:\n  {gates}"
    saved = gatesim.load(opened(tab, text).save())
    assert {"both", "other"} <= set(saved.netlist.wires)
    assert gatesim.equivalent(saved, tab.folder / "mine.yaml")


@pytest.mark.parametrize("ties", ["on", "off"])
def test_a_circuit_that_keeps_its_shape_follows_ties(tab, ties):
    gates = (
        "x: XOR(a, b)\n  y: {weights: {x: 1, a: 1}, bias: -1}\n  z: {weights: {a: 1}, threshold: 3}"
    )
    opened(tab, f"ties: {ties}\ninputs: [a, b]\noutputs: [y, z]\ngates:\n  {gates}")
    tab.set_numbers("z", "-2", "-2")
    tie = int(ties == "on")
    assert tab.table() == [[0, 1], [tie, 1], [1, tie], [tie, tie]]
    assert gatesim.load(tab.save()).table().outputs.tolist() == tab.table()


def test_a_refusal_moves_no_button(any_tab):
    tab = any_tab.open("xor", PHONE)
    tab.retype("#number0", "1")
    spot = tab.centre("[aria-label='Raise bias']")
    tab.type("x")
    assert "is not a number" in tab.text("#number0-problem")
    tab.tap(*spot)
    assert tab.boxes() == ["1", "1", "0"]


def test_a_phone_is_left_with_no_blank_screen(tab):
    tab.open("alu", PHONE).pick("zero")
    tab.resize(200, 750)
    tab.resize(*PHONE)
    for gate in tab.texts("#gate option")[:6]:
        tab.pick(gate)
    tab.js("scrollTo(0, document.body.scrollHeight)")
    assert tab.rect("main")["bottom"] > PHONE[1] - 100


def test_a_large_board_opens_readable(tab):
    tab.open("seven_segment", PHONE)
    assert min(tab.each(".gate .name:first-of-type", "e.getBoundingClientRect().height")) >= 11


@pytest.mark.filterwarnings("ignore::gatesim.GatesimWarning")
def test_an_ascending_bus_keeps_its_value_in_the_saved_file(tab):
    path = tab.folder / "up.v"
    path.write_text("module up(input [0:1] b, output y); assign y = b[0] & ~b[1]; endmodule")
    assert run("draw", path, "b[0]=1", "b[1]=0", "-o", tab.path).exit_code == 0
    assert tab.visit(tab.path).text("#readout") == "b = 2 → y = 1"
    assert gatesim.equivalent(tab.save(), path)
