"""`gatesim check` on one circuit: the verdict and its explanation."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.support import (
    CLOCKED_CIRCUITS,
    CORPUS,
    PLAIN_CIRCUITS,
    ROOT,
    needs_shared,
    needs_tool,
    run,
)

ADDER = (ROOT / "circuits" / "adder4.yaml").read_text()
COMMUTES = """\
inputs: a[26], b[26]
outputs: p[52], q[52]
gates:
  p: multiplier4(a, b, n=26)
  q: multiplier4(b, a, n=26)
expect: [p ^ q == 0]
"""
XOR = """\
inputs: [a, b]
outputs: [y]
gates:
  either: {weights: {a: 1, b: 1}, bias: -0.5}
  not_both: {weights: {a: -1, b: -1}, bias: 1.5}
  y: {weights: {either: 1, not_both: 1}, bias: -1.5}
expect:
  - y == a ^ b
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check(text, *options, name="mine.yaml"):
    Path(name).write_text(text)
    return run("check", *options, "--", name)


def circuit(gates, inputs="a, b", outputs="y", rest=""):
    lines = "".join(f"  {line}\n" for line in gates)
    return f"inputs: {inputs}\noutputs: {outputs}\ngates:\n{lines}{rest}"


def offered_commands(result):
    return [shlex.split(line)[1:] for line in result.stdout.splitlines() if "  gatesim " in line]


def test_the_verdict_says_how_it_was_proved():
    assert "holds: it keeps its expect on all 4 rows, proved by a full sweep" in check(XOR).stdout
    result = run("check", "adder4", "--param", "n=64")
    assert result.exit_code == 0
    assert "all 2^129 rows, proved by merging equal wires and SAT" in result.stdout


def test_a_failure_shows_the_row_the_sums_and_a_repair():
    result = check(XOR.replace("bias: 1.5", "bias: 2.5"))
    assert result.exit_code == 1
    assert "on 1 of 4 rows" in result.stdout
    assert "On the row a=1 b=1:\n  y: expected 0, got 1" in result.stdout
    assert "−1·1 − 1·1 + 2.5 = 0.5 > 0" in result.stdout
    assert "in gate not_both (line 5), change the bias from 2.5 to 1.5" in result.stdout


def test_a_fault_on_one_row_of_a_wide_adder_is_found():
    fault = "cout: c[n] ^ ((a == 12345678901234567) & (b == 42) & cin)"
    result = check(ADDER.replace("cout: c[n]", fault), "--param", "n=64")
    assert result.exit_code == 1
    assert "a=12345678901234567 b=42 cin=1:\n  cout: expected 0, got 1" in result.stdout


@pytest.mark.parametrize("options", [(), ("--against", "adder4")])
def test_a_broken_sub_circuit_comes_first_and_is_repaired_at_any_width(options):
    result = check(ADDER.replace("cin >= 2", "cin >= 3"), "--param", "n=32", *options)
    assert result.stdout.split("\n\n")[1].startswith("The sub-circuit full_adder breaks its own")
    assert "cout of full_adder (line 13), change the threshold from 3 to 2" in result.stdout


def test_a_sub_circuit_is_checked_on_rows_that_its_user_never_gives_it():
    part = "{inputs: [p, q], outputs: [r], gates: {r: p | q}, expect: [r == p & q]}"
    result = check(circuit(["y: both(a, a)"], rest=f"circuits:\n  both: {part}\nexpect: [y == a]"))
    assert result.exit_code == 1
    assert "its sub-circuit both breaks its own expect" in result.stdout
    assert offered_commands(result) == []


@pytest.mark.parametrize(
    ("text", "against", "hint"),
    [
        (circuit(["y: AND(a, b)"]), "a | b", "use OR in place of AND"),
        (circuit(["y: a + b >= 1"]), "~a & ~b", "use weights {a: -1, b: -1} and threshold 0"),
        (circuit(["y: 2*a + b + c >= 2"], "a, b, c"), "MAJ(a, b, c)", "weight of a from 2 to 1"),
        (
            circuit(["for i in 0..2:", "  y[i]: a[i] + b[i] >= 1"], "a[3], b[3]", "y[3]"),
            "a & b",
            "in gates y[0], y[1], y[2] (line 5), change the threshold from 1 to 2",
        ),
    ],
)
def test_repairs_are_worded_as_the_gate_was_written(text, against, hint):
    assert hint in check(text, "--against", against).stdout


