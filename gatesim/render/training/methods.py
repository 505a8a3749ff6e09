"""The account of each method: its rule in words, its steps as done by hand, and its advice."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

from gatesim.learn.lesson import Lesson
from gatesim.learn.settings import Ties
from gatesim.learn.task import MAX_RECORDED_STEPS, Ending, Epoch, Visit
from gatesim.perceptron import BINARY, BIPOLAR, Activation
from gatesim.render.markup import Block, Table
from gatesim.render.text import shown
from gatesim.render.training.phrases import bracketed, rounded, weighted_sum, weights_record
from gatesim.support.arrays import clipped_floats
from gatesim.support.deadline import ignore_progress
from gatesim.support.errors import counted, printable
from gatesim.support.numbers import Number

_MOST_WORKED_ROWS = 64
_LONGEST_NUMBER = 24
_MOST_WORKED_INPUTS = 5
_LONGEST_IN_FULL = 12
_WRONG_WHEN = {
    Ties.WRONG: "{t}·sum ≤ 0, so a sum of 0 is always wrong",
    Ties.OFF: "the output is not the target, where a sum of 0 gives {off}",
    Ties.ON: "the output is not the target, where a sum of 0 gives {on}",
}
_STOPS = {
    Ending.OUT_OF_EPOCHS: "Training stops after {epochs}, as asked.",
    Ending.NOT_SEPARABLE: "No weights get every row right, so training stops.",
    Ending.WRONG_BIAS: "No weights get every row right with this bias, so training stops.",
    Ending.STUCK: "More epochs would bring nothing new, so training stops.",
    Ending.SETTLED: "The weights have stopped moving, so training stops.",
    Ending.TOO_SLOW: "Training stops at gatesim's limit on work; --epochs lifts it.",
    Ending.INTERRUPTED: "Training was interrupted.",
}


class Account(ABC):
    """A lesson, told in the terms of its method."""

    _DONE = "Every row is right after {epochs}, so training stops."

    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.data, self.settings = lesson, lesson.data, lesson.settings
        self.history = lesson.task.history
        self.output = printable(lesson.output)
        self.weight_names = [*(f"w({printable(name)})" for name in lesson.samples.inputs), "bias"]

    @abstractmethod
    def outcome(self) -> str:
        """The sentence that leads to the weights."""

    @abstractmethod
    def steps(self, every_row: bool) -> Iterator[Block]:
        """The work, as it would be done by hand."""

    def step_records(self, every_row: bool) -> list[dict[str, Any]]:
        """The work for JSON, if the method takes steps."""
        return []

    def why_it_stopped(self) -> str:
        sentence = _STOPS.get(self.lesson.ending, self._DONE)
        return sentence.format(epochs=self.epochs, last=self.lesson.last_epoch.number)

    def advice(self) -> str:
        """For rows that are wrong, although some gate gets them all right."""
        if self.overshoots:
            return "The loss has grown, so the steps overshoot: lower --rate."
        if self.lesson.ending is Ending.OUT_OF_EPOCHS:
            return f"The epochs ran out: raise --epochs, leave it out, or use {self.exact_method}."
        name = self.lesson.method.name
        return f"The {name} method would take too long to find it: use {self.exact_method}."

    @property
    def overshoots(self) -> bool:
        return (self.history[-1].loss or 0) > (self.history[0].loss or 0)

    @property
    def exact_method(self) -> str:
        """The options for it, without those that it would refuse."""
        given = {
            "--fixed-bias": self.settings.fixed_bias,
            "--ties": self.settings.ties is not Ties.WRONG,
        }
        refused = " and ".join(option for option, is_given in given.items() if is_given)
        return f"--method exact without {refused}" if refused else "--method exact"

    def number(self, value: Number | float) -> str:
        """In full where the method's arithmetic is exact, and otherwise to six digits."""
        return shown(value)

    def remark_on(self, weight: Number) -> str:
        return ""

    def beside_the_sum(self, total: Number) -> dict[str, str]:
        """More columns for the table that checks each row."""
        return {}

    @property
    def epochs(self) -> str:
        return counted(self.lesson.last_epoch.number, "epoch")

    @property
    def loss(self) -> str:
        return rounded(self.lesson.last_epoch.loss or 0.0)

    def start(self) -> str:
        return f"Start: {self.named(self.lesson.task.start)}"

    def named(self, weights: Sequence[Number]) -> str:
        pairs = zip(self.weight_names, weights, strict=True)
        return ", ".join(f"{name} = {shown(weight)}" for name, weight in pairs)

    def row_heads(self) -> list[str]:
        samples = self.lesson.samples
        return [*(["line"] if samples.source else []), *samples.inputs]

    def row_cells(self, row: int) -> list[str]:
        """A row of the data, with its line if it came from a file."""
        samples = self.lesson.samples
        line = [str(samples.lines[self.lesson.positions([row])[0]])] if samples.source else []
        return [*line, *(self.input_text(x) for x in self.data.point(row))]

    def input_text(self, value: Number) -> str:
        return f"+{value}" if self.data.levels == BIPOLAR and value > 0 else shown(value)

    def bit_text(self, is_on: object) -> str:
        return self.input_text(self.lesson.levels[bool(is_on)])

    def letter(self, choices: str) -> str:
        """The first of some letters that is not the name of a column."""
        taken = {*self.lesson.samples.inputs, *self.lesson.samples.outputs}
        return next((letter for letter in choices if letter not in taken), "target")


