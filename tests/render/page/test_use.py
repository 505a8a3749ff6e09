"""The page as a student uses it: nothing is lost, and nothing moves from under a finger."""

from fractions import Fraction

import pytest

import gatesim
from tests.render.page.tabs import PHONE

XOR = [[0], [1], [1], [0]]
BROKEN_XOR = """
inputs: [a, b]
outputs: [y]
gates:
  either: OR(a, b)
  not_both: {weights: {a: -1, b: -1}, bias: 2.5}
  y: AND(either, not_both)
expect: [y == a ^ b]
"""


def saved_numbers(tab, name):
    gate = gatesim.load(tab.save()).graph.nodes[name]["perceptron"]
    return [*gate.weights, gate.bias]


def written(tab, text):
    path = tab.folder / "mine.yaml"
    path.write_text(text)
    return path


@pytest.mark.parametrize("how", ["reload", "back", "visit"])
def test_edits_are_still_in_force_on_coming_back(any_tab, how):
    tab = any_tab.open("xor")
    tab.click("#input0")
    tab.set_numbers("not_both", "-2", "-3", "5.5")
    if how == "reload":
        tab.reload()
    else:
        (tab.folder / "other.html").write_text("<!DOCTYPE html><p>Another page")
        tab.go(tab.folder / "other.html")
        tab.back() if how == "back" else tab.go(tab.path)
    assert tab.each("#gate", "e.value") == ["not_both"]
    assert (tab.boxes(), tab.table()) == (["-2", "-3", "5.5"], [[0], [1], [1], [1]])
    assert tab.text("#readout") == "a = 1 b = 0 → y = 1"
    tab.retype("#number2", "4.5")
    assert tab.table() == XOR
    assert saved_numbers(tab, "not_both") == [-2, -3, 4.5]


def test_edits_belong_to_the_file_that_they_were_made_to(tab):
    path = written(tab, BROKEN_XOR)
    tab.open(path).set_numbers("not_both", "-7")
    tab.open(path, row=[1, 1]).pick("not_both")
    assert (tab.boxes()[0], tab.text("#readout")) == ("-7", "a = 1 b = 1 → y = 0")
    tab.open(written(tab, BROKEN_XOR.replace("2.5", "3.5"))).pick("not_both")
    assert tab.boxes() == ["-1", "-1", "3.5"]


def test_a_second_tab_does_not_overwrite_the_first(tab):
    other = tab.open("xor").page.context.new_page()
    other.goto(tab.path.as_uri())
    tab.set_numbers("either", "7")
    other.wait_for_selector("#reset:enabled")
    other.fill("#number1", "8")
    tab.reload()
    assert tab.boxes() == ["7", "8", "-0.5"]


