"""What students are shown of a specification: labelled rows, and none of its gates."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from random import Random
from typing import TYPE_CHECKING, Any, cast

from gatesim.evaluate import node_values
from gatesim.grading.specification import MOST_INPUTS_IN_FULL, with_outputs
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.model.netlist import DONT_CARE, Netlist
from gatesim.model.wiring import Wiring
from gatesim.perceptron import USUAL, Conventions, Perceptron
from gatesim.prove.equivalence import Equality
from gatesim.prove.examples import Examples
from gatesim.prove.miter import Goal
from gatesim.prove.provers import decide
from gatesim.prove.question import Question
from gatesim.prove.sequential.recording import Recording
from gatesim.simulate.simulator import side_by_side
from gatesim.support.deadline import Deadline
from gatesim.support.numbers import Number, exact, simplest

if TYPE_CHECKING:
    from numpy.typing import NDArray

_SAMPLES = 256
_LINES_OF_A_GRID = 12
_RUNS, _TICKS = 3, 16
_SEARCH_SECONDS = 2.0


@dataclass(frozen=True)
class Target:
    """Rows in the order of the ports. A bit is 0 or 1, and a label may also be `DONT_CARE`."""

    points: list[list[Number]]
    labels: list[list[int]]
    is_sample: bool  # whether an answer is held to other rows too
    firsts: Sequence[int] = ()  # over time, the rows on which a run begins


def bare_ports(
    name: str,
    inputs: Sequence[str],
    outputs: Sequence[str],
    real: Collection[str] = (),
    conventions: Conventions = USUAL,
    bit: int = 0,
) -> Wiring:
    """A circuit that stands for its ports: each output is the constant `bit`."""
    draft = Draft(name, levels=conventions.levels)
    for wire in inputs:
        draft.input(wire, real=wire in real)
    for wire in outputs:
        if wire not in draft.driven:
            draft.gate(wire, (), Perceptron((), bit))
        draft.output(wire)
    return flatten(replace(draft.finish(), ties=conventions.ties))


def goal_for_outputs(goal: Goal, places: Sequence[int]) -> Goal:
    """What a goal asks of a circuit that has only the outputs at these places."""
    asked: object = goal
    if isinstance(asked, Recording):
        ticks = replace(asked.ticks, labels=asked.ticks.labels[:, list(places)])
        return cast(Goal, replace(asked, ticks=ticks))
    if isinstance(asked, Examples):
        return cast(Goal, replace(asked, labels=asked.labels[:, list(places)]))
    assert isinstance(goal, Equality)
    kept = [list(goal.outputs).index(at) for at in places]
    return Equality(with_outputs(goal.specification, kept), goal.inputs, range(len(kept)))


def target_of(goal: Goal, ports: Wiring, most_inputs: int = MOST_INPUTS_IN_FULL) -> Target:
    """`goal` is a specification's for `ports`. Up to `most_inputs` bits, every row is given."""
    asked: object = goal
    if isinstance(asked, Recording):
        return replace(_listed(asked.ticks, most_inputs), firsts=asked.firsts)
    if isinstance(asked, Examples):
        return _listed(asked, most_inputs)
    assert isinstance(goal, Equality)
    axes, random = _axes(goal, ports), Random(0)
    if goal.specification.netlist.cuts:
        return _sample_runs(goal, ports, axes, random)
    has_reals = any(node < ports.input_count for node in goal.specification.real)
    fits = math.prod(map(len, axes)) <= (4 * _SAMPLES if has_reals else 1 << most_inputs)
    drawn = (tuple(map(random.choice, axes)) for _ in range(_SAMPLES))
    points = list(map(list, product(*axes) if fits else sorted(set(drawn))))
    is_sample = has_reals or not fits
    labels = _labels(goal, ports, points)[0]
    for missed in list(_runs_to_missing_labels(goal, ports.netlist, labels)) if is_sample else ():
        points += missed
        labels += _labels(goal, ports, missed)[0]
    return Target(points, labels, is_sample)


def _listed(examples: Examples, most_inputs: int) -> Target:
    count = min(len(examples.points), 1 << most_inputs)
    points = list(map(examples.row, range(count)))
    return Target(points, examples.labels[:count].tolist(), count < len(examples.points))


