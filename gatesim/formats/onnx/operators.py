"""What each ONNX operator makes of constants, of sums and of rankings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from typing import Any

import numpy as np
from onnx import TensorProto

from gatesim.formats.onnx.symbolic import Ranking, Sums, check_size, joined
from gatesim.formats.onnx.units import Network
from gatesim.perceptron import Activation
from gatesim.support.errors import GatesimError


@dataclass(frozen=True)
class Node:
    """Each of `inputs` is an array, `Sums`, a `Ranking`, or None if it was left out."""

    title: str
    inputs: list[Any]
    attributes: dict[str, Any]
    network: Network
    batch: int  # the size that the file fixes for its batch, which is run as 1

    def option(self, name: str, default: Any = None, place: int | None = None) -> Any:
        """An attribute, which later versions of ONNX may give as the input at `place`."""
        if place is None or place >= len(self.inputs) or self.inputs[place] is None:
            return self.attributes.get(name, default)
        return self.constant(place).tolist()

    def constant(self, place: int) -> Any:
        if isinstance(self.inputs[place], Sums | Ranking):
            raise GatesimError(f"its input {place + 1} must be a constant")
        return self.inputs[place]

    def value(self, place: int = 0) -> Any:
        if isinstance(self.inputs[place], Ranking):
            raise GatesimError("it computes with the result of a softmax or an argmax")
        return self.inputs[place]

    def scores(self, default_axis: int) -> Sums:
        scores = self.inputs[0].scores if isinstance(self.inputs[0], Ranking) else self.inputs[0]
        is_row = isinstance(scores, Sums) and scores.size > 1
        if not is_row or scores.shape[self.option("axis", default_axis)] != scores.size:
            raise GatesimError("it needs one row of two or more scores")
        return scores


Operator = Callable[[Node], Any]


def _moving(move: Callable[[Any, Node], Any], keeps_order: bool = True) -> Operator:
    """An operator that only moves elements about."""

    def moved(sums: Sums, node: Node) -> Sums:
        return sums.take(move(sums.places, node))

    def operator(node: Node) -> Any:
        data = node.inputs[0] if keeps_order else node.value()
        if isinstance(data, Ranking):
            return data if data.is_decided else replace(data, scores=moved(data.scores, node))
        return moved(data, node) if isinstance(data, Sums) else move(data, node)

    return operator


def _reshape(array: Any, node: Node) -> Any:
    shape = [size or array.shape[at] for at, size in enumerate(node.option("shape", place=1))]
    if shape[:1] == [node.batch] and isinstance(node.inputs[0], Sums | Ranking) and len(shape) > 1:
        shape[0] = 1
    return array.reshape(shape)


def _squeeze(array: Any, node: Node) -> Any:
    axes = node.option("axes", place=1)
    return array.squeeze(None if axes is None else tuple(axes))


def _slice(array: Any, node: Node) -> Any:
    starts, ends = node.option("starts", place=1), node.option("ends", place=2)
    axes, steps = node.option("axes", range(len(ends)), 3), node.option("steps", [1] * len(ends), 4)
    slices = [slice(None)] * array.ndim
    for axis, *span in zip(axes, starts, ends, steps, strict=True):
        slices[axis] = slice(*span)
    return array[tuple(slices)]


def _gather(node: Node, default_axis: int = 0) -> Any:
    data, chosen = node.value(), node.inputs[1]
    if isinstance(chosen, Ranking) and chosen.is_decided:
        return replace(chosen, labels=node.constant(0).ravel().tolist())
    axis, places = node.option("axis", default_axis), node.constant(1)
    check_size(data.size // data.shape[axis], places.size)
    if isinstance(data, Sums):
        return data.take(np.take(data.places, places, axis))
    return np.take(data, places, axis)


def _concat(node: Node) -> Any:
    parts = [node.value(at) for at in range(len(node.inputs))]
    check_size(sum(part.size for part in parts))
    if not any(isinstance(part, Sums) for part in parts):
        return np.concatenate(parts, node.option("axis"))
    parts = [part if isinstance(part, Sums) else Sums.of_constants(part) for part in parts]
    starts = np.cumsum([0, *(part.size for part in parts)])
    places = [part.places + start for part, start in zip(parts, starts, strict=False)]
    return joined(parts, mixed=False).take(np.concatenate(places, node.option("axis")))


def _shape(node: Node) -> Any:
    return np.array(node.value().shape[node.option("start") : node.option("end")], int)


RESHAPING: dict[str, Operator] = {
    "Shape": _shape,
    "Reshape": _moving(_reshape),
    "Flatten": _moving(lambda x, node: x.reshape(prod(x.shape[: node.option("axis", 1)]), -1)),
    "Squeeze": _moving(_squeeze),
    "Unsqueeze": _moving(lambda x, node: np.expand_dims(x, node.option("axes", place=1))),
    "Transpose": _moving(lambda x, node: x.transpose(node.option("perm")), keeps_order=False),
    "Slice": _moving(_slice, keeps_order=False),
    "Gather": _gather,
    "ArrayFeatureExtractor": partial(_gather, default_axis=-1),
    "Concat": _concat,
}


_FLOATS = (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.FLOAT16, TensorProto.BFLOAT16)


def _cast(node: Node) -> Any:
    data, kind = node.inputs[0], node.option("to")
    if isinstance(data, np.ndarray | np.generic):
        return data.astype(float if kind in _FLOATS else bool if kind == TensorProto.BOOL else int)
    if kind in _FLOATS or (isinstance(data, Ranking) and data.is_decided):
        return data
    levels = {0, 1} if kind == TensorProto.BOOL else {-1, 0, 1}
    is_bits = isinstance(data, Sums) and not data.is_mixed and node.network.are_steps(data.wires)
    if not is_bits or not levels.issuperset([*data.bias, *(data.bias + data.weights)]):
        raise GatesimError("it rounds a real number")
    return data


def _add(left: Any, right: Any) -> Any:
    if isinstance(left, Sums):
        return left.plus(right) if isinstance(right, Sums) else left.scaled(offset=right)
    return right.scaled(offset=left) if isinstance(right, Sums) else _folded(np.add, left, right)


def _multiply(left: Any, right: Any) -> Any:
    if isinstance(left, Sums) and isinstance(right, Sums):
        raise GatesimError("it multiplies two values that both depend on the input")
    if isinstance(left, Sums) or isinstance(right, Sums):
        return left.scaled(right) if isinstance(left, Sums) else right.scaled(left)
    return _folded(np.multiply, left, right)


def _subtract(left: Any, right: Any) -> Any:
    return _add(left, _multiply(right, -1))


def _divide(node: Node) -> Any:
    top, bottom = node.value(), node.constant(1)
    if isinstance(top, Sums):
        return top.scaled(1 / bottom)
    return _folded(np.divide, top, bottom).astype(top.dtype)


def _folded(function: Callable[..., Any], *arrays: Any) -> Any:
    check_size(*np.broadcast_shapes(*map(np.shape, arrays)))
    return np.asarray(function(*arrays))


def _of_constants(function: Callable[..., Any]) -> Operator:
    return lambda node: _folded(function, *map(node.constant, range(len(node.inputs))))


def _product(left: Any, right: Any) -> Any:
    if isinstance(left, Sums) == isinstance(right, Sums):
        raise GatesimError("one side of a dense layer must be its constant weights")
    if isinstance(left, Sums):
        return left.times(right)
    return _transposed(_transposed(right).times(left.T))


def _transposed(value: Any) -> Any:
    return value.take(value.places.T) if isinstance(value, Sums) else value.T


def _gemm(node: Node) -> Any:
    sides = zip(map(node.value, (0, 1)), ("transA", "transB"), strict=True)
    product = _product(*(_transposed(side) if node.option(flag) else side for side, flag in sides))
    product = product.scaled(node.option("alpha", 1))
    if len(node.inputs) < 3 or node.inputs[2] is None:
        return product
    return _add(product, _multiply(node.value(2), node.option("beta", 1)))


def _normalise(node: Node) -> Any:
    if node.option("training_mode"):
        raise GatesimError("it was exported while training", help="call model.eval() first")
    shape = (-1, *[1] * (len(node.value().shape) - 2))
    gain, shift, mean, variance = (node.constant(at).reshape(shape) for at in (1, 2, 3, 4))
    factor = gain / np.sqrt(variance + node.option("epsilon", 1e-5))
    return _add(_multiply(_subtract(node.value(), mean), factor), shift)


def _dropout(node: Node) -> Any:
    if node.option("training_mode", place=2):
        raise GatesimError("it was exported while training", help="call model.eval() first")
    return node.inputs[0]


def _activate(activation: Activation, node: Node) -> Any:
    value = node.value()
    return node.network.add(value, activation) if isinstance(value, Sums) else activation.of(value)


def _step(node: Node, value: Any, fires_at_zero: bool, sign: str = "") -> Any:
    if isinstance(value, Sums):
        return node.network.add(value, Activation.STEP, fires_at_zero, sign)
    return np.asarray(value >= 0 if fires_at_zero else value > 0)


def _sign(node: Node) -> Any:
    value = node.value()
    if not isinstance(value, Sums):
        return np.sign(value)
    return _step(node, value, False, node.title).scaled(2, -1)


def _bipolar(node: Node) -> Any:
    is_on = _step(node, node.value(), True, node.title)
    return _multiply(_add(_multiply(is_on, 2), -1), node.constant(1))


def _compare(larger: int, or_equal: bool, node: Node) -> Any:
    return _step(node, _subtract(node.value(larger), node.value(1 - larger)), or_equal)


def _where(node: Node) -> Any:
    on, off = node.constant(1), node.constant(2)
    return _add(_multiply(node.value(), on - off), off)


def _linear_model(node: Node, count: int) -> Sums:
    matrix = node.option("coefficients").reshape(count, -1).T
    return _add(_product(node.value(), matrix), node.option("intercepts", 0))  # type: ignore[no-any-return]


def _linear_classifier(node: Node) -> tuple[Ranking, Ranking]:
    words = [word.decode() for word in node.option("classlabels_strings", ())]
    scores = _linear_model(node, node.option("coefficients").size // node.value().size)
    if scores.size == 1:
        scores = joined([scores.scaled(-1), scores])
    return Ranking(scores, True, words or node.option("classlabels_ints")), Ranking(scores)


def _linear_regressor(node: Node) -> Sums:
    if node.option("post_transform", b"NONE") != b"NONE":
        raise GatesimError("it transforms its result")
    return _linear_model(node, node.option("targets", 1))


def _keeping_rank(otherwise: Operator) -> Operator:
    return lambda node: node.inputs[0] if isinstance(node.inputs[0], Ranking) else otherwise(node)


OPERATORS: dict[str, Operator] = {
    "Constant": lambda node: np.asarray(next(iter(node.attributes.values()))),
    "Identity": lambda node: node.inputs[0],
    "ZipMap": lambda node: node.inputs[0],
    "Dropout": _dropout,
    "Cast": _cast,
    **RESHAPING,
    "Add": lambda node: _add(node.value(), node.value(1)),
    "Sub": lambda node: _subtract(node.value(), node.value(1)),
    "Mul": lambda node: _multiply(node.value(), node.value(1)),
    "Neg": lambda node: _multiply(node.value(), -1),
    "Div": _divide,
    "Pow": _of_constants(np.power),
    "Sqrt": _of_constants(np.sqrt),
    "Reciprocal": _of_constants(np.reciprocal),
    "Abs": _of_constants(np.abs),
    "Max": _of_constants(np.maximum),
    "Log": _keeping_rank(_of_constants(np.log)),
    "Exp": _keeping_rank(_of_constants(np.exp)),
    "MatMul": lambda node: _product(node.value(), node.value(1)),
    "Gemm": _gemm,
    "BatchNormalization": _normalise,
    "Scaler": lambda node: _multiply(
        _subtract(node.value(), node.option("offset", 0)), node.option("scale", 1)
    ),
    "LinearClassifier": _linear_classifier,
    "LinearRegressor": _linear_regressor,
    "Relu": partial(_activate, Activation.RELU),
    "Sigmoid": partial(_activate, Activation.SIGMOID),
    "Tanh": partial(_activate, Activation.TANH),
    "Sign": _sign,
    "BipolarQuant": _bipolar,
    "Greater": partial(_compare, 0, False),
    "GreaterOrEqual": partial(_compare, 0, True),
    "Less": partial(_compare, 1, False),
    "LessOrEqual": partial(_compare, 1, True),
    "Binarizer": lambda node: _step(
        node, _subtract(node.value(), node.option("threshold", 0)), False
    ),
    "Where": _where,
    "Softmax": lambda node: Ranking(node.scores(-1)),
    "LogSoftmax": lambda node: Ranking(node.scores(-1)),
    "ArgMax": lambda node: Ranking(
        node.scores(0), True, None, bool(node.option("select_last_index"))
    ),
}
