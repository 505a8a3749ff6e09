"""Proofs over time, held to a plain search of all states that shares no code with them."""

import random
from dataclasses import replace

import pytest

import gatesim
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Delay, Gate
from gatesim.perceptron import Perceptron
from gatesim.prove.equivalence import Equality
from gatesim.prove.question import Question
from gatesim.prove.sequential import prover
from gatesim.prove.sequential.bmc import BoundedModelChecker
from gatesim.prove.sequential.induction import signal_correspondence, with_more_signals
from gatesim.prove.sequential.machine import Status, machine_of
from gatesim.prove.sequential.reachability import explicit_reachability, symbolic_reachability
from gatesim.support.deadline import NEVER
from tests.clocked import plain_run, plain_tick, random_clocked, start_of
from tests.support import all_rows

SEEDS = range(150)


def slow_to_show(rng):
    """A random circuit. Some delays only shift, so that faults take several ticks."""
    draft = Draft("random")
    inputs = [draft.input(f"i{k}") for k in range(rng.randint(0, 3))]
    delays = [f"d{k}" for k in range(rng.randint(1, 6))]
    wires = inputs + delays
    for k in range(rng.randint(3, 10)):
        reads = rng.sample(wires, min(rng.randint(2, 3), len(wires)))
        weights = [rng.choice([-1, 1, 1, 2]) for _ in reads]
        threshold = rng.randint(1, sum(map(abs, weights))) + sum(w for w in weights if w < 0)
        wires.append(draft.gate(f"g{k}", reads, Perceptron(weights, threshold=threshold)))
    for k, delay in enumerate(delays):
        source = delays[k - 1] if k and rng.random() < 0.5 else rng.choice(wires[-4:])
        draft.delay(delay, source, rng.randint(0, 1))
    for k in range(rng.randint(1, 2)):
        reads = rng.sample(delays[-3:] + wires[-1:], 2)
        draft.output(draft.gate(f"o{k}", reads, Perceptron([1, 1], threshold=2)))
    return draft.finish()


def variant(netlist, rng):
    """One gate or start is changed, which may not show, and a delay is doubled, which does not."""
    parts = list(netlist.parts)
    part = parts[at := rng.randrange(len(parts) - len(netlist.outputs))]
    if isinstance(part, Delay):
        parts[at] = part._replace(start=1 - part.start)
    else:
        threshold = part.perceptron.threshold + rng.choice([-1, 1])
        parts[at] = part._replace(
            perceptron=Perceptron(part.perceptron.weights, threshold=threshold)
        )
    delay = rng.choice([part for part in parts if isinstance(part, Delay)])
    for at, part in enumerate(parts):
        if isinstance(part, Gate) and rng.random() < 0.5:
            parts[at] = part._replace(
                inputs=tuple(w.replace(delay.output, "twin") for w in part.inputs)
            )
    return replace(netlist, parts=(*parts, delay._replace(output="twin")))


def first_wrong_tick(one, other):
    newest = {(start_of(one), start_of(other))}
    seen, tick = set(newest), 0
    while newest:
        rows = all_rows(len(one.inputs))
        moves = [(plain_tick(one, s, r), plain_tick(other, t, r)) for s, t in newest for r in rows]
        if any(ours[0] != theirs[0] for ours, theirs in moves):
            return tick
        newest = {(ours[1], theirs[1]) for ours, theirs in moves} - seen
        seen, tick = seen | newest, tick + 1
    return None


@pytest.fixture(scope="module")
def pairs():
    circuits = [(slow_to_show(rng), rng) for rng in map(random.Random, SEEDS)]
    found = [(one, variant(one, rng)) for one, rng in circuits]
    return [(one, other, first_wrong_tick(one, other)) for one, other in found]


def status_of(one, other):
    goal = Equality(flatten(other), range(len(one.inputs)), range(len(one.outputs)))
    return Status(machine_of(Question(flatten(one), goal), NEVER).trimmed())


