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
) -> Circuit:
    """A layered network, from one matrix of shape (outputs, inputs) and one bias vector a layer.

    `activation` is that of every layer, or a list with one for each. `real` is True if all inputs
    carry any number, or else the names of those that do.

    >>> from_layers([[[1, 1], [-1, -1]], [[1, 1]]], [[-0.5, 1.5], [-1.5]])(x1=1, x2=0)
    {'y': 1}
    """
    layers = _checked_layers(weights, biases)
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


def _checked_layers(weights: Sequence[Any], biases: Sequence[Any]) -> list[tuple[Any, Any]]:
    if len(weights) != len(biases) or not len(weights):
        amounts = f"{counted(len(weights), 'matrix', 'matrices')} and {len(biases)} bias vectors"
        raise GatesimError(f"there are {amounts}", help="give a list of each, with one per layer")
    layers: list[tuple[Any, Any]] = []
    for depth, pair in enumerate(zip(weights, biases, strict=True), 1):
        matrix, vector = _array(pair[0]), _array(pair[1]).reshape(-1)
        fed = len(layers[-1][1]) if layers else matrix.shape[-1] if matrix.ndim else 0
        if matrix.shape != (len(vector), fed) or not matrix.size:
            message = f"layer {depth} has weights of shape {matrix.shape} and {len(vector)} biases"
            advice = "a matrix is (outputs, inputs), with a bias per output; .T transposes one"
            raise GatesimError(message + f", after {fed} wires" * bool(layers), help=advice)
        layers.append((matrix, vector))
    return layers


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
