"""A step in Keras's spelling, against the layer that Keras builds from the same options."""

import os
from itertools import product
from math import prod

import pytest

os.environ["KERAS_BACKEND"] = "torch"

import keras

from cnncalc import analyze

SHAPES = {"1D": (11, 6), "2D": (11, 8, 6), "3D": (5, 11, 8, 6)}
PADDINGS = ["valid", "same"]


def grid(kind, shape=None, **choices):
    """Every combination of the options, for each rank that # stands for."""
    kinds = [kind.replace("#", rank) for rank in "123"] if "#" in kind else [kind]
    return [
        (each, shape or next(shape for rank, shape in SHAPES.items() if rank in each), dict(zip(choices, values)))
        for each in kinds
        for values in product(*choices.values())
    ]


WINDOWS = {"kernel_size": [1, 2, 3], "strides": [1, 2, 3], "padding": PADDINGS}
IMAGE, SEQUENCE = SHAPES["2D"], SHAPES["1D"]
CASES = [
    *grid("Conv#D", filters=[4], groups=[2], **WINDOWS),
    *grid("Conv1D", filters=[4], kernel_size=[3], dilation_rate=[1, 2], padding=["causal"], use_bias=[False]),
    *grid("Conv#DTranspose", filters=[4], **WINDOWS),
    *grid("Conv#DTranspose", filters=[4], kernel_size=[1, 3, 4], strides=[2], padding=PADDINGS, output_padding=[0, 1]),
    *grid("Conv2DTranspose", filters=[4], kernel_size=[2, (3, 1)], dilation_rate=[2], padding=PADDINGS),
    *grid("Conv2DTranspose", filters=[4], kernel_size=[(3, 1)], strides=[(2, 3)], padding=PADDINGS),
    *grid("DepthwiseConv1D", depth_multiplier=[1, 2], **WINDOWS),
    *grid("DepthwiseConv2D", depth_multiplier=[1, 2], **WINDOWS),
    *grid("SeparableConv1D", filters=[5], depth_multiplier=[2], use_bias=[False], **WINDOWS),
    *grid("SeparableConv2D", filters=[5], depth_multiplier=[1, 2], **WINDOWS),
    *grid("MaxPooling#D", pool_size=[2, 3], strides=[None, 1, 2], padding=PADDINGS),
    *grid("AveragePooling#D", pool_size=[3], padding=PADDINGS),
    *grid("MaxPool2D"),
    *grid("AvgPool2D", pool_size=[(3, 2)]),
    *grid("GlobalAveragePooling#D", keepdims=[False, True]),
    *grid("GlobalMaxPool#D"),
    *grid("GlobalAvgPool#D"),
    *grid("AdaptiveAveragePooling#D", output_size=[2]),
    *grid("UpSampling#D"),
    *grid("UpSampling#D", size=[3]),
    *grid("UpSampling2D", size=[(2, 3)], interpolation=["nearest", "bilinear", "bicubic"]),
    *grid("ZeroPadding#D"),
    *grid("ZeroPadding1D", padding=[2, (1, 3)]),
    *grid("ZeroPadding2D", padding=[2, (1, 3), ((1, 0), (2, 3))]),
    *grid("ZeroPadding3D", padding=[(1, 2, 3)]),
    *grid("Cropping1D", cropping=[2, (1, 3)]),
    *grid("Cropping2D", cropping=[2, (1, 3), ((1, 0), (2, 3))]),
    *grid("Cropping3D", cropping=[(1, 2, 3)]),
    *grid("SpatialDropout#D", rate=[0.5]),
    *grid("PReLU", IMAGE, shared_axes=[[1, 2], [1], [3], [1, 2, 3]]),
    *grid("LeakyReLU", IMAGE, negative_slope=[0.1]),
    *grid("ReLU", IMAGE, max_value=[6]),
    *grid("Softmax", IMAGE, axis=[-1]),
    *grid("BatchNormalization", IMAGE, axis=[-1, 1], center=[True, False], scale=[True, False]),
    *grid("LayerNormalization", IMAGE, axis=[-1, 2], center=[True, False], scale=[True, False]),
    *grid("GroupNormalization", (4, 4, 64)),
    *grid("GroupNormalization", IMAGE, groups=[2]),
    *grid("Dense", SEQUENCE, units=[5], use_bias=[True, False]),
    *grid("Flatten", IMAGE),
    *grid("Reshape", IMAGE, target_shape=[(-1,), (4, -1), (8, 3, 22)]),
    *grid("Permute", IMAGE, dims=[(2, 1, 3), (3, 1, 2), (2, 3, 1)]),
    *grid("LSTM", SEQUENCE, units=[5]),
    *grid("LSTM", SEQUENCE, units=[5], return_sequences=[True, False], use_bias=[True, False]),
    *grid("GRU", SEQUENCE, units=[5]),
    *grid("GRU", SEQUENCE, units=[5], return_sequences=[True], reset_after=[True, False], use_bias=[True, False]),
    *grid("MultiHeadAttention", SEQUENCE, num_heads=[2, 4], key_dim=[3, 8], use_bias=[True, False]),
]


@pytest.mark.parametrize(("kind", "shape", "options"), CASES, ids=lambda value: str(value).replace(" ", ""))
def test_a_spelling_gives_what_keras_builds(kind, shape, options):
    layer, start = getattr(keras.layers, kind)(**options), keras.Input(shape)
    output = layer(start, start) if kind == "MultiHeadAttention" else layer(start)
    layout = {2: "NLC", 3: "NHWC", 4: "NDHWC"}[len(shape)]
    report = analyze({"layout": layout, "input": [1, *shape], "layers": [{kind: options}]})
    channels, *sizes = report.network.nodes[-1].shape
    assert (*sizes, channels) == output.shape[1:]
    assert report.totals.params + report.totals.buffers == layer.count_params()
    assert report.totals.trainable == sum(prod(weights.shape) for weights in layer.trainable_weights)
