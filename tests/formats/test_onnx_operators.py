"""Random graphs of every operator and type give onnxruntime's numbers, or a refusal by name."""

import random
import re
from collections import Counter

import numpy as np
import pytest

import gatesim
from gatesim.support.errors import GatesimError

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")
helper = onnx.helper

pytestmark = pytest.mark.filterwarnings("ignore::gatesim.support.errors.GatesimWarning")

ML = "ai.onnx.ml"
TYPES = [np.float32] * 4 + [np.float64, np.int64, np.int32, np.uint8, np.int8, np.bool_]
LARGEST = 2**63 - 1


def code(kind):
    return helper.np_dtype_to_tensor_dtype(np.dtype(kind))


class RandomGraph:
    """Grows by one node at a time. onnxruntime says whether it is valid, and what it gives."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.opset = rng.choice([11, 13, 17, 21])
        self.nodes, self.constants = [], []
        shape = rng.choice([(1, 2), (1, 3), (1, 4), (1, 2, 2), (3,)])
        kind = rng.choice(TYPES)
        self.points = [self.array(shape, kind) for _ in range(6)]
        self.values = {"x": self.points[0]}  # on the first point; each has its shape and type
        self.fixed, self.last = set(), "x"  # the values that do not depend on x; the output

    def array(self, shape, kind):
        """Quarters are exact in every float, so ties fall the same way on both sides."""
        numbers = np.array([self.rng.randint(-8, 8) for _ in range(int(np.prod(shape)))])
        if np.dtype(kind).kind == "f":
            numbers = numbers / 4
        return (numbers > 0 if kind == np.bool_ else numbers).astype(kind).reshape(shape)

    def constant(self, value):
        if isinstance(value, str):
            return value
        name = f"c{len(self.constants)}"
        self.constants.append(onnx.numpy_helper.from_array(np.asarray(value), name))
        return name

    def model(self, output):
        port = helper.make_tensor_value_info("x", code(self.points[0].dtype), self.points[0].shape)
        result = helper.make_empty_tensor_value_info(output)
        graph = helper.make_graph(self.nodes, "random", [port], [result], self.constants)
        opsets = [helper.make_opsetid("", self.opset), helper.make_opsetid(ML, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()

    def run(self, output, points):
        options = onnxruntime.SessionOptions()
        options.log_severity_level, options.intra_op_num_threads = 4, 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        session = onnxruntime.InferenceSession(self.model(output), options)
        return [session.run(None, {"x": point})[0] for point in points]

    def grow(self, operator):
        """Add a node on the last value or, for a later node to read, on a constant."""
        x = self.last
        if is_fixed := self.rng.random() < (0.8 if operator in OF_CONSTANTS else 0.15):
            value = self.array(self.values[x].shape, self.values[x].dtype)
            self.values[x := self.constant(value)] = value
            self.fixed.add(x)
        inputs, attributes = self.arguments(operator, x, self.values[x])
        name = f"n{len(self.nodes)}"
        outputs = [name, f"{name}_scores"] if operator == "LinearClassifier" else [name]
        inputs = list(map(self.constant, inputs))
        self.nodes.append(helper.make_node(operator, inputs, outputs, name, **attributes))
        try:
            results = self.run(name := self.rng.choice(outputs), self.points)
        except Exception:  # onnxruntime has a class of its own for each kind of invalid graph
            results = [np.array(np.nan)]
        if not all(0 < each.size < 30 and (abs(each * 1.0) < 1e4).all() for each in results):
            self.nodes.pop()
        elif is_fixed:
            self.values[name] = results[0]
            self.fixed.add(name)
            self.join(name)
        else:
            self.values[name], self.last = results[0], name

    def join(self, fixed):
        """Bring a folded constant into the result."""
        name, ours, theirs = f"n{len(self.nodes)}", self.values[self.last], self.values[fixed]
        if ours.dtype.kind == "f" and theirs.shape in (ours.shape, (), (1,)):
            self.nodes.append(helper.make_node("Cast", [fixed], [f"{name}_"], to=code(ours.dtype)))
            self.nodes.append(helper.make_node("Add", [self.last, f"{name}_"], [name], name))
            self.values[name], self.last = ours, name

    def other(self, value):
        """An earlier value of this type and shape, or a constant that broadcasts."""
        alike = [
            n for n, v in self.values.items() if (v.dtype, v.shape) == (value.dtype, value.shape)
        ]
        if self.rng.random() < 0.35:
            return self.rng.choice(alike)
        return self.array(self.rng.choice([(), value.shape, value.shape[-1:]]), value.dtype)

    def arguments(self, operator, x, value):
        rng, kind, rank = self.rng, value.dtype, value.ndim
        axis = rng.randrange(-rank, rank) if rank else 0
        size, width = (value.shape[axis], value.shape[-1]) if rank else (1, 1)
        others = [self.other(value) for _ in range(3)]

        def floats(count):
            return self.array((count,), np.float32).tolist()

        def with_axes(axes, **attributes):
            if self.opset < 13:
                return [x], attributes | ({"axes": axes} if axes else {})
            return [x, np.array(axes)] if axes else [x], attributes

        match operator:
            case "Add" | "Sub" | "Mul" | "Greater" | "Less" | "GreaterOrEqual" | "LessOrEqual":
                return rng.sample([x, others[0]], 2), {}
            case "Div":
                return [x, np.array(rng.choice([2, 4, -2]), np.int8).astype(kind)], {}
            case "Pow":
                return [x, np.array(2, rng.choice([np.float32, np.int64]))], {}
            case "Sum" | "Max":
                return [x, *others[: rng.randint(0, 3)]], {}
            case "Concat":
                return [x, *[x, self.array(value.shape, kind)][: rng.randint(0, 2)]], {"axis": axis}
            case "Cast":
                return [x], {"to": code(rng.choice(TYPES))}
            case "Where":
                sides = self.array((2, 1), rng.choice([np.float32, np.int64, np.uint8]))
                chosen = [self.array(value.shape, np.bool_), x, others[0]]
                return [x, *sides] if kind == np.bool_ else chosen, {}
            case "MatMul":
                if rng.random() < 0.3 and rank:
                    return [self.array((2, value.shape[-min(2, rank)]), kind), x], {}
                return [x, self.array(rng.choice([(width,), (width, 1), (width, 3)]), kind)], {}
            case "Gemm":
                turns = rng.randint(0, 1), rng.randint(0, 1)
                matrix = self.array((2, value.size) if turns[1] else (value.size, 2), kind)
                bias = [self.array(rng.choice([(), (2,), (1, 2)]), kind)][: rng.randint(0, 1)]
                flags = {"transA": int(value.shape[:1] > (1,)), "transB": turns[1]}
                return [x, matrix, *bias], {"alpha": 0.5, "beta": -2.0, **flags}
            case "ReduceSum":
                axes = rng.choice([[], [axis], [axis], list(range(rank))])
                noop = {"noop_with_empty_axes": rng.randint(0, 1)} if self.opset >= 13 else {}
                return with_axes(axes, keepdims=rng.randint(0, 1), **noop)
            case "Squeeze" | "Unsqueeze":
                return with_axes(rng.choice([[], [axis], [0, -1]]))
            case "Reshape":
                return [x, np.array(rng.choice([[-1], [0, -1], [-1, 1], [1, 2, -1]]))], {}
            case "Expand":
                return [x, np.array(rng.choice([[2, 1], [1], [1, 1, 2], [1, 1, 1]]))], {}
            case "Flatten" | "Softmax" | "LogSoftmax":
                return [x], rng.choice([{}, {"axis": axis}])
            case "ArgMax":
                last = {"select_last_index": rng.randint(0, 1)} if self.opset >= 13 else {}
                return [x], {"axis": axis, "keepdims": rng.randint(0, 1), **last}
            case "Transpose":
                return [x], {"perm": rng.sample(range(rank), rank)} if rank > rng.randint(
                    0, 3
                ) else {}
            case "Slice":
                start, end = (rng.choice([-9, -2, -1, 0, 1, 2, 9, LARGEST, -LARGEST]) for _ in "se")
                return [x, *np.array([[start], [end], [axis], [rng.choice([1, 2, -1, -2])]])], {}
            case "Gather":
                if value.size == 1 and kind == np.int64:
                    return [np.array([rng.randrange(12) for _ in range(12)]), x], {}
                places = [rng.randrange(-size, size) for _ in range(2)]
                return [x, np.array(rng.choice([places, places[0], [places]]))], {"axis": axis}
            case "ArrayFeatureExtractor":
                return [x, np.array([[rng.randrange(width)], [0]])], {"domain": ML}
            case "BatchNormalization":
                gain, shift, mean = self.array((3, value.shape[1] if rank > 1 else 1), kind)
                return [x, gain, shift, mean, gain * 0 + 3], {"epsilon": 1.0}
            case "Scaler":
                count = rng.choice([1, value.shape[1] if rank > 1 else width])
                return [x], {"offset": floats(count), "scale": floats(count), "domain": ML}
            case "Binarizer":
                return [x], {"threshold": 0.25, "domain": ML}
            case "LinearRegressor":
                numbers = {"coefficients": floats(2 * width), "intercepts": floats(2)}
                return [x], {"targets": 2, "domain": ML, **numbers}
            case "LinearClassifier":
                rows, transform = rng.randint(1, 3), rng.choice(["NONE", "SOFTMAX", "LOGISTIC"])
                numbers = {"coefficients": floats(rows * width), "intercepts": floats(rows)}
                labels = {"classlabels_ints": [7, 3, 5][: max(2, rows)], "domain": ML}
                return [x], {"post_transform": transform, **numbers, **labels}
        return [x], {}


OF_CONSTANTS = ["Pow", "Sqrt", "Reciprocal", "Abs", "Max", "Log", "Exp"]
# These have tests of their own: they take no tensor, give none, or are not onnxruntime's.
APART = {"Constant", "ZipMap", "BipolarQuant"}


def random_graph(seed):
    from gatesim.formats.onnx.operators import OPERATORS

    graph = RandomGraph(seed)
    common = ["Gemm", "MatMul", "Cast", "Cast", "Greater", "Where", "Gather", "ArgMax", "Softmax"]
    for _ in range(graph.rng.randint(2, 9)):
        graph.grow(graph.rng.choice(sorted(OPERATORS.keys() - APART) + common))
    return graph


def compare(graph, path):
    """Whether the graph was read. It asserts the numbers, or the refusal's words."""
    path.write_bytes(graph.model(graph.last))
    try:
        circuit = gatesim.load(path)
    except GatesimError as error:
        assert re.search(r"cannot read the \w+ node|cannot give|does not depend", error.message)
        assert "malformed" not in error.message
        return False
    netlist, points = circuit.netlist, np.array(graph.points, float).reshape(6, -1)
    if graph.points[0].dtype != np.bool_ and not netlist.real >= set(netlist.inputs):
        return False  # a sign has made bits of the inputs
    wanted = np.array(graph.run(graph.last, graph.points), float).reshape(6, -1)
    found = np.array(circuit.evaluate(points), float)
    if netlist.ending == "classes":
        assert (found.sum(axis=1) == 1).all()
        if wanted.shape[1] == 1:
            labels = [float(name.removeprefix("class_")) for name in netlist.outputs]
            assert (found @ labels).tolist() == wanted[:, 0].tolist()
        else:
            assert np.allclose(wanted[found == 1], wanted.max(axis=1))
    else:
        is_sign = any(node.op_type == "Sign" for node in graph.nodes) and set(wanted.flat) <= {
            -1,
            1,
        }
        wanted = wanted > 0 if is_sign and netlist.real.isdisjoint(netlist.outputs) else wanted
        np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-4)
    return True


def test_a_random_graph_gives_onnxruntimes_numbers_or_is_refused(tmp_path):
    from gatesim.formats.onnx.operators import OPERATORS

    read = Counter()
    for seed in range(500):
        graph = random_graph(seed)
        if graph.last != "x" and compare(graph, tmp_path / f"seed{seed}.onnx"):
            read.update(node.op_type for node in graph.nodes)
    assert read.keys() == OPERATORS.keys() - APART
