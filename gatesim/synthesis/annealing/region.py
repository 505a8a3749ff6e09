"""A part of a network as compiled code edits it."""

from typing import Annotated, Any

from gatesim.synthesis.annealing.lanes import call
from gatesim.synthesis.limits import ANY_DEPTH

MOST_NODES = 8192
MOST_READS = 16
MOST_WEIGHT = 1000  # so that every sum fits 16 bits
MOST_SAVED = 32
SPARE = MOST_NODES - 1  # a gate that is wired to nothing; the saved gates lie just below it
NO_EDGE = -1
LEVEL, REQUIRED = range(2)
_MODULUS = 2**31 - 1
_VERDICTS = 1 << 16


class Region:
    """Nodes are numbered as in a `Network`, but gates lie in any order and free nodes among them.

    A gate fires when its weighted sum plus its bias is at least 0. Its `k`th read is the edge
    `gate * MOST_READS + k`, and the edges that read one node form a linked list.
    """

    first_gate: int
    end: int  # past the last node ever used
    gate_count: int
    max_fan_in: int
    max_weight: int
    temperature: float
    read_cost: float  # a gate costs 1
    depth_cost: float  # the gates that it is worth to make a late gate one level earlier
    admit: int  # under a tolerance, the address of the function that tests a gate; else 0
    verdicts: Annotated[Any, int, _VERDICTS]  # its answers, each below a hash of the gate
    seed: int
    work: int  # roughly proportional to time, but the same on every machine
    fan_in: Annotated[Any, int, MOST_NODES]
    reads: Annotated[Any, int, MOST_NODES, MOST_READS]
    weights: Annotated[Any, int, MOST_NODES, MOST_READS]
    bias: Annotated[Any, int, MOST_NODES]
    output: Annotated[Any, int, MOST_NODES]  # counted from 1; 0 for a gate that may be removed
    is_live: Annotated[Any, int, MOST_NODES]  # whether a node is a gate that is wired in
    level: Annotated[Any, int, MOST_NODES]  # 1 above the highest that it reads
    deadline: Annotated[Any, int, MOST_NODES]  # the level at which an output is wanted
    required: Annotated[Any, int, MOST_NODES]  # the highest level that meets every deadline
    stale_count: Annotated[Any, int, 2]  # for LEVEL and for REQUIRED, as are the next three
    stale: Annotated[Any, int, 2, MOST_NODES]
    is_stale: Annotated[Any, int, 2, MOST_NODES]
    stale_start: Annotated[Any, int, 2]
    fan_out: Annotated[Any, int, MOST_NODES]
    first_edge: Annotated[Any, int, MOST_NODES]
    next_edge: Annotated[Any, int, MOST_NODES * MOST_READS]
    free_count: int
    free: Annotated[Any, int, MOST_NODES]
    queue: Annotated[Any, int, MOST_NODES]
    saved_count: int
    saved: Annotated[Any, int, MOST_SAVED]


def draw(region: Region, count: int) -> int:
    """A random number from 0 to `count - 1`."""
    region.seed = region.seed * 48271 % _MODULUS
    return region.seed * count >> 31


def chance(region: Region) -> float:
    return draw(region, 1 << 20) / (1 << 20)


def is_admitted(region: Region, gate: int) -> bool:
    """Whether a gate keeps the tolerance. `spelt_out` asks again, so hashes may clash."""
    if not region.admit:
        return True
    key = (region.bias[gate] + (1 << 20)) * 48271 % _MODULUS
    for k in range(region.fan_in[gate]):
        key = key * (region.weights[gate, k] + 1_234_567_891) % _MODULUS
    place = key % _VERDICTS
    if region.verdicts[place] >> 1 != key:
        region.verdicts[place] = key << 1 | call(region.admit, gate)
    return bool(region.verdicts[place] & 1)


def invert(region: Region, gate: int) -> int:
    """Invert a gate, with its readers making up for it. Returns how their strain has grown."""
    for k in range(region.fan_in[gate]):
        region.weights[gate, k] = -region.weights[gate, k]
    region.bias[gate] = -1 - region.bias[gate]
    growth, edge = 0, region.first_edge[gate]
    while edge != NO_EDGE:
        reader, k = edge // MOST_READS, edge % MOST_READS
        growth -= abs(2 * region.bias[reader] + 1)
        region.bias[reader] += region.weights[reader, k]
        region.weights[reader, k] = -region.weights[reader, k]
        growth += abs(2 * region.bias[reader] + 1)
        edge = region.next_edge[edge]
    return growth


