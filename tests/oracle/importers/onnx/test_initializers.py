"""Which of an ONNX file's stored tensors count as parameters."""

import numpy as np
import onnx
import pytest
from support.onnx_models import model_of, report_of

KERNEL = (6, 4, 3, 3)
CHANNELS = (4, 1, 1)
TRAINED = np.float32([0.9, 1.2, 1.1, 0.7])


def with_constant_nodes(model):
    """Moves a model's initializers into Constant nodes."""
    for tensor in model.graph.initializer:
        model.graph.node.insert(0, onnx.helper.make_node("Constant", [], [tensor.name], value=tensor))
    del model.graph.initializer[:]
    return model


@pytest.mark.parametrize("producer", ["", "pytorch"])
def test_weights_in_constant_nodes_count(producer, tmp_path):
    nodes = "p = Add(x, table) c = Conv(p, w) s = Mul(c, gain) a = Add(s, shift) y = Mul(a, half)"
    model = with_constant_nodes(model_of(nodes, table=(4, 9, 10), w=KERNEL, gain=(6, 1, 1), shift=(6, 1, 1), half=()))
    model.producer_name = producer
    assert report_of(model, tmp_path).totals.params == 360 + 216 + 6 + 6


def test_a_constant_node_beside_the_initializers_of_pytorch_is_no_parameter(tmp_path):
    model = model_of("k = Constant<value=float[8] {1,2,3,4,5,6,7,8}>() c = Conv(x, w) y = Mul(c, k)", w=KERNEL)
    model.producer_name = "pytorch"
    assert report_of(model, tmp_path).totals.params == 216


@pytest.mark.parametrize(
    ("nodes", "shape"),
    [
        ("s = Sub(x, p) d = Div(s, q) y = Conv(d, w)", CHANNELS),
        ("s = Mul(x, p) d = Add(s, q) y = Conv(d, w)", CHANNELS),
        ("u = Unsqueeze(p, axes) s = Sub(x, u) v = Unsqueeze(q, axes) d = Mul(s, v) y = Conv(d, w)", (4,)),
        ("c = Conv(x, w) s = Sub(c, p) r = Sqrt(q) y = Div(s, r)", (6, 1, 1)),
    ],
)
def test_a_mean_and_a_deviation_are_known_by_their_use(nodes, shape, tmp_path):
    report = report_of(model_of(nodes, p=shape, q=shape, w=KERNEL, axes=[1, 2]), tmp_path)
    assert report.totals.params == 216
    assert "fixed, not learnt: p and q" in report.diagnostics[0].message


@pytest.mark.parametrize(
    ("nodes", "name"),
    [
        ("s = Mul(x, gamma) y = Conv(s, w)", "gamma"),
        ("r = Relu(x) s = Mul(r, p) y = Conv(s, w)", "p"),
        ("r = Relu(x) m = Mul(r, p) s = Sin(m) d = Div(s, p) y = Conv(d, w)", "p"),
    ],
    ids=["named as a weight", "after the first layer", "also a factor"],
)
def test_other_vectors_are_parameters(nodes, name, tmp_path):
    assert report_of(model_of(nodes, w=KERNEL, **{name: TRAINED.reshape(CHANNELS)}), tmp_path).totals.params == 216 + 4


@pytest.mark.parametrize(("opset", "size"), [(18, 2), (21, 4)])
def test_a_group_norm_counts_the_weights_that_are_stored(opset, size, tmp_path):
    model = model_of("y = GroupNormalization<num_groups=2>(x, a, b)", opset=opset, a=(size,), b=(size,))
    assert report_of(model, tmp_path).totals.params == 2 * size


def test_the_peepholes_of_an_lstm_count(tmp_path):
    model = model_of("y = LSTM(x, w, r, , , , , p)", "float[7,1,4] x", w=(1, 8, 4), r=(1, 8, 2), p=(1, 6))
    assert report_of(model, tmp_path).totals.params == 32 + 16 + 6


@pytest.mark.parametrize(("scale", "params"), [((4,), 16), (TRAINED, 8)], ids=["untrained", "trained"])
def test_norms_share_a_vector_only_if_its_values_differ(scale, params, tmp_path):
    nodes = "n = InstanceNormalization(x, a, b) r = Relu(n) y = InstanceNormalization(r, a, b)"
    assert report_of(model_of(nodes, a=scale, b=(4,)), tmp_path).totals.params == params
