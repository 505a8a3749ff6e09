"""`train:` in a circuit file: a gate that is right on every row, or an error."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from gatesim.formats.csv.samples import Samples
from gatesim.learn.dataset import all_points
from gatesim.learn.lesson import Lesson
from gatesim.learn.methods import read_method
from gatesim.learn.task import Ending
from gatesim.perceptron import Levels, Perceptron
from gatesim.support.deadline import ignore_progress
from gatesim.support.errors import GatesimError, counted, listed

_NO_PROMISE = "this method need not get every row right; use 'method: perceptron'"
_ADVICE = {
    Ending.DONE: _NO_PROMISE,
    Ending.SETTLED: _NO_PROMISE,
    Ending.OUT_OF_EPOCHS: "give it more epochs, or leave 'epochs' out",
    Ending.WRONG_BIAS: "no weights fit with this bias; change 'init', or leave 'fixed_bias' out",
    Ending.STUCK: "more epochs change nothing; lower 'rate', or leave 'fixed_bias' out",
}


def train_gate(bits: str, settings: Mapping[str, str], levels: Levels) -> Perceptron:
    """Learn the function with this bit string. The gate's numbers are stated for `levels`."""
    method, chosen = read_method(settings)
    width, lines = len(bits).bit_length() - 1, np.arange(len(bits))
    labels = np.frombuffer(bits.encode(), np.uint8) - ord("0")
    table = Samples(("",) * width, ("y",), all_points(width), labels[:, None], levels, lines)
    lesson = Lesson(table, "y", method, chosen, ignore_progress)
    if lesson.ending is Ending.INTERRUPTED:
        raise KeyboardInterrupt
    if lesson.is_right:
        return lesson.gate.restated(levels)

    def spelt(rows: list[int]) -> str:
        return listed(format(row, f"0{width}b") for row in rows)

    if proof := lesson.proof:
        on, off = ([row for row in proof.rows if labels[row] == label] for label in (1, 0))
        raise GatesimError(
            f"no perceptron can learn this target: none fires on rows {spelt(on)} "
            f"but not on {spelt(off)}",
            help="'gatesim train' shows the proof; 'gatesim synth' builds it from several gates",
        )
    wrong = lesson.wrong.tolist()
    raise GatesimError(
        f"training left {counted(len(wrong), 'row')} wrong: {spelt(wrong)}",
        help=_ADVICE.get(lesson.ending, "this would take too long; use 'method: exact'"),
    )