def combination(account: Account, factors: Sequence[Number]) -> str:
    """`w(a) − w(b) + 2·bias`, from a factor for each weight and the bias."""
    return weighted_sum(map(brief, factors), account.weight_names, is_brief=True)


def brief(number: Number) -> str:
    text = shown(number)
    return text if len(text) <= _LONGEST_NUMBER else f"{rounded(number)}…"


def inequalities(account: Account, rows: Sequence[int], on: str, off: str) -> list[list[str]]:
    """For each row its cells, its label, and what it asks of the weights."""
    data = account.data
    sums = [combination(account, [*data.point(row), 1]) for row in rows]
    width = max(map(len, sums))
    return [
        [
            *account.row_cells(row),
            account.bit_text(fires),
            f"{total:>{width}} {on if fires else off}",
        ]
        for row, total, fires in zip(rows, sums, data.labels[list(rows)], strict=True)
    ]


class _ByRow(Account):
    """A rule that learns row by row."""

    @abstractmethod
    def _rule(self, added: str) -> str:
        """The rule in words. `added` says what a multiple of is added, and to what."""

    @abstractmethod
    def _working(self, visit: Visit) -> dict[str, str]:
        """The columns between a row's target and the weights that it leads to."""

    @cached_property
    def _t(self) -> str:
        return self.letter("tdsuv")

    @cached_property
    def _rate(self) -> str:
        return shown(self.lesson.task.rate)

    @property
    def _updates(self) -> str:
        return f"{counted(self.history[-1].updates or 0, 'update')} in {self.epochs}"

    def steps(self, every_row: bool) -> Iterator[Block]:
        added = "(x, 1) to the weights and the bias"
        if self.settings.fixed_bias:
            added = "x to the weights. The bias stays fixed"
        yield self.start()
        meaning = f"+1 where {self.output} is 1, and −1 where it is 0"
        if self.data.levels == BIPOLAR:
            meaning = f"the target {self.output}, which is −1 or +1"
        yield (
            f"Visit the rows in order. Let {self._t} be {meaning}.\n"
            f"{self._rule(added)}. The rate is {self._rate}."
        )
        last = self.history[-1]
        count = last.number * self.data.count if every_row else last.updates or 0
        rows, updates = [], 0
        for visit in islice(self.lesson.visits(every_row), MAX_RECORDED_STEPS):
            updates += visit.is_update
            working = self._working(visit)
            number = str(updates) if visit.is_update else ""
            place = [number, str(visit.epoch), *self.row_cells(visit.row)]
            target = f"{self._sign(visit)}1"
            rows.append([*place, target, *working.values(), *map(self.number, visit.after)])
        if rows:
            head = ["update", "epoch", *self.row_heads(), self._t, *working, *self.weight_names]
            yield Table([head, *rows], count - len(rows))

    def step_records(self, every_row: bool) -> list[dict[str, Any]]:
        return [
            {
                "epoch": visit.epoch,
                "row": self.lesson.positions([visit.row])[0],
                **({"updated": visit.is_update} if every_row else {}),
                **weights_record(visit.after),
            }
            for visit in islice(self.lesson.visits(every_row), MAX_RECORDED_STEPS)
        ]

    def _sign(self, visit: Visit) -> str:
        return "+" if self.data.labels[visit.row] else "−"

    def _sum(self, visit: Visit) -> dict[str, str]:
        total = self.number(self.data.total(visit.before, visit.row))
        if self.data.width > _MOST_WORKED_INPUTS:
            return {"sum": total}
        factors = [bracketed(shown(x)) for x in self.data.point(visit.row)]
        terms = weighted_sum(map(self.number, visit.before), [*factors, ""])
        return {"sum": f"{terms} = {total}"}

    def _add(self, visit: Visit, factor: str) -> dict[str, str]:
        if self.data.width > _MOST_WORKED_INPUTS:
            return {}
        values = [shown(x) for x in self.data.point(visit.row)]
        if not self.settings.fixed_bias:
            values.append("1")
        return {"add": f"{factor}·({', '.join(values)})" if visit.is_update else "nothing"}


