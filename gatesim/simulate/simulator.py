"""Running a circuit's wires over rows, by the graph evaluator or by whichever engine is quicker."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from math import lcm
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from gatesim.evaluate import node_values
from gatesim.logic.graph import Logic
from gatesim.logic.lower import Lowered
from gatesim.model.netlist import Product
from gatesim.model.wiring import Wiring
from gatesim.simulate.bit_parallel import SPAN_CELLS, LogicSimulator, count_ones, power_of_two
from gatesim.simulate.costs import Way, Workload
from gatesim.simulate.rows import GivenRows, Rows
from gatesim.simulate.threads import map_spans
from gatesim.support.deadline import Progress, ignore_progress
from gatesim.support.numbers import exact, magnitude

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gatesim.simulate.dense import DenseLayers
    from gatesim.simulate.points import PointLayers

_Result = TypeVar("_Result")
_DOUBLES_IN_CACHE = 1 << 19
_DIGITS = 15  # a decimal this long survives as a double


class Probe(NamedTuple):
    """A node to watch, or its gate's sum. It reads 0 wherever the node `dont_care` is 1."""

    node: int
    dont_care: int | None = None
    is_sum: bool = False


def output_probes(wiring: Wiring) -> list[Probe]:
    return list(map(Probe, wiring.outputs, wiring.dont_cares))


def dont_cares_of(probes: Sequence[Probe]) -> dict[int, int]:
    """The don't-care of each probe that has one, by the probe's place."""
    return {at: probe.dont_care for at, probe in enumerate(probes) if probe.dont_care is not None}


