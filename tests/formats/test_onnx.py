"""ONNX networks against onnxruntime, in the shapes that the usual exporters write."""

import json
import random
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import gatesim
from gatesim.support.errors import GatesimError
from tests.support import CORPUS, all_rows, needs_shared, run

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")
helper = onnx.helper

pytestmark = pytest.mark.filterwarnings("ignore::gatesim.support.errors.GatesimWarning")

FLOAT, INT64 = onnx.TensorProto.FLOAT, onnx.TensorProto.INT64
ML = "ai.onnx.ml"
NETWORKS = Path(__file__).parent / "networks"


class Graph:
    """`graph.Relu(x)` adds a node and gives its output's name. Arrays become initializers."""

    def __init__(self, *shape, seed=0):
        self.shape, self.nodes, self.constants = shape, [], []
        self.rng = np.random.default_rng(seed)

    def __getattr__(self, operator):
        def add(*inputs, outputs=1, **attributes):
            name = f"n{len(self.nodes)}"
            results = [f"{name}_{k}" for k in range(outputs)]
            names = list(map(self.constant, inputs))
            self.nodes.append(helper.make_node(operator, names, results, name, **attributes))
            return results[0] if outputs == 1 else results

        return add

    def constant(self, value):
        if isinstance(value, str):
            return value
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self.constants.append(onnx.numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def dense(self, x, inputs, outputs, binary=False):
        """As PyTorch writes a layer, or as Keras and scikit-learn do."""
        matrix, bias = self.rng.normal(size=(outputs, inputs)), self.rng.normal(size=outputs)
        matrix = np.sign(matrix) if binary else matrix
        if self.rng.random() < 0.5:
            return self.Gemm(x, matrix, bias, transB=1)
        return self.Add(self.MatMul(x, matrix.T), bias)

    def normalised(self, x, width):
        gain, shift, mean, spread = self.rng.normal(size=(4, width))
        return self.BatchNormalization(x, gain, shift, mean, spread**2 + 0.1)

    def save(self, path, *outputs, **options):
        ports = [port if isinstance(port, tuple) else (port, FLOAT) for port in outputs]
        graph = helper.make_graph(
            self.nodes,
            "test",
            [helper.make_tensor_value_info("x", FLOAT, self.shape)],
            [helper.make_tensor_value_info(name, kind, None) for name, kind in ports],
            self.constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(ML, 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path, **options)
        return path


@pytest.fixture
def path(tmp_path):
    return tmp_path / "network.onnx"


def reference(path, points):
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    return np.asarray(session.run(None, {"x": np.asarray(points, np.float32)})[0])


def points_for(graph, count=50):
    return graph.rng.normal(size=(count, *graph.shape[1:])).round(3)


def assert_classes(path, points, rows=None):
    wanted = reference(path, points)
    circuit = gatesim.load(path, classes=1)
    found = circuit.evaluate(points.reshape(len(points), -1) if rows is None else rows)
    classes = wanted.argmax(axis=1) if wanted.ndim == 2 else wanted
    assert found.tolist() == np.eye(found.shape[1], dtype=int)[classes].tolist()


@pytest.mark.parametrize("activation", ["Relu", "Sigmoid", "Tanh", "Identity", "Sign"])
@pytest.mark.parametrize("seed", range(12))
def test_random_networks_agree_with_onnxruntime(activation, seed, path):
    rng, is_sign = random.Random(seed), activation == "Sign"
    widths = [rng.randint(2, 6) for _ in range(rng.randint(2, 4))]
    graph, is_binary = Graph("n", widths[0], seed=seed), is_sign and seed % 2 == 0
    x = graph.Sign("x") if is_sign else graph.Div(graph.Sub("x", 0.25), 1.5)
    for inputs, outputs in pairwise(widths):
        x = graph.dense(x, inputs, outputs, is_binary)
        x = getattr(graph, activation)(graph.normalised(x, outputs) if rng.random() < 0.5 else x)
    ending = ["Softmax", "LogSoftmax", "Identity", "Sigmoid", "single", "single"][seed // 2]
    x = graph.dense(x, widths[-1], 1 if ending == "single" else 3)
    graph.save(path, x if ending == "single" else getattr(graph, ending)(x))
    rows = np.array(all_rows(widths[0])) if is_sign else points_for(graph)
    points = 2 * rows - 1 if is_sign else rows
    if ending in ("Identity", "Sigmoid", "single"):
        wanted = reference(path, points)
        assert np.allclose(gatesim.load(path).evaluate(rows).astype(float), wanted, atol=1e-3)
    else:
        assert_classes(path, points, rows)


@needs_shared
@pytest.mark.parametrize("name", ["TFC_1W1A", "npaq_1blk_100", "npaq_2blk_25_10"])
def test_the_published_networks_give_their_classes(name):
    folder = CORPUS / "networks"
    words = ["--vectors", folder / f"{name}.points.csv", "--format", "json", "--param", "classes=1"]
    rows = json.loads(run("table", folder / f"{name}.onnx", *words).stdout)["rows"]
    classes = json.loads((folder / "expected.json").read_text())[name]["classes"]
    assert [row[-10:] for row in rows] == np.eye(10, dtype=int)[classes].tolist()


def test_pytorchs_view_of_an_image(path):
    graph = Graph("n", 1, 2, 3)
    batch = graph.Gather(graph.Shape("x"), graph.Constant(value_int=0), axis=0)
    shape = graph.Concat(graph.Unsqueeze(batch, [0]), [-1], axis=0)
    hidden = graph.Dropout(graph.Relu(graph.dense(graph.Reshape("x", shape), 6, 4)))
    assert_classes(graph.save(path, graph.LogSoftmax(graph.dense(hidden, 4, 3))), points_for(graph))


def test_a_fixed_batch_is_read_as_one_row(path):
    graph = Graph(4, 2, 3)
    graph.save(path, graph.dense(graph.Reshape("x", [4, -1]), 6, 3))
    assert_classes(path, points_for(graph, 4))


def test_inputs_keep_the_tensors_order(path):
    graph = Graph("n", 2, 3)
    flat = graph.Flatten(graph.Transpose("x", perm=[0, 2, 1]))
    scores = graph.Add(graph.Tanh(graph.dense(flat, 6, 3)), graph.Slice(flat, [1], [4], [1]))
    assert_classes(graph.save(path, graph.Softmax(scores)), points_for(graph))


def with_label(graph, path, probabilities, labels):
    """The tail that skl2onnx gives a classifier."""
    chosen = graph.ArrayFeatureExtractor(labels, graph.ArgMax(probabilities, axis=1), domain=ML)
    label = graph.Cast(graph.Reshape(chosen, [-1]), to=INT64)
    return graph.save(path, (label, INT64), graph.Normalizer(probabilities, domain=ML))


def test_scikit_learns_classifier(path):
    graph = Graph("n", 3)
    x = graph.Scaler(graph.Cast("x", to=FLOAT), offset=[1.0, 0, -1], scale=[2.0, 1, 3], domain=ML)
    scores = graph.dense(graph.Relu(graph.dense(x, 3, 4)), 4, 3)
    with_label(graph, path, graph.Identity(graph.Softmax(scores)), [0, 1, 2])
    assert_classes(path, points_for(graph))


def test_scikit_learns_binary_classifier(path):
    graph = Graph("n", 3, seed=2)
    chance = graph.Sigmoid(graph.dense(graph.Tanh(graph.dense("x", 3, 4)), 4, 1))
    with_label(graph, path, graph.Concat(graph.Sub(1.0, chance), chance, axis=1), [3, 7])
    circuit, points = gatesim.load(path), points_for(graph)
    assert circuit.netlist.outputs == ("class_3", "class_7")
    assert (circuit.evaluate(points) @ [3, 7]).tolist() == reference(path, points).tolist()


def test_scikit_learns_linear_classifier_names_its_classes(path):
    graph = Graph("n", 2)
    numbers = {"coefficients": [1.0, 0, 0, 1, -1, -1], "intercepts": [0.0, 0.5, 0]}
    words = ["fir", "oak", "pine"]
    label, _ = graph.LinearClassifier(
        "x", outputs=2, domain=ML, classlabels_strings=words, **numbers
    )
    circuit = gatesim.load(graph.save(path, (label, onnx.TensorProto.STRING)))
    points = points_for(graph)
    found = [circuit.netlist.outputs[at] for at in circuit.evaluate(points).argmax(axis=1)]
    assert found == reference(path, points).tolist()


@pytest.mark.parametrize("last", [0, 1])
def test_equal_scores(last, path):
    graph = Graph("n", 3)
    scores = graph.MatMul(graph.Sign("x"), np.eye(3) * 0.1)
    label = graph.ArgMax(scores, axis=1, keepdims=0, select_last_index=last)
    rows = np.array(all_rows(3))
    assert_classes(graph.save(path, (label, INT64)), 2 * rows - 1, rows)


def test_bipolar_quant_is_on_at_zero_and_a_negative_gain_turns_it_round(path):
    graph = Graph(1, 4)

    def quantised(x, scale):
        return graph.BipolarQuant(x, scale, domain="qonnx.custom_op.general")

    sums = graph.MatMul(quantised("x", 0.3), quantised(np.full((4, 2), 0.7), 0.1))
    turned = graph.BatchNormalization(sums, [1.7, -1.7], [0.0, 0], [0.0, 0], [3.0, 3])
    circuit = gatesim.load(graph.save(path, quantised(turned, 1.0)))
    rows = all_rows(4)
    assert circuit.evaluate(rows).tolist() == [[sum(row) >= 2, sum(row) <= 2] for row in rows]
    assert circuit.graph.nodes["y1"]["perceptron"].weights == (1, 1, 1, 1)


def test_a_comparison_leaves_its_input_real(path):
    graph = Graph("n", 2)
    steps = graph.Where(graph.Less("x", 0.5), 1.0, -1.0)
    graph.save(path, graph.MatMul(steps, [[1.0], [1.0]]))
    assert gatesim.load(path).evaluate([[0.4, 0], [0.5, 0]]).tolist() == [[2], [0]]
    assert gatesim.load(path, classes=1).evaluate([[0.4, 0], [0.5, 0]]).tolist() == [[1], [0]]


@pytest.mark.parametrize(
    ("weights", "is_read"),
    [
        ([1.0, 1, 1], True),
        ([1.0, 1, 2], False),
        ([0.1, 0.2, 0.3], False),
        ([1.0, 2, 5], True),
        ([0.1234567, 0.7654321, 0.8888888], False),
        ([0.1234567, 0.7654321, 0.8888886], True),
    ],
)
def test_a_sign_is_read_only_where_no_sum_is_zero(weights, is_read, path):
    graph = Graph("n", 3)
    graph.save(path, graph.Sign(graph.MatMul(graph.Sign("x"), np.array(weights)[:, None])))
    rows = np.array(all_rows(3))
    if is_read:
        assert (gatesim.load(path).evaluate(rows) == (reference(path, 2 * rows - 1) > 0)).all()
    else:
        with pytest.raises(GatesimError, match=r"Sign node 'n2'.* may be 0"):
            gatesim.load(path)


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda g: g.Flatten(g.Conv("x", np.ones((1, 1, 2)))), "the Conv node 'n0'"),
        (lambda g: g.LeakyRelu(g.dense("x", 3, 2)), "the LeakyRelu node"),
        (lambda g: g.Relu("x", domain="mine"), "the Relu node 'n0'"),
        (lambda g: g.Mul("x", "x"), "Mul node 'n0': it multiplies"),
        (lambda g: g.Sign(g.MatMul("x", np.ones((3, 1)))), "may be 0"),
        (lambda g: g.Add(g.Softmax("x"), 1.0), "Add node 'n1'"),
        (lambda g: g.Cast("x", to=INT64), "rounds"),
        (lambda g: g.MatMul("x", np.ones((4, 2))), "no dense layer"),
        (lambda g: g.MatMul("x", np.full((3, 1), np.nan)), "not a finite number"),
        (lambda g: g.Reshape("x", [5, 5]), "malformed"),
        (lambda g: g.Relu("nothing"), "nothing computes"),
        (lambda g: g.Add("x", g.Add(np.ones((9000, 1, 1)), np.ones((9000, 1)))), "limit"),
    ],
)
def test_what_cannot_be_read_is_named(build, words, path):
    graph = Graph("n", 3)
    result = run("info", graph.save(path, build(graph)))
    assert result.exit_code == 2 and words in result.stderr and path.name in result.stderr


