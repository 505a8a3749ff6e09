"""`gatesim check` on circuits with delays, as a user meets it."""

import csv
import json
import random
import shlex
import subprocess
from pathlib import Path

import pytest

import gatesim
from gatesim.support import errors
from tests.support import CORPUS, ROOT, needs_shared, needs_tool, run

ADDER = (ROOT / "circuits" / "serial_adder.yaml").read_text()
COUNTER = """\
params: {{n: {n}}}
inputs: {inputs}
outputs: count[n]
gates:
  count: DELAY(sum)
  carry[0]: {enable}
  slip: {slip}
  for i in 0..n-1:
    carry[i+1]: count[i] & carry[i]
    sum[i]: (count[i] ^ carry[i]) & ~slip
"""
LATCH = ".model m\n.inputs d\n.outputs y\n.latch d q {start}\n.names {logic}\n.end\n"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).write_text(text)
    return name


def circuit(name, gates, expect="", inputs="[x]", more=""):
    claims = f"expect:\n  - {expect}\n" * bool(expect)
    return write(name, f"inputs: {inputs}\noutputs: [y]\n{more}gates:\n  {gates}\n{claims}")


def counters(**settings):
    write("right.yaml", COUNTER.format(slip="0", **settings))
    write("wrong.yaml", COUNTER.format(slip="(count == 999) & carry[0]", **settings))


def line_of(*words):
    return json.loads(run("check", *words, "--format", "json").stdout)[0]


def printed_run(text):
    (command,) = (line.strip() for line in text.splitlines() if "gatesim run" in line)
    assert len(command) < 8191
    result = run(*shlex.split(command)[1:], "--format", "csv", "--numbers")
    assert result.exit_code == 0
    return list(csv.DictReader(result.stdout.splitlines()))


@pytest.mark.parametrize(
    ("n", "inputs", "enable"),
    [
        (10, "[]", "1"),
        (32, "on_, idle[100]", "on_"),
        (12, "key[20]", "key == 123456"),
        (10, "[x]", "x ^ count[0]"),
    ],
)
def test_a_counter_that_goes_wrong_at_tick_1000_is_found_and_shown(n, inputs, enable):
    counters(n=n, inputs=inputs, enable=enable)
    result = run("check", "wrong.yaml", "--against", "right.yaml", "--timeout", "inf")
    assert result.exit_code == 1
    assert "differs from right.yaml at tick 1,000" in result.stdout
    assert "A shortest sequence that shows it has 1,001 ticks" in result.stdout
    assert [int(row["count"]) for row in printed_run(result.stdout)] == [*range(1000), 0]


def test_a_sequence_too_long_for_a_command_is_saved_as_a_table():
    counters(n=10, inputs="[a, b, c, d, e]", enable="(a + b + c + d + e) == 5*count[0]")
    words = ["check", "wrong.yaml", "--against", "right.yaml"]
    assert "Add --sequence counterexample.csv" in run(*words).stdout
    assert not Path("counterexample.csv").exists()
    rows = printed_run(run(*words, "--sequence", "counterexample.csv").stdout)
    assert [int(row["count"]) for row in rows] == [*range(1000), 0]
    assert run(*words, "--sequence", "right.yaml").exit_code == 2
    assert "not written" in run("check", "memory", "--sequence", "none.csv").stderr


def test_commands_have_double_quotes_on_windows(monkeypatch):
    monkeypatch.setattr(errors, "_IS_WINDOWS", True)
    circuit("my file.yaml", "y: DELAY(x)")
    text = run("check", "my file.yaml", "--against", "DELAY(x) | DELAY(DELAY(x))").stdout
    assert '  gatesim run "my file.yaml" x=1,0,0\n' in text


def test_json_and_a_class_carry_the_sequence():
    write("late.yaml", ADDER.replace("DELAY(carry)  ", "DELAY(DELAY(carry))  "))
    found = line_of("late.yaml", "--against", "serial_adder")["counterexample"]
    assert found.pop("delays")["held"] == 0
    inputs = {"a": [1, 0], "b": [1, 0]}
    assert found == {"tick": 1, "inputs": inputs, "expected": {"s": 1}, "actual": {"s": 0}}
    files = ["late.yaml", write("good.yaml", ADDER), "memory"]
    graded = gatesim.grade(files, "serial_adder")
    assert [line.verdict for line in graded] == ["fails", "holds", "error"]
    assert graded[0].reason == "s: expected 1, got 0 at tick 1 of a=1,0 b=1,0"


