"""Netlist synthesis: gates, depth and time beside ABC's and threABC's.

With the other benchmarks, this runs the quick rows and a sample of the rest. A whole row, or some
circuits of it, is `python -m benchmarks.synthesis ROW [CIRCUIT...]`. A circuit is a name in the
corpus or a path, and ROW is one of the keys of `ROWS`.
"""

import json
import re
import shutil
import sys
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import gatesim
from benchmarks.harness import CORPUS, Bench, duration

# The fewest gates over threABC's flows, and the depth that gatesim 0.1.0 gave.
THREABC = {
    "c432": (57, 16),
    "c499": (186, 8),
    "c880": (130, 10),
    "c1355": (196, 7),
    "c1908": (161, 14),
    "c2670": (242, 13),
    "c3540": (371, 24),
    "c5315": (592, 23),
    "c6288": (921, 42),
    "c7552": (613, 26),
    "adder": (560, 45),
    "bar": (1120, 8),
    "cavlc": (197, 24),
    "ctrl": (42, 5),
    "sin": (2055, 104),
    "voter": (3870, 34),
}
# Lee and Jiang's gates and depth: exp_TCAD/collapse/tbl/tbl_clp_tl_i.csv in threABC.
PUBLISHED = {
    "c6288": (1102, 29),
    "c7552": (713, 10),
    "s13207": (1049, 8),
    "s38417": (4220, 8),
    "b14": (2218, 13),
}
AT_FAN_IN_6 = [name for name in THREABC if name not in ("c499", "c1355", "c2670", "ctrl", "voter")]
# The threshold mapper of Neutzling et al., ICCAD 2015.
ABC_FLOW = (
    "strash; &get -n; &synch2; &if -n -K 6; dsd_filter -t; dsd_filter -i; "
    "&get -n; &synch2; &if -k -K 6; &put; print_stats"
)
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

# The gates of a known construction for each file of corpus/regular, by fan-in.
REGULAR = {"compare64": {16: 19}, "sorter32": {16: 43, 32: 32}, "min3x24": {16: 86}}
# Such logic written in other ways, and the gates that gatesim 0.2.0 gave at effort 0.1.
WIDE = {
    "compare100": ("input [99:0] a, b, output y, z); assign y = a < b, z = a == b;", 60),
    "range32": (
        """input [31:0] a, low, high, output y, z);
        assign y = a >= low && a <= high, z = a > 32'd123456789 && a < 32'd3000000001;""",
        45,
    ),
    "encoder128": (
        """input [127:0] x, output reg [6:0] y, output any); integer i; assign any = |x;
        always @* begin y = 0; for (i = 0; i < 128; i = i + 1) if (x[i]) y = i; end""",
        62,
    ),
    "majority63": (
        """input [62:0] x, output y); integer i; reg [9:0] count; assign y = count > 31;
        always @* begin count = 0; for (i = 0; i < 63; i = i + 1) count = count + x[i]; end""",
        50,
    ),
    "max3x16": (
        """input [15:0] a, b, c, output [15:0] y);
        wire [15:0] t = a > b ? a : b; assign y = t > c ? t : c;""",
        91,
    ),
}
# Bundled circuits, with the gates of gatesim 0.2.0.
BUNDLED = {"alu": 12, "multiplier4": 20}


class Result(NamedTuple):
    gates: int
    depth: int
    seconds: float

    def __str__(self) -> str:
        return f"{self.gates} gates, depth {self.depth}, {duration(self.seconds)}"


def measure(bench: Bench) -> None:
    quick(bench, AT_FAN_IN_6)
    weights(bench, ["mnist_16_3_1000000"])
    shallowest(bench, ["c880"])
    published(bench, ["c7552"])
    fewest(bench, ["c880"])
    regular(bench, REGULAR)
    bundled(bench, BUNDLED)


def fewest(bench: Bench, names) -> None:
    ratios = []
    for name in names:
        ours, (gates, depth) = _synthesise(bench, name), THREABC[name]
        ratios.append((ours.gates / gates, ours.depth / depth))
        bench.report(name, f"{ours}; threABC {gates} gates; 0.1.0 depth {depth}")
    _report_means(bench, "defaults, against threABC's gates and 0.1.0's depth", ratios, 0.55, 0.75)


