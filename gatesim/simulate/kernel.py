"""A program as machine code, with the memory that it runs on.

Two forms share the meaning of every operation. The looping form reads the operations from an array
and compiles in a moment. The straight form is the operations themselves, with values in registers:
faster, but slow to compile.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from operator import and_, or_, xor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gatesim.simulate import llvm
from gatesim.simulate.llvm import Compiled, Function, Processor, Value
from gatesim.simulate.packing import Packed, aligned_words, pack
from gatesim.simulate.program import READ, VARIABLES, WRITE, Operation, Program
from gatesim.simulate.rows import (
    COUNTED_BITS,
    GivenRows,
    Rows,
    SourceKind,
    counted_word,
    random_word,
)

_Words = NDArray[np.uint64]
_FAST_CACHE_WORDS = 4096

# `first` numbers the first word of rows, `words` is how many to do, and `stride` is the length
# of one column of `source` or `results`.
_PARAMETERS = ("ptr slots", "ptr source", "ptr results", "i64 first", "i64 words", "i64 stride")
_LOOPING_PARAMETERS = (*_PARAMETERS, "ptr operations", "i64 length")
# LLVM's time grows faster than a function's length.
_PIECE_LENGTH = 128

_Formula = Callable[[Sequence[Value]], Value]


class Kernel:
    """Runs a program on whole blocks of `block_rows` rows. Threads may share it."""

    def __init__(
        self, program: Program, source: SourceKind, counting: bool, straight: bool
    ) -> None:
        processor = llvm.host()
        self._program = program
        self._lanes = processor.vector_words
        if straight:
            block_words = self._lanes
        else:
            # A long block spreads the cost of decoding; a short one stays in the cache.
            fitting = 1 << max(_FAST_CACHE_WORDS // program.slot_count, 1).bit_length() - 1
            block_words = min(max(fitting, 64), 256)
        self._platform = Platform(processor, source, counting, block_words)
        self.block_rows = 64 * block_words
        self._operations = np.array(program.operations, np.int32)
        if straight:
            self._code = straight_code(self._platform, program.operations)
        else:
            codes = sorted({operation[0] for operation in program.operations})
            self._code = looping_code(self._platform, tuple(codes))

    def count(self, rows: Rows, start: int, stop: int) -> list[int]:
        """The ones of each literal. Both ends lie on the border of a block."""
        totals = aligned_words(self._program.result_count * self._lanes)
        self._run(rows, start, stop, totals)
        ones = totals.reshape(-1, self._lanes).sum(axis=1).tolist()
        pairs = zip(self._program.results, self._program.inverted, strict=True)
        return [stop - start - ones[at] if inverted else ones[at] for at, inverted in pairs]

    def packed(self, rows: Rows, start: int, stop: int) -> tuple[int, Packed]:
        """The first row of the whole blocks that hold these rows, and the literals on them."""
        first, last = start - start % self.block_rows, stop + -stop % self.block_rows
        results = aligned_words(self._program.result_count * _stride(first, last))
        self._run(rows, first, last, results)
        columns = results.reshape(self._program.result_count, -1)[self._program.results]
        columns ^= np.negative(np.array(self._program.inverted, np.uint64))[:, None]
        return first, columns.view(np.uint8)

    def _run(self, rows: Rows, start: int, stop: int, results: _Words) -> None:
        stride = _stride(start, stop)
        source: NDArray[np.generic]
        if isinstance(rows, GivenRows):
            source = pack(rows.cells(start, stop), 64 * stride)
        else:
            source = np.array(rows.keys(start), np.uint64)
        slots = aligned_words(self._program.slot_count * self._platform.block_words)
        self._code(
            slots.ctypes.data,
            source.ctypes.data,
            results.ctypes.data,
            start % (1 << COUNTED_BITS) // 64,
            (stop - start) // 64,
            stride,
            self._operations.ctypes.data,
            self._operations.size,
        )


def _stride(start: int, stop: int) -> int:
    """The words in a column. Columns a power of two apart would evict each other from the cache."""
    return (stop - start) // 64 + 8


class Platform(NamedTuple):
    """What machine code depends on besides the operations."""

    processor: Processor
    source: SourceKind
    counting: bool  # results are running counts of ones, instead of columns
    block_words: int  # the length of a slot


class _Operations:
    """Writes the code of operations on one vector of rows, at word `offset` of the call."""

    def __init__(self, function: Function, platform: Platform, offset: Value) -> None:
        self.function, self.platform, self.offset = function, platform, offset
        _, self.source, self.results, first, _, self.stride = function.arguments[:6]
        self.lanes = platform.processor.vector_words
        self.vector = f"<{self.lanes} x i64>"
        steps = ", ".join(f"i64 {lane}" for lane in range(self.lanes))
        self.index = (first + offset).splat(self.lanes) + Value(function, self.vector, f"<{steps}>")

    def read(self, number: Value) -> Value:
        if self.platform.source == "given":
            return self.source.at(number * self.stride + self.offset).load(self.vector)
        key, shift = (
            self.source.at(number * 2 + half).load("i64").splat(self.lanes) for half in (0, 1)
        )
        random = self.platform.source == "random"
        word: Value = (
            random_word(self.index, key) if random else counted_word(self.index, key, shift)
        )
        return word

    def write(self, number: Value, value: Value) -> None:
        if self.platform.counting:
            total = self.results.at(number * self.lanes)
            ones = self.function.intrinsic(f"llvm.ctpop.v{self.lanes}i64", value)
            total.store(total.load(self.vector) + ones)
        else:
            self.results.at(number * self.stride + self.offset).store(value)

    def compute(self, table: int, operands: Sequence[Value]) -> Value:
        if self.platform.processor.has("avx512f"):
            code = self.function.constant("i32", table)
            return self.function.intrinsic("llvm.x86.avx512.pternlog.q.512", *operands, code)
        return _formulas()[table](operands)


@cache
def _formulas() -> dict[int, _Formula]:
    """A shortest formula for each function of three operands that is 0 when they all are."""

    def operand(place: int) -> _Formula:
        return lambda operands: operands[place]

    def joined(join: Callable[[Value, Value], Value], left: int, right: int) -> _Formula:
        return lambda operands: join(formulas[left](operands), formulas[right](operands))

    formulas = {table: operand(place) for place, table in enumerate(VARIABLES)}
    by_length = [list(formulas)]
    while len(formulas) < 128:
        found = []
        for lefts, rights in zip(by_length, reversed(by_length), strict=True):
            for left in lefts:
                for right in rights:
                    for join in (and_, or_, xor, lambda a, b: a & ~b):
                        if (table := join(left, right)) not in formulas:
                            formulas[table] = joined(join, left, right)
                            found.append(table)
        by_length.append(found)
    return formulas


@lru_cache(maxsize=64)
def looping_code(platform: Platform, codes: tuple[int, ...]) -> Compiled:
    function = Function("run", _LOOPING_PARAMETERS)
    slots, _, _, _, words, _, operations, length = function.arguments
    lanes = platform.processor.vector_words
    with function.loop(words, platform.block_words) as block, function.loop(length, 5) as counter:
        code, target, *operands = (
            operations.at(counter + field, "i32").load("i32").cast("zext", "i64")
            for field in range(5)
        )
        result, *sources = (slots.at(slot * platform.block_words) for slot in (target, *operands))
        for case in function.switch(code, codes):
            with function.loop(platform.block_words, 2 * lanes) as pair:
                for word in (pair, pair + lanes):
                    emit = _Operations(function, platform, block + word)
                    if case == WRITE:
                        emit.write(target, sources[0].at(word).load(emit.vector))
                    elif case == READ:
                        result.at(word).store(emit.read(operands[0]))
                    else:
                        values = [source.at(word).load(emit.vector) for source in sources]
                        result.at(word).store(emit.compute(case, values))
    return Compiled([function], platform.processor)


def straight_code(platform: Platform, operations: Sequence[Operation]) -> Compiled:
    stored = _read_by_later_pieces(operations)
    pieces = [
        _piece(platform, operations, start, stored)
        for start in range(0, len(operations), _PIECE_LENGTH)
    ]
    function = Function("run", _LOOPING_PARAMETERS)
    with function.loop(function.arguments[4], platform.block_words) as block:
        for piece in pieces:
            function.call(piece, *function.arguments[:4], block, function.arguments[5])
    return Compiled([*pieces, function], platform.processor)


def _operand_slots(operation: Operation) -> Sequence[int]:
    code = operation[0]
    return operation[2:] if code < READ else operation[2:3] if code == WRITE else ()


def _read_by_later_pieces(operations: Sequence[Operation]) -> set[int]:
    """The operations whose values must go to their slots. The rest stay in registers."""
    makers: dict[int, int] = {}
    stored = set()
    for number, operation in enumerate(operations):
        piece_start = number - number % _PIECE_LENGTH
        for slot in _operand_slots(operation):
            if makers.get(slot, number) < piece_start:
                stored.add(makers[slot])
        if operation[0] != WRITE:
            makers[operation[1]] = number
    return stored


def _piece(
    platform: Platform, operations: Sequence[Operation], start: int, stored: set[int]
) -> Function:
    """One piece over one vector of rows, whose offset takes the place of `words`."""
    function = Function(f"piece{start}", _PARAMETERS)
    slots = function.arguments[0]
    emit = _Operations(function, platform, function.arguments[4])
    values: dict[int, Value] = {}
    for number, operation in enumerate(operations[start : start + _PIECE_LENGTH], start):
        code, target, a = operation[:3]
        for slot in _operand_slots(operation):
            if slot not in values:
                values[slot] = slots.at(slot * emit.lanes).load(emit.vector)
        if code == WRITE:
            emit.write(function.constant("i64", target), values[a])
            continue
        if code == READ:
            values[target] = emit.read(function.constant("i64", a))
        else:
            values[target] = emit.compute(code, [values[slot] for slot in operation[2:]])
        if number in stored:
            slots.at(target * emit.lanes).store(values[target])
    return function
