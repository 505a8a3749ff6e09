"""Verilog as students write it: blocks, memories, resets, unknowns, and several files."""

import random
import shutil
import threading
import warnings
from pathlib import Path

import pytest

import gatesim
from gatesim.api.circuit import Circuit
from gatesim.support.errors import GatesimError, GatesimWarning
from tests.formats.helpers import read, tool
from tests.support import CORPUS, needs_shared, needs_tool, oracle_table, run

REPORTS = Path(__file__).parent / "verilog"
DESIGNS = (REPORTS / "designs.sv").read_text()
YOSYS_FLOW = (
    "proc; flatten; memory; opt_clean; async2sync; techmap; dffunmap; setundef -zero; "
    "opt_clean -purge"
)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(REPORTS, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def by_name(circuit, rows):
    rows = [[row[wire] for wire in circuit.inputs] for row in rows]
    values = (circuit.run if circuit.netlist.is_clocked else circuit.evaluate)(rows).tolist()
    return [dict(zip(circuit.outputs, row, strict=True)) for row in values]


def assert_agrees_with_yosys(ours, path, top, folder):
    blif = folder / "yosys.blif"
    script = f"read_verilog -sv {path}; hierarchy {top}; {YOSYS_FLOW}; write_blif {blif}"
    tool("yosys", "-q", "-p", script)
    theirs, rng, rows = gatesim.load(blif), random.Random(0), []
    for _ in range(8):  # a reset must stay off for a while, whichever its polarity
        chances = {wire: rng.choice([0.03, 0.5, 0.5, 0.97]) for wire in theirs.inputs}
        rows += [{w: int(rng.random() < p) for w, p in chances.items()} for _ in range(40)]
    assert by_name(ours, rows) == by_name(theirs, rows)


@needs_shared
@needs_tool("yosys")
@pytest.mark.parametrize("number", range(100))
def test_a_student_design_agrees_with_yosys_or_is_taught(number, tmp_path):
    path = CORPUS / "students" / f"{number:03}.v"
    if number == 5:
        with pytest.raises(GatesimError, match="reads Ones, Tens, Hundreds, which its sensitivity"):
            gatesim.load(path)
    else:
        assert_agrees_with_yosys(gatesim.load(path), path, "-auto-top", tmp_path)


@needs_tool("yosys")
@pytest.mark.parametrize(
    "top", [line.split()[1] for line in DESIGNS.splitlines() if line.startswith("module ")]
)
def test_a_common_design_agrees_with_yosys(top, tmp_path):
    path = REPORTS / "designs.sv"
    assert_agrees_with_yosys(gatesim.load(path, top=top), path, f"-top {top}", tmp_path)


def block(folder, body, before=""):
    head = "module m(input [3:0] a, output logic [3:0] y);"
    return Circuit(read(folder, "m.sv", f"{head} {before} always_comb begin {body} end endmodule"))


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        ("y = a inside {1, [5:7], 4'b11?0};", lambda a: a in (1, 5, 6, 7, 12, 14)),
        ("y = a ==? 4'b1??0;", lambda a: a & 9 == 8),
        (
            "case (a) inside [0:3]: y = 1; 4'b?1??: y = 2; default: y = 3; endcase",
            lambda a: 1 if a < 4 else 2 if a & 4 else 3,
        ),
        ("y = $countones(a);", int.bit_count),
        ("y = {$onehot(a), $onehot0(a)};", lambda a: (1, 3, 0, 0, 0)[a.bit_count()]),
        ("y = $clog2(a);", lambda a: max(0, a - 1).bit_length()),
        ("y = 2 ** a[1:0] + $bits(a);", lambda a: 2 ** (a % 4) + 4),
        ("y = 0; foreach (a[i]) y = {a[i], y[3:1]};", lambda a: int(f"{a:04b}"[::-1], 2)),
        (
            "for (y = 0; y < 4; y++) if (a[y]) break;",
            lambda a: ((a | 16) & -(a | 16)).bit_length() - 1,
        ),
        (
            "y = 0; for (int i = 0; i < 4; i++) begin if (a[i]) continue; y += i; end",
            lambda a: sum(i for i in range(4) if not a >> i & 1),
        ),
        ("logic [3:0] t; t = a; y = 0; while (t) begin t >>= 1; y++; end", int.bit_length),
        ("y = 0; do y++; while (y < 3); y = y ^ a;", lambda a: a ^ 3),
        ("y = a == 1e1;", lambda a: a == 10),
        ("y = {{0{a}}, 2'(a), signed'(a) < 0};", lambda a: a % 4 * 2 + a // 8),
        ("if (a > 7) y = 1; else if (a <= 7) y = 2;", lambda a: 1 + (a <= 7)),
        (
            "case (a[0]) 0: y = 3; 1: y = 5; default: y = 'z; endcase y = ~y;",
            lambda a: 12 - a % 2 * 2,
        ),
    ],
)
def test_what_neither_yosys_nor_icarus_reads_whole(tmp_path, body, rule):
    circuit = block(tmp_path, body)
    assert [circuit(a=a)["y"] for a in range(16)] == [rule(a) for a in range(16)]


