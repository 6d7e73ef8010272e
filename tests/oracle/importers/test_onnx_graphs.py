"""ONNX graphs that no PyTorch exporter writes: quantised, out of order, unknown or damaged."""

import random
import tracemalloc

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator

from cnncalc import SpecError, analyze


def model_of(nodes, input="1,4,9,10", opset=22, **stored):
    """A tuple in `stored` is the shape of float weights."""
    header = f'<ir_version: 10, opset_import: ["": {opset}]>'
    model = onnx.parser.parse_model(f"{header} net (float[{input}] x) => (float[] y) {{ {nodes} }}")
    for name, value in stored.items():
        array = np.ones(value, "f4") if isinstance(value, tuple) else np.asarray(value)
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    return model


@pytest.fixture
def read(write):
    return lambda model: analyze(write("net.onnx", model if isinstance(model, bytes) else model.SerializeToString()))


SHAPES = [
    ('y = Conv<auto_pad="SAME_LOWER", strides=[2,3], group=2>(x, w)', {"w": (6, 2, 4, 3)}),
    ("y = Conv<pads=[0,1,2,3], dilations=[2,1]>(x, w)", {"w": (6, 4, 3, 3)}),
    ("y = ConvTranspose<strides=[2,2], pads=[1,0,1,0], output_padding=[1,0]>(x, w)", {"w": (4, 5, 3, 3)}),
    ('y = ConvTranspose<strides=[2,2], auto_pad="SAME_UPPER">(x, w)', {"w": (4, 5, 3, 3)}),
    ("y = MaxPool<kernel_shape=[2,2], strides=[2,2], pads=[1,1,1,1], ceil_mode=1>(x)", {}),
    ("y = AveragePool<kernel_shape=[3,2]>(x)", {}),
    ("y = Resize(x, , s)", {"s": np.float32([1, 1, 1.5, 0.5])}),
    ("y = Slice(x, a, b, c, d)", {"a": [-1, 1], "b": [-100, 100], "c": [2, 3], "d": [-2, 3]}),
    ("y = Pad(x, p)", {"p": [0, 1, 2, 0, 0, 0, 1, 3]}),
    ("y, z = Split<axis=2, num_outputs=2>(x)", {}),
    ("y = DepthToSpace<blocksize=2>(x)", {}),
    ('y = Einsum<equation="bchw,dc->bdw">(x, w)', {"w": (7, 4)}),
    ("s = Shape<end=2>(x) t = Concat<axis=0>(s, r) y = Reshape(x, t)", {"r": [-1, 5]}),
    ("y = CenterCropPad<axes=[2,3]>(x, s)", {"s": [6, 12]}),
    ("s = SplitToSequence<axis=1>(x) y = ConcatFromSequence<axis=2, new_axis=1>(s)", {}),
    ("y = DeformConv<strides=[4,4]>(x, w, grid)", {"w": (6, 4, 3, 3), "grid": (1, 18, 2, 2)}),
    ("y = ReduceMean<keepdims=0>(x, a)", {"a": [1, -1]}),
]


@pytest.mark.parametrize(("nodes", "stored"), SHAPES, ids=[nodes for nodes, _ in SHAPES])
def test_shapes_are_those_of_the_reference_runtime(nodes, stored, read):
    model = model_of(nodes, **stored)
    (output,) = ReferenceEvaluator(model).run(None, {"x": np.zeros((1, 4, 9, 10), "f4")})
    report = read(model)
    assert report.outputs[0].shape == output.shape[1:]
    assert report.totals.params == np.prod(stored.get("w", 0))


QUANTISED = {"w": np.ones((6, 4, 3, 3), "i1"), "b": np.ones(6, "i4"), "s": (), "scales": (6,), "z": np.int8(0)}


@pytest.mark.parametrize(
    "nodes",
    [
        "q = QuantizeLinear(x, s, z) d = DequantizeLinear(q, s, z) k = DequantizeLinear<axis=0>(w, scales) "
        "c = DequantizeLinear<axis=0>(b, scales) y = Conv(d, k, c)",
        "q = QuantizeLinear(x, s, z) c = QLinearConv(q, s, z, w, scales, z, s, z, b) y = DequantizeLinear(c, s, z)",
    ],
    ids=["qdq", "operators"],
)
def test_a_quantised_conv_is_one_layer_of_int8(nodes, read):
    report = read(model_of(nodes, **QUANTISED)).to_dict()
    assert [(each["type"], each["params"], each["macs"]) for each in report["layers"]] == [("conv", 222, 216 * 56)]
    assert (report["memory"]["dtype"], report["memory"]["weights"]) == ("int8", 222)


