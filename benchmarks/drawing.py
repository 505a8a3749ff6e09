"""Diagrams: small ones from a cold process, the largest that are accepted, and refusals."""

import shlex

from benchmarks.harness import CORPUS, Bench, duration


def measure(bench: Bench) -> None:
    for name, file in (("xor", "xor.svg"), ("adder4", "adder4.png"), ("adder4", "adder4.html")):
        run = bench.gatesim("draw", name, "-o", file, repeat=3)
        bench.report(f"`draw {name} -o {file}`", duration(run.seconds))
    _measure_layouts(bench)
    _measure_refusals(bench)
    _measure_dot(bench)


def _measure_layouts(bench: Bench) -> None:
    circuits = {name: [CORPUS / "iscas85" / f"{name}.bench"] for name in ("c432", "c499", "c880")}
    circuits["a 128-bit adder"] = ["adder4", "--param", "n=128"]
    for name, circuit in circuits.items():
        run = bench.gatesim("draw", *circuit, "-o", "large.svg")
        bench.within(f"{name} to SVG", run.seconds, 10)


def _measure_refusals(bench: Bench) -> None:
    for file in ("iscas85/c6288.bench", "threshold/mnist_128_3_16.th", "epfl/mem_ctrl.aig"):
        path = CORPUS / file
        command = ["draw", path, "-o", "part.svg"]
        refusal = bench.gatesim(*command, statuses=(2,))
        lines = (bench.scratch / "stderr").read_text().splitlines()
        advice = [line.strip() for line in lines if line.startswith("  --")][-1]
        bench.within(f"refuse to lay out {path.stem}", refusal.seconds, 2)
        part = bench.gatesim(*command, *shlex.split(advice))
        bench.within(f"{path.stem} as advised, with `{advice}`", part.seconds, 10)


def _measure_dot(bench: Bench) -> None:
    """Yosys writes one node per gate and no weights, so its file is about half the size."""
    for name in ("sin", "mem_ctrl"):
        path = CORPUS / "epfl" / f"{name}.aig"
        ours = bench.gatesim("draw", path, "-o", "ours.dot")
        script = f"read_aiger {path}; show -format dot -prefix theirs -viewer none"
        theirs = bench.run(bench.tool("yosys"), "-q", "-p", script)
        for file in ("ours.dot", "theirs.dot"):
            assert (bench.scratch / file).read_text().startswith("digraph")
        bench.compare(f"{name} to DOT", ours.seconds, "Yosys `show`", theirs.seconds)
