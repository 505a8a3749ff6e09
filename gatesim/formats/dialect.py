"""What a format can hold, and a circuit fitted to that."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from gatesim.formats.legal_names import Names, note_renamed
from gatesim.logic.lower import Lowered
from gatesim.logic.recognition import MOST_TABULATED_INPUTS
from gatesim.model.delays import cut_delays
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Instance, Netlist, default_inputs, default_outputs
from gatesim.model.renaming import with_descending_buses, with_zeros_for_dont_cares
from gatesim.support.errors import note


class Dialect(NamedTuple):
    title: str
    illegal: str = "(?!)"  # a pattern for a character that no name may have
    reserved: tuple[str, ...] = ()
    input_may_be_output: bool = False
    holds_dont_cares: bool = False
    holds_delays: bool = True
    keeps_indices: bool = False  # of an ascending bus

    def names(self) -> Names:
        return Names(self.illegal, self.reserved)

    def fitted(self, netlist: Netlist) -> Netlist:
        """The circuit as far as this format holds it, with a note on what is lost."""
        if _has_reals(netlist):
            flatten(netlist).require_bits(self.title)
        if not self.keeps_indices:
            netlist = with_descending_buses(netlist, self.title)
        if netlist.is_clocked and not self.holds_delays:
            netlist = _between_delays(netlist, self.title)
        if netlist.dont_cares and not self.holds_dont_cares:
            note(f"{self.title} cannot hold don't-cares, so they were dropped and are written as 0")
            netlist = replace(netlist, dont_cares=_telling_dont_cares(netlist))
            netlist = _without_idle_parts(with_zeros_for_dont_cares(netlist))
        return netlist

    def ports(self, netlist: Netlist, names: Names) -> tuple[list[str], list[str]]:
        """A name for each input and each output."""
        count = len(netlist.inputs)
        stated = [*netlist.inputs, *netlist.outputs]
        unclaimed = {wire: at for at, wire in enumerate(netlist.inputs) if self.input_may_be_output}
        owners = [*range(count)]
        owners += [unclaimed.pop(wire, at) for at, wire in enumerate(netlist.outputs, count)]
        distinct = list(dict.fromkeys(owners))
        legal = dict(zip(distinct, names.each(stated[at] for at in distinct), strict=True))
        ports = [legal[owner] for owner in owners]
        note_renamed(stated, ports, f"{self.title} cannot hold every port's name")
        return ports[:count], ports[count:]


def _between_delays(netlist: Netlist, title: str) -> Netlist:
    """The logic between the delays, as a circuit of its own, for a format that has no time."""
    logic = cut_delays(netlist)
    if logic.cuts:
        first = logic.cuts[0]
        note(
            f"{title} cannot hold delays, so this is the logic between them: each is an input, "
            f"such as '{first.present}', and an output, such as '{first.next}'"
        )
    return replace(logic, cuts=())


def has_default_ports(netlist: Netlist) -> bool:
    """Whether a file that names no ports reads back with the same ones."""
    defaults = default_inputs(len(netlist.inputs)) + default_outputs(len(netlist.outputs))
    return not netlist.named_ports and [*netlist.inputs, *netlist.outputs] == defaults


@lru_cache(maxsize=256)
def _has_reals(netlist: Netlist) -> bool:
    inner = {part.definition for part in netlist.parts if isinstance(part, Instance)}
    return bool(netlist.real) or any(map(_has_reals, inner))


def _telling_dont_cares(netlist: Netlist) -> dict[str, str]:
    """The don't-cares, but for those of outputs that are known to be 0 there anyway."""
    from gatesim.simulate.rows import AllRows
    from gatesim.simulate.sweep import count_ones

    wiring, pairs = flatten(netlist), netlist.dont_cares.items()
    if wiring.input_count > MOST_TABULATED_INPUTS:
        return dict(pairs)
    lowered = Lowered(wiring)
    both = [lowered.logic.all_of(lowered.literals[wiring.node(w)] for w in pair) for pair in pairs]
    counts = count_ones(lowered.logic, both, AllRows(wiring.input_count))
    return dict(compress(pairs, counts))


def _without_idle_parts(netlist: Netlist) -> Netlist:
    drivers = dict(netlist.drivers)
    needed = [*netlist.outputs]
    for wire in needed:
        if part := drivers.pop(wire, None):
            needed += part.inputs
    parts = (part for part in netlist.parts if any(wire not in drivers for wire in part.outputs))
    return replace(netlist, parts=tuple(parts))
