"""A run's columns as signals: wires and buses, each of which changes now and then."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gatesim.model.buses import bus_value
from gatesim.model.netlist import DONT_CARE
from gatesim.model.ports import Columns


class Signal(NamedTuple):
    name: str
    places: list[int]  # among the columns, high bit first
    is_real: bool
    section: int  # among the inputs, the inner wires and the outputs

    def changes(self, cells: NDArray[Any]) -> Iterator[tuple[int, Any]]:
        """The first row and each that brings a change, with its number or None for don't-care."""
        own = cells[:, self.places]
        is_new = np.ones(len(own), bool)
        is_new[1:] = (own[1:] != own[:-1]).any(axis=1)
        rows = np.flatnonzero(is_new)
        for row, values in zip(rows.tolist(), own[rows].tolist(), strict=True):
            if self.is_real:
                yield row, values[0]
            elif DONT_CARE in values:
                yield row, None
            else:
                yield row, bus_value(map(int, values)) if len(values) > 1 else int(values[0])


def signals_of(columns: Columns, buses: bool) -> list[Signal]:
    return [
        Signal(name, places, places[0] in columns.real, section)
        for section, fields in enumerate(columns.fields(buses))
        for name, places in fields
    ]
