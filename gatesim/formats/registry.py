"""Which module reads and writes each kind of file. A module is imported when it is needed."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import Any

from gatesim.formats.csv import TABLE_SUFFIXES
from gatesim.model.netlist import Netlist
from gatesim.support.errors import GatesimError
from gatesim.support.files import PathLike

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
    **dict.fromkeys(TABLE_SUFFIXES, "csv.circuit:read_csv_netlist"),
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


def read_netlist(path: PathLike) -> Netlist:
    netlist: Netlist = _function_for(path, READERS, "read")(path)
    return netlist


def writer_for(path: PathLike) -> Any:
    return _function_for(path, _WRITERS, "write")


def _function_for(path: PathLike, functions: dict[str, str], verb: str) -> Any:
    suffix = Path(path).suffix.lower()
    if suffix not in functions:
        known = ", ".join(sorted({*functions, *TABLE_SUFFIXES, ".yaml"}))
        pictures = "; 'gatesim draw' makes pictures" * (verb == "write")
        raise GatesimError(
            f"cannot {verb} '{path}': its extension is not one that gatesim can {verb}",
            help=f"use one of {known}{pictures}",
        )
    module, _, name = functions[suffix].partition(":")
    return getattr(import_module(f"gatesim.formats.{module}"), name)
