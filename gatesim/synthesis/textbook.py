"""The textbook's proof that two layers compute any function: a gate for each term, and an OR."""

from __future__ import annotations

from gatesim.logic.covers import short_cover
from gatesim.logic.lower import Lowered
from gatesim.logic.truth import all_ones, input_tables, set_bits
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten, restore_delays
from gatesim.model.netlist import Netlist, unused_name
from gatesim.model.wiring import Wiring
from gatesim.perceptron import Perceptron
from gatesim.prove.provers import find_difference
from gatesim.support.deadline import Progress
from gatesim.support.errors import GatesimError
from gatesim.synthesis.report import NoCircuitError, Report

STYLES = ("rows", "terms")
MAX_INPUTS = 20
MAX_TERMS = 1 << 15


def textbook_circuit(
    specification: Wiring, style: str, timeout: float | None, progress: Progress
) -> tuple[Netlist, Report]:
    """Outputs share the hidden gate of a row or a term that they have in common."""
    ports = specification.netlist
    draft, taken = Draft(ports.name), {*ports.inputs, *ports.outputs}
    for name in ports.inputs:
        draft.input(name)
    for name in ports.outputs:
        draft.output(name)
    covers = _covers(specification, style)
    cubes = dict.fromkeys(cube for cover in covers.values() for cube in cover)
    hidden: dict[str, str] = {}
    for number, cube in enumerate(sorted(cubes) if style == "rows" else cubes, 1):
        name = f"row{int('0' + cube, 2)}" if style == "rows" else f"term{number}"
        literals = zip(ports.inputs, cube, strict=True)
        weights = {wire: 1 if bit == "1" else -1 for wire, bit in literals if bit != "-"}
        gate = Perceptron(weights.values(), threshold=cube.count("1"))
        hidden[cube] = draft.gate(unused_name(name, taken), list(weights), gate)
    for name, cover in covers.items():
        any_of = Perceptron([1] * len(cover), threshold=1)
        draft.gate(name, [hidden[cube] for cube in cover], any_of)
    wiring = flatten(draft.finish(ports.description, named_ports=ports.named_ports))
    outcome = find_difference(wiring, specification, timeout=timeout, progress=progress)
    if outcome.holds is False:
        raise RuntimeError("synthesis made a wrong circuit, which is a fault in gatesim")
    if not outcome.holds:
        raise NoCircuitError("time ran out before the circuit was proved", help="raise --timeout")
    report = Report.of(wiring, None)._replace(delays=len(ports.cuts))
    return restore_delays(wiring.netlist, ports.cuts), report


def _covers(specification: Wiring, style: str) -> dict[str, list[str]]:
    """The cubes of each output that is not an input itself."""
    ports, width = specification.netlist, specification.input_count
    if style not in STYLES:
        raise GatesimError(f"there is no construction '{style}'", help="choose rows or terms")
    if width > MAX_INPUTS:
        message = f"--textbook takes up to {MAX_INPUTS} inputs, and '{ports.name}' has {width:,}"
        raise GatesimError(message, help="leave out --textbook")
    lowered, count = Lowered(specification), len(ports.outputs)
    roots = [*lowered.cared_outputs, *lowered.dont_cares]
    columns = lowered.logic.columns(roots, input_tables(width), all_ones(width))
    covers: dict[str, list[str]] = {}
    room = MAX_TERMS
    for name, on, free in zip(ports.outputs, columns[:count], columns[count:], strict=True):
        if name in ports.inputs or name in covers:
            continue
        cover = _rows(on, width, room) if style == "rows" else short_cover(on, width, free, room)
        if cover is None:
            message = f"the outputs of '{ports.name}' have more than {MAX_TERMS:,} {style} in all"
            other = "try --textbook terms, or " if style == "rows" else ""
            raise GatesimError(message, help=f"{other}leave out --textbook")
        covers[name] = cover
        room -= len(cover)
    return covers


def _rows(table: int, width: int, most: int) -> list[str] | None:
    if table.bit_count() > most:
        return None
    return [f"{1 << width | row:b}"[1:] for row in set_bits(table)]
