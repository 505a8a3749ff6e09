"""What every prover answers."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from gatesim.model.netlist import Cut
    from gatesim.prove.miter import Goal


class Method(StrEnum):
    """What settled a question."""

    NONE = ""
    RANDOM = "random"
    SWEEP = "sweep"
    SAT = "sat"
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
