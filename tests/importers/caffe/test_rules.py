"""The expected figures are worked out here, from the rules of Caffe's layers."""

import pytest
from support.caffe_files import CONV, INPUT, POCKET, layer


def test_a_classifier(show):
    report = show(POCKET)
    first = 8 * 27
    second = 8 * 4 * 9
    dense = 2048 * 10
    params = first + 2 * 8 + second + 8 + dense + 10
    totals = [report["totals"][name] for name in ("params", "trainable", "buffers", "macs")]
    assert totals == [params, params - second, 2 * 8, first * 32**2 + second * 16**2 + dense]
    assert ([output["shape"] for output in report["outputs"]], report["diagnostics"]) == ([[10]], [])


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


@pytest.mark.parametrize("operation", ["SUM", "PROD", "MAX"])
def test_eltwise_does_not_broadcast(show, operation):
    pool = layer("Pooling", "pooling_param { global_pooling: true }")
    join = layer("Eltwise", f"eltwise_param {{ operation: {operation} }}", "x y", "z")
    (error,) = show(INPUT + pool + join)["diagnostics"]
    assert error["code"] == "join-mismatch"
    assert "flatten it and use Scale" in error["hint"]


def test_a_scale_does_not_broadcast(show):
    pool = layer("Pooling", "pooling_param { global_pooling: true }")
    (error,) = show(INPUT + pool + layer("Scale", "scale_param { axis: 0 }", "x y", "z"))["diagnostics"]
    assert error["code"] == "join-mismatch"
