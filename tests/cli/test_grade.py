"""`gatesim grade` and `gatesim handout`: a homework from its file to its marks."""

import csv
import json
import os
import random
import re
import shutil
import subprocess
import sys
from fractions import Fraction
from importlib import resources
from pathlib import Path

import jsonschema
import pytest
import yaml

import gatesim
from gatesim.grading import submissions
from gatesim.grading.assignment import KEYS, PROBLEM_KEYS, RULE_KEYS
from tests.support import ROOT, all_rows, needs_posix, run

HEAD = "inputs: [a, b]\noutputs: [y]\ngates:\n"
RIGHT = HEAD + "  both: a + b >= 2\n  y: a + b - 2*both >= 1\n"
WRONG = HEAD + "  y: a + b >= 1\n"
SECRET = RIGHT.replace("both", "hush")
XOR = "inputs: [a, b], outputs: [y], against: a ^ b, points: 4"
ADDER = "against: half_adder, points: {sum: 3, carry: 1}"
PLANE = "inputs: [x1, x2], real: [x1, x2], outputs: [y]"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def homework(top="", **problems):
    lines = "".join(f"  {name}: {{{keys}}}\n" for name, keys in problems.items())
    write({"course/hw.yaml": f"{top}\nproblems:\n{lines}"})
    return "course/hw.yaml"


def graded(*students):
    result = run("grade", "course/hw.yaml", *students, "--format", "json")
    assert result.exit_code in (0, 3), result.stderr
    rows = json.loads(result.stdout)
    assert (result.exit_code == 3) == any(row["total"] is None for row in rows)
    return rows


def mark(answer, problem=XOR, top=""):
    homework(top, p=problem)
    write({"class/ada/p.yaml": answer})
    return graded("class/ada")[0]["problems"]["p"]


def circuit(inputs, outputs, *gates):
    return f"inputs: {inputs}\noutputs: {outputs}\ngates:\n" + "".join(f"  {g}\n" for g in gates)


def handout(name="p"):
    result = run("handout", "course/hw.yaml", "-o", "out")
    assert result.exit_code == 0, result.stderr
    return Path(f"out/{name}.yaml").read_text(encoding="utf-8")


def table_in(text):
    """The rows in a handout's comments, without their header."""
    sides = re.findall(r"^#   (.*)\|(.*)$", text, re.MULTILINE)[1:]
    return [(left.split(), right.split()) for left, right in sides]


@pytest.mark.parametrize(
    ("answer", "points", "verdict"),
    [
        (RIGHT, 4, "holds"),
        (WRONG, 0, "fails"),
        (HEAD + "  y: a ^ b\n", 2, "fails"),
        (HEAD + "  y: a & b\n", 0, "fails"),
        (RIGHT + "  p: a > 0\n  q: a > 0\n", 2, "fails"),
        (RIGHT + "expect: [y == nothing]\n", 4, "holds"),
        (RIGHT.replace("[y]", "[both, y]"), 4, "holds"),
        (RIGHT.replace("[a, b]", "[a, b, c]"), 0, "error"),
        ("real: [a, b]\n" + RIGHT, 4, "holds"),
        (HEAD + "  y: {inputs: [a, b]}\n", 0, "error"),
        ("gates: [", 0, "error"),
        ("", 0, "error"),
    ],
)
def test_points_and_rules(answer, points, verdict):
    found = mark(answer, XOR + ", rules: {max_gates: 3, from_scratch: true}, if_rule_broken: 0.5")
    assert (found["points"], found["max_points"], found["verdict"]) == (points, 4, verdict)


@pytest.mark.parametrize(
    ("outputs", "gates", "points"),
    [
        ("carry, sum", ["sum: a ^ b", "carry: a & b"], 4),
        ("sum, carry", ["sum: a ^ b", "carry: a | b"], 3),
        ("Carry", ["Carry: a & b"], 1),
        ("sum, carry", ["carry: a & b"], 1),
        ("sum, carry", ["sum: {inputs: [a, b]}", "carry: a & b"], 1),
        ("s, c", ["c: a & b"], 1),
        ("c, sum", ["sum: a ^ b", "c: a & b"], 4),
        ("c", ["c: a & b"], 0),
        ("sum, carry", ["other: a & b"], 0),
        ("sum, carry", ["sum, carry: half_adder(a, b)"], 0),
        ("sum, carry", ["sum: a ^ b", "s, carry: half_adder(a, b)"], 0),
    ],
)
def test_each_output_earns_its_own(outputs, gates, points):
    assert mark(circuit("a, b", outputs, *gates), ADDER)["points"] == points


