"""`train --hidden` and `train --circuit`, as a user meets them."""

import json
from pathlib import Path

import pytest

import gatesim
from tests.support import all_rows, run

TEXTBOOK = ("--rate", 1, "--epochs", 2)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, *gates, head="inputs: [a, b]\noutputs: [y]"):
    Path(name).write_text("\n  ".join([f"{head}\ngates:", *gates]) + "\n", encoding="utf-8")
    return name


def record(*words):
    result = run("train", *words, "--format", "json")
    return result.exit_code, json.loads(result.stdout, parse_constant=pytest.fail)


def test_blanks_are_filled_in_or_proved_impossible():
    write("wide.yaml", "h: {inputs: [a, b]}", "y: {inputs: [a, b, h]}")
    write("thin.yaml", "h: {inputs: [a, b]}", "y: {inputs: [a, h]}")
    assert run("train", "XNOR", "--circuit", "wide.yaml", "-o", "out.yaml").exit_code == 0
    assert run("check", "out.yaml", "--against", "XNOR").exit_code == 0
    status, found = record("XNOR", "--circuit", "thin.yaml", "-o", "no.yaml")
    assert (status, found["possible"], found["errors"]) == (1, False, 1)
    assert not Path("no.yaml").exists()


@pytest.mark.filterwarnings("ignore:by position")
def test_only_the_blanks_change():
    head = "inputs: [a, b]\noutputs: [s, c]\nexpect: [s + 2*c == a + b]"
    write("half.yaml", "c: AND(a, b)", "g, h: {inputs: [a, b, c]}", "s: XOR(g, h)", head=head)
    fit = gatesim.train("half_adder", circuit="half.yaml")
    fit.save("out.yaml")
    assert list(fit.gates) == ["g", "h"]
    assert {"  c: AND(a, b)", "  s: XOR(g, h)"} < set(Path("out.yaml").read_text().split("\n"))
    assert run("check", "out.yaml").exit_code == 0
    assert (
        "No blank has any effect on c"
        in gatesim.train(all_rows(2), all_rows(2), circuit="half.yaml").report()
    )


def test_each_copy_of_a_sub_circuit_gets_its_own_numbers():
    write("unit.yaml", "y: {inputs: [a, b]}", head="inputs: [a, b]\noutputs: [y]\nlevels: [-1, 1]")
    head = "use: [unit.yaml]\ninputs: [a, b]\noutputs: [y]"
    write("top.yaml", "g: unit(a, b)", "h: unit(a, b)", "y: AND(g, h)", head=head)
    assert run("train", "XOR", "--circuit", "top.yaml", "-o", "out.yaml").exit_code == 0
    assert run("check", "out.yaml", "--against", "XOR").exit_code == 0


def test_a_circuit_chooses_its_columns_and_takes_real_ones():
    write("gate.yaml", "y: {inputs: [a, b]}")
    Path("rows.csv").write_text("y,b,a\n1,0,2.5\n0,0,1.5\n0,1,2.5\n")
    result = run("train", "rows.csv", "--circuit", "gate.yaml", "-o", "out.yaml")
    assert "took a as real" in result.stderr
    assert gatesim.load("out.yaml").evaluate([[2.5, 0], [1.5, 0], [2.5, 1]]).tolist() == [
        [1],
        [0],
        [0],
    ]


def test_an_expression_takes_its_widths_from_the_circuit():
    head = "params: {n: 1}\ninputs: a[n], b[n]\noutputs: [same]"
    write("equal.yaml", "g, h: {inputs: [a, b]}", "same: {inputs: [g, h]}", head=head)
    status, found = record("-e", "a == b", "--circuit", "equal.yaml", "--param", "n=3")
    assert (status, found["rows"]) == (0, 64)


def test_a_smooth_target_is_read_as_bits():
    assert gatesim.train("xnor_sigmoid", hidden=2).predict(all_rows(2)).tolist() == [1, 0, 0, 1]
    assert "train on a CSV file" in run("train", "triangle", "--hidden", 3).stderr


