"""Diagrams are read back from their DOT or SVG, as a person would read them."""

import html
import random
import re
import struct
from fractions import Fraction
from xml.etree import ElementTree

import networkx as nx
import pygraphviz
import pytest

import gatesim
from gatesim.api.drawing import diagram, draw
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.model.stock import add_constant, add_stock, stock_netlist
from gatesim.perceptron import Perceptron
from gatesim.render.diagram.lettering import COLORS
from gatesim.render.diagram.view import Selection
from gatesim.support.errors import GatesimError, GatesimWarning
from tests.support import all_rows, oracle, random_netlist, run


def diagram_svg(wiring, row=None, **options):
    return diagram(wiring, ".svg", row, Selection(**options))


def read_back(dot):
    """A graph whose nodes have their lines of `text`."""
    parsed = pygraphviz.AGraph(string=dot)
    graph = nx.MultiDiGraph()
    for node in parsed.nodes():
        text = re.findall(r"<FONT[^>]*>(?:<B>)?([^<]*)", node.attr["label"])
        graph.add_node(str(node), text=[html.unescape(line) for line in text], **node.attr)
    for edge in parsed.edges():
        if edge.attr["style"] != "invis":
            graph.add_edge(str(edge[0]), str(edge[1]), **edge.attr)
    return graph


def first_lines(graph):
    return [text[0] for _, text in graph.nodes(data="text")]


def number(text):
    return Fraction(text.replace("−", "-").replace(" ", ""))


def outputs_by_hand(graph, netlist, row):
    """Work through the picture, using only what is written on it."""
    given, value = dict(zip(netlist.inputs, row, strict=True)), {}
    for node in nx.topological_sort(graph):
        text = graph.nodes[node]["text"]
        incoming = [value[tail] for tail, _ in graph.in_edges(node)]
        if node.endswith("_tag"):
            value[node] = number("".join(text)) * incoming[0]
        elif "Σ" in "".join(text):
            rule = "".join(text).partition("Σ ")[2]
            if rule.startswith("≥"):
                fires = sum(incoming) >= number(rule[1:])
            else:
                fires = sum(incoming) + number(rule.removesuffix("> 0") or "0") > 0
            value[node] = netlist.levels[fires]
        else:
            [value[node]] = incoming or [netlist.levels[given[text[0]]]]
    return [int(value[f"o{k}"] == 1) for k in range(len(netlist.outputs))]


def nested(rng):
    """Sub-circuits two deep, some of them fed the same wire twice."""
    inner = random_netlist(rng, inputs=3, gates=3, outputs=2, fan_in=3)
    for name in ("middle", "top"):
        draft = Draft(name, levels=inner.levels)
        wires = [draft.input(f"in{k}") for k in range(3)]
        for copy in range(2):
            outputs = [f"w{copy}_{k}" for k in range(2)]
            draft.instance(inner, rng.choices(wires, k=3), outputs)
            wires += outputs
        for wire in rng.sample(wires, 2):
            draft.output(wire)
        inner = draft.finish()
    return inner


def chain(length):
    draft = Draft("chain")
    wire = draft.input("a")
    for k in range(length):
        wire = add_stock(draft, "NOT", f"g{k}", [wire])
    draft.output(wire)
    return flatten(draft.finish())


def svg_texts(svg):
    return [e.text for e in ElementTree.fromstring(svg).iterfind(".//{*}text")]


@pytest.mark.parametrize("seed", range(20))
def test_the_numbers_in_the_picture_compute_the_circuit(seed):
    rng = random.Random(seed)
    netlist = nested(rng) if seed % 2 else random_netlist(rng, inputs=4)
    graph = read_back(draw(flatten(netlist)))
    for row in all_rows(len(netlist.inputs)):
        assert outputs_by_hand(graph, netlist, row) == oracle(netlist, row)


def loaded(tmp_path, text):
    (tmp_path / "mine.yaml").write_text(text)
    return gatesim.load(tmp_path / "mine.yaml")


def all_lines(graph):
    return [line for _, text in graph.nodes(data="text") for line in text]


def test_gates_and_wires_are_those_of_the_graph():
    circuit = gatesim.load("multiplier4")
    gates = [text for _, text in read_back(circuit.draw()).nodes(data="text") if "Σ" in text[-1]]
    in_graph = [
        name for name, gate in circuit.graph.nodes(data="perceptron") if gate and gate.weights
    ]
    last_parts = sorted(name.rpartition(".")[2] for name in in_graph)
    assert sorted(text[-2] for text in gates) == last_parts
    weights = [line for line in all_lines(read_back(circuit.draw())) if line[0] in "+−"]
    assert sorted(map(number, weights)) == sorted(w for *_, w in circuit.graph.edges(data="weight"))


