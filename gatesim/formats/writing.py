"""What the writers share: a circuit fitted to what a format can hold, and laid out as lists."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from math import ceil, floor
from typing import NamedTuple

from gatesim.formats.legal_names import Names, note_renamed
from gatesim.logic.graph import FALSE, TRUE, is_inverted, literal_of, node_of
from gatesim.logic.lower import Lowered, rule_logic
from gatesim.logic.recognition import MOST_TABULATED_INPUTS
from gatesim.model.flatten import cut_delays, flatten
from gatesim.model.netlist import (
    Delay,
    Instance,
    Netlist,
    default_inputs,
    default_outputs,
    with_descending_buses,
    with_zeros_for_dont_cares,
)
from gatesim.perceptron import BINARY, IntegerRule, Perceptron
from gatesim.support.errors import GatesimWarning, note


class Dialect(NamedTuple):
    """What a format can hold."""

    title: str
    illegal: str = "(?!)"  # a pattern for a character that no name may have
    reserved: tuple[str, ...] = ()
    input_may_be_output: bool = False
    holds_dont_cares: bool = False
    holds_delays: bool = True
    keeps_indices: bool = False  # of an ascending bus

    def names(self) -> Names:
        return Names(self.illegal, self.reserved)

    def fitted(self, netlist: Netlist) -> Netlist:
        """The circuit as far as this format holds it, with a note on what is lost."""
        if _has_reals(netlist):
            flatten(netlist).require_bits(self.title)
        if not self.keeps_indices:
            netlist = with_descending_buses(netlist, self.title)
        if netlist.is_clocked and not self.holds_delays:
            netlist = _between_delays(netlist, self.title)
        if netlist.dont_cares and not self.holds_dont_cares:
            note(f"{self.title} cannot hold don't-cares, so they were dropped and are written as 0")
            netlist = replace(netlist, dont_cares=_telling_dont_cares(netlist))
            netlist = _without_idle_parts(with_zeros_for_dont_cares(netlist))
        return netlist

    def ports(self, netlist: Netlist, names: Names) -> tuple[list[str], list[str]]:
        """A name for each input and each output."""
        count = len(netlist.inputs)
        stated = [*netlist.inputs, *netlist.outputs]
        unclaimed = {wire: at for at, wire in enumerate(netlist.inputs) if self.input_may_be_output}
        owners = [*range(count)]
        owners += [unclaimed.pop(wire, at) for at, wire in enumerate(netlist.outputs, count)]
        distinct = list(dict.fromkeys(owners))
        legal = dict(zip(distinct, names.each(stated[at] for at in distinct), strict=True))
        ports = [legal[owner] for owner in owners]
        note_renamed(stated, ports, f"{self.title} cannot hold every port's name")
        return ports[:count], ports[count:]


def _between_delays(netlist: Netlist, title: str) -> Netlist:
    """The logic between the delays, as a circuit of its own, for a format that has no time."""
    logic = cut_delays(netlist)
    if logic.cuts:
        first = logic.cuts[0]
        note(
            f"{title} cannot hold delays, so this is the logic between them: each is an input, "
            f"such as '{first.present}', and an output, such as '{first.next}'"
        )
    return replace(logic, cuts=())


def has_default_ports(netlist: Netlist) -> bool:
    """Whether a file that names no ports reads back with the same ones."""
    defaults = default_inputs(len(netlist.inputs)) + default_outputs(len(netlist.outputs))
    return not netlist.named_ports and [*netlist.inputs, *netlist.outputs] == defaults


@lru_cache(maxsize=256)
def _has_reals(netlist: Netlist) -> bool:
    inner = {part.definition for part in netlist.parts if isinstance(part, Instance)}
    return bool(netlist.real) or any(map(_has_reals, inner))


def _telling_dont_cares(netlist: Netlist) -> dict[str, str]:
    """The don't-cares, but for those of outputs that are known to be 0 there anyway."""
    from gatesim.simulate.bit_parallel import count_ones
    from gatesim.simulate.rows import AllRows

    wiring, pairs = flatten(netlist), netlist.dont_cares.items()
    if wiring.input_count > MOST_TABULATED_INPUTS:
        return dict(pairs)
    lowered = Lowered(wiring)
    both = [lowered.logic.all_of(lowered.literals[wiring.node(w)] for w in pair) for pair in pairs]
    counts = count_ones(lowered.logic, both, AllRows(wiring.input_count))
    return dict(compress(pairs, counts))


def _without_idle_parts(netlist: Netlist) -> Netlist:
    drivers = dict(netlist.drivers)
    needed = [*netlist.outputs]
    for wire in needed:
        if part := drivers.pop(wire, None):
            needed += part.inputs
    parts = (part for part in netlist.parts if any(wire not in drivers for wire in part.outputs))
    return replace(netlist, parts=tuple(parts))


