"""A Verilog vector such as `[0:3]` keeps its names and has Verilog's value."""

import pickle
import shlex

import pytest

import gatesim
from tests.formats.helpers import icarus_table, save_quietly, tool
from tests.support import needs_tool, oracle_table, run

INCREMENT = "module m(input [{}] a, output [{}] y);\n  assign y = a + 4'd1;\nendmodule\n"
VALUES = [{"y": (a + 1) % 16} for a in range(16)]


def increment(folder, a="0:3", y="0:3"):
    path = folder / f"m{a}{y}.v".replace(":", "")
    path.write_text(INCREMENT.format(a, y))
    return path


def values(circuit):
    return [dict(circuit(a=a)) for a in range(16)]


def test_a_trace_gives_the_value(tmp_path):
    result = run("trace", increment(tmp_path), "a=1")
    assert "y=2" in result.stdout
    assert not result.stderr


@pytest.mark.parametrize("spans", [("0:3", "0:3"), ("2:5", "3:0"), ("3:0", "1:4")])
def test_any_range_has_its_value(tmp_path, spans):
    circuit = gatesim.load(increment(tmp_path, *spans))
    assert values(circuit) == values(pickle.loads(pickle.dumps(circuit))) == VALUES


def test_a_bit_keeps_its_name(tmp_path):
    circuit = gatesim.load(increment(tmp_path))
    outputs = circuit(**{"a[0]": 1, "a[1]": 0, "a[2]": 0, "a[3]": 0})
    assert outputs.wires == {"y[0]": 1, "y[1]": 0, "y[2]": 0, "y[3]": 1}


def test_the_same_names_in_another_file_keep_their_own_direction(tmp_path):
    path = tmp_path / "low_first.blif"
    path.write_text(".model m\n.inputs a[0] a[1] a[2] a[3]\n.outputs y\n.conn a[0] y\n")
    assert values(gatesim.load(increment(tmp_path))) == VALUES
    assert gatesim.load(path)(a=1) == {"y": 1}


@pytest.mark.filterwarnings("ignore:a bus ascends")
@pytest.mark.parametrize("suffix", [".v", ".yaml", ".blif", ".bench", ".aig", ".th", ".pla"])
def test_a_saved_file_has_the_same_values_and_is_equal(tmp_path, suffix):
    source = increment(tmp_path)
    saved = save_quietly(gatesim.load(source).netlist, tmp_path / f"saved{suffix}")
    assert values(gatesim.load(saved)) == VALUES
    assert gatesim.equivalent(source, saved).holds


@pytest.mark.filterwarnings("ignore:took column")
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".txt", ".md"])
@pytest.mark.parametrize("spans", [("0:3", "0:3"), ("2:5", "3:0"), ("3:0", "1:4")])
def test_a_saved_table_keeps_the_names_and_the_values(tmp_path, suffix, spans):
    source = increment(tmp_path, *spans)
    circuit = gatesim.load(source)
    saved = save_quietly(circuit.netlist, tmp_path / f"saved{suffix}")
    table = gatesim.load(saved)
    assert (table.inputs, table.outputs, values(table)) == (circuit.inputs, circuit.outputs, VALUES)
    assert run("check", source, "--against", saved).exit_code == 0


def test_ports_pair_by_value(tmp_path):
    with pytest.warns(gatesim.GatesimWarning, match=r"a\[0\] pairs with a\[3\]"):
        assert gatesim.equivalent(increment(tmp_path), increment(tmp_path, "3:0", "3:0")).holds


@pytest.mark.parametrize("options", [[], ["--numbers"]])
def test_its_own_table_holds(tmp_path, options):
    source, table = increment(tmp_path), tmp_path / "table.csv"
    run("table", source, "-o", table, *options)
    assert run("check", source, "--against", table).exit_code == 0


def test_a_caller_gets_the_value_and_saves_it(tmp_path):
    (tmp_path / "top.yaml").write_text(
        f"inputs: ['a[4]']\noutputs: ['y[4]']\nuse: [{increment(tmp_path).name}]\n"
        "gates:\n  y: m(a)\n"
    )
    circuit = gatesim.load(tmp_path / "top.yaml")
    saved = save_quietly(circuit.netlist, tmp_path / "saved.yaml")
    assert values(circuit) == values(gatesim.load(saved)) == VALUES


def test_a_register_has_its_value(tmp_path):
    path = tmp_path / "m.v"
    path.write_text(
        "module m(input c, output reg [0:2] q); always @(posedge c) q <= q + 1; endmodule"
    )
    assert gatesim.load(path)(q=3) == {"q": 3, "q_next": 4}


@needs_tool("iverilog")
def test_it_is_written_back_ascending(tmp_path):
    netlist = gatesim.load(increment(tmp_path)).netlist
    saved = save_quietly(netlist, tmp_path / "saved.v")
    assert "input [0:3] a" in saved.read_text()
    assert icarus_table(saved) == icarus_table(increment(tmp_path)) == oracle_table(netlist)


@needs_tool("yosys")
def test_the_advised_yosys_command_keeps_the_direction(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = increment(tmp_path)
    path.write_text(path.read_text().replace("assign", "\\$_NOT_  g(.A(a[0]), .Y(t)); assign"))
    with pytest.raises(gatesim.GatesimError) as caught:
        gatesim.load(path)
    tool(*shlex.split(caught.value.help.partition("with: ")[2]))
    assert values(gatesim.load("plain.v")) == VALUES