def test_no_repair_is_offered_where_none_exists():
    result = check(circuit(["y: a + b >= 1"]), "--against", "0110")
    assert result.exit_code == 1
    assert "One change" not in result.stdout


def test_other_conventions_are_recognised():
    ties = check(circuit(["y: {weights: {a: 1, b: 1}, bias: -2}"]), "--against", "AND").stdout
    assert "right if a sum of exactly 0 fired" in ties
    assert "note: gate y (line 4) can never change: it never fires" in ties
    levels = check(circuit(["y: {weights: {a: 1, b: 1}, bias: 1}"]), "--against", "OR").stdout
    assert "right if wires carried −1 and +1" in levels
    assert "it always fires" in levels


def test_only_the_first_of_a_chain_of_stuck_gates_gets_a_note():
    result = check(circuit(["n: ~a", "never: a & n", "y: never & b"]), "--against", "0000")
    assert result.exit_code == 0
    assert result.stdout.count("note:") == 1
    assert "gate never" in result.stdout


@pytest.mark.parametrize("name", ["it's mine.yaml", "-x.yaml"])
def test_the_offered_commands_can_be_pasted(name):
    text = circuit(["y: '`-p` & `q $r` & a[0]'"], '["-p", "q $r", "a[n]"]', rest="params: {n: 1}")
    result = check(text, "--param", "n=2", "--against", "0" * 16, name=name)
    trace, draw = offered_commands(result)
    assert "outputs: y=1" in run(*trace).stdout
    assert run(*draw).exit_code == 0
    assert Path("counterexample.svg").exists()


def test_the_commands_for_an_expression_can_be_pasted():
    trace, _ = offered_commands(run("check", "-e", "a | b", "--against", "XOR"))
    assert "outputs: y=1" in run(*trace).stdout


def test_ports_match_by_name_or_by_position():
    Path("spec.yaml").write_text(circuit(["p: a & ~b", "q: b"], "a, b", "p, q"))
    swapped = circuit(["p: a & ~b", "q: b"], "b, a", "q, p")
    assert check(swapped, "--against", "spec.yaml").exit_code == 0
    assert check(swapped, "--against", "spec.yaml", "--by-position").exit_code == 1
    renamed = circuit(["p: u & ~v", "r: v"], "u, v", "p, r")
    assert check(renamed, "--against", "spec.yaml", "--by-position").exit_code == 0
    result = check(renamed, "--against", "spec.yaml")
    assert result.exit_code == 2
    for words in ("(u, v)", "(p, r)", "(a, b)", "(p, q)", "--by-position"):
        assert words in result.stderr


def test_an_expression_takes_the_widths_of_the_circuit_and_any_output():
    text = circuit(["less: b > a"], "a[3], b[3]", "less")
    assert check(text, "--against", "a < b").exit_code == 0
    assert check(text, "--against", "a <= b").exit_code == 1


def test_a_table_with_dont_cares_is_a_specification():
    Path("spec.csv").write_text("b,a,y\n0,0,0\n0,1,1\n1,0,1\n1,1,-\n")
    assert check(circuit(["y: a | b"]), "--against", "spec.csv").exit_code == 0
    assert check(circuit(["y: a"]), "--against", "spec.csv").exit_code == 1


def test_a_dont_care_gives_0_to_an_expect():
    gates = ['y: TABLE("011-", a, b)']
    assert check(circuit(gates, rest="expect: [y == a ^ b]")).exit_code == 0
    result = check(circuit(gates, rest="expect: [y == a | b]"))
    assert "y: expected 1, got 0 (a don't-care of the circuit gives 0)" in result.stdout


def test_bundled_circuits_can_be_checked_under_the_rules_for_submissions():
    lessons = ["triangle", "xnor_sigmoid", "xor_relu"]
    assert (
        run("check", *PLAIN_CIRCUITS, *CLOCKED_CIRCUITS, *lessons, "--max-gates", 1000).exit_code
        == 0
    )


