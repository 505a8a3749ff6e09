"""Networks of multiplexers, from the layers of a decision diagram."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from gatesim.logic.graph import FALSE, TRUE, Logic, is_inverted, literal_of, node_of, value_of
from gatesim.synthesis.limits import Limits
from gatesim.synthesis.mapping.decisions import Layers
from gatesim.synthesis.network import Network

LEAST_LIMITS = Limits(max_fan_in=5, max_weight=4)


def as_logic(diagram: Layers) -> tuple[Logic, list[int]]:
    logic = Logic(len(diagram.order))
    below = [FALSE]
    for node, layer in zip(reversed(diagram.order), reversed(diagram.layers), strict=True):
        pairs = ((below[node_of(low)], value_of(high, below)) for low, high in layer)
        below = [_choice(logic, literal_of(node), low, high) for low, high in pairs]
    return logic, [value_of(top, below) for top in diagram.tops]


def _choice(logic: Logic, select: int, low: int, high: int) -> int:
    if low == high:
        return low
    if low == high ^ 1:
        return logic.xor(select, low)
    if TRUE in (low, high):
        return logic.mux(select, low ^ 1, high ^ 1) ^ 1
    return logic.mux(select, low, high)


class _Sum(NamedTuple):
    """A wire with no gate of its own: it is 1 where a sum of weighted literals is at least 0.

    The sum lies from `-reach` to `reach - 1`.
    """

    terms: tuple[tuple[int, int], ...]
    reach: int

    def flipped(self, inverted: int) -> _Sum:
        terms = ((TRUE, -1), *((literal, -weight) for literal, weight in self.terms))
        return _Sum(terms, self.reach) if inverted else self

    def only_if(self, literal: int) -> _Sum:
        return _Sum((*self.terms, (literal ^ 1, -self.reach)), 2 * self.reach)

    @property
    def weights(self) -> list[int]:
        return [weight for literal, weight in self.terms if literal > TRUE]


def _wire(literal: int) -> _Sum:
    return _Sum(((literal, 1), (TRUE, -1)), 1)


def as_sums(diagram: Layers, limits: Limits) -> Network:
    """A multiplexer needs a gate for one branch only; the rest goes into the gates that read it."""
    network = Network(len(diagram.order), limits)
    below = [_wire(FALSE)]
    for depth in reversed(range(len(diagram.order))):
        layer = _LayerBuilder(network, literal_of(diagram.order[depth]), below, is_top=depth == 0)
        below = [layer.choice(low, high) for low, high in diagram.layers[depth]]
    network.outputs = [
        network.add(below[node_of(top)].terms, 0) ^ is_inverted(top) for top in diagram.tops
    ]
    return network.cleaned_up()


class _LayerBuilder:
    def __init__(self, network: Network, select: int, below: Sequence[_Sum], is_top: bool) -> None:
        self._network, self._select, self._below, self._is_top = network, select, below, is_top
        self._gated: set[int] = set()
        self._ungated: set[int] = set()

    def choice(self, low: int, high: int) -> _Sum:
        off, on = self._below[node_of(low)], self._below[node_of(high)].flipped(is_inverted(high))
        if low == high:
            return off
        if not off.weights:
            return _wire(self._gate(on))
        # Between two plain wires a gate on either will do, so neighbours can share one.
        are_plain = off.reach == on.reach == 1
        if are_plain and high not in self._gated and (low in self._gated or high in self._ungated):
            self._gated.add(low)
            self._ungated.add(high)
            doubled = ((literal, 2 * weight) for literal, weight in off.terms)
            return _Sum(
                (*doubled, (self._gate(off), -2), *on.terms, (self._select, 1), (TRUE, 1)), 2
            )
        self._gated.add(high)
        self._ungated.add(low)
        reach = 2 * off.reach
        read_with = [] if self._is_top else [reach]
        if not self._network.limits.allow([*off.weights, off.reach, reach, *read_with]):
            off, reach = _wire(self._network.add(off.terms, 0)), 2
        return _Sum((*off.only_if(self._select ^ 1).terms, (self._gate(on), reach)), reach)

    def _gate(self, branch: _Sum) -> int:
        return self._network.add(branch.only_if(self._select).terms, 0)
