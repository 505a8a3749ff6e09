"""Cut enumeration, compiled: a cut for each node, first the earliest, then the smallest on time.

This is mapping with priority cuts (Mishchenko, Cho, Chatterjee and Brayton, ICCAD 2007), with
area recovery by area flow and then by exact area.
"""

from typing import Any, NamedTuple

from gatesim.synthesis.cuts.matching import (
    LEAF_OFF,
    UNBUILDABLE,
    Cut,
    Pricing,
    arrival,
    flipped,
    ones_in,
    price,
    swapped,
)

# A node's row of cuts: itself as a leaf, the ones it offers its readers, and the one it takes.
_MOST_OFFERED = 10
CHOSEN = _MOST_OFFERED + 1
ROW = CHOSEN + 1
_NO_END = 1 << 40
_MOST_FOLLOWED = 60  # leaves, in working out what a cut alone needs

EARLIEST, LEAST_FLOW, LEAST_AREA = range(3)


class Node:
    left: int  # literals; an input has neither
    right: int
    is_choice: int
    outputs: int  # how many it drives
    deadline: int  # of those outputs
    offered: int
    readers: int  # among the chosen cuts and the outputs
    usual_readers: float
    required: int


class Board(NamedTuple):
    nodes: Any
    cuts: Any  # by node and place. Node 0 is never a leaf, so its row holds the cut on trial.
    trail: Any
    pricing: Pricing
    first_gate: int


def select(board: Board, aim: int, start: int, end: int) -> None:
    """One pass over some nodes, in order. None ends later than it is required, if it was not."""
    for node in range(start, end):
        own = board.cuts[node, 0]
        own.size, own.signature, own.word = 1, 1 << node % 63, ~LEAF_OFF[0]
        own.leaves[0] = node
        if node < board.first_gate:
            continue
        chosen = board.cuts[node, CHOSEN]
        if aim == EARLIEST:
            board.nodes[node].required, chosen.rank = 0, 1e30
        else:
            _rate(board, node, chosen)
        if aim == LEAST_AREA:
            _choose_by_area(board, node)
        else:
            _enumerate(board, node, aim)


def _enumerate(board: Board, node: int, aim: int) -> None:
    """A choice has the cuts of both its sides, and an AND has their unions."""
    own, trial = board.nodes[node], board.cuts[0, 0]
    left, right = own.left >> 1, own.right >> 1
    own.offered = 0
    if own.is_choice:
        for literal in (own.left, own.right):
            for place in range(1, board.nodes[literal >> 1].offered + 1):
                board.cuts[0, 0] = board.cuts[literal >> 1, place]
                trial.word ^= -(literal & 1)
                _consider(board, node, aim)
            board.cuts[0, 0] = board.cuts[literal >> 1, CHOSEN]
            trial.word ^= -(literal & 1)
            _consider(board, node, aim)
        return
    for i in range(board.nodes[left].offered + 1):
        for j in range(board.nodes[right].offered + 1):
            a, b = board.cuts[left, i], board.cuts[right, j]
            if _unite(a, b, trial, board.pricing.most_leaves):
                first, second = _word_over(a, trial), _word_over(b, trial)
                trial.word = (first ^ -(own.left & 1)) & (second ^ -(own.right & 1))
                _drop_idle_leaves(trial)
                _consider(board, node, aim)


def _unite(a: Cut, b: Cut, union: Cut, most: int) -> bool:
    if ones_in(a.signature | b.signature) > most:
        return False
    i = j = size = 0
    while i < a.size or j < b.size:
        if size == most:
            return False
        x, y = a.leaves[i] if i < a.size else _NO_END, b.leaves[j] if j < b.size else _NO_END
        union.leaves[size] = min(x, y)
        i, j, size = i + (x <= y), j + (y <= x), size + 1
    union.size = size
    return True


def _word_over(part: Cut, whole: Cut) -> int:
    word, place = part.word, whole.size - 1
    for leaf in range(part.size - 1, -1, -1):
        while whole.leaves[place] != part.leaves[leaf]:
            place -= 1
        word = swapped(word, leaf, place)
    return word


def _drop_idle_leaves(cut: Cut) -> None:
    kept = cut.signature = 0
    for leaf in range(cut.size):
        if flipped(cut.word, leaf) != cut.word:
            cut.word = swapped(cut.word, kept, leaf)
            cut.leaves[kept] = cut.leaves[leaf]
            cut.signature |= 1 << cut.leaves[leaf] % 63
            kept += 1
    cut.size = kept


