"""A run as a job: its columns, its ticks, and its cells as they are worked out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from numpy.typing import NDArray

from gatesim.model.buses import group_buses
from gatesim.model.netlist import DONT_CARE
from gatesim.model.ports import Columns, assigned_bits
from gatesim.model.wiring import Wiring
from gatesim.simulate.job import inner_probes
from gatesim.simulate.rows import RandomRows
from gatesim.simulate.simulator import Probe, dont_cares_of, output_probes
from gatesim.simulate.ticks.clock import Clock
from gatesim.simulate.ticks.stimulus import Stimulus
from gatesim.support.deadline import Progress, ignore_progress
from gatesim.support.errors import GatesimError, listed, note, suggest
from gatesim.support.limits import MAX_TICKS_TO_REPEAT


class Repeat(NamedTuple):
    """The circuit is in `state` at tick `first`, and again every `period` ticks."""

    first: int
    period: int
    state: tuple[Any, ...]


class RunJob:
    """A circuit under a stimulus. One that has no end runs until the state repeats."""

    def __init__(
        self, wiring: Wiring, stimulus: Stimulus, start: Mapping[str, object], inner: bool = False
    ) -> None:
        self.wiring, self.stimulus = wiring, stimulus
        self._start = start_state(wiring, start)
        top = wiring.netlist
        inputs, outputs = top.inputs[top.ports], top.outputs[top.ports]
        self._delays = {cut.present: Probe(wiring.node(cut.present)) for cut in top.cuts}
        shown = self._delays | inner_probes(wiring) if inner else {}
        ports = {*inputs, *outputs}
        between = {wire: probe for wire, probe in shown.items() if wire not in ports}
        self._results = [*between.values(), *output_probes(wiring)[top.ports]]
        self._probes = [*map(Probe, range(len(inputs))), *self._results]
        real = frozenset(at for at, probe in enumerate(self._probes) if probe.node in wiring.real)
        rounded = frozenset(at for at in real if at >= len(inputs) and not wiring.is_exact)
        self.columns = Columns(inputs, tuple(between), outputs, top.levels, real, rounded)
        self.repeat = self._find_repeat() if stimulus.is_endless else None
        if stimulus.is_endless:
            stimulus.length = sum(self.repeat[:2]) if self.repeat else MAX_TICKS_TO_REPEAT

    def blocks(self, progress: Progress = ignore_progress) -> Iterator[NDArray[Any]]:
        """The cells of `columns`, with a row for each tick, in one block after another."""
        width, done = len(self._probes), 0
        dont_cares = dont_cares_of(self._probes)
        clock = self._clock([*self._probes, *map(Probe, dont_cares.values())])
        for rows in self.stimulus:
            for cells in clock.blocks(rows):
                if dont_cares:
                    cells[:, list(dont_cares)] += DONT_CARE * cells[:, width:]
                yield cells[:, :width]
                self._report(progress, done := done + len(cells))

    def outputs(self) -> Iterator[NDArray[Any]]:
        """Blocks of the outputs alone, with 0 where one does not matter."""
        clock = self._clock(self._results[len(self.columns.inner) :])
        return (cells for rows in self.stimulus for cells in clock.blocks(rows))

    def count(self, progress: Progress = ignore_progress) -> tuple[list[int], int]:
        """On how many ticks each inner wire and output is on, and how many ticks there are."""
        clock, totals, done = self._clock(self._results), [0] * len(self._results), 0
        for rows in self.stimulus:
            for length, counts in clock.counts(rows):
                totals = [total + count for total, count in zip(totals, counts, strict=True)]
                self._report(progress, done := done + length)
        return totals, done

    def _report(self, progress: Progress, done: int) -> None:
        if self.stimulus.length is not None:
            progress(done, self.stimulus.length)

    def _clock(self, probes: list[Probe]) -> Clock:
        return Clock(self.wiring, probes, self.stimulus.held, self._start)

    def _find_repeat(self) -> Repeat | None:
        clock = self._clock(list(self._delays.values()))
        seen: dict[object, int] = {}
        while (left := MAX_TICKS_TO_REPEAT + 1 - len(seen)) > 0:
            for states in clock.blocks(RandomRows(0, min(left, 4 * len(seen) + 4))):
                for state in states:
                    key = tuple(state) if self.wiring.real else state.tobytes()
                    if key in seen:
                        return Repeat(seen[key], len(seen) - seen[key], tuple(state.tolist()))
                    seen[key] = len(seen)
        return None


def start_state(wiring: Wiring, values: Mapping[str, object]) -> list[Any]:
    """Each delay's value at tick 0, where `values` may set delays and buses of them by name."""
    top = wiring.netlist
    delays = tuple(cut.present for cut in top.cuts)
    buses = [name for name, _ in group_buses(delays)]
    for name in values.keys() - {*delays, *buses}:
        advice = suggest(name, [*buses, *delays], f"its delays are {listed(buses) or 'none'}")
        raise GatesimError(f"'{top.name}' has no delay '{name}'", help=advice)
    given = assigned_bits(replace(top, inputs=delays), values)
    if unknown := [
        c.present for at, c in enumerate(top.cuts) if not c.start_known and at not in given
    ]:
        names = listed((name for name, _ in group_buses(unknown)), most=4)
        note(f"the file gives no start for {names}, so 0 is taken; --start sets another")
    return [given.get(at, cut.start) for at, cut in enumerate(top.cuts)]
