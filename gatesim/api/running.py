"""`Run`: a circuit over time, and the forms in which it can be had."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, BinaryIO, TypedDict

from gatesim.api.given import given_rows
from gatesim.api.table_options import whole_number
from gatesim.model.netlist import Netlist
from gatesim.model.wiring import Wiring
from gatesim.support.deadline import Progress, ignore_progress
from gatesim.support.errors import GatesimError
from gatesim.support.files import PathLike, checked_suffix, replacing
from gatesim.support.numbers import as_doubles

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from numpy.typing import NDArray

WAVE_SUFFIXES = (".vcd", ".svg", ".png", ".pdf")


class RunOptions(TypedDict, total=False):
    set: Mapping[str, Any] | None  # for each input or bus, a value to hold or a sequence
    ticks: int | None
    random: int | None
    seed: int
    start: Mapping[str, object] | None
    all: bool


class Run:
    """A circuit's wires on each tick. They are worked out as they are asked for, and not kept."""

    def __init__(self, wiring: Wiring, rows: Any, options: RunOptions) -> None:
        from gatesim.simulate.ticks.job import RunJob  # the engines load only when something runs
        from gatesim.simulate.ticks.stimulus import Stimulus

        if unknown := options.keys() - RunOptions.__optional_keys__:
            raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
        values = dict(options.get("set") or {})
        if isinstance(rows, Mapping):
            for name in rows.keys() & values.keys():
                raise GatesimError(f"'{name}' is given twice", help="leave it out of set=")
            values, rows = {**rows, **values}, None
        if rows is not None and options.get("random") is not None:
            raise GatesimError("both --vectors and --random were given", help="choose one of them")
        vectors: Callable[[Sequence[str]], Iterable[NDArray[Any]]]
        vectors = partial(_vectors, wiring.netlist, rows)

        def job_for(wiring: Wiring, inner: bool = False) -> RunJob:
            stimulus = Stimulus(
                wiring.netlist,
                values,
                ticks=_length(options.get("ticks"), "ticks"),
                random=_length(options.get("random"), "random"),
                seed=whole_number(options.get("seed"), "seed") or 0,
                vectors=None if rows is None else lambda inputs: vectors(tuple(inputs)),
            )
            return RunJob(wiring, stimulus, options.get("start") or {}, inner)

        if wiring.netlist.next_states:
            from gatesim.loading.machines import Machine

            read = vectors  # only once, since it may be a pipe
            vectors = cache(lambda inputs: list(read(inputs)))
            wiring = Machine(wiring.netlist).to_run(job_for)
        self._job = job_for(wiring, options.get("all", False))

    @property
    def ending(self) -> str | None:
        """For a run that was given no length, the fixed point or cycle that ended it, in words."""
        from gatesim.render.ticks.rows import ending_text

        return ending_text(self._job)

    def outputs(self) -> NDArray[Any]:
        """An array of shape (ticks, outputs)."""
        import numpy as np

        columns = self._job.columns
        none = np.empty((0, len(columns.outputs)), np.uint8)
        cells = np.concatenate([none, *self._job.outputs()])
        are_bits = max(columns.real, default=-1) < len(columns.inputs + columns.inner)
        found: NDArray[Any] = cells.astype(np.uint8, copy=False) if are_bits else as_doubles(cells)
        return found

    def count(self) -> dict[str, int]:
        """On how many ticks each output is on."""
        return dict(zip(self._job.columns.results, self._job.count()[0], strict=True))

    def write(
        self,
        stream: BinaryIO,
        format: str = "text",
        *,
        numbers: bool = False,
        count: bool = False,
        progress: Progress = ignore_progress,
    ) -> None:
        """What `gatesim run` prints, a block of ticks at a time."""
        from gatesim.render.table.chunks import counts_text
        from gatesim.render.ticks.rows import run_chunks

        job = self._job
        if count:
            names = job.columns.results
            stream.write(counts_text(names, *job.count(progress), format).encode())
        else:
            stream.writelines(run_chunks(job, format, numbers, progress))

    def figure(self, numbers: bool = False) -> Figure:
        """The timing diagram. With `numbers`, a bus has one lane."""
        from gatesim.render.ticks.timing import timing_figure

        return timing_figure(self._job, numbers)

    def save(
        self, path: PathLike, *, numbers: bool = False, progress: Progress = ignore_progress
    ) -> None:
        """Write a waveform file or a timing diagram, as the extension says."""
        suffix = checked_suffix(path, WAVE_SUFFIXES, "waveform")
        with replacing(path) as file:
            if suffix == ".vcd":
                from gatesim.render.ticks.vcd import write_vcd

                write_vcd(self._job, file, progress)
            else:
                from gatesim.render.plots.theme import figure_bytes

                file.write(figure_bytes(self.figure(numbers), suffix[1:]))


def _length(number: object, name: str) -> int | None:
    length = whole_number(number, name)
    if length is not None and not 0 <= length < 1 << 63:
        raise GatesimError(f"{name} must be from 0 up to 2^63", help="give a number of ticks")
    return length


def _vectors(top: Netlist, rows: Any, inputs: Sequence[str]) -> Iterable[NDArray[Any]]:
    import numpy as np

    if isinstance(rows, str | os.PathLike):
        from gatesim.formats.csv.ports import stream_vectors

        return stream_vectors(rows, inputs, top.real)
    if len(inputs) == 1 and len(rows) and not hasattr(rows, "columns") and not np.ndim(rows[0]):
        rows = [[value] for value in rows]
    return [np.atleast_2d(given_rows(replace(top, inputs=tuple(inputs)), rows))]
