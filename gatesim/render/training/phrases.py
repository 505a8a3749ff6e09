"""What all reports of training spell alike: numbers, sums, and a verdict with what it covers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Context
from typing import Any

import numpy as np

from gatesim.formats.csv.samples import Samples
from gatesim.model.buses import value_bits
from gatesim.perceptron import Levels, Perceptron
from gatesim.render.text import shown
from gatesim.support.errors import counted, listed, printable
from gatesim.support.numbers import Number, json_number

MOST_ROWS_SHOWN = 16  # of a longer table, a report lists only the wrong rows
MOST_ROWS_LISTED = 32

_MOST_NAMED = 4
_LARGEST_FLOAT = 10**308


def rounded(value: Number | float, places: int = 6) -> str:
    """Any number to a few digits, even an exact one, or one past the range of floats."""
    if not isinstance(value, float):
        near = Context(places).divide(value.numerator, value.denominator)
        if not -300 < near.adjusted() < 300:
            return f"{near:g}".replace("-", "−")
    return f"{float(value) + 0.0:.{places}g}".replace("-", "−")


def digits(value: Number | float) -> str:
    """As many as a worked step of backpropagation needs."""
    return rounded(float(value), 9)


def weighted_sum(numbers: Iterable[str], factors: Iterable[str], is_brief: bool = False) -> str:
    """`2·a − 1·b + 0`, or in brief `2·a − b`. An empty factor stands for the bias's input."""
    terms = []
    for number, factor in zip(numbers, factors, strict=True):
        if is_brief and factor and number in ("1", "−1"):
            terms.append(number[:-1] + factor)
        elif not (is_brief and number == "0"):
            terms.append(f"{number}·{factor}" if factor else number)
    return " + ".join(terms).replace(" + −", " − ") or "0"


def inequality(
    gate: Perceptron,
    numbers: Sequence[Number],
    names: Sequence[str],
    spelt: Callable[[Number], str],
    is_brief: bool = False,
) -> str:
    """When a gate fires, by its bias or its threshold. `numbers` end with the bias."""
    texts = [*map(spelt, numbers)]
    if gate.threshold is None:
        return f"{weighted_sum(texts, [*names, ''], is_brief)} > 0"
    return f"{weighted_sum(texts[:-1], names, is_brief)} ≥ {spelt(-numbers[-1])}"


def bracketed(number: str) -> str:
    return f"({number})" if number.startswith("−") or "/" in number else number


def nearest_json(value: Number | float) -> int | float | str:
    """The nearest JSON number, if there is one."""
    if isinstance(value, float):
        return value
    is_rounded = value.denominator > 1 and max(value, -value) < _LARGEST_FLOAT
    return float(value) if is_rounded else json_number(value)


def weights_record(weights: Sequence[Number | float]) -> dict[str, Any]:
    return {"weights": list(map(nearest_json, weights[:-1])), "bias": nearest_json(weights[-1])}


def outcome(wrong: int) -> str:
    return f"{counted(wrong, 'row')} wrong" if wrong else "every row right"


def provenance(how: str, wrong: int | None) -> str:
    """The description of a trained circuit. `wrong` is None if its rows have no labels."""
    rows = f"wrong on {counted(wrong, 'row')}" if wrong else "right on every row"
    return f"Trained {how}." if wrong is None else f"Trained {how}; {rows} of its target."


def verdict(
    samples: Samples,
    outputs: Sequence[str],
    rows: int,
    wrong: int,
    unseen: int | None,
    levels: Levels,
) -> str:
    """`rows` give these outputs a value. `unseen` counts the rows of bits that a sample lacks."""
    every = {1: "the only row", 2: "both rows"}.get(rows, f"all {rows:,} rows")
    count = f"Wrong on {wrong:,} of {counted(rows, 'row')}." if wrong else f"Right on {every}."
    return " ".join([count, *_coverage(samples, outputs, rows, unseen, levels)])


def _coverage(
    samples: Samples, outputs: Sequence[str], rows: int, unseen: int | None, levels: Levels
) -> Iterator[str]:
    for output in outputs:
        if labels := samples.classes.get(output):
            yield printable(f"{output} is 1 for {labels[-1]}.")
    if skipped := len(samples.points) - rows:
        yield f"""Left out {counted(skipped, "don't-care row")}."""
    if unseen is not None:
        possible = counted(1 << len(samples.inputs), "possible row")
        yield f"Of the {possible}, {counted(unseen, 'was', 'were')} never seen."
        # A table with a few rows missing was probably meant to be whole.
        if 0 < unseen <= _MOST_NAMED:
            yield from _slips(samples, levels)


def _slips(samples: Samples, levels: Levels) -> Iterator[str]:
    width = len(samples.inputs)
    numbers = samples.points @ (1 << np.arange(width)[::-1])
    counts = np.bincount(numbers, minlength=1 << width)
    missing = [
        ",".join(shown(levels[bit]) for bit in value_bits(number, width))
        for number in np.flatnonzero(counts == 0).tolist()
    ]
    if missing:
        rows = "The row {} is" if len(missing) == 1 else "The rows {} are"
        yield f"{rows.format(' and '.join(missing))} missing."
    if samples.source and len(numbers) <= len(counts) + _MOST_NAMED:
        for number in np.flatnonzero(counts > 1)[:_MOST_NAMED]:
            *earlier, last = map(str, samples.lines[numbers == number])
            yield f"Lines {listed(earlier)} and {last} repeat the same inputs."
