"""A table with next-state columns as a machine, whose every pair of columns is a delay."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NoReturn

from gatesim.model.buses import declared_ports
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Delay, Netlist
from gatesim.model.wiring import Wiring
from gatesim.support.errors import GatesimError, note

if TYPE_CHECKING:
    import networkx as nx

    from gatesim.simulate.ticks.job import RunJob


class Machine:
    """Each check runs a copy of it whose outputs are the states, and whether a next one is open."""

    def __init__(self, table: Netlist) -> None:
        self._table, self._states = table, [w for w in table.inputs if w in table.next_states]
        following = table.next_states.values()
        self._outputs = [wire for wire in table.outputs if wire not in following]
        self._open = [table.dont_cares[wire] for wire in following if wire in table.dont_cares]
        note(f"took the table as a machine, with delays for {declared_ports(self._states)}")

    def to_run(self, job_for: Callable[[Wiring], RunJob]) -> Wiring:
        """It shows its states. The run must reach no row that the table leaves open."""
        if self._open:
            job, done = job_for(self.showing([*self._states, *self._open])), 0
            for cells in job.blocks():
                if (is_open := cells[:, -len(self._open) :].any(axis=1)).any():
                    tick = int(is_open.argmax())
                    wires = [*job.columns.inputs, *self._states]
                    self._refuse(f"on tick {done + tick}", wires, cells[tick].tolist())
                done += len(cells)
        return self.showing([w for w in self._states if w not in self._outputs] + self._outputs)

    def to_draw(self, graph_of: Callable[[Wiring], nx.DiGraph[Any]]) -> Wiring:
        """No state that it can reach may have a row that the table leaves open."""
        if self._open:
            graph = graph_of(self.showing(self._open))
            for state, following in graph.edges:
                for patterns, are_open in graph.edges[state, following]["moves"]:
                    if any(are_open):
                        wires = [*graph.graph["inputs"], *graph.graph["delays"]]
                        row = [*patterns[0].replace("-", "0"), *state]
                        self._refuse("from its start", wires, row)
        return self.showing([wire for wire in self._outputs if wire not in self._states])

    def showing(self, outputs: list[str]) -> Wiring:
        table = self._table
        machine = replace(
            table,
            inputs=tuple(wire for wire in table.inputs if wire not in self._states),
            outputs=tuple(outputs),
            parts=(*table.parts, *(Delay(wire, table.next_states[wire]) for wire in self._states)),
            dont_cares={w: table.dont_cares[w] for w in outputs if w in table.dont_cares},
            next_states={},
        )
        return flatten(machine)

    def _refuse(self, when: str, wires: Sequence[str], row: Sequence[object]) -> NoReturn:
        values = " ".join(f"{wire}={value}" for wire, value in zip(wires, row, strict=False))
        raise GatesimError(
            f"{when} the machine reaches the row {values}, whose next state the table leaves open",
            self._table.locate(0),
            "give that row a next state, or avoid it with other inputs or another --start",
        )
