"""The batch axis and the dynamic axes of an ONNX file's inputs."""

import shlex

import onnx
import pytest
from support.onnx_models import model_of, report_of, saved

from cnncalc import SpecError


@pytest.mark.parametrize("shape", ["4,9,10", "4,H,W"])
def test_an_image_without_a_batch_axis_is_one_sample(shape, tmp_path):
    model = model_of("u = Unsqueeze(x, a) c = Conv(u, w) y = Squeeze(c, a)", f"float[{shape}] x", a=[0], w=(4, 4, 3, 3))
    model.graph.output[0].type.CopyFrom(onnx.helper.make_tensor_type_proto(1, [4, "h", "w"]))
    assert report_of(model, tmp_path, "4x9x10").totals.macs == 144 * 56


def test_inputs_share_a_named_axis(tmp_path):
    model = model_of("y = Concat<axis=1>(x, mask)", "float[N,length] x, float[N,length] mask")
    assert report_of(model, tmp_path, "12").outputs[0].shape == (24,)


CHANNELS_LAST_CONV = "t = Transpose<perm=[0,3,1,2]>(x) y = Conv(t, w)"


@pytest.mark.parametrize("declared", ["n,h,w,16", "n,h,w,c", "1,16,16,16"])
@pytest.mark.parametrize(
    ("written", "layout"),
    [("24x16x16", None), ("1x24x16x16", None), ("24x16x16", "channels_last"), ("16x24x16", "channels_first")],
)
def test_height_and_width_keep_their_places_when_the_width_equals_the_channels(declared, written, layout, tmp_path):
    model = model_of(CHANNELS_LAST_CONV, f"float[{declared}] x", w=(8, 16, 1, 7))
    assert report_of(model, tmp_path, written, layout=layout).outputs[0].shape == (8, 24, 10)


@pytest.mark.parametrize(
    ("nodes", "declared"), [(CHANNELS_LAST_CONV, "n,h,w,3"), ("y = Conv(x, w)", "n,3,h,w")], ids=["last", "first"]
)
@pytest.mark.parametrize(
    ("written", "layout"), [("20x30x3", None), ("3x20x30", None), ("20x30x3", "HWC"), ("3x20x30", "CHW")]
)
def test_the_channels_may_be_written_at_either_end(nodes, declared, written, layout, tmp_path):
    model = model_of(nodes, f"float[{declared}] x", w=(8, 3, 1, 7))
    assert report_of(model, tmp_path, written, layout=layout).outputs[0].shape == (8, 20, 24)


@pytest.mark.parametrize("layout", [None, "channels_first", "channels_last"])
def test_a_sequence_is_read_in_the_order_that_fits_the_file(layout, tmp_path):
    model = model_of("y = MatMul(x, w)", "float[n,t,80] x", w=(80, 4))
    assert report_of(model, tmp_path, "100x80", layout=layout).outputs[0].shape == (100, 4)


def test_an_input_of_unknown_rank_cannot_settle_an_ambiguous_shape(tmp_path):
    with pytest.raises(SpecError, match="could be"):
        report_of(model_of("y = Relu(x)", "float[] x"), tmp_path, "16x500")


PER_SAMPLE = "u = Unsqueeze(length, a) s = Mul(x, u) y = MatMul(s, w)"


@pytest.mark.parametrize(
    "inputs", ["float[n,8] x, float[n] length", "float[n] length, float[n,8] x", "float[4,8] x, float[4] length"]
)
def test_an_input_may_have_one_value_for_each_sample(inputs, tmp_path):
    assert report_of(model_of(PER_SAMPLE, inputs, a=[1], w=(8, 4)), tmp_path).totals.macs == 32


def test_a_state_may_have_its_batch_axis_second(tmp_path):
    model = model_of("s = Add(x, state) y = MatMul(s, w)", "float[n,8] x, float[2,n,8] state", w=(8, 4))
    assert report_of(model, tmp_path).totals.macs == 2 * 32


def test_a_size_for_every_axis_says_that_the_first_is_no_batch(tmp_path):
    report = report_of(model_of("y = MatMul(x, w)", "float[frames,80] x", w=(80, 4)), tmp_path, "100x80")
    assert report.totals.macs == 100 * 320
    assert "for all of it" in report.diagnostics[0].message


@pytest.mark.parametrize(
    ("nodes", "inputs", "initializers", "macs"),
    [
        (CHANNELS_LAST_CONV, "float[n,h,w,3] x", {"w": (8, 3, 1, 1)}, 24 * 224 * 224),
        ("y = Conv(x, w)", "float[n,c,h,w] x", {"w": (8, 5, 1, 1)}, 40 * 224 * 224),
        ("y = Conv(x, w)", "float[?,?,?,?] x", {"w": (8, 5, 1, 1)}, 40 * 224 * 224),
        ("y = Conv(x, w)", "float[] x", {"w": (8, 3, 1, 1)}, 24 * 224 * 224),
        ("y = Conv(x, w)", "float[n,2,t] x", {"w": (8, 2, 2000)}, 16 * 2000 * 14001),
        ("y = Conv(x, w)", "float[n,2,4,h,w] x", {"w": (1, 2, 4, 1, 1)}, 8 * 224 * 224),
        ("y = MatMul(x, w)", "float[n,t,80] x", {"w": (80, 4)}, 320 * 224),
        ("f = Flatten(x) y = Gemm(f, w)", "float[n,1,s,s] x", {"w": (784, 2)}, 1568),
        ("c = Conv(x, w) y = Add(c, z)", "float[n,3,h,w] x, float[n,8,a,b] z", {"w": (8, 3, 1, 1)}, 24 * 224 * 224),
        (PER_SAMPLE, "float[?,8] x, float[?] length", {"a": [1], "w": (8, 4)}, 32),
    ],
)
def test_the_input_that_a_hint_names_works_when_it_is_typed(nodes, inputs, initializers, macs, tmp_path, cli):
    path = saved(model_of(nodes, inputs, **initializers), tmp_path)
    hint = cli(path, "--json").json["diagnostics"][0]["hint"]
    options = shlex.split(hint[hint.index("--input") :])
    assert cli(path, *options, "--json").json["totals"]["macs"] == macs


@pytest.mark.parametrize("name", ["input:0", "onnx::Add_1", "input.1", "my mask", "a/b"])
def test_a_hint_works_whatever_an_input_is_called(name, tmp_path, cli):
    model = model_of("y = Add(x, z)", "float[n,t] x, float[n,u] z")
    model.graph.input[1].name = model.graph.node[0].input[1] = name
    path = saved(model, tmp_path)
    hint = cli(path, "--input", "7", "--json").json["diagnostics"][0]["hint"]
    assert cli(path, *shlex.split(hint[hint.index("--input") :])).status == 0


def test_a_hint_names_no_size_if_none_is_found_to_work(tmp_path):
    model = model_of("f = Flatten(x) y = Gemm(f, w)", "float[n,1,s,s] x", w=(37 * 37, 2))
    with pytest.raises(SpecError, match="give its size with --input, without"):
        report_of(model, tmp_path)


def test_sizes_varies_the_height_and_width_of_an_input_with_its_channels_last(tmp_path, cli):
    path = saved(model_of(CHANNELS_LAST_CONV, "float[1,20,30,3] x", w=(8, 3, 2, 7)), tmp_path)
    axes = cli("sizes", path, "--json").json["axes"]
    assert [(axis["axis"], axis["min"], axis["max"]) for axis in axes] == [("height", 2, None), ("width", 7, None)]
