"""Finding a threshold gate over a window's nodes: a dual simplex that adds rows as it needs them.

It minimises the sum of `price * |weight|`, which leaves most weights at 0. Floating point only
proposes weights; the caller checks them in integers.
"""

from math import floor
from typing import Annotated, Any

from gatesim.synthesis.annealing.lanes import LARGEST_SUM, add_where, below, first_row, lane, spread
from gatesim.synthesis.annealing.region import MOST_READS, MOST_WEIGHT, SPARE, Region
from gatesim.synthesis.annealing.window import Window, word_at

MOST_DIVISORS = 96
_EXTRA_ACTIVE = 4
_MOST_ACTIVE = MOST_READS + _EXTRA_ACTIVE + 2
_MOST_PIVOTS = 200
_MOST_SCALE = 6
_SLIGHT_CROSSING = 1.5
_SAMPLE_WORDS = 8
_TINY = 1e-7
_NEVER = 1e30
_SLACK = -1


class Program:
    """A tableau with a row for each active (basic) weight, over the variables that rest at 0.

    A column holds a resting weight, or else the slack of a constraint that is tight.
    """

    latest: int  # the highest level that a divisor may have
    count: int
    divisors: Annotated[Any, int, MOST_DIVISORS]  # the first is node 0, whose weight is the bias
    prices: Annotated[Any, float, MOST_DIVISORS]
    homes: Annotated[Any, int, MOST_DIVISORS]  # where their tables start

    resting: Annotated[Any, int, MOST_DIVISORS]  # each column's divisor, or _SLACK
    tables: Annotated[Any, int, MOST_DIVISORS]
    direction: Annotated[Any, float, MOST_DIVISORS]  # the weight is this times the variable
    to_raise: Annotated[Any, float, MOST_DIVISORS]  # reduced costs
    to_lower: Annotated[Any, float, MOST_DIVISORS]

    active_count: int
    active: Annotated[Any, int, _MOST_ACTIVE]
    sign: Annotated[Any, float, _MOST_ACTIVE]
    value: Annotated[Any, float, _MOST_ACTIVE]
    rows: Annotated[Any, float, _MOST_ACTIVE, MOST_DIVISORS]
    starts: Annotated[Any, int, _MOST_ACTIVE]
    whole: Annotated[Any, int, _MOST_ACTIVE]  # the active weights as integers

    broken: Annotated[Any, float, MOST_DIVISORS]  # the row of a constraint that does not hold
    shortfall: float


def find_gate(region: Region, window: Window, program: Program, target: int) -> bool:
    """Make the spare gate a candidate for the target's table, on the rows that are cared about."""
    program.active_count = 0
    for column in range(program.count):
        program.resting[column] = column
        program.tables[column] = program.homes[column] = window.table[program.divisors[column]]
        program.direction[column] = 1.0
        program.to_raise[column] = program.to_lower[column] = program.prices[column]
    for _ in range(_MOST_PIVOTS):
        # A weight that has just crossed zero often comes back, so wrong rows are mended first.
        leaving, row = _wrong_sign(program), -1
        is_crowded = program.active_count >= region.max_fan_in
        if leaving < 0 or not (is_crowded or abs(program.value[leaving]) > _SLIGHT_CROSSING):
            row = _wrong_row(region, window, program, window.table[target])
        if row >= 0:
            leaving = -1
            _state_row(window, program, window.table[target], row)
        elif leaving >= 0:
            _state_bound(program, leaving, program.sign[leaving], 0.0)
        elif not _state_weight_limit(program, region.max_weight):
            return _round(region, program)
        region.work += 60 + program.count * (program.active_count + 12) // 5
        if not _pivot(program, leaving) or program.active_count > region.max_fan_in + _EXTRA_ACTIVE:
            break
    return False


def _wrong_sign(program: Program) -> int:
    worst, least = -1, -_TINY
    for k in range(program.active_count):
        if program.active[k] and program.sign[k] * program.value[k] < least:
            worst, least = k, program.sign[k] * program.value[k]
    return worst


def _state_weight_limit(program: Program, limit: int) -> bool:
    for k in range(program.active_count):
        if program.active[k] and abs(program.value[k]) > limit + _TINY:
            _state_bound(program, k, -program.sign[k], float(limit))
            return True
    return False


def _state_bound(program: Program, k: int, factor: float, constant: float) -> None:
    """The constraint `factor * weight + constant >= 0`."""
    program.shortfall = factor * program.value[k] + constant
    for column in range(program.count):
        program.broken[column] = factor * program.rows[k, column]