class PerceptronAccount(_ByRow):
    _DONE = "Epoch {last} makes no update, so training stops."

    def outcome(self) -> str:
        made = f"The perceptron rule made {self._updates}"
        if not self.lesson.proof:
            return f"{made}:"
        if self.settings.epochs is None:
            return f"{made}. The best weights that it saw:"
        # A hand calculation of so many epochs ends at the last weights, not at the best.
        last = self.named(self.history[-1].weights)
        return f"{made}, and ended at {last}.\nThe best weights that it saw:"

    def _rule(self, added: str) -> str:
        when = _WRONG_WHEN[self.settings.ties].format(
            t=self._t, off=self.bit_text(0), on=self.bit_text(1)
        )
        return f"A row is wrong when {when}.\nOn a wrong row, add rate·{self._t}·{added}"

    def _working(self, visit: Visit) -> dict[str, str]:
        return self._sum(visit) | self._add(visit, self._sign(visit) + self._rate)


class HebbAccount(_ByRow):
    _DONE = "Each row has been visited once, so training stops."

    def outcome(self) -> str:
        return f"Hebb's rule made {self._updates}:"

    def advice(self) -> str:
        bipolar = "try --bipolar, or " if self._succeeds_if_bipolar() else ""
        return f"Hebb's rule does not look at its errors: {bipolar}use --method perceptron."

    def _succeeds_if_bipolar(self) -> bool:
        lesson, settings = self.lesson, replace(self.settings, bipolar=True)
        if self.data.levels != BINARY:
            return False
        return Lesson(
            lesson.samples, lesson.output, lesson.method, settings, ignore_progress
        ).is_right

    def _rule(self, added: str) -> str:
        return f"On every row, right or wrong, add rate·{self._t}·{added}"

    def _working(self, visit: Visit) -> dict[str, str]:
        return self._add(visit, self._sign(visit) + self._rate)


class DeltaAccount(_ByRow):
    def outcome(self) -> str:
        rule = f"The delta rule, at a rate of {self._rate},"
        return f"{rule} reached a loss of {self.loss} in {self.epochs}:"

    def advice(self) -> str:
        if self.lesson.ending is Ending.SETTLED and not self.overshoots:
            return "The delta rule seeks the least squared error instead: use --method perceptron."
        return super().advice()

    def number(self, value: Number | float) -> str:
        return rounded(value)

    def _rule(self, added: str) -> str:
        return (
            f"A row's error is {self._t} − sum, and the loss is the mean of ½·error².\n"
            f"On every row, add rate·error·{added}"
        )

    def _working(self, visit: Visit) -> dict[str, str]:
        target = int(self.data.signs[visit.row])
        error = rounded(target - self.data.total(visit.before, visit.row))
        step = self._add(visit, f"{self._rate}·{bracketed(error)}")
        return self._sum(visit) | {"error": error} | step


