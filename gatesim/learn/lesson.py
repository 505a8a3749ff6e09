"""The training of one gate on one output of a table, with the check of its result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from gatesim.formats.csv.samples import Samples
from gatesim.learn import perceptron_rule, sigmoid
from gatesim.learn.dataset import Dataset
from gatesim.learn.fast.pocket import best_weights
from gatesim.learn.methods import PERCEPTRON, Method
from gatesim.learn.separability.proof import Proof
from gatesim.learn.settings import Settings
from gatesim.learn.task import Ending, Epoch, Result, Task, Visit
from gatesim.model.netlist import DONT_CARE
from gatesim.perceptron import BIPOLAR, Activation, Perceptron
from gatesim.support.arrays import Array, Rows
from gatesim.support.deadline import Progress, ignore_progress
from gatesim.support.errors import GatesimError
from gatesim.support.numbers import Number


class Lesson:
    """Runs a method on the rows that give an output a value.

    Whatever the method believes, `wrong` comes from the stored gate. If the method finds that no
    gate exists, the perceptron rule's best try stands in for it. After Ctrl-C the result is the
    best of the weights tried, if there are any yet.
    """

    def __init__(
        self, samples: Samples, output: str, method: Method, settings: Settings, progress: Progress
    ) -> None:
        self.samples, self.output, self.method, self.settings = samples, output, method, settings
        self.labels = samples.labels[:, samples.outputs.index(output)]
        is_whole = DONT_CARE not in self.labels.tobytes()  # numpy is slow to start on few rows
        self._cared = slice(None) if is_whole else np.flatnonzero(self.labels != DONT_CARE)
        self.data = self._dataset(samples.points[self._cared], self.labels[self._cared])
        self.task = task = Task(self.data, settings, progress)
        try:
            found = method.learn(task)
        except KeyboardInterrupt:
            if not task.tried:
                raise
            found = Result(task.exactly(best_weights(task, task.tried)), Ending.INTERRUPTED)
        task.progress = ignore_progress
        self._found, self.is_stand_in = found, found is None
        self.ending = found.ending if found else Ending.NOT_SEPARABLE

    def _dataset(self, points: Array, labels: Array) -> Dataset:
        if not len(labels):
            message = f"no row gives a value for '{self.output}'"
            raise GatesimError(message, help="give 0 or 1 on at least one row")
        if levels := self.samples.levels:
            return Dataset.of_bits(points, labels, BIPOLAR if self.settings.bipolar else levels)
        if self.settings.bipolar:
            raise GatesimError("only inputs of 0 and 1 can be made bipolar", help="leave it out")
        return Dataset(points, labels.astype(bool), None)

    def positions(self, rows: Rows | Sequence[int]) -> list[int]:
        """Where rows of the data stand in the table."""
        found = np.asarray(rows, np.intp)
        return list((found if isinstance(self._cared, slice) else self._cared[found]).tolist())

    @cached_property
    def result(self) -> Result:
        if self._found:
            return self._found
        attempt = Task(self.data, Settings())
        attempt.separation = self.task.separation
        perceptron_rule.learn(attempt)
        return Result(perceptron_rule.best_seen(attempt), self.ending)

    @property
    def last_epoch(self) -> Epoch:
        return self.task.history[-1] if self.task.history else Epoch(0, ())

    @property
    def epochs(self) -> int | None:
        return self.last_epoch.number if self.method.takes_steps else None

    @property
    def seed(self) -> int | None:
        """The seed that the starting weights were drawn with, if they were drawn."""
        is_drawn = self.method.takes_steps and self.settings.init is None
        return self.settings.seed if is_drawn else None

    @cached_property
    def _checked(self) -> tuple[Perceptron, Rows]:
        task = self.task
        gate = task.gate(self.result.weights)
        wrong = self.data.missed_by(gate)
        if len(wrong) and task.updating_visits and self._may_ask and not task.is_separable:
            gate = task.gate(perceptron_rule.best_seen(task))
            wrong = self.data.missed_by(gate)
        return gate, wrong

    @property
    def gate(self) -> Perceptron:
        """The method's last gate or, where the perceptron rule cannot succeed, its best one."""
        return self._checked[0]

    @property
    def wrong(self) -> Rows:
        return self._checked[1]

    @property
    def weights(self) -> list[Number]:
        """The gate's weights and bias."""
        return [*self.gate.weights, -self.gate.boundary]

    def wrong_on_the_way(self, weights: Sequence[Any]) -> Rows:
        """The rows that the method took for wrong when it had these weights."""
        tie = self.settings.ties.output if self.method.has_tie_rule else -1
        return self.data.wrong_rows(self.task.exactly(weights), tie)

    def visits(self, every_row: bool) -> Iterator[Visit]:
        """A rule that learns row by row, run again slowly so that each visit can be shown."""
        data, rule, weights = self.data, self.method.run_epoch, list(self.task.history[0].weights)
        assert rule
        if self.method.has_tie_rule:
            rule = partial(rule, tie=self.settings.ties.output)
        if not every_row and self.method is PERCEPTRON:
            yield from perceptron_rule.updates(self.task)
            return
        for epoch in range(1, self.last_epoch.number + 1):
            for row in range(data.count):
                before, target = list(weights), int(data.signs[row])
                updated = rule([[*data.point(row), 1]], [target], weights, self.task.rates)
                yield Visit(epoch, row, before, list(weights), updated != [])

    def sigmoid_working(self, weights: Sequence[float]) -> list[list[float]]:
        """For each row its sum, `σ(sum)`, its error and its loss."""
        data = self.data
        sums, errors, losses = sigmoid.forward(
            data.with_ones, data.signs.astype(float), np.array(weights)
        )
        return list(np.column_stack((sums, Activation.SIGMOID.of(sums), errors, losses)).tolist())

    @property
    def is_right(self) -> bool:
        return not self.is_stand_in and not len(self.wrong)

    @property
    def _may_ask(self) -> bool:
        """Deciding separability can take long, and whoever pressed Ctrl-C will not wait."""
        return self.ending is not Ending.INTERRUPTED or self.task.is_decided

    @property
    def is_separable(self) -> bool | None:
        return self.is_right or (self.task.is_separable if self._may_ask else None)

    @property
    def is_possible(self) -> bool | None:
        """Whether some weights are right on every row, with the bias as it is if that is fixed."""
        return self.is_right or (self.is_separable and not self.task.bias_rules_out_a_fit)

    @property
    def proof(self) -> Proof | None:
        return self.task.proof if self.is_separable is False else None
