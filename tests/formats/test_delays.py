"""Clocked netlists: reading, writing, and the clockings that one clock cannot express."""

import json
import random
import re
import shlex

import networkx as nx
import pytest

from gatesim import Circuit
from gatesim.api.saving import save_netlist
from gatesim.loading.resolver import load_netlist
from gatesim.model.flatten import cut_delays
from gatesim.support.errors import GatesimError, GatesimWarning
from tests.formats.helpers import awkward_netlist, in_saved_order, read, save_quietly, tool
from tests.support import CORPUS, needs_shared, needs_tool, oracle_table

pytestmark = pytest.mark.filterwarnings("ignore:the file gives no start")

CLOCKED = sorted(path.name for path in (CORPUS / "clocked").glob("*") if path.suffix != ".txt")
BLIF = ".model m\n.inputs clk d e r\n.outputs q\n"
VERILOG = "module m(input clk, d, e, r, output q);\n"
FLOP = "module flop(input c, d, output reg q); wire w = c; always @(posedge w) q <= d; endmodule"
COUNTER = """\
module counter(input clk, reset, up, hold, output reg [2:0] q = 5, output top, output reg seen);
  initial seen = 0;
  assign top = &q;
  always @(posedge clk) begin : count
    if (reset) q <= #1 0;
    else if (up) q <= q + 1;
    if (!hold) begin
      if (top) seen <= 1; else seen <= seen ^ up;
    end
  end
endmodule
"""


def random_rows(netlist, count):
    rng = random.Random(0)
    return [rng.choices((0, 1), (2, 1), k=len(netlist.inputs)) for _ in range(count)]


def ticks(netlist, rows):
    return Circuit(netlist).run(rows).tolist()


def assert_same_ticks(first, second):
    rows = random_rows(first, 40)
    assert ticks(first, rows) == ticks(second, rows)


def icarus_ticks(path, netlist, rows, clock):
    """The same by Icarus, for a module with the netlist's ports and a clock."""
    wires = {wire: f"in[{at}]" for at, wire in enumerate(netlist.inputs)}
    wires |= {wire: f"out[{at}]" for at, wire in enumerate(netlist.outputs)}
    ports = {clock: ["clock"]}
    for wire, pin in wires.items():
        is_escaped = f"\\{wire} " in path.read_text()
        ports.setdefault(wire if is_escaped else wire.partition("[")[0], []).append(pin)
    pins = ", ".join(f".\\{port} ({{{', '.join(bits)}}})" for port, bits in ports.items())
    steps = "\n".join(
        f'in = \'b{"".join(map(str, row))}; #2 $display("%b", out); clock = 1; #2 clock = 0;'
        for row in rows
    )
    bench = path.with_name("bench.v")
    bench.write_text(
        f"""module bench; reg clock = 0; reg [0:{len(rows[0]) - 1}] in;
        wire [0:{len(netlist.outputs) - 1}] out; \\{netlist.name} circuit({pins});
        initial begin {steps} end endmodule"""
    )
    tool("iverilog", "-o", path.with_name("bench"), bench, path)
    return [[int(bit) for bit in line] for line in tool("vvp", path.with_name("bench")).split()]


@needs_shared
@needs_tool("iverilog")
@needs_tool("yosys-abc")
@pytest.mark.parametrize("name", CLOCKED)
def test_the_corpus_agrees_with_icarus(name, tmp_path):
    source, verilog = CORPUS / "clocked" / name, tmp_path / "source.v"
    netlist = load_netlist(source)
    if source.suffix == ".v":
        clock, text = "CK", source.read_text().replace("reg Q;", "reg Q = 0;")
    else:
        tool("yosys-abc", "-q", f"read {source}; strash; zero; write_verilog {verilog}")
        clock, text = "clock", verilog.read_text()
        text = re.sub(r"module\s+\S+", lambda _: f"module \\{netlist.name} ", text, count=1)
    verilog.write_text(text)
    rows = random_rows(netlist, 1000)
    assert ticks(netlist, rows) == icarus_ticks(verilog, netlist, rows, clock)


def assert_dsec_proves(first, second):
    assert "Networks are equivalent" in tool("yosys-abc", "-q", f"dsec -n {first} {second}")


