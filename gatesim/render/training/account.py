"""A gate's training as a report tells it, and the proof that no perceptron fits.

Each kind of method has a subclass of `Account` in `methods.py`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from gatesim.learn.lesson import Lesson
from gatesim.learn.separability import Proof
from gatesim.learn.settings import Ties
from gatesim.learn.task import Ending
from gatesim.perceptron import BIPOLAR
from gatesim.render.markup import Block, Table
from gatesim.render.text import shown
from gatesim.render.training.phrases import rounded, weighted_sum
from gatesim.support.errors import counted, printable
from gatesim.support.numbers import Number

MOST_WORKED_ROWS = 64

_MOST_CELLS = 1000
_LONGEST_NUMBER = 24
_STOPS = {
    Ending.DONE: "Every row is right after {epochs}, so training stops.",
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

    def figures(self, steps: bool, every_row: bool) -> dict[str, Any]:
        """What the method adds to the JSON record."""
        return {}

    def why_it_stopped(self) -> str:
        return _STOPS[self.lesson.ending].format(epochs=self.epochs)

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

    def added(self, weights: Iterable[Number], factors: Iterable[str]) -> str:
        return weighted_sum(map(self.number, weights), factors)

    def letter(self, choices: str) -> str:
        """The first of some letters that is not the name of a column."""
        taken = {*self.lesson.samples.inputs, *self.lesson.samples.outputs}
        return next((letter for letter in choices if letter not in taken), "target")


def combination(account: Account, factors: Sequence[Number]) -> str:
    """`w(a) − w(b) + 2·bias`, from a factor for each weight and the bias."""
    return weighted_sum(map(_brief, factors), account.weight_names, is_brief=True)


def _brief(number: Number) -> str:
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


def proof_text(account: Account, proof: Proof) -> list[Block]:
    data, output = account.data, account.output
    refusal = f"No single perceptron can get every row of {output} right."
    if len(proof.rows) == 2:
        pair = [[*account.row_cells(row), account.bit_text(data.labels[row])] for row in proof.rows]
        reason = "These two have the same inputs but different outputs:"
        return [f"{refusal}\n{reason}", Table([[*account.row_heads(), output], *pair])]
    if len(proof.rows) * data.width > _MOST_CELLS:
        return [
            f"{refusal}\nThe inequalities of {len(proof.rows)} rows add up to a contradiction. "
            "They are too long to print; --format json lists the rows."
        ]
    is_weighted = max(proof.times) > 1
    head = ["", *account.row_heads(), output, "needs", "times" if is_weighted else ""]
    lines = inequalities(account, proof.rows, "> 0", "≤ 0")
    numbers: tuple[list[str], list[str]] = ([], [])
    totals: list[Number] = [0] * (data.width + 1)
    for k, (row, times) in enumerate(zip(proof.rows, proof.times, strict=True)):
        lines[k] = [f"({k + 1})", *lines[k], f"× {_brief(times)}" if is_weighted else ""]
        multiple = f"{_brief(times)}·({k + 1})" if is_weighted else f"({k + 1})"
        numbers[int(data.labels[row])].append(multiple)
        if data.labels[row]:
            totals = [t + times * x for t, x in zip(totals, [*data.point(row), 1], strict=True)]
    total = combination(account, totals)
    sums = [
        [" + ".join(numbers[1]), "gives", f"{total} > 0"],
        [" + ".join(numbers[0]), "gives", f"{total} ≤ 0"],
    ]
    first = "Multiply each as shown. Add" if is_weighted else "Add"
    return [
        f"{refusal}\nProof: each of these rows needs something of the weights.",
        Table([head, *lines]),
        f"{first} up the rows that must fire, and then those that must not:",
        Table(sums, has_head=False),
        "The same sum cannot be both, so the target is not linearly separable.",
    ]
