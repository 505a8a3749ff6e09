"""Local search on weights, compiled: refit one gate at a time until no row is wrong.

Each output has a penalty on each row, which grows while the row stays wrong. A step picks a
gate behind a wrong row, works out what each row would gain if that gate fired there, and moves
the gate's weights, one at a time, to where the rows gain most.

Arrays are indexed by node (inputs, then gates) and by row. A margin is a gate's weighted sum
less its threshold. `wanted` is 1, -1, or 0 where an output does not matter.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_MOVES_PER_STEP = 24
_RAISES_PER_DECAY = 15
_BASE_PENALTY = 8
_WALK_ON = 0.7
_DROP_A_SOURCE = 0.3


def repair(
    weights: Array,
    thresholds: Array,
    readable: Array,
    inputs: Array,
    output_nodes: Array,
    wanted: Array,
    max_fan_in: int,
    max_weight: int,
    steps: int,
    seed: int,
) -> tuple[Array, int]:
    """Change weights and thresholds in place. Return each output's wrong rows, and the work.

    Node `n` may read the nodes from `readable[n, 0]` up to but not including `readable[n, 1]`.
    """
    np.random.seed(seed)
    width, row_count = inputs.shape
    values = np.zeros((len(weights), row_count), np.int16)
    margins, flipped_margins, flips = values.copy(), values.copy(), values.copy()
    _evaluate(weights, thresholds, inputs, values, margins)
    penalties = wanted.astype(np.int32) * np.int32(_BASE_PENALTY)
    wrong = np.zeros(len(wanted), np.int64)
    reached = np.zeros(len(weights), np.bool_)
    gains = np.zeros(row_count, np.int32)
    changed = np.zeros(row_count, np.int16)
    work, steps_per_raise = 0, 4 + (len(weights) - width) // 2
    for step in range(steps + 1):
        if step % steps_per_raise == 0 or step == steps:
            decay = step % (steps_per_raise * _RAISES_PER_DECAY) == 0
            _penalise(values, output_nodes, wanted, penalties, wrong, decay)
            work += wanted.size // 8
            if step == steps or not wrong.any():
                break
        gate = _pick_gate(weights, width, output_nodes, wrong)
        edges = _flip(gate, weights, values, margins, flipped_margins, flips, reached)
        _gains(gate, output_nodes, penalties, flips, reached, gains)
        rows = np.flatnonzero(gains)
        work += edges * (8 + row_count // 16) + row_count + 400
        if not len(rows):
            continue
        work += _MOVES_PER_STEP * (2 * len(rows) + 8 * max_weight)
        thresholds[gate] -= _refit(
            weights[gate],
            readable[gate],
            values,
            margins[gate],
            rows,
            gains,
            max_fan_in,
            max_weight,
        )
        _weigh(weights[gate], thresholds[gate], values, margins[gate])
        _apply(gate, values, margins, flipped_margins, flips, reached, changed)
    return wrong, work


def _weigh(weights: Array, threshold: int, values: Array, margins: Array) -> None:
    margins[:] = -threshold
    for source in range(len(weights)):
        if weights[source]:
            _add_scaled(margins, weights[source], values[source])


def _add_scaled(total: Array, weight: int, column: Array) -> None:
    for row in range(len(total)):
        total[row] += weight * column[row]


def _evaluate(
    weights: Array, thresholds: Array, inputs: Array, values: Array, margins: Array
) -> None:
    for node in range(len(weights)):
        _weigh(weights[node], thresholds[node], values, margins[node])
        for row in range(values.shape[1]):
            values[node, row] = inputs[node, row] if node < len(inputs) else margins[node, row] >= 0


def _penalise(
    values: Array, output_nodes: Array, wanted: Array, penalties: Array, wrong: Array, decay: bool
) -> None:
    for output in range(len(wanted)):
        value, want, penalty = values[output_nodes[output]], wanted[output], penalties[output]
        count = 0
        for row in range(len(want)):
            is_wrong = want[row] == 1 - 2 * value[row]
            count += is_wrong
            penalty[row] += want[row] * is_wrong
        wrong[output] = count
        if decay:
            for row in range(len(want)):
                penalty[row] = want[row] * ((abs(penalty[row]) + _BASE_PENALTY) // 2)


def _pick_gate(weights: Array, width: int, output_nodes: Array, wrong: Array) -> int:
    """A gate behind a wrong output: any of them, or the end of a short walk back from it."""
    output = np.random.randint(0, len(wrong))
    while not wrong[output]:
        output = np.random.randint(0, len(wrong))
    gate: int = output_nodes[output]
    behind = np.zeros(len(weights), np.bool_)
    if np.random.random() < 0.5:
        behind[gate] = True
        for node in range(gate, width, -1):
            for source in range(width, node if behind[node] else 0):
                behind[source] |= weights[node, source] != 0
        return _pick_marked(behind, width, gate)
    while np.random.random() < _WALK_ON:
        for source in range(width, gate + 1):
            behind[source] = weights[gate, source] != 0
        gate = _pick_marked(behind, width, gate)
    return gate


def _pick_marked(marks: Array, first: int, last: int) -> int:
    """A random marked node from `first` to `last`, or `last` if there is none."""
    count = 0
    for node in range(first, last + 1):
        count += marks[node]
    skip = int(np.random.random() * count)
    for node in range(first, last):
        skip -= marks[node]
        if skip < 0:
            return node
    return last


def _flip(
    gate: int,
    weights: Array,
    values: Array,
    margins: Array,
    flipped_margins: Array,
    flips: Array,
    reached: Array,
) -> int:
    """What every later gate would do with this one inverted. Return the edges followed."""
    reached[:] = False
    reached[gate] = True
    for row in range(values.shape[1]):
        flips[gate, row] = 1 - 2 * values[gate, row]
    edges = 0
    for node in range(gate + 1, len(weights)):
        margin, flip, value = flipped_margins[node], flips[node], values[node]
        for source in range(gate, node):
            if weights[node, source] and reached[source]:
                if not reached[node]:
                    reached[node] = True
                    margin[:] = 0
                    _add_scaled(margin, 1, margins[node])
                    edges += 4
                _add_scaled(margin, weights[node, source], flips[source])
                edges += 1
        if reached[node]:
            for row in range(len(margin)):
                flip[row] = (margin[row] >= 0) - value[row]
    return edges


def _gains(
    gate: int, output_nodes: Array, penalties: Array, flips: Array, reached: Array, gains: Array
) -> None:
    gains[:] = 0
    own = flips[gate]
    for output in range(len(output_nodes)):
        if reached[output_nodes[output]]:
            penalty, flip = penalties[output], flips[output_nodes[output]]
            for row in range(len(gains)):
                gains[row] += penalty[row] * flip[row] * own[row]


def _apply(
    gate: int,
    values: Array,
    margins: Array,
    flipped_margins: Array,
    flips: Array,
    reached: Array,
    changed: Array,
) -> None:
    """Rows are independent, so the flipped state holds wherever the gate has changed."""
    for row in range(len(changed)):
        changed[row] = (margins[gate, row] >= 0) != values[gate, row]
        values[gate, row] ^= changed[row]
    for node in range(gate + 1, len(values)):
        if reached[node]:
            value, flip = values[node], flips[node]
            margin, flipped = margins[node], flipped_margins[node]
            for row in range(len(changed)):
                value[row] += flip[row] * changed[row]
                margin[row] += (flipped[row] - margin[row]) * changed[row]


def _refit(
    weights: Array,
    readable: Array,
    values: Array,
    all_margins: Array,
    rows: Array,
    all_gains: Array,
    max_fan_in: int,
    max_weight: int,
) -> int:
    """Move one gate's weights so that `rows` gain no less. Return the rise in its bias."""
    margins, gains, before = all_margins[rows], all_gains[rows], weights.copy()
    start = _score(margins, gains)
    # A gate whose boundary has drifted past every row could not find its way back.
    fan_in, bias = np.count_nonzero(weights), max(0, -1 - margins.max()) - max(0, margins.min())
    for at in range(len(rows)):
        margins[at] += bias
    scores = np.zeros((2, 2 * max_weight + 2), np.int32)
    dropping = fan_in >= max_fan_in and np.random.random() < _DROP_A_SOURCE
    for move in range(_MOVES_PER_STEP):
        source = np.random.randint(readable[0], readable[1])
        while not weights[source] and fan_in >= max_fan_in:
            source = np.random.randint(readable[0], readable[1])
        column, weight = values[source], weights[source]
        _score_shifts(margins, gains, rows, column, scores)
        if move == 0 and dropping:
            # A full gate can take on a new source only by giving one up.
            off = np.random.randint(min(0, weight), max(0, weight) + 1)
            on = off - weight
        elif np.random.random() < 0.5:
            off = _best_shift(scores[0], weight)
            on = _best_shift(scores[1], off - weight)
        else:
            on = _best_shift(scores[1], -weight)
            off = _best_shift(scores[0], on + weight)
        weights[source] += on - off
        fan_in += (weights[source] != 0) - (weight != 0)
        bias += off
        for at in range(len(rows)):
            margins[at] += off + (on - off) * column[rows[at]]
    if _score(margins, gains) >= start:
        return bias
    for source in range(len(weights)):
        weights[source] = before[source]
    return 0


def _score(margins: Array, gains: Array) -> int:
    total = 0
    for at in range(len(gains)):
        total += gains[at] * (margins[at] >= 0)
    return total


def _score_shifts(margins: Array, gains: Array, rows: Array, column: Array, scores: Array) -> None:
    """The gain from each shift of the margins, apart for the rows where a source is 0 and 1."""
    scores[:] = 0
    size = scores.shape[1]
    for at in range(len(rows)):
        scores[column[rows[at]], min(max(size // 2 - 1 - margins[at], 0), size - 1)] += gains[at]
    for index in range(1, size):
        scores[0, index] += scores[0, index - 1]
        scores[1, index] += scores[1, index - 1]


def _best_shift(scores: Array, centre: int) -> int:
    """A random one of the best shifts that lie within the largest weight of `centre`."""
    reach = len(scores) // 2 - 1
    low, high = max(0, centre), min(2 * reach, centre + 2 * reach) + 1
    best, ties = scores[low], 0
    for index in range(low, high):
        best = max(best, scores[index])
    for index in range(low, high):
        ties += scores[index] == best
    skip = int(np.random.random() * ties)
    for index in range(low, high):
        skip -= scores[index] == best
        if skip < 0:
            break
    return index - reach
