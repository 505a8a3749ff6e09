"""Simulated annealing: its moves, and their rounds on two threads.

Every move is a resubstitution in a window, so the function never changes. The temperature only
says how many gates and wires a move may add. Everything that `anneal` calls is compiled into it.
A large network is cut into slices that are searched apart. Work is counted, never timed, so a
result repeats.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from ctypes import CFUNCTYPE, c_int64, c_void_p, cast
from functools import partial
from itertools import accumulate, pairwise
from math import log
from random import Random
from typing import Any, NamedTuple

import numpy as np

from gatesim.logic.graph import node_of
from gatesim.logic.truth import all_ones
from gatesim.model.wiring import Wiring
from gatesim.perceptron import IntegerRule
from gatesim.simulate.packing import packed_columns
from gatesim.support.deadline import Progress
from gatesim.support.jit import compiled
from gatesim.synthesis.annealing.region import (
    MOST_NODES,
    MOST_READS,
    MOST_SAVED,
    MOST_WEIGHT,
    Region,
    are_readers_admitted,
    chance,
    draw,
    has_free_nodes,
    invert,
    is_late,
    is_removable,
    link_all,
    restore,
)
from gatesim.synthesis.annealing.resubstitution import Request, resubstitute
from gatesim.synthesis.annealing.simplex import Program
from gatesim.synthesis.annealing.window import (
    INNER,
    MOST_LEAVES,
    Window,
    clear,
    fill_tables,
    forget_dropped,
    grow,
    has_room,
    inner_fan_out,
    inner_reader,
    leaf_word,
    simulate_all,
    take_whole,
)
from gatesim.synthesis.exact.table import has_small_table, targets_of
from gatesim.synthesis.limits import Limits, largest_close_sum
from gatesim.synthesis.network import Gate, Network, legalised
from gatesim.synthesis.records import allocate

_FEWEST_LEAVES = 7
_LEAF_SPREAD = 11
_CHEAP_LEAVES = 12

# How often a move of each kind is tried.
_REMOVING = 0.8
_REMOVING_IN_PART = 0.2  # where some readers lie outside the window
_RESHAPING = 0.15
_BANNING = 0.7
_PROPOSING_TO_RESHAPE = 0.15
_ADVANCING = 0.6  # of a late gate

_STRAIN_COST, _HOPELESS_STRAIN = 0.15, 0.45
_PROPOSALS = 3
_PROPOSALS_TO_ADVANCE = 6
_NO_BUDGET = 1e3


def anneal(region: Region, window: Window, program: Program, cares: Any, work: int) -> None:
    """Make moves in one window after another."""
    link_all(region)
    whole_work = 0
    while region.work < work and region.gate_count:
        started = region.work
        _open_window(region, window, 3 * whole_work <= started)
        for _ in range(1 + window.count - window.leaf_count):
            is_over = region.work >= work or window.count == window.leaf_count
            if is_over or not has_room(window.words, window.used, 2 * MOST_SAVED * _PROPOSALS):
                break
            gate = 0
            while window.role[gate] != INNER:
                gate = window.nodes[draw(region, window.count)]
            _move(region, window, program, cares, gate)
        whole_work += window.is_whole * (region.work - started)


def _open_window(region: Region, window: Window, is_whole_due: bool) -> None:
    """A window over the whole region knows every don't-care, but it is slow past a few inputs."""
    clear(window)
    inputs = region.first_gate - 1
    is_narrow = inputs <= (MOST_LEAVES if is_whole_due else _CHEAP_LEAVES)
    if is_narrow and has_room(1 << max(inputs - 6, 0), 0, region.end + 4 * MOST_SAVED * _PROPOSALS):
        take_whole(region, window)
    else:
        leaves = _FEWEST_LEAVES + min(draw(region, _LEAF_SPREAD), draw(region, _LEAF_SPREAD))
        grow(region, window, _random_gate(region), min(leaves, MOST_LEAVES))
    fill_tables(region, window)
    region.work += 200


def _random_gate(region: Region) -> int:
    gate = 0
    while not region.is_live[gate]:
        gate = draw(region, region.end)
    return gate