@pytest.mark.parametrize(("shape", "words"), [((1, 10**9), "limit"), ((1, "n"), "no fixed size")])
def test_an_input_that_is_too_large_or_has_no_size(shape, words, path):
    graph = Graph(*shape)
    with pytest.raises(GatesimError, match=words):
        gatesim.load(graph.save(path, graph.Relu("x")))


def test_a_cut_or_damaged_file_is_read_or_refused(path):
    graph, rng = Graph("n", 2), random.Random(0)
    hidden = graph.Relu(graph.normalised(graph.dense(graph.Flatten("x"), 2, 2), 2))
    whole = graph.save(path, graph.Softmax(graph.dense(hidden, 2, 2))).read_bytes()
    for size in range(0, len(whole) - 20, 7):
        path.write_bytes(whole[:size])
        with pytest.raises(GatesimError, match="cut short"):
            gatesim.load(path)
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] = rng.randrange(256)
        path.write_bytes(damaged)
        assert run("info", path).exit_code in (0, 2)


def test_external_weights_must_be_in_the_models_folder(path):
    graph = Graph("n", 3)
    options = {"save_as_external_data": True, "location": "weights", "size_threshold": 0}
    assert_classes(graph.save(path, graph.dense("x", 3, 2), **options), points_for(graph))
    model = onnx.load(path, load_external_data=False)
    for tensor in model.graph.initializer:
        tensor.external_data[0].value = "../weights"
    moved = path.parent / "inner" / path.name
    moved.parent.mkdir()
    moved.write_bytes(model.SerializeToString())
    with pytest.raises(GatesimError, match="no file in the model's folder"):
        gatesim.load(moved)


