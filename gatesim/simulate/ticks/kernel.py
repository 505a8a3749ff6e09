"""The loop over ticks as machine code, in two forms, with the memory that holds its state.

The straight form is one instruction for each AND and XOR, which suits small or narrow logic. The
vector form reads `Levels` from arrays, so it compiles in a moment whatever the circuit.

Both take a byte for each input and tick, and give a byte for each probe and tick.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gatesim.logic.graph import Logic, is_inverted, node_of
from gatesim.simulate import llvm
from gatesim.simulate.llvm import Compiled, Function, Processor, Value
from gatesim.simulate.packing import Cells, aligned_words
from gatesim.simulate.program import VARIABLES
from gatesim.simulate.ticks.levels import OPERANDS, VECTORS_PER_GROUP, Levels, Vectors

_SPARE_BYTES = 64
_MOST_STRAIGHT_NODES = 4000  # LLVM's time grows faster than a function's length
_NODES_PER_LEVEL = 80  # a level of vectors takes as long as this many nodes of straight code

_PARAMETERS = ("ptr memory", "ptr inputs", "ptr results", "i64 ticks")
_VECTOR_PARAMETERS = (
    *_PARAMETERS,
    *("ptr scratch", "ptr levels", "ptr groups", "ptr lines", "ptr picks", "i64 level_count"),
    *("i64 input_count", "i64 first_input_word", "i64 probe_count", "i64 first_probe_word"),
)


class TickKernel:
    """Runs logic whose last inputs are the delays, and whose last literals their next values."""

    def __init__(self, logic: Logic, literals: Sequence[int], state: Sequence[int]) -> None:
        processor = llvm.host()
        self._probe_count = len(literals) - len(state)
        self._arrays: list[NDArray[np.uint8]] = []
        self._sizes: list[int] = []
        plan = Levels(logic, literals, len(state), vectors := vectors_of(processor))
        if is_narrow(len(logic.cone(literals)) + len(literals), len(plan.levels)):
            self._code = straight_loop(processor, logic, literals, len(state))
            self._memory = _aligned(np.array(state, np.uint32))
            return
        self._code = vector_loop(processor)
        memory = np.zeros(plan.word_count * vectors.lanes, np.uint8)
        memory[: len(state)] = state
        self._memory = _aligned(np.packbits(memory, bitorder="little"))
        scratch = np.zeros_like(self._memory)
        arrays: list[NDArray[np.generic]] = [
            scratch,
            plan.levels,
            plan.groups,
            plan.lines,
            plan.picks,
        ]
        self._arrays = [_aligned(array) for array in arrays]
        self._sizes = [len(plan.levels), logic.input_count - len(state), plan.first_input_word]
        self._sizes += [self._probe_count, plan.first_probe_word]

    def run(self, inputs: Cells) -> Cells:
        """The probes on one tick or more, from the state that the last call left."""
        size = len(inputs) * self._probe_count
        source, results = _aligned(inputs), np.empty(size + _SPARE_BYTES, np.uint8)
        self._code(
            *(array.ctypes.data for array in (self._memory, source, results)),
            len(inputs),
            *(array.ctypes.data for array in self._arrays),
            *self._sizes,
        )
        return results[:size].reshape(len(inputs), self._probe_count)


def is_narrow(node_count: int, level_count: int) -> bool:
    return node_count < min(_NODES_PER_LEVEL * level_count, _MOST_STRAIGHT_NODES)


def _aligned(array: NDArray[np.generic]) -> NDArray[np.uint8]:
    """A copy that starts on a cache line, with room for a vector after it."""
    copy = aligned_words((array.nbytes + _SPARE_BYTES) // 8 + 1).view(np.uint8)
    copy[: array.nbytes] = array.reshape(-1).view(np.uint8)
    return copy


def straight_loop(
    processor: Processor, logic: Logic, literals: Sequence[int], delay_count: int
) -> Compiled:
    """Its memory is 32 bits for each delay, since processors are slower on parts of a register."""
    function = Function("run", _PARAMETERS)
    memory, inputs, results, ticks = function.arguments
    input_count, probe_count = logic.input_count - delay_count, len(literals) - delay_count
    state = [memory.at(at, "i32").load("i32") for at in range(delay_count)]
    with function.loop(ticks, carried=state) as tick:
        row, cells = inputs.at(tick * input_count, "i8"), results.at(tick * probe_count, "i8")
        given = [row.at(at, "i8").load("i8").cast("zext", "i32") for at in range(input_count)]
        values = dict(enumerate([function.constant("i32", 0), *given, *state]))

        def value(literal: int) -> Value:
            plain = values[node_of(literal)]
            return plain ^ 1 if is_inverted(literal) else plain

        for node in logic.cone(literals):
            left, right = value(logic.left[node]), value(logic.right[node])
            values[node] = left ^ right if logic.is_xor[node] else left & right
        for at, literal in enumerate(literals[:probe_count]):
            cells.at(at, "i8").store(value(literal).cast("trunc", "i8"))
        state[:] = map(value, literals[probe_count:])
    for at, last in enumerate(state):
        memory.at(at, "i32").store(last)
    return Compiled([function], processor)


def vectors_of(processor: Processor) -> Vectors:
    if processor.has("avx512vbmi"):
        return Vectors(64, 64)
    return Vectors(32 if processor.has("avx2") else 16, 16)


@cache
def vector_loop(processor: Processor) -> Compiled:
    """It may read and write up to a vector past the last tick's bytes."""
    return Compiled([_VectorLoop(vectors_of(processor)).function], processor)


