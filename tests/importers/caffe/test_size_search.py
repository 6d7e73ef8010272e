"""The size search gives what a rebuild would, and rebuilds only where the layers depend on sizes."""

import pytest
from support.caffe_files import CONV, INPUT, POCKET, build_prototxt, layer, open_prototxt
from support.size_replay import assert_replay_equals_rebuild

POOL = layer("Pooling", "pooling_param { kernel_size: 2 stride: 2 }")
UPSAMPLE = layer("Deconvolution", "convolution_param { num_output: 4 kernel_size: 2 stride: 2 }", "y", "z")
GLOBAL_POOL = layer("Pooling", "pooling_param { global_pooling: true }")
SCALE_FROM_BATCH = "scale_param { axis: 0 }"
SHARED_DENSE = 'param { name: "w" } inner_product_param { num_output: 2 }'


@pytest.mark.parametrize(
    "layers",
    [
        layer("Convolution", "convolution_param { num_output: 2 kernel_size: 7 stride: 3 }"),
        POOL + UPSAMPLE + layer("Convolution", f'top: "b" {CONV}', "x z", "a"),
        POOL + layer("Crop", "crop_param { offset: 1 }", "x y", "z"),
        POOL + layer("Crop", "crop_param { axis: 3 }", "x y", "z"),
        POOL + layer("Crop", "crop_param { axis: 1 }", "x y", "z"),
        layer("Slice", 'top: "z" slice_param { axis: 2 }'),
        layer("Slice", 'top: "z" slice_param { axis: 3 slice_point: 4 }'),
        layer("Flatten", "flatten_param { end_axis: 2 }"),
        layer("Reshape", "reshape_param { shape { dim: [0, 2, -1, 0] } }"),
        layer("Reshape", "reshape_param { shape { dim: [-1, 144] } }"),
        layer("Reshape", "reshape_param { axis: 1 num_axes: 1 shape { dim: [2, 2] } }"),
        layer("InnerProduct", "inner_product_param { num_output: 2 axis: 3 }"),
        layer("Scale", "scale_param { num_axes: -1 }"),
        layer("Bias", "bias_param { axis: 2 }"),
        layer("Flatten") + layer("PReLU", "", "y", "z"),
        layer("Flatten") + layer("MVN", "", "y", "z"),
        layer("InnerProduct", "inner_product_param { num_output: 6 axis: 2 }")
        + layer("Scale", SCALE_FROM_BATCH, "x y", "z"),
        POOL + UPSAMPLE + layer("InnerProduct", SHARED_DENSE, "x", "a") + layer("InnerProduct", SHARED_DENSE, "z", "b"),
    ],
)
def test_replay_equals_rebuild_where_layers_depend_on_sizes(layers):
    assert build_prototxt(INPUT + layers).complete
    assert_replay_equals_rebuild(open_prototxt(INPUT + layers), must_replay=False)


@pytest.mark.parametrize(
    "text",
    [
        POCKET,
        INPUT + POOL + UPSAMPLE + layer("Eltwise", "", "x z", "sum"),
        INPUT + POOL + UPSAMPLE + layer("Eltwise", "eltwise_param { operation: MAX }", "x z", "max"),
        INPUT + POOL + UPSAMPLE + layer("Scale", SCALE_FROM_BATCH, "x z", "product"),
        INPUT
        + layer("InnerProduct", "inner_product_param { num_output: 4 }")
        + layer("Scale", SCALE_FROM_BATCH, "x y", "z"),
        INPUT + GLOBAL_POOL + layer("Axpy", "", "y x x", "z"),
        INPUT + layer("Permute", "permute_param { order: [0, 2, 3, 1] }") + layer("Flatten", "", "y", "z"),
        INPUT + layer("Flatten", "flatten_param { axis: 2 }") + layer("Tile", "tile_param { tiles: 2 }", "y", "z"),
        INPUT + layer("Reshape", "reshape_param { shape { dim: [0, 0, 6, 6] } }"),
    ],
)
def test_usual_networks_depend_on_no_spatial_size(text):
    network = build_prototxt(text)
    assert network.complete
    assert {axis for _, axis in network.size_dependencies} <= {0}
    assert_replay_equals_rebuild(open_prototxt(text))
