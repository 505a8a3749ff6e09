"""Windowing: a few leaves and the gates that they decide, with a truth table for each.

Simulating all of a window's rows gives a gate's care set. Patterns that never arise are its
satisfiability don't-cares, and rows on which flipping it shows nowhere its observability
don't-cares.
"""

from random import Random
from typing import Annotated, Any

from gatesim.synthesis.annealing.lanes import add_where, below, spread
from gatesim.synthesis.annealing.region import MOST_NODES, MOST_READS, NO_EDGE, Region, draw

MOST_LEAVES = MOST_READS
MOST_WORDS = 1 << MOST_LEAVES - 6
STORE_WORDS = 1 << 22
_MOST_NEARBY = 400
_MOST_SIZE = 64

# A window grows towards the gate with the least distance from the first, counting its new leaves.
_PER_LEAF = 16
_TO_READER = 2
_TO_READ = 5
_TO_SIBLING = 30
_NOISE = 10

_FIRST_WORDS = (
    *(sum((~row >> leaf & 1) << row for row in range(64)) for leaf in range(6)),
    *(Random(leaf).getrandbits(63) for leaf in range(6, MOST_LEAVES)),
)

OUTSIDE, NEARBY, LEAF, INNER = range(4)


class Window:
    """A table is `words` words of `store`, and has a bit for each assignment of the leaves.

    Node 0 has the table of ones, so that a bias is a weight like any other.
    """

    count: int
    nodes: Annotated[Any, int, MOST_NODES]  # the leaves and the inner gates
    role: Annotated[Any, int, MOST_NODES]
    leaf_count: int
    is_whole: int  # whether the leaves are the region's inputs, in order
    words: int
    used: int
    table: Annotated[Any, int, MOST_NODES]  # where each node's table starts
    store: Annotated[Any, int, STORE_WORDS]

    nearby_count: int
    nearby: Annotated[Any, int, MOST_NODES]
    missing: Annotated[Any, int, MOST_NODES]  # how many of a gate's reads lie outside
    distance: Annotated[Any, int, MOST_NODES]

    visit: int
    visited: Annotated[Any, int, MOST_NODES]  # `visit` on the target and all that depends on it
    affected_count: int
    affected: Annotated[Any, int, MOST_NODES]  # the target, then the nearest that depend on it
    is_affected: Annotated[Any, int, MOST_NODES]
    care: Annotated[Any, int, MOST_WORDS]
    starts: Annotated[Any, int, MOST_READS]


def leaf_word(leaf: int, word: int) -> int:
    """Rows are scrambled, so that any one word is a fair sample of them all."""
    return _FIRST_WORDS[leaf] if leaf < 6 else _FIRST_WORDS[leaf] ^ -(word >> leaf - 6 & 1)


def word_at(window: Window, place: int) -> int:
    """The mask spares compiled code its test for a negative index."""
    return int(window.store[place & STORE_WORDS - 1])


def is_inside(window: Window, node: int) -> bool:
    return bool(window.role[node] >= LEAF)


def clear(window: Window) -> None:
    for k in range(window.count):
        window.role[window.nodes[k]] = OUTSIDE
    window.count = window.leaf_count = window.is_whole = 0


def take_whole(region: Region, window: Window) -> None:
    for node in range(1, region.end):
        if node < region.first_gate or region.is_live[node]:
            window.role[node] = INNER if region.is_live[node] else LEAF
            window.nodes[window.count] = node
            window.count += 1
    window.leaf_count = region.first_gate - 1
    window.is_whole = 1


def grow(region: Region, window: Window, pivot: int, leaves: int) -> None:
    """Take in a gate, and then whichever neighbours add the fewest leaves."""
    window.nearby_count = 0
    _notice(region, window, pivot, 0)
    gate = pivot
    while gate and window.count < _MOST_SIZE:
        _take(region, window, gate)
        leaves = max(leaves, window.leaf_count)
        gate, least = 0, 1 << 30
        for k in range(window.nearby_count):
            node = window.nearby[k]
            added = window.missing[node] - (window.role[node] == LEAF)
            price = _PER_LEAF * added + window.distance[node]
            if price < least and window.leaf_count + added <= leaves and window.role[node] != INNER:
                gate, least = node, price
        region.work += 2 * window.nearby_count
    for k in range(window.nearby_count):
        if window.role[window.nearby[k]] == NEARBY:
            window.role[window.nearby[k]] = OUTSIDE


