"""What the page shows and saves, held to gatesim's own answers."""

import json
import random
import re
from fractions import Fraction

import pytest

import gatesim
from gatesim.api.drawing import diagram
from gatesim.loading.resolver import load_netlist
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.model.stock import add_constant, add_stock, stock_netlist
from gatesim.perceptron import BINARY, BIPOLAR, Perceptron
from gatesim.support.numbers import format_number
from tests.support import oracle_table, random_netlist, random_perceptron, run

BIPOLAR_ADDER = """
levels: [-1, 1]
inputs: [a, b, c]
outputs: [s, carry]
gates:
  s, carry: full_adder(a, b, c)
"""


def number(text):
    return float(Fraction(text.replace("−", "-")))


def traced(circuit, **values):
    words = (f"{name}={value}" for name, value in values.items())
    return json.loads(run("trace", circuit, *words, "--format", "json").stdout)


def random_circuit(rng, reals=0, delays=0, activations=("step",)):
    """Gates over bits, reals and delays, some of them in a sub-circuit with the other levels."""
    levels, other = rng.sample([BINARY, BIPOLAR], 2)
    draft = Draft("random", levels=levels)
    wires = [draft.input(f"i{k}", real=k < reals) for k in range(3)]
    wires += [f"d{k}" for k in range(delays)]
    for k in range(6):
        reads, is_inner = rng.sample(wires, 3), rng.random() < 0.3 and not (reals and delays)
        gate = random_perceptron(rng, 3, other if is_inner else levels)
        if (activation := rng.choice(activations)) != "step":
            weights = [Fraction(rng.randint(-20, 20), 10) for _ in reads]
            gate = Perceptron(weights, "1/3", levels=gate.levels, activation=activation)
        elif len(activations) > 1:  # a double cannot be trusted to hit a tie
            gate = Perceptron([rng.randint(-4, 4) for _ in reads], "1/7", levels=gate.levels)
        if is_inner:
            inner = Draft(f"inner{k}", levels=other)
            ports = [inner.input(wire, real=wire in draft.real) for wire in reads]
            inner.output(inner.gate("y", ports, gate))
            draft.instance(inner.finish(), reads, [f"g{k}"])
        else:
            draft.gate(f"g{k}", reads, gate)
        wires.append(f"g{k}")
        draft.output(f"g{k}")
    for k in range(delays):
        draft.delay(f"d{k}", f"g{rng.randrange(6)}", start=rng.randint(0, 1))
    return draft.finish()


def set_inputs(tab, rng, netlist):
    """Random values for the inputs, typed or clicked."""
    values = {}
    for at, name in enumerate(netlist.inputs):
        if name in netlist.real:
            values[name] = rng.choice(
                [-1, 0, 1, Fraction(rng.randint(-30, 30), rng.choice([3, 10]))]
            )
            tab.retype(f"#input{at}", format_number(values[name]))
        else:
            values[name] = rng.randint(0, 1)
            if tab.each(f"#input{at}", "e.ariaPressed === 'true'") != [values[name]]:
                tab.click(f"#input{at}")
    return values


def as_shown(netlist, name, value):
    return float(value) if name in netlist.real else netlist.levels[int(value)]


@pytest.fixture
def without_the_board(monkeypatch):
    """Small circuits get Graphviz's picture too."""
    monkeypatch.setattr("gatesim.render.page.document.MOST_GATES_TO_BUILD", -1)


def test_inputs_light_the_wires_and_show_the_sums(tab):
    tab.open("xor")
    assert len(tab.texts(".edge.on")) == 1
    tab.click(tab.symbol("a = 0"))
    assert {"a = 1", "Σ = −1 → 1", "Σ = 2 → 1", "y = 1"} <= set(tab.texts("#diagram text"))
    assert len(tab.texts(".edge.on")) == 5
    tab.click_row(3)
    assert {"b = 1", "Σ = −2 → 0", "y = 0"} <= set(tab.texts("#diagram text"))


@pytest.mark.parametrize(
    ("name", "row", "readout"),
    [
        ("adder4", "010100111", "a = 5 b = 3 cin = 1 → s = 9 cout = 0"),
        ("comparator", "01010011", "a = 5 b = 3 → lt = 0 eq = 0 gt = 1"),
        ("xor_relu", "11", "a = 1 b = 1 → y = 0"),
        ("xnor_sigmoid", "01", None),
        ("hopfield", "11001101", "→ state = 205"),
    ],
)
@pytest.mark.usefixtures("without_the_board")
def test_the_script_labels_a_row_as_a_still_picture_does(tab, name, row, readout):
    tab.open(name).click_row(int(row, 2))
    assert readout in (None, tab.text("#readout"))
    live = tab.texts("#diagram text")
    picture = tab.folder / "still.svg"
    picture.write_text(diagram(flatten(load_netlist(name)), ".svg", list(map(int, row))), "utf-8")
    tab.go(picture)
    still = tab.texts("text")
    assert sorted(live) == sorted(still[len(still) - len(live) :])


