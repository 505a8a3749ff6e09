"""What every prover answers, and the caveats that a verdict may rest on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from gatesim.model.netlist import Cut, Product
from gatesim.model.wiring import Wiring
from gatesim.perceptron import Perceptron
from gatesim.support.errors import listed
from gatesim.support.numbers import format_number

if TYPE_CHECKING:
    from gatesim.model.netlist import Cut
    from gatesim.prove.miter import Goal


class Method(StrEnum):
    """What settled a question."""

    NONE = ""
    RANDOM = "random"
    EXHAUSTIVE = "sweep"
    SAT = "sat"
    BDD = "bdd"
    GREEDY = "greedy"
    BOUNDS = "bounds"
    STATES = "states"
    INDUCTION = "induction"
    RUN = "run"
    LINEAR = "linear"
    POINTS = "points"


class Outcome(NamedTuple):
    """`holds` is True if no row has a fault, False if `row` has one, and None if undecided.

    A row has a value for each input of the wiring: a bit, or an exact number for a real input.
    Over time, `row` is the tick that goes wrong, so it ends with the values of the delays.
    """

    holds: bool | None
    row: list[Any] | None = None
    method: Method = Method.NONE
    lead_in: Sequence[list[Any]] = ()  # the rows of the ticks before `row`
    covered: str = ""  # what the answer is about, such as "all real points", if not all rows
    caveats: Sequence[str] = ()  # what it rests on, or why it is undecided
    goal: Goal | None = None  # what was asked on the tick of `row`, if that depends on the tick
    is_shortest: bool = False  # it is proved that no sequence goes wrong on an earlier tick
    obstacle: str = ""  # why it is undecided, if more time would not help; `covered` was tried
    rows_wrong: int | None = None  # if the prover has counted them
    assumed: Sequence[Cut] = ()  # the delays with unknown starts that it takes to be 0
    wrong_points: Sequence[int] = ()  # by their places in a table of points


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
