"""A truth table as a job: its columns, its rows, and its cells or counts."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any, TypeVar

from gatesim.model.buses import suffixed, used_names
from gatesim.model.netlist import DONT_CARE
from gatesim.model.ports import Columns, assigned_bits
from gatesim.model.wiring import Wiring
from gatesim.simulate.rows import AllRows, GivenRows, RandomRows, Rows
from gatesim.simulate.simulator import Probe, Simulator, dont_cares_of, is_double, output_probes
from gatesim.support.deadline import Progress, ignore_progress
from gatesim.support.errors import GatesimError, counted
from gatesim.support.limits import MAX_COUNTED_ROWS, MAX_PRINTED_ROWS
from gatesim.support.numbers import format_number

if TYPE_CHECKING:
    from numpy.typing import NDArray


_Result = TypeVar("_Result")
_FEW_ROWS = 1 << 24

_MOST_SUMS = 1 << 21
_MOST_STEPS = 40_000_000


class TableJob:
    """The rows of a circuit's table, or of a random sample, or of given `vectors`.

    `held` keeps inputs at one value, and `window` then picks from the rows that remain.
    """

    def __init__(
        self,
        wiring: Wiring,
        *,
        inner: bool = False,
        sums: bool = False,
        held: Mapping[str, object] | None = None,
        window: tuple[int | None, int | None] = (None, None),
        random: int | None = None,
        seed: int = 0,
        vectors: NDArray[Any] | None = None,
    ) -> None:
        self.wiring = wiring
        top = wiring.netlist
        self._held = assigned_bits(top, held or {})
        free = [position for position in range(wiring.input_count) if position not in self._held]
        real = [at for at, position in enumerate(free) if position in wiring.real]
        self.rows: Rows
        if vectors is not None:
            self.rows = GivenRows(vectors, top.levels, *_bounds(window, len(vectors)), real)
        elif real:
            name = top.inputs[free[real[0]]]
            raise GatesimError(
                f"'{name}' is a real input, so its values cannot all be listed",
                help=f"give points with --vectors points.csv, or hold it with --set {name}=0.5",
            )
        elif random is not None:
            start, stop = _bounds(window, random)
            self.rows = RandomRows(len(free), stop, seed, start, free)
        else:
            self.rows = AllRows(len(free), *_bounds(window, 1 << len(free)))
        between = inner_probes(wiring, inner, sums)
        self._results = [*between.values(), *output_probes(wiring)]
        self._probes = [*map(Probe, range(wiring.input_count)), *self._results]
        numbers = [
            (at, p) for at, p in enumerate(self._probes) if p.is_sum or p.node in wiring.real
        ]
        real_places = frozenset(at for at, _ in numbers)
        rounded = frozenset(at for at, probe in numbers if is_double(wiring, probe))
        names = top.inputs, tuple(between), top.outputs
        self.columns = Columns(*names, top.levels, real_places, rounded)

    def check_size(self, counting: bool, advice: str) -> None:
        limit = MAX_COUNTED_ROWS if counting else MAX_PRINTED_ROWS
        if self.rows.count > limit and not (counting and None not in self._known_counts):
            raise GatesimError(
                f"the table has {counted(self.rows.count, 'row')}, and the limit for "
                f"{'counting' if counting else 'listing'} them is 2^{limit.bit_length() - 1}",
                help=advice,
            )

    def count(self, progress: Progress = ignore_progress) -> list[int]:
        """On how many rows each inner wire and output is on."""
        known = self._known_counts
        rest = [probe for probe, count in zip(self._results, known, strict=True) if count is None]
        run = Simulator(self.wiring, rest, self._held).count(self.rows, progress) if rest else []
        return [run.pop(0) if count is None else count for count in known]

    @cached_property
    def _known_counts(self) -> list[int | None]:
        """Over all rows, a single gate is counted from its partial sums."""
        rows, wiring = self.rows, self.wiring
        is_whole = isinstance(rows, AllRows) and rows.count == 1 << rows.width
        if not is_whole or rows.count <= _FEW_ROWS or wiring.real:
            return [None] * len(self._results)
        return [
            None if is_sum or dont_care is not None else count_single_gate(wiring, node, self._held)
            for node, dont_care, is_sum in self._results
        ]

    def blocks(
        self,
        finish: Callable[[int, NDArray[Any]], _Result],
        progress: Progress = ignore_progress,
        by_graph: bool = True,
    ) -> Iterator[_Result]:
        """`finish(start, cells)` for one block after another. It may be called on any thread."""
        width = len(self._probes)
        dont_cares = dont_cares_of(self._probes)
        if not self.columns.real.isdisjoint(dont_cares):
            raise GatesimError(
                "a smooth output cannot have don't-cares", help="keep it a step gate"
            )
        simulator = Simulator(
            self.wiring, [*self._probes, *map(Probe, dont_cares.values())], self._held, by_graph
        )

        def mark_and_finish(start: int, cells: NDArray[Any]) -> _Result:
            if dont_cares:
                cells[:, list(dont_cares)] += DONT_CARE * cells[:, width:]
            return finish(start, cells[:, :width])

        for end, result in simulator.blocks(self.rows, mark_and_finish):
            yield result
            progress(end - self.rows.start, self.rows.count)


def _bounds(window: tuple[int | None, int | None], total: int) -> tuple[int, int]:
    start, stop = window[0] or 0, total if window[1] is None else window[1]
    if not 0 <= start <= stop <= total:
        raise GatesimError(
            f"rows {format_number(start)}:{format_number(stop)} are not a range"
            f" within the table's {counted(total, 'row')}",
            help="A:B means row A up to but not including row B, and the first row is 0",
        )
    return start, stop


def inner_probes(wiring: Wiring, wires: bool = True, sums: bool = False) -> dict[str, Probe]:
    """The wires that are no ports, those of sub-circuits too, and each gate's sum, in order."""
    if not (wires or sums):
        return {}
    top = wiring.netlist
    nodes = {wire: wiring.node(wire) for wire in top.wires}
    nodes.update((name, node) for node, name in enumerate(wiring.names))
    ports, taken = {*top.inputs, *top.outputs}, used_names(nodes)
    probes = {wire: Probe(node) for wire, node in nodes.items() if wires and wire not in ports}
    for node in range(wiring.input_count, len(wiring.names)) if sums else ():
        probes[suffixed(wiring.names[node], "_sum", taken)] = Probe(node, is_sum=True)
    return dict(sorted(probes.items(), key=lambda item: (item[1].node, not item[1].is_sum)))