def _take(region: Region, window: Window, gate: int) -> None:
    distance = window.distance[gate]
    was_leaf = window.role[gate] == LEAF
    window.role[gate] = INNER
    if was_leaf:
        window.leaf_count -= 1
    else:
        _enter(region, window, gate, distance + _TO_READER)
    for k in range(region.fan_in[gate]):
        node = region.reads[gate, k]
        if not is_inside(window, node):
            if region.is_live[node]:
                _notice(region, window, node, distance + _TO_READ)
            window.role[node] = LEAF
            window.leaf_count += 1
            _enter(region, window, node, distance + _TO_SIBLING)


def _enter(region: Region, window: Window, node: int, distance: int) -> None:
    window.nodes[window.count] = node
    window.count += 1
    edge = region.first_edge[node]
    while edge != NO_EDGE:
        reader = edge // MOST_READS
        if window.role[reader] != OUTSIDE:
            window.missing[reader] -= 1
        elif window.nearby_count < _MOST_NEARBY:
            _notice(region, window, reader, distance)
        edge = region.next_edge[edge]


def _notice(region: Region, window: Window, gate: int, distance: int) -> None:
    """List a gate among those that the window could take in."""
    if window.role[gate] != OUTSIDE:
        return
    window.role[gate] = NEARBY
    window.nearby[window.nearby_count] = gate
    window.nearby_count += 1
    window.distance[gate] = distance + draw(region, _NOISE)
    missing = 0
    for k in range(region.fan_in[gate]):
        missing += not is_inside(window, region.reads[gate, k])
    window.missing[gate] = missing
    region.work += 20


def forget_dropped(region: Region, window: Window) -> None:
    kept = 0
    for k in range(window.count):
        node = window.nodes[k]
        if node < region.first_gate or region.is_live[node]:
            window.nodes[kept] = node
            kept += 1
        else:
            window.leaf_count -= window.role[node] == LEAF
            window.role[node] = OUTSIDE
    window.count = kept


def add_inner(window: Window, gate: int) -> None:
    window.role[gate] = INNER
    window.nodes[window.count] = gate
    window.count += 1


