"""The networks from which the search may start. They differ too much for its moves to connect.

The source's logic is taken after SAT sweeping, and again after aigverse's cut rewriting,
refactoring and resubstitution. aigverse has no wheel for Intel Macs, so that start is optional.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from importlib.util import find_spec
from itertools import starmap
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from gatesim.logic.cones import depths_of
from gatesim.logic.graph import FALSE, Logic, is_inverted, node_of, value_of
from gatesim.logic.lower import Lowered
from gatesim.model.wiring import Wiring
from gatesim.prove.sweeping import merge_equal_nodes
from gatesim.support.deadline import Progress
from gatesim.synthesis.annealing.annealer import is_too_wide
from gatesim.synthesis.annealing.region import MOST_READS, MOST_WEIGHT
from gatesim.synthesis.cuts.covering import Choices, balanced, covered
from gatesim.synthesis.cuts.matching import MOST_LEAVES
from gatesim.synthesis.limits import ANY_DEPTH, Goal, Limits
from gatesim.synthesis.mapping.bdd_starts import (
    LEAST_LIMITS,
    Layers,
    as_folded_multiplexers,
    as_logic,
    bdd_of,
)
from gatesim.synthesis.mapping.structure import add_gate, from_logic, with_inner_counters, with_xors
from gatesim.synthesis.mapping.sums import sum_networks
from gatesim.synthesis.network import Network

if TYPE_CHECKING:
    from aigverse.networks import Aig, AigSignal


_MOST_OPTIMISED_NODES = 60_000
_MOST_TWICE_TRIED_NODES = 15_000
_MOST_COVERED_NODES = 300_000
_MOST_BALANCED_NODES = 150_000
_MOST_BALANCINGS = 10
_SWEEP_CONFLICTS = 100
_FAR_LARGER = 3
_FAR_SMALLER = 0.6  # than its own logic: such a source is made of real threshold gates
_WIDE_GATES_SAVE = 1.3  # as a factor on the depth that cuts give
_DEPTH_OF_A_COVER = 3  # inverters, ANDs and ORs
_SOME_SLACK = 1.3

_Graph = tuple[Logic, Sequence[int]]
"""Logic, and the literal of each output."""


class Start(NamedTuple):
    network: Network
    is_shallow: bool = False  # then the search keeps it so


class Starts:
    def __init__(self, wiring: Wiring, limits: Limits, goal: Goal, progress: Progress) -> None:
        self.wiring, self.goal, self.progress = wiring, goal, progress
        self._whole_limits, self.limits = (
            limits,
            limits._replace(
                max_fan_in=min(limits.max_fan_in, MOST_READS),
                max_weight=min(limits.max_weight, MOST_WEIGHT),
            ),
        )
        self._lowered = Lowered(wiring)
        self._source = with_xors(self._lowered.logic, self._lowered.outputs)
        self._size = len(self._source[0].cone(self._source[1]))

    def quick(self) -> Iterator[Network]:
        """The source's own logic, covered with no search. A sum of products is rebuilt first."""
        if self._size > _MOST_COVERED_NODES:
            yield from_logic(*self._source, self.limits)
            return
        graphs: list[_Graph] = [self._source]
        if self.wiring.depth <= _DEPTH_OF_A_COVER and self._size <= _MOST_TWICE_TRIED_NODES:
            graphs += [as_logic(self._bdd)] if self._bdd else self._rewritten
        if self.goal is Goal.DEPTH or self.limits.max_depth is not None:
            yield self._shallow(graphs, self._wanted_depth)
            return
        for graph in graphs:
            choices = Choices.of(*graph)
            yield (shallowest := covered(choices, self.limits, 0, self.progress))
            for depth in ceil(_SOME_SLACK * shallowest.depth), ANY_DEPTH:
                yield covered(choices, self.limits, depth, self.progress)

    def all(self) -> list[Start]:
        starts = [Start(network, is_shallow=True) for network in self._covers()]
        if self.goal is Goal.GATES or not starts:
            starts += map(Start, self._small())
        written = as_written(self.wiring, self.limits)
        if len(written.gates) < _FAR_SMALLER * self._size:
            starts.append(Start(written, is_shallow=True))
        return list({start.network.rank(): start for start in reversed(starts)}.values())

    def sums(self) -> Iterator[Start]:
        """The source with its wide sums rebuilt, also from gates that are too wide to anneal."""
        # A gate that tolerates errors is narrow.
        if self._size > _MOST_OPTIMISED_NODES or self.limits.tolerance is not None:
            return
        yield from starmap(Start, sum_networks(*self._source, self.limits, self.progress))
        if self._whole_limits != self.limits:
            wide = starmap(Start, sum_networks(*self._source, self._whole_limits, self.progress))
            for start in [*wide, Start(from_logic(*self._source, self._whole_limits))]:
                if any(map(is_too_wide, start.network.gates)):
                    yield start

    @property
    def _wanted_depth(self) -> int:
        return (self.goal is Goal.GATES and self.limits.max_depth) or 0

    @cached_property
    def _bdd(self) -> Layers | None:
        """A decision takes up to three operations, so a far larger BDD is of no use."""
        lowered = self._lowered
        cares = [dont_care ^ 1 for dont_care in lowered.dont_cares]
        bdd = bdd_of(lowered.logic, lowered.outputs, cares, self.progress)
        most = _FAR_LARGER * self._size / 2 + self.wiring.input_count
        return bdd if bdd and bdd.size() <= most else None

    @cached_property
    def _rewritten(self) -> list[_Graph]:
        """Refactoring usually helps, but it can hide XORs and counters, so both get a chance."""
        if (
            self.goal is Goal.GATES
            and self._bdd
            and _FAR_LARGER * 3 * self._bdd.size() < self._size
        ):
            return []
        if self._size > _MOST_OPTIMISED_NODES:
            return [self._source]
        swept = with_xors(*merge_equal_nodes(*self._source, _SWEEP_CONFLICTS, self.progress))
        smaller = refactored(*swept, self.progress)
        return [swept, with_xors(*smaller)] if smaller else [swept]

    def _small(self) -> list[Network]:
        """A gate for each AND, each count and each decision, with no regard to depth."""
        limits, bdd = self.limits, self._bdd
        networks = [with_inner_counters(from_logic(*graph, limits)) for graph in self._rewritten]
        if networks and self._size > _MOST_TWICE_TRIED_NODES:
            networks = [min(networks, key=Network.rank)]
        if bdd:
            networks.append(from_logic(*as_logic(bdd), limits))
            if limits.allow([LEAST_LIMITS.max_weight] * LEAST_LIMITS.max_fan_in):
                networks.append(as_folded_multiplexers(bdd, limits))
        return networks

    def _covers(self) -> Iterator[Network]:
        if self._size > _MOST_COVERED_NODES:
            return
        graphs = [*self._rewritten, *([as_logic(self._bdd)] if self._bdd else [])]
        depth = self._wanted_depth
        if self.goal is Goal.DEPTH:
            yield from (self._shallow([graph], depth) for graph in graphs)
        elif not depth:
            yield self._shallow(graphs, depth, most_balancings=1)
        else:
            yield self._shallow(graphs, depth)
            if self.limits.max_fan_in > MOST_LEAVES:
                yield self._shallow(graphs, int(_WIDE_GATES_SAVE * depth))

    def _shallow(
        self, graphs: Sequence[_Graph], depth: int, most_balancings: int = _MOST_BALANCINGS
    ) -> Network:
        """The smallest cover within a depth, or else the shallowest."""
        covers = (
            cover
            for graph in graphs
            for cover in self._ever_shallower(graph, depth, most_balancings)
        )
        return min(covers, key=lambda cover: (max(cover.depth, depth), len(cover.gates)))

    def _ever_shallower(self, graph: _Graph, depth: int, most_balancings: int) -> Iterator[Network]:
        """Balance again and again, until a cover is shallow enough or twice has gained nothing."""
        choices, depths = Choices.of(*graph), list[int]()
        while True:
            yield (cover := covered(choices, self.limits, depth, self.progress))
            depths.append(cover.depth)
            is_stuck = len(depths) > 2 and min(depths[-2:]) >= min(depths[:-2])
            is_spent = len(depths) > most_balancings or len(choices.nodes) > _MOST_BALANCED_NODES
            if cover.depth <= depth or is_stuck or is_spent:
                return
            choices = balanced(choices, self.progress)


