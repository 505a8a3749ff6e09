import pickle
import random
import subprocess

import pytest

import gatesim
from gatesim.model.draft import Draft
from gatesim.model.stock import add_stock
from gatesim.prove.outcome import Outcome
from gatesim.synthesis import pipeline
from gatesim.synthesis.exact.plan import TableSearch
from gatesim.synthesis.limits import Goal, Limits
from gatesim.synthesis.mapping.starts import as_written
from gatesim.synthesis.pipeline import Keeper
from gatesim.synthesis.report import NoCircuitError
from tests.support import CORPUS, needs_shared, needs_tool, oracle_table, random_netlist


def agrees(circuit, specification):
    rows = zip(oracle_table(circuit.netlist), oracle_table(specification), strict=True)
    return all(
        wanted in (bit, None)
        for ours, theirs in rows
        for bit, wanted in zip(ours, theirs, strict=True)
    )


def random_bits(width, seed=0):
    return "".join(random.Random(seed).choices("01", k=1 << width))


@pytest.mark.parametrize(
    ("spec", "settings", "gates"),
    [
        ("0110", {}, 2),
        ("0110", {"layered": True}, 3),
        ("0110", {"max_fan_in": 2}, 3),
        ("0110", {"max_weight": 1}, 3),
        ("011-", {}, 1),
        ("AND", {"layered": True}, 1),
        ("AND", {"inputs": 7, "max_fan_in": 3}, 3),
        ("MUX", {}, 2),
        ("full_adder", {}, 2),
        ("full_adder", {"layered": True}, 5),
        ("XOR", {"inputs": 8}, 4),
        ("adder4", {}, 5),
        ("a >= b", {"inputs": "a[6], b[6]"}, 1),
        ("a == b", {"inputs": "a[6], b[6]"}, 2),
        ("0000", {}, 1),
        ("0011", {}, 0),
        ("1100", {}, 1),
        ("----", {}, 0),
    ],
)
def test_known_minima_are_reached_and_proved(spec, settings, gates):
    report = gatesim.synthesize(spec, **settings).report
    assert (report.gates, report.lower_bound, report.minimal) == (gates, gates, True)


def test_of_equal_counts_the_shallower_and_lighter_wins():
    report = gatesim.synthesize("XOR", inputs=4).report
    assert (report.gates, report.depth, report.largest_weight) == (3, 2, 2)


@pytest.mark.parametrize("seed", range(25))
def test_random_circuits_keep_their_ports_function_and_limits(seed):
    rng = random.Random(seed)
    specification = random_netlist(rng, inputs=rng.randint(1, 4), outputs=rng.randint(1, 3))
    limits = rng.choice([Limits(), Limits(layered=True), Limits(4, 2)])
    circuit = gatesim.synthesize(specification, **limits._asdict(), effort=0.3)
    assert (circuit.inputs, circuit.outputs) == (specification.inputs, specification.outputs)
    assert agrees(circuit, specification)
    assert circuit.wiring.largest_fan_in <= limits.max_fan_in
    assert circuit.wiring.largest_weight <= limits.max_weight
    assert circuit.report.lower_bound <= circuit.report.gates


def test_layered_outputs_read_only_hidden_gates():
    wiring = gatesim.synthesize("full_adder", layered=True).wiring
    for node, fan_in in enumerate(wiring.fan_ins, wiring.input_count):
        assert {wiring.depths[source] for source in fan_in} == {int(node in wiring.outputs)}


def test_outputs_that_are_wires_or_copies_cost_nothing_and_inverses_a_gate():
    draft = Draft("odd")
    a, b = draft.input("a"), draft.input("h1")
    draft.input("unused")
    for kind in "XOR", "XNOR":
        draft.output(add_stock(draft, kind, kind, [a, b]))
    for name in a, draft.alias("copy", "XOR"), "XOR", add_stock(draft, "NOT", "not_a", [a]):
        draft.output(name)
    specification = draft.finish()
    circuit = gatesim.synthesize(specification)
    assert agrees(circuit, specification)
    assert circuit.report.gates == circuit.gate_count == 4
    assert circuit.report.minimal


def test_a_wide_circuit_is_mapped_and_bounded():
    circuit = gatesim.synthesize(gatesim.load("adder4", n=10), timeout=0)
    assert circuit(a=1000, b=23, cin=1) == {"s": 0, "cout": 1}
    assert circuit.report.lower_bound == 11


def test_at_the_timeout_a_proved_circuit_and_a_bound_come_back():
    bits = random_bits(7)
    circuit = gatesim.synthesize(bits, timeout=0)
    assert "".join(str(row[0]) for row in oracle_table(circuit.netlist)) == bits
    assert circuit.report.stopped_by == "timeout"
    assert not circuit.report.minimal
    assert "minimal" not in str(circuit.report)


def test_an_interrupt_keeps_the_best_so_far():
    calls = []

    def interrupt(done, total):
        calls.append(done)
        if len(calls) == 20:
            raise KeyboardInterrupt

    bits = random_bits(7)
    circuit = gatesim.synthesize(bits, progress=interrupt)
    assert "".join(str(row[0]) for row in oracle_table(circuit.netlist)) == bits
    assert circuit.report.stopped_by == "interrupt"


