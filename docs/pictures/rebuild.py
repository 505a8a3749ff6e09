"""Rebuild every picture in the manual: `python docs/pictures/rebuild.py`.

The screenshot of the page needs Playwright, and Chromium on the PATH.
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
    "draw adder4 a=5 b=3 cin=0 --depth 0 -o adder4_closed.svg",
    "train AND --inputs a,b --plot and_training.png",
]


def gatesim(*words: str) -> None:
    command = [sys.executable, "-m", "gatesim", *words]
    subprocess.run(command, cwd=FOLDER, stdout=subprocess.DEVNULL, check=True)


def photograph_page() -> None:
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        path = Path(scratch, "xor.html")
        gatesim("draw", "xor", "a=1", "b=0", "-o", str(path))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 650})
        page.goto(path.as_uri())
        page.select_option("#gate", label="not_both")
        page.fill("#number2", "2.2")
        page.screenshot(path=FOLDER / "page.png")


if __name__ == "__main__":
    for command in COMMANDS:
        gatesim(*command.split())
    photograph_page()