def _move(region: Region, window: Window, program: Program, cares: Any, gate: int) -> None:
    """Try one kind of move on a gate. It may cost as much as the temperature allows this time."""
    region.work += 20
    region.saved_count = 0
    allowance = 1e-6 - region.temperature * log(1 - chance(region))
    if region.admit and is_removable(region, gate):
        _try_inverted(region, window, gate, allowance)
    readers = inner_fan_out(region, window, gate)
    removing = _REMOVING if readers == region.fan_out[gate] else _REMOVING_IN_PART
    if region.depth_cost > 0 and is_late(region, gate) and chance(region) < _ADVANCING:
        advance(region, window, program, cares, gate, allowance)
    elif readers > 0 and is_removable(region, gate) and chance(region) < removing:
        remove(region, window, program, cares, gate, allowance)
    elif chance(region) < _RESHAPING:
        reshape(region, window, program, cares, gate, allowance)


def _try_inverted(region: Region, window: Window, gate: int, allowance: float) -> None:
    """Under a tolerance, a wire's polarity decides which gates can read it."""
    region.work += 20 + 10 * region.fan_out[gate]
    if _STRAIN_COST * invert(region, gate) > allowance or not are_readers_admitted(region, gate):
        invert(region, gate)
        return
    for place in range(window.table[gate], window.table[gate] + window.words):
        window.store[place] = ~window.store[place]


def remove(
    region: Region, window: Window, program: Program, cares: Any, gate: int, allowance: float
) -> None:
    """Resubstitute each reader of a gate without it, and undo that if it costs too much."""
    proposals = _some_proposals(region, 1 / region.fan_out[gate] ** 2, _PROPOSALS)
    spent, steps = 0.0, min(inner_fan_out(region, window, gate), MOST_SAVED)
    for step in range(steps):
        reader = inner_reader(region, window, gate)
        if not reader:
            break
        size, budget = region.gate_count, allowance - spent if step == steps - 1 else _NO_BUDGET
        cost = resubstitute(
            region, window, program, cares, Request(reader, gate, proposals, False), budget
        )
        if cost > budget:
            break
        spent = spent + cost if region.saved_count else 0.0
        proposals *= region.gate_count == size
    if spent > allowance:
        restore(region)
        forget_dropped(region, window)
        simulate_all(region, window)


def reshape(
    region: Region, window: Window, program: Program, cares: Any, gate: int, allowance: float
) -> None:
    """Give a gate other reads, which opens the way for later moves."""
    proposals, banned = _some_proposals(region, _PROPOSING_TO_RESHAPE, _PROPOSALS), 0
    if region.fan_in[gate] and (proposals or chance(region) < _BANNING):
        banned = region.reads[gate, draw(region, region.fan_in[gate])]
    resubstitute(region, window, program, cares, Request(gate, banned, proposals, False), allowance)


def advance(
    region: Region, window: Window, program: Program, cares: Any, gate: int, allowance: float
) -> None:
    """Bring a gate a level forward, by doing without its latest reads."""
    banned, start = 0, draw(region, region.fan_in[gate])
    for k in range(region.fan_in[gate]):
        node = region.reads[gate, (start + k) % region.fan_in[gate]]
        if region.level[node] + 1 == region.level[gate] and window.role[node] == INNER:
            banned = node
    if banned:
        proposals = _some_proposals(region, 0.7, _PROPOSALS_TO_ADVANCE)
        resubstitute(
            region, window, program, cares, Request(gate, banned, proposals, True), allowance
        )


def _some_proposals(region: Region, odds: float, count: int) -> int:
    return count * (chance(region) < odds and has_free_nodes(region, MOST_SAVED))


class Slice(NamedTuple):
    """A stretch of gates in order, so that no path leaves it and comes back."""

    inputs: list[int]
    gates: dict[int, Gate]
    outputs: list[int]
    exports: set[int]  # the outputs that later slices read


def is_too_wide(gate: Gate) -> bool:
    return len(gate.reads) > MOST_READS or gate.largest_weight > MOST_WEIGHT


def _staged(network: Network) -> Network:
    """In an order with few stretches of gates that are too wide, and so long ones between them."""
    stages = [0] * network.first_gate
    for gate in network.gates:
        stage = max(map(stages.__getitem__, gate.reads), default=0)
        stages.append(stage + (stage % 2 != is_too_wide(gate)))
    return network.only(sorted(dict(network.numbered()), key=stages.__getitem__))