def test_a_function_may_return_early(tmp_path):
    function = """function automatic int low(input [3:0] v);
        for (int i = 0; i < 4; i++) if (v[i]) return i; return 9; endfunction"""
    circuit = block(tmp_path, "y = low(a) + low(8);", function)
    assert [circuit(a=a)["y"] for a in (0, 1, 6, 12)] == [12, 3, 4, 5]


def test_a_threshold_function_in_a_block_is_one_perceptron(tmp_path):
    text = """module m(input [2:0] a, output reg y); integer i;
        always @* begin y = 0; for (i = 0; i < 3; i = i + 1) y = y | a[i] & a[(i + 1) % 3]; end
        endmodule"""
    (gate,) = read(tmp_path, "m.v", text).parts
    assert gate.perceptron.rule == ((1, 1, 1), 2)


PICK = "module pick(input a, b, output y); assign y = a ? b : 1'bx; endmodule"


@pytest.mark.parametrize(
    ("body", "bits", "is_noted"),
    [
        ("assign y = a ? b : 1'bx;", "--01", False),
        ("wire t = a ? 1'bx : b; assign y = b ? t : 1'b1;", "111-", False),
        (
            "assign y = t; assign u = a; assign v = u; assign t = w; wire w = v ? b : 'x;",
            "--01",
            False,
        ),
        ("pick p(a, b, y);", "--01", False),
        ("reg y; always @* unique case ({a, b}) 1: y = 1; 2: y = 0; endcase", "-10-", False),
        ("wire [2:0] v = 5; assign y = v[{a, b}];", "101-", False),
        ("assign y = a / b;", "-0-1", False),
        ("reg r [0:3]; initial begin r[0] = 1; r[2] = 0; end assign y = r[{a, b}];", "1-0-", False),
        ("reg r [0:1]; always @* r[1] = b; assign y = r[a];", "--01", False),
        ("wire t = a ? b : 1'bx; assign y = ~t;", "1110", True),
        ("wire t = 1'bx; assign u = a | b; assign y = t | b;", "0101", True),
        ("pick p(a, b, t); nor (u, a, b); nor (y, t, b);", "1010", True),
        ("assign y = a ? b : !a ? 1'b1 : 1'bx;", "1101", False),
    ],
)
def test_an_x_is_a_dont_care_through_choices_and_else_0(tmp_path, body, bits, is_noted):
    text = f"module m(input a, b, output y); {body} endmodule {PICK if 'pick' in body else ''}"
    with warnings.catch_warnings(record=True, action="always") as notes:
        table = oracle_table(read(tmp_path, "m.v", text))
    assert "".join("-" if bit is None else str(bit) for (bit,) in table) == bits
    assert ["taken as 0" in str(each.message) for each in notes] == [True] * is_noted


def test_a_memory_is_filled_from_a_file(tmp_path):
    (tmp_path / "rom.hex").write_text("// start\n1 2/* two */\n@3 0_f\n")
    before = 'reg [3:0] rom [0:3]; initial $readmemh("rom.hex", rom);'
    circuit = block(tmp_path, "y = rom[a[1:0]];", before)
    assert [circuit(a=a)["y"] for a in (0, 1, 3)] == [1, 2, 15]
    (tmp_path / "rom.hex").write_text("1\n2g\n")
    with pytest.raises(GatesimError, match=r"rom\.hex:2:1"):
        block(tmp_path, "y = rom[a[1:0]];", before)