def test_ports_pair_by_name_and_then_by_position():
    problem = "inputs: [a, b, c], outputs: [y], against: a & ~b | c"
    found = mark(circuit("C, p, q", "out", "out: p & ~q | C"), problem)
    assert found["points"] == 1 and "p for a, q for b, out for y" in found["feedback"]
    assert mark(circuit("C, q, p", "out", "out: p & ~q | C"), problem)["points"] == 0


def test_widths_and_reals_come_from_the_assignment():
    problem = 'inputs: "a[n], b[n]", params: {n: 3}, outputs: [y], against: a > b'
    assert [
        mark(circuit(f"a[{n}], b[{n}]", "y", "y: a > b"), problem)["points"] for n in (1, 3)
    ] == [0, 1]
    for gate, points in (("y: x1 + x2 > 1.2", 1), ("y: x1 + x2 > 1.5", 0), ("y: x1 & x2", 0)):
        found = mark(circuit("x1, x2", "y", gate), PLANE + ", against: x1 + x2 > 1.2")
        assert found["points"] == points


def test_conventions_are_defaults_for_answers_and_not_for_the_specification():
    gate = "y: {weights: {a: 1, b: 1}, bias: %s}"
    write({"course/spec.yaml": circuit("a, b", "y", gate % -1)})
    for top, answer, points in (
        ("ties: on", circuit("a, b", "y", gate % -2), 1),
        ("ties: on", circuit("a, b", "y", gate % -1), 0),
        ("ties: on", "ties: off\n" + circuit("a, b", "y", gate % -1), 1),
        ("levels: [-1, 1]", circuit("a, b", "y", gate % -0.5), 1),
    ):
        assert mark(answer, "against: spec.yaml", top)["points"] == points
    feedback = mark(circuit("a, b", "y", gate % 9), "against: spec.yaml", "levels: [-1, 1]")
    assert "expected -1, got +1" in feedback["feedback"].replace("−", "-")
    assert "levels: [-1, 1]" in handout() and table_in(handout())[0] == (["-1", "-1"], ["-1"])


@pytest.mark.parametrize(
    ("ports", "against", "table"),
    [
        ("inputs: [a, b], outputs: [y]", "0110", ""),
        ("inputs: [a, b], outputs: [y]", "XOR", ""),
        ("inputs: [a, b], outputs: [y]", "m(1) + d(2)", ""),
        ("", "xor", ""),
        ("outputs: [sum]", "half_adder", ""),
        ("inputs: [p, q], outputs: [r], by_position: true", "xor_two", ""),
        ("inputs: [a, b], outputs: [y]", "t.csv", "b,a,y,z\n0,0,0,1\n0,1,1,0\n1,0,1,0\n1,1,0,0\n"),
        ("inputs: [a, b], outputs: [y]", "t.csv", "0,0,0\n0,1,1\n1,0,1\n1,1,0\n"),
        ("inputs: [a, b], outputs: [y]", "t.csv", "tick,a,b,y\n0,0,1,1\n1,1,1,0\n0,0,0,0\n"),
        ("inputs: [a, b], real: [a, b], outputs: [y]", "t.csv", "a,b,y\n0.5,0.7,1\n1,1,0\n"),
    ],
)
def test_any_specification_will_do(ports, against, table):
    write({"course/t.csv": table})
    problem = f"against: '{against}', {ports}"
    assert [mark(text, problem)["points"] for text in (RIGHT, HEAD + "  y: a > 5\n")] == [1, 0]
    assert table_in(handout())