def test_a_gate_has_one_name_in_the_picture_the_list_and_trace(tab):
    tab.open("adder4")
    names = [gate["name"] for gate in traced("adder4", a=0, b=0, cin=0)["gates"]]
    assert tab.texts("#gate option") == names
    assert sorted(tab.texts(".gate text[font-size^='12']")) == sorted(names)


def test_a_wire_at_minus_one_does_not_look_idle(tab):
    (tab.folder / "adder.yaml").write_text(
        BIPOLAR_ADDER.replace("s, carry: f", "y: a > 0\n  s, carry: f")
    )
    look = "[getComputedStyle(e).stroke, getComputedStyle(e).strokeWidth].join()"
    looks = set(tab.open(tab.folder / "adder.yaml").each(".edge path", look))
    assert looks == {"rgb(147, 158, 170),1px", "rgb(123, 63, 160),2px"}


def test_a_sub_circuit_with_other_levels_keeps_the_numbers_that_trace_shows(tab):
    path = tab.folder / "adder.yaml"
    path.write_text(BIPOLAR_ADDER)
    tab.open(path, row=[1, 0, 0]).pick("s")
    line = next(
        line for line in run("trace", path, "a=1,b=0,c=0").stdout.splitlines() if line[:2] == "s "
    )
    assert re.split("  +", line)[1:3] == [tab.text("#rule"), tab.text("#sum").partition(",")[0]]
    assert "0 or 1" in tab.text("#own-levels")
    assert traced(tab.save(), a=1, b=0, c=0) == traced(path, a=1, b=0, c=0)


def test_the_plane_follows_the_weights(tab):
    shaded = """[...e.querySelectorAll('.point')].sort((p, q) => {
        return p.cx.baseVal.value - q.cx.baseVal.value || q.cy.baseVal.value - p.cy.baseVal.value;
    }).map((point) => {
        const box = point.getBoundingClientRect(), canvas = e.querySelector('canvas');
        const area = canvas.getBoundingClientRect(), scale = canvas.width / area.width;
        const [x, y] = [box.x + box.width / 2 - area.x, box.y + box.height / 2 - area.y];
        const blue = canvas.getContext('2d').getImageData(x * scale, y * scale, 1, 1).data[2];
        return `${Number(point.matches('.on'))}${Number(blue < 255)}`;
    }).join(' ')"""
    tab.page.add_init_script("""
        const get = HTMLCanvasElement.prototype.getContext;
        HTMLCanvasElement.prototype.getContext = function (kind) {
            return get.call(this, kind, {willReadFrequently: true});
        };""")
    assert tab.open("xor").each("#plane-plot", shaded) == ["00 11 11 00"]
    assert tab.texts("#plane .line text") == ["either", "not_both"]
    lines = tab.each("#plane .line path", "e.getAttribute('d')")
    tab.set_numbers("not_both", "2", "-1", "-0.5")
    assert tab.each("#plane-plot", shaded) == ["00 00 11 11"]
    moved = tab.each("#plane .line path", "e.getAttribute('d')")
    assert moved[0] == lines[0] and moved[1] != lines[1]
    tab.pick("y")
    assert tab.each("#gate-plot", shaded) == ["00 00 00 11"]


def test_an_edit_to_one_copy_of_a_sub_circuit_is_saved_with_the_expect(tab):
    tab.open("adder4").set_numbers("c[2]", "0")
    saved = load_netlist(tab.save())
    right = oracle_table(load_netlist("adder4"))
    assert tab.table() == oracle_table(saved) != right
    assert list(tab.marks()) == [at for at, row in enumerate(tab.table()) if row != right[at]]
    assert [claim.text for claim in saved.expectations] == ["s + 2**4 * cout == a + b + cin"]


def test_ties_are_exact(tab):
    for rule, numbers, fires in [
        ("threshold", ("0.1", "0.7", "0.8"), 1),
        ("bias", ("0.1", "0.2", "-0.3"), 0),
        ("threshold", ("1/3", "−2/-3", "1"), 1),
        ("bias", ("1e30", "1", "-1e30"), 1),
        ("threshold", (".1", "7E-1", "0.80000000000000000001"), 0),
    ]:
        draft = Draft("tie")
        inputs = [draft.input(name) for name in "ab"]
        draft.output(draft.gate("y", inputs, Perceptron([1, 1], **{rule: 0})))
        tab.open(draft.finish()).set_numbers("y", *numbers)
        assert tab.table() == [[0], [0], [0], [fires]] == oracle_table(load_netlist(tab.save()))


@pytest.mark.parametrize("seed", range(3))
def test_random_circuits_agree_with_the_oracle(tab, seed):
    netlist = random_netlist(random.Random(seed))
    assert (
        tab.open(netlist).table() == oracle_table(netlist) == oracle_table(load_netlist(tab.save()))
    )