def test_a_bias_is_not_moved_into_a_layer_that_others_read(read):
    report = read(model_of("c = Conv(x, w) i = Identity(c) a = Add(i, b) y = Sub(a, c)", w=(6, 4, 3, 3), b=(6, 1, 1)))
    assert [node.params for node in report.layers if node.params] == [216, 6]


@pytest.mark.parametrize(("end", "types"), [("m", ["silu"]), ("s", ["sigmoid", "multiply", "add"])])
def test_a_sigmoid_gate_is_one_activation_unless_it_is_read_again(end, types, read):
    last = "y = Identity(m)" if end == "m" else "y = Add(m, s)"
    report = read(model_of(f"s = Sigmoid(x) m = Mul(x, s) {last}"))
    assert [node.layer.type for node in report.network.nodes] == types


def test_an_old_gemm_flattens(read):
    assert read(model_of("a = ImageScaler(x) y = Gemm(a, w)", opset=3, w=(360, 2))).totals.macs == 720


@pytest.mark.parametrize("shape", ["4,9,10", "4,H,W"])
def test_an_image_without_a_batch_axis_is_one_sample(shape, write):
    model = model_of("u = Unsqueeze(x, a) c = Conv(u, w) y = Squeeze(c, a)", shape, a=[0], w=(4, 4, 3, 3))
    model.graph.output[0].type.CopyFrom(onnx.helper.make_tensor_type_proto(1, [4, "h", "w"]))
    assert analyze(write("net.onnx", model.SerializeToString()), "4x9x10").totals.macs == 144 * 56


def test_inputs_share_a_named_axis(write):
    model = model_of("y = Concat<axis=1>(x, mask)", "N,length")
    model.graph.input.append(onnx.helper.make_tensor_value_info("mask", 1, ["N", "length"]))
    assert analyze(write("net.onnx", model.SerializeToString()), "12").outputs[0].shape == (24,)


def test_nodes_may_be_out_of_order(read):
    assert read(model_of("y = Conv(r, w) r = Relu(x)", w=(6, 4, 3, 3))).totals.macs == 216 * 56


@pytest.mark.parametrize(
    ("nodes", "said"),
    [
        ("r = Relu(x) d = Det(r) y = my.Magic(d)", r"cannot count Det(.|\n)*cannot count my.Magic"),
        ("r = Relu(x) y = NonZero(r)", "depend on the values of the model's input"),
        ("r = Relu(x) y = Add(r, y)", "'y' is read before"),
        ("r = Relu(x) y = Conv(r, w)", "expects 3 channels; relu gives 4"),
        ("r = Relu(x) y = Conv<strides=[1.5,1.0]>(r, w)", "not a valid Conv"),
    ],
)
def test_a_fault_leaves_the_layers_before_it_and_no_totals(nodes, said, read):
    with pytest.raises(SpecError, match=said) as caught:
        read(model_of(nodes, w=(6, 3, 3, 3)))
    report = caught.value.report
    assert (report.totals, [node.name for node in report.network.nodes]) == (None, ["relu"])


def test_weights_are_never_held(write):
    path = write("net.onnx", model_of("y = Gemm(x, w)", "1,2048", w=(2048, 2048)).SerializeToString())
    analyze(path)
    tracemalloc.start()
    params = analyze(path).totals.params
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert params == 2048 * 2048
    assert peak < 2**20


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"", "no ONNX graph"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"<!DOCTYPE html><html>", "not a whole ONNX model"),
        (model_of("y = Relu(x)").SerializeToString()[:-9], "cut short"),
        (model_of("y = Relu(x)").SerializeToString().replace(b"Relu", b"R\xfflu"), "not text"),
    ],
)
def test_what_is_no_model_says_why(data, said, read):
    with pytest.raises(SpecError, match=said):
        read(data)


@pytest.mark.parametrize("seed", range(len(SHAPES)))
def test_damage_gives_a_report(seed, read):
    nodes, stored = SHAPES[seed]
    whole, dice = model_of(nodes, **stored).SerializeToString(), random.Random(seed)
    for _ in range(100):
        damaged = bytearray(whole)
        for _ in range(dice.randint(1, 2)):
            damaged[dice.randrange(-60, min(len(whole), 150))] = dice.choice([0, 1, 2, 3, 7, dice.randrange(256)])
        try:
            report = read(bytes(damaged))
        except SpecError as error:
            report = error.report
        assert (report.totals is not None) == report.ok
        assert report.render("json")