@needs_shared
@needs_tool("yosys-abc")
@pytest.mark.parametrize("name", ["s27", "s298", "s382", "s1423", "b01", "b03"])
def test_abc_proves_exports_equal_to_their_source(name, tmp_path):
    source = tmp_path / "source.blif"
    source.write_bytes((CORPUS / "clocked" / f"{name}.blif").read_bytes())
    for suffix in (".blif", ".bench", ".aig"):
        assert_dsec_proves(source, save_quietly(load_netlist(source), tmp_path / f"c{suffix}"))


@needs_tool("yosys-abc")
@pytest.mark.parametrize("suffix", [".blif", ".bench", ".aig"])
@pytest.mark.parametrize("start", "013")
def test_abc_takes_each_start_as_gatesim_does(start, suffix, tmp_path):
    text = f".model m\n.inputs d\n.outputs q\n.latch t q {start}\n.names d q t\n10 1\n01 1\n.end\n"
    export = save_quietly(read(tmp_path, "m.blif", text), tmp_path / f"c{suffix}")
    assert_dsec_proves(tmp_path / "m.blif", export)


@needs_tool("yosys-abc")
def test_abc_finds_the_exports_of_awkward_clocked_circuits_equal(tmp_path):
    for seed in range(20):
        netlist = awkward_netlist(random.Random(seed), delays=True)
        graph = save_quietly(netlist, tmp_path / "c.aig")
        for suffix in (".blif", ".bench"):
            assert_dsec_proves(graph, save_quietly(netlist, tmp_path / f"c{suffix}"))


@needs_shared
def test_the_aiger_toggles_run():
    toggle, resettable = (load_netlist(CORPUS / "aiger" / f"toggle{n}.aag") for n in ("", "-re"))
    assert ticks(toggle, [[]] * 3) == [[0, 1], [1, 0], [0, 1]]
    rows = [[1, 1], [0, 1], [1, 1], [1, 1], [0, 0], [0, 1]]  # enable, and a reset that is low
    assert [q for q, _ in ticks(resettable, rows)] == [0, 1, 1, 0, 1, 0]


@pytest.mark.parametrize(
    ("name", "text", "start"),
    [
        ("a.bench", "INPUT(d)\nOUTPUT(q)\nq = dff(d)", 0),
        ("a.bench", "INPUT(d)\nOUTPUT(q)\nq = DFF1(d)", 1),
        ("a.bench", "INPUT(d)\nOUTPUT(q)\nq = DFFRSE( d, gnd, gnd, gnd, gnd )", 0),
        ("a.blif", BLIF + ".latch d q", None),
        ("a.blif", BLIF + ".latch d q 1", 1),
        ("a.blif", BLIF + ".latch d q 2", None),
        ("a.blif", BLIF + ".latch d q re clk", None),
        ("a.blif", BLIF + ".latch d q fe clk 0", 0),
        ("a.blif", BLIF + ".latch d q re NIL 1", 1),
        ("a.blif", BLIF + ".clock phi\n.latch d q re phi 1", 1),
        ("a.blif", BLIF + ".subckt $_DFF_P_ C=clk D=d Q=q", None),
        ("a.aag", "aag 2 1 1 1 0\n2\n4 2\n4\n", 0),
        ("a.aag", "aag 2 1 1 1 0\n2\n4 0 1\n4\n", 1),
        ("a.aag", "aag 2 1 1 1 0\n2\n4 3 4\n4\n", None),
        ("a.aig", "aig 2 1 1 1 0\n1 1\n4\n", 1),
        ("a.aig", "aig 2 1 1 1 0\n2 4\n4\n", None),
        ("a.v", VERILOG + "reg q; always @(negedge clk) q <= d; endmodule", None),
        ("a.v", VERILOG + "reg q = 1; always @(posedge clk) q <= d; endmodule", 1),
        ("a.v", VERILOG + "reg q = 1'hx; always_ff @(posedge clk) q <= d; endmodule", None),
        ("a.v", VERILOG + "reg q; initial q = 0; always @(posedge clk) q <= d; endmodule", 0),
    ],
)
def test_a_start_is_stated_or_unknown(tmp_path, name, text, start):
    (cut,) = cut_delays(read(tmp_path, name, text)).cuts
    assert (cut.start, cut.start_known) == (start or 0, start is not None)


