"""Reading ONNX: open the file, run the graph's nodes, and turn its results into outputs."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from onnx import inliner, numpy_helper

from gatesim.formats.legal_names import Names
from gatesim.formats.onnx.operators import OPERATORS, Node
from gatesim.formats.onnx.symbolic import Ranking, Sums, check_size
from gatesim.formats.onnx.units import Network
from gatesim.model.draft import Draft
from gatesim.model.netlist import Netlist, Size, default_inputs, default_outputs
from gatesim.perceptron import Activation
from gatesim.support.errors import GatesimError, Location, Source, listed, note
from gatesim.support.files import PathLike, read_bytes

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
    def __init__(self, model: Model, draft: Draft) -> None:
        self.model, self.draft, graph = model, draft, model.graph
        self.constants = {tensor.name: tensor for tensor in graph.initializer}
        self.values: dict[str, Any] = {"": None}
        self.batch, count = 1, 0
        self.inputs = [port for port in graph.input if port.name not in self.constants]
        for port in self.inputs:
            shape = self._shape(port)
            draft.check_size(Size(wires=count + prod(shape)))
            self.values[port.name] = Sums.of_wires(range(count, count + prod(shape)), shape)
            count += prod(shape)
        self.network = Network(draft, count)

    def _shape(self, port: onnx.ValueInfoProto) -> tuple[int, ...]:
        """The shape for a batch of one."""
        shape = [dim.dim_value for dim in port.type.tensor_type.shape.dim]
        if len(shape) > 1 or shape == [0]:
            self.batch, shape[0] = shape[0], 1
        if min(shape, default=0) < 1:
            advice = "export it with every size fixed but the batch's"
            raise GatesimError(f"the input '{port.name}' has no fixed size", help=advice)
        return tuple(shape)

    def netlist(self) -> Netlist:
        ports = list(self.model.graph.output)
        # scikit-learn gives a label and, beside it, the probabilities that decided it.
        labels = [port for port in ports if port.type.tensor_type.elem_type in _LABELS]
        wanted = [port.name for port in (labels if len(labels) == 1 else ports)]
        if others := [port.name for port in ports if port.name not in wanted]:
            note(f"read the output '{wanted[0]}', and left out {listed(others)}")
        for node in self._needed(wanted):
            self._run(node)
        found = [pair for name in wanted for pair in self._outputs(name)]
        defaults = default_outputs(len(found))
        count, names = self.network.input_count, Names()
        is_named = count == len(self.inputs) > 1
        inputs = names.each(
            [port.name for port in self.inputs] if is_named else default_inputs(count)
        )
        outputs = [
            (names.new(name or y), wire) for (name, wire), y in zip(found, defaults, strict=True)
        ]
        self.network.emit(inputs, outputs)
        return self.draft.finish(named_ports=False)

    def _needed(self, wanted: Sequence[str]) -> list[onnx.NodeProto]:
        """The nodes that these results depend on. The first that is not understood is refused."""
        needed, nodes = set(wanted), []
        for node in reversed(self.model.graph.node):
            if not needed.isdisjoint(filter(None, node.output)):
                needed.update(node.input)
                nodes.append(node)
        for node in reversed(nodes):
            is_standard = node.domain in _DOMAINS or node.op_type == "BipolarQuant"
            if node.op_type not in OPERATORS or not is_standard:
                raise GatesimError(f"cannot read {_title(node)}", help=_ADVICE)
        return nodes[::-1]

    def _run(self, node: onnx.NodeProto) -> None:
        try:
            attributes = {each.name: self.model.attribute(each) for each in node.attribute}
            inputs = list(map(self._value, node.input))
            given = Node(_title(node), inputs, attributes, self.network, self.batch)
            result = OPERATORS[node.op_type](given)
        except GatesimError as error:
            message = f"cannot read {_title(node)}: {error.message}"
            raise GatesimError(message, help=error.help or _ADVICE) from None
        except _MALFORMED as error:
            message = f"cannot read {_title(node)}: it is malformed ({error})"
            raise GatesimError(message, help="export the model again") from None
        results = result if isinstance(result, tuple) else (result,)
        self.values.update(zip(node.output, results, strict=False))

    def _value(self, name: str) -> Any:
        if name not in self.values:
            if name not in self.constants:
                raise GatesimError(f"nothing computes '{name}'", help="export the model again")
            self.values[name] = self.model.array(self.constants[name])
        return self.values[name]

    def _outputs(self, name: str) -> Iterator[tuple[str | None, int]]:
        """The wire of each output that a result gives, with its name if it is a class."""
        value, network = self.values.get(name), self.network
        if isinstance(value, Sums) and value.is_mixed and value.size > 1:
            value = Ranking(value)
        if isinstance(value, Ranking):
            wires = network.add_classes(value).wires.tolist()
            is_labelled = value.labels is not None and len(value.labels) == len(wires)
            labels = map(str, value.labels or () if is_labelled else range(len(wires)))
            names = (label if label[:1].isalpha() else f"class_{label}" for label in labels)
            return zip(names, wires, strict=True)
        if not isinstance(value, Sums) or not value.size:
            raise GatesimError(f"the output '{name}' does not depend on the input", help=_ADVICE)
        is_bit = network.are_steps(value.wires)
        if value.is_mixed:
            is_wire = False
        elif is_bit:
            is_wire = bool(((value.bias <= 0) & (value.weights + value.bias > 0)).all())
        else:
            is_wire = bool((value.weights == 1).all()) and not value.bias.any()
        if not is_wire:
            value = network.add(value, Activation.STEP if is_bit else Activation.LINEAR)
        return ((None, wire) for wire in value.wires.tolist())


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
        self.graph = (inliner.inline_local_functions(model) if model.functions else model).graph

    def array(self, tensor: onnx.TensorProto) -> Any:
        """Floats come as doubles. A single-precision one means the decimal that it prints as."""
        check_size(*tensor.dims)
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            tensor.raw_data = self._external({e.key: e.value for e in tensor.external_data})
            tensor.data_location = onnx.TensorProto.DEFAULT
        return as_printed(numpy_helper.to_array(tensor))

    def attribute(self, attribute: onnx.AttributeProto) -> Any:
        if attribute.type == attribute.TENSOR:
            return self.array(attribute.t)
        value = onnx.helper.get_attribute_value(attribute)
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


def as_printed(array: Any) -> Any:
    if array.dtype == np.float32:
        distinct, places = np.unique(array, return_inverse=True)
        return distinct.astype(str).astype(np.float64)[places].reshape(array.shape)
    return array.astype(np.float64) if "float" in array.dtype.name else array
