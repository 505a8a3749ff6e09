"""Tolerance: proofs, the yield against plain numpy, and the gates that 5% costs."""

from __future__ import annotations

import json
from functools import partial
from statistics import geometric_mean

import gatesim
from benchmarks.harness import CORPUS, Bench, duration
from gatesim.simulate.monte_carlo import right_copies, trial_rows
from tests.tolerance_oracles import plain_right_copies

# The gates of `synth --max-fan-in 4 --max-weight 2` in 0.2.0, which tolerates 5.26% once each
# threshold is lowered by a half.
_BASELINE = {
    "iscas85/c432.bench": 58,
    "iscas85/c880.bench": 141,
    "iscas85/c1908.bench": 175,
    "epfl/ctrl.aig": 34,
    "epfl/cavlc.aig": 154,
}
_TRIALS = 1000


def measure(bench: Bench) -> None:
    proofs(bench)
    yields(bench)
    gates(bench)


def proofs(bench: Bench) -> None:
    """At 5% every gate passes alone. At 6% the weak gates go to the prover."""
    seconds: dict[str, list[tuple[float, str]]] = {"--at 5%": [], "--at 6%": [], "": []}
    for path in sorted(CORPUS.glob("iscas85/*.bench")):
        bench.gatesim("synth", path, "--tolerance", "5%", "--effort", 0, "-o", "result.yaml")
        for options, times in seconds.items():
            statuses = (0, 1) if "6" in options else (0,)
            run = bench.gatesim("tolerance", "result.yaml", *options.split(), statuses=statuses)
            times.append((run.seconds, path.stem))
    for options, times in seconds.items():
        slowest, name = max(times)
        job = f"slowest tolerant ISCAS-85 result ({name}): {options or 'its tolerance'}"
        if options:
            bench.within(job, slowest, 5)
        else:
            bench.report(job, duration(slowest))


def yields(bench: Bench) -> None:
    for spec, sigma in ("adder4", 0.05), (CORPUS / "iscas85/c880.bench", 0.02):
        circuit = gatesim.synthesize(gatesim.load(spec), tolerance="5%", effort=0)
        wiring, width = circuit.wiring, len(circuit.inputs)
        rows = trial_rows(width, 10_000 if width > 16 else None, 0)
        ours, (right,) = bench.time(partial(right_copies, wiring, rows, [sigma], _TRIALS, 0))
        plain, wanted = bench.time(partial(plain_right_copies, wiring, rows, sigma, _TRIALS, 0), 1)
        assert right == wanted
        job = f"yield of a tolerant {circuit.name} at σ = {sigma:.0%} ({right} of {_TRIALS:,})"
        bench.compare(job, ours, "plain numpy", plain, faster=2)


def gates(bench: Bench, effort: float = 1) -> None:
    shares = []
    for name, baseline in _BASELINE.items():
        options = "--tolerance", "5%", "--effort", effort, "--format", "json"
        run = bench.gatesim("synth", CORPUS / name, *options, "-o", "result.yaml")
        proof = bench.gatesim("tolerance", "result.yaml", "--at", "5%")
        count = json.loads(run.stdout)["gates"]
        shares.append(count / baseline)
        times = f"{duration(run.seconds)}, proved again in {duration(proof.seconds)}"
        bench.report(f"synth {name} --tolerance 5%", f"{count} gates for {baseline}, {times}")
    mean = geometric_mean(shares)
    bench.report("share of the baseline's gates", f"{mean:.3f}", "at most 0.85", mean <= 0.85)
