"""Saving a circuit in the format that a file's extension names."""

from __future__ import annotations

import os
from pathlib import Path

from gatesim.formats.registry import STYLE_OF_SUFFIX, YAML_SUFFIXES
from gatesim.loading.forms import Form, form_of_file
from gatesim.loading.resolver import Params, as_netlist, building, load_netlist
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Netlist, with_descending_buses
from gatesim.model.wiring import Wiring
from gatesim.support.errors import GatesimError
from gatesim.support.files import PathLike, refuse_an_input, replacing, write_file

_HOLD_REALS = (*YAML_SUFFIXES, ".graphml")


def convert(
    source: str, path: PathLike, inputs: str | None, outputs: str | None, params: Params
) -> None:
    """From file to file, without the wiring that a `Circuit` would make on the way."""
    if inputs is None and outputs is None:
        netlist = load_netlist(source, params)
    elif form_of_file(source) is Form.TABLE:
        netlist = as_netlist(source, inputs, outputs, params)
    else:
        message = "--inputs and --outputs choose the columns of a table"
        raise GatesimError(message, help="leave them out for any other circuit")
    save_netlist(netlist, path)


def save_netlist(netlist: Netlist, path: PathLike) -> None:
    """Write a file in the format that its extension names."""
    suffix = Path(path).suffix.lower()
    with building():
        if suffix in YAML_SUFFIXES:
            flatten(netlist)  # which refuses a loop
            write_file(path, yaml_text(netlist))
        elif suffix in STYLE_OF_SUFFIX:
            _save_table(netlist, path, STYLE_OF_SUFFIX[suffix])
        else:
            from gatesim.formats.registry import writer_for

            write_file(path, writer_for(path)(netlist))


def yaml_text(netlist: Netlist) -> str:
    from gatesim.language.writer import write_yaml

    return write_yaml(with_descending_buses(netlist, "YAML"))


def check_destination(path: PathLike, like: Wiring | None = None) -> None:
    """Refuse now what `save_netlist` would refuse only after minutes of work.

    `like` has the same real inputs and smooth units as the circuit that is to come.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in (*YAML_SUFFIXES, *STYLE_OF_SUFFIX):
        from gatesim.formats.registry import writer_for

        writer_for(path)
    if like and suffix not in _HOLD_REALS:
        like.require_bits(f"a {suffix} file")
    check_writable(path)


def check_writable(path: PathLike) -> None:
    refuse_an_input(path)
    place = path if os.path.exists(path) else os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path) or not os.access(place, os.W_OK):
        raise GatesimError(
            f"cannot write '{path}'",
            help="choose a file in a folder that exists and that you can write to",
        )


def _save_table(netlist: Netlist, path: PathLike, layout: str) -> None:
    from gatesim.formats.writing import Dialect
    from gatesim.render.table.chunks import table_chunks
    from gatesim.simulate.job import TableJob

    dialect = Dialect("a table", holds_dont_cares=True, holds_delays=False, keeps_indices=True)
    job = TableJob(flatten(dialect.fitted(netlist)))
    job.check_size(False, "'gatesim table' can list a part of it, or all with --force")
    with replacing(path) as file:
        file.writelines(table_chunks(job, layout))
