"""Netlist synthesis: gates against threABC's, time, and how little the source's form matters."""

import json
from pathlib import Path
from statistics import geometric_mean

from benchmarks.harness import CORPUS, Bench, duration

# The fewest gates over threABC's flows, without the buffer or inverter on each output.
THREABC = {
    "iscas85/c432.bench": 57,
    "iscas85/c499.bench": 186,
    "iscas85/c880.bench": 130,
    "iscas85/c1355.bench": 196,
    "iscas85/c1908.bench": 161,
    "iscas85/c2670.bench": 242,
    "iscas85/c3540.bench": 371,
    "iscas85/c5315.bench": 592,
    "iscas85/c6288.bench": 921,
    "iscas85/c7552.bench": 613,
    "epfl/adder.aig": 560,
    "epfl/bar.aig": 1120,
    "epfl/cavlc.aig": 197,
    "epfl/ctrl.aig": 42,
    "epfl/sin.aig": 2055,
    "epfl/voter.aig": 3870,
}
SYMMETRIC = ("rd53", "rd73", "rd84", "xor5", "9sym")
TO_GATES = "proc; techmap; setundef -zero; aigmap; clean"
OPTIMISE = "strash; dc2; dc2; dch; if -a -K 4; mfs; strash; dc2; resub -K 10 -N 2; dc2"

# Control logic as people write it, which Yosys turns into a netlist without optimising it.
CONTROL = {
    "priority": """
        module top(input [47:0] a, output reg [5:0] y, output reg any);
          integer i;
          always @* begin
            y = 0; any = 0;
            for (i = 0; i < 48; i = i + 1) if (a[i] && !any) begin y = i; any = 1; end
          end
        endmodule""",
    "arbiter": """
        module top(input [11:0] request, input [3:0] last, output reg [11:0] grant);
          integer i, j;
          always @* begin
            grant = 0; j = 0;
            for (i = 0; i < 12; i = i + 1) if (last == i)
              for (j = 12; j > 0; j = j - 1) if (request[(i + j) % 12]) grant = 1 << (i + j) % 12;
          end
        endmodule""",
    "queue": """
        module top(input [5:0] head, tail, input [2:0] state, input push, pop, flush, hold,
                   output reg [5:0] next_head, next_tail, output reg [2:0] next, output error);
          wire empty = head == tail, full = head == (tail ^ 6'd32);
          assign error = push && full && !pop || pop && empty || state > 5;
          always @* begin
            next_head = head; next_tail = tail; next = state;
            case (state)
              0: if (push && !full) begin next_tail = tail + 1; next = 1; end
              1, 2: begin
                if (push && (!full || pop)) next_tail = tail + 1;
                if (pop && !empty) next_head = head + 1;
                next = hold ? 3 : empty && !push ? 0 : full ? 2 : 1;
              end
              3: if (!hold) next = head != tail ? 1 : 0;
              4: if (head == tail) next = 5; else next_head = head + 1;
              default: begin next_head = 0; next_tail = 0; next = 0; end
            endcase
            if (flush && state < 4) next = 4;
          end
        endmodule""",
}


def measure(bench: Bench) -> None:
    _against_threabc(bench)
    _control_logic(bench)
    for name in SYMMETRIC:
        gates, _, _ = _synthesise(bench, CORPUS / "mcnc" / f"{name}.pla")
        bench.report(name, f"{gates} gates", "at most 4", gates <= 4)


def _against_threabc(bench: Bench) -> None:
    ratios = []
    for name, theirs in THREABC.items():
        source = CORPUS / name
        gates, depth, seconds = _synthesise(bench, source)
        ratios.append(gates / theirs)
        limit = 60 if name.startswith("iscas") else 300
        figure = f"{gates} gates, {ratios[-1]:.2f} of threABC's; depth {depth}; {duration(seconds)}"
        met = ratios[-1] <= 0.9 and seconds < limit
        bench.report(source.stem, figure, f"0.90; under {limit} s", met)
        answer = bench.abc(f"cec -n -T 10 {source} result.blif").stdout
        if "NOT EQUIVALENT" in answer:
            raise RuntimeError(f"ABC refutes the result for {source.stem}")
    mean = geometric_mean(ratios)
    bench.report("geometric mean", f"{mean:.3f} of threABC's gates", "0.55", mean <= 0.55)


def _control_logic(bench: Bench) -> None:
    for name, verilog in CONTROL.items():
        (bench.scratch / "top.v").write_text(verilog)
        script = f"read_verilog top.v; {TO_GATES}; write_aiger plain.aig"
        bench.run(bench.tool("yosys"), "-q", "-p", script)
        bench.abc(f"read plain.aig; {OPTIMISE}; write_aiger optimised.aig")
        plain, _, _ = _synthesise(bench, bench.scratch / "plain.aig")
        optimised, _, _ = _synthesise(bench, bench.scratch / "optimised.aig")
        figure = f"{plain} gates; {optimised} if ABC optimises it first"
        bench.report(f"{name}, as written", figure, "within 5%", plain <= 1.05 * optimised)


def _synthesise(bench: Bench, source: Path) -> tuple[int, int, float]:
    run = bench.gatesim("synth", source, "-o", "result.blif", "--format", "json")
    report = json.loads(run.stdout)
    return report["gates"], report["depth"], run.seconds