def test_a_delay_is_checked_on_every_tick():
    problem = "inputs: [x], outputs: [y], against: x & ~DELAY(x)"
    gates = ["y: x - DELAY(x) >= 1", "y: x - DELAY(x, start=1) >= 1", "y: x"]
    assert [mark(circuit("x", "y", gate), problem)["points"] for gate in gates] == [1, 0, 0]
    before = 0
    for (tick, x), (y,) in table_in(handout()):
        assert int(y) == int(x) & ~(before if int(tick) else 0)
        before = int(x)
    assert os.listdir("out") == ["p.yaml"]


@pytest.mark.parametrize(
    ("files", "points"),
    [
        ({"XOR.YML": RIGHT}, 4),
        ({"hw 3/deep/xor (1).yaml": RIGHT, "xor.html": "", "xor.csv": "", "xor.png": ""}, 4),
        ({"xor.yaml.txt": RIGHT, "__MACOSX/xor.yaml": "", ".git/xor.yaml": ""}, 4),
        ({"xor.bench": "INPUT(a)\nINPUT(b)\nOUTPUT(y)\ny = XOR(a, b)\n"}, 4),
        ({"xor.yaml": None, "xor(2).yaml": RIGHT}, 4),
        ({"xor.yaml": None}, 0),
        ({"other.yaml": RIGHT}, 0),
        ({"xor.yaml": RIGHT, "old/xor.yaml": WRONG}, None),
        ({"a/xor.yaml": f"use: [../mine.yaml]\n{HEAD}  y: mine(a, b)", "mine.yaml": RIGHT}, 4),
    ],
)
def test_which_file_is_the_answer(files, points):
    homework(xor=XOR, adder=ADDER)
    unchanged = "# by Ada\r\n" + handout("xor").replace("\n", "\r\n")
    write({f"ada/{name}": unchanged if text is None else text for name, text in files.items()})
    (row,) = graded("ada")
    assert (row["problems"]["xor"]["points"], row["total"]) == (points, points)
    assert row["problems"]["adder"]["verdict"] == "missing"


def test_with_one_problem_any_name_will_do_and_so_will_a_file():
    homework(xor=XOR)
    write({"ada/mine.yaml": RIGHT, "ada/xor.yaml": handout("xor"), "flat/ben.yaml": WRONG})
    write({"cho/xor.yaml": RIGHT, "a/dee/x.yaml": RIGHT, "b/dee/x.yaml": WRONG, "flat/e.png": "e"})
    rows = graded("ada", "flat/*", "cho/xor.yaml", "a/dee", "b/dee")
    totals = {"ada": 4, "ben": 0, "e.png": 0, "cho": 4, "a/dee": 4, "b/dee": 0}
    assert {row["student"]: row["total"] for row in rows} == totals
    homework(xor=XOR, adder=ADDER)
    assert [run("grade", "course/hw.yaml", s).exit_code for s in ("cho/xor.yaml", "no")] == [2, 2]


def test_a_broken_huge_or_slow_answer_spoils_only_its_own_cell(monkeypatch):
    homework(xor=XOR, small=XOR + ", rules: {max_gates: 3}")
    levels = [
        f"  c{k}: {{inputs: [a], outputs: [y], gates: {{y: c{k - 1}(c{k - 1}(a))}}}}\n"
        for k in range(1, 20)
    ]
    first = "circuits:\n  c0: {inputs: [a], outputs: [y], gates: {y: a >= 1}}\n"
    huge = f"{first}{''.join(levels)}{HEAD}  y: c19(a)\n"
    slow = WRONG + "  for i in 0..900000:\n    w[i]: i*a + b >= 1\n"
    write({"c/huge/xor.yaml": huge, "c/huge/small.yaml": huge, "c/slow/xor.yaml": slow})
    write({"c/slow/small.yaml": RIGHT, "c/crash/xor.yaml": "name: greedy\n" + RIGHT})
    flatten = submissions.flatten
    monkeypatch.setattr(
        submissions, "flatten", lambda n, **k: flatten(n, **k) if n.name != "greedy" else 1 / 0
    )
    result = run("grade", "course/hw.yaml", "c/*", "--timeout", 1, "--format", "csv")
    assert result.stdout == "student,xor,small,total\ncrash,,0,\nhuge,,0,\nslow,,4,\n"
    assert result.exit_code == 3 and result.stderr.count("is left for you") == 3


