"""The expected figures are worked out here, from the rules of Caffe's layers."""

import pytest
from support import ROOT

POCKET, TWINS = (
    (ROOT / "tests" / "data" / "caffe" / f"{name}.prototxt").read_text(encoding="utf-8") for name in ("pocket", "twins")
)
INPUT = 'input: "x" input_shape { dim: 2 dim: 4 dim: 6 dim: 6 }\n'
CONV = "convolution_param { num_output: 4 kernel_size: 1 }"


def layer(type, fields="", bottoms="x", top="y"):
    read = " ".join(f'bottom: "{name}"' for name in bottoms.split())
    return f'layer {{ type: "{type}" {read} top: "{top}" {fields} }}\n'


@pytest.fixture
def show(cli, write):
    return lambda text, *options: cli(write("net.prototxt", text).name, "--json", *options).json


def test_a_classifier(show):
    report = show(POCKET)
    first, second, dense = 8 * 27, 8 * 4 * 9, 2048 * 10
    params = first + 2 * 8 + second + 8 + dense + 10
    totals = [report["totals"][name] for name in ("params", "trainable", "buffers", "macs")]
    assert totals == [params, params - second, 2 * 8, first * 32**2 + second * 16**2 + dense]
    assert ([each["shape"] for each in report["outputs"]], report["diagnostics"]) == ([[10]], [])


@pytest.mark.parametrize(("options", "side"), [((), 12), (("--set", "phase=train"), 10)])
def test_old_layers_with_phases_and_shared_blobs(show, options, side):
    report = show(TWINS, *options)
    assert report["inputs"] == [{"name": "left", "shape": [1, side, side]}]
    totals = [report["totals"][name] for name in ("params", "trainable", "macs")]
    assert totals == [4 * 15 + 4, 4 * 15, 2 * 4 * 15 * (side - 2) * (side - 4)]


def test_check_tries_both_phases(cli, write):
    path = write("net.prototxt", TWINS.replace("crop_size: 10", "crop_size: 2"))
    status, out, err = cli("check", path)
    assert (cli(path).status, status) == (0, 1)
    assert "phase=TRAIN" in out + err


@pytest.mark.parametrize(
    "declared",
    [
        'input: "x" input_dim: 1 input_dim: 3 input_dim: 8 input_dim: 8',
        'input: "x" input_shape { dim: [1, 3, 8, 8] }',
        layer("Input", "input_param: { shape: { dim: 1 dim: 3 dim: 8 dim: 8 } }", "", "x"),
        layer("DummyData", "dummy_data_param { shape { dim: [1, 3, 8, 8] } }", "", "x"),
        layer("DummyData", "dummy_data_param { num: 1 channels: 3 height: 8 width: 8 }", "", "x"),
        layer("MemoryData", "memory_data_param { batch_size: 1 channels: 3 height: 8 width: 8 }", "", "x"),
        layer("ImageData", "image_data_param { new_height: 8 new_width: 8 }", "", "x"),
        layer("Data", "transform_param { crop_size: 8 mean_value: [104, 117, 123] }", "", "x"),
        layer(
            "AnnotatedData", "transform_param { mean_value: [1, 2, 3] resize_param { height: 8 width: 8 } }", "", "x"
        ),
    ],
)
def test_ways_to_state_the_input(show, declared):
    assert show(f"{declared}\n{layer('ReLU')}")["inputs"] == [{"name": "x", "shape": [3, 8, 8]}]


@pytest.mark.parametrize("type", ["Data", "HDF5Data", "Python"])
def test_a_shape_that_only_the_data_knows_must_be_given(show, type):
    text = layer(type, 'top: "label" transform_param { crop_size: 8 }', "", "x") + layer("Convolution", CONV)
    assert "--input 3x8x8" in show(text)["diagnostics"][0]["hint"]
    assert show(text, "--input", "1x8x8")["totals"]["params"] == 8


def test_a_python_layer_names_its_class_in_a_field_called_layer(show):
    python = 'python_param { module: "mine" layer: "Mine" }'
    text = layer("Python", python, "", "x") + layer("Convolution", CONV)
    assert show(text, "--input", "1x8x8")["totals"]["params"] == 8
    (error,) = show(INPUT + layer("Python", python))["diagnostics"]
    assert (error["code"], "'Python'" in error["message"]) == ("unsupported", True)


