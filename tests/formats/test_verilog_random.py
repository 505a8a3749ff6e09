"""Seeded expressions and blocks, with widths and signs mixed, mean what they mean to Icarus."""

import random

import pytest

from gatesim.api.circuit import Circuit
from tests.formats.helpers import read, tool
from tests.support import needs_tool

pytestmark = pytest.mark.filterwarnings("ignore:line .* may give x")

INPUTS = {"a": "[3:0]", "b": "signed [2:0]", "c": "", "d": "[0:3]", "e": "signed [4:1]"}
INPUT_BITS = 16
CONSTANTS = "0 1 3 -2 1'b1 2'd2 4'hA 3'sd2 3'sd5 1'sb1 6'd37 P Q".split()  # noqa: SIM905
SELECTS = ["a[1]", "a[2:1]", "d[1:2]", "e[4:3]", "a[b[1:0]]", "d[a[1:0]]", "e[c + 2]", "P[a[1:0]]"]
SELECTS += ["a[c +: 3]", "a[c + 1 -: 2]", "d[c +: 3]", "d[3 - c -: 2]"]
BINARY = "& | ^ ~^ && || == != === < <= > >= + - + - * << >> <<< >>>".split()  # noqa: SIM905
UNARY = "~ ! - + & | ^ ~& ~| ~^ $signed $unsigned".split()  # noqa: SIM905
PRELUDE = """
localparam [3:0] P = 9; localparam signed [2:0] Q = -3;
function signed [3:0] f(input [2:0] u, input signed [3:0] w);
  f = u > 2 ? w - u : w >>> 1; endfunction
task t(input [3:0] u, output [2:0] w); if (u[0]) w = u >> 1; else w = -u; endtask
"""


def expression(rng, depth, names=()):
    if not depth or rng.random() < 0.15:
        return rng.choice(rng.choice([[*INPUTS], names or [*INPUTS], CONSTANTS, SELECTS]))
    p, q, r = (f"({expression(rng, depth - 1, names)})" for _ in range(3))
    word, other = rng.choice([*INPUTS, *names]), rng.choice([*INPUTS])
    return rng.choice(
        [
            *[f"{p} {rng.choice(BINARY)} {q}"] * 8,
            f"{p} {rng.choice(BINARY)} {q} {rng.choice(BINARY)} {r}",
            *[f"{rng.choice(UNARY)}{p}"] * 3,
            f"{p} ? {q} : {r}",
            f"{p} {rng.choice('/%')} ({word} | 2'sd1)",
            f"{word} {rng.choice('/%')} {rng.choice(['3', '4', '-3', 'P', 'Q'])}",
            f"({word} | 2'sd1) ** {rng.choice(['2', 'c', 'a[1:0]'])}",
            "{(e | 2'sd1) ** b}",  # Icarus takes an unsigned base of all 1s for -1
            rng.choice(
                [f"{{{word}, !{p}}}", f"{{2{{{word} + {other}}}}}", f"{{-{word}, {other}}}"]
            ),
            f"f({p}, {q})",
        ]
    )


def statement(rng, depth, targets, operator):
    def value(depth=2):
        return expression(rng, depth, ["p", "q", "m[a[1:0]]", "m[1]"])

    if not depth or rng.random() < 0.15:
        return f"{rng.choice(targets)} {operator} {value()};"
    one, two, three = (statement(rng, depth - 1, targets, operator) for _ in range(3))
    kind, wild = rng.choice([("case", ""), ("casez", "?"), ("casex", "x?")])
    k, m, n = ("3'b" + "".join(rng.choices("01" + wild, k=3)) for _ in range(3))
    default = rng.choice(["", f"default: {three}"])
    name, i = f"block{rng.getrandbits(40)}", f"i{depth}"
    return rng.choice(
        [
            *[f"begin {one} {two} {three} end"] * 2,
            f"if ({value()}) {one}",
            f"if ({value()}) begin {one} end else if ({value(1)}) {two} else {three}",
            f"{kind} ({value(1)}) {k}, {m}: {one} {n}: {two} {default} endcase",
            f"case ({value(1)}) {value(0)}: {one} {value(1)}: {two} {default} endcase",
            f"for ({i} = 2; {i} >= 0; {i} = {i} - 2) begin q[{i}] {operator} a[{i}]; {one} end",
            f"for ({i} = 0; {i} < a[1:0]; {i} = {i} + 1) p {operator} p + {i};",
            f"repeat (d[0:1]) q {operator} q - e;",
            f"begin : {name} {one} if ({value(1)}) disable {name}; {two} end",
            f"begin t({value(1)}, scratch); p {operator} scratch; end",
        ]
    )


