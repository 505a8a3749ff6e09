"""A CSV table as a circuit. Rows that it does not list are don't-cares."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gatesim.formats.csv.samples import Samples, sheet_samples
from gatesim.formats.csv.sheet import read_sheet
from gatesim.formats.cube_rows import check_agreement
from gatesim.formats.legal_names import port_names
from gatesim.logic.covers import Covers
from gatesim.logic.truth import all_ones, cover_table
from gatesim.model.draft import Draft
from gatesim.model.netlist import DONT_CARE, Netlist
from gatesim.support.errors import GatesimError
from gatesim.support.files import PathLike

_CELLS = np.frombuffer(b"01-", np.uint8)


def read_csv_netlist(path: PathLike) -> Netlist:
    samples = sheet_samples(replace(read_sheet(path), has_options=False), None, None, None)
    return netlist_from_samples(samples, Path(path).stem)


def netlist_from_samples(samples: Samples, name: str) -> Netlist:
    if samples.levels is None:
        raise GatesimError(f"the inputs of '{name}' are real numbers, so it is no truth table")
    draft = Draft(name, samples.source, samples.levels)
    columns = [*samples.points.T, *samples.labels.T]
    # Columns with one name and the same cells are one wire.
    keys = [
        (port, column.tobytes())
        for port, column in zip((*samples.inputs, *samples.outputs), columns, strict=True)
    ]
    distinct = list(dict.fromkeys(keys))
    stated = [port for port, _ in distinct]
    wires = dict(zip(distinct, port_names(stated, stated), strict=True))
    width = len(samples.inputs)
    for key in keys[:width]:
        draft.input(wires[key])
    rows = _Rows(samples, Covers(draft))
    for key, labels in zip(keys[width:], columns[width:], strict=True):
        if wires[key] not in draft.driven:
            rows.add_output(wires[key], labels)
        draft.output(wires[key])
    states = {wires[keys[now]]: wires[keys[width + at]] for now, at in samples.next_states.items()}
    return replace(draft.finish(named_ports=samples.named_ports), next_states=states)


class _Rows:
    """A table that lists a fair share of all rows is tabulated. Any other stays as cubes."""

    def __init__(self, samples: Samples, covers: Covers) -> None:
        self.covers = covers
        self.points = samples.points
        self.lines = samples.lines
        count, self.width = self.points.shape
        self.is_dense = 1 << self.width <= max(1024, 16 * count)
        self.is_wide = (self.points == DONT_CARE).any(axis=1)
        self.numbers = np.zeros(count, np.int64)
        for column in self.points.T if self.is_dense else ():
            self.numbers += self.numbers + column

    def add_output(self, name: str, labels: NDArray[np.uint8]) -> None:
        covers, draft = self.covers, self.covers.draft
        if self.is_dense:
            ones, zeros = self._table(labels == 1), self._table(labels == 0)
            if not ones & zeros:
                covers.add_function(name, draft.inputs, ones)
                if free := all_ones(self.width) ^ ones ^ zeros:
                    dont_care = covers.add_function(draft.fresh("dont_care"), draft.inputs, free)
                    draft.dont_care(name, dont_care)
                return
        on, off = self._cubes(labels == 1), self._cubes(labels == 0)
        check_agreement(draft, name, on, off)
        covers.add_cover(name, draft.inputs, list(on))
        dont_care = covers.add_cover(draft.fresh("dont_care"), draft.inputs, [*on, *off], True)
        draft.dont_care(name, dont_care)

    def _cubes(self, chosen: NDArray[np.bool_]) -> dict[str, int]:
        cubes = (row.tobytes().decode() for row in _CELLS[self.points[chosen]])
        return dict(zip(cubes, self.lines[chosen].tolist(), strict=True))

    def _table(self, chosen: NDArray[np.bool_]) -> int:
        bits = np.zeros(1 << self.width, np.bool_)
        bits[self.numbers[chosen & ~self.is_wide]] = True
        plain = int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")
        return plain | cover_table(self._cubes(chosen & self.is_wide), self.width)
