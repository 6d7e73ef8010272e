"""The rules of ONNX's operators give the right shapes, and keep all that defines each function."""

from fractions import Fraction
from math import inf

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator
from support.onnx_models import SMALL_GRAPH_IDS, SMALL_GRAPHS, blueprint_of, model_of, report_of, saved
from support.size_replay import assert_replay_equals_rebuild

from cnncalc.layers.imported.functions import ConstantOperand, Function

small_graphs = pytest.mark.parametrize(("nodes", "initializers"), SMALL_GRAPHS, ids=SMALL_GRAPH_IDS)


@small_graphs
def test_shapes_are_those_of_the_reference_runtime(nodes, initializers, tmp_path):
    model = model_of(nodes, **initializers)
    (output,) = ReferenceEvaluator(model).run(None, {"x": np.zeros((1, 4, 9, 10), "f4")})
    report = report_of(model, tmp_path)
    assert report.outputs[0].shape == output.shape[1:]
    assert report.totals.params == np.prod(initializers.get("w", 0))


@small_graphs
def test_the_size_search_agrees_with_a_rebuild(nodes, initializers, tmp_path):
    blueprint = blueprint_of(saved(model_of(nodes, **initializers), tmp_path))
    assert_replay_equals_rebuild(blueprint, must_replay=False)


def test_a_plain_classifier_needs_no_rebuild_at_another_size(tmp_path):
    nodes = "c = Conv<strides=[2,2]>(x, w) r = Relu(c) m = Mul(r, k) p = GlobalAveragePool(m) f = Reshape(p, s) y = Gemm(f, v)"
    model = model_of(nodes, w=(6, 4, 3, 3), k=np.float32(2), s=[0, -1], v=(6, 2))
    assert_replay_equals_rebuild(blueprint_of(saved(model, tmp_path)))


