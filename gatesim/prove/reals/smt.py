"""Step gates on real inputs as SMT over linear real arithmetic, which z3 decides exactly."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

import z3

from gatesim.logic.graph import is_inverted, node_of
from gatesim.prove.outcome import Method, Outcome
from gatesim.prove.reals.abstraction import Abstraction
from gatesim.prove.reals.probing import decimals_near
from gatesim.support.deadline import Deadline, OutOfTime
from gatesim.support.numbers import Number, simplest

_OFF_EDGES_SECONDS = 0.3
_SHORTENING_SECONDS = 1.0
_PAUSE_SECONDS = 0.01

_Point = dict[int, Number]
"""A value for each input that matters, by its node in the wiring."""


class Smt:
    """Whether a fault can fire. Node `k` of the logic is `nk`, and the real input `k` is `xk`."""

    def __init__(self, problem: Abstraction) -> None:
        self._problem, self._context = problem, z3.Context()
        self._solver = z3.SimpleSolver(self._context)
        # The plain simplex, on every atom, halves the time on polygons.
        self._solver.set("ctrl_c", False, "arith.solver", 2, "relevancy", 0)
        self._reals = {node: z3.Real(f"x{node}", self._context) for node in problem.reals}
        self._state(self._formula())

    def decide(self, meanwhile: Callable[[], Outcome | None]) -> Outcome:
        """z3 has a thread of its own. An outcome from `meanwhile` ends its work."""
        found = self._check(self._problem.deadline, meanwhile=meanwhile)
        if isinstance(found, Outcome):
            return found
        if not found:
            return Outcome(True, method=Method.LINEAR)
        return Outcome(False, self._problem.row(self._plain_point()), Method.LINEAR)

    def _plain_point(self) -> _Point:
        """A counterexample off the gates' boundaries and in few digits, if that is quick."""
        deadline, point, cell = self._problem.deadline, self._point(), self._cell()
        with suppress(OutOfTime):
            self._state(self._off_edges())
            off_edges = z3.Bool("off_edges", self._context)
            if self._check(deadline.or_after_work(_OFF_EDGES_SECONDS), off_edges):
                point, cell = self._point(), [off_edges, *self._cell()]
        self._solver.add(cell)
        # On a line such as 3y = x, a short x can leave y with no decimal, but not the reverse.
        deadline, reals = deadline.or_after_work(_SHORTENING_SECONDS), self._problem.reals
        points = [self._shortened(point, order, deadline) for order in (reals, reals[::-1])]
        return min(points, key=lambda point: sum(len(decimals_near(x)) for x in point.values()))

    def _shortened(self, point: _Point, order: Iterable[int], deadline: Deadline) -> _Point:
        """Fix one input after another at the shortest decimal that leaves room for the rest."""
        fixed: list[Any] = []
        with suppress(OutOfTime):
            for node in order:
                for value in [*decimals_near(point[node]), point[node]]:
                    is_value = self._reals[node] == z3.RealVal(str(value), self._context)
                    if value != point[node] and self._check(deadline, *fixed, is_value):
                        point = self._point()
                    if value == point[node]:
                        fixed.append(is_value)
                        break
        return point

    def _check(
        self,
        deadline: Deadline,
        *assumed: Any,
        meanwhile: Callable[[], Outcome | None] = lambda: None,
    ) -> Outcome | bool:
        deadline.check()
        with ThreadPoolExecutor(1) as thread:
            answer = thread.submit(self._solver.check, *assumed)
            try:
                while wait([answer], _PAUSE_SECONDS).not_done:
                    deadline.check()
                    if outcome := meanwhile():
                        return outcome
            finally:
                while not answer.done():  # an interrupt is lost if it comes before z3 has begun
                    self._solver.interrupt()
                    wait([answer], _PAUSE_SECONDS)
        if answer.result() == z3.unknown:
            raise OutOfTime
        return bool(answer.result() == z3.sat)

    def _point(self) -> _Point:
        model = self._solver.model()
        point = {n: simplest(model.eval(x, True).as_fraction()) for n, x in self._reals.items()}
        bits = zip(self._problem.bits, self._atoms(), strict=False)
        return point | {node: int(z3.is_true(model.eval(bit, True))) for node, bit in bits}

    def _cell(self) -> list[Any]:
        """Every bit and inequality as the model has it."""
        model = self._solver.model()
        return [atom == model.eval(atom, True) for atom in self._atoms()]

    def _atoms(self) -> Iterator[Any]:
        count = len(self._problem.bits) + len(self._problem.inequalities)
        return (z3.Bool(f"n{node}", self._context) for node in range(1, count + 1))

    def _state(self, commands: Iterable[str]) -> None:
        """z3 reads SMT-LIB text far faster than it takes terms from Python."""
        self._solver.from_string("\n".join(self._problem.deadline.watching(commands, every=64)))

    def _formula(self) -> Iterator[str]:
        problem, logic = self._problem, self._problem.logic
        yield from (f"(declare-const x{node} Real)" for node in problem.reals)
        yield from (f"(declare-const n{node} Bool)" for node in range(len(logic)))
        yield "(assert (not n0))"
        for atom, is_strict, sides in self._inequalities():
            yield f"(assert (= {atom} ({'>' if is_strict else '>='} {sides})))"
        for node in logic.cone(problem.literals):
            sources = f"{_term(logic.left[node])} {_term(logic.right[node])}"
            yield f"(assert (= n{node} ({'xor' if logic.is_xor[node] else 'and'} {sources})))"
        yield f"(assert (or false {' '.join(map(_term, problem.faults))}))"

    def _off_edges(self) -> Iterator[str]:
        yield "(declare-const off_edges Bool)"
        for atom, _, sides in self._inequalities():
            yield f"(assert (=> off_edges (ite {atom} (> {sides}) (< {sides}))))"

    def _inequalities(self) -> Iterator[tuple[str, bool, str]]:
        problem = self._problem
        for at, (reals, bits, least, is_strict) in enumerate(problem.inequalities):
            pairs = zip(problem.reals, reals, strict=True)
            terms = [f"(* {weight}.0 x{node})" for node, weight in pairs if weight]
            terms += [f"(ite {_term(bit)} {weight}.0 0.0)" for bit, weight in bits]
            yield _term(problem.literal(at)), is_strict, f"(+ 0.0 {' '.join(terms)}) {least}.0"


def _term(literal: int) -> str:
    return f"(not n{node_of(literal)})" if is_inverted(literal) else f"n{node_of(literal)}"
