"""Whole truth tables, for the writers of tables."""

from __future__ import annotations

from collections.abc import Sequence

from gatesim.logic.graph import Logic
from gatesim.simulate.rows import AllRows
from gatesim.simulate.sweep import Sweep

_BLOCK_ROWS = 1 << 14


def tables(logic: Logic, literals: Sequence[int]) -> list[int]:
    """Each literal with a bit per row. Inner nodes hold only one block of rows at a time."""
    rows, sweep = AllRows(logic.input_count), Sweep(logic, literals)
    size = min(rows.count, _BLOCK_ROWS)
    packed = [bytearray() for _ in literals]
    for start in range(0, rows.count, size):
        for table, column in zip(packed, sweep.columns(rows, start, start + size), strict=True):
            table += column.to_bytes((size + 7) // 8, "little")
    return [int.from_bytes(table, "little") for table in packed]
