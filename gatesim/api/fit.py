"""What `train` returns: what was learned, how it was found, and what can be done with it."""

from __future__ import annotations

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypeVar

import numpy as np
from numpy.typing import NDArray

from gatesim.formats.csv.cells import as_grid
from gatesim.formats.csv.samples import samples_from_arrays
from gatesim.learn.dataset import Dataset
from gatesim.learn.lesson import SIGMOID, Lesson
from gatesim.learn.task import Ending
from gatesim.loading.resolver import Inputs, Outputs, Target
from gatesim.loading.targets import as_target
from gatesim.model.draft import Draft
from gatesim.model.netlist import Netlist, unused_name
from gatesim.perceptron import BIPOLAR, Activation, Perceptron
from gatesim.render.markup import Block, document
from gatesim.render.training.gate_report import fit_blocks, gate_record
from gatesim.render.training.phrases import outcome, provenance
from gatesim.support.arrays import Points, clipped_floats
from gatesim.support.deadline import Progress
from gatesim.support.errors import GatesimError, GatesimWarning, counted, listed
from gatesim.support.files import PathLike, checked_suffix, write_file
from gatesim.support.numbers import Number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gatesim.api.circuit import Circuit
    from gatesim.render.plots.theme import Show


_Job = TypeVar("_Job")


class Request(NamedTuple):
    """What to learn, and where the result and the news of progress go."""

    target: object
    inputs: Inputs
    outputs: Outputs
    positive: str | float | None
    params: Mapping[str, int]
    destination: PathLike | None
    progress: Progress
    show: str | Sequence[str] | None

    def prepared(
        self,
        prepare: Callable[[Target, int], _Job],
        real_targets: bool = False,
        circuit: Netlist | None = None,
    ) -> _Job:
        """Read the target and `prepare` it. A large truth table is tried before it is made."""

        def preview(stand_in: Target, rows: int) -> None:
            with warnings.catch_warnings(action="ignore", category=GatesimWarning):
                prepare(stand_in, rows)

        reading = self.inputs, self.outputs, self.params, self.progress, self.positive
        target = as_target(self.target, *reading, real_targets, circuit, preview)
        return prepare(target, len(target.samples.points))


def plot_format(path: PathLike, is_network: bool = False) -> str:
    kind = checked_suffix(path, (".png", ".svg", ".pdf", ".gif"), "plot")[1:]
    if is_network and kind == "gif":
        _refuse_film()
    return kind


def _refuse_film() -> NoReturn:
    message = "only the training of single gates can be drawn as a .gif"
    raise GatesimError(message, help="end the plot's name with .png, .svg or .pdf")


class Trained(ABC):
    """A subclass says what was learned. This class prints, draws and saves it."""

    interrupted = False
    """Whether Ctrl-C ended the training, so that this is the best so far."""
    show: Show | None = None
    title: str | None = None
    """The plot's panels and its title, unless a call gives others."""

    @property
    @abstractmethod
    def learned(self) -> bool:
        """Whether every row is right."""

    @property
    def objection_to_saving(self) -> str:
        """Why the command saves this only with `--force`, if there is a reason."""
        return "" if self.learned else "a gate with wrong rows is not saved"

    @property
    @abstractmethod
    def netlist(self) -> Netlist: ...

    @abstractmethod
    def to_dict(self, steps: bool = False, *, all: bool = False) -> dict[str, Any]:
        """What `gatesim train --format json` prints."""

    @abstractmethod
    def _figure(self, show: Show | None, title: str | None) -> Figure: ...

    @abstractmethod
    def _blocks(self, steps: bool, every_row: bool) -> Iterable[Block]: ...

    def _film(self, show: Show | None, title: str | None) -> bytes:
        _refuse_film()

    def report(self, steps: bool = False, *, all: bool = False, format: str = "text") -> str:
        """What `gatesim train` prints, as `text`, `markdown` or `latex`.

        `all` shows the steps with every row visited, and not only the updates.
        """
        return document(self._blocks(steps or all, all), format)

    @cached_property
    def circuit(self) -> Circuit:
        from gatesim.api.circuit import Circuit

        return Circuit(self.netlist)

    def save(self, path: PathLike) -> None:
        """Write what was trained as a circuit, in the format that the extension names."""
        self.circuit.save(path)

    def figure(self, *, show: Show | None = None, title: str | None = None) -> Figure:
        """The plot as a matplotlib figure. `show` names its panels."""
        return self._figure(*self._looks(show, title))

    def picture(
        self, kind: str = "png", *, show: Show | None = None, title: str | None = None
    ) -> bytes:
        """The bytes of the plot as a `png`, `svg`, `pdf` or `gif`."""
        from gatesim.render.plots.theme import figure_bytes

        if kind == "gif":
            return self._film(*self._looks(show, title))
        return figure_bytes(self.figure(show=show, title=title), kind)

    def plot(self, path: PathLike, *, show: Show | None = None, title: str | None = None) -> None:
        """Write the plot as `.png`, `.svg` or `.pdf`, or the boundary's moves as a `.gif`."""
        write_file(path, self.picture(plot_format(path), show=show, title=title))

    def _looks(self, show: Show | None, title: str | None) -> tuple[Show | None, str | None]:
        return self.show if show is None else show, self.title if title is None else title

    def __str__(self) -> str:
        return self.report()

    def _repr_png_(self) -> bytes:
        from gatesim.render.plots.theme import figure_bytes

        return figure_bytes(self.figure(), "png", dots_per_inch=100)