@pytest.mark.parametrize(
    ("cell", "rule"),
    [
        ("DFFE_PP", lambda d, e, r, q: d if e else q),
        ("DFFE_NN", lambda d, e, r, q: q if e else d),
        ("SDFF_PP0", lambda d, e, r, q: 0 if r else d),
        ("SDFF_PN1", lambda d, e, r, q: d if r else 1),
        ("SDFFE_PP1N", lambda d, e, r, q: 1 if r else q if e else d),
        ("SDFFE_PN0P", lambda d, e, r, q: (d if e else q) if r else 0),
        ("SDFFCE_PP0P", lambda d, e, r, q: (0 if r else d) if e else q),
        ("SDFFCE_PN1N", lambda d, e, r, q: q if e else d if r else 1),
    ],
)
def test_yosys_cells(tmp_path, cell, rule):
    pins = " E=e" * ("E_" in cell) + " R=r" * cell.startswith("S")
    netlist = read(tmp_path, "a.blif", f"{BLIF}.subckt $_{cell}_ C=clk D=d Q=q{pins}")
    later = [row[1] for row in oracle_table(cut_delays(netlist))]
    assert later == [rule(*map(int, f"{row:04b}")) for row in range(16)]


@needs_tool("iverilog")
def test_a_counter_and_its_export_agree_with_icarus(tmp_path):
    netlist = read(tmp_path, "counter.v", COUNTER)
    assert netlist.inputs == ("reset", "up", "hold")
    rows = random_rows(netlist, 300)
    for path in (tmp_path / "counter.v", save_quietly(netlist, tmp_path / "export.v")):
        assert ticks(netlist, rows) == icarus_ticks(path, netlist, rows, "clk")


def random_block(rng, depth):
    def value():
        return rng.choice(["p", "q", "a", "p + a", "q ^ p", "~q", "{a[0], b}", "1", "p - q"])

    if not depth or rng.random() < 0.25:
        target = rng.choice(["p", "q", "p[1]", "q[2:1]", "{p[0], q[0]}"])
        return f"{target} <= {value()};"
    first, second = (random_block(rng, depth - 1) for _ in range(2))
    test = rng.choice(["b", "a", "!a[1]", "p == q", "p + a", "a > p"])
    return rng.choice(
        [
            f"begin {first} {second} end",
            f"if ({test}) {first}",
            f"if ({test}) {first} else {second}",
        ]
    )


@needs_tool("iverilog")
def test_random_processes_mean_what_they_mean_to_icarus(tmp_path):
    head = (
        "module m(input clk, input [1:0] a, input b, output reg [1:0] p = 1, output reg [2:0] q);"
    )
    for seed in range(25):
        body = random_block(random.Random(seed), 4)
        text = f"{head}\ninitial begin q = 6; end always @(posedge clk) {body}\nendmodule"
        netlist = read(tmp_path, "m.v", text)
        rows = random_rows(netlist, 60)
        assert ticks(netlist, rows) == icarus_ticks(tmp_path / "m.v", netlist, rows, "clk"), body


@needs_tool("yosys")
@pytest.mark.parametrize("steps", ["write_blif", "dffunmap; write_blif", "write_verilog"])
def test_what_yosys_makes_of_a_counter(steps, tmp_path):
    # Yosys's BLIF cells have no start, which is then 0.
    text = COUNTER.replace("q = 5", "q = 0") if steps == "write_blif" else COUNTER
    source = read(tmp_path, "counter.v", text)
    result = tmp_path / ("yosys.v" if "verilog" in steps else "yosys.blif")
    tool("yosys", "-q", "-p", f"read_verilog {tmp_path}/counter.v; synth; {steps} {result}")
    made, rows = load_netlist(result), random_rows(source, 200)
    order = [made.outputs.index(wire) for wire in source.outputs]
    assert made.inputs == source.inputs
    assert [[row[at] for at in order] for row in ticks(made, rows)] == ticks(source, rows)


@needs_tool("yosys")
def test_the_advice_on_an_asynchronous_reset_leads_to_a_file_that_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(GatesimError) as caught:
        read(tmp_path, "m.blif", BLIF + ".subckt $_DFF_PP0_ C=clk R=r D=d Q=q\n.end\n")
    tool(*shlex.split(caught.value.help.partition("with: ")[2]))
    rows = [[1, 0, 0], [1, 0, 1], [1, 0, 0], [0, 0, 0]]
    assert ticks(load_netlist("plain.blif"), rows) == [[0], [0], [0], [1]]


