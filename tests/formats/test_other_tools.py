"""ABC, Yosys and Icarus read what gatesim writes, and gatesim reads what they write."""

import random
import shlex

import pytest

import gatesim
from gatesim.loading.resolver import load_netlist
from gatesim.model.draft import Draft
from gatesim.perceptron import Perceptron
from gatesim.support.errors import GatesimError
from tests.formats.helpers import (
    CASES,
    awkward_netlist,
    icarus_table,
    in_saved_order,
    read,
    save_quietly,
    signature,
    tool,
)
from tests.support import CORPUS, needs_shared, needs_tool, oracle_table, random_netlist

SOURCES = [
    *(f"iscas85/c{number}.bench" for number in (17, 432, 499, 880, 1908, 2670, 5315, 6288, 7552)),
    *("epfl/adder.blif", "epfl/cavlc.blif", "epfl/ctrl.aig", "epfl/bar.aig", "epfl/sin.aig"),
    *(f"mcnc/{name}.pla" for name in ("5xp1", "b12", "con1", "misex1", "rd84", "t481")),
]


def assert_abc_proves_equal(first, second):
    assert "Networks are equivalent" in tool("yosys-abc", "-q", f"cec -n {first} {second}")


def through_yosys(path):
    language = "blif" if path.suffix == ".blif" else "verilog"
    result = path.with_stem("yosys")
    steps = "hierarchy -auto-top; flatten; techmap; clean -purge"
    tool("yosys", "-q", "-p", f"read_{language} {path}; {steps}; write_{language} {result}")
    return load_netlist(result)


@needs_shared
@needs_tool("yosys-abc")
@pytest.mark.parametrize("source", SOURCES)
def test_abc_proves_exports_equal_to_their_source(source, tmp_path):
    netlist = load_netlist(CORPUS / source)
    for suffix in (".blif", ".bench", ".aig"):
        assert_abc_proves_equal(CORPUS / source, save_quietly(netlist, tmp_path / f"c{suffix}"))


@needs_tool("yosys-abc")
def test_abc_finds_the_exports_of_awkward_circuits_equal(tmp_path):
    for seed in range(25):
        netlist = awkward_netlist(random.Random(seed))
        graph = save_quietly(netlist, tmp_path / "c.aig")
        for suffix in (".blif", ".bench", ".pla"):
            assert_abc_proves_equal(graph, save_quietly(netlist, tmp_path / f"c{suffix}"))


@needs_shared
@needs_tool("yosys-abc")
@pytest.mark.parametrize("name", ["bw", "inc", "misex3c"])
def test_abc_proves_the_cared_part_of_a_pla(name, tmp_path):
    source = CORPUS / "mcnc" / f"{name}.pla"
    ours = save_quietly(load_netlist(source), tmp_path / "c.blif")
    proof = tool("yosys-abc", "-q", f"read {ours}; exdc_free; cec -n {source}")
    assert "Networks are equivalent" in proof


@needs_tool("yosys-abc")
def test_abc_reads_and_writes_the_dont_care_network(tmp_path):
    netlist = load_netlist(CASES / "pla_type_fr.pla")
    ours, theirs = save_quietly(netlist, tmp_path / "c.blif"), tmp_path / "abc.blif"
    tool("yosys-abc", "-q", f"read_blif -n {ours}; write_blif {theirs}")
    assert oracle_table(load_netlist(theirs)) == oracle_table(netlist)


@needs_shared
@needs_tool("yosys-abc")
@pytest.mark.parametrize("name", ["ex08", "ex33", "ex47", "ex68"])
def test_abc_reads_truth_files_alike(name, tmp_path):
    source = CORPUS / "iwls2022" / f"{name}.truth"
    netlist = load_netlist(source)
    tool("yosys-abc", "-q", f"read_truth -xf {source}; strash; write {tmp_path}/abc.aig")
    assert_abc_proves_equal(tmp_path / "abc.aig", save_quietly(netlist, tmp_path / "c.aig"))
    assert save_quietly(netlist, tmp_path / "c.truth").read_text() == source.read_text()


@needs_shared
@needs_tool("yosys-abc")
@pytest.mark.parametrize("suffix", [".bench", ".blif", ".pla", ".v"])
def test_what_abc_writes_is_read(suffix, tmp_path):
    source, result = CORPUS / "epfl" / "ctrl.aig", tmp_path / f"abc{suffix}"
    mapping = "collapse" if suffix == ".pla" else "if -K 5"
    tool(
        "yosys-abc",
        "-q",
        f"read {source}; {mapping}; write_{'verilog' if suffix == '.v' else suffix[1:]} {result}",
    )
    assert oracle_table(load_netlist(result)) == oracle_table(load_netlist(source))


