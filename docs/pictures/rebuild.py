"""Rebuild every picture in the manual: `python docs/pictures/rebuild.py`.

The screenshots of the page need Playwright, and Chromium on the PATH.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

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


def gatesim(*words: str) -> None:
    command = [sys.executable, "-m", "gatesim", *words]
    subprocess.run(command, cwd=FOLDER, stdout=subprocess.DEVNULL, check=True)


def photograph_pages() -> None:
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        flags = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(viewport={"width": 1200, "height": 700})

        def visit(name: str, *values: str) -> None:
            path = Path(scratch, f"{name}.html")
            gatesim("draw", name, *values, "-o", str(path))
            page.goto(path.as_uri())

        visit("xor", "a=1", "b=0")
        page.select_option("#gate", label="not_both")
        page.fill("#number2", "2.2")
        page.screenshot(path=FOLDER / "page.png")
        visit("serial_adder", "a=1", "b=1", "held=0")
        for button in ("#tick", "#input1", "#tick", "#input0", "#tick", "#input1", "#tick"):
            page.click(button)
        page.screenshot(path=FOLDER / "page_ticks.png")


if __name__ == "__main__":
    for command in COMMANDS:
        gatesim(*command.split())
    photograph_pages()
