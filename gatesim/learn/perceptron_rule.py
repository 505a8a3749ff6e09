"""The perceptron rule: visit the rows in order, and move towards each one that is wrong."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import mul

import numpy as np

from gatesim.learn.compiled_rule import Run
from gatesim.learn.task import MAX_RECORDED_STEPS, Ending, Epoch, Result, Task, Visit
from gatesim.support.arrays import Rows
from gatesim.support.numbers import Number


def run_epoch(
    rows: Sequence[Sequence[Number]],
    targets: Sequence[int],
    weights: list[Number],
    rates: Sequence[Number],
    tie: int = 0,
) -> list[int]:
    """One pass over the rows. It changes `weights`, and returns the rows that were wrong.

    Each row ends with a 1, whose weight is the bias. Targets and outputs are −1 and +1.

    >>> weights = [0, 0, 0]
    >>> while run_epoch([[0, 1, 1], [1, 0, 1], [1, 1, 1]], [-1, -1, 1], weights, [1, 1, 1]):
    ...     pass
    >>> weights
    [3, 2, -4]
    """
    wrong = []
    for row, (x, target) in enumerate(zip(rows, targets, strict=True)):
        total = sum(map(mul, weights, x))
        output = 1 if total > 0 else -1 if total < 0 else tie
        if output != target:
            for i in range(len(weights)):
                weights[i] += rates[i] * target * x[i]
            wrong.append(row)
    return wrong


# Work is counted in multiplications, not timed, so that every machine stops at the same epoch.
_WORK_BEFORE_ASKING = 5e7
_MOST_WORK = 1e10
_EPOCHS_BEFORE_ASKING = 100


def learn(task: Task) -> Result:
    """Run epochs until one makes no update, or until it is clear that none ever will."""
    count, limit = task.data.count, task.settings.epochs
    run = Run(task, run_epoch)
    task.record(Epoch(0, run.numbers(run.weights), updates=0))
    seen = {tuple(run.weights)}
    ending = Ending.OUT_OF_EPOCHS if limit == 0 else None
    while not ending:
        epoch = task.next_recorded()
        run.advance(epoch * count)
        clean_epoch = run.last_update // count + 2
        state = Epoch(min(epoch, clean_epoch), run.numbers(run.weights), run.updates)
        task.record(state, run.work / _MOST_WORK)
        if clean_epoch <= epoch:
            ending = Ending.DONE
        elif epoch == limit:
            ending = Ending.OUT_OF_EPOCHS
        elif limit is None:
            ending = _reason_to_give_up(task, epoch, run.work, tuple(run.weights) in seen)
            seen.add(tuple(run.weights))
    return Result(task.history[-1].weights, ending)


def _reason_to_give_up(task: Task, epoch: int, work: int, repeats: bool) -> Ending | None:
    is_late = epoch >= _EPOCHS_BEFORE_ASKING or work >= _WORK_BEFORE_ASKING
    if (repeats or is_late) and task.obstacle:
        return task.obstacle
    if repeats:
        return Ending.STUCK
    return Ending.TOO_SLOW if work > _MOST_WORK else None


def best_seen(task: Task) -> list[Number]:
    """The weights with the fewest wrong rows among those that a run went through."""
    run, logged = Run(task, run_epoch), _logged_visits(task)
    later = [run.whole(e.weights) for e in task.history if (e.updates or 0) >= len(logged)]
    return run.numbers(task.pocket(run.trail(logged) + later))


def updates(task: Task) -> Iterator[Visit]:
    """The first updates of a run."""
    run, logged = Run(task, run_epoch), _logged_visits(task)[:MAX_RECORDED_STEPS]
    moves = pairwise(map(run.numbers, run.trail(logged)))
    for visit, (before, after) in zip(logged.tolist(), moves, strict=True):
        epoch, row = divmod(visit, task.data.count)
        yield Visit(epoch + 1, row, before, after)


def _logged_visits(task: Task) -> Rows:
    return np.concatenate([np.arange(0), *task.updating_visits])