def test_the_reports(folder):
    assert "inputs          4: a[3..0]" in run("info", "negative_index.v").stdout
    assert run("convert", "from_yosys.blif", "back.v").exit_code == 0
    assert "input [1:0] a,\n  input [1:0] b,\n  output [2:0] s\n" in Path("back.v").read_text()
    assert gatesim.load("back.v")(a=2, b=3) == {"s": 5}
    result = run("check", "two_files/adder.v", "--against", "full_adder", "--by-position")
    assert (result.exit_code, "parts.v" in result.stderr) == (0, True)
    result = run("run", "async_reset.v", "rst=1,0,0,0,1,0,0", "--numbers", "--format", "csv")
    assert [line[-1] for line in result.stdout.split()[1:]] == [*"0012001"]
    result = run("table", "default_x.v", "--format", "csv")
    assert [line[-1] for line in result.stdout.split()[1:]] == [*"-01-"]
    for name, words in [
        ("latch.v", "y keeps its value when s is 2 or 3"),
        ("short_list.v", "reads b,"),
    ]:
        result = run("table", name)
        assert (result.exit_code, words in result.stderr) == (2, True)


TWO_TOPS = """module one #(parameter N = 2) (input [N-1:0] a, output y); assign y = &a; endmodule
module two #(parameter N = 3) (input [N-1:0] a, output y); localparam L = 1; and (y, |a); endmodule
"""


def test_top_and_params_choose_the_design(folder):
    Path("both.v").write_text(TWO_TOPS)
    Path("own.v").write_text(TWO_TOPS.partition("\n")[2].replace("two", "mine"))
    assert "--top two" in run("info", "both.v").stderr
    assert len(gatesim.load("both.v", top="two", N=5).inputs) == 5
    assert "4: a[3..0]" in run("info", "both.v", "--param", "N=4", "--top", "one").stdout
    for sides in (("both.v", "own.v"), ("own.v", "both.v")):
        words = "check", sides[0], "--against", sides[1], "--param", "N=4", "--top"
        assert run(*words, "two").exit_code == 0
    assert "--top one" in run("check", "both.v", "--against", "a > 0", "--top", "one").stdout
    for words, message in [
        (("both.v", "--top", "tow"), "did you mean 'two'?"),
        (("both.v", "--top", "two", "--param", "L=2"), "its params are N"),
        (("xor", "--top", "two"), "a module of a Verilog file"),
    ]:
        result = run("info", *words)
        assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_module_beside_the_file_is_read_like_a_use(folder):
    adder, parts = folder / "two_files" / "adder.v", folder / "two_files" / "parts.v"
    text = parts.read_text()
    for target in (parts, parts.parent / "missing" / ".." / parts.name):
        assert (run("convert", adder, target).exit_code, parts.read_text()) == (2, text)
    other = parts.with_name("other.SV")
    other.write_text("// module half\nmodule halfway; endmodule")
    assert run("table", adder, "--format", "csv", "-o", other).exit_code == 0
    other.write_text(text, encoding="utf-16")
    assert "two modules named 'half': in other.SV, parts.v" in run("info", adder).stderr
    other.unlink()
    result = run("check", adder, parts, "--against", "full_adder", "--by-position")
    assert "unknown module 'half'" in result.stdout
    assert "unknown module 'half'" in run("check", adder, "--against", parts).stderr


def test_includes_stay_in_a_submissions_folder(folder):
    Path("secret.vh").write_text("`define OP ^\n")
    Path("work/inner").mkdir(parents=True)
    Path("work/inner/a.vh").write_text('\n`include "../../secret.vh"\n')
    body = "module m(input a, b, output y);\nassign y = a `OP b;\nendmodule"
    text = f'`ifdef NEVER\n`include "missing.vh"\n`endif\n`include "inner\\a.vh"\n{body}'
    Path("work/m.v").write_text(text)
    assert run("check", "work/m.v", "--against", "XOR", "--trusted").exit_code == 0
    result = run("check", "work/m.v", "--against", "XOR")
    assert result.exit_code == 2
    assert "outside this circuit's folder" in result.stderr
    assert "a.vh:2" in result.stderr
    assert run("table", "work/m.v", "--format", "csv", "-o", "secret.vh").exit_code == 2
    Path("work/m.v").write_text(text.replace("OP b", "OP c"))
    assert "m.v:6:18" in run("info", "work/m.v").stderr