def test_a_param_goes_to_whichever_side_has_it():
    fixed = ADDER.replace("params: {n: 4}", "params: {m: 6}").replace("[n]", "[m]")
    fixed = fixed.replace("n-1", "m-1").replace("**n", "**m")
    assert check(fixed, "--against", "adder4", "--param", "n=6").exit_code == 0
    assert "no param 'k'" in check(fixed, "--against", "adder4", "--param", "k=6").stderr


@pytest.mark.parametrize("options", [(), ("--max-gates", "9")])
def test_nothing_to_check_is_an_error(options):
    result = check(circuit(["y, carry: half_adder(a, b)"]), *options)
    assert result.exit_code == 2
    assert "nothing to check" in result.stderr


def test_time_running_out_is_undecided():
    result = check(COMMUTES, "--timeout", "0.3")
    assert result.exit_code == 3
    assert "undecided" in result.stdout


@pytest.mark.parametrize(
    "words",
    [
        (),
        ("xor", "-e", "a"),
        ("xor", "--timeout", "nan"),
        ("xor", "--max-weight", "-1"),
        ("no.yaml",),
    ],
)
def test_bad_usage(words):
    assert run("check", *words).exit_code == 2


def test_json_gives_the_counterexample():
    (record,) = json.loads(check(ADDER.replace(">= 2", ">= 3"), "--format", "json").stdout)
    row, wanted = record["counterexample"]["inputs"], record["counterexample"]["expected"]
    assert wanted["s"] + 16 * wanted["cout"] == sum(row.values())
    assert record["counterexample"]["actual"] != wanted


@needs_shared
@needs_tool("yosys-abc")
@pytest.mark.parametrize("name", ["c432", "c1908", "c3540", "c6288", "c7552"])
def test_netlists_equal_their_optimised_versions_and_not_their_mutants(name):
    source = CORPUS / "iscas85" / f"{name}.bench"
    script = f"read {source}; strash; dc2; dc2; write_aiger -s optimised.aig"
    subprocess.run(["yosys-abc", "-q", script], check=True, capture_output=True)
    assert run("check", "optimised.aig", "--against", source).exit_code == 0
    before, _, after = source.read_text().rpartition("NOR(")
    Path("mutant.bench").write_text(f"{before}AND({after}")
    abc = ["yosys-abc", "-q", "cec mutant.bench optimised.aig"]
    assert "NOT EQUIVALENT" in subprocess.run(abc, capture_output=True, text=True).stdout
    assert run("check", "mutant.bench", "--against", "optimised.aig").exit_code == 1


def test_a_specification_of_dont_cares_alone_is_nothing_to_check():
    result = check(XOR, "--against", "----")
    assert result.exit_code == 2 and "nothing to check" in result.stderr
    result = check(XOR, "--against", "--1-")
    assert "on the 1 row that the specification cares about, of 4," in result.stdout


def test_a_mismatch_names_the_ports_that_one_side_lacks():
    Path("spec.yaml").write_text(circuit(["y: op[1] & op[0]"], "op[2]"))
    shifted = circuit(["y: op[2] & op[1]"], '[{wire: "op[2]"}, {wire: "op[1]"}]')
    error = check(shifted, "--against", "spec.yaml").stderr
    assert "only the circuit has op[2]" in error and "only the specification has op[0]" in error
    assert "--inputs" in check(XOR, "--against", "~a").stderr


def test_options_for_a_specification_need_one():
    assert check(XOR, "--by-position").exit_code == 2


def test_a_constant_follows_no_convention():
    result = check(circuit(["y: 1"]), "--against", "0000")
    assert result.exit_code == 1 and "It would be right" not in result.stdout


@pytest.mark.parametrize(("claim", "status"), [("a ^ b", 0), ("a | b", 1)])
def test_a_sub_circuits_dont_care_gives_0_to_its_own_expect(claim, status):
    part = circuit(["y: a + b >= 1"], rest=f"dont_care:\n  y: a & b\nexpect: [y == {claim}]\n")
    assert check(part, name="part.yaml").exit_code == status
    whole = circuit(["y: part(a, b)"], rest="use: [part.yaml]\nexpect: [y == a ^ b]\n")
    assert check(whole).exit_code == status