def are_readers_admitted(region: Region, gate: int) -> bool:
    edge = region.first_edge[gate]
    while edge != NO_EDGE and is_admitted(region, edge // MOST_READS):
        edge = region.next_edge[edge]
    return bool(edge == NO_EDGE)


def link(region: Region, gate: int) -> None:
    """Enter a gate among the readers of what it reads."""
    _mark_stale(region, LEVEL, gate)
    _mark_stale(region, REQUIRED, gate)
    for k in range(region.fan_in[gate]):
        node = region.reads[gate, k]
        region.next_edge[gate * MOST_READS + k] = region.first_edge[node]
        region.first_edge[node] = gate * MOST_READS + k
        region.fan_out[node] += 1
        _mark_stale(region, REQUIRED, node)


def link_all(region: Region) -> None:
    for node in range(MOST_NODES):
        region.first_edge[node] = NO_EDGE
    for gate in range(region.first_gate, region.end):
        link(region, gate)
    retime(region)


def unlink(region: Region, gate: int) -> None:
    for k in range(region.fan_in[gate]):
        node, edge = region.reads[gate, k], gate * MOST_READS + k
        region.fan_out[node] -= 1
        _mark_stale(region, REQUIRED, node)
        before = region.first_edge[node]
        if before == edge:
            region.first_edge[node] = region.next_edge[edge]
            continue
        while region.next_edge[before] != edge:
            before = region.next_edge[before]
        region.next_edge[before] = region.next_edge[edge]


def take_node(region: Region) -> int:
    if region.free_count:
        region.free_count -= 1
        return int(region.free[region.free_count])
    region.end += 1
    return region.end - 1


def has_free_nodes(region: Region, count: int) -> bool:
    return region.end + count < SPARE - MOST_SAVED


def release_node(region: Region, node: int) -> None:
    region.free[region.free_count] = node
    region.free_count += 1


def is_removable(region: Region, node: int) -> bool:
    return bool(region.is_live[node] and not region.output[node])


def is_unused(region: Region, node: int) -> bool:
    return bool(is_removable(region, node) and region.fan_out[node] == 0)


def drop_if_unused(region: Region, node: int) -> None:
    """Remove a gate that nothing reads, and then those that only it read."""
    if not is_unused(region, node):
        return
    region.queue[0] = node
    count = 1
    while count:
        count -= 1
        gate = region.queue[count]
        region.is_live[gate] = 0
        region.gate_count -= 1
        unlink(region, gate)
        release_node(region, gate)
        for k in range(region.fan_in[gate]):
            if is_unused(region, region.reads[gate, k]):
                region.queue[count] = region.reads[gate, k]
                count += 1


def copy_gate(region: Region, source: int, gate: int) -> None:
    region.fan_in[gate], region.bias[gate] = region.fan_in[source], region.bias[source]
    for k in range(MOST_READS):
        region.reads[gate, k] = region.reads[source, k]
        region.weights[gate, k] = region.weights[source, k]


def save(region: Region, gate: int) -> int:
    """Keep a gate as it is for `restore`, and return the copy."""
    region.saved[region.saved_count] = gate
    region.saved_count += 1
    copy_gate(region, gate, SPARE - region.saved_count)
    return SPARE - region.saved_count


def restore(region: Region) -> None:
    """Undo the changes to the saved gates, and drop any gate that was made for them."""
    while region.saved_count:
        region.saved_count -= 1
        gate = region.saved[region.saved_count]
        unlink(region, gate)
        copy_gate(region, gate, SPARE)
        copy_gate(region, SPARE - 1 - region.saved_count, gate)
        link(region, gate)
        for k in range(region.fan_in[SPARE]):
            drop_if_unused(region, region.reads[SPARE, k])
    retime(region)


def is_late(region: Region, node: int) -> bool:
    return bool(region.is_live[node] and region.level[node] > region.required[node])


def retime(region: Region) -> None:
    """Follow the changes of wiring: levels towards the outputs, requirements towards the inputs."""
    while region.stale_count[LEVEL]:
        _update_level(region, _next_stale(region, LEVEL))
    while region.stale_count[REQUIRED]:
        _update_required(region, _next_stale(region, REQUIRED))


def level_after(region: Region, gate: int) -> int:
    """The level that a gate has, by what it reads."""
    level = 1
    for k in range(region.fan_in[gate]):
        level = max(level, region.level[region.reads[gate, k]] + 1)
    return level


def _update_level(region: Region, gate: int) -> None:
    level = level_after(region, gate)
    edge = region.first_edge[gate] if level != region.level[gate] else NO_EDGE
    region.level[gate] = level
    while edge != NO_EDGE:
        _mark_stale(region, LEVEL, edge // MOST_READS)
        edge = region.next_edge[edge]


def _update_required(region: Region, gate: int) -> None:
    required = region.deadline[gate] if region.output[gate] else ANY_DEPTH
    edge = region.first_edge[gate]
    while edge != NO_EDGE:
        required = min(required, region.required[edge // MOST_READS] - 1)
        edge = region.next_edge[edge]
    if required != region.required[gate] and region.is_live[gate]:
        region.required[gate] = required
        for k in range(region.fan_in[gate]):
            _mark_stale(region, REQUIRED, region.reads[gate, k])


def _mark_stale(region: Region, kind: int, node: int) -> None:
    if node >= region.first_gate and not region.is_stale[kind, node]:
        region.is_stale[kind, node] = 1
        end = region.stale_start[kind] + region.stale_count[kind]
        region.stale[kind, end % MOST_NODES] = node
        region.stale_count[kind] += 1


def _next_stale(region: Region, kind: int) -> int:
    node: int = region.stale[kind, region.stale_start[kind] % MOST_NODES]
    region.stale_start[kind] += 1
    region.stale_count[kind] -= 1
    region.is_stale[kind, node] = 0
    region.work += 16
    return node
