"""Single-fault diagnosis and rectification: the one gate whose numbers make a circuit right.

Each gate is held at 0 and at 1 in turn. The rows that go wrong give its on-set and off-set, and
the rest are its don't-cares. Unlike in logic rectification, the new function must be a perceptron
on the same wires, with numbers as near to the old ones as will do. Every repair is proved.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import floor
from typing import NamedTuple

from gatesim.logic.graph import Logic
from gatesim.logic.lower import Lowered
from gatesim.model.netlist import Gate, Netlist
from gatesim.model.stock import stock_kind
from gatesim.model.wiring import Scope, Wiring
from gatesim.perceptron import Perceptron
from gatesim.prove.examples import Examples
from gatesim.prove.provers import decide
from gatesim.prove.question import Question
from gatesim.simulate.bit_parallel import columns
from gatesim.simulate.rows import AllRows
from gatesim.support.deadline import Deadline, OutOfTime
from gatesim.support.errors import ExpressionSource, Source
from gatesim.support.numbers import Number

_MOST_INPUTS = 17
_MOST_GATES = 300
_MOST_CLOCKED_GATES = 40  # each trial is a proof of its own
_MOST_FAN_IN = 12
_MOST_FAN_IN_OF_COPIES = 6


Demands = Mapping[tuple[int, ...], int]
"""The output that a gate must give on each pattern of its inputs that matters."""


class Repair(NamedTuple):
    """Gates as `definition` writes them, several if a loop made them, and their new numbers."""

    definition: Netlist
    gates: tuple[Gate, ...]
    perceptron: Perceptron

    @property
    def stock_kind(self) -> str:
        """The stock gate that has the new numbers, if there is one."""
        return stock_kind(self.perceptron.rule)

    def applied_to(self, question: Question, trial: Perceptron | None = None) -> Question:
        """The question once the gates have their new numbers, or those of a `trial`."""
        wiring = question.wiring
        perceptrons, fan_ins = list(wiring.perceptrons), list(wiring.fan_ins)
        for k in _copies(wiring, self.gates):
            perceptrons[k], fan_ins[k] = trial or self.perceptron, _written_fan_in(wiring, k)
        return Question(replace(wiring, perceptrons=perceptrons, fan_ins=fan_ins), question.goal)


def find_repair(
    question: Question,
    row: Sequence[int],
    deadline: Deadline,
    allows: Callable[[Perceptron], bool] = lambda gate: True,
) -> Repair | None:
    """A proved repair of a circuit that is wrong on `row`, changing one number if that will do."""
    wiring = question.wiring
    if question.has_reals or isinstance(question.goal, Examples) or not is_small(question):
        return None
    with suppress(OutOfTime):
        suspects: list[tuple[Repair, Demands]] = []
        for written in _written_gates(wiring):
            deadline.check()
            single = len(_copies(wiring, written.gates)) == 1 and not question.is_clocked
            search = _demands_on_one if single else _demands_on_copies
            suspects += [(written, demands) for demands in search(question, written, row, deadline)]
        for refit, (written, demands) in product(
            (_change_one_number, _change_all_numbers), suspects
        ):
            deadline.check()
            if (perceptron := refit(written.perceptron, demands)) and allows(perceptron):
                repair = written._replace(perceptron=perceptron)
                if is_right(repair.applied_to(question), deadline):
                    return repair
    return None


def is_small(question: Question) -> bool:
    """Whether a circuit is of the size for which hints are worked out."""
    wiring, most = question.wiring, _MOST_CLOCKED_GATES if question.is_clocked else _MOST_GATES
    return wiring.input_count <= _MOST_INPUTS and len(wiring.gates) <= most


def is_right(trial: Question, deadline: Deadline) -> bool:
    return decide(trial, deadline).holds is True


def mends(trial: Question, row: Sequence[int], deadline: Deadline) -> bool:
    """Most trials are still wrong on the known row, which is far quicker to see.

    Over time that shows nothing, since a changed circuit may never come to the row's state.
    """
    return (trial.is_clocked or not _is_wrong(trial, row)) and is_right(trial, deadline)


def _is_wrong(trial: Question, row: Sequence[int]) -> bool:
    """A trial runs one row only, so folding constants is quicker than building its graph."""
    if trial.has_reals:
        return trial.is_wrong_on(row)
    return not trial.goal.is_met(trial.wiring, Lowered(trial.wiring, Logic(0), row).literals)


def is_own(scope: Scope, wiring: Wiring) -> bool:
    """Whether a part is written in the circuit's own file, where its author can change it."""
    return not scope.netlist.stock and scope.netlist.source is wiring.netlist.source


