"""From a netlist to its wiring: expand sub-circuits, cut delays, put the gates in order.

Once cut, a delay's present value is one more input and its next value one more output. What is
left has no loop, so the evaluator, the engines, the prover and the mapper know nothing of time.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from heapq import heappop, heappush
from itertools import count
from typing import NoReturn, cast

from gatesim.model.buses import suffixed, used_names
from gatesim.model.netlist import Alias, CopyNames, Cut, Delay, Gate, Instance, Netlist, Part
from gatesim.model.wiring import Scope, Wiring
from gatesim.perceptron import Perceptron
from gatesim.support.errors import GatesimError, at_line, note
from gatesim.support.numbers import Number

_LONGEST_LOOP_SHOWN = 20


def flatten(netlist: Netlist, keep_blanks: bool = False) -> Wiring:
    """The wiring of a netlist. A loop with no delay is an error, and so is a blank gate."""
    logic = cut_delays(netlist)
    wiring = _as_it_stands(logic) or _Expansion(logic).wiring()
    if not keep_blanks:
        wiring.refuse_blanks()
    return wiring


def cut_delays(netlist: Netlist, done: dict[Netlist, Netlist] | None = None) -> Netlist:
    """The logic between the delays, with its sub-circuits cut likewise. `cuts` lists them."""
    done = {} if done is None else done
    if netlist.is_clocked and netlist not in done:
        done[netlist] = _cut(netlist, done)
    return done.get(netlist, netlist)


def restore_delays(logic: Netlist, cuts: Sequence[Cut]) -> Netlist:
    """A clocked circuit from logic whose last inputs and outputs stand for these cuts."""
    if not cuts:
        return logic
    ends = zip(logic.inputs[-len(cuts) :], logic.outputs[-len(cuts) :], cuts, strict=True)
    delays = (Delay(now, later, cut.start, 0, cut.start_known) for now, later, cut in ends)
    inputs, outputs = logic.inputs[: -len(cuts)], logic.outputs[: -len(cuts)]
    return replace(logic, inputs=inputs, outputs=outputs, parts=(*logic.parts, *delays), cuts=())


def outside_of(logic: Netlist) -> Netlist:
    """What a cut netlist shows to the outside: its ports, and none of its delays."""
    ports = logic.ports
    return replace(logic, inputs=logic.inputs[ports], outputs=logic.outputs[ports], cuts=())


def note_unknown_starts(netlist: Netlist, title: str) -> None:
    """For a format in which every delay has a start."""
    if not all(cut.start_known for cut in cut_delays(netlist).cuts):
        note(f"{title} cannot leave a delay's start unknown, so those delays start at 0")


def _cut(netlist: Netlist, done: dict[Netlist, Netlist]) -> Netlist:
    taken = used_names(netlist.wires)
    copy_names, real = CopyNames(), set(netlist.real)
    parts: list[Part] = []
    cuts: list[Cut] = []
    for part in netlist.parts:
        if isinstance(part, Delay):
            later = suffixed(part.output, "_next", taken)
            cuts.append(Cut(part.output, later, part.start, part.start_known, part.line))
            if part.output in real:
                real.add(later)
            part = Alias(later, part.input, part.line)
        elif isinstance(part, Instance):
            copy, inner = copy_names.of(part), cut_delays(part.definition, done)
            inputs, outputs = list(part.inputs), list(part.outputs)
            for cut in inner.cuts:
                now, later = (suffixed(f"{copy}.{w}", "", taken) for w in (cut.present, cut.next))
                cuts.append(Cut(now, later, cut.start, cut.start_known, part.line, inherited=True))
                if cut.present in inner.real:
                    real.update((now, later))
                inputs.append(now)
                outputs.append(later)
            part = Instance(inner, tuple(inputs), tuple(outputs), part.line)
        parts.append(part)
    return replace(
        netlist,
        inputs=(*netlist.inputs, *(cut.present for cut in cuts)),
        outputs=(*netlist.outputs, *(cut.next for cut in cuts)),
        parts=tuple(parts),
        real=frozenset(real),
        cuts=tuple(cuts),
    )


def _as_it_stands(netlist: Netlist) -> Wiring | None:
    """Most large netlists are only gates, in order, so each wire's number is its node."""
    if netlist.other_parts:
        return None
    for node, reads in enumerate(netlist.reads, len(netlist.inputs)):
        if max(reads, default=-1) >= node or len(set(reads)) < len(reads):
            return None
    top, gates = Scope(netlist, 0), cast(list[Gate], list(netlist.parts))
    nodes, perceptrons = list(netlist.wires.values()), [gate.perceptron for gate in gates]
    return Wiring([top], nodes, perceptrons, netlist.reads, gates, [top] * len(gates))


