"""Running a logic graph over many rows, on whichever engine finishes first."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from gatesim.logic.graph import Logic
from gatesim.simulate.costs import INTEGERS, Engine, estimated_seconds, quickest_engine
from gatesim.simulate.rows import COUNTED_BITS, AllRows, Rows
from gatesim.simulate.split import split_sweep
from gatesim.simulate.threads import THREADS_FOR_BLOCKS, map_spans, spans, thread_count
from gatesim.support.deadline import Progress, ignore_progress

if TYPE_CHECKING:
    from gatesim.simulate.kernel import Kernel
    from gatesim.simulate.packing import Cells, Packed

__all__ = ["Sweep", "columns", "count_ones", "estimated_seconds", "first_one"]

_Result = TypeVar("_Result")

_SPAN_SECONDS = 0.02
_INTEGER_BITS = 1 << 28  # the most held at once by all of a graph's columns
_BLOCK_ROWS = 1 << 14
SPAN_CELLS = 1 << 21


def power_of_two(amount: float, least: int, most: int) -> int:
    return min(max(1 << int(amount).bit_length() >> 1, least), most)


class Sweep:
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
            from gatesim.simulate.fuse import find_cover
            from gatesim.simulate.kernel import Kernel
            from gatesim.simulate.program import build_program

            cover = find_cover(self._logic, self._literals, engine.fusing)
            program = build_program(self._logic, self._literals, cover)
            self._kernels[key] = Kernel(program, rows.kind, counting, engine.straight)
        return engine, self._kernels[key]


def count_ones(
    logic: Logic, literals: Sequence[int], rows: Rows, progress: Progress = ignore_progress
) -> list[int]:
    """On how many rows each literal is 1."""
    split = split_sweep(logic, literals, rows)
    totals = [0] * len(split.literals)
    for end, counts in Sweep(split.logic, split.literals).counts(split.rows):
        totals = [total + count for total, count in zip(totals, counts, strict=True)]
        progress(end - split.rows.start, split.rows.count)
    return [sum(totals[at :: len(literals)]) << split.unused for at in range(len(literals))]


def first_one(
    logic: Logic, literal: int, rows: Rows, progress: Progress = ignore_progress
) -> int | None:
    """A row on which a literal is 1: the first one, unless a long sweep is done out of order."""
    split = split_sweep(logic, [literal], rows)
    sweep = Sweep(split.logic, [split.logic.any_of(split.literals)])
    start = split.rows.start
    for end, (count,) in sweep.counts(split.rows):
        if count and (found := sweep.first_row(split.rows, start, end)) is not None:
            if not isinstance(rows, AllRows) or split.rows is rows:
                return found
            bits = Sweep(split.logic, split.literals).columns(split.rows, found, found + 1)
            return split.original_row(found, bits.index(1))
        progress(end - split.rows.start, split.rows.count)
        start = end
    return None


def columns(logic: Logic, literals: Sequence[int], rows: Rows) -> list[int]:
    """Each literal as an integer whose lowest bit is the first row."""
    sweep = Sweep(logic, literals)
    packed = [bytearray() for _ in literals]
    # Inner nodes hold only one block of rows at a time.
    for start in range(rows.start, rows.stop, _BLOCK_ROWS):
        stop = min(start + _BLOCK_ROWS, rows.stop)
        for column, block in zip(packed, sweep.columns(rows, start, stop), strict=True):
            column += block.to_bytes(_BLOCK_ROWS // 8, "little")
    return [int.from_bytes(column, "little") for column in packed]
