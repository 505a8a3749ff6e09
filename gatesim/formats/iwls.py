"""IWLS `.truth`: a line of bits per output.

The leftmost bit is the row of all ones, and the first input is the least significant.
"""

from __future__ import annotations

from gatesim.formats.reading import open_draft, uncommented_lines
from gatesim.formats.writing import Dialect, has_default_ports
from gatesim.logic.covers import Covers
from gatesim.logic.graph import Logic
from gatesim.logic.lower import Lowered
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Netlist, default_inputs, default_outputs
from gatesim.simulate.bit_parallel import columns
from gatesim.simulate.rows import AllRows
from gatesim.support.errors import GatesimError, counted, note
from gatesim.support.files import PathLike
from gatesim.support.limits import MAX_PRINTED_ROWS

_MOST_INPUTS = 24
_MOST_BITS = 1 << 29


def read_truth(path: PathLike) -> Netlist:
    draft, text = open_draft(path)
    tables = [(line, bits) for line, row in uncommented_lines(text) if (bits := row.strip())]
    if not tables:
        draft.fail("the file holds no table", 1, help="give a line such as 1000 for each output")
    rows = len(tables[0][1])
    for line, bits in tables:
        if stray := bits.strip("01"):
            advice = "a .truth file holds only 0 and 1; PLA and CSV can hold names and don't-cares"
            draft.fail(f"unexpected '{stray[0]}'", line, help=advice)
        if len(bits) != rows or rows.bit_count() != 1 or rows > MAX_PRINTED_ROWS:
            advice = f"all lines need one length: a power of two, at most {MAX_PRINTED_ROWS:,}"
            draft.fail(f"this line has {counted(len(bits), 'bit')}", line, help=advice)
    inputs = [draft.input(name) for name in default_inputs(rows.bit_length() - 1)]
    covers = Covers(draft)
    for name, (line, bits) in zip(default_outputs(len(tables)), tables, strict=True):
        draft.output(covers.add_function(name, inputs[::-1], int(bits, 2), line), line)
    return draft.finish(named_ports=False)


def truth_text(netlist: Netlist) -> str:
    netlist = Dialect(".truth", holds_delays=False).fitted(netlist)
    width, output_count = len(netlist.inputs), len(netlist.outputs)
    if width > _MOST_INPUTS or not 0 < output_count << width <= _MOST_BITS:
        raise GatesimError(
            f"a .truth file cannot hold {counted(width, 'input')} "
            f"and {counted(output_count, 'output')}",
            help=f"it takes at most {_MOST_INPUTS} inputs and from 1 to {_MOST_BITS:,} bits; "
            "write .aig or .blif instead",
        )
    if not has_default_ports(netlist):
        note(".truth holds no names, so the ports keep only their order")
    logic = Logic(width)
    outputs = Lowered(flatten(netlist), logic, logic.inputs[::-1]).outputs
    return "".join(f"{table:0{1 << width}b}\n" for table in columns(logic, outputs, AllRows(width)))
