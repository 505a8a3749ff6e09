"""A layered network from weight matrices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from gatesim.api.circuit import Circuit
from gatesim.formats.csv.names import find_names
from gatesim.language.wires import parse_ports
from gatesim.model.draft import Draft
from gatesim.model.netlist import default_inputs, default_outputs
from gatesim.perceptron import BINARY, Perceptron, checked_levels
from gatesim.support.errors import GatesimError, concerning, counted


def from_layers(
    weights: Sequence[Any],
    biases: Sequence[Any],
    *,
    inputs: str | Sequence[str] | None = None,
    outputs: str | Sequence[str] | None = None,
    activation: str | Sequence[str] = "step",
    real: bool | str | Sequence[str] = False,
    levels: Sequence[int] = BINARY,
    name: str = "network",
    transposed: bool = False,
) -> Circuit:
    """A layered network, from one matrix of shape (outputs, inputs) and one bias vector a layer.

    With `transposed`, each matrix is (inputs, outputs), as in scikit-learn and Keras.
    `activation` is that of every layer, or a list with one for each. `real` is True if all inputs
    carry any number, or else the names of those that do.

    >>> from_layers([[[1, 1], [-1, -1]], [[1, 1]]], [[-0.5, 1.5], [-1.5]])(x1=1, x2=0)
    {'y': 1}
    """
    layers = _checked_layers(weights, biases, transposed)
    draft = Draft(name, levels=checked_levels(levels))
    wires = _port_names(inputs, default_inputs(layers[0][0].shape[1]), "input")
    last = _port_names(outputs, default_outputs(len(layers[-1][1])), "output")
    activations = [activation] * len(layers) if isinstance(activation, str) else list(activation)
    if len(activations) != len(layers):
        amounts = f"{counted(len(layers), 'layer')} and {counted(len(activations), 'activation')}"
        raise GatesimError(f"there are {amounts}", help="give one for each layer, or one for all")
    real_places = _real_places(real, wires)
    for at, wire in enumerate(wires):
        draft.input(wire, real=at in real_places)
    for depth, ((matrix, vector), function) in enumerate(zip(layers, activations, strict=True), 1):
        names = last if depth == len(layers) else [draft.fresh(f"h{depth}") for _ in vector]
        for output, row, bias in zip(names, matrix, vector, strict=True):
            with concerning(f"layer {depth}"):
                gate = Perceptron(row, bias, levels=draft.levels, activation=function)
            draft.gate(output, wires, gate)
        wires = names
    for wire in last:
        draft.output(wire)
    return Circuit(draft.finish(named_ports=inputs is not None))


def _real_places(real: bool | str | Sequence[str], inputs: list[str]) -> set[int]:
    if isinstance(real, bool) or not len(real):
        return set(range(len(inputs)) if real is True else ())
    return set(find_names(inputs, real, "input"))


def _checked_layers(
    weights: Sequence[Any], biases: Sequence[Any], transposed: bool
) -> list[tuple[Any, Any]]:
    """Each matrix as (outputs, inputs), with its biases."""
    if len(weights) != len(biases) or not len(weights):
        amounts = f"{counted(len(weights), 'matrix', 'matrices')} and {len(biases)} bias vectors"
        raise GatesimError(f"there are {amounts}", help="give a list of each, with one per layer")
    given, vectors = list(map(_array, weights)), [_array(bias).reshape(-1) for bias in biases]
    matrices = [matrix.T if transposed else matrix for matrix in given]
    if (at := _first_misfit(matrices, vectors)) is None:
        return list(zip(matrices, vectors, strict=True))
    message = f"layer {at + 1} has weights of shape {given[at].shape} and {len(vectors[at])} biases"
    if at:
        message += f", after {len(vectors[at - 1])} wires"
    # A square matrix fits either way, so advice to turn one layer would leave others misread.
    if _first_misfit([matrix.T for matrix in matrices], vectors) is not None:
        layout = "(inputs, outputs)" if transposed else "(outputs, inputs)"
        advice = f"each matrix is {layout}, with a bias for each output"
    elif transposed:
        advice = "every layer fits as (outputs, inputs), so leave out transposed=True"
    else:
        advice = "every layer fits as (inputs, outputs), the layout of scikit-learn and Keras"
        advice += ", so give transposed=True"
    raise GatesimError(message, help=advice)


def _first_misfit(matrices: Sequence[Any], vectors: Sequence[Any]) -> int | None:
    for at, (matrix, vector) in enumerate(zip(matrices, vectors, strict=True)):
        fed = (len(vectors[at - 1]),) if at else matrix.shape[-1:]
        if matrix.shape != (len(vector), *fed) or not matrix.size or matrix.ndim != 2:
            return at
    return None


def _array(values: Any) -> Any:
    """Arrays keep their type, so a float32 means what it prints as. Lists keep their objects."""
    import numpy as np

    return np.asarray(values, dtype=None if hasattr(values, "__array__") else object)


def _port_names(given: str | Sequence[str] | None, usual: list[str], noun: str) -> list[str]:
    names = (
        usual if given is None else parse_ports(given) if isinstance(given, str) else list(given)
    )
    if len(names) != len(usual):
        message = f"the network has {counted(len(usual), noun)}, but {len(names)} names were given"
        raise GatesimError(message, help=f"name each {noun}")
    return names