class Simulator:
    """Watches some probes while the inputs in `held`, by position, keep their values.

    Rows give values to the other inputs. Whatever is compiled on the way is kept. Cells are bytes
    where every probe is a bit, and otherwise doubles or exact numbers.
    """

    def __init__(
        self,
        wiring: Wiring,
        probes: Sequence[Probe],
        held: Mapping[int, Any] | None = None,
        by_graph: bool = True,
    ) -> None:
        """Without `by_graph` even a small job on bits takes an engine, and loads no networkx."""
        self._likes_graph = by_graph or bool(wiring.real)
        self.wiring, self.probes, self._held = wiring, probes, held or {}
        self._sum_scales = {p.node: _sum_scale(wiring, p.node) for p in probes if p.is_sum}
        self._all_bits = not self._sum_scales and wiring.real.isdisjoint(p.node for p in probes)
        self._rows_asked = 0

    def row(self, values: Sequence[Any]) -> list[Any]:
        """The probes on one row."""
        way = self._way(1)
        if way is Way.LOGIC:
            logic, literals = self.lowered
            return logic.columns(literals, values, 1)
        if way is Way.DENSE:
            import numpy as np

            return list(self._by_dense_layers(np.array([values], np.uint8))[0].tolist())
        return self._evaluated(values)

    def cells(self, bits: NDArray[Any]) -> NDArray[Any]:
        """The probes on an array of rows."""
        import numpy as np

        return np.concatenate([c for _, c in self.blocks(GivenRows(bits), lambda _, cells: cells)])

    def as_bits(self, cells: NDArray[Any]) -> NDArray[Any]:
        """Where each cell is on. There may be columns for only the first probes."""
        if cells.dtype.name == "uint8":
            return cells
        pairs = zip(self.probes, cells.T, strict=False)
        return side_by_side([self.wiring.is_on(p.node, x) for p, x in pairs], len(cells), "uint8")

    def count(self, rows: Rows, progress: Progress = ignore_progress) -> list[int]:
        """On how many rows each probe is on."""
        if not self.wiring.real and self.workload.quickest(rows.count) is not Way.DENSE:
            return count_ones(*self.lowered, rows, progress)

        def ones(_: int, cells: NDArray[Any]) -> list[int]:
            return list(self.as_bits(cells).sum(axis=0).tolist())

        totals = [0] * len(self.probes)
        for end, counts in self.blocks(rows, ones):
            totals = [total + count for total, count in zip(totals, counts, strict=True)]
            progress(end - rows.start, rows.count)
        return totals

    def blocks(
        self, rows: Rows, finish: Callable[[int, NDArray[Any]], _Result]
    ) -> Iterator[tuple[int, _Result]]:
        """For one span after another, its end and `finish(start, cells)`, made on any thread."""
        fitting = _DOUBLES_IN_CACHE / (self.wiring.input_count + len(self.wiring.gates) + 1)
        match self._way(rows.count):
            case Way.LOGIC:
                return self._logic_simulator.blocks(rows, finish)
            case Way.GRAPH:
                cells, size = self._by_graph, power_of_two(fitting, 1 << 4, 1 << 12)
            case Way.POINTS:
                cells, size = self._by_point_layers, power_of_two(fitting, 1 << 8, 1 << 15)
            case Way.DENSE:
                fitting = 2 * SPAN_CELLS / (rows.width + len(self.probes) + 1)
                cells, size = self._by_dense_layers, power_of_two(fitting, 1 << 12, 1 << 15)

        def work(start: int, stop: int) -> _Result:
            return finish(start, cells(rows.cells(start, stop)))

        return map_spans(work, rows.start, rows.stop, size)

    def _way(self, row_count: int) -> Way:
        """Rows add up, so that many small requests end in an engine too."""
        self._rows_asked += row_count
        is_small = self._likes_graph and self.workload.is_small(self._rows_asked)
        if is_small or None in self._sum_scales.values():
            return Way.GRAPH
        if self.wiring.real or self._sum_scales:
            return Way.POINTS if row_count > 1 else Way.GRAPH
        return self.workload.quickest(self._rows_asked)

    def _by_graph(self, free: NDArray[Any]) -> NDArray[Any]:
        import numpy as np

        numbers = [[*map(exact, column)] for column in free.T]
        columns = [np.array(n, object) if len(n) != 1 else n[0] for n in numbers]
        return side_by_side(
            self._evaluated(columns), len(free), np.uint8 if self._all_bits else object
        )

    def _by_point_layers(self, free: NDArray[Any]) -> NDArray[Any]:
        import numpy as np

        points = self._with_held(free)
        try:
            values: list[Any] = list(self._point_layers.values(points))
            sums = {node: self._sum_in_doubles(node, values) for node in self._sum_scales}
        except OverflowError:
            return self._by_graph(free)
        if points.dtype == object:
            values[: points.shape[1]] = points.T
        kind = np.uint8 if self._all_bits else object if points.dtype == object else float
        return side_by_side(self._read(values, sums), len(free), kind)

    def _sum_in_doubles(self, node: int, values: Sequence[Any]) -> Any:
        gate, scale = self.wiring.perceptron(node), self._sum_scales[node] or 1
        terms = zip(gate.weights, self.wiring.summands(node, values), strict=True)
        return (sum(float(w * scale) * x for w, x in terms) + float(gate.sides[0] * scale)) / scale

    def _by_dense_layers(self, free: NDArray[Any]) -> NDArray[Any]:
        cells = self._dense_layers.cells(self._with_held(free))
        cells[:, list(dont_cares_of(self.probes))] &= ~cells[:, len(self.probes) :]
        return cells[:, : len(self.probes)]

    def _evaluated(self, free: Sequence[Any]) -> list[Any]:
        wiring = self.wiring
        values = node_values(wiring, self._all_inputs(free))
        sums = {
            n: wiring.perceptron(n).written_total(wiring.summands(n, values))
            for n in self._sum_scales
        }
        return self._read(values, sums)

    def _read(self, values: Sequence[Any], sums: Mapping[int, Any]) -> list[Any]:
        """Each probe's value or column, given every node's."""
        found = []
        for node, dont_care, is_sum in self.probes:
            value = sums[node] if is_sum else values[node]
            if dont_care is not None:
                value = value * (1 - self.wiring.is_on(dont_care, values[dont_care]))
            found.append(value)
        return found

    def _all_inputs(self, free: Sequence[Any]) -> list[Any]:
        """Values or literals for every input; a held bit is also the literal of that constant."""
        rest, held = iter(free), self._held
        return [held[at] if at in held else next(rest) for at in range(self.wiring.input_count)]

    def _with_held(self, free: NDArray[Any]) -> NDArray[Any]:
        import numpy as np

        if not self._held:
            return free
        positions, values = zip(*sorted(self._held.items()), strict=True)
        if not self.wiring.real.isdisjoint(positions):
            free = free.astype(object)
        return np.insert(free, [at - before for before, at in enumerate(positions)], values, axis=1)

    @cached_property
    def workload(self) -> Workload:
        return Workload.of(self.wiring)

    @cached_property
    def lowered(self) -> tuple[Logic, list[int]]:
        """The logic on the inputs that are not held, and each probe's literal."""
        logic = Logic(self.wiring.input_count - len(self._held))
        lowered = Lowered(self.wiring, logic, self._all_inputs(logic.inputs))
        return logic, [lowered.cared(node, dont_care) for node, dont_care, _ in self.probes]

    @cached_property
    def _logic_simulator(self) -> LogicSimulator:
        return LogicSimulator(*self.lowered)

    @cached_property
    def _dense_layers(self) -> DenseLayers:
        from gatesim.simulate.dense import DenseLayers

        dont_cares = list(dont_cares_of(self.probes).values())
        return DenseLayers(self.wiring, [probe.node for probe in self.probes] + dont_cares)

    @cached_property
    def _point_layers(self) -> PointLayers:
        from gatesim.simulate.points import PointLayers

        return PointLayers(self.wiring)


def is_double(wiring: Wiring, probe: Probe) -> bool:
    """Whether a probe's values come from a smooth unit, and so are rounded."""
    nodes = [probe.node, *(wiring.fan_in(probe.node) if probe.is_sum else ())]
    return any(node >= wiring.input_count and node in wiring.real for node in nodes)


def _sum_scale(wiring: Wiring, node: int) -> int | None:
    """What makes a gate's numbers whole, or None if its sums need more digits than a double's."""
    gate, reals = wiring.perceptron(node), wiring.real.intersection(wiring.fan_in(node))
    if isinstance(gate, Product):
        return None
    if reals:
        return 1 if max(reals) >= wiring.input_count else None
    scale = lcm(*(number.denominator for number in gate.numbers))
    places = next((n for n in range(_DIGITS) if 10**n % scale == 0), _DIGITS)
    is_short = 10**places * (sum(map(magnitude, gate.numbers)) + 1) < 10**_DIGITS
    return scale if is_short else None


def side_by_side(columns: Sequence[Any], row_count: int, kind: Any) -> NDArray[Any]:
    import numpy as np

    cells = np.empty((row_count, len(columns)), kind, order="F" if kind is float else "C")
    for at, column in enumerate(columns):
        cells[:, at] = column
    return cells
