"""Rebuild every picture in the manual: `python docs/pictures/rebuild.py`.

The screenshots of the page need Playwright, and Chromium on the PATH.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from gatesim import synthesize

FOLDER = Path(__file__).resolve().parent
COMMANDS = [
    "draw and -o and.svg",
    "draw xor -o xor.svg",
    "draw xor a=1 b=1 -o xor_row.svg",
    "draw full_adder -o full_adder.svg",
    "draw adder4 -o adder4.svg",
    "draw alu op=1 a=7 b=2 --depth 0 -o alu_closed.svg",
    "draw serial_adder a=1 b=0 held=1 -o serial_adder.svg",
    "draw xor_relu a=1 b=1 -o xor_relu.svg",
    "run counter --random 16 --numbers -o counter_ticks.svg",
    "draw serial_adder --states -o serial_adder_states.svg",
    "plot xor -o xor_plane.png",
    "plot triangle -o triangle.png",
    "train AND --inputs a,b --plot and_training.png",
    "train AND --init 0.3,-0.2,-0.4 --rate 0.2 --fixed-bias --plot and_updates.png"
    " --show weights,updates",
    "train XOR --inputs a,b --hidden 2 --plot xor_training.png",
]
HOMEWORK = """
title: Homework 3
problems:
  XOR:
    text: Build exclusive OR from perceptrons.
    inputs: [a, b]
    outputs: [y]
    against: a ^ b
    points: 4
    rules: {max_gates: 3, max_weight: 4, layered: true}
"""


def gatesim(*words: str) -> None:
    command = [sys.executable, "-m", "gatesim", *words]
    subprocess.run(command, cwd=FOLDER, stdout=subprocess.DEVNULL, check=True)


def solve_xor(page: Page) -> None:
    """Two gates are set by hand, and the third learns to join them."""
    gates = {"either": ["a", "b"], "not_both": ["a", "b"], "both": ["either", "not_both"]}
    numbers = {"either": ["1", "1", "-0.5"], "not_both": ["-1", "-1", "1.5"]}
    for name, reads in gates.items():
        page.click("#add")
        page.click("#rename")
        page.fill("#name", name)
        page.keyboard.press("Enter")
        for source in reads:
            page.click(f"#sources :text-is('{source}')")
        for at, number in enumerate(numbers.get(name, ())):
            page.fill(f"#number{at}", number)
    for button in ("#driven button", "#zero", "#finish", "[data-row='2']", "h1"):
        page.click(button)


def plot_yields() -> None:
    sigmas = [percent / 100 for percent in range(1, 21)]
    default, *tolerant = (
        synthesize("adder4", tolerance=error).tolerance(sigma=sigmas) for error in (None, 0.05, 0.2)
    )
    beside = dict(zip(["--tolerance 5%", "--tolerance 20%"], tolerant, strict=True))
    default.plot(FOLDER / "yield.png", "synth adder4", beside)


def photograph_pages() -> None:
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        flags = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(viewport={"width": 1280, "height": 740}, device_scale_factor=1.5)

        def visit(name: str, *values: str) -> None:
            path = Path(scratch, f"{name}.html")
            gatesim("draw", name, *values, "-o", str(path))
            page.goto(path.as_uri())

        Path(scratch, "hw.yaml").write_text(HOMEWORK)
        gatesim("handout", str(Path(scratch, "hw.yaml")), "-o", scratch)
        page.goto(Path(scratch, "XOR.html").as_uri())
        solve_xor(page)
        page.screenshot(path=FOLDER / "workbench.png")
        visit("serial_adder", "a=1", "b=1", "held=0")
        for button in ("#tick", "#input1", "#tick", "#input0", "#tick", "#input1", "#tick"):
            page.click(button)
        page.screenshot(path=FOLDER / "page_ticks.png")


if __name__ == "__main__":
    for command in COMMANDS:
        gatesim(*command.split())
    plot_yields()
    photograph_pages()