class SigmoidAccount(Account):
    def outcome(self) -> str:
        return f"Gradient descent reached a loss of {self.loss} in {self.epochs}:"

    def number(self, value: Number | float) -> str:
        return rounded(value)

    def beside_the_sum(self, total: Number) -> dict[str, str]:
        return {"σ(sum)": rounded(float(Activation.SIGMOID.of(clipped_floats(total))))}

    def step_records(self, every_row: bool) -> list[dict[str, Any]]:
        epochs = self._kept()[1:]
        return [{"epoch": e.number, **weights_record(e.weights), "loss": e.loss} for e in epochs]

    def steps(self, every_row: bool) -> Iterator[Block]:
        yield self.start()
        yield "\n".join(self._rule())
        kept, count = self._kept(), self.data.count
        worked = MAX_RECORDED_STEPS // count if every_row else int(count <= _MOST_WORKED_ROWS)
        for before, after in pairwise(kept[: worked + 1]):
            yield from self._epoch_in_full(before, after)
        rows = [["epoch", "gradient", "rate", *self.weight_names, "loss"]]
        rows.append(["start", "", "", *_state(kept[0])])
        for before, after in pairwise(kept):
            gradient = f"({', '.join(map(rounded, before.gradient))})"
            rows.append([str(after.number), gradient, rounded(after.rate), *_state(after)])
        yield "The weights and the loss after each epoch:"
        yield Table(rows, self.history[-1].number - kept[-1].number)

    def _kept(self) -> list[Epoch]:
        return [epoch for epoch in self.history if epoch.number <= MAX_RECORDED_STEPS]

    def _rule(self) -> Iterator[str]:
        a, y = self.letter("APQS"), self.letter("YTDU")
        meaning = "the target"
        if self.data.levels == BIPOLAR:
            meaning = "1 for a target of +1 and 0 for −1"
        yield f"On each row, {a} = σ(sum) = 1/(1 + exp(−sum)), and {y} is {meaning}."
        yield f"The loss is the mean of −{y}·ln({a}) − (1 − {y})·ln(1 − {a})."
        error = f"{a} − {y}"
        yield f"A weight's gradient is the mean of ({error})·x, and the bias's the mean of {error}."
        yield "Each epoch takes rate·gradient away from each of them."
        if self.settings.fixed_bias:
            yield "The bias stays fixed."
        if self.settings.rate is None:
            scaled = "" if self.data.levels else ", and the step is taken over standardised inputs"
            yield f"No rate was given, so each epoch picks its own{scaled}."

    def _epoch_in_full(self, before: Epoch, after: Epoch) -> Iterator[Block]:
        data, a, y = self.data, self.letter("APQS"), self.letter("YTDU")
        rows = [[*self.row_heads(), y, "sum", a, f"{a} − {y}", "loss"]]
        for row, working in enumerate(self.lesson.sigmoid_working(before.weights)):
            rows.append([*self.row_cells(row), str(int(data.labels[row])), *map(rounded, working)])
        yield f"Epoch {after.number} in full, over {counted(data.count, 'row')}:"
        yield Table(rows)
        if self.settings.rate or data.levels:
            numbers = before.weights, before.gradient, after.weights
            moves = zip(self.weight_names, *(map(rounded, n) for n in numbers), strict=True)
            rate = rounded(after.rate)
            lines = [
                [w, f"= {old} − {rate}·{bracketed(g)}", f"= {new}"] for w, old, g, new in moves
            ]
            yield Table(lines, has_head=False)


def _state(epoch: Epoch) -> list[str]:
    return [*map(rounded, epoch.weights), rounded(epoch.loss or 0.0)]


class _Solved(Account):
    """A method that takes no steps: it solves the rows' inequalities."""

    def why_it_stopped(self) -> str:
        return super().why_it_stopped() if self.lesson.ending is Ending.INTERRUPTED else ""

    def _system(self, goal: str, on: str, off: str) -> Iterator[Block]:
        yield f"Find {goal} such that:"
        lines = inequalities(self, range(min(self.data.count, _MOST_WORKED_ROWS)), on, off)
        head = [*self.row_heads(), self.output, "needs"]
        yield Table([head, *lines], self.data.count - len(lines))


class MarginAccount(_Solved):
    def outcome(self) -> str:
        result = self.lesson.result
        if result.margin is None or result.support is None:
            return "The target is constant, so there is no margin:"
        support = counted(len(result.support), "row")
        return f"The widest margin is {rounded(result.margin)}, and {support} touch it:"

    def steps(self, every_row: bool) -> Iterator[Block]:
        return self._system("the shortest weight vector, so the widest margin,", "≥ 1", "≤ −1")

    def number(self, value: Number | float) -> str:
        text = super().number(value)
        return rounded(value) if "/" in text or len(text) > _LONGEST_IN_FULL else text

    def remark_on(self, weight: Number) -> str:
        return f"(exactly {shown(weight)})" if "/" in shown(weight) else ""


class ExactAccount(_Solved):
    def outcome(self) -> str:
        if self.lesson.result.is_least:
            return "The smallest integer weights:"
        return "Integer weights, the smallest found. The search could not rule out smaller ones:"

    def steps(self, every_row: bool) -> Iterator[Block]:
        return self._system("the integer weights with the least sum of sizes", "> 0", "≤ 0")


ACCOUNTS: dict[str, type[Account]] = {
    "perceptron": PerceptronAccount,
    "hebb": HebbAccount,
    "delta": DeltaAccount,
    "sigmoid": SigmoidAccount,
    "margin": MarginAccount,
    "exact": ExactAccount,
}