def test_either_side_may_have_no_delay():
    circuit("plain.yaml", "y: x", "y | ~DELAY(DELAY(x))")
    assert line_of("plain.yaml")["counterexample"]["inputs"] == {"x": [1, 0, 0]}
    assert len(printed_run(run("check", "plain.yaml").stdout)) == 3
    circuit("idle.yaml", "a: DELAY(x)\n  b: DELAY(~x, start=1)\n  y: x & (a ^ b)")
    assert gatesim.equivalent("idle.yaml", "plain.yaml")
    assert gatesim.equivalent("plain.yaml", "idle.yaml")
    assert gatesim.equivalent("idle.yaml", "01")
    assert gatesim.equivalent("idle.yaml", "DELAY(x)").tick == 0


def test_a_sub_circuit_must_keep_its_own_expect():
    circuit("part.yaml", "y: DELAY(x) & ~DELAY(DELAY(x))", "y == DELAY(x)")
    circuit("top.yaml", "y: part(x & ~x)", "y == 0", more="use: [part.yaml]\n")
    result = run("check", "top.yaml")
    assert result.exit_code == 1
    assert "its sub-circuit part breaks its own expect" in result.stdout
    assert "At tick 2" in result.stdout


def test_recurrent_networks_are_compared_by_their_weights():
    rng, units = random.Random(1), range(24)
    weights = [[rng.randint(-9, 9) for _ in units] for _ in units]

    def network(name, order, scale=1, start=0):
        sums = (" + ".join(f"{scale * weights[i][j]}*s{j}" for j in order) for i in order)
        gates = (
            f"s{i}: DELAY({total} + {5 * scale}*x > 0, start={start * (i == 3)})"
            for i, total in zip(order, sums, strict=True)
        )
        return circuit(name, "\n  ".join([*gates, "y: s0"]).replace("+ -", "- "))

    mine = network("mine.yaml", units)
    assert gatesim.equivalent(mine, network("same.yaml", units[::-1], scale=3), timeout=30)
    assert gatesim.equivalent(mine, network("other.yaml", units[::-1], start=1)).holds is False


def test_a_repair_is_proved_over_time():
    write("mine.yaml", ADDER.replace("a + b + held >= 2", "a + b + 2*held >= 2"))
    text = run("check", "mine.yaml", "--against", "serial_adder").stdout
    assert "One change makes every tick right" in text
    assert "change the weight of held from 2 to 1" in text


@pytest.mark.parametrize(
    ("start", "logic", "against", "verdict", "depends"),
    [
        (3, "q y\n1 1", "DELAY(d)", "holds", True),
        (0, "q y\n1 1", "DELAY(d)", "holds", False),
        (3, "q y\n1 1", "DELAY(d, start=1)", "fails", True),
        (3, "q y\n1 1", "DELAY(d) & ~DELAY(DELAY(d))", "fails", False),
        (3, "d y\n1 1", "d & d", "holds", False),
    ],
)
def test_a_verdict_says_if_it_depends_on_an_unknown_start(start, logic, against, verdict, depends):
    line = line_of(write("m.blif", LATCH.format(start=start, logic=logic)), "--against", against)
    assert line["verdict"] == verdict
    assert any("the start of q is unknown" in note for note in line["notes"]) == depends


def test_a_fault_out_of_reach_is_undecided_and_says_what_was_covered():
    settings = {"n": 48, "inputs": "[x]", "enable": "x"}
    write("right.yaml", COUNTER.format(slip="0", **settings))
    write("wrong.yaml", COUNTER.format(slip="count == 2**40", **settings))
    verdict = gatesim.equivalent("wrong.yaml", "right.yaml", timeout=1.5)
    assert verdict.holds is None
    assert "It is right on the first " in verdict.explanation
    assert " of every input sequence, which proves nothing" in verdict.explanation


def test_real_wires_are_refuted_or_undecided():
    gates, real = "old: DELAY(x)\n  y: x - old > 0", "real: [x]\n"
    result = run("check", circuit("tie.yaml", gates, "y == (x >= DELAY(x))", more=real))
    assert result.exit_code == 1
    assert printed_run(result.stdout)[-1]["y"] == "0"
    verdict = gatesim.check(circuit("ok.yaml", gates, "y == (x > DELAY(x))", more=real), timeout=1)
    assert verdict.holds is None
    assert "'x' is a real wire" in verdict.explanation
    leaky = "old: DELAY(y)\n  y: {weights: {x: 1, old: 0.5}, bias: 0, activation: linear}"
    verdict = gatesim.check(circuit("leaky.yaml", leaky, "y < 1.9"))
    assert verdict.counterexample == {"x": [1] * 5}
    assert any("floating point" in note for note in verdict.notes)


