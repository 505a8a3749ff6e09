"""Repairs are found where one exists, and every one that is offered is right."""

import random
from dataclasses import replace

from gatesim.grading.repair import find_repair
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Gate
from gatesim.prove.equivalence import Equality
from gatesim.prove.provers import decide
from gatesim.prove.question import Question
from gatesim.support.deadline import NEVER
from tests.support import oracle_table, random_netlist, random_perceptron


def with_gate(netlist, gates, perceptron):
    outputs = {gate.output for gate in gates}
    parts = [p._replace(perceptron=perceptron) if p.output in outputs else p for p in netlist.parts]
    return replace(netlist, parts=tuple(parts))


def test_a_circuit_with_one_gate_replaced_can_always_be_repaired():
    rng = random.Random(1)
    repaired = 0
    for _ in range(120):
        right = random_netlist(rng, inputs=4, gates=7, outputs=3)
        gate = rng.choice([part for part in right.parts if isinstance(part, Gate)])
        wrong = with_gate(right, [gate], random_perceptron(rng, len(gate.inputs), right.levels))
        question = Question(flatten(wrong), Equality(flatten(right), range(4), range(3)))
        row = decide(question, NEVER).row
        if row is not None:
            repair = find_repair(question, row, NEVER)
            assert repair.perceptron.levels == right.levels
            mended = with_gate(wrong, repair.gates, repair.perceptron)
            assert oracle_table(mended) == oracle_table(right)
            repaired += 1
    assert repaired >= 40