def test_the_clock_is_followed_through_modules_and_copies(tmp_path):
    text = f"""{FLOP}
    module idle(input c, d, output y); assign y = ~d; endmodule
    module two(input c1, c2, d, output q); flop f(c1, d, t), g(c2, t, q); endmodule
    {VERILOG} buf (k, clk); not (j, k); idle i(k, d, n); two t(~j, clk, n, q); endmodule"""
    netlist = read(tmp_path, "m.v", text)
    assert netlist.inputs == ("d", "e", "r")
    assert ticks(netlist, [[bit, 0, 0] for bit in (0, 1, 0, 0)]) == [[0], [0], [1], [0]]


def test_dont_cares_may_read_a_latch(tmp_path):
    text = BLIF + ".latch d t re clk 0\n.conn e q\n.exdc\n.inputs t\n.outputs q\n.conn t q"
    table = oracle_table(cut_delays(read(tmp_path, "m.blif", text)))
    assert [row[0] for row in table[4:8]] == [1, None, 1, None]


@needs_shared
@needs_tool("yosys-abc")
@pytest.mark.parametrize("name", ["abc.bench", "abc.blif", "abc.aig", "abc.v"])
def test_what_abc_writes_is_read(name, tmp_path):
    source, result = CORPUS / "clocked" / "s298.blif", tmp_path / name
    tool("yosys-abc", "-q", f"read {source}; strash; dc2; write {result}")
    assert_same_ticks(load_netlist(source), load_netlist(result))


def test_a_bare_flip_flop_goes_by_the_name_of_its_wire(tmp_path):
    netlist = read(tmp_path, "m.v", f"{FLOP}\n{VERILOG} flop f(clk, d, t), g(clk, t, q); endmodule")
    assert [cut.present for cut in cut_delays(netlist).cuts] == ["t", "q"]


