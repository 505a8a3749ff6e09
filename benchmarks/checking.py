"""`gatesim check` beside ABC's equivalence checkers, and grading a class."""

from __future__ import annotations

import csv
from collections import Counter

from benchmarks.harness import CORPUS, ROOT, Bench, Run, duration

ISCAS = ("c432", "c499", "c880", "c1355", "c1908", "c2670", "c3540", "c5315", "c6288", "c7552")
MULTIPLIER_BITS = 14
CLASS_SIZE = 200

A, B = 0x9E3779B97F4A7C15, 0x0123456789ABCDEF

SUBMISSION = """\
inputs: [a, b]
outputs: [y]
gates:
  either: {{weights: {{a: {weight}, b: {weight}}}, bias: -0.5}}
  not_both: {{weights: {{a: -1, b: -1}}, bias: 1.5}}
  y: {{weights: {{either: 1, {wire}: 1}}, bias: {bias}}}
"""


def measure(bench: Bench) -> None:
    _adder(bench)
    _optimised_netlists(bench)
    _multipliers(bench)
    _class(bench)


def _adder(bench: Bench) -> None:
    proved = bench.gatesim("check", "adder4", "--param", "n=64", repeat=3)
    bench.within("`check adder4 --param n=64`", proved.seconds, 10)
    fault = f"cout: c[n] ^ ((a == {A}) & (b == {B}) & cin)"
    text = (ROOT / "circuits" / "adder4.yaml").read_text().replace("cout: c[n]", fault)
    (bench.scratch / "faulty.yaml").write_text(text)
    found = bench.gatesim("check", "faulty.yaml", "--param", "n=64", repeat=3, statuses=(1,))
    assert f"a={A} b={B} cin=1" in found.stdout
    bench.within("the same with a fault on one row of 2^129", found.seconds, 10)


def _optimised_netlists(bench: Bench) -> None:
    """Start-up is timed beside every circuit, so that one slow moment cannot flatter them all."""
    times, start_ups = {}, []
    (bench.scratch / "one.bench").write_text("INPUT(a)\nINPUT(b)\nOUTPUT(y)\ny = AND(a, b)\n")
    bench.abc("read one.bench; strash; write_aiger -s one.aig")
    one_gate = ("check", "one.aig", "--against", "one.bench")
    for name in ISCAS:
        source = CORPUS / "iscas85" / f"{name}.bench"
        bench.abc(f"read {source}; strash; dc2; dc2; write_aiger -s {name}.aig")
        start_ups.append(bench.gatesim(*one_gate, repeat=3).seconds)
        ours = bench.gatesim("check", f"{name}.aig", "--against", source, repeat=5).seconds
        times[name] = ours, _equivalent(bench.abc(f"cec {source} {name}.aig", repeat=5))
    start_up = min(start_ups)
    bench.report("start-up: the same check on one gate", duration(start_up))
    for name, (ours, theirs) in times.items():
        share = (ours - start_up) / theirs
        figure = f"{duration(ours)}; less start-up, {share:.2f} of ABC `cec`'s {duration(theirs)}"
        bench.report(f"{name} against its `dc2; dc2` version", figure, "under 10 s", ours < 10)


def _multipliers(bench: Bench) -> None:
    """ABC generates an array of adders, and Yosys a tree of them."""
    bits = MULTIPLIER_BITS
    ports = f"input [{bits - 1}:0] a, input [{bits - 1}:0] b, output [{2 * bits - 1}:0] p"
    (bench.scratch / "tree.v").write_text(f"module tree({ports}); assign p = a * b; endmodule")
    script = "read_verilog tree.v; synth -noabc; aigmap; write_aiger tree.aig"
    bench.run(bench.tool("yosys"), "-q", "-p", script)
    bench.abc(f"gen -m -N {bits} array.blif; read array.blif; strash; write_aiger array.aig")
    ours = bench.gatesim("check", "tree.aig", "--against", "array.aig", "--by-position", repeat=3)
    theirs = _equivalent(bench.abc("&cec -t tree.aig array.aig"))
    job = f"two different {bits}×{bits} multipliers"
    bench.compare(job, ours.seconds, "ABC `&cec -t`", theirs, faster=2)


def _class(bench: Bench) -> None:
    kinds = [("not_both", -1.5)] * 3 + [("not_both", -2), ("misspelt", -1.5)]
    files = [f"student{number}.yaml" for number in range(CLASS_SIZE)]
    for number, file in enumerate(files):
        wire, bias = kinds[number % len(kinds)]
        text = SUBMISSION.format(weight=number + 1, wire=wire, bias=bias)
        (bench.scratch / file).write_text(text)
    options = ("--against", ROOT / "circuits" / "xor.yaml", "--format", "csv")
    graded = bench.gatesim("check", *files, *options, repeat=3, statuses=(1,))
    verdicts = Counter(line["verdict"] for line in csv.DictReader(graded.stdout.splitlines()))
    fifth = CLASS_SIZE // len(kinds)
    assert verdicts == {"holds": 3 * fifth, "fails": fifth, "error": fifth}
    bench.within(f"{CLASS_SIZE} submissions, some wrong and some broken", graded.seconds, 2)


def _equivalent(abc: Run) -> float:
    """ABC exits with 0 whatever it finds, so its text decides."""
    assert "Networks are equivalent" in abc.stdout, abc.stdout
    return abc.seconds