@needs_tool("yosys")
@pytest.mark.parametrize("suffix", [".blif", ".v"])
def test_yosys_reads_awkward_circuits(suffix, tmp_path):
    for seed in range(15):
        netlist = in_saved_order(awkward_netlist(random.Random(seed)), suffix)
        if suffix == ".blif" and set(netlist.inputs) & set(netlist.outputs):
            continue  # Yosys makes one port of the two, and lists it first
        back = through_yosys(save_quietly(netlist, tmp_path / f"c{suffix}"))
        assert oracle_table(back) == oracle_table(netlist), seed


@needs_shared
@needs_tool("yosys")
@pytest.mark.parametrize("suffix", [".blif", ".v"])
@pytest.mark.parametrize("source", ["iscas85/c432.bench", "mcnc/misex1.pla"])
def test_yosys_reads_corpus_exports(source, suffix, tmp_path):
    netlist = load_netlist(CORPUS / source)
    assert signature(through_yosys(save_quietly(netlist, tmp_path / f"c{suffix}"))) == signature(
        netlist
    )


@needs_tool("yosys")
def test_the_advised_yosys_command_gives_a_file_that_is_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "module m(input a, b, output y); \\$_ANDNOT_  g(.A(a), .B(b), .Y(y)); endmodule"
    with pytest.raises(GatesimError) as caught:
        read(tmp_path, "my design.v", text)
    tool(*shlex.split(caught.value.help.partition("with: ")[2]))
    assert oracle_table(load_netlist("plain.blif")) == [[0], [0], [1], [0]]


@needs_tool("yosys")
def test_the_verilog_that_yosys_writes_is_read(tmp_path):
    source, result = tmp_path / "m.v", tmp_path / "gates.v"
    source.write_text(
        "module add(input [2:0] p, q, output [3:0] s); assign s = p + q; endmodule\n"
        "module m(input [2:0] a, b, output [3:0] y, output z);\n"
        "add u(a, ~b, y); assign z = a[0] ? a < b : 1'b1; endmodule"
    )
    tool("yosys", "-q", "-p", f"read_verilog {source}; synth -top m; write_verilog {result}")
    assert oracle_table(load_netlist(result)) == oracle_table(load_netlist(source))


@needs_tool("yosys")
@pytest.mark.parametrize("mapping", ["", "abc -lut 4;"])
def test_flattened_designs_with_leftover_wires_are_read(mapping, tmp_path):
    source, blif, verilog = tmp_path / "m.v", tmp_path / "flat.blif", tmp_path / "flat.v"
    source.write_text(
        "module part(input [3:0] a, b, output [7:0] p, output [4:0] s);\n"
        "wire [3:0] t = a ^ b; assign p = a * t, s = a + b; endmodule\n"
        "module m(input [3:0] a, b, output [1:0] y);\n"
        "wire [7:0] p; wire [4:0] s; part u(a, b, p, s); assign y = {p[2], s[3]}; endmodule"
    )
    steps = f"synth -flatten -top m; {mapping} write_blif {blif}; write_verilog {verilog}"
    tool("yosys", "-q", "-p", f"read_verilog {source}; {steps}")
    expected = [[a * (a ^ b) >> 2 & 1, a + b >> 3 & 1] for a in range(16) for b in range(16)]
    assert oracle_table(load_netlist(verilog)) == expected
    assert gatesim.equivalent(blif, verilog).holds


@needs_tool("iverilog")
def test_icarus_simulates_negative_decimal_and_huge_weights(tmp_path):
    for seed in range(20):
        rng = random.Random(seed)
        for netlist in (random_netlist(rng, fan_in=6), in_saved_order(awkward_netlist(rng), ".v")):
            path = save_quietly(netlist, tmp_path / "c.v")
            assert icarus_table(path, "-g2012") == oracle_table(netlist), seed


@needs_tool("iverilog")
@pytest.mark.parametrize("scale", [2**29, 2**30, 2**31, 2**63, 10**6000], ids=int.bit_length)
def test_icarus_sums_do_not_overflow(scale, tmp_path):
    draft = Draft("m")
    inputs = [draft.input(name) for name in "abcde"]
    gate = Perceptron([scale, scale + 1, scale - 1, scale, -scale], threshold=2 * scale)
    draft.output(draft.gate("y", inputs, gate))
    netlist = draft.finish()
    path = save_quietly(netlist, tmp_path / "c.v")
    assert icarus_table(path, "-gstrict-expr-width") == oracle_table(netlist)