class Module:
    """One definition, ready to print. Its `instances` stay as they are, and the rest is flat.

    `wires` names each node of `wiring`, where the instances' outputs count as further inputs.
    A delay that is an output shares its name.
    """

    def __init__(self, netlist: Netlist, dialect: Dialect, keep_instances: bool = False) -> None:
        parts = netlist.parts if keep_instances else ()
        self.instances = [p for p in parts if isinstance(p, Instance) and not p.definition.stock]
        flat = netlist
        if kept := set(map(id, self.instances)):
            returned = [wire for instance in self.instances for wire in instance.outputs]
            rest = tuple(part for part in parts if id(part) not in kept)
            flat = replace(netlist, inputs=(*netlist.inputs, *returned), parts=rest)
        self.wiring = flatten(flat)
        self.names = dialect.names()
        self.inputs, self.outputs = dialect.ports(netlist, self.names)
        ports = dict(enumerate(self.inputs))
        delays = range(len(flat.inputs), self.wiring.input_count)
        for wire, name in zip(netlist.outputs, self.outputs, strict=True):
            node = self.wiring.node(wire)
            if node not in delays or self.wiring.names[node] == wire:
                ports.setdefault(node, name)
        wanted = self.wiring.names
        inner = iter(self.names.each(name for node, name in enumerate(wanted) if node not in ports))
        self.wires = [ports.get(node) or next(inner) for node in range(len(wanted))]

    @property
    def copies(self) -> list[tuple[str, str]]:
        """Each output whose node has another name, with that name."""
        wires = [self.wires[node] for node in self.wiring.outputs]
        return [
            (name, wire) for name, wire in zip(self.outputs, wires, strict=False) if name != wire
        ]

    @property
    def delays(self) -> list[Delay]:
        wires, node = self.wires, self.wiring.node
        return [
            Delay(wires[node(cut.present)], wires[node(cut.next)], cut.start, 0, cut.start_known)
            for cut in self.wiring.netlist.cuts
        ]

    def part_from(self, outputs: Collection[str], suffix: str = "") -> None:
        """Give other names to what drives these outputs, so that each of them is a copy."""
        parted = set(outputs)
        for name, node in zip(self.outputs, self.wiring.outputs, strict=False):
            if name in parted and self.wires[node] == name:
                self.wires[node] = self.names.new(name + suffix)

    def gates(
        self, nodes: Sequence[int] | None = None
    ) -> Iterator[tuple[str, list[str], Perceptron]]:
        """Each gate's output, inputs and perceptron, by default for all nodes."""
        wiring, wires, first = self.wiring, self.wires, self.wiring.input_count
        for node in range(len(wires)) if nodes is None else nodes:
            if node >= first:
                reads = [wires[source] for source in wiring.fan_ins[node - first]]
                yield wires[node], reads, wiring.perceptrons[node - first]

    def connected(self, instance: Instance) -> list[str]:
        """The wires on an instance's inputs, then on its outputs."""
        return [self.wires[self.wiring.node(w)] for w in (*instance.inputs, *instance.outputs)]


def hierarchy(netlist: Netlist, dialect: Dialect) -> dict[Netlist, tuple[str, Module]]:
    """The circuit and each of its own sub-circuits under a distinct name, the top first."""
    modules = {netlist: Module(netlist, dialect, keep_instances=True)}
    definitions = [netlist]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", GatesimWarning)  # only the top's ports are the user's
        for definition in definitions:
            for instance in modules[definition].instances:
                if (inner := instance.definition) not in modules:
                    apart = dialect._replace(input_may_be_output=False)
                    modules[inner] = Module(inner, apart, keep_instances=True)
                    definitions.append(inner)
    if len(modules) > 1:
        flatten(netlist)  # refuses a loop that runs through sub-circuits
    titles = dialect.names().each(definition.name for definition in definitions)
    return {d: (title, modules[d]) for d, title in zip(definitions, titles, strict=True)}


def whole_numbers(perceptron: Perceptron) -> IntegerRule:
    """A perceptron in integers. Weights that already are integers stay as they were stated."""
    weights = [weight for weight in perceptron.weights if isinstance(weight, int)]
    if perceptron.levels != BINARY or len(weights) < len(perceptron.weights):
        return perceptron.rule
    boundary = perceptron.boundary
    threshold = ceil(boundary) if perceptron.bias is None else floor(boundary) + 1
    return IntegerRule(tuple(weights), threshold)


class SmallGate(NamedTuple):
    """An XOR of two wires, or an AND of up to two. An AND needs its wires to spell `cube`."""

    output: str
    inputs: list[str]
    cube: str
    inverted: int
    is_xor: bool = False


_Step = tuple[int, tuple[int, ...], str, int, bool]


def small_gates(
    output: str, inputs: Sequence[str], rule: IntegerRule, names: Names
) -> Iterator[SmallGate]:
    """A perceptron for a format that has no weights."""
    wires = dict(enumerate(inputs, 1))
    steps = _small_steps(rule)
    for step in steps:
        node, sources, cube, inverted, is_xor = step
        wires[node] = wire = output if step is steps[-1] else names.new(output)
        yield SmallGate(wire, [wires[source] for source in sources], cube, inverted, is_xor)


@lru_cache(maxsize=256)
def _small_steps(rule: IntegerRule) -> list[_Step]:
    """The fields of each `SmallGate`, with nodes for wires. The last drives the output."""
    logic, root = rule_logic(rule)
    if root in (FALSE, TRUE):
        return [(0, (), "", root == FALSE, False)]
    steps: list[_Step] = []
    for node in logic.cone([root]):
        cube = "10"[is_inverted(logic.left[node])] + "10"[is_inverted(logic.right[node])]
        inverted = root == literal_of(node, 1)
        steps.append((node, logic.sources(node), cube, inverted, logic.is_xor[node]))
    return steps or [(0, (node_of(root),), "1", is_inverted(root), False)]
