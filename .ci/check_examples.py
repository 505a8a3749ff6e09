"""Type-checks the manual's Python examples as a user's code, with a module for each page."""

import doctest
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```(pycon|python)[^\n]*\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def code_of(page: str) -> str:
    """Only the code, on the lines where the page has it."""
    lines = [""] * page.count("\n")
    for block in BLOCK.finditer(page):
        examples = doctest.DocTestParser().get_examples(block[2])
        pieces = [(e.lineno, e.source) for e in examples] if examples else [(0, block[2])]
        for offset, source in pieces:
            for at, line in enumerate(source.splitlines(), page.count("\n", 0, block.start(2))):
                lines[offset + at] = line
    return "\n".join(lines)


with TemporaryDirectory() as folder:
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        code = code_of(path.read_text(encoding="utf-8"))
        Path(folder, f"{path.stem}_md.py").write_text(code, encoding="utf-8")
    command = [sys.executable, "-m", "mypy", "--allow-redefinition", folder]
    sys.exit(subprocess.run(command, cwd=ROOT).returncode)