def test_the_verdict_says_what_it_covers():
    Path("rows.csv").write_text("a,b,kind\n0,0,cat\n0,1,dog\n1,0,dog\n")
    report = run("train", "rows.csv", "--hidden", 2).stdout
    assert "kind is 1 for dog. Of the 4 possible rows, 1 was never seen. The row 1,1" in report
    smooth = "s: {weights: {a: 1, b: 1}, bias: 0, activation: tanh}"
    write("mixed.yaml", smooth, "y: {inputs: [s]}")
    assert "4 rows. This rests on floating" in gatesim.train("OR", circuit="mixed.yaml").report()


def test_classes_are_saved_as_one_output_each():
    points = [[0.5, 1], [1.5, 1], [2.5, 1], [3.5, 1.5]]
    lines = (f"{x},{y},{name}" for (x, y), name in zip(points, "pqrp", strict=True))
    Path("rows.csv").write_text("\n".join(["u,v,kind", *lines]))
    assert run("train", "rows.csv", "--hidden", 3, "-o", "out.yaml").exit_code == 0
    assert gatesim.load("out.yaml").evaluate(points).argmax(axis=1).tolist() == [0, 1, 2, 0]


def test_backpropagation_saves_the_network_as_it_stands():
    status, found = record("XOR", "--hidden", 2, *TEXTBOOK, "--loss", "squared", "-o", "out.yaml")
    values = gatesim.load("out.yaml").evaluate(all_rows(2)).ravel()
    assert found["loss"] == pytest.approx(((values - [0, 1, 1, 0]) ** 2).mean() / 2)
    assert found["errors"] == ((values > 0.5) != [0, 1, 1, 0]).sum() > 0
    assert (status, found["possible"]) == (1, None)


def test_a_loss_that_diverges_is_reported_and_not_saved():
    words = "XOR", "--hidden", 2, "--activation", "linear", "--loss", "squared", "--steps"
    words += "--rate", 100, "--epochs", 500, "-o", "out.yaml"
    status, found = record(*words)
    assert (status, found["stopped"]) == (1, "diverged")
    assert "Lower --rate" in run("train", *words).stdout
    assert not Path("out.yaml").exists()


@pytest.mark.parametrize("choices", [{}, {"rate": 1, "epochs": 10**9}])
def test_ctrl_c_gives_the_best_so_far(choices):
    calls = []

    def progress(done, total):
        calls.append(done)
        if len(calls) == 30:
            raise KeyboardInterrupt

    bits = f"{3**160:0256b}"
    fit = gatesim.train(bits, hidden=5, progress=progress, **choices)
    wrong = [at for at, bit in enumerate(fit.predict(all_rows(8))) if bit != int(bits[at])]
    assert fit.interrupted
    assert fit.wrong_rows == wrong
    assert "best so far" in fit.report()


@pytest.mark.parametrize(
    ("style", "wanted"),
    [("text", "== Epoch 2, rows 3 to 4 =="), ("markdown", "| ∂E/∂w |"), ("latex", r"$\delta$")],
)
def test_steps_in_each_format(style, wanted):
    words = "XOR", "--hidden", 2, *TEXTBOOK, "--batch", 2, "--steps", "--format", style
    assert wanted in run("train", *words).stdout


