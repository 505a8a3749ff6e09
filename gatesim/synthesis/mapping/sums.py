"""A start that finds wide sums by their function, however the source spells them.

A round makes the BDD of each node over some leaves, at first the inputs. Going down from the
outputs, a node that is a threshold function, a chain of them, a symmetric function or an equality
is built anew. What it read is not needed any more. The next round has these nodes for leaves, or
else the first shared wires above the old leaves, such as the XORs under a Hamming distance.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import product
from operator import and_
from random import Random
from typing import NamedTuple

from gatesim.logic.bdd import Bdd, OutOfSteps
from gatesim.logic.cones import Cone, clustered_order, cone_above, interleaved_order, readers_in
from gatesim.logic.graph import FALSE, TRUE, Logic, literal_of, node_of, value_of
from gatesim.logic.truth import set_bits
from gatesim.logic.wide_functions import Identifier, Level, Sum, as_threshold
from gatesim.prove.tseitin import Formula
from gatesim.support.deadline import NEVER, Progress
from gatesim.synthesis.limits import Limits
from gatesim.synthesis.mapping.structure import add_logic
from gatesim.synthesis.mapping.sum_gates import Chains, add_sums, with_shared_ors
from gatesim.synthesis.network import Network

_FEWEST_WIRES, _MOST_WIRES = 7, 600  # cuts see the narrower, and a BDD recurses once per wire
_MOST_BARREN_ROUNDS, _MANY_NODES = 2, 8000
_LEAST_GAIN, _LEAST_GAIN_A_ROUND = 0.2, 0.05  # as shares of the nodes
_STEPS, _STEPS_PER_NODE, _STEPS_PER_WIRE = 30_000, 10, 50
_STEPS_PER_PAIR = 30  # of wires, to bring a function into the order of its weights
_STEPS_FOR_COUNTS, _MOST_COUNTS_A_ROUND = 500_000, 4
_STEPS_PER_TRIPLE = 10  # of counted wires
_MOST_SUMS = 4  # that every other node is tried against
_SHORT_CHAIN = 16  # wires
_MOST_CARRIES = 3  # with more, counters may be better than a chain
_SELECT_READERS, _MOST_SELECTS = 8, 2
_SAMPLED_ROWS, _CONFLICTS = 1024, 200


def sum_networks(
    logic: Logic, roots: Sequence[int], limits: Limits, progress: Progress
) -> Iterator[tuple[Network, bool]]:
    """The logic with its wide sums rebuilt, if it has any, and whether that was done for depth."""
    rebuilder = _Rebuilder(logic, roots, limits, progress, looks_ahead=False)
    if not (first := rebuilder.run()):
        return
    yield first, False
    expanded = _expanded(logic, roots, rebuilder.found)
    trials = [(expanded, False)] if expanded else []
    if rebuilder.has_chains:
        trials.append((expanded or (logic, list(roots)), True))
    for graph, looks_ahead in trials:
        if network := _Rebuilder(*graph, limits, progress, looks_ahead).run():
            yield network, looks_ahead


class _Rebuilder:
    def __init__(
        self,
        logic: Logic,
        roots: Sequence[int],
        limits: Limits,
        progress: Progress,
        looks_ahead: bool,
    ) -> None:
        self.looks_ahead, self.has_chains = looks_ahead, False
        self.logic, self.roots, self.progress = logic, roots, progress
        self.network = Network(logic.input_count, limits)
        self.built = dict(enumerate([FALSE, *self.network.inputs]))
        self.found: set[int] = set()  # the nodes that are more than an AND
        self._steps_for_counts = _STEPS_FOR_COUNTS

    def run(self) -> Network | None:
        leaves, barren = set(self.built), 0
        size = whole = self._size()
        while barren < (_MOST_BARREN_ROUNDS if size < _MANY_NODES else 1):
            self._round(leaves)
            before, size = size, self._size()
            barren = 0 if size < (1 - _LEAST_GAIN_A_ROUND) * before else barren + 1
            leaves |= self.built.keys()
            leaves |= self._first_shared(leaves)
        if not self.found or (size > (1 - _LEAST_GAIN) * whole and not self.looks_ahead):
            return None
        self.network.outputs = add_logic(self.network, self.logic, self.built, self.roots)
        return self.network.cleaned_up()

    def _size(self) -> int:
        """The gates so far, and the nodes that are still to become gates."""
        nodes = cone_above(self.logic, self.roots, self.built)
        read = readers_in(self.logic, nodes, self.roots).keys() & self.built.keys()
        return len(nodes) + len(self.network.cone(map(self.built.__getitem__, read)))

    def _round(self, leaves: set[int]) -> None:
        """Each node gets a few steps, which is enough for a chain. A likely count gets many."""
        for counts_left in reversed(range(_MOST_COUNTS_A_ROUND + 1)):
            cone = Cone(self.logic, self.roots, leaves | self.built.keys(), interleaved_order)
            functions = _Functions(self, cone)
            functions.make(_STEPS + _STEPS_PER_NODE * len(cone.nodes), _STEPS_PER_WIRE)
            may_count = counts_left and self._steps_for_counts > 0
            support = cone.likely_count(functions.too_large) if may_count else None
            if not support:
                break
            part = Cone(self.logic, cone.roots_within(support), cone.order, clustered_order)
            counts = _Functions(self, part)
            steps = min(self._steps_for_counts, _STEPS_PER_TRIPLE * len(part.order) ** 3)
            self._steps_for_counts -= counts.make(steps, steps)
            if not counts.rebuild():
                self._steps_for_counts = 0
                break
        functions.rebuild()

    def _first_shared(self, leaves: Collection[int]) -> set[int]:
        """The roots of the fanout-free regions that read only leaves."""
        cone = cone_above(self.logic, self.roots, leaves)
        readers = readers_in(self.logic, cone, self.roots)
        lowest: set[int] = set()
        for node in cone:
            reads = self.logic.sources(node)
            if all(k in leaves or (k in lowest and readers[k] == 1) for k in reads):
                lowest.add(node)
        return {node for node in lowest if readers[node] > 1}


class _Kinds(NamedTuple):
    """The ways in which a function can be built."""

    levels: list[Level] | None
    sum: Sum | None

    @property
    def is_and(self) -> bool:
        return (
            self.levels is not None
            and len({level.chow for level in self.levels}) == 1
            and all(len(level.cofactors) == 1 for level in self.levels)
        )


class _Functions:
    """The BDDs of a cone's nodes, and the sums among them."""

    def __init__(self, job: _Rebuilder, cone: Cone) -> None:
        self._job, self._cone = job, cone
        self._bdd = Bdd()
        self._identifier = Identifier(self._bdd, len(cone.order))
        self.of = {leaf: self._bdd.variable(at) for at, leaf in enumerate(cone.order)}
        self._kinds: dict[int, _Kinds] = {}  # by function
        self._equalities: dict[int, int] = {}  # each with a bound that holds wherever it does
        self._sums: dict[tuple[tuple[int, int], ...], None] = {}  # the terms of each so far
        self._steps_to_fail = _STEPS
        self.too_large: list[int] = []

    def make(self, steps: int, per_wire: int) -> int:
        """Gives the steps spent. A node that takes too many has no function, nor its readers.

        What a comparison selects is left to a later round, in which the comparison is a leaf.
        """
        bdd, cone = self._bdd, self._cone
        readers = readers_in(cone.logic, cone.nodes, cone.roots)
        selects: set[int] = set()
        for node in sorted(cone.nodes, key=cone.width):
            reads, width = cone.logic.sources(node), cone.width(node)
            if selects.intersection(reads) or width > _MOST_WIRES:
                selects.add(node)
                continue
            self._job.progress(0, 1)
            bdd.most_steps = min(steps, len(bdd.computed) + per_wire * width)
            with suppress(OutOfSteps):
                if all(read in self.of for read in reads):
                    self.of[node] = cone.logic.copy_node(node, bdd, self.of)
            if node not in self.of:
                self.too_large.append(node)
            elif (
                readers[node] >= _SELECT_READERS and width >= _FEWEST_WIRES and self.of[node] > TRUE
            ):
                before = len(bdd.computed)
                kinds = self._identify(node) and self._kinds.get(self.of[node])
                steps += len(bdd.computed) - before
                if kinds and not kinds.sum:
                    selects.add(node)
        return len(bdd.computed)

    def rebuild(self) -> bool:
        """Build the sums anew, and say if there were any."""
        nodes = self._identified()
        if self._sums:
            nodes = self._identified()  # some bit of a sum may have shown the terms of the others
        literals = self._build([self.of[node] for node in nodes])
        nodes = [node for node in nodes if self.of[node] in literals]
        for node in nodes:
            self._job.built[node] = literals[self.of[node]]
            if not self._kinds.get(self.of[node], _Kinds(None, None)).is_and:
                self._job.found.add(node)
        return bool(nodes)

    def _identified(self) -> list[int]:
        """The highest nodes that are sums, and the narrow ones that are carries of those."""
        cone = self._cone
        needed, nodes, carries = set(map(node_of, cone.roots)), [], set[int]()
        for node in reversed(cone.nodes):
            if node not in needed:
                continue
            function = self.of.get(node, -1)
            is_wide = cone.width(node) >= _FEWEST_WIRES or node_of(function) in carries
            if node in self.of and is_wide and (function <= TRUE or self._identify(node)):
                nodes.append(node)
                levels = self._kinds[function].levels if function in self._kinds else None
                carries.update(node_of(f) for level in levels or () for f in level.cofactors)
            else:
                needed.update(cone.logic.sources(node))
        # A part of a larger sum frees little logic, and would hide that sum from later rounds.
        kept = needed.difference(nodes).union(cone.order)
        return [
            node
            for node in reversed(nodes)
            if 2 * len(cone_above(cone.logic, [literal_of(node)], kept)) >= cone.width(node)
        ]

    def _identify(self, node: int) -> bool:
        """Only the tries that fail count against the round."""
        bdd, function = self._bdd, self.of[node]
        if function in self._kinds or self._steps_to_fail < 0:
            return function in self._kinds
        self._job.progress(0, 1)
        before = len(bdd.computed)
        bdd.most_steps = before + _STEPS + _STEPS_PER_PAIR * self._cone.width(node) ** 2
        with suppress(OutOfSteps):
            if self._find_kinds(function):
                return True
        self._steps_to_fail -= len(bdd.computed) - before
        return False

    def _find_kinds(self, function: int) -> bool:
        identifier = self._identifier
        levels, total = identifier.regular_levels(function), identifier.as_symmetric(function)
        if total and total.is_parity:
            total = None  # its tree of XORs becomes a counter anyway
        for terms in list(self._sums)[:_MOST_SUMS]:
            total = total or identifier.as_function_of(function, terms)
        if levels and not total and max(len(k.cofactors) for k in levels) > _MOST_CARRIES:
            total = as_threshold(levels)
        if total and not _Kinds(levels, total).is_and:
            self._sums[total.terms] = None
        if levels or total:
            self._kinds[function] = _Kinds(levels, total)
            return True
        for equality in function, function ^ 1:
            if bound := identifier.lexicographic_bound(equality):
                self._equalities[equality] = bound
                return True
        return False

    def _build(self, functions: Sequence[int]) -> dict[int, int]:
        """The literal of each function that the limits allow, the smaller ones first."""
        job, network = self._job, self._job.network
        halves = {
            equality: self._halves(equality)
            for equality in self._equalities
            if {equality, equality ^ 1} & {*functions}
        }
        wanted = [f for f in functions if f in self._kinds]
        wanted += [half for pair in halves.values() for half in pair]
        kinds = self._on_wires({function: self._kinds[function] for function in wanted})
        plain = {function: own.levels for function, own in kinds.items() if own.levels}
        shared = with_shared_ors(network, list(plain.values()))
        chains, literals = Chains(network, job.looks_ahead), {FALSE: FALSE, TRUE: TRUE}
        for (function, levels), own in zip(plain.items(), shared, strict=True):
            # With an OR in it, a level may be right only where the levels above have not decided.
            literal = (chains if own is levels else Chains(network, job.looks_ahead)).add(own)
            if literal is not None:
                literals[function] = literal
        groups: defaultdict[object, dict[int, Sum]] = defaultdict(dict)
        for function, (_, total) in kinds.items():
            if total:
                groups[total.terms][function] = total
        for group in groups.values():
            counted = add_sums(network, list(group.values()))
            chained = [literals[function] for function in group if function in literals]
            if len(chained) < len(group) or len(network.cone(counted)) < len(network.cone(chained)):
                literals.update(zip(group, counted, strict=True))
                for function in group:
                    plain.pop(function, None)
        job.has_chains |= any(
            len(levels) > min(network.limits.max_fan_in, _SHORT_CHAIN) for levels in plain.values()
        )
        for equality, pair in halves.items():
            if pair and all(half in literals for half in pair):
                literals[equality] = network.all_of([literals[half] for half in pair])
                literals[equality ^ 1] = literals[equality] ^ 1
        return literals

    def _halves(self, equality: int) -> tuple[int, ...]:
        """Two comparisons whose AND it is. One that the circuit has anyway comes free."""
        bdd = self._bdd
        wires = bdd.size_and_support(equality)[1].bit_count()
        bdd.most_steps = len(bdd.computed) + _STEPS + _STEPS_PER_PAIR * wires**2
        known = [f for f, own in self._kinds.items() if len(own.levels or ()) == wires]
        with suppress(OutOfSteps):
            for bound in [*known, *(f ^ 1 for f in known), self._equalities[equality]]:
                if bdd.and_(equality, bound ^ 1) == FALSE:
                    pair = bound, bdd.or_(equality, bound ^ 1)
                    levels = list(map(self._identifier.regular_levels, pair))
                    if all(levels):
                        for half, own in zip(pair, levels, strict=True):
                            self._kinds.setdefault(half, _Kinds(own, None))
                        return pair
        return ()

    def _on_wires(self, kinds: Mapping[int, _Kinds]) -> dict[int, _Kinds]:
        """With the network's literals in place of the BDD's. This builds the leaves they read."""
        job, supports = self._job, 0
        for function in kinds:
            supports |= self._bdd.size_and_support(function)[1]
        used = list(set_bits(supports))
        leaves = [literal_of(self._cone.order[variable]) for variable in used]
        wires = dict(zip(used, add_logic(job.network, job.logic, job.built, leaves), strict=True))
        return {
            function: _Kinds(
                levels and [k._replace(literal=value_of(k.literal, wires)) for k in levels],
                total
                and total._replace(terms=tuple((value_of(k, wires), w) for k, w in total.terms)),
            )
            for function, (levels, total) in kinds.items()
        }


