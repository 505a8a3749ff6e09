"""SAT sweeping: rebuild a logic graph from the inputs up, merging nodes that are proved equal."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from gatesim.logic.graph import FALSE, TRUE, Logic, is_inverted, node_of, value_of
from gatesim.prove.candidates import Candidates
from gatesim.prove.cnf import HUGE_NODES, Formula
from gatesim.prove.local_proofs import Window
from gatesim.prove.wide_gates import WideGate, WideGates, is_wide
from gatesim.support.deadline import NEVER, Deadline, Progress, ignore_progress

_WINDOW_GROWTH = (20, 120, 600)
_NEARBY_EFFORT = 10  # a pair that is left unmerged makes every later one harder
_CALLS_PER_SOLVER = 200
_MOST_UNSETTLED = 32


def merge_equal_nodes(
    logic: Logic, roots: Sequence[int], conflicts: int = 500, progress: Progress = ignore_progress
) -> tuple[Logic, list[int]]:
    """A graph for the same `roots` with equal nodes merged, and the roots' literals in it.

    The solver's effort is counted in `conflicts`, so the result is the same on every machine.
    """
    nodes = logic.cone(roots)
    candidates = Candidates(logic, nodes)
    sweeper = Sweeper(logic, candidates, conflicts, NEVER)
    sweeper.run(nodes, progress, {})
    result = Logic(logic.input_count)
    return result, sweeper.merged.copy_into(result, result.inputs, sweeper.copies_of(roots))


def _computed_by(
    cone: Sequence[int], first_gate: int, gates: Mapping[WideGate, int]
) -> dict[int, WideGate]:
    """The gate that a node of the cone is, where all that this reads comes before it there."""
    known = {*range(first_gate), *cone} if gates else set()
    return {
        node_of(literal): gate.inverted() if is_inverted(literal) else gate
        for gate, literal in gates.items()
        if gate.nodes[-1] < node_of(literal) and known.issuperset(gate.nodes)
    }


class Sweeper:
    """One pass over `source`. A pair is tried by truth table, by SAT nearby, then in full."""

    def __init__(
        self, source: Logic, candidates: Candidates, conflicts: int, deadline: Deadline
    ) -> None:
        self.merged = Logic(source.input_count)
        self.wide_gates = WideGates(deadline)  # of the merged graph
        self._source = source
        self._candidates = candidates
        self._conflicts = conflicts
        self._deadline = deadline
        self._copies = [FALSE, *source.inputs, *[FALSE] * (len(source) - source.first_gate)]
        self._replacements: dict[int, int] = {}
        self._unsettled: dict[int, list[int]] = {}
        self._formula: Formula | None = None
        self._calls = 0

    def copies_of(self, literals: Iterable[int]) -> list[int]:
        """Literals of the source as they stand in the merged graph."""
        return [value_of(literal, self._copies) for literal in literals]

    def run(
        self, nodes: Sequence[int], progress: Progress, wide_gates: Mapping[WideGate, int]
    ) -> None:
        """Copy `nodes`, which are a cone in order. It stops early if a fault comes to light."""
        source, merged, copies = self._source, self.merged, self._copies
        wide = _computed_by(nodes, source.first_gate, wide_gates)
        for done, node in enumerate(self._deadline.watching(nodes, every=4096)):
            a, b = source.left[node], source.right[node]
            make = merged.xor if source.is_xor[node] else merged.and_
            copy = make(value_of(a, copies), value_of(b, copies))
            copies[node] = self._replacements.get(copy, copy)
            if node in self._candidates.leaders or node in wide:
                self._deadline.check()
                progress(done, len(nodes))
                twin = self._twin_by_weights(wide[node], copy) if node in wide else None
                if twin is not None or (twin := self._proved_twin(node)) is not None:
                    copies[node] = self._replacements[copy] = twin
                    self._replacements[copy ^ 1] = twin ^ 1
                if self._candidates.witness is not None:
                    return

    def _twin_by_weights(self, written: WideGate, copy: int) -> int | None:
        """Now that their wires are merged, two wide gates may read the same ones."""
        gate = WideGate.on(written.rule, self.copies_of(written.literals))
        if not is_wide(gate.rule):
            return None
        twin = self.wide_gates.find(gate)
        if twin is None:
            self.wide_gates.add(gate, copy)
        return twin

    def _proved_twin(self, node: int) -> int | None:
        """An earlier literal of the merged graph that is proved equal to a node of the source."""
        candidates, copy = self._candidates, self._copies[node]
        while node in candidates.leaders and copy not in (FALSE, TRUE):
            (partner,) = self.copies_of([candidates.partner(node)])
            # Nodes that were too hard to tell from the leader may well equal each other.
            phase = is_inverted(partner)
            unsettled = self._unsettled.setdefault(node_of(partner), [])
            if copy == partner or copy ^ phase in unsettled:
                break
            window = Window(self.merged, copy, partner)
            if window.tables_agree():
                return partner
            for other in unsettled[-_MOST_UNSETTLED:]:
                if Window(self.merged, copy, other ^ phase).tables_agree():
                    return other ^ phase
            if self._agree_nearby(window, copy, partner):
                return partner
            formula = self._whole_formula(copy, partner)
            differ = self._can_differ(formula, copy, partner, self._conflicts)
            if differ is False:
                return partner
            if differ is None or not candidates.refine(formula.input_values(), node):
                unsettled.append(copy ^ phase)
                break
        return None

    def _agree_nearby(self, window: Window, a: int, b: int) -> bool:
        """A solver that sees only the nearby logic does not lose its way in the rest."""
        if b in (FALSE, TRUE):
            return False
        formula = Formula(self.merged, self._deadline, light=True)
        for more in _WINDOW_GROWTH:
            window.widen(len(window.inner) + more)
            formula.define(sorted(window.inner))
            differ = self._can_differ(formula, a, b, _NEARBY_EFFORT * self._conflicts)
            if not differ:
                break
        return differ is False

    def _whole_formula(self, a: int, b: int) -> Formula:
        """Each call slows as old clauses pile up, so now and then the solver starts afresh."""
        if self._formula is None or self._calls >= _CALLS_PER_SOLVER:
            # Netlists of narrow gates have easy pairs, which Glucose settles sooner.
            huge = len(self._source) > HUGE_NODES and bool(self.wide_gates.literals)
            self._formula = Formula(self.merged, self._deadline, light=True, huge=huge)
            self._calls = 0
        self._calls += 1
        self._formula.define_cone([a, b])
        return self._formula

    def _can_differ(self, formula: Formula, a: int, b: int, conflicts: int) -> bool | None:
        x, y = formula.variable(a), formula.variable(b)
        for assumptions in ([x, -y], [-x, y]):
            answer = formula.solver.solve(assumptions, conflicts=conflicts, deadline=self._deadline)
            if answer is not False:
                return answer
            formula.solver.add_clause([-literal for literal in assumptions])
        return False