def assert_shows(one, other, rows, tick):
    assert len(rows) == tick + 1
    assert plain_run(one, rows)[-1] != plain_run(other, rows)[-1]


def result_of(work):
    try:
        while True:
            next(work)
    except StopIteration as ended:
        return ended.value


def rows_of(netlist, ticks):
    return [[int(port in on) for port in range(len(netlist.inputs))] for on in ticks]


def test_check_agrees_on_awkward_weights_and_either_levels():
    for rng in map(random.Random, range(60)):
        one, other = (random_clocked(rng, 2, rng.randint(1, 4), 8, outputs=1) for _ in range(2))
        verdict = gatesim.equivalent(gatesim.Circuit(one), gatesim.Circuit(other))
        tick = first_wrong_tick(one, other)
        assert (verdict.holds, verdict.tick) == (tick is None, tick)


def test_the_random_pairs_are_of_every_kind(pairs):
    ticks = [tick for _, _, tick in pairs]
    assert ticks.count(None) > 30
    assert set(ticks) >= {0, 1, 2, 3, 4}


@pytest.mark.parametrize("listing_states", [True, False])
def test_check_agrees_with_a_plain_search(pairs, monkeypatch, listing_states):
    if not listing_states:
        monkeypatch.setattr(prover, "explicit_reachability", lambda status: iter(()))
    for one, other, tick in pairs:
        circuit = gatesim.Circuit(one)
        verdict = gatesim.equivalent(circuit, gatesim.Circuit(other))
        assert (verdict.holds, verdict.tick) == (tick is None, tick)
        if tick is not None:
            assert_shows(one, other, verdict.sequence, tick)
            assert circuit.run(verdict.sequence).tolist() == plain_run(one, verdict.sequence)


@pytest.mark.parametrize("search", [explicit_reachability, symbolic_reachability])
def test_each_search_of_the_states_decides_alone(pairs, search):
    for one, other, tick in pairs:
        list(search(status := status_of(one, other)))
        assert status.is_proved == (tick is None)
        if tick is not None:
            assert status.is_settled
            assert_shows(one, other, rows_of(one, status.wrong), tick)


def test_a_bounded_search_finds_a_shortest_sequence_and_proves_nothing(pairs):
    for one, other, tick in pairs:
        status = status_of(one, other)
        for _ in BoundedModelChecker(status.machine, status, NEVER).work():
            if status.right_ticks > 20:
                break
        assert not status.is_proved
        assert (status.wrong is None) == (tick is None)
        if tick is not None:
            assert_shows(one, other, rows_of(one, status.wrong), tick)


@pytest.mark.parametrize("depth", [1, 2, 4])
def test_induction_keeps_every_fault_and_proves_most_that_is_right(pairs, depth, monkeypatch):
    # With no random runs to part the candidates, the solver has to.
    monkeypatch.setattr("gatesim.prove.sequential.induction._SIMULATED_TICKS", 0)
    proved = 0
    for one, other, tick in pairs:
        status = status_of(one, other)
        work = signal_correspondence(
            with_more_signals(status.machine, depth - 1), depth, status, NEVER
        )
        list(explicit_reachability(after := Status(result_of(work))))
        assert (after.wrong and len(after.wrong) - 1) == tick
        proved += not after.machine.faults
    assert proved > 0.8 * sum(tick is None for _, _, tick in pairs)


def test_a_saved_sequence_holds_negative_numbers_as_numbers(tmp_path):
    path = tmp_path / "low.yaml"
    ports = "inputs: [x]\nreal: [x]\noutputs: [y]\n"
    path.write_text(ports + "gates:\n  h: DELAY(x)\n  y: x + h < -1\nexpect: [y == 0]\n")
    rows = gatesim.grade(path).sequence_table().splitlines()[1:]
    assert min(float(row.split(",")[1]) for row in rows) < 0