@pytest.mark.parametrize(
    ("n", "lines", "covered"),
    [
        (4, ["1,2,0,3,0", "15,1,0,0,1", "1,2,0,3,0"], "the 2 rows that the table gives, of 512,"),
        (40, ["1,2,0,3,0", "5,1,1,7,0", "9,9,0,-,-"], "the 2 rows that the table gives, of 2^81,"),
        (2, ["1,2,0,3,0", "3,1,0,0,-"], "gives, of 32, apart from its don't-cares,"),
    ],
)
def test_a_verdict_says_which_rows_the_table_gives(n, lines, covered):
    Path("cases.csv").write_text("\n".join(["a,b,cin,s,cout", *lines]))
    words = "check", "adder4", "--param", f"n={n}", "--against", "cases.csv"
    assert covered in run(*words).stdout
    assert covered.rstrip(",") in run(*words, "--format", "csv").stdout


def test_hints_about_conventions_are_kept_off_imported_netlists():
    text = ".model m\n.input a b\n.output y\n.threshold a b y\n1 1 0\n.end\n"
    result = check(text, "--against", "OR", name="net.th")
    assert "always fires" in result.stdout and "course" not in result.stdout


@pytest.mark.parametrize("threshold", [150, 151])
def test_a_long_expect_is_shortened(threshold):
    total = " + ".join(f"x[{at}]" for at in range(300))
    rest = f"expect: ['y == ({total} >= 150)']"
    result = check(circuit([f"y: ones(x) >= {threshold}"], "x[300]", rest=rest))
    assert result.exit_code == threshold - 150
    assert " … " in result.stdout and max(map(len, result.stdout.splitlines())) < 400


@pytest.mark.parametrize(
    ("gates", "against", "rest", "line"),
    [
        (["y: {weights: {a: 1, b: 1}, bias: -2}"], "AND", "", "ties: on"),
        (["y: {weights: {a: 1, b: 1}, threshold: 0}"], "OR", "", "ties: off"),
        (["y: {weights: {a: 1, b: 1}, bias: 0}"], "OR", "ties: on\n", "ties: off"),
        (["y: {weights: {a: 1, b: 1}, bias: 1}"], "OR", "", "levels: [-1, 1]"),
        (["y: a + b > -1"], "OR", "", "levels: [-1, 1]"),
    ],
)
def test_the_hint_for_a_convention_is_one_line_that_mends_it(gates, against, rest, line):
    text = check(circuit(gates, rest=rest), "--against", against).stdout
    assert text.count("course") == text.count(f"'{line}'") == 1
    assert text.index(line) < text.index("Otherwise, one change makes every row right")
    assert ("change the line" in text) == bool(rest)
    assert check(circuit(gates, rest=line), "--against", against).exit_code == 0


@pytest.mark.parametrize(
    ("text", "against", "line"),
    [
        (circuit(["y: a + b > 2"]), "AND", "ties"),
        (circuit(["y: ones(a) > -1"], "a[2]"), "OR", "levels"),
        (circuit(["y: a > -2"], "a[2]"), "OR", "levels"),
    ],
)
def test_a_line_that_would_not_mend_it_is_not_offered(text, against, line):
    result = check(text, "--against", against)
    assert result.exit_code == 1 and line not in result.stdout


def test_a_repair_under_ties_names_the_number_as_it_was_written():
    gate = "y: {weights: {a: 1, b: 1}, bias: %s}"
    text = check(circuit([gate % -3], rest="ties: on"), "--against", "AND").stdout
    assert "change the bias from -3 to -2" in text
    assert check(circuit([gate % -2], rest="ties: on"), "--against", "AND").exit_code == 0


@pytest.mark.parametrize(
    ("gate", "inputs", "against", "status"),
    [
        ("y: a != 0", "a[2]", "OR", 0),
        ("y: a != 1", "a[2]", "OR", 1),
        ("y: a == b", "a, b", "0001", 1),
        ('y: TABLE("0110", a, b)', "a, b", "OR", 1),
        ("y: {inputs: [a, b], train: AND}", "a, b", "OR", 1),
        ("y, never: half_adder(a, b & ~a)", "a, b", "OR", 0),
    ],
)
def test_notes_and_repairs_skip_gates_that_the_user_did_not_write(gate, inputs, against, status):
    result = check(circuit([gate], inputs), "--against", against)
    assert result.exit_code == status
    assert "note:" not in result.output and "change" not in result.output