class _Gates(Trained):
    """One trained gate or several. Only the target says which, so both have every attribute."""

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
        if self.interrupted:
            return Ending.INTERRUPTED.value
        reasons = [lesson.ending for lesson in self.lessons if lesson.ending is not Ending.DONE]
        return (reasons[-1] if reasons else Ending.DONE).value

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
            output = unused_name(lesson.output, draft.driven, "_out")
            draft.output(draft.gate(output, self.inputs, lesson.gate))
        description = provenance(f"by the {self.method} method", self.errors)
        return draft.finish(description, named_ports=first.samples.named_ports)

    def _figure(self, show: Show | None, title: str | None) -> Figure:
        from gatesim.render.plots.training import fit_figure

        return fit_figure(self.lessons, show, title)

    def _film(self, show: Show | None, title: str | None) -> bytes:
        from gatesim.render.plots.training import fit_film

        return fit_film(self.lessons, show, title)

    @property
    def output(self) -> str:
        return self._only.output

    @property
    def perceptron(self) -> Perceptron:
        return self._only.gate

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
        return self._only.positions(self._only.wrong)

    @property
    def proof(self) -> dict[int, int] | None:
        """Rows, with how many times to take each, whose inequalities contradict each other."""
        proof = self._only.proof
        return proof and dict(zip(self._only.positions(proof.rows), proof.times, strict=True))

    @property
    def updates(self) -> int | None:
        return self._only.last_epoch.updates

    @property
    def epochs(self) -> int | None:
        return self._only.epochs

    @property
    def loss(self) -> float | None:
        return self._only.last_epoch.loss

    @property
    def margin(self) -> float | None:
        return self._only.result.margin

    @property
    def support(self) -> list[int] | None:
        """The rows that touch the margin."""
        support = self._only.result.support
        return None if support is None else self._only.positions(support)

    @property
    def minimal(self) -> bool | None:
        """For the exact method, whether the weights are proved to be the smallest."""
        return self._only.result.is_least

    @property
    def _only(self) -> Lesson:
        if isinstance(self, Fits):
            example = f"fit[{self._lesson.output!r}]"
            raise AttributeError(f"each output has its own gate; choose one, as in {example}")
        return self._lesson

    def __getitem__(self, output: str) -> Fit:
        return self._fits[output]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fits)

    @cached_property
    def _fits(self) -> dict[str, Fit]:
        return {lesson.output: Fit(self._target, [lesson]) for lesson in self.lessons}


class Fit(_Gates):
    """One trained gate. If no perceptron fits, it is the best that was tried."""

    def to_dict(self, steps: bool = False, *, all: bool = False) -> dict[str, Any]:
        return gate_record(self._lesson, steps or all, all)

    def predict(self, points: Points) -> NDArray[np.uint8]:
        """The gate's output, 0 or 1, for each row of `points`, or for one point."""
        data, shape = self._as_data(points)
        outputs = np.ones(data.count, np.uint8)
        if data.count:
            outputs[data.missed_by(self.perceptron)] = 0
        return outputs.reshape(shape)[()]

    def probability(self, points: Points) -> NDArray[np.float64]:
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

    def __len__(self) -> int:
        return len(self.lessons)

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

    def predict(self, points: Points) -> NDArray[np.uint8]:
        """A column for each output."""
        return np.stack([fit.predict(points) for fit in self.values()], axis=-1)

    def probability(self, points: Points) -> NDArray[np.float64]:
        return np.stack([fit.probability(points) for fit in self.values()], axis=-1)

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.values()))
