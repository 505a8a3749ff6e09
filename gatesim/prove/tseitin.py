"""The Tseitin encoding of a logic graph. Clauses are added to the solver as they are needed."""

from __future__ import annotations

from collections.abc import Iterable

from gatesim.logic.graph import Logic, is_inverted, literal_of, node_of
from gatesim.prove.solver import Solver
from gatesim.support.deadline import Deadline

HUGE_NODES = 100_000


class Formula:
    """A node that has a variable but has not been defined is free to take either value."""

    def __init__(
        self, logic: Logic, deadline: Deadline, *, light: bool, huge: bool = False
    ) -> None:
        self.logic, self._deadline = logic, deadline
        self.solver = Solver([[-1]], light=light, huge=huge)
        self._variables = {0: 1}
        self._defined: set[int] = set()

    def __len__(self) -> int:
        return len(self._variables)

    def variable(self, literal: int) -> int:
        """The solver's number for a literal, negative if that is inverted."""
        variables = self._variables
        number = variables.setdefault(node_of(literal), len(variables) + 1)
        return -number if is_inverted(literal) else number

    def define(self, nodes: Iterable[int]) -> None:
        logic, variable, add = self.logic, self.variable, self.solver.add_clause
        for node in self._deadline.watching(nodes, every=1024):
            if node in self._defined:
                continue
            self._defined.add(node)
            a, b = variable(logic.left[node]), variable(logic.right[node])
            y = variable(literal_of(node))
            if logic.is_xor[node]:
                add((-y, a, b))
                add((-y, -a, -b))
                add((y, -a, b))
                add((y, a, -b))
            else:
                add((-y, a))
                add((-y, b))
                add((y, -a, -b))

    def define_cone(self, literals: Iterable[int]) -> None:
        """Define all that these literals depend on, down to the inputs."""
        logic = self.logic
        missing: set[int] = set()
        pending = list(map(node_of, literals))
        while pending:
            node = pending.pop()
            if node >= logic.first_gate and node not in missing and node not in self._defined:
                missing.add(node)
                pending += logic.sources(node)
        self.define(sorted(missing))

    def values(self, literals: Iterable[int]) -> list[int]:
        """The bit that the solver's model gives each. One in no clause counts as a node at 0."""
        model = self.solver.model()
        numbers = map(self.variable, literals)
        return [int((abs(k) <= len(model) and model[abs(k) - 1] > 0) != (k < 0)) for k in numbers]

    def input_values(self) -> dict[int, int]:
        """The bit that the solver's model gives each input that it knows, by position."""
        model = self.solver.model()
        numbers = map(self._variables.get, range(1, self.logic.first_gate))
        return {
            position: int(model[number - 1] > 0)
            for position, number in enumerate(numbers)
            if number and number <= len(model)
        }
