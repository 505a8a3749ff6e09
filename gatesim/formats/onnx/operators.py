"""What each ONNX operator makes of constants, of sums and of rankings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from math import prod
from typing import Any

import numpy as np
from onnx import helper

from gatesim.formats.onnx.symbolic import Ranking, Refused, Sums, check_size, joined
from gatesim.formats.onnx.units import Network
from gatesim.perceptron import Activation
from gatesim.support.errors import GatesimError


@dataclass(frozen=True)
class Node:
    """Each of `inputs` is an array, `Sums`, a `Ranking`, or None if it was left out.

    Sums are exact whatever their type, so `types` has what each input is in the file.
    """

    title: str
    inputs: list[Any]
    types: list[np.dtype[Any]]
    output_count: int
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

    def values(self) -> list[Any]:
        return [self.value(at) for at in range(len(self.inputs))]

    def scores(self, default_axis: int) -> Sums:
        data = self.inputs[0]
        scores = data.scores if isinstance(data, Ranking) and not data.is_decided else data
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
    return array.squeeze(tuple({axis % array.ndim for axis in axes}) if axes else None)


def _slice(array: Any, node: Node) -> Any:
    starts, ends = node.option("starts", place=1), node.option("ends", place=2)
    axes, steps = node.option("axes", range(len(ends)), 3), node.option("steps", [1] * len(ends), 4)
    slices = [slice(None)] * array.ndim
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        slices[axis] = slice(max(start, -array.shape[axis]), end, step)
        if step < 0 and end >= 2**31 - 1:
            raise GatesimError("runtimes disagree on a backward slice that ends at the largest int")
    return array[tuple(slices)]


def _expand(array: Any, node: Node) -> Any:
    check_size(*(shape := np.broadcast_shapes(array.shape, node.option("shape", place=1))))
    return np.broadcast_to(array, shape)


def _gather(node: Node, are_features: bool = False) -> Any:
    data, chosen = node.value(), node.inputs[1]
    if isinstance(chosen, Ranking) and chosen.is_decided:
        return _labelled(chosen, node.constant(0))
    axis, places = -1 if are_features else node.option("axis", 0), node.constant(1)
    check_size(data.size // data.shape[axis], places.size)
    taken = np.take(data.places if isinstance(data, Sums) else data, places, axis)
    if are_features:
        taken = taken.reshape(*(data.shape[:-1] or [1]), places.size)
    return data.take(taken) if isinstance(data, Sums) else taken


def _labelled(ranking: Ranking, table: Any) -> Ranking:
    """The class, or the label that it has already, picks another from a table."""
    labels = table.ravel()[list(ranking.labels or range(ranking.scores.size))].tolist()
    is_fraction = table.dtype.kind == "f" and (table % 1).any()
    if table.size != max(table.shape) or is_fraction or len(set(labels)) < len(labels):
        raise GatesimError("it turns a class into something other than a label of its own")
    return replace(ranking, labels=[int(x) if isinstance(x, float) else x for x in labels])


def _concat(node: Node) -> Any:
    parts = node.values()
    check_size(sum(part.size for part in parts))
    if not any(isinstance(part, Sums) for part in parts):
        return np.concatenate(parts, node.option("axis"))
    parts = [part if isinstance(part, Sums) else Sums.of_constants(part) for part in parts]
    starts = np.cumsum([0, *(part.size for part in parts)])
    places = [part.places + start for part, start in zip(parts, starts, strict=False)]
    return joined(parts, mixed=False).take(np.concatenate(places, node.option("axis")))


def _shape(node: Node) -> Any:
    return np.array(node.value().shape[node.option("start") : node.option("end")], int)


def _cast(node: Node) -> Any:
    data, old, new = node.inputs[0], node.types[0], result_type("Cast", node)
    if isinstance(data, np.ndarray | np.generic):
        return as_printed(data.astype(new))
    if isinstance(data, Ranking) and data.is_decided:
        if new.kind == "b":
            raise GatesimError("it turns a class into a bit")
        return data
    if _is_float(new) or np.can_cast(old, new) or (old.kind == "i" and new == np.int32):
        return data
    levels = node.network.levels(data) if isinstance(data, Sums) else None
    if levels is None or (levels != levels.astype(new)).any():
        raise GatesimError("it rounds a real number" if _is_float(old) else "it may overflow")
    return data


def _is_float(dtype: np.dtype[Any]) -> bool:
    return "float" in dtype.name  # numpy takes bfloat16 for no kind of float


def as_printed(array: Any) -> Any:
    """Floats come as doubles. A single-precision one means the decimal that it prints as."""
    if array.dtype == np.float32:
        distinct, places = np.unique(array, return_inverse=True)
        return distinct.astype(str).astype(np.float64)[places].reshape(array.shape)
    return array.astype(np.float64) if _is_float(array.dtype) else array


def result_type(operator: str, node: Node) -> np.dtype[Any]:
    if operator == "Cast":
        return np.dtype(helper.tensor_dtype_to_np_dtype(node.option("to")))
    if operator.startswith(("Greater", "Less")):
        return np.dtype(bool)
    if operator.startswith(("Linear", "Scaler")):
        return np.dtype(float)
    return node.types[1 if operator == "Where" else 0]


def _arithmetic(operator: Operator) -> Operator:
    """Small and unsigned integers wrap around, which no weighted sum does."""

    def checked(node: Node) -> Any:
        kind, are_sums = node.types[0], any(isinstance(value, Sums) for value in node.inputs)
        if are_sums and not _is_float(kind) and kind not in (np.int32, np.int64):
            raise GatesimError(f"it computes in {kind}, which wraps around")
        return operator(node)

    return checked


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
    if isinstance(right, Sums):
        return _add(left, right.scaled(-1))
    return (
        left.scaled(offset=-1.0 * right)
        if isinstance(left, Sums)
        else _folded(np.subtract, left, right)
    )


def _divide(node: Node) -> Any:
    top, bottom = node.value(), node.constant(1)
    if not isinstance(top, Sums):
        return _folded(np.divide, top, bottom).astype(top.dtype)
    if not _is_float(node.types[0]):
        raise GatesimError("it divides integers, which drops the remainder")
    return top.scaled(1 / bottom)


def _reduce_sum(node: Node) -> Any:
    data, axes = node.value(), node.option("axes", place=1)
    if not axes and node.option("noop_with_empty_axes"):
        return data
    axes, keeps = tuple(axes or range(len(data.shape))), bool(node.option("keepdims", 1))
    if not isinstance(data, Sums):
        return np.asarray(data.sum(axes, data.dtype, keepdims=keeps))
    if node.batch > 1 and {0, -len(data.shape)}.intersection(axes):
        raise GatesimError("it adds up the rows of a batch", help="export it with a batch of 1")
    kept = data.places.sum(axes, keepdims=True)
    targets = np.broadcast_to(np.arange(kept.size).reshape(kept.shape), data.shape)
    return data.gathered(targets.ravel(), kept.shape if keeps else kept.squeeze(axes).shape)


def _folded(function: Callable[..., Any], *arrays: Any) -> Any:
    check_size(*np.broadcast_shapes(*map(np.shape, arrays)))
    return np.asarray(function(*arrays))


def _of_constants(function: Callable[..., Any]) -> Operator:
    """The result has the type of the first input, also for a power."""

    def operator(node: Node) -> Any:
        arrays = [node.constant(at) for at in range(len(node.inputs))]
        return _folded(function, *arrays).astype(arrays[0].dtype)

    return operator


def _product(left: Any, right: Any) -> Any:
    if isinstance(left, Sums) == isinstance(right, Sums):
        raise GatesimError("one side of a dense layer must be its constant weights")
    if isinstance(left, Sums):
        return left.times(right)
    return _transposed(_transposed(right).times(_transposed(left)))


def _transposed(value: Any) -> Any:
    if len(value.shape) < 2:
        return value
    return value.take(value.places.mT) if isinstance(value, Sums) else value.mT


def _gemm(node: Node) -> Any:
    sides = zip(map(node.value, (0, 1)), ("transA", "transB"), strict=True)
    product = _product(*(_transposed(side) if node.option(flag) else side for side, flag in sides))
    product = product.scaled(node.option("alpha", 1))
    if len(node.inputs) < 3 or node.inputs[2] is None:
        return product
    return _add(product, _multiply(node.value(2), node.option("beta", 1)))


def _normalise(node: Node) -> Any:
    if node.option("training_mode") or node.output_count > 1:
        raise GatesimError("it was exported while training", help="call model.eval() first")
    shape = (-1, *[1] * (len(node.value().shape) - 2))
    gain, shift, mean, variance = (node.constant(at).reshape(shape) for at in (1, 2, 3, 4))
    factor = gain / np.sqrt(variance + node.option("epsilon", 1e-5))
    return _add(_multiply(_subtract(node.value(), mean), factor), shift)


def _scale(node: Node) -> Any:
    data, offset, scale = node.value(), node.option("offset", 0.0), node.option("scale", 1.0)
    if (
        len(data.shape) > 1
        and max(np.size(offset), np.size(scale)) > 1
        and data.shape[1] != data.shape[-1]
    ):
        raise GatesimError("its features are not the tensor's last dimension")
    return _multiply(_subtract(data, np.squeeze(offset)), np.squeeze(scale))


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
    left, right = (_multiply(node.value(at), 1.0) for at in (larger, 1 - larger))
    return _step(node, _subtract(left, right), or_equal)


def _where(node: Node) -> Any:
    choice, on, off = node.values()
    if not any(isinstance(value, Sums) for value in (choice, on, off)):
        return _folded(np.where, choice, on, off)
    on, off = (_multiply(value, 1.0) for value in (on, off))
    return _add(_multiply(choice, _subtract(on, off)), off)


def _linear_model(node: Node, count: int) -> Sums:
    matrix = node.option("coefficients").reshape(count, -1).T
    scores: Sums = _add(_product(node.value(), matrix), node.option("intercepts", 0))
    return replace(scores, shape=(1, count))


def _linear_classifier(node: Node) -> tuple[Ranking, Any]:
    words = [word.decode() for word in node.option("classlabels_strings", ())]
    labels, transform = words or node.option("classlabels_ints"), node.option("post_transform")
    scores = _linear_model(node, node.option("coefficients").size // node.value().shape[-1])
    if scores.size == 1:
        reason = "runtimes disagree on the scores of a classifier with one row of weights"
        return Ranking(joined([scores.scaled(-1), scores]), True, labels), Refused(reason)
    given = {None: scores, b"NONE": scores, b"SOFTMAX": Ranking(scores, False, labels)}
    if transform == b"LOGISTIC":
        given[transform] = node.network.add(scores, Activation.SIGMOID)
    return Ranking(scores, True, labels), given.get(transform, Refused("it transforms its scores"))


def _zip_map(node: Node) -> Any:
    words = [word.decode() for word in node.option("classlabels_strings", ())]
    labels, data = words or node.option("classlabels_int64s"), node.inputs[0]
    return replace(data, labels=labels) if isinstance(data, Ranking) else data


def _linear_regressor(node: Node) -> Sums:
    if node.option("post_transform", b"NONE") != b"NONE":
        raise GatesimError("it transforms its result")
    return _linear_model(node, node.option("targets", 1))


def _keeping_rank(function: Callable[..., Any]) -> Operator:
    """A rising function of the probabilities keeps their order."""

    def operator(node: Node) -> Any:
        is_ranked = isinstance(data := node.inputs[0], Ranking) and not data.is_decided
        return data if is_ranked else _of_constants(function)(node)

    return operator


OPERATORS: dict[str, Operator] = {
    "Constant": lambda node: np.asarray(next(iter(node.attributes.values()))),
    "Identity": lambda node: node.inputs[0],
    "ZipMap": _zip_map,
    "Dropout": _dropout,
    "Cast": _cast,
    "Shape": _shape,
    "Reshape": _moving(_reshape),
    "Flatten": _moving(lambda x, node: x.reshape(prod(x.shape[: node.option("axis", 1)]), -1)),
    "Squeeze": _moving(_squeeze),
    "Unsqueeze": _moving(lambda x, node: np.expand_dims(x, node.option("axes", place=1))),
    "Transpose": _moving(lambda x, node: x.transpose(node.option("perm")), keeps_order=False),
    "Slice": _moving(_slice, keeps_order=False),
    "Expand": _moving(_expand, keeps_order=False),
    "Gather": _gather,
    "ArrayFeatureExtractor": partial(_gather, are_features=True),
    "Concat": _concat,
    "Add": _arithmetic(lambda node: _add(*node.values())),
    "Sum": _arithmetic(lambda node: reduce(_add, node.values())),
    "ReduceSum": _arithmetic(_reduce_sum),
    "Sub": _arithmetic(lambda node: _subtract(*node.values())),
    "Mul": _arithmetic(lambda node: _multiply(*node.values())),
    "Neg": _arithmetic(lambda node: _multiply(node.value(), -1)),
    "Div": _divide,
    "Pow": _of_constants(np.power),
    "Sqrt": _of_constants(np.sqrt),
    "Reciprocal": _of_constants(np.reciprocal),
    "Abs": _of_constants(np.abs),
    "Max": _of_constants(lambda *arrays: reduce(np.maximum, arrays)),
    "Log": _keeping_rank(np.log),
    "Exp": _keeping_rank(np.exp),
    "MatMul": _arithmetic(lambda node: _product(*node.values())),
    "Gemm": _arithmetic(_gemm),
    "BatchNormalization": _normalise,
    "Scaler": _scale,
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
    "Binarizer": lambda node: _multiply(
        _step(node, _subtract(node.value(), node.option("threshold", 0.0)), False), 1.0
    ),
    "Where": _where,
    "Softmax": lambda node: Ranking(node.scores(-1)),
    "LogSoftmax": lambda node: Ranking(node.scores(-1)),
    "ArgMax": lambda node: Ranking(
        node.scores(0), True, None, bool(node.option("select_last_index"))
    ),
}
