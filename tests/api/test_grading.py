"""`gatesim check` on a class: rules, one line each, and submissions that misbehave."""

import csv
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import gatesim
from gatesim.grading import submissions as grading
from tests.support import ROOT, run

HEAD = "inputs: [a, b]\noutputs: [y]\n"
RIGHT = HEAD + "gates:\n  both: a + b >= 2\n  y: a + b - 2*both >= 1\n"
WRONG = HEAD + "gates:\n  y: a + b >= 1\n"
ENDLESS = HEAD + "gates:\n  y: a\n  for i in 0..900000:\n    w[i]: i*a + b >= 1\n"


@pytest.fixture(autouse=True)
def a_class_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("class").mkdir()
    Path("spec.yaml").write_text(RIGHT + "description: the secret\n")


def using(file, name):
    return f"{HEAD}use: [{file}]\ngates:\n  y: {name}(a, b)\n"


def grade(submissions, *options, spec="spec.yaml"):
    """The exit status, and each submission's line by its name. None is a file that exists."""
    for name, text in submissions.items():
        if text is not None:
            Path(f"class/{name}.yaml").write_text(text)
    files = [f"class/{name}.yaml" for name in submissions]
    result = run("check", *files, "--against", spec, "--format", "csv", *options)
    lines = list(csv.DictReader(result.stdout.splitlines()))
    assert [line["file"] for line in lines] == files
    return result.exit_code, dict(zip(submissions, lines, strict=True))


def verdicts(lines):
    return [line["verdict"] for line in lines.values()]


def test_each_file_gets_a_line_whatever_is_in_it():
    loop = HEAD + "gates:\n  y: y & a\n"
    other_ports = RIGHT.replace("[y]", "[y, both]")
    status, lines = grade(
        {"yaml": "a: [", "right": RIGHT, "wrong": WRONG, "empty": "", "missing": None}
        | {"loop": loop, "ports": other_ports}
    )
    assert status == 1
    assert verdicts(lines) == ["error", "holds", "fails", "error", "error", "error", "error"]
    columns = ("rows_wrong", "rows", "gates", "depth", "largest_weight")
    assert [lines["right"][column] for column in columns] == ["0", "4", "2", "2", "2"]
    assert [lines["wrong"][column] for column in columns] == ["1", "4", "1", "1", "1"]
    assert lines["wrong"]["reason"] == "y: expected 0, got 1 on a=1 b=1"
    assert grade({"one": RIGHT, "two": RIGHT})[0] == 0


@pytest.mark.parametrize("option", ["--max-gates", "--max-depth", "--max-weight"])
def test_a_limit_allows_exactly_what_it_says(option):
    assert grade({"one": RIGHT}, option, 2)[0] == 0
    status, lines = grade({"one": RIGHT}, option, 1)
    assert (status, lines["one"]["rows_wrong"]) == (1, "0")
    assert lines["one"]["reason"].endswith("and the limit is 1")


def test_from_scratch_fails_ready_made_gates_but_not_own_definitions():
    drivers = ["XOR(a, b)", "a ^ b", 'TABLE("0110", a, b)', "xor_two(a, b)"]
    submissions = {f"n{k}": f"{HEAD}gates:\n  y: {text}\n" for k, text in enumerate(drivers)}
    Path("class/part.yaml").write_text(RIGHT)
    submissions |= {"own": using("part.yaml", "part"), "broken": HEAD + "gates:\n  y: a & c\n"}
    _, lines = grade(submissions, "--from-scratch")
    assert verdicts(lines) == ["fails"] * 4 + ["holds", "error"]
    assert "from scratch" in lines["n0"]["reason"]


@pytest.mark.parametrize("has_timer", [True, False])
def test_a_slow_submission_costs_only_its_own_line(has_timer, monkeypatch):
    if not has_timer:
        monkeypatch.delattr(signal, "setitimer", raising=False)
    status, lines = grade({"slow": ENDLESS, "right": RIGHT}, "--timeout", 0.3)
    assert (status, verdicts(lines)) == (3, ["undecided", "holds"])
    assert "did not load" in lines["slow"]["reason"]