FIFTH = Fraction(1, 5)
DOUBLE = np.float32([1, 1, 2, 2])
CHANNEL = {"a": (4,), "b": (4,)}
OPTIONS = [
    ("y = Mul(x, k)", {"k": np.float32(0.2)}, {"function": Function.MULTIPLY, "constants": (ConstantOperand(1, (FIFTH,)),)}),
    ("k = Constant<value_float=2.0>() y = Sub(k, x)", {}, {"constants": (ConstantOperand(0, (2,)),)}),
    ("k = Sqrt(n) y = Div(x, k)", {"n": np.float32(64)}, {"constants": (ConstantOperand(1, (8,)),)}),
    ("y = Sub(x, mean)", {"mean": np.float32([1, 2, 3, 4]).reshape(4, 1, 1)}, {"constants": (ConstantOperand(1, (1, 2, 3, 4), (4, 1, 1)),)}),
    ("y = Mod<fmod=1>(x, k)", {"k": np.float32(3)}, {"function": Function.FMOD}),
    ("y = Elu<alpha=2.0>(x)", {}, {"alpha": 2}),
    ("y = HardSigmoid(x)", {}, {"alpha": FIFTH}),
    ("y = ThresholdedRelu<alpha=0.2>(x)", {}, {"type": "relu", "threshold": FIFTH}),
    ('y = Gelu<approximate="tanh">(x)', {}, {"approximate": "tanh"}),
    ("y = Selu<alpha=2.0>(x)", {}, {"not_understood": (("alpha", "2.0"),)}),
    ("y = Clip(x, a, b)", {"a": np.float32(0), "b": np.float32(6)}, {"type": "relu6"}),
    ("y = Clip(x, , b)", {"b": np.float32(0.2)}, {"min_val": -inf, "max_val": FIFTH}),
    ("y = ReduceL1(x, a)", {"a": [1]}, {"function": Function.NORM, "arguments": (("order", 1),)}),
    ("y = BatchNormalization<epsilon=0.2, momentum=0.8>(x, a, b, a, b)", CHANNEL, {"eps": FIFTH, "momentum": FIFTH}),
    ("y = InstanceNormalization<epsilon=0.2>(x, a, b)", CHANNEL, {"eps": FIFTH}),
    ("y = GroupNormalization<epsilon=0.2, num_groups=2>(x, a, b)", CHANNEL, {"eps": FIFTH, "groups": 2}),
    ("y = LayerNormalization<epsilon=0.2>(x, a)", {"a": (10,)}, {"eps": FIFTH, "bias": False}),
    ("y = LRN<size=3, alpha=0.2, beta=2.0, bias=3.0>(x)", {}, {"size": 3, "alpha": FIFTH, "beta": 2, "k": 3}),
    ('y = Pad<mode="edge">(x, p)', {"p": [0, 0, 1, 1] * 2}, {"mode": "replicate"}),
    ("y = Pad(x, p, v)", {"p": [0, 0, 1, 1] * 2, "v": np.float32(0.2)}, {"value": FIFTH}),
    ("y = AveragePool<kernel_shape=[3,3], pads=[1,1,1,1]>(x)", {}, {"counts_padding": False}),
    ("y = LpPool<kernel_shape=[3,3]>(x)", {}, {"not_understood": (("p", "2"),)}),
    ("y = DepthToSpace<blocksize=2>(x)", {}, {"channels_innermost": True}),
    ('y = DepthToSpace<blocksize=2, mode="CRD">(x)', {}, {"channels_innermost": False}),
    ("y = Resize(x, , s)", {"s": DOUBLE}, {"mode": "nearest", "not_understood": ()}),
    ('y = Resize<mode="linear", coordinate_transformation_mode="align_corners">(x, , s)', {"s": DOUBLE}, {"mode": "bilinear", "align_corners": True}),
    ('y = Resize<mode="linear", coordinate_transformation_mode="asymmetric">(x, , s)', {"s": DOUBLE}, {"not_understood": (("coordinate_transformation_mode", "asymmetric"),)}),
    ("y = CumSum<reverse=1>(x, a)", {"a": 2}, {"axes": (1,), "arguments": (("reverse", True),)}),
    ("f = Flatten(x) y = Gemm<alpha=0.2>(f, w)", {"w": (360, 2)}, {"constants": (ConstantOperand(1, (FIFTH,)),)}),
    ('y = com.microsoft.FusedConv<activation="LeakyRelu", activation_params=[0.2]>(x, w)', {"w": (6, 4, 3, 3)}, {"slope": FIFTH}),
]  # fmt: skip


@pytest.mark.parametrize(("nodes", "initializers", "options"), OPTIONS, ids=[case[0] for case in OPTIONS])
def test_the_last_layer_keeps_what_defines_its_function(nodes, initializers, options, tmp_path):
    layer = report_of(model_of(nodes, **initializers), tmp_path).network.nodes[-1].layer
    assert {name: getattr(layer, name) for name in options} == options


def test_a_recurrent_layer_keeps_its_direction_and_activations(tmp_path):
    nodes = 'y = GRU<direction="reverse", activations=["Sigmoid", "Relu"], hidden_size=2>(x, w, r)'
    network = report_of(model_of(nodes, "float[7,1,4] x", w=(1, 6, 4), r=(1, 6, 2)), tmp_path).network
    (layer,) = [node.layer for node in network.nodes if node.macs]
    assert (layer.reverse, layer.state_activation, layer.reset_after) == (True, "relu", False)


def test_an_old_softmax_covers_all_the_later_axes(tmp_path):
    network = report_of(model_of("y = Softmax(x)", opset=11), tmp_path).network
    assert [node.shape for node in network.nodes] == [(360,), (360,), (4, 9, 10)]


def test_an_old_gemm_flattens(tmp_path):
    model = model_of("a = ImageScaler(x) y = Gemm(a, w)", opset=3, w=(360, 2))
    assert report_of(model, tmp_path).totals.macs == 720