def test_what_is_made_from_a_label_asks_for_the_shape_of_that_label(show):
    text = layer("HDF5Data", 'top: "more"', "", "x") + layer("ReLU", "", "more") + layer("Convolution", CONV, "y", "z")
    assert "--input more=" in show(text, "--input", "1x8x8")["diagnostics"][0]["hint"]
    assert show(text, "--input", "x=1x8x8", "--input", "more=2x8x8")["totals"]["params"] == 12


@pytest.mark.parametrize(
    "text",
    [
        "base_lr: 0.01 net_param {\n" + INPUT + layer("Convolution", CONV) + "}",
        "base_lr: 0.01 net_param {\n" + INPUT + layer("Convolution", CONV).replace("layer", "layers") + "}",
        "default_forward_type: FLOAT16\n" + INPUT + layer("Convolution", f"{CONV} forward_math: FLOAT"),
    ],
)
def test_a_network_among_settings_that_change_no_figure(show, text):
    report = show(text)
    assert (report["totals"]["params"], report["diagnostics"]) == (20, [])


def test_a_file_whose_data_all_belongs_to_stages(show, cli):
    rules = {3: 'phase: TRAIN stage: "fit"', 4: 'phase: TEST stage: "one"', 5: 'phase: TEST stage: "other"'}
    text = "".join(
        layer("Input", f"input_param {{ shape {{ dim: [1, {channels}, 6, 6] }} }} include {{ {rule} }}", "", "x")
        for channels, rule in rules.items()
    )
    report = show(text + layer("Convolution", CONV))
    assert (report["totals"]["params"], [each["code"] for each in report["diagnostics"]]) == (20, ["assumed"])
    assert show(text + layer("Convolution", CONV), "--set", "phase=train")["totals"]["params"] == 16
    assert show(text + layer("Convolution", CONV.replace("}", "group: 2 }")))["ok"]
    status, out, err = cli("check", "net.prototxt")
    assert (status, "stage=fit" in out + err, "stage=other" in out + err) == (1, True, True)


@pytest.mark.parametrize(
    ("layers", "shape", "params"),
    [
        (layer("Pooling", "pooling_param { kernel_size: 3 }"), [4, 4, 4], 0),
        (layer("Pooling", "pooling_param { kernel_size: 3 stride: 2 }"), [4, 3, 3], 0),
        (layer("Pooling", "pooling_param { kernel_size: 3 stride: 2 round_mode: FLOOR }"), [4, 2, 2], 0),
        (layer("Pooling", "pooling_param { kernel_size: 3 stride: 2 ceil_mode: false }"), [4, 2, 2], 0),
        (layer("Pooling", "pooling_param { kernel_size: 1 stride: 2 }"), [4, 4, 4], 0),
        (layer("Pooling", "pooling_param { kernel_size: 3 stride: 4 pad: 2 }"), [4, 2, 2], 0),
        (layer("Pooling", "pooling_param { kernel_h: 1 kernel_w: 3 stride: 2 pad_h: 0 pad_w: 1 }"), [4, 3, 4], 0),
        (layer("Pooling", 'top: "mask" pooling_param { kernel_size: 2 stride: 2 }'), [4, 3, 3], 0),
        (layer("Pooling", "pooling_param { pool: AVE global_pooling: true }"), [4, 1, 1], 0),
        (layer("Convolution", "convolution_param { num_output: 2 kernel_size: 7 stride: 2 }"), [2, 1, 1], 2 * 197),
        (layer("Convolution", "convolution_param { num_output: 2 kernel_size: [1, 3] dilation: 2 }"), [2, 6, 2], 26),
        (
            layer(
                "Deconvolution",
                "convolution_param { num_output: 4 group: 4 kernel_size: 4 stride: 2 pad: 1 bias_term: false }",
            ),
            [4, 12, 12],
            64,
        ),
        (layer("InnerProduct", "inner_product_param { num_output: 5 }"), [5], 5 * 145),
        (layer("InnerProduct", "inner_product_param { num_output: 5 axis: 2 bias_term: false }"), [4, 5], 5 * 36),
        (layer("BatchNorm"), [4, 6, 6], 0),
        (layer("BatchNorm") + layer("Scale", "", "y"), [4, 6, 6], 4),
        (layer("BatchNorm") + layer("Scale", "scale_param { bias_term: true }", "y"), [4, 6, 6], 8),
        (layer("Scale", "scale_param { num_axes: 2 }"), [4, 6, 6], 24),
        (layer("Flatten") + layer("MVN", "", "y", "z"), [144, 1, 1], 0),
        (layer("Bias"), [4, 6, 6], 4),
        (layer("PReLU"), [4, 6, 6], 4),
        (layer("PReLU", "prelu_param { channel_shared: true }"), [4, 6, 6], 1),
        (layer("Normalize", "norm_param { channel_shared: false }"), [4, 6, 6], 4),
        (
            layer("InnerProduct", "inner_product_param { num_output: 4 }")
            + layer("Scale", "scale_param { axis: 0 }", "x y", "z"),
            [4, 6, 6],
            4 * 145,
        ),
        (layer("Concat", "concat_param { axis: -1 }", "x x"), [4, 6, 12], 0),
        (layer("Slice", 'top: "z" slice_param { axis: 2 slice_point: 2 }'), [4, 4, 6], 0),
        (
            layer("Pooling", "pooling_param { kernel_size: 3 }")
            + layer("Crop", "crop_param { offset: 1 }", "x y", "z"),
            [4, 4, 4],
            0,
        ),
        (layer("Flatten", "flatten_param { axis: 2 }"), [4, 36], 0),
        (layer("Reshape", "reshape_param { shape { dim: [0, 2, -1, 0] } }"), [2, 12, 6], 0),
        (layer("Permute", "permute_param { order: [0, 2, 3, 1] }"), [6, 6, 4], 0),
        (layer("Tile", "tile_param { tiles: 3 }"), [12, 6, 6], 0),
        (
            layer("Convolution", f'param {{ name: "w" }} {CONV}')
            + layer("Convolution", f'param {{ name: "w" }} {CONV}', "y", "z"),
            [4, 6, 6],
            16 + 2 * 4,
        ),
    ],
)
def test_layers(show, layers, shape, params):
    report = show(INPUT + layers)
    assert report["ok"], report["diagnostics"]
    assert (report["outputs"][-1]["shape"], report["totals"]["params"]) == (shape, params)


