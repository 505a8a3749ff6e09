"""Logic optimisation by aigverse, which rebuilds several gates at once where annealing is slow.

It has no wheel for Intel Macs, so mapping also works without it.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from gatesim.logic.graph import FALSE, Logic, is_inverted, node_of, value_of
from gatesim.support.deadline import Progress
from gatesim.synthesis.mapping.structure import depths_of

if TYPE_CHECKING:
    from aigverse.networks import Aig, AigSignal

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