# An output is what the graph computes


@pytest.mark.parametrize(
    "name", ["two_targets", "bare_scores", "count_of_steps", "reduce_sum", "sum_of_branches"]
)
def test_outputs_are_the_graphs_numbers(name):
    points = NETWORKS / f"{name}.csv"
    result = run("table", NETWORKS / f"{name}.onnx", "--vectors", points, "--format", "json")
    wanted = np.loadtxt(points, delimiter=",", skiprows=1)
    np.testing.assert_allclose(json.loads(result.stdout)["rows"], wanted, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("integer_division", "Div node 'y': it divides integers"),
        ("cast_to_integer", "Cast node 'i': it rounds"),
        ("max_of_three", "Max node 'y'"),
    ],
)
def test_an_operator_whose_meaning_would_be_lost_is_refused(name, words):
    result = run("table", NETWORKS / f"{name}.onnx", "--vectors", NETWORKS / f"{name}.csv")
    assert result.exit_code == 2 and words in result.stderr


def test_the_second_of_two_classes_is_compared_with_one_output(tmp_path):
    network = NETWORKS / "or_classes.onnx"
    result = run("check", network, "--against", "OR")
    assert result.exit_code == 0 and "second of the two classes" in result.stderr
    assert run("check", network, "--against", "NOR").exit_code == 1
    assert gatesim.check(network, "0111").holds