def shallowest(bench: Bench, names) -> None:
    ratios = []
    for name in names:
        ours = _synthesise(bench, name, "--max-fan-in", 6, "--minimize", "depth")
        theirs = _abc(bench, name)
        ratios.append((ours.gates / theirs.gates, ours.depth / theirs.depth))
        bench.report(name, f"{ours}; ABC {theirs}", "1.25 of its depth", ratios[-1][1] <= 1.25)
    _report_means(bench, "least depth at fan-in 6, against ABC", ratios, 0.8, 0.9)


def published(bench: Bench, names) -> None:
    ratios = []
    for name in names:
        gates, depth = PUBLISHED[name]
        ours = _synthesise(bench, name, "--max-depth", depth)
        ratios.append((ours.gates / gates, ours.depth / depth))
        bench.report(f"{name} --max-depth {depth}", f"{ours}; published {gates} gates")
    _report_means(bench, "at the published depth", ratios, 0.8, 1)


def quick(bench: Bench, names) -> None:
    _synthesise(bench, "c432", "--effort", 0)  # fills the cache of compiled code
    for name in names:
        ours, theirs = _synthesise(bench, name, "--max-fan-in", 6, "--effort", 0), _abc(bench, name)
        met = ours.gates <= theirs.gates and ours.seconds < 5
        bench.report(f"{name} --effort 0", f"{ours}; ABC {theirs}", "its gates; under 5 s", met)


def weights(bench: Bench, names) -> None:
    for name in names:
        run = bench.gatesim("synth", _path(name), "--weights-only", "--format", "json")
        largest = json.loads(run.stdout)["largest_weight"]
        figure = f"largest weight {largest:,}, {duration(run.seconds)}"
        met = largest <= 2708 and run.seconds < 10
        bench.report(f"{name} --weights-only", figure, "2,708; under 10 s", met)


def control(bench: Bench, names) -> None:
    """How little the source's form matters."""
    for name in names:
        (bench.scratch / "top.v").write_text(CONTROL[name])
        script = f"read_verilog top.v; {TO_GATES}; write_aiger plain.aig"
        bench.run(bench.tool("yosys"), "-q", "-p", script)
        bench.abc(f"read plain.aig; {OPTIMISE}; write_aiger optimised.aig")
        plain = _synthesise(bench, bench.scratch / "plain.aig").gates
        optimised = _synthesise(bench, bench.scratch / "optimised.aig").gates
        figure = f"{plain} gates; {optimised} if ABC optimises it first"
        bench.report(f"{name}, as written", figure, "within 5%", plain <= 1.05 * optimised)


def regular(bench: Bench, names) -> None:
    ratios = []
    for name in names:
        for fan_in, known in REGULAR[name].items():
            ours = _synthesise(bench, name, "--max-fan-in", fan_in)
            ratios.append(ours.gates / known)
            bench.report(f"{name} --max-fan-in {fan_in}", f"{ours}; known {known} gates")
    mean = geometric_mean(ratios)
    bench.report("wide, regular logic", f"{mean:.2f} of the known gates", "1.2", mean <= 1.2)


def wide(bench: Bench, names) -> None:
    """As Yosys writes it, and after ABC has shuffled its inputs and optimised it."""
    for name in names:
        body, before = WIDE[name]
        (bench.scratch / "top.v").write_text(f"module top({body} endmodule")
        script = "read_verilog top.v; synth -flatten; aigmap; write_aiger plain.aig"
        bench.run(bench.tool("yosys"), "-q", "-p", script)
        bench.abc("read plain.aig; permute; strash; dc2; dc2; write_aiger shuffled.aig")
        plain, shuffled = (
            _synthesise(bench, bench.scratch / file, "--effort", 0.1)
            for file in ("plain.aig", "shuffled.aig")
        )
        figure = f"{plain}; shuffled {shuffled.gates} gates"
        met = max(plain.gates, shuffled.gates) < before
        bench.report(f"{name} --effort 0.1", figure, f"under 0.2.0's {before}", met)


