"""The SAT path is held to full sweeps and to the oracle."""

import itertools
import random
from dataclasses import replace

import pytest

from gatesim.loading.resolver import load_expression, load_netlist
from gatesim.logic.graph import Logic
from gatesim.logic.lower import Lowered
from gatesim.logic.truth import all_ones, input_tables
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Gate
from gatesim.perceptron import Perceptron
from gatesim.prove import faults, sweeping
from gatesim.prove.provers import find_difference
from gatesim.prove.solver import Solver
from gatesim.prove.sweeping import merge_equal_nodes
from gatesim.support.deadline import Deadline, OutOfTime
from tests.support import oracle, oracle_table, random_netlist


@pytest.fixture(params=["as it is", "few rows", "no tables", "waiting rows"])
def sat_only(request, monkeypatch):
    """No sweeps. Most variants also starve the simulation, so that the solver has work to do."""
    monkeypatch.setattr(faults, "_MOST_INPUTS_TO_ENUMERATE", -1)
    if request.param != "as it is":
        monkeypatch.setattr(sweeping.Candidates, "_mixed_column", lambda self, rows: 0)
        monkeypatch.setattr(sweeping, "_REFINING_ROWS", 8)
    if request.param == "no tables":
        monkeypatch.setattr(sweeping.Window, "tables_agree", lambda self: False)
    if request.param == "waiting rows":
        monkeypatch.setattr(sweeping, "_NODES_PER_WAITING_ROW", 30)


def with_one_weight_changed(rng, netlist):
    parts = list(netlist.parts)
    at = rng.choice([k for k, part in enumerate(parts) if isinstance(part, Gate)])
    weights = list(parts[at].perceptron.weights)
    weights[rng.randrange(len(weights))] += rng.choice([-2, -1, 1, 2])
    parts[at] = parts[at]._replace(perceptron=parts[at].perceptron.with_weights(weights))
    return replace(netlist, parts=tuple(parts))


def with_inputs_shuffled(rng, netlist):
    """The same function, with each gate's wires in another order."""
    parts = []
    for part in netlist.parts:
        if isinstance(part, Gate):
            terms = list(zip(part.inputs, part.perceptron.weights, strict=True))
            wires, weights = zip(*rng.sample(terms, len(terms)), strict=True)
            part = part._replace(inputs=wires, perceptron=part.perceptron.with_weights(weights))
        parts.append(part)
    return replace(netlist, parts=tuple(parts))


def test_sat_agrees_with_the_oracle_on_random_circuits_and_their_mutants(sat_only):
    rng = random.Random(5)
    verdicts = []
    for _ in range(40):
        netlist = random_netlist(rng, inputs=6, gates=14, outputs=3, fan_in=6)
        table = oracle_table(netlist)
        for other in (netlist, with_one_weight_changed(rng, netlist)):
            other = with_inputs_shuffled(rng, other)
            outcome = find_difference(flatten(other), flatten(netlist))
            assert outcome.method != "sweep"
            assert outcome.holds == (oracle_table(other) == table)
            if not outcome.holds:
                assert oracle(other, outcome.row) != oracle(netlist, outcome.row)
            verdicts.append(outcome.holds)
    assert verdicts.count(False) >= 5


def test_sat_agrees_with_full_sweeps_on_larger_circuits(sat_only):
    rng = random.Random(6)
    verdicts = set()
    for _ in range(12):
        netlist = random_netlist(rng, inputs=14, gates=50, outputs=12, fan_in=9)
        mutant = with_inputs_shuffled(rng, with_one_weight_changed(rng, netlist))
        pair = flatten(mutant), flatten(netlist)
        proved = find_difference(*pair)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(faults, "enumeration_seconds", lambda width, node_count: 0)
            swept = find_difference(*pair)
        assert (swept.method, swept.holds) == ("sweep", proved.holds)
        verdicts.add(proved.holds)
    assert verdicts == {True, False}


