"""Resubstitution: giving one gate new reads and weights, from among the divisors in a window.

Where ABC tries small AND trees over the divisors, a linear program here looks for one threshold
gate that is right on the care set. Some divisors are proposals: gates that do not exist yet,
offered in case one lets another gate go.
"""

from math import inf
from typing import Any, NamedTuple

from gatesim.synthesis.annealing.region import (
    MOST_READS,
    SPARE,
    Region,
    chance,
    copy_gate,
    draw,
    drop_if_unused,
    is_admitted,
    is_late,
    is_removable,
    level_after,
    link,
    release_node,
    retime,
    save,
    take_node,
    unlink,
)
from gatesim.synthesis.annealing.simplex import Program, find_gate
from gatesim.synthesis.annealing.window import (
    INNER,
    Window,
    add_inner,
    adopt_table,
    find_care,
    forget_dropped,
    inner_reader,
    is_inside,
    make_room,
    mark_dependants,
    simulate,
)

_FEWEST_OTHERS = 5
_MORE_OTHERS = 10

# Factors on the price of a divisor's weight. The noise makes each try find another gate.
_PRICE_NOISE = 1.3
_PRICE_IF_READ = 0.2
_PRICE_IF_READ_BY_BANNED = 0.4
_PRICE_OF_PRIVACY = 1.3  # a gate with few readers is better left to go
_PRICE_IF_DEEP = 2.5

_STRIDE = 8209  # a prime past any window's size, so that its steps visit every node


class Request(NamedTuple):
    """What a move asks of one gate."""

    target: int
    banned: int  # a node that it must do without, or 0
    proposals: int  # how many new gates it is offered
    is_earlier: bool  # whether it must come a level earlier


def resubstitute(
    region: Region, window: Window, program: Program, cares: Any, request: Request, budget: float
) -> float:
    """Meet a request, and return what that cost; `inf` if nothing changed."""
    target, level = request.target, region.level[request.target]
    program.latest = level - 2 if request.is_earlier else max(level, region.required[target]) - 1
    mark_dependants(region, window, target)
    find_care(region, window, cares)
    _choose_divisors(region, window, program, request)
    existing, used, size = program.count, window.used, region.gate_count
    for _ in range(request.proposals if existing > 2 else 0):
        propose(region, window, program, target, request.banned, existing)
    cost = _cost(region, window, target) if find_gate(region, window, program, target) else inf
    if cost <= budget and _agrees_on_care_set(region, window, target) and _is_built(region, window):
        adopt_table(window, window.table[SPARE])
        size += _replace(region, window, target)
    else:
        cost = inf
    if not _release_proposals(region, window, program, existing):
        window.used = used
    if region.gate_count < size:
        region.saved_count = 0  # a gate has gone, so there is no way back
        forget_dropped(region, window)
    return cost


def _release_proposals(region: Region, window: Window, program: Program, existing: int) -> int:
    """Give back the proposed gates that were not taken. Returns how many were."""
    taken = 0
    for column in range(existing, program.count):
        if is_inside(window, program.divisors[column]):
            taken += 1
        else:
            release_node(region, program.divisors[column])
    return taken


def _choose_divisors(region: Region, window: Window, program: Program, request: Request) -> None:
    """What the two gates read, and a few others. Offering every node finds less for the time."""
    target, banned = request.target, request.banned
    program.count = 1
    window.visited[banned] = window.visit
    _offer_reads(region, window, program, target, _PRICE_IF_READ)
    _offer_reads(region, window, program, banned, _PRICE_IF_READ_BY_BANNED)
    for k in range(region.fan_in[target] if request.is_earlier else 0):
        if region.level[region.reads[target, k]] > program.latest:
            _offer_reads(region, window, program, region.reads[target, k], _PRICE_IF_READ_BY_BANNED)
    most = max(program.count - 1, region.fan_in[target] + region.fan_in[banned])
    most += _FEWEST_OTHERS + draw(region, _MORE_OTHERS)
    if window.count > most:
        _offer_neighbours(region, window, program, most)
    at = draw(region, window.count)
    for _ in range(window.count):
        if program.count >= most:
            break
        _offer(region, window, program, window.nodes[at], 1.0)
        at = (at + _STRIDE) % window.count
    region.work += 12 * program.count


def _offer_reads(region: Region, window: Window, program: Program, gate: int, price: float) -> None:
    for k in range(region.fan_in[gate] if program.count <= 3 * MOST_READS else 0):
        _offer(region, window, program, region.reads[gate, k], price)


def _offer_neighbours(region: Region, window: Window, program: Program, most: int) -> None:
    """Fill most of the places with what the divisors so far read, and with their readers."""
    for _ in range(most):
        if 1 < program.count < most * 3 // 4:
            node = program.divisors[1 + draw(region, program.count - 1)]
            if region.fan_in[node] and draw(region, 2):
                node = region.reads[node, draw(region, region.fan_in[node])]
            else:
                node = inner_reader(region, window, node)
            _offer(region, window, program, node, 1.0)