@pytest.mark.parametrize(
    ("options", "params"), [((), 0), (("--set", "stage=big"), 20), (("--set", "stage=big", "--set", "level=2"), 0)]
)
def test_stages_and_levels(show, options, params):
    text = INPUT + layer("ReLU") + layer("Convolution", f'{CONV} include {{ stage: "big" max_level: 1 }}', "y", "z")
    assert show(text, *options)["totals"]["params"] == params


@pytest.mark.parametrize(
    ("written", "edited", "line", "code", "words"),
    [
        ("num_output: 8 k", "num_output: 16 k", 39, "join-mismatch", "check num_output, stride and pad"),
        ("group: 2", "group: 3", 37, "not-divisible", "8 input channels"),
        ('bottom: "pool1"\n', 'bottom: "pool"\n', 34, "unknown-name", "'pool1'"),
        ('"Pooling"', '"Poolng"', 26, "unknown-type", "'Pooling'"),
        ('"ReLU"', '"Interp"', 23, "unsupported", "'Interp'"),
        ("kernel_size: 3\n", "kernal_size: 3\n", 16, "unknown-option", "'kernel_size'"),
        ("pooling_param", "pool_param", 29, "unknown-option", "write pooling_param"),
        ("pool: MAX", "pool: MAX stride: 2 stride_h: 2", 29, "duplicate-key", "stride_h"),
        ("pool: MAX", "pool: MAX pad_w: 1", 29, "missing-option", "needs both"),
        ('"ReLU"', '"LRN" lrn_param { local_size: 4 }', 23, "bad-value", "odd"),
        ("slice_point: 3", "slice_point: 8", 40, "out-of-range", "below 8"),
        ("dim: 0 dim: -1", "dim: 1 dim: -1", 42, "unsupported", "batch axis"),
        ('top: "prob"', 'top: "sum"', 44, "duplicate-name", "line 39"),
        ("bias_term: false\n  }", "bias_term: false", 9, "syntax", "not closed"),
    ],
)
def test_a_mistake_is_reported_on_its_line(show, written, edited, line, code, words):
    report = show(POCKET.replace(written, edited))
    (error,) = report["diagnostics"]
    assert (error["code"], error["line"]) == (code, line)
    assert words in f"{error['message']} {error['hint']}"
    assert report["totals"] is None


def test_blobs_of_one_name_need_one_shape(show):
    text = TWINS.replace("num_output: 4", "num_output: 5", 1)
    assert show(text)["diagnostics"][0]["code"] == "shares-mismatch"


def test_deep_nesting_is_refused(show):
    assert show("a { b { " * 5000)["diagnostics"][0]["code"] == "limit"
