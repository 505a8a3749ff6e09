"""The miter for real wires: a circuit and its goal as one wiring, whose outputs are faults."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Product
from gatesim.model.wiring import Wiring
from gatesim.perceptron import BINARY, BIPOLAR, Activation, Perceptron
from gatesim.prove.equivalence import Equality
from gatesim.prove.expectations import Expectations
from gatesim.prove.question import Question
from gatesim.support.deadline import Deadline
from gatesim.support.numbers import Number, exact

_NOT = Perceptron([-1], threshold=0)
_FIRST_ALONE = Perceptron([1, -1], threshold=1)


class _Wire(NamedTuple):
    """A wire of the joined circuit. Where a real port reads a bit, off stands for `off`."""

    name: str
    off: int = 0


class Joined:
    """`wiring` has the circuit's inputs, at levels 0 and 1, and only the gates that matter.

    A real input that the specification takes as a bit is a bit here, and is listed in `narrowed`.
    `smooth` has the smooth units and products that matter, each with the wiring that it is from.
    """

    def __init__(self, question: Question, deadline: Deadline) -> None:
        self._circuit, goal = question.wiring, question.goal
        self._draft, self._deadline = Draft("joined"), deadline
        self.smooth: list[tuple[Wiring, int]] = []
        self.narrowed = goal.narrowed(self._circuit) if isinstance(goal, Equality) else {}
        real = self._circuit.real.difference(self.narrowed)
        self._inputs = [
            _Wire(self._draft.input(f"x{at}", real=at in real), self.narrowed.get(at, 0))
            for at in range(self._circuit.input_count)
        ]
        assert isinstance(goal, Equality | Expectations)
        faults = self._differences(goal) if isinstance(goal, Equality) else self._breaches(goal)
        for fault in faults:
            self._draft.output(fault.name)
        self.wiring = flatten(self._draft.finish())
        needed = self.wiring.cone(self.wiring.outputs)
        self.used_inputs = [node for node in needed if node < self.wiring.input_count]

    def row(self, point: Iterable[Any]) -> list[Number]:
        """The circuit's own row for a point of `wiring`."""
        pairs = zip(map(exact, point), self._inputs, strict=True)
        return [value or wire.off for value, wire in pairs]

    def _differences(self, goal: Equality) -> Iterator[_Wire]:
        wanted = goal.specification
        inputs = [self._inputs[at]._replace(off=0) for at in goal.inputs]
        ours = self._output_bits(self._circuit, self._inputs)
        for at, (bit, is_free) in zip(goal.outputs, self._output_bits(wanted, inputs), strict=True):
            actual = self._unless(*ours[at])
            yield self._unless(self._unless(actual, bit), is_free)
            yield self._unless(self._unless(bit, actual), is_free)

    def _breaches(self, goal: Expectations) -> Iterator[_Wire]:
        circuit, top, checkers = self._circuit, self._circuit.netlist, goal.circuits(self._circuit)
        read = dict.fromkeys(name for checker in checkers for name in checker.netlist.inputs)
        masks = {name: circuit.node(wire) for name, wire in top.dont_cares.items() if name in read}
        wires = self._copy(circuit, self._inputs, [*map(circuit.node, read), *masks.values()])

        def reading(name: str) -> _Wire:
            wire = wires[node := circuit.node(name)]
            mask = self._bit(circuit, masks[name], wires) if name in masks else None
            if node in circuit.real:
                return self._gate(Product(), [wire, self._gate(_NOT, [mask])]) if mask else wire
            return self._unless(wire, mask)._replace(off=top.levels[0] * (name in top.real))

        readings = {name: reading(name) for name in read}
        for checker in checkers:
            given = [readings[name] for name in checker.netlist.inputs]
            (holds,) = checker.outputs
            yield self._gate(_NOT, [self._copy(checker, given, [holds])[holds]])

    def _output_bits(
        self, wiring: Wiring, inputs: Sequence[_Wire]
    ) -> list[tuple[_Wire, _Wire | None]]:
        """Each output as a bit, and the bit that is on where it does not matter."""
        roots = [node for node in (*wiring.outputs, *wiring.dont_cares) if node is not None]
        wires = self._copy(wiring, inputs, roots)
        bits: dict[int | None, _Wire] = {node: self._bit(wiring, node, wires) for node in roots}
        ports = zip(wiring.outputs, wiring.dont_cares, strict=True)
        return [(bits[node], bits.get(mask)) for node, mask in ports]

    def _copy(
        self, wiring: Wiring, inputs: Sequence[_Wire], roots: Iterable[int]
    ) -> dict[int, _Wire]:
        wires = dict(enumerate(inputs))
        for node in self._deadline.watching(wiring.cone(roots), every=64):
            if node >= wiring.input_count:
                sources = [wires[source] for source in wiring.fan_in(node)]
                wires[node] = self._gate(wiring.restated(node, BINARY), sources)
                if node in wiring.real:
                    self.smooth.append((wiring, node))
        return wires

    def _bit(self, wiring: Wiring, node: int, wires: dict[int, _Wire]) -> _Wire:
        if node not in wiring.real:
            return wires[node]
        return self._gate(Perceptron([1], -exact(wiring.midpoint(node))), [wires[node]])

    def _unless(self, bit: _Wire, mask: _Wire | None) -> _Wire:
        return self._gate(_FIRST_ALONE, [bit, mask]) if mask else bit

    def _gate(self, gate: Perceptron, sources: Sequence[_Wire]) -> _Wire:
        if any(source.off for source in sources):
            if isinstance(gate, Product):
                number = Perceptron([1], 0, activation=Activation.LINEAR)
                sources = [self._gate(number, [source]) for source in sources]
            else:
                plain = {at for at, source in enumerate(sources) if not source.off}
                gate = Perceptron(
                    gate.weights,
                    gate.bias,
                    threshold=gate.threshold,
                    levels=BIPOLAR,
                    activation=gate.activation,
                ).restated(BINARY, plain)
        names = [source.name for source in sources]
        return _Wire(self._draft.gate(f"g{len(self._draft.parts)}", names, gate))
