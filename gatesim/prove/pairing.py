"""Pairing the ports of a circuit with those of its specification."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from gatesim.model.buses import descending_names, group_buses
from gatesim.model.flatten import outside_of
from gatesim.model.netlist import Netlist
from gatesim.support.errors import ExpressionSource, GatesimError, counted, listed, note


def match_ports(
    circuit: Netlist, specification: Netlist, by_position: bool
) -> tuple[Sequence[int], Sequence[int]]:
    """For each input and each output of the specification, its position in the circuit."""
    circuit, specification = outside_of(circuit), outside_of(specification)
    have_names = circuit.named_ports and specification.named_ports
    by_name = have_names and not by_position
    inputs = _positions(circuit.inputs, specification.inputs, by_name)
    outputs = _positions(circuit.outputs, specification.outputs, by_name)
    if outputs is None and (is_expression(circuit) or is_expression(specification)):
        outputs = _positions(circuit.outputs, specification.outputs, by_name=False)
    if inputs is None or outputs is None:
        raise _mismatch(circuit, specification, by_name)
    _require_same_kinds(circuit, specification, inputs)
    if have_names and by_position:
        _warn_of_crossed_names(circuit, specification)
    if by_name:
        _note_mirrored(
            [*circuit.inputs, *circuit.outputs], [*specification.inputs, *specification.outputs]
        )
    return inputs, outputs


def is_expression(netlist: Netlist) -> bool:
    """An expression names its inputs but not its outputs."""
    return isinstance(netlist.source, ExpressionSource)


def port_counts(netlist: Netlist) -> tuple[int, int]:
    return len(netlist.inputs[netlist.ports]), len(netlist.outputs[netlist.ports])


def _positions(ours: Sequence[str], theirs: Sequence[str], by_name: bool) -> Sequence[int] | None:
    if len(ours) != len(theirs):
        return None
    if by_name:
        ours, theirs = comparable_names(ours, theirs)
    if not by_name or ours == theirs:
        return range(len(ours))
    if sorted(ours) != sorted(theirs):
        return None
    # An output may be listed twice, so each name has a stack of positions.
    places: dict[str, list[int]] = {}
    for position, name in enumerate(ours):
        places.setdefault(name, []).append(position)
    return [places[name].pop() for name in theirs]


def _require_same_kinds(circuit: Netlist, specification: Netlist, inputs: Sequence[int]) -> None:
    """Being right on 0 and 1 says little of real numbers, unless a truth table asks only that."""
    pairs = [(circuit.inputs[at], specification.inputs[to]) for to, at in enumerate(inputs)]
    is_truth_table = not (specification.named_ports or specification.cuts or circuit.cuts)
    for ours, theirs in pairs if circuit.real or specification.real else ():
        is_real = ours in circuit.real
        if is_real != (theirs in specification.real) and not (is_real and is_truth_table):
            real, bit = ("circuit", "specification")[:: 1 if is_real else -1]
            message = f"{ours} is a real number in the {real}, and a bit in the {bit}"
            advice = f"list it under 'real:' in the {bit}, or check against a table of points"
            raise GatesimError(f"the ports do not match: {message}", help=advice)


def comparable_names(ours: Sequence[str], theirs: Sequence[str]) -> tuple[list[str], list[str]]:
    """Two lists of wires, under names that are equal where the wires pair by name.

    Letter case counts only where two wires of one list differ in nothing else.
    """
    ours, theirs = _by_value(ours), _by_value(theirs)
    if ours == theirs:
        return ours, theirs
    spellings = (Counter(map(str.casefold, set(side))) for side in (ours, theirs))
    twins = {name for counts in spellings for name, count in counts.items() if count > 1}

    def comparable(wire: str) -> str:
        return wire if wire.casefold() in twins else wire.casefold()

    return list(map(comparable, ours)), list(map(comparable, theirs))


def _by_value(wires: Sequence[str]) -> list[str]:
    """Two buses pair high bit with high bit, also where one of them ascends."""
    return list(map(descending_names(wires).get, wires, wires))


def _note_mirrored(ours: Sequence[str], theirs: Sequence[str]) -> None:
    mine, others = (
        {wire.casefold(): (wire, partner) for wire, partner in descending_names(side).items()}
        for side in (ours, theirs)
    )
    if mirrored := mine.keys() ^ others.keys():
        wire, partner = (mine | others)[min(mirrored)]
        note(f"a bus ascends on one side only, so {wire} pairs with {partner}, which has its value")


def _warn_of_crossed_names(circuit: Netlist, specification: Netlist) -> None:
    for ours, theirs in (
        (circuit.inputs, specification.inputs),
        (circuit.outputs, specification.outputs),
    ):
        mine, others = ([wire.casefold() for wire in side] for side in (ours, theirs))
        if mine != others and sorted(mine) == sorted(others):
            at = next(at for at, name in enumerate(mine) if name != others[at])
            note(f"by position, its port {ours[at]} stands for the specification's {theirs[at]}")


def _mismatch(circuit: Netlist, specification: Netlist, by_name: bool) -> GatesimError:
    sides = [
        f"the {role} has {described_ports(netlist.inputs, netlist.outputs)}"
        for role, netlist in (("circuit", circuit), ("specification", specification))
    ]
    ours, theirs = ([*side.inputs, *side.outputs] for side in (circuit, specification))
    if is_expression(circuit) or is_expression(specification):
        ours, theirs = list(circuit.inputs), list(specification.inputs)
    keys = comparable_names(ours, theirs)
    if by_name and (shared := set(keys[0]).intersection(keys[1])):
        for role, wires, names in (("circuit", ours, keys[0]), ("specification", theirs, keys[1])):
            if odd := [w for w, name in zip(wires, names, strict=True) if name not in shared]:
                sides.append(f"only the {role} has {listed(odd, 6)}")
    if port_counts(circuit) == port_counts(specification):
        advice = "give the ports the same names, or pair them in order with --by-position"
    elif is_expression(specification) and len(circuit.inputs) > len(specification.inputs):
        advice = "declare all of the expression's inputs, as in --inputs 'a[4], b[4], c'"
    else:
        advice = "both need the same number of inputs and of outputs"
    return GatesimError("the ports do not match:\n  " + ";\n  ".join(sides), help=advice)


def described_ports(inputs: Sequence[str], outputs: Sequence[str]) -> str:
    return f"{_described(inputs, 'input')} and {_described(outputs, 'output')}"


def _described(wires: Sequence[str], noun: str) -> str:
    names = (
        wires[at[0]] if len(at) == 1 else f"{name}[{len(at)}]" for name, at in group_buses(wires)
    )
    return counted(len(wires), noun) + (f" ({listed(names, 40)})" if wires else "")