@pytest.mark.parametrize("level", ["verdict", "rows", "repairs"])
@pytest.mark.parametrize("against", ["private/model.yaml", "(a | b) & ~(a & b)"])
def test_feedback_says_no_more_than_its_level(level, against, tmp_path):
    write({"course/private/model.yaml": SECRET})
    tie = HEAD + "  h: {weights: {a: 1, b: 1}, bias: -2}\n  y: a + b - 2*h >= 1\n"
    text = mark(tie, f"inputs: [a, b], outputs: [y], against: {against}", f"feedback: {level}")[
        "feedback"
    ]
    assert ("a=1 b=1" in text) == ("1·1 + 1·1 − 2" in text) == (level != "verdict")
    assert ("ties: on" in text) == ("change" in text) == (level == "repairs")
    assert not re.search(rf"hush|model|private|course/|class/|a & b|{tmp_path.name}", text)


@needs_posix
def test_an_answer_reads_only_its_own_files_and_its_feedback_names_no_others(tmp_path):
    homework("feedback: repairs", xor="against: model.yaml")
    write({"course/model.yaml": SECRET, "class/zed/xor.yaml": RIGHT, "flat/zed.yaml": RIGHT})
    write({"hush.yaml": SECRET})
    uses = [
        "../../course/model.yaml",
        "../zed/xor.yaml",
        "../../course/hw.yaml",
        "gone.yaml",
        "hush",
    ]
    for at, file in enumerate(uses):
        write({f"class/{at}/xor.yaml": f"use: [{file}]\n{RIGHT}"})
    write(
        {"flat/ann.yaml": f"use: [zed.yaml]\n{RIGHT}", "flat/bob.yaml": f"use: [zed.yml]\n{RIGHT}"}
    )
    os.makedirs("class/link")
    os.symlink("../../course/model.yaml", "class/link/xor.yaml")
    os.link("course/model.yaml", "flat/hard.yaml")
    os.symlink("zed.yaml", "flat/link.yaml")
    for students in ("class/*", "flat/*"):
        *cheats, honest = (row["problems"]["xor"] for row in graded(students))
        assert {each["verdict"] for each in cheats} == {"error"} and honest["points"] == 1
        assert not re.search(rf"hush\.yaml|model|zed|course|class/|{tmp_path.name}", str(cheats))


def test_a_verilog_answer_finds_its_own_modules_and_no_classmates():
    homework(p=XOR)
    top = "module p(input a, b, output y); g u(a, b, y); endmodule"
    part = "module g(input a, b, output y); assign y = a ^ b; endmodule"
    write({"ada/p.v": top, "ada/g.v": part, "flat/ben.v": top, "flat/zed.v": part})
    write({"flat/cho.v": '`include "zed.v"'})
    assert [row["total"] for row in graded("ada", "flat/*")] == [4, 0, 0, 4]


def test_learning_from_the_specification_is_calling_it():
    answer = circuit("a, b, c", "y", "y: {inputs: [a, b, c], train: majority}")
    assert mark(answer, "against: majority")["verdict"] == "error"


@needs_posix
def test_names_stay_text():
    homework(xor=XOR)
    names = ["=1+1", "CON", "a:b", "a?b", "\x1b[2J", "é" * 120]
    write({f"c/{name}/xor.yaml": 'x: "\\e[2J\x1b"' for name in names})
    result = run("grade", "course/hw.yaml", "c/*", "-o", "marks.csv", "--feedback", "back")
    lines = list(csv.reader(Path("marks.csv").read_text(encoding="utf-8").splitlines()))
    assert result.exit_code == 0 and ["'=1+1", "0", "0"] in lines
    files = {file.name: file.read_text(encoding="utf-8") for file in Path("back").iterdir()}
    assert len(files) == 6 and {"_CON.txt", "a_b.txt", "a_b-2.txt"} < files.keys()
    assert "\x1b" not in "".join([*files, *files.values(), *map("".join, lines)])