@pytest.mark.parametrize(
    ("name", "body", "line", "words"),
    [
        ("a.blif", ".latch d t re clk\n.latch t q re e", 5, "several clocks: 'clk' (line 4)"),
        ("a.blif", ".latch d t re clk\n.latch t q fe clk", 5, "both edges of the clock 'clk'"),
        ("a.blif", ".latch d t re clk\n.names clk t q\n11 1", 5, "the clock 'clk' feeds logic"),
        ("a.blif", ".latch clk q re clk", 4, "the clock 'clk' feeds logic"),
        ("a.blif", ".latch d t re clk\n.conn clk q", 5, "the clock 'clk' is an output"),
        ("a.blif", ".names clk e g\n11 1\n.latch d q re g", 6, "the clock 'g' is gated"),
        ("a.blif", ".latch d q re ck", 4, "the clock 'ck' has no driver"),
        ("a.blif", ".latch d q ah clk", 4, "'ah' gives a level-sensitive latch"),
        ("a.blif", ".latch d q 4", 4, "cannot read this .latch"),
        ("a.blif", ".latch d", 4, "cannot read this .latch"),
        ("a.blif", ".subckt $_DLATCH_P_ E=e D=d Q=q", 4, "level-sensitive"),
        ("a.blif", ".subckt $_DFF_PN0_ C=clk R=r D=d Q=q", 4, "asynchronous"),
        ("a.blif", ".subckt $_DFFE_PP0P_ C=clk R=r E=e D=d Q=q", 4, "asynchronous"),
        ("a.blif", ".subckt $_DFFE_PP_ C=clk D=d Q=q", 4, "input 'E'"),
        ("a.v", "flop f(clk, d, t);\nflop g(e, t, q);", 3, "several clocks"),
        ("a.v", "flop f(clk, d, t);\nflop g(~clk, t, q);", 3, "both edges"),
        ("a.v", "flop f(clk & e, d, q);", 2, "this clock is gated"),
        ("a.v", "flop f(clk, d, t);\nflop g(t, d, q);", 3, "the clock 't' is gated or made by"),
        ("a.v", "flop f(clk, d, t);\nassign q = t & clk;", 3, "the clock 'clk' feeds logic"),
        ("a.v", "flop f(clk, d, t);\nalways @(negedge clk) q <= t;", 3, "both edges"),
        ("a.v", "always @(posedge clk or negedge clk) q <= d;", 2, "both edges"),
        ("a.v", "always @(e or d) if (e) q <= d;", 2, "makes a latch"),
        ("a.v", "always @(posedge clk) q <= d;\nalways @(posedge clk) q <= e;", 3, "two drivers"),
        ("a.bench", "q = LATCH(d)", 3, "level-sensitive"),
        ("a.bench", "q = DFFRSE(d, d, gnd, gnd, gnd)", 3, "not this DFFRSE"),
        ("a.bench", "q = DFF(d, d)", 3, "only a DFF with one input"),
        ("a.aag", "aag 2 1 1 0 0\n2\n4 2 2", 3, "cannot start at 2"),
        ("a.aag", "aag 3 1 1 0 0\n2\n4 6", 3, "literal 6 has no driver"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_one_clock_cannot_express_is_refused(tmp_path, name, body, line, words):
    frame = {
        "a.blif": BLIF + body,
        "a.v": f"{VERILOG.strip()} logic q;\n{body}\nendmodule\n" + FLOP * ("flop" in body),
        "a.bench": f"INPUT(d)\nOUTPUT(q)\n{body}",
    }
    with pytest.raises(GatesimError) as caught:
        read(tmp_path, name, frame.get(name, body))
    assert words in caught.value.message
    assert caught.value.location.line == line


@pytest.mark.parametrize("suffix", [".aag", ".aig", ".bench", ".blif", ".v"])
def test_awkward_clocked_circuits_keep_their_ticks(suffix, tmp_path):
    for seed in range(80):
        netlist = awkward_netlist(random.Random(seed), dont_cares=seed % 4 == 0, delays=True)
        netlist = in_saved_order(netlist, suffix)
        assert_same_ticks(netlist, load_netlist(save_quietly(netlist, tmp_path / f"c{suffix}")))


@needs_tool("iverilog")
def test_icarus_compiles_awkward_clocked_circuits(tmp_path):
    for seed in range(25):
        path = save_quietly(awkward_netlist(random.Random(seed), delays=True), tmp_path / "c.v")
        assert tool("iverilog", "-o", tmp_path / "c", path) == ""


@pytest.mark.parametrize("suffix", [".aag", ".aig", ".blif", ".v"])
def test_delays_keep_their_names_and_starts(suffix, tmp_path):
    text = BLIF + ".latch d on 1\n.latch on open 3\n.latch open held 0\n.conn held q"
    back = load_netlist(save_quietly(read(tmp_path, "m.blif", text), tmp_path / f"c{suffix}"))
    cuts = [(cut.present, cut.start, cut.start_known) for cut in cut_delays(back).cuts]
    assert cuts == [("on", 1, True), ("open", 0, False), ("held", 0, True)]


@pytest.mark.filterwarnings("ignore:.truth holds no names")
@pytest.mark.parametrize("suffix", [".th", ".pla", ".truth"])
def test_a_format_with_no_time_gets_the_logic_between_the_delays(suffix, tmp_path):
    with pytest.warns(GatesimWarning, match="logic between them.*'held'.*'held_next'"):
        save_netlist(load_netlist("serial_adder"), tmp_path / f"c{suffix}")
    sums = [row.bit_count() for row in range(8)]
    assert oracle_table(load_netlist(tmp_path / f"c{suffix}")) == [[s % 2, s // 2] for s in sums]


@pytest.mark.parametrize("suffix", [".yaml", ".bench"])
def test_an_unknown_start_that_becomes_0_is_noted(suffix, tmp_path):
    text = ".inputs a\n.outputs y\n.subckt f d=a q=y\n.model f\n.inputs d\n.outputs q\n"
    netlist = read(tmp_path, "a.blif", text + ".latch d t\n.names t q\n0 1")
    with pytest.warns(GatesimWarning, match="cannot leave a delay's start unknown"):
        save_netlist(netlist, tmp_path / f"saved{suffix}")


def test_graphml_keeps_delays(tmp_path):
    graph = nx.read_graphml(save_quietly(load_netlist("serial_adder"), tmp_path / "c.graphml"))
    assert (graph.nodes["held"]["kind"], graph.nodes["held"]["start"]) == ("delay", 0)
    assert graph.edges["carry", "held"]["delayed"]
    assert json.loads(graph.graph["delays"]) == {"held": "carry"}
