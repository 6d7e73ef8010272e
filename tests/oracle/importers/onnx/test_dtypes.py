"""Each weight and activation has the dtype that the file gives it."""

import numpy as np
import pytest
from support.onnx_models import model_of, report_of

QUANTISED = {"w": np.ones((6, 4, 3, 3), "i1"), "b": np.ones(6, "i4"), "s": (), "scales": (6,), "z": np.int8(0)}
QDQ_CONV = (
    "q = QuantizeLinear(x, s, z) d = DequantizeLinear(q, s, z) k = DequantizeLinear<axis=0>(w, scales) "
    "c = DequantizeLinear<axis=0>(b, scales) f = Conv(d, k, c) r = QuantizeLinear(f, s, z)"
)
QLINEAR_CONV = "q = QuantizeLinear(x, s, z) r = QLinearConv(q, s, z, w, scales, z, s, z, b)"
both_forms = pytest.mark.parametrize("conv", [QDQ_CONV, QLINEAR_CONV], ids=["qdq", "operators"])


@both_forms
def test_a_quantised_conv_is_one_layer_with_int8_weights_and_int32_biases(conv, tmp_path):
    report = report_of(model_of(f"{conv} y = DequantizeLinear(r, s, z)", **QUANTISED), tmp_path).to_dict()
    assert [(row["type"], row["params"], row["macs"]) for row in report["layers"]] == [("conv", 222, 216 * 56)]
    assert (report["memory"]["dtype"], report["memory"]["weights"]) == ("int8", 216 + 4 * 6)
    assert report["memory"]["peak_activations"] == 4 * 9 * 10 + 6 * 7 * 8


@both_forms
def test_what_follows_the_last_dequantisation_is_float(conv, tmp_path):
    model = model_of(f"{conv} e = DequantizeLinear(r, s, z) y = Softmax(e)", **QUANTISED)
    assert [node.dtype for node in report_of(model, tmp_path).network.nodes] == ["int8", "float32"]


def test_a_float_layer_between_quantised_ones_is_float(tmp_path):
    nodes = f"{QDQ_CONV} e = DequantizeLinear(r, s, z) g = Conv(e, v) y = QuantizeLinear(g, s, z)"
    model = model_of(nodes, v=(2, 6, 1, 1), **QUANTISED)
    assert [node.dtype for node in report_of(model, tmp_path).network.nodes] == ["int8", "float32"]


def test_dynamic_quantisation_has_int8_weights_and_float_activations(tmp_path):
    nodes = "q, s, p = DynamicQuantizeLinear(x) c = ConvInteger(q, w, p) f = Cast<to=1>(c) y = Mul(f, s)"
    network = report_of(model_of(nodes, w=QUANTISED["w"]), tmp_path).network
    assert network.weights_by_dtype() == {"int8": 216}
    assert {node.dtype for node in (*network.inputs, *network.nodes)} == {"float32"}


def test_weights_keep_their_stored_dtype_through_a_cast(tmp_path):
    model = model_of("k = Cast<to=1>(w) y = Conv(x, k, b)", w=np.ones((6, 4, 3, 3), "f2"), b=(6,))
    assert report_of(model, tmp_path).network.weights_by_dtype() == {"float16": 216, "float32": 6}


def test_activations_follow_inputs_casts_and_comparisons(tmp_path):
    model = model_of(
        "e = Gather(w, x) g = Greater(e, k) c = Cast<to=10>(g) y = Relu(c)", "int64[1,5] x", w=(9, 4), k=()
    )
    network = report_of(model, tmp_path).network
    assert [node.dtype for node in (*network.inputs, *network.nodes)] == ["int64", "float32", "bool", "float16"]
