"""A run as a table with a row for each tick, and the sentence that says how it ended."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from gatesim.render.table.chunks import TableFormat
from gatesim.render.text import shortened
from gatesim.render.trace import ports_text
from gatesim.simulate.ticks.job import RunJob
from gatesim.support.deadline import Progress
from gatesim.support.errors import counted, printable

_UNKNOWN_LENGTH = 1 << 39


def run_chunks(
    job: RunJob, style: str, numbers: bool, progress: Progress
) -> Iterator[bytes | memoryview]:
    """The whole table in pieces of UTF-8, so that it never has to fit in memory."""
    length = job.stimulus.length
    tick_bits = max((_UNKNOWN_LENGTH if length is None else length).bit_length(), 2)
    blocks = job.blocks(progress)
    first = list(islice(blocks, 1))
    table = TableFormat(style, job.columns, numbers, first[0] if first else None, tick_bits)

    def lines() -> Iterator[bytes | memoryview]:
        done = 0
        for cells in chain(first, blocks):
            ticks = np.arange(done, done := done + len(cells)).astype(">u8").view(np.uint8)
            bits = np.unpackbits(ticks).reshape(-1, 64)[:, -tick_bits:]
            yield table.block(np.hstack([cells, bits]))

    return table.framed(lines())


def ending_text(job: RunJob) -> str | None:
    """Why a run that was given no length stopped."""
    top = job.wiring.netlist
    if not job.stimulus.is_endless:
        return None
    if not top.cuts:
        return "The circuit has no delays, so every tick is like this one."
    if job.repeat is None:
        ticks = counted(job.stimulus.length or 0, "tick")
        return f"The state did not repeat in {ticks}. To run for longer, add --ticks N."
    first, period, values = job.repeat
    delays = [cut.present for cut in top.cuts]
    real = [at for at, delay in enumerate(delays) if delay in top.real]
    state = printable(shortened(ports_text(delays, values, top.levels, real), 200))
    if period == 1:
        return f"A fixed point: from tick {first} on, the state stays at {state}."
    return (
        f"A cycle of {period:,} ticks: tick {first + period} is back at tick {first}, with {state}."
    )