def count_single_gate(wiring: Wiring, node: int, held: Mapping[int, int]) -> int | None:
    """The ones of a node that is one gate on the inputs, give or take buffers and inverters.

    It gives None for any other node, and where the gate's wires have too many different sums.
    """
    free = wiring.input_count - len(held)
    node, off, on = _behind_buffers(wiring, node)
    is_input = node < wiring.input_count
    weights, need = ((1,), 1) if is_input else wiring.perceptron(node).rule
    gains: Counter[int] = Counter()
    for weight, wire in zip(weights, [node] if is_input else wiring.fan_in(node), strict=True):
        source, low, high = _behind_buffers(wiring, wire)
        if source >= wiring.input_count:
            return None
        need -= weight * (high if held.get(source) else low)
        if source not in held:
            gains[source] += weight * (high - low)
    # A negative weight is a positive one on the inverted wire, which has as many rows.
    need -= sum(gain for gain in gains.values() if gain < 0)
    ones = _subsets_reaching(sorted(map(abs, gains.values())), max(need, 0))
    if ones is None:
        return None
    ones <<= free - len(gains)
    return on * ones + off * ((1 << free) - ones)


def _behind_buffers(wiring: Wiring, node: int) -> tuple[int, int, int]:
    """The node that a chain of one-input gates reads, and its result when that is off and on."""
    results = (0, 1)
    while node >= wiring.input_count and len(wiring.fan_in(node)) == 1:
        fires = wiring.perceptron(node).rule.fires
        results, (node,) = (results[fires([0])], results[fires([1])]), wiring.fan_in(node)
    return node, *results


def _subsets_reaching(weights: list[int], need: int) -> int | None:
    """How many subsets add up to `need` or more.

    Two tables of partial sums grow, from the lightest weight and from the heaviest, until they
    meet. Each drops the sums that can no longer reach `need`, and lumps those that have.
    """
    waiting, steps = deque(weights), 0
    tables, unseen = [{0: 1}, {0: 1}], [sum(weights)] * 2
    while waiting:
        side = int(len(tables[1]) <= len(tables[0]))
        weight, old = waiting.pop() if side else waiting.popleft(), tables[side]
        steps += len(old)
        if len(old) > _MOST_SUMS or steps > _MOST_STEPS:
            return None
        unseen[side] -= weight
        least = need - unseen[side]
        new = tables[side] = {total: count for total, count in old.items() if total >= least}
        for total, count in old.items():
            total = total + weight if total + weight < need else need
            new[total] = new.get(total, 0) + count
    light, heavy = tables
    sums = sorted(light)
    below = [0, *accumulate(map(light.__getitem__, sums))]
    return sum(
        count * (below[-1] - below[bisect_left(sums, need - total)])
        for total, count in heavy.items()
    )
