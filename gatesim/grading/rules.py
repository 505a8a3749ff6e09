"""What a circuit may be built of. A constant is in no layer, and of any kind."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import TypedDict

from gatesim.logic.lower import Lowered
from gatesim.model.stock import FIXED_FAN_IN, STOCK_CIRCUITS, STOCK_GATES, stock_perceptron
from gatesim.model.wiring import Scope, Wiring
from gatesim.perceptron import Perceptron
from gatesim.prove.faults import find_fault
from gatesim.prove.knapsack import compare
from gatesim.support.deadline import NEVER, Deadline
from gatesim.support.errors import GatesimError, at_line, counted, listed, suggest
from gatesim.support.numbers import Number, exact, format_number, magnitude

_MASKING_SECONDS = 1.0
_NOT_FROM_SCRATCH = "Use no stock gate, Boolean operator, ==, !=, TABLE, train: or bundled circuit."


class RuleKeywords(TypedDict, total=False):
    """The arguments of `Rules.given`, for commands to pass on."""

    max_gates: int | None
    max_depth: int | None
    max_weight: Number | float | str | None
    layered: bool
    layers: int | str | Iterable[int] | None
    only: str | Iterable[str] | None
    from_scratch: bool


@dataclass(frozen=True)
class Rules:
    """A weight counts by its size as written, and a bias is no weight."""

    max_gates: int | None = None
    max_depth: int | None = None
    max_weight: Number | None = None
    layered: bool = False
    layers: tuple[int, ...] = ()  # the gates in each, from the first after the inputs
    only: tuple[str, ...] = ()  # kinds of stock gate
    from_scratch: bool = False  # only loading can tell, so `broken_by` does not

    @staticmethod
    def given(
        max_gates: int | None = None,
        max_depth: int | None = None,
        max_weight: Number | float | str | None = None,
        layered: bool = False,
        layers: int | str | Iterable[int] | None = None,
        only: str | Iterable[str] | None = None,
        from_scratch: bool = False,
    ) -> Rules:
        """Rules from arguments as users write them."""
        weight = None if max_weight is None else exact(max_weight)
        if weight is not None and weight < 0:
            message = "the limit on a weight cannot be negative"
            raise GatesimError(message, help="it limits the size: 2 allows weights from -2 to 2")
        widths = () if layers is None else _widths(layers)
        kinds = () if only is None else _kinds(only)
        layered = layered or bool(widths)
        return Rules(max_gates, max_depth, weight, layered, widths, kinds, from_scratch)

    def described(self) -> list[str]:
        """Each rule as a sentence for students."""
        rules = []
        if self.max_gates is not None:
            rules.append(f"Use at most {counted(self.max_gates, 'gate')}.")
        if self.max_depth is not None:
            rules.append(f"Have at most {counted(self.max_depth, 'gate')} on any path.")
        if self.max_weight is not None:
            limit = format_number(self.max_weight)
            rules.append(f"Keep each weight within ±{limit}. A bias or threshold may be larger.")
        if self.layered:
            rules.append("Build layers: a gate reads only the one before, and outputs are last.")
        if self.layers:
            rules.append(f"The layers after the inputs have {listed(map(str, self.layers))} gates.")
        if self.only:
            rules.append(f"Use only these kinds of gate: {listed(self.only)}.")
        if self.from_scratch:
            rules.append(f"Set the weights yourself, or write inequalities. {_NOT_FROM_SCRATCH}")
        return rules

    def broken_by(self, wiring: Wiring) -> list[str]:
        if self == Rules(from_scratch=self.from_scratch):
            return []
        broken = self._broken_by_size(len(wiring.gates), wiring.depth)
        if self.max_weight is not None and wiring.largest_weight > self.max_weight:
            size, limit = format_number(wiring.largest_weight), format_number(self.max_weight)
            broken.append(f"it has a weight of size {size}, and the limit is {limit}")
        broken += self._broken_by_shape(wiring)
        return broken or self._broken_by_masks(wiring)

    def allows(self, gate: Perceptron) -> bool:
        """Whether a gate on bits may have these numbers. Advice must not break a rule."""
        if self.max_weight is not None and any(
            magnitude(w) > self.max_weight for w in gate.weights
        ):
            return False
        return not self.only or any(_is_a(kind, gate) for kind in self.only)

    def broken_by_count(self, gates: int) -> list[str]:
        if self.max_gates is None or gates <= self.max_gates:
            return []
        return [f"it has {counted(gates, 'gate')}, and the limit is {self.max_gates:,}"]

    def _broken_by_size(self, gates: int, depth: int) -> list[str]:
        broken = self.broken_by_count(gates)
        if self.max_depth is not None and depth > self.max_depth:
            broken.append(f"its depth is {depth:,}, and the limit is {self.max_depth:,}")
        return broken

    def _broken_by_shape(self, wiring: Wiring) -> Iterator[str]:
        if self.layered and (skip := _skipped_layer(wiring)):
            yield f"it is not layered: {skip}"
        elif self.layers and (widths := _layer_widths(wiring)) != self.layers:
            has, needs = (",".join(map(str, each)) or "0" for each in (widths, self.layers))
            with_inputs = (wiring.input_count, *widths) == self.layers
            remark = " (the inputs are not a layer)" if with_inputs else ""
            yield f"its layers have {has} gates, and must have {needs}{remark}"
        if self.only and (gate := _foreign_gate(wiring, self.only)):
            yield f"{gate}, and only {listed(self.only)} may be used"

    def _broken_by_masks(self, wiring: Wiring) -> list[str]:
        """A don't-care that turns an output off does a gate's work, so it must not dodge a rule."""
        ports = zip(wiring.netlist.outputs, wiring.outputs, wiring.dont_cares, strict=True)
        masked = {name: (node, free) for name, node, free in ports if free is not None}
        if masked and not wiring.real:
            lowered, deadline = Lowered(wiring), Deadline(_MASKING_SECONDS)
            for name, nodes in list(masked.items()):
                both = lowered.logic.all_of(lowered.literals[node] for node in nodes)
                if find_fault(lowered.logic, [both], (), deadline).holds:
                    del masked[name]
        if not masked:
            return []
        depth = 1 + max(wiring.depths[node] for nodes in masked.values() for node in nodes)
        cause = f"its don't-care on {listed(masked, 4)} turns an output off as a gate would"
        if self.layered or self.only:
            return [cause]
        broken = self._broken_by_size(len(wiring.gates) + len(masked), depth)
        return [f"{cause}: with that, {reason}" for reason in broken]


def _widths(layers: int | str | Iterable[int]) -> tuple[int, ...]:
    given = layers if isinstance(layers, Iterable) else [layers]
    words = (
        re.split(r"\s*[,-]\s*|\s+", layers.strip()) if isinstance(layers, str) else map(str, given)
    )
    widths = tuple(int(word) if re.fullmatch("[0-9]{1,9}", word) else 0 for word in words)
    if not widths or 0 in widths:
        advice = "give the gates in each layer, without the inputs, as in 4,3,1"
        raise GatesimError(f"{layers!r} is not a list of layers", help=advice)
    return widths


def _kinds(only: str | Iterable[str]) -> tuple[str, ...]:
    words = re.split(r"[\s,]+", only.strip(" ,")) if isinstance(only, str) else list(only) or [""]
    for word in words:
        if str(word).upper() not in STOCK_GATES:
            advice = suggest(str(word), STOCK_GATES, f"the kinds are {listed(STOCK_GATES)}")
            raise GatesimError(f"there is no kind of gate '{word}'", help=advice)
    return tuple(dict.fromkeys(word.upper() for word in words))


def _layer_widths(wiring: Wiring) -> tuple[int, ...]:
    widths = Counter(wiring.depths)
    return tuple(widths[depth] for depth in range(1, max(widths, default=0) + 1))


def _skipped_layer(wiring: Wiring) -> str:
    """The first wire that does not go from one layer to the next, in words, if there is one."""
    depths, names = wiring.depths, wiring.names

    def is_in(node: int, layer: int) -> bool:
        return depths[node] == layer or (node >= wiring.input_count and not wiring.fan_in(node))

    def place(node: int) -> str:
        return f"in layer {depths[node]}" if depths[node] else "an input"

    for node, fan_in in enumerate(wiring.fan_ins, wiring.input_count):
        for source in fan_in:
            if not is_in(source, depths[node] - 1):
                reads = f"reads {names[source]}, which is {place(source)}"
                return f"{_gate(wiring, node)} is {place(node)} but {reads}"
    last, top = max(depths, default=0), wiring.netlist
    for name, node in zip(top.outputs[top.ports], wiring.outputs, strict=False):
        if not is_in(node, last):
            return f"the output {name} is {place(node)}, and the last layer is {last}"
    return ""


def _foreign_gate(wiring: Wiring, kinds: Collection[str]) -> str:
    """The first gate that is of none of these kinds, in words. What it computes decides."""
    allowed: set[int] = set()
    gates = zip(wiring.gates, wiring.gate_scopes, strict=True)
    for node, (gate, scope) in enumerate(gates, wiring.input_count):
        if stock := _stock_circuit(scope):
            if stock.netlist.name not in kinds:
                line = stock.instance.line if stock.instance else 0
                return f"it has the gate {stock.netlist.name}{at_line(line)}"
        elif gate.inputs and id(wiring.perceptron(node)) not in allowed:
            # A wire that is named twice counts once or twice, as suits: NAND(a, a) is also NOT(a).
            forms = gate.perceptron, wiring.perceptron(node)
            is_on_bits = wiring.real.isdisjoint([node, *wiring.fan_in(node)])
            if not (is_on_bits and any(_is_a(kind, form) for kind in kinds for form in forms)):
                return f"{_gate(wiring, node)} is {gate.kind or 'another kind of gate'}"
            if not wiring.real:
                allowed.add(id(wiring.perceptron(node)))
    return ""


def _is_a(kind: str, gate: Perceptron) -> bool:
    fan_in = len(gate.weights)
    if kind in STOCK_CIRCUITS or FIXED_FAN_IN.get(kind, fan_in) != fan_in:
        return False
    stock = stock_perceptron(kind, fan_in).rule
    return stock == gate.rule or compare(stock, gate.rule, NEVER).holds is True


def _stock_circuit(scope: Scope | None) -> Scope | None:
    """The outermost XOR, XNOR or MUX that a scope is part of."""
    found = None
    while scope and scope.netlist.stock:
        found, scope = scope if scope.netlist.name in STOCK_CIRCUITS else found, scope.parent
    return found


def _gate(wiring: Wiring, node: int) -> str:
    return f"gate {wiring.names[node]}{at_line(wiring.gates[node - wiring.input_count].line)}"
