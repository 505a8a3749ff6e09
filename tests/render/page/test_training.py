"""The perceptron rule on the page, held to `gatesim train --steps`."""

import re

import pytest

from tests.render.page.tabs import PHONE
from tests.support import run

POINTS = "a,b,y\n0.5,1.5,0\n2,1/3,1\n-1,0.25,0\n1.75,2,1\n"


def one_gate(tab, heading="", size=(1280, 720), **options):
    path = tab.folder / "gate.yaml"
    path.write_text(f"{heading}\ninputs: [a, b]\noutputs: [y]\ngates:\n  y: {{inputs: [a, b]}}")
    return tab.open(path, size, **options)


def steps_in_python(*words):
    """Each update's number, epoch, sum, what it adds, and the weights after it."""
    lines = run("train", *words, "--steps").stdout.splitlines()
    cells = (re.split("  +", line.strip()) for line in lines if "·(" in line and "=" in line)
    return [[*row[:2], *row[-5:]] for row in cells]


def steps_on_the_page(tab):
    cells = "[...e.querySelectorAll('.count, .sum, .add, .gives')].map((cell) => cell.textContent)"
    return [
        [*re.findall(r"\d+", count), total, add, *re.findall(r"=\s([^,]+)", gives)]
        for count, total, add, gives in reversed(tab.each(".update", cells))
    ]


@pytest.mark.parametrize(
    ("heading", "target", "words"),
    [
        ("", "0001", []),
        ("", "10-1", []),
        ("levels: [-1, 1]", "0010", ["--bipolar"]),
        ("ties: on", "0111", ["--ties", "on"]),
        ("ties: off", "1110", ["--ties", "off"]),
        ("real: [a, b]", "points.csv", []),
    ],
)
def test_each_update_has_the_arithmetic_of_train(tab, heading, target, words):
    if target.endswith(".csv"):
        (target := tab.folder / target).write_text(POINTS)
    one_gate(tab, heading, against=target).retype("#rate", "0.5")
    tab.click("#step")
    tab.reload()
    tab.click("#finish")
    assert steps_on_the_page(tab) == steps_in_python(target, "--rate", "0.5", *words) != []
    assert tab.verdict() == "holds" and tab.text(".ending").startswith("Done")


def test_one_click_is_one_update_and_moves_the_line(any_tab):
    tab, lines = one_gate(any_tab, size=PHONE, against="AND"), []
    spot = tab.centre("#step")
    for _ in range(3):
        tab.tap(*spot)
        lines.append(tab.each("#gate-plot .line path", "e.getAttribute('d')"))
    assert (tab.boxes(), lines[0] != lines[1] != lines[2]) == (["1", "1", "-1"], True)
    assert tab.each("#gate-plot .before", "e.getAttribute('d')") == lines[1]
    assert tab.text(".row") == "a = 0, b = 0 should be off: t = −1"
    tab.click("#undo")
    assert (tab.boxes(), len(tab.texts(".update"))) == (["1", "1", "0"], 2)


def test_on_xor_the_weights_repeat_and_the_page_says_why(tab):
    one_gate(tab, against="a ^ b").click("#finish")
    assert steps_on_the_page(tab) == steps_in_python("XOR")
    assert "after update 4 they are as at the start" in tab.text(".ending")
    assert "(0, 1) and (1, 0), which must fire: 1·w(a) + 1·w(b) + 2·bias > 0" in tab.text(".why")


def test_a_hidden_gate_learns_a_column_that_the_student_fills_in(tab):
    tab.open("xor").pick("either")
    assert tab.each("#step", "e.disabled") == [True]
    tab.choose("#learns", "my own column")
    for row in (0, 0, 1, 1, 2, 3, 3):
        tab.click(f"[data-row='{row}'] .own button")
    tab.click("#swap")
    tab.click("#finish")
    assert tab.column(".own") == [["0"], ["0"], ["1"], ["0"]]
    assert [inner[0] for inner in tab.column(".inner")] == list("0010")


def test_with_no_target_a_gate_learns_what_the_expect_asks(tab):
    one_gate(tab, "expect: [y == (a | ~b)]").click("#finish")
    assert (tab.table(), tab.verdict()) == ([[1], [0], [1], [1]], "holds")
