"""The workbench: how long a change takes to show in Chromium, on the largest circuits it builds."""

import random
import shutil
import statistics
from pathlib import Path

from benchmarks.harness import Bench

GATES, BITS, POINTS, REPEATS = 30, 12, 4096, 7
# From the event to the end of the frame that shows it.
TIMED = """async (turn) => {{
    const start = performance.now(), box = document.getElementById("number0");
    {change};
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return (performance.now() - start) / 1000;
}}"""
CHANGES = {
    "a weight of the first gate": "box.value = `${turn}.7`; box.dispatchEvent(new Event('input'))",
    "a wire": "document.querySelector('#sources button').click()",
    "another row": "document.querySelector(`[data-row='${turn + 1}']`).click()",
}


def measure(bench: Bench) -> None:
    from playwright.sync_api import sync_playwright

    pages = {
        f"{GATES} gates with every wire, {BITS} bits": _page(bench, BITS, is_real=False),
        f"{GATES} gates with every wire, {POINTS:,} points": _page(bench, 2, is_real=True),
    }
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        tab = browser.new_page(viewport={"width": 1280, "height": 720})
        for circuit, path in pages.items():
            tab.goto(path.as_uri())
            for name, change in CHANGES.items():
                times = [tab.evaluate(TIMED.format(change=change), k) for k in range(REPEATS)]
                bench.within(f"{circuit}: {name}", statistics.median(times), 0.1)


def _page(bench: Bench, width: int, is_real: bool) -> Path:
    """Each gate reads every input and every gate before it."""
    rng, inputs = random.Random(0), [f"x{k}" for k in range(width)]
    wires, lines = list(inputs), [f"inputs: {inputs}", f"outputs: [g{GATES - 1}]", "gates:"]
    for gate in range(GATES):
        weights = [rng.randint(-20, 20) / 10 for _ in wires]
        lines.append(f"  g{gate}: {{inputs: {wires}, weights: {weights}, bias: 0.1}}")
        wires.append(f"g{gate}")
    against = "XOR"
    if is_real:
        lines.append(f"real: {inputs}")
        rows = [f"{rng.uniform(-5, 5):.2f},{rng.uniform(-5, 5):.2f},{k % 2}" for k in range(POINTS)]
        against = "points.csv"
        (bench.scratch / against).write_text("\n".join([f"x0,x1,{wires[-1]}", *rows]))
    (bench.scratch / "dense.yaml").write_text("\n".join(lines))
    path, ports = bench.scratch / f"{width}.html", () if is_real else ("--inputs", str(width))
    bench.gatesim("draw", "dense.yaml", "--against", against, *ports, "--layered", "-o", path)
    return path
