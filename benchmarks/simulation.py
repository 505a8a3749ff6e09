"""Simulation beside ABC, aigverse, Verilator, numpy and truth-table-generator."""

from __future__ import annotations

import filecmp
import os
import re
from itertools import pairwise
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import gatesim
from benchmarks.harness import CORPUS, Bench

TUNED = ["iscas85/c6288.bench", "iscas85/c7552.bench", "epfl/sin.aig", "epfl/log2.aig"]
TUNED += ["epfl/mem_ctrl.aig"]
HELD_OUT = ["iscas85/c3540.bench", "epfl/voter.aig", "epfl/multiplier.aig", "epfl/bar.aig"]
ABC_SECONDS = 100

VERILOG = "module top(input [9:0] a, b, output [19:0] p); assign p = a * b; endmodule\n"
DRIVER = r"""
#include <cstdio>
#include "Vtop.h"
int main() {
  Vtop top;
  FILE *out = fopen("verilator.csv", "a");
  char line[80];
  for (unsigned long row = 0; row < 1 << 20; row++) {
    top.a = row >> 10; top.b = row & 1023; top.eval();
    unsigned long bits = row << 20 | top.p;
    for (int i = 0; i < 40; i++) {
      line[2 * i] = '0' + (bits >> (39 - i) & 1);
      line[2 * i + 1] = ',';
    }
    line[79] = '\n';
    fwrite(line, 1, 80, out);
  }
  return fclose(out);
}
"""


def measure(bench: Bench) -> None:
    cold_start(bench)
    sustained(bench)
    full_sweep(bench)
    to_csv(bench)
    layers(bench)


def cold_start(bench: Bench) -> None:
    ours = bench.gatesim("table", "xor", repeat=10)
    peer = bench.run(bench.tool("ttg_cli.py"), "['a', 'b']", "-p", "['a xor b']", repeat=5)
    tables = [
        sorted(filter(None, (re.findall("[01]", line) for line in run.stdout.splitlines())))
        for run in (ours, peer)
    ]
    assert tables[0] == tables[1]
    bench.compare("`table xor`, cold process", ours.seconds, "ttg_cli.py", peer.seconds, 1.5)


def abc_rate(bench: Bench, path: Path) -> float:
    """Rows a second of `&sim` at its best width, less the time to read the circuit."""
    bench.abc(f'read "{path}"; strash; write_blif plain.blif')
    text = (bench.scratch / "plain.blif").read_text()
    # `&sim` refuses a circuit with no latch.
    latch = ".outputs spare\n.latch spare spare 0\n.names"
    (bench.scratch / "latch.blif").write_text(text.replace(".names", latch, 1))
    bench.abc("read latch.blif; strash; write_aiger latch.aig")
    gates = text.count(".names")
    rates = []
    for words in (128, 512, 2048):
        frames = int(1.5e11 / gates / (32 * words))
        short, long = (
            bench.abc(f"&r latch.aig; &sim -F {count} -W {words} -T 1000", repeat=2).seconds
            for count in (1, frames + 1)
        )
        rates.append(frames * words * 32 / (long - short))
    return max(rates)


def sustained(bench: Bench) -> None:
    """gatesim's whole process, compiling included, against ABC's bare rate."""
    ratios: dict[int, list[float]] = {1: [], 2: []}
    for name in TUNED + HELD_OUT:
        peer = abc_rate(bench, CORPUS / name)
        rows = int(peer * ABC_SECONDS)
        for threads, found in ratios.items():
            os.environ["GATESIM_THREADS"] = str(threads)
            run = bench.gatesim("table", CORPUS / name, "--random", rows, "--count")
            found.append(ABC_SECONDS / run.seconds)
        del os.environ["GATESIM_THREADS"]
        figure = f"{ratios[1][-1]:.1f}× on one core, {ratios[2][-1]:.1f}× on two"
        figure += f" (ABC: {peer / 1e6:.3g} million rows a second)"
        bench.report(f"sustained `--random --count`, {Path(name).stem}", figure)
    for threads, target in ((1, 4), (2, 8)):
        mean = geometric_mean(ratios[threads])
        bench.report(
            f"… geometric mean, {'one core' if threads == 1 else 'two cores'}",
            f"{mean:.1f}×",
            f"{target}×",
            mean >= target,
        )


def counts_of(csv: str) -> list[int]:
    return [int(line.split(",")[1]) for line in csv.splitlines()[1:]]


