"""The gates of one statement, kept so that they can be added again on other wires."""

from __future__ import annotations

from collections.abc import Sequence

from gatesim.model.draft import Draft
from gatesim.model.netlist import Alias, Gate, Instance, Part


class Pattern:
    """Wires are numbered: those that the statement names, then the inner ones that it made."""

    def __init__(self, named: Sequence[str], parts: Sequence[Part]) -> None:
        numbers = {wire: number for number, wire in enumerate(named)}
        self._steps: list[tuple[Part, int, list[int]]] = []
        for part in parts:
            (output,) = part.outputs if isinstance(part, Instance) else [part.output]
            inputs = [part.input] if isinstance(part, Alias) else part.inputs
            driven = numbers.setdefault(output, len(numbers))
            self._steps.append((part, driven, [numbers[wire] for wire in inputs]))

    def add(self, draft: Draft, wires: list[str], line: int) -> None:
        for part, driven, reads in self._steps:
            if driven == len(wires):
                wires.append(draft.fresh(wires[0]))
            inputs = [wires[number] for number in reads]
            if isinstance(part, Gate):
                draft.gate(wires[driven], inputs, part.perceptron, part.kind, line)
            elif isinstance(part, Alias):
                draft.alias(wires[driven], inputs[0], line)
            else:
                draft.instance(part.definition, inputs, [wires[driven]], line)