def test_a_wire_at_minus_one_is_not_idle(tmp_path):
    text = "inputs: [a, b]\noutputs: [y]\ngates: {y: a + b > 0}"
    wires = {}
    for levels in ("[0, 1]", "[-1, 1]"):
        graph = read_back(
            loaded(tmp_path, f"levels: {levels}\n{text}").draw(None, {"a": 0, "b": 1})
        )
        wires[levels] = graph.edges["n2_0_tag", "n2", 0]
    idle, below = wires.values()
    assert idle["color"] == COLORS["idle"] != below["color"]
    assert float(below["penwidth"]) >= 2 * float(idle["penwidth"])
    assert below["arrowhead"] == "empty"


def test_real_wires_have_a_double_outline_and_show_their_values():
    graph = read_back(gatesim.load("triangle").draw(None, {"x1": 1.2, "x2": "-1/3"}))
    doubled = [node["text"] for node in graph.nodes.values() if node.get("peripheries") == "2"]
    assert doubled == [["x1 = 1.2"], ["x2 = −1/3"]]
    assert ["below", "Σ + 4 > 0", "Σ = −13/15", "→ 1"] in dict(graph.nodes(data="text")).values()
    graph = read_back(run("draw", "and", "a=1", "b=1", "--activation", "sigmoid").stdout)
    assert graph.nodes["n2"]["text"] == ["y", "sigmoid(Σ − 1.5)", "Σ = 2", "→ 0.622459"]
    assert graph.nodes["n2"]["peripheries"] == "2"


def test_a_blank_is_drawn_without_numbers_but_cannot_be_lit():
    blank = gatesim.load("xor_blank")
    texts = all_lines(read_back(blank.draw()))
    assert texts.count("to be learned") == blank.gate_count and "0" not in texts
    with pytest.raises(GatesimError, match="blank"):
        blank.draw(None, {"a": 1, "b": 0})


@pytest.mark.parametrize("cone", [None, "y", "memory0.held"])
def test_a_delay_closes_its_loop_inside_its_own_frame(tmp_path, cone):
    circuit = loaded(
        tmp_path,
        "inputs: [a, b]\noutputs: [y]\ngates:\n  q: memory(a, b)\n  y: DELAY(q, start=1)",
    )
    dot = circuit.draw(cone=cone)
    graph = read_back(dot)
    delays = {text[1]: key for key, text in graph.nodes(data="text") if text[0] == "DELAY"}
    starts = {name: graph.nodes[key]["text"][2] for name, key in delays.items()}
    outer = {} if cone == "memory0.held" else {"y": "starts at 1"}
    assert starts == {"held": "starts at 0"} | outer
    parsed = pygraphviz.AGraph(string=dot)
    assert any(delays["held"] in part for part in parsed.subgraphs() if part.name)
    flow = nx.DiGraph((b, a) if way == "back" else (a, b) for a, b, way in graph.edges(data="dir"))
    [loop] = nx.simple_cycles(flow)
    assert delays["held"] in loop
    assert not any("next" in line for line in all_lines(graph))
    assert "1 gate, 1 delay" in all_lines(read_back(circuit.draw(depth=0)))


def test_a_row_shows_sums_and_makes_the_live_wires_thick():
    graph = read_back(diagram(flatten(stock_netlist("XOR", 2)), ".dot", [1, 0]))
    texts = dict(graph.nodes(data="text"))
    assert ["NAND", "not_both", "Σ + 1.5 > 0", "Σ = −1 → 1"] in texts.values()
    assert texts["o0"] == ["y = 1"]
    widths = {texts[tail][0]: float(width) for tail, _, width in graph.edges(data="penwidth")}
    assert widths["x1 = 1"] > 2 * widths["x2 = 0"]


def test_negative_weights_are_dashed_with_or_without_their_numbers():
    wiring = flatten(stock_netlist("XOR", 2))
    for weights, dashed in ((True, 4), (False, 2)):
        graph = read_back(draw(wiring, weights=weights))
        assert [style for *_, style in graph.edges(data="style")].count("dashed") == dashed
        assert ("−1" in first_lines(graph)) == weights


def test_constants_aliases_dont_cares_and_inputs_as_outputs():
    draft = Draft("odd")
    draft.input("a"), draft.input("idle"), draft.alias("also", "a")
    add_stock(draft, "AND", "y", ["also", add_constant(draft, "one", 1)])
    draft.output("y"), draft.output("a"), draft.dont_care("y", "a")
    texts = svg_texts(diagram_svg(flatten(draft.finish()), row=[1, 0]))
    assert {"idle = 0", "also", "always 1", "don't care", "y = –"} <= set(texts)
    assert texts.count("a = 1") == 2


