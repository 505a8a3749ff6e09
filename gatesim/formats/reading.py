"""What the readers share."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from gatesim.model.draft import Draft
from gatesim.model.errors import GatesimError, Source
from gatesim.model.files import PathLike, read_source

_COMMENT = re.compile(r"#.*")


def open_draft(path: PathLike) -> tuple[Draft, str]:
    """An empty draft named after a text file, and the file's text."""
    source = read_source(path)
    return Draft(Path(path).stem, source), source.text


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text)


def uncommented_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its number, without what follows a `#`."""
    return enumerate(without_comments(text).split("\n"), 1)


def refuse_state(source: Source | None, what: str, line: int, word: str = "") -> NoReturn:
    raise GatesimError(
        f"{what} makes this circuit sequential, and gatesim reads only combinational circuits",
        source.at(line, word) if source else None,
        "cut the state out into inputs and outputs, as ABC's 'comb' does, or Yosys's "
        "'expose -evert-dff t:*DFF*' after 'synth'",
    )


def yosys_advice(reader: str, source: Source | None, first: str = "") -> str:
    """The command that turns a file into plain gates."""
    name = source.name if source else "FILE"
    script = (
        f'{first}{reader} "{name}"; synth -flatten -auto-top; clean -purge; write_blif plain.blif'
    )
    return f"turn it into plain gates with: yosys -p {shlex.quote(script)}"
