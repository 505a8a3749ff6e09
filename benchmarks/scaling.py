"""Commands and calls on circuits of every awkward shape, at one size and at ten times that."""

from __future__ import annotations

import random
from collections.abc import Callable

import numpy as np

import gatesim
from benchmarks.harness import CORPUS, Bench, duration

MOST_GROWTH = 12


def chain(size: int) -> str:
    gates = (
        f"  g{k + 1}: {'NAND' if k % 3 else 'NOR'}(g{k}, {'abc'[k % 7 % 3]})\n" for k in range(size)
    )
    return f"inputs: g0, a, b, c\noutputs: g{size}\ngates:\n{''.join(gates)}"


def backward_chain(size: int) -> str:
    head, gates = chain(size).split("gates:\n")
    return f"{head}gates:\n{''.join(reversed(gates.splitlines(keepends=True)))}"


def wide_gate(size: int) -> str:
    rng = random.Random(0)
    weights = [rng.randint(-99, 99) for _ in range(size // 10)]
    gate = f"{{inputs: x, weights: {weights}, bias: {-sum(weights) // 2}}}"
    return f"inputs: x[{len(weights)}]\noutputs: y\ngates:\n  y: {gate}\n"


def many_outputs(size: int) -> str:
    body = "    y[i]: x[0] + 2*x[1] + i*x[2] - 7*x[3] >= 3\n"
    return f"inputs: x[4]\noutputs: y[{size}]\ngates:\n  for i in 0..{size - 1}:\n{body}"


def many_sub_circuits(size: int) -> str:
    loop = f"  for i in 0..{size // 2 - 1}:\n    s[i+1], c[i+1]: full_adder(s[i], c[i], a)\n"
    return f"inputs: a, p, q\noutputs: y\ngates:\n  s[0]: p\n  c[0]: q\n{loop}  y: s[{size // 2}]\n"


SHAPES: dict[str, Callable[[int], str]] = {
    "chain": chain,
    "chain written backwards": backward_chain,
    "one wide gate": wide_gate,
    "many outputs": many_outputs,
    "many sub-circuits": many_sub_circuits,
}


def measure(bench: Bench) -> None:
    shapes(bench)
    table_formats(bench)
    calls(bench)


def shapes(bench: Bench) -> None:
    for name, make in SHAPES.items():
        for size in (10_000, 100_000):
            (bench.scratch / f"{size}.yaml").write_text(make(size))
        for command in ("table --random 100", "table --random 1e7 --count"):
            small, large = (
                bench.gatesim(*command.split(), f"{size}.yaml") for size in (10_000, 100_000)
            )
            figure = f"{duration(small.seconds)}, {small.megabytes:.0f} MB; at 10×, "
            figure += f"{duration(large.seconds)}, {large.megabytes:.0f} MB"
            linear = large.seconds < MOST_GROWTH * small.seconds
            bench.report(f"{name}: `{command}`", figure, "about 10× the time", linear)


def table_formats(bench: Bench) -> None:
    for options in ("csv", "text", "json", "markdown", "latex", "csv --numbers"):
        words = f"table multiplier4 --param n=10 -o out --format {options}".split()
        run = bench.gatesim(*words, repeat=2)
        figure = f"{duration(run.seconds)}, {run.megabytes:.0f} MB"
        bench.report(f"2^20 rows of 40 wires, `--format {options}`", figure)


def calls(bench: Bench) -> None:
    xor = gatesim.load("xor")
    seconds, _ = bench.time(lambda: [xor(a=1, b=0) for _ in range(10_000)])
    bench.report("`xor(a=1, b=0)` in a loop", duration(seconds / 10_000))
    rng = np.random.default_rng(0)
    for source in ("adder4", CORPUS / "iscas85/c6288.bench"):
        circuit = gatesim.load(source)
        times = []
        for count in (1, 1000, 10_000_000):
            rows = rng.integers(0, 2, (count, len(circuit.inputs)), np.uint8)
            times.append(bench.time(lambda c=circuit, r=rows: c.evaluate(r), repeat=5)[0])
        job = f"`evaluate` on {circuit.name}: 1, 1,000 and 10^7 rows"
        bench.report(job, ", ".join(map(duration, times)))
