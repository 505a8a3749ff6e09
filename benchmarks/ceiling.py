"""How near the straight kernel comes to the vector instructions that one core can do."""

from functools import partial

import gatesim
from benchmarks.harness import CORPUS, Bench
from gatesim.logic.lower import Lowered
from gatesim.simulate import llvm
from gatesim.simulate.kernel import Kernel
from gatesim.simulate.packing import aligned_words
from gatesim.simulate.program import build_program, find_cover
from gatesim.simulate.rows import RandomRows

REGISTERS, ROUNDS, TURNS = 14, 40, 2_000_000


def measure(bench: Bench) -> None:
    lanes = llvm.host().vector_words
    peak = peak_rate(bench, lanes)
    bench.report(
        f"{64 * lanes}-bit operations on registers alone", f"{peak / 1e9:.1f} billion a second"
    )
    for name in ("iscas85/c6288.bench", "epfl/sin.aig", "epfl/mem_ctrl.aig"):
        circuit = gatesim.load(CORPUS / name)
        lowered = Lowered(circuit.wiring)
        logic, outputs = lowered.logic, lowered.outputs
        cover = find_cover(logic, outputs, effort=2)
        kernel = Kernel(build_program(logic, outputs, cover), "random", True, straight=True)
        rows = RandomRows(logic.input_count, 1 << (2 * 10**11 // len(cover)).bit_length())
        seconds, _ = bench.time(partial(kernel.count, rows, 0, rows.count), repeat=5)
        rate = len(cover) * rows.count / (64 * lanes) / seconds
        figure = f"{rate / 1e9:.1f} billion a second, {rate / peak:.0%} of that"
        bench.report(f"{circuit.name}, as {len(cover):,} three-input operations", figure)


def peak_rate(bench: Bench, lanes: int) -> float:
    function = llvm.Function("peak", ["ptr memory"])
    places = [function.arguments[0].at(number * lanes) for number in range(REGISTERS)]
    with function.loop(TURNS):
        values = [place.load(f"<{lanes} x i64>") for place in places]
        # Sums and XORs by turns, so that the compiler can cancel nothing.
        for instruction in ("add", "xor") * (ROUNDS // 2):
            values = [value.apply(instruction, values[at - 3]) for at, value in enumerate(values)]
        for place, value in zip(places, values, strict=True):
            place.store(value)
    code, memory = llvm.Compiled([function], llvm.host()), aligned_words(REGISTERS * lanes)
    seconds, _ = bench.time(partial(code, memory.ctypes.data), repeat=5)
    return REGISTERS * ROUNDS * TURNS / seconds
