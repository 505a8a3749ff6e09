"""What `train` returns: the gate, how it was found, and what can be done with it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gatesim.api.trained import Trained
from gatesim.formats.csv.cells import as_grid
from gatesim.formats.csv.samples import samples_from_arrays
from gatesim.learn.dataset import Dataset
from gatesim.learn.lesson import Lesson
from gatesim.learn.methods import SIGMOID, read_method
from gatesim.learn.task import Ending
from gatesim.loading.resolver import Target
from gatesim.model.draft import Draft
from gatesim.model.netlist import Netlist
from gatesim.perceptron import BIPOLAR, Activation, Perceptron
from gatesim.render.markup import Block
from gatesim.render.training.gate_report import fit_blocks
from gatesim.render.training.record import gate_record
from gatesim.render.training.rows_covered import outcome, provenance
from gatesim.support.arrays import clipped_floats
from gatesim.support.deadline import Progress
from gatesim.support.errors import GatesimError, counted, listed, note
from gatesim.support.numbers import Number

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class _Gates(Trained):
    """What one trained gate and several have in common."""

    def __init__(
        self, target: Target, lessons: Sequence[Lesson], is_cut_short: bool = False
    ) -> None:
        """`is_cut_short` says that Ctrl-C left further outputs without a gate."""
        self._target, self.lessons, self._is_cut_short = target, lessons, is_cut_short
        self._lesson = first = lessons[0]
        self.name, self.inputs, self.method = target.name, first.samples.inputs, first.method.name
        self.interrupted = is_cut_short or lessons[-1].ending is Ending.INTERRUPTED

    @property
    def learned(self) -> bool:
        return not self._is_cut_short and all(lesson.is_right for lesson in self.lessons)

    @property
    def separable(self) -> bool | None:
        """Whether any perceptron could get every row right: proved, or None after Ctrl-C."""
        return self._of_all([lesson.is_separable for lesson in self.lessons])

    @property
    def possible(self) -> bool | None:
        """As `separable`, but with the bias as it is if that was fixed."""
        return self._of_all([lesson.is_possible for lesson in self.lessons])

    def _of_all(self, answers: list[bool | None]) -> bool | None:
        if False in answers:
            return False
        return None if None in answers or self._is_cut_short else True

    @property
    def seed(self) -> int | None:
        """The seed that the starting weights were drawn with. None if nothing was random."""
        return self._lesson.seed

    @property
    def stopped(self) -> str:
        """Why training stopped. Of several outputs' reasons, the last that is not `done`."""
        reasons = [lesson.ending for lesson in self.lessons if lesson.ending is not Ending.DONE]
        return [Ending.DONE, *reasons, *[Ending.INTERRUPTED] * self.interrupted][-1].value

    @property
    def errors(self) -> int:
        """The number of wrong rows, added up over the outputs."""
        return sum(len(lesson.wrong) for lesson in self.lessons)

    def _blocks(self, steps: bool, every_row: bool) -> Iterable[Block]:
        return fit_blocks(self.lessons, self._target.is_sampled, steps, every_row)

    @cached_property
    def netlist(self) -> Netlist:
        first = self._lesson
        draft = Draft(self.name, levels=first.gate.levels)
        for name in self.inputs:
            draft.input(name, real=first.data.levels is None)
        for lesson in self.lessons:
            output = lesson.output
            while output in draft.driven:
                output += "_out"
            draft.output(draft.gate(output, self.inputs, lesson.gate))
        description = provenance(f"by the {self.method} method", self.errors)
        return draft.finish(description, named_ports=first.samples.named_ports)

    def figure(self) -> Figure:
        from gatesim.render.plots.gate_training import fit_figure

        return fit_figure(self.lessons)

    def _film(self) -> bytes:
        from gatesim.render.plots.gate_training import fit_film

        return fit_film(self.lessons)


