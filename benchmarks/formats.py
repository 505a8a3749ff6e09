"""Reading and writing files: against Yosys, in memory, and as the files grow."""

from __future__ import annotations

import json
import random
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.harness import CORPUS, Bench, duration
from gatesim.api.saving import save_netlist
from gatesim.evaluate import node_values, output_values
from gatesim.loading.resolver import load_netlist
from gatesim.logic.covers import Covers
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Netlist, default_inputs
from gatesim.perceptron import Perceptron
from gatesim.support.errors import GatesimWarning

_MOST_GROWTH = 1.5  # in time for each byte


def measure(bench: Bench) -> None:
    _against_yosys(bench)
    hyp = bench.gatesim("table", CORPUS / "epfl" / "hyp.aig", "--random", 1 << 20, "--count")
    figure = f"{hyp.megabytes:.0f} MB, {duration(hyp.seconds)}"
    bench.report("`hyp.aig`: load and count 2^20 rows", figure, "under 1 GB", hyp.megabytes < 1000)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", GatesimWarning)
        for suffix in (".aig", ".aag", ".bench", ".blif", ".th", ".v", ".graphml"):
            _growth(bench, suffix, _network, 1000 if suffix == ".graphml" else 4000)
        _growth(bench, ".pla", _cover, 300)
        _growth(bench, ".truth", _tables, 4)
        _growth(bench, ".csv", _adder, 64000)


def _against_yosys(bench: Bench) -> None:
    for name, reader, inputs, faster in (
        ("epfl/mem_ctrl.v", "read_verilog", 1204, 4),
        ("epfl/mem_ctrl.blif", "read_blif", 1204, 1),
        ("epfl/mem_ctrl.aig", "read_aiger", 1204, 0),
        ("clocked/s38417.blif", "read_blif", 28, 0),  # with latches, and out of order
    ):
        path = CORPUS / name
        ours = bench.gatesim("info", path, "--format", "json", repeat=5)
        theirs = bench.run(bench.tool("yosys"), "-q", "-p", f"{reader} {path}", repeat=5)
        assert len(json.loads(ours.stdout)["inputs"]) == inputs
        bench.compare(f"`gatesim info {path.name}`", ours.seconds, "Yosys", theirs.seconds, faster)
    bench.gatesim("convert", CORPUS / "epfl" / "mem_ctrl.v", "from_verilog.aig")
    proof = bench.abc(f"cec -n from_verilog.aig {CORPUS / 'epfl' / 'mem_ctrl.aig'}")
    assert "Networks are equivalent" in proof.stdout


def _growth(bench: Bench, suffix: str, make: Callable[[int], Netlist], size: int) -> None:
    """Write and read a circuit, then one about ten times as large."""
    sizes: list[int] = []
    times: dict[str, list[float]] = {}
    for scale in (1, 10):
        path = Path(bench.scratch, f"x{scale}{suffix}")
        netlist = make(scale * size)
        jobs: dict[str, Callable[[], object]] = {"write": partial(save_netlist, netlist, path)}
        if suffix != ".graphml":
            jobs["read"] = partial(load_netlist, path)
        for verb, job in jobs.items():
            seconds, result = bench.time(job)
            times.setdefault(verb, []).append(seconds)
            assert not isinstance(result, Netlist) or _sample(result) == _sample(netlist)
        sizes.append(path.stat().st_size)
    for verb, (small, large) in times.items():
        growth = large / small / (sizes[1] / sizes[0])
        figure = f"{duration(small)}, then {duration(large)}: {growth:.2f}× the time a byte"
        job_name = f"{verb} {suffix}, {sizes[0] / 1e6:.2g} and {sizes[1] / 1e6:.2g} MB"
        bench.report(job_name, figure, f"at most {_MOST_GROWTH}×", growth <= _MOST_GROWTH)


def _sample(netlist: Netlist) -> list[int | None]:
    wiring = flatten(netlist)
    row = random.Random(1).choices((0, 1), k=wiring.input_count)
    return output_values(wiring, node_values(wiring, row))


def _network(gate_count: int) -> Netlist:
    rng, draft = random.Random(0), Draft("network")
    wires = [draft.input(name) for name in default_inputs(64)]
    gates = [Perceptron(rng.choices((-2, -1, 1, 2), k=3), threshold=1) for _ in range(50)]
    for number in range(gate_count):
        reads = [wires[-1], rng.choice(wires[-64:-1]), rng.choice(wires[:64])]
        wires.append(draft.gate(f"g{number}", reads, rng.choice(gates)))
        if number % 4 == 0:
            draft.output(wires[-1])
    return draft.finish()


def _cover(cube_count: int) -> Netlist:
    rng, draft = random.Random(0), Draft("cover")
    inputs = [draft.input(name) for name in default_inputs(100)]
    cubes = ["".join(rng.choices("01------", k=100)) for _ in range(cube_count)]
    draft.output(Covers(draft).add_cover("y", inputs, cubes))
    return draft.finish()


def _adder(row_count: int) -> Netlist:
    return load_netlist("adder4", {"n": row_count.bit_length() // 2})


def _tables(output_count: int) -> Netlist:
    rng, draft = random.Random(0), Draft("tables")
    inputs, covers = [draft.input(name) for name in default_inputs(12)], Covers(draft)
    for number in range(output_count):
        draft.output(covers.add_function(f"y{number}", inputs, rng.getrandbits(1 << 12)))
    return draft.finish()
