"""Which module reads and writes each kind of file. A module is imported when it is needed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from gatesim.model.netlist import Netlist
from gatesim.support.access import ANYWHERE, Access
from gatesim.support.errors import GatesimError
from gatesim.support.files import PathLike

YAML_SUFFIXES = (".yaml", ".yml")
STYLE_OF_SUFFIX = {".csv": "csv", ".tsv": "tsv", ".txt": "text", ".md": "markdown"}
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
VERILOG_SUFFIXES = (".v", ".sv")
READERS = {
    ".aag": "aiger:read_aiger",
    ".aig": "aiger:read_aiger",
    ".bench": "bench:read_bench",
    ".blif": "blif.reader:read_blif",
    ".onnx": "onnx.reader:read_onnx",
    ".pla": "pla:read_pla",
    ".sv": "verilog.reader:read_verilog",
    ".th": "threshold:read_threshold",
    ".truth": "iwls:read_truth",
    ".v": "verilog.reader:read_verilog",
}
_WRITERS = {
    ".aag": "aiger:ascii_aiger",
    ".aig": "aiger:binary_aiger",
    ".bench": "bench:bench_text",
    ".blif": "blif.writer:blif_text",
    ".graphml": "graphml:graphml_text",
    ".pla": "pla:pla_text",
    ".th": "threshold:threshold_text",
    ".truth": "iwls:truth_text",
    ".v": "verilog.writer:verilog_text",
}
# gatesim writes these, and they hold no circuit that it could read back.
_RESULTS = (".dot", ".gif", ".graphml", ".html", ".json", ".pdf", ".png", ".svg", ".tex", ".vcd")

_TICKS = "write a row for each tick, with a column 'tick' that counts from 0"
_FOREIGN = {  # what it is: its extensions, how its text shows it, and the way in
    "an ARFF file": (
        ".arff",
        r"(?im)^@relation\s",
        "save the lines below @data as a .csv file, under a header of the attributes' names",
    ),
    "a LIBSVM file": (
        ".libsvm .svm .svmlight",
        r"\A(#.*\n)*[-+]?[\d.,]+([ \t]+(\d+|qid):[-+\d.eE]+)+[ \t]*(#.*)?(\n|$)",
        "read it with scikit-learn's load_svmlight_file, and call gatesim.train(X.toarray(), y)",
    ),
    "a NumPy array": (
        ".npy .npz",
        "",
        "save it as a .csv file with numpy.savetxt, or call gatesim.train(points, labels)",
    ),
    "a nand2tetris chip": (
        ".hdl",
        r"(?m)^\s*CHIP \w+\s*\{",
        "give its .cmp file, which is a table, or write its parts as gates in a .yaml file",
    ),
    "a Logisim circuit": (
        ".circ",
        r"<project source=",
        "export its truth table as text from Project > Analyze Circuit, or export it as Verilog",
    ),
    "a circuit of Digital": (
        ".dig",
        r"<visualElements>",
        "export it as Verilog from File > Export, or its truth table as CSV from Analysis",
    ),
    "a nand2tetris table of half ticks": ("", r"\|\s*time\s*\|.*\n\| *0\+", _TICKS),
    "a Logisim test over time": ("", r"(?i)<seq>", _TICKS),
    "a trained model": (".h5 .joblib .keras .pkl .pt .pth", "", "export it as an .onnx file"),
    "VHDL": (".vhd .vhdl", "", "turn it into Verilog, as ghdl --synth --out=verilog does"),
    "a circuit file under a table's name": ("", r"(?m)^gates: *(\{|$)", "end its name with .yaml"),
}


def suffix_of(path: PathLike) -> str:
    """The extension that chooses the reader. Notepad adds `.txt` to `.yaml`, and hides it."""
    name = Path(path).name.lower()
    own = Path(name.removesuffix(".txt")).suffix
    return own if own in YAML_SUFFIXES else Path(name).suffix


def circuit_stem(path: PathLike) -> str:
    stem = Path(path).stem
    return stem if suffix_of(path) == Path(path).suffix.lower() else Path(stem).stem


def is_circuit_file(path: PathLike) -> bool:
    return suffix_of(path) in (*YAML_SUFFIXES, *READERS)


def is_table(path: PathLike) -> bool:
    """Any file is tried as a table, unless its extension says that it is something else."""
    return not is_circuit_file(path) and suffix_of(path) not in _RESULTS


def refuse_foreign(name: str, text: str = "") -> None:
    """Name another tool's format, by a file's extension or by the top of its text."""
    for kind, (suffixes, pattern, advice) in _FOREIGN.items():
        if suffix_of(name) in suffixes.split() or (text and pattern and re.search(pattern, text)):
            raise GatesimError(f"'{name}' is {kind}, which gatesim does not read", help=advice)


@contextmanager
def trying_as_table(name: str) -> Iterator[None]:
    """If a file of an unknown kind turns out to be no table, its error says why it was tried."""
    try:
        yield
    except GatesimError as error:
        if error.location and suffix_of(name) not in (*STYLE_OF_SUFFIX, *WORKBOOK_SUFFIXES):
            known = ", ".join(sorted([".yaml", *READERS]))
            error.help += f"\n      it was tried as a table, since its extension is none of {known}"
        raise


def read_netlist(path: PathLike, access: Access = ANYWHERE) -> Netlist:
    functions = {suffix_of(path): "csv.circuit:read_csv_netlist"} if is_table(path) else READERS
    read = _function_for(path, functions, "read")
    netlist: Netlist = read(path, access) if suffix_of(path) in VERILOG_SUFFIXES else read(path)
    return netlist


def writer_for(path: PathLike) -> Any:
    return _function_for(path, _WRITERS, "write")


def _function_for(path: PathLike, functions: dict[str, str], verb: str) -> Any:
    suffix = Path(path).suffix.lower()
    if suffix not in functions:
        advice = f"use one of {', '.join(sorted({*functions, *STYLE_OF_SUFFIX, '.yaml'}))}"
        raise GatesimError(
            f"cannot {verb} '{path}': its extension is not one that gatesim can {verb}",
            help=f"{advice}; 'gatesim draw' makes pictures" if verb == "write" else advice,
        )
    module, _, name = functions[suffix].partition(":")
    return getattr(import_module(f"gatesim.formats.{module}"), name)
