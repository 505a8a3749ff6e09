"""What a piece of text is meant as, and the bundled circuits that a bare name can mean.

It is one rule, on the command line and in `train:` alike.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

from gatesim.formats.registry import is_table
from gatesim.logic.truth import is_bit_string
from gatesim.model.stock import STOCK_GATES

if TYPE_CHECKING:
    from gatesim.language.definition import Definition
    from gatesim.model.netlist import Netlist

_PACKAGE = Path(__file__).resolve().parents[1]
# The wheel carries them inside the package; in a checkout they lie beside it.
FOLDER = _PACKAGE / "circuits" if (_PACKAGE / "circuits").is_dir() else _PACKAGE.parent / "circuits"


class Form(Enum):
    BITS = auto()  # 0110
    STOCK_GATE = auto()  # XOR
    NAME = auto()  # full_adder
    TABLE = auto()  # data.csv
    FILE = auto()  # adder.yaml, c17.bench
    EXPRESSION = auto()  # a & b


def form_of(text: str, wires: Collection[str] = ()) -> Form:
    """`wires` are the names that an expression is known to have, which win over a circuit's."""
    word = text.strip()
    if word in wires:
        return Form.EXPRESSION
    if is_bit_string(word):
        return Form.BITS
    if word.upper() in STOCK_GATES:
        return Form.STOCK_GATE
    if word.lower() in ("true", "false") or _has_dots_for_and(word, wires):
        return Form.EXPRESSION
    if word.isidentifier():
        return Form.NAME if word in bundled_names() or len(word) > 2 else Form.EXPRESSION
    has_extension = re.search(r"\.[A-Za-z]+$", word)
    has_operator = re.search(r"[&|^<>=`*+(]", word)
    if not is_path(word) or (has_operator and not has_extension):
        return Form.EXPRESSION
    return form_of_file(word)


def _has_dots_for_and(word: str, wires: Collection[str]) -> bool:
    """Whether a text is algebra such as `a.b + c`, whose ending is too short to be a file's."""
    _, dot, ending = word.rpartition(".")
    is_extension = re.fullmatch("[a-z]{3,}[0-9]*|v|sv|th|md", ending, re.IGNORECASE)
    if not dot or (is_extension and ending not in wires and " + " not in word):
        return False
    from gatesim.language.algebra import is_algebra

    return is_algebra(word)


def form_of_file(path: str) -> Form:
    return Form.TABLE if is_path(path) and is_table(path) else Form.FILE


def is_path(name: str) -> bool:
    """A file has an extension or a slash, and a bundled name has neither."""
    return any(mark in name for mark in (".", "/", os.sep))


def bundled_names() -> list[str]:
    return sorted(name[:-5] for name in os.listdir(FOLDER) if name.endswith(".yaml"))


def is_bundled(circuit: Definition | Netlist) -> bool:
    source = circuit.source
    return source is not None and Path(os.path.realpath(source.name)).parent == FOLDER


def bundled_path(name: str) -> Path:
    return FOLDER / f"{name}.yaml"