def _wrong_row(region: Region, window: Window, program: Program, target: int) -> int:
    """A row that the weights miss by much, or -1. A sum must be 0 or more, or else -1 or less."""
    count, total = program.active_count, 2.0
    for k in range(count):
        total += abs(program.value[k])
    unit = int(LARGEST_SUM / total)
    for k in range(count):
        program.whole[k] = floor(program.value[k] * unit + 0.5)
        program.starts[k] = program.homes[program.active[k]]
    worst, miss = -1, count // 2  # rounding explains a smaller miss
    at, end = 0, window.words
    while at < end:
        word, at = at, at + 1
        care = window.care[word]
        if not care:
            continue
        sums = spread(0)
        for k in range(count):
            sums = add_where(sums, word_at(window, program.starts[k] + word), program.whole[k])
        wanted = window.store[target + word]
        while True:
            too_low, too_high = below(sums, -miss), ~below(sums, miss - unit + 1)
            wrong = care & (wanted & too_low | ~wanted & too_high)
            if not wrong:
                break
            row = first_row(wrong)
            miss = -lane(sums, row) if wanted >> row & 1 else lane(sums, row) + unit
            worst = 64 * word + row
            end = min(end, at + at // 4 + _SAMPLE_WORDS)
    region.work += at * (count + 5) // 2
    return worst


def _state_row(window: Window, program: Program, target: int, row: int) -> None:
    word, bit = row >> 6, row & 63
    fires = window.store[target + word] >> bit & 1
    side = 1.0 if fires else -1.0
    for column in range(program.count):
        is_on = word_at(window, program.tables[column] + word) >> bit & 1
        program.broken[column] = side * is_on * program.direction[column]
    program.shortfall = fires - 1.0
    for k in range(program.active_count):
        if window.store[program.starts[k] + word] >> bit & 1:
            program.shortfall += side * program.value[k]
            for column in range(program.count):
                program.broken[column] += side * program.rows[k, column]


def _pivot(program: Program, leaving: int) -> bool:
    """Mend the broken constraint at the least cost. False if nothing can."""
    count, broken = program.count, program.broken
    # A weight that crosses zero may also stay active, with the other sign.
    crossing = 2 * program.prices[program.active[leaving]] if leaving >= 0 else _NEVER
    entering, step = -1, min(crossing, 1e9)
    for column in range(count):
        slope = broken[column]
        room = min(program.to_raise[column] - step * slope, program.to_lower[column] + step * slope)
        if room < -_TINY and abs(slope) > _TINY:
            cost = program.to_raise[column] if slope > 0 else program.to_lower[column]
            entering, step = column, max(cost, 0.0) / abs(slope)
    for column in range(count):
        program.to_raise[column] -= step * broken[column]
        program.to_lower[column] += step * broken[column]
    if entering < 0:
        if leaving >= 0:
            program.sign[leaving] = -program.sign[leaving]
        return leaving >= 0

    slope = broken[entering]
    if program.resting[entering] != _SLACK:
        _activate(program, entering, program.direction[entering] * slope)
    program.resting[entering], program.direction[entering] = _SLACK, 0.0
    program.to_raise[entering], program.to_lower[entering] = step, crossing - step
    if leaving >= 0:
        _rest(program, leaving, entering)
    for k in range(program.active_count):
        factor = program.rows[k, entering] / slope
        if abs(factor) > 1e-11:
            program.value[k] -= factor * program.shortfall
            for column in range(count):
                program.rows[k, column] -= factor * broken[column]
        program.rows[k, entering] = factor
    return True


def _activate(program: Program, column: int, slope: float) -> None:
    """Give a resting weight a row."""
    k = program.active_count
    program.active_count += 1
    program.active[k] = program.resting[column]
    program.sign[k] = 1.0 if slope > 0 else -1.0
    program.value[k] = 0.0
    for other in range(program.count):
        program.rows[k, other] = 0.0
    program.rows[k, column] = program.direction[column]


def _rest(program: Program, k: int, column: int) -> None:
    """Move an active weight to a column."""
    program.resting[column] = program.active[k]
    program.tables[column] = program.homes[program.active[k]]
    program.direction[column] = program.sign[k]
    last = program.active_count = program.active_count - 1
    program.active[k] = program.active[last]
    program.sign[k] = program.sign[last]
    program.value[k] = program.value[last]
    for other in range(program.count):
        program.rows[k, other] = program.rows[last, other]


def _round(region: Region, program: Program) -> bool:
    """Scale the weights to integers, if a small factor does that within the limits."""
    for scale in range(1, _MOST_SCALE + 1):
        fan_in, bias, fits = 0, 0, True
        for k in range(program.active_count):
            exact = program.value[k] * scale
            weight = floor(exact + 1e-4)
            if program.active[k] == 0:
                bias = weight
            elif exact - weight > 1e-4:
                fits = False
            elif weight:
                if fan_in == region.max_fan_in or abs(weight) > region.max_weight:
                    return False
                region.reads[SPARE, fan_in] = program.divisors[program.active[k]]
                region.weights[SPARE, fan_in] = weight
                fan_in += 1
        if fits:
            region.fan_in[SPARE], region.bias[SPARE] = fan_in, bias
            return abs(bias) <= MOST_READS * MOST_WEIGHT
    return False
