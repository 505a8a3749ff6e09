"""Reading ONNX: open the file, run the graph's nodes, and turn its results into outputs."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import cache, partial
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from onnx import helper, inliner, numpy_helper

from gatesim.formats.legal_names import Names
from gatesim.formats.onnx.operators import OPERATORS, Node, as_printed, result_type
from gatesim.formats.onnx.symbolic import Ranking, Refused, Sums, check_size
from gatesim.formats.onnx.units import Network
from gatesim.model.draft import Draft
from gatesim.model.netlist import Netlist, Size, default_inputs, default_outputs
from gatesim.perceptron import Activation
from gatesim.support.errors import GatesimError, Location, Source, listed, note
from gatesim.support.files import PathLike, read_bytes

_MOST_NODES = 100_000
_DOMAINS = ("", "ai.onnx", "ai.onnx.ml")
_LABELS = (onnx.TensorProto.INT64, onnx.TensorProto.INT32, onnx.TensorProto.STRING)
_ADVICE = "gatesim reads fully connected networks with sign, sigmoid, tanh or ReLU activations"
# What numpy and onnx raise for a node whose shapes, types or attributes make no sense.
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, StopIteration)


def read_onnx(path: PathLike) -> Netlist:
    source = Source(str(path))
    try:
        with np.errstate(all="ignore"):
            return _Run(Model(path), Draft(Path(path).stem, source)).netlist()
    except GatesimError as error:
        error.location = error.location or Location(source)
        raise


class _Run:
    """One run of the graph's nodes, on sums of the inputs."""

    def __init__(self, model: Model, draft: Draft) -> None:
        self.model, graph = model, model.graph
        self.constants = {tensor.name: tensor for tensor in graph.initializer}
        self.values: dict[str, Any] = {"": None}
        self.types: dict[str, np.dtype[Any]] = {}  # of the values that are sums
        self.batch, count, bits = 1, 0, set[int]()
        self.inputs = [port for port in graph.input if port.name not in self.constants]
        for port in self.inputs:
            shape, kind = self._shape(port), port.type.tensor_type.elem_type
            if kind not in helper.get_all_tensor_dtypes() or kind == onnx.TensorProto.STRING:
                raise GatesimError(f"the input '{port.name}' holds no numbers", help=_ADVICE)
            draft.check_size(Size(wires=count + prod(shape)))
            wires = range(count, count := count + prod(shape))
            self.values[port.name] = Sums.of_wires(wires, shape)
            self.types[port.name] = np.dtype(helper.tensor_dtype_to_np_dtype(kind))
            bits.update(wires if kind == onnx.TensorProto.BOOL else ())
        self.network = Network(draft, count, bits)

    def _shape(self, port: onnx.ValueInfoProto) -> tuple[int, ...]:
        """The shape for a batch of one."""
        shape = [dim.dim_value for dim in port.type.tensor_type.shape.dim]
        if len(shape) > 1 or shape == [0]:
            self.batch, shape[0] = max(self.batch, shape[0]), 1
        if min(shape, default=0) < 1:
            advice = "export it with every size fixed but the batch's"
            raise GatesimError(f"the input '{port.name}' has no fixed size", help=advice)
        return tuple(shape)

    def netlist(self) -> Netlist:
        results = self._results()
        is_named = self.network.input_count == len(self.inputs) > 1
        inputs = [port.name for port in self.inputs] if is_named else []
        build = partial(_netlist, self.network, inputs, results)
        return replace(build(False), as_classes=partial(build, True))

    def _results(self) -> list[Sums | Ranking]:
        """scikit-learn gives a label and the probabilities that decided it, which are left out."""
        ports = self.model.graph.output
        labels = [port.name for port in ports if port.type.tensor_type.elem_type in _LABELS]
        if len(labels) == 1 < len(ports) and isinstance(label := self._result(labels[0]), Ranking):
            others = (port.name for port in ports if port.name != labels[0])
            note(f"read the output '{labels[0]}', and left out {listed(others)}")
            return [label]
        return [self._result(port.name) for port in ports]

    def _result(self, name: str) -> Sums | Ranking:
        for node in self._needed(name):
            self._run(node)
        if name in self.constants or not isinstance(value := self._value(name), Sums | Ranking):
            raise GatesimError(f"the output '{name}' does not depend on the input", help=_ADVICE)
        return value

    def _needed(self, name: str) -> list[onnx.NodeProto]:
        """The nodes still to run for this result. The first that is not understood is refused."""
        needed, nodes = {name}, []
        for node in reversed(self.model.graph.node):
            if any(output in needed and output not in self.values for output in node.output):
                needed.update(node.input)
                nodes.append(node)
        for node in reversed(nodes):
            is_standard = node.domain in _DOMAINS or node.op_type == "BipolarQuant"
            is_outdated = {"broadcast", "axis"} <= {each.name for each in node.attribute}
            if node.op_type not in OPERATORS or not is_standard or is_outdated:
                raise GatesimError(f"cannot read {_title(node)}", help=_ADVICE)
        return nodes[::-1]

    def _run(self, node: onnx.NodeProto) -> None:
        try:
            attributes = {each.name: self.model.attribute(each) for each in node.attribute}
            inputs = list(map(self._value, node.input))
            types = [
                getattr(value, "dtype", self.types.get(name, np.dtype(float)))
                for name, value in zip(node.input, inputs, strict=True)
            ]
            given = Node(
                _title(node), inputs, types, len(node.output), attributes, self.network, self.batch
            )
            result = OPERATORS[node.op_type](given)
            if isinstance(result, Sums):
                self._check_shape(result)
                self.types[node.output[0]] = result_type(node.op_type, given)
        except GatesimError as error:
            message = f"cannot read {_title(node)}: {error.message}"
            raise GatesimError(message, help=error.help or _ADVICE) from None
        except _MALFORMED as error:
            message = f"cannot read {_title(node)}: it is malformed ({error})"
            raise GatesimError(message, help="export the model again") from None
        self.values.update(dict.fromkeys(filter(None, node.output), Refused("it is not computed")))
        for name, value in zip(
            node.output, result if type(result) is tuple else [result], strict=False
        ):
            self.values[name] = value if name else None

    def _check_shape(self, result: Sums) -> None:
        if not result.size:
            raise GatesimError("its result is empty")
        if self.batch > 1 and result.shape[:1] > (1,):
            advice = "export it with a batch of 1, or of no fixed size"
            raise GatesimError("it treats the rows of a batch differently", help=advice)

    def _value(self, name: str) -> Any:
        if name not in self.values:
            if name not in self.constants:
                raise GatesimError(f"nothing computes '{name}'", help="export the model again")
            self.values[name] = self.model.array(self.constants[name])
        if isinstance(value := self.values[name], Refused):
            raise GatesimError(f"cannot give '{name}': {value.reason}", help=_ADVICE)
        return value