@pytest.mark.parametrize("width", [2, 3])
@pytest.mark.parametrize("more", [(), TEXTBOOK])
def test_plots(width, more):
    run("train", "XOR", "--inputs", width, "--hidden", width, *more, "--plot", "fit.svg")
    picture = Path("fit.svg").read_text(encoding="utf-8")
    assert ("Loss by epoch" in picture) == bool(more)
    assert ("h1" in picture) == (width == 2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--hidden 0", "cannot have '0' gates"),
        ("--hidden 2,x", "cannot have 'x' gates"),
        ("--hidden 99999999999", "too large to train"),
        ("--hidden 1000,999 --inputs 3", "1,002,999 weights"),
        ("--hidden 100 --inputs 20", "too many to train at once"),
        ("--hidden 2 --rate 1", "needs both"),
        ("--hidden 2 --epochs 1", "needs both"),
        ("--hidden 2 --loss log", "is for backpropagation"),
        ("--hidden 2 --method exact", "is for one gate"),
        ("--hidden 2 --circuit xor", "both say"),
        ("--hidden 2 --rate 1 --epochs 1 --batch 0", "at least one row"),
        ("--hidden 2 --rate 1 --epochs 1 --activation step", "no slope"),
        ("--batch 2", "is for a network"),
        ("--circuit full_adder", "the ports do not match"),
        ("--circuit xor_relu --rate 1 --epochs 1 --loss log", "the log loss needs"),
        ("--circuit serial_adder", "has a delay"),
        ("--circuit stepped.yaml --rate 1 --epochs 1", "stepped.yaml:5"),
        ("--circuit idle.yaml", "no output depends on h"),
        ("--circuit stepped.yaml -o stepped.yaml", "would replace"),
    ],
)
def test_bad_input(words, message):
    write("stepped.yaml", "h: {inputs: [a, b]}", "y: a + b - 2*h >= 1")
    write("idle.yaml", "h, y: {inputs: [a, b]}")
    result = run("train", "XOR", *words.split())
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("XOR", "--hidden", 2, *TEXTBOOK, "-o", "x.blif"), "'h1' is a sigmoid unit"),
        (("real.csv", "--hidden", 2, "-o", "x.v"), "'a' is a real input"),
        (("real.csv", "--method", "exact", "-o", "x.csv"), "'a' is a real input"),
        (("XOR", "--hidden", 2, "--plot", "x.gif"), "single gates"),
        (("XOR", "--circuit", "mine.yaml", "--plot", "nowhere/x.png"), "cannot write"),
        (("XOR", "--circuit", "mine.yaml", "-o", "mine.yaml"), "mine.yaml"),
    ],
)
def test_an_output_is_refused_before_the_training(words, message, monkeypatch):
    write("mine.yaml", "h: {inputs: [a, b]}", "y: {inputs: [a, b, h]}")
    Path("real.csv").write_text("a,b,y\n0.5,2,1\n1.5,-1,0\n")
    for trainer in ("network_fit.search", "network_fit.BackpropRun.run", "training.Lesson"):
        monkeypatch.setattr(f"gatesim.api.{trainer}", lambda *_: pytest.fail("it trained"))
    result = run("train", *words)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_smooth_units_that_become_steps_can_be_saved_as_logic():
    assert run("train", "XOR", "--circuit", "xor_relu", "-o", "x.blif").exit_code == 0
    assert gatesim.equivalent("x.blif", "XOR")
    run("train", "XOR", "--hidden", 2, *TEXTBOOK, "-o", "x.graphml")
    assert "sigmoid" in Path("x.graphml").read_text()


def test_a_diverging_loss_has_plain_numbers_on_its_axis():
    fit = gatesim.train(
        [[1], [2], [4]], [3, 5, 9], hidden=2, activation="linear", rate=9, epochs=50
    )
    labels = [tick.get_text().replace("−", "-") for tick in fit.figure().axes[0].get_yticklabels()]
    assert fit.diverged
    assert max(map(float, labels)) > 1e10


@pytest.mark.parametrize(
    ("words", "off"), [(("--bipolar",), "0"), (("--activation", "tanh"), "−1")]
)
def test_the_report_shows_the_targets_that_the_loss_was_taken_from(words, off):
    lines = run("train", "XOR", "--hidden", 2, *TEXTBOOK, *words).stdout.splitlines()
    head = next(at for at, line in enumerate(lines) if line.endswith("target"))
    assert [line.split()[3] for line in lines[head + 1 : head + 5]] == [off, "1", "1", off]


def test_a_plot_judges_only_the_rows_with_a_label():
    fit = gatesim.train([[0.5, 1], [2, 3]], [1.5, 2.5], hidden=2, rate=0.1, epochs=1)
    assert fit.figure().axes[0].get_title() == "y"
    assert gatesim.train("011-", hidden=2).figure().axes[0].get_title() == "y: right on all 3 rows"