def test_a_last_proof_that_runs_out_of_time_gives_an_earlier_circuit(monkeypatch):
    limits, prove = [], pipeline.find_difference

    def prove_only_the_first(*circuits, timeout, progress):
        limits.append(timeout)
        return Outcome(None) if limits[1:] else prove(*circuits)

    monkeypatch.setattr(pipeline, "find_difference", prove_only_the_first)
    source = gatesim.parse(" & ".join(f"x{k}" for k in range(20)) + " ^ a ^ b ^ c")
    report = gatesim.synthesize(source, effort=0).report
    assert (report.gates, report.stopped_by) == (source.gate_count, "timeout")
    assert max(limits) <= pipeline.PROOF_SECONDS


def test_a_lower_bound_is_printed_only_where_it_says_something():
    report = gatesim.synthesize("0110").report
    assert "lower bound: 2 gates" in str(report._replace(gates=3))
    assert "bound" not in str(report._replace(gates=20))


def test_pickling_keeps_the_report():
    circuit = gatesim.synthesize("0110")
    copy = pickle.loads(pickle.dumps(circuit))
    assert (copy.report, copy(1, 0)) == (circuit.report, {"y": 1})


@pytest.mark.parametrize(
    "settings", [{}, {"effort": 0}, {"minimize": "depth"}, {"weights_only": True}]
)
def test_delays_stay(settings):
    source = gatesim.load("serial_adder")
    circuit = gatesim.synthesize(source, **settings)
    assert (circuit.inputs, circuit.outputs) == (source.inputs, source.outputs)
    assert circuit.delays == source.delays
    assert oracle_table(circuit.wiring.netlist) == oracle_table(source.wiring.netlist)
    assert (circuit.report.gates, circuit.report.depth) == (2, 2)
    assert "1 delay kept" in str(circuit.report)


@needs_shared
@needs_tool("yosys-abc")
@pytest.mark.parametrize(("name", "effort"), [("s27", 0.1), ("b01", 0), ("b03", 0), ("s382", 0)])
def test_abc_confirms_clocked_results_over_time(name, effort, tmp_path):
    source, result = CORPUS / "clocked" / f"{name}.blif", tmp_path / "result.blif"
    gatesim.synthesize(source, effort=effort).save(result)
    answer = subprocess.run(
        ["yosys-abc", "-q", f"dsec {source} {result}"], capture_output=True, cwd=tmp_path
    )
    assert b"Networks are equivalent" in answer.stdout


@pytest.mark.parametrize(
    ("gate", "words"),
    [
        ("y: a + x > 0.5\nreal: [x]", "'x' is a real input"),
        ("y: {weights: {a: 1, x: 1}, bias: 0, activation: tanh}", "'y' is a tanh unit"),
        ("y: {inputs: [a, x]}", "'y' is blank"),
    ],
)
@pytest.mark.parametrize("weights_only", [False, True])
def test_what_is_not_steps_on_bits_is_refused_by_name(gate, words, weights_only, tmp_path):
    (path := tmp_path / "c.yaml").write_text(f"inputs: [a, x]\noutputs: [y]\ngates:\n  {gate}\n")
    with pytest.raises(gatesim.GatesimError, match=words):
        gatesim.synthesize(path, weights_only=weights_only)


def test_a_wrong_circuit_is_never_handed_over():
    keeper = Keeper(gatesim.parse("a ^ b").wiring, Limits(), Goal.GATES)
    with pytest.raises(RuntimeError):
        keeper.offer(as_written(gatesim.parse("a | b").wiring, Limits()))
    assert keeper.proved is None


def test_two_layers_can_be_proved_too_few():
    with pytest.raises(NoCircuitError) as caught:
        gatesim.synthesize("XOR", inputs=3, layered=True, max_fan_in=2)
    assert caught.value.proved


@pytest.mark.parametrize(
    "settings",
    [
        {"max_fan_in": 1},
        {"max_weight": 0},
        {"max_weight": 1.5},
        {"timeout": -1},
        {"timeout": float("nan")},
        {"effort": -1},
        {"max_depth": 0},
        {"minimize": "weight"},
        {"weights_only": True, "layered": True},
        {"inputs": 30, "layered": True},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(gatesim.GatesimError):
        gatesim.synthesize("XOR", **settings)


@needs_shared
@pytest.mark.parametrize("name", ["rd53", "rd73", "rd84", "xor5", "9sym"])
def test_symmetric_benchmarks_take_at_most_four_gates(name):
    report = gatesim.synthesize(CORPUS / "mcnc" / f"{name}.pla", effort=0.2).report
    assert report.gates <= 4


def test_a_compact_source_is_shrunk_and_not_grown_anew(monkeypatch):
    monkeypatch.delattr(TableSearch, "_grow")
    assert gatesim.synthesize("alu", effort=0.5).report.gates <= 13