def _axes(goal: Equality, ports: Wiring) -> list[Sequence[Number]]:
    """The values that each input takes."""
    off = goal.narrowed(ports)
    axes: list[Sequence[Number]] = [(off.get(at, 0), 1) for at in range(ports.input_count)]
    reals = {to: at for to, at in enumerate(goal.inputs) if to in goal.specification.real}
    lines = _LINES_OF_A_GRID if len(reals) <= 2 else _LINES_OF_A_GRID // 2
    for to, at in reals.items():
        axes[at] = _round_numbers(*_reach(goal.specification, to), lines)
    return axes


def _reach(specification: Wiring, node: int) -> tuple[Number, Number]:
    """From 0 to where the gates' boundaries cross this input's axis, unless they run along it."""
    crossings: list[Number] = [0]
    for gate, fan_in in zip(specification.perceptrons, specification.fan_ins, strict=True):
        weight = gate.weights[fan_in.index(node)] if node in fan_in else 0
        pairs = zip(gate.weights, fan_in, strict=True)
        if weight and all(
            w * w <= 64 * weight * weight for w, n in pairs if n in specification.real
        ):
            crossings.append(Fraction(gate.boundary) / weight)
    return (min(crossings), max(crossings)) if any(crossings) else (-2, 2)


def _round_numbers(low: Number, high: Number, lines: int) -> list[Number]:
    """About so many, in steps of 1, 2 or 5 times a power of ten, with one more at each end."""
    least = Fraction(high - low) / (lines - 3)
    power = Fraction(10) ** (len(str(least.numerator)) - len(str(least.denominator)) - 1)
    step = next(power * k for k in (1, 2, 5, 10, 20, 50, 100) if power * k >= least)
    return [
        simplest(k * step) for k in range(math.floor(low / step) - 1, math.ceil(high / step) + 2)
    ]


def _labels(
    goal: Equality, ports: Wiring, points: list[list[Number]], held: Sequence[Any] = ()
) -> tuple[list[list[int]], list[NDArray[Any]]]:
    """Each point's labels, and a column for what each delay holds on the next tick."""
    import numpy as np

    wiring, count = goal.specification, len(points)
    given = goal.readings(ports, list(np.array(points, object).T))[0]
    columns = [np.array(column, object) for column in given]
    nodes = side_by_side(node_values(wiring, [*columns, *held]), count, object).T
    labels = np.zeros((count, len(goal.outputs)), int)
    for at, node, dont_care in zip(goal.outputs, wiring.outputs, wiring.dont_cares, strict=False):
        is_free = dont_care is not None and nodes[dont_care] == 1
        labels[:, at] = np.where(is_free, DONT_CARE, wiring.is_on(node, nodes[node]))
    return labels.tolist(), [nodes[node] for node in wiring.outputs[len(goal.outputs) :]]


def _runs_to_missing_labels(
    goal: Equality, ports: Netlist, labels: list[list[int]]
) -> Iterator[list[list[Number]]]:
    """A sample can miss a rare label. A counterexample to "that output is constant" has it."""
    deadline = Deadline(_SEARCH_SECONDS)
    for (at, wire), bit in product(enumerate(ports.outputs), (0, 1)):
        if all(row[at] != bit for row in labels):
            constant = bare_ports("", ports.inputs, [wire], ports.real, bit=1 - bit)
            found = decide(Question(constant, goal_for_outputs(goal, [at])), deadline)
            if found.row is not None and len(found.lead_in) < _SAMPLES:
                rows = [*found.lead_in, found.row]
                yield [list(map(exact, row[: len(ports.inputs)])) for row in rows]


def _sample_runs(
    goal: Equality, ports: Wiring, axes: Sequence[Sequence[Number]], random: Random
) -> Target:
    points: list[list[Number]] = []
    labels: list[list[int]] = []
    firsts = []

    def add(run: list[list[Number]]) -> None:
        held: Sequence[Any] = [cut.start for cut in goal.specification.netlist.cuts]
        firsts.append(len(points))
        for point in run:
            (label,), held = _labels(goal, ports, [point], held)
            points.append(point)
            labels.append(label)

    for _ in range(_RUNS if axes else 1):
        add([list(map(random.choice, axes)) for _ in range(_TICKS)])
    for run in _runs_to_missing_labels(goal, ports.netlist, labels):
        add(run)
    return Target(points, labels, True, firsts)