def _offer(region: Region, window: Window, program: Program, node: int, price: float) -> None:
    is_trivial = window.role[node] == INNER and region.fan_in[node] < 2
    if window.visited[node] == window.visit or is_trivial or not is_inside(window, node):
        return
    window.visited[node] = window.visit
    if region.level[node] > program.latest:
        return
    if is_removable(region, node):
        price *= 1 + _PRICE_OF_PRIVACY / region.fan_out[node]
    if region.level[node] >= region.level[window.affected[0]]:
        price *= _PRICE_IF_DEEP
    program.divisors[program.count] = node
    program.prices[program.count] = price * (1 + _PRICE_NOISE * chance(region))
    program.count += 1


def _cost(region: Region, window: Window, target: int) -> float:
    """The change in gates, reads and depth if the spare gate took the target's place."""
    gates, reads = 0, region.fan_in[SPARE] - region.fan_in[target]
    for k in range(region.fan_in[SPARE]):
        node = region.reads[SPARE, k]
        if not is_inside(window, node):
            gates, reads = gates + 1, reads + region.fan_in[node]
    for k in range(region.fan_in[target]):
        node = region.reads[target, k]
        goes = is_removable(region, node) and region.fan_out[node] == 1
        for other in range(region.fan_in[SPARE] if goes else 0):
            goes &= region.reads[SPARE, other] != node
        if goes:
            gates, reads = gates - 1, reads - region.fan_in[node]
    saves_time = is_late(region, target) and level_after(region, SPARE) < region.level[target]
    return float(gates + region.read_cost * reads - region.depth_cost * saves_time)


def _agrees_on_care_set(region: Region, window: Window, target: int) -> bool:
    """The exact check of every change: the same value on every row that is cared about."""
    old = window.table[target]
    new = window.table[SPARE] = window.used
    simulate(region, window, SPARE, new)
    wrong = 0
    for word in range(window.words):
        wrong |= (window.store[old + word] ^ window.store[new + word]) & window.care[word]
    return wrong == 0


def _is_built(region: Region, window: Window) -> bool:
    """Whether the spare gate, and each proposal that it reads, keeps the tolerance."""
    for k in range(region.fan_in[SPARE]):
        node = region.reads[SPARE, k]
        if not is_inside(window, node) and not is_admitted(region, node):
            return False
    return is_admitted(region, SPARE)


def _replace(region: Region, window: Window, target: int) -> int:
    """Put the spare gate in the target's place. Returns how many proposed gates came with it."""
    old = save(region, target)
    unlink(region, target)
    copy_gate(region, SPARE, target)
    link(region, target)
    added = 0
    for k in range(region.fan_in[target]):
        node = region.reads[target, k]
        if not is_inside(window, node):
            link(region, node)
            region.is_live[node] = 1
            add_inner(window, node)
            added += 1
    region.gate_count += added
    for k in range(region.fan_in[old]):
        drop_if_unused(region, region.reads[old, k])
    retime(region)
    return added


# The chance of each choice in making a variant.
_LIKE_TARGET = 0.5
_LIKE_BANNED = 0.15
_MOST_DROPPING = 0.8
_INVERTING = 0.12
_NEW_THRESHOLD = 0.2

_PRICE = 40.0  # so high that a new gate is used only where the existing ones will not do


def propose(
    region: Region, window: Window, program: Program, target: int, banned: int, existing: int
) -> None:
    """Add a divisor: a random variant of the target, the banned gate or an existing divisor."""
    pick = chance(region)
    model = banned if pick < _LIKE_BANNED else program.divisors[1 + draw(region, existing - 1)]
    is_earlier = program.latest < region.level[target] - 1
    if is_earlier and pick < 1 - _LIKE_TARGET:
        model = banned
    if pick > 1 - _LIKE_TARGET or window.role[model] != INNER:
        model = target
    gate = take_node(region)
    _vary(region, gate, model, banned, program.latest)
    _set_threshold(region, gate)
    region.level[gate] = level_after(region, gate)
    if not 2 <= region.fan_in[gate] <= region.max_fan_in:
        release_node(region, gate)
        return
    make_room(window, gate)
    simulate(region, window, gate, window.table[gate])
    program.divisors[program.count] = gate
    program.prices[program.count] = _PRICE * (1 + chance(region))
    program.count += 1
    region.work += 150


def _vary(region: Region, gate: int, model: int, banned: int, latest: int) -> None:
    """Copy the model with some of its reads held at 0 or 1, and a few inverted."""
    count, bias = 0, region.bias[model]
    dropping = _MOST_DROPPING * chance(region)
    for k in range(region.fan_in[model]):
        node, weight = region.reads[model, k], region.weights[model, k]
        if node == banned or region.level[node] >= latest or chance(region) < dropping:
            bias += weight * draw(region, 2)
            continue
        if chance(region) < _INVERTING:
            bias, weight = bias + weight, -weight
        region.reads[gate, count], region.weights[gate, count] = node, weight
        count += 1
    region.fan_in[gate], region.bias[gate] = count, bias


def _set_threshold(region: Region, gate: int) -> None:
    """Keep the gate from being constant."""
    bias, lowest, highest = region.bias[gate], 0, 0
    for k in range(region.fan_in[gate]):
        lowest += min(region.weights[gate, k], 0)
        highest += max(region.weights[gate, k], 0)
    if lowest + bias >= 0 or highest + bias < 0 or chance(region) < _NEW_THRESHOLD:
        region.bias[gate] = -lowest - 1 - draw(region, highest - lowest)
