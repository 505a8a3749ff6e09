"""A run as a value change dump (IEEE 1364), for waveform viewers. A tick is one nanosecond.

A long run has millions of changes, so a block of ticks is laid out as one array of bytes, with a
place for every signal on every tick. The places of those that stay as they were are then cut out.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from gatesim.model.buses import split_bit, suffixed
from gatesim.render.table.blocks import number_texts, without_filler
from gatesim.render.ticks.signals import Signal, signals_of
from gatesim.simulate.ticks.job import RunJob
from gatesim.support.deadline import Progress
from gatesim.support.numbers import as_doubles

_LETTERS = np.frombuffer(b"01x", np.uint8)


def write_vcd(job: RunJob, stream: BinaryIO, progress: Progress) -> None:
    signals = signals_of(job.columns, buses=True)
    stream.write("".join(f"{line}\n" for line in _header(job, signals)).encode())
    done, previous = 0, None
    for block in job.blocks(progress):
        cells = np.asfortranarray(as_doubles(block) if job.columns.real else block)
        is_new = np.ones(cells.shape, bool, order="F")
        is_new[1:] = cells[1:] != cells[:-1]
        if previous is None:
            stream.write(b"#0\n$dumpvars\n" + _changes(signals, cells[:1], is_new[:1]) + b"$end\n")
        is_new[0] = False if previous is None else cells[0] != previous
        stream.write(_changes(signals, cells, is_new, done))
        done, previous = done + len(cells), cells[-1]
    stream.write(f"#{done}\n".encode())


def _header(job: RunJob, signals: Sequence[Signal]) -> Iterator[str]:
    yield "$timescale 1 ns $end"
    yield f"$scope module {_word(job.wiring.netlist.name)} $end"
    taken = set[str]()
    for at, signal in enumerate(signals):
        kind = "real 64" if signal.is_real else f"wire {len(signal.places)}"
        name = suffixed(_word(signal.name), "", taken) + _range(signal, job.columns.names)
        yield f"$var {kind} {_code(at)} {name} $end"
    yield "$upscope $end"
    yield "$enddefinitions $end"


def _changes(
    signals: Sequence[Signal], cells: NDArray[Any], is_new: NDArray[Any], first: int | None = None
) -> bytes:
    """Given the `first` tick, each tick's changes follow its time."""
    places: list[NDArray[Any]] = []  # each is a byte of every tick's line

    def add(shown: Any, before: str, values: NDArray[Any], after: str) -> None:
        mask = shown.view(np.uint8)
        places.extend(mask * byte for byte in (*before.encode(), *values.T, *after.encode()))

    if first is not None:
        ticks = np.arange(first, first + len(cells))
        add(is_new.any(axis=1), "#", number_texts(ticks, str), "\n")
    for at, signal in enumerate(signals):
        own, shown = cells[:, signal.places], is_new[:, signal.places].any(axis=1)
        if signal.is_real:
            add(shown, "r", number_texts(own[:, 0], repr), f" {_code(at)}\n")
        elif len(signal.places) > 1:
            add(shown, "b", _LETTERS.take(own.astype(np.uint8)), f" {_code(at)}\n")
        else:
            add(shown, "", _LETTERS.take(own.astype(np.uint8)), f"{_code(at)}\n")
    return without_filler(np.array(places, np.uint8).T)


def _code(number: int) -> str:
    """A signal's short name, in the 94 printable characters."""
    rest, digit = divmod(number, 94)
    return chr(33 + digit) + (_code(rest) if rest else "")


def _word(name: str) -> str:
    """A space would end a name, and a dollar would start a keyword."""
    return re.sub(r"[^!-~]|\$", "_", name) or "_"


def _range(signal: Signal, wires: tuple[str, ...]) -> str:
    high, low = (split_bit(wires[signal.places[end]]) for end in (0, -1))
    return f" [{high[1]}:{low[1]}]" if high and low and high != low else ""
