"""SAT sweeping: rebuild a logic graph from the inputs up, merging nodes that are proved equal.

Random simulation gives the candidate equivalences, and each counterexample refines them. Unlike
ABC's `fraig`, a pair is first tried on a window of the logic below it: two nodes that agree on
every value of a cut agree on every row. Wide gates are compared by their weights.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from heapq import heappop, heappush
from random import Random

from gatesim.logic.graph import FALSE, TRUE, Logic, is_inverted, literal_of, node_of, value_of
from gatesim.logic.truth import all_ones, input_tables
from gatesim.prove.tseitin import HUGE_NODES, Formula
from gatesim.prove.wide_gates import WideGate, WideGates, is_wide
from gatesim.support.deadline import NEVER, Deadline, Progress, ignore_progress

_WINDOW_GROWTH = (20, 120, 600)
_NEARBY_EFFORT = 10  # a pair that is left unmerged makes every later one harder
_CALLS_PER_SOLVER = 200

_SIGNATURE_BITS = 1 << 28  # over all nodes together
_REFINING_ROWS = 256
_NODES_PER_WAITING_ROW = 16_000
_MOST_WAITING = 16

_MOST_PRIVATE_NODES = 600
_MOST_LEAVES = 16
_SHARED = 3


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
                equal = self._equal_by_weights(wide[node], copy) if node in wide else None
                if equal is not None or (equal := self._proved_equal(node)) is not None:
                    copies[node] = self._replacements[copy] = equal
                    self._replacements[copy ^ 1] = equal ^ 1
                if self._candidates.counterexample is not None:
                    return

    def _equal_by_weights(self, written: WideGate, copy: int) -> int | None:
        """Now that their wires are merged, two wide gates may read the same ones."""
        gate = WideGate.on(written.rule, self.copies_of(written.literals))
        if not is_wide(gate.rule):
            return None
        equal = self.wide_gates.find(gate)
        if equal is None:
            self.wide_gates.add(gate, copy)
        return equal

    def _proved_equal(self, node: int) -> int | None:
        """An earlier literal of the merged graph that is proved equal to a node of the source."""
        candidates, copy = self._candidates, self._copies[node]
        while node in candidates.leaders and copy not in (FALSE, TRUE):
            (partner,) = self.copies_of([candidates.partner(node)])
            if copy == partner:
                break
            window = Window(self.merged, copy, partner)
            if window.tables_agree() or self._agree_nearby(window, copy, partner):
                return partner
            formula = self._whole_formula(copy, partner)
            differ = self._can_differ(formula, copy, partner, self._conflicts)
            if differ is False:
                return partner
            if differ is None or not candidates.refine(formula.input_values(), node):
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


class Candidates:
    """Sorts the inputs and `nodes` into classes by simulation, up to inversion.

    `leaders` gives each node the first of its class, unless that is itself. If a simulated row
    makes one of the literals `faults` 1, it is kept as `counterexample`.
    """

    def __init__(self, logic: Logic, nodes: Iterable[int], faults: Sequence[int] = ()) -> None:
        self._logic = logic
        self._faults = faults
        self._random = Random(0)
        self._waiting: list[list[int]] = []
        self._first_open = 0  # the sweep has dealt with all nodes before this one
        self.counterexample: list[int] | None = None
        rows = max(16, min(256, _SIGNATURE_BITS // 16 // len(logic)))
        ones = (1 << 16 * rows) - 1
        values = self._simulate([self._mixed_column(rows) for _ in logic.inputs], ones)
        self._phases = [value & 1 for value in values]
        self.leaders = dict.fromkeys([*range(1, logic.first_gate), *nodes], 0)
        self._split(values, ones)

    def partner(self, node: int) -> int:
        """The earlier literal that a node among `leaders` has agreed with so far."""
        leader = self.leaders[node]
        return literal_of(leader, self._phases[node] ^ self._phases[leader])

    def refine(self, assignment: Mapping[int, int], node: int) -> bool:
        """Split the classes by a row that tells `node` from its leader, given in part.

        A large graph is slow to simulate, so there rows wait for others, and this gives False.
        """
        if not self._waiting:
            self._first_open = node
        self._waiting.append(self._around(assignment))
        if len(self._waiting) <= min(len(self._logic) // _NODES_PER_WAITING_ROW, _MOST_WAITING):
            return False
        columns = self._waiting.pop()
        for more in self._waiting:
            columns = [a << _REFINING_ROWS | b for a, b in zip(columns, more, strict=True)]
        ones = (1 << _REFINING_ROWS * (len(self._waiting) + 1)) - 1
        self._waiting.clear()
        self._split(self._simulate(columns, ones), ones)
        return True

    def _around(self, assignment: Mapping[int, int]) -> list[int]:
        """Columns for a row and its nearest neighbours, with random bits where it has none."""
        ones = (1 << _REFINING_ROWS) - 1
        random_bits = self._random.getrandbits
        columns = [
            ones * assignment[at] if at in assignment else random_bits(_REFINING_ROWS)
            for at in range(self._logic.input_count)
        ]
        flips = self._random.choices(list(assignment), k=_REFINING_ROWS - 8) if assignment else []
        for row, position in enumerate(flips, 8):
            columns[position] ^= 1 << row
        return columns

    def _mixed_column(self, rows: int) -> int:
        """Half the rows are even. The rest lean to 0 or to 1, which wakes wide ANDs and ORs."""
        random_bits = self._random.getrandbits
        column, sparse = random_bits(8 * rows), random_bits(2 * rows)
        for _ in range(4):
            sparse &= random_bits(2 * rows)
            column = column << 2 * rows | sparse ^ ((1 << rows) - 1)
        return column

    def _simulate(self, columns: list[int], ones: int) -> list[int]:
        values = self._logic.simulate(columns, ones)
        for fault in self._faults:
            if wrong := value_of(fault, values, ones):
                row = wrong.bit_length() - 1
                self.counterexample = [column >> row & 1 for column in columns]
                break
        return values

    def _split(self, values: list[int], ones: int) -> None:
        phases, first_open = self._phases, self._first_open
        leaders: dict[int, int] = {}
        new_classes: dict[tuple[int, int], int] = {}
        for node, leader in self.leaders.items():
            if node < first_open:
                continue
            value = values[node] ^ ones if phases[node] else values[node]
            if value != (values[leader] ^ ones if phases[leader] else values[leader]):
                leader = new_classes.setdefault((leader, value), node)
            if leader != node:
                leaders[node] = leader
        self.leaders = leaders


class Window:
    """The logic just below two literals: `inner` nodes that are functions of the `leaves`."""

    def __init__(self, logic: Logic, a: int, b: int) -> None:
        self._logic = logic
        self._pair = a, b
        self.inner: set[int] = set()
        self.leaves: set[int] = set()
        self._take_private_nodes()

    def tables_agree(self) -> bool:
        """Whether truth tables over the leaves prove the pair equal. The window may grow."""
        tried = 0
        for most in (0, 8, 12, _MOST_LEAVES):
            self._reconverge(most)
            if len(self.leaves) > _MOST_LEAVES:
                return False
            if len(self.inner) > tried and self._same_table():
                return True
            tried = len(self.inner)
        return False

    def widen(self, size: int) -> None:
        """Take in one layer of leaves after another, until there are `size` inner nodes."""
        first_gate = self._logic.first_gate
        while len(self.inner) < size and max(self.leaves, default=0) >= first_gate:
            for leaf in sorted(self.leaves):
                if leaf >= first_gate:
                    self._expand(leaf)

    def _take_private_nodes(self) -> None:
        """Go down from both literals, latest node first, and stop at nodes that both reach."""
        sources, first_gate = self._logic.sources, self._logic.first_gate
        a, b = self._pair
        sides = {node_of(a): 1, node_of(b): 2}
        queue = sorted(-node for node in sides)
        inner = self.inner
        while queue and len(inner) < _MOST_PRIVATE_NODES:
            node = -heappop(queue)
            side = sides[node]
            if side == _SHARED or node < first_gate:
                continue
            inner.add(node)
            for source in sources(node):
                if source in sides:
                    sides[source] |= side
                else:
                    sides[source] = side
                    heappush(queue, -source)
        self.leaves = sides.keys() - inner - {0}

    def _expand(self, leaf: int) -> None:
        self.leaves.remove(leaf)
        self.inner.add(leaf)
        for source in self._logic.sources(leaf):
            if source not in self.inner:
                self.leaves.add(source)

    def _cheapest_leaf(self) -> tuple[int, int] | None:
        """The least by which expanding a leaf grows the cut, and the latest leaf that does so."""
        sources, first_gate = self._logic.sources, self._logic.first_gate
        inner, leaves = self.inner, self.leaves
        best = None
        for leaf in leaves:
            if leaf >= first_gate:
                a, b = sources(leaf)
                added = (a not in leaves and a not in inner) + (b not in leaves and b not in inner)
                if best is None or (added, -leaf) < best:
                    best = added, -leaf
        return best and (best[0] - 1, -best[1])

    def _reconverge(self, most_leaves: int) -> None:
        """Expand leaves that share their sources first: those hide how the leaves are related."""
        if len(self.leaves) > 2 * _MOST_LEAVES:
            return
        for _ in range(4 * _MOST_LEAVES):
            cheapest = self._cheapest_leaf()
            if cheapest is None or (cheapest[0] > 0 and len(self.leaves) >= most_leaves):
                return
            self._expand(cheapest[1])

    def _same_table(self) -> bool:
        left, right, is_xor = self._logic.left, self._logic.right, self._logic.is_xor
        columns, ones = input_tables(len(self.leaves)), all_ones(len(self.leaves))
        values = {0: 0, **dict(zip(self.leaves, columns, strict=True))}
        for node in sorted(self.inner):
            x, y = value_of(left[node], values, ones), value_of(right[node], values, ones)
            values[node] = x ^ y if is_xor[node] else x & y
        a, b = self._pair
        return value_of(a, values, ones) == value_of(b, values, ones)