def test_depth_closes_sub_circuits():
    wiring = flatten(nested(random.Random(0)))
    clusters = [draw(wiring, depth=depth).count("labeljust") for depth in (0, 1, 2, None)]
    assert clusters == [0, 2, 6, 6]
    assert svg_texts(diagram_svg(wiring, depth=0)).count("6 gates") == 2


def test_wires_may_loop_through_a_closed_box():
    pair = Draft("pair")
    for name in "ab":
        pair.output(add_stock(pair, "NOT", f"not_{name}", [pair.input(name)]))
    draft = Draft("top")
    draft.instance(pair.finish(), [draft.input("x"), "p"], ["p", "q"])
    draft.output("q")
    assert {"pair0", "p", "q"} <= set(svg_texts(diagram_svg(flatten(draft.finish()), depth=0)))


@pytest.mark.parametrize("seed", range(5))
def test_a_cone_holds_the_gates_that_a_wire_depends_on(seed):
    wiring = flatten(nested(random.Random(seed)))
    for name in wiring.names:
        needed = (nx.ancestors(wiring.graph, name) | {name}) - set(wiring.netlist.inputs)
        texts = read_back(draw(wiring, cone=name)).nodes(data="text")
        assert sum("Σ" in "".join(text) for _, text in texts) == len(needed)


@pytest.mark.parametrize("name", ["multiplier4", "alu", "counter", "hopfield"])
def test_any_wire_has_a_cone_at_any_depth(name):
    circuit = gatesim.load(name)
    row = dict.fromkeys(circuit.wiring.netlist.inputs, 1)
    for at, wire in enumerate(circuit.wiring.names):
        assert f">{wire} = " in circuit.draw(None, row, cone=wire, depth=at % 3)


def test_with_a_cone_depth_counts_gates_back():
    texts = svg_texts(diagram_svg(chain(50), cone="g30", depth=2))
    assert sorted(text for text in texts if text.startswith("g")) == ["g28", "g29", "g30", "g30"]
    assert texts.count("NOT") == 2


@pytest.mark.parametrize(
    "name",
    [
        'a"b',
        "\\N\\n\\",
        "</script><b>x",
        "&amp; &#65;",
        "输入 Привет",
        "a:b -> c;",
        "node",
        "]]>-->",
    ],
)
def test_names_stay_text(name):
    inner = Draft(name)
    inner.output(add_stock(inner, "NOT", f"{name}!", [inner.input(name)]))
    draft = Draft(name)
    draft.instance(inner.finish(), [draft.input(name)], ["y"])
    draft.output("y")
    wiring = flatten(draft.finish())
    for depth, output in ((0, f"{name}!"), (1, f"{name}!: NOT")):
        texts = svg_texts(diagram_svg(wiring, depth=depth))
        assert {name, output, f"{name}0"} <= set(texts)


def test_control_characters_and_endless_text_are_tamed():
    draft = Draft("long")
    inputs = [draft.input(name) for name in ("a\nb\x1b", "w" * 50_000, "")]
    draft.output(draft.gate("y", inputs, Perceptron([10**5000, 1, 1], bias=0)))
    texts = svg_texts(diagram_svg(flatten(draft.finish())))
    assert "a\ufffdb\ufffd" in texts
    assert max(map(len, texts)) < 30 and len(texts) < 20


def test_each_format_is_what_its_name_says(tmp_path):
    starts = {"a.svg": b"<svg", "a.PNG": b"\x89PNG", "a.pdf": b"%PDF", "a.dot": b"digraph"}
    for name, start in starts.items():
        draw(chain(1), tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)


def test_a_huge_png_is_shrunk_with_a_note(tmp_path):
    with pytest.warns(GatesimWarning, match="shrunk"):
        draw(chain(100), tmp_path / "long.png")
    assert max(struct.unpack(">II", (tmp_path / "long.png").read_bytes()[16:24])) <= 8064


def test_only_a_layout_has_a_size_limit(tmp_path):
    wiring = chain(3_100)
    kept = tmp_path / "kept.svg"
    kept.write_text("before")
    with pytest.raises(GatesimError, match="too large to lay out"):
        draw(wiring, kept)
    assert kept.read_text() == "before"
    assert draw(wiring).count("NOT") == 3_100


def test_a_negative_depth_is_refused():
    with pytest.raises(GatesimError, match="depth"):
        draw(chain(1), depth=-1)