@pytest.mark.filterwarnings("ignore:took column")
def test_a_table_of_ticks_is_a_run_from_the_start():
    write("runs.csv", "tick,a,b,s\n0,1,1,-\n1,1,0,0\n2,0,0,1\n0,0,0,0\n0,1,1,0\n1,0,0,1\n")
    write("flat.yaml", "inputs: [a, b]\noutputs: [s]\ngates:\n  s: a ^ b\n")
    write("set.yaml", ADDER.replace("DELAY(carry)  ", "DELAY(carry, start=1)  "))
    graded = gatesim.grade(["serial_adder", "flat.yaml", "set.yaml"], "runs.csv")
    assert [line.verdict for line in graded] == ["holds", "fails", "fails"]
    assert graded[0].reason == "right on the 6 ticks that the table gives"
    assert graded[2].notes == ["the wrong tick is in line 5 of the table"]


@pytest.mark.parametrize("name", ["serial_adder", "counter", "hopfield"])
def test_a_circuit_equals_its_own_run_and_its_own_state_table(name):
    run("run", name, "--random", 50, "-o", "run.csv")
    run("table", name, "-o", "table.csv")
    assert "on the 50 ticks" in run("check", name, "--against", "run.csv").stdout
    line = line_of(name, "--against", "table.csv")
    assert line["verdict"] == "holds"
    assert "start is not checked" in line["notes"][0]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("a,b,s\n1,1,0\n0,0,1\n", "add a column 'tick'"),
        ("tick,a,b,s\n0,1,1,0\n2,0,0,1\n", "count up from 0"),
        ("tick,a,b,s\n1,1,1,0\n2,0,0,1\n", "count up from 0"),
        ("tick,a,b,s\n0,1,1,0\n1,-,0,1\n", "leaves an input open"),
    ],
)
def test_a_table_that_is_no_run_is_refused(table, message):
    result = run("check", "serial_adder", "--against", write("spec.csv", table))
    assert result.exit_code == 2
    assert message in result.stderr


@needs_shared
@needs_tool("yosys-abc")
@pytest.mark.parametrize("script", ["dc2; scorr; dc2", "dretime; dc2"])
@pytest.mark.parametrize("name", ["s382", "s1423", "s5378"])
def test_what_abc_has_optimised_is_proved_equal(name, script):
    source = CORPUS / "clocked" / f"{name}.blif"
    script = f"read {source}; strash; {script}; write_blif new.blif"
    subprocess.run(["yosys-abc", "-q", script], check=True, capture_output=True)
    assert gatesim.equivalent("new.blif", source).holds is True


def test_a_saved_sequence_runs_when_an_input_is_called_tick():
    write("late.yaml", "inputs: [tick]\noutputs: [y]\ngates:\n  y: DELAY(DELAY(tick))\n")
    text = run("check", "late.yaml", "--against", "DELAY(tick)", "--sequence", "s.csv").stdout
    assert "  tick_  tick  " in text
    ticks = run("run", "late.yaml", "--vectors", "s.csv", "--format", "csv").stdout
    assert ticks.splitlines() == ["tick_,tick,y", "0,1,0", "1,0,0"]


def test_the_notes_on_a_run_name_no_inputs_where_there_are_none():
    run("run", "hopfield", "--ticks", "3", "-o", "run.csv")
    checked = run("check", "hopfield", "--against", "run.csv")
    assert checked.stderr == "note: took columns state[8] as the outputs; left out tick\n"
    again = run("run", "hopfield", "--vectors", "run.csv", "--format", "csv")
    assert again.stdout == Path("run.csv").read_text()
    assert again.stderr == "note: left out tick, state[8], which no input needs\n"


def test_a_real_delay_is_not_said_to_be_compared_as_a_bit():
    write("rise.yaml", "inputs: [x]\nreal: [x]\noutputs: [y]\ngates:\n  y: x - DELAY(x) > 0\n")
    write("run.csv", "tick,x,y\n0,0.2,1\n1,0.1,0\n")
    for specification, status in (("run.csv", 0), ("x > 0", 1)):
        result = run("check", "rise.yaml", "--against", specification)
        assert result.exit_code == status
        assert "as a bit" not in result.stdout
