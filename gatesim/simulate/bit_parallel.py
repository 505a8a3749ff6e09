"""Bit-parallel simulation of a logic graph over many rows, on whichever engine finishes first.

An exhaustive run shares work by Shannon expansion. If an input reaches few nodes, the two rows that
differ only in it share all the rest. So the graph is built for both of its values, where the shared
nodes merge, and half as many rows are run.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from gatesim.logic.graph import FALSE, TRUE, Logic, node_of
from gatesim.simulate.costs import INTEGERS, Engine, estimated_seconds, quickest_engine
from gatesim.simulate.rows import COUNTED_BITS, AllRows, Rows
from gatesim.simulate.threads import THREADS_FOR_BLOCKS, map_spans, spans, thread_count
from gatesim.support.deadline import Progress, ignore_progress

if TYPE_CHECKING:
    from gatesim.simulate.kernel import Kernel
    from gatesim.simulate.packing import Cells, Packed


_Result = TypeVar("_Result")

_SPAN_SECONDS = 0.02
_INTEGER_BITS = 1 << 28  # the most held at once by all of a graph's columns
_BLOCK_ROWS = 1 << 14
SPAN_CELLS = 1 << 21

_LEAST_SECONDS = 0.1
_MOST_NODES = 200_000
_MOST_INPUTS = 64  # only this many of the fastest-changing inputs are looked at
_CANDIDATES = 3


def power_of_two(amount: float, least: int, most: int) -> int:
    return min(max(1 << int(amount).bit_length() >> 1, least), most)


class LogicSimulator:
    """Some literals of a graph, and the kernels compiled for them so far.

    It remembers the rows asked of it, so many small jobs earn a compiled kernel as one large does.
    """

    def __init__(self, logic: Logic, literals: Sequence[int]) -> None:
        self._logic, self._literals = logic, list(literals)
        self._size = len(logic.cone(literals))
        if 2 * self._size < len(logic) - logic.first_gate:
            self._logic = Logic(logic.input_count)
            self._literals = logic.copy_into(self._logic, self._logic.inputs, literals)
        self._size += logic.input_count + len(literals) + 1
        self._integer_rows = power_of_two(_INTEGER_BITS / self._size, 1 << 10, 1 << 16)
        self._rows_asked = 0
        self._kernels: dict[tuple[Engine, str, bool], Kernel] = {}

    def columns(self, rows: Rows, start: int, stop: int) -> list[int]:
        """Each literal on a few rows, as an integer whose lowest bit is row `start`."""
        ones = (1 << stop - start) - 1
        return self._logic.columns(self._literals, rows.columns(start, stop), ones)

    def counts(self, rows: Rows) -> Iterator[tuple[int, list[int]]]:
        """For one span of rows after another, its end and the ones of each literal in it."""

        def with_integers(start: int, stop: int) -> Iterator[tuple[int, list[int]]]:
            for first, last in spans(start, stop, self._integer_rows):
                yield last, [column.bit_count() for column in self.columns(rows, first, last)]

        engine, kernel = self._choose(rows, counting=True)
        if kernel is None:
            yield from with_integers(rows.start, rows.stop)
            return
        start = min(rows.start + -rows.start % kernel.block_rows, rows.stop)
        stop = max(rows.stop - rows.stop % kernel.block_rows, start)
        most = 1 << 16 if rows.kind == "given" else 1 << COUNTED_BITS
        size = power_of_two(_SPAN_SECONDS * engine.rate / self._size, kernel.block_rows, most)
        yield from with_integers(rows.start, start)
        yield from map_spans(partial(kernel.count, rows), start, stop, size, thread_count())
        yield from with_integers(stop, rows.stop)

    def blocks(
        self, rows: Rows, finish: Callable[[int, Cells], _Result]
    ) -> Iterator[tuple[int, _Result]]:
        """For one span after another, its end and `finish(start, cells)`, made on any thread."""
        from gatesim.simulate.packing import packed_columns, unpack

        _, kernel = self._choose(rows, counting=False)
        # Python's integers hold the interpreter's lock, so threads would only get in their way.
        threads = THREADS_FOR_BLOCKS if kernel else 1
        unit = kernel.block_rows if kernel else self._integer_rows
        fitting = power_of_two(SPAN_CELLS / (rows.width + len(self._literals) + 1), 64, 1 << 18)

        def compute(start: int, stop: int) -> tuple[int, Packed]:
            if kernel:
                return kernel.packed(rows, start, stop)
            first = start - start % 64
            return first, packed_columns(self.columns(rows, first, stop), stop - first)

        def expand(computed: tuple[int, Packed], start: int, stop: int) -> _Result:
            first, packed = computed
            words = packed[:, (start - first) // 64 * 8 : (stop - first + 63) // 64 * 8]
            return finish(start, unpack(words)[start % 64 :][: stop - start])

        if fitting >= unit or rows.count <= fitting:
            size = fitting if kernel else unit
            yield from map_spans(
                lambda a, b: expand(compute(a, b), a, b), rows.start, rows.stop, size, threads
            )
            return
        # With many columns, the rows that are worth computing together are too many to unpack.
        start = rows.start
        for stop, computed in map_spans(compute, rows.start, rows.stop, unit, threads):
            yield from map_spans(partial(expand, computed), start, stop, fitting, threads)
            start = stop

    def first_row(self, rows: Rows, start: int, stop: int) -> int | None:
        """The first of these rows on which the first literal is 1."""
        for first, last in spans(start, stop, self._integer_rows):
            if column := self.columns(rows, first, last)[0]:
                return first + (column & -column).bit_length() - 1
        return None

    def _choose(self, rows: Rows, counting: bool) -> tuple[Engine, Kernel | None]:
        self._rows_asked += rows.count
        engine = quickest_engine(self._size, self._rows_asked)
        if engine is INTEGERS or not self._literals or rows.count < self._integer_rows // 64:
            return INTEGERS, None
        key = engine, rows.kind, counting
        if key not in self._kernels:
            from gatesim.simulate.kernel import Kernel
            from gatesim.simulate.program import build_program, find_cover

            cover = find_cover(self._logic, self._literals, engine.fusing)
            program = build_program(self._logic, self._literals, cover)
            self._kernels[key] = Kernel(program, rows.kind, counting, engine.straight)
        return engine, self._kernels[key]


def count_ones(
    logic: Logic, literals: Sequence[int], rows: Rows, progress: Progress = ignore_progress
) -> list[int]:
    """On how many rows each literal is 1."""
    split = shannon_split(logic, literals, rows)
    totals = [0] * len(split.literals)
    for end, counts in LogicSimulator(split.logic, split.literals).counts(split.rows):
        totals = [total + count for total, count in zip(totals, counts, strict=True)]
        progress(end - split.rows.start, split.rows.count)
    return [sum(totals[at :: len(literals)]) << split.unused for at in range(len(literals))]


def first_one(
    logic: Logic, literal: int, rows: Rows, progress: Progress = ignore_progress
) -> int | None:
    """A row on which a literal is 1: the first one, unless a long run is done out of order."""
    split = shannon_split(logic, [literal], rows)
    simulator = LogicSimulator(split.logic, [split.logic.any_of(split.literals)])
    start = split.rows.start
    for end, (count,) in simulator.counts(split.rows):
        if count and (found := simulator.first_row(split.rows, start, end)) is not None:
            if not isinstance(rows, AllRows) or split.rows is rows:
                return found
            bits = LogicSimulator(split.logic, split.literals).columns(split.rows, found, found + 1)
            return split.original_row(found, bits.index(1))
        progress(end - split.rows.start, split.rows.count)
        start = end
    return None


def columns(logic: Logic, literals: Sequence[int], rows: Rows) -> list[int]:
    """Each literal as an integer whose lowest bit is the first row."""
    simulator = LogicSimulator(logic, literals)
    packed = [bytearray() for _ in literals]
    # Inner nodes hold only one block of rows at a time.
    for start in range(rows.start, rows.stop, _BLOCK_ROWS):
        stop = min(start + _BLOCK_ROWS, rows.stop)
        for column, block in zip(packed, simulator.columns(rows, start, stop), strict=True):
            column += block.to_bytes(_BLOCK_ROWS // 8, "little")
    return [int.from_bytes(column, "little") for column in packed]


class Split(NamedTuple):
    """A job with fewer rows, whose literals are those of the original once for each copy.

    Bit `k` of a copy's number is the value of input `fixed[k]`. Also left out are `unused`
    inputs, on which nothing depends. `kept` holds the original positions of the rest.
    """

    logic: Logic
    literals: list[int]
    rows: Rows
    kept: list[int]
    fixed: list[int]
    unused: int = 0

    def original_row(self, row: int, copy: int) -> int:
        last = len(self.kept) + len(self.fixed) + self.unused - 1
        kept = zip(self.kept, self.rows.row(row), strict=True)
        bits = [*kept, *((position, copy >> k & 1) for k, position in enumerate(self.fixed))]
        return sum(bit << last - position for position, bit in bits)

    def seconds(self) -> float:
        size = len(self.logic) + 2 * len(set(self.literals))
        return estimated_seconds(size, self.rows.count)


def shannon_split(logic: Logic, literals: Sequence[int], rows: Rows) -> Split:
    best = Split(logic, list(literals), rows, list(range(rows.width)), [])
    while isinstance(rows, AllRows) and best.seconds() > _LEAST_SECONDS:
        if len(best.logic) + len(best.literals) > _MOST_NODES:
            break
        reach = _reach(best)
        if unused := {position for position, nodes in reach.items() if not nodes}:
            best = _without(best, unused, [FALSE])._replace(unused=best.unused + len(unused))
            continue
        trials = [
            _without(best, {at}, [FALSE, TRUE])._replace(fixed=[*best.fixed, best.kept[at]])
            for at in sorted(reach, key=reach.__getitem__)[:_CANDIDATES]
        ]
        trial = min(trials, key=Split.seconds, default=best)
        if trial.seconds() > 0.9 * best.seconds():
            break
        best = trial
    return best


def _reach(split: Split) -> dict[int, int]:
    """How many nodes and literals depend on each input that takes both values throughout."""
    logic, ends = split.logic, split.rows.start | split.rows.stop
    free_bits = min((ends & -ends).bit_length() - 1, _MOST_INPUTS)
    supports = [0] * len(logic)
    for bit in range(free_bits):
        supports[logic.input_count - bit] = 1 << bit
    nodes = logic.cone(split.literals)
    for node in nodes:
        a, b = logic.sources(node)
        supports[node] = supports[a] | supports[b]
    tally = Counter(supports[node] for node in (*nodes, *map(node_of, split.literals)))
    return {
        logic.input_count - 1 - bit: sum(n for support, n in tally.items() if support >> bit & 1)
        for bit in range(free_bits)
    }


def _without(split: Split, positions: set[int], values: Sequence[int]) -> Split:
    """One copy for each of `values`, with the inputs at `positions` held at it."""
    logic = Logic(split.logic.input_count - len(positions))
    literals = []
    for value in values:
        free = iter(logic.inputs)
        inputs = [value if at in positions else next(free) for at in range(split.rows.width)]
        literals += split.logic.copy_into(logic, inputs, split.literals)
    halvings = len(positions)
    rows = AllRows(logic.input_count, split.rows.start >> halvings, split.rows.stop >> halvings)
    kept = [original for at, original in enumerate(split.kept) if at not in positions]
    return split._replace(logic=logic, literals=literals, rows=rows, kept=kept)