@pytest.mark.parametrize(
    ("words", "lines"),
    [
        (["xor", "or", "--against", "slow.yaml"], 2),
        (["slow.yaml", "--near", "points.csv", "--distance", 1], 1),
    ],
)
def test_loading_what_is_shared_has_a_time_limit_too(words, lines, monkeypatch):
    monkeypatch.setattr("gatesim.api.checking._LEAST_SECONDS_TO_LOAD", 0)
    Path("slow.yaml").write_text(ENDLESS)
    result = run("check", *words, "--timeout", 0.1)
    assert result.exit_code == 3
    assert result.stdout.count("did not load within the time limit") == lines


@pytest.mark.parametrize("rows", ["0,0,0,0\n0,1,1,0\n1,0,1,0\n1,1,0,1\n", "0,0,0,0\n0,1,1,0\n"])
@pytest.mark.parametrize("peekers", [1, 2])
def test_files_that_split_the_columns_differently_are_a_question(rows, peekers):
    Path("adder.csv").write_text("a,b,s,c\n" + rows)
    peek = "inputs: [a, b, s]\noutputs: [c]\ngates:\n  c: a + b - s >= 2\n"
    right = "inputs: [a, b]\noutputs: [s, c]\ngates:\n  s: a ^ b\n  c: a & b\n"
    files = {"right": right, "turned": right.replace("[a, b]", "[b, a]").upper()}
    assert verdicts(grade(files, spec="adder.csv")[1]) == ["holds", "holds"]
    del files["turned"]
    Path("class/turned.yaml").unlink()
    files |= {f"z{number}": peek for number in range(peekers)}
    lines = grade(files, "--outputs", "s,c", spec="adder.csv")[1]
    assert verdicts(lines) == ["holds"] + ["error"] * peekers
    result = run("check", "class/*.yaml", "--against", "adder.csv", "--format", "csv")
    assert (result.exit_code, result.stdout) == (2, "")
    commands = [shlex.split(text) for text in re.findall("gatesim (check.*)", result.stderr)]
    holding = [[",holds," in line for line in run(*c).stdout.splitlines()[1:]] for c in commands]
    assert sorted(holding) == [[False] + [True] * peekers, [True] + [False] * peekers]


def test_a_huge_submission_is_not_expanded():
    levels = [
        f"  c{k}: {{inputs: [a], outputs: [y], gates: {{y: c{k - 1}(c{k - 1}(a))}}}}\n"
        for k in range(1, 20)
    ]
    first = "  c0: {inputs: [a], outputs: [y], gates: {y: a >= 1}}\n"
    huge = f"{HEAD}circuits:\n{first}{''.join(levels)}gates:\n  y: c19(a)\n"
    _, lines = grade({"huge": huge, "right": RIGHT})
    assert (verdicts(lines), lines["huge"]["gates"]) == (["error", "holds"], str(2**19))
    assert verdicts(grade({"huge": huge}, "--max-gates", 5)[1]) == ["fails"]


def test_a_crash_on_one_file_does_not_stop_the_rest(monkeypatch):
    real = grading.flatten

    def flatten(netlist, **options):
        if netlist.name == "greedy":
            raise MemoryError
        return real(netlist, **options)

    monkeypatch.setattr(grading, "flatten", flatten)
    assert verdicts(grade({"greedy": RIGHT, "right": RIGHT})[1]) == ["error", "holds"]


def test_a_submission_cannot_reach_the_solution_or_leave_its_folder():
    Path("copy.yaml").write_text(RIGHT)
    os.symlink("../spec.yaml", "class/link.yaml")
    os.link("spec.yaml", "class/hard.yaml")
    cheats = {"up": using("../spec.yaml", "spec"), "copy": using("../copy.yaml", "copy")}
    cheats |= {"link": None, "hard": None, "through": using("link.yaml", "link")}
    _, lines = grade(cheats)
    assert set(verdicts(lines)) == {"error"}
    assert "secret" not in str(lines)
    assert set(verdicts(grade(cheats, "--trusted")[1])) == {"holds"}
    assert run("check", "class/up.yaml", "--against", "spec.yaml").exit_code == 2


def test_the_solution_is_out_of_reach_in_the_same_folder_too():
    Path("class/core.yaml").write_text(RIGHT)
    submissions = {"spec": using("core.yaml", "core"), "cheat": using("spec.yaml", "spec")}
    submissions["sly"] = using("core.yaml", "core")
    _, lines = grade(submissions, spec="class/spec.yaml")
    assert verdicts(lines) == ["holds", "error", "error"]