def test_older_files_may_use_newer_keywords_as_names(tmp_path):
    text = "module m(input bit, do, output final); assign final = bit & do; endmodule"
    assert read(tmp_path, "m.v", text).inputs == ("bit", "do")


def test_a_test_bench_alone_says_so(tmp_path):
    with pytest.raises(GatesimError, match="is a test bench"):
        read(tmp_path, "tb.v", "module tb; reg a; initial #1 a = 0; dut d(a); endmodule")


def test_a_negative_index_is_noted_and_keeps_its_value(tmp_path):
    with pytest.warns(GatesimWarning, match="numbered from 0"):
        circuit = gatesim.load(REPORTS / "negative_index.v")
    assert [a for a in range(16) if circuit(a=a)["y"]] == [9, 11, 13, 15]


HEAD = "module m(input [31:0] a, output reg [31:0] y);"
DOUBLING = "".join(f"`define A{k + 1} (`A{k} ^ `A{k})\n" for k in range(40))


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "always @* forever ;",
        HEAD + "for (genvar i = 0; i < 9999; i++) for (genvar j = 0; j < 9999; j++) wire t;",
        "module m #(parameter [99:0] N = 1) (input a); m #(2 * N) p(a); m #(2 * N + 1) q(a);",
        HEAD + "function automatic f(input [31:0] v); f = v ? f(v - 1) : 0; endfunction "
        "always @* y = f(a);",
        f"`define A0 a\n{DOUBLING}{HEAD} assign y = `A40;",
        f"`define D(x) (x ^ x)\n{HEAD} assign y = {'`D(' * 40}a{')' * 40};",
        f'`include "6.vh"\n{HEAD}',
        HEAD + "wire [9999:0] v = {999{a}}; assign y = v * v;",
        HEAD + "wire [9999:0] v = {999{a}}; assign y = v / ~v;",
        HEAD + "localparam [999999:0] P = 3, Q = P ** ~P; assign y = Q;",
        HEAD + "reg [31:0] r [0:999999];",
        HEAD + "wire [999999999:0] v;",
        HEAD + "buf g [0:99999] (y[0], a[0]);",
        HEAD + "assign y = ^{2000000000{a}};",
        HEAD + f"assign y = {'a * ' * 99999}a;",
        HEAD + f"assign y = {'(' * 99999}a{')' * 99999};",
    ],
    ids=lambda text: text[-40:],
)
def test_what_a_small_file_unfolds_into_is_limited(tmp_path, text):
    for depth in range(7):
        (tmp_path / f"{depth}.vh").write_text(
            f'`include "{depth - 1}.vh"\n' * 9 * (depth > 0) + "//"
        )
    with pytest.raises(GatesimError, match="limit"):
        read(tmp_path, "m.v", f"{text} endmodule")


def test_a_perceptron_of_many_inputs_reads_back(tmp_path):
    circuit = gatesim.parse(" + ".join(f"a[{k}]" for k in range(700)) + " >= 300", "a[700]")
    circuit.save(tmp_path / "wide.v")
    (gate,) = gatesim.load(tmp_path / "wide.v").netlist.parts
    assert gate.perceptron.rule == ((1,) * 700, 300)


def test_a_time_limit_stops_the_reading(tmp_path):
    path = tmp_path / "m.v"
    path.write_text(f"{HEAD} integer i; always @* for (i = 0; i != -1; i++) y = a; endmodule")
    threads = threading.active_count()
    result = run("check", path, "--against", "XOR", "--timeout", "0.01")
    assert "did not load within the time limit" in result.stdout
    assert threading.active_count() == threads


def test_an_undeclared_wire_on_a_wide_output_is_noted(tmp_path):
    text = f"{HEAD} assign y = a; endmodule module top(input a, output y); m u(a, t); or (y, t);"
    with pytest.warns(GatesimWarning, match="'t' is not declared, so it takes 1 of the 32 bits"):
        read(tmp_path, "m.v", f"{text} endmodule")