def _expanded(
    logic: Logic, roots: Sequence[int], sums: Collection[int]
) -> tuple[Logic, list[int]] | None:
    """Shannon's expansion of each select line by the one or two before it, if those are sums.

    So `min(a, b) < c` becomes a choice between `a < c` and `b < c`. That is one comparison more,
    but `min(a, b)` needs no gates of its own.
    """
    cone = logic.cone(roots)
    readers = readers_in(logic, cone, roots)
    result = Logic(logic.input_count)
    copies = dict(enumerate([FALSE, *result.inputs]))
    selects: set[int] = set()
    before: defaultdict[int, frozenset[int]] = defaultdict(frozenset)  # the nearest selects
    cofactoring, is_changed = _Cofactoring(logic), False
    for node in cone:
        before[node] = frozenset().union(
            *({k} if k in selects else before[k] for k in logic.sources(node))
        )
        copies[node] = logic.copy_node(node, result, copies)
        if readers[node] < _SELECT_READERS:
            continue
        if 0 < len(before[node]) <= _MOST_SELECTS:
            own = sorted(before[node])
            cofactors = [
                cofactoring.copy(node, list(map(literal_of, own, flips)), result, copies)
                for flips in product((1, 0), repeat=len(own))
            ]
            for select in reversed(own):
                pairs = zip(cofactors[::2], cofactors[1::2], strict=True)
                cofactors = [a if a == b else result.mux(copies[select], a, b) for a, b in pairs]
            copies[node], is_changed = cofactors[0], True
            selects.add(node)
        elif node in sums:
            selects.add(node)
    return (result, [value_of(root, copies) for root in roots]) if is_changed else None