def test_a_browser_that_keeps_nothing_says_so_and_warns(tab):
    tab.page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    tab.open("xor").set_numbers("either", "7")
    assert "cannot keep" in tab.text("#status")
    assert not tab.js("dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    assert saved_numbers(tab, "either") == [7, 1, -0.5]


def test_reset_and_typing_can_be_undone_even_after_a_reload(any_tab):
    tab = any_tab.open("xor")
    tab.set_numbers("not_both", "-12", "-34", "1/0")
    tab.click("#reset")
    assert (tab.boxes(), tab.table()) == (["-1", "-1", "1.5"], XOR)
    tab.reload()
    for boxes in (["-12", "-34", "1.5"], ["-12", "-1", "1.5"], ["-1", "-1", "1.5"]):
        tab.click("#undo")
        assert tab.boxes() == boxes
    assert tab.each("#undo, #reset", "e.disabled") == [True, True]


def test_typing_key_by_key_gives_the_whole_entry(any_tab):
    tab = any_tab.open("xor", PHONE)
    tab.pick("not_both")
    for text, number in (("1,5", "1.5"), ("-1/3", "-1/3"), ("0,125", "0.125"), ("25e-1", "2.5")):
        tab.retype("#number2", text)
        assert tab.text("#number2-problem") == ""
        assert saved_numbers(tab, "not_both")[2] == Fraction(number)
        assert tab.boxes()[2] == number


def test_a_refused_entry_leaves_the_old_value_and_says_so(any_tab):
    tab = any_tab.open("xor", PHONE)
    tab.pick("not_both")
    for text in ("1/0", "50%", "3,000", "0x10", "1e99999", "2.5.1"):
        tab.retype("#number2", text)
        assert "bias stays 1.5" in tab.text("#number2-problem")
        assert 0 <= tab.rect("#number2-problem")["top"] < tab.rect("#number2")["top"]
        assert tab.table() == XOR
        tab.press("Enter")
    tab.press("End")
    for _ in "1.5":
        tab.press("Backspace")
    assert saved_numbers(tab, "not_both") == [-1, -1, 1.5]
    assert (tab.boxes()[2], "stays 1.5" in tab.text("#number2-problem")) == ("1.5", True)


def test_an_unfinished_entry_is_not_kept(any_tab):
    tab = any_tab.open("xor")
    tab.set_numbers("either", "3/")
    tab.reload()
    assert tab.boxes() == ["1", "1", "-0.5"]


@pytest.mark.parametrize("at_the_foot", [False, True])
def test_repeated_taps_on_a_phone_hit_the_same_button(any_tab, at_the_foot):
    tab = any_tab.open("adder4", PHONE)
    tab.pick("s[3]")
    for sign, weight in (("Raise", "3"), ("Lower", "1")):
        button = f"[aria-label='{sign} weight of b[3]']"
        if at_the_foot:
            tab.js("scrollTo(0, document.body.scrollHeight)")
        spot = tab.centre(button)
        for _ in range(4):
            tab.tap(*spot)
            assert tab.centre(button) == pytest.approx(spot, abs=1)
        assert tab.boxes() == ["1", weight, "1", "-2", "1"]
    spot, width = tab.centre("#zoom-in"), tab.rect("#diagram svg")["width"]
    for _ in range(3):
        tab.tap(*spot)
    assert tab.rect("#diagram svg")["width"] == pytest.approx(width * 1.5**3, rel=0.01)


def test_a_broken_expect_is_marked_until_it_is_mended(tab):
    tab.open(written(tab, BROKEN_XOR), row=[1, 1])
    assert tab.marks() == {3: "✗"}
    assert "y == a ^ b" in tab.text("#changes") and "✗" in tab.text("#verdict")
    tab.set_numbers("not_both", "-1", "-1", "1.5")
    assert (tab.marks(), tab.texts("td.changed")) == ({}, [])
    assert "✓" in tab.text("#outcome") and "✓" in tab.text("#verdict")


def test_with_no_expect_changed_rows_are_marked(tab):
    tab.open(written(tab, BROKEN_XOR.partition("expect")[0]))
    tab.set_numbers("not_both", "-1", "-1", "1.5")
    assert tab.marks() == {3: "≠"}


@pytest.mark.parametrize("size", [PHONE, (1280, 720)])
def test_changed_values_and_their_marks_are_in_view(tab, size):
    names = [f"input_number_{k}" for k in range(8)]
    wide = f"inputs: {names}\noutputs: [y]\ngates:\n  y: {' + '.join(names)} >= 8"
    for circuit, gate, box in (("alu", "zero", 4), (written(tab, wide), "y", 8)):
        tab.open(circuit, size).pick(gate)
        tab.retype(f"#number{box}", "7")
        tab.centre("#truth")
        assert tab.is_in_view("td.changed") and tab.is_in_view(".marked td")


@pytest.mark.parametrize("name", ["alu", "multiplier4"])
def test_a_large_diagram_is_readable_and_zooms_where_it_was_panned(any_tab, name):
    tab = any_tab.open(name, PHONE)
    assert min(tab.each("text[font-size^='12']", "e.getBoundingClientRect().height")) >= 12

    def spot_in_the_middle():
        (x, y), picture = tab.centre("#diagram"), tab.rect("#diagram svg")
        return [(x - picture["x"]) / picture["width"], (y - picture["y"]) / picture["height"]]

    before, (x, y) = spot_in_the_middle(), tab.centre("#diagram")
    tab.drag_by_mouse((x + 150, y), (x - 150, y))
    panned = spot_in_the_middle()
    assert panned[0] > before[0] + 250 / tab.rect("#diagram svg")["width"]
    tab.click("#zoom-in")
    assert spot_in_the_middle() == pytest.approx(panned, abs=0.02)


def test_it_works_by_keyboard(any_tab):
    tab = any_tab.open("xor")
    tab.tab_to("#input0")
    tab.press("Space")
    assert "a = 1" in tab.texts("#diagram text")
    tab.tab_to("#gate")
    tab.press("ArrowDown")
    tab.tab_to("#number2")
    tab.type("3")
    tab.tab_to("#only-marked")
    tab.press("Space")
    tab.press("Tab")
    assert tab.text("tr:focus") == "✗11111"
    tab.press("Enter")
    assert tab.text("#readout") == "a = 1 b = 1 → y = 1"


def test_the_point_can_be_typed_dragged_and_moved_by_keys(any_tab):
    tab = any_tab.open("triangle")
    tab.retype("#input0", "1,2")
    tab.retype("#input1", "0.8")
    assert tab.text("#readout") == "→ inside = 1"
    x, y = tab.centre("#handle")
    tab.drag((x, y), (x, y + 40))
    x1, x2 = map(Fraction, tab.each("#reals input", "e.value"))
    assert abs(x1 - Fraction("1.2")) < 0.1 and x2 < 0.5
    assert tab.text("#readout").endswith("inside = 0")
    assert tab.centre("#handle") == pytest.approx((x, y + 40), abs=3)
    tab.each("#handle", "e.focus()")
    tab.press("ArrowRight")
    assert Fraction(tab.each("#input0", "e.value")[0]) > x1
    spot = tab.centre("#handle")
    for _ in range(3):
        tab.click("#plane-in")
    assert tab.centre("#handle") == pytest.approx(spot, abs=1)
    tab.retype("#input0", "1000")
    assert tab.is_in_view("#handle")


def test_a_finger_drags_the_point_and_the_plane_stays_put(tab):
    x, y = tab.open("triangle", PHONE).centre("#handle")
    touch = tab.page.context.new_cdp_session(tab.page)
    for kind, step in (("touchStart", 0), ("touchMove", 30), ("touchMove", 70)):
        points = [{"x": x + step, "y": y - step}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert tab.centre("#handle") == pytest.approx((x + 70, y - 70), abs=3)
    assert tab.text("#readout") == "→ inside = 1"


def test_tick_and_restart(any_tab):
    tab = any_tab.open("serial_adder", PHONE)
    spot = tab.centre("#tick")
    for flips in (["#input0", "#input1"], ["#input1"], ["#input0"]):
        for button in flips:
            tab.click(button)
        tab.tap(*spot)
    tab.reload()
    assert (tab.waves()["held"], tab.waves()["s"]) == (list("0110"), list("0010"))
    tab.click("#restart")
    assert tab.waves()["tick"] == ["0"]
    tab.click("#undo")
    tab.set_numbers("carry", "0")
    assert (tab.waves()["s"], tab.waves()["expect"]) == (list("1100"), list("✗✓✓✓"))


def test_a_long_number_is_shown_whole(tab):
    tab.open(written(tab, BROKEN_XOR.replace("2.5", "-0.12345678901234567")), PHONE)
    tab.pick("not_both")
    tab.retype("#number0", "-1234567.7654321")
    assert tab.each("#numbers input", "e.scrollWidth <= e.clientWidth") == [True] * 3


@pytest.mark.parametrize("name", ["xor", "alu", "triangle", "hopfield"])
def test_it_fits_a_small_phone(tab, name):
    assert tab.open(name, (320, 640)).js("document.documentElement.scrollWidth") == 320