def test_bare_scores_are_classes_only_when_asked(path, tmp_path):
    graph = Graph("n", 2)
    graph.save(path, graph.Gemm("x", [[-1.0, 1], [-1, 1]], [0.5, -0.5]))
    assert gatesim.load(path).netlist.outputs == ("y1", "y2")
    assert "--param classes=1" in run("check", path, "--against", "OR").stderr
    assert run("check", path, "--against", "OR", "--param", "classes=1").exit_code == 0
    assert run("info", path, "--param", "class=1").exit_code == 2
    table = tmp_path / "kinds.csv"
    for last, status in (("pine", 0), ("oak", 1)):
        table.write_text(f"u,v,kind\n0.1,0.2,oak\n0.4,0.3,pine\n2,-1,{last}\n")
        result = run("check", path, "--against", table)
        assert result.exit_code == status and "column of classes" in result.stderr


@pytest.mark.parametrize("ending", ["Identity", "Sigmoid"])
def test_a_lone_score_is_a_logit(ending, path):
    graph = Graph("n", 1)
    graph.save(path, getattr(graph, ending)(graph.Gemm("x", [[2.0]], [-1.0])))
    found = gatesim.load(path, classes=1).evaluate([[-3], [0.5], [0.6]])
    assert found.tolist() == [[0], [0], [1]]