def cut(network: Network, count: int) -> list[Slice]:
    """Slices with about as many connections each. Gates that no region holds get their own."""
    sizes = list(accumulate((len(gate.reads) for gate in network.gates), initial=0))
    bounds = [bisect_left(sizes, sizes[-1] * k // count) for k in range(count + 1)]
    changes = pairwise(map(is_too_wide, network.gates))
    bounds = sorted([*bounds, *(at for at, (a, b) in enumerate(changes, 1) if a != b)])
    driving, exported = set(map(node_of, network.outputs)), set[int]()
    slices = []
    for start, end in reversed(list(pairwise(bounds))):
        gates = dict(enumerate(network.gates[start:end], network.first_gate + start))
        inputs = sorted({node for gate in gates.values() for node in gate.reads} - gates.keys())
        exports = exported & gates.keys()
        slices.append(Slice(inputs, gates, sorted(exports | driving & gates.keys()), exports))
        exported.update(inputs)
    return slices[::-1]


def join(network: Network, slices: Sequence[Slice]) -> Network:
    """The network with these in place of the slices that it was cut into."""
    gates = {node: gate for part in slices for node, gate in part.gates.items()}
    return network.rebuilt(gates, lambda joined, node, known: joined.add_copy(gates[node], known))


_THREADS = 2
_SLICE_CONNECTIONS = 5000
_LEAST_SLICED_GATES = 1300  # a cut hides much, so below this each thread takes it all
_MOST_UNSLICED_GATES = 6000
_NO_CARES = np.zeros((0, 0), np.int64)

_anneal = compiled(anneal, lean=True)


class Settings(NamedTuple):
    """How a round weighs its moves. A gate costs 1."""

    temperature: float
    read_cost: float
    depth: int  # no path grows past this, and one that is past it is late
    depth_cost: float = 0
    fan_in: int = MOST_READS  # the most that a rewritten gate may have, within the limits


class Timing(NamedTuple):
    """Slices must not each use up the same slack, so they agree on when wires pass between them."""

    handover: Sequence[int]
    required: Sequence[int]
    depth: int

    @classmethod
    def of(cls, network: Network, depth: int, share: float) -> Timing:
        required = network.required(depth)
        pairs = zip(network.levels(), required, strict=True)
        handover = [early and early + int(share * max(late - early, 0)) for early, late in pairs]
        return cls(handover, required, depth)

    def deadline(self, part: Slice, node: int) -> int:
        return min(self.handover[node], self.required[node]) if node in part.exports else self.depth


class Annealer:
    def __init__(self, wiring: Wiring, progress: Progress) -> None:
        self.done, self.total = 0, 1
        self._progress = progress
        self._random = Random(0)
        self._has_tables = has_small_table(wiring, MOST_LEAVES)
        self._cares = _care_tables(wiring) if self._has_tables else _NO_CARES
        _compile()

    def round(self, network: Network, settings: Settings, work: int) -> Network:
        """The network after each thread has done so much work on it."""
        if network.limits.tolerance is not None:
            network = legalised(network).cleaned_up(self._random)
        size = len(network.gates)
        is_sliced = size > (_MOST_UNSLICED_GATES if self._has_tables else _LEAST_SLICED_GATES)
        if any(map(is_too_wide, network.gates)):
            network, is_sliced = _staged(network), True
        if is_sliced:
            connections = sum(len(gate.reads) for gate in network.gates)
            slices = cut(network, _THREADS * (1 + connections // (_THREADS * _SLICE_CONNECTIONS)))
            cares = _NO_CARES
        else:
            (whole,) = cut(network, 1)
            cares = self._cares_of(network, whole)
            if len(cares):
                whole = whole._replace(inputs=list(range(1, network.first_gate)))
            slices = [whole] * _THREADS
        share = work * _THREADS // len(slices)
        search = partial(
            _search_slice,
            timing=Timing.of(network, settings.depth, self._random.random()),
            settings=settings,
            limits=network.limits,
            work=share,
            cares=cares,
        )
        seeds = [self._random.randrange(1, 1 << 30) for _ in slices]
        results = []
        pool = ThreadPoolExecutor(_THREADS)
        try:
            for result in pool.map(search, slices, seeds):
                results.append(result)
                self.done += share // _THREADS
                self._progress(min(self.done, self.total), self.total)
        finally:
            pool.shutdown(cancel_futures=True)
        joined = [join(network, results)] if is_sliced else [join(network, [r]) for r in results]
        return min(
            (each.cleaned_up(self._random) for each in joined),
            key=lambda each: _merit(each, settings),
        )

    def _cares_of(self, network: Network, whole: Slice) -> Any:
        """For each gate that drives outputs, the rows on which one of them matters."""
        if not len(self._cares):
            return _NO_CARES
        places = {node: at for at, node in enumerate(whole.outputs)}
        cares = np.zeros((len(places), self._cares.shape[1]), np.int64)
        for literal, care in zip(network.outputs, self._cares, strict=True):
            if node_of(literal) in places:
                cares[places[node_of(literal)]] |= care
        return cares


def _compile() -> None:
    """Before any thread starts, so that Ctrl-C need not wait for one that is compiling."""
    _anneal(allocate(Region), allocate(Window), allocate(Program), _NO_CARES, 0)


def _merit(network: Network, settings: Settings) -> float:
    """Which thread did better: less is better."""
    pairs = zip(network.levels(), network.required(settings.depth), strict=True)
    late = sum(max(level - required, 0) for level, required in pairs)
    reads = sum(len(gate.reads) for gate in network.gates)
    return len(network.gates) + settings.depth_cost * late + 0.01 * reads


def _care_tables(wiring: Wiring) -> Any:
    """Where each output matters, with the rows in the order of a window over all the inputs."""
    if not wiring.netlist.dont_cares:
        return _NO_CARES
    width = wiring.input_count
    words = range(1 << max(width - 6, 0))
    leaves = np.array([[leaf_word(leaf, word) for word in words] for leaf in range(width)], "<i8")
    inputs = [int.from_bytes(leaf.tobytes(), "little") for leaf in leaves]
    cares = [target.cared for target in targets_of(wiring, inputs, all_ones(max(width, 6)))]
    return packed_columns(cares, 64 * len(words)).view("<i8")


def _search_slice(
    part: Slice,
    seed: int,
    timing: Timing,
    settings: Settings,
    limits: Limits,
    work: int,
    cares: Any,
) -> Slice:
    if any(map(is_too_wide, part.gates.values())):
        return part
    region = region_of(part, timing, settings, limits, seed)
    fan_ins, weights, biases = region.fan_in, region.weights, region.bias

    @CFUNCTYPE(c_int64, c_int64)  # type: ignore[untyped-decorator]
    def admit(gate: int) -> bool:
        own = sorted(weights[gate, : fan_ins[gate]].tolist())
        rule = IntegerRule(tuple(own), -int(biases[gate]))
        # Fitting is slow, and past this hardly one gate in a hundred passes.
        is_hopeless = (largest_close_sum(rule) - 5) * (limits.tolerance or 0) > _HOPELESS_STRAIN
        return not is_hopeless and limits.admit(rule)

    if limits.tolerance is not None:
        region.admit = cast(admit, c_void_p).value or 0
    _anneal(region, allocate(Window), allocate(Program), cares, work)
    return part._replace(gates=gates_of(region, part))


def region_of(part: Slice, timing: Timing, settings: Settings, limits: Limits, seed: int) -> Region:
    region = allocate(Region)
    region.temperature, region.read_cost, _, region.depth_cost, fan_in = settings
    region.max_fan_in = min(fan_in, limits.max_fan_in)
    region.max_weight = min(MOST_WEIGHT, limits.max_weight)
    region.seed = seed
    numbers = {node: number for number, node in enumerate([0, *part.inputs, *part.gates])}
    region.first_gate, region.end = len(part.inputs) + 1, len(numbers)
    region.gate_count = len(part.gates)
    fan_ins, reads, weights, bias = region.fan_in, region.reads, region.weights, region.bias
    for number, gate in enumerate(part.gates.values(), region.first_gate):
        fan_ins[number], bias[number] = len(gate.reads), -gate.threshold
        reads[number, : len(gate.reads)] = [numbers[node] for node in gate.reads]
        weights[number, : len(gate.reads)] = gate.weights
    region.is_live[region.first_gate : region.end] = 1
    region.level[1 : region.first_gate] = [timing.handover[node] for node in part.inputs]
    outputs = [numbers[node] for node in part.outputs]
    region.output[outputs] = range(1, len(outputs) + 1)
    region.deadline[outputs] = [timing.deadline(part, node) for node in part.outputs]
    return region


def gates_of(region: Region, part: Slice) -> dict[int, Gate]:
    """The gates of a slice's region, in order. New ones take numbers that no other slice does."""
    nodes = [0, *part.inputs, *part.gates]
    unused = -MOST_NODES * nodes[-1]
    nodes += range(unused, unused + region.end - len(nodes))
    live = np.flatnonzero(region.is_live)
    order = live[np.argsort(region.level[live], kind="stable")]
    fields = region.fan_in, region.reads, region.weights, region.bias
    rows = zip(order.tolist(), *(field[order].tolist() for field in fields), strict=True)
    return {
        nodes[gate]: Gate(tuple(nodes[k] for k in reads[:fan_in]), tuple(weights[:fan_in]), -bias)
        for gate, fan_in, reads, weights, bias in rows
    }