class _VectorLoop:
    def __init__(self, vectors: Vectors) -> None:
        self.function = function = Function("run", _VECTOR_PARAMETERS)
        self._lanes = lanes = vectors.lanes
        self._vector, self._word = f"<{lanes} x i8>", f"i{lanes}"
        self._memory, inputs, results, ticks, self._scratch, levels = function.arguments[:6]
        self._groups, self._lines, self._picks, level_count = function.arguments[6:10]
        input_count, first_input_word, probe_count, first_probe_word = function.arguments[10:]
        with function.loop(ticks) as tick:
            with function.loop(input_count, lanes) as at:
                row = inputs.at(tick * input_count + at, "i8").load(self._vector)
                self._word_at(first_input_word, at).store(self._as_word(row))
            with function.loop(level_count * 3, 3) as at:
                self._level(*(levels.at(at + field).load("i64") for field in range(3)))
            with function.loop(probe_count, lanes) as at:
                bits = self._word_at(first_probe_word, at).load(f"<{lanes} x i1>")
                results.at(tick * probe_count + at, "i8").store(bits.cast("zext", self._vector))

    def _word_at(self, first_word: Value, bit: Value) -> Value:
        return self._memory.at(first_word, self._word).at(bit >> 3, "i8")

    def _as_word(self, vector: Value) -> Value:
        return vector.compare("ne", 0).cast("bitcast", self._word)

    def _level(self, first_group: Value, group_count: Value, first_word: Value) -> None:
        # Nothing is written until all is read: the delays change together, and reading a line
        # just after a part of it was written would stall the processor.
        with self.function.loop(group_count) as at:
            self._scratch.at(at, self._word).store(self._group(first_group + at))
        with self.function.loop(group_count) as at:
            word = self._scratch.at(at, self._word).load(self._word)
            self._memory.at(first_word + at, self._word).store(word)

    def _group(self, group: Value) -> Value:
        function, vector = self.function, self._vector
        first_line, line_count = (self._groups.at(group * 2 + at).load("i64") for at in range(2))
        first = self._picks.at(group * VECTORS_PER_GROUP, vector)
        *picks, tables = (first.at(at, vector).load(vector) for at in range(VECTORS_PER_GROUP))
        fetched = [function.constant(vector, 0)] * (OPERANDS + 1)  # the last counts the lines
        with function.loop(line_count, carried=fetched) as at:
            line = self._memory.at(self._lines.at(first_line + at).load("i64"), "i8")
            for operand in range(OPERANDS):
                is_here = picks[3 * operand].compare("eq", fetched[-1])
                picked = self._pick(line, picks[3 * operand + 1])
                fetched[operand] = is_here.choose(picked, fetched[operand])
            fetched[-1] += 1
        # Each operand rules out half of a gate's table, which leaves the one bit that it gives.
        for byte, bit, half in zip(fetched, picks[2::3], VARIABLES, strict=False):
            on, off = (function.constant(vector, rows) for rows in (half, half ^ 255))
            tables &= (byte & bit).compare("ne", 0).choose(on, off)
        return self._as_word(tables)

    def _pick(self, line: Value, places: Value) -> Value:
        """For each lane, the byte of a line at that lane's place."""
        function, vector = self.function, self._vector
        if self._lanes == 64:
            return function.intrinsic("llvm.x86.avx512.permvar.qi.512", line.load(vector), places)
        if self._lanes == 32:
            twice = line.load("i128").splat(2).cast("bitcast", vector)
            return function.intrinsic("llvm.x86.avx2.pshuf.b", twice, places)
        # LLVM makes one instruction of this where the processor has one.
        source = picked = line.load(vector)
        places &= self._lanes - 1
        for lane in range(self._lanes):
            place = function.emit("i8", f"extractelement {places}, i32 {lane}")
            byte = function.emit("i8", f"extractelement {source}, {place}")
            picked = function.emit(vector, f"insertelement {picked}, {byte}, i32 {lane}")
        return picked