def as_written(wiring: Wiring, limits: Limits) -> Network:
    """The source's own gates. Only one that is past the limits is broken up."""
    network = Network(wiring.input_count, limits)
    literals = network.inputs
    for perceptron, fan_in in zip(wiring.perceptrons, wiring.fan_ins, strict=True):
        weights, threshold = perceptron.rule
        terms = [(literals[node], weight) for node, weight in zip(fan_in, weights, strict=True)]
        literals.append(add_gate(network, terms, threshold))
    network.outputs = [literals[node] for node in wiring.outputs]
    return network.cleaned_up()


_FEWEST_NODES = 100  # annealing alone does as well on fewer
_MOST_DEPTH = 2000  # aigverse recurses once per level
_MOST_NODE_PASSES = 30_000
_CUTS_BY_PASS = (False, 6), (True, 10), (True, 6), (True, 10)  # reconverging or not, and leaves


def refactored(
    logic: Logic, roots: Sequence[int], progress: Progress
) -> tuple[Logic, list[int]] | None:
    """The same roots from fewer ANDs, unless the graph is unsuited or aigverse is not installed."""
    nodes = logic.cone(roots)
    is_suited = len(nodes) >= _FEWEST_NODES and max(depths_of(logic, nodes)) <= _MOST_DEPTH
    if not is_suited or not find_spec("aigverse"):
        return None
    from aigverse.algorithms import aig_cut_rewriting, aig_resubstitution, sop_refactoring

    aig = _to_aig(logic, nodes, roots)
    for wide, leaves in _CUTS_BY_PASS[: 1 + _MOST_NODE_PASSES // (len(nodes) + 1)]:
        for step in (
            partial(aig_cut_rewriting, allow_zero_gain=True),
            partial(
                sop_refactoring, allow_zero_gain=True, use_reconvergence_cut=wide, max_pis=leaves
            ),
            partial(aig_resubstitution, max_pis=10),
        ):
            progress(0, 1)
            aig = step(aig) or aig
    return _from_aig(aig)


def _to_aig(logic: Logic, nodes: Sequence[int], roots: Sequence[int]) -> Aig:
    from aigverse.networks import Aig

    aig = Aig()
    signals = dict(enumerate([aig.get_constant(False), *(aig.create_pi() for _ in logic.inputs)]))

    def signal(literal: int) -> AigSignal:
        return ~signals[node_of(literal)] if is_inverted(literal) else signals[node_of(literal)]

    for node in nodes:
        a, b = signal(logic.left[node]), signal(logic.right[node])
        signals[node] = aig.create_xor(a, b) if logic.is_xor[node] else aig.create_and(a, b)
    for root in roots:
        aig.create_po(signal(root))
    return aig


def _from_aig(aig: Aig) -> tuple[Logic, list[int]]:
    logic, listed = Logic(aig.num_pis), aig.to_index_list()
    literals = [FALSE, *logic.inputs]
    for a, b in listed.gates():
        literals.append(logic.and_(value_of(a, literals), value_of(b, literals)))
    return logic, [value_of(root, literals) for root in listed.pos()]