def test_no_output_replaces_a_file_that_is_read():
    homework(xor="against: xor.yaml")
    write({"course/xor.yaml": SECRET, "ada/xor.yaml": RIGHT})
    assert run("handout", "course/hw.yaml", "-o", "course").exit_code == 2
    with pytest.raises(gatesim.GatesimError):
        gatesim.Assignment.load("course/hw.yaml").handout("course")
    for file in ("ada/xor.yaml", "course/xor.yaml", "course/hw.yaml"):
        assert run("grade", "course/hw.yaml", "ada", "--format", "csv", "-o", file).exit_code == 2
    assert [Path(f"{name}/xor.yaml").read_text() for name in ("course", "ada")] == [SECRET, RIGHT]


def test_gradescope_gets_one_students_results():
    homework(xor=XOR, adder=ADDER)
    write({"ada/xor.yaml": RIGHT, "ada/adder.yaml": WRONG, "ada/adder.yml": WRONG, "ben/x": "x"})
    result = run("grade", "course/hw.yaml", "ada", "--format", "gradescope")
    results = json.loads(result.stdout)
    assert (result.exit_code, results["score"]) == (3, 4) and "adder" in results["output"]
    assert [(t["name"], t.get("score"), t["max_score"]) for t in results["tests"]] == [
        ("xor", 4, 4),
        ("adder", None, 4),
    ]
    assert run("grade", "course/hw.yaml", "ada", "ben", "--format", "gradescope").exit_code == 2


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("point: 4", "did you mean 'points'"),
        ("points: -1", "from 0"),
        ("points: many", "number"),
        ("points: {sum: 3, cary: 1}", "did you mean 'carry'"),
        ("points: {sum: 3}", "carry has no points"),
        ("if_rule_broken: 50", "from 0 to 1"),
        ("max_gates: 3", "under rules:"),
        ("rules: {max_gate: 3}", "did you mean 'max_gates'"),
        ("rules: {max_gates: 2.5}", "whole number"),
        ("rules: {only: NAMD}", "did you mean 'NAND'"),
        ("rules: {layered: maybe}", "true or false"),
        ("start: gone.yaml", "no file"),
        ("start: model.yaml", "give an answer away"),
        ("start: wrapper.yaml", "give an answer away"),
        ("start: narrow.yaml", "ports do not match"),
    ],
)
def test_a_mistake_is_an_error_at_its_line(line, words):
    model = circuit("a, b", "sum, carry", "sum: a ^ b", "carry: a & b")
    write({"model.yaml": model, "wrapper.yaml": "use: [model.yaml]\n" + model, "ada/x": "x"})
    write({"narrow.yaml": circuit("a", "sum, carry")})
    write({"hw.yaml": f"problems:\n  adder:\n    against: model.yaml\n    {line}\n"})
    result = run("grade", "hw.yaml", "ada")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "hw.yaml:4" in result.stderr and words in result.stderr


@pytest.mark.parametrize(
    ("name", "keys", "words"),
    [
        ("p", "against: a ^ b", "has no inputs"),
        ("p", "points: 1", "has no against"),
        ("p", "against: gone.yaml", "no file"),
        ("p", "inputs: [a, b], outputs: [y], against: a ^ c", "unknown wire 'c'"),
        ("p", "inputs: [p, q], against: half_adder", "by_position: true"),
        ("p", "inputs: [a, b], outputs: [y], against: '----'", "nothing to check"),
        ("total", XOR, "already has a column"),
        ("../p", XOR, "cannot name a file"),
    ],
)
def test_a_problem_that_cannot_be_set_is_an_error_at_its_line(name, keys, words):
    result = run("handout", homework(**{name: keys}), "-o", "out")
    assert result.exit_code == 2 and "hw.yaml:3" in result.stderr and words in result.stderr
    assert not os.path.exists("out")


