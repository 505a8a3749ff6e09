"""`train`: from a target to a fit."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from gatesim.api.fit import fit_gates
from gatesim.learn.methods import METHODS
from gatesim.learn.settings import Ties
from gatesim.loading.resolver import Inputs, Outputs
from gatesim.loading.targets import as_target
from gatesim.perceptron import BINARY
from gatesim.support.deadline import Progress, ignore_progress
from gatesim.support.errors import GatesimError
from gatesim.support.files import PathLike

__all__ = ["METHODS", "TIES", "train"]

TIES = tuple(tie.value for tie in Ties)


def train(
    target: Any,
    labels: Any = None,
    *,
    method: str = "perceptron",
    inputs: Inputs = None,
    outputs: Outputs = None,
    positive: object = None,
    rate: object = None,
    epochs: int | None = None,
    init: str | Iterable[object] | None = None,
    seed: int | None = None,
    ties: str = "wrong",
    fixed_bias: bool = False,
    bipolar: bool = False,
    hidden: int | str | Iterable[int] | None = None,
    circuit: object = None,
    activation: str | None = None,
    loss: str | None = None,
    batch: int | None = None,
    effort: float | None = None,
    params: Mapping[str, int] | None = None,
    destination: PathLike | None = None,
    progress: Progress = ignore_progress,
) -> Any:
    """Learn one perceptron for each output: a `Fit` for one output, and `Fits` for several.

    With `hidden` or `circuit` it learns a network instead, and gives a `NetworkFit`.

    The target is text as on the command line, a path, a `Circuit`, a `TruthTable`, a DataFrame,
    or points with their labels. The other arguments are the options of `gatesim train`.
    Nothing is written to `destination`, but if the result could not be saved there, it is refused
    before the training.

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
    choices = {"method": method, "rate": rate, "epochs": epochs, "init": init, "seed": seed}
    choices |= {"ties": ties, "fixed_bias": fixed_bias, "bipolar": bipolar}
    for_networks = {"activation": activation, "loss": loss, "batch": batch, "effort": effort}
    if hidden is not None or circuit is not None:
        from gatesim.api.network_fit import fit_network

        reading = {"inputs": inputs, "outputs": outputs, "positive": positive}
        choices |= for_networks | {"hidden": hidden, "circuit": circuit}
        return fit_network(
            given, reading, params or {}, choices | {"destination": destination}, progress
        )
    if name := next((name for name, value in for_networks.items() if value is not None), None):
        advice = "add --hidden or --circuit; one gate learns by its --method"
        raise GatesimError(f"--{name} is for a network", help=advice)
    table = as_target(given, inputs, outputs, params, progress, positive)
    if destination is not None:
        from gatesim.api.saving import check_destination
        from gatesim.learn.network.netlists import layered, trainable

        like = (
            None if table.samples.levels else trainable(layered("", table.samples, (), BINARY), ())
        )
        check_destination(destination, like)
    return fit_gates(table, choices, progress)