def _netlist(
    network: Network, inputs: list[str], results: list[Sums | Ranking], classes: bool
) -> Netlist:
    """An output is what the graph computes, unless the user asks for `classes`."""
    found: list[tuple[str | None, int]] = []
    for result in results:
        if classes and isinstance(result, Sums) and not network.are_bits(result):
            result = Ranking(result) if result.size > 1 else _decision(network, result)
        if isinstance(result, Sums):
            found += [(None, wire) for wire in network.output_wires(result)]
            continue
        labels = list(map(str, result.labels or range(result.scores.size)))
        if len(labels) != result.scores.size:
            network.draft.fail("the classes and their labels differ in number", help=_ADVICE)
        names = (label if label[:1].isalpha() else f"class_{label}" for label in labels)
        found += zip(names, network.add_classes(result).wires.tolist(), strict=True)
    legal, defaults = Names(), default_outputs(len(found))
    inputs = legal.each(inputs or default_inputs(network.input_count))
    outputs = [
        (legal.new(name or y), wire) for (name, wire), y in zip(found, defaults, strict=True)
    ]
    netlist = network.netlist(inputs, outputs)
    is_one_ranking = len(results) == 1 and found[0][0] is not None
    linear = (network.units.get(wire) for _, wire in found)
    are_scores = len(results) == 1 and all(u and u.activation is Activation.LINEAR for u in linear)
    return replace(netlist, ending="classes" if is_one_ranking else "scores" if are_scores else "")


def _decision(network: Network, score: Sums) -> Sums:
    """A logit is on above 0, and its sigmoid above a half."""
    unit = network.units.get(score.wires[0]) if score.is_plain else None
    midpoint = 0.5 if unit and unit.activation is Activation.SIGMOID else 0
    return network.add(score.scaled(offset=-midpoint), Activation.STEP)


def _title(node: onnx.NodeProto) -> str:
    return f"the {node.op_type} node '{node.name or ', '.join(node.output)}'"


class Model:
    def __init__(self, path: PathLike) -> None:
        self.folder = Path(os.path.realpath(Path(path).parent))
        self._files: dict[Path, bytes] = {}
        try:
            model = onnx.ModelProto.FromString(read_bytes(path))
        except DecodeError:
            model = onnx.ModelProto()
        if not (model.graph.output and model.opset_import):
            message = "this file is cut short, or is no ONNX model"
            raise GatesimError(message, help="export or copy it again")
        self.graph = (_inlined(model) if model.functions else model).graph

    def array(self, tensor: onnx.TensorProto) -> Any:
        check_size(*tensor.dims)
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            tensor.raw_data = self._external({e.key: e.value for e in tensor.external_data})
            tensor.data_location = onnx.TensorProto.DEFAULT
        return as_printed(numpy_helper.to_array(tensor))

    def attribute(self, attribute: onnx.AttributeProto) -> Any:
        if attribute.type == attribute.TENSOR:
            return self.array(attribute.t)
        value = helper.get_attribute_value(attribute)
        is_float = attribute.type in (attribute.FLOAT, attribute.FLOATS)
        return as_printed(np.array(value, np.float32)) if is_float else value

    def _external(self, entries: dict[str, str]) -> bytes:
        name = entries.get("location", "")
        path = Path(os.path.realpath(self.folder / name))
        if not path.is_relative_to(self.folder) or not path.is_file():
            message = f"its weights are in '{name}', which is no file in the model's folder"
            raise GatesimError(message, help="keep that file beside the model")
        if path not in self._files:
            self._files[path] = read_bytes(path)
        start = int(entries.get("offset", 0))
        return self._files[path][
            start : start + int(entries["length"]) if "length" in entries else None
        ]


def _inlined(model: onnx.ModelProto) -> onnx.ModelProto:
    """Functions that call one another can unfold into any number of nodes, so count first."""
    bodies = {(function.domain, function.name): function.node for function in model.functions}

    @cache
    def size(domain: str, name: str) -> int:
        return sum(size(node.domain, node.op_type) for node in bodies.get((domain, name), ())) or 1

    if sum(size(node.domain, node.op_type) for node in model.graph.node) > _MOST_NODES:
        message = f"its functions unfold into more than {_MOST_NODES:,} nodes"
        raise GatesimError(message, help="that is gatesim's limit")
    try:
        return inliner.inline_local_functions(model)
    except (RuntimeError, onnx.checker.ValidationError) as error:
        raise GatesimError(
            f"cannot unfold its functions: {error}", help="export it again"
        ) from None
