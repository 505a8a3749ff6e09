"""Rounds of annealing on two threads. Work is counted, never timed, so a result repeats."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random
from typing import Any, NamedTuple

import numpy as np

from gatesim.logic.graph import node_of
from gatesim.logic.truth import all_ones
from gatesim.model.wiring import Wiring
from gatesim.simulate.packing import packed_columns
from gatesim.support.deadline import Progress
from gatesim.support.jit import compiled
from gatesim.synthesis.annealing.moves import anneal
from gatesim.synthesis.annealing.region import MOST_NODES, MOST_READS, Region
from gatesim.synthesis.annealing.simplex import Program
from gatesim.synthesis.annealing.slices import Slice, cut, join
from gatesim.synthesis.annealing.window import MOST_LEAVES, Window, leaf_word
from gatesim.synthesis.exact.wanted import has_small_table, targets_of
from gatesim.synthesis.limits import Limits
from gatesim.synthesis.network import Gate, Network
from gatesim.synthesis.records import allocate

_THREADS = 2
_SLICE_CONNECTIONS = 5000
_LEAST_SLICED_GATES = 1300  # a cut hides much, so below this each thread takes it all
_MOST_UNSLICED_GATES = 6000
_NO_CARES = np.zeros((0, 0), np.int64)

_anneal = compiled(anneal, lean=True)


class Style(NamedTuple):
    """How a round weighs its moves. A gate costs 1."""

    temperature: float
    read_cost: float
    depth: int  # no path grows past this, and one that is past it is late
    haste: float = 0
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

    def round(self, network: Network, style: Style, work: int) -> Network:
        """The network after each thread has done so much work on it."""
        size = len(network.gates)
        is_sliced = size > (_MOST_UNSLICED_GATES if self._has_tables else _LEAST_SLICED_GATES)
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
            timing=Timing.of(network, style.depth, self._random.random()),
            style=style,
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
            (each.tidied(self._random) for each in joined), key=lambda each: _merit(each, style)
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


def _merit(network: Network, style: Style) -> float:
    """Which thread did better: less is better."""
    pairs = zip(network.levels(), network.required(style.depth), strict=True)
    late = sum(max(level - required, 0) for level, required in pairs)
    reads = sum(len(gate.reads) for gate in network.gates)
    return len(network.gates) + style.haste * late + 0.01 * reads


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
    part: Slice, seed: int, timing: Timing, style: Style, limits: Limits, work: int, cares: Any
) -> Slice:
    region = region_of(part, timing, style, limits, seed)
    _anneal(region, allocate(Window), allocate(Program), cares, work)
    return part._replace(gates=gates_of(region, part))


def region_of(part: Slice, timing: Timing, style: Style, limits: Limits, seed: int) -> Region:
    region = allocate(Region)
    region.temperature, region.read_cost, _, region.haste, fan_in = style
    region.max_fan_in, region.max_weight = min(fan_in, limits.max_fan_in), limits.max_weight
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
