"""Which rows a specification with don't-cares speaks of."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from gatesim.logic.graph import Logic
from gatesim.logic.lower import Lowered
from gatesim.model.wiring import Wiring
from gatesim.prove.faults import count_quickly, find_fault
from gatesim.support.deadline import Deadline, OutOfTime

_SECONDS = 0.4


class Coverage(NamedTuple):
    rows: int | None  # on which some output matters, if that is quick to count
    is_partial: bool  # whether another output may not matter on one of them
    complete_rows: int | None  # on which every output matters
    is_table: bool = False


def asks_nothing(specification: Wiring) -> bool:
    """Whether every output is proved to be a don't-care on every row."""
    found = None not in specification.dont_cares and _cares(specification)
    return bool(found and find_fault(found[0], [found[1]], (), Deadline(_SECONDS)).holds)


def coverage_of(specification: Wiring, rows: int | None = None) -> Coverage | None:
    """None if every output matters on every row. `rows` saves counting them."""
    if not specification.netlist.dont_cares:
        return None
    found = _cares(specification)
    if found is None:
        return Coverage(rows, True, None)
    (logic, some, every), deadline = found, Deadline(_SECONDS)
    if rows is None:
        rows = count_quickly(logic, some, _SECONDS, deadline)
    is_partial = not find_fault(logic, [logic.xor(some, every)], (), deadline).holds
    complete = count_quickly(logic, every, _SECONDS, deadline) if is_partial else rows
    return None if complete == 1 << logic.input_count else Coverage(rows, is_partial, complete)


@lru_cache(maxsize=1)
def _cares(specification: Wiring) -> tuple[Logic, int, int] | None:
    """A graph with the literals that are 1 where some output matters, and where all do."""
    if specification.real:
        return None
    try:
        lowered = Lowered(specification, deadline=Deadline(_SECONDS))
    except OutOfTime:
        return None
    logic, cares = lowered.logic, [dont_care ^ 1 for dont_care in lowered.dont_cares]
    return logic, logic.any_of(cares), logic.all_of(cares)
