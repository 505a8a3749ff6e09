"""What a verdict may rest on: smooth units, and starts that a file leaves open."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from gatesim.model.netlist import Cut, Product
from gatesim.model.wiring import Wiring
from gatesim.perceptron import Perceptron
from gatesim.support.errors import listed
from gatesim.support.numbers import format_number


def floating_point(gates: Iterable[Perceptron]) -> Iterator[str]:
    kinds = {gate.activation for gate in gates if gate.is_smooth and not isinstance(gate, Product)}
    if kinds:
        units = f"{' and '.join(sorted(kinds))} units"
        yield f"this verdict rests on floating point: {units} work in double precision"


def unknown_starts(cuts: Iterable[Cut]) -> list[Cut]:
    return [cut for cut in cuts if not cut.start_known]


def read_as_bits(circuits: Iterable[Wiring]) -> Iterator[str]:
    """How these circuits' real outputs count where they are compared."""
    names: dict[float, dict[str, None]] = {}
    for wiring in circuits:
        top = wiring.netlist
        for name, node in zip(top.outputs[top.ports], wiring.outputs[top.ports], strict=True):
            if node in wiring.real:
                names.setdefault(wiring.midpoint(node), {})[name] = None
    for midpoint, outputs in names.items():
        subject = f"{listed(outputs, 6)} {'is' if len(outputs) == 1 else 'are each'}"
        yield f"{subject} compared as a bit, which is on above {format_number(midpoint)}"