def full_sweep(bench: Bench) -> None:
    import aigverse.algorithms
    import aigverse.io

    path = CORPUS / "iscas85/c6288.bench"
    ours = bench.gatesim("table", path, "--count", "--format", "csv", repeat=3)
    assert counts_of(ours.stdout)[0] == 1 << 30  # a product is odd on a quarter of the rows
    peer = 2**32 / abc_rate(bench, path)
    bench.compare("c6288, all 2^32 rows counted", ours.seconds, "ABC at its rate", peer, 10)

    path = CORPUS / "epfl/sin.aig"
    ours = bench.gatesim("table", path, "--count", "--format", "csv", repeat=3)
    network = aigverse.io.read_aiger_into_aig(str(path))
    peer, tables = bench.time(lambda: aigverse.algorithms.simulate(network), repeat=1)
    assert counts_of(ours.stdout) == [table.to_binary().count("1") for table in tables]
    bench.compare("sin, all 2^24 rows counted", ours.seconds, "aigverse", peer, 20)


def to_csv(bench: Bench) -> None:
    ours = bench.gatesim("table", "multiplier4", "--param", "n=10", "-o", "ours.csv", repeat=3)
    (bench.scratch / "top.v").write_text(VERILOG)
    (bench.scratch / "driver.cpp").write_text(DRIVER)
    with open(bench.scratch / "ours.csv") as file:
        (bench.scratch / "verilator.csv").write_text(file.readline())
    options = "--cc --exe --build -j 2 -O3 top.v driver.cpp"
    peer = bench.run(bench.tool("verilator"), *options.split()).seconds
    peer += bench.run("obj_dir/Vtop").seconds
    assert filecmp.cmp(bench.scratch / "ours.csv", bench.scratch / "verilator.csv", shallow=False)
    bench.compare("10×10 multiplier, 2^20 rows to CSV", ours.seconds, "Verilator", peer, 10)

    run = bench.gatesim("table", CORPUS / "epfl/sin.aig", "-o", "sin.csv")
    gigabytes = (bench.scratch / "sin.csv").stat().st_size / 1e9
    figure = f"{run.megabytes:.0f} MB of memory; {gigabytes:.1f} GB in {run.seconds:.2f} s"
    bench.report("sin, all 2^24 rows to CSV", figure, "under 300 MB", run.megabytes < 300)


def matrix_products(rows: np.ndarray, layers: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """The peer: each layer is a matrix of (inputs, outputs) and its thresholds."""
    results = []
    for start in range(0, len(rows), 2048):
        values = rows[start : start + 2048]
        for weights, thresholds in layers:
            values = values.astype(weights.dtype) @ weights >= thresholds
        results.append(values)
    return np.vstack(results)


def matrices_of(circuit: gatesim.Circuit) -> list[tuple[np.ndarray, np.ndarray]]:
    import networkx as nx

    graph = circuit.graph
    levels = [list(circuit.inputs), *list(nx.topological_generations(graph))[1:]]
    levels[-1] = [graph.graph["outputs"][name] for name in circuit.outputs]
    layers = []
    for before, layer in pairwise(levels):
        weights = nx.to_numpy_array(graph, before + layer, np.float32)[: len(before), len(before) :]
        thresholds = np.array([graph.nodes[gate]["threshold"] for gate in layer], np.float32)
        layers.append((np.ascontiguousarray(weights), thresholds))
    return layers


def layers(bench: Bench) -> None:
    rng = np.random.default_rng(0)
    rows = rng.integers(0, 2, (1_000_000, 128), np.uint8)
    circuit = gatesim.load(CORPUS / "threshold/mnist_128_3_16.th")
    first, _ = bench.time(lambda: circuit.evaluate(rows), repeat=1)
    ours, result = bench.time(lambda: circuit.evaluate(rows))
    matrices = matrices_of(circuit)
    peer, expected = bench.time(lambda: matrix_products(rows, matrices))
    assert np.array_equal(result, expected)
    bench.compare("`evaluate`, mnist_128_3_16, 10^6 rows", ours, "float32 products", peer, 2)
    bench.compare("… the first call, which compiles", first, "float32 products", peer)

    for digits, sizes in (
        (2, [128, 128, 128, 10]),
        (17, [128, 128, 128, 10]),
        (17, [784, 256, 10]),
    ):
        shapes = list(zip(sizes[1:], sizes, strict=False))
        weights = [rng.normal(size=shape).round(digits) for shape in shapes]
        # Half a hundredth keeps the peer away from ties, which it would round either way.
        biases = [(w.sum(axis=1) / -2).round(digits) + 0.005 for w in weights]
        circuit = gatesim.from_layers(weights, biases)
        rows = rng.integers(0, 2, (500_000, sizes[0]), np.uint8)
        ours, result = bench.time(lambda c=circuit, r=rows: c.evaluate(r))
        matrices = [(w.T.copy(), -b) for w, b in zip(weights, biases, strict=True)]
        peer, expected = bench.time(lambda m=matrices, r=rows: matrix_products(r, m))
        assert np.array_equal(result, expected)
        job = f"`evaluate`, layers {'-'.join(map(str, sizes))}, {digits}-digit weights"
        bench.compare(job, ours, "float64 products", peer, 1 / 1.5)