def is_written(gate: Gate, definition: Netlist) -> bool:
    """Whether a gate stands in its file, and is not made from an `==`, a table or a cover."""
    source = definition.source
    if definition.stock or gate.output in definition.derived:
        return False
    if source is None or is_in_our_language(source) or not source.line(gate.line):
        return True
    return bool(source.at(gate.line, gate.output.partition("[")[0]).column)


def is_in_our_language(source: Source) -> bool:
    name = source.name.lower().removesuffix(".txt")
    return isinstance(source, ExpressionSource) or name.endswith((".yaml", ".yml"))


def _written_gates(wiring: Wiring) -> list[Repair]:
    """Each gate as it stands, and then those that share a line and their numbers."""
    alone: dict[int, Repair] = {}
    for gate, scope in zip(wiring.gates, wiring.gate_scopes, strict=True):
        is_narrow = 0 < len(gate.inputs) <= _MOST_FAN_IN
        if is_narrow and is_own(scope, wiring) and is_written(gate, scope.netlist):
            alone[id(gate)] = Repair(scope.netlist, (gate,), gate.perceptron)
    lines: dict[tuple[Netlist, int, Perceptron], list[Gate]] = {}
    for definition, (gate,), perceptron in alone.values():
        lines.setdefault((definition, gate.line, perceptron), []).append(gate)
    together = [
        Repair(definition, tuple(gates), perceptron)
        for (definition, line, perceptron), gates in lines.items()
        if line and len(gates) > 1
    ]
    return [*alone.values(), *together]


def _copies(wiring: Wiring, gates: Sequence[Gate]) -> list[int]:
    wanted = {id(gate) for gate in gates}
    return [k for k, gate in enumerate(wiring.gates) if id(gate) in wanted]


def _written_fan_in(wiring: Wiring, k: int) -> tuple[int, ...]:
    """Unlike the wiring's own, this has a node twice if the gate names it twice."""
    return tuple(wiring.node(wire, wiring.gate_scopes[k]) for wire in wiring.gates[k].inputs)


def _demands_on_one(
    question: Question, written: Repair, row: Sequence[int], deadline: Deadline
) -> Iterator[Demands]:
    """A gate must fire on the rows that are wrong when it is held at 0, and the reverse."""
    zeros = [0] * len(written.perceptron.weights)
    held = [written.applied_to(question, Perceptron(zeros, bias)) for bias in (-1, 1)]
    if all(_is_wrong(trial, row) for trial in held):
        return
    rows = AllRows(question.wiring.input_count)
    on, off = (columns(m.logic, [m.any_fault], rows)[0] for m in map(Question.lowered, held))
    circuit = Lowered(question.wiring)
    fan_in = _written_fan_in(question.wiring, _copies(question.wiring, written.gates)[0])
    patterns: dict[tuple[int, ...], int] = {(): on | off}
    for column in columns(circuit.logic, [circuit.literals[node] for node in fan_in], rows):
        deadline.check()
        patterns = {
            (*pattern, bit): part
            for pattern, where in patterns.items()
            for bit, part in enumerate((where & ~column, where & column))
            if part
        }
    if not any(where & on and where & off for where in patterns.values()):
        yield {pattern: int(where & on != 0) for pattern, where in patterns.items()}


