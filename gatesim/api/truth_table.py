"""`TruthTable`: rows of inputs and outputs, held in memory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gatesim.model.netlist import DONT_CARE
from gatesim.model.ports import Columns
from gatesim.perceptron import BINARY
from gatesim.render.table.chunks import TableFormat
from gatesim.simulate.job import TableJob
from gatesim.support.errors import GatesimError, suggest
from gatesim.support.numbers import as_doubles

if TYPE_CHECKING:
    import pandas as pd

    from gatesim.formats.csv.samples import Samples

_ROWS_SHOWN = 64


class TruthTable:
    """Prints as a table and gives arrays, in which a don't-care reads 0.

    `cells` has a row for each row and a column for each input, inner wire and output, in that
    order. A bit's cell is 0, 1, or 2 for a don't-care. With real columns, all cells are doubles.
    """

    def __init__(self, columns: Columns, cells: NDArray[Any]) -> None:
        self.input_names, self.inner_names, self.output_names, self.levels = columns[:4]
        self.names = columns.names
        self.cells = cells
        self._columns = columns
        self._is_bit = np.array([at not in columns.real for at in range(len(self.names))], bool)
        self._outputs = slice(len(self.names) - len(self.output_names), None)

    @staticmethod
    def of_job(job: TableJob) -> TruthTable:
        shape = job.rows.count, len(job.columns.names)
        cells = np.empty(shape, float if job.columns.real else np.uint8)

        def store(start: int, block: NDArray[Any]) -> None:
            block = as_doubles(block) if job.columns.real else block
            cells[start - job.rows.start :][: len(block)] = block

        for _ in job.blocks(store):
            pass
        return TruthTable(job.columns, cells)

    @property
    def inputs(self) -> NDArray[Any]:
        """Shape (rows, inputs)."""
        return self.cells[:, : len(self.input_names)]

    @property
    def outputs(self) -> NDArray[Any]:
        """Shape (rows, outputs)."""
        return self._values(self._outputs)

    @property
    def dont_cares(self) -> NDArray[np.bool_]:
        """Shape (rows, outputs): true where an output does not matter."""
        return self._dont_cares(self._outputs)

    def _dont_cares(self, places: slice | int = slice(None)) -> NDArray[np.bool_]:
        return np.asarray((self.cells[:, places] == DONT_CARE) & self._is_bit[places])

    def _values(self, places: slice | int = slice(None)) -> NDArray[Any]:
        cells: NDArray[Any] = self.cells[:, places]
        if not self._columns.real:
            return np.asarray(cells & np.uint8(1))
        values = np.where(self._dont_cares(places), 0, cells)
        return values.astype(np.uint8) if self._is_bit[places].all() else values

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, name: str) -> NDArray[Any]:
        """One wire's column."""
        if name not in self.names:
            raise KeyError(f"no column '{name}'; {suggest(str(name), self.names, 'see .names')}")
        return self._values(self.names.index(name))

    def __iter__(self) -> Iterator[dict[str, float | None]]:
        """Each row by name, with None for a don't-care."""
        for row in self.cells:
            pairs = zip(row.tolist(), self._is_bit.tolist(), strict=True)
            cells = (
                cell if not bit else None if cell == DONT_CARE else int(cell) for cell, bit in pairs
            )
            yield dict(zip(self.names, cells, strict=True))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self._values(), dtype)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, TruthTable):
            return NotImplemented
        return self.names == other.names and np.array_equal(self.cells, other.cells)

    def format(self, style: str = "text", numbers: bool = False) -> str:
        """The whole table as `text`, `csv`, `json`, `markdown`, `latex` or `html`."""
        table = self._format(style, numbers)
        return b"".join(table.framed([table.block(self.cells)])).decode()

    def _format(self, style: str, numbers: bool = False) -> TableFormat:
        return TableFormat(style, self._columns, numbers, self.cells)

    def _abridged(self, style: str) -> str:
        if len(self) <= _ROWS_SHOWN:
            return self.format(style)
        table, half = self._format(style), _ROWS_SHOWN // 4
        gap = table.layout.line(["…"] * len(self.names)).encode()
        rows = [table.block(self.cells[:half]), gap, table.block(self.cells[-half:])]
        return b"".join(table.framed(rows)).decode() + f"({len(self):,} rows)"

    def __str__(self) -> str:
        return self.format().rstrip("\n")

    def __repr__(self) -> str:
        return self._abridged("text").rstrip("\n")

    def _repr_html_(self) -> str:
        return self._abridged("html")

    def samples(self) -> Samples:
        """The rows as training and checking take them."""
        from gatesim.formats.csv.samples import Samples

        if not self._is_bit[self._outputs].all():
            advice = "give the circuit itself, or points with labels of 0 and 1"
            raise GatesimError("this table's outputs are real numbers, not bits", help=advice)
        on_bits = self._is_bit[: len(self.input_names)].all()
        points = self.inputs.astype(np.uint8, copy=False) if on_bits else self.inputs
        labels = self.cells[:, self._outputs].astype(np.uint8, copy=False)
        names, lines = (self.input_names, self.output_names), np.arange(1, len(self) + 1)
        return Samples(*names, points, labels, self.levels if on_bits else None, lines)

    def to_pandas(self) -> pd.DataFrame:
        """A column for each wire, with missing values for don't-cares."""
        import pandas as pd

        # Sums of uint8 columns would wrap around without a word.
        dont_cares = self._dont_cares()
        bits = dict.fromkeys(np.flatnonzero(self._is_bit), "Int64" if dont_cares.any() else "int64")
        frame = pd.DataFrame(self.cells).astype(bits).mask(dont_cares)
        frame.columns = list(self.names)
        frame.attrs.update(inputs=self.input_names, outputs=self.output_names)
        return frame

    @staticmethod
    def from_pandas(
        frame: pd.DataFrame,
        inputs: int | str | Sequence[str] | None = None,
        outputs: str | Sequence[str] | None = None,
    ) -> TruthTable:
        """Read a frame as a CSV table would be read. By default the last column is the output."""
        from gatesim.formats.csv.samples import read_samples

        samples = read_samples(frame, inputs, outputs, only_bits=True).expanded()
        cells = np.hstack([samples.points, samples.labels]).astype(np.uint8)
        columns = Columns(samples.inputs, (), samples.outputs, samples.levels or BINARY)
        return TruthTable(columns, cells)
