"""Buses in diagrams. What is drawn as one wire must still say where each bit goes."""

import random
import re
import struct

import pytest

import gatesim
from gatesim.render.diagram import viewer
from gatesim.render.diagram.dot import link_id
from gatesim.render.diagram.lettering import weight_texts
from gatesim.render.diagram.view import Role, Selection

PARTS = """
inputs: op[2], a[16], b[16]
outputs: y[16], zero, negative
circuits:
  choose:
    inputs: s, p[16], q[16]
    outputs: y[16]
    gates:
      for i in 0..15:
        y[i]: MUX(s, p[i], q[i])
  both:
    inputs: p[16], q[16]
    outputs: y[16]
    gates:
      y: p & q
gates:
  sum, carry: adder4(a, b, op[0], n=16)
  bits: both(a, b)
  y: choose(op[1], sum, bits)
  zero: NOR(y)
  negative: BUF(y[15])
"""
OPERATORS = """
inputs: op[2], a[16], b[16]
outputs: y[16], zero, negative
gates:
  sum, carry: adder4(a, b, op[0], n=16)
  bits: (a & ~b) ^ a
  for i in 0..15:
    y[i]: MUX(op[1], sum[i], bits[i])
  zero: NOR(y)
  negative: BUF(y[15])
"""


def loaded(tmp_path, text):
    (tmp_path / "mine.yaml").write_text(text)
    return gatesim.load(tmp_path / "mine.yaml")


def texts(dot):
    return re.findall(r"<FONT[^>]*>(?:<B>)?([^<]*)", dot)


@pytest.mark.parametrize("text", [PARTS, OPERATORS], ids=["parts", "operators"])
def test_a_wide_alu_is_a_block_diagram(tmp_path, text):
    alu = loaded(tmp_path, text)
    alu.draw(tmp_path / "alu.png", depth=0)
    width, height = struct.unpack(">II", (tmp_path / "alu.png").read_bytes()[16:24])
    assert width < 3_000 and height < 1_000
    shown = texts(alu.draw(None, {"op": 0, "a": 300, "b": 21}, depth=0))
    assert {"a[15..0] = 300", "y[15..0] = 321", "16 bits", "−1 each"} <= set(shown)
    assert len(shown) < 90


def test_bits_that_go_their_own_ways_stay_apart():
    for name, wire in (("adder4", "a[3]"), ("counter", "count[2]"), ("decoder", "y[0]")):
        shown = texts(gatesim.load(name).draw(depth=0))
        assert wire in shown and not any(".." in text for text in shown)


def test_a_bus_into_a_gate_lists_its_weights():
    assert {"+8, +4, +2, +1", "−8, −4, −2, −1"} <= set(texts(gatesim.load("comparator").draw()))
    assert weight_texts([2**k for k in range(15, -1, -1)]) == ["+32768, …, +2, +1"]
    assert weight_texts(range(-1, 9)) == ["−1, 0, +1, +2, +3", "+4, +5, +6, +7, +8"]


def scrambled(rng):
    """Parts whose bus ports get whole buses, slices, repeats and single bits."""
    buses, gates = ["a", "b"], []

    def four_bits():
        bus = rng.choice(buses)
        order = rng.choice(["3210"] * 5 + ["0123", "3321", "1032", "2222"])
        bits = [f"{bus}[{index}]" for index in order]
        if rng.random() < 0.2:
            bits[rng.randrange(4)] = "c"
        return bits

    for name in "pqrs":
        pairs = zip(range(3, -1, -1), four_bits(), four_bits(), strict=True)
        gates += rng.choice(
            [
                [f"{name}, {name}_out: adder4({', '.join(four_bits() + four_bits())}, c)"],
                [
                    f"{name}[{at}]: {form.format(x, y)}"
                    for form in [rng.choice(FORMS)]
                    for at, x, y in pairs
                ],
            ]
        )
        gates.append(
            f"{name}_sum: {' + '.join(f'{k + 1}*{w}' for k, w in enumerate(four_bits()))} > 2"
        )
        buses.append(name)
    return "inputs: a[4], b[4], c\noutputs: s[4], q[4]\ngates:\n  " + "\n  ".join(gates)


FORMS = ["{} & ~{}", "XOR({}, {})", "DELAY({})", "{}", "MUX(c, {}, {})"]


def bits_at(symbol, pin, side, tap):
    """The ends, high bit first, that a reader takes a link to mean from the names on show."""
    if symbol.role is Role.BOX and not symbol.members:
        netlist = symbol.scope.netlist
        ends = {w: (symbol.id, at) for at, w in enumerate((netlist.inputs, netlist.outputs)[side])}
        whole = dict(symbol.pins[side])[pin]
    else:
        ends = {member.name: (member.id, pin) for member in symbol.members or (symbol,)}
        whole = symbol.name
    text, names = tap or whole, list(ends)
    first, _, last = re.sub(r"(.*)\[(\d+)\.\.(\d+)\]", r"\1[\2] … \1[\3]", text).partition(" … ")
    return [ends[name] for name in names[names.index(first) : names.index(last or first) + 1]]


def single_wires(view):
    for link in view.links:
        taken, _, given = (text.strip() for text in link.tap.partition("→"))
        tails = bits_at(view.symbols[link.tail.symbol], link.tail.pin, 1, taken)
        heads = bits_at(view.symbols[link.head.symbol], link.head.pin, 0, given)
        assert len(tails) == len(link.nodes)
        sides = (tails, heads, link.weights or [None])
        width = max(map(len, sides))
        yield from zip(*(side if len(side) > 1 else [*side] * width for side in sides), strict=True)


@pytest.mark.parametrize("seed", range(24))
def test_bundling_loses_no_wire(tmp_path, monkeypatch, seed):
    wiring = loaded(tmp_path, scrambled(random.Random(seed))).wiring
    selection = Selection(depth=[0, 0, 1, None][seed % 4])
    view = viewer.Viewer(wiring).view(selection)
    monkeypatch.setattr(viewer, "bundled", lambda view, stack: view)
    plain = viewer.Viewer(wiring).view(selection)
    assert sorted(single_wires(view), key=str) == sorted(single_wires(plain), key=str)
    assert len(set(map(link_id, view.links))) == len(view.links)