def test_a_handout_poses_the_problem_and_can_be_filled_in():
    write({"course/model.yaml": SECRET.replace("2*", "2.719*")})
    keys = 'against: model.yaml, text: "Two\\nlines: <b>", rules: {max_gates: 3}'
    homework("title: Week 3\nties: on", p=keys)
    text = handout()
    assert all(words in text for words in ("Week 3", "lines: <b>", "at most 3 gates", "ties: on"))
    assert table_in(text) == [(list(map(str, r)), [str(r[0] ^ r[1])]) for r in all_rows(2)]
    everything = "".join(file.read_text(encoding="utf-8") for file in Path("out").iterdir())
    assert not re.search(r"hush|2\.719|model\.yaml", everything)
    filled = text.replace("\ngates:\n", "\ngates:\n\tboth: a + b >= 2\n\ty: a + b - 2*both >= 1\n")
    assert mark(filled, keys)["points"] == 1


@pytest.mark.parametrize("uses", ["", "use: [part.yaml]\n"])
def test_a_start_stands_alone_and_earns_nothing_unchanged(uses):
    start = uses + circuit("a, b", "sum, carry", "carry: {weights: {a: 1, b: 1}, bias: -2}  # done")
    write({"course/start.yaml": start, "course/part.yaml": WRONG})
    problem = ADDER + ", start: start.yaml"
    homework("ties: on", p=problem)
    text = handout()
    assert "ties: on" in text and "use:" not in text and ("# done" in text) != bool(uses)
    assert mark(text, problem, "ties: on")["verdict"] == "missing"
    filled = text.replace("\ngates:\n", "\ngates:\n  sum: a + b - 2*carry >= 1\n")
    assert mark(filled, problem, "ties: on")["points"] == 4


@pytest.mark.parametrize("seed", range(6))
def test_the_points_of_a_handout_have_true_labels_of_both_kinds(seed):
    rng = random.Random(seed)
    u, v, low = rng.randint(1, 9), rng.randint(-9, 9), Fraction(rng.randint(-999, 999), 7)
    high, total = low + rng.choice([Fraction(1, 1000), 30]), f"{u}*x1 + {v}*x2"
    homework(p=f"{PLANE}, against: ({total} > {low}) and ({total} < {high})")
    text = handout()
    rows = [([*map(Fraction, point)], int(y)) for point, (y,) in table_in(text)]
    assert all(y == (low < u * x1 + v * x2 < high) for (x1, x2), y in rows)
    assert {y for _, y in rows} == {0, 1} and "grade checks every point" in text


def test_a_wide_table_is_sampled():
    homework(p="against: adder4, params: {n: 16}")
    text = handout()
    rows = [[int(word, 2) for word in left + right] for left, right in table_in(text)]
    assert len(rows) > 100 and "grade checks every row" in text
    assert all(a + b + cin == s + (cout << 16) for a, b, cin, s, cout in rows)


@pytest.mark.parametrize("width", [7, 16])
def test_a_wide_table_of_a_few_rows_is_listed(width):
    write({"course/cases.csv": "a,b,y\n1,2,0\n127,1,1\n"})
    inputs = f"a[{width}], b[{width}]"
    problem = f'inputs: "{inputs}", outputs: [y], against: cases.csv'
    for gate, points in (("y: a > b", 1), ("y: a[0] + b[1] >= 2", 0)):
        assert mark(circuit(inputs, "y", gate), problem, "feedback: repairs")["points"] == points
    rows = [[int(word, 2) for word in left + right] for left, right in table_in(handout())]
    assert rows == [[1, 2, 0], [127, 1, 1]]


def test_sample_runs_show_a_rare_output():
    homework(p='inputs: "x[8]", outputs: [y], against: (x == 77) & DELAY(x == 200)')
    rows = [(int(x, 2), y) for (_, x), (y,) in table_in(handout())]
    assert rows[-2:] == [(200, "0"), (77, "1")]


def test_from_python():
    assignment = gatesim.Assignment.load(Path(homework(xor=XOR)))
    assert Path("out/xor.yaml") in assignment.handout("out")
    write({"ada/xor.yaml": RIGHT})
    gradebook = assignment.grade([Path("ada"), "out"])
    assert [(row.student, row.total) for row in gradebook] == [("ada", 4), ("out", 0)]
    assert (gradebook.status, gradebook[0].problems["xor"].verdict) == (0, "holds")
    assert "xor: 4 of 4 points" in gradebook.save_feedback("back")[0].read_text()