def inner_fan_out(region: Region, window: Window, node: int) -> int:
    count, edge = 0, region.first_edge[node]
    while edge != NO_EDGE:
        count += window.role[edge // MOST_READS] == INNER
        edge = region.next_edge[edge]
    return count


def inner_reader(region: Region, window: Window, node: int) -> int:
    """A random inner gate that reads a node, or 0."""
    chosen, seen, edge = 0, 0, region.first_edge[node]
    while edge != NO_EDGE:
        if window.role[edge // MOST_READS] == INNER:
            seen += 1
            if draw(region, seen) == 0:
                chosen = edge // MOST_READS
        edge = region.next_edge[edge]
    return chosen


_MOST_AFFECTED = 20
_GAP = 8  # spreads the tables over the processor's cache


def fill_tables(region: Region, window: Window) -> None:
    words = window.words = 1 << max(window.leaf_count - 6, 0)
    window.used = 0
    make_room(window, 0)
    for word in range(words):
        window.store[word] = -1
    leaf = 0
    for k in range(window.count):
        node = window.nodes[k]
        make_room(window, node)
        if window.role[node] == LEAF:
            for word in range(words):
                window.store[window.table[node] + word] = leaf_word(leaf, word)
            leaf += 1
    simulate_all(region, window)


def simulate_all(region: Region, window: Window) -> None:
    _sort_by_level(region, window.nodes, window.count)
    for k in range(window.count):
        node = window.nodes[k]
        if window.role[node] == INNER:
            simulate(region, window, node, window.table[node])


def make_room(window: Window, node: int) -> None:
    """Give a node its table, and after it a second for its value while the target is flipped."""
    window.table[node] = window.used
    window.used += 2 * window.words + _GAP


def has_room(words: int, used: int, nodes: int) -> bool:
    return used + nodes * (2 * words + _GAP) < STORE_WORDS


def _sort_by_level(region: Region, nodes: Any, count: int) -> None:
    """Shell's sort, which needs no memory."""
    gap = count
    while gap > 1:
        gap = gap // 3 + 1 if gap > 12 else 1
        for k in range(gap, count):
            node, at = nodes[k], k
            while at >= gap and region.level[nodes[at - gap]] > region.level[node]:
                nodes[at] = nodes[at - gap]
                at -= gap
            nodes[at] = node


def simulate(region: Region, window: Window, gate: int, start: int) -> None:
    """Write a gate's table at `start`, from exact integer sums."""
    fan_in, bias = region.fan_in[gate], region.bias[gate]
    for k in range(fan_in):
        node = region.reads[gate, k]
        window.starts[k] = window.table[node] + window.is_affected[node] * window.words
    for word in range(window.words):
        sums = spread(bias)
        for k in range(fan_in):
            sums = add_where(
                sums, word_at(window, window.starts[k] + word), region.weights[gate, k]
            )
        window.store[start + word] = ~below(sums, 0)
    region.work += 30 + window.words * (fan_in + 2) // 2


def mark_dependants(region: Region, window: Window, target: int) -> None:
    """Mark what the target may not read, and list the nearest inner gates that depend on it."""
    # A path may leave the window and come back through a leaf.
    highest = 0
    for k in range(window.count):
        if window.role[window.nodes[k]] == LEAF:
            highest = max(highest, region.level[window.nodes[k]])
    window.visit += 1
    window.visited[target] = window.visit
    region.queue[0] = target
    done, count, inner = 0, 1, 0
    while done < count:
        node = region.queue[done]
        done += 1
        if window.role[node] == INNER:
            window.affected[inner] = node
            inner += 1
        edge = region.first_edge[node]
        while edge != NO_EDGE:
            reader = edge // MOST_READS
            is_near = region.level[reader] <= highest or window.role[reader] == INNER
            if is_near and window.visited[reader] != window.visit:
                window.visited[reader] = window.visit
                region.queue[count] = reader
                count += 1
            edge = region.next_edge[edge]
    _sort_by_level(region, window.affected, inner)
    window.affected_count = min(inner, _MOST_AFFECTED)
    region.work += 20 * count + 2 * window.count


def find_care(region: Region, window: Window, cares: Any) -> None:
    """The rows on which flipping the target shows beyond the affected gates.

    `cares` has the rows on which each output matters, for a window over all inputs, or is empty.
    """
    words, store, count = window.words, window.store, window.affected_count
    has_cares = window.is_whole and len(cares) > 0
    for k in range(count):
        window.is_affected[window.affected[k]] = 1
    for word in range(words):
        window.care[word] = 0
    for k in range(count):
        gate = window.affected[k]
        start, output = window.table[gate], region.output[gate]
        if k:
            simulate(region, window, gate, start + words)
        else:
            for word in range(words):
                store[start + words + word] = ~store[start + word]
        always_shows = _is_read_beyond(region, window, gate) or (output > 0 and not has_cares)
        for word in range(words if always_shows or output else 0):
            changed = store[start + word] ^ store[start + words + word]
            window.care[word] |= changed if always_shows else changed & cares[output - 1, word]
        region.work += words // 2
        if always_shows and k == 0:
            window.affected_count = 1
            break
    for k in range(count):
        window.is_affected[window.affected[k]] = 0


def _is_read_beyond(region: Region, window: Window, gate: int) -> bool:
    edge = region.first_edge[gate]
    while edge != NO_EDGE and window.is_affected[edge // MOST_READS]:
        edge = region.next_edge[edge]
    return bool(edge != NO_EDGE)


def adopt_table(window: Window, start: int) -> None:
    """Give the target the table at `start`, and pass the change on to the affected gates."""
    words, store = window.words, window.store
    target = window.table[window.affected[0]]
    for word in range(words):
        changed = store[start + word] ^ store[target + word]
        if changed:
            for k in range(window.affected_count):
                at = window.table[window.affected[k]] + word
                store[at] ^= changed & (store[at] ^ store[at + words])
