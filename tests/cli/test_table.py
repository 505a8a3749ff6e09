import json
import math

import pytest

from tests.support import run


def rows_of(*arguments):
    result = run("table", *arguments, "--format", "csv")
    assert result.exit_code == 0, result.stderr
    return [line.split(",") for line in result.stdout.splitlines()]


@pytest.mark.parametrize("width", [2, 7])
def test_an_adder_adds_on_every_row(width):
    header, *rows = rows_of("adder4", "--param", f"n={width}", "--numbers")
    assert header == ["a", "b", "cin", "s", "cout"]
    size = 1 << width
    inputs = [(a, b, c) for a in range(size) for b in range(size) for c in (0, 1)]
    assert rows == [list(map(str, (*row, sum(row) % size, sum(row) // size))) for row in inputs]


def test_set_and_rows_pick_from_the_table():
    _, *table = rows_of("adder4", "--numbers")
    _, *picked = rows_of("adder4", "--numbers", "--set", "b=0b0011", "--rows", "5:9")
    assert picked == [row for row in table if row[1] == "3"][5:9]


def test_a_window_far_into_a_huge_table():
    start = (5 << 65) + 6
    _, row = rows_of("adder4", "--param", "n=64", "--numbers", "--rows", f"{start}:{start + 1}")
    assert row == ["5", "3", "0", "8", "0"]


def test_a_random_row_depends_only_on_its_number_and_the_seed():
    _, *many = rows_of("adder4", "--random", 70_000, "--seed", 3)
    assert rows_of("adder4", "--random", 5, "--seed", 3)[1:] == many[:5]
    assert (
        rows_of("adder4", "--random", "1e9", "--seed", 3, "--rows", "69990:70000")[1:] == many[-10:]
    )
    _, *held = rows_of("adder4", "--random", 5, "--seed", 3, "--set", "a=0")
    assert [row[4:9] for row in held] == [row[4:9] for row in many[:5]]
    counts = rows_of("adder4", "--random", 70_000, "--seed", 3, "--count")
    assert counts[-1] == ["cout", str(sum(row[-1] == "1" for row in many)), "70000"]


def test_counts_of_parts_add_up_to_the_whole():
    def carries(window):
        return int(rows_of("adder4", "--param", "n=14", "--count", "--rows", window)[-1][1])

    assert carries(":") == 1 << 28 == carries(":123456789") + carries("123456789:")


def test_dont_cares_print_as_a_dash_and_count_as_zero(tmp_path):
    path = tmp_path / "c.yaml"
    path.write_text("inputs: a, b\noutputs: y\ngates:\n  y: a | b\ndont_care:\n  y: a & b\n")
    assert [row[-1] for row in rows_of(path)] == ["y", "0", "1", "1", "-"]
    assert {row[-1] for row in rows_of(path, "--random", 50_000) if row[:2] == ["1", "1"]} == {"-"}
    assert rows_of(path, "--count")[1] == ["y", "2", "4"]


def test_vectors(tmp_path):
    (tmp_path / "v.csv").write_text("b;a\n3;5\n15;15\n")
    rows = rows_of("adder4", "--vectors", tmp_path / "v.csv", "--set", "cin=1", "--numbers")
    assert rows[1:] == [["5", "3", "1", "9", "0"], ["15", "15", "1", "15", "1"]]


def test_the_extension_chooses_the_format(tmp_path):
    assert run("table", "-e", "a & b", "--rows", "3:", "-o", tmp_path / "t.JSON").stdout == ""
    assert json.loads((tmp_path / "t.JSON").read_text())["rows"] == [[1, 1, 1]]


def test_no_rows_is_still_a_table():
    assert json.loads(run("table", "xor", "--random", 0, "--format", "json").stdout)["rows"] == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "no circuit"),
        ("xor -e a", "both a circuit and -e"),
        ("xor --set c=1", "no input 'c'"),
        ("xor --set a=2", "must be 0 or 1"),
        ("xor --set a=1 --set a=0", "twice"),
        ("adder4 --set a=0011", "binary or decimal"),
        ("adder4 --set a=16", "does not fit"),
        ("xor --rows 3", "not a range"),
        ("xor --rows 3:1", "not a range"),
        ("xor --rows 0:5", "4 rows"),
        ("xor --random -1", "not a number of rows"),
        ("xor --seed 1", "--random"),
        ("adder4 --param n=13", "--count"),
        ("adder4 --param n=20 --count", "--force"),
        ("missing.yaml", "no file"),
    ],
)
def test_bad_input_leaves_the_output_file_alone(tmp_path, arguments, cause):
    (tmp_path / "old").write_text("old")
    result = run("table", *arguments.split(), "-o", tmp_path / "old")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert (tmp_path / "old").read_text() == "old"


def test_a_table_never_replaces_its_own_circuit(tmp_path):
    path = tmp_path / "c.yaml"
    path.write_text("inputs: a\noutputs: a\n")
    result = run("table", path, "--format", "csv", "-o", tmp_path / "." / "c.yaml")
    assert (result.exit_code, path.read_text()) == (2, "inputs: a\noutputs: a\n")
    assert "which this command reads" in result.stderr


def test_a_first_row_of_dashes_in_vectors_is_ambiguous(tmp_path):
    (tmp_path / "v.csv").write_text("a,b\n-,-\n0,1\n")
    result = run("table", "xor", "--vectors", tmp_path / "v.csv")
    assert result.exit_code == 2
    assert "v.csv:2" in result.stderr
    (tmp_path / "v.csv").write_text("a,b\nX,X\n0,1\n")
    assert len(rows_of("xor", "--vectors", tmp_path / "v.csv")) == 6


def test_points_and_their_sums_are_exact(tmp_path):
    (tmp_path / "points.csv").write_text("x2,x1\n1,0.5\n3.3,0.7\n1,2/3\n")
    result = run(
        "table", "triangle", "--vectors", tmp_path / "points.csv", "--sums", "--format=csv"
    )
    assert result.stdout.splitlines() == [
        "x1,x2,right_sum,above_sum,below_sum,inside_sum,inside",
        "0.5,1,0,0.5,2.5,-0.5,0",
        "0.7,3.3,0.2,2.8,0,-0.5,0",
        "2/3,1,1/6,0.5,7/3,0.5,1",
    ]


def test_a_real_input_must_be_given_or_held():
    refusal = run("table", "triangle", "--set", "x1=1.5")
    assert refusal.exit_code == 2
    assert "--set x2=0.5" in refusal.stderr
    held = run("table", "triangle", "--set", "x1=1.5,x2=0.75", "--format", "csv")
    assert held.stdout == "x1,x2,inside\n1.5,0.75,1\n"


def test_text_rounds_a_smooth_value_and_csv_does_not():
    value = 1 / (1 + math.exp(-0.5))
    command = ["table", "and", "--activation", "sigmoid", "--rows", "3:"]
    assert run(*command).stdout.split()[-1] == "0.622459"
    assert float(run(*command, "--format", "csv").stdout.split(",")[-1]) == pytest.approx(
        value, 1e-15
    )
    assert run(*command[:4], "--count", "--format", "csv").stdout.endswith("y,1,4\n")


def test_text_rounds_a_smooth_units_sum_and_weights(tmp_path):
    gate = "{weights: {a: 0.123456789}, bias: 1, activation: linear}"
    (tmp_path / "c.yaml").write_text(f"inputs: [a]\noutputs: [y]\ngates:\n  y: {gate}\n")
    assert run("table", tmp_path / "c.yaml", "--sums").stdout.endswith("1.12346 | 1.12346\n")
    assert (
        "linear(0.123457·1 + 1) = linear(1.12346)"
        in run("trace", tmp_path / "c.yaml", "a=1").stdout
    )


def test_a_delay_is_one_more_input_and_output():
    lines = run("table", "serial_adder", "--format", "csv").stdout.split()
    assert lines[0] == "a,b,held,s,held_next"
    for a, b, held, s, carry in (map(int, line.split(",")) for line in lines[1:]):
        assert 2 * carry + s == a + b + held


@pytest.mark.parametrize("command", [["table"], ["trace", "a=1", "b=0"]])
def test_a_blank_points_to_train(command):
    result = run(command[0], "xor_blank", *command[1:])
    assert result.exit_code == 2
    assert "gatesim train" in result.stderr