def _consider(board: Board, node: int, aim: int) -> None:
    """Take the cut on trial if it is the best so far, and offer it if it is among the best."""
    own, row, trial = board.nodes[node], board.cuts[node], board.cuts[0, 0]
    for place in range(1, own.offered + 1):
        if row[place].signature == trial.signature and row[place].word == trial.word:
            return
    _time_leaves(board, trial)
    if not price(board.pricing, trial):
        return
    _rate(board, node, trial)
    if trial.form != UNBUILDABLE and trial.rank < row[CHOSEN].rank:
        row[CHOSEN] = trial
    # A small cut leaves its readers room to be early too.
    trial.rank += 1e6 * trial.size * (aim == EARLIEST)
    place = own.offered + 1
    while place > 1 and row[place - 1].rank > trial.rank:
        if place <= _MOST_OFFERED:
            row[place] = row[place - 1]
        place -= 1
    if place <= _MOST_OFFERED:
        row[place] = trial
        own.offered = min(own.offered + 1, _MOST_OFFERED)


def _time_leaves(board: Board, cut: Cut) -> None:
    for k in range(cut.size):
        board.pricing.times[k] = board.cuts[cut.leaves[k], CHOSEN].arrival


def _rate(board: Board, node: int, cut: Cut) -> None:
    _time_leaves(board, cut)
    cut.flow = cut.area
    for k in range(cut.size):
        behind = board.cuts[cut.leaves[k], CHOSEN]
        cut.flow += behind.flow / board.nodes[cut.leaves[k]].usual_readers
    cut.arrival = arrival(board.pricing, cut)
    cut.rank = _rank(cut, cut.flow, board.nodes[node].required)


def _rank(cut: Cut, area: float, required: int) -> float:
    return 1e7 * max(cut.arrival - required, 0) + area + 0.01 * cut.size + 0.001 * cut.arrival


def _choose_by_area(board: Board, node: int) -> None:
    """Choose again among the cuts on offer, by the gates that nothing else needs."""
    own, row = board.nodes[node], board.cuts[node]
    freed = _spread(board, row[CHOSEN], -1, 0, _MOST_FOLLOWED)[1] if own.readers else 0
    best, least = CHOSEN, 1e30
    for turn in range(own.offered + 1):
        place = turn if turn else CHOSEN
        if row[place].form != UNBUILDABLE:
            _rate(board, node, row[place])
            area, end = _spread(board, row[place], 1, freed, freed + _MOST_FOLLOWED)
            _take_back(board, 1, freed, end)
            rank = _rank(row[place], area, own.required)
            if rank < least:
                best, least = place, rank
    _take_back(board, -1, 0, freed)
    if own.readers and best != CHOSEN:
        _spread(board, row[best], 1, 0, _NO_END)
        _spread(board, row[CHOSEN], -1, 0, _NO_END)
    row[CHOSEN] = row[best]


def _spread(board: Board, cut: Cut, step: int, start: int, most: int) -> tuple[float, int]:
    """Count one reader more or fewer on a cut's leaves, and on those of each that comes or goes.

    Returns the area that came or went, and the end of the leaves' stretch of `trail`.
    """
    area, done, end = cut.area, start, _list_leaves(board, cut, start)
    while done < end:
        leaf = board.trail[done]
        done += 1
        board.nodes[leaf].readers += step
        if board.nodes[leaf].readers == max(step, 0):
            area += board.cuts[leaf, CHOSEN].area
            if end < most:
                end = _list_leaves(board, board.cuts[leaf, CHOSEN], end)
    return area, end


def _list_leaves(board: Board, cut: Cut, end: int) -> int:
    for k in range(cut.size):
        board.trail[end + k] = cut.leaves[k]
    return end + cut.size


def _take_back(board: Board, step: int, start: int, end: int) -> None:
    for at in range(start, end):
        board.nodes[board.trail[at]].readers -= step


def require(board: Board) -> None:
    """From the outputs back: which nodes the chosen cuts need, and by when."""
    for own in board.nodes:
        own.readers, own.required = own.outputs, own.deadline
    for node in range(len(board.nodes) - 1, 0, -1):
        own = board.nodes[node]
        own.usual_readers = max(1.0, (own.usual_readers + 2 * own.readers) / 3)
        if own.readers:
            _require_leaves(board, board.cuts[node, CHOSEN], own.required)
        if own.is_choice:
            for literal in (own.left, own.right):
                side = board.nodes[literal >> 1]
                side.required = min(side.required, own.required)


def _require_leaves(board: Board, cut: Cut, required: int) -> None:
    """Share out a cut's slack: the same to all leaves, and then what more each can take."""
    times = board.pricing.times
    slack = max(required - cut.arrival, 0)
    _time_leaves(board, cut)
    for k in range(cut.size):
        times[k] += slack
    for k in range(cut.size):
        earliest, times[k] = times[k], max(times[k], required)
        while times[k] > earliest and arrival(board.pricing, cut) > required:
            times[k] = times[k] - 1 if times[k] > required - 8 else earliest
        leaf = board.nodes[cut.leaves[k]]
        leaf.readers += 1
        leaf.required = min(leaf.required, times[k])
