"""After random edits in a browser, the page agrees with `table` and `grade` on the saved file."""

import csv
import json
import random

import pytest

import gatesim
from tests.support import run

NUMBERS = ["1", "1", "-1", "-1", "2", "0", "0.5", "-0.5", "0.1", "0.2", "-0.3", "1/3", "1e30"]
NAMES = ["h", "and", "Or", "nand", "no", "true", "é", "for", "e1", "ones", "y", "a"]
RULES = [
    {"max_gates": 3},
    {"max_depth": 2},
    {"max_weight": 1},
    {"layered": True},
    {"layers": [2, 2]},
    {"only": ["AND", "OR", "NOT", "BUF"]},
    {"only": ["NAND", "NOR", "MAJ"]},
    {"from_scratch": True},
]
COURSES = ["", "ties: on\nlevels: [-1, 1]", "ties: off", "levels: [-1, 1]"]


def press(tab, selector, rng):
    """The gestures have tests of their own, so this goes straight to one of the buttons."""
    share = rng.random()
    tab.each(selector, f"k === Math.floor({share} * all.length) && e.click()")


def edit_at_random(tab, rng):
    gates = tab.texts("#editor:not(.empty) #gate option")
    if len(gates) < 2 or rng.random() < 0.12:
        press(tab, "#add", rng)
        return
    tab.pick(gate := rng.choice(gates))
    match rng.choices(["wire", "number", "name", "other"], [5, 4, 1, 3])[0]:
        case "wire":
            for _ in range(2):
                press(tab, "#sources button", rng)
        case "number":
            for at in range(len(tab.boxes())):
                typed = f"(e.value = '{rng.choice(NUMBERS)}', e.dispatchEvent(new Event('input')))"
                tab.each(f"#number{at}", f"({typed}, e.dispatchEvent(new Event('blur')))")
        case "name":
            tab.rename(gate, rng.choice(NAMES))
        case "other":
            press(tab, "#driven button, #swap, #step, #finish, #delete, #undo, #redo", rng)


def wire_up(tab, rng):
    for at in range(len(tab.texts("[data-output]"))):
        if tab.texts(f".loose[data-output='{at}']"):
            tab.pick(rng.choice(tab.texts("#gate option")))
            press(tab, f"#driven button:nth-child({at + 1})", rng)


class Homework:
    """One problem on some points, whose target and rules can change under the student's work."""

    def __init__(self, tab, course, points, is_real):
        self.tab, self.course, self.points, self.is_real = tab, course, points, is_real
        self.path = tab.folder / "hw.yaml"

    def pose(self, labels, rules):
        lines = (",".join(map(str, [*x, *y])) for x, y in zip(self.points, labels, strict=True))
        (self.tab.folder / "spec.csv").write_text("\n".join(["a,b,c,y,z", *lines]))
        problem = {"inputs": list("abc"), "outputs": list("yz"), "against": "spec.csv", "points": 1}
        problem |= {"rules": rules, "real": list("abc") if self.is_real else []}
        self.path.write_text(f"{self.course}\nproblems: {json.dumps({'task': problem})}")
        gatesim.Assignment.load(self.path).handout(self.tab.folder / "out")
        self.tab.visit(self.tab.folder / "out" / "task.html")

    def verdict_on(self, saved):
        return gatesim.Assignment.load(self.path).grade(saved)[0].problems["task"].verdict

    def table_of(self, saved):
        vectors = self.tab.folder / "vectors.csv"
        vectors.write_text("\n".join(["a,b,c", *(",".join(map(str, x)) for x in self.points)]))
        rows = run("table", saved, "--vectors", vectors, "--format", "csv").stdout.splitlines()
        return [[int(row["y"]), int(row["z"])] for row in csv.DictReader(rows)]


def agree(tab, seed):
    rng, is_real = random.Random(seed), seed % 3 == 2
    points = [[row >> 2, row >> 1 & 1, row & 1] for row in range(8)]
    if is_real:
        points = [
            [rng.choice(NUMBERS[:-1]), rng.choice(NUMBERS[:-1]), f"{k}.5"] for k in range(-4, 4)
        ]
    homework = Homework(tab, COURSES[seed % 4], points, is_real)
    labels = [[rng.randint(0, 1), rng.choice("01-")] for _ in points]
    homework.pose(labels, {})
    for _ in range(3):
        for _ in range(10):
            edit_at_random(tab, rng)
        wire_up(tab, rng)
        saved = tab.save()
        table = homework.table_of(saved)
        assert tab.table() == table
        pairs = enumerate(zip(table, labels, strict=True))
        wrong = [at for at, (ours, asked) in pairs if not all(map(matches, ours, asked))]
        assert [row for row, mark in tab.marks().items() if mark == "✗"] == wrong
        assert tab.verdict() == homework.verdict_on(saved)
    # Against its own table the work is right, so a rule alone decides.
    for rules in rng.sample(RULES, 4):
        homework.pose(table, rules)
        assert tab.verdict() == homework.verdict_on(saved), rules


def matches(bit, label):
    return str(label) in (str(bit), "-")


@pytest.mark.parametrize("seed", range(3))
def test_random_edits_agree_with_table_and_grade(tab, seed):
    agree(tab, seed)


def test_they_do_in_firefox_too(firefox_tab):
    agree(firefox_tab, 3)


@pytest.mark.parametrize(
    ("body", "keeps"),
    [
        ("gates: {y: 2*a + 3*b < 4.5}", ["only NAND"]),
        ("gates: {y: a + 3*b + 3*c >= 4, k: 1}", ["only MAJ"]),
        ("gates: {y: a + b + 0*c > 0}", []),
        ("gates: {y: a + b > 0, free: a + b > 1}\ndont_care: {y: free}", []),
        ("gates: {y: a + b > 0, free: a + b < 1}\ndont_care: {y: free}", ["only OR,NOR"]),
    ],
)
def test_a_gate_is_of_the_kind_that_it_computes(tab, body, keeps):
    path, found = tab.folder / "mine.yaml", []
    path.write_text(f"inputs: [a, b, c]\noutputs: [y]\nexpect: [y >= 0]\n{body}")
    for kinds in ("NAND", "MAJ", "OR,NOR"):
        is_kept = tab.open(path, only=kinds).verdict() == "holds"
        assert is_kept == bool(gatesim.check(tab.save(), only=kinds))
        found += [f"only {kinds}"] if is_kept else []
    assert found == keeps
