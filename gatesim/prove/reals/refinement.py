"""The proof for step gates on real inputs: SAT over the inequalities, and exact linear programs.

The solver may set each inequality as it likes. When it finds a fault, the inequalities that the
fault rests on either have a common point, which is a counterexample, or a few of them contradict
each other, which becomes a clause.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from math import gcd

from gatesim.perceptron import IntegerRule
from gatesim.prove.outcome import Method, Outcome
from gatesim.prove.reals.abstraction import Abstraction
from gatesim.prove.reals.simplex import Bounds
from gatesim.prove.tseitin import Formula

_CONFLICTS_IN_A_STEP = 50
_CLAUSES_IN_A_STEP = 8


def refine(problem: Abstraction) -> Iterator[Outcome | None]:
    """Gives None after each small step, and at last the outcome."""
    deadline, simplex = problem.deadline, problem.simplex()
    formula = Formula(problem.logic, deadline, light=True)
    formula.define_cone(problem.literals)
    solver, variables = formula.solver, list(map(formula.variable, problem.literals))
    for clause in [problem.faults, *_orderings(problem)]:
        solver.add_clause(list(map(formula.variable, clause)))
    # The model then has every variable, even one that is in no other clause.
    solver.add_clauses([v, -v] for v in variables)
    while (answer := solver.solve(conflicts=_CONFLICTS_IN_A_STEP, deadline=deadline)) is not False:
        if answer:
            values = list(map(set(solver.model()).__contains__, variables))
            truth = dict(zip(problem.literals, values, strict=True))
            bounds = {
                row: problem.inequalities[row].bound(holds, truth)
                for row, holds in _behind_a_fault(problem, values)
            }
            if (multipliers := simplex.conflict(bounds, deadline)) is None:
                yield problem.counterexample(simplex, bounds, values)
                return
            for _ in range(_CLAUSES_IN_A_STEP):
                clause = _clause(problem, multipliers, bounds, truth)
                solver.add_clause(list(map(formula.variable, clause)))
                del bounds[next(iter(multipliers))]
                if (multipliers := simplex.conflict(bounds, deadline)) is None:
                    break
        yield None
    yield Outcome(True, method=Method.LINEAR)


def _orderings(problem: Abstraction) -> Iterator[list[int]]:
    """Clauses by which each of some parallel inequalities implies the next weaker one."""
    parallel = defaultdict(list)
    for row, (reals, bits, least, is_strict) in enumerate(problem.inequalities):
        if not bits:
            size = gcd(*reals)
            direction = tuple(weight // size for weight in reals)
            parallel[direction].append((Fraction(least, size), is_strict, problem.literal(row)))
    for group in parallel.values():
        yield from ([weak[-1], strong[-1] ^ 1] for weak, strong in pairwise(sorted(group)))


def _behind_a_fault(problem: Abstraction, values: list[bool]) -> Iterator[tuple[int, bool]]:
    """Enough inequalities to make a fault fire, whatever the others do, and whether each holds."""
    pending = [next(node for node in problem.wiring.outputs if values[node])]
    seen = set(pending)
    for node in pending:
        sources = problem.sources.get(node, ())
        if node in problem.rules:
            sources = _deciding(problem.rules[node], sources, values, seen)
        elif node in problem.sources:
            row, is_opposite = problem.inequality_of(node)
            yield row, values[node] != is_opposite
        pending += [source for source in sources if source not in seen]
        seen.update(sources)


def _deciding(
    rule: IntegerRule, sources: Sequence[int], values: list[bool], seen: set[int]
) -> Sequence[int]:
    """Few of a gate's sources whose values settle its own. Those already `seen` cost nothing."""
    pairs = list(zip(rule.weights, sources, strict=True))
    total = sum(weight for weight, source in pairs if values[source])
    fires = total >= rule.threshold
    spare = total - rule.threshold if fires else rule.threshold - 1 - total
    helping = [(at in seen, abs(w), at) for w, at in pairs if ((w > 0) == values[at]) == fires]
    needed = []
    for _, size, source in sorted(helping):
        if size <= spare:
            spare -= size
        else:
            needed.append(source)
    return needed


def _clause(
    problem: Abstraction, multipliers: Mapping[int, int], bounds: Bounds, truth: Mapping[int, bool]
) -> list[int]:
    """One of these inequalities must change, or a bit that could undo their contradiction."""
    excess = sum(times * bounds[row].least for row, times in multipliers.items())
    assert excess > 0 or (excess == 0 and any(bounds[row].is_strict for row in multipliers))
    clause, gains = [], Counter[int]()
    for row, times in multipliers.items():
        sign = bounds[row].sign
        clause.append(problem.literal(row) ^ (sign > 0))
        for bit, weight in problem.inequalities[row].bits:
            gains[bit ^ truth[bit]] += times * sign * (-weight if truth[bit] else weight)
    for flipped, gain in reversed(gains.most_common()):
        if 0 < gain < excess:
            excess -= gain
        elif gain > 0:
            clause.append(flipped)
    return clause