def _demands_on_copies(
    question: Question, written: Repair, row: Sequence[int], deadline: Deadline
) -> Iterator[Demands]:
    """Copies and ticks change together and may feed each other, so likely functions are tried."""
    fan_in = len(written.perceptron.weights)
    if fan_in > _MOST_FAN_IN_OF_COPIES:
        return
    patterns = list(product((0, 1), repeat=fan_in))
    tried = set()
    for perceptron in _nearby_functions(written.perceptron):
        table = tuple(map(perceptron.rule.fires, patterns))
        if table in tried:
            continue
        tried.add(table)
        deadline.check()
        if mends(written.applied_to(question, perceptron), row, deadline):
            yield dict(zip(patterns, table, strict=True))
            return


def _change_one_number(gate: Perceptron, demands: Demands) -> Perceptron | None:
    """The gate with another bias or threshold, or else one other weight, if that is enough."""
    for place in (len(gate.weights), *range(len(gate.weights))):
        turns = _turning_points(gate, place, demands)
        lower = [value for value, rises in turns if rises]
        upper = [value for value, rises in turns if not rises]
        bounds = [max(lower)] if lower else []
        bounds += [min(upper)] if upper else []
        if not bounds:
            continue
        old = gate.numbers[place]
        values = {Fraction(floor(2 * bound) + step, 2) for bound in bounds for step in range(-2, 4)}
        values |= {-Fraction(old), *bounds, Fraction(sum(bounds), len(bounds))}
        # A sum of exactly 0 is what textbooks disagree on, so a bias keeps clear of it.
        ties = bounds if gate.bias is not None else []
        for value in sorted(values, key=lambda v: (v in ties, v.denominator, abs(v - old), v)):
            changed = _with_number(gate, place, value)
            if all(changed.rule.fires(pattern) == bit for pattern, bit in demands.items()):
                return changed
    return None


def _change_all_numbers(gate: Perceptron, demands: Demands) -> Perceptron | None:
    """The smallest whole weights that meet the demands, stated in the way that `gate` is."""
    from gatesim.learn.exact import smallest_rule

    rule = smallest_rule(list(demands), list(demands.values()))
    if rule is None:
        return None
    if gate.bias is None:
        found = Perceptron(rule.weights, threshold=rule.threshold)
    else:
        found = Perceptron(rule.weights, Fraction(1, 2) - rule.threshold)
    return gate.with_numbers(found.restated(gate.levels).numbers)


def _nearby_functions(gate: Perceptron) -> Iterator[Perceptron]:
    """Every function that one changed number gives and, for three inputs or fewer, all others."""
    patterns = dict.fromkeys(product((0, 1), repeat=len(gate.weights)), 1)
    for place in (len(gate.weights), *range(len(gate.weights))):
        turns = sorted({value for value, _ in _turning_points(gate, place, patterns)})
        for low, high in zip([turns[0] - 1, *turns], [*turns, turns[-1] + 1], strict=True):
            yield _with_number(gate, place, (low + high) / 2)
    if len(gate.weights) <= 3:
        for *weights, threshold in product(*[range(-2, 3)] * len(gate.weights), range(-5, 7)):
            yield Perceptron(weights, threshold=threshold).restated(gate.levels)


def _turning_points(gate: Perceptron, place: int, demands: Demands) -> list[tuple[Fraction, bool]]:
    """For each pattern that one number affects: where it turns, and whether to stay above that."""
    old = gate.numbers[place]
    points = []
    for pattern, bit in demands.items():
        if place < len(pattern):
            slope = gate.levels[pattern[place]]
        else:
            slope = -1 if gate.bias is None else 1
        if slope:
            margin = gate.total(gate.levels[on] for on in pattern) - (gate.threshold or 0)
            points.append((Fraction(old - margin * slope), (slope > 0) == bit))
    return points


def _with_number(gate: Perceptron, place: int, value: Number) -> Perceptron:
    numbers = gate.numbers
    numbers[place] = value
    return gate.with_numbers(numbers)
