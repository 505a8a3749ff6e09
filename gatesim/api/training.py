"""`train`: from a target to a fit."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, TypedDict, Unpack, overload

from gatesim.api.fit import Fit, Fits, Request
from gatesim.learn.lesson import Lesson, method_for
from gatesim.learn.settings import (
    METHOD_NAMES,
    Settings,
    Ties,
    read_network_settings,
    read_settings,
)
from gatesim.learn.task import Ending
from gatesim.loading.resolver import Inputs, Outputs, Target
from gatesim.perceptron import BINARY, Perceptron
from gatesim.support.arrays import Points
from gatesim.support.deadline import Progress, ignore_progress
from gatesim.support.errors import ExpressionSource, GatesimError, listed, note
from gatesim.support.files import PathLike

if TYPE_CHECKING:
    from gatesim.api.circuit import Circuit
    from gatesim.api.network_fit import NetworkFit
    from gatesim.api.truth_table import TruthTable

    Learnable = PathLike | ExpressionSource | Circuit | TruthTable | Perceptron | Points

__all__ = ["METHOD_NAMES", "TIES", "train"]

TIES = tuple(tie.value for tie in Ties)

Numeral = float | Fraction | Decimal | str
Widths = int | str | Iterable[int]


class _Options(TypedDict, total=False):
    inputs: Inputs
    outputs: Outputs
    positive: str | float | None
    rate: Numeral | None
    epochs: int | None
    seed: int | None
    fixed_bias: bool
    bipolar: bool
    params: Mapping[str, int] | None
    destination: PathLike | None
    show: str | Sequence[str] | None
    title: str | None
    progress: Progress


class _GateOptions(_Options, total=False):
    method: str
    init: str | Iterable[Numeral] | None
    ties: str


class _NetworkOptions(_Options, total=False):
    activation: str | None
    loss: str | None
    batch: int | None
    effort: float | None


@overload
def train(
    target: Learnable, labels: Points | None = None, **options: Unpack[_GateOptions]
) -> Fit | Fits: ...
@overload
def train(
    target: Learnable,
    labels: Points | None = None,
    *,
    hidden: Widths,
    **options: Unpack[_NetworkOptions],
) -> NetworkFit: ...
@overload
def train(
    target: Learnable,
    labels: Points | None = None,
    *,
    circuit: PathLike | Circuit,
    **options: Unpack[_NetworkOptions],
) -> NetworkFit: ...
def train(
    target: Learnable,
    labels: Points | None = None,
    *,
    method: str = "perceptron",
    inputs: Inputs = None,
    outputs: Outputs = None,
    positive: str | float | None = None,
    rate: Numeral | None = None,
    epochs: int | None = None,
    init: str | Iterable[Numeral] | None = None,
    seed: int | None = None,
    ties: str = "wrong",
    fixed_bias: bool = False,
    bipolar: bool = False,
    hidden: Widths | None = None,
    circuit: PathLike | Circuit | None = None,
    activation: str | None = None,
    loss: str | None = None,
    batch: int | None = None,
    effort: float | None = None,
    params: Mapping[str, int] | None = None,
    destination: PathLike | None = None,
    show: str | Sequence[str] | None = None,
    title: str | None = None,
    progress: Progress = ignore_progress,
) -> Fit | Fits | NetworkFit:
    """Learn one perceptron for each output: a `Fit` for one output, and `Fits` for several.

    With `hidden` or `circuit` it learns a network instead, and gives a `NetworkFit`.

    The target is text as on the command line, a path, a `Circuit`, a `TruthTable`, a DataFrame,
    or points with their labels. The other arguments are the options of `gatesim train`.
    Nothing is written to `destination`, but if the result could not be saved there, it is refused
    before the training. So are panels in `show` that its plot would not have.

    >>> fit = train("0001", method="exact")
    >>> fit.separable, fit.perceptron
    (True, Perceptron([1, 1], bias=-1))
    >>> train([[0.5, 2.0], [1.5, -1.0]], [1, 0]).predict([[0, 3]]).tolist()
    [1]
    >>> train("XOR", hidden=2).predict([[0, 1], [1, 1]]).tolist()
    [1, 0]
    """
    if isinstance(labels, str):
        raise GatesimError("labels cannot be text", help=f"did you mean method={labels!r}?")
    given = target if labels is None else (target, labels)
    request = Request(given, inputs, outputs, positive, params or {}, destination, progress, show)
    settings = read_settings(
        {"method": method, "rate": rate, "epochs": epochs, "init": init, "seed": seed}
        | {"ties": ties, "fixed_bias": fixed_bias, "bipolar": bipolar}
    )
    if hidden is not None and circuit is not None:
        advice = "give --hidden for plain layers, or --circuit for a wiring of your own"
        raise GatesimError("--hidden and --circuit both say how the gates are wired", help=advice)
    for_networks = {"activation": activation, "loss": loss, "batch": batch, "effort": effort}
    fit: Fit | Fits | NetworkFit
    if hidden is not None or circuit is not None:
        from gatesim.api.network_fit import fit_network

        options = read_network_settings(settings, hidden, effort, activation, loss, batch)
        fit = fit_network(request, circuit, settings, options)
    elif name := next((name for name, value in for_networks.items() if value is not None), None):
        advice = "add --hidden or --circuit; one gate learns by its --method"
        raise GatesimError(f"--{name} is for a network", help=advice)
    else:
        fit = _fit_gates(request, settings)
    fit.show, fit.title = show, title
    return fit


def _fit_gates(request: Request, settings: Settings) -> Fit | Fits:
    """Train a gate for each output."""
    method = method_for(settings)

    def checked(target: Target, rows: int) -> Target:
        samples = target.samples
        if method.takes_steps and settings.init is not None:
            settings.start(len(samples.inputs))
        if request.destination is not None:
            from gatesim.api.saving import check_destination
            from gatesim.learn.network.problem import layered, trainable

            like = None if samples.levels else trainable(layered("", samples, (), BINARY), ())
            check_destination(request.destination, like)
        if request.show is not None:
            from gatesim.render.plots.training import gate_panels

            gate_panels(request.show, samples, method, settings)
        return target

    target = request.prepared(checked)
    outputs = list(dict.fromkeys(target.samples.outputs))
    lessons: list[Lesson] = []
    try:
        for output in outputs:
            lessons.append(Lesson(target.samples, output, method, settings, request.progress))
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