def test_a_classmate_may_lend_a_part_but_not_the_answer():
    half = "inputs: [a, b]\noutputs: [s, c]\ngates:\n  c: a & b\n  s: a ^ b\n"
    builder = f"{HEAD}use: [half.yaml]\ngates:\n  y, carry: half(a, b)\n"
    os.symlink("ann.yaml", "class/link.yaml")
    _, lines = grade(
        {"ann": RIGHT, "bob": using("ann.yaml", "ann"), "link": None, "cy": builder, "half": half}
    )
    assert verdicts(lines) == ["holds", "error", "error", "holds", "error"]
    assert "takes its answer from 'ann.yaml'" in lines["bob"]["reason"]
    assert "half.yaml" in lines["cy"]["notes"]


def test_names_never_become_formulas_or_terminal_codes():
    hostile = 'inputs: [a, b]\noutputs: ["=cmd()\\e[2J"]\ngates:\n  "`=cmd()\\e[2J`": a\n'
    Path("=1+1.yaml").write_text(hostile)
    Path("@sum.yaml").write_text(WRONG)
    words = ("check", "=1+1.yaml", "@sum.yaml", "--against", "0110")
    table = run(*words, "--format", "csv").stdout
    cells = [cell for line in csv.reader(table.splitlines()) for cell in line]
    assert any("=cmd()" in cell for cell in cells)
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
    assert "\x1b" not in table + run(*words).output + run(*words[:2], *words[3:]).output


def test_small_submissions_load_no_heavy_library():
    grade({"right": RIGHT, "wrong": WRONG, "broken": "a: ["})
    words = ["check", *map(str, Path("class").iterdir()), "--against", "spec.yaml"]
    command = [sys.executable, "-X", "importtime", "-m", "gatesim", *words]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)
    assert "3 circuits: holds 1, fails 1, error 1." in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported.isdisjoint({"pysat", "llvmlite", "highspy", "numba"})


def test_a_dont_care_of_its_own_is_no_free_gate():
    masked = WRONG + "dont_care:\n  y: a + b >= 2\n"
    _, lines = grade({"masked": masked}, "--max-depth", "1", "--max-gates", "2")
    line = lines["masked"]
    assert [line[column] for column in ("verdict", "gates", "depth")] == ["fails", "2", "1"]
    assert "it has 3 gates" in line["reason"] and "its depth is 2" in line["reason"]
    assert "gives 0" in line["notes"]


@pytest.mark.parametrize(
    ("key", "numbers", "convention"),
    [
        ("bias", (-1, 1, -2), "a sum of exactly 0 fired"),
        ("threshold", (0, -2, 1), "a sum had to exceed its threshold"),
        ("bias", (1, 1, -1), "wires carried −1 and +1"),
        ("bias", (0.5, -1.5, 1.5), "'bias' and 'threshold' swapped meanings"),
        ("threshold", (-0.5, 1.5, -1.5), "'bias' and 'threshold' swapped meanings"),
    ],
)
def test_another_courses_convention_is_named(key, numbers, convention):
    weights = {"p": "a: 1, b: 1", "q": "a: -1, b: -1", "y": "p: 1, q: 1"}
    gates = (
        f"  {wire}: {{weights: {{{weights[wire]}}}, {key}: {number}}}\n"
        for wire, number in zip(weights, numbers, strict=True)
    )
    notes = grade({"other": HEAD + "gates:\n" + "".join(gates)})[1]["other"]["notes"]
    assert notes.startswith(f"it would be right if {convention}")
    assert ("levels:" in notes) == ("−1" in convention)
    explanation = run("check", "class/other.yaml", "--against", "spec.yaml").stdout
    assert f"It would be right if {convention}" in explanation


def test_a_wrapper_around_another_circuit_gets_a_note():
    Path("class/unnamed.yaml").write_text(RIGHT)
    bundled = HEAD + "gates:\n  y: xor_nand(a, b)\n"
    _, lines = grade({"file": using("unnamed.yaml", "unnamed"), "bundled": bundled, "own": RIGHT})
    assert [line["notes"] for line in lines.values()] == [
        "all of its gates come from 'unnamed.yaml'",
        "all of its gates come from the bundled circuit 'xor_nand'",
        "",
    ]