@pytest.mark.parametrize("off", [0, -1])
@pytest.mark.parametrize("activation", ["Relu", "Identity"])
def test_near_takes_scores_for_classes_and_real_inputs_for_bits(off, activation, path):
    graph = Graph("n", 5, seed=1)
    graph.save(path, graph.dense(getattr(graph, activation)(graph.dense("x", 5, 4)), 4, 3))
    rows = np.array(all_rows(5))
    points = np.where(rows, 1, off)
    classes = reference(path, points).argmax(axis=1)
    in_reach = (rows[:, None] != rows).sum(axis=2) <= 2
    wanted = (in_reach & (classes[:, None] != classes)).sum(axis=1)
    np.savetxt(file := path.with_suffix(".csv"), points, "%d", ",")
    for near in (points, file):
        with pytest.warns(gatesim.GatesimWarning, match=f"flip between {off} and 1"):
            verdicts = gatesim.check(path, near=near, distance=2, count=True)
        assert [verdict.changed for verdict in verdicts] == wanted.tolist() and wanted.any()
    with pytest.raises(GatesimError, match="only a bit can flip"):
        gatesim.check(path, near=[0, 1, -1, 0, 0], distance=1)


def test_a_count_beside_scores_is_no_label(path):
    graph = Graph("n", 2)
    count = graph.ReduceSum(graph.Cast(graph.Greater("x", 0.0), to=INT64), [1])
    circuit = gatesim.load(graph.save(path, (count, INT64), graph.Neg("x")))
    assert circuit.evaluate([[1.5, 2]]).tolist() == [[2, -1.5, -2]]


def test_the_second_of_two_gathers_picks_from_the_firsts_labels(path):
    graph = Graph("n", 3)
    label = graph.Gather([40, 50, 60], graph.Gather([2, 0, 1], graph.ArgMax("x", axis=1)))
    circuit = gatesim.load(graph.save(path, (label, INT64)))
    assert circuit.netlist.outputs == ("class_60", "class_40", "class_50")


@pytest.mark.parametrize(
    "build", [lambda g: g.ReduceSum("x", [0]), lambda g: g.Add("x", np.eye(2) * 1.0)]
)
def test_rows_of_a_fixed_batch_must_not_mix(build, path):
    graph = Graph(2, 2)
    with pytest.raises(GatesimError, match="batch"):
        gatesim.load(graph.save(path, build(graph)))


def test_bfloat16_weights(path):
    graph = Graph("n", 2)
    graph.constants.append(helper.make_tensor("w", onnx.TensorProto.BFLOAT16, [2], [1.5, -0.25]))
    graph.save(path, graph.Mul("x", graph.Cast("w", to=FLOAT)))
    assert gatesim.load(path).evaluate([[2, 4]]).tolist() == [[3, -1]]


def with_functions(path, depth):
    """Each function calls the one before it twice, and the first is a layer."""
    header = '<domain: "own", opset_import: ["" : 17, "own" : 1]>'
    functions = [f"{header} f0 <by> (a) => (b) {{ c = Constant <value_float: float = @by> ()"]
    functions.append("s = Mul(a, c) b = Tanh(s) }")
    for n in range(depth):
        calls = f"c = own.f{n} <by = 2.0> (a) b = own.f{n} <by = -0.5> (c)"
        functions.append(f"{header} f{n + 1} (a) => (b) {{ {calls} }}")
    top = f"g (float[N, 2] x) => (float[N, 2] y) {{ y = own.f{depth} (x) }}"
    text = f'<ir_version: 8, opset_import: ["" : 17, "own" : 1]> {top} {" ".join(functions)}'
    onnx.save(onnx.parser.parse_model(text), path)
    return path


def test_local_functions_unfold_up_to_a_limit(path):
    points = np.array([[0.5, -1], [2, 0.25]])
    found = gatesim.load(with_functions(path, 2)).evaluate(points)
    np.testing.assert_allclose(found, reference(path, points), rtol=1e-5)
    with pytest.raises(GatesimError, match="limit"):
        gatesim.load(with_functions(path, 40))
