"""The ticks themselves: the state that a circuit is in, and how rows of inputs move it on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gatesim.model.wiring import Wiring
from gatesim.simulate.bit_parallel import SPAN_CELLS, power_of_two
from gatesim.simulate.rows import Rows
from gatesim.simulate.simulator import Probe, Simulator
from gatesim.simulate.threads import map_spans, spans
from gatesim.support.numbers import exact

if TYPE_CHECKING:
    from gatesim.simulate.ticks.kernel import TickKernel

_STEPPED_NODES, _COMPILED_NODES = 1 << 16, 1 << 29  # nodes times ticks, in one block
_ADDED_IN_A_BYTE = 128


class Clock:
    """Watches some probes from the state `start` on. Rows give the inputs that are not `held`.

    It takes one step of the simulator for each tick, until the ticks are worth a compiled loop.
    """

    def __init__(
        self, wiring: Wiring, probes: Sequence[Probe], held: Mapping[int, Any], start: Sequence[Any]
    ) -> None:
        self._wiring, self._probes, self._state = wiring, probes, list(start)
        later = [Probe(wiring.node(cut.next)) for cut in wiring.netlist.cuts]
        self._simulator = Simulator(wiring, [*probes, *later], held)
        self._ticks_asked = 0
        self._kernel: TickKernel | None = None

    def blocks(self, rows: Rows) -> Iterator[NDArray[Any]]:
        """The probes' cells, of shape (ticks, probes), for one span of the rows after another."""
        if not self._state:
            yield from (cells for _, cells in self._simulator.blocks(rows, lambda _, cells: cells))
            return
        self._ticks_asked += rows.count
        workload = self._simulator.workload
        if not (self._kernel or self._wiring.real) and workload.repays_a_loop(self._ticks_asked):
            from gatesim.simulate.ticks.kernel import TickKernel

            self._kernel = TickKernel(*self._simulator.lowered, self._state)
        if self._kernel is None:
            size = max(_STEPPED_NODES // len(self._wiring.depths), 16)
            yield from (self._stepped(rows.cells(*s)) for s in spans(rows.start, rows.stop, size))
            return
        fitting = SPAN_CELLS / (rows.width + len(self._probes) + 1)
        size = power_of_two(min(fitting, _COMPILED_NODES / (workload.nodes + 1)), 64, 1 << 17)
        # The ticks come one after another, but another thread can make their inputs meanwhile.
        for _, inputs in map_spans(rows.cells, rows.start, rows.stop, size, most_threads=2):
            yield self._kernel.run(inputs)

    def bits(self, rows: Rows) -> Iterator[NDArray[np.uint8]]:
        """The same blocks, with whether each probe is on."""
        return map(self._simulator.as_bits, self.blocks(rows))

    def counts(self, rows: Rows) -> Iterator[tuple[int, list[int]]]:
        """For one span after another, its length and on how many ticks each probe is on."""
        return ((len(bits), _ones(bits)) for bits in self.bits(rows))

    def _stepped(self, inputs: NDArray[Any]) -> NDArray[Any]:
        width = len(self._probes)
        cells = np.empty((len(inputs), width), object if self._wiring.real else np.uint8)
        with np.errstate(all="ignore"):  # a value that is fed back may grow past any double
            for tick, row in enumerate(inputs):
                found = self._simulator.row(
                    [*map(exact, row if self._wiring.real else row.tolist()), *self._state]
                )
                cells[tick], self._state = found[:width], found[width:]
        return cells


def _ones(cells: NDArray[np.uint8]) -> list[int]:
    """Each column's sum. numpy adds a few long rows of bytes far faster than many short ones."""
    length = len(cells) // _ADDED_IN_A_BYTE
    most, rest = np.split(cells, [length * _ADDED_IN_A_BYTE])
    folded = most.reshape(_ADDED_IN_A_BYTE, length, cells.shape[1]).sum(axis=0, dtype=np.uint8)
    return list((folded.sum(axis=0) + rest.sum(axis=0)).tolist())