def test_the_schema_has_the_readers_keys():
    schema = json.loads(
        resources.files("gatesim.grading").joinpath("assignment.schema.json").read_text()
    )
    problem = schema["$defs"]["problem"]["properties"]
    keys = schema["properties"], problem, problem["rules"]["properties"]
    assert list(map(set, keys)) == list(map(set, (KEYS, PROBLEM_KEYS, RULE_KEYS)))
    example = yaml.safe_load((ROOT / "examples" / "homework" / "hw3.yaml").read_text())
    jsonschema.validate(example, schema)
    example["problems"]["xor"]["if_rule_broken"] = 2
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(example, schema)


@pytest.mark.parametrize("output", ["q", "z"])
def test_a_table_of_next_states_is_a_machine_whose_states_may_be_coded_otherwise(output):
    rows = "0,0,0,0\n0,1,1,0\n1,0,1,1\n1,1,0,1\n"
    write({"course/toggle.csv": "q,t,q+,z\n" + rows})
    problem = f"inputs: [t], outputs: [{output}], against: toggle.csv"
    for start, points in ((1, 1), (0, 0)):
        answer = circuit("t", "y", f"off: DELAY(off ^ t, start={start})", "y: ~off")
        assert mark(answer, problem)["points"] == points


def test_feedback_says_which_rows_count():
    feedback = mark(RIGHT, "inputs: [a, b], outputs: [y], against: 011-")["feedback"]
    assert "the 3 rows that the specification cares about" in feedback


@needs_posix
@pytest.mark.parametrize(("student", "score"), [("ben", 7), ("eli", 6)])
def test_the_autograder_of_the_example_writes_its_results(student, score, tmp_path):
    example = ROOT / "examples" / "homework"
    shutil.copytree(example, "source", ignore=shutil.ignore_patterns("class"))
    shutil.copytree(example / "class" / student, "submission")
    os.mkdir("results")
    write({"bin/gatesim": f'#!/bin/sh\nexec "{sys.executable}" -m gatesim "$@"\n'})
    os.chmod("bin/gatesim", 0o755)
    path = os.pathsep.join([str(tmp_path / "bin"), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(ROOT)}
    subprocess.run(["source/run_autograder"], env=environment, check=True)
    assert json.loads(Path("results/results.json").read_text())["score"] == score


@pytest.mark.parametrize("seed", range(8))
def test_random_classes_get_the_marks_of_an_oracle(seed):
    rng = random.Random(seed)
    ties, levels, rows = rng.choice(["on", "off"]), rng.choice([[0, 1], [-1, 1]]), all_rows(2)

    def gate():
        return [rng.randint(-3, 3), rng.randint(-2, 2)], rng.randint(-2, 2)

    def column(weights, bias):
        sums = [sum(w * levels[x] for w, x in zip(weights, row, strict=True)) for row in rows]
        return [int(total + bias > 0 or (total + bias == 0 and ties == "on")) for total in sums]

    model = {"p": gate(), "q": gate()}
    table = zip(*zip(*rows, strict=True), *(column(*each) for each in model.values()), strict=True)
    write({"course/t.csv": "a,b,p,q\n" + "".join(f"{a},{b},{p},{q}\n" for a, b, p, q in table)})
    keys = "against: t.csv, points: {p: 3, q: 1}, rules: {max_weight: 2}, if_rule_broken: 50%"
    homework(f"ties: {ties}\nlevels: {levels}", z=f"inputs: [a, b], outputs: [p, q], {keys}")
    totals = []
    for student in range(8):
        names = rng.sample("pq", rng.choice([1, 2, 2]))
        gates = {name: rng.choice([model[name], gate()]) for name in names}
        lines = (
            f"{name}: {{inputs: [A, b], weights: {w}, bias: {b}}}" for name, (w, b) in gates.items()
        )
        write({f"class/{student}/z.yaml": circuit(rng.choice(["A, b", "b, A"]), "q, p", *lines)})
        right = [name for name in gates if column(*gates[name]) == column(*model[name])]
        is_heavy = any(abs(weights[0]) > 2 for weights, _ in gates.values())
        totals.append(sum({"p": 3, "q": 1}[name] for name in right) / (2 if is_heavy else 1))
    assert [row["total"] for row in graded("class/*")] == totals


@pytest.mark.parametrize(
    ("rules", "gates", "repair"),
    [
        ("", ["n: NAND(a, b)", "y: NAND(n, a)"], "weights {n: -2, a: -1}"),
        ("only: [NAND]", ["n: NAND(a, b)", "y: NAND(n, a)"], None),
        ("", ["y: a + 0*b >= 3"], "change"),
        ("max_weight: 0.5", ["y: 0.5*a - 0.5*b >= 3"], None),
        ("max_weight: 1", ["y: a + b >= 1"], "change the threshold from 1 to 2"),
    ],
)
def test_a_repair_keeps_the_rules(rules, gates, repair):
    problem = f"inputs: [a, b], outputs: [y], against: a & b, rules: {{{rules}}}"
    feedback = mark(circuit("a, b", "y", *gates), problem, "feedback: repairs")["feedback"]
    assert repair in feedback if repair else "change makes" not in feedback


@pytest.mark.parametrize("ports", ["", "inputs: [a, b], outputs: [y], "])
@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (HEAD + "  y: xor(a, b)", "error"),
        (HEAD + "  y: XOR(b, a)", "error"),
        (HEAD + "  y: a ^ b", "holds"),
        (HEAD + "  y: xor(a, b)\ncircuits:\n  xor:\n" + re.sub("(?m)^", "    ", RIGHT), "holds"),
    ],
)
def test_a_bundled_specification_cannot_be_called_as_a_stock_gate(ports, answer, verdict):
    assert mark(answer, f"{ports}against: xor")["verdict"] == verdict