@pytest.mark.parametrize("seed", range(2))
def test_random_circuits_on_real_inputs_agree_with_trace(any_tab, seed):
    rng = random.Random(seed)
    smooth = ("sigmoid", "tanh", "relu", "linear") * (seed % 2)
    netlist = random_circuit(rng, reals=2, activations=("step", *smooth))
    tab, source = any_tab.open(netlist), any_tab.folder / "source.yaml"
    gatesim.Circuit(netlist).save(source)
    saved = tab.save()
    for _ in range(4):
        values = set_inputs(tab, rng, netlist)
        trace = traced(source, **values)
        expected = [as_shown(netlist, *output) for output in trace["outputs"].items()]
        shown = list(map(number, tab.texts("#readout .result .value")))
        assert shown == pytest.approx(expected, rel=1e-3, abs=1e-12)
        assert traced(saved, **values) == trace


@pytest.mark.parametrize("seed", range(2))
def test_random_circuits_with_delays_agree_with_run(any_tab, seed):
    rng = random.Random(seed)
    activations = ("step", "tanh", "linear") if seed % 2 else ("step",)
    netlist = random_circuit(rng, reals=seed % 2, delays=3, activations=activations)
    tab, rows = any_tab.open(netlist), []
    for _ in range(5):
        rows.append(list(set_inputs(tab, rng, netlist).values()))
        tab.click("#tick")
    waves = tab.waves()
    for circuit in (gatesim.Circuit(netlist), gatesim.load(tab.save())):
        for name, column in zip(netlist.outputs, circuit.run(rows).T, strict=True):
            expected = [as_shown(netlist, name, value) for value in column]
            assert list(map(number, waves[name][:-1])) == pytest.approx(
                expected, rel=1e-3, abs=1e-12
            )


@pytest.mark.parametrize("name", ["seven_segment", "hopfield"])
def test_with_an_activation_the_saved_file_has_the_smooth_units(tab, name):
    with pytest.warns(gatesim.GatesimWarning, match="leave out"):
        saved = gatesim.load(tab.open(name, activation="sigmoid").save())
    assert "sigmoid(" in tab.text("#rule")
    shown = tab.texts("#gate option")
    assert {saved.graph.nodes[gate]["activation"] for gate in shown} == {"sigmoid"}


def test_a_circuit_with_too_many_states_for_a_table_still_ticks(tab):
    tab.open(load_netlist("counter", {"n": 16})).click("#input0")
    for _ in range(3):
        tab.click("#tick")
    assert (tab.waves()["count"], tab.each("#truth", "e.hidden")) == (list("0123"), [True])


def test_constants_dont_cares_and_mixed_levels(tab):
    draft = Draft("mixed", levels=BIPOLAR)
    inputs = [draft.input("a"), draft.input("b"), add_constant(draft, "one", 1)]
    draft.instance(stock_netlist("XOR", 3), inputs, ["y"])
    draft.dont_care("y", add_stock(draft, "AND", "both", ["a", "b"]))
    for output in ("y", "a", "one"):
        draft.output(output)
    netlist = draft.finish()
    for depth in (None, 0):
        assert tab.open(netlist, depth=depth).table() == oracle_table(netlist)
        assert oracle_table(load_netlist(tab.save())) == oracle_table(netlist)
    assert tab.open(netlist, cone="y", depth=0).table() == [[1], [0], [0], [None]]


@pytest.mark.filterwarnings("ignore:.*leave out")
def test_a_cone_is_a_circuit_of_its_own(tab):
    tab.open(load_netlist("adder4", {"n": 32}), cone="c[20]", depth=1)
    saved = load_netlist(tab.save())
    assert saved.inputs == ("a[19]", "b[19]", "c[19]")
    assert tab.table() == oracle_table(saved) == oracle_table(stock_netlist("MAJ", 3))
    saved = gatesim.load(tab.open("counter", cone="count[1]").save())
    assert set(saved.graph.graph["delays"]) == {"count[0]", "count[1]"}


def test_names_stay_text(any_tab):
    names = ["</script><b>x", "$data \"'\\N <!--<script>"]
    draft = Draft(names[0])
    inputs = [draft.input(names[0], real=True), draft.input(names[1])]
    draft.output(draft.delay("<b>d", draft.gate("<b>y", inputs, Perceptron([1, 1], 0))))
    tab = any_tab.open(draft.finish(names[0]))
    assert tab.texts("#timing th") == ["tick", *names, "<b>d"]
    assert tab.js("document.title") == tab.text("h1") == names[0]
    assert f"{names[0]} = 0" in tab.texts("#diagram text")
    assert tab.texts("#plane .axis") == names
    assert set(tab.texts("b")).isdisjoint("xyd")
    assert load_netlist(tab.save()).inputs == tuple(names)
