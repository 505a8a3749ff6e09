"""A network's training as a problem: gates to learn, the rows to get right, and the exact check.

`pose` makes one from a netlist and a table, and `filled` makes the result a netlist again.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from gatesim.formats.csv.samples import Samples
from gatesim.learn.dataset import Dataset
from gatesim.learn.separability import Separability
from gatesim.model.draft import Draft
from gatesim.model.flatten import flatten
from gatesim.model.netlist import DONT_CARE, Instance, Netlist, unused_name
from gatesim.model.wiring import Wiring
from gatesim.perceptron import BINARY, BIPOLAR, Activation, Levels, Perceptron
from gatesim.support.arrays import Array, Rows
from gatesim.support.errors import GatesimError, counted, listed, note
from gatesim.support.limits import MAX_TRAINED_GATES, MAX_TRAINED_VALUES, MAX_TRAINED_WEIGHTS
from gatesim.support.numbers import Number

SQUASHING = {Activation.SIGMOID: 0, Activation.TANH: -1}  # with the low end of the range


@dataclass(frozen=True, eq=False)
class Problem:
    """Every gate of `wiring` is stated for the top circuit's levels, and so are the bits here.

    `points` has a column for each input of the wiring, and the labels of `samples` one for each
    output. A real target has no label.
    """

    wiring: Wiring
    learned: frozenset[int]
    points: Array
    samples: Samples

    @property
    def labels(self) -> Array:
        return self.samples.labels

    @cached_property
    def labelled_rows(self) -> Rows:
        return np.flatnonzero((self.labels != DONT_CARE).any(axis=1))

    @property
    def unseen(self) -> int | None:
        return Dataset(self.samples.points, self.labels, self.samples.levels).unseen

    @property
    def levels(self) -> Levels:
        return self.wiring.netlist.levels

    @property
    def count(self) -> int:
        return len(self.points)

    @cached_property
    def nodes(self) -> list[int]:
        """The nodes that the outputs depend on, in order."""
        return self.wiring.cone(self.wiring.outputs)

    @cached_property
    def active(self) -> list[int]:
        """The gates whose values training can change: the learned ones, and all that read them."""
        found: dict[int, None] = {}
        for node in self._gates(self.nodes):
            if node in self.learned or any(source in found for source in self.wiring.fan_in(node)):
                found[node] = None
        return list(found)

    @cached_property
    def given(self) -> dict[int, Array]:
        """The column of each node that training cannot change."""
        columns = dict(enumerate(self.points.T))
        return self._run(self.wiring, sorted(set(self.nodes) - set(self.active)), columns)

    def check_values(self, rows: int, advice: str) -> None:
        """Refuse to hold every wire's value on so many rows. `advice` has a place for the most."""
        if rows * len(self.nodes) > MAX_TRAINED_VALUES:
            advice = advice.format(MAX_TRAINED_VALUES // len(self.nodes))
            raise GatesimError(
                f"{rows:,} rows through {len(self.nodes):,} wires are too many to train at once",
                help=f"the limit is {MAX_TRAINED_VALUES:,} for rows times wires; {advice}",
            )

    def step_gate(self, weights: Iterable[Number], bias: Number) -> Perceptron:
        """A gate that follows the levels and the rule for ties of the circuit's file."""
        return Perceptron(weights, bias, levels=self.levels).with_ties(self.wiring.netlist.ties)

    def with_gates(self, gates: Mapping[int, Perceptron]) -> Wiring:
        numbered = enumerate(self.wiring.perceptrons, self.wiring.input_count)
        return replace(self.wiring, perceptrons=[gates.get(node, old) for node, old in numbered])

    def columns(self, trained: Wiring) -> dict[int, Array]:
        """The value of every node on every row. Those of step gates are exact."""
        return self._run(trained, self.active, dict(self.given))

    def wrong_rows(self, columns: Mapping[int, Array]) -> Rows:
        """The rows on which an output misses its label, of the outputs that have a column."""
        is_wrong = np.zeros(self.count, bool)
        for node, labels in zip(self.wiring.outputs, self.labels.T, strict=True):
            if node in columns:
                is_on = self.wiring.is_on(node, columns[node])
                is_wrong |= (is_on != labels) & (labels != DONT_CARE)
        return np.flatnonzero(is_wrong)

    def targets(self, output: int) -> Array:
        """The number that an output should give on each row, or NaN where it does not matter."""
        node, labels = self.wiring.outputs[output], self.labels[:, output]
        off = 2 * self.wiring.midpoint(node) - 1 if node in self.wiring.real else self.levels[0]
        targets: Array = np.array([off, 1, np.nan])[labels]
        if (written := self.samples.targets) is not None:
            # An unbounded unit can give −1 if that is how the table writes off.
            is_unbounded = (
                node in self.active and self.wiring.perceptron(node).activation not in SQUASHING
            )
            is_as_written = (labels == DONT_CARE) | ((written[:, output] < 0) & is_unbounded)
            np.copyto(targets, written[:, output], where=is_as_written)
        return targets

    def outputs_past_one_plane(self) -> Iterator[int]:
        """The outputs that can only cut the inputs with a plane, though none parts their rows."""
        wiring = self.wiring
        for output, labels in zip(wiring.outputs, self.labels.T, strict=True):
            node, rows = output, labels != DONT_CARE
            # Every activation is monotonic, so a unit with one input only moves the plane.
            while node >= wiring.input_count and len(wiring.fan_in(node)) == 1:
                (node,) = wiring.fan_in(node)
            kinds = {
                wiring.perceptron(n).activation
                for n in self._gates(wiring.cone([node]))
                if n != node
            }
            if kinds <= {Activation.LINEAR} and rows.any():
                data = Dataset(self.samples.points[rows], labels[rows] == 1, None)
                if self.samples.levels:
                    data = Dataset.of_bits(data.points, data.labels)
                if not Separability(data).is_separable:
                    yield output

    def reads_bits(self, node: int) -> bool:
        return self.wiring.real.isdisjoint(self.wiring.fan_in(node))

    def inputs_of(self, nodes: Iterable[int], columns: Mapping[int, Array]) -> Iterator[Dataset]:
        """What each gate reads, as a data set in which every row should fire.

        `columns` may grow in between. The gates of a layer read the same wires, and share one.
        """
        for fan_in, group in groupby(nodes, self.wiring.fan_in):
            alike = list(group)
            points = np.array([columns[source] for source in fan_in]).reshape(-1, self.count).T
            yield from [self.dataset(alike[0], points, np.ones(self.count, bool))] * len(alike)

    def dataset(self, node: int, points: Array, fires: Array) -> Dataset:
        if self.reads_bits(node):
            return Dataset.of_bits(points > 0, fires, self.levels)
        return Dataset(points if points.dtype == object else np.asarray(points, float), fires, None)

    def column(self, gate: Perceptron, inputs: Dataset) -> Array:
        if gate.is_smooth:
            weights = np.array(gate.weights, float)
            return np.asarray(gate.activation.of(inputs.floats @ weights - float(gate.boundary)))
        column = np.ones(inputs.count, np.int8)
        column[inputs.missed_by(gate) if gate.weights else not gate.output(())] = self.levels[0]
        return column

    def _run(
        self, wiring: Wiring, nodes: Sequence[int], columns: dict[int, Array]
    ) -> dict[int, Array]:
        gates = self._gates(nodes)
        for node, inputs in zip(gates, self.inputs_of(gates, columns), strict=True):
            columns[node] = self.column(wiring.perceptron(node), inputs)
        return columns

    def _gates(self, nodes: Iterable[int]) -> list[int]:
        return [node for node in nodes if node >= self.wiring.input_count]


def in_port_order(samples: Samples, circuit: Netlist) -> Samples:
    """Columns go by name if they have the ports' names, and otherwise by position."""
    are_named = samples.named_ports and circuit.named_ports
    ins = _positions("input", circuit.inputs, samples.inputs, are_named)
    outs = _positions("output", circuit.outputs, samples.outputs, are_named)
    return replace(
        samples,
        inputs=circuit.inputs,
        outputs=circuit.outputs,
        points=samples.points if ins == sorted(ins) else samples.points[:, ins],
        labels=samples.labels[:, outs],
        targets=None if samples.targets is None else samples.targets[:, outs],
    )


def _positions(noun: str, ports: Sequence[str], names: Sequence[str], are_named: bool) -> list[int]:
    if sorted(ports) == sorted(names) and (are_named or ports == names):
        return [names.index(port) for port in ports]
    is_crossed = any(
        name in ports and name != port for name, port in zip(names, ports, strict=False)
    )
    if len(ports) != len(names) or (are_named and is_crossed):
        raise GatesimError(
            f"the ports do not match: the circuit has {counted(len(ports), noun)} "
            f"({listed(ports)}), and the target has {len(names):,} ({listed(names)})",
            help=f"give them the same names, or choose the target's with --{noun}s",
        )
    if are_named and len(ports) > 1:
        note(f"by position, the target's {listed(names)} stand for the circuit's {listed(ports)}")
    return list(range(len(ports)))


def pose(circuit: Netlist, samples: Samples) -> Problem:
    """Learn the blanks, or every gate if there are none. The columns are in port order."""
    real = [] if samples.levels else _newly_real(circuit, samples)
    wiring = trainable(circuit, real)
    numbered = list(enumerate(wiring.gates, wiring.input_count))
    chosen = {node for node, gate in numbered if gate.blank} or {node for node, _ in numbered}
    learned = frozenset(chosen.intersection(wiring.cone(wiring.outputs)))
    if idle := sorted(chosen - learned):
        names = listed(wiring.names[node] for node in idle)
        if wiring.gates[idle[0] - wiring.input_count].blank:
            advice = "let a gate read it, or take it out"
            raise GatesimError(f"no output depends on {names}", wiring.locate(idle[0]), advice)
        note(f"no output depends on {names}, so training leaves that as it is")
    if not learned:
        advice = "write one as a blank, as in y: {inputs: [a, b]}"
        raise GatesimError(f"'{circuit.name}' has no gate to train", help=advice)
    if real:
        filled(wiring, learned, "")  # refuses a real wire in a stock gate, before the long work
    problem = Problem(wiring, learned, _at_levels(samples, wiring.real, circuit.levels), samples)
    _check_outputs(problem)
    return problem


def _newly_real(circuit: Netlist, samples: Samples) -> list[str]:
    columns = zip(circuit.inputs, samples.points.T, strict=True)
    real = [wire for wire, values in columns if wire not in circuit.real and not _are_bits(values)]
    if real:
        note(f"took {listed(real)} as real, since the rows hold numbers other than bits there")
    return real


def _are_bits(values: Array) -> bool:
    return any(np.isin(values, levels).all() for levels in (BINARY, BIPOLAR))


def _at_levels(samples: Samples, real: frozenset[int], levels: Levels) -> Array:
    """Bits take the circuit's levels, and real inputs the numbers that the table has."""
    is_bit = [node not in real for node in range(len(samples.inputs))]
    if samples.levels:
        off = np.where(is_bit, levels[0], samples.levels[0]).astype(np.int8)
        return np.where(samples.points > 0, np.int8(1), off)
    if not any(is_bit):
        return samples.points
    points = samples.points.copy()
    points[:, is_bit] = np.where(points[:, is_bit] > 0, 1, levels[0])
    return points


def _check_outputs(problem: Problem) -> None:
    wiring, samples = problem.wiring, problem.samples
    names: dict[int, str] = {}
    is_given = (
        samples.labels != DONT_CARE if samples.targets is None else ~np.isnan(samples.targets)
    )
    for name, node, rows in zip(samples.outputs, wiring.outputs, is_given.T, strict=True):
        if not rows.any():
            raise GatesimError(f"no row gives a value for '{name}'", help="give one on some row")
        if node in names and node in problem.active:
            message = f"the outputs '{names[node]}' and '{name}' are one wire"
            raise GatesimError(message, wiring.locate(node), "give each output a gate of its own")
        names[node] = name


def layered(name: str, samples: Samples, hidden: Sequence[int], levels: Levels) -> Netlist:
    """Blank gates in layers, each of which reads the whole of the one before."""
    inputs, outputs = samples.inputs, samples.outputs
    widths = [len(inputs), *hidden, len(outputs)]
    check_size(sum(widths[1:]), sum(a * b for a, b in pairwise(widths)))
    draft = Draft(name, levels=levels)
    wires = [draft.input(wire, real=not samples.levels) for wire in inputs]
    for depth, width in enumerate(hidden, 1):
        stem = "h" if len(hidden) == 1 else f"h{depth}_"
        while any(f"{stem}{at + 1}" in (*inputs, *outputs) for at in range(width)):
            stem = f"h{stem}"
        wires = _add_layer(draft, [f"{stem}{at + 1}" for at in range(width)], wires)
    for wire in _add_layer(draft, outputs, wires):
        draft.output(wire)
    return draft.finish(named_ports=samples.named_ports)


def _add_layer(draft: Draft, names: Sequence[str], wires: list[str]) -> list[str]:
    blank = Perceptron([0] * len(wires), 0, levels=draft.levels)
    free = (unused_name(name, draft.driven, "_out") for name in names)
    return [draft.gate(name, wires, blank, blank=True) for name in free]


def check_size(gates: int, weights: int) -> None:
    limits = (gates, MAX_TRAINED_GATES, "gates"), (weights, MAX_TRAINED_WEIGHTS, "weights")
    for amount, limit, noun in limits:
        if amount > limit:
            message = f"a network of {amount:,} {noun} is too large to train"
            raise GatesimError(message, help=f"the limit is {limit:,} {noun}")


def trainable(netlist: Netlist, real: Collection[str]) -> Wiring:
    """The wiring, with these inputs real as well, and every gate stated for the top's levels."""
    if netlist.is_clocked:
        message = f"'{netlist.name}' has a delay, so it cannot be trained"
        raise GatesimError(message, help="make the delay's value an input, and its next an output")
    check_size(netlist.size.gates, netlist.size.connections)
    wiring = flatten(replace(netlist, real=netlist.real.union(real)), keep_blanks=True)
    gates = [
        gate.restated(netlist.levels, {at for at, n in enumerate(fan_in) if n in wiring.real})
        for gate, fan_in in zip(wiring.perceptrons, wiring.fan_ins, strict=True)
    ]
    return replace(wiring, perceptrons=gates)


def filled(wiring: Wiring, learned: Collection[int], description: str) -> Netlist:
    """The circuit with its learned numbers. If any are in a sub-circuit, all are expanded."""
    top, names, first = wiring.netlist, wiring.names, wiring.input_count
    is_flat = any(wiring.gate_scopes[node - first].parent for node in learned)
    draft = Draft(top.name, top.source, top.levels)
    draft.ties, draft.by_weights = top.ties, {*top.by_weights, *(names[node] for node in learned)}
    for node, wire in enumerate(top.inputs):
        draft.input(wire, real=node in wiring.real)
    for part in () if is_flat else top.parts:
        if isinstance(part, Instance):
            draft.instance(part.definition, part.inputs, part.outputs, part.line)
    for node, (gate, scope) in enumerate(zip(wiring.gates, wiring.gate_scopes, strict=True), first):
        if is_flat or not scope.parent:
            sources = [names[source] for source in wiring.fan_in(node)]
            is_as_written = node not in learned and len(sources) == len(gate.inputs)
            kind, line = gate.kind if is_as_written else "", 0 if scope.parent else gate.line
            draft.gate(names[node], sources, wiring.perceptron(node), kind, line)
    for wire in top.wires:
        if wire not in draft.driven:
            draft.alias(wire, names[wiring.node(wire)])
    for wire in top.outputs:
        draft.output(wire)
    netlist = draft.finish(description, named_ports=top.named_ports)
    if top.dont_cares:
        note(f"the trained '{top.name}' gives a value on every row, and has no don't-cares")
    if not top.expectations:
        return netlist
    if netlist.real & set(top.wires) == top.real:
        return replace(netlist, expectations=top.expectations)
    note(f"training changed which wires of '{top.name}' are real, so its expect is left out")
    return netlist
