"""What the tests share: random circuits, an oracle of their own, and outside tools."""

import itertools
import os
import shutil
import signal
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner

from gatesim.cli.main import cli
from gatesim.model.draft import Draft
from gatesim.model.netlist import Alias, Gate
from gatesim.perceptron import BINARY, BIPOLAR, Perceptron

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
CORPUS = SHARED / "corpus"

PLAIN_CIRCUITS = [
    *["adder4", "alu", "and", "comparator", "decoder", "full_adder", "half_adder", "majority"],
    *["multiplier4", "mux", "nand", "nor", "not", "or", "parity8", "seven_segment", "xnor"],
    *["xor", "xor_nand", "xor_trained", "xor_two"],
]
"""The bundled circuits of step gates on bits, with no delay and no blank."""

CLOCKED_CIRCUITS = ["counter", "hopfield", "memory", "sequence_detector", "serial_adder"]

needs_shared = pytest.mark.skipif(not CORPUS.is_dir(), reason="needs ../shared")
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and links")


def default_signals():
    """For a child process: a shell starts background jobs with some signals ignored."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def needs_tool(name):
    """Skip without a program on the PATH: yosys-abc, yosys, iverilog or chromium."""
    return pytest.mark.skipif(not shutil.which(name), reason=f"needs {name}")


def run(*arguments):
    """Run a command in this process. The result has exit_code, stdout and stderr."""
    return CliRunner().invoke(cli, [str(word) for word in arguments], catch_exceptions=False)


def all_rows(width):
    return list(itertools.product((0, 1), repeat=width))


def oracle(netlist, row):
    """A netlist's outputs straight from the definition, sharing no code with any engine.

    A don't-care is None.
    """
    values = dict(zip(netlist.inputs, row, strict=True))
    waiting = list(netlist.parts)
    while waiting:
        later = []
        for part in waiting:
            reads = [part.input] if isinstance(part, Alias) else part.inputs
            if any(wire not in values for wire in reads):
                later.append(part)
                continue
            bits = [values[wire] for wire in reads]
            if isinstance(part, Alias):
                values[part.output] = bits[0]
            elif isinstance(part, Gate):
                values[part.output] = fires(part.perceptron, bits)
            else:
                outputs = [bit or 0 for bit in oracle(part.definition, bits)]
                values.update(zip(part.outputs, outputs, strict=True))
        assert len(later) < len(waiting)
        waiting = later
    dont_cares = {output for output, wire in netlist.dont_cares.items() if values[wire]}
    return [None if output in dont_cares else values[output] for output in netlist.outputs]


def fires(gate, bits):
    total = sum(w * gate.levels[bit] for w, bit in zip(gate.weights, bits, strict=True))
    return int(total >= gate.threshold if gate.bias is None else total + gate.bias > 0)


def oracle_table(netlist):
    return [oracle(netlist, row) for row in all_rows(len(netlist.inputs))]


def random_perceptron(rng, fan_in, levels=BINARY):
    """Small, decimal, fractional or huge weights, with a boundary that some row hits exactly."""
    draw = rng.choice(
        [
            lambda: rng.choice([-1, 1]),
            lambda: rng.randint(-4, 4),
            lambda: Fraction(rng.randint(-30, 30), 10),
            lambda: Fraction(rng.randint(-9, 9), rng.choice([1, 3, 7])),
            lambda: rng.randint(-3, 3) * 10**30 + rng.randint(-2, 2),
        ]
    )
    weights = [draw() for _ in range(fan_in)]
    tie = sum(weight * rng.choice(levels) for weight in weights)
    if rng.random() < 0.5:
        return Perceptron(weights, -tie, levels=levels)
    return Perceptron(weights, threshold=tie, levels=levels)


def random_netlist(rng, inputs=5, gates=12, outputs=3, fan_in=4):
    levels = rng.choice([BINARY, BINARY, BIPOLAR])
    draft = Draft("random", levels=levels)
    wires = [draft.input(f"i{number}") for number in range(inputs)]
    for number in range(gates):
        reads = rng.choices(wires, k=rng.randint(1, fan_in))
        wires.append(draft.gate(f"g{number}", reads, random_perceptron(rng, len(reads), levels)))
    for number in range(outputs):
        draft.output(draft.alias(f"o{number}", rng.choice(wires[-2 * outputs :])))
    return draft.finish()