class Fit(_Gates):
    """One trained gate. If no perceptron fits, it is the best that was tried."""

    def to_dict(self, steps: bool = False, *, all: bool = False) -> dict[str, Any]:
        return gate_record(self._lesson, steps or all, all)

    @property
    def output(self) -> str:
        return self._lesson.output

    @property
    def perceptron(self) -> Perceptron:
        return self._lesson.gate

    @property
    def weights(self) -> tuple[Number, ...]:
        return self.perceptron.weights

    @property
    def bias(self) -> Number:
        """The bias or, for a gate with a threshold, minus that."""
        return -self.perceptron.boundary

    @property
    def wrong_rows(self) -> list[int]:
        """Like every list of rows here, these are positions in the target's table, from 0."""
        return self._lesson.positions(self._lesson.wrong)

    @property
    def proof(self) -> dict[int, int] | None:
        """Rows, with how many times to take each, whose inequalities contradict each other."""
        proof = self._lesson.proof
        return proof and dict(zip(self._lesson.positions(proof.rows), proof.times, strict=True))

    @property
    def updates(self) -> int | None:
        return self._lesson.last_epoch.updates

    @property
    def epochs(self) -> int | None:
        return self._lesson.epochs

    @property
    def loss(self) -> float | None:
        return self._lesson.last_epoch.loss

    @property
    def margin(self) -> float | None:
        return self._lesson.result.margin

    @property
    def support(self) -> list[int] | None:
        """The rows that touch the margin."""
        touching = self._lesson.result.touching
        return None if touching is None else self._lesson.positions(touching)

    @property
    def minimal(self) -> bool | None:
        """For the exact method, whether the weights are proved to be the smallest."""
        return self._lesson.result.is_least

    def predict(self, points: Any) -> NDArray[np.uint8]:
        """The gate's output, 0 or 1, for each row of `points`, or for one point."""
        data, shape = self._as_data(points)
        outputs = np.ones(data.count, np.uint8)
        if data.count:
            outputs[data.missed_by(self.perceptron)] = 0
        return outputs.reshape(shape)[()]

    def probability(self, points: Any) -> NDArray[np.float64]:
        """A sigmoid fit's activation for each row of `points`, or for one point."""
        if self._lesson.method != SIGMOID:
            message = f"the {self.method} method gives no probabilities"
            raise GatesimError(message, help="train with method='sigmoid'")
        data, shape = self._as_data(points)
        # Column by column, since a matrix product rounds a row by its place in the batch.
        *weights, bias = clipped_floats(self._lesson.weights)
        sums = sum(weight * column for weight, column in zip(weights, data.floats.T, strict=True))
        values: NDArray[np.float64] = Activation.SIGMOID.of(sums + bias)
        return values.reshape(shape)[()]

    def _as_data(self, points: Any) -> tuple[Dataset, tuple[int, ...]]:
        """The points, all labelled 1, and the shape of an answer about them."""
        width = len(self.inputs)
        if set(self.inputs) <= set(getattr(points, "columns", ())):
            points = points[list(self.inputs)]
        grid = as_grid(points)
        is_one_point = grid.shape == (width,) and width > 1
        if is_one_point or (grid.ndim < 2 and (width == 1 or not grid.size)):
            shape, grid = () if is_one_point else grid.shape, grid.reshape(-1, width)
        elif grid.shape[1:] == (width,):
            shape = grid.shape[:1]
        else:
            message = f"points of shape {grid.shape} do not fit {counted(width, 'input')}"
            raise GatesimError(message, help=f"give each a value for {listed(self.inputs)}")
        ones = np.ones(len(grid), bool)
        if not len(grid):
            return Dataset.of_bits(grid, ones), shape
        samples = samples_from_arrays(grid, ones)
        is_bipolar = self.perceptron.levels == BIPOLAR
        if samples.levels:
            levels = BIPOLAR if is_bipolar else samples.levels
            return Dataset.of_bits(samples.points, ones, levels), shape
        values = samples.points
        if is_bipolar:
            # As in a circuit, both −1 and 0 mean off. Each row is judged on its own.
            are_bits = ((values == 0) | (abs(values) == 1)).all(axis=1, keepdims=True)
            values = np.where(are_bits & (values == 0), -1, values)
        return Dataset(values, ones, None), shape

    def __repr__(self) -> str:
        gate = f"{self.output} by {self.method}: {self.perceptron!r}"
        return f"<Fit {gate}, {outcome(self.errors)}>"


class Fits(_Gates, Mapping[str, Fit]):
    """A `Fit` for each of several outputs, by name."""

    def __getitem__(self, output: str) -> Fit:
        return self._fits[output]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fits)

    def __len__(self) -> int:
        return len(self.lessons)

    @cached_property
    def _fits(self) -> dict[str, Fit]:
        return {lesson.output: Fit(self._target, [lesson]) for lesson in self.lessons}

    def to_dict(self, steps: bool = False, *, all: bool = False) -> dict[str, Any]:
        return {
            "method": self.method,
            "inputs": list(self.inputs),
            "outputs": list(self),
            "errors": self.errors,
            "separable": self.separable,
            "possible": self.possible,
            "seed": self.seed,
            "stopped": self.stopped,
            "gates": [fit.to_dict(steps, all=all) for fit in self.values()],
        }

    def predict(self, points: Any) -> NDArray[np.uint8]:
        """A column for each output."""
        return np.stack([fit.predict(points) for fit in self.values()], axis=-1)

    def probability(self, points: Any) -> NDArray[np.float64]:
        return np.stack([fit.probability(points) for fit in self.values()], axis=-1)

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.values()))


def fit_gates(target: Target, choices: Mapping[str, object], progress: Progress) -> Fit | Fits:
    """Train a gate for each output."""
    method, settings = read_method(choices)
    outputs = list(dict.fromkeys(target.samples.outputs))
    lessons: list[Lesson] = []
    try:
        for output in outputs:
            lessons.append(Lesson(target.samples, output, method, settings, progress))
            if lessons[-1].ending is Ending.INTERRUPTED:
                break
    except KeyboardInterrupt:
        if not lessons:
            raise
    if len(outputs) == 1:
        return Fit(target, lessons)
    if untrained := outputs[len(lessons) :]:
        note(f"training was interrupted before it found a gate for {listed(untrained)}")
    return Fits(target, lessons, is_cut_short=bool(untrained))
