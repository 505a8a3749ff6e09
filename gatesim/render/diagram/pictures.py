"""DOT, laid out by Graphviz as SVG, PNG or PDF.

Graphviz runs in a process of its own. There Ctrl-C or a time limit can end a layout, a crash is
only an error, and whatever the C libraries print stays out of the user's sight.
"""

from __future__ import annotations

import html
import os
import re
import shutil
import struct
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from gatesim.support.errors import GatesimError, note, printable

_PNG_DPI = 144
_LONGEST_PNG_SIDE = 8064  # pixels, and a whole number of inches
_LONGEST_PDF_SIDE = 200  # inches: the largest page that PDF readers must open
_GRAPHVIZ_NOTES = re.compile(r"<!--.*?-->\n|<title>.*?</title>\n", re.DOTALL)


_LONGEST_LAYOUT = 120  # seconds
_NO_PYGRAPHVIZ = 86
_LAY_OUT = f"""
import sys
sys.path[:] = sys.argv[2:]
try:
    from pygraphviz import AGraph
except ImportError as error:
    print(error, file=sys.stderr)
    sys.exit({_NO_PYGRAPHVIZ})
graph = AGraph(string=sys.stdin.buffer.read().decode())
sys.stdout.buffer.write(graph.draw(format=sys.argv[1], prog="dot"))
"""
_FONTS = """<fontconfig>
<include ignore_missing="yes">{}</include>
<dir>{}</dir>
<alias><family>sans-serif</family><default><family>DejaVu Sans</family></default></alias>
</fontconfig>"""


class Dot(Protocol):
    def __call__(self, **attributes: str) -> str:
        """A graph's DOT, with these attributes on the whole of it."""


def svg(dot: Dot, title: str) -> str:
    """One `<svg>` element. Graphviz titles each node with its id, which would show on hover."""
    document = _GRAPHVIZ_NOTES.sub("", render(dot(), "svg").decode())
    opening, _, rest = document[document.index("<svg") :].partition(">")
    return f"{opening}>\n<title>{html.escape(printable(title))}</title>{rest}"


def png(dot: Dot) -> bytes:
    image = render(dot(dpi=str(_PNG_DPI), size=str(_LONGEST_PNG_SIDE / _PNG_DPI)), "png")
    if max(struct.unpack(">II", image[16:24])) >= _LONGEST_PNG_SIDE - 1:
        note(f"the picture was shrunk to {_LONGEST_PNG_SIDE:,} pixels; .svg keeps every detail")
    return image


def pdf(dot: Dot) -> bytes:
    # Graphviz would take a plain 0 as the gap between clusters too.
    return render(dot(size=str(_LONGEST_PDF_SIDE), margin=".0"), "pdf")


def picture(dot: Dot, suffix: str, title: str) -> str | bytes:
    """The contents of a file that ends in `.dot`, `.svg`, `.png` or `.pdf`."""
    if suffix == ".svg":
        return svg(dot, title)
    return dot() if suffix == ".dot" else {".png": png, ".pdf": pdf}[suffix](dot)


def render(source: str, file_format: str) -> bytes:
    """Lay out DOT as `svg`, `png` or `pdf`."""
    # An empty entry is the current folder, whose files must not be imported in place of Python's.
    python = [sys.executable, "-I", "-c", _LAY_OUT, file_format, *filter(None, sys.path)]
    result = _run(python, source)
    if result.returncode == _NO_PYGRAPHVIZ:
        dot = shutil.which("dot")
        if dot is None:
            raise GatesimError(
                f"pygraphviz cannot be loaded: {_last_words(result)}",
                help="install Graphviz, so that 'dot' is on the PATH, or write a .dot file",
            )
        result = _run([dot, f"-T{file_format}"], source)
    if result.returncode or not result.stdout:
        raise GatesimError(
            f"Graphviz could not lay out this diagram: {_last_words(result)}",
            help="draw less of it with --depth, --cone or --no-weights",
        )
    return result.stdout


def _run(command: list[str], source: str) -> subprocess.CompletedProcess[bytes]:
    try:
        with TemporaryDirectory() as scratch:
            return subprocess.run(
                command,
                input=source.encode(),
                capture_output=True,
                timeout=_LONGEST_LAYOUT,
                env=os.environ | _spare_font(Path(scratch, "gatesim.conf")),
            )
    except subprocess.TimeoutExpired:
        raise GatesimError(
            f"Graphviz did not finish the layout in {_LONGEST_LAYOUT} seconds",
            help="draw less with --depth, --cone or --no-weights, or write a .dot file",
        ) from None


def _spare_font(config: Path) -> dict[str, str]:
    """Settings that add matplotlib's font, since Graphviz has none and a server may have none."""
    matplotlib = find_spec("matplotlib")
    if sys.platform != "linux" or matplotlib is None or matplotlib.origin is None:
        return {}
    usual = os.environ.get("FONTCONFIG_FILE", "fonts.conf")
    fonts = Path(matplotlib.origin).with_name("mpl-data") / "fonts" / "ttf"
    config.write_bytes(os.fsencode(_FONTS.format(html.escape(usual), html.escape(str(fonts)))))
    return {"FONTCONFIG_FILE": str(config)}


def _last_words(result: subprocess.CompletedProcess[bytes]) -> str:
    lines = result.stderr.decode(errors="replace").splitlines()
    said = [line for line in lines if line.strip() and not line.startswith("Fontconfig")]
    return said[-1] if said else f"it ended with status {result.returncode}"