@pytest.mark.parametrize(
    ("inputs", "gate"),
    [
        ("a0, a1, b", "2*a1 + a0 - b >= 2"),
        ("B, A1, A0", "2*A1 + A0 - B >= 2"),
        ("a1, a2, b", "2*a1 + a2 - b >= 2"),
    ],
)
def test_numbered_wires_pair_with_the_bits_of_a_whole_bus(inputs, gate):
    problem = 'inputs: "a[2], b", outputs: [y], against: a - b >= 2'
    assert mark(circuit(inputs, "y", f"y: {gate}"), problem)["verdict"] == "holds"


@pytest.mark.parametrize("name", ["XOR_final.yaml", "xor.txt", "xor.html", "work.zip"])
def test_a_file_that_may_hold_a_missing_answer_is_named(name):
    homework(xor=XOR, xor2=XOR)
    write({f"ada/{name}": RIGHT, "ada/xor2.yaml": RIGHT, "ada/me.png": "me"})
    write({"ben/xor.yaml": handout("xor"), "ben/xor.html": "page", "ben/xor2.yaml": RIGHT})
    result = run("grade", "course/hw.yaml", "ada", "ben", "--format", "json")
    ada, ben = (row["problems"]["xor"] for row in json.loads(result.stdout))
    assert ada["points"] == 0 and ada["feedback"].endswith(f"passed over: {name}.")
    assert ben["feedback"] == "The handout came back unchanged."
    assert result.stderr == f"note: xor of ada is missing, and this was passed over: {name}\n"


def test_feedback_does_not_point_into_the_teachers_table():
    write({"course/t.csv": "x1,x2,y\n" + "".join(f"{k}.5,1,{k // 24}\n" for k in range(25))})
    answer = circuit("x1, x2", "y", "y: x1 >= 0")
    feedback = mark(answer, f"{PLANE}, against: t.csv", "feedback: repairs")["feedback"]
    assert "and 4 more\n" in feedback and not re.search("line|--format", feedback)


def test_a_circuit_for_0_and_1_is_told_the_line_that_says_so():
    problem, top = "inputs: [a, b], outputs: [y], against: a | b", "levels: [-1, 1]\n"
    assert "'levels: [0, 1]'" in mark(WRONG, problem, top + "feedback: repairs")["feedback"]
    assert mark("levels: [0, 1]\n" + WRONG, problem, top)["verdict"] == "holds"
