"""Finding the one clock of a BLIF or Verilog design, and taking it out of the wiring."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, NoReturn

from gatesim.formats.reading import copies_by_source, drop_wires, with_copies
from gatesim.model.draft import Draft
from gatesim.model.netlist import Delay, Gate, Instance, Netlist
from gatesim.model.stock import add_constant
from gatesim.support.errors import GatesimError

_ONE_CLOCK = "gatesim has one clock, and every delay takes its next value on the same edge"


class Edge(NamedTuple):
    wire: str
    rising: bool


class Definition(NamedTuple):
    """A module. Its `inputs` are as the file lists them, while its netlist has no clock."""

    netlist: Netlist
    inputs: tuple[str, ...]
    edges: dict[Edge, int]  # on its inputs, each with a line that uses it

    def as_top(self) -> Netlist:
        """Only the top shows whether a module's clock inputs are all one clock."""
        if len(self.edges) > 1:
            (first, first_line), (second, line), *_ = self.edges.items()
            cause = f"several clocks: '{first.wire}' (line {first_line}) and '{second.wire}'"
            if first.wire == second.wire:
                cause = f"both edges of the clock '{first.wire}' (lines {first_line} and {line})"
            place = self.netlist.locate(line, second.wire)
            raise GatesimError(f"this design uses {cause}", place, _ONE_CLOCK)
        return self.netlist


def refuse_latch(draft: Draft, word: str, line: int) -> NoReturn:
    advice = f"use an edge-triggered flip-flop: {_ONE_CLOCK}"
    draft.fail(f"'{word}' gives a level-sensitive latch", line, word, advice)


class Clocks:
    """Collects the edges that one module's delays and sub-circuits wait for."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._edges: dict[Edge, int] = {}

    def wait_for(self, wire: str, rising: bool, line: int) -> None:
        self._edges.setdefault(Edge(wire, rising), line)

    def declare(self, wires: Iterable[str]) -> None:
        """Make inputs of clocks that a file lists apart from its inputs."""
        used = {edge.wire for edge in self._edges}
        for wire in wires:
            if wire in used and wire not in self.draft.driven:
                self.draft.input(wire)

    def instance(
        self, definition: Definition, inputs: Sequence[str], outputs: Sequence[str], line: int
    ) -> None:
        """Add a sub-circuit, given a wire for each of its inputs and for its clock."""
        if definition.edges:
            wires = dict(zip(definition.inputs, inputs, strict=True))
            for port, rising in definition.edges:
                self.wait_for(wires[port], rising, line)
            inputs = [wires[port] for port in definition.netlist.inputs]
        inner = definition.netlist
        match inner.inputs, inner.outputs, inner.parts:
            case [wire], [held], [Delay() as delay] if (delay.input, delay.output) == (wire, held):
                # A bare flip-flop, such as ISCAS's `dff`, goes by the name of its wire.
                self.draft.delay(outputs[0], inputs[0], delay.start, line, delay.start_known)
            case _:
                self.draft.instance(inner, inputs, outputs, line)

    def finish(self) -> Definition:
        draft, inputs = self.draft, tuple(self.draft.inputs)
        edges: dict[Edge, int] = {}
        if self._edges:
            origins = self._origins()
            for (wire, rising), line in self._edges.items():
                if wire not in origins:
                    self._refuse_made_clock(wire, line)
                port, is_alike = origins[wire]
                edges.setdefault(Edge(port, rising == is_alike), line)
            clocks = {edge.wire for edge in edges}
            self._remove({wire: port for wire, (port, _) in origins.items() if port in clocks})
        return Definition(draft.finish(), inputs, edges)

    def _origins(self) -> dict[str, Edge]:
        """For each input, and each copy or inverse of one, the edge that makes it rise."""
        draft, copies = self.draft, copies_by_source(self.draft)
        inverses: dict[str, list[str]] = {}
        for part in draft.parts:
            if type(part) is Gate and part.kind == "NOT":
                inverses.setdefault(part.inputs[0], []).append(part.output)
        origins: dict[str, Edge] = {}
        found = [(port, Edge(port, True)) for port in draft.inputs]
        for first, edge in found:
            for wire in with_copies(first, copies):
                origins[wire] = edge
                found += [(w, Edge(edge.wire, not edge.rising)) for w in inverses.get(wire, ())]
        return origins

    def _refuse_made_clock(self, wire: str, line: int) -> NoReturn:
        if wire not in self.draft.driven:
            self.draft.fail(f"the clock '{wire}' has no driver", line, wire, "make it an input")
        name = "this clock" if not wire.isprintable() else f"the clock '{wire}'"
        advice = f"clock it from an input, and use this signal as an enable: {_ONE_CLOCK}"
        self.draft.fail(f"{name} is gated or made by logic", line, wire, advice)

    def _remove(self, clocks: dict[str, str]) -> None:
        """Drop the clock inputs and their copies, which `clocks` maps to those inputs."""
        draft = self.draft
        for wire in filter(clocks.__contains__, draft.outputs):
            self._refuse_as_data(clocks[wire], "is an output", wire, draft.driven[wire])
        drop_wires(draft, clocks)
        draft.inputs = [wire for wire in draft.inputs if wire not in clocks]
        for at, part in enumerate(draft.parts):
            if clocks.keys().isdisjoint(part.inputs):
                continue
            read = read_wires(part) if isinstance(part, Instance) else part.inputs
            for wire in filter(clocks.__contains__, read):
                self._refuse_as_data(clocks[wire], "feeds logic", wire, part.line)
            # A module may take the clock and have no use for it.
            assert isinstance(part, Instance)
            idle = add_constant(draft, draft.fresh("unused"), 0, part.line)
            wires = tuple(idle if wire in clocks else wire for wire in part.inputs)
            draft.parts[at] = part._replace(inputs=wires)

    def _refuse_as_data(self, clock: str, use: str, wire: str, line: int) -> NoReturn:
        advice = "the clock only marks the ticks, and has no value; use another input here"
        self.draft.fail(f"the clock '{clock}' {use}", line, wire, advice)


def read_wires(instance: Instance) -> list[str]:
    used = used_wires(instance.definition)
    pins = zip(instance.definition.inputs, instance.inputs, strict=True)
    return [wire for port, wire in pins if port in used]


@lru_cache(maxsize=256)
def used_wires(netlist: Netlist) -> set[str]:
    reads = (read_wires(p) if isinstance(p, Instance) else p.inputs for p in netlist.parts)
    return set(netlist.outputs).union(*reads)