def bundled(bench: Bench, names) -> None:
    bench.gatesim("synth", "alu", "--effort", 0.1)  # fills the cache of compiled code
    for name in names:
        gates, run = BUNDLED[name], bench.gatesim("synth", name, "--format", "json")
        report = json.loads(run.stdout)
        ours = Result(report["gates"], report["depth"], run.seconds)
        bench.report(f"synth {name}", str(ours), f"{gates} gates", ours.gates <= gates)


def loose_depth(bench: Bench, names) -> None:
    for name in names:
        free = _synthesise(bench, name, "--effort", 0.1)
        ours = _synthesise(bench, name, "--effort", 0.1, "--max-depth", 1000)
        job = f"{name} --effort 0.1 --max-depth 1000"
        bench.report(job, str(ours), f"the default's {free.gates}", ours.gates <= free.gates)


ROWS = {
    "fewest": (fewest, THREABC),
    "shallowest": (shallowest, AT_FAN_IN_6),
    "published": (published, PUBLISHED),
    "quick": (quick, AT_FAN_IN_6),
    "weights": (weights, ["mnist_16_3_1000000"]),
    "control": (control, CONTROL),
    "regular": (regular, REGULAR),
    "wide": (wide, WIDE),
    "bundled": (bundled, BUNDLED),
    "loose_depth": (loose_depth, ["c432"]),
}


def _report_means(bench: Bench, job: str, ratios, most_gates: float, most_depth: float) -> None:
    gates, depth = map(geometric_mean, zip(*ratios, strict=True))
    figure = f"{gates:.3f} of the gates, {depth:.3f} of the depth (geometric mean of {len(ratios)})"
    bench.report(
        job, figure, f"{most_gates}; {most_depth}", gates <= most_gates and depth <= most_depth
    )


def _path(name) -> Path:
    if Path(name).is_file():
        return Path(name).resolve()
    suffixes = (".aig", ".blif", ".bench", ".pla", ".th")
    return next(path for suffix in suffixes for path in CORPUS.glob(f"*/{name}{suffix}"))


def _synthesise(bench: Bench, name, *options) -> Result:
    """As in the peers' figures, an inverter that only drives an output is not counted."""
    run = bench.gatesim("synth", _path(name), *options, "-o", "result.yaml", "--format", "json")
    report, result = json.loads(run.stdout), gatesim.load(bench.scratch / "result.yaml")
    if report["stopped_by"]:
        print(f"{name} was cut short by the clock", file=sys.stderr)
    result.save(bench.scratch / "result.blif")
    # On sorters, ABC runs far past its own time limit.
    check = [bench.tool("yosys-abc"), "-q", f"cec -n -T 2 {_path(name)} result.blif"]
    answer = bench.run(bench.tool("timeout"), 10, *check, statuses=(0, 124)).stdout
    # ABC's check takes a don't-care for 0.
    if "NOT EQUIVALENT" in answer and not gatesim.load(_path(name)).netlist.dont_cares:
        raise RuntimeError(f"ABC refutes the result for {name}")
    wiring = result.wiring
    unread = set(wiring.outputs).difference(range(wiring.input_count), *wiring.fan_ins)
    inverters = sum(len(wiring.fan_in(node)) == 1 for node in unread)
    return Result(report["gates"] - inverters, report["depth"], run.seconds)


def _abc(bench: Bench, name) -> Result:
    copy = shutil.copy(_path(name), bench.scratch)  # this flow writes a file beside its source
    run = bench.abc(f"read {copy}; {ABC_FLOW}")
    gates, depth = re.findall(r"nd = *(\d+).*lev = *(\d+)", run.stdout)[-1]
    return Result(int(gates), int(depth), run.seconds)


if __name__ == "__main__":
    row, usual = ROWS[sys.argv[1]]
    with TemporaryDirectory() as scratch:
        row(Bench(Path(scratch)), sys.argv[2:] or list(usual))
