"""The first pass over `gates`: which wires does each line drive?

A bare name before a colon is a bus if its driver is one, as in `t: a & b`. Lines stand in any
order, so all widths are settled here, before any gate is made.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from gatesim.language.catalogue import Catalogue
from gatesim.language.constants import Numbers, full_name, is_constant
from gatesim.language.definition import Definition
from gatesim.language.statements import Assignment, Training, unrolled
from gatesim.language.syntax import Call, Expression, Ref, Term, boolean_gate, children
from gatesim.language.wires import Bus, Wires, port_groups
from gatesim.model.buses import bus_wires
from gatesim.model.draft import Draft
from gatesim.model.netlist import Size


class _SameAs(NamedTuple):
    """The width of another name."""

    name: str


_Width = int | None | _SameAs  # None for a single wire


def name_wires(
    draft: Draft, scope: Definition, params: Numbers, declared: Mapping[str, Bus], known: Catalogue
) -> tuple[Wires, list[list[str]]]:
    """Every wire of a circuit, and the names before the colon of each unrolled line."""
    wires = Wires()
    wires.add(draft.inputs)
    signals = wires.signals
    single_ports = {*draft.inputs, *draft.outputs}
    unsettled: dict[str, _Width] = {}
    lines = []
    for step, numbers in unrolled(scope.gates, params):
        assert isinstance(step, Assignment)
        names = []
        for position, (ref, snippet) in enumerate(step.targets):
            name = full_name(ref, numbers, snippet) if ref.indices else ref.name
            names.append(name)
            if ref.indices or name in single_ports:
                signals[name] = name
            elif name in declared:
                wires.add(declared[name])
            elif (width := _width(step, position, numbers, scope, known)) is None:
                signals[name] = name
            else:
                unsettled[name] = width
        lines.append(names)
    _settle(draft, wires, unsettled)
    return wires, lines


def _width(
    step: Assignment, position: int, numbers: Numbers, scope: Definition, known: Catalogue
) -> _Width:
    driver, target_count = step.driver, len(step.targets)
    if not isinstance(driver, Expression):
        is_layer = not isinstance(driver, Training) and len(driver) > 1
        return len(driver) if is_layer and target_count == 1 else None
    term = widest_part(driver.root, numbers)
    if isinstance(term, Ref) and target_count == 1 and term.name not in numbers:
        return _SameAs(full_name(term, numbers, driver.snippet))
    if isinstance(term, Call):
        callee = known.find(scope, term, driver.snippet)
        if not isinstance(callee, str):
            ports = known.called(callee, term, numbers, driver.snippet).outputs
            groups = port_groups(ports)
            if len(groups) == target_count:
                name, positions = groups[position]
                return None if name == ports[positions[0]] else len(positions)
    return None


def widest_part(term: Term, numbers: Numbers) -> Term:
    """The operand that sets the width of a bit-by-bit expression."""
    while boolean_gate(term):
        operands = children(term)
        term = operands[0]
        if type(term) is not Ref or term.name in numbers:
            term = next((part for part in operands if not is_constant(part, numbers)), term)
    return term


def _settle(draft: Draft, wires: Wires, unsettled: dict[str, _Width]) -> None:
    """Follow each chain of `_SameAs` to its end. A loop counts as one wire; it is refused later."""
    widths: dict[str, int | None] = {}
    for start in unsettled:
        path: list[str] = []
        width: _Width = _SameAs(start)
        while isinstance(width, _SameAs):
            name = width.name
            if name in widths:
                width = widths[name]
            elif name in unsettled:
                path.append(name)
                widths[name] = None
                width = unsettled[name]
            else:
                signal = wires.find(name)
                width = len(signal) if isinstance(signal, tuple) else None
        widths.update(dict.fromkeys(path, width))
    draft.check_size(Size(0, len(draft.inputs) + sum(w or 1 for w in widths.values()), 0, 0))
    for name, bus_width in widths.items():
        if bus_width and bus_width > 1:
            wires.add_bus(name, tuple(bus_wires(name, bus_width)))
        else:
            wires.signals[name] = name
        if bus_width == 1:
            # A bus of one wire goes by both names, so that a circuit may have any width.
            wires.signals.setdefault(f"{name}[0]", name)