class _Expansion:
    """Every wire of every scope has a slot, and each slot past the inputs has a step.

    A step is a gate with the wires of its scope that it reads, or the slot of which this one is
    another name.
    """

    def __init__(self, netlist: Netlist) -> None:
        self.scopes: list[Scope] = []
        self.slot_count = 0
        self.steps: list[tuple[int, Gate | int, tuple[int, ...], Scope]] = []
        self._expand(self._new_scope(netlist))

    def wiring(self) -> Wiring:
        if not (wiring := self._wire_up()):
            self._sort()
            wiring = self._wire_up()
        assert wiring is not None
        return wiring

    def _new_scope(self, netlist: Netlist) -> Scope:
        self.scopes.append(Scope(netlist, self.slot_count))
        self.slot_count += len(netlist.wires)
        return self.scopes[-1]

    def _expand(self, scope: Scope) -> None:
        steps, first = self.steps, scope.first_slot
        copy_names: CopyNames | None = None
        slots = count(first + len(scope.netlist.inputs))  # in the order of `wires`
        for part, reads in zip(scope.netlist.parts, scope.netlist.reads, strict=True):
            if isinstance(part, Gate):
                steps.append((next(slots), part, reads, scope))
            elif isinstance(part, Alias):
                steps.append((next(slots), first + reads[0], (), scope))
            else:
                assert isinstance(part, Instance), "the delays have been cut"
                copy_names = copy_names or CopyNames()
                inner = part.definition
                child = self._new_scope(inner)
                child.name, child.parent, child.instance = copy_names.of(part), scope, part
                scope.children.append(child)
                for slot, wire in enumerate(reads, child.first_slot):
                    steps.append((slot, first + wire, (), child))
                self._expand(child)
                steps += [(next(slots), child.slot(port), (), scope) for port in inner.outputs]

    def _wire_up(self) -> Wiring | None:
        """Number the nodes step by step, or give None if a step reads a later one."""
        node_count = len(self.scopes[0].netlist.inputs)
        nodes = [*range(node_count), *[-1] * (self.slot_count - node_count)]
        perceptrons, fan_ins, gates, gate_scopes = [], [], [], []
        fan_in: tuple[int, ...]
        for slot, step, reads, scope in self.steps:
            if isinstance(step, int):
                if nodes[step] < 0:
                    return None
                nodes[slot] = nodes[step]
                continue
            first, perceptron = scope.first_slot, step.perceptron
            if len(reads) == 2:  # most gates of large netlists, and twice as quick without a loop
                a, b = nodes[first + reads[0]], nodes[first + reads[1]]
                fan_in, is_early, repeats = (a, b), a < 0 or b < 0, a == b
            else:
                fan_in = tuple([nodes[first + wire] for wire in reads])
                is_early, repeats = -1 in fan_in, len(set(fan_in)) < len(fan_in)
            if is_early:
                return None
            if repeats:
                fan_in, perceptron = _merge_repeats(fan_in, perceptron)
            nodes[slot] = node_count
            node_count += 1
            perceptrons.append(perceptron)
            fan_ins.append(fan_in)
            gates.append(step)
            gate_scopes.append(scope)
        return Wiring(self.scopes, nodes, perceptrons, fan_ins, gates, gate_scopes)

    def _sort(self) -> None:
        """Keep the written order, but hold each step back until all that it reads is there."""
        steps, input_count = self.steps, len(self.scopes[0].netlist.inputs)
        is_done = [slot < input_count for slot in range(self.slot_count)]
        missing = [0] * len(steps)
        waiting: dict[int, list[int]] = {}  # a slot: the steps that wait for it
        order = []
        for index, (_, step, reads, scope) in enumerate(steps):
            first = scope.first_slot
            for slot in [step] if isinstance(step, int) else [first + wire for wire in reads]:
                if not is_done[slot]:
                    waiting.setdefault(slot, []).append(index)
                    missing[index] += 1
            ready = [] if missing[index] else [index]
            while ready:
                done = steps[heappop(ready)]
                order.append(done)
                is_done[done[0]] = True
                for reader in waiting.pop(done[0], ()):
                    missing[reader] -= 1
                    if not missing[reader]:
                        heappush(ready, reader)
        if waiting:
            self._refuse_loop(self._loop_among(waiting))
        self.steps = order

    def _loop_among(self, waiting: dict[int, list[int]]) -> list[int]:
        import networkx as nx

        place = {slot: index for index, (slot, *_) in enumerate(self.steps)}
        graph: nx.DiGraph[int] = nx.DiGraph()
        graph.add_edges_from((place[slot], index) for slot in waiting for index in waiting[slot])
        # find_cycle on the whole graph can take quadratic time; on one component it cannot.
        knots = nx.strongly_connected_components(graph)
        knot = next(k for k in knots if len(k) > 1 or graph.has_edge(min(k), min(k)))
        return [edge[0] for edge in nx.find_cycle(graph.subgraph(knot), min(knot))]

    def _refuse_loop(self, loop: list[int]) -> NoReturn:
        steps = [self.steps[index] for index in loop]
        outermost = min((scope for *_, scope in steps), key=lambda scope: scope.first_slot)
        netlist = outermost.netlist
        local = list(netlist.wires)
        wires = [local[slot - scope.first_slot] for slot, *_, scope in steps if scope is outermost]
        lines = [netlist.drivers[wire].line if wire in netlist.drivers else 0 for wire in wires]
        shown = [wire + at_line(lines[at]) for at, wire in enumerate(wires[:_LONGEST_LOOP_SHOWN])]
        if len(wires) > len(shown):
            shown.append(f"{len(wires) - len(shown):,} more")
        mend = f"read DELAY({wires[0]}), its value one tick ago"
        if netlist.source and netlist.source.name.lower().endswith((".v", ".sv")):
            mend = "keep the value in a register, with 'always @(posedge clk)'"
        raise GatesimError(
            f"the wires form a loop: {' -> '.join(shown)} -> {wires[0]}",
            netlist.locate(lines[0], wires[0]),
            f"a loop must pass through a delay: {mend}",
        )


def _merge_repeats(
    fan_in: tuple[int, ...], perceptron: Perceptron
) -> tuple[tuple[int, ...], Perceptron]:
    summed: dict[int, Number] = {}
    for node, weight in zip(fan_in, perceptron.weights, strict=True):
        summed[node] = summed.get(node, 0) + weight
    return tuple(summed), perceptron.with_weights(summed.values())