def test_merging_keeps_every_function_and_leaves_no_two_roots_equal():
    rng = random.Random(7)
    for _ in range(20):
        netlist = random_netlist(rng, inputs=7, gates=20, fan_in=6)
        logic = Logic(7)
        roots = Lowered(flatten(netlist), logic).literals
        roots += Lowered(flatten(with_inputs_shuffled(rng, netlist)), logic).literals
        merged, copies = merge_equal_nodes(logic, roots)
        tables = []
        for graph, literals in ((logic, roots), (merged, copies)):
            values = graph.simulate(input_tables(7), all_ones(7))
            tables.append([values[x >> 1] ^ all_ones(7) * (x & 1) for x in literals])
        assert tables[0] == tables[1]
        assert len(set(copies)) == len(set(tables[0]))


def test_a_fault_on_one_row_of_a_wide_circuit_is_found():
    inputs = "a[40], b[40]"
    faulty = load_expression("(a >= b) ^ ((a == 123456789) & (b == 987654321012))", inputs)
    outcome = find_difference(flatten(faulty), flatten(load_expression("~(a < b)", inputs)))
    assert "".join(map(str, outcome.row)) == f"{123456789:040b}{987654321012:040b}"


def test_outputs_with_few_inputs_each_are_swept_apart(monkeypatch):
    def out_of_time(self, deadline):
        raise OutOfTime

    monkeypatch.setattr(faults.Search, "prove", out_of_time)
    inputs = "a[50], b[50]"
    xor = flatten(load_expression("a ^ b", inputs))
    assert find_difference(flatten(load_expression("(a | b) & (~a | ~b)", inputs)), xor).holds
    outcome = find_difference(flatten(load_expression("a | b", inputs)), xor)
    assert outcome.method == "sweep"
    assert any(a & b for a, b in zip(outcome.row[:50], outcome.row[50:], strict=True))


def test_a_wide_gate_equals_itself_with_its_wires_in_another_order():
    rng = random.Random(8)
    draft = Draft("vote")
    wires = [draft.input(f"x{number}") for number in range(301)]
    weights = [rng.randint(1, 3) for _ in wires]
    draft.output(draft.gate("y", wires, Perceptron(weights, threshold=300)))
    netlist = draft.finish()
    shuffled = with_inputs_shuffled(rng, netlist)
    assert find_difference(flatten(shuffled), flatten(netlist), timeout=30).holds


def commuted_multipliers(n):
    netlist = load_netlist("multiplier4", {"n": n})
    return flatten(replace(netlist, inputs=netlist.inputs[n:] + netlist.inputs[:n])), flatten(
        netlist
    )


def test_a_hard_question_is_undecided_at_the_deadline():
    assert find_difference(*commuted_multipliers(26), timeout=0.3).holds is None


@pytest.mark.parametrize("light", [False, True])
def test_the_solver_stops_at_its_limits_and_can_go_on(light):
    def pigeons(count):
        holes = range(1, count)
        yield from ([count * pigeon + hole for hole in holes] for pigeon in range(count))
        for hole, (p, q) in itertools.product(holes, itertools.combinations(range(count), 2)):
            yield [-(count * p + hole), -(count * q + hole)]

    solver = Solver(pigeons(7), light=light)
    assert solver.solve(conflicts=5) is None
    assert solver.solve() is False
    with pytest.raises(OutOfTime):
        Solver(pigeons(15), light=light).solve(deadline=Deadline(0.05))
    solver = Solver([[1, 2], [-2, 3]], light=light)
    assert solver.solve([-1])
    assert solver.model() == [-1, 2, 3]


@pytest.mark.parametrize("width", [26, 64])
def test_a_proof_that_its_caller_stops_is_undecided(width):
    def stop(done, total):
        raise OutOfTime

    assert find_difference(*commuted_multipliers(width // 2), progress=stop).holds is None


def test_a_sweep_that_merging_made_too_wide_proves_nothing(monkeypatch):
    prove = faults.Search.prove

    def widen_and_give_up(self, deadline):
        monkeypatch.setattr(faults, "_MOST_INPUTS_TO_ENUMERATE", -1)
        monkeypatch.setattr(faults.Search, "prove", prove)
        raise OutOfTime

    monkeypatch.setattr(faults.Search, "prove", widen_and_give_up)
    monkeypatch.setattr(faults, "_INSTANT_SECONDS", 0)
    ours, theirs = (flatten(load_expression(text)) for text in ("a | b", "a ^ b"))
    assert find_difference(ours, theirs)[:2] == (False, [1, 1])