@pytest.mark.parametrize("against", ["a ^ b", "xor_two", "a b' + a' b"])
def test_ports_match_in_any_letter_case(against):
    assert check(circuit(["Y: A ^ B"], "B, A", "Y"), "--against", against).exit_code == 0


def test_an_expression_takes_widths_and_reals_in_any_letter_case():
    assert check(circuit(["y: B > A"], "B[3], A[3]"), "--against", "a < b").exit_code == 0
    text = circuit(["y: X > 0"], "X", rest="real: [X]")
    assert [check(text, "--against", f"x > {at}").exit_code for at in (0, 0.5)] == [0, 1]


def test_ports_that_differ_only_by_case_stay_apart():
    text = circuit(["y: a & ~A"], "A, a")
    assert [check(text, "--against", spec).exit_code for spec in ("a & ~A", "A & ~a")] == [0, 1]


@pytest.mark.parametrize("against", ["half_adder", "half_adder(a, b)", "a & b", "AND", "0001"])
@pytest.mark.parametrize("outputs", ["carry", "sum, Carry"])
def test_outputs_chooses_among_those_of_any_specification(against, outputs):
    carry = outputs.split()[-1]
    options = "--against", against, "--outputs", "carry"
    for threshold, status in ((2, 0), (1, 1)):
        text = circuit(["sum: a", f"{carry}: a + b >= {threshold}"], outputs=outputs)
        result = check(text, *options)
        assert result.exit_code == status
        assert ("the output carry of" in result.stdout) == ("half_adder" in against)
        assert ("leaves out sum" in result.stderr) == ("sum" in outputs)


def test_an_output_that_the_specification_lacks_is_an_error():
    result = check(XOR, "--against", "half_adder", "--outputs", "cary")
    assert result.exit_code == 2 and "did you mean 'carry'" in result.stderr


def test_a_verdict_says_which_start_it_assumed():
    Path("zero.yaml").write_text(circuit(["q: 0"], "d", "q"))
    text = (
        "module keep(input clk, input d, output reg q);\nalways @(posedge clk) q <= q;\nendmodule"
    )
    for against, status in (("zero.yaml", 0), ("d | ~d", 1)):
        result = check(text, "--against", against, name="keep.v")
        assert result.exit_code == status and " from q=0" in result.stdout.splitlines()[0]
        result = run("check", "keep.v", "--against", against, "--format", "json")
        assert json.loads(result.stdout)[0]["reason"].endswith(" from q=0")


def test_off_is_shown_as_minus_one_and_can_be_pasted():
    result = check(circuit(["y: a + b >= 2"], rest="levels: [-1, 1]"), "--against", "OR")
    assert "y: expected +1, got -1" in result.stdout.replace("−", "-")
    trace, _ = offered_commands(result)
    assert sorted(word[2:] for word in trace[2:]) == ["-1", "1"] and run(*trace).exit_code == 0


def test_a_lone_circuit_that_reads_an_answer_column_is_a_question():
    Path("half_adder.csv").write_text("a,b,sum,carry\n0,0,0,0\n0,1,1,0\n1,0,1,0\n1,1,0,1\n")
    text = circuit(["carry: a + b - sum >= 2"], "a, b, sum", "carry")
    asked = check(text, "--against", "half_adder.csv")
    assert asked.exit_code == 2 and asked.stderr.count("gatesim check") == 2
    refused = check(text, "--against", "half_adder.csv", "--outputs", "sum,carry")
    assert refused.exit_code == 2 and "sum" in refused.stderr and "gatesim" not in refused.stderr


def test_outputs_chooses_a_tables_column_and_the_circuits_output():
    Path("half_adder.csv").write_text("a,b,sum,carry\n0,0,0,0\n0,1,1,0\n1,0,1,0\n1,1,0,1\n")
    text = circuit(["sum: a", "carry: a & b"], outputs="sum, carry")
    results = (check(text, "--against", "half_adder.csv", "--outputs", o) for o in ("carry", "sum"))
    assert [result.exit_code for result in results] == [0, 1]
