"""A run as a value change dump, which waveform viewers read. A tick is one nanosecond."""

from __future__ import annotations

import codecs
import re
from heapq import merge
from itertools import repeat
from typing import IO, BinaryIO, cast

from vcd import VCDWriter

from gatesim.model.buses import split_bit, suffixed
from gatesim.render.ticks.signals import Signal, signals_of
from gatesim.simulate.ticks.job import RunJob
from gatesim.support.deadline import Progress
from gatesim.support.numbers import as_doubles


def write_vcd(job: RunJob, stream: BinaryIO, progress: Progress) -> None:
    writer = VCDWriter(cast(IO[str], codecs.getwriter("utf-8")(stream)), "1 ns", date="")
    signals, taken = signals_of(job.columns, buses=True), set[str]()
    scope = [_word(job.wiring.netlist.name)]
    variables = [
        writer.register_var(
            scope,
            suffixed(_word(signal.name), "", taken) + _range(signal, job.columns.names),
            "real" if signal.is_real else "wire",
            None if signal.is_real else len(signal.places),
        )
        for signal in signals
    ]
    done = 0
    for cells in job.blocks(progress):
        changes = (zip(signal.changes(cells), repeat(at)) for at, signal in enumerate(signals))
        for (row, value), at in merge(*changes, key=lambda change: change[0][0]):
            number = as_doubles(value) if signals[at].is_real else value
            writer.change(variables[at], done + row, "x" if number is None else number)
        done += len(cells)
    writer.close(done)


def _word(name: str) -> str:
    """A space would end a name, and a dollar would start a keyword."""
    return re.sub(r"[^!-~]|\$", "_", name) or "_"


def _range(signal: Signal, wires: tuple[str, ...]) -> str:
    high, low = (split_bit(wires[signal.places[end]]) for end in (0, -1))
    return f" [{high[1]}:{low[1]}]" if high and low and high != low else ""
