"""The training of one gate on one output of a table: the methods, and the check of a result."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from gatesim.formats.csv.samples import Samples
from gatesim.learn import delta, exact, hebb, margin, perceptron_rule, sigmoid
from gatesim.learn.dataset import Dataset, all_points
from gatesim.learn.separability import Proof
from gatesim.learn.settings import Settings, Ties, read_settings
from gatesim.learn.task import Ending, Epoch, Result, Task, Visit
from gatesim.model.netlist import DONT_CARE
from gatesim.perceptron import BINARY, BIPOLAR, Activation, Levels, Perceptron
from gatesim.support.arrays import Array, Rows
from gatesim.support.deadline import Progress, ignore_progress
from gatesim.support.errors import GatesimError, counted, listed, note
from gatesim.support.numbers import Number

_NO_PROMISE = "this method need not get every row right; use 'method: perceptron'"
_ADVICE = {
    Ending.DONE: _NO_PROMISE,
    Ending.SETTLED: _NO_PROMISE,
    Ending.OUT_OF_EPOCHS: "give it more epochs, or leave 'epochs' out",
    Ending.WRONG_BIAS: "no weights fit with this bias; change 'init', or leave 'fixed_bias' out",
    Ending.STUCK: "more epochs change nothing; leave 'fixed_bias' out",
}


class Method(NamedTuple):
    """`learn` gives None if it finds that no gate fits, and has no second best to offer.

    A method that learns row by row has a `run_epoch`, which returns the rows on which it made an
    update, or None if it makes one on every row.
    """

    name: str
    learn: Callable[[Task], Result | None]
    run_epoch: Callable[..., list[int] | None] | None = None
    takes_steps: bool = True
    has_tie_rule: bool = False


PERCEPTRON = Method(
    "perceptron", perceptron_rule.learn, perceptron_rule.run_epoch, has_tie_rule=True
)
HEBB = Method("hebb", hebb.learn, hebb.run_epoch)
DELTA = Method("delta", delta.learn, delta.run_epoch)
SIGMOID = Method("sigmoid", sigmoid.learn)
MARGIN = Method("margin", margin.learn, takes_steps=False)
EXACT = Method("exact", exact.learn, takes_steps=False)

METHODS = {method.name: method for method in (PERCEPTRON, HEBB, DELTA, SIGMOID, MARGIN, EXACT)}


def method_for(settings: Settings) -> Method:
    """The method that the settings name, if it can follow the rest of them."""
    method = METHODS[settings.method]
    if settings.ties is not Ties.WRONG and not method.has_tie_rule:
        message = f"the {method.name} method has no rule for ties"
        raise GatesimError(message, help="leave it out, or use the perceptron method")
    if method.takes_steps:
        return method
    if settings.fixed_bias:
        message = f"the {method.name} method cannot hold the bias fixed"
        raise GatesimError(message, help="leave it out, or use a method that takes steps")
    if unused := [key for key in ("rate", "epochs", "init") if getattr(settings, key) is not None]:
        note(f"the {method.name} method takes no steps, so it ignores {listed(unused)}")
    return method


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
            found = Result(task.exactly(task.pocket(task.tried)), Ending.INTERRUPTED)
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

    @property
    def levels(self) -> Levels:
        """What text for people shows for off and on."""
        return self.data.levels or BINARY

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

    def faults(self, weights: Sequence[Any]) -> tuple[Rows, Rows]:
        """The rows that these weights get wrong, and the right ones that the rule would correct.

        Those have a sum of 0, which the perceptron rule does not accept unless `ties` says so.
        """
        exactly, ties = self.task.exactly(weights), self.settings.ties
        wrong = self.data.wrong_rows(exactly, ties.output or -1)
        if self.method.has_tie_rule and ties is Ties.WRONG:
            return wrong, np.setdiff1d(self.data.wrong_rows(exactly, 0), wrong, assume_unique=True)
        return wrong, wrong[:0]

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


def train_gate(bits: str, settings: Mapping[str, str], levels: Levels) -> Perceptron:
    """`train:` in a circuit file: a gate for these bits, stated for `levels`, or an error."""
    chosen = read_settings(settings)
    width, lines = len(bits).bit_length() - 1, np.arange(len(bits))
    labels = np.frombuffer(bits.encode(), np.uint8) - ord("0")
    table = Samples(("",) * width, ("y",), all_points(width), labels[:, None], levels, lines)
    lesson = Lesson(table, "y", method_for(chosen), chosen, ignore_progress)
    if lesson.ending is Ending.INTERRUPTED:
        raise KeyboardInterrupt
    if lesson.is_right:
        return lesson.gate.restated(levels)

    def spelt(rows: list[int]) -> str:
        if levels == BINARY:
            return listed(format(row, f"0{width}b") for row in rows)
        points = np.where(table.points[rows], "+1", "−1")
        return listed(f"({', '.join(point)})" for point in points)

    if proof := lesson.proof:
        on, off = ([row for row in proof.rows if labels[row] == label] for label in (1, 0))
        raise GatesimError(
            f"no perceptron can learn this target: none fires on rows {spelt(on)} "
            f"but not on {spelt(off)}",
            help="'gatesim train' shows the proof; 'gatesim synth' builds it from several gates",
        )
    wrong = lesson.wrong.tolist()
    advice = _ADVICE.get(lesson.ending, "this would take too long; use 'method: exact' alone")
    if lesson.method is HEBB and lesson.is_possible:
        advice = _NO_PROMISE
    raise GatesimError(
        f"training left {counted(len(wrong), 'row')} wrong: {spelt(wrong)}",
        help=advice,
    )
