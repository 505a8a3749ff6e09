import random

import pytest

import gatesim
from gatesim.logic.graph import literal_of, value_of
from gatesim.logic.truth import all_ones, input_tables
from gatesim.model.flatten import flatten
from gatesim.support.deadline import NEVER, ignore_progress
from gatesim.synthesis import redundancy
from gatesim.synthesis.exact.table import Table
from gatesim.synthesis.limits import Limits
from gatesim.synthesis.mapping.starts import as_written
from gatesim.synthesis.network import Gate, Network
from tests.support import random_netlist
from tests.synthesis.mapping.test_flow import from_tables


def is_right(network, gates, table):
    trial, width = Network(network.input_count, network.limits, gates), network.input_count
    columns, ones = trial.columns(input_tables(width), all_ones(width)), all_ones(width)
    pairs = zip(network.outputs, table.targets, strict=True)
    return all(value_of(k, columns, ones) & target.cared == target.on for k, target in pairs)


def has_needless_wire(network, table):
    for at, (reads, weights, threshold) in enumerate(network.gates):
        for cut, weight in zip(reads, weights, strict=True):
            terms = [(literal_of(k), w) for k, w in zip(reads, weights, strict=True) if k != cut]
            for shift in range(min(weight, 0), max(weight, 0) + 1):
                gates = list(network.gates)
                gates[at] = Gate.of(terms, threshold - shift)
                if is_right(network, gates, table):
                    return True
    return False


def narrowed(wiring):
    network = as_written(wiring, Limits())
    return network, redundancy.without_needless_wires(network, wiring, 1, NEVER, ignore_progress)


@pytest.mark.parametrize("rows", [64, 2048])
def test_every_wire_that_is_left_is_needed(rows, monkeypatch):
    monkeypatch.setattr(redundancy, "_ROWS", rows)
    changed = 0
    for seed in range(25):
        wiring = flatten(random_netlist(random.Random(seed), inputs=8, gates=12, outputs=3))
        (before, after), table = narrowed(wiring), Table.of(wiring)
        assert is_right(after, after.gates, table)
        assert not has_needless_wire(after, table)
        changed += before.gates != after.gates
    assert changed > 5


def test_a_wire_that_only_dont_cares_need_goes():
    wiring = flatten(from_tables("".join(random.Random(0).choices("01--", k=64))))
    (before, after), table = narrowed(wiring), Table.of(wiring)
    assert is_right(after, after.gates, table)
    assert has_needless_wire(before, table) and not has_needless_wire(after, table)


def test_a_wire_that_one_row_in_a_billion_needs_stays():
    _, after = narrowed(gatesim.parse(" & ".join(f"x{k}" for k in range(30))).wiring)
    assert {read for gate in after.gates for read in gate.reads} >= set(range(1, 31))
