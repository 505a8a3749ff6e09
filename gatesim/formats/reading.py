"""What the readers share."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from gatesim.model.draft import Draft
from gatesim.model.netlist import Alias, Gate, Instance, Part
from gatesim.support.errors import Source, command_line
from gatesim.support.files import PathLike, read_source

_COMMENT = re.compile(r"#.*")
_ASCENDING = re.compile(r"put\b[\w\s]{0,40}\[ *[01] *: *+(?!0 *\])")  # a port like [0:3]


def read_text(path: PathLike) -> Source:
    """A netlist's text. Its comments may be in any encoding, so a stray byte becomes `\\xe4`."""
    return read_source(path, errors="backslashreplace")


def open_draft(path: PathLike) -> tuple[Draft, str]:
    """An empty draft named after a text file, and the file's text."""
    source = read_text(path)
    return Draft(Path(path).stem, source), source.text


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text)


def uncommented_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its number, without what follows a `#`."""
    return enumerate(without_comments(text).split("\n"), 1)


def yosys_advice(reader: str, source: Source | None, first: str = "", then: str = "") -> str:
    """The command that turns a file into plain gates. `dffunmap` keeps the delays' starts."""
    source = source or Source("FILE")
    # BLIF has no ascending vectors, so it would turn their values round.
    write = "write_verilog plain.v" if _ASCENDING.search(source.text) else "write_blif plain.blif"
    steps = f"synth -flatten -auto-top; {then}dffunmap; clean -purge"
    # Quotes within quotes fail in Windows' shells, so only an odd name gets them.
    name = source.name if re.fullmatch(r"\w[\w./-]*", source.name) else f'"{source.name}"'
    script = f"{first}{reader} {name}; {steps}; {write}"
    return f"turn it into plain gates with: {command_line(['yosys', '-p', script])}"


def _copies(draft: Draft) -> list[Part]:
    return [p for p in draft.parts if (type(p) is Gate and p.kind == "BUF") or type(p) is Alias]


def copies_by_source(draft: Draft) -> dict[str, list[str]]:
    """For each wire, the aliases and buffers that read it."""
    copies: dict[str, list[str]] = {}
    for part in _copies(draft):
        copies.setdefault(part.inputs[0], []).extend(part.outputs)
    return copies


def with_copies(wire: str, copies: Mapping[str, list[str]]) -> list[str]:
    """A wire, its copies, and theirs. Each has one driver, so only the first can close a loop."""
    wires = [wire]
    for name in wires:
        wires += [copy for copy in copies.get(name, ()) if copy != wire]
    return wires


def drop_wires(draft: Draft, wires: Collection[str]) -> None:
    """Take out some constants or copies."""
    for wire in wires:
        draft.driven.pop(wire, None)
    draft.parts = [p for p in draft.parts if isinstance(p, Instance) or p.output not in wires]


def drop_leftovers(draft: Draft, constants: Iterable[str] = ()) -> None:
    """Remove copies of undriven wires, and the given constants, where no gate or output reads them.

    Yosys keeps the names of wires whose gates it has optimised away.
    """
    copies = copies_by_source(draft)
    roots = [*constants, *(wire for wire in copies if wire not in draft.driven)]
    if roots:
        mere = set(map(id, _copies(draft)))
        used = set(draft.outputs).union(*[p.inputs for p in draft.parts if id(p) not in mere])
        trees = (with_copies(root, copies) for root in roots)
        drop_wires(draft, {wire for tree in trees if used.isdisjoint(tree) for wire in tree})