def agrees_with_icarus(folder, outputs, body, is_clocked=False):
    """`outputs` gives each one's width and the rest of its declaration."""
    ports = [f"input {kind} {name}" for name, kind in INPUTS.items()]
    ports += [f"output {kind} [{width - 1}:0] {name}" for name, (width, kind) in outputs.items()]
    text = f"module top({'input clk, ' if is_clocked else ''}{', '.join(ports)});"
    circuit = Circuit(read(folder, "m.v", f"{text}{PRELUDE}{body}\nendmodule\n"))
    rng = random.Random(0)
    rows = [rng.choices((0, 1), k=INPUT_BITS) for _ in range(150)]
    names = ", ".join(INPUTS)
    steps = "\n".join(
        f"{{{names}}} = 'b{''.join(map(str, row))}; #1 show; clk = 1; #1 clk = 0;" for row in rows
    )
    (folder / "bench.v").write_text(
        f"""module bench; reg clk = 0; {" ".join(f"reg {k} {n};" for n, k in INPUTS.items())}
        top m({"clk, " if is_clocked else ""}{names}{", " * len(outputs)});
        task show; $display("%b", {{{", ".join(f"m.{name}" for name in outputs)}}}); endtask
        initial begin #1 {steps} end endmodule"""
    )
    tool(
        "iverilog",
        "-gstrict-expr-width",
        "-o",
        folder / "bench",
        folder / "bench.v",
        folder / "m.v",
    )
    ours = (circuit.run if circuit.netlist.is_clocked else circuit.evaluate)(rows).tolist()
    theirs = tool("vvp", folder / "bench").split()
    for row, mine, line in zip(rows, ours, theirs, strict=True):
        pairs = zip(circuit.outputs, mine, line, strict=True)
        assert not [name for name, bit, digit in pairs if str(bit) != digit], row


@needs_tool("iverilog")
@pytest.mark.parametrize("seed", range(4))
def test_expressions(tmp_path, seed):
    rng = random.Random(seed)
    outputs = {f"y{k}": (rng.choice([1, 2, 5, 9]), rng.choice(["", "signed"])) for k in range(40)}
    body = "\n".join(f"assign {name} = {expression(rng, 3)};" for name in outputs)
    agrees_with_icarus(tmp_path, outputs, body)


@needs_tool("iverilog")
@pytest.mark.parametrize("seed", range(24))
def test_blocks(tmp_path, seed):
    rng = random.Random(seed)
    targets = ["p", "q", "p[1]", "q[2:1]", "{p[0], q[0]}", "p[d[0:1]]", "q[c +: 2]", "m[d[2:3]]"]
    starts = "p = a; q = b; m[0] = c; m[1] = d; m[2] = e; m[3] = 0;"
    head, operator = [("@*", "="), ("@(posedge clk)", "="), ("@(posedge clk)", "<=")][seed % 3]
    body = "reg signed [2:0] m [0:3]; reg [2:0] scratch; integer i1, i2, i3;\n"
    if seed % 3:
        body += "initial begin p = 5; q = -2; for (i1 = 0; i1 < 4; i1 = i1 + 1) m[i1] = i1; end\n"
    block = "\n".join(statement(rng, 3, targets, operator) for _ in range(2))
    body += f"always {head} begin {'' if seed % 3 else starts}\n{block} end\nassign y = m[2];"
    outputs = {"p": (4, "reg"), "q": (5, "reg signed"), "y": (4, "")}
    agrees_with_icarus(tmp_path, outputs, body, is_clocked=bool(seed % 3))


def jumping(rng, depth, loops=()):
    """Statements with `break`, `continue` and `return`, which Icarus lacks."""
    value = rng.choice(["v", "v[0]", "v[3:2]", "r", "r + 1", "r ^ v", "3", *loops])
    test = rng.choice(["v[1]", "v > r", "r[0]", "v == 6", *(f"v[{i}]" for i in loops)])
    if not depth:
        jump = rng.choice([f"return {value}", *(["break", "continue"] if loops else [])])
        return rng.choice([f"r += {value};", f"r = r * 3 - {value};", f"if ({test}) {jump};"])
    i = f"i{depth}"
    one, two = (jumping(rng, depth - 1, loops) for _ in range(2))
    body = " ".join(jumping(rng, depth - 1, (*loops, i)) for _ in range(2))
    return rng.choice(
        [
            f"begin {one} {two} end",
            f"if ({test}) begin {one} end else {two}",
            f"for (int {i} = 0; {i} < 3; {i}++) begin {body} end",
            f"begin int {i} = 0; while ({i} < v[1:0]) begin {i}++; {body} end r ^= {i}; end",
            f"foreach (v[{i}]) begin {body} end",
        ]
    )


@pytest.mark.parametrize("seed", range(30))
def test_jumps_mean_what_they_mean_to_slangs_evaluator(tmp_path, seed):
    body = jumping(random.Random(seed), 3)
    text = f"""module m(input [3:0] a, output [3:0] gates, constants);
    function automatic [3:0] f(input [3:0] v); logic [3:0] r = 0; {body} return ~r; endfunction
    localparam logic [3:0] TABLE [16] = '{{{", ".join(f"f({a})" for a in range(16))}}};
    assign gates = f(a), constants = TABLE[a];
    endmodule"""
    circuit = Circuit(read(tmp_path, "m.sv", text))
    assert all(len({*circuit(a=a).values()}) == 1 for a in range(16)), body