class _Cofactoring:
    """Logic as it is where some literals are 1: a multiplexer is then one of its inputs.

    Setting its select line would not do, since an optimiser may have taken that apart.
    """

    def __init__(self, logic: Logic) -> None:
        self._logic, random = logic, Random(0)
        self._ones = (1 << _SAMPLED_ROWS) - 1
        inputs = [random.getrandbits(_SAMPLED_ROWS) for _ in logic.inputs]
        self._columns = logic.simulate(inputs, self._ones)
        self._formula = Formula(logic, NEVER, light=True)

    def copy(
        self, root: int, given: Sequence[int], target: Logic, copies: Mapping[int, int]
    ) -> int:
        """Random rows suggest an input or a constant for a node, and SAT confirms it."""
        logic, columns = self._logic, self._columns
        rows = reduce(and_, (value_of(literal, columns, self._ones) for literal in given))
        literals = reversed(range(literal_of(logic.first_gate)))
        plain = {value_of(literal, columns, self._ones) & rows: literal for literal in literals}
        self._formula.define_cone([literal_of(root)])
        made = {node: copies[node] for node in range(logic.first_gate)}
        needed = {root}
        for node in reversed(logic.cone([literal_of(root)])):
            if node in needed:
                literal = plain.get(columns[node] & rows)
                if literal is not None and self._are_equal(literal_of(node), literal, given):
                    made[node] = value_of(literal, made)
                else:
                    needed.update(logic.sources(node))
        for node in sorted(needed - made.keys()):
            made[node] = logic.copy_node(node, target, made)
        return made[root]

    def _are_equal(self, a: int, b: int, given: Sequence[int]) -> bool:
        variable, solve = self._formula.variable, self._formula.solver.solve
        return all(
            solve([*map(variable, [*given, *pair])], conflicts=_CONFLICTS) is False
            for pair in ((a, b ^ 1), (a ^ 1, b))
        )