def test_pairing_by_position_says_when_it_crosses_names():
    _, lines = grade({"crossed": RIGHT.replace("[a, b]", "[b, a]"), "same": RIGHT}, "--by-position")
    assert "its port b stands for the specification's a" in lines["crossed"]["notes"]
    assert lines["same"]["notes"] == ""


def test_the_output_file_chooses_the_format_and_is_never_an_input():
    table = "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n"
    Path("spec.csv").write_text(table)
    Path("class/ada.yaml").write_text(RIGHT)
    command = ("check", "class/ada.yaml", "--against", "spec.csv", "-o")
    assert run(*command, "grades.CSV").exit_code == 0
    assert Path("grades.CSV").read_text().startswith("file,verdict,")
    assert [run(*command, file).exit_code for file in ("./spec.csv", "class/ada.yaml")] == [2, 2]
    assert (Path("spec.csv").read_text(), Path("class/ada.yaml").read_text()) == (table, RIGHT)


def test_rows_missing_from_the_specification_are_counted():
    Path("spec.csv").write_text("a,b,y\n0,0,0\n0,1,1\n1,0,-\n")
    Path("class/ben.yaml").write_text(WRONG)
    result = run("check", "class/ben.yaml", "--against", "spec.csv", "--format", "csv")
    assert result.exit_code == 0 and "gaps on 2 of 4 rows" in result.stderr


def trained_on(target, uses=""):
    return f"{HEAD}{uses}gates:\n  y: {{inputs: [a, b], train: {{target: '{target}'}}}}\n"


def test_every_way_to_reach_an_answer_is_borrowing():
    Path("class/ann.yaml").write_text(WRONG)
    Path("class/mine.yaml").write_text(trained_on("ann.yaml"))
    os.link("class/ann.yaml", "class/hard.yaml")
    uses = "use: [ann.yaml]\n"
    cheats = {
        "by_path": trained_on("ann.yaml"),
        "by_name": trained_on("ann", uses),
        "by_call": trained_on("ann(b, a)", uses),
        "by_helper": using("mine.yaml", "mine"),
        "by_link": using("hard.yaml", "hard"),
    }
    honest = {"ann": None, "own": trained_on("OR"), "reader": WRONG + uses}
    _, lines = grade(honest | cheats, spec="OR")
    assert verdicts(lines) == ["holds"] * 3 + ["error"] * 5
    assert all("takes its answer from" in lines[name]["reason"] for name in cheats)
    assert "ann.yaml" in lines["reader"]["notes"]
    assert set(verdicts(grade(honest | cheats, "--trusted", spec="OR")[1])) == {"holds"}


@pytest.mark.parametrize(
    "text", [trained_on("core.yaml"), WRONG + "use: [core.yaml]\nexpect: ['y == core(a, b)']\n"]
)
def test_all_that_the_specification_reads_is_guarded(text):
    Path("class/core.yaml").write_text(WRONG)
    Path("class/spec.yaml").write_text(text)
    _, lines = grade({"sly": using("core.yaml", "core"), "own": WRONG}, spec="class/spec.yaml")
    assert verdicts(lines) == ["error", "holds"]
    words = "check", "class/own.yaml", "--against", "class/spec.yaml", "-o", "class/core.yaml"
    assert (
        run(*words).exit_code == run(words[0], "class/sly.yaml", "xor", *words[4:]).exit_code == 2
    )
    assert Path("class/core.yaml").read_text() == WRONG


def test_wildcards_are_expanded_in_files_alone():
    for name in ("b", "a", "[a]"):
        Path(f"class/{name}.yaml").write_text(RIGHT)
    result = run("check", "class/?.yaml", "class/[a].yaml", "--against", "a ^ b", "--format", "csv")
    files = [Path(line["file"]).stem for line in csv.DictReader(result.stdout.splitlines())]
    assert (result.exit_code, files) == (0, ["a", "b", "[a]"])
    assert run("check", "class/*.yml").exit_code == 2
    assert run("check", "class/a.yaml", "--against", "sp*.yaml").exit_code == 2


def test_grading_from_python():
    Path("class/ada.yaml").write_text(RIGHT)
    grades = gatesim.grade([Path("class/ada.yaml"), "gone.yaml", gatesim.parse("a | b")], "a ^ b")
    assert [line.verdict for line in grades] == ["holds", "error", "fails"]
    assert (bool(grades), grades.status) == (False, 1)
    assert grades.report("csv").startswith("file,verdict,")
