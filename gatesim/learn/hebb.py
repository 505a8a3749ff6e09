"""Hebb's rule: a weight grows where its input and the target agree, right or wrong."""

from __future__ import annotations

from collections.abc import Sequence

from gatesim.learn.task import Ending, Epoch, Result, Task
from gatesim.support.numbers import Number, simplest


def run_epoch(
    rows: Sequence[Sequence[Number]],
    targets: Sequence[int],
    weights: list[Number],
    rates: Sequence[Number],
) -> None:
    """One pass over the rows, which changes `weights`.

    Each row ends with a 1, whose weight is the bias. Targets are −1 and +1.
    """
    for x, target in zip(rows, targets, strict=True):
        for i in range(len(weights)):
            weights[i] += rates[i] * target * x[i]


def learn(task: Task) -> Result:
    """One epoch, unless more are asked for. Each adds the same, so none needs to be run."""
    limit, start = task.settings.epochs, task.start
    totals = task.data.signed_totals()
    change = [rate * total for rate, total in zip(task.rates, totals, strict=True)]
    task.record(Epoch(0, start, updates=0))
    while task.history[-1].number < (1 if limit is None else limit):
        epoch = task.next_recorded()
        weights = [simplest(w + epoch * step) for w, step in zip(start, change, strict=True)]
        task.record(Epoch(epoch, weights, updates=epoch * task.data.count))
    return Result(task.history[-1].weights, Ending.DONE if limit is None else Ending.OUT_OF_EPOCHS)