def test_a_bias_is_not_moved_into_a_layer_that_others_read(tmp_path):
    model = model_of("c = Conv(x, w) i = Identity(c) a = Add(i, b) y = Sub(a, c)", w=(6, 4, 3, 3), b=(6, 1, 1))
    assert [row.params for row in report_of(model, tmp_path).layers if row.params] == [216, 6]


@pytest.mark.parametrize(
    ("last_node", "types"), [("y = Identity(m)", ["silu"]), ("y = Add(m, s)", ["sigmoid", "multiply", "add"])]
)
def test_a_sigmoid_gate_is_one_activation_unless_it_is_read_again(last_node, types, tmp_path):
    report = report_of(model_of(f"s = Sigmoid(x) m = Mul(x, s) {last_node}"), tmp_path)
    assert [node.layer.type for node in report.network.nodes] == types


@pytest.mark.parametrize(
    ("input", "slopes"),
    [
        ("1,4,9,10", (4, 9, 10)),
        ("1,4,9,10", (1, 4, 9, 10)),
        ("1,4,9,10", (10,)),
        ("1,4,9,10", (4,)),
        ("3,4,5", (3, 4, 5)),
    ],
)
def test_prelu_has_any_slopes_that_broadcast(input, slopes, tmp_path):
    model = model_of("y = PRelu(x, w)", f"float[{input}] x", w=slopes)
    assert report_of(model, tmp_path).totals.params == np.prod(slopes)


@pytest.mark.parametrize("mode", ["SAME_UPPER", "SAME_LOWER"])
def test_a_transposed_conv_is_not_padded_out_to_its_stride(mode, tmp_path):
    model = model_of(f'y = ConvTranspose<auto_pad="{mode}", strides=[2,2]>(x, w)', w=(4, 3, 1, 1))
    assert report_of(model, tmp_path).outputs[0].shape == inferred_shape(model)[1:] == (3, 17, 19)


def test_a_backward_slice_starts_inside_its_axis(tmp_path):
    model = model_of("y = Slice(x, a, b, c, d)", a=[-100], b=[-(2**63)], c=[2], d=[-1])
    assert report_of(model, tmp_path).outputs[0].shape == inferred_shape(model)[1:] == (4, 1, 10)


def inferred_shape(model):
    (output,) = onnx.shape_inference.infer_shapes(model).graph.output
    return tuple(size.dim_value for size in output.type.tensor_type.shape.dim)


def test_a_sequence_is_built_up_and_read(tmp_path):
    nodes = (
        "e = SequenceEmpty() a = SequenceInsert(e, x) r = Relu(x) b = SequenceInsert(a, r) c = SequenceInsert(b, r) "
        "d = SequenceErase(c) j = ConcatFromSequence<axis=1>(d) n = SequenceLength(d) y = CumSum(j, n)"
    )
    assert report_of(model_of(nodes), tmp_path).outputs[0].shape == (8, 9, 10)


def test_a_mel_spectrogram_has_macs_but_no_parameters(tmp_path):
    nodes = (
        "h = HannWindow(size) s = STFT(x, step, h) p = ReduceSumSquare<keepdims=0>(s, last) "
        "m = MelWeightMatrix(bins, size, rate, low, high) y = MatMul(p, m)"
    )
    numbers = {"size": 400, "step": 160, "last": [-1], "bins": 80, "rate": 16000, "low": (), "high": ()}
    report = report_of(model_of(nodes, "float[1,16000,1] x", **numbers), tmp_path)
    assert (report.outputs[0].shape, report.totals.params, report.totals.macs) == ((98, 80), 0, 98 * 201 * 80)


@pytest.mark.parametrize(("number", "biases"), [(0, 0), (1, 6)])
def test_a_zero_that_is_expanded_to_a_bias_stands_for_none(number, biases, tmp_path):
    model = model_of("b = Expand(k, s) y = Conv(x, w, b)", w=(6, 4, 3, 3), k=np.float32(number), s=[6])
    assert report_of(model, tmp_path).totals.params == 6 * 4 * 3 * 3 + biases
