"""What the tests of the formats share."""

import random
import re
import subprocess
import warnings
from dataclasses import replace
from pathlib import Path

from gatesim.api.saving import save_netlist
from gatesim.loading.resolver import load_netlist
from gatesim.logic.lower import Lowered
from gatesim.model.buses import group_buses
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.model.stock import add_constant, add_stock
from gatesim.perceptron import BINARY, BIPOLAR
from gatesim.support.errors import GatesimWarning
from tests.support import random_perceptron

CASES = Path(__file__).parent / "cases"
AWKWARD_NAMES = [
    *("a", "a_2", "a b", "a_b", " a", "a\tb", "a\nb", "a#b", "a//b", "/*", "a\\", "\\a", "a=b"),
    *("a[0]", "a[1]", "b[1]", "b[0]", "c[7]", "f(x)", "p,q", "x|y", "é", "名", "`a", '"', "(*"),
    *("1", "n3", "n4", "CONST1", ".end", ".threshold", "INPUT", "OUTPUT1", "vdd", "c", "u0"),
    *("module", "wire", "logic", "and", "$x", "{0}", "<&>", "a;", "x1", "y", "-", "\x1b[2J"),
]


def read(folder, name, text):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_netlist(path)


def save_quietly(netlist, path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", GatesimWarning)
        save_netlist(netlist, path)
    return path


def tool(*command):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, timeout=170)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def signature(netlist, rows=2048):
    """The outputs on seeded random rows, by position."""
    lowered, rng = Lowered(flatten(netlist)), random.Random(0)
    outputs, inputs = lowered.cared_outputs, [rng.getrandbits(rows) for _ in netlist.inputs]
    return lowered.logic.columns(outputs, inputs, (1 << rows) - 1)


def awkward_netlist(rng, dont_cares=False, nesting=2, delays=False):
    """Odd names, sub-circuits, constants, and outputs that repeat or are inputs."""
    names = rng.sample(AWKWARD_NAMES, 40 if delays else 24)
    levels = rng.choice([BINARY, BINARY, BIPOLAR])
    draft = Draft(rng.choice(AWKWARD_NAMES), levels=levels)
    inputs = [names.pop() for _ in range(rng.randint(1, 4))]
    if rng.random() < 0.4:
        inputs[:2] = rng.choice([["v[1]", "v[0]"], ["v[0]", "v[1]"], ["v[5]", "v[4]"]])
    wires = [draft.input(name) for name in inputs]
    held = [names.pop(), *rng.sample(["r[0]", "r[1]", "clk"], rng.randint(0, 2))] if delays else []
    wires += held
    for _ in range(rng.randint(0, 6)):
        reads, roll = rng.choices(wires, k=rng.randint(1, 5)), rng.random()
        if roll < 0.15 and nesting:
            inner = awkward_netlist(rng, dont_cares, nesting - 1, delays)
            results = [names.pop() for _ in inner.outputs]
            draft.instance(inner, rng.choices(wires, k=len(inner.inputs)), results)
            wires += results
        elif roll < 0.25:
            wires.append(add_stock(draft, "XOR", names.pop(), reads))
        elif roll < 0.3:
            wires.append(add_constant(draft, names.pop(), rng.randint(0, 1)))
        elif roll < 0.4:
            wires.append(draft.alias(names.pop(), reads[0]))
        else:
            wires.append(draft.gate(names.pop(), reads, random_perceptron(rng, len(reads), levels)))
    for wire in held:
        start = rng.choice([0, 1, None])
        draft.delay(wire, rng.choice(wires), start or 0, start_known=start is not None)
    if "r[0]" in held:
        draft.output("r[1]" if "r[1]" in held else draft.alias("r[1]", wires[-1]))
        draft.output("r[0]")
    for output in rng.choices(wires[-4:], k=rng.randint(1, 3)):
        draft.output(output)
        if dont_cares and rng.random() < 0.6:
            draft.dont_care(output, rng.choice(wires))
    return draft.finish()


def in_saved_order(netlist, suffix):
    """The circuit with its ports as a format lists them. Verilog has a bus's high bit first."""

    def ordered(wires):
        return tuple(wires[at] for _, positions in group_buses(wires) for at in positions)

    if suffix != ".v":
        return netlist
    return replace(netlist, inputs=ordered(netlist.inputs), outputs=ordered(netlist.outputs))


def icarus_table(path, *options):
    """The outputs on every row of a file's first module, whose inputs come first."""
    head = re.search(r"^module (\S+) ?\s?\((.*?)\);$", path.read_text(), re.DOTALL | re.MULTILINE)
    pins, used = [], {"input": 0, "output": 0}
    for direction, left, right in re.findall(
        r"(?:^| )(input|output) (?:\[(\d+):(\d+)\])?", head[2]
    ):
        width = abs(int(left or 0) - int(right or 0)) + 1
        pins.append(f"{direction}s[{used[direction]}:{used[direction] + width - 1}]")
        used[direction] += width
    bench = path.with_name("bench.v")
    bench.write_text(
        f"""module test_bench;
        reg [0:{used["input"] - 1}] inputs; wire [0:{used["output"] - 1}] outputs; integer row;
        {head[1]} circuit({", ".join(pins)});
        initial for (row = 0; row < {1 << used["input"]}; row = row + 1)
            begin inputs = row; #1 $display("%b", outputs); end
        endmodule"""
    )
    tool("iverilog", *options, "-o", path.with_name("bench"), bench, path)
    return [[int(bit) for bit in line] for line in tool("vvp", path.with_name("bench")).split()]
